"""The plan gives what `decide` gives, for a table at once and for each row alone."""

import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import one, random_frame

from pyid3 import DataWarning, RuleListClassifier, TreeClassifier
from pyid3.data.table import examples

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

OPTIONS = [
    {},
    {"algorithm": "id3"},
    {"algorithm": "dix"},
    {"algorithm": "small", "max_leaves": 6},
    {"splits": "subsets", "pairs": True},
    {"costs": {"c0": 7}},
    {"unknown_classifying": "halt"},
    {"unknown_classifying": "common"},
    {"unknown_classifying": "branch", "unknown_partitioning": "branch"},
    {"unknown_classifying": "surrogate"},
    {"unknown_classifying": "common", "pairs": True},
    {"kind": RuleListClassifier},
    {"kind": RuleListClassifier, "splits": "subsets", "unknown_partitioning": "branch"},
]


def fitted(seed):
    """A model, and new rows with gaps and with values that it has not seen."""
    X, y = random_frame(seed, rows=90, classes=random.Random(seed).choice([2, 3]))
    options = dict(OPTIONS[seed % len(OPTIONS)])
    model = options.pop("kind", TreeClassifier)(**options).fit(X[:60], y[:60])
    rng = np.random.default_rng(seed)
    new = X.mask(rng.random(X.shape) < 0.15)
    for name in new.select_dtypes(exclude="number"):
        new.loc[rng.random(len(new)) < 0.05, name] = "unheard of"
    return model, new


@pytest.mark.parametrize("seed", range(5 * len(OPTIONS)))
def test_it_agrees_with_decide(seed):
    estimator, X = fitted(seed)
    model = estimator.model_
    columns, found = estimator._scored(X)
    goal = "member(E, Examples), decide(Body, E, C, P), class_probabilities(Body, E, Ps)"
    answers = one(
        f"findall([C, P, Ps], ({goal}), Answers)",
        Body=model.body,
        Examples=examples(columns, len(X)),
    )["Answers"]
    classes, certainties, pairs = zip(*answers, strict=True)
    assert estimator.predict(X).tolist() == list(classes)
    assert found.certainties == pytest.approx(certainties, abs=1e-12)
    for row, own in zip(found.probabilities, pairs, strict=True):
        given = dict(each.args for each in own)
        expected = [given.get(label, 0) for label in model.schema.target.values]
        assert row == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(len(OPTIONS)))
def test_a_row_alone_gets_what_it_gets_among_others(seed):
    estimator, X = fitted(seed)
    X = X[:25]
    records = X.astype(object).where(X.notna(), None).to_dict("records")
    expected = estimator.predict_proba(X)
    for row, record in enumerate(records):
        for form in (
            X[row : row + 1],
            record,
            [record],
            [[*record.values()]],
            pl.DataFrame([record]),
        ):
            assert estimator.predict_proba(form)[0] == pytest.approx(expected[row], abs=1e-12)
    assert estimator.reasons(X) == [estimator.reasons([each])[0] for each in records]


def test_a_lone_row_is_still_warned_of_and_read_as_a_decimal():
    X = pd.DataFrame({"x": [0.1, 0.1, 0.2, 0.2] * 2, "kind": [*"aaaabbbb"]})
    model = TreeClassifier("c45", min_cases=1).fit(X, [*"nnyyyyyy"])
    assert model.predict(X[:1].astype({"x": "float32"})).tolist() == ["n"]
    with pytest.warns(DataWarning, match="never seen"):
        model.predict({"x": 0.1, "kind": "c"})
    assert pickle.loads(pickle.dumps(model)).predict(X[:1]).tolist() == ["n"]


def test_a_node_with_many_branches():
    X = pd.DataFrame({"x": pd.Categorical([f"v{n % 300}" for n in range(900)])})
    y = [f"c{n % 300 % 7}" for n in range(900)]
    assert TreeClassifier("id3").fit(X, y).predict(X).tolist() == y
