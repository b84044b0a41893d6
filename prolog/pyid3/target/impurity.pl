:- module(pyid3_impurity,
          [ entropy/2,                  % +Weights, -Bits
            impurity/3,                 % +Measure, +Weights, -Impurity
            banded_moments/3,           % +Bands, +Weights, -Moments
            split_information/3,        % +Sizes, +Whole, -Bits
            add_n_log_n/3               % +N, +Sum0, -Sum
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [sum_list/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(weights, [class_weight/3, staked_weights/3, total_weight/2]).

:- set_prolog_flag(optimise, true).

/** <module> How mixed the classes are */

%!  entropy(+Weights, -Bits:float) is det.
%
%   Bits is the uncertainty about the class among cases with these Weights.

entropy(Weights, Bits) :-
    total_weight(Weights, Total),
    (   Total > 0
    ->  impurity(entropy, Weights, Information),
        Bits is Information / Total
    ;   Bits = 0.0
    ).

%!  impurity(+Measure, +Weights, -Impurity:number) is det.
%
%   Impurity is the Measure of Weights times their total, so that the impurities
%   of branches add up. Measure is `entropy`, `gini`, or own(Predicate, ClassCount). Under
%   staked(Stakes, Measure), a case of class N counts as argument N of Stakes. Under
%   banded(Bands, Loss, Scale), the classes stand for numbers; see banded_cases/4.

impurity(entropy, Weights, Bits) :-
    class_information(Weights, 0, 0, Bits).
impurity(gini, Weights, Impurity) :-
    total_weight(Weights, Total),
    (   Total > 0
    ->  foldl(add_square, Weights, 0, Squares),
        Impurity is Total - Squares / Total
    ;   Impurity = 0
    ).
impurity(staked(Stakes, Measure), Weights, Impurity) :-
    staked_weights(Weights, Stakes, Staked),
    impurity(Measure, Staked, Impurity).
impurity(banded(Bands, Loss, Scale), Weights, Impurity) :-
    (   banded_moments(Bands, Weights, Moments),
        Moments \== []
    ->  pyid3:statistics_impurity(Moments, Loss, Own),
        Impurity is Scale * Own
    ;   Impurity = 0
    ).
impurity(own(Predicate, ClassCount), Weights, Impurity) :-
    total_weight(Weights, Total),
    findall(Weight, ( between(1, ClassCount, Class), class_weight(Weights, Class, Weight) ), List),
    (   Total =:= 0
    ->  Impurity = 0
    ;   catch(call(Predicate, List, Value), error(Error, _), Value = Error),
        (   number(Value),
            abs(Value) < inf
        ->  Impurity is Total * Value
        ;   refuse(bad_score(Predicate, List, gave(Value)))
        )
    ->  true
    ;   refuse(bad_score(Predicate, List, failed))
    ).

% The entropy of Weights times their total: N log N - sum of n log n.
class_information([], Total, Parts, Bits) :-
    add_n_log_n(Total, 0, Whole),
    Bits is (Whole - Parts) / log(2).
class_information([_-Weight|Weights], Total0, Parts0, Bits) :-
    Total is Total0 + Weight,
    add_n_log_n(Weight, Parts0, Parts),
    class_information(Weights, Total, Parts, Bits).

add_square(_-Weight, Sum0, Sum) :-
    Sum is Sum0 + Weight * Weight.

%!  banded_moments(+Bands, +Weights, -Moments) is det.

banded_moments(Bands, Weights, Moments) :-
    banded_moments(Weights, Bands, 0, 0, 0, 0, 0, Moments).

banded_moments([], _, W, E, S, Q, L, Moments) :-
    ( W > 0 -> Moments = moments(W, E, S, Q, L) ; Moments = [] ).
banded_moments([Band-N|Weights], Bands, W0, E0, S0, Q0, L0, Moments) :-
    arg(Band, Bands, moments(_, E1, S1, Q1, L1)),
    W is W0 + N, E is E0 + N * E1, S is S0 + N * S1, Q is Q0 + N * Q1, L is L0 + N * L1,
    banded_moments(Weights, Bands, W, E, S, Q, L, Moments).

%!  add_n_log_n(+N:number, +Sum0:number, -Sum:number) is det.
%
%   The logarithm is natural, and 0 log 0 is 0.

add_n_log_n(N, Sum0, Sum) :-
    (   N < 1.0e-6
    ->  Sum = Sum0
    ;   Sum is Sum0 + N * log(N)
    ).

%!  split_information(+Sizes:list(number), +Whole:number, -Bits:float) is det.
%
%   Bits is the entropy of the outcome of a test whose branches have these Sizes. What they
%   lack of the Whole weight is unknown, and that is one more outcome.

split_information(Sizes, Whole, Bits) :-
    sum_list(Sizes, Known),
    Unknown is Whole - Known,
    pairs_values(Outcomes, [Unknown|Sizes]),
    impurity(entropy, Outcomes, Information),
    Bits is Information / Whole.
