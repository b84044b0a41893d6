:- module(pyid3_find,
          [ search_option/3,            % +Name, +Options, -Value
            found_region/6,             % :Search, +Models, +Fixed, +Options, -Region, -Example
            simplest_first/4,           % :Search, +Options, +Region0, -Region
            change_rounds/5,            % +Schema, +Body, +Example, +Fixed, -Rounds
            confirmed/3,                % :Find, :Check, :IsDoubtful
            unless_undecided/2,         % :Goal, :Otherwise
            attribute_scales/4,         % +Schema, +Bodies, +Example, -Scales
            trained_range/3             % +Body, +N, -Range
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [append/3, max_list/2, member/2, min_list/2, nth1/3]).
:- use_module(library(option), [option/3]).
:- use_module('../criteria/test', [test_operands/3]).
:- use_module('../data/numbers', [decimal_places/2, significant/3]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/kinds', [ body_attributes/2, body_exposure/2, body_facts/2, is_card/1,
                                   model_says/2 ]).
:- use_module(region).
:- autoload(solver, [may_have_example/1, nearest_example/3]).

/** <module> Searching for examples, the simplest first and within a budget

A Search is a nonterminal that takes a region to its parts. One that spends its whole budget, or
finds a part that may or may not be empty, is _undecided_, and throws pyid3(undecided).
*/

:- meta_predicate
    found_region(2, +, +, +, -, -),
    simplest_first(2, +, +, -),
    confirmed(0, 0, 0),
    unless_undecided(0, 0).

%!  search_option(+Name, +Options:list, -Value) is det.
%
%   Value is that of an option of verify/4 or what_if/5, checked.

search_option(Name, Options, Value) :-
    must_be(list, Options),
    option_type(Name, Type, Default),
    Option =.. [Name, Given],
    option(Option, Options, Default),
    ( is_of_type(Type, Given) -> Value = Given ; refuse(bad_option(Name, Given, Type)) ).

option_type(complete, boolean, false).
option_type(numbers, oneof([whole, real]), real).
option_type(budget, positive_integer, 500_000).
option_type(alternatives, positive_integer, 1).

%!  found_region(:Search, +Models:pair, +Fixed:list, +Options, -Region, -Example:list) is nondet.
%
%   Example lies in Region, which Search finds among the examples that have the Fixed values, and
%   otherwise an exposure of 1. Models is Schema-Bodies, and Options are those of verify/4.

found_region(Search, Schema-[Body|Bodies], Given, Options, Region, Example) :-
    search_option(numbers, Options, Numbers),
    ( search_option(complete, Options, true) -> Rows = complete ; Rows = any ),
    findall(N-cts(1), ( body_exposure(Body, N), \+ memberchk(N-_, Given) ), Fixed, Given),
    attribute_scales(Schema, [Body|Bodies], [], Scales),
    whole_region(Schema, Rows, Fixed, Any),
    put_dict(_{scales: Scales, numbers: Numbers}, Any, Whole),
    confirmed(simplest_first(Search, Options, Whole, Region),
              nearest_example(Region, [], Example),
              may_have_example(Region)).

%!  simplest_first(:Search, +Options:list, +Region0, -Region) is nondet.
%
%   The answers are those of Search. Those that have a complete example come first, and are free of
%   charge. Then come those that need one missing value or new category, two, and the rest.

simplest_first(Search, Options, Region0, Region) :-
    search_option(budget, Options, Steps),
    Budget = budget(Steps, whole),
    (   Region0.rows == complete
    ->  Least = 0,
        Most = inf
    ;   member(Least-Most, [0-0, 1-1, 2-2, 3-inf]),
        ( Least =:= 0 -> true ; arg(2, Budget, partial) ),
        nb_setarg(2, Budget, whole)
    ),
    put_dict(_{budget: Budget, most: Most}, Region0, Region1),
    call(Search, Region1, Region),
    worth_searching(Region, _),
    departures(Region, Count),
    Count >= Least,
    ( Count =:= 0 -> nb_setarg(1, Budget, Steps) ; true ).

%!  change_rounds(+Schema, +Body, +Example:list, +Fixed:list, -Rounds:list) is det.
%
%   A search for changes to Example goes in Rounds, which are regions that share one budget. Each
%   has the ways that change at `most` so many attributes. A tree's regions of complete
%   examples are few enough to list at once, so a complete Example needs only one round.

