:- module(pyid3_own_background,
          [ with_background/3,          % +Version, +Body0, -Body
            without_background/2,       % +Body0, -Body
            assumed_background/2,       % +Body, -File
            with_default_background/2,  % +Body0, -Body
            with_background_file/3      % +File, +Body0, -Body
          ]).
:- use_module(library(lists), [append/3, delete/3, member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- autoload('../criteria/background', [background_version/2, loaded_version/2, named_version/1]).
:- use_module('../criteria/conditions', [condition_test/3]).
:- use_module('../criteria/goals', [goal_version/2]).
:- use_module('../criteria/test', [test_goal/2]).
:- use_module(kinds, [model_says/2]).
:- use_module(nodes, [tree_node/3]).

/** <module> How a model keeps its own background knowledge

Each node and rule that calls background knowledge has the fact background(Version).
A version means something only to the process that loaded it, so files leave it out.
*/

%!  with_background(+Version, +Body0, -Body) is det.
%!  without_background(+Body0, -Body) is det.

with_background(Version, Body0, Body) :-
    noted([background(Version)], Body0, Body).

without_background(Body0, Body) :-
    noted([], Body0, Body).

noted(New, Body0, Body) :-
    (   body_goal(Body0, _)
    ->  mapsubterms(note(New), Body0, Body)
    ;   Body = Body0
    ).

note(New, rule(Conditions, Leaf0), rule(Conditions, Leaf)) :-
    member(Condition, Conditions),
    condition_test(Condition, Test, _),
    test_goal(Test, _),
    tree_node(Leaf0, Facts, Node),
    renoted(New, Facts, Node, Leaf).
note(New, Tree0, Tree) :-
    ( Tree0 = seen(_, branch(_, _, _)) ; Tree0 = branch(_, _, _) ),
    tree_node(Tree0, Facts0, branch(Test, Yes0, No0)),
    test_goal(Test, _),
    mapsubterms(note(New), Facts0-Yes0-No0, Facts-Yes-No),
    renoted(New, Facts, branch(Test, Yes, No), Tree).

renoted(New, Facts0, Node, Tree) :-
    delete(Facts0, background(_), Others),
    append(Others, New, Facts),
    (   Facts == []
    ->  Tree = Node
    ;   Tree = seen(Facts, Node)
    ).

body_goal(Body, Declaration) :-
    model_says(Body, test(Test)),
    test_goal(Test, Declaration),
    !.

%!  with_default_background(+Body0, -Body) is det.
%!  with_background_file(+File, +Body0, -Body) is det.
%
%   Body keeps the background of Body0 if this process has it. Otherwise it takes
%   the one that would answer it now, if there is one, or that of File.

with_default_background(Body0, Body) :-
    (   body_goal(Body0, Declaration),
        \+ has_background(Body0),
        goal_version(Declaration, Version)
    ->  with_background(Version, Body0, Body)
    ;   Body = Body0
    ).

with_background_file(File, Body0, Body) :-
    (   has_background(Body0)
    ->  Body = Body0
    ;   once(( loaded_version(File, Version) ; background_version(File, Version) )),
        with_background(Version, Body0, Body)
    ).

%!  assumed_background(+Body, -File) is semidet.
%
%   Body calls the knowledge in File, although load_background/1 has not named it.

assumed_background(Body, File) :-
    body_background(Body, Version, File),
    \+ named_version(Version).

has_background(Body) :-
    body_background(Body, _, _).

body_background(Body, Version, File) :-
    model_says(Body, node(seen(Facts, _))),
    memberchk(background(Version), Facts),
    loaded_version(File, Version),
    !.
