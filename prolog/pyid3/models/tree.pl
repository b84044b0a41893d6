:- module(pyid3_tree,
          [ tree_says/2,                % ?Answer, +Tree
            branch_step/5,              % +Tree, +Number, +Example, -Step, -Child
            support/2,                  % +Tree, -Weights
            leaf_text/2                 % +Leaf, -Text
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/5, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, max_list/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- autoload(library(solution_sequences), [call_nth/2]).
:- use_module('../core/decide', [decide/4]).
:- autoload('../criteria/check', [checked_test/3, checked_value/3]).
:- use_module('../criteria/conditions', [condition_test/3, is_met/2, known_condition/2]).
:- autoload('../criteria/named', [named_class/3]).
:- autoload('../criteria/open', [closed_example/2, open_outcome/3, open_satisfies/3]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../criteria/wording', [ amount_text/3, condition_text/3, label_text/2,
                                       weight_text/2 ]).
:- use_module('../data/schema', [attribute_number/3, schema_attribute/4, schema_classes/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module('../target/classes', [checked_costs/4]).
:- autoload('../target/objective', [impurity_fall/4]).
:- use_module('../target/weights', [ class_weight/3, expectation/3, mean_key/2, sum_by_key/2,
                                     tolerance/1, total_weight/2 ]).
:- use_module(nodes).
:- autoload(plan, [tree_plan/2]).
:- use_module(probabilities).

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
    open_result(Tree, Example, Result).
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
    aggregate_all(count, ( subtree(Tree, Node), tree_node(Node, _, leaf(_, _)) ), Leaves),
    aggregate_all(count, subtree(Tree, _), Nodes).
tree_says(depth(Depth), Tree) :-
    depth(Tree, Depth).
tree_says(test(Test), Tree) :-
    subtree(Tree, Subtree),
    (   tree_test(Subtree, Test)
    ;   tree_fact(Subtree, surrogates(Surrogates)),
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
    tree_test(Subtree, Test),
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
    (   schema_classes(Schema, Classes)
    ->  checked_tree(Schema, one_of(Classes), 0, Written, Tree)
    ;   checked_tree(Schema, numbers, 0, Written, Checked),
        tree_node(Checked, Facts, Node),
        ( memberchk(loss(_), Facts) -> Tree = Checked ; Tree = seen([loss(squared)|Facts], Node) )
    ).
tree_says(printed(Schema), Tree) :-
    print_below(Tree, Schema, "").
tree_says(clause(tree(Tree)), Tree).
tree_says(plan(Plan), Tree) :-
    tree_plan(Tree, Plan).

depth(Tree, Depth) :-
    tree_children(Tree, Children),
    maplist(depth, Children, Depths),
    max_list([-1|Depths], Deepest),
    Depth is Deepest + 1.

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
    (   Way = child(Number, _)
    ->  steps_by(Number, Tree, Root, Example, Steps)
    ;   Way = shared(_)
    ->  tree_test(Tree, Test),
        findall(Share-Each, ( way_branch(Way, Number, Share, _),
                              steps_by(Number, Tree, Root, Example, Each)
                            ),
                Ways),
        Steps = [shared(Test, Ways)]
    ;   findall(halt(Test), tree_test(Tree, Test), Steps)
    ).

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
    ;   tree_fact(Tree, if_unknown(child(Number)))
    ->  tree_test(Tree, Test),
        Step = step(unknown(Test), Weights)
    ;   Step = guess(Condition, Weights)
    ).

% A branch may have been taken only for want of a value.
meets(Example, Tree, Condition) :-
    as_asked(Tree, Condition, Asked),
    is_met(Asked, Example).

%!  support(+Tree, -Weights:list(pair)) is det.
%
%   Weights are those at the root of Tree, or [] if it has none.

support(Tree, Weights) :-
    (   tree_weights(Tree, Found)
    ->  Weights = Found
    ;   Weights = []
    ).

/* Running a tree on an example that has variables

An example either reaches one leaf, or is stopped on the way by an unknown value. In the second
case several leaves count together, so each combination of them is a case of its own. Their number
grows exponentially with the size of the subtree, so past 256 the answer waits.
*/

open_result(Root, Example, result(Class, Certainty, Votes)) :-
    reached(Root-Root, Example, Leaf-Parent),
    tree_node(Leaf, _, leaf(Class, Certainty)),
    halted_probabilities(Leaf, Parent, Root, Votes).
open_result(Root, Example, Result) :-
    reached(Root-Root, Example, Tree-Parent),
    open_way(Root, Example, unknown, Tree, Way),
    Mixed = way_probabilities(open_onward(Root, Example), Way, Tree, Parent, Root, Votes),
    (   \+ fills_in_from_others(Tree),
        \+ as_relabelled(Root, _),
        \+ call_nth(Mixed, 257)
    ->  call(Mixed),
        mixed_class(Root, Votes, Class, Certainty),
        Result = result(Class, Certainty, Votes)
    ;   Result = pending
    ).

% Both pairs are a node and its parent.
reached(Here, _, Here).
reached(Tree-_, Example, Below) :-
    node_outcome(Tree, Example, Outcome),
    child_way(Tree, Outcome, child(_, Child)),
    reached(Child-Tree, Example, Below).

node_outcome(Tree, Example, Outcome) :-
    asked_test(Tree, Test),
    (   two_valued(Tree)
    ->  member(Outcome-Truth, [1-true, 2-false]),
        open_satisfies(Test, Example, Truth)
    ;   open_outcome(Test, Example, Outcome)
    ).

:- public open_onward/4.

open_onward(Root, Example, Tree, Way) :-
    (   tree_test(Tree, _)
    ->  open_way(Root, Example, _, Tree, Way)
    ;   Way = stop
    ).

open_way(Root, Example, Outcome, Tree, Way) :-
    node_outcome(Tree, Example, Outcome),
    (   Outcome == unknown
    ->  closed_example(Example, Closed),
        onward(Tree, Root, Closed, Way)
    ;   child_way(Tree, Outcome, Way)
    ).

% The way past an unknown value would then depend on values that are not bound yet.
fills_in_from_others(Tree) :-
    subtree(Tree, Subtree),
    (   tree_fact(Subtree, if_unknown(surrogate))
    ;   tree_fact(Subtree, if_unknown(common(_))),
        tree_test(Subtree, Test),
        test_attributes(Test, [_, _|_])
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
    ;   child_shares(Tree, Shares),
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
    way_branch(Way, Branch, Fraction, _),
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
    ->  total_weight(Weights, Total),
        class_weight(Weights, Class, Right),
        Error is Total - Right,
        maplist(weight_text, [Total, Error], [All, Wrong]),
        (   tolerance(Delta),
            Error > Delta
        ->  format(string(Text), '~w (~w/~w)', [Label, All, Wrong])
        ;   format(string(Text), '~w (~w)', [Label, All])
        )
    ;   Text = Label
    ).

/* Checking a tree from outside against its schema

Labels says what a leaf may give: one_of(Classes), `numbers`, or value_of(Type) in a surrogate.
A refusal names the first part that is wrong.
*/

checked_tree(Schema, Labels, Depth, Written, Tree) :-
    within_limit(depth, Depth),
    Deeper is Depth + 1,
    require(checked_node(Written, within(Schema, Labels, Deeper), Checked),
            malformed(tree, Written)),
    Tree = Checked.

checked_node(seen(Facts0, Node0), Within, seen(Facts, Node)) :-
    is_list(Facts0),
    Node0 \= seen(_, _),
    maplist(checked_fact(Within), Facts0, Facts),
    Within = within(_, Labels, _),
    (   Node0 = leaf(Class, 0.0),       % which only its weights can make up for
        label(Labels, Class),
        memberchk(weights(_), Facts)
    ->  Node = Node0
    ;   require(checked_node(Node0, Within, Node), malformed(tree, Node0))
    ),
    forall(member(if_unknown(child(Number)), Facts),
           require(child_way(Node, Number, _), malformed(fact, if_unknown(child(Number))))).
checked_node(leaf(Written, _), within(Schema, numbers, _), leaf(Number, 1.0)) :-
    !,
    named_class(Schema, Written, Number).
checked_node(leaf(Class, Certainty), within(_, Labels, _), leaf(Class, Certainty)) :-
    (   label(Labels, Class)
    ->  number(Certainty),
        Certainty > 0,
        Certainty =< 1
    ;   Labels = one_of(Classes),
        refuse(no_class(Class, Classes))
    ).
checked_node(Written, within(Schema, Labels, Deeper), Node) :-
    Written \= branch(switch(_, _), _, _),
    node_test(Written, Test0, [First|Others]),
    checked_test(Schema, Test0, Test),
    maplist(checked_tree(Schema, Labels, Deeper), [First|Others], Children),
    node_test(Node, Test, Children).

label(one_of(Classes), Class) :-
    memberchk(Class, Classes).
label(numbers, Number) :-
    number(Number),
    abs(Number) < 1.0e100.
label(value_of(Type), Value) :-
    checked_value(Type, Value, Value).

checked_fact(Within, Written, Fact) :-
    Within = within(_, Labels, _),
    (   read_fact(Written, Within, Checked)
    ->  Fact = Checked
    ;   functor(Written, Name, _),
        memberchk(Name, [ weights, pooled, costs, unknown_branch, surrogates, if_unknown, ranges,
                          classes, smoothed, smoothing, loss, exposure, deviation, cases,
                          residuals, cutoff, learned, class_weights ]),
        \+ is_sound(Written, Labels)
    ->  refuse(malformed(fact, Written))
    ;   Fact = Written
    ).

% These facts are put in their usual form, and those of is_sound/2 stay as they were written.
read_fact(weights(Weights), within(_, Labels, _), weights(Positive)) :-
    is_list(Weights),
    forall(member(Item, Weights),
           ( Item = Class-Weight, label(Labels, Class), number(Weight), Weight >= 0 )),
    findall(Class-Weight, ( member(Class-Weight, Weights), Weight > 0 ), Positive).
read_fact(class_weights(Weights), Within, class_weights([First|Others])) :-
    read_fact(weights(Weights), Within, weights([First|Others])).
read_fact(pooled(Weights), Within, pooled([First|Others])) :-
    read_fact(weights(Weights), Within, weights([First|Others])).
read_fact(smoothed(Shares), Within, smoothed([First|Others])) :-
    read_fact(weights(Shares), Within, weights([First|Others])).
read_fact(exposure(attr(Attribute)), within(Schema, numbers, _), exposure(attr(N))) :-
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, _, continuous).
read_fact(costs(Classes, [First|Others]), within(_, one_of(Classes), _), Costs) :-
    checked_costs([First|Others], Classes, [], Costs).
read_fact(unknown_branch(Written), within(Schema, Labels, Deeper), unknown_branch(Tree)) :-
    checked_tree(Schema, Labels, Deeper, Written, Tree).
read_fact(surrogates(Written), within(Schema, Labels, _), surrogates(Surrogates)) :-
    Labels \= value_of(_),
    maplist(checked_surrogate(Schema), Written, Surrogates).
read_fact(if_unknown(common(Written)), within(Schema, _, _), if_unknown(common(Values))) :-
    maplist(checked_common(Schema), Written, Values).

checked_surrogate(Schema, Attribute-Written, N-Tree) :-
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, _, Type),
    checked_tree(Schema, value_of(Type), 0, Written, Tree).

checked_common(Schema, Attribute-Written, N-Value) :-
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, _, Type),
    checked_value(Type, Written, Value).

