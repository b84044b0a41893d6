:- module(pyid3_small_search,
          [ best_tree/4,                % +Table, +Node, +Budget, -Tree
            greedy_tree/4               % :Splits, +Table, +Open, +Growth
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).
:- use_module(library(lists), [append/2, append/3, member/2, sum_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../core/findbest', [findbest/5, findbest/6]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../target/impurity', [impurity/3]).
:- use_module('../../target/objective', [leaf_loss/3]).
:- use_module('../../workers', [parallel_maplist/4, report_progress/2]).
:- use_module('../prune/prune', [cheapest_within/4]).
:- use_module(table, [class_counts/3, parted/4, ranked_splits/4]).
:- set_prolog_flag(optimise, true).

/** <module> Look-ahead search for the best tree within a budget of leaves

The greedy learner takes the test that looks best by itself. This one takes the test that leads
to the best _subtree_. It makes a _draft_ from each of the likelier tests, by finishing the tree
greedily below it, and keeps the cheapest. It then improves each branch in the same way.

A _node_ is at(Set, Depth). A tree is tip(Weights) or node(Weights, Split, [Yes, No]).
*/

:- meta_predicate greedy_tree(2, +, +, +).

tests_to_try(6).
most_sets(3000).

%!  best_tree(+Table, +Node, +Budget:integer, -Tree) is det.
%
%   Tree has at most Budget leaves.

best_tree(Table0, Node, Budget, Tree) :-
    put_dict(cache, Table0, Cache, Table),
    setup_call_cleanup(trie_new(Cache),
                       once(best_subtree(Table, Node, Budget, Tree)),
                       trie_destroy(Cache)).

best_subtree(Table, Node, Budget, Tree) :-
    (   Budget > 1,
        can_split(Table, Node),
        drafts(Table, Node, Budget, Drafts),
        findbest(member(Price-Each, Drafts), Each, -Price, Best, _, [margin(1.0e-9)]),
        Best = node(Weights, Split, Branches)
    ->  children(Node, Split, Children),
        improved(Table, Children, Branches, Budget, Subtrees),
        Tree = node(Weights, Split, Subtrees)
    ;   tip(Table, Node, Tree)
    ).

% The kinds of opening are independent, so they can be shared among threads.
drafts(Table, Node, Budget, Drafts) :-
    Node = at(Set, _),
    cached_splits(Table, Set, Splits),
    findall(likely(Split), member(_-Split, Splits), Likely),
    append(Likely, [isolating, interacting, interacting_below], Kinds),
    get_dict(settings, Table, Settings),
    get_dict(jobs, Settings, Jobs),
    parallel_maplist(Jobs, kind_drafts(Table, Node-Splits, Budget), Kinds, Lists),
    append(Lists, Drafts).

kind_drafts(Table, Node-Splits, Budget, Kind, Drafts) :-
    findall(Price-Tree, ( opening(Kind, Table, Node-Splits, Budget, Opening),
                          finished(Table, Node, Opening, Budget, Tree),
                          tree_price(Table, Tree, Price)
                        ),
            Drafts).

% An opening is the splits to make first, each in all the branches of the one before.
opening(likely(Split), _, _, _, [Split]).
% Entropy would halve the classes, but with few leaves it may pay to set one class apart.
opening(isolating, Table, at(Set, _)-Likely, _, [Split]) :-
    class_counts(Table, Set, [_, _, _|_]),
    _{gini: Gini, columns: Columns} :< Table,
    put_dict(_{measure: Gini, charge: 0}, Table, ByGini),
    ranked_splits(ByGini, Columns, Set, Splits),
    limit(3, member(_-Split, Splits)),
    \+ memberchk(_-Split, Likely).
opening(interacting, Table, at(Set, _)-_, Budget, Opening) :-
    interacting_splits(Table, Set, Budget, Opening).
% The best test may settle one branch outright, and leave an interaction in the other.
opening(interacting_below, Table, Node-[_-Best|_], Budget, [Best|Below]) :-
    children(Node, Best, Children),
    include(can_split(Table), Children, [at(Rest, _)]),
    Left is Budget - 1,
    interacting_splits(Table, Rest, Left, Below).

% The tree is grown to twice the budget, and cut back to its best part.
finished(Table, Node, Opening, Budget, Tree) :-
    report_progress(searching, 0),
    phrase(opened(Opening, Table, Node, Grown), Open),
    Growth is 2 * Budget - 2,
    greedy_tree(cached_splits(Table), Table, Open, Growth),
    cheapest_within(leaf_price(Table), Budget, Grown, Tree).

opened(Opening, Table, Node, Tree) -->
    (   { Opening = [Split|Later], can_split(Table, Node) }
    ->  { forked(Table, Node, Split, Tree, [Yes-First, No-Second]) },
        opened(Later, Table, Yes, First),
        opened(Later, Table, No, Second)
    ;   [Node-Tree]
    ).

% The first branch may use any leaves that the draft left over, and the second what is left.
improved(Table, [Yes, No], [DraftYes, DraftNo], Budget, [First, Second]) :-
    grown_leaves(DraftNo, Reserved),
    ForYes is Budget - Reserved,
    no_worse(Table, Yes, ForYes, DraftYes, First),
    grown_leaves(First, Used),
    ForNo is Budget - Used,
    no_worse(Table, No, ForNo, DraftNo, Second).

no_worse(Table, Node, Budget, Draft, Tree) :-
    best_subtree(Table, Node, Budget, Found),
    maplist(tree_price(Table), [Draft, Found], [Before, After]),
    (   After < Before
    ->  Tree = Found
    ;   Tree = Draft
    ).

%!  greedy_tree(:Splits, +Table, +Open:list(pair), +Growth:integer) is det.
%
%   Open has Node-Subtree for the open nodes of a tree. Up to Growth of them and their
%   descendants are split, the most gainful first, by call(Splits, Set, Ranked).

greedy_tree(Splits, Table, Open, Growth) :-
    empty_heap(Empty),
    foldl(queued(Splits, Table), Open, Empty, Heap),
    grown(Splits, Table, Growth, Heap).

queued(Splits, Table, Node-Tree, Heap0, Heap) :-
    Node = at(Set, _),
    (   can_split(Table, Node),
        call(Splits, Set, [Gain-Split|_]),
        Gain > 1.0e-9
    ->  Priority is -Gain,
        add_to_heap(Heap0, Priority, waiting(Node, Split, Tree), Heap)
    ;   tip(Table, Node, Tree),
        Heap = Heap0
    ).

grown(Splits, Table, Growth, Heap0) :-
    (   get_from_heap(Heap0, _, waiting(Node, Split, Tree), Heap1)
    ->  (   Growth > 0
        ->  forked(Table, Node, Split, Tree, Open),
            foldl(queued(Splits, Table), Open, Heap1, Heap)
        ;   tip(Table, Node, Tree),
            Heap = Heap1
        ),
        Left is Growth - 1,
        grown(Splits, Table, Left, Heap)
    ;   true
    ).

can_split(Table, at(Set, Depth)) :-
    get_dict(settings, Table, Settings),
    \+ ( get_dict(max_depth, Settings, Most), Depth >= Most ),
    class_counts(Table, Set, [_, _|_]).

children(at(Set, Depth), Split, [at(Yes, Deeper), at(No, Deeper)]) :-
    parted(Split, Set, Yes, No),
    Deeper is Depth + 1.

tip(Table, at(Set, _), tip(Weights)) :-
    class_counts(Table, Set, Weights).

forked(Table, Node, Split, node(Weights, Split, [First, Second]), [Yes-First, No-Second]) :-
    tip(Table, Node, tip(Weights)),
    children(Node, Split, [Yes, No]).

% Splits are the best few for Set. Many subtrees share a node, so the `cache` keeps them.
cached_splits(Table, Set, Splits) :-
    _{cache: Cache, columns: Columns} :< Table,
    (   with_mutex(pyid3_small_cache, trie_lookup(Cache, Set, Known))
    ->  Splits = Known
    ;   ranked_splits(Table, Columns, Set, All),
        tests_to_try(Count),
        findall(Split, limit(Count, member(Split, All)), Kept),
        with_mutex(pyid3_small_cache, trie_update(Cache, Set, Kept)),
        Splits = Kept
    ).

% A leaf costs the mean of its loss and its Gini impurity, which tells apart trees that make
% about the same errors. A `penalty` for each leaf, and for each further term of a sum,
% stops the tree from growing to fit noise.
tree_price(Table, tip(Weights), Price) :-
    leaf_price(Table, Weights, Price).
tree_price(Table, node(_, split(Test, _), Subtrees), Price) :-
    maplist(tree_price(Table), Subtrees, Prices),
    sum_list(Prices, Below),
    (   Test = le(sum([_|Further]), _)
    ->  length(Further, Count),
        get_dict(penalty, Table, Penalty),
        Price is Below + Count * Penalty
    ;   Price = Below
    ).

leaf_price(Table, Weights, Price) :-
    _{settings: Settings, gini: Gini, penalty: Penalty} :< Table,
    get_dict(objective, Settings, Objective),
    leaf_loss(Objective, Weights, Loss),
    impurity(Gini, Weights, Impurity),
    Price is (Loss + Impurity) / 2 + Penalty.

% In a parity problem no test has any gain, so looking ahead would find it only by luck. So if
% no split of Set explains a tenth of its entropy, sets of two to four are tried together.
% Splits are the fewest that explain a third of it, beyond chance.
interacting_splits(Table, Set, Budget, Splits) :-
    Budget >= 4,
    cached_splits(Table, Set, [Gain-_|_]),
    information(Table, Set, 0, Bits),
    Gain < Bits / 10,
    get_dict(columns, Table, Columns),
    findall(Halving, ( member(Column, Columns), halving(Table, Set, Column, Halving) ), Halvings),
    length(Halvings, Count),
    between(2, 4, Size),
    1 << Size =< Budget,
    Sets is exp(lgamma(Count + 1) - lgamma(Size + 1) - lgamma(max(0, Count - Size) + 1)),
    most_sets(Most),
    Sets =< Most,
    Floor is log(max(1, Sets)) / log(2) + (1 << Size) - 2 * Bits / 3,
    findbest(( cells(Size, Halvings, [Set], Each, Cells),
               foldl(information(Table), Cells, 0, Left)
             ),
             Each, -Left, Splits, _, [floor(Floor)]),
    !.

% A column is tested near its middle, since its best cut alone would be a matter of chance.
halving(Table, Set, Column, Split) :-
    (   Column = cuts(Known, Cuts, Bits)
    ->  Half is popcount(Set /\ Known) / 2,
        findbest(( arg(Index, Cuts, cut(_, Yes)), Off is abs(popcount(Set /\ Yes) - Half) ),
                 Index, -Off, Middle, _),
        arg(Middle, Cuts, Cut),
        Narrowed = cuts(Known, cuts(Cut), Bits)
    ;   Column = values(Known, N, [A, B, C])    % each of three values has its turn
    ->  member(Value-Side, [A, B, C]),
        Narrowed = cuts(Known, cuts(cut(eq(attr(N), Value), Side)), 0)
    ;   Narrowed = Column
    ),
    ranked_splits(Table, [Narrowed], Set, [_-Split]).

cells(0, _, Cells, [], Cells) :-
    !.
cells(Size, Halvings, Cells0, [Split|Splits], Cells) :-
    append(_, [Split|Later], Halvings),
    foldl(halved(Split), Cells0, Cells1, []),
    Left is Size - 1,
    cells(Left, Later, Cells1, Splits, Cells).

halved(Split, Set, [Yes, No|Rest], Rest) :-
    parted(Split, Set, Yes, No).

information(Table, Set, Bits0, Bits) :-
    class_counts(Table, Set, Weights),
    impurity(entropy, Weights, Own),
    Bits is Bits0 + Own.
