:- module(pyid3_decide,
          [ decide/3,                   % +Tree, +Example, -Class
            decide/4,                   % +Tree, +Example, -Class, -Certainty
            satisfies/2,                % +Criterion, +Example
            getval/3,                   % +Operand, +Example, -Value
            getattr/3                   % +N, +Example, -Value
          ]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [nth1/3]).
:- autoload('../criteria/knowledge', [background_result/3]).
:- use_module('../criteria/outcome', [answerable/2, must_be_example/1]).
:- use_module(nodes, [subtree_for/3]).
:- use_module(probabilities, [likeliest_class/4]).
:- autoload(rule_list, [matching_leaf/3]).

/** <module> Classifying an example with a tree */

%!  decide(+Tree, +Example:list, -Class) is det.
%!  decide(+Tree, +Example:list, -Class, -Certainty:number) is det.
%
%   Tree gives Class to Example. Where an unknown value blocks the way to a
%   leaf, Class is the likeliest over all the leaves that Example might reach.
%   A list of rules will do in place of Tree.

decide(Tree, Example, Class) :-
    decide(Tree, Example, Class, _).

decide(Tree, Example, Class, Certainty) :-
    must_be_example(Example),
    must_be(nonvar, Tree),
    (   descend(Tree, Example, Leaf)
    ->  Leaf = leaf(Class, Certainty)
    ;   likeliest_class(Tree, Example, Class, Certainty)
    ).

descend(leaf(Class, Certainty), _, leaf(Class, Certainty)).
descend(branch(Criterion, Yes, No), Example, Leaf) :-
    (   satisfies(Criterion, Example)
    ->  descend(Yes, Example, Leaf)
    ;   descend(No, Example, Leaf)
    ).
descend(switch(Operand, Branches), Example, Leaf) :-
    known(Operand, Example, Value),
    subtree_for(Value, Branches, Tree),
    descend(Tree, Example, Leaf).
descend(rules(Rules, Default), Example, Leaf) :-
    matching_leaf(rules(Rules, Default), Example, Tree),
    descend(Tree, Example, Leaf).
descend(seen(_, Tree), Example, Leaf) :-
    answerable(Tree, Example),
    descend(Tree, Example, Leaf).

%!  satisfies(+Criterion, +Example:list) is semidet.
%
%   Criterion holds for Example. An unknown or absent value satisfies nothing.

satisfies(eq(Left, Right), Example) :-
    known(Left, Example, A),
    known(Right, Example, B),
    (   A = cts(X), B = cts(Y)
    ->  X =:= Y
    ;   A == B
    ).
satisfies(lt(Left, Right), Example) :-
    known(Left, Example, cts(X)),
    known(Right, Example, cts(Y)),
    X < Y.
satisfies(le(Left, Right), Example) :-
    known(Left, Example, cts(X)),
    known(Right, Example, cts(Y)),
    X =< Y.
satisfies(holds(Goal), Example) :-
    background_result(holds(Goal), Example, true).

% Absence is told from the index, because `error` is also a legal value.
known(Operand, Example, Value) :-
    \+ absent(Operand, Example),
    getval(Operand, Example, Value),
    Value \== '?'.

absent(attr(N), Example) :-
    length(Example, Length),
    \+ between(1, Length, N).

%!  getval(+Operand, +Example:list, -Value) is det.
%
%   Value is that of attribute N for attr(N), and what background knowledge works
%   out for value(Goal). A constant stands for itself.

getval(Operand, Example, Value) :-
    (   Operand = attr(N)
    ->  getattr(N, Example, Value)
    ;   Operand = value(_)
    ->  background_result(Operand, Example, Value)
    ;   Value = Operand
    ).

%!  getattr(+N:integer, +Example:list, -Value) is det.
%
%   Value is the Nth of Example, counting from 1, or `error` if it has none.

getattr(N, Example, Value) :-
    (   N >= 1,
        nth1(N, Example, Found)
    ->  Value = Found
    ;   Value = error
    ).
