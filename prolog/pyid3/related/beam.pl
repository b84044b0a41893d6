:- module(pyid3_beam,
          [ best_queries/3,             % +Node, -Best, -Plainest
            best_own_test/2,            % +Node, -Rated
            query_declaration/4         % +Node, +Rated, -Declaration, -Bits
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, include/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4, reverse/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../data/bitset', [union_of/2]).
:- use_module('../data/numbers', [round_cut/5]).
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
    get_dict(routes, Node, Routes),
    findall(rated(0, 0, _, query(Number, count, [], 0)), nth1(Number, Routes, _), Beam),
    findall(Rated, ( member(rated(_, _, _, Query), Beam), rated(Node, Query, Rated) ), Counts),
    rounds(Rounds),
    refined(Rounds, Node, Beam, Counts, Found),
    ranked(Found, Ranked),
    most_kept(Most),
    findall(Rated, ( limit(Most, member(Rough, Ranked)), tuned(Node, Rough, Rated) ), Tuned),
    ranked(Tuned, Best),
    include(is_plain, Found, Plain),
    ranked(Plain, Simplest),
    findall(Rated, limit(Most, member(Rated, Simplest)), Plainest).

is_plain(rated(_, _, _, query(_, _, Conditions, _))) :-
    forall(member(Operand-_, Conditions), Operand = window(_)).

%!  best_own_test(+Node, -Rated) is semidet.
%
%   Rated is the best test of one of the example's own attributes.

best_own_test(Node, Rated) :-
    findbest(( narrower(Node, 0, query(0, count, [], 0), Query),
               rated(Node, Query, Each),
               arg(1, Each, Gain)
             ),
             Each, Gain, Rough, _),
    tuned(Node, Rough, Rated).

query_route(Node, query(Number, _, _, _), Route) :-
    (   Number =:= 0
    ->  get_dict(own, Node, Route)
    ;   get_dict(routes, Node, Routes),
        nth1(Number, Routes, Route)
    ).

refined(Rounds, Node, Beam, Found0, Found) :-
    (   Rounds > 0,
        Beam = [_|_]
    ->  report_progress(searching, 0),
        findall(Rated, ( member(Parent, Beam), improvement(Node, Parent, Rated) ), New),
        ranked(New, Ranked),
        append(Found0, Ranked, Found1),
        next_beam(Node, Found1, Ranked, Next),
        Left is Rounds - 1,
        refined(Left, Node, Next, Found1, Found)
    ;   Found = Found0
    ).

improvement(Node, rated(_, Before, _, Query0), Rated) :-
    refinement(Node, Query0, Query),
    rated(Node, Query, Rated),
    arg(2, Rated, After),
    After > Before + 1.0e-6.

refinement(Node, Query0, Query) :-
    onward(Node, Query0, Onward, FirstStep),
    (   narrower(Node, FirstStep, Onward, Query)
    ;   measured(Node, FirstStep, Onward, Query)
    ;   Onward \== Query0,
        Query = Onward
    ).

% The query stays on its route or goes on from it, and what is added lies at FirstStep or later.
% Every route starts a query of its own, so a bare count need only look at its last step.
onward(Node, Query0, Query, FirstStep) :-
    query_route(Node, Query0, Own),
    get_dict(links, Own, Start),
    Query0 = query(_, Function, Conditions, Bits),
    (   Function-Conditions == count-[]
    ->  Query = Query0,
        first_new_step(Node, Start, FirstStep)
    ;   (   Query = Query0,
            FirstStep = 1
        ;   get_dict(routes, Node, Routes),
            nth1(Number, Routes, Route),
            _{links: Links, measures: Measures} :< Route,
            append(Start, [_|_], Links),
            memberchk(Function, [count|Measures]),
            length(Links, FirstStep),
            Query = query(Number, Function, Conditions, Bits)
        )
    ).

% No shorter route has this step or those after it.
first_new_step(Node, Links, Step) :-
    get_dict(routes, Node, Routes),
    (   append(Start, [_], Links),
        member(Route, Routes),
        get_dict(links, Route, Start)
    ->  length(Links, Step)
    ;   Step = 1
    ).

narrower(Node, FirstStep, Query, query(Number, Function, Conditions, Bits)) :-
    Query = query(Number, Function, Conditions0, Bits0),
    most_conditions(Most),
    length(Conditions0, Count),
    Count < Most,
    query_route(Node, Query, Route),
    get_dict(conditions, Route, Candidates),
    member(candidate(Step, Condition, Extra), Candidates),
    Step >= FirstStep,
    \+ ( member(Earlier, Conditions0), supersedes(Condition, Earlier) ),
    \+ is_implied(Function, Condition),
    msort([Condition|Conditions0], Conditions),
    Bits is Bits0 + Extra.

supersedes(Operand-Selector, Operand-Earlier) :-
    (   Selector = =(_)
    ->  true
    ;   functor(Selector, Sign, _),
        functor(Earlier, Sign, _),
        Sign \== (\=)
    ).

% A threshold on the least or the greatest says all that a condition on the same column could.
is_implied(Function, Operand-_) :-
    ( Function = least(Measured) ; Function = greatest(Measured) ),
    memberchk(Operand, [Measured, window(Measured)]).

measured(Node, FirstStep, Query, query(Number, Function, Conditions, Bits)) :-
    Query = query(Number, count, Conditions, Bits),
    query_route(Node, Query, Route),
    get_dict(measures, Route, Measures),
    member(Function, Measures),
    once(sub_term(field(Step, _), Function)),
    Step >= FirstStep,
    \+ ( member(Condition, Conditions), is_implied(Function, Condition) ).

% Of the queries that make the same cut, the cheapest stands for all.
ranked(Found, Ranked) :-
    sort(4, @=<, Found, InOrder),
    sort(1, @>=, InOrder, ByGain),
    sort(3, @<, ByGain, Distinct),
    sort(1, @>=, Distinct, Ranked).

% A query that is far behind the best of those Found is unlikely to make up for a further condition.
next_beam(Node, Found, Ranked, Beam) :-
    aggregate_all(max(Gain), member(rated(Gain, _, _, _), [rated(0, _, _, _)|Found]), Best),
    get_dict(charge, Node, Charge),
    Floor is Best / 3 - 12 * Charge,
    findall(Rated, ( beam_width(Kind, Width),
                     limit(Width, ( member(Rated, Ranked), kind(Rated, Kind) )),
                     arg(1, Rated, Own),
                     Own > Floor
                   ),
            Beam).

kind(rated(_, _, _, query(_, Function, _, _)), Kind) :-
    ( Function == count -> Kind = count ; Kind = measure ).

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

/* Tuning the thresholds within a query

The search tries only a few thresholds for each column. In the best queries each then climbs to
where it gains most, and becomes the roundest number that gains as much.
*/

tuned(Node, Rated0, Rated) :-
    Rated0 = rated(_, _, _, query(_, _, Conditions, _)),
    findall(Nth, ( nth1(Nth, Conditions, Operand-Selector),
                   Operand \= window(_),
                   Operand \= versus(_, _),
                   ( Selector = >(_) ; Selector = =<(_) )
                 ),
            Nths),
    foldl(climbed(Node), Nths, Rated0, Rated1),
    Rated1 = rated(Gain, Fall, Cut, query(Number, Function, Climbed, Bits)),
    findall(Condition, ( nth1(Nth, Climbed, Own),
                         (   memberchk(Nth, Nths)
                         ->  rounded(Node, Nth, Rated1, Condition)
                         ;   Condition = Own
                         )
                       ),
            Round),
    Rated = rated(Gain, Fall, Cut, query(Number, Function, Round, Bits)).

% The threshold of the Nth condition lies above the bin numbered Code of its Column.
threshold(Node, Nth, rated(_, _, _, Query), Column, Code) :-
    arg(3, Query, Conditions),
    nth1(Nth, Conditions, Operand-Selector),
    query_route(Node, Query, Route),
    once(route_column(Route, Operand, Column)),
    get_dict(highs, Column, Highs),
    arg(1, Selector, Limit),
    count_up_to(Highs, Limit, Code).

moved(Node, Nth, Rated0, Stride, Rated) :-
    threshold(Node, Nth, Rated0, Column, Code0),
    get_dict(highs, Column, Highs),
    Code is Code0 + Stride,
    functor(Highs, _, Bins),
    Code >= 1,
    Code < Bins,
    arg(Code, Highs, Limit),
    arg(4, Rated0, query(Number, Function, Conditions0, Bits)),
    nth1(Nth, Conditions0, Operand-Selector0, Others),
    functor(Selector0, Sign, _),
    Selector =.. [Sign, Limit],
    nth1(Nth, Conditions, Operand-Selector, Others),
    rated(Node, query(Number, Function, Conditions, Bits), Rated).

climbed(Node, Nth, Rated0, Rated) :-
    threshold(Node, Nth, Rated0, Column, _),
    get_dict(highs, Column, Highs),
    functor(Highs, _, Bins),
    Stride is 1 + Bins // 16,
    climbed(Node, Nth, Stride, Rated0, Rated).

climbed(Node, Nth, Stride, Rated0, Rated) :-
    (   Stride =:= 0
    ->  Rated = Rated0
    ;   member(Way, [-Stride, Stride]),
        moved(Node, Nth, Rated0, Way, Rated1),
        gains_more(Rated1, Rated0)
    ->  climbed(Node, Nth, Stride, Rated1, Rated)
    ;   Half is Stride // 2,
        climbed(Node, Nth, Half, Rated0, Rated)
    ).

gains_more(rated(Gain, _, _, _), rated(Other, _, _, _)) :-
    Gain > Other + 1.0e-6.

rounded(Node, Nth, Rated, Operand-Round) :-
    level_end(Node, Nth, -1, Rated, Column, First),
    level_end(Node, Nth, 1, Rated, _, Last),
    _{operand: Operand, type: Type, lows: Lows, highs: Highs} :< Column,
    arg(4, Rated, query(_, _, Conditions, _)),
    nth1(Nth, Conditions, _-Selector),
    Next is Last + 1,
    (   arg(First, Highs, Low),
        arg(Next, Lows, High)
    ->  round_cut(Type, Low, High, Below, Threshold),
        functor(Selector, Sign, _),
        once(final_sign(Sign, Below, Final)),
        Round =.. [Final, Threshold]
    ;   Round = Selector
    ).

% Code is that of the last bin, going on from the threshold, that gains as much. The
% stride doubles while it does, and then starts again from 1.
level_end(Node, Nth, Stride, Rated, Column, Code) :-
    (   moved(Node, Nth, Rated, Stride, There),
        \+ gains_more(Rated, There),
        \+ gains_more(There, Rated)
    ->  Longer is 2 * Stride,
        level_end(Node, Nth, Longer, There, Column, Code)
    ;   abs(Stride) > 1
    ->  Shortest is sign(Stride),
        level_end(Node, Nth, Shortest, Rated, Column, Code)
    ;   threshold(Node, Nth, Rated, Column, Code)
    ).

% The sign that a selector ends with, by whether its cut is `le` or `lt` the round threshold.
final_sign(=<, le, =<).
final_sign(=<, lt, <).
final_sign(>, le, >).
final_sign(>, lt, >=).

/* Rating a query */

% This fails if all the examples get the same value. To ask only whether there are rows needs no
% threshold, and is the likelier question.
rated(Node, Query, rated(Gain, Fall, Cut, Query)) :-
    _{set: All, classes: Classes, charge: Charge} :< Node,
    query_route(Node, Query, Route),
    query_values(Node, Route, Query, values(Known, Planes)),
    Set is All /\ Known,
    Fine is popcount(Set) / 12,
    phrase(cuts(Planes, Set, 0, Fine), Cuts),
    length(Cuts, Count),
    Count > 0,
    parts(Classes, Set, Parts),
    entropy(Parts, Before),
    best_cut(Cuts, Parts, 0-1.0e300, Below-Least),
    Paid is Charge * (1 + log(Count) / log(2)),
    (   arg(2, Query, count),
        union_of(Planes, Some),
        None is Set xor (Set /\ Some),
        None =\= 0,
        best_cut([None], Parts, 0-1.0e300, _-After),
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
query_values(Node, Route, query(Number, Function, Conditions, _), Values) :-
    get_dict(cache, Node, Cache),
    (   trie_lookup(Cache, Number-Function-Conditions, Found)
    ->  Values = Found
    ;   get_dict(rows, Route, All),
        foldl(route_rows(Route), Conditions, All, Rows),
        route_values(Route, Function, Rows, values(Known, Rising)),
        reverse(Rising, Planes),
        Values = values(Known, Planes),
        trie_insert(Cache, Number-Function-Conditions, Values)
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

% Parts has Members-Count for each class that is in Set.
parts([], _, []).
parts([Class|Classes], Set, Parts) :-
    Count is popcount(Class /\ Set),
    ( Count > 0 -> Parts = [Class-Count|Rest] ; Parts = Rest ),
    parts(Classes, Set, Rest).

entropy(Parts, Bits) :-
    best_cut([0], Parts, 0-1.0e300, _-Bits).

% Best is Cut-Bits for the cut that leaves the least entropy.
best_cut([], _, Best, Best).
best_cut([Cut|Cuts], Parts, Best0, Best) :-
    sides(Parts, Cut, 0, Below, 0, Above, 0, Logs),
    Bits is (Below * log(max(1, Below)) + Above * log(max(1, Above)) - Logs) / log(2),
    Best0 = _-Least,
    ( Bits < Least - 1.0e-9 -> Best1 = Cut-Bits ; Best1 = Best0 ),
    best_cut(Cuts, Parts, Best1, Best).

sides([], _, Below, Below, Above, Above, Logs, Logs).
sides([Class-Count|Parts], Cut, Below0, Below, Above0, Above, Logs0, Logs) :-
    In is popcount(Class /\ Cut),
    Out is Count - In,
    Below1 is Below0 + In,
    Above1 is Above0 + Out,
    Logs1 is Logs0 + In * log(max(1, In)) + Out * log(max(1, Out)),
    sides(Parts, Cut, Below1, Below, Above1, Above, Logs1, Logs).

% Bits is what it takes to name the route, the measure and the conditions of a query.
% The order of the conditions does not matter, so the bits for that are taken off.
query_bits(Node, Route, query(_, Function, Conditions, ConditionBits), Bits) :-
    get_dict(routes, Node, Routes),
    get_dict(measures, Route, Measures),
    (   Function == count
    ->  Functions = 1
    ;   length(Measures, Functions)
    ),
    length(Routes, Ways),
    length(Conditions, Count),
    Bits is ConditionBits + (log(max(1, Ways) * Functions) - lgamma(Count + 1)) / log(2).
