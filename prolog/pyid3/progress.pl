:- module(pyid3_progress,
          [ report_progress/2,          % +Stage, +Done
            listen_to_progress/1        % :Listener
          ]).

/** <module> Telling a driver how a long task is going */

:- meta_predicate listen_to_progress(2).

%!  report_progress(+Stage:atom, +Done:number) is det.
%
%   The share Done of Stage is over. Nothing happens unless someone listens.

report_progress(Stage, Done) :-
    (   nb_current(pyid3_progress, Listener)
    ->  Share is Done,
        call(Listener, Stage, Share)
    ;   true
    ).

%!  listen_to_progress(:Listener) is det.
%
%   In this thread or engine, each report calls call(Listener, Stage, Done).

listen_to_progress(Listener) :-
    nb_setval(pyid3_progress, Listener).
