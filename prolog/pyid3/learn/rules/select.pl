:- module(pyid3_select,
          [ class_subset/6,             % +Priced, +Class, +Census, +Seed, -Kept, -Bits
            subset_bits/4,              % +Priced, +Class, +Census, -Bits
            attribute_bits/4,           % +Schema, +Cases, +Total, -Coding
            rule_bits/3                 % +Coding, +Conditions, -Bits
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../criteria/conditions', [condition_test/3]).
:- use_module('../../criteria/test', [test_attributes/2]).
:- use_module('../../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../../search/cases', [draws/3, value_weights/3]).
:- use_module('../../target/impurity', [entropy/2]).
:- use_module('../../target/weights', [at_least/2, total_weight/2]).
:- use_module(covers, [census_rows/2, class_rows/3, weigh/3]).
:- set_prolog_flag(optimise, true).

/** <module> Choosing the rules of one class by description length

Priced has Bits-Draft for each rule. A _choice_ among them is choice(Chosen,
Theory, Tally, Once, Never). Bit I of Chosen stands for rule I. Tally counts the
chosen rules that cover each case, as one set for each binary digit. Once and
Never are the cases that one chosen rule covers, and that none does.
*/

%!  class_subset(+Priced, +Class, +Census, +Seed, -Kept:list, -Bits:float) is det.
%
%   Kept are the drafts that describe Class in the fewest Bits. Up to ten rules,
%   every subset is tried. Beyond, the search descends from eleven random ones.

class_subset(Priced, Class, Census, Seed, Kept, Bits) :-
    search(Priced, Class, Census, Search, Empty),
    length(Priced, Count),
    findbest(( (   Count =< 10
               ->  any_subset(Count, Search, Empty, Choice)
               ;   local_best(Count, [Seed, Class], Search, Empty, Choice)
               ),
               Choice = choice(Chosen, Theory, _, _, _),
               length_of(Theory, Search, Length)
             ),
             Chosen, -Length, Best, Negated, [margin(1.0e-9)]),
    Bits is -Negated,
    findall(Draft, (nth1(I, Priced, _-Draft), getbit(Best, I) =:= 1), Kept).

%!  subset_bits(+Priced, +Class, +Census, -Bits:float) is det.
%
%   Bits is the description length of Class with all these rules.

subset_bits(Priced, Class, Census, Bits) :-
    search(Priced, Class, Census, Search, Empty),
    findall(I, nth1(I, Priced, _), All),
    foldl(toggled(Search), All, Empty, choice(_, Theory, _, _, _)),
    length_of(Theory, Search, Bits).

search(Priced, Class, Census, search(Rules, Census, Members, Total, InClass),
       choice(0, theory(0, 0, 0, 0), [], 0, All)) :-
    compound_name_arguments(Rules, rules, Priced),
    census_rows(Census, All),
    class_rows(Census, Class, Members),
    maplist(weigh(Census), [All, Members], [Total, InClass]).

length_of(Theory, search(_, _, _, Total, InClass), Bits) :-
    description_length(Theory, Total, InClass, Bits).

% In binary counting order, rule 1 being the lowest digit.
any_subset(I, Search, Choice0, Choice) :-
    (   I =:= 0
    ->  Choice = Choice0
    ;   (   Choice1 = Choice0
        ;   toggled(Search, I, Choice0, Choice1)
        ),
        Lower is I - 1,
        any_subset(Lower, Search, Choice1, Choice)
    ).

local_best(Count, Seed, Search, Empty, Choice) :-
    between(0, 10, Tenths),
    draws([Tenths|Seed], Count, Draws),
    findall(I, (nth1(I, Draws, Draw), Draw < Tenths / 10.0), Included),
    foldl(toggled(Search), Included, Empty, Start),
    descend(Count, Search, Start, Choice).

% Ranks all the single changes, and makes in turn those that still help.
% Ranking afresh after each change would take time in the square of the rules.
descend(Count, Search, Choice0, Choice) :-
    findall(Change-I, ( between(1, Count, I), helps(Search, I, Choice0, Change) ), Helpful),
    (   Helpful == []
    ->  Choice = Choice0
    ;   keysort(Helpful, Ranked),
        pairs_values(Ranked, Order),
        foldl(toggled_if_it_helps(Search), Order, Choice0, Choice1),
        descend(Count, Search, Choice1, Choice)
    ).

helps(Search, I, Choice, Change) :-
    Choice = choice(_, Before, _, _, _),
    theory_after(Search, I, Choice, After),
    length_of(Before, Search, Old),
    length_of(After, Search, New),
    Change is New - Old,
    Change < -1.0e-6.

toggled_if_it_helps(Search, I, Choice0, Choice) :-
    (   helps(Search, I, Choice0, _)
    ->  toggled(Search, I, Choice0, Choice)
    ;   Choice = Choice0
    ).

theory_after(search(Rules, Census, Members, _, _), I,
             choice(Chosen, theory(Count0, Bits0, Covered0, Right0), _, Once, Never),
             theory(Count, Bits, Covered, Right)) :-
    arg(I, Rules, RuleBits-draft(_, _, Cover, _)),
    (   getbit(Chosen, I) =:= 1
    ->  Sign = -1,
        Affected is Cover /\ Once
    ;   Sign = 1,
        Affected is Cover /\ Never
    ),
    AffectedMembers is Affected /\ Members,
    weigh(Census, Affected, Weight),
    weigh(Census, AffectedMembers, InClass),
    Count is Count0 + Sign,
    Bits is Bits0 + Sign * RuleBits,
    Covered is Covered0 + Sign * Weight,
    Right is Right0 + Sign * InClass.

toggled(Search, I, Choice0, choice(Chosen, Theory, Tally, Once, Never)) :-
    theory_after(Search, I, Choice0, Theory),
    Choice0 = choice(Chosen0, _, Tally0, _, _),
    Search = search(Rules, Census, _, _, _),
    arg(I, Rules, _-draft(_, _, Cover, _)),
    Chosen is Chosen0 xor (1 << I),
    (   Chosen > Chosen0
    ->  carry(Tally0, Cover, Tally)
    ;   borrow(Tally0, Cover, Tally)
    ),
    Tally = [Odd|Higher],
    foldl(union, Higher, 0, Often),
    Once is Odd xor (Odd /\ Often),
    census_rows(Census, All),
    Never is All xor (Odd \/ Often).

carry([], Carry, [Carry]).
carry([Digit0|Digits0], Carry0, [Digit|Digits]) :-
    Digit is Digit0 xor Carry0,
    Carry is Digit0 /\ Carry0,
    (   Carry =:= 0
    ->  Digits = Digits0
    ;   carry(Digits0, Carry, Digits)
    ).

borrow([Digit0|Digits0], Borrow0, [Digit|Digits]) :-
    Digit is Digit0 xor Borrow0,
    Borrow is Digit /\ Borrow0,
    (   Borrow =:= 0
    ->  Digits = Digits0
    ;   borrow(Digits0, Borrow, Digits)
    ).

union(Set, Union0, Union) :-
    Union is Union0 \/ Set.

/* How many bits it takes to state some rules and their exceptions */

%!  attribute_bits(+Schema, +Cases, +Total:number, -Coding) is det.
%
%   Coding is coding(Naming, Costs, Schema): the bits to name an attribute, and
%   N-Bits to give a value of attribute N.

attribute_bits(Schema, Cases, Total, coding(Naming, Costs, Schema)) :-
    findall(N-Bits,
            ( schema_attribute(Schema, N, _, Type),
              type_kind(Type, Kind),
              value_weights(Cases, N, Weights),
              value_bits(Kind, Weights, Total, Bits)
            ),
            Costs),
    entropy(Costs, Naming).

value_bits(string, _, _, 0).
value_bits(nominal, Weights, Total, Bits) :-
    foldl(add_surprise(Total), Weights, 0, Bits).
value_bits(numeric, Weights, Total, Bits) :-
    length(Weights, Known),
    total_weight(Weights, Weight),
    (   at_least(Weight, Total)
    ->  Distinct = Known
    ;   Distinct is Known + 1
    ),
    (   Distinct > 1
    ->  Bits is 1 + log(Distinct) / log(2) / 2
    ;   Bits = 0
    ).

add_surprise(Total, _-Weight, Bits0, Bits) :-
    Bits is Bits0 + Weight / Total * log(Total / Weight) / log(2).

%!  rule_bits(+Coding, +Conditions:list, -Bits:float) is det.
%
%   The order of the conditions says nothing, so its bits are credited.

rule_bits(Coding, Conditions, Bits) :-
    foldl(add_condition_bits(Coding), Conditions, 0, Sum),
    length(Conditions, Count),
    Bits is Sum + (log(Count) - lgamma(Count + 1)) / log(2).

add_condition_bits(coding(Naming, Costs, Schema), Condition, Bits0, Bits) :-
    condition_test(Condition, Test, _),
    test_attributes(Test, Ns),
    (   Condition = in(attr(N), _)
    ->  schema_attribute(Schema, N, _, Type),
        type_values(Type, Values),
        length(Values, Cost)
    ;   Ns = [N]
    ->  memberchk(N-Cost, Costs)
    ;   Cost is Naming + 1              % a second attribute, and a direction
    ),
    Bits is Bits0 + Naming + Cost.

%!  description_length(+Theory, +Total:number, +InClass:number, -Bits:float) is det.
%
%   Theory is theory(Count, RuleBits, Covered, Right): Count rules for one class
%   cover this weight of the Total, and Right of it is in the class. The rules
%   count at half price, as they are stated with much redundancy.

description_length(theory(Count, RuleBits, Covered, Right), Total, InClass, Bits) :-
    Wrong is Covered - Right,
    Missed is InClass - Right,
    Uncovered is Total - Covered,
    Half is (Wrong + Missed) / 2.0,
    (   Covered > Total / 2.0
    ->  exception_bits(Covered, Wrong, Half, Inside),
        exception_bits(Uncovered, Missed, Missed, Outside)
    ;   exception_bits(Covered, Wrong, Wrong, Inside),
        exception_bits(Uncovered, Missed, Half, Outside)
    ),
    Stating is RuleBits - lgamma(Count + 1) / log(2),
    Bits is Stating / 2 + log(Total) / log(2) + Inside + Outside.

% The bits to point out Errors among Count cases, when Expected were foreseen.
exception_bits(Count, Errors, Expected, Bits) :-
    (   Expected =< 1.0e-6
    ->  impossible_unless(Errors, 0, Bits)
    ;   Expected >= Count - 1.0e-6
    ->  impossible_unless(Errors, Count, Bits)
    ;   Rate is Expected / Count,
        Bits is -(Errors * log(Rate) + (Count - Errors) * log(1 - Rate)) / log(2)
    ).

impossible_unless(Errors, Certain, Bits) :-
    (   abs(Errors - Certain) =< 1.0e-6
    ->  Bits = 0
    ;   Bits = 1.0e6
    ).
