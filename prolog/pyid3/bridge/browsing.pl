:- module(pyid3_bridge_browsing,
          [ proposal/4,                 % +Schema, +Columns, +Marks, -Proposal
            likenesses/4,               % +Schema, +Columns, +Marks, -Formulas
            model_tree/2                % +Query, -Tree
          ]).
:- use_module(library(lists), [list_to_set/2, member/2, nth1/3]).
:- use_module('../apps/browse/fitting', [ clash/5, fitting_queries/4, likeness/3, linked_form/3,
                                          with_linked_columns/6 ]).
:- use_module('../apps/browse/query', [query_formula/3, query_tree/2, with_single_numbers/3]).
:- use_module(bridge, [term_written/2]).

/** <module> Query-by-Browsing, as Python asks for it */

%!  proposal(+Schema, +Columns:list, +Marks:list, -Proposal) is det.
%
%   Proposal is proposal(Query, Formula, RivalFormulas, Clashes), and a clash is
%   Row-OtherRow.

proposal(Schema, Own, Given, Proposal) :-
    with_linked_columns(Schema, Own, Given, Columns, Marks, Derived),
    plain_proposal(Columns, Marks, Internal),
    linked_form(Derived, Internal, Proposal).

plain_proposal(Columns, Marks, proposal(Query, Formula, Others, Clashes)) :-
    fitting_queries(Columns, Marks, Query, Rivals),
    columns_that_are(nullable, Columns, Nullable),
    columns_that_are(whole, Columns, Whole),
    query_formula(Query, Nullable, Bounded),
    with_single_numbers(Whole, Bounded, Formula),
    findall(Other, ( member(Rival, Rivals), query_formula(Rival, Nullable, Other) ), Found),
    list_to_set(Found, Others),
    findall(Row-OtherRow, clash(Columns, Marks, Query, Row, OtherRow), Clashes).

columns_that_are(Fact, Columns, Ns) :-
    findall(N, ( nth1(N, Columns, column(_, Facts)), memberchk(Fact, Facts) ), Ns).

%!  likenesses(+Schema, +Columns:list, +Marks:list, -Formulas:list) is det.

likenesses(_, Columns, Marks, Formulas) :-
    findall(Formula, likeness(Columns, Marks, Formula), Formulas).

%!  model_tree(+Query, -Tree:string) is det.

model_tree(Query, Text) :-
    query_tree(Query, Tree),
    term_written(Tree, Text).
