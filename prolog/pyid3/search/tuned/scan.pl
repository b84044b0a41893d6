:- module(pyid3_scan,
          [ cuts_in_rows/6,             % +Rows, +Arg, +Near, +Known, +Settings, -Found
            cuts_in_sets/7,             % +Steps, +Sets, +Near, +Known, +Settings, -Found, -Present
            cuts_in_bins/6              % +Bins, +Gap, +Known, +Settings, -Cuts, -Count
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [last/2, reverse/2]).
:- use_module('../../data/bitset', [add_fractions/4]).
:- use_module('../../target/regression', [cut_explains/6]).
:- use_module('../../target/weights', [add_weights/3, subtract_weights/3, total_weight/2]).
:- use_module('../thresholds', [least_side/3]).
:- use_module(inline).
:- set_prolog_flag(optimise, true).

/** <module> The inner loops that find a threshold

The information left after a test is the sum of n log n over the sizes of its
branches, less that sum over its _cells_, the classes within each branch. The
loops keep these sums, in natural logarithms, and build no class weights.

A cut is cut(Below, LowCode, HighCode), with the weight Below it. The best so far is
best(Bar, After, Cut), which leaves the information After. A later cut must get under the Bar.

Along a run of cases of one class the information left is concave, so it is
least at an end. Cuts inside a run are counted, but seldom scored.
*/

% A cut is allowed if more than Least and less than Most of the Total weight lie below it. If Near
% is near(Values, Gap), its two values must also differ by more than Gap. It must win by Step.
window(Near, known(_, Total, Information, Whole, _, _, Margin), Settings,
       window(Near, Least, Most, Total, Step), best(Bar, Information, no_cut)) :-
    least_side(Total, Settings, Minimum),
    Least is max(0, Minimum - 1.0e-6),
    Most is Total - Least,
    Step is Margin * Whole * 0.6931471805599453,
    ( get_dict(cautious, Settings, true) -> Bar is Information - Step ; Bar is inf ).

challenged(Best0, After, Cut, window(_, _, _, _, Step), Best) :-
    Best0 = best(Bar, _, _),
    (   After < Bar
    ->  Lower is After - Step,
        Best = best(Lower, After, Cut)
    ;   Best = Best0
    ).

%!  cuts_in_rows(+Rows, +Arg, +Near, +Known, +Settings, -Found:pair) is det.
%
%   Found is Best-Count: the first cut that leaves least, of the Count allowed. Rows are sorted
%   by Arg. For a numeric target, Below is moments without squares, which bits do not need.

cuts_in_rows(Rows, Arg, Near, Known, Settings, Found) :-
    window(Near, Known, Settings, Window, Best),
    known_weights(Known, Weights),
    (   is_list(Weights)
    ->  last(Weights, Last-_),
        functor(Sides, sides, Last),
        all_above(Weights, Sides, 0, Cells),
        runs(Rows, scan(Arg, Window, Sides), 0, Cells, false, Best, 0, Found)
    ;   get_dict(objective, Settings, objective(bits(Loss, _, Scale), _, _)),
        Scale > 0
    ->  Weights = moments(_, E, S, _, _),
        Window = window(_, Least, Most, _, Step),
        Mean is float(S) / E,
        Whole is float(E),
        Margin is Step / log(2) / Scale / Whole,
        sums(Rows, Arg, scan(Least, Most, Loss, Mean, Whole, Margin), 0, 0, 0, 0, -1.0, no_cut, 0,
             Found)
    ;   Found = Best-0
    ).

% Sides has side(WeightBelow, Total, TheirProducts) for each class.
all_above([], _, Cells, Cells).
all_above([Class-Total|Weights], Sides, Cells0, Cells) :-
    n_log_n(Total, Product),
    arg(Class, Sides, side(0, Total, Product)),
    Cells1 is Cells0 + Product,
    all_above(Weights, Sides, Cells1, Cells).

% Anchored is true if a cut was scored just where this run starts.
runs([], _, _, _, _, Best, Count, Best-Count).
runs([Row|Rows], Scan, Below0, Cells0, Anchored, Best0, Count0, Found) :-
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
    ->  ( Earlier == [] -> More = 1 ; length(Cuts, More) ),
        Count is Count0 + More,
        ( Last == Below -> Ends = true ; Ends = false ),
        (   Ends == true,
            ( Earlier == [] ; Anchored == true ),
            Window = window(_, _, _, Known, _),
            Best0 = best(Bar, _, _),
            Above is Known - Below,
            Below * log(Below) + Above * log(Above) - Cells >= Bar
        ->  Best = Best0
        ;   Shift is Left0 - Below0,
            Others is Cells0 - Products0,
            best_in_run(Anchored, Cuts, run(Shift, Total, Others, Window), Best0, Best)
        ),
        runs(Later, Scan, Below, Cells, Ends, Best, Count, Found)
    ;   runs(Later, Scan, Below, Cells, false, Best0, Count0, Found)
    ).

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
    ( Cuts = [_] -> Best = Best1 ; best_in_run(true, Cuts, Run, Best1, Best) ).
