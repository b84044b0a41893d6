:- module(pyid3_fitting,
          [ fitting_queries/4,          % +Columns, +Marks, -Best, -Rivals
            clash/5,                    % +Columns, +Marks, +Query, -Row, -OtherRow
            likeness/3,                 % +Columns, +Marks, -Formula
            with_linked_columns/6,      % +Schema, +Columns0, +Marks0, -Columns, -Marks, -Derived
            linked_form/3               % +Derived, +Internal, -Public
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/5, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, last/2, member/2, nth1/3, same_length/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../core/grow', [buildtree/4]).
:- use_module('../../data/schema', [has_related_rows/1]).
:- use_module('../../learn/auto', [alike/2]).
:- use_module('../../learn/derived', [public_form/3]).
:- use_module('../../learn/settings', [changed_settings/3, options_settings/2, table_settings/4]).
:- autoload('../../related/offer', [promising_queries/3, related_column/5]).
:- use_module('../../search/cases', [heads_and_tails/3, prepared/3]).
:- use_module('../../search/plain', [attribute_pairs/2, offer_test/3, offers/4]).
:- use_module('../../search/tuned/table', [tuned_table/2]).
:- use_module('../../search/unknowns', [divide/4]).
:- use_module(query, [answer/3, misjudged/3, polished/4, query_condition/2]).

/** <module> The queries that fit the marked rows

    Column ::= column(Type, [Fact, ...])
    Fact   ::= nullable | whole | spread(Least, Median, Greatest) | either(Value, Value)
             | related(Bits)
    Mark   ::= mark(Row, Example, yes) | mark(Row, Example, no)

A handful of marks says little about which test should come first. So Dix's
learner grows a tree from each of its best opening tests, and the simplest wins.
The facts are about the whole table, of which the learner sees only the marks.
*/

%!  fitting_queries(+Columns:list, +Marks:list, -Best, -Rivals:list) is det.
%
%   Best is the simplest query found for Marks. Rivals fit them too and are
%   nearly as simple, with their thresholds at several places in the gaps.

fitting_queries(Given, Marks0, Best, Rivals) :-
    with_missing_flags(Given, Marks0, Columns, Marks),
    marks_data(Columns, Marks, Data),
    Data = data(Schema, _),
    tuned_table(Data, Table),
    options_settings([algorithm(dix), pairs(false), unknown_partitioning(branch)], Preset),
    table_settings(Schema, Table, Preset, Settings),
    Training = Table-Settings,
    attribute_pairs(Schema, Pairs),
    include(comparable(Columns), Pairs, Likely),
    ranked(Columns, Marks, Training, Likely, Usual),
    (   Likely \== Pairs,
        Usual = [Cost-_|_],
        odd_pair_cost(Odd),
        Cost > Odd
    ->  ranked(Columns, Marks, Training, Pairs, More),
        append(Usual, More, Both),
        keysort(Both, Ranked)
    ;   Ranked = Usual
    ),
    Ranked = [Least-fit(Best, _)|_],
    findall(Rival,
            ( limit(6, ( member(Each-fit(_, Learned), Ranked), Each =< Least + 1 )),
              member(Place, [0, 1, 0.3, 0.7]),
              polished(style(Columns, Place), Learned, Marks, Rival)
            ),
            Rivals).

ranked(Columns, Marks, Training, Pairs, Ranked) :-
    findall(Cost-fit(Query, Learned),
            ( learned(Training, Pairs, Learned),
              polished(style(Columns, round), Learned, Marks, Query),
              aggregate_all(sum(Each), ( query_condition(Query, Condition),
                                         cost(Columns, Condition, Each)
                                       ),
                            Cost)
            ),
            Fits),
    keysort(Fits, Ranked).

% The first is the tree that the learner grows if left alone.
learned(table(_, _, All)-Preset, Pairs, Tree) :-
    changed_settings(_{attribute_pairs: Pairs}, Preset, Settings),
    get_dict(size, Settings, Size),
    prepared(All, Settings, Cases0),
    offers(Cases0, Settings, Offers, Cases),
    (   Offers == []
    ->  Tree = tip(_)
    ;   sort(2, @>=, Offers, ByGain),
        Openings is max(1, min(12, 200 // Size)),   % many marks need no second opinion
        limit(Openings, member(Offer, ByGain)),
        offer_test(Offer, Settings, Test),
        divide(Cases, Test, Settings, Parts),
        maplist(subtree(Settings), Parts, Children),
        Tree = node(_, Test, Children)
    ).

subtree(Settings, Cases, Tree) :-
    buildtree(Cases, 1, Settings, Tree).

% Comparing an age with a balance is less likely to be meant than two plain tests.
odd_pair_cost(2.5).

cost(Columns, Condition, Cost) :-
    (   ( Condition = not(Criterion) -> true ; Criterion = Condition ),
        Criterion =.. [_, attr(A), attr(B)],
        \+ comparable(Columns, pair(_, A, B))
    ->  odd_pair_cost(Cost)
    ;   ( sub_term(attr(N), Condition) ; Condition =.. [_, N] ),
        integer(N),
        arg(N, Columns, column(_, [related(Bits)|_]))
    ->  Cost is 1 + Bits / 5
    ;   Cost = 1
    ).

comparable(Columns, pair(_, A, B)) :-
    (   spread(Columns, A, SpreadA),
        spread(Columns, B, SpreadB)
    ->  alike(numeric(SpreadA), numeric(SpreadB))
    ;   true
    ).

spread(Columns, N, spread(Least, Median, Greatest)) :-
    arg(N, Columns, column(_, Facts)),
    memberchk(spread(Least, Median, Greatest), Facts).

% The learner cannot ask whether a value is missing, so that becomes a column.
with_missing_flags(Given, Marks0, Columns, Marks) :-
    findall(missing(N), ( member(mark(_, Example, _), Marks0), nth1(N, Example, '?') ), Found),
    sort(Found, Flags),
    append(Given, Flags, All),
    compound_name_arguments(Columns, columns, All),
    maplist(flagged(Flags), Marks0, Marks).

flagged(Flags, mark(Row, Values, Wanted), mark(Row, Example, Wanted)) :-
    findall(Answer, ( member(Flag, Flags), answer(ask(Flag, yes, no), Values, Answer) ), Answers),
    append(Values, Answers, Example).

marks_data(Columns, Marks, data(schema(Attributes, Target), Examples)) :-
    Target = attribute(wanted, discrete([no, yes])),
    findall(Attribute, ( arg(N, Columns, Column), attribute(Column, N, Marks, Attribute) ),
            Attributes),
    findall(example(Example, Wanted), member(mark(_, Example, Wanted), Marks), Examples).

attribute(missing(Of), _, _, attribute(derived(missing(Of)), discrete([yes, no]))).
attribute(column(Kind, Facts), N, Marks, attribute(Name, Type)) :-
    ( memberchk(related(_), Facts) -> Name = derived(N) ; atom_concat(column, N, Name) ),
    (   Kind == discrete
    ->  marked_values(Marks, N, Values),
        Type = discrete(Values)
    ;   Type = Kind
    ).

marked_values(Marks, N, Values) :-
    findall(Value, ( member(mark(_, Example, _), Marks), nth1(N, Example, Value), Value \== '?' ),
            Found),
    sort(Found, Values).

%!  clash(+Columns:list, +Marks:list, +Query, -Row, -OtherRow) is nondet.
%
%   Query gets Row wrong, because no test can tell it from OtherRow.

clash(Columns, Marks, Query, Row, OtherRow) :-
    misjudged(Query, Marks, mark(Row, Example, Wanted)),
    once(( member(mark(OtherRow, Other, Unwanted), Marks),
           Unwanted \== Wanted,
           forall(( nth1(N, Columns, column(Type, _)), Type \== string ),
                  ( nth1(N, Example, Value), nth1(N, Other, Value) ))
         )).

%!  likeness(+Columns:list, +Marks:list, -Formula) is nondet.
%
%   Formula says that a row resembles the marked ones in some column.

likeness(Columns, Marks, Formula) :-
    nth1(N, Columns, column(Type, _)),
    marked_values(Marks, N, [Least|Others]),
    (   Type == discrete
    ->  Formula = in(attr(N), [Least|Others])
    ;   Type \== string,
        last([Least|Others], Greatest),
        member(Formula, [not(lt(attr(N), Least)), le(attr(N), Greatest)])
    ).

/* Questions about related rows, as further columns to browse by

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
