:- module(pyid3_decisions,
          [ decided/3,                  % +Test, +Verdict, +Figures
            decisions_of/3              % :Goal, +Tests, -Decisions
          ]).
:- use_module(library(lists), [member/2, reverse/2]).

/** <module> Watching the pruning, for traces and lessons */

:- meta_predicate decisions_of(0, +, -).

%!  decisions_of(:Goal, +Tests:list(pair), -Decisions:list) is semidet.
%
%   Decisions has decision(Key, Verdict, Figures) for each node that Goal judges,
%   in order. Tests has Key-Test for each inner node. Pruning moves nodes but
%   never copies a test, so a node is known by that very term.

decisions_of(Goal, Tests, Decisions) :-
    Log = log(Tests, []),
    b_setval(pyid3_decisions, Log),
    once(Goal),
    b_setval(pyid3_decisions, off),
    Log = log(_, Reversed),
    reverse(Reversed, Decisions).

%!  decided(+Test, +Verdict, +Figures) is det.
%
%   On these Figures, the node of Test is to `stay`, become a `leaf`, or `raise`
%   a branch. Nothing happens unless decisions_of/3 is watching.

decided(Test, Verdict, Figures) :-
    (   nb_current(pyid3_decisions, Log),
        Log = log(Tests, Earlier),
        member(Key-Each, Tests),
        same_term(Each, Test)
    ->  nb_setarg(2, Log, [decision(Key, Verdict, Figures)|Earlier])
    ;   true
    ).
