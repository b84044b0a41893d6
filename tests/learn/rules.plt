% The figures are those of c4.5rules on the golf table, worked by hand.

:- use_module(library(pyid3)).
:- use_module(library(pyid3/search/cases), [case_list/2]).
:- use_module(library(pyid3/learn/job), [data_job/3]).
:- begin_tests(rules).

near(X, Y) :-
    abs(X - Y) < 0.6e-5.

path(1, 1, [eq(attr(1), sunny), not(le(attr(3), cts(75)))]).
path(2, 2, [eq(attr(1), overcast)]).
path(3, 2, [eq(attr(1), rain), eq(attr(4), false)]).
path(4, 1, [eq(attr(1), rain), eq(attr(4), true)]).
path(none, 2, [eq(attr(1), sunny), le(attr(3), cts(75))]).

golf(Coding, List, Table) :-
    load_examples(golf, Data),
    data_job(Data, [], job(Settings, Cases, _)),
    Data = data(Schema, _),
    pyid3_induce_rules:attribute_bits(Schema, Cases, 14, Coding),
    case_list(Cases, List),
    pyid3_induce_rules:cases_table(Settings, List, Table).

priced(Rule, Bits-Draft) :-
    golf(Coding, List, Table),
    once(path(Rule, Class, Conditions)),
    pyid3_induce_rules:condition_covers(Conditions, List, Covers),
    pyid3_induce_rules:generalised(Conditions, Covers, Class, Table, Draft),
    pyid3_induce_rules:rule_bits(Coding, Conditions, Bits).

test(value_costs) :-
    golf(coding(Naming, Costs, _), _, _),
    pairs_values(Costs, Bits),
    maplist(near, [Naming|Bits], [1.89407, 1.57741, 2.79248, 2.58496, 0.98523]).
test(rates_and_costs, forall(member(Rule-Error-Bits, [ 1-0.37004-7.95051, 2-0.29289-3.47148,
                                                      3-0.37004-6.35078, 4-0.5-6.35078 ]))) :-
    priced(Rule, FoundBits-draft(_, _, _, FoundError)),
    maplist(near, [FoundError, FoundBits], [Error, Bits]).
test(a_rule_no_better_than_a_guess_is_discarded, fail) :-
    priced(none, _).
test(description_lengths,
     forall(member(Class-Rules-Bits,
                   [ 1-[]-18.78863, 1-[1]-15.93901, 1-[4]-17.71655, 1-[1, 4]-10.45800,
                     2-[]-21.34136, 2-[2]-17.61828, 2-[3]-20.52672, 2-[2, 3]-14.94515 ]))) :-
    golf(_, _, Table),
    maplist(priced, Rules, Priced),
    pyid3_induce_rules:search(Priced, Class, Table, Search, Empty),
    findall(I, nth1(I, Priced, _), All),
    foldl(pyid3_induce_rules:toggled(Search), All, Empty, choice(_, Theory, _, _, _)),
    pyid3_induce_rules:description_length(Theory, Search, Found),
    near(Found, Bits).

test(decide_takes_the_first_match, Classes == [no, yes, yes]) :-
    load_examples(golf, Data),
    induce_rules(Data, Rules),
    maplist(decide(Rules), [ [sunny, ?, cts(80), ?], [overcast, ?, ?, ?], [sunny, ?, ?, ?] ], Classes).

:- end_tests(rules).
