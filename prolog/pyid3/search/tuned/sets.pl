:- module(pyid3_sets,
          [ whole_sets/2,               % +Strata, -Sets
            sets_weights/3,             % +Sets, -Weights, -Count
            sets_cost/2,                % +Sets, -Cost
            set_mask/3,                 % +Strata, +Set, -Mask
            mask_union/2,               % +Masks, -Union
            masks_combined/4,           % +Operator, +Mask1, +Mask2, -Mask
            masked_weights/3,           % +Sets, +Mask, -Weights
            parted/4,                   % +Mask, -Inside, +Sets, -Outside
            scaled_sets/4,              % +Sets0, +Share, +Unit, -Sets
            merged_sets/2,              % +Lots, -Sets
            sets_rows/3,                % +Sets, +Store, -Rows
            rows_sets/2,                % +Rows, -Sets
            reweighted/3,               % +Row0, +Weight, -Row
            rows_weights/2,             % +Rows, -Statistics
            rows_targets/2              % +Rows, -Pairs
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, append/3, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, transpose_pairs/2]).
:- use_module('../../data/bitset', [add_fractions/4, bits_positions/2, keyed_sets/2]).
:- use_module('../../target/objective', [targets_statistics/2]).
:- use_module('../../target/weights', [sum_by_key/2, weight_share/4]).
:- use_module(inline).
:- set_prolog_flag(optimise, true).

/** <module> Two ways to hold coded cases: as bit sets and as rows

The rows of a table are sorted by class, and each class numbers its own from 0, so that counting
a class touches only its own rows. _Strata_ has Offset-Ones for each class: where its rows start,
and the set of them all. A _mask_ has a set of rows for each class, or is `none`.

Sets has class(Class, Weight, Groups) for each class present. Groups has Each-Members for the
rows that weigh Each. Mostly there is one group, of weight 1.

A row is row(Class, Weight, Position, Code, ...). Lists of rows are kept sorted by class. A numeric
target stands in the place of Class, and its cases are only ever held as rows.
*/

%!  whole_sets(+Strata, -Sets) is det.
%
%   Sets has every row, with weight 1.

whole_sets(Strata, Sets) :-
    findall(class(Class, Size, [1-Ones]),
            ( nth1(Class, Strata, _-Ones), Ones > 0, Size is popcount(Ones) ),
            Sets).

%!  sets_weights(+Sets, -Weights, -Count:integer) is det.
%
%   Sets holds Count rows, with these class Weights.

sets_weights([], [], 0).
sets_weights([class(Class, Weight, Groups)|Sets], [Class-Weight|Weights], Count) :-
    sets_weights(Sets, Weights, Others),
    (   Groups = [1-_]
    ->  Count is Others + integer(Weight)
    ;   foldl(add_members, Groups, Others, Count)
    ).

add_members(_-Members, Count0, Count) :-
    Count is Count0 + popcount(Members).

%!  sets_cost(+Sets, -Cost:float) is det.
%
%   Counting Sets under one mask takes about as long as visiting Cost rows. A
%   set pays for its width, however few rows it holds.

sets_cost([], 1).
sets_cost([class(_, _, [_-Members|Groups])|Sets], Cost) :-
    sets_cost(Sets, Others),
    ( Groups == [] -> More = 0 ; length(Groups, More) ),
    Cost is Others + (1 + More) * (0.6 + msb(Members) / 17000.0).

%!  set_mask(+Strata, +Set:nonneg, -Mask) is det.
%!  mask_union(+Masks:list, -Union) is det.
%!  masks_combined(+Operator, +Mask1, +Mask2, -Mask) is det.
%
%   Set numbers the rows of all the classes together. Operator is one on bits.

set_mask(Strata, Set, Mask) :-
    maplist(slice(Set), Strata, Slices),
    compound_name_arguments(Mask, mask, Slices).

slice(Set, Offset-Ones, Slice) :-
    Slice is Set >> Offset /\ Ones.

