:- module(pyid3_ordered,
          [ split_style/3,              % +N, +Settings, -Style
            declared_values/3,          % +N, +Settings, -Values
            ordered_offer/5             % +N, +Branches, +Unknown, +Settings, -Offer
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, nextto/3, nth1/3]).
:- use_module('../criteria/test', [values_key/2]).
:- use_module('../data/schema', [type_values/2]).
:- use_module('../findbest', [findbest/6]).
:- use_module('../objective/objective', [strength/3]).
:- use_module('../objective/score', [enough_cases/2, scored/5]).
:- use_module('../weights', [add_weights/3]).

/** <module> Cutting an attribute whose values have an order

Such a test is a switch with two branches: the values up to some point, and
those after it. Every declared value is in one of them, so a value that training
never saw still goes with its neighbours.
*/

%!  split_style(+N:integer, +Settings, -Style) is det.
%
%   Style is `ordered` if attribute N is, and otherwise the option `splits`.

split_style(N, Settings, Style) :-
    _{types: Types, splits: Splits} :< Settings,
    (   arg(N, Types, ordered(_))
    ->  Style = ordered
    ;   Style = Splits
    ).

%!  declared_values(+N:integer, +Settings, -Values:list) is semidet.

declared_values(N, Settings, Values) :-
    get_dict(types, Settings, Types),
    arg(N, Types, Type),
    type_values(Type, Values).

%!  ordered_offer(+N, +Branches:list, +Unknown:number, +Settings, -Offer) is semidet.
%
%   Offer is the best cut of attribute N, whose declared values have the class
%   weights in Branches.

ordered_offer(N, Branches, Unknown, Settings, Best) :-
    _{min_cases: Minimum, objective: Objective, margin: Margin} :< Settings,
    declared_values(N, Settings, Values),
    findbest(( cut_point(Branches, Count),
               halves(Count, Branches, Halves),
               maplist(pooled, Halves, Sides),
               enough_cases(Sides, Minimum),
               halves(Count, Values, Groups),
               maplist(values_key, Groups, Keys),
               scored(switch(attr(N), Keys), Sides, Unknown, Settings, Offer),
               strength(Objective, Offer, Strength)
             ),
             Offer, Strength, Best, _, [margin(Margin)]).

% A cut lies half way between two values that have cases, after Count values.
cut_point(Branches, Count) :-
    findall(Position, nth1(Position, Branches, [_|_]), Occupied),
    nextto(Low, High, Occupied),
    Count is (Low + High) // 2.

halves(Count, List, [Front, Back]) :-
    length(Front, Count),
    append(Front, Back, List).

pooled(Branches, Weights) :-
    foldl(add_weights, Branches, [], Weights).
