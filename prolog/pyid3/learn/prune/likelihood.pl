:- module(pyid3_likelihood,
          [ prune_by_likelihood/3,      % +Size, +Tree0, -Tree
            too_little_to_explain/2     % +Size, +Weights
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module('../../target/impurity', [impurity/3]).
:- set_prolog_flag(optimise, true).

/** <module> Pruning for good probabilities

The other kinds of pruning remove a test that changes no decision. But a test that parts
a risk of 1% from one of 5% is worth keeping if the tree is to rank cases. So here a tree
pays the bits that its probabilities need to spell out the classes of the training cases,
and a price for each leaf. The cheapest subtree is kept.
*/

%!  prune_by_likelihood(+Size:number, +Tree0, -Tree) is det.
%
%   Tree0 was grown on a table whose cases weigh Size.

prune_by_likelihood(Size, Tree0, Tree) :-
    leaf_price(Size, Price),
    cheapest_subtree(Price, Tree0, Tree, 0, _).

% Schwarz's criterion would ask for half the logarithm. A leaf comes a little dearer,
% because its test was the best of many.
leaf_price(Size, Bits) :-
    Bits is 0.6 * log(max(1, Size)) / log(2).

cheapest_subtree(Price, Tree0, Tree, Bits0, Bits) :-
    arg(1, Tree0, Weights),
    impurity(entropy, Weights, Unexplained),
    AsLeaf is Unexplained + Price,
    (   Tree0 = node(_, Test, Children0),
        foldl(cheapest_subtree(Price), Children0, Children, 0, AsTree),
        AsTree < AsLeaf - 1.0e-6
    ->  Tree = node(Weights, Test, Children),
        Bits is Bits0 + AsTree
    ;   Tree = tip(Weights),
        Bits is Bits0 + AsLeaf
    ).

%!  too_little_to_explain(+Size:number, +Weights) is semidet.
%
%   Not even a perfect test on cases with these Weights would pay for a further leaf.

too_little_to_explain(Size, Weights) :-
    leaf_price(Size, Price),
    impurity(entropy, Weights, Unexplained),
    Unexplained =< Price.
