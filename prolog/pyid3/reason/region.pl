:- module(pyid3_region,
          [ whole_region/3,             % +Schema, +Fixed, -Region
            with_domain/4,              % +N, +Domain, +Region0, -Region
            with_relation/5,            % +Sign, +A, +B, +Region0, -Region
            with_sum/3,                 % +Condition, +Region0, -Region
            related_attributes/2,       % +Region, -Ns
            region_conditions/2,        % +Region, -Conditions
            constrained_attributes/2,   % +Region, -Ns
            attribute_domain/3,         % +Region, +N, -Domain
            admits/2,                   % +Domain, +Value
            bound_edge/2,               % +Bound, -Number
            crossed/2,                  % +Low, +High
            first_step/4,               % +Bound, +Side, +Step, -Count
            region_schema/2,            % +Region, -Schema
            region_relations/2,         % +Region, -Relations
            region_fixed/3              % +Region, +N, ?Value
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(assoc), [ assoc_to_keys/2, assoc_to_list/2, empty_assoc/1, get_assoc/3,
                                put_assoc/4 ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_union/3]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema', [schema_attribute/4, type_values/2]).

/** <module> A set of complete examples, described by constraints

    region(Schema, Fixed, Domains, Relations)

Fixed has N-Value for the attributes whose value is given. Each of the others
has a _domain_:

  - between(Low, High), a bound being `unbounded`, open(Number) or closed(Number)
  - only(Values), or except(Values) for a string

Relations has A < B, A =< B, A = B or A \= B for attribute numbers, and sum(Condition)
for a condition on a sum.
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

%!  constrained_attributes(+Region, -Ns:list(integer)) is det.
%!  related_attributes(+Region, -Ns:list(integer)) is det.
%
%   The second has only those in a relation. Neither has any that are fixed.

constrained_attributes(Region, Ns) :-
    Region = region(_, _, Domains, _),
    assoc_to_keys(Domains, Narrowed),
    related_attributes(Region, Related),
    ord_union(Narrowed, Related, Ns).

related_attributes(region(_, Fixed, _, Relations), Ns) :-
    findall(N, ( member(Relation, Relations),
                 (   Relation = sum(Condition)
                 ->  sub_term(attr(N), Condition),
                     \+ memberchk(N-_, Fixed)
                 ;   arg(_, Relation, N)
                 )
               ),
            Found),
    sort(Found, Ns).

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

%!  with_domain(+N:integer, +Domain, +Region0, -Region) is det.
%!  with_relation(+Sign, +A:integer, +B:integer, +Region0, -Region) is det.
%!  with_sum(+Condition, +Region0, -Region) is det.

with_domain(N, Domain, region(Schema, Fixed, Domains0, Relations),
            region(Schema, Fixed, Domains, Relations)) :-
    put_assoc(N, Domains0, Domain, Domains).

with_relation(Sign, A, B, Region0, Region) :-
    Relation =.. [Sign, A, B],
    related_by(Relation, Region0, Region).

with_sum(Condition, Region0, Region) :-
    related_by(sum(Condition), Region0, Region).

related_by(Relation, region(Schema, Fixed, Domains, Relations0),
           region(Schema, Fixed, Domains, Relations)) :-
    (   memberchk(Relation, Relations0)
    ->  Relations = Relations0
    ;   append(Relations0, [Relation], Relations)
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

%!  bound_edge(+Bound, -Number) is semidet.

bound_edge(open(Number), Number).
bound_edge(closed(Number), Number).

%!  crossed(+Low, +High) is semidet.
%
%   No number lies between the two bounds.

crossed(Low, High) :-
    bound_edge(Low, X),
    bound_edge(High, Y),
    (   Low-High = closed(_)-closed(_)
    ->  X > Y
    ;   X >= Y
    ).

%!  first_step(+Bound, +Side:integer, +Step:rational, -Count:integer) is semidet.
%
%   Count*Step is the first multiple inside Bound, if that has an edge. Side is 1 for
%   a lower bound, and -1 for an upper one. A multiple counts as the float that it rounds to.

first_step(Bound, Side, Step, Count) :-
    bound_edge(Bound, Edge),
    Nearest is round(rationalize(Edge) rdiv Step),
    Exact is Nearest * Step,
    tidy_number(Exact, Number),
    (   inside(Bound, Side, Number)
    ->  Count = Nearest
    ;   Count is Nearest + Side
    ).

inside(closed(Edge), Side, Number) :-
    Side * Number >= Side * Edge.
inside(open(Edge), Side, Number) :-
    Side * Number > Side * Edge.

%!  region_conditions(+Region, -Conditions:list) is det.
%
%   Conditions describe Region, with at most two on each attribute's range.

region_conditions(region(Schema, _, Domains, Relations), Conditions) :-
    assoc_to_list(Domains, Pairs),
    findall(Condition,
            (   member(N-Domain, Pairs),
                domain_condition(Domain, Schema, attr(N), Condition)
            ;   member(sum(Condition), Relations)
            ;   member(Relation, Relations),
                Relation =.. [Sign, A, B],
                once(comparison_parts(Condition, Sign, attr(A), attr(B)))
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
