:- module(pyid3_offers, [tuned_supports/1]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nextto/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../../core/findbest', [findbest/6]).
:- use_module('../../options', [learning_option/4]).
:- use_module('../../target/objective').
:- use_module('../../target/weights', [impurity/3, subtract_weights/3]).
:- use_module('../attribute', [least_gap/3, split_style/3]).
:- use_module('../subsets', [values_offer/5]).
:- use_module('../plain', [pair_criterion/3]).
:- use_module('../unknowns', [fills_for_scoring/1]).
:- use_module(inline).
:- use_module(node, [ cases_rows/2, holding/5, parted/4, sets_cost/2, sets_weights/3,
                      tuned_column/4 ]).
:- use_module(scan, [ cuts_in_bins/6, cuts_in_rows/6, cuts_in_sets/7, histogram/6, known_rows/4,
                      pair_countings/3 ]).
:- set_prolog_flag(optimise, true).

/** <module> The tuned search for each attribute's best test

The live part of the cases is Attributes-Pairs. Each is a list of live(Way, Column, Counting), with
the _way_ of finding the column's best test. It is counted by sets while that is cheaper, and by
rows from then on. It is dropped once it can offer nothing further down.

What all the tests on one column share is worked out once, as

    known(Weights, Total, Information, Whole, Spread, Unknown, Margin)

The first three describe the cases whose value is known, and Unknown is the weight of the others.
Gain is spread over the weight Whole, and Spread is the fixed part of the split information.
*/

:- multifile pyid3_cases:prepared/3, pyid3_plain:quick_offers/5.

%!  tuned_supports(+Settings) is semidet.
%
%   Whatever is not declared here runs plain. So an addition
%   to the learner may be slow, but cannot be silently ignored. A further kind of test needs
%   no entry: the plain search adds its offers to those on attributes and pairs.

tuned_supports(Settings) :-
    forall(( learning_option(Name, _, _, _), get_dict(Name, Settings, Value) ),
           supports(Name, Value)),
    (   get_dict(loss, Settings, _)
    ->  \+ get_dict(pairs, Settings, true),
        \+ fills_for_scoring(Settings)
    ;   true
    ).

supports(splits, Style) :-
    memberchk(Style, [multiway, subsets, binary, group]).
supports(unknown_scoring, Strategy) :-
    memberchk(Strategy, [reduce, ignore, common, surrogate]).
supports(Name, _) :-
    memberchk(Name, [ score, loss, exposure, costs, pairs, sums, tests, min_cases, background,
                      method ]).
supports(Name, _) :-                    % these play no part in the search for a test
    memberchk(Name, [ algorithm, max_terms, lines, max_depth, max_leaves, monotonic, prune,
                      confidence, raising, holdout, pruning_set, unknown_partitioning,
                      unknown_classifying, seed, jobs ]).

pyid3_cases:prepared(Cases0, Settings, Cases) :-
    Cases0 = tuned(_, _, _, _, Sets, Rows),
    findall(N, ( tuned_column(Cases0, N, Domain, _), Domain \= string(_) ), Ns),
    maplist(live_attribute(Cases0, Settings), Ns, Attributes),
    get_dict(attribute_pairs, Settings, Columns),
    pair_countings(Columns, Cases0, Countings),
    maplist(live_pair, Columns, Countings, Pairs),
    holding(Cases0, Attributes-Pairs, Sets, Rows, Cases).

live_pair(Pair, Counting, live(pair, Pair, Counting)).

live_attribute(Cases, Settings, N, live(Way, N-Domain, Counting)) :-
    tuned_column(Cases, N, Domain, Counting),
    way(Domain, N, Settings, Way).

% A scan knows only entropy and numeric targets. Most columns have no two values too near to part,
% and can skip the check.
way(nominal(_), N, Settings, bins(Style)) :-
    split_style(N, Settings, Style).
way(numeric(Values), N, Settings, Way) :-
    least_gap(N, Settings, Gap),
    get_dict(objective, Settings, objective(Measure, Rule, _)),
    (   \+ get_dict(loss, Settings, _),
        ( Measure \== entropy ; Rule == joint ; fills_for_scoring(Settings) )
    ->  Way = bins(cuts(Gap))
    ;   Gap > 0,
        compound_name_arguments(Values, _, Rising),
        nextto(Low, High, Rising),
        Low + Gap >= High
    ->  Way = scan(near(Values, Gap))
    ;   Way = scan(none_too_near)
    ).

% The cases are held in just the ways in which the columns are now to be counted.
pyid3_plain:quick_offers(Cases0, Settings, Offers, Candidates, Cases) :-
    Cases0 = tuned(_, Attributes0-Pairs0, Weights, _, Sets0, _),
    affordable_masks(Cases0, Most),
    planned(Attributes0, Most, Attributes1, BySets, ByRows),
    planned(Pairs0, Most, Pairs1, BySets, ByRows),
    ( BySets == true -> Sets = Sets0 ; Sets = not_held ),
    ( BySets == true, ByRows \== true -> Rows = not_held ; cases_rows(Cases0, Rows) ),
    holding(Cases0, Attributes-Pairs, Sets, Rows, Cases),
    known(Weights, 0, Settings, All),
    live_offers(Attributes1, node(Cases, All, Settings), Attributes, Offers, []),
    live_offers(Pairs1, node(Cases, All, Settings), Pairs, Candidates, []).

% Counting the sets under Most masks takes as long as one scan of the rows. If the
% rows are not held, that scan costs more, because they would first have to be made.
affordable_masks(Cases, Most) :-
    tuned_count(Cases, Count),
    (   has_sets(Cases, Sets)
    ->  sets_cost(Sets, Cost),
        ( has_rows(Cases, _) -> Scan is 1.3 * Count + 4 ; Scan is 3 * Count + 12 ),
        Most is truncate(Scan / Cost)
    ;   Most = -1
    ).

planned([], _, [], _, _).
planned([Entry0|Live0], Most, [Entry|Live], BySets, ByRows) :-
    Entry0 = live(Way, Column, Counting),
    (   Counting = by_sets(_, Steps),
        length(Steps, Count),
        Count =< Most
    ->  Entry = Entry0,
        BySets = true
    ;   Entry = live(Way, Column, by_rows),
        ByRows = true
    ),
    planned(Live0, Most, Live, BySets, ByRows).

live_offers([], _, []) -->
    [].
live_offers([live(Way, Column, Counting0)|Live0], Node, Live) -->
    (   column_offers(Way, Column, Counting0, Node, Counting)
    ->  { Live = [live(Way, Column, Counting)|More] }
    ;   { Live = More }
    ),
    live_offers(Live0, Node, More).

% Gives an attribute's offer, if it has one, or Offer-Whole for each test on a pair.
% Fails if the column can make none further down either.
column_offers(bins(Style), Column, Counting0, node(Cases, All, Settings), Counting) -->
    { histogram(Counting0, Column, Cases, Settings, Bins-Unknown, Counting),
      Bins = [_, _|_],
      known_without(All, Unknown, Settings, Known)
    },
    (   { bins_offer(Style, Column, Bins, Known, Settings, Offer) }
    ->  [Offer]
    ;   { Style \== multiway ; fills_for_scoring(Settings) }     % light values only get lighter
    ).
column_offers(pair, Pair, Counting0, node(Cases, All, Settings), Counting) -->
    { histogram(Counting0, Pair, Cases, Settings, Bins-Unknown, Counting),
      known_without(All, Unknown, Settings, Known),
      known_weights(Known, Weights),
      ( Bins = [_-Some|_], subtract_weights(Weights, Some, [_|_]) ; fills_for_scoring(Settings) )
    },
    foldl(pair_candidate(Pair, Bins, Known, Settings), [=, <, >]).
column_offers(scan(Near), N-numeric(Values), Counting0, Node, Counting) -->
    { Node = node(_, _, Settings),
      scanned(Counting0, N, Near, Node, Known, best(_, After, Cut)-Count, Counting)
    },
    (   { Cut = cut(Below, LowCode, HighCode),
          arg(LowCode, Values, Low),
          arg(HighCode, Values, High),
          cut_offer(cut_between(N, Low, High), Below, After, Count, Known, Settings, Offer)
        }
    ->  [Offer]
    ;   []
    ).

pair_candidate(Pair, Bins, Known, Settings, Order) -->
    (   { memberchk(Order-Yes, Bins),
          pair_criterion(Pair, Order, Criterion),
          get_dict(min_cases, Settings, Minimum),
          yes_no_offer(Criterion, Yes, Minimum, Known, Settings, Offer),
          known_whole(Known, Whole)
        }
    ->  [Offer-Whole]
    ;   []
    ).

scanned(by_sets(Gaps, Steps), _, Near, node(Cases, All, Settings), Known, Found,
        by_sets(Gaps, Present)) :-
    has_sets(Cases, AllSets),
    parted(Gaps, Others, AllSets, Sets),
    sets_weights(Others, Unknown, _),
    known_without(All, Unknown, Settings, Known),
    cuts_in_sets(Steps, Sets, Near, Known, Settings, Found, Present),
    Present = [_, _|_].
scanned(by_rows, N, Near, node(Cases, All, Settings), Known, Found, by_rows) :-
    attribute_arg(N, Arg),
    has_rows(Cases, AllRows),
    known_rows(AllRows, Arg, [First|Rows], Unknown),
    arg(Arg, First, Code),
    member(Row, Rows),
    \+ arg(Arg, Row, Code),
    !,
    known_without(All, Unknown, Settings, Known),
    cuts_in_rows([First|Rows], Arg, Near, Known, Settings, Found).

% The best of Count cuts has the statistics Below it. Or it has that weight, and leaves After.
cut_offer(Test, Below, After, Count, Known, Settings, Offer) :-
    Known = known(_, Total, _, Whole, _, _, _),
    (   number(Below)
    ->  Above is Total - Below,
        Sizes is Below * log(Below) + Above * log(Above),
        sums_offer(Test, After, Sizes, Known, Best)
    ;   yes_no_offer(Test, Below, 0, Known, Settings, Best)
    ),
    charged(Best, Count, Whole, Settings, Offer).

bins_offer(cuts(Gap), N-_, Bins, Known, Settings, Offer) :-
    !,
    cuts_in_bins(Bins, Gap, Known, Settings, Cuts, Count),
    _{objective: Objective, ties: Ties} :< Settings,
    Objective = objective(Measure, _, _),
    known_weights(Known, Weights),
    cut_impurity(Measure, Weights, [], Before),
    findbest(cut_strength(Cuts, Objective, Before, Known, Settings, Cut, Strength),
             Cut, Strength, cut(Below, Low, High), _, Ties),
    cut_offer(cut_between(N, Low, High), Below, _, Count, Known, Settings, Offer).
bins_offer(multiway, N-_, Bins, Known, Settings, Offer) :-
    !,
    get_dict(min_cases, Settings, Minimum),
    branches_offer(each_value(N), Bins, Minimum, Known, Settings, Offer).
bins_offer(binary, Column, Bins, Known, Settings, Offer) :-
    !,
    (   Bins = [First, _]               % either value makes the same split
    ->  Tried = [First]
    ;   sort(2, @<, Bins, Distinct),    % of values with the same weights, only the first can win
        keysort(Distinct, Tried)
    ),
    foldl(better_equality(Column, Known, Settings), Tried, none, Offer-_).
bins_offer(_, N-_, Bins, Known, Settings, Offer) :-
    known_unknown(Known, Unknown),
    values_offer(N, Bins, Unknown, Settings, Offer).

% Unless the rule is `joint`, the strength of a cut is just its gain.
cut_strength(Cuts, Objective, Before, Known, Settings, Cut, Strength) :-
    member(Cut, Cuts),
    Cut = cut(Below, _, _),
    (   Objective = objective(Measure, Rule, _),
        Rule \== joint
    ->  Known = known(Weights, _, _, Whole, _, _, _),
        cut_impurity(Measure, Weights, Below, After),
        Strength is (Before - After) / Whole
    ;   yes_no_offer(_, Below, 0, Known, Settings, Offer),
        strength(Objective, Offer, Strength)
    ).

% Costs have a short way, since they are the one common reason to be here.
cut_impurity(Measure, Weights, Below, Impurity) :-
    (   Measure = staked(Stakes, entropy)
    ->  staked_bits(Weights, Below, Stakes, 0, 0, 0, Impurity)
    ;   subtract_weights(Weights, Below, Above),
        impurity(Measure, Below, Lower),
        impurity(Measure, Above, Upper),
        Impurity is Lower + Upper
    ).

staked_bits([], _, _, Left, Right, Cells, Bits) :-
    n_log_n(Left, LeftProduct),
    n_log_n(Right, RightProduct),
    Bits is (LeftProduct + RightProduct - Cells) / 0.6931471805599453.
staked_bits([Class-Weight|Weights], Below0, Stakes, Left0, Right0, Cells0, Bits) :-
    arg(Class, Stakes, Stake),
    ( Below0 = [Class-Part|Below] -> Under is Stake * Part ; Under = 0, Below = Below0 ),
    Over is Stake * Weight - Under,
    n_log_n(Under, UnderProduct),
    n_log_n(Over, OverProduct),
    Left is Left0 + Under,
    Right is Right0 + Over,
    Cells is Cells0 + UnderProduct + OverProduct,
    staked_bits(Weights, Below, Stakes, Left, Right, Cells, Bits).

% A running best, as findbest/6 keeps, without its cost on so few tests.
better_equality(N-nominal(Values), Known, Settings, Code-Weights, Best0, Best) :-
    _{objective: Objective, margin: Margin, min_cases: Minimum} :< Settings,
    arg(Code, Values, Value),
    (   yes_no_offer(eq(attr(N), Value), Weights, Minimum, Known, Settings, Offer),
        merit(Objective, Offer, Merit),
        \+ ( Best0 = _-Most, Merit =< Most + Margin )
    ->  Best = Offer-Merit
    ;   Best = Best0
    ).

/* Scoring by sums of n log n */

known(Weights, Unknown, Settings,
      known(Weights, Total, Information, Whole, Spread, Unknown, Margin)) :-
    (   is_list(Weights)
    ->  products(Weights, 0, Total, 0, Cells)
    ;   statistics_weight(Weights, Total),
        Cells = 0
    ),
    n_log_n(Total, TotalProduct),
    Information is TotalProduct - Cells,
    scoring_weight(Total, Unknown, Settings, Whole),
    Unseen is Whole - Total,
    n_log_n(Whole, WholeProduct),
    n_log_n(Unseen, UnseenProduct),
    Spread is WholeProduct - UnseenProduct,
    get_dict(margin, Settings, Margin).

% All describes the node as if nothing were unknown.
known_without(All, Others, Settings, Known) :-
    (   Others == []
    ->  Known = All
    ;   known_weights(All, AllWeights),
        subtract_statistics(AllWeights, Others, Weights),
        statistics_weight(Others, Unknown),
        known(Weights, Unknown, Settings, Known)
    ).

products([], Total, Total, Cells, Cells).
products([_-Weight|Weights], Total0, Total, Cells0, Cells) :-
    n_log_n(Weight, Product),
    Total1 is Total0 + Weight,
    Cells1 is Cells0 + Product,
    products(Weights, Total1, Total, Cells1, Cells).

yes_no_offer(Test, Yes, Minimum, Known, Settings, Offer) :-
    known_weights(Known, Weights),
    subtract_statistics(Weights, Yes, No),
    branches_offer(Test, [yes-Yes, no-No], Minimum, Known, Settings, Offer).

% Test has a branch for each of Bins. Fails unless two weigh Minimum.
branches_offer(Test, Bins, Minimum, Known, Settings, Offer) :-
    (   get_dict(objective, Settings, objective(entropy, _, _))
    ->  Least is max(0, Minimum - 1.0e-6),
        branch_sums(Bins, Least, 0, 0, 0, sums(Cells, Sizes, Heavy)),
        Heavy >= 2,
        After is Sizes - Cells,
        sums_offer(Test, After, Sizes, Known, Offer)
    ;   pairs_values(Bins, Branches),
        enough_cases(Branches, Minimum),
        known_unknown(Known, Unknown),
        scored(Test, Branches, Unknown, Settings, Offer)
    ).

branch_sums([], _, Cells, Sizes, Heavy, sums(Cells, Sizes, Heavy)).
branch_sums([_-Weights|Bins], Least, Cells0, Sizes0, Heavy0, Sums) :-
    products(Weights, 0, Size, Cells0, Cells),
    n_log_n(Size, Product),
    Sizes is Sizes0 + Product,
    ( Size > Least -> Heavy is Heavy0 + 1 ; Heavy = Heavy0 ),
    branch_sums(Bins, Least, Cells, Sizes, Heavy, Sums).

% Test leaves the information After, and Sizes sums n log n over its branches.
sums_offer(Test, After, Sizes, known(_, Total, Information, Whole, Spread, _, Margin),
           offer(Test, Gain, Split)) :-
    Scale is Whole * 0.6931471805599453,
    Fall is (Information - After) / Scale,
    ( abs(Fall * Total) < Margin -> Gain = 0.0 ; Gain = Fall ),
    Split is (Spread - Sizes) / Scale.
