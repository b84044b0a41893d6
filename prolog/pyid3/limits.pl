:- module(pyid3_limits,
          [ limit/2,                    % ?What, ?Most
            within_limit/2,             % +What, +Count
            with_large_stacks/1,        % :Goal
            enlarge_stacks/0,
            stack_limit/1               % -Bytes
          ]).
:- use_module(messages, [require/2]).

/** <module> How large a table or a tree may be */

:- meta_predicate with_large_stacks(0).

%!  limit(?What, ?Most:integer) is nondet.

limit(cells, 50_000_000).
limit(columns, 5_000).
limit(classes, 1_000).
limit(related_rows, 5_000_000).
limit(depth, 5_000).
limit(pairs, 100_000).
limit(weight, 1_000_000_000_000_000).

%!  within_limit(+What, +Count:integer) is det.
%
%   @error pyid3(past_limit(What, Count, Most)) if Count is too many.

within_limit(What, Count) :-
    limit(What, Most),
    require(Count =< Most, past_limit(What, Count, Most)).

%!  stack_limit(-Bytes:integer) is det.
%
%   Enough for any table within the limits, or what a browser can spare. Stacks grow as they fill.

stack_limit(Bytes) :-
    ( current_prolog_flag(address_bits, 32) -> Bytes is 512 << 20 ; Bytes is 32 << 30 ).

%!  with_large_stacks(:Goal) is semidet.
%
%   Run Goal once, with large stacks, and then put the user's limit back. If the
%   result does not fit under that, the limit is left at twice what is in use.

with_large_stacks(Goal) :-
    current_prolog_flag(stack_limit, Usual),
    setup_call_cleanup(enlarge_stacks, once(Goal), restore_limit(Usual)).

restore_limit(Usual) :-
    (   (   lowered(Usual)
        ;   garbage_collect,
            lowered(Usual)
        )
    ->  true
    ;   statistics(globalused, Global),
        statistics(localused, Local),
        statistics(trailused, Trail),
        Enough is 2 * (Global + Local + Trail),
        ignore(lowered(Enough))
    ).

lowered(Limit) :-
    catch(set_prolog_flag(stack_limit, Limit), error(_, _), fail).

%!  enlarge_stacks is det.
%
%   Raise this thread's limit to stack_limit/1 for good. It is for threads of our own.

enlarge_stacks :-
    current_prolog_flag(stack_limit, Now),
    stack_limit(Wanted),
    Limit is max(Now, Wanted),
    set_prolog_flag(stack_limit, Limit),
    allow_large_integers.

% SWI-Prolog 9.2.9 starts each thread and engine with a limit of 0 on their size.
allow_large_integers :-
    forall(current_prolog_flag(max_integer_size, 0), set_prolog_flag(max_integer_size, infinite)).
