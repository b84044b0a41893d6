:- module(pyid3_workers,
          [ with_workers/4,             % +Jobs, +Shared, -Workers, :Goal
            shared_out/4                % +Workers, :Work, +Items, -Results
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [nth1/3]).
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
    ->  length(Threads, Others),
        setup_call_catcher_cleanup(hired(Shared, Workers, Threads), once(Goal), Ending,
                                   dismissed(Ending, Workers, Threads))
    ;   Workers = alone(Shared),
        once(Goal)
    ).

hired(Shared, Team, Threads) :-
    Team = team(Shared, Tasks, Outcomes),
    maplist(message_queue_create, [Tasks, Outcomes]),
    maplist(started(Team), Threads).

started(Team, Thread) :-
    stack_limit(Limit),
    thread_create(serve(Team), Thread, [stack_limit(Limit)]).

% A thread ends when it finds its queues gone. After an error or Ctrl-C it may still be busy.
dismissed(Ending, team(_, Tasks, Outcomes), Threads) :-
    maplist(message_queue_destroy, [Tasks, Outcomes]),
    ( Ending == exit -> true ; maplist(interrupt, Threads) ),
    maplist(thread_join, Threads, _).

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

result(result(Result), Result).
result(thrown(Ball), _) :-
    throw(Ball).
