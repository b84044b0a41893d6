:- module(pyid3_small_distil,
          [ with_mixing/2,              % +Table0, -Table
            distilled/5,                % +Whole, +First, +Useful, -All, -Table
            least_loss/3                % +Table, +Weights, -Loss
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [ foldl/4, foldl/5, foldl/6, include/3, maplist/2, maplist/3,
                                maplist/4 ]).
:- use_module(library(lists), [append/3, member/2, nth0/3, nth1/3, numlist/3, reverse/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../core/grow', [grown_leaves/2]).
:- use_module('../../data/bitset', [ bits_positions/2, keyed_sets/2, pieces_bits/3,
                                     positions_bits/2, union_of/2 ]).
:- use_module('../../data/vectors', [transposed/2]).
:- use_module('../../search/cases', [draws/3]).
:- use_module('../../target/objective', [loss/4]).
:- use_module('../../target/weights', [ banded_moments/3, class_weight/3, majority/3,
                                        total_weight/2 ]).
:- use_module('../../workers', [parallel_maplist/4, report_progress/2]).
:- use_module(table, [class_counts/3, parted/4, ranked_splits/5, source_column/4]).
:- set_prolog_flag(optimise, true).

/** <module> Distillation: synthetic rows, labelled by a random forest

On a small table many tests look good by chance. Further rows make that rarer. A synthetic row is a
real one, its _base_, with a quarter of its values from another, its _donor_. Half the time that is
of the same class. The synthetic rows come after the real ones, and are seldom written out.

The table's `mixing` is mixing(End, Donated, [mix(Position, Base, Donor), ...]). Positions run up to
End. Argument N of Donated is the set of the rows whose attribute N comes from the donor.
*/

forest_size(24).

%!  with_mixing(+Table0, -Table) is det.
%
%   Table has synthetic rows, if it is of a size to gain by them. It has no columns yet.

with_mixing(Table0, Table) :-
    _{settings: Settings, rows: Rows} :< Table0,
    _{seed: Seed, cost_table: equal} :< Settings,   % votes lack the probabilities that costs need
    \+ get_dict(exposure, Settings, _),
    length(Rows, Real),
    between(40, 3000, Real),
    !,
    Count is min(10 * Real, 6000 - Real),
    maplist(class_positions, Table0.classes, Alike),
    compound_name_arguments(Array, rows, Rows),
    draws([Seed, 0], Count, Draws),
    foldl(mix(Array, Real, Alike), Draws, Mixes, Real, End),
    findall(Set, ( arg(N, Settings.types, _), quarter([Seed, N], Real, Count, Set) ), Sets),
    compound_name_arguments(Donated, sets, Sets),
    copies(Rows, Mixes, End, Copies),
    Table = Table0.put(_{ mixing: mixing(End, Donated, Mixes),
                          copies: (pyid3_small_distil:with_copies(End, Donated, Copies)) }).
with_mixing(Table, Table).

class_positions(Class-Set, Class-Positions) :-
    bits_positions(Set, List),
    compound_name_arguments(Positions, positions, List).

mix(Rows, Real, Alike, Draw, mix(Position, Base, Donor), Position, Next) :-
    Next is Position + 1,
    at(Rows, Position * 7919 mod Real, Base),
    (   Draw < 0.5
    ->  Base = row(_, Class, _),
        memberchk(Class-Positions, Alike),
        functor(Positions, _, Size),
        at(Positions, 2 * Draw * Size, Other)
    ;   Other is (2 * Draw - 1) * Real
    ),
    at(Rows, Other, Donor).

at(Array, Position, Item) :-
    Nth is 1 + floor(Position),
    arg(Nth, Array, Item).

quarter(Seed, Real, Count, Set) :-
    Pieces is Count // 14 + 1,
    draws(Seed, Pieces, Draws),
    maplist(quarter_of_bits, Draws, Words),
    pieces_bits(Words, 14, Bits),
    Set is (Bits /\ ((1 << Count) - 1)) << Real.

quarter_of_bits(Draw, Word) :-
    Bits is floor(Draw * (1 << 28)),
    Word is Bits /\ (Bits >> 14).

% Argument P + 1 of Copies is a set twice as long as the table. It has real row P and those based on
% it, and then those that it is the donor of.
copies(Rows, Mixes, End, Copies) :-
    findall(Parent-Bit, (   member(row(Parent, _, _), Rows), Bit = Parent
                        ;   member(mix(Bit, row(Parent, _, _), _), Mixes)
                        ;   member(mix(Own, _, row(Parent, _, _)), Mixes), Bit is End + Own
                        ),
            Pairs),
    keyed_sets(Pairs, Keyed),
    pairs_values(Keyed, Sets),
    compound_name_arguments(Copies, sets, Sets).

% Set has the real rows at Positions, and the synthetic ones whose attribute N comes from those.
:- public with_copies/6.

with_copies(End, Donated, Copies, N, Positions, Set) :-
    foldl(add_copies(Copies), Positions, 0, Both),
    arg(N, Donated, Given),
    Set is (Both /\ ((1 << End) - 1 - Given)) \/ (Both >> End /\ Given).

add_copies(Copies, Position, Set0, Set) :-
    at(Copies, Position, Own),
    Set is Set0 \/ Own.

%!  distilled(+Whole, +First, +Useful:list, -All:integer, -Table) is semidet.
%
%   Table has the Useful columns of Whole, and the classes of All the rows, synthetic ones too.
%   That cannot help a First tree that is short of leaves, and so errs far more than the forest. Nor
%   can it help one that does far better than the forest, unless many columns make that luck.

distilled(Whole, First, Useful, All, Table) :-
    _{mixing: mixing(End, _, _), real: Real} :< Whole,
    Useful = [_|_],
    All is (1 << End) - 1,
    Synthetic is All xor Real,
    forest_labels(Whole, Synthetic, ForestErrors, Classes),
    aggregate_all(sum(Wrong), ( sub_term(tip(Weights), First), least_loss(Whole, Weights, Wrong) ),
                  Errors),
    grown_leaves(First, Leaves),
    length(Whole.columns, Width),
    ForestErrors > Errors / 2,
    \+ ( Whole.measure = banded(_, _, _),
         class_counts(Whole, Real, Bands),
         least_loss(Whole, Bands, Unexplained),
         ForestErrors > Unexplained
       ),
    ForestErrors < 2 * (Errors + Leaves * max(1, 8 * Width / popcount(Real))),
    findall(Column, ( member(Own, Useful), on_all_rows(Whole, Own, Column) ), Columns),
    Penalty is Whole.penalty * sqrt(End / popcount(Real)),
    Table = Whole.put(_{columns: Columns, classes: Classes, penalty: Penalty}).

% Sums and pairs have so far been worked out only for the real rows.
on_all_rows(Table, Own, Column) :-
    (   is_attribute(Own)
    ->  Column = Own
    ;   Own = chain(Source, last, _, _, _),
        findall(N, sub_term(attr(N), Source), Ns),
        Table.mixing = mixing(_, Donated, Mixes),
        maplist(synthetic_row(Donated, Ns), Mixes, Synthetic),
        append(Table.rows, Synthetic, Rows),
        source_column(Table, Rows, Source, Column)
    ).

is_attribute(Column) :-
    arg(1, Column, attr(_)).

% Only the attributes Ns are filled in.
synthetic_row(Donated, Ns, Mix, row(Position, _, Values)) :-
    Mix = mix(Position, _, _),
    functor(Donated, _, Width),
    functor(Values, row, Width),
    maplist(mixed_value(Donated, Mix, Values), Ns).

mixed_value(Donated, mix(Position, row(_, _, Own), row(_, _, Given)), Values, N) :-
    arg(N, Donated, Set),
    ( getbit(Set, Position) =:= 1 -> arg(N, Given, Cell) ; arg(N, Own, Cell) ),
    arg(N, Values, Cell).

/* The forest */

% Classes has the Synthetic rows too, by a vote. Errors is the out-of-bag error on the real rows.
% Sums and pairs were chosen with all the rows in view, so they would make the trees alike.
forest_labels(Table, Synthetic, Errors, Classes) :-
    include(is_attribute, Table.columns, Simple),
    Least is max(2, popcount(Table.real) // 300),
    compound_name_arguments(Choices, columns, Simple),
    Lenient = Table.put(_{charge: 0, least: Least, choices: Choices}),
    forest_size(Count),
    numlist(1, Count, Numbers),
    parallel_maplist(Table.settings.jobs, tree_votes(Lenient, Synthetic), Numbers, ByTree),
    (   Table.measure = banded(_, _, _)
    ->  middle_votes(ByTree, Table.classes, Won)
    ;   most_votes(ByTree, Won)
    ),
    maplist(with_votes(Synthetic), Won, Table.classes, Classes),
    foldl(add_errors(Table), Won, Table.classes, 0, Errors).

with_votes(Synthetic, Chosen, Class-Real, Class-Set) :-
    Set is Real \/ (Chosen /\ Synthetic).

add_errors(Table, Chosen, Class-_, Errors0, Errors) :-
    class_counts(Table, Chosen, Weights),
    class_loss(Table, Weights, Class, Loss),
    Errors is Errors0 + Loss.

% Each tree is grown on a random part of the real rows, and votes on all the other rows.
tree_votes(Table, Synthetic, Number, Sets) :-
    forest_size(Count),
    report_progress(distilling, Number / Count),
    Seed = Table.settings.seed,
    Size is popcount(Table.real),
    draws([Seed, 0, Number], Size, Draws),
    findall(Position, ( nth0(Position, Draws, Draw), Draw < 0.7 ), Positions),
    positions_bits(Positions, Seen),
    Unseen is (Table.real xor Seen) \/ Synthetic,
    phrase(votes(Table, [Seed, Number], Seen, Unseen), Votes),
    maplist(voted_for(Votes), Table.classes, Sets).

voted_for(Votes, Class-_, Set) :-
    findall(Each, member(Class-Each, Votes), Sets),
    union_of(Sets, Set).

votes(Table, Seed, Seen, Unseen) -->
    { class_counts(Table, Seen, Weights) },
    (   { Weights = [_, _|_], Unseen \== 0, random_split(Table, Seed, Seen, Split) }
    ->  { parted(Split, Seen, Yes, No), parted(Split, Unseen, First, Second) },
        votes(Table, Seed, Yes, First),
        votes(Table, Seed, No, Second)
    ;   { likeliest_class(Table, Weights, Class) }
    ->  [Class-Unseen]
    ;   []
    ).

% Each node chooses among a few of the columns, so that the trees differ.
random_split(Table, Seed, Set, Split) :-
    popcount(Set) >= 2 * Table.least,
    compound_name_arity(Table.choices, _, Width),
    Few is ceiling(sqrt(Width)) + 1,
    Place is Set mod 1000003,
    between(1, 3, Attempt),
    draws([Place, Attempt|Seed], Few, Draws),
    findall(Nth, ( member(Draw, Draws), Nth is floor(Draw * Width) ), Nths),
    sort(Nths, Distinct),
    maplist(at(Table.choices), Distinct, Columns),
    ranked_splits(Table, Columns, Set, 1, [Gain-Split]),
    Gain > 1.0e-9,
    !.

% ByTree has the set that each tree gives to each class, and Won the set that each class wins.
most_votes(ByTree, Won) :-
    transposed(ByTree, ByClass),
    maplist(tally, ByClass, Tallies),
    transposed(Tallies, Levels),
    reverse(Levels, Falling),
    findall(0, member(_, ByClass), Nothing),
    foldl(won, Falling, Nothing, Won).

% Bands are in order, so a row gets the median: the first that most trees do not put it above.
middle_votes(ByTree, Bands, Won) :-
    findall(Low, ( nth1(Count, Bands, _),
                   maplist(either_side(Count), ByTree, Sides),
                   most_votes(Sides, [Low, _])
                 ),
            Lows),
    findall(0, member(_, Bands), Nothing),
    foldl(claimed, Lows, Nothing, Won, 0, _).

either_side(Count, Sets, Sides) :-
    length(Lower, Count),
    append(Lower, Higher, Sets),
    maplist(union_of, [Lower, Higher], Sides).

% The Tally has the set of the rows with at least one of the Votes, at least two, and so on.
tally(Votes, Tally) :-
    foldl(add_vote, Votes, [], Tally).

add_vote(Vote, [], [Vote]) :-
    !.
add_vote(Vote, [Some|More0], [Either|More]) :-
    Either is Some \/ Vote,
    Both is Some /\ Vote,
    add_vote(Both, More0, More).

% From the most votes down, each class takes the rows that have so many and are not yet taken.
won(Level, Won0, Won) :-
    union_of(Won0, Taken),
    foldl(claimed, Level, Won0, Won, Taken, _).

claimed(Rows, Own0, Own, Taken0, Taken) :-
    Taken is Taken0 \/ Rows,
    Own is Own0 \/ (Taken xor Taken0).

%!  least_loss(+Table, +Weights, -Loss:number) is det.
%
%   Loss counts the mistakes of one class for rows with these Weights. For bands it is in bits.

least_loss(Table, Weights, Loss) :-
    (   likeliest_class(Table, Weights, Class)
    ->  class_loss(Table, Weights, Class, Loss)
    ;   Loss = 0
    ).

likeliest_class(Table, Weights, Class) :-
    (   Table.measure = banded(Bands, _, _)
    ->  banded_moments(Bands, Weights, moments(_, E, S, _, _)),
        findbest(arg(Band, Bands, moments(_, Exposure, Sum, _, _)),
                 Band, -abs(S / E - Sum / Exposure), Class, _)
    ;   majority(Weights, Class, _)
    ).

class_loss(Table, Weights, Class, Loss) :-
    (   Table.measure = banded(Bands, _, Scale)
    ->  arg(Class, Bands, moments(_, Exposure, Sum, _, _)),
        Mean is Sum / Exposure,
        banded_moments(Bands, Weights, Moments),
        loss(Table.settings.objective, Moments, Mean, Own),
        Loss is Scale * Own
    ;   total_weight(Weights, Total),
        class_weight(Weights, Class, Right),
        Loss is Total - Right
    ).
