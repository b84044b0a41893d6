:- module(pyid3_small_preset,
          [ small_plan/3                % +Node, +Settings, -Plan
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [append/3, member/2, nth0/3, numlist/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../data/bitset', [bits_positions/2, keyed_sets/2, positions_bits/2]).
:- use_module('../../search/cases', [case_list/2, draws/3]).
:- use_module('../../target/objective', [is_charged/1, objective_measure/2]).
:- use_module('../../target/weights', [majority/3, sum_by_key/2, total_weight/2]).
:- use_module('../../workers', [parallel_maplist/4, report_progress/2]).
:- use_module(search, [best_tree/4, greedy_tree/4]).
:- use_module(sums, [with_sums/3]).
:- use_module(table, [bit_table/4, parted/4, ranked_splits/4, repeated_rows/4]).
:- set_prolog_flag(optimise, true).

/** <module> The `small` preset: planning a whole tree before any of it is grown

On a small table many tests look good by chance. Synthetic rows, labelled by a random forest,
make that rarer, so the search may be run again with those as well. This is _distillation_.

The plan only says which tests go where. The tree is then grown by it on the real cases,
so its counts and its classes owe nothing to a sample or to synthetic rows.
*/

most_rows(20_000).
most_with_synthetic(6000).
forest_size(32).
leaf_penalty(0.4).

%!  small_plan(+Node, +Settings, -Plan) is det.
%
%   Plan is for the open Node, as subtree_plan/3 in `learn/strategy.pl` asks.

small_plan(Node, Settings, Plan) :-
    _{cases: Cases, depth: Depth} :< Node,
    _{max_leaves: Budget, min_cases: Minimum, seed: Seed} :< Settings,
    report_progress(preparing, 0),
    most_rows(Most),
    case_list(Cases, List),
    repeated_rows(List, Most, Rows, PerCase),
    length(Rows, Count),
    (   between(40, 3000, Count),
        get_dict(cost_table, Settings, equal)   % votes lack the probabilities that costs need
    ->  synthetic_rows(Seed, Rows, Synthetic)
    ;   Synthetic = []
    ),
    append(Rows, Synthetic, All),
    bit_table(Settings, All, Count, Bare),
    Real is (1 << Count) - 1,
    Least is max(1, ceiling(Minimum * PerCase - 1.0e-6)),
    with_scoring(Settings, Least, Bare, Plain),
    with_sums(Plain, Real, Table),
    best_tree(Table, at(Real, Depth), Budget, Alone),
    (   Synthetic = [_|_],
        distilled_tree(Table, at(Real, Depth), Alone, Budget, Distilled)
    ->  plan(Least, Real, Distilled, Plan)
    ;   plan(Least, Real, Alone, Plan)
    ).

% The table also says how splits are ranked and how leaves are priced.
with_scoring(Settings, Least, Table0, Table) :-
    ( is_charged(Settings) -> Charge = 1 ; Charge = 0 ),
    get_dict(objective, Settings, Objective),
    objective_measure(Objective, Measure),
    ( Measure = staked(Stakes, _) -> Gini = staked(Stakes, gini) ; Gini = gini ),
    leaf_penalty(Penalty),
    put_dict(_{least: Least, measure: Measure, charge: Charge, gini: Gini, penalty: Penalty},
             Table0, Table).

distilled_tree(Table0, at(Real, Depth), Alone, Budget, Tree) :-
    get_dict(rows, Table0, Rows),
    length(Rows, Count),
    All is (1 << Count) - 1,
    Synthetic is All xor Real,
    forest_labelled(Table0, Real, Synthetic, Errors, Table1),
    worth_distilling(Alone, Errors),
    leaf_penalty(Usual),
    Penalty is Usual * sqrt(Count / popcount(Real)),
    put_dict(penalty, Table1, Penalty, Table),
    best_tree(Table, at(All, Depth), Budget, Tree).

% Distilling cannot help a tree that is short of leaves, and so errs far more than the forest,
% nor one that does far better than the forest, as it would on parity.
worth_distilling(Alone, ForestErrors) :-
    aggregate_all(sum(Total - Right), ( sub_term(tip(Weights), Alone),
                                        total_weight(Weights, Total),
                                        majority(Weights, _, Right)
                                      ),
                  Errors),
    grown_leaves(Alone, Leaves),
    ForestErrors > Errors / 2,
    ForestErrors < 2 * (Errors + Leaves).

% A test that leaves too few real rows on one side gives way to its other branch.
plan(_, _, tip(_), leaf).
plan(Least, Rows, node(_, Split, [First, Second]), Plan) :-
    parted(Split, Rows, Yes, No),
    (   popcount(No) < Least
    ->  plan(Least, Rows, First, Plan)
    ;   popcount(Yes) < Least
    ->  plan(Least, Rows, Second, Plan)
    ;   Split = split(Test, _),
        maplist(plan(Least), [Yes, No], [First, Second], Plans),
        Plan = test(Test, Plans)
    ).

% A synthetic row is a real one with a quarter of its values from another, which half the
% time is of the same class. There are up to ten for each real row, with no class yet.
synthetic_rows(Seed, Rows, Synthetic) :-
    length(Rows, Real),
    most_with_synthetic(Most),
    Count is min(10 * Real, Most - Real),
    pairs_values(Rows, All),
    keysort(Rows, Sorted),
    group_pairs_by_key(Sorted, ByClass),
    findall(0-Row, ( between(1, Count, Nth),
                     Base is Nth * 7919 mod Real,
                     nth0(Base, Rows, Class-Own),
                     memberchk(Class-Alike, ByClass),
                     synthetic_row([Seed, Nth], Own, Alike, All, Row)
                   ),
            Synthetic).

synthetic_row(Seed, Own, Alike, All, Values) :-
    compound_name_arguments(Own, Name, Cells),
    length([_, _, _|Cells], Count),
    draws(Seed, Count, [_, Coin, Pick|Draws]),
    ( Coin < 0.5 -> Donors = Alike ; Donors = All ),
    length(Donors, Size),
    Place is floor(Pick * Size),
    nth0(Place, Donors, Donor),
    compound_name_arguments(Donor, _, Others),
    maplist(mixed, Draws, Cells, Others, Mixed),
    compound_name_arguments(Values, Name, Mixed).

mixed(Draw, Own, Other, Cell) :-
    ( Draw < 0.25 -> Cell = Other ; Cell = Own ).

% Table has classes for the set of Synthetic rows too, by the vote of a forest grown on the
% set of Real rows. Errors is the forest's out-of-bag error, as a count of real rows.
forest_labelled(Table0, Real, Synthetic, Errors, Table) :-
    _{columns: Columns, classes: Classes0, settings: Settings} :< Table0,
    exclude(is_compound, Columns, Simple),
    put_dict(_{charge: 0, least: 3, columns: Simple}, Table0, Lenient),
    forest_size(Count),
    numlist(1, Count, Numbers),
    get_dict(jobs, Settings, Jobs),
    parallel_maplist(Jobs, tree_votes(Real, Synthetic, Lenient), Numbers, ByTree),
    findall(Position-(Class-1),
            ( member(Votes, ByTree),
              member(Class-Set, Votes),
              bits_positions(Set, Positions),
              member(Position, Positions)
            ),
            Ballots),
    keysort(Ballots, Sorted),
    group_pairs_by_key(Sorted, ByRow),
    maplist(winner, ByRow, Placed),
    keyed_sets(Placed, Voted),
    foldl(with_votes(Voted, Synthetic), Classes0, Classes, 0, Right),
    Errors is popcount(Real) - Right,
    put_dict(classes, Table0, Classes, Table).

% Sums and pairs were chosen with all the rows in view, so they would make the trees alike.
is_compound(cuts(_, _, Bits)) :-
    Bits > 0.

% Each tree is grown on a random part of the real rows, and votes on all the other rows.
tree_votes(Real, Synthetic, Table, Number, Votes) :-
    forest_size(Count),
    report_progress(distilling, Number / Count),
    get_dict(settings, Table, Settings),
    get_dict(seed, Settings, Seed),
    Size is popcount(Real),
    draws([Seed, 0, Number], Size, Draws),
    findall(Position, ( nth0(Position, Draws, Draw), Draw < 0.7 ), Positions),
    positions_bits(Positions, Seen),
    greedy_tree(random_splits(Table, Seed-Number), Table, [at(Seen, 0)-Tree], 127),
    Unseen is (Real xor Seen) \/ Synthetic,
    findall(Class-Set, vote(Tree, Unseen, Class, Set), Votes).

% Each node chooses among a few of the columns, so that the trees differ.
random_splits(Table, Seed-Number, Set, Splits) :-
    get_dict(columns, Table, Columns),
    length(Columns, Width),
    Place is Set mod 1000003,
    draws([Seed, Number, Place], Width, Draws),
    pairs_keys_values(Keyed, Draws, Columns),
    keysort(Keyed, Shuffled),
    pairs_values(Shuffled, InTurn),
    Few is ceiling(sqrt(Width)) + 1,
    first_useful(InTurn, Few, Table, Set, Splits).

first_useful(Columns, Few, Table, Set, Splits) :-
    length(Some, Few),
    (   append(Some, Others, Columns)
    ->  ranked_splits(Table, Some, Set, Found),
        (   Found = [Gain-_|_],
            Gain > 1.0e-9
        ->  Splits = Found
        ;   first_useful(Others, Few, Table, Set, Splits)
        )
    ;   ranked_splits(Table, Columns, Set, Splits)
    ).

% Tree gives Class to the rows of Set, which are among Rows.
vote(tip(Weights), Rows, Class, Rows) :-
    majority(Weights, Class, _).
vote(node(_, Split, [First, Second]), Rows, Class, Set) :-
    parted(Split, Rows, Yes, No),
    (   vote(First, Yes, Class, Set)
    ;   vote(Second, No, Class, Set)
    ).

winner(Position-Votes, Class-Position) :-
    sum_by_key(Votes, Totals),
    majority(Totals, Class, _).

with_votes(Voted, Synthetic, Class-Real, Class-Set, Right0, Right) :-
    ( memberchk(Class-Chosen, Voted) -> true ; Chosen = 0 ),
    Set is Real \/ (Chosen /\ Synthetic),
    Right is Right0 + popcount(Real /\ Chosen).
