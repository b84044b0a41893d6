:- module(pyid3_draws,
          [ draws/3,                    % +Seed, +Count, -Draws
            case_draws/3                % +Cases, +Seed, -Draws
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- use_module(cases, [case_list/2]).
:- set_prolog_flag(optimise, true).

/** <module> Seeded random draws

The generator is the project's own, so that a seed means the same on every
build of Prolog and the user's random state is left alone. Draws go to the
cases in sorted order, so the order of the rows changes nothing.
*/

%!  draws(+Seed:list(number), +Count:integer, -Draws:list(float)) is det.
%
%   Draws are Count numbers from 0 up to 1.

draws(Seed, Count, Draws) :-
    foldl(stir, Seed, 1, State),
    length(Draws, Count),
    foldl(draw, Draws, State, _).

stir(Number, State0, State) :-
    Mixed is (State0 + round(Number * 1024) + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9,
    State is (Mixed xor (Mixed >> 31)) mod 2147483646 + 1.

% Park and Miller's generator.
draw(Draw, State0, State) :-
    State is State0 * 48271 mod 2147483647,
    Draw is State / 2147483647.0.

%!  case_draws(+Cases, +Seed:list(number), -Draws:list(float)) is det.
%
%   Draws has one number for each of Cases, in the order of case_list/2.

case_draws(Cases, Seed, Draws) :-
    case_list(Cases, List),
    maplist(sort_key, List, Keys),
    pairs_keys_values(Slots, Keys, Draws),
    keysort(Slots, Sorted),
    pairs_values(Sorted, InOrder),
    length(List, Count),
    draws(Seed, Count, InOrder).

sort_key(case(Example, Class, Weight), key(Class, Example, Float)) :-
    Float is float(Weight).
