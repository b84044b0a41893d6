:- module(pyid3_induce,
          [ induce/2,                   % +Data, -Tree
            induce/3,                   % +Data, -Tree, +Options
            best_criterion/3,           % +Data, -Criterion, +Options
            learn/4,                    % +Data, +Options, :Finish, -Model
            data_job/3,                 % +Data, +Options, -Job
            data_job/4,                 % +Data, +Options, +Tests, -Job
            search_method/2,            % +Settings, -Method
            table_job/4,                % +Schema, +Table, +Settings, -Job
            job_root/3,                 % +Job, ?Grown, -Open
            finish_job/3,               % +Job, +Grown, -Tree
            job_tree/3                  % +Job, +Grown, -Tree
          ]).
:- use_module(library(lists), [flatten/2, member/2]).
:- use_module('../data/schema', [ counted_table/2, has_related_rows/1, must_be_table/1,
                                  schema_attribute/4, schema_of/2, type_kind/2 ]).
:- autoload('../learn/auto', [auto_settings/3, promising_pairs/3]).
:- use_module('../learn/derived', [ public_form/3, public_model/3, with_derived_columns/4,
                                    without_ignored/3 ]).
:- use_module('../learn/finish', [finished_tree/4, keeping_constraints/4]).
:- autoload('../learn/leaks', [warn_of_giveaway/2]).
:- autoload('../learn/other_tables', [matched_table/3, surrogate_table/4]).
:- use_module('../learn/prune/prune', [pruned_around_fixed/5]).
:- use_module('../learn/settings', [options_settings/2, table_settings/4]).
:- autoload('../learn/small/preset', [small_plan/3]).
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/1]).
:- autoload('../related/offer', [with_related_columns/5]).
:- use_module('../search/cases', [plain_table/2, prepared/3]).
:- autoload('../search/folds', [held_out/4]).
:- autoload('../search/tuned/offers', [tuned_supports/1]).
:- autoload('../search/tuned/table', [tuned_table/2]).
:- use_module(grow, [buildtree/4, expand/5, root_node/3, still_open/4]).

/** <module> Learning a tree from a table

A table and the options make a _job_, job(Settings, Cases, Pruning), which is all
that growing and pruning need. Pruning is as for pruned/5.
*/

:- meta_predicate learn(+, +, 3, -).
:- multifile pyid3:preset_choices/4, pyid3:subtree_plan/3.

pyid3:preset_choices(auto, Cases, Settings0, Settings) :-
    auto_settings(Cases, Settings0, Settings).
pyid3:preset_choices(small, Cases, Settings0, Settings) :-
    get_dict(pairs, Settings0, true),
    promising_pairs(Cases, Settings0, Pairs),
    put_dict(attribute_pairs, Settings0, Pairs, Settings).

pyid3:subtree_plan(Node, Settings, Plan) :-
    get_dict(algorithm, Settings, small),
    small_plan(Node, Settings, Plan).

%!  induce(+Data, -Tree) is det.
%!  induce(+Data, -Tree, +Options:list) is det.
%
%   Tree is learned from the examples in Data. The same examples give the same
%   tree in any order. Options such as algorithm(dix) and max_depth(3) are those
%   of learning_option/4. With ignore(Names), those columns are never tested, though
%   background knowledge may still read them.

induce(Data, Tree) :-
    induce(Data, Tree, []).

induce(Data, Tree, Options) :-
    learn(Data, Options, finish_job, Tree).

%!  learn(+Data, +Options:list, :Finish, -Model) is det.
%
%   Grow a tree in full, and make Model of it by call(Finish, Job, Grown, Model).

learn(Data, Options, Finish, Model) :-
    with_large_stacks(( data_job(Data, Options, Job),
                        Job = job(Settings, Cases, _),
                        buildtree(Cases, 0, Settings, Grown),
                        call(Finish, Job, Grown, Learned)
                      )),
    schema_of(Data, Schema),
    ( has_related_rows(Schema) -> warn_of_giveaway(Schema, Learned) ; true ),
    Model = Learned.

%!  best_criterion(+Data, -Criterion, +Options:list) is semidet.
%
%   Criterion is the test that induce/3 would grow at the root: a criterion, or
%   switch(attr(N), Keys). Fails if it would grow a leaf.

