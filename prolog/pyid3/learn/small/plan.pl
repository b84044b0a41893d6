:- module(pyid3_small_plan,
          [ small_plan/3                % +Node, +Settings, -Plan
          ]).
:- use_module(library(aggregate), [aggregate/3, aggregate_all/3]).
:- use_module(library(apply), [foldl/6, include/3, maplist/3]).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../search/cases', [case_list/2]).
:- use_module('../../target/impurity', [banded_moments/3, impurity/3]).
:- use_module('../../target/objective', [is_charged/1, leaf_loss/3, objective_measure/2]).
:- use_module('../../target/regression', [banded_cases/4]).
:- use_module('../../target/weights', [total_weight/2]).
:- use_module('../../workers', [parallel_maplist/4, report_progress/2]).
:- use_module('../prune/prune', [cheapest_within/4]).
:- use_module(distil, [distilled/5, least_loss/3, with_mixing/2]).
:- use_module(exact, [fewest_mistakes/5, shallow_opening/6]).
:- use_module(splits, [class_counts/3, parted/4, ranked_splits/5]).
:- use_module(sums, [with_sums/2]).
:- use_module(table, [bit_table/4, repeated_rows/4, split_test/5, with_columns/2]).
:- set_prolog_flag(optimise, true).

/** <module> The `small` preset: planning a whole tree before any of it is grown

A greedy tree shows which columns matter, and the search then looks ahead among those, with the
synthetic rows of `distil.pl` if they help. Where there are few enough trees, an exact search has
the last word. The plan only says which tests go where. The tree is then grown by it on the real
cases, so its counts and its classes owe nothing to a sample or to synthetic rows.

A _node_ is at(Set, Depth), where Depth more tests are allowed. A tree is tip(Weights) or
node(Weights, Split, [Yes, No]), and has at most a _budget_ of leaves.
*/

:- meta_predicate with_cache(+, +, -, 0).

most_rows(20_000).
tests_to_try(5).

%!  small_plan(+Node, +Settings, -Plan) is det.
%
%   Plan is for the open Node, as subtree_plan/3 in `learn/strategy.pl` asks. If no other tree
%   makes fewer mistakes, that is noted among the `remarks` of Settings.

small_plan(Node, Settings, Plan) :-
    report_progress(preparing, 0),
    case_list(Node.cases, List),
    Budget = Settings.max_leaves,
    ( get_dict(max_depth, Settings, Most) -> Depth is Most - Node.depth ; Depth = Budget ),
    priced_table(List, Settings, Depth, Priced),
    with_sums(Priced, Whole),
    searched_tree(Whole, Depth, Budget, Table, Tree),
    plan(Table, Whole.real, Tree, Found, Mistakes),
    (   Node.depth =:= 0,
        is_complete(List, Settings),
        best_of_all(Whole, Depth, Budget, Found, Mistakes, Plan)
    ->  nb_setarg(1, Settings.remarks, [best_of_all(Budget, Whole.least)])
    ;   Plan = Found
    ).

% The table also says how splits are ranked and how leaves are priced; see tree_price/3.
priced_table(List, Settings, Depth, Table) :-
    objective_measure(Settings.objective, Measure),
    (   get_dict(loss, Settings, _)
    ->  banded_cases(List, Settings.max_leaves, Banded, Bands),
        cases_table(Banded, Settings, Bare),
        priced_by_noise(Bands, Measure, Depth, Bare, Table)
    ;   cases_table(List, Settings, Bare),
        ( is_charged(Settings) -> Charge = 1 ; Charge = 0 ),
        ( Measure = staked(Stakes, _) -> Gini = staked(Stakes, gini) ; Gini = gini ),
        Table = Bare.put(_{measure: Measure, charge: Charge, gini: Gini, penalty: 0.4})
    ).

cases_table(List, Settings, Table) :-
    most_rows(Most),
    repeated_rows(List, Most, Rows, PerCase),
    bit_table(Settings, Rows, PerCase, Real),
    with_mixing(Real, Mixed),
    with_columns(Mixed, Table).

