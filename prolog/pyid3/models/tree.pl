:- module(pyid3_tree,
          [ tree_says/2                 % ?Answer, +Tree
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module('../criteria/test', [getval/3, is_true/2, outcome/3, test_attributes/2]).
:- autoload('../impurity', [information_gain/3]).
:- autoload(check, [checked_tree/3]).
:- autoload(lines, [leaf_number/3, line_leaf/4, probability_moves/4, tree_lines/2]).
:- use_module(nodes).
:- autoload(open_tree, [tree_result/3]).
:- autoload(plan, [tree_plan/2]).
:- use_module(print, [write_tree/2]).
:- use_module(probabilities, [likeliest_class/4, subtree_probabilities/5]).
:- autoload(steps, [tree_steps/3]).

/** <module> The tree as a kind of model */

%!  tree_says(?Answer, +Tree) is nondet.
%
%   See model_says/2. Where an unknown value blocks the way to a leaf, the class
%   is the likeliest over all the leaves that the example might reach.

tree_says(kind(tree), _).
tree_says(class(Example, Class, Certainty), Tree) :-
    (   descend(Tree, Example, Leaf)
    ->  Leaf = leaf(Class, Certainty)
    ;   likeliest_class(Tree, Example, Class, Certainty)
    ).
tree_says(votes(Example, Votes), Tree) :-
    subtree_probabilities(Tree, Tree, Tree, Example, Votes).
tree_says(result(Example, Result), Tree) :-
    tree_result(Tree, Example, Result).
tree_says(steps(Example, Steps), Tree) :-
    tree_steps(Tree, Example, Steps).
tree_says(leaves(Examples, Numbers), Tree) :-
    tree_lines(Tree, Root),
    maplist(leaf_number(Root), Examples, Numbers).
tree_says(moves(Examples, Classes, Moves), Tree) :-
    tree_lines(Tree, Root),
    maplist(probability_moves(Root), Examples, Classes, Moves).
tree_says(leaf(Number, Conditions, Leaf, Votes), Tree) :-
    tree_lines(Tree, Root),
    line_leaf(Root, [], line(Number, Leaf, Votes, _), Conditions).
tree_says(size(Leaves, Nodes), Tree) :-
    node_counts(Tree, Leaves, Nodes).
tree_says(depth(Depth), Tree) :-
    path_depth(Tree, Depth).
tree_says(bare(Bare), Tree) :-
    without_facts(Tree, Bare).
tree_says(test(Test), Tree) :-
    subtree(Tree, Subtree),
    tree_node(Subtree, Facts, Node),
    (   node_test(Node, Test, _)
    ;   memberchk(surrogates(Surrogates), Facts),
        member(_-Surrogate, Surrogates),
        tree_says(test(Test), Surrogate)
    ).
tree_says(node(Subtree), Tree) :-
    subtree(Tree, Subtree).
tree_says(root(Tree, New, New), Tree).
tree_says(credit(Ns, Bits), Tree) :-
    subtree(Tree, Subtree),
    tree_node(Subtree, _, Node),
    node_test(Node, Test, _),
    test_attributes(Test, Ns),
    tree_children(Subtree, Children),
    maplist(tree_weights, Children, Unsorted),
    maplist(keysort, Unsorted, Branches),
    information_gain(Branches, 1, Bits).
tree_says(checked(Schema, Tree), Written) :-
    checked_tree(Schema, Written, Tree).
tree_says(printed(Schema), Tree) :-
    write_tree(Tree, Schema).
tree_says(clause(tree(Tree)), Tree).
tree_says(plan(Plan), Tree) :-
    tree_plan(Tree, Plan).

descend(leaf(Class, Certainty), _, leaf(Class, Certainty)).
descend(branch(Criterion, Yes, No), Example, Leaf) :-
    (   is_true(Criterion, Example)
    ->  descend(Yes, Example, Leaf)
    ;   descend(No, Example, Leaf)
    ).
descend(switch(Operand, Branches), Example, Leaf) :-
    getval(Operand, Example, Value),
    branch_for(Branches, Value, Tree),
    descend(Tree, Example, Leaf).
descend(seen(Facts, Node), Example, Leaf) :-
    (   Node = branch(Written, Yes, No)
    ->  as_asked(Facts, Written, Criterion),
        outcome(Criterion, Example, Outcome),
        (   Outcome == 1
        ->  descend(Yes, Example, Leaf)
        ;   Outcome == 2,
            descend(No, Example, Leaf)
        )
    ;   descend(Node, Example, Leaf)
    ).

branch_for([Key-Child|Branches], Value, Tree) :-
    (   ( Key == Value ; Key = [_|_], memberchk(Value, Key) )
    ->  Tree = Child
    ;   branch_for(Branches, Value, Tree)
    ).
