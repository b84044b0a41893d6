:- module(pyid3_schema,
          [ schema_of/2,                % +Holder, -Schema
            has_names/1,                % @Example
            must_be_table/1,            % @Data
            model_tree/3,               % +Model, -Schema, -Tree
            schema_attribute/4,         % +Schema, ?N, ?Name, ?Type
            schema_classes/2,           % +Schema, -Classes
            attribute_number/3,         % +Schema, +NameOrNumber, -N
            has_related_rows/1,         % +Schema
            type_kind/2,                % +Type, -Kind
            type_values/2,              % +Type, -Values
            example_parts/4,            % ?Example, ?Values, ?Class, ?Weight
            counted_table/2             % +Data0, -Data
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [instantiation_error/1, must_be/2, type_error/2]).
:- use_module(library(lists), [max_list/2, member/2, nth1/3]).
:- use_module('../messages', [refuse/1, refuse/2, require/2]).

/** <module> Tables and their schemas

    Data      ::= data(Schema, [Example, ...])
    Schema    ::= schema([Attribute, ...], TargetAttribute)
    Attribute ::= attribute(Name, Type)
    Type      ::= discrete(Values) | binary(Values) | ordered(Values) | string
                | continuous | date | datetime | time | duration
                | rows(Link, [Attribute, ...])
    Link      ::= children(From, To, Keys) | parent(From, To, Keys)
    Example   ::= example(Values, Class) | example(Values, Class, Weight)
    Weight    ::= Number | cases(Number)

An example holds a number, a date or a time as cts(Number); see `numbers.pl`. It holds
related rows as a list of lists of values; see `related/joins.pl`. Their Link says where
they came from: From and To are table(Name, Columns), and Keys pairs the columns that match.
*/

%!  schema_of(+Holder, -Schema) is det.
%
%   Holder is a table, a model or a schema.

schema_of(Holder, Schema) :-
    (   var(Holder)
    ->  instantiation_error(Holder)
    ;   holds_schema(Holder, Found)
    ->  Schema = Found
    ;   type_error(table_or_schema, Holder)
    ).

holds_schema(schema(Attributes, Target), schema(Attributes, Target)).
holds_schema(data(Schema, _), Schema).
holds_schema(model(Schema, _, _), Schema).

%!  must_be_table(@Data) is det.
%
%   Data has the shape of a table. Its types and values are checked as it is learned from.

must_be_table(Data) :-
    must_be(ground, Data),
    (   Data = data(schema(Attributes, Target), Examples),
        maplist(is_list, [Attributes, Examples])
    ->  forall(( member(Attribute, [Target|Attributes]), Attribute \= attribute(_, _) ),
               refuse(type_error(attribute, Attribute), not_an_attribute(Attribute)))
    ;   refuse(type_error(table, Data), needs_table(Data))
    ).

%!  model_tree(+Model, -Schema, -Tree) is det.

model_tree(Model, Schema, Tree) :-
    must_be(nonvar, Model),
    require(Model = model(_, _, _), needs_model(Model)),
    Model = model(Schema, _, Tree).

%!  schema_attribute(+Schema, ?N:integer, ?Name, ?Type) is nondet.
%
%   Attribute N has Name and Type. Deterministic if N is given.

schema_attribute(schema(Attributes, _), N, Name, Type) :-
    nth1(N, Attributes, attribute(Name, Type)).

%!  schema_classes(+Schema, -Classes:list) is det.

schema_classes(schema(_, attribute(_, Type)), Classes) :-
    type_values(Type, Classes).

%!  attribute_number(+Schema, +NameOrNumber, -N:integer) is det.
%
%   @error pyid3(no_column(Name, Names)) if there is no such attribute.

attribute_number(Schema, Attribute, N) :-
    (   var(Attribute)
    ->  refuse(variable)
    ;   integer(Attribute),
        Attribute >= 1,
        schema_attribute(Schema, Attribute, _, _)
    ->  N = Attribute
    ;   schema_attribute(Schema, Found, Attribute, _)
    ->  N = Found
    ;   findall(Name, ( schema_attribute(Schema, _, Name, _), atomic(Name) ), Names),
        refuse(no_column(Attribute, Names))
    ).

%!  has_related_rows(+Schema) is semidet.

has_related_rows(schema(Attributes, _)) :-
    memberchk(attribute(_, rows(_, _)), Attributes).

%!  type_kind(+Type, -Kind) is semidet.
%
%   Kind is `nominal`, `numeric` or `string`, and settles which tests apply. Related
%   rows are like a string, in that no test looks at the value as a whole.

type_kind(discrete(_), nominal).
type_kind(binary(_), nominal).
type_kind(ordered(_), nominal).
type_kind(continuous, numeric).
type_kind(date, numeric).
type_kind(datetime, numeric).
type_kind(time, numeric).
type_kind(duration, numeric).
type_kind(string, string).
type_kind(rows(_, _), string).

%!  type_values(+Type, -Values:list) is semidet.
%
%   The nominal Type declares Values, in the order that breaks ties.

type_values(discrete(Values), Values).
type_values(binary(Values), Values).
type_values(ordered(Values), Values).

%!  example_parts(+Example, -Values:list, -Class, -Weight:number) is semidet.

example_parts(example(Values, Class), Values, Class, 1).
example_parts(example(Values, Class, Given), Values, Class, Weight) :-
    (   Given = cases(Count)
    ->  Weight = Count
    ;   Weight = Given
    ).

%!  counted_table(+Data0, -Data) is det.
%
%   Whole weights count cases. If any has a fraction they are relative, and Data has them
%   scaled to average 1. A weight written cases(Number) is a count, with or without a fraction.

counted_table(data(Schema, Examples0), data(Schema, Examples)) :-
    findall(Weight, ( member(Each, Examples0), plain_weight(Each, _, _, Weight) ), Weights),
    (   member(Weight, Weights),
        Weight =\= floor(Weight)
    ->  max_list(Weights, Heaviest),
        % The sum is exact, so that the order of the rows cannot change it.
        aggregate_all(sum(rational(float(Any) / Heaviest)), member(Any, Weights), Sum),
        length(Weights, Count),
        Mean is float(Sum) / Count,
        maplist(scaled_example(Heaviest, Mean), Examples0, Examples)
    ;   Examples = Examples0
    ).

plain_weight(Example, Values, Class, Weight) :-
    Example \= example(_, _, cases(_)),
    example_parts(Example, Values, Class, Weight),
    number(Weight),
    Weight > 0,
    Weight < inf.

scaled_example(Heaviest, Mean, Example0, Example) :-
    (   plain_weight(Example0, Values, Class, Weight)
    ->  Count is float(Weight) / Heaviest / Mean,
        Example = example(Values, Class, cases(Count))
    ;   Example = Example0
    ).

%!  has_names(@Example) is semidet.
%
%   The list Example starts with Name = Value.

has_names(Example) :-
    nonvar(Example),
    Example = [First|_],
    nonvar(First),
    First = (_ = _).
