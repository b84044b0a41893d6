:- module(pyid3_covers,
          [ cases_table/2,              % +List, -Table
            all_rows/2,                 % +Table, -Rows
            class_rows/3,               % +Table, ?Class, -Rows
            weigh/3,                    % +Table, +Rows, -Weight
            condition_covers/3          % +Conditions, +List, -Covers
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(assoc), [list_to_assoc/2]).
:- use_module(library(lists), [append/2, max_list/2, member/2, nth0/3, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3, pairs_values/2]).
:- use_module('../../criteria/conditions', [is_met/2]).
:- use_module('../../data/bitset', [ add_fractions/4, keyed_sets/2, placed_values/2,
                                    positions_bits/2, union_of/2 ]).
:- set_prolog_flag(optimise, true).

/** <module> Which training cases a condition covers, and what they weigh

A set of cases is a big integer, with a bit for each position in their list.
*/

%!  cases_table(+List, -Table) is det.
%
%   Table has the set of the cases of each class in List, and a set for each binary digit
%   of their weights. That holds whole weights exactly, and others to 20 bits.

cases_table(List, table(All, Classes, Planes)) :-
    length(List, Count),
    All is (1 << Count) - 1,
    findall(Class-Position, nth0(Position, List, case(_, Class, _)), Placed),
    keyed_sets(Placed, Classes),
    findall(Each, member(case(_, _, Each), List), Weights),
    max_list(Weights, Heaviest),
    (   forall(member(Weight, Weights), Weight =:= round(Weight))
    ->  Step = 1
    ;   Step is Heaviest / 1048575.0
    ),
    Top is msb(round(Heaviest / Step)),
    findall(Value-Plane,
            ( between(0, Top, Bit),
              Value is Step * (1 << Bit),
              findall(Position, ( nth0(Position, Weights, Weight),
                                  round(Weight / Step) >> Bit /\ 1 =:= 1
                                ),
                      Positions),
              positions_bits(Positions, Plane)
            ),
            Planes).

%!  all_rows(+Table, -Rows:integer) is det.
%!  class_rows(+Table, ?Class, -Rows:integer) is nondet.

all_rows(table(All, _, _), All).

class_rows(table(_, Classes, _), Class, Rows) :-
    (   nonvar(Class)
    ->  memberchk(Class-Rows, Classes)
    ;   member(Class-Rows, Classes)
    ).

%!  weigh(+Table, +Rows:integer, -Weight:number) is det.

weigh(table(_, _, Planes), Rows, Weight) :-
    (   Planes = [1-_]
    ->  Weight is popcount(Rows)
    ;   add_fractions(Planes, Rows, 0, Weight)
    ).

%!  condition_covers(+Conditions:list, +List, -Covers:assoc) is det.
%
%   Covers maps each of the distinct Conditions to the cases that meet it.

condition_covers(Conditions, List, Covers) :-
    map_list_to_pairs(subject, Conditions, Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(group_covers(List), Groups, Lists),
    append(Lists, Pairs),
    list_to_assoc(Pairs, Covers).

% The conditions on one attribute share a single pass over the cases.
subject(Condition, Subject) :-
    (   upper_bound(Condition, N, _)
    ->  Subject = numeric(N)
    ;   listed_values(Condition, N, _)
    ->  Subject = nominal(N)
    ;   Subject = other
    ).

% A condition or its negation sets a bound. At one Limit, `lt` sorts before `le`.
upper_bound(lt(attr(N), cts(Limit)), N, Limit-false).
upper_bound(le(attr(N), cts(Limit)), N, Limit-true).
upper_bound(not(Criterion), N, Bound) :-
    upper_bound(Criterion, N, Bound).

listed_values(eq(attr(N), Value), N, [Value]) :-
    atomic(Value).
listed_values(in(attr(N), Values), N, Values).
listed_values(not(Criterion), N, Values) :-
    listed_values(Criterion, N, Values).

group_covers(List, other-Conditions, Covers) :-
    !,
    maplist(cover_by_trying(List), Conditions, Covers).
group_covers(List, Subject-Conditions, Covers) :-
    arg(1, Subject, N),
    findall(Value, ( member(case(Example, _, _), List), nth1(N, Example, Value) ), Values),
    placed_values(Values, Placed),
    pairs_values(Placed, Positions),
    positions_bits(Positions, Known),
    (   Subject = nominal(_)
    ->  keyed_sets(Placed, Sets),
        maplist(value_cover(Sets, Known), Conditions, Covers)
    ;   keysort(Placed, Rising),
        findall(Bound-Each, ( member(Each, Conditions), upper_bound(Each, N, Bound) ), Bounded),
        keysort(Bounded, Bounds),
        sweep(Bounds, Rising, Known, 0, Covers)
    ).

cover_by_trying(List, Condition, Condition-Cover) :-
    findall(Position, ( nth0(Position, List, case(Example, _, _)), is_met(Condition, Example) ),
            Positions),
    positions_bits(Positions, Cover).

value_cover(Sets, Known, Condition, Cover) :-
    once(listed_values(Condition, _, Values)),
    findall(Set, ( member(Value, Values), memberchk(Value-Set, Sets) ), Each),
    union_of(Each, Listed),
    cover(Condition, Known, Listed, Cover).

sweep([], _, _, _, []).
sweep([Bound-Condition|Bounds], Cells0, Known, Below0, [Cover|Covers]) :-
    cells_below(Cells0, Bound, Passed, Cells),
    msort(Passed, Positions),
    positions_bits(Positions, More),
    Below is Below0 \/ More,
    cover(Condition, Known, Below, Cover),
    sweep(Bounds, Cells, Known, Below, Covers).

cells_below(Cells0, Limit-Inclusive, Passed, Cells) :-
    (   Cells0 = [Value-Position|Later],
        ( Value < Limit ; Inclusive == true, Value =:= Limit )
    ->  Passed = [Position|Rest],
        cells_below(Later, Limit-Inclusive, Rest, Cells)
    ;   Passed = [],
        Cells = Cells0
    ).

% A case whose value is unknown meets neither a criterion nor its negation.
cover(Condition, Known, Yes, Condition-Rows) :-
    ( Condition = not(_) -> Rows is Known xor Yes ; Rows = Yes ).
