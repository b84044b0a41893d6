:- module(pyid3_node,
          [ part/4,                     % +Parent, +Sets, +Rows, -Cases
            cases_rows/2,               % +Cases, -Rows
            with_sets/2,                % +Cases0, -Cases
            holding/4,                  % +Cases0, +Sets, +Rows, -Cases
            with_live/3,                % +Cases0, +Live, -Cases
            tuned_column/3,             % +Cases, ?N, -Column
            histogram/5,                % +Live0, +Cases, -Bins, -Unknown, -Live
            step_bins/6,                % +Steps, +Sets, +Domain, +Before, -Bins, -Present
            filled_histogram/7,         % +Ns, +Cases, +Settings, +Bins0, +Unknown0, -Bins, -Unknown
            summed_bins/2               % +Cells, -Bins
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, member/2, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3, pairs_values/2]).
:- use_module('../../models/probabilities', [fill_unknowns/3]).
:- use_module('../../target/objective', [statistics_weight/2]).
:- use_module('../../target/weights', [subtract_weights/3, sum_by_key/2, weight_share/4]).
:- use_module('../cases', [case_count/2, case_list/2]).
:- use_module('../unknowns', [filler/5]).
:- use_module(records).
:- use_module(scan, [known_rows/4]).
:- use_module(sets).
:- set_prolog_flag(optimise, true).

/** <module> The cases at a node, as bit sets, as rows, or as both

    tuned(Coded, Live, Weights, Count, Sets, Rows)

Sets count many rows at once, and suit large nodes and columns with few values.
Rows suit the rest. Either may be `not_held`, but not both. Live lists the columns
and pairs that may yet offer a test, or is `unscored` if no offers will be made.
*/

:- multifile pyid3_cases:case_statistics/2, pyid3_cases:case_count/2, pyid3_cases:unscored/2,
             pyid3_cases:scaled/3, pyid3_cases:merged_like/3, pyid3_cases:case_list/2,
             pyid3_cases:case_targets/2, pyid3_cases:value_weights/3.

%!  part(+Parent, +Sets, +Rows, -Cases) is det.
%!  holding(+Cases0, +Sets, +Rows, -Cases) is det.
%!  with_live(+Cases0, +Live, -Cases) is det.
%
%   Cases are held as Sets and Rows. They are some of those of Parent, or all of Cases0.

part(Parent, Sets, Rows, tuned(Coded, Live, Weights, Count, Sets, Rows)) :-
    tuned_coded(Parent, Coded),
    tuned_live(Parent, Live),
    (   Sets == not_held
    ->  length(Rows, Count),
        (   Parent = tuned(_, _, Same, All, _, Own),
            All == Count,
            Own == Rows
        ->  Weights = Same
        ;   rows_weights(Rows, Weights)
        )
    ;   sets_weights(Sets, Weights, Count)
    ).

holding(tuned(Coded, Live, Weights, Count, _, _), Sets, Rows,
        tuned(Coded, Live, Weights, Count, Sets, Rows)).

with_live(tuned(Coded, _, Weights, Count, Sets, Rows), Live,
          tuned(Coded, Live, Weights, Count, Sets, Rows)).

%!  cases_rows(+Cases, -Rows:list) is det.
%!  with_sets(+Cases0, -Cases) is det.
%
%   Rows are made from the sets if need be. Cases has sets, unless its weights are too varied.

cases_rows(Cases, Rows) :-
    (   has_rows(Cases, Held)
    ->  Rows = Held
    ;   Cases = tuned(Coded, _, _, _, Sets, _),
        coded_store(Coded, Store),
        sets_rows(Sets, Store, Rows)
    ).

with_sets(Cases0, Cases) :-
    (   \+ has_sets(Cases0, _),
        tuned_rows(Cases0, Rows),
        rows_sets(Rows, Sets)
    ->  holding(Cases0, Sets, Rows, Cases)
    ;   Cases = Cases0
    ).

%!  tuned_column(+Cases, ?N:integer, -Column) is nondet.

tuned_column(Cases, N, Column) :-
    tuned_coded(Cases, Coded),
    coded_columns(Coded, Columns),
    arg(N, Columns, Column).

pyid3_cases:case_statistics(tuned(_, _, Weights, _, _, _), Weights).

pyid3_cases:case_count(tuned(_, _, _, Count, _, _), Count).

pyid3_cases:unscored(Cases0, Cases) :-
    with_live(Cases0, unscored, Cases).

