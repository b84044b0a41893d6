% plunit warns of a choice point, which at the toplevel would wait for a key.

:- use_module(library(pyid3)).
:- use_module(library(pyid3/reason/answers)).
:- begin_tests(reason).

golf(Data, Model) :-
    load_examples(golf, Data),
    induce(Data, Tree),
    tree_model(Tree, Data, Model).

test(why, Class-Reason == no-[outlook = sunny, humidity = 85]) :-
    golf(_, Model),
    why(Model, [outlook = sunny, humidity = 85], Class, [_, _]),
    sufficient_reason(Model, [sunny, 70, cts(85), ?], Reason).
test(why_with_an_unknown, Shares == [5, 4, 5]) :-
    golf(_, Model),
    why(Model, [windy = true], _, [shared(_, Ways)]),
    findall(Rows, (member(Share-_, Ways), Rows is round(14 * Share)), Shares).
test(why_not, Obstacles == [humidity =< 75]) :-
    golf(_, Model),
    why_not(Model, [outlook = sunny, humidity = 85], yes, Obstacles).
test(what_if, Changes == [humidity = 76]) :-
    golf(_, Model),
    what_if(Model, [outlook = sunny, humidity = 70, windy = true], no, Changes).
test(regions, all(Where == [[humidity > 75], [missing(humidity)]])) :-
    golf(_, Model),
    region(Model, no, [outlook = sunny], Where, _).
test(verify, forall(member(Premise, [ outlook = overcast, [humidity < 70, windy = false],
                                      (in(outlook, [overcast, rain]), windy \= true),
                                      [in(outlook, [overcast]), humidity >= temperature] ]))) :-
    golf(_, Model),
    verify(Model, if(Premise, always(yes)), proved).
test(a_claim_that_fails_only_on_new_categories, Class-Options == no-[complete(true)]) :-
    golf(_, Model),
    verify(Model, if([not(in(outlook, [sunny, rain]))], always(yes)), counter_example(_, Class),
           [holds_with(Options)]).
test(out_of_budget, Verdict == undecided) :-
    golf(_, Model),
    verify(Model, if([windy = false, humidity < 70], always(yes)), Verdict, [budget(1)]).
test(equivalence_is_not_claimed_out_of_budget, error(pyid3(undecided))) :-
    golf(Data, Model),
    force_split(Data, Model, [outlook = overcast], windy, Other),
    equivalent(Model, Other, [budget(1)]).
test(candidates, Test == (humidity =< 75)) :-
    golf(Data, Model),
    candidates(Data, Model, [outlook = sunny], [candidate(Test, _, _, true)|_]).
test(forcing_the_same_test_changes_nothing,
     forall(member(Path-Test, [[]-outlook, [1]-humidity, [outlook = sunny]-(humidity > 75)]))) :-
    golf(Data, Model),
    force_split(Data, Model, Path, Test, Forced),
    equivalent(Model, Forced).
test(repeated_value_in_a_claim, Twice == Once) :-
    golf(_, Model),
    verify(Model, if(not(in(outlook, [sunny, sunny])), always(yes)), Twice),
    verify(Model, if(not(in(outlook, [sunny])), always(yes)), Once).
test(reports, true(sub_string(Text, _, _, _, "humidity from 85 to"))) :-
    golf(_, Model),
    Example = [outlook = sunny, humidity = 85],
    with_output_to(string(Text),
                   ( call_cleanup(( print_why(Model, [?, ?, ?, true], _),
                                    print_why_not(Model, Example, yes, _),
                                    print_changes(Model, Example, yes, [], _),
                                    print_verdict(Model, never(no), [], _),
                                    print_tree(Model)
                                  ),
                                  Finished = true),
                     Finished == true
                   )).

:- end_tests(reason).