% For numbers the prices are in bits, and so depend on the noise. That is what a greedy tree leaves.
priced_by_noise(Bands, Loss, Depth, Table0, Table) :-
    class_counts(Table0, Table0.real, Weights),
    banded_moments(Bands, Weights, Moments),
    pyid3:measure_in_bits(Moments, Loss, bits(_, _, Rough)),
    in_bits(banded(Bands, Loss, Rough), Table0, Pilot),
    with_cache(1, Pilot, Cached,
               draft(Cached, at(Pilot.real, Depth), Pilot.settings.max_leaves, tip([]), _-Tree)),
    Unscaled = banded(Bands, Loss, 1),
    impurity(Unscaled, Weights, Before),
    aggregate_all(sum(Left), ( sub_term(tip(Tip), Tree), impurity(Unscaled, Tip, Left) ), After),
    Scale is Rough * Before / max(After, 1.0e-4 * Before + 1.0e-9),
    in_bits(banded(Bands, Loss, Scale), Table0, Table).

in_bits(Measure, Table0, Table) :-
    put_dict(_{measure: Measure, charge: 1, gini: Measure, penalty: 4}, Table0, Table).

% A forest's trees are greedy, so it has nothing to teach where the exact search has beaten greed.
searched_tree(Whole, Depth, Budget, Table, Tree) :-
    Root = at(Whole.real, Depth),
    Jobs = Whole.settings.jobs,
    with_cache(5, Whole, Cached, first_tree(Cached, Root, Budget, Greedy, First, Useful)),
    (   First == Greedy,
        distilled(Whole, First, Useful, All, Table)
    ->  with_cache(2, Table, Narrow, best_tree(Narrow, Jobs, at(All, Depth), Budget, Tree))
    ;   Table = Whole.put(columns, Useful),
        with_cache(2, Table, Narrow, no_worse(Narrow, Jobs, Root, Budget, First, Tree))
    ).

% The Useful columns are those that Tree tests, and those that gain most at the nodes looked at.
first_tree(Table, Root, Budget, Greedy, Tree, Useful) :-
    draft(Table, Root, Budget, tip([]), _-Greedy),
    exactly_improved(Table, 8000, Root, Budget, Greedy, Tree),
    findall(Total-Source, aggregate(sum(Gain), gain_of(Table, Source, Gain), Total), Gains),
    sort(0, @>=, Gains, Ranked),
    Most is Budget + 4,
    findall(Source, (   limit(Most, member(_-Source, Ranked))
                    ;   sub_term(split(Source, _, _, _), Tree)
                    ),
            Sources),
    include(has_source(Sources), Table.columns, Useful).

% Whole bits are added up, so that the order in the cache cannot matter.
gain_of(Table, Source, Bits) :-
    trie_gen(Table.cache, _, Best),
    member(Gain-split(Source, _, _, _), Best),
    Bits is max(1, round(Gain)).

has_source(Sources, Column) :-
    arg(1, Column, Source),
    memberchk(Source, Sources).

% A test that leaves too few of the real Rows on one side gives way to its other branch.
plan(Table, Rows, tip(_), leaf, Mistakes) :-
    !,
    class_counts(Table, Rows, Weights),
    least_loss(Table, Weights, Mistakes).
plan(Table, Rows, node(_, Split, [First, Second]), Plan, Mistakes) :-
    parted(Split, Rows, Yes, No),
    (   popcount(No) < Table.least
    ->  plan(Table, Rows, First, Plan, Mistakes)
    ;   popcount(Yes) < Table.least
    ->  plan(Table, Rows, Second, Plan, Mistakes)
    ;   plan(Table, Yes, First, Left, OnLeft),
        plan(Table, No, Second, Right, OnRight),
        Mistakes is OnLeft + OnRight,
        split_test(Table, Rows, Split, Test, Order),
        ( Order == same -> Plan = test(Test, [Left, Right]) ; Plan = test(Test, [Right, Left]) )
    ).

% The table holds every case as it is, and the finished tree will make just the plan's mistakes.
is_complete(List, Settings) :-
    _{cost_table: equal, constraints: [], prune: none, splits: subsets, unknown_partitioning: best}
        :< Settings,
    \+ get_dict(derived, Settings, _),
    \+ get_dict(loss, Settings, _),
    forall(member(case(_, _, Weight), List), Weight =:= round(Weight)),
    total_weight(Settings.statistics, Total),
    most_rows(Most),
    Total =< Most.

