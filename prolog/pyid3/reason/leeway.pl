:- module(pyid3_leeway,
          [ leeway/5,                   % +Model, +Example, +Class, +Options, -Leeway
            group_states/3              % +Schema, +Group, -States
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3]).
:- use_module(library(option), [option/3]).
:- use_module('../criteria/named', [named_condition/3, typed_value/4]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1]).
:- use_module('../models/kinds', [body_facts/2]).
:- use_module('../models/monotonic', [checked_constraints/3]).
:- use_module(narrow, [narrowed/3]).
:- use_module(region, [whole_region/4]).

/** <module> Which changes a what-if may advise

The options of what_if/5 come down to a dict, the _leeway_:

  - `held` has the attributes that must not change.
  - `onward` has conditions that hold before the change, and must hold after it.
  - `bounds` has N-Condition for what a new value of attribute N must meet.
  - `efforts` has N-Effort, where that is not 1.
  - `groups` has exactly_one(Ns) or at_most_one(Ns) for columns that encode one category.
*/

%!  leeway(+Model, +Example:list, +Class, +Options:list, -Leeway:dict) is det.

leeway(Model, Example, Class, Options, Leeway) :-
    Model = model(Schema, Learned, _),
    must_be(list, Options),
    Known = [fixed, rise, fall, bounds, effort, one_hot, alternatives],
    forall(( member(Option, Options), \+ ( option_name(Option, Name), memberchk(Name, Known) ) ),
           print_message(warning, error(pyid3(no_option(Option, Known)), _))),
    maplist(attributes(Schema, Options), [fixed, rise, fall], [Held, Rise, Fall]),
    findall(Condition, ( direction(Model, Class, Rise, Fall, N, Sign),
                         nth1(N, Example, Value),
                         comparison(Schema, N, Sign, Value, Condition)
                       ),
            Onward),
    findall(Bound, ( listed(bounds, Options, Given), bound(Schema, Given, Bound) ), Bounds),
    findall(Effort, ( listed(effort, Options, Given), effort(Schema, Given, Effort) ), Efforts),
    option(reading(Reading), Learned, []),
    option(one_hot(Found), Reading, []),
    option(one_hot(Written), Options, Found),
    groups(Schema, Written, Groups),
    forall(( member(Group, Groups), misfit(Model, Example, Group, Reason) ), refuse(Reason)),
    forall(crossed_bounds(Schema, Bounds, Name), refuse(crossed_bounds(Name))),
    Leeway = leeway{held: Held, onward: Onward, bounds: Bounds, efforts: Efforts, groups: Groups}.

misfit(model(Schema, _, Body), Example, Group, not_a_switch(Name)) :-
    arg(1, Group, Ns),
    member(N, Ns),
    (   nth1(N, Example, cts(Number))
    ;   body_facts(Body, Facts),
        memberchk(ranges(Ranges), Facts),
        memberchk(N-range(Least, Greatest, _), Ranges),
        member(Number, [Least, Greatest])
    ),
    \+ ( Number =:= 0 ; Number =:= 1 ),
    schema_attribute(Schema, N, Name, _).

crossed_bounds(Schema, Bounds, Name) :-
    append(_, [N-First|Later], Bounds),
    member(N-Second, Later),
    whole_region(Schema, complete, [], Whole),
    \+ foldl(narrowed, [First, Second], Whole, _),
    schema_attribute(Schema, N, Name, _).

option_name(Option, Name) :-
    ( Option = (Name = _) ; Option =.. [Name, _] ).

listed(Name, Options, Item) :-
    Option =.. [Name, Items],
    option(Option, Options, []),
    must_be(list, Items),
    member(Item, Items).

attributes(Schema, Options, Name, Ns) :-
    findall(N, ( listed(Name, Options, Given), attribute_number(Schema, Given, N) ), Ns).

% An attribute that may both rise and fall is free, whatever its monotonic constraint.
direction(_, _, Rise, Fall, N, Sign) :-
    member(Sign-Ns-Others, [(>=)-Rise-Fall, (=<)-Fall-Rise]),
    member(N, Ns),
    \+ memberchk(N, Others).
direction(model(Schema, Learned, _), Wanted, Rise, Fall, N, Sign) :-
    option(monotonic(Given), Learned, []),
    checked_constraints(Schema, Given, Constraints),
    member(N-Favoured, Constraints),
    \+ ( memberchk(N, Rise) ; memberchk(N, Fall) ),
    (   Favoured == Wanted
    ->  Sign = (>=)
    ;   schema_classes(Schema, [_, _]),
        Sign = (=<)
    ).

% It fails for an unknown value, and for one that the schema does not place.
comparison(Schema, N, Sign, Value, Condition) :-
    schema_attribute(Schema, N, Name, Type),
    (   type_kind(Type, numeric)
    ->  Value = cts(_)
    ;   Type = ordered(Values)
    ->  memberchk(Value, Values)
    ;   refuse(unordered(Name))
    ),
    Written =.. [Sign, N, Value],
    named_condition(Schema, Written, Condition).

bound(Schema, Given, N-Condition) :-
    (   Given =.. [Sign, Name, Limit],
        memberchk(Sign, [>=, =<])
    ->  attribute_number(Schema, Name, N),
        typed_value(Schema, N, Limit, Value),
        (   comparison(Schema, N, Sign, Value, Found)
        ->  Condition = Found
        ;   refuse(bad_bound(Given))
        )
    ;   refuse(bad_bound(Given))
    ).

effort(Schema, Given, N-Effort) :-
    (   memberchk(Given, [Name = Amount, Name - Amount]),
        number(Amount),
        Amount > 0,
        Amount < 1.0e300
    ->  attribute_number(Schema, Name, N),
        Effort is rationalize(Amount)
    ;   refuse(bad_effort(Given))
    ).

groups(Schema, Written, Groups) :-
    must_be(list, Written),
    maplist(group(Schema), Written, Groups),
    maplist(arg(1), Groups, Lists),
    append(Lists, All),
    forall(( append(_, [N|Later], All), memberchk(N, Later), schema_attribute(Schema, N, Name, _) ),
           refuse(given_twice(Name))).

group(Schema, Written, Group) :-
    (   ( Written = at_most_one(Names), Kind = at_most_one ; Written-Kind = Names-exactly_one ),
        is_list(Names),
        maplist(attribute_number(Schema), Names, Unsorted),
        msort(Unsorted, Ns),
        Ns = [_, _|_],
        maplist(switch_values(Schema), Ns, _)
    ->  Group =.. [Kind, Ns]
    ;   refuse(bad_group(Written))
    ).

switch_values(Schema, N, Off-On) :-
    schema_attribute(Schema, N, _, Type),
    (   Type == continuous
    ->  Off-On = cts(0)-cts(1)
    ;   type_values(Type, Values),
        member(Off-On, [false-true, 'False'-'True', 'FALSE'-'TRUE', 0-1]),
        forall(member(Value, Values), memberchk(Value, [Off, On]))
    ->  true
    ).

%!  group_states(+Schema, +Group, -States:list) is det.
%
%   A state has N-Value for every column of Group. States are all those that it allows.

group_states(Schema, Group, States) :-
    Group =.. [Kind, Ns],
    findall(State, ( ( member(Hot, Ns) ; Kind == at_most_one, Hot = 0 ),
                     maplist(state_value(Schema, Hot), Ns, State)
                   ),
            States).

state_value(Schema, Hot, N, N-Value) :-
    switch_values(Schema, N, Off-On),
    (   N =:= Hot
    ->  Value = On
    ;   Value = Off
    ).
