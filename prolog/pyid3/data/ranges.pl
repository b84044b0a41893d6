:- module(pyid3_ranges,
          [ attribute_ranges/3,         % +Ns, +Domains, -Ranges
            finite_ends/3,              % +Values, -Least, -Greatest
            decimal_places/2            % +Numbers, -Places
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(numbers, [infinite/1, tidy_number/2]).
:- set_prolog_flag(optimise, true).

/** <module> What a tree remembers about its numbers, to suggest realistic ones */

%!  attribute_ranges(+Ns:list(integer), +Domains, -Ranges:list(pair)) is det.
%
%   Ranges has N-range(Least, Greatest, Places) for the numeric attributes in Ns. The ends are
%   rounded outwards, since the true ones would each give a row's value away.

attribute_ranges(Ns, Domains, Ranges) :-
    findall(N-range(Least, Greatest, Places),
            ( member(N, Ns),
              arg(N, Domains, numeric(Values)),
              finite_ends(Values, Low, High),
              round_ends(Low, High, Least, Greatest),
              compound_name_arguments(Values, _, Numbers),
              decimal_places(Numbers, Places)
            ),
            Ranges).

% To a power of ten that goes at least twice into the range.
round_ends(Low, High, Least, Greatest) :-
    maplist(exact, [Low, High], [From, To]),
    (   To > From
    ->  Width is To - From
    ;   Width is max(abs(From), 1)
    ),
    Digits is floor(log10(max(Width rdiv 2, 1.0e-300))),
    Step is 10 ^ max(Digits, 0) rdiv 10 ^ max(-Digits, 0),
    Below is floor(From rdiv Step) * Step,
    Above is ceiling(To rdiv Step) * Step,
    maplist(tidy_number, [Below, Above], [Least, Greatest]).

exact(Number, Exact) :-
    Exact is rationalize(Number).

%!  finite_ends(+Values:compound, -Least:number, -Greatest:number) is semidet.
%
%   Least and Greatest are the extremes among the finite Values, which rise.

finite_ends(Values, Least, Greatest) :-
    compound_name_arity(Values, _, Count),
    first_finite(1, 1, Values, Least),
    first_finite(Count, -1, Values, Greatest).

first_finite(Position, Step, Values, Finite) :-
    arg(Position, Values, Number),
    (   infinite(Number)
    ->  Next is Position + Step,
        first_finite(Next, Step, Values, Finite)
    ;   Finite = Number
    ).

%!  decimal_places(+Numbers:list, -Places:integer) is det.
%
%   Places, at most 12, are enough to write all the Numbers.

decimal_places(Numbers, Places) :-
    places(Numbers, 0, 1.0, Places).

places([], Places, _, Places).
places([Number|Numbers], Places0, Scale, Places) :-
    (   Places0 =:= 12
    ->  Places = 12
    ;   (   integer(Number)
        ;   abs(Number) > 1.0e15
        ;   round(Number * Scale) / Scale =:= Number
        )
    ->  places(Numbers, Places0, Scale, Places)
    ;   More is Places0 + 1,
        Finer is Scale * 10,
        places([Number|Numbers], More, Finer, Places)
    ).
