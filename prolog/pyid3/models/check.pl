:- module(pyid3_check,
          [ checked_tree/3,             % +Schema, +Written, -Tree
            checked_rules/3,            % +Schema, +Written, -Rules
            checked_condition/3,        % +Schema, +Written, -Condition
            checked_goal/3,             % +Schema, +Written, -Goal
            checked_test/3              % +Schema, +Written, -Test
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [is_set/1, member/2, nth1/3]).
:- use_module('../criteria/conditions', [condition_test/3, test_conditions/2]).
:- use_module('../data/schema').
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(nodes, [keys_value/2, node_test/3, tree_node/3]).

/** <module> Checking a tree from outside against its schema

People may write attr(humidity) for attr(3), and 75 for cts(75). The checked
tree has the usual forms.
*/

%!  checked_tree(+Schema, +Written, -Tree) is det.
%
%   @error pyid3(malformed(Part, Term)) names the first part that is wrong.

checked_tree(Schema, Written, Tree) :-
    schema_classes(Schema, Classes),
    tree(Schema, one_of(Classes), 0, Written, Tree).

tree(Schema, Labels, Depth, Written, Tree) :-
    within_limit(depth, Depth),
    Deeper is Depth + 1,
    (   Written = seen(Facts0, Node0),
        is_list(Facts0),
        Node0 \= seen(_, _)
    ->  maplist(fact(Schema, Labels, Deeper), Facts0, Facts),
        tree(Schema, Labels, Depth, Node0, Node),
        Tree = seen(Facts, Node)
    ;   Written = leaf(Class, Certainty),
        label(Labels, Class),
        number(Certainty),
        Certainty > 0,
        Certainty =< 1
    ->  Tree = Written
    ;   Written = leaf(Class, _),
        Labels = one_of(Classes),
        \+ memberchk(Class, Classes)
    ->  refuse(no_class(Class, Classes))
    ;   inner(Written),
        node_test(Written, Test0, Children0)
    ->  checked_test(Schema, Test0, Test),
        maplist(tree(Schema, Labels, Deeper), Children0, Children),
        node_test(Tree, Test, Children)
    ;   refuse(malformed(tree, Written))
    ).

inner(branch(Criterion, _, _)) :-
    Criterion \= switch(_, _).
inner(switch(_, Branches)) :-
    is_list(Branches),
    Branches \== [].

label(one_of(Classes), Class) :-
    memberchk(Class, Classes).
label(value_of(Type), Value) :-
    value(Type, Value, Value).

fact(Schema, Labels, Depth, Written, Fact) :-
    (   known_fact(Written, Schema, Labels, Depth, Checked)
    ->  Fact = Checked
    ;   functor(Written, Name, _),
        memberchk(Name, [weights, unknown_branch, surrogates, if_unknown, ranges, classes])
    ->  refuse(malformed(fact, Written))
    ;   Fact = Written
    ).

known_fact(weights(Weights), _, Labels, _, weights(Positive)) :-
    is_list(Weights),
    forall(member(Item, Weights),
           ( Item = Class-Weight, label(Labels, Class), number(Weight), Weight >= 0 )),
    findall(Class-Weight, (member(Class-Weight, Weights), Weight > 0), Positive).
known_fact(classes(Classes), _, Labels, _, classes(Classes)) :-
    maplist(label(Labels), Classes).
known_fact(ranges(Ranges), _, _, _, ranges(Ranges)) :-
    is_list(Ranges),
    forall(member(Range, Ranges),
           ( Range = N-range(Least, Greatest, Places),
             maplist(number, [Least, Greatest]),
             maplist(integer, [N, Places]),
             between(0, 12, Places)
           )).
known_fact(unknown_branch(Written), Schema, Labels, Depth, unknown_branch(Tree)) :-
    tree(Schema, Labels, Depth, Written, Tree).
known_fact(surrogates(Written), Schema, one_of(_), _, surrogates(Surrogates)) :-
    maplist(surrogate(Schema), Written, Surrogates).
known_fact(if_unknown(common(Written)), Schema, _, _, if_unknown(common(Values))) :-
    maplist(common_value(Schema), Written, Values).
known_fact(if_unknown(Strategy), _, _, _, if_unknown(Strategy)) :-
    memberchk(Strategy, [fractional, halt, branch, surrogate]).

surrogate(Schema, Attribute-Written, N-Tree) :-
    operand(Schema, attr(Attribute), attr(N), Type),
    tree(Schema, value_of(Type), 0, Written, Tree).

common_value(Schema, Attribute-Written, N-Value) :-
    operand(Schema, attr(Attribute), attr(N), Type),
    value(Type, Written, Value).

%!  checked_rules(+Schema, +Written, -Rules) is det.

checked_rules(Schema, rules(Rules0, Default0), rules(Rules, Default)) :-
    (   maplist(checked_rule(Schema), Rules0, Checked),
        leaf(Schema, Default0, Leaf)
    ->  Rules = Checked,
        Default = Leaf
    ;   refuse(malformed('list of rules', rules(Rules0, Default0)))
    ).

checked_rule(Schema, rule(Conditions0, Leaf0), rule(Conditions, Leaf)) :-
    maplist(checked_condition(Schema), Conditions0, Conditions),
    leaf(Schema, Leaf0, Leaf).

leaf(Schema, Written, Leaf) :-
    checked_tree(Schema, Written, Leaf),
    tree_node(Leaf, Facts, leaf(_, _)),
    forall(member(accuracy(Accuracy), Facts), number(Accuracy)).

%!  checked_condition(+Schema, +Written, -Condition) is det.

checked_condition(Schema, Written, Condition) :-
    condition_test(Written, Test0, Outcome),
    checked_test(Schema, Test0, Test),
    (   Outcome == unknown
    ->  Condition = unknown(Test)
    ;   test_conditions(Test, Conditions),
        nth1(Outcome, Conditions, Found)
    ->  Condition = Found
    ;   refuse(malformed(condition, Written))
    ).

%!  checked_test(+Schema, +Written, -Test) is det.

checked_test(Schema, Written, Test) :-
    (   test(Written, Schema, Checked)
    ->  Test = Checked
    ;   stray_value(Schema, Written, Reason)
    ->  refuse(Reason)
    ;   refuse(malformed(test, Written))
    ).

stray_value(Schema, Test, no_value(Value, Name, Values)) :-
    (   Test = eq(attr(Attribute), Value)
    ;   Test = switch(attr(Attribute), Keys),
        keys_value(Keys, Value)
    ),
    atomic(Value),
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, Name, Type),
    type_values(Type, Values),
    \+ memberchk(Value, Values).

