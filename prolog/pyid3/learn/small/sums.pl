:- module(pyid3_small_sums,
          [ with_sums/2                 % +Table0, -Table
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [ append/3, last/2, member/2, nth0/3, nth1/3, nth1/4, reverse/2,
                                sum_list/2 ]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3, pairs_values/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../data/bitset', [bits_positions/2, positions_bits/2]).
:- use_module('../../data/numbers', [significant/3]).
:- use_module('../../data/schema', [schema_attribute/4]).
:- use_module('../../data/vectors', [dot/3, rescaled/4]).
:- use_module('../../target/weights', [class_weight/3]).
:- use_module('../../workers', [report_progress/2]).
:- use_module(splits, [class_counts/3, parted/4, ranked_splits/5]).
:- use_module(table, [real_rows/2, source_columns/4, source_value/3]).
:- set_prolog_flag(optimise, true).

/** <module> Sums of attributes, as further columns of the bit-set table

At the largest nodes of a greedy tree, a sum of two and a sum of three attributes are fitted by
forward selection and least squares, to tell a group of classes from the others. One that does well
there is then a candidate at every node. A sum is held as its terms, [Coefficient-attr(N), ...].
*/

%!  with_sums(+Table0, -Table) is det.

with_sums(Table0, Table) :-
    _{settings: Settings, real: Real} :< Table0,
    findall(N, summable(Settings, N), Ns),
    (   get_dict(sums, Settings, true),
        Ns = [_, _|_]
    ->  get_dict(max_leaves, Settings, Budget),
        get_dict(classes, Table0, Classes),
        length(Classes, Count),
        Nodes is min(min(12, 6 + Count), Budget - 1),
        get_dict(rows, Table0, List),
        compound_name_arguments(Rows, rows, List),
        fitted_at([Real], Nodes, Ns-Rows, Table0, Table)
    ;   Table = Table0
    ).

summable(Settings, N) :-
    _{schema: Schema, domains: Domains} :< Settings,
    schema_attribute(Schema, N, Name, continuous),
    Name \= derived(_),
    arg(N, Domains, numeric(Values)),
    forall(arg(_, Values, Number), abs(Number) < 1.0e15).

fitted_at(Sets, Nodes, Ns-All, Table0, Table) :-
    (   Nodes > 0,
        largest(Sets, Set, Others)
    ->  (   best_split(Table0, Set, Single)
        ->  report_progress(preparing, 1 / Nodes),
            class_group(Table0, Set, Single, Group),
            sample(All, Set, Sample),
            pairs_values(Sample, Rows),
            likeliest(Table0, Set, Ns, Likely),
            fitted_sums(Likely, Rows, Group, Rough),
            maplist(refitted(Rows, Group), Rough, Sums),
            foldl(with_sum(Sample, Single), Sums, Table0, Table1),
            best_split(Table1, Set, Split),
            parted(Split, Set, Yes, No),
            Left is Nodes - 1,
            fitted_at([Yes, No|Others], Left, Ns-All, Table1, Table)
        ;   fitted_at(Others, Nodes, Ns-All, Table0, Table)
        )
    ;   Table = Table0
    ).

% Of many attributes, only those that do best alone may be added up.
likeliest(Table, Set, Ns, Likely) :-
    (   length(Ns, Count),
        Count > 32
    ->  get_dict(columns, Table, Columns),
        include(is_among(Ns), Columns, Summable),
        ranked_splits(Table, Summable, Set, 32, Splits),
        findall(N, member(_-split(cut(attr(N)-_, _), _, _), Splits), Found),
        sort(Found, Likely)
    ;   Likely = Ns
    ).

is_among(Ns, chain(attr(N)-_, _, _, _)) :-
    memberchk(N, Ns).

largest(Sets, Set, Others) :-
    findall(Size-Each, ( member(Each, Sets), Size is popcount(Each), Size >= 20 ), Sized),
    sort(1, @>=, Sized, Ranked),
    pairs_values(Ranked, [Set|Others]).

best_split(Table, Set, Split) :-
    class_counts(Table, Set, [_, _|_]),
    get_dict(columns, Table, Columns),
    ranked_splits(Table, Columns, Set, 1, [_-Split]).

% Group has the classes that lean to the first branch of Split, more than the rows do. A sum
% for three bands of numbers or more is fitted to their means instead.
class_group(Table, _, _, Bands) :-
    get_dict(measure, Table, banded(Bands, _, _)),
    arg(3, Bands, _),
    !.
class_group(Table, Set, Split, Group) :-
    parted(Split, Set, Yes, _),
    maplist(class_counts(Table), [Set, Yes], [All, First]),
    findall(Class, ( member(Class-Count, All),
                     class_weight(First, Class, Part),
                     Part * popcount(Set) > Count * popcount(Yes)
                   ),
            Leaning),
    (   Leaning == []
    ->  All = [Class-_|_],
        Group = [Class]
    ;   Group = Leaning
    ).

% Sample has Position-Row for an even sample of the rows in Set.
sample(Rows, Set, Sample) :-
    bits_positions(Set, Positions),
    Stride is 1 + (popcount(Set) - 1) // 400,
    findall(Position, ( nth0(Index, Positions, Position), Index mod Stride =:= 0 ), Chosen),
    maplist(row_at(Rows), Chosen, Sample).

row_at(Rows, Position, Position-Row) :-
    Nth is Position + 1,
    arg(Nth, Rows, Row).

% A new sum becomes a column if, on the Sample, it gains about as much as the best Single test.
with_sum(Sample, Single, Terms, Table0, Table) :-
    get_dict(columns, Table0, Columns0),
    (   \+ memberchk(chain(sum(Terms)-_, _, _, _), Columns0),
        maplist(without_class, Sample, Rows),
        source_columns(Table0, sum(Terms), Rows, Trial),
        pairs_keys(Sample, Positions),
        positions_bits(Positions, Set),
        Single = split(_, Bits, Side),
        Rival = chain(attr(0)-last, Bits, sets(Side), gaps(known)),
        get_dict(settings, Table0, Settings),
        put_dict(constraints, Settings, [], Unconstrained),
        put_dict(_{settings: Unconstrained, charge: 0}, Table0, Free),
        ranked_splits(Free, Trial, Set, 1, [Gain-_]),
        \+ ( ranked_splits(Free, [Rival], Set, 1, [Usual-_]), Gain < Usual + 2 )
    ->  real_rows(Table0, All),
        source_columns(Table0, sum(Terms), All, New),
        append(Columns0, New, Columns),
        put_dict(columns, Table0, Columns, Table)
    ;   Table = Table0
    ).

without_class(Position-(_-Values), Position-Values).

/* Fitting a sum

An attribute is held as feature(N, Spread, Vector), with the Vector of its values centred and
scaled to length 1. The greatest coefficient is 1 and comes first, and the others have two digits.
*/

% Rows far from a sharp boundary pull least squares askew. So a sum is fitted again to the
% rows near its boundary, for as long as that saves a fifth of its errors.
refitted(Rows, Group, Terms0, Terms) :-
    (   is_list(Group),
        boundary(Rows, Group, Terms0, Errors0, Near),
        findall(N, member(_-attr(N), Terms0), Ns),
        fitted_sums(Ns, Near, Group, Sums),
        last(Sums, Terms1),
        boundary(Rows, Group, Terms1, Errors1, _),
        Errors1 < 0.8 * Errors0
    ->  refitted(Rows, Group, Terms1, Terms)
    ;   Terms = Terms0
    ).

% In order of their sum, the rows of Group should come first or last. Errors of them do not.
boundary(Rows, Group, Terms, Errors, Near) :-
    convlist(with_total(Terms), Rows, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Rising),
    reverse(Rising, Falling),
    maplist(misplaced(Group), [Rising, Falling], Ways),
    keysort(Ways, [Errors-Near|_]).

with_total(Terms, Class-Values, Total-(Class-Values)) :-
    source_value(sum(Terms), Values, Total).

misplaced(Group, Rows, Errors-Near) :-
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
    (   is_list(Group)
    ->  ( memberchk(Class, Group) -> Flag = 1 ; Flag = 0 )
    ;   arg(Class, Group, moments(_, Exposure, Sum, _, _)),
        Flag is Sum / Exposure
    ).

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
    dot(Centred, Centred, Squares),
    Spread is sqrt(Squares),
    Spread > 1.0e-6 * max(1, abs(Mean)),
    rescaled(Centred, 0, Spread, Vector).

% A candidate has its correlation with the target, and with each feature chosen so far.
candidate(Target, Feature, candidate(Feature, WithTarget, [])) :-
    Feature = feature(_, _, Vector),
    dot(Vector, Target, WithTarget).

% Fits has Feature-Weight pairs for each number of features from one up.
selected(Left, Candidates, Chosen0, Fits) :-
    (   Left > 0,
        findbest(( nth1(Index, Candidates, Candidate),
                   append(Chosen0, [Candidate], Each),
                   least_squares(Each, Solution, Explained)
                 ),
                 Index-Solution, Explained, Best-Weights, _)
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
    dot(Vector, Chosen, Correlation),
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
    maplist(sized_term, Fit, Sized),
    sort(1, @>=, Sized, Ranked),
    Ranked = [_-(Leading-_), _|_],
    maplist(rounded_term(Leading), Ranked, Terms).

% A sum with a negligible term is no better than the shorter one.
sized_term(feature(N, Spread, _)-Weight, Size-(Coefficient-attr(N))) :-
    abs(Weight) > 0.01,
    Coefficient is Weight / Spread,
    Size is abs(Coefficient).

rounded_term(Leading, _-(Coefficient-Operand), Round-Operand) :-
    Ratio is Coefficient / Leading,
    significant(2, Ratio, Round).
