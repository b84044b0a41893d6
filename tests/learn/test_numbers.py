"""Trees for numbers, against scikit-learn, plain arithmetic and the plain search."""

import math
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from exports import by_duckdb, by_python, by_sqlite, check_in_prolog
from sklearn.datasets import make_friedman1
from sklearn.tree import DecisionTreeRegressor
from support import ROOT, grown, induced, one, random_amounts, seeds, shuffled, swipl, table_of

from pyid3 import DataError, TreeClassifier, TreeRegressor, load, query, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
CART = {"prune": "none", "min_cases": 1}


def amounts_table(seed, **shape):
    X, y = random_amounts(seed, **shape)
    return table_of({**X.replace({np.nan: None}).to_dict("list"), "y": list(y)}, numeric=["y"])


def claims(rows=1500, seed=0):
    """Young drivers claim five times as often."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.integers(18, 80, rows), "years": rng.uniform(0.1, 3, rows)})
    return X, rng.poisson(np.where(X.age <= 25, 1.0, 0.2) * X.years)


@pytest.mark.parametrize("seed", seeds(12, quick=4))
@pytest.mark.parametrize("loss", ["squared", "poisson"])
def test_with_the_options_alike_it_is_scikit_learns_tree(seed, loss):
    X, y = make_friedman1(300, 5, noise=1, random_state=seed)
    X, y, weights = X.astype(np.float32), np.abs(y), np.random.default_rng(seed).integers(1, 4, 300)
    depth, least = random.Random(seed).choice([(3, 1), (None, 8), (5, 5)])
    weights = weights if least == 1 else None
    criterion = {"squared": "squared_error"}.get(loss, loss)
    peer = DecisionTreeRegressor(criterion=criterion, max_depth=depth, min_samples_leaf=least)
    own = TreeRegressor(prune="none", loss=loss, max_depth=depth, min_cases=least)
    for model in peer, own:
        model.fit(X.astype(float), y, sample_weight=weights)
    assert own.get_n_leaves() == peer.get_n_leaves()
    new = np.random.default_rng(seed).uniform(-0.5, 1.5, (500, 5)).astype(np.float32).astype(float)
    assert own.predict(new) == pytest.approx(peer.predict(new), rel=1e-9)


@pytest.mark.parametrize("seed", seeds(30, quick=10))
def test_every_search_and_every_order_of_rows_gives_one_tree(seed):
    choices = [{}, {}, CART, {"splits": "subsets"}, {"splits": "multiway"}, {"max_leaves": 3}]
    choices += [{"unknown_partitioning": "fractional"}, {"loss": "poisson"}, {"prune": "reduced"}]
    choices += [{"pairs": True}, {"unknown_scoring": "common"}]
    table, options = amounts_table(seed), choices[seed % len(choices)]
    tree = grown(table, **options)
    assert grown(table, method="plain", **options) == tree
    assert grown(shuffled(table, seed), **options) == tree
    assert induced(table, **options) == tree


@pytest.mark.parametrize("algorithm", ["auto", "small"])
def test_a_large_offset_loses_no_split(algorithm):
    X, y = random_amounts(1, rows=200, unknown=0)
    near, far = (TreeRegressor(algorithm).fit(X, (y + offset).round(2)) for offset in (0, 1e9))
    assert near.get_n_leaves() > 3
    assert far.predict(X) - 1e9 == pytest.approx(near.predict(X), abs=1e-5)


@pytest.mark.parametrize("seed", seeds(6, quick=2))
def test_small_ignores_the_order_of_rows_and_keeps_its_budget(seed):
    table = amounts_table(seed, rows=90)
    assert grown(table, algorithm="small") == grown(shuffled(table, 0), algorithm="small")
    assert TreeRegressor("small", max_leaves=3).fit(table).get_n_leaves() <= 3


def test_small_finds_columns_that_matter_only_together():
    X = np.random.default_rng(0).integers(2, size=(300, 8))
    y = 10.0 * (X[:, 2] ^ X[:, 5] ^ X[:, 6]) + np.random.default_rng(1).normal(size=300)
    assert TreeRegressor("small").fit(X, y).score(X, y) > 0.9


@pytest.mark.parametrize("algorithm", ["auto", "small"])
def test_noise_gets_next_to_no_tests(algorithm):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 5)), rng.normal(size=400)
    model = TreeRegressor(algorithm).fit(X, y)
    assert model.score(rng.normal(size=(2000, 5)), rng.normal(size=2000)) > -0.05


def test_a_leaf_has_the_mean_and_the_deviation_of_its_rows():
    X, y = random_amounts(2, rows=200, unknown=0)
    model = TreeRegressor().fit(X, y)
    given = model.predict(X)
    assert given == pytest.approx(y.groupby(model.apply(X)).transform("mean"))
    for _, leaf in y.groupby(given):
        assert f"({len(leaf)}.0, sd {leaf.std(ddof=0):#.3g})" in str(model)


@pytest.mark.parametrize("algorithm", ["auto", "small"])
def test_an_exposure_gives_rates(algorithm):
    X, y = claims()
    model = TreeRegressor(algorithm, exposure="years", max_leaves=2).fit(X, y)
    assert str(model).startswith("age <= 25")
    rates = [y[side].sum() / X.years[side].sum() for side in (X.age <= 25, X.age > 25)]
    new = pd.DataFrame({"age": [20, 60], "years": [2, 10]})
    assert model.predict(new) == pytest.approx(rates * new.years)
    assert by_sqlite(model, new) == pytest.approx(rates * new.years)
    assert by_python(model, new) == pytest.approx(rates * new.years)
    if algorithm == "auto":
        padded = pd.concat([X, X.assign(years=0)]), [*y, *[0] * len(y)]
        assert model.score(*padded) == model.score(X, y)
        goal = "cross_validate(D, _R, [exposure(years), folds(2)]), memberchk(rows(Rows), _R)"
        table = table_of(padded[0].assign(n=padded[1])[len(y) - 50 : len(y) + 50], numeric=["n"])
        assert one(goal, D=table.term())["Rows"] == 50
        with pytest.raises(DataError, match="years is the exposure"):
            model.edit(X, y, force={0: "years > 1"})


@pytest.mark.parametrize("noise", ["normal", "exponential", "standard_cauchy"])
@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_an_interval_covers_its_share_of_new_rows(noise, coverage):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(2400, 3))
    y = 10 * X[:, 0] + getattr(rng, noise)(size=2400) * np.where(X[:, 1] > 0.5, 3, 1)
    low, high = TreeRegressor().fit(X[:600], y[:600]).predict_interval(X[600:], coverage).T
    assert np.mean((low <= y[600:]) & (y[600:] <= high)) == pytest.approx(coverage, abs=0.06)


def test_a_long_trend_is_held_to_a_hundred_leaves():
    x = np.arange(6000.0).reshape(-1, 1)
    model = TreeRegressor().fit(x, x[:, 0])
    assert model.get_n_leaves() == 100
    assert "held to 100 leaves" in model.notes_[-1]
    assert TreeRegressor(max_leaves=120).fit(x, x[:, 0]).get_n_leaves() == 120


@pytest.mark.parametrize("seed", seeds(10, quick=3))
def test_exports_files_and_prolog_give_what_predict_gives(seed, tmp_path):
    X, y = random_amounts(seed, rows=90)
    model = TreeRegressor(**[{}, {"algorithm": "small"}, {"min_cases": 3}][seed % 3]).fit(X, y)
    new = X.sample(frac=1, random_state=0).apply(lambda c: c.sample(frac=1, random_state=1).values)
    new = new.reset_index(drop=True).mask(np.random.default_rng(seed).random(X.shape) < 0.2)
    given = model.predict(new)
    for run in by_sqlite, by_duckdb, by_python:
        assert run(model, new) == pytest.approx(given)
    check_in_prolog(model, new, given.tolist(), tmp_path)
    model.save(tmp_path / "m.pl")
    for copy in load(tmp_path / "m.pl"), pickle.loads(pickle.dumps(model)):
        assert (copy.predict(new) == given).all()
        assert (copy.predict_interval(new) == model.predict_interval(new)).all()


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, 2, math.inf, 4], {}, "row 3.*inf"),
        ([1, 2, "lots", 4.5], {}, "'lots'.* is no number"),
        ([1, -2, 3, 4], {"loss": "poisson"}, "row 2.*negative"),
        ([1, 2, 3, 4], {"exposure": "years"}, "years.*row 1"),
        ([1e-200, 2e-200, 0, 0], {}, "smaller unit"),
        ([1, 2, 3, 4], {"algorithm": "c45"}, "c45.* is for classes"),
        ([1, 2, 3, 4], {"exposure": "x", "loss": "squared"}, "poisson"),
    ],
)
def test_a_bad_target_gets_one_message(y, options, message):
    with pytest.raises(DataError, match=message):
        TreeRegressor(**options).fit({"x": [1, 2, 3, 4], "years": [0, 1, 1, 1]}, y)


@pytest.mark.parametrize("options", [{}, {"algorithm": "small"}, {"loss": "poisson"}], ids=str)
@pytest.mark.parametrize("number", [0, 2.5])
def test_a_constant_target_is_one_leaf(options, number):
    model = TreeRegressor(**options).fit(np.arange(50).reshape(-1, 1), [number] * 50)
    assert model.predict([[99]]).tolist() == [number]


def test_each_estimator_takes_a_table_in_its_own_way(write):
    few = read_table(write("few.csv", "x,y\n" + "".join(f"{n},{n // 20}\n" for n in range(60))))
    many = read_table(write("many.csv", "x,y\n" + "".join(f"{n},{n // 2}\n" for n in range(60))))
    assert [table.schema.target.numeric for table in (few, many)] == [False, True]
    assert TreeRegressor(max_depth=0).fit(few).predict([[0]]).tolist() == [1]
    assert TreeClassifier("id3").fit(many).score(many) == 1
    assert TreeRegressor(**CART).fit(few).score(few) == 1


def test_decide_gives_the_number_and_runs_backwards():
    learn = "examples((between(1, 60, X), Y is 0.5 + 10 * (X // 31)), [x = X, y = Y], _Data), "
    learn += "induce(_Data, _Tree), "
    assert one(learn + "decide(_Tree, [cts(45)], Number)")["Number"] == 10.5
    back = "{A >= 0}, decide(_Tree, [cts(A)], 0.5), sup(A, Most), print(Most)"
    assert swipl(f"use_module(library(pyid3)), use_module(library(clpq)), {learn}{back}") == "30"


@pytest.mark.parametrize("name", ["t.arff", "t.pl"])
def test_a_target_that_is_declared_numeric_is_a_number(name, run, write):
    write("t.csv", "x,y\n" + "".join(f"{n},{n // 20}\n" for n in range(60)))
    run("convert", "t.csv", name, "--numeric", "y")
    assert read_table(name).schema.target.numeric
    if name == "t.pl":
        assert query("load_examples('t.pl', data(schema(_, attribute(y, continuous)), _))")


def test_predictions_replace_earlier_ones(run):
    run("learn", houses := ROOT / "docs/examples/houses.csv", "-o", "m.pl")
    for flags in [], ["--interval"], ["--reasons", 2, "--leaf"], []:
        run("predict", "m.pl", houses, "-o", "out.csv", *flags)


def test_an_exposure_that_is_unbound_is_constrained():
    rows = "examples((between(1, 60, X), E is X mod 3 + 1, Y is 2 * E), [e = E, y = Y], D, "
    goal = "[numeric([y])]), induce(D, T, [exposure(e)]), {H =< 10, P >= 0}, "
    libraries = "use_module(library(pyid3)), use_module(library(clpq)), "
    assert (
        swipl(f"{libraries}{rows}{goal}decide(T, [cts(H)], P), sup(P, Most), print(Most)") == "20"
    )
