:- module(pyid3_weights,
          [ total_weight/2,             % +Weights, -Total
            majority/3,                 % +Weights, -Key, -Weight
            key_at/3,                   % +Weights, +Point, -Key
            class_weight/3,             % +Weights, +Class, -Weight
            class_share/3,              % +Weights, +Class, -Share
            mean_key/2,                 % +Weights, -Mean
            expectation/3,              % +Key, +Weights, -Amount
            sum_by_key/2,               % +Pairs, -Weights
            add_weights/3,              % +Weights1, +Weights2, -Sum
            subtract_weights/3,         % +Weights, +Part, -Rest
            staked_weights/3,           % +Weights, +Stakes, -Staked
            weight_unit/2,              % +Bound, -Unit
            weight_share/4,             % +Weight, +Share, +Unit, -Part
            at_least/2,                 % +Weight, +Minimum
            tolerance/1,                % -Delta
            entropy/2,                  % +Weights, -Bits
            impurity/3,                 % +Measure, +Weights, -Impurity
            banded_moments/3,           % +Bands, +Weights, -Moments
            split_information/3,        % +Sizes, +Whole, -Bits
            add_n_log_n/3               % +N, +Sum0, -Sum
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [sum_list/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../messages', [refuse/1]).
:- set_prolog_flag(optimise, true).

/** <module> Class weights

Weights are a list of Class-Weight pairs in class order, without zeros. In a finished tree for
numbers, the numbers stand in the place of the classes.

Every case weighs a whole multiple of one tiny power of two, the _unit_. Sums
of weights are then exact, so no result depends on the order of the rows.
*/

%!  tolerance(-Delta:float) is det.
%
%   Weights and gains that differ by less than Delta count as equal.

tolerance(1.0e-6).

%!  at_least(+Weight:number, +Minimum:number) is semidet.
%
%   Weight reaches Minimum, within the tolerance.

at_least(Weight, Minimum) :-
    tolerance(Delta),
    Minimum - Weight < Delta.

%!  total_weight(+Weights, -Total:number) is det.

total_weight(Weights, Total) :-
    total_weight(Weights, 0, Total).

total_weight([], Total, Total).
total_weight([_-Weight|Weights], Total0, Total) :-
    Total1 is Total0 + Weight,
    total_weight(Weights, Total1, Total).

%!  majority(+Weights, -Key, -Weight:number) is semidet.
%
%   Key is the heaviest, and the first of them on a tie. Fails on [].

majority([First|Weights], Key, Weight) :-
    tolerance(Delta),
    heaviest(Weights, Delta, First, Key-Weight).

heaviest([], _, Best, Best).
heaviest([Pair|Weights], Delta, Best0, Best) :-
    Pair = _-Weight,
    Best0 = _-Most,
    (   Weight - Most > Delta
    ->  heaviest(Weights, Delta, Pair, Best)
    ;   heaviest(Weights, Delta, Best0, Best)
    ).

%!  key_at(+Weights, +Point, -Key) is det.
%
%   If the Weights are laid end to end, Point falls on that of Key, or beyond them all.

key_at([First-Weight|Weights], Point, Key) :-
    (   ( Point < Weight ; Weights == [] )
    ->  Key = First
    ;   Beyond is Point - Weight,
        key_at(Weights, Beyond, Key)
    ).

%!  class_weight(+Weights, +Class, -Weight:number) is det.

class_weight(Weights, Class, Weight) :-
    (   memberchk(Class-Found, Weights)
    ->  Weight = Found
    ;   Weight = 0
    ).

%!  class_share(+Weights, +Class, -Share:float) is det.
%
%   Class has this Share of Weights, which must not be empty.

class_share(Weights, Class, Share) :-
    class_weight(Weights, Class, Own),
    total_weight(Weights, Total),
    Share is float(Own) / Total.

%!  mean_key(+Weights, -Mean:number) is semidet.
%
%   Mean is the weighted mean of the keys, and is exact if they are all the same. Fails on [].

mean_key([First-Weight|Weights], Mean) :-
    foldl(add_offset(First), Weights, 0, Offset),
    total_weight(Weights, Weight, Total),
    Exact is First + Offset / Total,
    tidy_number(Exact, Mean).

add_offset(First, Number-Weight, Sum0, Sum) :-
    Sum is Sum0 + Weight * (Number - First).

%!  expectation(+Key, +Probabilities, -Amount:number) is det.
%
%   Amount is the probability of the class Key. For mean(up) it is the mean, and for mean(down)
%   minus that. All three mix linearly, so reasons and proofs treat them alike.

expectation(Key, Probabilities, Amount) :-
    (   Key = mean(Way)
    ->  mean_key(Probabilities, Mean),
        ( Way == up -> Amount = Mean ; Amount is -Mean )
    ;   class_weight(Probabilities, Key, Amount)
    ).

%!  sum_by_key(+Pairs:list(pair), -Weights) is det.
%
%   Weights adds up the Key-Weight Pairs, which may come in any order.

sum_by_key(Pairs, Weights) :-
    keysort(Pairs, Sorted),
    (   Sorted = [Key-Weight|Rest]
    ->  sum_runs(Rest, Key, Weight, Weights)
    ;   Weights = []
    ).

sum_runs([], Key, Sum, [Key-Sum]).
sum_runs([Next-Weight|Pairs], Key, Sum0, Weights) :-
    (   Next == Key
    ->  Sum is Sum0 + Weight,
        sum_runs(Pairs, Key, Sum, Weights)
    ;   Weights = [Key-Sum0|Rest],
        sum_runs(Pairs, Next, Weight, Rest)
    ).

%!  add_weights(+Weights1, +Weights2, -Sum) is det.

add_weights([], Weights, Weights).
add_weights([A-X|As], Weights, [First|Rest]) :-
    (   Weights = [A-Y|Bs]
    ->  Z is X + Y,
        First = A-Z,
        add_weights(As, Bs, Rest)
    ;   Weights = [B-Y|Bs],
        B @< A
    ->  First = B-Y,
        add_weights([A-X|As], Bs, Rest)
    ;   First = A-X,
        add_weights(As, Weights, Rest)
    ).

%!  subtract_weights(+Weights, +Part, -Rest) is det.
%
%   Rest is what Weights has beyond Part, which it must contain.

subtract_weights([], _, []).
subtract_weights([Key-X|Weights], Part, Rest) :-
    (   Part = [Key-Y|Part1]
    ->  Z is X - Y,
        (   Z > 0
        ->  Rest = [Key-Z|Rest1]
        ;   Rest = Rest1
        ),
        subtract_weights(Weights, Part1, Rest1)
    ;   Rest = [Key-X|Rest1],
        subtract_weights(Weights, Part, Rest1)
    ).

%!  staked_weights(+Weights, +Stakes:compound, -Staked) is det.
%
%   Staked has the weight of class N times argument N of Stakes.

staked_weights([], _, []).
staked_weights([Class-Weight|Weights], Stakes, [Class-Product|Staked]) :-
    arg(Class, Stakes, Stake),
    Product is Weight * Stake,
    staked_weights(Weights, Stakes, Staked).

%!  weight_unit(+Bound:number, -Unit:float) is det.
%
%   Unit is the finest for which a float holds every sum up to Bound exactly.

weight_unit(Bound, Unit) :-
    Unit is 2.0 ** (msb(ceiling(Bound) + 1) - 51).

%!  weight_share(+Weight, +Share, +Unit, -Part:float) is det.
%
%   Part is Weight*Share, to the nearest Unit.

weight_share(Weight, Share, Unit, Part) :-
    Part is round(Weight * Share / Unit) * Unit.

/* How mixed the classes are */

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
