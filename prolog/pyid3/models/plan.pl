:- module(pyid3_plan,
          [ tree_plan/2,                % +Tree, -Plan
            condition_plan/2,           % +Condition, -Plan
            leaf_votes/4,               % +Root, +Leaf, +Probabilities, -Votes
            unknown_shares/4,           % +Root, +Tree, -Way, -Shares
            tie_order/3                 % +Tree, +Voted, -Classes
          ]).
:- use_module(library(apply), [foldl/6, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, max_list/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/conditions', [condition_forms/2, condition_test/3, opaque_test/2]).
:- use_module('../criteria/test', [keys_value/2, test_attributes/2]).
:- use_module('../messages', [refuse/1]).
:- autoload('../related/joins', [is_rounded/1, rounding_step/2]).
:- use_module('../target/costs', [class_votes/3]).
:- use_module(lines, [tree_lines/2, usual_branch/3]).
:- use_module(nodes, [node_test/3, tree_children/2, tree_costs/2, tree_node/3, tree_weights/2]).
:- use_module(probabilities, [halted_probabilities/4, mixed_class/4, onward/4]).

/** <module> A tree with nothing left implicit, for writing in other languages

Every strategy for unknown values comes down to a fixed share for each branch,
so an export needs to know only that one rule.
*/

%!  tree_plan(+Tree, -Plan) is det.
%
%   Plan is tree(Classes, Nodes). The root is first, and each parent before its children:
%
%     - leaf(Class, Votes, Probabilities, Number)
%     - inner([edge(Condition, Share, Child), ...], Usual), Child counting from 0
%
%   An example takes the edge whose Condition it meets. If there is none, it takes each
%   edge with its Share, and the class with the most Votes wins; but for the Number of
%   its leaf it takes only the Usual edge. An edge for unknowns only has the Condition
%   any([]), which nothing meets. Classes are in the order that breaks ties.
%
%   @error pyid3(cannot_export(_)) if the shares depend on the example.

tree_plan(Tree, tree(Classes, Nodes)) :-
    tree_lines(Tree, Root),
    plan(Tree, Root, 0-Nodes, _-[]),
    findall(Class, ( member(leaf(_, Votes, _, _), Nodes), member(Class-_, Votes) ), Found),
    tie_order(Tree, Found, Classes).

%!  tie_order(+Tree, +Voted:list, -Classes:list) is det.
%
%   Classes are in the order that breaks a tie of votes. They include all that are Voted for.

tie_order(Tree, Voted, Classes) :-
    sort(Voted, Sorted),
    (   tree_costs(Tree, costs(Order, _))
    ->  true
    ;   tree_weights(Tree, Weights)
    ->  pairs_keys(Weights, Order)
    ;   Order = []
    ),
    append(Order, Sorted, Both),
    list_to_set(Both, Classes).

plan(Root, line(Number, Tree, Probabilities, Below), Id-[Node|Nodes], Rest) :-
    Next is Id + 1,
    (   tree_node(Tree, _, leaf(Class, _))
    ->  leaf_votes(Root, Tree, Probabilities, Votes),
        Node = leaf(Class, Votes, Probabilities, Number),
        Rest = Next-Nodes
    ;   unknown_shares(Root, Tree, Way, Shares),
        foldl(edge(Root), Below, Shares, Edges, Next-Nodes, After),
        (   Way == stop
        ->  halted_probabilities(Tree, Tree, Root, Halted),
            mixed_class(Root, Halted, Class, _),
            leaf_votes(Root, Tree, Halted, Votes),
            After = Last-[leaf(Class, Votes, Halted, Number)|Later],
            Beyond is Last + 1,
            Rest = Beyond-Later,
            append(Edges, [edge(any([]), 1.0, Last)], AllEdges)
        ;   Rest = After,
            AllEdges = Edges
        ),
        usual_branch(Way, Tree, Usual),
        Node = inner(AllEdges, Usual)
    ).

edge(Root, Given-Line, Share, edge(Condition, Share, Id), Id-Nodes, Rest) :-
    (   Given = unknown(_)
    ->  Condition = any([])
    ;   condition_plan(Given, Condition)
    ),
    plan(Root, Line, Id-Nodes, Rest).

%!  leaf_votes(+Root, +Leaf, +Probabilities:list(pair), -Votes:list(pair)) is det.
%
%   A Leaf of Root that gives these Probabilities adds Votes to a mixture.

leaf_votes(Root, Leaf, Probabilities, Votes) :-
    tree_costs(Root, Costs),
    (   tree_node(Leaf, Facts, leaf(Class, _)),
        memberchk(decided_by(hand), Facts)
    ->  class_votes(Costs, [Class-1.0], Votes)
    ;   class_votes(Costs, Probabilities, Votes)
    ).

%!  unknown_shares(+Root, +Tree, -Way, -Shares:list(float)) is det.
%
%   An example that the test of Tree cannot place goes Way, with Shares for the children.

unknown_shares(Root, Tree, Way, Shares) :-
    blank_example(Tree, Blank),
    onward(Tree, Root, Blank, Way),
    tree_children(Tree, Children),
    findall(Share, way_share(Way, Children, Share), Shares).

% One example with nothing known stands for all those that the test cannot place.
blank_example(Tree, Blank) :-
    tree_node(Tree, Facts, Node),
    node_test(Node, Test, _),
    test_attributes(Test, Ns),
    must_have_form(Test),
    (   memberchk(if_unknown(surrogate), Facts)
    ->  refuse(cannot_export(surrogates))
    ;   memberchk(if_unknown(common(_)), Facts),
        Ns = [_, _|_]
    ->  refuse(cannot_export(common_pairs))
    ;   max_list([0|Ns], Width),
        length(Blank, Width),
        maplist(=(?), Blank)
    ).

way_share(stop, Children, 0.0) :-
    member(_, Children).
way_share(child(Taken, _), Children, Share) :-
    nth1(Number, Children, _),
    ( Number =:= Taken -> Share = 1.0 ; Share = 0.0 ).
way_share(shared(Shares), _, Share) :-
    member(Part-_, Shares),
    Share is float(Part).

%!  condition_plan(+Condition, -Plan) is det.
%
%   Plan is any(Alternatives), with those of condition_forms/2. For an unknown
%   outcome it is neither(Alternatives), with those of every branch.

condition_plan(Condition, Plan) :-
    condition_test(Condition, Test, Outcome),
    must_have_form(Test),
    (   Outcome-Test = unknown-switch(Operand, Keys)
    ->  findall(Value, keys_value(Keys, Value), Values),
        Plan = neither([[in(Operand, Values)]])
    ;   Outcome == unknown
    ->  maplist(exported_forms, [Test, not(Test)], [Yes, No]),
        append(Yes, No, Alternatives),
        Plan = neither(Alternatives)
    ;   exported_forms(Condition, Alternatives),
        Plan = any(Alternatives)
    ).

must_have_form(Test) :-
    (   opaque_test(Test, Why),
        Why \== related
    ->  refuse(cannot_export(Why))
    ;   true
    ).

exported_forms(Condition, Alternatives) :-
    condition_forms(Condition, Forms),
    mapsubterms(unrounded, Forms, Alternatives).

% Other languages do not round their sums. The same rows pass if the threshold moves to
% where the rounding turns.
unrounded(Comparison0, Comparison) :-
    member(Comparison0-Comparison-Side,
           [ le(Sum, cts(Limit))-le(Sum, cts(Turn))-1,   lt(cts(Limit), Sum)-lt(cts(Turn), Sum)-1,
             lt(Sum, cts(Limit))-lt(Sum, cts(Turn))-(-1), le(cts(Limit), Sum)-le(cts(Turn), Sum)-(-1)
           ]),
    Sum = aggregate(Function, _),
    is_rounded(Function),
    abs(Limit) < 1.0e300,
    rounding_step(Limit, Step),
    Turn is float(Side * (floor(Side * rationalize(Limit) rdiv Step) + 1r2) * Step).
