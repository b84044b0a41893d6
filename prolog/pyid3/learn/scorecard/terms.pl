:- module(pyid3_card_terms,
          [ first_card/2,               % +Job, -Card
            grown_card/2,               % +Card0, -Card
            best_term/2,                % +Card, -Term
            term_criterion/3,           % +Card, +Term, -Criterion
            with_term/3,                % +Term, +Card0, -Card
            settled_card/3              % +Steps, +Card0, -Card
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, sum_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../criteria/test', [test_attributes/2]).
:- use_module('../../data/bitset', [positions_bits/2]).
:- use_module('../../data/vectors').
:- use_module('../../models/card_parts', [is_answered/1]).
:- use_module('../../models/monotonic', [rising_branches/4]).
:- use_module('../../search/cases', [bare_test/2, transposed/2]).
:- use_module('../derived', [public_form/3]).
:- use_module('../small/splits', [parted/4, ranked_splits/5]).
:- use_module('../small/table', [bit_table/4, split_test/5]).
:- use_module(fit).
:- use_module(sample, [card_sample/5, lines/3]).
:- set_prolog_flag(optimise, true).

/** <module> Growing a scorecard, one term at a time

Each step adds the term that gains most, to the second order, and then fits all the points again. The
tests come from the search of `small`, run on what is left to explain. A _term_ is one of

  - test(Id, Place, Test, Unknown, Side, Set), whose branch number Side has the rows in Set. Unknown
    values take the branch Unknown, if there can be any. Its Place is Id-Branch, or `new` for a
    tree of its own.
  - line(N, Low, Middle, High, Deviation), as `sample.pl` proposes them

A _card_ in the making is a dict. It has its `terms`, the latest first, and their `fit`; the bit-set
`table`; the `places` that may be split, as place(Place, Set, Depth); and the `lines` not yet taken.

Much of a term may only repeat the earlier ones. To tell how much, a few of the rows serve as a
_probe_. On those, `basis` has the terms at right angles, and each line keeps what lies outside them.
*/

%!  first_card(+Job, -Card) is det.

first_card(job(Settings, Cases, _), Card) :-
    card_sample(Cases, Settings, Scale, Rows, Sample),
    put_dict(constraints, Settings, [], Unconstrained),
    bit_table(Unconstrained, Rows, none, Bare),
    length(Rows, Count),
    _{min_cases: Minimum, size: Size} :< Settings,
    Least is max(1, ceiling(Minimum * Count / Size - 1.0e-6)),
    put_dict(_{classes: [], least: Least, charge: 0.75}, Bare, Table),
    arg(1, Scale, Family),
    first_fit(Family, Sample, Fit),
    lines(Rows, Settings, Columns),
    Stride is 1 + Count // 400,
    findall(line(Term, Column, Rest, Squares),
            ( member(Term-Column, Columns),
              probed(Column, Stride, Rest),
              dot(Rest, Rest, Squares)
            ),
            Lines),
    get_dict(real, Table, All),
    get_dict(columns, Fit, [Ones]),
    with_direction(Ones, card{ settings: Settings, scale: Scale, table: Table, fit: Fit, terms: [],
                               places: [place(new, All, 0)], lines: Lines, stride: Stride,
                               basis: [], steps: 0 },
                   Card).

%!  grown_card(+Card0, -Card) is det.
%
%   Python's driver has the same loop.

grown_card(Card0, Card) :-
    (   best_term(Card0, Term)
    ->  with_term(Term, Card0, Card1),
        grown_card(Card1, Card)
    ;   Card = Card0
    ).

%!  best_term(+Card, -Term) is semidet.
%
%   Fails if Card is full, or if no term gains 3 bits, and a little more for each further class.

best_term(Card, Term) :-
    _{terms: Terms, steps: Steps, fit: Fit, settings: Settings} :< Card,
    _{gradients: Gradients, curvatures: Curvatures, dispersion: Dispersion} :< Fit,
    length(Terms, Count),
    get_dict(max_terms, Settings, Most),
    Count < Most,
    Steps < Count + 15,                 % a constraint may undo one term after another
    Scale is 1 / (log(4) * Dispersion),
    length(Gradients, Outputs),
    Floor is 3 + 0.7 * max(0, Outputs - 2),
    findbest(( test_offer(Card, Scale, Gradients-Curvatures, Each, Gain)
             ; line_offer(Card, Scale, Gradients-Curvatures, Each, Gain)
             ),
             Each, Gain, Term, _, [floor(Floor), margin(1.0e-9)]).

test_offer(Card, Scale, Gradients-Curvatures, Term, Gain) :-
    _{table: Table0, places: Places, steps: Id, settings: Settings} :< Card,
    ( Gradients = [_] -> Depth = 4 ; Depth = 3 ),
    maplist(gradient_bands(Depth), Gradients, Curvatures, Outputs),
    put_dict(measure, Table0, gradients(Scale, Outputs), Table),
    get_dict(columns, Table, Columns),
    get_dict(max_depth, Settings, Most),
    findall(Rough-(Place-Rows-Split),
            ( member(place(Place, Rows, Above), Places),
              Above < Most,
              ( Place == new -> Few = 5 ; Few = 2 ),
              ranked_splits(Table, Columns, Rows, Few, Splits),
              member(Rough-Split, Splits),
              Rough > 0
            ),
            Found),
    sort(1, @>=, Found, Ranked),
    limit(6, ( member(Rough-(Place-Rows-Split), Ranked),
               test_term(Table, Id, Place, Rows, Split, Term),
               arg(6, Term, Set),
               maplist(pull(Rows, Set), Outputs, Pulls, Wholes),
               keeps_order(Card, Term, Pulls)
             )),
    sum_list(Wholes, Whole),
    split_bits(Table, Rows, Split, Bits),
    novelty(Card, Rows, Set, Novelty),
    Gain is Scale * Whole / Novelty - Bits.

split_bits(Table, Rows, split(Choice, Own, _), Bits) :-
    get_dict(charge, Table, Charge),
    (   Choice = cut(Name, _)
    ->  get_dict(columns, Table, Columns),
        memberchk(chain(Name, _, Sets, _), Columns),
        functor(Sets, _, Cuts),
        Bits is Own + Charge * log(min(Cuts, popcount(Rows))) / log(2)
    ;   Choice = group(_, Values),
        length(Values, Count),
        Bits is Own + 2 * Charge * Count
    ).

% The rows are halved at their mean gradient, and again. A row that is surely wrong has next to no
% curvature, and would seem to offer any gain at all.
gradient_bands(Depth, Gs, Hs, Bands) :-
    slots(Gs, Hs, 0, Slots),
    phrase(bands(Depth, Slots), Bands).

slots([], [], _, []).
slots([G|Gs], [H|Hs], Position, [slot(G, H, Position)|Slots]) :-
    Next is Position + 1,
    slots(Gs, Hs, Next, Slots).

bands(Depth, Slots) -->
    { slot_sums(Slots, 0, 0, 0, Count, G, H), Mean is G / Count },
    (   { Depth > 0, halves(Slots, Mean, [Low|Lows], [High|Highs]) }
    ->  { Left is Depth - 1 },
        bands(Left, [Low|Lows]),
        bands(Left, [High|Highs])
    ;   { maplist(arg(3), Slots, Positions),
          positions_bits(Positions, Members),
          Curvature is max(H / Count, abs(Mean) / 8) + 1.0e-100
        },
        [band(Members, Curvature, Mean)]
    ).

slot_sums([], Count, G, H, Count, G, H).
slot_sums([slot(G1, H1, _)|Slots], Count0, G0, H0, Count, G, H) :-
    Count2 is Count0 + 1, G2 is G0 + G1, H2 is H0 + H1,
    slot_sums(Slots, Count2, G2, H2, Count, G, H).

halves([], _, [], []).
halves([Slot|Slots], Mean, Lows, Highs) :-
    arg(1, Slot, G),
    (   G =< Mean
    ->  Lows = [Slot|Rest],
        halves(Slots, Mean, Rest, Highs)
    ;   Highs = [Slot|Rest],
        halves(Slots, Mean, Lows, Rest)
    ).

% Pull is the gradient of Set, beside that of its parent's Rows, and would lower the loss by Fall.
pull(Rows, Set, Bands, Pull, Fall) :-
    maplist(set_sums(Bands), [Rows, Set], [Whole-Sum, E-S]),
    Pull is S - E * Sum / Whole,
    Fall is Pull * Pull / (E * (Whole - E) / Whole + 0.3).

set_sums(Bands, Set, E-S) :-
    aggregate_all(sums(sum(In * H), sum(In * G)),
                  ( member(band(Members, H, G), Bands), In is popcount(Members /\ Set) ),
                  sums(E, S)).

% Where training saw no unknown value, such a row goes with most of the others.
test_term(Table, Id, Place, Rows, Split, test(Id, Place, Test, Unknown, Side, Set)) :-
    split_test(Table, Rows, Split, Written, Order),
    parted(Split, Rows, Yes, No),
    ( Order == same -> First-Second = Yes-No ; First-Second = No-Yes ),
    ( popcount(First) =< popcount(Second) -> Side-Set = 1-First ; Side-Set = 2-Second ),
    bare_test(Written, Test),
    public_form(Table.settings, Test, Public),
    (   Written = unknowns_to(Unknown, _)
    ->  true
    ;   is_answered(Public)
    ->  Unknown = none
    ;   Unknown is 3 - Side
    ).

line_offer(Card, Scale, Gradients-Curvatures, Term, Gain) :-
    get_dict(lines, Card, Lines),
    Lines = [_|_],
    maplist(sum_list, Curvatures, Masses),
    sum_list(Masses, Mass),
    Mass > 0,
    Curvatures = [First|Others],
    foldl(added, Others, First, Hs),
    member(line(Term, Column, Rest, Squares), Lines),
    maplist(dot(Column), Gradients, Pulls),
    keeps_order(Card, Term, Pulls),
    weighted_sums(Column, Hs, 0, 0, Sum, Second),
    dot(Rest, Rest, Outside),
    Variance is (Second / Mass - (Sum / Mass) ** 2) * max(0.05, Outside / max(1.0e-9, Squares)),
    foldl(line_fall(Variance), Pulls, Masses, 0, Fall),
    Gain is Scale * Fall.

weighted_sums([], [], Sum, Squares, Sum, Squares).
weighted_sums([X|Xs], [W|Ws], Sum0, Squares0, Sum, Squares) :-
    Sum1 is Sum0 + W * X,
    Squares1 is Squares0 + W * X * X,
    weighted_sums(Xs, Ws, Sum1, Squares1, Sum, Squares).

line_fall(Variance, Pull, Mass, Fall0, Fall) :-
    Fall is Fall0 + Pull * Pull / (Mass * Variance + 0.3).

/* What is new in a term */

% Novelty is the share of the contrast between Set and the other Rows that lies outside the basis.
novelty(Card, Rows, Set, Novelty) :-
    _{stride: Stride, basis: Basis, table: Table} :< Card,
    maplist(set_column(Table, Stride), [Rows, Set], [Parent, Own]),
    maplist(sum_list, [Parent, Own], [All, Count]),
    aggregate_all(sum(Along * Along), ( member(Unit, Basis), dot(Own, Unit, Along) ), Inside),
    (   Count * (All - Count) > 0
    ->  Novelty is max(0.15, min(1, (Count - Inside) * All / (Count * (All - Count))))
    ;   Novelty = 1
    ).

set_column(Table, Stride, Set, Column) :-
    get_dict(real, Table, All),
    Last is msb(All) // Stride,
    findall(Bit, ( between(0, Last, Nth), Bit is getbit(Set, Nth * Stride) ), Column).

probed(Column, Stride, Probe) :-
    compound_name_arguments(Cells, cells, Column),
    length(Column, Count),
    Last is (Count - 1) // Stride,
    findall(X, ( between(0, Last, Nth), Place is Nth * Stride + 1, arg(Place, Cells, X) ), Probe).

with_direction(Column, Card0, Card) :-
    _{stride: Stride, basis: Basis, lines: Lines0} :< Card0,
    probed(Column, Stride, Probe),
    foldl(outside, Basis, Probe, Rest),
    dot(Rest, Rest, Squares),
    (   Squares > 1.0e-6
    ->  Length is sqrt(Squares),
        rescaled(Rest, 0, Length, Unit),
        maplist(line_outside(Unit), Lines0, Lines),
        put_dict(_{basis: [Unit|Basis], lines: Lines}, Card0, Card)
    ;   Card = Card0
    ).

outside(Unit, Vector, Rest) :-
    dot(Vector, Unit, Along),
    Back is -Along,
    plus_times(Vector, Back, Unit, Rest).

line_outside(Unit, line(Term, Column, Rest0, Squares), line(Term, Column, Rest, Squares)) :-
    outside(Unit, Rest0, Rest).

%!  term_criterion(+Card, +Term, -Criterion) is det.

term_criterion(Card, Term, Criterion) :-
    ( Term = test(_, _, Test, _, _, _) -> true ; arg(1, Term, N), Test = line(attr(N)) ),
    public_form(Card.settings, Test, Criterion).

%!  with_term(+Term, +Card0, -Card) is det.

with_term(Term, Card0, Card) :-
    _{terms: Terms, fit: Fit0, steps: Step, lines: Lines0, places: Places0} :< Card0,
    (   Term = test(_, _, _, _, _, Set)
    ->  get_dict(table, Card0, Table),
        set_column(Table, 1, Set, Column),
        places(Term, Card0, Places0, Places),
        Lines = Lines0
    ;   memberchk(line(Term, Column, _, _), Lines0),
        exclude(subsumes_term(line(Term, _, _, _)), Lines0, Lines),
        Places = Places0
    ),
    with_feature(Column, Fit0, Fit),
    Steps is Step + 1,
    put_dict(_{terms: [Term|Terms], fit: Fit, steps: Steps, lines: Lines, places: Places},
             Card0, Card1),
    with_direction(Column, Card1, Card2),
    ( get_dict(family, Fit, squared) -> Newton = 1 ; Newton = 2 ),
    settled_card(Newton, Card2, Card).

% A test below one on a constrained attribute could undo its order.
places(Term, Card, Places0, Places) :-
    Term = test(Id, Place, _, _, Side, Set),
    memberchk(place(Place, Rows, Above), Places0),
    Depth is Above + 1,
    (   Place == new
    ->  Others = Places0
    ;   exclude(subsumes_term(place(Place, _, _)), Places0, Others)
    ),
    (   \+ order(Card, Term, _)
    ->  Other is 3 - Side,
        Rest is Rows xor Set,
        append(Others, [place(Id-Side, Set, Depth), place(Id-Other, Rest, Depth)], Places)
    ;   Places = Others
    ).

/* Monotonic constraints

A term on a constrained attribute must give the favoured class most where the attribute is higher.
*/

%!  settled_card(+Steps:integer, +Card0, -Card) is det.
%
%   Card is refitted, and keeps its constraints. A term goes if that leaves it with no effect.

settled_card(Steps, Card0, Card) :-
    _{terms: Terms0, fit: Fit0} :< Card0,
    refitted(Steps, Fit0, Fit1),
    get_dict(coefficients, Fit1, ByOutput),
    transposed(ByOutput, ByFeature),
    append(Free, [Base], ByFeature),
    maplist(in_order(Card0), Terms0, Free, Bound),
    (   Bound == Free
    ->  put_dict(fit, Card0, Fit1, Card)
    ;   maplist(has_effect, Free, Bound, Kept),
        memberchk(false, Kept)
    ->  pairs_keys_values(Marked, Kept, Terms0),
        findall(Term, member(true-Term, Marked), Terms),
        only_features(Kept, Fit1, Fit),
        put_dict(_{terms: Terms, fit: Fit}, Card0, Fewer),
        settled_card(Steps, Fewer, Card)
    ;   append(Bound, [Base], All),
        transposed(All, Coefficients),
        with_coefficients(Coefficients, Fit1, Fit),
        put_dict(fit, Card0, Fit, Card)
    ),
    !.

has_effect(Free, Bound, Truth) :-
    ( ( Bound == Free ; \+ is_idle(Bound) ) -> Truth = true ; Truth = false ).

is_idle([Only]) :-
    !,
    Only =:= 0.
is_idle([First|Others]) :-
    maplist(=:=(First), Others).

keeps_order(Card, Term, Pulls) :-
    in_order(Card, Term, Pulls, Bound),
    has_effect(Pulls, Bound, true).

in_order(Card, Term, Free, Bound) :-
    findall(Order, order(Card, Term, Order), Orders),
    foldl(ordered, Orders, Free, Bound).

% The feature of Term rises with a constrained attribute if Sign is 1, and falls if it is -1. Output
% is the favoured one, or 0 for the class that has none.
order(Card, Term, Output-Sign) :-
    _{settings: Settings, scale: Scale} :< Card,
    _{constraints: Constraints, schema: Schema} :< Settings,
    member(N-Key, Constraints),
    (   Term = test(_, _, Test, _, Side, _)
    ->  public_form(Settings, Test, Public),
        test_attributes(Public, Ns),
        memberchk(N, Ns),
        (   rising_branches(Schema, Public, N, Rising)
        ->  Rising = [_, Higher],
            ( Higher == Side -> Sign = 1 ; Sign = -1 )
        ;   member(Sign, [1, -1])
        )
    ;   arg(1, Term, N),
        Sign = 1
    ),
    (   Scale = classes(softmax(_), Classes)
    ->  nth1(Output, Classes, Key)
    ;   ( Key == mean(up) ; Scale = classes(_, [_, Key]) )
    ->  Output = 1
    ;   Output = 0
    ).

ordered(Output-Sign, Free, Bound) :-
    (   Free = [Only]
    ->  ( (2 * Output - 1) * Sign * Only < 0 -> Bound = [0.0] ; Bound = Free )
    ;   nth1(Output, Free, Own),
        findall(Kept, ( member(Each, Free), Kept is Sign * min(Sign * Each, Sign * Own) ), Bound)
    ).
