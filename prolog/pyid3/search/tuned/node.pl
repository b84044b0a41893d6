:- module(pyid3_node,
          [ part/4,                     % +Parent, +Sets, +Rows, -Cases
            listed_part/3,              % +Parent, +Rows, -Cases
            holding/5,                  % +Cases0, ?Live, +Sets, +Rows, -Cases
            cases_rows/2,               % +Cases, -Rows
            tuned_column/4,             % +Cases, ?N, -Domain, -Counting
            row_case/3,                 % +Domains, +Row, -Case
            decoded/3,                  % +Domain, +Code, -Value
            row_orders/5,               % +Rows, +A, +B, +Cases, -Orders
            whole_sets/2,               % +Strata, -Sets
            sets_weights/3,             % +Sets, -Weights, -Count
            sets_cost/2,                % +Sets, -Cost
            set_mask/3,                 % +Strata, +Set, -Mask
            mask_union/2,               % +Masks, -Union
            masks_combined/4,           % +Operator, +Mask1, +Mask2, -Mask
            masked_weights/3,           % +Sets, +Mask, -Weights
            parted/4,                   % +Mask, -Inside, +Sets, -Outside
            sets_rows/3                 % +Sets, +Store, -Rows
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/4, foldl/5, maplist/3, maplist/4]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2, transpose_pairs/2]).
:- use_module('../../criteria/test', [key_values/2, test_width/2]).
:- use_module('../../data/bitset', [add_fractions/4, bits_positions/2, keyed_sets/2]).
:- use_module('../../target/objective', [targets_statistics/2]).
:- use_module('../../target/weights', [sum_by_key/2, weight_share/4]).
:- use_module('../attribute', [count_up_to/3]).
:- use_module('../cases', [numbered_lots/4, split_examples/4]).
:- use_module(inline).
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
    ( has_sets(Cases, Own) -> convlist(scaled_class(Share, Unit), Own, Sets) ; Sets = not_held ),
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

/* Two ways to hold coded cases: as bit sets and as rows

The rows of a table are sorted by class, and each class numbers its own from 0, so that counting
a class touches only its own rows. _Strata_ has Offset-Ones for each class: where its rows start,
and the set of them all. A _mask_ has a set of rows for each class, or is `none`.

Sets has class(Class, Weight, Groups) for each class present. Groups has Each-Members for the
rows that weigh Each. Mostly there is one group, of weight 1.

A row is row(Class, Weight, Position, Code, ...). Lists of rows are kept sorted by class. A numeric
target stands in the place of Class, and its cases are only ever held as rows.
*/

%!  whole_sets(+Strata, -Sets) is det.
%
%   Sets has every row, with weight 1.

whole_sets(Strata, Sets) :-
    findall(class(Class, Size, [1-Ones]),
            ( nth1(Class, Strata, _-Ones), Ones > 0, Size is popcount(Ones) ),
            Sets).

%!  sets_weights(+Sets, -Weights, -Count:integer) is det.
%
%   Sets holds Count rows, with these class Weights.

sets_weights([], [], 0).
sets_weights([class(Class, Weight, Groups)|Sets], [Class-Weight|Weights], Count) :-
    sets_weights(Sets, Weights, Others),
    (   Groups = [1-_]
    ->  Count is Others + integer(Weight)
    ;   foldl(add_members, Groups, Others, Count)
    ).

add_members(_-Members, Count0, Count) :-
    Count is Count0 + popcount(Members).

%!  sets_cost(+Sets, -Cost:float) is det.
%
%   Counting Sets under one mask takes about as long as visiting Cost rows. A
%   set pays for its width, however few rows it holds.

sets_cost([], 1).
sets_cost([class(_, _, [_-Members|Groups])|Sets], Cost) :-
    sets_cost(Sets, Others),
    ( Groups == [] -> More = 0 ; length(Groups, More) ),
    Cost is Others + (1 + More) * (0.6 + msb(Members) / 17000.0).

