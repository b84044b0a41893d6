"""Fairness, bounds on probabilities and cut-offs, against brute force on a small domain."""

import itertools
import json
import operator
import random
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from exports import by_python, by_sqlite, check_in_prolog
from support import one, seeds

from pyid3 import (
    DataError,
    DataWarning,
    RuleListClassifier,
    TreeClassifier,
    TreeRegressor,
    load,
    read_table,
)

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SCALE = [*range(-1, 6), None]
EVERY = pd.DataFrame(
    itertools.product(SCALE, SCALE, ["f", "m", "new", None], ["r", "g", "b", "new", None]),
    columns=["a", "b", "sex", "colour"],
).astype({"a": float, "b": float})
COMPLETE = EVERY.dropna().query("sex != 'new' and colour != 'new'")
LEARNERS = [
    lambda: TreeClassifier("c45"),
    lambda: TreeClassifier(costs={"k0": 3}),
    lambda: RuleListClassifier(),
    lambda: TreeClassifier("scorecard", max_terms=7),
    lambda: TreeClassifier("c45", unknown_classifying="surrogate", max_leaves=8),
    lambda: TreeClassifier("c45", unknown_classifying="common", pairs=True, max_leaves=8),
    lambda: RuleListClassifier(costs={"k1": 4}),
]
KINDS = len(LEARNERS)


