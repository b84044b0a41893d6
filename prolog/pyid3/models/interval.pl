:- module(pyid3_interval,
          [ interval/5,                 % +Body, +Example, +Coverage, -Low, -High
            blended_variance/4          % +Weight, +Own, +Pooled, -Variance
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [nextto/3]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../messages', [refuse/1]).
:- use_module(kinds, [model_says/2]).
:- use_module(nodes, [example_exposure/3, node_spread/4, tree_fact/2, tree_weights/2]).
:- use_module(probabilities, [likeliest_class/4, onward/4, way_branch/4]).

/** <module> Prediction intervals

A leaf has the deviation of its cases. The root has the shape of all their errors, as

    residuals(Deviation, Resolution, Floor, [Coverage-(Low-High), ...])

So much Coverage of new cases should lie from Low to High deviations off their prediction.
Deviation is that of an average leaf. Targets are multiples of Resolution, and Floor is 0 if none
was negative, or else `none`.
*/

%!  interval(+Body, +Example:list, +Coverage:number, -Low:number, -High:number) is det.

interval(Body, Example, Coverage, Low, High) :-
    model_says(Body, root(Root, _, _)),
    (   tree_fact(Root, residuals(Pooled, Resolution, Floor, Quantiles))
    ->  true
    ;   refuse(no_interval)
    ),
    (   number(Coverage),
        nextto(Less-(Low0-High0), More-(Low1-High1), Quantiles),
        Less < Coverage,
        Coverage =< More
    ->  Part is (Coverage - Less) / (More - Less)
    ;   refuse(bad_option(coverage, Coverage, above(0, 0.99)))
    ),
    example_exposure(Root, Example, Exposure),
    (   model_says(Body, spread(Example, Rate, Mixed))
    ->  true
    ;   likeliest_class(Root, Example, Rate, _),
        aggregate_all(sum(Share * (Variance + Exposure * (Mean - Rate) * (Mean - Rate))),
                      ( reached(Root, Root, Root, Example, Share, Node),
                        node_spread(Node, Mean, Cases, Own),
                        blended_variance(Cases, Own * Own, Pooled * Pooled, Variance)
                      ),
                      Mixed)
    ),
    Number is Rate * Exposure,
    maplist(end(Number, sqrt(Exposure * Mixed), Resolution),
            [Low0 + Part * (Low1 - Low0), High0 + Part * (High1 - High0)], [Lowest, Highest]),
    ( Floor == none -> Least = Lowest ; Least is max(Floor, Lowest) ),
    Low is min(Least, Number),
    High is max(Highest, Number).

% So much Share of Example ends at Node. An empty leaf looks to the nearest one Above that is not.
reached(Tree, Above, Root, Example, Share, Node) :-
    ( tree_weights(Tree, [_]) -> Counted = Tree ; Counted = Above ),
    onward(Tree, Root, Example, Way),
    (   Way == stop
    ->  Share = 1,
        Node = Counted
    ;   way_branch(Way, _, Part, Child),
        reached(Child, Counted, Root, Example, Below, Node),
        Share is Part * Below
    ).

end(Number, Deviation, Resolution, Quantile, End) :-
    Exact is round((Number + Quantile * Deviation) / Resolution) * Resolution,
    significant(15, Exact, End).

%!  blended_variance(+Weight, +Own, +Pooled, -Variance:float) is det.
%
%   A few cases say little of their Own variance, so ten are imagined that have the Pooled one.

blended_variance(Weight, Own, Pooled, Variance) :-
    Variance is (Weight * Own + 10 * Pooled) / (Weight + 10.0).
