:- module(pyid3_bands,
          [ bands/3                     % +Bins, +Together, -Bands
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../weights', [add_weights/3, class_weight/3, majority/3, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> Putting thousands of values into a few bands of like ones

A value _leans_ to the class whose share it most exceeds. The values are put in order of
that class, and then of the excess. With two classes, the best division in two is known to
keep to this order.
*/

bands_wanted(12).

%!  bands(+Bins:list(pair), +Together, -Bands:list(pair)) is det.
%
%   Bins has Code-Weights for each value, and their weights add up to Together. Bands has
%   Codes-Weights. The values of a band lean to one class, and bands are of about one size.

bands(Bins, Together, Bands) :-
    maplist(by_weights, Bins, Keyed),
    keysort(Keyed, ByWeights),
    group_pairs_by_key(ByWeights, Alike),
    total_weight(Together, Total),
    convlist(leaning(Together, Total), Alike, Leanings),
    keysort(Leanings, InOrder),
    bands_wanted(Count),
    Room is Total / Count,
    filled(InOrder, Room, Bands).

% The weights become floats so that 1 and 1.0 are the same key.
by_weights(Code-Weights, Floats-Code) :-
    maplist(times(1.0), Weights, Floats).

leaning(Together, Total, Weights-Codes, Class-Excess-(Codes-Sum)) :-
    total_weight(Weights, Size),
    Size > 0,
    maplist(excess(Together, Total, Size), Weights, Excesses),
    majority(Excesses, Class, Excess),
    length(Codes, Count),
    maplist(times(Count), Weights, Sum).

excess(Together, Total, Size, Class-Weight, Class-Excess) :-
    class_weight(Together, Class, Usual),
    Excess is 1 + Weight / Size - Usual / Total.

times(Count, Class-Weight, Class-Product) :-
    Product is Count * Weight.

filled([], _, []).
filled([Leaning|Leanings], Room, [Codes-Weights|Bands]) :-
    Leaning = Class-_-_,
    band([Leaning|Leanings], Class, Room, Members, Later),
    pairs_keys_values(Members, CodeLists, Parts),
    append(CodeLists, Unsorted),
    sort(Unsorted, Codes),
    foldl(add_weights, Parts, [], Weights),
    filled(Later, Room, Bands).

band(Leanings, Class, Room, Members, Later) :-
    (   Room > 0,
        Leanings = [Class-_-(Codes-Weights)|Others]
    ->  total_weight(Weights, Size),
        Left is Room - Size,
        Members = [Codes-Weights|More],
        band(Others, Class, Left, More, Later)
    ;   Members = [],
        Later = Leanings
    ).
