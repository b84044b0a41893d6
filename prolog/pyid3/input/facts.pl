:- module(pyid3_facts,
          [ examples/3,                 % :Goal, +Columns, -Data
            examples/4                  % :Goal, +Columns, -Data, +Options
          ]).
:- use_module(library(apply), [foldl/5, maplist/3, maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module('../limits', [with_large_stacks/1, within_limit/2]).
:- use_module('../messages', [refuse/2]).
:- use_module('../options', [options_dict/2]).
:- use_module(columns, [rows_table/5]).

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

% An error names the goal's predicate and the number of the solution, as if it were a line.
goal_table(Goal, Names, Template, Options, Table) :-
    strip_module(Goal, _, Plain),
    functor(Plain, Name, Arity),
    Source = solutions(Name/Arity),
    length(Names, Width),
    findall(Nth-Values, ( call_nth(Goal, Nth),
                          Cells is Nth * Width,
                          within_limit(cells, Cells),
                          maplist(cell, Template, Values)
                        ),
            Rows),
    foldl(declared(Rows), Names, Columns, 1, _),
    rows_table(Source, Columns, Rows, Options, Table).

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
    findall(Cell, ( member(_-Cells, Rows), nth1(N, Cells, Cell), Cell \== '?' ), Known),
    (   Known = [_|_],
        forall(member(Cell, Known), Cell = cts(_))
    ->  Type = continuous
    ;   Known = [date(_, _, _)|_]
    ->  Type = date
    ;   Type = undeclared
    ).
