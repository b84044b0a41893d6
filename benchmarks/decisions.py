"""Tables with a rare class: AUC and cost when missing it costs ten false alarms, and speed."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from benchmarks import synthetic
from benchmarks.measure import as_frame, fit, median_seconds, print_table
from pyid3 import TreeClassifier, read_table

COST = 10
PEERS = {
    "scikit-learn, 8 leaves": DecisionTreeClassifier(
        max_leaf_nodes=8, min_samples_leaf=50, random_state=0
    ),
    "boosting": GradientBoostingClassifier(random_state=0),
}


def rare_tables(files):
    """Those in a folder `rare` beside the data, each with its folds, or else a synthetic one."""
    paths = sorted(next(iter(files.values())).parent.parent.glob("rare/*.csv*")) if files else []
    for path in paths:
        name = path.name.partition(".")[0]
        folds = np.loadtxt(path.with_name(f"{name}.folds.txt"), dtype=int)
        yield name, as_frame(read_table(path)), folds
    if not paths:
        frame = synthetic.mixed(10_000, classes=12)
        frame.isetitem(-1, np.where(frame.iloc[:, -1] == frame.iloc[0, -1], "rare", "common"))
        yield "mixed", frame, np.arange(len(frame)) % 10


def rare_class(frame):
    return frame.iloc[:, -1].value_counts().index[-1]


def _figures(learner, X, y, rare, folds):
    """The mean AUC, the pooled cost and the mean leaves. A peer flags at the break-even point."""
    areas, cost, leaves = [], 0, []
    for fold in np.unique(folds):
        test, actual = X[folds == fold], y[folds == fold] == rare
        learner.fit(X[folds != fold], y[folds != fold])
        scores = learner.predict_proba(test)[:, list(learner.classes_).index(rare)]
        is_ours = isinstance(learner, TreeClassifier)
        flagged = learner.predict(test) == rare if is_ours else scores > 1 / (COST + 1)
        areas.append(roc_auc_score(actual, scores))
        cost += COST * (actual & ~flagged).sum() + (flagged & ~actual).sum()
        leaves.append(learner.get_n_leaves() if is_ours else 0)
    return np.mean(areas), cost / len(y), np.mean(leaves)


def _quality(tables):
    found = []
    for name, frame, folds in tables:
        X, y, rare = frame.iloc[:, :-1], frame.iloc[:, -1], rare_class(frame)
        peers = (_figures(each, pd.get_dummies(X), y, rare, folds)[:2] for each in PEERS.values())
        ours = _figures(TreeClassifier(costs={rare: COST}), X, y, rare, folds)
        found.append([*ours, *(figure for peer in peers for figure in peer)])
        yield [name, *map(float, found[-1])]
    yield ["mean", *map(float, np.mean(found, axis=0))]


def _speed(tables):
    for name, frame, _ in tables:
        costs = {rare_class(frame): COST}
        learner, X = partial(fit, frame, "auto", costs=costs), pd.get_dummies(frame.iloc[:, :-1])
        others = [partial(each.fit, X, frame.iloc[:, -1]) for each in PEERS.values()]
        priced, model = median_seconds(learner), learner()
        fits = [priced / median_seconds(each) for each in (partial(fit, frame), *others)]
        whole = frame.iloc[:, :-1].sample(100_000, replace=True, random_state=0)
        holed = whole.mask(np.random.default_rng(0).random(whole.shape) < 0.1)
        ratios = [
            median_seconds(partial(model.reasons, rows))
            / median_seconds(partial(model.predict, rows))
            for rows in (whole, holed)
        ]
        yield [name, *fits, *ratios]


def decisions(files):
    tables = list(rare_tables(files))
    header = ["table", "AUC", "cost", "leaves", *(x for n in PEERS for x in (f"{n}: AUC", "cost"))]
    print_table(f"Missing the rare class costs {COST}", header, _quality(tables))
    header = [
        "table",
        "fit ÷ c45",
        "÷ the tree",
        "÷ boosting",
        "reasons ÷ predict",
        "with 10% unknown",
    ]
    print_table("Time with costs, and of reasons for 100,000 rows", header, _speed(tables))
