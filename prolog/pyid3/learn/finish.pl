:- module(pyid3_finish,
          [ finished_tree/4,            % +Learned, +Cases, +Settings, -Tree
            root_fact/3,                % +Tree, +Settings, -Fact
            in_right_order/3,           % +Settings, +Test, +Branches
            keeping_constraints/4       % +Settings, +Grown, +Tree0, -Tree
          ]).
:- use_module(library(apply), [include/3, maplist/3, maplist/4]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(lists), [append/3, member/2, nextto/3, nth1/3, same_length/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module('../criteria/test', [key_values/2, test_attributes/2, test_width/2, values_key/2]).
:- use_module('../data/numbers', [attribute_ranges/3]).
:- use_module('../data/schema', [attribute_number/3, schema_attribute/4, schema_classes/2]).
:- use_module('../models/kinds', [body_attributes/2]).
:- autoload('../models/monotonic', [rising_branches/4, settled_tree/4, without_idle_tests/2]).
:- use_module('../models/nodes', [node_test/3]).
:- use_module('../models/smoothing', [smoothed_tree/2]).
:- use_module('../search/cases', [bare_test/2, case_statistics/2, split/4, unscored/2]).
:- use_module('../search/plain', [offer_test/3]).
:- use_module('../search/unknowns', [divide/4, unknown_way/4]).
:- use_module('../target/weights', [class_share/3, expectation/3]).
:- use_module(derived, [public_form/3]).
:- use_module('prune/prune', [has_fixed/1]).
:- autoload(residuals, [tree_residuals/4]).
:- set_prolog_flag(optimise, true).

/** <module> From the grown tree to the tree term, which keeps the monotonic constraints */

:- multifile pyid3:requirement/4.

%!  finished_tree(+Learned, +Cases, +Settings, -Tree) is det.
%
%   Tree carries all that is needed to decide with it.

finished_tree(Learned0, Cases0, Settings, seen(Facts, Node)) :-
    (   get_dict(splits, Settings, subsets)
    ->  trimmed([], Learned0, Learned)
    ;   Learned = Learned0
    ),
    unscored(Cases0, Cases),
    get_dict(objective, Settings, objective(_, _, Leaves)),
    tree(Leaves, Settings, [], Learned, Cases, seen(Facts0, Node)),
    findall(Fact, (   root_fact(seen(Facts0, Node), Settings, Fact)
                  ;   get_dict(loss, Settings, _),
                      tree_residuals(Learned0, Cases, Settings, Fact)
                  ),
            Extra),
    append(Facts0, Extra, Facts).

%!  root_fact(+Tree, +Settings, -Fact) is nondet.

root_fact(_, Settings, ranges(Ranges)) :-
    _{domains: Domains, schema: Schema} :< Settings,
    findall(N, ( schema_attribute(Schema, N, Name, _), Name \= derived(_) ), Ns),
    attribute_ranges(Ns, Domains, Ranges),
    Ranges \== [].
root_fact(Tree, Settings, surrogates(Used)) :-
    _{unknown_classifying: surrogate, surrogates: Surrogates} :< Settings,
    body_attributes(Tree, Ns),
    findall(N-Surrogate, (member(N, Ns), memberchk(N-Surrogate, Surrogates)), Used).
root_fact(_, Settings, costs(Classes, Entries)) :-
    get_dict(cost_table, Settings, costs(Classes, Entries)).
root_fact(_, Settings, Fact) :-
    (   get_dict(loss, Settings, Loss)
    ->  Fact = loss(Loss)
    ;   get_dict(smoothing, Settings, Count),
        Fact = smoothing(Count)
    ).
root_fact(_, Settings, exposure(attr(N))) :-
    _{exposure: Name, schema: Schema} :< Settings,
    attribute_number(Schema, Name, N).

% An empty leaf decides by the statistics Above it.
tree(Leaves, _, Above, tip(Statistics), _, seen(Seen, Leaf)) :-
    !,
    pyid3:statistics_facts(Leaves, Statistics, Seen),
    deciding(Statistics, Above, Deciding),
    pyid3:finished_leaf(Leaves, Deciding, Leaf).
tree(Leaves, Settings, Above, node(Statistics, Test, Subtrees), Cases, seen(All, Node)) :-
    pyid3:statistics_facts(Leaves, Statistics, Seen),
    deciding(Statistics, Above, Deciding),
    (   get_dict(unknown_classifying, Settings, common)
    ->  divide(Cases, Test, Settings, Parts)
    ;   same_length(Subtrees, Parts)    % and no other strategy looks at them
    ),
    maplist(tree(Leaves, Settings, Deciding), Subtrees, Parts, Children),
    bare_test(Test, Bare),
    test_width(Bare, Width),
    length(Known, Width),
    append(Known, Extra, Children),
    node_test(Node, Bare, Known),
    unknown_way(Cases, Test, Settings, Way),
    maplist(unknown_branch, Extra, Last),
    ( Way == fractional -> Facts = Last ; Facts = [if_unknown(Way)|Last] ),
    append(Seen, Facts, All).

deciding(Own, Above, Deciding) :-
    ( Own == [] -> Deciding = Above ; Deciding = Own ).

unknown_branch(Tree, unknown_branch(Tree)).

% A subset test need not list values that a test above has already excluded.
trimmed(Allowed, Tree0, Tree) :-
    (   Tree0 = node(Statistics, Test0, Children0),
        bare_test(Test0, switch(attr(N), Keys0)),
        trimmed_branches(Keys0, Children0, N, Allowed, Keys, Children),
        (   Test0 = unknowns_to(Number, _)
        ->  same_length(Keys0, Keys),
            Test = unknowns_to(Number, switch(attr(N), Keys))
        ;   Test = switch(attr(N), Keys)
        )
    ->  Tree = node(Statistics, Test, Children)
    ;   Tree0 = node(Statistics, Test, Children0)
    ->  maplist(trimmed(Allowed), Children0, Children),
        Tree = node(Statistics, Test, Children)
    ;   Tree = Tree0
    ).

trimmed_branches([], Extra0, _, Allowed, [], Extra) :-
    maplist(trimmed(Allowed), Extra0, Extra).
trimmed_branches([Key0|Keys0], [Child0|Children0], N, Allowed, Keys, Children) :-
    key_values(Key0, Listed),
    (   memberchk(N-Possible, Allowed)
    ->  include(is_key_in(Possible), Listed, Values)
    ;   Values = Listed
    ),
    (   Values == []
    ->  Keys = Keys1,
        Children = Children1
    ;   values_key(Values, Key),
        pairs_keys(Pairs, Values),
        sort(1, @<, Pairs, Sorted),
        ord_list_to_assoc(Sorted, Set),
        trimmed([N-Set|Allowed], Child0, Child),
        Keys = [Key|Keys1],
        Children = [Child|Children1]
    ),
    trimmed_branches(Keys0, Children0, N, Allowed, Keys1, Children1).

is_key_in(Set, Value) :-
    get_assoc(Value, Set, _).

% While the tree grows, a test of a constrained attribute must go the right way. That does
% not settle how leaves far apart compare, so the finished tree is pooled as well.
pyid3:requirement(_, _, Settings, at_node(pyid3_finish:goes_the_right_way)) :-
    get_dict(constraints, Settings, [_|_]).

:- public goes_the_right_way/3.

goes_the_right_way(Node, Settings, Offer) :-
    offer_test(Offer, Settings, Test),
    (   constraint_on(Settings, Test, _, _)
    ->  get_dict(cases, Node, Scored),
        unscored(Scored, Cases),
        split(Cases, Test, Parts, _),
        maplist(case_statistics, Parts, Branches),
        in_right_order(Settings, Test, Branches)
    ;   true
    ).

constraint_on(Settings, Test, Public, N-Class) :-
    bare_test(Test, Bare),
    public_form(Settings, Bare, Public),
    test_attributes(Public, Ns),
    get_dict(constraints, Settings, Constraints),
    member(N-Class, Constraints),
    memberchk(N, Ns).

%!  in_right_order(+Settings, +Test, +Branches:list) is semidet.
%
%   The statistics of the Branches of Test keep every constraint.

in_right_order(Settings, Test, Branches) :-
    get_dict(schema, Settings, Schema),
    forall(constraint_on(Settings, Test, Public, N-Class),
           ( rising_branches(Schema, Public, N, Numbers),
             findall(Rate, ( member(Number, Numbers),
                             nth1(Number, Branches, Statistics),
                             rate(Statistics, Schema, Class, Rate)
                           ),
                     Rates),
             forall(nextto(Low, High, Rates), Low =< High)
           )).

rate([Pair|Pairs], Schema, Class, Rate) :-
    schema_classes(Schema, Classes),
    nth1(Position, Classes, Class),
    class_share([Pair|Pairs], Position, Rate).
rate(moments(_, Exposure, Sum, _, _), _, Key, Rate) :-
    Mean is float(Sum) / Exposure,
    expectation(Key, [Mean-1], Rate).

%!  keeping_constraints(+Settings, +Grown, +Tree0, -Tree) is det.
%
%   Tree0 is the tree term made of Grown. If the user fixed any of its tests, all stay.

keeping_constraints(Settings, Grown, Tree0, Tree) :-
    _{schema: Schema, constraints: Constraints} :< Settings,
    (   Constraints == []
    ->  smoothed_tree(Tree0, Tree)
    ;   settled_tree(Schema, Constraints, Tree0, Settled),
        (   has_fixed(Grown)
        ->  Tree = Settled
        ;   without_idle_tests(Settled, Tree)
        )
    ).
