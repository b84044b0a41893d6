% Relations on variables, checked against every example of a small grid. The expected
% answers are those of ground calls, which share no code with the open ones.

:- use_module(library(clpfd)).
:- use_module(library(clpq), [{}/1]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(pyid3)).
:- begin_tests(both_ways).

% The grid has values that training never saw, on purpose. A message hook would come too late,
% as newer releases of plunit see every warning first.
:- wrap_predicate(pyid3_messages:warn(Reason), both_ways, Warn,
                  ( Reason = unseen_value(_, _, _) -> true ; Warn )).

random_model(Seed, Learner, Options, Model) :-
    set_random(seed(Seed)),
    findall([M, N, P, Q, Y], ( between(1, 40, _), random_row(M, N, P, Q, Y) ), Rows),
    examples(member([M, N, P, Q, Y], Rows), [m = M, n = N, p = P, q = Q, y = Y], Data),
    call(Learner, Data, Body, [max_depth(3)|Options]),
    tree_model(Body, Data, Model).

random_row(M, N, P, Q, Y) :-
    maplist(random_member, [M0, N0, P0, Q], [[0, 1, 2, 3], [0, 1, 2, 3], [a, b, c], [a, b, c]]),
    (   maybe(0.1)
    ->  random_member(Y, [k, l, z])
    ;   M0 < N0
    ->  ( P0 == Q -> Y = k ; Y = l )
    ;   ( P0 == a -> Y = z ; M0 > 1 -> Y = k ; Y = l )
    ),
    maplist(sometimes_unknown, [M0, N0, P0], [M, N, P]).

sometimes_unknown(Value, Seen) :-
    ( maybe(0.1) -> Seen = ? ; Seen = Value ).

learner(induce, [algorithm(dix)]).
learner(induce, [algorithm(id3)]).
learner(induce, [algorithm(c45), pairs(true)]).
learner(induce, [splits(subsets)]).
learner(induce, [unknown_classifying(Way)]) :-
    member(Way, [halt, common, surrogate]).
learner(induce, [unknown_partitioning(branch), unknown_classifying(branch)]).
learner(induce_rules, []).
learner(induce_rules, [algorithm(dix)]).

model(Model) :-
    learner(Learner, Options),
    between(1, 2, Seed),
    random_model(Seed, Learner, Options, Model).

% It has the thresholds themselves, unknowns, and a category that training did not see.
on_grid([M, N, P, Q]) :-
    member(P, [a, b, c, new, ?]),
    member(Q, [a, c, ?]),
    member(M, [0, 1, 1.5, 3, ?]),
    member(N, [0.5, 1, 2, ?]).

complete([M, N, P, Q]) :-
    member(P, [a, b, c]),
    member(Q, [a, b, c]),
    member(M, [0, 1, 1.5, 2, 3]),
    member(N, [0.5, 1, 2, 3]).

named([M, N, P, Q], [m = M, n = N, p = P, q = Q]).

positional([M, N, P, Q], [cts(M), cts(N), P, Q]).

same_answers(Template, First, Second) :-
    findall(Template, ( First, Second ), Before),
    findall(Template, ( Second, First ), After),
    assertion(Before \== []),
    msort(Before, Expected),
    msort(After, Found),
    assertion(Found == Expected).

test(named_variables, forall(model(Model))) :-
    named(Values, Example),
    same_answers(Values-Class-Certainty, on_grid(Values), decide(Model, Example, Class, Certainty)).

test(positional_variables_on_a_bare_tree, forall(model(model(_, _, Body)))) :-
    bare_tree(Body, Bare),
    positional(Values, Example),
    same_answers(Values-Class, complete(Values), decide(Bare, Example, Class)).

test(probabilities, forall(model(Model))) :-
    Values = [_, 1, _, a],
    named(Values, Example),
    same_answers(Values-Pairs, on_grid(Values), class_probabilities(Model, Example, Pairs)).

test(a_given_class, forall(model(Model))) :-
    named(Values, Example),
    same_answers(Values, complete(Values), decide(Model, Example, l)).

