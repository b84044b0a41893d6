:- module(pyid3_options,
          [ learning_option/4,          % ?Name, ?Type, ?Default, ?Help
            options_dict/2,             % +Options, -Dict
            options_dict/3              % +Options, +Extra, -Dict
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(messages, [refuse/1, refuse/2, require/2]).

/** <module> The learning options, declared once

Python and the command line read the facts below as well, in `pyid3/options.py`. So they may hold
only names, numbers, lists and quoted text, with no comment between them.
*/

%!  learning_option(?Name, ?Type, ?Default, ?Help) is nondet.
%
%   A Default of `unset` leaves the option to the preset, or else without a value.

learning_option(algorithm, name, auto,
    'This chooses a preset: auto, small, scorecard, c45, id3 or dix. Rules and lessons use c45.').
learning_option(score, name, unset,
    'Tests are ranked by gain, gain_ratio, gini, joint_entropy, or your own MODULE:NAME.').
learning_option(loss, oneof([squared, poisson]), unset,
    'A numeric target is fitted by squared error, or by Poisson deviance if it is a count.').
learning_option(exposure, column, unset,
    'This column says how long each count was watched, so that the leaves give rates.').
learning_option(splits, oneof([multiway, subsets, binary, group]), unset,
    'Categories get a branch each or in subsets, or one or a group is set against the rest.').
learning_option(pairs, boolean, unset,
    'This lets a test compare two columns with each other.').
learning_option(sums, boolean, unset,
    'This lets a test add up two or three columns, which only the preset small can do.').
learning_option(tests, names, [],
    'The learner also tries these kinds of test, which a Prolog file of your own defines.').
learning_option(min_cases, above(0), unset,
    'A test is used only if at least two of its branches get this many rows each.').
learning_option(max_depth, nonneg, unset,
    'No path from the root to a leaf may have more tests than this.').
learning_option(max_leaves, positive_integer, unset,
    'The tree has at most this many leaves. The preset small searches for the best such tree.').
learning_option(max_terms, positive_integer, unset,
    'A scorecard has at most this many tests and straight lines, by default 15.').
learning_option(lines, boolean, unset,
    'This lets a scorecard give points for each unit of a column, as it does by default.').
learning_option(costs, pairs(cost), unset,
    'A mistake costs 1 unless you give CLASS=N for missing CLASS, ACTUAL:PREDICTED=N or balanced.').
learning_option(monotonic, pairs(constraint), unset,
    'More of COLUMN never makes CLASS less likely, or only moves a number up, or down.').
learning_option(prune, oneof([none, error, pessimistic, reduced, likelihood]), unset,
    'This chooses how the grown tree is cut back, so that it fits less of the noise.').
learning_option(confidence, above(0, 0.5), 0.25,
    'Under error pruning, a lower confidence prunes more.').
learning_option(raising, boolean, true,
    'This lets error pruning replace a subtree by its largest branch.').
learning_option(holdout, above(0, 0.9), 1/3,
    'Reduced-error pruning keeps this share of the rows out of growing, and prunes by them.').
learning_option(pruning_set, table, unset,
    'Reduced-error pruning prunes by this table, instead of holding out training rows.').
learning_option(unknown_scoring, oneof([reduce, ignore, common, surrogate]), reduce,
    'This says how a row with an unknown value counts while a test is scored.').
learning_option(unknown_partitioning,
    oneof([best, fractional, ignore, common, random, all, branch, surrogate]), unset,
    'This says which branch a training row takes when the tested value is unknown.').
learning_option(unknown_classifying,
    oneof([fractional, branch, common, surrogate, halt]), fractional,
    'This says how a new row is classified when the tested value is unknown.').
learning_option(background, file, unset,
    'This Prolog file declares tests of your own. It is run as code.').
learning_option(seed, nonneg, 1,
    'Every random choice starts from this seed, so the same seed gives the same tree.').
learning_option(jobs, cores, 1,
    'Cross-validation and small use this many cores, or all for -1. The result is the same.').
learning_option(method, oneof([tuned, plain]), tuned,
    'The tuned search is fast. The plain one follows the definition, and gives the same tree.').

option_type(_, Name, Type) :-
    learning_option(Name, Type, _, _).
option_type(Extra, Name, any) :-        % the first seven say how a table is made
    ( member(Name, [target, ignore, nominal, numeric, related, as_of, times|Extra])
    ; is_record(Name)
    ).

% A model keeps these among its options, but nobody gives them.
is_record(reading).
is_record(edited).

%!  options_dict(+Options:list, -Dict:dict) is det.
%!  options_dict(+Options:list, +Extra:list(atom), -Dict:dict) is det.
%
%   The first of two options with one name counts. Extra names the caller's own.
%
%   @error pyid3(_) for an option that is unknown or has the wrong type.

options_dict(Options, Dict) :-
    options_dict(Options, [], Dict).

options_dict(Options, Extra, Dict) :-
    (   var(Options)
    ->  refuse(instantiation_error, options_last)
    ;   must_be(list(ground), Options)
    ),
    maplist(option_pair(Extra), Options, Pairs),
    sort(1, @<, Pairs, Firsts),
    dict_pairs(Dict, _, Firsts).

option_pair(Extra, Option, Name-Value) :-
    (   ( Option = (Name = Value) ; Option =.. [Name, Value] ),
        option_type(Extra, Name, Type)
    ->  require(has_type(Type, Value), bad_option(Name, Value, Type))
    ;   findall(Known, ( option_type(Extra, Known, _), \+ is_record(Known) ), Names),
        refuse(no_option(Option, Names))
    ).

has_type(any, _).
has_type(name, Value) :- ( atom(Value) ; Value = _:_ ).
has_type(column, Value) :- atom(Value).
has_type(names, Values) :- is_of_type(list(atom), Values).
has_type(oneof(Values), Value) :- memberchk(Value, Values).
has_type(boolean, Value) :- is_of_type(boolean, Value).
has_type(nonneg, Value) :- is_of_type(nonneg, Value).
has_type(positive_integer, Value) :- is_of_type(positive_integer, Value).
has_type(cores, Value) :- integer(Value), Value >= -1.
has_type(pairs(Of), Value) :- ( is_list(Value) ; Of-Value == cost-balanced ).
has_type(above(Low), Value) :- has_type(above(Low, 1.0e300), Value).
has_type(above(Low, High), Value) :- number(Value), Value > Low, Value =< High.
has_type(file, Value) :- is_of_type(text, Value).
has_type(table, data(_, _)).
