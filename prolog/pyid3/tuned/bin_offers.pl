:- module(pyid3_bin_offers,
          [ bins_offer/6                % +Domain, +N, +Bins, +Known, +Settings, -Offer
          ]).
:- use_module('../objective/objective', [merit/3]).
:- use_module('../objective/score', [best_charged/3]).
:- use_module('../search/ordered', [split_style/3]).
:- use_module('../search/subsets', [multiway_offer/5]).
:- use_module('../search/thresholds', [least_gap/3, least_side/3]).
:- use_module('../weights', [add_weights/3]).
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
        ;   Tried = Bins
        ),
        equalities(Tried, rule(N, Values, Known, Minimum, Objective, Margin, Settings), [], [Offer-_])
    ;   compound_name_arity(Values, _, Count),
        every_branch(1, Count, Bins, Branches),
        known_unknown(Known, Unknown),
        multiway_offer(N, Branches, Unknown, Settings, Offer)
    ).
bins_offer(numeric(_), N, [Lowest-Weights|Bins], Known, Settings, Offer) :-
    least_gap(N, Settings, Gap),
    known_total(Known, Total),
    least_side(Total, Settings, Minimum),
    cuts(Bins, Lowest, Weights, cutting(N, Gap, Minimum, Known, Settings), Candidates),
    best_charged(Candidates, Settings, Offer).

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

cuts([], _, _, _, []).
cuts([High-Weights|Bins], Low, Below, Cutting, Candidates) :-
    Cutting = cutting(N, Gap, Minimum, Known, Settings),
    (   Low + Gap < High,
        yes_no_offer(cut_between(N, Low, High), Below, Known, Minimum, Settings, Offer)
    ->  known_whole(Known, Whole),
        Candidates = [Offer-Whole|Rest]
    ;   Candidates = Rest
    ),
    add_weights(Below, Weights, More),
    cuts(Bins, High, More, Cutting, Rest).
