:- module(pyid3_teacher,
          [ made_up_rows/3,             % +Seed, +Rows, -MadeUp
            taught/5                    % +Board0, +Real, +MadeUp, -Errors, -Board
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth0/3, numlist/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module('../../data/bitset', [bits_positions/2, keyed_sets/2, positions_bits/2]).
:- use_module('../../search/cases', [draws/3]).
:- use_module('../../target/weights', [majority/3, sum_by_key/2]).
:- use_module('../../workers', [report_progress/2, shared_out/4, with_workers/4]).
:- use_module(search, [greedy_tree/4]).
:- use_module(splits, [parted/4, ranked_splits/4]).
:- set_prolog_flag(optimise, true).

/** <module> A forest that teaches the small tree

Deep in a tree, a small table has too few rows left to tell a good test from a lucky one.
A forest is better at the table than any small tree, so it labels many made-up rows, and
the search learns from those as well.
*/

trees(32).
most_rows(6000).

%!  made_up_rows(+Seed:integer, +Rows:list, -MadeUp:list) is det.
%
%   A made-up row is a real one with a quarter of its values from another, which half the
%   time is of the same class. There are up to ten for each real row, with no class yet.

made_up_rows(Seed, Rows, MadeUp) :-
    length(Rows, Real),
    most_rows(Most),
    Count is min(10 * Real, Most - Real),
    compound_name_arguments(All, rows, Rows),
    keysort(Rows, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(class_array, Groups, ByClass),
    findall(0-Values, ( between(1, Count, Nth), made_up(Seed, All, ByClass, Nth, Values) ), MadeUp).

class_array(Class-Examples, Class-Array) :-
    findall(Class-Values, member(Values, Examples), Rows),
    compound_name_arguments(Array, rows, Rows).

made_up(Seed, All, ByClass, Nth, Values) :-
    compound_name_arity(All, _, Real),
    Base is 1 + Nth * 7919 mod Real,
    arg(Base, All, Class-Own),
    compound_name_arguments(Own, Name, Cells),
    length([_, _, _|Cells], Count),
    draws([Seed, Nth], Count, [_, Coin, Pick|Draws]),
    (   Coin < 0.5
    ->  memberchk(Class-Donors, ByClass)
    ;   Donors = All
    ),
    compound_name_arity(Donors, _, Size),
    Place is 1 + floor(Pick * Size),
    arg(Place, Donors, _-Donor),
    compound_name_arguments(Donor, _, Others),
    mixed(Draws, Cells, Others, Mixed),
    compound_name_arguments(Values, Name, Mixed).

mixed([], [], [], []).
mixed([Draw|Draws], [Own|Cells], [Other|Others], [Cell|Mixed]) :-
    ( Draw < 0.25 -> Cell = Other ; Cell = Own ),
    mixed(Draws, Cells, Others, Mixed).

%!  taught(+Board0, +Real:integer, +MadeUp:integer, -Errors:integer, -Board) is det.
%
%   Board has classes for the set of MadeUp rows too, by the vote of a forest grown on the
%   set of Real rows. The trees that had not seen a real row get Errors of them wrong.

taught(Board0, Real, MadeUp, Errors, Board) :-
    get_dict(columns, Board0, Columns),
    exclude(is_compound, Columns, Simple),
    put_dict(_{charge: 0, least: 3, columns: Simple}, Board0, Lenient),
    trees(Count),
    numlist(1, Count, Numbers),
    get_dict(settings, Board0, Settings),
    get_dict(jobs, Settings, Jobs),
    with_workers(Jobs, Lenient, Workers,
                 shared_out(Workers, tree_votes(Real, MadeUp), Numbers, ByTree)),
    findall(Position-(Class-1),
            ( member(Votes, ByTree),
              member(Class-Set, Votes),
              bits_positions(Set, Positions),
              member(Position, Positions)
            ),
            Ballots),
    keysort(Ballots, Sorted),
    group_pairs_by_key(Sorted, ByRow),
    maplist(winner, ByRow, Placed),
    keyed_sets(Placed, Voted),
    get_dict(classes, Board0, Classes0),
    foldl(with_votes(Voted, MadeUp), Classes0, Classes, 0, Right),
    Errors is popcount(Real) - Right,
    put_dict(classes, Board0, Classes, Board).

% Sums and pairs were chosen with all the rows in view, so they would make the trees alike.
is_compound(cuts(_, _, Bits)) :-
    Bits > 0.

tree_votes(Real, MadeUp, Board, Number, Votes) :-
    trees(Count),
    report_progress(teaching, Number / Count),
    forest_tree(Board, Real, Number, Seen, Tree),
    Unseen is (Real xor Seen) \/ MadeUp,
    findall(Class-Set, vote(Tree, Unseen, Class, Set), Votes).

forest_tree(Board, Real, Number, Seen, Tree) :-
    get_dict(settings, Board, Settings),
    get_dict(seed, Settings, Seed),
    Size is popcount(Real),
    draws([Seed, 0, Number], Size, Draws),
    findall(Position, ( nth0(Position, Draws, Draw), Draw < 0.7 ), Positions),
    positions_bits(Positions, Seen),
    greedy_tree(random_splits(Board, Seed-Number), Board, [at(Seen, 0)-Tree], 127).

:- public random_splits/4.

% Each node chooses among a few of the columns, so that the trees differ.
random_splits(Board, Seed-Number, Set, Splits) :-
    get_dict(columns, Board, Columns),
    length(Columns, Width),
    Place is Set mod 1000003,
    draws([Seed, Number, Place], Width, Draws),
    pairs_keys_values(Keyed, Draws, Columns),
    keysort(Keyed, Shuffled),
    pairs_values(Shuffled, InTurn),
    Few is ceiling(sqrt(Width)) + 1,
    first_useful(InTurn, Few, Board, Set, Splits).

first_useful(Columns, Few, Board, Set, Splits) :-
    length(Some, Few),
    (   append(Some, Others, Columns)
    ->  ranked_splits(Board, Some, Set, Found),
        (   Found = [Gain-_|_],
            Gain > 1.0e-9
        ->  Splits = Found
        ;   first_useful(Others, Few, Board, Set, Splits)
        )
    ;   ranked_splits(Board, Columns, Set, Splits)
    ).

% Tree gives Class to the rows of Set, which are among Rows.
vote(tip(Weights), Rows, Class, Rows) :-
    majority(Weights, Class, _).
vote(node(_, Split, [First, Second]), Rows, Class, Set) :-
    parted(Split, Rows, Yes, No),
    (   vote(First, Yes, Class, Set)
    ;   vote(Second, No, Class, Set)
    ).

winner(Position-Votes, Class-Position) :-
    sum_by_key(Votes, Totals),
    majority(Totals, Class, _).

with_votes(Voted, MadeUp, Class-Real, Class-Set, Right0, Right) :-
    ( memberchk(Class-Chosen, Voted) -> true ; Chosen = 0 ),
    Set is Real \/ (Chosen /\ MadeUp),
    Right is Right0 + popcount(Real /\ Chosen).
