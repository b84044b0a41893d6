"""What is proved holds for every row that `predict` accepts, by trying such rows on random models.

The rows have fractions, values on and beside each threshold, new categories and missing values.
"""

import itertools
import math
import random
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import seeds

from pyid3 import DataError, RuleListClassifier, TreeClassifier, UndecidedError

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

NUMBERS = [-1, 0, 0.5, 1, 1.5, 2, math.nextafter(2, 3), 2.5, 3, 3.5, 4, 5, np.nan]
CATEGORIES = ["a", "b", "c", "new", None]
ROWS = pd.DataFrame(
    itertools.product(NUMBERS, NUMBERS, CATEGORIES, CATEGORIES), columns=list("mnpq")
)
COMPLETE = ROWS.notna().all(axis=1) & (ROWS.p != "new") & (ROWS.q != "new")
LEARNERS = [
    lambda: TreeClassifier("c45", prune="none"),
    lambda: TreeClassifier(),
    lambda: TreeClassifier("id3", max_depth=3),
    lambda: TreeClassifier("dix", max_depth=4),
    lambda: TreeClassifier("small", max_leaves=5),
    lambda: TreeClassifier(costs={"k": 3}),
    lambda: TreeClassifier(splits="subsets", pairs=True, prune="none", max_depth=4),
    lambda: TreeClassifier(unknown_classifying="halt"),
    lambda: TreeClassifier(unknown_classifying="common", pairs=True),
    lambda: TreeClassifier(unknown_classifying="surrogate", max_depth=3),
    lambda: TreeClassifier(unknown_partitioning="branch", unknown_classifying="branch"),
    lambda: RuleListClassifier(),
    lambda: TreeClassifier(monotonic={"m": "k"}, prune="none"),
]
SEEDS = seeds(18, quick=5)
# Each is also what pandas makes of it. As in SQL, a missing value meets none of them.
PREMISES = {
    "m < 2": "m < 2",
    "m <= 1": "m <= 1",
    "m >= 3": "m >= 3",
    "n > 2": "n > 2",
    "n < 1": "n < 1",
    "n = 2": "n == 2",
    "m > n": "m > n",
    "m + 0.5*n <= 2": "m + 0.5*n <= 2",
    "p = a": "p == 'a'",
    "p != a": "p != 'a' and p.notna()",
    "p not in {a, b}": "p not in ['a', 'b'] and p.notna()",
    "q in {b, c}": "q in ['b', 'c']",
    "q not in {b, c}": "q not in ['b', 'c'] and q.notna()",
}


