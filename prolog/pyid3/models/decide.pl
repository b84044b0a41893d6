:- module(pyid3_decide,
          [ decide/3,                   % +Tree, +Example, -Class
            decide/4,                   % +Tree, +Example, -Class, -Certainty
            class_probabilities/3       % +Tree, +Example, -Probabilities
          ]).
:- use_module(library(error), [must_be/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(kinds, [model_says/2]).
:- use_module(remainder, [with_remainder/3]).

/** <module> Classifying an example */

%!  decide(+Tree, +Example:list, -Class) is det.
%!  decide(+Tree, +Example:list, -Class, -Certainty:number) is det.
%
%   Tree gives Class to Example. Where an unknown value blocks the way to a
%   leaf, Class is the likeliest over all the leaves that Example might reach.
%   A list of rules will do in place of Tree.

decide(Tree, Example, Class) :-
    decide(Tree, Example, Class, _).

decide(Tree, Example, Class, Certainty) :-
    must_be_example(Example),
    model_says(Tree, class(Example, Class, Certainty)).

%!  class_probabilities(+Tree, +Example:list, -Probabilities:list(pair)) is det.
%
%   Probabilities has Class-Probability for each class that Example may have,
%   in the order of the weights at the root. Tree may be a list of rules. What a
%   leaf without weights leaves over is shared by the other classes, which come last.

class_probabilities(Tree, Example, Probabilities) :-
    must_be_example(Example),
    model_says(Tree, votes(Example, Votes)),
    with_remainder(Tree, Votes, Probabilities).

must_be_example(Example) :-
    must_be(ground, Example),
    must_be(list, Example),
    (   memberchk(_ = _, Example)
    ->  refuse(named_values)
    ;   true
    ).
