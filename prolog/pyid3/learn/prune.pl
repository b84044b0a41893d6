:- module(pyid3_prune,
          [ pruned/5,                   % +Grown, +Cases, +Pruning, +Settings, -Tree
            pruned_around_fixed/5,      % +Settings, +Grown, +Cases, +Pruning, -Tree
            routed/4,                   % +Cases, +Test, +Children, -Parts
            has_fixed/1,                % +Grown
            cheapest_within/4,          % :Price, +Most, +Tree0, -Tree
            confidence_bound/2,         % +Confidence, -Bound
            release8_bound/2,           % +Confidence, -Bound
            estimated_errors/4,         % +Weight, +Errors, +Bound, -Estimate
            decisions_of/3              % :Goal, +Tests, -Decisions
          ]).
:- use_module(library(apply), [ convlist/3, foldl/4, foldl/5, foldl/6, maplist/3, maplist/4,
                                maplist/5, partition/4 ]).
:- use_module(library(lists), [ append/2, append/3, last/2, max_list/2, member/2, nextto/3, nth1/3,
                                nth1/4, reverse/2, same_length/2, sum_list/2 ]).
:- use_module('../core/findbest', [findbest/6]).
:- use_module('../core/grow', [grown_leaves/2, grown_size/2, grown_weights/2]).
:- use_module('../search/cases', [case_statistics/2, merged/2, split/4, unscored/2]).
:- use_module('../search/unknowns', [cases_weight/2, divide/4, share_out/4]).
:- use_module('../target/objective').
:- use_module('../target/weights', [at_least/2, tolerance/1]).
:- set_prolog_flag(optimise, true).

/** <module> Cutting a grown tree back

Each kind of pruning is a clause of prune/6.
*/

:- meta_predicate cheapest_within(2, +, +, -).
:- multifile pyid3:stop_reason/3, pyid3:node_order/5.

%!  pruned(+Grown, +Cases, +Pruning, +Settings, -Tree) is det.
%
%   Grown was grown from Cases. Pruning is `none`, `error`, `pessimistic`,
%   `likelihood` or reduced(HeldOutCases). Before its own kinds of pruning, C4.5 collapses
%   each subtree that corrects nothing. What is left is then cut to its purest `max_leaves`.

pruned(Grown, Cases, Pruning, Settings, Tree) :-
    _{cautious: Cautious, objective: Objective} :< Settings,
    (   Cautious == true,
        memberchk(Pruning, [none, error, pessimistic])
    ->  by_errors(collapse, Objective, Grown, Start, _)
    ;   Start = Grown
    ),
    prune(Pruning, Objective, Start, Cases, Settings, Pruned),
    (   get_dict(max_leaves, Settings, Most),
        grown_leaves(Pruned, Leaves),
        Leaves > Most
    ->  Objective = objective(Measure, _, _),
        cheapest_within(statistics_impurity(Measure), Most, Pruned, Tree)
    ;   Tree = Pruned
    ).

prune(none, _, Tree, _, _, Tree).
prune(error, Objective, Tree0, Cases, Settings, Tree) :-
    get_dict(confidence, Settings, Confidence),
    confidence_bound(Confidence, Bound),
    (   _{raising: true, unknown_partitioning: fractional} :< Settings
    ->  pruned_with_raising(Tree0, Cases, Bound, Settings, Tree)
    ;   by_errors(estimate(Bound), Objective, Tree0, Tree, _)
    ).
prune(likelihood, Objective, Tree0, _, Settings, Tree) :-
    leaf_price(Settings, Price),
    likeliest(Objective, Price, Tree0, Tree, 0, _).
prune(pessimistic, Objective, Tree0, _, _, Tree) :-
    by_errors(pessimistic, Objective, Tree0, Tree, _).
prune(reduced(HeldOut0), Objective, Tree0, _, _, Tree) :-
    unscored(HeldOut0, HeldOut),
    reduced(Objective, _, Tree0, HeldOut, Tree, 0, _).

%!  pruned_around_fixed(+Settings, +Grown, +Cases, +Pruning, -Tree) is det.
%
%   As pruned/5, but a fixed test stays, and so do the tests that lead to it.

