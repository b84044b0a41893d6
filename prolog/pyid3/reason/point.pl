:- module(pyid3_point,
          [ attribute_scales/4,         % +Schema, +Trees, +Example, -Scales
            found_region/6,             % :Search, +Space, +Fixed, +Options, -Region, -Example
            may_have_example/3,         % +Region, +Scales, +Numbers
            nearest_values/6            % +Region, +Ns, +Example, +Scales, +Numbers, -Values
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, max_list/2, member/2, min_list/2, nth1/3, subtract/3]).
:- use_module('../core/findbest', [findbest/5]).
:- use_module('../criteria/test', [test_operands/3]).
:- use_module('../data/numbers', [decimal_places/2, tidy_number/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../models/kinds', [body_facts/2, model_says/2]).
:- use_module(budget, [new_budget/2, search_scope/2, simplest_first/4, undecided/0]).
:- autoload(floats, [first_inside/4, floats_fit/3, nearest_floats/3]).
:- use_module(region).
:- autoload(solver, [ related_categories/2, related_decimals/3, related_orders/2,
                      related_solvable/1, summed_decimals/3, summed_floats/3 ]).

/** <module> Realistic values within a region

A number has as many decimals as its column had in training, and more only if
the region is too narrow for that. Numbers is `whole` if a column of whole
numbers must stay whole regardless, and `real` if it need not.
*/

%!  attribute_scales(+Schema, +Trees:list, +Example:list, -Scales:list(pair)) is det.
%
%   Scales has N-scale(Middle, Width, Places, Source) for each numeric attribute.
%   Its Source is `training`, or else a `guess` from thresholds and Example.

attribute_scales(Schema, Trees, Example, Scales) :-
    findall(Range, ( member(Tree, Trees),
                     body_facts(Tree, Facts),
                     memberchk(ranges(Ranges), Facts),
                     member(Range, Ranges)
                   ),
            Trained),
    findall(N-Scale, ( schema_attribute(Schema, N, _, Type),
                       type_kind(Type, numeric),
                       scale(N, Trained, Trees, Example, Scale)
                     ),
            Scales).

scale(N, Trained, Trees, Example, scale(Middle, Width, Places, Source)) :-
    findall(Each, member(N-range(_, _, Each), Trained), Recorded),
    (   memberchk(N-range(Least, Greatest, _), Trained)
    ->  max_list(Recorded, Places),
        Source = training
    ;   findall(Number, nth1(N, Example, cts(Number)), Given),
        findall(Number, (member(Tree, Trees), threshold(Tree, N, Number)), Cuts),
        append(Given, Cuts, Numbers),
        (   Given == []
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

%!  found_region(:Search, +Space:pair, +Fixed, +Options, -Region, -Example:list) is nondet.
%
%   Example lies in Region, which call(Search, Whole, Region) finds among the examples that have
%   the Fixed values. Empty regions are left out. Space is Schema-Scales, and Options are those
%   of verify/4.
%
%   @error pyid3(undecided), after the last answer, if one was left out that may not be empty.

:- meta_predicate found_region(2, +, +, +, -, -).

found_region(Search, Schema-Scales, Fixed, Options, Region, Example) :-
    search_scope(Options, Rows-Numbers),
    new_budget(Options, Budget),
    whole_region(Schema, Rows, Fixed, Whole),
    Doubt = doubt(false),
    (   simplest_first(Budget, Search, Whole, Region),
        (   region_example(Region, Scales, Numbers, Found)
        ->  Example = Found
        ;   may_have_example(Region, Scales, Numbers),
            nb_setarg(1, Doubt, true),
            fail
        )
    ;   Doubt = doubt(true),
        undecided
    ).

region_example(Region, Scales, Numbers, Example) :-
    region_schema(Region, Schema),
    findall(N, schema_attribute(Schema, N, _, _), All),
    findall(N, (member(N, All), \+ region_fixed(Region, N, _)), Free),
    nearest_values(Region, Free, [], Scales, Numbers, Values),
    findall(Value, ( member(N, All),
                     once(( memberchk(N-Value, Values) ; region_fixed(Region, N, Value) ))
                   ),
            Example).

%!  nearest_values(+Region, +Ns:list, +Example:list, +Scales, +Numbers, -Values) is semidet.
%
%   Values has N-Value for each of Ns, which must include all that Region relates.
%   Numbers are as near as may be to those of Example, or to their middle.

nearest_values(Region, Ns, Example, Scales, Numbers, Values) :-
    (   region_relations(Region, [])
    ->  Together = [],
        Alone = Ns
    ;   related_attributes(Region, Related),
        subtract(Ns, Related, Alone),
        related_categories(Region, Categories),
        once(related_numbers(Region, Related, Example, Scales, Numbers, Amounts)),
        append(Categories, Amounts, Together)
    ),
    maplist(nearest_alone(Region, Example, Scales, Numbers), Alone, Apart),
    append(Together, Apart, Values).

% Short decimals are tried first. They may not survive rounding to floats.
related_numbers(Region, Ns, Example, Scales, Numbers, Values) :-
    findall(Slot, ( member(N, Ns),
                    attribute_domain(Region, N, Domain),
                    float_slot(N, Domain, Example, Scales, Numbers, Slot)
                  ),
            Slots),
    related_orders(Region, Orders),
    (   member(Finer, [0, 1, 3, 6, 12]),
        findall(N-Aim, (member(N, Ns), aim(N, Example, Scales, Numbers, Finer, Aim)), Aims),
        (   has_sums(Region)
        ->  summed_decimals(Region, Aims, Values)
        ;   related_decimals(Region, Aims, Values)
        )
    ;   has_sums(Region)
    ->  findall(N-Grain, member(slot(N, _, Grain, _), Slots), Grains),
        summed_floats(Region, Grains, Values)
    ;   nearest_floats(Slots, Orders, Values)
    ),
    floats_fit(Slots, Orders, Values).

has_sums(Region) :-
    region_relations(Region, Relations),
    memberchk(sum(_), Relations).

%!  may_have_example(+Region, +Scales, +Numbers) is semidet.
%
%   Region could have an example that nearest_values/6 does not find. Only with sums is that
%   search not complete.

may_have_example(Region0, Scales, Numbers) :-
    has_sums(Region0),
    region_domains(Region0, Domains),
    foldl(on_its_grain(Scales, Numbers), Domains, Region0, Region),
    related_solvable(Region).

on_its_grain(Scales, Numbers, N-Domain, Region0, Region) :-
    (   Domain = between(Low0, High0)
    ->  float_slot(N, Domain, [], Scales, Numbers, slot(_, _, Grain, _)),
        maplist(closed_bound(Grain), [1-Low0, -1-High0], [Low, High]),
        \+ crossed(Low, High),
        with_domain(N, between(Low, High), Region0, Region)
    ;   Region = Region0
    ).

closed_bound(Grain, Side-Bound0, Bound) :-
    (   Bound0 == unbounded
    ->  Bound = Bound0
    ;   first_inside(Bound0, Side, Grain, Number),
        Bound = closed(Number)
    ).

% With Finer more decimals than usual, where that is allowed.
aim(N, Example, Scales, Numbers, Finer, aim(Target, Step, Width)) :-
    memberchk(N-scale(Middle, Width, Places, Source), Scales),
    (   nth1(N, Example, cts(Given))
    ->  Target = Given
    ;   Target = Middle
    ),
    (   Places-Source-Numbers == 0-training-whole
    ->  Step = 1
    ;   Step is 1 rdiv 10 ^ (Places + Finer)
    ).

nearest_alone(Region, Example, Scales, Numbers, N, N-Value) :-
    attribute_domain(Region, N, Domain),
    (   region_schema(Region, Schema),
        schema_attribute(Schema, N, _, rows(_, _))
    ->  Value = []
    ;   known_domain(Domain, between(Low, High))
    ->  once(( candidate(Low, High, N, Example, Scales, Numbers, Value), admits(Domain, Value) ))
    ;   nearest_in_order(Region, N, Example, Domain, Nearest)
    ->  Value = Nearest
    ;   once(domain_category(Region, N, Domain, Value))
    ).

nearest_in_order(Region, N, Example, only(Allowed), Nearest) :-
    region_schema(Region, Schema),
    schema_attribute(Schema, N, _, ordered(All)),
    nth1(N, Example, Old),
    nth1(From, All, Old),
    findbest(( nth1(To, All, Value), memberchk(Value, Allowed) ),
             Value, -abs(To - From), Nearest, _).

candidate(Low, High, N, Example, Scales, Numbers, cts(Number)) :-
    (   between(0, 15, Finer),
        aim(N, Example, Scales, Numbers, Finer, aim(Target, Step, _)),
        Near is round(rationalize(Target) rdiv Step),
        clamped(Low, 1, Step, Near, Raised),
        clamped(High, -1, Step, Raised, Count),
        Exact is Count * Step
    ;   float_slot(N, between(Low, High), Example, Scales, Numbers, Slot),
        nearest_floats([Slot], [], [N-cts(Exact)])
    ),
    tidy_number(Exact, Number).

float_slot(N, Domain, Example, Scales, Numbers, slot(N, Domain, Grain, Target)) :-
    aim(N, Example, Scales, Numbers, 1, aim(Target, Step, _)),
    (   Step == 1
    ->  Grain = whole
    ;   Grain = real
    ).

clamped(Bound, Side, Step, Count0, Count) :-
    (   first_step(Bound, Side, Step, First)
    ->  Count is Side * max(Side * Count0, Side * First)
    ;   Count = Count0
    ).
