:- module(pyid3_cutoff,
          [ with_cutoff/3,              % +Cutoff, +Body0, -Body
            body_cutoff/2,              % +Body, -Cutoff
            cutoff_text/2               % +Body, -Text
          ]).
:- use_module(library(lists), [append/2, append/3, member/2, selectchk/3]).
:- use_module('../criteria/wording', [label_text/2]).
:- use_module('../data/numbers', [number_text/3]).
:- use_module('../messages', [refuse/1]).
:- use_module('../target/classes', [cheapest/3]).
:- use_module('../target/weights', [class_share/3]).
:- use_module(kinds, [body_facts/2, model_says/2, predicts_numbers/1]).
:- use_module(leaves, [remainder/2]).
:- use_module(nodes).
:- set_prolog_flag(optimise, true).

/** <module> A cut-off that belongs to a model

With the fact cutoff(Class, Least) at its root, a model gives Class just where that has at Least
this probability. Elsewhere it gives the best of the other classes. No probability changes.

A leaf is given its new class at once, so whatever reads leaves need not know of cut-offs. It keeps
its own in the fact learned(Class, Certainty).
*/

%!  body_cutoff(+Body, -Cutoff) is det.
%!  with_cutoff(+Cutoff, +Body0, -Body) is det.
%
%   Cutoff is cutoff(Class, Least) or `none`, and replaces any that Body0 had.

body_cutoff(Body, Cutoff) :-
    body_facts(Body, Facts),
    (   memberchk(cutoff(Class, Least), Facts)
    ->  Cutoff = cutoff(Class, Least)
    ;   Cutoff = none
    ).

with_cutoff(none, Body0, Body) :-
    (   model_says(Body0, root(seen(Facts0, Node), seen(Facts, Node), Body1)),
        selectchk(cutoff(_, _), Facts0, Facts)
    ->  model_says(Body1, relabelled(pyid3_cutoff:as_learned, Body))
    ;   Body = Body0
    ).
with_cutoff(cutoff(Class, Least), Body0, Body) :-
    with_cutoff(none, Body0, Plain),
    forall(fault(Plain, Class, Least, Reason), refuse(Reason)),
    model_says(Plain, root(Root0, Root, Marked)),
    tree_node(Root0, Facts0, Node),
    append(Facts0, [cutoff(Class, Least)], Facts),
    Root = seen(Facts, Node),
    tree_policy(Root, Policy),
    model_says(Marked, relabelled(pyid3_cutoff:as_decided(Policy), Body)).

fault(Body, _, _, for_classes('a cut-off')) :-
    predicts_numbers(Body).
fault(_, _, Least, bad_cutoff(Least)) :-
    \+ ( number(Least), Least >= 1.0e-8, Least =< 1 ).
fault(Body, Class, _, card_cutoff) :-
    model_says(Body, sums(classes(Classes, _, _, _), _, _)),
    \+ ( Classes = [_, _], memberchk(Class, Classes) ).
fault(Body, _, _, uncounted_cutoff) :-
    model_says(Body, leaf(_, _, _, Votes)),
    remainder(Votes, _).

:- public as_learned/3, as_decided/4.

as_learned(_, Leaf0, Leaf) :-
    learned_leaf(Leaf0, Leaf).

as_decided(Policy, Probabilities, Leaf0, Leaf) :-
    tree_node(Leaf0, Facts, leaf(Own, Certainty)),
    cheapest(Policy, Probabilities, Class),
    (   ( Class == Own ; member(decided_by(hand), Facts) )
    ->  Leaf = Leaf0
    ;   class_share(Probabilities, Class, Share),
        Leaf = seen([learned(Own, Certainty)|Facts], leaf(Class, Share))
    ).

%!  cutoff_text(+Body, -Text:string) is semidet.
%
%   Fails if Body has no cut-off.

cutoff_text(Body, Text) :-
    body_cutoff(Body, cutoff(Class, Least)),
    label_text(Class, Label),
    number_text(continuous, Least, Number),
    (   model_says(Body, node(seen(Facts, _))),
        memberchk(decided_by(hand), Facts)
    ->  But = ', except in the leaves that were set by hand'
    ;   But = ''
    ),
    format(string(Text), 'The class is ~w just where its probability is at least ~w~w.',
           [Label, Number, But]).
