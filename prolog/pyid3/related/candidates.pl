:- module(pyid3_related_candidates,
          [ with_related_columns/5,     % +Tests, +Data0, +Settings0, -Data, -Settings
            promising_queries/3         % +Data, +Charge, -Candidates
          ]).
:- use_module(library(aggregate), [aggregate_all/3, aggregate_all/4]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../data/bitset', [keyed_sets/2, union_of/2]).
:- use_module('../data/schema', [ example_parts/4, schema_attribute/4, schema_classes/2,
                                  type_kind/2 ]).
:- use_module('../learn/derived', [with_columns/4, with_derived/5]).
:- use_module('../learn/small/table', [repeated_rows/4]).
:- use_module('../messages', [refuse/1]).
:- use_module('../target/weights', [key_at/3, sum_by_key/2, total_weight/2]).
:- use_module(aggregates, [aggregate_values/3]).
:- use_module(beam).
:- use_module(routes, [routes/4, seen_query/2]).
:- use_module(times, [since_operand/4]).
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
           refuse(conflict(related_and_filling))),
    promising_queries(Data0, 1, Promising),
    foldl(with_wanted, Tests, Promising, Candidates),
    pairs_values(Candidates, Declarations),
    with_derived(flattened(Declarations), Data0, Settings0, Data, Settings1),
    findall(N-Bits, ( member(N-Each, Settings1.derived), memberchk(Bits-Each, Candidates) ),
            Charges),
    Settings = Settings1.put(charges, Charges).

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
    setup_call_cleanup(trie_new(Cache),
                       ( Root = node{ routes: Routes, own: Own, classes: Classes, cache: Cache,
                                      charge: Charge, lenient: true },
                         convlist(open_node(Root), [All], Open),
                         pilot(Nodes, Open, Ranked)
                       ),
                       trie_destroy(Cache)),
    keysort(Ranked, ByRank),
    most_candidates(Related, Ranked, Most),
    findall(Bits-Each, limit(Most, distinct(Each, member(_-(Bits-Each), ByRank))), Queries),
    findall(0-Each, own_declaration(Schema, Examples, Each), Candidates0, Queries),
    keysort(Candidates0, Candidates).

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
