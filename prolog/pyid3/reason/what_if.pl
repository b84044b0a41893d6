:- module(pyid3_what_if,
          [ what_if/4,                  % +Model, +Example, +Class, -Changes
            what_if/5,                  % +Model, +Example, +Class, -Changes, +Options
            smallest_changes/5,         % +Model, +Example, +Class, +Options, -Alternatives
            changed/3                   % +Example, +Pairs, -New
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3, partition/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [ append/2, append/3, max_list/2, member/2, min_list/2, min_member/2,
                                nth1/3, sum_list/2 ]).
:- use_module(library(option), [option/3]).
:- use_module(library(ordsets)).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../criteria/conditions', [conditions_attributes/2, is_met/2]).
:- use_module('../criteria/named', [ named_condition/3, named_example/3, named_value/4,
                                     typed_value/4 ]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema').
:- use_module('../messages', [refuse/1, warn/1]).
:- use_module('../models/monotonic', [checked_constraints/3]).
:- use_module(budget, [change_rounds/5, search_option/3, unless_undecided/2]).
:- use_module(explore, [aimed_at/5, explore_near/5, gives/3, reasoned_tree/3]).
:- use_module(narrow, [narrowed/3]).
:- use_module(point, [attribute_scales/4, may_have_example/3, nearest_values/6, trained_range/3]).
:- use_module(region, [region_conditions/2, whole_region/4]).

/** <module> The smallest change that gives a wanted class

What changes as one is a _unit_: a list of one attribute, or of a group of one-hot columns.
A _plan_ is plan(Effort, Conditions, Units, Spare). It would reach the region with these Conditions
by changing those Units. A test of two attributes can be met by changing either, so the
units that it reads are Spare, and are added one by one. Plans are tried by rising Effort.

The Goal is a dict of the question and of what its options allow:

  - `held` has the attributes that must not change.
  - `onward` has conditions that hold before the change, and must hold after it.
  - `bounds` has N-Condition for what a new value of attribute N must meet.
  - `efforts` has N-Effort, where that is not 1.
  - `groups` has exactly_one-Ns or at_most_one-Ns for columns that encode one category.
*/

%!  what_if(+Model, +Example:list, +Class, -Changes:list) is semidet.
%!  what_if(+Model, +Example:list, +Class, -Changes:list, +Options) is nondet.
%
%   Changes has Name = NewValue, for as few attributes as will give Class. Of
%   such changes it has the least distance: a number counts by its range in
%   training, and any other change as 1. A number that was never negative in
%   training is made so only as a last resort. Fails if no change will do.
%
%   For a numeric target, Class is a number to reach or pass, or a range such as >=(200) or
%   between(100, 200). Options:
%
%     - fixed(+Names)
%       Attributes that must not change.
%     - rise(+Names), fall(+Names)
%       Attributes that may only rise, or only fall. By default one that the model
%       keeps monotonic may only move towards Class. Name it in both to set it free.
%     - bounds(+Conditions)
%       What a new value must meet, such as [income =< 50000, age >= 18].
%     - effort(+Pairs)
%       With [job = 3], a change of job counts as three attributes, and three times as far.
%     - one_hot(+Groups)
%       Lists of columns of which exactly one is 1, or at_most_one(Columns). Each counts
%       as one attribute. By default they are those that Python found in training.
%     - alternatives(+Count)
%       The most answers to give on backtracking, the best first. None changes all the
%       attributes of an earlier one. Default is 1, which leaves no choice point.

what_if(Model, Example, Class, Changes) :-
    what_if(Model, Example, Class, Changes, []).

what_if(Model, Example, Class, Changes, Options) :-
    smallest_changes(Model, Example, Class, Options, Alternatives),
    model_tree(Model, Schema, _),
    member(Pairs, Alternatives),
    findall(Named, (member(N-Value, Pairs), named_value(Schema, N, Value, Named)), Changes).

%!  smallest_changes(+Model, +Example:list, +Class, +Options:list, -Alternatives:list) is det.
%
%   Each of the Alternatives has N-Value for the attributes that change.

smallest_changes(Model, Given, Aim, Options, Alternatives) :-
    reasoned_tree(Model, Schema, Tree),
    named_example(Model, Given, Example),
    aimed_at(Model, Example, Aim, Wanted, Sought),
    allowed_changes(Model, Example, Wanted, Options, Limits),
    search_option(alternatives, Options, Count),
    (   gives(Tree, Example, Wanted)
    ->  Alternatives = [[]]
    ;   attribute_scales(Schema, [Tree], Example, Scales),
        Goal = Limits.put(_{schema: Schema, tree: Tree, example: Example, wanted: Wanted,
                            sought: Sought, scales: Scales, count: Count}),
        findall(N-Value, ( nth1(N, Example, Value), memberchk(N, Limits.held) ), Fixed),
        change_rounds(Schema, Tree, Example, Fixed, Rounds),
        in_rounds(Rounds, Goal, [], Found),
        findall(Change, limit(Count, member(_-Change, Found)), Alternatives)
    ).

% A round gives only the answers that no later round could better. Each is Units-Change.
in_rounds([], _, Found, Found).
in_rounds([Most-Start|Rounds], Goal, Earlier, Found) :-
    (   enough(Goal, Earlier)
    ->  Found = Earlier
    ;   unless_undecided(findall(Plan, first_plan(Goal, Most-Start, Plan), Plans), fail)
    ->  effort_beyond(Most, Goal, Ceiling),
        answers(Plans, Goal, Ceiling, [], Answers),
        in_rounds(Rounds, Goal, Answers, Found)
    ;   Earlier == []
    ->  refuse(undecided_change)
    ;   Found = Earlier
    ).

enough(Goal, Answers) :-
    length(Answers, Count),
    Count >= Goal.count.

% The least that it can take to change more than Most attributes. A group changes two at once.
effort_beyond(inf, _, inf) :-
    !.
effort_beyond(Most, Goal, Effort) :-
    findall(Each, member(_-Each, Goal.efforts), Efforts),
    min_list([1|Efforts], Least),
    ( Goal.groups == [] -> Together = 1 ; Together = 2 ),
    Effort is Least * (Most + 1) rdiv Together.

first_plan(Goal, Most-Start, plan(Effort, Conditions, Units, Spare)) :-
    foldl(narrowed, Goal.onward, Start, Allowed),
    explore_near(Goal.tree, Goal.sought, Goal.example, Most-Allowed, Region),
    region_conditions(Region, Conditions),
    partition(on_one_attribute, Conditions, Singles, Relations),
    findall(Each, ( member(Each, Singles), \+ is_met(Each, Goal.example) ), Unmet),
    maplist(condition_units(Goal), [Unmet, Relations], [Units, Related]),
    ord_subtract(Related, Units, Spare),
    maplist(unit_effort(Goal), Units, Efforts),
    sum_list(Efforts, Effort).

on_one_attribute(Condition) :-
    conditions_attributes([Condition], [_]).

condition_units(Goal, Conditions, Units) :-
    conditions_attributes(Conditions, Ns),
    maplist(unit(Goal), Ns, Found),
    sort(Found, Units).

unit(Goal, N, Unit) :-
    (   member(_-Ns, Goal.groups),
        memberchk(N, Ns)
    ->  Unit = Ns
    ;   Unit = [N]
    ).

% A group takes the greatest effort that any of its columns was given.
unit_effort(Goal, Unit, Effort) :-
    findall(Each, ( member(N, Unit), memberchk(N-Each, Goal.efforts) ), Given),
    (   max_list(Given, Greatest)
    ->  Effort = Greatest
    ;   Effort = 1
    ).

% The plans of least effort are tried together, and each set of units gives its best change.
answers(Plans, Goal, Ceiling, Earlier, Answers) :-
    (   \+ enough(Goal, Earlier),
        min_member(plan(Effort, _, _, _), Plans),
        Effort < Ceiling
    ->  partition(subsumes_term(plan(Effort, _, _, _)), Plans, Level, Harder),
        exclude(covers_any(Earlier), Level, Easiest),
        findall(Result, ( member(Plan, Easiest), change(Goal, Plan, Result) ), Results),
        keysort(Results, Ranked),
        findall(Units-Change, distinct(Units, member(_-(Units-Change), Ranked)), New),
        findall(Larger, ( member(Plan, Easiest), with_a_spare(Goal, Plan, Larger) ), Further),
        append(Earlier, New, Found),
        append(Harder, Further, Later),
        answers(Later, Goal, Ceiling, Found, Answers)
    ;   Answers = Earlier
    ).

covers_any(Answers, plan(_, _, Units, _)) :-
    member(Earlier-_, Answers),
    ord_subset(Earlier, Units).

with_a_spare(Goal, plan(Effort0, Conditions, Units0, Spare),
             plan(Effort, Conditions, Units, Later)) :-
    append(_, [Unit|Later], Spare),
    ord_add_element(Units0, Unit, Units),
    unit_effort(Goal, Unit, More),
    Effort is Effort0 + More.

% Its key ranks it: first by whether a number turns Negative, and then by its Distance.
change(Goal, plan(_, Conditions, Units, _), (Negative-Distance)-(Units-Change)) :-
    _{schema: Schema, tree: Tree, example: Example, wanted: Wanted, scales: Scales} :< Goal,
    partition(subsumes_term([_, _|_]), Units, Groups, Singles),
    ord_union(Singles, Changing),
    maplist(regrouped(Goal), Groups, Switches),
    append(Switches, Switched),
    changed(Example, Switched, Start),
    findall(N-Value, (nth1(N, Start, Value), \+ memberchk(N, Changing)), Fixed),
    whole_region(Schema, complete, Fixed, Whole),
    findall(Bound, ( member(N, Changing), member(N-Bound, Goal.bounds) ), Needed, Conditions),
    foldl(narrowed, Needed, Whole, Region),
    foldl(approached(Scales), Changing, Example, From),
    (   nearest_values(Region, Changing, From, Scales, whole, Moved)
    ->  true
    ;   may_have_example(Region, Scales, whole),
        nearest_values(Region, Changing, From, Scales, real, Moved)
    ),
    changed(Start, Moved, New),
    gives(Tree, New, Wanted),
    append(Switched, Moved, Unsorted),
    keysort(Unsorted, Change),
    foldl(add_distance(Goal, Change), Units, 0, Far),
    foldl(add_excess(Goal, From, New), Moved, Far, Distance),
    ( turns_negative(Tree, Change) -> Negative = true ; Negative = false ).

% An unknown number has no value to stay near. So it is approached from far below, from far above
% and from the middle, to find the least that it need be or the most that it may be.
approached(Scales, N, Example, From) :-
    (   nth1(N, Example, ?),
        memberchk(N-scale(Middle, Width, _, _), Scales)
    ->  member(Side, [-1, 1, 0]),
        Exact is rationalize(Middle) + 100 * Side * Width,
        tidy_number(Exact, Number),
        changed(Example, [N-cts(Number)], From)
    ;   From = Example
    ).

% Of such values the best only just gives the class, and lies within the range of training. This
% adds too little to do more than break a tie.
add_excess(Goal, From, New, N-Value, Distance0, Distance) :-
    (   nth1(N, Goal.example, ?),
        Value = cts(Number)
    ->  nth1(N, From, cts(Start)),
        memberchk(N-scale(Middle, Width, Places, _), Goal.scales),
        Back is sign(rationalize(Start) - rationalize(Number)) rdiv 10 ^ Places,
        Exact is rationalize(Number) + Back,
        tidy_number(Exact, Short),
        changed(New, [N-cts(Short)], Nearly),
        ( gives(Goal.tree, Nearly, Goal.wanted) -> Needless = 1 ; Needless = 0 ),
        Outside is max(0, abs(rationalize(Number) - rationalize(Middle)) rdiv Width - 1r2),
        Distance is Distance0 + (Needless + Outside) rdiv 10 ^ 9
    ;   Distance = Distance0
    ).

% Pairs are what changes when another column of the group is Hot, or none is.
regrouped(Goal, Ns, Pairs) :-
    ( member(Hot, Ns) ; memberchk(at_most_one-Ns, Goal.groups), Hot = none ),
    findall(N-Value, ( member(N, Ns),
                       switch_values(Goal.schema, N, Off-On),
                       ( N == Hot -> Value = On ; Value = Off ),
                       \+ nth1(N, Goal.example, Value)
                     ),
            Pairs),
    Pairs \== [],
    changed(Goal.example, Pairs, New),
    \+ ( member(N-_, Pairs), memberchk(N, Goal.held) ),
    forall(( member(N-_, Pairs), member(N-Bound, Goal.bounds) ), is_met(Bound, New)).

%!  changed(+Example:list, +Pairs:list(pair), -New:list) is det.

changed(Example, Pairs, New) :-
    findall(Value, ( nth1(N, Example, Old), ( memberchk(N-Value, Pairs) -> true ; Value = Old ) ),
            New).

turns_negative(Tree, Change) :-
    member(N-cts(Number), Change),
    Number < 0,
    trained_range(Tree, N, range(Least, _, _)),
    Least >= 0.

add_distance(Goal, Change, Unit, Distance0, Distance) :-
    unit_effort(Goal, Unit, Effort),
    (   Unit = [N],
        memberchk(N-cts(New), Change),
        nth1(N, Goal.example, cts(Old))
    ->  memberchk(N-scale(_, Width, _, _), Goal.scales),
        Distance is Distance0 + Effort * abs(rationalize(New) - rationalize(Old)) rdiv Width
    ;   Distance is Distance0 + Effort
    ).

/* Which changes a what-if may advise */

allowed_changes(Model, Example, Wanted, Options, Limits) :-
    Model = model(Schema, Learned, Body),
    favoured(Wanted, Body, Example, Class),
    must_be(list, Options),
    Known = [fixed, rise, fall, bounds, effort, one_hot, alternatives],
    forall(( member(Option, Options), \+ ( option_name(Option, Name), memberchk(Name, Known) ) ),
           warn(no_option(Option, Known))),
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
    forall(misfit(Model, Example, Groups, Name), refuse(not_a_switch(Name))),
    forall(crossed_bounds(Schema, Bounds, Name), refuse(crossed_bounds(Name))),
    Limits = _{held: Held, onward: Onward, bounds: Bounds, efforts: Efforts, groups: Groups}.

favoured(class(Class), _, _, Class).
favoured(within(Low, _), Body, Example, mean(Way)) :-
    ( gives(Body, Example, within(Low, unbounded)) -> Way = down ; Way = up ).

misfit(model(Schema, _, Body), Example, Groups, Name) :-
    member(_-Ns, Groups),
    member(N, Ns),
    (   nth1(N, Example, cts(Number))
    ;   trained_range(Body, N, range(Least, Greatest, _)),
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
    ;   ( Favoured = mean(_) ; schema_classes(Schema, [_, _]) ),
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
        memberchk(Sign, [>=, =<]),
        attribute_number(Schema, Name, N),
        typed_value(Schema, N, Limit, Value),
        comparison(Schema, N, Sign, Value, Condition)
    ->  true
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
    findall(N, ( member(_-Ns, Groups), member(N, Ns) ), All),
    forall(( append(_, [N|Later], All), memberchk(N, Later), schema_attribute(Schema, N, Name, _) ),
           refuse(given_twice(Name))).

group(Schema, Written, Kind-Ns) :-
    (   ( Written = at_most_one(Names), Kind = at_most_one ; Names = Written, Kind = exactly_one ),
        is_list(Names),
        maplist(attribute_number(Schema), Names, Unsorted),
        msort(Unsorted, Ns),
        Ns = [_, _|_],
        maplist(switch_values(Schema), Ns, _)
    ->  true
    ;   refuse(bad_group(Written))
    ).

switch_values(Schema, N, Off-On) :-
    schema_attribute(Schema, N, _, Type),
    (   Type == continuous
    ->  Off = cts(0),
        On = cts(1)
    ;   type_values(Type, Values),
        member(Off-On, [false-true, 'False'-'True', 'FALSE'-'TRUE', 0-1]),
        forall(member(Value, Values), memberchk(Value, [Off, On]))
    ->  true
    ).
