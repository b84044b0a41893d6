:- module(pyid3_search_budget,
          [ new_budget/2,               % +Options, -Budget
            search_scope/2,             % +Options, -Scope
            simplest_first/4,           % +Budget, :Search, +Region0, -Region
            change_rounds/5,            % +Schema, +Body, +Example, +Fixed, -Rounds
            spend/2,                    % +Region, +Steps
            worth_searching/1,          % +Region
            undecided/0,
            unless_undecided/2          % :Goal, :Otherwise
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(option), [option/3]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/kinds', [body_attributes/2]).
:- use_module(region).

/** <module> Limits on the search of a region

A missing value sends an example down several branches at once, so the regions of a tree can be
exponentially many. A search therefore has a _budget_. It counts steps and not seconds, so
that every machine gives the same answer. A search that spends it all is _undecided_.

A region carries its limits as guard(Budget, Most, Counted). A part of it is searched only
if at most Most of its domains satisfy call(Counted, N, Domain). A budget is budget(Left, Steps,
State), where State becomes `partial` once a part has been put off.
*/

:- meta_predicate
    simplest_first(+, 2, +, -),
    unless_undecided(0, 0).

%!  search_scope(+Options:list, -Scope:pair) is det.
%
%   Scope is Rows-Numbers, by the options complete(Boolean) and numbers(Kind) of verify/4.

search_scope(Options, Rows-Numbers) :-
    must_be(list, Options),
    option(numbers(Numbers), Options, real),
    option(complete(Complete), Options, false),
    (   \+ memberchk(Numbers, [whole, real])
    ->  refuse(bad_option(numbers, Numbers, oneof([whole, real])))
    ;   Complete = true
    ->  Rows = complete
    ;   Complete = false
    ->  Rows = any
    ;   refuse(bad_option(complete, Complete, boolean))
    ).

%!  new_budget(+Options:list, -Budget) is det.
%
%   Budget has as many steps as the option budget(Steps) says.

new_budget(Options, budget(Steps, Steps, whole)) :-
    option(budget(Steps), Options, 500_000),
    (   integer(Steps),
        Steps >= 1
    ->  true
    ;   refuse(bad_option(budget, Steps, positive_integer))
    ).

%!  change_rounds(+Schema, +Body, +Example:list, +Fixed:list, -Rounds:list(pair)) is det.
%
%   A search for changes to Example goes in Rounds, each Most-Region, and all within one budget.
%   A round finds the ways that change at Most so many attributes. The regions of complete
%   examples are few enough to list at once, so a complete Example needs only one round.

change_rounds(Schema, Body, Example, Fixed, Rounds) :-
    body_attributes(Body, Ns),
    whole_region(Schema, complete, Fixed, Complete),
    (   forall(member(N, Ns),
               ( attribute_domain(Complete, N, Domain), \+ rules_out(Example, N, Domain) ))
    ->  Rounds = [inf-Complete]
    ;   whole_region(Schema, near(Example), Fixed, Near),
        new_budget([], Budget),
        findall(Most, nth1(Most, Ns, _), Limits, [inf]),
        maplist(round(Budget, Example, Near), Limits, Rounds)
    ).

round(Budget, Example, Near, Most, Most-Region) :-
    with_guard(guard(Budget, Most, rules_out(Example)), Near, Region).

:- public rules_out/3.

rules_out(Example, N, Domain) :-
    nth1(N, Example, Value),
    \+ admits(Domain, Value).

%!  simplest_first(+Budget, :Search, +Region0, -Region) is nondet.
%
%   The answers are those of call(Search, Region0, Region). Those that have a complete example
%   come first, and are free of charge. Then come those that need one missing value or new
%   category, those that need two, and the rest.

simplest_first(Budget, Search, Region0, Region) :-
    region_schema(Region0, Schema),
    (   region_rows(Region0, complete)
    ->  Least = 0,
        Most = inf
    ;   member(Least-Most, [0-0, 1-1, 2-2, 3-inf]),
        ( Least =:= 0 -> true ; arg(3, Budget, partial) ),
        nb_setarg(3, Budget, whole)
    ),
    with_guard(guard(Budget, Most, is_incomplete(Schema)), Region0, Region1),
    call(Search, Region1, Region),
    worth_searching(Region),
    counted(is_incomplete(Schema), Region, Count),
    Count >= Least,
    (   Count =:= 0
    ->  arg(2, Budget, Steps),
        nb_setarg(1, Budget, Steps)
    ;   true
    ).

%!  spend(+Region, +Steps:integer) is det.
%
%   @error pyid3(undecided) if the budget of Region has fewer Steps left.

spend(Region, Steps) :-
    (   region_guard(Region, guard(Budget, _, _))
    ->  arg(1, Budget, Left0),
        Left is Left0 - Steps,
        nb_setarg(1, Budget, Left),     % or backtracking would give the steps back
        ( Left < 0 -> undecided ; true )
    ;   true
    ).

%!  worth_searching(+Region) is semidet.

worth_searching(Region) :-
    (   region_guard(Region, guard(Budget, Most, Counted)),
        Most \== inf,
        counted(Counted, Region, Count),
        Count > Most
    ->  nb_setarg(3, Budget, partial),
        fail
    ;   true
    ).

counted(Counted, Region, Count) :-
    region_domains(Region, Domains),
    aggregate_all(count, ( member(N-Domain, Domains), call(Counted, N, Domain) ), Count).

%!  undecided is det.
%!  unless_undecided(:Goal, :Otherwise) is nondet.
%
%   The first gives up a search. The second calls Goal, and then Otherwise if Goal gives up.

undecided :-
    refuse(undecided).

unless_undecided(Goal, Otherwise) :-
    catch(Goal, error(pyid3(undecided), _), Otherwise).
