"""A model file or a pickle tells nothing of a training row, but for the values in its tests."""

import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from support import CASES, one

from pyid3 import DataError, RuleListClassifier, TreeClassifier, load, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

PRIVATE = CASES / "private_columns.csv"


def words_in(content):
    return set(re.findall(r"[\w@.]*\w", content.decode("latin-1")))


@pytest.fixture(params=["command", "python", "pickle", "prolog"])
def stored(request, run, tmp_path):
    """The bytes that each way of storing a model of a file gives."""

    def stored(data, algorithm):
        path = tmp_path / "m.pl"
        if request.param == "command":
            run("learn", data, "--algorithm", algorithm, "-o", path)
        elif request.param == "prolog":
            goal = """load_examples(File, _D), induce(_D, _T, [algorithm(A)]),
                tree_model(_T, _D, _M), save_model(Path, _M)"""
            one(goal, File=str(data), A=algorithm, Path=str(path))
        else:
            model = TreeClassifier(algorithm).fit(read_table(data))
            path.write_bytes(pickle.dumps(model, 0)) if request.param == "pickle" else model.save(
                path
            )
        return path.read_bytes()

    return stored


def test_a_column_that_is_never_tested_leaves_only_its_name(stored):
    table, words = pd.read_csv(PRIVATE, dtype=str), words_in(stored(PRIVATE, "c45"))
    text = " ".join(words)
    for name in set(table.columns[:-1]) - {"age"}:
        assert name in text
        assert not [cell for cell in set(table[name]) if cell in text]


def test_a_tested_column_keeps_back_its_numbers_and_lone_categories(stored, write):
    rng = np.random.default_rng(0)
    pay = rng.integers(10_000_000, 99_999_999, 200)
    job = [*rng.choice(["nurse", "cook", "clerk"], 199), "astronaut"]
    y = np.where((pay > 50_000_000) & (np.array(job) == "nurse"), "yes", "no")
    data = write("t.csv", pd.DataFrame({"pay": pay, "job": job, "y": y}).to_csv(index=False))
    text = stored(data, "dix").decode("latin-1")
    assert "nurse" in text
    assert "clerk" in text
    assert "astronaut" not in text
    assert sum(str(each) in text for each in pay) <= 1  # which is the threshold


def test_related_rows_are_kept_back_too(tmp_path):
    rng = np.random.default_rng(0)
    orders = pd.DataFrame(
        {
            "customer": rng.integers(100, size=300),
            "channel": [*rng.choice(["web", "shop", "phone"], 299), "pigeon"],
            "remark": rng.choice(["rude", "fraud"], 300),
        }
    )
    is_online = np.isin(range(100), orders.customer[orders.channel == "web"])
    frames = {"customers": pd.DataFrame({"id": range(100), "y": is_online}), "orders": orders}
    table = read_table(frames, table="customers", links="orders.customer=customers.id")
    (model := TreeClassifier().fit(table)).save(path := tmp_path / "m.pl")
    assert words_in(path.read_bytes()) & {"web", "pigeon", "rude", "fraud"} == {"web"}
    assert (load(path).predict(frames) == model.predict(frames)).all()


@pytest.mark.parametrize("learner", [TreeClassifier("dix"), RuleListClassifier()])
def test_what_is_kept_back_changes_no_answer(learner, tmp_path):
    jobs = ["nurse", "cook", "TRUE", "EU"] * 6 + ["true", "vet", "NA"]
    X = pd.DataFrame({"job": pd.Categorical(jobs)})
    (model := learner.fit(X, X.job.isin(["nurse", "TRUE"]))).save(path := tmp_path / "m.pl")
    for copy in load(path), pickle.loads(pickle.dumps(model)):
        assert (copy.predict_proba({"job": jobs}) == model.predict_proba({"job": jobs})).all()


def test_a_saved_model_can_still_be_asked_about_and_split_on_an_untested_column(run):
    run("learn", "golf", "--max-depth", 1, "--prune", "none", "-o", "m.pl")
    assert (
        "Proved" in run("verify", "m.pl", "if outlook = overcast and windy = true, never no").stdout
    )
    assert not run("why", "m.pl", "outlook=rain", "windy=true").stderr
    forced = run("edit", "m.pl", "--force", "3=windy", "--data", "golf", "-o", "forced.pl").stdout
    assert "windy = false: yes (3.0)" in forced
    assert load("forced.pl").predict({"outlook": "rain", "windy": True}) == ["no"]
    goal = """load_examples(golf, _D), load_model('m.pl', _M), force_split(_D, _M, [3], windy, _F),
        decide(_F, [outlook = rain, windy = true], Class)"""
    assert one(goal) == {"Class": "no"}


@pytest.mark.parametrize("content", ["a,b\n1,2\n", "loan(1, repaid).\n", "attribute(a, binary)."])
def test_prolog_saves_over_nothing_but_a_model(content, write):
    path = write("other.pl", content)
    goal = "load_examples(golf, _D), induce(_D, _T), tree_model(_T, _D, _M), save_model(File, _M)"
    with pytest.raises(DataError, match="not a pyid3 model, so it was not replaced"):
        one(goal, File=str(path))
    assert path.read_text() == content
    path.unlink()
    for _ in "written", "replaced":
        one(goal, File=str(path))


def test_a_lookup_table_raises_no_false_alarm(tmp_path):
    kinds = pd.DataFrame({"id": range(8), "name": list("abcdefgh")})
    orders = pd.DataFrame({"kind": [*range(8)] * 30, "y": [*"pqpppqpp", *"ppppqqpp"] * 15})
    frames = {"orders": orders, "kinds": kinds}
    table = read_table(frames, table="orders", links="orders.kind=kinds.id")
    assert not [note for note in table.notes if "every row" in note]
    TreeClassifier().fit(table).save(path := tmp_path / "m.pl")
    assert "f" in words_in(path.read_bytes())
    with warnings.catch_warnings(action="error"):
        load(path).predict(frames)
    with pytest.warns(UserWarning, match="never seen"):
        load(path).predict(frames | {"kinds": kinds.replace("f", "ff")})
    with pytest.raises(DataError, match="read_table"):
        TreeClassifier(ignore="kinds.name").fit(table)


def test_prolog_keeps_back_a_value_of_one_parent_however_many_share_it(tmp_path):
    facts = [f"person({n}, {job})." for n, job in enumerate([*["nurse", "cook"] * 6, "astronaut"])]
    facts += [f"visit({n}, {'ab'[n % 2 and n < 12]})." for n in [*range(13)] * 5]
    (tmp_path / "visits.pl").write_text("\n".join(facts))
    goal = """consult(Facts), _Link = (visit:who = person:id),
        examples(visit(_W, _Y), [who = _W, y = _Y], _D, [related([person(id, job), _Link])]),
        induce(_D, _T), tree_model(_T, _D, _M), save_model(File, _M)"""
    one(goal, Facts=str(tmp_path / "visits.pl"), File=str(path := tmp_path / "m.pl"))
    assert words_in(path.read_bytes()) & {"nurse", "cook", "astronaut"} == {"nurse", "cook"}
