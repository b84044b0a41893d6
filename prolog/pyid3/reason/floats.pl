:- module(pyid3_floats,
          [ nearest_floats/3,           % +Slots, +Orders, -Values
            floats_fit/3,               % +Slots, +Orders, +Values
            first_inside/4,             % +Bound, +Side, +Grain, -Number
            sum_demands/2,              % +Region, -Demands
            within_reach/2,             % +Region, +Demands
            post_rounded/2,             % +Demands, +Slots
            rounded_values/3,           % +Demands, +Slots, -Values
            demands_met/2               % +Demands, +Values
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- autoload(library(clpq), [inf/2, sup/2, {}/1]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, selectchk/4]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/sums', [sum_value/3]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module(region).

/** <module> Regions as floats see them: points at any magnitude, and sums that round

Reasoning suggests short decimals where it can. But a decimal step may be too
fine to move a large float, or too coarse for a region of tiny ones. Here the
numbers move from one float to the next, which finds some whenever there are any.

A slot is slot(N, between(Low, High), Grain, Target), where Grain is `whole` or
`real`. Orders has A < B, A =< B and A = B for attribute numbers, and some real
numbers must satisfy them. A Side is 1 for upwards and -1 for downwards.
*/

%!  nearest_floats(+Slots:list, +Orders:list, -Values:list(pair)) is semidet.
%
%   Values has N-cts(Number) for each of Slots, near its Target.
%
%   Each number starts at its Target, but no higher than in the greatest solution,
%   and rises only as far as Orders force it. So it cannot pass that solution.

nearest_floats(Slots, Orders, Values) :-
    maplist(highest, Slots, Tops),
    settled(-1, Slots, Orders, Tops, Greatest),
    maplist(start, Slots, Greatest, Starts),
    settled(1, Slots, Orders, Starts, Values),
    floats_fit(Slots, Orders, Values).

%!  floats_fit(+Slots:list, +Orders:list, +Values:list(pair)) is semidet.

floats_fit(Slots, Orders, Values) :-
    forall(member(slot(N, Domain, _, _), Slots),
           ( memberchk(N-Value, Values), admits(Domain, Value) )),
    \+ broken(Orders, Values, _, _, _).

highest(slot(N, between(_, High), Grain, _), N-cts(Number)) :-
    first_inside(High, -1, Grain, Number).

start(slot(N, between(Low, _), Grain, Target), N-cts(Greatest), N-cts(Number)) :-
    first_inside(Low, 1, Grain, Least),
    first_inside(closed(Target), 1, Grain, Wanted),
    Number is min(Greatest, max(Least, Wanted)).

settled(Side, Slots, Orders, Values0, Values) :-
    (   broken(Orders, Values0, Kind, Lesser, Greater)
    ->  moved(Side, Lesser, Greater, Moving, Still),
        memberchk(slot(Moving, _, Grain, _), Slots),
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

A _demand_ is at_least(Terms, Least), where a term is Coefficient-attr(N) or Coefficient-cts(X). A
slot is slot(N, Domain, Variable), and the variables belong to library(clpq).
*/

%!  sum_demands(+Region, -Demands:list) is semidet.
%
%   Demands say what the sums of Region do. Fails if one must pass infinity.

sum_demands(Region, Demands) :-
    region_relations(Region, Relations),
    findall(Condition, member(sum(Condition), Relations), Conditions),
    maplist(demand(Region), Conditions, Demands).

demand(Region, Condition, at_least(Terms, Least)) :-
    once(comparison_parts(Condition, Sign, Left, Right)),
    sum_side(Left, Right, Written, Limit, Side),
    maplist(signed_term(Region, Side), Written, Terms),
    Edge is Side * Limit,
    sign_bound(Sign, Edge, Bound),
    first_inside(Bound, 1, real, Least).

sum_side(cts(Limit), sum(Terms), Terms, Limit, 1).
sum_side(sum(Terms), cts(Limit), Terms, Limit, -1).

signed_term(Region, Side, Coefficient0-Operand0, Coefficient-Operand) :-
    Coefficient is Side * Coefficient0,
    (   Operand0 = attr(N),
        region_fixed(Region, N, Value)
    ->  Operand = Value
    ;   Operand = Operand0
    ).

%!  within_reach(+Region, +Demands:list) is semidet.
%
%   Each of the Demands is met at its best corner of Region, and no two are opposed.

within_reach(Region, Demands) :-
    forall(member(at_least(Terms, Least), Demands),
           ( maplist(best_value(Region), Terms, Values), reaches(Terms, Values, Least) )),
    region_relations(Region, Relations),
    \+ ( append(_, [at_least(Terms1, Least1)|Later], Demands),
         member(at_least(Terms2, Least2), Later),
         Least1 > -Least2,
         maplist(cancels(Relations), Terms1, Terms2)
       ).

best_value(_, _-cts(Number), cts(Number)) :-
    !.
best_value(Region, Coefficient-attr(N), cts(Number)) :-
    attribute_domain(Region, N, between(Low, High)),
    (   Coefficient > 0
    ->  first_inside(High, -1, real, Number)
    ;   first_inside(Low, 1, real, Number)
    ).

reaches(Terms, Values, Least) :-
    sum_value(Terms, Values, cts(Sum)),
    Sum >= Least.

% The two terms add up to no more than zero.
cancels(Relations, Coefficient-First, Opposite-Second) :-
    Coefficient =:= -Opposite,
    (   First == Second
    ->  true
    ;   (   Coefficient > 0
        ->  First = attr(A), Second = attr(B)
        ;   First = attr(B), Second = attr(A)
        ),
        member(Order, [A < B, A =< B, A = B, B = A]),
        memberchk(Order, Relations)
    ->  true
    ).

%!  demands_met(+Demands:list, +Values:list(pair)) is semidet.

demands_met(Demands, Values) :-
    forall(member(at_least(Terms, Least), Demands),
           ( maplist(term_value(Values), Terms, Numbers), reaches(Terms, Numbers, Least) )).

term_value(Values, _-Operand, Value) :-
    (   Operand = attr(N)
    ->  memberchk(N-Value, Values)
    ;   Value = Operand
    ).

%!  post_rounded(+Demands:list, +Slots:list) is nondet.
%
%   Constrain the Slots, so that any floats that meet the Demands are a solution of some answer.
%   An error of rounding grows with the size of a number, so there is an answer for each sign.

post_rounded(Demands, Slots) :-
    maplist(sized, Slots, Sized),
    maplist(post_demand(Sized), Demands),
    maplist(signed, Sized).

sized(slot(N, _, X), size(N, X, _Size)).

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

%!  rounded_values(+Demands:list, +Slots:list(pair), -Values:list(pair)) is nondet.
%
%   Values has N-cts(Number) for each Grain-Slot, and meets the Demands. It is for a region so
%   thin that only the luck of rounding puts a row in it, and so tries a limited number of points.

rounded_values(Demands, Slots, Values) :-
    limit(300, tried(Slots, Values)),
    demands_met(Demands, Values).

tried([], []).
tried([Grain-slot(N, _, X)|Slots], [N-cts(Number)|Values]) :-
    trial_numbers(X, Grain, Numbers),
    member(Number, Numbers),
    Exact is rational(Number),
    { X = Exact },
    tried(Slots, Values).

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
