:- module(pyid3_subsets,
          [ multiway_offer/5            % +N, +Branches, +Unknown, +Settings, -Offer
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, member/2, nth1/4, same_length/2]).
:- use_module(library(ordsets), [ord_union/3]).
:- use_module('../criteria/test', [values_key/2]).
:- use_module('../impurity', [add_n_log_n/3]).
:- use_module('../objective/score').
:- use_module('../weights', [add_weights/3, at_least/2, majority/3, total_weight/2]).
:- use_module(ordered, [ordered_offer/5, split_style/3]).
:- set_prolog_flag(optimise, true).

/** <module> Grouping the values of a nominal attribute into subsets

This is the greedy search of C4.5 release 8: start with a block for each value,
and keep merging the two blocks whose union helps most.

A block is block(Codes, Weights, Size, Impurity, SizeLog). Codes are positions
among the declared values, and the last two save recomputing.
*/

%!  multiway_offer(+N, +Branches:list, +Unknown:number, +Settings, -Offer) is semidet.
%
%   Offer is a switch on attribute N, whose declared values have the class
%   weights in Branches. It groups them if they are ordered, or if Settings asks
%   for subsets.

multiway_offer(N, Branches, Unknown, Settings, Offer) :-
    _{domains: Domains, min_cases: Minimum} :< Settings,
    arg(N, Domains, nominal(Declared)),
    split_style(N, Settings, Style),
    (   Style == ordered
    ->  ordered_offer(N, Branches, Unknown, Settings, Offer)
    ;   Style == subsets,
        Branches = [_, _, _|_]
    ->  best_blocks(Branches, Unknown, Settings, Blocks, Gain, Split),
        maplist(block_key(Declared), Blocks, Keys),
        Offer = offer(switch(attr(N), Keys), Gain, Split)
    ;   enough_cases(Branches, Minimum),
        compound_name_arguments(Declared, _, Values),
        scored(switch(attr(N), Values), Branches, Unknown, Settings, Offer)
    ).

block_key(Declared, Codes, Key) :-
    maplist(value_at(Declared), Codes, Values),
    values_key(Values, Key).

value_at(Declared, Code, Value) :-
    arg(Code, Declared, Value).

best_blocks(Branches, Unknown, Settings, CodeSets, Gain, Split) :-
    _{score: Score, min_cases: Minimum} :< Settings,
    foldl(add_weights, Branches, [], Together),
    total_weight(Together, Known),
    Known >= 0.001,
    score_impurity(Score, Together, Before),
    scoring_weight(Known, Unknown, Settings, Whole),
    Unseen is Whole - Known,
    Node = node(Score, Before, Unseen, Whole),
    single_blocks(Branches, 1, Score, Singles),
    partition(negligible, Singles, Aside, Present),
    merge_pure(Present, Score, Start),
    (   same_length(Start, Present)
    ->  rating(Singles, Node, Rating0)
    ;   rating(Start, Node, Rating0)
    ),
    Rating0 = rating(Gain0, _, _),
    Floor is Gain0 / 2,
    merge_greedily(Start, Rating0, search(Node, Minimum, Floor), Blocks, Rating),
    Rating = rating(CurrentGain, Split, _),
    CurrentGain > 1.0e-9,
    Split > 0.001,
    heavy_count(Blocks, Minimum, Heavy),
    Heavy >= 2,
    rating(Blocks, Node, rating(Gain, _, _)),
    code_sets(Blocks, Aside, CodeSets).

single_blocks([], _, _, []).
single_blocks([Weights|Branches], Code, Score, [Block|Blocks]) :-
    block([Code], Weights, Score, Block),
    Next is Code + 1,
    single_blocks(Branches, Next, Score, Blocks).

block(Codes, Weights, Score, block(Codes, Weights, Size, Impurity, SizeLog)) :-
    total_weight(Weights, Size),
    score_impurity(Score, Weights, Impurity),
    add_n_log_n(Size, 0, SizeLog).

union(block(CodesA, WeightsA, _, _, _), block(CodesB, WeightsB, _, _, _), Score, Block) :-
    ord_union(CodesA, CodesB, Codes),
    add_weights(WeightsA, WeightsB, Weights),
    block(Codes, Weights, Score, Block).

negligible(block(_, _, Size, _, _)) :-
    Size =< 0.5.

heavy(Minimum, block(_, _, Size, _, _)) :-
    at_least(Size, Minimum).

heavy_count(Blocks, Minimum, Count) :-
    include(heavy(Minimum), Blocks, Heavy),
    length(Heavy, Count).

% The values set aside make one last branch.
code_sets(Blocks, Aside, CodeSets) :-
    maplist(arg(1), Blocks, Chosen),
    findall(Code, member(block([Code], _, _, _, _), Aside), Rest),
    (   Rest == []
    ->  CodeSets = Chosen
    ;   append(Chosen, [Rest], CodeSets)
    ).

% Blocks that hold the same single class are merged at once.
merge_pure([], _, []).
merge_pure([Block0|Later0], Score, [Block|Blocks]) :-
    (   pure(Block0, Class)
    ->  absorb(Later0, Class, Score, Block0, Block, Later)
    ;   Block = Block0,
        Later = Later0
    ),
    merge_pure(Later, Score, Blocks).

pure(block(_, Weights, Size, _, _), Class) :-
    member(First-Weight, Weights),
    Weight >= 0.1,
    !,
    Size - Weight =< 0.1,
    Class = First.

absorb([], _, _, Block, Block, []).
absorb([Next|Later0], Class, Score, Block0, Block, Later) :-
    (   pure(Next, Class)
    ->  union(Block0, Next, Score, Block1),
        last_to_front(Later0, Later1),
        absorb(Later1, Class, Score, Block1, Block, Later)
    ;   Later = [Next|Rest],
        absorb(Later0, Class, Score, Block0, Block, Rest)
    ).

