:- module(pyid3_known,
          [ known/4,                    % +Weights, +Unknown, +Settings, -Known
            known_without/4,            % +All, +UnknownWeights, +Settings, -Known
            sums_offer/5,               % +Test, +After, +Sizes, +Known, -Offer
            yes_no_offer/6              % +Test, +Yes, +Known, +Minimum, +Settings, -Offer
          ]).
:- use_module('../objective/objective', [objective_measure/2]).
:- use_module('../objective/score', [scored/5, scoring_weight/4]).
:- use_module('../weights', [subtract_weights/3, total_weight/2]).
:- use_module(records).
:- set_prolog_flag(optimise, true).

/** <module> Scoring tests from sums of n log n

What all the tests on one attribute share is worked out once, as a `known` record.
Its `weights`, `total` and `information` describe the cases whose value is known.
Gain is spread over the weight `whole`, and `spread` is the part of the split
information that no test changes.
*/

%!  known(+Weights, +Unknown:number, +Settings, -Known) is det.

known(Weights, Unknown, Settings,
      known(Weights, Total, Information, Whole, Spread, Unknown, Margin)) :-
    products(Weights, 0, Total, 0, Cells),
    n_log_n(Total, TotalProduct),
    Information is TotalProduct - Cells,
    scoring_weight(Total, Unknown, Settings, Whole),
    Unseen is Whole - Total,
    n_log_n(Whole, WholeProduct),
    n_log_n(Unseen, UnseenProduct),
    Spread is WholeProduct - UnseenProduct,
    get_dict(margin, Settings, Margin).

products([], Total, Total, Cells, Cells).
products([_-Weight|Weights], Total0, Total, Cells0, Cells) :-
    n_log_n(Weight, Product),
    Total1 is Total0 + Weight,
    Cells1 is Cells0 + Product,
    products(Weights, Total1, Total, Cells1, Cells).

%!  known_without(+All, +UnknownWeights, +Settings, -Known) is det.
%
%   All describes a node with nothing unknown.

known_without(All, UnknownWeights, Settings, Known) :-
    (   UnknownWeights == []
    ->  Known = All
    ;   known_weights(All, AllWeights),
        subtract_weights(AllWeights, UnknownWeights, Weights),
        total_weight(UnknownWeights, Unknown),
        known(Weights, Unknown, Settings, Known)
    ).

%!  sums_offer(+Test, +After:number, +Sizes:number, +Known, -Offer) is det.
%
%   Test leaves the information After, and Sizes sums n log n over its branches.

sums_offer(Test, After, Sizes, known(_, Total, Information, Whole, Spread, _, Margin),
           offer(Test, Gain, Split)) :-
    Scale is Whole * 0.6931471805599453,
    Fall is (Information - After) / Scale,
    (   abs(Fall * Total) < Margin
    ->  Gain = 0.0
    ;   Gain = Fall
    ),
    Split is (Spread - Sizes) / Scale.

%!  yes_no_offer(+Test, +Yes, +Known, +Minimum:number, +Settings, -Offer) is semidet.
%
%   The class weights Yes satisfy Test. Fails unless both sides weigh Minimum.

yes_no_offer(Test, Yes, Known, Minimum, Settings, Offer) :-
    known_weights(Known, Weights),
    known_total(Known, Total),
    products(Yes, 0, Size, 0, YesCells),
    Rest is Total - Size,
    min(Size, Rest) > max(0, Minimum - 1.0e-6),
    subtract_weights(Weights, Yes, No),
    get_dict(objective, Settings, Objective),
    (   objective_measure(Objective, entropy)
    ->  products(No, 0, _, YesCells, Cells),
        Sizes is Size * log(Size) + Rest * log(Rest),
        After is Sizes - Cells,
        sums_offer(Test, After, Sizes, Known, Offer)
    ;   known_unknown(Known, Unknown),
        scored(Test, [Yes, No], Unknown, Settings, Offer)
    ).
