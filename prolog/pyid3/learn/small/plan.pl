:- module(pyid3_small_plan,
          [ small_plan/3                % +Node, +Settings, -Plan
          ]).
:- use_module(library(aggregate), [aggregate/3, aggregate_all/3]).
:- use_module(library(apply), [foldl/4, foldl/6, include/3, maplist/3]).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).
:- use_module(library(lists), [member/2, nth1/3, numlist/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../data/bitset', [union_of/2]).
:- use_module('../../search/cases', [case_list/2]).
:- use_module('../../target/objective', [is_charged/1, leaf_loss/3]).
:- use_module('../../target/regression', [banded_cases/4]).
:- use_module('../../target/weights', [banded_moments/3, impurity/3, total_weight/2]).
:- use_module('../../workers', [parallel_maplist/4, report_progress/2]).
:- use_module('../prune', [cheapest_within/4]).
:- use_module(combinations, [with_sums/2]).
:- use_module(distil, [distilled/5, least_loss/3, with_mixing/2]).
:- use_module(table, [ bit_table/4, class_counts/3, class_parts/3, has_every_cut/1, parted/4,
                       ranked_splits/5, repeated_rows/4, split_test/5, with_columns/2 ]).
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
    Settings.objective = objective(Measure, _, _),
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

/* Exact search for the tree that makes the fewest mistakes

This is dynamic programming over sets of rows, as in DL8.5 and STreeD. The best subtree for a set
does not depend on how the set was reached, so it is found only once. The work grows steeply with
the splits and the depth, so each search has a budget of _steps_, each of which tries one split.

An _opening_ is a tree whose weights are left empty. A _search_ is
search(Sides, Table, Least, Price, Cache, steps(Left)), where a leaf costs Price mistakes.
*/

% Opening is the best tree for Set of the greatest depth, up to Depth, that about so many Steps
% allow. It has one split to choose from for each attribute, or each of its three values.
shallow_opening(Table, Set, MostDepth, Leaves, Steps, Opening) :-
    Most is floor(sqrt(Steps / 2)),
    findall(Split, limit(Most, likely_split(Table, Set, Split)), Splits),
    length(Splits, Count),
    member(Depth, [4, 3, 2]),
    Depth =< min(MostDepth, min(Leaves - 1, Count)),
    Sets is exp(lgamma(Count + 1) - lgamma(Depth) - lgamma(Count - Depth + 2)) * 2 ** (Depth - 1),
    Sets * Count =< Steps + 1,
    !,
    Full is 1 << Depth,
    Limit is 2 * Steps,
    solved(Table, Splits, 0.5, Limit, Set, Depth, Full, Opening).

% The best cut of a number that says little alone is a matter of chance, so it is cut in the middle.
likely_split(Table, Set, Split) :-
    member(Column, Table.columns),
    arg(1, Column, attr(N)),
    (   Column = values(_, Bits, [A, B, C])
    ->  member(Value-Side, [A, B, C]),
        Split = split(attr(N), group([Value]), Bits, Side)
    ;   ranked_splits(Table, [Column], Set, 1, [Gain-Best]),
        (   Gain < 3,
            Column = chain(_, Way, Bits, Sets, _)
        ->  once(middle_cut(Set, Sets, Index, Side)),
            Split = split(attr(N), cut(Way, Index), Bits, Side)
        ;   Split = Best
        )
    ).

middle_cut(Set, Sets, Index, Side) :-
    arg(Index, Sets, Side),
    Next is Index + 1,
    \+ ( arg(Next, Sets, Upper), popcount(Set /\ Side) + popcount(Set /\ Upper) < popcount(Set) ).

% Of all the trees of at most this Depth and so many Leaves whose tests each read one attribute,
% Opening makes the fewest mistakes on Set. This fails if they are too many to cover.
fewest_mistakes(Table, Set, Depth, Leaves, Opening) :-
    has_every_cut(Table),
    Columns = Table.columns,
    forall(member(values(_, _, Sets), Columns), ( length(Sets, Values), Values =< 12 )),
    findall(Split, limit(20_000, ( member(Column, Columns), every_split(Column, Split) )), Splits),
    length(Splits, Count),
    Count < 20_000,
    foldl(times_parts, Columns, 1, Regions),
    Subsets is min(Regions, (2 * Count) ** max(0, min(Leaves, Depth + 1) - 2)),
    Subsets * Count * max(1, Leaves // 4) =< 400_000,
    solved(Table, Splits, 0.001, 200_000, Set, Depth, Leaves, Opening).

% The tests of a Column can leave so many different parts of its values.
times_parts(chain(Source, _, _, Sets, _), Product0, Product) :-
    functor(Sets, _, Cuts),
    ( Source = attr(_) -> Product is Product0 * (Cuts + 1) * (Cuts + 2) // 2 ; Product = Product0 ).
times_parts(values(_, _, Sets), Product0, Product) :-
    length(Sets, Values),
    Product is Product0 * ((1 << Values) - 1).

every_split(chain(attr(N), Way, Bits, Sets, _), split(attr(N), cut(Way, Index), Bits, Side)) :-
    arg(Index, Sets, Side).
every_split(values(Source, Bits, [_|Sets]), split(Source, group(Values), Bits, Side)) :-
    some(Sets, [First|Others]),
    pairs_keys_values([First|Others], Values, Each),
    union_of(Each, Side).

some([], []).
some([Item|Items], Some) :-
    some(Items, Rest),
    ( Some = Rest ; Some = [Item|Rest] ).

% The cache holds the splits by number, which is much less to copy.
solved(Table, Splits, Price, Steps, Set, Depth, Leaves, Opening) :-
    findall(Nth-Side, nth1(Nth, Splits, split(_, _, _, Side)), Sides),
    Search = search(Sides, Table, Table.least, Price, Cache, steps(Steps)),
    setup_call_cleanup(trie_new(Cache),
                       catch(best(Search, Set, Depth, Leaves, _-Numbered), out_of_steps, fail),
                       trie_destroy(Cache)),
    mapsubterms(numbered_split(Splits), Numbered, Opening).

numbered_split(Splits, Nth, Split) :-
    integer(Nth),
    nth1(Nth, Splits, Split).

% Best is Cost-Opening. A limit that cannot bind is tightened, so that more sets are in the cache.
best(Search, Set, MostDepth, MostLeaves, Best) :-
    Search = search(Sides, Table, _, Price, Cache, Steps),
    Depth is min(MostDepth, MostLeaves - 1),
    Leaves is min(MostLeaves, 1 << Depth),
    (   Depth > 0,
        trie_lookup(Cache, key(Set, Depth, Leaves), Known)
    ->  Best = Known
    ;   class_parts(Table, Set, Parts),
        right(Parts, 0, 0, 0, 0, _, Right),     % an empty Side leaves one leaf
        Size is popcount(Set),
        AsLeaf is Size - Right + Price,
        (   ( Depth =:= 0 ; AsLeaf =< 2 * Price )
        ->  Best = AsLeaf-tip([])
        ;   length(Sides, Count),
            spend(Steps, Count),
            (   Depth =:= 1
            ->  stumps(Sides, Search, Parts, Size, AsLeaf-tip([]), Best)
            ;   foldl(forked(Search, Set, Depth, Leaves), Sides, AsLeaf-tip([]), Best)
            ),
            trie_insert(Cache, key(Set, Depth, Leaves), Best)
        )
    ).

spend(Steps, Count) :-
    arg(1, Steps, Before),
    Left is Before - Count,
    ( Left < 0 -> throw(out_of_steps) ; nb_setarg(1, Steps, Left) ).

stumps([], _, _, _, Best, Best).
stumps([Nth-Side|Sides], Search, Parts, Size, Best0, Best) :-
    right(Parts, Side, 0, 0, 0, Count, Right),
    Search = search(_, _, Least, Price, _, _),
    Best0 = Bar-_,
    (   Size - Right + 2 * Price < Bar - 1.0e-9,
        min(Count, Size - Count) >= Least
    ->  Cost is Size - Right + 2 * Price,
        stumps(Sides, Search, Parts, Size, Cost-node([], Nth, [tip([]), tip([])]), Best)
    ;   stumps(Sides, Search, Parts, Size, Best0, Best)
    ).

% Count rows lie on Side, and the two leaves get so many Right.
right([], _, Count, First, Second, Count, Right) :-
    Right is First + Second.
right([part(_, Members, Total)|Parts], Side, Count0, First0, Second0, Count, Right) :-
    In is popcount(Members /\ Side),
    Count1 is Count0 + In,
    First is max(First0, In),
    Second is max(Second0, Total - In),
    right(Parts, Side, Count1, First, Second, Count, Right).

% The first branch may have any share of the Leaves that both can use.
forked(Search, Set, Depth, Leaves, Nth-Side, Best0, Best) :-
    Search = search(_, _, Least, _, _, Steps),
    Yes is Set /\ Side,
    No is Set xor Yes,
    (   min(popcount(Yes), popcount(No)) >= Least
    ->  Below is Depth - 1,
        Fewest is max(1, Leaves - (1 << Below)),
        Most is min(Leaves - 1, 1 << Below),
        spend(Steps, Most - Fewest),
        numlist(Fewest, Most, Shares),
        foldl(shared(Search, Nth, Yes-No, Below, Leaves), Shares, Best0, Best)
    ;   Best = Best0
    ).

shared(Search, Nth, Yes-No, Depth, Leaves, Share, Best0, Best) :-
    Best0 = Bar-_,
    Search = search(_, _, _, Price, _, _),
    best(Search, Yes, Depth, Share, First-Left),
    (   First + Price < Bar - 1.0e-9,
        Rest is Leaves - Share,
        best(Search, No, Depth, Rest, Second-Right),
        First + Second < Bar - 1.0e-9
    ->  Cost is First + Second,
        Best = Cost-node([], Nth, [Left, Right])
    ;   Best = Best0
    ).
