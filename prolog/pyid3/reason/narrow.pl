:- module(pyid3_narrow,
          [ narrowed/3,                 % +Condition, +Region0, -Region
            region_outcome/4            % +Test, ?Outcome, +Region0, -Region
          ]).
:- use_module(library(apply), [foldl/4, include/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, subtract/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [condition_forms/2, is_met/2, test_conditions/2]).
:- use_module('../criteria/test', [key_values/2, keys_value/2, test_attributes/2]).
:- use_module('../data/schema', [type_kind/2]).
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
    resolved(Region0, Operand, Resolved),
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
    comparison_parts(Condition, Sign, Left0, Right0),
    resolved(Region0, Left0, Left),
    resolved(Region0, Right0, Right),
    foldl(attributes_in, [Left, Right], Ns, []),
    foldl(known, Ns, Region0, Region1),
    (   Ns == []
    ->  once(comparison_parts(Ground, Sign, Left, Right)),
        is_met(Ground, []),
        Region = Region1
    ;   Left == Right
    ->  memberchk(Sign, [=, =<]),
        Region = Region1
    ;   ( Left = sum(_) ; Right = sum(_) )
    ->  related(Condition, Ns, Region1, Region)
    ;   Sign == (\=),
        numeric(Left, Region1)
    ->  member(Order, [lt(Left, Right), lt(Right, Left)]),
        compared(Order, Region1, Region)
    ;   Ns = [_, _]
    ->  once(comparison_parts(Relation, Sign, Left, Right)),
        related(Relation, Ns, Region1, Region)
    ;   numeric(Left, Region1)
    ->  numeric_order(Sign, Left, Right, Region1, Region)
    ;   category_rule(Sign, Left, Right, Region1, Region)
    ).

% It fails for an unknown value, which meets no comparison.
attributes_in(Operand) -->
    (   { Operand = attr(N) }
    ->  [N]
    ;   { Operand = sum(Terms), pairs_values(Terms, Operands) }
    ->  foldl(attributes_in, Operands)
    ;   { Operand \== '?' }
    ).

numeric(cts(_), _).
numeric(attr(N), Region) :-
    attribute_type(Region, N, Type),
    type_kind(Type, numeric).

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

category_rule(Sign, Value, attr(N)) -->
    !,
    category_rule(Sign, attr(N), Value).
category_rule(\=, attr(N), Value) -->
    !,
    excluded(N, [Value]).
category_rule(_, attr(N), Given, Region0, Region) :-
    key_values(Given, Values),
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
    subtract(Allowed, Values, [First|Others]).
without(except(Excluded), Values, except(All)) :-
    include(admits(except(Excluded)), Values, More),
    append(Excluded, More, All).

% The solver is slow, so it is asked only about a change that it could object to.
restricted(N, Domain, Region0, Region) :-
    with_domain(N, Domain, Region0, Region),
    (   memberchk(N, Region.related),
        \+ attribute_domain(Region0, N, Domain)
    ->  related_solvable(Region)
    ;   true
    ).

related(Relation, Ns, Region0, Region) :-
    (   memberchk(Relation, Region0.relations)
    ->  Region = Region0
    ;   append(Region0.relations, [Relation], Relations),
        append(Ns, Region0.related, Read),
        sort(Read, Related),
        put_dict(_{relations: Relations, related: Related}, Region0, Region),
        related_solvable(Region)
    ).
