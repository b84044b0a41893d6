:- module(pyid3_score,
          [ entropy/2,                  % +Weights, -Bits
            information_gain/3,         % +Branches, +Whole, -Gain
            split_information/3,        % +Branches, +Whole, -Bits
            impurity/3,                 % +Score, +Weights, -Impurity
            add_n_log_n/3,              % +N, +Sum0, -Sum
            scored/5,                   % +Test, +Branches, +Unknown, +Settings, -Offer
            merit/3,                    % +Score, +Offer, -Merit
            strength/3,                 % +Score, +Offer, -Strength
            charged/5,                  % +Offer0, +Candidates, +Whole, +Settings, -Offer
            charge/3,                   % +Candidates, +Whole, -Bits
            scoring_weight/4,           % +Known, +Unknown, +Settings, -Whole
            enough_cases/2              % +Branches, +Minimum
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [sum_list/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../weights', [add_weights/3, at_least/2, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> How good a test is

A test is scored on its Branches, the class weights of the cases that go each
way, and on the weight of the cases whose outcome is unknown. The result is
offer(Test, Gain, SplitInformation).
*/

%!  entropy(+Weights, -Bits:float) is det.
%
%   Bits is the uncertainty about the class among cases with these Weights.

entropy(Weights, Bits) :-
    total_weight(Weights, Total),
    (   Total > 0
    ->  class_information(Weights, Information),
        Bits is Information / Total
    ;   Bits = 0.0
    ).

%!  information_gain(+Branches:list, +Whole:number, -Gain:float) is det.
%
%   Gain is the fall in entropy, spread over the Whole weight of the node.

information_gain(Branches, Whole, Gain) :-
    fall(gain, Branches, Whole, Gain).

%!  split_information(+Branches:list, +Whole:number, -Bits:float) is det.
%
%   Bits is the entropy of the outcome, unknown being one more.

split_information(Branches, Whole, Bits) :-
    maplist(total_weight, Branches, Sizes),
    sum_list(Sizes, Known),
    Unknown is Whole - Known,
    pairs_values(Outcomes, [Unknown|Sizes]),
    class_information(Outcomes, Information),
    Bits is Information / Whole.

fall(Score, Branches, Whole, Fall) :-
    foldl(add_weights, Branches, [], Together),
    impurity(Score, Together, Before),
    maplist(impurity(Score), Branches, Parts),
    sum_list(Parts, After),
    Fall is (Before - After) / Whole.

%!  impurity(+Score, +Weights, -Impurity:number) is det.
%
%   Impurity is the Gini index or the entropy of Weights, times their total.

impurity(Score, Weights, Impurity) :-
    (   Score == gini
    ->  gini_impurity(Weights, Impurity)
    ;   class_information(Weights, Impurity)
    ).

% The entropy of Weights times their total: N log N - sum of n log n.
class_information(Weights, Bits) :-
    class_information(Weights, 0, 0, Bits).

class_information([], Total, Parts, Bits) :-
    add_n_log_n(Total, 0, Whole),
    Bits is (Whole - Parts) / log(2).
class_information([_-Weight|Weights], Total0, Parts0, Bits) :-
    Total is Total0 + Weight,
    add_n_log_n(Weight, Parts0, Parts),
    class_information(Weights, Total, Parts, Bits).

%!  add_n_log_n(+N:number, +Sum0:number, -Sum:number) is det.
%
%   The logarithm is natural, and 0 log 0 is 0.

add_n_log_n(N, Sum0, Sum) :-
    (   N < 1.0e-6
    ->  Sum = Sum0
    ;   Sum is Sum0 + N * log(N)
    ).

% One minus the sum of squared class fractions, times the total weight.
gini_impurity(Weights, Impurity) :-
    total_weight(Weights, Total),
    (   Total > 0
    ->  foldl(add_square, Weights, 0, Squares),
        Impurity is Total - Squares / Total
    ;   Impurity = 0
    ).

add_square(_-Weight, Sum0, Sum) :-
    Sum is Sum0 + Weight * Weight.

%!  scored(+Test, +Branches:list, +Unknown:number, +Settings, -Offer) is det.

scored(Test, Branches, Unknown, Settings, offer(Test, Gain, Split)) :-
    maplist(total_weight, Branches, Sizes),
    sum_list(Sizes, Known),
    scoring_weight(Known, Unknown, Settings, Whole),
    _{score: Score, margin: Margin} :< Settings,
    fall(Score, Branches, Whole, Fall),
    (   abs(Fall * Known) < Margin
    ->  Gain = 0.0
    ;   Gain = Fall
    ),
    split_information(Branches, Whole, Split).

%!  scoring_weight(+Known:number, +Unknown:number, +Settings, -Whole:number) is det.
%
%   Whole is the weight over which a test's gain is spread.

scoring_weight(Known, Unknown, Settings, Whole) :-
    (   get_dict(unknown_scoring, Settings, ignore)
    ->  Whole = Known
    ;   Whole is Known + Unknown
    ).

%!  merit(+Score, +Offer, -Merit:number) is det.
%
%   The learner takes the test of greatest Merit. For `joint_entropy` it is the
%   node's entropy minus the joint entropy of class and outcome.

merit(gain, offer(_, Gain, _), Gain).
merit(gini, offer(_, Fall, _), Fall).
merit(gain_ratio, offer(_, Gain, Split), Ratio) :-
    (   Split > 0
    ->  Ratio is Gain / Split
    ;   Ratio = 0.0
    ).
merit(joint_entropy, offer(_, Gain, Split), Merit) :-
    Merit is Gain - Split.

%!  strength(+Score, +Offer, -Strength:number) is det.
%
%   Strength ranks the thresholds of one attribute, and the pair tests. It is
%   the merit, except that gain stands in for the ratio, which would favour
%   cutting off a sliver.

strength(Score, Offer, Strength) :-
    (   Score == gain_ratio
    ->  merit(gain, Offer, Strength)
    ;   merit(Score, Offer, Strength)
    ).

%!  charged(+Offer0, +Candidates:integer, +Whole:number, +Settings, -Offer) is semidet.
%
%   The best of many Candidates looks good by chance, so C4.5 takes the bits
%   needed to name it off its gain. Fails if nothing is left.

charged(offer(Test, Gain0, Split), Candidates, Whole, Settings, offer(Test, Gain, Split)) :-
    (   get_dict(correction, Settings, true)
    ->  charge(Candidates, Whole, Bits),
        Gain is Gain0 - Bits,
        \+ at_least(0, Gain)
    ;   Gain = Gain0
    ).

%!  charge(+Candidates:integer, +Whole:number, -Bits:float) is det.

charge(Candidates, Whole, Bits) :-
    Bits is log(Candidates) / log(2) / Whole.

%!  enough_cases(+Branches:list, +Minimum:number) is semidet.
%
%   At least two Branches weigh Minimum.

enough_cases(Branches, Minimum) :-
    include(weighs(Minimum), Branches, [_, _|_]).

weighs(Minimum, Weights) :-
    Weights \== [],
    total_weight(Weights, Total),
    at_least(Total, Minimum).
