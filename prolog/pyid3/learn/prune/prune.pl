:- module(pyid3_prune,
          [ pruned/5,                   % +Grown, +Cases, +Pruning, +Settings, -Tree
            pruned_around_fixed/5,      % +Settings, +Grown, +Cases, +Pruning, -Tree
            routed/4,                   % +Cases, +Test, +Children, -Parts
            has_fixed/1,                % +Grown
            cheapest_within/4           % :Price, +Most, +Tree0, -Tree
          ]).
:- use_module(library(apply), [ foldl/4, foldl/5, foldl/6, maplist/3, maplist/4, maplist/5,
                                partition/4 ]).
:- use_module(library(lists), [ append/3, last/2, max_list/2, member/2, nth1/3, reverse/2,
                                same_length/2 ]).
:- use_module('../../core/grow', [grown_leaves/2, grown_weights/2]).
:- use_module('../../search/cases', [case_statistics/2, split/4, unscored/2]).
:- use_module('../../search/unknowns', [divide/4, share_out/4]).
:- use_module('../../target/objective').
:- use_module('../../target/weights', [at_least/2]).
:- use_module(decisions, [decided/3]).
:- use_module(error_based, [prune_by_error/4]).
:- set_prolog_flag(optimise, true).

/** <module> Cutting a grown tree back

Each kind of pruning is a clause of prune/6. C4.5's is long enough for a module of its own.
*/

:- meta_predicate cheapest_within(2, +, +, -).
:- multifile pyid3:stop_reason/3, pyid3:node_order/5.

%!  pruned(+Grown, +Cases, +Pruning, +Settings, -Tree) is det.
%
%   Grown was grown from Cases. Pruning is `none`, `error`, `pessimistic`,
%   `likelihood` or reduced(HeldOutCases). Before its own kinds of pruning, C4.5 collapses
%   each subtree that corrects nothing. What is left is then cut to its purest `max_leaves`.

pruned(Grown, Cases, Pruning, Settings, Tree) :-
    _{cautious: Cautious, objective: Objective} :< Settings,
    (   Cautious == true,
        memberchk(Pruning, [none, error, pessimistic])
    ->  top_down(collapse, Objective, Grown, Start, 0-0, _)
    ;   Start = Grown
    ),
    prune(Pruning, Objective, Start, Cases, Settings, Pruned),
    (   get_dict(max_leaves, Settings, Most),
        grown_leaves(Pruned, Leaves),
        Leaves > Most
    ->  objective_measure(Objective, Measure),
        cheapest_within(statistics_impurity(Measure), Most, Pruned, Tree)
    ;   Tree = Pruned
    ).

prune(none, _, Tree, _, _, Tree).
prune(error, _, Tree0, Cases, Settings, Tree) :-
    prune_by_error(Tree0, Cases, Settings, Tree).
prune(likelihood, Objective, Tree0, _, Settings, Tree) :-
    leaf_price(Settings, Price),
    likeliest(Objective, Price, Tree0, Tree, 0, _).
prune(pessimistic, Objective, Tree0, _, _, Tree) :-
    top_down(pessimistic, Objective, Tree0, Tree, 0-0, _).
prune(reduced(HeldOut0), Objective, Tree0, _, _, Tree) :-
    unscored(HeldOut0, HeldOut),
    reduced(Objective, _, Tree0, HeldOut, Tree, 0, _).

%!  pruned_around_fixed(+Settings, +Grown, +Cases, +Pruning, -Tree) is det.
%
%   As pruned/5, but a fixed test stays, and so do the tests that lead to it.

pruned_around_fixed(Settings, Grown, Cases, Pruning, Tree) :-
    (   has_fixed(Grown)
    ->  Grown =.. [_, Statistics, Test, Children0],
        divide(Cases, Test, Settings, Parts),
        branch_prunings(Pruning, Test, Children0, Prunings),
        maplist(pruned_around_fixed(Settings), Children0, Parts, Prunings, Children),
        Tree = node(Statistics, Test, Children)
    ;   pruned(Grown, Cases, Pruning, Settings, Tree)
    ).

%!  has_fixed(+Grown) is nondet.

has_fixed(fixed(_, _, _)).
has_fixed(node(_, _, Children)) :-
    member(Child, Children),
    has_fixed(Child).

branch_prunings(Pruning, Test, Children, Prunings) :-
    (   Pruning = reduced(HeldOut)
    ->  routed(HeldOut, Test, Children, Parts),
        maplist(reduced_by, Parts, Prunings)
    ;   findall(Pruning, member(_, Children), Prunings)
    ).

