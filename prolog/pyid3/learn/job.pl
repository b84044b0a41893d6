:- module(pyid3_job,
          [ data_job/3,                 % +Data, +Options, -Job
            data_job/4,                 % +Data, +Options, +Tests, -Job
            must_fit/2,                 % +Data, +Options
            search_method/2,            % +Settings, -Method
            table_job/4,                % +Schema, +Table, +Settings, -Job
            finish_job/3,               % +Job, +Grown, -Tree
            job_tree/3,                 % +Job, +Grown, -Tree
            matched_table/3             % +Data0, +Schema, -Data
          ]).
:- use_module(library(apply), [foldl/5, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/3, flatten/2, member/2, nth1/3, subtract/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../core/grow', [buildtree/4]).
:- use_module('../data/schema').
:- use_module('../limits', [limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/probabilities', [replaced/4]).
:- autoload('../related/candidates', [with_related_columns/5]).
:- autoload('../related/times', [schema_as_of/2]).
:- use_module('../search/cases', [ case_list/2, plain_table/2, prepared/3, table_columns/2,
                                   value_weights/3 ]).
:- autoload('../search/folds', [held_out/4]).
:- autoload('../search/pairs', [promising_pairs/3]).
:- autoload('../search/tuned/offers', [tuned_supports/1]).
:- autoload('../search/tuned/table', [tuned_table/2]).
:- use_module('../search/unknowns', [cases_weight/2, mean_value/2]).
:- use_module('../target/regression', [quantised/4, quantised_value/3]).
:- use_module('../target/weights', [key_at/3, tolerance/1, total_weight/2]).
:- use_module(derived, [public_model/3, with_derived_columns/4, without_ignored/3]).
:- use_module(finish, [finished_tree/4, keeping_constraints/4]).
:- use_module('prune/prune', [pruned_around_fixed/5]).
:- use_module(settings, [options_settings/2, options_settings/3, table_settings/4]).
:- autoload('small/plan', [small_plan/3]).

/** <module> What comes before and after growing

A table and the options make a _job_, job(Settings, Cases, Pruning), which is all
that growing and pruning need. Pruning is as for pruned/5.
*/

:- multifile pyid3:preset_choices/4, pyid3:subtree_plan/3.

pyid3:preset_choices(small, Cases, Settings0, Settings) :-
    get_dict(pairs, Settings0, true),
    promising_pairs(Cases, Settings0, Pairs),
    put_dict(attribute_pairs, Settings0, Pairs, Settings).

pyid3:subtree_plan(_, Settings, _) :-
    get_dict(algorithm, Settings, scorecard),
    refuse(not_grown_as_tree).
pyid3:subtree_plan(Node, Settings, Plan) :-
    get_dict(algorithm, Settings, small),
    small_plan(Node, Settings, Plan).

%!  data_job(+Data, +Options:list, -Job) is det.
%!  data_job(+Data, +Options:list, +Tests:list, -Job) is det.
%
%   The Job can also split its cases by Tests, even if it would not propose them.

data_job(Given, Options, Job) :-
    data_job(Given, Options, [], Job).

data_job(Given, Options, Tests, Job) :-
    must_be_table(Given),
    schema_of(Given, Loaded),
    options_settings(Loaded, Options, Settings0),
    must_be_loaded_as(Settings0, Loaded),
    counted_tables(Given, Settings0, Counted, Counting),
    with_derived_columns(Counted, Counting, Extended, Deriving),
    quantised_tables(Extended, Deriving, Quantised, Settings1),
    without_ignored(Settings1, Quantised, Heeded),
    (   schema_of(Heeded, Nested),
        has_related_rows(Nested)
    ->  with_related_columns(Tests, Heeded, Settings1, Data, Settings)
    ;   Data = Heeded,
        Settings = Settings1
    ),
    data_table(Settings, Data, Table),
    schema_of(Data, Schema),
    table_job(Schema, Table, Settings, Job).

%!  must_fit(+Data, +Options:list) is det.
%
%   @error pyid3(_) if an example of Data could not be learned from.

must_fit(Data0, Options) :-
    schema_of(Data0, Schema),
    options_settings(Schema, Options, Settings),
    quantised_tables(Data0, Settings, Data, _),
    table_columns(Data, _).

counted_tables(Data0, Settings0, Data, Settings) :-
    counted_table(Data0, Data),
    (   get_dict(pruning_set, Settings0, Set0)
    ->  counted_table(Set0, Set),
        put_dict(pruning_set, Settings0, Set, Settings)
    ;   Settings = Settings0
    ).

% A numeric target takes the form that `target/regression.pl` gives it, with its exposure.
quantised_tables(Data0, Settings0, Data, Settings) :-
    (   get_dict(loss, Settings0, Loss)
    ->  target_pairs(Settings0, Data0, Pairs),
        quantised(Loss, Pairs, Type, Values),
        with_targets(Type, Values, Data0, Data),
        findall(pruning_set(Set), ( get_dict(pruning_set, Settings0, Set0),
                                    target_pairs(Settings0, Set0, Own),
                                    maplist(quantised_value(Type), Own, Held),
                                    with_targets(Type, Held, Set0, Set)
                                  ),
                Sets),
        put_dict(Sets, Settings0, Settings)
    ;   Data = Data0,
        Settings = Settings0
    ).

target_pairs(Settings, data(Schema, Examples), Pairs) :-
    Schema = schema(_, attribute(Target, _)),
    (   get_dict(exposure, Settings, Name)
    ->  attribute_number(Schema, Name, N),
        forall(\+ schema_attribute(Schema, N, _, continuous), refuse(bad_exposure(Name))),
        Exposure = Name-N
    ;   Exposure = none
    ),
    get_dict(loss, Settings, Loss),
    foldl(target_pair(Loss, Target, Exposure), Examples, Pairs, 1, _).

% No count in no time says nothing, and is left out as a row with no target is.
target_pair(Loss, Target, Exposure, Example, Pair, Row, Next) :-
    Next is Row + 1,
    (   example_parts(Example, Values, Written, _),
        Written \== '?'
    ->  ( Written = cts(Number) -> true ; Number = Written ),
        ( Exposure = Name-N, nth1(N, Values, Cell) -> true ; Cell = cts(1) ),
        (   \+ ( number(Number), abs(Number) < 1.0e100 )
        ->  refuse(bad_target(Target, Row, Number))
        ;   Loss == poisson,
            Number < 0
        ->  refuse(negative_count(Target, Row, Number))
        ;   Cell = cts(Time),
            Time > 0,
            Time < 1.0e100
        ->  Pair = Number-Time
        ;   Cell = cts(Time),
            Time =:= 0,
            Number =:= 0
        ->  Pair = '?'
        ;   refuse(bad_exposure(Name, Row, Cell))
        )
    ;   Pair = '?'
    ).

with_targets(Type, Values, data(schema(Attributes, attribute(Name, _)), Examples0),
             data(schema(Attributes, attribute(Name, Type)), Examples)) :-
    maplist(with_target, Values, Examples0, Examples).

with_target(Value, Example0, Example) :-
    (   example_parts(Example0, Values, _, Weight)
    ->  Example = example(Values, Value, Weight)
    ;   Example = Example0
    ).

% Learning cannot obey these options of load_examples/3, so the table must already.
must_be_loaded_as(Settings, Schema) :-
    (   member(Key, [target, nominal, numeric, related, as_of, times]),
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
disobeyed(Key, Given, Schema) :-
    ( Key == as_of ; Key == times ),
    Given \== none,
    Given \= (_ = none),
    \+ schema_as_of(Schema, _).
disobeyed(related, _, Schema) :-
    \+ has_related_rows(Schema).
disobeyed(Kind, Name, schema(Attributes, Target)) :-
    memberchk(Kind, [nominal, numeric]),
    memberchk(attribute(Name, Type), [Target|Attributes]),
    \+ type_kind(Type, Kind).

% The tuned search is written for classes and numbers, and any other kind of target runs plain.
data_table(Settings, Data, Table) :-
    (   search_method(Settings, tuned),
        Data = data(Schema, _),
        ( schema_classes(Schema, _) ; get_dict(loss, Settings, _) )
    ->  tuned_table(Data, Table)
    ;   plain_table(Data, Table)
    ).

%!  search_method(+Settings, -Method) is det.
%
%   Method is `tuned` if that is asked for and supports all the options.

search_method(Settings, Method) :-
    (   get_dict(method, Settings, tuned),
        tuned_supports(Settings)
    ->  Method = tuned
    ;   Method = plain
    ).

%!  table_job(+Schema, +Table, +Settings, -Job) is det.

table_job(Schema, Table, Given, job(Settings, Cases, Pruning)) :-
    Table = table(_, _, Whole),
    fitting_preset(Whole, Given, Fitting),
    table_settings(Schema, Table, Fitting, Settings0),
    with_surrogates(Whole, Settings0, Settings1),
    get_dict(algorithm, Settings1, Preset),
    (   pyid3:preset_choices(Preset, Whole, Settings1, Chosen)
    ->  Settings = Chosen
    ;   Settings = Settings1
    ),
    prepared(Whole, Settings, All),
    pruning_split(Settings, All, Cases, Pruning).

% Too few cases would not pay for any test that `auto` charges for. What has been worked out
% for the table so far is kept.
fitting_preset(Cases, Settings0, Settings) :-
    (   _{algorithm: auto, given: Given} :< Settings0,
        \+ get_dict(loss, Given, _),
        cases_weight(Cases, Weight),
        fewest_for_auto(Fewest),
        Weight < Fewest
    ->  put_dict(algorithm, Given, c45, Changed),
        dict_pairs(Changed, _, Pairs),
        findall(Name = Value, member(Name-Value, Pairs), Options),
        options_settings(Options, Textbook),
        findall(Name-Value, ( member(Name, [derived, charges, version, pruning_set]),
                              get_dict(Name, Settings0, Value)
                            ),
                Kept),
        put_dict(Kept, Textbook, Settings)
    ;   Settings = Settings0
    ).

fewest_for_auto(40).

with_surrogates(Cases, Settings0, Settings) :-
    _{ unknown_scoring: Scoring, unknown_partitioning: Partitioning,
       unknown_classifying: Classifying, schema: Schema, method: Method } :< Settings0,
    (   memberchk(surrogate, [Scoring, Partitioning, Classifying])
    ->  findall(N-Tree, ( surrogate_table(Schema, Cases, N, Data),
                          data_job(Data, [algorithm(c45), method(Method)], Job),
                          Job = job(Own, Rows, _),
                          buildtree(Rows, 0, Own, Grown),
                          finish_job(Job, Grown, Tree)
                        ),
                Surrogates),
        put_dict(surrogates, Settings0, Surrogates, Settings)
    ;   Settings = Settings0
    ).

pruning_split(Settings, All, Cases, Pruning) :-
    _{prune: Prune, schema: Schema} :< Settings,
    (   Prune \== reduced
    ->  Cases = All,
        Pruning = Prune
    ;   get_dict(pruning_set, Settings, Set)
    ->  matched_table(Set, Schema, Data),
        data_table(Settings, Data, table(_, _, HeldOut)),
        Cases = All,
        Pruning = reduced(HeldOut)
    ;   held_out(All, Settings, Cases, HeldOut),
        Pruning = reduced(HeldOut)
    ).

%!  finish_job(+Job, +Grown, -Tree) is det.
%!  job_tree(+Job, +Grown, -Tree) is det.
%
%   Tree is Grown, pruned and written as a tree term. The second leaves background
%   knowledge standing as extra columns.

finish_job(Job, Grown, Tree) :-
    job_tree(Job, Grown, Internal),
    Job = job(Settings, _, _),
    public_model(Settings, Internal, Public),
    keeping_constraints(Settings, Grown, Public, Tree).

job_tree(job(Settings, Cases, Pruning), Grown, Tree) :-
    pruned_around_fixed(Settings, Grown, Cases, Pruning, Pruned),
    finished_tree(Pruned, Cases, Settings, Tree).

%!  matched_table(+Data0, +Schema, -Data) is det.
%
%   Data has the examples of the pruning set Data0, with their columns matched to
%   Schema by name. They may have values and classes that Schema lacks.

matched_table(data(Own, Examples0), schema(Attributes0, Target0),
              data(schema(Attributes, Target), Examples)) :-
    Own = schema(_, OwnTarget),
    maplist(matched(Own), Attributes0, Ns, Attributes),
    ( Target0 == OwnTarget -> Target = Target0 ; widened(Target0, OwnTarget, Target) ),
    maplist(reordered(Ns), Examples0, Examples).

matched(Own, Wanted, N, Attribute) :-
    Wanted = attribute(Name, _),
    attribute_number(Own, Name, N),
    schema_attribute(Own, N, _, Type),
    widened(Wanted, attribute(Name, Type), Attribute).

widened(attribute(Name, Type0), attribute(_, OwnType), attribute(Name, Type)) :-
    type_kind(Type0, Kind),
    type_kind(OwnType, OwnKind),
    (   Kind == nominal,
        OwnKind == nominal
    ->  type_values(Type0, Values0),
        type_values(OwnType, OwnValues),
        subtract(OwnValues, Values0, New),
        append(Values0, New, Values),
        Type = discrete(Values)
    ;   ( Kind == OwnKind ; Kind == string )
    ->  Type = Type0
    ;   refuse(pruning_set_type(Name, Kind))
    ).

reordered(Ns, Example, example(Values, Class, Weight)) :-
    example_parts(Example, Own, Class, Weight),
    findall(Value, (member(N, Ns), nth1(N, Own, Value)), Values).

%!  surrogate_table(+Schema, +Cases, -N:integer, -Data) is nondet.
%
%   A tree learned from Data reads whole examples, and gives a value of attribute N.
%   For a number, that is the mean of the quarter of its values that seems likeliest.

surrogate_table(Schema, Cases, N, data(schema(Inputs, Target), Examples)) :-
    case_list(Cases, List),
    Schema = schema(Attributes, _),
    schema_attribute(Schema, N, Name, Type),
    type_kind(Type, Kind),
    value_weights(Cases, N, Weights),
    Weights \== [],
    bands(Kind, Type, Weights, Classes, Bands),
    length(Classes, Count),
    limit(classes, Most),
    Count =< Most,
    % A blank string column keeps the place, and so the numbers, of the target.
    replaced(N, Attributes, attribute(Name, string), Inputs),
    findall(example(Blanked, Class, cases(Weight)),
            ( member(case(Example, _, Weight), List),
              nth1(N, Example, Value),
              Value \== '?',
              replaced(N, Example, '?', Blanked),
              band_of(Bands, Value, Class)
            ),
            Examples),
    Target = attribute(Name, discrete(Classes)).

bands(nominal, Type, _, Values, each_value) :-
    type_values(Type, Values).
bands(numeric, _, Weights, Means, Bands) :-
    total_weight(Weights, Total),
    tolerance(Delta),
    findall(End, ( between(1, 4, Quarter), key_at(Weights, Total * Quarter / 4 - Delta, End) ),
            Ends0),
    sort(Ends0, Ends),
    foldl(band_mean, Ends, Bands, Weights, _),
    pairs_values(Bands, Means).

band_mean(End, End-Mean, Weights, Beyond) :-
    partition(up_to(End), Weights, Inside, Beyond),
    mean_value(Inside, Mean).

up_to(cts(End), cts(Number)-_) :-
    Number =< End.

band_of(each_value, Value, Value) :- !.
band_of(Bands, Value, Mean) :-
    member(End-Mean, Bands),
    up_to(End, Value-_),
    !.
