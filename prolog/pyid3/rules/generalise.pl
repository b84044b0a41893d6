:- module(pyid3_generalise,
          [ generalised/5               % +Path, +Class, +Census, +Bound, -Rule
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2, nth1/4]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../prune/estimate', [estimated_errors/4]).
:- use_module(covers, [census_rows/2, class_rows/3, weigh/3]).
:- set_prolog_flag(optimise, true).

/** <module> From the path to a leaf to a shorter rule

A rule in the making is draft(Conditions, Class, Cover, Error), where Error is
its pessimistic error rate.
*/

%!  generalised(+Path:list(pair), +Class, +Census, +Bound, -Draft) is semidet.
%
%   Path has Condition-Cover from the root down. Conditions are dropped one at
%   a time for as long as the rule gets no worse, which also removes any bound
%   that a tighter one implies. Fails if what remains is no better than a guess.

generalised(Path, Class, Census, Bound, draft(Conditions, Class, Cover, Error)) :-
    census_rows(Census, All),
    class_rows(Census, Class, Members),
    maplist(weigh(Census), [All, Members], [Total, InClass]),
    Guess is 1 - (InClass + 1) / (Total + 2.0),
    Others is All xor Members,
    climb(Path, judge(Census, Others, Bound, Guess), Kept, Cover, rates(Error, _)),
    Kept \== [],
    Cover > 0,
    Error < Guess,
    Error =< 0.7,
    pairs_keys_values(Kept, Conditions, _).

climb(Path, Judge, Kept, Cover, Rates) :-
    Judge = judge(Census, _, _, _),
    census_rows(Census, All),
    omissions(Path, Judge, All, Covered, _, Omissions),
    rates(Covered, Judge, Own),
    (   member(Without, Omissions),
        no_worse(Without, Own)
    ->  foldl(lowest, Omissions, choice(1, 1, inf), choice(_, Position, _)),
        nth1(Position, Path, _, Shorter),
        climb(Shorter, Judge, Kept, Cover, Rates)
    ;   Kept = Path,
        Cover = Covered,
        Rates = Own
    ).

% Without one condition, a rule covers what those above and those below share.
omissions([], _, Covered, Covered, -1, []).
omissions([_-Rows|Path], Judge, Above, Covered, FromHere, [Rates|Omissions]) :-
    ToHere is Above /\ Rows,
    omissions(Path, Judge, ToHere, Covered, Below, Omissions),
    Without is Above /\ Below,
    rates(Without, Judge, Rates),
    FromHere is Below /\ Rows.

rates(Rows, judge(Census, Others, Bound, Guess), rates(Pessimistic, Observed)) :-
    weigh(Census, Rows, Covered),
    (   Covered > 0
    ->  Outside is Rows /\ Others,
        weigh(Census, Outside, Wrong),
        estimated_errors(Covered, Wrong, Bound, Estimate),
        Pessimistic is Estimate / Covered,
        Observed is Wrong / Covered
    ;   Pessimistic = Guess,
        Observed = 0
    ).

no_worse(rates(Pessimistic, Observed), rates(OwnPessimistic, OwnObserved)) :-
    (   Pessimistic =< OwnPessimistic
    ->  true
    ;   Observed =< OwnObserved
    ).

% The deepest condition goes on a tie.
lowest(rates(Rate, _), choice(Here, Position0, Least), Choice) :-
    Next is Here + 1,
    (   Rate =< Least
    ->  Choice = choice(Next, Here, Rate)
    ;   Choice = choice(Next, Position0, Least)
    ).
