:- module(pyid3_node,
          [ sets_cases/3,               % +Table, +Sets, -Cases
            rows_cases/3,               % +Table, +Rows, -Cases
            part/4,                     % +Parent, +Sets, +Rows, -Cases
            with_rows/2,                % +Cases0, -Cases
            with_sets/2,                % +Cases0, -Cases
            too_sparse/1,               % +Cases
            tuned_weights/2,            % +Cases, -Weights
            tuned_unit/2,               % +Cases, -Unit
            tuned_column/3,             % +Cases, +N, -Column
            tuned_unscored/2,           % +Cases0, -Cases
            tuned_scaled/3,             % +Cases, +Share, -Scaled
            tuned_merged/2,             % +Parts, -Cases
            tuned_case_list/2           % +Cases, -List
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/2]).
:- use_module(rows, [decoded/3, rows_weights/2, scaled_rows/4]).
:- use_module(sets).
:- set_prolog_flag(optimise, true).

/** <module> The cases at a node, as bit sets, as rows, or as both

    tuned(Table, Live, Weights, Count, Sets, Rows)

Sets count many rows at once, and suit large nodes and columns with few values.
Rows suit the rest. Either may be `none`. Live lists the columns and pairs
that may yet offer a test, or is `none` once the search is over.
*/

%!  sets_cases(+Table, +Sets, -Cases) is det.
%!  rows_cases(+Table, +Rows, -Cases) is det.

sets_cases(Table, Sets, Cases) :-
    part(tuned(Table, none, _, _, _, _), Sets, none, Cases).

rows_cases(Table, Rows, Cases) :-
    part(tuned(Table, none, _, _, _, _), none, Rows, Listed),
    with_sets(Listed, Cases).

%!  part(+Parent, +Sets, +Rows, -Cases) is det.
%
%   Cases are some of those of Parent, given as Sets, Rows or both.

part(tuned(Table, Live, _, _, _, _), Sets, Rows,
     tuned(Table, Live, Weights, Count, Sets, Rows)) :-
    (   Sets == none
    ->  rows_weights(Rows, Weights),
        length(Rows, Count)
    ;   sets_weights(Sets, Weights, Count)
    ).

%!  with_rows(+Cases0, -Cases) is det.

with_rows(Cases0, Cases) :-
    (   Cases0 = tuned(Table, Live, Weights, Count, Sets, none)
    ->  arg(2, Table, Store),
        sets_rows(Sets, Store, Rows),
        Cases = tuned(Table, Live, Weights, Count, Sets, Rows)
    ;   Cases = Cases0
    ).

%!  with_sets(+Cases0, -Cases) is det.
%
%   Cases has sets too, unless its weights are too varied.

with_sets(Cases0, Cases) :-
    (   Cases0 = tuned(Table, Live, Weights, Count, none, Rows),
        rows_sets(Rows, Sets)
    ->  Cases = tuned(Table, Live, Weights, Count, Sets, Rows)
    ;   Cases = Cases0
    ).

%!  too_sparse(+Cases) is semidet.
%
%   The sets of Cases are so wide or so many that rows would be cheaper to hold.

too_sparse(tuned(_, _, _, Count, Sets, _)) :-
    Sets \== none,
    sets_cost(Sets, Cost),
    Cost > 12 + Count / 16.

%!  tuned_weights(+Cases, -Weights) is det.
%!  tuned_unit(+Cases, -Unit:float) is det.
%!  tuned_column(+Cases, +N:integer, -Column) is det.

tuned_weights(tuned(_, _, Weights, _, _, _), Weights).

tuned_unit(tuned(table(_, _, Unit), _, _, _, _, _), Unit).

tuned_column(tuned(table(Columns, _, _), _, _, _, _, _), N, Column) :-
    arg(N, Columns, Column).

%!  tuned_unscored(+Cases0, -Cases) is det.

tuned_unscored(tuned(Table, _, Weights, Count, Sets, Rows),
               tuned(Table, none, Weights, Count, Sets, Rows)).

%!  tuned_scaled(+Cases, +Share:number, -Scaled) is det.

tuned_scaled(Cases, Share, Scaled) :-
    Cases = tuned(table(_, _, Unit), _, _, _, Sets0, Rows0),
    (   Sets0 == none
    ->  Sets = none
    ;   scaled_sets(Sets0, Share, Unit, Sets)
    ),
    (   Rows0 == none
    ->  Rows = none
    ;   scaled_rows(Rows0, Share, Unit, Rows)
    ),
    part(Cases, Sets, Rows, Scaled).

%!  tuned_merged(+Parts:list, -Cases) is det.
%
%   Cases are held in the same way as the largest of Parts.

tuned_merged(Parts, Cases) :-
    exclude(empty, Parts, Occupied),
    sort(4, @>=, Occupied, BySize),
    (   BySize = [Largest, _|_]
    ->  Largest = tuned(_, _, _, _, LargestSets, LargestRows),
        (   LargestSets \== none,
            foldl(add_sets, BySize, [], Sets)
        ->  true
        ;   Sets = none
        ),
        (   Sets \== none,
            LargestRows == none
        ->  Rows = none
        ;   maplist(rows_of, BySize, Lists),
            append(Lists, Unsorted),
            sort(1, @=<, Unsorted, Rows)
        ),
        part(Largest, Sets, Rows, Cases)
    ;   BySize = [Only]
    ->  Cases = Only
    ;   Parts = [Cases|_]
    ).

empty(tuned(_, _, [], _, _, _)).

add_sets(Cases, Sets0, Sets) :-
    with_sets(Cases, tuned(_, _, _, _, More, _)),
    More \== none,
    merged_sets(Sets0, More, Sets).

rows_of(Cases, Rows) :-
    with_rows(Cases, tuned(_, _, _, _, _, Rows)).

%!  tuned_case_list(+Cases, -List) is det.

tuned_case_list(Cases, List) :-
    with_rows(Cases, tuned(table(Columns, _, _), _, _, _, _, Rows)),
    compound_name_arguments(Columns, _, ColumnList),
    maplist(arg(1), ColumnList, Domains),
    maplist(row_case(Domains), Rows, List).

row_case(Domains, Row, case(Example, Class, Weight)) :-
    compound_name_arguments(Row, _, [Class, Weight, _|Codes]),
    decoded(Domains, Codes, Example).
