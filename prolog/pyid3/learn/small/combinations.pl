:- module(pyid3_small_combinations,
          [ with_sums/2,                % +Table0, -Table
            promising_pairs/3           % +Cases, +Settings, -Pairs
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [ append/3, intersection/3, last/2, member/2, nth1/3, nth1/4,
                                reverse/2, subset/2, sum_list/2 ]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [call_nth/2, distinct/2, limit/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../criteria/test', [test_attributes/2]).
:- use_module('../../data/bitset', [positions_bits/2]).
:- use_module('../../data/numbers', [significant/3]).
:- use_module('../../data/schema', [schema_attribute/4]).
:- use_module('../../data/vectors', [dot/3, rescaled/4]).
:- use_module('../../search/attribute', [alike/2]).
:- use_module('../../search/cases', [prepared/3]).
:- use_module('../../search/plain', [candidates_of/4, offer_test/3, offers/4, same_type_pairs/3]).
:- use_module('../../target/objective', [at_node/3, charged/5]).
:- use_module('../../target/weights', [class_weight/3]).
:- use_module('../../workers', [report_progress/2]).
:- use_module(table, [ class_counts/3, parted/4, ranked_splits/5, row_in/3, source_column/4,
                       source_value/3 ]).
:- set_prolog_flag(optimise, true).

/** <module> Sums and pairs of attributes, as further columns of the bit-set table

At the largest nodes of a greedy tree, a sum of two and a sum of three attributes are fitted by
forward selection and least squares, to tell a group of classes from the others. One that does well
there is then a candidate at every node. A sum is held as its terms, [Coefficient-attr(N), ...].
*/

%!  with_sums(+Table0, -Table) is det.

with_sums(Table0, Table) :-
    findall(N, summable(Table0.settings, N), Ns),
    (   Ns = [_, _|_]
    ->  length(Table0.classes, Count),
        Nodes is min(min(12, 6 + Count), Table0.settings.max_leaves - 1),
        fitted_at([Table0.real], Nodes, Ns, Table0, Table)
    ;   Table = Table0
    ).

summable(Settings, N) :-
    _{sums: true, schema: Schema, domains: Domains} :< Settings,
    schema_attribute(Schema, N, Name, continuous),
    Name \= derived(_),
    arg(N, Domains, numeric(Values)),
    forall(arg(_, Values, Number), abs(Number) < 1.0e15).

fitted_at(Sets, Nodes, Ns, Table0, Table) :-
    (   Nodes > 0,
        findall(Size-Each, ( member(Each, Sets), Size is popcount(Each), Size >= 20 ), Sized),
        sort(1, @>=, Sized, Ranked),
        pairs_values(Ranked, [Set|Others])
    ->  (   best_split(Table0, Set, Single)
        ->  report_progress(preparing, 1 / Nodes),
            class_group(Table0, Set, Single, Group),
            sample(Table0, Set, Sample),
            likeliest(Table0, Set, Ns, Likely),
            fitted_sums(Likely, Sample, Group, Rough),
            maplist(refitted(Sample, Group), Rough, Sums),
            foldl(with_sum(Sample, Single), Sums, Table0, Table1),
            best_split(Table1, Set, Split),
            parted(Split, Set, Yes, No),
            Left is Nodes - 1,
            fitted_at([Yes, No|Others], Left, Ns, Table1, Table)
        ;   fitted_at(Others, Nodes, Ns, Table0, Table)
        )
    ;   Table = Table0
    ).

% Of many attributes, only those that do best alone may be added up.
likeliest(Table, Set, Ns, Likely) :-
    (   length(Ns, Count),
        Count > 32
    ->  include(is_among(Ns), Table.columns, Summable),
        ranked_splits(Table, Summable, Set, 32, Splits),
        findall(N, member(_-split(attr(N), _, _, _), Splits), Found),
        sort(Found, Likely)
    ;   Likely = Ns
    ).

is_among(Ns, chain(attr(N), _, _, _, _)) :-
    memberchk(N, Ns).

best_split(Table, Set, Split) :-
    class_counts(Table, Set, [_, _|_]),
    ranked_splits(Table, Table.columns, Set, 1, [_-Split]).

% Group has the classes that lean to the first branch of Split, more than the rows do. A sum
% for three bands of numbers or more is fitted to their means instead.
class_group(Table, Set, Split, Group) :-
    parted(Split, Set, Yes, _),
    maplist(class_counts(Table), [Set, Yes], [All, First]),
    findall(Class, ( member(Class-Count, All),
                     class_weight(First, Class, Part),
                     Part * popcount(Set) > Count * popcount(Yes)
                   ),
            Leaning),
    (   Table.measure = banded(Bands, _, _),
        arg(3, Bands, _)
    ->  Group = Bands
    ;   Leaning == []
    ->  All = [Class-_|_],
        Group = [Class]
    ;   Group = Leaning
    ).

sample(Table, Set, Sample) :-
    Stride is 1 + (popcount(Set) - 1) // 400,
    findall(Row, ( call_nth(row_in(Table, Set, Row), Nth), (Nth - 1) mod Stride =:= 0 ), Sample).

% A new sum becomes a column if, on the Sample, it gains about as much as the best Single test.
with_sum(Sample, split(Source, _, Bits, Side), Terms, Table0, Table) :-
    (   \+ memberchk(chain(sum(Terms), _, _, _, _), Table0.columns),
        findall(Column, source_column(Table0, Sample, sum(Terms), Column), Trial),
        maplist(arg(1), Sample, Positions),
        positions_bits(Positions, Set),
        Rival = chain(Source, last, Bits, sets(Side), gaps(known)),
        Free = Table0.put(charge, 0).put(settings/constraints, []),
        ranked_splits(Free, Trial, Set, 1, [Gain-_]),
        \+ ( ranked_splits(Free, [Rival], Set, 1, [Usual-_]), Gain < Usual + 2 )
    ->  findall(Column, source_column(Table0, Table0.rows, sum(Terms), Column), New),
        append(Table0.columns, New, Columns),
        put_dict(columns, Table0, Columns, Table)
    ;   Table = Table0
    ).

/* Fitting a sum

An attribute is held as feature(N, Spread, Vector, WithTarget, WithChosen). The Vector of its values
is centred and scaled to length 1, and has those correlations with the target and with each feature
chosen so far. The greatest coefficient is 1 and comes first, and the others have two digits.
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

with_total(Terms, row(Position, Class, Values), Total-row(Position, Class, Values)) :-
    source_value(sum(Terms), Values, Total).

misplaced(Group, Rows, Errors-Near) :-
    findall(Place, ( nth1(Place, Rows, row(_, Class, _)), memberchk(Class, Group) ), Places),
    maplist(length, [Rows, Places], [All, Edge]),
    include(<(Edge), Places, Beyond),
    length(Beyond, Errors),
    Reach is min(min(Edge, All - Edge), 10 + 4 * Errors),
    findall(Row, ( nth1(Place, Rows, Row), abs(Place - Edge) =< Reach ), Near).

fitted_sums(Ns, Rows, Group, Sums) :-
    Rows = [_, _|_],
    maplist(in_group(Group), Rows, Flags),
    (   standardised(Flags, _, Target)
    ->  convlist(feature(Rows, Target), Ns, Candidates),
        selected(Candidates, [], Sums)
    ;   Sums = []
    ).

in_group(Group, row(_, Class, _), Flag) :-
    (   is_list(Group)
    ->  ( memberchk(Class, Group) -> Flag = 1 ; Flag = 0 )
    ;   arg(Class, Group, moments(_, Exposure, Sum, _, _)),
        Flag is Sum / Exposure
    ).

% An unknown value counts as the mean.
feature(Rows, Target, N, feature(N, Spread, Vector, WithTarget, [])) :-
    findall(Number, ( member(row(_, _, Values), Rows), arg(N, Values, cts(Number)) ), Known),
    maplist(length, [Known, Rows], [Count, All]),
    Count >= 0.8 * All,
    sum_list(Known, Sum),
    Mean is Sum / Count,
    maplist(number_or(Mean, N), Rows, Numbers),
    standardised(Numbers, Spread, Vector),
    dot(Vector, Target, WithTarget).

number_or(Mean, N, row(_, _, Values), Number) :-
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

% Sums has one for each number of features from two up to three.
selected(Candidates, Chosen0, Sums) :-
    (   findbest(( nth1(Index, Candidates, Candidate),
                   append(Chosen0, [Candidate], Each),
                   least_squares(Each, Solution, Explained)
                 ),
                 Index-Solution, Explained, Best-Weights, _)
    ->  nth1(Best, Candidates, Winner, Others0),
        maplist(beside(Winner), Others0, Others),
        append(Chosen0, [Winner], Chosen),
        ( rounded_terms(Chosen, Weights, Terms) -> Sums = [Terms|Later] ; Sums = Later ),
        selected(Others, Chosen, Later)
    ;   Sums = []
    ).

beside(feature(_, _, Chosen, _, _), feature(N, Spread, Vector, WithTarget, Earlier),
       feature(N, Spread, Vector, WithTarget, WithChosen)) :-
    dot(Vector, Chosen, Correlation),
    append(Earlier, [Correlation], WithChosen).

% The normal equations for up to three features, by Cramer's rule. It fails if one feature
% is all but a sum of the others.
least_squares([feature(_, _, _, Y, _)], [Y], Explained) :-
    Explained is Y * Y.
least_squares([feature(_, _, _, Y1, _), feature(_, _, _, Y2, [R])], [W1, W2], Explained) :-
    Determinant is 1 - R * R,
    Determinant > 1.0e-4,
    W1 is (Y1 - R * Y2) / Determinant,
    W2 is (Y2 - R * Y1) / Determinant,
    Explained is W1 * Y1 + W2 * Y2.
least_squares([feature(_, _, _, Y1, _), feature(_, _, _, Y2, [A]), feature(_, _, _, Y3, [B, C])],
              [W1, W2, W3], Explained) :-
    Determinant is 1 + 2 * A * B * C - A * A - B * B - C * C,
    Determinant > 1.0e-5,
    W1 is (Y1 * (1 - C * C) + Y2 * (B * C - A) + Y3 * (A * C - B)) / Determinant,
    W2 is (Y1 * (B * C - A) + Y2 * (1 - B * B) + Y3 * (A * B - C)) / Determinant,
    W3 is (Y1 * (A * C - B) + Y2 * (A * B - C) + Y3 * (1 - A * A)) / Determinant,
    Explained is W1 * Y1 + W2 * Y2 + W3 * Y3.

rounded_terms(Features, Weights, Terms) :-
    maplist(sized_term, Features, Weights, Sized),
    sort(1, @>=, Sized, Ranked),
    Ranked = [_-(Leading-_), _|_],
    maplist(rounded_term(Leading), Ranked, Terms).

% A sum with a negligible term is no better than the shorter one.
sized_term(feature(N, Spread, _, _, _), Weight, Size-(Coefficient-attr(N))) :-
    abs(Weight) > 0.01,
    Coefficient is Weight / Spread,
    Size is abs(Coefficient).

rounded_term(Leading, _-(Coefficient-Operand), Round-Operand) :-
    Ratio is Coefficient / Leading,
    significant(2, Ratio, Round).

/* The pairs of attributes that are worth comparing */

%!  promising_pairs(+Cases, +Settings, -Pairs:list) is semidet.
%
%   Comparing every pair of attributes would find some by chance. So only two that seem to
%   measure the same kind of thing are tried. They are kept if they gain more than either
%   does alone, even after C4.5's charge for choosing among all such pairs. There are at
%   most a dozen Pairs.

promising_pairs(All, Settings0, Pairs) :-
    _{schema: Schema, domains: Domains, statistics: Statistics} :< Settings0,
    same_type_pairs(Schema, 5000, Typed),
    include(comparable(Domains), Typed, Alike),
    Alike = [_|_],
    put_dict(_{attribute_pairs: [], tests: [], splits: binary, gaps: []}, Settings0, Alone),
    prepared(All, Alone, Singles),
    offers(Singles, Alone, Offers, _),
    findall(N-Gain, ( member(offer(Short, Gain, _), Offers),
                      offer_test(offer(Short, _, _), Alone, Test),
                      test_attributes(Test, [N])
                    ),
            Gains),
    likeliest_pairs(Alike, Gains, Comparable),
    put_dict(attribute_pairs, Alone, Comparable, Paired),
    at_node(Statistics, Paired, Settings),
    prepared(All, Settings, Cases),
    candidates_of(pairs, Cases, Settings, Candidates),
    length(Candidates, Count),
    findall(Gain-Pair, outdoes(Candidates, Count, Gains, Comparable, Settings, Gain, Pair), Found),
    sort(1, @>=, Found, Ranked),
    findall(Pair, limit(12, distinct(Pair, member(_-Pair, Ranked))), Kept),
    intersection(Comparable, Kept, Pairs).

% If there are many pairs, only the attributes that gain most alone are compared.
likeliest_pairs(All, Gains, Pairs) :-
    (   length(All, Count),
        Count > 200
    ->  sort(2, @>=, Gains, Ranked),
        findall(N, limit(20, member(N-_, Ranked)), Ns),
        findall(pair(Kind, A, B), ( member(pair(Kind, A, B), All), subset([A, B], Ns) ), Pairs)
    ;   Pairs = All
    ).

outdoes(Candidates, Count, Gains, Pairs, Settings, Gain, pair(Kind, A, B)) :-
    member(Offer-Whole, Candidates),
    charged(Offer, Count, Whole, Settings, offer(Criterion, Gain, _)),
    test_attributes(Criterion, [A, B]),
    \+ ( member(N, [A, B]), memberchk(N-Alone, Gains), Alone >= Gain ),
    memberchk(pair(Kind, A, B), Pairs).

comparable(Domains, pair(_, A, B)) :-
    arg(A, Domains, DomainA),
    arg(B, Domains, DomainB),
    alike(DomainA, DomainB).
