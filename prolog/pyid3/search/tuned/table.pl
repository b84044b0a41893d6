:- module(pyid3_table,
          [ encoded_table/2,            % +Encoded, -Table
            tuned_table/2               % +Data, -Table
          ]).
:- use_module(library(apply), [foldl/5, include/3, maplist/2, maplist/3, maplist/5]).
:- use_module(library(lists), [clumped/2, nth1/3, numlist/3, reverse/2, same_length/2, sum_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../../data/bitset', [positions_bits/2]).
:- use_module('../../data/schema', [schema_classes/2, schema_of/2]).
:- use_module('../../data/vectors', [transposed/2]).
:- use_module('../../target/weights', [class_weight/3, weight_unit/2]).
:- use_module('../cases', [ check_shape/2, column_domain/3, exact_weights/3, numbered_lots/4,
                            table_columns/2 ]).
:- use_module(node, [listed_part/3, part/4, set_mask/3, whole_sets/2]).
:- use_module(offers, []).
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

It becomes coded(Columns, Store, Unit), with Domain-Counting for each attribute. A Counting is
`by_rows`, or by_sets(Gaps, Steps) with masks as in `node.pl`. Gaps masks the unknown values.
Steps has Code-Mask for the rows with each value or, for numbers, up to it.
*/

%!  encoded_table(+Encoded, -Table) is det.
%
%   Table is as in `search/cases.pl`, with tuned cases.

encoded_table(encoded(Schema, Encodings, Sizes, Weights, Unlabelled, Cells),
              table(Domains, Unlabelled, Cases)) :-
    Schema = schema(Attributes, _),
    length(Attributes, Width),
    ( Sizes = targets(Values) -> length(Values, Height) ; sum_list(Sizes, Height) ),
    check_shape(Schema, Height),
    layout(Sizes, Width, Height, Strata, Most),
    maplist(column(Strata, Height, Most), Attributes, Encodings, DomainList, ColumnList),
    compound_name_arguments(Columns, columns, ColumnList),
    compound_name_arguments(Domains, domains, DomainList),
    Whole = tuned(coded(Columns, store(Strata, Stored), Unit), unscored, _, _, _, _),
    (   Cells = text(Text),             % which stays packed if the masks can do most of the work
        Weights == unweighted,
        is_list(Sizes),
        \+ ( arg(_, Columns, Domain-by_rows), Domain \= string(_) )
    ->  Stored = packed(Text, Width),
        weight_unit(Height, Unit)
    ;   table_rows(Sizes, Weights, Cells, Width, Unit, Rows),
        compound_name_arguments(Stored, listed, Rows)
    ),
    (   Weights == unweighted,
        is_list(Sizes)
    ->  whole_sets(Strata, Sets),
        part(Whole, Sets, not_held, Cases)
    ;   listed_part(Whole, Rows, Cases)
    ).

% Masks for more than Most values would cost more time or memory than they save.
layout(targets(_), _, _, [], -1).
layout([Size|Sizes], Width, Height, Strata, Most) :-
    foldl(stratum, [Size|Sizes], Strata, 0, _),
    include(<(0), [Size|Sizes], Occupied),
    length(Occupied, ClassCount),
    ForTime is min(max(64, min(1023, Height // 8)), min(4096, Height // 2 + 64) // ClassCount),
    Most is min(ForTime, (1 << 31) // (Height * max(1, Width))).

stratum(Size, Offset-Ones, Offset, Next) :-
    Ones is (1 << Size) - 1,
    Next is Offset + Size.

column(Strata, Height, Most, Attribute, column(Found, Cells), Domain, Domain-Counting) :-
    column_domain(Attribute, Found, Domain),
    Domain =.. [Kind, Values],
    compound_name_arity(Values, _, Count),
    (   Kind \== string,
        Count =< Most,
        sets_by_code(Cells, Height, Count, [Unknown|Sets])
    ->  ( Unknown =:= 0 -> Gaps = none ; set_mask(Strata, Unknown, Gaps) ),
        foldl(step(Kind, Strata), Sets, Steps, 0-0, _),
        Counting = by_sets(Gaps, Steps)
    ;   Counting = by_rows
    ).

step(Kind, Strata, Equal, Code-Mask, Previous-Below, Code-Set) :-
    Code is Previous + 1,
    ( Kind == numeric -> Set is Below \/ Equal ; Set = Equal ),
    set_mask(Strata, Set, Mask).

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
    ( { Upper =< Last } -> code_sets(Planes, Ones, Upper, Last) ; [] ).

table_rows(Sizes, Given, Cells, Width, Unit, Rows) :-
    (   Sizes = targets(Targets)
    ->  true
    ;   findall(Class, ( nth1(Class, Sizes, Size), between(1, Size, _) ), Targets)
    ),
    ( Given == unweighted -> same_length(Targets, Counts), maplist(=(1), Counts) ; Counts = Given ),
    exact_weights(Counts, Unit, Weights),
    ( Cells = text(Text) -> Source = text(Text, Width, 0) ; Cells = codes(Source) ),
    new_rows(Targets, Weights, Source, none, 0, Rows).

% The copy of a numeric target lies next to its row in memory, which makes a scan quicker.
new_rows([], [], _, _, _, []).
new_rows([Target|Targets], [Weight|Weights], Source0, Previous, Last, [Row|Rows]) :-
    ( Target == Previous -> Position is Last + 1 ; Position = 0 ),
    next_codes(Source0, Codes, Source),
    duplicate_term(Target, Copy),
    compound_name_arguments(Row, row, [Copy, Weight, Position|Codes]),
    new_rows(Targets, Weights, Source, Target, Position, Rows).

next_codes(text(Text, Width, Start), Codes, text(Text, Width, Next)) :-
    sub_string(Text, Start, Width, _, Cells),
    string_codes(Cells, Codes),
    Next is Start + Width.
next_codes([Codes|Rows], Codes, Rows).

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
