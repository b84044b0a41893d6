:- module(pyid3_small_search,
          [ best_tree/4,                % +Board, +Node, +Budget, -Tree
            greedy_tree/4               % :Splits, +Board, +Open, +Growth
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).
:- use_module(library(lists), [append/2, append/3, member/2, sum_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../target/impurity', [impurity/3]).
:- use_module('../../target/objective', [leaf_loss/3]).
:- use_module('../../workers', [report_progress/2, shared_out/4, with_workers/4]).
:- use_module('../prune/prune', [cheapest_within/4]).
:- use_module(board, [class_counts/3]).
:- use_module(splits, [parted/4, ranked_splits/4]).
:- set_prolog_flag(optimise, true).

/** <module> The search for the best tree within a budget of leaves

The greedy learner takes the test that looks best by itself. This one takes the test
that leads to the best _subtree_, which it finds by finishing the tree greedily below each
of the likelier tests. It then improves each branch in the same way.

A _node_ is at(Set, Depth). A tree is tip(Weights) or node(Weights, Split, [Yes, No]).
*/

:- meta_predicate greedy_tree(2, +, +, +).

tests_to_try(6).

%!  best_tree(+Board, +Node, +Budget:integer, -Tree) is det.
%
%   Tree has at most Budget leaves.

best_tree(Board0, Node, Budget, Tree) :-
    get_dict(settings, Board0, Settings),
    get_dict(jobs, Settings, Jobs),
    setup_call_cleanup(trie_new(Cache),
                       ( put_dict(cache, Board0, Cache, Board),
                         with_workers(Jobs, Board, Workers,
                                      best_subtree(Board-Workers, Node, Budget, Tree))
                       ),
                       trie_destroy(Cache)).

best_subtree(Board-Workers, Node, Budget, Tree) :-
    (   Budget > 1,
        can_split(Board, Node),
        drafts(Board-Workers, Node, Budget, Drafts),
        findbest(member(Price-Each, Drafts), Each, -Price, Best, _, [margin(1.0e-9)]),
        Best = node(Weights, Split, Branches)
    ->  children(Node, Split, Children),
        improved(Board-Workers, Children, Branches, Budget, Subtrees),
        Tree = node(Weights, Split, Subtrees)
    ;   tip(Board, Node, Tree)
    ).

% Each lead is followed apart from the others, so they can be shared among threads.
drafts(Board-Workers, Node, Budget, Drafts) :-
    Node = at(Set, _),
    cached_splits(Board, Set, Splits),
    findall(likely(Split), member(_-Split, Splits), Likely),
    append(Likely, [isolating, hidden, masked], Leads),
    shared_out(Workers, lead_drafts(Node, Budget), Leads, Lists),
    append(Lists, Drafts).

lead_drafts(Node, Budget, Board, Lead, Drafts) :-
    Node = at(Set, _),
    cached_splits(Board, Set, Splits),
    findall(Price-Tree, ( opening(Lead, Board, Node-Splits, Budget, Opening),
                          finished(Board, Node, Opening, Budget, Tree),
                          tree_price(Board, Tree, Price)
                        ),
            Drafts).

% An opening is the splits to make first, each in all the branches of the one before.
opening(likely(Split), _, _, _, [Split]).
opening(isolating, Board, at(Set, _)-Splits, _, [Split]) :-
    isolating_split(Board, Set, Split),
    \+ memberchk(_-Split, Splits).
opening(hidden, Board, at(Set, _)-Splits, Budget, Opening) :-
    hidden_splits(Board, Set-Splits, Budget, Opening).
opening(masked, Board, Node-Splits, Budget, Opening) :-
    masked_splits(Board, Node, Splits, Budget, Opening).

% Entropy would halve the classes, but with few leaves it may pay to set one class apart.
isolating_split(Board, Set, Split) :-
    class_counts(Board, Set, [_, _, _|_]),
    _{gini: Gini, columns: Columns} :< Board,
    put_dict(_{measure: Gini, charge: 0}, Board, ByGini),
    ranked_splits(ByGini, Columns, Set, Splits),
    limit(3, member(_-Split, Splits)).

% A test that settles one branch outright may mask hidden ones in the other.
masked_splits(Board, Node, [_-Best|_], Budget, [Best|Hidden]) :-
    children(Node, Best, Children),
    include(can_split(Board), Children, [at(Rest, _)]),
    cached_splits(Board, Rest, Splits),
    Left is Budget - 1,
    hidden_splits(Board, Rest-Splits, Left, Hidden).

% The tree is grown to twice the budget, and cut back to its best part.
finished(Board, Node, Opening, Budget, Tree) :-
    report_progress(searching, 0),
    phrase(opened(Opening, Board, Node, Grown), Open),
    Growth is 2 * Budget - 2,
    greedy_tree(cached_splits(Board), Board, Open, Growth),
    cheapest_within(leaf_price(Board), Budget, Grown, Tree).

opened(Opening, Board, Node, Tree) -->
    (   { Opening = [Split|Later], can_split(Board, Node) }
    ->  { forked(Board, Node, Split, Tree, [Yes-First, No-Second]) },
        opened(Later, Board, Yes, First),
        opened(Later, Board, No, Second)
    ;   [Node-Tree]
    ).

% The first branch may use any leaves that the draft left over, and the second what is left.
improved(Search, [Yes, No], [DraftYes, DraftNo], Budget, [First, Second]) :-
    grown_leaves(DraftNo, Reserved),
    ForYes is Budget - Reserved,
    no_worse(Search, Yes, ForYes, DraftYes, First),
    grown_leaves(First, Used),
    ForNo is Budget - Used,
    no_worse(Search, No, ForNo, DraftNo, Second).

no_worse(Board-Workers, Node, Budget, Draft, Tree) :-
    best_subtree(Board-Workers, Node, Budget, Found),
    maplist(tree_price(Board), [Draft, Found], [Before, After]),
    (   After < Before
    ->  Tree = Found
    ;   Tree = Draft
    ).

%!  greedy_tree(:Splits, +Board, +Open:list(pair), +Growth:integer) is det.
%
%   Open has Node-Subtree for the open nodes of a tree. Up to Growth of them and their
%   descendants are split, the most gainful first, by call(Splits, Set, Ranked).

greedy_tree(Splits, Board, Open, Growth) :-
    empty_heap(Empty),
    foldl(queued(Splits, Board), Open, Empty, Heap),
    grown(Splits, Board, Growth, Heap).

queued(Splits, Board, Node-Tree, Heap0, Heap) :-
    Node = at(Set, _),
    (   can_split(Board, Node),
        call(Splits, Set, [Gain-Split|_]),
        Gain > 1.0e-9
    ->  Priority is -Gain,
        add_to_heap(Heap0, Priority, waiting(Node, Split, Tree), Heap)
    ;   tip(Board, Node, Tree),
        Heap = Heap0
    ).

grown(Splits, Board, Growth, Heap0) :-
    (   get_from_heap(Heap0, _, waiting(Node, Split, Tree), Heap1)
    ->  (   Growth > 0
        ->  forked(Board, Node, Split, Tree, Open),
            foldl(queued(Splits, Board), Open, Heap1, Heap)
        ;   tip(Board, Node, Tree),
            Heap = Heap1
        ),
        Left is Growth - 1,
        grown(Splits, Board, Left, Heap)
    ;   true
    ).

can_split(Board, at(Set, Depth)) :-
    get_dict(settings, Board, Settings),
    \+ ( get_dict(max_depth, Settings, Most), Depth >= Most ),
    class_counts(Board, Set, [_, _|_]).

children(at(Set, Depth), Split, [at(Yes, Deeper), at(No, Deeper)]) :-
    parted(Split, Set, Yes, No),
    Deeper is Depth + 1.

tip(Board, at(Set, _), tip(Weights)) :-
    class_counts(Board, Set, Weights).

forked(Board, Node, Split, node(Weights, Split, [First, Second]), [Yes-First, No-Second]) :-
    tip(Board, Node, tip(Weights)),
    children(Node, Split, [Yes, No]).

%!  cached_splits(+Board, +Set:integer, -Splits:list(pair)) is det.
%
%   Splits are the best few for Set. Many subtrees share a node, so the `cache` keeps them.

cached_splits(Board, Set, Splits) :-
    _{cache: Cache, columns: Columns} :< Board,
    (   with_mutex(pyid3_small_cache, trie_lookup(Cache, Set, Known))
    ->  Splits = Known
    ;   ranked_splits(Board, Columns, Set, All),
        tests_to_try(Count),
        findall(Split, limit(Count, member(Split, All)), Kept),
        with_mutex(pyid3_small_cache, trie_update(Cache, Set, Kept)),
        Splits = Kept
    ).

%!  tree_price(+Board, +Tree, -Price:number) is det.
%
%   A leaf costs the mean of its loss and its Gini impurity, which tells apart trees that
%   make about the same errors. It also pays a `fee`, so that noise buys no leaves,
%   and so does each further term of a sum.

tree_price(Board, tip(Weights), Price) :-
    leaf_price(Board, Weights, Price).
tree_price(Board, node(_, split(Test, _), Subtrees), Price) :-
    maplist(tree_price(Board), Subtrees, Prices),
    sum_list(Prices, Below),
    (   Test = le(sum([_|Further]), _)
    ->  length(Further, Count),
        get_dict(fee, Board, Fee),
        Price is Below + Count * Fee
    ;   Price = Below
    ).

:- public leaf_price/3.

leaf_price(Board, Weights, Price) :-
    _{settings: Settings, gini: Gini, fee: Fee} :< Board,
    get_dict(objective, Settings, Objective),
    leaf_loss(Objective, Weights, Loss),
    impurity(Gini, Weights, Impurity),
    Price is (Loss + Impurity) / 2 + Fee.

/* Tests that tell nothing alone, and much together

In a parity problem no test has any gain, so looking ahead from the likelier ones would
find it only by luck. Where no test stands out, sets of two to four are tried together.
*/

most_sets(3000).

%!  hidden_splits(+Board, +Ranked:pair, +Budget:integer, -Splits:list) is semidet.
%
%   Ranked is Set-Splits, with the best splits of Set. If none of them explains a tenth of
%   its entropy, Splits are the fewest that together explain a third of it, beyond chance.

hidden_splits(Board, Set-[Gain-_|_], Budget, Splits) :-
    Budget >= 4,
    information(Board, Set, 0, Bits),
    Gain < Bits / 10,
    get_dict(columns, Board, Columns),
    findall(Halving, ( member(Column, Columns), halving(Board, Set, Column, Halving) ), Halvings),
    length(Halvings, Count),
    between(2, 4, Size),
    1 << Size =< Budget,
    Sets is exp(lgamma(Count + 1) - lgamma(Size + 1) - lgamma(max(0, Count - Size) + 1)),
    most_sets(Most),
    Sets =< Most,
    Floor is log(max(1, Sets)) / log(2) + (1 << Size) - 2 * Bits / 3,
    findbest(( cells(Size, Halvings, [Set], Each, Cells),
               foldl(information(Board), Cells, 0, Left)
             ),
             Each, -Left, Splits, _, [floor(Floor)]),
    !.

% A column is tested near its middle, since its best cut alone would be a matter of chance.
halving(Board, Set, Column, Split) :-
    (   Column = cuts(Known, Cuts, Bits)
    ->  Half is popcount(Set /\ Known) / 2,
        findbest(( arg(Index, Cuts, cut(_, Yes)), Off is abs(popcount(Set /\ Yes) - Half) ),
                 Index, -Off, Middle, _, []),
        arg(Middle, Cuts, Cut),
        Narrowed = cuts(Known, cuts(Cut), Bits)
    ;   Column = values(Known, N, [A, B, C])    % each of three values has its turn
    ->  member(Value-Side, [A, B, C]),
        Narrowed = cuts(Known, cuts(cut(eq(attr(N), Value), Side)), 0)
    ;   Narrowed = Column
    ),
    ranked_splits(Board, [Narrowed], Set, [_-Split]).

cells(0, _, Cells, [], Cells) :-
    !.
cells(Size, Halvings, Cells0, [Split|Splits], Cells) :-
    append(_, [Split|Later], Halvings),
    foldl(halved(Split), Cells0, Cells1, []),
    Left is Size - 1,
    cells(Left, Later, Cells1, Splits, Cells).

halved(Split, Set, [Yes, No|Rest], Rest) :-
    parted(Split, Set, Yes, No).

information(Board, Set, Bits0, Bits) :-
    class_counts(Board, Set, Weights),
    impurity(entropy, Weights, Own),
    Bits is Bits0 + Own.
