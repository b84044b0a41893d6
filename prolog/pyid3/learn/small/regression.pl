:- module(pyid3_regression,
          [ promising_sums/4            % +Ns, +Rows, +Group, -Sums
          ]).
:- use_module(library(apply), [convlist/3, include/3, maplist/3]).
:- use_module(library(lists), [ append/3, last/2, member/2, nth1/3, nth1/4, reverse/2,
                                same_length/2, sum_list/2 ]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module('../../data/numbers', [tidy_number/2]).
:- use_module(board, [row_sum/3]).
:- set_prolog_flag(optimise, true).

/** <module> Finding sums of attributes, by least squares

Attributes are added one at a time, each time the one that best explains which rows are in
a group of classes. An attribute is held as feature(N, Spread, Vector), with the Vector of
its values centred and scaled to length 1.
*/

%!  promising_sums(+Ns:list, +Rows:list, +Group:list, -Sums:list) is det.
%
%   Sums has the terms of the best sums of two and of three of the attributes Ns. The
%   greatest coefficient is 1 and comes first, and the others have two digits.

promising_sums(Ns, Rows, Group, Sums) :-
    fitted_sums(Ns, Rows, Group, Rough),
    maplist(sharpened(Rows, Group), Rough, Sums).

% Rows far from a sharp boundary pull least squares askew. So a sum is fitted again to the
% rows near its boundary, for as long as that saves a fifth of its errors.
sharpened(Rows, Group, Terms0, Terms) :-
    (   boundary(Rows, Group, Terms0, Errors0, Near),
        findall(N, member(_-attr(N), Terms0), Ns),
        fitted_sums(Ns, Near, Group, Sums),
        last(Sums, Terms1),
        boundary(Rows, Group, Terms1, Errors1, _),
        Errors1 < 0.8 * Errors0
    ->  sharpened(Rows, Group, Terms1, Terms)
    ;   Terms = Terms0
    ).

% In order of their sum, the rows of Group should come first or last. Errors of them do not.
boundary(Rows, Group, Terms, Errors, Near) :-
    convlist(with_total(Terms), Rows, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Rising),
    reverse(Rising, Falling),
    maplist(strays(Group), [Rising, Falling], Ways),
    keysort(Ways, [Errors-Near|_]).

with_total(Terms, Class-Values, Total-(Class-Values)) :-
    row_sum(Terms, Values, Total).

strays(Group, Rows, Errors-Near) :-
    findall(Place, ( nth1(Place, Rows, Class-_), memberchk(Class, Group) ), Places),
    maplist(length, [Rows, Places], [All, Edge]),
    include(<(Edge), Places, Beyond),
    length(Beyond, Errors),
    Reach is min(min(Edge, All - Edge), 10 + 4 * Errors),
    findall(Row, ( nth1(Place, Rows, Row), abs(Place - Edge) =< Reach ), Near).

fitted_sums(Ns, Rows, Group, Sums) :-
    Rows = [_, _|_],
    pairs_keys_values(Rows, Classes, Examples),
    maplist(in_group(Group), Classes, Flags),
    convlist(feature(Examples), Ns, Features),
    (   standardised(Flags, _, Target)
    ->  maplist(candidate(Target), Features, Candidates),
        selected(3, Candidates, [], Fits),
        convlist(rounded_terms, Fits, Sums)
    ;   Sums = []
    ).

in_group(Group, Class, Flag) :-
    ( memberchk(Class, Group) -> Flag = 1 ; Flag = 0 ).

% An unknown value counts as the mean.
feature(Examples, N, feature(N, Spread, Vector)) :-
    findall(Number, ( member(Values, Examples), arg(N, Values, cts(Number)) ), Known),
    maplist(length, [Known, Examples], [Count, All]),
    Count >= 0.8 * All,
    sum_list(Known, Sum),
    Mean is Sum / Count,
    maplist(number_or(Mean, N), Examples, Numbers),
    standardised(Numbers, Spread, Vector).

number_or(Mean, N, Values, Number) :-
    ( arg(N, Values, cts(Known)) -> Number = Known ; Number = Mean ).

standardised(Numbers, Spread, Vector) :-
    sum_list(Numbers, Sum),
    length(Numbers, Count),
    Mean is Sum / Count,
    rescaled(Numbers, Mean, 1, Centred),
    dot(Centred, Centred, 0, Squares),
    Spread is sqrt(Squares),
    Spread > 1.0e-6 * max(1, abs(Mean)),
    rescaled(Centred, 0, Spread, Vector).

rescaled([], _, _, []).
rescaled([X|Xs], Origin, Unit, [Y|Ys]) :-
    Y is (X - Origin) / Unit,
    rescaled(Xs, Origin, Unit, Ys).

dot([], [], Sum, Sum).
dot([X|Xs], [Y|Ys], Sum0, Sum) :-
    Sum1 is Sum0 + X * Y,
    dot(Xs, Ys, Sum1, Sum).

% A candidate has its correlation with the target, and with each feature chosen so far.
candidate(Target, Feature, candidate(Feature, WithTarget, [])) :-
    Feature = feature(_, _, Vector),
    dot(Vector, Target, 0, WithTarget).

% Fits has Feature-Weight pairs for each number of features from one up.
selected(Left, Candidates, Chosen0, Fits) :-
    findall(Unexplained-(Index-Weights),
            ( Left > 0,
              nth1(Index, Candidates, Candidate),
              append(Chosen0, [Candidate], Each),
              least_squares(Each, Weights, Explained),
              Unexplained is -Explained
            ),
            Rated),
    (   keysort(Rated, [_-(Best-Weights)|_])
    ->  nth1(Best, Candidates, Winner, Others0),
        maplist(beside(Winner), Others0, Others),
        append(Chosen0, [Winner], Chosen),
        maplist(arg(1), Chosen, Features),
        pairs_keys_values(Fit, Features, Weights),
        Fewer is Left - 1,
        Fits = [Fit|Later],
        selected(Fewer, Others, Chosen, Later)
    ;   Fits = []
    ).

beside(candidate(feature(_, _, Chosen), _, _), candidate(Feature, WithTarget, Correlations0),
       candidate(Feature, WithTarget, Correlations)) :-
    Feature = feature(_, _, Vector),
    dot(Vector, Chosen, 0, Correlation),
    append(Correlations0, [Correlation], Correlations).

% The normal equations for up to three features, by Cramer's rule. It fails if one feature
% is all but a sum of the others.
least_squares([candidate(_, Y, _)], [Y], Explained) :-
    Explained is Y * Y.
least_squares([candidate(_, Y1, _), candidate(_, Y2, [R])], [W1, W2], Explained) :-
    Determinant is 1 - R * R,
    Determinant > 1.0e-4,
    W1 is (Y1 - R * Y2) / Determinant,
    W2 is (Y2 - R * Y1) / Determinant,
    Explained is W1 * Y1 + W2 * Y2.
least_squares([candidate(_, Y1, _), candidate(_, Y2, [A]), candidate(_, Y3, [B, C])],
              [W1, W2, W3], Explained) :-
    Determinant is 1 + 2 * A * B * C - A * A - B * B - C * C,
    Determinant > 1.0e-5,
    W1 is (Y1 * (1 - C * C) + Y2 * (B * C - A) + Y3 * (A * C - B)) / Determinant,
    W2 is (Y1 * (B * C - A) + Y2 * (1 - B * B) + Y3 * (A * B - C)) / Determinant,
    W3 is (Y1 * (A * C - B) + Y2 * (A * B - C) + Y3 * (1 - A * A)) / Determinant,
    Explained is W1 * Y1 + W2 * Y2 + W3 * Y3.

rounded_terms(Fit, Terms) :-
    Fit = [_, _|_],
    findall(Size-(Coefficient-attr(N)),
            ( member(feature(N, Spread, _)-Weight, Fit),
              Coefficient is Weight / Spread,
              Size is abs(Coefficient),
              abs(Weight) > 0.01
            ),
            Sized),
    same_length(Fit, Sized),
    sort(1, @>=, Sized, Ranked),
    Ranked = [_-(Leading-_)|_],
    maplist(rounded_term(Leading), Ranked, Terms).

rounded_term(Leading, _-(Coefficient-Operand), Round-Operand) :-
    Ratio is Coefficient / Leading,
    format(atom(Text), '~1e', [Ratio]),
    atom_number(Text, Number),
    tidy_number(Number, Round).
