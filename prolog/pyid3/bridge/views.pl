:- module(pyid3_bridge_views,
          [ outline/4,                  % +Schema, +Tree, +MaxDepth, -Boxes
            rounded/4,                  % +Schema, +Tree, +Digits, -Text
            candidate_row/3             % +Schema, +Candidate, -Row
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module('../criteria/wording', [condition_parts/4, test_text/3]).
:- autoload('../learn/edit', [rounded_thresholds/4]).
:- use_module('../models/nodes', [node_counts/3, tree_branches/2, tree_node/3]).
:- use_module('../models/tree', [leaf_text/2, support/2]).
:- use_module(bridge, [term_written/2]).

/** <module> Trees and tests in words, as Python shows them */

%!  outline(+Schema, +Tree, +MaxDepth:integer, -Boxes:list) is det.
%
%   Boxes has box(Parent, Edge, Title, Weights, Kind) for each node down to
%   MaxDepth, the root first. Parent counts from 0, and the texts are atoms.
%   Kind is `inner`, leaf(Class) or cut(LeavesBelow).

outline(Schema, Tree, MaxDepth, Boxes) :-
    boxes(Schema, MaxDepth, -1, ''-Tree, 0-Boxes, _-[]).

boxes(Schema, Room, Parent, Edge-Tree, Id-[box(Parent, Edge, Title, Weights, Kind)|Boxes], Rest) :-
    support(Tree, Weights),
    tree_branches(Tree, Branches),
    (   Branches = [First-_|_]
    ->  condition_parts(Schema, First, Text, _)
    ;   leaf_text(Tree, Text)
    ),
    atom_string(Title, Text),
    Next is Id + 1,
    (   tree_node(Tree, _, leaf(Class, _))
    ->  Kind = leaf(Class),
        Rest = Next-Boxes
    ;   Room =:= 0
    ->  node_counts(Tree, Leaves, _),
        Kind = cut(Leaves),
        Rest = Next-Boxes
    ;   Kind = inner,
        Less is Room - 1,
        foldl(child_boxes(Schema, Less, Id), Branches, Next-Boxes, Rest)
    ).

child_boxes(Schema, Room, Parent, Condition-Child, Boxes, Rest) :-
    condition_parts(Schema, Condition, _, Text),
    atom_string(Edge, Text),
    boxes(Schema, Room, Parent, Edge-Child, Boxes, Rest).

%!  rounded(+Schema, +Tree, +Digits:integer, -Text:string) is det.

rounded(Schema, Tree, Digits, Text) :-
    rounded_thresholds(Schema, Digits, Tree, Rounded),
    term_written(Rounded, Text).

%!  candidate_row(+Schema, +Candidate, -Row:list) is det.

candidate_row(Schema, candidate(Test, Score, Gain, Eligible),
              [Text, Score, Gain, Eligible, Test]) :-
    test_text(Schema, Test, Text).
