:- module(pyid3_leaves,
          [ settled_tree/4,             % +Schema, +Constraints, +Tree0, -Tree
            without_idle_tests/2,       % +Tree0, -Tree
            collapsed/2                 % +Tree, -Leaf
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../costs', [cheapest/3]).
:- use_module('../weights', [class_share/3]).
:- use_module(monotonic, [pooled_tree/4]).
:- use_module(nodes).

/** <module> Settling the leaves of a tree term, once its tests and weights are known */

%!  settled_tree(+Schema, +Constraints:list(pair), +Tree0, -Tree) is det.
%
%   Tree keeps the monotonic Constraints, and each leaf has the class and the certainty
%   that follow from its weights. A leaf that was relabelled keeps its class.

settled_tree(Schema, Constraints, Tree0, Tree) :-
    pooled_tree(Schema, Constraints, Tree0, Pooled),
    tree_costs(Pooled, Costs),
    decided(Costs, [], Pooled, Tree).

decided(Costs, Above, Tree0, Tree) :-
    Tree0 = seen(Facts, Node),
    once(( member(Fact, [pooled(Weights), weights(Weights)]), memberchk(Fact, Facts), Weights \== []
         ; Weights = Above
         )),
    (   Node = leaf(Given, _)
    ->  (   memberchk(decided_by(hand), Facts)
        ->  Class = Given
        ;   cheapest(Costs, Weights, Class)
        ),
        class_share(Weights, Class, Certainty),
        Tree = seen(Facts, leaf(Class, Certainty))
    ;   tree_children(Tree0, Children0),
        (   memberchk(weights([]), Facts)
        ->  maplist(inheriting(Weights), Children0, Children1)
        ;   Children1 = Children0
        ),
        maplist(decided(Costs, Weights), Children1, Children),
        with_children(Tree0, Children, Tree)
    ).

% An empty leaf looks to its parent for weights, and after a recount that may be empty too.
inheriting(Weights, seen(Facts0, Node), seen(Facts, Node)) :-
    (   Node = leaf(_, _),
        \+ memberchk(pooled(_), Facts0)
    ->  append(Facts0, [pooled(Weights)], Facts)
    ;   Facts = Facts0
    ).

%!  without_idle_tests(+Tree0, -Tree) is det.
%
%   A test is idle if pooling has put all its leaves together.

without_idle_tests(Tree0, Tree) :-
    tree_children(Tree0, Children0),
    maplist(without_idle_tests, Children0, Children),
    (   Children = [_|_],
        maplist(pooled_leaf(Weights, Leaf), Children)
    ->  collapsed(Tree0, seen(Facts0, _)),
        (   memberchk(weights(Own), Facts0),
            msort(Own, Weights)
        ->  Facts = Facts0
        ;   append(Facts0, [pooled(Weights)], Facts)
        ),
        Tree = seen(Facts, Leaf)
    ;   with_children(Tree0, Children, Tree)
    ).

pooled_leaf(Weights, Leaf, seen(Facts, Leaf)) :-
    memberchk(pooled(Weights), Facts).

%!  collapsed(+Tree, -Leaf) is det.
%
%   Leaf has the facts of Tree, but for those about its test. Its class is left open.

collapsed(Tree, seen(Facts, leaf(_, _))) :-
    tree_node(Tree, All, _),
    exclude(about_the_test, All, Facts).

about_the_test(if_unknown(_)).
about_the_test(unknown_branch(_)).
about_the_test(background(_)).
