:- module(pyid3_region,
          [ whole_region/3,             % +Schema, +Fixed, -Region
            narrowed/3,                 % +Condition, +Region0, -Region
            region_conditions/2,        % +Region, -Conditions
            attribute_domain/3,         % +Region, +N, -Domain
            admits/2,                   % +Domain, +Value
            bound_edge/2,               % +Bound, -Number
            region_schema/2,            % +Region, -Schema
            region_relations/2,         % +Region, -Relations
            region_fixed/3              % +Region, +N, ?Value
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3]).
:- use_module(library(assoc), [assoc_to_list/2, empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../criteria/conditions', [condition_forms/2, meets/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).
:- autoload(related, [related_solvable/1]).

/** <module> A set of complete examples, described by constraints

    region(Schema, Fixed, Domains, Relations)

Fixed has N-Value for the attributes whose value is given. Each of the others
has a _domain_:

  - between(Low, High), a bound being `unbounded`, open(Number) or closed(Number)
  - only(Values), or except(Values) for a string

Relations has A < B, A =< B, A = B or A \= B for attribute numbers. Domains are
narrowed directly, which is quick. Only relations need a solver.

A region is never empty: whatever would empty it fails.
*/

%!  whole_region(+Schema, +Fixed:list(pair), -Region) is det.

whole_region(Schema, Fixed, region(Schema, Fixed, Domains, [])) :-
    empty_assoc(Domains).

%!  region_schema(+Region, -Schema) is det.
%!  region_relations(+Region, -Relations:list) is det.
%!  region_fixed(+Region, +N:integer, ?Value) is semidet.

region_schema(region(Schema, _, _, _), Schema).

region_relations(region(_, _, _, Relations), Relations).

region_fixed(region(_, Fixed, _, _), N, Value) :-
    memberchk(N-Found, Fixed),
    Value = Found.

%!  attribute_domain(+Region, +N:integer, -Domain) is det.

attribute_domain(region(Schema, _, Domains, _), N, Domain) :-
    (   get_assoc(N, Domains, Found)
    ->  Domain = Found
    ;   schema_attribute(Schema, N, _, Type),
        (   type_values(Type, Values)
        ->  Domain = only(Values)
        ;   Type == string
        ->  Domain = except([])
        ;   Domain = between(unbounded, unbounded)
        )
    ).

%!  narrowed(+Condition, +Region0, -Region) is nondet.
%
%   The answers partition the part of Region0 that meets Condition. That two
%   numbers differ gives two of them, one for each order.

narrowed(Condition, Region0, Region) :-
    condition_forms(Condition, Alternatives),
    member(Comparisons, Alternatives),
    foldl(compared, Comparisons, Region0, Region).

compared(Condition, Region0, Region) :-
    parts(Condition, Sign, Left0, Right0),
    resolved(Left0, Region0, Left),
    resolved(Right0, Region0, Right),
    (   Left \= attr(_),
        Right \= attr(_)
    ->  once(parts(Ground, Sign, Left, Right)),
        meets(Ground, []),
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

parts(eq(A, B), =, A, B).
parts(lt(A, B), <, A, B).
parts(le(A, B), =<, A, B).
parts(in(A, Values), in, A, Values).
parts(not(Criterion), Sign, Left, Right) :-
    (   Criterion = eq(Left, Right), Sign = (\=)
    ->  true
    ;   Criterion = lt(Right, Left), Sign = (=<)
    ->  true
    ;   Criterion = le(Right, Left), Sign = (<)
    ).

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
    related(Sign, A, B).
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

%!  bound_edge(+Bound, -Number) is semidet.

bound_edge(open(Number), Number).
bound_edge(closed(Number), Number).

crossed(Low, High) :-
    bound_edge(Low, X),
    bound_edge(High, Y),
    (   Low-High = closed(_)-closed(_)
    ->  X > Y
    ;   X >= Y
    ).

category_rule(Sign, attr(A), attr(B)) -->
    !,
    related(Sign, A, B).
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

with_domain(N, Domain, region(Schema, Fixed, Domains0, Relations),
            region(Schema, Fixed, Domains, Relations)) :-
    put_assoc(N, Domains0, Domain, Domains).

related(Sign, A, B, region(Schema, Fixed, Domains, Relations0),
        region(Schema, Fixed, Domains, Relations)) :-
    Relation =.. [Sign, A, B],
    (   memberchk(Relation, Relations0)
    ->  Relations = Relations0
    ;   append(Relations0, [Relation], Relations)
    ).

consistent(Region0, Region) :-
    (   ( region_relations(Region, []) ; Region == Region0 )
    ->  true
    ;   related_solvable(Region)
    ).

%!  admits(+Domain, +Value) is semidet.

admits(only(Values), Value) :-
    memberchk(Value, Values).
admits(except(Values), Value) :-
    Value \== '?',
    \+ memberchk(Value, Values).
admits(between(Low, High), cts(Number)) :-
    \+ crossed(Low, closed(Number)),
    \+ crossed(closed(Number), High).

%!  region_conditions(+Region, -Conditions:list) is det.
%
%   Conditions describe Region, with at most two on each attribute's range.

region_conditions(region(Schema, _, Domains, Relations), Conditions) :-
    assoc_to_list(Domains, Pairs),
    findall(Condition,
            (   member(N-Domain, Pairs),
                domain_condition(Domain, Schema, attr(N), Condition)
            ;   member(Relation, Relations),
                Relation =.. [Sign, A, B],
                once(parts(Condition, Sign, attr(A), attr(B)))
            ),
            Conditions).

domain_condition(between(Low, High), _, Operand, Condition) :-
    (   Low = closed(X),
        High = closed(Y),
        X =:= Y
    ->  Condition = eq(Operand, cts(X))
    ;   Low = open(X),
        Condition = not(le(Operand, cts(X)))
    ;   Low = closed(X),
        Condition = not(lt(Operand, cts(X)))
    ;   High = open(X),
        Condition = lt(Operand, cts(X))
    ;   High = closed(X),
        Condition = le(Operand, cts(X))
    ).
domain_condition(only(Values), Schema, attr(N), Condition) :-
    schema_attribute(Schema, N, _, Type),
    (   Values = [Value]
    ->  Condition = eq(attr(N), Value)
    ;   type_values(Type, All),
        exclude(admits(only(Values)), All, [Other])
    ->  Condition = not(eq(attr(N), Other))
    ;   Condition = in(attr(N), Values)
    ).
domain_condition(except(Values), _, Operand, not(eq(Operand, Value))) :-
    member(Value, Values).