is_sound(if_unknown(Strategy), _) :-
    memberchk(Strategy, [fractional, halt, branch, surrogate, child(_)]).
is_sound(classes(Classes), Labels) :-
    maplist(label(Labels), Classes).
is_sound(smoothing(Count), _) :-
    number(Count),
    Count > 0.
is_sound(ranges(Ranges), _) :-
    is_list(Ranges),
    forall(member(Range, Ranges),
           ( Range = N-range(Least, Greatest, Places),
             maplist(number, [Least, Greatest]),
             maplist(integer, [N, Places]),
             between(0, 12, Places)
           )).
is_sound(Fact, one_of(Classes)) :-
    memberchk(Fact, [cutoff(Class, Number), learned(Class, Number)]),
    memberchk(Class, Classes),
    number(Number).
is_sound(Fact, numbers) :-
    memberchk(Fact, [deviation(Number), cases(Number)]),
    label(numbers, Number),
    Number >= 0.
is_sound(loss(squared), numbers).
is_sound(loss(poisson), numbers).
is_sound(residuals(Deviation, Resolution, Floor, Quantiles), numbers) :-
    maplist(number, [Deviation, Resolution]),
    Resolution > 0,
    memberchk(Floor, [0, none]),
    is_list(Quantiles),
    forall(member(Each, Quantiles), ( Each = Part-(Low-High), maplist(number, [Part, Low, High]) )).
