"""Scorecards of 15 terms beside FIGS, Cubist, a forest and boosting."""

import time
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import ensemble
from sklearn.base import clone
from sklearn.metrics import accuracy_score, r2_score, roc_auc_score

from benchmarks.decisions import rare_tables
from benchmarks.measure import as_frame, print_table, seconds
from benchmarks.regression import folds
from benchmarks.tables import NUMBERS, UNSEEN_NUMBERS, corpus_tables, r_amounts, unseen_tables
from pyid3 import TreeClassifier, TreeRegressor


def _learners(for_numbers):
    from cubist import Cubist
    from imodels import FIGSClassifier, FIGSRegressor

    kind = "Regressor" if for_numbers else "Classifier"
    return {
        "scorecard": (TreeRegressor if for_numbers else TreeClassifier)("scorecard"),
        "FIGS": (FIGSRegressor if for_numbers else FIGSClassifier)(max_rules=15),
        **({"Cubist": Cubist(n_rules=16)} if for_numbers else {}),
        "forest": getattr(ensemble, f"RandomForest{kind}")(random_state=0),
        "boosting": getattr(ensemble, f"HistGradientBoosting{kind}")(random_state=0),
    }


def _scores(model, X, y):
    if y.dtype.kind in "if":
        return [r2_score(y, model.predict(X))]
    columns = zip(np.unique(model.classes_), model.predict_proba(X).T, strict=True)
    areas = [roc_auc_score(y == c, p) for c, p in columns if 0 < (y == c).mean() < 1]
    return [100 * accuracy_score(y, model.predict(X)), np.mean(areas)]


def _proof_seconds(model, X, y):
    """The slower of two claims, of which the second is false."""
    given = model.predict(X)
    name = X.select_dtypes("number").columns[:1]
    premise = f"if '{name[0]}' <= {X[name[0]].median()} then " if len(name) else ""
    if y.dtype.kind in "if":
        claims = [f"prediction >= {bound}" for bound in (2 * given.min() - given.max(), y.mean())]
    else:
        claims = [f"never '{given[0]}'", f"always '{given[0]}'"]
    return max(seconds(lambda each=each: model.verify(premise + each)) for each in claims)


def figures(X, y, tests):
    """The mean scores of each learner, and two ratios of time. Peers get full one-hot columns."""
    one_hot = pd.get_dummies(X).astype(float)
    one_hot = one_hot.fillna(one_hot.median()).fillna(0).set_axis(range(one_hot.shape[1]), axis=1)
    found, spent = [], {}
    for name, learner in _learners(y.dtype.kind in "if").items():
        rows, runs = X if name == "scorecard" else one_hot.add_prefix("x"), []
        for test in tests:
            with warnings.catch_warnings(action="ignore"):
                start = time.process_time()
                model = clone(learner).fit(rows[~test], y[~test])
                spent[name] = time.process_time() - start
                runs.append(_scores(model, rows[test], y[test]))
        found += list(np.average(runs, axis=0, weights=[test.sum() for test in tests]))
        if name == "scorecard":
            proof = _proof_seconds(model, X, y)
    return [*found, spent["scorecard"] / spent["forest"], proof / spent["scorecard"]]


def _compare(title, tables, for_numbers=False):
    names, *arguments = zip(*tables, strict=True)
    found = np.array(Parallel(-1)(map(delayed(figures), *arguments)))
    means = [*found.mean(axis=0)[:-2], *np.exp(np.log(found[:, -2:]).mean(axis=0))]
    scores = [""] if for_numbers else [" %", " AUC"]
    header = [name + score for name in _learners(for_numbers) for score in scores]
    rows = zip([*names, "mean"], [*found, means], strict=True)
    cells = ([name, *(f"{x:.{3 if abs(x) < 1 else 1}f}" for x in row)] for name, row in rows)
    print_table(title, ["table", *header, "fit ÷ forest", "proof ÷ fit"], cells)


def _of_classes(tables):
    for name, table, tests in tables:
        frame = as_frame(table)
        yield name, frame.iloc[:, :-1], frame.iloc[:, -1].astype(object), tests


def _of_numbers(tables):
    for path, rest in tables.items():
        X, y = r_amounts(path, *rest)
        yield path.partition("/")[2], X, y, [np.isin(range(len(X)), new) for _, new in folds(X)]


def cards(files):
    if files:
        _compare("Scorecards", _of_classes(corpus_tables(files)))
    rare = (
        (name, frame.iloc[:, :-1], frame.iloc[:, -1].astype(object), [deal == n for n in range(10)])
        for name, frame, deal in rare_tables(files)
    )
    _compare("Scorecards for a rare class", rare)
    _compare("Scorecards for numbers", _of_numbers(NUMBERS), for_numbers=True)


def cards_unseen(_files):
    _compare("Scorecards on tables that played no part", _of_classes(unseen_tables()))
    _compare("The same for numbers", _of_numbers(UNSEEN_NUMBERS), for_numbers=True)
