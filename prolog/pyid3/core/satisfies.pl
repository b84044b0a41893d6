:- module(pyid3_satisfies,
          [ satisfies/2,                % +Criterion, +Example
            getval/3,                   % +Operand, +Example, -Value
            getattr/3,                  % +N, +Example, -Value
            criterion_operands/3,       % +Criterion, -Takes, -Operands
            known_values/4              % +Operands, +Takes, +Example, -Values
          ]).
:- use_module('../messages', [refuse/1, refuse/2]).
:- set_prolog_flag(optimise, true).

/** <module> Dix's second and third rules: does an example satisfy a criterion?

An example is a list of values, such as [sunny, cts(85), ?]. A number is wrapped in cts/1, and `?`
is unknown. A criterion, such as lt(attr(2), cts(75)), compares two operands.
*/

%!  satisfies(+Criterion, +Example:list) is semidet.
%
%   Criterion holds for Example, which has no variables. An unknown value satisfies nothing.

satisfies(eq(A, B), Example) :-
    !,
    getknown(A, Example, X),
    getknown(B, Example, Y),
    ( X = cts(M), Y = cts(N) -> M =:= N ; X == Y ).
satisfies(lt(A, B), Example) :-
    !,
    getnumber(A, Example, X),
    getnumber(B, Example, Y),
    X < Y.
% The rest go beyond Dix. Any other kind is defined by the hooks of `criteria/test.pl`.
satisfies(le(A, B), Example) :-
    !,
    getnumber(A, Example, X),
    getnumber(B, Example, Y),
    X =< Y.
satisfies(Criterion, Example) :-
    criterion_operands(Criterion, Takes, Operands),
    known_values(Operands, Takes, Example, Values),
    once(pyid3:criterion_holds(Criterion, Values)).

%!  getval(+Operand, +Example:list, -Value) is det.
%
%   Value is that of attribute N for attr(N), and a constant stands for itself. Other kinds of
%   operand, such as a sum of attributes, are worked out by the hooks of `criteria/operands.pl`.

getval(attr(N), Example, Value) :-
    !,
    getattr(N, Example, Value).
getval(Operand, Example, Value) :-
    pyid3:operand_kind(Operand, _),
    !,
    once(pyid3:operand_value(Operand, Example, Found)),
    Value = Found.
getval(Constant, _, Constant).

%!  getattr(+N:integer, +Example:list, -Value) is det.
%
%   Value is the Nth of Example, counting from 1, or `error` if it has none.

getattr(N, Example, Value) :-
    (   nth_value(N, Example, Found)
    ->  Value = Found
    ;   Value = error
    ).

% As nth1/3, without the checks that would be half of the time of decide/3.
nth_value(N, [First|Others], Value) :-
    (   N == 1
    ->  Value = First
    ;   atom(N)
    ->  refuse(type_error(integer, N), named_values)
    ;   N > 4
    ->  Others = [_, _, _|Rest],
        Left is N - 4,
        nth_value(Left, Rest, Value)
    ;   N > 1,
        Left is N - 1,
        nth_value(Left, Others, Value)
    ).

% These two are getval/3 with a short cut for the common operands, and fail on `?`.
% Absence is told from the index, because `error` is also a legal value.
getknown(Operand, Example, Value) :-
    (   Operand = attr(N)
    ->  nth_value(N, Example, Value)
    ;   getval(Operand, Example, Value)
    ),
    Value \== '?'.

getnumber(Operand, Example, Number) :-
    (   Operand = cts(Constant)
    ->  Number = Constant
    ;   number(Operand)
    ->  Number = Operand
    ;   getknown(Operand, Example, cts(Number))
    ).

:- multifile pyid3:criterion_operands/3, pyid3:criterion_holds/2, pyid3:operand_kind/2,
             pyid3:operand_value/3.

%!  criterion_operands(+Criterion, -Takes, -Operands:list) is det.
%
%   @error pyid3(no_kind(Name/Arity)) if Criterion is of no known kind.

criterion_operands(Criterion, Takes, Operands) :-
    (   pyid3:criterion_operands(Criterion, Type, Read)
    ->  Takes = Type,
        Operands = Read
    ;   functor(Criterion, Name, Arity),
        refuse(no_kind(Name/Arity))
    ).

%!  known_values(+Operands:list, +Takes, +Example:list, -Values:list) is semidet.
%
%   The Operands all have known Values. If Takes is `numeric` those are plain numbers.

known_values([], _, _, []).
known_values([Operand|Operands], Takes, Example, [Value|Values]) :-
    (   Takes == numeric
    ->  getnumber(Operand, Example, Value)
    ;   getknown(Operand, Example, Value)
    ),
    known_values(Operands, Takes, Example, Values).
