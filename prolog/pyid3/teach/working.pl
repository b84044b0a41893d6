:- module(pyid3_working,
          [ working/3                   % +Data, +Options, -Working
          ]).
:- use_module(library(apply), [foldl/5, foldl/6, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, prefix/2, select/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module('../data/schema', [example_parts/4, schema_classes/2]).
:- use_module('../learn/grow', [buildtree/4, child_nodes/4, root_node/3]).
:- use_module('../learn/induce', [data_job/3]).
:- use_module('../learn/pruning_set', [matched_table/3]).
:- use_module('../messages', [refuse/1]).
:- use_module('../search/cases', [case_list/2]).
:- use_module(asides, [asides/5]).
:- use_module(contest, [contest/3, node_impurity/3, rivals/4]).
:- use_module(prunings, [prunings/4]).

/** <module> How a tree was learned, step by step

The real learner grows and prunes the tree. This module goes over it again, and
collects what the learner saw at each node.

    Working ::= working(Job, Grown, [Step, ...], [Pruning, ...])
    Step    ::= step(Rows, Impurity, Contest, Outcome, Asides)
    Outcome ::= split(Test, Rivals) | leaf(Reason)

Steps go depth first. Rows has Number-Weight for the examples at the node. The
trees are _numbered_: at(StepNumber, Weights, Test, Children), where the Test of
a leaf is `leaf`. A Pruning is as in `prunings.pl`, with its held-out cases as such Rows.
*/

%!  working(+Data, +Options:list, -Working) is det.

working(Data, Options, working(Job, Numbered, Steps, Prunings)) :-
    data_job(Data, Options, Job),
    Job = job(Settings, Cases, _),
    forall(untaught(Settings, Option), refuse(untaught(Option))),
    buildtree(Cases, 0, Settings, Shared),
    numbered(Shared, Grown, Numbered, 1, _),
    numbered_rows(Data, Rows),
    root_node(Cases, _, Root),
    steps(Rows, Settings, Numbered, Root, Steps, []),
    prunings(Job, Grown, Numbered, Found),
    (   get_dict(pruning_set, Settings, Set)
    ->  get_dict(schema, Settings, Schema),
        matched_table(Set, Schema, Matched),
        numbered_rows(Matched, Spare)
    ;   claimed(Cases, _, Rows, Spare)
    ),
    maplist(with_held_out_rows(Spare), Found, Prunings).

with_held_out_rows(Spare, pruning(N, Verdict, Figures, judged(HeldOut, Leaves), After),
                   pruning(N, Verdict, Figures, judged(Rows, Leaves), After)) :-
    claimed(HeldOut, Claimed, Spare, _),
    keysort(Claimed, Rows).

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

numbered_rows(data(Schema, Examples), Rows) :-
    schema_classes(Schema, Classes),
    findall(row(Number, Values, Position),
            ( nth1(Number, Examples, Example),
              example_parts(Example, Values, Class, _),
              nth1(Position, Classes, Class)
            ),
            Rows).

steps(Rows, Settings, at(_, Weights, Test, Subtrees), Node, [Step|Steps], Rest) :-
    Step = step(Here, Impurity, Contest, Outcome, Asides),
    get_dict(cases, Node, Cases),
    claimed(Cases, Claimed, Rows, _),
    keysort(Claimed, Here),
    get_dict(objective, Settings, Objective),
    node_impurity(Objective, Weights, Impurity),
    (   pyid3:stop_reason(Node, Settings, Reason)
    ->  Contest-Outcome-Steps = contest([], no_average)-leaf(Reason)-Rest,
        Asides = []
    ;   contest(Cases, Settings, Contest),
        (   Test == leaf
        ->  leaf_reason(Contest, Settings, Reason),
            Outcome-Steps = leaf(Reason)-Rest
        ;   rivals(Contest, Test, Settings, Rivals),
            Outcome = split(Test, Rivals),
            child_nodes(Settings, Node, Test, Children),
            foldl(steps(Rows, Settings), Subtrees, Children, Steps, Rest)
        ),
        Contest = contest(Families, _),
        case_list(Cases, List),
        pairs_keys(Claimed, Numbers),
        pairs_keys_values(Numbered, Numbers, List),
        asides(Numbered, Families, Outcome, Settings, Asides)
    ).

claimed(Cases, Claimed, Rows0, Rows) :-
    case_list(Cases, List),
    foldl(claim_row, List, Claimed, Rows0, Rows).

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
