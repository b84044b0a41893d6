:- module(pyid3_routes,
          [ routes/4,                   % +Schema, +Sample, -Routes, -Cases
            column_index/3,             % +Route, +Column, -Index
            route_chosen/4,             % +Route, +Conditions, +Cases, -Chosen
            narrowed/4,                 % +Route, +Condition, +Chosen0, -Chosen
            written_condition/3         % +Route, +Condition, -Written
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, last/2, member/2, nextto/3, nth1/3, same_length/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/comparisons', [sign/4]).
:- use_module('../data/bitset', [keyed_sets/2, placed_values/2]).
:- use_module('../data/numbers', [roundest/4]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../learn/auto', [alike/2]).
:- use_module('../search/cases', [heads_and_tails/3]).
:- use_module('../target/weights', [sum_by_key/2, total_weight/2]).
:- use_module('../workers', [report_progress/2]).
:- use_module(joins, [is_rounded/1, joined_rows/3, joined_value/4]).
:- use_module(queries, [aggregate_type/3, field_attribute/3, query_steps/3]).
:- set_prolog_flag(optimise, true).

/** <module> The routes to related rows, and each example's rows along them as bit sets

The search tries thousands of queries on the same rows, so it joins them just once. A _mask_
has a bit for each joined row of one example. Then a conjunction is a bitwise and, and a count
is a popcount. The definition that this must agree with is in `joins.pl`.

A _route_ is a dict. It has its `number`, its `links`, whether it leads to `many` rows, its
`columns` as Column-Type, the `measures` that can be taken of it, and its candidate `conditions`.

  - A column is field(Step, M), or versus(Field, attr(N)) for how that compares with the
    example's own attribute: -1, 0 or 1. Its _groups_ are Value-Mask by rising known value.
  - A condition is Column-Selector. A selector is `missing`, `known`, or a comparison that
    lacks its left side, such as >(100).

A _case_ is case(Class, Example, Views), with a view for each route. That is
view(AllRows, GroupsOfEachColumn, MaskOfEachCondition).
*/

most_comparisons(24).
most_cuts(12).
most_values(32).

%!  routes(+Schema, +Sample:list(pair), -Routes:list, -Cases:list) is det.
%
%   Sample has Class-Example. A route comes before those that go on from it.

routes(Schema, Sample, Routes, Cases) :-
    Schema = schema(Attributes, _),
    findall(Links, links(Attributes, 0, Links), Each),
    foldl(route(Schema, Sample), Each, Pairs, 1, _),
    pairs_keys_values(Pairs, Routes, Views),
    foldl(next_case, Sample, Cases, Views, _).

links(Attributes, Step, [Link|Links]) :-
    nth1(N, Attributes, attribute(_, rows(_, Fields))),
    ( Step =:= 0 -> Link = attr(N) ; Link = field(Step, N) ),
    (   Links = []
    ;   Next is Step + 1,
        links(Fields, Next, Links)
    ).

next_case(Class-Example, case(Class, Example, Views), Lists, Rests) :-
    heads_and_tails(Lists, Own, Rests),
    compound_name_arguments(Views, views, Own).

route(Schema, Sample, Links, Route-Views, Number, Next) :-
    Next is Number + 1,
    report_progress(preparing, 0),
    query_steps(Schema, rows(Links, []), Steps),
    route_columns(Schema, Sample, Steps, Columns),
    pairs_keys(Columns, Keys),
    maplist(grouped(Links, Keys), Sample, Views),
    candidate_conditions(Columns, Views, Conditions),
    findall(Function, measure(Schema, Links, Steps, Columns, Views, Function), Measures),
    ( memberchk(attribute(_, rows(children(_, _, _), _)), Steps) -> Many = true ; Many = false ),
    Route = route{ number: Number, links: Links, many: Many, columns: Columns,
                   conditions: Conditions, measures: Measures },
    maplist(with_masks(Route), Views).

route_columns(Schema, Sample, Steps, Columns) :-
    findall(Field-Type, ( field_attribute(Steps, Field, attribute(_, Type)),
                          \+ type_kind(Type, string)
                        ),
            Fields),
    most_comparisons(Most),
    findall(versus(Field, attr(N))-Type,
            limit(Most, ( member(Field-Type, Fields),
                          schema_attribute(Schema, N, Name, Own),
                          Name \= derived(_),
                          comparable(Type, Own),
                          is_like_with_like(Steps, Field, Name),
                          is_mostly_known(Sample, N)
                        )),
            Comparisons),
    append(Fields, Comparisons, Columns).

% Another row of the main table is compared with the example only in the same column.
is_like_with_like(Steps, Field, Name) :-
    Field = field(Step, _),
    Steps = [attribute(_, rows(First, _))|_],
    nth1(Step, Steps, attribute(_, rows(Join, _))),
    (   arg(1, First, Main),
        arg(2, Join, Main)
    ->  field_attribute(Steps, Field, attribute(Name, _))
    ;   true
    ).

comparable(Type, Other) :-
    (   maplist(type_values, [Type, Other], Lists)
    ->  findall(nominal(Values),
                ( member(List, Lists), compound_name_arguments(Values, values, List) ),
                [A, B]),
        alike(A, B)
    ;   Type == Other
    ).

% A comparison fails where a value is unknown, so it could pass for a test of just that.
is_mostly_known(Sample, N) :-
    aggregate_all(count, ( member(_-Example, Sample), nth1(N, Example, ?) ), Unknown),
    length(Sample, Count),
    20 * Unknown =< Count.

grouped(Links, Columns, _-Example, view(All, Groups, _)) :-
    same_length(Links, Rows),
    maplist(cell(Example, Rows), Columns, Cells),
    findall(Cells, joined_rows(rows(Links, []), Example, Rows), Joined),
    length(Joined, Count),
    All is (1 << Count) - 1,
    foldl(column_groups, Columns, Lists, Joined, _),
    compound_name_arguments(Groups, groups, Lists).

cell(Example, Rows, Column, Cell) :-
    (   Column = versus(Field, Own)
    ->  maplist(cell(Example, Rows), [Field, Own], [A, B]),
        Cell = A-B
    ;   joined_value(Column, Example, Rows, Cell)
    ).

column_groups(Column, Groups, Joined, Rests) :-
    heads_and_tails(Joined, Cells, Rests),
    (   Column = versus(_, _)
    ->  maplist(order, Cells, Values)
    ;   Values = Cells
    ),
    placed_values(Values, Placed),
    keyed_sets(Placed, Groups).

order(A-B, Order) :-
    (   ( A == '?' ; B == '?' )
    ->  Order = '?'
    ;   A = cts(X), B = cts(Y)
    ->  ( X < Y -> Order = -1 ; X > Y -> Order = 1 ; Order = 0 )
    ;   ( A == B -> Order = 0 ; Order = 1 )
    ).

% A row that has children later on the route is joined once for each, so it is not measured.
measure(Schema, Links, Steps, Columns, Views, Function) :-
    findall(Step, nth1(Step, Steps, attribute(_, rows(children(_, _, _), _))), Downwards),
    last(Downwards, Last),
    nth1(Index, Columns, field(Step, M)-_),
    Step >= Last,
    member(Name, [sum, mean, least, greatest]),
    Function =.. [Name, field(Step, M)],
    aggregate_type(Schema, aggregate(Function, rows(Links, [])), _),
    \+ ( is_rounded(Function), value_count(Index, Views, Number, _), abs(Number) > 1.0e100 ).

% The column at Index has Value in Count rows of one of the Views.
value_count(Index, Views, Value, Count) :-
    member(view(_, Groups, _), Views),
    arg(Index, Groups, Own),
    member(Value-Mask, Own),
    Count is popcount(Mask).

with_masks(Route, View) :-
    get_dict(conditions, Route, Conditions),
    maplist(condition_mask(Route, View), Conditions, List),
    View = view(_, _, Masks),
    compound_name_arguments(Masks, masks, List).

condition_mask(Route, View, candidate(_, _, Column-Selector, _), Mask) :-
    column_index(Route, Column, Index),
    arg(1, View, All),
    selected(Index, Selector, View, All, Mask).

%!  column_index(+Route, +Column, -Index:integer) is det.
%
%   The groups of Column are at Index in each view.

column_index(Route, Column, Index) :-
    get_dict(columns, Route, Columns),
    once(nth1(Index, Columns, Column-_)).

%!  route_chosen(+Route, +Conditions:list, +Cases:list, -Chosen:list) is det.
%!  narrowed(+Route, +Condition, +Chosen0:list, -Chosen:list) is det.
%
%   Chosen has chosen(Mask, Class, View) for each case with rows that meet the Conditions.

route_chosen(Route, Conditions, Cases, Chosen) :-
    get_dict(number, Route, Number),
    convlist(with_rows(Number), Cases, All),
    foldl(narrowed(Route), Conditions, All, Chosen).

with_rows(Number, case(Class, _, Views), chosen(All, Class, View)) :-
    arg(Number, Views, View),
    arg(1, View, All),
    All =\= 0.

narrowed(Route, Column-Selector, Chosen0, Chosen) :-
    column_index(Route, Column, Index),
    convlist(still_chosen(Index, Selector), Chosen0, Chosen).

still_chosen(Index, Selector, chosen(Mask0, Class, View), chosen(Mask, Class, View)) :-
    selected(Index, Selector, View, Mask0, Mask),
    Mask =\= 0.

selected(Index, Selector, view(_, All, _), Among, Mask) :-
    arg(Index, All, Groups),
    (   Selector == missing
    ->  union(Groups, known, 0, Known),
        Mask is Among /\ \ Known
    ;   union(Groups, Selector, 0, Rows),
        Mask is Among /\ Rows
    ).

union([], _, Mask, Mask).
union([Value-Rows|Groups], Selector, Mask0, Mask) :-
    (   selects(Selector, Value)
    ->  Mask1 is Mask0 \/ Rows
    ;   Mask1 = Mask0
    ),
    union(Groups, Selector, Mask1, Mask).

selects(known, _).
selects(=(Wanted), Value) :- Value == Wanted.
selects(\=(Unwanted), Value) :- Value \== Unwanted.
selects(<(Limit), Value) :- Value < Limit.
selects(=<(Limit), Value) :- Value =< Limit.
selects(>(Limit), Value) :- Value > Limit.
selects(>=(Limit), Value) :- Value >= Limit.

%!  written_condition(+Route, +Condition, -Written) is det.
%
%   Written is Condition as a query has it.

written_condition(_, Field-missing, missing(Field)) :- !.
written_condition(_, Field-known, not(missing(Field))) :- !.
written_condition(Route, Column-Selector, Written) :-
    Selector =.. [Sign, Value],
    (   Column = versus(Left, Right)
    ->  true
    ;   get_dict(columns, Route, Columns),
        memberchk(Column-Type, Columns),
        Left = Column,
        ( type_kind(Type, numeric) -> Right = cts(Value) ; Right = Value )
    ),
    once(sign(Sign, Left, Right, Written)).

% Conditions has candidate(Index, Step, Condition, Bits) for each condition worth trying.
% Bits is what it takes to name its column, and then one of that column's selectors.
candidate_conditions(Columns, Views, Conditions) :-
    findall(Column-Selectors, column_selectors(Columns, Views, Column, Selectors), Choices),
    length(Choices, Width),
    findall(candidate(_, Step, Column-Selector, Bits),
            ( member(Column-Selectors, Choices),
              once(sub_term(field(Step, _), Column)),
              length(Selectors, Count),
              Bits is log(Width * Count) / log(2),
              member(Selector, Selectors)
            ),
            Conditions),
    foldl(indexed, Conditions, 1, _).

indexed(candidate(Index, _, _, _), Index, Next) :-
    Next is Index + 1.

column_selectors(Columns, Views, Column, Selectors) :-
    aggregate_all(sum(popcount(All)), member(view(All, _, _), Views), Rows),
    nth1(Index, Columns, Column-Type),
    findall(Value-Count, value_count(Index, Views, Value, Count), Pairs),
    sum_by_key(Pairs, Counts),
    total_weight(Counts, Known),
    findall(Selector, (   selector(Column, Type, Counts, Selector),
                          \+ meets_itself(Column, Index, Views, Selector)
                      ;   Column = field(_, _),
                          Known > 0,
                          Known < Rows,
                          member(Selector, [missing, known])
                      ),
            Selectors),
    Selectors \== [].

% A route that climbs and comes down again reaches the example itself, which always equals
% itself. To let that row through would be a roundabout and brittle way of naming it.
meets_itself(versus(_, _), Index, Views, Selector) :-
    memberchk(Selector, [=(0), =<(0), >=(0)]),
    forall(( member(view(_, Groups, _), Views), arg(Index, Groups, Own), Own \== [] ),
           memberchk(0-_, Own)).

selector(versus(_, _), Type, [_, _|_], Selector) :-
    (   type_kind(Type, numeric)
    ->  (   member(Selector, [>(0), =<(0), <(0), >=(0)])
        ;   Type == date,
            Selector = =(0)
        )
    ;   member(Selector, [=(0), \=(0)])
    ).
selector(field(_, _), Type, Counts, Selector) :-
    type_kind(Type, nominal),
    sort(2, @>=, Counts, Ranked),
    most_values(Most),
    (   limit(Most, member(Value-_, Ranked)),
        Selector = =(Value)
    ;   Counts = [_, _, _|_],
        limit(4, member(Value-_, Ranked)),
        Selector = \=(Value)
    ).
selector(field(_, _), Type, Counts, Selector) :-
    type_kind(Type, numeric),
    rough_cuts(Type, Counts, Cuts),
    member(Cut, Cuts),
    member(Selector, [>(Cut), =<(Cut)]).

% A few round cuts with about as many rows between them. The search can move them later.
rough_cuts(Type, Counts, Cuts) :-
    append(Lower, [_], Counts),
    most_cuts(Most),
    length(Lower, Distinct),
    (   Distinct =< Most
    ->  pairs_keys(Lower, Cuts)
    ;   total_weight(Counts, Total),
        findall(Edge, ( between(0, Most, Nth),
                        Rank is Total * min(0.995, max(0.005, Nth / Most)),
                        value_at(Lower, Rank, Edge)
                      ),
                Edges),
        findall(Cut, ( nextto(Low, High, Edges),
                       ( Low < High -> roundest(Type, Low, High, Cut) ; Cut = Low )
                     ),
                Found),
        sort(Found, Cuts)
    ).

value_at([Value-Count|Counts], Rank, Found) :-
    (   ( Count >= Rank ; Counts == [] )
    ->  Found = Value
    ;   Beyond is Rank - Count,
        value_at(Counts, Beyond, Found)
    ).
