:- module(pyid3_exact,
          [ shallow_opening/6,          % +Table, +Set, +Depth, +Leaves, +Steps, -Opening
            fewest_mistakes/6           % +Table, +Set, +Depth, +Leaves, -Mistakes, -Opening
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2, numlist/3]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../data/bitset', [union_of/2]).
:- use_module(splits, [ranked_splits/5]).
:- use_module(table, [is_attribute/1]).
:- set_prolog_flag(optimise, true).

/** <module> Exact search for the tree that makes the fewest mistakes

This is dynamic programming over sets of rows, as in DL8.5 and STreeD. The best subtree for a set
does not depend on how the set was reached, so it is found only once. The work grows steeply with
the splits and the depth, so each search has a budget of _steps_, each of which tries one split.

An _opening_ is `open`, or fork(Split, Opening, Opening). A _search_ is
search(Splits, ClassSets, Least, Price, Cache, steps(Left)), where a leaf costs Price mistakes.
*/

%!  shallow_opening(+Table, +Set, +Depth, +Leaves, +Steps, -Opening) is semidet.
%
%   Opening is the best tree for Set of the greatest depth, up to Depth, that about so many Steps
%   allow. It has one split to choose from for each attribute, or each of its three values.

shallow_opening(Table, Set, MostDepth, Leaves, Steps, Opening) :-
    get_dict(columns, Table, Columns),
    findall(Split, ( member(Column, Columns),
                     is_attribute(Column),
                     likely_split(Table, Set, Column, Split)
                   ),
            All),
    Most is floor(sqrt(Steps / 2)),
    findall(Split, limit(Most, member(Split, All)), Splits),
    length(Splits, Count),
    member(Depth, [4, 3, 2]),
    Depth =< min(MostDepth, min(Leaves - 1, Count)),
    Sets is exp(lgamma(Count + 1) - lgamma(Depth) - lgamma(Count - Depth + 2)) * 2 ** (Depth - 1),
    Sets * Count =< Steps + 1,
    !,
    Full is 1 << Depth,
    Limit is 2 * Steps,
    solved(Table, Splits, 0.5, Limit, Set, Depth, Full, _, Opening).

% The best cut of a number that says little alone is a matter of chance, so it is cut in the middle.
likely_split(Table, Set, Column, Split) :-
    (   Column = values(N, Bits, [A, B, C])
    ->  member(Value-Side, [A, B, C]),
        Split = split(group(N, [Value]), Bits, Side)
    ;   ranked_splits(Table, [Column], Set, 1, [Gain-Best]),
        (   Gain < 3,
            Column = chain(Name, Bits, Sets, _)
        ->  functor(Sets, _, Cuts),
            middle_cut(1, Cuts, Set, Sets, Middle),
            arg(Middle, Sets, Side),
            Split = split(cut(Name, Middle), Bits, Side)
        ;   Split = Best
        )
    ).

middle_cut(Low, High, Set, Sets, Middle) :-
    (   Low =:= High
    ->  Middle = Low
    ;   Index is (Low + High) >> 1,
        Next is Index + 1,
        arg(Index, Sets, Lower),
        arg(Next, Sets, Upper),
        (   popcount(Set /\ Lower) + popcount(Set /\ Upper) >= popcount(Set)
        ->  middle_cut(Low, Index, Set, Sets, Middle)
        ;   middle_cut(Next, High, Set, Sets, Middle)
        )
    ).

%!  fewest_mistakes(+Table, +Set, +Depth, +Leaves, -Mistakes:integer, -Opening) is semidet.
%
%   Of all the trees of at most this Depth and so many Leaves whose tests each read one attribute,
%   Opening makes the fewest Mistakes on Set. This fails if they are too many to cover.

fewest_mistakes(Table, Set, Depth, Leaves, Mistakes, Opening) :-
    get_dict(columns, Table, Columns),
    forall(member(values(_, _, Sets), Columns), ( length(Sets, Values), Values =< 12 )),
    findall(Split, limit(20_000, ( member(Column, Columns), every_split(Column, Split) )), Splits),
    length(Splits, Count),
    Count < 20_000,
    foldl(times_parts, Columns, 1, Regions),
    Subsets is min(Regions, (2 * Count) ** max(0, min(Leaves, Depth + 1) - 2)),
    Subsets * Count * max(1, Leaves // 4) =< 400_000,
    solved(Table, Splits, 0.001, 200_000, Set, Depth, Leaves, Cost, Opening),
    Mistakes is floor(Cost).

% The tests of a Column can leave so many different parts of its values.
times_parts(chain(Source-_, _, Sets, _), Product0, Product) :-
    functor(Sets, _, Cuts),
    ( Source = attr(_) -> Product is Product0 * (Cuts + 1) * (Cuts + 2) // 2 ; Product = Product0 ).
times_parts(values(_, _, Sets), Product0, Product) :-
    length(Sets, Values),
    Product is Product0 * ((1 << Values) - 1).

every_split(chain(attr(N)-Way, Bits, Sets, _), split(cut(attr(N)-Way, Index), Bits, Side)) :-
    arg(Index, Sets, Side).
every_split(values(N, Bits, [_|Sets]), split(group(N, Values), Bits, Side)) :-
    some(Sets, [First|Others]),
    pairs_keys_values([First|Others], Values, Each),
    union_of(Each, Side).

some([], []).
some([Item|Items], Some) :-
    some(Items, Rest),
    ( Some = Rest ; Some = [Item|Rest] ).

solved(Table, Splits, Price, Steps, Set, Depth, Leaves, Cost, Opening) :-
    _{classes: Classes, least: Least} :< Table,
    pairs_values(Classes, Sets),
    compound_name_arguments(Choices, splits, Splits),
    findall(Nth-Side, arg(Nth, Choices, split(_, _, Side)), Sides),
    setup_call_cleanup(trie_new(Cache),
                       catch(best(search(Sides, Sets, Least, Price, Cache, steps(Steps)),
                                  Set, Depth, Leaves, Cost-Numbered),
                             out_of_steps, fail),
                       trie_destroy(Cache)),
    with_splits(Numbered, Choices, Opening).

with_splits(open, _, open).
with_splits(fork(Nth, Yes0, No0), Choices, fork(Split, Yes, No)) :-
    arg(Nth, Choices, Split),
    with_splits(Yes0, Choices, Yes),
    with_splits(No0, Choices, No).

% Best is Cost-Opening, with the splits by number. A limit that cannot bind is tightened, so that
% more sets are found in the cache.
best(Search, Set, MostDepth, MostLeaves, Best) :-
    Search = search(Sides, Classes, _, Price, Cache, Steps),
    Depth is min(MostDepth, MostLeaves - 1),
    Leaves is min(MostLeaves, 1 << Depth),
    (   Depth > 0,
        trie_lookup(Cache, key(Set, Depth, Leaves), Known)
    ->  Best = Known
    ;   parts(Classes, Set, Parts, 0, Most),
        Size is popcount(Set),
        AsLeaf is Size - Most + Price,
        (   ( Depth =:= 0 ; AsLeaf =< 2 * Price )
        ->  Best = AsLeaf-open
        ;   length(Sides, Count),
            spend(Steps, Count),
            (   Depth =:= 1
            ->  stumps(Sides, Search, Parts, Size, AsLeaf-open, Best)
            ;   foldl(forked(Search, Set, Depth, Leaves), Sides, AsLeaf-open, Best)
            ),
            trie_insert(Cache, key(Set, Depth, Leaves), Best)
        )
    ).

spend(Steps, Count) :-
    arg(1, Steps, Before),
    Left is Before - Count,
    ( Left < 0 -> throw(out_of_steps) ; nb_setarg(1, Steps, Left) ).

% Parts has Members-Count for each class in Set, and the commonest has Most.
parts([], _, [], Most, Most).
parts([Class|Classes], Set, Parts, Most0, Most) :-
    Members is Set /\ Class,
    Count is popcount(Members),
    ( Count > 0 -> Parts = [Members-Count|Rest] ; Parts = Rest ),
    Most1 is max(Most0, Count),
    parts(Classes, Set, Rest, Most1, Most).

stumps([], _, _, _, Best, Best).
stumps([Nth-Side|Sides], Search, Parts, Size, Best0, Best) :-
    right(Parts, Side, 0, 0, 0, Count, Right),
    Search = search(_, _, Least, Price, _, _),
    Best0 = Bar-_,
    (   Size - Right + 2 * Price < Bar - 1.0e-9,
        min(Count, Size - Count) >= Least
    ->  Cost is Size - Right + 2 * Price,
        stumps(Sides, Search, Parts, Size, Cost-fork(Nth, open, open), Best)
    ;   stumps(Sides, Search, Parts, Size, Best0, Best)
    ).

% Count rows lie on Side, and the two leaves get so many Right.
right([], _, Count, First, Second, Count, Right) :-
    Right is First + Second.
right([Members-Total|Parts], Side, Count0, First0, Second0, Count, Right) :-
    In is popcount(Members /\ Side),
    Count1 is Count0 + In,
    First is max(First0, In),
    Second is max(Second0, Total - In),
    right(Parts, Side, Count1, First, Second, Count, Right).

% The first branch may have any share of the Leaves that both can use.
forked(Search, Set, Depth, Leaves, Nth-Side, Best0, Best) :-
    Search = search(_, _, Least, _, _, Steps),
    Yes is Set /\ Side,
    No is Set xor Yes,
    (   min(popcount(Yes), popcount(No)) >= Least
    ->  Below is Depth - 1,
        Fewest is max(1, Leaves - (1 << Below)),
        Most is min(Leaves - 1, 1 << Below),
        spend(Steps, Most - Fewest),
        numlist(Fewest, Most, Shares),
        foldl(shared(Search, Nth, Yes-No, Below, Leaves), Shares, Best0, Best)
    ;   Best = Best0
    ).

shared(Search, Nth, Yes-No, Depth, Leaves, Share, Best0, Best) :-
    Best0 = Bar-_,
    Search = search(_, _, _, Price, _, _),
    best(Search, Yes, Depth, Share, First-Left),
    (   First + Price < Bar - 1.0e-9,
        Rest is Leaves - Share,
        best(Search, No, Depth, Rest, Second-Right),
        First + Second < Bar - 1.0e-9
    ->  Cost is First + Second,
        Best = Cost-fork(Nth, Left, Right)
    ;   Best = Best0
    ).
