:- module(pyid3_rule_list,
          [ outcome_probabilities/3     % +Weights, +Class, -Probabilities
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, selectchk/3]).
:- autoload('../criteria/check', [checked_condition/3]).
:- use_module('../criteria/conditions', [condition_test/3, conditions_attributes/2, is_met/2]).
:- autoload('../criteria/open', [open_first/3]).
:- use_module('../criteria/wording', [conditions_text/3, label_text/2]).
:- use_module('../messages', [require/2]).
:- use_module('../target/weights', [majority/3, total_weight/2]).
:- use_module(nodes, [as_asked/3, learned_leaf/2, tree_fact/2, tree_node/3, tree_weights/2]).
:- use_module(tree, [leaf_text/2, support/2, tree_says/2]).

/** <module> Using a list of rules

    Rules ::= rules([rule(Conditions, Leaf), ...], DefaultLeaf)

A leaf is as in a tree. Its weights are those of all the training cases that
the rule covers, and its fact accuracy(A) estimates how it will do on new ones. With
the fact decided_by(costs), its weights are only those of the cases that it decides.
*/

:- multifile pyid3:model_kind/2.

pyid3:model_kind(rules(_, _), pyid3_rule_list:rules_say).

:- public rules_say/2.

rules_say(kind(rules), _).
rules_say(class(Example, Class, Certainty), List) :-
    matching_rule(List, Example, _, rule(_, Leaf)),
    tree_node(Leaf, _, leaf(Class, Certainty)).
rules_say(votes(Example, Votes), List) :-
    matching_rule(List, Example, _, rule(_, Leaf)),
    rule_probabilities(Leaf, Votes).
rules_say(result(Example, result(Class, Certainty, Votes)), List) :-
    findall(Conditions-Each, asked_rule(List, Conditions, Each), Rules),
    open_first(Rules, Example, Leaf),
    tree_node(Leaf, _, leaf(Class, Certainty)),
    rule_probabilities(Leaf, Votes).
rules_say(cases(Cases), List) :-
    findall(Conditions-Class,
            ( asked_rule(List, Conditions, Leaf), tree_node(Leaf, _, leaf(Class, _)) ),
            Cases).
rules_say(steps(Example, Steps), List) :-
    matching_rule(List, Example, _, rule(Conditions, Leaf)),
    support(Leaf, Weights),
    (   append(Earlier, [Last], Conditions)
    ->  findall(step(Each, []), member(Each, Earlier), Steps, [step(Last, Weights)])
    ;   Steps = []
    ).
rules_say(leaves(Examples, Numbers), List) :-
    maplist(matching_rule(List), Examples, Numbers, _).
rules_say(moves(Examples, _, Moves), List) :-
    maplist(rule_moves(List), Examples, Moves).
rules_say(leaf(Number, Conditions, Leaf, Votes), List) :-
    any_rule(List, Number, rule(Conditions, Leaf)),
    rule_probabilities(Leaf, Votes).
rules_say(size(Count, Conditions), rules(Rules, Default)) :-
    length(Rules, Count),
    aggregate_all(count, rules_say(test(_), rules(Rules, Default)), Conditions).
rules_say(depth(1), _).
rules_say(test(Test), rules(Rules, _)) :-
    member(rule(Conditions, _), Rules),
    member(Condition, Conditions),
    condition_test(Condition, Test, _).
rules_say(node(Leaf), List) :-
    any_rule(List, _, rule(_, Leaf)).
rules_say(root(Default, New, rules(Rules, New)), rules(Rules, Default)).
rules_say(relabelled(Change, rules(Rules, Default)), rules(Rules0, Default0)) :-
    maplist(relabelled(Change), [rule([], Default0)|Rules0], [rule([], Default)|Rules]).
rules_say(credit(Ns, Right), rules(Rules, _)) :-
    member(rule(Conditions, Given), Rules),
    learned_leaf(Given, Leaf),
    tree_node(Leaf, _, leaf(Class, _)),
    tree_weights(Leaf, Weights),
    memberchk(Class-Right, Weights),
    conditions_attributes(Conditions, Ns).
rules_say(checked(Schema, rules(Rules, Default)), rules(Rules0, Default0)) :-
    require(maplist(checked_rule(Schema), [rule([], Default0)|Rules0], [rule([], Default)|Rules]),
            malformed('list of rules', rules(Rules0, Default0))).
