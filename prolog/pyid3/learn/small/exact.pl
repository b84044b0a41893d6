:- module(pyid3_exact,
          [ shallow_opening/6,          % +Table, +Set, +Depth, +Leaves, +Steps, -Opening
            fewest_mistakes/5           % +Table, +Set, +Depth, +Leaves, -Opening
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2, nth1/3, numlist/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../data/bitset', [union_of/2]).
:- use_module(splits, [class_parts/3, ranked_splits/5]).
:- use_module(table, [has_every_cut/1]).
:- set_prolog_flag(optimise, true).

/** <module> Exact search for the tree that makes the fewest mistakes

This is dynamic programming over sets of rows, as in DL8.5 and STreeD. The best subtree for a set
does not depend on how the set was reached, so it is found only once. The work grows steeply with
the splits and the depth, so each search has a budget of _steps_, each of which tries one split.

An _opening_ is a tree as in `plan.pl`, whose weights are left empty. A _search_ is
search(Sides, Table, Least, Price, Cache, steps(Left)), where a leaf costs Price mistakes.
*/

%!  shallow_opening(+Table, +Set, +Depth, +Leaves, +Steps, -Opening) is semidet.
%
%   Opening is the best tree for Set of the greatest depth, up to Depth, that about so many Steps
%   allow. It has one split to choose from for each attribute, or each of its three values.

shallow_opening(Table, Set, MostDepth, Leaves, Steps, Opening) :-
    Most is floor(sqrt(Steps / 2)),
    findall(Split, limit(Most, likely_split(Table, Set, Split)), Splits),
    length(Splits, Count),
    member(Depth, [4, 3, 2]),
    Depth =< min(MostDepth, min(Leaves - 1, Count)),
    Sets is exp(lgamma(Count + 1) - lgamma(Depth) - lgamma(Count - Depth + 2)) * 2 ** (Depth - 1),
    Sets * Count =< Steps + 1,
    !,
    Full is 1 << Depth,
    Limit is 2 * Steps,
    solved(Table, Splits, 0.5, Limit, Set, Depth, Full, Opening).

% The best cut of a number that says little alone is a matter of chance, so it is cut in the middle.
likely_split(Table, Set, Split) :-
    member(Column, Table.columns),
    arg(1, Column, attr(N)),
    (   Column = values(_, Bits, [A, B, C])
    ->  member(Value-Side, [A, B, C]),
        Split = split(attr(N), group([Value]), Bits, Side)
    ;   ranked_splits(Table, [Column], Set, 1, [Gain-Best]),
        (   Gain < 3,
            Column = chain(_, Way, Bits, Sets, _)
        ->  once(middle_cut(Set, Sets, Index, Side)),
            Split = split(attr(N), cut(Way, Index), Bits, Side)
        ;   Split = Best
        )
    ).

middle_cut(Set, Sets, Index, Side) :-
    arg(Index, Sets, Side),
    Next is Index + 1,
    \+ ( arg(Next, Sets, Upper), popcount(Set /\ Side) + popcount(Set /\ Upper) < popcount(Set) ).

%!  fewest_mistakes(+Table, +Set, +Depth, +Leaves, -Opening) is semidet.
%
%   Of all the trees of at most this Depth and so many Leaves whose tests each read one attribute,
%   Opening makes the fewest mistakes on Set. This fails if they are too many to cover.

fewest_mistakes(Table, Set, Depth, Leaves, Opening) :-
    has_every_cut(Table),
    Columns = Table.columns,
    forall(member(values(_, _, Sets), Columns), ( length(Sets, Values), Values =< 12 )),
    findall(Split, limit(20_000, ( member(Column, Columns), every_split(Column, Split) )), Splits),
    length(Splits, Count),
    Count < 20_000,
    foldl(times_parts, Columns, 1, Regions),
    Subsets is min(Regions, (2 * Count) ** max(0, min(Leaves, Depth + 1) - 2)),
    Subsets * Count * max(1, Leaves // 4) =< 400_000,
    solved(Table, Splits, 0.001, 200_000, Set, Depth, Leaves, Opening).

% The tests of a Column can leave so many different parts of its values.
times_parts(chain(Source, _, _, Sets, _), Product0, Product) :-
    functor(Sets, _, Cuts),
    ( Source = attr(_) -> Product is Product0 * (Cuts + 1) * (Cuts + 2) // 2 ; Product = Product0 ).
times_parts(values(_, _, Sets), Product0, Product) :-
    length(Sets, Values),
    Product is Product0 * ((1 << Values) - 1).

every_split(chain(attr(N), Way, Bits, Sets, _), split(attr(N), cut(Way, Index), Bits, Side)) :-
    arg(Index, Sets, Side).
every_split(values(Source, Bits, [_|Sets]), split(Source, group(Values), Bits, Side)) :-
    some(Sets, [First|Others]),
    pairs_keys_values([First|Others], Values, Each),
    union_of(Each, Side).

some([], []).
some([Item|Items], Some) :-
    some(Items, Rest),
    ( Some = Rest ; Some = [Item|Rest] ).

% The cache holds the splits by number, which is much less to copy.
solved(Table, Splits, Price, Steps, Set, Depth, Leaves, Opening) :-
    findall(Nth-Side, nth1(Nth, Splits, split(_, _, _, Side)), Sides),
    Search = search(Sides, Table, Table.least, Price, Cache, steps(Steps)),
    setup_call_cleanup(trie_new(Cache),
                       catch(best(Search, Set, Depth, Leaves, _-Numbered), out_of_steps, fail),
                       trie_destroy(Cache)),
    mapsubterms(numbered_split(Splits), Numbered, Opening).

numbered_split(Splits, Nth, Split) :-
    integer(Nth),
    nth1(Nth, Splits, Split).

% Best is Cost-Opening. A limit that cannot bind is tightened, so that more sets are in the cache.
best(Search, Set, MostDepth, MostLeaves, Best) :-
    Search = search(Sides, Table, _, Price, Cache, Steps),
    Depth is min(MostDepth, MostLeaves - 1),
    Leaves is min(MostLeaves, 1 << Depth),
    (   Depth > 0,
        trie_lookup(Cache, key(Set, Depth, Leaves), Known)
    ->  Best = Known
    ;   class_parts(Table, Set, Parts),
        right(Parts, 0, 0, 0, 0, _, Right),     % an empty Side leaves one leaf
        Size is popcount(Set),
        AsLeaf is Size - Right + Price,
        (   ( Depth =:= 0 ; AsLeaf =< 2 * Price )
        ->  Best = AsLeaf-tip([])
        ;   length(Sides, Count),
            spend(Steps, Count),
            (   Depth =:= 1
            ->  stumps(Sides, Search, Parts, Size, AsLeaf-tip([]), Best)
            ;   foldl(forked(Search, Set, Depth, Leaves), Sides, AsLeaf-tip([]), Best)
            ),
            trie_insert(Cache, key(Set, Depth, Leaves), Best)
        )
    ).

spend(Steps, Count) :-
    arg(1, Steps, Before),
    Left is Before - Count,
    ( Left < 0 -> throw(out_of_steps) ; nb_setarg(1, Steps, Left) ).

stumps([], _, _, _, Best, Best).
stumps([Nth-Side|Sides], Search, Parts, Size, Best0, Best) :-
    right(Parts, Side, 0, 0, 0, Count, Right),
    Search = search(_, _, Least, Price, _, _),
    Best0 = Bar-_,
    (   Size - Right + 2 * Price < Bar - 1.0e-9,
        min(Count, Size - Count) >= Least
    ->  Cost is Size - Right + 2 * Price,
        stumps(Sides, Search, Parts, Size, Cost-node([], Nth, [tip([]), tip([])]), Best)
    ;   stumps(Sides, Search, Parts, Size, Best0, Best)
    ).

% Count rows lie on Side, and the two leaves get so many Right.
right([], _, Count, First, Second, Count, Right) :-
    Right is First + Second.
right([part(_, Members, Total)|Parts], Side, Count0, First0, Second0, Count, Right) :-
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
        Best = Cost-node([], Nth, [Left, Right])
    ;   Best = Best0
    ).
