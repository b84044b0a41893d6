:- module(pyid3_objective,
          [ objective/3,                % +Score, +Classes, -Objective
            objective_measure/2,        % +Objective, -Measure
            objective_rule/2,           % +Objective, -Rule
            objective_classes/2,        % +Objective, -Count
            merit/3,                    % +Objective, +Offer, -Merit
            strength/3,                 % +Objective, +Offer, -Strength
            leaf_class/3,               % +Objective, +Weights, -Class
            loss/4,                     % +Objective, +Weights, +Class, -Loss
            leaf_loss/3                 % +Objective, +Weights, -Loss
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../weights', [class_weight/3, majority/3, total_weight/2]).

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

The class and the loss of a leaf have no hook. They are defined only here.
*/

:- multifile pyid3:score/3.

pyid3:score(gain, entropy, gain).
pyid3:score(gain_ratio, entropy, ratio).
pyid3:score(gini, gini, gain).
pyid3:score(joint_entropy, entropy, joint).

%!  objective(+Score, +Classes:list, -Objective) is det.
%
%   Score is the name of a score, or else Module:Predicate for an impurity.

objective(Score, Classes, objective(Measure, Rule, Count)) :-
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

%!  objective_measure(+Objective, -Measure) is det.
%!  objective_rule(+Objective, -Rule) is det.
%!  objective_classes(+Objective, -Count:integer) is det.
%
%   Measure is as for impurity/3.

objective_measure(objective(Measure, _, _), Measure).
objective_rule(objective(_, Rule, _), Rule).
objective_classes(objective(_, _, Count), Count).

%!  merit(+Objective, +Offer, -Merit:number) is det.
%!  strength(+Objective, +Offer, -Strength:number) is det.
%
%   The learner takes the test of greatest Merit. Strength ranks the many tests of
%   one family. It differs in that gain stands in for the ratio, which would favour
%   cutting off a sliver.

merit(objective(_, Rule, _), offer(_, Gain, Split), Merit) :-
    merit_by(Rule, Gain, Split, Merit).

strength(objective(_, Rule, _), offer(_, Gain, Split), Strength) :-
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
%
%   Giving Class to cases with these Weights loses the weight of the other classes.
%   A leaf gives the Class that loses least. An empty leaf has none, and loses nothing.

leaf_class(_, Weights, Class) :-
    majority(Weights, Class, _).

loss(_, Weights, Class, Loss) :-
    total_weight(Weights, Total),
    class_weight(Weights, Class, Right),
    Loss is Total - Right.

leaf_loss(Objective, Weights, Loss) :-
    (   leaf_class(Objective, Weights, Class)
    ->  loss(Objective, Weights, Class, Loss)
    ;   Loss = 0
    ).
