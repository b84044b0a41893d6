:- module(pyid3_solver,
          [ related_solvable/1,         % +Region
            related_orders/2,           % +Region, -Orders
            related_categories/2,       % +Region, -Values
            related_decimals/3,         % +Region, +Aims, -Values
            summed_decimals/3,          % +Region, +Aims, -Values
            summed_floats/3             % +Region, +Grains, -Values
          ]).
:- use_module(library(apply), [ exclude/3, foldl/4, foldl/5, maplist/2, maplist/3, maplist/5,
                                partition/4 ]).
:- autoload(library(clpq), [bb_inf/4, inf/4, {}/1]).
:- use_module(library(dif), [dif/2]).
:- use_module(library(lists), [member/2, min_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module(budget, [spend/2]).
:- use_module(floats).
:- use_module(region).

/** <module> Solving the relations between attributes

Numbers go to library(clpq), and categories to unification and dif/2.
*/

% A slot is slot(N, Domain, Variable).
slots(Region, Numbers, Orders, Categories, Equalities) :-
    related_attributes(Region, Ns),
    findall(slot(N, Domain, _), (member(N, Ns), attribute_domain(Region, N, Domain)), Slots),
    partition(numeric_slot, Slots, Numbers, Categories),
    region_relations(Region, All),
    exclude(subsumes_term(sum(_)), All, Relations),
    partition(among(Numbers), Relations, Orders, Equalities).

numeric_slot(slot(_, between(_, _), _)).

among(Slots, Relation) :-
    sides(Slots, Relation, _, _, _).

sides(Slots, Relation, Sign, X, Y) :-
    Relation =.. [Sign, A, B],
    memberchk(slot(A, _, X), Slots),
    memberchk(slot(B, _, Y), Slots).

%!  related_solvable(+Region) is semidet.
%
%   The relations of Region may have a solution. If this fails, they surely have none.

related_solvable(Region) :-
    slots(Region, Numbers, Orders, Categories, Equalities),
    \+ \+ categories(Region, Categories, Equalities),
    sum_demands(Region, Demands),
    within_reach(Region, Demands),
    (   Orders == [],
        Demands \= [_, _|_]
    ->  true
    ;   spend(Region, 100),
        \+ \+ ( post_exact(Numbers, Orders, Demands)
              ; Demands \== [],
                post_floats(Numbers, Orders, Demands),
                spend(Region, 100)
              )
    ).

% In the short decimals that people mean, which is quick and nearly always settles it.
post_exact(Slots, Orders, Demands) :-
    maplist(post_bounds, Slots),
    maplist(post_order(Slots, 0), Orders),
    maplist(post_sum(Slots), Demands).

post_floats(Slots, Orders, Demands) :-
    maplist(post_float_bounds, Slots),
    maplist(post_order(Slots, 0), Orders),
    post_rounded(Demands, Slots).

post_sum(Slots, at_least(Terms, Least)) :-
    foldl(add_term(Slots), Terms, 0, Sum),
    Exact is rationalize(Least),
    { Sum >= Exact }.

add_term(Slots, Coefficient-Operand, Sum, Sum + Factor * X) :-
    Factor is rationalize(Coefficient),
    (   Operand = attr(N)
    ->  memberchk(slot(N, _, X), Slots)
    ;   Operand = cts(Number),
        X is rationalize(Number)
    ).

post_bounds(slot(_, between(Low, High), X)) :-
    post_bound(Low, 1, X),
    post_bound(High, -1, X).

post_bound(unbounded, _, _).
post_bound(open(Number), Side, X) :-
    Exact is rationalize(Number),
    { Side * (X - Exact) > 0 }.
post_bound(closed(Number), Side, X) :-
    Exact is rationalize(Number),
    { Side * (X - Exact) >= 0 }.

post_float_bounds(slot(_, between(Low, High), X)) :-
    post_float_bound(Low, 1, X),
    post_float_bound(High, -1, X).

post_float_bound(Bound, Side, X) :-
    (   Bound == unbounded
    ->  true
    ;   first_inside(Bound, Side, real, Number),
        Exact is rational(Number),
        { Side * (X - Exact) >= 0 }
    ).

post_order(Slots, Gap, Relation) :-
    sides(Slots, Relation, Sign, X, Y),
    (   Sign == (=)
    ->  { X = Y }
    ;   Sign == (=<)
    ->  { X =< Y }
    ;   Gap =:= 0
    ->  { X < Y }
    ;   { X + Gap =< Y }
    ).

% Given values are tried first, so that a string equal to one of them finds it.
categories(Region, Slots, Relations) :-
    maplist(post_equality(Slots), Relations),
    partition(listed, Slots, Listed, Open),
    maplist(label(Region), Listed),
    maplist(label(Region), Open),
    !.

post_equality(Slots, Relation) :-
    sides(Slots, Relation, Sign, X, Y),
    (   Sign == (=)
    ->  X = Y
    ;   dif(X, Y)
    ).

listed(slot(_, only(_), _)).

label(Region, slot(N, Domain, X)) :-
    (   var(X)
    ->  domain_category(Region, N, Domain, X)
    ;   admits(Domain, X)
    ).

%!  related_orders(+Region, -Orders:list) is det.
%
%   Orders are the relations of Region that compare numbers.

related_orders(Region, Orders) :-
    slots(Region, _, Orders, _, _).

%!  related_categories(+Region, -Values:list(pair)) is semidet.
%
%   Values has N-Value for the related attributes that are not numbers.

related_categories(Region, Values) :-
    slots(Region, _, _, Categories, Equalities),
    categories(Region, Categories, Equalities),
    findall(N-Value, member(slot(N, _, Value), Categories), Values).

%!  related_decimals(+Region, +Aims:list(pair), -Values:list(pair)) is semidet.
%
%   Values has N-Value for the related numbers. Aims has N-aim(Target, Step,
%   Scale) for each. They are multiples of their Step, and have the least sum of
%   scaled distances from their Target.

related_decimals(Region, Aims, Values) :-
    slots(Region, Numbers, Orders, _, _),
    (   Numbers == []
    ->  Values = []
    ;   findall(Found, once(nearest(Numbers, Orders, Aims, Found)), [Values])
    ).

nearest(Slots, Orders, Aims, Values) :-
    findall(Step, (member(slot(N, _, _), Slots), memberchk(N-aim(_, Step, _), Aims)), Steps),
    min_list(Steps, Gap),
    foldl(on_grid(Aims), Slots, Counts, 0, Distance),
    maplist(post_order(Slots, Gap), Orders),
    bb_inf(Counts, Distance, _, Vertex),
    maplist(grid_value, Slots, Steps, Vertex, Values).

on_grid(Aims, slot(N, between(Low, High), X), Count, Distance0, Distance0 + Weight * Away) :-
    memberchk(N-aim(Target, Step, Scale), Aims),
    Exact is rationalize(Target),
    Weight is 1 rdiv rationalize(Scale),
    { X = Step * Count, Away >= X - Exact, Away >= Exact - X },
    grid_bound(Low, 1, Step, Count),
    grid_bound(High, -1, Step, Count).

grid_bound(Bound, Side, Step, Count) :-
    (   first_step(Bound, Side, Step, First)
    ->  { Side * (Count - First) >= 0 }
    ;   true
    ).

grid_value(slot(N, _, _), Step, Count, N-cts(Number)) :-
    Exact is Step * Count,
    tidy_number(Exact, Number).

%!  summed_decimals(+Region, +Aims:list(pair), -Values:list(pair)) is nondet.
%
%   As related_decimals/3, for a region with sums. On a fine grid, branch and bound could
%   take for ever there. So the numbers are settled one by one, each near where the best
%   real solution has it.

summed_decimals(Region, Aims, Values) :-
    slots(Region, Slots, Orders, _, _),
    sum_demands(Region, Demands),
    foldl(on_grid(Aims), Slots, Counts, 0, Distance),
    maplist(post_order(Slots, 0), Orders),
    maplist(post_sum(Slots), Demands),
    limit(40, settled(Counts, Distance)),
    maplist(slot_value, Slots, Values),
    demands_met(Demands, Values).

settled([], _).
settled([Count|Counts], Distance) :-
    (   var(Count)
    ->  inf(Distance, _, [Count], [Best]),
        member(Offset, [0, 1, -1, 2, -2]),
        Whole is round(Best) + Offset,
        { Count = Whole }
    ;   integer(Count)
    ),
    settled(Counts, Distance).

slot_value(slot(N, _, Exact), N-cts(Number)) :-
    tidy_number(Exact, Number).

%!  summed_floats(+Region, +Grains:list(pair), -Values:list(pair)) is nondet.
%
%   Values has N-Value for the related numbers, of which Grains has N-whole or N-real.

summed_floats(Region, Grains, Values) :-
    slots(Region, Slots, Orders, _, _),
    sum_demands(Region, Demands),
    limit(4, post_floats(Slots, Orders, Demands)),
    maplist(with_grain(Grains), Slots, Grained),
    rounded_values(Demands, Grained, Values).

with_grain(Grains, Slot, Grain-Slot) :-
    Slot = slot(N, _, _),
    memberchk(N-Grain, Grains).
