:- module(pyid3_bridge_reasoning,
          [ explanation/6,              % +Model, +Example, -Class, -Conditions, -Reason, -Text
            related_rows/3,             % +Model, +Example, -Found
            obstruction/5,              % +Model, +Example, +Class, -Conditions, -Text
            change/6,                   % +Model, +Example, +Class, +Options, -Alternatives, -Text
            regions/6,                  % +Model, +Class, +Known, +Most, +Options, -Listing
            verdict/6,                  % +Model, +Claim, +Options, -Verdict, -Narrowing, -Text
            disagreements/5,            % +Model1, +Model2, +Most, +Options, -Listing
            edited/5                    % +Model, +Edits, +Options, -Text, -Record
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/decide', [decide/3]).
:- use_module('../criteria/wording', [condition_text/3]).
:- use_module('../data/schema', [schema_of/2]).
:- autoload('../learn/edit', [edit_model/4]).
:- use_module('../models/kinds', [model_says/2]).
:- use_module('../reason/answers').
:- use_module('../reason/backwards', [aligned_models/3, class_region/6, disagreeing_region/5]).
:- use_module('../reason/budget', [unless_undecided/2]).
:- use_module('../reason/explore', [explorable/1]).
:- use_module('../reason/verify', [claim_verdict/5, scoped_verdict/3]).
:- use_module('../reason/what_if', [smallest_changes/5]).
:- use_module('../reason/why', [minimal_reason/4, obstacles/4]).
:- autoload('../related/witnesses', [witnesses/5]).
:- use_module(bridge, [term_written/2]).

/** <module> Reasoning for Python

Each predicate always succeeds, with `none` for no result. Conditions come as
text, values by attribute number, and Text is the whole answer in words.
*/

%!  explanation(+Model, +Example, -Class, -Conditions, -Reason, -Text) is det.
%!  related_rows(+Model, +Example, -Found) is det.
%!  obstruction(+Model, +Example, +Class, -Conditions, -Text) is det.
%!  change(+Model, +Example, +Class, +Options, -Alternatives, -Text) is det.
%!  regions(+Model, +Class, +Known, +Most, +Options, -Listing) is det.
%!  verdict(+Model, +Claim, +Options, -Verdict, -Narrowing, -Text) is det.
%!  disagreements(+Model1, +Model2, +Most, +Options, -Listing) is det.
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
    or_none(( obstacles(Model, Example, Class, Found),
              region_text(Schema, [], Found-Example, Texts, _)
            ),
            Texts),
    with_output_to(string(Text), print_why_not(Model, Example, Class)).

change(Model, Example, Class, Options, Alternatives, Text) :-
    smallest_changes(Model, Example, Class, Options, Alternatives),
    with_output_to(string(Text), print_changes(Model, Example, Class, Alternatives)).

verdict(Model, Claim, Options, Verdict, Narrowing, Text) :-
    claim_verdict(Model, Claim, Options, Verdict, Narrowing),
    with_output_to(string(Text), print_verdict(Model, Claim, Options, Verdict-Narrowing)).

regions(Model, Class, Known, Most, Options, Listing) :-
    Model = model(Schema, _, Body),
    listed(region_of(Model, Class, Known), Schema-[Body], 'No row gets this class', Most, Options,
           Listing).

region_of(Model, Class, Known, Options, found(Conditions-Example, [])) :-
    class_region(Model, Class, Known, Options, Conditions, Example).

disagreements(Model1, Model2, Most, Options, Listing) :-
    aligned_models(Model1, Model2, Aligned),
    listed(disagreement_of(Aligned), Aligned, 'The models agree', Most, Options, Listing).

disagreement_of(Aligned, Options, found(Conditions-Example, [Class1, Class2])) :-
    disagreeing_region(Aligned, Options, Class1-Class2, Conditions, Example).

% Ending is `undecided` if there may be more regions than were found. Remark says under
% which options there would be none.
listed(Find, Schema-Bodies, None, Most, Options, [Regions, Ending, Scope, Remark]) :-
    findall(Found, limit(Most, unless_undecided(call(Find, Options, Found), Found = undecided)),
            All),
    (   selectchk(undecided, All, Decided)
    ->  Ending = undecided
    ;   Ending-Decided = decided-All
    ),
    findall([Texts, Example, Values|Classes],
            ( member(found(Conditions-Example, Classes), Decided),
              region_text(Schema, Bodies, Conditions-Example, Texts, Values)
            ),
            Regions),
    scope_text(Options, Scope),
    (   All \== [],
        scoped_verdict(Find, Options, _-[First|Others])
    ->  narrowing_text(None, [First|Others], Options, Remark)
    ;   Remark = ""
    ).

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
