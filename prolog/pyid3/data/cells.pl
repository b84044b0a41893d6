:- module(pyid3_cells,
          [ unpadded/2,                 % +Cell, -Text
            text_category/2,            % +Text, -Category
            usual_unknown/1,            % ?Word
            unknown_words/4,            % +Reading, +Name, +Type, -Words
            cell_category/3             % +Values, +Cell, -Category
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(option), [option/2]).
:- autoload(library(unicode), [unicode_nfc/2]).
:- use_module(numbers, [text_number/3]).
:- use_module(schema, [type_values/2]).

/** <module> What a cell means

These are the rules of `pyid3/data/meaning.py`, for Prolog without Python.
*/

%!  unpadded(+Cell:atomic, -Text:atom) is det.

unpadded(Cell, Text) :-
    atom_string(Cell, Padded),
    split_string(Padded, "", " \t\r\n\u00A0", [Bare]),
    atom_string(Text, Bare).

%!  text_category(+Text:atom, -Category) is det.
%
%   Category is an integer if Text is how one is printed. Otherwise it is Text in Unicode's
%   normal form, with plain spaces for no-break ones.

text_category(Text, Category) :-
    (   atom_number(Text, Integer),
        integer(Integer),
        atom_string(Integer, Printed),
        atom_string(Text, Printed)
    ->  Category = Integer
    ;   atom_codes(Text, Codes),
        member(Code, Codes),
        Code >= 0xA0
    ->  unicode_nfc(Text, Composed),
        atomic_list_concat(Words, '\u00A0', Composed),
        atomic_list_concat(Words, ' ', Category)
    ;   Category = Text
    ).

%!  usual_unknown(?Word:atom) is nondet.

usual_unknown('NA').
usual_unknown('N/A').
usual_unknown('n/a').
usual_unknown('#N/A').
usual_unknown('NaN').
usual_unknown(nan).
usual_unknown('NULL').
usual_unknown(null).

%!  unknown_words(+Reading:list, +Name:atom, +Type, -Words:list(atom)) is det.
%
%   Words stand for unknown in this column of a model that has the option reading(Reading).

unknown_words(Reading, Name, Type, Words) :-
    findall(Word, unknown_word(Reading, Name, Type, Word), Words).

unknown_word(Reading, _, Type, Word) :-
    ( Word = '' ; \+ option(missing(_), Reading), usual_unknown(Word) ),
    \+ ( type_values(Type, Values), memberchk(Word, Values) ).
unknown_word(Reading, _, _, Word) :-
    option(missing(Words), Reading),
    member(Word, Words).
unknown_word(Reading, Name, _, Word) :-
    option(column_missing(Entries), Reading),
    member(Entry, Entries),
    atom_concat(Name, =, Start),
    atom_concat(Start, Word, Entry).

%!  cell_category(+Values:list, +Cell:atomic, -Category) is det.
%
%   Category is the one of Values that Cell spells, or else a new one.

cell_category(Values, Cell, Category) :-
    (   float(Cell),
        abs(Cell) < 2 ** 64,
        Cell =:= truncate(Cell)
    ->  Own is truncate(Cell)
    ;   string(Cell),
        atom_string(Whole, Cell),
        memberchk(Whole, Values)
    ->  Own = Whole
    ;   unpadded(Cell, Text),
        text_category(Text, Own)
    ),
    (   memberchk(Own, Values)
    ->  Category = Own
    ;   spelling(Own, Spelling),
        spelt_value(Values, Spelling, Value)
    ->  Category = Value
    ;   Category = Own
    ).

spelt_value(Values, Spelling, Value) :-
    member(Value, Values),
    spelling(Value, Spelling).
spelt_value(Values, Spelling, Value) :-  % a database may have made them booleans, or 0 and 1
    nth0(Truth, [false, true], Boolean),
    ( Spelling == Truth ; Spelling == Boolean ),
    maplist(downcase_atom, Values, Lowers),
    member(Words, [[false, true], [no, yes], [n, y], [f, t]]),
    forall(member(Lower, Lowers), memberchk(Lower, Words)),
    nth0(Truth, Words, Word),
    member(Value, Values),
    downcase_atom(Value, Word).

% One form for what tools write differently: 1 and 1.0, true and TRUE, the two kinds of accent.
spelling(Value, Spelling) :-
    unpadded(Value, Text),
    downcase_atom(Text, Lower),
    (   memberchk(Lower, [true, false])
    ->  Form = Lower
    ;   sub_atom(Text, _, _, _, '.'),
        text_number(continuous, Text, Number)
    ->  Form = Number
    ;   text_category(Text, Form)
    ),
    Spelling = Form.
