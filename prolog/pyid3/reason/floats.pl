:- module(pyid3_floats,
          [ nearest_floats/3,           % +Slots, +Orders, -Values
            floats_fit/3,               % +Slots, +Orders, +Values
            first_inside/4              % +Bound, +Side, +Grain, -Number
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, selectchk/4]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module(region, [admits/2]).

/** <module> Numbers within a region, at any magnitude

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
    ->  (   Side =:= 1
        ->  Moving-Still = Greater-Lesser
        ;   Moving-Still = Lesser-Greater
        ),
        memberchk(slot(Moving, _, Grain, _), Slots),
        memberchk(Still-cts(Edge), Values0),
        Bound =.. [Kind, Edge],
        first_inside(Bound, Side, Grain, Number),
        selectchk(Moving-_, Values0, Moving-cts(Number), Values1),
        settled(Side, Slots, Orders, Values1, Values)
    ;   Values = Values0
    ).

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
