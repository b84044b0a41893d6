:- module(pyid3_conditions,
          [ test_conditions/2,          % +Test, -Conditions
            known_condition/2,          % +Shown, -Condition
            conditions_attributes/2,    % +Conditions, -Ns
            is_met/2,                   % +Condition, +Example
            condition_test/3,           % +Condition, -Test, -Outcome
            condition_forms/2,          % +Condition, -Alternatives
            opaque_test/2,              % +Test, -Why
            tightest/2,                 % +Conditions, -Needed
            key_condition/3             % +Operand, +Key, -Condition
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, subset/2]).
:- use_module('../messages', [require/2]).
:- use_module(comparisons, [comparison/2, comparison_parts/4]).
:- use_module(test).

/** <module> What each branch of a test says about an example

    Condition ::= Criterion | not(Criterion) | unknown(Test) | or_unknown(Condition)

The last only describes a branch, and known_condition/2 takes it off. Of the others, an
unknown value meets only unknown/1. In particular not(Criterion) needs
the values of Criterion to be known.
*/

:- multifile pyid3:criterion_form/2.

%!  test_conditions(+Test, -Conditions:list) is det.
%!  key_condition(+Operand, +Key, -Condition) is det.
%
%   Conditions describe the branches of Test, in order, and Condition that for one Key of a switch.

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

%!  condition_test(+Condition, -Test, -Outcome) is det.
%
%   Condition holds when Test has Outcome.

condition_test(or_unknown(Condition), Test, Outcome) :- !, condition_test(Condition, Test, Outcome).
condition_test(not(Criterion), Criterion, 2) :- !.
condition_test(in(Operand, Values), switch(Operand, [Values]), 1) :- !.
condition_test(unknown(Test), Test, unknown) :- !.
condition_test(Criterion, Criterion, 1).

%!  known_condition(+Shown, -Condition) is det.

known_condition(Shown, Condition) :-
    ( Shown = or_unknown(Known) -> Condition = Known ; Condition = Shown ).

%!  conditions_attributes(+Conditions:list, -Ns:list(integer)) is det.

conditions_attributes(Conditions, Ns) :-
    findall(N, ( member(Condition, Conditions),
                 condition_test(Condition, Test, _),
                 test_attributes(Test, Read),
                 member(N, Read)
               ),
            Found),
    sort(Found, Ns).

%!  is_met(+Condition, +Example:list) is semidet.
%
%   Example, which has no variables, meets Condition.

is_met(Condition, Example) :-
    condition_test(Condition, Test, Wanted),
    outcome(Test, Example, Outcome),
    Outcome == Wanted.

%!  condition_forms(+Condition, -Alternatives:list(list)) is det.
%
%   Condition is met just when all the comparisons of one of the Alternatives are,
%   and no example meets two. This is the neutral form that reasoning and the
%   exports work from. Condition is a criterion or its negation, and not opaque.

condition_forms(not(Criterion), Alternatives) :-
    !,
    form(Criterion, Parts),
    (   Parts = [Only]
    ->  opposite(Only, Opposite),
        Alternatives = [Opposite]
    ;   test_attributes(Criterion, Ns),
        findall(eq(attr(N), attr(N)), ( Ns = [_, _|_], member(N, Ns) ), AllKnown),
        findall(Alternative, ( append(Met, [FirstFailed|_], Parts),
                               opposite(FirstFailed, Opposite),
                               append([AllKnown, Met, Opposite], Alternative)
                             ),
                Alternatives)
    ).
condition_forms(Criterion, [Parts]) :-
    form(Criterion, Parts).

form(Criterion, Parts) :-
    (   comparison(Criterion, Basic)
    ->  Parts = [Basic]
    ;   once(pyid3:criterion_form(Criterion, Written)),
        require(maplist(basic_parts, Written, Lists), bad_kind(Criterion, form(Written))),
        append(Lists, Parts)
    ).

% Anything else would be taken for a condition that no example meets, and prove anything.
basic_parts(Written, Parts) :-
    ground(Written),
    (   Written = not(Criterion)
    ->  basic_parts(Criterion, [Basic]),
        opposite(Basic, Parts)
    ;   comparison(Written, Basic),
        has_sound_operands(Basic),
        \+ arg(_, Basic, sum(_)),
        Parts = [Basic]
    ).

opposite(not(Comparison), [Comparison]) :- !.
opposite(in(Operand, Values), Parts) :-
    !,
    findall(not(eq(Operand, Value)), member(Value, Values), Parts).
opposite(Comparison, [not(Comparison)]).

%!  opaque_test(+Test, -Why) is semidet.
%
%   Test cannot be run backwards. Why is `background` or no_form(Name/Arity) if it has no
%   neutral form. It is `related` for a test on related rows, and operand(Kind) for a user's own.

opaque_test(Test, Why) :-
    (   test_goal(Test, _)
    ->  Why = background
    ;   test_operands(Test, _, Operands),
        member(Operand, Operands),
        pyid3:operand_kind(Operand, Kind),
        \+ memberchk(Kind, [sum, missing])
    ->  ( Kind == related -> Why = related ; Why = operand(Kind) )
    ;   Test \= switch(_, _),
        \+ form(Test, _),
        functor(Test, Name, Arity),
        Why = no_form(Name/Arity)
    ).

%!  tightest(+Conditions:list, -Needed:list) is det.
%
%   Needed says the same as Conditions, without those that another one plainly implies.

tightest(Conditions, Needed) :-
    (   append(Before, [Weak|After], Conditions),
        ( member(Strong, After) ; member(Strong, Before) ),
        implies(Strong, Weak)
    ->  append(Before, After, Fewer),
        tightest(Fewer, Needed)
    ;   Needed = Conditions
    ).

implies(Condition, Condition).
implies(Shown, or_unknown(Weak)) :-
    known_condition(Shown, Strong),
    implies(Strong, Weak).
implies(Strong, not(missing(Operand))) :-
    ( Strong = not(Criterion) -> true ; Criterion = Strong ),
    Criterion =.. [Name, Operand, _],
    memberchk(Name, [le, lt, eq, in]).
implies(Strong, Weak) :-
    maplist(bound, [Strong, Weak], [Side-X, Side-Y]),
    X < Y.
implies(Strong, Weak) :-
    allowed(Strong, Operand, Values),
    (   allowed(Weak, Operand, More)
    ->  subset(Values, More)
    ;   Weak = not(eq(Operand, Other)),
        atomic(Other),
        \+ memberchk(Other, Values)
    ).

% A lower bound is negated, so that the smaller Limit is always the tighter.
bound(Condition, Side-Limit) :-
    comparison_parts(Condition, Sign, Left, Right),
    memberchk(Sign, [<, =<]),
    (   Right = cts(Limit)
    ->  Side = upper(Left)
    ;   Left = cts(Number),
        Limit is -Number,
        Side = lower(Right)
    ).

allowed(in(Operand, Values), Operand, Values).
allowed(eq(Operand, Value), Operand, [Value]) :-
    atomic(Value).