pyid3_cases:scaled(Cases, Share, Scaled) :-
    tuned_coded(Cases, Coded),
    coded_unit(Coded, Unit),
    ( has_sets(Cases, Sets0) -> scaled_sets(Sets0, Share, Unit, Sets) ; Sets = not_held ),
    ( has_rows(Cases, Rows0) -> convlist(scaled_row(Share, Unit), Rows0, Rows) ; Rows = not_held ),
    part(Cases, Sets, Rows, Scaled).

scaled_row(Share, Unit, Row0, Row) :-
    row_weight(Row0, Weight),
    weight_share(Weight, Share, Unit, Part),
    Part > 0,
    reweighted(Row0, Part, Row).

pyid3_cases:case_list(Cases, List) :-
    tuned_coded(Cases, Coded),
    coded_columns(Coded, Columns),
    compound_name_arguments(Columns, _, ColumnList),
    maplist(arg(1), ColumnList, Domains),
    cases_rows(Cases, Rows),
    maplist(row_case(Domains), Rows, List).

pyid3_cases:case_targets(Cases, Pairs) :-
    tuned_coded(Cases, _),
    cases_rows(Cases, Rows),
    rows_targets(Rows, Pairs).

% The merged cases are held in the same way as the largest of the parts.
pyid3_cases:merged_like(First, Parts, Cases) :-
    tuned_coded(First, _),
    exclude(empty, Parts, Occupied),
    map_list_to_pairs(case_count, Occupied, Counted),
    sort(1, @>=, Counted, Sorted),
    pairs_values(Sorted, BySize),
    (   BySize = [Largest, _|_]
    ->  (   has_sets(Largest, _),
            foldl(add_sets, BySize, [], Sets)
        ->  true
        ;   Sets = not_held
        ),
        (   Sets \== not_held,
            \+ has_rows(Largest, _)
        ->  Rows = not_held
        ;   maplist(cases_rows, BySize, Lists),
            append(Lists, Unsorted),
            sort(1, @=<, Unsorted, Rows)
        ),
        part(Largest, Sets, Rows, Cases)
    ;   BySize = [Only]
    ->  Cases = Only
    ;   Cases = First
    ).

empty(Cases) :-
    tuned_weights(Cases, []).

add_sets(Cases0, Sets0, Sets) :-
    with_sets(Cases0, Cases),
    has_sets(Cases, More),
    merged_sets(Sets0, More, Sets).

row_case(Domains, Row, case(Example, Class, Weight)) :-
    compound_name_arguments(Row, _, [Class, Weight, _|Codes]),
    maplist(decoded, Domains, Codes, Example).

decoded(Domain, Code, Value) :-
    (   Code == 0
    ->  Value = '?'
    ;   Domain = numeric(Values)
    ->  arg(Code, Values, Number),
        Value = cts(Number)
    ;   arg(1, Domain, Values),
        arg(Code, Values, Value)
    ).

%!  histogram(+Live0, +Cases, -Bins, -Unknown, -Live) is det.
%
%   Bins has Key-Weights for each value of a column that is present, in order, where the Key
%   is the code of a nominal value or else a number. Unknown has the class weights of the rest.
%   Live0 is the column's entry in Cases, and Live is it without the absent values.

histogram(by_sets(Column, Steps), Cases, Bins, Unknown, by_sets(Column, Present)) :-
    Column = live(_, Domain, UnknownMask, _),
    tuned_sets(Cases, Sets),
    unknown_weights(UnknownMask, Sets, Unknown),
    step_bins(Steps, Sets, Domain, [], Bins, Present).
histogram(by_rows(Column), Cases, Bins, Unknown, by_rows(Column)) :-
    Column = live(N, Domain, _, _),
    code_bins(Cases, N, Coded, Unknown),
    (   Domain = numeric(Values)
    ->  maplist(value_bin(Values), Coded, Bins)
    ;   Bins = Coded
    ).

%!  step_bins(+Steps, +Sets, +Domain, +Before, -Bins, -Present) is det.
%
%   The masks of numbers are cumulative, and Before has the weights under the last one.

step_bins([], _, _, _, [], []).
step_bins([Code-Mask|Steps], Sets, Domain, Before, Bins, Present) :-
    masked_weights(Sets, Mask, Inside),
    (   Domain = numeric(Values)
    ->  arg(Code, Values, Key),
        subtract_weights(Inside, Before, Weights)
    ;   Key = Code,
        Weights = Inside
    ),
    (   Weights == []
    ->  step_bins(Steps, Sets, Domain, Inside, Bins, Present)
    ;   Bins = [Key-Weights|MoreBins],
        Present = [Code-Mask|MoreSteps],
        step_bins(Steps, Sets, Domain, Inside, MoreBins, MoreSteps)
    ).

