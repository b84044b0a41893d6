:- module(pyid3_related_offer,
          [ with_related_columns/5,     % +Tests, +Data0, +Settings0, -Data, -Settings
            related_column/5            % +Schema, +Examples, +Proposal, -Type, -Values
          ]).
:- use_module(library(apply), [foldl/4, foldl/6, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../criteria/joins', [aggregate_values/3]).
:- use_module('../criteria/queries', [aggregate_type/3]).
:- use_module('../criteria/test', [getval/3, test_aggregate/2]).
:- use_module('../data/schema', [example_parts/4]).
:- use_module('../learn/derived', [with_columns/4]).
:- use_module('../messages', [refuse/1]).
:- use_module('../progress', [report_progress/2]).
:- use_module(scout, [promising_queries/3]).

/** <module> Offering the learner its tests on related rows

Each test that the scout proposes becomes a derived column; see `learn/derived.pl`. The setting
`charges` has N-Bits for what it took to choose column N, which the search takes off its gain.
*/

%!  with_related_columns(+Tests:list, +Data0, +Settings0, -Data, -Settings) is det.
%
%   Data has a column for each promising test, and for any of Tests that reads related rows.
%   It no longer has the rows themselves, which the learner would only copy around, but for the
%   parents, by which folds are dealt.

with_related_columns(Tests, Data0, Settings0, Data, Settings) :-
    (   get_dict(unknown_classifying, Settings0, Strategy),
        memberchk(Strategy, [common, surrogate])
    ->  refuse(conflict(related_and_filling))
    ;   true
    ),
    promising_queries(Data0, 1, Promising),
    foldl(with_wanted, Tests, Promising, Proposals),
    pairs_keys_values(Proposals, Bits, Declarations),
    extended(Declarations, Data0, Data),
    Data0 = data(schema(Own, _), _),
    length(Own, Width),
    maplist(numbered_after(Width), [Declarations, Bits], [Later, Charges]),
    ( get_dict(derived, Settings0, Earlier) -> true ; Earlier = [] ),
    append(Earlier, Later, Derived),
    findall(pruning_set(Set),
            ( get_dict(pruning_set, Settings0, Set0), extended(Declarations, Set0, Set) ),
            Sets),
    put_dict([derived(Derived), charges(Charges)|Sets], Settings0, Settings).

with_wanted(Test, Proposals0, Proposals) :-
    (   (   memberchk(Test, [exists(_), missing(_)])
        ->  Wanted = Test
        ;   test_aggregate(Test, Wanted)
        ),
        \+ memberchk(_-Wanted, Proposals0)
    ->  append(Proposals0, [0-Wanted], Proposals)
    ;   Proposals = Proposals0
    ).

numbered_after(Width, Items, Pairs) :-
    findall(N-Item, ( nth1(I, Items, Item), N is Width + I ), Pairs).

extended(Declarations, data(Schema, Examples0), Data) :-
    Schema = schema(Attributes, _),
    maplist(without_children(Attributes), Examples0, Whole, Examples),
    length(Declarations, Count),
    foldl(column(Schema, Whole, Count), Declarations, Types, Columns, 0, _),
    with_columns(Types, Columns, data(Schema, Examples), Data).

without_children(Attributes, Example, Values, example(Own, Class, Weight)) :-
    example_parts(Example, Values, Class, Weight),
    maplist(unless_children, Attributes, Values, Own).

unless_children(attribute(_, Type), Value, Own) :-
    (   \+ is_list(Value)
    ->  Own = Value
    ;   Type = rows(parent(_, _, _), Fields)
    ->  maplist(maplist(unless_children, Fields), Value, Own)
    ;   Own = '?'
    ).

column(Schema, Examples, Count, Declaration, Type, Values, Done0, Done) :-
    report_progress(aggregating, Done0 / Count),
    Done is Done0 + 1,
    related_column(Schema, Examples, Declaration, Type, Values).

%!  related_column(+Schema, +Examples:list(list), +Proposal, -Type, -Values:list) is det.
%
%   Values has what Proposal gives for each of Examples, as a column of this Type.

related_column(Schema, Examples, Declaration, Type, Values) :-
    (   Declaration = exists(Query)
    ->  Type = discrete([true, false]),
        aggregate_values(aggregate(count, Query), Examples, Counts),
        maplist(truth, Counts, Values)
    ;   Declaration = missing(Operand)
    ->  Type = discrete([true, false]),
        maplist(getval(missing(Operand)), Examples, Values)
    ;   once(aggregate_type(Schema, Declaration, Type)),
        aggregate_values(Declaration, Examples, Values)
    ).

truth(Count, Truth) :-
    (   Count == '?'
    ->  Truth = '?'
    ;   Count == cts(0)
    ->  Truth = false
    ;   Truth = true
    ).
