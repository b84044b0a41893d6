:- module(pyid3_board,
          [ dealt_rows/4,               % +Cases, +Most, -Rows, -PerCase
            new_board/4,                % +Settings, +Rows, +Count, -Board
            with_sum/3,                 % +Terms, +Board0, -Board
            row_sum/3,                  % +Terms, +Values, -Sum
            class_counts/3,             % +Board, +Set, -Weights
            set_rows/4                  % +Board, +Set, +Most, -Rows
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module('../../criteria/test', [outcome/3, values_key/2]).
:- use_module('../../data/bitset', [ bits_positions/2, keyed_sets/2, placed_values/2,
                                    positions_bits/2, union_of/2 ]).
:- use_module('../../data/numbers', [tidy_number/2]).
:- use_module('../../data/schema', [type_kind/2]).
:- use_module('../../search/cases', [case_list/2]).
:- use_module('../../search/plain', [pair_criterion/3]).
:- use_module('../../search/thresholds', [threshold_criterion/5]).
:- set_prolog_flag(optimise, true).

/** <module> The rows and the tests that the search for a small tree plays with

The search scores many thousands of nodes, so every test is run on every row just once,
beforehand. A set of rows is a big integer, and to split it is one bitwise and.

A _row_ is Class-Values, where Values is a compound. The _board_ is a dict. It has the
`rows` as a compound, the set of each of the `classes` as Class-Set, and the `columns`:

  - cuts(Known, Cuts, Bits), where the compound Cuts has cut(Test, Yes) by growing Yes
  - values(Known, N, [Value-Set, ...]) for a category with more than two values

Known is the set of the rows on which its tests have an outcome. Bits are what it took to
choose the column, beyond picking an attribute.
*/

most_cuts(256).

%!  dealt_rows(+Cases, +Most:integer, -Rows:list, -PerCase:number) is det.
%
%   Rows stand for the Cases, each as often as its weight asks, and PerCase of them for a
%   weight of 1. If that would make over Most, they are an even sample.

dealt_rows(Cases, Most, Rows, PerCase) :-
    case_list(Cases, List),
    msort(List, Sorted),
    foldl(add_weight, Sorted, 0, Total),
    length(Sorted, Length),
    PerCase is min(Most, max(Length, round(Total))) / float(Total),
    foldl(copies(PerCase), Sorted, Lists, 0, _),
    append(Lists, Rows).

add_weight(case(_, _, Weight), Total0, Total) :-
    Total is Total0 + Weight.

copies(PerCase, case(Example, Class, Weight), Rows, Before, After) :-
    After is Before + Weight,
    Count is round(After * PerCase) - round(Before * PerCase),
    compound_name_arguments(Values, row, Example),
    length(Rows, Count),
    maplist(=(Class-Values), Rows).

%!  new_board(+Settings, +Rows:list, +Count:integer, -Board:dict) is det.
%
%   Only the first Count of the Rows have a class yet.

new_board(Settings, Rows, Count, Board) :-
    compound_name_arguments(Array, rows, Rows),
    findall(Class-Position, ( nth0(Position, Rows, Class-_), Position < Count ), Placed),
    keyed_sets(Placed, Classes),
    _{types: Types, attribute_pairs: Pairs} :< Settings,
    findall(Column, ( arg(N, Types, Type), attribute_column(Type, N, Rows, Settings, Column)
                    ; member(Pair, Pairs), pair_column(Pair, Pairs, Rows, Column)
                    ),
            Columns),
    Board = board{rows: Array, classes: Classes, columns: Columns, settings: Settings}.

attribute_column(Type, N, Rows, Settings, Column) :-
    \+ type_kind(Type, string),
    pairs_values(Rows, Compounds),
    maplist(arg(N), Compounds, Values),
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

:- meta_predicate number_column(+, 3, +, -).

% With many values, a cut is made only after each so many rows.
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
        ;   Cuts-Known = []-Below
        )
    ).

:- public attribute_cut/5, sum_cut/4.

attribute_cut(N, Settings, Low, High, Test) :-
    threshold_criterion(N, Low, High, Settings, Test).

%!  with_sum(+Terms:list(pair), +Board0, -Board) is det.
%
%   Board has a column for sum(Terms), if that varies.

with_sum(Terms, Board0, Board) :-
    _{rows: Array, columns: Columns0, settings: Settings} :< Board0,
    findall(Sum-Position, ( arg(Nth, Array, _-Values),
                            row_sum(Terms, Values, Exact),
                            Sum is float(round(Exact * 1.0e9)) / 1.0e9,     % 0.1 + 0.2 is 0.3
                            Position is Nth - 1
                          ),
            Placed),
    get_dict(types, Settings, Types),
    compound_name_arity(Types, _, Width),
    length(Terms, Count),
    Bits is (Count - 1) * (log(Width) / log(2) + 1),
    (   number_column(Placed, sum_cut(Terms), Bits, Column)
    ->  append(Columns0, [Column], Columns),
        put_dict(columns, Board0, Columns, Board)
    ;   Board = Board0
    ).

%!  row_sum(+Terms:list(pair), +Values:compound, -Sum:number) is semidet.
%
%   It fails if a value is unknown.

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

%!  class_counts(+Board, +Set:integer, -Weights) is det.

class_counts(Board, Set, Weights) :-
    get_dict(classes, Board, Classes),
    convlist(class_count(Set), Classes, Weights).

class_count(Set, Class-Members, Class-Count) :-
    Count is popcount(Set /\ Members),
    Count > 0.

%!  set_rows(+Board, +Set:integer, +Most:integer, -Rows:list) is det.
%
%   Rows are those in Set, or an even sample of at Most so many.

set_rows(Board, Set, Most, Rows) :-
    get_dict(rows, Board, Array),
    bits_positions(Set, Positions),
    Stride is 1 + (popcount(Set) - 1) // Most,
    findall(Row, ( nth0(Index, Positions, Position),
                   Index mod Stride =:= 0,
                   Nth is Position + 1,
                   arg(Nth, Array, Row)
                 ),
            Rows).
