:- module(pyid3_comparisons,
          [ comparison/2,               % +Criterion, -Basic
            comparison_parts/4,         % ?Condition, ?Sign, ?Left, ?Right
            sign/4                      % ?Sign, ?Left, ?Right, ?Condition
          ]).
:- use_module(library(lists), [append/3, last/2]).
:- use_module('../core/satisfies', [satisfies/2]).
:- use_module('../data/schema', [schema_attribute/4]).
:- set_prolog_flag(optimise, true).

/** <module> The kinds of criterion that are built in

Reasoning and the exports understand eq/2, lt/2, le/2 and in/2 directly, and any other
kind in terms of them. `test.pl` explains the hooks.

exists(Query) asks for a related row; see `related/joins.pl`. In a database a NULL often means
something, such as an order that was never sent. So missing(attr(N)) asks for one, and always has
an answer.
*/

:- multifile pyid3:criterion_operands/3, pyid3:criterion_holds/2, pyid3:criterion_wording/5,
             pyid3:criterion_form/2.

%!  comparison(+Criterion, -Basic) is semidet.
%
%   Criterion compares values, and Basic is the same in one of those four.

comparison(eq(A, B), eq(A, B)).
comparison(lt(A, B), lt(A, B)).
comparison(le(A, B), le(A, B)).
comparison(gt(A, B), lt(B, A)).
comparison(ge(A, B), le(B, A)).
comparison(in(A, Values), in(A, Values)).

%!  comparison_parts(?Condition, ?Sign, ?Left, ?Right) is nondet.
%
%   Condition is one of those four or its negation, and Sign is =, \=, <, =< or `in`.

comparison_parts(eq(A, B), =, A, B).
comparison_parts(lt(A, B), <, A, B).
comparison_parts(le(A, B), =<, A, B).
comparison_parts(in(A, Values), in, A, Values).
comparison_parts(not(Criterion), Sign, Left, Right) :-
    (   Criterion = eq(Left, Right), Sign = (\=)
    ->  true
    ;   Criterion = lt(Right, Left), Sign = (=<)
    ->  true
    ;   Criterion = le(Right, Left), Sign = (<)
    ).

%!  sign(?Sign, ?Left, ?Right, ?Condition) is nondet.
%
%   Condition is what people mean by Left Sign Right.

sign(=, A, B, eq(A, B)).
sign(\=, A, B, not(eq(A, B))).
sign(==, A, B, eq(A, B)).
sign(\==, A, B, not(eq(A, B))).
sign(=:=, A, B, eq(A, B)).
sign(=\=, A, B, not(eq(A, B))).
sign(<, A, B, lt(A, B)).
sign(>=, A, B, not(lt(A, B))).
sign(=<, A, B, le(A, B)).
sign(>, A, B, not(le(A, B))).

pyid3:criterion_operands(eq(A, B), any, [A, B]).
pyid3:criterion_operands(lt(A, B), numeric, [A, B]).
pyid3:criterion_operands(le(A, B), numeric, [A, B]).
pyid3:criterion_operands(gt(A, B), numeric, [A, B]).
pyid3:criterion_operands(ge(A, B), numeric, [A, B]).
pyid3:criterion_operands(in(A, _), any, [A]).
pyid3:criterion_operands(exists(Query), numeric, [aggregate(count, Query)]).
pyid3:criterion_operands(missing(Operand), any, [missing(Operand)]).

pyid3:criterion_holds(eq(_, _), [X, Y]) :- satisfies(eq(X, Y), []).
pyid3:criterion_holds(lt(_, _), [X, Y]) :- satisfies(lt(X, Y), []).
pyid3:criterion_holds(le(_, _), [X, Y]) :- satisfies(le(X, Y), []).
pyid3:criterion_holds(gt(_, _), [X, Y]) :- satisfies(lt(Y, X), []).
pyid3:criterion_holds(ge(_, _), [X, Y]) :- satisfies(le(Y, X), []).
pyid3:criterion_holds(in(_, Values), [Value]) :- memberchk(Value, Values).
pyid3:criterion_holds(exists(_), [Count]) :- Count > 0.
pyid3:criterion_holds(missing(_), [true]).

pyid3:criterion_form(exists(Query), [gt(aggregate(count, Query), cts(0))]).
pyid3:criterion_form(missing(Operand), [eq(missing(Operand), true)]).

pyid3:criterion_wording(eq(A, B), _, A, ["= ", B], ["!= ", B]).
pyid3:criterion_wording(lt(A, B), _, A, ["< ", B], [">= ", B]).
pyid3:criterion_wording(le(A, B), _, A, ["<= ", B], ["> ", B]).
pyid3:criterion_wording(gt(A, B), _, A, ["> ", B], ["<= ", B]).
pyid3:criterion_wording(ge(A, B), _, A, [">= ", B], ["< ", B]).
pyid3:criterion_wording(exists(Query), _, Query, ["some"], ["none"]).
pyid3:criterion_wording(missing(Operand), _, Operand, ["is missing"], ["is known"]).
pyid3:criterion_wording(in(A, Values), Schema, A, Yes, No) :-
    (   A = attr(N),
        schema_attribute(Schema, N, _, ordered(All)),
        range_wording(Values, All, Yes, No)
    ->  true
    ;   Yes = ["in {", listed(Values), "}"],
        No = ["not "|Yes]
    ).

% Values are the first few of an ordered attribute, or the last few.
range_wording(Values, All, ["<= ", Last], ["> ", Last]) :-
    append(Values, _, All),
    last(Values, Last).
range_wording([First|Others], All, [">= ", First], ["< ", First]) :-
    append(_, [First|Others], All).
