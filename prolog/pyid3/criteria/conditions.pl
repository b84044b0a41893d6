:- module(pyid3_conditions,
          [ test_conditions/2,          % +Test, -Conditions
            tree_branches/2,            % +Tree, -Branches
            conditions_attributes/2,    % +Conditions, -Ns
            meets/2,                    % +Condition, +Example
            condition_test/3            % +Condition, -Test, -Outcome
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../models/nodes', [key_values/2, node_test/3, test_attributes/2, tree_node/3]).
:- use_module(outcome, [outcome/3]).

/** <module> What each branch of a test says about an example

    Condition ::= Criterion
                | not(Criterion)
                | in(attr(N), Values)
                | unknown(Test)

An unknown value meets only the last kind. In particular not(Criterion) needs
the values of Criterion to be known.
*/

%!  test_conditions(+Test, -Conditions:list) is det.
%
%   Conditions describe the branches of Test, in order.

test_conditions(Test, Conditions) :-
    (   Test = switch(Operand, Keys)
    ->  maplist(key_condition(Operand), Keys, Conditions)
    ;   Conditions = [Test, not(Test)]
    ).

key_condition(Operand, Key, Condition) :-
    key_values(Key, Values),
    (   Values = [Value]
    ->  Condition = eq(Operand, Value)
    ;   Condition = in(Operand, Values)
    ).

%!  tree_branches(+Tree, -Branches:list(pair)) is det.
%
%   Branches has Condition-Child for each child of Tree.

tree_branches(Tree, Branches) :-
    tree_node(Tree, Facts, Node),
    (   node_test(Node, Test, Children)
    ->  test_conditions(Test, Conditions),
        pairs_keys_values(Known, Conditions, Children),
        (   memberchk(unknown_branch(Extra), Facts)
        ->  append(Known, [unknown(Test)-Extra], Branches)
        ;   Branches = Known
        )
    ;   Branches = []
    ).

%!  condition_test(+Condition, -Test, -Outcome) is det.
%
%   Condition holds when Test has Outcome.

condition_test(not(Criterion), Criterion, 2) :- !.
condition_test(in(Operand, Values), switch(Operand, [Values]), 1) :- !.
condition_test(unknown(Test), Test, unknown) :- !.
condition_test(Criterion, Criterion, 1).

%!  conditions_attributes(+Conditions:list, -Ns:list(integer)) is det.

conditions_attributes(Conditions, Ns) :-
    findall(N, ( member(Condition, Conditions),
                 condition_test(Condition, Test, _),
                 test_attributes(Test, Read),
                 member(N, Read)
               ),
            Found),
    sort(Found, Ns).

%!  meets(+Condition, +Example:list) is semidet.

meets(Condition, Example) :-
    condition_test(Condition, Test, Wanted),
    outcome(Test, Example, Outcome),
    Outcome == Wanted.
