:- module(pyid3_offers,
          [ tuned_prepared/3,           % +Cases0, +Settings, -Cases
            tuned_offers/4,             % +Cases0, +Settings, -Offers, -Cases
            tuned_pair_candidates/3     % +Cases, +Settings, -Candidates
          ]).
:- use_module('../objective/score', [charged/5]).
:- use_module('../search/thresholds', [least_gap/3, least_side/3]).
:- autoload(bin_offers, [bins_offer/6]).
:- use_module(histogram, [filled_histogram/7, histogram/5]).
:- use_module(known, [known/4, known_without/4, sums_offer/5]).
:- use_module(node, [with_rows/2]).
:- autoload(pair_offers, [live_pairs/3, pair_candidates/6, pair_offers/6]).
:- use_module(rows, [attribute_arg/2]).
:- use_module(scan_rows, [cuts_in_rows/7, known_rows/4, values_in_rows/4]).
:- use_module(scan_sets, [cuts_in_sets/7, values_in_sets/5]).
:- use_module(sets, [masked_weights/3, sets_cost/2, sifted/4]).
:- set_prolog_flag(optimise, true).

/** <module> The tuned search for each attribute's best test

Live is live(Columns, Pairs). A column is counted by_sets(Column, Steps) while
that is cheaper, and by_rows(Column) from then on. It is dropped once it can
offer nothing further down. Column is live(N, Domain, UnknownMask, Near).
*/

%!  tuned_prepared(+Cases0, +Settings, -Cases) is det.

tuned_prepared(Cases0, Settings, tuned(Table, live(Live, Pairs), Weights, Count, Sets, Rows)) :-
    Cases0 = tuned(Table, _, Weights, Count, Sets, Rows),
    Table = table(Columns, _, _),
    compound_name_arguments(Columns, _, ColumnList),
    live_columns(ColumnList, 1, Settings, Live),
    (   get_dict(attribute_pairs, Settings, [Pair|More])
    ->  live_pairs([Pair|More], Cases0, Pairs)
    ;   Pairs = []
    ).

live_columns([], _, _, []).
live_columns([column(Domain, Index)|Columns], N, Settings, Live) :-
    (   Domain = string(_)
    ->  Live = Rest
    ;   near(Domain, N, Settings, Near),
        (   Index = index(Unknown, Masks)
        ->  compound_name_arguments(Masks, _, MaskList),
            steps(MaskList, 1, Steps),
            Live = [by_sets(live(N, Domain, Unknown, Near), Steps)|Rest]
        ;   Live = [by_rows(live(N, Domain, none, Near))|Rest]
        )
    ),
    Next is N + 1,
    live_columns(Columns, Next, Settings, Rest).

steps([], _, []).
steps([Mask|Masks], Code, [Code-Mask|Steps]) :-
    Next is Code + 1,
    steps(Masks, Next, Steps).

% Most columns have no two values too near to part, and can skip the check.
near(Domain, N, Settings, Near) :-
    (   Domain = numeric(Values),
        least_gap(N, Settings, Gap),
        Gap > 0,
        any_near(1, Values, Gap)
    ->  Near = near(Values, Gap)
    ;   Near = none
    ).

any_near(Code, Values, Gap) :-
    Next is Code + 1,
    arg(Next, Values, High),
    arg(Code, Values, Low),
    (   Low + Gap < High
    ->  any_near(Next, Values, Gap)
    ;   true
    ).

%!  tuned_offers(+Cases0, +Settings, -Offers:list, -Cases) is det.

tuned_offers(Cases0, Settings, Offers, Cases) :-
    counting_plan(Cases0, Cases1),
    Cases1 = tuned(Table, live(Columns0, Pairs0), Weights, Count, Sets, Rows),
    known(Weights, 0, Settings, All),
    loops(Settings, Nominal, Numeric),
    get_dict(min_cases, Settings, Minimum),
    Least is max(0, Minimum - 1.0e-6),
    column_offers(Columns0, node(Cases1, All, Nominal, Numeric, Least, Settings),
                  Offers, PairOffers, Columns),
    (   Pairs0 == []
    ->  PairOffers = [],
        Pairs = []
    ;   pair_offers(Pairs0, Cases1, All, Settings, PairOffers, Pairs)
    ),
    Cases = tuned(Table, live(Columns, Pairs), Weights, Count, Sets, Rows).

