:- module(pyid3_browse_linked,
          [ with_linked_columns/6,      % +Schema, +Columns0, +Marks0, -Columns, -Marks, -Derived
            linked_form/3               % +Derived, +Internal, -Public
          ]).
:- use_module(library(apply), [foldl/5, maplist/4]).
:- use_module(library(lists), [append/3, member/2, same_length/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../data/schema', [has_related_rows/1]).
:- use_module('../learn/derived', [public_form/3]).
:- autoload('../related/offer', [related_column/5]).
:- autoload('../related/scout', [promising_queries/3]).
:- use_module('../search/table', [heads_and_tails/3]).

/** <module> Questions about related rows, as further columns to browse by

Columns and marks are as in `fitting.pl`. A further column has the fact related(Bits), for what
its query owes for having been chosen.
*/

% A few marks could never pay the learner's full charge, so here it only favours the simpler.
charge(0.05).

%!  with_linked_columns(+Schema, +Columns0:list, +Marks0:list, -Columns:list, -Marks:list,
%!                      -Derived:list(pair)) is det.
%
%   Schema has the attributes of Columns0, and then any related rows. Marks has a column for
%   each promising query in place of those rows, and Derived says which is which.

with_linked_columns(Schema, Columns0, Marks0, Columns, Marks, Derived) :-
    (   has_related_rows(Schema)
    ->  findall(example(Values, Wanted), member(mark(_, Values, Wanted), Marks0), Examples),
        charge(Charge),
        promising_queries(data(Schema, Examples), Charge, Found),
        findall(Bits-Proposal, ( member(Bits-Proposal, Found), Proposal \= missing(_) ), Proposals),
        findall(Values, member(mark(_, Values, _), Marks0), Whole),
        maplist(column(Schema, Whole), Proposals, Further, Cells),
        append(Columns0, Further, Columns),
        foldl(extended(Columns0), Marks0, Marks, Cells, _),
        length(Columns0, Width),
        foldl(numbered, Proposals, Derived, Width, _)
    ;   Columns-Marks-Derived = Columns0-Marks0-[]
    ).

column(Schema, Examples, Bits-Proposal, column(Kind, [related(Bits)|Facts]), Values) :-
    related_column(Schema, Examples, Proposal, Type, Values),
    (   Proposal = exists(_)
    ->  Kind-Facts = discrete-[either(true, false)]
    ;   Proposal = aggregate(Function, _),
        Kind = Type,
        ( memberchk(Function-Facts, [count-[whole], sum(_)-[]]) -> true ; Facts = [nullable] )
    ).

extended(Columns, mark(Row, Whole, Wanted), mark(Row, Values, Wanted), Cells, Rests) :-
    same_length(Columns, Own),
    append(Own, _, Whole),
    heads_and_tails(Cells, Further, Rests),
    append(Own, Further, Values).

numbered(_-Proposal, N-Proposal, Last, N) :-
    N is Last + 1.

%!  linked_form(+Derived:list(pair), +Internal, -Public) is det.
%
%   Public is the query or formula Internal, with each further column spelt out. A mean is missing
%   just when there are no rows to take it of, so a test for that becomes one of exists/1.

linked_form(Derived, Internal, Public) :-
    public_form(_{derived: Derived}, Internal, Spelt),
    mapsubterms(plainer(Derived), Spelt, Public).

plainer(_, not(not(Criterion)), Criterion).
plainer(Derived, Gap, Condition) :-
    memberchk(Gap-Condition, [missing(N)-not(Some), present(N)-Some]),
    memberchk(N-aggregate(Function, rows(Links, Conditions)), Derived),
    arg(1, Function, Field),
    append(Conditions, [not(missing(Field))], Measured),
    Some = exists(rows(Links, Measured)).
