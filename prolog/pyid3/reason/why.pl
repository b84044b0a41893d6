:- module(pyid3_why,
          [ why/4,                      % +Model, +Example, -Class, -Steps
            sufficient_reason/3,        % +Model, +Example, -Reason
            why_not/4,                  % +Model, +Example, +Class, -Obstacles
            minimal_reason/4,           % +Schema, +Tree, +Example, -Pairs
            obstacles/4,                % +Model, +Example, +Class, -Conditions
            ranked_reasons/3,           % +Schema, +Moves, -Reasons
            deciding_rows/4,            % +Model, +Example, +Condition, -Rows
            witnesses/5                 % +Schema, +Example, +Condition, -Value, -Rows
          ]).
:- use_module(library(apply), [maplist/3, partition/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, sum_list/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets)).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/conditions', [ condition_test/3, conditions_attributes/2, is_met/2,
                                          tightest/2 ]).
:- use_module('../criteria/named').
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../criteria/wording', [conditions_text/3]).
:- use_module('../data/schema').
:- use_module('../models/classify', [decide/3]).
:- use_module('../models/kinds', [body_attributes/2, body_exposure/2, model_says/2]).
:- autoload('../related/joins', [is_extreme/1, joined_value/4, measure_operand/2, query_goal/4]).
:- autoload('../related/queries', [query_steps/3]).
:- use_module(explore).
:- use_module(region, [region_conditions/2, whole_region/4]).

/** <module> Why an example gets its class, and why not another */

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
