:- module(pyid3_marking,
          [ first_difference/4          % +Data, +Working, +Written, -Difference
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../../criteria/conditions', [is_met/2]).
:- use_module('../../criteria/test', [test_attributes/2]).
:- use_module('../../data/schema', [example_parts/4, schema_classes/2]).
:- use_module('../../models/files', [tree_model/3]).
:- use_module('../../models/nodes', [node_test/3, tree_branches/2, tree_node/3]).
:- use_module('../../target/weights', [majority/3]).

/** <module> Marking a student's tree

A test is right if it reads the same attributes as the learner's, and parts the
node's rows in the same way. So the order of the branches is free, a threshold
may lie anywhere in its gap, and a branch that no row takes may be left out.
*/

%!  first_difference(+Data, +Working, +Written, -Difference) is semidet.
%
%   Difference is difference(StepNumber, Found) for the first node at which the
%   tree Written is wrong. Found is leaf(Class) or test(Test). Fails if there is
%   none. Data has no unknown values.

first_difference(Data, working(_, Grown, Steps, _), Written, Difference) :-
    tree_model(Written, Data, model(_, _, Tree)),
    once(differs(Grown, Tree, Data, Steps, Difference)).

differs(at(N, Weights, Test, Children), Tree, Data, Steps, Difference) :-
    tree_node(Tree, _, Node),
    (   node_test(Node, Theirs, _)
    ->  (   Test \== leaf,
            test_attributes(Test, Ns),
            test_attributes(Theirs, Ns),
            their_parts(Tree, N, Data, Steps, Parts),
            findall(Child-Subtree, matched(Children, Parts, Steps, Child, Subtree), Matches),
            forall(occupied(Children, Steps, Child, _), memberchk(Child-_, Matches))
        ->  member(Child-Subtree, Matches),
            differs(Child, Subtree, Data, Steps, Difference)
        ;   Difference = difference(N, test(Theirs))
        )
    ;   Node = leaf(Class, _),
        \+ ( Test == leaf, is_majority(Weights, Data, Class) ),
        Difference = difference(N, leaf(Class))
    ).

their_parts(Tree, N, data(_, Examples), Steps, Parts) :-
    step_rows(Steps, N, Rows),
    tree_branches(Tree, Branches),
    maplist(their_part(Rows, Examples), Branches, Parts).

their_part(Rows, Examples, Condition-Subtree, Taken-Subtree) :-
    findall(Row,
            ( member(Row, Rows),
              nth1(Row, Examples, Example),
              example_parts(Example, Values, _, _),
              is_met(Condition, Values)
            ),
            Taken).

matched(Children, Parts, Steps, Child, Subtree) :-
    occupied(Children, Steps, Child, Rows),
    memberchk(Rows-Subtree, Parts).

occupied(Children, Steps, Child, Rows) :-
    member(Child, Children),
    Child = at(N, _, _, _),
    step_rows(Steps, N, Rows),
    Rows \== [].

step_rows(Steps, N, Rows) :-
    nth1(N, Steps, step(Weighted, _, _, _, _)),
    pairs_keys(Weighted, Rows).

is_majority(Weights, data(Schema, _), Class) :-
    majority(Weights, Position, _),
    schema_classes(Schema, Classes),
    nth1(Position, Classes, Class).
