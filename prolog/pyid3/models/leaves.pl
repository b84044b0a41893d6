:- module(pyid3_leaves,
          [ smoothed_tree/2,            % +Tree0, -Tree
            checked_constraints/3,      % +Schema, +Given, -Constraints
            rising_branches/4,          % +Schema, +Test, +N, -Numbers
            settled_tree/4,             % +Schema, +Constraints, +Tree0, -Tree
            without_idle_tests/2,       % +Tree0, -Tree
            collapsed/2,                % +Tree, -Leaf
            with_cutoff/3,              % +Cutoff, +Body0, -Body
            body_cutoff/2,              % +Body, -Cutoff
            cutoff_text/2,              % +Body, -Text
            with_remainder/3,           % +Body, +Votes, -Parts
            remainder_shared/3,         % +Classes, +Votes, -Parts
            remainder/2,                % +Votes, -Rest
            knowing_classes/3           % +Classes, +Body0, -Body
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/6, maplist/2, maplist/3]).
:- use_module(library(lists), [ append/2, append/3, clumped/2, is_set/1, member/2, nextto/3, nth1/3,
                                same_length/2, selectchk/3, subtract/3 ]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_keys/2]).
:- use_module('../criteria/comparisons', [comparison/2]).
:- use_module('../criteria/conditions', [opaque_test/2]).
:- autoload('../criteria/named', [named_class/3]).
:- use_module('../criteria/test', [key_values/2, test_attributes/2]).
:- use_module('../criteria/wording', [label_text/2]).
:- use_module('../data/numbers', [number_text/3, significant/3]).
:- use_module('../data/schema', [ attribute_number/3, schema_attribute/4, schema_classes/2,
                                  type_kind/2 ]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../target/classes', [cheapest/3]).
:- use_module('../target/weights', [ class_share/3, class_weight/3, expectation/3, majority/3,
                                     mean_key/2, sum_by_key/2, total_weight/2 ]).
:- use_module(kinds, [body_facts/2, model_says/2, predicts_numbers/1]).
:- use_module(nodes).
:- set_prolog_flag(optimise, true).

/** <module> What a leaf says, where that is not just what its weights say */

/* Honest probabilities for small leaves

Three cases of one class do not make it certain. So if the root has the fact smoothing(Count),
each node takes its probabilities from its own cases, and from Count imagined ones that have the
probabilities of its parent. This is the m-estimate. A leaf keeps them as smoothed(Shares), beside
its real weights, and those still choose its class.
*/

%!  smoothed_tree(+Tree0, -Tree) is det.
%
%   Every node of Tree0 must have its weights.

smoothed_tree(Tree0, Tree) :-
    tree_costs(Tree0, Costs),
    (   tree_fact(Tree0, smoothing(Count))
    ->  tree_weights(Tree0, Weights),
        blended(Weights, 0, Weights, Shares),
        smoothed(Costs, cases(Count, Shares), Tree0, Tree)
    ;   Costs == loss(poisson)
    ->  smoothed(Costs, events(Tree0), Tree0, Tree)
    ;   Tree = Tree0
    ).

% Prior is what a node imagines: cases(Count, Shares), or events(Above) like those of that node.
smoothed(Costs, Prior, Tree0, Tree) :-
    tree_weights(Tree0, Weights),
    (   Tree0 = seen(Facts0, leaf(Given, _)),
        leaf_shares(Prior, Weights, Costs, Shares)
    ->  with_fact(smoothed(Shares), Facts0, Facts),
        decided_leaf(Costs, Shares, Facts, Given, Tree)
    ;   prior_below(Prior, Tree0, Weights, Own),
        tree_children(Tree0, Children0),
        maplist(smoothed(Costs, Own), Children0, Children),
        with_children(Tree0, Children, Tree)
    ).

prior_below(cases(Count, Above), _, Weights, cases(Count, Shares)) :-
    blended(Weights, Count, Above, Shares).
prior_below(events(Above), Tree, _, events(Nearest)) :-
    ( node_spread(Tree, Rate, _, _), Rate > 0 -> Nearest = Tree ; Nearest = Above ).

% Fewer cases are imagined where they would outvote the real ones. The shares are rounded, so that
% a leaf need not list every class that any node above it had.
leaf_shares(cases(Count, Above), Weights, Costs, Shares) :-
    blended(Weights, Count, Above, Exact),
    findall(Class-Share,
            ( member(Class-Each, Exact), Share is round(Each * 1.0e6) / 1.0e6, Share > 0 ),
            Rounded),
    (   ( Weights == [] ; cheapest(Costs, Weights, Best), cheapest(Costs, Rounded, Best) )
    ->  Shares = Rounded
    ;   Count > 0.1
    ->  Fewer is Count / 2,
        leaf_shares(cases(Fewer, Above), Weights, Costs, Shares)
    ;   Shares = Weights
    ).
% That nothing has happened yet does not make it impossible. So such a leaf imagines half an event,
% at the rate and of the size that they have in the nearest node Above that saw any.
leaf_shares(events(Above), [0-Exposure], _, [Rate-1.0]) :-
    node_spread(Above, Usual, _, Deviation),
    Deviation > 0,
    Exact is Usual / (1 + 2 * Exposure * (Usual / Deviation) ** 2),
    significant(3, Exact, Rate).

blended(Weights, Count, Above, Shares) :-
    total_weight(Weights, Total),
    findall(Class-Share, ( member(Class-Prior, Above),
                           class_weight(Weights, Class, Own),
                           Share is (Own + Count * Prior) / (Total + Count)
                         ),
            Shares).

% Leaf has Facts, and says what follows from Weights. If relabelled, it keeps its Given class.
decided_leaf(Costs, Weights, Facts, Given, seen(Facts, leaf(Class, Share))) :-
    ( memberchk(decided_by(hand), Facts) -> Class = Given ; cheapest(Costs, Weights, Class) ),
    ( Costs = loss(_) -> Share = 1.0 ; class_share(Weights, Class, Share) ).

/* Monotonic constraints

The constraint N-Class says that more of attribute N never makes Class less likely. For a
numeric target Class is mean(up) or mean(down), as expectation/3 takes it.

A tree keeps it if, at each test of N, no leaf on the lower side has more of Class than
any leaf on the higher side. That is more than complete examples would need. But an unknown
value mixes the leaves of one side, and only this keeps every mixture in order too.

Leaves that are out of order are _pooled_: they all take the probabilities of their cases
together. This is isotonic regression. A pool is pool(Weights, Larger), where Larger is
unbound until it has joined a larger one.
*/

%!  checked_constraints(+Schema, +Given:list, -Constraints:list(pair)) is det.
%
%   Given has Name = Class, or Name - Class, for each constraint. A number goes `up` or `down`.

checked_constraints(Schema, Given, Constraints) :-
    maplist(checked_constraint(Schema), Given, Constraints).

checked_constraint(Schema, Given, N-Class) :-
    require(memberchk(Given, [Attribute = Label, Attribute - Label]), bad_constraint(Given)),
    attribute_number(Schema, Attribute, N),
    (   schema_classes(Schema, _)
    ->  named_class(Schema, Label, Class)
    ;   require(memberchk(Label, [up, down]), bad_direction(Given)),
        Class = mean(Label)
    ),
    schema_attribute(Schema, N, Name, Type),
    require(( Type = ordered(_) ; type_kind(Type, numeric) ), unordered(Name)).

%!  rising_branches(+Schema, +Test, +N:integer, -Numbers:list) is semidet.
%
%   As attribute N rises, Test takes the branches with these Numbers in turn. Fails if
%   it may go back to a branch, as a test of equality does.

rising_branches(Schema, switch(attr(N), Keys), N, Numbers) :-
    !,
    schema_attribute(Schema, N, _, ordered(All)),
    findall(Number, ( member(Value, All),
                      nth1(Number, Keys, Key),
                      key_values(Key, Values),
                      memberchk(Value, Values)
                    ),
            Taken),
    same_length(All, Taken),
    clumped(Taken, Runs),
    pairs_keys(Runs, Numbers),
    is_set(Numbers).
rising_branches(_, missing(attr(N)), N, [2]) :-
    !.
rising_branches(_, Test, N, Numbers) :-
    \+ opaque_test(Test, _),
    comparison(Test, Basic),
    memberchk(Basic, [lt(Low, High), le(Low, High)]),
    (   Low == attr(N)
    ->  Numbers = [1, 2]
    ;   High == attr(N)
    ->  Numbers = [2, 1]
    ;   member(sum(Terms)-Turn, [Low-1, High-(-1)]),
        memberchk(Coefficient-attr(N), Terms)
    ->  ( Turn * Coefficient > 0 -> Numbers = [1, 2] ; Numbers = [2, 1] )
    ).

%!  settled_tree(+Schema, +Constraints:list(pair), +Tree0, -Tree) is det.
%
%   Tree keeps the monotonic Constraints, and each leaf has the class and the certainty
%   that follow from its weights. A leaf that had to be pooled has the fact pooled(Weights).
%   One that was relabelled keeps its class. Every node must have weights.

settled_tree(Schema, Constraints, Tree0, Tree) :-
    smoothed_tree(Tree0, Smoothed),
    phrase(orders(Schema, Constraints, weights([]), Smoothed, Tree, Leaves), Orders),
    in_order(Orders),
    tree_costs(Tree0, Costs),
    maplist(decided(Costs), Leaves).

% An order is order(Class, LowerLeaves, HigherLeaves), the deepest first. Each of the Leaves is
% Pool-leaf(Above, Facts-Class, Leaf), where Leaf stays unbound in Tree until the pools are known.
%
% An empty leaf looks to its parent for the weights(Weights) that are Above it, but after a recount
% that may be empty too. Above is then pooled(Weights), for the leaf to keep.
orders(_, _, Above, seen(Facts, leaf(Class, _)), Leaf, Leaves) -->
    !,
    { own_pool(Facts, Above, Pool),
      Leaves = [Pool-leaf(Above, Facts-Class, Leaf)]
    }.
orders(Schema, Constraints, Above, Tree0, Tree, Leaves) -->
    { arg(1, Above, Inherited),
      ( tree_weights(Tree0, [W|Ws]) -> Own = weights([W|Ws]) ; Own = pooled(Inherited) ),
      tree_children(Tree0, Children0),
      findall(Class-Low-High, branch_order(Schema, Constraints, Tree0, Class, Low, High), Steps)
    },
    foldl(orders(Schema, Constraints, Own), Children0, Children, Lists),
    foldl(order(Lists), Steps),
    { with_children(Tree0, Children, Tree),
      append(Lists, Leaves)
    }.

% The cases are shared among the classes as any smoothing has it. An empty leaf has next to no say.
own_pool(Facts, Above, pool(Weights, _)) :-
    memberchk(weights(Counted), Facts),
    (   ( memberchk(smoothed(Like), Facts) ; Counted == [], arg(1, Above, Like) )
    ->  ( Counted == [] -> Say = 1.0e-3 ; total_weight(Counted, Say) ),
        total_weight(Like, Whole),
        findall(Class-Part, ( member(Class-Each, Like), Part is Say * Each / Whole ), Weights)
    ;   Weights = Counted
    ).

branch_order(Schema, Constraints, Tree, Class, Low, High) :-
    tree_test(Tree, Test),
    test_attributes(Test, Ns),
    member(N-Class, Constraints),
    memberchk(N, Ns),
    (   rising_branches(Schema, Test, N, Numbers)
    ->  true
    ;   tree_children(Tree, Children),  % any branch may follow any other
        findall(Number, nth1(Number, Children, _), All),
        append(All, [1], Numbers)
    ),
    nextto(Low, High, Numbers).

order(Lists, Class-Low-High) -->
    { nth1(Low, Lists, Lower),
      nth1(High, Lists, Higher)
    },
    [order(Class, Lower, Higher)].

% Pooling for one class can upset the order of another, so it goes on until all hold.
in_order(Orders) :-
    foldl(restored, Orders, unchanged, State),
    (   State == unchanged
    ->  true
    ;   in_order(Orders)
    ).

restored(Order, State0, State) :-
    Order = order(Class, Lower, Higher),
    extreme(@>=, Class, Lower, Most-Top),
    extreme(@=<, Class, Higher, Least-Bottom),
    (   Most > Least
    ->  Top = pool(Weights1, Joined),
        Bottom = pool(Weights2, Joined),
        append(Weights1, Weights2, Both),
        (   Class = mean(_)
        ->  mean_key(Both, Mean),
            total_weight(Both, Total),
            Weights = [Mean-Total]
        ;   sum_by_key(Both, Weights)
        ),
        Joined = pool(Weights, _),
        restored(Order, changed, State)
    ;   State = State0
    ).

extreme(Order, Class, Leaves, First) :-
    pairs_keys(Leaves, Pools),
    maplist(largest, Pools, Current),
    map_list_to_pairs(rate(Class), Current, Rated),
    sort(1, Order, Rated, [First|_]).

largest(Pool, Largest) :-
    Pool = pool(_, Larger),
    (   var(Larger)
    ->  Largest = Pool
    ;   largest(Larger, Largest)
    ).

rate(Class, pool(Weights, _), Rate) :-
    ( Class = mean(_) -> expectation(Class, Weights, Rate) ; class_share(Weights, Class, Rate) ).

decided(Costs, pool(_, Larger)-leaf(Above, Facts0-Given, Leaf)) :-
    exclude(subsumes_term(pooled(_)), Facts0, Others),
    (   (   nonvar(Larger),
            largest(Larger, pool(Weights, _))
        ;   Above = pooled(Weights),
            \+ memberchk(smoothed(_), Others)
        )
    ->  append(Others, [pooled(Weights)], Facts)
    ;   Facts = Others,
        once(( memberchk(smoothed(Weights), Facts)
             ; memberchk(weights(Weights), Facts), Weights \== []
             ; Above = weights(Weights)
             ))
    ),
    decided_leaf(Costs, Weights, Facts, Given, Leaf).

%!  without_idle_tests(+Tree0, -Tree) is det.
%
%   A test is idle if pooling has put all its leaves together.

without_idle_tests(Tree0, Tree) :-
    tree_children(Tree0, Children0),
    maplist(without_idle_tests, Children0, Children),
    (   Children = [_|_],
        maplist(pooled_leaf(Weights, Leaf), Children)
    ->  collapsed(Tree0, seen(Facts0, _)),
        (   memberchk(weights(Own), Facts0),
            msort(Own, Weights)
        ->  Facts = Facts0
        ;   append(Facts0, [pooled(Weights)], Facts)
        ),
        Tree = seen(Facts, Leaf)
    ;   with_children(Tree0, Children, Tree)
    ).

pooled_leaf(Weights, Leaf, seen(Facts, Leaf)) :-
    memberchk(pooled(Weights), Facts).

%!  collapsed(+Tree, -Leaf) is det.
%
%   Leaf has the facts of Tree, but for those about its test. Its class is left open.

collapsed(Tree, seen(Facts, leaf(_, _))) :-
    tree_node(Tree, All, _),
    exclude(about_the_test, All, Facts).

about_the_test(if_unknown(_)).
about_the_test(unknown_branch(_)).
about_the_test(background(_)).

/* A cut-off that belongs to a model

With the fact cutoff(Class, Least) at its root, a model gives Class just where that has at Least
this probability. Elsewhere it gives the best of the other classes. No probability changes.

A leaf is given its new class at once, so whatever reads leaves need not know of cut-offs. It keeps
its own in the fact learned(Class, Certainty).
*/

%!  body_cutoff(+Body, -Cutoff) is det.
%!  with_cutoff(+Cutoff, +Body0, -Body) is det.
%
%   Cutoff is cutoff(Class, Least) or `none`, and replaces any that Body0 had.

body_cutoff(Body, Cutoff) :-
    body_facts(Body, Facts),
    (   memberchk(cutoff(Class, Least), Facts)
    ->  Cutoff = cutoff(Class, Least)
    ;   Cutoff = none
    ).

with_cutoff(none, Body0, Body) :-
    (   model_says(Body0, root(seen(Facts0, Node), seen(Facts, Node), Body1)),
        selectchk(cutoff(_, _), Facts0, Facts)
    ->  model_says(Body1, relabelled(pyid3_leaves:as_learned, Body))
    ;   Body = Body0
    ).
with_cutoff(cutoff(Class, Least), Body0, Body) :-
    with_cutoff(none, Body0, Plain),
    forall(fault(Plain, Class, Least, Reason), refuse(Reason)),
    model_says(Plain, root(Root0, Root, Marked)),
    tree_node(Root0, Facts0, Node),
    append(Facts0, [cutoff(Class, Least)], Facts),
    Root = seen(Facts, Node),
    tree_policy(Root, Policy),
    model_says(Marked, relabelled(pyid3_leaves:as_decided(Policy), Body)).

fault(Body, _, _, for_classes('a cut-off')) :-
    predicts_numbers(Body).
fault(_, _, Least, bad_cutoff(Least)) :-
    \+ ( number(Least), Least >= 1.0e-8, Least =< 1 ).
fault(Body, Class, _, card_cutoff) :-
    model_says(Body, sums(classes(Classes, _, _, _), _, _)),
    \+ ( Classes = [_, _], memberchk(Class, Classes) ).
fault(Body, _, _, uncounted_cutoff) :-
    model_says(Body, leaf(_, _, _, Votes)),
    remainder(Votes, _).

:- public as_learned/3, as_decided/4.

as_learned(_, Leaf0, Leaf) :-
    learned_leaf(Leaf0, Leaf).

as_decided(Policy, Probabilities, Leaf0, Leaf) :-
    tree_node(Leaf0, Facts, leaf(Own, Certainty)),
    cheapest(Policy, Probabilities, Class),
    (   ( Class == Own ; member(decided_by(hand), Facts) )
    ->  Leaf = Leaf0
    ;   class_share(Probabilities, Class, Share),
        Leaf = seen([learned(Own, Certainty)|Facts], leaf(Class, Share))
    ).

%!  cutoff_text(+Body, -Text:string) is semidet.
%
%   Fails if Body has no cut-off.

cutoff_text(Body, Text) :-
    body_cutoff(Body, cutoff(Class, Least)),
    label_text(Class, Label),
    number_text(continuous, Least, Number),
    (   model_says(Body, node(seen(Facts, _))),
        memberchk(decided_by(hand), Facts)
    ->  But = ', except in the leaves that were set by hand'
    ;   But = ''
    ),
    format(string(Text), 'The class is ~w just where its probability is at least ~w~w.',
           [Label, Number, But]).

/* The probability that a hand-written leaf leaves over

leaf(yes, 0.4) gives 0.4 to yes, and does not say where the rest goes. The other
classes share it equally. This changes only the probabilities that are reported:
the class is still decided by what the leaves themselves say, their _votes_.
*/

%!  with_remainder(+Body, +Votes:list(pair), -Parts:list(pair)) is det.
%!  remainder_shared(+Classes:list, +Votes:list(pair), -Parts:list(pair)) is det.
%
%   Parts adds to Votes a share of what they leave over for each of the Classes,
%   or each class in Body, that has no vote. If all have one, Votes are scaled up.

with_remainder(Body, Votes, Parts) :-
    (   remainder(Votes, _)
    ->  body_classes(Body, Classes),
        remainder_shared(Classes, Votes, Parts)
    ;   Parts = Votes
    ).

remainder_shared(Classes, Votes, Parts) :-
    (   remainder(Votes, Rest)
    ->  pairs_keys(Votes, Named),
        subtract(Classes, Named, Others),
        length(Others, Count),
        (   Count > 0
        ->  findall(Class-Part, ( member(Class, Others), Part is Rest / Count ), Extra),
            append(Votes, Extra, Parts)
        ;   Votes = [_]                 % no other class is known that could take the rest
        ->  Parts = Votes
        ;   findall(Class-Part, ( member(Class-Vote, Votes), Part is Vote / (1 - Rest) ), Parts)
        )
    ;   Parts = Votes
    ).

%!  remainder(+Votes:list(pair), -Rest:number) is semidet.

remainder(Votes, Rest) :-
    total_weight(Votes, Total),
    Rest is 1 - Total,
    Rest > 1.0e-9.

body_classes(Body, Classes) :-
    findall(Class, ( model_says(Body, node(Tree)), names_class(Tree, Class) ), Found),
    sort(Found, Classes).

names_class(Tree, Class) :-
    tree_node(Tree, Facts, Node),
    (   Node = leaf(Class, _)
    ;   member(weights(Weights), Facts),
        member(Class-_, Weights)
    ;   member(classes(Classes), Facts),
        member(Class, Classes)
    ).

%!  knowing_classes(+Classes:list, +Body0, -Body) is det.
%
%   Body names all the Classes if a leaf has a remainder for them to share. It
%   then gives the same probabilities apart from its schema as with it.

knowing_classes(Classes, Body0, Body) :-
    (   once(( model_says(Body0, node(Leaf)), leaves_remainder(Leaf) )),
        body_classes(Body0, Named),
        subtract(Classes, Named, [_|_])
    ->  model_says(Body0, root(Root, seen([classes(Classes)|Facts], Node), Body)),
        tree_node(Root, Facts, Node)
    ;   Body = Body0
    ).

leaves_remainder(Leaf) :-
    tree_node(Leaf, _, leaf(Class, Certainty)),
    Certainty < 1,
    \+ ( tree_weights(Leaf, Weights), ( Weights == [] ; majority(Weights, Class, _) ) ).
