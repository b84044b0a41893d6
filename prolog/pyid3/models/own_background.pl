:- module(pyid3_own_background,
          [ with_background/3,          % +Version, +Body0, -Body
            with_no_default/2,          % +Body0, -Body
            with_default_background/2,  % +Body0, -Body
            with_background_file/3      % +File, +Body0, -Body
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../criteria/background', [ background_version/2, declaring/3, loaded_version/2,
                                          stands_for/2 ]).
:- use_module('../criteria/conditions', [condition_test/3]).
:- use_module('../criteria/test', [test_goal/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(kinds, [model_says/2]).
:- use_module(nodes, [tree_node/3, with_fact/3]).

/** <module> How a model keeps its own background knowledge

Each node and rule that calls background knowledge has the fact background(Version).
A version is a digest, so it means the same in every process, and files keep it.
*/

%!  with_background(+Version, +Body0, -Body) is det.
%
%   @error pyid3(at(File, other_background(Digest))) if Body0 was learned with other knowledge.

with_background(Version, Body0, Body) :-
    (   unmet_digest(Body0, Version, Digest)
    ->  once(loaded_version(File, Version)),
        refuse(at(File, other_background(Digest)))
    ;   noted(Version, Body0, Body)
    ).

unmet_digest(Body, Version, Digest) :-
    body_digest(Body, Digest),
    \+ stands_for(Version, Digest).

% Older pickles name their background by a shorter hash, which no other process can check.
body_digest(Body, Digest) :-
    model_says(Body, node(seen(Facts, _))),
    memberchk(background(Digest), Facts),
    atom(Digest),
    atom_length(Digest, 16).

%!  with_no_default(+Body0, -Body) is det.
%
%   The file of load_background/1 does not answer Body, even if Body0 has no digest.

with_no_default(Body0, Body) :-
    (   body_digest(Body0, _)
    ->  Body = Body0
    ;   noted(not_named, Body0, Body)
    ).

noted(Version, Body0, Body) :-
    (   body_goal(Body0, _)
    ->  mapsubterms(note(Version), Body0, Body)
    ;   Body = Body0
    ).

note(Version, rule(Conditions, Leaf), rule(Conditions, seen(Facts, Node))) :-
    member(Condition, Conditions),
    condition_test(Condition, Test, _),
    test_goal(Test, _),
    tree_node(Leaf, Facts0, Node),
    with_fact(background(Version), Facts0, Facts).
note(Version, Tree, seen(Facts, branch(Test, Yes, No))) :-
    ( Tree = seen(_, branch(_, _, _)) ; Tree = branch(_, _, _) ),
    tree_node(Tree, Facts0, branch(Test, Yes0, No0)),
    test_goal(Test, _),
    mapsubterms(note(Version), Facts0-Yes0-No0, Facts1-Yes-No),
    with_fact(background(Version), Facts1, Facts).

body_goal(Body, Declaration) :-
    model_says(Body, test(Test)),
    test_goal(Test, Declaration),
    !.

%!  with_default_background(+Body0, -Body) is det.
%
%   Body has the background of load_background/1, if that declares its goals. But it keeps
%   its own rather than be refused, if this process has that too.

with_default_background(Body0, Body) :-
    (   body_goal(Body0, Declaration),
        declaring(Declaration, Version, _),
        \+ ( has_background(Body0), unmet_digest(Body0, Version, _) )
    ->  with_background(Version, Body0, Body)
    ;   Body = Body0
    ).

%!  with_background_file(+File, +Body0, -Body) is det.
%
%   Body keeps the background of Body0 if this process has it, and else takes that of File.

with_background_file(File, Body0, Body) :-
    (   has_background(Body0)
    ->  Body = Body0
    ;   (   loaded_version(File, Version),
            \+ unmet_digest(Body0, Version, _)
        ->  true
        ;   background_version(File, Version)
        ),
        with_background(Version, Body0, Body)
    ).

has_background(Body) :-
    once(body_digest(Body, Version)),
    once(loaded_version(_, Version)).
