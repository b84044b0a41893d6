:- module(pyid3_such_that,
          [ such_that/1,                % +Comparison
            is_whole/1,                 % @Term
            is_unknown/1,               % @Term
            in_solver/2                 % ?Solver, @Variable
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/3]).
:- autoload(library(clpq), [{}/1]).
:- use_module(library(error), [domain_error/2, must_be/2, type_error/2]).
:- use_module(library(lists), [append/2, append/3, max_list/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapargs/3, mapsubterms/3]).
:- autoload(library(when), [when/2]).
:- use_module('../data/numbers', [date_number/2, tidy_number/2]).

/** <module> Comparing numbers that are not known yet

A tree compares integers and floats alike. No one solver does that: clpfd takes only
integers, clpq only rationals, and clpr is inexact at a threshold. So a comparison goes
to the solver that its variables already belong to. If there is none, it waits in an
attribute of each variable, and clpq checks a copy for contradictions.

A tree works out a sum in floats, which may put it on either side of a threshold that it meets
exactly. So a solver is told that a sum may reach its threshold, and floats have the last word.
*/

%!  such_that(+Comparison) is semidet.
%
%   Comparison holds, now or whenever its variables are bound. It has <, =<, >, >=,
%   =:= or =\= between two sides, each a number, cts(Number), a variable, or a sum
%   of these such as X - 0.4*Y. The date date(Y, M, D) counts as its days since 1970.
%   The unknown value `?` satisfies no comparison.
%   such_that(X = ?) lets X be only that, but leaves it unbound, because a solver that
%   met `?` later would throw an error. With any other right side, = binds X to its value as soon
%   as that is known, in the form that any solver of X takes.

such_that(Written) :-
    subsumes_term(_ = ?, Written),
    !,
    Written = (Value = ?),
    (   is_unknown(Value)
    ->  true
    ;   \+ in_solver(_, Value),
        \+ Value \= ?,
        put_attr(Value, pyid3_such_that, unknown)
    ).
such_that(Value = Expression) :-
    !,
    side(Expression, Plain),
    (   ground(Plain)
    ->  Exact is Plain,
        tidy_number(Exact, Number),
        ( var(Value), \+ in_solver(_, Value) -> Value = Number ; such_that(Value =:= Number) )
    ;   term_variables(Value-Plain, Variables),
        member(Variable, Variables),
        in_solver(_, Variable)
    ->  such_that(Plain =:= Value)
    ;   when(ground(Plain), such_that(Value = Plain))
    ).
such_that(Written) :-
    usual_form(Written, Comparison),
    term_variables(Comparison, Variables),
    (   Variables == []
    ->  holds(Comparison)
    ;   maplist(in_solver(Solver), Variables)
    ->  exact(Comparison, Exact),
        Exact =.. [Sign, Left, Right],
        (   has_sum(Comparison)
        ->  posted_sum(Solver, Sign, Left, Right),
            when(ground(Variables), such_that(Comparison))
        ;   posted(Solver, Sign, Left, Right)
        )
    ;   maplist(keep(Comparison), Variables),
        term_attvars(Variables, Linked),
        maplist(kept, Linked, Lists),
        append(Lists, All),
        satisfiable(All)
    ).

has_sum(Comparison) :-
    once(( arg(_, Comparison, Side), compound(Side) )).

holds(Comparison) :-
    (   has_sum(Comparison)
    ->  mapsubterms(as_float, Comparison, Floats),
        catch(Floats, error(evaluation_error(_), _), ( exact(Comparison, Exact), Exact ))
    ;   call(Comparison)
    ).

as_float(Number, Float) :-
    number(Number),
    Float is float(Number).

