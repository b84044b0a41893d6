:- module(pyid3_bitset,
          [ positions_bits/2,           % +Positions, -Bits
            bits_positions/2,           % +Bits, -Positions
            keyed_sets/2,               % +Placed, -Sets
            placed_values/2,            % +Values, -Placed
            union_of/2,                 % +Sets, -Union
            add_fractions/4,            % +Fractions, +Bits, +Weight0, -Weight
            pieces_bits/3               % +Pieces, +Width, -Bits
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [nth0/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- set_prolog_flag(optimise, true).

/** <module> Sets of rows as big integers

Bit P of a set stands for the row at position P. Every operation on a big
integer copies it, so sets are built and taken apart by halves.
*/

%!  positions_bits(+Positions:list(nonneg), -Bits:nonneg) is det.
%
%   Positions must rise.

positions_bits([], 0).
positions_bits([First|Positions], Bits) :-
    words(Positions, First, 1, Words),
    words_bits(Words, Bits).

% Words are Offset-Word pairs, each Word small enough to be a machine integer.
words([], Offset, Word, [Offset-Word]).
words([Position|Positions], Offset, Word0, Words) :-
    (   Position - Offset < 55
    ->  Word is Word0 \/ 1 << (Position - Offset),
        words(Positions, Offset, Word, Words)
    ;   Words = [Offset-Word0|Rest],
        words(Positions, Position, 1, Rest)
    ).

%!  pieces_bits(+Pieces:list(nonneg), +Width:integer, -Bits:nonneg) is det.
%
%   Bits strings together Pieces of Width bits each, the lowest first.

pieces_bits(Pieces, Width, Bits) :-
    findall(Offset-Piece, ( nth0(N, Pieces, Piece), Offset is N * Width ), Words),
    words_bits(Words, Bits).

% Bits has each Offset-Word, by rising Offset, shifted into place.
words_bits(Words, Bits) :-
    (   Words = [_, _|_]
    ->  join_neighbours(Words, Fewer),
        words_bits(Fewer, Bits)
    ;   Words = [Offset-Word]
    ->  Bits is Word << Offset
    ;   Bits = 0
    ).

join_neighbours(Words, Fewer) :-
    (   Words = [Offset-Low, Above-High|Rest]
    ->  Word is Low \/ High << (Above - Offset),
        Fewer = [Offset-Word|More],
        join_neighbours(Rest, More)
    ;   Fewer = Words
    ).

%!  keyed_sets(+Placed:list(pair), -Sets:list(pair)) is det.
%
%   Placed has Key-Position, by rising position, and Sets has Key-Set for each key.

keyed_sets(Placed, Sets) :-
    keysort(Placed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(group_set, Groups, Sets).

group_set(Key-Positions, Key-Set) :-
    positions_bits(Positions, Set).

%!  placed_values(+Values:list, -Placed:list(pair)) is det.
%
%   Placed has Value-Position, counted from 0, for each value that is known. A number is plain.

placed_values(Values, Placed) :-
    placed_values(Values, 0, Placed).

placed_values([], _, []).
placed_values([Value|Values], Position, Placed) :-
    (   Value = cts(Number)
    ->  Placed = [Number-Position|Rest]
    ;   Value == '?'
    ->  Placed = Rest
    ;   Placed = [Value-Position|Rest]
    ),
    Next is Position + 1,
    placed_values(Values, Next, Rest).

%!  union_of(+Sets:list(nonneg), -Union:nonneg) is det.

union_of(Sets, Union) :-
    foldl(union, Sets, 0, Union).

union(Set, Union0, Union) :-
    Union is Union0 \/ Set.

%!  bits_positions(+Bits:nonneg, -Positions:list(nonneg)) is det.

bits_positions(Bits, Positions) :-
    positions(Bits, 0, Positions, []).

positions(Bits, Offset, Positions, Rest) :-
    (   Bits == 0
    ->  Positions = Rest
    ;   Lowest is lsb(Bits),
        Span is msb(Bits) - Lowest,
        Start is Offset + Lowest,
        (   Span < 55
        ->  Word is Bits >> Lowest,
            word_positions(Word, Start, Positions, Rest)
        ;   Half is (Span + 1) >> 1,
            Low is (Bits >> Lowest) /\ ((1 << Half) - 1),
            High is Bits >> (Lowest + Half),
            Middle is Start + Half,
            positions(Low, Start, Positions, Upper),
            positions(High, Middle, Upper, Rest)
        )
    ).

word_positions(Word, Offset, Positions, Rest) :-
    (   Word == 0
    ->  Positions = Rest
    ;   Position is Offset + lsb(Word),
        Positions = [Position|More],
        Others is Word /\ (Word - 1),
        word_positions(Others, Offset, More, Rest)
    ).

%!  add_fractions(+Fractions, +Bits, +Weight0:number, -Weight:number) is det.
%
%   Fractions has Weight-Set for some sets of rows. Weight adds that of those in Bits.

add_fractions([], _, Weight, Weight).
add_fractions([Each-Members|Fractions], Bits, Weight0, Weight) :-
    Weight1 is Weight0 + Each * popcount(Members /\ Bits),
    add_fractions(Fractions, Bits, Weight1, Weight).
