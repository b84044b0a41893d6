:- module(pyid3_records,
          [ goal_expansion/2            % +Goal, -Expanded
          ]).
:- use_module(library(record)).

/** <module> The terms of the tuned search, with names for their parts

A call to an accessor would cost as much as the work of an inner loop. So in a
module that imports this one, each call to a predicate here is replaced by its
definition. The modules named below explain their terms.
*/

:- record tuned(coded, live, weights, count, sets, rows).                       % node.pl
:- record coded(columns, store, unit).                                          % table.pl
:- record live(n, domain, unknown, way).                                        % offers.pl
:- record known(weights, total, information, whole, spread, unknown, margin).   % scores.pl
:- record window(near, low, high, known, margin).                               % scan.pl
:- record best(bar, after, cut).                                                % scan.pl

:- dynamic accessor/1.
:- forall(( current_record(Name, pyid3_records:Fields), arg(_, Fields, Field) ),
          ( atomic_list_concat([Name, Field], '_', Accessor), assertz(accessor(Accessor)) )).

inlined(row_class(Row, Class), arg(1, Row, Class)).
inlined(row_weight(Row, Weight), arg(2, Row, Weight)).
inlined(row_position(Row, Position), arg(3, Row, Position)).
% With Row, a weight, an exposure and a sum of numeric targets become W, E and S.
inlined(row_added(Row, W0, E0, S0, W, E, S),
        (   arg(1, Row, Value),
            arg(2, Row, Weight),
            (   Weight == 1,
                Value = cts(Y)
            ->  W is W0 + 1, E = W, S is S0 + Y
            ;   ( Value = cts(Y) -> Time = 1 ; Value = count(Y, Time) ),
                W is W0 + Weight, E is E0 + Weight * Time, S is S0 + Weight * Y
            )
        )).
inlined(attribute_arg(N, Arg), Arg is N + 3).
inlined(has_sets(Cases, Sets), ( tuned_sets(Cases, Sets), Sets \== not_held )).
inlined(has_rows(Cases, Rows), ( tuned_rows(Cases, Rows), Rows \== not_held )).
inlined(n_log_n(N, Product), ( N < 1.0e-6 -> Product = 0 ; Product is N * log(N) )).
% A cut between the values coded Low and High, with the weight Below it, is allowed.
inlined(may_cut(Window, Below, Low, High),
        (   Window = window(Near, Least, Most, _, _),
            Below > Least,
            Below < Most,
            (   Near == none_too_near
            ->  true
            ;   Near = near(Values, Gap),
                arg(Low, Values, X),
                arg(High, Values, Y),
                X + Gap < Y
            )
        )).

%!  goal_expansion(+Goal, -Expanded) is semidet.

goal_expansion(Goal, Expanded) :-
    inlined(Goal, Expanded).
goal_expansion(Goal, Record = Shape) :-
    Goal =.. [Accessor, Record, Value],
    accessor(Accessor),
    call(Accessor, Shape, Value).
