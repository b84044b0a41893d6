:- module(pyid3_findbest,
          [ findbest/5,                 % :Goal, ?Template, ?Value, -Best, -BestValue
            findbest/6,                 % ..., +Options
            findbest_collect/5          % :Goal, ?Template, ?Value, -Best, -BestValue
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(option), [option/2, option/3]).

/** <module> The best solution of a goal

Both of Dix's forms are here. They give the same answers:

    ?- findbest((between(0, 10, A), B is 10-A), (A,B), A*B, Best, Value).
    Best = (5, 5), Value = 25.
*/

:- meta_predicate
    findbest(0, ?, ?, -, -),
    findbest(0, ?, ?, -, -, +),
    findbest_collect(0, ?, ?, -, -).

%!  findbest(:Goal, ?Template, ?Value, -Best, -BestValue:number) is semidet.
%!  findbest(:Goal, ?Template, ?Value, -Best, -BestValue:number, +Options) is semidet.
%
%   BestValue is the greatest result of the expression Value over the
%   solutions of Goal, and Best is Template as that solution binds it. The
%   first solution wins a tie. Fails if no solution qualifies. Options:
%
%     - margin(+Margin)
%       A solution must beat the best so far by more than Margin. Default 0.
%     - floor(+Floor)
%       The first solution to count must beat Floor in the same way.
%
%   This form keeps a running best, so its memory use is constant.

findbest(Goal, Template, Value, Best, BestValue) :-
    findbest(Goal, Template, Value, Best, BestValue, []).

findbest(Goal, Template, Value, Best, BestValue, Options) :-
    option(margin(Margin), Options, 0),
    (   option(floor(Floor), Options)
    ->  Running = running(floor(Floor))
    ;   Running = running(nothing_yet)
    ),
    forall(Goal, challenge(Running, Margin, Template, Value)),
    Running = running(best(Best, BestValue)).

% Running belongs to one call, and nb_setarg/3 lets it survive backtracking.
challenge(Running, Margin, Template, Expression) :-
    Value is Expression,
    arg(1, Running, Holder),
    (   beats(Holder, Value, Margin)
    ->  nb_setarg(1, Running, best(Template, Value))
    ;   true
    ).

beats(nothing_yet, _, _).
beats(floor(Floor), Value, Margin) :-
    Value > Floor + Margin.
beats(best(_, Best), Value, Margin) :-
    Value > Best + Margin.

%!  findbest_collect(:Goal, ?Template, ?Value, -Best, -BestValue:number) is semidet.
%
%   As findbest/5, by collecting all the solutions and then scanning them.

findbest_collect(Goal, Template, Value, Best, BestValue) :-
    findall(best(Template, Number), (Goal, Number is Value), [First|Rest]),
    foldl(better, Rest, First, Winner),
    Winner = best(Best, BestValue).

better(best(Template, Value), Holder, Winner) :-
    (   beats(Holder, Value, 0)
    ->  Winner = best(Template, Value)
    ;   Winner = Holder
    ).
