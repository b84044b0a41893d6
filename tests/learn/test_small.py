"""The preset `small`, and the curve of sizes."""

import itertools
import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from support import grown, induced, random_frame, random_table, shuffled

from pyid3 import DataError, RuleListClassifier, TreeClassifier, driver, load

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")


def small(**options):
    return TreeClassifier("small", **options)


@pytest.mark.thorough
@pytest.mark.parametrize(("bits", "rows"), [(2, 120), (3, 300), (4, 600)])
def test_parity_among_irrelevant_columns(bits, rows):
    X = np.random.default_rng(bits).integers(0, 2, (rows + 500, 10))
    y = X[:, [7, 2, 5, 9][:bits]].sum(axis=1) % 2
    model = small(max_leaves=2**bits).fit(X[:rows], y[:rows])
    assert model.score(X[rows:], y[rows:]) == 1


def test_the_first_monk_problem():
    """Two columns are equal, or a third has its first value."""
    X = pd.DataFrame(itertools.product("abc", "abc", "xy", "pqr", "klmn", "uv"))
    y = (X[0] == X[1]) | (X[4] == "k")
    rows = np.random.default_rng(0).permutation(len(X))[:124]
    for options, leaves in ({}, 3), ({"pairs": False}, 8):
        model = small(max_leaves=8, **options).fit(X.iloc[rows], y[rows])
        assert model.score(X, y) == 1
        assert model.get_n_leaves() <= leaves


def test_looking_ahead_passes_over_a_tempting_test():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((400, 2)) < 0.5, columns=["a", "b"])
    y = X.a ^ X.b
    X["hint"] = y ^ (rng.random(400) < 0.25)
    assert TreeClassifier("dix", pairs=False, max_leaves=4).fit(X, y).score(X, y) < 0.9
    assert small(max_leaves=4, pairs=False).fit(X, y).score(X, y) == 1


def test_a_planted_sum_is_found():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 500, (3500, 4)), columns=["debt", "income", "age", "code"])
    y = X.debt - 0.4 * X.income <= 120
    model = small(max_leaves=2).fit(X, y)
    assert str(model).startswith(("debt - 0.4*income", "debt - 0.39*income", "debt - 0.41*income"))
    assert model.score(X, y) > 0.98
    assert "*" not in str(small(max_leaves=4, sums=False).fit(X, y))


@pytest.mark.parametrize("seed", range(10))
def test_the_same_tree_by_every_route_and_in_any_order(seed):
    table = random_table(seed, rows=[20, 45][seed % 2])
    options = {"algorithm": "small", "max_leaves": 2 + seed % 5}
    tree = grown(table, **options)
    assert tree == induced(shuffled(table, seed), method="plain", **options)
    assert repr(tree).count("leaf(") <= options["max_leaves"]


@pytest.mark.parametrize("seed", range(4))
def test_leaves_count_only_real_rows(seed):
    X, y = random_frame(seed, rows=90, unknown=0)
    model = small(max_leaves=6).fit(X, y)
    shares = pd.get_dummies(y).groupby(model.apply(X)).transform("mean")
    assert model.predict_proba(X) == pytest.approx(shares.to_numpy())
    assert len(set(model.apply(X))) == model.get_n_leaves()


def test_whole_weights_are_repeated_rows():
    X, y = random_frame(1, rows=45)
    weights = np.arange(45) % 3
    repeated = X.index.repeat(weights)
    first = small(max_leaves=5).fit(X, y, sample_weight=weights)
    assert str(first) == str(small(max_leaves=5).fit(X.loc[repeated], y[repeated]))


def test_costs_constraints_and_unknowns_together(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 100, (1500, 3)), columns=["debt", "income", "age"])
    y = rng.random(1500) < 0.3 / (1 + np.exp((X.income - X.debt + 40) / 10))
    X = X.mask(rng.random(X.shape) < 0.05)
    constraints = {"debt": True, "income": False}
    model = small(max_leaves=6, costs={True: 10}, monotonic=constraints).fit(X, y)
    assert "debt" in str(model).splitlines()[0]
    assert "income" in str(model).splitlines()[0]
    assert ((model.predict_proba(X)[:, 1] > 1 / 11) == model.predict(X)).all()
    sweep = [model.predict_proba(X[:50].assign(debt=debt))[:, 1] for debt in range(0, 100, 5)]
    assert np.diff(sweep, axis=0).min() > -1e-12
    assert model.verify("more income never makes false less likely")
    model.save(tmp_path / "m.pl")
    assert str(load(tmp_path / "m.pl")) == str(model)


