:- module(pyid3_fitting,
          [ proposal/4,                 % +Schema, +Columns, +Marks, -Proposal
            likenesses/4,               % +Schema, +Columns, +Marks, -Formulas
            query_tree/2                % +Query, -Tree
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [ append/3, last/2, list_to_set/2, member/2, nth1/3, same_length/2,
                                select/3, select/4 ]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../core/grow', [buildtree/4]).
:- use_module('../../criteria/conditions', [condition_test/3, conditions_attributes/2, is_met/2]).
:- use_module('../../data/numbers', [roundest/4, tidy_number/2]).
:- use_module('../../data/schema', [has_related_rows/1]).
:- use_module('../../data/vectors', [transposed/2]).
:- use_module('../../learn/derived', [ derived_column/5, public_form/3, with_columns/4,
                                       with_derived/5 ]).
:- use_module('../../learn/settings', [changed_settings/3, options_settings/2, table_settings/4]).
:- autoload('../../related/candidates', [promising_queries/3]).
:- use_module('../../search/attribute', [alike/2]).
:- use_module('../../search/cases', [prepared/3]).
:- use_module('../../search/plain', [attribute_pairs/2, offer_test/3, offers/4]).
:- use_module('../../search/tuned/table', [tuned_table/2]).
:- use_module('../../search/unknowns', [divide/4]).

/** <module> The queries that fit the marked rows

    Column    ::= column(Type, [Fact, ...])
    Fact      ::= nullable | whole | spread(Least, Median, Greatest) | either(Value, Value)
                | related(Declaration, Bits)
    Mark      ::= mark(Row, Example, yes) | mark(Row, Example, no)
    Query     ::= yes | no | ask(Condition, Query, Query)
    Condition ::= Criterion | not(Criterion)
    Formula   ::= all([Formula, ...]) | any([Formula, ...]) | Condition
                | in(attr(N), Values) | not(in(attr(N), Values))

A query is a tree that reads as a WHERE clause. As in SQL, an unknown value meets neither a
criterion nor its negation, unless the criterion is missing(attr(N)).

A handful of marks says little about which test should come first. So Dix's
learner grows a tree from each of its best opening tests, and the simplest wins.
The facts are about the whole table, of which the learner sees only the marks.
A `related` column is derived from related rows, and it took Bits to choose it.
*/

%!  proposal(+Schema, +Columns:list, +Marks:list, -Proposal) is det.
%
%   Proposal is proposal(Query, Formula, RivalFormulas, Clashes), and a clash is Row-OtherRow.
%   Schema has the attributes of Columns, and then any related rows.

proposal(Schema, Own, Given, Proposal) :-
    with_related_columns(Schema, Own, Given, Columns, Marks),
    fitting_queries(Columns, Marks, Query, Rivals),
    findall(N, column_fact(Columns, N, nullable), Nullable),
    findall(N, column_fact(Columns, N, whole), Whole),
    query_formula(Query, Nullable, Bounded),
    with_single_numbers(Whole, Bounded, Formula),
    findall(Other, ( member(Rival, Rivals), query_formula(Rival, Nullable, Other) ), Found),
    list_to_set(Found, Others),
    findall(Row-OtherRow, clash(Columns, Marks, Query, Row, OtherRow), Clashes),
    findall(N-Declaration, column_fact(Columns, N, related(Declaration, _)), Derived),
    public_form(_{derived: Derived}, proposal(Query, Formula, Others, Clashes), Public),
    mapsubterms(plainer, Public, Proposal).

column_fact(Columns, N, Fact) :-
    nth1(N, Columns, column(_, Facts)),
    memberchk(Fact, Facts).

% The greatest is above a limit just when some row is. A mean is missing just when there are no
% rows to take it of.
plainer(not(not(Criterion)), Criterion).
plainer(not(Below), exists(rows(Links, Narrower))) :-
    Below =.. [Sign, aggregate(greatest(Field), rows(Links, Conditions)), Limit],
    OwnBelow =.. [Sign, Field, Limit],
    append(Conditions, [not(OwnBelow)], Narrower).
plainer(not(missing(Aggregate)), Some) :-
    plainer(missing(Aggregate), not(Some)).
plainer(missing(aggregate(Function, rows(Links, Conditions))), not(exists(rows(Links, Known)))) :-
    arg(1, Function, Field),
    append(Conditions, [not(missing(Field))], Known).

% Best is the simplest query found for Marks. Rivals fit them too and are nearly as simple,
% with their thresholds at several places in the gaps. The learner does not propose to ask
% whether a value is missing, so that is given to it as a derived column.
fitting_queries(Columns, Marks, Best, Rivals) :-
    marks_data(Columns, Marks, Own),
    findall(missing(attr(N)), ( member(mark(_, Values, _), Marks), nth1(N, Values, ?) ), Gaps),
    sort(Gaps, Declarations),
    options_settings([algorithm(dix), pairs(false), unknown_partitioning(branch)], Dix),
    with_derived(with_columns(Declarations), Own, Dix, Data, Preset),
    Data = data(Schema, _),
    tuned_table(Data, Table),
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
              tree_query(style(Columns, Place), Learned, Marks, Rival)
            ),
            Rivals).

