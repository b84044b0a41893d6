:- module(pyid3_beam,
          [ best_queries/3,             % +Node, -Best, -Plainest
            best_own_test/2,            % +Node, -Rated
            query_declaration/4         % +Node, +Rated, -Declaration, -Bits
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3, nth1/3, nth1/4, reverse/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../data/bitset', [union_of/2]).
:- use_module('../data/numbers', [round_cut/5]).
:- use_module('../data/schema', [type_kind/2]).
:- use_module('../search/thresholds', [count_up_to/3]).
:- use_module('../workers', [report_progress/2]).
:- use_module(routes, [route_column/3, route_rows/4, route_values/4, written_query/3]).
:- set_prolog_flag(optimise, true).

/** <module> Beam search for the queries that part the classes at one node

It starts by counting the rows on each route; see `routes.pl`. A query is refined by adding a
condition, by going further and adding one there, or by measuring its rows in place of counting
them. Each round refines only the _beam_, the best few of the round before.

A _node_ is a dict. It has the `set` of its examples and the set of each of their `classes`. The
`routes`, the `own` route, the `charge` for each bit of choice and a `cache` are the same for all.

A _query_ is query(RouteNumber, Function, Conditions, ConditionBits), where route 0 is the own one.
It is rated as rated(Gain, Fall, Cut, Query). The Cut is none(Set), where Set has the examples with
no such rows, or below(Set), where it has those up to some threshold. Fall is the bits of entropy
that this saves over all the examples, and Gain is what the charge leaves of that.
*/

rounds(4).
most_conditions(3).
most_kept(6).

beam_width(count, 5).
beam_width(measure, 3).

%!  best_queries(+Node, -Best:list, -Plainest:list) is det.
%
%   Best has a few rated queries, the best first. Those are often all variants of one, so Plainest
%   has the best of the queries with no condition but a window.

best_queries(Node, Best, Plainest) :-
    findall(query(Number, count, [], 0), nth1(Number, Node.routes, _), Bare),
    convlist(rated(Node), Bare, Counts),
    findall(rated(0, 0, _, Query), member(Query, Bare), Beam),
    rounds(Rounds),
    refined(Rounds, Node, Beam, Counts, Found),
    best_few(Found, Rough),
    maplist(tuned(Node), Rough, Tuned),
    ranked(Tuned, Best),
    include(is_plain, Found, Plain),
    best_few(Plain, Plainest).

best_few(Found, Few) :-
    ranked(Found, Ranked),
    most_kept(Most),
    findall(Rated, limit(Most, member(Rated, Ranked)), Few).

% Of the queries that make the same cut, the cheapest stands for all.
ranked(Found, Ranked) :-
    sort(4, @=<, Found, InOrder),
    sort(1, @>=, InOrder, ByGain),
    sort(3, @<, ByGain, Distinct),
    sort(1, @>=, Distinct, Ranked).

is_plain(rated(_, _, _, query(_, _, Conditions, _))) :-
    forall(member(Operand-_, Conditions), Operand = window(_)).

%!  best_own_test(+Node, -Rated) is semidet.
%
%   Rated is the best test of one of the example's own attributes.

best_own_test(Node, Rated) :-
    Each = rated(Gain, _, _, _),
    findbest(( narrower(Node.own, 0, query(0, count, [], 0), Query), rated(Node, Query, Each) ),
             Each, Gain, Rough, _),
    tuned(Node, Rough, Rated).

%!  query_declaration(+Node, +Rated, -Declaration, -Bits:float) is multi.
%
%   Declaration is the Rated query as a tree has it, and it took Bits to choose. Whatever is
%   counted also gives the plainer question of whether there is any.

query_declaration(Node, rated(_, _, Cut, Query), Declaration, Bits) :-
    Query = query(_, Function, Conditions, _),
    query_route(Node, Query, Route),
    written_query(Route, Conditions, Written),
    query_bits(Node, Route, Query, QueryBits),
    (   Function == count,
        Declaration = exists(Written),
        Bits = QueryBits
    ;   Cut = below(_),
        Declaration = aggregate(Function, Written),
        Bits is QueryBits + 1
    ).

query_route(Node, query(Number, _, _, _), Route) :-
    nth0(Number, [Node.own|Node.routes], Route).

refined(Rounds, Node, Beam, Found0, Found) :-
    (   Rounds > 0,
        Beam = [_|_]
    ->  report_progress(searching, 0),
        findall(Rated, ( member(Parent, Beam), improvement(Node, Parent, Rated) ), New),
        ranked(New, Ranked),
        append(Found0, Ranked, Found1),
        findall(Rated, in_beam(Node, Found1, Ranked, Rated), Next),
        Left is Rounds - 1,
        refined(Left, Node, Next, Found1, Found)
    ;   Found = Found0
    ).

% A query that is far behind the best of those Found is unlikely to make up for a further condition.
in_beam(Node, Found, Ranked, Rated) :-
    aggregate_all(max(Each), ( Each = 0 ; member(rated(Each, _, _, _), Found) ), Best),
    beam_width(Kind, Width),
    Rated = rated(Gain, _, _, query(_, Function, _, _)),
    limit(Width, ( member(Rated, Ranked), ( Function == count -> Kind = count ; Kind = measure ) )),
    Gain > Best / 3 - 12 * Node.charge.

improvement(Node, rated(_, Before, _, Query0), Rated) :-
    onward(Node, Query0, Onward, FirstStep),
    query_route(Node, Onward, Route),
    (   narrower(Route, FirstStep, Onward, Query)
    ;   measured(Route, FirstStep, Onward, Query)
    ;   Onward \== Query0,
        Query = Onward
    ),
    rated(Node, Query, Rated),
    arg(2, Rated, After),
    After > Before + 1.0e-6.

% The query stays on its route or goes on from it, and what is added lies at FirstStep or later.
% Every route starts a query of its own, so a bare count leaves to a shorter one what that has.
onward(Node, Query, Query, FirstStep) :-
    (   Query = query(_, count, [], _),
        query_route(Node, Query, Route),
        member(Shorter, Node.routes),
        append(Shorter.links, [_], Route.links)
    ->  length(Route.links, FirstStep)
    ;   FirstStep = 1
    ).
onward(Node, Query, query(Number, Function, Conditions, Bits), FirstStep) :-
    Query = query(_, Function, Conditions, Bits),
    Function-Conditions \== count-[],
    query_route(Node, Query, Route),
    nth1(Number, Node.routes, Longer),
    append(Route.links, [_|_], Longer.links),
    memberchk(Function, [count|Longer.measures]),
    length(Longer.links, FirstStep).

narrower(Route, FirstStep, query(Number, Function, Conditions0, Bits0), Query) :-
    most_conditions(Most),
    length(Conditions0, Count),
    Count < Most,
    member(candidate(Step, Condition, Extra), Route.conditions),
    Step >= FirstStep,
    \+ ( member(Earlier, Conditions0), supersedes(Condition, Earlier) ),
    \+ is_implied(Function, Condition),
    msort([Condition|Conditions0], Conditions),
    Bits is Bits0 + Extra,
    Query = query(Number, Function, Conditions, Bits).

supersedes(Operand- =(_), Operand-_).
supersedes(Operand-Selector, Operand-Earlier) :-
    functor(Selector, Sign, _),
    functor(Earlier, Sign, _),
    Sign \== (\=).

% A threshold on the least or the greatest says all that a condition on the same column could.
is_implied(Function, Operand-_) :-
    ( Function = least(Measured) ; Function = greatest(Measured) ),
    memberchk(Operand, [Measured, window(Measured)]).

measured(Route, FirstStep, query(Number, count, Conditions, Bits), Query) :-
    member(Function, Route.measures),
    once(sub_term(field(Step, _), Function)),
    Step >= FirstStep,
    \+ ( member(Condition, Conditions), is_implied(Function, Condition) ),
    Query = query(Number, Function, Conditions, Bits).

/* Tuning the thresholds within a query

The search tries only a few thresholds for each column. In the best queries each then climbs to
where it gains most, and becomes the roundest number that gains as much.
*/

tuned(Node, Rough, rated(Gain, Fall, Cut, query(Number, Function, Round, Bits))) :-
    Rough = rated(_, _, _, query(_, _, Conditions, _)),
    findall(Nth, nth1(Nth, Conditions, _), Nths),
    foldl(climbed(Node), Nths, Rough, Best),
    Best = rated(Gain, Fall, Cut, query(Number, Function, Climbed, Bits)),
    maplist(rounded(Node, Best), Nths, Climbed, Round).

% The Nth condition has a threshold, which lies above the bin numbered Code of its Column.
threshold(Node, Nth, rated(_, _, _, Query), Column, Code) :-
    arg(3, Query, Conditions),
    nth1(Nth, Conditions, Operand-Selector),
    Selector =.. [_, Limit],
    query_route(Node, Query, Route),
    once(route_column(Route, Operand, Column)),
    type_kind(Column.type, numeric),
    count_up_to(Column.highs, Limit, Code).

% With its threshold moved by Stride bins, the query gains More than it did.
moved(Node, Nth, Stride, Rated0, Rated, More) :-
    threshold(Node, Nth, Rated0, Column, Code0),
    Code is Code0 + Stride,
    functor(Column.highs, _, Bins),
    Code >= 1,
    Code < Bins,
    arg(Code, Column.highs, Limit),
    Rated0 = rated(Before, _, _, query(Number, Function, Conditions0, Bits)),
    nth1(Nth, Conditions0, Operand-Selector0, Others),
    functor(Selector0, Sign, _),
    Selector =.. [Sign, Limit],
    nth1(Nth, Conditions, Operand-Selector, Others),
    rated(Node, query(Number, Function, Conditions, Bits), Rated),
    arg(1, Rated, After),
    More is After - Before.

climbed(Node, Nth, Rated0, Rated) :-
    (   threshold(Node, Nth, Rated0, Column, _)
    ->  functor(Column.highs, _, Bins),
        Stride is 1 + Bins // 16,
        climbed(Node, Nth, Stride, Rated0, Rated)
    ;   Rated = Rated0
    ).

climbed(Node, Nth, Stride, Rated0, Rated) :-
    (   Stride =:= 0
    ->  Rated = Rated0
    ;   member(Way, [-Stride, Stride]),
        moved(Node, Nth, Way, Rated0, Rated1, More),
        More > 1.0e-6
    ->  climbed(Node, Nth, Stride, Rated1, Rated)
    ;   Half is Stride // 2,
        climbed(Node, Nth, Half, Rated0, Rated)
    ).

rounded(Node, Rated, Nth, Operand-Selector, Operand-Round) :-
    (   level_end(Node, Nth, -1, Rated, Column, First),
        level_end(Node, Nth, 1, Rated, _, Last),
        Next is Last + 1,
        arg(First, Column.highs, Low),
        arg(Next, Column.lows, High)
    ->  round_cut(Column.type, Low, High, Comparison, Threshold),
        once(round_selector(Selector, Comparison, Threshold, Round))
    ;   Round = Selector
    ).

% Code is that of the last bin, going on from the threshold, that gains as much. The
% stride doubles while it does, and then starts again from 1.
level_end(Node, Nth, Stride, Rated, Column, Code) :-
    (   moved(Node, Nth, Stride, Rated, There, More),
        abs(More) =< 1.0e-6
    ->  Longer is 2 * Stride,
        level_end(Node, Nth, Longer, There, Column, Code)
    ;   abs(Stride) > 1
    ->  Shortest is sign(Stride),
        level_end(Node, Nth, Shortest, Rated, Column, Code)
    ;   threshold(Node, Nth, Rated, Column, Code)
    ).

round_selector(=<(_), le, Threshold, =<(Threshold)).
round_selector(=<(_), lt, Threshold, <(Threshold)).
round_selector(>(_), le, Threshold, >(Threshold)).
round_selector(>(_), lt, Threshold, >=(Threshold)).

/* Rating a query */

% This fails if all the examples get the same value. To ask only whether there are rows needs no
% threshold, and is the likelier question.
rated(Node, Query, rated(Gain, Fall, Cut, Query)) :-
    _{set: All, classes: Classes, charge: Charge, cache: Cache} :< Node,
    query_route(Node, Query, Route),
    query_values(Cache, Route, Query, Known-Planes),
    Set is All /\ Known,
    Fine is popcount(Set) / 12,
    phrase(cuts(Planes, Set, 0, Fine), Cuts),
    length(Cuts, Count),
    Count > 0,
    convlist(part(Set), Classes, Parts),
    entropy(Parts, 0, Before),
    foldl(better_cut(Parts), Cuts, 0-1.0e300, Below-Least),
    Paid is Charge * (1 + log(Count) / log(2)),
    (   arg(2, Query, count),
        union_of(Planes, Some),
        None is Set xor (Set /\ Some),
        None =\= 0,
        entropy(Parts, None, After),
        After =< Least + Paid + 1.0e-9
    ->  Cut = none(None),
        Fall is Before - After,
        Net = Fall
    ;   Cut = below(Below),
        Fall is Before - Least,
        Net is Fall - Paid
    ),
    query_bits(Node, Route, Query, Bits),
    Gain is Net - Charge * Bits.

% The values are those of all the examples, so other nodes can use them. The highest plane is first.
query_values(Cache, Route, query(Number, Function, Conditions, _), Known-Planes) :-
    (   trie_lookup(Cache, Number-Function-Conditions, Known-Planes)
    ->  true
    ;   foldl(route_rows(Route), Conditions, Route.rows, Rows),
        route_values(Route, Function, Rows, values(Known, Rising)),
        reverse(Rising, Planes),
        trie_insert(Cache, Number-Function-Conditions, Known-Planes)
    ).

% Each cut is the set of the examples below a threshold. Each plane parts the Set that the planes
% before it could not, until that is Fine enough. Lower has the examples below all of Set.
cuts([], _, _, _) -->
    [].
cuts([Plane|Planes], Set, Lower, Fine) -->
    { High is Set /\ Plane },
    (   { High == 0 ; High == Set }
    ->  cuts(Planes, Set, Lower, Fine)
    ;   { Low is Set xor High,
          Cut is Lower \/ Low
        },
        [Cut],
        ( { popcount(Low) > Fine } -> cuts(Planes, Low, Lower, Fine) ; [] ),
        ( { popcount(High) > Fine } -> cuts(Planes, High, Cut, Fine) ; [] )
    ).

part(Set, Class, Class-Count) :-
    Count is popcount(Class /\ Set),
    Count > 0.

better_cut(Parts, Cut, Best0-Least, Best) :-
    entropy(Parts, Cut, Bits),
    ( Bits < Least - 1.0e-9 -> Best = Cut-Bits ; Best = Best0-Least ).

% Bits is the entropy that Cut leaves, over all the examples. Parts has Members-Count by class.
entropy(Parts, Cut, Bits) :-
    entropy(Parts, Cut, 0, 0, 0, Bits).

entropy([], _, Below, Above, Logs, Bits) :-
    Bits is (Below * log(max(1, Below)) + Above * log(max(1, Above)) - Logs) / log(2).
entropy([Class-Count|Parts], Cut, Below0, Above0, Logs0, Bits) :-
    In is popcount(Class /\ Cut),
    Out is Count - In,
    Below is Below0 + In,
    Above is Above0 + Out,
    Logs is Logs0 + In * log(max(1, In)) + Out * log(max(1, Out)),
    entropy(Parts, Cut, Below, Above, Logs, Bits).

% Bits is what it takes to name the route, the measure and the conditions of a query.
% The order of the conditions does not matter, so the bits for that are taken off.
query_bits(Node, Route, query(_, Function, Conditions, ConditionBits), Bits) :-
    ( Function == count -> Functions = 1 ; length(Route.measures, Functions) ),
    length(Node.routes, Ways),
    length(Conditions, Count),
    Bits is ConditionBits + (log(max(1, Ways) * Functions) - lgamma(Count + 1)) / log(2).
