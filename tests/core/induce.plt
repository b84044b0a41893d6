:- use_module(library(pyid3)).
:- begin_tests(induce).

dix(golf_nominal, [],
    branch(eq(attr(1), overcast), leaf(yes, 1.0),
      branch(eq(attr(3), high),
        branch(eq(attr(1), sunny), leaf(no, 1.0),
          branch(eq(attr(4), false), leaf(yes, 1.0), leaf(no, 1.0))),
        branch(eq(attr(4), false), leaf(yes, 1.0),
          branch(eq(attr(1), sunny), leaf(yes, 1.0), leaf(no, 1.0)))))).
dix(golf, [],
    branch(eq(attr(1), overcast), leaf(yes, 1.0),
      branch(lt(attr(2), cts(77.5)),
        branch(lt(attr(2), cts(73.5)),
          branch(lt(attr(2), cts(70.5)),
            branch(lt(attr(2), cts(66.5)), leaf(no, 1.0), leaf(yes, 1.0)),
            leaf(no, 1.0)),
          leaf(yes, 1.0)),
        leaf(no, 1.0)))).
dix(lays_eggs, [], branch(eq(attr(1), attr(2)), leaf(yes, 1.0), leaf(no, 1.0))).
dix(lays_eggs, [pairs(false)],
    branch(eq(attr(2), yes), leaf(yes, 1.0),
      branch(eq(attr(1), yes), leaf(no, 1.0), leaf(yes, 1.0)))).
dix(sunburn, [],
    branch(eq(attr(1), brown), leaf(none, 1.0),
      branch(eq(attr(4), no), leaf(sunburned, 1.0), leaf(none, 1.0)))).
dix(commute, [],
    branch(eq(attr(1), '10am'),
      branch(eq(attr(3), no), leaf(short, 1.0), leaf(long, 1.0)),
      branch(eq(attr(3), no),
        branch(eq(attr(1), '8am'), leaf(long, 1.0), leaf(medium, 1.0)),
        leaf(long, 1.0)))).

test(dix_trees, [ forall(( dix(Table, Options, Expected), member(Method, [plain, tuned]) )),
                  Bare == Expected ]) :-
    load_examples(Table, Data),
    induce(Data, Tree, [algorithm(dix), method(Method)|Options]),
    bare_tree(Tree, Bare).

test(best_criterion, Criterion == switch(attr(1), [sunny, overcast, rain])) :-
    load_examples(golf, Data),
    best_criterion(Data, Criterion, []).
test(joint_entropy_prefers_a_sliver, Criterion == eq(attr(1), red)) :-
    load_examples(sunburn, Data),
    best_criterion(Data, Criterion, [algorithm(dix), score(joint_entropy)]).
test(a_test_that_divides_nothing_is_never_chosen, true(Criterion \= eq(_, attr(_)))) :-
    load_examples(golf_nominal, Data),
    best_criterion(Data, Criterion, [algorithm(dix), score(joint_entropy)]).

two_columns(Type, Rows, data(schema([attribute(a, Type), attribute(b, Type)],
                                    attribute(class, discrete([no, yes]))), Examples)) :-
    findall(example([A, B], Class), member(A-B-Class, Rows), Examples).

test(both_directions_of_less, Criterion == lt(attr(2), attr(1))) :-
    two_columns(continuous, [ cts(1)-cts(2)-no, cts(2)-cts(2)-no, cts(3)-cts(2)-yes,
                              cts(4)-cts(4)-no, cts(1)-cts(0)-yes ], Data),
    best_criterion(Data, Criterion, [algorithm(dix)]).
test(single_wins_a_tie, Criterion == lt(attr(1), cts(2.5))) :-
    two_columns(continuous, [cts(1)-cts(2)-no, cts(2)-cts(2)-no, cts(3)-cts(2)-yes], Data),
    best_criterion(Data, Criterion, [algorithm(dix)]).
test(strings_are_only_compared, Criterion == eq(attr(1), attr(2))) :-
    two_columns(string, [p-p-yes, q-r-no, s-t-no], Data),
    best_criterion(Data, Criterion, [algorithm(dix)]),
    \+ best_criterion(Data, _, [algorithm(id3)]).
test(xor, Leaves == [4, 4, 1]) :-
    Rows = [0-0-no, 0-1-yes, 1-0-yes, 1-1-no],
    append(Rows, Rows, Twice),
    two_columns(binary([0, 1]), Twice, Data),
    findall(Count, ( member(Algorithm, [dix, id3, c45]),
                     induce(Data, Tree, [algorithm(Algorithm), pairs(false)]),
                     tree_size(Tree, Count, _)
                   ),
            Leaves).
test(leaf_with_weights, Tree == seen([weights([no-1.0, yes-3.0])], leaf(yes, 0.75))) :-
    two_columns(discrete([p]), [p-p-yes, p-p-yes, p-p-no, p-p-yes], Data),
    induce(Data, Tree).

test(no_examples, error(pyid3(no_examples))) :-
    two_columns(continuous, [], Data),
    induce(Data, _).
test(undeclared_value, error(pyid3(wrong_value(z, b, _)))) :-
    two_columns(discrete([p]), [p-z-yes], Data),
    induce(Data, _).
test(misspelt_option, error(pyid3(no_option(algoritm(dix), _)))) :-
    load_examples(golf, Data),
    induce(Data, _, [algoritm(dix)]).
test(wrong_option_value, error(pyid3(bad_option(min_cases, 0, _)))) :-
    load_examples(golf, Data),
    induce(Data, _, [min_cases(0)]).

test(target_and_ignore, Names-Target == [outlook, play]-windy) :-
    load_examples(golf, data(schema(Attributes, attribute(Target, _)), _),
                  [target(windy), ignore([temperature, humidity])]),
    findall(Name, member(attribute(Name, _), Attributes), Names).
test(wrong_target, Message == "no column outlok; did you mean outlook?") :-
    catch(load_examples(golf, _, [target(outlok)]), error(pyid3(at(_, Reason)), _), true),
    message_to_string(error(pyid3(Reason), _), Message).

test(many_rows_in_a_thread, Status == true) :-
    findall(p-p-Class, ( between(1, 10_000, _), member(Class, [yes, no]) ), Rows),
    two_columns(discrete([p]), Rows, Data),
    thread_create(induce(Data, _), Thread),
    thread_join(Thread, Status).

:- end_tests(induce).
