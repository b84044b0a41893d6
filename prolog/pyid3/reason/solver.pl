:- module(pyid3_solver,
          [ narrowed//1,                % +Condition
            region_outcome//2,          % +Test, ?Outcome
            nearest_example/3,          % +Region, +Near, -Example
            may_have_example/1,         % +Region
            attribute_aim/4             % +Region, +Near, +N, -Aim
          ]).
:- use_module(library(apply), [ convlist/3, foldl/4, foldl/6, include/3, maplist/2, maplist/3,
                                maplist/4, maplist/5, partition/4 ]).
:- autoload(library(clpq), [bb_inf/4, inf/2, inf/4, sup/2, {}/1]).
:- use_module(library(dif), [dif/2]).
:- use_module(library(lists), [ append/3, flatten/2, member/2, min_list/2, nth1/3, selectchk/4,
                                subtract/3 ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../criteria/comparisons', [comparison_parts/4]).
:- use_module('../criteria/conditions', [condition_forms/2, is_met/2, test_conditions/2]).
:- use_module('../criteria/operands', [sum_value/3]).
:- use_module('../criteria/test', [key_values/2, test_attributes/2]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module(region).

/** <module> Narrowing a region by a condition, and finding an example in it

The nonterminals here, and in the modules that use it, take a region to a part of it.

Domains are narrowed directly, which is quick. Only relations between attributes need a
solver. No example is ever lost. A region that is plainly empty fails, but one may be left that
is too thin for any floats to lie in it.
*/

%!  region_outcome(+Test, ?Outcome)// is nondet.
%
%   Test has Outcome, as for outcome/3, all over the part. The answers partition the region.

region_outcome(Test, Number) -->
    { Number \== unknown,
      test_conditions(Test, Conditions),
      nth1(Number, Conditions, Condition)
    },
    narrowed(Condition).
region_outcome(Test, unknown) -->
    narrowed(unknown(Test)).

%!  narrowed(+Condition)// is nondet.
%
%   The answers partition the examples that meet Condition. That two
%   numbers differ gives two of them, one for each order.

narrowed(Condition, Region0, Region) :-
    spend(Region0, 1),
    (   Condition = unknown(Test)
    ->  unanswered(Test, Region0, Region)
    ;   Condition = missing(attr(N))
    ->  confined(missing, attr(N), Region0, Region)
    ;   Condition = not(missing(attr(N)))
    ->  known(N, Region0, Region)
    ;   condition_forms(Condition, Alternatives),
        member(Comparisons, Alternatives),
        foldl(compared, Comparisons, Region0, Region)
    ).

% A switch treats a missing value and one that it does not list alike, so they stay together.
unanswered(switch(Operand, Keys)) -->
    !,
    { flatten(Keys, Listed) },
    confined(or_missing(except(Listed)), Operand).
unanswered(Test, Region0, Region) :-
    Test \= missing(_),
    test_attributes(Test, Ns),
    (   member(N, Ns),
        region_fixed(Region0, N, ?)
    ->  Region = Region0
    ;   append(Known, [FirstMissing|_], Ns),
        foldl(known, Known, Region0, Region1),
        confined(missing, attr(FirstMissing), Region1, Region)
    ).

known(N) -->
    confined(except([]), attr(N)).

compared(Condition, Region0, Region) :-
    comparison_parts(Condition, Sign, Left0, Right0),
    resolved(Region0, Left0, Left),
    resolved(Region0, Right0, Right),
    once(comparison_parts(Resolved, Sign, Left, Right)),
    foldl(attributes_in, [Left, Right], Ns, []),
    foldl(known, Ns, Region0, Region1),
    (   Ns == []
    ->  is_met(Resolved, []),
        Region = Region1
    ;   Left == Right
    ->  memberchk(Sign, [=, =<]),
        Region = Region1
    ;   ( Left = sum(_) ; Right = sum(_) )
    ->  related(Condition, Ns, Region1, Region)
    ;   Sign == (\=),
        Ns = [N|_],
        attribute_domain(Region1, N, between(_, _))
    ->  member(Order, [lt(Left, Right), lt(Right, Left)]),
        compared(Order, Region1, Region)
    ;   Ns = [_, _]
    ->  related(Resolved, Ns, Region1, Region)
    ;   Left = attr(_)
    ->  allowed(Sign, Right, Allowed),
        confined(Allowed, Left, Region1, Region)
    ;   allowed(Sign, Left, Mirrored),
        ( Mirrored = between(High, Low) -> Allowed = between(Low, High) ; Allowed = Mirrored ),
        confined(Allowed, Right, Region1, Region)
    ).

% It fails for an unknown value, which meets no comparison.
attributes_in(Operand) -->
    (   { Operand = attr(N) }
    ->  [N]
    ;   { Operand = sum(Terms), pairs_values(Terms, Operands) }
    ->  foldl(attributes_in, Operands)
    ;   { Operand \== '?' }
    ).

% Domain has each X for which X Sign Given holds.
allowed(Sign, Given, Domain) :-
    (   Given = cts(X)
    ->  ( Sign == (=) -> Domain = between(closed(X), closed(X)) ; sign_range(Sign, X, Domain) )
    ;   key_values(Given, Values),
        ( Sign == (\=) -> Domain = except(Values) ; Domain = only(Values) )
    ).

% The solver is slow, so it is asked only about a change that it could object to.
confined(Allowed, Operand, Region0, Region) :-
    resolved(Region0, Operand, Resolved),
    (   Resolved = attr(N)
    ->  attribute_domain(Region0, N, Old),
        common(Allowed, Old, New),
        (   New \== Old
        ->  with_domain(N, New, Region0, Region),
            ( memberchk(N, Region.related) -> related_solvable(Region) ; true )
        ;   Allowed == except([])
        ->  Region = Region0
        ;   with_domain(N, New, Region0, Region)
        )
    ;   admits(Allowed, Resolved),
        Region = Region0
    ).

% The third domain has the values that are in both the others. This fails if there are none.
common(missing, Old, missing) :-
    admits(Old, ?).
common(or_missing(Allowed), Old, New) :-
    (   common(Allowed, Old, Known)
    ->  ( admits(Old, ?) -> New = or_missing(Known) ; New = Known )
    ;   common(missing, Old, New)
    ).
common(only(Values), Old, only([First|Others])) :-
    include(admits(Old), Values, [First|Others]).
common(except(Values), Old, New) :-
    known_domain(Old, Known),
    ( Values == [] -> New = Known ; without(Known, Values, New) ).
common(between(Low1, High1), between(Low0, High0), between(Low, High)) :-
    tighter(>, Low0, Low1, Low),
    tighter(<, High0, High1, High),
    \+ crossed(Low, High).

without(only(Allowed), Values, only([First|Others])) :-
    subtract(Allowed, Values, [First|Others]).
without(except(Excluded), Values, except(All)) :-
    subtract(Values, Excluded, More),
    append(Excluded, More, All).

tighter(Inward, Old, New, Bound) :-
    (   bound_edge(New, X),
        \+ ( bound_edge(Old, Y), ( call(Inward, Y, X) ; X =:= Y, New = closed(_) ) )
    ->  Bound = New
    ;   Bound = Old
    ).

related(Relation, Ns, Region0, Region) :-
    (   memberchk(Relation, Region0.relations)
    ->  Region = Region0
    ;   append(Region0.relations, [Relation], Relations),
        append(Ns, Region0.related, Read),
        sort(Read, Related),
        put_dict(_{relations: Relations, related: Related}, Region0, Region),
        related_solvable(Region)
    ).

/* Whether a region has examples, and a realistic one of them

Related numbers go to library(clpq), and related categories to unification and dif/2. Each such
attribute has a _slot_, slot(N, Domain, Aim, Variable). A relation between two of them is an
order(Sign, N1-Variable1, N2-Variable2). A Side is 1 for upwards and -1 for downwards.

A number has as many decimals as its column had in training, and more only if the region is too
narrow for that. Its aim(Target, Width, Places, Grain) is to be near Target, as a part of Width, and
to have so many decimal Places. Its Grain is `whole` if it must be, and otherwise `real`.
*/

% The relations of Region may have a solution. If this fails, they surely have none.
related_solvable(Region) :-
    problem(Region, _, Problem),
    within_reach(Problem),
    (   Problem = problem(_, [], Demands),
        Demands \= [_, _|_]
    ->  true
    ;   spend(Region, 100),
        \+ \+ post_floats(Problem)
    ).

% Labels have N-Value for the related categories, and the problem is to find the numbers.
% Given categories are tried first, so that a string equal to one of them finds it.
problem(Region, Labels, problem(Slots, Orders, Demands)) :-
    _{related: Ns, relations: Relations} :< Region,
    findall(slot(N, Domain, _, _), ( member(N, Ns), attribute_domain(Region, N, Domain) ), All),
    partition(subsumes_term(slot(_, between(_, _), _, _)), All, Slots, Categories),
    convlist(order(Categories), Relations, Equations),
    maplist(post_equation, Equations),
    partition(subsumes_term(slot(_, only(_), _, _)), Categories, Listed, Open),
    append(Listed, Open, InTurn),
    once(maplist(label(Region), InTurn, Labels)),
    convlist(order(Slots), Relations, Orders),
    convlist(sum_limit, Relations, Limits),
    maplist(demand(Region), Limits, Demands).

order(Slots, Relation, order(Sign, A-X, B-Y)) :-
    comparison_parts(Relation, Sign, attr(A), attr(B)),
    memberchk(slot(A, _, _, X), Slots),
    memberchk(slot(B, _, _, Y), Slots).

post_equation(order(Sign, _-X, _-Y)) :-
    ( Sign == (=) -> X = Y ; dif(X, Y) ).

post_order(Gap, order(Sign, _-X, _-Y)) :-
    (   Sign == (<),
        Gap > 0
    ->  { X + Gap =< Y }
    ;   Order =.. [Sign, X, Y],
        { Order }
    ).

% One of the Orders puts attribute Lesser below Greater, or unless Sign is <, level with it.
below(Orders, Sign, Lesser, Greater) :-
    member(order(Sign, A-_, B-_), Orders),
    (   Lesser = A,
        Greater = B
    ;   Sign == (=),
        Lesser = B,
        Greater = A
    ).

label(Region, slot(N, Domain, _, X), N-X) :-
    ( var(X) -> category(Region, N, Domain, X) ; admits(Domain, X) ).

% Those that training saw come first. Then comes `?` if they are ruled out, and then enough
% made-up categories for each attribute to have its own.
category(Region, N, Domain, Value) :-
    (   Domain = only(Values)
    ->  member(Value, Values)
    ;   (   seen_values(Region, N, Seen),
            member(Value, Seen)
        ;   Domain \== or_missing(except([])),
            Value = '?'
        ),
        admits(Domain, Value)
    ;   known_domain(Domain, except(Excluded)),
        length([N|Region.related], Enough),
        limit(Enough, made_up(Region, Excluded, Value))
    ).

made_up(Region, Excluded, Value) :-
    between(1, inf, Number),
    ( Number =:= 1 -> Value = other ; atom_concat(other_, Number, Value) ),
    \+ ( ( Taken = Excluded ; seen_values(Region, _, Taken) ), memberchk(Value, Taken) ).

%!  nearest_example(+Region, +Near:list, -Example:list) is semidet.
%!  may_have_example(+Region) is semidet.
%
%   Example lies in Region. Its numbers are as near as may be to those of Near, or to their middle.
%   None of its values is a code for unknown.
%   Only with sums may the first fail although there is such an example, and then the second holds.

nearest_example(Region, Near, Example) :-
    findall(N, attribute_type(Region, N, _), Ns),
    maplist(unrelated_value(Region, Near), Ns, Nearest),
    ( Region.related == [] -> true ; once(related_values(Region, Near, Nearest)) ),
    (   member(N-Codes, Region.codes),
        nth1(N, Nearest, Code),
        memberchk(Code, Codes),
        \+ region_fixed(Region, N, _)
    ->  once(( narrowed(not(eq(Code, attr(N))), Region, Rest),
               nearest_example(Rest, Near, Example)
             ))
    ;   Example = Nearest
    ).

may_have_example(Region0) :-
    once(sub_term(sum(_), Region0.relations)),
    findall(N-Low-High, get_dict(N, Region0.domains, between(Low, High)), Ranges),
    foldl(on_its_grain, Ranges, Region0, Region),
    related_solvable(Region).

on_its_grain(N-Low-High, Region0, Region) :-
    attribute_aim(Region0, [], N, aim(_, _, _, Grain)),
    first_inside(Low, 1, Grain, Least),
    first_inside(High, -1, Grain, Greatest),
    Least =< Greatest,
    with_domain(N, between(closed(Least), closed(Greatest)), Region0, Region).

%!  attribute_aim(+Region, +Near:list, +N:integer, -Aim) is semidet.
%
%   A column of whole numbers must stay whole only if the `numbers` of Region are `whole`.

attribute_aim(Region, Near, N, aim(Target, Width, Places, Grain)) :-
    memberchk(N-scale(Middle, Width, Places, Trained), Region.scales),
    ( nth1(N, Near, cts(Given)) -> Target = Given ; Target = Middle ),
    ( Trained == whole -> Grain = Region.numbers ; Grain = real ).

unrelated_value(Region, Near, N, Value) :-
    attribute_domain(Region, N, Domain),
    attribute_type(Region, N, Type),
    (   ( region_fixed(Region, N, Value) ; memberchk(N, Region.related) )
    ->  true
    ;   Type = rows(_, _)
    ->  Value = []
    ;   known_domain(Domain, between(Low, High))
    ->  attribute_aim(Region, Near, N, Aim),
        once(( lone_number(Low, High, Aim, Value), admits(Domain, Value) ))
    ;   Type = ordered(All),
        Domain = only(Allowed),
        nth1(N, Near, Old),
        nth1(From, All, Old),
        findbest(( nth1(To, All, Each), memberchk(Each, Allowed) ), Each, -abs(To - From), Value, _)
    ->  true
    ;   once(category(Region, N, Domain, Value))
    ).

lone_number(Low, High, Aim, cts(Number)) :-
    Aim = aim(Target, _, _, _),
    between(0, 15, Finer),
    aim_step(Aim, Finer, Step),
    Near is round(rationalize(Target) rdiv Step),
    ( first_step(Low, 1, Step, Least) -> true ; Least = Near ),
    ( first_step(High, -1, Step, Most) -> true ; Most is max(Least, Near) ),
    Exact is Step * min(Most, max(Least, Near)),
    tidy_number(Exact, Number).
lone_number(Low, High, Aim, Value) :-
    nearest_floats([slot(1, between(Low, High), Aim, _)], [], [1-Value]).

% Step has Finer more decimals than usual, where that is allowed.
aim_step(aim(_, _, Places, Grain), Finer, Step) :-
    ( Grain == whole -> Step = 1 ; Step is 1 rdiv 10 ^ (Places + Finer) ).

% Count*Step is the first multiple inside Bound, if that has an edge. A multiple counts as the
% float that it rounds to.
first_step(Bound, Side, Step, Count) :-
    bound_edge(Bound, Edge),
    Nearest is round(rationalize(Edge) rdiv Step),
    Exact is Nearest * Step,
    tidy_number(Exact, Number),
    (   ( Side * Number > Side * Edge ; Number =:= Edge, Bound = closed(_) )
    ->  Count = Nearest
    ;   Count is Nearest + Side
    ).

% Short decimals are tried first. They may not survive rounding to floats.
related_values(Region, Near, Example) :-
    problem(Region, Labels, Problem),
    Problem = problem(Slots, Orders, Demands),
    maplist(aimed(Region, Near), Slots),
    (   member(Finer, [0, 1, 3, 6, 12]),
        decimals(Problem, Finer, Numbers)
    ;   Demands == []
    ->  nearest_floats(Slots, Orders, Numbers)
    ;   limit(4, post_floats(Problem)),
        limit(300, maplist(tried_float, Slots, Numbers))
    ),
    append(Labels, Numbers, Values),
    maplist(placed(Region, Example), Values),
    forall(member(Relation, Region.relations), is_met(Relation, Example)).

aimed(Region, Near, slot(N, _, Aim, _)) :-
    attribute_aim(Region, Near, N, Aim).

placed(Region, Example, N-Value) :-
    attribute_domain(Region, N, Domain),
    admits(Domain, Value),
    nth1(N, Example, Value).

% Each is a multiple of its step, and they have the least sum of scaled distances from their aims.
% With sums, branch and bound could take for ever on a fine grid. So those are settled one by one,
% each near where the best real solution has it.
decimals(problem(Slots, Orders, Demands), Finer, Values) :-
    findall(Step, ( member(slot(_, _, Aim, _), Slots), aim_step(Aim, Finer, Step) ), Steps),
    min_list(Steps, Gap),
    foldl(on_grid, Slots, Steps, Counts, 0, Distance),
    maplist(post_order(Gap), Orders),
    maplist(post_sum(Slots), Demands),
    (   Demands == []
    ->  bb_inf(Counts, Distance, _, Vertex)
    ;   limit(40, maplist(rounded(Distance), Counts)),
        Vertex = Counts
    ),
    maplist(grid_value, Slots, Steps, Vertex, Values).

on_grid(slot(_, between(Low, High), aim(Target, Width, _, _), X), Step, Count,
        Distance, Distance + Away / Width) :-
    Exact is rationalize(Target),
    { X = Step * Count, Away >= X - Exact, Away >= Exact - X },
    ( first_step(Low, 1, Step, Least) -> { Count >= Least } ; true ),
    ( first_step(High, -1, Step, Most) -> { Count =< Most } ; true ).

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

rounded(Distance, Count) :-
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

/* Points at any magnitude

A decimal step may be too fine to move a large float, or too coarse for a region of tiny ones.
Here the numbers move from one float to the next, which finds some whenever there are any, provided
that some real numbers satisfy the orders.
*/

% Each number starts at its Target, but no higher than in the greatest solution,
% and rises only as far as Orders force it. So it cannot pass that solution.
nearest_floats(Slots, Orders, Values) :-
    maplist(highest, Slots, Tops),
    settled(-1, Slots, Orders, Tops, Greatest),
    maplist(start, Slots, Greatest, Starts),
    settled(1, Slots, Orders, Starts, Values).

highest(slot(N, between(_, High), aim(_, _, _, Grain), _), N-cts(Number)) :-
    first_inside(High, -1, Grain, Number).

start(slot(N, between(Low, _), aim(Target, _, _, Grain), _), N-cts(Greatest), N-cts(Number)) :-
    first_inside(Low, 1, Grain, Least),
    first_inside(closed(Target), 1, Grain, Wanted),
    Number is min(Greatest, max(Least, Wanted)).

settled(Side, Slots, Orders, Values0, Values) :-
    (   below(Orders, Sign, Lesser, Greater),
        memberchk(Lesser-cts(X), Values0),
        memberchk(Greater-cts(Y), Values0),
        ( X > Y ; X =:= Y, Sign == (<) )
    ->  ( Side =:= 1 -> Moving = Greater, Edge = X ; Moving = Lesser, Edge = Y ),
        ( Sign == (<) -> Bound = open(Edge) ; Bound = closed(Edge) ),
        memberchk(slot(Moving, _, aim(_, _, _, Grain), _), Slots),
        first_inside(Bound, Side, Grain, Number),
        selectchk(Moving-_, Values0, Moving-cts(Number), Values1),
        settled(Side, Slots, Orders, Values1, Values)
    ;   Values = Values0
    ).

% Number is the first of its Grain that lies within Bound, going towards Side.
first_inside(unbounded, Side, _, Number) :-
    Number is -Side * 1.7976931348623157e308.
first_inside(closed(Edge), Side, Grain, Number) :-
    ( Grain == whole -> Exact is Side * ceiling(Side * Edge) ; Exact = Edge ),
    tidy_number(Exact, Number).
first_inside(open(Edge), Side, Grain, Number) :-
    Next is nexttoward(Edge, Side * 1.7976931348623157e308),
    Next =\= Edge,
    first_inside(closed(Next), Side, Grain, Number).

/* Conditions on sums, as floats work them out

A tree adds in floats, and so may put a row on the other side of a threshold than exact arithmetic
would. Two facts let a proof allow for that. A rounded sum never falls when a term rises. And it
lies within a known distance of the exact sum.

A _demand_ is at_least(Terms, Least), where a term is Coefficient-attr(N) or Coefficient-cts(X).
*/

% Side times the sum must lie above Bound.
sum_limit(Condition, limit(sum(Terms), Side, Bound)) :-
    comparison_parts(Condition, Sign, Left, Right),
    memberchk(Left-Right-Side, [cts(Limit)-sum(Terms)-1, sum(Terms)-cts(Limit)-(-1)]),
    Edge is Side * Limit,
    sign_range(Sign, Edge, between(unbounded, Bound)).

% This fails if the sum must pass infinity.
demand(Region, limit(Sum, Side, Bound), at_least(Terms, Least)) :-
    resolved(Region, Sum, sum(Written)),
    findall(Signed-Operand, ( member(Factor-Operand, Written), Signed is Side * Factor ), Terms),
    first_inside(Bound, 1, real, Least).

% Each of the Demands is met at its best corner, and no two are opposed.
within_reach(problem(Slots, Orders, Demands)) :-
    forall(member(at_least(Terms, Least), Demands),
           ( maplist(best_value(Slots), Terms, Values),
             sum_value(Terms, Values, cts(Sum)),
             Sum >= Least
           )),
    \+ ( append(_, [at_least(Terms1, Least1)|Later], Demands),
         member(at_least(Terms2, Least2), Later),
         Least1 > -Least2,
         maplist(cancels(Orders), Terms1, Terms2)
       ).

best_value(_, _-cts(Number), cts(Number)).
best_value(Slots, Coefficient-attr(N), cts(Number)) :-
    memberchk(slot(N, between(Low, High), _, _), Slots),
    (   Coefficient > 0
    ->  first_inside(High, -1, real, Number)
    ;   first_inside(Low, 1, real, Number)
    ).

% The two terms add up to no more than zero.
cancels(Orders, Coefficient-First, Opposite-Second) :-
    Coefficient =:= -Opposite,
    (   First == Second
    ->  true
    ;   First = attr(A),
        Second = attr(B),
        ( Coefficient > 0 -> below(Orders, _, A, B) ; below(Orders, _, B, A) )
    ).

% Constrain the Slots, so that any floats that lie in the region are a solution of some answer.
% An error of rounding grows with the size of a number, so there is an answer for each sign.
post_floats(problem(Slots, Orders, Demands)) :-
    maplist(post_order(0), Orders),
    maplist(post_domain, Slots, Sized),
    maplist(post_demand(Sized), Demands),
    maplist(signed, Sized).

post_domain(slot(N, between(Low, High), _, X), size(N, X, _Size)) :-
    maplist(post_bound(X), [Low, High], [1, -1]).

post_bound(X, Bound, Side) :-
    (   Bound == unbounded
    ->  true
    ;   first_inside(Bound, Side, real, Number),
        Exact is rational(Number),
        { Side * (X - Exact) >= 0 }
    ).

signed(size(_, X, Size)) :-
    (   var(Size),
        \+ attvar(Size)
    ->  true
    ;   { X >= 0, Size = X }
    ;   { X < 0, Size = -X }
    ).

% The last addition cannot round up from as far as the float before Least, or from below to zero.
post_demand(Sized, at_least(Terms, Least)) :-
    length(Terms, Count),
    Additions is Count - 2,
    foldl(add_rounded(Sized, Additions), Terms, 0, Greatest),
    (   Least =:= 0
    ->  { Greatest >= 0 }
    ;   first_inside(open(Least), -1, real, Before)
    ->  Edge is rational(Before),
        { Greatest > Edge }
    ;   true
    ).

% Each rounding adds at most 2^-53 of a number, or a trifle if a product underflows.
add_rounded(Sized, Additions, Coefficient-Operand, Sum0, Sum) :-
    Factor is rational(Coefficient),
    (   Operand = attr(N)
    ->  memberchk(size(N, X, Size), Sized)
    ;   Operand = cts(Number),
        X is rational(Number),
        Size is abs(X)
    ),
    ( abs(Factor) =:= 1 -> Products = 0 ; Products = 1 ),
    (   Products + Additions =:= 0
    ->  Sum = Sum0 + Factor * X
    ;   Error is (Products + Additions) * abs(Factor) rdiv 2 ^ 52,
        Trifle is Products rdiv 2 ^ 200,
        Sum = Sum0 + Factor * X + Error * Size + Trifle
    ).

% This is for a region so thin that only the luck of rounding puts a row in it. It tries some
% numbers from one end of the range of X to the other.
tried_float(slot(N, _, aim(_, _, _, Grain), X), N-cts(Number)) :-
    (   inf(X, Low)
    ->  ( sup(X, High) -> true ; High is Low + max(7, abs(Low)) )
    ;   ( sup(X, High) -> true ; High = 7 ),
        Low is High - max(7, abs(High))
    ),
    distinct(Number, number_from(Low, High, Grain, Number)),
    Exact is rational(Number),
    { X = Exact }.

number_from(Low, High, Grain, Number) :-
    member(Part, [0, 7, 3, 1, 2, 4, 5, 6]),
    Exact is Low + (High - Low) * Part rdiv 7,
    abs(Exact) < 1.0e308,
    Near is float(Exact),
    member(Bound-Side, [closed(Near)-1, open(Near)-1, open(Near)-(-1)]),
    first_inside(Bound, Side, Grain, Number).
