:- module(pyid3_related_sample,
          [ sample/3                    % +Data, -Sample, -Related
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../criteria/named', [named_example/3]).
:- use_module('../data/schema', [example_parts/4]).
:- use_module('../small/board', [dealt_rows/4]).
:- set_prolog_flag(optimise, true).

/** <module> The examples on which queries are looked for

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
    dealt_rows(plain(_, Cases), Most, Rows, _),
    maplist(checked(Schema), Rows, Sample).

checked(Schema, Class-Row, Class-Example) :-
    compound_name_arguments(Row, _, Values),
    named_example(Schema, Values, Example).
