:- module(pyid3_workers,
          [ with_workers/4,             % +Jobs, +Shared, -Workers, :Goal
            shared_out/4,               % +Workers, :Work, +Items, -Results
            report_progress/2,          % +Stage, +Done
            listen_to_progress/1        % :Listener
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(limits, [enlarge_stacks/0, stack_limit/1]).

/** <module> Sharing work among threads

Threads share no terms, so each needs its own copy of the table. concurrent_maplist/3 would
make a copy for every item. Here a thread gets one when it starts, and keeps it for all the
work that it is given. The calling thread works too, on the original.
*/

:- meta_predicate
    with_workers(+, +, -, 0),
    shared_out(+, 3, +, -).

%!  with_workers(+Jobs:integer, +Shared, -Workers, :Goal) is semidet.
%
%   Call Goal once, while Workers are Jobs threads that each hold Shared. There is at most
%   one for each core, which is also what a Jobs of -1 asks for.

with_workers(Jobs, Shared, Workers, Goal) :-
    current_prolog_flag(cpu_count, Cores),
    ( Jobs < 0 -> Others is Cores - 1 ; Others is min(Jobs, Cores) - 1 ),
    (   Others > 0
    ->  Workers = team(Shared, _Tasks, _Outcomes),
        setup_call_cleanup(open_queues(Workers), with_threads(Others, Workers, Goal),
                           close_queues(Workers))
    ;   Workers = alone(Shared),
        once(Goal)
    ).

open_queues(team(_, Tasks, Outcomes)) :-
    maplist(message_queue_create, [Tasks, Outcomes]).

close_queues(team(_, Tasks, Outcomes)) :-
    forall(( member(Queue, [Tasks, Outcomes]), is_open(Queue) ), message_queue_destroy(Queue)).

is_open(Queue) :-
    catch(message_queue_property(Queue, size(_)), error(existence_error(_, _), _), fail).

with_threads(0, _, Goal) :-
    !,
    once(Goal).
with_threads(Count, Team, Goal) :-
    stack_limit(Limit),
    Left is Count - 1,
    setup_call_catcher_cleanup(thread_create(serve(Team), Thread, [stack_limit(Limit)]),
                               with_threads(Left, Team, Goal),
                               Ending,
                               dismiss(Ending, Team, Thread)).

% A thread ends when it finds its queues gone. After an error or Ctrl-C it may still be busy.
dismiss(Ending, Team, Thread) :-
    close_queues(Team),
    ( Ending == exit -> true ; interrupt(Thread) ),
    thread_join(Thread, _).

interrupt(Thread) :-
    catch(thread_signal(Thread, throw(dismissed)), error(existence_error(_, _), _), true).

serve(team(Shared, Tasks, Outcomes)) :-
    enlarge_stacks,
    repeat,
    thread_get_message(Tasks, task(N, Work, Item)),
    catch(outcome(Work, Shared, Item, Outcome), Ball, Outcome = thrown(Ball)),
    thread_send_message(Outcomes, N-Outcome),
    fail.

outcome(Work, Shared, Item, Outcome) :-
    (   call(Work, Shared, Item, Result)
    ->  Outcome = result(Result)
    ;   Outcome = failed
    ).

%!  shared_out(+Workers, :Work, +Items:list, -Results:list) is semidet.
%
%   As maplist(call(Work, Shared), Items, Results), where Shared is what Workers hold.
%   Items are begun in order, so the longest had best come first. Once this has failed or
%   thrown an error, Workers must not be used again.

shared_out(alone(Shared), Work, Items, Results) :-
    once(maplist(call(Work, Shared), Items, Results)).
shared_out(team(Shared, Tasks, Outcomes), Work, Items, Results) :-
    forall(nth1(N, Items, Item), thread_send_message(Tasks, task(N, Work, Item))),
    lend_a_hand(Shared, Tasks, Outcomes),
    findall(Outcome, ( nth1(N, Items, _), thread_get_message(Outcomes, N-Outcome) ), InOrder),
    maplist(result, InOrder, Results).

lend_a_hand(Shared, Tasks, Outcomes) :-
    (   thread_get_message(Tasks, task(N, Work, Item), [timeout(0)])
    ->  outcome(Work, Shared, Item, Outcome),
        thread_send_message(Outcomes, N-Outcome),
        lend_a_hand(Shared, Tasks, Outcomes)
    ;   true
    ).

% The caller meets the outcome as if it had done the work itself.
result(result(Result), Result).
result(thrown(Ball), _) :-
    throw(Ball).
result(failed, _) :-
    fail.

/* Telling a driver how a long task is going */

:- meta_predicate listen_to_progress(2).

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
