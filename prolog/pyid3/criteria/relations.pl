:- module(pyid3_relations,
          [ satisfies/2                 % +Criterion, ?Example
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../core/satisfies', [satisfies/2 as ground_satisfies]).
:- autoload('../data/numbers', [text_number/3]).
:- use_module('../data/schema', [has_names/1]).
:- use_module('../messages', [refuse/2]).
:- use_module(conditions, [is_met/2]).
:- autoload(named, [named_condition/3, open_example/3]).
:- autoload(open, [open_meets/3, open_satisfies/3]).

/** <module> satisfies/2 as a user may call it

This adds names and variables to `core/satisfies.pl`. The learner's own examples have
neither, so it calls that directly.
*/

%!  satisfies(+Criterion, +Example:list) is semidet.
%!  satisfies(+Criterion, ?Example:list) is nondet.
%
%   Criterion holds for Example. An unknown or absent value satisfies nothing.
%   Variables in Example are bound or constrained to make it hold. If Example has
%   names, so may Criterion, as in satisfies(humidity > 75, [humidity = 90]).

satisfies(Criterion, Example) :-
    must_be(list_or_partial_list, Example),
    (   has_names(Example)
    ->  named_satisfies(Criterion, Example)
    ;   ground(Example)
    ->  ground_satisfies(Criterion, Example)
    ;   must_be(ground, Criterion),
        open_satisfies(Criterion, Example, true)
    ).

named_satisfies(Written, Given) :-
    must_be(ground, Written),
    must_be(list(compound), Given),
    forall(( sub_term(attr(N), Written), integer(N) ),
           refuse(domain_error(positional_example, Given), numbered_test(Written))),
    maplist(implied_attribute(Written), Given, Attributes),
    Schema = schema(Attributes, _),
    open_example(Schema, Given, Example),
    named_condition(Schema, Written, Condition),
    (   ground(Example)
    ->  is_met(Condition, Example)
    ;   open_meets(Condition, Example, true)
    ).

% With no schema to go by, a value shows its type. If it does not, the condition does.
implied_attribute(Condition, Name = Value, attribute(Name, Type)) :-
    (   \+ sub_term(in(_, _), Condition),
        (   ( var(Value) ; Value == '?' )
        ->  compares_numbers(Condition)
        ;   ( number(Value) ; Value = cts(_) )
        )
    ->  Type = continuous
    ;   nonvar(Value),
        orders(Condition, Name)
    ->  ( atom(Value), text_number(date, Value, _) -> Type = date ; Type = continuous )
    ;   Type = string
    ).

orders(Condition, Name) :-
    sub_term(Part, Condition),
    member(Part, [Name < _, Name =< _, Name > _, Name >= _]),
    !.

compares_numbers(Condition) :-
    sub_term(Part, Condition),
    (   number(Part)
    ;   compound(Part),
        compound_name_arity(Part, Name, 2),
        memberchk(Name, [<, =<, >, >=, =:=, =\=, lt, le, gt, ge])
    ),
    !.
