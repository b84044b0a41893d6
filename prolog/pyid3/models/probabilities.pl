:- module(pyid3_probabilities,
          [ likeliest_class/4,          % +Tree, +Example, -Class, -Certainty
            mixed_class/4,              % +Root, +Probabilities, -Class, -Certainty
            as_relabelled/2,            % +Root, -Voting
            onward/4,                   % +Tree, +Root, +Example, -Way
            unplaced_way/2,             % +Tree, -Way
            node_filler/3,              % +Tree, +Root, -Filler
            subtree_probabilities/5,    % +Tree, +Parent, +Root, +Example, -Probabilities
            halted_probabilities/4,     % +Tree, +Parent, +Root, -Probabilities
            way_probabilities/6,        % :Onward, +Way, +Tree, +Parent, +Root, -Probabilities
            summed_parts/3,             % +Parts, +Root, -Probabilities
            child_shares/2,             % +Children, -Shares
            fill_unknowns/3,            % +Filler, +Example, -Filled
            replaced/4                  % +N, +List, +Value, -Replaced
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [nth1/3, nth1/4, selectchk/3, sum_list/2]).
:- use_module('../core/satisfies', [satisfies/2]).
:- use_module('../target/costs', [cheapest/3]).
:- use_module('../target/weights', [class_weight/3, sum_by_key/2, total_weight/2]).
:- use_module(nodes).
:- set_prolog_flag(optimise, true).

/** <module> Class probabilities, and classifying past unknown values

A node says what to do with an unknown value in its fact if_unknown(Way).
Without one, the example is shared among the branches, as in C4.5.
*/

:- meta_predicate way_probabilities(2, +, +, +, +, -).

%!  likeliest_class(+Tree, +Example:list, -Class, -Certainty:float) is det.
%!  mixed_class(+Root, +Probabilities:list(pair), -Class, -Certainty:float) is det.
%
%   Class is the best answer to the Probabilities that the leaves give together: the
%   cheapest if the tree has costs, and otherwise the likeliest. The first wins a tie.

likeliest_class(Tree, Example, Class, Certainty) :-
    subtree_probabilities(Tree, Tree, Tree, Example, Probabilities),
    (   as_relabelled(Tree, Voting)
    ->  likeliest_class(Voting, Example, Class, _),
        certainty(Probabilities, Class, Certainty)
    ;   mixed_class(Tree, Probabilities, Class, Certainty)
    ).

mixed_class(Root, Probabilities, Class, Certainty) :-
    tree_costs(Root, Costs),
    cheapest(Costs, Probabilities, Class),
    certainty(Probabilities, Class, Certainty).

certainty(Probabilities, Class, Share) :-
    class_weight(Probabilities, Class, Weight),
    Share is float(Weight).

%!  as_relabelled(+Root, -Voting) is semidet.
%
%   Some leaves of Root were relabelled. They still report the probabilities of their
%   cases, but in a decision they count wholly for their new class, as they do in Voting.

as_relabelled(seen(Facts0, Node), Voting) :-
    selectchk(has_relabelled, Facts0, Facts),
    voting(seen(Facts, Node), Voting).

voting(Tree0, Tree) :-
    (   Tree0 = seen(Facts0, leaf(Class, _)),
        selectchk(decided_by(hand), Facts0, Facts)
    ->  Tree = seen([pooled([Class-1.0])|Facts], leaf(Class, 1.0))
    ;   tree_children(Tree0, Children0),
        maplist(voting, Children0, Children),
        with_children(Tree0, Children, Tree)
    ).

%!  subtree_probabilities(+Tree, +Parent, +Root, +Example, -Probabilities) is det.
%
%   Probabilities are what the leaves give to an Example that has come from Root
%   through Parent to Tree. Those of hand-written leaves may sum to less than 1.

subtree_probabilities(Tree, Parent, Root, Example, Probabilities) :-
    phrase(yield(Tree, Parent, 1.0, Root-onward_for(Root, Example)), Parts),
    summed_parts(Parts, Root, Probabilities).

:- public onward_for/4.

onward_for(Root, Example, Tree, Way) :-
    onward(Tree, Root, Example, Way).

%!  halted_probabilities(+Tree, +Parent, +Root, -Probabilities) is det.
%
%   Probabilities are those of an example that goes no further than Tree.

halted_probabilities(Tree, Parent, Root, Probabilities) :-
    phrase(yield_way(stop, Tree, Parent, 1.0, Root-_), Parts),
    summed_parts(Parts, Root, Probabilities).

%!  way_probabilities(:Onward, +Way, +Tree, +Parent, +Root, -Probabilities) is nondet.
%
%   Probabilities are those of an example that goes Way from Tree, and from each
%   Node after that as call(Onward, Node, NextWay) says.

way_probabilities(Onward, Way, Tree, Parent, Root, Probabilities) :-
    phrase(yield_way(Way, Tree, Parent, 1.0, Root-Onward), Parts),
    summed_parts(Parts, Root, Probabilities).

%!  summed_parts(+Parts:list(pair), +Root, -Probabilities:list(pair)) is det.

summed_parts(Parts, Root, Probabilities) :-
    sum_by_key(Parts, Sums),
    (   Sums = [_, _|_],
        tree_weights(Root, Order)
    ->  in_order(Order, Sums, Probabilities)
    ;   Probabilities = Sums
    ).

in_order([], Rest, Rest).
in_order([Class-_|Order], Sums, Ordered) :-
    (   selectchk(Class-Sum, Sums, Others)
    ->  Ordered = [Class-Sum|Rest],
        in_order(Order, Others, Rest)
    ;   in_order(Order, Sums, Ordered)
    ).

% A Walk is Root-Onward.
yield(Tree, Parent, Share, Root-Onward) -->
    { call(Onward, Tree, Way) },
    yield_way(Way, Tree, Parent, Share, Root-Onward).

yield_way(stop, Tree, Parent, Share, Root-_) -->
    (   { deciding_weights(Tree, Parent, Root, Weights) }
    ->  spread(Weights, Share)
    ;   { tree_node(Tree, _, leaf(Class, Certainty)),
          Part is Share * Certainty
        },
        [Class-Part]
    ).
yield_way(child(_, Child), Tree, _, Share, Walk) -->
    yield(Child, Tree, Share, Walk).
yield_way(shared(Shares), Tree, _, Share, Walk) -->
    foldl(yield_share(Tree, Share, Walk), Shares).

% An empty leaf takes its parent's weights. If a leaf's class is not the one that its
% weights would give, and no fact says why, it was changed in the file by hand. Its
% weights then no longer speak for it.
deciding_weights(seen(Facts, Node), Parent, Root, Weights) :-
    (   memberchk(pooled(Pooled), Facts)
    ->  Weights = Pooled
    ;   memberchk(weights([]), Facts)
    ->  tree_weights(Parent, Weights)
    ;   memberchk(weights(Weights), Facts)
    ),
    tree_costs(Root, Costs),
    cheapest(Costs, Weights, Best),
    \+ ( tree_node(Node, _, leaf(Class, _)), Class \== Best, \+ memberchk(decided_by(_), Facts) ).

yield_share(Parent, Whole, Walk, Share-Child) -->
    (   { Share > 0 }
    ->  { Part is Whole * Share },
        yield(Child, Parent, Part, Walk)
    ;   []
    ).

spread(Weights, Share) -->
    { total_weight(Weights, Total) },
    foldl(part(Share, Total), Weights).

part(Share, Total, Class-Weight) -->
    { Part is Share * Weight / Total },
    [Class-Part].

%!  onward(+Tree, +Root, +Example:list, -Way) is det.
%
%   Way is where Example goes from Tree, a node of Root:
%
%     - stop
%     - child(Number, Child), numbered as by tree_children/2
%     - shared(Shares), with Share-Child for every child

onward(Tree, Root, Example, Way) :-
    tree_node(Tree, _, Node),
    (   Node = leaf(_, _)
    ->  Way = stop
    ;   two_valued(Tree, Criterion)
    ->  Node = branch(_, Yes, No),
        (   satisfies(Criterion, Example)
        ->  Way = child(1, Yes)
        ;   Way = child(2, No)
        )
    ;   known_way(Tree, Example, Known)
    ->  Way = Known
    ;   node_filler(Tree, Root, Filler),
        filled_way(Tree, Filler, Example, Filled)
    ->  Way = Filled
    ;   unplaced_way(Tree, Way)
    ).

known_way(Tree, Example, child(Number, Child)) :-
    tree_outcome(Tree, Example, Number),
    Number \== unknown,
    tree_children(Tree, Children),
    nth1(Number, Children, Child).

%!  unplaced_way(+Tree, -Way) is det.
%
%   As onward/4, for an example that the test of Tree cannot place and that nothing fills in.

unplaced_way(Tree, Way) :-
    tree_node(Tree, Facts, _),
    tree_children(Tree, Children),
    (   two_valued(Tree, _)
    ->  Children = [_, No|_],
        Way = child(2, No)
    ;   memberchk(if_unknown(child(Number)), Facts)
    ->  nth1(Number, Children, Child),
        Way = child(Number, Child)
    ;   memberchk(if_unknown(halt), Facts),
        tree_weights(Tree, [_|_])
    ->  Way = stop
    ;   memberchk(if_unknown(branch), Facts),
        memberchk(unknown_branch(Child), Facts)
    ->  length(Children, Number),
        Way = child(Number, Child)
    ;   child_shares(Children, Shares),
        Way = shared(Shares)
    ).

%!  node_filler(+Tree, +Root, -Filler) is semidet.
%
%   Tree, a node of Root, fills in unknown values by Filler; see fill_unknowns/3.

node_filler(Tree, Root, Filler) :-
    tree_node(Tree, Facts, _),
    memberchk(if_unknown(Strategy), Facts),
    \+ two_valued(Tree, _),
    (   Strategy = common(Values)
    ->  Filler = values(Values)
    ;   Strategy == surrogate,
        tree_node(Root, RootFacts, _),
        memberchk(surrogates(Surrogates), RootFacts),
        Filler = surrogates(Surrogates)
    ).

filled_way(Tree, Filler, Example, Way) :-
    tree_node(Tree, _, Node),
    (   Node = switch(attr(N), _)
    ->  replaced(N, Example, '?', Blanked)      % it may be an unseen value
    ;   Blanked = Example
    ),
    fill_unknowns(Filler, Blanked, Filled),
    known_way(Tree, Filled, Way).

%!  child_shares(+Children:list, -Shares:list(pair)) is det.
%
%   Shares has Share-Child, by training weight. Without weights all share alike.

child_shares(Children, Shares) :-
    (   maplist(child_weight, Children, Weights),
        sum_list(Weights, Total),
        Total > 0
    ->  maplist(share(Total), Weights, Children, Shares)
    ;   length(Children, Count),
        maplist(share(Count, 1), Children, Shares)
    ).

share(Total, Weight, Child, Share-Child) :-
    Share is Weight / Total.

child_weight(Child, Weight) :-
    tree_weights(Child, Weights),
    total_weight(Weights, Weight).

%!  fill_unknowns(+Filler, +Example:list, -Filled:list) is det.
%
%   Filled is Example with the unknown values that Filler has a guess for.
%   Filler is values([N-Value, ...]) or surrogates([N-Tree, ...]).

fill_unknowns(values(Values), Example, Filled) :-
    foldl(fill_value, Values, Example, Filled).
fill_unknowns(surrogates(Surrogates), Example, Filled) :-
    foldl(fill_prediction(Example), Surrogates, Example, Filled).

fill_value(N-Value, Example, Filled) :-
    (   nth1(N, Example, '?')
    ->  replaced(N, Example, Value, Filled)
    ;   Filled = Example
    ).

fill_prediction(Original, N-Surrogate, Example, Filled) :-
    (   nth1(N, Original, '?')
    ->  likeliest_class(Surrogate, Original, Value, _),
        replaced(N, Example, Value, Filled)
    ;   Filled = Example
    ).

%!  replaced(+N:integer, +List:list, +Value, -Replaced:list) is det.

replaced(N, List, Value, Replaced) :-
    nth1(N, List, _, Rest),
    nth1(N, Replaced, Value, Rest).
