:- module(pyid3_related_candidates,
          [ with_related_columns/5,     % +Tests, +Data0, +Settings0, -Data, -Settings
            promising_queries/3         % +Data, +Charge, -Candidates
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../criteria/named', [named_example/3]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../data/schema', [example_parts/4, schema_attribute/4, type_kind/2]).
:- use_module('../learn/derived', [with_columns/4, with_derived/5]).
:- use_module('../learn/small/table', [repeated_rows/4]).
:- use_module('../messages', [refuse/1]).
:- use_module('../target/weights', [sum_by_key/2]).
:- use_module(beam).
:- use_module(routes, [routes/4]).
:- set_prolog_flag(optimise, true).

/** <module> The candidate tests on related rows

There are far too many such tests to give the learner them all. So a rough _pilot tree_ is grown
first, with a beam search for queries at each of its nodes. The best at each become derived
columns (see `learn/derived.pl`), which any preset may test anywhere. The setting `charges` has
N-Bits for what it took to choose column N, which the learner takes off its gain.
*/

most_nodes(24).
most_examples(3000).
most_related_rows(60_000).

%!  with_related_columns(+Tests:list, +Data0, +Settings0, -Data, -Settings) is det.
%
%   Data has a column for each promising test, and for any of Tests that reads related rows.
%   It no longer has the rows themselves, which the learner would only copy around, but for the
%   parents, by which folds are dealt.

with_related_columns(Tests, Data0, Settings0, Data, Settings) :-
    forall(( get_dict(unknown_classifying, Settings0, Strategy), fills_in(Strategy) ),
           refuse(conflict(related_and_filling))),
    promising_queries(Data0, 1, Promising),
    foldl(with_wanted, Tests, Promising, Candidates),
    pairs_values(Candidates, Declarations),
    with_derived(flattened(Declarations), Data0, Settings0, Data, Settings1),
    get_dict(derived, Settings1, Derived),
    findall(N-Bits, ( member(N-Each, Derived), memberchk(Bits-Each, Candidates) ), Charges),
    put_dict(charges, Settings1, Charges, Settings).

fills_in(common).
fills_in(surrogate).

with_wanted(Test, Candidates0, Candidates) :-
    (   (   ( Test = exists(_) ; Test = missing(_) )
        ->  Wanted = Test
        ;   test_aggregate(Test, Wanted)
        ),
        \+ memberchk(_-Wanted, Candidates0)
    ->  append(Candidates0, [0-Wanted], Candidates)
    ;   Candidates = Candidates0
    ).

flattened(Declarations, Data0, data(Schema, Examples), Derived) :-
    with_columns(Declarations, Data0, data(Schema, Nested), Derived),
    maplist(without_children(Schema), Nested, Examples).

without_children(schema(Attributes, _), example(Values, Class, Weight), Example) :-
    maplist(unless_children, Attributes, Values, Own),
    Example = example(Own, Class, Weight).

unless_children(attribute(_, Type), Value, Own) :-
    (   \+ is_list(Value)
    ->  Own = Value
    ;   Type = rows(parent(_, _, _), Fields)
    ->  maplist(maplist(unless_children, Fields), Value, Own)
    ;   Own = '?'
    ).

% Each candidate is worked out for every row, so a large table gets fewer.
most_candidates(Related, Most) :-
    Most is max(24, 4_000_000 // max(1, Related)).

% Many queries say nearly the same, so the choice is narrower than its bits suggest.
% Like C4.5's rules, a candidate pays only this share of them.
share_paid(0.5).

%!  promising_queries(+Data, +Charge:number, -Candidates:list(pair)) is det.
%
%   Candidates has Bits-Declaration, the simplest first. A Declaration is exists(Query),
%   aggregate(Function, Query) or missing(attr(N)), and Bits are what it is charged for having
%   been chosen. In ranking queries, each bit of choice counts as Charge bits of gain.

promising_queries(Data, Charge, Candidates) :-
    Data = data(Schema, _),
    sample(Data, Sample, Related),
    routes(Schema, Sample, Routes, Cases),
    most_nodes(Nodes),
    Common = _{schema: Schema, routes: Routes, charge: Charge, lenient: true},
    convlist(open_node(Common), [Cases], Open),
    phrase(pilot(Nodes, Open), Ranked),
    keysort(Ranked, ByRank),
    pairs_values(ByRank, Found),
    most_candidates(Related, Most),
    findall(Bits-Each, limit(Most, distinct(Each, member(Bits-Each, Found))), Queries),
    findall(0-missing(attr(N)), has_gaps(Schema, Sample, N), Gaps),
    append(Gaps, Queries, All),
    keysort(All, Candidates).

has_gaps(Schema, Sample, N) :-
    schema_attribute(Schema, N, Name, Type),
    Name \= derived(_),
    \+ type_kind(Type, string),
    once(( member(_-Example, Sample), nth1(N, Example, ?) )).

% The largest of the Open nodes is searched next. Each candidate comes with its rank there.
pilot(Budget, Open) -->
    (   { Budget > 0, sort(1, @>=, Open, [_-Node|Smaller]) }
    ->  { best_queries(Node, Best),
          findall(Rank-Each, ( nth1(Rank, Best, Rated), candidate(Node, Rated, Each) ), Found),
          children(Node, Best, Children),
          append(Children, Smaller, Next),
          Left is Budget - 1
        },
        Found,
        pilot(Left, Next)
    ;   []
    ).

% A node of one class is not searched.
open_node(Above, Cases, Size-Node) :-
    findall(Class-1, member(case(Class, _, _), Cases), Ones),
    sum_by_key(Ones, Weights),
    Weights = [_, _|_],
    length(Cases, Size),
    put_dict(_{cases: Cases, weights: Weights}, Above, Node).

candidate(Node, Rated, Bits-Declaration) :-
    query_declaration(Node, Rated, Declaration, Whole),
    share_paid(Share),
    Bits is Share * Whole.

% The example's own attributes compete, so that the pilot goes where the real tree will.
children(Node, Queries, Children) :-
    findall(Rated, own_test(Node, Rated), Tests, Queries),
    (   sort(1, @>=, Tests, [Best|_]),
        worth_splitting(Best, Node, Parent)
    ->  get_dict(cases, Node, Cases),
        partition(is_below(Node, Best), Cases, Below, Above),
        convlist(open_node(Parent), [Below, Above], Children)
    ;   Children = []
    ).

% A test should gain more than its whole charge. One test on each path may gain just the share
% that a candidate pays. With more than one, the pilot would go on to search the noise.
worth_splitting(rated(Gain, cut(_, Fall), _, _), Node0, Node) :-
    (   Gain > 0
    ->  Node = Node0
    ;   get_dict(lenient, Node0, true),
        share_paid(Share),
        Fall > Share * (Fall - Gain),
        put_dict(lenient, Node0, false, Node)
    ).

% The learner weighs the candidates on every example, so a Sample will do to find them. It has
% Class-Example, with as much room for a rare class as for any, and depends on the order of
% neither the examples nor their related rows. Related counts the related rows of them all.
sample(data(Schema, Examples), Sample, Related) :-
    convlist(weighty_case, Examples, Cases),
    aggregate_all(count, ( member(_-case(Values, _, _), Cases), related_row(Values) ), Related),
    room(Cases, Related, Room),
    keysort(Cases, Sorted),
    group_pairs_by_key(Sorted, Groups),
    length(Groups, Classes),
    Each is max(50, Room // max(1, Classes)),
    maplist(class_sample(Schema, Each), Groups, Lists),
    append(Lists, Sample).

weighty_case(Example, Class-case(Values, Class, Weight)) :-
    example_parts(Example, Given, Class, Weight),
    Class \== '?',
    Weight > 0,
    maplist(in_order, Given, Values).

in_order(Value0, Value) :-
    (   is_list(Value0),
        maplist(maplist(in_order), Value0, Rows)
    ->  msort(Rows, Value)
    ;   Value = Value0
    ).

room(Cases, Related, Room) :-
    length(Cases, Count),
    most_examples(Examples),
    most_related_rows(Rows),
    Room is min(Examples, max(600, Rows * Count // max(1, Related))).

% This succeeds once for each related row, at any depth.
related_row(Values) :-
    member(Rows, Values),
    is_list(Rows),
    member(Row, Rows),
    ( true ; related_row(Row) ).

class_sample(Schema, Most, _-Cases, Sample) :-
    repeated_rows(Cases, Most, Rows, _),
    maplist(checked(Schema), Rows, Sample).

checked(Schema, Class-Row, Class-Example) :-
    compound_name_arguments(Row, _, Values),
    named_example(Schema, Values, Example).
