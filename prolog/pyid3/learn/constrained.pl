:- module(pyid3_constrained,
          [ in_right_order/3,           % +Settings, +Test, +Branches
            keeping_constraints/4       % +Settings, +Grown, +Tree0, -Tree
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nextto/3, nth1/3]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../data/schema', [schema_classes/2]).
:- autoload('../models/leaves', [settled_tree/4, without_idle_tests/2]).
:- autoload('../models/monotonic', [rising_branches/4]).
:- use_module('../prune/prune', [has_fixed/1]).
:- use_module('../search/cases', [class_weights/2, split/4, unscored/2]).
:- use_module('../search/plain', [offer_test/3]).
:- use_module('../weights', [class_share/3]).
:- use_module(derived, [public_form/3]).

/** <module> Learning under monotonic constraints

While the tree grows, a test of a constrained attribute must go the right way. That does
not settle how leaves far apart compare, so the finished tree is pooled as well.
*/

:- multifile pyid3:requirement/4.

pyid3:requirement(_, _, Settings, at_node(pyid3_constrained:goes_the_right_way)) :-
    get_dict(constraints, Settings, [_|_]).

:- public goes_the_right_way/3.

goes_the_right_way(Node, Settings, Offer) :-
    offer_test(Offer, Settings, Test),
    (   constraint_on(Settings, Test, _, _)
    ->  get_dict(cases, Node, Scored),
        unscored(Scored, Cases),
        split(Cases, Test, Parts, _),
        maplist(class_weights, Parts, Branches),
        in_right_order(Settings, Test, Branches)
    ;   true
    ).

constraint_on(Settings, Test, Public, N-Class) :-
    public_form(Settings, Test, Public),
    test_attributes(Public, Ns),
    get_dict(constraints, Settings, Constraints),
    member(N-Class, Constraints),
    memberchk(N, Ns).

%!  in_right_order(+Settings, +Test, +Branches:list) is semidet.
%
%   The class weights of the Branches of Test keep every constraint.

in_right_order(Settings, Test, Branches) :-
    get_dict(schema, Settings, Schema),
    schema_classes(Schema, Classes),
    forall(constraint_on(Settings, Test, Public, N-Class),
           ( rising_branches(Schema, Public, N, Numbers),
             nth1(Position, Classes, Class),
             findall(Rate, ( member(Number, Numbers),
                             nth1(Number, Branches, [Pair|Pairs]),
                             class_share([Pair|Pairs], Position, Rate)
                           ),
                     Rates),
             forall(nextto(Low, High, Rates), Low =< High)
           )).

%!  keeping_constraints(+Settings, +Grown, +Tree0, -Tree) is det.
%
%   Tree0 is the tree term made of Grown. If the user fixed any of its tests, all stay.

keeping_constraints(Settings, Grown, Tree0, Tree) :-
    _{schema: Schema, constraints: Constraints} :< Settings,
    (   Constraints == []
    ->  Tree = Tree0
    ;   settled_tree(Schema, Constraints, Tree0, Settled),
        (   has_fixed(Grown)
        ->  Tree = Settled
        ;   without_idle_tests(Settled, Tree)
        )
    ).
