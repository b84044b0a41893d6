:- module(pyid3_related_candidates,
          [ with_related_columns/5,     % +Tests, +Data0, +Settings0, -Data, -Settings
            promising_queries/3         % +Data, +Charge, -Candidates
          ]).
:- use_module(library(aggregate), [aggregate_all/3, aggregate_all/4]).
:- use_module(library(apply), [convlist/3, foldl/4, include/3, maplist/3, maplist/4, scanl/4]).
:- use_module(library(lists), [append/3, last/2, member/2, nth0/3, nth1/3, nth1/4, reverse/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../data/bitset', [keyed_sets/2, union_of/2]).
:- use_module('../data/numbers', [round_cut/5]).
:- use_module('../data/schema', [ example_parts/4, schema_attribute/4, schema_classes/2,
                                  type_kind/2 ]).
:- use_module('../learn/derived', [with_columns/4, with_derived/5]).
:- use_module('../learn/small/table', [repeated_rows/4]).
:- use_module('../messages', [refuse/1]).
:- use_module('../search/attribute', [count_up_to/3]).
:- use_module('../target/weights', [key_at/3, sum_by_key/2, total_weight/2]).
:- use_module('../workers', [report_progress/2]).
:- use_module(aggregates, [aggregate_values/3]).
:- use_module(joins, [joined_time/4, microseconds/2]).
:- use_module(queries, [since_operand/4]).
:- use_module(routes, [ route_column/3, route_rows/4, route_values/4, routes/4, seen_query/2,
                        written_query/3 ]).
:- set_prolog_flag(optimise, true).

/** <module> The candidate tests on related rows

There are far too many such tests to give the learner them all. So a rough _pilot tree_ is grown
first, with a beam search for queries at each of its nodes. The best at each become derived
columns (see `learn/derived.pl`), which any preset may test anywhere. The setting `charges` has
N-Bits for what it took to choose column N, which the learner takes off its gain.
*/

most_nodes(24).
most_examples(6000).
fewest_examples(600).
most_joined_rows(60_000).

% Many queries say nearly the same, so the choice is narrower than its bits suggest.
% Like C4.5's rules, a candidate pays only this share of them.
share_paid(0.5).

%!  with_related_columns(+Tests:list, +Data0, +Settings0, -Data, -Settings) is det.
%
%   Data has a column for each promising test, and for any of Tests that reads related rows.
%   It no longer has the rows themselves, which the learner would only copy around, but for the
%   parents, by which folds are dealt.

with_related_columns(Tests, Data0, Settings0, Data, Settings) :-
    forall(( get_dict(unknown_classifying, Settings0, Way), memberchk(Way, [common, surrogate]) ),
           refuse(conflict(filling_and('related tables')))),
    promising_queries(Data0, 1, Promising),
    foldl(with_wanted, Tests, Promising, Candidates),
    pairs_values(Candidates, Declarations),
    with_derived(flattened(Declarations), Data0, Settings0, Data, Settings1),
    findall(N-Bits, ( member(N-Each, Settings1.derived), memberchk(Bits-Each, Candidates) ),
            Charges),
    Data0 = data(Nested, _),
    Settings = Settings1.put(_{charges: Charges, nested_schema: Nested}).

with_wanted(Test, Candidates0, Candidates) :-
    (   (   ( Test = exists(_) ; Test = missing(_) )
        ->  Wanted = Test
        ;   test_aggregate(Test, Wanted)
        ),
        \+ memberchk(_-Wanted, Candidates0)
    ->  append(Candidates0, [0-Wanted], Candidates)
    ;   Candidates = Candidates0
    ).

% With an as-of time the dates themselves are hidden, and only the time since each is left.
flattened(Declarations, Data0, data(schema(Attributes, Target), Examples), Derived) :-
    with_columns(Declarations, Data0, data(Schema, Nested), Derived),
    Schema = schema(Dated, Target),
    maplist(undated(Schema), Dated, Attributes),
    maplist(without_children(Dated), Nested, Examples).

undated(Schema, attribute(Name, Type0), attribute(Name, Type)) :-
    ( since_operand(Schema, _, Type0, _) -> Type = string ; Type = Type0 ).

without_children(Attributes, example(Values, Class, Weight), example(Own, Class, Weight)) :-
    maplist(unless_children, Attributes, Values, Own).

unless_children(attribute(_, Type), Value, Own) :-
    (   \+ is_list(Value)
    ->  Own = Value
    ;   Type = rows(Link, Fields),
        functor(Link, parent, _)
    ->  maplist(maplist(unless_children, Fields), Value, Own)
    ;   Own = '?'
    ).

%!  promising_queries(+Data, +Charge:number, -Candidates:list(pair)) is det.
%
%   Candidates has Bits-Declaration, the simplest first. A Declaration is exists(Query),
%   aggregate(Function, Query), the time since an own date, or missing/1 of an own value. Bits
%   are what it is charged for having been chosen.
%   In ranking queries, each bit of choice counts as Charge bits of gain.

promising_queries(Data, Charge, Candidates) :-
    Data = data(Schema, _),
    sample(Data, Sample, Related),
    pairs_values(Sample, Examples),
    routes(Schema, Examples, Own, Routes),
    findall(Class-Position, nth0(Position, Sample, Class-_), Placed),
    keyed_sets(Placed, Keyed),
    pairs_values(Keyed, Classes),
    union_of(Classes, All),
    most_nodes(Nodes),
    findall(attr(N), is_crowded(Schema, Examples, N), Crowded),
    ( Crowded == [] -> Eras = [] ; eras(Routes, Examples, Eras) ),
    setup_call_cleanup(trie_new(Cache),
                       ( Root = node{ routes: Routes, own: Own, classes: Classes, cache: Cache,
                                      charge: Charge, lenient: true, eras: Eras, crowded: Crowded },
                         convlist(open_node(Root), [All], Open),
                         pilot(Nodes, Open, Ranked)
                       ),
                       trie_destroy(Cache)),
    keysort(Ranked, ByRank),
    most_candidates(Related, Ranked, Most),
    findall(Bits-Each, limit(Most, distinct(Each, member(_-(Bits-Each), ByRank))), Queries),
    findall(0-Each, own_declaration(Schema, Examples, Each), Candidates0, Queries),
    keysort(Candidates0, Candidates).

% Each of the Eras is Earlier-Later, two sets of the Examples that some as-of time parts.
eras(Routes, Examples, Eras) :-
    (   member(Route, Routes),
        Route.seen = [since(_, Now)|_]
    ->  findall(Time-Position, ( nth0(Position, Examples, Example),
                                 joined_time(Example, [], Now, AsOf),
                                 microseconds(AsOf, Time)
                               ),
                Placed),
        msort(Placed, InOrder),
        keyed_sets(InOrder, Periods),
        pairs_values(Periods, Sets),
        scanl(joined_sets, Sets, 0, Starts),
        last(Starts, All),
        findall(Earlier-Later,
                ( member(Part, [1r8, 1r4, 1r2, 3r4]),
                  findbest(member(Set, Starts), Set, -abs(popcount(Set) - Part * popcount(All)),
                           Earlier, _),
                  Later is All xor Earlier
                ),
                Eras)
    ;   Eras = []
    ).

% Attribute N leads to a few parents that many examples share, as flights share airports.
is_crowded(Schema, Examples, N) :-
    schema_attribute(Schema, N, _, rows(Link, _)),
    functor(Link, parent, _),
    maplist(nth1(N), Examples, Parents),
    sort(Parents, Distinct),
    maplist(length, [Examples, Distinct], [Many, Few]),
    Many >= 30 * Few.

joined_sets(More, Set0, Set) :-
    Set is Set0 \/ More.

% Each candidate is worked out for every row, so a large table gets few but the pilot's own tests.
most_candidates(Related, Ranked, Most) :-
    aggregate_all(count, Each, member(0-(_-Each), Ranked), Used),
    Most is max(Used + 2, 1_500_000 // max(1, Related)).

own_declaration(Schema, Examples, Declaration) :-
    schema_attribute(Schema, N, Name, Type),
    Name \= derived(_),
    \+ type_kind(Type, string),
    ( since_operand(Schema, attr(N), Type, Operand) -> true ; Operand = attr(N) ),
    once(( member(Known, Examples), \+ getval(Operand, Known, ?) )),
    (   Operand = since(_, _),
        Declaration = Operand
    ;   once(( member(Example, Examples), getval(Operand, Example, ?) )),
        Declaration = missing(Operand)
    ).

% The largest of the Open nodes is searched next. Each candidate comes with its rank there, which is
% 0 for the test that the pilot takes.
pilot(Budget, Open, Found) :-
    (   Budget > 0,
        sort(1, @>=, Open, [_-Node|Smaller])
    ->  best_queries(Node, Best, Plainest),
        ( children(Node, Best, Taken, Children) -> true ; Children = [] ),
        share_paid(Share),
        findall(Rank-(Bits-Declaration),
                ( member(Queries, [Best, Plainest]),
                  nth1(Place, Queries, Rated),
                  ( Rated == Taken -> Rank = 0 ; Rank = Place ),
                  query_declaration(Node, Rated, Declaration, Whole),
                  Bits is Share * Whole
                ),
                Found, Later),
        append(Children, Smaller, Next),
        Left is Budget - 1,
        pilot(Left, Next, Later)
    ;   Found = []
    ).

% The example's own attributes compete, so that the pilot goes where the real tree will. A test
% should gain more than its whole charge. One test on each path may gain just the share that a
% candidate pays. With more than one, the pilot would go on to search the noise.
children(Node, Queries, Best, Children) :-
    findall(Rated, best_own_test(Node, Rated), Tests, Queries),
    sort(1, @>=, Tests, [Best|_]),
    Best = rated(Gain, Fall, Cut, _),
    (   Gain > 0
    ->  Parent = Node
    ;   Node.lenient == true,
        share_paid(Share),
        Fall > Share * (Fall - Gain),
        Parent = Node.put(lenient, false)
    ),
    arg(1, Cut, Below),
    Above is Node.set xor Below,
    convlist(open_node(Parent), [Below, Above], Children).

% A node of one class is not searched.
open_node(Above, Set, Size-Node) :-
    findall(Part, ( member(Class, Above.classes), Part is Class /\ Set, Part =\= 0 ), Parts),
    Parts = [_, _|_],
    Size is popcount(Set),
    Node = Above.put(_{set: Set, classes: Parts}).

/* The learner weighs the candidates on every example, so a sample will do to find them. */

% Sample has Class-Example, with as much room for a rare class as for any. It depends on the order
% of neither the examples nor their related rows. Related counts the joined rows of them all.
sample(data(Schema, Examples), Sample, Related) :-
    convlist(weighty_case(Schema), Examples, Weighty),
    maplist(case_values, Weighty, Rows),
    ( schema_classes(Schema, _) -> Cases = Weighty ; thirds(Weighty, Cases) ),
    aggregate_all(sum(Count), ( seen_query(Schema, Query),
                                aggregate_values(aggregate(count, Query), Rows, Counts),
                                member(cts(Count), Counts)
                              ),
                  Related),
    map_list_to_pairs(arg(2), Cases, Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(length, [Cases, Groups], [Size, Classes]),
    most_examples(Most),
    fewest_examples(Fewest),
    most_joined_rows(Joined),
    Room is min(Most, max(Fewest, Joined * Size // max(1, Related))),
    Each is max(50, Room // max(1, Classes)),
    foldl(class_sample(Each), Groups, Sample, []).

class_sample(Most, _-Cases) -->
    { repeated_rows(Cases, Most, Rows, _) },
    foldl(sampled, Rows).

sampled(Class-row(_, Values)) -->
    [Class-Values].

weighty_case(schema(Attributes, _), Example, case([Key, Values], Class, Weight)) :-
    example_parts(Example, Values, Class, Weight),
    Class \== '?',
    Weight > 0,
    maplist(sort_key(own), Attributes, Values, Key).

case_values(case([_, Values], _, _), Values).

% Children are sorted. Those of a parent are left out, since many examples may share them.
sort_key(Whose, attribute(_, Type), Value, Key) :-
    (   Type = rows(Link, Fields),
        is_list(Value)
    ->  (   functor(Link, parent, _)
        ->  maplist(maplist(sort_key(shared), Fields), Value, Key)
        ;   Whose == shared
        ->  Key = []
        ;   memberchk(attribute(_, rows(_, _)), Fields)
        ->  maplist(maplist(sort_key(own), Fields), Value, Rows),
            msort(Rows, Key)
        ;   msort(Value, Key)
        )
    ;   Key = Value
    ).

% Queries are only proposed here, so it will do to part the high numbers from the low. A count is
% high or low for its exposure.
thirds(Cases, Classed) :-
    findall(Rate-Weight, ( member(case(_, Value, Weight), Cases), rate(Value, Rate) ), Rates),
    sum_by_key(Rates, Rising),
    total_weight(Rising, Total),
    findall(Edge, ( member(Part, [1, 2]), Point is Part * Total / 3, key_at(Rising, Point, Edge) ),
            Edges),
    maplist(third(Edges), Cases, Classed).

rate(cts(Number), Number).
rate(count(Count, Exposure), Rate) :-
    Rate is Count / float(Exposure).

third([Low, High], case(Example, Value, Weight), case(Example, Class, Weight)) :-
    rate(Value, Rate),
    Class is sign(sign(Rate - Low) + sign(Rate - High)).

/* Beam search for the queries that part the classes at one node

It starts by counting the rows on each route; see `routes.pl`. A query is refined by adding a
condition, by going further and adding one there, or by measuring its rows in place of counting
them. Each round refines only the _beam_, the best few of the round before.

A _node_ is a dict. It has the `set` of its examples and the set of each of their `classes`. The
`routes`, the `own` route, the `charge` for each bit of choice, the `eras`, the `crowded` links
and a `cache` are the same for all.

A _query_ is query(RouteNumber, Function, Conditions, ConditionBits), where route 0 is the own one.
It is rated as rated(Gain, Fall, Cut, Query). The Cut is none(Set), where Set has the examples with
no such rows, or below(Set), where it has those up to some threshold. Fall is the bits of entropy
that this saves over all the examples, and Gain is what the charge leaves of that.
*/

rounds(4).
most_conditions(3).
most_kept(6).

beam_width(count, 5).
beam_width(measure, 3).

% Best has a few rated queries, the best first. Those are often all variants of one, so Plainest
% has the best of the queries with no condition but a window.
best_queries(Node, Best, Plainest) :-
    findall(query(Number, count, [], 0), nth1(Number, Node.routes, _), Bare),
    convlist(rated(Node), Bare, Counts),
    findall(rated(0, 0, _, Query), member(Query, Bare), Beam),
    rounds(Rounds),
    refined(Rounds, Node, Beam, Counts, Found),
    best_few(Found, Rough),
    maplist(tuned(Node), Rough, Tuned),
    ranked(Tuned, Best),
    include(is_plain, Found, Plain),
    best_few(Plain, Plainest).

best_few(Found, Few) :-
    ranked(Found, Ranked),
    most_kept(Most),
    findall(Rated, limit(Most, member(Rated, Ranked)), Few).

% Of the queries that make the same cut, the cheapest stands for all.
ranked(Found, Ranked) :-
    sort(4, @=<, Found, InOrder),
    sort(1, @>=, InOrder, ByGain),
    sort(3, @<, ByGain, Distinct),
    sort(1, @>=, Distinct, Ranked).

is_plain(rated(_, _, _, query(_, _, Conditions, _))) :-
    forall(member(Operand-_, Conditions), Operand = window(_)).

% Rated is the best test of one of the example's own attributes.
best_own_test(Node, Rated) :-
    Each = rated(Gain, _, _, _),
    findbest(( narrower(Node.own, 0, query(0, count, [], 0), Query), rated(Node, Query, Each) ),
             Each, Gain, Rough, _),
    tuned(Node, Rough, Rated).

% Declaration is the Rated query as a tree has it, and it took Bits to choose. Whatever is
% counted also gives the plainer question of whether there is any.
query_declaration(Node, rated(_, _, Cut, Query), Declaration, Bits) :-
    Query = query(_, Function, Conditions, _),
    query_route(Node, Query, Route),
    written_query(Route, Conditions, Written),
    query_bits(Node, Route, Query, QueryBits),
    (   Function == count,
        Declaration = exists(Written),
        Bits = QueryBits
    ;   Cut = below(_),
        Declaration = aggregate(Function, Written),
        Bits is QueryBits + 1
    ).

query_route(Node, query(Number, _, _, _), Route) :-
    nth0(Number, [Node.own|Node.routes], Route).

refined(Rounds, Node, Beam, Found0, Found) :-
    (   Rounds > 0,
        Beam = [_|_]
    ->  report_progress(searching, 0),
        findall(Rated, ( member(Parent, Beam), improvement(Node, Parent, Rated) ), New),
        ranked(New, Ranked),
        append(Found0, Ranked, Found1),
        findall(Rated, in_beam(Node, Found1, Ranked, Rated), Next),
        Left is Rounds - 1,
        refined(Left, Node, Next, Found1, Found)
    ;   Found = Found0
    ).

% A query that is far behind the best of those Found is unlikely to make up for a further condition.
in_beam(Node, Found, Ranked, Rated) :-
    aggregate_all(max(Each), ( Each = 0 ; member(rated(Each, _, _, _), Found) ), Best),
    beam_width(Kind, Width),
    Rated = rated(Gain, _, _, query(_, Function, _, _)),
    limit(Width, ( member(Rated, Ranked), ( Function == count -> Kind = count ; Kind = measure ) )),
    Gain > Best / 3 - 12 * Node.charge.

improvement(Node, rated(_, Before, _, Query0), Rated) :-
    onward(Node, Query0, Onward, FirstStep),
    query_route(Node, Onward, Route),
    (   narrower(Route, FirstStep, Onward, Query)
    ;   measured(Route, FirstStep, Onward, Query)
    ;   Onward \== Query0,
        Query = Onward
    ),
    rated(Node, Query, Rated),
    arg(2, Rated, After),
    After > Before + 1.0e-6.

% The query stays on its route or goes on from it, and what is added lies at FirstStep or later.
% Every route starts a query of its own, so a bare count leaves to a shorter one what that has.
onward(Node, Query, Query, FirstStep) :-
    (   Query = query(_, count, [], _),
        query_route(Node, Query, Route),
        member(Shorter, Node.routes),
        append(Shorter.links, [_], Route.links)
    ->  length(Route.links, FirstStep)
    ;   FirstStep = 1
    ).
onward(Node, Query, query(Number, Function, Conditions, Bits), FirstStep) :-
    Query = query(_, Function, Conditions, Bits),
    Function-Conditions \== count-[],
    query_route(Node, Query, Route),
    nth1(Number, Node.routes, Longer),
    append(Route.links, [_|_], Longer.links),
    memberchk(Function, [count|Longer.measures]),
    length(Longer.links, FirstStep).

narrower(Route, FirstStep, query(Number, Function, Conditions0, Bits0), Query) :-
    most_conditions(Most),
    length(Conditions0, Count),
    Count < Most,
    member(candidate(Step, Condition, Extra), Route.conditions),
    Step >= FirstStep,
    \+ ( member(Earlier, Conditions0), supersedes(Condition, Earlier) ),
    \+ is_implied(Function, Condition),
    msort([Condition|Conditions0], Conditions),
    Bits is Bits0 + Extra,
    Query = query(Number, Function, Conditions, Bits).

supersedes(Operand- =(_), Operand-_).
supersedes(Operand-Selector, Operand-Earlier) :-
    functor(Selector, Sign, _),
    functor(Earlier, Sign, _),
    Sign \== (\=).

% A threshold on the least or the greatest says all that a condition on the same column could.
is_implied(Function, Operand-_) :-
    ( Function = least(Measured) ; Function = greatest(Measured) ),
    memberchk(Operand, [Measured, window(Measured)]).

measured(Route, FirstStep, query(Number, count, Conditions, Bits), Query) :-
    member(Function, Route.measures),
    once(sub_term(field(Step, _), Function)),
    Step >= FirstStep,
    \+ ( member(Condition, Conditions), is_implied(Function, Condition) ),
    Query = query(Number, Function, Conditions, Bits).

/* Tuning the thresholds within a query

The search tries only a few thresholds for each column. In the best queries each then climbs to
where it gains most, and becomes the roundest number that gains as much.
*/

tuned(Node, Rough, rated(Gain, Fall, Cut, query(Number, Function, Round, Bits))) :-
    Rough = rated(_, _, _, query(_, _, Conditions, _)),
    findall(Nth, nth1(Nth, Conditions, _), Nths),
    foldl(climbed(Node), Nths, Rough, Best),
    Best = rated(Gain, Fall, Cut, query(Number, Function, Climbed, Bits)),
    maplist(rounded(Node, Best), Nths, Climbed, Round).

% The Nth condition has a threshold, which lies above the bin numbered Code of its Column.
threshold(Node, Nth, rated(_, _, _, Query), Column, Code) :-
    arg(3, Query, Conditions),
    nth1(Nth, Conditions, Operand-Selector),
    Selector =.. [_, Limit],
    query_route(Node, Query, Route),
    once(route_column(Route, Operand, Column)),
    type_kind(Column.type, numeric),
    count_up_to(Column.highs, Limit, Code).

% With its threshold moved by Stride bins, the query gains More than it did.
moved(Node, Nth, Stride, Rated0, Rated, More) :-
    threshold(Node, Nth, Rated0, Column, Code0),
    Code is Code0 + Stride,
    functor(Column.highs, _, Bins),
    Code >= 1,
    Code < Bins,
    arg(Code, Column.highs, Limit),
    Rated0 = rated(Before, _, _, query(Number, Function, Conditions0, Bits)),
    nth1(Nth, Conditions0, Operand-Selector0, Others),
    functor(Selector0, Sign, _),
    Selector =.. [Sign, Limit],
    nth1(Nth, Conditions, Operand-Selector, Others),
    rated(Node, query(Number, Function, Conditions, Bits), Rated),
    arg(1, Rated, After),
    More is After - Before.

climbed(Node, Nth, Rated0, Rated) :-
    (   threshold(Node, Nth, Rated0, Column, _)
    ->  functor(Column.highs, _, Bins),
        Stride is 1 + Bins // 16,
        climbed(Node, Nth, Stride, Rated0, Rated)
    ;   Rated = Rated0
    ).

climbed(Node, Nth, Stride, Rated0, Rated) :-
    (   Stride =:= 0
    ->  Rated = Rated0
    ;   member(Way, [-Stride, Stride]),
        moved(Node, Nth, Way, Rated0, Rated1, More),
        More > 1.0e-6
    ->  climbed(Node, Nth, Stride, Rated1, Rated)
    ;   Half is Stride // 2,
        climbed(Node, Nth, Half, Rated0, Rated)
    ).

rounded(Node, Rated, Nth, Operand-Selector, Operand-Round) :-
    (   level_end(Node, Nth, -1, Rated, Column, First),
        level_end(Node, Nth, 1, Rated, _, Last),
        Next is Last + 1,
        arg(First, Column.highs, Low),
        arg(Next, Column.lows, High)
    ->  round_cut(Column.type, Low, High, Comparison, Threshold),
        once(round_selector(Selector, Comparison, Threshold, Round))
    ;   Round = Selector
    ).

% Code is that of the last bin, going on from the threshold, that gains as much. The
% stride doubles while it does, and then starts again from 1.
level_end(Node, Nth, Stride, Rated, Column, Code) :-
    (   moved(Node, Nth, Stride, Rated, There, More),
        abs(More) =< 1.0e-6
    ->  Longer is 2 * Stride,
        level_end(Node, Nth, Longer, There, Column, Code)
    ;   abs(Stride) > 1
    ->  Shortest is sign(Stride),
        level_end(Node, Nth, Shortest, Rated, Column, Code)
    ;   threshold(Node, Nth, Rated, Column, Code)
    ).

round_selector(=<(_), le, Threshold, =<(Threshold)).
round_selector(=<(_), lt, Threshold, <(Threshold)).
round_selector(>(_), le, Threshold, >(Threshold)).
round_selector(>(_), lt, Threshold, >=(Threshold)).

/* Rating a query */

% This fails if all the examples get the same value. To ask only whether there are rows needs no
% threshold, and is the likelier question.
rated(Node, Query, rated(Gain, Fall, Cut, Query)) :-
    _{set: All, classes: Classes, charge: Charge} :< Node,
    query_route(Node, Query, Route),
    query_values(Node, Route, Query, Known-Planes),
    Set is All /\ Known,
    Fine is popcount(Set) / 12,
    phrase(cuts(Planes, Set, 0, Fine), Cuts),
    length(Cuts, Count),
    Count > 0,
    convlist(part(Set), Classes, Parts),
    entropy(Parts, 0, Before),
    foldl(better_cut(Parts), Cuts, 0-1.0e300, Below-Least),
    Paid is Charge * (1 + log(Count) / log(2)),
    (   arg(2, Query, count),
        union_of(Planes, Some),
        None is Set xor (Set /\ Some),
        None =\= 0,
        entropy(Parts, None, After),
        After =< Least + Paid + 1.0e-9
    ->  Cut = none(None),
        Fall is Before - After,
        Net = Fall
    ;   Cut = below(Below),
        Fall is Before - Least,
        Net is Fall - Paid
    ),
    query_bits(Node, Route, Query, Bits),
    Gain is Net - Charge * Bits.

% The values are those of all the examples, so other nodes can use them. The highest plane is first.
query_values(Node, Route, Query, Known-Planes) :-
    Query = query(Number, Function, Conditions, _),
    (   trie_lookup(Node.cache, Number-Function-Conditions, Known-Planes)
    ->  true
    ;   foldl(route_rows(Route), Conditions, Route.rows, Rows),
        route_values(Route, Function, Rows, values(Measured, Rising)),
        reverse(Rising, Planes),
        (   may_follow_calendar(Node, Route, Query),
            tells_the_date(Node.eras, Measured-Planes)
        ->  Known = 0
        ;   Known = Measured
        ),
        trie_insert(Node.cache, Number-Function-Conditions, Known-Planes)
    ).

% The count of all an airport's readings so far is a calendar, and a test on it would expire. So is
% that in a window which reaches back past the first. Other measures of such rows are suspect too.
may_follow_calendar(Node, Route, query(Number, Function, Conditions, _)) :-
    Route.seen \== [],
    Route.links = [First|_],
    memberchk(First, Node.crowded),
    include(subsumes_term(window(_)-_), Conditions, Windows),
    (   ( Function-Conditions == count-Windows ; Function = greatest(since(_, _)) )
    ->  true
    ;   query_values(Node, Route, query(Number, count, Windows, 0), Known-_),
        Known =:= 0
    ).

% Some threshold all but parts the earlier examples from the later.
tells_the_date(Eras, Known-Planes) :-
    member(Before-After, Eras),
    Earlier is Before /\ Known,
    Later is After /\ Known,
    Slack is min(popcount(Earlier), popcount(Later)) / 5,
    Slack >= 2,
    Set is Earlier \/ Later,
    Fine is Slack / 2,
    phrase(cuts(Planes, Set, 0, Fine), Cuts),
    member(Below, Cuts),
    min(popcount(Below xor Earlier), popcount(Below xor Later)) =< Slack,
    !.

% Each cut is the set of the examples below a threshold. Each plane parts the Set that the planes
% before it could not, until that is Fine enough. Lower has the examples below all of Set.
cuts([], _, _, _) -->
    [].
cuts([Plane|Planes], Set, Lower, Fine) -->
    { High is Set /\ Plane },
    (   { High == 0 ; High == Set }
    ->  cuts(Planes, Set, Lower, Fine)
    ;   { Low is Set xor High,
          Cut is Lower \/ Low
        },
        [Cut],
        ( { popcount(Low) > Fine } -> cuts(Planes, Low, Lower, Fine) ; [] ),
        ( { popcount(High) > Fine } -> cuts(Planes, High, Cut, Fine) ; [] )
    ).

part(Set, Class, Class-Count) :-
    Count is popcount(Class /\ Set),
    Count > 0.

better_cut(Parts, Cut, Best0-Least, Best) :-
    entropy(Parts, Cut, Bits),
    ( Bits < Least - 1.0e-9 -> Best = Cut-Bits ; Best = Best0-Least ).

% Bits is the entropy that Cut leaves, over all the examples. Parts has Members-Count by class.
entropy(Parts, Cut, Bits) :-
    entropy(Parts, Cut, 0, 0, 0, Bits).

entropy([], _, Below, Above, Logs, Bits) :-
    Bits is (Below * log(max(1, Below)) + Above * log(max(1, Above)) - Logs) / log(2).
entropy([Class-Count|Parts], Cut, Below0, Above0, Logs0, Bits) :-
    In is popcount(Class /\ Cut),
    Out is Count - In,
    Below is Below0 + In,
    Above is Above0 + Out,
    Logs is Logs0 + In * log(max(1, In)) + Out * log(max(1, Out)),
    entropy(Parts, Cut, Below, Above, Logs, Bits).

% Bits is what it takes to name the route, the measure and the conditions of a query.
% The order of the conditions does not matter, so the bits for that are taken off.
query_bits(Node, Route, query(_, Function, Conditions, ConditionBits), Bits) :-
    ( Function == count -> Functions = 1 ; length(Route.measures, Functions) ),
    length(Node.routes, Ways),
    length(Conditions, Count),
    Bits is ConditionBits + (log(max(1, Ways) * Functions) - lgamma(Count + 1)) / log(2).
