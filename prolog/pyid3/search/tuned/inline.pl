:- module(pyid3_inline, [goal_expansion/2]).

/** <module> Names for the parts of terms, and for small steps

A call would cost as much as the work of an inner loop. So in a module that imports this one,
each of these goals is replaced by its definition. The modules named below explain the terms.
*/

%!  goal_expansion(+Goal, -Expanded) is semidet.

% node.pl
goal_expansion(tuned_coded(Cases, Coded), Cases = tuned(Coded, _, _, _, _, _)).
goal_expansion(tuned_live(Cases, Live), Cases = tuned(_, Live, _, _, _, _)).
goal_expansion(tuned_count(Cases, Count), Cases = tuned(_, _, _, Count, _, _)).
goal_expansion(has_sets(Cases, Sets), ( Cases = tuned(_, _, _, _, Sets, _), Sets \== not_held )).
goal_expansion(has_rows(Cases, Rows), ( Cases = tuned(_, _, _, _, _, Rows), Rows \== not_held )).
% offers.pl
goal_expansion(known_weights(Known, Weights), Known = known(Weights, _, _, _, _, _, _)).
goal_expansion(known_whole(Known, Whole), Known = known(_, _, _, Whole, _, _, _)).
goal_expansion(known_unknown(Known, Unknown), Known = known(_, _, _, _, _, Unknown, _)).
% node.pl, for rows
goal_expansion(row_class(Row, Class), arg(1, Row, Class)).
goal_expansion(row_weight(Row, Weight), arg(2, Row, Weight)).
goal_expansion(row_position(Row, Position), arg(3, Row, Position)).
goal_expansion(attribute_arg(N, Arg), Arg is N + 3).
% With Row, a weight, an exposure and a sum of numeric targets become W, E and S.
goal_expansion(row_added(Row, W0, E0, S0, W, E, S),
               (   row_class(Row, Value),
                   row_weight(Row, Weight),
                   (   Weight == 1,
                       Value = cts(Y)
                   ->  W is W0 + 1, E = W, S is S0 + Y
                   ;   ( Value = cts(Y) -> Time = 1 ; Value = count(Y, Time) ),
                       W is W0 + Weight, E is E0 + Weight * Time, S is S0 + Weight * Y
                   )
               )).
% scan.pl
goal_expansion(n_log_n(N, Product), ( N < 1.0e-6 -> Product = 0 ; Product is N * log(N) )).
goal_expansion(may_cut(Window, Below, LowCode, HighCode),
               (   Window = window(Near, Least, Most, _, _),
                   Below > Least,
                   Below < Most,
                   (   Near == none_too_near
                   ->  true
                   ;   Near = near(Values, Gap),
                       arg(LowCode, Values, Low),
                       arg(HighCode, Values, High),
                       Low + Gap < High
                   )
               )).
