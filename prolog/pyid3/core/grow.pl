:- module(pyid3_grow,
          [ buildtree/4,                % +Cases, +Depth, +Settings, -Tree
            root_node/3,                % +Cases, ?Tree, -Node
            still_open/4,               % +Settings, +Node, -Open, ?Rest
            grow/3,                     % +Open, +Settings, ?Tree
            best_criteria/5,            % +Open, +Settings, ?Tree, -Choices, -Waiting
            split_nodes/4,              % +Choices, +Settings, -Open, ?Waiting
            expand/5,                   % +Settings, +Node, -Choice, -Open, ?Rest
            child_nodes/4,              % +Settings, +Node, +Test, -Children
            close_node/1,               % +Node
            grown_weights/2,            % +Tree, -Weights
            grown_size/2,               % +Tree, -Weight
            grown_leaves/2              % ?Tree, -Count
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, sum_list/2]).
:- use_module('../learn/strategy', [admissible/4, next_nodes/5]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../search/cases', [bare_test/2, case_statistics/2]).
:- use_module('../search/plain', [offer_test/3, offers/4]).
:- use_module('../search/unknowns', [divide/4]).
:- use_module('../target/objective', [merit/3, statistics_weight/2, subtract_statistics/3]).
:- use_module(findbest, [findbest/6]).
:- set_prolog_flag(optimise, true).

/** <module> Growing a tree

While it is learned, a tree is tip(Weights) or node(Weights, Test, Children). A test
that the user chose is fixed(Weights, Test, Children), and is safe from pruning.

A node yet to be decided is _open_. It is a dict with its `cases`, their `weights`,
its `depth`, and the `path` of Test-BranchNumber that leads to it, the last step
first. Its `tree` is unbound. Deciding the node binds that, and may open children.
If a strategy has planned the node, it also has its `plan`. Weights are the statistics
that `target/objective.pl` keeps for the kind of target.
*/

%!  buildtree(+Cases, +Depth:integer, +Settings, -Tree) is det.
%
%   Tree is grown in full from Cases, which lie Depth tests below the root.

buildtree(Cases, Depth, Settings, Tree) :-
    new_node(Depth, [], Cases, Tree, Root),
    still_open(Settings, Root, Open, []),
    grow(Open, Settings, Tree).

%!  grow(+Open:list, +Settings, ?Tree) is det.
%
%   Find the best criterion at the Open nodes of the partial Tree, split them by those, and go on
%   with their children. `pyid3/driver.py` runs the same loop from Python.

grow([], _, _).
grow([Node|Nodes], Settings, Tree) :-
    best_criteria([Node|Nodes], Settings, Tree, Choices, Waiting),
    split_nodes(Choices, Settings, Open, Waiting),
    grow(Open, Settings, Tree).

%!  best_criteria(+Open:list, +Settings, ?Tree, -Choices:list(pair), -Waiting:list) is det.
%
%   Choices has Test-Node, or leaf-Node, for the Open nodes that the strategy takes next.
%   If it takes none, they all become leaves.

best_criteria(Open, Settings, Tree, Choices, Waiting) :-
    next_nodes(Settings, Tree, Open, Now, Later),
    (   Now == []
    ->  maplist(close_node, Open),
        Choices = [],
        Waiting = []
    ;   maplist(choice(Settings), Now, Choices),
        Waiting = Later
    ).

choice(Settings, Node0, Choice) :-
    (   choose_criteria(Settings, Node0, Test, Node)
    ->  Choice = Test-Node
    ;   Choice = leaf-Node0
    ).

% Follow the node's plan if it has one. Otherwise the search offers the best test of each column,
% and findbest picks among those that the strategy admits.
choose_criteria(Settings, Node0, Test, Node) :-
    (   get_dict(plan, Node0, Plan)
    ;   pyid3:subtree_plan(Node0, Settings, Plan)
    ),
    !,
    Plan = test(Test, Plans),
    put_dict(plans, Node0, Plans, Node).
choose_criteria(Settings, Node0, Test, Node) :-
    _{objective: Objective, ties: Ties} :< Settings,
    get_dict(cases, Node0, Cases0),
    offers(Cases0, Settings, Offers, Cases),
    admissible(Node0, Offers, Settings, Admitted),
    findbest(with_merit(Admitted, Objective, Offer, Merit), Offer, Merit, Best, _, Ties),
    offer_test(Best, Settings, Test),
    put_dict(cases, Node0, Cases, Node).

with_merit(Offers, Objective, Offer, Merit) :-
    member(Offer, Offers),
    merit(Objective, Offer, Merit).

%!  split_nodes(+Choices:list(pair), +Settings, -Open:list, ?Waiting:list) is det.
%
%   Split each node by its test. Their open children go before the nodes that are Waiting, so that
%   the open nodes of a large tree never hold all its cases.

split_nodes(Choices, Settings, Open, Waiting) :-
    foldl(split_node(Settings), Choices, Open, Waiting).

split_node(Settings, Test-Node, Open, Rest) :-
    _{weights: Weights, tree: Tree} :< Node,
    (   Test \== leaf,
        child_nodes(Settings, Node, Test, Children),
        \+ ( member(Child, Children), holds_all(Child, Weights) )
    ->  maplist(get_dict(tree), Children, Subtrees),
        Tree = node(Weights, Test, Subtrees),
        foldl(still_open(Settings), Children, Open, Rest)
    ;   close_node(Node),
        Open = Rest
    ).

% A child with all the cases of its parent would choose the same test for ever.
holds_all(Child, Weights) :-
    get_dict(weights, Child, Own),
    subtract_statistics(Weights, Own, []).

%!  expand(+Settings, +Node, -Choice, -Open:list, ?Rest:list) is det.
%
%   Decide one Node for the best. Choice is its test, or `leaf`. Open adds its open
%   children to Rest.

expand(Settings, Node, Choice, Open, Rest) :-
    choice(Settings, Node, Best),
    split_node(Settings, Best, Open, Rest),
    (   get_dict(tree, Node, node(_, Test, _))
    ->  bare_test(Test, Choice)
    ;   Choice = leaf
    ).

%!  root_node(+Cases, ?Tree, -Node) is det.

root_node(Cases, Tree, Node) :-
    new_node(0, [], Cases, Tree, Node).

new_node(Depth, Path, Cases, Tree,
         open{cases: Cases, weights: Weights, depth: Depth, path: Path, tree: Tree}) :-
    case_statistics(Cases, Weights).

%!  child_nodes(+Settings, +Node, +Test, -Children:list) is det.

child_nodes(Settings, Node, Test, Children) :-
    _{cases: Cases, depth: Depth, path: Path} :< Node,
    Deeper is Depth + 1,
    within_limit(depth, Deeper),
    divide(Cases, Test, Settings, Parts),
    bare_test(Test, Bare),
    foldl(child_node(Node, Deeper, Bare, Path), Parts, Children, 1, _).

child_node(Parent, Depth, Test, Path, Cases, Child, Number, Next) :-
    new_node(Depth, [Test-Number|Path], Cases, _, Fresh),
    (   get_dict(plans, Parent, Plans)
    ->  ( nth1(Number, Plans, Plan) -> true ; Plan = leaf ),
        put_dict(plan, Fresh, Plan, Child)
    ;   Child = Fresh
    ),
    Next is Number + 1.

%!  still_open(+Settings, +Node, -Open:list, ?Rest:list) is det.
%!  close_node(+Node) is det.
%
%   Open adds Node to Rest, unless the strategy stops there. Closing makes it a leaf.

still_open(Settings, Node, Open, Rest) :-
    (   pyid3:stop_reason(Node, Settings, _)
    ->  close_node(Node),
        Open = Rest
    ;   Open = [Node|Rest]
    ).

close_node(Node) :-
    _{weights: Weights, tree: tip(Weights)} :< Node.

%!  grown_weights(+Tree, -Weights) is det.
%!  grown_size(+Tree, -Weight:number) is det.
%!  grown_leaves(?Tree, -Count:integer) is det.
%
%   An open node counts as a leaf.

grown_weights(Tree, Weights) :-
    arg(1, Tree, Weights).

grown_size(Tree, Weight) :-
    grown_weights(Tree, Weights),
    statistics_weight(Weights, Weight).

grown_leaves(Tree, Count) :-
    (   nonvar(Tree),
        ( Tree = node(_, _, Children) ; Tree = fixed(_, _, Children) )
    ->  maplist(grown_leaves, Children, Counts),
        sum_list(Counts, Count)
    ;   Count = 1
    ).
