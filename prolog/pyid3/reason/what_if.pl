:- module(pyid3_what_if,
          [ what_if/4,                  % +Model, +Example, +Class, -Changes
            what_if/5,                  % +Model, +Example, +Class, -Changes, +Options
            smallest_changes/5          % +Model, +Example, +Class, +Options, -Alternatives
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3, partition/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2, min_member/2, nth1/3, subtract/3]).
:- use_module(library(option), [option/3]).
:- use_module(library(ordsets)).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../criteria/conditions', [conditions_attributes/2, is_met/2]).
:- use_module('../criteria/named').
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema').
:- use_module('../data/vectors', [changed/3]).
:- use_module('../messages', [refuse/1, require/2, warn/1]).
:- use_module('../models/monotonic', [checked_constraints/3]).
:- use_module(explore).
:- use_module(region, [region_conditions/2, whole_region/4]).
:- use_module(solver, [may_have_example/1, narrowed//1, nearest_example/3]).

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
  - `unsure` has perhaps(Names) where only their names suggest that, in an imported tree.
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
        unknown_codes(Schema, [Model], Codes),
        Goal = Limits.put(_{schema: Schema, tree: Tree, example: Example, wanted: Wanted,
                            sought: Sought, scales: Scales, codes: Codes, count: Count}),
        findall(N-Value, ( nth1(N, Example, Value), memberchk(N, Limits.held) ), Fixed),
        change_rounds(Schema, Tree, Example, Fixed, Rounds),
        in_rounds(Rounds, Goal, [], Found),
        findall(Change, limit(Count, member(_-Change, Found)), Alternatives),
        forall(( member(Change, Alternatives), may_break_group(Goal, Change, Names) ),
               refuse(unsure_group(Names)))
    ).

may_break_group(Goal, Change, Names) :-
    member(perhaps(Akin), Goal.unsure),
    findall(Name, ( member(Name, Akin),
                    attribute_number(Goal.schema, Name, N),
                    nth1(N, Goal.example, Value),
                    memberchk(Value, [cts(0), cts(1)])
                  ),
            Names),
    Names = [_, _|_],
    member(Changed-_, Change),
    schema_attribute(Goal.schema, Changed, Name, _),
    memberchk(Name, Names).

% A round gives only the answers that no later round could better. Each is Units-Change.
in_rounds([], _, Found, Found).
in_rounds([Round|Rounds], Goal, Earlier, Found) :-
    (   enough(Goal, Earlier)
    ->  Found = Earlier
    ;   unless_undecided(findall(Plan, first_plan(Goal, Round, Plan), Plans), fail)
    ->  effort_beyond(Round.most, Goal, Ceiling),
        answers(Plans, Goal, Ceiling, [], Answers),
        in_rounds(Rounds, Goal, Answers, Found)
    ;   require(Earlier \== [], undecided_change),
        Found = Earlier
    ).

enough(Goal, Answers) :-
    length(Answers, Count),
    Count >= Goal.count.

% The least that it can take to change more than Most attributes. A group changes two at once.
effort_beyond(Most, Goal, Effort) :-
    aggregate_all(min(Each), member(_-Each, [others-1|Goal.efforts]), Least),
    ( Goal.groups == [] -> Together = 1 ; Together = 2 ),
    ( Most == inf -> Effort = inf ; Effort is Least * (Most + 1) rdiv Together ).

first_plan(Goal, Round, plan(Effort, Conditions, Units, Spare)) :-
    foldl(narrowed, Goal.onward, Round, Allowed),
    explore(Goal.tree, gives(Goal.sought), Allowed, Region),
    region_conditions(Region, Conditions),
    subtract(Conditions, Region.relations, Singles),
    findall(Each, ( member(Each, Singles), \+ is_met(Each, Goal.example) ), Unmet),
    conditions_attributes(Unmet, Ns),
    maplist(units(Goal), [Ns, Region.related], [Units, Related]),
    ord_subtract(Related, Units, Spare),
    foldl(add_effort(Goal), Units, 0, Effort).

units(Goal, Ns, Units) :-
    findall(Unit, ( member(N, Ns),
                    ( member(_-Unit, Goal.groups), memberchk(N, Unit) -> true ; Unit = [N] )
                  ),
            Found),
    sort(Found, Units).

% A group takes the greatest effort that any of its columns was given.
add_effort(Goal, Unit, Effort0, Effort) :-
    (   aggregate_all(max(Each), ( member(N, Unit), memberchk(N-Each, Goal.efforts) ), Greatest)
    ->  Effort is Effort0 + Greatest
    ;   Effort is Effort0 + 1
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
    add_effort(Goal, Unit, Effort0, Effort).

% Its key ranks it: first by whether a number turns Negative, and then by its Distance.
change(Goal, plan(_, Conditions, Units, _), (Negative-Distance)-(Units-Change)) :-
    _{schema: Schema, tree: Tree, example: Example, wanted: Wanted, scales: Scales} :< Goal,
    partition(subsumes_term([_, _|_]), Units, Groups, Singles),
    ord_union(Singles, Changing),
    foldl(regrouped(Goal), Groups, Example, Start),
    findall(N-Value, ( nth1(N, Start, Value), \+ memberchk(N, Changing) ), Fixed),
    whole_region(Schema, complete, Fixed, Any),
    findall(Bound, ( member(N, Changing), member(N-Bound, Goal.bounds) ), Needed, Conditions),
    foldl(narrowed, Needed, Any.put(_{scales: Scales, numbers: whole, codes: Goal.codes}), Region),
    foldl(approached(Scales), Changing, Example, From),
    (   nearest_example(Region, From, New)
    ->  true
    ;   may_have_example(Region),
        nearest_example(Region.put(numbers, real), From, New)
    ),
    gives(Tree, New, Wanted),
    findall(N-Value, ( nth1(N, New, Value), \+ nth1(N, Example, Value) ), Change),
    foldl(add_distance(Goal, From, New), Units, 0, Distance),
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

add_distance(Goal, From, New, Unit, Sum0, Sum) :-
    add_effort(Goal, Unit, 0, Effort),
    (   Unit = [N],
        nth1(N, New, cts(Number))
    ->  memberchk(N-Scale, Goal.scales),
        (   nth1(N, Goal.example, cts(Old))
        ->  Scale = scale(_, Width, _, _),
            Sum is Sum0 + Effort * abs(rationalize(Number) - rationalize(Old)) rdiv Width
        ;   excess(Goal, N-Scale, From, New, Excess),
            Sum is Sum0 + Effort + Excess
        )
    ;   Sum is Sum0 + Effort
    ).

% Of the values for an unknown number, the best only just gives the class, and lies within the range
% of training. Excess is too little to do more than break a tie.
excess(Goal, N-scale(Middle, Width, Places, _), From, New, Excess) :-
    maplist(nth1(N), [From, New], [cts(Start), cts(Number)]),
    Exact is rationalize(Number) + sign(rationalize(Start) - rationalize(Number)) rdiv 10 ^ Places,
    tidy_number(Exact, Short),
    changed(New, [N-cts(Short)], Nearly),
    ( gives(Goal.tree, Nearly, Goal.wanted) -> Needless = 1 ; Needless = 0 ),
    Outside is max(0, abs(rationalize(Number) - rationalize(Middle)) rdiv Width - 1r2),
    Excess is (Needless + Outside) rdiv 10 ^ 9.

% In New another column of the group is Hot, or none is.
regrouped(Goal, Ns, Example, New) :-
    ( member(Hot, Ns) ; memberchk(at_most_one-Ns, Goal.groups), Hot = none ),
    findall(N-Value, ( member(N, Ns),
                       switch_values(Goal.schema, N, Off-On),
                       ( N == Hot -> Value = On ; Value = Off ),
                       \+ nth1(N, Example, Value)
                     ),
            Pairs),
    Pairs \== [],
    changed(Example, Pairs, New),
    \+ ( member(N-_, Pairs), memberchk(N, Goal.held) ),
    forall(( member(N-_, Pairs), member(N-Bound, Goal.bounds) ), is_met(Bound, New)).

turns_negative(Tree, Change) :-
    member(N-cts(Number), Change),
    Number < 0,
    trained_range(Tree, N, range(Least, _, _)),
    Least >= 0.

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
    must_be(list, Written),
    partition(subsumes_term(perhaps(_)), Written, Unsure, Sure),
    maplist(group(Schema), Sure, Groups),
    Limits = _{held: Held, onward: Onward, bounds: Bounds, efforts: Efforts, groups: Groups,
               unsure: Unsure},
    forall(( mistake(Limits, Model, Example, N, Column, Mistake),
             schema_attribute(Schema, N, Column, _)
           ),
           refuse(Mistake)).

favoured(class(Class), _, _, Class).
favoured(between(Low, _), Body, Example, mean(Way)) :-
    ( gives(Body, Example, between(Low, unbounded)) -> Way = down ; Way = up ).

% The Limits on attribute N, which has this Name, make no sense.
mistake(Limits, _, _, N, Name, given_twice(Name)) :-
    findall(Each, ( member(_-Ns, Limits.groups), member(Each, Ns) ), All),
    append(_, [N|Later], All),
    memberchk(N, Later).
mistake(Limits, model(_, _, Body), Example, N, Name, not_a_switch(Name)) :-
    member(_-Ns, Limits.groups),
    member(N, Ns),
    (   nth1(N, Example, cts(Number))
    ;   trained_range(Body, N, range(Least, Greatest, _)),
        member(Number, [Least, Greatest])
    ),
    \+ ( Number =:= 0 ; Number =:= 1 ).
mistake(Limits, model(Schema, _, _), _, N, Name, crossed_bounds(Name)) :-
    append(_, [N-First|Later], Limits.bounds),
    member(N-Second, Later),
    whole_region(Schema, complete, [], Whole),
    \+ foldl(narrowed, [First, Second], Whole, _).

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
