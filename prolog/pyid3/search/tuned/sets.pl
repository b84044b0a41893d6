:- module(pyid3_sets,
          [ sets_weights/3,             % +Sets, -Weights, -Count
            sets_cost/2,                % +Sets, -Cost
            sifted/4,                   % +Sets, +Side, +Mask, -Kept
            masked_weights/3,           % +Sets, +Mask, -Weights
            known_sets/3,               % +UnknownMask, +Sets, -Known
            unknown_weights/3,          % +UnknownMask, +Sets, -Weights
            mask_union/3,               % +Mask1, +Mask2, -Mask
            scaled_sets/4,              % +Sets0, +Share, +Unit, -Sets
            merged_sets/3,              % +Sets1, +Sets2, -Sets
            sets_rows/3,                % +Sets, +Store, -Rows
            rows_sets/2,                % +Rows, -Sets
            reweighted/3,               % +Row0, +Weight, -Row
            rows_weights/2,             % +Rows, -Statistics
            rows_targets/2              % +Rows, -Pairs
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, select/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, transpose_pairs/2]).
:- use_module('../../data/bitset', [add_fractions/4, bits_positions/2, positions_bits/2]).
:- use_module('../../target/weights', [sum_by_key/2, weight_share/4]).
:- use_module(records).
:- set_prolog_flag(optimise, true).

/** <module> Two ways to hold coded cases: as bit sets and as rows

Sets has class(Class, Weight, Whole, Fractions) for each class present. Whole
is the set of its rows of weight 1, and Fractions has Weight-Bits for the rest.

A row is row(Class, Weight, Position, Code, ...), where Position counts from 0
within the class. Lists of rows are kept sorted by class. A numeric target stands in the place of
Class, and its cases are only ever held as rows.
*/

%!  sets_weights(+Sets, -Weights, -Count:integer) is det.
%
%   Sets holds Count rows, with these class Weights.

sets_weights(Sets, Weights, Count) :-
    foldl(add_class, Sets, Weights, 0, Count).

add_class(class(Class, Weight, Whole, Fractions), Class-Weight, Count0, Count) :-
    (   Fractions == []
    ->  Count is Count0 + Weight
    ;   foldl(add_members, [1-Whole|Fractions], Count0, Count)
    ).

add_members(_-Bits, Count0, Count) :-
    Count is Count0 + popcount(Bits).

%!  sets_cost(+Sets, -Cost:float) is det.
%
%   Counting Sets under one mask takes about as long as visiting Cost rows. A
%   set pays for its width, however few rows it holds.

sets_cost(Sets, Cost) :-
    foldl(add_cost, Sets, 1, Cost).

add_cost(class(_, _, Whole, Fractions), Cost0, Cost) :-
    (   Fractions = [_-Bits|_]
    ->  length(Fractions, Count),
        Cost is Cost0 + (Count + 1) * (0.6 + msb(Bits) / 17000.0)
    ;   Cost is Cost0 + 0.6 + msb(Whole) / 17000.0
    ).

%!  sifted(+Sets, +Side, +Mask, -Kept) is det.
%
%   Kept has the rows of Sets that are `inside` or `outside` Mask.

sifted([], _, _, []).
sifted([class(Class, _, Whole0, Fractions0)|Sets], Side, Mask, Kept) :-
    arg(Class, Mask, Bits),
    sift(Side, Whole0, Bits, Whole),
    Count is popcount(Whole),
    sifted_fractions(Fractions0, Side, Bits, Fractions, Count, Weight),
    (   Weight == 0
    ->  Kept = Rest
    ;   Kept = [class(Class, Weight, Whole, Fractions)|Rest]
    ),
    sifted(Sets, Side, Mask, Rest).

sift(inside, Members, Bits, Kept) :-
    Kept is Members /\ Bits.
sift(outside, Members, Bits, Kept) :-
    Kept is Members xor (Members /\ Bits).

