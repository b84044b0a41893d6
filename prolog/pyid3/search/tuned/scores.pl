:- module(pyid3_tuned_scores,
          [ known/4,                    % +Weights, +Unknown, +Settings, -Known
            known_without/4,            % +All, +UnknownWeights, +Settings, -Known
            sums_offer/5,               % +Test, +After, +Sizes, +Known, -Offer
            values_offer/5,             % +N, +Bins, +Least, +Known, -Offer
            yes_no_offer/6,             % +Test, +Yes, +Known, +Minimum, +Settings, -Offer
            bins_offer/6                % +Domain, +N, +Bins, +Known, +Settings, -Offer
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../target/objective').
:- use_module('../../target/weights', [add_weights/3, total_weight/2]).
:- use_module('../cases', [numbered_lots/4]).
:- use_module('../subsets', [group_offer/5, multiway_offer/5, subsets_offer/5]).
:- use_module('../thresholds', [least_gap/3, least_side/3, split_style/3]).
:- use_module(records).
:- set_prolog_flag(optimise, true).

/** <module> Scoring tests from sums of n log n, or from a histogram

What all the tests on one attribute share is worked out once, as a `known` record.
Its `weights`, `total` and `information` describe the cases whose value is known.
Gain is spread over the weight `whole`, and `spread` is the part of the split
information that no test changes.
*/

%!  known(+Weights, +Unknown:number, +Settings, -Known) is det.

known(Weights, Unknown, Settings,
      known(Weights, Total, Information, Whole, Spread, Unknown, Margin)) :-
    (   is_list(Weights)
    ->  products(Weights, 0, Total, 0, Cells)
    ;   statistics_weight(Weights, Total),
        Cells = 0
    ),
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
        subtract_statistics(AllWeights, UnknownWeights, Weights),
        statistics_weight(UnknownWeights, Unknown),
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

%!  values_offer(+N:integer, +Bins, +Least:number, +Known, -Offer) is semidet.
%
%   Offer has a branch for each value of attribute N. Fails unless two weigh more than Least.

values_offer(N, Bins, Least, Known, Offer) :-
    value_sums(Bins, Least, 0, 0, 0, sums(Cells, Sizes, Heavy)),
    Heavy >= 2,
    After is Sizes - Cells,
    sums_offer(each_value(N), After, Sizes, Known, Offer).

value_sums([], _, Cells, Sizes, Heavy, sums(Cells, Sizes, Heavy)).
value_sums([_-Weights|Bins], Least, Cells0, Sizes0, Heavy0, Sums) :-
    products(Weights, 0, Size, Cells0, Cells),
    n_log_n(Size, Product),
    Sizes is Sizes0 + Product,
    ( Size > Least -> Heavy is Heavy0 + 1 ; Heavy = Heavy0 ),
    value_sums(Bins, Least, Cells, Sizes, Heavy, Sums).

%!  yes_no_offer(+Test, +Yes, +Known, +Minimum:number, +Settings, -Offer) is semidet.
%
%   The class weights Yes satisfy Test. Fails unless both sides weigh Minimum.

yes_no_offer(Test, Yes, Known, Minimum, Settings, Offer) :-
    known_weights(Known, Weights),
    known_total(Known, Total),
    ( is_list(Yes) -> products(Yes, 0, Size, 0, YesCells) ; statistics_weight(Yes, Size) ),
    Rest is Total - Size,
    min(Size, Rest) > max(0, Minimum - 1.0e-6),
    subtract_statistics(Weights, Yes, No),
    get_dict(objective, Settings, Objective),
    (   objective_measure(Objective, entropy)
    ->  products(No, 0, _, YesCells, Cells),
        Sizes is Size * log(Size) + Rest * log(Rest),
        After is Sizes - Cells,
        sums_offer(Test, After, Sizes, Known, Offer)
    ;   known_unknown(Known, Unknown),
        scored(Test, [Yes, No], Unknown, Settings, Offer)
    ).

%!  bins_offer(+Domain, +N:integer, +Bins, +Known, +Settings, -Offer) is semidet.
%
%   Offer is the best on attribute N. This is the way for what the inner loops leave out.

bins_offer(nominal(Values), N, Bins, Known, Settings, Offer) :-
    _{objective: Objective, margin: Margin, min_cases: Minimum} :< Settings,
    (   split_style(N, Settings, binary)
    ->  (   Bins = [First, _]           % either value makes the same split
        ->  Tried = [First]
        ;   first_of_each(Bins, Tried)
        ),
        Rule = rule(N, Values, Known, Minimum, Objective, Margin, Settings),
        equalities(Tried, Rule, [], [Offer-_])
    ;   split_style(N, Settings, group)
    ->  known_unknown(Known, Unknown),
        group_offer(N, Bins, Unknown, Settings, Offer)
    ;   split_style(N, Settings, subsets),
        arg(3, Values, _),
        \+ get_dict(loss, Settings, _)
    ->  known_unknown(Known, Unknown),
        subsets_offer(N, Bins, Unknown, Settings, Offer)
    ;   compound_name_arity(Values, _, Count),
        pairs_keys_values(Bins, Codes, Present),
        numbered_lots(Codes, Present, Count, [_|Lots]),
        maplist(sum_statistics, Lots, Branches),
        known_unknown(Known, Unknown),
        multiway_offer(N, Branches, Unknown, Settings, Offer)
    ).
bins_offer(numeric(_), N, [Lowest-Weights|Bins], Known, Settings, Offer) :-
    least_gap(N, Settings, Gap),
    known_total(Known, Total),
    least_side(Total, Settings, Minimum),
    total_weight(Weights, Size),
    Least is max(0, Minimum - 1.0e-6),
    Most is Total - Least,
    cuts(Bins, Lowest-Weights, Size, Weights, cutting(N, Gap, Least, Most), Cuts),
    exclude(==(refused), Cuts, Allowed),
    length(Allowed, Count),
    _{objective: Objective, ties: Ties} :< Settings,
    (   is_concave(Objective)
    ->  boundaries(Cuts, first, Tried)
    ;   Tried = Allowed
    ),
    cut_strength(Objective, Known, Settings, Rating),
    findbest(( member(Cut, Tried), call(Rating, Cut, Strength) ),
             Cut, Strength, cut(Test, Below, _), _, Ties),
    yes_no_offer(Test, Below, Known, 0, Settings, Best),
    known_whole(Known, Whole),
    charged(Best, Count, Whole, Settings, Offer).

% Of values with the same class weights, only the first can win.
first_of_each(Bins, Firsts) :-
    sort(2, @<, Bins, Distinct),
    keysort(Distinct, Firsts).

% A running best, as findbest/6 keeps, without its cost on so few tests. It starts empty.
equalities([], _, Best, Best).
equalities([Code-Weights|Bins], Rule, Best0, Best) :-
    Rule = rule(N, Values, Known, Minimum, Objective, Margin, Settings),
    arg(Code, Values, Value),
    (   yes_no_offer(eq(attr(N), Value), Weights, Known, Minimum, Settings, Offer),
        merit(Objective, Offer, Merit),
        \+ ( Best0 = [_-Most], Merit =< Most + Margin )
    ->  equalities(Bins, Rule, [Offer-Merit], Best)
    ;   equalities(Bins, Rule, Best0, Best)
    ).

% Between each two bins is `refused` or cut(Test, WeightsBelow, Place). The Place is
% `inside` if both bins have just one class, the same, and otherwise `boundary`.
cuts([], _, _, _, _, []).
cuts([High-Weights|Bins], Low-Last, Size, Below, Cutting, Cuts) :-
    Cutting = cutting(N, Gap, Least, Most),
    (   Low + Gap < High,
        Size > Least,
        Size < Most
    ->  (   Last = [Class-_],
            Weights = [Class-_]
        ->  Place = inside
        ;   Place = boundary
        ),
        Cuts = [cut(cut_between(N, Low, High), Below, Place)|Rest]
    ;   Cuts = [refused|Rest]
    ),
    add_weights(Below, Weights, More),
    total_weight(More, Larger),
    cuts(Bins, High-Weights, Larger, More, Cutting, Rest).

% Along a run of one class a concave impurity is least at an end, so a cut inside it
% can win only if it is next to a refused one.
boundaries([], _, []).
boundaries([Cut|Cuts], Before, Tried) :-
    (   Cut = cut(_, _, Place),
        \+ ( Place == inside, Before = cut(_, _, _), Cuts = [cut(_, _, _)|_] )
    ->  Tried = [Cut|Rest]
    ;   Tried = Rest
    ),
    boundaries(Cuts, Cut, Rest).

is_concave(Objective) :-
    objective_measure(Objective, Measure),
    memberchk(Measure, [entropy, gini, staked(_, entropy), staked(_, gini)]),
    \+ objective_rule(Objective, joint).

% Costs have a short way to the gain, since they are the one common reason to be here.
cut_strength(Objective, Known, Settings, Rating) :-
    (   objective_measure(Objective, staked(Stakes, entropy)),
        \+ objective_rule(Objective, joint)
    ->  known_weights(Known, Weights),
        known_whole(Known, Whole),
        information(Weights, [], Stakes, 0, 0, 0, Before),
        Scale is Whole * log(2),
        Rating = staked_gain(Weights, Stakes, Before, Scale)
    ;   Rating = any_strength(Objective, Known, Settings)
    ).

:- public any_strength/5, staked_gain/6.

any_strength(Objective, Known, Settings, cut(Test, Below, _), Strength) :-
    yes_no_offer(Test, Below, Known, 0, Settings, Offer),
    strength(Objective, Offer, Strength).

staked_gain(Weights, Stakes, Before, Scale, cut(_, Below, _), Gain) :-
    information(Weights, Below, Stakes, 0, 0, 0, After),
    Gain is (Before - After) / Scale.

information([], _, _, Left, Right, Cells, Nats) :-
    n_log_n(Left, LeftProduct),
    n_log_n(Right, RightProduct),
    Nats is LeftProduct + RightProduct - Cells.
information([Class-Weight|Weights], Below0, Stakes, Left0, Right0, Cells0, Nats) :-
    arg(Class, Stakes, Stake),
    (   Below0 = [Class-Part|Below]
    ->  Under is Stake * Part
    ;   Under = 0,
        Below = Below0
    ),
    Over is Stake * Weight - Under,
    n_log_n(Under, UnderProduct),
    n_log_n(Over, OverProduct),
    Left is Left0 + Under,
    Right is Right0 + Over,
    Cells is Cells0 + UnderProduct + OverProduct,
    information(Weights, Below, Stakes, Left, Right, Cells, Nats).
