:- module(pyid3_columns,
          [ rows_table/5,               % +Source, +Columns, +Rows, +Options, -Data
            typed_columns/5,            % +Source, +Columns, +Rows, +Nominal, -Typed
            must_have_columns/3,        % +Source, +Columns, +Names
            next_row/4,                 % ?Item, -Row, +Columns, -Rests
            option_names/3,             % +Key, +Options, -Names
            goal_rows/6                 % :Goal, +Names, +Template, -Source, -Columns, -Rows
          ]).
:- use_module(library(apply), [convlist/3, foldl/5, maplist/2, maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [ append/2, last/2, max_list/2, member/2, min_list/2, nextto/3,
                                nth1/3, nth1/4 ]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- autoload('../criteria/background', [background_columns/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1, warn/1]).
:- use_module(cells, [text_category/2]).
:- autoload(infer, [column_kind/3, is_identifier/1, numbers_rows/3, quantity/4]).
:- use_module(numbers, [date_number/2, exact_number/2, tidy_number/2]).
:- use_module(schema, [type_kind/2, type_values/2]).

/** <module> From rows of values to a table, wherever the rows came from */

:- meta_predicate goal_rows(0, +, +, -, -, -).

%!  rows_table(+Source, +Columns:list, +Rows:list(pair), +Options:list, -Data) is det.
%
%   Columns has attribute(Name, Type), where Type may leave its values unlisted, or be `ignored`,
%   `undeclared` or `text`; see `infer.pl`. Rows has Line-Values. An error names Source and
%   the Line. Options are those of load_examples/3.

rows_table(Source, Columns, Rows, Options, data(schema(Attributes, Target), Examples)) :-
    option_names(ignore, Options, Ignored),
    option_names(nominal, Options, Nominal),
    option_names(target, Options, Named),
    append([Ignored, Named, Nominal], Mentioned),
    must_have_columns(Source, Columns, Mentioned),
    findall(Name, member(attribute(Name, _), Columns), Names),
    check_size(Source, Names, Rows),
    ( option(target(Class), Options) -> true ; last(Names, Class) ),
    once(nth1(Position, Names, Class)),
    (   Ignored = [_|_],
        option(background(File), Options)
    ->  background_columns(File, Keys)
    ;   Keys = []
    ),
    maplist(role(Class, Nominal, Ignored, Keys), Names, Roles),
    columns_of(Rows, Names, Cells0),
    maplist(settled_column(Source), Roles, Columns, Cells0, Settled),
    nth1(Position, Settled, Target-Classes, Others),
    convlist(kept_column(Ignored), Others, Kept),
    pairs_keys_values(Kept, Attributes, Cells),
    foldl(next_example, Classes, Examples, Cells, _).

%!  typed_columns(+Source, +Columns:list, +Rows:list(pair), +Nominal:list, -Typed:list) is det.
%
%   As rows_table/5, for a table with no class. Typed has Attribute-Values for each column.

typed_columns(Source, Columns, Rows, Nominal, Typed) :-
    must_have_columns(Source, Columns, Nominal),
    findall(Name, member(attribute(Name, _), Columns), Names),
    columns_of(Rows, Names, Cells),
    maplist(role(column(none), Nominal, [], []), Names, Roles),
    maplist(settled_column(Source), Roles, Columns, Cells, Typed).

role(Class, Nominal, Ignored, Keys, Name, Role) :-
    (   Name \== Class,
        memberchk(Name, Ignored)
    ->  ( memberchk(Name, Keys) -> Role = key ; Role = ignored )
    ;   memberchk(Name, Nominal)
    ->  Role = nominal
    ;   Name == Class
    ->  Role = target
    ;   Role = feature
    ).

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

%!  must_have_columns(+Source, +Columns:list, +Wanted:list(atom)) is det.
%
%   @error pyid3(_) if two Columns have one name, or none has a name that is Wanted.

must_have_columns(Source, Columns, Wanted) :-
    findall(Name, member(attribute(Name, _), Columns), Names),
    msort(Names, Sorted),
    forall(nextto(Twice, Twice, Sorted), refuse(at(Source, repeated_column(Twice)))),
    forall(( member(Name, Wanted), \+ memberchk(Name, Names) ),
           refuse(at(Source, no_column(Name, Names)))).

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

settled_column(_, ignored, attribute(Name, _), _, attribute(Name, ignored)-[]) :-
    !.
settled_column(Source, Role, attribute(Name, Given), Cells0, attribute(Name, Type)-Values) :-
    findall(Cell, ( member(_-Cell, Cells0), Cell \== '?' ), Known),
    column_type(column(Source, Name, Given, Cells0, Known), Role, Declared),
    maplist(as_type(Given, Declared), Cells0, Cells),
    maplist(checked_cell(Source, Name, Declared), Cells, Values),
    (   memberchk(Declared, [discrete, binary])
    ->  findall(Value, ( member(Value, Values), Value \== '?' ), All),
        sort(All, Distinct),
        Type =.. [Declared, Distinct],
        forall(spelt_alike(Distinct, Alike), warn(at(Source, spelt_alike(Name, Alike))))
    ;   Type = Declared
    ),
    (   Type = binary([_, _, _|_])
    ->  refuse(at(Source, not_binary(Name)))
    ;   true
    ).

column_type(Column, Role, Type) :-
    Column = column(Source, Name, Given, _, Known),
    (   memberchk(Role, [target, nominal]),
        \+ type_kind(Given, nominal)
    ->  Type = discrete,
        forall(( Role == target, \+ memberchk(Given, [discrete, binary]) ), check_classes(Column))
    ;   memberchk(Given, [text, undeclared])
    ->  column_kind(Given, Known, Kind),
        kind_type(Kind, Column, Found),
        (   Role == feature,
            identifies_rows(Found, Column)
        ->  Type = string,
            print_message(informational, error(pyid3(at(Source, identifier(Name))), _))
        ;   Type = Found
        )
    ;   Type = Given
    ).

kind_type(categories, _, discrete).
kind_type(mixed(Words), column(Source, Name, _, _, _), discrete) :-
    warn(at(Source, numbers_as_categories(Name, Words))).
kind_type(unreadable(Cell), column(Source, Name, _, Cells, _), _) :-
    memberchk(Line-Cell, Cells),
    refuse(at(Source:Line, unreadable_cell(Cell, Name))).
kind_type(numeric(Found, Strays), Column, Type) :-
    Column = column(Source, Name, _, _, _),
    forall(Strays = [_|_], warn(at(Source, strays(Name, Strays)))),
    (   Found == datetime,
        column_numbers(date, Column, Days),
        maplist(integer, Days)
    ->  Type = date
    ;   Type = Found
    ).

identifies_rows(discrete, column(_, _, _, _, Known)) :-
    is_identifier(Known).
identifies_rows(continuous, column(_, Name, Origin, _, Known)) :-
    numbers_rows(Origin, Name, Known).

column_numbers(Type, column(_, _, Origin, _, Known), Numbers) :-
    convlist(quantity(Origin, Type), Known, Numbers).

check_classes(Column) :-
    Column = column(Source, Name, _, Cells, Known),
    column_numbers(continuous, Column, Numbers),
    sort(Known, Distinct),
    maplist(length, [Cells, Known, Distinct], [Rows, Labelled, Count]),
    forall(( Unlabelled is Rows - Labelled, Unlabelled > 0 ),
           print_message(informational, error(pyid3(at(Source, unlabelled(Unlabelled))), _))),
    (   Count >= 4,
        length(Numbers, Labelled),
        ( Count > 20 ; 2 * Count > Labelled )
    ->  (   member(Number, Numbers),
            Number =\= floor(Number)
        ->  refuse(at(Source, continuous_target(Name, Count)))
        ;   max_list(Numbers, Greatest),
            min_list(Numbers, Least),
            Greatest - Least =:= Count - 1  % as classes are often numbered
        ->  true
        ;   warn(at(Source, continuous_target(Name, Count)))
        )
    ;   true
    ).

as_type(Given, Type, Line-Cell, Line-Value) :-
    (   ( Given == Type, Type \== discrete ; Cell == '?' )
    ->  Value = Cell
    ;   type_kind(Type, numeric)
    ->  ( quantity(Given, Type, Cell, Number) -> Value = Number ; Value = '?' )
    ;   Cell = cts(Number),
        number(Number)
    ->  exact_number(Number, Tidy),
        ( integer(Tidy) -> Value = Tidy ; format(atom(Value), '~w', [Tidy]) )
    ;   Given == text
    ->  text_category(Cell, Value)
    ;   Value = Cell
    ).

spelt_alike(Values, Alike) :-
    findall(Plain-Value, ( member(Value, Values),
                           downcase_atom(Value, Lower),
                           normalize_space(atom(Plain), Lower)
                         ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    Alike = [_, _|_],
    memberchk(_-Alike, Groups).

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
    ;   Type == date,
        Written = date(_, _, _)
    ->  date_number(Written, Number)
    ;   Number = Written
    ),
    number(Number),
    tidy_number(Number, Tidy).
typed(Type, Value, Value) :-
    ( atom(Value) ; integer(Value) ),
    forall(type_values(Type, Declared), memberchk(Value, Declared)).

% A key is held as a string, since new rows will have keys that these do not.
kept_column(Ignored, attribute(Name, Type)-Values, attribute(Name, Kept)-Values) :-
    Type \== ignored,
    (   memberchk(Name, Ignored),
        \+ type_kind(Type, numeric)
    ->  Kept = string
    ;   Kept = Type
    ).

next_example(Class, example(Values, Class), Columns, Rests) :-
    next_row(_, Values, Columns, Rests).

%!  next_row(?Item, -Row:list, +Columns:list(list), -Rests:list(list)) is det.
%
%   Row has the first cell of each of the Columns. Item lets foldl/5 count the rows off.

next_row(_, Row, Columns, Rests) :-
    maplist(first_and_rest, Columns, Row, Rests).

first_and_rest([First|Rest], First, Rest).

%!  goal_rows(:Goal, +Names:list, +Template:list, -Source, -Columns:list, -Rows:list) is det.
%
%   The results are as rows_table/5 takes them. An error will name the goal's first predicate and
%   the number of the solution, as if it were a line.

goal_rows(Goal, Names, Template, Source, Columns, Rows) :-
    first_goal(Goal, First),
    functor(First, Name, Arity),
    Source = solutions(Name/Arity),
    length(Names, Width),
    findall(Nth-Values, ( call_nth(Goal, Nth),
                          Cells is Nth * Width,
                          within_limit(cells, Cells),
                          maplist(cell, Template, Values)
                        ),
            Rows),
    foldl(declared(Rows), Names, Columns, 1, _).

first_goal(Goal, First) :-
    strip_module(Goal, _, Plain),
    (   Plain = (Left, _)
    ->  first_goal(Left, First)
    ;   First = Plain
    ).

cell(Value, Cell) :-
    (   var(Value)
    ->  Cell = '?'
    ;   string(Value)
    ->  atom_string(Cell, Value)
    ;   ( Value = cts(Number) ; Value = Number ),
        number(Number)
    ->  (   Number =:= Number
        ->  Cell = cts(Number)
        ;   Cell = '?'                  % NaN
        )
    ;   Cell = Value
    ).

declared(Rows, Name, attribute(Name, Type), N, Next) :-
    Next is N + 1,
    (   once(( member(_-Cells, Rows), nth1(N, Cells, Cell), Cell \== '?' )),
        Cell = date(_, _, _)
    ->  Type = date
    ;   Type = undeclared
    ).