@cache
def model_for(seed, sample=0):
    rng = np.random.default_rng([seed, sample])
    X = pd.DataFrame({name: rng.integers(5, size=120) for name in "mn"})
    X = X.assign(**{name: rng.choice(list("abc"), 120) for name in "pq"})
    effects = np.random.default_rng(seed).normal(size=4)
    merit = X.m + effects[0] * X.n + 2 * effects[1] * (X.p == "a") + 2 * effects[2] * (X.q == "b")
    merit += effects[3] * (X.p == "c") * X.n + rng.normal(size=120) / 2
    y = np.asarray(pd.qcut(merit, 2 + seed % 5 // 3, list("lkz")[: 2 + seed % 5 // 3]))
    return LEARNERS[seed % len(LEARNERS)]().fit(X.mask(rng.random(X.shape) < 0.05), y)


@cache
def classes_of(model):
    return model.predict(ROWS)


def meeting(rows, premises):
    rows = rows.astype({"m": float, "n": float})
    return rows.eval(" and ".join(f"({PREMISES[each]})" for each in premises), engine="python")


def claims(seed, model):
    """Half are drawn at random, and half are true of the rows that look like training's."""
    rng, usual = random.Random(seed), COMPLETE & (ROWS.m % 1 == 0) & (ROWS.n % 1 == 0)
    for turn in range(12):
        premises = rng.sample(sorted(PREMISES), rng.randint(1, 3))
        given = set(classes_of(model)[usual & meeting(ROWS, premises)])
        word, label = rng.choice(["always", "never"]), rng.choice(list(model.classes_))
        if turn % 2 and len(given) == 1:
            word, [label] = "always", given
        elif turn % 2 and (absent := sorted(set(model.classes_) - given)):
            word, label = "never", absent[0]
        yield premises, word, label


@pytest.mark.parametrize("seed", SEEDS)
def test_no_row_contradicts_a_proof_and_predict_confirms_a_counter_example(seed):
    model = model_for(seed)
    for premises, word, label in claims(seed, model):
        claim = f"if {' and '.join(premises)} then {word} {label}"
        breaks = meeting(ROWS, premises) & ((classes_of(model) == label) == (word == "never"))
        if verdict := model.verify(claim):
            assert not breaks.any(), (claim, ROWS[breaks].iloc[0].to_dict())
        else:
            row = pd.DataFrame([verdict.counter_example])
            assert meeting(row, premises).all(), claim
            assert model.predict(row) == verdict.prediction
            assert (verdict.prediction == label) == (word == "never")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_options_that_a_verdict_names_leave_out_every_row_that_breaks_it(seed):
    model = model_for(seed)
    for premises, word, label in claims(seed, model):
        claim = f"if {' and '.join(premises)} then {word} {label}"
        if options := model.verify(claim).holds_with:
            rows = meeting(ROWS, premises) & (COMPLETE | ("complete" not in options))
            if "numbers" in options:
                rows &= (ROWS[["m", "n"]].fillna(0) % 1 == 0).all(axis=1)
            assert ((classes_of(model)[rows] == label) == (word == "always")).all()
            assert model.verify(claim, **options)


@pytest.mark.parametrize("seed", SEEDS)
def test_monotonic_claims(seed):
    model = model_for(seed)
    chances = model.predict_proba(ROWS).reshape(len(NUMBERS), len(NUMBERS), 25, -1)
    for (axis, name), (index, label) in itertools.product(
        enumerate("mn"), enumerate(model.classes_)
    ):
        steps = np.diff(np.delete(chances[..., index], -1, axis), axis=axis)
        if verdict := model.verify(f"more {name} never makes {label} less likely"):
            assert steps.min() > -1e-9
        else:
            low, high = verdict.counter_example, verdict.raised
            assert low[name] < high[name]
            assert low | {name: 0} == high | {name: 0}
            before, after = model.predict_proba([low, high])[:, index]
            assert after < before


def within(region):
    """The rows that meet its conditions, as pandas reads them."""
    mask = pd.Series(True, ROWS.index)
    for text in region.conditions:
        text = text.replace(" = ", " == ").replace("{", "[").replace("}", "]")
        name, _, rest = text.partition(" ")
        if rest in ("is missing", "is known"):
            mask &= ROWS[name].isna() == (rest == "is missing")
        elif rest.startswith("is missing or "):
            rest = rest.removeprefix("is missing or ").replace("new", "not in [a, b, c]")
            mask &= ROWS.eval(f"{name} {rest}", resolvers=[{v: v for v in "abc"}])
        else:
            read = [each for each in "mnpq" if each in text.replace("*", " ").split()]
            mask &= ROWS.eval(text, resolvers=[{v: v for v in "abc"}], engine="python")
            mask &= ROWS[read].notna().all(axis=1)
    return mask


@pytest.mark.parametrize("seed", SEEDS)
def test_regions_hold_each_row_of_their_class_once(seed):
    model = model_for(seed)
    regions = model.regions("k")
    assert (sum(map(within, regions)) == (classes_of(model) == "k")).all()
    assert (model.predict([each.example for each in regions]) == "k").all()


@pytest.mark.parametrize("seed", seeds(12, quick=1))
def test_disagreements_hold_each_row_that_two_models_class_differently(seed):
    first, second = model_for(seed), model_for(seed, 1)
    found = first.disagreements(second)
    assert (sum(map(within, found)) == (classes_of(first) != classes_of(second))).all()
    for model, classes in zip(
        (first, second), np.transpose([e.classes for e in found]), strict=False
    ):
        assert (model.predict([each.example for each in found]) == classes).all()
    assert first.disagreements(first) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_reason_is_enough_whatever_else_is_missing(seed):
    model = model_for(seed)
    for row in ROWS.sample(4, random_state=seed).to_dict("records"):
        answer = model.why(row)
        alike = pd.Series(True, ROWS.index)
        for name, value in answer.reason.items():
            alike &= ROWS[name].isna() if value is None else ROWS[name] == value
        assert alike.any()
        assert (classes_of(model)[alike] == answer.prediction).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_what_if_is_the_smallest_change_to_a_row_with_missing_values(seed):
    model, numbers = model_for(seed), ROWS[["m", "n"]]
    is_whole = (numbers.fillna(0) % 1 == 0).all(axis=1) & (numbers.fillna(0) >= 0).all(axis=1)
    for index in ROWS[is_whole & ~COMPLETE].sample(4, random_state=seed).index:
        row = ROWS.loc[index]
        differs = ROWS.ne(row) & ~(ROWS.isna() & row.isna())
        allowed = is_whole & ~(differs & (ROWS.isna() | (ROWS == "new"))).any(axis=1)

        def cost(rows, differs, row=row):
            moves = (rows[["m", "n"]] - row[["m", "n"]].astype(float)).abs() / 4
            distance = moves.reindex(columns=differs.columns).fillna(1) * differs
            return 100 * differs.sum(axis=1) + distance.sum(axis=1)

        for wanted in model.classes_:
            costs = cost(ROWS, differs)[allowed & (classes_of(model) == wanted)]
            changes = model.what_if(row.to_dict(), wanted).changes
            assert changes is not None or costs.empty
            if changes is not None:
                new = pd.DataFrame([row.to_dict() | changes]).astype({"m": float, "n": float})
                assert model.predict(new) == wanted
                found = cost(new, pd.DataFrame([{name: name in changes for name in "mnpq"}]))[0]
                assert (
                    costs.empty
                    or found <= costs.min() + 1e-9
                    or (new[["m", "n"]] < 0).any(axis=None)
                )


@pytest.mark.parametrize("missing", [["-1", "other"], {"x": -1, "c": "other"}])
def test_no_example_has_a_value_that_the_model_reads_as_unknown(missing):
    X = pd.DataFrame({"x": [-3, -2, -1, 0, 1, 2] * 20, "c": ["p"] * 120})
    model = TreeClassifier(missing=missing).fit(X, list("aababb") * 20)
    other = TreeClassifier(missing=missing).fit(X, list("bbbbba") * 20)
    rows = [
        model.verify("if x < 0 then never a").counter_example,
        model.verify("if x < 0 and c != p then never a").counter_example,
        model.what_if({"x": 2}, "a", bounds={"x": (None, -1)}).changes | {"c": "p"},
        *(each.example for each in model.regions("a")),
        *(each.example for each in model.disagreements(other) if each.classes[0] == "a"),
    ]
    assert len(rows) == 5 and set(model.predict(pd.DataFrame(rows))) == {"a"}
    assert rows[1]["c"] != "other"
    assert model.verify("if x > -2 and x < 0 then never a", numbers="whole")
    with pytest.raises(DataError, match="x is missing"):
        model.verify("if x = -1 then never b")


def test_a_code_of_one_model_hides_no_disagreement():
    X, y = pd.DataFrame({"x": [1, 2, 3, 4, 5] * 20}), list("aabaa") * 20
    plain, constant = TreeClassifier().fit(X, y), TreeClassifier(missing=3, max_depth=0).fit(X, y)
    assert [each.example for each in constant.disagreements(plain, numbers="whole")] == [{"x": 3}]
    with pytest.raises(UndecidedError, match="only one of them takes"):
        plain.disagreements(TreeClassifier(missing={"x": 9}).fit(X, y))


@pytest.mark.parametrize("limit", [0, -1])
def test_a_limit_cannot_make_an_empty_list_of_regions(limit):
    with pytest.raises(DataError, match="limit cannot be"):
        model_for(0).disagreements(model_for(1), limit=limit)