code_bins(Cases, N, Bins, Unknown) :-
    cases_rows(Cases, Rows),
    attribute_arg(N, Arg),
    known_rows(Rows, Arg, Known, Unknown),
    sorted_bins(Known, Arg, Bins).

sorted_bins([], _, []).
sorted_bins([Row|Rows], Arg, [Code-Weights|Bins]) :-
    arg(Arg, Row, Code),
    row_class(Row, Class),
    row_weight(Row, Weight),
    (   integer(Class)
    ->  bin(Rows, Arg, Code, Class, Weight, Weights, Later)
    ;   summed([Row|Rows], Arg, Code, 0, 0, 0, Weights, Later)
    ),
    sorted_bins(Later, Arg, Bins).

bin(Rows, Arg, Code, Class, Sum, Weights, Later) :-
    (   Rows = [Row|Others],
        arg(Arg, Row, Own),
        Own == Code
    ->  row_class(Row, Next),
        row_weight(Row, Weight),
        (   Next == Class
        ->  More is Sum + Weight,
            bin(Others, Arg, Code, Class, More, Weights, Later)
        ;   Weights = [Class-Sum|Rest],
            bin(Others, Arg, Code, Next, Weight, Rest, Later)
        )
    ;   Weights = [Class-Sum],
        Later = Rows
    ).

% The squares are left out, since a measure in bits does not need them.
summed(Rows, Arg, Code, W0, E0, S0, Moments, Later) :-
    (   Rows = [Row|Others],
        arg(Arg, Row, Own),
        Own == Code
    ->  row_added(Row, W0, E0, S0, W, E, S),
        summed(Others, Arg, Code, W, E, S, Moments, Later)
    ;   Moments = moments(W0, E0, S0, 0, 0),
        Later = Rows
    ).

value_bin(Values, Code-Weights, Value-Weights) :-
    arg(Code, Values, Value).

pyid3_cases:value_weights(Cases, N, Weights) :-
    tuned_column(Cases, N, column(Domain, _)),
    code_bins(Cases, N, Bins, _),
    maplist(value_weight(Domain), Bins, Unsorted),
    keysort(Unsorted, Weights).

value_weight(Domain, Code-Weights, Value-Weight) :-
    decoded(Domain, Code, Value),
    statistics_weight(Weights, Weight).

%!  filled_histogram(+Ns, +Cases, +Settings, +Bins0, +Unknown0, -Bins, -Unknown) is det.
%
%   Bins0 describes the attribute or the pair Ns. Bins adds the cases whose
%   unknown values the scoring strategy fills in, and Unknown keeps the rest.

filled_histogram(Ns, Cases0, Settings, Bins0, Unknown0, Bins, Unknown) :-
    (   Unknown0 \== [],
        _{unknown_scoring: Strategy, domains: Domains} :< Settings,
        memberchk(Strategy, [common, surrogate])
    ->  cases_rows(Cases0, Rows),
        holding(Cases0, not_held, Rows, Cases),
        filler(Strategy, Ns, Cases, Settings, Filler),
        compound_name_arguments(Domains, _, DomainList),
        findall(Key-(Class-Weight),
                ( member(Row, Rows),
                  once(( member(N, Ns), attribute_arg(N, Arg), arg(Arg, Row, 0) )),
                  row_case(DomainList, Row, case(Example, Class, Weight)),
                  fill_unknowns(Filler, Example, Filled),
                  example_key(Ns, Domains, Filled, Key)
                ),
                Added),
        findall(Key-Cell, (member(Key-Weights, Bins0), member(Cell, Weights)), Cells, Added),
        summed_bins(Cells, Bins),
        pairs_values(Added, Moved0),
        sum_by_key(Moved0, Moved),
        subtract_weights(Unknown0, Moved, Unknown)
    ;   Bins = Bins0,
        Unknown = Unknown0
    ).

example_key([N], Domains, Example, Key) :-
    nth1(N, Example, Value),
    arg(N, Domains, Domain),
    (   Domain = nominal(Values)
    ->  once(arg(Key, Values, Value))
    ;   Value = cts(Key)
    ).
example_key([A, B], _, Example, Order) :-
    nth1(A, Example, X),
    nth1(B, Example, Y),
    X \== '?',
    Y \== '?',
    compare(Order, X, Y).

%!  summed_bins(+Cells:list(pair), -Bins) is det.
%
%   Bins adds up the Cells, each Key-(Class-Weight).

summed_bins(Cells, Bins) :-
    keysort(Cells, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(summed_bin, Groups, Bins).

summed_bin(Key-Cells, Key-Weights) :-
    sum_by_key(Cells, Weights).
