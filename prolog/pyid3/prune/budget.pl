:- module(pyid3_budget,
          [ within_budget/4,            % +Objective, +Most, +Tree0, -Tree
            cheapest_within/4           % :Price, +Most, +Tree0, -Tree
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [last/2, nth1/3, reverse/2]).
:- use_module('../impurity', [impurity/3]).
:- use_module('../learn/grow', [grown_leaves/2, grown_weights/2]).
:- use_module('../objective/objective', [objective_measure/2]).

/** <module> Cutting a tree to a number of leaves

A _menu_ has cut(Leaves, Cost, Shape) for each number of leaves that is cheaper than any
smaller number, in rising order. A Shape is `tip`, or the list of the children's shapes.
*/

:- meta_predicate cheapest_within(2, +, +, -).

%!  within_budget(+Objective, +Most:integer, +Tree0, -Tree) is det.
%!  cheapest_within(:Price, +Most:integer, +Tree0, -Tree) is det.
%
%   Of all the ways to cut Tree0 back to at Most so many leaves, Tree is the purest, or
%   the cheapest if a leaf costs call(Price, Weights, Cost).

within_budget(Objective, Most, Tree0, Tree) :-
    grown_leaves(Tree0, Leaves),
    (   Leaves =< Most
    ->  Tree = Tree0
    ;   objective_measure(Objective, Measure),
        cheapest_within(impurity(Measure), Most, Tree0, Tree)
    ).

cheapest_within(Price, Most, Tree0, Tree) :-
    menu(Price, Most, Tree0, Menu),
    last(Menu, cut(_, _, Shape)),
    shaped(Shape, Tree0, Tree).

menu(Price, Most, Tree, Menu) :-
    grown_weights(Tree, Weights),
    call(Price, Weights, Cost),
    (   Tree = node(_, _, Children),
        length(Children, Width),
        Room is Most - Width + 1,
        Room >= 1
    ->  maplist(menu(Price, Room), Children, Menus),
        reverse(Menus, LastFirst),
        foldl(with_child(Most), LastFirst, [cut(0, 0, [])], Splits)
    ;   Splits = []
    ),
    worthwhile([cut(1, Cost, tip)|Splits], Menu).

with_child(Most, Own, Others, Menu) :-
    findall(cut(Leaves, Cost, I-J),
            ( nth1(I, Own, cut(Leaves1, Cost1, _)),
              nth1(J, Others, cut(Leaves2, Cost2, _)),
              Leaves is Leaves1 + Leaves2,
              Leaves =< Most,
              Cost is float(Cost1 + Cost2)
            ),
            Pairings),
    worthwhile(Pairings, Kept),
    maplist(paired(Own, Others), Kept, Menu).

% Shapes are joined only for the pairings that are kept, since findall/3 would copy them.
paired(Own, Others, cut(Leaves, Cost, I-J), cut(Leaves, Cost, [Shape|Shapes])) :-
    nth1(I, Own, cut(_, _, Shape)),
    nth1(J, Others, cut(_, _, Shapes)).

worthwhile(Cuts, Menu) :-
    msort(Cuts, Sorted),
    cheaper(Sorted, inf, Menu).

cheaper([], _, []).
cheaper([Cut|Cuts], Bar, Menu) :-
    Cut = cut(_, Cost, _),
    (   Cost + 1.0e-9 < Bar
    ->  Menu = [Cut|Rest],
        cheaper(Cuts, Cost, Rest)
    ;   cheaper(Cuts, Bar, Menu)
    ).

shaped(Shape, Tree0, Tree) :-
    (   Shape == tip
    ->  grown_weights(Tree0, Weights),
        Tree = tip(Weights)
    ;   Tree0 = node(Weights, Test, Children0),
        maplist(shaped, Shape, Children0, Children),
        Tree = node(Weights, Test, Children)
    ).
