:- module(predicates, [print_predicates/1]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(error), [existence_error/2]).
:- use_module(library(lists), [list_to_set/2, member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(pldoc), [doc_collect/1]).
:- use_module(library(pldoc/doc_modes), [process_modes/6]).
:- use_module(library(pldoc/doc_process), [doc_comment/4, is_structured_comment/2]).
:- use_module(library(pldoc/doc_wiki), [indented_lines/3, wiki_lines_to_dom/3]).

/** <module> The PlDoc comments of a library, as Markdown for the manual

PlDoc collects the comments and parses them. This only writes what it found.
*/

:- doc_collect(true).

%!  print_predicates(+File) is semidet.
%
%   Print a section for each comment on what the module in File exports. Markup that is not
%   handled here is a failure or an error, so that no text is silently lost.
%
%   @error existence_error(documentation, Name/Arity) if an export has no comment.

print_predicates(File) :-
    use_module(File, []),
    absolute_file_name(File, Path, [file_type(prolog), access(read)]),
    module_property(Module, file(Path)),
    module_property(Module, exports(Exports)),
    msort(Exports, Sorted),
    maplist(comment(Module), Sorted, Comments),
    pairs_keys_values(Pairs, Comments, Sorted),
    list_to_set(Comments, Distinct),
    forall(member(Comment, Distinct),
           ( findall(Export, member(Comment-Export, Pairs), Covered),
             print_section(Covered, Comment)
           )).

comment(Module, Name/Arity, comment(Home, Position, Text)) :-
    functor(Head, Name, Arity),
    predicate_property(Module:Head, implementation_module(Home)),
    (   doc_comment(Home:Name/Arity, Position, _, Text)
    ->  true
    ;   existence_error(documentation, Name/Arity)
    ).

print_section(Exports, comment(Module, Position, Text)) :-
    is_structured_comment(Text, Prefixes),
    string_codes(Text, Codes),
    indented_lines(Codes, Prefixes, Lines),
    process_modes(Lines, Module, Position, _, Arguments, Body),
    wiki_lines_to_dom(Body, Arguments, Blocks),
    maplist(term_to_atom, Exports, Titles),
    atomic_list_concat(Titles, ', ', Title),
    format('### ~w~n~n```text~n', [Title]),
    forall(mode_line(Text, Exports, Mode), writeln(Mode)),
    format('```~n~n'),
    maplist(print_block, Blocks).

% The modes are shown as they were written, without those of private predicates.
mode_line(Text, Exports, Mode) :-
    split_string(Text, "\n", "", Lines),
    member(Line, Lines),
    string_concat("%!  ", Mode, Line),
    split_string(Mode, "( ", "", [Spelt|_]),
    atom_string(Name, Spelt),
    memberchk(Name/_, Exports).

print_block(p(Words)) :-
    print_words(Words),
    format('~n~n').
print_block(pre(_, Code)) :-
    format('```prolog~n~w~n```~n~n', [Code]).
print_block(ul(Items)) :-
    maplist(print_item, Items),
    nl.
print_block(dl(_, Items)) :-
    maplist(print_item, Items),
    nl.

print_item(li(Words)) :-
    write('- '),
    print_words(Words),
    nl.
print_item(dt(_, \term(Text, _, _))) :-
    split_string(Text, "", " .\n", [Term]),
    format('- `~w`: ', [Term]).
print_item(dd(Words)) :-
    print_words(Words),
    nl.

print_words(Words) :-
    maplist(print_word, Words).

print_word(var(Name)) =>
    format('*~w*', [Name]).
print_word(code(Code)) =>
    format('`~w`', [Code]).
print_word(\predref(Indicator)) =>
    format('`~w`', [Indicator]).
print_word(\file(File, _)) =>
    format('`~w`', [File]).
print_word('\n') =>
    write(' ').
print_word(Word), atom(Word), atom_length(Word, 1), char_type(Word, punct) =>
    format('\\~w', [Word]).
print_word(Word), atomic(Word) =>
    write(Word).
