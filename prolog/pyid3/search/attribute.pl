:- module(pyid3_attribute,
          [ threshold_criterion/5,      % +N, +Low, +High, +Settings, -Criterion
            least_gap/3,                % +N, +Settings, -Gap
            least_side/3,               % +Known, +Settings, -Minimum
            count_up_to/3,              % +Values, +Limit, -Count
            split_style/3,              % +N, +Settings, -Style
            declared_values/3,          % +N, +Settings, -Values
            alike/2                     % +DomainA, +DomainB
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(ordsets), [ord_intersection/3]).
:- use_module('../data/numbers', [finite_ends/3, infinite/1, round_cut/5, tidy_number/2]).
:- use_module('../data/schema', [type_values/2]).
:- use_module('../target/objective').
:- set_prolog_flag(optimise, true).

/** <module> How one attribute is split, and where a number is cut */

%!  threshold_criterion(+N, +Low:number, +High:number, +Settings, -Criterion) is det.
%
%   Criterion parts Low from High, neighbouring values of attribute N at a node.
%   Infinity is beyond every threshold, so a cut beside it lies at the finite value.
%   An aggregate of related rows is cut at a round number, since a mean is seldom one.

threshold_criterion(N, Low, High, Settings, Criterion) :-
    get_dict(types, Settings, Types),
    arg(N, Types, Type),
    (   beside_infinity(Low, High, Comparison, Threshold)
    ->  true
    ;   (   get_dict(thresholds, Settings, round)
        ;   get_dict(derived, Settings, Derived),
            memberchk(N-Operand, Derived),
            pyid3:operand_kind(Operand, related)
        )
    ->  round_cut(Type, Low, High, Comparison, Threshold)
    ;   _{thresholds: Style, domains: Domains} :< Settings,
        arg(N, Domains, numeric(Values)),
        midpoint(Type, Low, High, Middle),
        threshold(Style, Low, Middle, High, Values, Comparison, Exact),
        tidy_number(Exact, Threshold)
    ),
    Criterion =.. [Comparison, attr(N), cts(Threshold)].

beside_infinity(Low, High, le, 0) :-
    maplist(infinite, [Low, High]).
beside_infinity(Low, High, lt, High) :-
    infinite(Low).
beside_infinity(Low, High, le, Low) :-
    infinite(High).

% Floats make the middle of 7.7 and 7.9 a little more than the 7.8 that is meant.
midpoint(Type, Low, High, Middle) :-
    Half is Low / 2.0 + High / 2.0,
    (   Type == date,
        floor(Half) >= Low
    ->  Middle is floor(Half)           % a day, and not its noon
    ;   abs(Half) < 1.0e6,
        Short is round(Half * 1.0e9) / 1.0e9,
        abs(Short - Half) < 1.0e-15 * max(abs(Low), abs(High)),
        Low < Short,
        Short < High
    ->  Middle = Short
    ;   Middle = Half
    ).

% Between adjacent floats, the midpoint rounds to one of them.
threshold(below, Low, Middle, High, _, lt, Threshold) :-
    ( Middle > Low -> Threshold = Middle ; Threshold = High ).
threshold(up_to, Low, Middle, High, _, le, Threshold) :-
    ( Middle < High -> Threshold = Middle ; Threshold = Low ).
threshold(observed, Low, Middle, High, Values, le, Threshold) :-
    Limit is min(Middle + abs(Middle) * 4.0e-16, nexttoward(High, Low)),
    count_up_to(Values, Limit, Count),
    (   arg(Count, Values, Observed),
        Observed >= Low                 % Low may be a filled-in value
    ->  Threshold = Observed
    ;   threshold(up_to, Low, Middle, High, Values, le, Threshold)
    ).

%!  count_up_to(+Values:compound, +Limit:number, -Count:integer) is det.
%
%   Count arguments of Values, which rise, are no greater than Limit.

count_up_to(Values, Limit, Count) :-
    compound_name_arity(Values, _, Arity),
    bisect(0, Arity, Values, Limit, Count).

bisect(Low, High, Values, Limit, Count) :-
    (   Low =:= High
    ->  Count = Low
    ;   Middle is (Low + High + 1) >> 1,
        arg(Middle, Values, Value),
        (   Value =< Limit
        ->  bisect(Middle, High, Values, Limit, Count)
        ;   Below is Middle - 1,
            bisect(Low, Below, Values, Limit, Count)
        )
    ).

%!  least_gap(+N, +Settings, -Gap:number) is det.
%
%   Values of attribute N must differ by more than Gap to be parted. C4.5's gap
%   is scaled down for a column of small numbers, so that it can still split.

least_gap(N, Settings, Gap) :-
    _{cautious: Cautious, domains: Domains} :< Settings,
    arg(N, Domains, numeric(Values)),
    (   Cautious == true,
        \+ get_dict(loss, Settings, _),
        finite_ends(Values, Least, Greatest)
    ->  Gap is 1.0e-5 * min(1, max(abs(Least), abs(Greatest)))
    ;   Gap = 0
    ).

%!  least_side(+Known:number, +Settings, -Minimum:number) is det.
%
%   Each side of a cut through cases of weight Known must weigh Minimum. C4.5 asks
%   for a tenth of an average class, up to 25 cases.

least_side(Known, Settings, Minimum) :-
    _{cautious: Cautious, min_cases: Cases, objective: objective(_, _, Leaves)} :< Settings,
    (   Cautious == true,
        Leaves = classes(Names, _, _),
        compound_name_arity(Names, _, Classes),
        Tenth is 0.1 * Known / Classes,
        Tenth - Cases >= 1.0e-6
    ->  Minimum is max(Cases, min(25, Tenth))
    ;   Minimum = Cases
    ).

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

%!  split_style(+N:integer, +Settings, -Style) is det.
%
%   Style is `ordered` if attribute N is, and otherwise the option `splits`. Two values need
%   no group.

split_style(N, Settings, Style) :-
    _{types: Types, splits: Splits} :< Settings,
    (   arg(N, Types, ordered(_))
    ->  Style = ordered
    ;   Splits == group,
        arg(N, Types, Type),
        type_values(Type, [_, _])
    ->  Style = multiway
    ;   Style = Splits
    ).

%!  declared_values(+N:integer, +Settings, -Values:list) is semidet.

declared_values(N, Settings, Values) :-
    get_dict(types, Settings, Types),
    arg(N, Types, Type),
    type_values(Type, Values).
