:- module(pyid3_columns,
          [ rows_table/5,               % +Source, +Columns, +Rows, +Options, -Data
            typed_columns/5,            % +Source, +Columns, +Rows, +Nominal, -Typed
            must_have_columns/3,        % +Source, +Columns, +Names
            option_names/3,             % +Key, +Options, -Names
            goal_rows/6,                % :Goal, +Names, +Template, -Source, -Columns, -Rows
            may_be_quantity/2,          % +Origin, +Cell
            is_bound/1,                 % +Text
            is_identifier/1             % +Known
          ]).
:- use_module(library(apply), [ convlist/3, exclude/3, foldl/5, include/3, maplist/2, maplist/3,
                                maplist/4 ]).
:- use_module(library(lists), [ append/2, append/3, flatten/2, last/2, max_list/2, member/2,
                                nextto/3, nth1/3, same_length/2, select/3, subset/2 ]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3, pairs_keys_values/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- autoload('../criteria/background', [background_columns/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [inform/1, refuse/1, require/2, warn/1]).
:- autoload('../related/paths', [is_named_like_key/1]).
:- use_module(cells, [text_category/2]).
:- use_module(numbers, [date_number/2, exact_number/2, text_number/3, tidy_number/2]).
:- use_module(schema, [type_kind/2, type_values/2]).
:- use_module(vectors, [heads_and_tails/3, transposed/2]).

/** <module> From rows of values to a table, wherever the rows came from */

:- meta_predicate goal_rows(0, +, +, -, -, -).

%!  rows_table(+Source, +Columns:list, +Rows:list(pair), +Options:list, -Data) is det.
%
%   Columns has attribute(Name, Type), where Type may leave its values unlisted, or be `ignored`,
%   `undeclared` or text(_); see below. Rows has Line-Values. An error names Source and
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
    heads_and_tails(Columns, Values, Rests).

%!  typed_columns(+Source, +Columns:list, +Rows:list(pair), +Nominal:list, -Typed:list) is det.
%
%   As rows_table/5, for a table with no class. Typed has Attribute-Values for each column.

typed_columns(Source, Columns, Rows, Nominal, Typed) :-
    must_have_columns(Source, Columns, Nominal),
    settled_columns(Source, Columns, Rows, roles(column(none), Nominal-[], [], []), Typed).

settled_columns(Source, Columns, Rows, Roles, Settled) :-
    pairs_keys_values(Rows, Lines, ByRow),
    same_length(Columns, ByColumn),
    transposed(ByRow, ByColumn),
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
    require(Height > 0, at(Source, no_examples)),
    forall(( member(Line-Values, Rows), length(Values, Found), Found =\= Width ),
           refuse(at(Source:Line, ragged(Found, Width)))).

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

/* The type of a column that declares none

The rules are those of `pyid3/data/detect.py`. Prolog reads only plain decimals and ISO dates,
so it must also tell when Python would find numbers or times in other text.

A Column is column(Source, Name, Origin, Cells, Known). The Origin is text(DecimalMark) for a
file, where '12' is a number, and `undeclared` for the solutions of a goal, where it is an atom.
Cells has Line-Cell, and Known has the cells that are not unknown.
*/

% A column whose Role is `feature` is a string if it only says which row is which.
inferred_type(Role, Column, Type) :-
    Column = column(Source, Name, Origin, _, Known),
    ( numeric_type(Column, Found) -> true ; Found = discrete ),
    (   Role == feature,
        identifies_rows(Found, Column)
    ->  Type = string,
        inform(at(Source, identifier(Name)))
    ;   Found == datetime,
        convlist(quantity(Origin, date), Known, Days),
        maplist(integer, Days)
    ->  Type = date
    ;   Type = Found
    ).

% A few stray words do not spoil a column of numbers or dates.
numeric_type(Column, Type) :-
    Column = column(Source, Name, Origin, _, Known),
    sort(Known, Distinct),
    \+ are_codes(Origin, Distinct),
    (   ( Known == [] ; member(Each, Distinct), is_quantity(Origin, continuous, Each) )
    ->  Type = continuous
    ;   Type = datetime
    ),
    exclude(is_quantity(Origin, Type), Distinct, Unread),
    exclude(may_be_quantity(Origin), Unread, Words),
    (   Words == []
    ->  Strays = []
    ;   maplist(length, [Distinct, Words], [Kinds, WordKinds]),
        Kinds - WordKinds > 3,          % and not such as 1, 2, 3 and "more"
        \+ ( Type == continuous, Kinds =< 10, member(Word, Words), has_figures(Word) ),  % a scale
        include(is_word(Origin, Type), Known, Strays)
    ),
    maplist(length, [Known, Strays], [Count, Lost]),
    2 * Lost < max(1, Count),
    (   ( 5 * Lost > Count ; Words = [_, _, _, _, _, _|_] )
    ->  warn(at(Source, numbers_as_categories(Name, Words))),
        fail
    ;   as_unknown(Column, Unread)
    ).

as_unknown(column(Source, Name, _, Cells, _), Unread) :-
    (   member(Cell, Unread),
        has_figures(Cell)
    ->  memberchk(Line-Cell, Cells),
        refuse(at(Source:Line, unreadable_cell(Cell, Name)))
    ;   forall(Unread = [_|_], warn(at(Source, strays(Name, Unread))))
    ).

is_quantity(Origin, Type, Cell) :-
    quantity(Origin, Type, Cell, _).

is_word(Origin, Type, Cell) :-
    \+ is_quantity(Origin, Type, Cell),
    \+ may_be_quantity(Origin, Cell).

% Type is `continuous` if the target has fractions or many different numbers, and else `discrete`.
target_type(Column, Type) :-
    Column = column(Source, Name, Origin, Cells, Known),
    convlist(quantity(Origin, continuous), Known, Numbers),
    sort(Known, Distinct),
    maplist(length, [Cells, Known, Numbers], [Rows, Labelled, Count]),
    (   2 * Count > Labelled,
        \+ are_codes(Origin, Distinct),
        are_amounts(Numbers)
    ->  forall(( member(Line-Cell, Cells), Cell \== '?', \+ is_quantity(Origin, continuous, Cell) ),
               refuse(at(Source:Line, text_in_target(Cell, Name)))),
        Type = continuous,
        inform(at(Source, numeric_target(Name)))
    ;   \+ are_codes(Origin, Distinct),
        include(is_dressed_number(Origin), Distinct, Dressed),
        (   length(Dressed, Kinds),
            Kinds > 20
        ;   convlist(undressed(Dressed), Known, Bare),
            length(Bare, Many),
            2 * Many > Labelled,
            are_amounts(Bare)
        )
    ->  as_unknown(Column, Dressed)
    ;   Type = discrete
    ),
    Unlabelled is Rows - Labelled,
    forall(Unlabelled > 0, inform(at(Source, unlabelled(Unlabelled)))).

% Such as $1,200, which Python would read.
is_dressed_number(Origin, Cell) :-
    may_be_quantity(Origin, Cell),
    \+ ( member(Type, [continuous, datetime]), is_quantity(Origin, Type, Cell) ).

undressed(Dressed, Cell, Number) :-
    memberchk(Cell, Dressed),
    atom_codes(Cell, Codes),
    subtract(Codes, `$\u00A3\u00A5\u20AC%, `, Figures),
    atom_codes(Bare, Figures),
    text_number(continuous, Bare, Number).

% A small table may have few numbers and yet seldom repeat one. But classes are often numbered.
are_amounts(Numbers) :-
    sort(Numbers, Distinct),
    maplist(length, [Numbers, Distinct], [Rows, Count]),
    (   ( Count > 20 ; \+ are_whole(Distinct) )
    ->  true
    ;   Count >= 4,
        2 * Count > Rows,
        Distinct = [Least|_],
        max_list(Distinct, Greatest),
        Greatest - Least >= Count
    ).

% Warn of the words in Column, which will be unknown.
forced_numeric(Column) :-
    Column = column(_, _, Origin, _, Known),
    sort(Known, Distinct),
    exclude(is_quantity(Origin, continuous), Distinct, Unread),
    as_unknown(Column, Unread).

are_whole(Numbers) :-
    forall(member(Number, Numbers), Number =:= floor(Number)).

quantity(_, continuous, cts(Number), Number).
quantity(Origin, Type, Cell, Number) :-
    atom(Cell),
    (   Origin-Type == text(comma)-continuous
    ->  atomic_list_concat(Parts, ',', Cell),
        atomic_list_concat(Parts, '.', Text)
    ;   ( Origin = text(_) -> true ; Type \== continuous ),
        Text = Cell
    ),
    text_number(Type, Text, Number).

% Two digits such as 07 may be a month or an hour, unless there is a 7 as well.
are_codes(text(_), Cells) :-
    member(Cell, Cells),
    atom_concat('0', Rest, Cell),
    Rest \== '',
    ( \+ atom_length(Rest, 1) ; memberchk(Rest, Cells) ),
    !,
    forall(member(Each, Cells), ( atom_codes(Each, Codes), maplist(between(0'0, 0'9), Codes) )).
are_codes(text(_), [Cell|Cells]) :-        % bounds alone, as in <30 and >30, name bands
    maplist(is_bound, [Cell|Cells]).
are_codes(Origin, Cells) :-             % with more digits than a float keeps
    maplist(whole_number(Origin), Cells, Numbers),
    member(Number, Numbers),
    tidy_number(Number, Float),
    integer(Float) =\= Number.

whole_number(undeclared, cts(Number), Number) :-
    integer(Number).
whole_number(text(_), Cell, Number) :-
    text_category(Cell, Number),
    integer(Number).

%!  is_bound(+Text:atom) is semidet.

is_bound(Text) :-
    sub_atom(Text, 0, 1, _, Sign),
    memberchk(Sign, [<, >]).

% Excel's #DIV/0! tells no amount.
has_figures(Cell) :-
    format(codes(Codes), '~w', [Cell]),
    Codes \= [0'#|_],
    once(( member(Code, Codes), class(Code, digit) )).

%!  may_be_quantity(+Origin, +Cell) is semidet.
%
%   This takes in all that Python reads, such as $1,200, >5, 9:30 and 3 May 2024, and a little more.

may_be_quantity(text(_), Cell) :-
    string_lower(Cell, Lower),
    string_codes(Lower, Codes),
    map_list_to_pairs(class, Codes, Pairs),
    group_pairs_by_key(Pairs, Runs),
    findall(Digits, member(digit-Digits, Runs), Numbers),
    findall(Word, member(alpha-Word, Runs), Words),
    (   ( Numbers == [] ; Codes = [0'#|_] )
    ->  text_number(continuous, Cell, _)
    ;   Numbers = [_]
    ->  subset(Words, [`day`, `days`])
    ;   \+ is_range(Numbers, Runs),
        maplist(is_time_word, Words)
    ).

is_range([First, _], Runs) :-
    \+ length(First, 4),
    append(_, [digit-_, other-Between, digit-_|_], Runs),
    memberchk(Between, [`-`, ` - `, `/`, `..`, `...`]).

is_time_word(Codes) :-
    atom_codes(Word, Codes),
    (   memberchk(Word, [e, q, t, z, utc, am, pm, st, nd, rd, th, days])
    ;   atom_concat(_, day, Word)
    ;   sub_atom(Word, 0, 3, _, Month),
        memberchk(Month, [jan, feb, mar, apr, may, jun, jul, aug, sep, oct, nov, dec])
    ),
    !.

class(Code, Class) :-
    (   ( code_type(Code, digit) ; between(0xFF10, 0xFF19, Code) )  % the wide digits of East Asia
    ->  Class = digit
    ;   code_type(Code, csymf)
    ->  Class = alpha
    ;   Class = other
    ).

%!  is_identifier(+Known:list) is semidet.

is_identifier(Known) :-
    length(Known, Count),
    Count >= 20,
    seldom_repeat(Known).

seldom_repeat(Known) :-
    sort(Known, Distinct),
    maplist(length, [Known, Distinct], [Count, Different]),
    Different * 10 > Count * 9.

% Files are often sorted by class, so a test on the number of a row would look good.
identifies_rows(discrete, column(_, _, _, _, Known)) :-
    is_identifier(Known).
identifies_rows(continuous, column(_, Name, Origin, _, Known)) :-
    downcase_atom(Name, Lower),
    (   memberchk(Lower, [ id, index, rownames, 'row.names', row_names, 'row names', rowid, row_id,
                           'row.id', 'row id', 'unnamed: 0', '...1', level_0, '__index_level_0__',
                           column_1 ])
    ->  Check = (\==([]))
    ;   ( memberchk(Lower, [row, obs, no, 'no.', nr, 'nr.', #]) -> true ; is_named_like_key(Name) ),
        Check = seldom_repeat
    ),
    convlist(quantity(Origin, continuous), Known, Numbers),
    call(Check, Numbers),
    are_whole(Numbers).
