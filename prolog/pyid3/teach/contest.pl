:- module(pyid3_contest,
          [ contest/3,                  % +Cases, +Settings, -Contest
            rivals/4,                   % +Contest, +Winner, +Settings, -Tests
            node_impurity/3             % +Weights, +Settings, -Impurity
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../criteria/test', [satisfies/2, test_attributes/2]).
:- use_module('../findbest', [findbest/5]).
:- use_module('../impurity', [entropy/2]).
:- use_module('../objective/score').
:- use_module('../search/cases', [case_list/2, offers/4]).
:- use_module('../search/choose', [least_gain/3, offer_test/3]).
:- use_module('../search/plain', [candidate/4, plain_weights/2, split_examples/4]).
:- use_module('../search/unknowns', [filled_for_scoring/4]).
:- use_module('../weights', [add_weights/3, total_weight/2]).

/** <module> Every test that competes at a node, with the working of its score

    Contest   ::= contest([Family, ...], LeastGain)
    Family    ::= family(Which, Measure, [Candidate, ...], Champion)
    Candidate ::= candidate(Test, Value, Place)
    Place     ::= boundary | inside | none
    Champion  ::= champion(Test, Standing, Score, Sums)

Which is single(N) or `pairs`. Its candidates are ranked by their Value of the
Measure, and the champions then by their Score. A threshold's Place tells whether
the class changes there. LeastGain is `none` if C4.5 has no average to go by.
*/

%!  contest(+Cases, +Settings, -Contest) is det.

contest(Cases, Settings, contest(Families, Least)) :-
    offers(Cases, Settings, Short, _),
    (   least_gain(Short, Settings, Average)
    ->  Least = Average
    ;   Least = none
    ),
    maplist(written_out(Settings), Short, Offers),
    case_list(Cases, List),
    get_dict(domains, Settings, Domains),
    findall(Family,
            ( ( arg(N, Domains, _), Which = single(N) ; Which = pairs ),
              family(Which, List, Offers, Least, Settings, Family)
            ),
            Families).

written_out(Settings, Short, offer(Test, Gain, Split)) :-
    Short = offer(_, Gain, Split),
    offer_test(Short, Settings, Test).

family(Which, List, Offers, Least, Settings, family(Which, Measure, Candidates, Champion)) :-
    findall(Offer, candidate(Which, List, Settings, Offer), [First|Others]),
    All = [First|Others],
    get_dict(score, Settings, Score),
    (   Score == gain_ratio,
        one_of_many(First)
    ->  Measure = gain
    ;   Measure = Score
    ),
    maplist(placed(Measure, List), All, Candidates),
    (   member(Best, Offers),
        Best = offer(Test, Gain, _),
        test_family(Test, Which)
    ->  (   Least \== none,
            Gain >= Least
        ->  Standing = eligible
        ;   Standing = below_average
        )
    ;   findbest(( member(Each, All), merit(Measure, Each, Merit) ), Each, Merit, Best, _),
        Standing = no_gain
    ),
    champion(Best, All, Standing, List, Settings, Champion).

% Thresholds and pairs, which are charged for their number.
one_of_many(offer(Test, _, _)) :-
    Test \= switch(_, _),
    arg(2, Test, Right),
    compound(Right).

test_family(Test, Which) :-
    (   test_attributes(Test, [N])
    ->  Which = single(N)
    ;   Which = pairs
    ).

placed(Measure, List, Offer, candidate(Test, Value, Place)) :-
    Offer = offer(Test, _, _),
    shown_score(Measure, List, Offer, Value),
    (   arg(2, Test, cts(_))
    ->  place(Test, List, Place)
    ;   Place = none
    ).

% The learner maximises a merit, but joint entropy is known as a thing to minimise.
shown_score(Measure, List, Offer, Value) :-
    merit(Measure, Offer, Merit),
    (   Measure == joint_entropy
    ->  plain_weights(List, Weights),
        entropy(Weights, Bits),
        Value is Bits - Merit
    ;   Value = Merit
    ).

% A cut is inside a run if the values on either side of it have one class.
place(Test, List, Place) :-
    arg(1, Test, attr(N)),
    findall(Side-X-Class,
            ( member(case(Example, Class, _), List),
              nth1(N, Example, cts(X)),
              ( satisfies(Test, Example) -> Side = below ; Side = above )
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
champion(Best, All, Standing, List, Settings, champion(Test, Standing, Score, Sums)) :-
    Best = offer(Test, _, _),
    test_attributes(Test, Ns),
    filled_for_scoring(Ns, List, Settings, Filled),
    split_examples(Filled, Test, Lists, Rest),
    maplist(plain_weights, [Rest|Lists], [Lost|Branches]),
    foldl(add_weights, Branches, [], Together),
    maplist(total_weight, [Together, Lost], [Known, Unknown]),
    scoring_weight(Known, Unknown, Settings, Whole),
    scored(Test, Branches, Unknown, Settings, offer(_, Fall, Split)),
    (   get_dict(correction, Settings, true),
        one_of_many(Best)
    ->  length(All, Count),
        charge(Count, Whole, Charge)
    ;   Charge = 0
    ),
    (   Standing == no_gain
    ->  Gain is Fall - Charge
    ;   arg(2, Best, Gain)
    ),
    get_dict(score, Settings, Measure),
    shown_score(Measure, List, offer(Test, Gain, Split), Score),
    node_impurity(Together, Settings, Before),
    maplist(part(Settings), Branches, Parts),
    Sums = sums(Before, Parts, Known, Whole, Fall, Charge, Gain, Split).

part(Settings, Weights, part(Weights, Impurity)) :-
    node_impurity(Weights, Settings, Impurity).

%!  node_impurity(+Weights, +Settings, -Impurity:number) is det.
%
%   Impurity is the entropy of Weights, or their Gini index if that is the score.

node_impurity(Weights, Settings, Impurity) :-
    (   Weights == []
    ->  Impurity = 0
    ;   get_dict(score, Settings, Score),
        score_impurity(Score, Weights, Weighted),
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
