:- module(pyid3_regression,
          [ quantised/4,                % +Loss, +Pairs, -Type, -Values
            quantised_value/3,          % +Type, +Pair, -Value
            dispersion/2,               % +Moments, -Variance
            cut_explains/6,             % +Loss, +Mean, +Whole, +Exposure, +Sum, -Fall
            banded_cases/4              % +Cases, +Leaves, -Banded, -Bands
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/2, last/2, member/2, nextto/3, nth0/3]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- autoload(library(terms), [mapargs/3]).
:- use_module('../data/numbers', [decimal_places/2, significant/3, tidy_number/2]).
:- use_module('../messages', [refuse/1]).
:- set_prolog_flag(optimise, true).

/** <module> Numbers as a kind of target

The _loss_ is `squared` error, or `poisson` deviance for counts. Under both a leaf gives the mean
of its cases, which for counts is their sum over their _exposure_.

While a tree is learned, a target is a whole number of small steps from an origin. Its sums are then
exact, so neither the order of the rows nor a large offset can change a tree. Such a target has the
type quantised(Loss, Origin, Step, ExposureStep), and its value is cts(Steps) or
count(Steps, Exposure). The statistics of some cases are

    moments(Weight, Exposure, Sum, Squares, Logs)

where a case adds 1, e, y, y*y/e and, for a count, y*log(y/e). Without an exposure, e is 1.
*/

:- multifile pyid3:target_kind/2, pyid3:target_value/3, pyid3:target_statistics/2,
             pyid3:statistics_sum/3, pyid3:statistics_difference/3, pyid3:statistics_weight/2,
             pyid3:statistics_impurity/3, pyid3:measure_in_bits/3, pyid3:target_objective/3,
             pyid3:leaf_value/3, pyid3:value_loss/4, pyid3:finished_leaf/3,
             pyid3:statistics_facts/3.

%!  quantised(+Loss, +Pairs:list(pair), -Type, -Values:list) is det.
%!  quantised_value(+Type, +Pair, -Value) is det.
%
%   Pairs has Number-Exposure, or `?`, for each case, and Values has them as Type holds them.

quantised(Loss, Pairs, Type, Values) :-
    exclude(==(?), Pairs, Known),
    pairs_keys_values(Known, Numbers, Exposures),
    (   Loss == squared
    ->  scale(Numbers, Origin, Step),
        ExposureStep = 1
    ;   Origin = 0,
        scale([0|Numbers], _, Step),
        scale([0|Exposures], _, ExposureStep)
    ),
    Type = quantised(Loss, Origin, Step, ExposureStep),
    maplist(quantised_value(Type), Pairs, Values).

quantised_value(quantised(Loss, Origin, Step, ExposureStep), Pair, Value) :-
    (   Pair = Number-Exposure
    ->  Steps is round((Number - Origin) / Step),
        (   Loss == squared
        ->  Value = cts(Steps)
        ;   Time is max(1, round(Exposure / ExposureStep)),
            Value = count(Steps, Time)
        )
    ;   Value = '?'
    ).

% Step is the last decimal place of the Numbers. If they have no such place, it is tiny beside both
% their range and their usual gap, which an outlier cannot widen.
scale(Numbers, Origin, Step) :-
    sort(Numbers, Rising),
    findall(Gap, ( nextto(Low, High, Rising), Gap is High - Low, Gap > 0 ), Gaps),
    (   msort(Gaps, [Least|Others])
    ->  maplist(median, [Rising, [Least|Others]], [Origin, Usual]),
        Rising = [Lowest|_],
        last(Rising, Highest),
        ( Highest - Lowest < 1.0e-100 -> refuse(tiny_target) ; true ),
        Fine is ceiling(max(12 - log10(Highest - Lowest), 3 - log10(Usual))),
        decimal_places(Rising, Written),
        ( Written < 12 -> Places is min(Written, Fine) ; Places is min(150, Fine) ),
        Step is 10.0 ** (-Places)
    ;   last([0|Rising], Origin),
        Step = 1
    ).

median(Rising, Median) :-
    length(Rising, Count),
    Half is Count // 2,
    nth0(Half, Rising, Median).

pyid3:target_kind(quantised(Loss, Origin, Step, Time), quantised(Loss, Origin, Step, Time)).

pyid3:target_value(quantised(_, _, _, _), Value, Value).

pyid3:target_objective(quantised(Loss, Origin, Step, Time), _,
                       objective(Loss, gain, quantised(Loss, Origin, Step, Time))).

pyid3:target_statistics([Value-Weight|Pairs], Moments) :-
    compound(Value),
    moments([Value-Weight|Pairs], 0, 0, 0, 0, 0, Moments).

moments([], W, E, S, Q, L, moments(W, E, S, Q, L)).
moments([Value-Weight|Pairs], W0, E0, S0, Q0, L0, Moments) :-
    W is W0 + Weight,
    ( integer(Weight) -> Exact = Weight ; Exact is rational(Weight) ),
    (   Value = cts(Y)
    ->  E is E0 + Exact,
        Q is Q0 + Exact * Y * Y,
        L = L0
    ;   Value = count(Y, Time),
        E is E0 + Exact * Time,
        Q is Q0 + Weight * Y * (Y / float(Time)),
        ( Y == 0 -> L = L0 ; L is L0 + Weight * Y * log(Y / float(Time)) )
    ),
    S is S0 + Exact * Y,
    moments(Pairs, W, E, S, Q, L, Moments).

pyid3:statistics_sum(moments(W1, E1, S1, Q1, L1), moments(W2, E2, S2, Q2, L2),
                     moments(W, E, S, Q, L)) :-
    W is W1 + W2, E is E1 + E2, S is S1 + S2, Q is Q1 + Q2, L is L1 + L2.

pyid3:statistics_difference(moments(W1, E1, S1, Q1, L1), moments(W2, E2, S2, Q2, L2), Rest) :-
    W is W1 - W2, E is E1 - E2, S is S1 - S2, Q is Q1 - Q2, L is L1 - L2,
    ( W > 0 -> Rest = moments(W, E, S, Q, L) ; Rest = [] ).

pyid3:statistics_weight(moments(Weight, _, _, _, _), Weight).

pyid3:statistics_impurity(moments(W, E, S, Q, L), Measure, Impurity) :-
    (   Measure = bits(Loss, Mean, Scale)
    ->  explained(Loss, Mean, E, S, Fall),
        Impurity is W / log(4) - Scale * Fall
    ;   Measure == squared
    ->  Impurity is max(0.0, float(Q * E - S * S) / E)
    ;   S * S >= Q * E * (1 - 1.0e-12)
    ->  Impurity = 0.0
    ;   Impurity is 2 * (L - S * log(float(S) / E))
    ).

% A fall in loss is evidence by how it compares with the noise, which differs from node to node.
% Over twice the variance it is a log-likelihood, and so can pay the charges that classes pay.
pyid3:measure_in_bits(moments(W, E, S, Q, L), Loss, bits(Loss, Mean, Scale)) :-
    atom(Loss),
    Mean is float(S) / E,
    dispersion(moments(W, E, S, Q, L), Variance),
    (   Variance =:= 0
    ->  Scale = 0
    ;   Loss == squared
    ->  Scale is 1 / (log(4) * Variance)
    ;   Scale is Mean / (log(4) * Variance)
    ).

%!  dispersion(+Moments, -Variance:float) is det.
%
%   Variance is that of a case with one step of exposure.

dispersion(moments(W, E, S, Q, _), Variance) :-
    Variance is max(0.0, float(Q * E - S * S) / E / W).

%!  cut_explains(+Loss, +Mean, +Whole, +Exposure, +Sum, -Fall:float) is det.
%
%   Some cases have this Mean and the Whole exposure. Their loss has this Fall if a part of them,
%   with Exposure and Sum, is cut off.

cut_explains(Loss, Mean, Whole, E, S, Fall) :-
    explained(Loss, Mean, E, S, Own),
    OtherE is Whole - E,
    OtherS is Whole * Mean - S,
    explained(Loss, Mean, OtherE, OtherS, Other),
    Fall is Own + Other.

% Cases with this exposure and sum lose so much less by their own mean than by Mean.
explained(squared, Mean, E, S, Fall) :-
    Fall is (S - E * Mean) * (S - E * Mean) / E.
explained(poisson, Mean, E, S, Fall) :-
    (   S > 0
    ->  Fall is 2 * (S * log(S / max(1.0e-100, E * Mean)) - S + E * Mean)
    ;   Fall is 2 * E * Mean
    ).

pyid3:leaf_value(quantised(_, _, _, _), moments(_, E, S, _, _), Mean) :-
    Mean is float(S) / E.

pyid3:value_loss(quantised(Loss, _, _, _), Moments, Mean, Total) :-
    pyid3:statistics_impurity(Moments, Loss, Least),
    Moments = moments(_, E, S, _, _),
    ( Mean =:= float(S) / E -> More = 0 ; explained(Loss, Mean, E, S, More) ),
    Total is Least + More.

pyid3:finished_leaf(quantised(_, Origin, Step, Time), moments(_, E, S, _, _), leaf(Mean, 1.0)) :-
    Exact is rationalize(Origin) + S * rationalize(Step) rdiv (E * rationalize(Time)),
    tidy_number(Exact, Mean).

% The weights are those of a single value, so that shares and mixtures work as they do for classes.
% They are its exposure, and the cases are counted apart if that differs.
pyid3:statistics_facts(quantised(Loss, Origin, Step, Time), Moments, Facts) :-
    (   Moments = moments(W, E, _, _, _)
    ->  pyid3:finished_leaf(quantised(Loss, Origin, Step, Time), Moments, leaf(Mean, _)),
        Weight is float(E * rationalize(Time)),
        dispersion(Moments, Variance),
        Exact is sqrt(Variance / Time) * Step,
        significant(6, Exact, Deviation),
        findall(cases(Count), ( Count is float(W), Count =\= Weight ), Cases),
        Facts = [weights([Mean-Weight]), deviation(Deviation)|Cases]
    ;   Facts = [weights([])]
    ).

%!  banded_cases(+Cases:list, +Leaves:integer, -Banded:list, -Bands:compound) is det.
%
%   The searches on bit sets know only classes. So Banded has, for each target, the number of a
%   _band_ of like ones. That argument of Bands has the moments of an average case in the band.

banded_cases(Cases, Leaves, Banded, Bands) :-
    maplist(slot, Cases, Banded, Slots),
    msort(Slots, Sorted),
    (   setof(Time, Y^Weight^Band^member(count(Y, Time)-Weight-Band, Sorted), [_, _|_])
    ->  bands(1, 4, Sorted, ByCount),
        maplist(bands(2, 4), ByCount, Nested),
        append(Nested, Lots)
    ;   Count is max(12, min(32, Leaves)),
        bands(1, Count, Sorted, Lots)
    ),
    foldl(numbered_band, Lots, Averages, 1, _),
    compound_name_arguments(Bands, bands, Averages).

slot(case(Example, Value, Weight), case(Example, Band, Weight), Value-Weight-Band).

% The lot that varies most in argument N of its values is cut at its mean, until there are Count.
bands(N, Count, Slots, Lots) :-
    varying(N, Slots, First),
    cut_lots(Count, N, [First], Lots).

cut_lots(Count, N, Varying, Lots) :-
    (   Count > 1,
        sort(1, @>=, Varying, [Squares-(Mean-Slots)|Others]),
        Squares > 0,
        partition(up_to(N, Mean), Slots, [Low|Lows], [High|Highs])
    ->  maplist(varying(N), [[Low|Lows], [High|Highs]], [Lower, Higher]),
        Left is Count - 1,
        cut_lots(Left, N, [Lower, Higher|Others], Lots)
    ;   pairs_values(Varying, ByMean),
        keysort(ByMean, Rising),
        pairs_values(Rising, Lots)
    ).

varying(N, Slots, Squares-(Mean-Slots)) :-
    maplist(argument(N), Slots, Pairs),
    moments(Pairs, 0, 0, 0, 0, 0, Moments),
    pyid3:statistics_impurity(Moments, squared, Squares),
    Moments = moments(_, E, S, _, _),
    Mean is float(S) / E.

argument(N, Value-Weight-_, cts(Y)-Weight) :-
    arg(N, Value, Y).

up_to(N, Mean, Value-_-_) :-
    arg(N, Value, Y),
    Y =< Mean.

numbered_band(Slots, Average, Number, Next) :-
    pairs_keys_values(Slots, Pairs, Numbers),
    maplist(=(Number), Numbers),
    moments(Pairs, 0, 0, 0, 0, 0, Moments),
    arg(1, Moments, Weight),
    mapargs(per_case(Weight), Moments, Average),
    Next is Number + 1.

per_case(Weight, Sum, Mean) :-
    Mean is float(Sum) / Weight.
