"""The preset `small` at 8 and 16 leaves, beside scikit-learn's tree and an unlimited `c45`."""

import time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks.measure import as_frame, print_table
from benchmarks.tables import corpus_tables, tested, tested_on, unseen_tables
from pyid3 import TreeClassifier

BUDGETS = (8, 16)
HEADER = [
    "table",
    *(f"{learner}, {leaves}" for leaves in BUDGETS for learner in ("small", "scikit-learn")),
    "c45",
    "its leaves",
    "s for 16",
    "÷ a forest",
]


def figures(table, tests):
    """A row of the table under HEADER, without its name. The peers get one-hot columns."""
    frame, row = as_frame(table), []
    X, y = pd.get_dummies(frame.iloc[:, :-1]), frame.iloc[:, -1]
    for leaves in BUDGETS:
        peer = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0)
        ours = tested_on(table, tests, TreeClassifier("small", max_leaves=leaves))
        row += [ours.accuracy, tested(peer, lambda rows: [X[rows], y[rows]], y, tests).accuracy]
    start = time.process_time()
    for test in tests[:3]:
        RandomForestClassifier(random_state=0).fit(X[~test], y[~test])
    forest = (time.process_time() - start) / len(tests[:3])
    c45 = tested_on(table, tests, TreeClassifier("c45"))
    return [*row, c45.accuracy, c45.size, ours.seconds, ours.seconds / forest]


def _compare(title, tables):
    names, *arguments = zip(*tables, strict=True)
    found = np.array(Parallel(-1)(map(delayed(figures), *arguments)))
    means = [*found.mean(axis=0)[:-1], np.exp(np.log(found[:, -1]).mean())]
    rows = zip([*names, "mean"], [*found, means], strict=True)
    print_table(title, HEADER, ([name, *(f"{x:.1f}" for x in row)] for name, row in rows))


def small(files):
    if files:
        _compare("Small trees", corpus_tables(files))


def unseen(_files):
    _compare("Small trees on tables that played no part in the design", unseen_tables())
