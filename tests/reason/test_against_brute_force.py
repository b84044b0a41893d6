"""Reasoning about hand-written trees and rule lists, checked on a grid of complete examples."""

import itertools
import random
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import random_table, seeds

from pyid3 import TreeClassifier, load

# Thresholds lie in 0..4. Thirds of their halves tell apart every order of two numbers.
REALS = [step / 6 for step in range(-3, 28)]
WHOLES = list(range(-3, 8))
HEAD = """pyid3_model(1).
attribute(m, continuous). attribute(n, continuous).
attribute(p, discrete([a, b, c])). attribute(q, discrete([b, c, d])).
target(y, discrete([k, l, z])).
"""
WIDTHS = {"m": 4, "n": 8}
SEEDS = seeds(18, quick=5)
FIRST_RULE_LIST = 40


def random_tree(rng, depth):
    if depth == 0 or (depth < 4 and rng.random() < 0.15):
        return f"leaf({rng.choice('kkllz')}, 1.0)"
    if rng.random() < 0.2:
        keys = rng.choice([["a", "b", "c"], ["[a, c]", "b"], ["a", "b"]])
        branches = ", ".join(f"{key} - {random_tree(rng, depth - 1)}" for key in keys)
        return f"switch(attr(p), [{branches}])"
    criterion, yes, no = random_criterion(rng), *(random_tree(rng, depth - 1) for _ in "yn")
    return f"branch({criterion}, {yes}, {no})"


def random_criterion(rng):
    first, second = rng.sample(["attr(m)", "attr(n)"], 2)
    number, order = f"cts({rng.randrange(9) / 2})", rng.choice(["lt", "le", "lt", "le", "eq"])
    criteria = [f"{order}({first}, {number})"] * 2 + [
        f"{order}({number}, {first})",
        f"{order}({first}, {second})",
        f"eq(attr(q), {rng.choice('bcd')})",
        "eq(attr(p), attr(q))",
    ]
    return rng.choice(criteria)


def random_rule(rng):
    conditions = [rng.choice(["{}", "not({})"]).format(random_criterion(rng)) for _ in "ab"]
    return f"rule([{', '.join(conditions)}], {random_tree(rng, 0)})"


@pytest.fixture
def model_for(write):
    def model_for(seed):
        rng, ranges = random.Random(seed), "ranges([1 - range(0, 4, 0), 2 - range(-2, 6, 0)])"
        if seed < FIRST_RULE_LIST:
            body = f"tree(seen([{ranges}], {random_tree(rng, 4)}))"
        else:
            rules = ", ".join(random_rule(rng) for _ in range(4))
            body = f"rules([{rules}], seen([{ranges}], {random_tree(rng, 0)}))"
        return load(write("m.pl", f"{HEAD}{body}."))

    return model_for


@cache
def grid(numbers):
    return pd.DataFrame(itertools.product(numbers, numbers, "abc", "bcd"), columns=list("mnpq"))


def classified(model, numbers):
    return grid(tuple(numbers)).assign(y=lambda frame: model.predict(frame))


def meeting(frame, conditions):
    """Conditions are read by pandas, so the check owes nothing to Prolog."""
    mask = np.ones(len(frame), dtype=bool)
    for text in conditions:
        text = text.replace(" = ", " == ").replace("{", "[").replace("}", "]")
        mask &= frame.eval(text, local_dict={}, resolvers=[{v: v for v in "abcd"}])
    return mask


def rows(frame, seed, count=4):
    return frame.sample(count, random_state=seed).to_dict("records")


@pytest.mark.parametrize("seed", SEEDS)
def test_regions_partition_each_class(seed, model_for):
    model = model_for(seed)
    frame = classified(model, REALS)
    known = [{}, {"m": 1.5}, {"p": "b", "n": 2}][seed % 3]
    for name, value in known.items():
        frame = frame[frame[name] == value]
    for label in "klz":
        regions = model.regions(label, known, complete=True)
        masks = [meeting(frame, region.conditions) for region in regions]
        assert all(mask.any() for mask in masks)
        assert (sum(masks) == (frame.y == label)).all()
        for region in regions:
            assert model.predict([region.example]) == label
            assert meeting(pd.DataFrame([region.example]), region.conditions).all()
            assert known.items() <= region.example.items()


@pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
@pytest.mark.parametrize("seed", seeds(18, quick=1)[::3])
def test_reasons_suffice_and_nothing_can_be_spared(seed, model_for):
    model = model_for(seed)
    numbers, words = [*REALS[::3], *REALS[1::3], np.nan], [*"abcd", "new", None]
    frame = pd.DataFrame(itertools.product(numbers, numbers, words, words), columns=list("mnpq"))
    frame["y"] = model.predict(frame)

    def guaranteed(values, label):
        return (frame.y[(frame[list(values)] == pd.Series(values)).all(axis=1)] == label).all()

    for row in rows(classified(model, [0, 1, 1.5, 3, 4]), seed):
        answer = model.why(row)
        assert answer.prediction == row["y"]
        assert answer.reason.items() <= row.items()
        assert guaranteed(answer.reason, row["y"])
        for spared in answer.reason:
            assert not guaranteed({k: v for k, v in answer.reason.items() if k != spared}, row["y"])