def sample(seed):
    """Sex counts only where `a` is high, and colour only where `b` is low."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(5, size=(500, 2)), columns=["a", "b"]).astype(float)
    X["sex"], X["colour"] = rng.choice(list("fm"), 500), rng.choice(list("rgb"), 500)
    y = 0.6 * X.b - 0.4 * X.a + 2.0 * (X.sex == "m") * (X.a > 2) + (X.colour == "r") * (X.b < 2)
    return X.mask(rng.random(X.shape) < 0.04), (y + rng.normal(0, 0.6, 500)).rename("y")


@cache
def fitted(seed):
    X, y = sample(seed)
    labels = pd.qcut(y, 2 + seed // KINDS % 2, labels=False).map("k{}".format)
    return LEARNERS[seed % KINDS]().fit(X, labels)


def premises(seed, count):
    """Each with the options and the rows that it is about."""
    rng = random.Random(seed)
    for complete in [True, False] * count:
        rows, high, low = COMPLETE if complete else EVERY, rng.randrange(6), rng.randrange(-1, 5)
        choices = {
            f"a <= {high} and b >= {low}": (rows.a <= high) & (rows.b >= low),
            f"a <= {high} and colour is not missing": (rows.a <= high) & rows.colour.notna(),
            f"b is missing or a = {high}": rows.b.isna() | (rows.a == high),
        }
        text = rng.choice([*choices])
        yield f"if {text} then ", {"complete": complete, "numbers": "whole"}, rows[choices[text]]


def varies(rows, answers, names):
    others = [rows[each] for each in rows if each not in names]
    grouped = pd.DataFrame(answers, rows.index).groupby(others, dropna=False)
    return (grouped.transform("max") - grouped.transform("min") > 1e-9).any(axis=1)


def check_never_changes(model, seed, whats):
    rng = random.Random(seed)
    for premise, scope, rows in premises(seed, 4):
        names, what = (
            rng.choice([["sex"], ["colour"], ["sex", "colour"], ["b"]]),
            rng.choice([*whats]),
        )
        claim = f"{premise}{' and '.join(names)} never changes {what}"
        verdict = model.verify(claim, **scope)
        assert verdict.verdict == (
            "refuted" if varies(rows, whats[what](rows), names).any() else "proved"
        ), claim
        assert "stand in" in str(verdict)
        if not verdict:
            pair = pd.DataFrame([verdict.counter_example, verdict.twin])
            assert {n for n, v in verdict.twin.items() if v != verdict.counter_example[n]} <= {
                *names
            }
            assert (np.diff(whats[what](pair), axis=0) != 0).any()


@pytest.mark.parametrize("seed", seeds(4 * KINDS, quick=4))
def test_a_column_is_proved_idle_just_if_no_two_rows_differ_by_it(seed):
    model = fitted(seed)
    if seed % 3 == 1 and len(model.classes_) == 2:
        model = model.edit(cutoff={"k1": 0.3})
    whats = {
        "the class": lambda rows: np.searchsorted(model.classes_, model.predict(rows)),
        "the probability": model.predict_proba,
        "the probability of k1": lambda rows: model.predict_proba(rows)[:, 1],
    }
    check_never_changes(model, seed, whats)


@pytest.mark.parametrize("seed", seeds(6, quick=2))
def test_so_it_is_for_a_number(seed):
    model = TreeRegressor(["auto", "scorecard"][seed % 2]).fit(*sample(seed))
    check_never_changes(model, seed, {"y": model.predict})


@pytest.mark.parametrize("seed", [*seeds(4 * KINDS, quick=4), 11 * KINDS + 3])
def test_a_probability_is_proved_bounded_just_if_no_row_passes_the_bound(seed):
    model, rng = fitted(seed), random.Random(seed)
    for premise, scope, rows in premises(seed, 4):
        given, word = model.predict_proba(rows)[:, 1], rng.choice([*SIGNS])
        edge = given.max(initial=0) if "<" in word else given.min(initial=1)
        is_curved = seed % (2 * KINDS) == KINDS + 3  # on which an exact bound is too close to call
        bound = float(
            np.clip(edge + rng.choice([-1e-3, 1e-3] if is_curved else [-1e-4, 0, 1e-4]), 0, 1)
        )
        claim = f"{premise}probability of k1 {word} {bound!r}"
        verdict = model.verify(claim, **scope)
        holds = SIGNS[word](np.where(np.isclose(given, bound, 1e-9, 0), bound, given), bound).all()
        assert verdict.verdict == ("proved" if holds else "refuted"), claim
        if not verdict:
            found = model.predict_proba(verdict.counter_example)[0, 1]
            assert not SIGNS[word](found, bound) or found == pytest.approx(bound)


@pytest.mark.parametrize("seed", seeds(KINDS, quick=2))
def test_the_rows_that_would_change_are_counted(seed):
    model, X = fitted(seed), sample(seed + 1)[0]
    given = model.predict(X)
    by_sex = np.any([model.predict(X.assign(sex=each)) != given for each in "fm"], axis=0)
    by_b = np.any([model.predict(X.assign(b=float(each))) != given for each in range(5)], axis=0)
    expected = {
        "sex never changes the class": by_sex.sum(),
        "if b > 1 then sex never changes the class": (by_sex & (X.b > 1)).sum(),
        "b never changes the class": by_b.sum(),
    }
    assert {each: model.verify(each, data=X).rows_changed for each in expected} == expected


def test_a_column_that_was_ignored_changes_nothing_but_a_misspelt_one_is_refused():
    X, y = sample(0)
    model = TreeClassifier(ignore="sex").fit(X, y > 1)
    assert model.verify("sex never changes the class", data=X).rows_changed == 0
    assert model.verify("sex never changes the probability")
    with pytest.raises(DataError, match="sexx"):
        model.verify("sexx never changes the class")


def test_prolog_has_the_same_claims():
    model = TreeClassifier().fit(read_table("golf")).model_.term()

    def verdict(claim):
        return one(f"verify(M, {claim}, V, [holds_with(_)])", M=model)["V"]

    assert verdict("never_changes(temperature, class)") == "proved"
    assert verdict("never_changes([windy], probability)").name == "changes"
    assert verdict("if(outlook = overcast, probability(no) =< 0)") == "proved"
    assert verdict("if(missing(outlook), probability(no) < 0.1)").name == "likely"


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("probability of k1 <= 20", "from 0 to 1; found 20"),
        ("probability of k1 <= low", "from 0 to 1"),
        ("probability of k1 = 0.2", "bounded by"),
        ("probability of k9 <= 0.2", "k9"),
        ("sex never changes colour", "must conclude about the target"),
    ],
)
def test_a_wrong_claim_is_explained(claim, words):
    with pytest.raises(DataError, match=words):
        fitted(0).verify(claim)


def test_a_file_of_claims_has_one_exit_status(run, write):
    fitted(0).save("m.pl")
    true = "\ufeff# Rules of release\r\n\r\n  the probability of k1 <= 100%\r\n"
    write("true.txt", true)
    write("false.txt", true + "sex never changes the class\n")
    write("wrong.txt", true + "\nsex is bad\n")
    write("empty.txt", "# none yet\n")
    sample(0)[0].to_csv("rows.csv", index=False)
    assert "Proved" in run("verify", "m.pl", "--claims", "true.txt").output
    output = run(
        "verify", "m.pl", "--claims", "false.txt", "--data", "rows.csv", "--json", status=1
    )
    first, second = map(json.loads, output.stdout.splitlines())
    assert (first["verdict"], second["claim"]) == ("proved", "sex never changes the class")
    assert second["rows_changed"] > 0
    assert "wrong.txt, line 5" in run("verify", "m.pl", "--claims", "wrong.txt", status=2).output
    assert "no claim" in run("verify", "m.pl", "--claims", "empty.txt", status=2).output


# Cut-offs.


@pytest.mark.parametrize("seed", [*seeds(KINDS, quick=4), KINDS, KINDS + 1, KINDS + 2])
def test_everything_goes_by_a_cutoff(seed, tmp_path):
    plain, rng = fitted(seed), random.Random(seed)
    chances = plain.predict_proba(EVERY)
    label = rng.choice(["k0", "k1"])
    own = chances[:, int(label[1])]
    least = float(
        rng.choice(sorted(own[(own > own[COMPLETE.index].min() + 0.01) & (abs(own - 0.5) > 0.1)]))
    )
    plain.edit(cutoff={"k1": 0.9}).edit(cutoff={label: least}).save(tmp_path / "m.pl")
    model, flagged = load(tmp_path / "m.pl"), own >= least - 1e-12
    given = model.predict(EVERY)
    assert ((given == label) == flagged).all()
    assert model.predict_proba(EVERY) == pytest.approx(chances, abs=1e-12)
    unmoved = ~flagged & (plain.predict(EVERY) != label)
    assert (given[unmoved] == plain.predict(EVERY)[unmoved]).all()
    assert (model.edit(cutoff="none").predict(EVERY) == plain.predict(EVERY)).all()
    assert f"The class is {label} just where" in str(model)

    rows = EVERY.sample(60, random_state=seed)
    assert [model.why(row).prediction for _, row in rows[:15].iterrows()] == [
        *given[rows.index[:15]]
    ]
    if seed % KINDS not in (4, 5):
        assert by_sqlite(model, EVERY) == by_python(model, EVERY) == [*given]
        needed = [each for each in EVERY if each in model.model_.needed]
        check_in_prolog(model, rows[needed], given[rows.index].tolist(), tmp_path)
    for premise, scope, some in premises(seed, 2):
        assert bool(model.verify(f"{premise}never {label}", **scope)) != flagged[some.index].any()
    row = COMPLETE[~flagged[COMPLETE.index]].iloc[0].to_dict()
    if changes := model.what_if(row, label).changes:
        assert model.predict(row | changes) == [label]
    else:
        assert not flagged[COMPLETE.index].any()


def test_a_cutoff_outlasts_other_edits_and_is_read_from_the_file(tmp_path):
    X, y = sample(0)
    model = fitted(0).edit(cutoff="k1=0.2")
    for edited in model.edit(collapse=1), model.edit(X, np.where(y > 1, "k1", "k0")):
        assert ((edited.predict(EVERY) == "k1") == (edited.predict_proba(EVERY)[:, 1] >= 0.2)).all()
    model.save(path := tmp_path / "m.pl")
    path.write_text(path.read_text().replace("0.2)", "0.83)"))
    flagged = fitted(0).predict_proba(EVERY)[:, 1] >= 0.83
    assert ((load(path).predict(EVERY) == "k1") == flagged).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_share_flags_as_many_rows_as_it_can(seed):
    model, X = fitted(seed), sample(seed + 1)[0]
    own = model.predict_proba(X)[:, 1]
    shares = [(own >= each - 1e-12).mean() for each in own]
    flagging = model.edit(X, cutoff={"k1": "45%"})
    assert (flagging.predict(X) == "k1").mean() == max(each for each in shares if each <= 0.45)
    assert (flagging.predict_proba(X)[:, 1] == own).all()


def test_a_tied_leaf_is_explained(run):
    X = pd.DataFrame({"a": np.repeat(["p", "q", "r"], [20, 30, 50])})
    y = np.repeat(["bad", "good", "bad", "good", "bad", "good"], [18, 2, 12, 18, 5, 45])
    model = TreeClassifier("id3").fit(X, y)
    nearest = r"20%, at a cut-off of 0\.9, and 50%, at a cut-off of 0\.4"
    with pytest.warns(DataWarning, match=nearest):
        assert (model.edit(X, cutoff="bad=30%").predict(X) == "bad").sum() == 20
    model.save("m.pl")
    X.to_csv("rows.csv", index=False)
    edit = "edit", "m.pl", "--cutoff"
    assert "can be had is 20%" in run(*edit, "bad=10%", "--data", "rows.csv", status=2).output
    assert "give the data" in run(*edit, "bad=10%", status=2).output
    assert "found 19" in run(*edit, "bad=19", status=2).output
    assert "to 50% of these" in run(*edit, "bad=50%", "--data", "rows.csv", "-o", "m.pl").output
    assert run("predict", "m.pl", "rows.csv").stdout.count(",bad,") == 50


def test_what_can_have_no_cutoff_says_so():
    with pytest.raises(DataError, match="two classes"):
        fitted(KINDS + 3).edit(cutoff={"k1": 0.2})
    with pytest.raises(DataError, match="a cut-off is for classes"):
        TreeRegressor().fit(*sample(0)).edit(cutoff={"k1": 0.2})


def test_no_option_is_advised_under_which_nothing_meets_the_premise():
    verdict = fitted(0).verify("if a is missing then the probability of k1 <= 0.01")
    assert (verdict.verdict, verdict.holds_with) == ("refuted", {})


def test_every_database_goes_by_a_cutoff_where_leaves_mix(engines, dialect):
    model, engine = fitted(KINDS).edit(cutoff={"k1": 0.2}), engines(dialect)
    engine.store(pa.Table.from_pandas(EVERY))
    assert engine.classes(model.export("sql", dialect=dialect)) == model.predict(EVERY).tolist()