test(holds(Written), Schema, holds(Goal)) :-
    !,
    compound(Written),
    checked_goal(Schema, Written, Goal).
test(switch(Written, Keys), Schema, switch(Operand, Keys)) :-
    !,
    operand(Schema, Written, Operand, Type),
    \+ type_kind(Type, numeric),
    is_list(Keys),
    findall(Value, keys_value(Keys, Value), Values),
    maplist(category(Type), Values),
    is_set(Values).
test(Written, Schema, Criterion) :-
    compound(Written),
    Written =.. [Comparison, Left0, Right0],
    memberchk(Comparison, [eq, lt, le]),
    (   operand(Schema, Left0, Left, Type)
    ->  (   operand(Schema, Right0, Right, OtherType)
        ->  both_or_neither_numeric(Type, OtherType)
        ;   value(Type, Right0, Right)
        )
    ;   operand(Schema, Right0, Right, Type),
        value(Type, Left0, Left)
    ),
    (   Comparison == eq
    ->  true
    ;   type_kind(Type, numeric)
    ),
    Criterion =.. [Comparison, Left, Right].

both_or_neither_numeric(TypeA, TypeB) :-
    (   type_kind(TypeA, numeric)
    ->  type_kind(TypeB, numeric)
    ;   \+ type_kind(TypeB, numeric)
    ).

%!  checked_goal(+Schema, +Written:compound, -Goal) is det.
%
%   Goal is a goal of background knowledge, with its attributes by number.

checked_goal(Schema, Written, Goal) :-
    compound_name_arguments(Written, Name, Given),
    maplist(argument(Schema), Given, Arguments),
    compound_name_arguments(Goal, Name, Arguments).

argument(Schema, Given, Argument) :-
    (   Given = attr(_)
    ->  operand(Schema, Given, Argument, _)
    ;   Argument = Given
    ).

operand(Schema, value(Written), value(Goal), continuous) :-
    compound(Written),
    checked_goal(Schema, Written, Goal).
operand(Schema, attr(Attribute), attr(N), Type) :-
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, _, Type).

value(Type, Written, Value) :-
    (   type_kind(Type, numeric)
    ->  (   Written = cts(Number)
        ->  true
        ;   Number = Written
        ),
        number(Number),
        abs(Number) =< 1.7976931348623157e308,
        Value = cts(Number)
    ;   category(Type, Written),
        Value = Written
    ).

category(Type, Value) :-
    (   type_values(Type, Values)
    ->  memberchk(Value, Values)
    ;   Value \== '?',
        ( atom(Value) ; integer(Value) )
    ->  true
    ).
