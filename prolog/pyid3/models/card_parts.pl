:- module(pyid3_card_parts,
          [ card_scale/2,               % +Card, -Scale
            points_vector/2,            % ?Points, ?Vector
            is_line/1,                  % +Part
            part_line/3,                % +Part, -Facts, -Line
            is_answered/1,              % +Test
            part_points/4,              % +Part, +Example, -Conditions, -Vector
            part_reach/2,               % +Part, -Most
            part_plan/2,                % +Part, -Plan
            part_groups/2,              % +Parts, -Groups
            group_points/4,             % +Group, +Example, -Conditions, -Vector
            column_points/3             % +Groups, +Example, -Pairs
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3]).
:- use_module(library(option), [option/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/conditions', [tightest/2]).
:- use_module('../criteria/test', [outcome/3]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../data/vectors', [added/3]).
:- use_module(nodes, [asked_test/2, subtree/2, tree_node/3]).
:- use_module(probabilities, [unplaced_way/2]).

/** <module> The parts of a scorecard

    Part ::= Tree | line(attr(N), Slope, Low, Middle, High)

A tree has only branches, each with one way for unknown values, and its leaves are leaf(Points, 1.0).
A line holds its attribute from Low to High, and gives Slope for each unit above Middle. An unknown
value gets nothing. Either may be wrapped in seen/2, whose fact effect(Size) is the deviation of the
term's points in training.
*/

%!  card_scale(+Card, -Scale) is det.
%
%   Scale is classes(Classes, Bonuses, Doubling, Places) or number(Doubling, Places), where Doubling
%   may be `none`.

card_scale(scorecard(Facts, _, _), Scale) :-
    option(doubling(Doubling), Facts, none),
    option(decimals(Places), Facts, 9),
    (   memberchk(totals(Classes), Facts)
    ->  (   memberchk(cutoff(Class, Least), Facts)
        ->  maplist(cutoff_bonus(Class-Least, Doubling, Places), Classes, Bonuses)
        ;   findall(0, member(_, Classes), Zeros),
            option(bonus(Bonuses), Facts, Zeros)
        ),
        Scale = classes(Classes, Bonuses, Doubling, Places)
    ;   Scale = number(Doubling, Places)
    ).

% It has the slack of class_votes/3, and is rounded as a total is.
cutoff_bonus(Flagged-Least, Doubling, Places, Class, Bonus) :-
    (   Class == Flagged
    ->  Probability is Least - 1.0e-9,
        Scale is 10.0 ** Places,
        Bonus is round(Scale * Doubling * log((1 - Probability) / Probability) / log(2)) / Scale
    ;   Bonus = 0
    ).

%!  points_vector(?Points, ?Vector:list) is det.
%
%   Points are a number, or a list with one for each class.

points_vector(Points, Vector) :-
    (   ( number(Points) ; var(Points), Vector = [_] )
    ->  Vector = [Points]
    ;   Vector = Points
    ).

%!  is_line(+Part) is semidet.
%!  part_line(+Part, -Facts:list, -Line) is semidet.

is_line(Part) :-
    part_line(Part, _, _).

part_line(Part, Facts, Line) :-
    Line = line(_, _, _, _, _),
    ( Part = seen(Facts, Line) -> true ; Part = Line, Facts = [] ).

%!  is_answered(+Test) is semidet.
%
%   Test has an answer for every example.

is_answered(missing(_)).
is_answered(exists(_)).
is_answered(Test) :-
    arg(1, Test, aggregate(Function, _)),
    memberchk(Function, [count, sum(_)]).

%!  part_points(+Part, +Example:list, -Conditions:list, -Vector:list) is det.
%
%   Example gets these points because it meets the Conditions.

part_points(Part, Example, Conditions, Vector) :-
    (   part_line(Part, _, line(Operand, Slope, Low, Middle, High))
    ->  getval(Operand, Example, Value),
        (   Value = cts(Number)
        ->  Offset is float(max(Low, min(High, Number))) - Middle,
            Conditions = [eq(Operand, Value)]
        ;   Offset = 0,
            Conditions = [missing(Operand)]
        ),
        points_vector(Slope, Slopes),
        findall(Points, ( member(Each, Slopes), Points is Each * Offset ), Vector)
    ;   asked_test(Part, Asked)
    ->  tree_node(Part, _, branch(Test, Yes, No)),
        outcome(Asked, Example, Outcome),
        (   nth1(Outcome0, [Test-Yes, not(Test)-No], Condition-Next),
            Outcome0 == Outcome
        ->  true
        ;   unplaced_way(Part, child(_, Next)),
            ( compares(attr(N), Test) -> Condition = missing(attr(N)) ; Condition = unknown(Test) )
        ),
        Conditions = [Condition|Later],
        part_points(Next, Example, Later, Vector)
    ;   tree_node(Part, _, leaf(Points, _)),
        points_vector(Points, Vector),
        Conditions = []
    ).

%!  part_reach(+Part, -Most:number) is det.
%
%   Part gives or takes at Most so many points.

part_reach(Part, Most) :-
    aggregate_all(max(Size),
                  (   (   part_line(Part, _, line(_, Points, Low, Middle, High))
                      ->  Span is max(abs(High - Middle), abs(Middle - Low))
                      ;   subtree(Part, Leaf),
                          tree_node(Leaf, _, leaf(Points, _)),
                          Span = 1
                      ),
                      points_vector(Points, Vector),
                      member(Each, Vector),
                      Size is abs(Each) * Span
                  ),
                  Most).

%!  part_plan(+Part, -Plan) is det.
%
%   Plan is line(N, Slopes, Low, Middle, High), or steps(first(Premises), Vectors) with the test of
%   `plan.pl`. The branch for unknown values comes last, and so needs no condition.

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
    ;   part_points(Tree, [], Premise, Vector)
    ).

%!  part_groups(+Parts:list, -Groups:list) is det.
%!  group_points(+Group, +Example:list, -Conditions:list, -Vector:list) is det.
%
%   People see the trees that compare one operand with constants as one group, bands(Operand, Trees).
%   Any other part is a group by itself. Groups on one operand stand together.

part_groups([], []).
part_groups([Part|Parts], [Group|Groups]) :-
    (   banded(Operand, Part)
    ->  partition(banded(Operand), Parts, Alike, Others),
        Group = bands(Operand, [Part|Alike])
    ;   Group = Part,
        Others = Parts,
        ( part_line(Part, _, line(Operand, _, _, _, _)) -> true ; Operand = none )
    ),
    partition(reads_only(Operand), Others, Near, Far),
    append(Near, Far, Later),
    part_groups(Later, Groups).

reads_only(Operand, Part) :-
    ( part_line(Part, _, line(Operand, _, _, _, _)) ; banded(Operand, Part) ),
    !.

banded(Operand, Tree) :-
    \+ is_line(Tree),
    findall(Test, ( subtree(Tree, Node), tree_node(Node, _, branch(Test, _, _)) ), [First|Others]),
    maplist(compares(Operand), [First|Others]).

compares(Operand, Test) :-
    ( Operand = attr(_) ; Operand = aggregate(_, _) ),
    (   memberchk(Test, [le(Operand, cts(_)), lt(Operand, cts(_)), in(Operand, _)])
    ;   Test = missing(Operand)
    ;   Test = eq(Operand, Value),
        atomic(Value)
    ),
    !.

group_points(Group, Example, Conditions, Vector) :-
    ( Group = bands(_, Parts) -> true ; Parts = [Group] ),
    maplist(points_of(Example), Parts, Lists, [First|Others]),
    foldl(added, Others, First, Sums),
    maplist(significant(12), Sums, Vector),
    append(Lists, All),
    (   Group = bands(Operand, _),
        getval(Operand, Example, ?)
    ->  Conditions = [missing(Operand)]
    ;   tightest(All, Conditions)
    ).

%!  column_points(+Groups:list, +Example:list, -Pairs:list(pair)) is det.
%
%   Pairs has Conditions-Vector for each group, but only one for all those on the same operand.

column_points(Groups, Example, Pairs) :-
    findall(Key-(Conditions-Vector),
            ( nth1(Nth, Groups, Group),
              (   ( Group = bands(Key, _) ; part_line(Group, _, line(Key, _, _, _, _)) )
              ->  true
              ;   Key = Nth
              ),
              group_points(Group, Example, Conditions, Vector)
            ),
            Keyed),
    group_pairs_by_key(Keyed, Columns),
    maplist(together, Columns, Pairs).

% A line names the very value, which says more than any band.
together(Operand-Pairs, Conditions-Vector) :-
    pairs_keys_values(Pairs, Lists, [First|Others]),
    (   Conditions = [eq(Operand, _)],
        memberchk(Conditions, Lists)
    ->  true
    ;   Lists = [Conditions|_]
    ),
    foldl(added, Others, First, Sums),
    maplist(significant(12), Sums, Vector).

points_of(Example, Part, Conditions, Vector) :-
    part_points(Part, Example, Conditions, Vector).
