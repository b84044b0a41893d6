:- module(pyid3_induce,
          [ induce/2,                   % +Data, -Tree
            induce/3,                   % +Data, -Tree, +Options
            best_criterion/3,           % +Data, -Criterion, +Options
            learn/4,                    % +Data, +Options, :Finish, -Model
            job_root/3                  % +Job, ?Grown, -Open
          ]).
:- use_module('../data/schema', [has_related_rows/1]).
:- use_module('../learn/derived', [public_form/3]).
:- use_module('../learn/finish', [finish_job/3, job_remark/3]).
:- use_module('../learn/job', [data_job/3]).
:- use_module('../learn/leaks', [giveaway/3]).
:- autoload('../learn/scorecard/terms', [finished_card/3, first_card/2, grown_card/2]).
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [inform/1, warn/1]).
:- use_module('../options', [options_dict/2]).
:- use_module(grow, [buildtree/4, expand/5, root_node/3, still_open/4]).

/** <module> Learning a tree from a table

Make a job of the table and the options, grow the tree, and finish it. Python's driver
takes the same steps. They are in `learn/job.pl`, `grow.pl` and `learn/finish.pl`.
*/

:- meta_predicate learn(+, +, 3, -).

%!  induce(+Data, -Tree) is det.
%!  induce(+Data, -Tree, +Options:list) is det.
%
%   Tree is learned from the examples in Data. The same examples give the same
%   tree in any order. Options such as algorithm(dix) and max_depth(3) are those
%   of learning_option/4. With ignore(Names), those columns are never tested, though
%   background knowledge may still read them. With algorithm(scorecard), Tree is a scorecard.

induce(Data, Tree) :-
    induce(Data, Tree, []).

induce(Data, Tree, Options) :-
    (   options_dict(Options, Given),
        get_dict(algorithm, Given, scorecard)
    ->  with_large_stacks(( data_job(Data, Options, Job),
                            first_card(Job, First),
                            grown_card(First, Card),
                            finished_card([], Card, Tree)
                          )),
        warn_of_leaks(Data, Tree)
    ;   learn(Data, Options, finish_job, Tree)
    ).

%!  learn(+Data, +Options:list, :Finish, -Model) is det.
%
%   Grow a tree in full, and make Model of it by call(Finish, Job, Grown, Model).

learn(Data, Options, Finish, Model) :-
    with_large_stacks(( data_job(Data, Options, Job),
                        Job = job(Settings, Cases, _),
                        buildtree(Cases, 0, Settings, Grown),
                        call(Finish, Job, Grown, Learned),
                        forall(job_remark(Job, Learned, Remark), inform(Remark))
                      )),
    warn_of_leaks(Data, Learned),
    Model = Learned.

warn_of_leaks(data(Schema, _), Model) :-
    forall(( has_related_rows(Schema), giveaway(Schema, Model, Name) ), warn(giveaway(Name))).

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

%!  job_root(+Job, ?Grown, -Open:list) is det.
%
%   Open has the root of the tree to be Grown, unless that is plainly a leaf.

job_root(job(Settings, Cases, _), Grown, Open) :-
    root_node(Cases, Grown, Root),
    still_open(Settings, Root, Open, []).