change_rounds(Schema, Body, Example, Fixed, Rounds) :-
    body_attributes(Body, Ns),
    whole_region(Schema, complete, Fixed, Complete),
    (   \+ is_card(Body),
        forall(( member(N, Ns), nth1(N, Example, Value) ),
               ( attribute_domain(Complete, N, Domain), admits(Domain, Value) ))
    ->  Rounds = [Complete]
    ;   search_option(budget, [], Steps),
        put_dict(_{rows: near(Example), budget: budget(Steps, whole)}, Complete, Near),
        findall(Most, nth1(Most, Ns, _), Limits, [inf]),
        maplist(round(Near), Limits, Rounds)
    ).

round(Near, Most, Round) :-
    put_dict(most, Near, Most, Round).

%!  confirmed(:Find, :Check, :IsDoubtful) is nondet.
%!  unless_undecided(:Goal, :Otherwise) is nondet.
%
%   The first gives the answers of Find that pass Check, and is then undecided if any other
%   IsDoubtful. The second calls Goal, and then Otherwise if Goal is undecided.

confirmed(Find, Check, IsDoubtful) :-
    Doubt = doubt(false),
    (   call(Find),
        (   call(Check)
        ->  true
        ;   once(IsDoubtful),
            nb_setarg(1, Doubt, true),
            fail
        )
    ;   Doubt = doubt(true),
        refuse(undecided)
    ).

unless_undecided(Goal, Otherwise) :-
    catch(Goal, error(pyid3(undecided), _), Otherwise).

%!  attribute_scales(+Schema, +Bodies:list, +Example:list, -Scales:list(pair)) is det.
%
%   Scales has N-scale(Middle, Width, Places, Grain) for each numeric attribute, as in training, or
%   else guessed from thresholds and Example. Grain is `whole` if training saw no fraction.

attribute_scales(Schema, Bodies, Example, Scales) :-
    findall(N-Cut, ( member(Body, Bodies), threshold(Body, N, Cut) ), Thresholds),
    findall(N-Scale, ( schema_attribute(Schema, N, _, Type),
                       type_kind(Type, numeric),
                       scale(N, Bodies, Thresholds, Example, Scale)
                     ),
            Scales).

threshold(Body, N, Number) :-
    model_says(Body, test(Test)),
    test_operands(Test, _, Operands),
    member(attr(N), Operands),
    member(cts(Number), Operands).

scale(N, Bodies, Thresholds, Example, scale(Middle, Width, Places, Grain)) :-
    findall(Range, ( member(Body, Bodies), trained_range(Body, N, Range) ), Ranges),
    (   Ranges = [range(Least, Greatest, _)|_]
    ->  aggregate_all(max(Each), member(range(_, _, Each), Ranges), Seen),
        (   member(Card, Bodies),       % whose lines cross a bound at no round number
            is_card(Card),
            Greatest > Least
        ->  Places is min(Seen, max(1, 3 - floor(log10(Greatest / 2.0 - Least / 2.0))))
        ;   Places = Seen
        ),
        ( Places =:= 0 -> Grain = whole ; Grain = real )
    ;   findall(Cut, ( member(N-Exact, Thresholds), significant(6, Exact, Cut) ), Cuts),
        findall(Number, nth1(N, Example, cts(Number)), Given),
        (   Given \== []
        ->  decimal_places(Given, Places)
        ;   forall(member(Cut, Cuts), abs(float_fractional_part(float(Cut))) =:= 0.5)
        ->  Places = 0                  % halfway between whole numbers
        ;   decimal_places(Cuts, Places)
        ),
        append([0|Given], Cuts, Numbers),
        min_list(Numbers, Least),
        max_list(Numbers, Greatest),
        Grain = real
    ),
    Middle is Least / 2.0 + Greatest / 2.0,
    ( Greatest > Least -> Width is rationalize(Greatest) - rationalize(Least) ; Width = 1 ).

%!  trained_range(+Body, +N:integer, -Range) is semidet.
%
%   Range is range(Least, Greatest, Places) for the values that attribute N had in training.

trained_range(Body, N, Range) :-
    body_facts(Body, Facts),
    memberchk(ranges(Ranges), Facts),
    memberchk(N-Range, Ranges).
