:- module(pyid3_background,
          [ load_background/1,          % +File
            background_version/2,       % +File, -Version
            background_columns/2,       % +File, -Names
            loaded_version/2,           % ?File, ?Version
            declared/3,                 % ?Version, ?Declaration, ?Module
            stands_for/2,               % +Version, +Other
            goal_result/3,              % +Declaration, +Values, -Result
            goal_operands/2,            % +Goal, -Operands
            declaring/3,                % +Declaration, -Version, -Module
            in_version/3                % +Version, +Term0, -Term
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/4]).
:- use_module(library(error), [must_be/2]).
:- autoload(library(gensym), [gensym/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- autoload(library(readutil), [read_file_to_terms/3]).
:- autoload(library(sha), [hash_atom/2, sha_hash/3]).
:- autoload(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapargs/3, mapsubterms/3]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../messages', [refuse/1, require/2]).

/** <module> Background knowledge: its files, and its goals as tests

A background file is a Prolog program with clauses such as

    background_test(weekend(attr(day))).
    background_value(ratio(attr(debt), attr(income))).

Each load runs the file afresh in a private module, along with the files that it
includes or consults. The result is a _version_, named by the digest of its source.
A version never changes, so a model that names one always gives the same answers.
*/

:- meta_predicate guarded(+, 0).
:- dynamic loaded_version/2, declared/3, named_version/1, replaces/2, shares/3.
:- thread_local loading/3.

%!  loaded_version(?File, ?Version) is nondet.
%!  declared(?Version, ?Declaration, ?Module) is nondet.
%
%   The latest version comes first. A Declaration is holds(Goal) or value(Goal).

%!  load_background(+File) is det.
%
%   Run File as Prolog code, for the models and tests that call background knowledge. Use it
%   before load_model/2, which refuses a file other than the one that the model was learned
%   with. To learn with File, give induce/3 the option background(File) instead.

load_background(File) :-
    background_version(File, Version),
    retractall(named_version(_)),
    assertz(named_version(Version)).

%!  stands_for(+Version, +Other) is semidet.
%
%   Version may answer for a model that was learned with Other.

stands_for(Version, Other) :-
    once(( Version == Other ; replaces(Version, Other) )).

%!  background_columns(+File, -Names:list) is det.
%
%   Names are the columns that the declarations of File read.

background_columns(File, Names) :-
    background_version(File, Version),
    findall(Name, ( declared(Version, Declaration, _), sub_term(attr(Name), Declaration) ), Found),
    sort(Found, Names).

%!  background_version(+File, -Version:atom) is det.

background_version(Spec, Version) :-
    (   absolute_file_name(Spec, File, [extensions(['', pl]), access(read), file_errors(fail)]),
        exists_file(File)
    ->  gensym(pyid3_background_, Module),
        with_mutex(pyid3_background,
                   call_cleanup(new_version(File, Module, Version),
                                retractall(loading(Module, _, _))))
    ;   refuse(at(Spec, unreadable_code))
    ).

new_version(File, Module, Version) :-
    statistics(errors, Before),
    guarded(File, run_privately(File, Module)),
    require(statistics(errors, Before), at(File, code_errors)),
    guarded(File, findall(Each, limit(1001, declaration(Module, Each)), Declarations)),
    forall(fault(Declarations, Reason), refuse(at(File, Reason))),
    findall(part(Module, Each, Source), loading(Module, Each, Source), Own),
    foldl(reached, Own, [], Parts),
    program_digest(Parts, Version),
    forget_outdated,
    retractall(replaces(Version, _)),
    forall(answer(Module, background_replaces, Other), assertz(replaces(Version, Other))),
    (   declared(Version, _, _)
    ->  forall(loading(Module, _, Source), unload_file(Source))
    ;   forall(member(Each, Declarations), assertz(declared(Version, Each, Module))),
        forall(( member(part(In, Used, _), Parts),
                 In \== Module,
                 source_file_property(Used, load_count(Count))
               ),
               assertz(shares(Version, Used, Count)))
    ),
    retractall(loaded_version(File, Version)),
    asserta(loaded_version(File, Version)).

% A version is gone once a module that it shares has been loaded again.
forget_outdated :-
    forall(( shares(Version, File, Count), \+ source_file_property(File, load_count(Count)) ),
           ( retractall(declared(Version, _, _)),
             retractall(loaded_version(_, Version)),
             retractall(shares(Version, _, _))
           )).

% Prolog loads a file into only one module, so each private copy needs a name of its own.
run_privately(File, Module) :-
    format(atom(Source), '~w (~w)', [File, Module]),
    (   loading(Module, File, Source)
    ->  true
    ;   assertz(loading(Module, File, Source)),
        setup_call_cleanup(open(File, read, In, [encoding(utf8), bom(true)]),
                           load_files(Module:Source, [stream(In), module(Module), silent(true)]),
                           close(In))
    ).

:- multifile user:prolog_load_file/2.

% A module that the background uses is shared, as libraries are. It is only brought
% up to date here, and Prolog then imports it as usual.
user:prolog_load_file(Module:Spec, Options) :-
    once(loading(Module, _, _)),
    \+ memberchk(stream(_), Options),
    absolute_file_name(Spec, File, [file_type(prolog), access(read), file_errors(fail)]),
    (   catch(load_files(user:File, [if(changed), must_be_module(true), imports([])]),
              error(domain_error(module_header, _), _), fail),
        source_file_property(File, module(_))
    ->  fail
    ;   run_privately(File, Module)
    ).

declaration(Module, Declaration) :-
    member(Name-Kind, [background_test-holds, background_value-value]),
    answer(Module, Name, Goal),
    Declaration =.. [Kind, Goal].

% A module sees the predicates of `user`, but declarations there are not those of the file.
answer(Module, Name, Answer) :-
    setup_call_cleanup(set_module(Module:base(system)),
                       current_predicate(Module:Name/1),
                       set_module(Module:base(user))),
    call(Module:Name, Answer).

fault(Declarations, background_count) :-
    length(Declarations, Count),
    \+ between(1, 1000, Count).
fault(Declarations, bad_declaration(Goal)) :-
    member(Declaration, Declarations),
    arg(1, Declaration, Goal),
    \+ well_formed(Goal).

well_formed(Goal) :-
    ground(Goal),
    compound(Goal),
    once(arg(_, Goal, attr(_))),
    \+ ( arg(_, Goal, Argument), Argument \= attr(_), sub_term(attr(_), Argument) ).

% If Goal throws or does not end, the refusal names Culprit.
guarded(Culprit, Goal) :-
    Limit = 5_000_000,
    catch(call_with_inference_limit(once(Goal), Limit, Outcome), Error, blame(Culprit, Error)),
    ( Outcome == inference_limit_exceeded -> refuse(background_endless(Culprit, Limit)) ; true ).

% These come from outside, and only happen to strike while the goal runs.
blame(Culprit, Error) :-
    (   memberchk(Error, [ cancelled, dismissed, '$aborted', unwind(_), time_limit_exceeded,
                           time_limit_exceeded(_) ])
    ->  throw(Error)
    ;   refuse(background_threw(Culprit, Error))
    ).

/* The digest of a background file

It covers the terms of the file and of every file of the user's that it loads, and the facts
that loading them asserts. Comments, layout and the names of variables do not count. Nor
does the compiled code, which varies with the release of Prolog and the libraries in use.

Each such file is a part(Module, File, Source), where Source is the name that it was loaded under.
*/

program_digest(Parts, Digest) :-
    findall(Text, ( content(Parts, Terms), with_output_to(string(Text), spell(Terms)) ), Found),
    sort(Found, Texts),
    atomics_to_string(Texts, Whole),
    sha_hash(Whole, Hash, [algorithm(sha256), encoding(utf8)]),
    hash_atom(Hash, Long),
    sub_atom(Long, 0, 16, _, Digest).

reached(Part, Seen, Parts) :-
    (   memberchk(Part, Seen)
    ->  Parts = Seen
    ;   findall(Next, loads(Part, Next), Loaded),
        foldl(reached, Loaded, [Part|Seen], Parts)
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

/* Goals of background knowledge as tests

The criterion holds(Goal) is true or false. The operand value(Goal) calls Goal
with one more argument, for a number. While a model runs, its goals are written
Version:Goal, so that they reach its own background and no other.

Only what a loaded file declares is ever called. So a model file, which is data,
cannot run anything by naming it.
*/

:- multifile pyid3:criterion_operands/3, pyid3:criterion_holds/2, pyid3:criterion_wording/5.

pyid3:criterion_operands(holds(Goal), any, Operands) :-
    goal_operands(Goal, Operands).

pyid3:criterion_holds(holds(Goal), Values) :-
    goal_result(holds(Goal), Values, true).

pyid3:criterion_wording(holds(Goal), _, value(Goal), ["= true"], ["= false"]).

%!  in_version(+Version, +Term0, -Term) is det.
%
%   Term has each goal of Term0 in that Version of the background.

in_version(Version, Term0, Term) :-
    mapsubterms(qualified(Version), Term0, Term).

qualified(Version, holds(Goal), holds(Version:Goal)).
qualified(Version, value(Goal), value(Version:Goal)).

%!  goal_operands(+Goal, -Operands:list) is det.

goal_operands(Given, Operands) :-
    versioned(Given, _, Goal),
    compound_name_arguments(Goal, _, Operands).

versioned(Given, Version, Goal) :-
    ( Given = Version:Goal, compound(Goal) -> true ; Goal = Given ).

%!  declaring(+Declaration, -Version, -Module) is semidet.
%
%   Version would now answer holds(Goal) or value(Goal), in Module. A file may name the attributes
%   that a tree numbers, so any will match.

declaring(Declaration, Version, Module) :-
    Declaration =.. [Kind, Given],
    versioned(Given, Version, Goal),
    mapargs(any_attribute, Goal, Template),
    Wanted =.. [Kind, Template],
    (   nonvar(Version)
    ->  true
    ;   named_version(Version)
    ),
    once(declared(Version, Wanted, Module)).

any_attribute(Operand, Open) :-
    (   Operand = attr(_)
    ->  Open = attr(_)
    ;   Open = Operand
    ).

%!  goal_result(+Declaration, +Values:list, -Result) is det.
%
%   Result is `true` or `false` for holds(Goal), and cts(Number) for value(Goal),
%   when its operands have Values. It is `?` if one is unknown, or if there is no number.

goal_result(Declaration, Values, Result) :-
    must_be(ground, Values),
    Declaration =.. [Kind, Given],
    versioned(Given, _, Goal),
    Goal =.. [Name|Operands],
    maplist(argument, Operands, Values, Arguments),
    Call =.. [Name|Arguments],
    require(declaring(Declaration, _, Module), needs_background(Name)),
    ( memberchk(?, Arguments) -> Found = '?' ; result(Kind, Module, Call, Found) ),
    Result = Found.

argument(attr(_), cts(Number), Argument) :-
    !,
    tidy_number(Number, Argument).
argument(_, Value, Value).

result(holds, Module, Call, Value) :-
    (   guarded(Call, Module:Call)
    ->  Value = true
    ;   Value = false
    ).
result(value, Module, Call, Value) :-
    (   guarded(Call, call(Module:Call, Number))
    ->  require(( number(Number), abs(Number) < inf ), background_not_number(Call, Number)),
        tidy_number(Number, Tidy),
        Value = cts(Tidy)
    ;   Value = '?'
    ).
