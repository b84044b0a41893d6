"""The waits that users meet besides a fit, each beside a peer in the same run."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks import synthetic
from benchmarks.measure import (
    fit,
    in_new_process,
    median_seconds,
    peak_megabytes,
    print_table,
    seconds,
)
from benchmarks.speed import frame_or_synthetic
from pyid3 import read_table

MILLION = 1_000_000


def _reading_cost(reader, path, small):
    read = {"pyid3": read_table, "pandas": pd.read_csv}[reader]
    if hasattr(os, "sched_setaffinity"):  # either reader may otherwise use threads
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    read(small)
    before = peak_megabytes()
    return seconds(partial(read, path)), peak_megabytes() - before


def reading(files):
    def tables():
        name, frame = frame_or_synthetic(files, "adult-train", 30_000)
        yield f"{name}, resampled", frame.sample(MILLION, replace=True, random_state=0)
        yield "20 mixed columns", synthetic.mixed(MILLION)
        rng = np.random.default_rng(0)
        floats = pd.DataFrame(rng.normal(size=(MILLION, 10))).add_prefix("x")
        yield "10 long floats", floats.assign(label=rng.choice(["a", "b"], MILLION))
        days = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(3650, size=MILLION), "D")
        few = synthetic.mixed(MILLION, 6, unknown=0.05)
        yield (
            "ids, dates and gaps",
            few.assign(id=[f"c{n}" for n in few.index], day=days)[["id", "day", *few]],
        )

    def rows():
        for name, frame in tables():
            with tempfile.TemporaryDirectory() as folder:
                path, small = Path(folder, "large.csv"), Path(folder, "small.csv")
                frame.to_csv(path, index=False)
                frame[:20_000].to_csv(small, index=False)
                ours, peer = (
                    np.median([in_new_process(_reading_cost, each, path, small) for _ in "123"], 0)
                    for each in ("pyid3", "pandas")
                )
            yield [name, ours[0], ours[0] / peer[0], ours[1], ours[1] / peer[1]]

    header = ["a million rows", "s", "÷ pandas", "MB added", "÷ pandas"]
    print_table("Reading a CSV file", header, rows())


def predicting(files):
    """scikit-learn gets a frame of one-hot columns, which is not timed, and as many leaves."""

    def models():
        yield *frame_or_synthetic(files, "adult-train", 30_000), {}
        yield *frame_or_synthetic(files, "letter", 10_000), {}
        yield "mixed, small", synthetic.mixed(2_000), {"algorithm": "small"}
        yield "mixed, unpruned", synthetic.mixed(100_000), {"algorithm": "id3"}

    def rows():
        for name, frame, options in models():
            model, X = fit(frame, **options), frame.iloc[:, :-1]
            leaves, flat = model.get_n_leaves(), pd.get_dummies(X)
            peer = DecisionTreeClassifier(max_leaf_nodes=leaves).fit(flat, frame.iloc[:, -1])
            picked = np.random.default_rng(0).integers(len(X), size=MILLION)
            figures = []
            for batches in [[each] for each in picked[:200]], [picked]:
                ours, theirs = (
                    median_seconds(partial(_each, m.predict, [d.iloc[b] for b in batches]), 1)
                    for m, d in ((model, X), (peer, flat))
                )
                figures += [1000 * ours / len(batches), ours / theirs]
            yield [name, f"{leaves:,}", *figures]

    header = ["tree", "leaves", "one row, ms", "÷ scikit-learn", "a million, ms", "÷ scikit-learn"]
    print_table("Predicting", header, rows())


def _each(predict, batches):
    for batch in batches:
        predict(batch)


def levels(files):
    learners = {
        "auto": {"algorithm": "auto"},
        "subsets": {"splits": "subsets"},
        "dix": {"algorithm": "dix"},
    }

    def rows():
        for size, classes, telling in (20_000, 2, False), (20_000, 2, True), (50_000, 4, True):
            frame = synthetic.with_postcodes(size, 5_000, classes, telling)
            usual = median_seconds(partial(fit, frame))
            times = (seconds(partial(fit, frame, **each)) for each in learners.values())
            yield [
                f"{size:,}",
                classes,
                "yes" if telling else "no",
                usual,
                *(t / usual for t in times),
            ]

    header = ["rows", "classes", "it matters", "c45, s", *(f"{name} ÷ c45" for name in learners)]
    print_table("A column of 5,000 levels", header, rows())
