:- module(pyid3_select,
          [ selected_rules/4            % +Job, +Table, +Drafts, -ByClass
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../criteria/conditions', [condition_test/3]).
:- use_module('../../criteria/test', [test_attributes/2]).
:- use_module('../../data/bitset', [union_of/2]).
:- use_module('../../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../../search/cases', [draws/3, value_weights/3]).
:- use_module('../../target/impurity', [entropy/2]).
:- use_module('../../target/weights', [at_least/2, total_weight/2]).
:- use_module(covers, [all_rows/2, class_rows/3, weigh/3]).
:- set_prolog_flag(optimise, true).

/** <module> Choosing the rules of each class by minimum description length

A subset of a class's rules costs the bits that it takes to state those rules, and then to
point out the cases that they get wrong. The search adds or drops one rule at a time.

A _choice_ is choice(Chosen, Theory, Tally, Once, Never). Bit I of Chosen stands for rule I.
Tally counts the chosen rules that cover each case, as one set for each binary digit. Once and
Never are the cases that one chosen rule covers, and that none does.
*/

%!  selected_rules(+Job, +Table, +Drafts:list, -ByClass:list(pair)) is det.
%
%   ByClass has Class-Kept, where Kept are the Drafts that describe Class in the fewest
%   bits. A class that is best described by no rules is left out.

selected_rules(job(Settings, Cases, _), Table, Drafts, ByClass) :-
    _{schema: Schema, seed: Seed} :< Settings,
    all_rows(Table, All),
    weigh(Table, All, Total),
    attribute_bits(Schema, Cases, Total, Coding),
    findall(Class-Kept, ( class_rows(Table, Class, _),
                          findall(Each, priced(Coding, Drafts, Class, Each), Priced),
                          class_subset(Priced, Class, Table, Seed, Kept),
                          Kept \== []
                        ),
            ByClass).

priced(Coding, Drafts, Class, Bits-Draft) :-
    Draft = draft(Conditions, Class, _, _),
    member(Draft, Drafts),
    rule_bits(Coding, Conditions, Bits).

% Up to ten rules, every subset is tried. Beyond, the search descends from eleven random ones.
class_subset(Priced, Class, Table, Seed, Kept) :-
    search(Priced, Class, Table, Search, Empty),
    length(Priced, Count),
    findbest(( (   Count =< 10
               ->  any_subset(Count, Search, Empty, Choice)
               ;   local_best(Count, [Seed, Class], Search, Empty, Choice)
               ),
               Choice = choice(Chosen, Theory, _, _, _),
               description_length(Theory, Search, Length)
             ),
             Chosen, -Length, Best, _, [margin(1.0e-9)]),
    findall(Draft, (nth1(I, Priced, _-Draft), getbit(Best, I) =:= 1), Kept).

search(Priced, Class, Table, search(Rules, Table, Members, Total, InClass),
       choice(0, theory(0, 0, 0, 0), [], 0, All)) :-
    compound_name_arguments(Rules, rules, Priced),
    all_rows(Table, All),
    class_rows(Table, Class, Members),
    maplist(weigh(Table), [All, Members], [Total, InClass]).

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
    description_length(Before, Search, Old),
    description_length(After, Search, New),
    Change is New - Old,
    Change < -1.0e-6.

toggled_if_it_helps(Search, I, Choice0, Choice) :-
    (   helps(Search, I, Choice0, _)
    ->  toggled(Search, I, Choice0, Choice)
    ;   Choice = Choice0
    ).

theory_after(search(Rules, Table, Members, _, _), I,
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
    weigh(Table, Affected, Weight),
    weigh(Table, AffectedMembers, InClass),
    Count is Count0 + Sign,
    Bits is Bits0 + Sign * RuleBits,
    Covered is Covered0 + Sign * Weight,
    Right is Right0 + Sign * InClass.

toggled(Search, I, Choice0, choice(Chosen, Theory, Tally, Once, Never)) :-
    theory_after(Search, I, Choice0, Theory),
    Choice0 = choice(Chosen0, _, Tally0, _, _),
    Search = search(Rules, Table, _, _, _),
    arg(I, Rules, _-draft(_, _, Cover, _)),
    Chosen is Chosen0 xor (1 << I),
    ( Chosen > Chosen0 -> Way = up ; Way = down ),
    counted(Way, Cover, Tally0, Tally),
    Tally = [Odd|Higher],
    union_of(Higher, Often),
    Once is Odd xor (Odd /\ Often),
    all_rows(Table, All),
    Never is All xor (Odd \/ Often).

% Each case in the set Carry0 is counted once more or once less, in binary.
counted(_, Carry, [], [Carry]) :-
    !.
counted(Way, Carry0, [Digit0|Digits0], [Digit|Digits]) :-
    Digit is Digit0 xor Carry0,
    ( Way == up -> Carry is Digit0 /\ Carry0 ; Carry is Digit /\ Carry0 ),
    (   Carry =:= 0
    ->  Digits = Digits0
    ;   counted(Way, Carry, Digits0, Digits)
    ).

% Naming is the bits to name an attribute, and Costs has N-Bits to give a value of attribute N.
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

% The order of the conditions says nothing, so its bits are credited.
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

% Count rules for one class cover this weight of the Total, and Right of it is in the class.
% The rules count at half price, as they are stated with much redundancy.
description_length(theory(Count, RuleBits, Covered, Right), Search, Bits) :-
    Search = search(_, _, _, Total, InClass),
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
