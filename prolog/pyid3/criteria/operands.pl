:- module(pyid3_operands,
          [ operand_type/3,             % +Schema, +Operand, ?Type
            present_value/4,            % +Takes, +Example, +Operand, -Value
            sum_value/3,                % +Terms, +Values, -Value
            sum_expression/3            % +Terms, +Parts, -Expression
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [nth1/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../data/numbers', [number_text/3]).
:- use_module('../data/schema', [schema_attribute/4]).
:- use_module('../messages', [refuse/1, refuse/2]).
:- autoload('../related/joins', [aggregate_value/3, joined_value/4]).
:- autoload('../related/queries', [aggregate_type/3, aggregate_words/3]).
:- use_module(background, [goal_operands/2, goal_result/3]).

/** <module> The seam for kinds of operand

An operand is attr(N), a constant, or something that is worked out from an example. A kind of
the last sort is defined by clauses of these hooks in module `pyid3`:

  - operand_kind(+Operand, -Name)
    It is of this kind. Every attr(N) within it is an attribute that it reads.
  - operand_value(+Operand, +Example, -Value)
    Value is cts(Number), a category or `?`.
  - operand_words(+Operand, +Schema, -Words)
    It prints as Words, a list of strings, operands and listed(Operands).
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
pyid3:operand_kind(since(_, _), related).

pyid3:operand_value(sum(Terms), Example, Value) :-
    pairs_values(Terms, Operands),
    maplist(present_value(numeric, Example), Operands, Values),
    sum_value(Terms, Values, Value).
pyid3:operand_value(missing(Operand), Example, Truth) :-
    ( getval(Operand, Example, ?) -> Truth = true ; Truth = false ).
pyid3:operand_value(value(Goal), Example, Value) :-
    goal_operands(Goal, Operands),
    maplist(present_value(any, Example), Operands, Values),
    goal_result(value(Goal), Values, Value).
pyid3:operand_value(aggregate(Function, Query), Example, Value) :-
    forall(sub_term(attr(N), Query), present_value(any, Example, attr(N), _)),
    aggregate_value(aggregate(Function, Query), Example, Value).
pyid3:operand_value(since(Time, AsOf), Example, Value) :-
    forall(sub_term(attr(N), Time-AsOf), present_value(any, Example, attr(N), _)),
    joined_value(since(Time, AsOf), Example, [], Value).

pyid3:operand_words(sum(Terms), _, Words) :-
    pairs_values(Terms, Operands),
    sum_expression(Terms, Operands, Expression),
    phrase(words(Expression), Words).
pyid3:operand_words(value(Goal), _, [Name, "(", listed(Arguments), ")"]) :-
    Goal =.. [Name|Arguments].
pyid3:operand_words(aggregate(Function, Query), Schema, Words) :-
    aggregate_words(Schema, aggregate(Function, Query), Words).
pyid3:operand_words(since(Time, _), _, ["time since ", Date]) :-
    arg(1, Time, Date).

pyid3:operand_type(sum(_), _, continuous).
pyid3:operand_type(missing(_), _, discrete([false, true])).
pyid3:operand_type(value(_), _, continuous).
pyid3:operand_type(since(_, _), _, duration).
pyid3:operand_type(aggregate(Function, Query), Schema, Type) :-
    aggregate_type(Schema, aggregate(Function, Query), Type).

%!  operand_type(+Schema, +Operand, ?Type) is semidet.
%
%   A constant has no type of its own.

operand_type(Schema, Operand, Type) :-
    (   Operand = attr(N)
    ->  schema_attribute(Schema, N, _, Type)
    ;   once(pyid3:operand_type(Operand, Schema, Type))
    ).

%!  present_value(+Takes, +Example:list, +Operand, -Value) is det.
%
%   As getval/3, but it is an error if Example is too short to have the attribute. If Takes is
%   `numeric`, so is a bare 70, which is not below anything and would quietly take the no branch.

present_value(Takes, Example, Operand, Value) :-
    getval(Operand, Example, Found),
    (   Found == error,
        Operand = attr(N),
        \+ nth1(N, Example, _)
    ->  refuse(existence_error(attribute, N), short_example(N, Example))
    ;   Takes == numeric,
        Found \= cts(_),
        Found \== '?',
        Operand = attr(N)
    ->  refuse(not_numeric(N, Found))
    ;   Value = Found
    ).

/* The operand sum([Coefficient-attr(N), ...])

It is worked out in floats from left to right, just as SQL and Python would, so that
they agree with it even on the threshold.
*/

%!  sum_value(+Terms:list(pair), +Values:list, -Value) is det.
%
%   The attributes of Terms have these Values. Value is `?` unless all are numbers.

sum_value(Terms, Values, Value) :-
    (   maplist(as_float, Values, Numbers)
    ->  sum_expression(Terms, Numbers, Expression),
        catch(Sum is Expression, error(evaluation_error(_), _), overflowed(Terms, Numbers, Sum)),
        Value = cts(Sum)
    ;   Value = '?'
    ).

as_float(cts(Number), Float) :-
    Float is float(Number).

% Infinity is held as the greatest float.
overflowed(Terms, Numbers, Sum) :-
    foldl(add_exactly, Terms, Numbers, 0, Exact),
    current_prolog_flag(float_max, Greatest),
    Sum is float(max(-rational(Greatest), min(rational(Greatest), Exact))).

add_exactly(Coefficient-_, Number, Sum0, Sum) :-
    Sum is Sum0 + rational(Coefficient) * rational(Number).

%!  sum_expression(+Terms:list(pair), +Parts:list, -Expression) is det.
%
%   Expression is the sum, such as Debt - 0.4*Income, with Parts for the attributes.

sum_expression(Terms, [First|Parts], Expression) :-
    pairs_keys(Terms, [Leading|Coefficients]),
    product(Leading, First, Start),
    foldl(with_term, Coefficients, Parts, Start, Expression).

with_term(Coefficient, Part, Before, Expression) :-
    Size is abs(Coefficient),
    product(Size, Part, Product),
    (   Coefficient < 0
    ->  Expression = Before - Product
    ;   Expression = Before + Product
    ).

product(Coefficient, Part, Product) :-
    (   Coefficient =:= 1
    ->  Product = Part
    ;   Product = Coefficient * Part
    ).

words(attr(N)) --> [attr(N)].
words(cts(Number)) --> [cts(Number)].
words(A + B) --> words(A), [" + "], words(B).
words(A - B) --> words(A), [" - "], words(B).
words(Coefficient * Operand) -->
    { number_text(continuous, Coefficient, Text) },
    [Text, "*", Operand].
