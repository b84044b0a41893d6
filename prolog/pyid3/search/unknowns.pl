:- module(pyid3_unknowns,
          [ divide/4,                   % +Cases, +Test, +Settings, -Parts
            unknown_way/4,              % +Cases, +Test, +Settings, -Way
            share_out/4,                % +Sizes, +Known, +Unknown, -Parts
            cases_weight/2,             % +Cases, -Weight
            filler/5,                   % +Strategy, +Ns, +Cases, +Settings, -Filler
            mean_value/2,               % +Weights, -Mean
            fills_for_scoring/1,        % +Settings
            filled_for_scoring/4,       % +Ns, +List, +Settings, -Filled
            has_gaps/3,                 % +Schema, +Cases, -N
            with_best_ways/4,           % +Cases, +Settings, +Offers0, -Offers
            best_way/4,                 % +Cases, +Settings, +Test, -Number
            same_split/3,               % +Short, +Settings, -Test
            missing_offer/4             % +Cases, +Settings, +N, -Offer
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4, sum_list/2]).
:- use_module('../core/findbest', [findbest/6]).
:- use_module('../criteria/test', [outcome/3, test_attributes/2]).
:- use_module('../data/numbers', [infinite/1, tidy_number/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../models/probabilities', [fill_unknowns/3]).
:- use_module('../target/objective').
:- use_module('../target/weights', [at_least/2, key_at/3, majority/3, total_weight/2]).
:- use_module(subsets, [offer_test/3]).
:- use_module(cases).
:- set_prolog_flag(optimise, true).

/** <module> Unknown values in training

An unknown value matters when a test is scored, when the cases are partitioned, and when an
example is classified. An option has a strategy for each. A test that carries a way of its
own leaves no case for those strategies; see split/4.
*/

%!  unknown_way(+Cases, +Test, +Settings, -Way) is det.
%
%   The finished node that asks Test of these Cases is to say if_unknown(Way), which
%   `models/probabilities.pl` obeys.

unknown_way(Cases, Test, Settings, Way) :-
    (   Test = unknowns_to(Number, _)
    ->  Way = child(Number)
    ;   get_dict(unknown_classifying, Settings, common)
    ->  test_attributes(Test, Ns),
        filler(common, Ns, Cases, Settings, values(Values)),
        Way = common(Values)
    ;   get_dict(unknown_classifying, Settings, Way)
    ).

%!  divide(+Cases, +Test, +Settings, -Parts:list) is det.
%
%   Parts are the cases for the children of a node that asks Test.

divide(Cases, Test, Settings, Parts) :-
    split(Cases, Test, Known, Unknown),
    (   case_statistics(Unknown, [])
    ->  Parts = Known
    ;   get_dict(unknown_partitioning, Settings, Strategy),
        test_attributes(Test, Ns),
        (   filler(Strategy, Ns, Cases, Settings, Filler)
        ->  case_list(Unknown, List),
            maplist(filled_branch(Filler, Test), List, Numbers),
            join_by_number(Unknown, Numbers, Known, Parts)
        ;   place(Strategy, Unknown, Known, at(Ns, Settings), Parts)
        )
    ).

place(ignore, _, Known, _, Known).
place(branch, Unknown, Known, _, Parts) :-
    append(Known, [Unknown], Parts).
place(all, Unknown, Known, _, Parts) :-
    maplist(join_if_occupied(Unknown), Known, Parts).
place(best, Unknown, Known, At, Parts) :-     % at a test that the user chose
    place(fractional, Unknown, Known, At, Parts).
place(fractional, Unknown, Known, _, Parts) :-
    maplist(cases_weight, Known, Sizes),
    share_out(Sizes, Known, Unknown, Parts).
place(random, Unknown, Known, at(Ns, Settings), Parts) :-
    maplist(cases_weight, Known, Sizes),
    cases_weight(Unknown, Total),
    get_dict(seed, Settings, Seed),
    append([Seed, Total|Ns], Sizes, NodeSeed),
    case_list(Unknown, List),
    maplist(slot, List, Numbers, Slots),
    keysort(Slots, Sorted),             % so that the order of the rows changes nothing
    length(List, Count),
    draws(NodeSeed, Count, Draws),
    maplist(drawn_branch(Sizes), Draws, Sorted),
    join_by_number(Unknown, Numbers, Known, Parts).

slot(case(Example, Class, Weight), Number, key(Class, Example, Float)-Number) :-
    Float is float(Weight).

join_if_occupied(Unknown, Known, Part) :-
    ( case_statistics(Known, []) -> Part = Known ; join(Known, Unknown, Part) ).

join(Known, Extra, Part) :-
    merged([Known, Extra], Part).

%!  share_out(+Sizes:list(number), +Known:list, +Unknown, -Parts:list) is det.
%
%   Each of Parts is one of Known, with a share of Unknown in proportion to Sizes.

share_out(Sizes, Known, Unknown, Parts) :-
    sum_list(Sizes, Total),
    length(Sizes, Count),
    maplist(with_share(Unknown, Total, Count), Sizes, Known, Parts).

with_share(Unknown, Total, Count, Size, Known, Part) :-
    ( at_least(0, Total) -> Share is 1 / Count ; Share is Size / Total ),
    (   at_least(0, Share)
    ->  Part = Known
    ;   scaled(Unknown, Share, Fraction),
        join(Known, Fraction, Part)
    ).

drawn_branch(Sizes, Draw, _-Number) :-
    sum_list(Sizes, Total),
    Point is Draw * Total,
    findall(Each-Size, nth1(Each, Sizes, Size), Weights),
    key_at(Weights, Point, Number).

filled_branch(Filler, Test, case(Example, _, _), Number) :-
    fill_unknowns(Filler, Example, Filled),
    outcome(Test, Filled, Outcome),
    ( Outcome == unknown -> Number = 0 ; Number = Outcome ).

join_by_number(Unknown, Numbers, Known, Parts) :-
    length(Known, Count),
    distribute(Unknown, Numbers, Count, Lots),
    maplist(join, Known, Lots, Parts).

%!  cases_weight(+Cases, -Weight:number) is det.

cases_weight(Cases, Weight) :-
    case_statistics(Cases, Statistics),
    statistics_weight(Statistics, Weight).

%!  filler(+Strategy, +Ns:list(integer), +Cases, +Settings, -Filler) is semidet.
%
%   Filler guesses the attributes Ns, as fill_unknowns/3 expects. An attribute
%   with no known value in Cases gets no guess. Fails if Strategy never guesses.

filler(common, Ns, Cases, Settings, values(Values)) :-
    get_dict(domains, Settings, Domains),
    convlist(common_value(Cases, Domains), Ns, Values).
filler(surrogate, Ns, Cases, Settings, surrogates(Needed)) :-
    get_dict(surrogates, Settings, Surrogates),
    include(needed(Ns, Cases), Surrogates, Needed).

needed(Ns, Cases, N-_) :-
    memberchk(N, Ns),
    value_weights(Cases, N, [_|_]).

common_value(Cases, Domains, N, N-Value) :-
    value_weights(Cases, N, Weights),
    Weights \== [],
    arg(N, Domains, Domain),
    common(Domain, Weights, Value).

common(nominal(Declared), Weights, Value) :-
    findall(Each-Weight, (arg(_, Declared, Each), memberchk(Each-Weight, Weights)), InOrder),
    majority(InOrder, Value, _).
common(string(_), Weights, Value) :-
    majority(Weights, Value, _).
common(numeric(_), Weights, Mean) :-
    mean_value(Weights, Mean).

%!  mean_value(+Weights:list(pair), -Mean) is det.
%
%   Mean is the weighted mean of the continuous values that key Weights. An
%   infinite value counts only if all are.

mean_value(All, cts(Mean)) :-
    exclude(infinite_key, All, Finite),
    ( Finite == [] -> Weights = All ; Weights = Finite ),
    total_weight(Weights, Total),
    foldl(add_moment, Weights, 0, Sum),
    Exact is Sum rdiv rational(Total),
    tidy_number(Exact, Mean).

infinite_key(cts(Number)-_) :-
    infinite(Number).

% In rationals, so that a mean that equals one of the values is not a hair off.
add_moment(cts(Number)-Weight, Sum0, Sum) :-
    Sum is Sum0 + rational(Number) * rational(Weight).

%!  fills_for_scoring(+Settings) is semidet.
%!  filled_for_scoring(+Ns:list(integer), +List, +Settings, -Filled:list) is det.
%
%   Filled is the List of cases as a test on the attributes Ns is to see it.

fills_for_scoring(Settings) :-
    get_dict(unknown_scoring, Settings, Strategy),
    memberchk(Strategy, [common, surrogate]).

filled_for_scoring(Ns, List, Settings, Filled) :-
    get_dict(unknown_scoring, Settings, Strategy),
    (   filler(Strategy, Ns, plain(_, List), Settings, Filler)
    ->  maplist(filled_case(Filler), List, Filled)
    ;   Filled = List
    ).

filled_case(Filler, case(Example, Class, Weight), case(Filled, Class, Weight)) :-
    fill_unknowns(Filler, Example, Filled).

/* A missing value as information

Under unknown_partitioning(best), either search finds its tests on the known values as usual. Each
test then learns which of its branches suits the cases that it cannot place. The setting `gaps`
lists the attributes that have such cases, and a test may also ask whether one of those is missing.
*/

%!  has_gaps(+Schema, +Cases, -N:integer) is nondet.

has_gaps(Schema, Cases0, N) :-
    unscored(Cases0, Cases),
    schema_attribute(Schema, N, _, Type),
    \+ type_kind(Type, string),
    split(Cases, missing(attr(N)), [Missing, _], _),
    \+ case_statistics(Missing, []).

%!  with_best_ways(+Cases, +Settings, +Offers0:list, -Offers:list) is det.

with_best_ways(Cases0, Settings, Offers0, Offers) :-
    get_dict(gaps, Settings, Gaps),
    (   Gaps == []
    ->  Offers = Offers0
    ;   unscored(Cases0, Cases),
        maplist(with_best_way(Cases, Gaps, Settings), Offers0, Placed),
        convlist(missing_offer(Cases, Settings), Gaps, Asked),
        append(Placed, Asked, Offers)
    ).

%!  best_way(+Cases, +Settings, +Test, -Number:integer) is semidet.
%
%   The Cases that Test cannot place are to take its branch Number. This fails if there are none,
%   or if Settings deal with them in another way.

best_way(Cases, Given, Test, Number) :-
    case_statistics(Cases, Statistics),
    at_node(Statistics, Given, Settings),
    get_dict(gaps, Settings, Gaps),
    unscored(Cases, Unscored),
    with_best_way(Unscored, Gaps, Settings, offer(Test, 0, _), offer(unknowns_to(Number, _), _, _)).

% The offer keeps whatever it was charged. To name a branch takes more bits the smaller it is, so
% a few cases that say little go with the many.
with_best_way(Cases, Gaps, Settings, Offer0, Offer) :-
    Offer0 = offer(Short, Charged, _),
    (   Short \= unknowns_to(_, _),
        same_split(Short, Settings, Test),
        test_attributes(Test, Ns),
        once(( member(N, Ns), memberchk(N, Gaps) )),
        split(Cases, Test, Parts, Rest),
        case_statistics(Rest, Unknown),
        Unknown \== []
    ->  maplist(case_statistics, Parts, Known),
        sum_statistics([Unknown|Known], All),
        maplist(statistics_weight, [Unknown, All], [Unplaced, Whole]),
        scored(Test, Known, Unplaced, Settings, offer(_, Uncharged, _)),
        findbest(( nth1(Number, Known, Own, Others),
                   Own \== [],
                   add_statistics(Own, Unknown, Joined),
                   nth1(Number, Branches, Joined, Others),
                   scored(Test, Branches, 0, Settings, offer(_, Fall, Split)),
                   statistics_weight(Own, Size),
                   Choices is (Whole - Unplaced) / Size,
                   ( is_charged(Settings) -> charge(Choices, Whole, Bits) ; Bits = 0 ),
                   Gain is Fall - Bits - (Uncharged - Charged)
                 ),
                 offer(unknowns_to(Number, Short), Gain, Split), Gain, Offer, _, [margin(1.0e-9)])
    ;   Offer = Offer0
    ).

%!  same_split(+Short, +Settings, -Test) is det.
%
%   Test splits the cases of a node as the test of an offer does. To round a threshold takes time.

same_split(Short, Settings, Test) :-
    (   Short = cut_between(N, Low, _)
    ->  Test = le(attr(N), cts(Low))
    ;   offer_test(offer(Short, _, _), Settings, Test)
    ).

%!  missing_offer(+Cases, +Settings, +N:integer, -Offer) is semidet.
%
%   Offer asks whether attribute N is missing. A derived column has no such test.

missing_offer(Cases, Settings, N, Offer) :-
    _{schema: Schema, min_cases: Minimum} :< Settings,
    schema_attribute(Schema, N, Name, _),
    Name \= derived(_),
    split(Cases, missing(attr(N)), Parts, _),
    maplist(case_statistics, Parts, Branches),
    enough_cases(Branches, Minimum),
    scored(missing(attr(N)), Branches, 0, Settings, Offer).
