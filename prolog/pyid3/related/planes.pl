:- module(pyid3_planes,
          [ lane_offset/3,              % +Size, +Position, -Offset
            lane_planes/4,              % +Lanes, +Size, +Bits, -Planes
            above/3,                    % +Planes, +Limit, -Set
            masked/3,                   % +Set, +Planes0, -Planes
            chosen/4,                   % +Set, +Inside, +Outside, -Planes
            folded/4,                   % +How, +Layers-Width, +Planes0, -Planes
            quotient/5                  % +Bits, +Among, +Dividend, +Divisor, -Planes
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3]).
:- use_module('../data/bitset', [words_bits/2]).
:- set_prolog_flag(optimise, true).

/** <module> Arithmetic on many small numbers at once

The numbers are _bit-sliced_. They are held as a list of _planes_, the lowest bit first, and a
plane is a big integer with that bit of every number. So one bitwise operation on a plane does a
step of the arithmetic for thousands of numbers.
*/

%!  lane_offset(+Size:integer, +Position:integer, -Offset:integer) is det.
%!  lane_planes(+Lanes:list(pair), +Size:integer, +Bits:list(list), -Planes:list(list)) is det.
%
%   To slice Size numbers of 16 bits, Lanes has Offset-Number for each that is not 0, by rising
%   Offset. Planes has a plane for each of Bits. The numbers are strung together and cut into 16
%   pieces, and the offsets are such that interleaving those puts each number at its Position.

lane_offset(Size, Position, Offset) :-
    Offset is (Position /\ 15) * ((Size \/ 15) + 1) + (Position /\ \15).

lane_planes(Lanes, Size, Bits, Planes) :-
    words_bits(Lanes, Whole),
    Length is (Size \/ 15) + 1,
    Full is (1 << Length) - 1,
    Ones is Full // 0xffff,
    findall(Nth-Piece, ( between(0, 15, Nth), Piece is Whole >> (Nth * Length) /\ Full ), Pieces),
    maplist(maplist(plane(Pieces, Ones)), Bits, Planes).

plane(Pieces, Ones, Bit, Plane) :-
    foldl(interleaved(Ones, Bit), Pieces, 0, Plane).

interleaved(Ones, Bit, Nth-Piece, Plane0, Plane) :-
    Plane is Plane0 \/ (Piece >> Bit /\ Ones) << Nth.

%!  above(+Planes:list, +Limit:nonneg, -Set:integer) is det.
%
%   Set has the numbers that are greater than Limit.

above(Planes, Limit, Set) :-
    above(Planes, Limit, 0, Set).

above([], Limit, Set0, Set) :-
    ( Limit =:= 0 -> Set = Set0 ; Set = 0 ).
above([Plane|Planes], Limit, Set0, Set) :-
    ( Limit /\ 1 =:= 1 -> Set1 is Set0 /\ Plane ; Set1 is Set0 \/ Plane ),
    Higher is Limit >> 1,
    above(Planes, Higher, Set1, Set).

%!  masked(+Set:integer, +Planes0:list, -Planes:list) is det.
%
%   The numbers outside Set become 0.

masked(Set, Planes0, Planes) :-
    maplist(within(Set), Planes0, Planes).

within(Set, Plane0, Plane) :-
    Plane is Plane0 /\ Set.

%!  chosen(+Set:integer, +Inside:list, +Outside:list, -Planes:list) is det.
%
%   Planes has the numbers of Inside within Set, and those of Outside, which is as long, elsewhere.

chosen(Set, Inside, Outside, Planes) :-
    maplist(chosen_plane(Set), Inside, Outside, Planes).

chosen_plane(Set, Inside, Outside, Plane) :-
    Plane is Outside xor ((Inside xor Outside) /\ Set).

%!  folded(+How, +Shape, +Planes0:list, -Planes:list) is det.
%
%   Shape is Layers-Width, and Planes0 has so many layers of Width numbers, one after the other.
%   Planes has one layer, with the `sum` or the `greatest` at each place. Each round folds the
%   upper half of the layers onto the lower.

folded(How, Layers-Width, Planes0, Planes) :-
    (   Layers =< 1
    ->  Planes = Planes0
    ;   Half is (Layers + 1) >> 1,
        Shift is Half * Width,
        Lower is (1 << Shift) - 1,
        halves(Planes0, Shift, Lower, Low, High),
        combined(How, Low, High, Planes1),
        folded(How, Half-Width, Planes1, Planes)
    ).

halves([], _, _, [], []).
halves([Plane|Planes], Shift, Lower, [Low|Lows], [High|Highs]) :-
    Low is Plane /\ Lower,
    High is Plane >> Shift,
    halves(Planes, Shift, Lower, Lows, Highs).

combined(sum, A, B, Sum) :-
    added(A, B, 0, Sum).
combined(greatest, A, B, Greatest) :-
    subtracted(A, B, 0, _, Less),
    chosen(Less, B, A, Greatest).

added([], [], Carry, Sum) :-
    ( Carry == 0 -> Sum = [] ; Sum = [Carry] ).
added([A|As], [B|Bs], Carry0, [Bit|Sum]) :-
    Either is A xor B,
    Bit is Either xor Carry0,
    Carry is (A /\ B) \/ (Either /\ Carry0),
    added(As, Bs, Carry, Sum).

% Less has the places where A is less than B. The Difference is as long as A.
subtracted([], Bs, Borrow, [], Less) :-
    foldl(either, Bs, Borrow, Less).
subtracted([A|As], Subtrahend, Borrow0, [Bit|Difference], Less) :-
    ( Subtrahend = [B|Bs] -> true ; B = 0, Bs = [] ),
    Unequal is A xor B,
    Bit is Unequal xor Borrow0,
    Borrow is Borrow0 xor ((Borrow0 xor B) /\ Unequal),
    subtracted(As, Bs, Borrow, Difference, Less).

either(Plane, Set0, Set) :-
    Set is Set0 \/ Plane.

%!  quotient(+Bits:integer, +Among:integer, +Dividend:list, +Divisor:list, -Planes:list) is det.
%
%   Planes has the whole quotients, which must fit in Bits, for the set Among. It is long division.

quotient(Bits, Among, Dividend, Divisor, Planes) :-
    length(Low, Bits),
    (   append(Low, High, Dividend)
    ->  divided(Low, Among, Divisor, High, _, Planes)
    ;   Fewer is Bits - 1,
        quotient(Fewer, Among, Dividend, Divisor, Planes)
    ).

divided([], _, _, Remainder, Remainder, []).
divided([Bit|Higher], Among, Divisor, Start, Remainder, [Goes|Planes]) :-
    divided(Higher, Among, Divisor, Start, Above, Planes),
    subtracted([Bit|Above], Divisor, 0, Difference, Less),
    Goes is Among xor (Among /\ Less),
    chosen(Less, [Bit|Above], Difference, Remainder).
