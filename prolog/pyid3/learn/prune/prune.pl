:- module(pyid3_prune,
          [ pruned/5,                   % +Grown, +Cases, +Pruning, +Settings, -Tree
            pruned_around_fixed/5,      % +Settings, +Grown, +Cases, +Pruning, -Tree
            routed/4,                   % +Cases, +Test, +Children, -Parts
            has_fixed/1,                % +Grown
            cheapest_within/4           % :Price, +Most, +Tree0, -Tree
          ]).
:- use_module(library(apply), [ convlist/3, foldl/4, foldl/5, foldl/6, maplist/3, maplist/4,
                                maplist/5, partition/4 ]).
:- use_module(library(lists), [ append/2, append/3, last/2, max_list/2, member/2, reverse/2,
                                same_length/2, sum_list/2 ]).
:- use_module('../../core/grow', [grown_leaves/2, grown_size/2, grown_weights/2]).
:- use_module('../../search/cases', [case_statistics/2, split/4, unscored/2]).
:- use_module('../../search/unknowns', [divide/4, share_out/4]).
:- use_module('../../target/objective').
:- use_module('../../target/weights', [at_least/2]).
:- use_module(decisions, [decided/3]).
:- use_module(error_based, [ confidence_bound/2, estimated_errors/4, pruned_with_raising/5,
                             verdict/4 ]).
:- set_prolog_flag(optimise, true).

/** <module> Cutting a grown tree back

Each kind of pruning is a clause of prune/6. C4.5's is long enough for a module of its own.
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
    ->  objective_measure(Objective, Measure),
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
