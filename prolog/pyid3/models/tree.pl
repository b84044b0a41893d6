:- module(pyid3_tree,
          [ tree_says/2,                % ?Answer, +Tree
            branch_step/5,              % +Tree, +Number, +Example, -Step, -Child
            support/2,                  % +Tree, -Weights
            leaf_text/2                 % +Leaf, -Text
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../core/decide', [decide/4]).
:- use_module('../criteria/conditions', [is_met/2]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../criteria/wording', [condition_text/3, label_text/2, weight_text/2]).
:- autoload('../target/objective', [impurity_fall/4]).
:- use_module('../target/weights', [class_weight/3, tolerance/1, total_weight/2]).
:- autoload(check, [checked_tree/3]).
:- autoload(lines, [leaf_number/4, line_leaf/3, probability_moves/5, tree_lines/2]).
:- use_module(nodes).
:- autoload(open_tree, [tree_result/3]).
:- autoload(plan, [tree_plan/2]).
:- use_module(probabilities, [likeliest_class/4, onward/4, tree_probabilities/3]).

/** <module> The tree as a kind of model */

%!  tree_says(?Answer, +Tree) is nondet.
%
%   See model_says/2. Where an unknown value blocks the way to a leaf, the class
%   is the likeliest over all the leaves that the example might reach.

tree_says(kind(tree), _).
tree_says(class(Example, Class, Certainty), Tree) :-
    (   decide(Tree, Example, Reached, Share)
    ->  Class = Reached,
        Certainty = Share
    ;   likeliest_class(Tree, Example, Class, Certainty)
    ).
tree_says(votes(Example, Votes), Tree) :-
    tree_probabilities(Tree, Example, Votes).
tree_says(result(Example, Result), Tree) :-
    tree_result(Tree, Example, Result).
tree_says(steps(Example, Steps), Tree) :-
    steps(Tree, Tree, Example, Steps).
tree_says(leaves(Examples, Numbers), Tree) :-
    tree_lines(Tree, Root),
    maplist(leaf_number(Tree, Root), Examples, Numbers).
tree_says(moves(Examples, Classes, Moves), Tree) :-
    tree_lines(Tree, Root),
    maplist(probability_moves(Tree, Root), Examples, Classes, Moves).
tree_says(leaf(Number, Conditions, Leaf, Votes), Tree) :-
    tree_lines(Tree, Root),
    line_leaf(Root, line(Number, Leaf, Votes, _), Conditions).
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
    impurity_fall(entropy, Branches, 1, Bits).
tree_says(checked(Schema, Tree), Written) :-
    checked_tree(Schema, Written, Tree).
tree_says(printed(Schema), Tree) :-
    print_below(Tree, Schema, "").
tree_says(clause(tree(Tree)), Tree).
tree_says(plan(Plan), Tree) :-
    tree_plan(Tree, Plan).

/* The way that an example takes through a tree */

steps(Tree, Root, Example, Steps) :-
    onward(Tree, Root, Example, Way),
    tree_node(Tree, _, Node),
    (   Way = child(Number, _)
    ->  steps_by(Number, Tree, Root, Example, Steps)
    ;   Way = shared(Shares)
    ->  node_test(Node, Test, _),
        findall(Share-Each, ( nth1(Number, Shares, Share-_),
                              Share > 0,
                              steps_by(Number, Tree, Root, Example, Each)
                            ),
                Ways),
        Steps = [shared(Test, Ways)]
    ;   findall(halt(Test), node_test(Node, Test, _), Steps)
    ).

steps_by(Number, Tree, Root, Example, [Step|Steps]) :-
    branch_step(Tree, Number, Example, Step, Child),
    steps(Child, Root, Example, Steps).

%!  branch_step(+Tree, +Number:integer, +Example:list, -Step, -Child) is det.
%
%   Branch Number of Tree leads to Child. Step is a step/2 if Example meets its
%   condition, and otherwise a guess/2.

branch_step(Tree, Number, Example, Step, Child) :-
    tree_branches(Tree, Branches),
    nth1(Number, Branches, Condition-Child),
    support(Child, Weights),
    tree_node(Tree, Facts, _),
    as_asked(Facts, Condition, Asked),
    (   is_met(Asked, Example)
    ->  Step = step(Condition, Weights)
    ;   Step = guess(Condition, Weights)
    ).

%!  support(+Tree, -Weights:list(pair)) is det.
%
%   Weights are those at the root of Tree, or [] if it has none.

support(Tree, Weights) :-
    (   tree_weights(Tree, Found)
    ->  Weights = Found
    ;   Weights = []
    ).

/* Printing a tree in the layout of Weka's J48 */

print_below(Tree, Schema, Indent) :-
    tree_branches(Tree, Branches),
    (   Branches == []
    ->  leaf_text(Tree, Text),
        format(': ~w~n', [Text])
    ;   ( Indent == "" -> true ; nl ),
        string_concat(Indent, "|   ", Deeper),
        forall(member(Condition-Child, Branches),
               ( condition_text(Schema, Condition, Text),
                 format('~w~w', [Indent, Text]),
                 print_below(Child, Schema, Deeper)
               ))
    ).

%!  leaf_text(+Leaf, -Text:string) is det.
%
%   Text is the class, then (Weight) or (Weight/Error) if Leaf has weights.

leaf_text(Leaf, Text) :-
    tree_node(Leaf, _, leaf(Class, _)),
    label_text(Class, Label),
    (   tree_weights(Leaf, Weights)
    ->  support_text(Weights, Class, Support),
        format(string(Text), '~w (~w)', [Label, Support])
    ;   Text = Label
    ).

support_text(Weights, Class, Text) :-
    total_weight(Weights, Total),
    class_weight(Weights, Class, Right),
    Error is Total - Right,
    weight_text(Total, TotalText),
    tolerance(Delta),
    (   Error > Delta
    ->  weight_text(Error, ErrorText),
        format(string(Text), '~w/~w', [TotalText, ErrorText])
    ;   Text = TotalText
    ).
