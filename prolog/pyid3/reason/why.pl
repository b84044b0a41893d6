:- module(pyid3_why,
          [ why/4,                      % +Model, +Example, -Class, -Steps
            sufficient_reason/3,        % +Model, +Example, -Reason
            why_not/4,                  % +Model, +Example, +Class, -Obstacles
            minimal_reason/4,           % +Schema, +Tree, +Example, -Pairs
            obstacles/4,                % +Model, +Example, +Class, -Conditions
            ranked_reasons/3,           % +Schema, +Moves, -Reasons
            deciding_rows/4,            % +Model, +Example, +Condition, -Rows
            witnesses/5,                % +Schema, +Example, +Condition, -Value, -Rows
            what_if/4,                  % +Model, +Example, +Class, -Changes
            what_if/5,                  % +Model, +Example, +Class, -Changes, +Options
            smallest_changes/5          % +Model, +Example, +Class, +Options, -Alternatives
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3, partition/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2, min_member/2, nth1/3, subtract/3, sum_list/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(option), [option/3]).
:- use_module(library(ordsets)).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/conditions', [ condition_test/3, conditions_attributes/2, is_met/2,
                                          tightest/2 ]).
:- use_module('../criteria/named').
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../criteria/wording', [conditions_text/3]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema').
:- use_module('../data/vectors', [changed/3]).
:- use_module('../messages', [refuse/1, require/2, warn/1]).
:- use_module('../models/classify', [decide/3]).
:- use_module('../models/kinds', [body_attributes/2, body_exposure/2, model_says/2]).
:- use_module('../models/leaves', [checked_constraints/3]).
:- autoload('../related/joins', [is_extreme/1, joined_value/4, measure_operand/2, query_goal/4]).
:- autoload('../related/queries', [query_steps/3]).
:- use_module(explore).
:- use_module(region, [region_conditions/2, whole_region/4]).
:- use_module(solver, [may_have_example/1, narrowed//1, nearest_example/3]).

/** <module> Why an example gets its class, and what would give it another */

%!  why(+Model, +Example:list, -Class, -Steps:list) is det.
%
%   Steps lead to Class, which is what decide/3 gives. Each is one of
%
%     - step(Condition, Weights): it holds, as it did for these training cases
%     - guess(Condition, Weights): it was taken to hold, for want of a value
%     - halt(Test): a value was unknown, so the node itself decided
%     - shared(Test, [Share-Steps, ...]): a value was unknown, so all branches count
%
%   Those of a scorecard are base(Points), then points(Conditions, Points), and last total(Points).

why(Model, Given, Class, Steps) :-
    model_tree(Model, Schema, Tree),
    named_example(Model, Given, Example),
    decide(Tree, Example, Class),
    model_says(Tree, steps(Example, Numbered)),
    mapsubterms(named_step(Schema), Numbered, Steps).

named_step(Schema, points(Conditions, Points), points(Named, Points)) :-
    maplist(condition_names(Schema), Conditions, Named).
named_step(Schema, Step, Named) :-
    Step =.. [Kind, Condition|Rest0],
    memberchk(Kind, [step, guess, halt, shared]),
    condition_names(Schema, Condition, Written),
    mapsubterms(named_step(Schema), Rest0, Rest),
    Named =.. [Kind, Written|Rest].

%!  sufficient_reason(+Model, +Example:list, -Reason:list) is det.
%
%   Reason has Name = Value for some of Example's values. They guarantee its
%   class whatever the others are, even if those are missing. Every value is left out that
%   can be proved needless. That a value is unknown may be part of the reason.

sufficient_reason(Model, Given, Reason) :-
    reasoned_tree(Model, Schema, Tree),
    named_example(Model, Given, Example),
    minimal_reason(Schema, Tree, Example, Pairs),
    findall(Named, (member(N-Value, Pairs), named_value(Schema, N, Value, Named)), Reason).

%!  minimal_reason(+Schema, +Tree, +Example:list, -Pairs:list(pair)) is det.
%
%   Pairs is `none` if Tree has a test that cannot run backwards.

minimal_reason(_, Tree, _, none) :-
    obstacle(Tree, _),
    !.
minimal_reason(Schema, Tree, Example, Pairs) :-
    model_says(Tree, class(Example, Class, _)),
    body_attributes(Tree, Ns),
    findall(N-Value, ( body_exposure(Tree, N), nth1(N, Example, Value) ), Exposure),
    findall(N-Value, ( member(N, Ns), \+ body_exposure(Tree, N), nth1(N, Example, Value) ), Tested),
    partition(unknown, Tested, Unknown, Known),
    append(Unknown, Known, InTurn),     % a reason is better without unknowns
    spared(InTurn, [], guarantees(Schema, Tree, Class), Needed),
    append(Exposure, Needed, Both),
    keysort(Both, Pairs).

unknown(_-(?)).

% Letting an unknown vary may let an earlier value go too, so it starts over.
spared([], Needed, _, Needed).
spared([Pair|Pairs], Needed0, Guarantees, Needed) :-
    append(Needed0, Pairs, Others),
    (   \+ call(Guarantees, Others)
    ->  append(Needed0, [Pair], Needed1),
        spared(Pairs, Needed1, Guarantees, Needed)
    ;   unknown(Pair)
    ->  spared(Others, [], Guarantees, Needed)
    ;   spared(Pairs, Needed0, Guarantees, Needed)
    ).

guarantees(Schema, Tree, Class, Fixed) :-
    whole_region(Schema, any, Fixed, Whole),
    Search = explore(Tree, gives(other_than(Class))),
    \+ unless_undecided(simplest_first(Search, [budget(20_000)], Whole, _), true).

%!  why_not(+Model, +Example:list, +Class, -Obstacles:list) is semidet.
%
%   Obstacles are the conditions that Example fails on its nearest way to Class:
%   the way with the fewest. It is [] if Example has Class. Fails if nothing does.
%   For a numeric target, Class is as for what_if/5.

why_not(Model, Given, Class, Obstacles) :-
    obstacles(Model, Given, Class, Conditions),
    model_tree(Model, Schema, _),
    maplist(condition_names(Schema), Conditions, Obstacles).

%!  obstacles(+Model, +Example:list, +Class, -Conditions:list) is semidet.

obstacles(Model, Given, Aim, Unmet) :-
    reasoned_tree(Model, Schema, Tree),
    named_example(Model, Given, Example),
    aimed_at(Model, Example, Aim, Wanted, Sought),
    (   gives(Tree, Example, Wanted)
    ->  Unmet = []
    ;   change_rounds(Schema, Tree, Example, [], Rounds),
        whole_region(Schema, complete, [], Complete),
        append(Rounds, [Complete], All),
        member(Round, All),
        unless_undecided(nearest_way(Round, Tree, Example, Sought, Nearest), fail)
    ->  Unmet = Nearest
    ;   whole_region(Schema, any, [], Whole),
        once(simplest_first(explore(Tree, gives(Sought)), [], Whole, Region)),
        unmet(Example, Region, Unmet)
    ).

nearest_way(Round, Tree, Example, Sought, Unmet) :-
    findbest(( explore(Tree, gives(Sought), Round, Region),
               unmet(Example, Region, Failed),
               length(Failed, Count),
               Count =< Round.most
             ),
             Failed, -Count, Unmet, _).

unmet(Example, Region, Unmet) :-
    region_conditions(Region, Conditions),
    findall(Each, ( member(Each, Conditions), \+ is_met(Each, Example) ), Unmet).

%!  ranked_reasons(+Schema, +Moves:list(pair), -Reasons:list(pair)) is det.
%
%   Moves are as for moves/3 in model_says/2. Reasons has Text-Change for each attribute, or
%   pair of them, with the greatest change first, whether it is up or down.

ranked_reasons(Schema, Moves, Reasons) :-
    findall(Size-(Text-Change),
            ( reason(Moves, Conditions, Change, Size), conditions_text(Schema, Conditions, Text) ),
            Sized),
    sort(1, @>=, Sized, Ranked),
    pairs_values(Ranked, Reasons).

reason(Moves, [Condition], unmeasured, 0) :-
    member(Condition-unmeasured, Moves).
reason(Moves, Conditions, Points, Size) :-
    member(Conditions-points(Points), Moves),
    Size is abs(Points),
    Size > 0.
reason(Moves, Needed, Change, Size) :-
    findall(Ns-(Each-By), ( member(Each-By, Moves), number(By), conditions_attributes([Each], Ns) ),
            Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    member(_-Group, Groups),
    pairs_keys_values(Group, Conditions, Changes),
    sum_list(Changes, Change),
    Size is abs(Change),
    \+ ( member(Part, Changes), Size =< 1.0e-9 * abs(Part) ),
    Size > 1.0e-15,
    tightest(Conditions, Needed).

/* The related rows that decided a test */

%!  deciding_rows(+Model, +Example:list, +Condition, -Rows:list) is semidet.
%
%   Condition is a step of why/4 that reads related rows. Rows has those that it went by, each
%   as [Table-[Name = Value, ...], ...] with an item for each step of its query. A row shows
%   its key and the values that Condition reads.

deciding_rows(Model, Given, Written, Rows) :-
    schema_of(Model, Schema),
    named_example(Model, Given, Example),
    named_condition(Schema, Written, Condition),
    witnesses(Schema, Example, Condition, _, Found),
    maplist(maplist(named_row), Found, Rows).

named_row(row(Name, Fields, Pairs), Name-Named) :-
    findall(Each, ( member(M-Value, Pairs), named_value(Fields, M, Value, Each) ), Named).

%!  witnesses(+Schema, +Example:list, +Condition, -Value, -Rows:list) is semidet.
%
%   Value is that of the aggregate in Condition. Each of Rows has row(Name, Schema, Pairs)
%   for each step, and Pairs has M-Value. A least or a greatest goes by the rows that have it.

witnesses(Schema, Example, Condition, Value, Rows) :-
    condition_test(Condition, Test, _),
    test_aggregate(Test, Aggregate),
    getval(Aggregate, Example, Value),
    Aggregate = aggregate(Function, Query),
    query_steps(Schema, Query, Steps),
    query_goal(Query, Example, Joined, Goal),
    measure_operand(Function, Operand),
    findall(Shown, ( Goal,
                     joined_value(Operand, Example, Joined, cts(Number)),
                     ( is_extreme(Function) -> Value = cts(Extreme), Number =:= Extreme ; true ),
                     findall(Row, shown_row(Aggregate, Steps, Joined, Row), Shown)
                   ),
            Rows).

shown_row(Aggregate, Steps, Joined, row(Name, schema(Fields, _), Pairs)) :-
    nth1(Step, Steps, attribute(Name, rows(_, Fields))),
    findall(M-Value, ( nth1(M, Fields, attribute(_, Type)),
                       joined_value(field(Step, M), _, Joined, Value),
                       (   Type == string
                       ->  Value \== '?'
                       ;   Type \= rows(_, _),
                           once(sub_term(field(Step, M), Aggregate))
                       )
                     ),
            Pairs).

/* The smallest change that gives a wanted class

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
    foldl(narrowed, Needed, Any.put(_{scales: Scales, numbers: whole}), Region),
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
    maplist(group(Schema), Written, Groups),
    Limits = _{held: Held, onward: Onward, bounds: Bounds, efforts: Efforts, groups: Groups},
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
