:- module(pyid3_job,
          [ data_job/3,                 % +Data, +Options, -Job
            data_job/4,                 % +Data, +Options, +Tests, -Job
            table_job/4,                % +Schema, +Table, +Settings, -Job
            is_tuned/1,                 % +Settings
            quantised_table/4,          % +Settings, ?Type, +Data0, -Data
            matched_table/3             % +Data0, +Schema, -Data
          ]).
:- use_module(library(apply), [foldl/5, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/3, flatten/2, member/2, nth1/3, subtract/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../core/grow', [buildtree/4]).
:- use_module('../data/schema').
:- use_module('../data/vectors', [changed/3]).
:- use_module('../limits', [limit/2]).
:- use_module('../messages', [refuse/1, require/2]).
:- autoload('../related/candidates', [with_related_columns/5]).
:- autoload('../related/queries', [schema_as_of/2]).
:- use_module('../search/cases', [case_list/2, plain_table/2, prepared/3, value_weights/3]).
:- autoload('../search/folds', [held_out/4]).
:- autoload('../search/tuned/offers', [tuned_supports/1]).
:- autoload('../search/tuned/table', [tuned_table/2]).
:- use_module('../search/unknowns', [mean_value/2]).
:- use_module('../target/regression', [quantised/4, quantised_value/3]).
:- use_module('../target/weights', [key_at/3, tolerance/1, total_weight/2]).
:- use_module(derived, [with_background_columns/4, without_ignored/3]).
:- use_module(finish, [finish_job/3]).
:- use_module(settings, [options_settings/3, table_settings/4]).
:- autoload('small/combinations', [promising_pairs/3]).
:- autoload('small/plan', [small_plan/3]).

/** <module> What comes before growing

A table and the options make a _job_, job(Settings, Cases, Pruning), which is all
that growing and pruning need. Pruning is as for pruned/5.
*/

:- multifile pyid3:preset_choices/4, pyid3:subtree_plan/3.

pyid3:preset_choices(small, Cases, Settings0, Settings) :-
    Settings0.pairs == true,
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
    options_settings(Loaded, Options, Asked),
    must_be_loaded_as(Asked, Loaded),
    counted_table(Given, Counted),
    findall(pruning_set(Set), counted_table(Asked.get(pruning_set), Set), Sets),
    with_background_columns(Counted, Asked.put(Sets), Extended, Deriving),
    quantised_table(Deriving, _, Extended, Quantised),
    without_ignored(Deriving, Quantised, Heeded),
    (   schema_of(Heeded, Nested),
        has_related_rows(Nested)
    ->  with_related_columns(Tests, Heeded, Deriving, Data, Settings)
    ;   Data = Heeded,
        Settings = Deriving
    ),
    data_table(Settings, Data, Table),
    schema_of(Data, Schema),
    table_job(Schema, Table, Settings, Job).

%!  quantised_table(+Settings, ?Type, +Data0, -Data) is det.
%
%   A numeric target takes the form that `target/regression.pl` gives it, with its exposure.
%   Unless its Type is given, that is made to suit Data0.

quantised_table(Settings, Type, data(Schema, Examples0), Data) :-
    get_dict(loss, Settings, Loss),
    !,
    Schema = schema(Attributes, attribute(Target, _)),
    (   get_dict(exposure, Settings, Name)
    ->  attribute_number(Schema, Name, N),
        require(schema_attribute(Schema, N, _, continuous), bad_exposure(Name)),
        Exposure = Name-N
    ;   Exposure = none
    ),
    foldl(target_pair(Loss, Target, Exposure), Examples0, Pairs, 1, _),
    (   var(Type)
    ->  quantised(Loss, Pairs, Type, Values)
    ;   maplist(quantised_value(Type), Pairs, Values)
    ),
    maplist(with_target, Values, Examples0, Examples),
    Data = data(schema(Attributes, attribute(Target, Type)), Examples).
quantised_table(_, _, Data, Data).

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
    (   is_tuned(Settings),
        Data = data(Schema, _),
        ( schema_classes(Schema, _) ; get_dict(loss, Settings, _) )
    ->  tuned_table(Data, Table)
    ;   plain_table(Data, Table)
    ).

%!  is_tuned(+Settings) is semidet.
%
%   The tuned search is asked for, and supports all the options.

is_tuned(Settings) :-
    Settings.method == tuned,
    tuned_supports(Settings).

%!  table_job(+Schema, +Table, +Settings, -Job) is det.

table_job(Schema, Table, Given, job(Settings, Cases, Pruning)) :-
    Table = table(_, _, Whole),
    table_settings(Schema, Table, Given, Settings0),
    with_surrogates(Whole, Settings0, Settings1),
    (   pyid3:preset_choices(Settings1.algorithm, Whole, Settings1, Chosen)
    ->  Settings = Chosen
    ;   Settings = Settings1
    ),
    prepared(Whole, Settings, All),
    pruning_split(Settings, All, Cases, Pruning).

pruning_split(Settings, All, Cases, Pruning) :-
    (   Settings.prune \== reduced
    ->  Cases = All,
        Pruning = Settings.prune
    ;   get_dict(pruning_set, Settings, Set)
    ->  Settings.schema = schema(_, attribute(_, Type)),
        quantised_table(Settings, Type, Set, Quantised),
        matched_table(Quantised, Settings.schema, Data),
        data_table(Settings, Data, table(_, _, HeldOut)),
        Cases = All,
        Pruning = reduced(HeldOut)
    ;   held_out(All, Settings, Cases, HeldOut),
        Pruning = reduced(HeldOut)
    ).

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

with_surrogates(Cases, Settings0, Settings) :-
    (   member(Stage, [unknown_scoring, unknown_partitioning, unknown_classifying]),
        get_dict(Stage, Settings0, surrogate)
    ->  findall(N-Tree, ( surrogate_table(Settings0.schema, Cases, N, Data),
                          data_job(Data, [algorithm(c45), method(Settings0.method)], Job),
                          Job = job(Own, Rows, _),
                          buildtree(Rows, 0, Own, Grown),
                          finish_job(Job, Grown, Tree)
                        ),
                Surrogates),
        put_dict(surrogates, Settings0, Surrogates, Settings)
    ;   Settings = Settings0
    ).

% A tree learned from Data reads whole examples, and gives a value of attribute N.
% For a number, that is the mean of the quarter of its values that seems likeliest.
surrogate_table(Schema, Cases, N, data(schema(Inputs, Target), Examples)) :-
    case_list(Cases, List),
    Schema = schema(Attributes, _),
    schema_attribute(Schema, N, Name, Type),
    value_weights(Cases, N, Weights),
    Weights \== [],
    bands(Type, Weights, Classes, Bands),
    length(Classes, Count),
    limit(classes, Most),
    Count =< Most,
    % A blank string column keeps the place, and so the numbers, of the target.
    changed(Attributes, [N-attribute(Name, string)], Inputs),
    findall(example(Blanked, Class, cases(Weight)),
            ( member(case(Example, _, Weight), List),
              nth1(N, Example, Value),
              Value \== '?',
              changed(Example, [N-(?)], Blanked),
              band_of(Bands, Value, Class)
            ),
            Examples),
    Target = attribute(Name, discrete(Classes)).

bands(Type, _, Values, []) :-
    type_values(Type, Values).
bands(Type, Weights, Means, Bands) :-
    type_kind(Type, numeric),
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

band_of([], Value, Value).
band_of(Bands, Value, Mean) :-
    once(( member(End-Mean, Bands), up_to(End, Value-_) )).
