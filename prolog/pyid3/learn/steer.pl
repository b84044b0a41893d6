:- module(pyid3_steer,
          [ candidates/4,               % +Data, +Model, +Path, -Candidates
            path_candidates/4,          % +Data, +Model, +Path, -Candidates
            force_split/5,              % +Data, +Model0, +Path, +Test, -Model
            recounted/4,                % +Data, +Model, +Forced, -Tree
            node_candidates/3,          % +Settings, +Node, -Candidates
            node_numbers/2,             % +Node, -Path
            overrule/5                  % +Settings, +Node, +Test, -Open, ?Rest
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/2, member/2, nth1/3, reverse/2, same_length/2, subtract/3]).
:- use_module(library(option), [option/3, select_option/4]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module('../core/grow').
:- use_module('../criteria/check', [checked_test/3]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named', [condition_names/3, named_condition/3]).
:- use_module('../criteria/test', [test_aggregate/2, test_attributes/2]).
:- use_module('../criteria/wording', [condition_text/3]).
:- use_module('../data/schema').
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/cutoff', [body_cutoff/2, with_cutoff/3]).
:- use_module('../models/kinds', [model_says/2, must_be_tree/1]).
:- use_module('../models/nodes', [node_test/3, tree_branches/2, tree_children/2, tree_node/3]).
:- use_module('../models/private', [with_lone_values/3, with_table_values/3]).
:- use_module('../search/cases', [bare_test/2, prepared/3]).
:- use_module('../search/missing', [best_way/4]).
:- use_module('../search/plain', [offer_test/3, offers/4]).
:- use_module('../search/thresholds', [declared_values/3]).
:- use_module('../target/objective', [merit/3]).
:- use_module(derived, [internal_test/3, public_form/3]).
:- use_module(finish, [finish_job/3]).
:- use_module(job, [data_job/4]).
:- use_module(strategy, [admissible/4]).

/** <module> Seeing the candidate tests at a node, and choosing one by hand

node_candidates/3 and overrule/5 work on an open node, and are what Python's driver
calls. The others first open a node of a finished model again, by replaying its tree.

A Path leads from the root of a model's tree to a node. Each step is the
condition of a branch, such as `outlook = sunny`, or its number. Data must be
the table that the model was learned from.
*/

%!  candidates(+Data, +Model, +Path:list, -Candidates:list) is det.
%
%   Candidates are the tests that compete at one node of the tree in Model, the best first.
%   Data must be the table that Model was learned from. Path lists the branches that lead to
%   the node, each by its number or by its condition, as in [outlook = sunny]. The root is [].
%
%   There is a candidate(Test, Score, Gain, Eligible) for the best test on each attribute, and
%   one for the best comparison of two attributes if the model allows those. Eligible is `false`
%   if the learner would pass over Test, as C4.5 does when its Gain is below the average.

candidates(Data, Model, Path, Candidates) :-
    path_candidates(Data, Model, Path, Numbered),
    schema_of(Model, Schema),
    maplist(named_candidate(Schema), Numbered, Candidates).

named_candidate(Schema, candidate(Test, Score, Gain, Eligible),
                candidate(Written, Score, Gain, Eligible)) :-
    (   Test = switch(attr(N), _)
    ->  schema_attribute(Schema, N, Written, _)
    ;   condition_names(Schema, Test, Written)
    ).

%!  path_candidates(+Data, +Model, +Path:list, -Candidates:list) is det.
%!  node_candidates(+Settings, +Node, -Candidates:list) is det.
%
%   These are like candidates/4, but their tests give the attributes by number.

path_candidates(Data, Given, Steps, Candidates) :-
    with_table_values(Data, Given, Model),
    branch_numbers(Model, Steps, Path),
    reopened(Data, Model, [Path], job(Settings, _, _), _, [Node]),
    node_candidates(Settings, Node, Candidates).

node_candidates(Settings, Node, Candidates) :-
    (   Node.weights == []
    ->  Offers = []
    ;   offers(Node.cases, Settings, Offers, _)
    ),
    admissible(Node, Offers, Settings, Admitted),
    maplist(candidate(Settings, Admitted), Offers, Unsorted),
    sort(2, @>=, Unsorted, Candidates).

candidate(Settings, Admitted, Offer, candidate(Test, Score, Gain, Eligible)) :-
    Offer = offer(_, Gain, _),
    offer_test(Offer, Settings, Internal),
    bare_test(Internal, Bare),
    public_form(Settings, Bare, Test),
    merit(Settings.objective, Offer, Score),
    (   memberchk(Offer, Admitted)
    ->  Eligible = true
    ;   Eligible = false
    ).

%!  force_split(+Data, +Model0, +Path:list, +Test, -Model) is det.
%
%   Model is Model0 with a Test of your own choice at one node. A new subtree is learned below
%   each branch of Test, and the rest of the tree stays as it was. Data and Path are as for
%   candidates/4.
%
%   Test is a condition, such as humidity > 75, or the name of an attribute. An attribute with
%   categories gets a branch for each value, and a numeric one is cut at its best threshold.

force_split(Data, Given, Steps, Test, Model) :-
    with_table_values(Data, Given, Model0),
    branch_numbers(Model0, Steps, Path),
    Model0 = model(Schema, Options, Tree0),
    recounted(Data, Model0, [Path-Test], Counted),
    body_cutoff(Tree0, Cutoff),
    with_cutoff(Cutoff, Counted, Tree),
    with_lone_values(Data, model(Schema, Options, Tree), Model).

%!  overrule(+Settings, +Node, +Test, -Open:list, ?Rest:list) is det.
%
%   Put Test, written as for force_split/5, at Node. Open adds its open children to Rest.

overrule(Settings, Node, Written, Open, Rest) :-
    meant_test(Written, Settings, Node, Public),
    internal_test(Settings, Public, Bare),
    (   best_way(Node.cases, Settings, Bare, Way)
    ->  Test = unknowns_to(Way, Bare)
    ;   Test = Bare
    ),
    fix(Settings, Node, Test, Children),
    foldl(still_open(Settings), Children, Open, Rest).

fix(Settings, Node, Test, Children) :-
    bare_test(Test, Bare),
    forall(test_aggregate(Bare, _), refuse(not_on_offer)),
    child_nodes(Settings, Node, Test, Children),
    maplist(get_dict(tree), Children, Subtrees),
    Node.tree = fixed(Node.weights, Test, Subtrees).

meant_test(Name, Settings, Node, Test) :-
    atomic(Name),
    !,
    attribute_number(Settings.schema, Name, N),
    put_dict(_{cautious: false, ties: [], min_cases: 1, tests: []}, Settings, Lenient),
    (   declared_values(N, Settings, Values)
    ->  Test = switch(attr(N), Values)
    ;   prepared(Node.cases, Lenient, Cases),
        node_candidates(Lenient, Node.put(cases, Cases), Candidates),
        member(candidate(Test, _, _, _), Candidates),
        \+ opaque_test(Test, _),
        test_attributes(Test, [N])
    ->  true
    ;   refuse(cannot_split(Name))
    ).
meant_test(switch(Operand, Keys), Settings, _, Test) :-
    !,
    checked_test(Settings.schema, switch(Operand, Keys), Test).
meant_test(Written, Settings, _, Test) :-
    branch_condition(Settings.schema, Written, Condition),
    (   Condition = in(attr(N), Values),
        declared_values(N, Settings, All)
    ->  subtract(All, Values, Others),
        Test = switch(attr(N), [Values, Others])
    ;   condition_test(Condition, Test, _)
    ).

% A branch for all but some values lists the others.
branch_condition(Schema, Written, Condition) :-
    named_condition(Schema, Written, Named),
    (   Named = not(in(attr(N), Values)),
        schema_attribute(Schema, N, _, Type),
        type_values(Type, All)
    ->  subtract(All, Values, Others),
        Condition = in(attr(N), Others)
    ;   Condition = Named
    ).

%!  recounted(+Data, +Model, +Forced:list(pair), -Tree) is det.
%
%   Tree has the tests of Model, and the weights of Data. Forced has Path-Test for each
%   node that is to have another test, with its Path as branch numbers.

recounted(Data, Model, Forced, Tree) :-
    pairs_keys_values(Forced, Paths, Tests),
    reopened(Data, Model, Paths, Job, Grown, Nodes),
    Job = job(Settings, _, _),
    foldl(overrule(Settings), Nodes, Tests, Open, []),
    grow(Open, Settings, Grown),
    finish_job(Job, Grown, Tree).

% Grown is the tree of Model again, except that the Nodes at the Paths are open.
reopened(Data, Model, Paths, Job, Grown, Nodes) :-
    Model = model(_, Given, Tree),
    select_option(lone(_), Given, Recorded, _),
    tree_node(Tree, Facts, _),
    learned_options(Model, Facts, Recorded, Options),
    findall(Test, model_says(Tree, test(Test)), Tests),
    with_large_stacks(data_job(Data, Options, Tests, job(Own, Cases, Pruning))),
    ( del_dict(smoothing, Own, _, Unsmoothed) -> true ; Unsmoothed = Own ),
    findall(smoothing(Count), memberchk(smoothing(Count), Facts), Smoothing),
    put_dict(Smoothing, Unsmoothed, Settings),
    Job = job(Settings, Cases, Pruning),
    root_node(Cases, Grown, Root),
    pairs_keys_values(Wanted, Paths, Nodes),
    replayed(Settings, Wanted, Tree, Root).

% A tree for classes with no smoothing was learned by C4.5's rules, even if its options name no
% preset or `auto`. In a stored model that may be a choice among C4.5's options, which it records.
learned_options(model(Schema, _, _), Facts, Recorded, Options) :-
    (   memberchk(loss(Loss), Facts)
    ->  findall(exposure(Name), ( memberchk(exposure(attr(N)), Facts),
                                  schema_attribute(Schema, N, Name, _)
                                ),
                Options, [loss(Loss)|Recorded])
    ;   \+ memberchk(smoothing(_), Facts),
        option(algorithm(auto), Recorded, auto)
    ->  ( memberchk(chosen(Chosen), Facts) -> true ; Chosen = [] ),
        append([[algorithm(c45)], Recorded, Chosen], Options)
    ;   Options = Recorded
    ).

replayed(Settings, Wanted, Tree, Node) :-
    node_numbers(Node, Path),
    tree_node(Tree, Facts, Inner),
    (   memberchk(Path-Open, Wanted)
    ->  Open = Node
    ;   node_test(Inner, Public, _)
    ->  internal_test(Settings, Public, Bare),
        (   memberchk(if_unknown(child(Way)), Facts)
        ->  Test = unknowns_to(Way, Bare)
        ;   Test = Bare
        ),
        fix(Settings, Node, Test, Children),
        tree_children(Tree, Subtrees),
        forall(\+ same_length(Subtrees, Children), refuse(other_table)),
        maplist(replayed(Settings, Wanted), Subtrees, Children)
    ;   close_node(Node)
    ).

%!  node_numbers(+Node, -Path:list(integer)) is det.

node_numbers(Node, Path) :-
    pairs_values(Node.path, Reversed),
    reverse(Reversed, Path).

branch_numbers(Model, Steps, Path) :-
    must_be(list, Steps),
    model_tree(Model, Schema, Tree),
    must_be_tree(Tree),
    foldl(branch_number(Schema), Steps, Path, Tree, _).

branch_number(Schema, Step, Number, Tree, Child) :-
    tree_branches(Tree, Branches),
    (   (   integer(Step)
        ->  Step >= 1,
            Number = Step
        ;   branch_condition(Schema, Step, Condition)
        ),
        nth1(Number, Branches, Condition-Child)
    ->  true
    ;   findall(Text, (member(Each-_, Branches), condition_text(Schema, Each, Text)), Texts),
        refuse(no_branch(Step, Texts))
    ).
