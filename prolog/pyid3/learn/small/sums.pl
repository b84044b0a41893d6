:- module(pyid3_small_sums,
          [ with_sums/3                 % +Table0, +Real, -Table
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [ append/3, last/2, member/2, nth0/3, nth1/3, nth1/4, reverse/2,
                                sum_list/2 ]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../data/numbers', [tidy_number/2]).
:- use_module('../../data/schema', [schema_attribute/4]).
:- use_module('../../target/weights', [class_weight/3]).
:- use_module('../../workers', [report_progress/2]).
:- use_module(table, [class_counts/3, number_column/4, parted/4, ranked_splits/4]).
:- set_prolog_flag(optimise, true).

/** <module> Sums of attributes, as further columns of the bit-set table

At the largest nodes of a greedy tree, a sum of two and a sum of three attributes are fitted by
forward selection and least squares, to tell a group of classes from the others. Each is then a
candidate at every node. A sum is held as its terms, [Coefficient-attr(N), ...].
*/

%!  with_sums(+Table0, +Real:integer, -Table) is det.
%
%   The sums are fitted to the rows in the set Real.

with_sums(Table0, Real, Table) :-
    get_dict(settings, Table0, Settings),
    findall(N, summable(Settings, N), Ns),
    (   get_dict(sums, Settings, true),
        Ns = [_, _|_]
    ->  get_dict(max_leaves, Settings, Budget),
        Nodes is min(12, Budget - 1),
        fitted_at([Real], Nodes, Ns, Table0, Table)
    ;   Table = Table0
    ).

summable(Settings, N) :-
    _{schema: Schema, domains: Domains} :< Settings,
    schema_attribute(Schema, N, Name, continuous),
    Name \= derived(_),
    arg(N, Domains, numeric(Values)),
    forall(arg(_, Values, Number), abs(Number) < 1.0e15).

fitted_at(Sets, Nodes, Ns, Table0, Table) :-
    (   Nodes > 0,
        largest(Sets, Set, Others)
    ->  (   best_split(Table0, Set, Single)
        ->  report_progress(preparing, 1 / Nodes),
            class_group(Table0, Set, Single, Group),
            set_rows(Table0, Set, 500, Rows),
            fitted_sums(Ns, Rows, Group, Rough),
            maplist(refitted(Rows, Group), Rough, Sums),
            foldl(with_sum, Sums, Table0, Table1),
            best_split(Table1, Set, Split),
            parted(Split, Set, Yes, No),
            Left is Nodes - 1,
            fitted_at([Yes, No|Others], Left, Ns, Table1, Table)
        ;   fitted_at(Others, Nodes, Ns, Table0, Table)
        )
    ;   Table = Table0
    ).

largest(Sets, Set, Others) :-
    findall(Size-Each, ( member(Each, Sets), Size is popcount(Each), Size >= 20 ), Sized),
    sort(1, @>=, Sized, Ranked),
    pairs_values(Ranked, [Set|Others]).

best_split(Table, Set, Split) :-
    class_counts(Table, Set, [_, _|_]),
    get_dict(columns, Table, Columns),
    ranked_splits(Table, Columns, Set, [_-Split|_]).

% Group has the classes that lean to the first branch of Split, more than the rows do.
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

% An even sample of the rows in Set.
set_rows(Table, Set, Most, Rows) :-
    get_dict(rows, Table, All),
    findall(Row, ( nth0(Position, All, Row), getbit(Set, Position) =:= 1 ), Members),
    Stride is 1 + (popcount(Set) - 1) // Most,
    findall(Row, ( nth0(Index, Members, Row), Index mod Stride =:= 0 ), Rows).

% A sum that the table has already, or that does not vary, makes no column.
with_sum(Terms, Table0, Table) :-
    get_dict(columns, Table0, Columns0),
    (   \+ ( member(cuts(_, Cuts, _), Columns0), arg(1, Cuts, cut(le(sum(Terms), _), _)) ),
        sum_column(Terms, Table0, Column)
    ->  append(Columns0, [Column], Columns),
        put_dict(columns, Table0, Columns, Table)
    ;   Table = Table0
    ).

sum_column(Terms, Table, Column) :-
    _{rows: Rows, settings: Settings} :< Table,
    findall(Sum-Position, ( nth0(Position, Rows, _-Values),
                            row_sum(Terms, Values, Exact),
                            Sum is float(round(Exact * 1.0e9)) / 1.0e9      % 0.1 + 0.2 is 0.3
                          ),
            Placed),
    get_dict(types, Settings, Types),
    compound_name_arity(Types, _, Width),
    length(Terms, Count),
    Bits is (Count - 1) * (log(Width) / log(2) + 1),
    number_column(Placed, sum_cut(Terms), Bits, Column).

% This fails if a value is unknown.
row_sum(Terms, Values, Sum) :-
    foldl(add_term(Values), Terms, 0, Sum).

add_term(Values, Coefficient-attr(N), Sum0, Sum) :-
    arg(N, Values, cts(Number)),
    Sum is Sum0 + Coefficient * Number.

% The threshold is the roundest number well inside the gap.
sum_cut(Terms, Low, High, le(sum(Terms), cts(Threshold))) :-
    Middle is Low / 2 + High / 2,
    Coarsest is ceiling(log10(High - Low)) + 1,
    between(0, 3, Finer),
    Step is 10 ^ max(0, Coarsest - Finer) rdiv 10 ^ max(0, Finer - Coarsest),
    Round is round(Middle / Step) * Step,
    abs(Round - Middle) < 0.45 * (High - Low),
    !,
    tidy_number(Round, Threshold).

/* Fitting a sum

An attribute is held as feature(N, Spread, Vector), with the Vector of its values centred and
scaled to length 1. The greatest coefficient is 1 and comes first, and the others have two digits.
*/

% Rows far from a sharp boundary pull least squares askew. So a sum is fitted again to the
% rows near its boundary, for as long as that saves a fifth of its errors.
refitted(Rows, Group, Terms0, Terms) :-
    (   boundary(Rows, Group, Terms0, Errors0, Near),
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
    row_sum(Terms, Values, Total).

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
    format(atom(Text), '~1e', [Ratio]),
    atom_number(Text, Number),
    tidy_number(Number, Round).
