:- module(pyid3_cases,
          [ prepared/3,                 % +Cases0, +Settings, -Cases
            unscored/2,                 % +Cases0, -Cases
            class_weights/2,            % +Cases, -Weights
            case_count/2,               % +Cases, -Count
            case_list/2,                % +Cases, -List
            value_weights/3,            % +Cases, +N, -Weights
            split/4,                    % +Cases, +Test, -Parts, -Unknown
            split_examples/4,           % +Cases, +Test, -Parts, -Unknown
            distribute/4,               % +Cases, +Numbers, +Count, -Parts
            numbered_lots/4,            % +Numbers, +Items, +Count, -Lots
            scaled/3,                   % +Cases, +Share, -Scaled
            merged/2                    % +Parts, -Cases
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../criteria/test', [outcome/3, test_width/2]).
:- use_module('../weights', [sum_by_key/2, weight_share/4]).

/** <module> The cases at a node

Growing and pruning reach their cases only through these predicates. The clauses
here define them for plain(Unit, List), a list of case(Example, Class, Weight), in
which a Class is its position among the declared classes. The tuned search adds
clauses for its own way of holding cases.
*/

:- multifile prepared/3, unscored/2, class_weights/2, case_count/2, case_list/2,
             value_weights/3, split/4, distribute/4, scaled/3, merged_like/3.

%!  prepared(+Cases0, +Settings, -Cases) is det.
%!  unscored(+Cases0, -Cases) is det.
%
%   Cases must be prepared before they can make offers. Unscored cases make no more
%   offers, and may be cheaper to split.

prepared(plain(Unit, List), _, plain(Unit, List)).

unscored(plain(Unit, List), plain(Unit, List)).

%!  class_weights(+Cases, -Weights) is det.
%!  case_count(+Cases, -Count:integer) is det.
%!  case_list(+Cases, -List) is det.

class_weights(plain(_, List), Weights) :-
    findall(Class-Weight, member(case(_, Class, Weight), List), Pairs),
    sum_by_key(Pairs, Weights).

case_count(plain(_, List), Count) :-
    length(List, Count).

case_list(plain(_, List), List).

%!  value_weights(+Cases, +N:integer, -Weights:list(pair)) is det.
%
%   Weights has Value-Weight for the known values of attribute N, in standard order.

value_weights(plain(_, List), N, Weights) :-
    findall(Value-Weight,
            ( member(case(Example, _, Weight), List), nth1(N, Example, Value), Value \== '?' ),
            Pairs),
    sum_by_key(Pairs, Weights).

%!  split(+Cases, +Test, -Parts:list, -Unknown) is det.
%!  split_examples(+Cases, +Test, -Parts:list, -Unknown) is det.
%
%   Parts holds the cases of each branch of Test, and Unknown the others. The second
%   is the definition, which works on any cases and any kind of test.

split(plain(Unit, List), Test, Parts, Unknown) :-
    split_examples(plain(Unit, List), Test, Parts, Unknown).

split_examples(Cases, Test, Parts, Unknown) :-
    case_list(Cases, List),
    maplist(lot_number(Test), List, Numbers),
    test_width(Test, Width),
    Count is Width + 1,
    distribute(Cases, Numbers, Count, [Unknown|Parts]).

lot_number(Test, case(Example, _, _), Number) :-
    outcome(Test, Example, Outcome),
    (   Outcome == unknown
    ->  Number = 1
    ;   Number is Outcome + 1
    ).

%!  distribute(+Cases, +Numbers:list, +Count:integer, -Parts:list) is det.
%
%   Parts are Count lots of Cases. Numbers gives the lot of each case, in the
%   order of case_list/2. A case numbered 0 is in none.

distribute(plain(Unit, List), Numbers, Count, Parts) :-
    numbered_lots(Numbers, List, Count, [_|Lists]),
    maplist(plain(Unit), Lists, Parts).

plain(Unit, List, plain(Unit, List)).

%!  scaled(+Cases, +Share:number, -Scaled) is det.
%
%   Scaled has Share of the weight of each case.

scaled(plain(Unit, List), Share, plain(Unit, Scaled)) :-
    findall(case(Example, Class, Part),
            ( member(case(Example, Class, Weight), List),
              weight_share(Weight, Share, Unit, Part),
              Part > 0
            ),
            Scaled).

%!  merged(+Parts:list, -Cases) is det.
%
%   Cases holds all of Parts, of which there is at least one.

merged([First|Others], Cases) :-
    merged_like(First, [First|Others], Cases).

merged_like(plain(Unit, _), Parts, plain(Unit, List)) :-
    maplist(case_list, Parts, Lists),
    append(Lists, List).

%!  numbered_lots(+Numbers:list, +Items:list, +Count:integer, -Lots:list) is det.
%
%   Lots has the Items numbered 0, those numbered 1, and so on up to Count.

numbered_lots(Numbers, Items, Count, Lots) :-
    pairs_keys_values(Numbered, Numbers, Items),
    keysort(Numbered, Sorted),
    lots(0, Count, Sorted, Lots).

lots(Number, Count, Numbered, Lots) :-
    (   Number > Count
    ->  Lots = []
    ;   lot(Numbered, Number, Lot, Later),
        Lots = [Lot|Rest],
        Next is Number + 1,
        lots(Next, Count, Later, Rest)
    ).

lot(Numbered, Number, Lot, Later) :-
    (   Numbered = [Number-Item|Others]
    ->  Lot = [Item|Rest],
        lot(Others, Number, Rest, Later)
    ;   Lot = [],
        Later = Numbered
    ).
