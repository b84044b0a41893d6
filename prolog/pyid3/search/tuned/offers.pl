:- module(pyid3_offers,
          [ tuned_supports/1            % +Settings
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module('../../options', [learning_option/4]).
:- use_module('../../target/objective', [ best_charged/3, charged/5, objective_measure/2,
                                          objective_rule/2 ]).
:- use_module('../thresholds', [least_gap/3, least_side/3]).
:- use_module(node, [cases_rows/2, filled_histogram/7, histogram/5, holding/4]).
:- autoload(pair_offers, [live_pairs/3, pair_candidates/5]).
:- use_module(records).
:- use_module(scan, [ cuts_in_rows/7, cuts_in_sets/7, known_rows/4, values_in_rows/4,
                      values_in_sets/5 ]).
:- use_module(scores, [bins_offer/6, known/4, known_without/4, sums_offer/5]).
:- use_module(sets, [known_sets/3, sets_cost/2, unknown_weights/3]).
:- set_prolog_flag(optimise, true).

/** <module> The tuned search for each attribute's best test

The live part of the cases is live(Loops, Entries, Pairs), with Loops as for
inner_loops/2. A column's entry is by_sets(Column, Steps) while counting by sets is
cheaper, and by_rows(Column) from then on. It is dropped once the column can offer
nothing further down. A Column has its number, its domain, the mask of its unknown
values, and whether any two of its values are too near to be parted.
*/

:- multifile pyid3_cases:prepared/3, pyid3_plain:quick_offers/4, pyid3_plain:quick_candidates/4.

pyid3_cases:prepared(Cases0, Settings, Cases) :-
    tuned_coded(Cases0, Coded),
    coded_columns(Coded, Columns),
    compound_name_arguments(Columns, _, ColumnList),
    live_columns(ColumnList, 1, Settings, Entries),
    (   get_dict(attribute_pairs, Settings, [Pair|More])
    ->  live_pairs([Pair|More], Cases0, Pairs)
    ;   Pairs = []
    ),
    inner_loops(Settings, Loops),
    with_live(Cases0, live(Loops, Entries, Pairs), Cases).

pyid3_plain:quick_offers(Cases0, Settings, Offers, Cases) :-
    tuned_live(Cases0, live(Loops, _, Pairs0)),
    counting_plan(Cases0, Entries0, Held),
    tuned_weights(Held, Weights),
    known(Weights, 0, Settings, All),
    get_dict(min_cases, Settings, Minimum),
    Least is max(0, Minimum - 1.0e-6),
    column_offers(Entries0, search(Held, All, Loops, Least, Settings), Entries, Offers, Last),
    (   Pairs0 == []
    ->  Last = [],
        Pairs = []
    ;   pair_candidates(Pairs0, Held, Settings, Candidates, Pairs),
        findall(Offer, best_charged(Candidates, Settings, Offer), Last)
    ),
    with_live(Held, live(Loops, Entries, Pairs), Cases).

pyid3_plain:quick_candidates(Cases, pairs, Settings, Candidates) :-
    tuned_live(Cases, live(_, _, Pairs)),
    counting_plan(Cases, _, Held),
    pair_candidates(Pairs, Held, Settings, Candidates, _).

with_live(tuned(Coded, _, Weights, Count, Sets, Rows), Live,
          tuned(Coded, Live, Weights, Count, Sets, Rows)).

live_columns([], _, _, []).
live_columns([column(Domain, Index)|Columns], N, Settings, Live) :-
    (   Domain = string(_)
    ->  Live = Rest
    ;   near(Domain, N, Settings, Near),
        (   Index = index(Unknown, Masks)
        ->  compound_name_arguments(Masks, _, MaskList),
            foldl(step, MaskList, Steps, 1, _),
            Live = [by_sets(live(N, Domain, Unknown, Near), Steps)|Rest]
        ;   Live = [by_rows(live(N, Domain, all_known, Near))|Rest]
        )
    ),
    Next is N + 1,
    live_columns(Columns, Next, Settings, Rest).

step(Mask, Code-Mask, Code, Next) :-
    Next is Code + 1.

% Most columns have no two values too near to part, and can skip the check.
near(Domain, N, Settings, Near) :-
    (   Domain = numeric(Values),
        least_gap(N, Settings, Gap),
        Gap > 0,
        any_near(1, Values, Gap)
    ->  Near = near(Values, Gap)
    ;   Near = none_too_near
    ).

any_near(Code, Values, Gap) :-
    Next is Code + 1,
    arg(Next, Values, High),
    arg(Code, Values, Low),
    (   Low + Gap < High
    ->  any_near(Next, Values, Gap)
    ;   true
    ).

% Settles how each column is counted, and holds the cases in just those ways.
counting_plan(Cases0, Entries, Cases) :-
    tuned_live(Cases0, live(_, Entries0, Pairs)),
    affordable_masks(Cases0, Most),
    planned(Entries0, Most, Entries),
    (   (   memberchk(by_sets(_, _), Entries)
        ;   Pairs = [live_pair(_, _, masks(_, _, _))|_],
            Most >= 1
        )
    ->  tuned_sets(Cases0, Sets)
    ;   Sets = not_held
    ),
    (   (   Sets == not_held
        ;   memberchk(by_rows(_), Entries)
        ;   Pairs = [live_pair(_, _, unindexed)|_]
        )
    ->  cases_rows(Cases0, Rows)
    ;   Rows = not_held
    ),
    holding(Cases0, Sets, Rows, Cases).

% Counting the sets under Most masks takes as long as one scan of the rows. If the
% rows are not held, that scan costs more, because they would first have to be made.
affordable_masks(Cases, Most) :-
    tuned_count(Cases, Count),
    (   has_sets(Cases, Sets)
    ->  sets_cost(Sets, Cost),
        (   has_rows(Cases, _)
        ->  Most is truncate((1.3 * Count + 4) / Cost)
        ;   Most is truncate((3 * Count + 12) / Cost)
        )
    ;   Most = -1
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

% The nonterminals give a column's offer, if it has one. Its entry is then `spent`
% if it can make no offer further down either.
column_offers([], _, []) -->
    [].
column_offers([Entry0|Entries0], Search, Entries) -->
    column_offer(Entry0, Search, Entry),
    { Entry == spent -> Entries = More ; Entries = [Entry|More] },
    column_offers(Entries0, Search, More).

column_offer(Entry0, Search, Entry) -->
    { ( Entry0 = by_sets(Column, _) -> true ; Entry0 = by_rows(Column) ),
      live_domain(Column, Domain),
      search_loops(Search, Loops)
    },
    (   { Domain = nominal(_) -> Loops \= [numeric, nominal] ; Loops == [] }
    ->  histogram_offer(Entry0, Column, Search, Entry)
    ;   { Entry0 = by_sets(_, Steps) }
    ->  sets_offer(Domain, Column, Steps, Search, Entry)
    ;   freed_rows_offer(Column, Search)
    ->  { Entry = Entry0 }
    ;   { Entry = spent }
    ).

% Backtracking frees many sorted rows at once, which spares the garbage collector.
freed_rows_offer(Column, Search, Offers, Rest) :-
    search_cases(Search, Cases),
    tuned_count(Cases, Count),
    (   Count > 100
    ->  findall(Found-Tail, rows_offer(Column, Search, Found, Tail), [Offers-Rest])
    ;   rows_offer(Column, Search, Offers, Rest)
    ).

histogram_offer(Entry0, Column, search(Cases, All, _, _, Settings), Entry) -->
    { histogram(Entry0, Cases, Bins0, Unknown0, Present),
      Column = live(N, Domain, _, _),
      filled_histogram([N], Cases, Settings, Bins0, Unknown0, Bins, Unknown)
    },
    (   { Bins = [_, _|_] }
    ->  { Entry = Present,
          known_without(All, Unknown, Settings, Known)
        },
        ( { bins_offer(Domain, N, Bins, Known, Settings, Offer) } -> [Offer] ; [] )
    ;   { Entry = spent }
    ).

sets_offer(nominal(_), Column, Steps, search(Cases, All, _, Least, Settings), Entry) -->
    { tuned_sets(Cases, Sets),
      values_in_sets(Steps, Sets, Least, Present, sums(Cells, Sizes, Heavy))
    },
    (   { Heavy >= 2 }
    ->  { Column = live(N, _, UnknownMask, _),
          unknown_weights(UnknownMask, Sets, Unknown),
          known_without(All, Unknown, Settings, Known),
          After is Sizes - Cells,
          sums_offer(each_value(N), After, Sizes, Known, Offer),
          Entry = by_sets(Column, Present)
        },
        [Offer]
    ;   { Entry = spent }
    ).
sets_offer(numeric(_), Column, Steps, search(Cases, All, _, _, Settings), Entry) -->
    { live_unknown(Column, UnknownMask),
      tuned_sets(Cases, AllSets),
      known_sets(UnknownMask, AllSets, Sets),
      unknown_weights(UnknownMask, AllSets, Unknown),
      known_without(All, Unknown, Settings, Known),
      window(Column, Known, Settings, Window, Best0),
      cuts_in_sets(Steps, Sets, Window, Best0, Best, Count, Present),
      ( Present = [_, _|_] -> Entry = by_sets(Column, Present) ; Entry = spent )
    },
    cut_offer(Best, Count, Column, Known, Settings).

% Fails if the column is spent.
rows_offer(Column, search(Cases, All, _, Least, Settings)) -->
    { Column = live(N, Domain, _, _),
      attribute_arg(N, Arg),
      tuned_rows(Cases, AllRows),
      known_rows(AllRows, Arg, Rows, Unknown),
      known_without(All, Unknown, Settings, Known)
    },
    (   { Domain = numeric(_) }
    ->  { varies(Rows, Arg),
          window(Column, Known, Settings, Window, Best0),
          known_weights(Known, Weights),
          cuts_in_rows(Rows, Arg, Weights, Window, Best0, Best, Count)
        },
        cut_offer(Best, Count, Column, Known, Settings)
    ;   { values_in_rows(Rows, Arg, Least, sums(Cells, Sizes, Heavy)),
          Heavy >= 2,
          After is Sizes - Cells,
          sums_offer(each_value(N), After, Sizes, Known, Offer)
        },
        [Offer]
    ).

varies([First|Rows], Arg) :-
    arg(Arg, First, Code),
    differs(Rows, Arg, Code).

differs([Row|Rows], Arg, Code) :-
    (   arg(Arg, Row, Code)
    ->  differs(Rows, Arg, Code)
    ;   true
    ).

window(Column, known(_, Total, Information, Whole, _, _, Margin), Settings,
       window(Near, Low, High, Total, Step), best(Bar, Information, no_cut)) :-
    live_near(Column, Near),
    least_side(Total, Settings, Minimum),
    Low is max(0, Minimum - 1.0e-6),
    High is Total - Low,
    Step is Margin * Whole * 0.6931471805599453,
    (   get_dict(cautious, Settings, true)
    ->  Bar is Information - Step
    ;   Bar is inf
    ).

cut_offer(best(_, After, Cut), Count, live(N, numeric(Values), _, _), Known, Settings) -->
    (   { Cut = cut(Below, LowCode, HighCode),
          known_total(Known, Total),
          known_whole(Known, Whole),
          arg(LowCode, Values, Low),
          arg(HighCode, Values, High),
          Above is Total - Below,
          Sizes is Below * log(Below) + Above * log(Above),
          sums_offer(cut_between(N, Low, High), After, Sizes, Known, Uncharged),
          charged(Uncharged, Count, Whole, Settings, Offer)
        }
    ->  [Offer]
    ;   []
    ).

%!  tuned_supports(+Settings) is semidet.
%
%   Whatever is not declared here runs plain, as does any target but classes. So an addition
%   to the learner may be slow, but cannot be silently ignored. A further kind of test needs
%   no entry: the plain search adds its offers to those on attributes and pairs.

tuned_supports(Settings) :-
    forall(( learning_option(Name, _, _, _), get_dict(Name, Settings, Value) ),
           supports(Name, Value)).

supports(splits, Style) :-
    memberchk(Style, [multiway, subsets, binary]).
supports(unknown_scoring, Strategy) :-
    memberchk(Strategy, [reduce, ignore, common, surrogate]).
supports(Name, _) :-
    memberchk(Name, [score, costs, pairs, sums, tests, min_cases, background, method]).
supports(Name, _) :-                    % these play no part in the search for a test
    memberchk(Name, [ algorithm, max_depth, max_leaves, monotonic, prune, confidence, raising,
                      holdout, pruning_set, unknown_partitioning, unknown_classifying, seed,
                      jobs ]).

%!  inner_loops(+Settings, -Kinds:list) is det.
%
%   Kinds are the kinds of attribute, `numeric` and `nominal`, that the inner loops
%   can score. They know only entropy. The others are scored from histograms, by the
%   same code as in the plain search, so that any objective will do.

inner_loops(Settings, Kinds) :-
    _{objective: Objective, unknown_scoring: Strategy, splits: Splits, types: Types} :< Settings,
    (   objective_measure(Objective, entropy),
        objective_rule(Objective, Rule),
        memberchk(Rule, [gain, ratio]),
        memberchk(Strategy, [reduce, ignore])
    ->  (   Splits == multiway,
            \+ arg(_, Types, ordered(_))
        ->  Kinds = [numeric, nominal]
        ;   Kinds = [numeric]
        )
    ;   Kinds = []
    ).