% A tree with no mistakes needs no search to be the best.
best_of_all(Table, Depth, Budget, Found, Mistakes, Plan) :-
    (   Mistakes =:= 0
    ->  Plan = Found
    ;   fewest_mistakes(Table, Table.real, Depth, Budget, Tree),
        plan(Table, Table.real, Tree, Exact, Fewest),
        ( Fewest < Mistakes -> Plan = Exact ; Plan = Found )
    ).

/* Looking ahead

The greedy learner takes the test that looks best by itself. This one takes the test that leads
to the best _subtree_. It makes a _draft_ from each of the likelier tests, by finishing the tree
greedily below it, and keeps the cheapest. It then improves each branch in the same way.
*/

% Many subtrees share a node, so within Goal the table keeps at Most so many best splits of each.
with_cache(Most, Table0, Table, Goal) :-
    put_dict(_{cache: Cache, cached: Most}, Table0, Table),
    setup_call_cleanup(trie_new(Cache), once(Goal), trie_destroy(Cache)).

cached_splits(Table, Set, Splits) :-
    _{cache: Cache, cached: Most, columns: Columns} :< Table,
    (   with_mutex(pyid3_small_cache, trie_lookup(Cache, Set, Known))
    ->  Splits = Known
    ;   ranked_splits(Table, Columns, Set, Most, Splits),
        with_mutex(pyid3_small_cache, trie_update(Cache, Set, Splits))
    ).

% Only the drafts at the root are worth sharing among threads.
best_tree(Table, Jobs, Node, Budget, Tree) :-
    (   Budget > 1,
        can_split(Table, Node),
        findall(node([], Split, [tip([]), tip([])]), first_split(Table, Node, Split), Openings),
        parallel_maplist(Jobs, draft(Table, Node, Budget), Openings, Drafts),
        findbest(member(Price-Each, Drafts), Each, -Price, Best, _, [margin(1.0e-9)])
    ->  branches_improved(Best, no_worse(Table, 1), Node, Budget, Tree)
    ;   tip(Table, Node, Tree)
    ).

no_worse(Table, Jobs, Node, Budget, Draft, Tree) :-
    best_tree(Table, Jobs, Node, Budget, Found),
    maplist(tree_price(Table), [Draft, Found], [Before, After]),
    ( After < Before -> Tree = Found ; Tree = Draft ).

% Entropy would halve the classes, but with few leaves it may pay to set one class apart.
first_split(Table, at(Set, _), Split) :-
    tests_to_try(Count),
    ranked_splits(Table, Table.columns, Set, Count, Likely),
    (   Likely = [Most-_|_],
        member(Gain-Split, Likely),
        Gain >= min(Most, Most / 3)
    ;   Table.gini \= banded(_, _, _),
        class_counts(Table, Set, [_, _, _|_]),
        ByGini = Table.put(_{measure: Table.gini, charge: 0}),
        ranked_splits(ByGini, Table.columns, Set, 2, Isolating),
        member(_-Split, Isolating),
        \+ memberchk(_-Split, Likely)
    ).

% The first branch may use any leaves that the tree left over, and the second what is left.
branches_improved(tip(Weights), _, _, _, tip(Weights)).
branches_improved(node(Weights, Split, [Yes0, No0]), Improve, Node, Budget,
                  node(Weights, Split, [Yes, No])) :-
    children(Node, Split, First, Second),
    grown_leaves(No0, Reserved),
    ForYes is Budget - Reserved,
    call(Improve, First, ForYes, Yes0, Yes),
    grown_leaves(Yes, Used),
    ForNo is Budget - Used,
    call(Improve, Second, ForNo, No0, No).

