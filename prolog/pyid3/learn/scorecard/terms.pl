:- module(pyid3_card_terms,
          [ first_card/2,               % +Job, -Card
            grown_card/2,               % +Card0, -Card
            best_term/3,                % +Card, -Term, -Criterion
            with_term/3,                % +Term, +Card0, -Card
            finished_card/3             % +Changes, +Card, -Model
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [ foldl/4, foldl/5, foldl/6, maplist/2, maplist/3, maplist/4,
                                partition/4 ]).
:- use_module(library(lists), [append/3, member/2, nth0/3, nth1/3, selectchk/3, sum_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../criteria/test', [test_attributes/2]).
:- use_module('../../data/bitset', [positions_bits/2]).
:- use_module('../../data/schema', [schema_attribute/4]).
:- use_module('../../data/vectors', [added/3, dot/3, plus_times/4, rescaled/4, transposed/2]).
:- use_module('../../models/card_parts', [is_answered/1]).
:- use_module('../../models/monotonic', [rising_branches/4]).
:- use_module('../../search/cases', [bare_test/2]).
:- use_module('../derived', [public_form/3]).
:- use_module('../leaks', [job_giveaway/2]).
:- use_module('../small/table', [ band_sums/6, bit_table/4, parted/4, ranked_splits/5, split_test/5,
                                  with_columns/2 ]).
:- use_module(fit, [ card_model/4, card_sample/5, first_fit/3, multiple/3, only_features/3,
                     refitted/3, with_coefficients/3, with_feature/4 ]).
:- set_prolog_flag(optimise, true).

/** <module> Growing a scorecard, one term at a time

Each step adds the term that gains most, to the second order, and then fits all the points again.
The tests come from the search of `small`, run on what is left to explain. A _term_ is one of

  - test(Id, Place, Test, Unknown, Side, Set), whose branch number Side has the rows in Set. Unknown
    values take the branch Unknown, if there can be any. Its Place is Id-Branch, or `new` for a
    tree of its own.
  - line(N, Low, Middle, High, Deviation), which is held from Low to High. Its feature is the
    Deviations by which a row passes Middle, or 0 if that is unknown.

A _card_ in the making is a dict. It has the `fit` of its terms; the table of `bits`; the `places`
that may be split, as place(Place, Set, Depth); and the `lines` not yet taken.

Much of a term may only repeat the earlier ones. To tell how much, a few of the rows serve as a
_probe_. On those, `basis` has the terms at right angles, and each line keeps what lies outside it.
*/

%!  first_card(+Job, -Card) is det.
%!  grown_card(+Card0, -Card) is det.
%
%   The first card has no terms. Python's driver grows it by the same loop.

first_card(Job, Card) :-
    Job = job(Given, Cases, _),
    card_sample(Cases, Given, Scale, Rows, Sample),
    length(Rows, Count),
    findall(Fact, table_fact(Job, Rows-Count, Fact), Facts),
    Settings = Given.put(table_facts, Facts),
    PerCase is Count / Settings.size,
    bit_table(Settings.put(constraints, []), Rows, PerCase, Bare),
    with_columns(Bare.put(_{classes: [], charge: 0.75}), Table),
    arg(1, Scale, Family),
    first_fit(Family, Sample, Fit),
    Stride is 1 + Count // 400,
    findall(line(Term, Column, Rest, Squares),
            ( line(Settings, Rows, Term, Column),
              probed(Column, Stride, Rest),
              dot(Rest, Rest, Squares)
            ),
            Found),
    sort(1, @<, Found, Lines),
    Fit.columns = [Ones],
    with_direction(Ones, card{ settings: Settings, scale: Scale, bits: Table, fit: Fit, steps: 0,
                               places: [place(new, Table.real, 0)], lines: Lines, stride: Stride,
                               basis: [] },
                   Card).

table_fact(Job, _, giveaway(Name)) :-
    job_giveaway(Job, Name).
table_fact(job(Settings, _, _), Rows-Count, often_unknown(attr(N))) :-
    get_dict(loss, Settings, _),
    schema_attribute(Settings.schema, N, Name, _),
    Name \= derived(_),
    aggregate_all(count, ( member(_-Values, Rows), arg(N, Values, ?) ), Unknown),
    10 * Unknown > Count.

grown_card(Card0, Card) :-
    (   best_term(Card0, Term, _)
    ->  with_term(Term, Card0, Card1),
        grown_card(Card1, Card)
    ;   Card = Card0
    ).

%!  finished_card(+Changes:list, +Card, -Model) is det.
%
%   Model has the first `max_terms` of Card, after these Changes to its settings.

finished_card(Changes, Grown, Model) :-
    Settings = Grown.settings.put(Changes),
    length(Grown.fit.terms, Count),
    Extra is Count - Settings.max_terms,
    findall(false, between(1, Extra, _), Kept),
    only_features(Kept, Grown.fit, Fewer),
    settled(Grown, 8, Fewer, Fit),
    card_model(Settings, Grown.scale, Fit, Model).

%!  best_term(+Card, -Term, -Criterion) is semidet.
%
%   Fails if Card is full, or if no term gains 3 bits, and a little more for each further class.

best_term(Card, Term, Criterion) :-
    length(Card.fit.terms, Count),
    Count < Card.settings.max_terms,
    Card.steps < Count + 15,            % a constraint may undo one term after another
    Scale is 1 / (log(4) * Card.fit.dispersion),
    length(Card.fit.gradients, Outputs),
    Floor is 3 + 0.7 * max(0, Outputs - 2),
    findbest(( test_offer(Card, Scale, Each, Gain) ; line_offer(Card, Scale, Each, Gain) ),
             Each, Gain, Term, _, [floor(Floor), margin(1.0e-9)]),
    ( Term = test(_, _, Test, _, _, _) -> true ; arg(1, Term, N), Test = line(attr(N)) ),
    public_form(Card.settings, Test, Criterion).

test_offer(Card, Scale, Term, Gain) :-
    ( Card.fit.gradients = [_] -> Depth = 4 ; Depth = 3 ),
    maplist(gradient_bands(Depth), Card.fit.gradients, Card.fit.curvatures, Outputs),
    Table = Card.bits.put(measure, gradients(Scale, Outputs)),
    findall(Rough-(Place-Rows-Split),
            ( member(place(Place, Rows, Above), Card.places),
              Above < Card.settings.max_depth,
              ( Place == new -> Few = 5 ; Few = 2 ),
              ranked_splits(Table, Table.columns, Rows, Few, Splits),
              member(Rough-Split, Splits),
              Rough > 0
            ),
            Found),
    sort(1, @>=, Found, Ranked),
    limit(6, ( member(Rough-(Place-Rows-Split), Ranked),
               test_term(Table, Card.steps, Place, Rows, Split, Term),
               arg(6, Term, Set),
               maplist(pull(Rows, Set), Outputs, Pulls, Wholes),
               keeps_order(Card, Term, Pulls)
             )),
    \+ is_taken(Card, Rows, Set),
    sum_list(Wholes, Whole),
    split_bits(Table, Rows, Split, Bits),
    novelty(Card, Rows, Set, Novelty),
    Gain is Scale * Whole / Novelty - Bits.

% Where a test parts the classes cleanly, a copy of it would seem to gain, by sharing the ridge.
is_taken(Card, Rows, Set) :-
    member(test(_, _, _, _, _, Taken), Card.fit.terms),
    ( Taken =:= Set ; Rows =:= Card.bits.real, Taken =:= Rows xor Set ).

split_bits(Table, Rows, split(Source, cut(Way, _), Own, _), Bits) :-
    memberchk(chain(Source, Way, _, Sets, _), Table.columns),
    functor(Sets, _, Cuts),
    Bits is Own + Table.charge * log(min(Cuts, popcount(Rows))) / log(2).
split_bits(Table, _, split(_, group(Values), Own, _), Bits) :-
    length(Values, Count),
    Bits is Own + 2 * Table.charge * Count.

% The rows are halved at their mean gradient, and again. A row that is surely wrong has next to no
% curvature, and would seem to offer any gain at all.
gradient_bands(Depth, Gs, Hs, Bands) :-
    foldl(slot, Gs, Hs, Slots, 0, _),
    phrase(bands(Depth, Slots), Bands).

slot(G, H, slot(G, H, Position), Position, Next) :-
    Next is Position + 1.

bands(Depth, Slots) -->
    { slot_mean(1, Slots, Mean) },
    (   { Depth > 0, partition(up_to(Mean), Slots, [Low|Lows], [High|Highs]) }
    ->  { Left is Depth - 1 },
        foldl(bands(Left), [[Low|Lows], [High|Highs]])
    ;   { maplist(arg(3), Slots, Positions),
          positions_bits(Positions, Members),
          slot_mean(2, Slots, H),
          Curvature is max(H, abs(Mean) / 8) + 1.0e-100
        },
        [band(Members, Curvature, Mean)]
    ).

slot_mean(N, Slots, Mean) :-
    maplist(arg(N), Slots, Numbers),
    sum_list(Numbers, Sum),
    length(Slots, Count),
    Mean is Sum / Count.

up_to(Mean, slot(G, _, _)) :-
    G =< Mean.

% Pull is the gradient of Set, beside that of its parent's Rows, and would lower the loss by Fall.
pull(Rows, Set, Bands, Pull, Fall) :-
    band_sums(Bands, Rows, 0, 0, Whole, Sum),
    band_sums(Bands, Set, 0, 0, E, S),
    Pull is S - E * Sum / Whole,
    Fall is Pull * Pull / (E * (Whole - E) / Whole + 0.3).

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

/* Lines */

% Low and High are round, and near two of the 1st, 50th and 99th centiles of a number that takes
% three values or more.
line(Settings, Rows, line(N, Low, Middle, High, Deviation), Column) :-
    _{lines: true, schema: Schema} :< Settings,
    schema_attribute(Schema, N, Name, continuous),
    Name \= derived(_),
    findall(Cell, ( member(_-Values, Rows), arg(N, Values, Cell) ), Cells),
    findall(Number, member(cts(Number), Cells), Known),
    msort(Known, Rising),
    sort(Rising, [_, _, _|_]),
    length(Rising, Count),
    Tail is Count // 100,
    Top is Count - 1 - Tail,
    Half is Count // 2,
    member(From-To, [Tail-Top, Tail-Half, Half-Top]),
    nth0(From, Rising, Least),
    nth0(To, Rising, Most),
    max(abs(Least), abs(Most)) < 1.0e100,
    Most - Least > 1.0e-9 * max(1.0e-90, abs(Most)),
    Fine is 1 - floor(log10(Most - Least)),
    ( maplist(integer, Known) -> Places is min(0, Fine) ; Places = Fine ),
    ( Places > 0 -> Step is 1 rdiv 10 ^ Places ; Step is 10 ^ (-Places) ),
    maplist(multiple(Step), [Least, Most], [Low, High]),
    maplist(held(Low, High), Known, Inside),
    sum_list(Inside, Sum),
    Mean is Sum / Count,
    multiple(Step, Mean, Middle),
    maplist(offset(Low, Middle, High), Cells, Offsets),
    dot(Offsets, Offsets, Squares),
    Deviation is sqrt(Squares / Count),
    rescaled(Offsets, 0, Deviation, Column).

held(Low, High, Number, Held) :-
    Held is max(Low, min(High, Number)).

offset(Low, Middle, High, Cell, Offset) :-
    ( Cell = cts(Number) -> Offset is float(max(Low, min(High, Number))) - Middle ; Offset = 0 ).

line_offer(Card, Scale, Term, Gain) :-
    Card.lines = [_|_],
    maplist(sum_list, Card.fit.curvatures, Masses),
    sum_list(Masses, Mass),
    Mass > 0,
    Card.fit.curvatures = [First|Others],
    foldl(added, Others, First, Hs),
    member(line(Term, Column, Rest, Squares), Card.lines),
    maplist(dot(Column), Card.fit.gradients, Pulls),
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
    maplist(set_column(Card.bits, Card.stride), [Rows, Set], [Parent, Own]),
    maplist(sum_list, [Parent, Own], [All, Count]),
    aggregate_all(sum(Along * Along), ( member(Unit, Card.basis), dot(Own, Unit, Along) ), Inside),
    (   Count * (All - Count) > 0
    ->  Novelty is max(0.15, min(1, (Count - Inside) * All / (Count * (All - Count))))
    ;   Novelty = 1
    ).

set_column(Table, Stride, Set, Column) :-
    Last is msb(Table.real) // Stride,
    findall(Bit, ( between(0, Last, Nth), Bit is getbit(Set, Nth * Stride) ), Column).

probed(Column, Stride, Probe) :-
    findall(X, ( nth0(Position, Column, X), Position mod Stride =:= 0 ), Probe).

with_direction(Column, Card0, Card) :-
    probed(Column, Card0.stride, Probe),
    foldl(outside, Card0.basis, Probe, Rest),
    dot(Rest, Rest, Squares),
    (   Squares > 1.0e-6
    ->  Length is sqrt(Squares),
        rescaled(Rest, 0, Length, Unit),
        maplist(line_outside(Unit), Card0.lines, Lines),
        Card = Card0.put(_{basis: [Unit|Card0.basis], lines: Lines})
    ;   Card = Card0
    ).

outside(Unit, Vector, Rest) :-
    dot(Vector, Unit, Along),
    Back is -Along,
    plus_times(Vector, Back, Unit, Rest).

line_outside(Unit, line(Term, Column, Rest0, Squares), line(Term, Column, Rest, Squares)) :-
    outside(Unit, Rest0, Rest).

%!  with_term(+Term, +Card0, -Card) is det.

with_term(Term, Card0, Card) :-
    taken(Term, Card0, Column, Left),
    with_feature(Term, Column, Card0.fit, Wider),
    ( Wider.family == squared -> Newton = 1 ; Newton = 2 ),
    settled(Card0, Newton, Wider, Fit),
    Steps is Card0.steps + 1,
    with_direction(Column, Left.put(_{fit: Fit, steps: Steps}), Card).

% Card no longer offers Term. A test below one on a constrained attribute could undo its order.
taken(Term, Card0, Column, Card) :-
    (   Term = test(Id, Place, _, _, Side, Set)
    ->  set_column(Card0.bits, 1, Set, Column),
        selectchk(place(Place, Rows, Above), Card0.places, Others),
        ( Place == new -> Open = Card0.places ; Open = Others ),
        Depth is Above + 1,
        Other is 3 - Side,
        Rest is Rows xor Set,
        (   order(Card0, Term, _)
        ->  Places = Open
        ;   append(Open, [place(Id-Side, Set, Depth), place(Id-Other, Rest, Depth)], Places)
        ),
        Card = Card0.put(places, Places)
    ;   selectchk(line(Term, Column, _, _), Card0.lines, Lines),
        Card = Card0.put(lines, Lines)
    ).

/* Monotonic constraints

A term on a constrained attribute must give the favoured class most where the attribute is higher.
*/

% Fit is refitted, and keeps the constraints of Card. A term goes if that leaves it with no effect.
settled(Card, Steps, Fit0, Fit) :-
    refitted(Steps, Fit0, Fit1),
    transposed(Fit1.coefficients, ByFeature),
    once(append(Free, [Base], ByFeature)),
    maplist(in_order(Card), Fit1.terms, Free, Bound),
    (   Bound == Free
    ->  Fit = Fit1
    ;   maplist(has_effect, Free, Bound, Kept),
        memberchk(false, Kept)
    ->  only_features(Kept, Fit1, Fewer),
        settled(Card, Steps, Fewer, Fit)
    ;   append(Bound, [Base], All),
        transposed(All, Coefficients),
        with_coefficients(Coefficients, Fit1, Fit)
    ).

has_effect(Free, Bound, Truth) :-
    ( ( Bound == Free ; \+ is_idle(Bound) ) -> Truth = true ; Truth = false ).

is_idle([Only]) :-
    Only =:= 0.
is_idle([First, Second|Others]) :-
    maplist(=:=(First), [Second|Others]).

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
    member(N-Key, Settings.constraints),
    (   Term = test(_, _, Test, _, Side, _)
    ->  public_form(Settings, Test, Public),
        test_attributes(Public, Ns),
        memberchk(N, Ns),
        (   rising_branches(Settings.schema, Public, N, Rising)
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
