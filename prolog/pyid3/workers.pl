:- module(pyid3_workers,
          [ parallel_maplist/4,         % +Jobs, :Work, +Items, -Results
            report_progress/2,          % +Stage, +Done
            listen_to_progress/1        % :Listener
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(limits, [enlarge_stacks/0, stack_limit/1]).

/** <module> Sharing work among threads, and telling a driver how it is going

Threads share no terms, so each needs its own copy of the table. concurrent_maplist/3 would
make a copy for every item. Here a thread gets one when it starts, and then takes items until
none is left. The calling thread works too, on the original.
*/

:- meta_predicate
    parallel_maplist(+, 2, +, -),
    listen_to_progress(2).

%!  parallel_maplist(+Jobs:integer, :Work, +Items:list, -Results:list) is semidet.
%
%   As maplist/3, by Jobs threads. There is at most one for each core, which is also what a Jobs
%   of -1 asks for. Items are begun in order, so the longest had best come first.

parallel_maplist(Jobs, Work, Items, Results) :-
    current_prolog_flag(cpu_count, Cores),
    ( Jobs < 0 -> Others is Cores - 1 ; Others is min(Jobs, Cores) - 1 ),
    (   Others > 0
    ->  setup_call_cleanup(task_queue(Items, Queue),
                           with_threads(Others, Work, Queue, Items, Results),
                           message_queue_destroy(Queue))
    ;   once(maplist(Work, Items, Results))
    ).

task_queue(Items, Queue) :-
    message_queue_create(Queue),
    forall(nth1(N, Items, Item), thread_send_message(Queue, task(N, Item))).

with_threads(0, Work, Queue, Items, Results) :-
    !,
    take_tasks(Work, Queue),
    maplist(next_result(Queue), Items, Numbered),
    keysort(Numbered, InOrder),
    pairs_values(InOrder, Results).
with_threads(Count, Work, Queue, Items, Results) :-
    stack_limit(Limit),
    Left is Count - 1,
    setup_call_catcher_cleanup(thread_create(serve(Work, Queue), Thread, [stack_limit(Limit)]),
                               with_threads(Left, Work, Queue, Items, Results),
                               Ending,
                               dismiss(Ending, Thread)).

% After an error or Ctrl-C a thread may still be busy.
dismiss(Ending, Thread) :-
    (   Ending == exit
    ->  true
    ;   catch(thread_signal(Thread, throw(dismissed)), error(existence_error(_, _), _), true)
    ),
    thread_join(Thread, _).

serve(Work, Queue) :-
    enlarge_stacks,
    (   catch(take_tasks(Work, Queue), Ball, thread_send_message(Queue, thrown(Ball)))
    ->  true
    ;   thread_send_message(Queue, failed)
    ).

take_tasks(Work, Queue) :-
    (   thread_get_message(Queue, task(N, Item), [timeout(0)])
    ->  \+ \+ ( call(Work, Item, Result), thread_send_message(Queue, N-Result) ),
        take_tasks(Work, Queue)
    ;   true
    ).

% The caller fails or throws as if it had done the work itself.
next_result(Queue, _, N-Result) :-
    thread_get_message(Queue, Outcome),
    ( Outcome = thrown(Ball) -> throw(Ball) ; Outcome = N-Result ).

%!  report_progress(+Stage:atom, +Done:number) is det.
%
%   The share Done of Stage is over. Nothing happens unless someone listens.

report_progress(Stage, Done) :-
    (   nb_current(pyid3_workers, Listener)
    ->  Share is Done,
        call(Listener, Stage, Share)
    ;   true
    ).

%!  listen_to_progress(:Listener) is det.
%
%   In this thread or engine, each report calls call(Listener, Stage, Done).

listen_to_progress(Listener) :-
    nb_setval(pyid3_workers, Listener).
