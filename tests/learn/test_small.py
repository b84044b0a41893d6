"""The preset `small`, and the curve of sizes."""

import itertools
import json
import os
import re
import signal
import subprocess
import sys
import time
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import CASES, grown, induced, random_frame, random_table, seeds, shuffled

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


@pytest.mark.parametrize("seed", range(3))
def test_the_first_monk_problem(seed):
    """Two columns are equal, or a third has its first value."""
    X = pd.DataFrame(itertools.product("abc", "abc", "xy", "pqr", "klmn", "uv"))
    y = (X[0] == X[1]) | (X[4] == "k")
    rows = np.random.default_rng(seed).permutation(len(X))[:124]
    for options, leaves in ({}, 3), ({"pairs": False}, 8):
        model = small(max_leaves=8, **options).fit(X.iloc[rows], y[rows])
        assert model.score(X, y) == 1
        assert model.get_n_leaves() <= leaves


@pytest.mark.parametrize("leaves", [8, 16])
def test_a_switchboard_in_which_the_switches_say_nothing_alone(leaves, run):
    result = run("learn", CASES / "switchboard.csv", "--algorithm=small", "--max-leaves", leaves)
    assert "Size: 8 leaves, 15 nodes\nTraining accuracy: 100.0%" in result.stdout
    assert "none makes fewer mistakes" in result.stderr


def fewest_mistakes(X, y, leaves):
    """By trying every tree, with every group of values and both ways for the missing ones."""
    sides = []
    for _, column in X.items():
        values = sorted(column.dropna().unique())
        groups = [values[:n] for n in range(len(values) + 1)]
        if column.dtype.kind != "f":
            groups = [g for n in range(len(values) + 1) for g in itertools.combinations(values, n)]
        for group in map(column.isin, groups):
            sides += [frozenset(X.index[each]) for each in (group, group | column.isna())]

    @cache
    def best(rows, most):
        parts = {(rows & side, rows - side) for side in sides} if most > 1 else ()
        splits = (
            best(yes, share) + best(no, most - share)
            for yes, no in parts
            if min(len(yes), len(no)) >= 2
            for share in range(1, most)
        )
        return min([len(rows) - np.bincount(y[list(rows)]).max(), *splits])

    return best(frozenset(X.index), leaves)


@pytest.mark.parametrize("seed", seeds(18, quick=6))
def test_a_tree_that_is_called_the_best_is(seed):
    rng, leaves = np.random.default_rng(seed), 2 + seed % 3
    X = pd.DataFrame({"n": rng.integers(5, size=60) / 2, "p": rng.choice(list("abcd"), 60)})
    X = X.assign(q=rng.choice(list("xy"), 60)).mask(rng.random((60, 3)) < 0.1 * (seed % 2))
    y = rng.integers(2 + seed % 4 // 3, size=60)
    model = small(max_leaves=leaves).fit(X, y)
    assert any(f"covered every tree of up to {leaves} leaves" in note for note in model.notes_)
    assert (model.predict(X) != y).sum() == fewest_mistakes(X, y, leaves)


def test_no_claim_is_made_of_a_search_that_was_not_complete():
    rng = np.random.default_rng(0)
    X, y = rng.random((90, 4)), rng.integers(2, size=90)
    for options in {"max_leaves": 6}, {"max_leaves": 2, "costs": {1: 3}}:
        assert "covered" not in " ".join(small(**options).fit(X, y).notes_)
    assert "covered" in " ".join(small(max_leaves=2).fit(X, y).notes_)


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
    counts = re.findall(r"\(([\d.]+)", str(model))
    assert list(map(float, counts)) == np.unique(model.apply(X), return_counts=True)[1].tolist()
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
