:- module(pyid3_aggregates,
          [ aggregate_values/3          % +Aggregate, +Examples, -Values
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, partition/4]).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4, min_of_heap/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../core/satisfies', [getattr/3]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module(joins).
:- set_prolog_flag(optimise, true).

/** <module> An aggregate for many examples at once

Examples with the same parent share their related rows, which are then joined only once. Their
as-of times may still differ. But each condition on since/2 holds for one interval of as-of
times, so each joined row counts for one interval too. A sweep along the time line, with a
running total, then answers all those examples in one pass.

A _group_ is Key-Askers. The Key has the attributes that the join reads, and Askers has AsOf-Value
for each example with that key.
*/

%!  aggregate_values(+Aggregate, +Examples:list, -Values:list) is det.
%
%   Values has what aggregate_value/3 gives for each example.

aggregate_values(Aggregate, Examples, Values) :-
    Aggregate = aggregate(Function, rows(Links, Conditions)),
    partition(reads_time, Conditions, Timed, Untimed),
    findall(AsOf, sub_term(since(_, AsOf), Aggregate), Found),
    sort(Found, Clocks),
    Join = rows(Links, Untimed),
    query_goal(Join, Example, Rows, Goal),
    findall(N, sub_term(attr(N), Join), Ns),
    maplist(value_at(Example), Ns, Key),
    measure_operand(Function, Operand),
    (   Operand = since(Time, _)
    ->  joined_time(Example, Rows, Time, Cell)
    ;   joined_value(Operand, Example, Rows, Cell)
    ),
    (   Aggregate = aggregate(count, rows([attr(First)], []))
    ->  maplist(row_count(First), Examples, Values)
    ;   Clocks == []
    ->  groups(Ns, none, Examples, Values, Groups),
        by_group(Groups, Key, (Goal, Cell = cts(Number)), Number, Lists),
        maplist(summed(Function), Groups, Lists)
    ;   Clocks = [AsOf],
        maplist(bound(Rows), Timed, Bounds)
    ->  groups(Ns, AsOf, Examples, Values, Groups),
        by_group(Groups, Key, (Goal, stay(Cell, Bounds, Stay)), Stay, Lists),
        maplist(swept(Function), Groups, Lists)
    ;   maplist(aggregate_value(Aggregate), Examples, Values)
    ).

row_count(N, Example, Value) :-
    getattr(N, Example, Rows),
    ( is_list(Rows) -> length(Rows, Count), Value = cts(Count) ; Value = '?' ).

reads_time(Condition) :-
    once(sub_term(since(_, _), Condition)).

value_at(Example, N, Value) :-
    getattr(N, Example, Value).

% The first of Ns holds the related rows. An example for which they are unknown is in no group.
groups(Ns, Clock, Examples, Values, Groups) :-
    foldl(asker(Ns, Clock), Examples, Values, Askers, []),
    (   memberchk([[_, _|_]|_]-_, Askers)   % children, which nobody shares
    ->  maplist(alone, Askers, Groups)
    ;   keysort(Askers, Sorted),
        group_pairs_by_key(Sorted, Groups)
    ).

asker(Ns, Clock, Example, Value) -->
    { maplist(value_at(Example), Ns, Key) },
    (   { Key = ['?'|_] }
    ->  { Value = '?' }
    ;   { Clock == none -> AsOf = none ; joined_time(Example, [], Clock, AsOf) },
        [Key-(AsOf-Value)]
    ).

alone(Key-Asker, Key-[Asker]).

% Lists has, for each group, the solutions of Goal. One findall/3 for all compiles Goal only once.
by_group(Groups, Key, Goal, Template, Lists) :-
    findall(Item, ( member(Key-_, Groups), ( Goal, Item = Template ; Item = end ) ), Items),
    foldl(up_to_end, Groups, Lists, Items, []).

up_to_end(_, [], [end|Rest], Rest) :- !.
up_to_end(Group, [Item|List], [Item|Items], Rest) :-
    up_to_end(Group, List, Items, Rest).

summed(Function, _-Askers, Numbers) :-
    functor(Function, Name, _),
    ( summary(Name, Numbers, Number) -> Value = cts(Number) ; Value = '?' ),
    maplist(=(none-Value), Askers).

/* The sweep. Times and ages are in microseconds. */

% A condition holds while a Time is older(Time, Age), younger(Time, Age) or unseen(Time). To be
% younger is to be seen, and no older. This fails for a condition of any other form.
bound(Rows, Condition, Bound) :-
    once(( bound_form(Condition, since(Field, _), Time, Bound),
           arg(1, Field, field(_, _))
         )),
    joined_time(_, Rows, Field, Time).

