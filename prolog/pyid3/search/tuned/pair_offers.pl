:- module(pyid3_pair_offers,
          [ live_pairs/3,               % +Pairs, +Cases, -Live
            pair_candidates/5           % +Live0, +Cases, +Settings, -Candidates, -Live
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(library(terms), [mapargs/3]).
:- use_module('../../data/bitset', [positions_bits/2]).
:- use_module('../../target/weights', [subtract_weights/3]).
:- use_module('../cases', [numbered_lots/4]).
:- use_module('../plain', [pair_criterion/3]).
:- use_module(node, [cases_rows/2, filled_histogram/7, summed_bins/2]).
:- use_module(records).
:- use_module(scores, [known/4, known_without/4, yes_no_offer/6]).
:- use_module(sets, [mask_intersection/3, mask_union/3, masked_weights/3, unknown_weights/3]).
:- use_module(split, [relations/5]).
:- set_prolog_flag(optimise, true).

/** <module> The best test that compares two attributes

A pair is treated as a column with the values `<`, `=` and `>`. Its entry is
live_pair(Pair, Tests, Masks), where Tests has Order-Criterion. Masks is `unindexed` or
masks(Unknown, Less, Equal).
*/

%!  live_pairs(+Pairs:list, +Cases, -Live:list) is det.

live_pairs(Pairs, Cases, Live) :-
    tuned_coded(Cases, Table),
    tuned_count(Cases, Count),
    length(Pairs, PairCount),
    (   has_sets(Cases, _),
        PairCount * Count < 1 << 29
    ->  (   member(Pair, Pairs),
            \+ both_indexed(Pair, Table, _, _)
        ->  rows_by_class(Cases, Lots)
        ;   Lots = []
        ),
        findall(Masks, (member(Each, Pairs), pair_masks(Each, Lots, Table, Masks)), AllMasks)
    ;   findall(unindexed, member(_, Pairs), AllMasks)
    ),
    maplist(live_pair, Pairs, AllMasks, Live).

rows_by_class(Cases, Lots) :-
    cases_rows(Cases, Unsorted),
    tuned_coded(Cases, coded(_, store(Offsets, _), _)),
    sort(3, @=<, Unsorted, Rows),
    findall(Class, ( member(Row, Rows), row_class(Row, Class) ), Classes),
    compound_name_arity(Offsets, _, Count),
    numbered_lots(Classes, Rows, Count, [_|Lots]).

live_pair(Pair, Masks, live_pair(Pair, Tests, Masks)) :-
    findall(Order-Criterion, pair_criterion(Pair, Order, Criterion), Tests).

both_indexed(pair(nominal, A, B), Table, ColumnA, ColumnB) :-
    coded_columns(Table, Columns),
    arg(A, Columns, ColumnA),
    arg(B, Columns, ColumnB),
    ColumnA = column(_, index(_, _)),
    ColumnB = column(_, index(_, _)).

% Categories are only ever tested for equality, so none need count as less.
pair_masks(Pair, _, Table, masks(Unknown, Nothing, Equal)) :-
    both_indexed(Pair, Table, column(nominal(ValuesA), index(UnknownA, MasksA)),
                 column(nominal(ValuesB), index(UnknownB, MasksB))),
    !,
    coded_store(Table, store(Offsets, _)),
    mapargs(empty_set, Offsets, Nothing),
    findall(Both, ( arg(CodeA, ValuesA, Value), arg(CodeB, ValuesB, Value),
                    arg(CodeA, MasksA, MaskA), arg(CodeB, MasksB, MaskB),
                    mask_intersection(MaskA, MaskB, Both)
                  ),
            Shared),
    foldl(mask_union, Shared, Nothing, Equal),
    exclude(==(all_known), [UnknownA, UnknownB], Unknowns),
    (   Unknowns == []
    ->  Unknown = all_known
    ;   foldl(mask_union, Unknowns, Nothing, Unknown)
    ).
pair_masks(pair(_, A, B), Lots, Table, masks(Unknown, Less, Equal)) :-
    maplist(class_slices(A, B, Table), Lots, Unknowns, Lesses, Equals),
    (   member(Slice, Unknowns),
        Slice > 0
    ->  compound_name_arguments(Unknown, mask, Unknowns)
    ;   Unknown = all_known
    ),
    compound_name_arguments(Less, mask, Lesses),
    compound_name_arguments(Equal, mask, Equals).

empty_set(_, 0).

class_slices(A, B, Table, Rows, U, L, E) :-
    relations(Rows, A, B, Table, Orders),
    by_order(Orders, Rows, Unknown, Less, Equal),
    maplist(positions_bits, [Unknown, Less, Equal], [U, L, E]).

by_order([], [], [], [], []).
by_order([Order|Orders], [Row|Rows], Unknown, Less, Equal) :-
    row_position(Row, Position),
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

%!  pair_candidates(+Live0:list, +Cases, +Settings, -Candidates:list, -Live:list) is det.
%
%   Candidates has Offer-Whole for every pair test that divides Cases. Live drops the
%   pairs that compare alike in all of Cases.

pair_candidates(Live0, Cases, Settings, Candidates, Live) :-
    get_dict(min_cases, Settings, Minimum),
    tuned_weights(Cases, Weights),
    known(Weights, 0, Settings, All),
    candidates(Live0, Cases, All, Minimum, Settings, Candidates, Live).

candidates([], _, _, _, _, [], []).
candidates([Entry|Entries], Cases, All, Minimum, Settings, Candidates, Live) :-
    Entry = live_pair(pair(_, A, B), Tests, Masks),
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
    ->  known_whole(Known, Whole),
        Candidates = [Offer-Whole|More]
    ;   Candidates = More
    ),
    test_candidates(Tests, Bins, Known, Minimum, Settings, More, Rest).

pair_bins(Masks, A, B, tuned(Table, _, Weights, _, Sets, Rows), Bins, Unknown) :-
    (   Masks = masks(UnknownMask, LessMask, EqualMask),
        Sets \== not_held
    ->  unknown_weights(UnknownMask, Sets, Unknown),
        ( Unknown == [] -> Known = Weights ; subtract_weights(Weights, Unknown, Known) ),
        masked_weights(Sets, LessMask, Less),
        masked_weights(Sets, EqualMask, Equal),
        subtract_weights(Known, Less, NotLess),
        subtract_weights(NotLess, Equal, Greater),
        occupied([(<)-Less, (=)-Equal, (>)-Greater], Bins)
    ;   relations(Rows, A, B, Table, Orders),
        maplist(cell, Orders, Rows, Cells),
        summed_bins(Cells, All),
        (   selectchk(unknown-Unknown, All, Bins)
        ->  true
        ;   Unknown = [],
            Bins = All
        )
    ).

cell(Order, Row, Order-(Class-Weight)) :-
    row_class(Row, Class),
    row_weight(Row, Weight).

occupied([], []).
occupied([Bin|Bins0], Bins) :-
    ( Bin = _-[] -> Bins = Rest ; Bins = [Bin|Rest] ),
    occupied(Bins0, Rest).
