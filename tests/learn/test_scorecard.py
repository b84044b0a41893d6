"""Scorecards: the printed card, the fit, and every way of running one."""

import math
import operator
import pickle
import re
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from exports import by_python, check_in_prolog
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from support import (
    ROOT,
    grown,
    induced,
    random_amounts,
    random_frame,
    random_table,
    seeds,
    shuffled,
)

from pyid3 import DataError, RuleListClassifier, TreeClassifier, TreeRegressor, load

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
SIGNS = {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge}


def card_and_rows(seed):
    """A card of each kind in turn, and rows beyond those that it saw."""
    kind = seed % 5
    if kind < 3:
        X, y = random_frame(seed, rows=300, classes=[2, 3, 2][kind], unknown=0.1 * (seed % 2))
        model = TreeClassifier("scorecard", costs={"c1": 3} if seed % 4 > 1 else None)
    else:
        X, y = random_amounts(seed, rows=300, unknown=0.1 * (seed % 2))
        model = TreeRegressor("scorecard", loss=["squared", "poisson"][kind - 3])
    rng = np.random.default_rng(seed)
    new = X[:80].apply(lambda c: rng.permutation(c.values))
    for name in new.select_dtypes("number"):
        new[name] = new[name] * rng.choice([1, 1, 3, -2], len(new))
    for name in new.select_dtypes(exclude="number"):
        new.loc[:4, name] = "new"
    return model.fit(X, y), new.mask(rng.random(new.shape) < 0.15)


def fits(text, row):
    name, claim = re.fullmatch(r"(\w+) (.*)", text).groups()
    if pd.isna(cell := row[name]):
        return claim.endswith("missing")
    if claim.startswith("is "):
        return claim == "is known"
    for part in re.sub(r",? or missing", "", claim).split(" and "):
        sign, value = re.fullmatch(r"(not in|\S+) (.*)", part).groups()
        if sign in SIGNS:
            holds = SIGNS[sign](cell, float(value))
        else:
            holds = (cell in value.strip("{}").split(", ")) == (sign in ("=", "in"))
        if not holds:
            return False
    return True


def group_points(lines, row):
    """Just one line of a group may fit, below lines that all fit."""
    found, path = [], []
    for line in lines:
        text, *points = re.split(r"\s{2,}", line.replace("|   ", ""))
        points = np.array(points, dtype=float)
        if each := re.fullmatch(r"(\w+): each (\S+) above (\S+), held from (\S+) to (\S+)", text):
            per, middle, low, high = map(float, each.groups()[1:])
            cell = row[each[1]]
            return points * (0 if pd.isna(cell) else (min(max(cell, low), high) - middle) / per)
        path[line.count("|") :] = [text == "base" or fits(text, row)]
        found += [points] * bool(len(points) and all(path))
    [only] = found
    return only


def by_hand(text, row):
    """The answer and the probabilities, from nothing but the printed card."""
    first, *groups, rule = text.split("\n\n")
    heading, base = first.split("\n")
    totals = sum(group_points(each.split("\n"), row) for each in [base, *groups]).round(9)
    if "prediction is the total" in rule:
        return totals[0], None
    doubling = float(re.search(r"2\^\(-?total/(\d+)\)", rule)[1])
    if "The prediction is 2^" in rule:
        return 2 ** (totals[0] / doubling), None
    if two := re.search(r"is (\w+) if the total is above (\S+), and otherwise (\w+)", rule):
        share = 1 / (1 + 2 ** (-totals[0] / doubling))
        return two[1] if totals[0] > float(two[2]) else two[3], {two[1]: share, two[3]: 1 - share}
    labels, odds = heading.split(), 2 ** (totals / doubling)
    bonus = {label: float(points) for points, label in re.findall(r"([+-][\d.]+) for (\w+)", rule)}
    best = np.argmax(totals + np.array([bonus.get(label, 0) for label in labels]))
    return labels[best], dict(zip(labels, odds / odds.sum(), strict=True))


@pytest.mark.parametrize("seed", seeds(25, quick=5))
def test_the_printed_card_is_the_one_that_runs(seed):
    model, new = card_and_rows(seed)
    text = str(model)
    answers, shares = zip(*(by_hand(text, row) for row in new.to_dict("records")), strict=True)
    assert model.predict(new).tolist() == pytest.approx(answers)
    if shares[0]:
        assert model.predict_proba(new) == pytest.approx(
            pd.DataFrame(shares)[model.classes_].values
        )


