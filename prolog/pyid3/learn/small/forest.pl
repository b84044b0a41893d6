:- module(pyid3_forest,
          [ forest_labelled/4,          % +Table0, +Synthetic, -Errors, -Table
            least_loss/3                % +Table, +Weights, -Loss
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, foldl/6, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3, nth1/3, numlist/3, reverse/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../data/bitset', [positions_bits/2, union_of/2]).
:- use_module('../../search/cases', [draws/3, transposed/2]).
:- use_module('../../target/impurity', [banded_moments/3]).
:- use_module('../../target/objective', [loss/4]).
:- use_module('../../target/weights', [class_weight/3, majority/3, total_weight/2]).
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
    (   get_dict(measure, Table0, banded(_, _, _))
    ->  middle_votes(ByTree, Classes0, Won)
    ;   most_votes(ByTree, Won)
    ),
    maplist(with_votes(Synthetic), Won, Classes0, Classes),
    put_dict(classes, Table0, Classes, Table),
    aggregate_all(sum(Loss), ( nth1(Nth, Won, Chosen),
                               nth1(Nth, Classes0, Class-_),
                               class_counts(Table0, Chosen, Weights),
                               class_loss(Table0, Weights, Class, Loss)
                             ),
                  Errors).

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
    ;   { likeliest_class(Table, Weights, Class) }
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

with_votes(Synthetic, Chosen, Class-Real, Class-Set) :-
    Set is Real \/ (Chosen /\ Synthetic).

%!  least_loss(+Table, +Weights, -Loss:number) is det.
%
%   Loss counts the mistakes of one class for rows with these Weights. For bands it is in bits.

least_loss(Table, Weights, Loss) :-
    (   likeliest_class(Table, Weights, Class)
    ->  class_loss(Table, Weights, Class, Loss)
    ;   Loss = 0
    ).

likeliest_class(Table, Weights, Class) :-
    (   get_dict(measure, Table, banded(Bands, _, _))
    ->  banded_moments(Bands, Weights, moments(_, E, S, _, _)),
        findbest(arg(Band, Bands, moments(_, Exposure, Sum, _, _)),
                 Band, -abs(S / E - Sum / Exposure), Class, _)
    ;   majority(Weights, Class, _)
    ).

class_loss(Table, Weights, Class, Loss) :-
    (   get_dict(measure, Table, banded(Bands, _, Scale))
    ->  arg(Class, Bands, moments(_, Exposure, Sum, _, _)),
        Mean is Sum / Exposure,
        banded_moments(Bands, Weights, Moments),
        get_dict(objective, Table, Objective),
        loss(Objective, Moments, Mean, Own),
        Loss is Scale * Own
    ;   total_weight(Weights, Total),
        class_weight(Weights, Class, Right),
        Loss is Total - Right
    ).
