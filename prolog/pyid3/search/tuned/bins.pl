:- module(pyid3_bins,
          [ histogram/6,                % +Counting0, +Column, +Cases, +Settings, -Found, -Counting
            known_rows/4,               % +Rows, +Arg, -Known, -Unknown
            pair_countings/3            % +Pairs, +Cases, -Countings
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../../data/bitset', [keyed_sets/2, placed_values/2]).
:- use_module('../../models/probabilities', [fill_unknowns/3]).
:- use_module('../../target/objective', [statistics_weight/2]).
:- use_module('../../target/weights', [subtract_weights/3]).
:- use_module('../unknowns', [filler/5, fills_for_scoring/1]).
:- use_module(inline).
:- use_module(node).
:- use_module(sets).
:- set_prolog_flag(optimise, true).

/** <module> Counting the cases at each value of a column

A Column is N-Domain for an attribute. Or it is pair(Kind, A, B), whose values are `<`, `=` and
`>`. Bins has Key-Statistics for each value that is present, in order. The Key of a category is
its code.
*/

:- multifile pyid3_cases:value_weights/3.

%!  histogram(+Counting0, +Column, +Cases, +Settings, -Found:pair, -Counting) is det.
%
%   Found is Bins-Unknown, with the statistics of the cases whose value is neither known nor filled
%   in for scoring. Counting leaves out the absent values.

histogram(Counting0, Column, Cases, Settings, Found, Counting) :-
    counted(Counting0, Column, Cases, Bins, Unknown, Counting),
    (   Unknown \== [],
        fills_for_scoring(Settings)
    ->  filled(Column, Cases, Settings, Bins, Found)
    ;   Found = Bins-Unknown
    ).

counted(by_sets(Gaps, Steps), Column, Cases, Bins, Unknown, by_sets(Gaps, Present)) :-
    has_sets(Cases, Sets),
    ( Gaps == none -> Unknown = [] ; masked_weights(Sets, Gaps, Unknown) ),
    step_bins(Steps, Sets, Column, [], Bins, Present).
counted(by_rows, Column, Cases, Bins, Unknown, by_rows) :-
    cases_rows(Cases, Rows),
    (   Column = N-Domain
    ->  rows_bins(Rows, N, Coded, Unknown),
        ( Domain = numeric(Values) -> maplist(number_bin(Values), Coded, Bins) ; Bins = Coded )
    ;   Column = pair(_, A, B),
        row_orders(Rows, A, B, Cases, Orders),
        maplist(narrow_row, Rows, Orders, Narrow),
        rows_bins(Narrow, 1, Bins, Unknown)
    ).

number_bin(Values, Code-Weights, cts(Number)-Weights) :-
    arg(Code, Values, Number).

narrow_row(Row, Key, row(Class, Weight, 0, Key)) :-
    row_class(Row, Class),
    row_weight(Row, Weight).

% The masks of numbers accumulate, and Before has the weights under the last one.
step_bins([], _, _, _, [], []).
step_bins([Step|Steps], Sets, Column, Before, Bins, Present) :-
    Step = Code-Mask,
    masked_weights(Sets, Mask, Inside),
    (   Column = _-numeric(Values)
    ->  subtract_weights(Inside, Before, Weights),
        number_bin(Values, Code-Weights, Bin)
    ;   Bin = Code-Inside
    ),
    (   Bin = _-[]
    ->  step_bins(Steps, Sets, Column, Inside, Bins, Present)
    ;   Bins = [Bin|MoreBins],
        Present = [Step|MoreSteps],
        step_bins(Steps, Sets, Column, Inside, MoreBins, MoreSteps)
    ).

rows_bins(Rows, N, Bins, Unknown) :-
    attribute_arg(N, Arg),
    known_rows(Rows, Arg, Known, Unknown),
    sorted_bins(Known, Arg, Bins).

%!  known_rows(+Rows, +Arg, -Known:list, -Unknown) is det.
%
%   Known has the Rows that have a value at Arg, by value and then by class. Unknown has the
%   statistics of the rest.

known_rows(Rows, Arg, Known, Unknown) :-
    sort(Arg, @=<, Rows, Sorted),
    (   Sorted = [Row|Others],
        arg(Arg, Row, 0)
    ->  first_bin(Row, Others, Arg, _-Unknown, Known)
    ;   Unknown = [],
        Known = Sorted
    ).

sorted_bins([], _, []).
sorted_bins([Row|Rows], Arg, [Bin|Bins]) :-
    first_bin(Row, Rows, Arg, Bin, Later),
    sorted_bins(Later, Arg, Bins).

first_bin(Row, Rows, Arg, Bin, Later) :-
    arg(Arg, Row, Code),
    Bin = Code-Weights,
    row_class(Row, Class),
    row_weight(Row, Weight),
    (   integer(Class)
    ->  class_bin(Rows, Arg, Code, Class, Weight, Weights, Later)
    ;   moments_bin([Row|Rows], Arg, Code, 0, 0, 0, Weights, Later)
    ).

class_bin(Rows, Arg, Code, Class, Sum, Weights, Later) :-
    (   Rows = [Row|Others],
        arg(Arg, Row, Own),
        Own == Code
    ->  row_class(Row, Next),
        row_weight(Row, Weight),
        (   Next == Class
        ->  More is Sum + Weight,
            class_bin(Others, Arg, Code, Class, More, Weights, Later)
        ;   Weights = [Class-Sum|Rest],
            class_bin(Others, Arg, Code, Next, Weight, Rest, Later)
        )
    ;   Weights = [Class-Sum],
        Later = Rows
    ).

% The squares are left out, since a measure in bits does not need them.
moments_bin(Rows, Arg, Code, W0, E0, S0, Moments, Later) :-
    (   Rows = [Row|Others],
        arg(Arg, Row, Own),
        Own == Code
    ->  row_added(Row, W0, E0, S0, W, E, S),
        moments_bin(Others, Arg, Code, W, E, S, Moments, Later)
    ;   Moments = moments(W0, E0, S0, 0, 0),
        Later = Rows
    ).

pyid3_cases:value_weights(Cases, N, Weights) :-
    tuned_coded(Cases, _),
    tuned_column(Cases, N, Domain, _),
    cases_rows(Cases, Rows),
    rows_bins(Rows, N, Bins, _),
    maplist(value_weight(Domain), Bins, Unsorted),
    keysort(Unsorted, Weights).

value_weight(Domain, Code-Weights, Value-Weight) :-
    decoded(Domain, Code, Value),
    statistics_weight(Weights, Weight).

% The cells of the bins and the cases with filled values are counted afresh, as rows of one column.
filled(Column, Cases0, Settings, Bins0, Bins-Unknown) :-
    _{unknown_scoring: Strategy, domains: Domains} :< Settings,
    ( Column = pair(_, A, B) -> Ns = [A, B] ; Column = N-_, Ns = [N] ),
    cases_rows(Cases0, Rows),
    holding(Cases0, unscored, not_held, Rows, Cases),
    filler(Strategy, Ns, Cases, Settings, Filler),
    compound_name_arguments(Domains, _, DomainList),
    findall(row(Class, Weight, 0, Key),
            (   member(Key-Weights, Bins0),
                member(Class-Weight, Weights)
            ;   member(Row, Rows),
                once(( member(Each, Ns), attribute_arg(Each, Arg), arg(Arg, Row, 0) )),
                row_case(DomainList, Row, case(Example, Class, Weight)),
                fill_unknowns(Filler, Example, Filled),
                ( example_key(Column, Filled, Key) -> true ; Key = 0 )
            ),
            Cells),
    sort(1, @=<, Cells, Narrow),
    rows_bins(Narrow, 1, Bins, Unknown).

example_key(N-Domain, Example, Key) :-
    nth1(N, Example, Value),
    ( Domain = nominal(Values) -> arg(Key, Values, Value) ; Value \== '?', Key = Value ).
example_key(pair(_, A, B), Example, Order) :-
    nth1(A, Example, X),
    nth1(B, Example, Y),
    X \== '?',
    Y \== '?',
    compare(Order, X, Y).

%!  pair_countings(+Pairs:list, +Cases, -Countings:list) is det.
%
%   Each pair gets masks, if there is room. The rows are made only if some pair needs them.

pair_countings(Pairs, Cases, Countings) :-
    tuned_coded(Cases, coded(_, Store, _)),
    Store = store(Strata, _),
    tuned_count(Cases, Count),
    length(Pairs, PairCount),
    (   \+ ( has_sets(Cases, _), PairCount * Count < 1 << 29 )
    ->  findall(by_rows, member(_, Pairs), Countings)
    ;   maplist(equality_masks(Cases), Pairs, Countings)
    ->  true
    ;   whole_sets(Strata, Sets),
        sets_rows(Sets, Store, Rows),
        maplist(pair_masks(Cases, Strata, Rows), Pairs, Countings)
    ).

pair_masks(Cases, _, _, Pair, Counting) :-
    equality_masks(Cases, Pair, Counting),
    !.
pair_masks(Cases, Strata, Rows, pair(_, A, B), by_sets(Gaps, Steps)) :-
    findall(Order-Mask, ( row_orders(Rows, A, B, Cases, Orders),
                          placed_values(Orders, Placed),
                          keyed_sets(Placed, Sets),
                          member(Order-Set, Sets),
                          set_mask(Strata, Set, Mask)
                        ),
            All),
    ( All = [0-Gaps|Steps] -> true ; Gaps = none, Steps = All ).

% Categories are only ever tested for equality, which their own masks can tell.
equality_masks(Cases, pair(_, A, B), by_sets(Gaps, Steps)) :-
    tuned_column(Cases, A, nominal(ValuesA), by_sets(GapsA, StepsA)),
    tuned_column(Cases, B, nominal(ValuesB), by_sets(GapsB, StepsB)),
    findall(Both, ( member(CodeA-MaskA, StepsA),
                    arg(CodeA, ValuesA, Value),
                    arg(CodeB, ValuesB, Value),
                    memberchk(CodeB-MaskB, StepsB),
                    masks_combined(/\, MaskA, MaskB, Both)
                  ),
            Shared),
    maplist(mask_union, [Shared, [GapsA, GapsB]], [Equal, Gaps]),
    ( Equal == none -> Steps = [] ; Steps = [(=)-Equal] ).
