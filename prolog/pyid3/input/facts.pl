:- module(pyid3_facts,
          [ examples/3,                 % :Goal, +Columns, -Data
            examples/4                  % :Goal, +Columns, -Data, +Options
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/2]).
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/2]).
:- use_module('../options', [options_dict/2]).
:- use_module(columns, [rows_table/5]).
:- autoload(linked, [linked_table/4]).
:- use_module(solutions, [goal_rows/6]).

/** <module> A table from the solutions of a goal */

:- meta_predicate examples(0, +, -), examples(0, +, -, +).

%!  examples(:Goal, +Columns:list, -Data) is det.
%!  examples(:Goal, +Columns:list, -Data, +Options:list) is det.
%
%   Data is a table with a row for each solution of Goal. Columns has Name = Variable
%   for each column, and the class comes last. A column of numbers is continuous, one of
%   date(Year, Month, Day) holds dates, and any other holds categories. A string is taken
%   as an atom. A value that is `?`, or that a solution leaves unbound, is unknown.
%   Options are those of load_examples/3.
%
%       ?- examples(loan(_, A, I, R), [age = A, income = I, risk = R], Data).
%
%   With the option related(List), each row also gets its related rows, from predicates of
%   your own. List has a heading for each of those, which names its arguments, and links
%   written Child:Column = Parent:Column. A composite key is a list of columns. The main table
%   is named after the first predicate of Goal. ignore/1 and nominal/1 may name Table:Column.
%
%       ?- examples(train(T, D), [id = T, direction = D], Data,
%                   [related([car(train, length, roof), car:train = train:id])]).

examples(Goal, Columns, Data) :-
    examples(Goal, Columns, Data, []).

examples(Goal, Columns, Data, Options) :-
    options_dict(Options, _),           % to refuse a misspelt one
    must_be(list, Columns),
    (   Columns = [_|_],
        maplist(column(Goal), Columns, Names, Template)
    ->  with_large_stacks(goal_table(Goal, Names, Template, Options, Table))
    ;   refuse(type_error(columns, Columns), bad_columns(Columns))
    ),
    Data = Table.

column(Goal, Column, Name, Value) :-
    subsumes_term(_ = _, Column),
    Column = (Name = Value),
    atom(Name),
    (   var(Value),
        term_variables(Goal, Variables),
        \+ ( member(Variable, Variables), Variable == Value )
    ->  refuse(instantiation_error, not_in_goal(Name))
    ;   true
    ).

goal_table(Goal, Names, Template, Options, Table) :-
    goal_rows(Goal, Names, Template, Source, Columns, Rows),
    (   option(related(_), Options)
    ->  strip_module(Goal, Module, _),
        linked_table(Module, read(Source, Columns, Rows), Options, Table)
    ;   rows_table(Source, Columns, Rows, Options, Table)
    ).
