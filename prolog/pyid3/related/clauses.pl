:- module(pyid3_related_clauses,
          [ related_clauses/3,          % +Model, +Name, -Clauses
            cell_value/3,               % +Type, ?Cell, -Value
            cell_since/3,               % +Time, +AsOf, -Seconds
            unanswered_class/3          % +Tree, +Values, -Class
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module(library(prolog_code), [comma_list/2, semicolon_list/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [ condition_forms/2, is_met/2, known_condition/2,
                                          opaque_test/2 ]).
:- use_module('../criteria/named', [typed_value/4]).
:- use_module('../criteria/operands', [sum_expression/3]).
:- use_module('../criteria/test', [test_operands/3]).
:- use_module('../data/schema', [model_tree/3, schema_attribute/4, type_kind/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/kinds', [body_exposure/2, model_says/2, predicts_numbers/1]).
:- use_module('../models/nodes', [tree_node/3]).
:- use_module(joins, [is_bare_date/1, measure_operand/2, time_since/3]).
:- use_module(queries, [field_attribute/3, query_steps/3]).

/** <module> A model as clauses over the user's own predicates

While a clause is made, its _scope_ is scope(Schema, Steps, Rows). Rows has the main row and then
one for each of the Steps of a query, each as a list of Column-Variable.
*/

%!  related_clauses(+Model, +Name:atom, -Clauses:list) is det.
%
%   As tree_clauses/3, for a model with related rows.

related_clauses(Model, Name, Clauses) :-
    model_tree(Model, Schema, Body),
    forall(( model_says(Body, test(Test)), opaque_test(Test, Why), Why \== related ),
           refuse(cannot_reason(Why))),
    main_row(Schema, Row),
    pairs_values(Row, Cells),
    append(Cells, [Class], Arguments),
    Head =.. [Name|Arguments],
    findall((Head :- Goal), ( phrase(answer(Body, scope(Schema, [], [Row]), Class), Goals),
                              comma_list(Goal, [must_be(ground, Cells)|Goals])
                            ),
            Clauses).

% The row has every column but the class, and then an as-of time that is no column.
main_row(Schema, Row) :-
    Schema = schema(_, attribute(Target, _)),
    once(schema_attribute(Schema, _, _, rows(Link, _))),
    arg(1, Link, table(_, Columns)),
    findall(Column-_, (   member(Column, Columns),
                          Column \== Target
                      ;   arg(4, Link, [as_of(Column)|_]),
                          \+ memberchk(Column, Columns)
                      ),
            Row).

answer(Body, Scope, Answer) -->
    (   { body_exposure(Body, N) }
    ->  case(Body, Scope, Rate),
        { goal(value(Scope, attr(N), _, Known), Goal) },
        [( Goal -> Exposure = Known ; Exposure = 1 ), such_that(Answer = Rate * Exposure)]
    ;   { predicts_numbers(Body) }
    ->  case(Body, Scope, Number),
        [such_that(Answer = Number)]
    ;   case(Body, Scope, Answer)
    ).

case(Body, Scope, Class) -->
    (   { model_says(Body, cases(Cases)) }
    ->  { append(Earlier, [Conditions-Class|_], Cases), pairs_keys(Earlier, Passed) },
        foldl(not_met(Scope), Passed),
        foldl(condition(Scope), Conditions)
    ;   { sure_leaf(Body, Conditions, Class) },
        foldl(condition(Scope), Conditions)
    ;   unanswered(Body, Scope, Class)
    ).

sure_leaf(Tree, Conditions, Class) :-
    model_says(Tree, leaf(_, Shown, Leaf, _)),
    maplist(known_condition, Shown, Conditions),
    \+ memberchk(unknown(_), Conditions),
    tree_node(Leaf, _, leaf(Class, _)).

not_met(Scope, Conditions) -->
    never(foldl(condition(Scope), Conditions)).

never(Phrase) -->
    { goal(Phrase, Goal) },
    [\+ Goal].

goal(Phrase, Goal) :-
    phrase(Phrase, Goals),
    comma_list(Goal, Goals).

condition(Scope, Condition) -->
    (   { Condition = exists(Query) }
    ->  { goal(join(Scope, Query, _), Goal) },
        [once(Goal)]
    ;   { Condition = not(exists(Query)) }
    ->  never(join(Scope, Query, _))
    ;   { Condition = missing(Operand) }
    ->  never(value(Scope, Operand, _, _))
    ;   { Condition = not(missing(Operand)) }
    ->  value(Scope, Operand, _, _)
    ;   { Condition = unknown(Test) }
    ->  foldl(not_met(Scope), [[Test], [not(Test)]])
    ;   { condition_forms(Condition, Alternatives),
          maplist(alternative(Scope), Alternatives, Goals),
          semicolon_list(Either, Goals),
          comma_list(Either, Conjuncts)
        },
        Conjuncts
    ).

alternative(Scope, Comparisons, Goal) :-
    goal(foldl(comparison(Scope), Comparisons), Goal).

comparison(Scope, Comparison) -->
    { once(comparison_parts(Comparison, Sign, Left, Right)) },
    value(Scope, Left, Kind, A),
    value(Scope, Right, _, B),
    { once(compared(Sign, Kind, A, B, Goal)) },
    [Goal].

compared(in, _, A, Values, memberchk(A, Values)).
compared(=, numeric, A, B, A =:= B).
compared(=, _, A, B, A == B).
compared(\=, numeric, A, B, A =\= B).
compared(\=, _, A, B, A \== B).
compared(<, _, A, B, A < B).
compared(=<, _, A, B, A =< B).

% The goals give Operand a plain Value, which is of this Kind, and fail if it is unknown.
value(Scope, Operand, Kind, Value) -->
    (   { cell(Scope, Operand, Declared, Cell) }
    ->  { type_kind(Declared, Kind), ( Kind == numeric -> Type = Declared ; Type = string ) },
        [cell_value(Type, Cell, Value)]
    ;   number_value(Operand, Scope, Value)
    ->  { Kind = numeric }
    ;   { Kind = nominal, Value = Operand }
    ).

number_value(cts(Number), _, Number) -->
    [].
number_value(sum(Terms), Scope, Sum) -->
    { pairs_values(Terms, Operands) },
    foldl(float_value(Scope), Operands, Values),
    { sum_expression(Terms, Values, Sum) }.
number_value(since(Then, Now), Scope, Seconds) -->
    { maplist(time_cell(Scope), [Then, Now], [Time, AsOf]) },
    [pyid3_related_clauses:cell_since(Time, AsOf, Seconds)].
number_value(aggregate(Function, Query), Scope, Value) -->
    { functor(Function, Name, _),
      measure_operand(Function, Field),
      goal(( join(Scope, Query, Inner), value(Inner, Field, _, Number) ), Goal)
    },
    [findall(Number, Goal, Numbers), pyid3_joins:summary(Name, Numbers, Value)].

float_value(Scope, Operand, float(Value)) -->
    value(Scope, Operand, _, Value).

time_cell(Scope, Time0, Time) :-
    Time0 =.. [Type, Operand],
    cell(Scope, Operand, _, Cell),
    Time =.. [Type, Cell].

cell(scope(Schema, _, [Row|_]), attr(N), Type, Cell) :-
    schema_attribute(Schema, N, Name, Type),
    memberchk(Name-Cell, Row).
cell(scope(_, Steps, [_|Rows]), field(Step, M), Type, Cell) :-
    field_attribute(Steps, field(Step, M), attribute(Name, Type)),
    nth1(Step, Rows, Row),
    memberchk(Name-Cell, Row).

join(scope(Schema, _, [Main|_]), Query, Scope) -->
    { query_steps(Schema, Query, Steps),
      Query = rows(_, Conditions),
      Scope = scope(Schema, Steps, [Main|Rows])
    },
    steps(Steps, Main, Rows),
    foldl(condition(Scope), Conditions).

steps([], _, []) -->
    [].
steps([attribute(_, rows(Link, _))|Steps], Before, [Row|Rows]) -->
    { Link =.. [_, _, table(Table, Columns), Keys|_],
      findall(Column-_, member(Column, Columns), Row),
      pairs_values(Row, Cells),
      Goal =.. [Table|Cells]
    },
    foldl(key(Before, Row), Keys),
    [Goal],
    steps(Steps, Row, Rows).

key(Before, Row, Own-Theirs) -->
    { memberchk(Own-Key, Before), memberchk(Theirs-Key, Row) },
    [Key \== (?)].

% A mean of no rows has no answer, and then several leaves may count. So the last clause asks
% the tree itself, in which each operand has become an attribute.
unanswered(Tree, Scope, Class) -->
    { setof(Operand, tested_operand(Tree, Operand), Operands),
      \+ maplist(is_always_known, Operands),
      mapsubterms(flattened(Operands), Tree, Flat)
    },
    foldl(held_value(Scope), Operands, Values),
    [pyid3_related_clauses:unanswered_class(Flat, Values, Class)].

tested_operand(Tree, Operand) :-
    model_says(Tree, test(Test)),
    test_operands(Test, _, Operands),
    member(Whole, Operands),
    (   ( Whole = aggregate(_, _) ; Whole = since(_, _) )
    ->  Operand = Whole
    ;   Whole = missing(Read)
    ->  Operand = Read
    ;   Operand = attr(_),
        sub_term(Operand, Whole)
    ).

is_always_known(aggregate(count, _)).
is_always_known(aggregate(sum(_), _)).

flattened(Operands, Term, Flat) :-
    (   Term = exists(Query)
    ->  nth1(N, Operands, aggregate(count, Query)),
        Flat = lt(cts(0), attr(N))
    ;   nth1(N, Operands, Term),
        Flat = attr(N)
    ).

held_value(Scope, Operand, Held) -->
    { goal(value(Scope, Operand, Kind, Value), Goal),
      ( Kind == numeric -> Known = cts(Value) ; Known = Value )
    },
    [( Goal -> Held = Known ; Held = (?) )].

%!  cell_value(+Type, ?Cell, -Value) is semidet.
%
%   Cell is an argument of one of your facts, and Value is how a tree reads it as a column of
%   Type. A number is plain, a date is its days since 1970, and a category has the Type `string`.
%   This fails if Cell is unknown.

cell_value(Type, Cell, Value) :-
    nonvar(Cell),
    typed_value(schema([attribute(cell, Type)], _), 1, Cell, Held),
    Held \== (?),
    ( Held = cts(Number) -> Value = Number ; Value = Held ).

%!  cell_since(+Time, +AsOf, -Seconds:number) is semidet.
%!  unanswered_class(+Tree, +Values:list, -Class) is semidet.
%
%   The clauses call these. The second fails if Values go straight to a leaf.

cell_since(Time, AsOf, Seconds) :-
    maplist(held_time, [Time, AsOf], [Then, Now]),
    time_since(Then, Now, cts(Seconds)),
    \+ ( Time = datetime(Cell), is_bare_date(Cell), Seconds < 86400 ).

held_time(Time, Held) :-
    Time =.. [Type, Cell],
    ( cell_value(Type, Cell, Number) -> Value = cts(Number) ; Value = (?) ),
    Held =.. [Type, Value].

unanswered_class(Tree, Values, Class) :-
    \+ ( sure_leaf(Tree, Conditions, _), forall(member(Each, Conditions), is_met(Each, Values)) ),
    model_says(Tree, class(Values, Class, _)).
