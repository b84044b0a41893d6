:- module(pyid3_split,
          [ tuned_split/4,              % +Cases, +Test, -Parts, -Unknown
            tuned_distribute/4          % +Cases, +Numbers, +Count, -Parts
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module('../criteria/test', [test_width/2]).
:- use_module(node).
:- use_module(route, [relations/5, single_test/2, test_route/3]).
:- use_module(rows, [attribute_arg/2, numbered_lots/4, split_rows_at/6]).
:- use_module(sets, [mask_union/3, merged_sets/3, sets_cost/2, sifted/4]).
:- set_prolog_flag(optimise, true).

/** <module> Dividing tuned cases among the branches of a test */

%!  tuned_split(+Cases, +Test, -Parts:list, -Unknown) is det.

tuned_split(Cases0, Test, Parts, Unknown) :-
    lightened(Cases0, Cases),
    test_width(Test, Width),
    (   single_test(Test, N)
    ->  tuned_column(Cases, N, column(Domain, Index)),
        once(test_route(Test, Domain, Route)),
        attribute_arg(N, Arg),
        split_single(Cases, Index, Route, Arg, Width, [Unknown|Parts])
    ;   Test =.. [Comparison, attr(A), attr(B)],
        with_rows(Cases, tuned(Table, _, _, _, _, Rows)),
        relations(Rows, A, B, Table, Orders),
        maplist(order_branch(Comparison), Orders, Numbers),
        numbered_lots(Numbers, Rows, Width, Lots),
        parts_from_rows(Cases, Lots, [Unknown|Parts])
    ).

lightened(Cases0, Cases) :-
    (   too_sparse(Cases0)
    ->  with_rows(Cases0, tuned(Table, Live, Weights, Count, _, Rows)),
        Cases = tuned(Table, Live, Weights, Count, none, Rows)
    ;   Cases = Cases0
    ).

% Throughout, the lot of the unknowns comes first.
split_single(Cases, Index, Route, Arg, Width, Parts) :-
    Cases = tuned(_, Live, _, _, Sets, Rows),
    (   Sets \== none,
        Index \== none
    ->  split_sets(Route, Index, Width, Sets, SetLots),
        (   ( Rows == none ; Live == none )
        ->  maplist(sets_part(Cases), SetLots, Parts)
        ;   split_rows(Route, Arg, Width, Rows, RowLots),
            maplist(part(Cases), SetLots, RowLots, Parts)
        )
    ;   with_rows(Cases, tuned(_, _, _, _, _, AllRows)),
        split_rows(Route, Arg, Width, AllRows, RowLots),
        parts_from_rows(Cases, RowLots, Parts)
    ).

sets_part(Parent, Sets, Part) :-
    part(Parent, Sets, none, Part).

split_sets(Route, index(UnknownMask, Masks), Width, Sets, Lots) :-
    (   UnknownMask == none
    ->  Unknown = [],
        Known = Sets
    ;   sifted(Sets, inside, UnknownMask, Unknown),
        sifted(Sets, outside, UnknownMask, Known)
    ),
    known_lots(Route, Masks, Width, Known, [Stray|Parts]),
    merged_sets(Unknown, Stray, Neither),
    Lots = [Neither|Parts].

known_lots(up_to(Last), Masks, _, Sets, [[], Low, High]) :-
    (   arg(Last, Masks, Mask)
    ->  sifted(Sets, inside, Mask, Low),
        sifted(Sets, outside, Mask, High)
    ;   Low = [],
        High = Sets
    ).
known_lots(by_code, Masks, _, Sets, [[]|Lots]) :-
    compound_name_arguments(Masks, _, MaskList),
    maplist(sifted(Sets, inside), MaskList, Lots).
known_lots(lookup(Branches), Masks, Width, Sets, Lots) :-
    compound_name_arguments(Branches, _, Numbers),
    compound_name_arguments(Masks, _, MaskList),
    numbered_lots(Numbers, MaskList, Width, MaskLots),
    maplist(inside_any(Sets), MaskLots, Lots).

inside_any(Sets, Masks, Lot) :-
    (   Masks = [First|Others]
    ->  foldl(mask_union, Others, First, Mask),
        sifted(Sets, inside, Mask, Lot)
    ;   Lot = []
    ).

split_rows(up_to(Last), Arg, _, Rows, [Unknown, Low, High]) :-
    split_rows_at(Rows, Arg, Last, Low, High, Unknown).
split_rows(by_code, Arg, Width, Rows, Lots) :-
    codes(Rows, Arg, Codes),
    numbered_lots(Codes, Rows, Width, Lots).
split_rows(lookup(Branches), Arg, Width, Rows, Lots) :-
    codes(Rows, Arg, Codes),
    maplist(code_branch(Branches), Codes, Numbers),
    numbered_lots(Numbers, Rows, Width, Lots).

codes([], _, []).
codes([Row|Rows], Arg, [Code|Codes]) :-
    arg(Arg, Row, Code),
    codes(Rows, Arg, Codes).

code_branch(Branches, Code, Branch) :-
    (   arg(Code, Branches, Found)
    ->  Branch = Found
    ;   Branch = 0
    ).

order_branch(Comparison, Order, Branch) :-
    (   Order == unknown
    ->  Branch = 0
    ;   memberchk(Comparison-Order, [eq-(=), lt-(<), le-(<), le-(=)])
    ->  Branch = 1
    ;   Branch = 2
    ).

% While the search goes on, a part that is large enough gets its sets back.
parts_from_rows(Parent, Lots, Parts) :-
    Parent = tuned(_, Live, _, _, Sets, _),
    (   ( Live == none ; Sets == none )
    ->  maplist(part(Parent, none), Lots, Parts)
    ;   sets_cost(Sets, Cost),
        maplist(part_with_sets(Parent, Cost), Lots, Parts)
    ).

part_with_sets(Parent, Cost, Rows, Part) :-
    part(Parent, none, Rows, Listed),
    arg(4, Listed, Count),
    (   Count > 3 * Cost
    ->  with_sets(Listed, Part)
    ;   Part = Listed
    ).

%!  tuned_distribute(+Cases, +Numbers:list, +Count:integer, -Parts:list) is det.

tuned_distribute(Cases, Numbers, Count, Parts) :-
    with_rows(Cases, tuned(_, _, _, _, _, Rows)),
    numbered_lots(Numbers, Rows, Count, [_|Lots]),
    parts_from_rows(Cases, Lots, Parts).
