:- module(pyid3_python_browsing,
          [ proposal/3,                 % +Columns, +Marks, -Proposal
            likenesses/3,               % +Columns, +Marks, -Formulas
            model_tree/2                % +Query, -Tree
          ]).
:- use_module(library(lists), [list_to_set/2, member/2, nth1/3]).
:- use_module('../browse/fitting', [clash/5, fitting_queries/4, likeness/3]).
:- use_module('../browse/query', [query_formula/3, query_tree/2, with_single_numbers/3]).
:- use_module(bridge, [term_written/2]).

/** <module> Query-by-Browsing, as Python asks for it */

%!  proposal(+Columns:list, +Marks:list, -Proposal) is det.
%
%   Proposal is proposal(Query, Formula, RivalFormulas, Clashes), and a clash is
%   Row-OtherRow.

proposal(Columns, Marks, proposal(Query, Formula, Others, Clashes)) :-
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

%!  likenesses(+Columns:list, +Marks:list, -Formulas:list) is det.

likenesses(Columns, Marks, Formulas) :-
    findall(Formula, likeness(Columns, Marks, Formula), Formulas).

%!  model_tree(+Query, -Tree:string) is det.

model_tree(Query, Text) :-
    query_tree(Query, Tree),
    term_written(Tree, Text).
