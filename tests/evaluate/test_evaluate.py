import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from support import random_columns, swipl, table_of

from pyid3 import TreeClassifier
from pyid3.evaluate.folds import deal

COLUMNS = random_columns(7, rows=90, classes=3, unknown=0.1)


def figures(run, *arguments):
    return json.loads(run("evaluate", *arguments, "--json").stdout)


def test_cross_validation_agrees_with_scikit_learn(run):
    frame = pd.DataFrame(COLUMNS)
    frame.to_csv("t.csv", index=False)
    folds = deal(table_of(COLUMNS), {}, 5).folds
    assert np.ptp(pd.crosstab(folds, frame.y).to_numpy(), axis=0).max() <= 1
    typed = frame.astype({name: "category" for name in frame if frame[name].dtype.kind not in "if"})
    predicted = cross_val_predict(
        TreeClassifier(), typed.drop(columns="y"), typed.y, cv=PredefinedSplit(folds)
    )
    found = figures(run, "t.csv", "--folds", 5)
    assert found["confusion"] == confusion_matrix(frame.y, predicted).tolist()
    assert found["accuracy"] == pytest.approx((predicted == frame.y).mean())


def test_row_order_and_jobs_change_nothing_but_the_seed_does(run):
    pd.DataFrame(COLUMNS).to_csv("t.csv", index=False)
    pd.DataFrame(COLUMNS).iloc[::-1].to_csv("reversed.csv", index=False)
    usual = figures(run, "t.csv")
    assert usual == figures(run, "reversed.csv") == figures(run, "t.csv", "--jobs", 2)
    assert usual != figures(run, "t.csv", "--seed", 2)


def test_report(run):
    assert run(
        "evaluate", "golf", "--test", "golf", "--max-depth", 1, "--prune", "none"
    ).stdout == (
        "Tested on golf, 14 rows\n\n"
        "Accuracy  71.43% (10 of 14)\n"
        "Baseline  64.29% (always the commonest class)\n"
        "Size      3 leaves, 4 nodes\n\n"
        "class  precision  recall  rows\n"
        "no         60.0%   60.0%     5\n"
        "yes        77.8%   77.8%     9\n\n"
        "Confusion matrix\n"
        "actual \\ predicted  no  yes\n"
        "no                   3    2\n"
        "yes                  2    7\n"
    )
    assert "4 rules, 7 conditions" in run("evaluate", "golf", "--test", "golf", "--rules").stdout


def test_too_many_folds(run):
    assert (
        "cannot make 20 folds of 14 rows" in run("evaluate", "golf", "--folds", 20, status=2).stderr
    )


@pytest.mark.parametrize("seed", range(6))
def test_prolog_alone_agrees_on_leaving_one_out(seed, write, run):
    columns = random_columns(seed, rows=16)
    data = write("t.csv", pd.DataFrame(columns).to_csv(index=False))
    report = json.loads(run("evaluate", data, "--folds", "16", "--json").stdout)
    goal = f"load_examples('{data}', D), cross_validate(D, R, [folds(16)])"
    shown = "memberchk(accuracy(A), R), memberchk(leaves(L), R), print([A, L])"
    found = json.loads(swipl(f"use_module(library(pyid3)), {goal}, {shown}"))
    assert found == pytest.approx([report["accuracy"], report["leaves"]], abs=1e-4)
