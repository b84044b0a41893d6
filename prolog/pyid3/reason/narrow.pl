:- module(pyid3_narrow,
          [ narrowed/3                  % +Condition, +Region0, -Region
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [condition_forms/2, is_met/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module(region).
:- autoload(related, [related_solvable/1]).

/** <module> Narrowing a region by a condition

Domains are narrowed directly, which is quick. Only relations between attributes
need a solver. A region is never empty, because whatever would empty it fails.
*/

%!  narrowed(+Condition, +Region0, -Region) is nondet.
%
%   The answers partition the part of Region0 that meets Condition. That two
%   numbers differ gives two of them, one for each order.

narrowed(Condition, Region0, Region) :-
    condition_forms(Condition, Alternatives),
    member(Comparisons, Alternatives),
    foldl(compared, Comparisons, Region0, Region).

compared(Condition, Region0, Region) :-
    comparison_parts(Condition, _, Left, Right),
    memberchk(sum(Terms), [Left, Right]),
    !,
    \+ ( member(_-attr(N), Terms), region_fixed(Region0, N, ?) ),
    (   mapsubterms(fixed_number(Region0), Condition, Ground),
        \+ sub_term(attr(_), Ground)
    ->  is_met(Ground, []),
        Region = Region0
    ;   with_sum(Condition, Region0, Region),
        consistent(Region0, Region)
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
        Region = Region0
    ;   Left \== '?',
        Right \== '?',
        (   numeric(Left, Region0)
        ->  numeric_order(Sign, Left, Right, Region0, Region)
        ;   category_rule(Sign, Left, Right, Region0, Region)
        ),
        consistent(Region0, Region)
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
    with_relation(Sign, A, B).
numeric_order(=, A, B) -->
    !,
    numeric_order(=<, A, B),
    numeric_order(=<, B, A).
numeric_order(Sign, Left, Right) -->
    { memberchk(Sign-Kind, [(<)-open, (=<)-closed]) },
    (   { Left = attr(N), Right = cts(Number), Bound =.. [Kind, Number] }
    ->  bounded(N, unbounded, Bound)
    ;   { Left = cts(Number), Right = attr(N), Bound =.. [Kind, Number] },
        bounded(N, Bound, unbounded)
    ).

bounded(N, Low1, High1, Region0, Region) :-
    attribute_domain(Region0, N, between(Low0, High0)),
    tighter(>, Low0, Low1, Low),
    tighter(<, High0, High1, High),
    \+ crossed(Low, High),
    with_domain(N, between(Low, High), Region0, Region).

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
    with_relation(Sign, A, B).
category_rule(Sign, Value, attr(N)) -->
    !,
    category_rule(Sign, attr(N), Value).
category_rule(Sign, attr(N), Given, Region0, Region) :-
    attribute_domain(Region0, N, Domain0),
    (   Sign == (\=)
    ->  without(Domain0, Given, Domain)
    ;   (   Sign == in
        ->  Values = Given
        ;   Values = [Given]
        ),
        include(admits(Domain0), Values, Left),
        Domain = only(Left)
    ),
    Domain \== only([]),
    with_domain(N, Domain, Region0, Region).

without(only(Values0), Value, only(Values)) :-
    exclude(==(Value), Values0, Values).
without(except(Values), Value, except([Value|Values])).

consistent(Region0, Region) :-
    (   ( region_relations(Region, []) ; Region == Region0 )
    ->  true
    ;   related_solvable(Region)
    ).
