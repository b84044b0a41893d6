:- module(pyid3_split,
          [ relations/5                 % +Rows, +A, +B, +Cases, -Orders
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../../criteria/test', [key_values/2, test_width/2]).
:- use_module('../cases', [numbered_lots/4, split_examples/4]).
:- use_module('../thresholds', [count_up_to/3]).
:- use_module(node).
:- use_module(records).
:- use_module(sets).
:- set_prolog_flag(optimise, true).

/** <module> Dividing tuned cases among the branches of a test */

:- multifile pyid3_cases:split_by/4, pyid3_cases:distribute/4.

pyid3_cases:split_by(Cases0, Test, Parts, Unknown) :-
    tuned_coded(Cases0, _),
    lightened(Cases0, Cases),
    test_width(Test, Width),
    (   Test = missing(attr(N))
    ->  tuned_column(Cases, N, column(_, Index)),
        attribute_arg(N, Arg),
        split_single(Cases, Index, range(1, 0), Arg, 2, [Missing, Unknown, Known]),
        Parts = [Missing, Known]
    ;   compound(Test),
        arg(1, Test, attr(N)),
        tuned_column(Cases, N, column(Domain, Index)),
        \+ has_few_rows_for(Test, Width, Domain, Cases),
        test_route(Test, Domain, Route)
    ->  attribute_arg(N, Arg),
        split_single(Cases, Index, Route, Arg, Width, [Unknown|Parts])
    ;   pair_test(Test, A, B, Wanted)
    ->  cases_rows(Cases, Rows),
        relations(Rows, A, B, Cases, Orders),
        maplist(order_branch(Wanted), Orders, Numbers),
        numbered_lots(Numbers, Rows, Width, Lots),
        parts_from_rows(Cases, Lots, [Unknown|Parts])
    ;   split_examples(Cases, Test, Parts, Unknown)
    ).

pyid3_cases:distribute(Cases, Numbers, Count, Parts) :-
    tuned_coded(Cases, _),
    cases_rows(Cases, Rows),
    numbered_lots(Numbers, Rows, Count, [_|Lots]),
    parts_from_rows(Cases, Lots, Parts).

% To look up each of a few rows is quicker than to route every value.
has_few_rows_for(Test, Width, nominal(Values), Cases) :-
    Test \= eq(_, _),
    compound_name_arity(Values, _, Levels),
    tuned_count(Cases, Count),
    Count * (Width + 16) < Levels.

% Sets that are very wide or very many cost more to hold than rows would.
lightened(Cases0, Cases) :-
    (   has_sets(Cases0, Sets),
        sets_cost(Sets, Cost),
        tuned_count(Cases0, Count),
        Cost > 12 + Count / 16
    ->  cases_rows(Cases0, Rows),
        holding(Cases0, not_held, Rows, Cases)
    ;   Cases = Cases0
    ).

% Throughout, the lot of the unknowns comes first.
split_single(Cases, Index, Route, Arg, Width, Parts) :-
    (   has_sets(Cases, Sets),
        Index = index(UnknownMask, Masks)
    ->  split_sets(Route, UnknownMask, Masks, Width, Sets, SetLots),
        (   has_rows(Cases, Rows),
            \+ tuned_live(Cases, unscored)
        ->  split_rows(Route, Arg, Width, Rows, RowLots),
            maplist(part(Cases), SetLots, RowLots, Parts)
        ;   maplist(sets_part(Cases), SetLots, Parts)
        )
    ;   cases_rows(Cases, Rows),
        split_rows(Route, Arg, Width, Rows, RowLots),
        parts_from_rows(Cases, RowLots, Parts)
    ).

sets_part(Parent, Sets, Part) :-
    part(Parent, Sets, not_held, Part).

split_sets(Route, UnknownMask, Masks, Width, Sets, [Neither|Parts]) :-
    ( UnknownMask == all_known -> Unknown = [] ; sifted(Sets, inside, UnknownMask, Unknown) ),
    known_sets(UnknownMask, Sets, Known),
    known_lots(Route, Masks, Width, Known, [Stray|Parts]),
    merged_sets(Unknown, Stray, Neither).

% The masks of numbers accumulate, and those of categories do not, so either way Last has the mask.
known_lots(range(_, Last), Masks, _, Sets, [[], Low, High]) :-
    (   arg(Last, Masks, Mask)
    ->  sifted(Sets, inside, Mask, Low),
        sifted(Sets, outside, Mask, High)
    ;   Low = [],
        High = Sets
    ).
known_lots(by_code, Masks, _, Sets, [[]|Lots]) :-
    compound_name_arguments(Masks, _, MaskList),
    maplist(sifted(Sets, inside), MaskList, Lots).
known_lots(lookup(Branches), Masks, Width, Sets, Lots) :-
    compound_name_arguments(Branches, _, Numbers),
    compound_name_arguments(Masks, _, MaskList),
    numbered_lots(Numbers, MaskList, Width, MaskLots),
    maplist(inside_any(Sets), MaskLots, Lots).

inside_any(Sets, Masks, Lot) :-
    (   Masks = [First|Others]
    ->  foldl(mask_union, Others, First, Mask),
        sifted(Sets, inside, Mask, Lot)
    ;   Lot = []
    ).

split_rows(range(First, Last), Arg, _, Rows, [Unknown, Inside, Outside]) :-
    in_range(Rows, Arg, First, Last, Inside, Outside, Unknown).
split_rows(by_code, Arg, Width, Rows, Lots) :-
    maplist(arg(Arg), Rows, Codes),
    numbered_lots(Codes, Rows, Width, Lots).
split_rows(lookup(Branches), Arg, Width, Rows, Lots) :-
    maplist(row_branch(Arg, Branches), Rows, Numbers),
    numbered_lots(Numbers, Rows, Width, Lots).

in_range([], _, _, _, [], [], []).
in_range([Row|Rows], Arg, First, Last, Inside, Outside, Unknown) :-
    arg(Arg, Row, Code),
    (   Code == 0
    ->  Unknown = [Row|Rest],
        in_range(Rows, Arg, First, Last, Inside, Outside, Rest)
    ;   Code =< Last,
        Code >= First
    ->  Inside = [Row|Rest],
        in_range(Rows, Arg, First, Last, Rest, Outside, Unknown)
    ;   Outside = [Row|Rest],
        in_range(Rows, Arg, First, Last, Inside, Rest, Unknown)
    ).

row_branch(Arg, Branches, Row, Branch) :-
    arg(Arg, Row, Code),
    (   arg(Code, Branches, Found)
    ->  Branch = Found
    ;   Branch = 0
    ).

pair_test(eq(attr(A), attr(B)), A, B, =).
pair_test(lt(attr(A), attr(B)), A, B, <).

order_branch(Wanted, Order, Branch) :-
    (   Order == unknown
    ->  Branch = 0
    ;   Order == Wanted
    ->  Branch = 1
    ;   Branch = 2
    ).

% While the search goes on, a part that is large enough gets its sets back.
parts_from_rows(Parent, Lots, Parts) :-
    (   has_sets(Parent, Sets),
        \+ tuned_live(Parent, unscored)
    ->  sets_cost(Sets, Cost),
        maplist(part_with_sets(Parent, Cost), Lots, Parts)
    ;   maplist(part(Parent, not_held), Lots, Parts)
    ).

part_with_sets(Parent, Cost, Rows, Part) :-
    part(Parent, not_held, Rows, Listed),
    tuned_count(Listed, Count),
    (   Count > 3 * Cost
    ->  with_sets(Listed, Part)
    ;   Part = Listed
    ).

% A route tells the branch of a test on one attribute from a code of its domain:
%
%   - range(First, Last): branch 1 for these codes, and else branch 2
%   - by_code: the code is the branch
%   - lookup(Branches): argument Code of Branches, 0 standing for unknown
test_route(le(_, cts(Limit)), numeric(Values), range(1, Last)) :-
    count_up_to(Values, Limit, Last).
test_route(lt(_, cts(Limit)), numeric(Values), range(1, Last)) :-
    count_up_to(Values, Limit, Count),
    (   arg(Count, Values, Value),
        Value =:= Limit
    ->  Last is Count - 1
    ;   Last = Count
    ).
test_route(eq(_, Wanted), nominal(Values), range(Code, Code)) :-
    atomic(Wanted),
    ( arg(Found, Values, Wanted) -> Code = Found ; Code = 0 ).
test_route(in(_, Listed), nominal(Values), lookup(Branches)) :-
    findall(Number,
            ( arg(_, Values, Value), ( memberchk(Value, Listed) -> Number = 1 ; Number = 2 ) ),
            Numbers),
    compound_name_arguments(Branches, branches, Numbers).
test_route(switch(_, Keys), nominal(Values), Route) :-
    compound_name_arguments(Values, _, List),
    (   List == Keys
    ->  Route = by_code
    ;   findall(Value-Branch,
                ( nth1(Branch, Keys, Key), key_values(Key, Listed), member(Value, Listed) ),
                Pairs),
        sort(1, @<, Pairs, Sorted),
        ord_list_to_assoc(Sorted, Assoc),
        maplist(branch_of(Assoc), List, Numbers),
        compound_name_arguments(Branches, branches, Numbers),
        Route = lookup(Branches)
    ).

branch_of(Assoc, Value, Branch) :-
    (   get_assoc(Value, Assoc, Found)
    ->  Branch = Found
    ;   Branch = 0
    ).

%!  relations(+Rows:list, +A:integer, +B:integer, +Cases, -Orders:list) is det.
%
%   Orders says how attribute A compares with B in each row: `<`, `=`, `>` or
%   `unknown`.

relations(Rows, A, B, Cases, Orders) :-
    maplist(arg_and_values(Cases), [A, B], [ArgA-ValuesA, ArgB-ValuesB]),
    relations(Rows, ArgA, ValuesA, ArgB, ValuesB, Orders).

arg_and_values(Cases, N, Arg-Values) :-
    attribute_arg(N, Arg),
    tuned_column(Cases, N, column(Domain, _)),
    Domain =.. [_Kind, Values].

relations([], _, _, _, _, []).
relations([Row|Rows], ArgA, ValuesA, ArgB, ValuesB, [Order|Orders]) :-
    arg(ArgA, Row, CodeA),
    arg(ArgB, Row, CodeB),
    (   arg(CodeA, ValuesA, X),
        arg(CodeB, ValuesB, Y)
    ->  compare(Order, X, Y)
    ;   Order = unknown
    ),
    relations(Rows, ArgA, ValuesA, ArgB, ValuesB, Orders).
