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
:- use_module(library(lists), [append/3, member/2, select/4, union/3]).
:- use_module(library(option), [option/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named').
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1]).
:- use_module(explore, [explore/4, reasoned_tree/3]).
:- use_module(narrow, [narrowed/3]).
:- use_module(point, [attribute_scales/4, region_example/4]).
:- use_module(region, [region_conditions/2, whole_region/3]).

/** <module> Proving claims about all complete examples

A complete example has a declared value for each discrete attribute, and any
number for each numeric one.
*/

%!  verify(+Model, +Claim, -Verdict) is det.
%!  verify(+Model, +Claim, -Verdict, +Options) is det.
%
%   Claim is always(Class), never(Class) or if(Premise, Claim). A Premise is a
%   condition, a list of premises that all hold, or or(Premise, Premise).
%   Verdict is `proved`, counter_example(Example, Class), or `vacuous` if no
%   example meets the premise. Option:
%
%     - numbers(+Kind)
%       With `whole`, the default, an attribute that was always whole in training
%       ranges over whole numbers. With `real`, all range over the reals.

verify(Model, Claim, Verdict) :-
    verify(Model, Claim, Verdict, []).

verify(Model, Claim, Verdict, Options) :-
    option(numbers(Numbers), Options, whole),
    claim_verdict(Model, Claim, Numbers, Found),
    (   Found = counter_example(Example, Class)
    ->  model_tree(Model, Schema, _),
        example_names(Schema, Example, Named),
        Verdict = counter_example(Named, Class)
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
    (   assumed(Premise, Whole, Assumed),
        explore(Tree, Assumed, Class, Region),
        contradicts(Conclusion, Class),
        region_example(Region, Scales, Numbers, Example)
    ->  Verdict = counter_example(Example, Class)
    ;   assumed(Premise, Whole, Assumed),
        region_example(Assumed, Scales, Numbers, _)
    ->  Verdict = proved
    ;   Verdict = vacuous
    ).

claim_parts(Claim, Schema, Premise, Conclusion) :-
    (   Claim = if(Written, Inner)
    ->  premise(Schema, Written, First),
        claim_parts(Inner, Schema, Rest, Conclusion),
        Premise = [First, Rest]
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
