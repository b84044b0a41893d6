:- module(pyid3_solver,
          [ related_solvable/1,         % +Region
            related_values/3            % +Region, :Aiming, -Values
          ]).
:- use_module(library(apply), [foldl/4, foldl/6, maplist/2, maplist/3, maplist/5, partition/4]).
:- autoload(library(clpq), [bb_inf/4, inf/4, {}/1]).
:- use_module(library(dif), [dif/2]).
:- use_module(library(lists), [append/3, member/2, min_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [is_met/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module(budget, [spend/2]).
:- use_module(floats).
:- use_module(region).

/** <module> Solving the relations between attributes

Numbers go to library(clpq), and categories to unification and dif/2. Each related attribute has a
_slot_, slot(N, Domain, Aim, Variable). The Aim of a number is as in `point.pl`, and is bound only
when values are wanted. Orders has A < B, A =< B and A = B for the numbers of attributes.
*/

:- meta_predicate related_values(+, 2, -).

%!  related_solvable(+Region) is semidet.
%
%   The relations of Region may have a solution. If this fails, they surely have none.

related_solvable(Region) :-
    slots(Region, Slots, Categories),
    \+ \+ categories(Region, Categories),
    relations(Region, Slots, Orders),
    sum_demands(Region, Demands),
    within_reach(Region, Demands),
    (   Orders == [],
        Demands \= [_, _|_]
    ->  true
    ;   spend(Region, 100),
        \+ \+ post_rounded(Slots, Orders, Demands)
    ).

slots(Region, Numbers, Categories) :-
    findall(slot(N, Domain, _, _),
            ( member(N, Region.related), attribute_domain(Region, N, Domain) ), Slots),
    partition(subsumes_term(slot(_, between(_, _), _, _)), Slots, Numbers, Categories).

relations(Region, Slots, Relations) :-
    findall(Relation, ( member(Condition, Region.relations),
                        comparison_parts(Condition, Sign, attr(A), attr(B)),
                        Relation =.. [Sign, A, B],
                        sides(Slots, Relation, _, _, _)
                      ),
            Relations).

sides(Slots, Relation, Sign, X, Y) :-
    Relation =.. [Sign, A, B],
    memberchk(slot(A, _, _, X), Slots),
    memberchk(slot(B, _, _, Y), Slots).

post_rounded(Slots, Orders, Demands) :-
    maplist(post_order(Slots, 0), Orders),
    post_floats(Demands, Slots).

post_order(Slots, Gap, Relation) :-
    sides(Slots, Relation, Sign, X, Y),
    (   Sign == (<),
        Gap > 0
    ->  { X + Gap =< Y }
    ;   Order =.. [Sign, X, Y],
        { Order }
    ).

% Given values are tried first, so that a string equal to one of them finds it.
categories(Region, Slots) :-
    relations(Region, Slots, Relations),
    maplist(post_equality(Slots), Relations),
    partition(subsumes_term(slot(_, only(_), _, _)), Slots, Listed, Open),
    maplist(label(Region), Listed),
    maplist(label(Region), Open),
    !.

post_equality(Slots, Relation) :-
    sides(Slots, Relation, Sign, X, Y),
    (   Sign == (=)
    ->  X = Y
    ;   dif(X, Y)
    ).

label(Region, slot(N, Domain, _, X)) :-
    (   var(X)
    ->  domain_category(Region, N, Domain, X)
    ;   admits(Domain, X)
    ).

%!  related_values(+Region, :Aiming, -Values:list(pair)) is semidet.
%
%   Values has N-Value for each related attribute, and lies in Region. A number is near the aim
%   that call(Aiming, N, Aim) gives. With sums, this may fail although there are such values.

related_values(Region, Aiming, Values) :-
    slots(Region, Slots, Categories),
    categories(Region, Categories),
    findall(N-Value, member(slot(N, _, _, Value), Categories), Labels),
    maplist(aimed(Aiming), Slots),
    relations(Region, Slots, Orders),
    sum_demands(Region, Demands),
    numbers(Slots, Orders, Demands, Numbers),
    append(Labels, Numbers, Values),
    lies_in(Region, Values),
    !.

aimed(Aiming, slot(N, _, Aim, _)) :-
    call(Aiming, N, Aim).

lies_in(Region, Values) :-
    forall(member(N-Value, Values), ( attribute_domain(Region, N, Domain), admits(Domain, Value) )),
    region_example(Region, Values, Example),
    forall(member(Relation, Region.relations), is_met(Relation, Example)).

% Short decimals are tried first. They may not survive rounding to floats.
numbers(Slots, Orders, Demands, Values) :-
    (   member(Finer, [0, 1, 3, 6, 12]),
        decimals(Slots, Orders, Demands, Finer, Values)
    ;   Demands == []
    ->  nearest_floats(Slots, Orders, Values)
    ;   limit(4, post_rounded(Slots, Orders, Demands)),
        limit(300, maplist(tried_float, Slots, Values))
    ).

% Each is a multiple of its step, and they have the least sum of scaled distances from their aims.
% With sums, branch and bound could take for ever on a fine grid. So those are settled one by one,
% each near where the best real solution has it.
decimals(Slots, Orders, Demands, Finer, Values) :-
    findall(Step, ( member(slot(_, _, Aim, _), Slots), aim_step(Aim, Finer, Step) ), Steps),
    min_list(Steps, Gap),
    foldl(on_grid, Slots, Steps, Counts, 0, Distance),
    maplist(post_order(Slots, Gap), Orders),
    maplist(post_sum(Slots), Demands),
    (   Demands == []
    ->  bb_inf(Counts, Distance, _, Vertex)
    ;   limit(40, maplist(settled(Distance), Counts)),
        Vertex = Counts
    ),
    maplist(grid_value, Slots, Steps, Vertex, Values).

on_grid(slot(_, between(Low, High), aim(Target, Width, _, _), X), Step, Count,
        Distance, Distance + Away / Width) :-
    Exact is rationalize(Target),
    { X = Step * Count, Away >= X - Exact, Away >= Exact - X },
    grid_bound(Low, 1, Step, Count),
    grid_bound(High, -1, Step, Count).

grid_bound(Bound, Side, Step, Count) :-
    (   first_step(Bound, Side, Step, First)
    ->  { Side * (Count - First) >= 0 }
    ;   true
    ).

post_sum(Slots, at_least(Terms, Least)) :-
    foldl(add_term(Slots), Terms, 0, Sum),
    Exact is rationalize(Least),
    { Sum >= Exact }.

add_term(Slots, Coefficient-Operand, Sum, Sum + Factor * X) :-
    Factor is rationalize(Coefficient),
    (   Operand = attr(N)
    ->  memberchk(slot(N, _, _, X), Slots)
    ;   Operand = cts(Number),
        X is rationalize(Number)
    ).

settled(Distance, Count) :-
    (   var(Count)
    ->  inf(Distance, _, [Count], [Best]),
        member(Offset, [0, 1, -1, 2, -2]),
        Whole is round(Best) + Offset,
        { Count = Whole }
    ;   integer(Count)
    ).

grid_value(slot(N, _, _, _), Step, Count, N-cts(Number)) :-
    Exact is Step * Count,
    tidy_number(Exact, Number).
