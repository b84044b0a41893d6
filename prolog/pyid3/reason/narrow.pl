:- module(pyid3_narrow,
          [ narrowed/3,                 % +Condition, +Region0, -Region
            region_outcome/4            % +Test, ?Outcome, +Region0, -Region
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [condition_forms/2, is_met/2, test_conditions/2]).
:- use_module('../criteria/test', [keys_value/2, test_attributes/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module(budget, [spend/2]).
:- use_module(region).
:- autoload(solver, [related_solvable/1]).

/** <module> Narrowing a region by a condition

Domains are narrowed directly, which is quick. Only relations between attributes need a
solver. No example is ever lost. A region that is plainly empty fails, but one may be left that
is too thin for any floats to lie in it; see `point.pl`.
*/

%!  region_outcome(+Test, ?Outcome, +Region0, -Region) is nondet.
%
%   Test has Outcome, as for outcome/3, all over Region. The answers partition Region0.

region_outcome(Test, Number, Region0, Region) :-
    Number \== unknown,
    test_conditions(Test, Conditions),
    nth1(Number, Conditions, Condition),
    narrowed(Condition, Region0, Region).
region_outcome(Test, unknown, Region0, Region) :-
    narrowed(unknown(Test), Region0, Region).

%!  narrowed(+Condition, +Region0, -Region) is nondet.
%
%   The answers partition the part of Region0 that meets Condition. That two
%   numbers differ gives two of them, one for each order.

narrowed(Condition, Region0, Region) :-
    spend(Region0, 1),
    (   Condition = unknown(Test)
    ->  unanswered(Test, Region0, Region)
    ;   Condition = missing(attr(N))
    ->  missing(N, Region0, Region)
    ;   Condition = not(missing(attr(N)))
    ->  known(N, Region0, Region)
    ;   condition_forms(Condition, Alternatives),
        member(Comparisons, Alternatives),
        foldl(compared, Comparisons, Region0, Region)
    ).

% A switch treats a missing value and one that it does not list alike, so they stay together.
unanswered(switch(Operand, Keys), Region0, Region) :-
    !,
    findall(Value, keys_value(Keys, Value), Listed),
    resolved(Operand, Region0, Resolved),
    (   Resolved = attr(N)
    ->  excluded(N, Listed, Region0, Region)
    ;   \+ memberchk(Resolved, Listed),
        Region = Region0
    ).
unanswered(Test, Region0, Region) :-
    Test \= missing(_),
    test_attributes(Test, Ns),
    (   member(N, Ns),
        region_fixed(Region0, N, ?)
    ->  Region = Region0
    ;   append(Known, [FirstMissing|_], Ns),
        foldl(known, Known, Region0, Region1),
        missing(FirstMissing, Region1, Region)
    ).

missing(N, Region0, Region) :-
    (   region_fixed(Region0, N, Value)
    ->  Value = (?),
        Region = Region0
    ;   attribute_domain(Region0, N, Domain),
        admits(Domain, ?),
        with_domain(N, missing, Region0, Region)
    ).

known(N, Region0, Region) :-
    (   region_fixed(Region0, N, Value)
    ->  Value \== '?',
        Region = Region0
    ;   attribute_domain(Region0, N, Domain),
        known_domain(Domain, Known),
        (   Known == Domain
        ->  Region = Region0
        ;   with_domain(N, Known, Region0, Region)
        )
    ).

compared(Condition, Region0, Region) :-
    comparison_parts(Condition, _, Left, Right),
    memberchk(sum(Terms), [Left, Right]),
    !,
    findall(N, member(_-attr(N), Terms), Ns),
    foldl(known, Ns, Region0, Region1),
    (   mapsubterms(fixed_number(Region1), Condition, Ground),
        \+ sub_term(attr(_), Ground)
    ->  is_met(Ground, []),
        Region = Region1
    ;   related(sum(Condition), Region1, Region)
    ).
compared(Condition, Region0, Region) :-
    comparison_parts(Condition, Sign, Left0, Right0),
    resolved(Left0, Region0, Left),
    resolved(Right0, Region0, Right),
    (   Left \= attr(_),
        Right \= attr(_)
    ->  once(comparison_parts(Ground, Sign, Left, Right)),
        is_met(Ground, []),
        Region = Region0
    ;   Left == Right
    ->  memberchk(Sign, [=, =<]),
        Left = attr(N),
        known(N, Region0, Region)
    ;   Left \== '?',
        Right \== '?',
        foldl(known_operand, [Left, Right], Region0, Region1),
        (   numeric(Left, Region1)
        ->  numeric_order(Sign, Left, Right, Region1, Region)
        ;   category_rule(Sign, Left, Right, Region1, Region)
        )
    ).

known_operand(Operand) -->
    (   { Operand = attr(N) }
    ->  known(N)
    ;   []
    ).

fixed_number(Region, attr(N), Value) :-
    region_fixed(Region, N, Value).

resolved(Operand, Region, Resolved) :-
    (   Operand = attr(N),
        region_fixed(Region, N, Value)
    ->  Resolved = Value
    ;   Resolved = Operand
    ).

numeric(cts(_), _).
numeric(attr(N), Region) :-
    region_schema(Region, Schema),
    schema_attribute(Schema, N, _, Type),
    type_kind(Type, numeric).

numeric_order(\=, A, B) -->
    !,
    (   numeric_order(<, A, B)
    ;   numeric_order(<, B, A)
    ).
numeric_order(Sign, attr(A), attr(B)) -->
    !,
    { Relation =.. [Sign, A, B] },
    related(Relation).
numeric_order(=, A, B) -->
    !,
    numeric_order(=<, A, B),
    numeric_order(=<, B, A).
numeric_order(Sign, Left, Right) -->
    (   { Left = attr(N), Right = cts(Number), sign_bound(Sign, Number, Bound) }
    ->  bounded(N, unbounded, Bound)
    ;   { Left = cts(Number), Right = attr(N), sign_bound(Sign, Number, Bound) },
        bounded(N, Bound, unbounded)
    ).

bounded(N, Low1, High1, Region0, Region) :-
    attribute_domain(Region0, N, between(Low0, High0)),
    tighter(>, Low0, Low1, Low),
    tighter(<, High0, High1, High),
    \+ crossed(Low, High),
    restricted(N, between(Low, High), Region0, Region).

tighter(Inward, Old, New, Bound) :-
    (   bound_edge(New, X),
        (   bound_edge(Old, Y)
        ->  ( call(Inward, X, Y) ; X =:= Y, New = open(_) )
        ;   true
        )
    ->  Bound = New
    ;   Bound = Old
    ).

category_rule(Sign, attr(A), attr(B)) -->
    !,
    { Relation =.. [Sign, A, B] },
    related(Relation).
category_rule(Sign, Value, attr(N)) -->
    !,
    category_rule(Sign, attr(N), Value).
category_rule(\=, attr(N), Value) -->
    !,
    excluded(N, [Value]).
category_rule(Sign, attr(N), Given, Region0, Region) :-
    (   Sign == in
    ->  Values = Given
    ;   Values = [Given]
    ),
    attribute_domain(Region0, N, Domain),
    include(admits(Domain), Values, [First|Others]),
    restricted(N, only([First|Others]), Region0, Region).

excluded(N, Values, Region0, Region) :-
    attribute_domain(Region0, N, Domain0),
    without(Domain0, Values, Domain),
    restricted(N, Domain, Region0, Region).

without(missing, _, missing).
without(or_missing(Known0), Values, Domain) :-
    (   without(Known0, Values, Known)
    ->  Domain = or_missing(Known)
    ;   Domain = missing
    ).
without(only(Allowed), Values, only([First|Others])) :-
    exclude(admits(only(Values)), Allowed, [First|Others]).
without(except(Excluded), Values, except(All)) :-
    include(admits(except(Excluded)), Values, More),
    append(Excluded, More, All).

% The solver is slow, so it is asked only about a change that it could object to.
restricted(N, Domain, Region0, Region) :-
    with_domain(N, Domain, Region0, Region),
    (   \+ region_relations(Region, []),
        \+ attribute_domain(Region0, N, Domain),
        related_attributes(Region, Related),
        memberchk(N, Related)
    ->  related_solvable(Region)
    ;   true
    ).

related(Relation, Region0, Region) :-
    (   region_relations(Region0, Relations),
        memberchk(Relation, Relations)
    ->  Region = Region0
    ;   with_relation(Relation, Region0, Region),
        related_solvable(Region)
    ).