pruned_around_fixed(Settings, Grown, Cases, Pruning, Tree) :-
    (   has_fixed(Grown)
    ->  Grown =.. [_, Statistics, Test, Children0],
        divide(Cases, Test, Settings, Parts),
        branch_prunings(Pruning, Test, Children0, Prunings),
        maplist(pruned_around_fixed(Settings), Children0, Parts, Prunings, Children),
        Tree = node(Statistics, Test, Children)
    ;   pruned(Grown, Cases, Pruning, Settings, Tree)
    ).

%!  has_fixed(+Grown) is nondet.

has_fixed(fixed(_, _, _)).
has_fixed(node(_, _, Children)) :-
    member(Child, Children),
    has_fixed(Child).

branch_prunings(Pruning, Test, Children, Prunings) :-
    (   Pruning = reduced(HeldOut)
    ->  routed(HeldOut, Test, Children, Parts),
        maplist(reduced_by, Parts, Prunings)
    ;   findall(Pruning, member(_, Children), Prunings)
    ).

reduced_by(HeldOut, reduced(HeldOut)).

% Each node is judged by the errors that the Rule expects of it as a leaf, and of the leaves below.
by_errors(Rule, Objective, Tree0, Tree, Errors) :-
    grown_weights(Tree0, Statistics),
    at_stake(Objective, Statistics, Total),
    leaf_loss(Objective, Statistics, Loss),
    expected(Rule, Total, Loss, AsLeaf),
    (   Tree0 = node(_, Test, Children0)
    ->  maplist(by_errors(Rule, Objective), Children0, Children, Below),
        sum_list(Below, AsTree),
        judged(Rule, Total, AsLeaf, AsTree, Verdict, Figures, Errors),
        decided(Test, Verdict, Figures),
        ( Verdict == leaf -> Tree = tip(Statistics) ; Tree = node(Statistics, Test, Children) )
    ;   Tree = Tree0,
        Errors = AsLeaf
    ).

expected(collapse, _, Loss, Loss).
expected(pessimistic, _, Loss, Errors) :-
    Errors is Loss + 0.5.
expected(estimate(Bound), Total, Loss, Errors) :-
    estimated_errors(Total, Loss, Bound, Errors).

% The first two rules work from the root, and so pass up the errors of the uncut tree.
judged(collapse, _, AsLeaf, AsTree, Verdict, training(AsLeaf, AsTree), AsTree) :-
    ( AsTree >= AsLeaf - 0.001 -> Verdict = leaf ; Verdict = stay ).
judged(pessimistic, Total, AsLeaf, AsTree, Verdict, corrected(AsLeaf, AsTree, Spread), AsTree) :-
    Spread is sqrt(max(0, AsTree * (Total - AsTree) / Total)),
    ( AsLeaf =< AsTree + Spread -> Verdict = leaf ; Verdict = stay ).
judged(estimate(_), _, AsLeaf, AsTree, Verdict, estimated(AsLeaf, AsTree), Errors) :-
    verdict(AsTree, AsLeaf, inf, Verdict),
    ( Verdict == leaf -> Errors = AsLeaf ; Errors = AsTree ).

% The other kinds of pruning remove a test that changes no decision. But a test that parts
% a risk of 1% from one of 5% is worth keeping if the tree is to rank cases. So here a tree
% pays the bits that its probabilities need to spell out the classes of the training cases,
% and a Price for each leaf. The cheapest subtree is kept, and Saved is what it saves on one leaf.
likeliest(Objective, Price, Tree0, Tree, Saved0, Saved) :-
    grown_weights(Tree0, Statistics),
    (   Tree0 = node(_, Test, Children0),
        in_bits(Objective, Statistics, Measure),
        statistics_impurity(Measure, Statistics, Unexplained),
        foldl(add_leaf(Measure, Price), Children0, 0, Left),
        further_shares(Statistics, Extra),
        Own is Unexplained + Price - Left - Extra,
        foldl(likeliest(Objective, Price), Children0, Children, Own, Below),
        Below > 1.0e-6
    ->  Tree = node(Statistics, Test, Children),
        Saved is Saved0 + Below
    ;   Tree = tip(Statistics),
        Saved = Saved0
    ).

