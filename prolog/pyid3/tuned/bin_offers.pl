:- module(pyid3_bin_offers,
          [ bins_offer/6                % +Domain, +N, +Bins, +Known, +Settings, -Offer
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../objective/objective', [ merit/3, objective_measure/2, objective_rule/2,
                                          strength/3 ]).
:- use_module('../objective/score', [charged/5]).
:- use_module('../search/ordered', [split_style/3]).
:- use_module('../search/subsets', [multiway_offer/5, subsets_offer/5]).
:- use_module('../search/thresholds', [least_gap/3, least_side/3]).
:- use_module('../weights', [add_weights/3, total_weight/2]).
:- use_module(known, [yes_no_offer/6]).
:- use_module(records).
:- set_prolog_flag(optimise, true).

/** <module> The best test on one attribute, from its histogram */

%!  bins_offer(+Domain, +N:integer, +Bins, +Known, +Settings, -Offer) is semidet.

bins_offer(nominal(Values), N, Bins, Known, Settings, Offer) :-
    _{objective: Objective, margin: Margin, min_cases: Minimum} :< Settings,
    (   split_style(N, Settings, binary)
    ->  (   Bins = [First, _]           % either value makes the same split
        ->  Tried = [First]
        ;   first_of_each(Bins, Tried)
        ),
        Rule = rule(N, Values, Known, Minimum, Objective, Margin, Settings),
        equalities(Tried, Rule, [], [Offer-_])
    ;   split_style(N, Settings, subsets),
        arg(3, Values, _)
    ->  known_unknown(Known, Unknown),
        subsets_offer(N, Bins, Unknown, Settings, Offer)
    ;   compound_name_arity(Values, _, Count),
        every_branch(1, Count, Bins, Branches),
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

every_branch(Code, Count, Bins, Branches) :-
    (   Code > Count
    ->  Branches = []
    ;   (   Bins = [Code-Weights|Later]
        ->  true
        ;   Weights = [],
            Later = Bins
        ),
        Branches = [Weights|Rest],
        Next is Code + 1,
        every_branch(Next, Count, Later, Rest)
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
