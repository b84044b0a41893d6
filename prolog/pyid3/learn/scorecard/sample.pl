:- module(pyid3_card_sample,
          [ card_sample/5,              % +Cases, +Settings, -Scale, -Rows, -Sample
            lines/3                     % +Rows, +Settings, -Lines
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, member/2, min_list/2, nth0/3, nth1/3, sum_list/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../../data/numbers', [tidy_number/2]).
:- use_module('../../data/schema', [schema_attribute/4]).
:- use_module('../../data/vectors', [dot/3, rescaled/4]).
:- use_module('../../search/cases', [case_list/2]).
:- use_module('../../target/regression', [dispersion/2]).
:- use_module('../../target/weights', [sum_by_key/2]).
:- use_module('../small/table', [repeated_rows/4]).
:- set_prolog_flag(optimise, true).

/** <module> The rows from which a scorecard is learned, and the lines that it may take */

%!  card_sample(+Cases, +Settings, -Scale, -Rows:list, -Sample:list) is det.
%
%   Rows are for the bit-set table, and Sample has the same as cases of `fit.pl`. Copies are one
%   row. Of a large table they are an even sample, which keeps the rows of a rare class.
%
%   Scale says what the outputs mean. It is classes(Family, Classes), with the rarer of two last, or
%   numbers(Family, Origin, Unit).

card_sample(Cases, Settings, Scale, Rows, Sample) :-
    _{objective: objective(_, _, Leaves), statistics: Statistics} :< Settings,
    scale(Leaves, Statistics, Scale),
    case_list(Cases, List),
    findall((Stratum-(Example-Value))-Weight,
            ( member(case(Example, Value, Weight), List),
              ( integer(Value) -> Stratum = Value ; Stratum = all )
            ),
            Weighted),
    sum_by_key(Weighted, Merged),
    findall(Stratum-case(Example, Value, Weight), member((Stratum-(Example-Value))-Weight, Merged),
            Keyed),
    group_pairs_by_key(Keyed, Strata),
    length(Strata, Count),
    Quota is max(10, min(3000, max(2500, 8000 - 500 * Count) // Count)),
    maplist(stratum_sample(Quota), Strata, Lists, Factors),
    min_list(Factors, Least),           % a sample is no more evidence than its own rows
    append(Lists, Chosen),
    maplist(row_and_case(Leaves, Scale, Least), Chosen, Rows, Sample).

scale(classes(Names, _, _), Weights, classes(Family, Classes)) :-
    (   Weights = [_, _]
    ->  Family = logistic,
        sort(2, @>=, Weights, InOrder)
    ;   length(Weights, Count),
        Family = softmax(Count),
        InOrder = Weights
    ),
    findall(Class, ( member(Position-_, InOrder), arg(Position, Names, Class) ), Classes).
scale(quantised(poisson, _, _, _), _, numbers(poisson, 0, 1)).
scale(quantised(squared, Zero, Step, _), Moments, numbers(squared, Origin, Unit)) :-
    Moments = moments(_, Weight, Sum, _, _),
    dispersion(Moments, Variance),
    Origin is Zero + Step * float(Sum) / Weight,
    ( Variance > 0 -> Unit is Step * sqrt(Variance) ; Unit = Step ).

% A row of Sample stands for Factor times its share of the rows.
stratum_sample(Quota, _-Cases, Sample, Factor) :-
    length(Cases, Count),
    (   Count > Quota
    ->  repeated_rows(Cases, Quota, Rows, PerCase),
        Weight is 1 / PerCase,
        findall(Row-Weight, member(Row, Rows), Sample),
        Factor is Count / Quota
    ;   findall((Value-Values)-Weight, ( member(case(Example, Value, Weight), Cases),
                                         compound_name_arguments(Values, row, Example)
                                       ),
                Sample),
        Factor = 1
    ).

row_and_case(Leaves, Scale, Factor, (Value-Values)-Whole, 0-Values, case(Weight, Target)) :-
    Weight is Whole / Factor,
    target(Value, Leaves, Scale, Target).

target(cts(Y), quantised(_, Zero, Step, _), numbers(_, Origin, Unit), Target) :-
    !,
    Target is (Y * Step - (Origin - Zero)) / Unit.
target(count(Y, E), quantised(_, _, Step, TimeStep), _, Count/Time) :-
    !,
    Count is Y * Step,
    Time is E * TimeStep.
target(Position, classes(Names, _, _), classes(Family, Classes), Target) :-
    arg(Position, Names, Class),
    once(nth1(Nth, Classes, Class)),
    ( Family == logistic -> Target is Nth - 1 ; Target = Nth ).

%!  lines(+Rows:list, +Settings, -Lines:list(pair)) is det.
%
%   Lines has line(N, Low, Middle, High, Deviation)-Column for each number that takes three values
%   or more. It is held from Low to High, which are round and near two of its 1st, 50th and 99th
%   centiles. Column has the Deviations by which each row passes Middle, or 0 if it is unknown.

lines(Rows, Settings, Lines) :-
    _{lines: Allowed, schema: Schema} :< Settings,
    findall(Line, ( Allowed == true,
                    schema_attribute(Schema, N, Name, continuous),
                    Name \= derived(_),
                    line(Rows, N, Line)
                  ),
            Found),
    sort(1, @<, Found, Lines).

line(Rows, N, line(N, Low, Middle, High, Deviation)-Column) :-
    findall(Cell, ( member(_-Values, Rows), arg(N, Values, Cell) ), Cells),
    findall(Number, member(cts(Number), Cells), Known),
    msort(Known, Rising),
    sort(Rising, [_, _, _|_]),
    length(Rising, Count),
    Tail is Count // 100,
    Top is Count - 1 - Tail,
    Half is Count // 2,
    member(From-To, [Tail-Top, Tail-Half, Half-Top]),
    maplist(at(Rising), [From, To], [Least, Most]),
    max(abs(Least), abs(Most)) < 1.0e100,
    Most - Least > 1.0e-9 * max(1.0e-90, abs(Most)),
    Fine is 1 - floor(log10(Most - Least)),
    ( maplist(integer, Known) -> Places is min(0, Fine) ; Places = Fine ),
    ( Places > 0 -> Step is 1 rdiv 10 ^ Places ; Step is 10 ^ (-Places) ),
    maplist(multiple(Step), [Least, Most], [Low, High]),
    maplist(held(Low, High), Known, Inside),
    sum_list(Inside, Sum),
    Mean is Sum / Count,
    multiple(Step, Mean, Middle),
    maplist(offset(Low, Middle, High), Cells, Offsets),
    dot(Offsets, Offsets, Squares),
    Deviation is sqrt(Squares / Count),
    rescaled(Offsets, 0, Deviation, Column).

at(List, Index, Item) :-
    nth0(Index, List, Item).

multiple(Step, Number, Multiple) :-
    Exact is round(rationalize(Number) / Step) * Step,
    tidy_number(Exact, Multiple).

held(Low, High, Number, Held) :-
    Held is max(Low, min(High, Number)).

offset(Low, Middle, High, Cell, Offset) :-
    ( Cell = cts(Number) -> Offset is float(max(Low, min(High, Number))) - Middle ; Offset = 0 ).
