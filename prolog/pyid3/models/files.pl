:- module(pyid3_model_files,
          [ load_model/2,               % +File, -Model
            tree_model/3,               % +Tree, +Names, -Model
            tree_model/4,               % +Tree, +Names, -Model, +Options
            clauses_model/3,            % +Clauses, +Source, -Model
            save_model/2,               % +File, +Model
            write_model/1               % +Model
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/2, append/3, is_set/1, member/2]).
:- use_module(library(option), [merge_options/3, select_option/4]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../data/schema', [ model_tree/3, schema_attribute/4, schema_classes/2, schema_of/2,
                                  type_kind/2, type_values/2 ]).
:- use_module('../data/syntax', [read_term_file/2, write_clause/1]).
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module(kinds, [model_body/3, model_says/2, must_be_tree/1, predicts_numbers/1]).
:- use_module(cutoff, [body_cutoff/2, with_cutoff/3]).
:- use_module(leaves, [knowing_classes/3]).
:- use_module(own_background, [with_default_background/2]).
:- use_module(private, [with_lone_values/3, without_private_values/2]).

/** <module> Model files

This is their only reader and writer, so Python and Prolog treat a model alike.

    pyid3_model(3).
    attribute(Name, Type).      % one for each attribute
    target(Name, Type).
    options([Option, ...]).
    reading([Option, ...]).     % for Python; kept among the model's options
    edited([Edit, ...]).        % if it was; also kept among the options
    tree(Tree).                 % or rules(Rules, Default), or scorecard(Facts, Base, Parts)
*/

%!  load_model(+File, -Model) is det.
%
%   Model is model(Schema, Options, TreeOrRules). File is read as data, and
%   never consulted. If the model calls background knowledge, name its file first,
%   with load_background/1.

load_model(File, Model) :-
    with_large_stacks(( read_term_file(File, Lines),
                        pairs_values(Lines, Clauses),
                        clauses_model(Clauses, File, model(Schema, Options, Read)),
                        with_default_background(Read, Body)
                      )),
    Model = model(Schema, Options, Body).

%!  tree_model(+Tree, +Names, -Model) is det.
%!  tree_model(+Tree, +Names, -Model, +Options:list) is det.
%
%   Model is Tree with the schema of Names: a table, a schema or another model.
%   Tree is checked, and may name its attributes, as in attr(humidity). A leaf
%   may be just leaf(Class). Options are those that Tree was learned with, by
%   which candidates/4 and force_split/5 go on. By default they are those of
%   Names, if that is a model. Tree may be a list of rules, or a model whose
%   attributes Names has in the same order.

tree_model(Tree, Names, Model) :-
    ( nonvar(Names), Names = model(_, Options, _) -> true ; Options = [] ),
    tree_model(Tree, Names, Model, Options).

tree_model(Given, Names, Model, Options) :-
    must_be(list, Options),
    model_body(Given, Own, Tree),
    schema_of(Names, Schema),
    must_be(ground, Tree),
    require(forall(schema_attribute(Own, N, Name, _), schema_attribute(Schema, N, Name, _)),
            other_table),
    mapsubterms(with_certainty, Tree, Written),
    checked_body(Schema, Written, Checked),
    with_default_background(Checked, Body),
    (   Names = data(_, _)
    ->  with_lone_values(Names, model(Schema, Options, Body), Model)
    ;   Model = model(Schema, Options, Body)
    ).

with_certainty(leaf(Class), leaf(Class, 1.0)).

checked_body(Schema, Written, Body) :-
    model_says(Written, checked(Schema, Checked)),
    (   schema_classes(Schema, Classes)
    ->  knowing_classes(Classes, Checked, Known),
        body_cutoff(Known, Cutoff),     % which may have been changed in the file
        with_cutoff(Cutoff, Known, Body)
    ;   predicts_numbers(Checked)
    ->  Body = Checked
    ;   must_be_tree(Checked)
    ).

%!  clauses_model(+Clauses:list, +Source, -Model) is det.
%
%   @error pyid3(at(Source, _)) unless Clauses make a whole and consistent model.

clauses_model(Clauses, Source, Model) :-
    catch(model(Clauses, Model), error(pyid3(Reason), _), refuse(at(Source, Reason))).

model(Clauses, model(Schema, Options, Body)) :-
    only(pyid3_model(Version), Clauses),
    require(memberchk(Version, [1, 2, 3]), newer_format(Version)),
    findall(attribute(Name, Type), member(attribute(Name, Type), Clauses), Attributes),
    only(target(TargetName, TargetType), Clauses),
    Target = attribute(TargetName, TargetType),
    forall(member(Each, [Target|Attributes]), must_hold(valid_attribute(Each), attribute, Each)),
    must_hold(( TargetType == continuous ; type_values(TargetType, [_|_]) ), target, Target),
    findall(Name, member(attribute(Name, _), Attributes), Names),
    must_hold(is_set(Names), 'list of attributes', Names),
    Schema = schema(Attributes, Target),
    options(Clauses, Given),
    with_reading_of(Version, Given, Options),
    (   \+ memberchk(tree(_), Clauses),
        pyid3:model_kind(Written, _),
        \+ \+ memberchk(Written, Clauses)
    ->  only(Written, Clauses)
    ;   only(tree(Written), Clauses)
    ),
    checked_body(Schema, Written, Body).

options(Clauses, Options) :-
    (   memberchk(options(Given), Clauses)
    ->  must_hold(is_list(Given), 'list of options', Given)
    ;   Given = []
    ),
    % Options may be used to learn again, and a file must never name code to run.
    exclude(names_background, Given, Learning),
    findall(Own, ( has_own_clause(Own), member(Own, Clauses) ), Others),
    append(Learning, Others, Options).

% Before format 3, cells were read by other rules, which such a model keeps.
with_reading_of(Version, Options0, Options) :-
    (   Version < 3,
        select_option(reading(Items), Options0, Others, []),
        is_list(Items)
    ->  merge_options(Items, [version(1)], Reading),
        append(Others, [reading(Reading)], Options)
    ;   Options = Options0
    ).

names_background(background(_)).
names_background(background = _).

only(Clause, Clauses) :-
    functor(Clause, Name, _),
    require(findall(Clause, member(Clause, Clauses), [Clause]), not_a_model(missing(Name))).

valid_attribute(attribute(Name, Type)) :-
    atom(Name),
    type_kind(Type, _),
    forall(type_values(Type, Values),
           ( is_set(Values),
             forall(member(Value, Values), ( atom(Value) ; integer(Value) ))
           )),
    forall(Type = rows(Link, Fields), ( valid_link(Link), maplist(valid_attribute, Fields) )).

valid_link(Link) :-
    Link =.. [Direction, table(From, Own), table(To, Theirs), [Key|Keys]|Dating],
    (   Dating = [Roles]
    ->  ( Roles = [as_of(AsOf)] ; Roles = [as_of(AsOf), time(Time)], atom(Time) ),
        atom(AsOf)
    ;   Dating == []
    ),
    memberchk(Direction, [children, parent]),
    maplist(maplist(atom), [[From|Own], [To|Theirs]]),
    forall(member(Pair, [Key|Keys]), ( Pair = A-B, memberchk(A, Own), memberchk(B, Theirs) )).

:- meta_predicate must_hold(0, +, +).

must_hold(Goal, Part, Term) :-
    require(Goal, not_a_model(malformed(Part, Term))).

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
not_saved(as_of(_)).
not_saved(times(_)).

has_own_clause(reading(_)).
has_own_clause(edited(_)).