%!  set_mask(+Strata, +Set:nonneg, -Mask) is det.
%!  mask_union(+Masks:list, -Union) is det.
%!  masks_combined(+Operator, +Mask1, +Mask2, -Mask) is det.
%
%   Set numbers the rows of all the classes together. Operator is one on bits.

set_mask(Strata, Set, Mask) :-
    maplist(slice(Set), Strata, Slices),
    compound_name_arguments(Mask, mask, Slices).

slice(Set, Offset-Ones, Slice) :-
    Slice is Set >> Offset /\ Ones.

mask_union(Masks, Union) :-
    (   exclude(==(none), Masks, [First|Others])
    ->  foldl(masks_combined(\/), Others, First, Union)
    ;   Union = none
    ).

masks_combined(Operator, Mask1, Mask2, Mask) :-
    Both =.. [Operator, A, B],
    findall(Bits, ( arg(Class, Mask1, A), arg(Class, Mask2, B), Bits is Both ), Slices),
    compound_name_arguments(Mask, mask, Slices).

%!  masked_weights(+Sets, +Mask:compound, -Weights) is det.
%
%   Weights are the class weights of the rows of Sets inside Mask.

masked_weights([], _, []).
masked_weights([class(Class, _, [Each-Members|Groups])|Sets], Mask, Weights) :-
    arg(Class, Mask, Bits),
    First is Each * popcount(Members /\ Bits),
    ( Groups == [] -> Weight = First ; add_fractions(Groups, Bits, First, Weight) ),
    ( Weight > 0 -> Weights = [Class-Weight|Rest] ; Weights = Rest ),
    masked_weights(Sets, Mask, Rest).

%!  parted(+Mask, -Inside, +Sets, -Outside) is det.

parted(Mask, Inside, Sets, Outside) :-
    (   Mask \== none,
        Sets = [class(Class, Total, Groups)|Others]
    ->  arg(Class, Mask, Bits),
        parted_groups(Groups, Bits, In, Out, 0, Weight),
        Left is Total - Weight,
        ( In == [] -> Inside = Ins ; Inside = [class(Class, Weight, In)|Ins] ),
        ( Out == [] -> Outside = Outs ; Outside = [class(Class, Left, Out)|Outs] ),
        parted(Mask, Ins, Others, Outs)
    ;   Inside = [],
        Outside = Sets
    ).

parted_groups([], _, [], [], Weight, Weight).
parted_groups([Each-Members|Groups], Bits, Inside, Outside, Weight0, Weight) :-
    In is Members /\ Bits,
    (   In == 0
    ->  Outside = [Each-Members|Outs],
        parted_groups(Groups, Bits, Inside, Outs, Weight0, Weight)
    ;   Inside = [Each-In|Ins],
        Out is Members xor In,
        ( Out == 0 -> Outside = Outs ; Outside = [Each-Out|Outs] ),
        Weight1 is Weight0 + Each * popcount(In),
        parted_groups(Groups, Bits, Ins, Outs, Weight1, Weight)
    ).

scaled_class(Share, Unit, class(Class, _, Groups0), Scaled) :-
    convlist(scaled_group(Share, Unit), Groups0, Groups),
    groups_class(Class, Groups, Scaled).

scaled_group(Share, Unit, Each-Members, Part-Members) :-
    weight_share(Each, Share, Unit, Part),
    Part > 0.

merged_sets(Lots, Sets) :-
    append(Lots, All),
    sort(1, @=<, All, ByClass),
    merged_classes(ByClass, Sets).

merged_classes([], []).
merged_classes([class(Class, Weight, Own)|Later], Sets) :-
    (   Later = [class(Class, _, More)|Others]
    ->  append(Own, More, Groups),
        groups_class(Class, Groups, Both),
        merged_classes([Both|Others], Sets)
    ;   Sets = [class(Class, Weight, Own)|Rest],
        merged_classes(Later, Rest)
    ).

