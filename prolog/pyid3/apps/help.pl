:- module(pyid3_help,
          [ pyid3_help/0,
            pyid3_help/1,               % +Topic
            list_predicates/2,          % +Title, +Module
            any_help/2                  % +Modules, +Topic
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(error), [must_be/2]).
:- autoload(library(help), [help/1]).
:- use_module(library(lists), [list_to_set/2, member/2, nth0/3]).
:- autoload(library(readutil), [read_file_to_string/3]).
:- use_module('../messages', [refuse/2]).
:- use_module('../options', [learning_option/4]).

/** <module> Help at the prompt

The text is that of the PlDoc comments in the source, so it is written only once.
*/

%!  pyid3_help is det.
%!  pyid3_help(+Topic) is det.
%
%   List the predicates of library(pyid3), or explain one. Topic is its name, or
%   Name/Arity. It may also be a learning option, and the topic `options` lists them all.

pyid3_help :-
    list_predicates('library(pyid3) has', pyid3),
    format('pyid3_help(induce) explains one, and pyid3_help(options) lists the options.~n').

pyid3_help(Topic) :-
    (   explained([pyid3], Topic)
    ->  true
    ;   exported_names(pyid3, Names),
        refuse(existence_error(procedure, Topic), no_topic(Topic, Names))
    ).

%!  list_predicates(+Title:atom, +Module:atom) is det.

list_predicates(Title, Module) :-
    exported_names(Module, Names),
    format('~w:~n', [Title]),
    forall(nth0(Count, Names, Name), print_name(Name, Count)),
    format('~N~n').

print_name(Name, Count) :-
    Column is 4 + 22 * (Count mod 4),
    forall(Column =:= 4, format('~N')),
    format('~t~*|~w', [Column, Name]).

exported_names(Module, Names) :-
    module_property(Module, exports(Exports)),
    findall(Name, member(Name/_, Exports), Found),
    sort(Found, Names).

%!  any_help(+Modules:list, +Topic) is det.
%
%   Explain Topic as one of the Modules does, or else as SWI-Prolog does.

any_help(Modules, Topic) :-
    (   explained(Modules, Topic)
    ->  true
    ;   exists_source(library(help))
    ->  help(Topic)
    ;   pyid3_help(Topic)
    ).

explained(Modules, Topic) :-
    must_be(nonvar, Topic),
    (   Topic == options
    ->  print_options
    ;   learning_option(Topic, _, _, _)
    ->  print_option(Topic)
    ;   ( Topic = Name/_ -> true ; Name = Topic ),
        findall(Lines, ( member(Module, Modules), comment(Module, Name, Lines) ), Found),
        list_to_set(Found, [First|Others]),
        maplist(print_comment, [First|Others]),
        forall(memberchk(Name, [induce, induce_rules, learn]), print_options)
    ).

comment(Module, Name, Lines) :-
    module_property(Module, exports(Exports)),
    member(Name/Arity, Exports),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, file(File)),
    read_file_to_string(File, Source, [encoding(utf8)]),
    atomic_list_concat(Paragraphs, '\n\n', Source),
    member(Paragraph, Paragraphs),
    split_string(Paragraph, "\n", "", Lines),
    once(( member(Line, Lines), split_string(Line, "( ", "", ["%!", "", Spelt|_]),
           atom_string(Name, Spelt)
         )).

print_comment(Lines) :-
    forall(( member(Line, Lines),
             once(( member(Mark, ["%!  ", "%"]), string_concat(Mark, Text, Line) ))
           ),
           writeln(Text)),
    nl.

print_options :-
    forall(learning_option(Name, _, _, _), print_option(Name)).

print_option(Name) :-
    once(learning_option(Name, Type, Default, Help)),
    format('~w~n    ~w~n', [Name, Help]),
    forall(Type = oneof(Values), format('    It is one of ~w.~n', [Values])),
    forall(Default \== unset, format('    The default is ~w.~n', [Default])).
