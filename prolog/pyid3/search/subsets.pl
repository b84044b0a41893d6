:- module(pyid3_subsets,
          [ values_offer/5,             % +N, +Bins, +Unknown, +Settings, -Offer
            offer_test/3                % +Offer, +Settings, -Test
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [ append/3, last/2, member/2, nth1/3, nth1/4, numlist/3, reverse/2,
                                same_length/2 ]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/2, ord_union/3]).
:- use_module(library(pairs), [ group_pairs_by_key/2, map_list_to_pairs/3, pairs_keys/2,
                                pairs_values/2 ]).
:- use_module('../core/findbest', [findbest/6]).
:- use_module('../criteria/test', [values_key/2]).
:- use_module('../target/objective').
:- use_module('../target/weights', [ add_n_log_n/3, at_least/2, class_weight/3, majority/3,
                                     total_weight/2 ]).
:- use_module(attribute, [declared_values/3, split_style/3, threshold_criterion/5]).
:- set_prolog_flag(optimise, true).

/** <module> Grouping the values of a nominal attribute

A value is known here by its _code_, which is its position among the declared ones. _Bins_ has
Code-Statistics for the values that occur at a node, in that order.
*/

%!  values_offer(+N, +Bins:list(pair), +Unknown:number, +Settings, -Offer) is semidet.
%
%   Offer has a branch for each value of attribute N. It groups them if they are ordered, or if
%   Settings asks for that.

values_offer(N, Bins, Unknown, Settings, Offer) :-
    split_style(N, Settings, Style),
    declared(N, Settings, _, Levels),
    (   Style == ordered
    ->  ordered_offer(N, Levels, Bins, Unknown, Settings, Offer)
    ;   (   Style == group
        ;   Style == subsets,           % whose bands are made of class weights
            get_dict(loss, Settings, _),
            very_many(Levels)
        )
    ->  group_offer(N, Bins, Unknown, Settings, Offer)
    ;   Style == subsets,
        Levels > 2
    ->  subsets_offer(N, Levels, Bins, Unknown, Settings, Offer)
    ;   get_dict(min_cases, Settings, Minimum),
        pairs_values(Bins, Branches),
        enough_cases(Branches, Minimum),
        scored(each_value(N), Branches, Unknown, Settings, Offer)
    ).

%!  offer_test(+Offer, +Settings, -Test) is det.
%
%   Test is that of Offer, written out. Most offers lose, so they may give their tests in
%   short forms.

offer_test(offer(Short, _, _), Settings, Test) :-
    (   Short = unknowns_to(Number, Inner)
    ->  offer_test(offer(Inner, _, _), Settings, Bare),
        Test = unknowns_to(Number, Bare)
    ;   Short = cut_between(N, Low, High)
    ->  threshold_criterion(N, Low, High, Settings, Test)
    ;   Short = each_value(N)
    ->  declared_values(N, Settings, Values),
        Test = switch(attr(N), Values)
    ;   Short = groups(N, CodeSets)
    ->  grouped_test(N, CodeSets, Settings, Test)
    ;   Test = Short
    ).

% Test has a branch for each of CodeSets, and a last one for the values that they leave out.
% If there are very many values, those are left to count as unknown.
grouped_test(N, CodeSets, Settings, switch(attr(N), Keys)) :-
    declared(N, Settings, Declared, Count),
    (   \+ very_many(Count),
        numlist(1, Count, All),
        ord_union(CodeSets, Chosen),
        ord_subtract(All, Chosen, [Code|Codes])
    ->  append(CodeSets, [[Code|Codes]], Groups)
    ;   Groups = CodeSets
    ),
    maplist(block_key(Declared), Groups, Keys).

% So many values are too many to merge one pair at a time.
very_many(Values) :-
    Values > 64.

declared(N, Settings, Declared, Count) :-
    get_dict(domains, Settings, Domains),
    arg(N, Domains, nominal(Declared)),
    compound_name_arity(Declared, _, Count).

block_key(Declared, Codes, Key) :-
    findall(Value, ( member(Code, Codes), arg(Code, Declared, Value) ), Values),
    values_key(Values, Key).

together(Bins, Together) :-
    pairs_values(Bins, Branches),
    sum_statistics(Branches, Together).

% Ordered values are cut half way between two that have cases. Every declared value is on one side,
% so a value that training never saw still goes with its neighbours.
ordered_offer(N, Levels, Bins, Unknown, Settings, offer(groups(N, [Lower, Upper]), Gain, Split)) :-
    _{min_cases: Minimum, objective: Objective, margin: Margin} :< Settings,
    findbest(( append(Front, Back, Bins),
               last(Front, Low-_),
               Back = [High-_|_],
               maplist(together, [Front, Back], Sides),
               enough_cases(Sides, Minimum),
               Middle is (Low + High) // 2,
               scored(Middle, Sides, Unknown, Settings, Offer),
               strength(Objective, Offer, Strength)
             ),
             Offer, Strength, offer(Count, Gain, Split), _, [margin(Margin)]),
    numlist(1, Levels, Codes),
    length(Lower, Count),
    append(Lower, Upper, Codes).

