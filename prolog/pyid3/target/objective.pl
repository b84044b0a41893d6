:- module(pyid3_objective,
          [ objective/3,                % +Score, +Classes, -Objective
            with_costs/5,               % +Costs, +Classes, +Weights, +Objective0, -Objective
            objective_measure/2,        % +Objective, -Measure
            objective_rule/2,           % +Objective, -Rule
            objective_classes/2,        % +Objective, -Count
            merit/3,                    % +Objective, +Offer, -Merit
            strength/3,                 % +Objective, +Offer, -Strength
            leaf_class/3,               % +Objective, +Weights, -Class
            loss/4,                     % +Objective, +Weights, +Class, -Loss
            leaf_loss/3,                % +Objective, +Weights, -Loss
            at_stake/3,                 % +Objective, +Weights, -Total
            scored/5,                   % +Test, +Branches, +Unknown, +Settings, -Offer
            best_charged/3,             % +Candidates, +Settings, -Offer
            is_charged/1,               % +Settings
            charged/5,                  % +Offer0, +Candidates, +Whole, +Settings, -Offer
            charge/3,                   % +Candidates, +Whole, -Bits
            scoring_weight/4,           % +Known, +Unknown, +Settings, -Whole
            enough_cases/2              % +Branches, +Minimum
          ]).
