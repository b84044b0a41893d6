:- module(pyid3_error_based,
          [ prune_by_error/4            % +Tree0, +Cases, +Settings, -Tree
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [nth1/3, nth1/4, sum_list/2]).
:- use_module('../search/cases').
:- use_module('../search/unknowns', [cases_weight/2, share_out/4]).
:- use_module('../weights').
:- use_module(decisions, [decided/3]).
:- use_module(estimate, [confidence_bound/2, estimated_errors/4]).
:- set_prolog_flag(optimise, true).

/** <module> C4.5's error-based pruning, with subtree raising

Working up from the leaves, a node stays, becomes a leaf, or is replaced by its
heaviest branch, whichever promises the fewest errors on new cases.

On the way a tree is priced(Cost, Weights, Shape), where Cost is that estimate
and Shape is `tip` or test(Test, Children, Shared). Shared holds the node's
cases if it had to share out unknowns, and is `none` otherwise.
*/

%!  prune_by_error(+Tree0, +Cases, +Settings, -Tree) is det.
%
%   Cases are those that Tree0 was grown from.

prune_by_error(Tree0, Cases0, Settings, Tree) :-
    _{confidence: Confidence, method: Method} :< Settings,
    confidence_bound(Confidence, Bound),
    (   _{raising: true, unknown_partitioning: fractional} :< Settings
    ->  unscored(Cases0, Cases),
        with_raising(Method-Bound, Tree0, Cases, Priced)
    ;   without_raising(Bound, Tree0, Priced)
    ),
    unpriced(Priced, Tree).

without_raising(Bound, Tree, Priced) :-
    arg(1, Tree, Weights),
    leaf(Weights, Bound, Leaf),
    (   Tree = node(_, Test, Children0),
        maplist(without_raising(Bound), Children0, Children),
        total_cost(Children, AsTree),
        arg(1, Leaf, AsLeaf),
        verdict(AsTree, AsLeaf, inf, Verdict),
        decided(Test, Verdict, estimated(AsLeaf, AsTree)),
        Verdict == stay
    ->  Priced = priced(AsTree, Weights, test(Test, Children, none))
    ;   Priced = Leaf
    ).

with_raising(Method-Bound, Tree, Cases, Priced) :-
    class_weights(Cases, Weights),
    leaf(Weights, Bound, Leaf),
    (   Tree = node(_, Test, Children0)
    ->  split(Cases, Test, Known, Unknown),
        shared(Known, Unknown, Cases, Parts, Shared),
        maplist(with_raising(Method-Bound), Children0, Parts, Children),
        total_cost(Children, AsTree),
        arg(1, Leaf, AsLeaf),
        heaviest(Children, Position),
        nth1(Position, Children, Heaviest),
        (   Heaviest = priced(_, _, tip)
        ->  AsRaised = AsLeaf
        ;   Method == plain
        ->  cost_with_all(Bound, Heaviest, Cases, AsRaised)
        ;   other_cases(Position, Known, Unknown, Others),
            cost_with_more(Bound, Heaviest, Others, AsRaised)
        ),
        verdict(AsTree, AsLeaf, AsRaised, Verdict),
        decided(Test, Verdict, estimated(AsLeaf, AsTree, Position, AsRaised)),
        (   Verdict == leaf
        ->  Priced = Leaf
        ;   Verdict == raise
        ->  unpriced(Heaviest, Raised),
            with_raising(Method-Bound, Raised, Cases, Priced)
        ;   Priced = priced(AsTree, Weights, test(Test, Children, Shared))
        )
    ;   Priced = Leaf
    ).

% The simpler tree wins unless it is worse by more than a tenth of an error.
verdict(AsTree, AsLeaf, AsRaised, Verdict) :-
    tolerance(Delta),
    Slack is 0.1 + Delta,
    (   AsLeaf - Slack < AsTree,
        AsLeaf - Slack < AsRaised
    ->  Verdict = leaf
    ;   AsRaised < AsTree + Slack
    ->  Verdict = raise
    ;   Verdict = stay
    ).

leaf(Weights, Bound, priced(Cost, Weights, tip)) :-
    leaf_cost(Weights, Bound, Cost).

leaf_cost(Weights, Bound, Cost) :-
    weight_and_error(Weights, Total, Error),
    estimated_errors(Total, Error, Bound, Cost).

total_cost(Children, Cost) :-
    maplist(arg(1), Children, Costs),
    sum_list(Costs, Cost).

shared(Known, Unknown, Cases, Parts, Shared) :-
    (   class_weights(Unknown, [])
    ->  Parts = Known,
        Shared = none
    ;   maplist(cases_weight, Known, Sizes),
        share_out(Sizes, Known, Unknown, Parts),
        Shared = Cases
    ).

% The last branch wins a tie.
heaviest(Children, Position) :-
    heaviest(Children, 1, 0, 1, Position).

heaviest([], _, _, Position, Position).
heaviest([priced(_, Weights, _)|Children], Here, Most, Position0, Position) :-
    total_weight(Weights, Total),
    Next is Here + 1,
    (   at_least(Total, Most)
    ->  heaviest(Children, Next, Total, Here, Position)
    ;   heaviest(Children, Next, Most, Position0, Position)
    ).

unpriced(priced(_, Weights, Shape), Tree) :-
    (   Shape = test(Test, Priced, _)
    ->  Tree = node(Weights, Test, Children),
        maplist(unpriced, Priced, Children)
    ;   Tree = tip(Weights)
    ).

%   cost_with_all(+Bound, +Priced, +Cases, -Cost)
%
%   The definition of the cost of raising: send all the Cases down Priced.

cost_with_all(Bound, priced(_, _, Shape), Cases, Cost) :-
    class_weights(Cases, Weights),
    (   Shape = test(Test, Children, _),
        Weights \== []
    ->  split(Cases, Test, Known, Unknown),
        shared(Known, Unknown, Cases, Parts, _),
        maplist(cost_with_all(Bound), Children, Parts, Costs),
        sum_list(Costs, Cost)
    ;   leaf_cost(Weights, Bound, Cost)
    ).

%   cost_with_more(+Bound, +Priced, +Extra, -Cost)
%
%   The same cost, by sending down only the cases that Priced has not had yet.
%   Its own go where they went before, unless their shares depend on Extra.

cost_with_more(Bound, Priced, Extra, Cost) :-
    Priced = priced(Before, Own, Shape),
    class_weights(Extra, More),
    (   More == []
    ->  Cost = Before
    ;   Shape == tip
    ->  add_weights(Own, More, Weights),
        leaf_cost(Weights, Bound, Cost)
    ;   Shape = test(Test, Children, none)
    ->  split(Extra, Test, Known, Unknown),
        (   class_weights(Unknown, [])
        ->  Parts = Known
        ;   maplist(joint_size, Children, Known, Sizes),
            share_out(Sizes, Known, Unknown, Parts)
        ),
        maplist(cost_with_more(Bound), Children, Parts, Costs),
        sum_list(Costs, Cost)
    ;   Shape = test(_, _, Shared),
        merged([Shared, Extra], Cases),
        cost_with_all(Bound, Priced, Cases, Cost)
    ).

joint_size(priced(_, Own, _), Extra, Size) :-
    total_weight(Own, Before),
    cases_weight(Extra, More),
    Size is Before + More.

% Others are the cases, and shares of cases, outside the branch at Position.
other_cases(Position, Known, Unknown, Others) :-
    nth1(Position, Known, Inside, Outside),
    (   class_weights(Unknown, [])
    ->  merged(Outside, Others)
    ;   maplist(cases_weight, Known, Sizes),
        sum_list(Sizes, Total),
        cases_weight(Inside, Size),
        (   at_least(0, Total)
        ->  length(Known, Count),
            Share is 1 - 1 / Count
        ;   Share is 1 - Size / Total
        ),
        scaled(Unknown, Share, Fraction),
        merged([Fraction|Outside], Others)
    ).
