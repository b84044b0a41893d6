:- module(pyid3_cases,
          [ prepared/3,                 % +Cases0, +Settings, -Cases
            unscored/2,                 % +Cases0, -Cases
            class_weights/2,            % +Cases, -Weights
            case_count/2,               % +Cases, -Count
            offers/4,                   % +Cases0, +Settings, -Offers, -Cases
            split/4,                    % +Cases, +Test, -Parts, -Unknown
            scaled/3,                   % +Cases, +Share, -Scaled
            merged/2,                   % +Parts, -Cases
            case_list/2,                % +Cases, -List
            distribute/4,               % +Cases, +Numbers, +Count, -Parts
            value_weights/3             % +Cases, +N, -Weights
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, member/2, nth1/3, numlist/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../tuned/histogram', [tuned_value_weights/3]).
:- use_module('../tuned/node').
:- use_module('../tuned/offers', [tuned_offers/4, tuned_prepared/3]).
:- use_module('../tuned/split', [tuned_distribute/4, tuned_split/4]).
:- use_module('../weights', [sum_by_key/2, weight_share/4]).
:- autoload(plain, [choose_pair/3, choose_single/3, plain_weights/2, split_examples/4]).

/** <module> The cases at a node

Growing and pruning reach their cases only through these predicates, and so
work alike on both ways of holding them:

  - plain(Unit, List), with a list of case(Example, Class, Weight)
  - tuned(...), with bit sets and coded rows

A Class is its position among the declared classes.
*/

%!  prepared(+Cases0, +Settings, -Cases) is det.
%
%   Cases are the tuned Cases0, made ready for offers/4 by the chosen method.

prepared(Cases0, Settings, Cases) :-
    (   get_dict(method, Settings, plain)
    ->  tuned_unit(Cases0, Unit),
        case_list(Cases0, List),
        Cases = plain(Unit, List)
    ;   tuned_prepared(Cases0, Settings, Cases)
    ).

%!  unscored(+Cases0, -Cases) is det.
%
%   Cases are cheaper to split than Cases0, but will make no more offers.

unscored(plain(Unit, List), plain(Unit, List)) :- !.
unscored(Cases0, Cases) :-
    tuned_unscored(Cases0, Cases).

%!  class_weights(+Cases, -Weights) is det.

class_weights(plain(_, List), Weights) :-
    !,
    plain_weights(List, Weights).
class_weights(Cases, Weights) :-
    tuned_weights(Cases, Weights).

%!  case_count(+Cases, -Count:integer) is det.
%
%   Count takes a fraction of a case as one.

case_count(plain(_, List), Count) :-
    length(List, Count).
case_count(tuned(_, _, _, Count, _, _), Count).

%!  offers(+Cases0, +Settings, -Offers:list, -Cases) is det.
%
%   Offers has the best test of each attribute, then the best pair test. Cases
%   are Cases0, with what the search found out that will help further down.

offers(plain(Unit, List), Settings, Offers, plain(Unit, List)) :-
    !,
    findall(Offer,
            (   choose_single(List, Settings, Offer)
            ;   choose_pair(List, Settings, Offer)
            ),
            Offers).
offers(Cases0, Settings, Offers, Cases) :-
    tuned_offers(Cases0, Settings, Offers, Cases).

%!  split(+Cases, +Test, -Parts:list, -Unknown) is det.
%
%   Parts holds the cases of each branch of Test, and Unknown the others.

split(plain(Unit, List), Test, Parts, plain(Unit, Unknown)) :-
    !,
    split_examples(List, Test, Lists, Unknown),
    maplist(plain(Unit), Lists, Parts).
split(Cases, Test, Parts, Unknown) :-
    tuned_split(Cases, Test, Parts, Unknown).

plain(Unit, List, plain(Unit, List)).

%!  scaled(+Cases, +Share:number, -Scaled) is det.
%
%   Scaled has Share of the weight of each case.

scaled(plain(Unit, List), Share, plain(Unit, Scaled)) :-
    !,
    findall(case(Example, Class, Part),
            ( member(case(Example, Class, Weight), List),
              weight_share(Weight, Share, Unit, Part),
              Part > 0
            ),
            Scaled).
scaled(Cases, Share, Scaled) :-
    tuned_scaled(Cases, Share, Scaled).

%!  merged(+Parts:list, -Cases) is det.
%
%   Cases holds all of Parts, of which there is at least one.

merged(Parts, Cases) :-
    (   Parts = [plain(Unit, _)|_]
    ->  maplist(plain(Unit), Lists, Parts),
        append(Lists, List),
        Cases = plain(Unit, List)
    ;   tuned_merged(Parts, Cases)
    ).

%!  case_list(+Cases, -List) is det.
%
%   List has case(Example, Class, Weight) for each of Cases.

case_list(plain(_, List), List) :- !.
case_list(Cases, List) :-
    tuned_case_list(Cases, List).

%!  distribute(+Cases, +Numbers:list, +Count:integer, -Parts:list) is det.
%
%   Parts are Count lots of Cases. Numbers gives the lot of each case, in the
%   order of case_list/2. A case numbered 0 is in none.

distribute(plain(Unit, List), Numbers, Count, Parts) :-
    !,
    pairs_keys_values(Numbered, Numbers, List),
    numlist(1, Count, Lots),
    maplist(lot(Unit, Numbered), Lots, Parts).
distribute(Cases, Numbers, Count, Parts) :-
    tuned_distribute(Cases, Numbers, Count, Parts).

lot(Unit, Numbered, Number, plain(Unit, List)) :-
    findall(Case, member(Number-Case, Numbered), List).

%!  value_weights(+Cases, +N:integer, -Weights:list(pair)) is det.
%
%   Weights has Value-Weight for the known values of attribute N, in standard
%   order.

value_weights(plain(_, List), N, Weights) :-
    !,
    findall(Value-Weight,
            ( member(case(Example, _, Weight), List),
              nth1(N, Example, Value),
              Value \== '?'
            ),
            Pairs),
    sum_by_key(Pairs, Weights).
value_weights(Cases, N, Weights) :-
    tuned_value_weights(Cases, N, Weights).
