"""The plan gives what `decide` gives, for a table at once and for each row alone."""

import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import TESTS, one, random_frame

import pyid3
from pyid3 import DataError, DataWarning, RuleListClassifier, Term, TreeClassifier, query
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
    assert found.answer_certainties[found.ids] == pytest.approx(certainties, abs=1e-12)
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


def test_a_lone_row_is_read_by_the_rules_that_its_model_was_saved_with(write):
    """Before format 3, a no-break space was not taken for a plain one."""
    path = write(
        "old.pl",
        "pyid3_model(1). attribute(x, discrete(['a b'])). target(y, discrete([no, yes])).\n"
        "tree(branch(eq(attr(x), 'a b'), leaf(yes, 1.0), leaf(no, 1.0))).\n",
    )
    model, row = pyid3.load(path), {"x": "a\xa0b"}
    assert [*model.predict([row, row]), *model.predict(row)] == ["no"] * 3


def test_a_node_with_many_branches():
    X = pd.DataFrame({"x": pd.Categorical([f"v{n % 300}" for n in range(900)])})
    y = [f"c{n % 300 % 7}" for n in range(900)]
    assert TreeClassifier("id3").fit(X, y).predict(X).tolist() == y


@pytest.fixture
def additions(monkeypatch):
    monkeypatch.setenv("PYID3_LOAD", "")
    pyid3.load_prolog(path := TESTS / "learn" / "additions.pl")
    yield
    query(Term("unload_file", str(path)))


def test_a_further_kind_of_model_loads_predicts_prints_and_saves(additions, write):
    """This kind swaps the classes of the tree within it, so the plan of that tree will not do."""
    path = write(
        "contrary.pl",
        "pyid3_model(1). attribute(x, continuous). target(y, discrete([no, yes])).\n"
        "contrary(branch(le(attr(x), 4), leaf(yes, 0.9), leaf(no, 1.0))).\n",
    )
    pyid3.load(path).save(again := path.with_name("again.pl"))
    model = pyid3.load(again)
    rows = pd.DataFrame({"x": [1, 7, 1]})
    assert model.predict_proba(rows) == pytest.approx(np.array([[0.9, 0.1], [0, 1], [0.9, 0.1]]))
    assert model.predict({"x": 7.0}).tolist() == ["yes"]
    assert str(model).startswith("x <= 4")
    for to, reason in ("python", "no plan"), ("dot", "no picture"):
        with pytest.raises(DataError, match=reason):
            model.export(to)


def test_two_columns_may_agree_on_a_value_that_was_never_seen():
    X = pd.DataFrame({"a": [*"xxyyzz"] * 3, "b": [*"xyyzzx"] * 3})
    model = TreeClassifier("dix").fit(X, (X.a == X.b).tolist())
    new = pd.DataFrame({"a": [*"ppxx"], "b": [*"pqxp"]})
    assert model.predict(new).tolist() == [True, False, True, False]


def test_asking_whether_a_value_is_missing(write):
    path = write(
        "gaps.pl",
        "pyid3_model(1). attribute(x, continuous). attribute(c, discrete([p, q])).\n"
        "target(y, discrete([no_x, no_c, both])).\n"
        "tree(branch(missing(attr(x)), leaf(no_x, 1.0),\n"
        "     branch(missing(attr(c)), leaf(no_c, 1.0), leaf(both, 1.0)))).\n",
    )
    rows = [{"x": None, "c": "p"}, {"x": 1.5, "c": None}, {"x": 0.0, "c": "p"}, {"x": 2, "c": "z"}]
    model, expected = pyid3.load(path), ["no_x", "no_c", "both", "both"]
    assert model.predict(rows).tolist() == expected
    assert [model.predict(row)[0] for row in rows] == expected
