:- module(pyid3_choose,
          [ choose_criteria/4,          % +Cases0, +Settings, -Test, -Cases
            best_offer/3,               % +Offers, +Settings, -Offer
            least_gain/3,               % +Offers, +Settings, -Least
            offer_test/3                % +Offer, +Settings, -Test
          ]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../objective/score', [merit/3]).
:- use_module(cases, [offers/4]).
:- use_module(thresholds, [threshold_criterion/5]).
:- set_prolog_flag(optimise, true).

/** <module> Choosing among the tests on offer at a node */

%!  choose_criteria(+Cases0, +Settings, -Test, -Cases) is semidet.
%
%   Test is the best for Cases0. Fails if none is worth making. Cases is as for
%   offers/4.

choose_criteria(Cases0, Settings, Test, Cases) :-
    offers(Cases0, Settings, Offers, Cases),
    best_offer(Offers, Settings, Offer),
    offer_test(Offer, Settings, Test).

%!  best_offer(+Offers:list, +Settings, -Best) is semidet.
%
%   Best has the greatest merit among the offers that gain enough.

best_offer(Offers, Settings, Best) :-
    _{score: Score, ties: Ties} :< Settings,
    least_gain(Offers, Settings, Least),
    findbest(eligible(Offers, Least, Score, Offer, Merit), Offer, Merit, Best, _, Ties).

eligible(Offers, Least, Score, Offer, Merit) :-
    member(Offer, Offers),
    Offer = offer(_, Gain, _),
    Gain >= Least,
    merit(Score, Offer, Merit).

%!  least_gain(+Offers:list, +Settings, -Least:number) is semidet.
%
%   A nearly useless test can have a high gain ratio, so C4.5 asks for at least
%   the average gain. Fails if no offer enters the average.

least_gain(Offers, Settings, Least) :-
    _{filter: Filter, many_valued: ManyValued} :< Settings,
    (   Filter == false
    ->  Least is -inf
    ;   (   ManyValued == []
        ->  Averaged = Offers
        ;   exclude(tests_one_of(ManyValued), Offers, Averaged)
        ),
        length(Averaged, Count),
        Count > 0,
        sum_gains(Averaged, 0, Sum),
        Least is Sum / Count - 0.001
    ).

tests_one_of(Ns, offer(Test, _, _)) :-
    (   Test = switch(attr(N), _)
    ;   Test = each_value(N)
    ),
    memberchk(N, Ns).

sum_gains([], Sum, Sum).
sum_gains([offer(_, Gain, _)|Offers], Sum0, Sum) :-
    Sum1 is Sum0 + Gain,
    sum_gains(Offers, Sum1, Sum).

%!  offer_test(+Offer, +Settings, -Test) is det.
%
%   Test is that of Offer, written out. Most offers lose, so the tuned search
%   gives them short forms.

offer_test(offer(Short, _, _), Settings, Test) :-
    (   Short = cut(N, Low, High)
    ->  threshold_criterion(N, Low, High, Settings, Test)
    ;   Short = each_value(N)
    ->  get_dict(domains, Settings, Domains),
        arg(N, Domains, nominal(Declared)),
        compound_name_arguments(Declared, _, Values),
        Test = switch(attr(N), Values)
    ;   Test = Short
    ).
