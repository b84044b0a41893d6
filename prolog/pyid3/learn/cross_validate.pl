:- module(pyid3_cross_validate,
          [ cross_validate/3,           % +Data, -Report, +Options
            deal/4,                     % +Data, +Options, -Folds, -Grouping
            copy_numbers/3              % +Data, +Options, -Numbers
          ]).
:- autoload(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, maplist/3, partition/4]).
:- use_module(library(error), [is_of_type/2, must_be/2]).
:- use_module(library(lists), [append/3, max_list/2, member/2, nth1/3, same_length/2]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../core/induce', [induce/3]).
:- use_module('../data/schema', [ attribute_number/3, counted_table/2, example_parts/4,
                                  must_be_table/1, schema_attribute/4, schema_classes/2 ]).
:- use_module('../limits', [with_large_stacks/1]).
:- use_module('../messages', [refuse/1, refuse/2, require/2]).
:- use_module('../models/classify', [decide/3]).
:- use_module('../models/kinds', [model_says/2]).
:- use_module('../options', [options_dict/3]).
:- autoload('../related/queries', [schema_as_of/2]).
:- use_module('../search/cases', [table_columns/2]).
:- autoload('../search/folds', [case_groups/5, fold_numbers/6, later_folds/3]).
:- use_module('../target/classes', [checked_costs/4, mistake_cost/4]).
:- use_module('../target/weights', [class_weight/3, majority/3, mean_key/2, sum_by_key/2]).
:- use_module('../workers', [parallel_maplist/4]).
:- use_module(derived, [with_background_columns/4, without_ignored/3]).
:- use_module(job, [quantised_table/4]).
:- autoload('rules', [induce_rules/3]).
:- use_module(settings, [options_settings/2, options_settings/3]).

/** <module> How well the learner does on examples that it has not seen */

%!  cross_validate(+Data, -Report:list, +Options:list) is det.
%
%   The examples are dealt into folds, each class evenly, and every fold is classified
%   by a tree learned from the others. Examples count by their weight. Report has:
%
%     - accuracy(Share), and baseline(Share) for always giving the commonest class
%     - correct(Count) and rows(Count)
%     - leaves(Mean) and nodes(Mean)
%     - confusion([Actual-[Predicted-Count, ...], ...])
%     - cost(PerExample), if Options has costs
%     - for a numeric target, r2(R2), rmse(Error) and mae(Error) in place of the first three and the
%       confusion, with baseline(Figures) for always giving the mean
%     - together(Kinds) and groups(Count), if some examples were kept in one fold. The
%       Kinds are `copies`, parent(Name) for those that share a parent, and column(Name).
%
%   Options are those of induce/3, of which seed/1 also settles the deal and jobs/1 says
%   how many folds to work on at once, and these:
%
%     - folds(+Count)
%       Default is 10. There are never more folds than groups.
%     - group(+Column)
%       Examples with the same value in Column stay in one fold. With `none`, all are dealt
%       singly. By default copies stay together, and so do examples that share a parent.
%     - order(+Column)
%       The earlier half of the examples by Column is only learned from. The later half is cut
%       into folds, by default 5, and each is classified by a tree learned from all before it.
%       Report then has order(Column). Default is the as-of column, if any, and else `none`.
%     - rules(+Boolean)
%       Whether to learn rule lists in place of trees. Default is `false`.

cross_validate(Data, Report, Options) :-
    must_be_table(Data),
    options_dict(Options, [folds, group, order, rules], _),
    with_large_stacks(validated(Data, Options, Report)).

validated(Given, Options0, Report) :-
    counted_table(Given, Data),
    Data = data(Schema, Examples),
    exclude(is_own_option, Options0, Options),
    options_settings(Schema, Options, Settings),
    quantised_table(Settings, _, Data, Quantised),
    table_columns(Quantised, _),        % to refuse a bad example before any is dealt
    Quantised = data(_, Checked),
    pairs_keys_values(Pairs, Checked, Examples),
    partition(counts, Pairs, Kept, Left),
    maplist(pairs_values, [Kept, Left], [Counted, Others]),
    deal(data(Schema, Counted), Options0, Numbers, Grouping),
    pairs_keys_values(Dealt, Numbers, Counted),
    sort(Numbers, Distinct),
    exclude(==(0), Distinct, Folds),
    ( memberchk(order(_), Grouping) -> Learned = (<) ; Learned = (=\=) ),
    option(rules(Rules), Options0, false),
    must_be(boolean, Rules),
    option(jobs(Jobs), Options0, 1),
    parallel_maplist(Jobs, fold_result(Rules, Options, Schema, Dealt-Learned, Others),
                     Folds, Results),
    report(Schema, Options, Results, Figures),
    append(Figures, Grouping, Report).

counts(Example-_) :-
    example_parts(Example, _, Class, Weight),
    Class \== '?',
    Weight > 0.

is_own_option(Option) :-
    member(Name, [folds, group, order, rules, jobs]),
    ( Option = (Name = _) ; functor(Option, Name, 1) ).

%!  deal(+Data, +Options:list, -Folds:list(integer), -Grouping:list) is det.
%
%   Folds has the fold of each example of Data, which must all have a class and some weight.
%   Options are as for cross_validate/3, and Grouping is what it reports of the groups or the
%   order. Fold 0 is never held out.

deal(Data, Options, Folds, Grouping) :-
    (   order_by(Data, Options, Name, Times)
    ->  fold_count(Times, 5, Options, Count),
        later_folds(Times, Count, Folds),
        Grouping = [order(Name)]
    ;   deal_groups(Data, Options, Folds, Grouping)
    ).

fold_count(Cases, Most, Options, Count) :-
    length(Cases, Rows),
    Usual is max(2, min(Most, Rows)),
    option(folds(Count), Options, Usual),
    forall(\+ is_of_type(between(2, Rows), Count),
           refuse(domain_error(between(2, Rows), Count), bad_folds(Count, Rows))).

% Examples that all have one as-of time are in no order.
order_by(Data, Options, Name, Times) :-
    (   option(order(Column), Options)
    ->  Column \== none,
        forall(( option(group(Group), Options), Group \== none ), refuse(order_and_group)),
        column(Data, Column, Name, Cells),
        require(times(Cells, Times), no_order(Name))
    ;   option(group(none), Options, none),
        Data = data(Schema, _),
        schema_as_of(Schema, AsOf),
        arg(1, AsOf, attr(N)),
        column(Data, N, Name, Cells),
        times(Cells, Times)
    ).

times(Cells, Times) :-
    findall(Time, member(cts(Time), Cells), Times),
    same_length(Cells, Times),
    sort(Times, [_, _|_]).

% To have no related rows is to have no value.
column(data(Schema, Examples), Column, Name, Cells) :-
    attribute_number(Schema, Column, N),
    schema_attribute(Schema, N, Name, _),
    findall(Cell, ( member(Example, Examples),
                    example_parts(Example, Values, _, _),
                    nth1(N, Values, Value),
                    ( Value == [] -> Cell = '?' ; Cell = Value )
                  ),
            Cells).

deal_groups(Data, Options, Folds, Grouping) :-
    visible_cases(Data, Options, Schema, Cases, Settings),
    fold_count(Cases, 10, Options, Count),
    group_by(Data, Options, By),
    case_groups(By, Schema, Cases, Groups, Together),
    max_list(Groups, Found),
    (   Together == []
    ->  Grouping = []
    ;   Found == 1,
        Together = [column(Name)]
    ->  refuse(one_group(Name))
    ;   Grouping = [together(Together), groups(Found)]
    ),
    fold_numbers(Schema, Cases, Groups, Settings.seed, Count, Folds).

group_by(Data, Options, By) :-
    (   \+ option(group(_), Options)
    ->  By = kin
    ;   option(group(none), Options)
    ->  By = none
    ;   option(group(Column), Options),
        column(Data, Column, Name, Cells),
        By = values(Name, Cells)
    ).

%!  copy_numbers(+Data, +Options:list, -Numbers:list(integer)) is det.
%
%   Numbers has one for each example, and gives the same to those that are copies.

copy_numbers(Data, Options, Numbers) :-
    visible_cases(Data, Options, Schema, Cases, _),
    case_groups(copies, Schema, Cases, Numbers, _).

% The cases have the columns that the learner would be given.
visible_cases(Given, Options0, Schema, Cases, Settings) :-
    exclude(is_own_option, Options0, Options),
    options_settings(Options, Settings0),
    with_background_columns(Given, Settings0, Extended, Settings),
    without_ignored(Settings, Extended, data(Schema, Examples)),
    maplist(example_case, Examples, Cases).

example_case(Example, case(Values, Class, Weight)) :-
    example_parts(Example, Values, Class, Weight).

fold_result(Rules, Options, Schema, Dealt-Learned, Others, Fold, fold(Leaves, Nodes, Trials)) :-
    findall(Each, member(Fold-Each, Dealt), HeldOut),
    findall(Each, ( member(Other-Each, Dealt), call(Learned, Other, Fold) ), Examples, Others),
    Training = data(Schema, Examples),
    (   Rules == true
    ->  induce_rules(Training, Body, Options)
    ;   induce(Training, Body, Options)
    ),
    model_says(Body, size(Leaves, Nodes)),
    baseline(Training, Body, Baseline),
    findall(trial(Actual, Predicted, Guessed, Weight),
            ( member(Example, HeldOut),
              example_parts(Example, Values, Target, Weight),
              ( Target = cts(Actual) -> true ; Actual = Target ),
              decide(Body, Values, Predicted),
              decide(Baseline, Values, Guessed)
            ),
            Trials).

% The baseline is a lone leaf.
baseline(_, seen(Facts, _), seen(Facts, leaf(Mean, 1.0))) :-
    memberchk(loss(_), Facts),
    !,
    memberchk(weights([Mean-_]), Facts).
baseline(data(Schema, Examples), _, leaf(Commonest, 1.0)) :-
    findall(Class-Weight, ( member(Each, Examples), example_parts(Each, _, Class, Weight) ), Pairs),
    class_totals(Schema, Pairs, Totals),
    majority(Totals, Commonest, _).

% Totals has each class of Schema, in its order.
class_totals(Schema, Pairs, Totals) :-
    schema_classes(Schema, Classes),
    sum_by_key(Pairs, Sums),
    findall(Class-Total, ( member(Class, Classes), class_weight(Sums, Class, Total) ), Totals).

report(Schema, Options, Results, Report) :-
    findall(Trial, ( member(fold(_, _, Each), Results), member(Trial, Each) ), Trials),
    aggregate_all(sum(Weight), member(trial(_, _, _, Weight), Trials), Rows),
    aggregate_all(sums(sum(L), sum(N), count), member(fold(L, N, _), Results), sums(Ls, Ns, Folds)),
    Leaves is Ls / float(Folds),
    Nodes is Ns / float(Folds),
    Sizes = [rows(Rows), leaves(Leaves), nodes(Nodes)],
    (   schema_classes(Schema, Classes)
    ->  aggregate_all(sum(Weight), member(trial(Class, Class, _, Weight), Trials), Correct),
        aggregate_all(sum(Weight), member(trial(Class, _, Class, Weight), Trials), Guessed),
        Accuracy is Correct / float(Rows),
        Baseline is Guessed / float(Rows),
        maplist(confusion_row(Schema, Trials), Classes, Confusion),
        findall(cost(Cost), mean_cost(Classes, Options, Trials, Rows, Cost), Costs),
        append([accuracy(Accuracy), baseline(Baseline), correct(Correct)|Sizes],
               [confusion(Confusion)|Costs], Report)
    ;   maplist(errors(Trials, Rows), [2, 3], [Own, Baseline]),
        append(Own, [baseline(Baseline)|Sizes], Report)
    ).

% The errors of argument N of the Trials.
errors(Trials, Rows, N, [r2(R2), rmse(Rmse), mae(Mae)]) :-
    findall(Actual-Weight, member(trial(Actual, _, _, Weight), Trials), Targets),
    mean_key(Targets, Mean),
    aggregate_all(sums(sum(Weight * (Y - X) ** 2), sum(Weight * abs(Y - X)),
                       sum(Weight * (Y - Mean) ** 2)),
                  ( member(Trial, Trials), Trial = trial(Y, _, _, Weight), arg(N, Trial, X) ),
                  sums(Squares, Sizes, Spread)),
    Rmse is sqrt(Squares / Rows),
    Mae is Sizes / float(Rows),
    ( Spread > 0 -> R2 is 1 - Squares / float(Spread) ; Squares > 0 -> R2 = 0.0 ; R2 = 1.0 ).

confusion_row(Schema, Trials, Actual, Actual-Counts) :-
    findall(Predicted-Weight, member(trial(Actual, Predicted, _, Weight), Trials), Pairs),
    class_totals(Schema, Pairs, Counts).

mean_cost(Classes, Options, Trials, Rows, Mean) :-
    option(costs(Given), Options),
    findall(Actual-Weight, member(trial(Actual, _, _, Weight), Trials), Pairs),
    sum_by_key(Pairs, Weights),
    checked_costs(Given, Classes, Weights, Costs),
    aggregate_all(sum(Weight * Cost), ( member(trial(Actual, Predicted, _, Weight), Trials),
                                        mistake_cost(Costs, Actual, Predicted, Cost)
                                      ),
                  Sum),
    Mean is Sum / float(Rows).
