:- module(pyid3_extensions,
          [ load_extension/1,           % +File
            load_inherited_extensions/0,
            with_library/0
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../messages', [require/2]).

/** <module> Loading library(pyid3), and the user's additions to it, from Python */

:- dynamic library_loaded/0, extension/1.

%!  with_library is det.
%
%   Module `user` has library(pyid3).

with_library :-
    (   library_loaded
    ->  true
    ;   sig_atomic(user:use_module(library(pyid3))),
        assertz(library_loaded)
    ).

%!  load_extension(+File) is det.
%!  load_inherited_extensions is det.
%
%   A process inherits the files in the environment variable PYID3_LOAD.

load_extension(File) :-
    with_library,
    statistics(errors, Before),
    require(exists_file(File), at(File, unreadable_code)),
    load_files(user:File, [if(true), encoding(utf8)]),
    require(statistics(errors, Before), at(File, code_errors)),
    assertz(extension(File)).

load_inherited_extensions :-
    forall(( getenv('PYID3_LOAD', Paths), path_in(Paths, File), \+ extension(File) ),
           load_extension(File)).

path_in(Paths, File) :-
    ( current_prolog_flag(windows, true) -> Separator = (;) ; Separator = (:) ),
    atomic_list_concat(Files, Separator, Paths),
    member(File, Files),
    File \== ''.
