"""The accuracy and size of the default tree, and of rule lists, beside those of `c45`."""

import numpy as np
from joblib import Parallel, delayed

from benchmarks.measure import print_table
from benchmarks.tables import corpus_tables, tested_on, unseen_tables
from pyid3 import RuleListClassifier, TreeClassifier

HEADER = [
    "table",
    *(f"{name} {part}" for name in ("c45", "auto") for part in ("%", "AUC", "leaves")),
    "time ÷ c45",
]


def _measured(tables, *learners):
    def figures(table, tests):
        learners[0].fit(table.take(tests[0]))  # so that loading is not timed
        return [tested_on(table, tests, each) for each in learners]

    names, *arguments = zip(*tables, strict=True)
    return names, Parallel(-1)(map(delayed(figures), *arguments))


def _with_mean(names, rows, decimals):
    for name, row in zip([*names, "mean"], [*rows, np.mean(rows, axis=0)], strict=True):
        yield [name, *(f"{x:.{places}f}" for x, places in zip(row, decimals, strict=True))]


def _compare(title, tables):
    names, found = _measured(tables, TreeClassifier("c45"), TreeClassifier())
    rows = [[*c45[:3], *auto[:3], auto.seconds / c45.seconds] for c45, auto in found]
    print_table(title, HEADER, _with_mean(names, rows, [2, 3, 1, 2, 3, 1, 2]))
    for name, each in zip(("c45", "auto"), zip(*found, strict=True), strict=True):
        sure, wrong = np.sum([figures[-2:] for figures in each], axis=0)
        worst = max((f.sure_and_wrong / f.sure for f in each if f.sure >= 100), default=0)
        print(
            f"{name}: {wrong / max(1, sure):.2%} of {sure:,} sure predictions were wrong, and "
            f"{worst:.1%} on the worst table with at least 100"
        )


def default(files):
    if files:
        _compare("The default tree", corpus_tables(files))


def default_unseen(_files):
    _compare("The default tree on tables that played no part in the design", unseen_tables())


def rules(files):
    if files:
        names, found = _measured(corpus_tables(files), TreeClassifier("c45"), RuleListClassifier())
        rows = [[t.accuracy, t.size, r.accuracy, r.size, r.seconds / t.seconds] for t, r in found]
        header = ["table", "c45 %", "leaves", "rules %", "rules", "time ÷ c45"]
        print_table("Rule lists", header, _with_mean(names, rows, [2, 1, 2, 1, 1]))
