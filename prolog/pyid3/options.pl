:- module(pyid3_options,
          [ learning_option/4,          % ?Name, ?Type, ?Default, ?Help
            options_dict/2,             % +Options, -Dict
            options_dict/3              % +Options, +Extra, -Dict
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(messages, [refuse/1]).

/** <module> The learning options, declared once

Python and the command line read the facts below as well, in `pyid3/options.py`,
so keep to their layout.
*/

%!  learning_option(?Name, ?Type, ?Default, ?Help) is nondet.
%
%   A Default of `unset` leaves the option to the preset, or else without a value.

learning_option(algorithm, name, c45,
    'A preset for the other options: c45, id3, dix, auto or small.').
learning_option(score, name, unset,
    'How tests are ranked: gain, gain_ratio, gini, joint_entropy, or your own MODULE:NAME.').
learning_option(splits, oneof([multiway, subsets, binary]), unset,
    'For categories: a branch for each value or group of values, or one against the rest.').
learning_option(pairs, boolean, unset,
    'Whether a test may compare two columns.').
learning_option(sums, boolean, unset,
    'For the preset small: whether a test may add up two or three columns.').
learning_option(tests, names, [],
    'Further kinds of test to try, which a Prolog file of your own defines.').
learning_option(min_cases, above(0), unset,
    'Cases that two branches of a test must each have.').
learning_option(max_depth, nonneg, unset,
    'The most tests on a path.').
learning_option(max_leaves, positive_integer, unset,
    'The most leaves. The preset small searches for the best tree with so many.').
learning_option(costs, pairs(cost), unset,
    'What mistakes cost, if not 1: CLASS=N for missing CLASS, ACTUAL:PREDICTED=N, or balanced.').
learning_option(monotonic, pairs(constraint), unset,
    'COLUMN=CLASS: more of COLUMN never makes CLASS less likely.').
learning_option(prune, oneof([none, error, pessimistic, reduced, likelihood]), unset,
    'How the grown tree is cut back.').
learning_option(confidence, above(0, 0.5), 0.25,
    'For error pruning: lower prunes more.').
learning_option(raising, boolean, true,
    'For error pruning: whether a branch may replace its parent.').
learning_option(holdout, above(0, 0.9), 1/3,
    'For reduced pruning: the share of rows kept for it.').
learning_option(pruning_set, table, unset,
    'For reduced pruning: a table to use instead.').
learning_option(unknown_scoring, oneof([reduce, ignore, common, surrogate]), reduce,
    'Unknown values while a test is scored.').
learning_option(unknown_partitioning,
    oneof([fractional, ignore, common, random, all, branch, surrogate]), fractional,
    'Where training rows with an unknown value go.').
learning_option(unknown_classifying,
    oneof([fractional, branch, common, surrogate, halt]), fractional,
    'Where new rows with an unknown value go.').
learning_option(background, file, unset,
    'A Prolog file that declares tests of your own. It is run as code.').
learning_option(seed, nonneg, 1,
    'For whatever is random.').
learning_option(jobs, cores, 1,
    'Cores for cross-validation, auto and small to use; -1 for all. The result is the same.').
learning_option(method, oneof([tuned, plain]), tuned,
    'The fast search, or the plain definition that gives the same tree slowly.').

option_type(_, Name, Type) :-
    learning_option(Name, Type, _, _).
option_type(Extra, Name, any) :-        % these say how a table or a model was made
    member(Name, [target, ignore, nominal, related, reading, edited|Extra]).

%!  options_dict(+Options:list, -Dict:dict) is det.
%!  options_dict(+Options:list, +Extra:list(atom), -Dict:dict) is det.
%
%   The first of two options with one name counts. Extra names the caller's own.
%
%   @error pyid3(_) for an option that is unknown or has the wrong type.

options_dict(Options, Dict) :-
    options_dict(Options, [], Dict).

options_dict(Options, Extra, Dict) :-
    must_be(list(ground), Options),
    maplist(option_pair(Extra), Options, Pairs),
    sort(1, @<, Pairs, Firsts),
    dict_pairs(Dict, _, Firsts).

option_pair(Extra, Option, Name-Value) :-
    (   ( Option = (Name = Value) ; Option =.. [Name, Value] ),
        option_type(Extra, Name, Type)
    ->  (   has_type(Type, Value)
        ->  true
        ;   refuse(bad_option(Name, Value, Type))
        )
    ;   findall(Known, option_type(Extra, Known, _), Names),
        refuse(no_option(Option, Names))
    ).

has_type(any, _).
has_type(name, Value) :- ( atom(Value) ; Value = _:_ ).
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
