:- module(pyid3_classes,
          [ checked_costs/4,            % +Given, +Classes, +Weights, -Costs
            mistake_cost/4,             % +Costs, +Actual, +Predicted, -Cost
            class_stake/3,              % +Costs, +Class, -Stake
            cheapest/3,                 % +Policy, +Weights, -Class
            class_votes/3               % +Policy, +Probabilities, -Votes
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, numlist/3, selectchk/4]).
:- use_module('../data/schema', [type_values/2]).
:- use_module('../messages', [refuse/1, require/2]).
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

/* What mistakes cost

    Costs  ::= equal | costs(Classes, Entries) | loss(Name)
    Policy ::= Costs | cutoff(Class, Least, Costs)

An entry is Actual-Predicted-Cost for one mistake, or Actual-Cost for any way of missing
that class. A mistake with no entry costs 1. Classes are in the order that breaks ties.
A tree for numbers has a loss, and under that the mean costs least.

A model decides by its policy. A cut-off gives Class where its probability is at Least this, and
leaves the choice among the others to Costs.
*/

%!  checked_costs(+Given, +Classes:list, +Weights:list(pair), -Costs) is det.
%
%   Given is the value of the option `costs`. If it is `balanced`, missing all the cases
%   of one class costs as much as missing all those of another, by their Weights.

checked_costs(Given, Classes, Weights, Costs) :-
    (   Given == []
    ->  Costs = equal
    ;   Given == balanced
    ->  total_weight(Weights, Total),
        length(Weights, Count),
        findall(Class-Cost, ( member(Class-Weight, Weights), Cost is Total / (Count * Weight) ),
                Entries),
        Costs = costs(Classes, Entries)
    ;   maplist(entry(Classes), Given, Entries),
        Costs = costs(Classes, Entries),
        forall(fault(Costs, Reason), refuse(Reason))
    ).

entry(Classes, Given, Key-Cost) :-
    require(memberchk(Given, [Written = Cost, Written - Cost]), bad_cost(Given)),
    (   memberchk(Written, [Actual:Predicted, Actual-Predicted])
    ->  Key = Actual-Predicted,
        Named = [Actual, Predicted]
    ;   Key = Written,
        Named = [Written]
    ),
    forall(member(Class, Named), require(memberchk(Class, Classes), no_class(Class, Classes))),
    require(( number(Cost), ( Cost =:= 0 ; Cost >= 1.0e-12, Cost =< 1.0e12 ) ),
            bad_cost(Key, Cost)).

fault(costs(_, Entries), no_mistake(Class)) :-
    member(Class-Class-Cost, Entries),
    Cost =\= 0.
fault(costs(_, Entries), given_twice(Key)) :-
    append(_, [Key-_|Later], Entries),
    memberchk(Key-_, Later).
fault(Costs, costs_nothing(Predicted)) :-
    Costs = costs(Classes, _),
    Classes = [_, _|_],
    member(Predicted, Classes),
    forall(member(Actual, Classes), ( mistake_cost(Costs, Actual, Predicted, Cost), Cost =:= 0 )).

%!  mistake_cost(+Costs, +Actual, +Predicted, -Cost:number) is det.
%!  class_stake(+Costs, +Class, -Stake:number) is det.
%
%   The Stake of a Class is the most that a mistake on one of its cases can cost.

mistake_cost(Costs, Actual, Predicted, Cost) :-
    (   Actual == Predicted
    ->  Cost = 0
    ;   Costs = costs(_, Entries),
        ( memberchk(Actual-Predicted-Found, Entries) ; memberchk(Actual-Found, Entries) )
    ->  Cost = Found
    ;   Cost = 1
    ).

total_cost(equal, Weights, Predicted, Total) :-
    total_weight(Weights, All),
    class_weight(Weights, Predicted, Right),
    Total is All - Right.
total_cost(costs(Classes, Entries), Weights, Predicted, Total) :-
    foldl(add_cost(costs(Classes, Entries), Predicted), Weights, 0, Total).

add_cost(Costs, Predicted, Actual-Weight, Total0, Total) :-
    mistake_cost(Costs, Actual, Predicted, Cost),
    Total is Total0 + Weight * Cost.

class_stake(equal, _, 1).
class_stake(costs(Classes, Entries), Class, Stake) :-
    aggregate_all(max(Cost), ( member(Other, Classes),
                               mistake_cost(costs(Classes, Entries), Class, Other, Cost)
                             ),
                  Stake).

%!  cheapest(+Policy, +Weights:list(pair), -Class) is semidet.
%
%   Class costs least for cases with these Weights, and is the first on a tie. Fails on [].

cheapest(Costs, Weights, Class) :-
    (   Costs == equal
    ->  majority(Weights, Class, _)
    ;   Costs = loss(_)
    ->  mean_key(Weights, Class)
    ;   total_weight(Weights, Total),
        Total > 0,
        findall(Each-Share, ( member(Each-Weight, Weights), Share is Weight / Total ), Shares),
        class_votes(Costs, Shares, Votes),
        majority(Votes, Class, _)
    ).

%!  class_votes(+Policy, +Probabilities:list(pair), -Votes:list(pair)) is det.
%
%   The cheapest class has the greatest vote. The Votes of a mixture are the same mixture
%   of the votes, so an export can add them up as it would probabilities. They are in
%   units of the least cost, so that a tie means the same in any currency.

class_votes(equal, Probabilities, Probabilities).
class_votes(loss(_), Probabilities, Probabilities).
class_votes(costs(Classes, Entries), Probabilities, Votes) :-
    aggregate_all(min(Each), ( member(_-Each, [usual-1|Entries]), Each > 0 ), Unit),
    findall(Class-Vote, ( member(Class, Classes),
                          total_cost(costs(Classes, Entries), Probabilities, Class, Cost),
                          Vote is 0.0 - Cost / Unit
                        ),
            Votes).
% The vote for Class rises so steeply that it passes all the others within three billionths below
% Least. That slack also keeps the rounding of floats from deciding anything.
class_votes(cutoff(Class, Least, Costs), Probabilities, Votes) :-
    class_votes(Costs, Probabilities, Usual),
    (   Costs = costs(Classes, _)
    ->  aggregate_all(max(-Vote), ( member(Actual, Classes),
                                    class_votes(Costs, [Actual-1], Certain),
                                    member(_-Vote, Certain)
                                  ),
                      Reach)
    ;   Reach = 1
    ),
    class_weight(Probabilities, Class, Probability),
    Own is Reach * (2 + 1.0e9 * (Probability - Least)),
    (   selectchk(Class-_, Usual, Class-Own, Replaced)
    ->  Votes = Replaced
    ;   append(Usual, [Class-Own], Votes)
    ).
