% Slips that people make at the prompt. None may give a quiet wrong answer.

:- use_module(library(pyid3)).
:- use_module(library(pyid3/messages), [mistake_reason/2]).
:- begin_tests(mistakes).

golf(Data, Tree) :-
    load_examples(golf, Data),
    induce(Data, Tree).

:- dynamic heard/1.

told(Goal, Reasons) :-
    Hook = (user:thread_message_hook(error(pyid3(Reason), _), _, _) :- assertz(heard(Reason))),
    setup_call_cleanup(asserta(Hook, Clause), Goal, erase(Clause)),
    findall(Each, retract(heard(Each)), Reasons).

slip(decide(T, [sunny, 85, 70, false], _), _, T, not_numeric(3, 70)).
slip(class_probabilities(T, [sunny, 85, 70, false], _), _, T, not_numeric(3, 70)).
slip(decide(T, [sunny], _), _, T, short_example(3, [sunny])).
slip(decide(T, [outlook = sunny], _), _, T, named_values).
slip(induce(D, _, [target(windy)]), D, _, table_option(target(windy))).
slip(induce(D, _, [nominal(humidity)]), D, _, table_option(nominal(humidity))).
slip(load_examples(golf, _, [targt(windy)]), _, _, no_option(targt(windy), _)).
slip(named_example(D, [_ = 90], _), D, _, variable).
slip(named_example(D, [humidity = 90, 3 = 60], _), D, _, given_twice(3)).
slip(induce(D, [max_depth(2)], _), D, _, options_last).
slip(cross_validate(D, [folds(2)], _), D, _, options_last).
slip(tree_model(D, T, _), D, T, table_for_model).
slip(print_tree(D, T), D, T, table_for_model).
slip(decide(D, [outlook = sunny], _), D, _, table_for_model).
slip(why(T, [], _, _), _, T, needs_model(_)).
slip(save_model('no/such/folder.pl', model(S, [], T)), data(S, _), T, at(_, cannot_write)).
slip(tree_model(leaf(noo), D, _), D, _, no_class(noo, [no, yes])).
slip(tree_model(switch(attr(1), [suny-leaf(no)]), D, _), D, _, no_value(suny, outlook, _)).
slip(tree_model(switch(attr(1), [rain-leaf(no), [sunny, rain]-leaf(yes)]), D, _), D, _,
     malformed(test, _)).
slip(induce(data(schema([attribute(a, discrete)], Target), [example([x], no)]), _),
     data(schema(_, Target), _), _, bad_type(a, discrete)).
slip(decide(Model, [car = Cars], _), _, _, Reason) :-
    Rows = rows(_, [attribute(length, continuous)]),
    Schema = schema([attribute(car, Rows)], attribute(way, discrete([east]))),
    Model = model(Schema, [], leaf(east, 1.0)),
    member(Cars-Reason, [[[length = _]]-open_rows(car), [length = 1]-needs_rows(car, _)]).

test(refused, forall(( golf(Data, Tree), slip(Goal, Data, Tree, Expected) ))) :-
    catch(Goal, Error, true),
    mistake_reason(Error, Reason),
    assertion(subsumes_term(Expected, Reason)),
    once(phrase(prolog:error_message(pyid3(Reason)), _)).

test(one_list_of_options_serves_both, Class == true) :-
    Options = [target(windy), ignore([humidity, temperature]), algorithm(id3)],
    load_examples(golf, Data, Options),
    induce(Data, Tree, Options),
    decide(Tree, [rain, no], Class).

test(thousands_or_decimals, error(pyid3(at(_, doubtful_point(a))))) :-
    scratch_file(csv, 'a;b~n1.500;yes~n', File),
    load_examples(File, _).

test(steering_keeps_the_algorithm, Best == (outlook = overcast)) :-
    load_examples(golf, Data),
    induce(Data, Tree, [algorithm(dix)]),
    tree_model(Tree, Data, Model, [algorithm(dix)]),
    candidates(Data, Model, [], [candidate(Best, _, _, _)|_]).

test(a_debt_is_not_made_negative, Changes == [income = 1]) :-
    Ranges = [1-range(0, 100, 0), 2-range(0, 70000, 0)],
    tree_model(seen([ranges(Ranges)], branch(lt(attr(debt), attr(income)), leaf(yes), leaf(no))),
               schema([attribute(income, continuous), attribute(debt, continuous)],
                      attribute(approved, discrete([no, yes]))),
               Model),
    what_if(Model, [income = 0, debt = 0], yes, Changes),
    assertion(what_if(Model, [income = 0, debt = 0], yes, [debt = -1], [fixed([income])])).

scratch_file(Extension, Text, File) :-
    tmp_file_stream(File, Out, [extension(Extension)]),
    format(Out, Text, []),
    close(Out).

test(loaded_facts_are_not_saved_over, error(pyid3(at(_, holds_no_model)))) :-
    scratch_file(pl, 'some_fact(1).~n', File),
    consult(File),
    golf(data(Schema, _), Tree),
    save_model(File, model(Schema, [], Tree)).

test(a_time_limit_is_not_blamed_on_the_background, Ball == time_limit_exceeded) :-
    scratch_file(pl, 'background_test(slow(attr(windy))).~nslow(_) :- sleep(30).~n', File),
    file_name_extension(Base, pl, File),
    load_examples(golf, Data),
    catch(call_with_time_limit(0.5, induce(Data, _, [background(Base)])), Ball, true).

test(facts_with_a_stray_word_or_dates_as_text, Types-Reasons =@= [continuous, date]-Told) :-
    Told = [at(solutions(between/3), strays(age, [unknown]))],
    told(examples(( between(1, 8, N),
                    ( N == 3 -> Age = unknown ; Age is N + 0.5 ),
                    atom_concat('2024-01-0', N, Day)
                  ),
                  [age = Age, day = Day, class = yes], data(schema(Attributes, _), _)),
         Reasons),
    findall(Type, member(attribute(_, Type), Attributes), Types).

test(dates_bound_late, Classes == [early, late, early, late]) :-
    examples(( between(1, 8, D), ( D < 5 -> C = early ; C = late ), Day = date(2024, 1, D) ),
             [day = Day, class = C], Data),
    induce(Data, Tree),
    tree_model(Tree, Data, Model),
    tree_clauses(Model, when_is, Clauses),
    findall(Class, ( member(How, [decide(Model, [day = X], Class), by(Clauses, X, Class)]),
                     member(Date, [date(2024, 1, 4), date(2024, 1, 5)]),
                     How,
                     X = Date
                   ),
            Classes).

by(Clauses, Day, Class) :-
    member((when_is(Day, Class) :- Body), Clauses),
    call(Body).

test(help_on_an_option) :-
    with_output_to(string(Text), pyid3_help(jobs)),
    once(sub_string(Text, _, _, _, "The default is 1.")).

:- end_tests(mistakes).
