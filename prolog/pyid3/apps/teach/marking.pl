:- module(pyid3_marking,
          [ first_difference/4,         % +Data, +Right, +Written, -Difference
            as_written/3                % +Schema, +Tree, -Text
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../criteria/conditions', [is_met/2]).
:- use_module('../../criteria/test', [test_attributes/2]).
:- use_module('../../criteria/wording', [label_text/2, test_text/3]).
:- use_module('../../data/schema', [schema_attribute/4]).
:- use_module('../../data/syntax', [write_clause/1]).
:- use_module('../../models/files', [tree_model/3]).
:- use_module('../../models/nodes', [node_test/3, tree_branches/2, tree_node/3, without_facts/2]).

/** <module> The trees that students write

A test is right if it reads the same attributes as the learner's, and parts the
node's rows in the same way. So the order of the branches is free, a threshold
may lie anywhere in its gap, and a branch that no row takes may be left out.
*/

%!  first_difference(+Data, +Right, +Written, -Difference) is det.
%
%   Difference is `none`, or difference(RowNumbers, Kind, Text) for the first node at which the
%   tree Written departs from the tree Right. There it has the `leaf` or `test` that Text spells.
%   Data has no weights or unknown values.

first_difference(Data, Right, Written, Difference) :-
    tree_model(Written, Data, model(Schema, _, Tree)),
    Data = data(_, Examples),
    findall(N-Values, nth1(N, Examples, example(Values, _)), All),
    (   differs(Right, Tree, All, Rows, Node),
        node_text(Node, Schema, Kind, Text)
    ->  pairs_keys(Rows, Numbers),
        Difference = difference(Numbers, Kind, Text)
    ;   Difference = none
    ).

differs(Right, Tree, Rows, Where, Found) :-
    tree_node(Right, _, Ours),
    tree_node(Tree, _, Theirs),
    (   alike(Ours, Theirs, Rows)
    ->  part(Ours, Rows, Part, OurChild),
        part(Theirs, Rows, Part, TheirChild),
        differs(OurChild, TheirChild, Part, Where, Found)
    ;   Where = Rows,
        Found = Theirs
    ).

alike(leaf(Class, _), leaf(Class, _), _).
alike(Ours, Theirs, Rows) :-
    node_test(Ours, OurTest, _),
    node_test(Theirs, TheirTest, _),
    test_attributes(OurTest, Ns),
    test_attributes(TheirTest, Ns),
    forall(part(Ours, Rows, Part, _), part(Theirs, Rows, Part, _)).

part(Node, Rows, [First|Others], Child) :-
    tree_branches(Node, Branches),
    member(Condition-Child, Branches),
    include(meets(Condition), Rows, [First|Others]).

meets(Condition, _-Values) :-
    is_met(Condition, Values).

node_text(leaf(Class, _), _, leaf, Text) :-
    label_text(Class, Text).
node_text(Node, Schema, test, Text) :-
    node_test(Node, Test, _),
    test_text(Schema, Test, Text).

%!  as_written(+Schema, +Tree, -Text:string) is det.
%
%   Text is Tree as a student is asked to write it, with names and plain numbers.

as_written(Schema, Tree, Text) :-
    without_facts(Tree, Bare),
    mapsubterms(plainly(Schema), Bare, Written),
    with_output_to(string(Text), write_clause(Written)).

plainly(Schema, attr(N), attr(Name)) :-
    schema_attribute(Schema, N, Name, _).
plainly(_, cts(Number), Number).
plainly(_, leaf(Class, _), leaf(Class)).
