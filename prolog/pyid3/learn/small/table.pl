:- module(pyid3_small_table,
          [ repeated_rows/4,            % +List, +Most, -Rows, -PerCase
            bit_table/4,                % +Settings, +Rows, +PerCase, -Table
            with_columns/2,             % +Table0, -Table
            source_column/4,            % +Table, +Rows, +Source, -Column
            source_value/3,             % +Source, +Values, -Value
            has_every_cut/1,            % +Table
            row_in/3,                   % +Table, +Set, -Row
            split_test/5,               % +Table, +Set, +Split, -Test, -Order
            ranked_splits/5,            % +Table, +Columns, +Set, +Most, -Splits
            class_counts/3,             % +Table, +Set, -Weights
            class_parts/3,              % +Table, +Set, -Parts
            band_sums/6,                % +Bands, +Set, +Exposure0, +Sum0, -Exposure, -Sum
            parted/4                    % +Split, +Set, -Yes, -No
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [ append/2, append/3, last/2, member/2, nth0/3, reverse/2,
                                subtract/3 ]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module('../../criteria/test', [values_key/2]).
:- use_module('../../data/bitset', [keyed_sets/2, positions_bits/2]).
:- use_module('../../data/numbers', [round_cut/5]).
:- use_module('../../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../../search/attribute', [declared_values/3, threshold_criterion/5]).
:- use_module('../../search/plain', [pair_criterion/3]).
:- use_module('../../target/regression', [cut_explains/6]).
:- use_module('../../target/weights', [banded_moments/3, impurity/3]).
:- use_module('../finish', [in_right_order/3]).
:- set_prolog_flag(optimise, true).

/** <module> The bit-set table

The search for a small tree scores many thousands of nodes, so every test is run on every row
just once, beforehand. A set of rows is a big integer, and to split it is one bitwise and.

The _table_ is a dict. It has the real `rows` as row(Position, Class, Values), where Values is a
compound, and the set of them as `real`. It has the set of each of the `classes` as Class-Set, the
`least` rows that a branch may have, the learner's `settings`, and the `columns`:

  - chain(Source, Way, Bits, Sets, Gaps). The compound Sets has ever larger sets of rows. Each ends
    in one of Gaps, which is Low-High between two values, or `known` after them all.
  - values(Source, Bits, [Value-Set, ...]) for a category, of which `?` may be a value.

A Source is attr(N), sum(Terms) or pair(Test). If it has unknown values it makes two chains, in
which those rows go the `first` and the `last` Way. Bits are what it took to choose the Source.

A _split_ is split(Source, Choice, Bits, Side), where Side is the set of all the rows that take the
first branch. The Choice is cut(Way, Index) or group(Values).
*/

most_cuts(256).

%!  repeated_rows(+List, +Most:integer, -Rows:list, -PerCase:number) is det.
%
%   A bit has no weight, so Rows has each case in List as often as its weight asks, which is
%   PerCase times for a weight of 1. If that would make over Most, they are an even sample.

repeated_rows(List, Most, Rows, PerCase) :-
    msort(List, Sorted),
    aggregate_all(sum(Weight), member(case(_, _, Weight), Sorted), Total),
    length(Sorted, Length),
    PerCase is min(Most, max(Length, round(Total))) / float(Total),
    foldl(copies(PerCase), Sorted, Lists, 0, _),
    append(Lists, Rows).

copies(PerCase, case(Example, Class, Weight), Rows, Before, After) :-
    After is Before + Weight,
    Count is round(After * PerCase) - round(Before * PerCase),
    compound_name_arguments(Values, row, Example),
    length(Rows, Count),
    maplist(=(Class-Values), Rows).

%!  bit_table(+Settings, +Rows:list(pair), +PerCase:number, -Table:dict) is det.
%!  with_columns(+Table0, -Table) is det.
%
%   Rows has Class-Values. The columns come afterwards, because Table0 may first be given a closure
%   `copies`, by which those of attributes also cover the synthetic rows of `distil.pl`.

bit_table(Settings, Labelled, PerCase,
          table{settings: Settings, rows: Rows, real: Real, classes: Classes, least: Least}) :-
    foldl(numbered, Labelled, Rows, 0, Count),
    Real is (1 << Count) - 1,
    findall(Class-Position, member(row(Position, Class, _), Rows), Placed),
    keyed_sets(Placed, Classes),
    Least is max(1, ceiling(Settings.min_cases * PerCase - 1.0e-6)).

numbered(Class-Values, row(Position, Class, Values), Position, Next) :-
    Next is Position + 1.

with_columns(Table0, Table) :-
    findall(Column, ( source(Table0.settings, Source),
                      source_column(Table0, Table0.rows, Source, Column)
                    ),
            Columns),
    put_dict(columns, Table0, Columns, Table).

source(Settings, attr(N)) :-
    arg(N, Settings.types, Type),
    \+ type_kind(Type, string).
source(Settings, pair(Test)) :-
    member(Pair, Settings.attribute_pairs),
    pair_criterion(Pair, _, Test).

%!  has_every_cut(+Table) is semidet.

has_every_cut(Table) :-
    _{domains: Domains, types: Types} :< Table.settings,
    most_cuts(Most),
    forall(( arg(N, Domains, Domain), ( Domain = numeric(_) ; arg(N, Types, ordered(_)) ) ),
           ( arg(1, Domain, Values), compound_name_arity(Values, _, Count), Count =< Most )).

%!  row_in(+Table, +Set:integer, -Row) is nondet.

row_in(Table, Set, row(Position, Class, Values)) :-
    member(row(Position, Class, Values), Table.rows),
    getbit(Set, Position) =:= 1.

%!  source_column(+Table, +Rows:list, +Source, -Column) is nondet.
%
%   Source makes Column of Rows. A constant makes none.

source_column(Table, Rows, Source, Column) :-
    source_cells(Rows, Source, Placed, Unplaced),
    keysort(Placed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    source_bits(Source, Table.settings, Bits),
    ( Source = attr(N) -> arg(N, Table.settings.types, Type) ; Type = continuous ),
    ( Source = attr(N), Gather = call(Table.get(copies), N) -> true ; Gather = positions_bits ),
    call(Gather, Unplaced, Unknown),
    (   Type = discrete([_, _, _|_])
    ->  findall(Value-Set, (   may_be_missing(Table, Source, Unknown),
                               Value-Set = (?)-Unknown
                           ;   member(Value-Positions, Groups),
                               call(Gather, Positions, Set)
                           ),
                [First, Second|Others]),
        Column = values(Source, Bits, [First, Second|Others])
    ;   in_order(Type, Groups, Rising),
        maplist(length, [Sorted, Groups], [Size, Distinct]),
        most_cuts(Most),
        ( Distinct > Most -> Spacing is Size / Most ; Spacing = 0 ),
        cuts(Rising, Gather, Spacing, [], 0, All),
        member(Way, [last, first]),
        convlist(way_cut(Way, Table, Source, Unknown), All, [Cut|Cuts]),
        pairs_keys_values([Cut|Cuts], SetList, GapList),
        Sets =.. [sets|SetList],
        Gaps =.. [gaps|GapList],
        Column = chain(Source, Way, Bits, Sets, Gaps)
    ).

% Placed has Value-Position, and Unplaced the positions with no value.
source_cells([], _, [], []).
source_cells([row(Position, _, Values)|Rows], Source, Placed, Unplaced) :-
    (   source_value(Source, Values, Value)
    ->  Placed = [Value-Position|Known],
        source_cells(Rows, Source, Known, Unplaced)
    ;   Unplaced = [Position|Unknown],
        source_cells(Rows, Source, Placed, Unknown)
    ).

%!  source_value(+Source, +Values:compound, -Value) is semidet.
%
%   A number is plain. This fails if Value is unknown.

source_value(attr(N), Values, Value) :-
    arg(N, Values, Cell),
    ( Cell = cts(Number) -> Value = Number ; Cell \== '?', Value = Cell ).
source_value(sum(Terms), Values, Sum) :-
    added(Terms, Values, 0, Exact),
    Sum is round(Exact * 1.0e9) / 1.0e9.        % 0.1 + 0.2 is 0.3
source_value(pair(Test), Values, Outcome) :-
    Test =.. [Name, A, B],
    source_value(A, Values, X),
    source_value(B, Values, Y),
    ( ( Name == eq -> X == Y ; X < Y ) -> Outcome = 1 ; Outcome = 2 ).

added([], _, Sum, Sum).
added([Coefficient-attr(N)|Terms], Values, Sum0, Sum) :-
    arg(N, Values, cts(Number)),
    Sum1 is Sum0 + Coefficient * Number,
    added(Terms, Values, Sum1, Sum).

source_bits(attr(N), Settings, Bits) :-
    ( memberchk(N-Own, Settings.get(charges)) -> Bits = Own ; Bits = 0 ).
source_bits(sum([_|Further]), Settings, Bits) :-
    compound_name_arity(Settings.types, _, Width),
    length(Further, Count),
    Bits is Count * (log(Width) / log(2) + 1).
source_bits(pair(_), Settings, Bits) :-
    length(Settings.attribute_pairs, Count),
    Bits is log(Count) / log(2) + 1.

in_order(Type, Groups, Rising) :-
    (   Type =.. [_, Declared]
    ->  findall(Value-Each, ( member(Value, Declared), memberchk(Value-Each, Groups) ), Rising)
    ;   Rising = Groups
    ).

% A cut is Set-Gap. With many values, one is made only after so many rows are Waiting.
cuts([], _, _, _, _, []).
cuts([Low-Here|Groups], Gather, Spacing, Waiting0, Below0, Cuts) :-
    append(Here, Waiting0, Waiting),
    (   Groups = [_-Next|_],
        length(Waiting, Count),
        length(Next, Coming),
        Count + Coming / 2 < Spacing
    ->  cuts(Groups, Gather, Spacing, Waiting, Below0, Cuts)
    ;   sort(Waiting, Positions),
        call(Gather, Positions, Set),
        Below is Below0 \/ Set,
        ( Groups = [High-_|_] -> Gap = Low-High ; Gap = known ),
        Cuts = [Below-Gap|Later],
        cuts(Groups, Gather, Spacing, [], Below, Later)
    ).

% The last cut has all the known rows, and so asks whether a value is missing.
way_cut(last, Table, Source, Unknown, Set-Gap, Set-Gap) :-
    ( Gap == known -> may_be_missing(Table, Source, Unknown) ; true ).
way_cut(first, _, _, Unknown, Known-(Low-High), Set-(Low-High)) :-
    Unknown \== 0,
    Set is Known \/ Unknown.

may_be_missing(Table, attr(N), Unknown) :-
    Unknown \== 0,
    _{schema: Schema, unknown_partitioning: best} :< Table.settings,
    \+ schema_attribute(Schema, N, derived(_), _).

%!  split_test(+Table, +Set:integer, +Split, -Test, -Order) is det.
%
%   Test parts the rows of Set as Split does, with its branches in the `same` or the `other` Order.
%   It has a way for unknown values only if Set has any.

split_test(Table, Set, Split, Test, Order) :-
    chosen_test(Table, Set, Split, Bare, Way),
    ( Bare = missing(_), Way == last -> Order = other ; Order = same ),
    (   Table.settings.unknown_partitioning == best,
        Bare \= missing(_),
        Split = split(Source, _, _, _),
        row_in(Table, Set, row(_, _, Values)),
        \+ source_value(Source, Values, _)
    ->  ( Way == first -> Test = unknowns_to(1, Bare) ; Test = unknowns_to(2, Bare) )
    ;   Test = Bare
    ).

% All the cuts that part Set alike make one wide gap, which leaves room for a round threshold.
chosen_test(Table, Set, split(Source, cut(Way, _), _, Side), Test, Way) :-
    !,
    memberchk(chain(Source, Way, _, Sets, Gaps), Table.columns),
    Count is popcount(Set /\ Side),
    findall(Gap, ( arg(Nth, Sets, Other), popcount(Set /\ Other) =:= Count, arg(Nth, Gaps, Gap) ),
            Alike),
    (   last(Alike, _-High)
    ->  Alike = [Low-_|_],
        gap_test(Source, Table.settings, Low, High, Test)
    ;   Test = missing(Source)
    ).
chosen_test(Table, Set, split(attr(N), group(Values), _, Side), Test, Way) :-
    ( memberchk(?, Values) -> Way = first ; Way = last ),
    memberchk(values(attr(N), _, Sets), Table.columns),
    findall(Value, ( member(Value-Rows, Sets), Set /\ Rows /\ \Side =\= 0 ), Outside),
    subtract(Values, [?], Known),
    (   ( Known == [] ; Outside == [?] )
    ->  Test = missing(attr(N))
    ;   Known = [Value]
    ->  Test = eq(attr(N), Value)
    ;   declared_values(N, Table.settings, Declared),
        subtract(Declared, Known, Others),
        subtract(Declared, Others, InOrder),
        maplist(values_key, [InOrder, Others], Keys),
        Test = switch(attr(N), Keys)
    ).

gap_test(pair(Test), _, _, _, Test).
gap_test(sum(Terms), _, Low, High, le(sum(Terms), cts(Threshold))) :-
    Inset is (High - Low) / 20,         % a sum on the very edge might round either way
    From is Low + Inset,
    To is High - Inset,
    round_cut(continuous, From, To, _, Threshold).
gap_test(attr(N), Settings, Low, High, Test) :-
    (   declared_values(N, Settings, Declared),
        nth0(Below, Declared, Low),
        nth0(Above, Declared, High)
    ->  Count is (Below + Above) // 2 + 1,
        length(Front, Count),
        append(Front, Back, Declared),
        maplist(values_key, [Front, Back], Keys),
        Test = switch(attr(N), Keys)
    ;   threshold_criterion(N, Low, High, Settings, Test)
    ).

/* The best splits of a set of rows

For this the table also has the `measure` of impurity, and the `charge` for each bit
that it takes to choose a test. A _node_ here is node(Set, Size, Parts, Measure, Least).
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
        foldl(best_group(Node, Present), Orders, Best0, Best)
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
best_group(Node, Present, Order, Best0, Best) :-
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