% Fails if there are no rows. Groups of one weight are joined, unless a row is in both.
groups_class(Class, Groups, class(Class, Weight, Joined)) :-
    keysort(Groups, [First|Sorted]),
    coalesced(Sorted, First, Joined),
    add_fractions(Joined, -1, 0, Weight).

coalesced([], Group, [Group]).
coalesced([Next-More|Groups], Each-Members, Joined) :-
    (   Next =:= Each,
        Members /\ More =:= 0
    ->  Both is Members \/ More,
        coalesced(Groups, Next-Both, Joined)
    ;   Joined = [Each-Members|Rest],
        coalesced(Groups, Next-More, Rest)
    ).

%!  sets_rows(+Sets, +Store, -Rows:list) is det.
%
%   Store is store(Strata, Stored). That has each row of the table as an argument, or is
%   packed(Text, Width) with a character for each code.

sets_rows(Sets, Store, Rows) :-
    foldl(class_rows(Store), Sets, Rows, []).

class_rows(store(Strata, Stored), class(Class, _, Groups), Rows, Rest) :-
    nth1(Class, Strata, Offset-_),
    foldl(group_rows(Stored, Offset, Class), Groups, Rows, Rest).

group_rows(Stored, Offset, Class, Each-Members, Rows, Rest) :-
    bits_positions(Members, Positions),
    position_rows(Positions, Stored, Offset, Class, Each, Rows, Rest).

position_rows([], _, _, _, _, Rest, Rest).
position_rows([Position|Positions], Stored, Offset, Class, Weight, [Row|Rows], Rest) :-
    (   Stored = packed(Text, Width)
    ->  Start is (Offset + Position) * Width,
        sub_string(Text, Start, Width, _, Cells),
        string_codes(Cells, Codes),
        compound_name_arguments(Row, row, [Class, Weight, Position|Codes])
    ;   Index is Offset + Position + 1,
        arg(Index, Stored, Listed),
        ( row_weight(Listed, Weight) -> Row = Listed ; reweighted(Listed, Weight, Row) )
    ),
    position_rows(Positions, Stored, Offset, Class, Weight, Rows, Rest).

% Fails for a numeric target, or if a class has too many different weights to be worth it.
rows_sets(Rows, Sets) :-
    maplist(placed, Rows, Placed),
    group_pairs_by_key(Placed, ByClass),
    maplist(class_set, ByClass, Sets).

placed(Row, Class-(Position-Weight)) :-
    row_class(Row, Class),
    integer(Class),
    row_position(Row, Position),
    row_weight(Row, Weight).

class_set(Class-Weighted, Set) :-
    sum_by_key(Weighted, Distinct),     % parts of one row may have met again
    transpose_pairs(Distinct, ByWeight),
    sort(1, @<, ByWeight, Kinds),
    length(Kinds, Count),
    Count =< 32,
    keyed_sets(ByWeight, Groups),
    groups_class(Class, Groups, Set).

reweighted(Row0, Weight, Row) :-
    duplicate_term(Row0, Row),
    setarg(2, Row, Weight).

rows_weights([], []).
rows_weights([Row|Rows], Statistics) :-
    row_class(Row, Class),
    (   integer(Class)
    ->  class_weights([Row|Rows], Class, 0, Statistics)
    ;   rows_targets([Row|Rows], Pairs),
        targets_statistics(Pairs, Statistics)
    ).

class_weights([], Class, Sum, [Class-Sum]).
class_weights([Row|Rows], Class0, Sum0, Weights) :-
    row_class(Row, Class),
    row_weight(Row, Weight),
    (   Class == Class0
    ->  Sum is Sum0 + Weight,
        class_weights(Rows, Class, Sum, Weights)
    ;   Weights = [Class0-Sum0|Rest],
        class_weights(Rows, Class, Weight, Rest)
    ).

rows_targets([], []).
rows_targets([Row|Rows], [Class-Weight|Pairs]) :-
    row_class(Row, Class),
    row_weight(Row, Weight),
    rows_targets(Rows, Pairs).
