:- module(pyid3_settings,
          [ options_settings/2,         % +Options, -Settings
            options_settings/3,         % +Schema, +Options, -Settings
            table_settings/4,           % +Schema, +Table, +Settings0, -Settings
            changed_settings/3          % +Changes, +Settings0, -Settings
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module('../data/schema', [schema_attribute/4, schema_classes/2]).
:- use_module('../messages', [refuse/1, require/2]).
:- autoload('../models/monotonic', [checked_constraints/3]).
:- use_module('../options', [learning_option/4, options_dict/2]).
:- use_module('../search/attribute', [split_style/3]).
:- use_module('../search/cases', [case_statistics/2]).
:- autoload('../search/plain', [attribute_pairs/2]).
:- use_module('../search/unknowns', [has_gaps/3]).
:- use_module('../target/classes', [checked_costs/4]).
:- use_module('../target/objective', [statistics_weight/2]).
:- use_module('../target/weights', [tolerance/1]).

/** <module> What the learner goes by

The learner reads everything that stays fixed during a fit from one dict, its
_settings_. That has the learning options, with those that the user gave under
`given` as well; the conventions of the preset; what is known of the whole table
(`schema`, `types`, `domains`, `size`, `statistics` and `gaps`); the checked `cost_table`
and `constraints`; the `remarks` of a strategy; and what changed_settings/3 works out.
*/

:- multifile pyid3:preset/2.
:- meta_predicate must_be_defined(+, +, ?, 0).

%!  options_settings(+Options:list, -Settings:dict) is det.
%!  options_settings(+Schema, +Options:list, -Settings:dict) is det.
%
%   Settings completes Options from the preset and the defaults. It has a `loss` just if the
%   target of Schema is a number.
%
%   @error pyid3(_) for an option or a combination that makes no sense.

options_settings(Schema, Options, Settings) :-
    options_dict(Options, Given),
    Schema = schema(_, attribute(Name, Type)),
    (   Type == continuous
    ->  forall(for_classes(Given, What), refuse(for_classes(What, Name))),
        ( get_dict(exposure, Given, _) -> Loss = poisson ; Loss = squared ),
        append(Options, [loss(Loss)], All)
    ;   forall(( member(Key, [loss, exposure]), get_dict(Key, Given, _) ),
               refuse(for_numbers(Key, Name))),
        All = Options
    ),
    options_settings(All, Settings).

for_classes(Given, option(Name)) :-
    member(Name, [costs, score, confidence, raising]),
    Given.get(Name) \== [].
for_classes(Given, Choice) :-
    member(Choice, [ algorithm(c45), algorithm(id3), algorithm(dix), prune(error),
                     prune(pessimistic) ]),
    Choice =.. [Name, Value],
    get_dict(Name, Given, Value).

options_settings(Options, Settings) :-
    options_dict(Options, Given),
    completed(Given, Settings).

completed(Given, Settings) :-
    findall(Name-Value, default(Name, Value), Defaults),
    put_dict(Defaults, _{given: Given, unknown_partitioning: fractional}, Base),
    Algorithm = Given.get(algorithm, Base.algorithm),
    must_be_defined(algorithm, Algorithm, Each, pyid3:preset(Each, _)),
    once(pyid3:preset(Algorithm, Preset)),
    findall(Implied, implied(Given, Preset, Implied), Layers),
    append([Preset|Layers], [Given], InTurn),
    foldl(put_dict, InTurn, Base, Settings),
    forall(member(Kind, Settings.tests), must_be_defined(tests, Kind, Own, own_family(Own))),
    forall(conflict(Settings, Reason), refuse(conflict(Reason))).

% C4.5's own choices would leave a rare class no leaf, or give it many of two cases each.
implied(Given, Preset, Implied) :-
    Given.get(costs) \== [],
    get_dict(cautious, Preset, true),
    \+ get_dict(max_terms, Preset, _),
    ( get_dict(splits, Preset, group) -> Splits = group ; Splits = binary ),
    Implied = _{score: gain, splits: Splits, min_cases: by_size, prune: likelihood,
                max_leaves: Preset.get(max_leaves, 30)}.
% The gain ratio likes to cut off a few cases at a time, which would waste a budget of leaves.
implied(Given, Preset, _{score: gain}) :-
    get_dict(prune, Preset, likelihood),
    get_dict(max_leaves, Given, _).
% An option of C4.5's pruning, or of its unknown values, would otherwise go unheeded.
implied(Given, Preset, _{prune: error}) :-
    get_dict(prune, Preset, likelihood),
    \+ get_dict(costs, Given, [_|_]),
    once(( get_dict(confidence, Given, _) ; get_dict(raising, Given, _) )).
implied(Given, _, _{unknown_partitioning: fractional}) :-
    member(Name, [unknown_scoring, unknown_classifying, raising]),
    get_dict(Name, Given, _).
implied(Given, Preset, _{pairs: false, min_cases: by_size}) :-
    get_dict(loss, Given, _),
    \+ get_dict(max_terms, Preset, _).
% A smooth trend has always one more step that is worth a test, given the rows.
implied(Given, Preset, _{max_leaves: 100}) :-
    get_dict(loss, Given, _),
    get_dict(prune, Preset, likelihood),
    \+ get_dict(prune, Given, none).
% Unpruned, a tree for numbers is CART's, which pays no charges.
implied(Given, Preset, _{cautious: false, thresholds: up_to, margin: 1.0e-9}) :-
    _{loss: _, prune: none} :< Given,
    get_dict(prune, Preset, likelihood).
implied(Given, _, _{prune: reduced}) :-
    get_dict(pruning_set, Given, _).

default(Name, Value) :-
    learning_option(Name, Type, Default, _),
    Default \== unset,
    (   Type = above(_, _)
    ->  Value is float(Default)
    ;   Value = Default
    ).

own_family(Name) :-
    clause(pyid3:proposed_test(Name, _, _, _), _),
    atom(Name),
    Name \== pairs.

must_be_defined(Option, Value, Name, Goal) :-
    findall(Name, Goal, Names),
    require(memberchk(Value, Names), not_defined(Option, Value, Names)).

conflict(Settings, exposure_needs_poisson) :-
    _{exposure: _, loss: squared} :< Settings.
conflict(Settings, exposure_is_no_input(Name)) :-
    _{exposure: Name, monotonic: Given} :< Settings,
    ( memberchk(Name = _, Given) ; memberchk(Name-_, Given) ).
conflict(Settings, no_unknown_branch) :-
    _{unknown_classifying: branch, unknown_partitioning: Partitioning} :< Settings,
    Partitioning \== branch.
conflict(Settings, filling_and('background knowledge')) :-
    _{background: _, unknown_classifying: Strategy} :< Settings,
    memberchk(Strategy, [common, surrogate]).
conflict(Settings, monotonic_and(Strategy)) :-
    _{monotonic: [_|_], unknown_classifying: Strategy} :< Settings,
    memberchk(Strategy, [halt, surrogate]).
conflict(Settings, small_and(Option)) :-
    get_dict(algorithm, Settings, small),
    member(Option-Value, [splits-multiway, tests-[_|_]]),
    get_dict(Option, Settings, Value).
conflict(Settings, too_large_for_small(256)) :-
    _{algorithm: small, max_leaves: Leaves} :< Settings,
    Leaves > 256.
conflict(Settings, scorecard_and(Option)) :-
    _{algorithm: scorecard, given: Given} :< Settings,
    member(Option, [ score, splits, tests, max_leaves, prune, confidence, raising, holdout,
                     pruning_set, unknown_scoring, unknown_partitioning, unknown_classifying ]),
    Given.get(Option) \== [].
conflict(Settings, needs_scorecard(Option)) :-
    \+ get_dict(algorithm, Settings, scorecard),
    member(Option, [max_terms, lines]),
    get_dict(Option, Settings, _).
conflict(Settings, sums_need_small) :-
    _{sums: true, algorithm: Algorithm} :< Settings,
    Algorithm \== small.
conflict(Settings, unused_pruning_set(Prune)) :-
    _{pruning_set: _, prune: Prune} :< Settings,
    Prune \== reduced.

%!  table_settings(+Schema, +Table, +Settings0:dict, -Settings:dict) is det.

table_settings(Schema, table(Domains, Unlabelled, Cases), Given, Settings) :-
    case_statistics(Cases, Statistics),
    statistics_weight(Statistics, Labelled),
    Size is Labelled + Unlabelled,
    fitting_preset(Labelled, Given, Settings0),
    findall(Type, schema_attribute(Schema, _, _, Type), TypeList),
    compound_name_arguments(Types, types, TypeList),
    findall(N, ( Settings0.unknown_partitioning == best, has_gaps(Schema, Cases, N) ), Gaps),
    table_costs(Schema, Statistics, Settings0, Costs),
    checked_constraints(Schema, Settings0.get(monotonic, []), Constraints),
    (   Settings0.min_cases == by_size
    ->  Minimum is max(2, min(25, floor(sqrt(Labelled) / 2)))
    ;   Minimum = Settings0.min_cases
    ),
    (   get_dict(attribute_pairs, Settings0, Pairs)
    ->  true
    ;   get_dict(pairs, Settings0, true)
    ->  attribute_pairs(Schema, Pairs)
    ;   Pairs = []
    ),
    changed_settings(_{ schema: Schema, types: Types, domains: Domains, size: Size,
                        statistics: Statistics, cost_table: Costs, constraints: Constraints,
                        min_cases: Minimum, attribute_pairs: Pairs, gaps: Gaps,
                        remarks: remarks([]) },
                     Settings0, Settings).

% Too few cases would not pay for any test that `auto` charges for. What has been worked out
% for the table so far is kept.
fitting_preset(Weight, Settings0, Settings) :-
    (   Weight < 40,
        Settings0.algorithm == auto,
        \+ get_dict(loss, Settings0, _)
    ->  completed(Settings0.given.put(algorithm, c45), Textbook),
        findall(Name-Value, ( member(Name, [derived, charges, version, pruning_set]),
                              get_dict(Name, Settings0, Value)
                            ),
                Kept),
        put_dict(Kept, Textbook, Settings)
    ;   Settings = Settings0
    ).

table_costs(Schema, Weights, Settings, Costs) :-
    (   get_dict(costs, Settings, Given),
        schema_classes(Schema, Classes)
    ->  findall(Class-Weight, ( member(N-Weight, Weights), nth1(N, Classes, Class) ), Named),
        checked_costs(Given, Classes, Named, Costs)
    ;   Costs = equal
    ).

%!  changed_settings(+Changes:dict, +Settings0:dict, -Settings:dict) is det.
%
%   Settings makes Changes, and has what follows from them: the `objective`, the
%   `ties` that findbest/6 is to go by, and the `many_valued` attributes.

changed_settings(Changes, Settings0, Settings) :-
    put_dict(Changes, Settings0, Changed),
    _{schema: schema(_, attribute(_, Type)), cautious: Cautious, margin: Margin} :< Changed,
    once(pyid3:target_kind(Type, Kind)),
    once(pyid3:target_objective(Kind, Changed, Objective)),
    (   Cautious == true,
        Objective \= objective(_, joint, _)
    ->  Ties = [margin(Margin), floor(0)]
    ;   Ties = [margin(Margin)]
    ),
    many_valued(Changed, Ns),
    put_dict(_{objective: Objective, ties: Ties, many_valued: Ns}, Changed, Settings).

% Attributes with many values for so few rows stay out of C4.5's average gain,
% unless all the attributes are of that sort.
many_valued(Settings, Ns) :-
    tolerance(Delta),
    Bound is 0.3 * Settings.size - Delta,
    (   arg(_, Settings.domains, Some),
        Some \= string(_),
        \+ has_values(Bound, Some)
    ->  findall(N, ( arg(N, Settings.domains, Domain),
                     has_values(Bound, Domain),
                     split_style(N, Settings, multiway)
                   ),
                Ns)
    ;   Ns = []
    ).

has_values(Bound, nominal(Values)) :-
    compound_name_arity(Values, _, Count),
    Count >= Bound.
