:- module(pyid3_csv,
          [ read_csv/4,                 % +File, +Options, -Columns, -Rows
            csv_names/2                 % +File, -Names
          ]).
:- use_module(library(apply), [exclude/3, include/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(csv), [csv//2, csv_options/2, csv_read_row/3]).
:- use_module(library(dcg/basics), [blanks//0]).
:- use_module(library(lists), [last/2, member/2, nextto/3, nth0/3, nth1/3, same_length/2,
                               subset/2]).
:- use_module(library(option), [option/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module(cells, [unpadded/2, usual_unknown/1]).
:- use_module(columns, [is_bound/1, is_identifier/1, may_be_quantity/2]).
:- use_module(numbers, [text_number/3]).

/** <module> Reading clean CSV

Clean CSV is UTF-8 with one header row, and with commas, semicolons, tabs or bars between its
cells. Prolog reads it as Python does, and refuses a file that Python would first have to tidy.
*/

%!  read_csv(+File, +Options:list, -Columns:list, -Rows:list(pair)) is det.
%
%   Columns has attribute(Name, text(DecimalMark)), and Rows has Line-Cells, which are atoms.
%   Options that name a target vouch for the header.

read_csv(File, Options, Columns, Rows) :-
    check_encoding(File),
    separator(File, Separator),
    file_rows(File, Separator, inf, All),
    exclude(is_empty, All, Lines),
    require(Lines = [_-Header|Texts], at(File, no_examples)),
    forall(fault(Lines, Line, Fault), refuse(at(File:Line, Fault))),
    forall(starts_afresh(Lines, All, Line), refuse(at(File:Line, untidy(below)))),
    forall(( \+ option(target(_), Options), starts_with_data(Lines, Line) ),
           refuse(at(File:Line, untidy(data)))),
    header_names(Header, Names),
    findall(attribute(Name, text(Mark)),
            ( nth1(N, Names, Name), decimal_mark(Separator, Texts, N, Mark) ),
            Columns),
    forall(( ( Separator == 0'; ; memberchk(attribute(_, text(comma)), Columns) ),
             member(attribute(Name, text(doubtful)), Columns)
           ),
           refuse(at(File, doubtful_point(Name)))),
    findall(Meaning, ( nth1(N, Names, _), meaning_of_na(Texts, N, Meaning) ), Found),
    (   memberchk(unknown_number, Found)
    ->  findall(unknown, member(_, Names), Meanings)
    ;   Meanings = Found
    ),
    maplist(with_unknowns(Meanings), Texts, Rows).

%!  csv_names(+File, -Names:list(atom)) is det.
%
%   Names are those of the columns, as far as the first lines of File tell.

csv_names(File, Names) :-
    separator(File, Separator),
    ( first_rows(File, Separator, [Header|_]) -> header_names(Header, Names) ; Names = [] ).

header_names([First|Others], Names) :-
    ( First == '' -> Names = [column_1|Others] ; Names = [First|Others] ).

% The best gives the first rows one width, and then the greatest. A cell seldom holds a tab.
separator(File, Separator) :-
    findall(Even-Width-Each,
            ( member(Each, `\t;,|`),
              first_rows(File, Each, Rows),
              mostly(is_divided, Rows),
              Rows = [Header|_],
              length(Header, Width),
              ( maplist(same_length(Header), Rows) -> Even = 1 ; Even = 0 )
            ),
            Found),
    ( sort(1, @>=, Found, [_-Best|_]) -> Separator = Best ; Separator = 0', ).

is_divided([_, _|_]).

first_rows(File, Separator, Rows) :-
    catch(file_rows(File, Separator, 20, All), error(pyid3(at(_, bad_quotes)), _), fail),
    exclude(is_empty, All, Lines),
    pairs_values(Lines, Rows).

file_rows(File, Separator, LastLine, Rows) :-
    Dialect = [convert(false), match_arity(false), separator(Separator)|Own],
    (   Separator \== 0'\t
    ->  Own = [strip(true)]             % which would take tabs for padding
    ;   has_quoted_cell(File)
    ->  Own = []
    ;   Own = [ignore_quotes(true)]     % as in 5" disk
    ),
    csv_options(Options, Dialect),
    setup_call_cleanup(open(File, read, In, [encoding(utf8), bom(true), newline(posix)]),
                       read_rows(In, File:LastLine, Dialect-Options, 0, Rows),
                       close(In)).

has_quoted_cell(File) :-
    read_file_to_string(File, Content, [encoding(octet)]),
    split_string(Content, "\t\n", "\xEF\\xBB\\xBF\ \r", Cells),
    member(Cell, Cells),
    string_code(1, Cell, 0'"),
    Cell \== "\"",                      % a ditto mark
    !.

% A stream would only warn, and go on with other letters.
check_encoding(File) :-
    read_file_to_string(File, Content, [encoding(octet), bom(false)]),
    split_string(Content, "\n", "", Lines),
    (   nth1(Line, Lines, Raw),
        string_codes(Raw, Bytes),
        string_bytes(Text, Bytes, utf8),
        \+ string_bytes(Text, Bytes, utf8)
    ->  refuse(at(File:Line, untidy(encoding)))
    ;   true
    ).

read_rows(In, File:LastLine, Options, Cells0, Rows) :-
    line_count(In, Line),
    (   Line > LastLine
    ->  Row = end_of_file
    ;   require(read_row(In, Row, Options), at(File:Line, bad_quotes))
    ),
    (   Row == end_of_file
    ->  Rows = []
    ;   Row =.. [_|Fields],
        maplist(field_text, Fields, Texts),
        length(Texts, Width),
        Cells is Cells0 + Width,
        within_limit(columns, Width),
        within_limit(cells, Cells0),
        Rows = [Line-Texts|Rest],
        read_rows(In, File:LastLine, Options, Cells, Rest)
    ).

% csv_read_row/3 turns CRLF into LF within a cell, so a row with a line break is parsed again.
read_row(In, Row, Dialect-Options) :-
    stream_property(In, position(Start)),
    csv_read_row(In, Row0, Options),
    (   compound(Row0),
        arg(_, Row0, Field),
        sub_atom(Field, _, _, _, '\n')
    ->  character_count(In, To),
        stream_position_data(char_count, Start, From),
        Length is To - From,
        set_stream_position(In, Start),
        read_string(In, Length, Text),
        string_codes(Text, Codes),
        once(phrase(csv([Row], Dialect), Codes))
    ;   Row = Row0
    ).

% pyid3 writes ' before text that a spreadsheet would run as a formula.
field_text(Field, Text) :-
    ( atom_concat(Kept, '\x1A\', Field) -> true ; Kept = Field ),   % how old files end
    unpadded(Kept, Bare),
    (   atom_concat('\'', Rest, Bare),
        atom_codes(Rest, Codes),
        phrase(formula_start, Codes, _)
    ->  unpadded(Rest, Text)
    ;   Text = Bare
    ).

formula_start --> "'", !, formula_start.
formula_start --> blanks, [Code], { memberchk(Code, `-=+@`) }.

is_empty(_-Texts) :-
    maplist(==(''), Texts).

fault([Line-[_|Names]|Rows], Line, untidy(no_heading)) :-
    ( memberchk('', Names) ; Names == [], Rows = [_-[_, _|_]|_] ).
fault([Line-Names|_], Line, untidy(orange)) :-
    member(Name, Names),
    member(Role, [c, m, i, w]),
    member(Type, ['C', 'D', 'S', 'T']),
    member(Letters, [[Role, Type, #], [Type, Role, #]]),
    atomic_list_concat(Letters, Start),
    sub_atom(Name, 0, _, _, Start).
fault([_, Line-Types, _-Roles|Rows], Line, untidy(orange)) :-
    forall(( member(Type, Types), \+ sub_atom(Type, _, _, _, ' ') ),
           memberchk(Type, [ '', c, categorical, continuous, d, discrete, n, numeric, s, string,
                             t, text, time ])),
    (   member(Word, [continuous, discrete]),
        nth1(N, Types, Word)
    ;   memberchk('', Roles),
        member(Word, [class, meta, ignore, weight]),
        nth1(N, Roles, Word)
    ),
    \+ is_seen(Rows, inf, N, Word).
fault([_, Line-Texts|_], Line, untidy(rule)) :-
    forall(member(Text, Texts), sub_atom(Text, _, _, _, '---')).
fault(Lines, Line, bad_quotes) :-       % a quote has swallowed rows, or came after a space
    member(Line-Texts, Lines),
    member(Text, Texts),
    (   sub_atom(Text, _, _, _, '\t'),
        sub_atom(Text, _, _, _, '\n')
    ;   atom_concat('"', Rest, Text),
        sub_atom(Rest, _, 1, 0, '"')
    ).
fault([Line-[Header]|Rows], Line, untidy(blanks)) :-
    sub_atom(Header, _, _, _, ' '),
    forall(member(_-[Text], Rows), sub_atom(Text, _, _, _, ' ')).
fault([_-Names|Rows], Line, Fault) :-
    length(Names, Width),
    member(Line-Texts, Rows),
    (   length(Texts, Found),
        Found =\= Width,
        Fault = ragged(Found, Width)
    ;   Texts == Names,
        Width > 1,
        Fault = untidy(repeated_header)
    ).
fault([_, Line-First, Second, Third|Rest], Line, untidy(units)) :-
    \+ include(may_be_quantity(text(_)), First, [_|_]),
    findall(N, ( nth1(N, First, Text),
                 \+ is_unknown(Text),
                 forall(member(_-Row, [Second, Third]),
                        ( nth1(N, Row, Below), may_be_quantity(text(_), Below) ))
               ),
            [_|More]),
    ( More = [_|_] ; last(First, '') ; exclude(==(''), First, [_]) ),
    \+ ( nth1(N, First, Text), \+ is_unknown(Text), is_seen([Second, Third|Rest], inf, N, Text) ).
fault([_|Rows], Line, untidy(totals)) :-
    last(Rows, Line-Texts),
    once(( nth1(N, Texts, Label), Label \== '' )),
    string_lower(Label, Lower),
    split_string(Lower, " ", ":", Words),
    member(Word, Words),
    memberchk(Word, ["total", "totals", "totale", "totaal", "sum", "summe", "somme", "gesamt"]),
    ( memberchk('', Texts) ; \+ is_seen(Rows, Line, N, Label) ).

starts_with_data([Line-Names|Rows], Line) :-
    findall(N-Name, ( nth1(N, Names, Name), is_seen(Rows, inf, N, Name) ), Values),
    length(Names, Width),
    memberchk(Width-_, Values),         % it has a class
    findall(N, ( nth1(N, Names, Name),
                 once(( memberchk(N-_, Values) ; may_be_quantity(text(_), Name) ))
               ),
            Like),
    length(Like, Count),
    2 * Count > Width,
    \+ forall(nth0(Place, Names, Name), atom_number(Name, Place)).      % as pandas names them

% Below an empty line there is nothing but new text.
starts_afresh([_|Rows], All, Line) :-
    Rows = [First-_|_],
    nextto(Gap, Line-Texts, All),
    Line > First,
    is_empty(Gap),
    \+ is_empty(Line-Texts),
    \+ ( nth1(N, Texts, Text),
         Text \== '',
         ( may_be_quantity(text(_), Text) ; is_seen(Rows, Line, N, Text) )
       ).

is_seen(Rows, Line, N, Text) :-
    member(Earlier-Texts, Rows),
    Earlier < Line,
    nth1(N, Texts, Text).

% Among short codes in capitals, such as EU and US, NA is a code too, unless the file
% also writes it for a number.
meaning_of_na(Rows, N, Meaning) :-
    findall(Text, ( member(_-Texts, Rows), nth1(N, Texts, Text) ), All),
    ( memberchk('NA', All) -> exclude(is_unknown, All, Known) ; Known = [] ),
    (   mostly(is_amount, Known)
    ->  Meaning = unknown_number
    ;   are_codes(Known)
    ->  Meaning = code
    ;   Meaning = unknown
    ).

is_amount(Text) :-
    may_be_quantity(text(_), Text),
    \+ is_bound(Text).

are_codes(Texts) :-
    sort(Texts, Distinct),
    \+ ( member(Answers, [['NO', 'YES'], ['FALSE', 'TRUE']]), subset(Distinct, Answers) ),
    \+ is_identifier(Texts),
    mostly(is_code, Distinct).

is_code(Text) :-
    atom_codes(Text, Codes),
    length(Codes, Length),
    between(2, 5, Length),
    maplist(between(0'A, 0'Z), Codes).

:- meta_predicate mostly(1, +).

mostly(Test, Items) :-
    include(Test, Items, Passed),
    maplist(length, [Items, Passed], [All, Some]),
    2 * Some > All.

% Spreadsheets write semicolons where 1,5 is one and a half. Between tabs, 1,500 may be either.
decimal_mark(Separator, Rows, N, Mark) :-
    findall(Text, ( member(_-Texts, Rows), nth1(N, Texts, Text), \+ is_unknown(Text) ), Known),
    (   member(Text, Known),
        atomic_list_concat([_, Places], ',', Text),
        ( Separator == 0'; ; \+ atom_length(Places, 3) )
    ->  ( has_point(Known, _) -> Mark = point ; Mark = comma )
    ;   has_point(Known, _),
        forall(has_point(Known, Pointed), may_be_thousands(Pointed))
    ->  Mark = doubtful
    ;   Mark = point
    ).

has_point(Texts, Text) :-
    member(Text, Texts),
    once(sub_atom(Text, _, _, _, '.')).

may_be_thousands(Text) :-
    sub_atom(Text, _, _, 3, '.'),
    text_number(continuous, Text, Number),
    abs(Number) >= 1,
    abs(Number) < 1000.

with_unknowns(Meanings, Line-Texts, Line-Cells) :-
    maplist(cell, Meanings, Texts, Cells).

cell(Meaning, Text, Cell) :-
    (   is_unknown(Text),
        Meaning-Text \== code-'NA'
    ->  Cell = '?'
    ;   Cell = Text
    ).

is_unknown(Text) :-
    ( Text == '' ; Text == '?' ; usual_unknown(Text) ),
    !.
