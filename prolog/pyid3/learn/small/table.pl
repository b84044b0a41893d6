:- module(pyid3_small_table,
          [ repeated_rows/4,            % +List, +Most, -Rows, -PerCase
            bit_table/4,                % +Settings, +Rows, +Mixing, -Table
            source_columns/4,           % +Table, +Source, +Rows, -Columns
            source_value/3,             % +Source, +Values, -Value
            is_attribute/1,             % +Column
            has_every_cut/1,            % +Table
            real_rows/2,                % +Table, -Rows
            split_test/5                % +Table, +Set, +Split, -Test, -Order
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, nth0/3, subtract/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../../criteria/test', [values_key/2]).
:- use_module('../../data/bitset', [keyed_sets/2, positions_bits/2]).
:- use_module('../../data/numbers', [round_cut/5]).
:- use_module('../../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../../search/plain', [pair_criterion/3]).
:- use_module('../../search/thresholds', [declared_values/3, threshold_criterion/5]).
:- use_module(synthetic, [with_copies/4]).
:- set_prolog_flag(optimise, true).

/** <module> The bit-set table

The search for a small tree scores many thousands of nodes, so every test is run on every row
just once, beforehand. A set of rows is a big integer, and to split it is one bitwise and.

The _table_ is a dict. It has the real `rows` as Class-Values, where Values is a compound, and the
set of them as `real`. It has the set of each of the `classes` as Class-Set, and the `columns`:

  - chain(Source-Way, Bits, Sets, Gaps). The compound Sets has ever larger sets of rows. Each ends
    in one of Gaps, which is Low-High between two values, or `known` after them all.
  - values(N, Bits, [Value-Set, ...]) for a category, of which `?` may be a value.

A Source is attr(N), sum(Terms) or pair(Test). If it has unknown values it makes two chains, in
which those rows go the `first` and the `last` Way. Bits are what it took to choose the Source.

A _split_ is split(Choice, Bits, Side), where Side is the set of all the rows that take the first
branch. The Choice is cut(Source-Way, Index) or group(N, Values).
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

%!  bit_table(+Settings, +Rows:list, +Mixing, -Table:dict) is det.
%
%   The columns of attributes also cover the synthetic rows of Mixing; see `synthetic.pl`.
%   Those of pairs cover only the real Rows.

bit_table(Settings, Rows, Mixing, Table) :-
    findall(Class-Position, nth0(Position, Rows, Class-_), Placed),
    keyed_sets(Placed, Classes),
    length(Rows, Count),
    Real is (1 << Count) - 1,
    Bare = table{rows: Rows, real: Real, classes: Classes, mixing: Mixing, settings: Settings},
    _{types: Types, attribute_pairs: Pairs} :< Settings,
    findall(Source, (   arg(N, Types, Type), \+ type_kind(Type, string), Source = attr(N)
                    ;   member(Pair, Pairs), pair_criterion(Pair, _, Test), Source = pair(Test)
                    ),
            Sources),
    real_rows(Bare, Numbered),
    maplist(columns_of(Bare, Numbered), Sources, Lists),
    append(Lists, Columns),
    put_dict(columns, Bare, Columns, Table).

columns_of(Table, Rows, Source, Columns) :-
    source_columns(Table, Source, Rows, Columns).

%!  is_attribute(+Column) is semidet.
%
%   Column is neither a sum nor a pair.

is_attribute(chain(attr(_)-_, _, _, _)).
is_attribute(values(_, _, _)).

%!  has_every_cut(+Table) is semidet.

has_every_cut(Table) :-
    get_dict(settings, Table, Settings),
    _{domains: Domains, types: Types} :< Settings,
    most_cuts(Most),
    forall(( arg(N, Domains, Domain), ( Domain = numeric(_) ; arg(N, Types, ordered(_)) ) ),
           ( arg(1, Domain, Values), compound_name_arity(Values, _, Count), Count =< Most )).

%!  real_rows(+Table, -Rows:list(pair)) is det.
%
%   Rows has Position-Values.

real_rows(Table, Rows) :-
    get_dict(rows, Table, Labelled),
    foldl(numbered, Labelled, Rows, 0, _).

numbered(_-Values, Position-Values, Position, Next) :-
    Next is Position + 1.

%!  source_columns(+Table, +Source, +Rows:list(pair), -Columns:list) is det.
%
%   Columns are what Source makes of Rows, each being Position-Values. A constant makes none.

source_columns(Table, Source, Rows, Columns) :-
    _{settings: Settings, mixing: Mixing} :< Table,
    source_cells(Rows, Source, Placed, Unplaced),
    keysort(Placed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    source_bits(Source, Settings, Bits),
    (   Source = attr(N)
    ->  Gather = with_copies(Mixing, N),
        get_dict(types, Settings, Types),
        arg(N, Types, Type)
    ;   Gather = positions_bits,
        Type = continuous
    ),
    call(Gather, Unplaced, Unknown),
    (   Type = discrete([_, _, _|_])
    ->  maplist(value_set(Gather), Groups, Known),
        (   Unknown \== 0,
            may_be_missing(Source, Settings)
        ->  Sets = [(?)-Unknown|Known]
        ;   Sets = Known
        ),
        findall(values(N, Bits, Sets), Sets = [_, _|_], Columns)
    ;   in_order(Type, Groups, Rising),
        maplist(length, [Sorted, Groups], [Size, Distinct]),
        most_cuts(Most),
        ( Distinct > Most -> Spacing is Size / Most ; Spacing = 0 ),
        cuts(Rising, Gather, Spacing, [], 0, 0, Sets, Gaps),
        convlist(chain(Source, Settings, Bits, Unknown, Sets-Gaps), [last, first], Columns)
    ).

% Placed has Value-Position, and Unplaced the positions with no value.
source_cells([], _, [], []).
source_cells([Position-Values|Rows], Source, Placed, Unplaced) :-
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
    ( get_dict(charges, Settings, Charges), memberchk(N-Own, Charges) -> Bits = Own ; Bits = 0 ).
source_bits(sum([_|Further]), Settings, Bits) :-
    get_dict(types, Settings, Types),
    compound_name_arity(Types, _, Width),
    length(Further, Count),
    Bits is Count * (log(Width) / log(2) + 1).
source_bits(pair(_), Settings, Bits) :-
    get_dict(attribute_pairs, Settings, Pairs),
    length(Pairs, Count),
    Bits is log(Count) / log(2) + 1.

value_set(Gather, Value-Positions, Value-Set) :-
    call(Gather, Positions, Set).

in_order(Type, Groups, Rising) :-
    (   Type =.. [_, Declared]
    ->  findall(Value-Each, ( member(Value, Declared), memberchk(Value-Each, Groups) ), Rising)
    ;   Rising = Groups
    ).

% With many values, a cut is made only after so many rows are Waiting.
cuts([], _, _, _, _, _, [], []).
cuts([Low-Here|Groups], Gather, Spacing, Waiting0, Count0, Below0, Sets, Gaps) :-
    append(Here, Waiting0, Waiting),
    length(Here, More),
    Count is Count0 + More,
    (   Groups = [_-Next|_],
        length(Next, Coming),
        Count + Coming / 2 < Spacing
    ->  cuts(Groups, Gather, Spacing, Waiting, Count, Below0, Sets, Gaps)
    ;   sort(Waiting, Positions),
        call(Gather, Positions, Set),
        Below is Below0 \/ Set,
        ( Groups = [High-_|_] -> Gap = Low-High ; Gap = known ),
        Sets = [Below|Larger],
        Gaps = [Gap|Later],
        cuts(Groups, Gather, Spacing, [], 0, Below, Larger, Later)
    ).

% The last set has all the known rows, and so asks whether a value is missing.
chain(Source, Settings, Bits, Unknown, Sets0-Gaps0, Way, chain(Source-Way, Bits, Sets, Gaps)) :-
    (   Way == last,
        Unknown \== 0,
        may_be_missing(Source, Settings)
    ->  SetList-GapList = Sets0-Gaps0
    ;   ( Way == last -> Extra = 0 ; Unknown \== 0, Extra = Unknown ),
        once(append(GapList, [_], Gaps0)),
        once(append(Cuts, [_], Sets0)),
        maplist(joined(Extra), Cuts, SetList)
    ),
    SetList = [_|_],
    compound_name_arguments(Sets, sets, SetList),
    compound_name_arguments(Gaps, gaps, GapList).

joined(Extra, Set0, Set) :-
    ( Extra == 0 -> Set = Set0 ; Set is Set0 \/ Extra ).

may_be_missing(attr(N), Settings) :-
    _{schema: Schema, unknown_partitioning: best} :< Settings,
    schema_attribute(Schema, N, Name, _),
    Name \= derived(_).

%!  split_test(+Table, +Set:integer, +Split, -Test, -Order) is det.
%
%   Test parts the rows of Set as Split does, with its branches in the `same` or the `other` Order.
%   It has a way for unknown values only if Set has any.

split_test(Table, Set, split(Choice, _, Side), Test, Order) :-
    _{columns: Columns, settings: Settings} :< Table,
    (   Choice = cut(Source-Way, Index)
    ->  memberchk(chain(Source-Way, _, Sets, Gaps), Columns),
        findall(Gap, same_cut(Set, Sets, Gaps, Index, Gap), [First|Others]),
        last([First|Others], Last),
        gap_test(Source, Settings, First, Last, Bare),
        ( Way == first -> Number = 1 ; Number = 2 )
    ;   Choice = group(N, Values),
        Source = attr(N),
        group_test(N, Settings, Set-Side, Values, Columns, Bare),
        ( memberchk(?, Values) -> Number = 1 ; Number = 2 )
    ),
    ( Bare = missing(_), Number == 2 -> Order = other ; Order = same ),
    (   get_dict(unknown_partitioning, Settings, best),
        Bare \= missing(_),
        has_unknown(Table, Source, Set)
    ->  Test = unknowns_to(Number, Bare)
    ;   Test = Bare
    ).

% All the cuts that part Set alike make one wide gap, which leaves room for a round threshold.
same_cut(Set, Sets, Gaps, Index, Gap) :-
    arg(Index, Sets, Own),
    Count is popcount(Set /\ Own),
    arg(Each, Sets, Other),
    popcount(Set /\ Other) =:= Count,
    arg(Each, Gaps, Gap).

gap_test(Source, Settings, First, Last, Test) :-
    (   Last == known
    ->  Test = missing(Source)
    ;   Source = pair(Test)
    ->  true
    ;   First = Low-_,
        Last = _-High,
        (   Source = sum(_)
        ->  Inset is (High - Low) / 20,     % a sum on the very edge might round either way
            From is Low + Inset,
            To is High - Inset,
            round_cut(continuous, From, To, _, Threshold),
            Test = le(Source, cts(Threshold))
        ;   Source = attr(N),
            declared_values(N, Settings, Declared)
        ->  maplist(position_in(Declared), [Low, High], [Below, Above]),
            Count is (Below + Above) // 2 + 1,
            length(Front, Count),
            append(Front, Back, Declared),
            maplist(values_key, [Front, Back], Keys),
            Test = switch(Source, Keys)
        ;   Source = attr(N),
            threshold_criterion(N, Low, High, Settings, Test)
        )
    ).

position_in(List, Item, Position) :-
    once(nth0(Position, List, Item)).

group_test(N, Settings, Set-Side, Values, Columns, Test) :-
    memberchk(values(N, _, Sets), Columns),
    findall(Value, ( member(Value-Rows, Sets), Set /\ Rows /\ \Side =\= 0 ), Outside),
    subtract(Values, [?], Known),
    (   ( Known == [] ; Outside == [?] )
    ->  Test = missing(attr(N))
    ;   Known = [Value]
    ->  Test = eq(attr(N), Value)
    ;   declared_values(N, Settings, Declared),
        subtract(Declared, Known, Others),
        subtract(Declared, Others, InOrder),
        maplist(values_key, [InOrder, Others], Keys),
        Test = switch(attr(N), Keys)
    ).

has_unknown(Table, Source, Set) :-
    get_dict(rows, Table, Rows),
    nth0(Position, Rows, _-Values),
    getbit(Set, Position) =:= 1,
    \+ source_value(Source, Values, _),
    !.
