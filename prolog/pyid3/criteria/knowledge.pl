:- module(pyid3_knowledge,
          [ load_background/1,          % +File
            background_declaration/1,   % -Declaration
            background_result/3         % +Declaration, +Example, -Value
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/decide', [getval/3]).

/** <module> The user's own predicates, as candidate tests

A background file is a Prolog program with clauses such as

    background_test(weekend(attr(day))).
    background_value(ratio(attr(debt), attr(income))).

A test is true or false. A value is called with one more argument, for a number.
In a tree they are the criterion holds(Goal) and the operand value(Goal).

Only what the loaded file declares is ever called. So a model file, which is
data, cannot run anything by naming it.
*/

:- dynamic
    loaded/3,                           % File, Modified, Module
    declared/2.                         % Declaration, Module

inference_limit(5_000_000).

%!  load_background(+File) is det.
%
%   Run File as Prolog code, in a module of its own. It replaces any background
%   file loaded before.

load_background(Spec) :-
    (   absolute_file_name(Spec, File, [access(read), file_errors(fail)]),
        exists_file(File)
    ->  time_file(File, Modified)
    ;   refuse(at(Spec, no_background_file))
    ),
    (   loaded(File, Modified, _)
    ->  true
    ;   retractall(loaded(_, _, _)),
        retractall(declared(_, _)),
        consulted(File, Module),
        guarded(File, findall(Each, limit(1001, declaration(Module, Each)), Declarations)),
        check_declarations(Declarations, File),
        forall(member(Declaration, Declarations), assertz(declared(Declaration, Module))),
        assertz(loaded(File, Modified, Module))
    ).

% From a stream, so that it is no matter if the user has consulted it as well.
consulted(File, Module) :-
    atom_concat(File, ' (background)', Id),
    statistics(errors, Before),
    setup_call_cleanup(open(File, read, In, [encoding(utf8), bom(true)]),
                       guarded(File, load_files(Id:Id, [stream(In), silent(true)])),
                       close(In)),
    (   statistics(errors, Before)
    ->  true
    ;   refuse(at(File, background_errors))
    ),
    (   source_file_property(Id, module(Own))
    ->  Module = Own
    ;   Module = Id
    ).

declaration(Module, Declaration) :-
    member(Name-Kind, [background_test-holds, background_value-value]),
    current_predicate(Module:Name/1),
    call(Module:Name, Goal),
    Declaration =.. [Kind, Goal].

check_declarations(Declarations, File) :-
    length(Declarations, Count),
    (   \+ between(1, 1000, Count)
    ->  refuse(at(File, background_count))
    ;   member(Declaration, Declarations),
        arg(1, Declaration, Goal),
        \+ well_formed(Goal)
    ->  refuse(at(File, bad_declaration(Goal)))
    ;   true
    ).

well_formed(Goal) :-
    ground(Goal),
    compound(Goal),
    once(arg(_, Goal, attr(_))),
    \+ ( arg(_, Goal, Argument), Argument \= attr(_), sub_term(attr(_), Argument) ).

%!  background_declaration(-Declaration) is nondet.
%
%   Declaration is holds(Goal) or value(Goal), with attributes as the file has them.

background_declaration(Declaration) :-
    declared(Declaration, _).

%!  background_result(+Declaration, +Example:list, -Value) is det.
%
%   Value is `true` or `false` for holds(Goal), and cts(Number) for value(Goal).
%   It is `?` if an argument is unknown, or if there is no number.
%
%   @error pyid3(_) names the predicate if it throws or does not end.

background_result(Declaration, Example, Value) :-
    Declaration =.. [Kind, Goal],
    Goal =.. [Name|Operands],
    maplist(any_attribute, Operands, Open),
    Template =.. [Name|Open],
    Wanted =.. [Kind, Template],
    (   declared(Wanted, Module)
    ->  maplist(argument(Example), Operands, Arguments),
        Call =.. [Name|Arguments],
        (   memberchk(?, Arguments)
        ->  Found = '?'
        ;   result(Kind, Module, Call, Found)
        ),
        Value = Found
    ;   refuse(needs_background(Name))
    ).

any_attribute(Operand, Open) :-
    (   Operand = attr(_)
    ->  Open = attr(_)
    ;   Open = Operand
    ).

argument(Example, Operand, Argument) :-
    (   Operand = attr(_)
    ->  getval(Operand, Example, Value),
        (   Value = cts(Number)
        ->  tidy_number(Number, Argument)
        ;   Argument = Value
        )
    ;   Argument = Operand
    ).

result(holds, Module, Call, Value) :-
    (   guarded(Call, Module:Call)
    ->  Value = true
    ;   Value = false
    ).
result(value, Module, Call, Value) :-
    (   guarded(Call, call(Module:Call, Number))
    ->  (   number(Number),
            abs(Number) < inf
        ->  tidy_number(Number, Tidy),
            Value = cts(Tidy)
        ;   refuse(background_not_number(Call, Number))
        )
    ;   Value = '?'
    ).

:- meta_predicate guarded(+, 0).

guarded(Culprit, Goal) :-
    inference_limit(Limit),
    catch(call_with_inference_limit(once(Goal), Limit, Outcome), Error, blame(Culprit, Error)),
    (   Outcome == inference_limit_exceeded
    ->  refuse(background_endless(Culprit, Limit))
    ;   true
    ).

blame(Culprit, Error) :-
    (   memberchk(Error, [cancelled, '$aborted', unwind(_)])
    ->  throw(Error)
    ;   refuse(background_threw(Culprit, Error))
    ).
