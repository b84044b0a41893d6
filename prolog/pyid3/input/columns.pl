:- module(pyid3_columns,
          [ rows_table/5,               % +Source, +Columns, +Rows, +Options, -Data
            typed_columns/5,            % +Source, +Columns, +Rows, +Nominal, -Typed
            option_names/3,             % +Key, +Options, -Names
            nominal_names/2             % +Options, -Names
          ]).
:- use_module(library(apply), [convlist/3, foldl/6, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- autoload('../criteria/background', [background_columns/2]).
:- use_module('../data/numbers', [date_number/2, text_number/3, tidy_number/2]).
:- use_module('../data/schema', [type_kind/2, type_values/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).

/** <module> From rows of values to a table, wherever the rows came from */

%!  rows_table(+Source, +Columns:list, +Rows:list(pair), +Options:list, -Data) is det.
%
%   Columns has attribute(Name, Type), where Type may leave its values unlisted, or be
%   `undeclared` or `ignored`. Rows has Line-Values. An error names Source and the
%   Line. Options are those of load_examples/3.

rows_table(Source, Columns, Rows, Options, data(schema(Attributes, Target), Examples)) :-
    option_names(ignore, Options, Ignored),
    nominal_names(Options, Nominal),
    Nominal = [TargetName|_],
    findall(Name, member(attribute(Name, _), Columns), Names),
    check_names(Source, Names, Ignored, Nominal),
    target_position(TargetName, Names, Position),
    check_size(Source, Names, Rows),
    columns_of(Rows, Names, Cells0),
    foldl(settled_column(Source, Position, Nominal), Columns, Cells0, Settled, 1, _),
    nth1(Position, Settled, Target-Classes, Others),
    (   Ignored = [_|_],
        option(background(File), Options)
    ->  background_columns(File, Keys)
    ;   Keys = []
    ),
    convlist(kept_column(Ignored, Keys), Others, Kept),
    pairs_keys_values(Kept, Attributes, Cells),
    cells_examples(Classes, Cells, Examples).

%!  typed_columns(+Source, +Columns:list, +Rows:list(pair), +Nominal:list, -Typed:list) is det.
%
%   As rows_table/5, for a table with no class. Typed has Attribute-Values for each column.

typed_columns(Source, Columns, Rows, Nominal, Typed) :-
    findall(Name, member(attribute(Name, _), Columns), Names),
    check_names(Source, Names, [], Nominal),
    columns_of(Rows, Names, Cells),
    foldl(settled_column(Source, 0, Nominal), Columns, Cells, Typed, 1, _).

%!  nominal_names(+Options:list, -Names:list) is det.
%
%   Names are the columns that must be categories. The first is the target, for
%   which column(last) may stand.

nominal_names(Options, [Target|Nominal]) :-
    option(target(Target), Options, column(last)),
    option_names(nominal, Options, Nominal).

%!  option_names(+Key:atom, +Options:list, -Names:list) is det.

option_names(Key, Options, Names) :-
    Option =.. [Key, Given],
    (   option(Option, Options)
    ->  (   is_list(Given)
        ->  Names = Given
        ;   Names = [Given]
        )
    ;   Names = []
    ).

check_names(Source, Names, Ignored, Nominal) :-
    msort(Names, Sorted),
    (   append(_, [Twice, Twice|_], Sorted)
    ->  refuse(at(Source, repeated_column(Twice)))
    ;   ( member(Name, Ignored) ; member(Name, Nominal) ),
        Name \== column(last),
        \+ memberchk(Name, Names)
    ->  refuse(at(Source, no_column(Name, Names)))
    ;   true
    ).

target_position(Name, Names, Position) :-
    (   Name == column(last)
    ->  length(Names, Position)
    ;   once(nth1(Position, Names, Name))
    ).

check_size(Source, Names, Rows) :-
    length(Names, Width),
    length(Rows, Height),
    within_limit(columns, Width),
    Cells is Width * Height,
    within_limit(cells, Cells),
    (   Rows == []
    ->  refuse(at(Source, no_examples))
    ;   member(Line-Values, Rows),
        length(Values, Found),
        Found =\= Width
    ->  refuse(at(Source:Line, ragged(Found, Width)))
    ;   true
    ).

% Each column is a list of Line-Value.
columns_of([], Names, Columns) :-
    maplist(no_cells, Names, Columns).
columns_of([Line-Values|Rows], Names, Columns) :-
    maplist(cell(Line), Values, Columns, Rest),
    columns_of(Rows, Names, Rest).

no_cells(_, []).

cell(Line, Value, [Line-Value|Rest], Rest).

settled_column(Source, Target, Nominal, attribute(Name, Declared0), Cells0,
               attribute(Name, Type)-Values, Position, Next) :-
    Next is Position + 1,
    (   ( Position =:= Target ; memberchk(Name, Nominal) ),
        \+ type_kind(Declared0, nominal)
    ->  Declared = discrete,
        maplist(as_category, Cells0, Cells)
    ;   Declared0 == undeclared
    ->  Declared = Declared0,
        maplist(as_category, Cells0, Cells)
    ;   Declared-Cells = Declared0-Cells0
    ),
    findall(Value, (member(_-Value, Cells), Value \== '?'), Known),
    settled_type(Declared, Known, Type),
    forall(( Declared == undeclared, doubt(Known, Name, Doubt) ),
           print_message(warning, error(pyid3(at(Source, Doubt)), _))),
    (   Type = binary([_, _, _|_])
    ->  refuse(at(Source, not_binary(Name)))
    ;   maplist(checked_cell(Source, Name, Declared), Cells, Values)
    ).

as_category(Line-Value, Line-Category) :-
    (   Value = cts(Number),
        number(Number)
    ->  tidy_number(Number, Tidy),
        (   integer(Tidy)
        ->  Category = Tidy
        ;   format(atom(Category), '~w', [Tidy])
        )
    ;   Category = Value
    ).

settled_type(Declared, Known, Type) :-
    (   memberchk(Declared, [discrete, binary])
    ->  sort(Known, Values),
        Type =.. [Declared, Values]
    ;   Declared == undeclared
    ->  sort(Known, Values),
        (   identifier(Known, Values)
        ->  Type = string
        ;   Type = discrete(Values)
        )
    ;   Type = Declared
    ).

% Nothing is tidied in Prolog, but categories that look like numbers or dates are surely a slip.
doubt(Known, Name, Doubt) :-
    sort(Known, Values),
    Values = [_, _, _, _, _, _|_],
    (   forall(member(Value, Values), is_iso_date(Value))
    ->  Doubt = dates_as_categories(Name)
    ;   \+ call_nth(word_among(Values, _), 3),
        once(word_among(Values, Word)),
        Doubt = numbers_as_categories(Name, Word)
    ).

is_iso_date(Value) :-
    atom(Value),
    text_number(date, Value, _).

word_among(Values, Word) :-
    member(Word, Values),
    atom(Word),
    \+ atom_number(Word, _).

identifier(Known, Distinct) :-
    length(Known, Count),
    length(Distinct, Different),
    Count >= 20,
    Different * 10 > Count * 9.

checked_cell(Source, Name, Type, Line-Written, Value) :-
    (   ( Written == '?' ; Type == ignored )
    ->  Value = Written
    ;   typed(Type, Written, Typed)
    ->  Value = Typed
    ;   refuse(at(Source:Line, wrong_value(Written, Name, Type)))
    ).

typed(Type, Written, cts(Tidy)) :-
    type_kind(Type, numeric),
    !,
    (   Written = cts(Number)
    ->  true
    ;   Type-Written = date-date(_, _, _)
    ->  date_number(Written, Number)
    ;   Number = Written
    ),
    number(Number),
    tidy_number(Number, Tidy).
typed(Type, Value, Value) :-
    ( atom(Value) ; integer(Value) ),
    forall(type_values(Type, Declared), memberchk(Value, Declared)).

% A key is held as a string, since new rows will have keys that these do not.
kept_column(Ignored, Keys, attribute(Name, Type)-Values, attribute(Name, Kept)-Values) :-
    Type \== ignored,
    (   memberchk(Name, Ignored)
    ->  memberchk(Name, Keys),
        (   type_kind(Type, numeric)
        ->  Kept = Type
        ;   Kept = string
        )
    ;   Kept = Type
    ).

cells_examples([], _, []).
cells_examples([Class|Classes], Columns, [example(Values, Class)|Examples]) :-
    maplist(first_and_rest, Columns, Values, Rests),
    cells_examples(Classes, Rests, Examples).

first_and_rest([First|Rest], First, Rest).
