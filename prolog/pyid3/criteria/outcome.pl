:- module(pyid3_outcome,
          [ outcome/3,                  % +Test, +Example, -Outcome
            answerable/2,               % +Node, +Example
            must_be_example/1           % @Example
          ]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module('../messages', [refuse/1]).
:- use_module('../models/decide', [getval/3, satisfies/2]).
:- use_module('../models/nodes', [key_values/2, test_operands/2]).

/** <module> Which branch of a test an example takes */

%!  outcome(+Test, +Example:list, -Outcome) is det.
%
%   Outcome is the number of Example's branch, yes being 1 and no 2. It is
%   `unknown` if a value that Test reads is unknown, or in no key of a switch.

outcome(switch(Operand, Keys), Example, Outcome) :-
    !,
    getval(Operand, Example, Value),
    (   nth1(Branch, Keys, Key),
        key_values(Key, Values),
        memberchk(Value, Values)
    ->  Outcome = Branch
    ;   Outcome = unknown
    ).
outcome(Criterion, Example, Outcome) :-
    (   satisfies(Criterion, Example)
    ->  Outcome = 1
    ;   reads_unknown(Criterion, Example)
    ->  Outcome = unknown
    ;   Outcome = 2
    ).

%!  must_be_example(@Example) is det.

must_be_example(Example) :-
    must_be(ground, Example),
    must_be(list, Example),
    (   memberchk(_ = _, Example)
    ->  refuse(named_values)
    ;   true
    ).

%!  answerable(+Node, +Example:list) is semidet.
%
%   Fails if Node is a branch whose criterion reads an unknown value.

answerable(Node, Example) :-
    \+ (   Node = branch(Criterion, _, _),
           reads_unknown(Criterion, Example)
       ).

reads_unknown(Criterion, Example) :-
    test_operands(Criterion, Operands),
    member(Operand, Operands),
    getval(Operand, Example, Value),
    (   Value == '?'
    ->  true
    ;   must_be_comparable(Criterion, Operand, Value),
        fail
    ).

% A bare 70 is not below anything, and would quietly take the no branch.
must_be_comparable(Criterion, Operand, Value) :-
    (   Value \= cts(_),
        Operand = attr(N),
        ( Criterion = lt(_, _) ; Criterion = le(_, _) )
    ->  refuse(not_numeric(N, Value))
    ;   true
    ).
