:- module(pyid3_steps,
          [ tree_steps/3,               % +Tree, +Example, -Steps
            branch_step/5,              % +Tree, +Number, +Example, -Step, -Child
            support/2                   % +Tree, -Weights
          ]).
:- use_module(library(lists), [nth1/3]).
:- use_module('../criteria/conditions', [is_met/2]).
:- use_module(nodes).
:- use_module(probabilities, [onward/4]).

/** <module> The way that an example takes through a tree */

%!  tree_steps(+Tree, +Example:list, -Steps:list) is det.
%
%   Steps are as for why/4, with attributes by number.

tree_steps(Tree, Example, Steps) :-
    steps(Tree, Tree, Example, Steps).

steps(Tree, Root, Example, Steps) :-
    onward(Tree, Root, Example, Way),
    tree_node(Tree, _, Node),
    (   Way = child(Number, _)
    ->  steps_by(Number, Tree, Root, Example, Steps)
    ;   \+ node_test(Node, _, _)
    ->  Steps = []
    ;   node_test(Node, Test, _),
        (   Way = shared(Shares)
        ->  findall(Share-Each, ( nth1(Number, Shares, Share-_),
                                  Share > 0,
                                  steps_by(Number, Tree, Root, Example, Each)
                                ),
                    Ways),
            Steps = [shared(Test, Ways)]
        ;   Steps = [halt(Test)]
        )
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
