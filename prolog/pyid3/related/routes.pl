:- module(pyid3_routes,
          [ routes/4,                   % +Schema, +Examples, -Own, -Routes
            seen_query/2,               % +Schema, -Query
            route_column/3,             % +Route, +Operand, -Column
            route_rows/4,               % +Route, +Condition, +Rows0, -Rows
            route_values/4,             % +Route, +Function, +Rows, -Values
            written_query/3             % +Route, +Conditions, -Query
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, last/2, member/2, nth1/3, prefix/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(atom), [restyle_identifier/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/comparisons', [sign/4]).
:- use_module('../data/bitset', [union_of/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../search/pairs', [alike/2]).
:- use_module('../workers', [report_progress/2]).
:- use_module(columns, [column_selectors/3, selected/4, sliced_column/5]).
:- use_module(layers).
:- use_module(planes, [chosen/4, folded/4, masked/3, quotient/5]).
:- use_module(queries, [field_attribute/3, is_main_again/2, query_steps/3]).
:- use_module(times, [since_operand/4, step_time/2]).
:- set_prolog_flag(optimise, true).

/** <module> The routes to related rows, and what a query gives along each

The search tries thousands of queries on the same rows, so it joins them just once, and holds them
in the layers of `layers.pl`. A conjunction is then a bitwise and, and folding the layers together
counts the rows of every example at once. The definition that this follows is in `joins.pl`.

A _route_ is a dict. It has its `links`, the steps that go `down` to children, the `shape` of its
layers, the set of its `rows`, the conditions by which those are `seen`, its `columns` as in
`columns.pl`, the `measures` that can be taken of it, and its candidate `conditions`.
A _condition_ is Operand-Selector.
*/

most_comparisons(24).

%!  routes(+Schema, +Examples:list, -Own, -Routes:list) is det.
%
%   Own is the route that goes nowhere, and has the example's own attributes.

routes(Schema, Examples, Own, Routes) :-
    first_layer(Examples, Layers),
    findall(Column,
            ( schema_attribute(Schema, N, _, Type), readable(Schema, attr(N), Type, Column) ),
            Columns),
    with_columns(Columns, Layers, route{links: [], down: [], seen: [], columns: []}, Bare),
    with_candidates(Bare, Own),
    findall(Links, seen_query(Schema, rows(Links, _)), All),
    phrase(onward(All, Schema-Own, Own, Layers), Routes).

% With an as-of time, a date is read only as the time since then.
readable(Schema, Operand, Type, Column) :-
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
    { get_dict(links, Route, Start),
      findall(Links, ( append(Start, [_], Links), member(Each, All), prefix(Links, Each) ), Found),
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
    findall(Step, ( nth1(Step, Steps, attribute(_, rows(Join, _))), functor(Join, children, _) ),
            Down),
    findall(Since, row_time(Schema, Steps, _, Since), Seen),
    last(Links, Link),
    ( row_time(Schema, Steps, Last, Time) -> true ; Time = none ),
    (   last(Down, Last)
    ->  children_layers(Link, Time, Layers0, Layers),
        Down = [First|_],
        Kept = []
    ;   parent_layers(Link, Time, Layers0, Layers),
        First = Last,
        ( Last =:= 1 -> Kept = [] ; get_dict(columns, Route0, Kept) )
    ),
    findall(Column, ( field_attribute(Steps, field(Step, M), attribute(_, Type)),
                      Step >= First,
                      readable(Schema, field(Step, M), Type, Plain),
                      with_window(Down, Seen, Plain, Column)
                    ),
            Columns),
    Bare = route{links: Links, down: Down, seen: Seen, columns: Kept},
    with_columns(Columns, Layers, Bare, Route1),
    most_comparisons(Most),
    findall(Column, limit(Most, comparison(Schema-Own, Steps, First, Route1, Column)), Comparisons),
    with_columns(Comparisons, Layers, Route1, Route2),
    with_candidates(Route2, Route).

with_window(_, _, Column, Column).
with_window(Down, Seen, Since-_, window(Since)-window) :-
    Down \== [],
    memberchk(Since, Seen).

with_columns(Wanted, Layers, Route0, Route) :-
    layers_layout(Layers, Shape, Rows, Layout),
    convlist(new_column(Layers, Layout), Wanted, New),
    get_dict(columns, Route0, Old),
    append(Old, New, Columns),
    put_dict(_{shape: Shape, rows: Rows, columns: Columns}, Route0, Route).

new_column(Layers, Layout, Operand-Type, Column) :-
    layers_cells(Layers, Operand, Cells),
    sliced_column(Layout, Operand, Type, Cells, Column).

/* Comparing a field with the example's own attribute */

% Unknowns meet no comparison, so an attribute with many could pass for a test of just that. And
% examples that share many rows would each have to join them all again.
comparison(Schema-Own, Steps, First, Route, versus(Field, attr(N))-order(Type)) :-
    _{shape: Layers-Width, down: Down, columns: Columns} :< Route,
    ( Layers =< 100 ; Down = [1|_] ),
    member(Column, Columns),
    _{operand: Field, type: Type} :< Column,
    field_attribute(Steps, Field, attribute(Name, _)),
    Field = field(Step, _),
    Step >= First,
    route_column(Own, attr(N), Other),
    get_dict(known, Other, Known),
    popcount(Known) >= 0.95 * Width,
    schema_attribute(Schema, N, OwnName, _),
    OwnName \= derived(_),
    (   is_main_again(Steps, Step)
    ->  Name == OwnName
    ;   measure_alike(Name-Column, OwnName-Other)
    ).

% Dates all measure one thing, and two categories do if they have much the same values. Numbers
% must also be named alike, since an age and an amount may well have the same range.
measure_alike(Name-A, OtherName-B) :-
    maplist(get_dict(type), [A, B], [Type, Other]),
    (   maplist(type_values, [Type, Other], [Own, Theirs])
    ->  First =.. [values|Own],
        Second =.. [values|Theirs],
        alike(nominal(First), nominal(Second))
    ;   Type == continuous
    ->  Other == Type,
        once(( quantity_word(Name, Word), quantity_word(OtherName, Word) )),
        maplist(get_dict(highs), [A, B], [First, Second]),
        alike(numeric(First), numeric(Second))
    ;   Other == Type
    ).

% Word is in Name, as `price` is in listPrice, or is the unit of one that is.
quantity_word(Name, Word) :-
    restyle_identifier(one_two, Name, Snake),
    downcase_atom(Snake, Lower),
    split_string(Lower, "_ .-", "", Parts),
    member(Part, Parts),
    atom_string(Own, Part),
    \+ unit(none, Own),
    ( Word = Own ; unit(Word, Own) ).

unit(Unit, Word) :-
    unit_words(Unit, Words),
    memberchk(Word, Words).

unit_words(money, [amount, balance, budget, cost, credit, fee, income, payment, price, salary]).
unit_words(pieces, [qty, quantity, stock, units]).
unit_words(none, ['', avg, in, last, max, mean, min, num, of, per, total]).

/* What may be asked along a route */

% A candidate is candidate(Step, Condition, Bits). Bits is what it takes to name its column, and
% then one of that column's selectors.
with_candidates(Route0, Route) :-
    findall(Operand-Selectors, ( route_column(Route0, Operand, Column),
                                 selectors(Route0, Operand, Column, Selectors),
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
    findall(Function, measure(Route0, Function), Measures),
    put_dict(_{conditions: Conditions, measures: Measures}, Route0, Route).

operand_step(Operand, Step) :-
    ( sub_term(field(Step, _), Operand) -> true ; Step = 0 ).

selectors(Route, Operand, Column, Selectors) :-
    _{rows: Rows, seen: Seen, down: Down} :< Route,
    (   Operand = window(_)
    ->  get_dict(highs, Column, Windows),
        findall(=<(Window), ( arg(N, Windows, Window), Next is N + 1, arg(Next, Windows, _) ),
                Selectors)
    ;   Operand = versus(_, _)
    ->  findall(Selector, order_selector(Route, Column, Selector), Selectors)
    ;   Down \== [],
        memberchk(Operand, Seen)
    ->  Selectors = []
    ;   column_selectors(Column, Rows, Selectors)
    ).

% A route that climbs and comes down again reaches the example itself, which always equals
% itself. To let that row through would be a roundabout and brittle way of naming it.
order_selector(Route, Column, Selector) :-
    _{type: order(Type), highs: Orders, operand: Operand} :< Column,
    arg(2, Orders, _),
    (   type_kind(Type, nominal)
    ->  member(Selector, [=(0), \=(0)])
    ;   ( member(Selector, [>(0), =<(0), =<(-1), >(-1)]) ; Type == date, Selector = =(0) )
    ),
    \+ ( memberchk(Selector, [=(0), =<(0), >(-1)]),
         having(Route, Operand-known, Examples),
         having(Route, Operand- =(0), Examples)
       ).

having(Route, Condition, Examples) :-
    get_dict(rows, Route, All),
    route_rows(Route, Condition, All, Rows),
    route_values(Route, count, Rows, values(_, Counts)),
    union_of(Counts, Examples).

% A row that has children later on the route is joined once for each, so it is not measured.
measure(Route, Function) :-
    get_dict(down, Route, Down),
    last(Down, Last),
    route_column(Route, Operand, Column),
    _{type: Type, amounts: Amounts, zero: Zero} :< Column,
    type_kind(Type, numeric),
    operand_step(Operand, Step),
    Step >= Last,
    (   Operand = field(_, _),
        Amounts \== [],
        ( Zero \== none, Function = sum(Operand) ; Function = mean(Operand) )
    ;   member(Function, [least(Operand), greatest(Operand)])
    ).

%!  route_column(+Route, ?Operand, -Column) is nondet.

route_column(Route, Operand, Column) :-
    get_dict(columns, Route, Columns),
    member(Column, Columns),
    get_dict(operand, Column, Operand).

%!  route_rows(+Route, +Condition, +Rows0:integer, -Rows:integer) is semidet.
%
%   Rows are those of Rows0 that meet Condition. This fails if Route lacks its column.

route_rows(Route, Operand-Selector, Rows0, Rows) :-
    once(route_column(Route, Operand, Column)),
    selected(Column, Selector, Rows0, Rows).

%!  route_values(+Route, +Function, +Rows:integer, -Values) is semidet.
%
%   Values is values(Known, Planes), with a number for each example in the set Known. A count is
%   exact. For any other Function of the Rows, the numbers are only in about the right order.

route_values(Route, Function, Rows, values(Known, Planes)) :-
    get_dict(shape, Route, Shape),
    (   Function =.. [Name, Operand]
    ->  once(route_column(Route, Operand, Column)),
        selected(Column, known, Rows, Measured),
        measured(Name, Shape, Column, Measured, Known, Planes)
    ;   Known = -1,
        folded(sum, Shape, [Rows], Planes)
    ).

% Every other place in the layers counts as 0.
measured(sum, Layers-Width, Column, Rows, -1, Planes) :-
    _{amounts: Amounts, zero: Zero} :< Column,
    Ones is (1 << (Layers * Width)) - 1,
    findall(Plane, ( nth1(Nth, Amounts, _), Plane is getbit(Zero, Nth - 1) * Ones ), Zeros),
    chosen(Rows, Amounts, Zeros, Terms),
    folded(sum, Layers-Width, Terms, Planes).
measured(mean, Shape, Column, Rows, Known, Planes) :-
    get_dict(amounts, Column, Amounts),
    masked(Rows, Amounts, Terms),
    maplist(folded(sum, Shape), [Terms, [Rows]], [Sums, Counts]),
    union_of(Counts, Known),
    length(Amounts, Bits),
    quotient(Bits, Known, Sums, Counts, Planes).
measured(greatest, Shape, Column, Rows, Known, Planes) :-
    get_dict(codes, Column, All),
    masked(Rows, All, Codes),
    folded(greatest, Shape, Codes, Planes),
    union_of(Planes, Known).
% The least code is the greatest once every bit is flipped. A further plane keeps it above 0.
measured(least, Shape, Column, Rows, Known, Planes) :-
    get_dict(codes, Column, All),
    findall(Plane, ( member(Code, All), Plane is Rows xor (Rows /\ Code) ), Flipped, [Rows]),
    folded(greatest, Shape, Flipped, Greatest),
    last(Greatest, Known),
    findall(Plane, ( member(Each, Greatest), Plane is Known xor Each ), Planes).

%!  written_query(+Route, +Conditions:list, -Query) is det.
%
%   Query is as a tree has it. A window already says that its rows are seen.

written_query(Route, Conditions, rows(Links, Written)) :-
    _{links: Links, seen: Seen} :< Route,
    maplist(written_condition(Route), Conditions, Own),
    findall(not(missing(Since)), ( member(Since, Seen), \+ memberchk(window(Since)-_, Conditions) ),
            Others),
    append(Own, Others, Written).

written_condition(_, Field-missing, missing(Field)) :- !.
written_condition(_, Field-known, not(missing(Field))) :- !.
written_condition(_, window(Since)- =<(Seconds), le(Since, cts(Seconds))) :- !.
written_condition(_, versus(Field, Own)-Selector, Written) :-
    !,
    order_sign(Selector, Sign),
    once(sign(Sign, Field, Own, Written)).
written_condition(Route, Field-Selector, Written) :-
    Selector =.. [Sign, Value],
    once(route_column(Route, Field, Column)),
    get_dict(type, Column, Type),
    ( type_kind(Type, numeric) -> Right = cts(Value) ; Right = Value ),
    once(sign(Sign, Field, Right, Written)).

order_sign(=<(-1), <) :- !.
order_sign(>(-1), >=) :- !.
order_sign(Selector, Sign) :-
    functor(Selector, Sign, _).
