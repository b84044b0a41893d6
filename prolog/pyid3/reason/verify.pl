:- module(pyid3_verify,
          [ verify/3,                   % +Model, +Claim, -Verdict
            verify/4,                   % +Model, +Claim, -Verdict, +Options
            claim_verdict/5,            % +Model, +Claim, +Options, -Verdict, -Narrowing
            scoped_verdict/3,           % :Refute, +Options, -Outcome
            claim_parts/3,              % +Claim, +Schema, -Parts
            assumed//2                  % :Assume, +Premise
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth1/3, same_length/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named', [example_names/3, named_class/3, named_condition/3]).
:- use_module('../data/schema', [ attribute_number/3, model_tree/3, schema_attribute/4,
                                  schema_classes/2 ]).
:- use_module('../data/vectors', [changed/3]).
:- use_module('../messages', [inform/1, refuse/1, require/2]).
:- use_module('../models/classify', [class_probabilities/3, decide/3]).
:- use_module('../models/kinds', [body_exposure/2]).
:- use_module('../models/monotonic', [checked_constraints/3]).
:- use_module('../models/nodes', [renumbered/3]).
:- use_module('../models/probabilities', [as_relabelled/2]).
:- use_module('../target/weights', [class_weight/3]).
:- use_module(explore, [ confirmed/3, explore//2, found_region/6, is_wanted/2, named_wanted/3,
                         parting//2, reasoned_tree/3, search_option/3, unknown_codes/3,
                         unless_undecided/2 ]).
:- use_module(region, [attribute_domain/3, attribute_type/3, crossed/2, sign_range/3]).
:- use_module(solver, [narrowed//1]).

/** <module> Proving claims about every example that a model accepts

A claim is proved by searching all the regions in which it could fail, and finding each one empty.
A _breach_ is one way to fail, for one example or for two that differ in the _varied_ attributes:

    Premise ::= Condition | [Premise, ...] | or(Premise, Premise)
    Breach  ::= one(Question) | rises(falls(Key)) | rises(turns(Class)) | changes(What)
*/

:- meta_predicate
    scoped_verdict(2, +, -),
    assumed(3, +, ?, ?).

%!  verify(+Model, +Claim, -Verdict) is det.
%!  verify(+Model, +Claim, -Verdict, +Options) is det.
%
%   Claim is one of these, or if(Premise, Claim):
%
%     - always(Class), or never(Class)
%     - probability(Class) =< Number, or likewise with <, > or >=
%     - Target >= Number, and so on, for a numeric target
%       With an exposure it is about one unit of that.
%     - monotonic(Name = Class)
%       For a numeric target, Class is `up` or `down`.
%     - never_changes(Names, What)
%       Two examples that differ only in these attributes get the same `class`, `prediction`,
%       `probability` of every class, or probability(Class).
%
%   A Premise is a condition, a list of premises that all hold, or or(Premise, Premise).
%   Verdict is one of these:
%
%     - proved
%       Claim holds for any numbers, any categories, and any values missing.
%     - vacuous
%       It holds because no example meets its premise.
%     - counter_example(Example, Class)
%     - likely(Class, Example, Probability)
%       Example breaks a bound on the probability.
%     - changes(What, Example-Answer, Twin-OtherAnswer)
%     - falls(Class, Example-Probability, Raised-LessProbability)
%       More of Name makes Class less likely. Class may be `up` or `down`, with two numbers.
%     - turns(Class, Example, Raised, OtherClass)
%       More of Name takes Class away, because a leaf was relabelled.
%     - undecided
%
%   Options:
%
%     - complete(+Boolean)
%       If `true`, leave out examples with a missing value or a category that training never saw.
%     - numbers(+Kind)
%       With `whole`, an attribute that was always whole in training ranges over whole numbers.
%       Default is `real`.
%     - budget(+Steps)
%       How far to search before answering `undecided`. Default is 500,000.
%     - holds_with(-Options)
%       The fewest further options that would make Claim true, or []. If you do not
%       ask for them, they are printed.

verify(Model, Claim, Verdict) :-
    verify(Model, Claim, Verdict, []).

verify(Model, Claim, Verdict, Options) :-
    claim_verdict(Model, Claim, Options, Found, Narrowing),
    (   option(holds_with(Asked), Options)
    ->  Asked = Narrowing
    ;   forall(Narrowing = [_|_], inform(holds_with(Narrowing)))
    ),
    model_tree(Model, Schema, _),
    mapsubterms(example_names_if_list(Schema), Found, Verdict).

example_names_if_list(Schema, Example, Named) :-
    is_list(Example),
    example_names(Schema, Example, Named).

%!  claim_verdict(+Model, +Claim, +Options:list, -Verdict, -Narrowing:list) is det.
%
%   As verify/4, with examples by position. Narrowing is what holds_with/1 gives.

claim_verdict(Model, Claim, Given, Verdict, Narrowing) :-
    Options = [unknown_in([Model])|Given],
    reasoned_tree(Model, Schema, Tree),
    claim_parts(Claim, Schema, Parts),
    Parts = claim(Premise, Varied, _),
    forall(( body_exposure(Tree, N), ( sub_term(attr(N), Premise) ; member(N, Varied) ) ),
           refuse(claim_on_exposure)),
    unknown_codes(Schema, [Model], Codes),
    forall(( member(M-Values, Codes),
             member(Value, Values),
             sub_term(eq(attr(M), Value), Premise),
             \+ sub_term(not(eq(attr(M), Value)), Premise),
             schema_attribute(Schema, M, Name, _)
           ),
           refuse(claim_on_code(Name))),
    scoped_verdict(refuted(Parts, Schema, Tree), Options, Found-Further),
    append(Further, Options, Narrower),
    Instance = found_region(assumed(narrowed, Premise), Schema-[Tree], [], Narrower, _, _),
    (   ( Found == proved ; Further \== [] ),
        \+ unless_undecided(Instance, true)
    ->  Narrowing = [],                 % as an empty proof is not worth advising
        ( Found == proved -> Verdict = vacuous ; Verdict = Found )
    ;   Verdict = Found,
        Narrowing = Further
    ).

%!  scoped_verdict(:Refute, +Options:list, -Outcome:pair) is det.
%
%   Outcome is Verdict-Narrowing. Verdict is the first answer of call(Refute, Options, Verdict), or
%   else `proved` or `undecided`. The narrowest scope comes first, as its answers are the plainest.

scoped_verdict(Refute, Options, Verdict-Narrowing) :-
    findall(Option, ( narrowing(Name, Wide, Option), search_option(Name, Options, Wide) ), All),
    verdict_with(All, Refute, Options, Narrowest),
    (   ( All == [] ; compound(Narrowest) )
    ->  Verdict = Narrowest,
        Narrowing = []
    ;   verdict_with([], Refute, Options, Verdict),
        (   ( Verdict == proved ; Narrowest == undecided )
        ->  Narrowing = []
        ;   All = [_, _],
            member(Option, All),
            verdict_with([Option], Refute, Options, proved)
        ->  Narrowing = [Option]
        ;   Narrowing = All
        )
    ).

narrowing(complete, false, complete(true)).
narrowing(numbers, real, numbers(whole)).

verdict_with(Narrowing, Refute, Given, Verdict) :-
    append(Narrowing, Given, Options),
    (   unless_undecided(call(Refute, Options, Found), Found = undecided)
    ->  Verdict = Found
    ;   Verdict = proved
    ).

%!  claim_parts(+Claim, +Schema, -Parts) is det.
%
%   Claim is written as for verify/4, and Parts is claim(Premise, Varied, Breaches).

claim_parts(Claim, Schema, claim(Premise, Varied, Breaches)) :-
    must_be(ground, Claim),
    (   Claim = if(Written, Inner)
    ->  premise(Schema, Written, First),
        claim_parts(Inner, Schema, claim(Rest, Varied, Breaches)),
        Premise = [First, Rest]
    ;   breaches(Claim, Schema, Varied, Breaches)
    ->  Premise = []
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
        condition_test(Premise, Test, _),
        forall(opaque_test(Test, Why), refuse(cannot_reason(Why)))
    ).

breaches(always(Label), Schema, [], [one(gives(other_than(Class)))]) :-
    named_class(Schema, Label, Class).
breaches(never(Label), Schema, [], [one(gives(class(Class)))]) :-
    named_class(Schema, Label, Class).
breaches(monotonic(Given), Schema, [N], [rises(falls(Key)), rises(turns(Key))]) :-
    checked_constraints(Schema, [Given], [N-Key]).
breaches(never_changes(Given, Answer), Schema, Varied, Breaches) :-
    ( is_list(Given) -> Names = Given ; Names = [Given] ),
    maplist(attribute_number(Schema), Names, Numbers),
    sort(Numbers, Varied),
    bagof(changes(What), watched(Answer, Schema, What), Breaches).
breaches(Claim, Schema, [], [one(Question)]) :-
    Claim =.. [Sign, Subject, Given],
    opposite(Sign, Opposite, Side),
    (   Subject = probability(_)
    ->  watched(Subject, Schema, probability(Class)),
        require(( number(Given), Given >= 0, Given =< 1 ), bad_probability(Given)),
        Edge is Given * (1 + Side * 1.0e-9),
        sign_range(Opposite, Edge, Range),
        Question = chance(Class, Range)
    ;   Schema = schema(_, attribute(Subject, continuous)),
        Beyond =.. [Opposite, Given],
        named_wanted(Schema, Beyond, Range),
        Question = gives(Range)
    ).

% Probabilities that agree to nine digits are equal, so that the rounding of floats refutes nothing.
% A bound on one therefore moves a little towards the given side.
opposite(<, >=, -1).
opposite(=<, >, 1).
opposite(>, =<, 1).
opposite(>=, <, -1).

watched(Answer, Schema, What) :-
    (   memberchk(Answer, [class, prediction])
    ->  ( schema_classes(Schema, _) -> What = class ; What = prediction )
    ;   memberchk(Answer, [probability, probability(Label)]),
        require(schema_classes(Schema, Classes), for_classes('a probability')),
        (   nonvar(Label)
        ->  named_class(Schema, Label, Class)
        ;   ( Classes = [_, Class] -> true ; member(Class, Classes) )
        ),
        What = probability(Class)
    ).

%!  assumed(:Assume, +Premise)// is nondet.
%
%   Assume each condition of one of the ways in which Premise can hold.

assumed(Assume, Premise) -->
    (   { is_list(Premise) }
    ->  foldl(assumed(Assume), Premise)
    ;   { Premise = or(Left, Right) }
    ->  ( assumed(Assume, Left) ; assumed(Assume, Right) )
    ;   call(Assume, Premise)
    ).

% Two examples that differ only in some attributes are one example with a second copy of each. The
% Twin of the model reads those copies.
%
% The search adds up shares in another order than decide/3, which on a knife's edge could matter.
% So what it finds is confirmed.
refuted(claim(Premise, Varied, Breaches), schema(Own, Target), Tree, Options, Verdict) :-
    foldl(with_copy, Varied, Moves, Own, Attributes),
    maplist(renumbered(Moves), [Tree, Premise], [Twin, TwinPremise]),
    maplist(list_to_set, [[Tree, Twin], [Premise, TwinPremise]], [Trees, Premises]),
    member(Breach, Breaches),
    Search = broken(Breach, Premises, Tree-Twin, Moves),
    Models = schema(Attributes, Target)-Trees,
    same_length(Own, Example),
    confirmed(limit(200, found_region(Search, Models, [], Options, _, Both)),
              ( append(Example, Copies, Both),
                pairs_keys_values(Pairs, Varied, Copies),
                changed(Example, Pairs, Other),
                verdict(Breach, Tree, Example, Other, Verdict)
              ),
              true).

with_copy(N, N-Copy, Attributes0, Attributes) :-
    nth1(N, Attributes0, Attribute),
    append(Attributes0, [Attribute], Attributes),
    length(Attributes, Copy).

broken(one(Question), Premises, Tree-_, _) -->
    assumed(narrowed, Premises),
    explore(Tree, Question).
broken(rises(Breach), Premises, Tree-Raised, [N-Copy]) -->
    foldl(placed, [N, Copy]),
    assumed(narrowed, Premises),
    (   { Breach = falls(Key) }
    ->  explore(Tree, falls(Raised, N, Key))
    ;   { Breach = turns(Class), maplist(as_relabelled, [Tree, Raised], [Voting, Higher]) },
        explore(Voting, falls(Higher, N, Class)),
        explore(Tree, gives(class(Class))),
        explore(Raised, gives(other_than(Class)))
    ),
    below(N, Copy).
broken(changes(What), Premises, Tree-Twin, _) -->
    assumed(narrowed, Premises),
    parting(Tree, Twin),
    (   { What == class }
    ->  explore(Tree, turns(Twin))
    ;   { What = probability(Key) -> true ; Key = mean(up) },
        ( explore(Tree, falls(Twin, none, Key)) ; explore(Twin, falls(Tree, none, Key)) )
    ).

% Only a value that has a place in the order can be said to rise.
placed(N, Region0, Region) :-
    (   attribute_type(Region0, N, ordered(Values))
    ->  narrowed(in(attr(N), Values), Region0, Region)
    ;   narrowed(not(missing(attr(N))), Region0, Region)
    ).

below(N, Copy, Region0, Region) :-
    (   attribute_type(Region0, N, ordered(Values))
    ->  append(_, [Value|Higher], Values),
        foldl(narrowed, [eq(attr(N), Value), in(attr(Copy), Higher)], Region0, Region)
    ;   attribute_domain(Region0, N, between(Low, _)),
        attribute_domain(Region0, Copy, between(_, High)),
        \+ crossed(Low, High),          % which spares the solver most pairs of leaves
        narrowed(lt(attr(N), attr(Copy)), Region0, Region)
    ).

verdict(one(gives(Wanted)), Tree, Example, _, counter_example(Example, Class)) :-
    decide(Tree, Example, Class),
    is_wanted(Wanted, Class).
verdict(one(chance(Class, Range)), Tree, Example, _, likely(Class, Example, Probability)) :-
    answer(probability(Class), Tree, Example, Probability),
    is_wanted(Range, Probability).
verdict(rises(falls(Key)), Tree, Example, Raised, falls(Way, Example-Before, Raised-After)) :-
    ( Key = mean(Way) -> What = prediction ; Way = Key, What = probability(Key) ),
    maplist(answer(What, Tree), [Example, Raised], [Before, After]),
    ( Key == mean(down) -> After > Before ; After < Before ).
verdict(rises(turns(Class)), Tree, Example, Raised, turns(Class, Example, Raised, Other)) :-
    maplist(decide(Tree), [Example, Raised], [Class, Other]),
    Other \== Class.
verdict(changes(What), Tree, Example, Twin, changes(What, Example-Before, Twin-After)) :-
    maplist(answer(What, Tree), [Example, Twin], [Before, After]),
    ( What == class -> After \== Before ; After =\= Before ).

answer(What, Tree, Example, Answer) :-
    (   What = probability(Class)
    ->  class_probabilities(Tree, Example, Probabilities),
        class_weight(Probabilities, Class, Answer)
    ;   decide(Tree, Example, Answer)
    ).
