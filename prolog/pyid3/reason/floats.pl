:- module(pyid3_floats,
          [ nearest_floats/3,           % +Slots, +Orders, -Values
            first_inside/4,             % +Bound, +Side, +Grain, -Number
            sum_demands/2,              % +Region, -Demands
            within_reach/2,             % +Region, +Demands
            post_floats/2,              % +Demands, +Slots
            tried_float/2               % +Slot, -Value
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- autoload(library(clpq), [inf/2, sup/2, {}/1]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, selectchk/4]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/operands', [sum_value/3]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module(region).

/** <module> Regions as floats see them: points at any magnitude, and sums that round

Reasoning suggests short decimals where it can. But a decimal step may be too
fine to move a large float, or too coarse for a region of tiny ones. Here the
numbers move from one float to the next, which finds some whenever there are any.

Slots and Orders are as in `solver.pl`. A Side is 1 for upwards and -1 for downwards.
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
    demands(Order, Kind, Lesser, Greater),
    memberchk(Lesser-cts(X), Values),
    memberchk(Greater-cts(Y), Values),
    ( X > Y ; X =:= Y, Kind == open ).

demands(A < B, open, A, B).
demands(A =< B, closed, A, B).
demands(A = B, closed, A, B).
demands(A = B, closed, B, A).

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

%!  sum_demands(+Region, -Demands:list) is semidet.
%
%   Demands say what the sums of Region do. Fails if one must pass infinity.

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

%!  within_reach(+Region, +Demands:list) is semidet.
%
%   Each of the Demands is met at its best corner of Region, and no two are opposed.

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

%!  post_floats(+Demands:list, +Slots:list) is nondet.
%
%   Constrain the Slots, so that any floats of their domains that meet the Demands are a solution
%   of some answer. An error of rounding grows with the size of a number, so there is an answer for
%   each sign.

post_floats(Demands, Slots) :-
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
    foldl(add_term(Sized, Additions), Terms, 0, Greatest),
    (   Least =:= 0
    ->  { Greatest >= 0 }
    ;   first_inside(open(Least), -1, real, Before)
    ->  Edge is rational(Before),
        { Greatest > Edge }
    ;   true
    ).

% Each rounding adds at most 2^-53 of a number, or a trifle if a product underflows.
add_term(Sized, Additions, Coefficient-Operand, Sum0, Sum) :-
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

%!  tried_float(+Slot, -Value:pair) is nondet.
%
%   Value is N-cts(Number), and Slot is constrained to it. This is for a region so thin that only
%   the luck of rounding puts a row in it.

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
