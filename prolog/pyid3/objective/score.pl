:- module(pyid3_score,
          [ scored/5,                   % +Test, +Branches, +Unknown, +Settings, -Offer
            score_impurity/3,           % +Score, +Weights, -Impurity
            merit/3,                    % +Score, +Offer, -Merit
            strength/3,                 % +Score, +Offer, -Strength
            charged/5,                  % +Offer0, +Candidates, +Whole, +Settings, -Offer
            charge/3,                   % +Candidates, +Whole, -Bits
            scoring_weight/4,           % +Known, +Unknown, +Settings, -Whole
            enough_cases/2              % +Branches, +Minimum
          ]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [sum_list/2]).
:- use_module('../impurity', [impurity/3, impurity_fall/4, split_information/3]).
:- use_module('../weights', [at_least/2, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> How good a test is

A test is scored on its Branches, the class weights of the cases that go each
way, and on the weight of the cases whose outcome is unknown. The result is
offer(Test, Gain, SplitInformation).
*/

%!  scored(+Test, +Branches:list, +Unknown:number, +Settings, -Offer) is det.

scored(Test, Branches, Unknown, Settings, offer(Test, Gain, Split)) :-
    maplist(total_weight, Branches, Sizes),
    sum_list(Sizes, Known),
    scoring_weight(Known, Unknown, Settings, Whole),
    _{score: Score, margin: Margin} :< Settings,
    score_measure(Score, Measure),
    impurity_fall(Measure, Branches, Whole, Fall),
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

%!  score_impurity(+Score, +Weights, -Impurity:number) is det.

score_impurity(Score, Weights, Impurity) :-
    score_measure(Score, Measure),
    impurity(Measure, Weights, Impurity).

score_measure(gini, gini) :- !.
score_measure(_, entropy).
