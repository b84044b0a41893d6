:- module(pyid3_related_columns,
          [ sliced_column/4,            % +Operand, +Type, +Cells, -Column
            column_selectors/3,         % +Column, +Rows, -Selectors
            selected/4,                 % +Column, +Selector, +Among, -Set
            row_counts/3,               % +Shape, +Rows, -Planes
            measured/6                  % +Name, +Shape, +Column, +Rows, -Known, -Planes
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/3, last/2, member/2, nth0/3, nth1/3, numlist/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/bitset', [keyed_sets/2, union_of/2]).
:- use_module('../data/numbers', [roundest/4]).
:- use_module('../data/schema', [type_kind/2]).
:- use_module('../search/attribute', [count_up_to/3]).
:- set_prolog_flag(optimise, true).

/** <module> Columns of joined rows, and arithmetic on all their rows at once

Numbers here are _bit-sliced_. They are held as a list of _planes_, the lowest bit first, and a
plane is a big integer with that bit of every number. So one bitwise operation on a plane does a
step of the arithmetic for thousands of rows.

The values of a column are sorted into _bins_, and a row's _code_ is the number of its bin, or 0
if it is unknown. A _column_ is a dict:

  - `operand` and `type` say what it holds
  - `lows` and `highs` are compounds, with the least and the greatest value in each bin
  - `known` is the set of rows with a value, and `codes` are planes
  - `amounts` are the planes of its numbers on a coarse even scale, or [] if they cannot be added
  - `zero` is the place of 0 on that scale, or `none` if it lies far outside

A _selector_ is `missing`, `known`, or a comparison that lacks its left side, such as >(100).
*/

most_categories(32).
quantiles(100).
rough_cuts(8).

%!  sliced_column(+Operand, +Type, +Cells:list(pair), -Column:dict) is semidet.
%
%   Cells has Value-Position for each row with a known value. This fails if there is none.

sliced_column(Operand, Type, Cells, Column) :-
    length(Cells, Total),
    Total > 0,
    keysort(Cells, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(counted, Groups, Values),
    bins(Type, Total, Values, Padded),
    exclude(==([]), Padded, Bins),
    (   scale(Type, Total, Values, Scale, Zero)
    ->  numlist(8, 13, AmountBits)
    ;   Scale = none, Zero = none, AmountBits = []
    ),
    findall(Word-Position, coded_row(Bins, Scale, Word, Position), Coded),
    msort(Coded, InOrder),
    keyed_sets(InOrder, Sets),
    maplist(ends, Bins, Least, Greatest),
    Lows =.. [values|Least],
    Highs =.. [values|Greatest],
    length(Bins, Count),
    Top is msb(Count),
    numlist(0, Top, CodeBits),
    maplist(maplist(plane(Sets)), [CodeBits, AmountBits], [Codes, Amounts]),
    union_of(Codes, Known),
    Column = column{ operand: Operand, type: Type, lows: Lows, highs: Highs, known: Known,
                     codes: Codes, amounts: Amounts, zero: Zero }.

counted(Value-Positions, value(Value, Count, Positions)) :-
    length(Positions, Count).

% A row's Word has its code in the first 8 bits, and its amount in the next 6.
coded_row(Bins, Scale, Word, Position) :-
    nth1(Code, Bins, Bin),
    member(value(Value, _, Positions), Bin),
    (   Scale = From-Step
    ->  Word is Code \/ round(min(63 * Step, max(From, Value) - From) / Step) << 8
    ;   Word = Code
    ),
    member(Position, Positions).

plane(Sets, Bit, Plane) :-
    foldl(with_set(Bit), Sets, 0, Plane).

with_set(Bit, Word-Set, Plane0, Plane) :-
    ( getbit(Word, Bit) =:= 1 -> Plane is Plane0 \/ Set ; Plane = Plane0 ).

% A category has a bin of its own, the commonest first, but all the rare ones share the last.
bins(Type, Total, Values, Bins) :-
    length(Values, Distinct),
    quantiles(Quantiles),
    (   type_kind(Type, nominal)
    ->  sort(2, @>=, Values, Ranked),
        most_categories(Most),
        ( length(Common, Most), append(Common, Rare, Ranked) -> true ; Common = Ranked, Rare = [] ),
        findall([Value], member(Value, Common), Bins, [Rare])
    ;   Distinct =< 2 * Quantiles
    ->  findall([Value], member(Value, Values), Bins)
    ;   Size is Total / Quantiles,
        quantile_bins(Values, Type, Size, Bins)
    ).

% Each quantile is cut again at its roundest number, which is the likeliest to be a threshold.
quantile_bins([], _, _, []).
quantile_bins([Value|Values], Type, Size, [Lower, Upper|Bins]) :-
    first_rows([Value|Values], Size, Quantile, Later),
    ends(Quantile, Low, High),
    ( Low < High -> roundest(Type, Low, High, Round) ; Round = Low ),
    partition(is_up_to(Round), Quantile, Lower, Upper),
    quantile_bins(Later, Type, Size, Bins).

first_rows([Value|Values], Size, [Value|First], Later) :-
    Size > 0,
    !,
    arg(2, Value, Count),
    Left is Size - Count,
    first_rows(Values, Left, First, Later).
first_rows(Later, _, [], Later).

is_up_to(Limit, value(Value, _, _)) :-
    Value =< Limit.

ends(Values, Low, High) :-
    Values = [value(Low, _, _)|_],
    last(Values, value(High, _, _)).

% The scale leaves out a few extreme numbers, and takes in 0 if that costs at most half its steps.
scale(Type, Total, Values, From-Step, Zero) :-
    memberchk(Type, [continuous, duration]),
    first_rows(Values, Total * 0.005, _, Upper),
    first_rows(Upper, Total * 0.99, Middle, _),
    once(( member(Some, [Middle, Values]), ends(Some, Low, High), Low < High )),
    max(-Low, High) < 1.0e100,
    (   max(Low, -High) =< High - Low
    ->  From is min(0, Low),
        Step is (max(0, High) - From) / 63.0,
        Zero is round(-From / Step)
    ;   From = Low,
        Step is (High - Low) / 63.0,
        Zero = none
    ).

%!  column_selectors(+Column, +Rows:integer, -Selectors:list) is det.
%
%   Selectors are those worth trying first on the set of all the Rows.

column_selectors(Column, Rows, Selectors) :-
    findall(Selector, (   arg(2, Column.highs, _),
                          type_kind(Column.type, Kind),
                          selector(Kind, Column.highs, Selector)
                      ;   Rows /\ Column.known =\= Rows,
                          member(Selector, [missing, known])
                      ),
            Selectors).

selector(nominal, Values, =(Value)) :-
    most_categories(Most),
    limit(Most, arg(_, Values, Value)).
selector(nominal, Values, \=(Value)) :-
    arg(3, Values, _),
    limit(4, arg(_, Values, Value)).
% The cuts are spread evenly over the bins, and the search can move them later.
selector(numeric, Highs, Selector) :-
    functor(Highs, _, Bins),
    rough_cuts(Most),
    setof(Code, Nth^( between(1, Most, Nth), Code is max(1, (2 * Nth - 1) * Bins // (2 * Most)) ),
          Codes),
    member(Code, Codes),
    arg(Code, Highs, Cut),
    member(Selector, [>(Cut), =<(Cut)]).

%!  selected(+Column, +Selector, +Among:integer, -Set:integer) is det.
%
%   Set has those rows in Among whose value meets Selector.

selected(Column, Selector, Among, Set) :-
    _{known: Known, codes: Codes, highs: Highs} :< Column,
    meeting(Selector, Highs, Codes, Known, Rows),
    Set is Among /\ Rows.

% Rows is an expression for a set.
meeting(known, _, _, Known, Known).
meeting(missing, _, _, Known, \Known).
meeting(>(Limit), Highs, Codes, _, Rows) :-
    count_up_to(Highs, Limit, Code),
    above(Codes, Code, 0, Rows).
meeting(=<(Limit), Highs, Codes, Known, Known xor Others) :-
    meeting(>(Limit), Highs, Codes, Known, Others).
meeting(=(Value), Highs, Codes, _, Rows) :-
    (   arg(Code, Highs, Value)
    ->  Before is Code - 1,
        above(Codes, Before, 0, From),
        above(Codes, Code, 0, Beyond),
        Rows = From xor Beyond
    ;   Rows = 0
    ).
meeting(\=(Value), Highs, Codes, Known, Known xor Others) :-
    meeting(=(Value), Highs, Codes, Known, Others).

% Set has the numbers that are greater than Limit, which fits in as many bits as they do.
above([], _, Set, Set).
above([Plane|Planes], Limit, Set0, Set) :-
    ( Limit /\ 1 =:= 1 -> Set1 is Set0 /\ Plane ; Set1 is Set0 \/ Plane ),
    Higher is Limit >> 1,
    above(Planes, Higher, Set1, Set).

%!  row_counts(+Shape, +Rows:integer, -Planes:list) is det.
%!  measured(+Name, +Shape, +Column, +Rows:integer, -Known:integer, -Planes:list) is det.
%
%   Shape is Layers-Width: the rows lie in so many layers, each with a place for Width examples.
%   Planes has a number for each example, or for each in the set Known. A count is exact. A sum, a
%   mean, a greatest and a least are only in about the right order, and Rows must all be known.

row_counts(Shape, Rows, Planes) :-
    folded(added(0), Shape, [Rows], Planes).

% Every other place in the layers counts as 0.
measured(sum, Layers-Width, Column, Rows, -1, Planes) :-
    Ones is (1 << (Layers * Width)) - 1,
    findall(Plane, ( nth0(Bit, Column.amounts, _), Plane is getbit(Column.zero, Bit) * Ones ),
            Zeros),
    maplist(chosen(Rows), Column.amounts, Zeros, Terms),
    folded(added(0), Layers-Width, Terms, Planes).
measured(mean, Shape, Column, Rows, Known, Planes) :-
    maplist(within(Rows), Column.amounts, Terms),
    folded(added(0), Shape, Terms, Sums),
    row_counts(Shape, Rows, Counts),
    union_of(Counts, Known),
    divided(Terms, Sums, Counts, Known, _, Planes).
measured(greatest, Shape, Column, Rows, Known, Planes) :-
    maplist(within(Rows), Column.codes, Codes),
    folded(greater, Shape, Codes, Planes),
    union_of(Planes, Known).
% The least code is the greatest once every bit is flipped. A further plane keeps it above 0.
measured(least, Shape, Column, Rows, Known, Planes) :-
    findall(Plane, ( member(Code, Column.codes), Plane is Rows /\ \Code ), Flipped, [Rows]),
    folded(greater, Shape, Flipped, Greatest),
    last(Greatest, Known),
    findall(Plane, ( member(Each, Greatest), Plane is Known xor Each ), Planes).

within(Set, Plane0, Plane) :-
    Plane is Plane0 /\ Set.

% Plane is Inside within Set, and Outside elsewhere.
chosen(Set, Inside, Outside, Plane) :-
    Plane is Outside xor ((Inside xor Outside) /\ Set).

% Each round combines the upper half of the layers with the lower, until one is left.
folded(Combine, Layers-Width, Planes0, Planes) :-
    (   Layers =< 1
    ->  Planes = Planes0
    ;   Half is (Layers + 1) >> 1,
        Shift is Half * Width,
        Lower is (1 << Shift) - 1,
        maplist(halves(Shift, Lower), Planes0, Low, High),
        call(Combine, Low, High, Planes1),
        folded(Combine, Half-Width, Planes1, Planes)
    ).

halves(Shift, Lower, Plane, Low, High) :-
    Low is Plane /\ Lower,
    High is Plane >> Shift.

added(Carry, [], [], Sum) :-
    !,
    ( Carry == 0 -> Sum = [] ; Sum = [Carry] ).
added(Carry0, [A|As], [B|Bs], [Bit|Sum]) :-
    Either is A xor B,
    Bit is Either xor Carry0,
    Carry is (A /\ B) \/ (Either /\ Carry0),
    added(Carry, As, Bs, Sum).

greater(As, Bs, Greater) :-
    subtracted(As, Bs, 0, _, Less),
    maplist(chosen(Less), Bs, As, Greater).

% Less has the places where A is less than B. The Difference is as long as A.
subtracted([], Bs, Borrow, [], Less) :-
    union_of([Borrow|Bs], Less).
subtracted([A|As], Subtrahend, Borrow0, [Bit|Difference], Less) :-
    ( Subtrahend = [B|Bs] -> true ; B = 0, Bs = [] ),
    Unequal is A xor B,
    Bit is Unequal xor Borrow0,
    Borrow is Borrow0 xor ((Borrow0 xor B) /\ Unequal),
    subtracted(As, Bs, Borrow, Difference, Less).

% Long division for the set Among. The Quotient must fit in as many planes as the first list has.
divided([], Remainder, _, _, Remainder, []).
divided([_|Places], [Bit|Higher], Divisor, Among, Remainder, [Goes|Quotient]) :-
    divided(Places, Higher, Divisor, Among, Above, Quotient),
    subtracted([Bit|Above], Divisor, 0, Difference, Less),
    Goes is Among /\ \Less,
    maplist(chosen(Less), [Bit|Above], Difference, Remainder).
