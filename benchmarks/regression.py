"""Trees for numbers beside scikit-learn's: R², the coverage of intervals, and the time of a fit."""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.datasets import make_friedman1
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor

from benchmarks.measure import median_seconds, print_table
from benchmarks.tables import NUMBERS, UNSEEN_NUMBERS, r_amounts
from pyid3 import TreeRegressor

HEADER = ["table", "auto", "small", "scikit-learn", "auto covers", "small covers"]


def folds(rows):
    return list(KFold(5, shuffle=True, random_state=0).split(rows))[:3]


def figures(X, y):
    """With at most 16 leaves. The peer gets one-hot columns."""
    one_hot, runs = pd.get_dummies(X), []
    for seen, new in folds(X):
        scores, covered = [], []
        for algorithm in "auto", "small":
            with warnings.catch_warnings(action="ignore"):
                model = TreeRegressor(algorithm, max_leaves=16).fit(X.iloc[seen], y.iloc[seen])
                scores.append(model.score(X.iloc[new], y.iloc[new]))
                covered.append(y.iloc[new].between(*model.predict_interval(X.iloc[new]).T).mean())
        peer = DecisionTreeRegressor(max_leaf_nodes=16, min_samples_leaf=5, random_state=0)
        peer.fit(one_hot.iloc[seen], y.iloc[seen])
        runs.append([*scores, peer.score(one_hot.iloc[new], y.iloc[new]), *covered])
    return np.mean(runs, axis=0)


def compared(title, header, measure, tables):
    found = Parallel(-1)(delayed(measure)(*r_amounts(path, *rest)) for path, rest in tables.items())
    names = [path.partition("/")[2] for path in tables]
    rows = zip([*names, "mean"], [*found, np.mean(found, axis=0)], strict=True)
    print_table(title, header, ([name, *(f"{x:.3f}" for x in row)] for name, row in rows))


def numbers(_files):
    compared("Numeric targets", HEADER, figures, NUMBERS)
    compared("Numeric targets that played no part in the design", HEADER, figures, UNSEEN_NUMBERS)


def _timed(name, X, y):
    one_hot, model = pd.get_dummies(pd.DataFrame(X)), TreeRegressor(progress=False)
    with warnings.catch_warnings(action="ignore"):
        own = median_seconds(lambda: model.fit(X, y))
    return [name, own, own / median_seconds(lambda: DecisionTreeRegressor().fit(one_hot, y))]


def numbers_time(_files):
    header = ["table", "s", "÷ scikit-learn"]
    tables = (NUMBERS | {"ggplot2/diamonds": ["price"]}).items()
    rows = (_timed(path.partition("/")[2], *r_amounts(path, *rest)) for path, rest in tables)
    ratios = [row[2] for row in print_table("The time of a fit for numbers", header, rows)]
    print(f"| geometric mean | | {np.exp(np.mean(np.log(ratios))):.1f} |")
    sizes = (1000, 10_000, 100_000)
    rows = (_timed(f"{n:,} rows", *make_friedman1(n, noise=1, random_state=0)) for n in sizes)
    print_table("Friedman's first function, of ten columns", header, rows)