ranked(Columns, Marks, Training, Pairs, Ranked) :-
    findall(Cost-fit(Query, Learned),
            ( learned(Training, Pairs, Learned),
              tree_query(style(Columns, round), Learned, Marks, Query),
              aggregate_all(sum(Each), cost(Columns, Query, Each), Cost)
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
    ->  Tree = tip([])
    ;   sort(2, @>=, Offers, ByGain),
        Openings is max(1, min(12, 200 // Size)),   % many marks need no second opinion
        limit(Openings, member(Offer, ByGain)),
        offer_test(Offer, Settings, Test),
        divide(Cases, Test, Settings, Parts),
        maplist(subtree(Settings), Parts, Children),
        public_form(Settings, node([], Test, Children), Tree)
    ).

subtree(Settings, Cases, Tree) :-
    buildtree(Cases, 1, Settings, Tree).

% Comparing an age with a balance is less likely to be meant than two plain tests.
odd_pair_cost(2.5).

cost(Columns, Query, Cost) :-
    sub_term(ask(Condition, _, _), Query),
    (   condition_test(Condition, Criterion, _),
        Criterion =.. [_, attr(A), attr(B)],
        \+ comparable(Columns, pair(_, A, B))
    ->  odd_pair_cost(Cost)
    ;   sub_term(attr(N), Condition),
        column_fact(Columns, N, related(_, Bits))
    ->  Cost is 1 + Bits / 5
    ;   Cost = 1
    ).

comparable(Columns, pair(_, A, B)) :-
    SpreadA = spread(_, _, _),
    SpreadB = spread(_, _, _),
    forall(maplist(column_fact(Columns), [A, B], [SpreadA, SpreadB]),
           alike(numeric(SpreadA), numeric(SpreadB))).

marks_data(Columns, Marks, data(schema(Attributes, Target), Examples)) :-
    Target = attribute(wanted, discrete([no, yes])),
    findall(Attribute, attribute(Columns, Marks, Attribute), Attributes),
    maplist(mark_example, Marks, Examples).

mark_example(mark(_, Values, Wanted), example(Values, Wanted)).

attribute(Columns, Marks, attribute(Name, Type)) :-
    nth1(N, Columns, column(Kind, Facts)),
    ( memberchk(related(_, _), Facts) -> Name = derived(column(N)) ; atom_concat(column, N, Name) ),
    (   Kind == discrete
    ->  marked_values(Marks, N, Values),
        Type = discrete(Values)
    ;   Type = Kind
    ).

marked_values(Marks, N, Values) :-
    findall(Value, ( member(mark(_, Example, _), Marks), nth1(N, Example, Value), Value \== '?' ),
            Found),
    sort(Found, Values).

% Query gets Row wrong, because no test can tell it from OtherRow.
clash(Columns, Marks, Query, Row, OtherRow) :-
    misjudged(Query, Marks, mark(Row, Example, Wanted)),
    once(( member(mark(OtherRow, Other, Unwanted), Marks),
           Unwanted \== Wanted,
           forall(( nth1(N, Columns, column(Type, _)), Type \== string ),
                  ( nth1(N, Example, Value), nth1(N, Other, Value) ))
         )).

% A few marks could never pay the learner's full charge, so here it only favours the simpler.
charge(0.05).

% Columns and Marks have a column for each promising query, in place of the related rows.
with_related_columns(Schema, Own, Given, Columns, Marks) :-
    (   has_related_rows(Schema)
    ->  maplist(mark_example, Given, Examples),
        charge(Charge),
        promising_queries(data(Schema, Examples), Charge, Found),
        findall(Bits-Each, ( member(Bits-Each, Found), Each \= missing(_) ), Candidates),
        maplist(arg(1), Examples, Rows),
        maplist(related_column(Schema, Rows), Candidates, Further, Cells),
        append(Own, Further, Columns),
        same_length(Given, Added),
        transposed(Cells, Added),
        maplist(extended(Own), Given, Added, Marks)
    ;   Columns = Own,
        Marks = Given
    ).

related_column(Schema, Rows, Bits-Declaration, column(Kind, [Related|Facts]), Values) :-
    Related = related(Declaration, Bits),
    derived_column(Schema, Rows, Declaration, Type, Values),
    once(related_facts(Declaration, Type, Kind, Facts)).

related_facts(exists(_), _, discrete, [either(true, false)]).
related_facts(aggregate(count, _), Type, Type, [whole]).
related_facts(aggregate(sum(_), _), Type, Type, []).
related_facts(aggregate(_, _), Type, Type, [nullable]).

extended(Columns, mark(Row, Whole, Wanted), Further, mark(Row, Values, Wanted)) :-
    same_length(Columns, Own),
    append(Own, _, Whole),
    append(Own, Further, Values).

%!  likenesses(+Schema, +Columns:list, +Marks:list, -Formulas:list) is det.
%
%   Each of Formulas says that a row resembles the marked ones in some column.

likenesses(_, Columns, Marks, Formulas) :-
    findall(Formula, likeness(Columns, Marks, Formula), Formulas).

likeness(Columns, Marks, Formula) :-
    nth1(N, Columns, column(Type, _)),
    marked_values(Marks, N, [Least|Others]),
    (   Type == discrete
    ->  Formula = in(attr(N), [Least|Others])
    ;   Type \== string,
        last([Least|Others], Greatest),
        member(Formula, [not(lt(attr(N), Least)), le(attr(N), Greatest)])
    ).

%!  query_tree(+Query, -Tree) is det.
%
%   Tree is an ordinary tree term that gives the same answers. A branch without
%   weights sends unknown values to its no side, just as Query does.

query_tree(yes, leaf(yes, 1.0)).
query_tree(no, leaf(no, 1.0)).
query_tree(ask(Condition, IfSo, IfNot), Tree) :-
    query_tree(IfSo, Yes),
    query_tree(IfNot, No),
    once(node(Condition, Yes, No, Tree)).

node(not(missing(A)), Yes, No, branch(eq(A, A), Yes, No)).
node(missing(A), Yes, No, branch(eq(A, A), No, Yes)).
node(not(lt(A, B)), Yes, No, branch(le(B, A), Yes, No)).
node(not(le(A, B)), Yes, No, branch(lt(B, A), Yes, No)).
node(not(Equal), Yes, No,
     seen([weights([]), if_unknown(branch), unknown_branch(No)], branch(Equal, No, Yes))).
node(Criterion, Yes, No, branch(Criterion, Yes, No)).

/* From a grown tree to a query */

% Query is Tree as a person would write it. It fits Marks as well, and asks nothing that it can do
% without. Style is style(Columns, Place). A threshold is put at a `round` number in its gap, or
% else at that share of the way across.
tree_query(_, tip(_), Marks, Wanted) :-
    mistakes(no, Marks, Missed),
    mistakes(yes, Marks, Extra),
    ( Missed < Extra -> Wanted = no ; Wanted = yes ).
tree_query(Style, node(_, Test, [First, Second|More]), Marks, Query) :-
    opposite(Test, Opposite),
    partition(meets(Test), Marks, Firsts, Rest),
    partition(meets(Opposite), Rest, Seconds, Unknowns),
    tree_query(Style, First, Firsts, IfSo),
    tree_query(Style, Second, Seconds, IfNot),
    condition(Style, Test, Firsts, Seconds, Condition),
    ways_to_ask(Style, Condition, IfSo, IfNot, [Usual|Others]),
    (   More = [Third]
    ->  tree_query(Style, Third, Unknowns, IfUnknown),
        conditions_attributes([Test], Ns),
        unknowns_first(Ns, Unknowns, IfUnknown, Usual, Full)
    ;   Full = Usual
    ),
    mistakes(Full, Marks, Least),
    append([IfSo, IfNot, Usual|Others], [Full], Choices),
    once(( member(Query, Choices), mistakes(Query, Marks, Count), Count =< Least )).

meets(Condition, mark(_, Example, _)) :-
    is_met(Condition, Example).

mistakes(Query, Marks, Count) :-
    aggregate_all(count, misjudged(Query, Marks, _), Count).

misjudged(Query, Marks, mark(Row, Example, Wanted)) :-
    member(mark(Row, Example, Wanted), Marks),
    \+ answer(Query, Example, Wanted).

answer(Wanted, _, Wanted).
answer(ask(Condition, IfSo, IfNot), Example, Wanted) :-
    (   is_met(Condition, Example)
    ->  answer(IfSo, Example, Wanted)
    ;   answer(IfNot, Example, Wanted)
    ).

condition(style(Columns, Place), Test, Below, Above, Condition) :-
    (   Test = lt(attr(N), cts(_))
    ->  aggregate_all(max(X), number_at(N, Below, X), Low),
        aggregate_all(min(X), number_at(N, Above, X), High),
        nth1(N, Columns, column(Type, _)),
        (   Place == round
        ->  roundest(Type, Low, High, Threshold)
        ;   Across is min(High, (1 - Place) * Low + Place * High),
            tidy_number(Across, Threshold)
        ),
        (   Threshold > Low
        ->  Condition = lt(attr(N), cts(Threshold))
        ;   Condition = le(attr(N), cts(Low))
        )
    ;   Condition = Test
    ).

number_at(N, Marks, X) :-
    member(mark(_, Example, _), Marks),
    nth1(N, Example, cts(X)).

% It is usual to ask for what is wanted. The other way differs for unknown values.
ways_to_ask(style(Columns, _), Condition, IfSo, IfNot, Ways) :-
    (   Condition = eq(attr(N), Value),
        member(Fact, [either(Value, Other), either(Other, Value)]),
        column_fact(Columns, N, Fact)
    ->  Opposite = eq(attr(N), Other)
    ;   opposite(Condition, Opposite)
    ),
    Straight = ask(Condition, IfSo, IfNot),
    Turned = ask(Opposite, IfNot, IfSo),
    (   ( IfSo == no ; IfNot == yes )
    ->  Ways = [Turned, Straight]
    ;   Ways = [Straight, Turned]
    ).

unknowns_first([], _, _, Query, Query).
unknowns_first([N|Ns], Marks, IfUnknown, IfKnown, Query) :-
    unknowns_first(Ns, Marks, IfUnknown, IfKnown, Rest),
    (   \+ ( member(Mark, Marks), meets(missing(attr(N)), Mark) )
    ->  Query = Rest
    ;   IfUnknown == no
    ->  Query = ask(not(missing(attr(N))), Rest, no)
    ;   Query = ask(missing(attr(N)), IfUnknown, Rest)
    ).

opposite(not(Criterion), Criterion) :- !.
opposite(Criterion, not(Criterion)).

/* From a query to a formula */

% Formula holds exactly when Query answers yes, if only the attributes in Nullable are ever unknown.
query_formula(yes, _, all([])).
query_formula(no, _, any([])).
query_formula(ask(Condition, IfSo, IfNot), Nullable, Formula) :-
    query_formula(IfSo, Nullable, So),
    query_formula(IfNot, Nullable, Not),
    otherwise(Condition, Nullable, Otherwise),
    (   IfSo == yes
    ->  joined(any, [Condition, Not], Formula)
    ;   IfNot == yes
    ->  joined(any, [Otherwise, So], Formula)
    ;   maplist(joined(all), [[Condition, So], [Otherwise, Not]], Ways),
        joined(any, Ways, Formula)
    ).

otherwise(Condition, Nullable, Formula) :-
    opposite(Condition, Opposite),
    findall(missing(attr(N)),
            ( \+ condition_test(Condition, missing(_), _),
              conditions_attributes([Condition], Ns),
              member(N, Ns),
              memberchk(N, Nullable)
            ),
            Unknowns),
    joined(any, [Opposite|Unknowns], Formula).

joined(Word, Parts, Formula) :-
    (   Word == all,
        memberchk(any([]), Parts)
    ->  Formula = any([])
    ;   foldl(absorb(Word), Parts, [], Items),
        (   Items = [Formula]
        ->  true
        ;   Formula =.. [Word, Items]
        )
    ).

absorb(Word, Part, Items0, Items) :-
    (   Part =.. [Word, Inner]
    ->  foldl(absorb(Word), Inner, Items0, Items)
    ;   memberchk(Part, Items0)
    ->  Items = Items0
    ;   listed(Word, Part, N, New, _, _),
        select(Earlier, Items0, Longer, Items),
        listed(Word, Earlier, N, Old, Values, Longer)
    ->  append(Old, New, Both),
        sort(Both, Values)
    ;   append(Items0, [Part], Items)
    ).

% Alternative values of one attribute make an IN, and excluded ones a NOT IN.
listed(any, eq(attr(N), Value), N, [Value], All, in(attr(N), All)) :-
    atomic(Value).
listed(any, in(attr(N), Values), N, Values, All, in(attr(N), All)).
listed(all, not(Condition), N, Values, All, not(List)) :-
    listed(any, Condition, N, Values, All, List).

% Formula says x = 2 for x >= 2 and x < 3, if attribute x is one of Whole.
with_single_numbers(Whole, Formula0, Formula) :-
    (   Formula0 =.. [Word, Parts0],
        memberchk(Word, [all, any])
    ->  maplist(with_single_numbers(Whole), Parts0, Parts1),
        foldl(single_number(Word), Whole, Parts1, Parts),
        joined(Word, Parts, Formula)
    ;   Formula = Formula0
    ).

single_number(Word, N, Parts0, Parts) :-
    (   select(Low, Parts0, Equal, Parts1),
        bound(Word, Low, not(lt(attr(N), cts(From)))),
        select(High, Parts1, Parts),
        nonvar(High),
        bound(Word, High, lt(attr(N), cts(To))),
        Number is ceiling(From),
        Number + 1 =:= ceiling(To)
    ->  bound(Word, eq(attr(N), cts(Number)), Equal)
    ;   Parts = Parts0
    ).

bound(all, Condition, Condition).
bound(any, Condition, Opposite) :-
    opposite(Condition, Found),
    Opposite = Found.
