:- module(pyid3_scan_sets,
          [ values_in_sets/5,           % +Steps, +Sets, +Least, -Present, -Sums
            cuts_in_sets/7              % +Steps, +Sets, +Window, +Best0, -Best, -Count, -Present
          ]).
:- use_module(sets, [add_fractions/4]).
:- use_module(inline).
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
    cuts(Steps, Sets, Window, 0, 0, 0, Best0, Best, 0, Count, Present).

% Below and Cells describe the cut above the value Code0, which is judged on
% meeting the next value that is present.
cuts([], _, _, _, _, _, Best, Best, Count, Count, []).
cuts([Step|Steps], Sets, Window, Code0, Below0, Cells0, Best0, Best, Count0, Count, Present) :-
    Step = Code-Mask,
    Window = window(Near, Low, High, Known, Margin),
    sides(Sets, Mask, 0, Below, 0, Cells),
    (   Below =:= Below0
    ->  cuts(Steps, Sets, Window, Code0, Below0, Cells0, Best0, Best, Count0, Count, Present)
    ;   Present = [Step|Rest],
        (   Below0 > Low,
            Below0 < High,
            apart(Near, Code0, Code)
        ->  Count1 is Count0 + 1,
            Above is Known - Below0,
            After is Below0 * log(Below0) + Above * log(Above) - Cells0,
            arg(1, Best0, Bar),
            (   After < Bar
            ->  NewBar is After - Margin,
                Best1 = best(NewBar, After, cut(Below0, Code0, Code))
            ;   Best1 = Best0
            )
        ;   Count1 = Count0,
            Best1 = Best0
        ),
        (   Below =:= Known
        ->  Best = Best1,
            Count = Count1,
            Rest = []
        ;   cuts(Steps, Sets, Window, Code, Below, Cells, Best1, Best, Count1, Count, Rest)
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
