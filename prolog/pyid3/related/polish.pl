:- module(pyid3_related_polish,
          [ polished/4                  % +Node, +Effort, +Rated0, -Rated
          ]).
:- use_module(library(apply), [convlist/3, foldl/4]).
:- use_module(library(lists), [member/2, nth1/3, nth1/4]).
:- use_module('../data/round', [round_cut/5]).
:- use_module('../search/thresholds', [count_up_to/3]).
:- use_module(rating, [rated/5]).
:- use_module(routes, [narrowed/4, route_chosen/4, route_groups/4]).
:- set_prolog_flag(optimise, true).

/** <module> Putting the thresholds within a query where they belong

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
