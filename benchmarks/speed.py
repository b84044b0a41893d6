"""The time of a fit, a command and a prediction, as ratios within one run."""

import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import pandas as pd

from benchmarks import peers, synthetic
from benchmarks.measure import (
    as_frame,
    command_seconds,
    fit,
    median_seconds,
    print_table,
    read,
    seconds,
)
from pyid3 import TreeClassifier

USUAL = "mushroom kr-vs-kp splice nursery segment hypothyroid letter adult-train"


def frames(files):
    """The eight usual sets if `files` has them, else all it has, else synthetic tables."""
    names = USUAL.split() if set(USUAL.split()) <= set(files) else files
    for name in names:
        yield name, as_frame(read(name, files[name]))
    if not files:
        for rows in 2_000, 20_000:
            yield f"mixed {rows}", synthetic.mixed(rows)


def fits(files):
    def rows():
        ratios = []
        for name, frame in frames(files):
            X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
            ours, j48 = (
                median_seconds(partial(TreeClassifier("c45").fit, X, y)),
                peers.j48_seconds(frame),
            )
            sklearn, chefboost = peers.sklearn_seconds(frame), peers.chefboost_seconds(frame)
            ratios.append([ours / j48, ours / sklearn, chefboost and chefboost / ours])
            yield [name, ours * 1000, j48 * 1000, *ratios[-1]]
        columns = ([ratio for ratio in column if ratio] for column in zip(*ratios, strict=True))
        yield ["geometric mean", "", "", *(geometric_mean(c) if c else None for c in columns)]

    header = ["table", "pyid3, ms", "J48, ms", "÷ J48", "÷ scikit-learn", "chefboost ÷ pyid3"]
    print_table("One fit", header, rows())


def commands(files):
    def rows():
        for name in [name for name in ("vote", "mushroom") if name in files] or list(files)[:2]:
            program = Path(sys.executable).with_name("pyid3")
            ours = command_seconds(program, "learn", files[name])
            weka = peers.j48_command_seconds(files[name])
            yield [name, ours, weka, ours / weka]

    print_table("The whole command", ["table", "pyid3, s", "Weka, s", "ratio"], rows())


def frame_or_synthetic(files, name, rows):
    if name in files:
        return name, as_frame(read(name, files[name]))
    return f"mixed {rows}", synthetic.mixed(rows)


def questions(frame):
    """Of five rows, one of them with an unknown value, the slowest counts."""
    model, other = fit(frame), fit(frame, confidence=0.1)
    X = frame.iloc[:, :-1]
    rows = [row for _, row in pd.concat([X.dropna()[:4], X[X.isna().any(axis=1)][:1]]).iterrows()]

    def slowest(ask):
        def about(row):
            wanted = next(each for each in model.classes_ if each != model.why(row).prediction)
            return partial(ask, row, wanted)

        return max(map(about, rows), key=seconds)

    yield "why, with a minimal reason", slowest(lambda row, _: model.why(row))
    yield "why not", slowest(model.why_not)
    yield "what if", slowest(model.what_if)
    larger = frame.iloc[:, -1].mode()[0]
    yield "all complete regions of the larger class", partial(model.regions, larger, complete=True)
    region = model.regions(model.classes_[0], limit=1)[0]
    claim = f"if {' and '.join(region.conditions)} then always '{model.classes_[0]}'"
    yield "prove a claim", partial(model.verify, claim)
    yield "refute a monotonic claim", partial(model.verify, f"monotonic age = '{larger}'")
    fairness = [f"'{name}' never changes the class" for name in X.select_dtypes(exclude="number")]
    fairness += [f"if {' and '.join(region.conditions)} then {each}" for each in fairness]
    yield (
        "a column never changes the class",
        max((partial(model.verify, each) for each in fairness), key=seconds),
    )
    yield "prove two trees equivalent", partial(model.disagreements, model)
    yield "all complete disagreements", partial(model.disagreements, other, complete=True)


def features(files):
    def compared(task, work, baseline, base_work):
        ours, base = median_seconds(work), median_seconds(base_work)
        return [task, ours, baseline, base, ours / base]

    def rows():
        name, frame = frame_or_synthetic(files, "adult-train", 30_000)
        one_fit = f"one fit on {name}", partial(fit, frame)
        for task, work in questions(frame):
            yield compared(task, work, *one_fit)
        name, frame = frame_or_synthetic(files, "ionosphere", 400)
        dix = partial(fit, frame, algorithm="dix")
        yield compared(f"dix with pairs on {name}", dix, "without pairs", partial(dix, pairs=False))

    print_table("Features", ["task", "s", "beside", "s", "ratio"], rows())
