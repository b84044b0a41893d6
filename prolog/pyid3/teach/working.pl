:- module(pyid3_working,
          [ working/3                   % +Data, +Options, -Working
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, foldl/6, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4, prefix/2, select/3]).
:- use_module('../data/schema', [example_parts/4, schema_classes/2]).
:- use_module('../learn/grow', [buildtree/4, child_nodes/4, root_node/3]).
:- use_module('../learn/induce', [data_job/3]).
:- use_module('../messages', [refuse/1]).
:- use_module('../prune/decisions', [decisions_of/3]).
:- use_module('../prune/prune', [pruned/5]).
:- use_module('../search/cases', [case_list/2, class_weights/2]).
:- use_module('../search/unknowns', [divide/4]).
:- use_module(contest, [contest/3, node_impurity/3, rivals/4]).

/** <module> How a tree was learned, step by step

The real learner grows and prunes the tree. This module goes over it again, and
collects what the learner saw at each node.

    Working ::= working(Job, Grown, [Step, ...], [Pruning, ...])
    Step    ::= step(Rows, Impurity, Contest, Outcome)
    Outcome ::= split(Test, Rivals) | leaf(Reason)
    Pruning ::= pruning(StepNumber, Verdict, Figures, TreeAfter)

Steps go depth first. Rows has Number-Weight for the examples at the node. The
trees are _numbered_: at(StepNumber, Weights, Test, Children), where the Test of
a leaf is `leaf`.
*/

%!  working(+Data, +Options:list, -Working) is det.

working(Data, Options, working(Job, Numbered, Steps, Prunings)) :-
    data_job(Data, Options, Job),
    Job = job(Settings, Cases, Pruning),
    forall(untaught(Settings, Option), refuse(untaught(Option))),
    buildtree(Cases, 0, Settings, Shared),
    numbered(Shared, Grown, Numbered, 1, _),
    numbered_rows(Data, Rows),
    root_node(Cases, _, Root),
    steps(Rows, Settings, Numbered, Root, Steps, []),
    inner_tests(Numbered, Tests, []),
    decisions_of(pruned(Grown, Cases, Pruning, Settings, _), Tests, Decisions),
    in_reading_order(Decisions, Ordered),
    prunings(Ordered, Numbered, Cases, Settings, Prunings).

untaught(Settings, 'the preset small') :-
    get_dict(algorithm, Settings, small).
untaught(Settings, 'related tables') :-
    get_dict(charges, Settings, _).
untaught(Settings, Option) :-
    member(Option, [costs, monotonic, max_leaves]),
    get_dict(Option, Settings, _).
untaught(Settings, 'likelihood pruning') :-
    get_dict(prune, Settings, likelihood).

% Each node gets a test of its own, by which its pruning can be recognised.
numbered(tip(Weights), tip(Weights), at(N, Weights, leaf, []), N, Next) :-
    Next is N + 1.
numbered(node(Weights, Shared, Children0), node(Weights, Test, Children),
         at(N, Weights, Test, Numbered), N, Next) :-
    duplicate_term(Shared, Test),
    First is N + 1,
    foldl(numbered, Children0, Children, Numbered, First, Next).

inner_tests(at(N, _, Test, Children), [N-Test|Tests], Rest) :-
    foldl(inner_tests, Children, Tests, Rest).

numbered_rows(data(Schema, Examples), Rows) :-
    schema_classes(Schema, Classes),
    findall(row(Number, Values, Position),
            ( nth1(Number, Examples, Example),
              example_parts(Example, Values, Class, _),
              nth1(Position, Classes, Class)
            ),
            Rows).

