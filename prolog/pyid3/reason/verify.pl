:- module(pyid3_verify,
          [ verify/3,                   % +Model, +Claim, -Verdict
            verify/4,                   % +Model, +Claim, -Verdict, +Options
            disagreement/5,             % +Model1, +Model2, -Classes, -Constraints, -Example
            equivalent/2,               % +Model1, +Model2
            claim_verdict/4,            % +Model, +Claim, +Numbers, -Verdict
            disagreeing_region/6        % +Model1, +Model2, -Schema, -Classes, -Conditions, -Example
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4, select/4, union/3]).
:- use_module(library(option), [option/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named').
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1]).
:- use_module('../models/monotonic', [checked_constraints/3]).
:- use_module(explore, [explore/4, explore_probability/5, reasoned_tree/3]).
:- use_module(narrow, [narrowed/3]).
:- use_module(point, [attribute_scales/4, region_example/4]).
:- use_module(region).

/** <module> Proving claims about all complete examples

A complete example has a declared value for each discrete attribute, and any
number for each numeric one.
*/

%!  verify(+Model, +Claim, -Verdict) is det.
%!  verify(+Model, +Claim, -Verdict, +Options) is det.
%
%   Claim is always(Class), never(Class), monotonic(Name = Class) or if(Premise, Claim).
%   A Premise is a condition, a list of premises that all hold, or or(Premise, Premise).
%   Verdict is `proved`, counter_example(Example, Class), or `vacuous` if no example meets
%   the premise. If more of Name can make Class less likely, Verdict is
%   falls(Class, Example-Probability, Raised-LessProbability). Option:
%
%     - numbers(+Kind)
%       With `whole`, the default, an attribute that was always whole in training
%       ranges over whole numbers. With `real`, all range over the reals.

verify(Model, Claim, Verdict) :-
    verify(Model, Claim, Verdict, []).

verify(Model, Claim, Verdict, Options) :-
    option(numbers(Numbers), Options, whole),
    claim_verdict(Model, Claim, Numbers, Found),
    model_tree(Model, Schema, _),
    (   Found = counter_example(Example, Class)
    ->  example_names(Schema, Example, Named),
        Verdict = counter_example(Named, Class)
    ;   Found = falls(Class, Example-Before, Raised-After)
    ->  maplist(example_names(Schema), [Example, Raised], [Named, NamedRaised]),
        Verdict = falls(Class, Named-Before, NamedRaised-After)
    ;   Verdict = Found
    ).

%!  claim_verdict(+Model, +Claim, +Numbers, -Verdict) is det.

claim_verdict(Model, Claim, Numbers, Verdict) :-
    must_be(ground, Claim),
    must_be(oneof([whole, real]), Numbers),
    reasoned_tree(Model, Schema, Tree),
    claim_parts(Claim, Schema, Premise, Conclusion),
    whole_region(Schema, [], Whole),
    attribute_scales(Schema, [Tree], [], Scales),
    (   refuted(Conclusion, Premise, Tree, Whole, Scales-Numbers, Refutation)
    ->  Verdict = Refutation
    ;   assumed(Premise, Whole, Assumed),
        region_example(Assumed, Scales, Numbers, _)
    ->  Verdict = proved
    ;   Verdict = vacuous
    ).

% Two examples that differ only in attribute N are one example with a second copy of N.
refuted(monotonic(N-Class), Premise, Tree, Whole, Scales0-Numbers, Verdict) :-
    !,
    region_schema(Whole, schema(Attributes, Target)),
    nth1(N, Attributes, attribute(Name, Type)),
    append(Attributes, [attribute(raised(Name), Type)], Both),
    length(Both, Copy),
    mapsubterms(copied(N, Copy), Tree-Premise, RaisedTree-RaisedPremise),
    findall(Copy-Scale, memberchk(N-Scale, Scales0), Scales, Scales0),
    whole_region(schema(Both, Target), [], Pairs),
    assumed([Premise, RaisedPremise], Pairs, Assumed),
    explore_probability(Tree, Class, Assumed, Before, Part),
    explore_probability(RaisedTree, Class, Part, After, Unordered),
    After < Before - 1.0e-9,
    below(Type, N, Copy, Unordered, Region),
    region_example(Region, Scales, Numbers, Values),
    append(Example, [Higher], Values),
    nth1(N, Example, _, Others),
    nth1(N, Raised, Higher, Others),
    Verdict = falls(Class, Example-Before, Raised-After).
refuted(Conclusion, Premise, Tree, Whole, Scales-Numbers, counter_example(Example, Class)) :-
    assumed(Premise, Whole, Assumed),
    explore(Tree, Assumed, Class, Region),
    contradicts(Conclusion, Class),
    region_example(Region, Scales, Numbers, Example).

copied(N, Copy, attr(N), attr(Copy)).

