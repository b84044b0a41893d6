:- module(pyid3_solutions,
          [ goal_rows/6                 % :Goal, +Names, +Template, -Source, -Columns, -Rows
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module('../limits', [within_limit/2]).

/** <module> The solutions of a goal, as rows that are yet to be typed */

:- meta_predicate goal_rows(0, +, +, -, -, -).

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
