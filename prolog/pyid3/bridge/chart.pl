:- module(pyid3_bridge_chart,
          [ chart/3,                    % +Body, +Classes, -Chart
            edges/3                     % +Body, +N, -Edges
          ]).
:- use_module(library(apply), [foldl/5, maplist/3, maplist/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module('../criteria/comparisons', [comparison/2]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../models/kinds', [model_says/2]).
:- use_module('../models/nodes', [node_test/3, tree_children/2, tree_node/3, tree_weights/2]).
:- use_module('../models/plan', [leaf_votes/4, tie_order/3, unknown_shares/4]).
:- use_module('../models/probabilities', [halted_probabilities/4]).
:- use_module('../models/remainder', [remainder/2]).

/** <module> A tree as a flow chart, which `pyid3/chart/` follows for many rows at once */

%!  chart(+Body, +Classes:list, -Chart) is det.
%
%   Chart is chart(Order, Nodes), or `none` if Body is not a tree with counts whose unknown
%   values go by fixed shares. Order breaks ties. Classes and Nodes are counted from 0:
%
%     - fork(Test, Children, Shares), with the Shares for an example that Test cannot place
%     - end([Class, Certainty], Probabilities, Votes), each [Class, Number, Class, ...]
%
%   Examples that halt at an inner node get an end of their own, whose Class is -1.

chart(Body, Classes, Chart) :-
    findall(Class-Position, nth0(Position, Classes, Class), Pairs),
    list_to_assoc(Pairs, Positions),
    (   \+ pyid3:model_kind(Body, _),
        model_says(Body, kind(tree)),
        catch(nodes(Body-Positions, Body, Body, 0, 0-Nodes, _-[]),
              error(pyid3(cannot_export(_)), _),
              fail)
    ->  tie_order(Body, Classes, Order),
        maplist(position(Positions), Order, Numbers),
        Chart = chart(Numbers, Nodes)
    ;   Chart = none
    ).

nodes(Context, Parent, Tree, Id, Id-[Node|Nodes], Rest) :-
    Next is Id + 1,
    Context = Root-_,
    tree_node(Tree, _, Shape),
    (   node_test(Shape, Test, _)
    ->  tree_weights(Tree, _),
        unknown_shares(Root, Tree, Way, Shares),
        tree_children(Tree, Children),
        foldl(nodes(Context, Tree), Children, Ids, Next-Nodes, After),
        (   Way == stop
        ->  After = Last-[Halt|Later],
            end(Context, Tree, Tree, [-1, 0], Halt),
            Beyond is Last + 1,
            Rest = Beyond-Later,
            maplist(append, [Ids, Shares], [[Last], [1.0]], [AllIds, AllShares]),
            Node = fork(Test, AllIds, AllShares)
        ;   Node-Rest = fork(Test, Ids, Shares)-After
        )
    ;   Shape = leaf(Class, Certainty),
        numbered(Context, [Class-Certainty], Answer),
        end(Context, Parent, Tree, Answer, Node),
        Rest = Next-Nodes
    ).

end(Context, Parent, Tree, Answer, end(Answer, NumberedProbabilities, NumberedVotes)) :-
    Context = Root-_,
    halted_probabilities(Tree, Parent, Root, Probabilities),
    \+ remainder(Probabilities, _),
    leaf_votes(Root, Tree, Probabilities, Votes),
    numbered(Context, Probabilities, NumberedProbabilities),
    numbered(Context, Votes, NumberedVotes).

numbered(_-Positions, Pairs, Flat) :-
    findall(Item, ( member(Class-Number, Pairs),
                    position(Positions, Class, Position),
                    member(Item, [Position, Number])
                  ),
            Flat).

position(Positions, Class, Position) :-
    get_assoc(Class, Positions, Position).

%!  edges(+Body, +N:integer, -Edges) is det.
%
%   Body cuts attribute N just above each of Edges. They are `none` if it also tests N in some
%   other way, as in a sum.

edges(Body, N, Edges) :-
    findall(Test, asks_value(Body, N, Test), Tests),
    (   maplist(edge, Tests, Found)
    ->  sort(Found, Edges)
    ;   Edges = none
    ).

asks_value(Body, N, Test) :-
    model_says(Body, test(Test)),
    Test \= missing(_),
    test_attributes(Test, Ns),
    memberchk(N, Ns).

edge(Test, Edge) :-
    comparison(Test, Basic),
    (   memberchk(Basic, [le(attr(_), cts(Limit)), lt(cts(Limit), attr(_))])
    ->  Edge is float(Limit)
    ;   memberchk(Basic, [lt(attr(_), cts(Limit)), le(cts(Limit), attr(_))]),
        Limit > -1.0e308,
        Edge is nexttoward(float(Limit), -1.0e308)
    ).