@pytest.mark.parametrize("seed", SEEDS)
def test_what_if_is_the_smallest_change(seed, model_for):
    model = model_for(seed)
    frame = classified(model, WHOLES)
    for index, row in enumerate(rows(classified(model, [0, 1, 2, 3, 4]), seed)):
        wanted, fixed = "klz"[(seed + index) % 3], [[], [], ["m"], ["p", "n"]][index]
        differs = frame[list("mnpq")] != pd.Series({name: row[name] for name in "mnpq"})
        distance = (
            differs.p + 1 * differs.q + sum(abs(frame[k] - row[k]) / w for k, w in WIDTHS.items())
        )
        costs = (100 * differs.sum(axis=1) + distance)[
            (frame.y == wanted) & ~differs[fixed].any(axis=1)
        ]
        changes = model.what_if(row, wanted, fixed=fixed).changes
        assert (changes is None) == costs.empty
        if changes is not None:
            changed = {**row, **changes, "y": wanted}
            [position] = frame.index[(frame == pd.Series(changed)).all(axis=1)]
            assert costs[position] == pytest.approx(costs.min())
            assert len(changes) == differs.loc[position].sum()


@pytest.mark.parametrize("seed", SEEDS)
def test_what_if_within_limits(seed, model_for):
    model, rng = model_for(seed), random.Random(seed)
    frame = classified(model, WHOLES)
    for row in rows(classified(model, [1, 2, 3]), seed, 2):
        wanted, effort = rng.choice("klz"), {name: rng.choice([1, 2, 5]) for name in "mnpq"}
        differs = frame[list("mnpq")] != pd.Series({name: row[name] for name in "mnpq"})
        allowed = (frame.y == wanted) & (frame.m >= row["m"]) & (~differs.n | frame.n.between(0, 4))
        far = differs.assign(**{k: abs(frame[k] - row[k]) / w for k, w in WIDTHS.items()})
        costs = (100 * differs + far).astype(float) @ pd.Series(effort)
        limits = {"rise": "m", "bounds": {"n": (0, 4)}, "effort": effort, "alternatives": 3}
        found = model.what_if(row, wanted, **limits).alternatives
        for changes in found:
            [position] = frame.index[
                (frame == pd.Series(row | changes | {"y": wanted})).all(axis=1)
            ]
            assert allowed[position]
            assert costs[position] == pytest.approx(costs[allowed].min())
            allowed &= ~differs[list(changes)].all(axis=1)
        assert len(found) == 3 or not allowed.any()


@pytest.mark.parametrize("seed", SEEDS)
def test_monotonic_verdicts(seed, model_for):
    model = model_for(seed)
    frame = classified(model, REALS)
    for name, premise in ("m", ""), ("n", "if p = a and n > 1 then "):
        rows = frame[(frame.p == "a") & (frame.n > 1)] if premise else frame
        rows = rows.assign(chance=model.predict_proba(rows)[:, 0]).sort_values(name)
        steps = rows.groupby([each for each in "mnpq" if each != name]).chance.diff()
        verdict = model.verify(f"{premise}more {name} never makes k less likely", complete=True)
        assert bool(verdict) == (steps.min() > -1e-9)
        if not verdict:
            before, after = model.predict_proba([verdict.counter_example, verdict.raised])[:, 0]
            assert after < before
            assert verdict.counter_example[name] < verdict.raised[name]


PREMISES = [
    "m < 2",
    "n >= 1.5",
    "m > n",
    "m != n",
    "p = a",
    "p in {a, b}",
    "q != c",
    "p = q",
    "n = 3",
]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("numbers", "values"), [("whole", WHOLES), ("real", REALS)])
def test_verdicts(seed, model_for, numbers, values):
    model, rng = model_for(seed), random.Random(seed)
    frame = classified(model, values)
    for _ in range(6):
        (a, b, c), label, word = (
            rng.sample(PREMISES, 3),
            rng.choice("klz"),
            rng.choice(["always", "never"]),
        )
        claim = f"if {a} and ({b} or {c}) then {word} {label}"
        verdict = model.verify(claim, complete=True, numbers=numbers)

        def breaks(rows):
            premise = meeting(rows, [a]) & (meeting(rows, [b]) | meeting(rows, [c]))  # noqa: B023
            return (premise & ((rows.y == label) == (word == "never"))).any()  # noqa: B023

        assert bool(verdict) != breaks(frame)
        if not verdict:
            assert breaks(pd.DataFrame([verdict.counter_example]).assign(y=model.predict))


@pytest.mark.parametrize("seed", seeds(15, quick=5))
def test_disagreements(seed, model_for):
    first, second = model_for(seed), model_for(100 + seed)
    frame = classified(first, WHOLES)
    found = first.disagreements(second, complete=True)
    assert (
        sum(meeting(frame, each.conditions) for each in found) == (frame.y != second.predict(frame))
    ).all()
    for each in found:
        assert each.classes == (first.predict([each.example])[0], second.predict([each.example])[0])
    assert first.disagreements(first) == []


@pytest.mark.parametrize("seed", seeds(16, quick=8))
def test_learned_trees_and_unknown_values(seed):
    options = [
        {"splits": "subsets", "prune": "none"},
        {"algorithm": "dix"},
        {"algorithm": "id3", "unknown_classifying": "halt"},
        {"algorithm": "id3", "unknown_classifying": "common"},
        {"unknown_partitioning": "branch", "unknown_classifying": "branch", "pairs": True},
        {"algorithm": "id3"},
    ][seed % 6]
    table = random_table(seed, rows=45, unknown=0.2)
    model, frame = TreeClassifier(**options).fit(table), pd.DataFrame(table.to_dict())
    complete = frame.ffill().bfill()
    for row, label in zip(frame[:8].to_dict("records"), model.predict(frame[:8]), strict=True):
        answer = model.why(row)
        assert answer.prediction == label
        assert (model.predict(complete.assign(**answer.reason)) == label).all()
        for wanted in model.classes_:
            if change := model.what_if(row, wanted):
                assert model.predict([{**row, **change.changes}]) == wanted
            else:
                assert not model.regions(wanted, complete=True, numbers="whole")
