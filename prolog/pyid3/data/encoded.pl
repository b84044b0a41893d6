:- module(pyid3_encoded,
          [ decoded_rows/2,             % +Columns, -Rows
            decoded_table/2             % +Encoded, -Data
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, maplist/5]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- set_prolog_flag(optimise, true).

/** <module> Rows that come from Python a column at a time

    Encoded ::= encoded(Schema, [examples(Columns, Classes, Weights), ...])
    Columns ::= columns(Count, [Column, ...])
    Column  ::= column(Values, Codes) | ?
    Values  ::= numbers(List) | values(List) | groups(Sizes, Columns)

A code is a row's place among the Values, or 0 for unknown. Codes is a list, or a string with a
character for each. Each value is made just once, so rows that have the same related rows share
them. Those come as groups of so many rows each.
*/

%!  decoded_table(+Encoded, -Data) is semidet.
%
%   Classes is a column, and Weights is a list of counts.

decoded_table(encoded(Schema, Parts), data(Schema, Examples)) :-
    foldl(examples, Parts, Examples, []).

examples(examples(Columns, Classes, Weights), Examples, Rest) :-
    decoded_rows(Columns, Rows),
    arg(1, Columns, Count),
    decoded_rows(columns(Count, [Classes]), Labels),
    maplist(example, Rows, Labels, Weights, Own),
    append(Own, Rest, Examples).

example(Values, [Class], Weight, Example) :-
    (   Weight =:= 1
    ->  Example = example(Values, Class)
    ;   Example = example(Values, Class, cases(Weight))
    ).

%!  decoded_rows(+Columns, -Rows:list(list)) is det.

decoded_rows(columns(Count, Columns), Rows) :-
    length(Empty, Count),
    maplist(=([]), Empty),
    reverse(Columns, LastFirst),
    foldl(with_column, LastFirst, Empty, Rows).

% Rows has the cell of Column before each of Rows0.
with_column(Column, Rows0, Rows) :-
    (   Column = column(Values, Given)
    ->  value_list(Values, List),
        compound_name_arguments(Table, values, List),
        ( string(Given) -> string_codes(Given, Codes) ; Codes = Given ),
        with_cells(Codes, Table, Rows0, Rows)
    ;   maplist(with_unknown, Rows0, Rows)
    ).

with_unknown(Row, [?|Row]).

with_cells([], _, [], []).
with_cells([Code|Codes], Table, [Row|Rows0], [[Cell|Row]|Rows]) :-
    ( Code =:= 0 -> Cell = (?) ; arg(Code, Table, Cell) ),
    with_cells(Codes, Table, Rows0, Rows).

value_list(values(List), List).
value_list(numbers(Numbers), List) :-
    findall(cts(Number), member(Number, Numbers), List).
value_list(groups(Sizes, Columns), Groups) :-
    decoded_rows(Columns, Rows),
    foldl(group, Sizes, Groups, Rows, []).

group(Size, Group, Rows, Rest) :-
    length(Group, Size),
    append(Group, Rest, Rows).
