:- module(pyid3_classify,
          [ decide/3,                   % +Model, ?Example, ?Class
            decide/4,                   % +Model, ?Example, ?Class, ?Certainty
            class_probabilities/3,      % +Model, ?Example, -Probabilities
            prediction_interval/5,      % +Model, +Example, +Coverage, -Low, -High
            interval/5,                 % +Body, +Example, +Coverage, -Low, -High
            blended_variance/4          % +Weight, +Own, +Pooled, -Variance
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [nextto/3]).
:- autoload(library(when), [when/2]).
:- autoload('../criteria/named', [named_class/3, open_example/3]).
:- autoload('../criteria/open', [attribute_value/3, closed_example/2]).
:- autoload('../criteria/such_that', [such_that/1]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../data/schema', [has_names/1]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module(kinds).
:- use_module(leaves, [with_remainder/3]).
:- use_module(nodes, [example_exposure/3, node_spread/4, tree_fact/2, tree_weights/2]).
:- use_module(probabilities, [likeliest_class/4, onward/4, way_branch/4]).

/** <module> Classifying an example, as a user may ask for it

This adds names, variables and every kind of model to `core/decide.pl`.
*/

%!  decide(+Model, +Example:list, -Class) is det.
%!  decide(+Model, ?Example:list, ?Class) is nondet.
%!  decide(+Model, ?Example:list, ?Class, ?Certainty:number) is nondet.
%
%   Model gives Class to Example. Where an unknown value blocks the way to a
%   leaf, Class is the likeliest over all the leaves that Example might reach.
%   Model may be just a tree or a list of rules. Example has a value for each
%   attribute, or, with a whole model, Name = Value for some. If the target is numeric, Class is
%   the number that is predicted, and Certainty is 1.0.
%
%   If Example has variables, each answer binds or constrains them to one case.
%   The answers are the same whether they are bound before the call or after it.

decide(Model, Example, Class) :-
    decide(Model, Example, Class, _).

decide(Model, Written, Given, Certainty) :-
    model_example(Model, Written, Body, Example),
    (   predicts_numbers(Body)
    ->  answer(class(Rate, Certainty), Body, Example),
        findall(N, body_exposure(Body, N), Ns),
        maplist(attribute_value(Example), Ns, Exposure),
        (   subsumes_term([cts(_)], Exposure),
            Exposure = [cts(Time)],
            var(Time)
        ->  when(ground(Rate), such_that(Given = Rate * Time))
        ;   when(ground(Rate-Exposure), exposed(Body, Example, Rate, Given))
        )
    ;   nonvar(Given),
        Model = model(Schema, _, _)
    ->  named_class(Schema, Given, Class),
        answer(class(Class, Certainty), Body, Example)
    ;   answer(class(Given, Certainty), Body, Example)
    ).

exposed(Body, Example, Rate, Number) :-
    closed_example(Example, Closed),
    model_says(Body, root(Root, Root, _)),
    example_exposure(Root, Closed, Exposure),
    such_that(Number = Rate * Exposure).

%!  prediction_interval(+Model, +Example:list, +Coverage:number, -Low, -High) is det.
%
%   Model predicts numbers. Of new examples, a share of about Coverage, such as 0.9, have their
%   target from Low to High.

prediction_interval(Model, Written, Coverage, Low, High) :-
    must_be(ground, Written),
    model_example(Model, Written, Body, Example),
    require(predicts_numbers(Body), for_numbers('an interval')),
    interval(Body, Example, Coverage, Low, High).

%!  class_probabilities(+Model, +Example:list, -Probabilities:list(pair)) is det.
%!  class_probabilities(+Model, ?Example:list, -Probabilities:list(pair)) is multi.
%
%   Probabilities has Class-Probability for each class that Example may have,
%   in the order of the weights at the root. What a leaf without weights leaves
%   over is shared by the other classes, which come last. The rest is as for decide/3.

class_probabilities(Model, Written, Probabilities) :-
    model_example(Model, Written, Body, Example),
    ( predicts_numbers(Body) -> refuse(for_classes('a probability')) ; true ),
    answer(probabilities(Probabilities), Body, Example).

model_example(Model, Given, Body, Example) :-
    (   nonvar(Model),
        Model = model(_, _, Body)
    ->  open_example(Model, Given, Example)
    ;   model_body(Model, _, Body),
        ( is_list(Given) -> true ; must_be(list_or_partial_list, Given) ),
        \+ has_names(Given)
    ->  Example = Given
    ;   refuse(named_values)
    ).

% A kind of model that cannot run on variables simply waits for them.
answer(Answer, Body, Example) :-
    (   ground(Example)
    ->  ground_answer(Answer, Body, Example)
    ;   model_says(Body, result(Example, Result))
    *-> open_answer(Result, Answer, Body, Example)
    ;   when(ground(Example), late_answer(Answer, Body, Example))
    ).

ground_answer(class(Class, Certainty), Body, Example) :-
    model_says(Body, class(Example, Class, Certainty)).
ground_answer(probabilities(Probabilities), Body, Example) :-
    model_says(Body, votes(Example, Votes)),
    with_remainder(Body, Votes, Probabilities).

open_answer(result(Class, Certainty, Votes), Answer, Body, _) :-
    (   Answer = probabilities(Probabilities)
    ->  with_remainder(Body, Votes, Probabilities)
    ;   Answer = class(Class, Certainty)
    ).
open_answer(pending, Answer, Body, Example) :-
    body_attributes(Body, Ns),
    maplist(attribute_value(Example), Ns, Read),
    when(ground(Read), late_answer(Answer, Body, Example)).

late_answer(Answer, Body, Example) :-
    closed_example(Example, Closed),
    ground_answer(Answer, Body, Closed).

/* Prediction intervals

A leaf has the deviation of its cases. The root has the shape of all their errors, as

    residuals(Deviation, Resolution, Floor, [Coverage-(Low-High), ...])

So much Coverage of new cases should lie from Low to High deviations off their prediction.
Deviation is that of an average leaf. Targets are multiples of Resolution, and Floor is 0 if none
was negative, or else `none`.
*/

%!  interval(+Body, +Example:list, +Coverage:number, -Low:number, -High:number) is det.

interval(Body, Example, Coverage, Low, High) :-
    model_says(Body, root(Root, _, _)),
    require(tree_fact(Root, residuals(Pooled, Resolution, Floor, Quantiles)), no_interval),
    (   number(Coverage),
        nextto(Less-(Low0-High0), More-(Low1-High1), Quantiles),
        Less < Coverage,
        Coverage =< More
    ->  Part is (Coverage - Less) / (More - Less)
    ;   refuse(bad_option(coverage, Coverage, above(0, 0.99)))
    ),
    example_exposure(Root, Example, Exposure),
    (   model_says(Body, spread(Example, Exposure, Rate, Mixed))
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
