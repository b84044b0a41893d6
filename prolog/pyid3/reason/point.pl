:- module(pyid3_point,
          [ attribute_scales/4,         % +Schema, +Trees, +Example, -Scales
            trained_range/3,            % +Tree, +N, -Range
            found_region/6,             % :Search, +Space, +Fixed, +Options, -Region, -Example
            may_have_example/3,         % +Region, +Scales, +Numbers
            nearest_values/6            % +Region, +Ns, +Example, +Scales, +Numbers, -Values
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, max_list/2, member/2, min_list/2, nth1/3, subtract/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../criteria/test', [test_operands/3]).
:- use_module('../data/numbers', [decimal_places/2, significant/3, tidy_number/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../models/kinds', [body_facts/2, is_card/1, model_says/2]).
:- use_module(budget, [search_option/3, simplest_first/4, undecided/0]).
:- use_module(region).
:- autoload(solver, [first_inside/4, nearest_floats/3, related_solvable/1, related_values/3]).

/** <module> Realistic values within a region

A number has as many decimals as its column had in training, and more only if
the region is too narrow for that. Numbers is `whole` if a column of whole
numbers must stay whole regardless, and `real` if it need not.

The _aim_ of a number is aim(Target, Width, Places, Grain). It should be near Target, as a part of
Width, and have so many decimal Places. Its Grain is `whole` if it must be, and otherwise `real`.
*/

%!  attribute_scales(+Schema, +Trees:list, +Example:list, -Scales:list(pair)) is det.
%
%   Scales has N-scale(Middle, Width, Places, Source) for each numeric attribute.
%   Its Source is `training`, or else a `guess` from thresholds and Example.

attribute_scales(Schema, Trees, Example, Scales) :-
    findall(N-Scale, ( schema_attribute(Schema, N, _, Type),
                       type_kind(Type, numeric),
                       scale(N, Trees, Example, Scale)
                     ),
            Scales).

scale(N, Trees, Example, scale(Middle, Width, Places, Source)) :-
    findall(Range, ( member(Tree, Trees), trained_range(Tree, N, Range) ), Ranges),
    (   Ranges = [range(Least, Greatest, _)|_]
    ->  aggregate_all(max(Each), member(range(_, _, Each), Ranges), Seen),
        (   member(Card, Trees),        % whose lines cross a bound at no round number
            is_card(Card),
            Greatest > Least
        ->  Places is min(Seen, max(1, 3 - floor(log10(Greatest / 2.0 - Least / 2.0))))
        ;   Places = Seen
        ),
        Source = training
    ;   findall(Number, nth1(N, Example, cts(Number)), Given),
        findall(Cut, ( member(Tree, Trees), threshold(Tree, N, Exact), significant(6, Exact, Cut) ),
                Cuts),
        append(Given, Cuts, Numbers),
        (   Given == [],
            forall(member(Cut, Cuts), abs(float_fractional_part(float(Cut))) =:= 0.5)
        ->  Places = 0                  % halfway between whole numbers
        ;   Given == []
        ->  decimal_places(Numbers, Places)
        ;   decimal_places(Given, Places)
        ),
        min_list([0|Numbers], Least),
        max_list([0|Numbers], Greatest),
        Source = guess
    ),
    Middle is Least / 2.0 + Greatest / 2.0,
    (   Greatest > Least
    ->  Width is rationalize(Greatest) - rationalize(Least)
    ;   Width = 1
    ).

threshold(Tree, N, Number) :-
    model_says(Tree, test(Test)),
    test_operands(Test, _, Operands),
    memberchk(attr(N), Operands),
    member(cts(Number), Operands).

%!  trained_range(+Tree, +N:integer, -Range) is semidet.
%
%   Range is range(Least, Greatest, Places) for the values that attribute N had in training.

trained_range(Tree, N, Range) :-
    body_facts(Tree, Facts),
    memberchk(ranges(Ranges), Facts),
    memberchk(N-Range, Ranges).

%!  found_region(:Search, +Space:pair, +Fixed, +Options, -Region, -Example:list) is nondet.
%
%   Example lies in Region, which call(Search, Whole, Region) finds among the examples that have
%   the Fixed values. Empty regions are left out. Space is Schema-Scales, and Options are those
%   of verify/4.
%
%   @error pyid3(undecided), after the last answer, if one was left out that may not be empty.

:- meta_predicate found_region(2, +, +, +, -, -).

found_region(Search, Schema-Scales, Fixed, Options, Region, Example) :-
    search_option(numbers, Options, Numbers),
    search_option(budget, Options, Steps),
    ( search_option(complete, Options, true) -> Rows = complete ; Rows = any ),
    whole_region(Schema, Rows, Fixed, Any),
    findall(N, ( member(N-_, Scales), aim([], Scales, Numbers, N, aim(_, _, _, whole)) ), Ns),
    put_dict(whole, Any, Ns, Whole),
    findall(N, ( schema_attribute(Schema, N, _, _), \+ region_fixed(Whole, N, _) ), Free),
    Doubt = doubt(false),
    (   simplest_first(Steps, Search, Whole, Region),
        (   nearest_values(Region, Free, [], Scales, Numbers, Values)
        ->  region_example(Region, Values, Example)
        ;   may_have_example(Region, Scales, Numbers),
            nb_setarg(1, Doubt, true),
            fail
        )
    ;   Doubt = doubt(true),
        undecided
    ).

%!  nearest_values(+Region, +Ns:list, +Example:list, +Scales, +Numbers, -Values) is semidet.
%
%   Values has N-Value for each of Ns, which must include all that Region relates.
%   Numbers are as near as may be to those of Example, or to their middle.

nearest_values(Region, Ns, Example, Scales, Numbers, Values) :-
    Aiming = aim(Example, Scales, Numbers),
    (   Region.related == []
    ->  Together = []
    ;   related_values(Region, Aiming, Together)
    ),
    subtract(Ns, Region.related, Alone),
    maplist(nearest_alone(Region, Example, Aiming), Alone, Apart),
    append(Together, Apart, Values).

aim(Example, Scales, Numbers, N, aim(Target, Width, Places, Grain)) :-
    memberchk(N-scale(Middle, Width, Places, Source), Scales),
    (   nth1(N, Example, cts(Given))
    ->  Target = Given
    ;   Target = Middle
    ),
    (   Places-Source == 0-training
    ->  Grain = Numbers
    ;   Grain = real
    ).

nearest_alone(Region, Example, Aiming, N, N-Value) :-
    attribute_domain(Region, N, Domain),
    (   attribute_type(Region, N, rows(_, _))
    ->  Value = []
    ;   known_domain(Domain, between(Low, High))
    ->  call(Aiming, N, Aim),
        once(( candidate(Low, High, Aim, Value), admits(Domain, Value) ))
    ;   nearest_in_order(Region, N, Example, Domain, Nearest)
    ->  Value = Nearest
    ;   once(domain_category(Region, N, Domain, Value))
    ).

nearest_in_order(Region, N, Example, only(Allowed), Nearest) :-
    attribute_type(Region, N, ordered(All)),
    nth1(N, Example, Old),
    nth1(From, All, Old),
    findbest(( nth1(To, All, Value), memberchk(Value, Allowed) ),
             Value, -abs(To - From), Nearest, _).

candidate(Low, High, Aim, cts(Number)) :-
    Aim = aim(Target, _, _, _),
    between(0, 15, Finer),
    aim_step(Aim, Finer, Step),
    Near is round(rationalize(Target) rdiv Step),
    clamped(Low, 1, Step, Near, Raised),
    clamped(High, -1, Step, Raised, Count),
    Exact is Count * Step,
    tidy_number(Exact, Number).
candidate(Low, High, Aim, Value) :-
    nearest_floats([slot(1, between(Low, High), Aim, _)], [], [1-Value]).

clamped(Bound, Side, Step, Count0, Count) :-
    (   first_step(Bound, Side, Step, First)
    ->  Count is Side * max(Side * Count0, Side * First)
    ;   Count = Count0
    ).

%!  may_have_example(+Region, +Scales, +Numbers) is semidet.
%
%   Region could have an example that nearest_values/6 does not find. Only with sums is that
%   search not complete.

may_have_example(Region0, Scales, Numbers) :-
    once(sub_term(sum(_), Region0.relations)),
    findall(N-Low-High, get_dict(N, Region0.domains, between(Low, High)), Ranges),
    foldl(on_its_grain(Scales, Numbers), Ranges, Region0, Region),
    related_solvable(Region).

on_its_grain(Scales, Numbers, N-Low-High, Region0, Region) :-
    aim([], Scales, Numbers, N, aim(_, _, _, Grain)),
    first_inside(Low, 1, Grain, Least),
    first_inside(High, -1, Grain, Greatest),
    Least =< Greatest,
    with_domain(N, between(closed(Least), closed(Greatest)), Region0, Region).
