:- module(pyid3_beam,
          [ best_queries/2,             % +Node, -Best
            query_declaration/4,        % +Node, +Rated, -Declaration, -Bits
            own_test/2,                 % +Node, -Rated
            is_below/3                  % +Node, +Rated, +Case
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, clumped/2, member/2, nth1/3, nth1/4, reverse/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../data/numbers', [round_cut/5]).
:- use_module('../data/schema', [type_kind/2, type_values/2]).
:- use_module('../search/thresholds', [count_up_to/3]).
:- use_module('../target/weights', [subtract_weights/3, sum_by_key/2, total_weight/2]).
:- use_module('../workers', [report_progress/2]).
:- use_module(joins, [is_rounded/1]).
:- use_module(routes, [column_index/3, narrowed/4, route_chosen/4, written_condition/3]).
:- set_prolog_flag(optimise, true).

/** <module> Beam search for the queries that part the classes at one node

It starts by counting the rows on each route; see `routes.pl`. A query is refined by adding a
condition, by going further and adding one there, or by measuring its rows in place of counting
them. Each round refines only the _beam_, the best few of the round before.

A _node_ is a dict of the `schema`, the `cases`, their class `weights`, the `routes`, and the
`charge` for each bit of choice. A _query_ is query(RouteNumber, Function, Conditions,
ConditionBits). It is rated as rated(Gain, cut(Number, Fall), Signature, Query), where Fall is
in bits over all the cases, and Gain is what the charge leaves of that. Queries that give the
cases the same values have the same Signature.
*/

rounds(4).
most_conditions(3).
most_kept(12).

% A measure takes several times as long to rate as a count.
beam_width(count, 6).
beam_width(measure, 2).

%!  best_queries(+Node, -Best:list) is det.
%
%   Best has a few rated queries, the best first.

best_queries(Node, Best) :-
    get_dict(routes, Node, Routes),
    findall(rated(0, cut(0, 0), _, query(Number, count, [], 0)), nth1(Number, Routes, _), Beam),
    convlist(counted(Node), Beam, Counts),
    rounds(Rounds),
    refined(Rounds, Node, Beam, Counts, Found),
    ranked(Found, Ranked),
    most_kept(Most),
    findall(Rated, ( limit(Most, nth1(Rank, Ranked, Rough)), tuned(Node, Rank, Rough, Rated) ),
            Best).

counted(Node, rated(_, _, _, Query), Rated) :-
    query_route(Node, Query, Route),
    get_dict(cases, Node, Cases),
    route_chosen(Route, [], Cases, Chosen),
    rated(Node, Route, Chosen, Query, Rated).

query_route(Node, query(Number, _, _, _), Route) :-
    get_dict(routes, Node, Routes),
    nth1(Number, Routes, Route).

refined(Rounds, Node, Beam, Found0, Found) :-
    (   Rounds > 0,
        Beam = [_|_]
    ->  report_progress(searching, 0),
        findall(Rated, ( member(Parent, Beam), improvement(Node, Parent, Rated) ), New),
        ranked(New, Ranked),
        next_beam(Ranked, Next),
        append(Found0, Ranked, Found1),
        Left is Rounds - 1,
        refined(Left, Node, Next, Found1, Found)
    ;   Found = Found0
    ).

improvement(Node, rated(_, cut(_, Before), _, Query), Rated) :-
    refinement(Node, Query, Rated),
    Rated = rated(_, cut(_, After), _, _),
    After > Before + 1.0e-6.

refinement(Node, query(Number, Function, Conditions, Bits), Rated) :-
    _{routes: Routes, cases: Cases} :< Node,
    nth1(Number, Routes, Own),
    onward(Routes, Own, Function, Conditions, Route, FirstStep),
    get_dict(number, Route, Onward),
    route_chosen(Route, Conditions, Cases, Chosen),
    Query = query(Onward, Function, Conditions, Bits),
    (   narrower(Node, Route, FirstStep, Chosen, Query, Rated)
    ;   Function == count,
        measured(Node, Route, FirstStep, Chosen, Query, Rated)
    ;   Onward =\= Number,
        rated(Node, Route, Chosen, Query, Rated)
    ).

% Route is the query's own or goes on from it, and what is added lies at FirstStep or later.
% Every route starts a query of its own, so a bare count need only look at its last step.
onward(_, Route, Function, Conditions, Route, FirstStep) :-
    (   Function == count,
        Conditions == []
    ->  get_dict(links, Route, Links),
        length(Links, FirstStep)
    ;   FirstStep = 1
    ).
onward(Routes, Own, Function, Conditions, Route, LastStep) :-
    \+ ( Function == count, Conditions == [] ),
    get_dict(links, Own, Start),
    member(Route, Routes),
    _{links: Links, measures: Measures} :< Route,
    append(Start, [_|_], Links),
    memberchk(Function, [count|Measures]),
    length(Links, LastStep).

% Whether the least or the greatest is beyond a threshold is whether such a row exists,
% so those two are not narrowed.
narrower(Node, Route, FirstStep, Chosen, query(Number, Function, Conditions0, Bits0), Rated) :-
    \+ is_extreme(Function),
    most_conditions(Most),
    length(Conditions0, Count),
    Count < Most,
    get_dict(conditions, Route, Candidates),
    member(candidate(Index, Step, Condition, Extra), Candidates),
    Step >= FirstStep,
    \+ ( member(Earlier, Conditions0), supersedes(Condition, Earlier) ),
    msort([Condition|Conditions0], Conditions),
    Bits is Bits0 + Extra,
    rated_with(Node, Route, Chosen, Index, query(Number, Function, Conditions, Bits), Rated).

is_extreme(least(_)).
is_extreme(greatest(_)).

supersedes(Column-Selector, Column-Earlier) :-
    (   Selector = =(_)
    ->  true
    ;   functor(Selector, Sign, _),
        functor(Earlier, Sign, _),
        Sign \== (\=)
    ).

measured(Node, Route, FirstStep, Chosen, query(Number, _, Conditions, Bits), Rated) :-
    get_dict(measures, Route, Measures),
    member(Function, Measures),
    arg(1, Function, field(Step, _)),
    Step >= FirstStep,
    rated(Node, Route, Chosen, query(Number, Function, Conditions, Bits), Rated).

% Of the queries that give the same values, the cheapest stands for all.
ranked(Found, Ranked) :-
    sort(1, @>=, Found, ByGain),
    sort(3, @<, ByGain, Distinct),
    sort(4, @=<, Distinct, InOrder),
    sort(1, @>=, InOrder, Ranked).

next_beam(Ranked, Beam) :-
    findall(Rated, ( beam_width(Kind, Width),
                     limit(Width, ( member(Rated, Ranked), kind(Rated, Kind) ))
                   ),
            Beam).

kind(rated(_, _, _, query(_, count, _, _)), count).
kind(rated(_, _, _, query(_, Function, _, _)), measure) :-
    is_rounded(Function).

%!  query_declaration(+Node, +Rated, -Declaration, -Bits:float) is multi.
%
%   Declaration is the Rated query as a tree has it, and it took Bits to choose. Whatever is
%   counted also gives the plainer question of whether there is any.

query_declaration(Node, rated(_, cut(Threshold, _), _, Query), Declaration, Bits) :-
    Query = query(_, Function, Conditions, _),
    query_route(Node, Query, Route),
    get_dict(links, Route, Links),
    maplist(written_condition(Route), Conditions, Written),
    query_bits(Node, Route, Query, QueryBits),
    (   Function == count,
        Declaration = exists(rows(Links, Written)),
        Bits = QueryBits
    ;   \+ ( Function == count, Threshold == 0 ),
        Declaration = aggregate(Function, rows(Links, Written)),
        Bits is QueryBits + 1
    ).

/* Tuning the thresholds within a query

The search tries only a few thresholds for each column. In the three best queries each then
climbs to where it gains most. In all that are kept it becomes the roundest that gains as much.
*/

tuned(Node, Rank, Rated0, Rated) :-
    Rated0 = rated(_, _, _, query(_, _, Conditions, _)),
    findall(Nth, ( nth1(Nth, Conditions, field(_, _)-Selector),
                   Selector =.. [Sign, _],
                   final_sign(Sign, le, _)
                 ),
            Nths),
    foldl(tuned_condition(Node, Rank), Nths, Rated0, Rated).

% The sign that a selector ends with, by whether its cut is `le` or `lt` the round threshold.
final_sign(=<, le, =<).
final_sign(=<, lt, <).
final_sign(>, le, >).
final_sign(>, lt, >=).

% A place is how many of the column's distinct Numbers lie below the threshold.
tuned_condition(Node, Rank, Nth, Rated0, Rated) :-
    Rated0 = rated(_, _, _, Query),
    Query = query(Number, Function, Conditions, Bits),
    query_route(Node, Query, Route),
    get_dict(cases, Node, Cases),
    nth1(Nth, Conditions, Column-Selector, Others),
    route_chosen(Route, Others, Cases, Chosen),
    numbers(Route, Column, Chosen, Numbers),
    Selector =.. [Sign, Threshold],
    Trial = trial(Node, Route, Chosen, Column-Sign, Numbers, Query),
    count_up_to(Numbers, Threshold, Start),
    compound_name_arity(Numbers, _, Count),
    (   rated_at(Trial, Start, _)
    ->  ( Rank =< 3 -> Stride is max(1, Count // 24) ; Stride = 0 ),
        climbed(Stride, Trial, Start-Rated0, Place-rated(Gain, Cut, Signature, _)),
        level_end(Trial, Gain, Place, -1, First),
        level_end(Trial, Gain, Place, 1, Last),
        round_selector(Route, Column, Sign, Numbers, First-Last, Round),
        nth1(Nth, Tuned, Column-Round, Others),
        Rated = rated(Gain, Cut, Signature, query(Number, Function, Tuned, Bits))
    ;   Rated = Rated0
    ).

numbers(Route, Column, Chosen, Numbers) :-
    column_index(Route, Column, Index),
    findall(Value, ( member(chosen(Mask, _, view(_, All, _)), Chosen),
                     arg(Index, All, Groups),
                     member(Value-Rows, Groups),
                     Rows /\ Mask =\= 0
                   ),
            Found),
    sort(Found, Distinct),
    compound_name_arguments(Numbers, numbers, Distinct).

rated_at(trial(Node, Route, Chosen0, Column-Sign, Numbers, Query), Place, Rated) :-
    compound_name_arity(Numbers, _, Count),
    Place >= 1,
    Place < Count,
    arg(Place, Numbers, Threshold),
    Selector =.. [Sign, Threshold],
    narrowed(Route, Column-Selector, Chosen0, Chosen),
    rated(Node, Route, Chosen, Query, Rated).

climbed(Stride, Trial, Place0-Rated0, Best) :-
    (   Stride =:= 0
    ->  Best = Place0-Rated0
    ;   member(Way, [-1, 1]),
        Place is Place0 + Way * Stride,
        rated_at(Trial, Place, Rated),
        arg(1, Rated0, Before),
        arg(1, Rated, After),
        After > Before + 1.0e-6
    ->  climbed(Stride, Trial, Place-Rated, Best)
    ;   Half is Stride // 2,
        climbed(Half, Trial, Place0-Rated0, Best)
    ).

% End is the last place, going on from Within, that gains as much. The
% stride doubles while it does, and then starts again from 1.
level_end(Trial, Gain, Within, Stride, End) :-
    Place is Within + Stride,
    (   rated_at(Trial, Place, rated(There, _, _, _)),
        abs(There - Gain) < 1.0e-6
    ->  Longer is 2 * Stride,
        level_end(Trial, Gain, Place, Longer, End)
    ;   abs(Stride) > 1
    ->  Shortest is sign(Stride),
        level_end(Trial, Gain, Within, Shortest, End)
    ;   End = Within
    ).

round_selector(Route, Column, Sign, Numbers, First-Last, Selector) :-
    Next is Last + 1,
    arg(First, Numbers, Low),
    arg(Next, Numbers, High),
    get_dict(columns, Route, Columns),
    memberchk(Column-Type, Columns),
    round_cut(Type, Low, High, Below, Threshold),
    once(final_sign(Sign, Below, Final)),
    Selector =.. [Final, Threshold].

/* Rating a query */

% Chosen has the rows that meet the conditions of Query. For rated_with/6 they have yet to meet
% the route's candidate at Index, unless that is 0. Both fail if every case gets the same value.
rated(Node, Route, Chosen, Query, Rated) :-
    rated_with(Node, Route, Chosen, 0, Query, Rated).

rated_with(Node, Route, Chosen, Index, Query, rated(Gain, Cut, Signature, Query)) :-
    Query = query(_, Function, _, _),
    reader(Route, Function, Reader),
    values(Chosen, Index, Reader, Pairs),
    variant_hash(Pairs, Signature),
    msort(Pairs, Sorted),
    clumped(Sorted, Found),
    with_zeros(Node, Function, Found, Runs),
    get_dict(charge, Node, Charge),
    query_bits(Node, Route, Query, Bits),
    findbest(way_to_cut(Route, Function, Runs, Charge, Way, CutGain),
             Way, CutGain - Charge * Bits, Cut, Gain).

% To ask only whether there are rows needs no threshold, and is the likelier question.
way_to_cut(_, count, Runs, _, Cut, Gain) :-
    findall((Any-Class)-Count, ( member((Number-Class)-Count, Runs), Any is sign(Number) ), Pairs),
    sum_by_key(Pairs, Two),
    best_cut(Two, 0, Cut, Gain).
way_to_cut(Route, _, Runs, Charge, Cut, Gain) :-
    get_dict(many, Route, true),
    best_cut(Runs, Charge, Cut, CutGain),
    Gain is CutGain - Charge.

reader(Route, Function, Reader) :-
    (   Function =.. [Name, Field]
    ->  column_index(Route, Field, Column),
        Reader = column(Name, Column)
    ;   Reader = count
    ).

values([], _, _, []).
values([chosen(Mask0, Class, view(_, Groups, Masks))|Chosen], Index, Reader, Pairs) :-
    (   (   Index =:= 0
        ->  Mask = Mask0
        ;   arg(Index, Masks, Meeting),
            Mask is Mask0 /\ Meeting,
            Mask =\= 0
        ),
        read_value(Reader, Groups, Mask, Number)
    ->  Pairs = [Number-Class|Rest]
    ;   Pairs = Rest
    ),
    values(Chosen, Index, Reader, Rest).

read_value(count, _, Mask, Count) :-
    Count is popcount(Mask).
read_value(column(Name, Column), All, Mask, Number) :-
    arg(Column, All, Groups),
    masked_value(Name, Groups, Mask, Number).

masked_value(sum, Groups, Mask, Sum) :-
    totals(Groups, Mask, 0, _, 0, Total),
    Sum is round(Total * 1.0e9) / 1.0e9.
masked_value(mean, Groups, Mask, Mean) :-
    totals(Groups, Mask, 0, Count, 0, Total),
    Count > 0,
    Mean is round(Total * 1.0e9 / Count) / 1.0e9.
masked_value(least, Groups, Mask, Least) :-
    member(Least-Rows, Groups),
    Rows /\ Mask =\= 0,
    !.
masked_value(greatest, Groups, Mask, Greatest) :-
    reverse(Groups, Falling),
    masked_value(least, Falling, Mask, Greatest).

totals([], _, Count, Count, Total, Total).
totals([Value-Rows|Groups], Mask, Count0, Count, Total0, Total) :-
    Times is popcount(Rows /\ Mask),
    Count1 is Count0 + Times,
    Total1 is Total0 + Times * Value,
    totals(Groups, Mask, Count1, Count, Total1, Total).

% The count and the sum of no rows are 0, but their mean, least and greatest are unknown.
starts_at_zero(count).
starts_at_zero(sum(_)).

with_zeros(Node, Function, Found, Runs) :-
    (   starts_at_zero(Function)
    ->  run_weights(Found, Having),
        get_dict(weights, Node, Weights),
        subtract_weights(Weights, Having, Lacking),
        findall((0-Class)-Count, member(Class-Count, Lacking), Unsorted, Found),
        keysort(Unsorted, Runs)
    ;   Runs = Found
    ).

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
    Bits is ConditionBits + (log(Ways * Functions) - lgamma(Count + 1)) / log(2).

%!  own_test(+Node, -Rated) is nondet.
%
%   Rated is a test of one of the example's own attributes, rated as a query would be.

own_test(Node, rated(Gain, Cut, _, Own)) :-
    _{schema: schema(Attributes, _), cases: Cases, charge: Charge} :< Node,
    nth1(N, Attributes, attribute(_, Type)),
    (   type_values(Type, Values),
        member(Value, Values),
        Own = value(N, Value)
    ;   \+ type_kind(Type, string),
        Own = value(N, ?)
    ;   type_kind(Type, numeric),
        Own = number(N)
    ),
    findall(Number-Class, ( Case = case(Class, _, _),
                            member(Case, Cases),
                            case_number(Own, Node, Case, Number)
                          ),
            Pairs),
    msort(Pairs, Sorted),
    clumped(Sorted, Runs),
    best_cut(Runs, Charge, Cut, CutGain),
    length(Attributes, Width),
    Gain is CutGain - Charge * (1 + log(Width) / log(2)).

%!  is_below(+Node, +Rated, +Case) is semidet.
%
%   The Rated query or own test gives Case a number, which is not above its cut.

is_below(Node, rated(_, cut(Threshold, _), _, Test), Case) :-
    case_number(Test, Node, Case, Number),
    Number =< Threshold.

case_number(number(N), _, case(_, Example, _), Number) :-
    nth1(N, Example, cts(Number)).
case_number(value(N, Value), _, case(_, Example, _), Number) :-
    ( nth1(N, Example, Value) -> Number = 1 ; Number = 0 ).
case_number(Query, Node, Case, Number) :-
    Query = query(_, Function, Conditions, _),
    query_route(Node, Query, Route),
    route_chosen(Route, Conditions, [Case], Chosen),
    reader(Route, Function, Reader),
    (   values(Chosen, 0, Reader, [Found-_])
    ->  Number = Found
    ;   starts_at_zero(Function),
        Number = 0
    ).

% Runs has (Number-Class)-Count by rising Number. Putting those up to Number on one side saves
% Fall bits of entropy. Gain is what is left after paying Charge for each bit that it took to
% choose the cut. This fails if all the numbers are the same.
best_cut(Runs, Charge, cut(Number, Fall), Gain) :-
    run_weights(Runs, Weights),
    total_weight(Weights, Total),
    foldl(first_side, Weights, Sides, 0, Parts),
    scan(Runs, Sides, 0, Total, Parts, best(0, 1.0e300, _), best(Cuts, Least, Number)),
    Cuts > 0,
    Fall is (Total * log(Total) - Parts - Least) / log(2),
    Gain is Fall - Charge * log(Cuts) / log(2).

run_weights(Runs, Weights) :-
    findall(Class-Count, member((_-Class)-Count, Runs), Pairs),
    sum_by_key(Pairs, Weights).

% A class has side(Class, Below, Above, Part), where Part sums n log n of the two counts.
first_side(Class-Count, side(Class, 0, Count, Part), Parts0, Parts) :-
    Part is Count * log(Count),
    Parts is Parts0 + Part.

scan([(Number-Class)-Count|Runs], Sides0, Below0, Above0, Parts0, Best0, Best) :-
    (   Runs = [(Next-_)-_|_]
    ->  moved(Sides0, Class, Count, Sides, Change),
        Below is Below0 + Count,
        Above is Above0 - Count,
        Parts is Parts0 + Change,
        (   Next > Number
        ->  Impurity is Below * log(Below) + Above * log(Above) - Parts,
            better(Best0, Impurity, Number, Best1)
        ;   Best1 = Best0
        ),
        scan(Runs, Sides, Below, Above, Parts, Best1, Best)
    ;   Best = Best0
    ).

moved([Side|Sides0], Class, Count, [New|Sides], Change) :-
    (   Side = side(Class, Below0, Above0, Part0)
    ->  Below is Below0 + Count,
        Above is Above0 - Count,
        Part is Below * log(Below) + Above * log(max(1, Above)),
        Change is Part - Part0,
        New = side(Class, Below, Above, Part),
        Sides = Sides0
    ;   New = Side,
        moved(Sides0, Class, Count, Sides, Change)
    ).

better(best(Cuts0, Least, Where), Impurity, Number, Best) :-
    Cuts is Cuts0 + 1,
    (   Impurity < Least - 1.0e-9
    ->  Best = best(Cuts, Impurity, Number)
    ;   Best = best(Cuts, Least, Where)
    ).
