"""Weights count in every figure, and scikit-learn's ensembles can use them."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier
from support import CASES, induced, one

from pyid3 import DataError, DataWarning, RuleListClassifier, TreeClassifier, query, read_table

X, Y = load_iris(return_X_y=True)
COUNTS = pd.read_csv(CASES / "weighted_counts.csv")
HEAD = "@relation r\n@attribute dose numeric\n@attribute well {no,yes}\n@data\n"
WEIGHTED = HEAD + "".join(f"{dose},{well},{{{n}}}\n" for dose, n, well in COUNTS.to_numpy())
REPEATED = HEAD + "".join(f"{dose},{well}\n" * n for dose, n, well in COUNTS.to_numpy())


@pytest.mark.thorough
@pytest.mark.parametrize("estimator", [TreeClassifier("c45"), RuleListClassifier()], ids=repr)
@pytest.mark.parametrize("ensemble", [AdaBoostClassifier, BaggingClassifier])
def test_ensembles(ensemble, estimator):
    model = ensemble(estimator, n_estimators=10, random_state=0)
    assert cross_val_score(model, X, Y).mean() >= 0.93


def test_boosted_stumps_are_as_good_as_those_of_scikit_learn():
    X, y = load_breast_cancer(return_X_y=True)

    def accuracy(stump):
        boosted = AdaBoostClassifier(stump, n_estimators=15, random_state=0)
        return boosted.fit(X[::2], y[::2]).score(X[1::2], y[1::2])

    ours = accuracy(TreeClassifier("id3", score="gini", max_depth=1))
    assert ours == pytest.approx(accuracy(DecisionTreeClassifier(max_depth=1)), abs=0.01)


@pytest.mark.parametrize("share", [1 / 150, 0.5, 1e-320])
def test_equal_fractions_are_as_no_weights(share):
    model = TreeClassifier("c45").fit(X, Y, np.full(150, share))
    assert str(model) == str(TreeClassifier("c45").fit(X, Y))
    assert model.notes_ == ["some weights have fractions, so all were scaled to average 1"]


@pytest.mark.parametrize(
    ("weights", "leaf"),
    [
        ([10, 1, 1], "(12.0/1.0)"),
        ([2.5, 0.25, 0.25], "(3.0/0.25)"),
        ([1, 0.1, 0.1], "(3.0/0.25)"),
        ([0.5, 0.05, 0.05], "(3.0/0.25)"),
        ([1005, 100.5, 100.5], "(3.0/0.25)"),
    ],
)
def test_whole_weights_are_counts_and_others_are_relative(weights, leaf, run, write):
    expected = f": k {leaf}"
    assert str(TreeClassifier("c45").fit([[1]] * 3, list("kkm"), weights)) == expected
    write("t.csv", "x,w,y\n" + "".join(f"1,{w},{y}\n" for w, y in zip(weights, "kkm", strict=True)))
    assert run("learn", "t.csv", "--weight", "w", "-o", "m.pl").stdout.startswith(expected)
    assert expected in run("edit", "m.pl", "--data", "t.csv").stdout
    goal = """_D = data(schema([], attribute(y, discrete([k, m]))),
                        [example([], k, A), example([], k, B), example([], m, C)]),
              induce(_D, _T), with_output_to(atom(Text), print_tree(_T, _D))"""
    assert one(goal, **dict(zip("ABC", weights, strict=True)))["Text"].strip() == expected


def test_a_weight_that_reaches_one_changes_little():
    sizes = [
        TreeClassifier("c45").fit(X[::10], Y[::10], [last, *[0.2] * 14]).get_n_leaves()
        for last in (0.99, 1.0)
    ]
    assert sizes == [3, 3]


def test_the_weights_of_arff_count_cases_in_prolog_too(write):
    table = read_table(write("t.arff", HEAD + "1,no,{0.25}\n2,yes,{0.25}\n" * 4))
    model = TreeClassifier("c45").fit(table)
    assert str(model) == ": no (2.0/1.0)"
    assert induced(table) == model.tree_


@pytest.mark.parametrize("name", ["class_weight", "costs"])
def test_a_cost_may_name_a_class_that_one_fold_lacks(name):
    X, y = np.arange(21)[:, None], ["low"] * 10 + ["high"] * 10 + ["rare"]
    folds = KFold(3, shuffle=True, random_state=0)
    model = TreeClassifier(**{name: {"low": 1, "high": 2, "rare": 5}})
    assert cross_val_score(model, X, y, cv=folds, error_score="raise").min() > 0.5
    with pytest.warns(DataWarning, match="no row has the class 'rare'"):
        TreeClassifier(**{name: {"rare": 5}}).fit(X[:20], y[:20])
    with pytest.raises(DataError, match="no class hihg"):
        TreeClassifier(**{name: {"hihg": 5}}).fit(X, y)


def test_the_command_gives_the_figures_of_repeated_rows(run, write):
    weighted, repeated = write("weighted.arff", WEIGHTED), write("repeated.arff", REPEATED)
    learned = run("learn", weighted)
    assert "Training accuracy: 85.0% (170 of 200)\nThat figure flatters" in learned.stdout
    assert "4 rows weighing 200" in learned.stderr
    for command in ["learn", "--importance"], ["rules"]:
        first, second = (run(*command, each).stdout.splitlines() for each in (weighted, repeated))
        assert len(first) == len(second)
        assert all(a == b or "flatters" in a for a, b in zip(first, second, strict=True))
    for flags in [], ["--json"]:
        reports = [run("evaluate", each, "--test", each, *flags) for each in (weighted, repeated)]
        assert len({each.stdout.split("arff", 1)[-1] for each in reports}) == 1


def test_cross_validation_counts_fractions_of_rows(run, write):
    write("t.arff", HEAD + "1,no,{1.5}\n" * 6 + "2,yes,{1.25}\n" * 6 + "1,yes,{0.25}\n2,no,{0}\n")
    figures = json.loads(run("evaluate", "t.arff", "--folds", 3, "--json").stdout)
    assert figures["confusion"] == [[9, 0], [0.25, 7.5]]
    assert (figures["correct"], figures["rows"]) == (16.5, 16.75)
    assert "(16.5 of 16.75)" in run("evaluate", "t.arff", "--folds", 3).stdout


def test_score_weighs_rows_and_leaves_out_those_with_no_class(write):
    model = TreeClassifier("c45").fit(COUNTS[["dose"]], COUNTS.well, COUNTS.n)
    expected = accuracy_score(COUNTS.well, model.predict(COUNTS), sample_weight=COUNTS.n)
    assert model.score(COUNTS, COUNTS.well, sample_weight=COUNTS.n) == expected == 0.85
    assert model.score(read_table(write("t.arff", WEIGHTED))) == 0.85
    for y in ["no", None, "yes", "new"], pd.Series(["no", np.nan, "yes", "new"], dtype="category"):
        assert model.score(COUNTS, y) == pytest.approx(2 / 3)


def test_a_pruning_set_keeps_its_weights(write):
    training = read_table(write("t.arff", REPEATED))
    for weight, leaves in (1, 2), (9, 1):
        rows = read_table(write("p.arff", f"{HEAD}2,yes\n2,yes\n2,no,{{{weight}}}\n"))
        assert TreeClassifier("c45").fit(training, pruning_set=rows).get_n_leaves() == leaves


@pytest.mark.parametrize("weight", [1e300, 1.7e308, 1e14])
def test_huge_weights_are_refused(weight, run, write):
    with pytest.raises(DataError, match="divide all the weights"):
        TreeClassifier("c45").fit(X, Y, np.full(150, weight))
    write("t.arff", HEAD + f"1,no,{{{weight}}}\n" * 20)
    assert "divide all the weights" in run("learn", "t.arff", status=2).stderr
    goal = "induce(data(schema([], attribute(y, discrete([k]))), [example([], k, W)]), _)"
    with pytest.raises(DataError, match="divide all the weights"):
        query(goal, W=int(weight) * 20)


def test_categories_that_no_row_has_are_not_classes():
    y = pd.Series(pd.Categorical.from_codes(Y, ["c", "b", "a"]))[50:]
    ours, theirs = (
        TreeClassifier("id3", score="gini", max_depth=1),
        DecisionTreeClassifier(max_depth=1),
    )
    assert ours.fit(X[50:], y).classes_.tolist() == theirs.fit(X[50:], y).classes_.tolist()
    scores = [cross_val_score(each, X[50:, 3:], y, scoring="roc_auc") for each in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1])
