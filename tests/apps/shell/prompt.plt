% Facts in, and whichever term is at hand.

:- use_module(library(pyid3)).
:- begin_tests(prompt).

loan(1, 25, low, "north", bad).
loan(2, 40.5, high, south, good).
loan(3, _, high, ?, good).

loans(Data, Options) :-
    examples(loan(Id, Age, Income, Area, Risk),
             [id = Id, age = Age, income = Income, area = Area, risk = Risk], Data, Options).

golf(Data, Tree, Model) :-
    load_examples(golf, Data),
    induce(Data, Tree),
    tree_model(Tree, Data, Model).

test(a_table_from_facts, Data == data(Schema, Examples)) :-
    loans(Data, [nominal([id])]),
    Schema = schema([ attribute(id, discrete([1, 2, 3])), attribute(age, continuous),
                      attribute(income, discrete([high, low])),
                      attribute(area, discrete([north, south])) ],
                    attribute(risk, discrete([bad, good]))),
    Examples = [ example([1, cts(25), low, north], bad),
                 example([2, cts(40.5), high, south], good),
                 example([3, ?, high, ?], good) ].

test(facts_give_the_tree_of_the_file, Text == Expected) :-
    load_examples(golf, data(Schema, Examples), [ignore([outlook])]),
    examples(member(example([cts(T), H, W], P), Examples),
             [temperature = T, humidity = H, windy = W, play = P], Data),
    printed_tree(data(Schema, Examples), Expected),
    printed_tree(Data, Text).

printed_tree(Data, Text) :-
    induce(Data, Tree, [algorithm(dix)]),
    with_output_to(string(Text), print_tree(Tree, Data)).

test(an_ignored_column_is_never_tested, Tested == [3]) :-
    loans(Data, [nominal([id])]),
    induce(Data, Tree, [algorithm(id3), ignore([id, age, area])]),
    findall(N, sub_term(attr(N), Tree), Tested).

% Without a row, the other class is the majority, and nothing else tells the rows apart.
test(leaving_one_out, Report == [ accuracy(0.0), baseline(0.0), correct(0), rows(4), leaves(1.0),
                                  nodes(1.0), confusion([a-[a-0, b-2], b-[a-2, b-0]]) ]) :-
    examples(member(Y, [a, a, b, b]), [x = same, y = Y], Data),
    cross_validate(Data, Report, []).

test(folds_follow_the_seed_and_not_the_order_of_rows) :-
    load_examples(golf, data(Schema, Examples)),
    reverse(Examples, Reversed),
    cross_validate(data(Schema, Examples), Report, [folds(3), algorithm(id3)]),
    cross_validate(data(Schema, Reversed), Report, [folds(3), algorithm(id3)]),
    findall(Each, ( between(1, 8, Seed),
                    cross_validate(data(Schema, Examples), Each, [folds(3), seed(Seed)]) ), All),
    sort(All, [_, _|_]).

test(a_model_does_for_its_body, forall(( member(Learner, [induce, induce_rules]),
                                         on_any_model(Held, Goal, Answer) ))) :-
    load_examples(golf, Data),
    call(Learner, Data, Body),
    tree_model(Body, Data, Model),
    findall(Answer, ( member(Held, [Body, Model]), Goal ), [OfBody, OfModel]),
    assertion(OfBody == OfModel).

on_any_model(M, decide(M, [sunny, cts(85), cts(90), false], Class), Class).
on_any_model(M, class_probabilities(M, [?, ?, cts(90), true], Pairs), Pairs).
on_any_model(M, tree_size(M, Leaves, Nodes), Leaves-Nodes).
on_any_model(M, tree_depth(M, Depth), Depth).
on_any_model(M, bare_tree(M, Bare), Bare).
on_any_model(M, ( load_examples(golf, D), attribute_importance(M, D, Pairs) ), Pairs).
on_any_model(M, ( load_examples(golf, D), with_output_to(string(S), print_tree(M, D)) ), S).

test(examples_with_names_or_without, Classes == [no, no, no]) :-
    golf(_, _, Model),
    findall(Class, ( member(Example, [ [humidity = 90, outlook = sunny], [sunny, 85, 90, false],
                                       [sunny, cts(85), cts(90), false] ]),
                     decide(Model, Example, Class) ), Classes).

