:- module(pyid3_classes, []).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, numlist/3]).
:- use_module('../data/schema', [type_values/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(costs, [cheapest/3, class_stake/3, total_cost/4]).
:- use_module(impurity, [impurity/3]).
:- use_module(weights).
:- set_prolog_flag(optimise, true).

/** <module> Classes as a kind of target

A case holds its class as a position among the declared ones, and the statistics of some
cases are their class weights.

A score is a clause of the hook pyid3:score(?Name, ?Impurity, ?Rule). Impurity is
Module:Predicate, which is called with a list of one weight for each class, or one of the
two that are built in, `entropy` and `gini`. The Rule is as for merit/3.

Costs change the objective in two ways. A leaf gives the class that costs least, and in
an impurity each case counts by what is at stake if it is missed. The cases themselves
keep their weights, so that the probabilities stay those of the data.
*/

:- multifile pyid3:score/3, pyid3:target_kind/2, pyid3:target_value/3, pyid3:target_statistics/2,
             pyid3:statistics_sum/3, pyid3:statistics_difference/3, pyid3:statistics_weight/2,
             pyid3:statistics_impurity/3, pyid3:target_objective/3, pyid3:leaf_value/3,
             pyid3:value_loss/4, pyid3:finished_leaf/3, pyid3:statistics_facts/3.

pyid3:target_kind(Type, classes(Classes)) :-
    type_values(Type, Classes).

pyid3:target_value(classes(Classes), Class, Position) :-
    nth1(Position, Classes, Class).

pyid3:target_statistics([Class-Weight|Pairs], Weights) :-
    integer(Class),
    sum_by_key([Class-Weight|Pairs], Weights).

pyid3:statistics_sum([Pair|Pairs], Weights, Sum) :-
    add_weights([Pair|Pairs], Weights, Sum).

pyid3:statistics_difference([Pair|Pairs], Part, Rest) :-
    subtract_weights([Pair|Pairs], Part, Rest).

pyid3:statistics_weight([Pair|Pairs], Total) :-
    total_weight([Pair|Pairs], Total).

pyid3:statistics_impurity([Pair|Pairs], Measure, Impurity) :-
    impurity(Measure, [Pair|Pairs], Impurity).

pyid3:target_objective(classes(Classes), Settings,
                       objective(Measure, Rule, classes(Names, Costs, Scale))) :-
    _{score: Score, cost_table: Named, statistics: Weights} :< Settings,
    compound_name_arguments(Names, names, Classes),
    length(Classes, Count),
    score_parts(Score, Count, Unstaked, Rule),
    (   Named = costs(_, Entries)
    ->  maplist(by_position(Classes), Entries, Numbered),
        numlist(1, Count, Positions),
        Costs = costs(Positions, Numbered),
        stakes(Costs, Weights, Scale, Stakes),
        Measure = staked(Stakes, Unstaked)
    ;   Costs = equal,
        Scale = 1,
        Measure = Unstaked
    ).

pyid3:leaf_value(classes(_, Costs, _), Weights, Class) :-
    cheapest(Costs, Weights, Class).

pyid3:value_loss(classes(_, Costs, Scale), Weights, Class, Loss) :-
    total_cost(Costs, Weights, Class, Cost),
    Loss is Scale * Cost.

pyid3:finished_leaf(classes(Names, Costs, _), Weights, leaf(Name, Certainty)) :-
    cheapest(Costs, Weights, Class),
    arg(Class, Names, Name),
    class_share(Weights, Class, Certainty).

pyid3:statistics_facts(classes(Names, _, _), Weights, [weights(Named)]) :-
    findall(Name-Float,
            ( member(Class-Weight, Weights), arg(Class, Names, Name), Float is float(Weight) ),
            Named).

pyid3:score(gain, entropy, gain).
pyid3:score(gain_ratio, entropy, ratio).
pyid3:score(gini, gini, gain).
pyid3:score(joint_entropy, entropy, joint).

% Score is the name of a score, or else Module:Predicate for an impurity of Count classes.
score_parts(Score, Count, Measure, Rule) :-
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

by_position(Classes, Key-Cost, Numbered-Cost) :-
    (   Key = Actual-Predicted
    ->  once(( nth1(A, Classes, Actual), nth1(P, Classes, Predicted) )),
        Numbered = A-P
    ;   once(nth1(Numbered, Classes, Key))
    ).

% Scale makes the average stake over the Weights of the whole table 1, so that a loss can be
% compared with a count of errors.
stakes(Costs, Weights, Scale, Stakes) :-
    Costs = costs(Classes, _),
    maplist(class_stake(Costs), Classes, Given),
    compound_name_arguments(GivenStakes, stakes, Given),
    staked_weights(Weights, GivenStakes, Staked),
    maplist(total_weight, [Weights, Staked], [Total, AtStake]),
    ( AtStake > 0 -> Scale is Total / AtStake ; Scale = 1 ),
    findall(Stake, ( member(Each, Given), Stake is Scale * Each ), Scaled),
    compound_name_arguments(Stakes, stakes, Scaled).
