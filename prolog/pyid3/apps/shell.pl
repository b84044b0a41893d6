:- module(pyid3_shell,
          [ data/1, model/1, tree/1,    % -Current
            help/0,
            help/1,                     % +Topic
            show/0,
            learn/1,                    % +Options
            use/1,                      % +Tree
            save/1,                     % +File
            classify/2,                 % ?Example, ?Class
            ask/0,
            why/1,                      % +Example
            why_not/2,                  % +Example, +Class
            what_if/2,                  % +Example, +Class
            what_if/3,                  % +Example, +Class, +Fixed
            region/3,                   % ?Class, +Known, -Constraints
            verify/1,                   % +Claim
            verify/2,                   % +Claim, +Options
            candidates/1,               % +Path
            force/2                     % +Path, +Test
          ]).
:- use_module(library(apply), [partition/4]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- use_module('../../pyid3').
:- use_module('../bridge/extensions', [load_inherited_extensions/0]).
:- use_module('../criteria/wording', [test_text/3]).
:- use_module('../data/encoded', [decoded_table/2]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../data/schema', [has_related_rows/1, schema_attribute/4, schema_classes/2]).
:- use_module('../data/syntax', [read_term_file/2]).
:- use_module('../learn/edit', [path_candidates/4]).
:- use_module('../limits', [enlarge_stacks/0]).
:- use_module('../messages', [mistake_reason/2, refuse/1, require/2]).
:- use_module('../models/kinds', [model_says/2]).
:- use_module('../models/own_background', [with_default_background/2]).
:- use_module('../reason/answers', [ print_changes/5, print_verdict/4, print_why/3,
                                     print_why_not/4 ]).
:- use_module(help, [any_help/2, list_predicates/2]).

/** <module> `pyid3 shell`: short forms of the library, on a current table and model

Global variables hold the two, because a tree may be too deep to assert.
*/

:- public start/0, start/2, suggestion/2, query_text/2.

% The program's argument names a file that holds start(DataOrNone, Model).
start :-
    load_inherited_extensions,
    current_prolog_flag(argv, Arguments),
    last(Arguments, File),
    enlarge_stacks,
    read_term_file(File, [_-start(Encoded, model(Schema, Options, Given))]),
    forall(member(background(Knowledge), Options), load_background(Knowledge)),
    with_default_background(Given, Body),
    ( decoded_table(Encoded, Data) -> true ; Data = none ),
    start(Data, model(Schema, Options, Body)),
    format('This is SWI-Prolog, with library(pyid3) and your model. Try:~n~n'),
    forall(suggestion(Query, Purpose), format('    ~w  ~46|% ~w~n', [Query, Purpose])),
    format('    halt.~46|% leave~n~n').

start(Data, Model) :-
    set_prolog_flag(answer_write_options,
                    [quoted(true), portray(true), max_depth(0), spacing(next_argument)]),
    set_prolog_flag(toplevel_var_size, 100_000_000),    % so that $Data can be a whole table
    set_prolog_flag(debug_on_error, false),     % the tracer would read the next query as keys
    nb_setval(pyid3_data, Data),
    nb_setval(pyid3_model, Model).

% Each Query is one that the current model can answer.
suggestion(Query, Purpose) :-
    model(Model),
    suggestion(Model, Goal, Purpose),
    query_text(Goal, Query).

query_text(Goal, Query) :-
    format(string(Query), '~W.', [Goal, [quoted(true), numbervars(true), spacing(next_argument)]]).

suggestion(_, show, 'print the tree').
suggestion(model(Schema, _, Body), ask, 'classify by answering questions') :-
    model_says(Body, kind(tree)),
    \+ has_related_rows(Schema).
suggestion(Model, why(Known), 'explain a prediction') :-
    some_value(Model, Known).
suggestion(Model, Goal, Purpose) :-
    Model = model(Schema, _, _),
    \+ has_related_rows(Schema),
    some_value(Model, Known),
    some_aim(Model, Aim, Claim),
    member(Goal-Purpose, [ what_if(Known, Aim) - 'the smallest change',
                           region(Aim, [], '$VAR'('Where')) - 'run backwards; type ; for more',
                           verify(if(Known, Claim)) - 'prove a claim' ]).
suggestion(model(_, _, Body), candidates([]), 'scores at the root; then force/2') :-
    model_says(Body, kind(tree)),
    \+ nb_getval(pyid3_data, none).
suggestion(_, help(induce), 'explain a predicate; help. lists them').

some_value(model(Schema, _, _), Known) :-
    (   schema_attribute(Schema, _, Name, discrete([Value|_]))
    ->  Known = [Name = Value]
    ;   schema_attribute(Schema, _, Name, continuous)
    ->  Known = [Name = 1]
    ;   Known = []
    ).

some_aim(Model, Aim, Claim) :-
    Model = model(Schema, _, _),
    (   schema_classes(Schema, [Aim|_])
    ->  Claim = never(Aim)
    ;   decide(Model, [], Usual),
        significant(2, Usual, Round),
        Schema = schema(_, attribute(Target, _)),
        Aim = >=(Round),
        Claim = ( Target < Round )
    ).

%!  help is det.
%!  help(+Topic) is det.
%
%   List the predicates, or explain one. The topic `options` lists the learning
%   options. Any topic that pyid3 does not have goes to SWI-Prolog's own help.

help :-
    list_predicates('On the current model', pyid3_shell),
    list_predicates('On any table or model', pyid3),
    format('help(induce) explains one, and help(options) lists the learning options.~n').

help(Topic) :-
    any_help([pyid3_shell, pyid3], Topic).

%!  data(-Data) is det.
%!  model(-Model) is det.
%!  tree(-Tree) is det.
%
%   These give the current table, the current model, and the tree of that model.

data(Data) :-
    model(_),
    nb_getval(pyid3_data, Current),
    ( Current == none -> refuse(no_current_table) ; Data = Current ).

model(Model) :-
    require(nb_current(pyid3_model, Current), no_current_model),
    Model = Current.

tree(Tree) :-
    model(model(_, _, Tree)).

%!  show is det.
%
%   Print the current model.

show :-
    model(Model),
    print_tree(Model).

%!  learn(+Options:list) is det.
%!  use(+Tree) is det.
%!  force(+Path:list, +Test) is det.
%
%   Make another model the current one, and show it: one learned afresh, one of
%   a hand-written Tree, or one by force_split/5.

learn(Options) :-
    data(Data),
    induce(Data, Tree, Options),
    model(model(_, Earlier, _)),
    findall(reading(Items), member(reading(Items), Earlier), Reading),
    append(Options, Reading, All),
    tree_model(Tree, Data, Model, All),
    adopt(Model).

use(Tree) :-
    model(Current),
    tree_model(Tree, Current, Model),
    adopt(Model).

force(Path, Test) :-
    data(Data),
    model(Current),
    force_split(Data, Current, Path, Test, Model),
    adopt(Model).

adopt(Model) :-
    nb_setval(pyid3_model, Model),
    show.

%!  candidates(+Path:list) is det.
%
%   Print the scored tests at the node that Path leads to, such as [outlook = sunny].

candidates(Path) :-
    data(Data),
    model(Model),
    path_candidates(Data, Model, Path, Candidates),
    Model = model(Schema, _, _),
    format('score   gain    test~n'),
    forall(member(candidate(Test, Score, Gain, Eligible), Candidates),
           ( test_text(Schema, Test, Text),
             ( Eligible == true -> Remark = '' ; Remark = '  (too little gain)' ),
             format('~4f~8|~4f~16|~w~w~n', [Score, Gain, Text, Remark])
           )).

%!  save(+File) is det.
%
%   Write the current model to a model file.

save(File) :-
    model(Model),
    save_model(File, Model).

%!  classify(?Example:list, ?Class) is nondet.
%
%   As decide/3 on the current model, so Example may have names and variables.

classify(Given, Class) :-
    model(Model),
    decide(Model, Given, Class).

%!  ask is semidet.
%
%   Classify an example by answering questions about it. The current model asks only for the
%   values that it needs. Answer `?` if you do not know one, `why` to see why it is needed, or
%   `quit` to stop, which makes this fail.

ask :-
    model(Model),
    interview(Model, _).

%!  why(+Example:list) is det.
%
%   Print the class that the current model gives to Example, the tests that led there, and which
%   of its values are enough to settle it. Example is a list such as [outlook = sunny], and a
%   value that it leaves out is unknown.

why(Given) :-
    model(Model),
    named_example(Model, Given, Example),
    print_why(Model, Example, _).

%!  why_not(+Example:list, +Class) is det.
%
%   Print why the current model does not give Class to Example. It finds the way to Class on which
%   Example fails the fewest conditions, and lists those.

why_not(Example, Class) :-
    model(Model),
    print_why_not(Model, Example, Class, _).

%!  what_if(+Example:list, +Class) is det.
%!  what_if(+Example:list, +Class, +Fixed:list) is det.
%
%   Print the smallest change to Example that makes the current model give it Class. Fixed names
%   the attributes that must not change. It may also hold any options of what_if/5.

what_if(Example, Class) :-
    what_if(Example, Class, []).

what_if(Example, Class, Given) :-
    model(Model),
    partition(atomic, Given, Fixed, Options),
    (   Fixed == []
    ->  All = Options
    ;   All = [fixed(Fixed)|Options]
    ),
    print_changes(Model, Example, Class, All, _).

%!  region(?Class, +Known:list, -Constraints:list) is nondet.
%
%   Run the current model backwards. Every example that has the Known values, such as
%   [outlook = sunny], and whose other values meet Constraints, gets Class. Backtracking gives
%   each other way to get it.

region(Class, Known, Constraints) :-
    model(Model),
    region(Model, Class, Known, Constraints, _).

%!  verify(+Claim) is det.
%!  verify(+Claim, +Options:list) is det.
%
%   Prove that Claim holds of the current model for every example, or else print an example that
%   breaks it. Claim and Options are as for verify/4, such as if([outlook = overcast], always(yes))
%   and [complete(true)].

verify(Claim) :-
    verify(Claim, []).

verify(Claim, Options) :-
    model(Model),
    print_verdict(Model, Claim, Options, _).

:- multifile user:message_hook/3, user:portray/1.

% A mistake at the prompt needs its message, and no backtrace.
user:message_hook(unhandled_exception(error(Formal, Context)), _, _) :-
    (   mistake_reason(error(Formal, Context), Reason)
    ->  print_message(error, error(pyid3(Reason), _))
    ;   print_message(error, error(Formal, Context))
    ).

user:portray(Term) :-
    nb_current(pyid3_model, model(Schema, _, _)),
    ground(Term),
    catch(with_output_to(string(Text), portrayed(Term, Schema)), _, fail),
    write(Text).

portrayed(data(schema(_, _), Examples), _) :-
    length(Examples, Count),
    format('<table of ~D examples>', [Count]).
portrayed(model(schema(_, attribute(Target, _)), _, _), _) :-
    format('<model of ~q>', [Target]).
portrayed(Body, Schema) :-
    model_says(Body, root(seen(_, _), _, _)),
    catch(tree_model(Body, Schema, Model), error(pyid3(_), _), fail),  % it may be of another table
    nl,
    print_tree(Model).
