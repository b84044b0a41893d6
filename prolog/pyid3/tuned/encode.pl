:- module(pyid3_encode,
          [ tuned_table/2               % +Data, -Table
          ]).
:- use_module(library(apply), [foldl/5, maplist/2, maplist/5]).
:- use_module(library(lists), [clumped/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../bitset', [positions_bits/2]).
:- use_module('../data/schema', [schema_classes/2, schema_of/2]).
:- use_module('../search/table', [heads_and_tails/3, table_columns/2]).
:- use_module('../weights', [class_weight/3]).
:- use_module(table, [encoded_table/2]).

:- set_prolog_flag(optimise, true).

/** <module> Encoding a table as small integers

The encoding is described in `table.pl`. Python builds the same term with NumPy.
*/

%!  tuned_table(+Data, -Table) is det.

tuned_table(Data, Table) :-
    table_columns(Data, columns(Domains, Unlabelled, Classes, Given, CellColumns)),
    schema_of(Data, Schema),
    maplist(encoded_column, Domains, CellColumns, Columns, CodeColumns),
    foldl(next_row, Classes, Rows, CodeColumns, _),
    clumped(Classes, Counts),
    schema_classes(Schema, Labels),
    findall(Size, ( nth1(Class, Labels, _), class_weight(Counts, Class, Size) ), Sizes),
    (   maplist(=:=(1), Given)
    ->  Weights = unweighted
    ;   Weights = Given
    ),
    encoded_table(encoded(Schema, Columns, Sizes, Weights, Unlabelled, codes(Rows)), Table).

next_row(_, Row, Columns, Rests) :-
    heads_and_tails(Columns, Row, Rests).

% Sorting the cells, each with a slot for its code, brings equal values together.
encoded_column(Domain, Cells, column(Values, Planes), Codes) :-
    Domain =.. [Kind, Compound],
    compound_name_arguments(Compound, _, Values),
    findall(Cell-Code,
            ( nth1(Code, Values, Value), ( Kind == numeric -> Cell = cts(Value) ; Cell = Value ) ),
            Pairs),
    keysort([(?)-0|Pairs], Known),
    pairs_keys_values(Slots, Cells, Codes),
    keysort(Slots, Sorted),
    coded(Sorted, Known),
    planes(Values, Codes, Planes).

coded([], _).
coded([Cell-Code|Slots], [Next-Found|Known]) :-
    (   Cell == Next
    ->  Code = Found,
        coded(Slots, [Next-Found|Known])
    ;   coded([Cell-Code|Slots], Known)
    ).

planes(Values, Codes, Planes) :-
    length(Values, Count),
    length(Codes, Height),
    (   Count =< max(64, min(1023, Height // 8))
    ->  findall(Plane, ( Count > 0, Top is msb(Count), between(0, Top, Bit),
                         positions_with(Codes, Bit, 0, Positions),
                         positions_bits(Positions, Plane)
                       ),
                Planes)
    ;   Planes = unindexed
    ).

positions_with([], _, _, []).
positions_with([Code|Codes], Bit, Position, Positions) :-
    (   Code >> Bit /\ 1 =:= 1
    ->  Positions = [Position|Rest]
    ;   Positions = Rest
    ),
    Next is Position + 1,
    positions_with(Codes, Bit, Next, Rest).
