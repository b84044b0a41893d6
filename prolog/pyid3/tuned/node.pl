:- module(pyid3_node,
          [ part/4,                     % +Parent, +Sets, +Rows, -Cases
            cases_rows/2,               % +Cases, -Rows
            with_sets/2,                % +Cases0, -Cases
            holding/4,                  % +Cases0, +Sets, +Rows, -Cases
            tuned_column/3              % +Cases, +N, -Column
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/2]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_values/2]).
:- use_module('../search/cases', [case_count/2]).
:- use_module(records).
:- use_module(rows, [decoded/3, rows_weights/2, scaled_rows/4]).
:- use_module(sets).

:- set_prolog_flag(optimise, true).

/** <module> The cases at a node, as bit sets, as rows, or as both

    tuned(Coded, Live, Weights, Count, Sets, Rows)

Sets count many rows at once, and suit large nodes and columns with few values.
Rows suit the rest. Either may be `not_held`, but not both. Live lists the columns
and pairs that may yet offer a test, or is `unscored` if no offers will be made.
*/

:- multifile pyid3_cases:class_weights/2, pyid3_cases:case_count/2, pyid3_cases:unscored/2,
             pyid3_cases:scaled/3, pyid3_cases:merged_like/3, pyid3_cases:case_list/2.

%!  part(+Parent, +Sets, +Rows, -Cases) is det.
%!  holding(+Cases0, +Sets, +Rows, -Cases) is det.
%
%   Cases are held as Sets and Rows. They are some of those of Parent, or all of Cases0.

part(Parent, Sets, Rows, tuned(Coded, Live, Weights, Count, Sets, Rows)) :-
    tuned_coded(Parent, Coded),
    tuned_live(Parent, Live),
    (   Sets == not_held
    ->  rows_weights(Rows, Weights),
        length(Rows, Count)
    ;   sets_weights(Sets, Weights, Count)
    ).

holding(tuned(Coded, Live, Weights, Count, _, _), Sets, Rows,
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

%!  tuned_column(+Cases, +N:integer, -Column) is det.

tuned_column(Cases, N, Column) :-
    tuned_coded(Cases, Coded),
    coded_columns(Coded, Columns),
    arg(N, Columns, Column).

pyid3_cases:class_weights(tuned(_, _, Weights, _, _, _), Weights).

pyid3_cases:case_count(tuned(_, _, _, Count, _, _), Count).

pyid3_cases:unscored(tuned(Coded, _, Weights, Count, Sets, Rows),
                     tuned(Coded, unscored, Weights, Count, Sets, Rows)).

pyid3_cases:scaled(Cases, Share, Scaled) :-
    tuned_coded(Cases, Coded),
    coded_unit(Coded, Unit),
    ( has_sets(Cases, Sets0) -> scaled_sets(Sets0, Share, Unit, Sets) ; Sets = not_held ),
    ( has_rows(Cases, Rows0) -> scaled_rows(Rows0, Share, Unit, Rows) ; Rows = not_held ),
    part(Cases, Sets, Rows, Scaled).

pyid3_cases:case_list(Cases, List) :-
    tuned_coded(Cases, Coded),
    coded_columns(Coded, Columns),
    compound_name_arguments(Columns, _, ColumnList),
    maplist(domain_of, ColumnList, Domains),
    cases_rows(Cases, Rows),
    maplist(row_case(Domains), Rows, List).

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

domain_of(column(Domain, _), Domain).

row_case(Domains, Row, case(Example, Class, Weight)) :-
    compound_name_arguments(Row, _, [Class, Weight, _|Codes]),
    decoded(Domains, Codes, Example).
