:- module(pyid3_narrow,
          [ narrowed//1,                % +Condition
            region_outcome//2           % +Test, ?Outcome
          ]).
:- use_module(library(apply), [foldl/4, include/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, subtract/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [condition_forms/2, is_met/2, test_conditions/2]).
:- use_module('../criteria/test', [key_values/2, keys_value/2, test_attributes/2]).
:- use_module(region).
:- autoload(solver, [related_solvable/1]).

/** <module> Narrowing a region by a condition

The nonterminals here, and in the modules above, take a region to a part of it.

Domains are narrowed directly, which is quick. Only relations between attributes need a
solver. No example is ever lost. A region that is plainly empty fails, but one may be left that
is too thin for any floats to lie in it.
*/

%!  region_outcome(+Test, ?Outcome)// is nondet.
%
%   Test has Outcome, as for outcome/3, all over the part. The answers partition the region.

region_outcome(Test, Number) -->
    { Number \== unknown,
      test_conditions(Test, Conditions),
      nth1(Number, Conditions, Condition)
    },
    narrowed(Condition).
region_outcome(Test, unknown) -->
    narrowed(unknown(Test)).

%!  narrowed(+Condition)// is nondet.
%
%   The answers partition the examples that meet Condition. That two
%   numbers differ gives two of them, one for each order.

narrowed(Condition, Region0, Region) :-
    spend(Region0, 1),
    (   Condition = unknown(Test)
    ->  unanswered(Test, Region0, Region)
    ;   Condition = missing(attr(N))
    ->  confined(missing, attr(N), Region0, Region)
    ;   Condition = not(missing(attr(N)))
    ->  known(N, Region0, Region)
    ;   condition_forms(Condition, Alternatives),
        member(Comparisons, Alternatives),
        foldl(compared, Comparisons, Region0, Region)
    ).

% A switch treats a missing value and one that it does not list alike, so they stay together.
unanswered(switch(Operand, Keys)) -->
    !,
    { findall(Value, keys_value(Keys, Value), Listed) },
    confined(or_missing(except(Listed)), Operand).
unanswered(Test, Region0, Region) :-
    Test \= missing(_),
    test_attributes(Test, Ns),
    (   member(N, Ns),
        region_fixed(Region0, N, ?)
    ->  Region = Region0
    ;   append(Known, [FirstMissing|_], Ns),
        foldl(known, Known, Region0, Region1),
        confined(missing, attr(FirstMissing), Region1, Region)
    ).

known(N) -->
    confined(except([]), attr(N)).

compared(Condition, Region0, Region) :-
    comparison_parts(Condition, Sign, Left0, Right0),
    resolved(Region0, Left0, Left),
    resolved(Region0, Right0, Right),
    once(comparison_parts(Resolved, Sign, Left, Right)),
    foldl(attributes_in, [Left, Right], Ns, []),
    foldl(known, Ns, Region0, Region1),
    (   Ns == []
    ->  is_met(Resolved, []),
        Region = Region1
    ;   Left == Right
    ->  memberchk(Sign, [=, =<]),
        Region = Region1
    ;   ( Left = sum(_) ; Right = sum(_) )
    ->  related(Condition, Ns, Region1, Region)
    ;   Sign == (\=),
        Ns = [N|_],
        attribute_domain(Region1, N, between(_, _))
    ->  member(Order, [lt(Left, Right), lt(Right, Left)]),
        compared(Order, Region1, Region)
    ;   Ns = [_, _]
    ->  related(Resolved, Ns, Region1, Region)
    ;   Left = attr(_)
    ->  allowed(Sign, Right, Allowed),
        confined(Allowed, Left, Region1, Region)
    ;   allowed(Sign, Left, Mirrored),
        ( Mirrored = between(High, Low) -> Allowed = between(Low, High) ; Allowed = Mirrored ),
        confined(Allowed, Right, Region1, Region)
    ).

% It fails for an unknown value, which meets no comparison.
attributes_in(Operand) -->
    (   { Operand = attr(N) }
    ->  [N]
    ;   { Operand = sum(Terms), pairs_values(Terms, Operands) }
    ->  foldl(attributes_in, Operands)
    ;   { Operand \== '?' }
    ).

% Domain has each X for which X Sign Given holds.
allowed(Sign, Given, Domain) :-
    (   Given = cts(X)
    ->  ( Sign == (=) -> Domain = between(closed(X), closed(X)) ; sign_range(Sign, X, Domain) )
    ;   key_values(Given, Values),
        ( Sign == (\=) -> Domain = except(Values) ; Domain = only(Values) )
    ).

% The solver is slow, so it is asked only about a change that it could object to.
confined(Allowed, Operand, Region0, Region) :-
    resolved(Region0, Operand, Resolved),
    (   Resolved = attr(N)
    ->  attribute_domain(Region0, N, Old),
        common(Allowed, Old, New),
        (   New \== Old
        ->  with_domain(N, New, Region0, Region),
            ( memberchk(N, Region.related) -> related_solvable(Region) ; true )
        ;   Allowed == except([])
        ->  Region = Region0
        ;   with_domain(N, New, Region0, Region)
        )
    ;   admits(Allowed, Resolved),
        Region = Region0
    ).

% The third domain has the values that are in both the others. This fails if there are none.
common(missing, Old, missing) :-
    admits(Old, ?).
common(or_missing(Allowed), Old, New) :-
    (   common(Allowed, Old, Known)
    ->  ( admits(Old, ?) -> New = or_missing(Known) ; New = Known )
    ;   common(missing, Old, New)
    ).
common(only(Values), Old, only([First|Others])) :-
    include(admits(Old), Values, [First|Others]).
common(except(Values), Old, New) :-
    known_domain(Old, Known),
    ( Values == [] -> New = Known ; without(Known, Values, New) ).
common(between(Low1, High1), between(Low0, High0), between(Low, High)) :-
    tighter(>, Low0, Low1, Low),
    tighter(<, High0, High1, High),
    \+ crossed(Low, High).

without(only(Allowed), Values, only([First|Others])) :-
    subtract(Allowed, Values, [First|Others]).
without(except(Excluded), Values, except(All)) :-
    subtract(Values, Excluded, More),
    append(Excluded, More, All).

tighter(Inward, Old, New, Bound) :-
    (   bound_edge(New, X),
        \+ ( bound_edge(Old, Y), ( call(Inward, Y, X) ; X =:= Y, New = closed(_) ) )
    ->  Bound = New
    ;   Bound = Old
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
