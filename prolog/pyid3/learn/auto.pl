:- module(pyid3_auto,
          [ auto_settings/3,            % +Cases, +Settings0, -Settings
            promising_pairs/3,          % +Cases, +Settings, -Pairs
            alike/2                     % +Domain, +Domain
          ]).
:- use_module(library(apply), [foldl/5, include/3, maplist/3]).
:- use_module(library(lists), [ append/3, list_to_set/2, member/2, nth1/3, same_length/2,
                                sum_list/2 ]).
:- use_module(library(ordsets), [ord_intersection/3]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/findbest', [findbest/6]).
:- use_module('../core/grow', [buildtree/4, grown_leaves/2]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../search/cases', [merged/2, prepared/3]).
:- use_module('../search/folds', [dealt/4]).
:- use_module('../search/plain', [candidates_of/4, offer_test/3, offers/4, same_type_pairs/3]).
:- use_module('../search/subsets', [very_many/1]).
:- use_module('../search/unknowns', [cases_weight/2]).
:- use_module('../target/objective', [charged/5]).
:- use_module('../workers', [parallel_maplist/4, report_progress/2]).
:- use_module('prune/prune', [held_out_loss/4, pruned/5]).
:- use_module(settings, [changed_settings/3]).

/** <module> The `auto` preset: choosing options by cross-validation

One question is settled at a time: how to split categories, then whether to
compare attributes, then how hard to prune. Each alternative is grown on part
of the training cases and judged on the rest. An option that the user gave is
left as it is.

A _trial_ is trial(Changes, Grown, Cost), with a tree for each fold that was grown under
those changes to the settings. All share the Context context(Settings, Folds).
*/

% A larger tree must save a held-out error for every four leaves that it adds.
leaf_cost(0.25).

first_confidence(0.1).
other_confidences([0.25, 0.02]).

% No more folds are made once so many cases have been held out.
enough_held_out(4000).

%!  auto_settings(+Cases, +Settings0:dict, -Settings:dict) is det.
%
%   Settings has the options picked, and lists them under `chosen`.

auto_settings(Cases, Settings0, Settings) :-
    split_styles(Settings0, Styles),
    Styles = [Style|_],
    starting_point(Settings0, Style, Start),
    changed_settings(Start, Settings0, First),
    folds(Cases, Styles, First, Folds),
    best_changes(context(First, Folds), Cases, Styles, Changes),
    changed_settings(Changes, First, Picked),
    _{splits: Splits, pairs: Pairs, confidence: Confidence} :< Picked,
    get_dict(prune, Settings0, Prune),
    (   Prune == error
    ->  Chosen = [splits(Splits), pairs(Pairs), confidence(Confidence)]
    ;   Chosen = [splits(Splits), pairs(Pairs)]
    ),
    put_dict(_{prune: Prune, chosen: Chosen}, Picked, Settings).

best_changes(Context, Cases, Styles, Changes) :-
    findall(_{splits: Each}, member(Each, Styles), SplitChanges),
    grown_trials(Context, SplitChanges, SplitTrials),
    cheapest(SplitTrials, Split),
    report_progress(choosing, 0.6),
    with_or_without_pairs(Context, Cases, Split, Paired),
    report_progress(choosing, 0.85),
    best_pruning(Context, Paired, trial(Changes, _, _)).

given(Settings, Name, Value) :-
    get_dict(given, Settings, Given),
    get_dict(Name, Given, Value).

% Subsets of very many values are slow to find, and too long to read.
split_styles(Settings, Styles) :-
    get_dict(domains, Settings, Domains),
    findall(Count, ( arg(_, Domains, nominal(Values)),
                     compound_name_arity(Values, _, Count)
                   ),
            Counts),
    (   given(Settings, splits, Style)
    ->  Styles = [Style]
    ;   \+ ( member(Count, Counts), Count > 2 )
    ->  Styles = [multiway]
    ;   member(Count, Counts),
        very_many(Count)
    ->  Styles = [binary, multiway]
    ;   Styles = [binary, subsets, multiway]
    ).

starting_point(Settings, Style,
               _{splits: Style, pairs: false, confidence: Confidence, prune: Prune}) :-
    (   given(Settings, confidence, Confidence)
    ->  true
    ;   first_confidence(Confidence)
    ),
    (   get_dict(prune, Settings, Prune),
        Prune \== reduced
    ->  true
    ;   Prune = error
    ).

% Each fold is fold(Cases, HeldOut).
folds(All0, Styles, Settings, Folds) :-
    (   Styles = [_]
    ->  Count = 10
    ;   Count = 3
    ),
    prepared(All0, Settings, All),
    dealt(All, Settings, Count, Lots),
    enough_folds(Lots, [], 0, Folds).

enough_folds(Lots, Earlier, Tested, Folds) :-
    (   enough_held_out(Enough),
        Tested < Enough,
        Lots = [HeldOut|Later]
    ->  append(Earlier, Later, Others),
        merged(Others, Cases),
        cases_weight(HeldOut, Weight),
        More is Tested + Weight,
        Folds = [fold(Cases, HeldOut)|Rest],
        enough_folds(Later, [HeldOut|Earlier], More, Rest)
    ;   Folds = []
    ).

with_or_without_pairs(Context, Cases, Without, Best) :-
    Context = context(First, _),
    Without = trial(Changes, _, _),
    changed_settings(Changes, First, Settings),
    (   \+ given(Settings, pairs, false),
        promising_pairs(Cases, Settings, Pairs),
        Pairs \== []
    ->  put_dict(_{pairs: true, attribute_pairs: Pairs}, Changes, Pairing),
        grown_trials(Context, [Pairing], [With]),
        (   given(Settings, pairs, true)
        ->  Best = With
        ;   cheapest([Without, With], Best)
        )
    ;   Best = Without
    ).

best_pruning(Context, Middle, Best) :-
    Context = context(Settings, _),
    Middle = trial(Changes, Grown, _),
    (   get_dict(prune, Settings, error),
        \+ given(Settings, confidence, _)
    ->  other_confidences(Confidences),
        maplist(put_dict(confidence, Changes), Confidences, Alternatives),
        findall(task(Each, N, grown(Tree)), ( member(Each, Alternatives), nth1(N, Grown, Tree) ),
                Tasks),
        trials(Context, Alternatives, Tasks, Others),
        cheapest([Middle|Others], Best)
    ;   Best = Middle
    ).

grown_trials(Context, Alternatives, Trials) :-
    Context = context(_, Folds),
    findall(task(Each, N, ungrown), ( member(Each, Alternatives), nth1(N, Folds, _) ), Tasks),
    trials(Context, Alternatives, Tasks, Trials).

% Tasks has one for each fold under the first of Alternatives, then under the second, and so on.
trials(context(Settings, Folds), Alternatives, Tasks, Trials) :-
    get_dict(jobs, Settings, Jobs),
    parallel_maplist(Jobs, judged(Folds-Settings), Tasks, Results),
    foldl(trial(Folds), Alternatives, Trials, Results, []).

trial(Folds, Changes, trial(Changes, Grown, Cost), Results, Later) :-
    same_length(Folds, Own),
    append(Own, Later, Results),
    pairs_keys_values(Own, Grown, Costs),
    sum_list(Costs, Cost).

% Leaves count in proportion to the share of the cases that this fold tests.
judged(Folds-First, task(Changes, N, Start), Grown-Cost) :-
    changed_settings(Changes, First, Settings),
    nth1(N, Folds, fold(Cases, HeldOut)),
    grown(Start, Cases, Settings, Grown),
    _{prune: Pruning, objective: Objective} :< Settings,
    pruned(Grown, Cases, Pruning, Settings, Tree),
    held_out_loss(Objective, Tree, HeldOut, Errors),
    grown_leaves(Tree, Leaves),
    maplist(cases_weight, [Cases, HeldOut], [Trained, Tested]),
    leaf_cost(PerLeaf),
    Cost is Errors + PerLeaf * Leaves * Tested / (Trained + Tested),
    report_progress(choosing, 0).

grown(grown(Tree), _, _, Tree).
grown(ungrown, Unprepared, Settings, Tree) :-
    prepared(Unprepared, Settings, Cases),
    buildtree(Cases, 0, Settings, Tree).

cheapest(Trials, Best) :-
    findbest(nth1(Position, Trials, trial(_, _, Cost)), Position, -Cost, Winner, _,
             [margin(1.0e-6)]),
    nth1(Winner, Trials, Best).

%!  promising_pairs(+Cases, +Settings, -Pairs:list) is det.
%
%   Comparing every pair of attributes would find some by chance. So only two that seem to
%   measure the same kind of thing are tried. They are kept if they gain more than either
%   does alone, even after C4.5's charge for choosing among all such pairs. There are at
%   most as many Pairs as attributes.

promising_pairs(All, Settings0, Pairs) :-
    _{schema: Schema, domains: Domains} :< Settings0,
    same_type_pairs(Schema, 5000, Typed),
    include(comparable(Domains), Typed, Comparable),
    put_dict(_{attribute_pairs: [], tests: [], splits: binary}, Settings0, Alone),
    prepared(All, Alone, Singles),
    offers(Singles, Alone, Offers, _),
    findall(N-Gain, ( member(offer(Short, Gain, Split), Offers),
                      offer_test(offer(Short, Gain, Split), Alone, Test),
                      test_attributes(Test, [N])
                    ),
            Gains),
    put_dict(attribute_pairs, Alone, Comparable, Settings),
    prepared(All, Settings, Cases),
    candidates_of(pairs, Cases, Settings, Candidates),
    length(Candidates, Count),
    findall(Gain-Pair, outdoes(Candidates, Count, Gains, Comparable, Settings, Gain, Pair), Found),
    sort(1, @>=, Found, Ranked),
    pairs_values(Ranked, Repeated),
    list_to_set(Repeated, Best),
    compound_name_arity(Domains, _, Most),
    findall(Pair, limit(Most, member(Pair, Best)), Kept),
    findall(Pair, (member(Pair, Comparable), memberchk(Pair, Kept)), Pairs).

outdoes(Candidates, Count, Gains, Pairs, Settings, Gain, pair(Kind, A, B)) :-
    member(Offer-Whole, Candidates),
    charged(Offer, Count, Whole, Settings, offer(Criterion, Gain, _)),
    test_attributes(Criterion, [A, B]),
    \+ ( member(N, [A, B]), memberchk(N-Alone, Gains), Alone >= Gain ),
    memberchk(pair(Kind, A, B), Pairs).

comparable(Domains, pair(_, A, B)) :-
    arg(A, Domains, DomainA),
    arg(B, Domains, DomainB),
    alike(DomainA, DomainB).

%!  alike(+DomainA, +DomainB) is semidet.
%
%   Numbers are alike if the middle of each lies within the range of the other,
%   and categories if they share most of their values.

alike(numeric(A), numeric(B)) :-
    !,
    middle_within(A, B),
    middle_within(B, A).
alike(DomainA, DomainB) :-
    value_set(DomainA, A, CountA),
    value_set(DomainB, B, CountB),
    ord_intersection(A, B, Shared),
    length(Shared, Count),
    Count >= 2,
    2 * Count > max(CountA, CountB).

middle_within(Values, Others) :-
    compound_name_arity(Values, _, Count),
    compound_name_arity(Others, _, Last),
    Count >= 2,
    Half is (Count + 1) // 2,
    arg(Half, Values, Middle),
    arg(1, Others, Least),
    arg(Last, Others, Greatest),
    Least =< Middle,
    Middle =< Greatest.

value_set(Domain, Set, Count) :-
    Domain =.. [_Kind, Values],
    compound_name_arguments(Values, _, List),
    sort(List, Set),
    length(Set, Count).
