:- module(pyid3_estimate,
          [ confidence_bound/2,         % +Confidence, -Bound
            release8_bound/2,           % +Confidence, -Bound
            estimated_errors/4          % +Weight, +Errors, +Bound, -Estimate
          ]).
:- use_module(library(lists), [nextto/3]).
:- set_prolog_flag(optimise, true).

/** <module> How many errors to expect, given those seen in training

The estimate is the upper limit of a binomial confidence interval.
*/

%!  confidence_bound(+Confidence:number, -Bound) is det.
%
%   Bound gives the estimates of Weka's J48, which trees are pruned by.

confidence_bound(Confidence, bound(Confidence, Z, 1)) :-
    normal_quantile(Confidence, 0.0, Z).

% Newton's method. From 0 it rises steadily to the Z with this upper Tail.
normal_quantile(Tail, Z0, Z) :-
    Step is (erfc(Z0 / sqrt(2)) / 2 - Tail) * sqrt(2 * pi) * exp(Z0 * Z0 / 2),
    Z1 is Z0 + Step,
    (   ( Step < 1.0e-13 ; Z1 > 30 )
    ->  Z = Z1
    ;   normal_quantile(Tail, Z1, Z)
    ).

%!  release8_bound(+Confidence:number, -Bound) is det.
%
%   Bound gives the estimates of C4.5 release 8, which rules are rated by. Its
%   quantile is interpolated from a short table.

release8_bound(Confidence, bound(Confidence, Z, 0.67)) :-
    Table = [0-4.0, 0.001-3.09, 0.005-2.58, 0.01-2.33, 0.05-1.65,
             0.10-1.28, 0.20-0.84, 0.40-0.25, 1.00-0],
    nextto(Low-ZLow, High-ZHigh, Table),
    Confidence =< High,
    !,
    Z is ZLow + (ZHigh - ZLow) * (Confidence - Low) / (High - Low).

%!  estimated_errors(+Weight:number, +Errors:number, +Bound, -Estimate:number) is det.

estimated_errors(Weight, Errors, Bound, Estimate) :-
    (   Weight < 1.0e-6
    ->  Estimate = 0
    ;   excess(Weight, Errors, Bound, Excess),
        Estimate is Errors + Excess
    ).

excess(W, E, Bound, Excess) :-
    Bound = bound(Confidence, Z, NearlyAllWrong),
    (   E =:= 0
    ->  Excess is W * (1 - Confidence ** (1.0 / W))
    ;   E < 1
    ->  excess(W, 0, Bound, AtZero),
        excess(W, 1, Bound, AtOne),
        Excess is AtZero + E * (AtOne - AtZero)
    ;   E + 0.5 >= W
    ->  Excess is NearlyAllWrong * max(W - E, 0)
    ;   F is (E + 0.5) / W,
        Spread is Z * sqrt(F / W - F * F / W + Z * Z / (4.0 * W * W)),
        Excess is W * (F + Z * Z / (2.0 * W) + Spread) / (1 + Z * Z / W) - E
    ).
