:- module(pyid3_polish,
          [ polished/4,                 % +Style, +Learned, +Marks, -Query
            misjudged/3                 % +Query, +Marks, -Mark
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module('../criteria/test', [outcome/3, test_attributes/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/round', [roundest/4]).
:- use_module(query, [answer/3, holds/2, opposite/2]).

/** <module> From a learned tree to the query that a person would write */

%!  polished(+Style, +Learned, +Marks:list, -Query) is det.
%
%   Query fits Marks as well as the grown tree Learned does, and asks nothing
%   that it can do without. Style is style(Columns, Place). A threshold is put at
%   a `round` number in its gap, or else at that share of the way across.

polished(_, tip(_), Marks, Wanted) :-
    (   mistakes(no, Marks, Missed),
        mistakes(yes, Marks, Extra),
        Missed < Extra
    ->  Wanted = no
    ;   Wanted = yes
    ).
polished(Style, node(_, Test, [First, Second|More]), Marks, Query) :-
    include(takes(Test, 1), Marks, Firsts),
    include(takes(Test, 2), Marks, Seconds),
    include(takes(Test, unknown), Marks, Unknowns),
    polished(Style, First, Firsts, IfSo),
    polished(Style, Second, Seconds, IfNot),
    condition(Style, Test, Firsts, Seconds, Condition),
    ways_to_ask(Style, Condition, IfSo, IfNot, [Usual|Others]),
    (   More = [Third]
    ->  polished(Style, Third, Unknowns, IfUnknown),
        test_attributes(Test, Ns),
        unknowns_first(Ns, Unknowns, IfUnknown, Usual, Full)
    ;   Full = Usual
    ),
    mistakes(Full, Marks, Least),
    append([IfSo, IfNot, Usual|Others], [Full], Choices),
    once(( member(Query, Choices), mistakes(Query, Marks, Count), Count =< Least )).

takes(Test, Branch, mark(_, Example, _)) :-
    outcome(Test, Example, Outcome),
    Outcome == Branch.

mistakes(Query, Marks, Count) :-
    aggregate_all(count, misjudged(Query, Marks, _), Count).

%!  misjudged(+Query, +Marks:list, -Mark) is nondet.

misjudged(Query, Marks, mark(Row, Example, Wanted)) :-
    member(mark(Row, Example, Wanted), Marks),
    answer(Query, Example, Answer),
    Answer \== Wanted.

% Columns past the table's own tell whether a value is missing.
condition(style(Columns, Place), Test, Below, Above, Condition) :-
    (   Test = eq(attr(Extra), Value),
        arg(Extra, Columns, missing(N))
    ->  memberchk(Value-Condition, [yes-missing(N), no-present(N)])
    ;   Test = lt(attr(N), cts(_))
    ->  aggregate_all(max(X), number_at(N, Below, X), Low),
        aggregate_all(min(X), number_at(N, Above, X), High),
        arg(N, Columns, column(Type, _)),
        threshold(Place, Type, Low, High, Threshold),
        (   Threshold > Low
        ->  Condition = lt(attr(N), cts(Threshold))
        ;   Condition = le(attr(N), cts(Low))
        )
    ;   Condition = Test
    ).

number_at(N, Marks, X) :-
    member(mark(_, Example, _), Marks),
    nth1(N, Example, cts(X)).

threshold(Place, Type, Low, High, Threshold) :-
    (   Place == round
    ->  roundest(Type, Low, High, Threshold)
    ;   Across is min(High, (1 - Place) * Low + Place * High),
        tidy_number(Across, Threshold)
    ).

% It is usual to ask for what is wanted. The other way differs for unknown values.
ways_to_ask(style(Columns, _), Condition, IfSo, IfNot, Ways) :-
    (   Condition = eq(attr(N), Value),
        arg(N, Columns, column(_, Facts)),
        ( memberchk(either(Value, Other), Facts) ; memberchk(either(Other, Value), Facts) )
    ->  Opposite = eq(attr(N), Other)
    ;   opposite(Condition, Opposite)
    ),
    Straight = ask(Condition, IfSo, IfNot),
    Turned = ask(Opposite, IfNot, IfSo),
    (   ( IfSo == no ; IfNot == yes )
    ->  Ways = [Turned, Straight]
    ;   Ways = [Straight, Turned]
    ).

unknowns_first([], _, _, Query, Query).
unknowns_first([N|Ns], Marks, IfUnknown, IfKnown, Query) :-
    unknowns_first(Ns, Marks, IfUnknown, IfKnown, Rest),
    (   \+ ( member(mark(_, Example, _), Marks), holds(missing(N), Example) )
    ->  Query = Rest
    ;   IfUnknown == no
    ->  Query = ask(present(N), Rest, no)
    ;   Query = ask(missing(N), IfUnknown, Rest)
    ).
