:- module(pyid3_what_if,
          [ what_if/4,                  % +Model, +Example, +Class, -Changes
            what_if/5,                  % +Model, +Example, +Class, -Changes, +Options
            smallest_change/5           % +Model, +Example, +Class, +Held, -Pairs
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3, partition/4]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(option), [option/3]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/3]).
:- use_module('../criteria/conditions', [conditions_attributes/2, is_met/2]).
:- use_module('../criteria/named', [named_class/3, named_example/3, named_value/4]).
:- use_module('../data/schema', [attribute_number/3, model_tree/3]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../models/decide', [decide/3]).
:- use_module('../models/kinds', [body_facts/2]).
:- use_module(explore, [explore/4, reasoned_tree/3]).
:- use_module(narrow, [narrowed/3]).
:- use_module(point, [attribute_scales/4, nearest_values/6]).
:- use_module(region, [region_conditions/2, whole_region/3]).

/** <module> The smallest change that gives a wanted class */

%!  what_if(+Model, +Example:list, +Class, -Changes:list) is semidet.
%!  what_if(+Model, +Example:list, +Class, -Changes:list, +Options) is semidet.
%
%   Changes has Name = NewValue, for as few attributes as will give Class. Of
%   such changes it has the least distance: a number counts by its range in
%   training, and any other change as 1. A number that was never negative in
%   training is made so only as a last resort. Fails if no change will do. Option:
%
%     - fixed(+Names)
%       Attributes that must not change.

what_if(Model, Example, Class, Changes) :-
    what_if(Model, Example, Class, Changes, []).

what_if(Model, Example, Class, Changes, Options) :-
    option(fixed(Held), Options, []),
    smallest_change(Model, Example, Class, Held, Pairs),
    model_tree(Model, Schema, _),
    findall(Named, (member(N-Value, Pairs), named_value(Schema, N, Value, Named)), Changes).

%!  smallest_change(+Model, +Example:list, +Class, +Held:list, -Pairs) is semidet.

smallest_change(Model, Given, Wanted, HeldNames, Pairs) :-
    reasoned_tree(Model, Schema, Tree),
    named_example(Schema, Given, Example),
    named_class(Schema, Wanted, Class),
    maplist(attribute_number(Schema), HeldNames, Held),
    (   decide(Tree, Example, Class)
    ->  Pairs = []
    ;   attribute_scales(Schema, [Tree], Example, Scales),
        findall(Target, target(Schema, Tree, Example, Held, Class, Target), Targets),
        length(Example, Width),
        Goal = goal(Schema, Tree, Example, Scales, Class),
        between(1, Width, Count),
        member(Signs, [usual, any]),
        findbest(( member(Target, Targets),
                   change(Target, Count, Goal, Change),
                   \+ ( Signs == usual, turns_negative(Tree, Change) ),
                   foldl(add_distance(Example, Scales), Change, 0, Distance)
                 ),
                 Change, -Distance, Best, _, [margin(1.0e-12)])
    ->  keysort(Best, Pairs)
    ).

% A region of Class, with the attributes that must change to get there and
% those that may have to. An unknown value is tried both as it is and as free.
target(Schema, Tree, Example, Held, Class, target(Conditions, Must, May)) :-
    findall(N-Value, (member(N, Held), nth1(N, Example, Value)), Fixed),
    whole_region(Schema, Fixed, Whole),
    explore(Tree, Whole, Class, Region),
    region_conditions(Region, All),
    (   Conditions = All
    ;   exclude(reads_unknown(Example), All, Conditions),
        Conditions \== All
    ),
    partition(on_one_attribute, Conditions, Singles, Relations),
    exclude(met(Example), Singles, Unmet),
    conditions_attributes(Unmet, Must),
    conditions_attributes(Relations, Related),
    ord_subtract(Related, Must, May).

reads_unknown(Example, Condition) :-
    conditions_attributes([Condition], Ns),
    member(N, Ns),
    nth1(N, Example, ?).

on_one_attribute(Condition) :-
    conditions_attributes([Condition], [_]).

met(Example, Condition) :-
    is_met(Condition, Example).

change(target(Conditions, Must, May), Count, goal(Schema, Tree, Example, Scales, Class), Change) :-
    length(Must, Forced),
    Spare is Count - Forced,
    Spare >= 0,
    length(Extra, Spare),
    subsequence(Extra, May),
    ord_union(Must, Extra, Changing),
    findall(N-Value, (nth1(N, Example, Value), \+ memberchk(N, Changing)), Fixed),
    whole_region(Schema, Fixed, Whole),
    foldl(narrowed, Conditions, Whole, Region),
    nearest_values(Region, Changing, Example, Scales, whole, Change),
    findall(Value, ( nth1(N, Example, Old),
                     ( memberchk(N-Value, Change) -> true ; Value = Old )
                   ),
            Changed),
    decide(Tree, Changed, Class).

turns_negative(Tree, Change) :-
    member(N-cts(Number), Change),
    Number < 0,
    body_facts(Tree, Facts),
    memberchk(ranges(Ranges), Facts),
    memberchk(N-range(Least, _, _), Ranges),
    Least >= 0.

subsequence([], _).
subsequence([Item|Items], [First|Others]) :-
    (   Item = First,
        subsequence(Items, Others)
    ;   subsequence([Item|Items], Others)
    ).

add_distance(Example, Scales, N-Value, Distance0, Distance) :-
    (   Value = cts(New),
        nth1(N, Example, cts(Old))
    ->  memberchk(N-scale(_, Width, _, _), Scales),
        Distance is Distance0 + abs(rationalize(New) - rationalize(Old)) rdiv Width
    ;   Distance is Distance0 + 1
    ).
