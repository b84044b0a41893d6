:- module(pyid3_coding,
          [ attribute_bits/4,           % +Schema, +Cases, +Total, -Coding
            rule_bits/3,                % +Coding, +Conditions, -Bits
            description_length/4        % +Theory, +Total, +InClass, -Bits
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module('../criteria/conditions', [condition_test/3]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2, type_values/2]).
:- use_module('../impurity', [entropy/2]).
:- use_module('../search/cases', [value_weights/3]).
:- use_module('../weights', [at_least/2, total_weight/2]).
:- set_prolog_flag(optimise, true).

/** <module> How many bits it takes to state some rules and their exceptions */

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
