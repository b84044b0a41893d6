"""Reasoning about trees for numbers, against brute force on small domains."""

import itertools
import json
import operator
import random

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support import seeds

from pyid3 import TreeRegressor, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
EVERY = pd.DataFrame(
    itertools.product([*range(-1, 8), None], [*range(-1, 8), None], ["r", "g", "b", None]),
    columns=["a", "b", "colour"],
)


def fitted(seed, **options):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(7, size=(150, 2)), columns=["a", "b"])
    X["colour"] = rng.choice(list("rgb"), 150)
    y = 3 * np.sin(X.a * rng.uniform(0.2, 1)) + X.b * (X.colour == "r") + rng.normal(size=150)
    return TreeRegressor(**options).fit(X, y.round(1).rename("price")), X, y.round(1)


@pytest.mark.parametrize("seed", seeds(18, quick=4))
def test_a_bound_is_proved_just_if_no_row_breaks_it(seed):
    model, rng = fitted(seed)[0], random.Random(seed)
    for complete, _ in itertools.product([True, False], range(4)):
        rows = EVERY.dropna() if complete else EVERY
        given = model.predict(rows[rows.a >= (least := rng.randrange(7))])
        sign, bound = rng.choice([*SIGNS]), float(rng.choice([given.min(), given.max(), 1]))
        bound = round(bound + rng.choice([-0.01, 0.01]), 4)
        verdict = model.verify(f"if a >= {least} then price {sign} {bound}", complete=complete)
        assert bool(verdict) == SIGNS[sign](given, bound).all()
        if not verdict:
            assert not SIGNS[sign](model.predict(verdict.counter_example)[0], bound)


@pytest.mark.parametrize("seed", seeds(12, quick=4))
def test_a_constraint_holds_and_is_proved(seed):
    def never_falls(model):
        given = model.predict(EVERY).reshape(10, -1)[:-1] * (1 if way == "up" else -1)
        return (np.diff(given, axis=0) >= -1e-9).all()

    way, verb = [("up", "lowers"), ("down", "raises")][seed % 2]
    algorithm = "small" if seed % 3 == 0 else "auto"
    bound, free = fitted(seed, algorithm=algorithm, monotonic={"a": way})[0], fitted(seed)[0]
    assert never_falls(bound)
    assert bound.verify(f"more a never {verb} price")
    assert bool(free.verify(f"more a never {verb} price")) == never_falls(free)


@pytest.mark.parametrize("seed", seeds(12, quick=4))
def test_a_what_if_changes_the_fewest_columns_that_reach_a_number(seed):
    model, X, _ = fitted(seed)
    rows = EVERY.dropna()
    given = model.predict(rows)
    aim, row = round(float(np.quantile(given, 0.9)) - 0.01, 3), X.iloc[model.predict(X).argmin()]
    changes = model.what_if(row.to_dict(), aim).changes
    assert model.predict(row.to_dict() | changes)[0] >= aim
    assert len(changes) == (rows[given >= aim] != row).sum(axis=1).min()


def test_reasons_lead_from_the_mean_to_the_prediction():
    model, X, y = fitted(0)
    totals = [sum(each.change for each in reasons) for reasons in model.reasons(X, None)]
    assert y.mean() + np.array(totals) == pytest.approx(model.predict(X))
    assert " price by " in model.reasons(X, 1)[0][0]


def test_editing():
    model, X, y = fitted(0)
    assert model.edit(collapse=0).predict(X) == pytest.approx(y.mean())
    assert 99.5 in model.edit(relabel={1: 99.5}).predict(X)
    forced = model.edit(X, y, force={0: "b <= 2"}, collapse=[]).edit(collapse=1)
    assert forced.predict(X[X.b <= 2]) == pytest.approx(y[X.b <= 2].mean())


def test_related_rows_explain_a_number():
    rng = np.random.default_rng(0)
    orders = pd.DataFrame({"person": rng.integers(150, size=500), "size": rng.random(500)})
    counts = np.bincount(orders.person, minlength=150)
    people = pd.DataFrame({"id": range(150), "spend": 20.5 * (counts > 3) + rng.normal(size=150)})
    tables = {"people": people, "orders": orders}
    table = read_table(tables, table="people", links="orders.person=people.id")
    model = TreeRegressor().fit(table)
    assert "orders" in str(model)
    assert model.score(table) > 0.95


def test_the_commands(run, tmp_path):
    _, X, y = fitted(0)
    X.assign(price=y)[:100].to_csv(tmp_path / "old.csv", index=False)
    X.assign(price=y)[100:].to_csv(tmp_path / "new.csv", index=False)
    assert "a number" in run("learn", "old.csv", "-o", "m.pl").stderr.splitlines()[0]
    run("predict", "m.pl", "new.csv", "--interval", "-o", "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    assert out.prediction.between(out.low, out.high).all()
    figures = json.loads(run("evaluate", "new.csv", "--model", "m.pl", "--json").stdout)
    peers = {"r2": metrics.r2_score, "rmse": metrics.root_mean_squared_error}
    for name, peer in (peers | {"mae": metrics.mean_absolute_error}).items():
        assert figures[name] == pytest.approx(peer(out.price, out.prediction), abs=1e-4)
    run("verify", "m.pl", "price < 100")
    run("verify", "m.pl", "if a >= 2 then price > 100", status=1)
    run("report", "m.pl", "new.csv", "-o", "r.html")
    assert "RMSE" in (tmp_path / "r.html").read_text()
    for arguments in ["--cost", "1=2"], ["--algorithm", "id3"], ["--trace"]:
        assert "is for classes" in run("learn", "old.csv", *arguments, status=2).stderr
    for command in ["rules"], ["lesson", "-o", "l.html"], ["compare"]:
        assert "is for classes" in run(*command, "old.csv", status=2).stderr
