:- use_module(library(pyid3)).
:- use_module(library(thread), [concurrent_maplist/3]).
:- begin_tests(findbest).

form(findbest).
form(findbest_collect).

sum10(A, B) :-
    between(0, 10, A),
    between(0, 10, B),
    A + B =:= 10.

test(sum_to_ten, [forall(form(F)), Best-Value == (5, 5)-25]) :-
    call(F, sum10(A, B), (A, B), A*B, Best, Value),
    var(A).
test(first_wins_a_tie, [forall(form(F)), Best == z]) :-
    call(F, member(K-V, [z-1, a-1.0, m-1]), K, V, Best, _).
test(no_sentinel, [forall(form(F)), Value == -20000]) :-
    call(F, member(X, [-30000, -20000]), X, X, _, Value).
test(no_solution, [forall(form(F)), fail]) :-
    call(F, fail, _, 0, _, _).
test(free_variables_do_not_split_the_search, [forall(form(F)), all(Value == [2])]) :-
    call(F, member(X-_, [1-a, 2-b]), X, X, _, Value).
test(bound_result_must_be_the_best, [forall(form(F)), fail]) :-
    call(F, member(X, [1, 2]), X, X, 1, _).
test(inner_calls_leave_nothing_behind, [forall(form(F)), Value == 3]) :-
    call(F, ( member(X, [3, 2, 1]),
              \+ call(F, member(Y, [100]), Y, Y, 0, _),
              catch(call(F, (Y = 100 ; throw(oops)), Y, Y, _, _), oops, true)
            ),
         X, X, _, Value).
test(threads, [forall(form(F)), Values == Limits]) :-
    numlist(5000, 5007, Limits),
    concurrent_maplist(greatest(F), Limits, Values).
test(margin, Best == c) :-
    findbest(member(K-V, [a-1.0, b-1.4, c-1.6, d-2.0]), K, V, Best, _, [margin(0.5)]).
test(floor, fail) :-
    findbest(member(V, [0, 0.05]), V, V, _, _, [floor(0), margin(0.1)]).

greatest(Form, Limit, Value) :-
    call(Form, between(1, Limit, X), X, X, _, Value).

:- end_tests(findbest).
