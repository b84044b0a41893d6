:- module(pyid3_small_search,
          [ with_cache/4,               % +Most, +Table0, -Table, :Goal
            finished/5,                 % +Table, +Node, +Opening, +Budget, -Tree
            best_tree/4,                % +Table, +Node, +Budget, -Tree
            exactly_improved/6,         % +Table, +Node, +Budget, +Steps, +Tree0, -Tree
            tree_price/3                % +Table, +Tree, -Price
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).
:- use_module(library(lists), [member/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../target/impurity', [impurity/3]).
:- use_module('../../target/objective', [leaf_loss/3]).
:- use_module('../../workers', [parallel_maplist/4, report_progress/2]).
:- use_module('../prune/prune', [cheapest_within/4]).
:- use_module(exact, [shallow_opening/6]).
:- use_module(splits, [class_counts/3, parted/4, ranked_splits/5]).
:- set_prolog_flag(optimise, true).

/** <module> Look-ahead search for the best tree within a budget of leaves

The greedy learner takes the test that looks best by itself. This one takes the test that leads
to the best _subtree_. It makes a _draft_ from each of the likelier tests, by finishing the tree
greedily below it, and keeps the cheapest. It then improves each branch in the same way.

A _node_ is at(Set, Depth), where Depth more tests are allowed. A tree is tip(Weights) or
node(Weights, Split, [Yes, No]). An opening is as in `exact.pl`.
*/

:- meta_predicate with_cache(+, +, -, 0).

tests_to_try(5).

%!  with_cache(+Most:integer, +Table0, -Table, :Goal) is semidet.
%
%   Many subtrees share a node, so within Goal the table keeps the best splits of each, at Most so
%   many. The other predicates here need that.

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

%!  best_tree(+Table, +Node, +Budget:integer, -Tree) is det.
%
%   Tree has at most Budget leaves. Only the drafts at the root are worth sharing among threads.

best_tree(Table, Node, Budget, Tree) :-
    get_dict(settings, Table, Settings),
    get_dict(jobs, Settings, Jobs),
    best_subtree(Table, Jobs, Node, Budget, Tree).

best_subtree(Table, Jobs, Node, Budget, Tree) :-
    (   Budget > 1,
        can_split(Table, Node),
        findall(fork(Split, open, open), first_split(Table, Node, Split), Openings),
        parallel_maplist(Jobs, draft(Table, Node, Budget), Openings, Drafts),
        findbest(member(Price-Each, Drafts), Each, -Price, Best, _, [margin(1.0e-9)]),
        Best = node(_, _, _)
    ->  branches_improved(no_worse(Table), Node, Budget, Best, Tree)
    ;   tip(Table, Node, Tree)
    ).

% Entropy would halve the classes, but with few leaves it may pay to set one class apart.
first_split(Table, at(Set, _), Split) :-
    _{gini: Gini, columns: Columns} :< Table,
    tests_to_try(Count),
    ranked_splits(Table, Columns, Set, Count, Likely),
    (   Likely = [Most-_|_],
        member(Gain-Split, Likely),
        Gain >= min(Most, Most / 3)
    ;   Gini \= banded(_, _, _),
        class_counts(Table, Set, [_, _, _|_]),
        put_dict(_{measure: Gini, charge: 0}, Table, ByGini),
        ranked_splits(ByGini, Columns, Set, 2, Isolating),
        member(_-Split, Isolating),
        \+ memberchk(_-Split, Likely)
    ).

draft(Table, Node, Budget, Opening, Price-Tree) :-
    finished(Table, Node, Opening, Budget, Tree),
    tree_price(Table, Tree, Price).

% The first branch may use any leaves that the tree left over, and the second what is left.
branches_improved(Improve, Node, Budget, node(Weights, Split, [Yes0, No0]),
                  node(Weights, Split, [Yes, No])) :-
    children(Node, Split, [First, Second]),
    grown_leaves(No0, Reserved),
    ForYes is Budget - Reserved,
    call(Improve, First, ForYes, Yes0, Yes),
    grown_leaves(Yes, Used),
    ForNo is Budget - Used,
    call(Improve, Second, ForNo, No0, No).

no_worse(Table, Node, Budget, Draft, Tree) :-
    best_subtree(Table, 1, Node, Budget, Found),
    maplist(tree_price(Table), [Draft, Found], [Before, After]),
    ( After < Before -> Tree = Found ; Tree = Draft ).

%!  exactly_improved(+Table, +Node, +Budget:integer, +Steps:integer, +Tree0, -Tree) is det.
%
%   Tests that help only together, as in parity, escape both greed and looking ahead. So an exact
%   search of about so many Steps is tried at Node, and with fewer at the nodes below it. It gets
%   more where no test explains much alone. The best of so many trees fits some noise, and must
%   therefore beat Tree0 by more than chance would allow.

exactly_improved(Table, Node, Budget, Steps, Tree0, Tree) :-
    (   Steps < 1000
    ->  Tree = Tree0
    ;   Fewer is Steps // 4,
        (   Tree0 = node(_, _, _)
        ->  branches_improved(exactly_within(Table, Fewer), Node, Budget, Tree0, Tree1)
        ;   Tree1 = Tree0
        ),
        maplist(tree_price(Table), [Tree0, Tree1], [Greedy, Improved]),
        Bar is min(Greedy - 2 * sqrt(Greedy), Improved),
        ( exact_tree(Table, Node, Budget, Steps, Bar, Found) -> Tree = Found ; Tree = Tree1 )
    ).

exact_tree(Table, Node, Budget, Steps, Bar, Tree) :-
    Bar >= 1,
    Node = at(Set, Depth),
    (   cached_splits(Table, Set, [Gain-_|_]),
        Gain > popcount(Set) / 12
    ->  Allowed = Steps
    ;   Allowed is 6 * Steps
    ),
    shallow_opening(Table, Set, Depth, Budget, Allowed, Opening),
    draft(Table, Node, Budget, Opening, Price-Tree),
    Price < Bar.

exactly_within(Table, Steps, Node, Budget, Tree0, Tree) :-
    exactly_improved(Table, Node, Budget, Steps, Tree0, Tree).

%!  finished(+Table, +Node, +Opening, +Budget:integer, -Tree) is det.
%
%   Tree is grown greedily from Opening, the most gainful node first, to well beyond Budget leaves.
%   It is then cut back to its best part.

finished(Table, Node, Opening, Budget, Tree) :-
    report_progress(searching, 0),
    empty_heap(Empty),
    opened(Table, Opening, Node-Grown, Empty, Heap),
    Growth is Budget + Budget // 2 - 2,
    grown(Table, Growth, Heap),
    cheapest_within(leaf_price(Table), Budget, Grown, Tree).

opened(Table, Opening, Node-Tree, Heap0, Heap) :-
    Node = at(Set, _),
    (   Opening = fork(Split, First, Second)
    ->  forked(Table, Node, Split, Tree, [Yes, No]),
        opened(Table, First, Yes, Heap0, Heap1),
        opened(Table, Second, No, Heap1, Heap)
    ;   can_split(Table, Node),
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
        ->  forked(Table, Node, Split, Tree, Open),
            foldl(opened(Table, open), Open, Heap1, Heap)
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

children(at(Set, Depth), Split, [at(Yes, Left), at(No, Left)]) :-
    parted(Split, Set, Yes, No),
    Left is Depth - 1.

tip(Table, at(Set, _), tip(Weights)) :-
    class_counts(Table, Set, Weights).

forked(Table, Node, Split, node(Weights, Split, [First, Second]), [Yes-First, No-Second]) :-
    tip(Table, Node, tip(Weights)),
    children(Node, Split, [Yes, No]).

%!  tree_price(+Table, +Tree, -Price:number) is det.
%
%   A leaf costs the mean of its loss and its Gini impurity, which tells apart trees that make
%   about the same errors. A `penalty` for each leaf, and for every few bits that it took to
%   choose a column, stops the tree from growing to fit noise.

tree_price(Table, tip(Weights), Price) :-
    leaf_price(Table, Weights, Price).
tree_price(Table, node(_, split(_, Bits, _), [Yes, No]), Price) :-
    tree_price(Table, Yes, First),
    tree_price(Table, No, Second),
    get_dict(penalty, Table, Penalty),
    Price is First + Second + Penalty * Bits / 4.

leaf_price(Table, Weights, Price) :-
    _{objective: Objective, gini: Gini, penalty: Penalty} :< Table,
    impurity(Gini, Weights, Impurity),
    ( Gini = banded(_, _, _) -> Loss = Impurity ; leaf_loss(Objective, Weights, Loss) ),
    Price is (Loss + Impurity) / 2 + Penalty.
