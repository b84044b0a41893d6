:- module(pyid3_sums,
          [ sum_value/3,                % +Terms, +Values, -Value
            sum_expression/3,           % +Terms, +Parts, -Expression
            sum_words/2                 % +Terms, -Words
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module('../data/numbers', [number_text/3]).

/** <module> The operand sum([Coefficient-attr(N), ...])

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

%!  sum_words(+Terms:list(pair), -Words:list) is det.
%
%   Words are the strings and the operands of the sum as it is printed.

sum_words(Terms, Words) :-
    pairs_values(Terms, Operands),
    sum_expression(Terms, Operands, Expression),
    phrase(words(Expression), Words).

words(attr(N)) --> [attr(N)].
words(cts(Number)) --> [cts(Number)].
words(A + B) --> words(A), [" + "], words(B).
words(A - B) --> words(A), [" - "], words(B).
words(Coefficient * Operand) -->
    { number_text(continuous, Coefficient, Text) },
    [Text, "*", Operand].
