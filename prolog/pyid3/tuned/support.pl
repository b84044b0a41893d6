:- module(pyid3_support,
          [ tuned_supports/1,           % +Settings
            inner_loops/2               % +Settings, -Kinds
          ]).
:- use_module('../objective/objective', [objective_measure/2, objective_rule/2]).
:- use_module('../options', [learning_option/4]).

/** <module> What the tuned search has been written for

Whatever is not declared here runs plain, so an addition to the learner may be slow
but cannot be silently ignored. A further kind of test needs no entry: the tuned
search makes the offers on attributes and pairs, and the plain one adds the rest.
*/

%!  tuned_supports(+Settings) is semidet.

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
