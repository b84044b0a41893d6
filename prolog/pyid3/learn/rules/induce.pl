:- module(pyid3_induce_rules,
          [ induce_rules/2,             % +Data, -Rules
            induce_rules/3,             % +Data, -Rules, +Options
            finish_rules/3              % +Job, +Grown, -Rules
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(assoc), [get_assoc/3]).
:- use_module(library(lists), [member/2, nth1/3, reverse/2]).
:- use_module(library(solution_sequences), [call_nth/2, distinct/2]).
:- use_module('../../core/induce', [job_tree/3, learn/4]).
:- use_module('../../data/schema', [schema_classes/2]).
:- use_module('../../messages', [refuse/1]).
:- use_module('../../models/nodes', [subtree/2, tree_branches/2, tree_node/3, tree_weights/2]).
:- use_module('../../models/rule_list', [outcome_probabilities/3]).
:- use_module('../../search/cases', [case_list/2]).
:- use_module('../../target/weights', [at_least/2, total_weight/2]).
:- use_module('../../workers', [report_progress/2]).
:- use_module('../derived', [public_model/3]).
:- use_module('../finish', [named_weights/3]).
:- use_module('../prune/error_based', [release8_bound/2]).
:- use_module(covers).
:- use_module(order, [ordered_rules/4, rules_by_cost/5, staked_cases/3]).
:- use_module(select, [attribute_bits/4, class_subset/6, rule_bits/3]).

/** <module> Learning a list of rules, as c4.5rules does */

%!  induce_rules(+Data, -Rules) is det.
%!  induce_rules(+Data, -Rules, +Options:list) is det.
%
%   Rules is rules([rule(Conditions, Leaf), ...], DefaultLeaf), made from the
%   tree that induce/3 grows with these Options. The tree is not pruned first,
%   unless Options asks for that or gives costs.

induce_rules(Data, Rules) :-
    induce_rules(Data, Rules, []).

induce_rules(Data, Rules, Options) :-
    learn(Data, Options, finish_rules, Rules).

%!  finish_rules(+Job, +Grown, -Rules) is det.

finish_rules(Job, Grown, Public) :-
    Job = job(Settings, Cases, _),
    _{schema: Schema, confidence: Confidence, seed: Seed} :< Settings,
    source_tree(Job, Grown, Tree),
    schema_classes(Schema, Classes),
    case_list(Cases, List),
    staked_cases(Settings, List, Staked),
    cases_census(Staked, Census),
    drafts(Tree, List, Classes, Census, Confidence, Drafts),
    census_rows(Census, All),
    weigh(Census, All, Total),
    attribute_bits(Schema, Cases, Total, Coding),
    findall(Class-Kept, kept(Drafts, Coding, Census, Seed, Class, Kept), ByClass),
    ordered_rules(ByClass, Census, Ordered, default(Default, Uncovered)),
    compound_name_arguments(Names, classes, Classes),
    Tree = seen(RootFacts, _),
    findall(Fact, ( member(Fact, [ranges(_), costs(_, _), chosen(_)]), memberchk(Fact, RootFacts) ),
            Facts),
    (   get_dict(cost_table, Settings, equal)
    ->  maplist(finished_rule(Census, Names), Ordered, Rules),
        finished_leaf(Census, Names, Default, Uncovered, Facts, DefaultLeaf)
    ;   rules_by_cost(Ordered, List, Settings, Facts, rules(Rules, DefaultLeaf))
    ),
    public_model(Settings, rules(Rules, DefaultLeaf), Public).

source_tree(job(Settings, Cases, Pruning), Grown, Tree) :-
    _{given: Given, unknown_classifying: Strategy} :< Settings,
    (   Strategy \== fractional
    ->  refuse(conflict(rules_and_unknowns))
    ;   get_dict(constraints, Settings, [_|_])
    ->  refuse(conflict(rules_and_monotonic))
    ;   ( get_dict(prune, Given, _) ; get_dict(pruning_set, Given, _) ; Pruning == likelihood )
    ->  job_tree(job(Settings, Cases, Pruning), Grown, Tree)
    ;   job_tree(job(Settings, Cases, none), Grown, Tree)
    ).

drafts(Tree, List, Classes, Census, Confidence, Drafts) :-
    findall(Condition, ( subtree(Tree, Subtree),
                         tree_branches(Subtree, Branches),
                         member(Condition-Child, Branches),
                         occupied(Child)
                       ),
            Repeated),
    sort(Repeated, Conditions),
    condition_covers(Conditions, List, Covers),
    release8_bound(Confidence, Bound),
    aggregate_all(count, leaf_path(Tree, Covers, [], _, _), Count),
    findall(Draft,
            distinct(Class-Set,
                     ( call_nth(leaf_path(Tree, Covers, [], Path, Label), Nth),
                       now_and_then(Nth, Count),
                       once(nth1(Class, Classes, Label)),
                       generalised(Path, Class, Census, Bound, Draft),
                       Draft = draft(Kept, _, _, _),
                       sort(Kept, Set)
                     )),
            Drafts).

now_and_then(Nth, Count) :-
    (   Nth mod 200 =:= 0
    ->  report_progress(simplifying, Nth / Count)
    ;   true
    ).

leaf_path(Tree, Covers, Above, Path, Class) :-
    tree_branches(Tree, Branches),
    (   Branches == []
    ->  tree_node(Tree, _, leaf(Class, _)),
        reverse(Above, Path)
    ;   member(Condition-Child, Branches),
        occupied(Child),
        get_assoc(Condition, Covers, Rows),
        leaf_path(Child, Covers, [Condition-Rows|Above], Path, Class)
    ).

occupied(Tree) :-
    tree_weights(Tree, Weights),
    total_weight(Weights, Total),
    at_least(Total, 1).

kept(Drafts, Coding, Census, Seed, Class, Kept) :-
    class_rows(Census, Class, _),
    include(concludes(Class), Drafts, Own),
    maplist(priced(Coding), Own, Priced),
    class_subset(Priced, Class, Census, Seed, Kept, _),
    Kept \== [].

concludes(Class, draft(_, Class, _, _)).

priced(Coding, Draft, Bits-Draft) :-
    Draft = draft(Conditions, _, _, _),
    rule_bits(Coding, Conditions, Bits).

finished_rule(Census, Names, draft(Conditions, Class, Cover, Error), rule(Conditions, Leaf)) :-
    Accuracy is 1.0 - Error,
    finished_leaf(Census, Names, Class, Cover, [accuracy(Accuracy)], Leaf).

finished_leaf(Census, Names, Class, Rows, Facts,
              seen([weights(Named)|Facts], leaf(Label, Certainty))) :-
    arg(Class, Names, Label),
    weigh_classes(Census, Rows, Weights),
    named_weights(Weights, Names, Named),
    outcome_probabilities(Named, Label, Probabilities),
    memberchk(Label-Certainty, Probabilities).
