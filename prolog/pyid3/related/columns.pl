:- module(pyid3_related_columns,
          [ sliced_column/5,            % +Layout, +Operand, +Type, +Cells, -Column
            column_selectors/3,         % +Column, +Rows, -Selectors
            selected/4                  % +Column, +Selector, +Among, -Set
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, last/2, member/2, numlist/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/bitset', [union_of/2]).
:- use_module('../data/numbers', [roundest/4]).
:- use_module('../data/schema', [type_kind/2]).
:- use_module('../search/thresholds', [count_up_to/3]).
:- use_module(planes, [above/3, lane_planes/4]).
:- set_prolog_flag(optimise, true).

/** <module> A column of joined rows, bit-sliced for the search

The values of a column are sorted into _bins_, and a row's _code_ is the number of its bin, or 0
if it is unknown. A _column_ is a dict:

  - `operand` and `type` say what it holds
  - `lows` and `highs` are compounds, with the least and the greatest value in each bin
  - `known` is the set of rows with a value, and `codes` are planes; see `planes.pl`
  - `amounts` are the planes of its numbers on a coarse even scale, or [] if they cannot be added
  - `zero` is the place of 0 on that scale, or `none` if it lies far outside

A _selector_ is `missing`, `known`, or a comparison that lacks its left side, such as >(100).
*/

most_categories(32).
quantiles(100).
rough_cuts(8).

%!  sliced_column(+Layout, +Operand, +Type, +Cells:list, -Column:dict) is semidet.
%
%   Layout is Size-Offsets, with a lane_offset/3 for each of Cells. Fails if none is known.
%   A lane has the code in its first 8 bits, and the amount in the next 6.

sliced_column(Size-Offsets, Operand, Type, Cells, Column) :-
    lanes(Cells, Offsets, Pairs, Lanes),
    Lanes = [_|_],
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(counted, Groups, Values),
    length(Lanes, Total),
    bins(Type, Total, Values, Bins),
    (   scale(Type, Total, Values, Scale, Zero)
    ->  numlist(8, 13, AmountBits)
    ;   Scale = none, Zero = none, AmountBits = []
    ),
    foldl(coded(Scale), Bins, Ends, 1, Next),
    Top is msb(Next - 1),
    numlist(0, Top, CodeBits),
    lane_planes(Lanes, Size, [CodeBits, AmountBits], [Codes, Amounts]),
    union_of(Codes, Known),
    pairs_keys_values(Ends, Least, Greatest),
    Lows =.. [values|Least],
    Highs =.. [values|Greatest],
    Column = column{ operand: Operand, type: Type, lows: Lows, highs: Highs, known: Known,
                     codes: Codes, amounts: Amounts, zero: Zero }.

% Each lane starts as a variable, which is bound once its value's bin is known.
lanes([], [], [], []).
lanes([Cell|Cells], [Offset|Offsets], Pairs0, Lanes0) :-
    (   Cell == '?'
    ->  lanes(Cells, Offsets, Pairs0, Lanes0)
    ;   ( Cell = cts(Value) -> true ; Value = Cell ),
        Pairs0 = [Value-Lane|Pairs],
        Lanes0 = [Offset-Lane|Lanes],
        lanes(Cells, Offsets, Pairs, Lanes)
    ).

counted(Value-Lanes, value(Value, Count, Lanes)) :-
    length(Lanes, Count).

% A category has a bin of its own, the commonest first, but all the rare ones share the last.
bins(Type, Total, Values, Bins) :-
    length(Values, Distinct),
    quantiles(Quantiles),
    (   type_kind(Type, nominal)
    ->  sort(2, @>=, Values, Ranked),
        most_categories(Most),
        ( length(Common, Most), append(Common, Rare, Ranked) -> true ; Common = Ranked, Rare = [] ),
        maplist(alone, Common, Own),
        append(Own, [Rare], All)
    ;   Distinct =< 2 * Quantiles
    ->  maplist(alone, Values, All)
    ;   Size is Total / Quantiles,
        quantile_bins(Values, Type, Size, All)
    ),
    exclude(==([]), All, Bins).

alone(Value, [Value]).

% Each quantile is cut again at its roundest number, which is the likeliest to be a threshold.
quantile_bins([], _, _, []).
quantile_bins([Value|Values], Type, Size, [Lower, Upper|Bins]) :-
    first_rows([Value|Values], Size, Quantile, Later),
    ends(Quantile, Low-High),
    ( Low < High -> roundest(Type, Low, High, Round) ; Round = Low ),
    partition(is_up_to(Round), Quantile, Lower, Upper),
    quantile_bins(Later, Type, Size, Bins).

first_rows(Values, Size, First, Later) :-
    (   Size > 0,
        Values = [Value|Others]
    ->  arg(2, Value, Count),
        Left is Size - Count,
        First = [Value|More],
        first_rows(Others, Left, More, Later)
    ;   First = [],
        Later = Values
    ).

is_up_to(Limit, value(Value, _, _)) :-
    Value =< Limit.

ends(Values, Low-High) :-
    Values = [value(Low, _, _)|_],
    last(Values, value(High, _, _)).

% The scale leaves out a few extreme numbers, and takes in 0 if that costs at most half its steps.
scale(Type, Total, Values, From-Step, Zero) :-
    memberchk(Type, [continuous, duration]),
    first_rows(Values, Total * 0.005, _, Upper),
    first_rows(Upper, Total * 0.99, Middle, _),
    once(( member(Some, [Middle, Values]), ends(Some, Low-High), Low < High )),
    max(-Low, High) < 1.0e100,
    (   max(Low, -High) =< High - Low
    ->  From is min(0, Low),
        Step is (max(0, High) - From) / 63.0,
        Zero is round(-From / Step)
    ;   From = Low,
        Step is (High - Low) / 63.0,
        Zero = none
    ).

coded(Scale, Bin, Ends, Code, Next) :-
    Next is Code + 1,
    ends(Bin, Ends),
    maplist(filled_lanes(Scale, Code), Bin).

filled_lanes(Scale, Code, value(Value, _, Lanes)) :-
    (   Scale = From-Step
    ->  Lane is Code \/ round(min(63 * Step, max(From, Value) - From) / Step) << 8
    ;   Lane = Code
    ),
    maplist(=(Lane), Lanes).

%!  selected(+Column, +Selector, +Among:integer, -Set:integer) is det.
%
%   Set has those rows in Among whose value meets Selector.

selected(Column, Selector, Among, Set) :-
    _{known: Known, codes: Codes, highs: Highs} :< Column,
    (   Selector == missing
    ->  Set is Among xor (Among /\ Known)
    ;   meeting(Selector, Highs, Codes, Known, Rows),
        Set is Among /\ Rows
    ).

meeting(known, _, _, Known, Known).
meeting(>(Limit), Highs, Codes, _, Rows) :-
    count_up_to(Highs, Limit, Code),
    above(Codes, Code, Rows).
meeting(=<(Limit), Highs, Codes, Known, Rows) :-
    meeting(>(Limit), Highs, Codes, Known, Others),
    Rows is Known xor Others.
meeting(=(Value), Highs, Codes, _, Rows) :-
    (   arg(Code, Highs, Value)
    ->  Before is Code - 1,
        maplist(above(Codes), [Before, Code], [From, Beyond]),
        Rows is From xor Beyond
    ;   Rows = 0
    ).
meeting(\=(Value), Highs, Codes, Known, Rows) :-
    meeting(=(Value), Highs, Codes, Known, Others),
    Rows is Known xor Others.

%!  column_selectors(+Column, +Rows:integer, -Selectors:list) is det.
%
%   Selectors are those worth trying first on the set of all the Rows.

column_selectors(Column, Rows, Selectors) :-
    _{type: Type, highs: Highs, known: Known} :< Column,
    findall(Selector, (   arg(2, Highs, _),
                          type_kind(Type, Kind),
                          selector(Kind, Column, Selector)
                      ;   Rows /\ Known =\= Rows,
                          member(Selector, [missing, known])
                      ),
            Selectors).

selector(nominal, Column, Selector) :-
    get_dict(highs, Column, Values),
    most_categories(Most),
    (   limit(Most, arg(_, Values, Value)),
        Selector = =(Value)
    ;   arg(3, Values, _),
        limit(4, arg(_, Values, Value)),
        Selector = \=(Value)
    ).
% The cuts are spread evenly over the bins, and the search can move them later.
selector(numeric, Column, Selector) :-
    get_dict(highs, Column, Highs),
    functor(Highs, _, Bins),
    rough_cuts(Most),
    setof(Code, Nth^( between(1, Most, Nth), Code is max(1, (2 * Nth - 1) * Bins // (2 * Most)) ),
          Codes),
    member(Code, Codes),
    arg(Code, Highs, Cut),
    member(Selector, [>(Cut), =<(Cut)]).