/* Subsets, by the greedy search of C4.5 release 8

Start with a block for each value, and keep merging the two blocks whose union helps most. A block
is block(Codes, Weights, Size, Impurity, SizeLog). The last two make a merger quick to rate.
*/

subsets_offer(N, Levels, Bins, Unknown, Settings, offer(groups(N, CodeSets), Gain, Split)) :-
    _{objective: Objective, min_cases: Minimum} :< Settings,
    together(Bins, Together),
    statistics_weight(Together, Known),
    Known >= 0.001,
    Objective = objective(Measure, _, _),
    statistics_impurity(Measure, Together, Before),
    scoring_weight(Known, Unknown, Settings, Whole),
    Unseen is Whole - Known,
    Node = node(Objective, Before, Unseen, Whole),
    ( very_many(Levels) -> bands(Bins, Together, Groups) ; maplist(alone, Bins, Groups) ),
    maplist(block(Measure), Groups, Singles),
    exclude(negligible, Singles, Present),
    merge_pure(Present, Measure, Start),
    ( same_length(Start, Present) -> sums(Singles, Sums0) ; sums(Start, Sums0) ),
    rating(Sums0, Node, Rating0),
    Rating0 = rating(Gain0, _, _),
    Floor is Gain0 / 2,
    merge_greedily(Start, Rating0, search(Node, Minimum, Floor), Blocks, rating(Fall, Split, _)),
    Fall > 1.0e-9,
    Split > 0.001,
    include(heavy(Minimum), Blocks, [_, _|_]),
    sums(Blocks, Sums),
    rating(Sums, Node, rating(Gain, _, _)),
    maplist(arg(1), Blocks, CodeSets).

alone(Code-Weights, [Code]-Weights).

block(Measure, Codes-Weights, block(Codes, Weights, Size, Impurity, SizeLog)) :-
    statistics_weight(Weights, Size),
    statistics_impurity(Measure, Weights, Impurity),
    add_n_log_n(Size, 0, SizeLog).

union(block(CodesA, WeightsA, _, _, _), block(CodesB, WeightsB, _, _, _), Measure, Block) :-
    ord_union(CodesA, CodesB, Codes),
    add_statistics(WeightsA, WeightsB, Weights),
    block(Measure, Codes-Weights, Block).

negligible(block(_, _, Size, _, _)) :-
    Size =< 0.5.

heavy(Minimum, block(_, _, Size, _, _)) :-
    at_least(Size, Minimum).

% Blocks that hold the same single class are merged at once.
merge_pure([], _, []).
merge_pure([Block0|Later0], Measure, [Block|Blocks]) :-
    (   pure(Block0, Class)
    ->  absorb(Later0, Class, Measure, Block0, Block, Later)
    ;   Block = Block0,
        Later = Later0
    ),
    merge_pure(Later, Measure, Blocks).

pure(block(_, Weights, Size, _, _), Class) :-
    member(First-Weight, Weights),
    Weight >= 0.1,
    !,
    Size - Weight =< 0.1,
    Class = First.

absorb([], _, _, Block, Block, []).
absorb([Next|Later0], Class, Measure, Block0, Block, Later) :-
    (   pure(Next, Class)
    ->  union(Block0, Next, Measure, Block1),
        last_to_front(Later0, Later1),
        absorb(Later1, Class, Measure, Block1, Block, Later)
    ;   Later = [Next|Rest],
        absorb(Later0, Class, Measure, Block0, Block, Rest)
    ).

% The last block fills the place of one that is merged away.
last_to_front(Blocks, Moved) :-
    ( append(Front, [Last], Blocks) -> Moved = [Last|Front] ; Moved = [] ).

merge_greedily(Blocks0, Rating0, Search, Blocks, Rating) :-
    (   Blocks0 = [_, _, _|_],
        best_merger(Blocks0, Rating0, Search, Blocks1, Rating1)
    ->  merge_greedily(Blocks1, Rating1, Search, Blocks, Rating)
    ;   Blocks = Blocks0,
        Rating = Rating0
    ).

