:- module(pyid3_card_fit,
          [ first_fit/3,                % +Family, +Cases, -Fit
            with_feature/4,             % +Term, +Column, +Fit0, -Fit
            only_features/3,            % +Kept, +Fit0, -Fit
            refitted/3,                 % +Steps, +Fit0, -Fit
            with_coefficients/3,        % +ByOutput, +Fit0, -Fit
            card_sample/5,              % +Cases, +Settings, -Scale, -Rows, -Sample
            card_model/4,               % +Settings, +Scale, +Fit, -Model
            multiple/3                  % +Step, +Number, -Multiple
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [ foldl/4, foldl/5, foldl/6, foldl/7, maplist/2, maplist/3, maplist/4,
                                maplist/5 ]).
:- use_module(library(lists), [ append/2, append/3, max_list/2, member/2, min_list/2, nth1/3,
                                reverse/2, select/3, sum_list/2 ]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../../criteria/conditions', [test_conditions/2]).
:- use_module('../../data/numbers', [significant/3, tidy_number/2]).
:- use_module('../../data/vectors', [ added/3, dot/3, plus_times/4, rescaled/4, solution/3,
                                      transposed/2 ]).
:- use_module('../../messages', [require/2]).
:- use_module('../../models/card_parts', [points_vector/2]).
:- use_module('../../models/scorecard', [with_decimals/2]).
:- use_module('../../search/cases', [case_list/2]).
:- use_module('../../target/classes', [mistake_cost/4]).
:- use_module('../../target/regression', [dispersion/2]).
:- use_module('../../target/weights', [sum_by_key/2]).
:- use_module('../derived', [public_model/3]).
:- use_module('../finish', [residuals_fact/6, root_fact/3]).
:- use_module('../small/table', [repeated_rows/4]).
:- set_prolog_flag(optimise, true).

/** <module> Fitting the points of a scorecard, all together, by Newton's method

This is a generalised linear model with a ridge. Its _family_ is `squared`, `poisson`, `logistic` or
softmax(Classes). The last has an _output_ for each class, and the others have one. A case is
case(Weight, Target). The Target is a number, Count/Exposure, 0 or 1, or the number of a class.

A _fit_ is a dict. It has its `family` and `cases`, and their features both as `columns` and as
`rows`, the latest first and the constant last. The others stand for its `terms`. For each output it
has the `coefficients`, and lists over the cases of the `gradients` and `curvatures` of their
log-likelihood. Its `loss` is minus that likelihood, if the `dispersion` is 1.
*/

%!  first_fit(+Family, +Cases:list, -Fit) is det.
%!  with_feature(+Term, +Column:list, +Fit0, -Fit) is det.
%!  only_features(+Kept:list(boolean), +Fit0, -Fit) is det.
%
%   The first fit has only the constant. A further feature starts with no effect.

first_fit(Family, Cases, Fit) :-
    findall(1, member(_, Cases), Ones),
    findall([Start], start(Family, Cases, Start), Starts),
    with_features([], [Ones], Starts, fit{family: Family, cases: Cases}, Fit).

start(squared, _, 0.0).
start(poisson, Cases, Start) :-
    aggregate_all(sums(sum(W * Y), sum(W * E)), member(case(W, Y/E), Cases), sums(Count, Time)),
    ( Count > 0 -> Start is log(Count / Time) ; Start is log(0.5 / Time) ).
start(logistic, Cases, Start) :-
    maplist(log_weight(Cases), [1, 0], [For, Against]),
    Start is For - Against.
start(softmax(Count), Cases, Start) :-
    between(1, Count, Class),
    log_weight(Cases, Class, Start).

log_weight(Cases, Class, Log) :-
    aggregate_all(sum(Weight), member(case(Weight, Class), Cases), Total),
    Log is log(Total).

with_feature(Term, Column, Fit0, Fit) :-
    maplist(prepended, Column, Fit0.rows, Rows),
    maplist(prepended(0.0), Fit0.coefficients, Coefficients),
    Fit = Fit0.put(_{ terms: [Term|Fit0.terms], columns: [Column|Fit0.columns], rows: Rows,
                      coefficients: Coefficients }).

prepended(Head, Tail, [Head|Tail]).

only_features(Kept, Fit0, Fit) :-
    maplist(kept(Kept), [Fit0.terms, Fit0.columns|Fit0.coefficients], [Terms, Columns|ByOutput]),
    with_features(Terms, Columns, ByOutput, Fit0, Fit).

with_features(Terms, Columns, ByOutput, Fit0, Fit) :-
    transposed(Columns, Rows),
    with_coefficients(ByOutput, Fit0.put(_{terms: Terms, columns: Columns, rows: Rows}), Fit).

kept([], Rest, Rest).
kept([Keep|Kept], [Item|Items], Left) :-
    ( Keep == true -> Left = [Item|Rest] ; Left = Rest ),
    kept(Kept, Items, Rest).

%!  with_coefficients(+ByOutput:list(list), +Fit0, -Fit) is det.

with_coefficients(Coefficients, Fit0, Fit) :-
    _{family: Family, cases: Cases, rows: Rows} :< Fit0,
    (   Family = softmax(_)
    ->  classes(Cases, Rows, Coefficients, 0, Loss, ByCase),
        transposed(ByCase, Probabilities),
        foldl(class_slopes(Cases), Probabilities, Gradients, Curvatures, 1, _),
        Dispersion = 1
    ;   Coefficients = [Own],
        Gradients = [Gs],
        Curvatures = [Hs],
        single(Cases, Rows, Family, Own, 0, Loss, Gs, Hs),
        dispersion(Family, Cases, Gs, Hs, Dispersion)
    ),
    put_dict(_{ coefficients: Coefficients, loss: Loss, gradients: Gradients,
                curvatures: Curvatures, dispersion: Dispersion },
             Fit0, Fit).

single([], [], _, _, Loss, Loss, [], []).
single([case(W, Y)|Cases], [Row|Rows], Family, Coefficients, Loss0, Loss, [G|Gs], [H|Hs]) :-
    dot(Row, Coefficients, Total),
    (   Family == squared
    ->  G is W * (Y - Total),
        H = W,
        Loss1 is Loss0 + G * (Y - Total) / 2
    ;   Y = Count/Time
    ->  H is W * Time * exp(max(-300, min(300, Total))),
        G is W * Count - H,
        Loss1 is Loss0 + H - W * Count * Total
    ;   P is 1 / (1 + exp(max(-30, min(30, -Total)))),
        G is W * (Y - P),
        H is W * P * (1 - P),
        Loss1 is Loss0 - W * log(abs(1 - Y - P))
    ),
    single(Cases, Rows, Family, Coefficients, Loss1, Loss, Gs, Hs).

classes([], [], _, Loss, Loss, []).
classes([case(W, Class)|Cases], [Row|Rows], Coefficients, Loss0, Loss, [Probabilities|Others]) :-
    maplist(dot(Row), Coefficients, Totals),
    max_list(Totals, Greatest),
    odds(Totals, Greatest, 0, Sum, Odds),
    rescaled(Odds, 0, Sum, Probabilities),
    nth1(Class, Probabilities, P),
    Loss1 is Loss0 - W * log(P),
    classes(Cases, Rows, Coefficients, Loss1, Loss, Others).

odds([], _, Sum, Sum, []).
odds([Total|Totals], Greatest, Sum0, Sum, [Own|Odds]) :-
    Own is exp(max(-30, Total - Greatest)),
    Sum1 is Sum0 + Own,
    odds(Totals, Greatest, Sum1, Sum, Odds).

class_slopes(Cases, Probabilities, Gs, Hs, Class, Next) :-
    Next is Class + 1,
    maplist(slopes(Class), Cases, Probabilities, Gs, Hs).

slopes(Class, case(W, Actual), P, G, H) :-
    ( Actual == Class -> G is W * (1 - P) ; G is -W * P ),
    H is W * P * (1 - P).

% Pearson's estimate, kept from zero so that an exact fit does not make every trifle look large.
dispersion(logistic, _, _, _, 1) :-
    !.
dispersion(_, Cases, Gs, Hs, Dispersion) :-
    foldl(add_square, Gs, Hs, 0, Squares),
    aggregate_all(sum(W), member(case(W, _), Cases), Weight),
    Dispersion is max(1.0e-9, Squares / Weight).

add_square(G, H, Sum0, Sum) :-
    Sum is Sum0 + G * (G / H).

%!  refitted(+Steps:integer, +Fit0, -Fit) is det.
%
%   Fit is up to so many Steps nearer the best. Each output steps as if the others stood still, and
%   a step is halved until it does good.

refitted(Steps, Fit0, Fit) :-
    _{coefficients: Old, dispersion: Unit} :< Fit0,
    % The ridge is as if so many more cases showed that each feature has no effect.
    ( Fit0.family == squared -> Penalty is 3 * Unit ; Penalty is 0.5 * Unit ),
    (   Steps > 0,
        maplist(newton_step(Fit0, Penalty), Old, Fit0.gradients, Fit0.curvatures, Moves),
        penalised(Fit0, Penalty, Before),
        member(Size, [1, 0.5, 0.2, 0.05]),
        maplist(moved(Size), Old, Moves, New),
        with_coefficients(New, Fit0, Fit1),
        penalised(Fit1, Penalty, After),
        After < Before
    ->  ( Before - After > 0.2 * Unit -> Left is Steps - 1 ; Left = 0 ),
        refitted(Left, Fit1, Fit)
    ;   Fit = Fit0
    ).

moved(Size, Old, Move, New) :-
    plus_times(Old, Size, Move, New).

penalised(Fit, Penalty, Loss) :-
    aggregate_all(sum(X * X), ( member(Own, Fit.coefficients), append(_, [X, _|_], Own) ), Squares),
    Loss is Fit.loss + Penalty * Squares / 2.

% The gradient is exact. The Hessian need not be, and costs most, so it comes from a sample.
newton_step(Fit, Penalty, Coefficients, Gs, Hs, Move) :-
    maplist(length, [Fit.coefficients, Fit.rows], [Outputs, Size]),
    sum_list(Hs, Total),
    Room is max(100, 800 // Outputs),
    ( Size > Room -> Spacing is Total / Room ; Spacing = 0 ),
    sampled(Fit.rows, Hs, Spacing, 0, Sample),
    transposed(Sample, Scaled),
    system(Fit.columns, Scaled, Coefficients, Gs, Penalty-Spacing, Matrix, Slopes),
    solution(Matrix, Slopes, Move).

sampled([], [], _, _, []).
sampled([Row|Rows], [H|Hs], Spacing, Waiting0, Sample) :-
    Waiting is Waiting0 + H,
    (   ( H > Spacing -> Mass-Left = H-Waiting0 ; Waiting > Spacing, Mass-Left = Waiting-0 )
    ->  Root is sqrt(Mass),
        times(Row, Root, Scaled),
        Sample = [Scaled|Rest],
        sampled(Rows, Hs, Spacing, Left, Rest)
    ;   sampled(Rows, Hs, Spacing, Waiting, Sample)
    ).

times([], _, []).
times([X|Xs], Factor, [Y|Ys]) :-
    ( X == 0 -> Y = 0 ; Y is X * Factor ),
    times(Xs, Factor, Ys).

% A rare feature may have fallen between the sampled cases, so each gets the mass of one more.
system([], [], [], _, _, [], []).
system([Column|Columns], [Own|Others], [Coefficient|Coefficients], Gs, Penalty-Spacing,
       [[Diagonal|Row]|Matrix], [Slope|Slopes]) :-
    ( Columns == [] -> Ridge = 1.0e-9 ; Ridge = Penalty ),
    maplist(dot(Own), [Own|Others], [Squares|Row]),
    Diagonal is Squares + Ridge + Spacing,
    dot(Column, Gs, Pull),
    Slope is Pull - Ridge * Coefficient,
    system(Columns, Others, Coefficients, Gs, Penalty-Spacing, Matrix, Slopes).

/* From the cases to the scale of a fit, and back to the points of a scorecard

The _scale_ says what the outputs of a fit mean. It is classes(Family, Classes), with the rarer of
two last, or numbers(Family, Origin, Unit).
*/

doubling(20).

%!  card_sample(+Cases, +Settings, -Scale, -Rows:list, -Sample:list) is det.
%
%   Rows are for the bit-set table, and Sample has the same as cases of a fit. Copies are one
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
card_fact(_, Settings, _, Fact) :-
    member(Fact, Settings.table_facts).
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
    ->  require(maplist(=:=(Stake), Others), conflict(card_and_costs(Class))),
        doubling(Doubling),
        Bonus is Doubling * log(max(1.0e-100, Stake)) / log(2)
    ;   Bonus = 0
    ).
