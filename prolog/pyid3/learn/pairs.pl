:- module(pyid3_pairs,
          [ attribute_pairs/4,          % +Algorithm, +Schema, +Domains, -Pairs
            pair_criterion/3            % +Pair, ?Order, ?Criterion
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(ordsets), [ord_intersection/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../limits', [limit/2 as stated_limit]).
:- use_module('../messages', [refuse/1]).

/** <module> Which attributes may be compared with each other */

%!  attribute_pairs(+Algorithm, +Schema, +Domains, -Pairs:list) is det.
%
%   Pairs has pair(Kind, A, B) for attributes A < B of one type. For `auto`
%   they must also seem to measure the same thing, and a table too wide to try
%   them all gets none.

attribute_pairs(Algorithm, Schema, Domains, Pairs) :-
    stated_limit(pairs, Most),
    TooMany is Most + 1,
    findall(N-Type, schema_attribute(Schema, N, _, Type), Types),
    findall(Pair, limit(TooMany, same_type(Types, Pair)), Typed),
    length(Typed, Count),
    (   Algorithm == auto
    ->  (   Count > 2000
        ->  Pairs = []
        ;   include(comparable(Domains), Typed, Pairs)
        )
    ;   Count > Most
    ->  refuse(too_many_pairs(Most))
    ;   Pairs = Typed
    ).

same_type(Types, pair(Kind, A, B)) :-
    append(_, [A-TypeA|Later], Types),
    member(B-TypeB, Later),
    functor(TypeA, Name, _),
    functor(TypeB, Name, _),
    type_kind(TypeA, Kind).

comparable(Domains, pair(_, A, B)) :-
    arg(A, Domains, DomainA),
    arg(B, Domains, DomainB),
    alike(DomainA, DomainB).

% Numbers are alike if the middle of each lies within the range of the other.
alike(numeric(A), numeric(B)) :-
    !,
    middle_within(A, B),
    middle_within(B, A).
alike(DomainA, DomainB) :-
    value_set(DomainA, A, CountA),
    value_set(DomainB, B, CountB),
    ord_intersection(A, B, Shared),
    length(Shared, Count),
    Count >= 2,
    2 * Count > max(CountA, CountB).

middle_within(Values, Others) :-
    compound_name_arity(Values, _, Count),
    compound_name_arity(Others, _, Last),
    Count >= 2,
    Half is (Count + 1) // 2,
    arg(Half, Values, Middle),
    arg(1, Others, Least),
    arg(Last, Others, Greatest),
    Least =< Middle,
    Middle =< Greatest.

value_set(Domain, Set, Count) :-
    arg(1, Domain, Values),
    compound_name_arguments(Values, _, List),
    sort(List, Set),
    length(Set, Count).

%!  pair_criterion(+Pair, ?Order, ?Criterion) is nondet.
%
%   Criterion holds when the two values of Pair compare as Order. Both `<` and
%   `>` are needed: the opposite of A < B is A >= B, which splits differently.

pair_criterion(pair(_, A, B), =, eq(attr(A), attr(B))).
pair_criterion(pair(numeric, A, B), <, lt(attr(A), attr(B))).
pair_criterion(pair(numeric, A, B), >, lt(attr(B), attr(A))).
