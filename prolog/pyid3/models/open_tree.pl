:- module(pyid3_open_tree,
          [ tree_result/3               % +Tree, ?Example, -Result
          ]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module('../criteria/open', [closed_example/2, open_outcome/3, open_satisfies/3]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module(nodes).
:- use_module(probabilities).

/** <module> Running a tree on an example that has variables

An example either reaches one leaf, or is stopped on the way by an unknown value. In the
second case several leaves count together, so each combination of them is a case of its own.
*/

%!  tree_result(+Tree, ?Example:list, -Result) is multi.
%
%   Result is as for result/2 in model_says/2. The cases that reach one leaf come first.

tree_result(Root, Example, result(Class, Certainty, Votes)) :-
    reached(Root-Root, Example, Leaf-Parent),
    tree_node(Leaf, _, leaf(Class, Certainty)),
    halted_probabilities(Leaf, Parent, Root, Votes).
tree_result(Root, Example, Result) :-
    reached(Root-Root, Example, Tree-Parent),
    node_outcome(Tree, Example, unknown),
    unknown_way(Root, Example, Tree, Way),
    Mixed = way_probabilities(way(Root, Example), Way, Tree, Parent, Root, Votes),
    most_combinations(Most),
    (   \+ fills_in_from_others(Tree),
        \+ as_relabelled(Root, _),
        \+ ( call_nth(Mixed, Count), Count > Most )
    ->  call(Mixed),
        mixed_class(Root, Votes, Class, Certainty),
        Result = result(Class, Certainty, Votes)
    ;   Result = pending
    ).

% Their number grows exponentially with the size of the subtree.
most_combinations(256).

% Both pairs are a node and its parent.
reached(Here, _, Here).
reached(Tree-_, Example, Below) :-
    node_outcome(Tree, Example, Number),
    child(Tree, Number, Child),
    reached(Child-Tree, Example, Below).

node_outcome(Tree, Example, Outcome) :-
    (   two_valued(Tree, Criterion)
    ->  member(Outcome-Truth, [1-true, 2-false]),
        open_satisfies(Criterion, Example, Truth)
    ;   asked_test(Tree, Test),
        open_outcome(Test, Example, Outcome)
    ).

child(Tree, Number, Child) :-
    integer(Number),
    tree_children(Tree, Children),
    nth1(Number, Children, Child).

:- public way/4.

% As onward/4.
way(Root, Example, Tree, Way) :-
    (   tree_node(Tree, _, leaf(_, _))
    ->  Way = stop
    ;   node_outcome(Tree, Example, Outcome),
        (   child(Tree, Outcome, Child)
        ->  Way = child(Outcome, Child)
        ;   unknown_way(Root, Example, Tree, Way)
        )
    ).

unknown_way(Root, Example, Tree, Way) :-
    closed_example(Example, Closed),
    onward(Tree, Root, Closed, Way).

% The way past an unknown value would then depend on values that are not bound yet.
fills_in_from_others(Tree) :-
    subtree(Tree, seen(Facts, Node)),
    (   memberchk(if_unknown(surrogate), Facts)
    ;   memberchk(if_unknown(common(_)), Facts),
        node_test(Node, Test, _),
        test_attributes(Test, [_, _|_])
    ).
