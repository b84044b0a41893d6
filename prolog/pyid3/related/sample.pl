:- module(pyid3_related_sample,
          [ sample/3                    % +Data, -Sample, -Related
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3]).
:- use_module('../data/schema', [example_parts/4, schema_classes/2]).
:- use_module('../learn/small/table', [repeated_rows/4]).
:- use_module('../target/weights', [key_at/3, sum_by_key/2, total_weight/2]).
:- use_module(aggregates, [aggregate_values/3]).
:- use_module(routes, [seen_query/2]).
:- set_prolog_flag(optimise, true).

/** <module> The examples on which queries are looked for

The learner weighs the candidates on every example, so a sample will do to find them.
*/

most_examples(6000).
fewest_examples(600).
most_joined_rows(60_000).

%!  sample(+Data, -Sample:list(pair), -Related:integer) is det.
%
%   Sample has Class-Example, with as much room for a rare class as for any. It depends on the order
%   of neither the examples nor their related rows. Related counts the joined rows of them all.

sample(data(Schema, Examples), Sample, Related) :-
    convlist(weighty_case(Schema), Examples, Weighty),
    ( schema_classes(Schema, _) -> Classed = Weighty ; thirds(Weighty, Classed) ),
    map_list_to_pairs(arg(2), Classed, Cases),
    maplist(case_values, Cases, Rows),
    aggregate_all(sum(Count), ( seen_query(Schema, Query),
                                aggregate_values(aggregate(count, Query), Rows, Counts),
                                member(cts(Count), Counts)
                              ),
                  Related),
    length(Cases, Size),
    most_examples(Most),
    fewest_examples(Fewest),
    most_joined_rows(Joined),
    Room is min(Most, max(Fewest, Joined * Size // max(1, Related))),
    keysort(Cases, Sorted),
    group_pairs_by_key(Sorted, Groups),
    length(Groups, Classes),
    Each is max(50, Room // max(1, Classes)),
    maplist(class_sample(Each), Groups, Lists),
    append(Lists, Sample).

weighty_case(schema(Attributes, _), Example, case([Key, Values], Class, Weight)) :-
    example_parts(Example, Values, Class, Weight),
    Class \== '?',
    Weight > 0,
    maplist(sort_key(own), Attributes, Values, Key).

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

case_values(_-case([_, Values], _, _), Values).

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

class_sample(Most, _-Cases, Sample) :-
    repeated_rows(Cases, Most, Rows, _),
    maplist(without_key, Rows, Sample).

without_key(Class-row(_, Values), Class-Values).
