:- module(pyid3_joins,
          [ aggregate_values/3,         % +Aggregate, +Examples, -Values
            joined_rows/3,              % +Query, +Example, -Rows
            joined_value/4,             % +Operand, ?Example, ?Rows, -Value
            is_rounded/1,               % +Function
            rounding_step/2             % +Number, -Step
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, max_list/2, member/2, min_list/2, nth1/3, sum_list/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../data/numbers', [tidy_number/2]).
:- set_prolog_flag(optimise, true).

/** <module> Tests on related rows

An example carries its related rows with it. The value of an attribute of the type
rows(Link, Attributes) is a list of rows, and each row is a list of values, just as an
example is. So a row may have related rows of its own.

    Criterion ::= exists(Query)
    Operand   ::= aggregate(Function, Query)
    Function  ::= count | sum(Field) | mean(Field) | least(Field) | greatest(Field)
    Query     ::= rows([attr(N), Field, ...], [Condition, ...])
    Field     ::= field(Step, M)

A query is a join. Its first step takes a row of attribute N, and each later step a row
of a field of the row before. field(Step, M) is the Mth value of the row taken at Step.
A Condition compares a field with a constant, or with attr(N) of the example itself.
As in SQL, an unknown value meets no condition but missing(Field), and aggregates pass over it.
*/

%!  joined_rows(+Query, +Example:list, -Rows:list) is nondet.
%
%   Rows has one row for each step of Query, and together they meet its conditions.

joined_rows(Query, Example, Rows) :-
    query_goal(Query, Example, Rows, Goal),
    solved(Goal).

% The fields become variables in patterns for the rows, so taking a row also reads it.
query_goal(rows(Links, Conditions), Example, Rows, Goals) :-
    maplist(step_goal(Example, Rows), Links, Rows, Steps),
    maplist(condition_goal(Example, Rows), Conditions, Checks),
    append(Steps, Checks, Goals).

step_goal(Example, Rows, Link, Row, takes(Row, Related)) :-
    joined_value(Link, Example, Rows, Related).

condition_goal(Example, Rows, Condition, Goal) :-
    (   missing_sign(Condition, Left, Sign)
    ->  Right = '?'
    ;   once(comparison_parts(Condition, Sign, Left, Right))
    ),
    joined_value(Left, Example, Rows, A),
    joined_value(Right, Example, Rows, B),
    Goal =.. [Sign, A, B].

missing_sign(missing(Operand), Operand, ==).
missing_sign(not(missing(Operand)), Operand, \==).

%!  joined_value(+Operand, ?Example:list, ?Rows:list, -Value) is det.

joined_value(Operand, Example, Rows, Value) :-
    (   Operand = field(Step, M)
    ->  nth1(Step, Rows, Row),
        nth1(M, Row, Value)
    ;   Operand = attr(N)
    ->  nth1(N, Example, Value)
    ;   Value = Operand
    ).

solved([]).
solved([Goal|Goals]) :-
    solve(Goal),
    solved(Goals).

solve(takes(Row, Related)) :- member(Row, Related).
solve(cts(X) < cts(Y)) :- X < Y.
solve(cts(X) =< cts(Y)) :- X =< Y.
solve(A == B) :- A == B.
solve(A \== B) :- A \== B.
solve(A = B) :- A \== '?', same(A, B).
solve(A \= B) :- A \== '?', B \== '?', \+ same(A, B).

same(A, B) :-
    (   A = cts(X), B = cts(Y)
    ->  X =:= Y
    ;   A == B
    ).

%!  aggregate_values(+Aggregate, +Examples:list, -Values:list) is det.
%
%   Values has cts(Number) for each example. The count and the sum of no rows are 0, and
%   their mean, least and greatest are `?`. If the rows are unknown, so is every aggregate.

aggregate_values(aggregate(Function, Query), Examples, Values) :-
    query_goal(Query, Example, Rows, Goal),
    Goal = [takes(_, Related)|_],
    (   Function =.. [Name, Field]
    ->  joined_value(Field, Example, Rows, Cell)
    ;   Name = count,
        Cell = cts(1)
    ),
    findall(Value, ( member(Example, Examples),
                     (   Related \== '?',
                         findall(Number, ( solved(Goal), Cell = cts(Number) ), Numbers),
                         summary(Name, Numbers, Summary)
                     ->  Value = cts(Summary)
                     ;   Value = '?'
                     )
                   ),
            Values).

summary(count, Numbers, Count) :-
    length(Numbers, Count).
summary(least, Numbers, Least) :-
    min_list(Numbers, Least).
summary(greatest, Numbers, Greatest) :-
    max_list(Numbers, Greatest).
summary(sum, Numbers, Sum) :-
    shared_total(Numbers, 1, Sum).
summary(mean, Numbers, Mean) :-
    length(Numbers, Count),
    Count > 0,
    shared_total(Numbers, Count, Mean).

% Infinity is held as the greatest float, so a sum that overflows is taken exactly.
shared_total(Numbers, Count, Share) :-
    catch(( sum_list(Numbers, Total), Rough is Total / float(Count) ),
          error(evaluation_error(_), _),
          exact_share(Numbers, Count, Rough)),
    (   abs(Rough) < 1.0e300
    ->  rounding_step(Rough, Step),
        Rounded is round(rational(Rough) rdiv Step) * Step
    ;   Rounded = Rough
    ),
    tidy_number(Rounded, Share).

exact_share(Numbers, Count, Share) :-
    foldl(add_exactly, Numbers, 0, Total),
    current_prolog_flag(float_max, Greatest),
    Share is float(max(-rational(Greatest), min(rational(Greatest), Total rdiv Count))).

add_exactly(Number, Sum0, Sum) :-
    Sum is Sum0 + rational(Number).

%!  is_rounded(+Function) is semidet.
%!  rounding_step(+Number, -Step:rational) is det.
%
%   Floats add up differently in different orders. So a sum or a mean is rounded to 12
%   digits and at most 9 decimals, which is to a multiple of Step, and 0.1 + 0.2 is 0.3.

is_rounded(sum(_)).
is_rounded(mean(_)).

rounding_step(Number, Step) :-
    Exponent is floor(log10(max(100, abs(Number)))) - 11,
    Step is 1r10 ** (-Exponent).
