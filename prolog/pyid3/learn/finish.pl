:- module(pyid3_finish,
          [ finished_tree/5,            % +Learned, +Cases, +Schema, +Settings, -Tree
            named_weights/3             % +Weights, +Classes, -Named
          ]).
:- use_module(library(apply), [include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../criteria/test', [key_values/2, test_attributes/2, test_width/2, values_key/2]).
:- use_module('../data/ranges', [attribute_ranges/3]).
:- use_module('../data/schema', [schema_classes/2]).
:- use_module('../models/kinds', [body_attributes/2]).
:- use_module('../models/nodes', [node_test/3]).
:- use_module('../search/cases', [unscored/2]).
:- use_module('../search/unknowns', [divide/4, filler/5]).
:- use_module('../weights', [majority/3, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> From the learner's tips and nodes to the tree term */

%!  finished_tree(+Learned, +Cases, +Schema, +Settings, -Tree) is det.
%
%   Tree names its classes, and carries all that is needed to classify with it.

finished_tree(Learned0, Cases0, Schema, Settings, seen(Facts, Node)) :-
    schema_classes(Schema, ClassList),
    compound_name_arguments(Classes, classes, ClassList),
    _{splits: Splits, unknown_classifying: Strategy} :< Settings,
    (   Splits == subsets
    ->  trimmed([], Learned0, Learned)
    ;   Learned = Learned0
    ),
    (   Strategy == common
    ->  unscored(Cases0, Cases)
    ;   Cases = none
    ),
    tree(style(Classes, Strategy, Settings), [], Learned, Cases, seen(Facts0, Node)),
    findall(Fact, root_fact(seen(Facts0, Node), Settings, Fact), Extra),
    append(Facts0, Extra, Facts).

root_fact(_, Settings, ranges(Ranges)) :-
    _{domains: Domains, derived: Derived} :< Settings,
    findall(N, (arg(N, Domains, _), \+ memberchk(N-_, Derived)), Ns),
    attribute_ranges(Ns, Domains, Ranges),
    Ranges \== [].
root_fact(Tree, Settings, surrogates(Used)) :-
    _{unknown_classifying: surrogate, surrogates: Surrogates} :< Settings,
    body_attributes(Tree, Ns),
    findall(N-Surrogate, (member(N, Ns), memberchk(N-Surrogate, Surrogates)), Used).
root_fact(_, Settings, chosen(Options)) :-
    get_dict(chosen, Settings, Options).

tree(Style, Above, Learned, Cases, seen([weights(Named)|Facts], Node)) :-
    Style = style(Classes, _, _),
    arg(1, Learned, Weights),
    named_weights(Weights, Classes, Named),
    (   Named == []
    ->  Deciding = Above
    ;   Deciding = Named
    ),
    (   Learned = node(_, Test, Children0)
    ->  strategy_facts(Style, Test, Cases, Facts, Facts1),
        parts(Style, Test, Cases, Children0, Parts),
        maplist(tree(Style, Deciding), Children0, Parts, Children),
        test_width(Test, Width),
        length(Known, Width),
        append(Known, Extra, Children),
        node_test(Node, Test, Known),
        (   Extra = [Branch]
        ->  Facts1 = [unknown_branch(Branch)]
        ;   Facts1 = []
        )
    ;   majority(Deciding, Class, Most),
        total_weight(Deciding, Total),
        Certainty is Most / Total,
        Node = leaf(Class, Certainty),
        Facts = []
    ).

%!  named_weights(+Weights, +Classes:compound, -Named:list(pair)) is det.

named_weights([], _, []).
named_weights([Position-Weight|Weights], Classes, [Class-Float|Named]) :-
    arg(Position, Classes, Class),
    Float is float(Weight),
    named_weights(Weights, Classes, Named).

strategy_facts(style(_, Strategy, Settings), Test, Cases, Facts, Rest) :-
    (   Strategy == fractional
    ->  Facts = Rest
    ;   Strategy == common
    ->  test_attributes(Test, Ns),
        filler(common, Ns, Cases, Settings, values(Values)),
        Facts = [if_unknown(common(Values))|Rest]
    ;   Facts = [if_unknown(Strategy)|Rest]
    ).

% Only common values need the cases once more.
parts(style(_, _, Settings), Test, Cases, Children, Parts) :-
    (   Cases == none
    ->  maplist(no_cases, Children, Parts)
    ;   divide(Cases, Test, Settings, Parts)
    ).

no_cases(_, none).

% A subset test need not list values that a test above has already excluded.
trimmed(Allowed, Tree0, Tree) :-
    (   Tree0 = node(Weights, switch(attr(N), Keys0), Children0)
    ->  trimmed_branches(Keys0, Children0, N, Allowed, Keys, Children),
        Tree = node(Weights, switch(attr(N), Keys), Children)
    ;   Tree0 = node(Weights, Test, Children0)
    ->  maplist(trimmed(Allowed), Children0, Children),
        Tree = node(Weights, Test, Children)
    ;   Tree = Tree0
    ).

trimmed_branches([], Extra0, _, Allowed, [], Extra) :-
    maplist(trimmed(Allowed), Extra0, Extra).
trimmed_branches([Key0|Keys0], [Child0|Children0], N, Allowed, Keys, Children) :-
    key_values(Key0, Values0),
    (   memberchk(N-Possible, Allowed)
    ->  include(one_of(Possible), Values0, Values)
    ;   Values = Values0
    ),
    (   Values == []
    ->  Keys = Keys1,
        Children = Children1
    ;   values_key(Values, Key),
        trimmed([N-Values|Allowed], Child0, Child),
        Keys = [Key|Keys1],
        Children = [Child|Children1]
    ),
    trimmed_branches(Keys0, Children0, N, Allowed, Keys1, Children1).

one_of(Values, Value) :-
    memberchk(Value, Values).
