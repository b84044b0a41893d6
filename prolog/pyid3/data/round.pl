:- module(pyid3_round,
          [ roundest/4,                 % +Type, +Low, +High, -Number
            round_cut/5                 % +Type, +Low, +High, -Comparison, -Threshold
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(numbers, [tidy_number/2]).

/** <module> The threshold that a person would have in mind */

%!  round_cut(+Type, +Low:number, +High:number, -Comparison, -Threshold) is det.
%
%   Threshold is a round number that parts Low from High. Comparison is `le` or `lt`, whichever
%   Low passes and High fails. Between 3 and 4 the Threshold is 3, as in "more than 3".

round_cut(Type, Low, High, Comparison, Threshold) :-
    (   integer(Low),
        High =:= Low + 1
    ->  Threshold = Low
    ;   roundest(Type, Low, High, Threshold)
    ),
    ( Threshold < High -> Comparison = le ; Comparison = lt ).

%!  roundest(+Type, +Low:number, +High:number, -Number) is det.
%
%   Number is the roundest value of Type from Low to High, which differ. Of
%   several as round, it is near the middle.

roundest(Type, Low, High, Number) :-
    Middle is (rational(Low) + rational(High)) rdiv 2,
    Size is max(abs(Low), abs(High)),
    once(( round_near(Type, Middle, Size, Exact),
           catch(Float is float(Exact), error(evaluation_error(_), _), fail),
           Low =< Float,
           Float =< High
         ; Float = High
         )),
    tidy_number(Float, Number).

round_near(continuous, Middle, Size, Number) :-
    Top is floor(log10(Size)) + 1,
    between(0, 17, Digits),
    member(Part, [1, 1r2]),
    Step is Part * 1r10 ** (Digits - Top),
    Number is round(Middle rdiv Step) * Step.
round_near(date, Middle, Size, Day) :-
    round_near(datetime, Middle * 86400, Size, Seconds),
    Seconds mod 86400 =:= 0,
    Day is Seconds // 86400.
round_near(Type, Middle, _, Seconds) :-
    memberchk(Type, [time, duration]),
    member(Step, [3600, 900, 60, 1]),
    Seconds is round(Middle rdiv Step) * Step.
round_near(datetime, Middle, _, Seconds) :-
    Stamp is float(Middle),
    stamp_date_time(Stamp, date(Year, Month, _, _, _, _, _, _, _), 'UTC'),
    (   NextYear is Year + 1,
        NextMonth is Month + 1,
        member(Y-M, [Year-1, NextYear-1, Year-Month, Year-NextMonth]),
        date_time_stamp(date(Y, M, 1, 0, 0, 0, 0, -, -), Start),
        Seconds is integer(Start)
    ;   member(Step, [86400, 3600, 60, 1]),
        Seconds is round(Middle rdiv Step) * Step
    ).
