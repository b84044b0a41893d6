:- module(pyid3_numbers,
          [ tidy_number/2,              % +Number, -Tidy
            tidy_constants/2,           % +Tree0, -Tree
            exact_number/2,             % +Number, -Exact
            infinite/1,                 % +Number
            number_text/3,              % +Type, +Number, -Text
            date_number/2,              % +Date, -Days
            text_number/3,              % +Type, +Text, -Number
            finite_ends/3,              % +Values, -Least, -Greatest
            decimal_places/2,           % +Numbers, -Places
            significant/3,              % +Digits, +Number, -Rounded
            roundest/4,                 % +Type, +Low, +High, -Number
            round_cut/5,                % +Type, +Low, +High, -Comparison, -Threshold
            round_ends/4                % +Low, +High, -Least, -Greatest
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- autoload(library(terms), [mapsubterms/3]).
:- set_prolog_flag(optimise, true).

/** <module> Numbers, dates and times: how they are held, written, read and rounded

| Type         | It is held as           | It is written as      |
|--------------|-------------------------|-----------------------|
| `continuous` | itself                  | `1.5`, `inf`          |
| `date`       | days since 1970         | `2024-01-31`          |
| `datetime`   | seconds since 1970, UTC | `2024-01-31 09:30:00` |
| `time`       | seconds since midnight  | `09:30:00`            |
| `duration`   | seconds                 | `2 days 09:30:00`     |

Infinity is held as the greatest float. It then compares as it should, and needs
neither a syntax of its own nor arithmetic that could overflow.
*/

%!  tidy_number(+Number, -Tidy:number) is det.
%
%   Tidy is the one spelling of Number that trees use: a finite float, or an
%   integer if it is whole and small enough for a float to hold.

tidy_number(Number, Tidy) :-
    (   infinite(Number)
    ->  Tidy is copysign(1.7976931348623157e308, sign(Number))
    ;   Float is float(Number),
        (   abs(Float) < 1.0e15,
            Float =:= truncate(Float)
        ->  Tidy is truncate(Float)
        ;   Tidy = Float
        )
    ).

%!  tidy_constants(+Tree0, -Tree) is det.
%
%   Tree has the tidy spelling of each cts(Number) in Tree0.

tidy_constants(Tree0, Tree) :-
    mapsubterms(tidy_constant, Tree0, Tree).

tidy_constant(cts(Number), cts(Tidy)) :-
    tidy_number(Number, Tidy).

%!  exact_number(+Number, -Exact:number) is det.
%
%   As tidy_number/2, for a code or a key, where an integer must keep all its digits.

exact_number(Number, Exact) :-
    ( integer(Number) -> Exact = Number ; tidy_number(Number, Exact) ).

%!  infinite(+Number) is semidet.

infinite(Number) :-
    abs(Number) >= 1.7976931348623157e308.

%!  number_text(+Type, +Number, -Text:string) is det.

number_text(Type, Number, Text) :-
    (   infinite(Number)
    ->  ( Number > 0 -> Text = "inf" ; Text = "-inf" )
    ;   Type == date
    ->  Seconds is Number * 86400,
        moment_text(Seconds, Text)
    ;   Type == datetime
    ->  moment_text(Number, Text)
    ;   ( Type == time ; Type == duration )
    ->  span_text(Number, Text)
    ;   abs(Number) < 0.001,            % which Prolog might write with an exponent
        float(Number),
        fixed_point(Number, Short)
    ->  Text = Short
    ;   format(string(Text), '~w', [Number])
    ).

moment_text(Seconds, Text) :-
    stamp_date_time(Seconds, Moment, 'UTC'),
    (   Seconds =\= floor(Seconds)
    ->  Format = '%F %T.%6f'
    ;   floor(Seconds) mod 86400 =\= 0
    ->  Format = '%F %T'
    ;   Format = '%F'
    ),
    format_time(string(Text), Format, Moment).

span_text(Seconds, Text) :-
    ( Seconds < 0 -> Sign = "-" ; Sign = "" ),
    Whole is floor(abs(Seconds)),
    Days is Whole // 86400,
    days_text(Days, Lead),
    stamp_date_time(Whole, Moment, 'UTC'),
    format_time(string(Clock), '%T', Moment),
    (   Days > 0,
        abs(Seconds) =:= Days * 86400
    ->  split_string(Lead, "", " ", [Bare]),
        string_concat(Sign, Bare, Text)
    ;   fixed_point(Seconds, Written),
        split_string(Written, ".", "", [_, Digits])
    ->  atomics_to_string([Sign, Lead, Clock, ".", Digits], Text)
    ;   atomics_to_string([Sign, Lead, Clock], Text)
    ).

days_text(0, "") :- !.
days_text(1, "1 day ") :- !.
days_text(Days, Text) :-
    format(string(Text), '~d days ', [Days]).

% Every digit that the number needs, so that the printed tree is the real one.
fixed_point(Number, Text) :-
    between(0, 20, Digits),
    format(string(Text), '~*f', [Digits, Number]),
    number_string(Read, Text),
    Read =:= Number,
    !.

%!  date_number(+Date, -Days:integer) is semidet.
%
%   Date is date(Year, Month, Day), and a day of the calendar.

date_number(date(Year, Month, Day), Days) :-
    integer(Year), integer(Month), integer(Day),
    date_time_stamp(date(Year, Month, Day, 0, 0, 0, 0, -, -), Seconds),
    stamp_date_time(Seconds, date(Year, Month, Day, _, _, _, _, _, _), 'UTC'),
    Days is round(Seconds / 86400).

%!  text_number(+Type, +Text:atom, -Number) is semidet.
%
%   Text spells the value of Type that is held as Number.

text_number(Type, Text, Number) :-
    string_lower(Text, Lower),
    string_codes(Lower, Codes),
    phrase(spelt(Type, Exact), Codes),
    !,
    tidy_number(Exact, Number).

spelt(continuous, Number) --> decimal(Number) | infinity(Number).
spelt(date, Days) --> moment(Seconds), { Days is Seconds / 86400.0 }.
spelt(datetime, Seconds) --> moment(Seconds).
spelt(time, Seconds) --> spelt(duration, Seconds).
spelt(duration, Seconds) --> span(Seconds) | spelt(continuous, Seconds).

% Prolog's own syntax has 0x1A and 1r3, and lacks .5 and 5.
decimal(Number) -->
    sign(Sign), digits(Whole), ( ".", digits(Places) | { Places = [] } ),
    { Whole-Places \== []-[] },
    (   "e"
    ->  sign(Direction), digits(Power), { Power \== [] }
    ;   { Direction = [], Power = `0` }
    ),
    { append([Sign, `0`, Whole, `.`, Places, `0e`, Direction, Power], Codes),
      catch(number_codes(Number, Codes), error(syntax_error(_), _),
            beyond_floats(Sign, Direction, Number))
    }.

beyond_floats(Sign, Direction, Number) :-
    (   Direction == `-`
    ->  Number = 0
    ;   append(Sign, `1.0Inf`, Codes),
        number_codes(Number, Codes)
    ).

infinity(Number) -->
    sign(Sign), ( "inf" | "infinity" ),
    { beyond_floats(Sign, [], Number) }.

sign(`-`) --> "-", !.
sign([]) --> "+", !.
sign([]) --> [].

digits([Digit|Digits]) --> [Digit], { Digit >= 0'0, Digit =< 0'9 }, !, digits(Digits).
digits([]) --> [].

moment(Seconds) -->
    whole(4, Year), "-", whole(2, Month), "-", whole(2, Day),
    ( ( " " | "t" ), clock(Time), ( "z" | [] ) | { Time = 0 } ),
    { Time =< 86400,
      date_number(date(Year, Month, Day), Days),
      Seconds is Days * 86400 + floor(Time * 1_000_000) rdiv 1_000_000
    }.

span(Seconds) -->
    "-",
    span(Length),
    { Seconds is -Length }.
span(Seconds) -->
    whole(_, Days),
    ( " days" | " day" ),
    ( " ", clock(Rest) | { Rest = 0 } ),
    { Seconds is Days * 86400 + Rest }.
span(Seconds) -->
    clock(Seconds).

clock(Seconds) -->
    whole(_, Hours), ":", whole(2, Minutes),
    ( ":", whole(2, Whole), fraction(Fraction) | { Whole = 0, Fraction = 0 } ),
    { max(Minutes, Whole) < 60,
      Seconds is Hours * 3600 + Minutes * 60 + Whole + Fraction
    }.

fraction(Fraction) -->
    ".",
    digits(Digits),
    { number_codes(Count, [0'0|Digits]),
      length(Digits, Places),
      Fraction is Count rdiv 10 ^ Places
    }.
fraction(0) -->
    [].

whole(Width, Number) -->
    digits([First|Others]),
    { length([First|Others], Width),
      number_codes(Number, [First|Others])
    }.

%!  round_ends(+Low:number, +High:number, -Least:number, -Greatest:number) is det.
%
%   The ends are rounded outwards, to a power of ten that goes at least twice into the range.

round_ends(Low, High, Least, Greatest) :-
    From is rationalize(Low),
    To is rationalize(High),
    (   To > From
    ->  Width is To - From
    ;   Width is max(abs(From), 1)
    ),
    Digits is floor(log10(max(Width rdiv 2, 1.0e-300))),
    Step is 10 ^ max(Digits, 0) rdiv 10 ^ max(-Digits, 0),
    Below is floor(From rdiv Step) * Step,
    Above is ceiling(To rdiv Step) * Step,
    maplist(tidy_number, [Below, Above], [Least, Greatest]).

%!  finite_ends(+Values:compound, -Least:number, -Greatest:number) is semidet.
%
%   Least and Greatest are the extremes among the finite Values, which rise.

finite_ends(Values, Least, Greatest) :-
    once(( arg(_, Values, Least), \+ infinite(Least) )),
    compound_name_arity(Values, _, Count),
    once(( between(1, Count, Back),
           Position is Count + 1 - Back,
           arg(Position, Values, Greatest),
           \+ infinite(Greatest)
         )).

%!  decimal_places(+Numbers:list, -Places:integer) is det.
%
%   Places, at most 12, are enough to write all the Numbers.

decimal_places(Numbers, Places) :-
    (   between(0, 11, Places),
        Scale is float(10 ^ Places),
        \+ ( member(Number, Numbers),
             float(Number),
             abs(Number) =< 1.0e15,
             round(Number * Scale) / Scale =\= Number
           )
    ->  true
    ;   Places = 12
    ).

%!  significant(+Digits:integer, +Number, -Rounded:number) is det.

significant(Digits, Number, Rounded) :-
    Decimals is Digits - 1,
    format(atom(Text), '~*e', [Decimals, Number]),
    atom_number(Text, Read),
    tidy_number(Read, Rounded).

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
round_near(duration, Middle, Size, Seconds) :-
    round_near(continuous, Middle rdiv 86400, Size / 86400.0, Days),
    integer(Days),
    Seconds is Days * 86400.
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