test(dates, Classes == [old, new, new]) :-
    examples(member(Day-Age, [date(1970, 1, 2)-old, date(2024, 2, 29)-new]), [day = Day, age = Age],
             Data),
    assertion(Data = data(_, [example([cts(1)], old), example([cts(19782)], new)])),
    tree_model(branch(le(attr(day), '2024-01-31'), leaf(old), leaf(new)), Data, Model),
    findall(Class, ( member(Given, [date(2024, 1, 31), '2024-02-01', "2024-02-01"]),
                     decide(Model, [day = Given], Class) ), Classes),
    assertion(satisfies(day > '2024-01-01', [day = '2024-02-01'])).

test(a_threshold_without_cts, all(Class == [high])) :-
    decide(branch(gt(attr(1), 75), leaf(high, 1), leaf(low, 1)), [cts(X)], Class),
    X = 90,
    satisfies(gt(attr(1), 75), [cts(X)]).

test(a_criterion_with_names) :-
    satisfies(humidity > 75, [outlook = sunny, humidity = 90]),
    \+ satisfies(outlook = rain, [outlook = sunny, humidity = 90]).

iso_error(decide(T, [sunny], _), _, T, _, "too short").
iso_error(induce(golf, _), _, _, type_error(table, golf), "load_examples/2").
iso_error(induce(data(schema([], play), []), _), _, _, type_error(attribute, play), "its target").
iso_error(examples(loan(_, A, _, _, _), [A], _), _, _, type_error(columns, _), "Name = Variable").
iso_error(examples(loan(_, _, _, _, R), [age = _, r = R], _), _, _, instantiation_error, "age").
iso_error(examples(loan(9, A, _, _, R), [age = A, r = R], _), _, _, _, "loan/5").
iso_error(examples(member(X, [a, f(b)]), [x = X, y = X], _), _, _, _, "solution 2 of member/2").
iso_error(cross_validate(D, _, [folds(15)]), D, _, domain_error(_, 15), "14 examples").
iso_error(cross_validate(D, _, [fold(3)]), D, _, _, "did you mean folds").
iso_error(( tree_model(T, D, M), decide(M, [], yse) ), D, T, _, "no class yse").
iso_error(( tree_model(T, D, M), decide(M, [windy = true|_], _) ), D, T, instantiation_error, "").
iso_error(( tree_model(T, D, M), decide(M, [outlook = O], _), O = "rain" ), D, T,
          type_error(atom, "rain"), "before the call").
iso_error(satisfies(eq(attr(1), rain), [windy = true]), _, _, domain_error(_, _), "by number").
iso_error(satisfies(a > 1, [a = foo]), _, _, _, "foo is no value of a").
iso_error(tree_model(branch(humidity > 75, leaf(no), leaf(yes)), D, _), D, _, _, "gt(attr(").
iso_error(examples(member(X, [date(2023, 2, 30)]), [x = X, y = a], _), _, _, _, "date(2024, 1").
iso_error(getval(attr(humidity), [3], _), _, _, type_error(integer, humidity), "tree_model(").
iso_error(pyid3_help(induse), _, _, existence_error(procedure, induse), "induce").

test(errors_name_their_cause,
     forall(( golf(Data, Tree, _), iso_error(Goal, Data, Tree, Expected, Words) ))) :-
    catch(Goal, Error, true),
    assertion(subsumes_term(error(Expected, _), Error)),
    message_text(Error, Text),
    assertion(sub_string(Text, _, _, _, Words)).

message_text(Error, Text) :-
    phrase(prolog:translate_message(Error), Lines),
    with_output_to(string(Text), print_message_lines(current_output, '', Lines)).

test(the_stack_limit_stays_the_users, After == Before) :-
    current_prolog_flag(stack_limit, Before),
    golf(Data, _, _),
    cross_validate(Data, _, []),
    catch(load_examples(nowhere, _), _, true),
    current_prolog_flag(stack_limit, After).

test(help_explains_every_predicate,
     forall(( module_property(pyid3, exports(Exports)), member(Name/_, Exports) ))) :-
    with_output_to(string(Text), pyid3_help(Name)),
    assertion(sub_atom(Text, _, _, _, Name)),
    assertion(sub_string(Text, _, _, _, "\n   ")).

:- end_tests(prompt).
