"""Monotonic constraints, checked by sweeping each constrained column."""

import numpy as np
import pandas as pd
import pytest
from sklearn.isotonic import IsotonicRegression
from support import seeds

from pyid3 import DataError, RuleListClassifier, TreeClassifier

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

SIZES = ["S", "M", "L", "XL"]
OPTIONS = [
    {},
    {"algorithm": "id3"},
    {"algorithm": "dix", "max_depth": 6},
    {"costs": {"good": 3}},
    {"prune": "none", "splits": "subsets"},
    {"algorithm": "id3", "unknown_partitioning": "branch", "unknown_classifying": "branch"},
    {"prune": "reduced", "unknown_classifying": "common"},
    {"algorithm": "c45"},
]


def wavy(seed, labels=("bad", "good"), rows=300):
    """The class rises with income and size and falls with debt, but not steadily."""
    rng = np.random.default_rng(seed)
    income, debt, size = (
        rng.integers(0, 20, rows),
        rng.integers(0, 20, rows),
        rng.integers(0, 4, rows),
    )
    job = rng.choice(list("abc"), rows)
    merit = income / 9 + np.sin(income) - debt / 12 + (job == "a") * 1.5
    merit += np.array([0, 1, 0.2, 1.2])[size] + rng.normal(size=rows) / 2
    X = pd.DataFrame({"income": income, "debt": debt, "job": job})
    X["size"] = pd.Categorical.from_codes(size, SIZES, ordered=True)
    return X.mask(rng.random(X.shape) < 0.08), np.asarray(pd.qcut(merit, len(labels), labels))


def greatest_fall(model, X, name, label):
    values = SIZES if name == "size" else np.arange(-1, 21, 0.5)
    index = list(model.classes_).index(label)
    sweep = [model.predict_proba(X.assign(**{name: value}))[:, index] for value in values]
    return -np.diff(sweep, axis=0).min()


@pytest.mark.parametrize("seed", seeds(16, quick=6))
def test_constraints_hold_for_every_row_even_with_unknowns(seed):
    X, y = wavy(seed, ("bad", "fair", "good") if seed >= 8 else ("bad", "good"))
    constraints, options = {"income": "good", "debt": "bad", "size": "good"}, OPTIONS[seed % 8]
    model = TreeClassifier(monotonic=constraints, **options).fit(X, y)
    assert model.get_n_leaves() > 1
    for name, label in constraints.items():
        assert greatest_fall(model, X[:80], name, label) < 1e-12
        assert model.verify(f"more {name} never makes {label} less likely", numbers="real")


def test_without_the_constraint_it_is_refuted():
    X, y = wavy(0)
    model = TreeClassifier("id3").fit(X, y)
    for name in "income", "size":
        verdict = model.verify(f"monotonic {name}=good")
        low, high = verdict.counter_example, verdict.raised
        assert [key for key in low if low[key] != high[key]] == [name]
        order = SIZES.index if name == "size" else float
        assert order(low[name]) < order(high[name])
        before, after = model.predict_proba([low, high])[:, 1]
        assert after < before


@pytest.mark.parametrize("seed", range(6))
def test_pooling_one_column_is_isotonic_regression(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"x": rng.integers(0, 12, 400)})
    y = rng.random(400) < 0.3 + 0.03 * X.x + 0.2 * np.sin(X.x)
    with (model := TreeClassifier("id3", monotonic={"x": True})).growing(X, y) as growth:
        for cut in range(11):
            for node in growth.open_nodes()[-1:]:
                growth.split(node, f"x <= {cut}")
    expected = IsotonicRegression().fit(X.x, y).predict(X.x)
    assert model.predict_proba(X)[:, 1] == pytest.approx(expected)


def test_a_forced_test_cannot_break_a_constraint():
    X, y = wavy(1)
    model = TreeClassifier(monotonic={"income": "good"}).fit(X, y)
    for test in "income = 8", "income < debt", "income <= 3":
        forced = model.edit(X, y, force={0: test})
        assert greatest_fall(forced, X[:80], "income", "good") < 1e-12


def test_the_command_proves_the_models_own_constraints(write, run):
    X, y = wavy(2)
    data = write("t.csv", X.assign(y=y).to_csv(index=False))
    learned = run("learn", data, "--monotonic", "income=good", "--prune", "none", "-o", "m.pl")
    assert "are pooled" in learned.stderr
    assert "more income never makes good less likely: Proved" in run("verify", "m.pl").stdout
    refuted = run("verify", "m.pl", "more income never makes bad less likely", status=1)
    assert "the probability of bad falls from" in refuted.stdout
    run("learn", data, "-o", "free.pl")
    assert "no constraints of its own" in run("verify", "free.pl", status=2).stderr


def test_a_class_column_may_still_be_called_more():
    for name in "more", "monotonic":
        model = TreeClassifier("id3").fit({"x": [1, 2]}, pd.Series(["a", "b"], name=name))
        assert model.verify(f"if x < 1 then {name} = a")
        assert model.verify(f"if x < 1 then {name} is a")


def test_a_rule_list_refuses():
    with pytest.raises(DataError, match="only a tree can be kept monotonic"):
        RuleListClassifier(monotonic={"income": "good"}).fit(*wavy(0))
