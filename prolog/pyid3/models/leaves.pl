:- module(pyid3_leaves,
          [ smoothed_tree/2,            % +Tree0, -Tree
            decided_leaf/5,             % +Costs, +Weights, +Facts, +Given, -Leaf
            with_remainder/3,           % +Body, +Votes, -Parts
            remainder_shared/3,         % +Classes, +Votes, -Parts
            remainder/2,                % +Votes, -Rest
            knowing_classes/3           % +Classes, +Body0, -Body
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, subtract/3]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../target/classes', [cheapest/3]).
:- use_module('../target/weights', [class_share/3, class_weight/3, majority/3, total_weight/2]).
:- use_module(kinds, [model_says/2]).
:- use_module(nodes).
:- set_prolog_flag(optimise, true).

/** <module> What a leaf says, where that is not just what its weights say */

/* Honest probabilities for small leaves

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
    ;   tree_fact(Tree0, class_weights(Factors))
    ->  smoothed(Costs, weighted(Factors, Factors), Tree0, Tree)
    ;   Costs == loss(poisson)
    ->  smoothed(Costs, events(Tree0), Tree0, Tree)
    ;   Tree = Tree0
    ).

% Prior is what a node imagines: cases(Count, Shares), or events(Above) like those of that node.
% Under weighted(Factors, Above), as in an imported tree, each case counts by its class's factor.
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
prior_below(weighted(Factors, Above), _, Weights, weighted(Factors, Nearest)) :-
    ( Weights == [] -> Nearest = Above ; Nearest = Weights ).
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
leaf_shares(weighted(Factors, Above), Own, _, Shares) :-
    ( Own == [] -> Weights = Above ; Weights = Own ),
    findall(Class-Scaled, ( member(Class-Weight, Weights),
                            ( memberchk(Class-Factor, Factors) -> true ; Factor = 1 ),
                            Scaled is Weight * Factor
                          ),
            Weighted),
    findall(Class-Share, ( member(Class-_, Weighted), class_share(Weighted, Class, Share) ),
            Shares).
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

/* The probability that a hand-written leaf leaves over

leaf(yes, 0.4) gives 0.4 to yes, and does not say where the rest goes. The other
classes share it equally. This changes only the probabilities that are reported:
the class is still decided by what the leaves themselves say, their _votes_.
*/

%!  with_remainder(+Body, +Votes:list(pair), -Parts:list(pair)) is det.
%!  remainder_shared(+Classes:list, +Votes:list(pair), -Parts:list(pair)) is det.
%
%   Parts adds to Votes a share of what they leave over for each of the Classes,
%   or each class in Body, that has no vote. If all have one, Votes are scaled up.

with_remainder(Body, Votes, Parts) :-
    (   remainder(Votes, _)
    ->  body_classes(Body, Classes),
        remainder_shared(Classes, Votes, Parts)
    ;   Parts = Votes
    ).

remainder_shared(Classes, Votes, Parts) :-
    (   remainder(Votes, Rest)
    ->  pairs_keys(Votes, Named),
        subtract(Classes, Named, Others),
        length(Others, Count),
        (   Count > 0
        ->  findall(Class-Part, ( member(Class, Others), Part is Rest / Count ), Extra),
            append(Votes, Extra, Parts)
        ;   Votes = [_]                 % no other class is known that could take the rest
        ->  Parts = Votes
        ;   findall(Class-Part, ( member(Class-Vote, Votes), Part is Vote / (1 - Rest) ), Parts)
        )
    ;   Parts = Votes
    ).

%!  remainder(+Votes:list(pair), -Rest:number) is semidet.

remainder(Votes, Rest) :-
    total_weight(Votes, Total),
    Rest is 1 - Total,
    Rest > 1.0e-9.

body_classes(Body, Classes) :-
    findall(Class, ( model_says(Body, node(Tree)), names_class(Tree, Class) ), Found),
    sort(Found, Classes).

names_class(Tree, Class) :-
    tree_node(Tree, Facts, Node),
    (   Node = leaf(Class, _)
    ;   member(weights(Weights), Facts),
        member(Class-_, Weights)
    ;   member(classes(Classes), Facts),
        member(Class, Classes)
    ).

%!  knowing_classes(+Classes:list, +Body0, -Body) is det.
%
%   Body names all the Classes if a leaf has a remainder for them to share. It
%   then gives the same probabilities apart from its schema as with it.

knowing_classes(Classes, Body0, Body) :-
    (   once(( model_says(Body0, node(Leaf)), leaves_remainder(Leaf) )),
        body_classes(Body0, Named),
        subtract(Classes, Named, [_|_])
    ->  model_says(Body0, root(Root, seen([classes(Classes)|Facts], Node), Body)),
        tree_node(Root, Facts, Node)
    ;   Body = Body0
    ).

leaves_remainder(Leaf) :-
    tree_node(Leaf, _, leaf(Class, Certainty)),
    Certainty < 1,
    \+ ( tree_weights(Leaf, Weights), ( Weights == [] ; majority(Weights, Class, _) ) ).
