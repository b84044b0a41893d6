:- module(pyid3_pair_offers,
          [ live_pairs/3,               % +Pairs, +Cases, -Live
            pair_offers/6               % +Live0, +Cases, +All, +Settings, -Offers, -Live
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module('../learn/pairs', [pair_criterion/3]).
:- use_module('../weights', [subtract_weights/3]).
:- use_module(bin_offers, [best_charged/3]).
:- use_module(bitset, [positions_bits/2]).
:- use_module(histogram, [filled_histogram/7, keyed_bins/3]).
:- use_module(known, [known_without/4, yes_no_offer/6]).
:- use_module(node, [with_rows/2]).
:- use_module(route, [relations/5]).
:- use_module(sets, [masked_weights/3]).
:- set_prolog_flag(optimise, true).

/** <module> The best test that compares two attributes

A pair is treated as a column with the values `<`, `=` and `>`. Its entry is
live(Pair, Tests, Masks), where Tests has Order-Criterion. Masks is `none` or
masks(Unknown, Less, Equal).
*/

%!  live_pairs(+Pairs:list, +Cases, -Live:list) is det.

live_pairs(Pairs, Cases0, Live) :-
    Cases0 = tuned(Table, _, _, Count, Sets, _),
    length(Pairs, PairCount),
    (   Sets \== none,
        PairCount * Count < 1 << 29
    ->  with_rows(Cases0, tuned(_, _, _, _, _, Unsorted)),
        sort(3, @=<, Unsorted, ByPosition),
        sort(1, @=<, ByPosition, Rows),
        Table = table(_, store(Offsets, _), _),
        compound_name_arity(Offsets, _, Classes),
        class_lots(1, Classes, Rows, Lots),
        findall(Masks, (member(Pair, Pairs), pair_masks(Pair, Lots, Table, Masks)), AllMasks)
    ;   findall(none, member(_, Pairs), AllMasks)
    ),
    maplist(live_pair, Pairs, AllMasks, Live).

live_pair(Pair, Masks, live(Pair, Tests, Masks)) :-
    findall(Order-Criterion, pair_criterion(Pair, Order, Criterion), Tests).

class_lots(Class, Last, Rows, Lots) :-
    (   Class > Last
    ->  Lots = []
    ;   of_class(Rows, Class, Lot, Later),
        Lots = [Lot|Rest],
        Next is Class + 1,
        class_lots(Next, Last, Later, Rest)
    ).

of_class(Rows, Class, Lot, Later) :-
    (   Rows = [Row|Others],
        arg(1, Row, Class)
    ->  Lot = [Row|Rest],
        of_class(Others, Class, Rest, Later)
    ;   Lot = [],
        Later = Rows
    ).

pair_masks(pair(_, A, B), Lots, Table, masks(Unknown, Less, Equal)) :-
    class_slices(Lots, A, B, Table, Unknowns, Lesses, Equals),
    (   member(Slice, Unknowns),
        Slice > 0
    ->  compound_name_arguments(Unknown, mask, Unknowns)
    ;   Unknown = none
    ),
    compound_name_arguments(Less, mask, Lesses),
    compound_name_arguments(Equal, mask, Equals).

class_slices([], _, _, _, [], [], []).
class_slices([Rows|Lots], A, B, Table, [U|Us], [L|Ls], [E|Es]) :-
    relations(Rows, A, B, Table, Orders),
    by_order(Orders, Rows, Unknown, Less, Equal),
    maplist(positions_bits, [Unknown, Less, Equal], [U, L, E]),
    class_slices(Lots, A, B, Table, Us, Ls, Es).

by_order([], [], [], [], []).
by_order([Order|Orders], [Row|Rows], Unknown, Less, Equal) :-
    arg(3, Row, Position),
    (   Order == (>)
    ->  by_order(Orders, Rows, Unknown, Less, Equal)
    ;   Order == (<)
    ->  Less = [Position|Rest],
        by_order(Orders, Rows, Unknown, Rest, Equal)
    ;   Order == (=)
    ->  Equal = [Position|Rest],
        by_order(Orders, Rows, Unknown, Less, Rest)
    ;   Unknown = [Position|Rest],
        by_order(Orders, Rows, Rest, Less, Equal)
    ).

%!  pair_offers(+Live0:list, +Cases, +All, +Settings, -Offers:list, -Live:list) is det.
%
%   Offers holds the best pair test, if there is one. Live drops the pairs that
%   compare alike in all of Cases. All is as for known_without/4.

pair_offers(Live0, Cases, All, Settings, Offers, Live) :-
    get_dict(min_cases, Settings, Minimum),
    candidates(Live0, Cases, All, Minimum, Settings, Candidates, Live),
    (   best_charged(Candidates, Settings, Offer)
    ->  Offers = [Offer]
    ;   Offers = []
    ).

candidates([], _, _, _, _, [], []).
candidates([Entry|Entries], Cases, All, Minimum, Settings, Candidates, Live) :-
    Entry = live(pair(_, A, B), Tests, Masks),
    pair_bins(Masks, A, B, Cases, Bins0, Unknown0),
    (   Unknown0 == [],
        Bins0 = [_]
    ->  Live = MoreLive,
        Candidates = Rest
    ;   Live = [Entry|MoreLive],
        filled_histogram([A, B], Cases, Settings, Bins0, Unknown0, Bins, Unknown),
        known_without(All, Unknown, Settings, Known),
        test_candidates(Tests, Bins, Known, Minimum, Settings, Candidates, Rest)
    ),
    candidates(Entries, Cases, All, Minimum, Settings, Rest, MoreLive).

test_candidates([], _, _, _, _, Rest, Rest).
test_candidates([Order-Criterion|Tests], Bins, Known, Minimum, Settings, Candidates, Rest) :-
    (   memberchk(Order-Yes, Bins),
        yes_no_offer(Criterion, Yes, Known, Minimum, Settings, Offer)
    ->  arg(4, Known, Whole),
        Candidates = [Offer-Whole|More]
    ;   Candidates = More
    ),
    test_candidates(Tests, Bins, Known, Minimum, Settings, More, Rest).

pair_bins(Masks, A, B, tuned(Table, _, Weights, _, Sets, Rows), Bins, Unknown) :-
    (   Masks = masks(UnknownMask, LessMask, EqualMask),
        Sets \== none
    ->  (   UnknownMask == none
        ->  Unknown = [],
            Known = Weights
        ;   masked_weights(Sets, UnknownMask, Unknown),
            subtract_weights(Weights, Unknown, Known)
        ),
        masked_weights(Sets, LessMask, Less),
        masked_weights(Sets, EqualMask, Equal),
        subtract_weights(Known, Less, NotLess),
        subtract_weights(NotLess, Equal, Greater),
        occupied([(<)-Less, (=)-Equal, (>)-Greater], Bins)
    ;   relations(Rows, A, B, Table, Orders),
        keyed_bins(Orders, Rows, All),
        (   selectchk(unknown-Unknown, All, Bins)
        ->  true
        ;   Unknown = [],
            Bins = All
        )
    ).

occupied([], []).
occupied([Bin|Bins0], Bins) :-
    (   Bin = _-[]
    ->  occupied(Bins0, Bins)
    ;   Bins = [Bin|Rest],
        occupied(Bins0, Rest)
    ).
