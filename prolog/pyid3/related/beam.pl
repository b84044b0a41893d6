:- module(pyid3_beam,
          [ best_queries/2,             % +Node, -Ranked
            polished/4                  % +Node, +Effort, +Rated0, -Rated
          ]).
:- use_module(library(apply), [convlist/3, foldl/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/numbers', [round_cut/5]).
:- use_module('../search/thresholds', [count_up_to/3]).
:- use_module('../workers', [report_progress/2]).
:- use_module(joins, [is_rounded/1]).
:- use_module(rating, [rated/5, rated_with/6]).
:- use_module(routes, [narrowed/4, route_chosen/4, route_groups/4]).
:- set_prolog_flag(optimise, true).

/** <module> The search for a query, by refinement

It starts by counting the rows on each route. A query is refined by adding a condition, by
going further and adding one there, or by measuring its rows in place of counting them. Each
round refines only the _beam_, the best few of the round before.
*/

rounds(4).
most_conditions(3).

% A measure takes several times as long to rate as a count.
beam_width(count, 6).
beam_width(measure, 2).

%!  best_queries(+Node, -Ranked:list) is det.
%
%   Ranked has the rated queries that were found, the best first; see `rating.pl`.

best_queries(Node, Ranked) :-
    get_dict(routes, Node, Routes),
    findall(Rated, ( member(Route, Routes), counted(Node, Route, Rated) ), Counts),
    findall(rated(0, cut(0, 0), _, query(Number, count, [], 0)), nth1(Number, Routes, _), Beam),
    rounds(Rounds),
    refined(Rounds, Node, Beam, Counts, Found),
    ranked(Found, Ranked).

counted(Node, Route, Rated) :-
    get_dict(cases, Node, Cases),
    get_dict(number, Route, Number),
    route_chosen(Route, [], Cases, Chosen),
    rated(Node, Route, Chosen, query(Number, count, [], 0), Rated).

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
    (   Function-Conditions == count-[]
    ->  get_dict(links, Route, Links),
        length(Links, FirstStep)
    ;   FirstStep = 1
    ).
onward(Routes, Own, Function, Conditions, Route, LastStep) :-
    Function-Conditions \== count-[],
    get_dict(links, Own, Start),
    member(Route, Routes),
    _{links: Links, measures: Measures} :< Route,
    append(Start, [_|_], Links),
    memberchk(Function, [count|Measures]),
    length(Links, LastStep).

% Whether the least or the greatest is beyond a threshold is whether such a row exists,
% so those two are not narrowed.
narrower(Node, Route, FirstStep, Chosen, query(Number, Function, Conditions0, Bits0), Rated) :-
    \+ memberchk(Function, [least(_), greatest(_)]),
    most_conditions(Most),
    length(Conditions0, Count),
    Count < Most,
    get_dict(conditions, Route, Offered),
    member(offered(Index, Step, Condition, Extra), Offered),
    Step >= FirstStep,
    \+ ( member(Earlier, Conditions0), supersedes(Condition, Earlier) ),
    msort([Condition|Conditions0], Conditions),
    Bits is Bits0 + Extra,
    rated_with(Node, Route, Chosen, Index, query(Number, Function, Conditions, Bits), Rated).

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

/* Putting the thresholds within a query where they belong

The search tries only a few thresholds for each column. In the queries that it keeps, each may
be moved to where it gains most, and is then the roundest number that gains as much.
*/

%!  polished(+Node, +Effort, +Rated0, -Rated) is det.
%
%   Effort is `move`, or `round` to leave each threshold on the level where it is.

polished(Node, Effort, Rated0, Rated) :-
    Rated0 = rated(_, _, _, query(_, _, Conditions, _)),
    findall(Nth, ( nth1(Nth, Conditions, field(_, _)-Selector),
                   memberchk(Selector, [>(_), =<(_)])
                 ),
            Nths),
    foldl(moved(Node, Effort), Nths, Rated0, Rated).

% A place is how many of the column's distinct Numbers lie below the threshold.
moved(Node, Effort, Nth, Rated0, Rated) :-
    Rated0 = rated(_, _, _, Query),
    Query = query(Number, Function, Conditions, Bits),
    _{routes: Routes, cases: Cases} :< Node,
    nth1(Number, Routes, Route),
    nth1(Nth, Conditions, Column-Selector, Others),
    route_chosen(Route, Others, Cases, Chosen),
    numbers(Route, Column, Chosen, Numbers),
    Selector =.. [Sign, Threshold],
    Trial = trial(Node, Route, Chosen, Column-Sign, Numbers, Query),
    count_up_to(Numbers, Threshold, Start),
    compound_name_arity(Numbers, _, Count),
    (   rated_at(Trial, Start, _)
    ->  ( Effort == move -> Stride is max(1, Count // 24) ; Stride = 0 ),
        climbed(Stride, Trial, Start-Rated0, Place-rated(Gain, Cut, Signature, _)),
        level_end(Trial, Gain, Place, -1, First),
        level_end(Trial, Gain, Place, 1, Last),
        round_selector(Route, Column, Sign, Numbers, First-Last, Round),
        nth1(Nth, Polished, Column-Round, Others),
        Rated = rated(Gain, Cut, Signature, query(Number, Function, Polished, Bits))
    ;   Rated = Rated0
    ).

numbers(Route, Column, Chosen, Numbers) :-
    findall(Value, ( member(chosen(Mask, _, View), Chosen),
                     route_groups(Route, Column, View, Groups),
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
    convlist(narrowed(Route, Column-Selector), Chosen0, Chosen),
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
    memberchk(Sign-Below-Final, [(=<)-le-(=<), (=<)-lt-(<), (>)-le-(>), (>)-lt-(>=)]),
    Selector =.. [Final, Threshold].
