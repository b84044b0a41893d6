:- module(pyid3_rows,
          [ all_rows/3,                 % +Encoded-Width, +Sizes, -Rows
            stored_row/4,               % +Store, +Class, +Position, -Row
            attribute_arg/2,            % +N, -Arg
            reweighted/3,               % +Row0, +Weight, -Row
            rows_weights/2,             % +Rows, -Weights
            scaled_rows/4,              % +Rows0, +Share, +Unit, -Rows
            split_rows_at/6,            % +Rows, +Arg, +Code, -Low, -High, -Unknown
            split_rows_on/6,            % +Rows, +Arg, +Code, -Equal, -Others, -Unknown
            decoded/3                   % +Domains, +Codes, -Example
          ]).
:- use_module('../../target/weights', [weight_share/4]).
:- use_module(records).
:- set_prolog_flag(optimise, true).

/** <module> Cases as a list of coded rows

A row is row(Class, Weight, Position, Code, ...), where Position counts from 0
within the class. Lists of rows are kept sorted by class.
*/

%!  attribute_arg(+N:integer, -Arg:integer) is det.
%
%   The code of attribute N is argument Arg of a row.

attribute_arg(N, Arg) :-
    Arg is N + 3.

%!  all_rows(+Source:pair, +Sizes:list, -Rows:list) is det.
%
%   Source is Encoded-Width, with the rows as encoded/6 holds them.

all_rows(Encoded-Width, Sizes, Rows) :-
    (   Encoded = text(Text)
    ->  Source = text(Text, Width, 0)
    ;   Encoded = codes(Source)
    ),
    class_rows(Sizes, 1, 0, Source, Rows).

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

%!  stored_row(+Store, +Class:integer, +Position:integer, -Row) is det.

stored_row(store(Offsets, Stored), Class, Position, Row) :-
    arg(Class, Offsets, Offset),
    (   Stored = packed(Text, Width)
    ->  Start is (Offset + Position) * Width,
        next_codes(text(Text, Width, Start), Codes, _),
        compound_name_arguments(Row, row, [Class, 1, Position|Codes])
    ;   Index is Offset + Position + 1,
        arg(Index, Stored, Row)
    ).

%!  reweighted(+Row0, +Weight:number, -Row) is det.

reweighted(Row0, Weight, Row) :-
    duplicate_term(Row0, Row),
    setarg(2, Row, Weight).

%!  rows_weights(+Rows:list, -Weights) is det.

rows_weights([], []).
rows_weights([Row|Rows], Weights) :-
    row_class(Row, Class),
    row_weight(Row, Weight),
    rows_weights(Rows, Class, Weight, Weights).

rows_weights([], Class, Sum, [Class-Sum]).
rows_weights([Row|Rows], Class0, Sum0, Weights) :-
    row_class(Row, Class),
    row_weight(Row, Weight),
    (   Class == Class0
    ->  Sum is Sum0 + Weight,
        rows_weights(Rows, Class, Sum, Weights)
    ;   Weights = [Class0-Sum0|Rest],
        rows_weights(Rows, Class, Weight, Rest)
    ).

%!  scaled_rows(+Rows0:list, +Share:number, +Unit:float, -Rows:list) is det.

scaled_rows([], _, _, []).
scaled_rows([Row0|Rows0], Share, Unit, Rows) :-
    row_weight(Row0, Weight),
    weight_share(Weight, Share, Unit, Part),
    (   Part > 0
    ->  reweighted(Row0, Part, Row),
        Rows = [Row|Rest]
    ;   Rows = Rest
    ),
    scaled_rows(Rows0, Share, Unit, Rest).

%!  split_rows_at(+Rows, +Arg, +Last:integer, -Low, -High, -Unknown) is det.
%
%   Low has the rows whose code at Arg is from 1 to Last.

split_rows_at([], _, _, [], [], []).
split_rows_at([Row|Rows], Arg, Last, Low, High, Unknown) :-
    arg(Arg, Row, Code),
    (   Code > Last
    ->  High = [Row|Rest],
        split_rows_at(Rows, Arg, Last, Low, Rest, Unknown)
    ;   Code == 0
    ->  Unknown = [Row|Rest],
        split_rows_at(Rows, Arg, Last, Low, High, Rest)
    ;   Low = [Row|Rest],
        split_rows_at(Rows, Arg, Last, Rest, High, Unknown)
    ).

%!  split_rows_on(+Rows, +Arg, +Wanted:integer, -Equal, -Others, -Unknown) is det.

split_rows_on([], _, _, [], [], []).
split_rows_on([Row|Rows], Arg, Wanted, Equal, Others, Unknown) :-
    arg(Arg, Row, Code),
    (   Code == 0
    ->  Unknown = [Row|Rest],
        split_rows_on(Rows, Arg, Wanted, Equal, Others, Rest)
    ;   Code == Wanted
    ->  Equal = [Row|Rest],
        split_rows_on(Rows, Arg, Wanted, Rest, Others, Unknown)
    ;   Others = [Row|Rest],
        split_rows_on(Rows, Arg, Wanted, Equal, Rest, Unknown)
    ).

%!  decoded(+Domains:list, +Codes:list, -Example:list) is det.

decoded([], [], []).
decoded([Domain|Domains], [Code|Codes], [Value|Example]) :-
    (   Code == 0
    ->  Value = '?'
    ;   Domain = numeric(Values)
    ->  arg(Code, Values, Number),
        Value = cts(Number)
    ;   Domain =.. [_Kind, Values],
        arg(Code, Values, Value)
    ),
    decoded(Domains, Codes, Example).
