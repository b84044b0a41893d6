:- module(pyid3_backwards,
          [ region/5,                   % +Model, ?Class, +Known, -Constraints, -Example
            class_region/5              % +Model, ?Class, +Known, -Conditions, -Example
          ]).
:- use_module(library(apply), [foldl/6, maplist/3]).
:- use_module('../criteria/named').
:- autoload('../criteria/open', [open_all/2]).
:- use_module('../data/schema', [model_tree/3, schema_attribute/4]).
:- use_module(explore, [explore/4, known_values/2, reasoned_tree/3]).
:- use_module(point, [attribute_scales/4, region_example/4]).
:- use_module(region, [region_conditions/2, region_schema/2, related_attributes/2, whole_region/3]).

/** <module> From a class back to the examples that get it */

%!  region(+Model, ?Class, +Known:list, -Constraints:list, -Example:list) is nondet.
%
%   Every complete example that has the Known values and meets Constraints gets
%   Class, and Example is one of them. Constraints speak of the other
%   attributes, and never contradict each other. On backtracking, the regions
%   cover all such examples without overlap. A variable in Known is constrained
%   to the region, and stays in Example.

region(Model, Class, Known, Constraints, Named) :-
    class_region(Model, Class, Known, Conditions, Example),
    model_tree(Model, Schema, _),
    maplist(condition_names(Schema), Conditions, Constraints),
    example_names(Schema, Example, Named).

%!  class_region(+Model, ?Class, +Known:list, -Conditions:list, -Example:list) is nondet.
%
%   As region/5, with attributes by number.

class_region(Model, Wanted, Known, Conditions, Example) :-
    reasoned_tree(Model, Schema, Tree),
    (   var(Wanted)
    ->  Class = Wanted
    ;   named_class(Schema, Wanted, Class)
    ),
    open_example(Schema, Known, Given),
    known_values(Given, Fixed),
    whole_region(Schema, Fixed, Whole),
    attribute_scales(Schema, [Tree], [], Scales),
    explore(Tree, Whole, Class, Region),
    region_conditions(Region, Conditions),
    (   region_example(Region, Scales, whole, Realistic)
    ->  Point = Realistic
    ;   region_example(Region, Scales, real, Point)
    ),
    (   ground(Given)
    ->  Example = Point
    ;   with_variables(Given, Region, Conditions, Point, Example)
    ).

% A value that is related to another cannot be chosen while that one is open.
with_variables(Given, Region, Conditions, Point, Example) :-
    related_attributes(Region, Related),
    region_schema(Region, Schema),
    foldl(open_or_chosen(Schema, Related), Given, Point, Example, 1, _),
    open_all(Conditions, Example).

open_or_chosen(Schema, Related, Given, Chosen, Value, N, Next) :-
    Next is N + 1,
    (   \+ ground(Given)
    ->  Value = Given
    ;   memberchk(N, Related)
    ->  schema_attribute(Schema, N, _, Type),
        open_value(Type, _, Value)
    ;   Value = Chosen
    ).
