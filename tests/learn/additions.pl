% One small addition at each of the seams that the manual has no example for.
:- module(additions, []).
:- multifile pyid3:preset/2, pyid3:node_order/5, pyid3:requirement/4, pyid3:stop_reason/3,
             pyid3:model_kind/2, pyid3:score/3, pyid3:criterion_operands/3,
             pyid3:criterion_holds/2, pyid3:criterion_wording/5, pyid3:proposed_test/4.

own_gini(Weights, Impurity) :-
    sum_list(Weights, Total),
    aggregate_all(sum((W / Total) ** 2), member(W, Weights), Squares),
    Impurity is 1 - Squares.

failing(_, _) :- fail.
wordy(_, high).
dividing(_, X) :- X is 1 / 0.

pyid3:score(misruled, entropy, gain_ratio).

% A kind of test that has no form, operands of two types, and an argument that is no operand.
pyid3:criterion_operands(both(A, _, B, Value), any, [A, B, Value]).
pyid3:criterion_holds(both(_, Step, _, _), [cts(X), Value, Value]) :- X mod Step =:= 0.
pyid3:criterion_wording(both(A, Step, B, Value), _, A,
                        ["in steps of ", Step, ", ", B, " ", Value], ["otherwise"]).
pyid3:proposed_test(both, _, _, both(attr(1), 3, attr(2), red)).

% A family of tests that say where an unknown value goes.
pyid3:proposed_test(either_way, List, _, unknowns_to(Number, le(attr(N), cts(X)))) :-
    pyid3_plain:known_numbers(List, N, Numbers),
    member(X, Numbers),
    member(Number, [1, 2]).

% A strategy: at most four leaves, no test on the first column, and no node under five cases split.
pyid3:preset(thrifty, Settings) :-
    pyid3:preset(dix, Dix),
    put_dict(_{pairs: false}, Dix, Settings).

thrifty(Settings) :-
    get_dict(algorithm, Settings, thrifty).

pyid3:node_order(Settings, Tree, [Node|Nodes], Now, Nodes) :-
    thrifty(Settings),
    pyid3_grow:grown_leaves(Tree, Leaves),
    ( Leaves < 4 -> Now = [Node] ; Now = [] ).

pyid3:requirement(_, _, Settings, additions:spares_first(Settings)) :-
    thrifty(Settings).

spares_first(Settings, Offer) :-
    pyid3_plain:offer_test(Offer, Settings, Test),
    \+ sub_term(attr(1), Test).

pyid3:stop_reason(Node, Settings, few) :-
    thrifty(Settings),
    get_dict(weights, Node, Weights),
    aggregate_all(sum(W), member(_-W, Weights), Total),
    Total < 5.

% A kind of model: a tree whose two classes, no and yes, are swapped.
pyid3:model_kind(contrary(_), additions:contrary_says).

contrary_says(kind(contrary), _) :- !.
contrary_says(class(Example, Class, Certainty), contrary(Tree)) :- !,
    pyid3_kinds:model_says(Tree, class(Example, Other, Certainty)),
    opposite(Other-_, Class-_).
contrary_says(votes(Example, Votes), contrary(Tree)) :- !,
    pyid3_kinds:model_says(Tree, votes(Example, Others)),
    maplist(opposite, Others, Votes).
contrary_says(root(Root, New, contrary(New)), contrary(Root)) :- !.
contrary_says(checked(Schema, contrary(Tree)), contrary(Written)) :- !,
    pyid3_kinds:model_says(Written, checked(Schema, Tree)).
contrary_says(clause(Body), Body) :- !.
contrary_says(Answer, contrary(Tree)) :-
    pyid3_kinds:model_says(Tree, Answer).

opposite(yes-P, no-P).
opposite(no-P, yes-P).
