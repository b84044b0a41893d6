:- module(pyid3_plan,
          [ tree_plan/2,                % +Tree, -Plan
            fork_premises/2             % +Fork, -Premises
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, flatten/2, max_list/2, member/2, nth0/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- autoload(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [ condition_forms/2, condition_test/3, opaque_test/2,
                                          test_conditions/2 ]).
:- use_module('../criteria/test', [test_attributes/2, test_goal/2]).
:- use_module('../messages', [refuse/1]).
:- autoload('../related/joins', [is_rounded/1, rounding_step/2]).
:- use_module('../target/classes', [class_votes/3]).
:- use_module(nodes, [ asked_test/2, tree_children/2, tree_costs/2, tree_node/3, tree_policy/2,
                       tree_weights/2 ]).
:- use_module(probabilities, [ halted_probabilities/4, node_filler/3, onward/4, unplaced_way/2,
                               usual_branch/3, way_shares/3 ]).

/** <module> The plan of a model: a flat form with nothing left implicit

Python predicts by the plan, and writes it in other languages.

    Plan ::= plan(Kind, Order, [Node, ...])
    Node ::= fork(Test, Children, Shares, Usual)
           | leaf(Class, Certainty, Probabilities, Votes)
           | halt(Probabilities, Votes)

Nodes are numbered from 0, each parent before its children. A leaf's number is the one
that users see. Kind is the kind of model that made the plan.

An example goes to the child for its outcome of Test. Besides the usual tests there is
first(Premises), whose outcome is the place of the first list of conditions that it meets.

An example that Test cannot place goes to every child with its share. The Probabilities
and Votes that it reaches are added up by those shares. The class with the most Votes wins,
and a tie goes to the first in Order, or else in standard order. For the number of its
leaf, it takes only the Usual branch. In a tree for numbers, the answer is the mean of the
Probabilities. Shares is varying(Why) if they depend on the example.
*/

%!  tree_plan(+Tree, -Plan) is det.

tree_plan(Tree, plan(tree, Order, Nodes)) :-
    tie_order(Tree, Order),
    nodes(Tree, Tree, Tree, _, Numbered-Halts, Halts-[]),
    pairs_keys_values(Numbered, Numbers, Nodes),
    findall(Number, nth0(Number, Nodes, _), Numbers).

tie_order(Tree, Order) :-
    (   tree_costs(Tree, costs(Classes, _))
    ->  Order = Classes
    ;   tree_weights(Tree, Weights)
    ->  pairs_keys(Weights, Order)
    ;   Order = []
    ).

% Two difference lists of Number-Node. The halts go after all the lines of the printed tree.
nodes(Root, Parent, Tree, Number, [Number-Node|Lines]-Halts0, Rest) :-
    (   asked_test(Tree, Test)
    ->  tree_children(Tree, Subtrees),
        unknown_way(Root, Tree, Test, Way),
        usual_branch(Way, Tree, Usual),
        ( Way = varying(_) -> Shares = Way ; way_shares(Way, Subtrees, Shares) ),
        Node = fork(Test, Children, Shares, Usual),
        (   Way == stop
        ->  node_says(Root, Tree, Tree, Probabilities, Votes),
            Halts0 = [Halt-halt(Probabilities, Votes)|Halts],
            Extra = [Halt]
        ;   Halts = Halts0,
            Extra = []
        ),
        foldl(nodes(Root, Tree), Subtrees, Numbers, Lines-Halts, Rest),
        append(Numbers, Extra, Children)
    ;   tree_node(Tree, _, leaf(Class, Certainty)),
        node_says(Root, Parent, Tree, Probabilities, Votes),
        Node = leaf(Class, Certainty, Probabilities, Votes),
        Rest = Lines-Halts0
    ).

% A leaf that was relabelled by hand votes wholly for its new class.
node_says(Root, Parent, Tree, Probabilities, Votes) :-
    halted_probabilities(Tree, Parent, Root, Probabilities),
    tree_policy(Root, Policy),
    (   tree_node(Tree, Facts, leaf(Class, _)),
        memberchk(decided_by(hand), Facts)
    ->  class_votes(Policy, [Class-1.0], Votes)
    ;   class_votes(Policy, Probabilities, Votes)
    ).

% Way is as for onward/4, or varying(Why). Where Test reads one value, and that is filled in,
% an example with nothing known stands for all those that it cannot place.
unknown_way(Root, Tree, Test, Way) :-
    (   \+ node_filler(Tree, Root, _)
    ->  unplaced_way(Tree, Way)
    ;   node_filler(Tree, Root, surrogates(_))
    ->  Way = varying(surrogates)
    ;   test_goal(Test, _)
    ->  Way = varying(background)
    ;   test_attributes(Test, [_, _|_])
    ->  Way = varying(common_pairs)
    ;   test_attributes(Test, Ns),
        max_list([0|Ns], Width),
        findall(?, between(1, Width, _), Blank),
        onward(Tree, Root, Blank, Way)
    ).

%!  fork_premises(+Fork, -Premises:list(list)) is det.
%
%   Premises has the conditions for each outcome of the test of Fork, in terms that other
%   languages have. Each is any(Alternatives), with those of condition_forms/2, or for
%   an unknown outcome neither(Alternatives), with those of every branch.
%
%   @error pyid3(cannot_export(_)) if the test or the shares have no such form.

fork_premises(fork(Test, _, Shares, _), Premises) :-
    (   Test = first(Written)
    ->  true
    ;   test_conditions(Test, Conditions),
        findall([Condition], member(Condition, Conditions), Written)
    ),
    maplist(maplist(condition_plan), Written, Premises),
    forall(Shares = varying(Why), refuse(cannot_export(Why))).

condition_plan(Condition, Plan) :-
    condition_test(Condition, Test, Outcome),
    (   opaque_test(Test, Why),
        Why \== related
    ->  refuse(cannot_export(Why))
    ;   Outcome = unknown,
        Test = switch(Operand, Keys)
    ->  flatten(Keys, Values),
        Plan = neither([[in(Operand, Values)]])
    ;   Outcome == unknown
    ->  maplist(exported_forms, [Test, not(Test)], [Yes, No]),
        append(Yes, No, Alternatives),
        Plan = neither(Alternatives)
    ;   exported_forms(Condition, Alternatives),
        Plan = any(Alternatives)
    ).

exported_forms(Condition, Alternatives) :-
    condition_forms(Condition, Forms),
    mapsubterms(unrounded, Forms, Alternatives).

% Other languages do not round their sums. The same rows pass if the threshold moves to
% where the rounding turns.
unrounded(Comparison0, Comparison) :-
    member(Comparison0-Comparison-Side,
           [ le(Sum, cts(Limit))-le(Sum, cts(Turn))-1,
             lt(cts(Limit), Sum)-lt(cts(Turn), Sum)-1,
             lt(Sum, cts(Limit))-lt(Sum, cts(Turn))-(-1),
             le(cts(Limit), Sum)-le(cts(Turn), Sum)-(-1)
           ]),
    Sum = aggregate(Function, _),
    is_rounded(Function),
    abs(Limit) < 1.0e300,
    rounding_step(Limit, Step),
    Turn is float(Side * (floor(Side * rationalize(Limit) rdiv Step) + 1r2) * Step).
