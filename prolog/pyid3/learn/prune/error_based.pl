:- module(pyid3_error_based,
          [ pruned_with_raising/5,      % +Tree0, +Cases, +Bound, +Settings, -Tree
            verdict/4,                  % +AsTree, +AsLeaf, +AsRaised, -Verdict
            confidence_bound/2,         % +Confidence, -Bound
            release8_bound/2,           % +Confidence, -Bound
            estimated_errors/4          % +Weight, +Errors, +Bound, -Estimate
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [nextto/3, nth1/3, nth1/4, sum_list/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../core/grow', [grown_size/2]).
:- use_module('../../search/cases', [case_statistics/2, merged/2, split/4, unscored/2]).
:- use_module('../../search/unknowns', [cases_weight/2, share_out/4]).
:- use_module('../../target/objective', [add_statistics/3, at_stake/3, leaf_loss/3]).
:- use_module('../../target/weights', [tolerance/1]).
:- use_module(decisions, [decided/3]).
:- set_prolog_flag(optimise, true).

/** <module> C4.5's error-based pruning, with subtree raising

Working up from the leaves, a node stays, becomes a leaf, or is replaced by its
heaviest branch, whichever promises the fewest errors on new cases.

On the way a tree is priced(Cost, Tree, Below), where Cost is that estimate. Below is shared(Cases)
if the node had to share out some of its Cases among the branches, and otherwise lists its priced
children. A _price_ is price(Objective, Bound), which is all that a leaf's cost depends on.
*/

%!  pruned_with_raising(+Tree0, +Cases, +Bound, +Settings, -Tree) is det.
%
%   Cases are those that Tree0 was grown from.

pruned_with_raising(Tree0, Cases0, Bound, Settings, Tree) :-
    _{objective: Objective, method: Method} :< Settings,
    unscored(Cases0, Cases),
    priced(Method, price(Objective, Bound), Tree0, Cases, priced(_, Tree, _)).

priced(_, Price, tip(_), Cases, priced(Cost, tip(Statistics), [])) :-
    !,
    case_statistics(Cases, Statistics),
    leaf_cost(Statistics, Price, Cost).
priced(Method, Price, node(_, Test, Subtrees0), Cases, Priced) :-
    case_statistics(Cases, Statistics),
    leaf_cost(Statistics, Price, AsLeaf),
    divided(Cases, Test, [], Parts, Sharing),
    maplist(priced(Method, Price), Subtrees0, Parts, Children),
    maplist(cost_and_tree, Children, Costs, Subtrees),
    sum_list(Costs, AsTree),
    heaviest(Subtrees, Position),
    nth1(Position, Children, Heaviest),
    cost_and_tree(Heaviest, _, Raised),
    (   Raised = tip(_)
    ->  AsRaised = AsLeaf
    ;   Method == plain
    ->  cost_with_all(Price, Raised, Cases, AsRaised)
    ;   nth1(Position, Parts, _, Outside),
        merged(Outside, Others),
        cost_with_more(Price, Heaviest, Others, AsRaised)
    ),
    verdict(AsTree, AsLeaf, AsRaised, Verdict),
    decided(Test, Verdict, estimated(AsLeaf, AsTree, Position, AsRaised)),
    (   Verdict == leaf
    ->  Priced = priced(AsLeaf, tip(Statistics), [])
    ;   Verdict == raise
    ->  priced(Method, Price, Raised, Cases, Priced)
    ;   ( Sharing == shared -> Below = shared(Cases) ; Below = Children ),
        Priced = priced(AsTree, node(Statistics, Test, Subtrees), Below)
    ).

cost_and_tree(priced(Cost, Tree, _), Cost, Tree).

%!  verdict(+AsTree:number, +AsLeaf:number, +AsRaised:number, -Verdict) is det.
%
%   The simpler tree wins unless it is worse by more than a tenth of an error.

verdict(AsTree, AsLeaf, AsRaised, Verdict) :-
    tolerance(Delta),
    Slack is 0.1 + Delta,
    (   AsLeaf - Slack < min(AsTree, AsRaised)
    ->  Verdict = leaf
    ;   AsRaised < AsTree + Slack
    ->  Verdict = raise
    ;   Verdict = stay
    ).

leaf_cost(Statistics, price(Objective, Bound), Cost) :-
    at_stake(Objective, Statistics, Total),
    leaf_loss(Objective, Statistics, Loss),
    estimated_errors(Total, Loss, Bound, Cost).

% Unknowns are shared by the weight of each branch, with what any Earlier subtree has had already.
divided(Cases, Test, Earlier, Parts, Sharing) :-
    split(Cases, Test, Known, Unknown),
    (   case_statistics(Unknown, [])
    ->  Parts = Known,
        Sharing = whole
    ;   maplist(cases_weight, Known, Own),
        ( Earlier == [] -> Sizes = Own ; maplist(with_size, Earlier, Own, Sizes) ),
        share_out(Sizes, Known, Unknown, Parts),
        Sharing = shared
    ).

with_size(Tree, More, Size) :-
    grown_size(Tree, Before),
    Size is Before + More.

% The last branch wins a tie.
heaviest(Trees, Position) :-
    tolerance(Delta),
    findbest(( nth1(Each, Trees, Tree), grown_size(Tree, Size) ),
             Each, Size, Position, _, [margin(-Delta)]).

% The definition of the cost of raising: send all the Cases down Tree.
cost_with_all(Price, Tree, Cases, Cost) :-
    case_statistics(Cases, Statistics),
    (   Tree = node(_, Test, Subtrees),
        Statistics \== []
    ->  divided(Cases, Test, [], Parts, _),
        maplist(cost_with_all(Price), Subtrees, Parts, Costs),
        sum_list(Costs, Cost)
    ;   leaf_cost(Statistics, Price, Cost)
    ).

% The same cost, by sending down only the Extra cases, which saves much in a deep and thin tree.
% Its own cases go where they went before, unless their shares depend on Extra.
cost_with_more(Price, priced(Before, Tree, Below), Extra, Cost) :-
    case_statistics(Extra, More),
    (   More == []
    ->  Cost = Before
    ;   Below = shared(Shared)
    ->  merged([Shared, Extra], Cases),
        cost_with_all(Price, Tree, Cases, Cost)
    ;   Tree = node(_, Test, Subtrees)
    ->  divided(Extra, Test, Subtrees, Parts, _),
        maplist(cost_with_more(Price), Below, Parts, Costs),
        sum_list(Costs, Cost)
    ;   Tree = tip(Own),
        add_statistics(Own, More, Statistics),
        leaf_cost(Statistics, Price, Cost)
    ).

%!  confidence_bound(+Confidence:number, -Bound) is det.
%!  release8_bound(+Confidence:number, -Bound) is det.
%
%   The first Bound gives the estimates of Weka's J48, which trees are pruned by. The second gives
%   those of C4.5 release 8, which rules are rated by. Its quantile comes from a short table.

confidence_bound(Confidence, bound(Confidence, Z, 1)) :-
    normal_quantile(Confidence, 0.0, Z).

% Newton's method. From 0 it rises steadily to the Z with this upper Tail.
normal_quantile(Tail, Z0, Z) :-
    Step is (erfc(Z0 / sqrt(2)) / 2 - Tail) * sqrt(2 * pi) * exp(Z0 * Z0 / 2),
    Z1 is Z0 + Step,
    ( ( Step < 1.0e-13 ; Z1 > 30 ) -> Z = Z1 ; normal_quantile(Tail, Z1, Z) ).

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
