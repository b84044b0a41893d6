:- module(pyid3_scan_sets,
          [ values_in_sets/5,           % +Steps, +Sets, +Least, -Present, -Sums
            cuts_in_sets/7              % +Steps, +Sets, +Window, +Best0, -Best, -Count, -Present
          ]).
:- use_module('../bitset', [add_fractions/4]).
:- use_module(records).
:- set_prolog_flag(optimise, true).

/** <module> The inner loops over bit sets

Steps has Code-Mask for the values that a column had at the parent node, and
Present has those that are still here. `scan_rows.pl` does the same work on
rows, and explains the other arguments.
*/

%!  values_in_sets(+Steps, +Sets, +Least:number, -Present, -Sums) is det.

values_in_sets(Steps, Sets, Least, Present, Sums) :-
    values(Steps, Sets, Least, 0, 0, 0, Present, Sums).

values([], _, _, Cells, Sizes, Heavy, [], sums(Cells, Sizes, Heavy)).
values([Step|Steps], Sets, Least, Cells0, Sizes0, Heavy0, Present, Sums) :-
    Step = _-Mask,
    inside(Sets, Mask, 0, Size, Cells0, Cells),
    (   Size > 0
    ->  Present = [Step|Rest],
        n_log_n(Size, Product),
        Sizes is Sizes0 + Product,
        (   Size > Least
        ->  Heavy is Heavy0 + 1
        ;   Heavy = Heavy0
        ),
        values(Steps, Sets, Least, Cells, Sizes, Heavy, Rest, Sums)
    ;   values(Steps, Sets, Least, Cells, Sizes0, Heavy0, Present, Sums)
    ).

inside([], _, Size, Size, Cells, Cells).
inside([class(Class, _, Whole, Fractions)|Sets], Mask, Size0, Size, Cells0, Cells) :-
    arg(Class, Mask, Bits),
    Count is popcount(Whole /\ Bits),
    (   Fractions \== []
    ->  add_fractions(Fractions, Bits, Count, Weight),
        n_log_n(Weight, Product),
        Size1 is Size0 + Weight,
        Cells1 is Cells0 + Product,
        inside(Sets, Mask, Size1, Size, Cells1, Cells)
    ;   Count == 0
    ->  inside(Sets, Mask, Size0, Size, Cells0, Cells)
    ;   Size1 is Size0 + Count,
        Cells1 is Cells0 + Count * log(Count),
        inside(Sets, Mask, Size1, Size, Cells1, Cells)
    ).

%!  cuts_in_sets(+Steps, +Sets, +Window, +Best0, -Best, -Count, -Present) is det.
%
%   Sets must hold no unknowns.

cuts_in_sets(Steps, Sets, Window, Best0, Best, Count, Present) :-
    cuts(Steps, Sets, Window, above(0, 0, 0), Best0, 0, Present, Best-Count).

% The cut above(Code, Below, Cells) lies above the value of that code. It is judged on
% meeting the next value that is present.
cuts([], _, _, _, Best, Count, [], Best-Count).
cuts([Step|Steps], Sets, Window, Cut, Best0, Count0, Present, Result) :-
    Step = Code-Mask,
    Cut = above(Code0, Below0, Cells0),
    sides(Sets, Mask, 0, Below, 0, Cells),
    (   Below =:= Below0
    ->  cuts(Steps, Sets, Window, Cut, Best0, Count0, Present, Result)
    ;   Present = [Step|Rest],
        window_known(Window, Known),
        (   may_cut(Window, Below0, Code0, Code)
        ->  Count is Count0 + 1,
            Above is Known - Below0,
            After is Below0 * log(Below0) + Above * log(Above) - Cells0,
            best_bar(Best0, Bar),
            (   After < Bar
            ->  window_margin(Window, Margin),
                NewBar is After - Margin,
                Best = best(NewBar, After, cut(Below0, Code0, Code))
            ;   Best = Best0
            )
        ;   Count = Count0,
            Best = Best0
        ),
        (   Below =:= Known
        ->  Result = Best-Count,
            Rest = []
        ;   cuts(Steps, Sets, Window, above(Code, Below, Cells), Best, Count, Rest, Result)
        )
    ).

sides([], _, Below, Below, Cells, Cells).
sides([class(Class, Total, Whole, Fractions)|Sets], Mask, Below0, Below, Cells0, Cells) :-
    arg(Class, Mask, Bits),
    Count is popcount(Whole /\ Bits),
    (   Fractions \== []
    ->  add_fractions(Fractions, Bits, Count, Left),
        Right is Total - Left,
        n_log_n(Left, LeftProduct),
        n_log_n(Right, RightProduct),
        Below1 is Below0 + Left,
        Cells1 is Cells0 + LeftProduct + RightProduct
    ;   Below1 is Below0 + Count,
        (   ( Count == 0 ; Count == Total )
        ->  Cells1 is Cells0 + Total * log(Total)
        ;   Right is Total - Count,
            Cells1 is Cells0 + Count * log(Count) + Right * log(Right)
        )
    ),
    sides(Sets, Mask, Below1, Below, Cells1, Cells).
