:- module(pyid3_offers,
          [ tuned_supports/1            % +Settings
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [member/2, nextto/3]).
:- use_module('../../options', [learning_option/4]).
:- use_module('../../target/objective', [best_charged/3, charged/5]).
:- use_module('../thresholds', [least_gap/3, least_side/3, split_style/3]).
:- use_module(node, [ cases_rows/2, filled_histogram/7, histogram/5, holding/4, tuned_column/3,
                      with_live/3 ]).
:- autoload(pair_offers, [live_pairs/3, pair_candidates/5]).
:- use_module(records).
:- use_module(scan, [cuts_in_numbers/7, cuts_in_rows/7, cuts_in_sets/7, known_rows/4]).
:- use_module(scores, [ bins_offer/6, known/4, known_without/4, sums_offer/5, values_offer/5,
                        yes_no_offer/6 ]).
:- use_module(sets, [known_sets/3, sets_cost/2, unknown_weights/3]).
:- set_prolog_flag(optimise, true).

/** <module> The tuned search for each attribute's best test

The live part of the cases is live(Entries, Pairs). A column's entry is by_sets(Column, Steps)
while counting by sets is cheaper, and by_rows(Column) from then on. It is dropped once the
column can offer nothing further down. A Column has its number, its domain, the mask of its
unknown values, and its _way_ of finding the best test. Steps has Code-Mask for the values that
the column had at the parent node.
*/

:- multifile pyid3_cases:prepared/3, pyid3_plain:quick_offers/4, pyid3_plain:quick_candidates/4.

pyid3_cases:prepared(Cases0, Settings, Cases) :-
    findall(N, ( tuned_column(Cases0, N, column(Domain, _)), Domain \= string(_) ), Ns),
    maplist(column_entry(Cases0, Settings), Ns, Entries),
    (   get_dict(attribute_pairs, Settings, [Pair|More])
    ->  live_pairs([Pair|More], Cases0, Pairs)
    ;   Pairs = []
    ),
    with_live(Cases0, live(Entries, Pairs), Cases).

pyid3_plain:quick_offers(Cases0, Settings, Offers, Cases) :-
    tuned_live(Cases0, live(_, Pairs0)),
    counting_plan(Cases0, Entries0, Held),
    tuned_weights(Held, Weights),
    known(Weights, 0, Settings, All),
    get_dict(min_cases, Settings, Minimum),
    Least is max(0, Minimum - 1.0e-6),
    column_offers(Entries0, search(Held, All, Least, Settings), Entries, Offers, Last),
    (   Pairs0 == []
    ->  Last = [],
        Pairs = []
    ;   pair_candidates(Pairs0, Held, Settings, Candidates, Pairs),
        findall(Offer, best_charged(Candidates, Settings, Offer), Last)
    ),
    with_live(Held, live(Entries, Pairs), Cases).

pyid3_plain:quick_candidates(Cases, pairs, Settings, Candidates) :-
    tuned_live(Cases, live(_, Pairs)),
    counting_plan(Cases, _, Held),
    pair_candidates(Pairs, Held, Settings, Candidates, _).

column_entry(Cases, Settings, N, Entry) :-
    tuned_column(Cases, N, column(Domain, Index)),
    way(Domain, N, Settings, Way),
    (   Index = index(Unknown, Masks)
    ->  compound_name_arguments(Masks, _, MaskList),
        foldl(step, MaskList, Steps, 1, _),
        Entry = by_sets(live(N, Domain, Unknown, Way), Steps)
    ;   Entry = by_rows(live(N, Domain, all_known, Way))
    ).

step(Mask, Code-Mask, Code, Next) :-
    Next is Code + 1.

% The ways scan(Near) and `each_value` add up n log n, and so know only entropy. The way `bins`
% scores as the plain search does, so that any objective will do. `means` is for numeric targets.
way(Domain, N, Settings, Way) :-
    _{objective: objective(Measure, Rule, _), unknown_scoring: Strategy} :< Settings,
    (   Domain = numeric(_),
        get_dict(loss, Settings, _)
    ->  Way = means
    ;   \+ ( Measure == entropy, Rule \== joint, memberchk(Strategy, [reduce, ignore]) )
    ->  Way = bins
    ;   Domain = numeric(Values)
    ->  least_gap(N, Settings, Gap),
        ( any_near(Values, Gap) -> Way = scan(near(Values, Gap)) ; Way = scan(none_too_near) )
    ;   split_style(N, Settings, multiway)
    ->  Way = each_value
    ;   Way = bins
    ).

% Most columns have no two values too near to part, and can skip the check.
any_near(Values, Gap) :-
    Gap > 0,
    compound_name_arguments(Values, _, Rising),
    nextto(Low, High, Rising),
    Low + Gap >= High.

% Settles how each column is counted, and holds the cases in just those ways.
counting_plan(Cases0, Entries, Cases) :-
    tuned_live(Cases0, live(Entries0, Pairs)),
    affordable_masks(Cases0, Most),
    planned(Entries0, Most, Entries),
    (   (   memberchk(by_sets(_, _), Entries)
        ;   Pairs = [_-Steps|_],
            Steps \== unindexed,
            Most >= 1
        )
    ->  tuned_sets(Cases0, Sets)
    ;   Sets = not_held
    ),
    (   (   Sets == not_held
        ;   memberchk(by_rows(_), Entries)
        ;   Pairs = [_-unindexed|_]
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

column_offers([], _, []) -->
    [].
column_offers([Entry0|Entries0], Search, Entries) -->
    { arg(1, Entry0, Column),
      live_way(Column, Way)
    },
    (   column_offer(Way, Entry0, Column, Search, Entry)
    ->  { Entries = [Entry|More] }
    ;   { Entries = More }
    ),
    column_offers(Entries0, Search, More).

% Gives the column's offer, if it has one. Fails if it can make none further down either.
column_offer(each_value, Entry0, live(N, _, _, _), search(Cases, All, Least, Settings), Entry) -->
    { histogram(Entry0, Cases, Bins, Unknown, Entry),
      known_without(All, Unknown, Settings, Known),
      values_offer(N, Bins, Least, Known, Offer)
    },
    [Offer].
column_offer(bins, Entry0, live(N, Domain, _, _), search(Cases, All, _, Settings), Entry) -->
    { histogram(Entry0, Cases, Bins0, Unknown0, Entry),
      filled_histogram([N], Cases, Settings, Bins0, Unknown0, Bins, Unknown),
      Bins = [_, _|_],
      known_without(All, Unknown, Settings, Known)
    },
    ( { bins_offer(Domain, N, Bins, Known, Settings, Offer) } -> [Offer] ; [] ).
column_offer(scan(Near), Entry0, Column, search(Cases, All, _, Settings), Entry) -->
    { scanned(Entry0, Near, Cases, All, Settings, found(Known, Best, Count), Entry) },
    ( { cut_offer(Best, Count, Column, Known, Settings, Offer) } -> [Offer] ; [] ).
column_offer(means, Entry, live(N, numeric(Values), _, _), search(Cases, All, _, Settings),
             Entry) -->
    { varying_rows(N, Cases, All, Settings, Arg, Rows, Known),
      window(none_too_near, Known, Settings, Window, _),
      known_weights(Known, Moments),
      get_dict(objective, Settings, objective(Measure, _, _))
    },
    (   { Measure = bits(_, _, Scale),
          Scale > 0,
          cuts_in_numbers(Rows, Arg, Moments, Window, Measure, Cut, Count),
          Cut = cut(Below, LowCode, HighCode),
          arg(LowCode, Values, Low),
          arg(HighCode, Values, High),
          yes_no_offer(cut_between(N, Low, High), Below, Known, 0, Settings, Uncharged),
          known_whole(Known, Whole),
          charged(Uncharged, Count, Whole, Settings, Offer)
        }
    ->  [Offer]
    ;   []
    ).

scanned(by_sets(Column, Steps), Near, Cases, All, Settings, found(Known, Best, Count),
        by_sets(Column, Present)) :-
    live_unknown(Column, UnknownMask),
    tuned_sets(Cases, AllSets),
    known_sets(UnknownMask, AllSets, Sets),
    unknown_weights(UnknownMask, AllSets, Unknown),
    known_without(All, Unknown, Settings, Known),
    window(Near, Known, Settings, Window, Best0),
    cuts_in_sets(Steps, Sets, Window, Best0, Best, Count, Present),
    Present = [_, _|_].
scanned(by_rows(Column), Near, Cases, All, Settings, found(Known, Best, Count), by_rows(Column)) :-
    live_n(Column, N),
    varying_rows(N, Cases, All, Settings, Arg, Rows, Known),
    window(Near, Known, Settings, Window, Best0),
    known_weights(Known, Weights),
    cuts_in_rows(Rows, Arg, Weights, Window, Best0, Best, Count).

varying_rows(N, Cases, All, Settings, Arg, Rows, Known) :-
    attribute_arg(N, Arg),
    tuned_rows(Cases, AllRows),
    known_rows(AllRows, Arg, Rows, Unknown),
    varies(Rows, Arg),
    known_without(All, Unknown, Settings, Known).

varies([First|Rows], Arg) :-
    arg(Arg, First, Code),
    member(Row, Rows),
    \+ arg(Arg, Row, Code),
    !.

window(Near, known(_, Total, Information, Whole, _, _, Margin), Settings,
       window(Near, Low, High, Total, Step), best(Bar, Information, no_cut)) :-
    least_side(Total, Settings, Minimum),
    Low is max(0, Minimum - 1.0e-6),
    High is Total - Low,
    Step is Margin * Whole * 0.6931471805599453,
    (   get_dict(cautious, Settings, true)
    ->  Bar is Information - Step
    ;   Bar is inf
    ).

cut_offer(best(_, After, cut(Below, LowCode, HighCode)), Count, live(N, numeric(Values), _, _),
          Known, Settings, Offer) :-
    known_total(Known, Total),
    known_whole(Known, Whole),
    arg(LowCode, Values, Low),
    arg(HighCode, Values, High),
    Above is Total - Below,
    Sizes is Below * log(Below) + Above * log(Above),
    sums_offer(cut_between(N, Low, High), After, Sizes, Known, Uncharged),
    charged(Uncharged, Count, Whole, Settings, Offer).

%!  tuned_supports(+Settings) is semidet.
%
%   Whatever is not declared here runs plain. So an addition
%   to the learner may be slow, but cannot be silently ignored. A further kind of test needs
%   no entry: the plain search adds its offers to those on attributes and pairs.

tuned_supports(Settings) :-
    forall(( learning_option(Name, _, _, _), get_dict(Name, Settings, Value) ),
           supports(Name, Value)),
    \+ (   get_dict(loss, Settings, _),
           (   get_dict(pairs, Settings, true)
           ;   get_dict(unknown_scoring, Settings, Strategy),
               memberchk(Strategy, [common, surrogate])
           )
       ).

supports(splits, Style) :-
    memberchk(Style, [multiway, subsets, binary, group]).
supports(unknown_scoring, Strategy) :-
    memberchk(Strategy, [reduce, ignore, common, surrogate]).
supports(Name, _) :-
    memberchk(Name, [ score, loss, exposure, costs, pairs, sums, tests, min_cases, background,
                      method ]).
supports(Name, _) :-                    % these play no part in the search for a test
    memberchk(Name, [ algorithm, max_terms, lines, max_depth, max_leaves, monotonic, prune, confidence, raising,
                      holdout, pruning_set, unknown_partitioning, unknown_classifying, seed,
                      jobs ]).
