:- module(pyid3_check,
          [ checked_test/3,             % +Schema, +Written, -Test
            checked_condition/3,        % +Schema, +Written, -Condition
            must_be_whole_kind/1,       % +Criterion
            checked_goal/3,             % +Schema, +Written, -Goal
            checked_value/3             % +Type, +Written, -Value
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, flatten/2, is_set/1, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(terms), [mapargs/3, mapsubterms/3]).
:- autoload('../data/numbers', [text_number/3, tidy_number/2]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1, require/2]).
:- autoload('../related/queries', [checked_aggregate/4, since_operand/4]).
:- use_module(comparisons, [comparison/2]).
:- use_module(conditions, [condition_test/3, test_conditions/2]).
:- use_module(test, [has_sound_operands/1, key_values/2, test_operands/3]).

/** <module> Checking a test from outside against a schema

People may write attr(humidity) for attr(3), and 75 for cts(75). The checked
test has the usual forms.
*/

:- multifile pyid3:criterion_check/3, pyid3:operand_check/3.

%!  checked_test(+Schema, +Written, -Test) is det.
%!  checked_condition(+Schema, +Written, -Condition) is det.
%
%   @error pyid3(_) says what is wrong.

checked_test(Schema, Written, Test) :-
    (   compound(Written),
        test(Written, Schema, Checked)
    ->  must_be_whole_kind(Checked),
        Test = Checked
    ;   once(slip(Schema, Written, Reason)),
        refuse(Reason)
    ).

checked_condition(Schema, Written, Condition) :-
    condition_test(Written, Test0, Outcome),
    checked_test(Schema, Test0, Test),
    (   Outcome == unknown
    ->  Condition = unknown(Test)
    ;   test_conditions(Test, Conditions),
        require(nth1(Outcome, Conditions, Condition), malformed(condition, Written))
    ).

slip(Schema, Test, no_value(Value, Name, Values)) :-
    (   Test = eq(attr(Attribute), Value)
    ;   Test = switch(attr(Attribute), Keys),
        flatten(Keys, Listed),
        member(Value, Listed)
    ),
    atomic(Value),
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, Name, Type),
    type_values(Type, Values),
    Values \== [],
    \+ memberchk(Value, Values).
slip(Schema, Test, not_a_number(Name)) :-
    compound(Test),
    Test =.. [Sign|Operands],
    memberchk(Sign, [lt, le, gt, ge]),
    member(attr(Attribute), Operands),
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, Name, Type),
    \+ type_kind(Type, numeric).
slip(_, Test, malformed(test, Test)).

test(switch(Written, Keys), Schema, switch(Operand, Keys)) :-
    !,
    operand(Schema, Written, Operand, Type),
    \+ type_kind(Type, numeric),
    is_list(Keys),
    maplist(key_values, Keys, Lists),
    append(Lists, Values),
    maplist(checked_value(Type), Values, _),
    is_set(Values).
test(holds(Written), Schema, holds(Goal)) :-
    !,
    checked_goal(Schema, Written, Goal).
test(in(Written, [Value|Values]), Schema, in(Operand, [Value|Values])) :-
    test(switch(Written, [[Value|Values]]), Schema, switch(Operand, _)).
test(missing(Written), Schema, missing(Operand)) :-
    ( Written = attr(_) ; Written = since(_, _) ),
    !,
    operand(Schema, Written, Operand, _).
test(exists(Written), Schema, exists(Query)) :-
    !,
    operand(Schema, aggregate(count, Written), aggregate(_, Query), _).
% A sum or an aggregate is only set against a threshold, and a sum comes first.
test(Written, Schema, Criterion) :-
    comparison(Written, _),
    Written =.. [Name|Sides],
    member(Given, [sum(_), aggregate(_, _)]),
    memberchk(Given, Sides),
    !,
    Name \== eq,
    Sides \= [_, sum(_)],
    member(Sides-Checked, [[Given, Limit]-[Operand, Cut], [Limit, Given]-[Cut, Operand]]),
    operand(Schema, Given, Operand, Type),
    checked_value(Type, Limit, Cut),
    Criterion =.. [Name|Checked].
test(Written, Schema, Criterion) :-
    pyid3:criterion_check(Written, Schema, Criterion).
% Otherwise the arguments are the operands, and all have the type of the first attribute.
test(Written, Schema, Criterion) :-
    test_operands(Written, Takes, Given),
    Written =.. [Name|Given],
    once(( member(First, Given), operand(Schema, First, _, Type) )),
    forall(Takes == numeric, type_kind(Type, numeric)),
    maplist(operand_like(Schema, Type), Given, Operands),
    Criterion =.. [Name|Operands].
% Of a user's kind, no more can be asked than that its operands make sense.
test(Written, Schema, Criterion) :-
    \+ comparison(Written, _),
    mapsubterms(numbered(Schema), Written, Criterion),
    has_sound_operands(Criterion),
    forall(( test_operands(Criterion, numeric, Operands), member(attr(N), Operands) ),
           ( schema_attribute(Schema, N, _, Type), type_kind(Type, numeric) )).

