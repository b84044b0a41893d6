:- module(pyid3_witnesses,
          [ deciding_rows/4,            % +Model, +Example, +Condition, -Rows
            witnesses/5                 % +Schema, +Example, +Condition, -Value, -Rows
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/conditions', [condition_test/3]).
:- use_module('../criteria/named', [named_condition/3, named_example/3, named_value/4]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../data/schema', [schema_of/2]).
:- use_module(joins, [is_extreme/1, joined_value/4, measure_operand/2, query_goal/4]).
:- use_module(queries, [query_steps/3]).

/** <module> The related rows that decided a test */

%!  deciding_rows(+Model, +Example:list, +Condition, -Rows:list) is semidet.
%
%   Condition is a step of why/4 that reads related rows. Rows has those that it went by, each
%   as [Table-[Name = Value, ...], ...] with an item for each step of its query. A row shows
%   its key and the values that Condition reads.

deciding_rows(Model, Given, Written, Rows) :-
    schema_of(Model, Schema),
    named_example(Model, Given, Example),
    named_condition(Schema, Written, Condition),
    witnesses(Schema, Example, Condition, _, Found),
    maplist(maplist(named_row), Found, Rows).

named_row(row(Name, Fields, Pairs), Name-Named) :-
    findall(Each, ( member(M-Value, Pairs), named_value(Fields, M, Value, Each) ), Named).

%!  witnesses(+Schema, +Example:list, +Condition, -Value, -Rows:list) is semidet.
%
%   Value is that of the aggregate in Condition. Each of Rows has row(Name, Schema, Pairs)
%   for each step, and Pairs has M-Value. A least or a greatest goes by the rows that have it.

witnesses(Schema, Example, Condition, Value, Rows) :-
    condition_test(Condition, Test, _),
    test_aggregate(Test, Aggregate),
    getval(Aggregate, Example, Value),
    Aggregate = aggregate(Function, Query),
    query_steps(Schema, Query, Steps),
    query_goal(Query, Example, Joined, Goal),
    measure_operand(Function, Operand),
    findall(Shown, ( Goal,
                     joined_value(Operand, Example, Joined, cts(Number)),
                     ( is_extreme(Function) -> Value = cts(Extreme), Number =:= Extreme ; true ),
                     findall(Row, shown_row(Aggregate, Steps, Joined, Row), Shown)
                   ),
            Rows).

shown_row(Aggregate, Steps, Joined, row(Name, schema(Fields, _), Pairs)) :-
    nth1(Step, Steps, attribute(Name, rows(_, Fields))),
    findall(M-Value, ( nth1(M, Fields, attribute(_, Type)),
                       joined_value(field(Step, M), _, Joined, Value),
                       (   Type == string
                       ->  Value \== '?'
                       ;   Type \= rows(_, _),
                           once(sub_term(field(Step, M), Aggregate))
                       )
                     ),
            Pairs).
