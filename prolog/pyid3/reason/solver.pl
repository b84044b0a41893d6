:- module(pyid3_solver,
          [ related_solvable/1,         % +Region
            related_values/3,           % +Region, :Aiming, -Values
            nearest_floats/3,           % +Slots, +Orders, -Values
            first_inside/4              % +Bound, +Side, +Grain, -Number
          ]).
:- use_module(library(apply), [ foldl/4, foldl/6, include/3, maplist/2, maplist/3, maplist/4,
                                maplist/5, partition/4 ]).
:- autoload(library(clpq), [bb_inf/4, inf/2, inf/4, sup/2, {}/1]).
:- use_module(library(dif), [dif/2]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, min_list/2, selectchk/4]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [is_met/2]).
:- use_module('../criteria/operands', [sum_value/3]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module(budget, [spend/2]).
:- use_module(region).

/** <module> Solving the relations between attributes

Numbers go to library(clpq), and categories to unification and dif/2. Each related attribute has a
_slot_, slot(N, Domain, Aim, Variable). The Aim of a number is as in `point.pl`, and is bound only
when values are wanted. Orders are the relations between two numbers. A Side is 1 for upwards
and -1 for downwards.
*/

:- meta_predicate related_values(+, 2, -).

%!  related_solvable(+Region) is semidet.
%
%   The relations of Region may have a solution. If this fails, they surely have none.

related_solvable(Region) :-
    slots(Region, Slots, Categories),
    \+ \+ categories(Region, Categories),
    relations(Region, Slots, Orders),
    sum_demands(Region, Demands),
    within_reach(Region, Demands),
    (   Orders == [],
        Demands \= [_, _|_]
    ->  true
    ;   spend(Region, 100),
        \+ \+ post_floats(Slots, Orders, Demands)
    ).

slots(Region, Numbers, Categories) :-
    findall(slot(N, Domain, _, _),
            ( member(N, Region.related), attribute_domain(Region, N, Domain) ), Slots),
    partition(subsumes_term(slot(_, between(_, _), _, _)), Slots, Numbers, Categories).

relations(Region, Slots, Relations) :-
    include(among(Slots), Region.relations, Relations).

among(Slots, Relation) :-
    sides(Slots, Relation, _, _, _).

sides(Slots, Relation, Sign, X, Y) :-
    comparison_parts(Relation, Sign, attr(A), attr(B)),
    memberchk(slot(A, _, _, X), Slots),
    memberchk(slot(B, _, _, Y), Slots).

post_order(Slots, Gap, Relation) :-
    sides(Slots, Relation, Sign, X, Y),
    (   Sign == (<),
        Gap > 0
    ->  { X + Gap =< Y }
    ;   Order =.. [Sign, X, Y],
        { Order }
    ).

% Given values are tried first, so that a string equal to one of them finds it.
categories(Region, Slots) :-
    relations(Region, Slots, Relations),
    maplist(post_equality(Slots), Relations),
    partition(subsumes_term(slot(_, only(_), _, _)), Slots, Listed, Open),
    maplist(label(Region), Listed),
    maplist(label(Region), Open),
    !.

post_equality(Slots, Relation) :-
    sides(Slots, Relation, Sign, X, Y),
    (   Sign == (=)
    ->  X = Y
    ;   dif(X, Y)
    ).

label(Region, slot(N, Domain, _, X)) :-
    (   var(X)
    ->  domain_category(Region, N, Domain, X)
    ;   admits(Domain, X)
    ).

%!  related_values(+Region, :Aiming, -Values:list(pair)) is semidet.
%
%   Values has N-Value for each related attribute, and lies in Region. A number is near the aim
%   that call(Aiming, N, Aim) gives. With sums, this may fail although there are such values.

related_values(Region, Aiming, Values) :-
    slots(Region, Slots, Categories),
    categories(Region, Categories),
    findall(N-Value, member(slot(N, _, _, Value), Categories), Labels),
    maplist(aimed(Aiming), Slots),
    relations(Region, Slots, Orders),
    sum_demands(Region, Demands),
    numbers(Slots, Orders, Demands, Numbers),
    append(Labels, Numbers, Values),
    lies_in(Region, Values),
    !.

aimed(Aiming, slot(N, _, Aim, _)) :-
    call(Aiming, N, Aim).

lies_in(Region, Values) :-
    forall(member(N-Value, Values), ( attribute_domain(Region, N, Domain), admits(Domain, Value) )),
    region_example(Region, Values, Example),
    forall(member(Relation, Region.relations), is_met(Relation, Example)).

% Short decimals are tried first. They may not survive rounding to floats.
numbers(Slots, Orders, Demands, Values) :-
    (   member(Finer, [0, 1, 3, 6, 12]),
        decimals(Slots, Orders, Demands, Finer, Values)
    ;   Demands == []
    ->  nearest_floats(Slots, Orders, Values)
    ;   limit(4, post_floats(Slots, Orders, Demands)),
        limit(300, maplist(tried_float, Slots, Values))
    ).

% Each is a multiple of its step, and they have the least sum of scaled distances from their aims.
% With sums, branch and bound could take for ever on a fine grid. So those are settled one by one,
% each near where the best real solution has it.
decimals(Slots, Orders, Demands, Finer, Values) :-
    findall(Step, ( member(slot(_, _, Aim, _), Slots), aim_step(Aim, Finer, Step) ), Steps),
    min_list(Steps, Gap),
    foldl(on_grid, Slots, Steps, Counts, 0, Distance),
    maplist(post_order(Slots, Gap), Orders),
    maplist(post_sum(Slots), Demands),
    (   Demands == []
    ->  bb_inf(Counts, Distance, _, Vertex)
    ;   limit(40, maplist(rounded(Distance), Counts)),
        Vertex = Counts
    ),
    maplist(grid_value, Slots, Steps, Vertex, Values).

on_grid(slot(_, between(Low, High), aim(Target, Width, _, _), X), Step, Count,
        Distance, Distance + Away / Width) :-
    Exact is rationalize(Target),
    { X = Step * Count, Away >= X - Exact, Away >= Exact - X },
    grid_bound(Low, 1, Step, Count),
    grid_bound(High, -1, Step, Count).

grid_bound(Bound, Side, Step, Count) :-
    (   first_step(Bound, Side, Step, First)
    ->  { Side * (Count - First) >= 0 }
    ;   true
    ).

post_sum(Slots, at_least(Terms, Least)) :-
    foldl(add_term(Slots), Terms, 0, Sum),
    Exact is rationalize(Least),
    { Sum >= Exact }.

add_term(Slots, Coefficient-Operand, Sum, Sum + Factor * X) :-
    Factor is rationalize(Coefficient),
    (   Operand = attr(N)
    ->  memberchk(slot(N, _, _, X), Slots)
    ;   Operand = cts(Number),
        X is rationalize(Number)
    ).

rounded(Distance, Count) :-
    (   var(Count)
    ->  inf(Distance, _, [Count], [Best]),
        member(Offset, [0, 1, -1, 2, -2]),
        Whole is round(Best) + Offset,
        { Count = Whole }
    ;   integer(Count)
    ).

grid_value(slot(N, _, _, _), Step, Count, N-cts(Number)) :-
    Exact is Step * Count,
    tidy_number(Exact, Number).

/* Points at any magnitude

A decimal step may be too fine to move a large float, or too coarse for a region of tiny ones.
Here the numbers move from one float to the next, which finds some whenever there are any.
*/

%!  nearest_floats(+Slots:list, +Orders:list, -Values:list(pair)) is semidet.
%
%   Values has N-cts(Number) for each of Slots, near its Target. They lie in their domains if
%   any floats do. Some real numbers must satisfy Orders.
%
%   Each number starts at its Target, but no higher than in the greatest solution,
%   and rises only as far as Orders force it. So it cannot pass that solution.

nearest_floats(Slots, Orders, Values) :-
    maplist(highest, Slots, Tops),
    settled(-1, Slots, Orders, Tops, Greatest),
    maplist(start, Slots, Greatest, Starts),
    settled(1, Slots, Orders, Starts, Values).

highest(slot(N, between(_, High), aim(_, _, _, Grain), _), N-cts(Number)) :-
    first_inside(High, -1, Grain, Number).

start(slot(N, between(Low, _), aim(Target, _, _, Grain), _), N-cts(Greatest), N-cts(Number)) :-
    first_inside(Low, 1, Grain, Least),
    first_inside(closed(Target), 1, Grain, Wanted),
    Number is min(Greatest, max(Least, Wanted)).

settled(Side, Slots, Orders, Values0, Values) :-
    (   broken(Orders, Values0, Kind, Lesser, Greater)
    ->  moved(Side, Lesser, Greater, Moving, Still),
        memberchk(slot(Moving, _, aim(_, _, _, Grain), _), Slots),
        memberchk(Still-cts(Edge), Values0),
        Bound =.. [Kind, Edge],
        first_inside(Bound, Side, Grain, Number),
        selectchk(Moving-_, Values0, Moving-cts(Number), Values1),
        settled(Side, Slots, Orders, Values1, Values)
    ;   Values = Values0
    ).

moved(1, Lesser, Greater, Greater, Lesser).
moved(-1, Lesser, Greater, Lesser, Greater).

% Lesser should lie below Greater, which is an `open` or a `closed` bound on it.
broken(Orders, Values, Kind, Lesser, Greater) :-
    member(Order, Orders),
    demands(Order, Kind, attr(Lesser), attr(Greater)),
    memberchk(Lesser-cts(X), Values),
    memberchk(Greater-cts(Y), Values),
    ( X > Y ; X =:= Y, Kind == open ).

demands(lt(A, B), open, A, B).
demands(le(A, B), closed, A, B).
demands(eq(A, B), closed, A, B).
demands(eq(A, B), closed, B, A).

%!  first_inside(+Bound, +Side:integer, +Grain, -Number) is semidet.
%
%   Number is the first of its Grain that lies within Bound, going towards Side.

first_inside(unbounded, Side, _, Number) :-
    Number is -Side * 1.7976931348623157e308.
first_inside(closed(Edge), Side, Grain, Number) :-
    (   Grain == whole
    ->  Exact is Side * ceiling(Side * Edge)
    ;   Exact = Edge
    ),
    tidy_number(Exact, Number).
first_inside(open(Edge), Side, Grain, Number) :-
    Next is nexttoward(Edge, Side * 1.7976931348623157e308),
    Next =\= Edge,
    first_inside(closed(Next), Side, Grain, Number).

/* Conditions on sums, as floats work them out

A tree adds in floats, and so may put a row on the other side of a threshold than exact arithmetic
would. Two facts let a proof allow for that. A rounded sum never falls when a term rises. And it
lies within a known distance of the exact sum.

A _demand_ is at_least(Terms, Least), where a term is Coefficient-attr(N) or Coefficient-cts(X).
*/

% Demands say what the sums of Region do. This fails if one must pass infinity.
sum_demands(Region, Demands) :-
    findall(Each, ( member(Each, Region.relations), sum_limit(Each, _, _, _) ), Sums),
    maplist(demand(Region), Sums, Demands).

demand(Region, Condition, at_least(Terms, Least)) :-
    sum_limit(Condition, Sum, Side, Bound),
    resolved(Region, Sum, sum(Written)),
    findall(Signed-Operand, ( member(Factor-Operand, Written), Signed is Side * Factor ), Terms),
    first_inside(Bound, 1, real, Least).

% Side times the Sum must lie above Bound.
sum_limit(Condition, sum(Terms), Side, Bound) :-
    comparison_parts(Condition, Sign, Left, Right),
    memberchk(Left-Right-Side, [cts(Limit)-sum(Terms)-1, sum(Terms)-cts(Limit)-(-1)]),
    Edge is Side * Limit,
    sign_bound(Sign, Edge, Bound).

% Each of the Demands is met at its best corner of Region, and no two are opposed.
within_reach(Region, Demands) :-
    forall(member(at_least(Terms, Least), Demands),
           ( maplist(best_value(Region), Terms, Values),
             sum_value(Terms, Values, cts(Sum)),
             Sum >= Least
           )),
    \+ ( append(_, [at_least(Terms1, Least1)|Later], Demands),
         member(at_least(Terms2, Least2), Later),
         Least1 > -Least2,
         maplist(cancels(Region.relations), Terms1, Terms2)
       ).

best_value(_, _-cts(Number), cts(Number)) :-
    !.
best_value(Region, Coefficient-attr(N), cts(Number)) :-
    attribute_domain(Region, N, between(Low, High)),
    (   Coefficient > 0
    ->  first_inside(High, -1, real, Number)
    ;   first_inside(Low, 1, real, Number)
    ).

% The two terms add up to no more than zero.
cancels(Relations, Coefficient-First, Opposite-Second) :-
    Coefficient =:= -Opposite,
    (   First == Second
    ->  true
    ;   Coefficient > 0
    ->  is_at_most(Relations, First, Second)
    ;   is_at_most(Relations, Second, First)
    ).

is_at_most(Relations, A, B) :-
    member(Order, [lt(A, B), le(A, B), eq(A, B), eq(B, A)]),
    memberchk(Order, Relations).

% Constrain the Slots, so that any floats that lie in the region are a solution of some answer.
% An error of rounding grows with the size of a number, so there is an answer for each sign.
post_floats(Slots, Orders, Demands) :-
    maplist(post_order(Slots, 0), Orders),
    maplist(post_domain, Slots, Sized),
    maplist(post_demand(Sized), Demands),
    maplist(signed, Sized).

post_domain(slot(N, between(Low, High), _, X), size(N, X, _Size)) :-
    post_bound(Low, 1, X),
    post_bound(High, -1, X).

post_bound(Bound, Side, X) :-
    (   Bound == unbounded
    ->  true
    ;   first_inside(Bound, Side, real, Number),
        Exact is rational(Number),
        { Side * (X - Exact) >= 0 }
    ).

signed(size(_, X, Size)) :-
    (   var(Size),
        \+ attvar(Size)
    ->  true
    ;   { X >= 0, Size = X }
    ;   { X < 0, Size = -X }
    ).

% The last addition cannot round up from as far as the float before Least, or from below to zero.
post_demand(Sized, at_least(Terms, Least)) :-
    length(Terms, Count),
    Additions is Count - 2,
    foldl(add_rounded(Sized, Additions), Terms, 0, Greatest),
    (   Least =:= 0
    ->  { Greatest >= 0 }
    ;   first_inside(open(Least), -1, real, Before)
    ->  Edge is rational(Before),
        { Greatest > Edge }
    ;   true
    ).

% Each rounding adds at most 2^-53 of a number, or a trifle if a product underflows.
add_rounded(Sized, Additions, Coefficient-Operand, Sum0, Sum) :-
    Factor is rational(Coefficient),
    (   Operand = attr(N)
    ->  memberchk(size(N, X, Size), Sized)
    ;   Operand = cts(Number),
        X is rational(Number),
        Size is abs(X)
    ),
    ( abs(Factor) =:= 1 -> Products = 0 ; Products = 1 ),
    (   Products + Additions =:= 0
    ->  Sum = Sum0 + Factor * X
    ;   Error is (Products + Additions) * abs(Factor) rdiv 2 ^ 52,
        Trifle is Products rdiv 2 ^ 200,
        Sum = Sum0 + Factor * X + Error * Size + Trifle
    ).

% This is for a region so thin that only the luck of rounding puts a row in it.
tried_float(slot(N, _, aim(_, _, _, Grain), X), N-cts(Number)) :-
    trial_numbers(X, Grain, Numbers),
    member(Number, Numbers),
    Exact is rational(Number),
    { X = Exact }.

% Some numbers from one end of the range of X to the other.
trial_numbers(X, Grain, Numbers) :-
    (   inf(X, Low)
    ->  ( sup(X, High) -> true ; High is Low + max(7, abs(Low)) )
    ;   ( sup(X, High) -> true ; High = 7 ),
        Low is High - max(7, abs(High))
    ),
    findall(Number, ( member(Part, [0, 7, 3, 1, 2, 4, 5, 6]),
                      Exact is Low + (High - Low) * Part rdiv 7,
                      abs(Exact) < 1.0e308,
                      Near is float(Exact),
                      member(Bound-Side, [closed(Near)-1, open(Near)-1, open(Near)-(-1)]),
                      first_inside(Bound, Side, Grain, Number)
                    ),
            Found),
    list_to_set(Found, Numbers).
