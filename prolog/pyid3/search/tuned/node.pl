:- module(pyid3_node,
          [ part/4,                     % +Parent, +Sets, +Rows, -Cases
            listed_part/3,              % +Parent, +Rows, -Cases
            holding/5,                  % +Cases0, ?Live, +Sets, +Rows, -Cases
            cases_rows/2,               % +Cases, -Rows
            tuned_column/4,             % +Cases, ?N, -Domain, -Counting
            row_case/3,                 % +Domains, +Row, -Case
            decoded/3,                  % +Domain, +Code, -Value
            row_orders/5                % +Rows, +A, +B, +Cases, -Orders
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/5, maplist/3, maplist/4]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(lists), [append/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../../criteria/test', [key_values/2, test_width/2]).
:- use_module('../../target/weights', [weight_share/4]).
:- use_module('../cases', [numbered_lots/4, split_examples/4]).
:- use_module('../thresholds', [count_up_to/3]).
:- use_module(inline).
:- use_module(sets).
:- set_prolog_flag(optimise, true).

/** <module> The cases at a node, as bit sets, as rows, or as both

    tuned(Coded, Live, Weights, Count, Sets, Rows)

Coded is the table. Sets count many rows at once, and suit large nodes and columns with few values.
Rows suit the rest. Either may be `not_held`, but not both. Live lists the columns
and pairs that may yet offer a test, or is `unscored` if no offers will be made.
*/

:- multifile pyid3_cases:case_statistics/2, pyid3_cases:case_count/2, pyid3_cases:unscored/2,
             pyid3_cases:case_list/2, pyid3_cases:case_targets/2, pyid3_cases:scaled/3,
             pyid3_cases:merged/2, pyid3_cases:distribute/4, pyid3_cases:split_by/4.

%!  part(+Parent, +Sets, +Rows, -Cases) is det.
%!  listed_part(+Parent, +Rows, -Cases) is det.
%!  holding(+Cases0, ?Live, +Sets, +Rows, -Cases) is det.
%
%   Cases are some of those of Parent, or all of Cases0. A listed part also gets sets if it can.

part(tuned(Coded, Live, Same, All, _, Own), Sets, Rows,
     tuned(Coded, Live, Weights, Count, Sets, Rows)) :-
    (   Sets == not_held
    ->  length(Rows, Count),
        ( Count == All, Rows == Own -> Weights = Same ; rows_weights(Rows, Weights) )
    ;   sets_weights(Sets, Weights, Count)
    ).

listed_part(Parent, Rows, Cases) :-
    ( rows_sets(Rows, Sets) -> true ; Sets = not_held ),
    part(Parent, Sets, Rows, Cases).

holding(tuned(Coded, _, Weights, Count, _, _), Live, Sets, Rows,
        tuned(Coded, Live, Weights, Count, Sets, Rows)).

%!  cases_rows(+Cases, -Rows:list) is det.
%!  tuned_column(+Cases, ?N:integer, -Domain, -Counting) is nondet.

cases_rows(tuned(coded(_, Store, _), _, _, _, Sets, Held), Rows) :-
    ( Held == not_held -> sets_rows(Sets, Store, Rows) ; Rows = Held ).

cases_sets(tuned(_, _, _, _, Held, Rows), Sets) :-
    ( Held == not_held -> rows_sets(Rows, Sets) ; Sets = Held ).

tuned_column(Cases, N, Domain, Counting) :-
    tuned_coded(Cases, coded(Columns, _, _)),
    arg(N, Columns, Domain-Counting).

pyid3_cases:case_statistics(tuned(_, _, Weights, _, _, _), Weights).

pyid3_cases:case_count(tuned(_, _, _, Count, _, _), Count).

pyid3_cases:unscored(tuned(Coded, _, Weights, Count, Sets, Rows),
                     tuned(Coded, unscored, Weights, Count, Sets, Rows)).

pyid3_cases:case_targets(Cases, Pairs) :-
    tuned_coded(Cases, _),
    cases_rows(Cases, Rows),
    rows_targets(Rows, Pairs).

pyid3_cases:case_list(Cases, List) :-
    tuned_coded(Cases, coded(Columns, _, _)),
    compound_name_arguments(Columns, _, Pairs),
    maplist(arg(1), Pairs, Domains),
    cases_rows(Cases, Rows),
    maplist(row_case(Domains), Rows, List).

%!  row_case(+Domains:list, +Row, -Case) is det.
%!  decoded(+Domain, +Code:integer, -Value) is det.

row_case(Domains, Row, case(Example, Class, Weight)) :-
    compound_name_arguments(Row, _, [Class, Weight, _|Codes]),
    maplist(decoded, Domains, Codes, Example).

decoded(Domain, Code, Value) :-
    arg(1, Domain, Values),
    (   arg(Code, Values, Found)
    ->  ( Domain = numeric(_) -> Value = cts(Found) ; Value = Found )
    ;   Value = '?'
    ).

pyid3_cases:scaled(Cases, Share, Scaled) :-
    tuned_coded(Cases, coded(_, _, Unit)),
    ( has_sets(Cases, Sets0) -> scaled_sets(Sets0, Share, Unit, Sets) ; Sets = not_held ),
    ( has_rows(Cases, Rows0) -> convlist(scaled_row(Share, Unit), Rows0, Rows) ; Rows = not_held ),
    part(Cases, Sets, Rows, Scaled).

scaled_row(Share, Unit, Row0, Row) :-
    row_weight(Row0, Weight),
    weight_share(Weight, Share, Unit, Part),
    Part > 0,
    reweighted(Row0, Part, Row).

% The merged cases are held in the same way as the part with the greatest count.
pyid3_cases:merged(Parts, Cases) :-
    sort(4, @>=, Parts, [Largest|Others]),
    exclude(is_empty, Others, Smaller),
    (   Smaller = [_|_]
    ->  (   has_sets(Largest, _),
            maplist(cases_sets, [Largest|Smaller], Lots)
        ->  merged_sets(Lots, Sets)
        ;   Sets = not_held
        ),
        (   Sets \== not_held,
            \+ has_rows(Largest, _)
        ->  Rows = not_held
        ;   maplist(cases_rows, [Largest|Smaller], Lists),
            append(Lists, Unsorted),
            sort(1, @=<, Unsorted, Rows)
        ),
        part(Largest, Sets, Rows, Cases)
    ;   Cases = Largest
    ).

is_empty(Cases) :-
    tuned_count(Cases, 0).

pyid3_cases:distribute(Cases, Numbers, Count, Parts) :-
    tuned_coded(Cases, _),
    cases_rows(Cases, Rows),
    numbered_lots(Numbers, Rows, Count, [_|Lots]),
    parts_from_rows(Cases, Lots, Parts).

% While the search goes on, a part that is large enough gets its sets back.
parts_from_rows(Parent, Lots, Parts) :-
    (   has_sets(Parent, Sets),
        \+ tuned_live(Parent, unscored)
    ->  sets_cost(Sets, Cost),
        maplist(part_from_rows(Parent, Cost), Lots, Parts)
    ;   maplist(part(Parent, not_held), Lots, Parts)
    ).

part_from_rows(Parent, Cost, Rows, Part) :-
    length(Rows, Count),
    ( Count > 3 * Cost -> listed_part(Parent, Rows, Part) ; part(Parent, not_held, Rows, Part) ).

pyid3_cases:split_by(Cases0, Test, Parts, Unknown) :-
    tuned_coded(Cases0, _),
    lightened(Cases0, Cases),
    (   Test = missing(attr(N))
    ->  split_column(Cases, N, range(1, 0), [Missing, Unknown, Known]),
        Parts = [Missing, Known]
    ;   compound(Test),
        arg(1, Test, attr(N)),
        tuned_column(Cases, N, Domain, _),
        tuned_count(Cases, Count),
        route(Domain, Test, Count, Route)
    ->  split_column(Cases, N, Route, [Unknown|Parts])
    ;   pair_test(Test, A, B, Wanted)
    ->  cases_rows(Cases, Rows),
        row_orders(Rows, A, B, Cases, Orders),
        maplist(order_branch(Wanted), Orders, Numbers),
        numbered_lots(Numbers, Rows, 2, Lots),
        parts_from_rows(Cases, Lots, [Unknown|Parts])
    ;   split_examples(Cases, Test, Parts, Unknown)
    ).

% Sets that are very wide or very many cost more to hold than rows would.
lightened(Cases0, Cases) :-
    Cases0 = tuned(_, Live, _, Count, Sets, _),
    (   Sets \== not_held,
        sets_cost(Sets, Cost),
        Cost > 12 + Count / 16
    ->  cases_rows(Cases0, Rows),
        holding(Cases0, Live, not_held, Rows, Cases)
    ;   Cases = Cases0
    ).

% A route tells the branch of a test on one attribute from a code of its domain:
%
%   - range(First, Last): branch 1 for these codes, and else branch 2
%   - by_code(Width): the code is the branch
%   - lookup(Width, Branches): argument Code of Branches, 0 standing for unknown
route(numeric(Values), Test, _, range(1, Last)) :-
    ( Test = le(_, cts(Limit)) ; Test = lt(_, cts(Limit)) ),
    count_up_to(Values, Limit, Count),
    (   Test = lt(_, _),
        arg(Count, Values, Value),
        Value =:= Limit
    ->  Last is Count - 1
    ;   Last = Count
    ).
route(nominal(Values), eq(_, Wanted), _, range(Code, Code)) :-
    atomic(Wanted),
    ( arg(Found, Values, Wanted) -> Code = Found ; Code = 0 ).
route(nominal(Values), Test, Count, Route) :-
    ( Test = switch(_, Keys), Other = 0 ; Test = in(_, Listed), Keys = [Listed], Other = 2 ),
    test_width(Test, Width),
    compound_name_arity(Values, _, Levels),
    Count * (Width + 16) >= Levels,     % or else it is quicker to ask each row
    compound_name_arguments(Values, _, List),
    (   List == Keys
    ->  Route = by_code(Width)
    ;   findall(Value-Branch,
                ( nth1(Branch, Keys, Key), key_values(Key, Own), member(Value, Own) ),
                Pairs),
        sort(1, @<, Pairs, Sorted),
        ord_list_to_assoc(Sorted, Assoc),
        maplist(branch_of(Assoc, Other), List, Numbers),
        compound_name_arguments(Branches, branches, Numbers),
        Route = lookup(Width, Branches)
    ).

branch_of(Assoc, Other, Value, Branch) :-
    ( get_assoc(Value, Assoc, Found) -> Branch = Found ; Branch = Other ).

% From here on, the lot of the unknowns comes first.
split_column(Cases, N, Route, Parts) :-
    attribute_arg(N, Arg),
    (   has_sets(Cases, Sets),
        tuned_column(Cases, N, _, by_sets(Gaps, Steps))
    ->  split_sets(Route, Gaps, Steps, Sets, SetLots),
        (   has_rows(Cases, Rows),
            \+ tuned_live(Cases, unscored)
        ->  split_rows(Route, Arg, Rows, RowLots),
            maplist(part(Cases), SetLots, RowLots, Parts)
        ;   maplist(sets_part(Cases), SetLots, Parts)
        )
    ;   cases_rows(Cases, Rows),
        split_rows(Route, Arg, Rows, RowLots),
        parts_from_rows(Cases, RowLots, Parts)
    ).

sets_part(Parent, Sets, Part) :-
    part(Parent, Sets, not_held, Part).

% The masks of numbers accumulate, and those of categories do not, so either way Last has the mask.
split_sets(range(_, Last), Gaps, Steps, Sets, [Unknown, Inside, Outside]) :-
    ( memberchk(Last-Found, Steps) -> Mask = Found ; Mask = none ),
    parted(Gaps, Unknown, Sets, Known),
    parted(Mask, Inside, Known, Outside).
split_sets(by_code(_), _, Steps, Sets, [Unknown|Lots]) :-
    pairs_values(Steps, Masks),
    foldl(parted, Masks, Lots, Sets, Unknown).
split_sets(lookup(Width, Branches), _, Steps, Sets, [Unknown|Lots]) :-
    compound_name_arguments(Branches, _, Numbers),
    pairs_values(Steps, Masks),
    numbered_lots(Numbers, Masks, Width, [_|MaskLots]),
    maplist(mask_union, MaskLots, Unions),
    foldl(parted, Unions, Lots, Sets, Unknown).

split_rows(range(First, Last), Arg, Rows, [Unknown, Inside, Outside]) :-
    in_range(Rows, Arg, First, Last, Inside, Outside, Unknown).
split_rows(by_code(Width), Arg, Rows, Lots) :-
    maplist(arg(Arg), Rows, Codes),
    numbered_lots(Codes, Rows, Width, Lots).
split_rows(lookup(Width, Branches), Arg, Rows, Lots) :-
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
    ( arg(Code, Branches, Found) -> Branch = Found ; Branch = 0 ).

pair_test(eq(attr(A), attr(B)), A, B, =).
pair_test(lt(attr(A), attr(B)), A, B, <).

order_branch(Wanted, Order, Branch) :-
    (   Order == 0
    ->  Branch = 0
    ;   Order == Wanted
    ->  Branch = 1
    ;   Branch = 2
    ).

%!  row_orders(+Rows:list, +A:integer, +B:integer, +Cases, -Orders:list) is det.
%
%   Orders says how attribute A compares with B in each row: `<`, `=`, `>`, or 0 for unknown.

row_orders(Rows, A, B, Cases, Orders) :-
    maplist(arg_and_values(Cases), [A, B], [ArgA-ValuesA, ArgB-ValuesB]),
    row_orders(Rows, ArgA, ValuesA, ArgB, ValuesB, Orders).

arg_and_values(Cases, N, Arg-Values) :-
    attribute_arg(N, Arg),
    tuned_column(Cases, N, Domain, _),
    arg(1, Domain, Values).

row_orders([], _, _, _, _, []).
row_orders([Row|Rows], ArgA, ValuesA, ArgB, ValuesB, [Order|Orders]) :-
    arg(ArgA, Row, CodeA),
    arg(ArgB, Row, CodeB),
    (   arg(CodeA, ValuesA, X),
        arg(CodeB, ValuesB, Y)
    ->  compare(Order, X, Y)
    ;   Order = 0
    ),
    row_orders(Rows, ArgA, ValuesA, ArgB, ValuesB, Orders).