add_leaf(Measure, Price, Tree, Bits0, Bits) :-
    grown_weights(Tree, Statistics),
    statistics_impurity(Measure, Statistics, Unexplained),
    Bits is Bits0 + Unexplained + Price.

% Schwarz's criterion would ask for half the logarithm. A leaf comes a little dearer,
% because its test was the best of many, and the more so the more attributes there are.
leaf_price(Settings, Bits) :-
    _{size: Size, types: Types} :< Settings,
    compound_name_arity(Types, _, Width),
    Bits is (0.55 * log(max(1, Size)) + 0.35 * log(max(1, Width))) / log(2).

% Each class beyond two gives a test one more share to fit, which gains about this much by chance.
further_shares(Statistics, Bits) :-
    ( Statistics = [_, _|Further] -> length(Further, Count) ; Count = 0 ),
    Bits is 0.7 * Count.

% Not even a perfect test would pay for a further leaf.
pyid3:stop_reason(Node, Settings, little_to_explain) :-
    _{prune: likelihood, objective: Objective} :< Settings,
    get_dict(weights, Node, Statistics),
    in_bits(Objective, Statistics, Measure),
    statistics_impurity(Measure, Statistics, Unexplained),
    leaf_price(Settings, Price),
    Unexplained =< Price.

% A tree for numbers grows where it loses most, and only until it is well past its budget.
pyid3:node_order(Settings, Tree, Open, Now, Later) :-
    _{loss: _, prune: likelihood, max_leaves: Most, objective: Objective} :< Settings,
    grown_leaves(Tree, Leaves),
    (   Leaves < 1.5 * max(100, Most)
    ->  maplist(node_loss(Objective), Open, Losses),
        max_list(Losses, Greatest),
        partition(loses(Objective, Greatest / 1.5), Open, Now, Later)
    ;   Now = [],
        Later = Open
    ).

loses(Objective, Least, Node) :-
    node_loss(Objective, Node, Loss),
    Loss >= Least.

node_loss(Objective, Node, Loss) :-
    get_dict(weights, Node, Statistics),
    leaf_loss(Objective, Statistics, Loss).

% A node keeps the value that training gave it, and is judged on the held-out Cases.
reduced(Objective, Inherited, Tree0, Cases, Tree, Loss0, Loss) :-
    grown_weights(Tree0, Statistics),
    ( leaf_value(Objective, Statistics, Own) -> Value = Own ; Value = Inherited ),
    case_statistics(Cases, HeldOut),
    loss(Objective, HeldOut, Value, AsLeaf),
    (   Tree0 = node(_, Test, Children0),
        (   AsLeaf =:= 0
        ->  Verdict = leaf,
            Figures = held_out(AsLeaf)
        ;   routed(Cases, Test, Children0, Parts),
            foldl(reduced(Objective, Value), Children0, Parts, Children, 0, AsTree),
            ( at_least(AsTree, AsLeaf) -> Verdict = leaf ; Verdict = stay ),
            Figures = held_out(AsLeaf, AsTree)
        ),
        decided(Test, Verdict, Figures),
        Verdict == stay
    ->  Tree = node(Statistics, Test, Children),
        Loss is Loss0 + AsTree
    ;   Tree = tip(Statistics),
        Loss is Loss0 + AsLeaf
    ).

%!  routed(+Cases, +Test, +Children:list, -Parts:list) is det.
%
%   Parts are the held-out Cases for each of Children. Unknowns take their own branch if
%   there is one, and are otherwise divided as the training cases were.

routed(Cases, Test, Children, Parts) :-
    split(Cases, Test, Known, Unknown),
    (   \+ same_length(Known, Children)
    ->  append(Known, [Unknown], Parts)
    ;   case_statistics(Unknown, [])
    ->  Parts = Known
    ;   maplist(grown_size, Children, Sizes),
        share_out(Sizes, Known, Unknown, Parts)
    ).

