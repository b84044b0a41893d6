:- module(pyid3_pairs,
          [ promising_pairs/3,          % +Cases, +Settings, -Pairs
            alike/2                     % +Domain, +Domain
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [intersection/3, member/2, subset/2]).
:- use_module(library(ordsets), [ord_intersection/3]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../criteria/test', [test_attributes/2]).
:- use_module('../target/objective', [at_node/3, charged/5]).
:- use_module(cases, [prepared/3]).
:- use_module(plain, [candidates_of/4, offer_test/3, offers/4, same_type_pairs/3]).

/** <module> The pairs of attributes that are worth comparing */

%!  promising_pairs(+Cases, +Settings, -Pairs:list) is semidet.
%
%   Comparing every pair of attributes would find some by chance. So only two that seem to
%   measure the same kind of thing are tried. They are kept if they gain more than either
%   does alone, even after C4.5's charge for choosing among all such pairs. There are at
%   most a dozen Pairs.

promising_pairs(All, Settings0, Pairs) :-
    _{schema: Schema, domains: Domains, statistics: Statistics} :< Settings0,
    same_type_pairs(Schema, 5000, Typed),
    include(comparable(Domains), Typed, Alike),
    Alike = [_|_],
    put_dict(_{attribute_pairs: [], tests: [], splits: binary, gaps: []}, Settings0, Alone),
    prepared(All, Alone, Singles),
    offers(Singles, Alone, Offers, _),
    findall(N-Gain, ( member(offer(Short, Gain, _), Offers),
                      offer_test(offer(Short, _, _), Alone, Test),
                      test_attributes(Test, [N])
                    ),
            Gains),
    likeliest(Alike, Gains, Comparable),
    put_dict(attribute_pairs, Alone, Comparable, Paired),
    at_node(Statistics, Paired, Settings),
    prepared(All, Settings, Cases),
    candidates_of(pairs, Cases, Settings, Candidates),
    length(Candidates, Count),
    findall(Gain-Pair, outdoes(Candidates, Count, Gains, Comparable, Settings, Gain, Pair), Found),
    sort(1, @>=, Found, Ranked),
    findall(Pair, limit(12, distinct(Pair, member(_-Pair, Ranked))), Kept),
    intersection(Comparable, Kept, Pairs).

% If there are many pairs, only the attributes that gain most alone are compared.
likeliest(All, Gains, Pairs) :-
    (   length(All, Count),
        Count > 200
    ->  sort(2, @>=, Gains, Ranked),
        findall(N, limit(20, member(N-_, Ranked)), Ns),
        findall(pair(Kind, A, B), ( member(pair(Kind, A, B), All), subset([A, B], Ns) ), Pairs)
    ;   Pairs = All
    ).

outdoes(Candidates, Count, Gains, Pairs, Settings, Gain, pair(Kind, A, B)) :-
    member(Offer-Whole, Candidates),
    charged(Offer, Count, Whole, Settings, offer(Criterion, Gain, _)),
    test_attributes(Criterion, [A, B]),
    \+ ( member(N, [A, B]), memberchk(N-Alone, Gains), Alone >= Gain ),
    memberchk(pair(Kind, A, B), Pairs).

comparable(Domains, pair(_, A, B)) :-
    arg(A, Domains, DomainA),
    arg(B, Domains, DomainB),
    alike(DomainA, DomainB).

%!  alike(+DomainA, +DomainB) is semidet.
%
%   Numbers are alike if the middle of each lies within the range of the other,
%   and categories if they share most of their values.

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
    Domain =.. [_Kind, Values],
    compound_name_arguments(Values, _, List),
    sort(List, Set),
    length(Set, Count).
