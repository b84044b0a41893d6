"""Large and awkward tables, and the stated limits."""

import os
import pickle
import sys

import numpy as np
import pexpect
import pytest
from support import grown, one, random_table

from pyid3 import DataError, TreeClassifier, load, query, read_table
from pyid3.data import encoding


@pytest.mark.parametrize("seed", range(4))
def test_a_table_sent_in_batches_gives_the_same_tree(seed, monkeypatch):
    table = random_table(seed, rows=300)
    whole = grown(table)
    monkeypatch.setattr(encoding, "_CHUNK_CELLS", 40)
    assert grown(table) == whole


@pytest.mark.thorough
def test_more_distinct_values_than_characters():
    x = np.arange(130_000.0)
    X, y = np.c_[x, x % 7], (x > 90_000) & (x % 7 > 2)
    model = TreeClassifier().fit(X, y)
    assert model.get_n_leaves() == 3
    assert (model.predict(X) == y).all()


@pytest.mark.thorough
def test_a_tree_deeper_than_python_may_recurse(tmp_path):
    X, y = np.arange(1300).reshape(-1, 1), np.arange(1300) % 2
    model = TreeClassifier("id3").fit(X, y)
    assert model.get_depth() == 1299
    model.save(path := tmp_path / "deep.pl")
    for copy in load(path), pickle.loads(pickle.dumps(model)):
        assert (copy.predict(X) == y).all()
        assert copy.tree_ == model.tree_
    assert one("load_model(F, model(_, _, _T)), tree_depth(_T, D)", F=str(path)) == {"D": 1299}


def test_growth_stops_at_the_depth_limit():
    goal = (
        "load_examples(golf, _D), pyid3_job:data_job(_D, [], job(_S, _Cases, _)),"
        "pyid3_grow:buildtree(_Cases, Depth, _S, _)"
    )
    assert query(goal, Depth=4998) == [{}]
    with pytest.raises(DataError, match="5,000 levels"):
        query(goal, Depth=4999)


def test_wide_tables_and_many_classes():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (60, 2000))
    assert str(TreeClassifier().fit(X, X[:, 1234])).startswith("x1234 <= 0: 0")
    labels = np.repeat(np.arange(500), 2)
    assert TreeClassifier("id3").fit(labels[:, None], labels).score(labels[:, None], labels) == 1


@pytest.mark.parametrize(
    ("shape", "classes", "options", "message"),
    [
        ((2, 5001), 2, {}, "5,000 columns"),
        ((20_000, 2_501), 2, {}, "50,000,000 cells"),
        ((3003, 1), 1001, {}, "1,000 classes"),
        ((2, 500), 2, {"pairs": True}, "100,000 pairs"),
    ],
)
def test_limits(shape, classes, options, message):
    with pytest.raises(DataError, match=message):
        TreeClassifier(**options).fit(np.broadcast_to(1.0, shape), np.arange(shape[0]) % classes)


def test_limits_on_files(write):
    path = write("wide.csv", ",".join(f"c{n}" for n in range(5001)) + "\n" + "1," * 5000 + "1\n")
    with pytest.raises(DataError, match="5,000 columns"):
        read_table(path)
    with pytest.raises(DataError, match="5,000 columns"):
        query("load_examples(File, _)", File=str(path))


@pytest.mark.thorough
def test_a_fit_leaves_nothing_behind_in_prolog():
    def footprint(seeds):
        for seed in seeds:
            TreeClassifier().fit(
                random_table(seed, words=[f"{letter}{seed}" for letter in "abcdef"])
            )
        return one(
            "garbage_collect_clauses, garbage_collect_atoms, statistics(atoms, Atoms),"
            "statistics(engines, Engines), statistics(clauses, Clauses)"
        )

    before, after = footprint(range(20)), footprint(range(20, 120))
    assert after == pytest.approx(before, abs=20, rel=0)
    assert after["Engines"] <= 1


@pytest.mark.thorough
def test_a_long_fit_shows_progress_on_a_terminal():
    source = """
import pyid3
from pyid3 import printing as progress
progress.DELAY_SECONDS = 1e-9
table = pyid3.read_table("golf")
pyid3.TreeClassifier("auto").fit(table)
"""
    shown = pexpect.spawn(
        sys.executable, ["-c", source], env={**os.environ, "TQDM_MININTERVAL": "0"}
    ).read()
    assert b"growing" in shown
    assert b"pruning 100%" in shown
