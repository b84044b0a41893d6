:- module(pyid3_inspect,
          [ print_model/1,              % +Model
            print_tree/1,               % +Model
            print_tree/2,               % +Model, +Names
            print_rules/1,              % +Rules
            print_rules/2,              % +Rules, +Names
            tree_size/3,                % +Model, -Leaves, -Nodes
            tree_depth/2,               % +Model, -Depth
            bare_tree/2                 % +Model, -Bare
          ]).
:- use_module('../data/schema', [schema_of/2]).
:- use_module('../messages', [refuse/2]).
:- use_module(kinds, [model_body/3, model_says/2]).

/** <module> Looking at a model, whether it is whole or just a tree or a list of rules */

%!  print_model(+Model) is det.
%!  print_tree(+Model) is det.
%!  print_tree(+Model, +Names) is det.
%
%   Write a model, a tree or a list of rules to the current output, one branch or
%   rule to a line. Names is a table, a schema or a model, and gives the attributes
%   their names. Without it, those of a bare tree are shown by number.

print_model(Model) :-
    print_tree(Model).

print_tree(Model) :-
    model_body(Model, Schema, _),
    print_tree(Model, Schema).

print_tree(Model, Names) :-
    model_body(Model, _, Body),
    schema_of(Names, Schema),
    model_says(Body, printed(Schema)).

%!  print_rules(+Rules) is det.
%!  print_rules(+Rules, +Names) is det.
%
%   As print_tree/2, for a list of rules or a model of one. Each rule shows its
%   cover and errors in training, and its estimated accuracy.

print_rules(Rules) :-
    model_body(Rules, Schema, _),
    print_rules(Rules, Schema).

print_rules(Rules, Names) :-
    model_body(Rules, _, Body),
    (   model_says(Body, cases(_))
    ->  print_tree(Body, Names)
    ;   refuse(type_error(rule_list, Rules), needs_rules('print_tree/2'))
    ).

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
    model_says(Body, bare(Bare)).
