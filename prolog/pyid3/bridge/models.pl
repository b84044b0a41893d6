:- module(pyid3_bridge_models,
          [ checked_model/4,            % +Clauses, +Source, -Body, -Options
            own_body/3,                 % +Body, +BackgroundFile, -Text
            named_body/3,               % +Body, +BackgroundFile, -Text
            columns_read/2,             % +BackgroundFile, -Names
            model_file_text/2,          % +Model, -Text
            public_parts/3,             % +Model, -Attributes, -Text
            model_text/3,               % +Schema, +Body, -Text
            said/3,                     % +Body, +Question, -Answer
            said/4,                     % +Body, +Question, -Answer1, -Answer2
            numbers_as_tested/3,        % +TreeOrCriterion, +Example0, -Example
            predictions/6,              % +Body, +Classes, +Columns, +Rows, -Ids, -Answers
            related_steps/5,            % +Tables, +Links, +Main, -Depth, -Steps
            truth/2                     % +Question, -Truth
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- autoload(library(occurs), [sub_term/2]).
:- autoload('../criteria/background', [background_columns/2, background_version/2]).
:- autoload('../models/files', [clauses_model/3, write_model/1]).
:- autoload('../models/inspect', [attribute_importance/2]).
:- use_module('../models/kinds', [ body_attributes/2, body_costs/2, body_facts/2, body_paths/2,
                                   model_says/2 ]).
:- autoload('../models/own_background', [ with_background/3, with_background_file/3,
                                          with_no_default/2 ]).
:- autoload('../models/private', [without_private_values/2]).
:- use_module('../models/remainder', [remainder_shared/3]).
:- use_module('../related/paths', [is_named_like_key/1, multiplies/2, related_steps/5]).
:- use_module('../search/tuned/predict', [tuned_predictions/5]).
:- use_module(bridge, [term_written/2]).

/** <module> What Python asks about a model */

%!  checked_model(+Clauses:list, +Source, -Body:string, -Options:list) is det.

checked_model(Clauses, Source, Text, Options) :-
    clauses_model(Clauses, Source, model(_, Options, Read)),
    with_no_default(Read, Body),
    term_written(Body, Text).

%!  named_body(+Body, +BackgroundFile, -Text:string) is det.
%
%   Text is Body with the file as it is now, whatever this process has loaded before.

named_body(Body0, File, Text) :-
    background_version(File, Version),
    with_background(Version, Body0, Body),
    term_written(Body, Text).

%!  own_body(+Body, +BackgroundFile, -Text:string) is det.
%!  columns_read(+BackgroundFile, -Names:list) is det.
%!  model_file_text(+Model, -Text:string) is det.
%!  model_text(+Schema, +Body, -Text:string) is det.

own_body(Body0, File, Text) :-
    with_background_file(File, Body0, Body),
    term_written(Body, Text).

columns_read(File, Names) :-
    background_columns(File, Names).

model_file_text(Model, Text) :-
    with_output_to(string(Text), write_model(Model)).

%!  public_parts(+Model, -Attributes:list, -Text) is det.
%
%   Attributes and the Text of the body are those that the file of Model would have.

public_parts(Model, Attributes, Text) :-
    without_private_values(Model, model(schema(Attributes, _), _, Body)),
    term_written(Body, Text).

model_text(Schema, Body, Text) :-
    with_output_to(string(Text), model_says(Body, printed(Schema))).

%!  said(+Body, +Question:atom, -Answer) is det.
%!  said(+Body, +Question:atom, -Answer1, -Answer2) is det.
%
%   Question is the name of an answer of model_says/2, or one of those here.

said(Body, costs, Costs) :-
    !,
    body_costs(Body, Costs).
said(Body, importance, Importance) :-
    !,
    attribute_importance(Body, Importance).
said(Body, paths, Paths) :-
    !,
    body_paths(Body, Paths).
said(Body, choices, Options) :-
    !,
    body_facts(Body, Facts),
    findall(Option, ( memberchk(chosen(Chosen), Facts), member(Option, Chosen) ), Options).
said(Body, Question, Answer) :-
    Term =.. [Question, Answer],
    model_says(Body, Term).

said(Body, reads_and_gives, Ns, Classes) :-
    !,
    body_attributes(Body, Ns),
    findall(Class, model_says(Body, node(seen(_, leaf(Class, _)))), Found),
    sort(Found, Classes).
said(Body, Question, Answer1, Answer2) :-
    Term =.. [Question, Answer1, Answer2],
    model_says(Body, Term).

%!  numbers_as_tested(+TreeOrCriterion, +Example0:list, -Example:list) is det.
%
%   Python's 2 may be a category or a number. In Example it is cts(2) if it is
%   compared as a number.

numbers_as_tested(Term, Example0, Example) :-
    findall(N, ( sub_term(Test, Term),
                 pyid3:criterion_operands(Test, Takes, Operands),
                 compares_numbers(Takes, Operands, Example0),
                 sub_term(attr(N), Operands),
                 \+ memberchk(value(_), Operands)
               ),
            Ns),
    findall(Value, ( nth1(N, Example0, Given),
                     ( number(Given), memberchk(N, Ns) -> Value = cts(Given) ; Value = Given )
                   ),
            Example).

compares_numbers(numeric, _, _).
compares_numbers(any, [Left, Right], Example) :-
    member(Operand, [Left, Right]),
    ( Operand = cts(_) ; Operand = attr(N), nth1(N, Example, cts(_)) ).

%!  predictions(+Body, +Classes:list, +Columns:list, +Rows, -Ids:list, -Answers:list) is det.
%
%   Columns has Kind-Values for each attribute, and Rows is rows(Count, Text).
%   Each row's Id counts from 0 into Answers, whose items are [Class, Certainty,
%   Class1, Probability1, ...].

predictions(Tree, Classes, Columns, Rows, Ids, Answers) :-
    maplist(domain, Columns, Domains),
    tuned_predictions(Tree, Domains, Rows, Ids, Found),
    maplist(flat_answer(Classes), Found, Answers).

domain(Kind-List, Domain) :-
    compound_name_arguments(Values, values, List),
    Domain =.. [Kind, Values].

flat_answer(Classes, answer(Class, Certainty, Votes), [Class, Certainty|Flat]) :-
    remainder_shared(Classes, Votes, Probabilities),
    findall(Item, (member(Key-Value, Probabilities), member(Item, [Key, Value])), Flat).

/* What Python asks about related tables */

%!  truth(+Question, -Truth:boolean) is det.
%
%   Truth answers one of the questions of is_so/1, since a call from Python must not fail.

truth(Question, Truth) :-
    (   is_so(Question)
    ->  Truth = true
    ;   Truth = false
    ).

is_so(multiplies(Joined, Largest)) :-
    multiplies(Joined, Largest).
is_so(is_named_like_key(Column)) :-
    is_named_like_key(Column).
is_so(is_taken(Name, Arity)) :-         % by Prolog's own syntax or predicates
    functor(Head, Name, Arity),
    ( current_op(_, _, system:Name) ; predicate_property(system:Head, visible) ).
