:- module(pyid3_inspect,
          [ print_tree/1,               % +Model
            print_tree/2,               % +Model, +Names
            tree_size/3,                % +Model, -Leaves, -Nodes
            tree_depth/2,               % +Model, -Depth
            bare_tree/2,                % +Model, -Bare
            attribute_importance/2,     % +Model, -Importance
            attribute_importance/3      % +Model, +Names, -Importance
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../data/schema', [schema_attribute/4, schema_of/2]).
:- use_module('../target/weights', [sum_by_key/2, total_weight/2]).
:- use_module(kinds, [body_facts/2, is_card/1, model_body/3, model_says/2]).
:- use_module(cutoff, [cutoff_text/2]).
:- use_module(nodes, [without_facts/2]).

/** <module> Looking at a model, whether it is whole or just a tree or a list of rules */

%!  print_tree(+Model) is det.
%!  print_tree(+Model, +Names) is det.
%
%   Write a model, a tree or a list of rules to the current output, one branch or
%   rule to a line. Names is a table, a schema or a model, and gives the attributes
%   their names. Without it, those of a bare tree are shown by number. A rule
%   shows its cover and errors in training, and its estimated accuracy.

print_tree(Model) :-
    model_body(Model, Schema, _),
    print_tree(Model, Schema).

print_tree(Model, Names) :-
    model_body(Model, _, Body),
    schema_of(Names, Schema),
    model_says(Body, printed(Schema)),
    forall(( \+ is_card(Body), cutoff_text(Body, Text) ), format('~n~w~n', [Text])).

%!  tree_size(+Model, -Leaves:integer, -Nodes:integer) is det.
%
%   Empty leaves count, as they do in Weka's J48. For a list of rules, the two
%   numbers are those of its rules and of their conditions.

tree_size(Model, Leaves, Nodes) :-
    model_body(Model, _, Body),
    model_says(Body, size(Leaves, Nodes)).

%!  tree_depth(+Model, -Depth:integer) is det.
%
%   Depth tests lie on the longest path to a leaf. A list of rules has depth 1.

tree_depth(Model, Depth) :-
    model_body(Model, _, Body),
    model_says(Body, depth(Depth)).

%!  bare_tree(+Model, -Bare) is det.
%
%   Bare is the tree or the rules of Model, without what training saw.

bare_tree(Model, Bare) :-
    model_body(Model, _, Body),
    body_facts(Body, _),                % which refuses what is no model
    without_facts(Body, Bare).

%!  attribute_importance(+Model, -Importance:list(pair)) is det.
%!  attribute_importance(+Model, +Names, -Importance:list(pair)) is det.
%
%   Importance has Attribute-Share, the greatest first, and its shares sum to 1.
%   An attribute is given by number, or by name if there are Names or Model is
%   a whole model. It may also be just a tree or a list of rules.
%
%   In a tree, a test earns the information that it gains over its training
%   cases, or the squared error that it removes. A rule earns the cases that it gets right. What is
%   earned is shared equally among the attributes involved, so a pair test credits both.

attribute_importance(Model, Importance) :-
    model_body(Model, Schema, Body),
    (   Body == Model
    ->  numbered_importance(Body, Importance)
    ;   attribute_importance(Body, Schema, Importance)
    ).

attribute_importance(Model, Names, Importance) :-
    schema_of(Names, Schema),
    model_body(Model, _, Body),
    numbered_importance(Body, Numbered),
    findall(Name-Share, (member(N-Share, Numbered), schema_attribute(Schema, N, Name, _)),
            Importance).

numbered_importance(Body, Importance) :-
    findall(N-Part, ( model_says(Body, credit(Ns, Credit)),
                      Credit > 1.0e-9,
                      length(Ns, Count),
                      Part is Credit / Count,
                      member(N, Ns)
                    ),
            Parts),
    sum_by_key(Parts, Sums),
    total_weight(Sums, Total),
    findall(N-Share, (member(N-Sum, Sums), Share is Sum / float(Total)), Shares),
    sort(2, @>=, Shares, Importance).
