:- module(pyid3_table,
          [ encoded_table/2,            % +Encoded, -Table
            tuned_table/2               % +Data, -Table
          ]).
:- use_module(library(apply), [ foldl/5, foldl/6, include/3, maplist/2, maplist/3, maplist/4,
                                maplist/5 ]).
:- use_module(library(lists), [ clumped/2, member/2, nth1/3, numlist/3, reverse/2, same_length/2,
                                sum_list/2 ]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module('../../data/bitset', [positions_bits/2]).
:- use_module('../../data/schema', [schema_classes/2, schema_of/2]).
:- use_module('../../target/weights', [class_weight/3, weight_unit/2]).
:- use_module('../cases', [ check_shape/2, column_domain/3, exact_weights/3, numbered_lots/4,
                            table_columns/2, transposed/2 ]).
:- use_module(node, [part/4, with_sets/2]).
:- use_module(offers, []).
:- use_module(records).
:- use_module(sets, [reweighted/3]).
:- use_module(split, []).
:- set_prolog_flag(optimise, true).

/** <module> The table as the tuned learner holds it

It arrives as encoded(Schema, Columns, Sizes, Weights, Unlabelled, Rows).

  - Each value is a _code_: its position in its domain. Unknown is 0.
  - Rows are sorted by class, and Sizes counts those of each declared class.
    They are codes([[Code, ...], ...]), or text(String) with a character for each
    cell. Weights is `unweighted`, or has a weight for each row. For a numeric target, Sizes is
    targets(Values), with the value of each row as in `target/regression.pl`.
  - Columns has column(Values, Cells). Values are the distinct values if none are
    declared. Cells is codes(Codes); or planes(Planes), where plane B is the set of rows
    whose code has bit B; or `unindexed` if there are too many values to count by sets.
  - Unlabelled is the weight of the rows left out for want of a class.

It becomes coded(Columns, Store, Unit), with column(Domain, Index) for each
attribute. An Index is `unindexed` or index(UnknownMask, Masks). A _mask_ has one
set of rows for each class, so that counting a class touches only its own rows.
Masks has one for each code: the rows with that value or, for numbers, up to it.
*/

%!  encoded_table(+Encoded, -Table) is det.
%
%   Table is as in `search/cases.pl`, with tuned cases.

encoded_table(encoded(Schema, Encodings, targets(Values), Given, Unlabelled, Rows),
              table(Domains, Unlabelled, Cases)) :-
    !,
    Schema = schema(Attributes, _),
    maplist(length, [Attributes, Values], [Width, Height]),
    check_shape(Schema, Height),
    maplist(column([], Height, -1), Attributes, Encodings, DomainList, ColumnList),
    compound_name_arguments(Columns, columns, ColumnList),
    compound_name_arguments(Domains, domains, DomainList),
    ( Given == unweighted -> findall(1, member(_, Values), Counts) ; Counts = Given ),
    exact_weights(Counts, Unit, Weights),
    row_source(Rows, Width, Source),
    foldl(numeric_row, Values, Weights, List, Source, _),
    tuned_coded(Whole, coded(Columns, none, Unit)),
    tuned_live(Whole, unscored),
    part(Whole, not_held, List, Cases).
encoded_table(encoded(Schema, Encodings, Sizes, Weights, Unlabelled, Rows),
              table(Domains, Unlabelled, Cases)) :-
    Schema = schema(Attributes, _),
    length(Attributes, Width),
    sum_list(Sizes, Height),
    check_shape(Schema, Height),
    foldl(stratum, Sizes, Strata, 0, _),
    include(<(0), Sizes, Occupied),
    length(Occupied, ClassCount),
    ForTime is min(max(64, min(1023, Height // 8)), min(4096, Height // 2 + 64) // ClassCount),
    Most is min(ForTime, (1 << 31) // (Height * max(1, Width))),
    maplist(column(Strata, Height, Most), Attributes, Encodings, DomainList, ColumnList),
    compound_name_arguments(Columns, columns, ColumnList),
    compound_name_arguments(Domains, domains, DomainList),
    pairs_keys(Strata, OffsetList),
    compound_name_arguments(Offsets, offsets, OffsetList),
    store(Rows, Sizes, Width, ColumnList, Weights, Stored),
    tuned_coded(Whole, coded(Columns, store(Offsets, Stored), Unit)),
    tuned_live(Whole, unscored),
    root_cases(Weights, Strata, Stored, Height, Unit, Whole, Cases).

% The copy lies next to its row in memory, which makes a scan of many rows quicker.
numeric_row(Target, Weight, Row, Source0, Source) :-
    next_codes(Source0, Codes, Source),
    duplicate_term(Target, Value),
    compound_name_arguments(Row, row, [Value, Weight, 0|Codes]).

stratum(Size, Offset-Ones, Offset, Next) :-
    Ones is (1 << Size) - 1,
    Next is Offset + Size.

% Masks for more than Most values would cost more time or memory than they save.
column(Strata, Height, Most, Attribute, column(Found, Cells), Domain, column(Domain, Index)) :-
    column_domain(Attribute, Found, Domain),
    Domain =.. [Kind, Values],
    compound_name_arity(Values, _, Count),
    (   Kind \== string,
        Count =< Most,
        sets_by_code(Cells, Height, Count, [Unknown|Equal])
    ->  (   Kind == numeric
        ->  foldl(accumulate, Equal, Sets, 0, _)
        ;   Sets = Equal
        ),
        maplist(mask(Strata), Sets, MaskList),
        compound_name_arguments(Masks, masks, MaskList),
        (   Unknown =:= 0
        ->  Index = index(all_known, Masks)
        ;   mask(Strata, Unknown, UnknownMask),
            Index = index(UnknownMask, Masks)
        )
    ;   Index = unindexed
    ).

sets_by_code(codes(Codes), Height, Count, Sets) :-
    Last is Height - 1,
    numlist(0, Last, Positions),
    numbered_lots(Codes, Positions, Count, Lots),
    maplist(positions_bits, Lots, Sets).
sets_by_code(planes(Planes), Height, Count, Sets) :-
    reverse(Planes, Highest),
    All is (1 << Height) - 1,
    phrase(code_sets(Highest, All, 0, Count), Sets).

% The sets of rows for each code from Code to Last, among the Rows that agree
% with Code in the bits above those of Planes.
code_sets([], Rows, _, _) -->
    [Rows].
code_sets([Plane|Planes], Rows, Code, Last) -->
    { Ones is Rows /\ Plane,
      Zeros is Rows xor Ones,
      length(Planes, Bit),
      Upper is Code + (1 << Bit)
    },
    code_sets(Planes, Zeros, Code, Last),
    (   { Upper =< Last }
    ->  code_sets(Planes, Ones, Upper, Last)
    ;   []
    ).

accumulate(Set, Union, Union0, Union) :-
    Union is Union0 \/ Set.

mask(Strata, Set, Mask) :-
    maplist(slice(Set), Strata, Slices),
    compound_name_arguments(Mask, mask, Slices).

slice(Set, Offset-Ones, Slice) :-
    Slice is Set >> Offset /\ Ones.

% Text stays packed if the masks can do most of the work.
store(Rows, Sizes, Width, Columns, Weights, Stored) :-
    (   Rows = text(Text),
        Weights == unweighted,
        \+ ( member(column(Domain, unindexed), Columns), Domain \= string(_) )
    ->  Stored = packed(Text, Width)
    ;   row_source(Rows, Width, Source),
        class_rows(Sizes, 1, 0, Source, List),
        compound_name_arguments(Stored, listed, List)
    ).

row_source(text(Text), Width, text(Text, Width, 0)).
row_source(codes(Lists), _, Lists).

class_rows([], _, _, _, []).
class_rows([Size|Sizes], Class, Position, Source0, Rows) :-
    (   Position =:= Size
    ->  Next is Class + 1,
        class_rows(Sizes, Next, 0, Source0, Rows)
    ;   next_codes(Source0, Codes, Source),
        compound_name_arguments(Row, row, [Class, 1, Position|Codes]),
        Rows = [Row|Rest],
        Next is Position + 1,
        class_rows([Size|Sizes], Class, Next, Source, Rest)
    ).

next_codes(text(Text, Width, Start), Codes, text(Text, Width, Next)) :-
    sub_string(Text, Start, Width, _, Cells),
    string_codes(Cells, Codes),
    Next is Start + Width.
next_codes([Codes|Rows], Codes, Rows).

root_cases(unweighted, Strata, _, Height, Unit, Whole, Cases) :-
    !,
    weight_unit(Height, Unit),
    findall(class(Class, Size, Ones, []),
            ( nth1(Class, Strata, _-Ones), Ones > 0, Size is popcount(Ones) ),
            Sets),
    part(Whole, Sets, not_held, Cases).
root_cases(Given, _, Listed, _, Unit, Whole, Cases) :-
    exact_weights(Given, Unit, Weights),
    compound_name_arguments(Listed, _, Rows0),
    maplist(reweighted, Rows0, Weights, Rows),
    part(Whole, not_held, Rows, WithRows),
    with_sets(WithRows, Cases).

%!  tuned_table(+Data, -Table) is det.
%
%   Table is made by way of the encoding, which Python builds for itself with NumPy.

tuned_table(Data, Table) :-
    table_columns(Data, columns(Domains, Unlabelled, Classes, Given, CellColumns)),
    schema_of(Data, Schema),
    maplist(encoded_column, Domains, CellColumns, Columns, CodeColumns),
    same_length(Classes, Rows),
    transposed(CodeColumns, Rows),
    (   schema_classes(Schema, Labels)
    ->  clumped(Classes, Counts),
        findall(Size, ( nth1(Class, Labels, _), class_weight(Counts, Class, Size) ), Sizes)
    ;   Sizes = targets(Classes)
    ),
    (   maplist(=:=(1), Given)
    ->  Weights = unweighted
    ;   Weights = Given
    ),
    encoded_table(encoded(Schema, Columns, Sizes, Weights, Unlabelled, codes(Rows)), Table).

% Sorting the cells, each with a slot for its code, brings equal values together.
encoded_column(Domain, Cells, column(Values, codes(Codes)), Codes) :-
    Domain =.. [Kind, Compound],
    compound_name_arguments(Compound, _, Values),
    findall(Cell-Code,
            ( nth1(Code, Values, Value), ( Kind == numeric -> Cell = cts(Value) ; Cell = Value ) ),
            Pairs),
    keysort([(?)-0|Pairs], Known),
    pairs_keys_values(Slots, Cells, Codes),
    keysort(Slots, Sorted),
    coded(Sorted, Known).

coded([], _).
coded([Cell-Code|Slots], [Next-Found|Known]) :-
    (   Cell == Next
    ->  Code = Found,
        coded(Slots, [Next-Found|Known])
    ;   coded([Cell-Code|Slots], Known)
    ).