sifted_fractions([], _, _, [], Weight, Weight).
sifted_fractions([Each-Members|Fractions0], Side, Bits, Fractions, Weight0, Weight) :-
    sift(Side, Members, Bits, Kept),
    (   Kept == 0
    ->  sifted_fractions(Fractions0, Side, Bits, Fractions, Weight0, Weight)
    ;   Fractions = [Each-Kept|Rest],
        Weight1 is Weight0 + Each * popcount(Kept),
        sifted_fractions(Fractions0, Side, Bits, Rest, Weight1, Weight)
    ).

%!  masked_weights(+Sets, +Mask, -Weights) is det.
%
%   Weights are the class weights of the rows of Sets inside Mask.

masked_weights([], _, []).
masked_weights([class(Class, _, Whole, Fractions)|Sets], Mask, Weights) :-
    arg(Class, Mask, Bits),
    Count is popcount(Whole /\ Bits),
    ( Fractions == [] -> Weight = Count ; add_fractions(Fractions, Bits, Count, Weight) ),
    (   Weight > 0
    ->  Weights = [Class-Weight|Rest]
    ;   Weights = Rest
    ),
    masked_weights(Sets, Mask, Rest).

%!  known_sets(+UnknownMask, +Sets, -Known) is det.
%!  unknown_weights(+UnknownMask, +Sets, -Weights) is det.
%
%   A column that has no unknown values has `all_known` in place of their mask.

known_sets(Mask, Sets, Known) :-
    ( Mask == all_known -> Known = Sets ; sifted(Sets, outside, Mask, Known) ).

unknown_weights(Mask, Sets, Weights) :-
    ( Mask == all_known -> Weights = [] ; masked_weights(Sets, Mask, Weights) ).

%!  mask_union(+Mask1, +Mask2, -Mask) is det.

mask_union(Mask1, Mask2, Mask) :-
    compound_name_arguments(Mask1, _, Slices1),
    compound_name_arguments(Mask2, _, Slices2),
    maplist(slice_union, Slices1, Slices2, Slices),
    compound_name_arguments(Mask, mask, Slices).

slice_union(Bits1, Bits2, Bits) :-
    Bits is Bits1 \/ Bits2.

%!  scaled_sets(+Sets0, +Share:number, +Unit:float, -Sets) is det.

scaled_sets(Sets0, Share, Unit, Sets) :-
    convlist(scaled_class(Share, Unit), Sets0, Sets).

scaled_class(Share, Unit, class(Class, _, Whole, Fractions), Scaled) :-
    convlist(scaled_group(Share, Unit), [1-Whole|Fractions], Groups),
    groups_class(Class, Groups, Scaled).

scaled_group(Share, Unit, Each-Members, Part-Members) :-
    Members \== 0,
    weight_share(Each, Share, Unit, Part),
    Part > 0.

% Fails if there are no rows. Groups of one weight are joined where they can be.
groups_class(Class, Groups, class(Class, Weight, Whole, Fractions)) :-
    keysort(Groups, [First|Sorted]),
    coalesced(Sorted, First, Joined),
    (   select(Each-Members, Joined, Others),
        Each =:= 1
    ->  Whole = Members,
        Fractions = Others
    ;   Whole = 0,
        Fractions = Joined
    ),
    Count is popcount(Whole),
    add_fractions(Fractions, -1, Count, Weight).

coalesced([], Group, [Group]).
coalesced([Next-More|Groups], Each-Members, Joined) :-
    (   Next =:= Each,
        Members /\ More =:= 0
    ->  Both is Members \/ More,
        coalesced(Groups, Each-Both, Joined)
    ;   Joined = [Each-Members|Rest],
        coalesced(Groups, Next-More, Rest)
    ).

%!  merged_sets(+Sets1, +Sets2, -Sets) is det.

merged_sets(Sets1, Sets2, Sets) :-
    append(Sets1, Sets2, Both),
    sort(1, @=<, Both, ByClass),
    merged_classes(ByClass, Sets).

merged_classes([], []).
merged_classes([A|Later], [Class|Sets]) :-
    (   Later = [B|Others],
        merged_class(A, B, Class)
    ->  merged_classes(Others, Sets)
    ;   Class = A,
        merged_classes(Later, Sets)
    ).

