:- module(pyid3_small_plan,
          [ small_plan/3                % +Node, +Settings, -Plan
          ]).
:- use_module(library(aggregate), [aggregate/3, aggregate_all/3]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_memberchk/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../search/cases', [case_list/2]).
:- use_module('../../target/impurity', [banded_moments/3, impurity/3]).
:- use_module('../../target/objective', [is_charged/1, objective_measure/2]).
:- use_module('../../target/regression', [banded_cases/4]).
:- use_module('../../target/weights', [total_weight/2]).
:- use_module('../../workers', [report_progress/2]).
:- use_module('../remarks', [remark/2]).
:- use_module(exact, [fewest_mistakes/6]).
:- use_module(forest, [forest_labelled/4, least_loss/3]).
:- use_module(search).
:- use_module(splits, [class_counts/3, parted/4]).
:- use_module(sums, [with_sums/2]).
:- use_module(synthetic, [mixing/4, synthetic_rows/3]).
:- use_module(table).
:- set_prolog_flag(optimise, true).

/** <module> The `small` preset: planning a whole tree before any of it is grown

A greedy tree shows which columns matter, and the search then looks ahead among those. On a small
table many tests look good by chance. Synthetic rows, labelled by a random forest, make that rarer,
so the search may use those as well. This is _distillation_. Where there are few enough trees, an
exact search has the last word.

The plan only says which tests go where. The tree is then grown by it on the real cases,
so its counts and its classes owe nothing to a sample or to synthetic rows.
*/

most_rows(20_000).
most_with_synthetic(6000).

%!  small_plan(+Node, +Settings, -Plan) is det.
%
%   Plan is for the open Node, as subtree_plan/3 in `learn/strategy.pl` asks.

small_plan(Node, Settings, Plan) :-
    _{cases: Cases, depth: Depth} :< Node,
    get_dict(max_leaves, Settings, Budget),
    report_progress(preparing, 0),
    case_list(Cases, List),
    ( get_dict(max_depth, Settings, Most) -> Left is Most - Depth ; Left = Budget ),
    Root = at(Real, Left),
    scored_table(List, Settings, Root, Whole),
    searched_tree(Whole, Root, Budget, Table, Searched),
    tree_opening(Table, Real, Searched, Found),
    (   Depth =:= 0,
        is_complete(List, Settings),
        best_of_all(Whole, Root, Budget, Found, Best)
    ->  get_dict(least, Whole, Least),
        remark(Settings, best_of_all(Budget, Least))
    ;   Best = Found
    ),
    plan(Whole, Real, Best, Plan).

% The table also says how splits are ranked and how leaves are priced.
scored_table(List, Settings, Root, Table) :-
    _{min_cases: Minimum, seed: Seed, objective: Objective, max_leaves: Budget} :< Settings,
    (   get_dict(loss, Settings, _)
    ->  banded_cases(List, Budget, Classed, Bands)
    ;   Classed = List,
        Bands = none
    ),
    most_rows(Most),
    repeated_rows(Classed, Most, Rows, PerCase),
    length(Rows, Count),
    (   between(40, 3000, Count),
        \+ get_dict(exposure, Settings, _),
        get_dict(cost_table, Settings, equal)   % votes lack the probabilities that costs need
    ->  most_with_synthetic(Room),
        Synthetic is min(10 * Count, Room - Count),
        mixing(Seed, Rows, Synthetic, Mixing)
    ;   Mixing = none
    ),
    bit_table(Settings, Rows, Mixing, Bare),
    Least is max(1, ceiling(Minimum * PerCase - 1.0e-6)),
    put_dict(_{least: Least, objective: Objective}, Bare, Limited),
    get_dict(real, Bare, Real),
    Root = at(Real, _),
    objective_measure(Objective, Measure),
    priced(Bands, Measure, Root, Limited, Priced),
    with_sums(Priced, Table).

% For numbers the prices are in bits, and so depend on the noise. That is what a greedy tree leaves.
priced(none, Measure, _, Table0, Table) :-
    !,
    get_dict(settings, Table0, Settings),
    ( is_charged(Settings) -> Charge = 1 ; Charge = 0 ),
    ( Measure = staked(Stakes, _) -> Gini = staked(Stakes, gini) ; Gini = gini ),
    put_dict(_{measure: Measure, charge: Charge, gini: Gini, penalty: 0.4}, Table0, Table).
priced(Bands, Loss, Root, Table0, Table) :-
    _{real: Real, settings: Settings} :< Table0,
    class_counts(Table0, Real, Weights),
    banded_moments(Bands, Weights, Moments),
    pyid3:measure_in_bits(Moments, Loss, bits(_, _, Rough)),
    in_bits(banded(Bands, Loss, Rough), Table0, Pilot),
    get_dict(max_leaves, Settings, Budget),
    with_cache(1, Pilot, Cached, finished(Cached, Root, open, Budget, Tree)),
    Unscaled = banded(Bands, Loss, 1),
    impurity(Unscaled, Weights, Before),
    aggregate_all(sum(Left), ( tip_weights(Tree, Tip), impurity(Unscaled, Tip, Left) ), After),
    Scale is Rough * Before / max(After, 1.0e-4 * Before + 1.0e-9),
    in_bits(banded(Bands, Loss, Scale), Table0, Table).

in_bits(Measure, Table0, Table) :-
    put_dict(_{measure: Measure, charge: 1, gini: Measure, penalty: 4}, Table0, Table).

% A forest's trees are greedy, so it has nothing to teach where the exact search has beaten greed.
searched_tree(Whole, Root, Budget, Table, Tree) :-
    with_cache(5, Whole, Cached, first_tree(Cached, Root, Budget, Greedy, First, Sources)),
    get_dict(columns, Whole, Columns),
    include(has_source(Sources), Columns, Useful),
    (   First == Greedy,
        forest_table(Whole, First, Useful, Table, All)
    ->  Root = at(_, Depth),
        with_cache(2, Table, Distilling, best_tree(Distilling, at(All, Depth), Budget, Tree))
    ;   put_dict(columns, Whole, Useful, Table),
        with_cache(2, Table, Narrow, best_tree(Narrow, Root, Budget, Ahead)),
        maplist(tree_price(Table), [First, Ahead], [Before, After]),
        ( After < Before -> Tree = Ahead ; Tree = First )
    ).

% Sources are those that Tree tests, and those that gain most at the nodes that were looked at.
first_tree(Table, Root, Budget, Greedy, Tree, Sources) :-
    finished(Table, Root, open, Budget, Greedy),
    exactly_improved(Table, Root, Budget, 8000, Greedy, Tree),
    get_dict(cache, Table, Cache),
    findall(Total-Source,
            aggregate(sum(Gain), gain_of(Cache, Source, Gain), Total),
            Gains),
    sort(0, @>=, Gains, Ranked),
    Most is Budget + 4,
    findall(Source, (   limit(Most, member(_-Source, Ranked))
                    ;   tree_split(Tree, Split),
                        split_source(Split, Source)
                    ),
            Found),
    sort(Found, Sources).

% Whole bits are added up, so that the order in the Cache cannot matter.
gain_of(Cache, Source, Bits) :-
    trie_gen(Cache, _, Best),
    member(Gain-Split, Best),
    split_source(Split, Source),
    Bits is max(1, round(Gain)).

split_source(split(cut(Source-_, _), _, _), Source).
split_source(split(group(N, _), _, _), attr(N)).

tree_split(node(_, Own, Branches), Split) :-
    ( Split = Own ; member(Branch, Branches), tree_split(Branch, Split) ).

has_source(Sources, Column) :-
    column_source(Column, Source),
    ord_memberchk(Source, Sources).

column_source(chain(Source-_, _, _, _), Source).
column_source(values(N, _, _), attr(N)).

% Table has the Useful columns and the classes of All the rows, synthetic ones too. Distilling
% cannot help a First tree that is short of leaves, and so errs far more than the forest. Nor can it
% help one that does far better than the forest, unless many columns to a row make that luck.
forest_table(Whole, First, Useful, Table, All) :-
    _{mixing: Mixing, real: Real, penalty: Usual} :< Whole,
    Mixing = mixing(End, _, _, _),
    Useful = [_|_],
    All is (1 << End) - 1,
    Synthetic is All xor Real,
    forest_labelled(Whole, Synthetic, ForestErrors, Labelled),
    aggregate_all(sum(Wrong), ( tip_weights(First, Weights), least_loss(Whole, Weights, Wrong) ),
                  Errors),
    grown_leaves(First, Leaves),
    get_dict(columns, Whole, Every),
    length(Every, Width),
    ForestErrors > Errors / 2,
    \+ ( get_dict(measure, Whole, banded(_, _, _)),
         class_counts(Whole, Real, Bands),
         least_loss(Whole, Bands, Unexplained),
         ForestErrors > Unexplained
       ),
    ForestErrors < 2 * (Errors + Leaves * max(1, 8 * Width / popcount(Real))),
    maplist(on_all_rows(Whole), Useful, Lists),
    append(Lists, Columns),
    Penalty is Usual * sqrt(End / popcount(Real)),
    put_dict(_{columns: Columns, penalty: Penalty}, Labelled, Table).

tip_weights(tip(Weights), Weights).
tip_weights(node(_, _, Branches), Weights) :-
    member(Branch, Branches),
    tip_weights(Branch, Weights).

% Sums and pairs have so far been worked out only for the real rows.
on_all_rows(Table, Column, Columns) :-
    (   column_source(Column, attr(_))
    ->  Columns = [Column]
    ;   Column = chain(Source-last, _, _, _)
    ->  findall(N, sub_term(attr(N), Source), Ns),
        get_dict(mixing, Table, Mixing),
        synthetic_rows(Mixing, Ns, Synthetic),
        real_rows(Table, Real),
        append(Real, Synthetic, Rows),
        source_columns(Table, Source, Rows, Columns)
    ;   Columns = []
    ).

% A test that leaves too few real rows on one side gives way to its other branch. The others are
% written out, since they belong to the columns of this Table.
tree_opening(_, _, tip(_), open).
tree_opening(Table, Rows, node(_, Split, [First, Second]), Opening) :-
    get_dict(least, Table, Least),
    parted(Split, Rows, Yes, No),
    (   popcount(No) < Least
    ->  tree_opening(Table, Rows, First, Opening)
    ;   popcount(Yes) < Least
    ->  tree_opening(Table, Rows, Second, Opening)
    ;   tree_opening(Table, Yes, First, Left),
        tree_opening(Table, No, Second, Right),
        split_test(Table, Rows, Split, Test, Order),
        Split = split(_, Bits, Side),
        Opening = fork(split(written(Test, Order), Bits, Side), Left, Right)
    ).

plan(_, _, open, leaf).
plan(Table, Rows, fork(Split, Left, Right), test(Test, Plans)) :-
    (   Split = split(written(Test, Order), _, _)
    ->  true
    ;   split_test(Table, Rows, Split, Test, Order)
    ),
    parted(Split, Rows, Yes, No),
    plan(Table, Yes, Left, First),
    plan(Table, No, Right, Second),
    ( Order == same -> Plans = [First, Second] ; Plans = [Second, First] ).

% The table holds every case as it is, and the finished tree will make just the plan's mistakes.
is_complete(List, Settings) :-
    _{cost_table: equal, constraints: [], prune: none, splits: subsets, unknown_partitioning: best}
        :< Settings,
    \+ get_dict(derived, Settings, _),
    \+ get_dict(loss, Settings, _),
    forall(member(case(_, _, Weight), List), Weight =:= round(Weight)),
    get_dict(statistics, Settings, Weights),
    total_weight(Weights, Total),
    most_rows(Most),
    Total =< Most.

% A tree with no mistakes needs no search to be the best.
best_of_all(Table, at(Real, Depth), Budget, Found, Best) :-
    opening_mistakes(Found, Table, Real, Own),
    (   Own =:= 0
    ->  Best = Found
    ;   has_every_cut(Table),
        fewest_mistakes(Table, Real, Depth, Budget, Fewest, Exact),
        ( Fewest < Own -> Best = Exact ; Best = Found )
    ).

opening_mistakes(open, Table, Set, Count) :-
    class_counts(Table, Set, Weights),
    least_loss(Table, Weights, Count).
opening_mistakes(fork(Split, Left, Right), Table, Set, Count) :-
    parted(Split, Set, Yes, No),
    opening_mistakes(Left, Table, Yes, First),
    opening_mistakes(Right, Table, No, Second),
    Count is First + Second.
