:- module(pyid3_kinds,
          [ model_says/2,               % +Body, ?Answer
            model_body/3,               % +Model, -Schema, -Body
            body_attributes/2,          % +Body, -Ns
            body_paths/2,               % +Body, -Paths
            body_facts/2,               % +Body, -Facts
            body_costs/2,               % +Body, -Costs
            body_exposure/2,            % +Body, -N
            predicts_numbers/1,         % +Body
            is_card/1,                  % +Body
            must_be_tree/1              % +Body
          ]).
:- use_module(library(error), [instantiation_error/1, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../criteria/test', [test_aggregate/2, test_attributes/2]).
:- use_module('../messages', [refuse/2, require/2]).
:- autoload('../related/queries', [field_path/2]).
:- use_module(nodes, [tree_costs/2, tree_fact/2, tree_node/3]).
:- use_module(rule_list, []).
:- use_module(scorecard, []).
:- use_module(tree, [tree_says/2]).

/** <module> The seam for kinds of model

The _body_ of a model is a tree, a list of rules or a scorecard. Other code never asks which.
It calls model_says/2, and the body's kind fills in the answer:

| Answer                            | Meaning |
|-----------------------------------|---------|
| kind(-Name)                       | `tree`, `rules` or `scorecard` |
| class(+Example, -Class, -Certainty) | As decide/4, but for one unit of any exposure |
| votes(+Example, -Votes)           | Class-Probability, as far as the leaves say |
| result(?Example, -Result)         | Each case of an example with variables; see below |
| cases(-Cases)                     | Conditions-Class, if the first that is met decides |
| steps(+Example, -Steps)           | As why/4, with attributes by number |
| leaves(+Examples, -Numbers)       | The number of the leaf or the rule that each ends in |
| moves(+Examples, +Classes, -Moves) | For each, its Condition-Change or Condition-unmeasured |
| leaf(-Number, -Conditions, -Leaf, -Votes) | Each leaf or rule, and what leads to it |
| size(-Leaves, -Nodes)             | For a list, its rules and their conditions |
| depth(-Depth)                     | How deep its tests nest |
| test(-Test)                       | Each test that it may ask |
| node(-Tree)                       | Each node, with its facts |
| root(-Tree0, ?Tree, -Body)        | The node with the facts about the whole; Body has Tree there |
| relabelled(:Change, -Body)        | Each leaf is as call(Change, Votes, Leaf0, Leaf) makes it |
| credit(-Ns, -Credit)              | Each contribution that the attributes Ns make |
| checked(+Schema, -Body)           | The body, checked and in its usual form |
| printed(+Schema)                  | It has been written to the current output |
| clause(-Clause)                   | Its clause in a model file |
| spread(+Example, +Exposure, -Rate, -Variance) | Optional. For intervals, if Body is no tree |
| sums(-Scale, -Base, -Parts)       | For a scorecard, in place of the plan |
| plan(-Plan)                       | Optional. What Python predicts by and exports; see `plan.pl` |

A Result is result(Class, Certainty, Votes), for every way to bind the variables that is
left. It is `pending` if the answer must wait until they are bound.

A further kind adds a clause of pyid3:model_kind(+Body, -Closure), and is then
asked by call(Closure, Answer, Body). It needs only the answers for what it is used for,
and may pass a question on to a tree within it. A model file may hold its body as the
last clause. To learn one, give learn/4 a closure that makes it from a grown tree.
*/

:- multifile pyid3:model_kind/2.

%!  model_says(+Body, ?Answer) is nondet.
%
%   Deterministic, except for the answers that begin "Each" above.

model_says(Body, Answer) :-
    (   var(Body)
    ->  instantiation_error(Body)
    ;   pyid3:model_kind(Body, Kind)
    ->  call(Kind, Answer, Body)
    ;   tree_says(Answer, Body)
    ).

%!  model_body(+Model, -Schema, -Body) is det.
%
%   Model is a whole model, or else just a Body. Then Schema names no attributes.

model_body(Model, Schema, Body) :-
    must_be(nonvar, Model),
    (   Model = model(Own, _, Inner)
    ->  Schema = Own,
        Body = Inner
    ;   Model = data(_, _)
    ->  refuse(type_error(tree, Model), table_for_model)
    ;   Schema = schema([], _),
        Body = Model
    ).

%!  is_card(+Body) is semidet.
%!  must_be_tree(+Body) is det.

is_card(Body) :-
    model_says(Body, kind(scorecard)).

must_be_tree(Body) :-
    model_says(Body, kind(Kind)),
    require(Kind == tree, no_tree(Kind)).

%!  body_paths(+Body, -Paths:list(list)) is det.
%!  body_attributes(+Body, -Ns:list(integer)) is det.
%
%   Ns are the attributes that a prediction may read. Paths has [N] for each of those, and the
%   numbers that lead to each related field that it reads.

body_paths(Body, Paths) :-
    findall(Test, model_says(Body, test(Test)), Tests),
    sort(Tests, Distinct),
    findall([N], body_exposure(Body, N), Exposure),
    findall(Path, ( member(Test, Distinct), test_path(Test, Path) ), Found, Exposure),
    sort(Found, Paths).

test_path(Test, [N]) :-
    test_attributes(Test, Ns),
    member(N, Ns).
test_path(Test, Path) :-
    test_aggregate(Test, Aggregate),
    field_path(Aggregate, Path).

body_attributes(Body, Ns) :-
    body_paths(Body, Paths),
    findall(N, member([N], Paths), Ns).

%!  body_facts(+Body, -Facts:list) is det.
%!  body_costs(+Body, -Costs) is det.
%!  body_exposure(+Body, -N:integer) is semidet.
%!  predicts_numbers(+Body) is semidet.
%
%   These are facts about the whole model, such as what `auto` chose.

body_facts(Body, Facts) :-
    model_says(Body, root(Root, Root, _)),
    tree_node(Root, Facts, _).

body_costs(Body, Costs) :-
    model_says(Body, root(Root, Root, _)),
    tree_costs(Root, Costs).

body_exposure(Body, N) :-
    model_says(Body, root(Root, Root, _)),
    tree_fact(Root, exposure(attr(N))).

predicts_numbers(Body) :-
    body_costs(Body, loss(_)).
