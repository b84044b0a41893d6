:- module(pyid3_strategy,
          [ next_nodes/5,               % +Settings, +Tree, +Open, -Now, -Later
            admissible/4,               % +Node, +Offers, +Settings, -Admitted
            least_gain/3                % +Offers, +Settings, -Least
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, include/3]).
:- use_module(library(lists), [sum_list/2]).
:- use_module('../search/cases', [case_count/2]).
:- use_module('../target/objective', [leaf_loss/3, statistics_weight/2]).
:- use_module('../target/weights', [at_least/2]).

:- set_prolog_flag(optimise, true).

/** <module> The seam for strategies, and the greedy one

A strategy is some clauses of these hooks in module `pyid3`. A clause looks at the
settings to see whether it applies, so strategies can be combined. `core/grow.pl` explains
nodes and partial trees, `settings.pl` the settings, and `search/plain.pl` offers.

  - preset(?Name, -Settings)
    A value of the option `algorithm`, with the dict of its defaults and conventions.
  - preset_choices(+Name, +Cases, +Settings0, -Settings)
    The preset settles some options by looking at the training cases.
  - node_order(+Settings, +Tree, +Open, -Now, -Later)
    The Open nodes of the partial Tree that are to be decided now, and the rest.
    If Now is empty the growth ends, and they all become leaves.
  - subtree_plan(+Node, +Settings, -Plan)
    The whole subtree at Node is to follow Plan, which is `leaf` or test(Test, Plans).
  - requirement(+Node, +Offers, +Settings, -Check)
    Only an offer for which call(Check, Offer) succeeds may be taken at Node. A Check
    at_node(Closure) is called as call(Closure, Node, Settings, Offer).
  - stop_reason(+Node, +Settings, -Reason)
    Node is a leaf, without looking for a test.

The conventions of a preset are what no option changes:

  - `thresholds` lie `below` or `up_to` a midpoint, or at an `observed` or a `round` value.
  - `cautious` says whether C4.5's guards against chance splits apply.
  - `smoothing`, if given, is as in `models/leaves.pl`.
  - `margin` is by how much a test must beat an earlier one.
*/

:- multifile pyid3:preset/2, pyid3:node_order/5, pyid3:subtree_plan/3, pyid3:requirement/4,
             pyid3:stop_reason/3.

pyid3:preset(auto, _{ score: gain_ratio, splits: group, pairs: false, min_cases: 3,
                      prune: likelihood, unknown_partitioning: best, thresholds: round,
                      cautious: true, smoothing: 8, margin: 1.0e-6 }).
pyid3:preset(small, _{ score: gain, splits: subsets, pairs: true, attribute_pairs: [], sums: true,
                       min_cases: 2, max_leaves: 16, prune: none, unknown_partitioning: best,
                       thresholds: round, cautious: true, smoothing: 8, margin: 1.0e-6 }).
pyid3:preset(scorecard, _{ score: gain, splits: subsets, pairs: false, min_cases: 5, max_terms: 15,
                           max_depth: 4, lines: true, prune: none, unknown_partitioning: best,
                           thresholds: round, cautious: true, margin: 1.0e-6 }).
pyid3:preset(c45, _{ score: gain_ratio, splits: multiway, pairs: false, min_cases: 2,
                     prune: error, thresholds: observed, cautious: true, margin: 1.0e-6 }).
pyid3:preset(id3, _{ score: gain, splits: multiway, pairs: false, min_cases: 1,
                     prune: none, thresholds: up_to, cautious: false, margin: 1.0e-9 }).
pyid3:preset(dix, _{ score: gain, splits: binary, pairs: true, min_cases: 1,
                     prune: none, thresholds: below, cautious: false, margin: 1.0e-9 }).

pyid3:stop_reason(Node, Settings, Reason) :-
    _{weights: Statistics, depth: Depth} :< Node,
    _{objective: Objective, min_cases: Minimum} :< Settings,
    (   Statistics == []
    ->  Reason = empty
    ;   leaf_loss(Objective, Statistics, Loss),
        at_least(0, Loss)
    ->  Reason = pure
    ;   get_dict(max_depth, Settings, Most),
        Depth >= Most
    ->  Reason = max_depth(Most)
    ;   statistics_weight(Statistics, Total),
        \+ at_least(Total, 2 * Minimum),
        Reason = too_few(Minimum)
    ).

% With costs far apart, all the mistakes at a node may be worth next to nothing.
pyid3:stop_reason(Node, Settings, little_to_lose) :-
    get_dict(cost_table, Settings, costs(_, _)),
    leaf_loss(Settings.objective, Node.weights, Loss),
    Loss < 0.001.

pyid3:requirement(_, Offers, Settings, pyid3_strategy:gains(Least)) :-
    (   least_gain(Offers, Settings, Average)
    ->  Average > -inf,
        Least = Average
    ;   Least is inf
    ).

:- public gains/2.

gains(Least, offer(_, Gain, _)) :-
    Gain >= Least.

%!  least_gain(+Offers:list, +Settings, -Least:number) is semidet.
%
%   A nearly useless test can have a high gain ratio, so C4.5 asks for at least
%   the average gain. Fails if no offer enters the average.

least_gain(Offers, Settings, Least) :-
    (   _{cautious: true, objective: objective(_, ratio, _), many_valued: ManyValued} :< Settings
    ->  convlist(counted_gain(ManyValued), Offers, Gains),
        length(Gains, Count),
        Count > 0,
        sum_list(Gains, Sum),
        Least is Sum / Count - 0.001
    ;   Least is -inf
    ).

counted_gain(ManyValued, offer(Test, Gain, _), Gain) :-
    \+ ( ( Test = switch(attr(N), _) ; Test = each_value(N) ), memberchk(N, ManyValued) ).

%!  admissible(+Node, +Offers:list, +Settings, -Admitted:list) is det.

admissible(Node, Offers, Settings, Admitted) :-
    findall(Check, pyid3:requirement(Node, Offers, Settings, Check), Checks),
    foldl(checked(Node, Settings), Checks, Offers, Admitted).

% findall/3 would copy the cases and the settings if a check held them.
checked(Node, Settings, Check, Offers, Admitted) :-
    (   Check = at_node(Closure)
    ->  include(call(Closure, Node, Settings), Offers, Admitted)
    ;   include(Check, Offers, Admitted)
    ).

%!  next_nodes(+Settings, +Tree, +Open:list, -Now:list, -Later:list) is det.
%
%   The greedy strategy decides every node whatever the others do, so the order
%   changes nothing. It takes about 100,000 cases at a time, so that a driver can
%   show progress.

next_nodes(Settings, Tree, Open, Now, Later) :-
    (   pyid3:node_order(Settings, Tree, Open, Now, Later)
    ->  true
    ;   first_nodes(Open, 100_000, Now, Later)
    ).

first_nodes(Open, Budget, Now, Later) :-
    (   Budget > 0,
        Open = [Node|Nodes]
    ->  case_count(Node.cases, Count),
        Left is Budget - Count,
        Now = [Node|More],
        first_nodes(Nodes, Left, More, Later)
    ;   Now = [],
        Later = Open
    ).
