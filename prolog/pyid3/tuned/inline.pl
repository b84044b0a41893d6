:- module(pyid3_inline,
          [ goal_expansion/2            % +Goal, -Expanded
          ]).

/** <module> Two goals that the inner loops expand in place

A call would cost as much as the work itself.
*/

%!  goal_expansion(+Goal, -Expanded) is semidet.
%
%     - n_log_n(+N, -Product)
%       As add_n_log_n/3 from 0.
%     - apart(+Near, +Low, +High)
%       The values coded Low and High may be parted by a threshold. Near is
%       near(Values, Gap), or `none` if any two values may.

goal_expansion(n_log_n(N, Product),
               (   N < 1.0e-6
               ->  Product = 0
               ;   Product is N * log(N)
               )).
goal_expansion(apart(Near, Low, High),
               (   Near == none
               ->  true
               ;   Near = near(Values, Gap),
                   arg(Low, Values, X),
                   arg(High, Values, Y),
                   X + Gap < Y
               )).
