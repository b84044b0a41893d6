:- module(pyid3_score,
          [ scored/5,                   % +Test, +Branches, +Unknown, +Settings, -Offer
            best_charged/3,             % +Candidates, +Settings, -Offer
            is_charged/1,               % +Settings
            charged/5,                  % +Offer0, +Candidates, +Whole, +Settings, -Offer
            charge/3,                   % +Candidates, +Whole, -Bits
            scoring_weight/4,           % +Known, +Unknown, +Settings, -Whole
            enough_cases/2              % +Branches, +Minimum
          ]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [member/2, sum_list/2]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../impurity', [impurity_fall/4, split_information/3]).
:- use_module('../weights', [at_least/2, total_weight/2]).
:- use_module(objective, [objective_measure/2, objective_rule/2, strength/3]).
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
    _{objective: Objective, margin: Margin} :< Settings,
    objective_measure(Objective, Measure),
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

%!  best_charged(+Candidates:list(pair), +Settings, -Offer) is semidet.
%
%   Offer is the strongest of the Offer-Whole Candidates, charged for the choice.

best_charged(Candidates, Settings, Offer) :-
    _{objective: Objective, ties: Ties} :< Settings,
    findbest(rated(Candidates, Objective, Candidate, Strength),
             Candidate, Strength, Best-Whole, _, Ties),
    length(Candidates, Count),
    charged(Best, Count, Whole, Settings, Offer).

rated(Candidates, Objective, Offer-Whole, Strength) :-
    member(Offer-Whole, Candidates),
    strength(Objective, Offer, Strength).

%!  charged(+Offer0, +Candidates:integer, +Whole:number, +Settings, -Offer) is semidet.
%
%   The best of many Candidates looks good by chance, so C4.5 takes the bits
%   needed to name it off its gain. Fails if nothing is left.

charged(offer(Test, Gain0, Split), Candidates, Whole, Settings, offer(Test, Gain, Split)) :-
    (   is_charged(Settings)
    ->  charge(Candidates, Whole, Bits),
        Gain is Gain0 - Bits,
        \+ at_least(0, Gain)
    ;   Gain = Gain0
    ).

%!  is_charged(+Settings) is semidet.
%!  charge(+Candidates:integer, +Whole:number, -Bits:float) is det.
%
%   The charge is in bits, so it applies only where the gain is.

is_charged(Settings) :-
    _{cautious: true, objective: Objective} :< Settings,
    objective_measure(Objective, Measure),
    memberchk(Measure, [entropy, staked(_, entropy)]),
    \+ objective_rule(Objective, joint).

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