best_criterion(Data, Criterion, Options) :-
    with_large_stacks(( data_job(Data, Options, Job),
                        Job = job(Settings, _, _),
                        job_root(Job, _, [Root]),
                        expand(Settings, Root, Choice, _, _)
                      )),
    Choice \== leaf,
    public_form(Settings, Choice, Criterion).

%!  data_job(+Data, +Options:list, -Job) is det.
%!  data_job(+Data, +Options:list, +Tests:list, -Job) is det.
%
%   The Job can also split its cases by Tests, even if it would not propose them.

data_job(Given, Options, Job) :-
    data_job(Given, Options, [], Job).

data_job(Given, Options, Tests, Job) :-
    must_be_table(Given),
    options_settings(Options, Settings0),
    schema_of(Given, Loaded),
    must_be_loaded_as(Settings0, Loaded),
    counted_tables(Given, Settings0, Counted, Counting),
    with_derived_columns(Counted, Counting, Extended, Settings1),
    without_ignored(Settings1, Extended, Heeded),
    (   schema_of(Heeded, Nested),
        has_related_rows(Nested)
    ->  with_related_columns(Tests, Heeded, Settings1, Data, Settings)
    ;   Data-Settings = Heeded-Settings1
    ),
    data_table(Settings, Data, Table),
    schema_of(Data, Schema),
    table_job(Schema, Table, Settings, Job).

counted_tables(Data0, Settings0, Data, Settings) :-
    counted_table(Data0, Data),
    (   get_dict(pruning_set, Settings0, Set0)
    ->  counted_table(Set0, Set),
        put_dict(pruning_set, Settings0, Set, Settings)
    ;   Settings = Settings0
    ).

% Learning cannot obey these options of load_examples/3, so the table must already.
must_be_loaded_as(Settings, Schema) :-
    (   member(Key, [target, nominal, related]),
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
disobeyed(related, _, Schema) :-
    \+ has_related_rows(Schema).
disobeyed(nominal, Name, Schema) :-
    schema_attribute(Schema, _, Name, Type),
    \+ type_kind(Type, nominal).

data_table(Settings, Data, Table) :-
    (   search_method(Settings, tuned)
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
    table_settings(Schema, Table, Given, Settings0),
    with_surrogates(Whole, Settings0, Settings1),
    get_dict(algorithm, Settings1, Preset),
    (   pyid3:preset_choices(Preset, Whole, Settings1, Chosen)
    ->  Settings = Chosen
    ;   Settings = Settings1
    ),
    prepared(Whole, Settings, All),
    pruning_split(Settings, All, Cases, Pruning).

with_surrogates(Cases, Settings0, Settings) :-
    _{ unknown_scoring: Scoring, unknown_partitioning: Partitioning,
       unknown_classifying: Classifying, schema: Schema, method: Method } :< Settings0,
    (   memberchk(surrogate, [Scoring, Partitioning, Classifying])
    ->  findall(N-Tree, ( surrogate_table(Schema, Cases, N, Data),
                          induce(Data, Tree, [method(Method)])
                        ),
                Surrogates),
        put_dict(surrogates, Settings0, Surrogates, Settings)
    ;   Settings = Settings0
    ).

pruning_split(Settings, All, Cases, Pruning) :-
    _{prune: Prune, schema: Schema} :< Settings,
    (   Prune \== reduced
    ->  Cases-Pruning = All-Prune
    ;   get_dict(pruning_set, Settings, Set)
    ->  matched_table(Set, Schema, Data),
        data_table(Settings, Data, table(_, _, HeldOut)),
        Cases-Pruning = All-reduced(HeldOut)
    ;   held_out(All, Settings, Cases, HeldOut),
        Pruning = reduced(HeldOut)
    ).

%!  job_root(+Job, ?Grown, -Open:list) is det.
%
%   Open has the root of the tree to be Grown, unless that is plainly a leaf.

job_root(job(Settings, Cases, _), Grown, Open) :-
    root_node(Cases, Grown, Root),
    still_open(Settings, Root, Open, []).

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
