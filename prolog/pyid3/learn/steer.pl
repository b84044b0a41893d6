:- module(pyid3_steer,
          [ candidates/4,               % +Data, +Model, +Path, -Candidates
            force_split/5,              % +Data, +Model0, +Path, +Test, -Model
            node_candidates/4           % +Data, +Model, +Path, -Candidates
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2, nth1/3, nth1/4, same_length/2]).
:- use_module('../criteria/conditions', [condition_test/3]).
:- use_module('../criteria/named', [condition_names/3, named_condition/3]).
:- use_module('../criteria/test', [test_attributes/2, test_goal/2]).
:- use_module('../criteria/wording', [condition_text/3]).
:- use_module('../data/schema').
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/kinds', [must_be_tree/1]).
:- use_module('../models/nodes', [node_test/3, tree_branches/2, tree_children/2, tree_node/3]).
:- use_module('../objective/score', [merit/3]).
:- use_module('../prune/prune', [pruned/5]).
:- use_module('../search/cases', [class_weights/2, offers/4]).
:- use_module('../search/choose', [least_gain/3, offer_test/3]).
:- use_module('../search/unknowns', [divide/4]).
:- use_module(derived, [internal_test/3, public_form/3]).
:- use_module(finish, [finished_tree/5]).
:- use_module(grow, [buildtree/4]).
:- use_module(induce, [data_job/3, public_model/3]).

/** <module> Looking over the learner's shoulder, and overruling it

A Path leads from the root of a model's tree to a node. Each step is the
condition of a branch, such as `outlook = sunny`, or its number. Data must be
the table that the model was learned from.
*/

%!  candidates(+Data, +Model, +Path:list, -Candidates:list) is det.
%
%   Candidates has candidate(Test, Score, Gain, Eligible) for the best test that
%   each attribute offers at the node, and the best pair, by falling Score. A
%   test is not Eligible if its Gain is below the average that C4.5 asks for.

candidates(Data, Model, Path, Candidates) :-
    node_candidates(Data, Model, Path, Numbered),
    model_tree(Model, Schema, _),
    findall(candidate(Written, Score, Gain, Eligible),
            ( member(candidate(Test, Score, Gain, Eligible), Numbered),
              (   Test = switch(attr(N), _)
              ->  schema_attribute(Schema, N, Written, _)
              ;   condition_names(Schema, Test, Written)
              )
            ),
            Candidates).

%!  node_candidates(+Data, +Model, +Path:list, -Candidates:list) is det.
%
%   As candidates/4, with attributes by number.

node_candidates(Data, Model, Path, Candidates) :-
    steering(Data, Model, Path, job(_, Settings, All, _), Tree, Numbers),
    cases_at(Numbers, Tree, All, Settings, Cases),
    scored_tests(Cases, Settings, Internal),
    get_dict(derived, Settings, Derived),
    public_form(Derived, Internal, Candidates).

scored_tests(Cases, Settings, Candidates) :-
    (   class_weights(Cases, [])
    ->  Offers = []
    ;   offers(Cases, Settings, Offers, _)
    ),
    get_dict(score, Settings, Name),
    findall(candidate(Test, Score, Gain, Eligible),
            ( member(Offer, Offers),
              offer_test(Offer, Settings, Test),
              merit(Name, Offer, Score),
              arg(2, Offer, Gain),
              ( least_gain(Offers, Settings, Least), Gain >= Least -> Eligible = true ; Eligible = false )
            ),
            Unsorted),
    sort(2, @>=, Unsorted, Candidates).

steering(Data, Model, Path, Job, Tree, Numbers) :-
    must_be(list, Path),
    model_tree(Model, Schema, Tree),
    arg(2, Model, Options),
    must_be_tree(Tree),
    (   schema_of(Data, schema(Attributes, _)),
        Schema = schema(Attributes, _)
    ->  branch_numbers(Path, Schema, Tree, Numbers),
        with_large_stacks(data_job(Data, Options, Job))
    ;   refuse(other_table)
    ).

branch_numbers([], _, _, []).
branch_numbers([Step|Path], Schema, Tree, [Number|Numbers]) :-
    tree_branches(Tree, Branches),
    (   (   integer(Step)
        ->  Step >= 1,
            Number = Step
        ;   named_condition(Schema, Step, Condition)
        ),
        nth1(Number, Branches, Condition-Child)
    ->  branch_numbers(Path, Schema, Child, Numbers)
    ;   findall(Text, (member(Each-_, Branches), condition_text(Schema, Each, Text)), Texts),
        refuse(no_branch(Step, Texts))
    ).

