:- module(pyid3_contest,
          [ contest/3,                  % +Cases, +Settings, -Contest
            rivals/4,                   % +Contest, +Winner, +Settings, -Tests
            node_impurity/3             % +Objective, +Weights, -Impurity
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../criteria/test', [is_true/2]).
:- use_module('../../learn/strategy', [least_gain/3]).
:- use_module('../../search/cases', [case_list/2, case_statistics/2]).
:- use_module('../../search/plain').
:- use_module('../../target/impurity', [impurity/3]).
:- use_module('../../target/objective').
:- use_module('../../target/weights', [add_weights/3, total_weight/2]).

/** <module> Every test that competes at a node, with the working of its score

    Contest   ::= contest([Family, ...], LeastGain)
    Family    ::= family(Which, Rule, [Candidate, ...], Champion)
    Candidate ::= candidate(Test, Value, Place)
    Place     ::= boundary | inside | no_threshold
    Champion  ::= champion(Test, Standing, Score, Sums)

Which is a family of the search. Its candidates are ranked by their Value under a
Rule of the objective, and the champions then by their Score. A threshold's Place tells
whether the class changes there. LeastGain is `no_average` if C4.5 has none to go by.
*/

%!  contest(+Cases, +Settings, -Contest) is det.

contest(Cases, Settings, contest(Families, Least)) :-
    offers(Cases, Settings, Short, _),
    (   least_gain(Short, Settings, Average)
    ->  Least = Average
    ;   Least = no_average
    ),
    maplist(written_out(Settings), Short, Offers),
    case_list(Cases, List),
    findall(Family,
            ( family(Settings, Which), family(Which, List, Offers, Least, Settings, Family) ),
            Families).

written_out(Settings, Short, offer(Test, Gain, Split)) :-
    Short = offer(_, Gain, Split),
    offer_test(Short, Settings, Test).

family(Which, List, Offers, Least, Settings, family(Which, Rule, Candidates, Champion)) :-
    candidates_of(Which, plain(_, List), Settings, [First|Others]),
    pairs_keys([First|Others], All),
    get_dict(objective, Settings, Objective),
    (   objective_rule(Objective, ratio),
        chosen_from_many(Which, Settings)
    ->  Rank-Rule = strength-gain
    ;   Rank = merit,
        objective_rule(Objective, Rule)
    ),
    maplist(placed(Rank, Objective, List), All, Candidates),
    (   member(Best, Offers),
        Best = offer(Test, Gain, _),
        memberchk(offer(Test, _, _), All)
    ->  (   Least \== no_average,
            Gain >= Least
        ->  Standing = eligible
        ;   Standing = below_average
        )
    ;   findbest(( member(Each, All), ranked(Rank, Objective, Each, Merit) ), Each, Merit, Best, _),
        Standing = no_gain
    ),
    (   is_charged(Settings),
        chosen_from_many(Which, Settings)
    ->  length(All, Choices)
    ;   Choices = 1
    ),
    champion(Best, Choices, Standing, List, Settings, Champion).

ranked(merit, Objective, Offer, Merit) :-
    merit(Objective, Offer, Merit).
ranked(strength, Objective, Offer, Strength) :-
    strength(Objective, Offer, Strength).

placed(Rank, Objective, List, Offer, candidate(Test, Value, Place)) :-
    Offer = offer(Test, _, _),
    shown_score(Rank, Objective, List, Offer, Value),
    (   memberchk(Test, [le(attr(N), cts(_)), lt(attr(N), cts(_))])
    ->  place(Test, N, List, Place)
    ;   Place = no_threshold
    ).

% The learner maximises a merit, but joint entropy is known as a thing to minimise.
shown_score(Rank, Objective, List, Offer, Value) :-
    ranked(Rank, Objective, Offer, Merit),
    (   objective_rule(Objective, joint)
    ->  case_statistics(plain(_, List), Weights),
        node_impurity(Objective, Weights, Before),
        Value is Before - Merit
    ;   Value = Merit
    ).

% A cut is inside a run if the values on either side of it have one class.
place(Test, N, List, Place) :-
    findall(Side-X-Class,
            ( member(case(Example, Class, _), List),
              nth1(N, Example, cts(X)),
              ( is_true(Test, Example) -> Side = below ; Side = above )
            ),
            Points),
    (   findbest(member(below-X-_, Points), X, X, Low, _),
        findbest(member(above-X-_, Points), X, -X, High, _),
        setof(Class, Near^( member(Near, [below-Low, above-High]),
                            member(Near-Class, Points)
                          ),
              [_])
    ->  Place = inside
    ;   Place = boundary
    ).

% Sums is sums(Before, Parts, Known, Whole, Fall, Charge, Gain, Split), and each
% part is part(Weights, Impurity).
champion(Best, Choices, Standing, List, Settings, champion(Test, Standing, Score, Sums)) :-
    Best = offer(Test, Offered, _),
    branch_weights(List, Test, Settings, Branches, Unknown),
    foldl(add_weights, Branches, [], Together),
    total_weight(Together, Known),
    scoring_weight(Known, Unknown, Settings, Whole),
    scored(Test, Branches, Unknown, Settings, offer(_, Fall, Split)),
    charge(Choices, Whole, Charge),
    (   Standing == no_gain
    ->  Gain is Fall - Charge
    ;   Gain = Offered
    ),
    get_dict(objective, Settings, Objective),
    shown_score(merit, Objective, List, offer(Test, Gain, Split), Score),
    maplist(part(Objective), [Together|Branches], [part(_, Before)|Parts]),
    Sums = sums(Before, Parts, Known, Whole, Fall, Charge, Gain, Split).

part(Objective, Weights, part(Weights, Impurity)) :-
    node_impurity(Objective, Weights, Impurity).

%!  node_impurity(+Objective, +Weights, -Impurity:number) is det.

node_impurity(Objective, Weights, Impurity) :-
    (   Weights == []
    ->  Impurity = 0
    ;   objective_measure(Objective, Measure),
        impurity(Measure, Weights, Weighted),
        total_weight(Weights, Total),
        Impurity is Weighted / Total
    ).

%!  rivals(+Contest, +Winner, +Settings, -Tests:list) is det.
%
%   Tests are as good as the test Winner, and lost only by coming later.

rivals(contest(Families, _), Winner, Settings, Tests) :-
    get_dict(margin, Settings, Margin),
    memberchk(family(_, _, _, champion(Winner, _, Best, _)), Families),
    findall(Test,
            ( member(family(_, _, Candidates, champion(Champion, eligible, Score, _)), Families),
              abs(Score - Best) =< Margin,
              memberchk(candidate(Champion, Top, _), Candidates),
              member(candidate(Test, Value, _), Candidates),
              abs(Value - Top) =< Margin,
              Test \== Winner,
              \+ mirrored(Candidates, Winner)
            ),
            Tests).

% With two values left, "is it this one?" and "is it that one?" are one question.
mirrored([candidate(Winner, _, _), candidate(eq(_, Value), _, _)], Winner) :-
    atomic(Value).
