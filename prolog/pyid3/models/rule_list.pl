:- module(pyid3_rule_list,
          [ matching_leaf/3,            % +Rules, +Example, -Leaf
            rule_probabilities/2,       % +Leaf, -Probabilities
            outcome_probabilities/3,    % +Weights, +Class, -Probabilities
            rule_clauses/3,             % +Rules, +Name, -Clauses
            print_rules/1,              % +Rules
            print_rules/2               % +Rules, +Names
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(error), [type_error/2]).
:- use_module(library(lists), [append/3, member/2, selectchk/3]).
:- use_module('../criteria/conditions', [meets/2]).
:- use_module('../criteria/wording', [conditions_text/3, label_text/2]).
:- use_module('../data/schema', [schema_of/2]).
:- use_module('../weights', [majority/3, total_weight/2]).
:- use_module(nodes, [tree_node/3, tree_weights/2]).
:- use_module(print, [leaf_text/2]).

/** <module> Using a list of rules

    Rules ::= rules([rule(Conditions, Leaf), ...], DefaultLeaf)

A leaf is as in a tree. Its weights are those of all the training cases that
the rule covers, and its fact accuracy(A) estimates how it will do on new ones.
*/

%!  matching_leaf(+Rules, +Example:list, -Leaf) is det.
%
%   Leaf is that of the first rule whose conditions Example meets.

matching_leaf(rules(Rules, Default), Example, Leaf) :-
    (   member(rule(Conditions, Found), Rules),
        forall(member(Condition, Conditions), meets(Condition, Example))
    ->  Leaf = Found
    ;   Leaf = Default
    ).

%!  rule_probabilities(+Leaf, -Probabilities:list(pair)) is det.

rule_probabilities(Leaf, Probabilities) :-
    tree_node(Leaf, _, leaf(Class, Certainty)),
    (   tree_weights(Leaf, Weights)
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
    total_weight(Weights, Total),
    maplist(share_of(Total), Weights, Probabilities).

share_of(Total, Class-Weight, Class-Share) :-
    Share is Weight / float(Total).

%!  rule_clauses(+Rules, +Name:atom, -Clauses:list) is det.
%
%   Clauses define Name(+Example, -Class) to do what Rules does, one clause to a
%   rule. Their bodies call meets/2.

rule_clauses(rules(Rules, Default), Name, Clauses) :-
    append(Rules, [rule([], Default)], All),
    maplist(rule_clause(Name), All, Clauses).

rule_clause(Name, rule(Conditions, Leaf), (Head :- Body)) :-
    Head =.. [Name, Example, Class],
    tree_node(Leaf, _, leaf(Label, _)),
    rule_body(Conditions, Example, (!, Class = Label), Body).

rule_body([], _, End, End).
rule_body([Condition|Conditions], Example, End, (meets(Condition, Example), Rest)) :-
    rule_body(Conditions, Example, End, Rest).

%!  print_rules(+Rules) is det.
%!  print_rules(+Rules, +Names) is det.
%
%   Write each rule with its cover and errors in training, as a leaf shows them,
%   and its estimated accuracy. Names is as for print_tree/2.

print_rules(Rules) :-
    print_named(Rules, none).

print_rules(Rules, Names) :-
    schema_of(Names, Schema),
    print_named(Rules, Schema).

print_named(List, Schema) :-
    (   subsumes_term(rules(_, _), List)
    ->  List = rules(Rules, Default)
    ;   type_error(rule_list, List)
    ),
    foldl(print_rule(Schema), Rules, 1, _),
    tree_node(Default, _, leaf(Class, _)),
    label_text(Class, Label),
    format('Default: ~w~n', [Label]).

print_rule(Schema, rule(Conditions, Leaf), Number, Next) :-
    conditions_text(Schema, Conditions, Premise),
    leaf_text(Leaf, Conclusion),
    format('Rule ~d: ~w -> ~w', [Number, Premise, Conclusion]),
    tree_node(Leaf, Facts, _),
    forall(member(accuracy(Accuracy), Facts),
           ( Percent is Accuracy * 100, format(' [~1f%]', [Percent]) )),
    nl,
    Next is Number + 1.