% The last block fills the place of one that is merged away.
last_to_front(Blocks, Moved) :-
    (   append(Front, [Last], Blocks)
    ->  Moved = [Last|Front]
    ;   Moved = []
    ).

merge_greedily(Blocks0, Rating0, Search, Blocks, Rating) :-
    Search = search(Node, Minimum, Floor),
    Node = node(Score, _, _, _),
    (   Blocks0 = [_, _, _|_],
        heavy_count(Blocks0, Minimum, Heavy),
        must_merge(Score, Heavy, Must),
        mergeable(Blocks0, Heavy, Numbered),
        sums(Blocks0, Sums),
        best_pair(Numbered, trial(Node, Sums, Floor, Must), none, pair(I, J, Rating1)),
        (   Must == true
        ;   improves(Rating1, Rating0)
        )
    ->  merge_at(I, J, Score, Blocks0, Blocks1),
        merge_greedily(Blocks1, Rating1, Search, Blocks, Rating)
    ;   Blocks = Blocks0,
        Rating = Rating0
    ).

% Merging never raises plain gain, so other scores go on down to two blocks.
must_merge(Score, Heavy, Must) :-
    (   Score == gain_ratio,
        Heavy >= 2
    ->  Must = false
    ;   Must = true
    ).

improves(rating(_, _, Worth), rating(_, _, Current)) :-
    Worth >= Current + 1.0e-5.

% With few heavy blocks, the heaviest must not swallow the rest.
mergeable(Blocks, Heavy, Numbered) :-
    numbered(Blocks, 1, All),
    (   Heavy < 3
    ->  maplist(numbered_size, All, Sizes),
        majority(Sizes, Heaviest, _),
        nth1(Heaviest, All, _, Numbered)
    ;   Numbered = All
    ).

numbered([], _, []).
numbered([Block|Blocks], I, [I-Block|Numbered]) :-
    Next is I + 1,
    numbered(Blocks, Next, Numbered).

numbered_size(I-block(_, _, Size, _, _), I-Size).

best_pair([], _, Best, Best).
best_pair([First|Later], Trial, Best0, Best) :-
    try_pairs(Later, First, Trial, Best0, Best1),
    best_pair(Later, Trial, Best1, Best).

try_pairs([], _, _, Best, Best).
try_pairs([J-B|Later], I-A, Trial, Best0, Best) :-
    Trial = trial(Node, Sums, Floor, Must),
    merged_rating(A, B, Sums, Node, Rating),
    (   displaces(Best0, Rating, Floor, Must)
    ->  try_pairs(Later, I-A, Trial, pair(I, J, Rating), Best)
    ;   try_pairs(Later, I-A, Trial, Best0, Best)
    ).

displaces(none, Rating, Floor, Must) :-
    (   Must == true
    ->  true
    ;   displaces(pair(_, _, rating(-0.001, _, 0)), Rating, Floor, Must)
    ).
displaces(pair(_, _, rating(BestGain, _, BestWorth)), rating(Gain, _, Worth), Floor, _) :-
    (   Worth >= BestWorth - 1.0e-9
    ->  true
    ;   Gain >= Floor,
        BestGain < Floor
    ).

merge_at(I, J, Score, Blocks0, Blocks) :-
    Skipped is J - 1,
    length(Front0, Skipped),
    append(Front0, [B|Back0], Blocks0),
    nth1(I, Front0, A, Others),
    union(A, B, Score, Union),
    nth1(I, Front, Union, Others),
    last_to_front(Back0, Back),
    append(Front, Back, Blocks).

% sums(Impurity, Size, SizeLog, Solid), Solid counting blocks of a whole case.
sums(Blocks, Sums) :-
    foldl(add_block, Blocks, sums(0, 0, 0, 0), Sums).

add_block(block(_, _, Size, Impurity, SizeLog), sums(I0, S0, L0, N0), sums(I, S, L, N)) :-
    I is I0 + Impurity,
    S is S0 + Size,
    L is L0 + SizeLog,
    N is N0 + min(1, floor(Size + 1.0e-6)).

rating(Blocks, Node, Rating) :-
    sums(Blocks, Sums),
    sums_rating(Sums, Node, Rating).

merged_rating(block(_, WeightsA, SizeA, ImpurityA, LogA),
              block(_, WeightsB, SizeB, ImpurityB, LogB),
              sums(I0, S, L0, N0), Node, Rating) :-
    arg(1, Node, Score),
    add_weights(WeightsA, WeightsB, Weights),
    score_impurity(Score, Weights, Impurity),
    Size is SizeA + SizeB,
    I is I0 - ImpurityA - ImpurityB + Impurity,
    L is L0 - LogA - LogB + Size * log(Size),
    N is N0 + 1 - min(1, floor(SizeA + 1.0e-6)) - min(1, floor(SizeB + 1.0e-6)),
    sums_rating(sums(I, S, L, N), Node, Rating).

sums_rating(sums(After, Size, SizeLogs, Solid), node(Score, Before, Unseen, Whole),
            rating(Gain, Split, Worth)) :-
    (   Solid < 2
    ->  Gain = -0.001
    ;   Gain is max(0.0, (Before - After) / Whole)
    ),
    add_n_log_n(Unseen, SizeLogs, Parts),
    Total is Size + Unseen,
    add_n_log_n(Total, 0, All),
    Split is (All - Parts) / log(2) / Whole,
    (   Score == gain_ratio,
        ( Gain < 0 ; Split =< 0.001 )
    ->  Worth = -0.001
    ;   merit(Score, offer(_, Gain, Split), Worth)
    ).
