:- module(pyid3_nodes,
          [ tree_node/3,                % +Tree, -Facts, -Node
            node_test/3,                % ?Node, ?Test, ?Children
            tree_children/2,            % +Tree, -Children
            tree_weights/2,             % +Tree, -Weights
            subtree_for/3,              % +Value, +Branches, -Tree
            key_values/2,               % +Key, -Values
            values_key/2,               % +Values, -Key
            keys_value/2,               % +Keys, -Value
            test_width/2,               % +Test, -Width
            test_operands/2,            % +Test, -Operands
            test_attributes/2,          % +Test, -Ns
            uses_background/1,          % +Test
            tree_attributes/2,          % +Tree, -Ns
            subtree/2,                  % +Tree, -Subtree
            tree_size/3,                % +Tree, -Leaves, -Nodes
            tree_depth/2,               % +Tree, -Depth
            bare_tree/2                 % +Tree, -Bare
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(error), [instantiation_error/1, type_error/2]).
:- use_module(library(lists), [append/3, max_list/2, member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).

/** <module> Taking trees apart

    Tree ::= leaf(Class, Certainty)
           | branch(Criterion, Yes, No)
           | switch(attr(N), [Key-Tree, ...])
           | seen(Facts, Tree)

A _test_ is an inner node without its children: a criterion, whose two
branches are yes and no, or switch(attr(N), Keys).
*/

%!  tree_node(+Tree, -Facts:list, -Node) is det.
%
%   Node is the leaf, branch or switch at the root of Tree, and Facts are what
%   training saw there.

tree_node(Tree, Facts, Node) :-
    (   var(Tree)
    ->  instantiation_error(Tree)
    ;   Tree = seen(Facts0, Inner)
    ->  Facts = Facts0,
        tree_node(Inner, _, Node)
    ;   node(Tree)
    ->  Facts = [],
        Node = Tree
    ;   type_error(decision_tree, Tree)
    ).

node(leaf(_, _)).
node(branch(_, _, _)).
node(switch(_, _)).

%!  node_test(+Node, -Test, -Children:list) is semidet.
%!  node_test(-Node, +Test, +Children:list) is det.
%
%   The inner Node asks Test, and has Children in the order of its branches.

node_test(switch(Operand, Branches), switch(Operand, Keys), Children) :-
    !,
    pairs_keys_values(Branches, Keys, Children).
node_test(branch(Criterion, Yes, No), Criterion, [Yes, No]).

%!  tree_children(+Tree, -Children:list) is det.
%
%   Children are directly below Tree. A branch for unknown values comes last.

tree_children(Tree, Children) :-
    tree_node(Tree, Facts, Node),
    (   node_test(Node, _, Known)
    ->  (   memberchk(unknown_branch(Extra), Facts)
        ->  append(Known, [Extra], Children)
        ;   Children = Known
        )
    ;   Children = []
    ).

%!  tree_weights(+Tree, -Weights:list(pair)) is semidet.
%
%   Weights are the Class-Weight pairs that training saw at the root of Tree.

tree_weights(seen(Facts, _), Weights) :-
    memberchk(weights(Weights), Facts).

%!  subtree_for(+Value, +Branches:list(pair), -Tree) is semidet.
%
%   Tree belongs to the first key that is, or lists, Value.

subtree_for(Value, [Key-Subtree|Branches], Tree) :-
    (   (   Key == Value
        ;   Key = [_|_],
            memberchk(Value, Key)
        )
    ->  Tree = Subtree
    ;   subtree_for(Value, Branches, Tree)
    ).

%!  key_values(+Key, -Values:list) is det.

key_values(Key, Values) :-
    (   is_list(Key)
    ->  Values = Key
    ;   Values = [Key]
    ).

%!  values_key(+Values:list, -Key) is det.
%
%   Key is the shortest that lists Values.

values_key(Values, Key) :-
    (   Values = [Value]
    ->  Key = Value
    ;   Key = Values
    ).

%!  keys_value(+Keys:list, -Value) is nondet.
%
%   A switch with Keys has a branch for Value.

keys_value(Keys, Value) :-
    member(Key, Keys),
    key_values(Key, Values),
    member(Value, Values).

%!  test_width(+Test, -Width:integer) is det.
%
%   Test has Width branches.

test_width(Test, Width) :-
    (   Test = switch(_, Keys)
    ->  length(Keys, Width)
    ;   Width = 2
    ).

%!  test_operands(+Test, -Operands:list) is det.

test_operands(switch(Operand, _), [Operand]).
test_operands(eq(Left, Right), [Left, Right]).
test_operands(lt(Left, Right), [Left, Right]).
test_operands(le(Left, Right), [Left, Right]).
test_operands(holds(Goal), Arguments) :-
    compound_name_arguments(Goal, _, Arguments).

%!  uses_background(+Test) is semidet.

uses_background(Test) :-
    (   Test = holds(_)
    ->  true
    ;   test_operands(Test, Operands),
        memberchk(value(_), Operands)
    ).

%!  test_attributes(+Test, -Ns:list(integer)) is det.
%
%   Test reads the attributes numbered Ns, in rising order.

test_attributes(Test, Ns) :-
    test_operands(Test, Operands),
    findall(N, ( member(Operand, Operands), operand_attribute(Operand, N) ), Found),
    sort(Found, Ns).

operand_attribute(attr(N), N).
operand_attribute(value(Goal), N) :-
    arg(_, Goal, attr(N)).

%!  tree_attributes(+Tree, -Ns:list(integer)) is det.
%
%   Ns are the attributes that Tree may read, in its surrogate trees too.

tree_attributes(Tree, Ns) :-
    findall(N, tree_attribute(Tree, N), Found),
    sort(Found, Ns).

tree_attribute(Tree, N) :-
    subtree(Tree, Subtree),
    tree_node(Subtree, Facts, Node),
    (   node_test(Node, Test, _),
        test_attributes(Test, Ns),
        member(N, Ns)
    ;   memberchk(surrogates(Surrogates), Facts),
        member(_-Surrogate, Surrogates),
        tree_attribute(Surrogate, N)
    ).

%!  subtree(+Tree, -Subtree) is multi.
%
%   Subtree is Tree or any tree below it, parents first.

subtree(Tree, Subtree) :-
    subtrees(Tree, Subtrees, []),
    member(Subtree, Subtrees).

subtrees(Tree, [Tree|Below], Rest) :-
    tree_children(Tree, Children),
    foldl(subtrees, Children, Below, Rest).

%!  tree_size(+Tree, -Leaves:integer, -Nodes:integer) is det.
%
%   Empty leaves count, as they do in Weka's J48.

tree_size(Tree, Leaves, Nodes) :-
    add_size(Tree, 0-0, Leaves-Nodes).

add_size(Tree, Leaves0-Nodes0, Size) :-
    tree_children(Tree, Children),
    Nodes is Nodes0 + 1,
    (   Children == []
    ->  Leaves is Leaves0 + 1,
        Size = Leaves-Nodes
    ;   foldl(add_size, Children, Leaves0-Nodes, Size)
    ).

%!  tree_depth(+Tree, -Depth:integer) is det.
%
%   Depth tests lie on the longest path to a leaf.

tree_depth(Tree, Depth) :-
    tree_children(Tree, Children),
    maplist(tree_depth, Children, Depths),
    max_list([-1|Depths], Deepest),
    Depth is Deepest + 1.

%!  bare_tree(+Tree, -Bare) is det.
%
%   Bare is Tree without what training saw: only leaves, branches and switches.

bare_tree(Tree, Bare) :-
    tree_node(Tree, _, Node),
    (   node_test(Node, Test, Children)
    ->  maplist(bare_tree, Children, BareChildren),
        node_test(Bare, Test, BareChildren)
    ;   Bare = Node
    ).
