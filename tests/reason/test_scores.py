"""Probabilities, leaf numbers and reasons are the same by every route."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from exports import by_python, by_sqlite, check_in_prolog
from support import random_frame, seeds

from pyid3 import DataError, RuleListClassifier, TreeClassifier, load, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

OPTIONS = [
    {"algorithm": "id3"},
    {"costs": {"c1": 4, ("c0", "c1"): 2}, "prune": "none"},
    {"algorithm": "dix", "max_depth": 4, "costs": {"c0": 3}},
    {"algorithm": "id3", "unknown_classifying": "halt", "costs": {"c1": 3}},
    {"unknown_partitioning": "branch", "unknown_classifying": "branch", "prune": "none"},
    {"unknown_classifying": "common", "prune": "none"},
    {"algorithm": "id3", "max_depth": 3},
    {"costs": {"c1": 4}},
]


def fitted(seed):
    X, y = random_frame(seed, rows=90, classes=2 + seed // 8 % 2, unknown=0.15)
    estimator = RuleListClassifier if seed % 8 == 7 else TreeClassifier
    model = estimator(**OPTIONS[seed % 8]).fit(X, y)
    if seed % 8 == 6:
        model = model.edit(relabel={1: "c0", len(str(model).splitlines()): "c1"})
    return model, X


def answers(model, X):
    """What each kind of export should give."""
    yield {}, model.predict(X).tolist()
    yield {"gives": "leaf"}, model.apply(X).tolist()
    yield {"gives": "probability", "label": "c1"}, model.predict_proba(X)[:, 1].tolist()


@pytest.mark.parametrize("seed", seeds(16, quick=8))
def test_every_export(seed, tmp_path):
    model, X = fitted(seed)
    for options, expected in answers(model, X):
        assert by_python(model, X, **options) == pytest.approx(expected, abs=1e-12)
        assert by_sqlite(model, X, **options) == pytest.approx(expected, abs=1e-12)
        check_in_prolog(model, X, expected, tmp_path, **options)


@pytest.mark.parametrize("seed", [1, 3, 6, 7, 10])
def test_every_database(seed, engines, dialect):
    model, X = fitted(seed)
    (engine := engines(dialect)).store(pa.table(X), None)
    for options, expected in answers(model, X):
        found = engine.classes(model.export("sql", dialect=dialect, **options))
        found = list(map(float, found)) if options else found
        assert found == pytest.approx(expected, abs=1e-12)


def test_the_leaves_of_a_deep_tree():
    X = pd.DataFrame({"x": [*range(80), None]})
    model = TreeClassifier("id3").fit(X, np.arange(81) % 2)
    assert by_sqlite(model, X, gives="leaf") == model.apply(X).tolist()


def test_a_leaf_is_numbered_by_its_line():
    golf = TreeClassifier().fit(read_table("golf"))
    rows = [["sunny", 0, 70, True], ["overcast", 0, 0, True], ["rain", 0, 0, True]]
    lines = str(golf).splitlines()
    assert [lines[number - 1].strip("| ") for number in golf.apply(rows)] == [
        "humidity <= 75: yes (2.0)",
        "outlook = overcast: yes (4.0)",
        "windy = true: no (2.0)",
    ]
    assert golf.apply([["sunny", 0, None, True]]).tolist() == [3]  # three days against two


def test_reasons_on_golf():
    golf = TreeClassifier().fit(read_table("golf"))
    [reasons] = golf.reasons([["sunny", 0, 90, True]])
    assert reasons == [
        "humidity > 75 raises the chance of no by 40.0 points",
        "outlook = sunny raises the chance of no by 24.3 points",
    ]
    assert [each.change for each in reasons] == pytest.approx([1 - 3 / 5, 3 / 5 - 5 / 14])
    assert golf.reasons([["sunny", 0, 90, True]], 1) == [reasons[:1]]
    rules = RuleListClassifier().fit(read_table("golf"))
    assert rules.reasons([["sunny", 0, 90, True]]) == [["outlook = sunny", "humidity > 75"]]


@pytest.mark.thorough
@pytest.mark.parametrize("seed", [0, 1, 2, 4, 8, 9, 10])
def test_reasons_are_true_of_the_row_and_add_up(seed):
    model, X = fitted(seed)
    _, y = random_frame(seed, rows=90, classes=2 + seed // 8 % 2, unknown=0.15)
    labels, probabilities = model.predict(X), model.predict_proba(X)
    starts, smoothing = {}, 1e-6 if "algorithm" in OPTIONS[seed % 8] else 0.03
    for index, reasons in enumerate(model.reasons(X, None)):
        label, row = labels[index], X.iloc[[index]]
        end = probabilities[index, list(model.classes_).index(label)]
        start = end - sum(each.change for each in reasons)
        assert start == pytest.approx(starts.setdefault(label, start), abs=1e-6)
        assert start == pytest.approx((y == label).mean(), abs=smoothing)
        sizes = [abs(each.change) for each in reasons]
        assert sizes == sorted(sizes, reverse=True)
        for condition in (part for each in reasons for part in each.condition.split(" and ")):
            if condition.endswith((" = ?", " is missing", " is known")):
                assert row[condition.split()[0]].isna().all() != condition.endswith("known")
            else:
                text = re.sub(r" ([a-f])$", r" '\1'", condition).replace(" = ", " == ")
                text = re.sub(r"\{(.*)\}", lambda found: str(found[1].split(", ")), text)
                assert row.eval(text).all()
        assert reasons == model.reasons(row, None)[0]


def test_the_command(write, run):
    model, X = fitted(1)
    model.save("m.pl")
    flags = "--probabilities", "--leaf", "--reasons", 2
    printed = run("predict", "m.pl", write("t.csv", X.to_csv(index=False)), *flags).stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert list(rows[0])[-5:] == ["p_c0", "p_c1", "leaf", "reason_1", "reason_2"]
    assert [float(row["p_c1"]) for row in rows] == pytest.approx(model.predict_proba(X)[:, 1])
    assert [int(row["leaf"]) for row in rows] == model.apply(X).tolist()
    assert [row["reason_1"] for row in rows] == [[*each, ""][0] for each in model.reasons(X)]


def test_which_probability(run):
    run("learn", "golf", "-o", "m.pl")
    exported = run("export", "m.pl", "--to", "python", "--gives", "probability")
    assert "the probability of 'no'" in exported.stderr
    for flags, message in [
        (["--to", "sql", "--gives", "probability", "--class", "maybe"], "no class 'maybe'"),
        (["--to", "sql", "--class", "no"], "only for an export that gives its probability"),
        (["--to", "svg", "--gives", "leaf"], "only code"),
    ]:
        assert message in run("export", "m.pl", *flags, status=2).stderr
    with pytest.raises(DataError, match="say whose probability"):
        fitted(8)[0].export("sql", gives="probability")


def test_hand_written_leaves(write):
    head = "pyid3_model(1). attribute(x, discrete([a, b])). target(y, discrete([no, yes]))."
    X = pd.DataFrame({"x": ["a", "b", None]})
    tree = "tree(branch(eq(attr(x), a), leaf(yes, 0.9), leaf(no, 0.7)))."
    model = load(write("m.pl", f"{head} {tree}"))
    assert by_sqlite(model, X, gives="probability", label="yes") == pytest.approx([0.9, 0.3, 0.3])
    tree = "tree(switch(attr(x), [a - leaf(yes, 0.9), b - leaf(no, 0.7)]))."
    with pytest.raises(DataError, match="leaves without counts"):
        load(write("m.pl", f"{head} {tree}")).export("sql", gives="probability")