rules_say(printed(Schema), rules(Rules, Default)) :-
    forall(nth1(Number, Rules, Rule), print_rule(Schema, Number, Rule)),
    tree_node(Default, _, leaf(Class, _)),
    label_text(Class, Label),
    format('Default: ~w~n', [Label]).
rules_say(clause(List), List).
rules_say(plan(plan(rules, [], [fork(first(Premises), Children, Shares, 1)|Leaves])), List) :-
    findall(Conditions, asked_rule(List, Conditions, _), Premises),
    findall(Number, nth1(Number, Premises, _), Children),
    findall(0.0, member(_, Premises), Shares),
    findall(leaf(Class, Certainty, Probabilities, [Class-1.0]),
            ( any_rule(List, _, rule(_, Leaf)),
              tree_node(Leaf, _, leaf(Class, Certainty)),
              rule_probabilities(Leaf, Probabilities)
            ),
            Leaves).

relabelled(Change, rule(Conditions, Leaf0), rule(Conditions, Leaf)) :-
    rule_probabilities(Leaf0, Votes),
    call(Change, Votes, Leaf0, Leaf).

% A rule has no probabilities part of the way through it.
rule_moves(List, Example, Moves) :-
    matching_rule(List, Example, _, rule(Conditions, _)),
    findall(Condition-unmeasured, member(Condition, Conditions), Moves).

% The default comes last, as a rule with no conditions.
any_rule(rules(Rules, Default), Number, Rule) :-
    append(Rules, [rule([], Default)], All),
    nth1(Number, All, Rule).

asked_rule(List, Asked, Leaf) :-
    any_rule(List, _, rule(Conditions, Leaf)),
    as_asked(Leaf, Conditions, Asked).

matching_rule(List, Example, Number, rule(Conditions, Leaf)) :-
    any_rule(List, Number, rule(Conditions, Leaf)),
    as_asked(Leaf, Conditions, Asked),
    forall(member(Condition, Asked), is_met(Condition, Example)),
    !.

checked_rule(Schema, rule(Conditions0, Leaf0), rule(Conditions, Leaf)) :-
    maplist(checked_condition(Schema), Conditions0, Conditions),
    tree_says(checked(Schema, Leaf), Leaf0),
    tree_node(Leaf, Facts, leaf(_, _)),
    forall(member(accuracy(Accuracy), Facts), number(Accuracy)).

rule_probabilities(Given, Probabilities) :-
    learned_leaf(Given, Leaf),
    tree_node(Leaf, Facts, leaf(Class, Certainty)),
    (   memberchk(decided_by(_), Facts),
        tree_weights(Leaf, [First|Others])
    ->  shares([First|Others], Probabilities)
    ;   tree_weights(Leaf, Weights)
    ->  outcome_probabilities(Weights, Class, Probabilities)
    ;   Probabilities = [Class-Certainty]
    ).

%!  outcome_probabilities(+Weights, +Class, -Probabilities:list(pair)) is det.
%
%   Probabilities are in proportion to Weights. A rule for a rare Class may cover
%   more of another, and Class is then given just enough to lead.

outcome_probabilities(Weights0, Class, Probabilities) :-
    (   selectchk(Class-Own, Weights0, Others)
    ->  true
    ;   Own = 0,
        Others = Weights0
    ),
    (   majority([Class-0|Others], _, Most),
        Most >= Own
    ->  Lead is Most + 1,
        Weights = [Class-Lead|Others]
    ;   Weights = Weights0
    ),
    shares(Weights, Probabilities).

shares(Weights, Shares) :-
    total_weight(Weights, Total),
    findall(Class-Share, ( member(Class-Weight, Weights), Share is Weight / float(Total) ), Shares).

% The cover and errors in training are shown as for a leaf, and then the estimated accuracy.
print_rule(Schema, Number, rule(Conditions, Leaf)) :-
    conditions_text(Schema, Conditions, Premise),
    leaf_text(Leaf, Conclusion),
    format('Rule ~d: ~w -> ~w', [Number, Premise, Conclusion]),
    forall(( tree_fact(Leaf, accuracy(Accuracy)), learned_leaf(Leaf, Leaf) ),
           ( Percent is Accuracy * 100, format(' [~1f%]', [Percent]) )),
    nl.
