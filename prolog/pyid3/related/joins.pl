:- module(pyid3_joins,
          [ aggregate_value/3,          % +Aggregate, +Example, -Value
            measure_operand/2,          % +Function, -Operand
            query_goal/4,               % +Query, ?Example, ?Rows, -Goal
            value_goal/5,               % +Operand, ?Example, ?Rows, -Value, -Goal
            joined_value/4,             % +Operand, ?Example, ?Rows, -Value
            joined_time/4,              % ?Example, ?Rows, +Time0, -Time
            summary/3,                  % +Name, +Numbers, -Number
            rounded_share/3,            % +Total, +Count, -Share
            is_extreme/1,               % +Function
            is_rounded/1,               % +Function
            rounding_step/2,            % +Number, -Step
            time_since/3,               % +Time, +AsOf, -Value
            microseconds/2,             % +Time, -Microseconds
            as_of_microseconds/2,       % +Time, -Microseconds
            older_from/3,               % +Time, +Age, -Moment
            is_bare_date/1              % @Cell
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [ max_list/2, member/2, min_list/2, nth1/3, same_length/2,
                                sum_list/2 ]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../messages', [refuse/1]).
:- set_prolog_flag(optimise, true).

/** <module> Tests on related rows

An example carries its related rows with it. The value of an attribute of the type
rows(Link, Attributes) is a list of rows, and each row is a list of values, just as an
example is. So a row may have related rows of its own.

    Criterion ::= exists(Query)
    Operand   ::= aggregate(Function, Query)
    Function  ::= count | sum(Field) | mean(Field) | least(Field) | greatest(Field)
    Query     ::= rows([attr(N), Field, ...], [Condition, ...])
    Field     ::= field(Step, M) | since(Time, AsOf)

A query is a join. Its first step takes a row of attribute N, and each later step a row
of a field of the row before. field(Step, M) is the Mth value of the row taken at Step, and
since/2 is below. A Condition compares a field with a constant, or with attr(N) of the
example itself. As in SQL, an unknown value meets no condition but missing(Field), and
aggregates pass over it.

This is the definition. `aggregates.pl` gives the same values for many examples at once.
*/

%!  aggregate_value(+Aggregate, +Example:list, -Value) is det.
%
%   Value is cts(Number). The count and the sum of no rows are 0, and their mean, least and
%   greatest are `?`. If the rows are unknown, so is every aggregate.

aggregate_value(aggregate(Function, Query), Example, Value) :-
    Query = rows([First|_], _),
    measure_operand(Function, Operand),
    (   \+ joined_value(First, Example, [], ?),
        findall(Number, ( query_goal(Query, Example, Rows, Goal),
                          call(Goal),
                          joined_value(Operand, Example, Rows, cts(Number))
                        ),
                Numbers),
        functor(Function, Name, _),
        summary(Name, Numbers, Summary)
    ->  Value = cts(Summary)
    ;   Value = '?'
    ).

%!  measure_operand(+Function, -Operand) is det.
%!  is_extreme(+Function) is semidet.
%
%   Function takes the value of Operand in each joined row. An extreme picks one of those values.

measure_operand(Function, Operand) :-
    ( Function == count -> Operand = cts(1) ; arg(1, Function, Operand) ).

is_extreme(least(_)).
is_extreme(greatest(_)).

%!  query_goal(+Query, ?Example:list, ?Rows:list, -Goal) is det.
%
%   Each solution of Goal has one of Rows for each step of Query, and together they meet its
%   conditions. The fields are variables in patterns for the rows, so taking a row also reads it.

query_goal(rows(Links, Conditions), Example, Rows, pyid3_joins:Goal) :-
    same_length(Links, Rows),
    phrase(( foldl(step(Example, Rows), Links, Rows), foldl(condition(Example, Rows), Conditions) ),
           Goals),
    comma_list(Goal, Goals).

step(Example, Rows, Link, Row) -->
    operand(Example, Rows, Link, Related),
    [member(Row, Related)].

condition(Example, Rows, Condition) -->
    { once(condition_parts(Condition, Sign, Left, Right)) },
    foldl(operand(Example, Rows), [Left, Right], [A, B]),
    comparison(Sign, A, B).

operand(Example, Rows, Operand, Value) -->
    { value_goal(Operand, Example, Rows, Value, _:Goal) },
    ( { Goal == true } -> [] ; [Goal] ).

condition_parts(missing(Operand), ==, Operand, ?).
condition_parts(not(missing(Operand)), \==, Operand, ?).
condition_parts(Condition, Sign, Left, Right) :-
    comparison_parts(Condition, Sign, Left, Right).

comparison(<, A, B) --> [A = cts(X), B = cts(Y), X < Y].
comparison(=<, A, B) --> [A = cts(X), B = cts(Y), X =< Y].
comparison(==, A, B) --> [A == B].
comparison(\==, A, B) --> [A \== B].
comparison(=, A, B) --> [A \== '?', same(A, B)].
comparison(\=, A, B) --> [A \== '?', B \== '?', \+ same(A, B)].

same(A, B) :-
    ( A = cts(X), B = cts(Y) -> X =:= Y ; A == B ).

%!  value_goal(+Operand, ?Example:list, ?Rows:list, -Value, -Goal) is det.
%!  joined_value(+Operand, ?Example:list, ?Rows:list, -Value) is det.
%
%   Value is that of Operand. Example and Rows may be patterns, but for since/2 they must be filled
%   in before Goal is called.

value_goal(Operand, Example, Rows, Value, pyid3_joins:Goal) :-
    (   Operand = since(Then, Now)
    ->  maplist(joined_time(Example, Rows), [Then, Now], [Time, AsOf]),
        Goal = time_since(Time, AsOf, Value)
    ;   joined_value(Operand, Example, Rows, Value),
        Goal = true
    ).

joined_value(Operand, Example, Rows, Value) :-
    (   Operand = field(Step, M)
    ->  nth1(Step, Rows, Row),
        nth1(M, Row, Value)
    ;   Operand = attr(N)
    ->  nth1(N, Example, Value)
    ;   Operand = since(_, _)
    ->  value_goal(Operand, Example, Rows, Value, Goal),
        call(Goal)
    ;   Value = Operand
    ).

%!  joined_time(?Example:list, ?Rows:list, +Time0, -Time) is det.
%
%   Time has the value in place of the operand of Time0.

joined_time(Example, Rows, Time0, Time) :-
    Time0 =.. [Type, Operand],
    joined_value(Operand, Example, Rows, Value),
    Time =.. [Type, Value].

%!  summary(+Name, +Numbers:list, -Number) is semidet.

summary(count, Numbers, Count) :-
    length(Numbers, Count).
summary(least, Numbers, Least) :-
    min_list(Numbers, Least).
summary(greatest, Numbers, Greatest) :-
    max_list(Numbers, Greatest).
summary(sum, Numbers, Sum) :-
    total(Numbers, Total),
    rounded_share(Total, 1, Sum).
summary(mean, Numbers, Mean) :-
    total(Numbers, Total),
    length(Numbers, Count),
    rounded_share(Total, Count, Mean).

% Infinity is held as the greatest float, so a sum that overflows is taken exactly.
total(Numbers, Total) :-
    catch(sum_list(Numbers, Total), error(evaluation_error(_), _),
          foldl(add_exactly, Numbers, 0, Total)).

add_exactly(Number, Sum0, Sum) :-
    Sum is Sum0 + rational(Number).

%!  rounded_share(+Total:number, +Count:integer, -Share:number) is semidet.
%!  is_rounded(+Function) is semidet.
%!  rounding_step(+Number, -Step:rational) is det.
%
%   Floats add up differently in different orders. So a sum or a mean is rounded to 12
%   digits and at most 9 decimals, which is to a multiple of Step, and 0.1 + 0.2 is 0.3.

rounded_share(Total, Count, Share) :-
    Count > 0,
    (   abs(Total) < 1.0e300
    ->  Rough is Total / float(Count),
        rounding_step(Rough, Step),
        Rounded is round(Rough / Step) * Step
    ;   Rounded is rational(Total) rdiv Count
    ),
    tidy_number(Rounded, Share).

is_rounded(sum(_)).
is_rounded(mean(_)).

rounding_step(Number, Step) :-
    Exponent is floor(log10(max(100, abs(Number)))) - 11,
    Step is 1r10 ** (-Exponent).

/* Related rows in time

A forecast is made at some moment, its _as-of time_, and must not see what happens from then on.
So where examples have an as-of time, a date is read only through this operand:

    Operand ::= since(Time, Time)
    Time    ::= date(Operand) | datetime(Operand)

It is the duration from the first Time to the second, which is the as-of time. It is unknown
unless the first is strictly earlier. A query then says for itself which rows it can see, with
not(missing(since(...))), and le(since(...), cts(Seconds)) is a window.
*/

day(86_400_000_000).

%!  time_since(+Time, +AsOf, -Value) is det.
%
%   Value is the duration since/2, where Time and AsOf hold values in place of operands. An event
%   with only a date may have happened late on that day, so it is not seen until the next.

time_since(Time, AsOf, Value) :-
    as_of_microseconds(AsOf, Now),
    (   microseconds(Time, Then),
        day(Day),
        ( Time = date(_) -> Age is Now - Now mod Day - Then ; Age is Now - Then ),
        Age > 0
    ->  Exact is Age / 1.0e6,
        tidy_number(Exact, Seconds),
        Value = cts(Seconds)
    ;   Value = '?'
    ).

%!  microseconds(+Time, -Microseconds:integer) is semidet.
%!  as_of_microseconds(+Time, -Microseconds:integer) is det.
%
%   These count from 1970, and being whole they subtract exactly. Any Time may be unknown but the
%   as-of time.

as_of_microseconds(Time, Microseconds) :-
    ( microseconds(Time, Known) -> Microseconds = Known ; refuse(no_as_of_time) ).

microseconds(date(cts(Days)), Microseconds) :-
    day(Day),
    Microseconds is floor(Days) * Day.
microseconds(datetime(cts(Seconds)), Microseconds) :-
    Microseconds is round(Seconds * 1.0e6).

%!  older_from(+Time, +Age:integer, -Moment:integer) is semidet.
%
%   Moment is the first as-of time at which Time is more than Age ago, both in microseconds.

older_from(Time, Age, Moment) :-
    microseconds(Time, Then),
    ( Time = date(_) -> day(Step) ; Step = 1 ),
    Moment is ((Then + Age) div Step + 1) * Step.

%!  is_bare_date(@Cell) is semidet.
%
%   Cell is text with no time of day. Among moments it is read as midnight, but it may have
%   happened late on its day.

is_bare_date(Cell) :-
    once(( atom(Cell) ; string(Cell) )),
    \+ sub_atom(Cell, _, _, _, :).
