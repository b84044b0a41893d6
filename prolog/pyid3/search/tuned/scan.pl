:- module(pyid3_scan,
          [ cuts_in_rows/6,             % +Rows, +Arg, +Near, +Known, +Settings, -Found
            cuts_in_sets/7,             % +Steps, +Sets, +Near, +Known, +Settings, -Found, -Present
            cuts_in_bins/6,             % +Bins, +Gap, +Known, +Settings, -Cuts, -Count
            histogram/6,                % +Counting0, +Column, +Cases, +Settings, -Found, -Counting
            known_rows/4,               % +Rows, +Arg, -Known, -Unknown
            pair_countings/3            % +Pairs, +Cases, -Countings
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [last/2, member/2, nth1/3, reverse/2]).
:- use_module('../../data/bitset', [add_fractions/4, keyed_sets/2, placed_values/2]).
:- use_module('../../models/probabilities', [fill_unknowns/3]).
:- use_module('../../target/objective', [statistics_weight/2]).
:- use_module('../../target/regression', [cut_explains/6]).
:- use_module('../../target/weights', [add_weights/3, subtract_weights/3, total_weight/2]).
:- use_module('../attribute', [least_side/3]).
:- use_module('../unknowns', [filler/5, fills_for_scoring/1]).
:- use_module(inline).
:- use_module(node).
:- set_prolog_flag(optimise, true).

/** <module> The inner loops, which find a threshold or count the cases at each value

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

/* Counting the cases at each value of a column

A Column is N-Domain for an attribute. Or it is pair(Kind, A, B), whose values are `<`, `=` and
`>`. Bins has Key-Statistics for each value that is present, in order. The Key of a category is
its code.
*/

:- multifile pyid3_cases:value_weights/3.

%!  histogram(+Counting0, +Column, +Cases, +Settings, -Found:pair, -Counting) is det.
%
%   Found is Bins-Unknown, with the statistics of the cases whose value is neither known nor filled
%   in for scoring. Counting leaves out the absent values.

histogram(Counting0, Column, Cases, Settings, Found, Counting) :-
    counted(Counting0, Column, Cases, Bins, Unknown, Counting),
    (   Unknown \== [],
        fills_for_scoring(Settings)
    ->  filled(Column, Cases, Settings, Bins, Found)
    ;   Found = Bins-Unknown
    ).

counted(by_sets(Gaps, Steps), Column, Cases, Bins, Unknown, by_sets(Gaps, Present)) :-
    has_sets(Cases, Sets),
    ( Gaps == none -> Unknown = [] ; masked_weights(Sets, Gaps, Unknown) ),
    step_bins(Steps, Sets, Column, [], Bins, Present).
counted(by_rows, Column, Cases, Bins, Unknown, by_rows) :-
    cases_rows(Cases, Rows),
    (   Column = N-Domain
    ->  rows_bins(Rows, N, Coded, Unknown),
        ( Domain = numeric(Values) -> maplist(number_bin(Values), Coded, Bins) ; Bins = Coded )
    ;   Column = pair(_, A, B),
        row_orders(Rows, A, B, Cases, Orders),
        maplist(narrow_row, Rows, Orders, Narrow),
        rows_bins(Narrow, 1, Bins, Unknown)
    ).

number_bin(Values, Code-Weights, cts(Number)-Weights) :-
    arg(Code, Values, Number).

narrow_row(Row, Key, row(Class, Weight, 0, Key)) :-
    row_class(Row, Class),
    row_weight(Row, Weight).

% The masks of numbers accumulate, and Before has the weights under the last one.
step_bins([], _, _, _, [], []).
step_bins([Step|Steps], Sets, Column, Before, Bins, Present) :-
    Step = Code-Mask,
    masked_weights(Sets, Mask, Inside),
    (   Column = _-numeric(Values)
    ->  subtract_weights(Inside, Before, Weights),
        number_bin(Values, Code-Weights, Bin)
    ;   Bin = Code-Inside
    ),
    (   Bin = _-[]
    ->  step_bins(Steps, Sets, Column, Inside, Bins, Present)
    ;   Bins = [Bin|MoreBins],
        Present = [Step|MoreSteps],
        step_bins(Steps, Sets, Column, Inside, MoreBins, MoreSteps)
    ).

rows_bins(Rows, N, Bins, Unknown) :-
    attribute_arg(N, Arg),
    known_rows(Rows, Arg, Known, Unknown),
    sorted_bins(Known, Arg, Bins).

%!  known_rows(+Rows, +Arg, -Known:list, -Unknown) is det.
%
%   Known has the Rows that have a value at Arg, by value and then by class. Unknown has the
%   statistics of the rest.

known_rows(Rows, Arg, Known, Unknown) :-
    sort(Arg, @=<, Rows, Sorted),
    (   Sorted = [Row|Others],
        arg(Arg, Row, 0)
    ->  first_bin(Row, Others, Arg, _-Unknown, Known)
    ;   Unknown = [],
        Known = Sorted
    ).

sorted_bins([], _, []).
sorted_bins([Row|Rows], Arg, [Bin|Bins]) :-
    first_bin(Row, Rows, Arg, Bin, Later),
    sorted_bins(Later, Arg, Bins).

first_bin(Row, Rows, Arg, Bin, Later) :-
    arg(Arg, Row, Code),
    Bin = Code-Weights,
    row_class(Row, Class),
    row_weight(Row, Weight),
    (   integer(Class)
    ->  class_bin(Rows, Arg, Code, Class, Weight, Weights, Later)
    ;   moments_bin([Row|Rows], Arg, Code, 0, 0, 0, Weights, Later)
    ).

class_bin(Rows, Arg, Code, Class, Sum, Weights, Later) :-
    (   Rows = [Row|Others],
        arg(Arg, Row, Own),
        Own == Code
    ->  row_class(Row, Next),
        row_weight(Row, Weight),
        (   Next == Class
        ->  More is Sum + Weight,
            class_bin(Others, Arg, Code, Class, More, Weights, Later)
        ;   Weights = [Class-Sum|Rest],
            class_bin(Others, Arg, Code, Next, Weight, Rest, Later)
        )
    ;   Weights = [Class-Sum],
        Later = Rows
    ).

% The squares are left out, since a measure in bits does not need them.
moments_bin(Rows, Arg, Code, W0, E0, S0, Moments, Later) :-
    (   Rows = [Row|Others],
        arg(Arg, Row, Own),
        Own == Code
    ->  row_added(Row, W0, E0, S0, W, E, S),
        moments_bin(Others, Arg, Code, W, E, S, Moments, Later)
    ;   Moments = moments(W0, E0, S0, 0, 0),
        Later = Rows
    ).

pyid3_cases:value_weights(Cases, N, Weights) :-
    tuned_coded(Cases, _),
    tuned_column(Cases, N, Domain, _),
    cases_rows(Cases, Rows),
    rows_bins(Rows, N, Bins, _),
    maplist(value_weight(Domain), Bins, Unsorted),
    keysort(Unsorted, Weights).

value_weight(Domain, Code-Weights, Value-Weight) :-
    decoded(Domain, Code, Value),
    statistics_weight(Weights, Weight).

% The cells of the bins and the cases with filled values are counted afresh, as rows of one column.
filled(Column, Cases0, Settings, Bins0, Bins-Unknown) :-
    _{unknown_scoring: Strategy, domains: Domains} :< Settings,
    ( Column = pair(_, A, B) -> Ns = [A, B] ; Column = N-_, Ns = [N] ),
    cases_rows(Cases0, Rows),
    holding(Cases0, unscored, not_held, Rows, Cases),
    filler(Strategy, Ns, Cases, Settings, Filler),
    compound_name_arguments(Domains, _, DomainList),
    findall(row(Class, Weight, 0, Key),
            (   member(Key-Weights, Bins0),
                member(Class-Weight, Weights)
            ;   member(Row, Rows),
                once(( member(Each, Ns), attribute_arg(Each, Arg), arg(Arg, Row, 0) )),
                row_case(DomainList, Row, case(Example, Class, Weight)),
                fill_unknowns(Filler, Example, Filled),
                ( example_key(Column, Filled, Key) -> true ; Key = 0 )
            ),
            Cells),
    sort(1, @=<, Cells, Narrow),
    rows_bins(Narrow, 1, Bins, Unknown).

example_key(N-Domain, Example, Key) :-
    nth1(N, Example, Value),
    ( Domain = nominal(Values) -> arg(Key, Values, Value) ; Value \== '?', Key = Value ).
example_key(pair(_, A, B), Example, Order) :-
    nth1(A, Example, X),
    nth1(B, Example, Y),
    X \== '?',
    Y \== '?',
    compare(Order, X, Y).

%!  pair_countings(+Pairs:list, +Cases, -Countings:list) is det.
%
%   Each pair gets masks, if there is room. The rows are made only if some pair needs them.

pair_countings(Pairs, Cases, Countings) :-
    tuned_coded(Cases, coded(_, Store, _)),
    Store = store(Strata, _),
    tuned_count(Cases, Count),
    length(Pairs, PairCount),
    (   \+ ( has_sets(Cases, _), PairCount * Count < 1 << 29 )
    ->  findall(by_rows, member(_, Pairs), Countings)
    ;   maplist(equality_masks(Cases), Pairs, Countings)
    ->  true
    ;   whole_sets(Strata, Sets),
        sets_rows(Sets, Store, Rows),
        maplist(pair_masks(Cases, Strata, Rows), Pairs, Countings)
    ).

pair_masks(Cases, _, _, Pair, Counting) :-
    equality_masks(Cases, Pair, Counting),
    !.
pair_masks(Cases, Strata, Rows, pair(_, A, B), by_sets(Gaps, Steps)) :-
    findall(Order-Mask, ( row_orders(Rows, A, B, Cases, Orders),
                          placed_values(Orders, Placed),
                          keyed_sets(Placed, Sets),
                          member(Order-Set, Sets),
                          set_mask(Strata, Set, Mask)
                        ),
            All),
    ( All = [0-Gaps|Steps] -> true ; Gaps = none, Steps = All ).

% Categories are only ever tested for equality, which their own masks can tell.
equality_masks(Cases, pair(_, A, B), by_sets(Gaps, Steps)) :-
    tuned_column(Cases, A, nominal(ValuesA), by_sets(GapsA, StepsA)),
    tuned_column(Cases, B, nominal(ValuesB), by_sets(GapsB, StepsB)),
    findall(Both, ( member(CodeA-MaskA, StepsA),
                    arg(CodeA, ValuesA, Value),
                    arg(CodeB, ValuesB, Value),
                    memberchk(CodeB-MaskB, StepsB),
                    masks_combined(/\, MaskA, MaskB, Both)
                  ),
            Shared),
    maplist(mask_union, [Shared, [GapsA, GapsB]], [Equal, Gaps]),
    ( Equal == none -> Steps = [] ; Steps = [(=)-Equal] ).
