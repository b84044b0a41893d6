:- module(pyid3_presence, []).

/** <module> The kinds of criterion that ask whether something is there

exists(Query) asks for a related row; see `joins.pl`. In a database a NULL often means something,
such as an order that was never sent. So missing(attr(N)) asks for one, and always has an answer.
*/

:- multifile pyid3:criterion_operands/3, pyid3:criterion_holds/2, pyid3:criterion_wording/5,
             pyid3:criterion_form/2.

pyid3:criterion_operands(exists(Query), numeric, [aggregate(count, Query)]).
pyid3:criterion_operands(missing(Operand), any, [missing(Operand)]).

pyid3:criterion_holds(exists(_), [Count]) :-
    Count > 0.
pyid3:criterion_holds(missing(_), [true]).

pyid3:criterion_wording(exists(Query), _, Query, ["some"], ["none"]).
pyid3:criterion_wording(missing(Operand), _, Operand, ["is missing"], ["is known"]).

pyid3:criterion_form(exists(Query), [gt(aggregate(count, Query), cts(0))]).
pyid3:criterion_form(missing(Operand), [eq(missing(Operand), true)]).
