:- module(pyid3_vectors,
          [ dot/3,                      % +Xs, +Ys, -Sum
            added/3,                    % +Xs, +Ys, -Zs
            plus_times/4,               % +Xs, +Factor, +Ys, -Zs
            rescaled/4,                 % +Xs, +Origin, +Unit, -Ys
            solution/3,                 % +Matrix, +Ys, -Xs
            transposed/2,               % +Lists, ?Transposed
            heads_and_tails/3,          % +Lists, -Heads, -Tails
            changed/3                   % +List, +Pairs, -New
          ]).
:- use_module(library(apply), [foldl/4, maplist/4]).
:- use_module(library(lists), [nth1/4, same_length/2]).
:- set_prolog_flag(optimise, true).

/** <module> Lists as vectors and matrices */

%!  dot(+Xs:list, +Ys:list, -Sum:number) is det.
%!  added(+Xs:list, +Ys:list, -Zs:list) is det.
%!  plus_times(+Xs:list, +Factor:number, +Ys:list, -Zs:list) is det.
%!  rescaled(+Xs:list, +Origin:number, +Unit:number, -Ys:list) is det.
%
%   Zs is Xs + Ys, or Xs + Factor * Ys. In rescaled/4, Ys count the Units from Origin to Xs.

dot(Xs, Ys, Sum) :-
    dot(Xs, Ys, 0, Sum).

dot([], [], Sum, Sum).
dot([X|Xs], [Y|Ys], Sum0, Sum) :-
    ( X == 0 -> Sum1 = Sum0 ; Sum1 is Sum0 + X * Y ),
    dot(Xs, Ys, Sum1, Sum).

added(Xs, Ys, Zs) :-
    plus_times(Xs, 1, Ys, Zs).

plus_times([], _, [], []).
plus_times([X|Xs], Factor, [Y|Ys], [Z|Zs]) :-
    Z is X + Factor * Y,
    plus_times(Xs, Factor, Ys, Zs).

rescaled([], _, _, []).
rescaled([X|Xs], Origin, Unit, [Y|Ys]) :-
    Y is (X - Origin) / Unit,
    rescaled(Xs, Origin, Unit, Ys).

%!  solution(+Matrix:list(list), +Ys:list, -Xs:list) is semidet.
%
%   Matrix times Xs is Ys. Matrix is symmetric, and each row starts at the diagonal. This fails
%   unless it is positive definite.

solution([], [], []).
solution([[Pivot|Row]|Rows], [Y|Ys], [X|Xs]) :-
    Pivot > 0,
    eliminated(Rows, Row, Pivot, Smaller),
    maplist(less_share(Y / Pivot), Row, Ys, Rest),
    solution(Smaller, Rest, Xs),
    dot(Row, Xs, Later),
    X is (Y - Later) / Pivot.

eliminated([], [], _, []).
eliminated([Row0|Rows0], [First|Others], Pivot, [Row|Rows]) :-
    Factor is -First / float(Pivot),
    plus_times(Row0, Factor, [First|Others], Row),
    eliminated(Rows0, Others, Pivot, Rows).

less_share(Share, Part, Whole, Rest) :-
    Rest is Whole - Share * Part.

%!  transposed(+Lists:list(list), ?Transposed:list(list)) is det.
%!  heads_and_tails(+Lists:list(list), -Heads:list, -Tails:list(list)) is det.
%
%   If there may be no Lists, give Transposed its length beforehand.

transposed(Lists, Transposed) :-
    ( Lists = [First|_] -> same_length(First, Transposed) ; true ),
    once(foldl(next_heads, Transposed, Lists, _)).

next_heads(Heads, Lists, Tails) :-
    heads_and_tails(Lists, Heads, Tails).

heads_and_tails([], [], []).
heads_and_tails([[Head|Tail]|Lists], [Head|Heads], [Tail|Tails]) :-
    heads_and_tails(Lists, Heads, Tails).

%!  changed(+List:list, +Pairs:list(pair), -New:list) is det.
%
%   New has Value in place N of List, for each N-Value of Pairs.

changed(List, Pairs, New) :-
    foldl(replaced, Pairs, List, New).

replaced(N-Value, List, Replaced) :-
    nth1(N, List, _, Rest),
    nth1(N, Replaced, Value, Rest).
