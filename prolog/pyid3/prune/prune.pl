:- module(pyid3_prune,
          [ pruned/5,                   % +Grown, +Cases, +HeldOut, +Settings, -Tree
            held_out_errors/3           % +Tree, +Cases, -Errors
          ]).
:- use_module(library(apply), [foldl/5, foldl/6, maplist/3]).
:- use_module(library(lists), [append/3, same_length/2]).
:- use_module('../search/cases', [class_weights/2, split/4, unscored/2]).
:- use_module('../search/unknowns', [share_out/4]).
:- use_module('../weights', [at_least/2, majority/3, total_weight/2, weight_and_error/3]).
:- use_module(decisions, [decided/3]).
:- use_module(error_based, [prune_by_error/4]).
:- set_prolog_flag(optimise, true).

/** <module> Cutting a grown tree back */

%!  pruned(+Grown, +Cases, +HeldOut, +Settings, -Tree) is det.
%
%   Grown was grown from Cases. Only reduced-error pruning uses HeldOut.

pruned(Grown, Cases, HeldOut, Settings, Tree) :-
    _{prune: Method, cautious: Cautious} :< Settings,
    (   Cautious == true,
        Method \== reduced
    ->  collapsed(Grown, Start)
    ;   Start = Grown
    ),
    prune(Method, Start, Cases, HeldOut, Settings, Tree).

prune(none, Tree, _, _, _, Tree).
prune(error, Tree0, Cases, _, Settings, Tree) :-
    prune_by_error(Tree0, Cases, Settings, Tree).
prune(pessimistic, Tree0, _, _, _, Tree) :-
    top_down(pessimistic, Tree0, Tree, 0-0, _).
prune(reduced, Tree0, _, HeldOut0, _, Tree) :-
    unscored(HeldOut0, HeldOut),
    reduced(_, Tree0, HeldOut, Tree, 0, _).

% Tree has a leaf in place of each subtree that makes no fewer training errors.
collapsed(Tree0, Tree) :-
    top_down(collapse, Tree0, Tree, 0-0, _).

% Judges each node by the leaves and errors below it in the uncut tree. The
% highest cut hides those beneath, so one pass up equals a visit from the root.
top_down(_, tip(Weights), Tree, Leaves0-Errors0, Leaves-Errors) :-
    !,
    Tree = tip(Weights),
    weight_and_error(Weights, _, Error),
    Leaves is Leaves0 + 1,
    Errors is Errors0 + Error.
top_down(Rule, node(Weights, Test, Children0), Tree, Leaves0-Errors0, Leaves-Errors) :-
    foldl(top_down(Rule), Children0, Children, 0-0, LeavesBelow-ErrorsBelow),
    weight_and_error(Weights, Total, Error),
    figures(Rule, Total, Error, LeavesBelow, ErrorsBelow, Figures),
    (   leaf_will_do(Figures)
    ->  decided(Test, leaf, Figures),
        Tree = tip(Weights)
    ;   decided(Test, stay, Figures),
        Tree = node(Weights, Test, Children)
    ),
    Leaves is Leaves0 + LeavesBelow,
    Errors is Errors0 + ErrorsBelow.

figures(collapse, _, Error, _, ErrorsBelow, training(Error, ErrorsBelow)).
figures(pessimistic, Total, Error, Leaves, ErrorsBelow, corrected(AsLeaf, AsTree, StandardError)) :-
    AsLeaf is Error + 0.5,
    AsTree is ErrorsBelow + Leaves / 2.0,
    StandardError is sqrt(max(0, AsTree * (Total - AsTree) / Total)).

leaf_will_do(training(AsLeaf, AsTree)) :-
    AsTree >= AsLeaf - 0.001.
leaf_will_do(corrected(AsLeaf, AsTree, StandardError)) :-
    AsLeaf =< AsTree + StandardError.

% A node keeps its training majority, and is judged on the held-out Cases.
reduced(ParentClass, Tree0, Cases, Tree, Errors0, Errors) :-
    node_class(Tree0, ParentClass, Class),
    arg(1, Tree0, Weights),
    wrong(Cases, Class, AsLeaf),
    (   Tree0 = node(_, Test, Children0),
        does_better(Test, Children0, Class, Cases, AsLeaf, Children, AsTree)
    ->  Tree = node(Weights, Test, Children),
        Errors is Errors0 + AsTree
    ;   Tree = tip(Weights),
        Errors is Errors0 + AsLeaf
    ).

does_better(Test, _, _, _, AsLeaf, _, _) :-
    AsLeaf =:= 0,
    !,
    decided(Test, leaf, held_out(AsLeaf)),
    fail.
does_better(Test, Children0, Class, Cases, AsLeaf, Children, AsTree) :-
    routed(Cases, Test, Children0, Parts),
    foldl(reduced(Class), Children0, Parts, Children, 0, AsTree),
    (   at_least(AsTree, AsLeaf)
    ->  Verdict = leaf
    ;   Verdict = stay
    ),
    decided(Test, Verdict, held_out(AsLeaf, AsTree)),
    Verdict == stay.

%!  held_out_errors(+Tree, +Cases, -Errors:number) is det.
%
%   Errors is the weight of Cases that ends in a leaf of another class.

held_out_errors(Tree, Cases0, Errors) :-
    unscored(Cases0, Cases),
    add_errors(_, Tree, Cases, 0, Errors).

add_errors(ParentClass, Tree, Cases, Errors0, Errors) :-
    node_class(Tree, ParentClass, Class),
    (   Tree = node(_, Test, Children),
        \+ class_weights(Cases, [])
    ->  routed(Cases, Test, Children, Parts),
        foldl(add_errors(Class), Children, Parts, Errors0, Errors)
    ;   wrong(Cases, Class, Wrong),
        Errors is Errors0 + Wrong
    ).

node_class(Tree, ParentClass, Class) :-
    arg(1, Tree, Weights),
    (   majority(Weights, Heaviest, _)
    ->  Class = Heaviest
    ;   Class = ParentClass
    ).

wrong(Cases, Class, Wrong) :-
    class_weights(Cases, Weights),
    total_weight(Weights, Total),
    (   memberchk(Class-Right, Weights)
    ->  Wrong is Total - Right
    ;   Wrong = Total
    ).

% Unknowns take their own branch if there is one, and are otherwise divided as
% the training cases were.
routed(Cases, Test, Children, Parts) :-
    split(Cases, Test, Known, Unknown),
    (   \+ same_length(Known, Children)
    ->  append(Known, [Unknown], Parts)
    ;   class_weights(Unknown, [])
    ->  Parts = Known
    ;   maplist(training_size, Children, Sizes),
        share_out(Sizes, Known, Unknown, Parts)
    ).

training_size(Tree, Size) :-
    arg(1, Tree, Weights),
    total_weight(Weights, Size).