% Merging never raises plain gain, so other scores than the ratio go on down to two blocks.
best_merger(Blocks, rating(_, _, Current), search(Node, Minimum, Floor), Fewer, Rating) :-
    Node = node(objective(Measure, Rule, _), _, _, _),
    include(heavy(Minimum), Blocks, Heavy),
    mergeable(Blocks, Heavy, Numbered),
    sums(Blocks, Sums),
    findall(I-J-Each, ( append(_, [I-A|Later], Numbered),
                        member(J-B, Later),
                        merged_rating(A, B, Sums, Node, Each)
                      ),
            [First|Others]),
    (   Rule == ratio,
        Heavy = [_, _|_]
    ->  foldl(better_merger(Floor), [First|Others], none-rating(-0.001, _, 0), Pair-Rating),
        Rating = rating(_, _, Worth),
        Worth >= Current + 1.0e-5
    ;   foldl(better_merger(Floor), Others, First, Pair-Rating)
    ),
    merge_at(Pair, Measure, Blocks, Fewer).

% With few Heavy blocks, the heaviest must not swallow the rest.
mergeable(Blocks, Heavy, Numbered) :-
    findall(I-Block, nth1(I, Blocks, Block), All),
    (   Heavy = [_, _, _|_]
    ->  Numbered = All
    ;   findall(I-Size, member(I-block(_, _, Size, _, _), All), Sizes),
        majority(Sizes, Heaviest, _),
        nth1(Heaviest, All, _, Numbered)
    ).

better_merger(Floor, Merger, Best0, Best) :-
    Merger = _-rating(Gain, _, Worth),
    Best0 = _-rating(BestGain, _, BestWorth),
    (   ( Worth >= BestWorth - 1.0e-9 ; Gain >= Floor, BestGain < Floor )
    ->  Best = Merger
    ;   Best = Best0
    ).

merge_at(I-J, Measure, Blocks0, Blocks) :-
    Skipped is J - 1,
    length(Front0, Skipped),
    append(Front0, [B|Back0], Blocks0),
    nth1(I, Front0, A, Others),
    union(A, B, Measure, Union),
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

merged_rating(block(_, WeightsA, SizeA, ImpurityA, LogA),
              block(_, WeightsB, SizeB, ImpurityB, LogB),
              sums(I0, S, L0, N0), Node, Rating) :-
    Node = node(objective(Measure, _, _), _, _, _),
    add_statistics(WeightsA, WeightsB, Weights),
    statistics_impurity(Measure, Weights, Impurity),
    Size is SizeA + SizeB,
    I is I0 - ImpurityA - ImpurityB + Impurity,
    L is L0 - LogA - LogB + Size * log(Size),
    N is N0 + 1 - min(1, floor(SizeA + 1.0e-6)) - min(1, floor(SizeB + 1.0e-6)),
    rating(sums(I, S, L, N), Node, Rating).

rating(sums(After, Size, SizeLogs, Solid), node(Objective, Before, Unseen, Whole),
       rating(Gain, Split, Worth)) :-
    ( Solid < 2 -> Gain = -0.001 ; Gain is max(0.0, (Before - After) / Whole) ),
    add_n_log_n(Unseen, SizeLogs, Parts),
    Total is Size + Unseen,
    add_n_log_n(Total, 0, All),
    Split is (All - Parts) / log(2) / Whole,
    (   Objective = objective(_, ratio, _),
        ( Gain < 0 ; Split =< 0.001 )
    ->  Worth = -0.001
    ;   merit(Objective, offer(_, Gain, Split), Worth)
    ).

% Merging takes time as the cube of the blocks, so very many values start in about twelve Bands of
% one size. The values are put in order of the class whose share they most exceed, and then of the
% excess. With two classes, the best division in two is known to keep to this order.
bands(Bins, Together, Bands) :-
    maplist(by_weights, Bins, Keyed),
    keysort(Keyed, ByWeights),
    group_pairs_by_key(ByWeights, Alike),
    total_weight(Together, Total),
    maplist(leaning(Together, Total), Alike, Leanings),
    keysort(Leanings, InOrder),
    Room is Total / 12,
    filled(InOrder, Room, Bands).

% The weights become floats so that 1 and 1.0 are the same key.
by_weights(Code-Weights, Floats-Code) :-
    maplist(times(1.0), Weights, Floats).

leaning(Together, Total, Weights-Codes, Class-Excess-(Codes-Sum)) :-
    total_weight(Weights, Size),
    maplist(excess(Together, Total, Size), Weights, Excesses),
    majority(Excesses, Class, Excess),
    length(Codes, Count),
    maplist(times(Count), Weights, Sum).

excess(Together, Total, Size, Class-Weight, Class-Excess) :-
    class_weight(Together, Class, Usual),
    Excess is 1 + Weight / Size - Usual / Total.

times(Count, Class-Weight, Class-Product) :-
    Product is Count * Weight.

filled([], _, []).
filled([Leaning|Leanings], Room, [Codes-Weights|Bands]) :-
    Leaning = Class-_-_,
    band([Leaning|Leanings], Class, Room, Members, Later),
    pairs_keys(Members, CodeSets),
    ord_union(CodeSets, Codes),
    together(Members, Weights),
    filled(Later, Room, Bands).

