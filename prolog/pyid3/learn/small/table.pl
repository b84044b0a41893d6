:- module(pyid3_small_table,
          [ repeated_rows/4,            % +List, +Most, -Rows, -PerCase
            bit_table/4,                % +Settings, +Rows, +PerCase, -Table
            with_columns/2,             % +Table0, -Table
            source_column/4,            % +Table, +Rows, +Source, -Column
            source_value/3,             % +Source, +Values, -Value
            has_every_cut/1,            % +Table
            row_in/3,                   % +Table, +Set, -Row
            split_test/5                % +Table, +Set, +Split, -Test, -Order
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, nth0/3, subtract/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- use_module('../../criteria/test', [values_key/2]).
:- use_module('../../data/bitset', [keyed_sets/2, positions_bits/2]).
:- use_module('../../data/numbers', [round_cut/5]).
:- use_module('../../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../../search/plain', [pair_criterion/3]).
:- use_module('../../search/thresholds', [declared_values/3, threshold_criterion/5]).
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
