:- module(pyid3_verify,
          [ verify/3,                   % +Model, +Claim, -Verdict
            verify/4,                   % +Model, +Claim, -Verdict, +Options
            claim_verdict/5,            % +Model, +Claim, +Options, -Verdict, -Narrowing
            scoped_verdict/3            % :Refute, +Options, -Outcome
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, same_length/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/named', [example_names/3]).
:- use_module('../data/schema', [model_tree/3, schema_attribute/4, schema_classes/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/classify', [class_probabilities/3, decide/3]).
:- use_module('../models/kinds', [body_exposure/2, is_card/1]).
:- use_module('../models/nodes', [renumbered/3]).
:- use_module('../models/probabilities', [as_relabelled/2, replaced/4]).
:- use_module('../target/weights', [class_weight/3]).
:- use_module(budget, [search_option/3, undecided/0, unless_undecided/2]).
:- use_module(claims, [claim_parts/4, varied/2]).
:- use_module(explore).
:- autoload(mixture, [mixture_falls/6]).
:- use_module(narrow, [narrowed/3]).
:- use_module(point, [attribute_scales/4, found_region/6]).
:- use_module(region, [attribute_domain/3, crossed/2]).
:- autoload(totals, [card_falls/6, card_turns/4]).

/** <module> Proving claims about every example that a model accepts

A claim is proved by searching all the regions in which it could fail, and finding each one empty.
*/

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
    ;   Narrowing == []
    ->  true
    ;   print_message(informational, error(pyid3(holds_with(Narrowing)), _))
    ),
    model_tree(Model, Schema, _),
    mapsubterms(example_names_if_list(Schema), Found, Verdict).

example_names_if_list(Schema, Example, Named) :-
    is_list(Example),
    example_names(Schema, Example, Named).

%!  claim_verdict(+Model, +Claim, +Options:list, -Verdict, -Narrowing:list) is det.
%
%   As verify/4, with examples by position. Narrowing is what holds_with/1 gives.

claim_verdict(Model, Claim, Options, Verdict, Narrowing) :-
    reasoned_tree(Model, Schema, Tree),
    claim_parts(Claim, Schema, Premise, Sought),
    varied(Sought, Ns),
    forall(( body_exposure(Tree, N), ( sub_term(attr(N), Premise) ; member(N, Ns) ) ),
           refuse(claim_on_exposure)),
    attribute_scales(Schema, [Tree], [], Scales),
    scoped_verdict(refuted(Sought, Premise, Schema-Tree, Scales), Options, Found-Further),
    append(Further, Options, Narrower),
    (   ( Found == proved ; Further \== [] ),
        \+ unless_undecided(found_region(assumed(Premise), Schema-Scales, [], Narrower, _, _), true)
    ->  Narrowing = [],                 % as an empty proof is not worth advising
        ( Found == proved -> Verdict = vacuous ; Verdict = Found )
    ;   Verdict-Narrowing = Found-Further
    ).

%!  scoped_verdict(:Refute, +Options:list, -Outcome:pair) is det.
%
%   Outcome is Verdict-Narrowing. Verdict is the first answer of call(Refute, Options, Verdict), or
%   else `proved` or `undecided`. The narrowest scope comes first, as its answers are the plainest.

:- meta_predicate scoped_verdict(2, +, -).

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

% The search adds up shares in another order than decide/3, which on a knife's edge could matter.
% So what it finds is confirmed.
%
% Two examples that differ only in some attributes are one example with a second copy of each. The
% Twin of the model reads those copies.
refuted(Sought, Premise, Schema-Tree, Scales0, Options, Verdict) :-
    varied(Sought, Ns),
    Schema = schema(Attributes0, Target),
    foldl(with_copy, Ns, Moves, Attributes0-Scales0, Attributes-Scales),
    maplist(renumbered(Moves), [Tree, Premise], [Twin, TwinPremise]),
    ( Moves == [] -> Premises = Premise ; Premises = [Premise, TwinPremise] ),
    unit_exposure(Tree, Fixed),
    breach(Sought, Schema, Breach),
    Search = broken(Breach, Premises, Tree-Twin, Moves),
    same_length(Attributes0, Example),
    confirmed(found_region(Search, schema(Attributes, Target)-Scales, Fixed, Options, _, Values),
              ( append(Example, _, Values),
                foldl(copy_taken(Values), Moves, Example, Other),
                verdict(Breach, Tree, Example, Other, Verdict)
              )).

with_copy(N, N-Copy, Attributes0-Scales0, Attributes-Scales) :-
    nth1(N, Attributes0, attribute(Name, Type)),
    append(Attributes0, [attribute(copy(Name), Type)], Attributes),
    length(Attributes, Copy),
    findall(Copy-Scale, memberchk(N-Scale, Scales0), Scales, Scales0).

copy_taken(Values, N-Copy, Example0, Example) :-
    nth1(Copy, Values, Value),
    replaced(N, Example0, Value, Example).

% The ways in which a claim can fail.
breach(answer(Wanted), _, answer(Wanted)).
breach(chance(Class, Within), _, chance(Class, Within)).
breach(monotonic(N-Class), Schema, rises(Type, Breach)) :-
    schema_attribute(Schema, N, _, Type),
    member(Breach, [falls(Class), turns(Class)]).
breach(changes(_, What), Schema, changes(Own)) :-
    (   What == probability
    ->  schema_classes(Schema, Classes),
        ( Classes = [_, Class] -> true ; member(Class, Classes) ),
        Own = probability(Class)
    ;   Own = What
    ).

:- meta_predicate confirmed(0, 0).

confirmed(Find, Check) :-
    Doubt = doubt(false),
    (   limit(200, Find),
        nb_setarg(1, Doubt, true),
        once(Check)
    ->  true
    ;   Doubt = doubt(true),
        undecided
    ).

broken(answer(Wanted), Premise, Tree-_, _) -->
    assumed(Premise),
    explore(Tree, Wanted).
broken(chance(Class, Within), Premise, Tree-_, _) -->
    assumed(Premise),
    explore_chance(Tree, Class, Within).
broken(rises(Type, Breach), Premises, Tree-Raised, [N-Copy]) -->
    foldl(placed(Type), [N, Copy]),
    assumed(Premises),
    (   { Breach = falls(Class) }
    ->  falls(Tree-Raised, N, Class)
    ;   { Breach = turns(Class), maplist(as_relabelled, [Tree, Raised], [Voting, Higher]) },
        falls(Voting-Higher, N, Class),
        explore(Tree, class(Class)),
        explore(Raised, other_than(Class))
    ),
    below(Type, N, Copy).
broken(changes(What), Premises, Tree-Twin, _) -->
    assumed(Premises),
    explore_parting(Tree, Twin),
    (   { memberchk(What-Key, [probability(Key)-Key, prediction-mean(up)]) }
    ->  { member(Pair, [Tree-Twin, Twin-Tree]) },
        falls(Pair, none, Key)
    ;   { is_card(Tree) }
    ->  card_turns(Tree, Twin)
    ;   explore(Tree, class(Class)),
        explore(Twin, other_than(Class))
    ).

% The last way is the plain definition.
falls(Tree-Raised, N, Class) -->
    (   { mixes_linearly(Tree) }
    ->  mixture_falls(Tree, Raised, N, Class)
    ;   { is_card(Tree) }
    ->  card_falls(Tree, Raised, N, Class)
    ;   explore_probability(Tree, Class, Before),
        explore_probability(Raised, Class, After),
        { After < Before - 1.0e-9 }
    ).

% Only a value that has a place in the order can be said to rise.
placed(Type, N) -->
    (   { Type = ordered(Values) }
    ->  narrowed(in(attr(N), Values))
    ;   narrowed(not(missing(attr(N))))
    ).

below(Type, N, Copy, Region0, Region) :-
    (   Type = ordered(Values)
    ->  append(_, [Value|Higher], Values),
        foldl(narrowed, [eq(attr(N), Value), in(attr(Copy), Higher)], Region0, Region)
    ;   attribute_domain(Region0, N, between(Low, _)),
        attribute_domain(Region0, Copy, between(_, High)),
        \+ crossed(Low, High),          % which spares the solver most pairs of leaves
        narrowed(lt(attr(N), attr(Copy)), Region0, Region)
    ).

verdict(answer(Wanted), Tree, Example, _, counter_example(Example, Class)) :-
    decide(Tree, Example, Class),
    is_wanted(Wanted, Class).
verdict(chance(Class, Within), Tree, Example, _, likely(Class, Example, Probability)) :-
    probability(Tree, Class, Example, Probability),
    is_wanted(Within, Probability).
verdict(rises(_, falls(Key)), Tree, Example, Raised, falls(Way, Example-Before, Raised-After)) :-
    (   Key = mean(Way)
    ->  maplist(decide(Tree), [Example, Raised], [Before, After]),
        ( Way == up -> After < Before ; After > Before )
    ;   Way = Key,
        maplist(probability(Tree, Key), [Example, Raised], [Before, After]),
        After < Before
    ).
verdict(rises(_, turns(Class)), Tree, Example, Raised, turns(Class, Example, Raised, Other)) :-
    maplist(decide(Tree), [Example, Raised], [Class, Other]),
    Other \== Class.
verdict(changes(What), Tree, Example, Twin, changes(What, Example-Before, Twin-After)) :-
    ( What = probability(Class) -> Answer = probability(Tree, Class) ; Answer = decide(Tree) ),
    maplist(Answer, [Example, Twin], [Before, After]),
    ( What == class -> After \== Before ; After =\= Before ).

probability(Tree, Class, Example, Probability) :-
    class_probabilities(Tree, Example, Probabilities),
    class_weight(Probabilities, Class, Probability).

assumed(Premise, Region0, Region) :-
    (   is_list(Premise)
    ->  foldl(assumed, Premise, Region0, Region)
    ;   Premise = or(Left, Right)
    ->  member(Either, [Left, Right]),
        assumed(Either, Region0, Region)
    ;   narrowed(Premise, Region0, Region)
    ).
