:- module(pyid3_costs,
          [ checked_costs/4,            % +Given, +Classes, +Weights, -Costs
            mistake_cost/4,             % +Costs, +Actual, +Predicted, -Cost
            total_cost/4,               % +Costs, +Weights, +Predicted, -Total
            class_stake/3,              % +Costs, +Class, -Stake
            cheapest/3,                 % +Policy, +Weights, -Class
            class_votes/3               % +Policy, +Probabilities, -Votes
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, member/2, selectchk/4]).
:- use_module('../messages', [refuse/1]).
:- use_module(weights, [class_weight/3, majority/3, mean_key/2, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> What mistakes cost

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
    (   memberchk(Given, [Written = Cost, Written - Cost])
    ->  true
    ;   refuse(bad_cost(Given))
    ),
    (   memberchk(Written, [Actual:Predicted, Actual-Predicted])
    ->  Key = Actual-Predicted,
        Named = [Actual, Predicted]
    ;   Key = Written,
        Named = [Written]
    ),
    forall(( member(Class, Named), \+ memberchk(Class, Classes) ),
           refuse(no_class(Class, Classes))),
    (   number(Cost),
        ( Cost =:= 0 ; Cost >= 1.0e-12, Cost =< 1.0e12 )
    ->  true
    ;   refuse(bad_cost(Key, Cost))
    ).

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
%!  total_cost(+Costs, +Weights:list(pair), +Predicted, -Total:number) is det.
%!  class_stake(+Costs, +Class, -Stake:number) is det.
%
%   Total is the cost of giving Predicted to cases with these Weights. The Stake of a
%   Class is the most that a mistake on one of its cases can cost.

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