mask_union(Masks, Union) :-
    (   exclude(==(none), Masks, [First|Others])
    ->  foldl(masks_combined(\/), Others, First, Union)
    ;   Union = none
    ).

masks_combined(Operator, Mask1, Mask2, Mask) :-
    Both =.. [Operator, A, B],
    findall(Bits, ( arg(Class, Mask1, A), arg(Class, Mask2, B), Bits is Both ), Slices),
    compound_name_arguments(Mask, mask, Slices).

%!  masked_weights(+Sets, +Mask:compound, -Weights) is det.
%
%   Weights are the class weights of the rows of Sets inside Mask.

masked_weights([], _, []).
masked_weights([class(Class, _, [Each-Members|Groups])|Sets], Mask, Weights) :-
    arg(Class, Mask, Bits),
    First is Each * popcount(Members /\ Bits),
    ( Groups == [] -> Weight = First ; add_fractions(Groups, Bits, First, Weight) ),
    ( Weight > 0 -> Weights = [Class-Weight|Rest] ; Weights = Rest ),
    masked_weights(Sets, Mask, Rest).

%!  parted(+Mask, -Inside, +Sets, -Outside) is det.

parted(Mask, Inside, Sets, Outside) :-
    (   Mask \== none,
        Sets = [class(Class, Total, Groups)|Others]
    ->  arg(Class, Mask, Bits),
        parted_groups(Groups, Bits, In, Out, 0, Weight),
        Left is Total - Weight,
        ( In == [] -> Inside = Ins ; Inside = [class(Class, Weight, In)|Ins] ),
        ( Out == [] -> Outside = Outs ; Outside = [class(Class, Left, Out)|Outs] ),
        parted(Mask, Ins, Others, Outs)
    ;   Inside = [],
        Outside = Sets
    ).

parted_groups([], _, [], [], Weight, Weight).
parted_groups([Each-Members|Groups], Bits, Inside, Outside, Weight0, Weight) :-
    In is Members /\ Bits,
    (   In == 0
    ->  Outside = [Each-Members|Outs],
        parted_groups(Groups, Bits, Inside, Outs, Weight0, Weight)
    ;   Inside = [Each-In|Ins],
        Out is Members xor In,
        ( Out == 0 -> Outside = Outs ; Outside = [Each-Out|Outs] ),
        Weight1 is Weight0 + Each * popcount(In),
        parted_groups(Groups, Bits, Ins, Outs, Weight1, Weight)
    ).

%!  scaled_sets(+Sets0, +Share:number, +Unit:float, -Sets) is det.
%!  merged_sets(+Lots:list, -Sets) is det.

scaled_sets(Sets0, Share, Unit, Sets) :-
    convlist(scaled_class(Share, Unit), Sets0, Sets).

scaled_class(Share, Unit, class(Class, _, Groups0), Scaled) :-
    convlist(scaled_group(Share, Unit), Groups0, Groups),
    groups_class(Class, Groups, Scaled).

scaled_group(Share, Unit, Each-Members, Part-Members) :-
    weight_share(Each, Share, Unit, Part),
    Part > 0.

merged_sets(Lots, Sets) :-
    append(Lots, All),
    sort(1, @=<, All, ByClass),
    merged_classes(ByClass, Sets).

merged_classes([], []).
merged_classes([class(Class, Weight, Own)|Later], Sets) :-
    (   Later = [class(Class, _, More)|Others]
    ->  append(Own, More, Groups),
        groups_class(Class, Groups, Both),
        merged_classes([Both|Others], Sets)
    ;   Sets = [class(Class, Weight, Own)|Rest],
        merged_classes(Later, Rest)
    ).

% Fails if there are no rows. Groups of one weight are joined, unless a row is in both.
groups_class(Class, Groups, class(Class, Weight, Joined)) :-
    keysort(Groups, [First|Sorted]),
    coalesced(Sorted, First, Joined),
    add_fractions(Joined, -1, 0, Weight).

