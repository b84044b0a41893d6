:- module(pyid3_search_budget,
          [ search_option/3,            % +Name, +Options, -Value
            simplest_first/4,           % +Steps, :Search, +Region0, -Region
            change_rounds/5,            % +Schema, +Body, +Example, +Fixed, -Rounds
            spend/2,                    % +Region, +Steps
            worth_searching/1,          % +Region
            undecided/0,
            unless_undecided/2          % :Goal, :Otherwise
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [member/2, nth1/3, subset/2]).
:- use_module(library(option), [option/3]).
:- use_module('../data/schema', [schema_attribute/4, type_values/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/kinds', [body_attributes/2, is_card/1]).
:- use_module(region).

/** <module> Limits on the search of a region

A missing value sends an example down several branches at once, so the regions of a tree can be
exponentially many. A search therefore has a _budget_. It counts steps and not seconds, so
that every machine gives the same answer. A search that spends it all is _undecided_.

A region carries its limits as guard(Budget, Most, Counted). A part of it is searched only
if at most Most of its domains satisfy call(Counted, N, Domain). A budget is budget(Left, State),
where State becomes `partial` once a part has been put off.
*/

:- meta_predicate
    simplest_first(+, 2, +, -),
    unless_undecided(0, 0).

%!  search_option(+Name, +Options:list, -Value) is det.
%
%   Value is that of an option of verify/4 or what_if/5, checked.

search_option(Name, Options, Value) :-
    must_be(list, Options),
    option_type(Name, Type, Default),
    Option =.. [Name, Given],
    option(Option, Options, Default),
    (   is_of_type(Type, Given)
    ->  Value = Given
    ;   refuse(bad_option(Name, Given, Type))
    ).

option_type(complete, boolean, false).
option_type(numbers, oneof([whole, real]), real).
option_type(budget, positive_integer, 500_000).
option_type(alternatives, positive_integer, 1).

%!  change_rounds(+Schema, +Body, +Example:list, +Fixed:list, -Rounds:list(pair)) is det.
%
%   A search for changes to Example goes in Rounds, each Most-Region, and all within one budget.
%   A round finds the ways that change at Most so many attributes. A tree's regions of complete
%   examples are few enough to list at once, so a complete Example needs only one round.

change_rounds(Schema, Body, Example, Fixed, Rounds) :-
    body_attributes(Body, Ns),
    whole_region(Schema, complete, Fixed, Complete),
    (   \+ is_card(Body),
        forall(member(N, Ns),
               ( attribute_domain(Complete, N, Domain), \+ rules_out(Example, N, Domain) ))
    ->  Rounds = [inf-Complete]
    ;   whole_region(Schema, near(Example), Fixed, Near),
        search_option(budget, [], Steps),
        findall(Most, nth1(Most, Ns, _), Limits, [inf]),
        maplist(round(budget(Steps, whole), Example, Near), Limits, Rounds)
    ).

round(Budget, Example, Near, Most, Most-Region) :-
    put_dict(guard, Near, guard(Budget, Most, rules_out(Example)), Region).

:- public rules_out/3, is_incomplete/3.

rules_out(Example, N, Domain) :-
    nth1(N, Example, Value),
    \+ admits(Domain, Value).

%!  simplest_first(+Steps:integer, :Search, +Region0, -Region) is nondet.
%
%   The answers are those of call(Search, Region0, Region). Those that have a complete example
%   come first, and are free of charge. Then come those that need one missing value or new
%   category, those that need two, and the rest.

simplest_first(Steps, Search, Region0, Region) :-
    Budget = budget(Steps, whole),
    Counted = is_incomplete(Region0.schema),
    (   Region0.rows == complete
    ->  Least = 0,
        Most = inf
    ;   member(Least-Most, [0-0, 1-1, 2-2, 3-inf]),
        ( Least =:= 0 -> true ; arg(2, Budget, partial) ),
        nb_setarg(2, Budget, whole)
    ),
    put_dict(guard, Region0, guard(Budget, Most, Counted), Region1),
    call(Search, Region1, Region),
    worth_searching(Region),
    counted(Counted, Region, Count),
    Count >= Least,
    (   Count =:= 0
    ->  nb_setarg(1, Budget, Steps)
    ;   true
    ).

% No complete example has its value of attribute N in Domain.
is_incomplete(Schema, N, Domain) :-
    (   known_domain(Domain, Known)
    ->  Known = except(Excluded),
        schema_attribute(Schema, N, _, Type),
        type_values(Type, [First|Others]),
        subset([First|Others], Excluded)
    ;   true
    ).

%!  spend(+Region, +Steps:integer) is det.
%
%   @error pyid3(undecided) if the budget of Region has fewer Steps left.

spend(Region, Steps) :-
    (   get_dict(guard, Region, guard(Budget, _, _))
    ->  arg(1, Budget, Left0),
        Left is Left0 - Steps,
        nb_setarg(1, Budget, Left),     % or backtracking would give the steps back
        ( Left < 0 -> undecided ; true )
    ;   true
    ).

%!  worth_searching(+Region) is semidet.

worth_searching(Region) :-
    (   get_dict(guard, Region, guard(Budget, Most, Counted)),
        Most \== inf,
        counted(Counted, Region, Count),
        Count > Most
    ->  nb_setarg(2, Budget, partial),
        fail
    ;   true
    ).

counted(Counted, Region, Count) :-
    aggregate_all(count, ( get_dict(N, Region.domains, Domain), call(Counted, N, Domain) ), Count).

%!  undecided is det.
%!  unless_undecided(:Goal, :Otherwise) is nondet.
%
%   The first gives up a search. The second calls Goal, and then Otherwise if Goal gives up.

undecided :-
    refuse(undecided).

unless_undecided(Goal, Otherwise) :-
    catch(Goal, error(pyid3(undecided), _), Otherwise).
