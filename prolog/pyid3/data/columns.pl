:- module(pyid3_columns,
          [ rows_table/5,               % +Source, +Columns, +Rows, +Options, -Data
            typed_columns/5,            % +Source, +Columns, +Rows, +Nominal, -Typed
            must_have_columns/3,        % +Source, +Columns, +Names
            next_row/4,                 % ?Item, -Row, +Columns, -Rests
            option_names/3,             % +Key, +Options, -Names
            goal_rows/6                 % :Goal, +Names, +Template, -Source, -Columns, -Rows
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, flatten/2, last/2, member/2, nextto/3, nth1/3, select/3]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- autoload('../criteria/background', [background_columns/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1, warn/1]).
:- use_module(cells, [text_category/2]).
:- autoload(infer, [forced_numeric/1, inferred_type/3, quantity/4, target_type/2]).
:- use_module(numbers, [date_number/2, exact_number/2, tidy_number/2]).
:- use_module(schema, [type_kind/2, type_values/2]).

/** <module> From rows of values to a table, wherever the rows came from */

:- meta_predicate goal_rows(0, +, +, -, -, -).

%!  rows_table(+Source, +Columns:list, +Rows:list(pair), +Options:list, -Data) is det.
%
%   Columns has attribute(Name, Type), where Type may leave its values unlisted, or be `ignored`,
%   `undeclared` or text(_); see `infer.pl`. Rows has Line-Values. An error names Source and
%   the Line. Options are those of load_examples/3.

rows_table(Source, Columns, Rows, Options, data(schema(Attributes, Target), Examples)) :-
    option_names(ignore, Options, Ignored),
    option_names(nominal, Options, Nominal),
    option_names(numeric, Options, Given),
    option_names(target, Options, Named),
    append([Ignored, Named, Nominal, Given], Mentioned),
    must_have_columns(Source, Columns, Mentioned),
    check_size(Source, Columns, Rows),
    option_names(exposure, Options, Exposure),
    (   Named = [Class]
    ->  true
    ;   findall(Name, ( member(attribute(Name, _), Columns), [Name] \== Exposure ), Names),
        last(Names, Class)
    ),
    (   ( Exposure = [_] ; option(loss(_), Options) )
    ->  Numeric = [Class|Given]
    ;   Numeric = Given
    ),
    (   Ignored = [_|_],
        option(background(File), Options)
    ->  background_columns(File, Keys)
    ;   Keys = []
    ),
    settled_columns(Source, Columns, Rows, roles(Class, Nominal-Numeric, Ignored, Keys), Settled),
    Target = attribute(Class, _),
    once(select(Target-Classes, Settled, Others)),
    exclude(subsumes_term(attribute(_, ignored)-_), Others, Kept),
    pairs_keys_values(Kept, Attributes, Cells),
    foldl(next_example, Classes, Examples, Cells, _).

next_example(Class, example(Values, Class), Columns, Rests) :-
    next_row(_, Values, Columns, Rests).

%!  typed_columns(+Source, +Columns:list, +Rows:list(pair), +Nominal:list, -Typed:list) is det.
%
%   As rows_table/5, for a table with no class. Typed has Attribute-Values for each column.

typed_columns(Source, Columns, Rows, Nominal, Typed) :-
    must_have_columns(Source, Columns, Nominal),
    settled_columns(Source, Columns, Rows, roles(column(none), Nominal-[], [], []), Typed).

settled_columns(Source, Columns, Rows, Roles, Settled) :-
    pairs_keys_values(Rows, Lines, ByRow),
    foldl(next_row, Columns, ByColumn, ByRow, _),
    maplist(settled_column(Source, Lines, Roles), Columns, ByColumn, Settled).

role(roles(Class, Nominal-Numeric, Ignored, Keys), Name, Role) :-
    (   Name \== Class,
        memberchk(Name, Ignored)
    ->  ( memberchk(Name, Keys) -> Role = key ; Role = ignored )
    ;   memberchk(Name, Nominal)
    ->  Role = nominal
    ;   memberchk(Name, Numeric)
    ->  Role = numeric
    ;   Name == Class
    ->  Role = target
    ;   Role = feature
    ).

%!  option_names(+Key:atom, +Options:list, -Names:list) is det.

option_names(Key, Options, Names) :-
    Option =.. [Key, Given],
    option(Option, Options, []),
    flatten([Given], Names).

%!  must_have_columns(+Source, +Columns:list, +Wanted:list(atom)) is det.
%
%   @error pyid3(_) if two Columns have one name, or none has a name that is Wanted.

must_have_columns(Source, Columns, Wanted) :-
    findall(Name, member(attribute(Name, _), Columns), Names),
    msort(Names, Sorted),
    forall(nextto(Twice, Twice, Sorted), refuse(at(Source, repeated_column(Twice)))),
    forall(( member(Name, Wanted), \+ memberchk(Name, Names) ),
           refuse(at(Source, no_column(Name, Names)))).

check_size(Source, Columns, Rows) :-
    length(Columns, Width),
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

settled_column(Source, Lines, Roles, attribute(Name, Given), Cells, attribute(Name, Type)-Values) :-
    role(Roles, Name, Role),
    exclude(==('?'), Cells, Known),
    pairs_keys_values(Placed, Lines, Cells),
    Column = column(Source, Name, Given, Placed, Known),
    column_type(Role, Column, Found),
    maplist(cell_value(Column, Found), Placed, Values),
    with_values(Found, Column, Values, Type).

column_type(Role, Column, Type) :-
    Column = column(_, _, Given, _, _),
    (   Role == ignored
    ->  Type = ignored
    ;   Role == key                     % a string, since new rows will have keys that these do not
    ->  column_type(any, Column, Own),
        ( ( type_kind(Own, numeric) ; Own == ignored ) -> Type = Own ; Type = string )
    ;   Role == numeric
    ->  forced_numeric(Column),
        Type = continuous
    ;   memberchk(Role, [target, nominal]),
        \+ type_kind(Given, nominal)
    ->  (   Role-Given == target-continuous
        ->  Type = continuous
        ;   Role == target,
            \+ memberchk(Given, [discrete, binary])
        ->  target_type(Column, Type)
        ;   Type = discrete
        )
    ;   memberchk(Given, [text(_), undeclared])
    ->  inferred_type(Role, Column, Type)
    ;   Type = Given
    ).

cell_value(column(Source, Name, Given, _, _), Type, Line-Cell, Value) :-
    (   ( Cell == '?' ; Type == ignored )
    ->  Value = Cell
    ;   typed(Given, Type, Cell, Typed)
    ->  Value = Typed
    ;   refuse(at(Source:Line, wrong_value(Cell, Name, Type)))
    ).

% A cell must have the type that its column declares. Where that is inferred, a stray is unknown.
typed(Given, Type, Cell, Value) :-
    (   \+ type_kind(Type, numeric)
    ->  category(Given, Type, Cell, Value),
        forall(type_values(Type, Declared), memberchk(Value, Declared))
    ;   Given == Type
    ->  ( Cell = cts(Number) ; Type == date, date_number(Cell, Number) ; Number = Cell ),
        number(Number),
        tidy_number(Number, Tidy),
        Value = cts(Tidy)
    ;   quantity(Given, Type, Cell, Number)
    ->  tidy_number(Number, Tidy),
        Value = cts(Tidy)
    ;   Value = '?'
    ).

category(Given, Type, Cell, Value) :-
    (   Given = text(_)
    ->  text_category(Cell, Value)
    ;   Cell = cts(Number),
        number(Number),
        ( Given \== Type ; Type == discrete )
    ->  exact_number(Number, Tidy),
        ( integer(Tidy) -> Value = Tidy ; format(atom(Value), '~w', [Tidy]) )
    ;   ( atom(Cell) ; integer(Cell) ),
        Value = Cell
    ).

% A type that leaves its values unlisted gets those of its column.
with_values(Found, column(Source, Name, _, _, _), Values, Type) :-
    (   memberchk(Found, [discrete, binary])
    ->  sort(Values, Sorted),
        exclude(==('?'), Sorted, Distinct),
        Type =.. [Found, Distinct],
        forall(spelt_alike(Distinct, Alike), warn(at(Source, spelt_alike(Name, Alike))))
    ;   Type = Found
    ),
    forall(Type = binary([_, _, _|_]), refuse(at(Source, not_binary(Name)))).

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
    ->  ( float(Number), float_class(Number, nan) -> Cell = '?' ; Cell = cts(Number) )
    ;   Cell = Value
    ).

declared(Rows, Name, attribute(Name, Type), N, Next) :-
    Next is N + 1,
    (   once(( member(_-Cells, Rows), nth1(N, Cells, Cell), Cell \== '?' )),
        Cell = date(_, _, _)
    ->  Type = date
    ;   Type = undeclared
    ).
