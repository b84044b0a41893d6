:- module(pyid3_lines,
          [ tree_lines/2,               % +Tree, -Root
            line_leaf/4,                % +Line, +Above, -Leaf, -Path
            leaf_number/3,              % +Root, +Example, -Number
            usual_branch/3,             % +Way, +Tree, -Number
            probability_moves/4         % +Root, +Example, +Class, -Moves
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, reverse/2]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module('../criteria/conditions', [condition_test/3, is_met/2]).
:- use_module('../target/weights', [class_weight/3, majority/3, sum_by_key/2]).
:- use_module(nodes).
:- use_module(probabilities, [child_shares/2, halted_probabilities/4, onward/4]).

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

%!  line_leaf(+Line, +Above:list, -Leaf, -Path:list) is multi.
%
%   Leaf is the line of each leaf in turn. Path has the conditions that lead to it, after
%   those Above, which are in reverse.

line_leaf(Line, Above, Leaf, Path) :-
    (   Line = line(_, _, _, [])
    ->  Leaf = Line,
        reverse(Above, Path)
    ;   Line = line(_, _, _, Below),
        member(Condition-Child, Below),
        line_leaf(Child, [Condition|Above], Leaf, Path)
    ).

%!  leaf_number(+Root, +Example:list, -Number:integer) is det.
%!  usual_branch(+Way, +Tree, -Number:integer) is det.
%
%   Example ends in the leaf with this Number. Where an unknown value gives it no single
%   Way, it is counted in the branch that most training cases took.

leaf_number(Root, Example, Number) :-
    Root = line(_, Tree, _, _),
    leaf_number(Root, Tree, Example, Number).

leaf_number(line(Here, Tree, _, Below), Root, Example, Number) :-
    (   Below == []
    ->  Number = Here
    ;   onward(Tree, Root, Example, Way),
        usual_branch(Way, Tree, Branch),
        nth1(Branch, Below, _-Line),
        leaf_number(Line, Root, Example, Number)
    ).

usual_branch(Way, Tree, Number) :-
    (   Way = child(Taken, _)
    ->  Number = Taken
    ;   Way = shared(Shares)
    ->  findall(Each-Share, nth1(Each, Shares, Share-_), Numbered),
        majority(Numbered, Number, _)
    ;   tree_children(Tree, Children),
        child_shares(Children, Shares),
        usual_branch(shared(Shares), Tree, Number)
    ).

%!  probability_moves(+Root, +Example:list, +Class, -Moves:list(pair)) is det.
%
%   Moves has Condition-Change for each branch that Example takes, from the root down.
%   Change is what the branch adds to the probability of Class, times the share of Example
%   that gets there. Sharing an example out changes nothing, so it is no move.

probability_moves(Root, Example, Class, Moves) :-
    Root = line(_, Tree, _, _),
    phrase(moves(walk(Tree, Example, Class), 1.0, Root), Moves).

moves(Walk, Share, line(_, Tree, Before, Below)) -->
    { Walk = walk(Root, Example, Class),
      onward(Tree, Root, Example, Way)
    },
    (   { Way = child(Branch, _) }
    ->  { nth1(Branch, Below, Condition-Line),
          Line = line(_, _, After, _),
          maplist(probability_of(Class), [Before, After], [From, To]),
          Change is Share * (To - From),
          true_of(Example, Tree, Condition, True)
        },
        [True-Change],
        moves(Walk, Share, Line)
    ;   { Way = shared(Shares) }
    ->  { pairs_values(Below, Lines) },
        foldl(shared_moves(Walk, Share), Shares, Lines)
    ;   []
    ).

shared_moves(Walk, Whole, Share-_, Line) -->
    (   { Share > 0 }
    ->  { Part is Whole * Share },
        moves(Walk, Part, Line)
    ;   []
    ).

probability_of(Class, Probabilities, Probability) :-
    class_weight(Probabilities, Class, Probability).

% A branch may have been taken only for want of a value.
true_of(Example, Tree, Condition, True) :-
    tree_node(Tree, Facts, _),
    as_asked(Facts, Condition, Asked),
    (   is_met(Asked, Example)
    ->  True = Condition
    ;   condition_test(Condition, Test, _),
        True = unknown(Test)
    ).
