:- module(pyid3_edit,
          [ edit_model/4,               % +Model0, +Edits, -Model, +Options
            readable_thresholds/3,      % +Schema, +Tree0, -Tree
            candidates/4,               % +Data, +Model, +Path, -Candidates
            path_candidates/4,          % +Data, +Model, +Path, -Candidates
            force_split/5,              % +Data, +Model0, +Path, +Test, -Model
            node_candidates/3,          % +Settings, +Node, -Candidates
            node_numbers/2,             % +Node, -Path
            overrule/5                  % +Settings, +Node, +Test, -Open, ?Rest
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/2, maplist/3, partition/4]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [ append/2, append/3, is_set/1, member/2, nth0/3, nth1/3, nth1/4,
                                reverse/2, same_length/2, subtract/3 ]).
:- use_module(library(option), [option/2, option/3, select_option/4]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../core/grow', [child_nodes/4, close_node/1, grow/3, root_node/3, still_open/4]).
:- use_module('../criteria/check', [checked_test/3]).
:- use_module('../criteria/comparisons', [comparison/2]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named', [ condition_names/3, named_class/3, named_condition/3,
                                     typed_value/4 ]).
:- use_module('../criteria/operands', [operand_type/3]).
:- use_module('../criteria/test', [test_aggregate/2, test_attributes/2]).
:- use_module('../criteria/wording', [condition_text/3]).
:- use_module('../data/numbers', [infinite/1, significant/3]).
:- use_module('../data/schema').
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../models/private', [with_lone_values/3, with_table_values/3]).
:- use_module('../models/kinds', [model_says/2, must_be_tree/1, predicts_numbers/1]).
:- use_module('../models/cutoff', [body_cutoff/2, with_cutoff/3]).
:- use_module('../models/monotonic', [checked_constraints/3, collapsed/2, settled_tree/4]).
:- use_module('../models/nodes').
:- use_module('../search/attribute', [declared_values/3]).
:- use_module('../search/cases', [bare_test/2, prepared/3]).
:- use_module('../search/plain', [offer_test/3, offers/4]).
:- use_module('../search/unknowns', [best_way/4]).
:- use_module('../target/objective', [merit/3]).
:- use_module(derived, [internal_test/3, public_form/3]).
:- use_module(finish, [finish_job/3]).
:- use_module(job, [data_job/4]).
:- use_module(strategy, [admissible/4]).

/** <module> Editing and steering a tree

A node is named by its number, which is that of its line when the tree is printed. Here it
is found by its _path_, the list of the branch numbers that lead to it. An edit keeps the
paths of the nodes that it leaves, so the order of the edits does not matter.
*/

%!  edit_model(+Model0, +Edits:list, -Model, +Options:list) is det.
%
%   Model is Model0 with these Edits, which it records in its option edited/1:
%
%     - collapse(+Node)
%       Make the node a leaf.
%     - relabel(+Node, +Class)
%       Make it a leaf that gives Class. Its probabilities stay those of its cases. For a
%       numeric target, Class is a number.
%     - threshold(+Node, +Number)
%       Change the threshold that is printed on that line.
%     - round(+Digits)
%       Round all the other thresholds to so many significant digits.
%     - force(+Node, +Test)
%       Put Test there, as force_split/5 does, and learn the tree below it afresh.
%
%   With the option data(Table), every node is then counted again on Table, and each
%   leaf gets the class that follows. The last three edits need that.
%
%   These edits are also for a list of rules, and for a scorecard of two classes:
%
%     - cutoff(+Class, +Least)
%       Give Class just where its probability is at Least this.
%     - cutoff(none)

edit_model(Model0, Edits, model(Schema, [edited(Record)|Learned], Body), Options) :-
    model_tree(Model0, Schema0, Body0),
    must_be(list(ground), Edits),
    partition(is_cutoff, Edits, Cutoffs, Others),
    new_cutoff(Cutoffs, Schema0, Body0, Cutoff),
    with_cutoff(none, Body0, Plain),
    Model0 = model(_, Given, _),
    select_option(edited(Earlier), Given, Own, []),
    Model = model(Schema, Learned, Edited),
    (   option(data(Data), Options)
    ->  with_table_values(Data, Model0, model(Schema, _, _)),
        edited_tree(model(Schema, Own, Plain), Others, Options, Edited),
        with_lone_values(Data, model(Schema, Own, Edited), Model),
        Data = data(_, Examples),
        length(Examples, Rows),
        append([Earlier, Others, [recount(Rows)|Cutoffs]], Record)
    ;   (   Others == [],
            Cutoffs \== []
        ->  Edited = Plain
        ;   edited_tree(model(Schema0, Own, Plain), Others, Options, Edited)
        ),
        Model = model(Schema0, Own, Edited),
        append([Earlier, Others, Cutoffs], Record)
    ),
    with_cutoff(Cutoff, Edited, Body).

