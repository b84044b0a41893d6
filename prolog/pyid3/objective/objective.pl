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
            at_stake/3                  % +Objective, +Weights, -Total
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [nth1/3]).
:- use_module('../costs', [cheapest/3, class_stake/3, total_cost/4]).
:- use_module('../messages', [refuse/1]).
:- use_module('../weights', [class_weight/3, staked_weights/3, total_weight/2]).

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
