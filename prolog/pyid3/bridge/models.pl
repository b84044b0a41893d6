:- module(pyid3_bridge_models,
          [ written/2,                  % +Goal, -Text
            checked_model/4,            % +Clauses, +Source, -Options, -Text
            public_parts/3,             % +Model, -Attributes, -Text
            columns_read/2,             % +BackgroundFile, -Names
            model_file_text/2,          % +Model, -Text
            model_text/3,               % +Schema, +Body, -Text
            cutoff_sentence/2,          % +Body, -Text
            chosen_options/2,           % +Body, -Options
            reads_and_gives/3,          % +Body, -Paths, -Classes
            numbers_as_tested/3,        % +TreeOrCriterion, +Example0, -Example
            plan/4,                     % +Body, +Classes, -Order, -Nodes
            premises/2,                 % +Body, -Premises
            outcomes/3,                 % +Test, +Columns, -Outcomes
            decisions/4,                % +Body, +Classes, +Columns, -Leaves
            exposures/2,                % +Body, -Ns
            intervals/4,                % +Body, +Coverage, +Examples, -Intervals
            outline/4,                  % +Schema, +Tree, +MaxDepth, -Boxes
            card_table/5,               % +Schema, +Card, -Heading, -Groups, -Sentences
            edges/3,                    % +Body, +N, -Edges
            reserved_predicate/3        % +Name, +Arity, -Truth
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth1/3]).
:- autoload(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- autoload(library(terms), [mapsubterms/3]).
:- autoload('../criteria/background', [background_columns/2, background_version/2]).
:- use_module('../criteria/comparisons', [comparison/2]).
:- use_module('../criteria/test', [outcome/3, test_aggregate/2, test_attributes/2]).
:- use_module('../criteria/wording', [amount_text/3, condition_parts/4]).
:- autoload('../data/encoded', [decoded_rows/2]).
:- autoload('../learn/edit', [readable_thresholds/3]).
:- autoload('../models/card_parts', [card_lines/4, card_rule/3, points_text/2]).
:- autoload('../models/classify', [interval/5]).
:- autoload('../models/files', [clauses_model/3, write_model/1]).
:- autoload('../models/private', [without_private_values/2]).
:- autoload('../models/inspect', [attribute_importance/2, print_tree/2]).
:- use_module('../models/kinds').
:- use_module('../models/cutoff', [cutoff_text/2]).
:- use_module('../models/leaves', [remainder_shared/3]).
:- use_module('../models/nodes', [node_spread/4, shown_branches/2, tree_branches/2, tree_node/3]).
:- autoload('../models/own_background', [ with_background/3, with_background_file/3,
                                          with_no_default/2 ]).
:- autoload('../models/plan', [fork_premises/2]).
:- use_module('../models/probabilities', [as_relabelled/2, mixed_class/4]).
:- use_module('../models/tree', [leaf_text/2, support/2]).
:- autoload('../related/aggregates', [aggregate_values/3]).
:- reexport('../related/paths').
:- use_module('../target/weights', [mean_key/2]).
:- use_module(bridge, [term_written/2]).

/** <module> What Python asks about a model

It also calls some of the predicates that are imported here, such as model_says/2.
*/

%!  written(+Goal, -Text:string) is det.
%
%   Goal makes a body as its further argument, and Python keeps that as Text.

written(Goal, Text) :-
    call(Goal, Body),
    term_written(Body, Text).

%!  checked_model(+Clauses:list, +Source, -Options:list, -Text:string) is det.
%!  public_parts(+Model, -Attributes:list, -Text:string) is det.
%
%   These are parts of the model that a file holds, or would hold. Text is its body.

checked_model(Clauses, Source, Options, Text) :-
    clauses_model(Clauses, Source, model(_, Options, Read)),
    written(with_no_default(Read), Text).

public_parts(Model, Attributes, Text) :-
    without_private_values(Model, model(schema(Attributes, _), _, Body)),
    term_written(Body, Text).

%!  columns_read(+BackgroundFile, -Names:list) is det.
%!  model_file_text(+Model, -Text:string) is det.
%!  model_text(+Schema, +Body, -Text:string) is det.
%!  cutoff_sentence(+Body, -Text:string) is det.

columns_read(File, Names) :-
    background_columns(File, Names).

model_file_text(Model, Text) :-
    with_output_to(string(Text), write_model(Model)).

model_text(Schema, Body, Text) :-
    with_output_to(string(Text), print_tree(Body, Schema)).

cutoff_sentence(Body, Text) :-
    ( cutoff_text(Body, Own) -> Text = Own ; Text = "" ).

%!  chosen_options(+Body, -Options:list) is det.
%!  reads_and_gives(+Body, -Paths:list(list), -Classes:list) is det.
%
%   Options are those that `auto` chose. Paths are as for body_paths/2, and Classes are those of
%   the leaves that were learned.

chosen_options(Body, Options) :-
    body_facts(Body, Facts),
    findall(Option, ( memberchk(chosen(Chosen), Facts), member(Option, Chosen) ), Options).

reads_and_gives(Body, Paths, Classes) :-
    body_paths(Body, Paths),
    findall(Class, model_says(Body, node(seen(_, leaf(Class, _)))), Found),
    sort(Found, Classes).

%!  numbers_as_tested(+TreeOrCriterion, +Example0:list, -Example:list) is det.
%
%   Python's 2 may be a category or a number. In Example it is cts(2) if it is
%   compared as a number.

numbers_as_tested(Term, Example0, Example) :-
    findall(N, ( sub_term(Test, Term),
                 pyid3:criterion_operands(Test, Takes, Operands),
                 compares_numbers(Takes, Operands, Example0),
                 sub_term(attr(N), Operands),
                 \+ memberchk(value(_), Operands)
               ),
            Ns),
    findall(Value, ( nth1(N, Example0, Given),
                     ( number(Given), memberchk(N, Ns) -> Value = cts(Given) ; Value = Given )
                   ),
            Example).

compares_numbers(numeric, _, _).
compares_numbers(any, [Left, Right], Example) :-
    member(Operand, [Left, Right]),
    ( Operand = cts(_) ; Operand = attr(N), nth1(N, Example, cts(_)) ).

%!  plan(+Body, +Classes:list, -Order:list, -Nodes:list) is det.
%
%   The plan of `models/plan.pl`, with every class in Order. Each end is leaf([Class, Certainty],
%   Labels, Numbers), or has [] first if it is a halt. The last two have a list for its
%   probabilities, and another for its votes if they differ, as that crosses the bridge fastest.
%   An end is named `partial` if its probabilities had a remainder to share. There are no Nodes
%   if Body has no plan. With no Classes, an end is number(Mean, Ends), where Ends is `leaf` or
%   `halt`.

plan(Body, Classes, Order, Nodes) :-
    own_plan(Body, First, Planned),
    sort(Classes, Sorted),
    append(First, Sorted, Both),
    ( Classes == [] -> Order = [] ; list_to_set(Both, Order) ),
    maplist(flat_node(Classes), Planned, Nodes).

% A kind that passes the question on to a tree within it gets the plan of that tree alone.
own_plan(Body, Order, Nodes) :-
    (   model_says(Body, kind(Kind)),
        model_says(Body, plan(plan(Kind, Order, Nodes)))
    ->  true
    ;   Order = [],
        Nodes = []
    ).

flat_node(Classes, Node, Flat) :-
    (   Classes == [],
        end_parts(Node, _, Given, _)
    ->  mean_key(Given, Mean),
        functor(Node, Ends, _),
        Flat = number(Mean, Ends)
    ;   end_parts(Node, Answer, Given, Votes)
    ->  remainder_shared(Classes, Given, Whole),
        ( Whole == Votes -> Distinct = [Whole] ; Distinct = [Whole, Votes] ),
        maplist(pairs_keys_values, Distinct, Labels, Numbers),
        ( Whole == Given -> Name = leaf ; Name = partial ),
        Flat =.. [Name, Answer, Labels, Numbers]
    ;   Flat = Node
    ).

end_parts(leaf(Class, Certainty, Probabilities, Votes), [Class, Certainty], Probabilities, Votes).
end_parts(halt(Probabilities, Votes), [], Probabilities, Votes).

%!  premises(+Body, -Premises:list) is det.
%
%   Premises has those of each fork in the plan of Body.

premises(Body, Premises) :-
    (   model_says(Body, sums(_, _, Parts))
    ->  findall(fork(Test, _, [], _), member(steps(Test, _), Parts), Nodes)
    ;   own_plan(Body, _, Nodes)
    ),
    findall(Each, ( member(Node, Nodes), fork_premises(Node, Each) ), Premises).

%!  outcomes(+Test, +Columns, -Outcomes:list(integer)) is det.
%
%   For a test that Python cannot ask. An unknown outcome is 0.

outcomes(Test, Columns, Outcomes) :-
    decoded_rows(Columns, Examples),
    (   test_aggregate(Test, Aggregate)
    ->  aggregate_values(Aggregate, Examples, Values),
        findall([Value], member(Value, Values), Derived),
        derived_test(Aggregate, Test, Asked),
        maplist(outcome_number(Asked), Derived, Outcomes)
    ;   maplist(outcome_number(Test), Examples, Outcomes)
    ).

% An aggregate is worked out for all the examples at once, and stands as their only attribute.
derived_test(Aggregate, Test, Asked) :-
    (   Test = exists(_)
    ->  Asked = lt(cts(0), attr(1))
    ;   mapsubterms(first_attribute(Aggregate), Test, Asked)
    ).

first_attribute(Aggregate, Aggregate, attr(1)).

outcome_number(Test, Example, Number) :-
    outcome(Test, Example, Outcome),
    ( Outcome == unknown -> Number = 0 ; Number = Outcome ).

%!  decisions(+Body, +Classes:list, +Columns, -Leaves:list) is det.
%
%   For rows that no plan can take, what decide/4 says of each, as a leaf of plan/4.

decisions(Body, Classes, Columns, Leaves) :-
    decoded_rows(Columns, Examples),
    maplist(decision(Body, Classes), Examples, Leaves).

% A tree is asked only of rows that reach no single leaf. Their class follows from their
% probabilities, which spares a second walk.
decision(Body, Classes, Example, Leaf) :-
    model_says(Body, votes(Example, Probabilities)),
    (   model_says(Body, kind(tree)),
        \+ as_relabelled(Body, _)
    ->  mixed_class(Body, Probabilities, Class, Certainty)
    ;   model_says(Body, class(Example, Class, Certainty))
    ),
    flat_node(Classes, leaf(Class, Certainty, Probabilities, Probabilities), Leaf).

%!  exposures(+Body, -Ns:list(integer)) is det.
%!  intervals(+Body, +Coverage:number, +Examples:list, -Intervals:list(list)) is det.

exposures(Body, Ns) :-
    findall(N, body_exposure(Body, N), Ns).

intervals(Body, Coverage, Examples, Intervals) :-
    findall([Low, High],
            ( member(Example, Examples), interval(Body, Example, Coverage, Low, High) ),
            Intervals).

%!  outline(+Schema, +Tree, +MaxDepth:integer, -Boxes:list) is det.
%
%   Boxes has box(Depth, Edge, Title, Weights, Kind) for each node down to MaxDepth, in the
%   order of the printed tree. The texts are atoms. Kind is `inner`, leaf(Class) or
%   cut(LeavesBelow). For a numeric target, Weights is spread(Number, Cases, Texts), with the texts
%   of the node's number and its deviation.

outline(Schema, Tree, MaxDepth, Boxes) :-
    findall(Box, box(Schema, MaxDepth, 0, "", Tree, Box), Boxes).

box(Schema, MaxDepth, Depth, EdgeText, Tree, box(Depth, Edge, Title, Weights, Kind)) :-
    (   node_spread(Tree, Mean, Cases, Deviation)
    ->  ( tree_node(Tree, _, leaf(Number, _)) -> true ; Number = Mean ),
        findall(Atom, ( member(Each, [Number, Deviation]),
                        amount_text(Each, Deviation, String),
                        atom_string(Atom, String)
                      ),
                Texts),
        Weights = spread(Number, Cases, Texts)
    ;   support(Tree, Weights)
    ),
    (   tree_branches(Tree, [First-_|_])
    ->  condition_parts(Schema, First, Text, _),
        ( Depth < MaxDepth -> Kind = inner ; model_says(Tree, size(Leaves, _)), Kind = cut(Leaves) )
    ;   leaf_text(Tree, Text),
        tree_node(Tree, _, leaf(Class, _)),
        Kind = leaf(Class)
    ),
    maplist(atom_string, [Edge, Title], [EdgeText, Text]).
box(Schema, MaxDepth, Depth, _, Tree, Box) :-
    Depth < MaxDepth,
    Deeper is Depth + 1,
    shown_branches(Tree, Branches),
    member(Condition-Child, Branches),
    condition_parts(Schema, Condition, _, Edge),
    box(Schema, MaxDepth, Deeper, Edge, Child, Box).

%!  card_table(+Schema, +Card, -Heading:list, -Groups:list, -Sentences:list) is det.
%
%   The printed card, in which each line is [Depth, Text, Points, Figures].

card_table(Schema, Card, Heading, Groups, Sentences) :-
    card_lines(Schema, Card, Heading, Lines),
    maplist(maplist(line_cells), Lines, Groups),
    card_rule(Schema, Card, Sentences).

line_cells(line(Depth, Words, Points), [Depth, Text, Points, Figures]) :-
    atom_string(Words, Text),
    maplist(points_text, Points, Figures).

%!  edges(+Body, +N:integer, -Edges) is det.
%
%   Body cuts attribute N just above each of Edges. They are `none` if it also tests N in some
%   other way, as in a sum.

edges(Body, N, Edges) :-
    findall(Test, asks_value(Body, N, Test), Tests),
    (   maplist(edge, Tests, Found)
    ->  sort(Found, Edges)
    ;   Edges = none
    ).

asks_value(Body, N, Test) :-
    model_says(Body, test(Test)),
    Test \= missing(_),
    test_attributes(Test, Ns),
    memberchk(N, Ns).

edge(Test, Edge) :-
    comparison(Test, Basic),
    (   memberchk(Basic, [le(attr(_), cts(Limit)), lt(cts(Limit), attr(_))])
    ->  Edge is float(Limit)
    ;   memberchk(Basic, [lt(attr(_), cts(Limit)), le(cts(Limit), attr(_))]),
        Limit > -1.0e308,
        Edge is nexttoward(float(Limit), -1.0e308)
    ).

%!  reserved_predicate(+Name:atom, +Arity:integer, -Truth:boolean) is det.
%
%   Whether facts of this Name would clash with Prolog's own syntax or predicates.

reserved_predicate(Name, Arity, Truth) :-
    functor(Head, Name, Arity),
    (   ( current_op(_, _, system:Name) ; predicate_property(system:Head, visible) )
    ->  Truth = true
    ;   Truth = false
    ).
