:- module(pyid3_bin_offers,
          [ bins_offer/6,               % +Domain, +N, +Bins, +Known, +Settings, -Offer
            best_charged/3              % +Candidates, +Settings, -Offer
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../objective/score', [charged/5, merit/3, strength/3]).
:- use_module('../search/ordered', [split_style/3]).
:- use_module('../search/subsets', [multiway_offer/5]).
:- use_module('../search/thresholds', [least_gap/3, least_side/3]).
:- use_module('../weights', [add_weights/3]).
:- use_module(known, [yes_no_offer/6]).
:- set_prolog_flag(optimise, true).

/** <module> The best test on one attribute, from its histogram */

%!  bins_offer(+Domain, +N:integer, +Bins, +Known, +Settings, -Offer) is semidet.

bins_offer(nominal(Values), N, Bins, Known, Settings, Offer) :-
    _{score: Score, margin: Margin, min_cases: Minimum} :< Settings,
    (   split_style(N, Settings, binary)
    ->  (   Bins = [First, _]           % either value makes the same split
        ->  Tried = [First]
        ;   Tried = Bins
        ),
        equalities(Tried, rule(N, Values, Known, Minimum, Score, Margin, Settings), none, Offer-_)
    ;   compound_name_arity(Values, _, Count),
        every_branch(1, Count, Bins, Branches),
        arg(6, Known, Unknown),
        multiway_offer(N, Branches, Unknown, Settings, Offer)
    ).
bins_offer(numeric(_), N, [Lowest-Weights|Bins], Known, Settings, Offer) :-
    least_gap(N, Settings, Gap),
    arg(2, Known, Total),
    least_side(Total, Settings, Minimum),
    cuts(Bins, Lowest, Weights, cutting(N, Gap, Minimum, Known, Settings), Candidates),
    best_charged(Candidates, Settings, Offer).

% A running best, as findbest/6 keeps, without its cost on so short a list.
equalities([], _, Best, Best).
equalities([Code-Weights|Bins], Rule, Best0, Best) :-
    Rule = rule(N, Values, Known, Minimum, Score, Margin, Settings),
    arg(Code, Values, Value),
    (   yes_no_offer(eq(attr(N), Value), Weights, Known, Minimum, Settings, Offer),
        merit(Score, Offer, Merit),
        \+ ( Best0 = _-Most, Merit =< Most + Margin )
    ->  equalities(Bins, Rule, Offer-Merit, Best)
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
        yes_no_offer(cut(N, Low, High), Below, Known, Minimum, Settings, Offer)
    ->  arg(4, Known, Whole),
        Candidates = [Offer-Whole|Rest]
    ;   Candidates = Rest
    ),
    add_weights(Below, Weights, More),
    cuts(Bins, High, More, Cutting, Rest).

%!  best_charged(+Candidates:list(pair), +Settings, -Offer) is semidet.
%
%   Offer is the strongest of the Offer-Whole Candidates, charged for the choice.

best_charged(Candidates, Settings, Offer) :-
    _{score: Score, ties: Ties} :< Settings,
    findbest(rated(Candidates, Score, Candidate, Strength),
             Candidate, Strength, Best-Whole, _, Ties),
    length(Candidates, Count),
    charged(Best, Count, Whole, Settings, Offer).

rated(Candidates, Score, Offer-Whole, Strength) :-
    member(Offer-Whole, Candidates),
    strength(Score, Offer, Strength).
