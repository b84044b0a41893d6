:- module(pyid3_print,
          [ write_tree/2,               % +Tree, +Schema
            leaf_text/2                 % +Leaf, -Text
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module('../criteria/wording', [condition_text/3, label_text/2, weight_text/2]).
:- use_module('../weights', [class_weight/3, tolerance/1, total_weight/2]).
:- use_module(nodes, [tree_branches/2, tree_node/3, tree_weights/2]).

/** <module> Printing a tree in the layout of Weka's J48 */

%!  write_tree(+Tree, +Schema) is det.
%
%   Write Tree to the current output, one branch to a line.

write_tree(Tree, Schema) :-
    tree_branches(Tree, Branches),
    print_below(Branches, Tree, Schema, "").

print_below([], Leaf, _, _) :-
    leaf_text(Leaf, Text),
    format(': ~w~n', [Text]).
print_below([Branch|Branches], _, Schema, Indent) :-
    maplist(print_branch(Schema, Indent), [Branch|Branches]).

print_branch(Schema, Indent, Condition-Child) :-
    condition_text(Schema, Condition, Text),
    format('~w~w', [Indent, Text]),
    tree_branches(Child, Branches),
    (   Branches == []
    ->  true
    ;   nl
    ),
    string_concat(Indent, "|   ", Deeper),
    print_below(Branches, Child, Schema, Deeper).

%!  leaf_text(+Leaf, -Text:string) is det.
%
%   Text is the class, then (Weight) or (Weight/Error) if Leaf has weights.

leaf_text(Leaf, Text) :-
    tree_node(Leaf, _, leaf(Class, _)),
    label_text(Class, Label),
    (   tree_weights(Leaf, Weights)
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