%!  cheapest_within(:Price, +Most:integer, +Tree0, -Tree) is det.
%
%   Of all the ways to cut Tree0 back to at Most so many leaves, Tree is the cheapest, if
%   a leaf costs call(Price, Statistics, Cost).

cheapest_within(Price, Most, Tree0, Tree) :-
    frontier(Price, Most, Tree0, Frontier),
    last(Frontier, _-Tree).

% The Frontier has Leaves-Cost-Subtree for each number of leaves that is cheaper than any
% smaller number, in rising order.
frontier(Price, Most, Tree, Frontier) :-
    grown_weights(Tree, Statistics),
    call(Price, Statistics, Cost),
    (   Tree = node(_, Test, Children),
        length(Children, Width),
        Room is Most - Width + 1,
        Room >= 1
    ->  maplist(frontier(Price, Room), Children, Frontiers),
        reverse(Frontiers, LastFirst),
        foldl(with_child(Most), LastFirst, [0-0-[]], Forests),
        maplist(rooted(Statistics, Test), Forests, Splits)
    ;   Splits = []
    ),
    worthwhile([1-Cost-tip(Statistics)|Splits], Frontier).

rooted(Statistics, Test, Key-Trees, Key-node(Statistics, Test, Trees)).

with_child(Most, Own, Others, Frontier) :-
    maplist(pairings(Most, Others), Own, Nested),
    append(Nested, Pairings),
    worthwhile(Pairings, Frontier).

pairings(Most, Others, Cut, Pairings) :-
    convlist(paired(Most, Cut), Others, Pairings).

paired(Most, Leaves1-Cost1-Tree, Leaves2-Cost2-Trees, Leaves-Cost-[Tree|Trees]) :-
    Leaves is Leaves1 + Leaves2,
    Leaves =< Most,
    Cost is float(Cost1 + Cost2).

worthwhile(Cuts, Frontier) :-
    keysort(Cuts, Sorted),
    cheaper(Sorted, inf, Frontier).

cheaper([], _, []).
cheaper([Leaves-Cost-Tree|Cuts], Bar, Frontier) :-
    (   Cost + 1.0e-9 < Bar
    ->  Frontier = [Leaves-Cost-Tree|Rest],
        cheaper(Cuts, Cost, Rest)
    ;   cheaper(Cuts, Bar, Frontier)
    ).

/* C4.5's error-based pruning, with subtree raising

Working up from the leaves, a node stays, becomes a leaf, or is replaced by its
heaviest branch, whichever promises the fewest errors on new cases.

On the way a tree is priced(Cost, Tree, Below), where Cost is that estimate. Below is shared(Cases)
if the node had to share out some of its Cases among the branches, and otherwise lists its priced
children. A _price_ is price(Objective, Bound), which is all that a leaf's cost depends on.
*/

% Cases are those that Tree0 was grown from.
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

% The simpler tree wins unless it is worse by more than a tenth of an error.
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

/* Watching the pruning, for traces and lessons */

:- meta_predicate decisions_of(0, +, -).

%!  decisions_of(:Goal, +Tests:list(pair), -Decisions:list) is semidet.
%
%   Decisions has decision(Key, Verdict, Figures) for each node that Goal judges,
%   in order. Tests has Key-Test for each inner node. Pruning moves nodes but
%   never copies a test, so a node is known by that very term.

decisions_of(Goal, Tests, Decisions) :-
    Log = log(Tests, []),
    b_setval(pyid3_decisions, Log),
    once(Goal),
    b_setval(pyid3_decisions, off),
    Log = log(_, Reversed),
    reverse(Reversed, Decisions).

% On these Figures, the node of Test is to `stay`, become a `leaf`, or `raise`
% a branch. Nothing happens unless decisions_of/3 is watching.
decided(Test, Verdict, Figures) :-
    (   nb_current(pyid3_decisions, Log),
        Log = log(Tests, Earlier),
        member(Key-Each, Tests),
        same_term(Each, Test)
    ->  nb_setarg(2, Log, [decision(Key, Verdict, Figures)|Earlier])
    ;   true
    ).