test(whole_numbers_constrained_first, forall(model(Model))) :-
    named([M, N, P, b], Example),
    same_answers([M, N, P]-Class, ( [M, N] ins 0..3, label([M, N]), member(P, [a, b, ?]) ),
                 ( [M, N] ins 0..3, M #\= N + 1, decide(Model, Example, Class) )).

test(whole_numbers_constrained_afterwards, forall(model(Model))) :-
    named([M, N, a, b], Example),
    same_answers([M, N]-Class, ( [M, N] ins 0..3, label([M, N]) ), decide(Model, Example, Class)).

test(constrained_in_every_position, forall(model(Model))) :-
    Values = [M, N, P, b],
    same_answers(Values-Class, ( [M, N] ins 0..3, label([M, N]), member(P, [a, b]) ),
                 ( [M, N] ins 0..3, freeze(P, atom_length(P, 1)), decide(Model, Values, Class) )).

test(whole_numbers_as_categories, forall(member(Algorithm, [c45, dix]))) :-
    examples(member(X-Y, [1-a, 1-a, 2-b, 2-b, 3-a, 3-a]), [x = X, y = Y], Data, [nominal([x])]),
    induce(Data, Tree, [algorithm(Algorithm)]),
    tree_model(Tree, Data, Model),
    same_answers(X-Y, between(1, 4, X), ( X in 1..4, decide(Model, [x = X], Y) )).

test(rational_numbers, forall(model(Model))) :-
    named([M, N, c, c], Example),
    same_answers([M, N]-Class, member(M, [0, 1, 3r2, 2, 5r2]),
                 ( { M + N = 3 }, decide(Model, Example, Class) )).

test(ground_calls_leave_no_choice, forall(model(Model))) :-
    forall(( on_grid(Values), named(Values, Example) ),
           ( call_cleanup(decide(Model, Example, _), Done = true), assertion(Done == true) )).

test(tree_clauses_agree_in_any_order, forall(model(Model))) :-
    tree_clauses(Model, y, Clauses),
    reverse(Clauses, Reversed),
    named(Values, Example),
    append(Values, [Class], Arguments),
    Head =.. [y|Arguments],
    findall(Values-Class, ( complete(Values), decide(Model, Example, Class) ), Expected),
    findall(Values-Class, ( complete(Values), proved(Reversed, Head) ), Found),
    assertion(Found == Expected),
    same_answers(Values-Class, complete(Values), proved(Reversed, Head)).

proved(Clauses, Head) :-
    member(Clause, Clauses),
    copy_term(Clause, Copy),
    (   Copy = (Head0 :- Body)
    ->  Head = Head0,
        call(Body)
    ;   Head = Copy
    ).

test(criteria, forall(( member(Name, [eq, lt, le, gt, ge]),
                        member(Right, [attr(2), cts(1)]),
                        Criterion =.. [Name, attr(1), Right] ))) :-
    positional(Values, Example),
    same_answers(Values, complete(Values), satisfies(Criterion, Example)).

golf(Model) :-
    load_examples(golf, Data),
    induce(Data, Tree),
    tree_model(Tree, Data, Model).

test(which_outlook, all(Outlook == [overcast])) :-
    golf(Model),
    decide(Model, [outlook = Outlook, humidity = 90, windy = true], yes).

test(a_category_by_dixs_rules, all(X == [red])) :-
    decide(branch(eq(attr(1), red), leaf(a, 1), leaf(b, 1)), [X], a).

test(the_other_category_is_a_constraint, all(Goals == [[dif(x, red)]])) :-
    decide(branch(eq(attr(1), red), leaf(a, 1), leaf(b, 1)), [X], b),
    copy_term(X, x, Goals).

test(a_threshold_narrows_a_domain, all(Domain == [76..100])) :-
    golf(Model),
    Humidity in 0..100,
    decide(Model, [outlook = sunny, humidity = Humidity], no),
    fd_dom(Humidity, Domain).

test(a_region_obeys_constraints, fail) :-
    golf(Model),
    Humidity #< 70,
    region(Model, no, [outlook = sunny, humidity = Humidity], _, _).

test(golf_rules_in_either_order, Before-After == [no]-[no]) :-
    load_examples(golf, Data),
    induce_rules(Data, Rules),
    Play = decide(Rules, [Outlook, cts(70), cts(90), false], Class),
    findall(Class, ( Outlook = sunny, Play ), Before),
    findall(Class, ( Play, Outlook = sunny ), After).

sum_model(Model) :-
    Schema = schema([attribute(debt, continuous), attribute(income, continuous)],
                    attribute(y, discrete([no, yes]))),
    tree_model(branch(le(sum([1-attr(debt), -0.4-attr(income)]), 5.2), leaf(yes), leaf(no)),
               Schema, Model).

by_sum(decide, Model, Debt, Income, Class) :-
    decide(Model, [Debt, Income], Class).
by_sum(clauses, Model, Debt, Income, Class) :-
    tree_clauses(Model, y, Clauses),
    proved(Clauses, y(Debt, Income, Class)).

test(a_sum_is_posted_to_the_solver,
     [ fail,
       forall(( member(Way, [decide, clauses]),
                member(Given, [ ( I in 0..10, D in 50..100 ), { I =< 10, D >= 50 },
                                ( I in 0..10, such_that(D >= 50) ) ]) ))
     ]) :-
    sum_model(Model),
    call(Given),
    by_sum(Way, Model, D, I, yes).

test(a_sum_narrows_a_domain, all(Domain == [0..9])) :-
    sum_model(Model),
    Income in 0..10,
    Debt in 0..100,
    decide(Model, [Debt, Income], yes),
    fd_dom(Debt, Domain).

% Many of these lie exactly on the threshold, and floats put them on either side.
test(a_sum_has_the_same_solutions_in_either_order, forall(member(Way, [decide, clauses]))) :-
    sum_model(Model),
    Domains = ( D in 0..20, I in 0..30 ),
    findall(D-I-Class, ( Domains, label([D, I]), decide(Model, [D, I], Class) ), Expected),
    findall(D-I-Class, ( Domains, by_sum(Way, Model, D, I, Class), label([D, I]) ), Found),
    assertion(msort(Found, Expected)).

test(contradiction, fail) :-
    such_that(X < Y),
    such_that(Y =< 2.5),
    such_that(X >= 2.5).

test(only_the_tightest_bound_is_shown, Goals == [pyid3_such_that:such_that(x > 7)]) :-
    such_that(X > 3),
    such_that(7 < X),
    such_that(X >= 5),
    copy_term(X, x, Goals).

:- end_tests(both_ways).
