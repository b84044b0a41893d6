:- module(pyid3_scorecard,
          [ total_number/3,             % +Scale, +Total, -Number
            with_decimals/2             % +Card0, -Card
          ]).
:- use_module(library(aggregate), [aggregate/3, aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [ append/2, is_set/1, max_list/2, member/2, nth1/3, same_length/2,
                                subset/2, sum_list/2 ]).
:- use_module(library(option), [option/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../core/findbest', [findbest/6]).
:- autoload('../criteria/check', [checked_test/3]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../data/schema', [attribute_number/3, schema_attribute/4, schema_classes/2]).
:- use_module('../data/vectors', [added/3]).
:- use_module('../limits', [within_limit/2]).
:- use_module('../messages', [refuse/1, require/2]).
:- use_module(card_parts).
:- use_module(nodes, [asked_test/2, subtree/2, tree_node/3, with_fact/3]).
:- use_module(probabilities, [unplaced_way/2]).
:- use_module(tree, [tree_says/2]).

/** <module> A scorecard, which adds up the points of a few small trees and straight lines

    Card ::= scorecard(Facts, Base, [Part, ...])

`card_parts.pl` has the parts. Besides those of a tree's root, the Facts are

  - totals(Classes). With two, the points count for the second. With any other number, points are
    lists, and each class has its own total. The first class with the greatest total is given.
  - bonus(Points), which each class adds to its total just to decide. A cut-off replaces it.
  - doubling(Points), which double the odds of a class, or a count. Without it a total is a number.
  - often_unknown(attr(N)), if the errors in training already allow for that being unknown.
  - decimals(Places), to which a total is rounded, so that no error of floats can decide anything.
*/

:- multifile pyid3:model_kind/2.

pyid3:model_kind(scorecard(_, _, _), pyid3_scorecard:card_says).

:- public card_says/2.

card_says(kind(scorecard), _).
card_says(class(Example, Class, Certainty), Card) :-
    card_scale(Card, Scale),
    card_totals(Card, Example, Totals),
    shares(Scale, Totals, Shares),
    (   Scale = classes(Classes, Bonuses, _, Places)
    ->  class_totals(Classes, Totals, Own),
        added(Own, Bonuses, Sums),
        Margin is 10.0 ** (-Places) / 2,
        findbest(nth1(Nth, Sums, Sum), Nth, Sum, Best, _, [margin(Margin)]),
        nth1(Best, Shares, Class-Certainty)
    ;   Shares = [Class-Certainty]
    ).
card_says(votes(Example, Votes), Card) :-
    card_scale(Card, Scale),
    card_totals(Card, Example, Totals),
    shares(Scale, Totals, Votes).
card_says(spread(Example, Exposure, Rate, Variance), Card) :-
    card_says(class(Example, Rate, _), Card),
    Card = scorecard(Facts, _, _),
    memberchk(residuals(Deviation, _, _, _), Facts),
    % A term that cannot be answered might have given any of its points.
    aggregate_all(sum(Size ** 2),
                  aggregate(sum(Effect), unanswered_effect(Card, Example, _Ns, Effect), Size),
                  Doubt),
    (   memberchk(doubling(Points), Facts)
    ->  Variance is Rate * Deviation ** 2 + Exposure * Doubt * (Rate * log(2) / Points) ** 2
    ;   Variance is Deviation ** 2 + Doubt
    ).
card_says(steps(Example, [base(Base)|Steps]), Card) :-
    Card = scorecard(_, Base, Parts),
    part_columns(Parts, Columns),
    card_totals(Card, Example, Totals),
    points_vector(Total, Totals),
    findall(points(Conditions, Points), ( member(Column, Columns),
                                          group_points(Example, Column, Conditions, Vector),
                                          points_vector(Points, Vector)
                                        ),
            Steps, [total(Total)]).
card_says(moves(Examples, Classes, Moves), scorecard(Facts, _, Parts)) :-
    part_columns(Parts, Columns),
    maplist(moves(Facts, Columns), Examples, Classes, Moves).
card_says(leaves(_, _), _) :-
    refuse(no_leaves).
card_says(size(Terms, Count), scorecard(_, _, Parts)) :-
    aggregate_all(count, card_says(test(_), scorecard(_, _, Parts)), Terms),
    part_columns(Parts, Columns),
    aggregate_all(count, ( member(column(Groups), Columns), member(_, Groups) ), Count).
card_says(depth(Depth), Card) :-
    findall(Own, trees_say(depth(Own), Card), Depths),
    max_list([1|Depths], Depth).
card_says(test(Test), Card) :-
    term(Card, _, Test).
card_says(node(Node), Card) :-
    trees_say(node(Node), Card).
card_says(root(seen(Facts0, leaf(Base, 1.0)), seen(Facts, _), scorecard(Facts, Base, Parts)),
          scorecard(Facts0, Base, Parts)).
card_says(relabelled(_, Card), Card).
card_says(credit(Ns, Effect), Card) :-
    term(Card, Facts, Test),
    memberchk(effect(Effect), Facts),
    test_attributes(Test, Ns).
card_says(checked(Schema, Card), Written) :-
    require(checked_card(Schema, Written, Checked), malformed(scorecard, Written)),
    with_decimals(Checked, Card).
card_says(printed(Schema), Card) :-
    print_card(Schema, Card).
card_says(clause(Card), Card).
card_says(sums(Scale, Base, Plans), Card) :-
    Card = scorecard(_, Given, Parts),
    card_scale(Card, Scale),
    points_vector(Given, Base),
    maplist(part_plan, Parts, Plans).

unanswered_effect(Card, Example, Ns, Effect) :-
    card_says(credit(Ns, Effect), Card),
    arg(1, Card, Facts),
    once(( member(N, Ns), nth1(N, Example, ?), \+ memberchk(often_unknown(attr(N)), Facts) )).

trees_say(Answer, scorecard(_, _, Parts)) :-
    member(Tree, Parts),
    \+ part_line(Tree, _, _),
    tree_says(Answer, Tree).

% As a test, a line reads its attribute as a sum would.
term(scorecard(_, _, Parts), Facts, Test) :-
    member(Part, Parts),
    (   part_line(Part, Facts, line(Operand, _, _, _, High))
    ->  Test = le(sum([1-Operand]), cts(High))
    ;   subtree(Part, Tree),
        tree_node(Tree, Facts, branch(Test, _, _))
    ).

% A reason has the points of the class in question, or else the only ones.
moves(Facts, Columns, Example, Class, Moves) :-
    findall(Conditions-points(Points),
            ( member(Column, Columns),
              group_points(Example, Column, Conditions, Vector),
              (   Vector = [Points]
              ->  true
              ;   memberchk(totals(Classes), Facts),
                  nth1(Nth, Classes, Class),
                  nth1(Nth, Vector, Points)
              )
            ),
            Moves).

% Plan is line(N, Slopes, Low, Middle, High), or steps(first(Premises), Vectors) with the test of
% `plan.pl`. The branch for unknown values comes last, and so needs no condition.
part_plan(Part, Plan) :-
    (   part_line(Part, _, line(attr(N), Slope, Low, Middle, High))
    ->  points_vector(Slope, Slopes),
        Plan = line(N, Slopes, Low, Middle, High)
    ;   findall(Premise-Vector, step(Part, Premise, Vector), Steps),
        pairs_keys_values(Steps, Premises, Vectors),
        Plan = steps(first(Premises), Vectors)
    ).

step(Tree, Premise, Vector) :-
    (   asked_test(Tree, Test)
    ->  tree_node(Tree, _, branch(_, Yes, No)),
        unplaced_way(Tree, child(Number, Last)),
        nth1(Number, [not(Test)-No, Test-Yes], Condition-First),
        (   Premise = [Condition|Later],
            step(First, Later, Vector)
        ;   step(Last, Premise, Vector)
        )
    ;   part_points([], Tree, Premise, Vector)
    ).

card_totals(scorecard(Facts, Base, Parts), Example, Totals) :-
    points_vector(Base, Start),
    foldl(add_part(Example), Parts, Start, Sums),
    option(decimals(Places), Facts, 9),
    Scale is 10.0 ** Places,
    findall(Total, ( member(Sum, Sums),
                     Near is floor(Sum * Scale + 0.5) / Scale,
                     tidy_number(Near, Total)
                   ),
            Totals).

add_part(Example, Part, Sums0, Sums) :-
    part_points(Example, Part, _, Vector),
    added(Sums0, Vector, Sums).

% The first of two classes has no points of its own.
class_totals(Classes, Vector, Totals) :-
    ( Classes = [_, _] -> Totals = [0|Vector] ; Totals = Vector ).

%!  total_number(+Scale, +Total:number, -Number:number) is det.

total_number(number(Doubling, _), Total, Number) :-
    ( Doubling == none -> Number = Total ; Number is 2.0 ** min(1000, Total / Doubling) ).

shares(number(Doubling, Places), [Total], [Number-1.0]) :-
    total_number(number(Doubling, Places), Total, Number).
shares(classes(Classes, _, Doubling, _), Vector, Shares) :-
    class_totals(Classes, Vector, Totals),
    max_list(Totals, Greatest),
    findall(Own, ( member(Total, Totals), Own is 2.0 ** max(-1000, (Total - Greatest) / Doubling) ),
            Odds),
    sum_list(Odds, Sum),
    findall(Share, ( member(Own, Odds), Share is Own / Sum ), Probabilities),
    pairs_keys_values(Shares, Classes, Probabilities).

%!  with_decimals(+Card0, -Card) is det.
%
%   Card keeps twelve digits of the greatest total that it could have.

with_decimals(scorecard(Facts0, Base, Parts), scorecard(Facts, Base, Parts)) :-
    maplist(part_reach, [leaf(Base, 1.0)|Parts], Sizes),
    sum_list(Sizes, Reach),
    ( Reach > 0 -> Places is min(200, 11 - floor(log10(Reach))) ; Places = 9 ),
    with_fact(decimals(Places), Facts0, Facts).

% Part gives or takes at Most so many points.
part_reach(Part, Most) :-
    part_plan(Part, Plan),
    (   Plan = line(_, Points, Low, Middle, High)
    ->  Span is max(abs(High - Middle), abs(Middle - Low))
    ;   Plan = steps(_, Vectors),
        append(Vectors, Points),
        Span = 1
    ),
    aggregate_all(max(abs(Each) * Span), member(Each, Points), Most).

checked_card(Schema, scorecard(Written, Base, Parts0), scorecard(Facts, Base, Parts)) :-
    (   schema_classes(Schema, [Label|Labels])
    ->  memberchk(totals(Classes), Written),
        is_list(Classes),
        is_set(Classes),
        subset(Classes, [Label|Labels]),
        memberchk(doubling(_), Written),
        forall(member(bonus(Bonuses), Written), is_points(Classes, Bonuses)),
        ( Classes = [_, _] -> Shape = number ; Classes = [_|_], Shape = Classes )
    ;   \+ memberchk(totals(_), Written),
        Label = 0,
        Shape = number
    ),
    forall(member(doubling(Points), Written), ( is_points(number, Points), Points > 0 )),
    tree_says(checked(Schema, seen(Facts, _)), seen(Written, leaf(Label, 1.0))),
    is_points(Shape, Base),
    maplist(checked_part(Schema, Shape, 0), Parts0, Parts).

is_points(Shape, Points) :-
    ( Shape == number -> Vector = [Points] ; same_length(Shape, Points), Vector = Points ),
    forall(member(Each, Vector), ( number(Each), abs(Each) < 1.0e200 )).

checked_part(Schema, Shape, Depth, seen(Facts, Written), seen(Facts, Part)) :-
    Written \= seen(_, _),
    maplist(is_fact, Facts),
    checked_part(Schema, Shape, Depth, Written, Part).
checked_part(_, Shape, _, leaf(Points, _), leaf(Points, 1.0)) :-
    is_points(Shape, Points).
checked_part(Schema, Shape, 0, line(attr(Name), Slope, Low, Middle, High),
             line(attr(N), Slope, Low, Middle, High)) :-
    attribute_number(Schema, Name, N),
    schema_attribute(Schema, N, _, continuous),
    is_points(Shape, Slope),
    maplist(is_points(number), [Low, Middle, High]),
    Low < High.
checked_part(Schema, Shape, Depth, branch(Written, Yes0, No0), branch(Test, Yes, No)) :-
    Written \= switch(_, _),
    checked_test(Schema, Written, Test),
    Deeper is Depth + 1,
    within_limit(depth, Deeper),
    maplist(checked_part(Schema, Shape, Deeper), [Yes0, No0], [Yes, No]).

is_fact(if_unknown(child(Number))) :-
    memberchk(Number, [1, 2]).
is_fact(effect(Size)) :-
    number(Size).
is_fact(background(_)).
