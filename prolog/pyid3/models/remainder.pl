:- module(pyid3_remainder,
          [ with_remainder/3,           % +Body, +Votes, -Parts
            remainder_shared/3,         % +Classes, +Votes, -Parts
            remainder/2,                % +Votes, -Rest
            knowing_classes/3           % +Classes, +Body0, -Body
          ]).
:- use_module(library(lists), [append/3, member/2, subtract/3]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../target/weights', [majority/3, total_weight/2]).
:- use_module(kinds, [model_says/2]).
:- use_module(nodes, [tree_node/3, tree_weights/2]).

/** <module> The probability that a hand-written leaf leaves over

leaf(yes, 0.4) gives 0.4 to yes, and does not say where the rest goes. The other
classes share it equally. This changes only the probabilities that are reported:
the class is still decided by what the leaves themselves say, their _votes_.
*/

%!  with_remainder(+Body, +Votes:list(pair), -Parts:list(pair)) is det.
%!  remainder_shared(+Classes:list, +Votes:list(pair), -Parts:list(pair)) is det.
%
%   Parts adds to Votes a share of what they leave over for each of the Classes,
%   or each class in Body, that has no vote. If all have one, Votes are scaled up.

with_remainder(Body, Votes, Parts) :-
    (   remainder(Votes, _)
    ->  body_classes(Body, Classes),
        remainder_shared(Classes, Votes, Parts)
    ;   Parts = Votes
    ).

remainder_shared(Classes, Votes, Parts) :-
    (   remainder(Votes, Rest)
    ->  pairs_keys(Votes, Named),
        subtract(Classes, Named, Others),
        length(Others, Count),
        (   Count > 0
        ->  findall(Class-Part, ( member(Class, Others), Part is Rest / Count ), Extra),
            append(Votes, Extra, Parts)
        ;   Votes = [_]                 % no other class is known that could take the rest
        ->  Parts = Votes
        ;   findall(Class-Part, ( member(Class-Vote, Votes), Part is Vote / (1 - Rest) ), Parts)
        )
    ;   Parts = Votes
    ).

%!  remainder(+Votes:list(pair), -Rest:number) is semidet.

remainder(Votes, Rest) :-
    total_weight(Votes, Total),
    Rest is 1 - Total,
    Rest > 1.0e-9.

body_classes(Body, Classes) :-
    findall(Class, ( model_says(Body, node(Tree)), names_class(Tree, Class) ), Found),
    sort(Found, Classes).

names_class(Tree, Class) :-
    tree_node(Tree, Facts, Node),
    (   Node = leaf(Class, _)
    ;   member(weights(Weights), Facts),
        member(Class-_, Weights)
    ;   member(classes(Classes), Facts),
        member(Class, Classes)
    ).

%!  knowing_classes(+Classes:list, +Body0, -Body) is det.
%
%   Body names all the Classes if a leaf has a remainder for them to share. It
%   then gives the same probabilities apart from its schema as with it.

knowing_classes(Classes, Body0, Body) :-
    (   once(( model_says(Body0, node(Leaf)), leaves_remainder(Leaf) )),
        body_classes(Body0, Named),
        subtract(Classes, Named, [_|_])
    ->  model_says(Body0, root(Root, seen([classes(Classes)|Facts], Node), Body)),
        tree_node(Root, Facts, Node)
    ;   Body = Body0
    ).

leaves_remainder(Leaf) :-
    tree_node(Leaf, _, leaf(Class, Certainty)),
    Certainty < 1,
    \+ ( tree_weights(Leaf, Weights), ( Weights == [] ; majority(Weights, Class, _) ) ).
