% The figures are the worked results for the textbook tables, to five places.

:- use_module(library(pyid3)).
:- use_module(library(pyid3/search/cases)).
:- use_module(library(pyid3/learn/job), [data_job/3]).
:- use_module(library(pyid3/search/plain)).
:- use_module(library(pyid3/target/objective)).
:- use_module(library(pyid3/target/weights)).
:- use_module(library(pyid3/learn/prune)).
:- begin_tests(scores).

near(X, Y) :-
    abs(X - Y) < 0.6e-5.

root(Table, Options, Cases, Settings) :-
    load_examples(Table, Data),
    data_job(Data, Options, job(Settings, Cases, _)).

at_root(Table, N, Gain, Split, Ratio) :-
    member(Table, [golf_nominal, buys_computer]),
    nth1(N, [0.24675-1.57741-0.15643, 0.02922-1.55666-0.01877,
             0.15184-1.00000-0.15184, 0.04813-0.98523-0.04885], Gain-Split-Ratio).
at_root(lays_eggs, N, Gain, Split, Ratio) :-
    nth1(N, [0.10917-0.65002-0.16795, 0.45915-1.00000-0.45915,
             0.31669-0.65002-0.48720, 0.04411-0.91830-0.04804], Gain-Split-Ratio).
at_root(sunburn, N, Gain, Split, Ratio) :-
    nth1(N, [0.45443-1.40564-0.32329, 0.26571-1.56128-0.17019,
             0.01571-1.56128-0.01006, 0.34759-0.95443-0.36418], Gain-Split-Ratio).
at_root(commute, N, Gain, Split, Ratio) :-
    nth1(N, [0.76845-1.54858-0.49623, 0.13072-1.52623-0.08565,
             0.49648-0.96124-0.51650, 0.24884-0.77935-0.31929], Gain-Split-Ratio).

test(scores_at_the_root,
     forall(( at_root(Table, N, Gain, Split, Ratio), member(Method, [plain, tuned]) ))) :-
    root(Table, [algorithm(id3), method(Method)], Cases, Settings),
    offers(Cases, Settings, Offers, _),
    nth1(N, Offers, Offer),
    Offer = offer(_, FoundGain, FoundSplit),
    root(Table, [score(gain_ratio)], _, Rating),
    get_dict(objective, Rating, ByRatio),
    merit(ByRatio, Offer, FoundRatio),
    maplist(near, [Gain, Split, Ratio], [FoundGain, FoundSplit, FoundRatio]).

test(class_entropy, forall(member(Table-Bits, [ golf-0.94029, lays_eggs-0.91830,
                                                 sunburn-0.95443, commute-1.41956 ]))) :-
    root(Table, [], Cases, _),
    case_statistics(Cases, Weights),
    entropy(Weights, Found),
    near(Found, Bits).

test(thirty_cases) :-
    maplist(entropy, [[1-14, 2-16], [1-13, 2-4], [1-1, 2-12]], Entropies),
    impurity_fall(entropy, [[1-13, 2-4], [1-1, 2-12]], 30, Gain),
    maplist(near, [Gain|Entropies], [0.38121, 0.99679, 0.78713, 0.39124]).

test(gain_ratio_does_not_defeat_an_identifier) :-
    findall([Class-1], (between(1, 14, Day), Class is min(1, Day // 6)), Branches),
    impurity_fall(entropy, Branches, 14, Gain),
    maplist(statistics_weight, Branches, Sizes),
    split_information(Sizes, 14, Split),
    maplist(near, [Gain, Split, Gain / Split], [0.94029, 3.80735, 0.24697]).

test(gini_of_outlook, forall(member(Method, [plain, tuned]))) :-
    root(golf, [score(gini), method(Method)], Cases, Settings),
    offers(Cases, Settings, [offer(_, Fall, _)|_], _),
    near(Fall, 0.11633).

cuts(Options, N, Cuts) :-
    root(golf, [method(plain)|Options], Cases, Settings),
    candidates_of(single(N), Cases, Settings, Candidates),
    findall(At-Gain, member(offer(le(_, cts(At)), Gain, _)-_, Candidates), Cuts).

test(temperature_cuts, Places == [64.5, 66.5, 68.5, 69.5, 70.5, 71.5, 73.5, 77.5, 80.5, 82, 84]) :-
    cuts([algorithm(id3)], 2, Cuts),
    pairs_keys_values(Cuts, Places, Gains),
    maplist(near, Gains, [0.04771, 0.01032, 0.00049, 0.01496, 0.04533, 0.00134,
                          0.00134, 0.02508, 0.00049, 0.01032, 0.11340]).

test(c45_candidates, forall(member(N-Count-Best, [2-9-0.04533, 3-6-0.10224]))) :-
    cuts([], N, Cuts),
    length(Cuts, Count),
    aggregate_all(max(Gain), member(_-Gain, Cuts), Found),
    near(Found, Best).

test(the_correction_leaves_golf_two_offers, forall(member(Method, [plain, tuned]))) :-
    root(golf, [method(Method)], Cases, Settings),
    offers(Cases, Settings, [offer(_, Outlook, _), offer(_, Windy, _)], _),
    maplist(near, [Outlook, Windy], [0.24675, 0.04813]).

test(corrected_gain_under_sunny, forall(member(Method, [plain, tuned]))) :-
    root(golf, [method(Method)], Cases, Settings),
    split(Cases, eq(attr(1), sunny), [Sunny, _], _),
    offers(Sunny, Settings, Offers, _),
    aggregate_all(max(Gain), member(offer(_, Gain, _), Offers), Best),
    near(Best, 0.77095).

test(dix_root_scores,
     forall(member(Table-Options-Score,
                   [ golf-[]-0.71429, golf_nominal-[]-0.71429, lays_eggs-[]-0,
                     lays_eggs-[pairs(false)]-0.45915, sunburn-[]-0.60684, commute-[]-0.77691,
                     sunburn-[score(joint_entropy)]-1.29879 ]))) :-
    root(Table, [algorithm(dix)|Options], Cases, Settings),
    offers(Cases, Settings, Offers, _),
    get_dict(objective, Settings, Objective),
    aggregate_all(max(Merit), (member(Offer, Offers), merit(Objective, Offer, Merit)), Best),
    case_statistics(Cases, Weights),
    entropy(Weights, Before),
    near(Before - Best, Score).

test(estimates,
     forall(member(W/E-J48-Release8,
                   [ 1/0-0.75-0.75, 2/0-1-1, 3/0-1.11012-1.11012, 4/0-1.17157-1.17157,
                     6/0-1.23780-1.23780, 9/0-1.28480-1.28480, 3/0.5-1.57721-1.58349,
                     1.4/1-1.4-1.268, 5/2-3.22197-3.23958, 14/5-6.76112-6.79499,
                     16/1-2.47571-2.50689 ]))) :-
    confidence_bound(0.25, Exact),
    release8_bound(0.25, Tabled),
    maplist(estimated_errors(W, E), [Exact, Tabled], Found),
    maplist(near, Found, [J48, Release8]).

:- end_tests(scores).