sum_term(Schema, Coefficient-attr(Attribute), Coefficient-Operand) :-
    number(Coefficient),
    Coefficient =\= 0,
    abs(Coefficient) < 1.0e15,
    operand(Schema, attr(Attribute), Operand, continuous).

numbered(Schema, attr(Attribute), attr(N)) :-
    attribute_number(Schema, Attribute, N).

%!  must_be_whole_kind(+Test) is det.
%
%   @error pyid3(bad_kind(Test, Fault)) if a hook for its kind is missing or unsound.

must_be_whole_kind(Test) :-
    (   ( Test = switch(_, _) ; Test = holds(_) ; comparison(Test, _) )
    ->  true
    ;   forall(kind_fault(Test, Fault), refuse(bad_kind(Test, Fault)))
    ).

kind_fault(Test, operands(Takes, Operands)) :-
    \+ has_sound_operands(Test),
    test_operands(Test, Takes, Operands).
kind_fault(Test, lacks(criterion_holds/2)) :-
    \+ clause(pyid3:criterion_holds(Test, _), _).
kind_fault(Test, lacks(criterion_wording/5)) :-
    \+ clause(pyid3:criterion_wording(Test, _, _, _, _), _).

operand_like(Schema, Type, Written, Operand) :-
    (   operand(Schema, Written, Operand, Own)
    ->  (   type_kind(Type, numeric)
        ->  type_kind(Own, numeric)
        ;   \+ type_kind(Own, numeric)
        )
    ;   checked_value(Type, Written, Operand)
    ).

operand(Schema, attr(Attribute), attr(N), Type) :-
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, _, Type),
    Type \= rows(_, _).
operand(Schema, Written, Operand, Type) :-
    pyid3:operand_kind(Written, _),
    (   \+ \+ clause(pyid3:operand_check(Written, _, _), _)
    ->  pyid3:operand_check(Written, Schema, Operand)
    ;   mapsubterms(numbered(Schema), Written, Operand)
    ),
    pyid3:operand_type(Operand, Schema, Type).

pyid3:operand_check(sum(Written), Schema, sum(Terms)) :-
    maplist(sum_term(Schema), Written, Terms),
    pairs_values(Terms, [First, Second|Others]),
    is_set([First, Second|Others]).
pyid3:operand_check(value(Written), Schema, value(Goal)) :-
    checked_goal(Schema, Written, Goal).
pyid3:operand_check(since(Time, AsOf), Schema, Since) :-
    mapsubterms(numbered(Schema), since(Time, AsOf), Since),
    Time =.. [Type, attr(Date)],
    operand(Schema, attr(Date), Operand, Type),
    since_operand(Schema, Operand, Type, Since).
pyid3:operand_check(aggregate(Function, Query), Schema, Checked) :-
    checked_aggregate(row_condition, Schema, aggregate(Function, Query), Checked).

% A condition on related rows compares two plain operands, by eq/2, lt/2 or le/2,
% or else asks whether one is missing.
row_condition(Joined, Written, Condition) :-
    checked_condition(Joined, Written, Checked),
    plain_condition(Checked, Condition).

plain_condition(not(Criterion), not(Basic)) :-
    plain_condition(Criterion, Basic).
plain_condition(missing(Operand), missing(Operand)).
plain_condition(Criterion, Basic) :-
    comparison(Criterion, Basic),
    Basic \= in(_, _),
    forall(( arg(_, Basic, Operand), compound(Operand) ), memberchk(Operand, [attr(_), cts(_)])).

%!  checked_goal(+Schema, +Written, -Goal) is semidet.
%
%   Goal is a goal of background knowledge, with its attributes by number.

checked_goal(Schema, Written, Goal) :-
    compound(Written),
    mapargs(argument(Schema), Written, Goal).

argument(Schema, Given, Argument) :-
    (   Given = attr(_)
    ->  operand(Schema, Given, Argument, _)
    ;   Argument = Given
    ).

%!  checked_value(+Type, +Written, -Value) is semidet.

checked_value(Type, Written, Value) :-
    (   type_kind(Type, numeric)
    ->  (   Written = cts(Number)
        ->  true
        ;   atom(Written),
            Type \== continuous
        ->  text_number(Type, Written, Exact),
            tidy_number(Exact, Number)
        ;   Number = Written
        ),
        number(Number),
        abs(Number) =< 1.7976931348623157e308,
        Value = cts(Number)
    ;   type_values(Type, Values),
        Values \== []                   % a saved model lists none if it does not test them
    ->  memberchk(Written, Values),
        Value = Written
    ;   Written \== '?',
        ( atom(Written) ; integer(Written) )
    ->  Value = Written
    ).
