:- module(pyid3_goals,
          [ goal_result/3,              % +Declaration, +Values, -Result
            goal_operands/2,            % +Goal, -Operands
            declaring/3,                % +Declaration, -Version, -Module
            in_version/3                % +Version, +Term0, -Term
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(terms), [mapargs/3, mapsubterms/3]).
:- use_module('../data/numbers', [tidy_number/2]).
:- use_module('../messages', [refuse/1]).
:- autoload(background, [declared/3, guarded/2, named_version/1]).

/** <module> Goals of background knowledge as tests

The criterion holds(Goal) is true or false. The operand value(Goal) calls Goal
with one more argument, for a number. While a model runs, its goals are written
Version:Goal, so that they reach its own background and no other.

Only what a loaded file declares is ever called. So a model file, which is data,
cannot run anything by naming it.
*/

:- multifile pyid3:criterion_operands/3, pyid3:criterion_holds/2, pyid3:criterion_wording/5.

pyid3:criterion_operands(holds(Goal), any, Operands) :-
    goal_operands(Goal, Operands).

pyid3:criterion_holds(holds(Goal), Values) :-
    goal_result(holds(Goal), Values, true).

pyid3:criterion_wording(holds(Goal), _, value(Goal), ["= true"], ["= false"]).

%!  in_version(+Version, +Term0, -Term) is det.
%
%   Term has each goal of Term0 in that Version of the background.

in_version(Version, Term0, Term) :-
    mapsubterms(qualified(Version), Term0, Term).

qualified(Version, holds(Goal), holds(Version:Goal)).
qualified(Version, value(Goal), value(Version:Goal)).

%!  goal_operands(+Goal, -Operands:list) is det.

goal_operands(Given, Operands) :-
    versioned(Given, _, Goal),
    compound_name_arguments(Goal, _, Operands).

versioned(Given, Version, Goal) :-
    ( Given = Version:Goal, compound(Goal) -> true ; Goal = Given ).

%!  declaring(+Declaration, -Version, -Module) is semidet.
%
%   Version would now answer holds(Goal) or value(Goal), in Module. A file may name the attributes
%   that a tree numbers, so any will match.

declaring(Declaration, Version, Module) :-
    Declaration =.. [Kind, Given],
    versioned(Given, Version, Goal),
    mapargs(any_attribute, Goal, Template),
    Wanted =.. [Kind, Template],
    (   nonvar(Version)
    ->  true
    ;   named_version(Version)
    ),
    once(declared(Version, Wanted, Module)).

any_attribute(Operand, Open) :-
    (   Operand = attr(_)
    ->  Open = attr(_)
    ;   Open = Operand
    ).

%!  goal_result(+Declaration, +Values:list, -Result) is det.
%
%   Result is `true` or `false` for holds(Goal), and cts(Number) for value(Goal),
%   when its operands have Values. It is `?` if one is unknown, or if there is no number.

goal_result(Declaration, Values, Result) :-
    must_be(ground, Values),
    Declaration =.. [Kind, Given],
    versioned(Given, _, Goal),
    Goal =.. [Name|Operands],
    maplist(argument, Operands, Values, Arguments),
    Call =.. [Name|Arguments],
    (   declaring(Declaration, _, Module)
    ->  ( memberchk(?, Arguments) -> Found = '?' ; result(Kind, Module, Call, Found) ),
        Result = Found
    ;   refuse(needs_background(Name))
    ).

argument(attr(_), cts(Number), Argument) :-
    !,
    tidy_number(Number, Argument).
argument(_, Value, Value).

result(holds, Module, Call, Value) :-
    (   guarded(Call, Module:Call)
    ->  Value = true
    ;   Value = false
    ).
result(value, Module, Call, Value) :-
    (   guarded(Call, call(Module:Call, Number))
    ->  (   number(Number),
            abs(Number) < inf
        ->  tidy_number(Number, Tidy),
            Value = cts(Tidy)
        ;   refuse(background_not_number(Call, Number))
        )
    ;   Value = '?'
    ).
