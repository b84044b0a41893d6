% plunit warns of a choice point, so every test here also shows determinism.

:- use_module(library(pyid3)).
:- begin_tests(decide).

tree(branch(eq(attr(1), sunny),
            branch(lt(attr(2), cts(75)), leaf(yes, 1.0), leaf(no, 0.75)),
            leaf(maybe, 0.5))).

test(yes_subtree, Class-Certainty == yes-1.0) :-
    tree(Tree),
    decide(Tree, [sunny, cts(70)], Class, Certainty).
test(no_subtree, Class == no) :-
    tree(Tree),
    decide(Tree, [sunny, cts(75)], Class).
test(unseen_value_fails_equality, Class == maybe) :-
    tree(Tree),
    decide(Tree, [foggy, cts(75)], Class).
test(unknown_without_weights_satisfies_nothing, Class == no) :-
    tree(Tree),
    decide(Tree, [sunny, ?], Class).
test(wrong_class_fails, fail) :-
    tree(Tree),
    decide(Tree, [sunny, cts(70)], no).
test(switch_keys, Classes == [one, two, two]) :-
    Tree = switch(attr(1), [a-leaf(one, 1), [b, 7]-leaf(two, 1)]),
    findall(Class, (member(Value, [a, b, 7]), decide(Tree, [Value], Class)), Classes).
test(unseen_value_at_a_switch_is_unknown, Class-Certainty == yes-0.75) :-
    Tree = seen([weights([no-1.0, yes-3.0])],
                switch(attr(1), [ a-seen([weights([no-1.0])], leaf(no, 1.0)),
                                  b-seen([weights([yes-3.0])], leaf(yes, 1.0)) ])),
    decide(Tree, [c], Class, Certainty).
test(tie_goes_to_the_first_class, Class == z) :-
    Tree = seen([weights([z-1.0, a-1.0])],
                branch(eq(attr(1), x), seen([weights([a-1.0])], leaf(a, 1.0)),
                                       seen([weights([z-1.0])], leaf(z, 1.0)))),
    decide(Tree, [?], Class).
test(unbound_tree, error(instantiation_error)) :-
    decide(_, [a], _).
test(not_a_tree, error(type_error(decision_tree, twig))) :-
    decide(branch(eq(a, a), twig, twig), [a], _).

test(skipped_values_are_irrelevant, Value == b) :-
    getattr(2, [a, b, c], Value).
test(one_answer, all(Value == [a])) :-
    getattr(1, [a, b, c], Value).
test(out_of_range, [forall(member(N, [-1, 0, 3, 5])), Value == error]) :-
    getattr(N, [a, b], Value).
test(present_value_is_not_error, fail) :-
    getattr(1, [a], error).
test(constant_stands_for_itself, Value == cts(3)) :-
    getval(cts(3), [a], Value).

test(different_values, fail) :-
    satisfies(eq(attr(1), attr(2)), [a, b]).
test(absent_attributes_are_not_equal, fail) :-
    satisfies(eq(attr(1), attr(2)), []).
test(absent_attribute_is_not_the_value_error, fail) :-
    satisfies(eq(attr(2), error), [a]).
test(error_is_a_legal_value) :-
    satisfies(eq(attr(1), error), [error]).
test(numbers_compare_by_value) :-
    satisfies(eq(attr(1), cts(1.0)), [cts(1)]).
test(unknowns_are_not_equal, fail) :-
    satisfies(eq(attr(1), attr(2)), [?, ?]).
test(less_needs_numbers, fail) :-
    satisfies(lt(attr(1), attr(2)), [1, 2]).
test(less_is_strict, fail) :-
    satisfies(lt(attr(1), cts(2)), [cts(2)]).
test(greater, all(X-Name == [2-ge, 3-gt, 3-ge])) :-
    member(X, [1, 2, 3]),
    member(Name, [gt, ge]),
    Criterion =.. [Name, attr(1), cts(2)],
    satisfies(Criterion, [cts(X)]).
test(up_to_is_not) :-
    satisfies(le(attr(1), cts(2)), [cts(2)]).

:- end_tests(decide).
