:- module(pyid3_pruning_set,
          [ matched_table/3             % +Data0, +Schema, -Data
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, subtract/3]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1]).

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
