:- module(pyid3_splits,
          [ ranked_splits/4,            % +Board, +Columns, +Set, -Splits
            parted/4                    % +Split, +Set, -Yes, -No
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, member/2, subtract/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module('../../criteria/test', [values_key/2]).
:- use_module('../../search/thresholds', [declared_values/3]).
:- use_module('../../target/impurity', [impurity/3]).
:- use_module('../../target/weights', [total_weight/2]).
:- use_module('../finish', [in_right_order/3]).
:- set_prolog_flag(optimise, true).

/** <module> The best yes/no test that each column of the board has for a set of rows

A _split_ is split(Test, Side), where Side is the set of all the rows that take the first
branch. For the search, a row with an unknown outcome goes the way that most rows go.
*/

%!  parted(+Split, +Set:integer, -Yes:integer, -No:integer) is det.

parted(split(_, Side), Set, Yes, No) :-
    Yes is Set /\ Side,
    No is Set xor Yes.

%!  ranked_splits(+Board, +Columns:list, +Set:integer, -Splits:list(pair)) is det.
%
%   Splits has Gain-Split for each of the Columns that can part Set, the best first. Gain
%   is the fall in the board's `measure` of impurity over all the rows, less its `charge`
%   for each bit that it took to choose the test.

ranked_splits(Board, Columns, Set, Splits) :-
    get_dict(classes, Board, Classes),
    node(Board, Classes, Set, Whole),
    convlist(column_split(Board, Set, Whole), Columns, Unsorted),
    sort(1, @>=, Unsorted, Splits).

% A node is node(Set, Size, Parts, Impurity, Measure, Least), with a part for each class.
node(Board, Classes, Set, node(Set, Size, Parts, Impurity, Measure, Least)) :-
    _{measure: Measure, least: Least} :< Board,
    convlist(class_part(Set), Classes, Parts),
    findall(Class-Count, member(part(Class, _, Count), Parts), Weights),
    total_weight(Weights, Size),
    impurity(Measure, Weights, Impurity).

class_part(Set, Class-Members, part(Class, Part, Count)) :-
    Part is Set /\ Members,
    Part \== 0,
    Count is popcount(Part).

column_split(Board, Set, Whole, Column, Gain-split(Test, Side)) :-
    arg(1, Column, Known),
    Answered is Set /\ Known,
    (   Answered == Set
    ->  Node = Whole
    ;   get_dict(classes, Board, Classes),
        node(Board, Classes, Answered, Node)
    ),
    get_dict(settings, Board, Settings),
    best_test(Column, Node, Settings, Test, Yes, Fall, Bits),
    Node = node(_, Size, Parts, _, _, _),
    Count is popcount(Answered /\ Yes),
    (   get_dict(constraints, Settings, [])
    ->  true
    ;   sides(Parts, Yes, Count, First, Second),
        in_right_order(Settings, Test, [First, Second])
    ),
    (   Answered \== Set,
        2 * Count > Size
    ->  Side is Yes \/ \ Known
    ;   Side = Yes
    ),
    get_dict(charge, Board, Charge),
    Gain is Fall - Charge * Bits.

% Fall is the gain of parting Node by Yes. It fails if a side would be too small.
fall(node(Set, Size, Parts, Before, Measure, Least), Yes, Fall) :-
    Count is popcount(Set /\ Yes),
    Count >= Least,
    Size - Count >= Least,
    sides(Parts, Yes, Count, First, Second),
    impurity(Measure, First, FirstImpurity),
    impurity(Measure, Second, SecondImpurity),
    Fall is Before - FirstImpurity - SecondImpurity.

% The last class has whatever is Left of the first side, which saves counting it.
sides([], _, _, [], []).
sides([part(Class, Part, Total)|Parts], Yes, Left, [Class-In|First], [Class-Out|Second]) :-
    (   ( Parts == [] ; Left =:= 0 )
    ->  In = Left
    ;   In is popcount(Part /\ Yes)
    ),
    Out is Total - In,
    Rest is Left - In,
    sides(Parts, Yes, Rest, First, Second).

% A dozen cuts across the node's own range are tried, and then ever nearer to the best.
best_test(cuts(_, Cuts, Own), Node, _, Test, Yes, Fall, Bits) :-
    Node = node(Set, Size, _, _, _, Least),
    compound_name_arity(Cuts, _, Arity),
    first_with(Least, Cuts, Set, 1, Arity, Low),
    TooMany is Size - Least + 1,
    first_with(TooMany, Cuts, Set, Low, Arity, Beyond),
    Low < Beyond,
    Stride is 1 + (Beyond - Low - 1) // 12,
    Start is Low + (Beyond - Low - 1) mod Stride // 2,
    scan(Start, Beyond, Stride, Cuts, Node, 0-(-1.0e300), Coarse),
    refined(Stride, Cuts, Node, Coarse, Best-Fall),
    centred(Best, Cuts, Set, Middle),
    arg(Middle, Cuts, cut(Test, Yes)),
    Bits is Own + log(min(Size, Beyond - Low)) / log(2).
% Values are sorted by their share of a class, and cut in two. Each class has its turn.
best_test(values(_, N, Sets), Node, Settings, Test, Yes, Fall, Bits) :-
    Node = node(Set, _, Parts, _, _, _),
    convlist(present(Set), Sets, Present),
    Present = [_, _|_],
    findall(Negated-(Values-Side), ( grouping(Settings, Parts, Present, Values, Side),
                                     fall(Node, Side, Each),
                                     Negated is -Each
                                   ),
            Rated),
    keysort(Rated, [Least-(Values-Yes)|_]),
    Fall is -Least,
    group_test(N, Settings, Values, Test),
    maplist(length, [Present, Values], [Count, Chosen]),
    Bits is min(Count - 1, Chosen * log(Count) / log(2)).

% Index is that of the first cut, from Low to High, with Count rows of Set; or else High + 1.
first_with(Count, Cuts, Set, Low, High, Index) :-
    (   Low > High
    ->  Index = Low
    ;   Middle is (Low + High) >> 1,
        arg(Middle, Cuts, cut(_, Yes)),
        (   popcount(Set /\ Yes) >= Count
        ->  Below is Middle - 1,
            first_with(Count, Cuts, Set, Low, Below, Index)
        ;   Above is Middle + 1,
            first_with(Count, Cuts, Set, Above, High, Index)
        )
    ).

scan(Index, Beyond, Stride, Cuts, Node, Best0, Best) :-
    (   Index >= Beyond
    ->  Best = Best0
    ;   tried(Cuts, Node, Index, Best0, Best1),
        Next is Index + Stride,
        scan(Next, Beyond, Stride, Cuts, Node, Best1, Best)
    ).

tried(Cuts, Node, Index, Best0, Best) :-
    Best0 = _-Most,
    (   Index >= 1,
        arg(Index, Cuts, cut(_, Yes)),
        fall(Node, Yes, Fall),
        Fall > Most + 1.0e-9
    ->  Best = Index-Fall
    ;   Best = Best0
    ).

refined(Stride, Cuts, Node, Best0, Best) :-
    (   Stride =:= 1
    ->  Best = Best0
    ;   Half is (Stride + 1) // 2,
        Best0 = Index-_,
        Below is Index - Half,
        Above is Index + Half,
        foldl(tried(Cuts, Node), [Below, Above], Best0, Best1),
        refined(Half, Cuts, Node, Best1, Best)
    ).

% Of the cuts that part Set alike, the middle one leaves most room for new rows.
centred(Index, Cuts, Set, Middle) :-
    compound_name_arity(Cuts, _, Arity),
    arg(Index, Cuts, cut(_, Yes)),
    Count is popcount(Set /\ Yes),
    More is Count + 1,
    first_with(Count, Cuts, Set, 1, Index, First),
    first_with(More, Cuts, Set, Index, Arity, Beyond),
    Middle is (First + Beyond - 1) // 2.

present(Set, Value-All, Value-counted(All, Count)) :-
    Count is popcount(Set /\ All),
    Count > 0.

% Values are the side with fewer rows, so that a value not seen here goes with the other.
grouping(Settings, Parts, Present, Values, Side) :-
    (   ( get_dict(splits, Settings, binary) ; Present = [_, _, _] )
    ->  member(Value-counted(Side, _), Present),
        Values = [Value]
    ;   (   Parts = [Part, _]
        ->  true
        ;   sort(3, @>=, Parts, Ranked),
            length(Commonest, 4),
            ( append(Commonest, _, Ranked) -> member(Part, Commonest) ; member(Part, Ranked) )
        ),
        maplist(with_share(Part), Present, Shared),
        keysort(Shared, Sorted),
        pairs_values(Sorted, InOrder),
        append([First|Front], [Next|Back], InOrder),
        maplist(group, [[First|Front], [Next|Back]], Groups),
        keysort(Groups, [_-(Values-Side)|_])
    ).

with_share(part(_, Members, _), Entry, Share-Entry) :-
    Entry = _-counted(All, Count),
    Share is popcount(Members /\ All) / float(Count).

group(Entries, Size-(Values-Side)) :-
    pairs_keys(Entries, Values),
    foldl(add_entry, Entries, 0-0, Size-Side).

add_entry(_-counted(All, Count), Size0-Side0, Size-Side) :-
    Size is Size0 + Count,
    Side is Side0 \/ All.

group_test(N, Settings, Values, Test) :-
    (   Values = [Value]
    ->  Test = eq(attr(N), Value)
    ;   declared_values(N, Settings, Declared),
        subtract(Declared, Values, Others),
        subtract(Declared, Others, InOrder),
        maplist(values_key, [InOrder, Others], Keys),
        Test = switch(attr(N), Keys)
    ).