:- use_module(library(apply), [include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, sum_list/2]).
:- use_module('../core/findbest', [findbest/6]).
:- use_module('../messages', [refuse/1]).
:- use_module(costs, [cheapest/3, class_stake/3, total_cost/4]).
:- use_module(impurity, [impurity_fall/4, split_information/3]).
:- use_module(weights, [at_least/2, class_weight/3, staked_weights/3, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> The seam for objectives: what makes a test good, and a leaf right

Growing, pruning and teaching name no score and count no errors. They ask the objective.

A score is a clause of the hook pyid3:score(?Name, ?Impurity, ?Rule). Impurity says how
mixed some cases are. It is Module:Predicate, which is called with a list of one weight
for each class, or one of the two that are built in, `entropy` and `gini`. A test's _gain_
is its fall in impurity. Its _split information_ is the entropy of the sizes of its
branches. The Rule makes a _merit_ of the two:

  - `gain` is the gain alone.
  - `ratio` divides the gain by the split information.
  - `joint` subtracts the split information from it.

Costs change the objective in two ways. A leaf gives the class that costs least, and in
an impurity each case counts by what is at stake if it is missed. The cases themselves
keep their weights, so that the probabilities stay those of the data.
*/

:- multifile pyid3:score/3.

pyid3:score(gain, entropy, gain).
pyid3:score(gain_ratio, entropy, ratio).
pyid3:score(gini, gini, gain).
pyid3:score(joint_entropy, entropy, joint).

%!  objective(+Score, +Classes:list, -Objective) is det.
%
%   Score is the name of a score, or else Module:Predicate for an impurity.

objective(Score, Classes, objective(Measure, Rule, Count, equal)) :-
    length(Classes, Count),
    (   pyid3:score(Score, Impurity, Rule),
        measure(Impurity, Count, Measure),
        memberchk(Rule, [gain, ratio, joint])
    ->  true
    ;   Measure = own(_, _),
        measure(Score, Count, Measure)
    ->  Rule = gain
    ;   pyid3:score(Score, Impurity, Rule)
    ->  refuse(bad_score_clause(Score, Impurity, Rule))
    ;   ( Score = _:_ ; sub_atom(Score, _, _, _, :) )
    ->  refuse(no_impurity(Score))
    ;   findall(Name, pyid3:score(Name, _, _), Names),
        refuse(not_defined(score, Score, Names))
    ).

% A model file may name a score, so only the user's own predicates are ever called.
measure(entropy, _, entropy).
measure(gini, _, gini).
measure(Written, Count, own(Module:Name, Count)) :-
    (   Written = Module:Name
    ->  maplist(atom, [Module, Name])
    ;   atomic_list_concat([Module, Name], :, Written)
    ),
    current_predicate(Module:Name/2),
    Head =.. [Name, _, _],
    predicate_property(Module:Head, implementation_module(Home)),
    module_property(Home, class(user)),
    \+ sub_atom(Home, 0, _, _, pyid3_).

%!  with_costs(+Costs, +Classes:list, +Weights, +Objective0, -Objective) is det.
%
%   Objective goes by Costs. They are scaled so that the average stake over the Weights
%   of the whole table is 1. A loss can then be compared with a count of errors.

with_costs(equal, _, _, Objective, Objective).
with_costs(costs(Classes, Named), Classes, Weights, objective(Measure, Rule, Count, _),
           objective(staked(Stakes, Measure), Rule, Count, scaled(Costs, Scale))) :-
    maplist(by_position(Classes), Named, Entries),
    findall(Position, between(1, Count, Position), Positions),
    Costs = costs(Positions, Entries),
    maplist(class_stake(Costs), Positions, Given),
    compound_name_arguments(GivenStakes, stakes, Given),
    staked_weights(Weights, GivenStakes, Staked),
    maplist(total_weight, [Weights, Staked], [Total, AtStake]),
    (   AtStake > 0
    ->  Scale is Total / AtStake
    ;   Scale = 1
    ),
    maplist(times(Scale), Given, Scaled),
    compound_name_arguments(Stakes, stakes, Scaled).

by_position(Classes, Key-Cost, Numbered-Cost) :-
    (   Key = Actual-Predicted
    ->  once(( nth1(A, Classes, Actual), nth1(P, Classes, Predicted) )),
        Numbered = A-P
    ;   once(nth1(Numbered, Classes, Key))
    ).

times(Scale, Number, Product) :-
    Product is Scale * Number.

%!  objective_measure(+Objective, -Measure) is det.
%!  objective_rule(+Objective, -Rule) is det.
%!  objective_classes(+Objective, -Count:integer) is det.
%
%   Measure is as for impurity/3.

objective_measure(objective(Measure, _, _, _), Measure).
objective_rule(objective(_, Rule, _, _), Rule).
objective_classes(objective(_, _, Count, _), Count).

%!  merit(+Objective, +Offer, -Merit:number) is det.
%!  strength(+Objective, +Offer, -Strength:number) is det.
%
%   The learner takes the test of greatest Merit. Strength ranks the many tests of
%   one family. It differs in that gain stands in for the ratio, which would favour
%   cutting off a sliver.

merit(objective(_, Rule, _, _), offer(_, Gain, Split), Merit) :-
    merit_by(Rule, Gain, Split, Merit).

strength(objective(_, Rule, _, _), offer(_, Gain, Split), Strength) :-
    (   Rule == ratio
    ->  Strength = Gain
    ;   merit_by(Rule, Gain, Split, Strength)
    ).

merit_by(gain, Gain, _, Gain).
merit_by(ratio, Gain, Split, Ratio) :-
    (   Split > 0
    ->  Ratio is Gain / Split
    ;   Ratio = 0.0
    ).
merit_by(joint, Gain, Split, Merit) :-
    Merit is Gain - Split.

%!  leaf_class(+Objective, +Weights, -Class) is semidet.
%!  loss(+Objective, +Weights, +Class, -Loss:number) is det.
%!  leaf_loss(+Objective, +Weights, -Loss:number) is det.
%!  at_stake(+Objective, +Weights, -Total:number) is det.
%
%   Without costs, giving Class to cases with these Weights loses the weight of the other
%   classes. A leaf gives the Class that loses least. An empty leaf has none, and loses
%   nothing. No class can lose more than the Total at stake.

leaf_class(objective(_, _, _, Prices), Weights, Class) :-
    (   Prices = scaled(Costs, _)
    ->  cheapest(Costs, Weights, Class)
    ;   cheapest(equal, Weights, Class)
    ).

loss(objective(_, _, _, Prices), Weights, Class, Loss) :-
    (   Prices = scaled(Costs, Scale)
    ->  total_cost(Costs, Weights, Class, Cost),
        Loss is Scale * Cost
    ;   total_weight(Weights, Total),
        class_weight(Weights, Class, Right),
        Loss is Total - Right
    ).

leaf_loss(Objective, Weights, Loss) :-
    (   leaf_class(Objective, Weights, Class)
    ->  loss(Objective, Weights, Class, Loss)
    ;   Loss = 0
    ).

at_stake(objective(Measure, _, _, _), Weights, Total) :-
    (   Measure = staked(Stakes, _)
    ->  staked_weights(Weights, Stakes, Staked),
        total_weight(Staked, Total)
    ;   total_weight(Weights, Total)
    ).

/* How good a test is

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
