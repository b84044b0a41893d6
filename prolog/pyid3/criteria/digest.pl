:- module(pyid3_digest,
          [ program_digest/4,           % +Module, +Sources, -Shared, -Digest
            is_digest/1                 % @Term
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- autoload(library(readutil), [read_file_to_terms/3]).
:- autoload(library(sha), [hash_atom/2, sha_hash/3]).

/** <module> The digest of a background file

It covers the terms of the file and of every file of the user's that it loads, and the facts
that loading them asserts. Comments, layout and the names of variables do not count. Nor
does the compiled code, which varies with the release of Prolog and the libraries in use.
*/

%!  program_digest(+Module, +Sources:list(pair), -Shared:list, -Digest:atom) is det.
%
%   Sources has File-Source for each file that was loaded into Module under the name
%   Source. Shared are the module files that they use.

program_digest(Module, Sources, Shared, Digest) :-
    findall(part(Module, File, Source), member(File-Source, Sources), Own),
    reached(Own, [], Parts),
    findall(File, ( member(part(In, File, _), Parts), In \== Module ), Shared),
    findall(Text, ( content(Parts, Terms), with_output_to(string(Text), spell(Terms)) ), Found),
    sort(Found, Texts),
    atomics_to_string(Texts, Whole),
    sha_hash(Whole, Hash, [algorithm(sha256), encoding(utf8)]),
    hash_atom(Hash, Long),
    sub_atom(Long, 0, 16, _, Digest).

%!  is_digest(@Term) is semidet.
%
%   Older pickles name their background by a shorter hash, which no other process can check.

is_digest(Term) :-
    atom(Term),
    atom_length(Term, 16).

reached([], Parts, Parts).
reached([Part|Queue0], Seen, Parts) :-
    (   memberchk(Part, Seen)
    ->  reached(Queue0, Seen, Parts)
    ;   findall(Next, loads(Part, Next), Queue, Queue0),
        reached(Queue, [Part|Seen], Parts)
    ).

loads(part(Module, _, Source), part(Module, File, File)) :-
    source_file_property(Source, includes(File, _)).
loads(part(Module, _, _), part(In, File, File)) :-
    source_file_property(File, load_context(Module, _, _)),
    exists_file(File),
    (   source_file_property(File, module(In))
    ->  module_property(In, class(user)),
        \+ sub_atom(In, 0, _, _, pyid3)
    ;   In = Module
    ).

content(Parts, Terms) :-
    member(part(Module, File, _), Parts),
    read_file_to_terms(File, All, [module(Module), encoding(utf8), syntax_errors(quiet)]),
    findall(Term, ( member(Term, All), Term \= background_replaces(_) ), Terms).
content(Parts, [Fact|Facts]) :-
    setof(Module, File^Source^member(part(Module, File, Source), Parts), Modules),
    member(Module, Modules),
    current_predicate(Name, Module:Head),
    \+ sub_atom(Name, 0, _, _, $),
    predicate_property(Module:Head, dynamic),
    \+ predicate_property(Module:Head, imported_from(_)),
    findall(Head, clause(Module:Head, true), [Fact|Facts]).

% write/1 will not do, as its quotes and floats differ between releases.
spell(Terms) :-
    forall(member(Term, Terms), ( numbervars(Term, 0, _), spell_term(Term) )).

spell_term(Term) :-
    (   is_dict(Term)
    ->  dict_pairs(Term, Tag, Pairs),
        spell_term(Tag-Pairs)
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        format('~w(', [Name]),
        maplist(spell_term, Arguments),
        format(')')
    ;   float(Term)
    ->  format('~17e,', [Term])
    ;   string(Term)
    ->  format('"~w",', [Term])
    ;   atom(Term)
    ->  format('\'~w\',', [Term])
    ;   format('~w,', [Term])
    ).
