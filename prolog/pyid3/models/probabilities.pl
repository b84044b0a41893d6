:- module(pyid3_probabilities,
          [ onward/4,                   % +Tree, +Root, +Example, -Way
            unplaced_way/2,             % +Tree, -Way
            child_way/3,                % +Tree, +Outcome, -Way
            way_branch/4,               % +Way, ?Number, -Share, -Child
            usual_branch/3,             % +Way, +Tree, -Number
            child_shares/2,             % +Tree, -Shares
            node_filler/3,              % +Tree, +Root, -Filler
            fill_unknowns/3,            % +Filler, +Example, -Filled
            tree_probabilities/3,       % +Tree, +Example, -Probabilities
            halted_probabilities/4,     % +Tree, +Parent, +Root, -Probabilities
            way_probabilities/6,        % :Onward, +Way, +Tree, +Parent, +Root, -Probabilities
            summed_parts/3,             % +Parts, +Root, -Probabilities
            likeliest_class/4,          % +Tree, +Example, -Class, -Certainty
            mixed_class/4,              % +Root, +Probabilities, -Class, -Certainty
            as_relabelled/2,            % +Root, -Voting
            way_shares/3                % +Way, +Children, -Shares
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth1/3, selectchk/3, sum_list/2]).
:- autoload(library(terms), [mapsubterms/3]).
:- use_module('../criteria/test', [outcome/3, test_attributes/2]).
:- use_module('../data/vectors', [changed/3]).
:- use_module('../target/classes', [cheapest/3]).
:- use_module('../target/weights', [class_weight/3, majority/3, sum_by_key/2, total_weight/2]).
:- use_module(nodes).
:- set_prolog_flag(optimise, true).

/** <module> The way past unknown values, and the probabilities at its ends

A node says what to do with an unknown value in its fact if_unknown(Strategy). Without one, the
example is shared among the branches, as in C4.5. Children are numbered as by tree_children/2.

    Way ::= stop | child(Number, Child) | shared([Share-Child, ...])
*/

:- meta_predicate way_probabilities(2, +, +, +, +, -).

%!  onward(+Tree, +Root, +Example:list, -Way) is det.
%!  unplaced_way(+Tree, -Way) is det.
%!  child_way(+Tree, +Outcome, -Way) is semidet.
%
%   Way is where Example goes from Tree, a node of Root. Or it is that of an example which the test
%   cannot place and nothing fills in, or that of an Outcome which is known.

onward(Tree, Root, Example, Way) :-
    (   asked_test(Tree, Test)
    ->  (   ( Known = Example ; filled_for(Test, Tree, Root, Example, Known) ),
            outcome(Test, Known, Outcome),
            child_way(Tree, Outcome, Found)
        ->  Way = Found
        ;   unplaced_way(Tree, Way)
        )
    ;   Way = stop
    ).

unplaced_way(Tree, Way) :-
    (   ( two_valued(Tree), Number = 2 ; tree_fact(Tree, if_unknown(child(Number))) )
    ->  child_way(Tree, Number, Way)
    ;   tree_fact(Tree, if_unknown(halt)),
        tree_weights(Tree, [_|_])
    ->  Way = stop
    ;   tree_fact(Tree, if_unknown(branch)),
        tree_fact(Tree, unknown_branch(Child))
    ->  tree_children(Tree, Children),
        length(Children, Number),
        Way = child(Number, Child)
    ;   child_shares(Tree, Shares),
        Way = shared(Shares)
    ).

child_way(Tree, Number, child(Number, Child)) :-
    integer(Number),
    Number > 0,
    tree_children(Tree, Children),
    nth1(Number, Children, Child).

%!  way_branch(+Way, ?Number:integer, -Share:number, -Child) is nondet.
%!  usual_branch(+Way, +Tree, -Number:integer) is det.
%
%   So much Share of an example takes branch Number. One that takes no single branch is counted in
%   the usual one, which most training cases took.

way_branch(child(Number, Child), Number, 1, Child).
way_branch(shared(Shares), Number, Share, Child) :-
    nth1(Number, Shares, Share-Child),
    Share > 0.

usual_branch(Way, Tree, Number) :-
    (   Way = child(Taken, _)
    ->  Number = Taken
    ;   child_shares(Tree, Shares),
        findall(Branch-Share, nth1(Branch, Shares, Share-_), Numbered),
        majority(Numbered, Number, _)
    ).

%!  way_shares(+Way, +Children:list, -Shares:list(float)) is det.
%
%   Each of Children gets one of the Shares of an example. If that stops, one more Share has it all.

way_shares(stop, Children, Shares) :-
    findall(0.0, member(_, Children), Shares, [1.0]).
way_shares(child(Taken, _), Children, Shares) :-
    findall(Share, ( nth1(Nth, Children, _), ( Nth =:= Taken -> Share = 1.0 ; Share = 0.0 ) ),
            Shares).
way_shares(shared(Parts), _, Shares) :-
    findall(Share, ( member(Part-_, Parts), Share is float(Part) ), Shares).

%!  child_shares(+Tree, -Shares:list(pair)) is det.
%
%   Shares has Share-Child, by training weight. Without weights all share alike.

child_shares(Tree, Shares) :-
    tree_children(Tree, Children),
    (   maplist(tree_weights, Children, Lists),
        maplist(total_weight, Lists, Weights),
        sum_list(Weights, Total),
        Total > 0
    ->  maplist(share(Total), Weights, Children, Shares)
    ;   length(Children, Count),
        maplist(share(Count, 1), Children, Shares)
    ).

share(Total, Weight, Child, Share-Child) :-
    Share is Weight / Total.

%!  node_filler(+Tree, +Root, -Filler) is semidet.
%!  fill_unknowns(+Filler, +Example:list, -Filled:list) is det.
%
%   Tree, a node of Root, fills in unknown values by Filler, which is values([N-Value, ...]) or
%   surrogates([N-Tree, ...]). Filled is Example with those that Filler has a guess for.

node_filler(Tree, Root, Filler) :-
    tree_fact(Tree, if_unknown(Strategy)),
    \+ two_valued(Tree),
    (   Strategy = common(Values)
    ->  Filler = values(Values)
    ;   Strategy == surrogate,
        tree_fact(Root, surrogates(All)),
        tree_test(Tree, Test),
        test_attributes(Test, Ns),
        include(guesses_one_of(Ns), All, Surrogates),
        Filler = surrogates(Surrogates)
    ).

guesses_one_of(Ns, N-_) :-
    memberchk(N, Ns).

fill_unknowns(Filler, Example, Filled) :-
    Filler =.. [Kind, Guesses],
    foldl(fill(Kind, Example), Guesses, Example, Filled).

fill(Kind, Original, N-Guess, Example, Filled) :-
    (   nth1(N, Original, '?')
    ->  ( Kind == values -> Value = Guess ; likeliest_class(Guess, Original, Value, _) ),
        changed(Example, [N-Value], Filled)
    ;   Filled = Example
    ).

filled_for(Test, Tree, Root, Example, Filled) :-
    node_filler(Tree, Root, Filler),
    (   Test = switch(attr(N), _)
    ->  changed(Example, [N-(?)], Blanked)      % it may be an unseen value
    ;   Blanked = Example
    ),
    fill_unknowns(Filler, Blanked, Filled).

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
