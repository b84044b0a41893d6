:- module(pyid3_error_based,
          [ prune_by_error/4,           % +Tree0, +Cases, +Settings, -Tree
            confidence_bound/2,         % +Confidence, -Bound
            release8_bound/2,           % +Confidence, -Bound
            estimated_errors/4          % +Weight, +Errors, +Bound, -Estimate
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [nextto/3, nth1/3, nth1/4, sum_list/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../core/grow', [grown_weights/2]).
:- use_module('../../search/cases').
:- use_module('../../search/unknowns', [cases_weight/2, share_out/4]).
:- use_module('../../target/objective', [ add_statistics/3, at_stake/3, leaf_loss/3,
                                          statistics_weight/2 ]).
:- use_module('../../target/weights', [tolerance/1]).
:- use_module(decisions, [decided/3]).
:- set_prolog_flag(optimise, true).

/** <module> C4.5's error-based pruning, with subtree raising

Working up from the leaves, a node stays, becomes a leaf, or is replaced by its
heaviest branch, whichever promises the fewest errors on new cases.

On the way a tree is priced(Cost, Statistics, Shape), where Cost is that estimate.
Shape is `tip` or test(Test, Children, Sharing). Sharing is shared(Cases) if the
node had to share out some of its Cases among the branches, and otherwise `whole`.
A _price_ is price(Objective, Bound), which is all that a leaf's cost depends on.
*/

%!  prune_by_error(+Tree0, +Cases, +Settings, -Tree) is det.
%
%   Cases are those that Tree0 was grown from.

prune_by_error(Tree0, Cases0, Settings, Tree) :-
    _{confidence: Confidence, objective: Objective, method: Method} :< Settings,
    confidence_bound(Confidence, Bound),
    Price = price(Objective, Bound),
    (   _{raising: true, unknown_partitioning: fractional} :< Settings
    ->  unscored(Cases0, Cases),
        with_raising(Method, Price, Tree0, Cases, Priced)
    ;   without_raising(Price, Tree0, Priced)
    ),
    unpriced(Priced, Tree).

without_raising(Price, Tree, Priced) :-
    grown_weights(Tree, Statistics),
    leaf_cost(Statistics, Price, AsLeaf),
    (   Tree = node(_, Test, Children0),
        maplist(without_raising(Price), Children0, Children),
        foldl(add_cost, Children, 0, AsTree),
        verdict(AsTree, AsLeaf, inf, Verdict),
        decided(Test, Verdict, estimated(AsLeaf, AsTree)),
        Verdict == stay
    ->  Priced = priced(AsTree, Statistics, test(Test, Children, whole))
    ;   Priced = priced(AsLeaf, Statistics, tip)
    ).

with_raising(Method, Price, Tree, Cases, Priced) :-
    case_statistics(Cases, Statistics),
    leaf_cost(Statistics, Price, AsLeaf),
    (   Tree = node(_, Test, Children0)
    ->  shared(Cases, Test, Parts, Sharing),
        maplist(with_raising(Method, Price), Children0, Parts, Children),
        foldl(add_cost, Children, 0, AsTree),
        heaviest(Children, Position),
        nth1(Position, Children, Heaviest),
        (   Heaviest = priced(_, _, tip)
        ->  AsRaised = AsLeaf
        ;   Method == plain
        ->  cost_with_all(Price, Heaviest, Cases, AsRaised)
        ;   nth1(Position, Parts, _, Outside),
            merged(Outside, Others),
            cost_with_more(Price, Heaviest, Others, AsRaised)
        ),
        verdict(AsTree, AsLeaf, AsRaised, Verdict),
        decided(Test, Verdict, estimated(AsLeaf, AsTree, Position, AsRaised)),
        (   Verdict == leaf
        ->  Priced = priced(AsLeaf, Statistics, tip)
        ;   Verdict == raise
        ->  unpriced(Heaviest, Raised),
            with_raising(Method, Price, Raised, Cases, Priced)
        ;   Priced = priced(AsTree, Statistics, test(Test, Children, Sharing))
        )
    ;   Priced = priced(AsLeaf, Statistics, tip)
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

leaf_cost(Statistics, price(Objective, Bound), Cost) :-
    at_stake(Objective, Statistics, Total),
    leaf_loss(Objective, Statistics, Loss),
    estimated_errors(Total, Loss, Bound, Cost).

add_cost(priced(Cost, _, _), Sum0, Sum) :-
    Sum is Sum0 + Cost.

shared(Cases, Test, Parts, Sharing) :-
    split(Cases, Test, Known, Unknown),
    (   case_statistics(Unknown, [])
    ->  Parts = Known,
        Sharing = whole
    ;   maplist(cases_weight, Known, Sizes),
        share_out(Sizes, Known, Unknown, Parts),
        Sharing = shared(Cases)
    ).

% The last branch wins a tie.
heaviest(Children, Position) :-
    tolerance(Delta),
    findbest(( nth1(Each, Children, priced(_, Own, _)), statistics_weight(Own, Weight) ),
             Each, Weight, Position, _, [margin(-Delta)]).

unpriced(priced(_, Statistics, Shape), Tree) :-
    (   Shape = test(Test, Priced, _)
    ->  Tree = node(Statistics, Test, Children),
        maplist(unpriced, Priced, Children)
    ;   Tree = tip(Statistics)
    ).

%   cost_with_all(+Price, +Priced, +Cases, -Cost)
%
%   The definition of the cost of raising: send all the Cases down Priced.

cost_with_all(Price, priced(_, _, Shape), Cases, Cost) :-
    case_statistics(Cases, Statistics),
    (   Shape = test(Test, Children, _),
        Statistics \== []
    ->  shared(Cases, Test, Parts, _),
        maplist(cost_with_all(Price), Children, Parts, Costs),
        sum_list(Costs, Cost)
    ;   leaf_cost(Statistics, Price, Cost)
    ).

%   cost_with_more(+Price, +Priced, +Extra, -Cost)
%
%   The same cost, by sending down only the cases that Priced has not had yet.
%   Its own go where they went before, unless their shares depend on Extra.

cost_with_more(Price, Priced, Extra, Cost) :-
    Priced = priced(Before, Own, Shape),
    case_statistics(Extra, More),
    (   More == []
    ->  Cost = Before
    ;   Shape == tip
    ->  add_statistics(Own, More, Statistics),
        leaf_cost(Statistics, Price, Cost)
    ;   Shape = test(Test, Children, whole)
    ->  split(Extra, Test, Known, Unknown),
        (   case_statistics(Unknown, [])
        ->  Parts = Known
        ;   maplist(joint_size, Children, Known, Sizes),
            share_out(Sizes, Known, Unknown, Parts)
        ),
        maplist(cost_with_more(Price), Children, Parts, Costs),
        sum_list(Costs, Cost)
    ;   Shape = test(_, _, shared(Shared)),
        merged([Shared, Extra], Cases),
        cost_with_all(Price, Priced, Cases, Cost)
    ).

joint_size(priced(_, Own, _), Extra, Size) :-
    statistics_weight(Own, Before),
    cases_weight(Extra, More),
    Size is Before + More.

%!  confidence_bound(+Confidence:number, -Bound) is det.
%
%   Bound gives the estimates of Weka's J48, which trees are pruned by.

confidence_bound(Confidence, bound(Confidence, Z, 1)) :-
    normal_quantile(Confidence, 0.0, Z).

% Newton's method. From 0 it rises steadily to the Z with this upper Tail.
normal_quantile(Tail, Z0, Z) :-
    Step is (erfc(Z0 / sqrt(2)) / 2 - Tail) * sqrt(2 * pi) * exp(Z0 * Z0 / 2),
    Z1 is Z0 + Step,
    (   ( Step < 1.0e-13 ; Z1 > 30 )
    ->  Z = Z1
    ;   normal_quantile(Tail, Z1, Z)
    ).

%!  release8_bound(+Confidence:number, -Bound) is det.
%
%   Bound gives the estimates of C4.5 release 8, which rules are rated by. Its
%   quantile is interpolated from a short table.

release8_bound(Confidence, bound(Confidence, Z, 0.67)) :-
    Table = [0-4.0, 0.001-3.09, 0.005-2.58, 0.01-2.33, 0.05-1.65,
             0.10-1.28, 0.20-0.84, 0.40-0.25, 1.00-0],
    nextto(Low-ZLow, High-ZHigh, Table),
    Confidence =< High,
    !,
    Z is ZLow + (ZHigh - ZLow) * (Confidence - Low) / (High - Low).

%!  estimated_errors(+Weight:number, +Errors:number, +Bound, -Estimate:number) is det.
%
%   Estimate is the upper limit of a binomial confidence interval for the Errors.

estimated_errors(Weight, Errors, Bound, Estimate) :-
    (   Weight < 1.0e-6
    ->  Estimate = 0
    ;   excess(Weight, Errors, Bound, Excess),
        Estimate is Errors + Excess
    ).

excess(W, E, Bound, Excess) :-
    Bound = bound(Confidence, Z, NearlyAllWrong),
    (   E =:= 0
    ->  Excess is W * (1 - Confidence ** (1.0 / W))
    ;   E < 1
    ->  excess(W, 0, Bound, AtZero),
        excess(W, 1, Bound, AtOne),
        Excess is AtZero + E * (AtOne - AtZero)
    ;   E + 0.5 >= W
    ->  Excess is NearlyAllWrong * max(W - E, 0)
    ;   F is (E + 0.5) / W,
        Spread is Z * sqrt(F / W - F * F / W + Z * Z / (4.0 * W * W)),
        Excess is W * (F + Z * Z / (2.0 * W) + Spread) / (1 + Z * Z / W) - E
    ).
