:- module(pyid3_other_tables,
          [ matched_table/3,            % +Data0, +Schema, -Data
            surrogate_table/4           % +Schema, +Cases, -N, -Data
          ]).
:- use_module(library(apply), [maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4, subtract/3]).
:- use_module('../data/schema').
:- use_module('../limits', [limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../search/cases', [case_list/2, value_weights/3]).
:- use_module('../search/unknowns', [mean_value/2]).
:- use_module('../target/weights', [at_least/2, total_weight/2]).

/** <module> A second table to prune with */

%!  matched_table(+Data0, +Schema, -Data) is det.
%
%   Data has the examples of Data0, with their columns matched to Schema by
%   name. They may have values and classes that Schema lacks.

matched_table(data(Own, Examples0), schema(Attributes0, Target0),
              data(schema(Attributes, Target), Examples)) :-
    Own = schema(_, OwnTarget),
    maplist(matched(Own), Attributes0, Ns, Attributes),
    widened(Target0, OwnTarget, Target),
    maplist(reordered(Ns), Examples0, Examples).

matched(Own, Wanted, N, Attribute) :-
    Wanted = attribute(Name, _),
    attribute_number(Own, Name, N),
    schema_attribute(Own, N, _, Type),
    widened(Wanted, attribute(Name, Type), Attribute).

widened(attribute(Name, Type0), attribute(_, OwnType), attribute(Name, Type)) :-
    type_kind(Type0, Kind),
    type_kind(OwnType, OwnKind),
    (   Kind-OwnKind == nominal-nominal
    ->  type_values(Type0, Values0),
        type_values(OwnType, OwnValues),
        subtract(OwnValues, Values0, New),
        append(Values0, New, Values),
        Type = discrete(Values)
    ;   ( Kind == OwnKind ; Kind-OwnKind == string-nominal )
    ->  Type = Type0
    ;   refuse(pruning_set_type(Name, Kind))
    ).

reordered(Ns, Example, example(Values, Class, Weight)) :-
    example_parts(Example, Own, Class, Weight),
    findall(Value, (member(N, Ns), nth1(N, Own, Value)), Values).

/* The tables for trees that predict one attribute from the others */

%!  surrogate_table(+Schema, +Cases, -N:integer, -Data) is nondet.
%
%   A tree learned from Data reads whole examples, and gives a value of attribute N.
%   For a number, that is the mean of the quarter of its values that seems likeliest.

surrogate_table(Schema, Cases, N, data(schema(Inputs, Target), Examples)) :-
    case_list(Cases, List),
    Schema = schema(Attributes, _),
    schema_attribute(Schema, N, Name, Type),
    type_kind(Type, Kind),
    value_weights(Cases, N, Weights),
    Weights \== [],
    bands(Kind, Type, Weights, Classes, Bands),
    length(Classes, Count),
    limit(classes, Most),
    Count =< Most,
    % A blank string column keeps the place, and so the numbers, of the target.
    replaced(N, Attributes, _, attribute(Name, string), Inputs),
    findall(example(Blanked, Class, cases(Weight)),
            ( member(case(Example, _, Weight), List),
              replaced(N, Example, Value, '?', Blanked),
              Value \== '?',
              band_of(Bands, Value, Class)
            ),
            Examples),
    Target = attribute(Name, discrete(Classes)).

replaced(N, List, Old, New, Replaced) :-
    nth1(N, List, Old, Rest),
    nth1(N, Replaced, New, Rest).

bands(nominal, Type, _, Values, each_value) :-
    type_values(Type, Values).
bands(numeric, _, Weights, Means, Bands) :-
    total_weight(Weights, Total),
    findall(End, (between(1, 4, Quarter), quarter_end(Weights, Total, Quarter, End)), Ends0),
    sort(Ends0, Ends),
    band_means(Ends, Weights, Bands),
    findall(Mean, member(_-Mean, Bands), Means).

quarter_end(Weights, Total, Quarter, End) :-
    Position is Total * Quarter / 4,
    value_at(Weights, Position, End).

value_at([Value-Weight|Weights], Position, Found) :-
    (   ( at_least(Weight, Position) ; Weights == [] )
    ->  Found = Value
    ;   Beyond is Position - Weight,
        value_at(Weights, Beyond, Found)
    ).

band_means([], _, []).
band_means([End|Ends], Weights, [End-Mean|Bands]) :-
    partition(up_to(End), Weights, Inside, Beyond),
    mean_value(Inside, Mean),
    band_means(Ends, Beyond, Bands).

up_to(cts(End), cts(Number)-_) :-
    Number =< End.

band_of(each_value, Value, Value) :- !.
band_of(Bands, Value, Mean) :-
    member(End-Mean, Bands),
    up_to(End, Value-_),
    !.