coalesced([], Group, [Group]).
coalesced([Next-More|Groups], Each-Members, Joined) :-
    (   Next =:= Each,
        Members /\ More =:= 0
    ->  Both is Members \/ More,
        coalesced(Groups, Next-Both, Joined)
    ;   Joined = [Each-Members|Rest],
        coalesced(Groups, Next-More, Rest)
    ).

%!  sets_rows(+Sets, +Store, -Rows:list) is det.
%
%   Store is store(Strata, Stored). That has each row of the table as an argument, or is
%   packed(Text, Width) with a character for each code.

sets_rows(Sets, Store, Rows) :-
    foldl(class_rows(Store), Sets, Rows, []).

class_rows(store(Strata, Stored), class(Class, _, Groups), Rows, Rest) :-
    nth1(Class, Strata, Offset-_),
    foldl(group_rows(Stored, Offset, Class), Groups, Rows, Rest).

group_rows(Stored, Offset, Class, Each-Members, Rows, Rest) :-
    bits_positions(Members, Positions),
    position_rows(Positions, Stored, Offset, Class, Each, Rows, Rest).

position_rows([], _, _, _, _, Rest, Rest).
position_rows([Position|Positions], Stored, Offset, Class, Weight, [Row|Rows], Rest) :-
    (   Stored = packed(Text, Width)
    ->  Start is (Offset + Position) * Width,
        sub_string(Text, Start, Width, _, Cells),
        string_codes(Cells, Codes),
        compound_name_arguments(Row, row, [Class, Weight, Position|Codes])
    ;   Index is Offset + Position + 1,
        arg(Index, Stored, Listed),
        ( row_weight(Listed, Weight) -> Row = Listed ; reweighted(Listed, Weight, Row) )
    ),
    position_rows(Positions, Stored, Offset, Class, Weight, Rows, Rest).

%!  rows_sets(+Rows:list, -Sets) is semidet.
%
%   Fails for a numeric target, or if a class has too many different weights to be worth it.

rows_sets(Rows, Sets) :-
    maplist(placed, Rows, Placed),
    group_pairs_by_key(Placed, ByClass),
    maplist(class_set, ByClass, Sets).

placed(Row, Class-(Position-Weight)) :-
    row_class(Row, Class),
    integer(Class),
    row_position(Row, Position),
    row_weight(Row, Weight).

class_set(Class-Weighted, Set) :-
    sum_by_key(Weighted, Distinct),     % parts of one row may have met again
    transpose_pairs(Distinct, ByWeight),
    sort(1, @<, ByWeight, Kinds),
    length(Kinds, Count),
    Count =< 32,
    keyed_sets(ByWeight, Groups),
    groups_class(Class, Groups, Set).

%!  reweighted(+Row0, +Weight:number, -Row) is det.
%!  rows_weights(+Rows:list, -Statistics) is det.
%!  rows_targets(+Rows:list, -Pairs:list(pair)) is det.

reweighted(Row0, Weight, Row) :-
    duplicate_term(Row0, Row),
    setarg(2, Row, Weight).

rows_weights([], []).
rows_weights([Row|Rows], Statistics) :-
    row_class(Row, Class),
    (   integer(Class)
    ->  class_weights([Row|Rows], Class, 0, Statistics)
    ;   rows_targets([Row|Rows], Pairs),
        targets_statistics(Pairs, Statistics)
    ).

class_weights([], Class, Sum, [Class-Sum]).
class_weights([Row|Rows], Class0, Sum0, Weights) :-
    row_class(Row, Class),
    row_weight(Row, Weight),
    (   Class == Class0
    ->  Sum is Sum0 + Weight,
        class_weights(Rows, Class, Sum, Weights)
    ;   Weights = [Class0-Sum0|Rest],
        class_weights(Rows, Class, Weight, Rest)
    ).

rows_targets([], []).
rows_targets([Row|Rows], [Class-Weight|Pairs]) :-
    row_class(Row, Class),
    row_weight(Row, Weight),
    rows_targets(Rows, Pairs).
