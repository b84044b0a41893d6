:- module(pyid3_test,
          [ outcome/3,                  % +Test, +Example, -Outcome
            test_operands/3,            % +Test, -Takes, -Operands
            has_sound_operands/1,       % +Test
            test_attributes/2,          % +Test, -Ns
            test_goal/2,                % +Test, -Declaration
            test_aggregate/2,           % +Test, -Aggregate
            test_width/2,               % +Test, -Width
            key_values/2,               % +Key, -Values
            values_key/2                % +Values, -Key
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../core/satisfies', [criterion_operands/3, known_values/4]).
:- use_module(comparisons, []).
:- use_module(operands, [present_value/4]).
:- set_prolog_flag(optimise, true).

/** <module> Tests, and the seam for kinds of test

A _test_ is a criterion, whose two branches are yes and no, or switch(Operand,
Keys), which has a branch for each key. A kind of criterion is defined by clauses
of these hooks in module `pyid3`, and nothing else needs to know about it:

  - criterion_operands(+Criterion, -Takes, -Operands)
    What it reads. An operand is attr(N), cts(Number), a category, or as in `operands.pl`.
    Takes is `numeric` if all must be numbers, and otherwise `any`.
  - criterion_holds(+Criterion, +Values)
    It is true of these values of its operands. This is never called with an unknown
    value. Under `numeric` a number comes plain, and under `any` as cts(Number).
  - criterion_wording(+Criterion, +Schema, -Subject, -Yes, -No)
    A branch prints as the operand Subject, followed by Yes or by No. Each of those
    is a list of strings and operands.
  - criterion_form(+Criterion, -Conditions)
    It holds just when all Conditions do. Each is eq/2, lt/2, le/2, gt/2 or ge/2 of
    two operands, in(Operand, Values), or not/1 of one of these. There is no
    arithmetic. This hook is optional, but exports and proofs need it.
  - criterion_check(+Written, +Schema, -Criterion)
    Optional. Criterion is a test from a file or a user, checked and in its usual
    form. Without this hook only the operands are checked.

The learner tries a new kind through proposed_test/4, in `search/plain.pl`.
*/

%!  outcome(+Test, +Example:list, -Outcome) is det.
%
%   Outcome is the number of Example's branch, yes being 1 and no 2. It is
%   `unknown` if a value that Test reads is unknown, or in no key of a switch.

outcome(switch(Operand, Keys), Example, Outcome) :-
    !,
    present_value(any, Example, Operand, Value),
    (   nth1(Branch, Keys, Key),
        key_values(Key, Values),
        memberchk(Value, Values)
    ->  Outcome = Branch
    ;   Outcome = unknown
    ).
outcome(Criterion, Example, Outcome) :-
    test_operands(Criterion, Takes, Operands),
    (   known_values(Operands, Takes, Example, Values)
    ->  (   pyid3:criterion_holds(Criterion, Values)
        ->  Outcome = 1
        ;   Outcome = 2
        )
    ;   member(Operand, Operands),
        present_value(Takes, Example, Operand, ?)
    ->  Outcome = unknown
    ;   Outcome = 2
    ).

%!  test_operands(+Test, -Takes, -Operands:list) is det.
%
%   @error pyid3(no_kind(Name/Arity)) if Test is of no known kind.

test_operands(Test, Takes, Operands) :-
    (   Test = switch(Operand, _)
    ->  Takes = any,
        Operands = [Operand]
    ;   criterion_operands(Test, Takes, Operands)
    ).

%!  has_sound_operands(+Test) is semidet.
%
%   Each operand has one of the forms that Test can take.

has_sound_operands(Test) :-
    test_operands(Test, Takes, Operands),
    memberchk(Takes, [numeric, any]),
    maplist(sound_operand(Takes), Operands).

sound_operand(_, attr(N)) :- integer(N).
sound_operand(_, cts(Number)) :- number(Number).
sound_operand(_, Operand) :- pyid3:operand_kind(Operand, _).
sound_operand(any, Category) :- atomic(Category).

%!  test_attributes(+Test, -Ns:list(integer)) is det.
%
%   Test reads the attributes numbered Ns, in rising order.

test_attributes(Test, Ns) :-
    test_operands(Test, _, Operands),
    findall(N, sub_term(attr(N), Operands), Found),
    sort(Found, Ns).

%!  test_goal(+Test, -Declaration) is semidet.
%!  test_aggregate(+Test, -Aggregate) is semidet.
%
%   Test calls background knowledge, first as holds(Goal) or value(Goal). Or it reads related rows.

test_goal(Test, Declaration) :-
    test_operands(Test, _, Operands),
    (   Test = holds(_)
    ->  Declaration = Test
    ;   Declaration = value(_),
        memberchk(Declaration, Operands)
    ).

test_aggregate(Test, aggregate(Function, Query)) :-
    test_operands(Test, _, Operands),
    memberchk(aggregate(Function, Query), Operands).

%!  test_width(+Test, -Width:integer) is det.
%
%   Test has Width branches.

test_width(Test, Width) :-
    (   Test = switch(_, Keys)
    ->  length(Keys, Width)
    ;   Width = 2
    ).

%!  key_values(+Key, -Values:list) is det.
%!  values_key(+Values:list, -Key) is det.
%
%   A key of a switch is a list of values, or else one value by itself.

key_values(Key, Values) :-
    (   is_list(Key)
    ->  Values = Key
    ;   Values = [Key]
    ).

values_key(Values, Key) :-
    (   Values = [Value]
    ->  Key = Value
    ;   Key = Values
    ).
