:- module(pyid3_region,
          [ whole_region/4,             % +Schema, +Rows, +Fixed, -Region
            with_domain/4,              % +N, +Domain, +Region0, -Region
            with_relation/3,            % +Relation, +Region0, -Region
            with_guard/3,               % +Guard, +Region0, -Region
            region_schema/2,            % +Region, -Schema
            region_rows/2,              % +Region, ?Rows
            region_relations/2,         % +Region, -Relations
            region_domains/2,           % +Region, -Domains
            region_guard/2,             % +Region, -Guard
            region_fixed/3,             % +Region, +N, ?Value
            is_free/2,                  % +Region, +N
            constrained_attributes/2,   % +Region, -Ns
            related_attributes/2,       % +Region, -Ns
            region_conditions/2,        % +Region, -Conditions
            attribute_domain/3,         % +Region, +N, -Domain
            known_domain/2,             % +Domain, -Known
            admits/2,                   % +Domain, +Value
            domain_category/4,          % +Region, +N, +Domain, -Value
            is_incomplete/3,            % +Schema, +N, +Domain
            sign_bound/3,               % +Sign, +Edge, -Bound
            bound_edge/2,               % +Bound, -Number
            crossed/2,                  % +Low, +High
            first_step/4                % +Bound, +Side, +Step, -Count
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(assoc), [ assoc_to_keys/2, assoc_to_list/2, empty_assoc/1, get_assoc/3,
                                put_assoc/4 ]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_union/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).

/** <module> A set of examples, described by constraints

    region(space(Schema, Rows, Fixed), Domains, Relations, Guard)

Rows is `any` for all the examples that a model accepts. It is `complete` for those with no
missing value and no category that training never saw, and near(Example) for those that have no
others than Example has. Fixed has N-Value for the attributes whose value is given. Each of the
others has a _domain_:

  - between(Low, High), a bound being `unbounded`, open(Number) or closed(Number)
  - only(Values) or except(Values)
  - `missing`, or or_missing(Domain) if the value may be either

Relations has A < B, A =< B, A = B or A \= B for attribute numbers, and sum(Condition)
for a condition on a sum. The Guard limits a search of the region; see `budget.pl`.
*/

%!  whole_region(+Schema, +Rows, +Fixed:list(pair), -Region) is det.

whole_region(Schema, Rows, Fixed, region(space(Schema, Rows, Fixed), Domains, [], none)) :-
    empty_assoc(Domains).

%!  with_domain(+N:integer, +Domain, +Region0, -Region) is det.
%!  with_relation(+Relation, +Region0, -Region) is det.
%!  with_guard(+Guard, +Region0, -Region) is det.

with_domain(N, Domain, region(Space, Domains0, Relations, Guard),
            region(Space, Domains, Relations, Guard)) :-
    put_assoc(N, Domains0, Domain, Domains).

with_relation(Relation, region(Space, Domains, Relations0, Guard),
              region(Space, Domains, Relations, Guard)) :-
    (   memberchk(Relation, Relations0)
    ->  Relations = Relations0
    ;   append(Relations0, [Relation], Relations)
    ).

with_guard(Guard, region(Space, Domains, Relations, _), region(Space, Domains, Relations, Guard)).

%!  region_schema(+Region, -Schema) is det.
%!  region_rows(+Region, ?Rows) is semidet.
%!  region_relations(+Region, -Relations:list) is det.
%!  region_domains(+Region, -Domains:list(pair)) is det.
%!  region_guard(+Region, -Guard) is det.
%!  region_fixed(+Region, +N:integer, ?Value) is semidet.
%
%   Domains has N-Domain for the attributes that have been narrowed.

region_schema(region(space(Schema, _, _), _, _, _), Schema).

region_rows(region(space(_, Rows, _), _, _, _), Rows).

region_relations(region(_, _, Relations, _), Relations).

region_domains(region(_, Domains, _, _), Pairs) :-
    assoc_to_list(Domains, Pairs).

region_guard(region(_, _, _, Guard), Guard).

region_fixed(region(space(_, _, Fixed), _, _, _), N, Value) :-
    memberchk(N-Found, Fixed),
    Value = Found.

%!  is_free(+Region, +N:integer) is semidet.
%
%   Attribute N is neither fixed nor narrowed.

is_free(Region, N) :-
    Region = region(_, Domains, _, _),
    \+ get_assoc(N, Domains, _),
    \+ region_fixed(Region, N, _).

%!  constrained_attributes(+Region, -Ns:list(integer)) is det.
%!  related_attributes(+Region, -Ns:list(integer)) is det.
%
%   The second has only those in a relation. Neither has any that are fixed.

constrained_attributes(Region, Ns) :-
    Region = region(_, Domains, _, _),
    assoc_to_keys(Domains, Narrowed),
    related_attributes(Region, Related),
    ord_union(Narrowed, Related, Ns).

related_attributes(Region, Ns) :-
    region_relations(Region, Relations),
    findall(N, ( member(Relation, Relations),
                 (   Relation = sum(Condition)
                 ->  sub_term(attr(N), Condition),
                     \+ region_fixed(Region, N, _)
                 ;   arg(_, Relation, N)
                 )
               ),
            Found),
    sort(Found, Ns).

%!  attribute_domain(+Region, +N:integer, -Domain) is det.

attribute_domain(region(space(Schema, Rows, _), Domains, _, _), N, Domain) :-
    (   get_assoc(N, Domains, Found)
    ->  Domain = Found
    ;   schema_attribute(Schema, N, _, Type),
        whole_domain(Rows, N, Type, Domain)
    ).

whole_domain(any, _, Type, or_missing(Domain)) :-
    any_known(Type, Domain).
whole_domain(complete, _, Type, Domain) :-
    (   type_values(Type, [First|Others])
    ->  Domain = only([First|Others])
    ;   any_known(Type, Domain)
    ).
whole_domain(near(Example), N, Type, Domain) :-
    whole_domain(complete, N, Type, Usual),
    nth1(N, Example, Value),
    (   admits(Usual, Value)
    ->  Domain = Usual
    ;   Value == '?'
    ->  Domain = or_missing(Usual)
    ;   Usual = only(Values),
        Domain = only([Value|Values])
    ).

any_known(Type, Domain) :-
    (   type_kind(Type, numeric)
    ->  Domain = between(unbounded, unbounded)
    ;   Domain = except([])
    ).

%!  known_domain(+Domain, -Known) is semidet.
%
%   Known has the values of Domain other than `?`. Fails if there are none.

known_domain(Domain, Known) :-
    (   Domain = or_missing(Inner)
    ->  Known = Inner
    ;   Domain \== missing,
        Known = Domain
    ).

%!  admits(+Domain, +Value) is semidet.

admits(missing, ?).
admits(or_missing(Domain), Value) :-
    (   Value == '?'
    ->  true
    ;   admits(Domain, Value)
    ).
admits(only(Values), Value) :-
    memberchk(Value, Values).
admits(except(Values), Value) :-
    Value \== '?',
    \+ memberchk(Value, Values).
admits(between(Low, High), cts(Number)) :-
    \+ crossed(Low, closed(Number)),
    \+ crossed(closed(Number), High).

%!  domain_category(+Region, +N:integer, +Domain, -Value) is nondet.
%
%   Domain admits Value for attribute N. Those that training saw come first. Then comes `?`
%   if they are ruled out, and then enough made-up categories for each attribute to have its own.

domain_category(Region, N, Domain, Value) :-
    region_schema(Region, Schema),
    (   Domain = only(Values)
    ->  member(Value, Values)
    ;   schema_attribute(Schema, N, _, Type),
        (   type_values(Type, Seen),
            member(Value, Seen)
        ;   Domain \== or_missing(except([])),
            Value = '?'
        ),
        admits(Domain, Value)
    ;   known_domain(Domain, except(Excluded)),
        related_attributes(Region, Related),
        length([N|Related], Enough),
        limit(Enough, made_up(Schema, Excluded, Value))
    ).

made_up(Schema, Excluded, Value) :-
    (   Value = other
    ;   between(2, inf, Number),
        atom_concat(other_, Number, Value)
    ),
    \+ memberchk(Value, Excluded),
    \+ ( schema_attribute(Schema, _, _, Type), type_values(Type, Seen), memberchk(Value, Seen) ).

%!  is_incomplete(+Schema, +N:integer, +Domain) is semidet.
%
%   No complete example has its value of attribute N in Domain.

is_incomplete(Schema, N, Domain) :-
    (   known_domain(Domain, Known)
    ->  Known = except(Excluded),
        schema_attribute(Schema, N, _, Type),
        type_values(Type, [First|Others]),
        forall(member(Value, [First|Others]), memberchk(Value, Excluded))
    ;   true
    ).

%!  sign_bound(+Sign, +Edge:number, -Bound) is semidet.

sign_bound(<, Edge, open(Edge)).
sign_bound(=<, Edge, closed(Edge)).

%!  bound_edge(+Bound, -Number) is semidet.

bound_edge(open(Number), Number).
bound_edge(closed(Number), Number).

%!  crossed(+Low, +High) is semidet.
%
%   No number lies between the two bounds.

crossed(Low, High) :-
    bound_edge(Low, X),
    bound_edge(High, Y),
    (   Low = closed(_),
        High = closed(_)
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

region_conditions(Region, Conditions) :-
    region_domains(Region, Domains),
    region_relations(Region, Relations),
    findall(Condition,
            (   member(N-Domain, Domains),
                domain_condition(Domain, Region, attr(N), Condition)
            ;   member(sum(Condition), Relations)
            ;   member(Relation, Relations),
                Relation =.. [Sign, A, B],
                once(comparison_parts(Condition, Sign, attr(A), attr(B)))
            ),
            Conditions).

domain_condition(missing, _, Operand, missing(Operand)).
domain_condition(or_missing(Known), Region, attr(N), unknown(switch(attr(N), Listed))) :-
    (   Known = except(Excluded)
    ->  sort(Excluded, Listed)
    ;   Known = only(Values),
        others(Region, N, Values, Listed)
    ),
    Listed \== [].
domain_condition(Domain, Region, attr(N), not(missing(attr(N)))) :-
    memberchk(Domain, [between(unbounded, unbounded), except([])]),
    related_attributes(Region, Related),
    \+ memberchk(N, Related).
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
domain_condition(only(Values), Region, attr(N), Condition) :-
    (   Values = [Value]
    ->  Condition = eq(attr(N), Value)
    ;   region_rows(Region, complete),
        others(Region, N, Values, [Other])
    ->  Condition = not(eq(attr(N), Other))
    ;   Condition = in(attr(N), Values)
    ).
domain_condition(except([First|Others]), _, Operand, not(Criterion)) :-
    (   Others == []
    ->  Criterion = eq(Operand, First)
    ;   sort([First|Others], Values),
        Criterion = in(Operand, Values)
    ).

others(Region, N, Values, Others) :-
    region_schema(Region, Schema),
    schema_attribute(Schema, N, _, Type),
    type_values(Type, All),
    exclude(admits(only(Values)), All, Others).
