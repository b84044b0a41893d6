:- module(pyid3_card_parts,
          [ card_scale/2,               % +Card, -Scale
            points_vector/2,            % ?Points, ?Vector
            part_line/3,                % +Part, -Facts, -Line
            is_answered/1,              % +Test
            part_points/4,              % +Example, +Part, -Conditions, -Vector
            group_points/4,             % +Example, +Group, -Conditions, -Vector
            part_columns/2              % +Parts, -Columns
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(option), [option/3]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/conditions', [tightest/2]).
:- use_module('../criteria/test', [outcome/3]).
:- use_module('../data/numbers', [significant/3]).
:- use_module('../data/vectors', [added/3]).
:- use_module(nodes, [asked_test/2, subtree/2, tree_node/3, tree_test/2]).
:- use_module(probabilities, [unplaced_way/2]).

/** <module> The parts of a scorecard

    Part ::= Tree | line(attr(N), Slope, Low, Middle, High)

A tree has only branches, each with one way for unknown values, and leaves leaf(Points, 1.0).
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

%!  part_line(+Part, -Facts:list, -Line) is semidet.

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

%!  part_columns(+Parts:list, -Columns:list) is det.
%
%   People see the trees that compare one operand with constants as a group, bands(Operand, Trees).
%   Any other part is a group by itself. Each of the Columns is column(Groups), with all the groups
%   that read only the same operand, or else with just one.

part_columns([], []).
part_columns([Part|Parts], [column(Groups)|Columns]) :-
    (   reads_only(Operand, Part)
    ->  partition(reads_only(Operand), [Part|Parts], Near, Far),
        banded(Near, Operand, Groups)
    ;   Groups = [Part],
        Far = Parts
    ),
    part_columns(Far, Columns).

reads_only(Operand, Part) :-
    (   part_line(Part, _, Line)
    ->  arg(1, Line, Operand)
    ;   findall(Test, ( subtree(Part, Node), tree_test(Node, Test) ), [First|Others]),
        maplist(compares(Operand), [First|Others])
    ).

compares(Operand, Test) :-
    ( Operand = attr(_) ; Operand = aggregate(_, _) ),
    (   memberchk(Test, [le(Operand, cts(_)), lt(Operand, cts(_)), in(Operand, _)])
    ;   Test = missing(Operand)
    ;   Test = eq(Operand, Value),
        atomic(Value)
    ),
    !.

% The bands stand where the first of their trees did.
banded(Parts, Operand, Groups) :-
    (   append(Before, [Tree|Later], Parts),
        is_tree(Tree)
    ->  partition(is_tree, Later, Trees, After),
        append(Before, [bands(Operand, [Tree|Trees])|After], Groups)
    ;   Groups = Parts
    ).

is_tree(Part) :-
    \+ part_line(Part, _, _).

%!  part_points(+Example:list, +Part, -Conditions:list, -Vector:list) is det.
%!  group_points(+Example:list, +GroupOrColumn, -Conditions:list, -Vector:list) is det.
%
%   Example gets these points because it meets the Conditions. Those of a group are for people, and
%   so are rounded.

part_points(Example, Part, Conditions, Vector) :-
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
        (   memberchk(Outcome-Condition-Next, [1-Test-Yes, 2-not(Test)-No])
        ->  true
        ;   unplaced_way(Part, child(_, Next)),
            ( compares(attr(N), Test) -> Condition = missing(attr(N)) ; Condition = unknown(Test) )
        ),
        Conditions = [Condition|Later],
        part_points(Example, Next, Later, Vector)
    ;   tree_node(Part, _, leaf(Points, _)),
        points_vector(Points, Vector),
        Conditions = []
    ).

group_points(Example, Group, Conditions, Vector) :-
    (   Group = column(Groups)
    ->  maplist(group_points(Example), Groups, Lists, [First|Others]),
        % A line names the very value, which says more than any band.
        once(( member(Conditions, Lists), Conditions = [eq(_, _)] ; Lists = [Conditions|_] ))
    ;   ( Group = bands(_, Parts) -> true ; Parts = [Group] ),
        maplist(part_points(Example), Parts, Lists, [First|Others]),
        (   Group = bands(Operand, _),
            getval(Operand, Example, ?)
        ->  Conditions = [missing(Operand)]
        ;   append(Lists, All),
            tightest(All, Conditions)
        )
    ),
    foldl(added, Others, First, Sums),
    maplist(significant(12), Sums, Vector).