def test_the_other_options():
    X, y = random_frame(2, rows=90, unknown=0)
    assert small(max_depth=2).fit(X, y).get_depth() <= 2
    assert small(max_leaves=1).fit(X, y).get_n_leaves() == 1
    assert np.unique(small(min_cases=12).fit(X, y).apply(X), return_counts=True)[1].min() >= 12
    assert RuleListClassifier("small", max_leaves=4).fit(X, y).get_n_rules() <= 4
    with pytest.raises(DataError, match="only the preset small"):
        TreeClassifier(sums=True).fit(X, y)
    with pytest.raises(DataError, match="at most 256 leaves"):
        small(max_leaves=257).fit(X, y)
    with pytest.raises(DataError, match="leave out the option splits"):
        small(splits="multiway").fit(X, y)


def test_a_trace_is_refused_by_name(run):
    refusal = run("learn", "golf", "--algorithm", "small", "--trace", status=2).stderr
    assert "cannot be shown with the preset small" in refusal


def test_it_reports_progress():
    stages, growth = set(), driver.Growth(random_table(0, rows=90), algorithm="small")
    growth._listener = lambda stage, done: stages.add(stage)
    with growth:
        list(growth)
    assert {"preparing", "searching", "distilling"} <= stages


@pytest.mark.thorough
def test_ctrl_c_stops_the_search(write):
    rng = np.random.default_rng(0)
    frame = (
        pd.DataFrame(rng.random((2500, 40))).add_prefix("x").assign(y=rng.choice(list("abc"), 2500))
    )
    data = write("t.csv", frame.to_csv(index=False))
    command = [sys.executable, "-m", "pyid3", "learn", data, "--algorithm", "small"]
    with subprocess.Popen(
        [*command, "--max-leaves", "200"], stderr=subprocess.PIPE, text=True
    ) as fit:
        fit.stderr.readline()
        time.sleep(2)
        os.kill(fit.pid, signal.SIGINT)
        assert fit.stderr.read().strip() == "pyid3: interrupted"
    assert fit.returncode == 130


@pytest.mark.parametrize("flags", [["--algorithm", "dix"], ["--cost", "c0=3", "--prune", "none"]])
def test_each_size_is_what_evaluate_would_give(flags, write, run):
    X, y = random_frame(4, rows=90, classes=3)
    common = "evaluate", write("t.csv", X.assign(y=y).to_csv(index=False)), "--folds", 4, *flags
    curve = json.loads(run(*common, "--sizes", "--json").stdout)
    points = {point["max_leaves"]: point for point in curve["sizes"]}
    assert list(points) == list(range(2, 33))
    loss = "cost" if "--cost" in flags else "error"
    for size in 2, 5, 32:
        alone = json.loads(run(*common, "--max-leaves", size, "--json").stdout)
        assert (points[size][loss], points[size]["leaves"]) == pytest.approx(
            (alone["cost"], alone["leaves"])
        )
    best = points[curve["best"]]
    assert best[loss] == pytest.approx(min(point[loss] for point in points.values()))
    within = [size for size, p in points.items() if p[loss] <= best[loss] + best["standard_error"]]
    assert curve["simplest"] == within[0]


def test_the_table_and_the_plot_of_sizes(run, tmp_path):
    shown = run("evaluate", "golf", "--algorithm", "small", "--folds", 3, "--plot", "p.svg").stdout
    assert shown.count("simplest within one s.e.") == 1
    assert "most leaves" in (tmp_path / "p.svg").read_text()
    assert "must end in" in run("evaluate", "golf", "--plot", "p.txt", status=2).stderr
