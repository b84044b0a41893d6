:- module(pyid3_scan,
          [ known_rows/4,               % +Rows, +Arg, -Known, -UnknownWeights
            cuts_in_rows/7,             % +Rows, +Arg, +Weights, +Window, +Best0, -Best, -Count
            cuts_in_sets/7,             % +Steps, +Sets, +Window, +Best0, -Best, -Count, -Present
            cuts_in_numbers/7           % +Rows, +Arg, +Moments, +Window, +Measure, -Cut, -Count
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [last/2, reverse/2]).
:- use_module('../../data/bitset', [add_fractions/4]).
:- use_module('../../target/regression', [cut_explains/6]).
:- use_module(records).
:- use_module(sets, [rows_weights/2]).
:- set_prolog_flag(optimise, true).

/** <module> The inner loops that find a threshold, over sorted rows and over bit sets

The information left after a test is the sum of n log n over the sizes of its
branches, less that sum over its _cells_, the classes within each branch. The
loops keep these sums, in natural logarithms, and build no class weights.
*/

%!  known_rows(+Rows, +Arg, -Known:list, -UnknownWeights) is det.
%
%   Known has the Rows that have a value at Arg, by value and then by class.

known_rows(Rows, Arg, Known, UnknownWeights) :-
    sort(Arg, @=<, Rows, Sorted),
    leading_unknowns(Sorted, Arg, Unknown, Known),
    rows_weights(Unknown, UnknownWeights).

leading_unknowns(Rows, Arg, Unknown, Known) :-
    (   Rows = [Row|Others],
        arg(Arg, Row, 0)
    ->  Unknown = [Row|Rest],
        leading_unknowns(Others, Arg, Rest, Known)
    ;   Unknown = [],
        Known = Rows
    ).

%!  cuts_in_rows(+Rows, +Arg, +Weights, +Window, +Best0, -Best, -Count) is det.
%
%   Best is the first cut that leaves least information, of the Count allowed.
%
%   A cut is allowed by the Window if more than its `low` and less than its `high`
%   lie below, of the `known` weight. Best has the cut(Below, LowCode, HighCode) that
%   leaves `after`. A later cut must get under its `bar`, which is a `margin` less.
%
%   Along a run of rows of one class the information left is concave, so it is
%   least at an end. Cuts inside a run are counted, but seldom scored.

cuts_in_rows(Rows, Arg, Weights, Window, Best0, Best, Count) :-
    last(Weights, Last-_),
    functor(Sides, sides, Last),
    all_above(Weights, Sides, 0, Cells),
    runs(Rows, scan(Arg, Window, Sides), 0, Cells, false, Best0, 0, Best-Count).

% Sides has side(WeightBelow, Total, TheirProducts) for each class.
all_above([], _, Cells, Cells).
all_above([Class-Total|Weights], Sides, Cells0, Cells) :-
    n_log_n(Total, Product),
    arg(Class, Sides, side(0, Total, Product)),
    Cells1 is Cells0 + Product,
    all_above(Weights, Sides, Cells1, Cells).

% Anchored is true if a cut was scored just where this run starts.
runs([], _, _, _, _, Best, Count, Best-Count).
runs([Row|Rows], Scan, Below0, Cells0, Anchored, Best0, Count0, Result) :-
    Scan = scan(Arg, Window, Sides),
    arg(Arg, Row, Code),
    row_class(Row, Class),
    row_weight(Row, Weight),
    Below1 is Below0 + Weight,
    run(Rows, Arg, Window, Class, Code, Below1, [], end(Later, Below, Cuts)),
    arg(Class, Sides, Side),
    Side = side(Left0, Total, Products0),
    Left is Left0 + Below - Below0,
    Right is Total - Left,
    n_log_n(Left, LeftProduct),
    n_log_n(Right, RightProduct),
    Products is LeftProduct + RightProduct,
    setarg(Class, Sides, side(Left, Total, Products)),
    Cells is Cells0 - Products0 + Products,
    (   Cuts = [cut(Last, _, _)|Earlier]
    ->  (   Earlier == []
        ->  Count is Count0 + 1
        ;   length(Cuts, More),
            Count is Count0 + More
        ),
        (   Last == Below
        ->  Ends = true
        ;   Ends = false
        ),
        (   Ends == true,
            ( Earlier == [] ; Anchored == true ),
            window_known(Window, Known),
            Above is Known - Below,
            best_bar(Best0, Bar),
            Below * log(Below) + Above * log(Above) - Cells >= Bar
        ->  Best1 = Best0
        ;   Shift is Left0 - Below0,
            Others is Cells0 - Products0,
            best_in_run(Anchored, Cuts, run(Shift, Total, Others, Window), Best0, Best1)
        )
    ;   Ends = false,
        Count = Count0,
        Best1 = Best0
    ),
    runs(Later, Scan, Below, Cells, Ends, Best1, Count, Result).

% Gathers the allowed cuts after each row of a run, the latest first.
run([], _, _, _, _, Below, Cuts, end([], Below, Cuts)).
run([Row|Rows], Arg, Window, Class0, Code0, Below0, Cuts0, End) :-
    arg(Arg, Row, Code),
    (   Code \== Code0,
        may_cut(Window, Below0, Code0, Code)
    ->  Cuts = [cut(Below0, Code0, Code)|Cuts0]
    ;   Cuts = Cuts0
    ),
    row_class(Row, Class),
    (   Class == Class0
    ->  row_weight(Row, Weight),
        Below is Below0 + Weight,
        run(Rows, Arg, Window, Class, Code, Below, Cuts, End)
    ;   End = end([Row|Rows], Below0, Cuts)
    ).

best_in_run(false, Cuts, Run, Best0, Best) :-
    last(Cuts, First),
    challenge(Run, First, Best0, Best1),
    (   Cuts = [_]
    ->  Best = Best1
    ;   best_in_run(true, Cuts, Run, Best1, Best)
    ).
best_in_run(true, [Last|Earlier], Run, Best0, Best) :-
    challenge(Run, Last, Best0, Best1),
    (   Best1 = best(_, After, Winner),
        Winner == Last,
        Earlier = [Previous|_],
        left_after(Run, Previous, Before),
        Run = run(_, _, _, Window),
        window_margin(Window, Margin),
        After >= Before - Margin
    ->  % So gentle a slope that the margin decides: take every step.
        reverse([Last|Earlier], Cuts),
        foldl(challenge(Run), Cuts, Best0, Best)
    ;   Best = Best1
    ).

challenge(Run, Cut, Best0, Best) :-
    left_after(Run, Cut, After),
    Run = run(_, _, _, Window),
    challenged(Best0, After, Cut, Window, Best).

challenged(Best0, After, Cut, Window, Best) :-
    best_bar(Best0, Bar),
    (   After < Bar
    ->  window_margin(Window, Margin),
        NewBar is After - Margin,
        Best = best(NewBar, After, Cut)
    ;   Best = Best0
    ).

left_after(run(Shift, Total, Others, Window), cut(Below, _, _), After) :-
    window_known(Window, Known),
    Left is Shift + Below,
    Right is Total - Left,
    Above is Known - Below,
    n_log_n(Left, LeftProduct),
    n_log_n(Right, RightProduct),
    After is Below * log(Below) + Above * log(Above) - Others - LeftProduct - RightProduct.

%!  cuts_in_sets(+Steps, +Sets, +Window, +Best0, -Best, -Count, -Present) is det.
%
%   As cuts_in_rows/7. Sets must hold no unknowns. Present are the Steps that have cases.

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
            challenged(Best0, After, cut(Below0, Code0, Code), Window, Best)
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

%!  cuts_in_numbers(+Rows, +Arg, +Moments, +Window, +Measure, -Cut, -Count) is det.
%
%   As cuts_in_rows/7, for a numeric target. Cut is cut(MomentsBelow, LowCode, HighCode), with no
%   squares, which a Measure in bits does not need. It is `no_cut` if none is allowed.

cuts_in_numbers(Rows, Arg, moments(_, E, S, _, _), Window, bits(Loss, _, Scale), Cut, Count) :-
    Window = window(_, Least, Most, _, Step),
    Mean is float(S) / E,
    Whole is float(E),
    Margin is Step / log(2) / Scale / Whole,
    below(Rows, Arg, Least, 0, 0, 0, Later, Code, moments(W0, E0, S0, _, _)),
    sums(Later, Arg, Mean, Whole, Most, Loss-Margin, Code, W0, E0, S0, -1.0, no_cut, 0, Cut-Count).

% The rows before the Later ones weigh just over Least, and the last of them has Code.
below([Row|Rows], Arg, Least, W0, E0, S0, Later, Code, Moments) :-
    row_added(Row, W0, E0, S0, W, E, S),
    (   W > Least
    ->  Later = Rows,
        arg(Arg, Row, Code),
        Moments = moments(W, E, S, 0, 0)
    ;   below(Rows, Arg, Least, W, E, S, Later, Code, Moments)
    ).

% A cut's Fall in loss, for each unit of the Whole exposure, must beat the Bar.
sums([], _, _, _, _, _, _, _, _, _, _, Cut, Count, Cut-Count).
sums([Row|Rows], Arg, Mean, Whole, Most, How, Code0, W0, E0, S0, Bar, Cut, Count0, Result) :-
    arg(Arg, Row, Code),
    row_added(Row, W0, E0, S0, W, E, S),
    (   Code == Code0
    ->  sums(Rows, Arg, Mean, Whole, Most, How, Code0, W, E, S, Bar, Cut, Count0, Result)
    ;   W0 >= Most
    ->  Result = Cut-Count0
    ;   Count is Count0 + 1,
        How = Loss-Margin,
        (   Loss == squared
        ->  Fall is (S0 - E0 * Mean) * (S0 - E0 * Mean) / (E0 * (Whole - E0))
        ;   cut_explains(Loss, Mean, Whole, E0, S0, Total),
            Fall is Total / Whole
        ),
        (   Fall > Bar
        ->  Higher is Fall + Margin,
            sums(Rows, Arg, Mean, Whole, Most, How, Code, W, E, S, Higher,
                 cut(moments(W0, E0, S0, 0, 0), Code0, Code), Count, Result)
        ;   sums(Rows, Arg, Mean, Whole, Most, How, Code, W, E, S, Bar, Cut, Count, Result)
        )
    ).
