:- module(pyid3_routes,
          [ routes/4,                   % +Schema, +Examples, -Own, -Routes
            seen_query/2,               % +Schema, -Query
            route_column/3,             % +Route, ?Operand, -Column
            route_rows/4,               % +Route, +Condition, +Rows0, -Rows
            route_values/4,             % +Route, +Function, +Rows, -Values
            written_query/3             % +Route, +Conditions, -Query
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/3]).
:- use_module(library(atom), [restyle_identifier/3]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, nth0/3, nth1/3, prefix/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3, pairs_keys/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/satisfies', [getattr/3]).
:- use_module('../criteria/comparisons', [sign/4]).
:- use_module('../data/bitset', [positions_bits/2, union_of/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../search/attribute', [alike/2]).
:- use_module('../workers', [report_progress/2]).
:- use_module(columns, [column_selectors/3, measured/6, row_counts/3, selected/4, sliced_column/4]).
:- use_module(joins, [joined_time/4, joined_value/4, time_since/3, value_goal/5]).
:- use_module(queries, [ field_attribute/3, is_main_again/2, query_steps/3, since_operand/4,
                         step_time/2, step_way/3 ]).
:- set_prolog_flag(optimise, true).

/** <module> The routes to related rows, and what a query gives along each

The search tries thousands of queries on the same rows, so it joins them just once, and lays them
out in _layers_. The first has a place for the first joined row of each example, the next for the
second, and so on. So with Width examples, a row's Position is Layer * Width + Example.

    Layers ::= layers(Count-Width, [Position-[Example, Row, ...], ...])

A conjunction is then a bitwise and, and folding the layers together counts the rows of every
example at once. The definition that this follows is in `joins.pl`.

A _route_ is a dict. It has its `links`, the steps that go `down` to children, the `shape` of its
layers, the set of its `rows`, the times by which those are `seen`, its `columns` as in
`columns.pl`, the `measures` that can be taken of it, and its candidate `conditions`.
A _condition_ is Operand-Selector. Besides those of a query, its Operand may be

  - window(Since), the length of the shortest round window that the row lies in
  - versus(Field, attr(N)), how that compares with the example's own value: -1, 0 or 1
*/

most_comparisons(24).
most_places(524_288).
few_places(65_536).

%!  routes(+Schema, +Examples:list, -Own, -Routes:list) is det.
%
%   Own is the route that goes nowhere, and has the example's own attributes.

routes(Schema, Examples, Own, Routes) :-
    foldl(first_row, Examples, Joined, 0, Width),
    Layers = layers(1-Width, Joined),
    findall(Column, ( schema_attribute(Schema, N, _, Type),
                      readable(Schema, attr(N)-Type, Column)
                    ),
            Wanted),
    convlist(new_column(Layers), Wanted, Columns),
    finished(Layers, route{links: [], down: [], seen: [], columns: Columns}, Own),
    findall(Links, seen_query(Schema, rows(Links, _)), All),
    phrase(onward(All, Schema-Own, Own, Layers), Routes).

first_row(Example, Position-[Example], Position, Next) :-
    Next is Position + 1.

% With an as-of time, a date is read only as the time since then.
readable(Schema, Operand-Type, Column) :-
    \+ type_kind(Type, string),
    (   since_operand(Schema, Operand, Type, Since)
    ->  Column = Since-duration
    ;   Column = Operand-Type
    ).

%!  seen_query(+Schema, -Query) is nondet.
%
%   Query has all the rows that an example can see along one route.

seen_query(Schema, rows(Links, Seen)) :-
    Schema = schema(Attributes, _),
    links(Attributes, _, 0, Links),
    query_steps(Schema, rows(Links, []), Steps),
    findall(not(missing(Since)), row_time(Schema, Steps, _, Since), Seen).

% Where rows are dated by a parent, the route must go on to that.
links(Attributes, Name, Step, [Link|Links]) :-
    Attribute = attribute(Name, rows(_, Fields)),
    nth1(N, Attributes, Attribute),
    ( Step =:= 0 -> Link = attr(N) ; Link = field(Step, N) ),
    Next is Step + 1,
    (   step_time(Attribute, Parent),
        memberchk(attribute(Parent, rows(_, _)), Fields)
    ->  links(Fields, Parent, Next, Links)
    ;   ( Links = [] ; links(Fields, _, Next, Links) )
    ).

row_time(Schema, Steps, Step, Since) :-
    nth1(Step, Steps, Attribute),
    step_time(Attribute, Name),
    \+ field_attribute(Steps, field(Step, _), attribute(Name, rows(_, _))),
    (   field_attribute(Steps, field(Step, M), attribute(Name, Type)),
        since_operand(Schema, field(Step, M), Type, Found)
    ->  Since = Found
    ;   Attribute = attribute(Table, _),
        refuse(not_a_time(Table:Name))
    ).

% These are the routes that go on from Route. They follow All those that are wanted.
onward(All, Context, Route, Layers) -->
    { findall(Links, ( append(Route.links, [_], Links), member(Each, All), prefix(Links, Each) ),
              Found),
      sort(Found, Longer)
    },
    foldl(followed(All, Context, Route, Layers), Longer).

followed(All, Context, Route0, Layers0, Links) -->
    (   { next_route(Context, Links, Route0, Layers0, Route, Layers) }
    ->  ( { memberchk(Links, All) } -> [Route] ; [] ),
        onward(All, Context, Route, Layers)
    ;   []
    ).

% A step to a parent keeps the layers, and so the columns. One to children lays the rows out anew,
% and drops the columns of any parents before them, which a tree can ask about by themselves.
next_route(Schema-Own, Links, Route0, Layers0, Route, Layers) :-
    report_progress(preparing, 0),
    query_steps(Schema, rows(Links, []), Steps),
    length(Steps, Last),
    findall(Step, step_way(Steps, Step, children), Down),
    findall(Since, row_time(Schema, Steps, _, Since), Seen),
    last(Links, Link),
    ( row_time(Schema, Steps, Last, Time) -> true ; Time = none ),
    (   last(Down, Last)
    ->  children_layers(Link-Time, Layers0, Layers),
        Down = [First|_],
        Kept = []
    ;   parent_layers(Link-Time, Layers0, Layers),
        First = Last,
        ( Last =:= 1 -> Kept = [] ; Kept = Route0.columns )
    ),
    findall(Column, ( field_attribute(Steps, field(Step, M), attribute(_, Type)),
                      Step >= First,
                      readable(Schema, field(Step, M)-Type, Operand-Read),
                      (   Column = Operand-Read
                      ;   Down \== [], memberchk(Operand, Seen), Column = window(Operand)-window
                      )
                    ),
            Wanted),
    convlist(new_column(Layers), Wanted, New),
    most_comparisons(Most),
    findall(Pair, limit(Most, ( may_compare(Layers, Down),
                                member(Each, New),
                                comparison(Schema-Own, Steps, Each, Pair)
                              )),
            Pairs),
    convlist(new_column(Layers), Pairs, Compared),
    append([Kept, New, Compared], Columns),
    finished(Layers, route{links: Links, down: Down, seen: Seen, columns: Columns}, Route).

/* Laying the rows out. Each step fails if it leads to no rows that can be seen. */

% A parent takes the place of its child.
parent_layers(Step, layers(Shape, Joined0), layers(Shape, Joined)) :-
    convlist(with_parent(Step), Joined0, Joined),
    Joined = [_|_].

with_parent(Step, Position-Before, Position-Joined) :-
    seen_rows(Step, Before, [_-Row|_]),
    append(Before, [Row], Joined).

% Where it would cost much, the one example in a hundred with the most rows does not keep them all.
children_layers(Step, layers(_-Width, Joined0), layers(Count-Width, Joined)) :-
    most_places(Places),
    Most is max(1, Places // Width),
    foldl(with_children(Step, Width, Most), Joined0, Pairs, []),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, ByExample),
    findall(Size, ( member(_-Rows, ByExample), length(Rows, Size) ), Sizes),
    sort(0, @>=, Sizes, [Greatest|Smaller]),
    Rank is Width // 100,
    ( nth0(Rank, [Greatest|Smaller], Usual) -> true ; Usual = 1 ),
    few_places(Few),
    Count is min(min(Greatest, Most), max(Usual, Few // Width)),
    foldl(stacked(Count-Width), ByExample, Joined, []).

with_children(Step, Width, Most, Position-Before) -->
    { Example is Position mod Width,
      seen_rows(Step, Before, Seen),
      first_few(Most, Seen, Rows)
    },
    foldl(child(Example, Before), Rows).

child(Example, Before, Rank-Row) -->
    { append(Before, [Row], Joined) },
    [Example-(Rank-Joined)].

% Rows has Rank-Row. If some must be left out, the latest are kept, or else any at random.
seen_rows(Link-Time, [Example|Before], Rows) :-
    joined_value(Link, Example, Before, Related),
    (   \+ is_list(Related)
    ->  Rows = []
    ;   Time = since(Then, Now)
    ->  joined_time(Example, [], Now, AsOf),
        Then =.. [Type, field(_, M)],
        convlist(aged(Type, M, AsOf), Related, Rows)
    ;   map_list_to_pairs(own_hash, Related, Rows)
    ).

aged(Type, M, AsOf, Row, Age-Row) :-
    getattr(M, Row, Cell),
    Time =.. [Type, Cell],
    time_since(Time, AsOf, cts(Age)).

own_hash(Row, Hash) :-
    term_hash(Row, 4, 0xffffff, Hash).

first_few(Most, Ranked, Few) :-
    length(Ranked, Length),
    (   Length =< Most
    ->  Few = Ranked
    ;   msort(Ranked, Sorted),
        length(Few, Most),
        append(Few, _, Sorted)
    ).

stacked(Count-Width, Example-Ranked, Joined, Rest) :-
    first_few(Count, Ranked, Rows),
    foldl(in_layer(Width), Rows, Joined-Example, Rest-_).

in_layer(Width, _-Row, [Position-Row|Joined]-Position, Joined-Next) :-
    Next is Position + Width.

new_column(layers(_, Joined), Operand-Type, Column) :-
    cell_goal(Operand, Example, Rows, Cell, Goal),
    findall(Cell-Position, ( member(Position-[Example|Rows], Joined), Goal ), Cells),
    sliced_column(Operand, Type, Cells, Column).

% Goal gives the plain Cell of Operand, and fails if that is unknown.
cell_goal(window(Since), Example, Rows, Cell, (Goal, window(Age, Cell))) :-
    !,
    cell_goal(Since, Example, Rows, Age, Goal).
cell_goal(versus(Field, Own), Example, Rows, Cell, order(A, B, Cell)) :-
    !,
    joined_value(Field, Example, Rows, A),
    joined_value(Own, Example, Rows, B).
cell_goal(Operand, Example, Rows, Cell, (Goal, Plain)) :-
    value_goal(Operand, Example, Rows, Held, Goal),
    Plain = ( Held = cts(Cell) -> true ; Held \== '?', Cell = Held ).

window(Age, Seconds) :-
    (   member(Days, [1r24, 1r4, 1, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1825]),
        Seconds is Days * 86400,
        Age =< Seconds
    ->  true
    ;   Seconds = 1.0e300
    ).

order(A, B, Order) :-
    (   A = cts(X), B = cts(Y)
    ->  ( X < Y -> Order = -1 ; X > Y -> Order = 1 ; Order = 0 )
    ;   A \== '?',
        B \== '?',
        ( A == B -> Order = 0 ; Order = 1 )
    ).

/* Comparing a field with the example's own attribute */

% Examples that share many rows would each have to join them all again.
may_compare(layers(Count-_, _), Down) :-
    once(( Count =< 100 ; Down = [1|_] )).

% Unknowns meet no comparison, so an attribute with many could pass for a test of just that.
comparison(Schema-Own, Steps, Column, versus(Field, attr(N))-order(Type)) :-
    _{operand: Field, type: Type} :< Column,
    field_attribute(Steps, Field, attribute(Name, _)),
    route_column(Own, attr(N), Other),
    popcount(Other.known) >= 0.95 * popcount(Own.rows),
    schema_attribute(Schema, N, OwnName, _),
    OwnName \= derived(_),
    (   Field = field(Step, _),
        is_main_again(Steps, Step)
    ->  Name == OwnName
    ;   measure_alike(Name, Column, OwnName, Other)
    ).

% Dates all measure one thing, and two categories do if they have much the same values. Numbers
% must also be named alike, since an age and an amount may well have the same range.
measure_alike(Name, A, OtherName, B) :-
    (   maplist(type_values, [A.type, B.type], [Own, Theirs])
    ->  First =.. [values|Own],
        Second =.. [values|Theirs],
        alike(nominal(First), nominal(Second))
    ;   A.type-B.type == continuous-continuous
    ->  once(( quantity_word(Name, Word), quantity_word(OtherName, Word) )),
        alike(numeric(A.highs), numeric(B.highs))
    ;   A.type == B.type
    ).

% Word is in Name, as `price` is in listPrice, or is the unit of one that is.
quantity_word(Name, Word) :-
    restyle_identifier(one_two, Name, Snake),
    downcase_atom(Snake, Lower),
    split_string(Lower, "_ .-", "", Parts),
    member(Part, Parts),
    atom_string(Own, Part),
    \+ memberchk(Own, ['', avg, in, last, max, mean, min, num, of, per, total]),
    ( Word = Own ; unit_words(Word, Words), memberchk(Own, Words) ).

unit_words(money, [amount, balance, budget, cost, credit, fee, income, payment, price, salary]).
unit_words(pieces, [qty, quantity, stock, units]).

/* What may be asked along a route */

% A candidate is candidate(Step, Condition, Bits). Bits is what it takes to name its column, and
% then one of that column's selectors.
finished(layers(Shape, Joined), Bare, Route) :-
    pairs_keys(Joined, Positions),
    msort(Positions, Rising),
    positions_bits(Rising, Rows),
    Laid = Bare.put(_{shape: Shape, rows: Rows}),
    findall(Operand-Selectors, ( route_column(Laid, Operand, Column),
                                 selectors(Operand, Laid, Column, Selectors),
                                 Selectors \== []
                               ),
            Choices),
    length(Choices, Width),
    findall(candidate(Step, Operand-Selector, Bits),
            ( member(Operand-Selectors, Choices),
              operand_step(Operand, Step),
              length(Selectors, Count),
              Bits is log(Width * Count) / log(2),
              member(Selector, Selectors)
            ),
            Conditions),
    findall(Function, measure(Laid, Function), Measures),
    Route = Laid.put(_{conditions: Conditions, measures: Measures}).

operand_step(Operand, Step) :-
    ( sub_term(field(Step, _), Operand) -> true ; Step = 0 ).

selectors(Operand, Route, Column, Selectors) :-
    (   Operand = window(_)
    ->  Column.highs =.. [_|Windows],
        findall(=<(Window), append(_, [Window, _|_], Windows), Selectors)
    ;   Operand = versus(_, _)
    ->  findall(Selector, order_selector(Route, Column, Selector), Selectors)
    ;   \+ ( Route.down \== [], memberchk(Operand, Route.seen) ),
        column_selectors(Column, Route.rows, Selectors)
    ).

% A route that climbs and comes down again reaches the example itself, which always equals
% itself. To let that row through would be a roundabout and brittle way of naming it.
order_selector(Route, Column, Selector) :-
    _{type: order(Type), highs: Orders} :< Column,
    arg(2, Orders, _),
    (   type_kind(Type, nominal)
    ->  member(Selector, [=(0), \=(0)])
    ;   ( member(Selector, [>(0), =<(0), =<(-1), >(-1)]) ; Type == date, Selector = =(0) )
    ),
    \+ ( memberchk(Selector, [=(0), =<(0), >(-1)]),
         maplist(having(Route, Column), [known, =(0)], [Examples, Examples])
       ).

having(Route, Column, Selector, Examples) :-
    selected(Column, Selector, Route.rows, Rows),
    row_counts(Route.shape, Rows, Counts),
    union_of(Counts, Examples).

% A row that has children later on the route is joined once for each, so it is not measured.
measure(Route, Function) :-
    last(Route.down, Last),
    route_column(Route, Operand, Column),
    type_kind(Column.type, numeric),
    operand_step(Operand, Step),
    Step >= Last,
    (   Operand = field(_, _),
        Column.amounts \== [],
        ( Column.zero \== none, Function = sum(Operand) ; Function = mean(Operand) )
    ;   member(Function, [least(Operand), greatest(Operand)])
    ).

%!  route_column(+Route, ?Operand, -Column) is nondet.

route_column(Route, Operand, Column) :-
    member(Column, Route.columns),
    get_dict(operand, Column, Operand).

%!  route_rows(+Route, +Condition, +Rows0:integer, -Rows:integer) is semidet.
%
%   Rows are those of Rows0 that meet Condition. This fails if Route lacks its column.

route_rows(Route, Operand-Selector, Rows0, Rows) :-
    once(route_column(Route, Operand, Column)),
    selected(Column, Selector, Rows0, Rows).

%!  route_values(+Route, +Function, +Rows:integer, -Values) is semidet.
%
%   Values is values(Known, Planes), as measured/6 gives them for this Function of the Rows.

route_values(Route, Function, Rows, values(Known, Planes)) :-
    (   Function =.. [Name, Operand]
    ->  once(route_column(Route, Operand, Column)),
        selected(Column, known, Rows, Measured),
        measured(Name, Route.shape, Column, Measured, Known, Planes)
    ;   Known = -1,
        row_counts(Route.shape, Rows, Planes)
    ).

%!  written_query(+Route, +Conditions:list, -Query) is det.
%
%   Query is as a tree has it. A window already says that its rows are seen.

written_query(Route, Conditions, Query) :-
    findall(Each, (   member(Operand-Selector, Conditions),
                      once(written(Operand, Selector, Each))
                  ;   member(Since, Route.seen),
                      \+ memberchk(window(Since)-_, Conditions),
                      Each = not(missing(Since))
                  ),
            Written),
    Query = rows(Route.links, Written).

written(Field, missing, missing(Field)).
written(Field, known, not(missing(Field))).
written(window(Since), Selector, Written) :-
    written(Since, Selector, Written).
written(versus(Field, Own), =<(-1), lt(Field, Own)).
written(versus(Field, Own), >(-1), not(lt(Field, Own))).
written(versus(Field, Own), Selector, Written) :-
    functor(Selector, Sign, _),
    sign(Sign, Field, Own, Written).
written(Field, Selector, Written) :-
    Selector =.. [Sign, Value],
    ( memberchk(Sign, [=, \=]) -> Right = Value ; Right = cts(Value) ),
    sign(Sign, Field, Right, Written).