reduced_by(HeldOut, reduced(HeldOut)).

% Judges each node by the leaves and errors below it in the uncut tree. The
% highest cut hides those beneath, so one pass up equals a visit from the root.
top_down(_, Objective, tip(Statistics), Tree, Leaves0-Errors0, Leaves-Errors) :-
    !,
    Tree = tip(Statistics),
    leaf_loss(Objective, Statistics, Error),
    Leaves is Leaves0 + 1,
    Errors is Errors0 + Error.
top_down(Rule, Objective, node(Statistics, Test, Children0), Tree,
         Leaves0-Errors0, Leaves-Errors) :-
    foldl(top_down(Rule, Objective), Children0, Children, 0-0, LeavesBelow-ErrorsBelow),
    at_stake(Objective, Statistics, Total),
    leaf_loss(Objective, Statistics, Error),
    figures(Rule, Total, Error, LeavesBelow, ErrorsBelow, Figures),
    (   leaf_will_do(Figures)
    ->  decided(Test, leaf, Figures),
        Tree = tip(Statistics)
    ;   decided(Test, stay, Figures),
        Tree = node(Statistics, Test, Children)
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

% The other kinds of pruning remove a test that changes no decision. But a test that parts
% a risk of 1% from one of 5% is worth keeping if the tree is to rank cases. So here a tree
% pays the bits that its probabilities need to spell out the classes of the training cases,
% and a Price for each leaf. The cheapest subtree is kept, and Saved is what it saves on one leaf.
likeliest(Objective, Price, Tree0, Tree, Saved0, Saved) :-
    grown_weights(Tree0, Statistics),
    (   Tree0 = node(_, Test, Children0),
        in_bits(Objective, Statistics, Measure),
        statistics_impurity(Measure, Statistics, Unexplained),
        foldl(add_leaf(Measure, Price), Children0, 0, Left),
        further_shares(Statistics, Extra),
        Own is Unexplained + Price - Left - Extra,
        foldl(likeliest(Objective, Price), Children0, Children, Own, Below),
        Below > 1.0e-6
    ->  Tree = node(Statistics, Test, Children),
        Saved is Saved0 + Below
    ;   Tree = tip(Statistics),
        Saved = Saved0
    ).

add_leaf(Measure, Price, Tree, Bits0, Bits) :-
    grown_weights(Tree, Statistics),
    statistics_impurity(Measure, Statistics, Unexplained),
    Bits is Bits0 + Unexplained + Price.

% Schwarz's criterion would ask for half the logarithm. A leaf comes a little dearer,
% because its test was the best of many, and the more so the more attributes there are.
leaf_price(Settings, Bits) :-
    _{size: Size, types: Types} :< Settings,
    compound_name_arity(Types, _, Width),
    Bits is (0.55 * log(max(1, Size)) + 0.35 * log(max(1, Width))) / log(2).

% Each class beyond two gives a test one more share to fit, which gains about this much by chance.
further_shares(Statistics, Bits) :-
    ( Statistics = [_, _|Further] -> length(Further, Count) ; Count = 0 ),
    Bits is 0.7 * Count.

% Not even a perfect test would pay for a further leaf.
pyid3:stop_reason(Node, Settings, little_to_explain) :-
    get_dict(prune, Settings, likelihood),
    get_dict(weights, Node, Statistics),
    get_dict(objective, Settings, Objective),
    in_bits(Objective, Statistics, Measure),
    statistics_impurity(Measure, Statistics, Unexplained),
    leaf_price(Settings, Price),
    Unexplained =< Price.

% A tree for numbers grows where it loses most, and only until it is well past its budget.
pyid3:node_order(Settings, Tree, Open, Now, Later) :-
    _{loss: _, prune: likelihood, max_leaves: Most, objective: Objective} :< Settings,
    grown_leaves(Tree, Leaves),
    (   Leaves < 1.5 * max(100, Most)
    ->  maplist(node_loss(Objective), Open, Losses),
        max_list(Losses, Greatest),
        partition(loses(Objective, Greatest / 1.5), Open, Now, Later)
    ;   Now = [],
        Later = Open
    ).

loses(Objective, Least, Node) :-
    node_loss(Objective, Node, Loss),
    Loss >= Least.

node_loss(Objective, Node, Loss) :-
    get_dict(weights, Node, Statistics),
    leaf_loss(Objective, Statistics, Loss).

% A node keeps the value that training gave it, and is judged on the held-out Cases.
reduced(Objective, Inherited, Tree0, Cases, Tree, Loss0, Loss) :-
    loss_as_leaf(Objective, Tree0, Cases, Inherited, Value, AsLeaf),
    grown_weights(Tree0, Statistics),
    (   Tree0 = node(_, Test, Children0),
        (   AsLeaf =:= 0
        ->  Verdict = leaf,
            Figures = held_out(AsLeaf)
        ;   routed(Cases, Test, Children0, Parts),
            foldl(reduced(Objective, Value), Children0, Parts, Children, 0, AsTree),
            ( at_least(AsTree, AsLeaf) -> Verdict = leaf ; Verdict = stay ),
            Figures = held_out(AsLeaf, AsTree)
        ),
        decided(Test, Verdict, Figures),
        Verdict == stay
    ->  Tree = node(Statistics, Test, Children),
        Loss is Loss0 + AsTree
    ;   Tree = tip(Statistics),
        Loss is Loss0 + AsLeaf
    ).

loss_as_leaf(Objective, Tree, Cases, Inherited, Value, Loss) :-
    grown_weights(Tree, Trained),
    (   leaf_value(Objective, Trained, Own)
    ->  Value = Own
    ;   Value = Inherited
    ),
    case_statistics(Cases, Statistics),
    loss(Objective, Statistics, Value, Loss).

%!  routed(+Cases, +Test, +Children:list, -Parts:list) is det.
%
%   Parts are the held-out Cases for each of Children. Unknowns take their own branch if
%   there is one, and are otherwise divided as the training cases were.

routed(Cases, Test, Children, Parts) :-
    split(Cases, Test, Known, Unknown),
    (   \+ same_length(Known, Children)
    ->  append(Known, [Unknown], Parts)
    ;   case_statistics(Unknown, [])
    ->  Parts = Known
    ;   maplist(training_size, Children, Sizes),
        share_out(Sizes, Known, Unknown, Parts)
    ).

training_size(Tree, Size) :-
    grown_weights(Tree, Statistics),
    statistics_weight(Statistics, Size).

%!  cheapest_within(:Price, +Most:integer, +Tree0, -Tree) is det.
%
%   Of all the ways to cut Tree0 back to at Most so many leaves, Tree is the cheapest, if
%   a leaf costs call(Price, Statistics, Cost).

cheapest_within(Price, Most, Tree0, Tree) :-
    frontier(Price, Most, Tree0, Frontier),
    last(Frontier, cut(_, _, Tree)).

% The Frontier has cut(Leaves, Cost, Subtree) for each number of leaves that is cheaper than any
% smaller number, in rising order.
frontier(Price, Most, Tree, Frontier) :-
    grown_weights(Tree, Statistics),
    call(Price, Statistics, Cost),
    (   Tree = node(_, Test, Children),
        length(Children, Width),
        Room is Most - Width + 1,
        Room >= 1
    ->  maplist(frontier(Price, Room), Children, Frontiers),
        reverse(Frontiers, LastFirst),
        foldl(with_child(Most), LastFirst, [cut(0, 0, [])], Forests),
        maplist(rooted(Statistics, Test), Forests, Splits)
    ;   Splits = []
    ),
    worthwhile([cut(1, Cost, tip(Statistics))|Splits], Frontier).

rooted(Weights, Test, cut(Leaves, Cost, Trees), cut(Leaves, Cost, node(Weights, Test, Trees))).

with_child(Most, Own, Others, Frontier) :-
    findall(cut(Leaves, Cost, I-J),
            ( nth1(I, Own, cut(Leaves1, Cost1, _)),
              nth1(J, Others, cut(Leaves2, Cost2, _)),
              Leaves is Leaves1 + Leaves2,
              Leaves =< Most,
              Cost is float(Cost1 + Cost2)
            ),
            Pairings),
    worthwhile(Pairings, Kept),
    maplist(paired(Own, Others), Kept, Frontier).

% Trees are joined only for the pairings that are kept, since findall/3 would copy them.
paired(Own, Others, cut(Leaves, Cost, I-J), cut(Leaves, Cost, [Tree|Trees])) :-
    nth1(I, Own, cut(_, _, Tree)),
    nth1(J, Others, cut(_, _, Trees)).

worthwhile(Cuts, Frontier) :-
    msort(Cuts, Sorted),
    cheaper(Sorted, inf, Frontier).

cheaper([], _, []).
cheaper([Cut|Cuts], Bar, Frontier) :-
    Cut = cut(_, Cost, _),
    (   Cost + 1.0e-9 < Bar
    ->  Frontier = [Cut|Rest],
        cheaper(Cuts, Cost, Rest)
    ;   cheaper(Cuts, Bar, Frontier)
    ).
