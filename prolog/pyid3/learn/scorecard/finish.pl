:- module(pyid3_card_finish,
          [ finished_card/3             % +Job, +Card, -Model
          ]).
:- use_module(library(apply), [foldl/4, foldl/6, maplist/2, maplist/3, maplist/5]).
:- use_module(library(lists), [append/3, member/2, reverse/2, same_length/2, select/3, sum_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../../criteria/test', [key_values/2]).
:- use_module('../../data/numbers', [significant/3, tidy_number/2]).
:- use_module('../../data/vectors', [added/3, dot/3, plus_times/4]).
:- use_module('../../messages', [refuse/1]).
:- use_module('../../models/card_parts', [points_vector/2]).
:- use_module('../../models/scorecard', [with_decimals/2]).
:- use_module('../../search/cases', [transposed/2]).
:- use_module('../../target/costs', [mistake_cost/4]).
:- use_module('../derived', [public_model/3]).
:- use_module('../finish', [root_fact/3]).
:- use_module('../residuals', [residuals_fact/6]).
:- use_module(fit, [only_features/3]).
:- use_module(terms, [settled_card/3]).

/** <module> From fitted coefficients to the round points of `models/scorecard.pl`

Each tree and line is shifted so that its points average about 0 over the training rows, and the base
takes up the difference. A _scored_ term is scored(Term, Points, Share, Effect), where Share is the
mean of its feature.
*/

doubling(20).

%!  finished_card(+Job, +Card, -Model) is det.
%
%   Model has the first `max_terms` of Card, by the settings of Job.

finished_card(job(Settings, _, _), Grown, Model) :-
    first_terms(Settings, Grown, Fewer),
    settled_card(8, Fewer, Card),
    _{terms: Terms, fit: Fit, scale: Scale} :< Card,
    _{coefficients: ByOutput, columns: Columns, cases: Cases} :< Fit,
    units(Scale, Fit, Origin, Factor, Step),
    transposed(ByOutput, ByFeature),
    maplist(in_points(Factor), ByFeature, Exact),
    once(append(Own, [Constant], Exact)),
    once(append(Features, [_], Columns)),
    maplist(arg(1), Cases, Weights),
    pairs_keys_values(Pairs, Terms, Features),
    foldl(scored(Step, Weights), Pairs, Own, Latest, Constant, Corrected),
    reverse(Latest, Scored),
    findall(Part-Shift, part(Scored, Step, Part, Shift), Shifted),
    pairs_keys_values(Shifted, Parts, Shifts),
    foldl(added, Shifts, Corrected, Total),
    findall(Sum, ( member(Each, Total), Sum is Origin + Each ), Sums),
    rounded(Step, Sums, Vector),
    points_vector(Base, Vector),
    _{objective: objective(_, _, Leaves), statistics: Statistics} :< Settings,
    pyid3:statistics_facts(Leaves, Statistics, Seen),
    findall(Fact, ( root_fact(leaf(Base, 1.0), Settings, Fact) ; card_fact(Scale, Card, Fact) ),
            Extra),
    append(Seen, Extra, Facts),
    with_decimals(scorecard(Facts, Base, Parts), Internal),
    public_model(Settings, Internal, Model).

first_terms(Settings, Card0, Card) :-
    _{terms: Terms0, fit: Fit0} :< Card0,
    length(Terms0, Count),
    get_dict(max_terms, Settings, Most),
    Extra is Count - Most,
    (   Extra > 0
    ->  findall(false, between(1, Extra, _), Later),
        same_length(Later, Dropped),
        append(Dropped, Terms, Terms0),
        only_features(Later, Fit0, Fit),
        put_dict(_{terms: Terms, fit: Fit}, Card0, Card)
    ;   Card = Card0
    ).

% A coefficient is worth Factor points, which come in Steps. For a number, that is a power of ten
% well below the noise.
units(Scale, Fit, Origin, Factor, Step) :-
    (   Scale = numbers(squared, Origin, Factor)
    ->  get_dict(dispersion, Fit, Dispersion),
        Noise is Factor * sqrt(max(Dispersion, 1.0e-6)),
        power_below(Noise / 12, Step)
    ;   doubling(Doubling),
        Origin = 0,
        Factor is Doubling / log(2),
        Step = 1
    ).

power_below(Number, Power) :-
    Exponent is floor(log10(Number)),
    ( Exponent < 0 -> Power is 1 rdiv 10 ^ (-Exponent) ; Power is 10 ^ Exponent ).

% Only the differences between classes matter.
in_points(Factor, Coefficients, Points) :-
    length(Coefficients, Count),
    ( Count > 1 -> sum_list(Coefficients, Sum) ; Sum = 0 ),
    findall(Each, ( member(Own, Coefficients), Each is Factor * (Own - Sum / Count) ), Points).

% What rounding takes from the average row goes to the base.
scored(Step, Weights, Term-Column, Exact, scored(Term, Points, Share, Effect), Base0, Base) :-
    sum_list(Weights, Total),
    dot(Column, Weights, Sum),
    Share is Sum / float(Total),
    (   Term = line(_, Low, _, High, Deviation)
    ->  Finer is 12 * Step / (High - Low),
        power_below(Finer, Fine),
        findall(Slope, ( member(Each, Exact), Slope is Each / Deviation ), Slopes),
        rounded(Fine, Slopes, Points),
        Unit = Deviation,
        Spread = Deviation
    ;   rounded(Step, Exact, Points),
        Unit = 1,
        Spread is sqrt(max(0, Share * (1 - Share)))
    ),
    Back is -Unit,
    plus_times(Exact, Back, Points, Errors),
    plus_times(Base0, Share, Errors, Base),
    dot(Points, Points, Squares),
    Size is Spread * sqrt(Squares),
    significant(3, Size, Effect).

rounded(Step, Numbers, Rounded) :-
    findall(Multiple, ( member(Number, Numbers),
                        Exact is round(rationalize(Number) rdiv Step) * Step,
                        tidy_number(Exact, Multiple)
                      ),
            Rounded).

part(Scored, Step, Part, Shift) :-
    member(First, Scored),
    First = scored(Term, Vector, _, Effect),
    findall(0, member(_, Vector), Zeros),
    (   Term = line(N, Low, Middle, High, _)
    ->  Effect > 0,
        points_vector(Slope, Vector),
        Part = seen([effect(Effect)], line(attr(N), Slope, Low, Middle, High)),
        Shift = Zeros
    ;   arg(2, Term, new),
        mean_points(Scored, First, Zeros, Mean),
        rounded(Step, Mean, Shift),
        plus_times(Zeros, -1, Shift, Start),
        tree(Scored, Step, First, Start, Part),
        Part \= leaf(_, _)
    ).

mean_points(Scored, scored(test(Id, _, _, _, _, _), Points, Share, _), Sum0, Sum) :-
    plus_times(Sum0, Share, Points, Sum1),
    findall(Child, below(Scored, Id-_, Child), Children),
    foldl(mean_points(Scored), Children, Sum1, Sum).

below(Scored, Place, Child) :-
    member(Child, Scored),
    Child = scored(test(_, Place, _, _, _, _), _, _, _).

tree(Scored, Step, Own, Above, Tree) :-
    Own = scored(test(Id, _, Test, Unknown, _, _), _, _, Effect),
    maplist(subtree(Scored, Step, Own, Above), [Id-1, Id-2], [Yes, No]),
    criterion(Test, Criterion),
    (   Yes == No
    ->  Tree = Yes
    ;   findall(if_unknown(child(Unknown)), Unknown \== none, Facts, [effect(Effect)]),
        Tree = seen(Facts, branch(Criterion, Yes, No))
    ).

subtree(Scored, Step, scored(test(_, _, _, _, Side, _), Points, _, _), Above, Id-Number, Tree) :-
    ( Number == Side -> added(Above, Points, Sum) ; Sum = Above ),
    (   below(Scored, Id-Number, Child)
    ->  tree(Scored, Step, Child, Sum, Tree)
    ;   rounded(Step, Sum, Vector),
        points_vector(Given, Vector),
        Tree = leaf(Given, 1.0)
    ).

% Any other value takes the second branch, even a new one.
criterion(Test, Criterion) :-
    (   Test = switch(Operand, [Key, _])
    ->  key_values(Key, Values),
        ( Values = [Value] -> Criterion = eq(Operand, Value) ; Criterion = in(Operand, Values) )
    ;   Criterion = Test
    ).

card_fact(classes(_, Classes), _, totals(Classes)).
card_fact(Scale, _, doubling(Points)) :-
    Scale \= numbers(squared, _, _),
    doubling(Points).
card_fact(classes(_, Classes), Card, bonus(Bonuses)) :-
    Costs = Card.settings.cost_table,
    Costs \== equal,
    maplist(bonus(Costs, Classes), Classes, Exact),
    Exact = [First|_],
    findall(Each, ( member(Own, Exact), Each is Own - First ), Relative),
    rounded(1r1000, Relative, Bonuses).
card_fact(numbers(Family, Origin, Unit), Card, Fact) :-
    _{cases: Cases, gradients: [Gs], curvatures: [Hs], dispersion: Dispersion} :< Card.fit,
    maplist(residual(Dispersion), Cases, Gs, Hs, Residuals),
    length(Card.terms, Count),
    Deviation is Unit * sqrt(Dispersion),
    (   Family == squared,
        member(case(_, Y), Cases),
        Origin + Y * Unit < -1.0e-9 * Unit
    ->  Floor = none
    ;   Floor = 0
    ),
    residuals_fact(Residuals, Count, Deviation, Floor, Card.settings, Fact).

residual(Dispersion, case(Weight, _), G, H, Residual-Weight) :-
    Residual is G / sqrt(Weight * H * Dispersion).

% The cheapest class has the greatest product of its probability and the cost of missing it.
bonus(Costs, Classes, Class, Bonus) :-
    findall(Cost, ( select(Class, Classes, Rivals),
                    member(Rival, Rivals),
                    mistake_cost(Costs, Class, Rival, Cost)
                  ),
            Found),
    (   Found = [Stake|Others]
    ->  ( maplist(=:=(Stake), Others) -> true ; refuse(conflict(card_and_costs(Class))) ),
        doubling(Doubling),
        Bonus is Doubling * log(max(1.0e-100, Stake)) / log(2)
    ;   Bonus = 0
    ).