% Tests that help only together, as in parity, escape both greed and looking ahead. So an exact
% search of about so many Steps is tried at Node, and with fewer at the nodes below it. The best of
% so many trees fits some noise, and must therefore beat Tree0 by more than chance would allow.
exactly_improved(Table, Steps, Node, Budget, Tree0, Tree) :-
    (   Steps < 1000
    ->  Tree = Tree0
    ;   Fewer is Steps // 4,
        branches_improved(Tree0, exactly_improved(Table, Fewer), Node, Budget, Tree1),
        maplist(tree_price(Table), [Tree0, Tree1], [Greedy, Improved]),
        Bar is min(Greedy - 2 * sqrt(Greedy), Improved),
        ( exact_tree(Table, Node, Budget, Steps, Bar, Found) -> Tree = Found ; Tree = Tree1 )
    ).

% It gets more steps where no test explains much alone.
exact_tree(Table, at(Set, Depth), Budget, Steps, Bar, Tree) :-
    Bar >= 1,
    (   cached_splits(Table, Set, [Gain-_|_]),
        Gain > popcount(Set) / 12
    ->  Allowed = Steps
    ;   Allowed is 6 * Steps
    ),
    shallow_opening(Table, Set, Depth, Budget, Allowed, Opening),
    draft(Table, at(Set, Depth), Budget, Opening, Price-Tree),
    Price < Bar.

% Tree is grown greedily from the tips of Opening, the most gainful node first, to well beyond
% Budget leaves. It is then cut back to its best part.
draft(Table, Node, Budget, Opening, Price-Tree) :-
    report_progress(searching, 0),
    empty_heap(Empty),
    opened(Table, Opening, Node, Grown, Empty, Heap),
    Growth is Budget + Budget // 2 - 2,
    grown(Table, Growth, Heap),
    cheapest_within(leaf_price(Table), Budget, Grown, Tree),
    tree_price(Table, Tree, Price).

opened(Table, Opening, Node, Tree, Heap0, Heap) :-
    (   Opening = node(_, Split, Openings)
    ->  tip(Table, Node, tip(Weights)),
        children(Node, Split, Yes, No),
        Tree = node(Weights, Split, Branches),
        foldl(opened(Table), Openings, [Yes, No], Branches, Heap0, Heap)
    ;   can_split(Table, Node),
        Node = at(Set, _),
        cached_splits(Table, Set, [Gain-Split|_]),
        Gain > 1.0e-9
    ->  Priority is -Gain,
        add_to_heap(Heap0, Priority, waiting(Node, Split, Tree), Heap)
    ;   tip(Table, Node, Tree),
        Heap = Heap0
    ).

grown(Table, Growth, Heap0) :-
    (   get_from_heap(Heap0, _, waiting(Node, Split, Tree), Heap1)
    ->  (   Growth > 0
        ->  opened(Table, node([], Split, [tip([]), tip([])]), Node, Tree, Heap1, Heap)
        ;   tip(Table, Node, Tree),
            Heap = Heap1
        ),
        Left is Growth - 1,
        grown(Table, Left, Heap)
    ;   true
    ).

can_split(Table, at(Set, Depth)) :-
    Depth > 0,
    class_counts(Table, Set, [_, _|_]).

children(at(Set, Depth), Split, at(Yes, Left), at(No, Left)) :-
    parted(Split, Set, Yes, No),
    Left is Depth - 1.

tip(Table, at(Set, _), tip(Weights)) :-
    class_counts(Table, Set, Weights).

% A leaf costs the mean of its loss and its `gini` impurity, which tells apart trees that make
% about the same errors. A `penalty` for each leaf, and for every few bits that it took to
% choose a column, stops the tree from growing to fit noise.
tree_price(Table, tip(Weights), Price) :-
    leaf_price(Table, Weights, Price).
tree_price(Table, node(_, split(_, _, Bits, _), [Yes, No]), Price) :-
    tree_price(Table, Yes, First),
    tree_price(Table, No, Second),
    Price is First + Second + Table.penalty * Bits / 4.

leaf_price(Table, Weights, Price) :-
    _{settings: Settings, gini: Gini, penalty: Penalty} :< Table,
    impurity(Gini, Weights, Impurity),
    ( Gini = banded(_, _, _) -> Loss = Impurity ; leaf_loss(Settings.objective, Weights, Loss) ),
    Price is (Loss + Impurity) / 2 + Penalty.
