:- module(pyid3_edit,
          [ edit_model/4,               % +Model0, +Edits, -Model, +Options
            readable_thresholds/3       % +Schema, +Tree0, -Tree
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/3, partition/4]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [append/2, append/3, is_set/1, member/2, nth0/3, nth1/3, nth1/4]).
:- use_module(library(option), [option/2, option/3, select_option/4]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/comparisons', [comparison/2]).
:- use_module('../criteria/named', [named_class/3, typed_value/4]).
:- use_module('../data/numbers', [infinite/1, significant/3]).
:- use_module('../data/schema', [model_tree/3, schema_attribute/4]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/cutoff', [body_cutoff/2, with_cutoff/3]).
:- use_module('../models/kinds', [model_says/2, must_be_tree/1, predicts_numbers/1]).
:- use_module('../models/monotonic', [checked_constraints/3, collapsed/2, settled_tree/4]).
:- use_module('../models/nodes').
:- use_module('../models/private', [with_lone_values/3, with_table_values/3]).
:- use_module(steer, [recounted/4]).

/** <module> Editing a tree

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
        recounted(Data, model(Schema, Counting, Edited), Forced, Counted),
        findall(Label, relabel_kept(Edited, Forced, Label), Labels),
        once(foldl(edited(Schema), Labels, Counted, Labelled))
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
    ->  forall(\+ is_of_type(between(1, 15), Digits), refuse(bad_digits(Digits))),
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
    (   append(Above, [_], Path),
        at_path(Above, with_threshold(Schema, Number), Tree0, Changed)
    ->  Tree = Changed
    ;   refuse(no_threshold(Number))
    ).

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

% Dates and times stay as they are.
:- meta_predicate rounded(+, 2, +, -).

rounded(Schema, Round, Criterion0, Criterion) :-
    Criterion0 \= eq(_, _),
    threshold(Criterion0, Operand, Old, Criterion, New),
    \+ ( Operand = attr(N), \+ schema_attribute(Schema, N, _, continuous) ),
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
