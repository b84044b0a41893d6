:- module(pyid3_plain,
          [ offers/4,                   % +Cases0, +Settings, -Offers, -Cases
            family/2,                   % +Settings, -Family
            chosen_from_many/2,         % +Family, +Settings
            candidates_of/4,            % +Family, +Cases, +Settings, -Candidates
            least_branch/4,             % +Family, +Known, +Settings, -Minimum
            branch_weights/5,           % +List, +Test, +Settings, -Branches, -Unknown
            known_numbers/3,            % +List, ?N, -Numbers
            attribute_pairs/2,          % +Schema, -Pairs
            same_type_pairs/3,          % +Schema, +Most, -Pairs
            pair_criterion/3            % +Pair, ?Order, ?Criterion
          ]).
:- use_module(library(apply), [convlist/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nextto/3, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/findbest', [findbest/6]).
:- autoload('../criteria/check', [must_be_whole_kind/1]).
:- use_module('../criteria/conditions', [condition_forms/2, is_met/2, opaque_test/2]).
:- use_module('../criteria/test', [outcome/3, test_attributes/2]).
:- use_module('../data/schema', [schema_attribute/4, type_kind/2]).
:- use_module('../limits', [limit/2 as stated_limit, within_limit/2]).
:- use_module('../messages', [refuse/1]).
:- use_module('../target/objective', [ at_node/3, best_charged/3, enough_cases/2, is_charged/1,
                                       merit/3, scored/5, scoring_weight/4, statistics_weight/2,
                                       sum_statistics/2 ]).
:- use_module('../target/weights', [at_least/2]).
:- use_module(attribute, [ declared_values/3, least_gap/3, least_side/3, split_style/3,
                           threshold_criterion/5 ]).
:- use_module(subsets, [values_offer/5]).
:- reexport(subsets, [offer_test/3]).
:- use_module(cases, [bare_test/2, case_list/2, case_statistics/2, split/4]).
:- use_module(unknowns, [cases_weight/2, filled_for_scoring/4, same_split/3, with_best_ways/4]).

/** <module> The search for a test, written plainly

Propose every test, divide the cases by it, score the parts, keep the best. This
is the definition. The modules in `tuned/` reach the same answers much faster, and
are tested against it.

Tests compete first within their _family_: single(N) for those on attribute N,
`pairs`, or a name from the option `tests`. The members of a family are the
solutions of the hook pyid3:proposed_test(+Family, +List, +Settings, -Test). List has
case(Example, Class, Weight) for each case at the node, where an Example is a list such
as [sunny, cts(85), ?]. Settings is a dict, whose `schema` has the attributes' types.
A Test may carry its own way for unknown values; see split/4.

Each family makes one _offer_, offer(Test, Gain, SplitInformation), for its best test.
*/

:- multifile pyid3:proposed_test/4, quick_offers/5.

%!  offers(+Cases0, +Settings, -Offers:list, -Cases) is det.
%
%   Offers has the best test of each family. Cases0 may have a quick way to the offers on
%   attributes and the candidates on pairs. Then Cases remembers what will help it further down.

offers(Cases0, Given, Offers, Cases) :-
    case_statistics(Cases0, Statistics),
    at_node(Statistics, Given, Settings),
    (   quick_offers(Cases0, Settings, Singles, Pairs, Cases)
    ->  ( Pairs \== [], best_charged(Pairs, Settings, Pair) -> Best = [Pair] ; Best = [] ),
        append(Singles, Best, Quick),
        get_dict(tests, Settings, Families)
    ;   Quick = [],
        Cases = Cases0,
        findall(Family, family(Settings, Family), Families)
    ),
    convlist(choose_within(Cases0, Settings), Families, Others),
    append(Quick, Others, Found),
    with_best_ways(Cases, Settings, Found, Free),
    (   get_dict(charges, Settings, Charges),
        is_charged(Settings)
    ->  cases_weight(Cases0, Weight),
        convlist(paid_for(Charges, Weight, Settings), Free, Offers)
    ;   Offers = Free
    ).

% A column that was itself chosen from many pays for that, as a threshold does.
paid_for(Charges, Weight, Settings, offer(Short, Gain0, Split), offer(Short, Gain, Split)) :-
    bare_test(Short, Bare),
    same_split(Bare, Settings, Test),
    (   test_attributes(Test, [N]),
        memberchk(N-Bits, Charges)
    ->  Gain is Gain0 - Bits / Weight,
        \+ at_least(0, Gain)
    ;   Gain = Gain0
    ).

%!  family(+Settings, -Family) is multi.

family(Settings, Family) :-
    _{domains: Domains, tests: Own} :< Settings,
    (   arg(N, Domains, _),
        Family = single(N)
    ;   member(Family, [pairs|Own])
    ).

choose_within(Cases, Settings, Family, Best) :-
    candidates_of(Family, Cases, Settings, Candidates),
    (   chosen_from_many(Family, Settings)
    ->  best_charged(Candidates, Settings, Best),
        must_mean_its_form(Best, Cases)
    ;   _{objective: Objective, margin: Margin} :< Settings,
        findbest(( member(Offer-_, Candidates), merit(Objective, Offer, Merit) ),
                 Offer, Merit, Best, _, [margin(Margin)])
    ).

% A user's kind of test is defined twice, and exports and proofs trust the second.
must_mean_its_form(offer(Offered, _, _), Cases) :-
    bare_test(Offered, Test),
    (   \+ \+ pyid3:criterion_form(Test, _),
        \+ opaque_test(Test, _),
        condition_forms(Test, [Parts]),
        case_list(Cases, List),
        member(case(Example, _, _), List),
        outcome(Test, Example, Outcome),
        (   forall(member(Part, Parts), is_met(Part, Example))
        ->  Outcome == 2
        ;   Outcome == 1
        )
    ->  refuse(bad_kind(Test, disagrees(Example)))
    ;   true
    ).

%!  chosen_from_many(+Family, +Settings) is semidet.
%
%   Every family but that of a category has so many tests that chance may favour one.

chosen_from_many(Family, Settings) :-
    get_dict(domains, Settings, Domains),
    \+ ( Family = single(N), arg(N, Domains, nominal(_)) ).

%!  candidates_of(+Family, +Cases, +Settings, -Candidates:list(pair)) is det.
%
%   Candidates has Offer-Whole for each test of Family that leaves enough cases in
%   two branches. Whole is as for scoring_weight/4.

candidates_of(Family, Cases, Settings, Candidates) :-
    (   Family == pairs,
        quick_offers(Cases, Settings, _, Quick, _)
    ->  Candidates = Quick
    ;   case_list(Cases, List),
        findall(Candidate, candidate(Family, List, Settings, Candidate), Candidates)
    ).

candidate(Family, List, Settings, Offer-Whole) :-
    pyid3:proposed_test(Family, List, Settings, Test),
    bare_test(Test, Bare),
    must_be_whole_kind(Bare),
    branch_weights(List, Test, Settings, Branches, Unknown),
    sum_statistics(Branches, Together),
    statistics_weight(Together, Known),
    scoring_weight(Known, Unknown, Settings, Whole),
    (   Family = single(N),
        Test = switch(_, _)
    ->  findall(Code-Each, ( nth1(Code, Branches, Each), Each \== [] ), Bins),
        values_offer(N, Bins, Unknown, Settings, offer(Short, Gain, Split)),
        offer_test(offer(Short, _, _), Settings, Grouped),
        Offer = offer(Grouped, Gain, Split)
    ;   least_branch(Family, Known, Settings, Minimum),
        enough_cases(Branches, Minimum),
        scored(Test, Branches, Unknown, Settings, Offer)
    ).

%!  least_branch(+Family, +Known:number, +Settings, -Minimum:number) is det.
%
%   Two branches of a test must weigh Minimum, where the cases that it can place weigh Known.

least_branch(Family, Known, Settings, Minimum) :-
    (   Family = single(_),
        chosen_from_many(Family, Settings)
    ->  least_side(Known, Settings, Minimum)
    ;   get_dict(min_cases, Settings, Minimum)
    ).

%!  branch_weights(+List, +Test, +Settings, -Branches:list, -Unknown:number) is det.
%
%   Branches and Unknown are what Test is scored on.

branch_weights(List, Test, Settings, Branches, Unknown) :-
    bare_test(Test, Bare),
    test_attributes(Bare, Ns),
    filled_for_scoring(Ns, List, Settings, Filled),
    split(plain(1, Filled), Test, Parts, Rest),     % nothing is shared, so any unit will do
    maplist(case_statistics, Parts, Branches),
    cases_weight(Rest, Unknown).

pyid3:proposed_test(single(N), List, Settings, Test) :-
    get_dict(domains, Settings, Domains),
    arg(N, Domains, Domain),
    single_test(Domain, N, List, Settings, Test).
pyid3:proposed_test(pairs, _, Settings, Criterion) :-
    get_dict(attribute_pairs, Settings, Pairs),
    member(Pair, Pairs),
    pair_criterion(Pair, _, Criterion).

single_test(nominal(_), N, _, Settings, Test) :-
    declared_values(N, Settings, Values),
    (   split_style(N, Settings, binary)
    ->  member(Value, Values),
        Test = eq(attr(N), Value)
    ;   Test = switch(attr(N), Values)
    ).
single_test(numeric(_), N, List, Settings, Criterion) :-
    filled_for_scoring([N], List, Settings, Filled),
    known_numbers(Filled, N, Rising),
    least_gap(N, Settings, Gap),
    nextto(Low, High, Rising),
    Low + Gap < High,
    threshold_criterion(N, Low, High, Settings, Criterion).

%!  known_numbers(+List, ?N:integer, -Numbers:list) is nondet.
%
%   Numbers are the distinct values of the numeric attribute N in the List of cases,
%   in rising order.

known_numbers(List, N, Numbers) :-
    setof(X, Example^Class^Weight^( member(case(Example, Class, Weight), List),
                                    nth1(N, Example, cts(X))
                                  ),
          Numbers).

%!  attribute_pairs(+Schema, -Pairs:list) is det.
%!  same_type_pairs(+Schema, +Most:integer, -Pairs:list) is det.
%
%   Pairs has pair(Kind, A, B) for all attributes A < B of one type, or for the first Most.

attribute_pairs(Schema, Pairs) :-
    stated_limit(pairs, Most),
    TooMany is Most + 1,
    same_type_pairs(Schema, TooMany, Pairs),
    length(Pairs, Count),
    within_limit(pairs, Count).

same_type_pairs(Schema, Most, Pairs) :-
    findall(N-Sort-Kind, ( schema_attribute(Schema, N, Name, Type),
                           Name \= derived(_),
                           functor(Type, Sort, _),
                           Sort \== rows,
                           type_kind(Type, Kind)
                         ),
            Types),
    findall(pair(Kind, A, B),
            limit(Most, ( append(_, [A-Sort-Kind|Later], Types), member(B-Sort-_, Later) )),
            Pairs).

%!  pair_criterion(+Pair, ?Order, ?Criterion) is nondet.
%
%   Criterion holds when the two values of Pair compare as Order. Both `<` and
%   `>` are needed: the opposite of A < B is A >= B, which splits differently.

pair_criterion(pair(_, A, B), =, eq(attr(A), attr(B))).
pair_criterion(pair(numeric, A, B), <, lt(attr(A), attr(B))).
pair_criterion(pair(numeric, A, B), >, lt(attr(B), attr(A))).
