:- module(pyid3_settings,
          [ options_settings/2,         % +Options, -Settings
            must_be_loaded_as/2,        % +Settings, +Schema
            changed_settings/4          % +Training, +Changes, +Settings0, -Settings
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [flatten/2, member/2, nth1/3, reverse/2, subtract/3]).
:- use_module('../data/schema', [schema_attribute/4, schema_classes/2, type_kind/2]).
:- use_module('../messages', [refuse/1]).
:- autoload('../search/pairs', [attribute_pairs/2]).
:- use_module('../weights', [tolerance/1]).

/** <module> Options and presets

There is one learner. An _algorithm_ is a set of defaults for its options,
with a few conventions that no option changes. The learner reads both from one
dict, its _settings_.
*/

%   option_type(?Name, ?Type): the options that users may give.

option_type(algorithm, oneof([c45, id3, dix, auto])).
option_type(score, oneof([gain, gain_ratio, gini, joint_entropy])).
option_type(splits, oneof([multiway, subsets, binary])).
option_type(pairs, boolean).
option_type(min_cases, above(0)).
option_type(max_depth, nonneg).
option_type(prune, oneof([none, error, pessimistic, reduced])).
option_type(confidence, above(0, 0.5)).
option_type(raising, boolean).
option_type(holdout, above(0, 0.9)).
option_type(pruning_set, table).
option_type(unknown_scoring, oneof([reduce, ignore, common, surrogate])).
option_type(unknown_partitioning,
            oneof([fractional, ignore, common, random, all, branch, surrogate])).
option_type(unknown_classifying, oneof([fractional, branch, common, surrogate, halt])).
option_type(background, text).
option_type(seed, nonneg).
option_type(method, oneof([tuned, plain])).
option_type(target, any).               % these three are for load_examples/3
option_type(ignore, any).
option_type(nominal, any).
option_type(reading, any).              % and this is how Python read the table

defaults(_{ max_depth: inf, confidence: 0.25, raising: true, holdout: 0.3333333333333333,
            pruning_set: none, unknown_scoring: reduce, unknown_partitioning: fractional,
            unknown_classifying: fractional, seed: 1, method: tuned, surrogates: [],
            attribute_pairs: [], background: none, derived: [] }).

%   preset(?Algorithm, ?Settings). Beside options it has these conventions:
%
%     - thresholds: `below` or `up_to` a midpoint, or an `observed` value
%     - cautious: whether C4.5's guards against chance splits apply
%     - margin: by how much a test must beat an earlier one

preset(dix, _{ score: gain, splits: binary, pairs: true, min_cases: 1, prune: none,
               thresholds: below, cautious: false, margin: 1.0e-9 }).
preset(id3, _{ score: gain, splits: multiway, pairs: false, min_cases: 1, prune: none,
               thresholds: up_to, cautious: false, margin: 1.0e-9 }).
preset(c45, _{ score: gain_ratio, splits: multiway, pairs: false, min_cases: 2, prune: error,
               thresholds: observed, cautious: true, margin: 1.0e-6 }).
preset(auto, Settings) :-
    preset(c45, Base),
    put_dict(thresholds, Base, up_to, Settings).

%!  options_settings(+Options:list, -Settings:dict) is det.
%
%   Settings completes Options from the preset. The first of two options with
%   one name counts.
%
%   @error pyid3(_) for an option or a combination that makes no sense.

options_settings(Options, Settings) :-
    must_be(list, Options),
    reverse(Options, Reversed),
    foldl(put_option, Reversed, _{algorithm: c45}, Given),
    get_dict(algorithm, Given, Algorithm),
    preset(Algorithm, Preset),
    defaults(Defaults),
    (   get_dict(pruning_set, Given, _)
    ->  Implied = _{prune: reduced}
    ;   Implied = _{}
    ),
    foldl(put_over, [Preset, Implied, Given, _{given: Given}], Defaults, Chosen),
    (   conflict(Chosen, Reason)
    ->  refuse(conflict(Reason))
    ;   guards(Chosen, Guards),
        put_dict(Guards, Chosen, Settings)
    ).

put_over(New, Dict0, Dict) :-
    put_dict(New, Dict0, Dict).

put_option(Option, Dict0, Dict) :-
    must_be(ground, Option),
    (   (   Option = (Name = Value)
        ->  true
        ;   Option =.. [Name, Value]
        ),
        option_type(Name, Type)
    ->  (   has_type(Type, Value)
        ->  put_dict(Name, Dict0, Value, Dict)
        ;   refuse(bad_option(Name, Value, Type))
        )
    ;   findall(Known, option_type(Known, _), Names),
        refuse(no_option(Option, Names))
    ).

has_type(above(Low), Value) :-
    !,
    has_type(above(Low, 1.0e300), Value).
has_type(above(Low, High), Value) :-
    !,
    number(Value),
    Value > Low,
    Value =< High.
has_type(table, Value) :-
    !,
    Value = data(_, _).
has_type(Type, Value) :-
    is_of_type(Type, Value).

conflict(Settings, no_unknown_branch) :-
    _{unknown_classifying: branch, unknown_partitioning: Partitioning} :< Settings,
    Partitioning \== branch.
conflict(Settings, background_and_filling) :-
    _{background: File, unknown_classifying: Strategy} :< Settings,
    File \== none,
    memberchk(Strategy, [common, surrogate]).
conflict(Settings, unused_pruning_set(Prune)) :-
    _{pruning_set: data(_, _), prune: Prune} :< Settings,
    Prune \== reduced.

% C4.5's guards are all stated in terms of information gain.
guards(Settings, _{correction: Correction, filter: Filter, ties: Ties}) :-
    _{cautious: Cautious, score: Score, margin: Margin} :< Settings,
    truth((Cautious == true, memberchk(Score, [gain, gain_ratio])), Correction),
    truth((Cautious == true, Score == gain_ratio), Filter),
    (   Cautious == true,
        Score \== joint_entropy
    ->  Ties = [margin(Margin), floor(0)]
    ;   Ties = [margin(Margin)]
    ).

:- meta_predicate truth(0, -).

truth(Goal, Truth) :-
    (   Goal
    ->  Truth = true
    ;   Truth = false
    ).

%!  must_be_loaded_as(+Settings:dict, +Schema) is det.
%
%   Learning cannot obey an option of load_examples/3, so the table must already.

must_be_loaded_as(Settings, Schema) :-
    (   member(Key, [target, ignore, nominal]),
        get_dict(Key, Settings, Given),
        flatten([Given], Names),
        member(Name, Names),
        disobeyed(Key, Name, Schema)
    ->  Option =.. [Key, Given],
        refuse(table_option(Option))
    ;   true
    ).

disobeyed(target, Name, schema(_, attribute(Target, _))) :-
    Name \== Target.
disobeyed(ignore, Name, Schema) :-
    schema_attribute(Schema, _, Name, _).
disobeyed(nominal, Name, Schema) :-
    schema_attribute(Schema, _, Name, Type),
    \+ type_kind(Type, nominal).

%!  changed_settings(+Training, +Changes:dict, +Settings0:dict, -Settings:dict) is det.
%
%   Settings makes Changes, and adds what the learner needs to know about the
%   whole table under them.

changed_settings(training(Schema, Domains, Size, _), Changes, Settings0, Settings) :-
    put_dict(Changes, Settings0, Changed),
    schema_classes(Schema, Classes),
    length(Classes, ClassCount),
    findall(N, schema_attribute(Schema, N, _, date), Dates),
    findall(N, schema_attribute(Schema, N, _, ordered(_)), Ordered),
    compound_name_arguments(Domains, _, DomainList),
    many_valued(Changed, DomainList, Size, Many),
    subtract(Many, Ordered, ManyValued),
    (   _{pairs: true, algorithm: Algorithm} :< Changed,
        Algorithm \== auto                % which picks its own
    ->  attribute_pairs(Schema, Pairs)
    ;   get_dict(attribute_pairs, Changed, Pairs)
    ),
    put_dict(_{ domains: Domains, class_count: ClassCount, dates: Dates, ordered: Ordered,
                many_valued: ManyValued, attribute_pairs: Pairs },
             Changed, Settings).

% Attributes with many values for so few rows stay out of the average gain,
% unless all the attributes are of that sort.
many_valued(Settings, Domains, Size, Ns) :-
    tolerance(Delta),
    Bound is 0.3 * Size - Delta,
    maplist(variety(Bound), Domains, Varieties),
    (   get_dict(splits, Settings, multiway),
        memberchk(few, Varieties)
    ->  findall(N, nth1(N, Varieties, many), Ns)
    ;   Ns = []
    ).

variety(Bound, Domain, Variety) :-
    (   Domain = string(_)
    ->  Variety = untested
    ;   Domain = nominal(Values),
        compound_name_arity(Values, _, Count),
        Count >= Bound
    ->  Variety = many
    ;   Variety = few
    ).
