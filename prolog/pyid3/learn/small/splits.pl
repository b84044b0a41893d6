:- module(pyid3_small_splits,
          [ ranked_splits/5,            % +Table, +Columns, +Set, +Most, -Splits
            class_counts/3,             % +Table, +Set, -Weights
            class_parts/3,              % +Table, +Set, -Parts
            band_sums/6,                % +Bands, +Set, +Exposure0, +Sum0, -Exposure, -Sum
            parted/4                    % +Split, +Set, -Yes, -No
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../../target/impurity', [banded_moments/3, impurity/3]).
:- use_module('../../target/regression', [cut_explains/6]).
:- use_module('../finish', [in_right_order/3]).
:- use_module(table, [split_test/5]).
:- set_prolog_flag(optimise, true).

/** <module> The best splits of a set of rows in the bit-set table

Besides what `table.pl` describes, the table has the `measure` of impurity, and the `charge` for
each bit that it takes to choose a test. A _node_ here is node(Set, Size, Parts, Measure, Least).
The best split so far is best(Left, Where), which leaves the impurity Left.

Numbers are summed by _bands_ of like rows, each band(Members, Exposure, Sum) with the figures of an
average member. They are a numeric target, or under gradients(Scale, [Bands, ...]) what a scorecard
has yet to explain of each class. At a node, each list is a view(Bands, Exposure, Mean, Squares).
*/

%!  class_counts(+Table, +Set:integer, -Weights) is det.
%!  class_parts(+Table, +Set:integer, -Parts:list) is det.
%
%   Parts has part(Class, Members, Count) for each class in Set.

class_counts(Table, Set, Weights) :-
    counts(Table.classes, Set, Weights).

counts([], _, []).
counts([Class-Members|Classes], Set, Weights) :-
    Count is popcount(Set /\ Members),
    ( Count > 0 -> Weights = [Class-Count|Rest] ; Weights = Rest ),
    counts(Classes, Set, Rest).

class_parts(Table, Set, Parts) :-
    parts(Table.classes, Set, Parts).

parts([], _, []).
parts([Class-All|Classes], Set, Parts) :-
    Members is Set /\ All,
    Count is popcount(Members),
    ( Count > 0 -> Parts = [part(Class, Members, Count)|Rest] ; Parts = Rest ),
    parts(Classes, Set, Rest).

%!  parted(+Split, +Set:integer, -Yes:integer, -No:integer) is det.

parted(split(_, _, _, Side), Set, Yes, No) :-
    Yes is Set /\ Side,
    No is Set xor Yes.

%!  ranked_splits(+Table, +Columns:list, +Set:integer, +Most:integer, -Splits:list(pair)) is det.
%
%   Splits has Gain-Split for at Most so many of the Columns, the best first. Gain is the fall in
%   impurity over all the rows, less the charge. Every column is tried roughly, and only the best
%   of them with care.

ranked_splits(Table, Columns, Set, Most, Splits) :-
    class_parts(Table, Set, Parts),
    Size is popcount(Set),
    measure_at(Table.measure, Set, Parts, Measure, Before),
    Node = node(Set, Size, Parts, Measure, Table.least),
    convlist(rough_split(Table.settings, Table.charge, Node), Columns, Rough),
    keysort(Rough, InOrder),
    careful_splits(InOrder, Most, Table, Node, Before, Careful),
    sort(1, @>=, Careful, Splits).

rough_split(Settings, Charge, Node, Column, Total-rough(Column, best(Left, Where), Paid)) :-
    roughly(Column, Settings, Node, best(1.0e300, none), best(Left, Where), Bits),
    Where \== none,
    Paid is Charge * Bits,
    Total is Left + Paid.

careful_splits(Rough, Wanted, Table, Node, Before, Splits) :-
    (   Wanted > 0,
        append(_, [_-rough(Column, Best, Paid)|Others], Rough),
        carefully(Column, Node, Best, Left, Split),
        keeps_constraints(Table, Node, Split)
    ->  Gain is Before - Left - Paid,
        Splits = [Gain-Split|Rest],
        Fewer is Wanted - 1,
        careful_splits(Others, Fewer, Table, Node, Before, Rest)
    ;   Splits = []
    ).

measure_at(banded(Bands, Loss, Scale), Set, Parts, sums(Loss, Scale, Views), 0) :-
    !,
    findall(band(Part, E, S), ( member(part(Band, Part, _), Parts),
                                arg(Band, Bands, moments(_, E, S, _, _))
                              ),
            Own),
    convlist(view(Set), [Own], Views).
measure_at(gradients(Scale, Outputs), Set, _, sums(squared, Scale, Views), 0) :-
    !,
    convlist(view(Set), Outputs, All),
    sort(4, @>=, All, Ranked),
    at_most(6, Ranked, Views).
measure_at(Measure, _, Parts, Measure, Before) :-
    sides(Parts, 0, 0, _, Weights),     % all the rows lie outside the empty set
    impurity(Measure, Weights, Before).

at_most(Count, List, Front) :-
    ( length(Front, Count), append(Front, _, List) -> true ; Front = List ).

view(Set, All, view(Bands, Exposure, Mean, Squares)) :-
    bands_in(All, Set, Bands, 0, Squares),
    Bands = [_, _|_],
    band_sums(Bands, Set, 0, 0, Exposure, Sum),
    Mean is Sum / Exposure.

bands_in([], _, [], Squares, Squares).
bands_in([band(Members, E, S)|All], Set, Bands, Squares0, Squares) :-
    Part is Members /\ Set,
    ( Part == 0 -> Bands = Rest ; Bands = [band(Part, E, S)|Rest] ),
    More is Squares0 + popcount(Part) * S * S / E,
    bands_in(All, Set, Rest, More, Squares).

keeps_constraints(Table, node(Set, _, _, _, _), Split) :-
    (   Table.settings.constraints == []
    ->  true
    ;   parted(Split, Set, Yes, No),
        maplist(class_counts(Table), [Yes, No], Counts),
        Own is Set /\ Table.real,
        split_test(Table, Own, Split, Test, _),
        (   Table.measure = banded(Bands, _, _)
        ->  maplist(banded_moments(Bands), Counts, Branches)
        ;   Branches = Counts
        ),
        in_right_order(Table.settings, Test, Branches)
    ).

% Best is the split by Side, which has Count rows of the node, if that leaves less than Best0.
tried(node(_, Size, Parts, Measure, Least), Side, Count, Where, Best0, Best) :-
    (   Count >= Least,
        Others is Size - Count,
        Others >= Least,
        (   Measure == entropy
        ->  cell_logs(Parts, Side, Count, 0, Logs),
            Left is (Count * log(Count) + Others * log(Others) - Logs) * 1.4426950408889634
        ;   Measure = sums(Loss, Scale, Views)
        ->  views_explained(Views, Loss, Side, 0, Fall),
            Left is -Scale * Fall
        ;   sides(Parts, Side, Count, First, Second),
            impurity(Measure, First, FirstImpurity),
            impurity(Measure, Second, SecondImpurity),
            Left is FirstImpurity + SecondImpurity
        ),
        Best0 = best(Bar, _),
        Left < Bar - 1.0e-9
    ->  Best = best(Left, Where)
    ;   Best = Best0
    ).

% The last class has the Rest of the first side, which saves counting it.
cell_logs([], _, _, Logs, Logs).
cell_logs([part(_, Part, Total)|Parts], Side, Rest0, Logs0, Logs) :-
    ( Parts == [] -> In = Rest0 ; In is popcount(Part /\ Side) ),
    (   In > 0,
        In < Total
    ->  Logs1 is Logs0 + In * log(In) + (Total - In) * log(Total - In)
    ;   Logs1 is Logs0 + Total * log(Total)
    ),
    Rest is Rest0 - In,
    cell_logs(Parts, Side, Rest, Logs1, Logs).

views_explained([], _, _, Fall, Fall).
views_explained([view(Bands, Whole, Mean, _)|Views], Loss, Side, Fall0, Fall) :-
    band_sums(Bands, Side, 0, 0, E, S),
    (   Loss == squared
    ->  Own is (S - E * Mean) * (S - E * Mean) * Whole / (E * max(Whole - E, 1.0e-12 * Whole))
    ;   cut_explains(Loss, Mean, Whole, E, S, Own)
    ),
    Fall1 is Fall0 + Own,
    views_explained(Views, Loss, Side, Fall1, Fall).

%!  band_sums(+Bands:list, +Set:integer, +Exposure0, +Sum0, -Exposure, -Sum) is det.

band_sums([], _, E, S, E, S).
band_sums([band(Members, Exposure, Sum)|Bands], Side, E0, S0, E, S) :-
    In is popcount(Members /\ Side),
    E1 is E0 + In * Exposure,
    S1 is S0 + In * Sum,
    band_sums(Bands, Side, E1, S1, E, S).

sides([], _, _, [], []).
sides([part(Class, Part, Total)|Parts], Side, Rest0, [Class-In|First], [Class-Out|Second]) :-
    ( Parts == [] -> In = Rest0 ; In is popcount(Part /\ Side) ),
    Out is Total - In,
    Rest is Rest0 - In,
    sides(Parts, Side, Rest, First, Second).

roughly(chain(_, _, Own, Sets, _), _, Node, Best0, Best, Bits) :-
    Node = node(_, Size, _, _, _),
    functor(Sets, _, Cuts),
    Beyond is Cuts + 1,
    Fine is Size // 4,
    halved(0, 0, Beyond, Size, Fine, Sets, Node, Best0, Best),
    Bits is Own + log(min(Size, Cuts)) * 1.4426950408889634.
roughly(values(_, Own, Sets), Settings, Node, Best0, Best, Bits) :-
    Node = node(Set, _, Parts, Measure, _),
    present(Sets, Set, Present),
    length(Present, Count),
    Count > 1,
    (   ( Count =< 3 ; get_dict(splits, Settings, binary) )
    ->  foldl(alone(Node), Present, Best0, Best)
    ;   orders(Measure, Parts, Orders),
        foldl(in_order(Node, Present), Orders, Best0, Best)
    ),
    Best = best(_, Values-_),
    length(Values, Chosen),
    Bits is Own + min(Count - 1, Chosen * log(Count) / log(2)).

% The cuts between Low and High are halved until at most Fine rows lie between two that were tried.
halved(Low, Below, High, Above, Fine, Sets, Node, Best0, Best) :-
    (   High - Low > 1,
        Above - Below > Fine
    ->  Middle is (Low + High) >> 1,
        arg(Middle, Sets, Side),
        Node = node(Set, _, _, _, _),
        Count is popcount(Set /\ Side),
        (   Count > Below,
            Count < Above
        ->  tried(Node, Side, Count, Middle-Low, Best0, Best1)
        ;   Best1 = Best0
        ),
        halved(Low, Below, Middle, Count, Fine, Sets, Node, Best1, Best2),
        halved(Middle, Count, High, Above, Fine, Sets, Node, Best2, Best)
    ;   Best = Best0
    ).

carefully(chain(Source, Way, Bits, Sets, _), Node, best(Rough, Start-Low), Left,
          split(Source, cut(Way, Index), Bits, Side)) :-
    Stride is Start - Low + 1,
    climbed(Stride, Sets, Node, best(Rough, Start), best(Left, Index)),
    arg(Index, Sets, Side).
carefully(values(Source, Bits, _), _, best(Left, Values-Side), Left,
          split(Source, group(Values), Bits, Side)).

climbed(Stride, Sets, Node, Best0, Best) :-
    (   Stride =< 1
    ->  Best = Best0
    ;   Half is (Stride + 1) >> 1,
        Best0 = best(_, Index),
        Below is Index - Half,
        Above is Index + Half,
        cut_tried(Below, Sets, Node, Best0, Best1),
        cut_tried(Above, Sets, Node, Best1, Best2),
        climbed(Half, Sets, Node, Best2, Best)
    ).

cut_tried(Index, Sets, Node, Best0, Best) :-
    (   Index > 0,
        arg(Index, Sets, Side)
    ->  Node = node(Set, _, _, _, _),
        Count is popcount(Set /\ Side),
        tried(Node, Side, Count, Index, Best0, Best)
    ;   Best = Best0
    ).

present([], _, []).
present([Value-Side|Sets], Set, Present) :-
    Count is popcount(Set /\ Side),
    ( Count > 0 -> Present = [value(Value, Side, Count)|Rest] ; Present = Rest ),
    present(Sets, Set, Rest).

alone(Node, value(Value, Side, Count), Best0, Best) :-
    tried(Node, Side, Count, [Value]-Side, Best0, Best).

orders(Measure, Parts, Common) :-
    (   Measure = sums(_, _, Views)
    ->  at_most(3, Views, Common)
    ;   Parts = [Part, _]
    ->  Common = [Part]
    ;   sort(3, @>=, Parts, Ranked),
        at_most(3, Ranked, Common)
    ).

% The values are sorted by their mean, or their share of a class. A group is taken from either end.
% It has at most half the rows, so that a value that is not seen here goes with the larger side.
in_order(Node, Present, Order, Best0, Best) :-
    maplist(placed(Order), Present, Shared),
    keysort(Shared, Sorted),
    pairs_values(Sorted, Rising),
    reverse(Rising, Falling),
    leading(Rising, Node, [], 0, 0, Best0, Best1),
    leading(Falling, Node, [], 0, 0, Best1, Best).

placed(part(_, Members, _), value(Value, Side, Count), Share-value(Value, Side, Count)) :-
    Share is popcount(Members /\ Side) / float(Count).
placed(view(Bands, _, _, _), value(Value, Side, Count), Mean-value(Value, Side, Count)) :-
    band_sums(Bands, Side, 0, 0, Exposure, Sum),
    Mean is Sum / Exposure.

leading([value(Value, Own, More)|Values], Node, Group0, Side0, Count0, Best0, Best) :-
    Count is Count0 + More,
    Node = node(_, Size, _, _, _),
    (   2 * Count =< Size
    ->  Side is Side0 \/ Own,
        tried(Node, Side, Count, [Value|Group0]-Side, Best0, Best1),
        leading(Values, Node, [Value|Group0], Side, Count, Best1, Best)
    ;   Best = Best0
    ).
