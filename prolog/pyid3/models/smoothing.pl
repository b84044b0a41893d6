:- module(pyid3_smoothing,
          [ smoothed_tree/2,            % +Tree0, -Tree
            leaf_weights/2              % +Facts, -Weights
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../target/costs', [cheapest/3]).
:- use_module('../target/weights', [class_share/3, class_weight/3, total_weight/2]).
:- use_module(nodes, [ node_spread/4, tree_children/2, tree_costs/2, tree_weights/2,
                       with_children/3 ]).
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
    (   Tree0 = seen(Facts, _),
        memberchk(smoothing(Count), Facts)
    ->  tree_costs(Tree0, Costs),
        tree_weights(Tree0, Weights),
        blended(Weights, 0, Weights, Shares),
        smoothed(Count-Costs, Shares, Tree0, Tree)
    ;   tree_costs(Tree0, loss(poisson))
    ->  never_zero(Tree0, Tree0, Tree)
    ;   Tree = Tree0
    ).

% That nothing has happened yet does not make it impossible. So such a leaf imagines half an event,
% at the rate and of the size that they have in the nearest node Above that saw any.
never_zero(Above0, Tree0, Tree) :-
    ( node_spread(Tree0, Own, _, _), Own > 0 -> Above = Tree0 ; Above = Above0 ),
    (   Tree0 = seen(Facts0, leaf(Given, _)),
        memberchk(weights([0-Exposure]), Facts0),
        node_spread(Above, Usual, _, Deviation),
        Deviation > 0
    ->  Exact is Usual / (1 + 2 * Exposure * (Usual / Deviation) ** 2),
        significant(3, Exact, Rate),
        exclude(subsumes_term(smoothed(_)), Facts0, Others),
        append(Others, [smoothed([Rate-1.0])], Facts),
        ( memberchk(decided_by(hand), Facts) -> Number = Given ; Number = Rate ),
        Tree = seen(Facts, leaf(Number, 1.0))
    ;   tree_children(Tree0, Children0),
        maplist(never_zero(Above), Children0, Children),
        with_children(Tree0, Children, Tree)
    ).

smoothed(Count-Costs, Above, Tree0, Tree) :-
    tree_weights(Tree0, Weights),
    (   Tree0 = seen(Facts0, leaf(Given, _))
    ->  leaf_shares(Weights, Count, Above, Costs, Shares),
        exclude(subsumes_term(smoothed(_)), Facts0, Others),
        append(Others, [smoothed(Shares)], Facts),
        ( memberchk(decided_by(hand), Facts) -> Class = Given ; cheapest(Costs, Shares, Class) ),
        class_share(Shares, Class, Certainty),
        Tree = seen(Facts, leaf(Class, Certainty))
    ;   blended(Weights, Count, Above, Shares),
        tree_children(Tree0, Children0),
        maplist(smoothed(Count-Costs, Shares), Children0, Children),
        with_children(Tree0, Children, Tree)
    ).

% Fewer cases are imagined where they would outvote the real ones. The shares are rounded, so that
% a leaf need not list every class that any node above it had.
leaf_shares(Weights, Count, Above, Costs, Shares) :-
    blended(Weights, Count, Above, Exact),
    findall(Class-Share,
            ( member(Class-Each, Exact), Share is round(Each * 1.0e6) / 1.0e6, Share > 0 ),
            Rounded),
    (   ( Weights == [] ; cheapest(Costs, Weights, Best), cheapest(Costs, Rounded, Best) )
    ->  Shares = Rounded
    ;   Count > 0.1
    ->  Fewer is Count / 2,
        leaf_shares(Weights, Fewer, Above, Costs, Shares)
    ;   Shares = Weights
    ).

blended(Weights, Count, Above, Shares) :-
    total_weight(Weights, Total),
    findall(Class-Share, ( member(Class-Prior, Above),
                           class_weight(Weights, Class, Own),
                           Share is (Own + Count * Prior) / (Total + Count)
                         ),
            Shares).

%!  leaf_weights(+Facts:list, -Weights:list(pair)) is semidet.
%
%   Weights are those in the Facts of a leaf, shared among the classes as any smoothing has it.

leaf_weights(Facts, Weights) :-
    memberchk(weights(Counted), Facts),
    (   memberchk(smoothed(Shares), Facts),
        Counted \== []
    ->  maplist(total_weight, [Counted, Shares], [Total, Whole]),
        findall(Class-Part, ( member(Class-Each, Shares), Part is Total * Each / Whole ), Weights)
    ;   Weights = Counted
    ).