@pytest.mark.parametrize("seed", seeds(10, quick=5))
def test_code_files_and_prolog_give_what_predict_gives(seed, tmp_path):
    model, new = card_and_rows(seed)
    given = model.predict(new).tolist()
    assert by_python(model, new) == pytest.approx(given)
    check_in_prolog(model, new, given, tmp_path)
    assert [model.why(new.iloc[n]).prediction for n in range(3)] == pytest.approx(given[:3])
    if hasattr(model, "classes_"):
        shares, options = model.predict_proba(new)[:, 0], {"gives": "probability", "label": "c0"}
        assert by_python(model, new, **options) == pytest.approx(shares)
        check_in_prolog(model, new, shares.tolist(), tmp_path, **options)
    model.save(tmp_path / "m.pl")
    for copy in load(tmp_path / "m.pl"), pickle.loads(pickle.dumps(model)):
        assert copy.predict(new).tolist() == given
        assert str(copy) == str(model)


@pytest.mark.parametrize("seed", seeds(10, quick=5))
def test_sql_gives_what_predict_gives(seed, dialect, engines):
    model, new = card_and_rows(seed)
    (database := engines(dialect)).store(pa.Table.from_pandas(new, preserve_index=False))
    given = database.classes(model.export("sql", dialect=dialect))
    assert given == pytest.approx(model.predict(new).tolist())
    if hasattr(model, "classes_"):
        shares = database.classes(
            model.export("sql", dialect=dialect, gives="probability", label="c1")
        )
        assert list(map(float, shares)) == pytest.approx(model.predict_proba(new)[:, 1])


@pytest.mark.parametrize("seed", seeds(10, quick=5))
def test_prolog_and_any_order_of_rows_give_one_card(seed):
    table = random_table(seed)
    card = grown(table, algorithm="scorecard")
    assert induced(table, algorithm="scorecard") == card
    assert grown(shuffled(table, seed), algorithm="scorecard", method="plain") == card


@pytest.mark.parametrize("peer", [LogisticRegression(C=1e6), PoissonRegressor(alpha=0)], ids=repr)
def test_the_points_are_those_of_a_linear_model(peer):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(3000, 3))
    totals = X @ [1.5, -1, 0.7] - 0.5
    if isinstance(peer, PoissonRegressor):
        y = rng.poisson(np.exp(totals))
        found = np.log(TreeRegressor("scorecard", loss="poisson", max_depth=1).fit(X, y).predict(X))
        expected = np.log(peer.fit(X, y).predict(X))
    else:
        y = rng.random(3000) < 1 / (1 + np.exp(-totals))
        shares = TreeClassifier("scorecard", max_depth=1).fit(X, y).predict_proba(X)
        found, expected = np.log(shares[:, 1] / shares[:, 0]), peer.fit(X, y).decision_function(X)
    assert found == pytest.approx(expected, abs=2 * math.log(2) / 20)


def test_separate_effects_take_a_term_each():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(10, size=(600, 5)), columns=list("abcde"))
    y = 1e9 + 2 * X.a + 8 * (X.b > 4) + 6 * ((X.c > 4) & (X.d > 4)) + rng.normal(size=600)
    model = TreeRegressor("scorecard").fit(X, y)
    assert model.get_n_leaves() <= 6
    assert model.score(X, y) > 0.97
    assert y.between(*model.predict_interval(X).T).mean() == pytest.approx(0.9, abs=0.04)
    steps = TreeRegressor("scorecard", lines=False, max_terms=4).fit(X, y)
    assert steps.get_n_leaves() == 4
    assert "held from" not in str(steps)


def test_reasons_are_the_points():
    model, new = card_and_rows(3)
    base = float(str(model).split("\n")[1].split()[1])
    totals = [sum(each.change for each in reasons) for reasons in model.reasons(new, None)]
    assert base + np.array(totals) == pytest.approx(model.predict(new))


def test_costs_choose_the_cheapest_class_and_weights_are_copies():
    X, y = random_frame(1, rows=200, classes=3)
    model = TreeClassifier("scorecard", costs={"c0": 4}).fit(X, y)
    assert (
        model.predict(X) == model.classes_[(model.predict_proba(X) * [4, 1, 1]).argmax(1)]
    ).all()
    weights = np.arange(200) % 3
    rows = np.repeat(np.arange(200), weights)
    weighted = TreeClassifier("scorecard").fit(X, y, sample_weight=weights)
    assert str(weighted) == str(TreeClassifier("scorecard").fit(X.iloc[rows], y.iloc[rows]))


