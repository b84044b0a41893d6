:- module(pyid3_pair_offers,
          [ live_pairs/3,               % +Pairs, +Cases, -Live
            pair_candidates/5           % +Live0, +Cases, +Settings, -Candidates, -Live
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth1/3, selectchk/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module('../../data/bitset', [keyed_sets/2, union_of/2]).
:- use_module('../../target/weights', [subtract_weights/3]).
:- use_module('../cases', [numbered_lots/4]).
:- use_module('../plain', [pair_criterion/3]).
:- use_module(node, [cases_rows/2, filled_histogram/7, step_bins/6, summed_bins/2, tuned_column/3]).
:- use_module(records).
:- use_module(scores, [known/4, known_without/4, yes_no_offer/6]).
:- use_module(split, [relations/5]).
:- set_prolog_flag(optimise, true).

/** <module> The best test that compares two attributes

A pair is treated as a column with the values `<`, `=`, `>` and `unknown`. Its entry is
Pair-Steps. Steps is `unindexed`, or has Order-Mask for all but `>`, which takes the rest.
*/

%!  live_pairs(+Pairs:list, +Cases, -Live:list) is det.

live_pairs(Pairs, Cases, Live) :-
    tuned_count(Cases, Count),
    length(Pairs, PairCount),
    (   has_sets(Cases, _),
        PairCount * Count < 1 << 29
    ->  rows_by_class(Pairs, Cases, Lots),
        findall(Steps, ( member(Pair, Pairs), pair_steps(Pair, Cases, Lots, Steps) ), AllSteps)
    ;   findall(unindexed, member(_, Pairs), AllSteps)
    ),
    pairs_keys_values(Live, Pairs, AllSteps).

% The rows are made only if some pair needs them.
rows_by_class(Pairs, Cases, Lots) :-
    (   member(Pair, Pairs),
        \+ both_indexed(Pair, Cases, _, _)
    ->  cases_rows(Cases, Unsorted)
    ;   Unsorted = []
    ),
    sort(3, @=<, Unsorted, Rows),
    maplist(arg(1), Rows, Classes),
    tuned_coded(Cases, coded(_, store(Offsets, _), _)),
    compound_name_arity(Offsets, _, Count),
    numbered_lots(Classes, Rows, Count, [_|Lots]).

both_indexed(pair(nominal, A, B), Cases, ColumnA, ColumnB) :-
    maplist(tuned_column(Cases), [A, B], [ColumnA, ColumnB]),
    ColumnA = column(_, index(_, _)),
    ColumnB = column(_, index(_, _)).

pair_steps(Pair, Cases, Lots, Steps) :-
    findall(Sets, ( nth1(Class, Lots, Rows), order_sets(Pair, Cases, Class, Rows, Sets) ), ByClass),
    findall(Order-Mask, ( member(Order, [<, =, unknown]),
                          maplist(order_set(Order), ByClass, Slices),
                          \+ maplist(==(0), Slices),
                          compound_name_arguments(Mask, mask, Slices)
                        ),
            Steps).

order_set(Order, Sets, Set) :-
    ( memberchk(Order-Found, Sets) -> Set = Found ; Set = 0 ).

% Sets has Order-Set for the rows of one class. Categories are only ever tested for equality,
% so none need count as less.
order_sets(Pair, Cases, Class, _, [(=)-Equal, unknown-Unknown]) :-
    both_indexed(Pair, Cases, column(nominal(ValuesA), index(UnknownA, MasksA)),
                 column(nominal(ValuesB), index(UnknownB, MasksB))),
    !,
    findall(Both, ( arg(CodeA, ValuesA, Value), arg(CodeB, ValuesB, Value),
                    arg(CodeA, MasksA, MaskA), arg(CodeB, MasksB, MaskB),
                    arg(Class, MaskA, InA), arg(Class, MaskB, InB),
                    Both is InA /\ InB
                  ),
            Shared),
    exclude(==(all_known), [UnknownA, UnknownB], Masks),
    maplist(arg(Class), Masks, Unknowns),
    maplist(union_of, [Shared, Unknowns], [Equal, Unknown]).
order_sets(pair(_, A, B), Cases, _, Rows, Sets) :-
    relations(Rows, A, B, Cases, Orders),
    maplist(arg(3), Rows, Positions),
    pairs_keys_values(Placed, Orders, Positions),
    keyed_sets(Placed, Sets).

%!  pair_candidates(+Live0:list, +Cases, +Settings, -Candidates:list, -Live:list) is det.
%
%   Candidates has Offer-Whole for every pair test that divides Cases. Live drops the
%   pairs that compare alike in all of Cases.

pair_candidates(Live0, Cases, Settings, Candidates, Live) :-
    get_dict(min_cases, Settings, Minimum),
    tuned_weights(Cases, Weights),
    known(Weights, 0, Settings, All),
    convlist(pair_histogram(Cases), Live0, Histograms),
    pairs_keys(Histograms, Live),
    findall(Candidate, candidate(Histograms, Cases, All, Minimum, Settings, Candidate), Candidates).

candidate(Histograms, Cases, All, Minimum, Settings, Offer-Whole) :-
    member(Pair-_-bins(Bins0, Unknown0), Histograms),
    Pair = pair(_, A, B),
    filled_histogram([A, B], Cases, Settings, Bins0, Unknown0, Bins, Unknown),
    known_without(All, Unknown, Settings, Known),
    known_whole(Known, Whole),
    pair_criterion(Pair, Order, Criterion),
    memberchk(Order-Yes, Bins),
    yes_no_offer(Criterion, Yes, Known, Minimum, Settings, Offer).

pair_histogram(Cases, Pair-Steps0, Pair-Steps-bins(Bins, Unknown)) :-
    (   Steps0 \== unindexed,
        has_sets(Cases, Sets)
    ->  step_bins(Steps0, Sets, orders, [], Masked, Steps),
        tuned_weights(Cases, Weights),
        foldl(without_bin, Masked, Weights, Greater),
        ( Greater == [] -> All = Masked ; All = [(>)-Greater|Masked] )
    ;   Pair = pair(_, A, B),
        tuned_rows(Cases, Rows),
        relations(Rows, A, B, Cases, Orders),
        maplist(cell, Orders, Rows, Cells),
        summed_bins(Cells, All),
        Steps = Steps0
    ),
    (   selectchk(unknown-Unknown, All, Bins)
    ->  true
    ;   Unknown = [],
        Bins = All,
        Bins = [_, _|_]
    ).

without_bin(_-Part, Weights, Rest) :-
    subtract_weights(Weights, Part, Rest).

cell(Order, Row, Order-(Class-Weight)) :-
    row_class(Row, Class),
    row_weight(Row, Weight).
