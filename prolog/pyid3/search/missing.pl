:- module(pyid3_missing,
          [ has_gaps/3,                 % +Schema, +Cases, -N
            with_best_ways/4,           % +Cases, +Settings, +Offers0, -Offers
            best_way/4,                 % +Cases, +Settings, +Test, -Number
            same_split/3,               % +Short, +Settings, -Test
            missing_offer/4             % +Cases, +Settings, +N, -Offer
          ]).
:- use_module(library(apply), [convlist/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/4]).
:- use_module('../core/findbest', [findbest/6]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../target/objective').
:- use_module(cases, [case_statistics/2, split/4, unscored/2]).
:- use_module(subsets, [offer_test/3]).
:- set_prolog_flag(optimise, true).

/** <module> A missing value as information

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