cases_at([], _, Cases, _, Cases).
cases_at([Number|Numbers], Tree, Cases0, Settings, Cases) :-
    divided(Tree, Cases0, Settings, _, Children, Parts),
    nth1(Number, Children, Child),
    nth1(Number, Parts, Part),
    cases_at(Numbers, Child, Part, Settings, Cases).

divided(Tree, Cases, Settings, Test, Children, Parts) :-
    tree_node(Tree, _, Node),
    node_test(Node, Public, _),
    get_dict(derived, Settings, Derived),
    internal_test(Derived, Public, Test),
    tree_children(Tree, Children),
    divide(Cases, Test, Settings, Parts),
    (   same_length(Children, Parts)
    ->  true
    ;   refuse(other_table)
    ).

%!  force_split(+Data, +Model0, +Path:list, +Test, -Model) is det.
%
%   Model has Test at the node, and a subtree learned afresh below each of its
%   branches. The rest of the tree stays. Test is a condition, or the name of an
%   attribute: a discrete one splits by all its values, and a numeric one at its
%   best threshold.

force_split(Data, Model0, Path, Written, model(Schema, Options, Tree)) :-
    steering(Data, Model0, Path, job(Extended, Settings0, Cases, _), Tree0, Numbers),
    Model0 = model(Schema, Options, _),
    (   get_dict(prune, Settings0, reduced)
    ->  put_dict(prune, Settings0, error, Settings)
    ;   Settings = Settings0
    ),
    rebuilt(Numbers, Schema-Written, 0, Settings, Tree0, Cases, Learned),
    finished_tree(Learned, Cases, Extended, Settings, Internal),
    public_model(Settings, Internal, Tree).

rebuilt([], Schema-Written, Depth, Settings, _, Cases, node(Weights, Test, Children)) :-
    class_weights(Cases, Weights),
    forced_test(Written, Schema, Cases, Settings, Test),
    divide(Cases, Test, Settings, Parts),
    Deeper is Depth + 1,
    maplist(regrown(Deeper, Settings), Parts, Children).
rebuilt([Number|Numbers], Forced, Depth, Settings, Tree, Cases, node(Weights, Test, Children)) :-
    class_weights(Cases, Weights),
    divided(Tree, Cases, Settings, Test, Subtrees, Parts),
    nth1(Number, Subtrees, Subtree, OtherSubtrees),
    nth1(Number, Parts, Part, OtherParts),
    maplist(kept(Settings), OtherSubtrees, OtherParts, Others),
    Deeper is Depth + 1,
    rebuilt(Numbers, Forced, Deeper, Settings, Subtree, Part, Child),
    nth1(Number, Children, Child, Others).

kept(Settings, Tree, Cases, Learned) :-
    class_weights(Cases, Weights),
    (   divided(Tree, Cases, Settings, Test, Subtrees, Parts)
    ->  maplist(kept(Settings), Subtrees, Parts, Children),
        Learned = node(Weights, Test, Children)
    ;   Learned = tip(Weights)
    ).

regrown(Depth, Settings, Cases, Tree) :-
    buildtree(Cases, Depth, Settings, Grown),
    pruned(Grown, Cases, none, Settings, Tree).

forced_test(Name, Schema, Cases, Settings, Test) :-
    atomic(Name),
    !,
    attribute_number(Schema, Name, N),
    schema_attribute(Schema, N, _, Type),
    put_dict(_{correction: false, cautious: false, ties: [], min_cases: 1}, Settings, Lenient),
    (   type_values(Type, Values)
    ->  Test = switch(attr(N), Values)
    ;   scored_tests(Cases, Lenient, Candidates),
        member(candidate(Test, _, _, _), Candidates),
        test_attributes(Test, [N])
    ->  true
    ;   refuse(cannot_split(Name))
    ).
forced_test(Written, Schema, _, Settings, Test) :-
    named_condition(Schema, Written, Condition),
    condition_test(Condition, Public0, _),
    (   Public0 = switch(attr(N), [Values]),
        schema_attribute(Schema, N, _, Type),
        type_values(Type, All)
    ->  findall(Value, (member(Value, All), \+ memberchk(Value, Values)), Others),
        Public = switch(attr(N), [Values, Others])
    ;   Public = Public0
    ),
    get_dict(derived, Settings, Derived),
    internal_test(Derived, Public, Test),
    (   splittable(Test, Schema)
    ->  true
    ;   refuse(cannot_split(Written))
    ).

% The learner has no tests for a number's equality, or a string's value.
splittable(Test, Schema) :-
    \+ test_goal(Test, _),
    \+ Test = eq(_, cts(_)),
    \+ ( test_attributes(Test, [N]), schema_attribute(Schema, N, _, string) ).