is_cutoff(cutoff(none)).
is_cutoff(cutoff(_, _)).

new_cutoff(Cutoffs, Schema, Body, Cutoff) :-
    (   Cutoffs = [First, Second|_]
    ->  refuse(edits_clash(First, Second))
    ;   Cutoffs = [cutoff(Label, Least)]
    ->  ( predicts_numbers(Body) -> Class = Label ; named_class(Schema, Label, Class) ),
        Cutoff = cutoff(Class, Least)
    ;   Cutoffs == []
    ->  body_cutoff(Body, Cutoff)
    ;   Cutoff = none
    ).

edited_tree(model(Schema, Learned, Tree0), Edits, Options, Tree) :-
    must_be_tree(Tree0),
    findall(Path, node_path(Tree0, Path), Paths),
    maplist(located(Schema, Paths), Edits, Located),
    forall(clash(Edits, Located, Reason), refuse(Reason)),
    partition(subsumes_term(round(_)), Located, Rounding, Others),
    append(Rounding, Others, InTurn),
    once(foldl(edited(Schema), InTurn, Tree0, Edited)),
    (   option(data(Data), Options)
    ->  findall(Path-Test, member(force(Path, Test), Located), Forced),
        findall(Option, counting_option(Tree0, Forced, Option), Counting, Learned),
        recounted(Data, model(Schema, Counting, Edited), Forced, seen(Own, Node)),
        findall(class_weights(Factors), tree_fact(Tree0, class_weights(Factors)), Facts, Own),
        findall(Label, relabel_kept(Edited, Forced, Label), Labels),
        once(foldl(edited(Schema), Labels, seen(Facts, Node), Labelled))
    ;   ( member(Edit, Edits), needs_data(Edit) ; Edit = recount, \+ is_counted(Tree0) )
    ->  refuse(edit_needs_data(Edit))
    ;   Labelled = Edited
    ),
    forall(( tree_costs(Tree0, loss(poisson)), member(relabel(_, Rate), Located), Rate < 0 ),
           refuse(negative_rate(Rate))),
    option(monotonic(Written), Learned, []),
    checked_constraints(Schema, Written, Constraints),
    settled_tree(Schema, Constraints, Labelled, Settled),
    marked(Settled, Tree).

% The tree knows its costs even if the model lacks its options. Unless something is to be
% learned, no row need be held out for pruning.
counting_option(Tree, _, costs(Entries)) :-
    tree_costs(Tree, costs(_, Entries)).
counting_option(_, [], prune(none)).

needs_data(threshold(_, _)).
needs_data(round(_)).
needs_data(force(_, _)).

is_counted(Tree) :-
    tree_weights(Tree, [_|_]),
    forall(subtree(Tree, Subtree), tree_weights(Subtree, _)).

node_path(_, []).
node_path(Tree, [Branch|Path]) :-
    tree_children(Tree, Children),
    nth1(Branch, Children, Child),
    node_path(Child, Path).

located(Schema, Paths, Edit, Located) :-
    (   Edit = round(Digits)
    ->  require(is_of_type(between(1, 15), Digits), bad_digits(Digits)),
        Located = Edit
    ;   \+ memberchk(Edit, [collapse(_), relabel(_, _), threshold(_, _), force(_, _)])
    ->  refuse(bad_edit(Edit))
    ;   Edit =.. [Name, Node|Given],
        is_of_type(nonneg, Node),
        nth0(Node, Paths, Path)
    ->  ( Name == relabel -> maplist(named_class(Schema), Given, Arguments) ; Arguments = Given ),
        Located =.. [Name, Path|Arguments]
    ;   arg(1, Edit, Node),
        length(Paths, Count),
        refuse(no_node(Node, Count))
    ).

% An edit replaces all that is below its node, or else just the test above it.
clash(Edits, Located, edits_clash(First, Second)) :-
    nth1(I, Located, Outer),
    nth1(J, Located, Inner),
    I =\= J,
    (   Outer = threshold(Path, _)
    ->  Inner = threshold(Other, _),
        append(Above, [_], Path),
        append(Above, [_], Other)
    ;   arg(1, Outer, Path),
        arg(1, Inner, Other),
        maplist(is_list, [Path, Other]),
        append(Path, Beyond, Other),
        \+ ( Beyond == [], Inner = threshold(_, _) )
    ),
    nth1(I, Edits, First),
    nth1(J, Edits, Second).

edited(Schema, round(Digits), Tree0, Tree) :-
    mapsubterms(rounded(Schema, significant(Digits)), Tree0, Tree).
