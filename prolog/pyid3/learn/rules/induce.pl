:- module(pyid3_induce_rules,
          [ induce_rules/2,             % +Data, -Rules
            induce_rules/3,             % +Data, -Rules, +Options
            rules_options/2,            % +Given, -Options
            finish_rules/3              % +Job, +Grown, -Rules
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/3]).
:- use_module(library(assoc), [get_assoc/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4, reverse/2, selectchk/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module(library(solution_sequences), [call_nth/2, distinct/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../core/induce', [learn/4]).
:- use_module('../../data/schema', [schema_classes/2]).
:- use_module('../../messages', [refuse/1]).
:- use_module('../../models/nodes', [subtree/2, tree_branches/2, tree_node/3, tree_weights/2]).
:- use_module('../../models/rule_list', [outcome_probabilities/3]).
:- use_module('../../options', [options_dict/2]).
:- use_module('../../search/cases', [case_list/2]).
:- use_module('../../target/costs', [cheapest/3]).
:- use_module('../../target/objective', [at_stake/3]).
:- use_module('../../target/weights', [at_least/2, class_share/3, tolerance/1, total_weight/2]).
:- use_module('../../workers', [report_progress/2]).
:- use_module('../derived', [public_model/3]).
:- use_module('../job', [job_tree/3]).
:- use_module('../prune/error_based', [estimated_errors/4, release8_bound/2]).
:- use_module(covers).
:- use_module(select).
:- set_prolog_flag(optimise, true).

/** <module> Learning a list of rules, as c4.5rules does

The path to each leaf of a tree is shortened into a _draft_ of a rule. Some of each class's
drafts are selected, the classes are put in order, and rules that do harm there are dropped.
A draft is draft(Conditions, Class, Cover, Error), where Cover is the set of the cases that it
covers and Error is its pessimistic error rate.

When mistakes differ in cost, all this is done as if each case weighed what is at stake on it.
The rules are then counted again on the true weights, so that their probabilities are the data's.
*/

%!  induce_rules(+Data, -Rules) is det.
%!  induce_rules(+Data, -Rules, +Options:list) is det.
%
%   Rules is rules([rule(Conditions, Leaf), ...], DefaultLeaf), made from the
%   tree that induce/3 grows with these Options. The tree is not pruned first,
%   unless Options asks for that or gives costs.

induce_rules(Data, Rules) :-
    induce_rules(Data, Rules, []).

induce_rules(Data, Rules, Options) :-
    rules_options(Options, All),
    forall(Data = data(schema(_, attribute(Name, continuous)), _),
           refuse(for_classes('a rule list', Name))),
    learn(Data, All, finish_rules, Rules).

%!  rules_options(+Given:list, -Options:list) is det.
%
%   Rules come from C4.5's tree unless another is asked for. No condition takes an unknown value.

rules_options(Given, Options) :-
    options_dict(Given, Dict),
    forall(get_dict(algorithm, Dict, scorecard), refuse(not_grown_as_tree)),
    append(Given, [algorithm(c45), unknown_partitioning(fractional)], Options).

%!  finish_rules(+Job, +Grown, -Rules) is det.

finish_rules(Job, Grown, Public) :-
    Job = job(Settings, Cases, _),
    _{schema: Schema, confidence: Confidence, objective: Objective, cost_table: Costs} :< Settings,
    source_tree(Job, Grown, Tree),
    schema_classes(Schema, Classes),
    case_list(Cases, List),
    maplist(staked_case(Objective), List, Staked),
    cases_table(Staked, Table),
    drafts(Tree, List, Classes, Table, Confidence, Drafts),
    selected_rules(Job, Table, Drafts, ByClass),
    ordered_rules(ByClass, Table, Ordered, Default),
    compound_name_arguments(Names, classes, Classes),
    Tree = seen(RootFacts, _),
    findall(Fact, ( member(Fact, [ranges(_), costs(_, _)]), memberchk(Fact, RootFacts) ),
            Facts),
    (   Costs == equal
    ->  rules_by_accuracy(Table-Names, Ordered, Default, Facts, Rules)
    ;   cases_table(List, True),
        rules_by_cost(True-Names, Ordered, Costs, Facts, Rules)
    ),
    public_model(Settings, Rules, Public).

staked_case(Objective, case(Example, Class, Weight), case(Example, Class, Stake)) :-
    at_stake(Objective, [Class-Weight], Stake).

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

drafts(Tree, List, Classes, Table, Confidence, Drafts) :-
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
                       ( Nth mod 200 =:= 0 -> report_progress(simplifying, Nth / Count) ; true ),
                       once(nth1(Class, Classes, Label)),
                       generalised(Path, Class, Table, Bound, Draft),
                       Draft = draft(Kept, _, _, _),
                       sort(Kept, Set)
                     )),
            Drafts).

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

% Path has Condition-Cover from the root down. Conditions are dropped one at a time for as long
% as the rule gets no worse, which also removes any bound that a tighter one implies. This
% fails if what remains is no better than a guess.
generalised(Path, Class, Table, Bound, draft(Conditions, Class, Cover, Error)) :-
    all_rows(Table, All),
    class_rows(Table, Class, Members),
    maplist(weigh(Table), [All, Members], [Total, InClass]),
    Guess is 1 - (InClass + 1) / (Total + 2.0),
    Others is All xor Members,
    shortened(Path, context(Table, Others, Bound, Guess), Kept, Cover, Error),
    Kept \== [],
    Cover > 0,
    Error < Guess,
    Error =< 0.7,
    pairs_keys(Kept, Conditions).

shortened(Path, Context, Kept, Cover, Error) :-
    Context = context(Table, _, _, _),
    all_rows(Table, All),
    omissions(Path, Context, All, Covered, _, Omissions),
    rates(Covered, Context, rates(Pessimistic, Observed)),
    (   member(rates(Estimate, Seen), Omissions),
        ( Estimate =< Pessimistic ; Seen =< Observed )
    ->  findall(Rate-Nth, nth1(Nth, Omissions, rates(Rate, _)), Downwards),
        reverse(Downwards, Upwards),    % the deepest condition goes on a tie
        keysort(Upwards, [_-Position|_]),
        nth1(Position, Path, _, Shorter),
        shortened(Shorter, Context, Kept, Cover, Error)
    ;   Kept = Path,
        Cover = Covered,
        Error = Pessimistic
    ).

% Without one condition, a rule covers what those above and those below share.
omissions([], _, Covered, Covered, -1, []).
omissions([_-Rows|Path], Context, Above, Covered, FromHere, [Rates|Omissions]) :-
    ToHere is Above /\ Rows,
    omissions(Path, Context, ToHere, Covered, Below, Omissions),
    Without is Above /\ Below,
    rates(Without, Context, Rates),
    FromHere is Below /\ Rows.

rates(Rows, context(Table, Others, Bound, Guess), rates(Pessimistic, Observed)) :-
    weigh(Table, Rows, Covered),
    (   Covered > 0
    ->  Outside is Rows /\ Others,
        weigh(Table, Outside, Wrong),
        estimated_errors(Covered, Wrong, Bound, Estimate),
        Pessimistic is Estimate / Covered,
        Observed is Wrong / Covered
    ;   Pessimistic = Guess,
        Observed = 0
    ).

/* Putting the rules in order, and choosing the default class */

ordered_rules(ByClass, Table, Drafts, Default) :-
    all_rows(Table, All),
    placed(ByClass, Table, All, Placed, Left),
    default_class(Table, Left, Default),
    without_harmful(Placed, Default, Table, Drafts).

uncover(draft(_, _, Cover, _), Rows0, Rows) :-
    Rows is Rows0 xor (Rows0 /\ Cover).

% Next comes the class whose rules claim the fewest cases of other classes.
placed([], _, Left, [], Left).
placed([Entry|Entries], Table, Open, Placed, Left) :-
    tolerance(Delta),
    findbest(( member(Each-Rules, [Entry|Entries]),
               false_claims(Each, Rules, Table, Open, Wrong)
             ),
             Each, -Wrong, Class, _, [margin(Delta)]),
    selectchk(Class-Drafts, [Entry|Entries], Others),
    sort(4, @=<, Drafts, ByError),
    append(ByError, Later, Placed),
    foldl(uncover, Drafts, Open, StillOpen),
    placed(Others, Table, StillOpen, Later, Left).

false_claims(Class, Drafts, Table, Open, Wrong) :-
    class_rows(Table, Class, Members),
    Others is Open xor (Open /\ Members),
    foldl(uncover, Drafts, Others, Spared),
    Claimed is Others xor Spared,
    weigh(Table, Claimed, Wrong).

default_class(Table, Left, Class) :-
    findall(rank(Here, Overall)-Each,
            ( class_rows(Table, Each, Members),
              Uncovered is Members /\ Left,
              weigh(Table, Uncovered, Here),
              weigh(Table, Members, Overall)
            ),
            Ranked),
    sort(1, @>=, Ranked, [_-Class|_]).

without_harmful(Drafts0, Default, Table, Drafts) :-
    all_rows(Table, All),
    harm(Drafts0, Default, Table, All, _, Verdicts),
    (   selectchk(harmful-_, Verdicts, Others)
    ->  pairs_values(Others, Fewer),
        without_harmful(Fewer, Default, Table, Drafts)
    ;   Drafts = Drafts0
    ).

% Right has the cases that the list from here on would classify correctly. A
% rule is harmful if those after it would do better on the cases that it takes.
harm([], Default, Table, _, Right, []) :-
    class_rows(Table, Default, Right).
harm([Draft|Drafts], Default, Table, Open, Right, [Verdict-Draft|Verdicts]) :-
    Draft = draft(_, Class, Cover, _),
    uncover(Draft, Open, StillOpen),
    harm(Drafts, Default, Table, StillOpen, RightLater, Verdicts),
    class_rows(Table, Class, Members),
    With is Open /\ Cover /\ Members,
    Without is Open /\ Cover /\ RightLater,
    weigh(Table, With, WithWeight),
    weigh(Table, Without, WithoutWeight),
    (   WithoutWeight > WithWeight
    ->  Verdict = harmful
    ;   Verdict = harmless
    ),
    uncover(Draft, RightLater, Passed),
    Right is Cover /\ Members \/ Passed.

/* From drafts to rules. The default has the Facts about the whole list. */

rules_by_accuracy(Table-Names, Drafts, Class, Facts, rules(Rules, Default)) :-
    maplist(accurate_rule(Table-Names), Drafts, Rules),
    all_rows(Table, All),
    foldl(uncover, Drafts, All, Left),
    class_leaf(Table-Names, Class, Left, Facts, Default).

accurate_rule(Labelled, draft(Conditions, Class, Cover, Error), rule(Conditions, Leaf)) :-
    Accuracy is 1.0 - Error,
    class_leaf(Labelled, Class, Cover, [accuracy(Accuracy)], Leaf).

class_leaf(Table-Names, Class, Rows, Facts,
           seen([weights(Named)|Facts], leaf(Label, Certainty))) :-
    arg(Class, Names, Label),
    set_weights(Table-Names, Rows, Named),
    outcome_probabilities(Named, Label, Probabilities),
    memberchk(Label-Certainty, Probabilities).

% Each rule gives the cheapest class for the cases that reach it, and is left out if none do.
rules_by_cost(Table-Names, Drafts, Costs, Facts, rules(Rules, Default)) :-
    all_rows(Table, All),
    foldl(reached, Drafts, Reached, All, Left),
    convlist(cheapest_rule(Table-Names, Costs), Reached, Rules),
    ( Left =:= 0 -> Rows = All ; Rows = Left ),
    cheapest_leaf(Table-Names, Costs, Rows, Facts, Default).

reached(draft(Conditions, _, Cover, _), Conditions-Rows, Open, Left) :-
    Rows is Cover /\ Open,
    Left is Open xor Rows.

cheapest_rule(Labelled, Costs, Conditions-Rows, rule(Conditions, Leaf)) :-
    Rows =\= 0,
    cheapest_leaf(Labelled, Costs, Rows, [], Leaf).

cheapest_leaf(Labelled, Costs, Rows, Facts,
              seen([weights(Named), decided_by(costs)|Facts], leaf(Class, Certainty))) :-
    set_weights(Labelled, Rows, Named),
    cheapest(Costs, Named, Class),
    class_share(Named, Class, Certainty).

set_weights(Table-Names, Rows, Named) :-
    findall(Label-Weight, ( class_rows(Table, Class, Members),
                            Both is Members /\ Rows,
                            weigh(Table, Both, Exact),
                            Exact > 0,
                            arg(Class, Names, Label),
                            Weight is float(Exact)
                          ),
            Named).
