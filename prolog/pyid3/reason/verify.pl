:- module(pyid3_verify,
          [ verify/3,                   % +Model, +Claim, -Verdict
            verify/4,                   % +Model, +Claim, -Verdict, +Options
            claim_verdict/5,            % +Model, +Claim, +Options, -Verdict, -Narrowing
            scoped_verdict/3            % :Refute, +Options, -Outcome
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named').
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1]).
:- use_module('../models/classify', [class_probabilities/3, decide/3]).
:- use_module('../models/kinds', [body_exposure/2, is_card/1, model_says/2]).
:- use_module('../models/monotonic', [checked_constraints/3]).
:- use_module('../models/probabilities', [as_relabelled/2]).
:- use_module('../models/remainder', [remainder/2]).
:- use_module('../target/weights', [class_weight/3]).
:- use_module(budget, [search_option/3, undecided/0, unless_undecided/2]).
:- use_module(explore).
:- autoload(mixture, [mixture_falls/6]).
:- use_module(narrow, [narrowed/3]).
:- use_module(point, [attribute_scales/4, found_region/6]).
:- use_module(region, [attribute_domain/3, crossed/2]).
:- autoload(totals, [card_falls/6]).

/** <module> Proving claims about every example that a model accepts

A claim is proved by searching all the regions in which it could fail, and finding each one empty.
*/

%!  verify(+Model, +Claim, -Verdict) is det.
%!  verify(+Model, +Claim, -Verdict, +Options) is det.
%
%   Claim is always(Class), never(Class), monotonic(Name = Class) or if(Premise, Claim).
%   For a numeric target it may be a bound such as price >= 1000, or monotonic(Name = up) or
%   `down`. With an exposure it is about one unit of that.
%   A Premise is a condition, a list of premises that all hold, or or(Premise, Premise).
%   Verdict is one of these:
%
%     - proved
%       Claim holds for any numbers, any categories, and any values missing.
%     - vacuous
%       It holds because no example meets its premise.
%     - counter_example(Example, Class)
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
    must_be(ground, Claim),
    reasoned_tree(Model, Schema, Tree),
    claim_parts(Claim, Schema, Premise, Sought),
    forall(( body_exposure(Tree, N), ( sub_term(attr(N), Premise) ; Sought = monotonic(N-_) ) ),
           refuse(claim_on_exposure)),
    attribute_scales(Schema, [Tree], [], Scales),
    scoped_verdict(refuted(Sought, Premise, Schema-Tree, Scales), Options, Found-Narrowing),
    (   Found == proved,
        \+ unless_undecided(found_region(assumed(Premise), Schema-Scales, [], Options, _, _), true)
    ->  Verdict = vacuous
    ;   Verdict = Found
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
% Two examples that differ only in attribute N are one example with a second copy of N.
refuted(monotonic(N-Class), Premise, Schema-Tree, Scales0, Options, Verdict) :-
    !,
    Schema = schema(Attributes, Target),
    nth1(N, Attributes, attribute(Name, Type)),
    append(Attributes, [attribute(raised(Name), Type)], Both),
    length(Both, Copy),
    findall(Copy-Scale, memberchk(N-Scale, Scales0), Scales, Scales0),
    unit_exposure(Tree, Fixed),
    member(Breach, [falls, turns]),
    Search = breach(Breach, Premise, Tree, Class, Type, N-Copy),
    confirmed(found_region(Search, schema(Both, Target)-Scales, Fixed, Options, _, Values),
              ( append(Example, [Higher], Values),
                nth1(N, Example, _, Others),
                nth1(N, Raised, Higher, Others),
                pair_verdict(Breach, Tree, Class, Example, Raised, Verdict)
              )).
refuted(Wanted, Premise, Schema-Tree, Scales, Options, counter_example(Example, Class)) :-
    unit_exposure(Tree, Fixed),
    Search = answered(Premise, Tree, Wanted),
    confirmed(found_region(Search, Schema-Scales, Fixed, Options, _, Example),
              ( decide(Tree, Example, Class), is_wanted(Wanted, Class) )).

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

answered(Premise, Tree, Wanted) -->
    assumed(Premise),
    explore(Tree, Wanted).

breach(Breach, Premise, Tree, Class, Type, N-Copy) -->
    { mapsubterms(copied(N, Copy), Premise, RaisedPremise) },
    foldl(placed(Type), [N, Copy]),
    assumed([Premise, RaisedPremise]),
    (   { Breach == falls }
    ->  falls(Tree, Class, N-Copy)
    ;   { as_relabelled(Tree, Voting), mapsubterms(copied(N, Copy), Tree, Raised) },
        falls(Voting, Class, N-Copy),
        explore(Tree, class(Class)),
        explore(Raised, other_than(Class))
    ),
    below(Type, N, Copy).

% The last way is the plain definition. The first needs probabilities that mix linearly.
falls(Tree, Class, N-Copy) -->
    { mapsubterms(copied(N, Copy), Tree, Raised) },
    (   { model_says(Tree, kind(tree)),
          \+ ( model_says(Tree, leaf(_, _, _, Votes)), remainder(Votes, _) )
        }
    ->  mixture_falls(Tree, Raised, N, Class)
    ;   { is_card(Tree) }
    ->  card_falls(Tree, Raised, N, Class)
    ;   explore_probability(Tree, Class, Before),
        explore_probability(Raised, Class, After),
        { After < Before - 1.0e-9 }
    ).

copied(N, Copy, attr(N), attr(Copy)).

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

pair_verdict(falls, Tree, mean(Way), Example, Raised, falls(Way, Example-Before, Raised-After)) :-
    !,
    maplist(decide(Tree), [Example, Raised], [Before, After]),
    ( Way == up -> After < Before ; After > Before ).
pair_verdict(falls, Tree, Class, Example, Raised, falls(Class, Example-Before, Raised-After)) :-
    maplist(probability(Tree, Class), [Example, Raised], [Before, After]),
    After < Before.
pair_verdict(turns, Tree, Class, Example, Raised, turns(Class, Example, Raised, Other)) :-
    maplist(decide(Tree), [Example, Raised], [Class, Other]),
    Other \== Class.

probability(Tree, Class, Example, Probability) :-
    class_probabilities(Tree, Example, Probabilities),
    class_weight(Probabilities, Class, Probability).

% Sought is what would refute the claim, as explore/4 takes it, or else monotonic(N-Class).
claim_parts(Claim, Schema, Premise, Sought) :-
    (   Claim = if(Written, Inner)
    ->  premise(Schema, Written, First),
        claim_parts(Inner, Schema, Rest, Sought),
        Premise = [First, Rest]
    ;   Claim = monotonic(Given)
    ->  checked_constraints(Schema, [Given], [Constraint]),
        Premise = [],
        Sought = monotonic(Constraint)
    ;   memberchk(Claim-Sought, [never(Given)-class(Class), always(Given)-other_than(Class)])
    ->  named_class(Schema, Given, Class),
        Premise = []
    ;   Schema = schema(_, attribute(Target, continuous)),
        Claim =.. [Sign, Target, Given],
        memberchk(Sign-Opposite, [(<)-(>=), (=<)-(>), (>)-(=<), (>=)-(<)])
    ->  Breach =.. [Opposite, Given],
        named_wanted(Schema, Breach, Sought),
        Premise = []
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
