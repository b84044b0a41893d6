:- module(pyid3_objective,
          [ targets_statistics/2,       % +Pairs, -Statistics
            add_statistics/3,           % +Statistics1, +Statistics2, -Sum
            sum_statistics/2,           % +List, -Sum
            subtract_statistics/3,      % +Statistics, +Part, -Rest
            statistics_weight/2,        % +Statistics, -Weight
            statistics_impurity/3,      % +Measure, +Statistics, -Impurity
            leaf_value/3,               % +Objective, +Statistics, -Value
            loss/4,                     % +Objective, +Statistics, +Value, -Loss
            leaf_loss/3,                % +Objective, +Statistics, -Loss
            at_stake/3,                 % +Objective, +Statistics, -Total
            in_bits/3,                  % +Objective, +Statistics, -Measure
            at_node/3,                  % +Statistics, +Settings0, -Settings
            scored/5,                   % +Test, +Branches, +Unknown, +Settings, -Offer
            impurity_fall/4,            % +Measure, +Branches, +Whole, -Fall
            merit/3,                    % +Objective, +Offer, -Merit
            strength/3,                 % +Objective, +Offer, -Strength
            best_charged/3,             % +Candidates, +Settings, -Offer
            is_charged/1,               % +Settings
            charged/5,                  % +Offer0, +Candidates, +Whole, +Settings, -Offer
            charge/3,                   % +Candidates, +Whole, -Bits
            scoring_weight/4,           % +Known, +Unknown, +Settings, -Whole
            enough_cases/2              % +Branches, +Minimum
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [member/2, sum_list/2]).
:- use_module('../core/findbest', [findbest/6]).
:- use_module(classes, []).
:- use_module(regression, []).
:- use_module(weights, [at_least/2, split_information/3, staked_weights/3]).
:- set_prolog_flag(optimise, true).

/** <module> The seam for kinds of target: what makes a test good, and a leaf right

The learner knows the targets of some cases only by their _statistics_. No cases have the
statistics []. Any others are a term that belongs to one kind of target, such as a list of
class weights. A kind is some clauses of these hooks in module `pyid3`, as in `classes.pl` and
`regression.pl`. Each hook knows its kind by its first argument.

  - target_kind(+Type, -Kind), target_value(+Kind, +Written, -Value)
    A target of this Type is of this Kind, and case(Example, Value, Weight) holds it as Value.
  - target_statistics(+Pairs, -Statistics)
    Pairs has Value-Weight for one case or more.
  - statistics_sum(+A, +B, -Sum), statistics_difference(+A, +Part, -Rest)
  - statistics_weight(+Statistics, -Weight)
  - statistics_impurity(+Statistics, +Measure, -Impurity)
    How mixed the cases are, times their weight, so that the impurities of branches add up.
  - measure_in_bits(+Statistics, +Measure, -InBits)
    For a Measure with a unit, InBits is the same as evidence about the cases of one node.
  - target_objective(+Kind, +Settings, -Objective)
    Objective is objective(Measure, Rule, Leaves). merit/3 explains the Rule, and Leaves is
    whatever the following hooks need to know.
  - leaf_value(+Leaves, +Statistics, -Value), value_loss(+Leaves, +Statistics, +Value, -Loss)
    A leaf gives the Value that loses least on its cases.
  - finished_leaf(+Leaves, +Statistics, -Leaf), statistics_facts(+Leaves, +Statistics, -Facts)
    The leaf/2 and the facts of seen/2 in the tree term. Only Facts are asked of [].
*/

%!  targets_statistics(+Pairs:list(pair), -Statistics) is det.
%!  add_statistics(+Statistics1, +Statistics2, -Sum) is det.
%!  sum_statistics(+List:list, -Sum) is det.
%!  subtract_statistics(+Statistics, +Part, -Rest) is det.
%!  statistics_weight(+Statistics, -Weight:number) is det.
%!  statistics_impurity(+Measure, +Statistics, -Impurity:number) is det.
%
%   These call the hooks, and spare them the statistics of no cases.

targets_statistics(Pairs, Statistics) :-
    ( Pairs == [] -> Statistics = [] ; once(pyid3:target_statistics(Pairs, Statistics)) ).

add_statistics(A, B, Sum) :-
    (   A == []
    ->  Sum = B
    ;   B == []
    ->  Sum = A
    ;   pyid3:statistics_sum(A, B, Sum)
    ).

sum_statistics(List, Sum) :-
    foldl(add_statistics, List, [], Sum).

subtract_statistics(Statistics, Part, Rest) :-
    ( Part == [] -> Rest = Statistics ; pyid3:statistics_difference(Statistics, Part, Rest) ).

statistics_weight(Statistics, Weight) :-
    ( Statistics == [] -> Weight = 0 ; pyid3:statistics_weight(Statistics, Weight) ).

statistics_impurity(Measure, Statistics, Impurity) :-
    ( Statistics == [] -> Impurity = 0 ; pyid3:statistics_impurity(Statistics, Measure, Impurity) ).

%!  leaf_value(+Objective, +Statistics, -Value) is semidet.
%!  loss(+Objective, +Statistics, +Value, -Loss:number) is det.
%!  leaf_loss(+Objective, +Statistics, -Loss:number) is det.
%!  at_stake(+Objective, +Statistics, -Total:number) is det.
%
%   An empty leaf has no Value, and loses nothing. The Total at stake is the weight of the
%   cases, each counted by what a mistake on it can cost.

leaf_value(objective(_, _, Leaves), Statistics, Value) :-
    Statistics \== [],
    pyid3:leaf_value(Leaves, Statistics, Value).

loss(objective(_, _, Leaves), Statistics, Value, Loss) :-
    ( Statistics == [] -> Loss = 0 ; pyid3:value_loss(Leaves, Statistics, Value, Loss) ).

leaf_loss(Objective, Statistics, Loss) :-
    (   leaf_value(Objective, Statistics, Value)
    ->  loss(Objective, Statistics, Value, Loss)
    ;   Loss = 0
    ).

at_stake(objective(Measure, _, _), Statistics, Total) :-
    (   Measure = staked(Stakes, _)
    ->  staked_weights(Statistics, Stakes, Staked),
        statistics_weight(Staked, Total)
    ;   statistics_weight(Statistics, Total)
    ).

%!  in_bits(+Objective, +Statistics, -Measure) is det.
%!  at_node(+Statistics, +Settings0, -Settings) is det.
%
%   At a node with these Statistics, Measure gives bits. Settings scores the tests there.

in_bits(objective(Own, _, _), Statistics, Measure) :-
    ( pyid3:measure_in_bits(Statistics, Own, InBits) -> Measure = InBits ; Measure = entropy ).

at_node(Statistics, Settings0, Settings) :-
    get_dict(objective, Settings0, objective(Own, Rule, Leaves)),
    (   pyid3:measure_in_bits(Statistics, Own, Measure)
    ->  put_dict(objective, Settings0, objective(Measure, Rule, Leaves), Settings)
    ;   Settings = Settings0
    ).

%!  scored(+Test, +Branches:list, +Unknown:number, +Settings, -Offer) is det.
%!  impurity_fall(+Measure, +Branches:list, +Whole:number, -Fall:number) is det.
%
%   Branches has the statistics of the cases that go each way at Test, and Unknown is the
%   weight of the others. Offer is offer(Test, Gain, Split). The _gain_ is the Fall in
%   impurity for each unit of weight, and the _split information_ is the entropy of the sizes.

scored(Test, Branches, Unknown, Settings, offer(Test, Gain, Split)) :-
    maplist(statistics_weight, Branches, Sizes),
    sum_list(Sizes, Known),
    scoring_weight(Known, Unknown, Settings, Whole),
    _{objective: objective(Measure, _, _), margin: Margin} :< Settings,
    impurity_fall(Measure, Branches, Whole, Fall),
    (   abs(Fall * Known) < Margin
    ->  Gain = 0.0
    ;   Gain = Fall
    ),
    split_information(Sizes, Whole, Split).

impurity_fall(Measure, Branches, Whole, Fall) :-
    sum_statistics(Branches, Together),
    maplist(statistics_impurity(Measure), [Together|Branches], [Before|Parts]),
    sum_list(Parts, After),
    Fall is (Before - After) / Whole.

%!  merit(+Objective, +Offer, -Merit:number) is det.
%!  strength(+Objective, +Offer, -Strength:number) is det.
%
%   The learner takes the test of greatest Merit. By the rule `gain` that is the gain alone,
%   `ratio` divides it by the split information, and `joint` subtracts that. Strength ranks
%   the tests of one family, where the ratio would favour cutting off a sliver.

merit(objective(_, Rule, _), offer(_, Gain, Split), Merit) :-
    (   Rule == gain
    ->  Merit = Gain
    ;   Rule == joint
    ->  Merit is Gain - Split
    ;   Split > 0
    ->  Merit is Gain / Split
    ;   Merit = 0.0
    ).

strength(objective(_, Rule, _), offer(_, Gain, Split), Strength) :-
    (   Rule == joint
    ->  Strength is Gain - Split
    ;   Strength = Gain
    ).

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
    findbest(( member(Each-Over, Candidates), strength(Objective, Each, Strength) ),
             Each-Over, Strength, Best-Whole, _, Ties),
    length(Candidates, Count),
    charged(Best, Count, Whole, Settings, Offer).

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
    _{cautious: true, objective: objective(Measure, Rule, _)} :< Settings,
    memberchk(Measure, [entropy, staked(_, entropy), bits(_, _, _)]),
    Rule \== joint.

charge(Candidates, Whole, Bits) :-
    Bits is log(Candidates) / log(2) / Whole.

%!  enough_cases(+Branches:list, +Minimum:number) is semidet.
%
%   At least two Branches weigh Minimum.

enough_cases(Branches, Minimum) :-
    include(weighs(Minimum), Branches, [_, _|_]).

weighs(Minimum, Statistics) :-
    Statistics \== [],
    statistics_weight(Statistics, Weight),
    at_least(Weight, Minimum).
