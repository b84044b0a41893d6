:- module(pyid3_python_related,
          [ related_steps/5,            % +Tables, +Links, +Main, -Depth, -Steps
            truth/2                     % +Question, -Truth
          ]).
:- use_module('../input/paths', [is_named_like_key/1, multiplies/2, related_steps/5]).

/** <module> What Python asks about related tables */

%!  truth(+Question, -Truth:boolean) is det.
%
%   Truth answers one of the questions of is_so/1, since a call from Python must not fail.

truth(Question, Truth) :-
    (   is_so(Question)
    ->  Truth = true
    ;   Truth = false
    ).

is_so(multiplies(Joined, Largest)) :-
    multiplies(Joined, Largest).
is_so(is_named_like_key(Column)) :-
    is_named_like_key(Column).
is_so(is_taken(Name, Arity)) :-         % by Prolog's own syntax or predicates
    functor(Head, Name, Arity),
    ( current_op(_, _, system:Name) ; predicate_property(system:Head, visible) ).
