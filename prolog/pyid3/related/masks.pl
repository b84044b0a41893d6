:- module(pyid3_masks,
          [ row_groups/2,               % +Values, -Groups
            selected/4,                 % +Selector, +Groups, +Among, -Mask
            masked_value/4              % +Function, +Groups, +Mask, -Number
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).
:- use_module('../data/bitset', [keyed_sets/2, placed_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> The related rows of one example, as bits

The search tries thousands of queries on the same rows, so it joins them just once. A _mask_
has a bit for each joined row of one example. A column's _groups_ are Value-Mask for each of
its known values, in rising order. Then a conjunction is a bitwise and, and a count is a
popcount. The definition that this must agree with is in `related/joins.pl`.
*/

%!  row_groups(+Values:list, -Groups:list(pair)) is det.
%
%   Values has one column's value in each row. In Groups a number is plain.

row_groups(Values, Groups) :-
    placed_values(Values, Placed),
    keyed_sets(Placed, Groups).

%!  selected(+Selector, +Groups:list(pair), +Among:integer, -Mask:integer) is det.
%
%   A Selector is `missing`, `known`, or a comparison that lacks its left side, such as >(100).

selected(Selector, Groups, Among, Mask) :-
    (   Selector == missing
    ->  union(Groups, known, 0, Known),
        Mask is Among /\ \ Known
    ;   union(Groups, Selector, 0, Rows),
        Mask is Among /\ Rows
    ).

union([], _, Mask, Mask).
union([Value-Rows|Groups], Selector, Mask0, Mask) :-
    (   selects(Selector, Value)
    ->  Mask1 is Mask0 \/ Rows
    ;   Mask1 = Mask0
    ),
    union(Groups, Selector, Mask1, Mask).

selects(known, _).
selects(=(Wanted), Value) :- Value == Wanted.
selects(\=(Unwanted), Value) :- Value \== Unwanted.
selects(<(Limit), Value) :- Value < Limit.
selects(=<(Limit), Value) :- Value =< Limit.
selects(>(Limit), Value) :- Value > Limit.
selects(>=(Limit), Value) :- Value >= Limit.

%!  masked_value(+Function:atom, +Groups:list(pair), +Mask:integer, -Number) is semidet.
%
%   Number is the sum, mean, least or greatest of the rows in Mask, if they have one.

masked_value(sum, Groups, Mask, Sum) :-
    totals(Groups, Mask, 0, _, 0, Total),
    Sum is round(Total * 1.0e9) / 1.0e9.
masked_value(mean, Groups, Mask, Mean) :-
    totals(Groups, Mask, 0, Count, 0, Total),
    Count > 0,
    Mean is round(Total * 1.0e9 / Count) / 1.0e9.
masked_value(least, Groups, Mask, Least) :-
    member(Least-Rows, Groups),
    Rows /\ Mask =\= 0,
    !.
masked_value(greatest, Groups, Mask, Greatest) :-
    foldl(later(Mask), Groups, '?', Greatest),
    Greatest \== '?'.

totals([], _, Count, Count, Total, Total).
totals([Value-Rows|Groups], Mask, Count0, Count, Total0, Total) :-
    Times is popcount(Rows /\ Mask),
    Count1 is Count0 + Times,
    Total1 is Total0 + Times * Value,
    totals(Groups, Mask, Count1, Count, Total1, Total).

later(Mask, Value-Rows, Earlier, Latest) :-
    (   Rows /\ Mask =:= 0
    ->  Latest = Earlier
    ;   Latest = Value
    ).
