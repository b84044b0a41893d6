:- module(pyid3_residuals,
          [ tree_residuals/4,           % +Learned, +Cases, +Settings, -Fact
            residuals_fact/6            % +Residuals, +Tests, +Deviation, +Floor, +Settings, -Fact
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../models/interval', [blended_variance/4]).
:- use_module('../search/cases', [case_targets/2]).
:- use_module('../search/unknowns', [divide/4]).
:- use_module('../target/regression', [dispersion/2]).
:- use_module('../target/weights', [key_at/3, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> How far the training cases lie from their leaves, for `models/interval.pl` */

%!  tree_residuals(+Learned, +Cases, +Settings, -Fact) is semidet.
%!  residuals_fact(+Residuals, +Tests, +Deviation, +Floor, +Settings, -Fact) is semidet.
%
%   Fact is residuals/4, and Residuals has Deviations-Weight for each case.
%   A model fits its own cases better than it will fit new ones, as if each
%   test had used up a few of them. So the quantiles are widened, and this fails if it has used
%   up nearly all.

tree_residuals(Learned, Cases, Settings, Fact) :-
    phrase(leaves(Settings, Learned, Cases), Leaves),
    aggregate_all(sums(count, sum(W), sum(W * Variance)), member(leaf(W, _, Variance, _), Leaves),
                  sums(Count, Total, Squares)),
    Pooled is Squares / Total,
    foldl(leaf_residuals(Pooled), Leaves, Residuals, []),
    get_dict(objective, Settings, objective(_, _, quantised(_, Origin, Step, Time))),
    Deviation is sqrt(Pooled / Time) * Step,
    (   member(leaf(_, _, _, Pairs), Leaves),
        member(cts(Y)-_, Pairs),
        Origin + (Y + 0.5) * Step < 0
    ->  Floor = none
    ;   Floor = 0
    ),
    Tests is Count - 1,
    residuals_fact(Residuals, Tests, Deviation, Floor, Settings, Fact).

residuals_fact(Residuals, Tests, Exact, Floor, Settings,
               residuals(Deviation, Resolution, Floor, Quantiles)) :-
    total_weight(Residuals, Total),
    Used is (1 + 3.5 * Tests) / Total,
    Used < 0.8,
    Widening is sqrt((1 + Used) / (1 - Used)),
    keysort(Residuals, Rising),
    maplist(quantiles(Rising, Total, Widening),
            [0.0-0, 0.5-0.67, 0.8-1.28, 0.9-1.64, 0.95-1.96, 0.98-2.33, 0.99-2.58], Quantiles),
    get_dict(objective, Settings, objective(_, _, quantised(_, _, Step, _))),
    maplist(significant(6), [Exact, Step], [Deviation, Resolution]).

leaves(_, tip(Moments), Cases) -->
    !,
    (   { Moments = moments(Weight, Exposure, Sum, _, _) }
    ->  { Mean is float(Sum) / Exposure,
          dispersion(Moments, Variance),
          case_targets(Cases, Pairs)
        },
        [leaf(Weight, Mean, Variance, Pairs)]
    ;   []
    ).
leaves(Settings, node(_, Test, Children), Cases) -->
    { divide(Cases, Test, Settings, Parts) },
    foldl(leaves(Settings), Children, Parts).

leaf_residuals(Pooled, leaf(Weight, Mean, Own, Pairs)) -->
    { blended_variance(Weight, Own, Pooled, Variance), Deviation is max(1.0e-9, sqrt(Variance)) },
    foldl(residual(Mean, Deviation), Pairs).

residual(Mean, Deviation, Value-Weight, [Residual-Weight|Rest], Rest) :-
    (   Value = cts(Y)
    ->  Residual is (Y - Mean) / Deviation
    ;   Value = count(Y, Time),
        Residual is (Y - Mean * Time) / (Deviation * sqrt(Time))
    ).

% Where there are too few cases to see a tail, it is at least as long as a Normal one.
quantiles(Rising, Total, Widening, Coverage-Normal, Coverage-(Low-High)) :-
    Tail is (1 - Coverage) / 2 * (Total + 1) - 0.5,
    Others is Total - Tail,
    maplist(key_at(Rising), [Tail, Others], [Below, Above]),
    ( Tail < 0.5 -> Ends = [min(Below, -Normal), max(Above, Normal)] ; Ends = [Below, Above] ),
    maplist(widened(Widening), Ends, [Low, High]).

widened(Widening, End, Wider) :-
    Wider is round(100 * Widening * End) / 100.0.
