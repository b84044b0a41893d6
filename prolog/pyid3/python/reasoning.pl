:- module(pyid3_python_reasoning,
          [ explanation/6,              % +Model, +Example, -Class, -Conditions, -Reason, -Text
            related_rows/3,             % +Model, +Example, -Found
            obstruction/5,              % +Model, +Example, +Class, -Conditions, -Text
            change/6,                   % +Model, +Example, +Class, +Options, -Alternatives, -Text
            regions/5,                  % +Model, +Class, +Known, +Most, -Regions
            verdict/5,                  % +Model, +Claim, +Numbers, -Verdict, -Text
            disagreements/4,            % +Model1, +Model2, +Most, -Regions
            question/3,                 % +Model, +Answers, -Question
            scored/4,                   % +Model, +Data, +Path, -Candidates
            forced/5,                   % +Model, +Data, +Path, +Test, -Text
            edited/5                    % +Model, +Edits, +Options, -Text, -Record
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/wording', [condition_text/3]).
:- use_module('../data/schema', [schema_of/2]).
:- autoload('../learn/edit', [edit_model/4]).
:- autoload('../learn/steer', [force_split/5, path_candidates/4]).
:- use_module('../models/decide', [decide/3]).
:- use_module('../models/kinds', [model_says/2]).
:- use_module('../reason/backwards', [class_region/5]).
:- use_module('../reason/explore', [explorable/1]).
:- autoload('../reason/interview', [next_question/4]).
:- use_module('../reason/report', [print_changes/4, print_verdict/2, print_why/3, print_why_not/3]).
:- use_module('../reason/verify', [claim_verdict/4, disagreeing_region/6]).
:- use_module('../reason/what_if', [smallest_changes/5]).
:- use_module('../reason/why', [minimal_reason/4, obstacles/4]).
:- autoload('../reason/witnesses', [witnesses/5]).
:- use_module(bridge, [term_written/2]).
:- use_module(views, [candidate_row/3]).

/** <module> Reasoning for Python

Each predicate always succeeds, with `none` for no result. Conditions come as
text, values by attribute number, and Text is the whole answer in words.
*/

%!  explanation(+Model, +Example, -Class, -Conditions, -Reason, -Text) is det.
%!  related_rows(+Model, +Example, -Found) is det.
%!  obstruction(+Model, +Example, +Class, -Conditions, -Text) is det.
%!  change(+Model, +Example, +Class, +Options, -Alternatives, -Text) is det.
%!  regions(+Model, +Class, +Known, +Most, -Regions) is det.
%!  verdict(+Model, +Claim, +Numbers, -Verdict, -Text) is det.
%!  disagreements(+Model1, +Model2, +Most, -Regions) is det.
%!  question(+Model, +Answers, -Question) is det.
%!  scored(+Model, +Data, +Path, -Candidates) is det.
%!  forced(+Model, +Data, +Path, +Test, -Text) is det.
%!  edited(+Model, +Edits, +Options, -Text, -Record) is det.

explanation(Model, Example, Class, Texts, Reason, Text) :-
    Model = model(Schema, _, Tree),
    decide(Tree, Example, Class),
    model_says(Tree, steps(Example, Steps)),
    findall(Condition, member(step(Condition, _), Steps), Conditions),
    texts(Schema, Conditions, Texts),
    or_none(( explorable(Tree), minimal_reason(Schema, Tree, Example, Reason) ), Reason),
    with_output_to(string(Text), print_why(Model, Example, Reason)).

related_rows(model(Schema, _, Tree), Example, Found) :-
    model_says(Tree, steps(Example, Steps)),
    findall([Text, Rows], ( sub_term(step(Condition, _), Steps),
                            witnesses(Schema, Example, Condition, _, Each),
                            condition_text(Schema, Condition, Text),
                            maplist(maplist(row_cells), Each, Rows)
                          ),
            Found).

row_cells(row(Name, schema(Fields, _), Pairs), [Name, Fields, Pairs]).

obstruction(Model, Example, Class, Texts, Text) :-
    schema_of(Model, Schema),
    or_none(( obstacles(Model, Example, Class, Found), texts(Schema, Found, Texts) ), Texts),
    with_output_to(string(Text), print_why_not(Model, Example, Class)).

change(Model, Example, Class, Options, Alternatives, Text) :-
    smallest_changes(Model, Example, Class, Options, Alternatives),
    with_output_to(string(Text), print_changes(Model, Example, Class, Alternatives)).

regions(Model, Class, Known, Most, Regions) :-
    schema_of(Model, Schema),
    findall([Texts, Example],
            ( limit(Most, class_region(Model, Class, Known, Conditions, Example)),
              texts(Schema, Conditions, Texts)
            ),
            Regions).

verdict(Model, Claim, Numbers, Verdict, Text) :-
    claim_verdict(Model, Claim, Numbers, Verdict),
    with_output_to(string(Text), print_verdict(Model, Verdict)).

disagreements(Model1, Model2, Most, Regions) :-
    findall([Texts, Example, Class1, Class2],
            ( limit(Most, disagreeing_region(Model1, Model2, Schema, Class1-Class2, Conditions,
                                             Example)),
              texts(Schema, Conditions, Texts)
            ),
            Regions).

question(Model, Answers, Question) :-
    or_none(( next_question(Model, Answers, N, Reason), Question = [N, Reason] ), Question).

scored(Model, Data, Path, Rows) :-
    path_candidates(Data, Model, Path, Candidates),
    schema_of(Model, Schema),
    maplist(candidate_row(Schema), Candidates, Rows).

forced(Model, Data, Path, Test, Text) :-
    force_split(Data, Model, Path, Test, model(_, _, Tree)),
    term_written(Tree, Text).

edited(Model, Edits, Options, Text, Record) :-
    edit_model(Model, Edits, model(_, Noted, Tree), Options),
    memberchk(edited(Record), Noted),
    term_written(Tree, Text).

texts(Schema, Conditions, Texts) :-
    maplist(condition_text(Schema), Conditions, Texts).

:- meta_predicate or_none(0, -).

or_none(Goal, Result) :-
    (   Goal
    ->  true
    ;   Result = none
    ).