below(Type, N, Copy, Region0, Region) :-
    (   Type = ordered(Values)
    ->  append(_, [Value|Higher], Values),
        foldl(narrowed, [eq(attr(N), Value), in(attr(Copy), Higher)], Region0, Region)
    ;   attribute_domain(Region0, N, between(Low, _)),
        attribute_domain(Region0, Copy, between(_, High)),
        \+ crossed(Low, High),          % which spares the solver most pairs of leaves
        narrowed(lt(attr(N), attr(Copy)), Region0, Region)
    ).

claim_parts(Claim, Schema, Premise, Conclusion) :-
    (   Claim = if(Written, Inner)
    ->  premise(Schema, Written, First),
        claim_parts(Inner, Schema, Rest, Conclusion),
        Premise = [First, Rest]
    ;   Claim = monotonic(Given)
    ->  checked_constraints(Schema, [Given], [Constraint]),
        Premise-Conclusion = []-monotonic(Constraint)
    ;   Claim =.. [Kind, Given],
        memberchk(Kind, [always, never])
    ->  named_class(Schema, Given, Class),
        Premise = [],
        Conclusion =.. [Kind, Class]
    ;   refuse(bad_claim(Claim))
    ).

premise(Schema, Written, Premise) :-
    (   is_list(Written)
    ->  maplist(premise(Schema), Written, Premise)
    ;   Written = (A, B)
    ->  premise(Schema, [A, B], Premise)
    ;   ( Written = or(A, B) ; Written = (A ; B) )
    ->  maplist(premise(Schema), [A, B], [Left, Right]),
        Premise = or(Left, Right)
    ;   named_condition(Schema, Written, Premise),
        (   condition_test(Premise, Test, _),
            opaque_test(Test, Why)
        ->  refuse(cannot_reason(Why))
        ;   true
        )
    ).

assumed(Premise, Region0, Region) :-
    (   is_list(Premise)
    ->  foldl(assumed, Premise, Region0, Region)
    ;   Premise = or(Left, Right)
    ->  member(Either, [Left, Right]),
        assumed(Either, Region0, Region)
    ;   narrowed(Premise, Region0, Region)
    ).

contradicts(never(Class), Class).
contradicts(always(Class), Other) :-
    Other \== Class.

%!  equivalent(+Model1, +Model2) is semidet.
%
%   The two give the same class to every complete example.

equivalent(Model1, Model2) :-
    \+ disagreeing_region(Model1, Model2, _, _, _, _).

%!  disagreement(+Model1, +Model2, -Classes:pair, -Constraints:list, -Example:list) is nondet.
%
%   Wherever Constraints hold, the models give the different Classes, Class1-Class2.
%   Attributes are matched by name, and numbers are as for verify/3.

disagreement(Model1, Model2, Classes, Constraints, Named) :-
    disagreeing_region(Model1, Model2, Schema, Classes, Conditions, Example),
    maplist(condition_names(Schema), Conditions, Constraints),
    example_names(Schema, Example, Named).

%!  disagreeing_region(+Model1, +Model2, -Schema, -Classes, -Conditions, -Example) is nondet.
%
%   Schema has the attributes of both, which Conditions give by number.

disagreeing_region(Model1, Model2, Schema, Class1-Class2, Conditions, Example) :-
    reasoned_tree(Model1, schema(Attributes1, Target), Tree1),
    reasoned_tree(Model2, Schema2, Own2),
    Schema2 = schema(Attributes2, _),
    foldl(joined, Attributes2, Attributes1, Attributes),
    Schema = schema(Attributes, Target),
    mapsubterms(renumbered(Schema2, Schema), Own2, Tree2),
    whole_region(Schema, [], Whole),
    attribute_scales(Schema, [Tree1, Tree2], [], Scales),
    explore(Tree1, Whole, Class1, Part),
    explore(Tree2, Part, Class2, Region),
    Class1 \== Class2,
    region_example(Region, Scales, whole, Example),
    region_conditions(Region, Conditions).

joined(attribute(Name, Type2), Attributes0, Attributes) :-
    (   select(attribute(Name, Type1), Attributes0, attribute(Name, Type), Attributes)
    ->  (   Type1 = ordered(_),
            Type1 == Type2
        ->  Type = Type1
        ;   type_values(Type1, Values1),
            type_values(Type2, Values2)
        ->  union(Values2, Values1, Values),
            Type = discrete(Values)
        ;   Type1 == Type2
        ->  Type = Type1
        ;   refuse(types_differ(Name))
        )
    ;   append(Attributes0, [attribute(Name, Type2)], Attributes)
    ).

renumbered(Old, New, attr(N0), attr(N)) :-
    renumbered_key(Old, New, N0-_, N-_).
renumbered(Old, New, common(Values0), common(Values)) :-
    maplist(renumbered_key(Old, New), Values0, Values).
renumbered(Old, New, ranges(Ranges0), ranges(Ranges)) :-
    maplist(renumbered_key(Old, New), Ranges0, Ranges).

renumbered_key(Old, New, N0-Value, N-Value) :-
    schema_attribute(Old, N0, Name, _),
    attribute_number(New, Name, N).
