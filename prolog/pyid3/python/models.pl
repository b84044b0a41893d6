:- module(pyid3_python_models,
          [ checked_model/4,            % +Clauses, +Source, -Body, -Options
            model_file_text/2,          % +Model, -Text
            model_text/3,               % +Schema, +Body, -Text
            model_size/3,               % +Body, -Leaves, -Nodes
            model_depth/2,              % +Body, -Depth
            model_attributes/2,         % +Body, -Ns
            model_importance/2,         % +Body, -Importance
            model_choices/2,            % +Body, -Options
            numbers_as_tested/3,        % +TreeOrCriterion, +Example0, -Example
            predictions/6               % +Body, +Classes, +Columns, +Rows, -Ids, -Answers
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- autoload(library(occurs), [sub_term/2]).
:- use_module('../criteria/conditions', [conditions_attributes/2]).
:- autoload('../models/importance', [attribute_importance/2]).
:- autoload('../models/model', [clauses_model/3]).
:- use_module('../models/nodes', [tree_attributes/2, tree_depth/2, tree_node/3, tree_size/3]).
:- use_module('../models/print', [print_model/1]).
:- use_module('../models/remainder', [remainder_shared/3]).
:- autoload('../models/save', [write_model/1]).
:- use_module('../tuned/predict', [tuned_predictions/5]).
:- use_module(bridge, [term_written/2]).

/** <module> What Python asks about a model

The Body of a model is a tree or a list of rules.
*/

%!  checked_model(+Clauses:list, +Source, -Body:string, -Options:list) is det.

checked_model(Clauses, Source, Text, Options) :-
    clauses_model(Clauses, Source, model(_, Options, Body)),
    term_written(Body, Text).

%!  model_file_text(+Model, -Text:string) is det.

model_file_text(Model, Text) :-
    with_output_to(string(Text), write_model(Model)).

%!  model_text(+Schema, +Body, -Text:string) is det.

model_text(Schema, Body, Text) :-
    with_output_to(string(Text), print_model(model(Schema, [], Body))).

%!  model_size(+Body, -Leaves:integer, -Nodes:integer) is det.
%!  model_depth(+Tree, -Depth:integer) is det.
%
%   For a list, the sizes count its rules and their conditions.

model_size(Body, Leaves, Nodes) :-
    (   Body = rules(Rules, _)
    ->  length(Rules, Leaves),
        aggregate_all(count, (member(rule(Conditions, _), Rules), member(_, Conditions)), Nodes)
    ;   tree_size(Body, Leaves, Nodes)
    ).

model_depth(Tree, Depth) :-
    tree_depth(Tree, Depth).

%!  model_attributes(+Body, -Ns:list(integer)) is det.
%
%   Ns are the attributes that a prediction may read.

model_attributes(Body, Ns) :-
    (   Body = rules(Rules, _)
    ->  findall(Each, (member(rule(Conditions, _), Rules), member(Each, Conditions)), All),
        conditions_attributes(All, Ns)
    ;   tree_attributes(Body, Ns)
    ).

%!  model_importance(+Body, -Importance:list(pair)) is det.
%!  model_choices(+Body, -Options:list) is det.
%
%   Options are those that `auto` picked, if it was used.

model_importance(Body, Importance) :-
    attribute_importance(Body, Importance).

model_choices(Body, Options) :-
    (   Body = rules(_, Tree)
    ->  true
    ;   Tree = Body
    ),
    tree_node(Tree, Facts, _),
    (   memberchk(chosen(Chosen), Facts),
        is_list(Chosen)
    ->  Options = Chosen
    ;   Options = []
    ).

%!  numbers_as_tested(+TreeOrCriterion, +Example0:list, -Example:list) is det.
%
%   Python's 2 may be a category or a number. In Example it is cts(2) if it is
%   compared as a number.

numbers_as_tested(Term, Example0, Example) :-
    findall(N, ( sub_term(Test, Term), numeric_test(Test, Example0), arg(_, Test, attr(N)) ), Ns),
    findall(Value, ( nth1(N, Example0, Given),
                     ( number(Given), memberchk(N, Ns) -> Value = cts(Given) ; Value = Given )
                   ),
            Example).

numeric_test(lt(_, _), _).
numeric_test(le(_, _), _).
numeric_test(eq(Left, Right), Example) :-
    member(Operand, [Left, Right]),
    (   Operand = attr(N)
    ->  nth1(N, Example, cts(_))
    ;   Operand = cts(_)
    ).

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
