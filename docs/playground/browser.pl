:- module(browser, [serve/0]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(readutil), []).
:- use_module(library(wasm), [await/2]).
:- use_module(library(pyid3/apps/playground), [reply/2]).
:- use_module(library(pyid3/limits), [stack_limit/1]).

/** <module> SWI-Prolog's toplevel and its input, in a worker

Prolog waits for `worker.js` in await/2: for a request, for a line, or to ask whether more answers
are wanted. It also does so at each heartbeat, which is when Stop takes effect.
*/

:- user:use_module([library(pyid3), library(pyid3/apps/shell)]).
:- stack_limit(Bytes), set_prolog_flag(stack_limit, Bytes).
:- set_prolog_flag(toplevel_print_anon, false).
:- set_prolog_flag(color_term, false).
:- set_prolog_flag(message_context, []).
:- set_prolog_flag(heartbeat, 10_000).
:- op(0, yf, user:[]).                  % of library(wasm), by which [] would print as ([])
:- working_directory(_, '/tmp').        % of the worker's own file system, which is in memory
:- leash(-all).                         % so that trace/0 prints, and does not wait for keys
:- wrap_predicate(read_util:read_line_to_string(Stream, Line), browser, Usual,
                  browser:line(Stream, Line, Usual)).
:- wrap_predicate(system:halt(_), browser, _, format('To leave, close this tab.~n')).

%!  serve is det.
%
%   Wait for one request, and reply to it.

serve :-
    await(request, Request),
    catch(served(Request, Reply), error(Formal, Context), failed(error(Formal, Context), Reply)),
    flush_output(user_output),
    await(Reply, _).

served(Request, Reply) :-
    (   get_dict(query, Request, Text)
    ->  Reply = _{},
        open_string(Text, In),
        catch(toplevel(In), Ball, told(Ball))
    ;   reply(Request, Reply),
        import_library                  % again, where a program that took its names has gone
    ).

import_library :-
    forall(( member(Module, [pyid3, pyid3_shell]),
             module_property(Module, exports(Exports)),
             member(Export, Exports),
             \+ current_predicate(user:Export)
           ),
           user:import(Module:Export)).

% The last query may lack its full stop.
toplevel(In) :-
    peek_string(In, 1_000_000, Text),
    catch(read_term(In, Typed, [variable_names(Names)]),
          error(syntax_error(_), _),
          term_string(Typed, Text, [variable_names(Names)])),
    (   Typed == end_of_file
    ->  true
    ;   must_be(callable, Typed),
        '$toplevel':call_expand_query(Typed, Goal, Names, Bindings),
        execute(Goal, Bindings),
        toplevel(In)
    ).

% The tracer is on only within a query, or it would show this file at work.
execute(Goal, Bindings) :-
    ( memberchk(Goal, [trace, notrace, nodebug]) -> nb_setval(browser_mode, Goal) ; true ),
    ( nb_current(browser_mode, trace) -> Query = (trace, Goal) ; Query = Goal ),
    '$execute_query'(Query, Bindings, _),
    nodebug,
    '$toplevel':save_debug.

told(Ball) :-
    ( Ball = unwind(_) -> true ; print_message(error, unhandled_exception(Ball)) ).

failed(Error, _{error: Text}) :-
    message_to_string(Error, Text).

line(Stream, Line, Usual) :-
    (   memberchk(Stream, [current_input, user_input])
    ->  await(line, Line)
    ;   call(Usual)
    ).

% What pyid3 has to say needs no place in the source, and its notes are not too slight to show.
user:message_hook(error(pyid3(Reason), _), Kind, _) :-
    Kind \== error,
    message_to_string(error(pyid3(Reason), _), Text),
    format(user_error, 'Note: ~w~n', [Text]).
