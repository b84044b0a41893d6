"""Reasoning about scorecards, against brute force on small domains."""

import itertools
import operator
import random
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import seeds

from pyid3 import TreeClassifier, TreeRegressor

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SCALE = [*range(-1, 8), None]
EVERY = pd.DataFrame(
    itertools.product(SCALE, SCALE, SCALE, ["r", "g", "b", None]), columns=["a", "b", "c", "colour"]
).astype({"a": float, "b": float, "c": float})
WHOLE = {"numbers": "whole"}


@cache
def fitted(seed, way=None):
    """In turn for two classes, three, a number and a count."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(7, size=(400, 3)), columns=["a", "b", "c"])
    X["colour"] = rng.choice(list("rgb"), 400)
    y = 2 * np.sin(X.a * rng.uniform(0.3, 0.8)) + 0.5 * X.b + X.c * (X.colour == "r") * 0.4
    y = y - 0.3 * X.c + rng.normal(size=400)
    options = {"max_terms": 8, "monotonic": way and {"a": way}}
    if seed % 4 < 2:
        labels = pd.qcut(y, 2 + seed % 4, labels=False).map("k{}".format).rename("y")
        return TreeClassifier("scorecard", costs={"k0": 1 + seed % 3}, **options).fit(X, labels), X
    loss = "squared" if seed % 4 == 2 else "poisson"
    return TreeRegressor("scorecard", loss=loss, **options).fit(X, y.abs().rename("y")), X


@pytest.mark.parametrize("seed", seeds(16, quick=4))
def test_a_claim_is_proved_just_if_no_row_breaks_it(seed):
    model, rng = fitted(seed)[0], random.Random(seed)
    for complete, _ in itertools.product([True, False], range(5)):
        low, high = rng.randrange(8), rng.randrange(8)
        rows = (EVERY.dropna() if complete else EVERY).query(f"b >= {low} and c <= {high}")
        given = model.predict(rows)
        if seed % 4 < 2:
            sign, bound = rng.choice([operator.eq, operator.ne]), rng.choice(model.classes_)
            claim = f"{'always' if sign is operator.eq else 'never'} {bound}"
        else:
            word, bound = rng.choice([*SIGNS]), float(rng.choice([given.min(), given.max()]))
            sign, claim = SIGNS[word], f"y {word} {bound!r}"
        premise = f"if b >= {low} and c <= {high} then "
        verdict = model.verify(premise + claim, complete=complete, **WHOLE)
        assert verdict.verdict == ("proved" if sign(given, bound).all() else "refuted"), claim
        if not verdict:
            assert not sign(model.predict(verdict.counter_example)[0], bound)


@pytest.mark.parametrize("seed", seeds(8, quick=4))
def test_a_constraint_holds_and_is_proved(seed):
    def never_falls(model):
        given = model.predict(EVERY) if way == "up" else model.predict_proba(EVERY)[:, 1]
        return (np.diff(given.reshape(10, -1)[:-1], axis=0) >= -1e-9).all()

    way = "k1" if seed % 4 < 2 else "up"
    claim = "more a never " + ("lowers y" if way == "up" else "makes k1 less likely")
    bound, free = fitted(seed, way)[0], fitted(seed)[0]
    assert never_falls(bound)
    assert bound.verify(claim)
    assert free.verify(claim, **WHOLE).verdict == ("proved" if never_falls(free) else "refuted")


@pytest.mark.parametrize("seed", seeds(8, quick=4))
def test_a_what_if_is_the_nearest_of_the_fewest_changes(seed):
    (model, X), rows = fitted(seed), EVERY.dropna()
    given = model.predict(rows)
    for row in X[:4].to_dict("records"):
        if seed % 4 < 2:
            aim = next(each for each in model.classes_ if each != model.predict(row)[0])
            wanted = given == aim
        else:
            least = round(float(np.quantile(given, 0.97)) - 0.01, 2)
            aim, wanted = f">= {least}", given >= least
        differ = rows[wanted] != pd.Series(row)
        changes = model.what_if(row, aim).changes
        assert len(changes) <= differ.sum(axis=1).min()
        after = model.predict(row | changes)[0]
        assert after == aim if seed % 4 < 2 else after >= least
        if all(name == "colour" or value == int(value) for name, value in changes.items()):

            def distance(new, row=row):
                return sum(abs(new[n] - row[n]) / 6 for n in "abc") + (
                    new["colour"] != row["colour"]
                )

            fewest = rows[wanted][differ.sum(axis=1) == len(changes)]
            assert distance(row | changes) == pytest.approx(distance(fewest).min())
        assert model.why_not(row, aim).conditions is not None


@pytest.mark.parametrize("seed", [0, 2])
def test_two_models_are_compared(seed):
    (card, X), other = fitted(seed), fitted(seed + 4)[0]
    assert card.disagreements(card) == []
    tree = type(card)(max_leaves=3).fit(X, card.predict(X))
    for second in other, tree:
        [region] = card.disagreements(second, limit=1)
        assert region.classes == tuple(each.predict(region.example)[0] for each in (card, second))
        assert region.classes[0] != region.classes[1]


def test_the_example_of_each_region_gets_its_class():
    model = fitted(1)[0]
    regions = model.regions("k1", limit=15)
    assert set(model.predict([each.example for each in regions])) == {"k1"}


def test_a_search_that_runs_out_is_undecided():
    assert fitted(1)[0].verify("never k1", budget=5).verdict == "undecided"
