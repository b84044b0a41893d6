:- use_module(library(pyid3/apps/browse/fitting)).
:- use_module(library(pyid3/data/numbers)).
:- begin_tests(browse).

test(roundest, forall(member(Low-High-Expected,
                             [87-130-100, -3-40-0, 0.31-0.62-0.5, 61-68-65, 1234-1236-1235,
                              -980-(-1.0e-3)-(-500), 1.0e308-1.7e308-1.0e308]))) :-
    roundest(continuous, Low, High, Number),
    assertion(Number =:= Expected).

% Days since 1970: 18262 is 2020-01-01, and 18322 is 2020-03-01.
test(roundest_date, forall(member(Low-High-Expected, [18100-18300-18262, 18300-18330-18322]))) :-
    roundest(date, Low, High, Day),
    assertion(Day == Expected).

test(a_branch_that_catches_unknowns_says_so,
     Formula == any([not(lt(attr(1), cts(5))), missing(attr(1))])) :-
    pyid3_fitting:query_formula(ask(lt(attr(1), cts(5)), no, yes), [1], Formula).

test(alternatives_make_a_list, Formula == in(attr(1), [a, b])) :-
    pyid3_fitting:query_formula(ask(eq(attr(1), b), yes, ask(eq(attr(1), a), yes, no)), [], Formula).

:- end_tests(browse).
