:- module(pyid3_tree_check,
          [ checked_tree/3              % +Schema, +Written, -Tree
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../criteria/check', [checked_test/3, checked_value/3]).
:- autoload('../criteria/named', [named_class/3]).
:- use_module('../data/schema', [attribute_number/3, schema_attribute/4, schema_classes/2]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- autoload('../target/costs', [checked_costs/4]).
:- use_module(nodes, [node_test/3, tree_node/3]).

/** <module> Checking a tree from outside against its schema */

%!  checked_tree(+Schema, +Written, -Tree) is det.
%
%   @error pyid3(malformed(Part, Term)) names the first part that is wrong.

checked_tree(Schema, Written, Tree) :-
    (   schema_classes(Schema, Classes)
    ->  tree(Schema, one_of(Classes), 0, Written, Tree)
    ;   tree(Schema, numbers, 0, Written, Checked),
        tree_node(Checked, Facts, Node),
        ( memberchk(loss(_), Facts) -> Tree = Checked ; Tree = seen([loss(squared)|Facts], Node) )
    ).

tree(Schema, Labels, Depth, Written, Tree) :-
    within_limit(depth, Depth),
    (   node(Written, Schema, Labels, Depth, Checked)
    ->  Tree = Checked
    ;   refuse(malformed(tree, Written))
    ).

node(seen(Facts0, Node0), Schema, Labels, Depth, seen(Facts, Node)) :-
    is_list(Facts0),
    Node0 \= seen(_, _),
    Deeper is Depth + 1,
    maplist(fact(Schema, Labels, Deeper), Facts0, Facts),
    (   Node0 = leaf(Class, 0.0),       % which only its weights can make up for
        label(Labels, Class),
        memberchk(weights(_), Facts)
    ->  Node = Node0
    ;   tree(Schema, Labels, Depth, Node0, Node)
    ),
    forall(member(if_unknown(child(Number)), Facts), must_have_child(Node, Number)).
node(leaf(Written, _), Schema, numbers, _, leaf(Number, 1.0)) :-
    !,
    named_class(Schema, Written, Number).
node(leaf(Class, Certainty), _, Labels, _, leaf(Class, Certainty)) :-
    (   label(Labels, Class)
    ->  number(Certainty),
        Certainty > 0,
        Certainty =< 1
    ;   Labels = one_of(Classes),
        refuse(no_class(Class, Classes))
    ).
node(Written, Schema, Labels, Depth, Node) :-
    inner(Written),
    node_test(Written, Test0, Children0),
    checked_test(Schema, Test0, Test),
    Deeper is Depth + 1,
    maplist(tree(Schema, Labels, Deeper), Children0, Children),
    node_test(Node, Test, Children).

must_have_child(Node, Number) :-
    (   node_test(Node, _, Children),
        length(Children, Count),
        integer(Number),
        between(1, Count, Number)
    ->  true
    ;   refuse(malformed(fact, if_unknown(child(Number))))
    ).

inner(branch(Criterion, _, _)) :-
    Criterion \= switch(_, _).
inner(switch(_, [_|Branches])) :-
    is_list(Branches).

label(one_of(Classes), Class) :-
    memberchk(Class, Classes).
label(numbers, Number) :-
    number(Number),
    abs(Number) < 1.0e100.
label(value_of(Type), Value) :-
    checked_value(Type, Value, Value).

fact(Schema, Labels, Depth, Written, Fact) :-
    (   known_fact(Written, Schema, Labels, Depth, Checked)
    ->  Fact = Checked
    ;   functor(Written, Name, _),
        memberchk(Name, [ weights, pooled, costs, unknown_branch, surrogates, if_unknown, ranges,
                          classes, smoothed, smoothing, loss, exposure, deviation, cases,
                          residuals, cutoff, learned ])
    ->  refuse(malformed(fact, Written))
    ;   Fact = Written
    ).

known_fact(weights(Weights), _, Labels, _, weights(Positive)) :-
    is_list(Weights),
    forall(member(Item, Weights),
           ( Item = Class-Weight, label(Labels, Class), number(Weight), Weight >= 0 )),
    findall(Class-Weight, (member(Class-Weight, Weights), Weight > 0), Positive).
known_fact(pooled(Weights), Schema, Labels, Depth, pooled([First|Others])) :-
    known_fact(weights(Weights), Schema, Labels, Depth, weights([First|Others])).
known_fact(smoothed(Shares), Schema, Labels, Depth, smoothed([First|Others])) :-
    known_fact(weights(Shares), Schema, Labels, Depth, weights([First|Others])).
known_fact(smoothing(Count), _, _, _, smoothing(Count)) :-
    number(Count),
    Count > 0.
known_fact(loss(Name), _, numbers, _, loss(Name)) :-
    memberchk(Name, [squared, poisson]).
known_fact(exposure(attr(Attribute)), Schema, numbers, _, exposure(attr(N))) :-
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, _, continuous).
known_fact(Fact, _, numbers, _, Fact) :-
    memberchk(Fact, [deviation(Number), cases(Number)]),
    label(numbers, Number),
    Number >= 0.
known_fact(Fact, _, numbers, _, Fact) :-
    Fact = residuals(Deviation, Resolution, Floor, Quantiles),
    maplist(number, [Deviation, Resolution]),
    Resolution > 0,
    memberchk(Floor, [0, none]),
    is_list(Quantiles),
    forall(member(Each, Quantiles), ( Each = Part-(Low-High), maplist(number, [Part, Low, High]) )).
known_fact(costs(Classes, Given), _, one_of(Classes), _, Costs) :-
    Given = [_|_],
    checked_costs(Given, Classes, [], Costs).
known_fact(Fact, _, one_of(Classes), _, Fact) :-
    memberchk(Fact, [cutoff(Class, Number), learned(Class, Number)]),
    memberchk(Class, Classes),
    number(Number).
known_fact(classes(Classes), _, Labels, _, classes(Classes)) :-
    maplist(label(Labels), Classes).
known_fact(ranges(Ranges), _, _, _, ranges(Ranges)) :-
    is_list(Ranges),
    forall(member(Range, Ranges),
           ( Range = N-range(Least, Greatest, Places),
             maplist(number, [Least, Greatest]),
             maplist(integer, [N, Places]),
             between(0, 12, Places)
           )).
known_fact(unknown_branch(Written), Schema, Labels, Depth, unknown_branch(Tree)) :-
    tree(Schema, Labels, Depth, Written, Tree).
known_fact(surrogates(Written), Schema, Labels, _, surrogates(Surrogates)) :-
    Labels \= value_of(_),
    maplist(surrogate(Schema), Written, Surrogates).
known_fact(if_unknown(common(Written)), Schema, _, _, if_unknown(common(Values))) :-
    maplist(common_value(Schema), Written, Values).
known_fact(if_unknown(Strategy), _, _, _, if_unknown(Strategy)) :-
    memberchk(Strategy, [fractional, halt, branch, surrogate, child(_)]).

surrogate(Schema, Attribute-Written, N-Tree) :-
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, _, Type),
    tree(Schema, value_of(Type), 0, Written, Tree).

common_value(Schema, Attribute-Written, N-Value) :-
    attribute_number(Schema, Attribute, N),
    schema_attribute(Schema, N, _, Type),
    checked_value(Type, Written, Value).
