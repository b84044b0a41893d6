:- module(pyid3_encoded,
          [ decoded_rows/2,             % +Columns, -Rows
            decoded_table/2             % +Encoded, -Data
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- set_prolog_flag(optimise, true).

/** <module> Rows that come from Python a column at a time

    Encoded ::= encoded(Schema, [examples(Columns, Classes, Weights), ...])
    Columns ::= columns(Count, [Column, ...])
    Column  ::= column(Values, Codes) | ?
    Values  ::= numbers(List) | values(List) | groups(Sizes, Columns)

A code is a row's place among the Values, or 0 for unknown. Each value is made just once, so rows
that have the same related rows share them. Those come as groups of so many rows each.
*/

%!  decoded_table(+Encoded, -Data) is semidet.
%
%   Classes is a column, and Weights is a list of counts.

decoded_table(encoded(Schema, Parts), data(Schema, Examples)) :-
    foldl(examples, Parts, Examples, []).

examples(examples(Columns, Classes, Weights), Examples, Rest) :-
    decoded_rows(Columns, Rows),
    cells(Classes, Labels),
    maplist(example, Rows, Labels, Weights, Own),
    append(Own, Rest, Examples).

example(Values, Class, Weight, Example) :-
    ( Weight =:= 1 -> Example = example(Values, Class) ; Example = example(Values, Class, cases(Weight)) ).

%!  decoded_rows(+Columns, -Rows:list(list)) is det.

decoded_rows(columns(Count, Columns), Rows) :-
    length(Empty, Count),
    maplist(=([]), Empty),
    reverse(Columns, LastFirst),
    foldl(with_column, LastFirst, Empty, Rows).

with_column(Column, Rows0, Rows) :-
    (   Column == (?)
    ->  maplist(with_cell(?), Rows0, Rows)
    ;   cells(Column, Cells),
        maplist(with_cell, Cells, Rows0, Rows)
    ).

with_cell(Cell, Row, [Cell|Row]).

cells(column(Values, Codes), Cells) :-
    value_list(Values, List),
    compound_name_arguments(Table, values, List),
    looked_up(Codes, Table, Cells).

looked_up([], _, []).
looked_up([Code|Codes], Table, [Cell|Cells]) :-
    ( arg(Code, Table, Value) -> Cell = Value ; Cell = (?) ),
    looked_up(Codes, Table, Cells).

value_list(values(List), List).
value_list(numbers(Numbers), List) :-
    findall(cts(Number), member(Number, Numbers), List).
value_list(groups(Sizes, Columns), Groups) :-
    decoded_rows(Columns, Rows),
    foldl(group, Sizes, Groups, Rows, []).

group(Size, Group, Rows, Rest) :-
    length(Group, Size),
    append(Group, Rest, Rows).
