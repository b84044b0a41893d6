:- module(pyid3_csv,
          [ read_csv/4                  % +File, +Nominal, -Columns, -Rows
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(csv), [csv_options/2, csv_read_row/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(schema, [tidy_number/2]).

/** <module> Reading clean CSV

Clean CSV is UTF-8 with commas and one header row. A blank or `?` is unknown.
A column is continuous when every known cell is a decimal number.
*/

%!  read_csv(+File, +Nominal:list, -Columns:list, -Rows:list(pair)) is det.
%
%   Columns has attribute(Name, Type), where Type is `continuous`, `discrete`
%   or `undeclared`, and Rows has Line-Values. The columns named in Nominal are
%   discrete; column(last) there stands for the last.

read_csv(File, Nominal, Columns, Rows) :-
    csv_options(Options, [convert(false), match_arity(false), separator(0',)]),
    setup_call_cleanup(open(File, read, In, [encoding(utf8), bom(true)]),
                       read_rows(In, File, Options, 0, Lines),
                       close(In)),
    (   Lines = [_-Names|Texts]
    ->  true
    ;   refuse(at(File, no_examples))
    ),
    (   Names = [Header],
        member(Separator, [';', '\t', '|']),
        sub_atom(Header, _, _, _, Separator)
    ->  refuse(at(File, other_separator))
    ;   true
    ),
    length(Names, Width),
    within_limit(columns, Width),
    maplist(first_guess(Names, Nominal), Names, Guesses),
    foldl(narrow_types(File, Width), Texts, Guesses, Types),
    maplist(column, Names, Types, Columns),
    maplist(typed_row(File, Types), Texts, Rows).

read_rows(In, File, Options, Cells0, Rows) :-
    line_count(In, Line),
    (   csv_read_row(In, Row, Options)
    ->  true
    ;   refuse(at(File:Line, bad_quotes))
    ),
    (   Row == end_of_file
    ->  Rows = []
    ;   Row =.. [_|Texts],
        length(Texts, Width),
        Cells is Cells0 + Width,
        within_limit(cells, Cells0),
        (   Texts == ['']
        ->  Rows = Rest
        ;   Rows = [Line-Texts|Rest]
        ),
        read_rows(In, File, Options, Cells, Rest)
    ).

first_guess(Names, Nominal, Name, Type) :-
    (   (   memberchk(Name, Nominal)
        ;   memberchk(column(last), Nominal),
            last(Names, Name)
        )
    ->  Type = discrete
    ;   Type = continuous
    ).

narrow_types(File, Width, Line-Texts, Types0, Types) :-
    length(Texts, Found),
    (   Found =:= Width
    ->  maplist(narrow_type, Texts, Types0, Types)
    ;   refuse(at(File:Line, ragged(Found, Width)))
    ).

narrow_type(Text, Type0, Type) :-
    (   Type0 == continuous,
        \+ unknown(Text),
        \+ decimal(Text, _)
    ->  Type = undeclared
    ;   Type = Type0
    ).

column(Name, Type, attribute(Name, Type)).

typed_row(File, Types, Line-Texts, Line-Values) :-
    maplist(cell_value(File:Line), Types, Texts, Values).

cell_value(Where, Type, Text, Value) :-
    (   unknown(Text)
    ->  Value = '?'
    ;   Type == continuous
    ->  decimal(Text, Codes),
        catch(number_codes(Number, Codes), error(syntax_error(_), _),
              refuse(at(Where, out_of_range(Text)))),
        tidy_number(Number, Tidy),
        Value = cts(Tidy)
    ;   plain_integer(Text, Integer)
    ->  Value = Integer
    ;   Value = Text
    ).

unknown('').
unknown('?').

plain_integer(Text, Integer) :-
    decimal(Text, _),
    catch(atom_number(Text, Integer), error(syntax_error(_), _), fail),
    integer(Integer),
    format(atom(Text), '~d', [Integer]).

% Float is the number in Text, spelt so that Prolog reads it: .5 is 0.50e0.
decimal(Text, Float) :-
    atom_codes(Text, Codes),
    phrase(decimal(Float), Codes),
    !.

decimal(Float) -->
    sign(Float, [0'0|Whole]),
    digits(Whole, [0'.|Fraction], WholeSeen),
    (   "."
    ->  digits(Fraction, [0'0, 0'e|Exponent], FractionSeen)
    ;   { Fraction = [0'0, 0'e|Exponent], FractionSeen = false }
    ),
    { memberchk(true, [WholeSeen, FractionSeen]) },
    (   ( "e" | "E" )
    ->  sign(Exponent, Digits),
        digits(Digits, [], true)
    ;   { Exponent = `0` }
    ).

sign([0'-|Rest], Rest) --> "-", !.
sign(Rest, Rest) --> "+", !.
sign(Rest, Rest) --> [].

digits(Digits, Rest, Seen) -->
    (   [Digit],
        { between(0'0, 0'9, Digit) }
    ->  { Digits = [Digit|More], Seen = true },
        digits(More, Rest, _)
    ;   { Digits = Rest, Seen = false }
    ).