%!  tuned_pair_candidates(+Cases, +Settings, -Candidates:list) is det.

tuned_pair_candidates(Cases0, Settings, Candidates) :-
    counting_plan(Cases0, Cases),
    Cases = tuned(_, live(_, Pairs), Weights, _, _, _),
    known(Weights, 0, Settings, All),
    pair_candidates(Pairs, Cases, All, Settings, Candidates, _).

% The inner loops cover C4.5's own options, and histograms the others.
loops(Settings, Nominal, Numeric) :-
    _{score: Score, splits: Splits, ordered: Ordered, unknown_scoring: Strategy} :< Settings,
    (   memberchk(Score, [gain_ratio, gain]),
        memberchk(Strategy, [reduce, ignore])
    ->  Numeric = true,
        (   Splits == multiway,
            Ordered == []
        ->  Nominal = true
        ;   Nominal = false
        )
    ;   Nominal = false,
        Numeric = false
    ).

% Settles how each column is counted, and holds the cases in just those ways.
counting_plan(Cases0, tuned(Table, live(Columns, Pairs), Weights, Count, Sets, Rows)) :-
    Cases0 = tuned(Table, live(Columns0, Pairs), Weights, Count, Sets0, Rows0),
    affordable_masks(Sets0, Rows0, Count, Most),
    planned(Columns0, Most, Columns),
    (   (   memberchk(by_sets(_, _), Columns)
        ;   Pairs = [live(_, _, masks(_, _, _))|_],
            Most >= 1
        )
    ->  Sets = Sets0
    ;   Sets = none
    ),
    (   (   Sets == none
        ;   memberchk(by_rows(_), Columns)
        ;   Pairs = [live(_, _, none)|_]
        )
    ->  with_rows(Cases0, tuned(_, _, _, _, _, Rows))
    ;   Rows = none
    ).

% Rows that are not at hand must first be made, so the sets get more credit.
affordable_masks(Sets, Rows, Count, Most) :-
    (   Sets == none
    ->  Most = -1
    ;   sets_cost(Sets, Cost),
        (   Rows == none
        ->  Most is truncate((3 * Count + 12) / Cost)
        ;   Most is truncate((1.3 * Count + 4) / Cost)
        )
    ).

planned([], _, []).
planned([Entry0|Entries0], Most, [Entry|Entries]) :-
    (   Entry0 = by_sets(Column, Steps),
        length(Steps, Count),
        Count > Most
    ->  Entry = by_rows(Column)
    ;   Entry = Entry0
    ),
    planned(Entries0, Most, Entries).

column_offers([], _, Rest, Rest, []).
column_offers([Entry0|Entries0], Node, Offers, Rest, Entries) :-
    column_offer(Entry0, Node, Offer, Entry),
    (   Offer == none
    ->  Offers = MoreOffers
    ;   Offers = [Offer|MoreOffers]
    ),
    (   Entry == spent
    ->  Entries = MoreEntries
    ;   Entries = [Entry|MoreEntries]
    ),
    column_offers(Entries0, Node, MoreOffers, Rest, MoreEntries).

column_offer(Entry0, Node, Offer, Entry) :-
    Node = node(Cases, _, Nominal, Numeric, _, _),
    arg(1, Entry0, live(_, Domain, _, _)),
    (   (   Domain = nominal(_)
        ->  Nominal == false
        ;   Numeric == false
        )
    ->  histogram_offer(Entry0, Node, Offer, Entry)
    ;   Entry0 = by_sets(Column, Steps)
    ->  sets_offer(Domain, Column, Steps, Node, Offer, Entry)
    ;   Entry0 = by_rows(Column),
        arg(4, Cases, Count),
        (   Count > 100
        ->  % Backtracking frees the sorted rows at once, which spares the collector.
            findall(Found-Left, rows_offer(Column, Node, Found, Left), [Offer-Spent])
        ;   rows_offer(Column, Node, Offer, Spent)
        ),
        (   Spent == true
        ->  Entry = spent
        ;   Entry = Entry0
        )
    ).

