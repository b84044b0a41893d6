:- module(pyid3_budget,
          [ within_budget/4             % +Objective, +Most, +Tree0, -Tree
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [last/2, nth1/3, reverse/2]).
:- use_module('../impurity', [impurity/3]).
:- use_module('../learn/grow', [grown_leaves/2, grown_weights/2]).
:- use_module('../objective/objective', [objective_measure/2]).

/** <module> Cutting a tree to a number of leaves

A _menu_ has cut(Leaves, Impurity, Shape) for each number of leaves that is purer than any
smaller number, in rising order. A Shape is `tip`, or the list of the children's shapes.
*/

%!  within_budget(+Objective, +Most:integer, +Tree0, -Tree) is det.
%
%   Of all the ways to cut Tree0 back to at Most so many leaves, Tree is the purest.

within_budget(Objective, Most, Tree0, Tree) :-
    grown_leaves(Tree0, Leaves),
    (   Leaves =< Most
    ->  Tree = Tree0
    ;   objective_measure(Objective, Measure),
        menu(Measure, Most, Tree0, Menu),
        last(Menu, cut(_, _, Shape)),
        shaped(Shape, Tree0, Tree)
    ).

menu(Measure, Most, Tree, Menu) :-
    grown_weights(Tree, Weights),
    impurity(Measure, Weights, Impurity),
    (   Tree = node(_, _, Children),
        length(Children, Width),
        Room is Most - Width + 1,
        Room >= 1
    ->  maplist(menu(Measure, Room), Children, Menus),
        reverse(Menus, LastFirst),
        foldl(with_child(Most), LastFirst, [cut(0, 0, [])], Splits)
    ;   Splits = []
    ),
    worthwhile([cut(1, Impurity, tip)|Splits], Menu).

with_child(Most, Own, Others, Menu) :-
    findall(cut(Leaves, Impurity, I-J),
            ( nth1(I, Own, cut(Leaves1, Impurity1, _)),
              nth1(J, Others, cut(Leaves2, Impurity2, _)),
              Leaves is Leaves1 + Leaves2,
              Leaves =< Most,
              Impurity is float(Impurity1 + Impurity2)
            ),
            Pairings),
    worthwhile(Pairings, Kept),
    maplist(paired(Own, Others), Kept, Menu).

% Shapes are joined only for the pairings that are kept, since findall/3 would copy them.
paired(Own, Others, cut(Leaves, Impurity, I-J), cut(Leaves, Impurity, [Shape|Shapes])) :-
    nth1(I, Own, cut(_, _, Shape)),
    nth1(J, Others, cut(_, _, Shapes)).

worthwhile(Cuts, Menu) :-
    msort(Cuts, Sorted),
    purer(Sorted, inf, Menu).

purer([], _, []).
purer([Cut|Cuts], Bar, Menu) :-
    Cut = cut(_, Impurity, _),
    (   Impurity + 1.0e-9 < Bar
    ->  Menu = [Cut|Rest],
        purer(Cuts, Impurity, Rest)
    ;   purer(Cuts, Bar, Menu)
    ).

shaped(Shape, Tree0, Tree) :-
    (   Shape == tip
    ->  grown_weights(Tree0, Weights),
        Tree = tip(Weights)
    ;   Tree0 = node(Weights, Test, Children0),
        maplist(shaped, Shape, Children0, Children),
        Tree = node(Weights, Test, Children)
    ).
