:- module(pyid3_related_offer,
          [ with_related_columns/5,     % +Tests, +Data0, +Settings0, -Data, -Settings
            promising_queries/3,        % +Data, +Charge, -Proposals
            sample/3                    % +Data, -Sample, -Related
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/2, append/3, clumped/2, member/2, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../criteria/named', [named_example/3]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../data/schema', [example_parts/4, schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../learn/derived', [with_columns/4, with_derived/5]).
:- use_module('../learn/small/table', [repeated_rows/4]).
:- use_module('../messages', [refuse/1]).
:- use_module('../target/weights', [sum_by_key/2]).
:- use_module(beam, [best_queries/2, polished/4]).
:- use_module(rating, [best_cut/4, chosen_value/4, query_bits/4]).
:- use_module(routes, [route_chosen/4, routes/4, written_condition/3]).
:- set_prolog_flag(optimise, true).

/** <module> Offering the learner its tests on related rows

Each test that the scout proposes becomes a derived column; see `learn/derived.pl`. The setting
`charges` has N-Bits for what it took to choose column N, which the search takes off its gain.
*/

%!  with_related_columns(+Tests:list, +Data0, +Settings0, -Data, -Settings) is det.
%
%   Data has a column for each promising test, and for any of Tests that reads related rows.
%   It no longer has the rows themselves, which the learner would only copy around, but for the
%   parents, by which folds are dealt.

with_related_columns(Tests, Data0, Settings0, Data, Settings) :-
    (   get_dict(unknown_classifying, Settings0, Strategy),
        memberchk(Strategy, [common, surrogate])
    ->  refuse(conflict(related_and_filling))
    ;   true
    ),
    promising_queries(Data0, 1, Promising),
    foldl(with_wanted, Tests, Promising, Proposals),
    pairs_values(Proposals, Declarations),
    with_derived(flattened(Declarations), Data0, Settings0, Data, Settings1),
    get_dict(derived, Settings1, Derived),
    findall(N-Bits, ( member(N-Each, Derived), memberchk(Bits-Each, Proposals) ), Charges),
    put_dict(charges, Settings1, Charges, Settings).

with_wanted(Test, Proposals0, Proposals) :-
    (   (   memberchk(Test, [exists(_), missing(_)])
        ->  Wanted = Test
        ;   test_aggregate(Test, Wanted)
        ),
        \+ memberchk(_-Wanted, Proposals0)
    ->  append(Proposals0, [0-Wanted], Proposals)
    ;   Proposals = Proposals0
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

/* Which tests on related rows the learner is offered

There are far too many to offer them all. So a _scout_ grows a rough tree first, and searches
for queries at each of its nodes. The best at each are then on offer everywhere, to any preset.
*/

most_nodes(24).
kept_at_a_node(12).

% Each proposal is worked out for every row, so a large table gets fewer.
most_proposals(Related, Most) :-
    Most is max(24, 4_000_000 // max(1, Related)).

% Many queries say nearly the same, so the choice is narrower than its bits suggest.
% Like C4.5's rules, a proposal pays only this share of them.
share_paid(0.5).

%!  promising_queries(+Data, +Charge:number, -Proposals:list(pair)) is det.
%
%   Proposals has Bits-Proposal, the simplest first. A Proposal is exists(Query),
%   aggregate(Function, Query) or missing(attr(N)), and Bits are what it owes for having been
%   chosen. In ranking queries, each bit of choice counts as Charge bits of gain.

promising_queries(Data, Charge, Proposals) :-
    Data = data(Schema, _),
    sample(Data, Sample, Related),
    routes(Schema, Sample, Routes, Cases),
    most_nodes(Nodes),
    phrase(scouted(Nodes, _{schema: Schema, routes: Routes, charge: Charge}, [bold-Cases]),
           Ranked),
    keysort(Ranked, ByRank),
    pairs_values(ByRank, Found),
    most_proposals(Related, Most),
    findall(Bits-Each, limit(Most, distinct(Each, member(Bits-Each, Found))), Queries),
    findall(0-missing(attr(N)), has_gaps(Schema, Sample, N), Gaps),
    append(Gaps, Queries, All),
    keysort(All, Proposals).

has_gaps(Schema, Sample, N) :-
    schema_attribute(Schema, N, Name, Type),
    Name \= derived(_),
    \+ type_kind(Type, string),
    once(( member(_-Example, Sample), nth1(N, Example, ?) )).

% The largest of the open nodes is searched next. Each proposal comes with its rank there.
scouted(Budget, Common, Open) -->
    (   { Budget > 0,
          convlist(mixed, Open, Sized),
          sort(1, @>=, Sized, [_-(Mood-Cases)|Smaller])
        }
    ->  { class_counts(Cases, Weights),
          put_dict(_{cases: Cases, weights: Weights}, Common, Node),
          findall(Rated, kept_query(Node, Rated), Kept),
          findall(Rank-Proposal, ( nth1(Rank, Kept, Rated), proposal(Node, Rated, Proposal) ),
                  Proposals),
          children(Node, Mood, Kept, Children),
          pairs_values(Smaller, Others),
          append(Children, Others, Next),
          Left is Budget - 1
        },
        Proposals,
        scouted(Left, Common, Next)
    ;   []
    ).

mixed(Mood-Cases, Size-(Mood-Cases)) :-
    class_counts(Cases, [_, _|_]),
    length(Cases, Size).

class_counts(Cases, Weights) :-
    findall(Class-1, member(case(Class, _, _), Cases), Ones),
    sum_by_key(Ones, Weights).

kept_query(Node, Rated) :-
    best_queries(Node, Ranked),
    kept_at_a_node(Count),
    limit(Count, nth1(Rank, Ranked, Rough)),
    ( Rank =< 3 -> Effort = move ; Effort = round ),
    polished(Node, Effort, Rough, Rated).

% A test should gain more than its whole charge. A `bold` scout also takes one that covers just
% the share that a proposal pays. Below that it is `wary`, or it would go on to search the noise.
children(Node, Mood0, Kept, Children) :-
    share_paid(Share),
    findall(Rated, own_test(Node, Rated), Contest, Kept),
    (   sort(1, @>=, Contest, [Best|_]),
        Best = rated(Gain, cut(_, Fall), _, _),
        (   Gain > 0
        ->  Mood = Mood0
        ;   Mood0-Mood = bold-wary,
            Fall > Share * (Fall - Gain)
        )
    ->  get_dict(cases, Node, Cases),
        partition(is_below(Node, Best), Cases, Below, Above),
        Children = [Mood-Below, Mood-Above]
    ;   Children = []
    ).

% The example's own attributes compete, so that the scout goes where the tree will.
own_test(Node, rated(Gain, Cut, _, Own)) :-
    _{schema: Schema, cases: Cases, charge: Charge} :< Node,
    schema_attribute(Schema, N, _, Type),
    (   type_values(Type, Values),
        member(Value, Values),
        Own = value(N, Value)
    ;   \+ type_kind(Type, string),
        Own = value(N, ?)
    ;   type_kind(Type, numeric),
        Own = number(N)
    ),
    findall(Number-Class, ( member(Case, Cases),
                            arg(1, Case, Class),
                            case_number(Own, Node, Case, Number)
                          ),
            Pairs),
    msort(Pairs, Sorted),
    clumped(Sorted, Runs),
    Runs = [_|_],
    best_cut(Runs, Charge, Cut, CutGain),
    Schema = schema(Attributes, _),
    length(Attributes, Width),
    Gain is CutGain - Charge * (1 + log(Width) / log(2)).

is_below(Node, rated(_, cut(Threshold, _), _, Test), Case) :-
    case_number(Test, Node, Case, Number),
    Number =< Threshold.

case_number(number(N), _, case(_, Example, _), Number) :-
    nth1(N, Example, cts(Number)).
case_number(value(N, Value), _, case(_, Example, _), Number) :-
    ( nth1(N, Example, Value) -> Number = 1 ; Number = 0 ).
case_number(query(Nth, Function, Conditions, _), Node, Case, Number) :-
    get_dict(routes, Node, Routes),
    nth1(Nth, Routes, Route),
    route_chosen(Route, Conditions, [Case], Chosen),
    chosen_value(Route, Function, Chosen, Number).

% Whatever is counted is also offered as the plainer question of whether there is any.
proposal(Node, rated(_, cut(Threshold, _), _, Query), Bits-Proposal) :-
    Query = query(Number, Function, Conditions, _),
    get_dict(routes, Node, Routes),
    nth1(Number, Routes, Route),
    get_dict(links, Route, Links),
    maplist(written_condition(Route), Conditions, Written),
    query_bits(Node, Route, Query, QueryBits),
    (   Function == count,
        Extra-Proposal = 0-exists(rows(Links, Written))
    ;   Function-Threshold \== count-0,
        Extra-Proposal = 1-aggregate(Function, rows(Links, Written))
    ),
    share_paid(Share),
    Bits is Share * (QueryBits + Extra).

/* The examples on which queries are looked for

The search only proposes queries, and the learner then weighs them on every example. So a
large table can be searched by a sample, in which a rare class has as much room as any.
*/

most_examples(3000).
most_related_rows(60_000).

%!  sample(+Data, -Sample:list(pair), -Related:integer) is det.
%
%   Sample has Class-Example, each as often as its weight asks if there is room.
%   It does not depend on the order of the examples, nor on that of their related rows.
%   Related is the number of related rows in the whole of Data.

sample(data(Schema, Examples), Sample, Related) :-
    convlist(weighty_case, Examples, Cases),
    foldl(add_case_rows, Cases, 0, Related),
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
    in_order(Given, Values).

in_order(Values0, Values) :-
    maplist(value_in_order, Values0, Values).

value_in_order(Value0, Value) :-
    (   is_list(Value0),
        maplist(in_order, Value0, Rows)
    ->  msort(Rows, Value)
    ;   Value = Value0
    ).

room(Cases, Related, Room) :-
    length(Cases, Count),
    most_examples(Examples),
    most_related_rows(Rows),
    Room is min(Examples, max(600, Rows * Count // max(1, Related))).

add_case_rows(_-case(Values, _, _), Count0, Count) :-
    foldl(add_rows, Values, Count0, Count).

add_rows(Value, Count0, Count) :-
    (   is_list(Value)
    ->  length(Value, Own),
        Count1 is Count0 + Own,
        foldl(foldl(add_rows), Value, Count1, Count)
    ;   Count = Count0
    ).

class_sample(Schema, Most, _-Cases, Sample) :-
    repeated_rows(Cases, Most, Rows, _),
    maplist(checked(Schema), Rows, Sample).

checked(Schema, Class-Row, Class-Example) :-
    compound_name_arguments(Row, _, Values),
    named_example(Schema, Values, Example).