histogram_offer(Entry0, node(Cases, All, _, _, _, Settings), Offer, Entry) :-
    histogram(Entry0, Cases, Bins0, Unknown0, Entry1),
    arg(1, Entry0, live(N, Domain, _, _)),
    filled_histogram([N], Cases, Settings, Bins0, Unknown0, Bins, Unknown),
    (   Bins = [_, _|_]
    ->  Entry = Entry1,
        known_without(All, Unknown, Settings, Known),
        (   bins_offer(Domain, N, Bins, Known, Settings, Found)
        ->  Offer = Found
        ;   Offer = none
        )
    ;   Entry = spent,
        Offer = none
    ).

sets_offer(nominal(_), Column, Steps, node(Cases, All, _, _, Least, Settings), Offer, Entry) :-
    Column = live(N, _, UnknownMask, _),
    arg(5, Cases, Sets),
    values_in_sets(Steps, Sets, Least, Present, sums(Cells, Sizes, Heavy)),
    (   Heavy >= 2
    ->  (   UnknownMask == none
        ->  Known = All
        ;   masked_weights(Sets, UnknownMask, Unknown),
            known_without(All, Unknown, Settings, Known)
        ),
        After is Sizes - Cells,
        sums_offer(each_value(N), After, Sizes, Known, Offer),
        Entry = by_sets(Column, Present)
    ;   Offer = none,
        Entry = spent
    ).
sets_offer(numeric(_), Column, Steps, node(Cases, All, _, _, _, Settings), Offer, Entry) :-
    Column = live(_, _, UnknownMask, _),
    arg(5, Cases, AllSets),
    (   UnknownMask == none
    ->  Sets = AllSets,
        Known = All
    ;   sifted(AllSets, outside, UnknownMask, Sets),
        masked_weights(AllSets, UnknownMask, Unknown),
        known_without(All, Unknown, Settings, Known)
    ),
    window(Column, Known, Settings, Window, Best0),
    cuts_in_sets(Steps, Sets, Window, Best0, Best, Count, Present),
    cut_offer(Best, Count, Column, Known, Settings, Offer),
    (   Present = [_, _|_]
    ->  Entry = by_sets(Column, Present)
    ;   Entry = spent
    ).

rows_offer(Column, node(Cases, All, _, _, Least, Settings), Offer, Spent) :-
    Column = live(N, Domain, _, _),
    attribute_arg(N, Arg),
    arg(6, Cases, AllRows),
    known_rows(AllRows, Arg, Rows, Unknown),
    known_without(All, Unknown, Settings, Known),
    (   Domain = numeric(_),
        varies(Rows, Arg)
    ->  window(Column, Known, Settings, Window, Best0),
        arg(1, Known, Weights),
        cuts_in_rows(Rows, Arg, Weights, Window, Best0, Best, Count),
        cut_offer(Best, Count, Column, Known, Settings, Offer),
        Spent = false
    ;   Domain = nominal(_),
        values_in_rows(Rows, Arg, Least, sums(Cells, Sizes, Heavy)),
        Heavy >= 2
    ->  After is Sizes - Cells,
        sums_offer(each_value(N), After, Sizes, Known, Offer),
        Spent = false
    ;   Offer = none,
        Spent = true
    ).

varies([First|Rows], Arg) :-
    arg(Arg, First, Code),
    differs(Rows, Arg, Code).

differs([Row|Rows], Arg, Code) :-
    (   arg(Arg, Row, Code)
    ->  differs(Rows, Arg, Code)
    ;   true
    ).

window(live(_, _, _, Near), known(_, Total, Information, Whole, _, _, Margin), Settings,
       window(Near, Low, High, Total, Step), best(Bar, none, none)) :-
    least_side(Total, Settings, Minimum),
    Low is max(0, Minimum - 1.0e-6),
    High is Total - Low,
    Step is Margin * Whole * 0.6931471805599453,
    (   get_dict(cautious, Settings, true)
    ->  Bar is Information - Step
    ;   Bar is inf
    ).

cut_offer(best(_, After, Cut), Count, live(N, numeric(Values), _, _), Known, Settings, Offer) :-
    (   Cut = cut(Below, LowCode, HighCode),
        Known = known(_, Total, _, Whole, _, _, _),
        arg(LowCode, Values, Low),
        arg(HighCode, Values, High),
        Above is Total - Below,
        Sizes is Below * log(Below) + Above * log(Above),
        sums_offer(cut(N, Low, High), After, Sizes, Known, Uncharged),
        charged(Uncharged, Count, Whole, Settings, Charged)
    ->  Offer = Charged
    ;   Offer = none
    ).
