:- module(pyid3_query,
          [ answer/3,                   % +Query, +Example, -Wanted
            holds/2,                    % +Condition, +Example
            opposite/2,                 % +Condition, -Opposite
            query_condition/2,          % +Query, -Condition
            query_formula/3,            % +Query, +Nullable, -Formula
            with_single_numbers/3,      % +Whole, +Formula0, -Formula
            query_tree/2,               % +Query, -Tree
            polished/4,                 % +Style, +Learned, +Marks, -Query
            misjudged/3                 % +Query, +Marks, -Mark
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, select/3, select/4]).
:- use_module('../../criteria/conditions', [conditions_attributes/2, is_met/2]).
:- use_module('../../criteria/test', [outcome/3, test_attributes/2]).
:- use_module('../../data/numbers', [roundest/4, tidy_number/2]).

/** <module> A query: a tree that reads as a WHERE clause

    Query     ::= yes | no | ask(Condition, Query, Query)
    Condition ::= Criterion | not(Criterion) | missing(N) | present(N)

As in SQL, an unknown value meets neither a criterion nor its negation.
*/

%!  answer(+Query, +Example:list, -Wanted) is det.

answer(yes, _, yes).
answer(no, _, no).
answer(ask(Condition, IfSo, IfNot), Example, Wanted) :-
    (   holds(Condition, Example)
    ->  answer(IfSo, Example, Wanted)
    ;   answer(IfNot, Example, Wanted)
    ).

%!  holds(+Condition, +Example:list) is semidet.

holds(missing(N), Example) :- !, nth1(N, Example, '?').
holds(present(N), Example) :- !, \+ nth1(N, Example, '?').
holds(Condition, Example) :- is_met(Condition, Example).

%!  opposite(+Condition, -Opposite) is det.

opposite(missing(N), present(N)) :- !.
opposite(present(N), missing(N)) :- !.
opposite(not(Criterion), Criterion) :- !.
opposite(Criterion, not(Criterion)).

%!  query_condition(+Query, -Condition) is nondet.

query_condition(ask(Here, IfSo, IfNot), Condition) :-
    (   Condition = Here
    ;   query_condition(IfSo, Condition)
    ;   query_condition(IfNot, Condition)
    ).

%!  query_formula(+Query, +Nullable:list(integer), -Formula) is det.
%
%   Formula holds exactly when Query answers yes, provided that only the
%   attributes in Nullable are ever unknown.
%
%       Formula ::= all([Formula, ...]) | any([Formula, ...]) | Condition
%                 | in(attr(N), Values) | not(in(attr(N), Values))

query_formula(yes, _, all([])).
query_formula(no, _, any([])).
query_formula(ask(Condition, IfSo, IfNot), Nullable, Formula) :-
    query_formula(IfSo, Nullable, So),
    query_formula(IfNot, Nullable, Not),
    otherwise(Condition, Nullable, Otherwise),
    (   IfSo == yes
    ->  joined(any, [Condition, Not], Formula)
    ;   IfNot == yes
    ->  joined(any, [Otherwise, So], Formula)
    ;   maplist(joined(all), [[Condition, So], [Otherwise, Not]], Ways),
        joined(any, Ways, Formula)
    ).

otherwise(Condition, Nullable, Formula) :-
    opposite(Condition, Opposite),
    findall(missing(N),
            ( \+ memberchk(Condition, [missing(_), present(_)]),
              conditions_attributes([Condition], Ns),
              member(N, Ns),
              memberchk(N, Nullable)
            ),
            Unknowns),
    joined(any, [Opposite|Unknowns], Formula).

joined(Word, Parts, Formula) :-
    (   Word == all,
        memberchk(any([]), Parts)
    ->  Formula = any([])
    ;   foldl(absorb(Word), Parts, [], Items),
        (   Items = [Formula]
        ->  true
        ;   Formula =.. [Word, Items]
        )
    ).

absorb(Word, Part, Items0, Items) :-
    (   Part =.. [Word, Inner]
    ->  foldl(absorb(Word), Inner, Items0, Items)
    ;   memberchk(Part, Items0)
    ->  Items = Items0
    ;   listed(Word, Part, N, New, _, _),
        select(Earlier, Items0, Longer, Items),
        listed(Word, Earlier, N, Old, Values, Longer)
    ->  append(Old, New, Both),
        sort(Both, Values)
    ;   append(Items0, [Part], Items)
    ).

% Alternative values of one attribute make an IN, and excluded ones a NOT IN.
listed(any, eq(attr(N), Value), N, [Value], All, in(attr(N), All)) :-
    atomic(Value).
listed(any, in(attr(N), Values), N, Values, All, in(attr(N), All)).
listed(all, not(Condition), N, Values, All, not(List)) :-
    listed(any, Condition, N, Values, All, List).

%!  with_single_numbers(+Whole:list(integer), +Formula0, -Formula) is det.
%
%   Formula says x = 2 for x >= 2 and x < 3, if attribute x is one of Whole.

with_single_numbers(Whole, Formula0, Formula) :-
    (   Formula0 =.. [Word, Parts0],
        memberchk(Word, [all, any])
    ->  maplist(with_single_numbers(Whole), Parts0, Parts1),
        foldl(single_number(Word), Whole, Parts1, Parts),
        joined(Word, Parts, Formula)
    ;   Formula = Formula0
    ).

single_number(Word, N, Parts0, Parts) :-
    (   select(Low, Parts0, Equal, Parts1),
        bound(Word, Low, not(lt(attr(N), cts(From)))),
        select(High, Parts1, Parts),
        nonvar(High),
        bound(Word, High, lt(attr(N), cts(To))),
        Number is ceiling(From),
        Number + 1 =:= ceiling(To)
    ->  bound(Word, eq(attr(N), cts(Number)), Equal)
    ;   Parts = Parts0
    ).

bound(all, Condition, Condition).
bound(any, Condition, Opposite) :-
    opposite(Condition, Found),
    Opposite = Found.

%!  query_tree(+Query, -Tree) is det.
%
%   Tree is an ordinary tree term that gives the same answers. A branch without
%   weights sends unknown values to its no side, just as Query does.

query_tree(yes, leaf(yes, 1.0)).
query_tree(no, leaf(no, 1.0)).
query_tree(ask(Condition, IfSo, IfNot), Tree) :-
    query_tree(IfSo, Yes),
    query_tree(IfNot, No),
    once(node(Condition, Yes, No, Tree)).

node(present(N), Yes, No, branch(eq(attr(N), attr(N)), Yes, No)).
node(missing(N), Yes, No, branch(eq(attr(N), attr(N)), No, Yes)).
node(not(lt(A, B)), Yes, No, branch(le(B, A), Yes, No)).
node(not(le(A, B)), Yes, No, branch(lt(B, A), Yes, No)).
node(not(Equal), Yes, No,
     seen([weights([]), if_unknown(branch), unknown_branch(No)], branch(Equal, No, Yes))).
node(Criterion, Yes, No, branch(Criterion, Yes, No)).

/* From a learned tree to the query that a person would write */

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
