:- module(pyid3_importance,
          [ attribute_importance/2,     % +Model, -Importance
            attribute_importance/3      % +Model, +Names, -Importance
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../data/schema', [schema_attribute/4, schema_of/2]).
:- use_module('../weights', [sum_by_key/2, total_weight/2]).
:- use_module(kinds, [model_body/3, model_says/2]).

/** <module> Which attributes contribute most */

%!  attribute_importance(+Model, -Importance:list(pair)) is det.
%!  attribute_importance(+Model, +Names, -Importance:list(pair)) is det.
%
%   Importance has Attribute-Share, the greatest first, and its shares sum to 1.
%   An attribute is given by number, or by name if there are Names or Model is
%   a whole model. It may also be just a tree or a list of rules.
%
%   In a tree, a test earns the information that it gains over its training
%   cases. A rule earns the cases that it gets right. What is earned is shared
%   equally among the attributes involved, so a pair test credits both.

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
