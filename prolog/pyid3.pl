:- module(pyid3, []).
:- reexport(pyid3/apps/help, [pyid3_help/0, pyid3_help/1]).
:- reexport(pyid3/core/findbest, [findbest/5, findbest/6, findbest_collect/5]).
:- reexport(pyid3/core/induce, [best_criterion/3, induce/2, induce/3]).
:- reexport(pyid3/core/satisfies, [getattr/3, getval/3]).
:- reexport(pyid3/criteria/background, [load_background/1]).
:- reexport(pyid3/criteria/named, [named_example/3, satisfies/2]).
:- reexport(pyid3/criteria/such_that, [such_that/1]).
:- reexport(pyid3/data/load, [examples/3, examples/4, load_examples/2, load_examples/3]).
:- reexport(pyid3/learn/cross_validate, [cross_validate/3]).
:- reexport(pyid3/learn/edit, [candidates/4, edit_model/4, force_split/5]).
:- reexport(pyid3/learn/rules, [induce_rules/2, induce_rules/3]).
:- reexport(pyid3/models/classify, [ class_probabilities/3, decide/3, decide/4,
                                     prediction_interval/5 ]).
:- reexport(pyid3/models/files, [load_model/2, save_model/2, tree_model/3, tree_model/4]).
:- reexport(pyid3/models/inspect).
:- reexport(pyid3/options, [learning_option/4]).
:- reexport(pyid3/reason/backwards, [ disagreement/5, disagreement/6, equivalent/2, equivalent/3,
                                      region/5, region/6, tree_clauses/3 ]).
:- reexport(pyid3/reason/interview, [interview/2]).
:- reexport(pyid3/reason/verify, [verify/3, verify/4]).
:- reexport(pyid3/reason/what_if, [what_if/4, what_if/5]).
:- reexport(pyid3/reason/why, [deciding_rows/4, sufficient_reason/3, why/4, why_not/4]).
:- reexport(pyid3/related/clauses, [cell_value/3]).
:- reexport(pyid3/search/plain, [known_numbers/3]).

/** <module> ID3 and C4.5 decision trees as logic programs

    ?- load_examples(golf, Data), induce(Data, Tree), print_tree(Tree, Data),
       decide(Tree, [sunny, cts(85), cts(90), false], Class).

This module is the public interface. Those under `pyid3/` may change.
*/