bound_form(missing(Since), Since, Time, unseen(Time)).
bound_form(not(missing(Since)), Since, Time, older(Time, 0)).
bound_form(Condition, Since, Time, Bound) :-
    comparison_parts(Condition, Sign, Left, Right),
    member(Left-Right, [Since-cts(Seconds), cts(Seconds)-Since]),
    Limit is rationalize(Seconds) * 1_000_000,
    limit_form(Sign, Left, Limit, Time, Bound).

limit_form(=<, since(_, _), Limit, Time, younger(Time, Age)) :- Age is floor(Limit).
limit_form(<, since(_, _), Limit, Time, younger(Time, Age)) :- Age is ceiling(Limit) - 1.
limit_form(=<, cts(_), Limit, Time, older(Time, Age)) :- Age is max(0, ceiling(Limit) - 1).
limit_form(<, cts(_), Limit, Time, older(Time, Age)) :- Age is max(0, floor(Limit)).

% A row counts with its Measure from one as-of time until just before another.
stay(Cell, Bounds, stay(From, Until, Measure)) :-
    (   Cell = cts(Measure)
    ->  All = Bounds
    ;   Cell \== '?',
        Measure = Cell,
        All = [older(Cell, 0)|Bounds]
    ),
    Never is 1 << 59,
    Always is -Never,
    foldl(narrowed, All, Always-Never, From-Until),
    From < Until.

narrowed(older(Time, Age), From0-Until, From-Until) :-
    older_from(Time, Age, Moment),
    From is max(From0, Moment).
narrowed(younger(Time, Age), Interval, From-Until) :-
    narrowed(older(Time, 0), Interval, From-Until0),
    older_from(Time, Age, Moment),
    Until is min(Until0, Moment).
narrowed(unseen(Time), From-Until0, From-Until) :-
    ( older_from(Time, 0, Moment) -> Until is min(Until0, Moment) ; Until = Until0 ).

% keysort/2 is stable, so at one moment the rows come and go before any example asks.
swept(Function, _-Askers, Stays) :-
    maplist(question, Askers, Questions),
    (   is_extreme(Function)
    ->  foldl(arrival(Function), Stays, Events, Questions),
        empty_heap(Start),
        Step = extreme_step
    ;   foldl(changes, Stays, Events, Questions),
        Start = 0-0,
        Step = total_step(Function)
    ),
    keysort(Events, InTurn),
    foldl(Step, InTurn, Start, _).

question(AsOf-Value, Moment-asks(AsOf, Value)) :-
    as_of_microseconds(AsOf, Moment).

% The total is exact, or what has left would leave its rounding behind.
changes(stay(From, Until, Number)) -->
    { Exact is rational(Number) },
    [From-adds(1, Exact), Until-adds(-1, Exact)].

total_step(_, _-adds(Sign, Number), Count0-Total0, Count-Total) :-
    !,
    Count is Count0 + Sign,
    Total is Total0 + Sign * Number.
total_step(Function, _-asks(_, Value), Count-Total, Count-Total) :-
    ( total_value(Function, Count, Total, Number) -> Value = cts(Number) ; Value = '?' ).

total_value(count, Count, _, Count).
total_value(sum(_), _, Total, Sum) :- rounded_share(Total, 1, Sum).
total_value(mean(_), Count, Total, Mean) :- rounded_share(Total, Count, Mean).

% The least time since is that of the greatest time.
arrival(Function, stay(From, Until, Measure)) -->
    { ( microseconds(Measure, Then) -> Size is -Then ; Size = Measure ),
      ( Function = least(_) -> Priority = Size ; Priority is -Size )
    },
    [From-arrives(Priority, Until-Measure)].

% A row that has left stays in the heap until it comes to the top.
extreme_step(Moment-Event, Heap0, Heap) :-
    (   Event = arrives(Priority, Row)
    ->  add_to_heap(Heap0, Priority, Row, Heap)
    ;   min_of_heap(Heap0, _, Until-_),
        Until =< Moment
    ->  get_from_heap(Heap0, _, _, Heap1),
        extreme_step(Moment-Event, Heap1, Heap)
    ;   Event = asks(AsOf, Value),
        (   min_of_heap(Heap0, _, _-Measure)
        ->  ( number(Measure) -> Value = cts(Measure) ; time_since(Measure, AsOf, Value) )
        ;   Value = '?'
        ),
        Heap = Heap0
    ).