merged_class(class(Class, _, WholeA, FractionsA), class(Class, _, WholeB, FractionsB), Both) :-
    append([1-WholeA, 1-WholeB|FractionsA], FractionsB, Groups),
    groups_class(Class, Groups, Both).

%!  sets_rows(+Sets, +Store, -Rows:list) is det.

sets_rows(Sets, Store, Rows) :-
    foldl(class_rows(Store), Sets, Rows, []).

class_rows(Store, class(Class, _, Whole, Fractions), Rows, Rest) :-
    foldl(group_rows(Store, Class), [1-Whole|Fractions], Rows, Rest).

group_rows(Store, Class, Each-Members, Rows, Rest) :-
    bits_positions(Members, Positions),
    position_rows(Positions, Store, Class, Each, Rows, Rest).

position_rows([], _, _, _, Rest, Rest).
position_rows([Position|Positions], Store, Class, Weight, [Row|Rows], Rest) :-
    stored_row(Store, Class, Position, Stored),
    (   Weight == 1
    ->  Row = Stored
    ;   reweighted(Stored, Weight, Row)
    ),
    position_rows(Positions, Store, Class, Weight, Rows, Rest).

stored_row(store(Offsets, Stored), Class, Position, Row) :-
    arg(Class, Offsets, Offset),
    (   Stored = packed(Text, Width)
    ->  Start is (Offset + Position) * Width,
        sub_string(Text, Start, Width, _, Cells),
        string_codes(Cells, Codes),
        compound_name_arguments(Row, row, [Class, 1, Position|Codes])
    ;   Index is Offset + Position + 1,
        arg(Index, Stored, Row)
    ).

%!  reweighted(+Row0, +Weight:number, -Row) is det.

reweighted(Row0, Weight, Row) :-
    duplicate_term(Row0, Row),
    setarg(2, Row, Weight).

%!  rows_weights(+Rows:list, -Statistics) is det.
%!  rows_targets(+Rows:list, -Pairs:list(pair)) is det.

rows_weights([], []).
rows_weights([Row|Rows], Weights) :-
    row_class(Row, Class),
    (   integer(Class)
    ->  row_weight(Row, Weight),
        rows_weights(Rows, Class, Weight, Weights)
    ;   rows_targets([Row|Rows], Pairs),
        once(pyid3:target_statistics(Pairs, Weights))
    ).

rows_targets([], []).
rows_targets([Row|Rows], [Class-Weight|Pairs]) :-
    row_class(Row, Class),
    row_weight(Row, Weight),
    rows_targets(Rows, Pairs).

rows_weights([], Class, Sum, [Class-Sum]).
rows_weights([Row|Rows], Class0, Sum0, Weights) :-
    row_class(Row, Class),
    row_weight(Row, Weight),
    (   Class == Class0
    ->  Sum is Sum0 + Weight,
        rows_weights(Rows, Class, Sum, Weights)
    ;   Weights = [Class0-Sum0|Rest],
        rows_weights(Rows, Class, Weight, Rest)
    ).

%!  rows_sets(+Rows:list, -Sets) is semidet.
%
%   Fails if the rows of a class have too many different weights to be worth it.

rows_sets(Rows, Sets) :-
    maplist(placed, Rows, Placed),
    group_pairs_by_key(Placed, ByClass),
    maplist(class_set, ByClass, Sets).

placed(Row, Class-(Position-Weight)) :-
    row_class(Row, Class),
    row_position(Row, Position),
    row_weight(Row, Weight).

class_set(Class-Weighted, Set) :-
    sum_by_key(Weighted, Distinct),     % parts of one row may have met again
    transpose_pairs(Distinct, ByWeight),
    group_pairs_by_key(ByWeight, Grouped),
    length(Grouped, Count),
    Count =< 32,
    maplist(group_bits, Grouped, Groups),
    groups_class(Class, Groups, Set).

group_bits(Each-Positions, Each-Members) :-
    positions_bits(Positions, Members).