band(Leanings, Class, Room, Members, Later) :-
    (   Room > 0,
        Leanings = [Class-_-(Codes-Weights)|Others]
    ->  total_weight(Weights, Size),
        Left is Room - Size,
        Members = [Codes-Weights|More],
        band(Others, Class, Left, More, Later)
    ;   Members = [],
        Later = Leanings
    ).

/* One group against the rest */

% A longer list would be too hard to read.
most_in_group(12).

% Asks whether attribute N is one value, or one of a few. A group pays the bits that name it.
% It must earn them from the cases as they are, since costs would magnify the luck of a few.
group_offer(N, Bins, Unknown, Settings, offer(Test, Gain, Split)) :-
    _{objective: objective(Own, _, _), min_cases: Minimum} :< Settings,
    ( Own = staked(_, Measure) -> true ; Measure = Own ),
    together(Bins, Together),
    statistics_weight(Together, Known),
    length(Bins, Count),
    ( is_charged(Settings) -> Charge = 1 ; Charge = 0 ),
    Rating = rating(Measure, Together, Known, Minimum, Count, Charge),
    groups(Bins, Count, Together, Groups),
    foldl(better_group(Rating), Groups, none, best(Left, Bits, Codes-Inside)),
    ( Bits > 0 -> statistics_impurity(Measure, Together, Before), Left < Before ; true ),
    subtract_statistics(Together, Inside, Outside),
    declared(N, Settings, Declared, _),
    sort(Codes, InOrder),
    block_key(Declared, InOrder, Key),
    ( is_list(Key) -> Test = in(attr(N), Key) ; Test = eq(attr(N), Key) ),
    scored(Test, [Inside, Outside], Unknown, Settings, offer(_, Fall, Split)),
    scoring_weight(Known, Unknown, Settings, Whole),
    Gain is Fall - Bits / Whole,
    ( Bits > 0 -> \+ at_least(0, Gain) ; true ).

% With two classes, or numbers, the best group is known to come first or last in order of the mean.
% With more classes, the values are put in order of the commonest, and each is also tried alone.
groups(Bins, Count, Together, Groups) :-
    (   Bins = [Code-Weights, _]
    ->  Groups = [[Code]-Weights]
    ;   Count =< 3
    ->  maplist(alone, Bins, Groups)
    ;   ( Together = [_, _, _|_] -> maplist(alone, Bins, Singles) ; Singles = [] ),
        map_list_to_pairs(mean(Together), Bins, Keyed),
        keysort(Keyed, Sorted),
        pairs_values(Sorted, Rising),
        reverse(Rising, Falling),
        most_in_group(Most),
        Longest is min(Most, Count // 2),
        foldl(leading_groups(Longest, []-[]), [Rising, Falling], Leading, []),
        append(Singles, Leading, Groups)
    ).

% One further case of the usual sort keeps a rare value away from the ends.
mean([Pair|Pairs], _-Weights, Share) :-
    majority([Pair|Pairs], Class, Weight),
    total_weight([Pair|Pairs], Total),
    class_weight(Weights, Class, Own),
    total_weight(Weights, Size),
    Share is round(1.0e9 * (Own + Weight / Total) / (Size + 1)).
mean(moments(Weight, Exposure, Sum, _, _), _-moments(_, OwnExposure, Own, _, _), Mean) :-
    Mean is (Own + Sum / float(Weight)) / (OwnExposure + Exposure / float(Weight)).

leading_groups(Left, Codes-Sum0, [Code-Weights|Bins]) -->
    { add_statistics(Sum0, Weights, Sum), Fewer is Left - 1 },
    [[Code|Codes]-Sum],
    ( { Fewer > 0 } -> leading_groups(Fewer, [Code|Codes]-Sum, Bins) ; [] ).

better_group(rating(Measure, Together, Known, Minimum, Count, Charge), Group, Best0, Best) :-
    Group = Codes-Inside,
    statistics_weight(Inside, Size),
    (   min(Size, Known - Size) > Minimum - 1.0e-6,
        subtract_statistics(Together, Inside, Outside),
        statistics_impurity(Measure, Inside, Own),
        statistics_impurity(Measure, Outside, Other),
        length(Codes, Chosen),
        Ways is lgamma(Count + 1) - lgamma(Chosen + 1) - lgamma(Count - Chosen + 1),
        Bits is Charge * min(Count - 2, Ways / log(2)),
        Left is Own + Other + Bits,
        \+ ( Best0 = best(Least, _, _), Left > Least - 1.0e-6 )
    ->  Best = best(Left, Bits, Group)
    ;   Best = Best0
    ).
