:- module(pyid3_times,
          [ time_since/3,               % +Time, +AsOf, -Value
            microseconds/2,             % +Time, -Microseconds
            as_of_microseconds/2,       % +Time, -Microseconds
            older_from/3,               % +Time, +Age, -Moment
            is_bare_date/1,             % @Cell
            schema_as_of/2,             % +Schema, -AsOf
            since_operand/4,            % +Schema, +Operand, +Type, -Since
            step_time/2,                % +Step, -Name
            dated_steps/3               % +Dating, +Steps0, -Steps
          ]).
:- use_module(library(apply), [convlist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema', [schema_attribute/4]).
:- use_module('../messages', [refuse/1]).
:- use_module(paths, [join_link/2]).
:- set_prolog_flag(optimise, true).

/** <module> Related rows in time

A forecast is made at some moment, its _as-of time_, and must not see what happens from then on.
So where examples have an as-of time, a date is read only through this operand:

    Operand ::= since(Time, Time)
    Time    ::= date(Operand) | datetime(Operand)

It is the duration from the first Time to the second, which is the as-of time. It is unknown
unless the first is strictly earlier. A query then says for itself which rows it can see, with
not(missing(since(...))), and le(since(...), cts(Seconds)) is a window.

In the schema, each Link then has a fourth argument. That lists as_of(Name), for the example's
attribute, and time(Name) if the rows are dated, for the field that dates them. That field is a
date, or else the parent whose date they share, as a line of an order does.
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

%!  schema_as_of(+Schema, -AsOf) is semidet.
%
%   AsOf is the Time of each example, such as date(attr(2)).

schema_as_of(Schema, AsOf) :-
    once(( schema_attribute(Schema, _, _, rows(Link, _)),
           arg(4, Link, Roles),
           memberchk(as_of(Name), Roles),
           schema_attribute(Schema, N, Name, Type),
           time_of(Type, attr(N), AsOf)
         )).

time_of(date, Operand, date(Operand)).
time_of(datetime, Operand, datetime(Operand)).

%!  since_operand(+Schema, +Operand, +Type, -Since) is semidet.
%
%   Schema has an as-of time, Operand is a date of Type, and Since is how a tree may read it.

since_operand(Schema, Operand, Type, since(Time, AsOf)) :-
    time_of(Type, Operand, Time),
    schema_as_of(Schema, AsOf).

%!  step_time(+Step, -Name:atom) is semidet.
%
%   The rows of the attribute Step are dated by their field Name.

step_time(attribute(_, rows(Link, _)), Name) :-
    arg(4, Link, Roles),
    memberchk(time(Name), Roles).

%!  dated_steps(+Dating:list, +Steps0:list, -Steps:list) is det.
%
%   Steps are those of `paths.pl`, with their times. Dating has
%
%     - as_of(AsOf), which is column(Name), fixed(Name) for a column made from one date,
%       `none`, or `unsaid`
%     - times(List), with Table:Column or Table=none where the user has chosen
%     - dates(List), with Table:Column for every column of dates
%     - links(List), including those that are not followed, and main(Table)
%
%   @error pyid3(_) if there are dates, and it is not clear what a forecast may see.

dated_steps(Options, Steps0, Steps) :-
    dict_create(Dating, dating, Options),
    (   compound(Dating.as_of)
    ->  convlist(dated_step(Dating, unneeded), Steps0, Steps)
    ;   Dating.as_of == unsaid,
        findall(Date, event_date(Dating, Steps0, Date), Events),
        Events \== []
    ->  findall(Column, member(Dating.main:Column, Dating.dates), Own),
        refuse(needs_as_of(Events, Own))
    ;   Steps = Steps0
    ).

event_date(Dating, Steps, Table:Column) :-
    member(Table:Column, Dating.dates),
    \+ memberchk(Table=none, Dating.times),
    once(( sub_term(step(_, Join, _), Steps), arg(2, Join, table(Table, _)) )).

% Needed is the link by which the rows above are dated. A step is left out if its own rows are
% dated by a parent that is not followed, since nothing could then tell which of them are seen.
dated_step(Dating, Needed, step(Name, Join0, Onward0), step(Name, Join, Onward)) :-
    join_link(Join0, Link),
    Join0 =.. [Way, From, To, Keys],
    To = table(Table, _),
    (   own_time(Dating, Table, Own)
    ->  Time = Own
    ;   ( Way == children ; Link == Needed )
    ->  shared_time(Dating, [], Table, Time)
    ;   Time = none                     % a row that is seen has its parent already
    ),
    (   Time = parent(Above),
        \+ ( Way == children, Above == Link )
    ->  convlist(dated_step(Dating, Above), Onward0, Onward),
        join_link(parent(Child, Parent, Pairs), Above),
        memberchk(step(Field, parent(Child, Parent, Pairs, _), _), Onward),
        Roles = [time(Field)]
    ;   convlist(dated_step(Dating, unneeded), Onward0, Onward),
        findall(time(Column), Time = column(Column), Roles)
    ),
    arg(1, Dating.as_of, Attribute),
    Join =.. [Way, From, To, Keys, [as_of(Attribute)|Roles]].

% Time is column(Name), parent(Link) or `none`. This fails for a table with no date of its own.
own_time(Dating, Table, Time) :-
    _{as_of: AsOf, times: Chosen, dates: Dates, links: Links, main: Main} :< Dating,
    (   memberchk(Table=none, Chosen)
    ->  Time = none
    ;   memberchk(Table:Column, Chosen)
    ->  (   memberchk(Table:Column, Dates)
        ->  Time = column(Column)
        ;   Link = link(Table, [Column|_], _, _),
            memberchk(Link, Links)
        ->  Time = parent(Link)
        ;   refuse(not_a_time(Table:Column))
        )
    ;   Table == Main,
        AsOf = column(_)
    ->  Time = AsOf
    ;   findall(Table:Column, member(Table:Column, Dates), [_:First|Others]),
        (   Others == []
        ->  Time = column(First)
        ;   refuse(several_times([Table:First|Others]))
        )
    ).

shared_time(Dating, Below, Table, Time) :-
    findall(Link, ( member(Link, Dating.links),
                    Link = link(Table, _, Parent, _),
                    \+ memberchk(Parent, [Table|Below]),
                    (   own_time(Dating, Parent, Own)
                    ->  Own \== none
                    ;   shared_time(Dating, [Table|Below], Parent, parent(_))
                    )
                  ),
            Dated),
    (   Dated == []
    ->  Time = none
    ;   Dated = [Link]
    ->  Time = parent(Link)
    ;   findall(Table:Column, member(link(_, [Column|_], _, _), Dated), Keys),
        refuse(several_dated_parents(Keys))
    ).
