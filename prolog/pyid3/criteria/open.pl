:- module(pyid3_open,
          [ open_outcome/3,             % +Test, ?Example, ?Outcome
            open_meets/3,               % ?Example, ?Truth, +Condition
            open_satisfies/3,           % +Criterion, ?Example, ?Truth
            open_all/2,                 % +Conditions, ?Example
            open_first/3,               % +Cases, ?Example, -Result
            attribute_value/3,          % ?Example, +N, -Value
            closed_example/2            % +Example, -Closed
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(dif), [dif/2]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, flatten/2, list_to_set/2, member/2]).
:- use_module(library(when), [when/2]).
:- use_module('../core/satisfies', [getattr/3, getval/3, satisfies/2]).
:- use_module('../data/numbers', [date_number/2]).
:- use_module('../messages', [refuse/1, refuse/2]).
:- use_module(comparisons, [comparison_parts/4]).
:- use_module(conditions, [condition_forms/2, condition_test/3, opaque_test/2]).
:- use_module(operands, [sum_expression/3]).
:- use_module(such_that, [in_solver/2, is_unknown/1, is_whole/1, such_that/1]).
:- use_module(test, [outcome/3, test_attributes/2]).

/** <module> Tests on an example that has variables

An _open_ example is one with variables. A test then has an answer for each outcome that
is still possible, and constrains the variables to the values that give it. The answers
never overlap, and together they cover every way to bind the variables, with `?` too.

A value may be a variable, or cts(Variable). It may also be open_number(Variable), for a
number that a user writes without cts, and that may turn out to be `?`.
*/

%!  open_outcome(+Test, ?Example:list, ?Outcome) is nondet.
%
%   As outcome/3. A test with no neutral form waits until its values are bound.

open_outcome(Test, Example, Outcome) :-
    test_values(Test, Example, Values),
    (   ground(Values)
    ->  closed_outcome(Test, Example, Outcome)
    ;   member(Value, Values),
        Value == '?'
    ->  Outcome = unknown
    ;   Test = missing(_)
    ->  Values = [Value],
        (   Outcome = 1,
            make_unknown(Example, Value)
        ;   Outcome = 2,
            differs(?, Value)
        )
    ;   opaque_test(Test, _)
    ->  member(Outcome, [1, 2, unknown]),
        when(ground(Values), closed_outcome(Test, Example, Outcome))
    ;   Test = switch(_, Keys)
    ->  Values = [Value],
        switch_outcome(Keys, Value, Outcome)
    ;   member(Outcome-Condition, [1-Test, 2-not(Test)]),
        condition_forms(Condition, Alternatives),
        member(Comparisons, Alternatives),
        maplist(impose(Example), Comparisons),
        maplist(differs(?), Values)
    ;   Outcome = unknown,
        append(Known, [FirstUnknown|_], Values),
        maplist(differs(?), Known),
        make_unknown(Example, FirstUnknown)
    ).

make_unknown(Example, Value) :-
    (   is_list(Example),
        member(Held, Example),
        Held == open_number(Value)
    ->  such_that(Value = ?)
    ;   equals(?, Value)
    ).

closed_outcome(Test, Example, Outcome) :-
    closed_example(Example, Closed),
    outcome(Test, Closed, Outcome).

switch_outcome(Keys, Value, Outcome) :-
    flatten(Keys, Listed),
    list_to_set(Listed, Distinct),
    (   member(Each, Distinct),
        outcome(switch(Each, Keys), [], Outcome),
        equals(Each, Value)
    ;   Outcome = unknown,
        maplist(differs(Value), Distinct)
    ).

%!  open_meets(?Example:list, ?Truth:boolean, +Condition) is nondet.
%!  open_satisfies(+Criterion, ?Example:list, ?Truth:boolean) is nondet.
%
%   Truth says whether is_met/2 or satisfies/2 will hold.

open_meets(Example, Truth, Condition) :-
    (   Condition = eq(attr(N), Category),
        atomic(Category),
        Category \== '?',
        getattr(N, Example, Value),
        var(Value)
    ->  (   Truth = true,
            equals(Category, Value)
        ;   Truth = false,
            differs(Category, Value)    % one answer covers `?` as well
        )
    ;   condition_test(Condition, Test, Wanted),
        (   Truth = true,
            open_outcome(Test, Example, Wanted)
        ;   Truth = false,
            open_outcome(Test, Example, Outcome),
            Outcome \== Wanted
        )
    ).

open_satisfies(Criterion, Example, Truth) :-
    test_values(Criterion, Example, Values),
    (   ground(Values)
    ->  closed_example(Example, Closed),
        (   satisfies(Criterion, Closed)
        ->  Truth = true
        ;   Truth = false
        )
    ;   open_meets(Example, Truth, Criterion)
    ).

