:- module(pyid3_card_fit,
          [ first_fit/3,                % +Family, +Cases, -Fit
            with_feature/4,             % +Term, +Column, +Fit0, -Fit
            only_features/3,            % +Kept, +Fit0, -Fit
            refitted/3,                 % +Steps, +Fit0, -Fit
            with_coefficients/3         % +ByOutput, +Fit0, -Fit
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/5, foldl/6, maplist/3, maplist/4, maplist/5]).
:- use_module(library(lists), [append/3, max_list/2, member/2, nth1/3, sum_list/2]).
:- use_module('../../data/vectors').
:- use_module('../../search/cases', [transposed/2]).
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
