"""The time of the slower kinds of fit, beside what a scikit-learn user would run in their place."""

from functools import partial

import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks.decisions import COST, rare_class, rare_tables
from benchmarks.measure import fit, median_seconds, print_table
from benchmarks.speed import frames


def _beside(frame, peers, **options):
    """The peers get one-hot columns, whose making is not timed."""
    ours = median_seconds(partial(fit, frame, **options))
    X, y = pd.get_dummies(frame.iloc[:, :-1]).fillna(0), frame.iloc[:, -1]
    return [ours, *(ours / median_seconds(partial(peer.fit, X, y)) for peer in peers)]


def searches(files):
    peers = DecisionTreeClassifier(max_leaf_nodes=16), RandomForestClassifier(random_state=0)
    rows = ([name, *_beside(frame, peers, algorithm="small")] for name, frame in frames(files))
    print_table("A small tree", ["table", "s", "÷ a tree of 16 leaves", "÷ a forest"], rows)
    peers = DecisionTreeClassifier(max_leaf_nodes=8), GradientBoostingClassifier(random_state=0)
    rows = (
        [name, *_beside(frame, peers, costs={rare_class(frame): COST})]
        for name, frame, _ in rare_tables(files)
    )
    print_table("A tree with costs", ["table", "s", "÷ a tree of 8 leaves", "÷ boosting"], rows)