%!  open_all(+Conditions:list, ?Example:list) is nondet.
%!  open_first(+Cases:list(pair), ?Example:list, -Result) is nondet.
%
%   Example meets all of the Conditions, or those of the first Conditions-Result that it can.

open_all(Conditions, Example) :-
    maplist(open_meets(Example, true), Conditions).

open_first([Conditions-Own|Cases], Example, Result) :-
    (   open_all(Conditions, Example),
        Result = Own
    ;   (   \+ open_all(Conditions, Example)
        ->  true                        % it needs no constraint to fail them
        ;   append(Met, [FirstFailed|_], Conditions),
            open_all(Met, Example),
            open_meets(Example, false, FirstFailed)
        ),
        open_first(Cases, Example, Result)
    ).

impose(Example, Comparison) :-
    comparison_parts(Comparison, Sign, Left, Right),
    maplist(open_operand(Example), [Left, Right], [A, B]),
    (   Sign == in
    ->  list_to_set(B, Categories),
        member(Category, Categories),
        equals(Category, A)
    ;   on_numbers(Sign, A, B, NumericSign)
    ->  number_of(Left, A, X),
        number_of(Right, B, Y),
        Numeric =.. [NumericSign, X, Y],
        such_that(Numeric)
    ;   Sign == (=)
    ->  equals(A, B)
    ;   differs(A, B)
    ).

open_operand(Example, Operand, Value) :-
    (   Operand = sum(Terms)
    ->  maplist(term_number(Example), Terms, Numbers),
        sum_expression(Terms, Numbers, Sum),
        Value = cts(Sum)
    ;   getval(Operand, Example, Value)
    ).

term_number(Example, _-Operand, Number) :-
    getval(Operand, Example, Value),
    number_of(Operand, Value, Number).

on_numbers(<, _, _, <).
on_numbers(=<, _, _, =<).
on_numbers(=, A, B, =:=) :- are_numeric(A, B).
on_numbers(\=, A, B, =\=) :- are_numeric(A, B).

are_numeric(A, B) :-
    ( compound(A) ; compound(B) ),
    \+ ( atomic(A) ; atomic(B) ).

number_of(Operand, Value, Number) :-
    (   number(Operand)
    ->  Number = Operand
    ;   \+ in_solver(_, Value),
        member(Value, [cts(Number), open_number(Number)])
    ->  true
    ;   Operand = attr(N),
        refuse(not_numeric(N, Value))
    ).

% A solver throws when its variable meets an atom. Here that only means "no".
equals(A, B) :-
    catch(A = B, error(type_error(_, _), _), fail).

differs(A, B) :-
    (   \+ equals(A, B)
    ->  true
    ;   maplist(is_whole, [A, B])
    ->  such_that(A =\= B)
    ;   var(A)
    ->  dif(A, B),
        put_attr(A, pyid3_open, category)
    ;   var(B)
    ->  differs(B, A)
    ;   dif(A, B)
    ).

:- public attr_unify_hook/2, attribute_goals//1.

% Bound before the call, "sunny" is read as sunny. Now it would pass for an unseen value.
attr_unify_hook(category, Value) :-
    (   var(Value)
    ->  put_attr(Value, pyid3_open, category)
    ;   string(Value)
    ->  refuse(type_error(atom, Value), late_text(Value))
    ;   true
    ).

attribute_goals(_) -->
    [].

test_values(Test, Example, Values) :-
    test_attributes(Test, Ns),
    maplist(attribute_value(Example), Ns, Values).

%!  attribute_value(?Example:list, +N:integer, -Value) is det.
%
%   Value is that of attribute N, as the user wrote it.

attribute_value(Example, N, Value) :-
    getattr(N, Example, Held),
    (   nonvar(Held),
        Held = open_number(Inner)
    ->  Written = Inner
    ;   Written = Held
    ),
    (   is_unknown(Written)
    ->  Value = '?'
    ;   Value = Written
    ).

%!  closed_example(+Example:list, -Closed:list) is det.
%
%   Closed has the values of Example that are bound by now, and `?` for the others.

closed_example(Example, Closed) :-
    (   nonvar(Example),
        Example = [Value|Values]
    ->  Closed = [First|Others],
        closed_value(Value, First),
        closed_example(Values, Others)
    ;   Closed = []
    ).

closed_value(Value, Closed) :-
    (   \+ ground(Value)
    ->  Closed = '?'
    ;   Value = open_number(Written)
    ->  (   ( Written == '?' ; Written = cts(_) )
        ->  Closed = Written
        ;   date_number(Written, Days)
        ->  Closed = cts(Days)
        ;   must_be(number, Written),
            Closed = cts(Written)
        )
    ;   Closed = Value
    ).
