:- module(pyid3_nodes,
          [ tree_node/3,                % +Tree, -Facts, -Node
            node_test/3,                % ?Node, ?Test, ?Children
            tree_children/2,            % +Tree, -Children
            tree_weights/2,             % +Tree, -Weights
            tree_costs/2,               % +Root, -Costs
            tree_policy/2,              % +Root, -Policy
            learned_leaf/2,             % +Leaf, -Learned
            node_spread/4,              % +Tree, -Mean, -Cases, -Deviation
            tree_exposure/2,            % +Root, -N
            example_exposure/3,         % +Root, +Example, -Exposure
            with_children/3,            % +Tree0, +Children, -Tree
            tree_branches/2,            % +Tree, -Branches
            shown_branches/2,           % +Tree, -Branches
            asked_test/2,               % +Tree, -Test
            two_valued/2,               % +Tree, -Criterion
            as_asked/3,                 % +Facts, +Test0, -Test
            subtree/2,                  % +Tree, -Subtree
            node_counts/3,              % +Tree, -Leaves, -Nodes
            path_depth/2,               % +Tree, -Depth
            renumbered/3,               % +Moves, +Term0, -Term
            without_facts/2             % +Body, -Bare
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(error), [instantiation_error/1, type_error/2]).
:- use_module(library(lists), [ append/3, max_list/2, member/2, nth1/3, nth1/4, selectchk/3,
                                selectchk/4 ]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- autoload(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [test_conditions/2]).
:- use_module('../criteria/goals', [in_version/3]).
:- use_module('../messages', [refuse/1]).

/** <module> Taking trees apart

    Tree ::= leaf(Class, Certainty)
           | branch(Criterion, Yes, No)
           | switch(attr(N), [Key-Tree, ...])
           | seen(Facts, Tree)
*/

%!  tree_node(+Tree, -Facts:list, -Node) is det.
%
%   Node is the leaf, branch or switch at the root of Tree, and Facts are what
%   training saw there.

tree_node(Tree, Facts, Node) :-
    (   var(Tree)
    ->  instantiation_error(Tree)
    ;   Tree = seen(Facts0, Inner)
    ->  Facts = Facts0,
        tree_node(Inner, _, Node)
    ;   node(Tree)
    ->  Facts = [],
        Node = Tree
    ;   type_error(decision_tree, Tree)
    ).

node(leaf(_, _)).
node(branch(_, _, _)).
node(switch(_, _)).

%!  node_test(+Node, -Test, -Children:list) is semidet.
%!  node_test(-Node, +Test, +Children:list) is det.
%
%   The inner Node asks Test, and has Children in the order of its branches.

node_test(switch(Operand, Branches), switch(Operand, Keys), Children) :-
    !,
    pairs_keys_values(Branches, Keys, Children).
node_test(branch(Criterion, Yes, No), Criterion, [Yes, No]).

%!  tree_children(+Tree, -Children:list) is det.
%
%   Children are directly below Tree. A branch for unknown values comes last.

tree_children(Tree, Children) :-
    tree_node(Tree, Facts, Node),
    (   node_test(Node, _, Known)
    ->  (   memberchk(unknown_branch(Extra), Facts)
        ->  append(Known, [Extra], Children)
        ;   Children = Known
        )
    ;   Children = []
    ).

%!  with_children(+Tree0, +Children:list, -Tree) is det.
%
%   Tree is Tree0 with other Children, as many and in the order of tree_children/2.

with_children(Tree0, Children, Tree) :-
    tree_node(Tree0, Facts0, Node0),
    (   node_test(Node0, Test, _)
    ->  (   selectchk(unknown_branch(_), Facts0, unknown_branch(Extra), Facts)
        ->  once(append(Known, [Extra], Children))
        ;   Facts = Facts0,
            Known = Children
        ),
        node_test(Node, Test, Known),
        (   Tree0 = seen(_, _)
        ->  Tree = seen(Facts, Node)
        ;   Tree = Node
        )
    ;   Tree = Tree0
    ).

%!  tree_costs(+Root, -Costs) is det.
%!  tree_policy(+Root, -Policy) is det.
%
%   The tree with this Root was learned with Costs, and decides by Policy; see `target/costs.pl`.

tree_costs(Root, Costs) :-
    (   Root = seen(Facts, _),
        memberchk(costs(Classes, Entries), Facts)
    ->  Costs = costs(Classes, Entries)
    ;   Root = seen(Facts, _),
        memberchk(loss(Name), Facts)
    ->  Costs = loss(Name)
    ;   Costs = equal
    ).

tree_policy(Root, Policy) :-
    tree_costs(Root, Costs),
    (   Root = seen(Facts, _),
        memberchk(cutoff(Class, Least), Facts)
    ->  Policy = cutoff(Class, Least, Costs)
    ;   Policy = Costs
    ).

%!  learned_leaf(+Tree, -Learned) is det.
%
%   Learned is Tree as it was before any cut-off changed its class; see `cutoff.pl`.

learned_leaf(Tree, Learned) :-
    (   Tree = seen(Facts0, leaf(_, _)),
        selectchk(learned(Class, Certainty), Facts0, Facts)
    ->  Learned = seen(Facts, leaf(Class, Certainty))
    ;   Learned = Tree
    ).

%!  tree_weights(+Tree, -Weights:list(pair)) is semidet.
%
%   Weights are the Class-Weight pairs that training saw at the root of Tree.

tree_weights(seen(Facts, _), Weights) :-
    memberchk(weights(Weights), Facts).

%!  node_spread(+Tree, -Mean:number, -Cases:number, -Deviation:number) is semidet.
%
%   So many Cases of a numeric target reached the root of Tree in training.

node_spread(seen(Facts, _), Mean, Cases, Deviation) :-
    memberchk(deviation(Deviation), Facts),
    memberchk(weights([Mean-Weight]), Facts),
    ( memberchk(cases(Count), Facts) -> Cases = Count ; Cases = Weight ).

%!  tree_exposure(+Root, -N:integer) is semidet.
%!  example_exposure(+Root, +Example:list, -Exposure:number) is det.
%
%   The leaves give rates, which attribute N turns into counts. An unknown Exposure is 1.

tree_exposure(seen(Facts, _), N) :-
    memberchk(exposure(attr(N)), Facts).

example_exposure(Root, Example, Exposure) :-
    (   tree_exposure(Root, N),
        nth1(N, Example, cts(Given))
    ->  ( Given >= 0, Given < 1.0e100 -> Exposure = Given ; refuse(wrong_exposure(Given)) )
    ;   Exposure = 1
    ).

%!  tree_branches(+Tree, -Branches:list(pair)) is det.
%
%   Branches has Condition-Child for each child of Tree.

tree_branches(Tree, Branches) :-
    tree_node(Tree, Facts, Node),
    (   node_test(Node, Test, Children)
    ->  test_conditions(Test, Conditions),
        pairs_keys_values(Known, Conditions, Children),
        (   memberchk(unknown_branch(Extra), Facts)
        ->  append(Known, [unknown(Test)-Extra], Branches)
        ;   Branches = Known
        )
    ;   Branches = []
    ).

%!  shown_branches(+Tree, -Branches:list(pair)) is det.
%
%   As tree_branches/2, but a branch that also takes the unknown values has or_unknown(Condition).

shown_branches(Tree, Branches) :-
    tree_branches(Tree, Plain),
    (   Tree = seen(Facts, _),
        memberchk(if_unknown(child(Number)), Facts),
        nth1(Number, Plain, Condition-Child, Others)
    ->  nth1(Number, Branches, or_unknown(Condition)-Child, Others)
    ;   Branches = Plain
    ).

%!  asked_test(+Tree, -Test) is semidet.
%
%   Test is the one at the root of Tree, ready to be asked. Fails for a leaf.

asked_test(Tree, Test) :-
    tree_node(Tree, Facts, Node),
    node_test(Node, Written, _),
    as_asked(Facts, Written, Test).

%!  two_valued(+Tree, -Criterion) is semidet.
%
%   Tree is a branch with no weights, as in Dix's rules. It has nothing by which to
%   share out an unknown value, and names no child for it, so whatever fails Criterion
%   takes the no branch.

two_valued(Tree, Criterion) :-
    tree_node(Tree, Facts, branch(Written, _, _)),
    \+ memberchk(weights(_), Facts),
    \+ memberchk(if_unknown(child(_)), Facts),
    as_asked(Facts, Written, Criterion).

%!  as_asked(+Facts:list, +Test0, -Test) is det.
%
%   Test has its goals in the version of the background that the Facts of its node name.

as_asked(Facts, Test0, Test) :-
    (   memberchk(background(Version), Facts)
    ->  in_version(Version, Test0, Test)
    ;   Test = Test0
    ).

%!  subtree(+Tree, -Subtree) is multi.
%
%   Subtree is Tree or any tree below it, parents first.

subtree(Tree, Subtree) :-
    subtrees(Tree, Subtrees, []),
    member(Subtree, Subtrees).

subtrees(Tree, [Tree|Below], Rest) :-
    tree_children(Tree, Children),
    foldl(subtrees, Children, Below, Rest).

%!  node_counts(+Tree, -Leaves:integer, -Nodes:integer) is det.
%
%   Empty leaves count, as they do in Weka's J48.

node_counts(Tree, Leaves, Nodes) :-
    subtrees(Tree, All, []),
    include(is_leaf, All, Ends),
    maplist(length, [Ends, All], [Leaves, Nodes]).

is_leaf(Tree) :-
    tree_node(Tree, _, leaf(_, _)).

%!  path_depth(+Tree, -Depth:integer) is det.
%
%   Depth tests lie on the longest path to a leaf.

path_depth(Tree, Depth) :-
    tree_children(Tree, Children),
    maplist(path_depth, Children, Depths),
    max_list([-1|Depths], Deepest),
    Depth is Deepest + 1.

%!  renumbered(+Moves:list(pair), +Term0, -Term) is det.
%
%   Term is a body or a condition that reads attribute New in place of Old, for each Old-New.

renumbered(Moves, Term0, Term) :-
    mapsubterms(moved(Moves), Term0, Term).

moved(Moves, attr(Old), attr(New)) :-
    memberchk(Old-New, Moves).
moved(Moves, Fact0, Fact) :-
    Fact0 =.. [Name, Pairs0],
    memberchk(Name, [common, ranges, surrogates]),
    maplist(moved_pair(Moves), Pairs0, Pairs),
    Fact =.. [Name, Pairs].

moved_pair(Moves, Old-Value0, New-Value) :-
    ( memberchk(Old-Found, Moves) -> New = Found ; New = Old ),
    renumbered(Moves, Value0, Value).

%!  without_facts(+Body, -Bare) is det.
%
%   Bare is a tree, or a list of rules, without what training saw.

without_facts(Body, Bare) :-
    mapsubterms(unwrapped, Body, Bare).

unwrapped(seen(_, Node), Bare) :-
    without_facts(Node, Bare).
