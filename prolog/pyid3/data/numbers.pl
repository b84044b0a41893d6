:- module(pyid3_numbers,
          [ tidy_number/2,              % +Number, -Tidy
            infinite/1,                 % +Number
            number_text/3,              % +Type, +Number, -Text
            date_number/2,              % +Date, -Days
            text_number/3               % +Type, +Text, -Number
          ]).
:- use_module(library(lists), [append/2, append/3]).
:- set_prolog_flag(optimise, true).

/** <module> How a tree holds the values of each numeric type, and how people write them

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

%!  infinite(+Number) is semidet.

infinite(Number) :-
    (   Number >= 1.7976931348623157e308
    ->  true
    ;   Number =< -1.7976931348623157e308
    ).

%!  number_text(+Type, +Number, -Text:string) is det.

number_text(Type, Number, Text) :-
    (   infinite(Number)
    ->  (   Number > 0
        ->  Text = "inf"
        ;   Text = "-inf"
        )
    ;   Type == date
    ->  Seconds is Number * 86400,
        moment_text(Seconds, Text)
    ;   Type == datetime
    ->  moment_text(Number, Text)
    ;   ( Type == time ; Type == duration )
    ->  span_text(Number, Text)
    ;   decimal_text(Number, Text)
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
    (   Seconds < 0
    ->  Length is -Seconds,
        span_text(Length, Positive),
        string_concat("-", Positive, Text)
    ;   Whole is floor(Seconds),
        Days is Whole // 86400,
        days_text(Days, Lead),
        stamp_date_time(Whole, Moment, 'UTC'),
        format_time(string(Clock), '%T', Moment),
        fraction_text(Seconds, Fraction),
        atomics_to_string([Lead, Clock, Fraction], Text)
    ).

days_text(0, "") :- !.
days_text(1, "1 day ") :- !.
days_text(Days, Text) :-
    format(string(Text), '~d days ', [Days]).

fraction_text(Number, Text) :-
    (   fixed_point(Number, Written),
        split_string(Written, ".", "", [_, Digits])
    ->  string_concat(".", Digits, Text)
    ;   Text = ""
    ).

% Every digit that the number needs, so that the printed tree is the real one.
decimal_text(Number, Text) :-
    (   float(Number),
        abs(Number) < 0.001,
        fixed_point(Number, Short)
    ->  Text = Short
    ;   format(string(Text), '~w', [Number])
    ).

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
    atom_codes(Text, Codes),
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
    (   ( "e" | "E" )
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
    sign(Sign), word(Word),
    { ( Word == "inf" ; Word == "infinity" ), beyond_floats(Sign, [], Number) }.

word(Lower, Codes, []) :-
    string_codes(Word, Codes),
    string_lower(Word, Lower).

sign(`-`) --> "-", !.
sign([]) --> "+", !.
sign([]) --> [].

digits([Digit|Digits]) --> [Digit], { Digit >= 0'0, Digit =< 0'9 }, !, digits(Digits).
digits([]) --> [].

moment(Seconds) -->
    whole(4, Year), "-", whole(2, Month), "-", whole(2, Day),
    ( ( " " | "T" ), clock(Time), ( "Z" | [] ) | { Time = 0 } ),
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
