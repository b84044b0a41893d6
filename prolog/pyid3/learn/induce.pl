:- module(pyid3_induce,
          [ induce/2,                   % +Data, -Tree
            induce/3,                   % +Data, -Tree, +Options
            best_criterion/3,           % +Data, -Criterion, +Options
            learn/4,                    % +Data, +Options, :Finish, -Model
            data_job/3,                 % +Data, +Options, -Job
            begin_job/3,                % +Training, +Options, -Job
            finish_job/3,               % +Job, +Grown, -Tree
            job_tree/3,                 % +Job, +Grown, -Tree
            public_model/3,             % +Settings, +Internal, -Public
            in_public/3                 % +Settings, +Internal, -Public
          ]).
:- use_module('../limits', [with_large_stacks/1]).
:- autoload('../models/own_background', [with_background/3]).
:- use_module('../prune/prune', [pruned/5]).
:- use_module('../search/cases', [prepared/3]).
:- autoload('../search/draws', [held_out/5]).
:- autoload('../tuned/encode', [encode/2]).
:- use_module('../tuned/table', [encoded_training/2]).
:- autoload(auto, [auto_settings/3]).
:- autoload(derived, [derived_training/4, public_form/3]).
:- use_module(finish, [finished_tree/5]).
:- use_module(grow, [buildtree/4, expand/5, open_node/6]).
:- autoload(pruning_set, [pruning_cases/3]).
:- use_module(settings, [changed_settings/4, must_be_loaded_as/2, options_settings/2]).
:- autoload(surrogates, [surrogate_trees/3]).

/** <module> Learning a tree from a table

A table is first encoded as training(Schema, Domains, Size, Cases). With the
options it makes a _job_, job(Schema, Settings, Cases, HeldOut).
*/

:- meta_predicate learn(+, +, 3, -).

%!  induce(+Data, -Tree) is det.
%!  induce(+Data, -Tree, +Options:list) is det.
%
%   Tree is learned from the examples in Data. The same examples give the same
%   tree in any order. The main options are these; `docs/learning.md` has all.
%
%     - algorithm(+Preset)
%       One of `c45` (the default), `id3`, `dix` and `auto`.
%     - score(+Score)
%       One of `gain`, `gain_ratio`, `gini` and `joint_entropy`.
%     - pairs(+Boolean)
%       Whether a test may compare two attributes.
%     - prune(+Method)
%       One of `none`, `error`, `pessimistic` and `reduced`.
%     - min_cases(+Weight), max_depth(+Tests)

induce(Data, Tree) :-
    induce(Data, Tree, []).

induce(Data, Tree, Options) :-
    learn(Data, Options, finish_job, Tree).

%!  learn(+Data, +Options:list, :Finish, -Model) is det.
%
%   Grow a tree in full, and make Model of it by call(Finish, Job, Grown, Model).

learn(Data, Options, Finish, Model) :-
    with_large_stacks(( data_job(Data, Options, Job),
                        Job = job(_, Settings, Cases, _),
                        buildtree(Cases, 0, Settings, Grown),
                        call(Finish, Job, Grown, Learned)
                      )),
    Model = Learned.

%!  best_criterion(+Data, -Criterion, +Options:list) is semidet.
%
%   Criterion is the test that induce/3 would grow at the root: a criterion, or
%   switch(attr(N), Keys). Fails if it would grow a leaf.

best_criterion(Data, Criterion, Options) :-
    with_large_stacks(( data_job(Data, Options, job(_, Settings, Cases, _)),
                        open_node(Settings, 0, Cases, _, [Root], []),
                        expand(Settings, Root, Choice, _, _)
                      )),
    Choice \== leaf,
    in_public(Settings, Choice, Criterion).

%!  data_job(+Data, +Options:list, -Job) is det.

data_job(Data, Options, Job) :-
    encode(Data, Encoded),
    encoded_training(Encoded, Training),
    begin_job(Training, Options, Job).

%!  begin_job(+Training, +Options:list, -Job) is det.

begin_job(Training0, Options, job(Schema, Settings, Cases, HeldOut)) :-
    options_settings(Options, Given),
    arg(1, Training0, Loaded),
    must_be_loaded_as(Given, Loaded),
    (   get_dict(background, Given, none)
    ->  Training = Training0,
        Settings0 = Given
    ;   derived_training(Training0, Given, Training, Settings0)
    ),
    Training = training(Schema, _, _, All0),
    changed_settings(Training, _{}, Settings0, Settings1),
    (   uses_surrogates(Settings1)
    ->  surrogate_trees(Schema, All0, Surrogates),
        put_dict(surrogates, Settings1, Surrogates, Settings2)
    ;   Settings2 = Settings1
    ),
    (   get_dict(algorithm, Settings2, auto)
    ->  auto_settings(Training, Settings2, Settings)
    ;   Settings = Settings2
    ),
    prepared(All0, Settings, All),
    pruning_split(Settings, Schema, All, Cases, HeldOut).

uses_surrogates(Settings) :-
    _{ unknown_scoring: Scoring, unknown_partitioning: Partitioning,
       unknown_classifying: Classifying } :< Settings,
    memberchk(surrogate, [Scoring, Partitioning, Classifying]).

pruning_split(Settings, Schema, All, Cases, HeldOut) :-
    _{prune: Prune, pruning_set: Set, holdout: Fraction, seed: Seed} :< Settings,
    (   Prune \== reduced
    ->  Cases = All,
        HeldOut = none
    ;   Set == none
    ->  held_out(All, Seed, Fraction, Cases, HeldOut)
    ;   Cases = All,
        pruning_cases(Set, Schema, HeldOut)
    ).

%!  finish_job(+Job, +Grown, -Tree) is det.
%
%   Tree is Grown, pruned and written as a tree term.

finish_job(Job, Grown, Tree) :-
    job_tree(Job, Grown, Internal),
    arg(2, Job, Settings),
    public_model(Settings, Internal, Tree).

%!  job_tree(+Job, +Grown, -Tree) is det.
%
%   As finish_job/3, but background knowledge still stands as extra columns.

job_tree(job(Schema, Settings, Cases, HeldOut), Grown, Tree) :-
    pruned(Grown, Cases, HeldOut, Settings, Pruned),
    finished_tree(Pruned, Cases, Schema, Settings, Tree).

%!  in_public(+Settings, +Internal, -Public) is det.
%
%   Public has background tests in place of the extra columns of Internal.

in_public(Settings, Internal, Public) :-
    (   get_dict(derived, Settings, [First|Others])
    ->  public_form([First|Others], Internal, Public)
    ;   Public = Internal
    ).

%!  public_model(+Settings, +Internal, -Public) is det.

public_model(Settings, Internal, Public) :-
    in_public(Settings, Internal, Body),
    (   get_dict(version, Settings, Version)
    ->  with_background(Version, Body, Public)
    ;   Public = Body
    ).
