:- module(pyid3_card_points,
          [ card_sample/5,              % +Cases, +Settings, -Scale, -Rows, -Sample
            card_model/4,               % +Settings, +Scale, +Fit, -Model
            multiple/3                  % +Step, +Number, -Multiple
          ]).
:- use_module(library(apply), [foldl/4, foldl/7, maplist/2, maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [ append/2, append/3, member/2, min_list/2, nth1/3, reverse/2,
                                select/3, sum_list/2 ]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../../criteria/conditions', [test_conditions/2]).
:- use_module('../../data/numbers', [significant/3, tidy_number/2]).
:- use_module('../../data/vectors', [added/3, dot/3, plus_times/4, rescaled/4]).
:- use_module('../../messages', [refuse/1]).
:- use_module('../../models/card_parts', [points_vector/2]).
:- use_module('../../models/scorecard', [with_decimals/2]).
:- use_module('../../search/cases', [case_list/2, transposed/2]).
:- use_module('../../target/costs', [mistake_cost/4]).
:- use_module('../../target/regression', [dispersion/2]).
:- use_module('../../target/weights', [sum_by_key/2]).
:- use_module('../derived', [public_model/3]).
:- use_module('../finish', [residuals_fact/6, root_fact/3]).
:- use_module('../small/table', [repeated_rows/4]).
:- set_prolog_flag(optimise, true).

/** <module> From the cases to the scale of `fit.pl`, and back to the points of a scorecard

The _scale_ says what the outputs of a fit mean. It is classes(Family, Classes), with the rarer of
two last, or numbers(Family, Origin, Unit).
*/

doubling(20).

%!  card_sample(+Cases, +Settings, -Scale, -Rows:list, -Sample:list) is det.
%
%   Rows are for the bit-set table, and Sample has the same as cases of `fit.pl`. Copies are one
%   row. Of a large table they are an even sample, which keeps the rows of a rare class.

card_sample(Cases, Settings, Scale, Rows, Sample) :-
    Settings.objective = objective(_, _, Leaves),
    scale(Leaves, Settings.statistics, Scale),
    case_list(Cases, List),
    findall(Stratum-Example-Value-Weight, ( member(case(Example, Value, Weight), List),
                                            ( integer(Value) -> Stratum = Value ; Stratum = all )
                                          ),
            Weighted),
    sum_by_key(Weighted, Merged),
    findall(Stratum-case(Example, Value, Sum), member(Stratum-Example-Value-Sum, Merged), Keyed),
    group_pairs_by_key(Keyed, Strata),
    length(Strata, Count),
    Quota is max(10, min(3000, max(2500, 8000 - 500 * Count) // Count)),
    maplist(stratum_sample(Quota), Strata, Lists, Factors),
    min_list(Factors, Least),           % a sample is no more evidence than its own rows
    append(Lists, Chosen),
    maplist(row_and_case(Leaves, Scale, Least), Chosen, Rows, Sample).

scale(classes(Names, _, _), Weights, classes(Family, Classes)) :-
    (   Weights = [_, _]
    ->  Family = logistic,
        sort(2, @>=, Weights, InOrder)
    ;   length(Weights, Count),
        Family = softmax(Count),
        InOrder = Weights
    ),
    findall(Class, ( member(Position-_, InOrder), arg(Position, Names, Class) ), Classes).
scale(quantised(poisson, _, _, _), _, numbers(poisson, 0, 1)).
scale(quantised(squared, Zero, Step, _), Moments, numbers(squared, Origin, Unit)) :-
    Moments = moments(_, Weight, Sum, _, _),
    dispersion(Moments, Variance),
    Origin is Zero + Step * float(Sum) / Weight,
    ( Variance > 0 -> Unit is Step * sqrt(Variance) ; Unit = Step ).

% A row of Sample stands for Factor times its share of the rows.
stratum_sample(Quota, _-Cases, Sample, Factor) :-
    length(Cases, Count),
    (   Count > Quota
    ->  repeated_rows(Cases, Quota, Rows, PerCase),
        Weight is 1 / PerCase,
        findall(Row-Weight, member(Row, Rows), Sample),
        Factor is Count / Quota
    ;   findall((Value-Values)-Weight, ( member(case(Example, Value, Weight), Cases),
                                         compound_name_arguments(Values, row, Example)
                                       ),
                Sample),
        Factor = 1
    ).

row_and_case(Leaves, Scale, Factor, (Value-Values)-Whole, 0-Values, case(Weight, Target)) :-
    Weight is Whole / Factor,
    target(Value, Leaves, Scale, Target).

target(cts(Y), quantised(_, Zero, Step, _), numbers(_, Origin, Unit), Target) :-
    !,
    Target is (Y * Step - (Origin - Zero)) / Unit.
target(count(Y, E), quantised(_, _, Step, TimeStep), _, Count/Time) :-
    !,
    Count is Y * Step,
    Time is E * TimeStep.
target(Position, classes(Names, _, _), classes(Family, Classes), Target) :-
    arg(Position, Names, Class),
    once(nth1(Nth, Classes, Class)),
    ( Family == logistic -> Target is Nth - 1 ; Target = Nth ).

%!  card_model(+Settings, +Scale, +Fit, -Model) is det.
%
%   Model has the terms of Fit with round points, as in `models/scorecard.pl`. Each tree and line is
%   shifted so that its points average about 0 over the training rows, and the base takes up the
%   difference.

card_model(Settings, Scale, Fit, Model) :-
    units(Scale, Fit, Origin, Factor, Step),
    transposed(Fit.coefficients, ByFeature),
    maplist(in_points(Factor), ByFeature, Exact),
    once(append(Own, [Constant], Exact)),
    once(append(Features, [_], Fit.columns)),
    maplist(arg(1), Fit.cases, Weights),
    foldl(scored(Step, Weights), Fit.terms, Features, Own, Latest, Constant, Corrected),
    reverse(Latest, Scored),
    findall(Part-Shift, part(Scored, Step, Part, Shift), Shifted),
    pairs_keys_values(Shifted, Parts, Shifts),
    foldl(added, Shifts, Corrected, Total),
    findall(Sum, ( member(Each, Total), Sum is Origin + Each ), Sums),
    rounded(Step, Sums, Base),
    Settings.objective = objective(_, _, Leaves),
    pyid3:statistics_facts(Leaves, Settings.statistics, Seen),
    findall(Fact, (   member(Fact, Seen)
                  ;   root_fact(leaf(Base, 1.0), Settings, Fact)
                  ;   card_fact(Scale, Settings, Fit, Fact)
                  ),
            Facts),
    with_decimals(scorecard(Facts, Base, Parts), Internal),
    public_model(Settings, Internal, Model).

% A coefficient is worth Factor points, which come in Steps. For a number, that is a power of ten
% well below the noise.
units(Scale, Fit, Origin, Factor, Step) :-
    (   Scale = numbers(squared, Origin, Factor)
    ->  Noise is Factor * sqrt(max(Fit.dispersion, 1.0e-6)),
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

% Share is the mean of the feature. What rounding takes from the average row goes to the base.
scored(Step, Weights, Term, Column, Exact, scored(Term, Points, Share, Effect), Base0, Base) :-
    sum_list(Weights, Total),
    dot(Column, Weights, Sum),
    Share is Sum / float(Total),
    (   Term = line(_, Low, _, High, Deviation)
    ->  power_below(12 * Step / (High - Low), Fine),
        Unit = Deviation,
        Spread = Deviation
    ;   Fine = Step,
        Unit = 1,
        Spread is sqrt(max(0, Share * (1 - Share)))
    ),
    rescaled(Exact, 0, Unit, PerUnit),
    maplist(multiple(Fine), PerUnit, Points),
    plus_times(Exact, -Unit, Points, Errors),
    plus_times(Base0, Share, Errors, Base),
    dot(Points, Points, Squares),
    Size is Spread * sqrt(Squares),
    significant(3, Size, Effect).

rounded(Step, Numbers, Points) :-
    maplist(multiple(Step), Numbers, Vector),
    points_vector(Points, Vector).

%!  multiple(+Step:rational, +Number, -Multiple:number) is det.

multiple(Step, Number, Multiple) :-
    Exact is round(rationalize(Number) rdiv Step) * Step,
    tidy_number(Exact, Multiple).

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
        maplist(multiple(Step), Mean, Shift),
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
    test_conditions(Test, [Criterion, _]),      % any other value, even a new one, goes second
    (   Yes == No
    ->  Tree = Yes
    ;   findall(if_unknown(child(Unknown)), Unknown \== none, Facts, [effect(Effect)]),
        Tree = seen(Facts, branch(Criterion, Yes, No))
    ).

subtree(Scored, Step, scored(test(_, _, _, _, Side, _), Points, _, _), Above, Id-Number, Tree) :-
    ( Number == Side -> added(Above, Points, Sum) ; Sum = Above ),
    (   below(Scored, Id-Number, Child)
    ->  tree(Scored, Step, Child, Sum, Tree)
    ;   rounded(Step, Sum, Given),
        Tree = leaf(Given, 1.0)
    ).

card_fact(classes(_, Classes), _, _, totals(Classes)).
card_fact(Scale, _, _, doubling(Points)) :-
    Scale \= numbers(squared, _, _),
    doubling(Points).
card_fact(classes(_, Classes), Settings, _, bonus(Bonuses)) :-
    Settings.cost_table \== equal,
    maplist(bonus(Settings.cost_table, Classes), Classes, [First|Others]),
    rescaled([First|Others], First, 1, Relative),
    maplist(multiple(1r1000), Relative, Bonuses).
card_fact(numbers(Family, Origin, Unit), Settings, Fit, Fact) :-
    _{cases: Cases, gradients: [Gs], curvatures: [Hs], dispersion: Dispersion} :< Fit,
    maplist(residual(Dispersion), Cases, Gs, Hs, Residuals),
    length(Fit.terms, Count),
    Deviation is Unit * sqrt(Dispersion),
    (   Family == squared,
        member(case(_, Y), Cases),
        Origin + Y * Unit < -1.0e-9 * Unit
    ->  Floor = none
    ;   Floor = 0
    ),
    residuals_fact(Residuals, Count, Deviation, Floor, Settings, Fact).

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
