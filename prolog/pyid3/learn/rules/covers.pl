:- module(pyid3_covers,
          [ cases_census/2,             % +List, -Census
            condition_covers/3,         % +Conditions, +List, -Covers
            census_rows/2,              % +Census, -Rows
            class_rows/3,               % +Census, ?Class, -Rows
            weigh/3,                    % +Census, +Rows, -Weight
            weigh_classes/3,            % +Census, +Rows, -Weights
            generalised/5               % +Path, +Class, +Census, +Bound, -Rule
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(assoc), [list_to_assoc/2]).
:- use_module(library(lists), [append/2, max_list/2, member/2, nth0/3, nth1/3, nth1/4]).
:- use_module(library(pairs), [ group_pairs_by_key/2, map_list_to_pairs/3, pairs_keys_values/3,
                                pairs_values/2 ]).
:- use_module('../../criteria/conditions', [condition_test/3, is_met/2]).
:- use_module('../../data/bitset', [add_fractions/4, keyed_sets/2, positions_bits/2]).
:- use_module('../prune/error_based', [estimated_errors/4]).
:- set_prolog_flag(optimise, true).

/** <module> Which training cases a condition covers

A set of cases is a big integer, with a bit for each position in their list.
*/

%!  cases_census(+List, -Census) is det.
%
%   Census knows the class and the weight of each case in List. Weights are held
%   bit by bit, exactly if they are whole and to 20 bits if not.

cases_census(List, census(All, Classes, Planes)) :-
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

%!  census_rows(+Census, -Rows:integer) is det.
%!  class_rows(+Census, ?Class, -Rows:integer) is nondet.

census_rows(census(All, _, _), All).

class_rows(census(_, Classes, _), Class, Rows) :-
    (   nonvar(Class)
    ->  memberchk(Class-Rows, Classes)
    ;   member(Class-Rows, Classes)
    ).

%!  weigh(+Census, +Rows:integer, -Weight:number) is det.
%!  weigh_classes(+Census, +Rows:integer, -Weights) is det.

weigh(census(_, _, Planes), Rows, Weight) :-
    (   Planes = [1-_]
    ->  Weight is popcount(Rows)
    ;   add_fractions(Planes, Rows, 0, Weight)
    ).

weigh_classes(Census, Rows, Weights) :-
    findall(Class-Weight,
            ( class_rows(Census, Class, Members),
              Both is Members /\ Rows,
              weigh(Census, Both, Weight),
              Weight > 0
            ),
            Weights).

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

subject(Condition, Subject) :-
    condition_test(Condition, Test, Outcome),
    (   Outcome \== unknown,
        test_subject(Test, Found)
    ->  Subject = Found
    ;   Subject = other
    ).

test_subject(le(attr(N), cts(_)), numeric(N)).
test_subject(lt(attr(N), cts(_)), numeric(N)).
test_subject(switch(attr(N), _), nominal(N)).
test_subject(eq(attr(N), Value), nominal(N)) :-
    atomic(Value).

group_covers(List, Subject-Conditions, Covers) :-
    subject_covers(Subject, List, Conditions, Covers).

subject_covers(other, List, Conditions, Covers) :-
    maplist(cover_by_trying(List), Conditions, Covers).
subject_covers(nominal(N), List, Conditions, Covers) :-
    known_cells(N, List, Cells),
    keyed_sets(Cells, Sets),
    maplist(value_cover(Sets), Conditions, Covers).
subject_covers(numeric(N), List, Conditions, Covers) :-
    known_cells(N, List, Cells),
    pairs_values(Cells, Positions),
    positions_bits(Positions, Known),
    keysort(Cells, Rising),
    map_list_to_pairs(bound, Conditions, Bounded),
    keysort(Bounded, Bounds),
    sweep(Bounds, Rising, Known, 0, Covers).

cover_by_trying(List, Condition, Condition-Cover) :-
    findall(Position, ( nth0(Position, List, case(Example, _, _)), is_met(Condition, Example) ),
            Positions),
    positions_bits(Positions, Cover).

known_cells(N, List, Cells) :-
    findall(Value-Position,
            ( nth0(Position, List, case(Example, _, _)), nth1(N, Example, Value), Value \== '?' ),
            Cells).

value_cover(Sets, Condition, Condition-Cover) :-
    foldl(add_if_admitted(Condition), Sets, 0, Cover).

add_if_admitted(Condition, Value-Set, Cover0, Cover) :-
    (   admits(Condition, Value)
    ->  Cover is Cover0 \/ Set
    ;   Cover = Cover0
    ).

admits(eq(_, Value), Value).
admits(not(eq(_, Other)), Value) :-
    Other \== Value.
admits(in(_, Values), Value) :-
    memberchk(Value, Values).

% At one threshold, `lt` comes before `le`.
bound(Condition, bound(Limit, Inclusive)) :-
    condition_test(Condition, Test, _),
    (   Test = le(_, cts(Limit))
    ->  Inclusive = true
    ;   Test = lt(_, cts(Limit)),
        Inclusive = false
    ).

% One pass up the sorted values serves all the thresholds of an attribute.
sweep([], _, _, _, []).
sweep([Bound-Condition|Bounds], Cells0, Known, Below0, [Condition-Cover|Covers]) :-
    cells_below(Cells0, Bound, Passed, Cells),
    msort(Passed, Positions),
    positions_bits(Positions, More),
    Below is Below0 \/ More,
    (   Condition = not(_)
    ->  Cover is Known xor Below
    ;   Cover = Below
    ),
    sweep(Bounds, Cells, Known, Below, Covers).

cells_below(Cells0, bound(Limit, Inclusive), Passed, Cells) :-
    (   Cells0 = [cts(Value)-Position|Later],
        ( Value < Limit ; Inclusive == true, Value =:= Limit )
    ->  Passed = [Position|Rest],
        cells_below(Later, bound(Limit, Inclusive), Rest, Cells)
    ;   Passed = [],
        Cells = Cells0
    ).

/* From the path to a leaf to a shorter rule

A rule in the making is draft(Conditions, Class, Cover, Error), where Error is
its pessimistic error rate.
*/

%!  generalised(+Path:list(pair), +Class, +Census, +Bound, -Draft) is semidet.
%
%   Path has Condition-Cover from the root down. Conditions are dropped one at
%   a time for as long as the rule gets no worse, which also removes any bound
%   that a tighter one implies. Fails if what remains is no better than a guess.

generalised(Path, Class, Census, Bound, draft(Conditions, Class, Cover, Error)) :-
    census_rows(Census, All),
    class_rows(Census, Class, Members),
    maplist(weigh(Census), [All, Members], [Total, InClass]),
    Guess is 1 - (InClass + 1) / (Total + 2.0),
    Others is All xor Members,
    climb(Path, judge(Census, Others, Bound, Guess), Kept, Cover, rates(Error, _)),
    Kept \== [],
    Cover > 0,
    Error < Guess,
    Error =< 0.7,
    pairs_keys_values(Kept, Conditions, _).

climb(Path, Judge, Kept, Cover, Rates) :-
    Judge = judge(Census, _, _, _),
    census_rows(Census, All),
    omissions(Path, Judge, All, Covered, _, Omissions),
    rates(Covered, Judge, Own),
    (   member(Without, Omissions),
        no_worse(Without, Own)
    ->  foldl(lowest, Omissions, choice(1, 1, inf), choice(_, Position, _)),
        nth1(Position, Path, _, Shorter),
        climb(Shorter, Judge, Kept, Cover, Rates)
    ;   Kept = Path,
        Cover = Covered,
        Rates = Own
    ).

% Without one condition, a rule covers what those above and those below share.
omissions([], _, Covered, Covered, -1, []).
omissions([_-Rows|Path], Judge, Above, Covered, FromHere, [Rates|Omissions]) :-
    ToHere is Above /\ Rows,
    omissions(Path, Judge, ToHere, Covered, Below, Omissions),
    Without is Above /\ Below,
    rates(Without, Judge, Rates),
    FromHere is Below /\ Rows.

rates(Rows, judge(Census, Others, Bound, Guess), rates(Pessimistic, Observed)) :-
    weigh(Census, Rows, Covered),
    (   Covered > 0
    ->  Outside is Rows /\ Others,
        weigh(Census, Outside, Wrong),
        estimated_errors(Covered, Wrong, Bound, Estimate),
        Pessimistic is Estimate / Covered,
        Observed is Wrong / Covered
    ;   Pessimistic = Guess,
        Observed = 0
    ).

no_worse(rates(Pessimistic, Observed), rates(OwnPessimistic, OwnObserved)) :-
    (   Pessimistic =< OwnPessimistic
    ->  true
    ;   Observed =< OwnObserved
    ).

% The deepest condition goes on a tie.
lowest(rates(Rate, _), choice(Here, Position0, Least), Choice) :-
    Next is Here + 1,
    (   Rate =< Least
    ->  Choice = choice(Next, Here, Rate)
    ;   Choice = choice(Next, Position0, Least)
    ).
