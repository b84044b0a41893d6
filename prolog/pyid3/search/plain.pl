:- module(pyid3_plain,
          [ choose_single/3,            % +Cases, +Settings, -Offer
            choose_pair/3,              % +Cases, +Settings, -Offer
            candidate/4,                % ?Family, +Cases, +Settings, -Offer
            split_examples/4,           % +Cases, +Test, -Parts, -Unknown
            plain_weights/2             % +Cases, -Weights
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [member/2, nextto/3, nth1/3]).
:- use_module('../criteria/test', [outcome/3, test_width/2]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../objective/score').
:- use_module('../weights', [sum_by_key/2, total_weight/2]).
:- use_module(ordered, [split_style/3]).
:- use_module(pairs, [pair_criterion/3]).
:- use_module(subsets, [multiway_offer/5]).
:- use_module(thresholds, [least_gap/3, least_side/3, threshold_criterion/5]).
:- use_module(unknowns, [filled_for_scoring/4]).

/** <module> The search for a test, written plainly

Propose every test, divide the cases by it, score the parts, keep the best.
This is the definition. The modules in `tuned/` reach the same answers much
faster, and are tested against it.

Here Cases is a list of case(Example, Class, Weight). Tests compete first
within their _family_: single(N) for those on attribute N, or `pairs`.
*/

%!  choose_single(+Cases, +Settings, -Offer) is nondet.
%
%   Offer is the best test on one attribute, for each attribute in turn.

choose_single(Cases, Settings, Offer) :-
    get_dict(domains, Settings, Domains),
    arg(N, Domains, Domain),
    (   Domain = numeric(_)
    ->  best_of_many(single(N), Cases, Settings, Offer)
    ;   _{score: Score, margin: Margin} :< Settings,
        findbest(( candidate(single(N), Cases, Settings, Candidate),
                   merit(Score, Candidate, Merit)
                 ),
                 Candidate, Merit, Offer, _, [margin(Margin)])
    ).

%!  choose_pair(+Cases, +Settings, -Offer) is semidet.
%
%   Offer is the best test that compares two attributes.

choose_pair(Cases, Settings, Offer) :-
    best_of_many(pairs, Cases, Settings, Offer).

best_of_many(Family, Cases, Settings, Offer) :-
    _{score: Score, ties: Ties} :< Settings,
    findbest(( candidate(Family, Cases, Settings, Candidate, Whole),
               strength(Score, Candidate, Strength)
             ),
             Candidate-Whole, Strength, Best-BestWhole, _, Ties),
    aggregate_all(count, candidate(Family, Cases, Settings, _), Count),
    charged(Best, Count, BestWhole, Settings, Offer).

%!  candidate(?Family, +Cases, +Settings, -Offer) is nondet.
%
%   Offer scores a test of Family that leaves enough cases in two branches.

candidate(Family, Cases, Settings, Offer) :-
    candidate(Family, Cases, Settings, Offer, _).

candidate(Family, Cases0, Settings, Offer, Whole) :-
    proposal(Family, Cases0, Settings, Cases, Test),
    split_examples(Cases, Test, Parts, Rest),
    maplist(plain_weights, Parts, Branches),
    weight_of(Cases, Total),
    weight_of(Rest, Unknown),
    Known is Total - Unknown,
    scoring_weight(Known, Unknown, Settings, Whole),
    (   Test = switch(attr(N), _)
    ->  multiway_offer(N, Branches, Unknown, Settings, Offer)
    ;   minimum(Test, Known, Settings, Minimum),
        enough_cases(Branches, Minimum),
        scored(Test, Branches, Unknown, Settings, Offer)
    ).

proposal(single(N), Cases0, Settings, Cases, Test) :-
    get_dict(domains, Settings, Domains),
    arg(N, Domains, Domain),
    filled_for_scoring([N], Cases0, Settings, Cases),
    single_test(Domain, N, Cases, Settings, Test).
proposal(pairs, Cases0, Settings, Cases, Criterion) :-
    get_dict(attribute_pairs, Settings, Pairs),
    member(pair(Kind, A, B), Pairs),
    filled_for_scoring([A, B], Cases0, Settings, Cases),
    pair_criterion(pair(Kind, A, B), _, Criterion).

single_test(nominal(Declared), N, _, Settings, Test) :-
    compound_name_arguments(Declared, _, Values),
    (   split_style(N, Settings, binary)
    ->  member(Value, Values),
        Test = eq(attr(N), Value)
    ;   Test = switch(attr(N), Values)
    ).
single_test(numeric(_), N, Cases, Settings, Criterion) :-
    findall(X, ( member(case(Example, _, _), Cases),
                 nth1(N, Example, cts(X))
               ),
            Numbers),
    sort(Numbers, Rising),
    least_gap(N, Settings, Gap),
    nextto(Low, High, Rising),
    Low + Gap < High,
    threshold_criterion(N, Low, High, Settings, Criterion).

minimum(Test, Known, Settings, Minimum) :-
    (   arg(2, Test, cts(_))
    ->  least_side(Known, Settings, Minimum)
    ;   get_dict(min_cases, Settings, Minimum)
    ).

%!  split_examples(+Cases, +Test, -Parts:list, -Unknown) is det.
%
%   Parts holds the cases of each branch of Test, and Unknown the others.

split_examples(Cases, Test, Parts, Unknown) :-
    test_width(Test, Width),
    findall(Branch, between(1, Width, Branch), Branches),
    maplist(taking(Cases, Test), [unknown|Branches], [Unknown|Parts]).

taking(Cases, Test, Branch, Part) :-
    include(takes(Test, Branch), Cases, Part).

takes(Test, Branch, case(Example, _, _)) :-
    outcome(Test, Example, Outcome),
    Outcome == Branch.

%!  plain_weights(+Cases, -Weights) is det.

plain_weights(Cases, Weights) :-
    findall(Class-Weight, member(case(_, Class, Weight), Cases), Pairs),
    sum_by_key(Pairs, Weights).

weight_of(Cases, Total) :-
    plain_weights(Cases, Weights),
    total_weight(Weights, Total).