steps(Rows, Settings, at(_, Weights, Test, Subtrees), Node, [Step|Steps], Rest) :-
    Step = step(Here, Impurity, Contest, Outcome),
    get_dict(cases, Node, Cases),
    case_list(Cases, List),
    foldl(claim_row, List, Claimed, Rows, _),
    keysort(Claimed, Here),
    get_dict(objective, Settings, Objective),
    node_impurity(Objective, Weights, Impurity),
    (   pyid3:stop_reason(Node, Settings, Reason)
    ->  Contest-Outcome-Steps = contest([], no_average)-leaf(Reason)-Rest
    ;   contest(Cases, Settings, Contest),
        (   Test == leaf
        ->  leaf_reason(Contest, Settings, Reason),
            Outcome-Steps = leaf(Reason)-Rest
        ;   rivals(Contest, Test, Settings, Rivals),
            Outcome = split(Test, Rivals),
            child_nodes(Settings, Node, Test, Children),
            foldl(steps(Rows, Settings), Subtrees, Children, Steps, Rest)
        )
    ).

% Equal rows are interchangeable. Background knowledge adds values to a case.
claim_row(case(Example, Class, Weight), Number-Weight, Rows0, Rows) :-
    select(row(Number, Values, Class), Rows0, Rows),
    prefix(Values, Example),
    !.

leaf_reason(contest(Families, Least), Settings, Reason) :-
    (   Families == []
    ->  get_dict(min_cases, Settings, Minimum),
        Reason = no_test(Minimum)
    ;   Least == no_average,
        member(family(_, _, _, champion(_, below_average, _, _)), Families)
    ->  Reason = many_valued
    ;   Reason = no_gain
    ).

% Collapsing and pessimistic pruning are defined from the root down, although one
% pass up computes them. Collapsing is worth a word only where it happens.
in_reading_order(Decisions, Ordered) :-
    findall(decision(N, leaf, training(AsLeaf, AsTree)),
            member(decision(N, leaf, training(AsLeaf, AsTree)), Decisions),
            Collapses0),
    findall(Each, ( member(Each, Decisions), Each \= decision(_, _, training(_, _)) ), Others0),
    sort(Collapses0, Collapses),
    (   memberchk(decision(_, _, corrected(_, _, _)), Others0)
    ->  sort(Others0, Others)
    ;   Others = Others0
    ),
    append(Collapses, Others, Ordered).

% A decision about a node that is already cut off is dropped.
prunings([], _, _, _, []).
prunings([Decision|Decisions], Before, Cases, Settings, Prunings) :-
    (   applied(Decision, Settings, Cases, Before, After)
    ->  Decision = decision(N, Verdict, Figures),
        Prunings = [pruning(N, Verdict, Figures, After)|More]
    ;   After = Before,
        Prunings = More
    ),
    prunings(Decisions, After, Cases, Settings, More).

applied(Decision, Settings, Cases, Before, After) :-
    Before = at(Here, Weights, Test, Children0),
    Test \== leaf,
    (   Decision = decision(Here, Verdict, Figures)
    ->  carried_out(Verdict, Figures, Settings, Cases, Before, After)
    ;   divide(Cases, Test, Settings, Parts),
        nth1(Position, Children0, Child0, Others),
        nth1(Position, Parts, Part),
        applied(Decision, Settings, Part, Child0, Child)
    ->  nth1(Position, Children, Child, Others),
        After = at(Here, Weights, Test, Children)
    ).

carried_out(stay, _, _, _, Tree, Tree).
carried_out(leaf, _, _, _, at(N, Weights, _, _), at(N, Weights, leaf, [])).
carried_out(raise, estimated(_, _, Position, _), Settings, Cases, at(_, _, _, Children), Tree) :-
    nth1(Position, Children, Heaviest),
    recounted(Settings, Heaviest, Cases, Tree).

recounted(Settings, at(N, _, Test, Children0), Cases, at(N, Weights, Test, Children)) :-
    class_weights(Cases, Weights),
    (   Test == leaf
    ->  Children = []
    ;   divide(Cases, Test, Settings, Parts),
        maplist(recounted(Settings), Children0, Parts, Children)
    ).
