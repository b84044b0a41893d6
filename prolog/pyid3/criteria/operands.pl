:- module(pyid3_operands,
          [ present_value/3             % +Operand, +Example, -Value
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../messages', [refuse/1, refuse/2]).
:- autoload('../related/joins', [aggregate_values/3]).
:- autoload('../related/queries', [aggregate_type/3, aggregate_words/3]).
:- use_module(goals, [goal_operands/2, goal_result/3]).
:- autoload(sums, [sum_value/3, sum_words/2]).

/** <module> The seam for kinds of operand

An operand is attr(N), a constant, or something that is worked out from an example. A kind of
the last sort is defined by clauses of these hooks in module `pyid3`:

  - operand_kind(+Operand, -Name)
    It is of this kind. Every attr(N) within it is an attribute that it reads.
  - operand_value(+Operand, +Example, -Value)
    Value is cts(Number), a category or `?`.
  - operand_words(+Operand, +Schema, -Words)
    It prints as Words, a list of strings and operands.
  - operand_type(+Operand, +Schema, -Type)
    Its values are those of an attribute of Type.
  - operand_check(+Written, +Schema, -Operand)
    Optional. Operand comes from a file or a user, checked and in its usual form. Without this
    hook its attributes are only numbered. `check.pl` has it for the kinds below.

Proofs know the kinds `sum` and `missing`, and refuse the others.
*/

:- multifile pyid3:operand_kind/2, pyid3:operand_value/3, pyid3:operand_words/3,
             pyid3:operand_type/3.

pyid3:operand_kind(sum(_), sum).
pyid3:operand_kind(missing(_), missing).
pyid3:operand_kind(value(_), background).
pyid3:operand_kind(aggregate(_, _), related).

pyid3:operand_value(sum(Terms), Example, Value) :-
    maplist(term_value(Example), Terms, Values),
    sum_value(Terms, Values, Value).
pyid3:operand_value(missing(Operand), Example, Truth) :-
    ( present_value(Operand, Example, ?) -> Truth = true ; Truth = false ).
pyid3:operand_value(value(Goal), Example, Value) :-
    goal_operands(Goal, Operands),
    maplist(value_in(Example), Operands, Values),
    goal_result(value(Goal), Values, Value).
pyid3:operand_value(aggregate(Function, Query), Example, Value) :-
    forall(sub_term(attr(N), Query), present_value(attr(N), Example, _)),
    aggregate_values(aggregate(Function, Query), [Example], [Value]).

pyid3:operand_words(sum(Terms), _, Words) :-
    sum_words(Terms, Words).
pyid3:operand_words(value(Goal), _, [Name, "("|Words]) :-
    Goal =.. [Name|Arguments],
    phrase(arguments(Arguments), Words).
pyid3:operand_words(aggregate(Function, Query), Schema, Words) :-
    aggregate_words(Schema, aggregate(Function, Query), Words).

pyid3:operand_type(sum(_), _, continuous).
pyid3:operand_type(missing(_), _, discrete([false, true])).
pyid3:operand_type(value(_), _, continuous).
pyid3:operand_type(aggregate(Function, Query), Schema, Type) :-
    aggregate_type(Schema, aggregate(Function, Query), Type).

term_value(Example, _-Operand, Value) :-
    present_value(Operand, Example, Value),
    (   ( Value = cts(_) ; Value == '?' )
    ->  true
    ;   Operand = attr(N),
        refuse(not_numeric(N, Value))
    ).

value_in(Example, Operand, Value) :-
    getval(Operand, Example, Value).

arguments([]) --> [")"].
arguments([Last]) --> !, [Last, ")"].
arguments([First|Others]) --> [First, ", "], arguments(Others).

%!  present_value(+Operand, +Example:list, -Value) is det.
%
%   As getval/3, but it is an error if Example is too short to have the attribute.

present_value(Operand, Example, Value) :-
    getval(Operand, Example, Value),
    (   Value == error,
        Operand = attr(N),
        \+ nth1(N, Example, _)
    ->  refuse(existence_error(attribute, N), short_example(N, Example))
    ;   true
    ).