%    Sign Turned Opposite Inclusive In clpfd
sign(<,   >,     >=,      =<,       #<).
sign(=<,  >=,    >,       =<,       #=<).
sign(>,   <,     =<,      >=,       #>).
sign(>=,  =<,    <,       >=,       #>=).
sign(=:=, =:=,   =\=,     =:=,      #=).
sign(=\=, =\=,   =:=,     none,     #\=).

% The sides are plain, and a variable comes before a number.
usual_form(Written, Comparison) :-
    must_be(compound, Written),
    (   Written =.. [Sign, _, _],
        sign(Sign, Turned, _, _, _)
    ->  mapargs(side, Written, Plain),
        Plain =.. [Sign, Left, Right],
        forall(date_against_seconds(Written, Date), type_error(seconds_since_1970, Date)),
        (   ground(Left)
        ->  Comparison =.. [Turned, Right, Left]
        ;   Comparison = Plain
        )
    ;   domain_error(comparison, Written)
    ).

% No date is this many days from 1970, so the number is the threshold of a column of moments.
date_against_seconds(Comparison, Date) :-
    arg(_, Comparison, Date),
    nonvar(Date),
    Date = date(_, _, _),
    arg(_, Comparison, Number),
    number(Number),
    abs(Number) > 3_000_000.

side(Written, Side) :-
    (   var(Written)
    ->  Side = Written
    ;   Written = cts(Inner)
    ->  side(Inner, Side)
    ;   Written = date(_, _, _)
    ->  ( date_number(Written, Days) -> Side = Days ; domain_error(date, Written) )
    ;   memberchk(Written, [_ + _, _ - _, _ * _])
    ->  mapargs(side, Written, Side)
    ;   Written \== '?',
        must_be(number, Written),
        Side = Written
    ).

%!  in_solver(?Solver, @Variable) is semidet.
%
%   Variable is constrained by Solver, which is `clpfd`, `clpq` or `clpr`.

in_solver(Solver, Variable) :-
    (   get_attr(Variable, clpfd, _)
    ->  Solver = clpfd
    ;   get_attr(Variable, clpqr_itf, State),
        arg(1, State, Solver)
    ).

%!  is_whole(@Term) is semidet.
%!  is_unknown(@Term) is semidet.
%
%   Term is an integer, or is `?`, or can only become that.

is_whole(Term) :-
    (   integer(Term)
    ->  true
    ;   in_solver(clpfd, Term)
    ).

is_unknown(Term) :-
    (   Term == '?'
    ->  true
    ;   get_attr(Term, pyid3_such_that, unknown)
    ).

posted(Solver, Sign, Left, Right) :-
    (   Solver \== clpfd
    ->  Constraint =.. [Sign, Left, Right],
        call(Solver:{}, Constraint)
    ;   is_whole(Right)
    ->  sign(Sign, _, _, _, Constraint),
        call(Solver:Constraint, Left, Right)
    ;   Below is floor(Right),
        (   memberchk(Sign, [<, =<])
        ->  such_that(Left =< Below)
        ;   memberchk(Sign, [>, >=])
        ->  such_that(Left > Below)
        ;   Sign == (=\=)
        )
    ).

% clpfd takes only integers, so both sides are multiplied up.
posted_sum(Solver, Sign, Left, Right) :-
    sign(Sign, _, _, Inclusive, _),
    (   Inclusive == none
    ->  true
    ;   Solver == clpfd
    ->  findall(Below, ( sub_term(Number, Left-Right), rational(Number, _, Below) ), Divisors),
        foldl(times, Divisors, 1, Scale),
        scaled(Left - Right, Scale, Whole),
        posted(Solver, Inclusive, Whole, 0)
    ;   posted(Solver, Inclusive, Left, Right)
    ).

times(X, Y, Product) :-
    Product is X * Y.

scaled(Side, Scale, Scaled) :-
    (   var(Side)
    ->  Scaled = Scale * Side
    ;   ground(Side)
    ->  Scaled is Scale * Side
    ;   ( Side = A * B ; Side = B * A ),
        ground(A)
    ->  Factor is Scale * A,
        scaled(B, Factor, Scaled)
    ;   Side = _ * _
    ->  type_error(linear_sum, Side)
    ;   Side =.. [Operator, A, B],
        scaled(A, Scale, Left),
        scaled(B, Scale, Right),
        Scaled =.. [Operator, Left, Right]
    ).

exact(Side, Exact) :-
    (   float(Side)
    ->  current_prolog_flag(float_max, Greatest),
        Exact is rationalize(max(-Greatest, min(Greatest, Side)))
    ;   compound(Side)
    ->  mapargs(exact, Side, Exact)
    ;   Exact = Side
    ).

% It fails for a variable that must be unknown.
kept(Variable, Comparisons) :-
    (   get_attr(Variable, pyid3_such_that, Stored)
    ->  maplist(usual_form, Stored, Comparisons)
    ;   Comparisons = []
    ).

% Only the tightest bounds are kept, so that an answer is short.
keep(New, Variable) :-
    kept(Variable, Old),
    exclude(implies(New), Old, Others),
    (   member(Other, Others),
        implies(Other, New)
    ->  Comparisons = Others
    ;   append(Others, [New], Comparisons)
    ),
    put_attr(Variable, pyid3_such_that, Comparisons).

implies(Strong, Weak) :-
    (   Strong == Weak
    ->  true
    ;   arg(2, Strong, Bound),
        Weak =.. [Sign, Variable, Limit],
        maplist(number, [Bound, Limit]),
        sign(Sign, _, Opposite, _, _),
        Denied =.. [Opposite, Variable, Limit],
        var(Variable),
        \+ satisfiable([Strong, Denied])
    ).

% A variable that belongs to a solver brings its bounds along.
satisfiable(Comparisons) :-
    term_variables(Comparisons, Variables),
    foldl(solver_bounds, Variables, All, Comparisons),
    copy_term_nat(All, Copies),
    \+ \+ foldl(rational_constraint, Copies, [], _).

solver_bounds(Variable) -->
    (   { in_solver(Solver, Variable) }
    ->  { ( Solver == clpfd -> Ends = [fd_inf-(>=), fd_sup-(=<)] ; Ends = [inf-(>=), sup-(=<)] ) },
        foldl(solver_bound(Solver, Variable), Ends)
    ;   []
    ).

solver_bound(Solver, Variable, End-Sign) -->
    (   { call(Solver:End, Variable, Bound), number(Bound) }
    ->  { Comparison =.. [Sign, Variable, Bound] },
        [Comparison]
    ;   []
    ).

% Sums has Sum-Rounded for each so far, since the same sum always rounds the same way.
rational_constraint(Comparison, Sums0, Sums) :-
    exact(Comparison, Exact),
    Exact =.. [Sign, Left, Right],
    (   compound(Left),
        number(Right)
    ->  (   member(Sum-Rounded, Sums0),
            Sum == Left
        ->  Sums = Sums0
        ;   Sums = [Left-Rounded|Sums0],
            findall(Size, ( sub_term(Number, Exact), number(Number), Size is abs(Number) ), Sizes),
            max_list([1|Sizes], Greatest),
            Slack is Greatest rdiv 10 ^ 9,
            { Rounded - Left =< Slack, Left - Rounded =< Slack }
        ),
        Constraint =.. [Sign, Rounded, Right]
    ;   Sums = Sums0,
        Constraint = Exact
    ),
    { Constraint }.

:- public attr_unify_hook/2, attribute_goals//1.

attr_unify_hook(Stored, Value) :-
    (   Stored == unknown
    ->  such_that(Value = ?)
    ;   maplist(such_that, Stored)
    ).

attribute_goals(Variable) -->
    (   { kept(Variable, Comparisons) }
    ->  foldl(goal_if_about(Variable), Comparisons)
    ;   [pyid3_such_that:such_that(Variable = ?)]
    ).

goal_if_about(Variable, Comparison) -->
    (   { term_variables(Comparison, [First|_]), First == Variable }
    ->  [pyid3_such_that:such_that(Comparison)]
    ;   []
    ).