best_in_run(true, [Last|Earlier], Run, Best0, Best) :-
    challenge(Run, Last, Best0, Best1),
    (   Best1 = best(_, After, Last),
        Earlier = [Previous|_],
        challenge(Run, Previous, best(inf, _, _), best(Bar, _, _)),
        After >= Bar
    ->  % So gentle a slope that the margin decides: take every step.
        reverse([Last|Earlier], Cuts),
        foldl(challenge(Run), Cuts, Best0, Best)
    ;   Best = Best1
    ).

challenge(run(Shift, Total, Others, Window), Cut, Best0, Best) :-
    Cut = cut(Below, _, _),
    Window = window(_, _, _, Known, _),
    Left is Shift + Below,
    Right is Total - Left,
    Above is Known - Below,
    n_log_n(Left, LeftProduct),
    n_log_n(Right, RightProduct),
    After is Below * log(Below) + Above * log(Above) - Others - LeftProduct - RightProduct,
    challenged(Best0, After, Cut, Window, Best).

% For numbers, a cut's Fall in loss, for each unit of the Whole exposure, must pass the Bar.
sums([], _, _, _, _, _, _, Bar, Cut, Count, best(Bar, _, Cut)-Count).
sums([Row|Rows], Arg, Scan, Code0, W0, E0, S0, Bar, Cut, Count0, Found) :-
    arg(Arg, Row, Code),
    row_added(Row, W0, E0, S0, W, E, S),
    (   Code \== Code0,
        Scan = scan(Least, Most, Loss, Mean, Whole, Margin),
        W0 > Least,
        W0 < Most
    ->  Count is Count0 + 1,
        (   Loss == squared
        ->  Fall is (S0 - E0 * Mean) * (S0 - E0 * Mean) / (E0 * (Whole - E0))
        ;   cut_explains(Loss, Mean, Whole, E0, S0, Total),
            Fall is Total / Whole
        ),
        (   Fall > Bar
        ->  Higher is Fall + Margin,
            sums(Rows, Arg, Scan, Code, W, E, S, Higher,
                 cut(moments(W0, E0, S0, 0, 0), Code0, Code), Count, Found)
        ;   sums(Rows, Arg, Scan, Code, W, E, S, Bar, Cut, Count, Found)
        )
    ;   sums(Rows, Arg, Scan, Code, W, E, S, Bar, Cut, Count0, Found)
    ).

%!  cuts_in_sets(+Steps, +Sets, +Near, +Known, +Settings, -Found:pair, -Present) is det.
%
%   As cuts_in_rows/6. Sets must hold no unknowns. Present are the Steps that have cases.

cuts_in_sets(Steps, Sets, Near, Known, Settings, Found, Present) :-
    window(Near, Known, Settings, Window, Best),
    steps(Steps, Sets, Window, above(0, 0, 0), Best, 0, Present, Found).

