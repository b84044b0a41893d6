:- module(pyid3_region,
          [ whole_region/4,             % +Schema, +Rows, +Fixed, -Region
            with_domain/4,              % +N, +Domain, +Region0, -Region
            region_fixed/3,             % +Region, +N, ?Value
            resolved/3,                 % +Region, +Operand, -Resolved
            attribute_type/3,           % +Region, ?N, ?Type
            attribute_domain/3,         % +Region, +N, -Domain
            seen_values/3,              % +Region, ?N, -Values
            known_domain/2,             % +Domain, -Known
            admits/2,                   % +Domain, +Value
            sign_range/3,               % ?Sign, ?Number, ?Range
            range_limit/3,              % +Range, -Sign, -Number
            bound_edge/2,               % +Bound, -Number
            crossed/2,                  % +Low, +High
            region_conditions/2,        % +Region, -Conditions
            spend/2,                    % +Region, +Steps
            worth_searching//0,
            departures/2                % +Region, -Count
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, subset/2, subtract/3]).
:- use_module('../criteria/comparisons', [sign/4]).
:- use_module('../criteria/conditions', [key_condition/3]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../messages', [refuse/1]).

/** <module> A set of examples, described by constraints

A region is a dict, which has the `schema` of its examples, and these keys:

  - `rows` is `any` for all the examples that a model accepts. It is `complete` for those with no
    missing value and no category that training never saw, and near(Example) for those that have
    no others than Example has.
  - `fixed` has the values that are given, and `domains` those of the other attributes that have
    been narrowed. Both are dicts by the number of the attribute.
  - `relations` lists the conditions on a sum or on two attributes, and `related` has the
    attributes that they read, unless those are fixed.
  - `scales` and `numbers` say which numbers are realistic; see `solver.pl`.
  - `codes` has N-Values for the values that a model reads as unknown, such as -999.
  - `budget` and `most` limit a search of the region.

A _domain_ is one of these:

  - a _range_ between(Low, High), a bound being `unbounded`, open(Number) or closed(Number)
  - only(Values) or except(Values)
  - `missing`, or or_missing(Domain) if the value may be either
*/

%!  whole_region(+Schema, +Rows, +Fixed:list(pair), -Region) is det.
%!  with_domain(+N:integer, +Domain, +Region0, -Region) is det.
%!  region_fixed(+Region, +N:integer, ?Value) is semidet.

whole_region(Schema, Rows, Pairs, Region) :-
    dict_pairs(Fixed, fixed, Pairs),
    Region = region{schema: Schema, rows: Rows, fixed: Fixed, domains: domains{}, relations: [],
                    related: [], scales: [], numbers: real, codes: [], budget: none, most: inf}.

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

%!  attribute_type(+Region, ?N:integer, ?Type) is nondet.
%!  seen_values(+Region, ?N:integer, -Values:list) is nondet.
%!  attribute_domain(+Region, +N:integer, -Domain) is det.

attribute_type(Region, N, Type) :-
    get_dict(schema, Region, Schema),
    schema_attribute(Schema, N, _, Type).

seen_values(Region, N, [First|Others]) :-
    attribute_type(Region, N, Type),
    type_values(Type, [First|Others]).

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
    ( Value == '?' -> true ; admits(Domain, Value) ).
admits(only(Values), Value) :-
    memberchk(Value, Values).
admits(except(Values), Value) :-
    \+ memberchk(Value, [?|Values]).
admits(between(Low, High), cts(Number)) :-
    \+ crossed(Low, closed(Number)),
    \+ crossed(closed(Number), High).

%!  sign_range(?Sign, ?Number, ?Range) is nondet.
%!  range_limit(+Range, -Sign, -Number) is nondet.
%
%   X lies in Range just if X Sign Number holds, or holds for each of its limits.

sign_range(<, Number, between(unbounded, open(Number))).
sign_range(=<, Number, between(unbounded, closed(Number))).
sign_range(>, Number, between(open(Number), unbounded)).
sign_range(>=, Number, between(closed(Number), unbounded)).

range_limit(between(Low, High), Sign, Number) :-
    member(Half, [between(Low, unbounded), between(unbounded, High)]),
    sign_range(Sign, Number, Half).

%!  bound_edge(+Bound, -Number) is semidet.
%!  crossed(+Low, +High) is semidet.
%
%   Two bounds are crossed if no number lies between them.

bound_edge(open(Number), Number).
bound_edge(closed(Number), Number).

crossed(Low, High) :-
    bound_edge(Low, X),
    bound_edge(High, Y),
    (   Low = closed(_),
        High = closed(_)
    ->  X > Y
    ;   X >= Y
    ).

%!  region_conditions(+Region, -Conditions:list) is det.
%
%   Conditions describe Region, with at most two on each attribute's range.

region_conditions(Region, Conditions) :-
    dict_pairs(Region.domains, _, Domains),
    findall(Each, ( member(N-Domain, Domains), domain_condition(Domain, Region, N, Each) ),
            Conditions, Region.relations).

domain_condition(missing, _, N, missing(attr(N))).
domain_condition(or_missing(Known), Region, N, unknown(switch(attr(N), [First|Others]))) :-
    left_out(Known, Region, N, [First|Others]).
domain_condition(Domain, Region, N, not(missing(attr(N)))) :-
    memberchk(Domain, [between(unbounded, unbounded), except([])]),
    \+ memberchk(N, Region.related).
domain_condition(between(Low, High), _, N, Condition) :-
    (   Low = closed(X),
        High = closed(Y),
        X =:= Y
    ->  Condition = eq(attr(N), cts(X))
    ;   range_limit(between(Low, High), Sign, X),
        sign(Sign, attr(N), cts(X), Condition)
    ).
domain_condition(only(Values), Region, N, Condition) :-
    (   Values = [_, _|_],
        Region.rows == complete,
        left_out(only(Values), Region, N, [Other])
    ->  Condition = not(eq(attr(N), Other))
    ;   key_condition(attr(N), Values, Condition)
    ).
domain_condition(except([First|Others]), _, N, not(Criterion)) :-
    sort([First|Others], Values),
    key_condition(attr(N), Values, Criterion).

left_out(except(Values), _, _, Sorted) :-
    sort(Values, Sorted).
left_out(only(Values), Region, N, Others) :-
    seen_values(Region, N, Seen),
    subtract(Seen, Values, Others).

/* Limits on the search of a region

A missing value sends an example down several branches at once, so the regions of a tree can be
exponentially many. A search therefore has a budget(Left, State). It counts steps and not seconds,
so that every machine gives the same answer. State becomes `partial` once a part has been put off.
*/

%!  spend(+Region, +Steps:integer) is det.
%
%   @error pyid3(undecided) if the budget of Region has fewer Steps left.

spend(Region, Steps) :-
    get_dict(budget, Region, Budget),
    (   Budget = budget(Left0, _)
    ->  Left is Left0 - Steps,
        nb_setarg(1, Budget, Left),     % or backtracking would give the steps back
        ( Left < 0 -> refuse(undecided) ; true )
    ;   true
    ).

%!  worth_searching// is semidet.
%!  departures(+Region, -Count:integer) is det.
%
%   A region is put off if it has more departures than its `most`. A departure is a domain that
%   rules out the example that the rows are near, or with no such example, all complete ones.

worth_searching(Region, Region) :-
    (   get_dict(most, Region, Most),
        Most \== inf,
        departures(Region, Count),
        Count > Most
    ->  nb_setarg(2, Region.budget, partial),
        fail
    ;   true
    ).

departures(Region, Count) :-
    _{rows: Rows, domains: Domains} :< Region,
    aggregate_all(count, ( get_dict(N, Domains, Domain), departs(Rows, Region, N, Domain) ), Count).

departs(Rows, Region, N, Domain) :-
    (   Rows = near(Example)
    ->  nth1(N, Example, Value),
        \+ admits(Domain, Value)
    ;   known_domain(Domain, Known)
    ->  Known = except(Excluded),
        seen_values(Region, N, Seen),
        subset(Seen, Excluded)
    ;   true
    ).
