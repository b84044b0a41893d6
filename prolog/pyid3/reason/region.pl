:- module(pyid3_region,
          [ whole_region/4,             % +Schema, +Rows, +Fixed, -Region
            with_domain/4,              % +N, +Domain, +Region0, -Region
            region_fixed/3,             % +Region, +N, ?Value
            resolved/3,                 % +Region, +Operand, -Resolved
            region_example/3,           % +Region, +Values, -Example
            region_conditions/2,        % +Region, -Conditions
            attribute_type/3,           % +Region, ?N, ?Type
            attribute_domain/3,         % +Region, +N, -Domain
            known_domain/2,             % +Domain, -Known
            admits/2,                   % +Domain, +Value
            domain_category/4,          % +Region, +N, +Domain, -Value
            sign_bound/3,               % +Sign, +Edge, -Bound
            bound_edge/2,               % +Bound, -Number
            crossed/2,                  % +Low, +High
            aim_step/3,                 % +Aim, +Finer, -Step
            first_step/4                % +Bound, +Side, +Step, -Count
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, subtract/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).

/** <module> A set of examples, described by constraints

A region is a dict, which has the `schema` of its examples, and these keys:

  - `rows` is `any` for all the examples that a model accepts. It is `complete` for those with no
    missing value and no category that training never saw, and near(Example) for those that have
    no others than Example has.
  - `fixed` has the values that are given, and `domains` those of the other attributes that have
    been narrowed. Both are dicts by the number of the attribute.
  - `relations` lists the conditions on a sum or on two attributes, and `related` has the
    attributes that they read, unless those are fixed.
  - `whole` has attributes whose fractions will be of no use, so that a search may skip them.
  - `guard` limits a search of the region; see `budget.pl`.

A _domain_ is one of these:

  - between(Low, High), a bound being `unbounded`, open(Number) or closed(Number)
  - only(Values) or except(Values)
  - `missing`, or or_missing(Domain) if the value may be either
*/

%!  whole_region(+Schema, +Rows, +Fixed:list(pair), -Region) is det.
%!  with_domain(+N:integer, +Domain, +Region0, -Region) is det.
%!  region_fixed(+Region, +N:integer, ?Value) is semidet.

whole_region(Schema, Rows, Pairs, Region) :-
    dict_pairs(Fixed, fixed, Pairs),
    Region = region{schema: Schema, rows: Rows, fixed: Fixed, domains: domains{}, relations: [],
                    related: [], whole: [], guard: none}.

with_domain(N, Domain, Region0, Region) :-
    get_dict(domains, Region0, Domains0),
    put_dict(N, Domains0, Domain, Domains),
    put_dict(domains, Region0, Domains, Region).

region_fixed(Region, N, Value) :-
    get_dict(fixed, Region, Fixed),
    get_dict(N, Fixed, Value).

%!  resolved(+Region, +Operand, -Resolved) is det.
%
%   Resolved has a value in place of each attribute that is fixed.

resolved(Region, Operand, Resolved) :-
    (   Operand = attr(N),
        region_fixed(Region, N, Value)
    ->  Resolved = Value
    ;   Operand = sum(Terms0)
    ->  maplist(resolved_term(Region), Terms0, Terms),
        Resolved = sum(Terms)
    ;   Resolved = Operand
    ).

resolved_term(Region, Coefficient-Operand, Coefficient-Resolved) :-
    resolved(Region, Operand, Resolved).

%!  region_example(+Region, +Values:list(pair), -Example:list) is det.
%
%   Example has these Values and the fixed ones. Any others are unknown.

region_example(Region, Values, Example) :-
    put_dict(Values, Region.fixed, Known),
    findall(Value, ( attribute_type(Region, N, _), Value = Known.get(N, ?) ), Example).

%!  attribute_type(+Region, ?N:integer, ?Type) is nondet.
%!  attribute_domain(+Region, +N:integer, -Domain) is det.

attribute_type(Region, N, Type) :-
    get_dict(schema, Region, Schema),
    schema_attribute(Schema, N, _, Type).

attribute_domain(Region, N, Domain) :-
    get_dict(domains, Region, Domains),
    (   get_dict(N, Domains, Found)
    ->  Domain = Found
    ;   attribute_type(Region, N, Type),
        whole_domain(Region.rows, N, Type, Domain)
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
    (   Domain = only(Values)
    ->  member(Value, Values)
    ;   (   seen_category(Region, N, Value)
        ;   Domain \== or_missing(except([])),
            Value = '?'
        ),
        admits(Domain, Value)
    ;   known_domain(Domain, except(Excluded)),
        length([N|Region.related], Enough),
        limit(Enough, made_up(Region, Excluded, Value))
    ).

seen_category(Region, N, Value) :-
    attribute_type(Region, N, Type),
    type_values(Type, Seen),
    member(Value, Seen).

made_up(Region, Excluded, Value) :-
    (   Value = other
    ;   between(2, inf, Number),
        atom_concat(other_, Number, Value)
    ),
    \+ memberchk(Value, Excluded),
    \+ seen_category(Region, _, Value).

%!  sign_bound(+Sign, +Edge:number, -Bound) is semidet.
%!  bound_edge(+Bound, -Number) is semidet.

sign_bound(<, Edge, open(Edge)).
sign_bound(=<, Edge, closed(Edge)).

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

%!  aim_step(+Aim, +Finer:integer, -Step:rational) is det.
%
%   Step has Finer more decimals than usual, where that is allowed. See `point.pl` for Aim.

aim_step(aim(_, _, Places, Grain), Finer, Step) :-
    (   Grain == whole
    ->  Step = 1
    ;   Step is 1 rdiv 10 ^ (Places + Finer)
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
    (   ( Side * Number > Side * Edge ; Number =:= Edge, Bound = closed(_) )
    ->  Count = Nearest
    ;   Count is Nearest + Side
    ).

%!  region_conditions(+Region, -Conditions:list) is det.
%
%   Conditions describe Region, with at most two on each attribute's range.

region_conditions(Region, Conditions) :-
    dict_pairs(Region.domains, _, Domains),
    findall(Each, ( member(N-Domain, Domains), domain_condition(Domain, Region, attr(N), Each) ),
            Conditions, Region.relations).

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
    \+ memberchk(N, Region.related).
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
    ;   Region.rows == complete,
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
    attribute_type(Region, N, Type),
    type_values(Type, All),
    subtract(All, Values, Others).
