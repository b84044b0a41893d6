:- module(pyid3_pairs,
          [ attribute_pairs/2,          % +Schema, -Pairs
            same_type_pairs/3,          % +Schema, +Most, -Pairs
            pair_criterion/3            % +Pair, ?Order, ?Criterion
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../limits', [limit/2 as stated_limit, within_limit/2]).

/** <module> Tests that compare one attribute with another */

%!  attribute_pairs(+Schema, -Pairs:list) is det.
%
%   Pairs has pair(Kind, A, B) for all attributes A < B of one type.

attribute_pairs(Schema, Pairs) :-
    stated_limit(pairs, Most),
    TooMany is Most + 1,
    same_type_pairs(Schema, TooMany, Pairs),
    length(Pairs, Count),
    within_limit(pairs, Count).

%!  same_type_pairs(+Schema, +Most:integer, -Pairs:list) is det.
%
%   As attribute_pairs/2, but only the first Most.

same_type_pairs(Schema, Most, Pairs) :-
    findall(N-Type, ( schema_attribute(Schema, N, Name, Type),
                      Name \= derived(_),
                      Type \= rows(_, _)
                    ),
            Types),
    findall(Pair, limit(Most, same_type(Types, Pair)), Pairs).

same_type(Types, pair(Kind, A, B)) :-
    append(_, [A-TypeA|Later], Types),
    member(B-TypeB, Later),
    functor(TypeA, Name, _),
    functor(TypeB, Name, _),
    type_kind(TypeA, Kind).

%!  pair_criterion(+Pair, ?Order, ?Criterion) is nondet.
%
%   Criterion holds when the two values of Pair compare as Order. Both `<` and
%   `>` are needed: the opposite of A < B is A >= B, which splits differently.

pair_criterion(pair(_, A, B), =, eq(attr(A), attr(B))).
pair_criterion(pair(numeric, A, B), <, lt(attr(A), attr(B))).
pair_criterion(pair(numeric, A, B), >, lt(attr(B), attr(A))).