% The cut above(Code, Below, Cells) lies above the value of that code. It is judged on
% meeting the next value that is present.
steps([], _, _, _, Best, Count, [], Best-Count).
steps([Step|Steps], Sets, Window, Cut, Best0, Count0, Present, Found) :-
    Step = Code-Mask,
    Cut = above(Code0, Below0, Cells0),
    sides(Sets, Mask, 0, Below, 0, Cells),
    (   Below =:= Below0
    ->  steps(Steps, Sets, Window, Cut, Best0, Count0, Present, Found)
    ;   Present = [Step|Rest],
        Window = window(_, _, _, Known, _),
        (   may_cut(Window, Below0, Code0, Code)
        ->  Count is Count0 + 1,
            Above is Known - Below0,
            After is Below0 * log(Below0) + Above * log(Above) - Cells0,
            challenged(Best0, After, cut(Below0, Code0, Code), Window, Best)
        ;   Count = Count0,
            Best = Best0
        ),
        ( Below =:= Known -> Later = [] ; Later = Steps ),
        steps(Later, Sets, Window, above(Code, Below, Cells), Best, Count, Rest, Found)
    ).

sides([], _, Below, Below, Cells, Cells).
sides([class(Class, Total, [Each-Members|Groups])|Sets], Mask, Below0, Below, Cells0, Cells) :-
    arg(Class, Mask, Bits),
    First is Each * popcount(Members /\ Bits),
    (   Groups == [],
        integer(Total)
    ->  Below1 is Below0 + First,
        (   ( First == 0 ; First == Total )
        ->  Cells1 is Cells0 + Total * log(Total)
        ;   Right is Total - First,
            Cells1 is Cells0 + First * log(First) + Right * log(Right)
        )
    ;   add_fractions(Groups, Bits, First, Left),
        Right is Total - Left,
        n_log_n(Left, LeftProduct),
        n_log_n(Right, RightProduct),
        Below1 is Below0 + Left,
        Cells1 is Cells0 + LeftProduct + RightProduct
    ),
    sides(Sets, Mask, Below1, Below, Cells1, Cells).

%!  cuts_in_bins(+Bins, +Gap:number, +Known, +Settings, -Cuts:list, -Count:integer) is det.
%
%   This serves any objective. Cuts has cut(WeightsBelow, Low, High) for those that could win,
%   of the Count allowed. Low and High are numbers.

cuts_in_bins([cts(Lowest)-Weights|Bins], Gap, Known, Settings, Cuts, Count) :-
    window(_, Known, Settings, window(_, Least, Most, _, _), _),
    allowed(Bins, Lowest, Weights, limits(Gap, Least, Most), Allowed),
    length(Allowed, Count),
    get_dict(objective, Settings, objective(Measure, Rule, _)),
    (   memberchk(Measure, [entropy, gini, staked(_, entropy), staked(_, gini)]),
        Rule \== joint,
        Allowed = [First, Second|Later]
    ->  Cuts = [First|Ends],
        ends_of_runs(Later, First, Second, Ends)
    ;   Cuts = Allowed
    ).

allowed([], _, _, _, []).
allowed([cts(High)-Weights|Bins], Low, Below, Limits, Cuts) :-
    Limits = limits(Gap, Least, Most),
    total_weight(Below, Size),
    (   Low + Gap < High,
        Size > Least,
        Size < Most
    ->  Cuts = [cut(Below, Low, High)|Rest]
    ;   Cuts = Rest
    ),
    add_weights(Below, Weights, More),
    allowed(Bins, High, More, Limits, Rest).

% A Cut is inside a run if just one class lies between its neighbours.
ends_of_runs([], _, Last, [Last]).
ends_of_runs([Next|Later], cut(Before, _, _), Cut, Ends) :-
    Next = cut(After, _, _),
    subtract_weights(After, Before, Between),
    ( Between = [_] -> Ends = Rest ; Ends = [Cut|Rest] ),
    ends_of_runs(Later, Cut, Next, Rest).