def test_an_exposure_multiplies():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(18, 80, 2000), "years": rng.uniform(0.1, 3, 2000)})
    y = rng.poisson(np.where(X.age <= 25, 2.0, 0.5) * X.years)
    model = TreeRegressor("scorecard", exposure="years").fit(X, y)
    new = pd.DataFrame({"age": [20, 60], "years": [2, 10]})
    assert model.predict(new) == pytest.approx([4, 5], rel=0.12)
    assert by_python(model, new) == pytest.approx(model.predict(new))


@pytest.mark.parametrize("loss", ["squared", "poisson"])
def test_an_interval_allows_for_an_unknown_value(loss):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(size=(1200, 2)), columns=["a", "b"])
    y = rng.poisson(np.exp(5 + 1.5 * X.a + 0.3 * X.b))
    halved = X.assign(a=X.a.where(X.index % 2 == 0))
    for known, new in (X, X), (X, X.assign(a=np.nan)), (halved, halved):
        model = TreeRegressor("scorecard", loss=loss).fit(known[:400], y[:400])
        low, high = model.predict_interval(new[400:]).T
        assert np.mean((low <= y[400:]) & (y[400:] <= high)) == pytest.approx(0.9, abs=0.09)


def test_what_is_not_for_a_scorecard_is_refused():
    X, y = random_frame(1, rows=90, classes=3)
    model = TreeClassifier("scorecard").fit(X, y)
    for message, action in {
        "max_leaves is not for": lambda: TreeClassifier("scorecard", max_leaves=3).fit(X, y),
        "is for a scorecard": lambda: TreeClassifier(max_terms=3).fit(X, y),
        "needs a tree": lambda: RuleListClassifier("scorecard").fit(X, y),
        "one cost": lambda: TreeClassifier("scorecard", costs={("c0", "c1"): 3}).fit(X, y),
        "no one leaf": lambda: model.apply(X),
        "is a scorecard": lambda: model.edit(collapse=0),
    }.items():
        with pytest.raises(DataError, match=message):
            action()


@pytest.mark.parametrize(
    ("old", "new"),
    [("doubling(20)", "doubling(0)"), ("totals([", "totals([c9, "), ("effect(", "effect(a, ")],
)
def test_a_damaged_card_is_refused(old, new, tmp_path):
    card_and_rows(0)[0].save(path := tmp_path / "m.pl")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(DataError, match="not a valid"):
        load(path)


def test_the_commands(run, tmp_path):
    shutil.copy(ROOT / "docs/examples/credit.csv", tmp_path / "t.csv")
    card = ["t.csv", "--algorithm", "scorecard"]
    assert " terms, " in run("learn", *card, "--max-terms", 4, "--no-lines", "-o", "m.pl").stdout
    assert "most terms" in run("evaluate", *card, "--sizes", "--folds", 2).stdout
    assert " points" in run("predict", "m.pl", "t.csv", "--reasons", 1).stdout
    run("report", "m.pl", "t.csv", "-o", "r.html")
    assert "The scorecard" in (tmp_path / "r.html").read_text()
    assert "base" in run("export", "m.pl", "--to", "svg").stdout


def test_a_column_with_a_bend_is_one_reason_and_a_what_if_is_round():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.random(600) * 100})
    model = TreeRegressor("scorecard").fit(X, abs(X.a - 50) + rng.normal(0, 0.3, 600))
    assert str(model).count("a: each") > 1
    [[reason]], base = model.reasons([{"a": 90}], 9), model.tree_.args[1]
    assert reason.change + base == pytest.approx(model.predict({"a": 90})[0])
    changed = model.what_if({"a": 60}, ">= 30.123").changes["a"]
    assert changed == round(changed, 2)


def test_a_steep_line_is_given_for_each_whole_unit():
    rooms = [1 + n % 5 for n in range(200)]
    card = TreeRegressor("scorecard").fit({"rooms": rooms}, [21_000 * each for each in rooms])
    assert set(re.findall(r"each (\S+) above", str(card))) == {"1"}
