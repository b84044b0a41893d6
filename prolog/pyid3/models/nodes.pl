:- module(pyid3_nodes,
          [ tree_node/3,                % +Tree, -Facts, -Node
            node_test/3,                % ?Node, ?Test, ?Children
            tree_test/2,                % +Tree, -Test
            tree_children/2,            % +Tree, -Children
            with_children/3,            % +Tree0, +Children, -Tree
            tree_branches/2,            % +Tree, -Branches
            shown_branches/2,           % +Tree, -Branches
            subtree/2,                  % +Tree, -Subtree
            tree_fact/2,                % +Tree, ?Fact
            with_fact/3,                % +Fact, +Facts0, -Facts
            tree_weights/2,             % +Tree, -Weights
            node_spread/4,              % +Tree, -Mean, -Cases, -Deviation
            tree_costs/2,               % +Root, -Costs
            tree_policy/2,              % +Root, -Policy
            example_exposure/3,         % +Root, +Example, -Exposure
            learned_leaf/2,             % +Leaf, -Learned
            two_valued/1,               % +Tree
            asked_test/2,               % +Tree, -Test
            as_asked/3,                 % +Tree, +Written, -Asked
            renumbered/3,               % +Moves, +Term0, -Term
            without_facts/2             % +Body, -Bare
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3]).
:- use_module(library(error), [instantiation_error/1, type_error/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4, selectchk/3, selectchk/4]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- autoload(library(terms), [mapsubterms/3, same_functor/2]).
:- use_module('../criteria/background', [in_version/3]).
:- use_module('../criteria/conditions', [test_conditions/2]).
:- use_module('../messages', [refuse/1]).

/** <module> Taking apart the trees of `core/decide.pl`, and reading their facts */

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

%!  node_test(?Node, ?Test, ?Children:list) is semidet.
%!  tree_test(+Tree, -Test) is semidet.
%
%   The inner Node, or the root of Tree, asks Test. Children are in the order of its branches.

node_test(switch(Operand, Branches), switch(Operand, Keys), Children) :-
    !,
    pairs_keys_values(Branches, Keys, Children).
node_test(branch(Criterion, Yes, No), Criterion, [Yes, No]).

tree_test(Tree, Test) :-
    tree_node(Tree, _, Node),
    node_test(Node, Test, _).

%!  tree_children(+Tree, -Children:list) is det.
%!  with_children(+Tree0, +Children:list, -Tree) is det.
%
%   Children are directly below Tree, which is otherwise like Tree0. A branch for unknown values
%   comes last.

tree_children(Tree, Children) :-
    tree_node(Tree, Facts, Node),
    (   node_test(Node, _, Known)
    ->  (   memberchk(unknown_branch(Extra), Facts)
        ->  append(Known, [Extra], Children)
        ;   Children = Known
        )
    ;   Children = []
    ).

with_children(Tree0, Children, Tree) :-
    (   Tree0 = seen(Facts0, Node0)
    ->  (   selectchk(unknown_branch(_), Facts0, unknown_branch(Extra), Facts),
            append(Known, [Extra], Children)
        ->  true
        ;   Facts = Facts0,
            Known = Children
        ),
        with_children(Node0, Known, Node),
        Tree = seen(Facts, Node)
    ;   node_test(Tree0, Test, _)
    ->  node_test(Tree, Test, Children)
    ;   Tree = Tree0
    ).

%!  tree_branches(+Tree, -Branches:list(pair)) is det.
%!  shown_branches(+Tree, -Branches:list(pair)) is det.
%
%   Branches has Condition-Child for each child of Tree. A branch that also takes the unknown
%   values is shown with or_unknown(Condition).

tree_branches(Tree, Branches) :-
    tree_node(Tree, Facts, Node),
    (   node_test(Node, Test, Children)
    ->  test_conditions(Test, Conditions),
        pairs_keys_values(Known, Conditions, Children),
        (   memberchk(unknown_branch(Extra), Facts)
        ->  append(Known, [unknown(Test)-Extra], Branches)
        ;   Branches = Known
        )
    ;   Branches = []
    ).

shown_branches(Tree, Branches) :-
    tree_branches(Tree, Plain),
    (   tree_fact(Tree, if_unknown(child(Number))),
        nth1(Number, Plain, Condition-Child, Others)
    ->  nth1(Number, Branches, or_unknown(Condition)-Child, Others)
    ;   Branches = Plain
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

%!  tree_fact(+Tree, ?Fact) is semidet.
%!  with_fact(+Fact, +Facts0:list, -Facts:list) is det.
%
%   The root of Tree has Fact. Facts ends in Fact, and has no other of that name.

tree_fact(seen(Facts, _), Fact) :-
    memberchk(Fact, Facts).

with_fact(Fact, Facts0, Facts) :-
    exclude(same_functor(Fact), Facts0, Others),
    append(Others, [Fact], Facts).

%!  tree_weights(+Tree, -Weights:list(pair)) is semidet.
%!  node_spread(+Tree, -Mean:number, -Cases:number, -Deviation:number) is semidet.
%
%   Training saw these Class-Weight pairs at the root of Tree, or so many Cases of a numeric target.

tree_weights(seen(Facts, _), Weights) :-
    memberchk(weights(Weights), Facts).

node_spread(seen(Facts, _), Mean, Cases, Deviation) :-
    memberchk(deviation(Deviation), Facts),
    memberchk(weights([Mean-Weight]), Facts),
    ( memberchk(cases(Count), Facts) -> Cases = Count ; Cases = Weight ).

%!  tree_costs(+Root, -Costs) is det.
%!  tree_policy(+Root, -Policy) is det.
%
%   The tree with this Root was learned with Costs, and decides by Policy; see `target/classes.pl`.

tree_costs(Root, Costs) :-
    (   ( Fact = costs(_, _) ; Fact = loss(_) ),
        tree_fact(Root, Fact)
    ->  Costs = Fact
    ;   Costs = equal
    ).

tree_policy(Root, Policy) :-
    tree_costs(Root, Costs),
    (   tree_fact(Root, cutoff(Class, Least))
    ->  Policy = cutoff(Class, Least, Costs)
    ;   Policy = Costs
    ).

%!  example_exposure(+Root, +Example:list, -Exposure:number) is det.
%
%   The leaves give rates, which Exposure turns into counts. It is 1 if there is none, or unknown.

example_exposure(Root, Example, Exposure) :-
    (   tree_fact(Root, exposure(attr(N))),
        nth1(N, Example, cts(Given))
    ->  ( Given >= 0, Given < 1.0e100 -> Exposure = Given ; refuse(wrong_exposure(Given)) )
    ;   Exposure = 1
    ).

%!  learned_leaf(+Tree, -Learned) is det.
%
%   Learned is Tree as it was before any cut-off changed its class; see `cutoff.pl`.

learned_leaf(Tree, Learned) :-
    (   Tree = seen(Facts0, leaf(_, _)),
        selectchk(learned(Class, Certainty), Facts0, Facts)
    ->  Learned = seen(Facts, leaf(Class, Certainty))
    ;   Learned = Tree
    ).

%!  two_valued(+Tree) is semidet.
%
%   Tree is a branch with no weights, as in Dix's rules. It has nothing by which to share out an
%   unknown value, and names no child for it, so whatever fails its criterion takes the no branch.

two_valued(Tree) :-
    tree_node(Tree, Facts, branch(_, _, _)),
    \+ memberchk(weights(_), Facts),
    \+ memberchk(if_unknown(child(_)), Facts).

%!  asked_test(+Tree, -Test) is semidet.
%!  as_asked(+Tree, +Written, -Asked) is det.
%
%   A test or a condition is asked with its goals in the version of the background that Tree names.

asked_test(Tree, Test) :-
    tree_test(Tree, Written),
    as_asked(Tree, Written, Test).

as_asked(Tree, Written, Asked) :-
    (   Tree = seen(Facts, _),
        memberchk(background(Version), Facts)
    ->  in_version(Version, Written, Asked)
    ;   Asked = Written
    ).

%!  renumbered(+Moves:list(pair), +Term0, -Term) is det.
%
%   Term is a body or a condition that reads attribute New in place of Old, for each Old-New.

renumbered(Moves, Term0, Term) :-
    mapsubterms(moved(Moves), Term0, Term).

moved(Moves, attr(Old), attr(New)) :-
    memberchk(Old-New, Moves).
moved(Moves, Fact0, Fact) :-
    Fact0 =.. [Name, Pairs0],
    memberchk(Name, [common, ranges, surrogates]),
    maplist(moved_pair(Moves), Pairs0, Pairs),
    Fact =.. [Name, Pairs].

moved_pair(Moves, Old-Value0, New-Value) :-
    ( memberchk(Old-Found, Moves) -> New = Found ; New = Old ),
    renumbered(Moves, Value0, Value).

%!  without_facts(+Body, -Bare) is det.
%
%   Bare is a tree, or a list of rules, without what training saw.

without_facts(Body, Bare) :-
    mapsubterms(unwrapped, Body, Bare).

unwrapped(seen(_, Node), Bare) :-
    without_facts(Node, Bare).
