:- module(pyid3_claims,
          [ claim_parts/4,              % +Claim, +Schema, -Premise, -Sought
            varied/2,                   % +Sought, -Ns
            premise_case/2              % +Premise, -Conditions
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module('../criteria/conditions', [condition_test/3, opaque_test/2]).
:- use_module('../criteria/named', [named_class/3, named_condition/3]).
:- use_module('../data/schema', [attribute_number/3, schema_classes/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/monotonic', [checked_constraints/3]).
:- use_module(explore, [named_wanted/3]).

/** <module> What a claim says

    Premise ::= Condition | [Premise, ...] | or(Premise, Premise)
    Sought  ::= answer(Wanted) | chance(Class, Within) | monotonic(N-Class) | changes(Ns, What)

What is sought is what would refute the claim. Wanted and Within are as in `explore.pl`.
*/

%!  claim_parts(+Claim, +Schema, -Premise, -Sought) is det.
%
%   Claim is written as for verify/4.

claim_parts(Claim, Schema, Premise, Sought) :-
    must_be(ground, Claim),
    (   Claim = if(Written, Inner)
    ->  premise(Schema, Written, First),
        claim_parts(Inner, Schema, Rest, Sought),
        Premise = [First, Rest]
    ;   sought(Claim, Schema, Found)
    ->  Premise = [],
        Sought = Found
    ;   refuse(bad_claim(Claim))
    ).

sought(always(Label), Schema, answer(other_than(Class))) :-
    named_class(Schema, Label, Class).
sought(never(Label), Schema, answer(class(Class))) :-
    named_class(Schema, Label, Class).
sought(monotonic(Given), Schema, monotonic(Constraint)) :-
    checked_constraints(Schema, [Given], [Constraint]).
sought(never_changes(Given, Answer), Schema, changes(Ns, What)) :-
    ( is_list(Given) -> Names = Given ; Names = [Given] ),
    maplist(attribute_number(Schema), Names, Numbers),
    sort(Numbers, Ns),
    (   memberchk(Answer, [class, prediction])
    ->  ( schema_classes(Schema, _) -> What = class ; What = prediction )
    ;   Answer == probability
    ->  must_have_classes(Schema),
        What = probability
    ;   probable_class(Answer, Schema, Class),
        What = probability(Class)
    ).
sought(Claim, Schema, Sought) :-
    Claim =.. [Sign, Subject, Given],
    memberchk(Sign-Opposite, [(<)-(>=), (=<)-(>), (>)-(=<), (>=)-(<)]),
    (   probable_class(Subject, Schema, Class)
    ->  ( number(Given), Given >= 0, Given =< 1 -> true ; refuse(bad_probability(Given)) ),
        beyond(Opposite, Given, Within),
        Sought = chance(Class, Within)
    ;   Schema = schema(_, attribute(Subject, continuous)),
        Breach =.. [Opposite, Given],
        named_wanted(Schema, Breach, Wanted),
        Sought = answer(Wanted)
    ).

probable_class(probability(Label), Schema, Class) :-
    must_have_classes(Schema),
    named_class(Schema, Label, Class).

must_have_classes(Schema) :-
    ( schema_classes(Schema, _) -> true ; refuse(for_classes('a probability')) ).

% Probabilities that agree to nine digits are equal, so that the rounding of floats refutes nothing.
beyond(Sign, Given, Within) :-
    Below is Given * (1 - 1.0e-9),
    Above is Given * (1 + 1.0e-9),
    memberchk(Sign-Within, [ (<)-within(unbounded, open(Below)),
                             (=<)-within(unbounded, closed(Above)),
                             (>)-within(open(Above), unbounded),
                             (>=)-within(closed(Below), unbounded) ]).

premise(Schema, Written, Premise) :-
    (   is_list(Written)
    ->  maplist(premise(Schema), Written, Premise)
    ;   Written = (A, B)
    ->  premise(Schema, [A, B], Premise)
    ;   ( Written = or(A, B) ; Written = (A ; B) )
    ->  maplist(premise(Schema), [A, B], [Left, Right]),
        Premise = or(Left, Right)
    ;   named_condition(Schema, Written, Premise),
        (   condition_test(Premise, Test, _),
            opaque_test(Test, Why)
        ->  refuse(cannot_reason(Why))
        ;   true
        )
    ).

%!  varied(+Sought, -Ns:list(integer)) is det.
%
%   The claim is about two examples that differ in the attributes Ns, or else about just one.

varied(Sought, Ns) :-
    (   Sought = monotonic(N-_)
    ->  Ns = [N]
    ;   Sought = changes(Own, _)
    ->  Ns = Own
    ;   Ns = []
    ).

%!  premise_case(+Premise, -Conditions:list) is nondet.
%
%   Premise holds just if all the Conditions of one answer do.

premise_case(Premise, Conditions) :-
    (   is_list(Premise)
    ->  maplist(premise_case, Premise, Lists),
        append(Lists, Conditions)
    ;   Premise = or(Left, Right)
    ->  member(Either, [Left, Right]),
        premise_case(Either, Conditions)
    ;   Conditions = [Premise]
    ).
