"""Weights count in every figure, and scikit-learn's ensembles can use them."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier
from support import CASES

from pyid3 import DataError, RuleListClassifier, TreeClassifier, query, read_table

X, Y = load_iris(return_X_y=True)
COUNTS = pd.read_csv(CASES / "weighted_counts.csv")
HEAD = "@relation r\n@attribute dose numeric\n@attribute well {no,yes}\n@data\n"
WEIGHTED = HEAD + "".join(f"{dose},{well},{{{n}}}\n" for dose, n, well in COUNTS.to_numpy())
REPEATED = HEAD + "".join(f"{dose},{well}\n" * n for dose, n, well in COUNTS.to_numpy())


@pytest.mark.parametrize("estimator", [TreeClassifier(), RuleListClassifier()], ids=repr)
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
def test_weights_that_are_all_below_one_are_shares(share):
    model = TreeClassifier().fit(X, Y, np.full(150, share))
    assert str(model) == str(TreeClassifier().fit(X, Y))
    assert model.notes_ == ["every weight is below 1, so they were scaled to average 1"]


def test_other_weights_count_cases():
    model = TreeClassifier().fit([[1], [1], [1]], list("kkm"), [2.5, 0.5, 0.25])
    assert str(model) == ": k (3.25/0.25)"


def test_the_command_gives_the_figures_of_repeated_rows(run, write):
    weighted, repeated = write("weighted.arff", WEIGHTED), write("repeated.arff", REPEATED)
    learned = run("learn", weighted)
    assert learned.stdout.endswith("Training accuracy: 85.0% (170 of 200)\n")
    assert "4 rows weighing 200" in learned.stderr
    for command in ["learn", "--importance"], ["rules"]:
        assert run(*command, weighted).stdout == run(*command, repeated).stdout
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
    model = TreeClassifier().fit(COUNTS[["dose"]], COUNTS.well, COUNTS.n)
    expected = accuracy_score(COUNTS.well, model.predict(COUNTS), sample_weight=COUNTS.n)
    assert model.score(COUNTS, COUNTS.well, sample_weight=COUNTS.n) == expected == 0.85
    assert model.score(read_table(write("t.arff", WEIGHTED))) == 0.85
    for y in ["no", None, "yes", "new"], pd.Series(["no", np.nan, "yes", "new"], dtype="category"):
        assert model.score(COUNTS, y) == pytest.approx(2 / 3)


def test_a_pruning_set_keeps_its_weights(write):
    training = read_table(write("t.arff", REPEATED))
    for weight, leaves in (1, 2), (9, 1):
        rows = read_table(write("p.arff", f"{HEAD}2,yes\n2,yes\n2,no,{{{weight}}}\n"))
        assert TreeClassifier().fit(training, pruning_set=rows).get_n_leaves() == leaves


@pytest.mark.parametrize("weight", [1e300, 1.7e308, 1e14])
def test_huge_weights_are_refused(weight, run, write):
    with pytest.raises(DataError, match="divide all the weights"):
        TreeClassifier().fit(X, Y, np.full(150, weight))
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
