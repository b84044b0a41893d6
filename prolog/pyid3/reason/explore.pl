:- module(pyid3_explore,
          [ explore/4,                  % +Tree, +Region0, ?Class, -Region
            explore_probability/5,      % +Tree, +Class, +Region0, -Probability, -Region
            explorable/1,               % +Tree
            reasoned_tree/3,            % +Model, -Schema, -Tree
            known_values/2              % +Example, -Pairs
          ]).
:- use_module(library(apply), [exclude/3, foldl/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2, test_conditions/2]).
:- use_module('../criteria/test', [keys_value/2, test_attributes/2]).
:- use_module('../data/schema', [model_tree/3, schema_attribute/4, schema_classes/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/kinds', [model_says/2]).
:- use_module('../models/nodes', [node_test/3, tree_costs/2, tree_node/3]).
:- use_module('../models/probabilities').
:- use_module('../models/remainder', [remainder_shared/3]).
:- use_module('../models/rule_list', [rule_probabilities/2]).
:- use_module('../weights', [class_weight/3, sum_by_key/2]).
:- use_module(narrow, [narrowed/3]).
:- use_module(region, [region_fixed/3, region_schema/2]).

/** <module> Running a tree on a region of examples instead of one

At a test, each branch that the region allows is an alternative. That is all
there is to running a tree backwards, and all the other reasoning builds on it.
*/

%!  reasoned_tree(+Model, -Schema, -Tree) is det.
%
%   @error pyid3(cannot_reason(_)) unless explore/4 can run on Model.

reasoned_tree(Model, Schema, Tree) :-
    model_tree(Model, Schema, Tree),
    (   obstacle(Tree, Why)
    ->  refuse(cannot_reason(Why))
    ;   true
    ).

%!  explorable(+Tree) is semidet.

explorable(Tree) :-
    \+ obstacle(Tree, _).

obstacle(Body, Kind) :-
    model_says(Body, kind(Kind)),
    Kind \== tree,
    \+ model_says(Body, cases(_)).
obstacle(Body, Why) :-
    model_says(Body, test(Test)),
    opaque_test(Test, Why).

%!  known_values(+Example:list, -Pairs:list(pair)) is det.

known_values(Example, Pairs) :-
    findall(N-Value, ( nth1(N, Example, Value), ground(Value), Value \== '?' ), Pairs).

%!  explore(+Tree, +Region0, ?Class, -Region) is nondet.
%
%   Tree gives Class to all of Region. The answers partition Region0. A list of
%   rules will do in place of Tree.
%
%   A value that is fixed as unknown, or that a switch does not list, sends an
%   example down several branches at once. So the walk keeps a list of nodes,
%   each with its share. Without costs it may stop as soon as one class has over half.

explore(Tree, Region0, Class, Region) :-
    (   model_says(Tree, cases(Cases))
    ->  first_case(Cases, Region0, Class, Region)
    ;   ( as_relabelled(Tree, Root) -> true ; Root = Tree ),
        walk([at(1, Root, Root)], [], Root, Region0, class(Found), Region),
        Class = Found
    ).

%!  explore_probability(+Tree, +Class, +Region0, -Probability:number, -Region) is nondet.
%
%   As explore/4, where Tree gives Class the same Probability all over Region.

explore_probability(Tree, Class, Region0, Probability, Region) :-
    (   model_says(Tree, cases(Cases))
    ->  findall(Each, ( model_says(Tree, node(Leaf)), rule_probabilities(Leaf, Each) ), All),
        pairs_keys(Cases, Premises),
        pairs_keys_values(Scored, Premises, All),
        first_case(Scored, Region0, Votes, Region)
    ;   walk([at(1, Tree, Tree)], [], Tree, Region0, probabilities(Votes), Region)
    ),
    region_schema(Region, Schema),
    schema_classes(Schema, Classes),
    remainder_shared(Classes, Votes, Probabilities),
    class_weight(Probabilities, Class, Probability).

% Regions are split only while that can still matter to the class.
first_case(Cases, Region0, Class, Region) :-
    \+ \+ memberchk(_-Class, Cases),
    Cases = [Conditions-First|Later],
    (   forall(member(_-Other, Later), Other == First)
    ->  Class-Region = First-Region0
    ;   \+ foldl(met, Conditions, Region0, _)
    ->  first_case(Later, Region0, Class, Region)
    ;   Class = First,
        foldl(met, Conditions, Region0, Region)
    ;   append(Met, [FirstFailed|_], Conditions),
        foldl(met, Met, Region0, Region1),
        failed(FirstFailed, Region1, Region2),
        first_case(Later, Region2, Class, Region)
    ).

met(Condition, Region0, Region) :-
    condition_test(Condition, Test, Outcome),
    region_outcome(Test, Outcome, Region0, Region).

failed(Condition, Region0, Region) :-
    condition_test(Condition, Test, Wanted),
    region_outcome(Test, Outcome, Region0, Region),
    Outcome \== Wanted.

% Test has Outcome, as for outcome/3, all over Region.
region_outcome(Test, Number, Region0, Region) :-
    Number \== unknown,
    test_conditions(Test, Conditions),
    nth1(Number, Conditions, Condition0),
    first_listing(Condition0, Number, Conditions, Condition),
    narrowed(Condition, Region0, Region).
region_outcome(Test, unknown, Region0, Region) :-
    unanswered(Test, Region0, Region).

walk([], Sums, Root, Region, Answer, Region) :-
    summed_parts(Sums, Root, Probabilities),
    (   Answer = class(Class)
    ->  mixed_class(Root, Probabilities, Class, _)
    ;   Answer = probabilities(Probabilities)
    ).
walk([At|Others], Sums, Root, Region0, Answer, Region) :-
    At = at(_, Tree, _),
    (   Answer = class(Class),
        settled(At, Sums, Root, Class)
    ->  Region = Region0
    ;   way(Tree, Root, Region0, Way, Region1),
        follow(Way, At, Root, Others-Sums, Next-Sums1),
        walk(Next, Sums1, Root, Region1, Answer, Region)
    ).

settled(at(Share, Tree, _), _, _, Class) :-
    Share =:= 1,
    tree_node(Tree, _, leaf(Class, _)).
settled(_, Sums, Root, Class) :-
    member(Class-Sum, Sums),
    Sum > 0.50001,
    tree_costs(Root, equal).

way(Tree, Root, Region0, Way, Region) :-
    tree_node(Tree, Facts, Node),
    (   node_test(Node, Test, Children)
    ->  region_outcome(Test, Outcome, Region0, Region),
        (   Outcome == unknown
        ->  unknown_way(Tree, Facts, Test, Root, Region, Way)
        ;   nth1(Outcome, Children, Child),
            Way = child(Outcome, Child)
        )
    ;   Way = stop,
        Region = Region0
    ).

% A value that two keys list belongs to the first.
first_listing(Condition0, Number, Conditions, Condition) :-
    (   Condition0 = in(Operand, Values0)
    ->  exclude(listed_before(Number, Conditions), Values0, Values),
        Condition = in(Operand, Values)
    ;   Condition0 = eq(_, Value)
    ->  \+ listed_before(Number, Conditions, Value),
        Condition = Condition0
    ;   Condition = Condition0
    ).

listed_before(Number, [Condition|Conditions], Value) :-
    Number > 1,
    (   ( Condition = eq(_, Value) ; Condition = in(_, Values), memberchk(Value, Values) )
    ->  true
    ;   Next is Number - 1,
        listed_before(Next, Conditions, Value)
    ).

unanswered(Test, Region0, Region) :-
    test_attributes(Test, Ns),
    (   member(N, Ns),
        region_fixed(Region0, N, ?)
    ->  Region = Region0
    ;   Test = switch(Operand, Keys),
        findall(not(eq(Operand, Value)), keys_value(Keys, Value), Conditions),
        foldl(narrowed, Conditions, Region0, Region)
    ).

unknown_way(Tree, Facts, Test, Root, region(Schema, Fixed, _, _), Way) :-
    test_attributes(Test, Ns),
    (   (   memberchk(if_unknown(surrogate), Facts)
        ;   memberchk(if_unknown(common(_)), Facts),
            member(N, Ns),
            Ns = [_, _|_],
            \+ memberchk(N-_, Fixed)
        )
    ->  refuse(cannot_reason(filled_in))
    ;   findall(Value, ( schema_attribute(Schema, N, _, _),
                         ( memberchk(N-Value, Fixed) -> true ; Value = '?' )
                       ),
                Example),
        onward(Tree, Root, Example, Way)
    ).

follow(child(_, Child), at(Share, Tree, _), _, Others-Sums, [at(Share, Child, Tree)|Others]-Sums).
follow(shared(Shares), at(Whole, Tree, _), _, Others-Sums, Next-Sums) :-
    foldl(shared_node(Whole, Tree), Shares, Others, All),
    sort(1, @>=, All, Next).
follow(stop, at(Share, Tree, Parent), Root, Others-Sums0, Others-Sums) :-
    halted_probabilities(Tree, Parent, Root, Probabilities),
    findall(Class-Part, (member(Class-Each, Probabilities), Part is Share * Each), Parts),
    append(Parts, Sums0, All),
    sum_by_key(All, Sums).

shared_node(Whole, Parent, Share-Child, Nodes0, Nodes) :-
    Part is Whole * Share,
    (   Part > 0
    ->  Nodes = [at(Part, Child, Parent)|Nodes0]
    ;   Nodes = Nodes0
    ).
