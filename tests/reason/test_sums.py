"""Tests on sums, in random hand-written trees, checked on a grid and by every route."""

import itertools
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from exports import by_duckdb, by_python, by_sqlite, check_in_prolog
from support import one

from pyid3 import DataError, load, query

HEAD = """pyid3_model(2).
attribute(a, continuous). attribute(b, continuous). attribute(c, continuous).
target(y, discrete([k, l])).
"""
RANGES = "ranges([1 - range(0, 6, 0), 2 - range(0, 6, 0), 3 - range(0, 6, 0)])"
GRID = pd.DataFrame(itertools.product(range(-2, 9), repeat=3), columns=list("abc"))
BOX = "a >= -2 and a <= 8 and b >= -2 and b <= 8 and c >= -2 and c <= 8"
SEEDS = range(16)


def random_tree(rng, depth):
    if depth == 0:
        return f"leaf({rng.choice('kl')}, 1.0)"
    first, *others = rng.sample("abc", rng.choice([1, 2, 2, 3]))
    terms = "".join(f", {rng.choice([-1, -0.5, 0.25, 1])} - attr({name})" for name in others)
    left = f"sum([1 - attr({first}){terms}])" if others else f"attr({first})"
    test = f"{rng.choice(['le', 'lt', 'gt'])}({left}, {rng.randrange(1, 9) / 2})"
    return f"branch({test}, {random_tree(rng, depth - 1)}, {random_tree(rng, depth - 1)})"


@pytest.fixture
def model(seed, write):
    return load(
        write("m.pl", f"{HEAD}tree(seen([{RANGES}], {random_tree(random.Random(seed), 3)})).")
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_regions_partition_each_class(seed, model):
    known = [{}, {"b": 3}][seed % 2]
    frame = GRID[GRID.b == 3] if known else GRID
    regions = model.regions("k", known, complete=True)
    masks = [frame.eval(" and ".join(["a == a", *each.conditions])) for each in regions]
    assert (sum(masks) == (model.predict(frame) == "k")).all()
    assert all(model.predict([each.example]) == "k" for each in regions)


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts(seed, model):
    for premise in "a <= 1 and b >= 5", "a >= 6 and b <= 0 and c <= 1", "c = 2 and a = 3":
        rows = GRID.query(premise.replace(" = ", " == "))
        verdict = model.verify(f"if {BOX} and {premise} then always k")
        if verdict:
            assert (model.predict(rows) == "k").all()
        else:
            assert model.predict([verdict.counter_example]) == "l"
    chances = model.predict_proba(GRID)[:, 0].reshape(11, 11, 11)
    verdict = model.verify(f"if {BOX} then more a never makes k less likely")
    if verdict:
        assert np.diff(chances, axis=0).min() >= 0
    else:
        assert model.predict([verdict.counter_example, verdict.raised]).tolist() == ["k", "l"]


@pytest.mark.parametrize("seed", SEEDS)
def test_what_if_and_why(seed, model):
    classes = model.predict(GRID)
    for row in GRID.sample(3, random_state=seed).to_dict("records"):
        [own] = model.predict([row])
        differs, wanted = pd.Series(row) != GRID, "kl".replace(own, "")
        changes = model.what_if(row, wanted).changes
        if (classes == wanted).any():
            assert model.predict([row | changes]) == wanted
            assert len(changes) <= differs.sum(axis=1)[classes == wanted].min()
        assert (classes[~differs[list(model.why(row).reason)].any(axis=1)] == own).all()


@pytest.mark.parametrize("seed", range(6))
def test_running_backwards_in_prolog(seed, model):
    points = "member(A, [0, 1.5, 4]), member(B, [0, 2, 5]), member(C, [-1, 3])"
    goal = f"""findall([A, B, C, Y], ({points}, decide(M, [A, B, C], Y)), _Before),
        findall([A, B, C, Y], (decide(M, [A, B, C], Y), {points}), _After),
        tree_clauses(M, y, _Clauses),
        findall([A, B, C, Y], (member((y(A, B, C, Y) :- _Body), _Clauses), _Body, {points}), _Pure),
        maplist(msort, [_Before, _After, _Pure], [Same, Same, Same])"""
    assert len(one(goal, M=model.model_.term())["Same"]) == 18


TENTHS = "tree(branch(le(sum([1-attr(a),0.1-attr(b),-0.7-attr(c)]), 0.3), leaf(k,1), leaf(l,1)))."


def test_a_fixed_column_of_a_sum_does_not_change(write):
    model, row = load(write("m.pl", HEAD + TENTHS)), {"a": 1, "b": 0, "c": 0}
    found = model.what_if(row, "k", fixed="a", alternatives=3).alternatives
    assert sorted(map(list, found)) == [["b"], ["c"]]
    assert not model.what_if(row, "k", fixed=["a", "b", "c"])


@pytest.fixture
def on_the_threshold(write):
    """Rows whose sum is exactly the threshold in decimals, and on either side of it in floats."""
    b, c = np.array(list(itertools.product(range(12), repeat=2))).T
    frame = pd.DataFrame({"a": (3 - b + 7 * c) / 10, "b": b, "c": c})
    model = load(write("m.pl", HEAD + TENTHS))
    expected = np.where(frame.a + 0.1 * frame.b - 0.7 * frame.c <= 0.3, "k", "l").tolist()
    assert set(expected) == {"k", "l"}
    frame.loc[0, "a"], expected[0] = None, "l"
    return model, frame, expected


def test_exports_agree_on_the_threshold(on_the_threshold, tmp_path):
    model, frame, expected = on_the_threshold
    assert str(model).startswith("a + 0.1*b - 0.7*c <= 0.3: k")
    assert model.predict(frame).tolist() == expected
    for route in by_python, by_sqlite, by_duckdb:
        assert route(model, frame) == expected
    check_in_prolog(model, frame, expected, tmp_path)


def test_databases_agree_on_the_threshold(on_the_threshold, engines, dialect):
    model, frame, expected = on_the_threshold
    (engine := engines(dialect)).store(pa.table(frame), None)
    assert engine.classes(model.export("sql", dialect=dialect)) == expected


def test_infinite_values(write):
    model = load(write("m.pl", HEAD + TENTHS))
    assert model.predict([[np.inf, np.inf, 0], [0, 0, np.inf]]).tolist() == ["l", "k"]


def test_a_sum_is_written_and_read_with_names(write):
    model = load(write("m.pl", HEAD + TENTHS)).model_.term()
    goal = """region(M, k, [], [_Condition], _), term_to_atom(_Condition, Text),
        verify(M, if(_Condition, always(k)), Verdict)"""
    assert query(goal, M=model) == [{"Text": "a+0.1*b-0.7*c=<0.3", "Verdict": "proved"}]


@pytest.mark.parametrize(
    "terms", ["[1 - attr(a)]", "[1 - attr(a), 2 - attr(a)]", "[attr(a), attr(b)]"]
)
def test_a_malformed_sum(terms, write):
    with pytest.raises(DataError, match="a sum is as in"):
        load(write("m.pl", f"{HEAD}tree(branch(le(sum({terms}), 1), leaf(k, 1), leaf(l, 1)))."))
