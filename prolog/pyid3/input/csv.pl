:- module(pyid3_csv,
          [ read_csv/4                  % +File, +Nominal, -Columns, -Rows
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3, maplist/4]).
:- use_module(library(csv), [csv_options/2, csv_read_row/3]).
:- use_module(library(lists), [append/3, last/2, member/2, nth1/3]).
:- use_module('../data/numbers', [infinity/2, tidy_number/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).

/** <module> Reading clean CSV

Clean CSV is UTF-8 with commas and one header row. A blank or `?` is unknown.
A column is continuous when every known cell is a decimal number or `inf`, unless
its leading zeros show that it holds codes.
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
    foldl(narrow_types(File, Width), Texts, Guesses, Narrowed),
    foldl(unless_codes(Texts), Narrowed, Types, 1, _),
    maplist(column, Names, Types, Columns),
    maplist(typed_row(Types), Texts, Rows).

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
        \+ cell_number(Text, _)
    ->  Type = undeclared
    ;   Type = Type0
    ).

unless_codes(Rows, Type0, Type, N, Next) :-
    Next is N + 1,
    (   Type0 == continuous,
        findall(Text, ( member(_-Texts, Rows), nth1(N, Texts, Text), \+ unknown(Text) ), Cells),
        sort(Cells, Distinct),
        codes(Distinct)
    ->  Type = undeclared
    ;   Type = Type0
    ).

% Two digits such as 07 may be a month or an hour, unless there is a 7 as well.
codes(Cells) :-
    member(Cell, Cells),
    atom_concat('0', Rest, Cell),
    Rest \== '',
    ( \+ atom_length(Rest, 1) ; memberchk(Rest, Cells) ),
    !,
    forall(member(Each, Cells), ( atom_codes(Each, Codes), phrase(digits(_, [], true), Codes) )).

column(Name, Type, attribute(Name, Type)).

typed_row(Types, Line-Texts, Line-Values) :-
    maplist(cell_value, Types, Texts, Values).

cell_value(Type, Text, Value) :-
    (   unknown(Text)
    ->  Value = '?'
    ;   Type == continuous
    ->  cell_number(Text, Number),
        Value = cts(Number)
    ;   plain_integer(Text, Integer)
    ->  Value = Integer
    ;   Value = Text
    ).

unknown('').
unknown('?').

cell_number(Text, Tidy) :-
    (   decimal(Text, Codes)
    ->  catch(number_codes(Number, Codes), error(syntax_error(_), _), beyond_floats(Codes, Number)),
        tidy_number(Number, Tidy)
    ;   infinity(Text, Tidy)
    ).

beyond_floats(Codes, Number) :-
    (   append(_, [0'e, 0'-|_], Codes)
    ->  Number = 0
    ;   Codes = [0'-|_]
    ->  Number = -1.0Inf
    ;   Number = 1.0Inf
    ).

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
