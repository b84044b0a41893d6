:- module(pyid3_related_candidates,
          [ with_related_columns/5,     % +Tests, +Data0, +Settings0, -Data, -Settings
            promising_queries/3         % +Data, +Charge, -Candidates
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../core/satisfies', [getval/3]).
:- use_module('../criteria/test', [test_aggregate/2]).
:- use_module('../data/bitset', [keyed_sets/2, union_of/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../learn/derived', [with_columns/4, with_derived/5]).
:- use_module('../messages', [refuse/1]).
:- use_module(beam).
:- use_module(routes, [routes/4]).
:- use_module(sample, [sample/3]).
:- use_module(times, [since_operand/4]).
:- set_prolog_flag(optimise, true).

/** <module> The candidate tests on related rows

There are far too many such tests to give the learner them all. So a rough _pilot tree_ is grown
first, with a beam search for queries at each of its nodes. The best at each become derived
columns (see `learn/derived.pl`), which any preset may test anywhere. The setting `charges` has
N-Bits for what it took to choose column N, which the learner takes off its gain.
*/

most_nodes(24).

%!  with_related_columns(+Tests:list, +Data0, +Settings0, -Data, -Settings) is det.
%
%   Data has a column for each promising test, and for any of Tests that reads related rows.
%   It no longer has the rows themselves, which the learner would only copy around, but for the
%   parents, by which folds are dealt.

with_related_columns(Tests, Data0, Settings0, Data, Settings) :-
    forall(( get_dict(unknown_classifying, Settings0, Strategy), fills_in(Strategy) ),
           refuse(conflict(related_and_filling))),
    promising_queries(Data0, 1, Promising),
    foldl(with_wanted, Tests, Promising, Candidates),
    pairs_values(Candidates, Declarations),
    with_derived(flattened(Declarations), Data0, Settings0, Data, Settings1),
    get_dict(derived, Settings1, Derived),
    findall(N-Bits, ( member(N-Each, Derived), memberchk(Bits-Each, Candidates) ), Charges),
    put_dict(charges, Settings1, Charges, Settings).

fills_in(common).
fills_in(surrogate).

with_wanted(Test, Candidates0, Candidates) :-
    (   (   ( Test = exists(_) ; Test = missing(_) )
        ->  Wanted = Test
        ;   test_aggregate(Test, Wanted)
        ),
        \+ memberchk(_-Wanted, Candidates0)
    ->  append(Candidates0, [0-Wanted], Candidates)
    ;   Candidates = Candidates0
    ).

% With an as-of time the dates themselves are hidden, and only the time since each is left.
flattened(Declarations, Data0, data(schema(Attributes, Target), Examples), Derived) :-
    with_columns(Declarations, Data0, data(Schema, Nested), Derived),
    Schema = schema(Dated, Target),
    maplist(undated(Schema), Dated, Attributes),
    maplist(without_children(Dated), Nested, Examples).

undated(Schema, attribute(Name, Type0), attribute(Name, Type)) :-
    ( since_operand(Schema, _, Type0, _) -> Type = string ; Type = Type0 ).

without_children(Attributes, example(Values, Class, Weight), example(Own, Class, Weight)) :-
    maplist(unless_children, Attributes, Values, Own).

unless_children(attribute(_, Type), Value, Own) :-
    (   \+ is_list(Value)
    ->  Own = Value
    ;   Type = rows(Link, Fields),
        functor(Link, parent, _)
    ->  maplist(maplist(unless_children, Fields), Value, Own)
    ;   Own = '?'
    ).

% Each candidate is worked out for every row, so a large table gets few but the pilot's own tests.
most_candidates(Related, Ranked, Most) :-
    aggregate_all(count, distinct(Each, member(0-(_-Each), Ranked)), Used),
    Most is max(Used + 2, 1_500_000 // max(1, Related)).

% Many queries say nearly the same, so the choice is narrower than its bits suggest.
% Like C4.5's rules, a candidate pays only this share of them.
share_paid(0.5).

%!  promising_queries(+Data, +Charge:number, -Candidates:list(pair)) is det.
%
%   Candidates has Bits-Declaration, the simplest first. A Declaration is exists(Query),
%   aggregate(Function, Query), the time since an own date, or missing/1 of an own value. Bits
%   are what it is charged for having been chosen.
%   In ranking queries, each bit of choice counts as Charge bits of gain.

promising_queries(Data, Charge, Candidates) :-
    Data = data(Schema, _),
    sample(Data, Sample, Related),
    pairs_keys_values(Sample, Labels, Examples),
    routes(Schema, Examples, Own, Routes),
    findall(Class-Position, nth0(Position, Labels, Class), Placed),
    keyed_sets(Placed, Keyed),
    pairs_values(Keyed, Classes),
    union_of(Classes, All),
    most_nodes(Nodes),
    setup_call_cleanup(trie_new(Cache),
                       ( Root = node{ routes: Routes, own: Own, classes: Classes, cache: Cache,
                                      charge: Charge, lenient: true },
                         convlist(open_node(Root), [All], Open),
                         phrase(pilot(Nodes, Open), Ranked)
                       ),
                       trie_destroy(Cache)),
    keysort(Ranked, ByRank),
    pairs_values(ByRank, Found),
    most_candidates(Related, Ranked, Most),
    findall(Bits-Each, limit(Most, distinct(Each, member(Bits-Each, Found))), Queries),
    findall(0-Each, own_declaration(Schema, Examples, Each), Candidates0, Queries),
    keysort(Candidates0, Candidates).

own_declaration(Schema, Examples, Declaration) :-
    schema_attribute(Schema, N, Name, Type),
    Name \= derived(_),
    \+ type_kind(Type, string),
    ( since_operand(Schema, attr(N), Type, Operand) -> true ; Operand = attr(N) ),
    once(( member(Known, Examples), \+ getval(Operand, Known, ?) )),
    (   Operand = since(_, _),
        Declaration = Operand
    ;   once(( member(Example, Examples), getval(Operand, Example, ?) )),
        Declaration = missing(Operand)
    ).

% The largest of the Open nodes is searched next. Each candidate comes with its rank there, which is
% 0 for the test that the pilot takes.
pilot(Budget, Open) -->
    (   { Budget > 0, sort(1, @>=, Open, [_-Node|Smaller]) }
    ->  { best_queries(Node, Best, Plainest),
          children(Node, Best, Taken, Children),
          findall(Rank-Each, ( member(Queries, [Best, Plainest]),
                               nth1(Place, Queries, Rated),
                               ( Rated == Taken -> Rank = 0 ; Rank = Place ),
                               candidate(Node, Rated, Each)
                             ),
                  Found),
          append(Children, Smaller, Next),
          Left is Budget - 1
        },
        Found,
        pilot(Left, Next)
    ;   []
    ).

% A node of one class is not searched.
open_node(Above, Set, Size-Node) :-
    get_dict(classes, Above, Classes),
    findall(Part, ( member(Class, Classes), Part is Class /\ Set, Part =\= 0 ), Parts),
    Parts = [_, _|_],
    Size is popcount(Set),
    put_dict(_{set: Set, classes: Parts}, Above, Node).

candidate(Node, Rated, Bits-Declaration) :-
    query_declaration(Node, Rated, Declaration, Whole),
    share_paid(Share),
    Bits is Share * Whole.

% The example's own attributes compete, so that the pilot goes where the real tree will.
children(Node, Queries, Best, Children) :-
    findall(Rated, best_own_test(Node, Rated), Tests, Queries),
    (   sort(1, @>=, Tests, [Best|_]),
        worth_splitting(Best, Node, Parent)
    ->  get_dict(set, Node, Set),
        Best = rated(_, _, Cut, _),
        arg(1, Cut, Below),
        Above is Set xor Below,
        convlist(open_node(Parent), [Below, Above], Children)
    ;   Children = []
    ).

% A test should gain more than its whole charge. One test on each path may gain just the share
% that a candidate pays. With more than one, the pilot would go on to search the noise.
worth_splitting(rated(Gain, Fall, _, _), Node0, Node) :-
    (   Gain > 0
    ->  Node = Node0
    ;   get_dict(lenient, Node0, true),
        share_paid(Share),
        Fall > Share * (Fall - Gain),
        put_dict(lenient, Node0, false, Node)
    ).