edited(_, collapse(Path), Tree0, Tree) :-
    at_path(Path, as_leaf([], _), Tree0, Tree).
edited(_, relabel(Path, Class), Tree0, Tree) :-
    at_path(Path, as_leaf([decided_by(hand)], Class), Tree0, Tree).
edited(_, force(_, _), Tree, Tree).
edited(Schema, threshold(Path, Number), Tree0, Tree) :-
    require(append(Above, [_], Path), no_threshold(Number)),
    require(at_path(Above, with_threshold(Schema, Number), Tree0, Tree), no_threshold(Number)).

:- meta_predicate at_path(+, 2, +, -).

at_path([], Change, Tree0, Tree) :-
    call(Change, Tree0, Tree).
at_path([Branch|Path], Change, Tree0, Tree) :-
    tree_children(Tree0, Children0),
    nth1(Branch, Children0, Child0, Others),
    at_path(Path, Change, Child0, Child),
    nth1(Branch, Children, Child, Others),
    with_children(Tree0, Children, Tree).

as_leaf(Why, Class, Tree, seen(Facts, Leaf)) :-
    collapsed(Tree, seen(Facts0, Leaf)),
    Leaf = leaf(Class, _),
    exclude(==(decided_by(hand)), Facts0, Facts1),
    append(Facts1, Why, Facts).

with_threshold(Schema, Number, Tree, seen(Facts, branch(Criterion, Yes, No))) :-
    tree_node(Tree, Facts, branch(Criterion0, Yes, No)),
    threshold(Criterion0, Operand, _, Criterion, New),
    (   Operand = attr(N)
    ->  typed_value(Schema, N, Number, cts(New))
    ;   must_be(number, Number),
        New = Number
    ).

threshold(Criterion0, Operand, Old, Criterion, New) :-
    comparison(Criterion0, _),
    Criterion0 =.. [Name|Operands0],
    member(Operands0-Operands, [ [Operand, cts(Old)]-[Operand, cts(New)],
                                 [cts(Old), Operand]-[cts(New), Operand] ]),
    Criterion =.. [Name|Operands].

%!  readable_thresholds(+Schema, +Tree0, -Tree) is det.
%
%   Tree is for showing. Its thresholds keep four digits, all those before the point, and as many
%   more as tell them apart.

readable_thresholds(Schema, Tree0, Tree) :-
    findall(Operand-Old, ( model_says(Tree0, test(Test)), threshold(Test, Operand, Old, _, _) ),
            All),
    sort(All, Distinct),
    between(4, 17, Digits),
    findall(Operand-New, ( member(Operand-Old, Distinct), readable(Digits, Old, New) ), Shown),
    ( is_set(Shown) ; Digits =:= 17 ),
    !,
    mapsubterms(rounded(Schema, readable(Digits)), Tree0, Tree).

readable(Least, Number, Shown) :-
    Digits is max(Least, min(17, 1 + floor(log10(max(1, abs(Number)))))),
    significant(Digits, Number, Shown).

:- meta_predicate rounded(+, 2, +, -).

% Dates, times and the conditions on related rows stay as they are.
rounded(_, _, rows(Links, Conditions), rows(Links, Conditions)).
rounded(Schema, Round, Criterion0, Criterion) :-
    Criterion0 \= eq(_, _),
    threshold(Criterion0, Operand, Old, Criterion, New),
    operand_type(Schema, Operand, continuous),
    \+ infinite(Old),
    call(Round, Old, New).

relabel_kept(Tree, Forced, relabel(Path, Class)) :-
    node_path(Tree, Path),
    \+ ( member(Above-_, Forced), append(Above, _, Path) ),
    at_path(Path, relabelled(Class), Tree, _).

relabelled(Class, Tree, Tree) :-
    tree_node(Tree, Facts, leaf(Class, _)),
    memberchk(decided_by(hand), Facts).

% The root says whether any leaf was relabelled, so that classifying need not look.
marked(seen(Facts0, Node), seen(Facts, Node)) :-
    exclude(==(has_relabelled), Facts0, Facts1),
    (   \+ memberchk(loss(_), Facts0),
        subtree(seen(Facts0, Node), Leaf),
        relabelled(_, Leaf, _)
    ->  append(Facts1, [has_relabelled], Facts)
    ;   Facts = Facts1
    ).

/* Seeing the candidate tests at a node, and choosing one by hand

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

meant_test(Written, Settings, _, _) :-
    get_dict(exposure, Settings, Name),
    ( Written == Name ; compound(Written), arg(1, Written, Name) ),
    refuse(conflict(exposure_is_no_input(Name))).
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

% Tree has the tests of Model, and the weights of Data. Forced has Path-Test for each
% node that is to have another test, with its Path as branch numbers.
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
        require(same_length(Subtrees, Children), other_table),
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
