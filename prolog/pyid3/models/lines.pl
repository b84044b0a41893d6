:- module(pyid3_lines,
          [ tree_lines/2,               % +Tree, -Root
            line_leaf/3,                % +Line, -Leaf, -Path
            leaf_number/4,              % +Tree, +Line, +Example, -Number
            probability_moves/5         % +Tree, +Line, +Example, +Class, -Moves
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../criteria/conditions', [condition_test/3, is_met/2]).
:- use_module('../target/weights', [class_weight/3, sum_by_key/2]).
:- use_module(nodes).
:- use_module(probabilities, [child_shares/2, halted_probabilities/4, onward/4, usual_branch/3]).

/** <module> Numbering the nodes of a tree, and following the probabilities down it

A node's _number_ is that of the line on which the branch to it is printed. The root is 0.

    Line ::= line(Number, Tree, Probabilities, [Condition-Line, ...])

The probabilities of an inner node are those of its leaves, mixed by their shares.
*/

%!  tree_lines(+Tree, -Root) is det.

tree_lines(Tree, Root) :-
    line(Tree, Tree, Tree, Root, 0, _).

line(Root, Parent, Tree, line(Number, Tree, Probabilities, Below), Number, Next) :-
    tree_branches(Tree, Branches),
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

%!  line_leaf(+Line, -Leaf, -Path:list) is multi.
%
%   Leaf is the line of each leaf in turn, and Path has the conditions that lead to it.

line_leaf(Line, Line, []) :-
    Line = line(_, _, _, []).
line_leaf(line(_, _, _, Below), Leaf, [Condition|Path]) :-
    member(Condition-Child, Below),
    line_leaf(Child, Leaf, Path).

%!  leaf_number(+Root, +Line, +Example:list, -Number:integer) is det.
%
%   From Line, Example ends in the leaf with this Number.

leaf_number(Root, line(Here, Tree, _, Below), Example, Number) :-
    (   Below == []
    ->  Number = Here
    ;   onward(Tree, Root, Example, Way),
        usual_branch(Way, Tree, Branch),
        nth1(Branch, Below, _-Line),
        leaf_number(Root, Line, Example, Number)
    ).

%!  probability_moves(+Root, +Line, +Example:list, +Class, -Moves:list(pair)) is det.
%
%   Moves has Condition-Change for each branch that Example takes, from Line down.
%   Change is what the branch adds to the probability of Class, times the share of Example
%   that gets there. Sharing an example out changes nothing, so it is no move.

probability_moves(Root, Line, Example, Class, Moves) :-
    findall(Move, move(Line, Root, Example, Class, 1.0, Move), Moves).

move(line(_, Tree, Before, Below), Root, Example, Class, Share, Move) :-
    onward(Tree, Root, Example, Way),
    way_branch(Way, Branch, Fraction),
    nth1(Branch, Below, Condition-Line),
    (   Way = child(_, _),
        Line = line(_, _, After, _),
        class_weight(Before, Class, From),
        class_weight(After, Class, To),
        Change is Share * (To - From),
        true_of(Example, Tree, Condition, True),
        Move = True-Change
    ;   Part is Share * Fraction,
        move(Line, Root, Example, Class, Part, Move)
    ).

way_branch(child(Branch, _), Branch, 1).
way_branch(shared(Shares), Branch, Share) :-
    nth1(Branch, Shares, Share-_),
    Share > 0.

% A branch may have been taken only for want of a value.
true_of(Example, Tree, Condition, True) :-
    tree_node(Tree, Facts, _),
    as_asked(Facts, Condition, Asked),
    (   is_met(Asked, Example)
    ->  True = Condition
    ;   condition_test(Condition, Test, _),
        True = unknown(Test)
    ).
