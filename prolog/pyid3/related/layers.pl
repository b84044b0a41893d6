:- module(pyid3_layers,
          [ first_layer/2,              % +Examples, -Layers
            parent_layers/4,            % +Link, +Time, +Layers0, -Layers
            children_layers/4,          % +Link, +Time, +Layers0, -Layers
            layers_layout/4,            % +Layers, -Shape, -Rows, -Layout
            layers_cells/3              % +Layers, +Operand, -Cells
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module(library(pairs), [ group_pairs_by_key/2, map_list_to_pairs/3, pairs_keys/2,
                                pairs_keys_values/3 ]).
:- use_module('../core/satisfies', [getattr/3]).
:- use_module('../data/bitset', [positions_bits/2]).
:- use_module(joins, [joined_time/4, joined_value/4]).
:- use_module(planes, [lane_offset/3]).
:- use_module(times, [time_since/3]).
:- set_prolog_flag(optimise, true).

/** <module> The joined rows of some examples, laid out in layers

The first _layer_ has a place for the first joined row of each example, the next for the second,
and so on. So with Width examples, a row's Position is Layer * Width + Example.

    Layers ::= layers(Count-Width, Rows, Offsets, [Position-[Example, Row, ...], ...])

Rows is the set of the positions that are filled. The joined rows are in the order of their
Offsets, which are those of lane_offset/3.
*/

most_places(524_288).
few_places(65_536).

%!  first_layer(+Examples:list, -Layers) is det.

first_layer(Examples, Layers) :-
    foldl(first_row, Examples, Joined, 0, Width),
    laid(1-Width, Joined, Layers).

first_row(Example, Position-[Example], Position, Next) :-
    Next is Position + 1.

laid(Count-Width, Joined, layers(Count-Width, Rows, Offsets, InOrder)) :-
    pairs_keys(Joined, Positions),
    msort(Positions, Rising),
    positions_bits(Rising, Rows),
    Size is Count * Width,
    maplist(lane_offset(Size), Positions, Lanes),
    pairs_keys_values(Pairs, Lanes, Joined),
    keysort(Pairs, Sorted),
    pairs_keys_values(Sorted, Offsets, InOrder).

%!  parent_layers(+Link, +Time, +Layers0, -Layers) is semidet.
%!  children_layers(+Link, +Time, +Layers0, -Layers) is semidet.
%
%   Layers go one step further, by Link, to the rows that can be seen. Time is their since/2, or
%   `none`. Both fail if there are no such rows. A parent takes the place of its child.

parent_layers(Link, Time, layers(Shape, _, _, Joined0), Layers) :-
    convlist(with_parent(Link, Time), Joined0, Joined),
    Joined = [_|_],
    laid(Shape, Joined, Layers).

with_parent(Link, Time, Position-Before, Position-Joined) :-
    seen_rows(Link, Time, Before, [_-Row|_]),
    append(Before, [Row], Joined).

children_layers(Link, Time, layers(_-Width, _, _, Joined0), Layers) :-
    most_places(Places),
    Most is max(1, Places // Width),
    foldl(with_children(Link, Time, Width, Most), Joined0, Pairs, []),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, ByExample),
    layer_count(ByExample, Width, Most, Count),
    foldl(stacked(Count-Width), ByExample, Joined, []),
    laid(Count-Width, Joined, Layers).

with_children(Link, Time, Width, Most, Position-Before) -->
    { Example is Position mod Width,
      seen_rows(Link, Time, Before, Seen),
      first_few(Most, Seen, Rows)
    },
    foldl(child(Example, Before), Rows).

child(Example, Before, Rank-Row) -->
    { append(Before, [Row], Joined) },
    [Example-(Rank-Joined)].

% Rows has Rank-Row. If some must be left out, the latest are kept, or else any at random.
seen_rows(Link, Time, [Example|Before], Rows) :-
    joined_value(Link, Example, Before, Related),
    (   \+ is_list(Related)
    ->  Rows = []
    ;   Time = since(Then, Now)
    ->  joined_time(Example, [], Now, AsOf),
        Then =.. [Type, field(_, M)],
        convlist(aged(Type, M, AsOf), Related, Rows)
    ;   map_list_to_pairs(own_hash, Related, Rows)
    ).

aged(Type, M, AsOf, Row, Age-Row) :-
    getattr(M, Row, Cell),
    Time =.. [Type, Cell],
    time_since(Time, AsOf, cts(Age)).

own_hash(Row, Hash) :-
    term_hash(Row, 4, 0xffffff, Hash).

first_few(Most, Ranked, Few) :-
    length(Ranked, Length),
    (   Length =< Most
    ->  Few = Ranked
    ;   msort(Ranked, Sorted),
        length(Few, Most),
        append(Few, _, Sorted)
    ).

% Where it would cost much, the one example in a hundred with the most rows does not keep them all.
layer_count(ByExample, Width, Most, Count) :-
    findall(Size, ( member(_-Rows, ByExample), length(Rows, Size) ), Sizes),
    sort(0, @>=, Sizes, Falling),
    Falling = [Greatest|_],
    few_places(Few),
    Rank is Width // 100,
    ( nth0(Rank, Falling, Usual) -> true ; Usual = 1 ),
    Count is min(min(Greatest, Most), max(Usual, Few // Width)).

stacked(Count-Width, Example-Ranked, Joined, Rest) :-
    first_few(Count, Ranked, Rows),
    foldl(in_layer(Width), Rows, Joined-Example, Rest-_).

in_layer(Width, _-Row, [Position-Row|Joined]-Position, Joined-Next) :-
    Next is Position + Width.

%!  layers_layout(+Layers, -Shape, -Rows:integer, -Layout) is det.
%
%   Shape is Count-Width, and Layout is as sliced_column/5 takes it.

layers_layout(layers(Count-Width, Rows, Offsets, _), Count-Width, Rows, Size-Offsets) :-
    Size is Count * Width.

%!  layers_cells(+Layers, +Operand, -Cells:list) is det.
%
%   Cells has the value of Operand in each joined row. Besides those of a query, it may be
%
%     - window(Since), the length of the shortest round window that the row lies in
%     - versus(Field, attr(N)), how that compares with the example's own value: -1, 0 or 1

layers_cells(layers(_, _, _, Joined), Operand, Cells) :-
    cell_goal(Operand, Example, Rows, Cell, Goal),
    findall(Cell, ( member(_-[Example|Rows], Joined), Goal ), Cells).

cell_goal(Operand, Example, Rows, Cell, Goal) :-
    (   Operand = since(Then, Now)
    ->  maplist(joined_time(Example, Rows), [Then, Now], [Time, AsOf]),
        Goal = time_since(Time, AsOf, Cell)
    ;   Operand = window(Since)
    ->  cell_goal(Since, Example, Rows, cts(Age), Aged),
        Goal = (Aged, window(Age, Cell))
    ;   Operand = versus(Field, Own)
    ->  joined_value(Field, Example, Rows, A),
        joined_value(Own, Example, Rows, B),
        Goal = order(A, B, Cell)
    ;   joined_value(Operand, Example, Rows, Cell),
        Goal = true
    ).

window(Age, cts(Seconds)) :-
    (   member(Days, [1r24, 1r4, 1, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1825]),
        Seconds is Days * 86400,
        Age =< Seconds
    ->  true
    ;   Seconds = 1.0e300
    ).

order(A, B, Order) :-
    (   ( A == '?' ; B == '?' )
    ->  Order = '?'
    ;   A = cts(X), B = cts(Y)
    ->  ( X < Y -> Order = -1 ; X > Y -> Order = 1 ; Order = 0 )
    ;   ( A == B -> Order = 0 ; Order = 1 )
    ).
