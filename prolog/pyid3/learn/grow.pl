:- module(pyid3_grow,
          [ buildtree/4,                % +Cases, +Depth, +Settings, -Tree
            open_node/6,                % +Settings, +Depth, +Cases, -Tree, -Open, ?Rest
            expand/5                    % +Settings, +Node, -Choice, -Open, ?Rest
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../search/cases', [class_weights/2]).
:- use_module('../search/choose', [choose_criteria/4]).
:- use_module('../search/unknowns', [divide/4]).
:- use_module('../weights', [at_least/2, weight_and_error/3]).
:- set_prolog_flag(optimise, true).

/** <module> Growing a tree

While it is learned, a tree is tip(Weights) or node(Weights, Test, Children).

A node yet to be decided is open(Cases, Depth, Tree), with Tree unbound.
Deciding it binds Tree and may open children. The order in which open nodes
are taken changes nothing, so Python's driver can take a level at a time.
*/

%!  buildtree(+Cases, +Depth:integer, +Settings, -Tree) is det.
%
%   Tree is grown in full from Cases, which lie Depth tests below the root.

buildtree(Cases, Depth, Settings, Tree) :-
    open_node(Settings, Depth, Cases, Tree, Open, []),
    expand_all(Open, Settings).

expand_all([], _).
expand_all([Node|Nodes], Settings) :-
    expand(Settings, Node, _, Open, Nodes),
    expand_all(Open, Settings).

%!  open_node(+Settings, +Depth, +Cases, -Tree, -Open:list, ?Rest:list) is det.
%
%   Either Tree is plainly a tip, or Open adds its node to Rest.

open_node(Settings, Depth, Cases, Tree, Open, Rest) :-
    class_weights(Cases, Weights),
    (   worth_splitting(Weights, Depth, Settings)
    ->  Open = [open(Cases, Depth, Tree)|Rest]
    ;   Tree = tip(Weights),
        Open = Rest
    ).

worth_splitting(Weights, Depth, Settings) :-
    Weights = [_, _|_],
    _{min_cases: Minimum, max_depth: MaxDepth} :< Settings,
    Depth < MaxDepth,
    weight_and_error(Weights, Total, Error),
    \+ at_least(0, Error),
    Needed is 2 * Minimum,
    at_least(Total, Needed).

%!  expand(+Settings, +Node, -Choice, -Open:list, ?Rest:list) is det.
%
%   Decide the open Node. Choice is its test, or `leaf`. Open adds its open
%   children to Rest.

expand(Settings, open(Cases0, Depth, Tree), Choice, Open, Rest) :-
    class_weights(Cases0, Weights),
    (   choose_criteria(Cases0, Settings, Test, Cases),
        divide(Cases, Test, Settings, Parts),
        maplist(class_weights, Parts, Branches),
        \+ ( member(Branch, Branches), same_weights(Branch, Weights) )
    ->  Choice = Test,
        Tree = node(Weights, Test, Children),
        Deeper is Depth + 1,
        within_limit(depth, Deeper),
        foldl(open_node(Settings, Deeper), Parts, Children, Open, Rest)
    ;   Choice = leaf,
        Tree = tip(Weights),
        Open = Rest
    ).

% A child with all the cases of its parent would choose the same test for ever.
same_weights([], []).
same_weights([Class-X|Xs], [Class-Y|Ys]) :-
    X =:= Y,
    same_weights(Xs, Ys).
