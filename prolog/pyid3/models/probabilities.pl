:- module(pyid3_probabilities,
          [ likeliest_class/4,          % +Tree, +Example, -Class, -Certainty
            mixed_class/4,              % +Root, +Probabilities, -Class, -Certainty
            as_relabelled/2,            % +Root, -Voting
            onward/4,                   % +Tree, +Root, +Example, -Way
            unplaced_way/2,             % +Tree, -Way
            usual_branch/3,             % +Way, +Tree, -Number
            node_filler/3,              % +Tree, +Root, -Filler
            tree_probabilities/3,       % +Tree, +Example, -Probabilities
            halted_probabilities/4,     % +Tree, +Parent, +Root, -Probabilities
            way_probabilities/6,        % :Onward, +Way, +Tree, +Parent, +Root, -Probabilities
            summed_parts/3,             % +Parts, +Root, -Probabilities
            child_shares/2,             % +Children, -Shares
            fill_unknowns/3,            % +Filler, +Example, -Filled
            replaced/4                  % +N, +List, +Value, -Replaced
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [nth1/3, nth1/4, selectchk/3, sum_list/2]).
:- autoload(library(terms), [mapsubterms/3]).
:- use_module('../criteria/test', [outcome/3, test_attributes/2]).
:- use_module('../target/costs', [cheapest/3]).
:- use_module('../target/weights', [class_weight/3, majority/3, sum_by_key/2, total_weight/2]).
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
%   Class is the best answer to the Probabilities that the leaves give together: by
%   any cut-off or costs, the mean if the tree is for numbers, and otherwise the likeliest.
%   The first wins a tie.

likeliest_class(Tree, Example, Class, Certainty) :-
    tree_probabilities(Tree, Example, Probabilities),
    (   as_relabelled(Tree, Voting)
    ->  likeliest_class(Voting, Example, Class, _),
        certainty(equal, Probabilities, Class, Certainty)
    ;   mixed_class(Tree, Probabilities, Class, Certainty)
    ).

mixed_class(Root, Probabilities, Class, Certainty) :-
    tree_policy(Root, Policy),
    cheapest(Policy, Probabilities, Class),
    certainty(Policy, Probabilities, Class, Certainty).

certainty(Policy, Probabilities, Class, Share) :-
    ( Policy = loss(_) -> Weight = 1 ; class_weight(Probabilities, Class, Weight) ),
    Share is float(Weight).

%!  as_relabelled(+Root, -Voting) is semidet.
%
%   Some leaves of Root were relabelled. They still report the probabilities of their
%   cases, but in a decision they count wholly for their new class, as they do in Voting.

as_relabelled(seen(Facts0, Node), Voting) :-
    selectchk(has_relabelled, Facts0, Facts),
    mapsubterms(voting, seen(Facts, Node), Voting).

voting(seen(Facts0, leaf(Class, _)), seen([pooled([Class-1.0])|Facts], leaf(Class, 1.0))) :-
    selectchk(decided_by(hand), Facts0, Facts).

%!  way_probabilities(:Onward, +Way, +Tree, +Parent, +Root, -Probabilities) is nondet.
%!  halted_probabilities(+Tree, +Parent, +Root, -Probabilities) is det.
%!  tree_probabilities(+Tree, +Example:list, -Probabilities) is det.
%
%   Probabilities are those of an example that has come through Parent to Tree, and goes Way
%   from there, and from each later Node as call(Onward, Node, NextWay) says. Or it goes no
%   further, or it is Example and starts at the root. Hand-written leaves may give less than 1.

way_probabilities(Onward, Way, Tree, Parent, Root, Probabilities) :-
    yield(Way, Tree, Parent, 1.0, Root-Onward, Parts, []),
    summed_parts(Parts, Root, Probabilities).

halted_probabilities(Tree, Parent, Root, Probabilities) :-
    way_probabilities(_, stop, Tree, Parent, Root, Probabilities).

tree_probabilities(Tree, Example, Probabilities) :-
    way_probabilities(onward_for(Tree, Example), child(0, Tree), Tree, Tree, Tree, Probabilities).

onward_for(Root, Example, Tree, Way) :-
    onward(Tree, Root, Example, Way).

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

% The Class-Part pairs that a Share of an example gets by going this way from Tree.
yield(stop, Given, Parent, Share, Root-_) -->
    { learned_leaf(Given, Tree) },
    (   { deciding_weights(Tree, Parent, Root, Weights) }
    ->  { total_weight(Weights, Total) },
        foldl(part(Share, Total), Weights)
    ;   { tree_node(Tree, _, leaf(Class, Certainty)) },
        part(Share, 1, Class-Certainty)
    ).
yield(child(_, Child), Tree, _, Share, Root-Onward) -->
    { call(Onward, Child, Way) },
    yield(Way, Child, Tree, Share, Root-Onward).
yield(shared(Shares), Tree, _, Share, Walk) -->
    foldl(yield_share(Tree, Share, Walk), Shares).

yield_share(Tree, Whole, Walk, Share-Child) -->
    (   { Share > 0 }
    ->  { Part is Whole * Share },
        yield(child(_, Child), Tree, _, Part, Walk)
    ;   []
    ).

part(Share, Total, Class-Weight) -->
    { Part is Share * Weight / Total },
    [Class-Part].

% An empty leaf takes its parent's weights. If a leaf's class is not the one that its
% weights would give, and no fact says why, it was changed in the file by hand. Its
% weights then no longer speak for it, nor do they for a number that was set by an edit.
deciding_weights(seen(Facts, Node), Parent, Root, Weights) :-
    (   ( memberchk(pooled(Own), Facts) ; memberchk(smoothed(Own), Facts) )
    ->  Weights = Own
    ;   memberchk(weights([]), Facts)
    ->  tree_weights(Parent, Weights)
    ;   memberchk(weights(Weights), Facts)
    ),
    tree_costs(Root, Costs),
    cheapest(Costs, Weights, Best),
    \+ ( tree_node(Node, _, leaf(Class, _)),
         Class \== Best,
         ( Costs = loss(_) ; \+ memberchk(decided_by(_), Facts) )
       ).

%!  onward(+Tree, +Root, +Example:list, -Way) is det.
%
%   Way is where Example goes from Tree, a node of Root:
%
%     - stop
%     - child(Number, Child), numbered as by tree_children/2
%     - shared(Shares), with Share-Child for every child

onward(Tree, Root, Example, Way) :-
    (   asked_test(Tree, Test)
    ->  (   ( Known = Example ; filled_for(Test, Tree, Root, Example, Known) ),
            outcome(Test, Known, Number),
            Number \== unknown
        ->  tree_children(Tree, Children),
            nth1(Number, Children, Child),
            Way = child(Number, Child)
        ;   unplaced_way(Tree, Way)
        )
    ;   Way = stop
    ).

filled_for(Test, Tree, Root, Example, Filled) :-
    node_filler(Tree, Root, Filler),
    (   Test = switch(attr(N), _)
    ->  replaced(N, Example, '?', Blanked)      % it may be an unseen value
    ;   Blanked = Example
    ),
    fill_unknowns(Filler, Blanked, Filled).

%!  unplaced_way(+Tree, -Way) is det.
%
%   As onward/4, for an example that the test of Tree cannot place and that nothing fills in.

unplaced_way(Tree, Way) :-
    tree_node(Tree, Facts, _),
    tree_children(Tree, Children),
    (   ( two_valued(Tree, _), Number = 2 ; memberchk(if_unknown(child(Number)), Facts) )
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
        memberchk(surrogates(All), RootFacts),
        asked_test(Tree, Test),
        test_attributes(Test, Ns),
        include(guesses_one_of(Ns), All, Surrogates),
        Filler = surrogates(Surrogates)
    ).

guesses_one_of(Ns, N-_) :-
    memberchk(N, Ns).

%!  usual_branch(+Way, +Tree, -Number:integer) is det.
%
%   An example that has no single Way is counted in the branch that most training cases took.

usual_branch(Way, Tree, Number) :-
    (   Way = child(Taken, _)
    ->  Number = Taken
    ;   tree_children(Tree, Children),
        child_shares(Children, Shares),
        findall(Branch-Share, nth1(Branch, Shares, Share-_), Numbered),
        majority(Numbered, Number, _)
    ).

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

fill_unknowns(Filler, Example, Filled) :-
    Filler =.. [Kind, Guesses],
    foldl(fill(Kind, Example), Guesses, Example, Filled).

fill(Kind, Original, N-Guess, Example, Filled) :-
    (   nth1(N, Original, '?')
    ->  ( Kind == values -> Value = Guess ; likeliest_class(Guess, Original, Value, _) ),
        replaced(N, Example, Value, Filled)
    ;   Filled = Example
    ).

%!  replaced(+N:integer, +List:list, +Value, -Replaced:list) is det.

replaced(N, List, Value, Replaced) :-
    nth1(N, List, _, Rest),
    nth1(N, Replaced, Value, Rest).
