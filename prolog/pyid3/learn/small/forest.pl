:- module(pyid3_forest,
          [ forest_labelled/4           % +Table0, +Synthetic, -Errors, -Table
          ]).
:- use_module(library(apply), [foldl/4, foldl/6, include/3, maplist/3]).
:- use_module(library(lists), [member/2, nth0/3, numlist/3, reverse/2]).
:- use_module('../../data/bitset', [positions_bits/2, union_of/2]).
:- use_module('../../search/cases', [draws/3, transposed/2]).
:- use_module('../../target/weights', [majority/3]).
:- use_module('../../workers', [parallel_maplist/4, report_progress/2]).
:- use_module(splits, [class_counts/3, parted/4, ranked_splits/5]).
:- use_module(table, [is_attribute/1]).
:- set_prolog_flag(optimise, true).

/** <module> A random forest, which gives the synthetic rows their classes */

forest_size(24).

%!  forest_labelled(+Table0, +Synthetic:integer, -Errors:integer, -Table) is det.
%
%   Table has classes for the set of Synthetic rows too, by the vote of a forest that is grown on
%   the real ones. Errors is its out-of-bag error, as a count of real rows. Sums and pairs were
%   chosen with all the rows in view, so they would make the trees alike, and are left out.

forest_labelled(Table0, Synthetic, Errors, Table) :-
    _{columns: Columns, classes: Classes0, settings: Settings, real: Real} :< Table0,
    include(is_attribute, Columns, Simple),
    compound_name_arguments(Choices, columns, Simple),
    Least is max(2, popcount(Real) // 300),
    put_dict(_{charge: 0, least: Least, choices: Choices}, Table0, Lenient),
    forest_size(Count),
    numlist(1, Count, Numbers),
    get_dict(jobs, Settings, Jobs),
    parallel_maplist(Jobs, tree_votes(Lenient, Synthetic), Numbers, ByTree),
    transposed(ByTree, ByClass),
    maplist(tally, ByClass, Tallies),
    transposed(Tallies, Levels),
    reverse(Levels, Falling),
    findall(0, member(_, Classes0), Nothing),
    foldl(won, Falling, Nothing, Won),
    foldl(with_votes(Synthetic), Won, Classes0, Classes, 0, Right),
    Errors is popcount(Real) - Right,
    put_dict(classes, Table0, Classes, Table).

% Each tree is grown on a random part of the real rows, and votes on all the other rows.
tree_votes(Table, Synthetic, Number, Sets) :-
    forest_size(Count),
    report_progress(distilling, Number / Count),
    _{settings: Settings, real: Real, classes: Classes} :< Table,
    get_dict(seed, Settings, Seed),
    Size is popcount(Real),
    draws([Seed, 0, Number], Size, Draws),
    findall(Position, ( nth0(Position, Draws, Draw), Draw < 0.7 ), Positions),
    positions_bits(Positions, Seen),
    Unseen is (Real xor Seen) \/ Synthetic,
    phrase(votes(Table, [Seed, Number], Seen, Unseen), Votes),
    maplist(voted_for(Votes), Classes, Sets).

voted_for(Votes, Class-_, Set) :-
    findall(Each, member(Class-Each, Votes), Sets),
    union_of(Sets, Set).

votes(Table, Seed, Seen, Unseen) -->
    { class_counts(Table, Seen, Weights) },
    (   { Weights = [_, _|_], Unseen \== 0, random_split(Table, Seed, Seen, Split) }
    ->  { parted(Split, Seen, Yes, No), parted(Split, Unseen, First, Second) },
        votes(Table, Seed, Yes, First),
        votes(Table, Seed, No, Second)
    ;   { majority(Weights, Class, _) }
    ->  [Class-Unseen]
    ;   []
    ).

% Each node chooses among a few of the columns, so that the trees differ.
random_split(Table, Seed, Set, Split) :-
    _{choices: Choices, least: Least} :< Table,
    popcount(Set) >= 2 * Least,
    compound_name_arity(Choices, _, Width),
    Few is ceiling(sqrt(Width)) + 1,
    Place is Set mod 1000003,
    between(1, 3, Attempt),
    draws([Place, Attempt|Seed], Few, Draws),
    findall(Nth, ( member(Draw, Draws), Nth is 1 + floor(Draw * Width) ), Nths),
    sort(Nths, Distinct),
    maplist(chosen(Choices), Distinct, Columns),
    ranked_splits(Table, Columns, Set, 1, [Gain-Split]),
    Gain > 1.0e-9,
    !.

chosen(Choices, Nth, Column) :-
    arg(Nth, Choices, Column).

% The Tally has the set of the rows with at least one of the Votes, at least two, and so on.
tally(Votes, Tally) :-
    foldl(add_vote, Votes, [], Tally).

add_vote(Vote, Tally0, Tally) :-
    (   Tally0 = [Some|More0]
    ->  Either is Some \/ Vote,
        Both is Some /\ Vote,
        Tally = [Either|More],
        add_vote(Both, More0, More)
    ;   Tally = [Vote]
    ).

% From the most votes down, each class takes the rows that have so many and are not yet taken.
won(Level, Won0, Won) :-
    union_of(Won0, Taken),
    foldl(claimed, Level, Won0, Won, Taken, _).

claimed(Rows, Own0, Own, Taken0, Taken) :-
    Taken is Taken0 \/ Rows,
    Own is Own0 \/ (Taken xor Taken0).

with_votes(Synthetic, Chosen, Class-Real, Class-Set, Right0, Right) :-
    Set is Real \/ (Chosen /\ Synthetic),
    Right is Right0 + popcount(Real /\ Chosen).
