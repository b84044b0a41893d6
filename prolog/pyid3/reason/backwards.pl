:- module(pyid3_backwards,
          [ region/5,                   % +Model, ?Class, +Known, -Constraints, -Example
            class_region/5              % +Model, ?Class, +Known, -Conditions, -Example
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module('../criteria/named').
:- use_module('../data/schema', [model_tree/3]).
:- use_module(explore, [explore/4, known_values/2, reasoned_tree/3]).
:- use_module(point, [attribute_scales/4, region_example/4]).
:- use_module(region, [region_conditions/2, whole_region/3]).

/** <module> From a class back to the examples that get it */

%!  region(+Model, ?Class, +Known:list, -Constraints:list, -Example:list) is nondet.
%
%   Every complete example that has the Known values and meets Constraints gets
%   Class, and Example is one of them. Constraints speak of the other
%   attributes, and never contradict each other. On backtracking, the regions
%   cover all such examples without overlap.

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
    named_example(Schema, Known, Given),
    known_values(Given, Fixed),
    whole_region(Schema, Fixed, Whole),
    attribute_scales(Schema, [Tree], [], Scales),
    explore(Tree, Whole, Class, Region),
    region_conditions(Region, Conditions),
    (   region_example(Region, Scales, whole, Realistic)
    ->  Example = Realistic
    ;   region_example(Region, Scales, real, Example)
    ).
