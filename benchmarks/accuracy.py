"""Cross-validated accuracy and size of `auto` and of rule lists, beside J48 and C5.0."""

import csv
import time
from collections import defaultdict
from statistics import fmean

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks import synthetic
from benchmarks.measure import print_table, read
from pyid3 import RuleListClassifier, TreeClassifier
from pyid3.data.frames import frame_table
from pyid3.data.infer import infer_table
from pyid3.evaluate.folds import deal

LEARNERS = {"c45": TreeClassifier(), "auto": TreeClassifier("auto"), "rules": RuleListClassifier()}
HEADER = [
    "table",
    "c45 %",
    "leaves",
    "auto %",
    "leaves",
    "time ÷ c45",
    "rules %",
    "rules",
    "time ÷ c45",
]


def _figures(table, folds):
    """For each learner, the accuracy pooled over the folds, the mean size and the time."""
    figures = {}
    for name, learner in LEARNERS.items():
        right, sizes, spent = 0, [], 0.0
        for fold in np.unique(folds[folds >= 0]):
            training, test = table.take(folds != fold), table.take(folds == fold)
            start = time.process_time()
            learner.fit(training)
            spent += time.process_time() - start
            pairs = zip(learner.predict(test), test.target.cells(), strict=True)
            right += sum(str(given) == str(actual) for given, actual in pairs)
            sizes.append(learner.get_n_rules() if name == "rules" else learner.get_n_leaves())
        figures[name] = [100 * right / (folds >= 0).sum(), fmean(sizes), spent]
    base = figures["c45"].pop()
    return [
        *figures["c45"],
        *(x for n in ("auto", "rules") for x in (*figures[n][:2], figures[n][2] / base)),
    ]


def _compare(title, tables):
    def rows():
        found = []
        for name, table, folds in tables:
            found.append(_figures(table, deal(table, {}).folds if folds is None else folds))
            yield [name, *_shown(found[-1])]
        yield ["mean", *_shown(np.mean(found, axis=0))]

    return [row[0] for row in print_table(title, HEADER, rows())[:-1]]


def _shown(figures):
    return [
        f"{x:.2f}" if "%" in head else f"{x:.1f}"
        for head, x in zip(HEADER[1:], figures, strict=True)
    ]


def corpus_tables(files):
    for name, path in files.items():
        if name.startswith("monk") or name == "adult-test" or len(table := read(name, path)) < 50:
            continue
        fixed = path.parent.parent / "folds" / f"{name}.txt"
        yield name, table, np.loadtxt(fixed, dtype=int) if fixed.exists() else None


def _other_tables():
    """Tables that played no part in the design of `auto`."""
    frames = {
        name: getattr(datasets, f"load_{name}")(as_frame=True).frame
        for name in ("wine", "breast_cancer", "digits")
    }
    X, y = datasets.make_classification(1500, 12, n_informative=5, flip_y=0.1, random_state=0)
    frames["clusters"] = pd.DataFrame(X).add_prefix("x").assign(label=y)
    frames["mixed"] = synthetic.mixed(2000, classes=3)
    frames["mixed, 10% unknown"] = synthetic.mixed(1000, unknown=0.1, seed=1)
    for name, frame in frames.items():
        yield name, infer_table(frame_table(frame)), None


def _recorded_peers(path, names):
    wanted = {name.replace("splice", "splice-noid") for name in names}
    by_learner = defaultdict(list)
    with path.open() as file:
        for row in csv.DictReader(file):
            if row["dataset"] in wanted and row["learner"] in ("J48", "C5.0"):
                by_learner[row["learner"]].append(
                    [100 * float(row["accuracy"]), float(row["leaves"])]
                )
    for learner, figures in by_learner.items():
        accuracy, leaves = np.mean(figures, axis=0)
        yield [learner, len(figures), f"{accuracy:.2f}", f"{leaves:.1f}"]


def accuracy(files):
    if files:
        names = _compare("Ten-fold cross-validation", corpus_tables(files))
        recorded = next(iter(files.values())).parent.parent / "peers" / "cv.csv"
        if recorded.exists():
            header = ["learner", "tables", "%", "leaves"]
            print_table("Recorded on the same folds", header, _recorded_peers(recorded, names))
    _compare("Other tables", _other_tables())
