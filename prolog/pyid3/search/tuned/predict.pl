:- module(pyid3_predict,
          [ tuned_predictions/5         % +Tree, +Domains, +Rows, -Ids, -Answers
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../../criteria/conditions', [condition_test/3, is_met/2]).
:- use_module('../../models/kinds', [model_says/2]).
:- use_module('../../models/nodes', [as_asked/3, node_test/3, tree_node/3, tree_outcome/3]).
:- use_module('../../models/probabilities').
:- autoload('../../models/rule_list', [rule_probabilities/2]).
:- use_module(rows, [decoded/3]).
:- use_module(split, [single_test/2, test_route/3]).
:- set_prolog_flag(optimise, true).

/** <module> Classifying many coded rows

Gives the answers of decide/4 and subtree_probabilities/5. Each node is turned
into a test on codes when a row first reaches it, and is lazy(Tree, Parent,
Step) meanwhile. Whatever has no quick form is left to the plain predicates.
*/

%!  tuned_predictions(+Tree, +Domains:list, +Rows, -Ids:list, -Answers:list) is det.
%
%   Rows is rows(Count, Text), with a character for each code. Rows that end in the
%   same leaves share an answer(Class, Certainty, Probabilities), and Ids gives each
%   row's place in Answers, from 0.

tuned_predictions(Tree, Domains, rows(Count, Text), Ids, Answers) :-
    model_says(Tree, kind(Kind)),
    (   memberchk(Kind, [tree, rules])
    ->  true
    ;   Step = ask_the_model
    ),
    length(Domains, Width),
    length(Ids, Count),
    empty_assoc(Mixtures),
    rows(Ids, 0, Width, Text, lazy(Tree, Tree, Step), Tree-Domains, 0-Mixtures, Answers).

rows([], _, _, _, _, _, _, []).
rows([Id|Ids], Start, Width, Text, Root, Context, Fresh0-Mixtures0, Answers) :-
    sub_string(Text, Start, Width, _, Cells),
    string_codes(Cells, Codes),
    compound_name_arguments(Row, row, Codes),
    walk(Root, Row, Context, End),
    (   End = lazy(_, _, leaf(_, Id, Answer))
    ->  Mixtures = Mixtures0
    ;   mixture(End, Row, Context, Id, Answer, Mixtures0, Mixtures)
    ),
    (   var(Id)
    ->  Id = Fresh0,
        Fresh is Fresh0 + 1,
        Answers = [Answer|Rest]
    ;   Fresh = Fresh0,
        Answers = Rest
    ),
    Next is Start + Width,
    rows(Ids, Next, Width, Text, Root, Context, Fresh-Mixtures, Rest).

% End is the leaf that Row reaches, or the node where it has no single way on.
walk(Node, Row, Context, End) :-
    Node = lazy(Tree, Parent, Step),
    (   var(Step)
    ->  compiled(Tree, Parent, Context, Step)
    ;   true
    ),
    (   onward(Step, Row, Child)
    ->  walk(Child, Row, Context, End)
    ;   End = Node
    ).

onward(test(N, Route, Children, _), Row, Child) :-
    arg(N, Row, Code),
    branch(Route, Code, Branch),
    arg(Branch, Children, Child).
onward(first(Rules, Default), Row, Leaf) :-
    (   member(Checks-Found, Rules),
        passes(Checks, Row)
    ->  Leaf = Found
    ;   Leaf = Default
    ).
onward(other(Tree, Children, Domains), Row, Child) :-
    row_example(Row, Domains, Example),
    tree_outcome(Tree, Example, Branch),
    Branch \== unknown,
    arg(Branch, Children, Child).

passes([], _).
passes([Check|Checks], Row) :-
    (   Check = check(N, Route, Wanted)
    ->  arg(N, Row, Code),
        branch(Route, Code, Branch),
        Branch == Wanted
    ;   Check = other(Condition, Domains),
        row_example(Row, Domains, Example),
        is_met(Condition, Example)
    ),
    passes(Checks, Row).

branch(up_to(Last), Code, Branch) :-
    (   Code > Last
    ->  Branch = 2
    ;   Code > 0,
        Branch = 1
    ).
branch(only(Wanted), Code, Branch) :-
    Code > 0,
    ( Code == Wanted -> Branch = 1 ; Branch = 2 ).
branch(by_code, Code, Code).
branch(lookup(Branches), Code, Branch) :-
    arg(Code, Branches, Branch).

compiled(rules(Rules, Default), _, _-Domains, first(Compiled, DefaultLeaf)) :-
    !,
    maplist(compiled_rule(Domains), Rules, Compiled),
    rule_leaf(Default, DefaultLeaf).
compiled(Tree, Parent, Root-Domains, Step) :-
    tree_node(Tree, Facts, Node),
    (   node_test(Node, Test, Subtrees)
    ->  maplist(lazy(Tree), Subtrees, Lazy),
        compound_name_arguments(Children, children, Lazy),
        (   coded(Test, Domains, N, Route)
        ->  sharing(Facts, Subtrees, Lazy, Shares),
            Step = test(N, Route, Children, Shares)
        ;   Step = other(Tree, Children, Domains)
        )
    ;   Node = leaf(Class, Certainty),
        halted_probabilities(Tree, Parent, Root, Probabilities),
        flag(pyid3_leaf, Key, Key + 1),
        Step = leaf(Key, _, answer(Class, Certainty, Probabilities))
    ).

coded(Test, Domains, N, Route) :-
    single_test(Test, N),
    nth1(N, Domains, Domain),
    test_route(Test, Domain, Route).

compiled_rule(Domains, rule(Conditions, Leaf), Checks-Compiled) :-
    tree_node(Leaf, Facts, _),
    as_asked(Facts, Conditions, Asked),
    maplist(check(Domains), Asked, Checks),
    rule_leaf(Leaf, Compiled).

check(Domains, Condition, Check) :-
    (   condition_test(Condition, Test, Branch),
        Branch \== unknown,
        coded(Test, Domains, N, Route)
    ->  Check = check(N, Route, Branch)
    ;   Check = other(Condition, Domains)
    ).

rule_leaf(Leaf, lazy(Leaf, Leaf, leaf(_, _, answer(Class, Certainty, Probabilities)))) :-
    tree_node(Leaf, _, leaf(Class, Certainty)),
    rule_probabilities(Leaf, Probabilities).

lazy(Parent, Tree, lazy(Tree, Parent, _)).

sharing(Facts, Subtrees, Lazy, Shares) :-
    (   memberchk(weights(_), Facts),
        \+ memberchk(if_unknown(_), Facts),
        \+ memberchk(unknown_branch(_), Facts)
    ->  child_shares(Subtrees, Fractions),
        positive_shares(Fractions, Lazy, Shares)
    ;   Shares = by_strategy
    ).

positive_shares([], [], []).
positive_shares([Share-_|Fractions], [Child|Children], Shares) :-
    (   Share > 0
    ->  Shares = [Share-Child|Rest]
    ;   Shares = Rest
    ),
    positive_shares(Fractions, Children, Rest).

% Mixtures has the Id of each set of leaves that has been mixed, by the keys of the leaves.
mixture(End, Row, Context, Id, Answer, Mixtures0, Mixtures) :-
    (   End = lazy(_, _, ask_the_model)
    ->  Mixtures = Mixtures0,
        plain_answer(Row, Context, Answer)
    ;   parts(End, 1.0, Row, Context, Keyed, []),
        pairs_keys_values(Keyed, Keys, Parts),
        (   \+ ground(Keys)
        ->  Mixtures = Mixtures0,
            mixed_answer(Parts, Row, Context, Answer)
        ;   get_assoc(Keys, Mixtures0, Id)
        ->  Mixtures = Mixtures0
        ;   put_assoc(Keys, Mixtures0, Id, Mixtures),
            mixed_answer(Parts, Row, Context, Answer)
        )
    ).

plain_answer(Row, Body-Domains, answer(Class, Certainty, Votes)) :-
    row_example(Row, Domains, Example),
    model_says(Body, class(Example, Class, Certainty)),
    model_says(Body, votes(Example, Votes)).

mixed_answer(Parts, Row, Root-Domains, Answer) :-
    (   tree_node(Root, Facts, _),
        memberchk(has_relabelled, Facts)
    ->  plain_answer(Row, Root-Domains, Answer)
    ;   foldl(scaled_part, Parts, Scaled, []),
        summed_parts(Scaled, Root, Probabilities),
        mixed_class(Root, Probabilities, Class, Certainty),
        Answer = answer(Class, Certainty, Probabilities)
    ).

% A part is Key-(Share-Probabilities). One that the plain predicates work out has no Key.
parts(lazy(Tree, Parent, Step), Share, Row, Context) -->
    (   { Step = leaf(Key, _, answer(_, _, Probabilities)) }
    ->  [Key-(Share-Probabilities)]
    ;   { Step = test(_, _, _, Shares), is_list(Shares) }
    ->  foldl(shared_parts(Share, Row, Context), Shares)
    ;   { Context = Root-Domains,
          row_example(Row, Domains, Example),
          subtree_probabilities(Tree, Parent, Root, Example, Probabilities)
        },
        [_-(Share-Probabilities)]
    ).

shared_parts(Whole, Row, Context, Share-Child) -->
    { walk(Child, Row, Context, End),
      Part is Whole * Share
    },
    parts(End, Part, Row, Context).

scaled_part(Share-Probabilities) -->
    scaled(Probabilities, Share).

scaled([], _) -->
    [].
scaled([Class-Probability|Probabilities], Share) -->
    { Part is Share * Probability },
    [Class-Part],
    scaled(Probabilities, Share).

row_example(Row, Domains, Example) :-
    compound_name_arguments(Row, _, Codes),
    decoded(Domains, Codes, Example).
