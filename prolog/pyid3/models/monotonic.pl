:- module(pyid3_monotonic,
          [ checked_constraints/3,      % +Schema, +Given, -Constraints
            rising_branches/4,          % +Schema, +Test, +N, -Numbers
            settled_tree/4,             % +Schema, +Constraints, +Tree0, -Tree
            without_idle_tests/2,       % +Tree0, -Tree
            collapsed/2                 % +Tree, -Leaf
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/6, maplist/2, maplist/3]).
:- use_module(library(lists), [ append/2, append/3, clumped/2, is_set/1, member/2, nextto/3, nth1/3,
                                same_length/2 ]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_keys/2]).
:- use_module('../criteria/comparisons', [comparison/2]).
:- use_module('../criteria/conditions', [opaque_test/2]).
:- autoload('../criteria/named', [named_class/3]).
:- use_module('../criteria/test', [key_values/2, test_attributes/2]).
:- use_module('../data/schema', [ attribute_number/3, schema_attribute/4, schema_classes/2,
                                  type_kind/2 ]).
:- use_module('../messages', [require/2]).
:- use_module('../target/weights', [ class_share/3, expectation/3, mean_key/2, sum_by_key/2,
                                     total_weight/2 ]).
:- use_module(leaves, [decided_leaf/5, smoothed_tree/2]).
:- use_module(nodes).
:- set_prolog_flag(optimise, true).

/** <module> Monotonic constraints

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
