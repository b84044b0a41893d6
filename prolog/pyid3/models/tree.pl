:- module(pyid3_tree,
          [ tree_says/2,                % ?Answer, +Tree
            branch_step/5,              % +Tree, +Number, +Example, -Step, -Child
            support/2,                  % +Tree, -Weights
            leaf_text/2                 % +Leaf, -Text
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/5, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../core/decide', [decide/4]).
:- use_module('../criteria/conditions', [condition_test/3, is_met/2, known_condition/2]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../criteria/wording', [ amount_text/3, condition_text/3, label_text/2,
                                     weight_text/2 ]).
:- autoload('../target/objective', [impurity_fall/4]).
:- use_module('../target/weights', [ class_weight/3, expectation/3, mean_key/2, sum_by_key/2,
                                     tolerance/1, total_weight/2 ]).
:- autoload(check, [checked_tree/3]).
:- use_module(nodes).
:- autoload(open_tree, [tree_result/3]).
:- autoload(plan, [tree_plan/2]).
:- use_module(probabilities, [ child_shares/2, halted_probabilities/4, likeliest_class/4, onward/4,
                               tree_probabilities/3, usual_branch/3 ]).

/** <module> The tree as a kind of model */

%!  tree_says(?Answer, +Tree) is nondet.
%
%   See model_says/2. Where an unknown value blocks the way to a leaf, the class
%   is the likeliest over all the leaves that the example might reach.

tree_says(kind(tree), _).
tree_says(class(Example, Class, Certainty), Tree) :-
    (   decide(Tree, Example, Reached, Share)
    ->  Class = Reached,
        Certainty = Share
    ;   likeliest_class(Tree, Example, Class, Certainty)
    ).
tree_says(votes(Example, Votes), Tree) :-
    tree_probabilities(Tree, Example, Votes).
tree_says(result(Example, Result), Tree) :-
    tree_result(Tree, Example, Result).
tree_says(steps(Example, Steps), Tree) :-
    steps(Tree, Tree, Example, Steps).
tree_says(leaves(Examples, Numbers), Tree) :-
    top_line(Tree, Top),
    maplist(leaf_number(Tree, Top), Examples, Numbers).
tree_says(moves(Examples, Classes, Moves), Tree) :-
    top_line(Tree, Top),
    maplist(moves(Tree, Top), Examples, Classes, Moves).
tree_says(leaf(Number, Conditions, Leaf, Votes), Tree) :-
    top_line(Tree, Top),
    line_below(Top, line(Number, Leaf, Votes, []), Conditions).
tree_says(size(Leaves, Nodes), Tree) :-
    node_counts(Tree, Leaves, Nodes).
tree_says(depth(Depth), Tree) :-
    path_depth(Tree, Depth).
tree_says(test(Test), Tree) :-
    subtree(Tree, Subtree),
    tree_node(Subtree, Facts, Node),
    (   node_test(Node, Test, _)
    ;   memberchk(surrogates(Surrogates), Facts),
        member(_-Surrogate, Surrogates),
        tree_says(test(Test), Surrogate)
    ).
tree_says(node(Subtree), Tree) :-
    subtree(Tree, Subtree).
tree_says(root(Tree, New, New), Tree).
tree_says(relabelled(Change, New), Tree) :-
    relabelled(Change, Tree, Tree, Tree, New).
tree_says(credit(Ns, Credit), Tree) :-
    subtree(Tree, Subtree),
    tree_node(Subtree, _, Node),
    node_test(Node, Test, _),
    test_attributes(Test, Ns),
    tree_children(Subtree, Children),
    maplist(tree_weights, Children, Unsorted),
    (   tree_costs(Tree, loss(_))
    ->  append(Unsorted, Means),
        mean_key(Means, Mean),
        aggregate_all(sum(Weight * (Own - Mean) ** 2), member(Own-Weight, Means), Squares),
        ( node_spread(Tree, _, _, Deviation) -> true ; Deviation = 1 ),
        Deviation > 0,
        Credit is Squares / Deviation ** 2
    ;   maplist(keysort, Unsorted, Branches),
        impurity_fall(entropy, Branches, 1, Credit)
    ).
tree_says(checked(Schema, Tree), Written) :-
    checked_tree(Schema, Written, Tree).
tree_says(printed(Schema), Tree) :-
    print_below(Tree, Schema, "").
tree_says(clause(tree(Tree)), Tree).
tree_says(plan(Plan), Tree) :-
    tree_plan(Tree, Plan).

relabelled(Change, Root, Parent, Tree0, Tree) :-
    tree_children(Tree0, Children0),
    (   Children0 == []
    ->  halted_probabilities(Tree0, Parent, Root, Votes),
        call(Change, Votes, Tree0, Tree)
    ;   maplist(relabelled(Change, Root, Tree0), Children0, Children),
        with_children(Tree0, Children, Tree)
    ).

/* The way that an example takes through a tree */

steps(Tree, Root, Example, Steps) :-
    onward(Tree, Root, Example, Way),
    tree_node(Tree, _, Node),
    (   Way = child(Number, _)
    ->  steps_by(Number, Tree, Root, Example, Steps)
    ;   Way = shared(_)
    ->  node_test(Node, Test, _),
        findall(Share-Each, ( way_branch(Way, Number, Share),
                              steps_by(Number, Tree, Root, Example, Each)
                            ),
                Ways),
        Steps = [shared(Test, Ways)]
    ;   findall(halt(Test), node_test(Node, Test, _), Steps)
    ).

way_branch(child(Branch, _), Branch, 1).
way_branch(shared(Shares), Branch, Share) :-
    nth1(Branch, Shares, Share-_),
    Share > 0.

steps_by(Number, Tree, Root, Example, [Step|Steps]) :-
    branch_step(Tree, Number, Example, Step, Child),
    steps(Child, Root, Example, Steps).

%!  branch_step(+Tree, +Number:integer, +Example:list, -Step, -Child) is det.
%
%   Branch Number of Tree leads to Child. Step is a step/2 if Example meets its
%   condition or the branch is meant for unknown values, and otherwise a guess/2.

branch_step(Tree, Number, Example, Step, Child) :-
    tree_branches(Tree, Branches),
    nth1(Number, Branches, Condition-Child),
    support(Child, Weights),
    (   meets(Example, Tree, Condition)
    ->  Step = step(Condition, Weights)
    ;   tree_node(Tree, Facts, Node),
        memberchk(if_unknown(child(Number)), Facts)
    ->  node_test(Node, Test, _),
        Step = step(unknown(Test), Weights)
    ;   Step = guess(Condition, Weights)
    ).

% A branch may have been taken only for want of a value.
meets(Example, Tree, Condition) :-
    tree_node(Tree, Facts, _),
    as_asked(Facts, Condition, Asked),
    is_met(Asked, Example).

%!  support(+Tree, -Weights:list(pair)) is det.
%
%   Weights are those at the root of Tree, or [] if it has none.

support(Tree, Weights) :-
    (   tree_weights(Tree, Found)
    ->  Weights = Found
    ;   Weights = []
    ).

/* Numbering the nodes, and following the probabilities down them

A node's number is that of the line on which the branch to it is printed, and the root's is 0.
The probabilities of an inner node are those of its leaves, mixed by their shares.

    Line ::= line(Number, Tree, Probabilities, [Condition-Line, ...])
*/

top_line(Tree, Line) :-
    line(Tree, Tree, Tree, Line, 0, _).

line(Root, Parent, Tree, line(Number, Tree, Probabilities, Below), Number, Next) :-
    shown_branches(Tree, Branches),
    pairs_keys_values(Branches, Conditions, Children),
    First is Number + 1,
    foldl(line(Root, Tree), Children, Lines, First, Next),
    pairs_keys_values(Below, Conditions, Lines),
    (   Children == []
    ->  halted_probabilities(Tree, Parent, Root, Probabilities)
    ;   child_shares(Children, Shares),
        foldl(line_parts, Shares, Lines, Parts, []),
        sum_by_key(Parts, Probabilities)
    ).

line_parts(Share-_, line(_, _, Probabilities, _), Parts, Rest) :-
    findall(Class-Part, ( member(Class-Each, Probabilities), Part is Share * Each ), Parts, Rest).

line_below(Line, Line, []).
line_below(line(_, _, _, Below), Line, [Condition|Path]) :-
    member(Condition-Child, Below),
    line_below(Child, Line, Path).

leaf_number(Root, line(Here, Tree, _, Below), Example, Number) :-
    (   Below == []
    ->  Number = Here
    ;   onward(Tree, Root, Example, Way),
        usual_branch(Way, Tree, Branch),
        nth1(Branch, Below, _-Line),
        leaf_number(Root, Line, Example, Number)
    ).

moves(Root, Line, Example, Class, Moves) :-
    example_exposure(Root, Example, Exposure),
    findall(Move, move(Line, Root, Example, Class, Exposure, Move), Moves).

% Change is what a branch adds to the expectation/3 of Class, times the Share of Example that gets
% there. Sharing an example out changes nothing, so it is no move.
move(line(_, Tree, Before, Below), Root, Example, Class, Share, Move) :-
    onward(Tree, Root, Example, Way),
    way_branch(Way, Branch, Fraction),
    nth1(Branch, Below, Shown-Line),
    known_condition(Shown, Condition),
    (   Way = child(_, _),
        Line = line(_, _, After, _),
        maplist(expectation(Class), [Before, After], [From, To]),
        Change is Share * (To - From),
        (   meets(Example, Tree, Condition)
        ->  Move = Condition-Change
        ;   condition_test(Condition, Test, _),
            Move = unknown(Test)-Change
        )
    ;   Part is Share * Fraction,
        move(Line, Root, Example, Class, Part, Move)
    ).

/* Printing a tree in the layout of Weka's J48 */

print_below(Tree, Schema, Indent) :-
    shown_branches(Tree, Branches),
    (   Branches == []
    ->  leaf_text(Tree, Text),
        format(': ~w~n', [Text])
    ;   ( Indent == "" -> true ; nl ),
        string_concat(Indent, "|   ", Deeper),
        forall(member(Condition-Child, Branches),
               ( condition_text(Schema, Condition, Text),
                 format('~w~w', [Indent, Text]),
                 print_below(Child, Schema, Deeper)
               ))
    ).

%!  leaf_text(+Leaf, -Text:string) is det.
%
%   Text is the class, then (Weight) or (Weight/Error) if Leaf has weights. A number is followed by
%   its cases and their standard deviation.

leaf_text(Leaf, Text) :-
    tree_node(Leaf, _, leaf(Class, _)),
    label_text(Class, Label),
    (   node_spread(Leaf, _, Cases, Deviation)
    ->  amount_text(Class, Deviation, Number),
        amount_text(Deviation, Deviation, Spread),
        weight_text(Cases, Count),
        format(string(Text), '~w (~w, sd ~w)', [Number, Count, Spread])
    ;   tree_weights(Leaf, Weights)
    ->  support_text(Weights, Class, Support),
        format(string(Text), '~w (~w)', [Label, Support])
    ;   Text = Label
    ).

support_text(Weights, Class, Text) :-
    total_weight(Weights, Total),
    class_weight(Weights, Class, Right),
    Error is Total - Right,
    weight_text(Total, TotalText),
    tolerance(Delta),
    (   Error > Delta
    ->  weight_text(Error, ErrorText),
        format(string(Text), '~w/~w', [TotalText, ErrorText])
    ;   Text = TotalText
    ).
