:- module(pyid3_smoothing,
          [ smoothed_tree/2,            % +Tree0, -Tree
            decided_leaf/5              % +Costs, +Weights, +Facts, +Given, -Leaf
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../target/costs', [cheapest/3]).
:- use_module('../target/weights', [class_share/3, class_weight/3, total_weight/2]).
:- use_module(nodes, [ node_spread/4, tree_children/2, tree_costs/2, tree_fact/2, tree_weights/2,
                       with_children/3, with_fact/3 ]).
:- set_prolog_flag(optimise, true).

/** <module> Honest probabilities for small leaves

Three cases of one class do not make it certain. So if the root has the fact smoothing(Count),
each node takes its probabilities from its own cases, and from Count imagined ones that have the
probabilities of its parent. This is the m-estimate. A leaf keeps them as smoothed(Shares), beside
its real weights, and those still choose its class.
*/

%!  smoothed_tree(+Tree0, -Tree) is det.
%
%   Every node of Tree0 must have its weights.

smoothed_tree(Tree0, Tree) :-
    tree_costs(Tree0, Costs),
    (   tree_fact(Tree0, smoothing(Count))
    ->  tree_weights(Tree0, Weights),
        blended(Weights, 0, Weights, Shares),
        smoothed(Costs, cases(Count, Shares), Tree0, Tree)
    ;   Costs == loss(poisson)
    ->  smoothed(Costs, events(Tree0), Tree0, Tree)
    ;   Tree = Tree0
    ).

% Prior is what a node imagines: cases(Count, Shares), or events(Above) like those of that node.
smoothed(Costs, Prior, Tree0, Tree) :-
    tree_weights(Tree0, Weights),
    (   Tree0 = seen(Facts0, leaf(Given, _)),
        leaf_shares(Prior, Weights, Costs, Shares)
    ->  with_fact(smoothed(Shares), Facts0, Facts),
        decided_leaf(Costs, Shares, Facts, Given, Tree)
    ;   prior_below(Prior, Tree0, Weights, Own),
        tree_children(Tree0, Children0),
        maplist(smoothed(Costs, Own), Children0, Children),
        with_children(Tree0, Children, Tree)
    ).

prior_below(cases(Count, Above), _, Weights, cases(Count, Shares)) :-
    blended(Weights, Count, Above, Shares).
prior_below(events(Above), Tree, _, events(Nearest)) :-
    ( node_spread(Tree, Rate, _, _), Rate > 0 -> Nearest = Tree ; Nearest = Above ).

% Fewer cases are imagined where they would outvote the real ones. The shares are rounded, so that
% a leaf need not list every class that any node above it had.
leaf_shares(cases(Count, Above), Weights, Costs, Shares) :-
    blended(Weights, Count, Above, Exact),
    findall(Class-Share,
            ( member(Class-Each, Exact), Share is round(Each * 1.0e6) / 1.0e6, Share > 0 ),
            Rounded),
    (   ( Weights == [] ; cheapest(Costs, Weights, Best), cheapest(Costs, Rounded, Best) )
    ->  Shares = Rounded
    ;   Count > 0.1
    ->  Fewer is Count / 2,
        leaf_shares(cases(Fewer, Above), Weights, Costs, Shares)
    ;   Shares = Weights
    ).
% That nothing has happened yet does not make it impossible. So such a leaf imagines half an event,
% at the rate and of the size that they have in the nearest node Above that saw any.
leaf_shares(events(Above), [0-Exposure], _, [Rate-1.0]) :-
    node_spread(Above, Usual, _, Deviation),
    Deviation > 0,
    Exact is Usual / (1 + 2 * Exposure * (Usual / Deviation) ** 2),
    significant(3, Exact, Rate).

blended(Weights, Count, Above, Shares) :-
    total_weight(Weights, Total),
    findall(Class-Share, ( member(Class-Prior, Above),
                           class_weight(Weights, Class, Own),
                           Share is (Own + Count * Prior) / (Total + Count)
                         ),
            Shares).

%!  decided_leaf(+Costs, +Weights:list(pair), +Facts:list, +Given, -Leaf) is det.
%
%   Leaf has Facts, and says what follows from Weights. If relabelled, it keeps its Given class.

decided_leaf(Costs, Weights, Facts, Given, seen(Facts, leaf(Class, Share))) :-
    ( memberchk(decided_by(hand), Facts) -> Class = Given ; cheapest(Costs, Weights, Class) ),
    ( Costs = loss(_) -> Share = 1.0 ; class_share(Weights, Class, Share) ).
