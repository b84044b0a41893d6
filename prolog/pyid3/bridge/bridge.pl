:- module(pyid3_bridge,
          [ embed/0,
            answer/3,                   % +Job, +Strings, -Reply
            cancel/3,                   % +Job, +Strings, -Reply
            in_engine/3,                % +Engine, +Request, -Reply
            term_written/2,             % +Term, -Text
            serve/2,                    % +Module, +Goal
            user_goal/3,                % +Bindings, +Goal, -Residuals
            source_goal/4               % +Source, +Inputs, -Outputs, -Residuals
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../data/syntax', [syntax_options/1]).
:- use_module('../limits', [enlarge_stacks/0]).
:- use_module('../messages', [mistake_reason/2]).
:- use_module(extensions, [load_inherited_extensions/0, with_library/0]).
:- set_prolog_flag(optimise, true).

/** <module> The Prolog half of `pyid3/bridge/__init__.py`

Python calls only embed/0, answer/3 and cancel/3. The other modules here are
what it reaches through serve/2.
*/

:- dynamic running/2.                   % Job, ThreadOrEngine

%!  embed is det.
%
%   Make this Prolog a good guest in a Python process. Even if the pack is installed,
%   library(pyid3) is then this copy, as two cannot be loaded side by side.

embed :-
    module_property(pyid3_bridge, file(Here)),
    absolute_file_name('../..', Folder, [relative_to(Here), file_type(directory)]),
    asserta(user:file_search_path(library, Folder)),
    at_halt(cancel_halt(embedded)),
    set_prolog_gc_thread(false).        % it would not survive a fork()

%!  answer(+Job:integer, +Strings:list(string), -Reply:string) is det.
%
%   The first string spells job(Goal, Outputs, OtherStrings). Reply has a
%   list of Outputs, one for each solution, or else describes the exception.

answer(Job, Strings, Reply) :-
    thread_self(Thread),
    catch(setup_call_cleanup(asserta(running(Job, Thread)),
                             once(run(Strings, Reply)),
                             retractall(running(_, _))),
          Error,
          report(Error, Reply)),
    flush_output(user_output),
    flush_output(user_error).

run([Request|Strings], Reply) :-
    enlarge_stacks,
    load_inherited_extensions,
    syntax_options(Options),
    term_string(Job, Request, Options),
    Job = job(Goal, Outputs, Strings),
    findall(Outputs, Goal, Solutions),
    reply_json(Solutions, Reply).

report(Error, Reply) :-
    (   Error = error(_, _),
        catch(message_to_string(Error, Text), _, fail)
    ->  true
    ;   format(string(Text), 'Prolog threw ~W', [Error, [quoted(true), max_depth(12)]])
    ),
    (   mistake_reason(Error, _)
    ->  reply_json(mistake(Text), Reply)
    ;   catch(reply_json(exception(Text, Error), Reply), _, fail)
    ->  true
    ;   reply_json(exception(Text, unprintable), Reply)
    ).

%!  cancel(+Job:integer, +Strings, -Reply:string) is det.
%
%   Interrupt Job from another thread. The signal checks again when it arrives,
%   so it cannot strike the job after.

cancel(Job, _, "") :-
    forall(running(Job, Runner), catch(thread_signal(Runner, stop(Job)), _, true)).

stop(Job) :-
    forall(running(Job, _), throw(cancelled)).

%!  in_engine(+Engine, +Request, -Reply) is semidet.
%
%   As engine_post/3, within reach of cancel/3.

in_engine(Engine, Request, Reply) :-
    once(running(Job, _)),
    asserta(running(Job, Engine)),
    engine_post(Engine, Request, Reply).

%!  term_written(+Term, -Text:string) is det.
%
%   Text is Term as Python may later splice it into a request.

term_written(Term, Text) :-
    syntax_options([Module|_]),
    format(string(Text), '~W', [Term, [quoted(true), character_escapes_unicode(false), Module]]).

%!  serve(+Name:atom, +Goal) is nondet.
%
%   Call Goal in the module of this folder called Name, loading it if need be.

serve(Name, Goal) :-
    atom_concat(pyid3_bridge_, Name, Module),
    (   module_property(Module, file(_))
    ->  true
    ;   module_property(pyid3_bridge, file(Here)),
        absolute_file_name(Name, File, [relative_to(Here), file_type(prolog), access(read)]),
        sig_atomic(load_files(File, [imports([])]))
    ),
    b_setval(pyid3_serving, true),
    call(Module:Goal).

:- multifile user:message_hook/3.

% Python has read the example, and has its own note for this.
user:message_hook(error(pyid3(unseen_value(_, _, _)), _), warning, _) :-
    nb_current(pyid3_serving, true).

%!  user_goal(+Bindings:list, +Goal, -Residuals:list) is nondet.
%
%   Call Goal in `user`, with library(pyid3) loaded, after each Var = Value.
%   Residuals are the constraints that it leaves on its variables.

user_goal(Bindings, Goal, Residuals) :-
    with_library,
    maplist(call, Bindings),
    term_variables(Goal, Variables),
    call(user:Goal),
    (   term_attvars(Variables, Constrained),
        Constrained = [_|_]
    ->  copy_term(Variables, Copies, Qualified),
        maplist(del_attrs, Constrained),
        Variables = Copies,
        maplist(strip_module, Qualified, _, Residuals)
    ;   Residuals = []
    ).

%!  source_goal(+Source:string, +Inputs:list, -Outputs:list, -Residuals:list) is nondet.
%
%   Call the goal spelt by Source. Inputs and Outputs have Name = Value. If it has
%   operators of library(clpfd), that is loaded first, or it could not even be read.

source_goal(Source, Inputs, Outputs, Residuals) :-
    forall(( member(Operator, ["#=", "#<", "#>", "#\\"]), sub_string(Source, _, _, _, Operator) ),
           use_module(user:library(clpfd))),
    term_string(Goal, Source, [variable_names(Names), module(user)]),
    maplist(bind(Names), Inputs),
    exclude(unwanted(Inputs), Names, Outputs),
    user_goal([], Goal, Residuals).

bind(Names, Name = Value) :-
    (   memberchk(Name = Variable, Names)
    ->  Variable = Value
    ;   throw(error(existence_error(variable, Name), _))
    ).

unwanted(Inputs, Name = _) :-
    (   memberchk(Name = _, Inputs)
    ->  true
    ;   sub_atom(Name, 0, _, _, '_')
    ).

/* A term as one flat JSON array

Arguments come first, then ["name", Arity] for a compound or [null, Length] for
a list. An atom is a JSON string, and what JSON lacks is a tagged object. A dict
is the list of its pairs, and then a tag.
library(http/json) would take longer to load than a small table takes to learn.
*/

reply_json(Term, JSON) :-
    must_be(acyclic, Term),
    copy_term_nat(Term, Copy),
    phrase(tokens(Copy), [_Comma|Pieces], [']']),
    atomics_to_string(['['|Pieces], JSON).

tokens(Term) -->
    (   { atom(Term) }
    ->  [','], quoted(Term)
    ;   { plain_number(Term) }
    ->  [',', Term]
    ;   { is_list(Term) }
    ->  list(Term)
    ;   { is_dict(Term) }
    ->  { dict_pairs(Term, _, Pairs) },
        list(Pairs),
        [',', '{"dict":null}']
    ;   { compound(Term) }
    ->  { compound_name_arguments(Term, Name, Arguments),
          length(Arguments, Arity)
        },
        foldl(tokens, Arguments),
        [',', '['], quoted(Name), [',', Arity, ']']
    ;   [',', '{'], tagged(Term), ['}']
    ).

list(List) -->
    (   { List = [_|_],
          maplist(plain_number, List)
        }
    ->  { format(string(Text), '~w', [List]) },
        [',', '{"numbers":', Text, '}']
    ;   { length(List, Length) },
        foldl(tokens, List),
        [',', '[null,', Length, ']']
    ).

plain_number(Term) :-
    (   integer(Term)
    ->  true
    ;   float(Term),
        abs(Term) < inf
    ).

tagged(Term) -->
    (   { string(Term) }
    ->  ['"string":'], quoted(Term)
    ;   { float(Term) }
    ->  { format(string(Name), '~g', [Term]) },
        ['"float":'], quoted(Name)
    ;   { rational(Term, Numerator, Denominator) }
    ->  ['"fraction":[', Numerator, ',', Denominator, ']']
    ;   { format(string(Text), '~w', [Term]) },
        (   { var(Term) }
        ->  ['"variable":']
        ;   ['"string":']               % a stream or some other handle
        ),
        quoted(Text)
    ).

% Python's reader lets the other control characters stand.
quoted(Text) -->
    { escaped(Text, "\\", "\\\\", Text1),
      escaped(Text1, "\"", "\\\"", Text2),
      escaped(Text2, "\0\", "\\u0000", Text3)
    },
    ['"', Text3, '"'].

escaped(Text, Raw, Escape, Escaped) :-
    (   sub_string(Text, _, _, _, Raw)
    ->  atomic_list_concat(Pieces, Raw, Text),
        atomic_list_concat(Pieces, Escape, Escaped)
    ;   Escaped = Text
    ).
