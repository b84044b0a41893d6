:- module(pyid3_synthetic,
          [ mixing/4,                   % +Seed, +Rows, +Count, -Mixing
            with_copies/4,              % +Mixing, +N, +Positions, -Set
            synthetic_rows/3            % +Mixing, +Ns, -Rows
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module('../../data/bitset', [pieces_bits/3, positions_bits/2]).
:- use_module('../../search/cases', [draws/3]).
:- set_prolog_flag(optimise, true).

/** <module> Synthetic rows, which are mixed from the real ones

A synthetic row is a real one, its _base_, with a quarter of its values from another, its _donor_.
Half the time that is of the same class. The synthetic rows come after the real ones.

They are seldom written out. A set of real rows gives the set of all their copies at once:

    Mixing ::= none | mixing(End, Copies, Donated, [Position-(Base-Donor), ...])

A base or a donor is Position-Values. Positions run up to End. Argument P + 1 of Copies is a set
twice that long, with real row P and those based on it, and then those that it is the donor of.
Argument N of Donated is the set of the rows whose attribute N comes from the donor.
*/

%!  mixing(+Seed:integer, +Rows:list, +Count:integer, -Mixing) is det.
%
%   Mixing has Count synthetic rows, for the real Rows of Class-Values.

mixing(Seed, Rows, Count, mixing(End, Copies, Donated, Parents)) :-
    length(Rows, Real),
    End is Real + Count,
    findall(Class-Position, nth0(Position, Rows, Class-_), Placed),
    keysort(Placed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(class_positions, Groups, Alike),
    compound_name_arguments(Table, rows, Rows),
    draws([Seed, 0], Count, Draws),
    foldl(parents(Table-Real, Alike), Draws, Parents, Real, _),
    copies(Parents, Real, End, Copies),
    Rows = [_-Values|_],
    functor(Values, _, Width),
    findall(Set, ( between(1, Width, N), quarter([Seed, N], Real, Count, Set) ), Sets),
    compound_name_arguments(Donated, sets, Sets).

class_positions(Class-List, Class-Positions) :-
    compound_name_arguments(Positions, positions, List).

parents(Table-Real, Alike, Draw, Position-((Base-Own)-(Donor-Given)), Position, Next) :-
    Next is Position + 1,
    Base is Position * 7919 mod Real,
    row_at(Table, Base, Class-Own),
    (   Draw < 0.5
    ->  memberchk(Class-Positions, Alike),
        functor(Positions, _, Size),
        Nth is 1 + floor(2 * Draw * Size),
        arg(Nth, Positions, Donor)
    ;   Donor is floor((2 * Draw - 1) * Real)
    ),
    row_at(Table, Donor, _-Given).

row_at(Table, Position, Row) :-
    Nth is Position + 1,
    arg(Nth, Table, Row).

copies(Parents, Real, End, Copies) :-
    findall(Parent-Bit, (   between(1, Real, Nth), Parent is Nth - 1, Bit = Parent
                        ;   member(Bit-((Parent-_)-_), Parents)
                        ;   member(Position-(_-(Parent-_)), Parents), Bit is End + Position
                        ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    pairs_values(Groups, Lists),
    maplist(positions_bits, Lists, Sets),
    compound_name_arguments(Copies, sets, Sets).

quarter(Seed, Real, Count, Set) :-
    Pieces is Count // 14 + 1,
    draws(Seed, Pieces, Draws),
    maplist(quarter_of_bits, Draws, Words),
    pieces_bits(Words, 14, Bits),
    Set is (Bits /\ ((1 << Count) - 1)) << Real.

quarter_of_bits(Draw, Word) :-
    Bits is floor(Draw * (1 << 28)),
    Word is Bits /\ (Bits >> 14).

%!  with_copies(+Mixing, +N:integer, +Positions:list, -Set:integer) is det.
%
%   Set has the real rows at Positions, and the synthetic ones whose attribute N comes from those.

with_copies(none, _, Positions, Set) :-
    positions_bits(Positions, Set).
with_copies(mixing(End, Copies, Donated, _), N, Positions, Set) :-
    foldl(add_copies(Copies), Positions, 0, Both),
    arg(N, Donated, Given),
    Set is (Both /\ ((1 << End) - 1 - Given)) \/ (Both >> End /\ Given).

add_copies(Copies, Position, Set0, Set) :-
    row_at(Copies, Position, Own),
    Set is Set0 \/ Own.

%!  synthetic_rows(+Mixing, +Ns:list(integer), -Rows:list(pair)) is det.
%
%   Rows has Position-Values, in which only the attributes Ns are filled in.

synthetic_rows(mixing(_, _, Donated, Parents), Ns, Rows) :-
    maplist(synthetic_row(Donated, Ns), Parents, Rows).

synthetic_row(Donated, Ns, Position-((_-Own)-(_-Given)), Position-Values) :-
    functor(Own, Name, Width),
    functor(Values, Name, Width),
    mixed(Ns, Donated, Position, Own, Given, Values).

mixed([], _, _, _, _, _).
mixed([N|Ns], Donated, Position, Own, Given, Values) :-
    arg(N, Donated, Set),
    ( getbit(Set, Position) =:= 1 -> arg(N, Given, Cell) ; arg(N, Own, Cell) ),
    arg(N, Values, Cell),
    mixed(Ns, Donated, Position, Own, Given, Values).
