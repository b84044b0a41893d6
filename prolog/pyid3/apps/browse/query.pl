:- module(pyid3_query,
          [ query_formula/3,            % +Query, +Nullable, -Formula
            with_single_numbers/3,      % +Whole, +Formula0, -Formula
            query_tree/2,               % +Query, -Tree
            tree_query/4,               % +Style, +Tree, +Marks, -Query
            misjudged/3                 % +Query, +Marks, -Mark
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, select/3, select/4]).
:- use_module('../../criteria/conditions', [condition_test/3, conditions_attributes/2, is_met/2]).
:- use_module('../../data/numbers', [roundest/4, tidy_number/2]).

/** <module> A query: a tree that reads as a WHERE clause

    Query     ::= yes | no | ask(Condition, Query, Query)
    Condition ::= Criterion | not(Criterion)

As in SQL, an unknown value meets neither a criterion nor its negation, unless the criterion
is missing(attr(N)). Marks and columns are as in `fitting.pl`.
*/

answer(yes, _, yes).
answer(no, _, no).
answer(ask(Condition, IfSo, IfNot), Example, Wanted) :-
    (   is_met(Condition, Example)
    ->  answer(IfSo, Example, Wanted)
    ;   answer(IfNot, Example, Wanted)
    ).

opposite(not(Criterion), Criterion) :- !.
opposite(Criterion, not(Criterion)).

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
    findall(missing(attr(N)),
            ( \+ condition_test(Condition, missing(_), _),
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

node(not(missing(A)), Yes, No, branch(eq(A, A), Yes, No)).
node(missing(A), Yes, No, branch(eq(A, A), No, Yes)).
node(not(lt(A, B)), Yes, No, branch(le(B, A), Yes, No)).
node(not(le(A, B)), Yes, No, branch(lt(B, A), Yes, No)).
node(not(Equal), Yes, No,
     seen([weights([]), if_unknown(branch), unknown_branch(No)], branch(Equal, No, Yes))).
node(Criterion, Yes, No, branch(Criterion, Yes, No)).

%!  tree_query(+Style, +Tree, +Marks:list, -Query) is det.
%
%   Query is the grown Tree as a person would write it. It fits Marks as well, and asks
%   nothing that it can do without. Style is style(Columns, Place). A threshold is put at
%   a `round` number in its gap, or else at that share of the way across.

tree_query(_, tip(_), Marks, Wanted) :-
    mistakes(no, Marks, Missed),
    mistakes(yes, Marks, Extra),
    ( Missed < Extra -> Wanted = no ; Wanted = yes ).
tree_query(Style, node(_, Test, [First, Second|More]), Marks, Query) :-
    opposite(Test, Opposite),
    partition(meets(Test), Marks, Firsts, Rest),
    partition(meets(Opposite), Rest, Seconds, Unknowns),
    tree_query(Style, First, Firsts, IfSo),
    tree_query(Style, Second, Seconds, IfNot),
    condition(Style, Test, Firsts, Seconds, Condition),
    ways_to_ask(Style, Condition, IfSo, IfNot, [Usual|Others]),
    (   More = [Third]
    ->  tree_query(Style, Third, Unknowns, IfUnknown),
        conditions_attributes([Test], Ns),
        unknowns_first(Ns, Unknowns, IfUnknown, Usual, Full)
    ;   Full = Usual
    ),
    mistakes(Full, Marks, Least),
    append([IfSo, IfNot, Usual|Others], [Full], Choices),
    once(( member(Query, Choices), mistakes(Query, Marks, Count), Count =< Least )).

meets(Condition, mark(_, Example, _)) :-
    is_met(Condition, Example).

mistakes(Query, Marks, Count) :-
    aggregate_all(count, misjudged(Query, Marks, _), Count).

%!  misjudged(+Query, +Marks:list, -Mark) is nondet.

misjudged(Query, Marks, mark(Row, Example, Wanted)) :-
    member(mark(Row, Example, Wanted), Marks),
    answer(Query, Example, Answer),
    Answer \== Wanted.

condition(style(Columns, Place), Test, Below, Above, Condition) :-
    (   Test = lt(attr(N), cts(_))
    ->  aggregate_all(max(X), number_at(N, Below, X), Low),
        aggregate_all(min(X), number_at(N, Above, X), High),
        nth1(N, Columns, column(Type, _)),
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
        nth1(N, Columns, column(_, Facts)),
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
    (   \+ ( member(Mark, Marks), meets(missing(attr(N)), Mark) )
    ->  Query = Rest
    ;   IfUnknown == no
    ->  Query = ask(not(missing(attr(N))), Rest, no)
    ;   Query = ask(missing(attr(N)), IfUnknown, Rest)
    ).
