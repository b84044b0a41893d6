:- module(pyid3_small_table,
          [ repeated_rows/4,            % +List, +Most, -Rows, -PerCase
            bit_table/4,                % +Settings, +Rows, +Count, -Table
            number_column/4,            % +Placed, :MakeTest, +Bits, -Column
            class_counts/3,             % +Table, +Set, -Weights
            ranked_splits/4,            % +Table, +Columns, +Set, -Splits
            parted/4                    % +Split, +Set, -Yes, -No
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3, subtract/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys/2, pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../core/findbest', [findbest/5]).
:- use_module('../../criteria/test', [outcome/3, values_key/2]).
:- use_module('../../data/bitset', [keyed_sets/2, placed_values/2, positions_bits/2, union_of/2]).
:- use_module('../../data/schema', [type_kind/2]).
:- use_module('../../search/plain', [pair_criterion/3]).
:- use_module('../../search/thresholds', [declared_values/3, threshold_criterion/5]).
:- use_module('../../target/impurity', [impurity/3]).
:- use_module('../../target/weights', [total_weight/2]).
:- use_module('../finish', [in_right_order/3]).
:- set_prolog_flag(optimise, true).

/** <module> The bit-set table, and the best split that each of its columns has

The search for a small tree scores many thousands of nodes, so every test is run on every row
just once, beforehand. A set of rows is a big integer, and to split it is one bitwise and.

A _row_ is Class-Values, where Values is a compound. The _table_ is a dict. It has the
list of `rows`, the set of each of the `classes` as Class-Set, and the `columns`:

  - cuts(Known, Cuts, Bits), where the compound Cuts has cut(Test, Yes) by growing Yes
  - values(Known, N, [Value-Set, ...]) for a category with more than two values

Known is the set of the rows on which its tests have an outcome. Bits are what it took to
choose the column, beyond picking an attribute.

A _split_ is split(Test, Side), where Side is the set of all the rows that take the first
branch. For the search, a row with an unknown outcome goes the way that most rows go.
*/

:- meta_predicate number_column(+, 3, +, -).

most_cuts(256).

%!  repeated_rows(+List, +Most:integer, -Rows:list, -PerCase:number) is det.
%
%   A bit has no weight, so Rows has each case in List as often as its weight asks, which is
%   PerCase times for a weight of 1. If that would make over Most, they are an even sample.

repeated_rows(List, Most, Rows, PerCase) :-
    msort(List, Sorted),
    aggregate_all(sum(Weight), member(case(_, _, Weight), Sorted), Total),
    length(Sorted, Length),
    PerCase is min(Most, max(Length, round(Total))) / float(Total),
    foldl(copies(PerCase), Sorted, Lists, 0, _),
    append(Lists, Rows).

copies(PerCase, case(Example, Class, Weight), Rows, Before, After) :-
    After is Before + Weight,
    Count is round(After * PerCase) - round(Before * PerCase),
    compound_name_arguments(Values, row, Example),
    length(Rows, Count),
    maplist(=(Class-Values), Rows).

%!  bit_table(+Settings, +Rows:list, +Count:integer, -Table:dict) is det.
%
%   Only the first Count of the Rows have a class yet.

bit_table(Settings, Rows, Count, Table) :-
    findall(Class-Position, ( nth0(Position, Rows, Class-_), Position < Count ), Placed),
    keyed_sets(Placed, Classes),
    _{types: Types, attribute_pairs: Pairs} :< Settings,
    findall(Column, ( arg(N, Types, Type), attribute_column(Type, N, Rows, Settings, Column)
                    ; member(Pair, Pairs), pair_column(Pair, Pairs, Rows, Column)
                    ),
            Columns),
    Table = table{rows: Rows, classes: Classes, columns: Columns, settings: Settings}.

attribute_column(Type, N, Rows, Settings, Column) :-
    \+ type_kind(Type, string),
    findall(Value, ( member(_-Row, Rows), arg(N, Row, Value) ), Values),
    placed_values(Values, Placed),
    (   get_dict(charges, Settings, Charges),
        memberchk(N-Bits, Charges)
    ->  true
    ;   Bits = 0
    ),
    (   Type =.. [Kind, Declared]
    ->  keyed_sets(Placed, Sets),
        Sets = [_, _|_],
        pairs_values(Sets, Each),
        union_of(Each, Known),
        category_column(Kind, N, Declared, Sets, Known, Bits, Column)
    ;   number_column(Placed, attribute_cut(N, Settings), Bits, Column)
    ).

category_column(Kind, N, Declared, Sets, Known, Bits, Column) :-
    (   ( Kind == ordered ; Declared = [_, _] )
    ->  findall(cut(switch(attr(N), Keys), Yes),
                ( append([First|Lower], [Next|Higher], Declared),
                  findall(Set, ( member(Value, [First|Lower]), memberchk(Value-Set, Sets) ), Each),
                  union_of(Each, Yes),
                  maplist(values_key, [[First|Lower], [Next|Higher]], Keys)
                ),
                List),
        compound_name_arguments(Cuts, cuts, List),
        Column = cuts(Known, Cuts, Bits)
    ;   Column = values(Known, N, Sets)
    ).

pair_column(Pair, Pairs, Rows, cuts(Known, cuts(cut(Test, Yes)), Bits)) :-
    pair_criterion(Pair, _, Test),
    findall(Outcome-Position, ( nth0(Position, Rows, _-Values),
                                compound_name_arguments(Values, _, Example),
                                outcome(Test, Example, Outcome)
                              ),
            Placed),
    keyed_sets(Placed, [1-Yes, 2-No|_]),
    Known is Yes \/ No,
    length(Pairs, Count),
    Bits is log(Count) / log(2) + 1.

%!  number_column(+Placed:list(pair), :MakeTest, +Bits:number, -Column) is semidet.
%
%   Placed has Number-Position, and call(MakeTest, Low, High, Test) parts two neighbouring
%   numbers. With many values, a cut is made only after each so many rows.

number_column(Placed, MakeTest, Bits, cuts(Known, Cuts, Bits)) :-
    keysort(Placed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    Groups = [_, _|_],
    maplist(length, [Sorted, Groups], [Size, Distinct]),
    most_cuts(Most),
    (   Distinct > Most
    ->  Spacing is Size / Most
    ;   Spacing = 0
    ),
    cuts(Groups, MakeTest, Spacing, [], 0, List, Known),
    List = [_|_],
    compound_name_arguments(Cuts, cuts, List).

cuts([Low-Here|Groups], MakeTest, Spacing, Waiting0, Below0, Cuts, Known) :-
    append(Here, Waiting0, Waiting),
    length(Waiting, Count),
    (   Groups = [_-Next|_],
        length(Next, Coming),
        Count + Coming / 2 < Spacing
    ->  cuts(Groups, MakeTest, Spacing, Waiting, Below0, Cuts, Known)
    ;   sort(Waiting, Positions),
        positions_bits(Positions, Set),
        Below is Below0 \/ Set,
        (   Groups = [High-_|_]
        ->  call(MakeTest, Low, High, Test),
            Cuts = [cut(Test, Below)|Later],
            cuts(Groups, MakeTest, Spacing, [], Below, Later, Known)
        ;   Cuts = [],
            Known = Below
        )
    ).

attribute_cut(N, Settings, Low, High, Test) :-
    threshold_criterion(N, Low, High, Settings, Test).

%!  class_counts(+Table, +Set:integer, -Weights) is det.

class_counts(Table, Set, Weights) :-
    get_dict(classes, Table, Classes),
    convlist(class_count(Set), Classes, Weights).

class_count(Set, Class-Members, Class-Count) :-
    Count is popcount(Set /\ Members),
    Count > 0.

%!  parted(+Split, +Set:integer, -Yes:integer, -No:integer) is det.

parted(split(_, Side), Set, Yes, No) :-
    Yes is Set /\ Side,
    No is Set xor Yes.

%!  ranked_splits(+Table, +Columns:list, +Set:integer, -Splits:list(pair)) is det.
%
%   Splits has Gain-Split for each of the Columns that can part Set, the best first. Gain
%   is the fall in the table's `measure` of impurity over all the rows, less its `charge`
%   for each bit that it took to choose the test. Each side has at `least` so many rows.

ranked_splits(Table, Columns, Set, Splits) :-
    node(Table, Set, Whole),
    convlist(column_split(Table, Set, Whole), Columns, Unsorted),
    sort(1, @>=, Unsorted, Splits).

% A node is node(Set, Size, Parts, Impurity, Measure, Least), with a part for each class.
node(Table, Set, node(Set, Size, Parts, Impurity, Measure, Least)) :-
    _{classes: Classes, measure: Measure, least: Least} :< Table,
    convlist(class_part(Set), Classes, Parts),
    findall(Class-Count, member(part(Class, _, Count), Parts), Weights),
    total_weight(Weights, Size),
    impurity(Measure, Weights, Impurity).

class_part(Set, Class-Members, part(Class, Part, Count)) :-
    Part is Set /\ Members,
    Part \== 0,
    Count is popcount(Part).

column_split(Table, Set, Whole, Column, Gain-split(Test, Side)) :-
    arg(1, Column, Known),
    Answered is Set /\ Known,
    (   Answered == Set
    ->  Node = Whole
    ;   node(Table, Answered, Node)
    ),
    get_dict(settings, Table, Settings),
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
    get_dict(charge, Table, Charge),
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
% Values are sorted by their share of a class, and cut in two. The commonest classes take turns.
best_test(values(_, N, Sets), Node, Settings, Test, Yes, Fall, Bits) :-
    Node = node(Set, _, Parts, _, _, _),
    convlist(present(Set), Sets, Present),
    Present = [_, _|_],
    findbest(( grouping(Settings, Parts, Present, Group, Side), fall(Node, Side, Each) ),
             Group-Side, Each, Values-Yes, Fall),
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
            limit(4, member(Part, Ranked))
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
