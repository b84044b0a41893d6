"""A category with too many values to try each way of merging them."""

import random
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from support import grown, table_of

from pyid3 import TreeClassifier, cts, decide


def postcodes(seed, *, rows, codes, classes="ab", noise=0.0, unknown=0.0):
    """The class follows from the code's remainder, which its name does not show."""
    rng = random.Random(seed)
    numbers = [rng.randrange(codes) for _ in range(rows)]
    return {
        "code": [None if rng.random() < unknown else f"p{n}" for n in numbers],
        "age": [rng.randrange(9) for _ in numbers],
        "y": [
            rng.choice(classes) if rng.random() < noise else classes[n % len(classes)]
            for n in numbers
        ],
    }


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options", [{"splits": "subsets"}, {"algorithm": "dix", "max_depth": 6}], ids=str
)
def test_tuned_and_plain_agree(seed, options):
    shape = {"classes": "abc"[: 2 + seed % 2], "noise": 0.5, "unknown": seed / 20}
    table = table_of(postcodes(seed, rows=250, codes=90, **shape))
    assert grown(table, **options) == grown(table, method="plain", **options)


@pytest.mark.parametrize("classes", ["ab", "abcd"])
def test_a_planted_grouping_is_found(classes):
    frame = pd.DataFrame(postcodes(0, rows=4000, codes=500, classes=classes))
    model = TreeClassifier("c45", splits="subsets").fit(frame[["code", "age"]], frame.y)
    assert model.get_n_leaves() == len(classes)
    assert model.score(frame, frame.y) == 1


@pytest.mark.thorough
@pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
def test_a_value_that_a_node_never_saw_goes_the_same_way_on_every_route():
    frame = pd.DataFrame(postcodes(1, rows=400, codes=120, noise=0.6))
    model = TreeClassifier("c45", splits="subsets", prune="none").fit(
        frame[["code", "age"]], frame.y
    )
    rows = pd.DataFrame([(f"p{n}", age) for n in range(125) for age in (0, 4, 8)])
    rows.columns = ["code", "age"]
    expected = [decide(model.tree_, [code, cts(age)]) for code, age in rows.values]
    assert model.predict(rows).tolist() == expected
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("t", database)
        found = database.execute(
            f"SELECT {model.export('sql', dialect='sqlite')} FROM t"
        ).fetchall()
    assert [label for (label,) in found] == expected
