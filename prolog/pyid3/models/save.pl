:- module(pyid3_save,
          [ save_model/2,               % +File, +Model
            write_model/1               % +Model
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, partition/4]).
:- use_module(library(lists), [append/2]).
:- use_module('../data/schema', [model_tree/3]).
:- use_module('../data/write', [write_clause/1]).
:- use_module('../messages', [refuse/1]).
:- use_module(kinds, [model_says/2]).
:- use_module(private, [without_private_values/2]).

/** <module> Writing a model out

This is the only writer of model files, so Python and Prolog save a model alike.
*/

%!  save_model(+File, +Model) is det.
%
%   File is replaced whole or not at all. Python and load_model/2 can read it.
%   A file that holds anything but a model, such as a table or a program, is never replaced.

save_model(File, _) :-
    exists_file(File),
    \+ size_file(File, 0),
    \+ holds_model(File),
    refuse(at(File, holds_no_model)).
save_model(File, Model) :-
    with_output_to(string(Text), write_model(Model)),
    current_prolog_flag(pid, Process),
    format(atom(Draft), '~w.~d.tmp', [File, Process]),
    (   access_file(File, write),
        catch(replace(File, Draft, Text), error(_, _), fail)
    ->  true
    ;   catch(delete_file(Draft), error(_, _), true),
        refuse(at(File, cannot_write))
    ).

holds_model(File) :-
    catch(setup_call_cleanup(open(File, read, In, [encoding(octet), bom(true)]),
                             read_term(In, First, []),
                             close(In)),
          error(_, _), fail),
    subsumes_term(pyid3_model(_), First).

replace(File, Draft, Text) :-
    setup_call_cleanup(open(Draft, write, Out, [encoding(utf8)]), write(Out, Text), close(Out)),
    rename_file(Draft, File).

%!  write_model(+Model) is det.
%
%   Write the text of Model's file to the current output.

write_model(Model) :-
    model_tree(Model, _, _),
    without_private_values(Model, model(schema(Attributes, attribute(Name, Type)), Given, Body)),
    exclude(not_saved, Given, Saved),
    partition(has_own_clause, Saved, Own, Options),
    model_says(Body, clause(Last)),
    append([ [pyid3_model(3)], Attributes, [target(Name, Type), options(Options)],
             Own, [Last] ],
           Clauses),
    maplist(write_clause, Clauses).

not_saved(background(_)).
not_saved(jobs(_)).
not_saved(pruning_set(_)).
not_saved(related(_)).

has_own_clause(reading(_)).
has_own_clause(edited(_)).
