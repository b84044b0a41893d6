:- module(pyid3_save,
          [ save_model/2                % +File, +Model
          ]).
:- use_module(library(apply), [exclude/3, maplist/2]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(schema, [model_tree/3]).

/** <module> Writing a model file */

%!  save_model(+File, +Model) is det.
%
%   File is replaced whole or not at all. Python and load_model/2 can read it.

save_model(File, Model) :-
    model_tree(Model, schema(Attributes, attribute(Name, Type)), Body),
    arg(2, Model, Given),
    exclude(not_saved, Given, Options),
    (   Body = rules(_, _)
    ->  Last = Body
    ;   Last = tree(Body)
    ),
    append([[pyid3_model(1)], Attributes, [target(Name, Type), options(Options), Last]], Clauses),
    (   access_file(File, write)
    ->  true
    ;   refuse(at(File, cannot_write))
    ),
    current_prolog_flag(pid, Process),
    format(atom(Draft), '~w.~d.tmp', [File, Process]),
    catch(( setup_call_cleanup(open(Draft, write, Out, [encoding(utf8)]),
                               maplist(write_clause(Out), Clauses),
                               close(Out)),
            rename_file(Draft, File)
          ),
          Error,
          ( catch(delete_file(Draft), _, true), throw(Error) )).

not_saved(background(_)).
not_saved(pruning_set(_)).

write_clause(Out, Clause) :-
    write_data(Clause, Out),
    format(Out, '.~n', []).

% Prolog's own writer leaves atoms such as `+` bare, which the grammar does not allow.
write_data(Term, Out) :-
    (   is_list(Term)
    ->  write_all(Term, '[', ']', Out)
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        write_data(Name, Out),
        write_all(Arguments, '(', ')', Out)
    ;   number(Term)
    ->  write(Out, Term)
    ;   atom_codes(Term, Codes),
        (   Codes = [First|_],
            between(0'a, 0'z, First),
            forall(member(Code, Codes), ( Code < 128, code_type(Code, csym) ))
        ->  write(Out, Term)
        ;   put_char(Out, ''''),
            maplist(write_code(Out), Codes),
            put_char(Out, '''')
        )
    ).

write_all(Terms, Open, Close, Out) :-
    write(Out, Open),
    (   Terms = [First|Others]
    ->  write_data(First, Out),
        forall(member(Other, Others), ( write(Out, ', '), write_data(Other, Out) ))
    ;   true
    ),
    write(Out, Close).

write_code(Out, Code) :-
    (   ( Code < 0x20 ; memberchk(Code, `'\\`) )
    ->  format(Out, '\\x~16r\\', [Code])
    ;   put_code(Out, Code)
    ).
