"""The default preset, and what it shares with `small`: missing values and honest certainty."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import (
    CASES,
    TESTS,
    grown,
    induced,
    one,
    random_table,
    seeds,
    shuffled,
    swipl,
    table_of,
)

from pyid3 import RuleListClassifier, TreeClassifier, load, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

PRESETS = pytest.mark.parametrize("algorithm", ["auto", "small"])


@pytest.mark.parametrize("seed", seeds(40, quick=14))
def test_it_is_the_same_by_either_search_and_in_any_row_order(seed):
    table = random_table(seed, rows=[45, 90, 200][seed % 3])
    assert grown(table) == induced(shuffled(table, seed), algorithm="auto", method="plain")


@pytest.mark.parametrize("name", ["golf", "sunburn", "commute"])
def test_a_tiny_table_gets_the_tree_of_c45(name):
    assert grown(read_table(name)) == grown(read_table(name), algorithm="c45")


def test_it_makes_little_of_noise():
    rng = np.random.default_rng(0)
    X, y = rng.choice(list("pqrs"), (400, 8)), rng.random(400) < 0.35
    assert TreeClassifier().fit(X, y).get_n_leaves() == 1
    assert TreeClassifier(prune="none").fit(X, y).get_n_leaves() > 10


@PRESETS
def test_a_threshold_is_round_where_the_data_allows(algorithm):
    incomes = [*range(21_003, 38_712, 500), *range(41_377, 60_000, 500)]
    model = TreeClassifier(algorithm).fit({"income": incomes}, np.array(incomes) > 39_000)
    assert str(model).startswith("income <= 40000: false")


def test_a_group_of_values_is_set_against_the_rest():
    days = np.resize(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], 140)
    model = TreeClassifier().fit({"day": days}, np.isin(days, ["sat", "sun"]))
    assert str(model) == "day in {sat, sun}: true (40.0)\nday not in {sat, sun}: false (100.0)"
    assert model.predict([{"day": "holiday"}]).tolist() == [False]


@pytest.mark.parametrize("option", [{"confidence": 0.1}, {"unknown_classifying": "halt"}])
def test_an_option_of_c45_is_heeded(option):
    X, y = loans()
    table = table_of(X.assign(y=np.where((X.income > 80) & (X.index % 4 == 0), "bad", y)))
    implied = (
        {"prune": "error"} if "confidence" in option else {"unknown_partitioning": "fractional"}
    )
    assert grown(table, **option) == grown(table, **option, **implied) != grown(table)


@PRESETS
def test_a_blank_that_settles_the_class(algorithm, run):
    printed = run("learn", CASES / "blank_means_no.csv", "--algorithm", algorithm).stdout
    assert printed.startswith("income is missing: no (67.0)\nincome is known: yes (133.0)\n")


def test_c45_says_when_blanks_predict_the_class(run):
    notes = run("learn", CASES / "blank_means_no.csv", "--algorithm", "c45").stderr
    assert "which values are missing in income helps to predict the class" in notes
    assert "are missing in" not in run("learn", CASES / "blank_means_no.csv").stderr
    assert "are missing in" not in " ".join(
        TreeClassifier("c45").fit(random_table(1, rows=300, unknown=0.3)).notes_
    )


def loans(count=400):
    """The few with no income are like the poorer ones, and those with no job like the cooks."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"income": rng.integers(100, size=count) * 1.0})
    X["job"] = rng.choice(["cook", "nurse", "clerk", "pilot"], count)
    X = X.mask(rng.random(X.shape) < 0.1)
    return X, np.where((X.income > 29) & X.job.notna() & (X.job != "cook"), "good", "bad")


@pytest.fixture(scope="module", params=["auto", "small"])
def model(request):
    return TreeClassifier(request.param, monotonic={"income": "good"}).fit(*loans())


def test_a_test_learns_which_way_its_missing_values_go(model):
    X, y = loans()
    assert (model.score(X, y), model.get_n_leaves()) == (1, 3)
    assert "income <= 29 or missing: bad" in str(model)
    assert "job = cook or missing: bad" in str(model)
    assert "or missing" in model.export("dot")
    assert all(float(each).is_integer() for each in re.findall(r"\(([\d.]+)", str(model)))


def test_reasons_and_proofs_follow_the_missing_values(model, tmp_path):
    row = {"income": None, "job": "nurse"}
    assert "income = ?" in model.why(row).conditions
    assert model.reasons([row], 1)[0][0].startswith("income = ? raises the chance of bad")
    assert model.what_if(row, "good").changes == {"income": 30}
    assert model.verify("more income never makes good less likely")
    assert model.verify("if income > 50 then always good").verdict == "refuted"
    assert model.verify("if income > 50 and job = nurse then always good")
    assert model.verify("if job = nurse then always good", complete=False).counter_example
    model.report(tmp_path / "r.html", *loans())
    assert "income &lt;= 29 or missing" in (tmp_path / "r.html").read_text()


def test_the_exports_follow_too(model, engines, dialect):
    X, y = loans(60)
    engine = engines(dialect)
    engine.store(pa.Table.from_pandas(X))
    assert engine.classes(model.export("sql", dialect=dialect)) == y.tolist()
    shares = engine.classes(model.export("sql", dialect=dialect, gives="probability", label="bad"))
    assert list(map(float, shares)) == pytest.approx(model.predict_proba(X)[:, 0])


def test_exported_python_and_prolog(model, tmp_path):
    X, y = loans(60)
    rows = X.astype(object).where(X.notna(), None).to_dict("records")
    exec(model.export("python"), exported := {})
    assert list(map(exported["predict"], rows)) == y.tolist()
    (path := tmp_path / "m.pl").write_text(model.export("prolog"))
    goal = "forall(member(E, [[?, nurse], [80, ?], [80, nurse]]), (classify(E, C), writeln(C)))"
    assert swipl(goal, path).split() == ["bad", "bad", "good"]


def test_a_forced_test_learns_its_way_too(model):
    forced = model.edit(*loans(), force={0: "income <= 29"})
    assert str(forced).startswith("income <= 29 or missing: bad")


def test_costs_do_not_make_lucky_groups_of_values_look_good():
    rng = np.random.default_rng(0)
    X, y = {"state": [f"s{n}" for n in rng.integers(50, size=4000)]}, rng.random(4000) < 0.04
    assert TreeClassifier(costs={True: 20}).fit(X, y).get_n_leaves() <= 2


def test_rules_have_no_way_for_missing_values():
    assert "missing" not in str(RuleListClassifier("auto").fit(*loans()))
    assert RuleListClassifier().get_params()["algorithm"] == "c45"


@PRESETS
def test_a_leaf_of_three_rows_is_not_certain(algorithm):
    """With 8 imagined rows like the root's, they would be outvoted, and with 4 too. So it has 2."""
    X, y = {"x": range(60)}, ["rare"] * 3 + ["usual"] * 57
    model = TreeClassifier(algorithm).fit(X, y)
    assert str(model) == "x <= 2: rare (3.0)\nx > 2: usual (57.0)"
    expected = [(3 + 2 * 3 / 60) / (3 + 2), (0 + 8 * 3 / 60) / (57 + 8)]
    assert model.predict_proba({"x": [0, 50]})[:, 0] == pytest.approx(expected, abs=1e-6)
    assert one("decide(T, [cts(0)], rare, P)", T=model.tree_)["P"] == pytest.approx(expected[0])
    recounted = model.edit({"x": [0, 50] * 5}, ["rare", "usual"] * 5)
    assert recounted.predict_proba({"x": [0]})[0, 0] == pytest.approx(9 / 13, abs=1e-6)


@pytest.mark.parametrize("seed", seeds(12, quick=4))
def test_smoothing_leaves_each_leaf_its_commonest_class(seed):
    table = random_table(seed, rows=200, unknown=0)
    model, labels = TreeClassifier(prune="none").fit(table), pd.Series(table.target.cells())
    for _, rows in labels.groupby(model.apply(table)):
        [given] = set(model.predict(table.take(rows.index)))
        assert (rows == given).sum() == rows.value_counts().max()
    shares = model.predict_proba(table)
    assert (model.classes_[shares.argmax(axis=1)] == model.predict(table)).mean() > 0.95
    assert shares.max() < 1


def test_learn_estimates_the_accuracy_on_new_rows_where_that_is_quick(run):
    path = TESTS / "learn/j48/vote.arff"
    measured = json.loads(run("evaluate", path, "--json").stdout)["accuracy"]
    assert f"On new rows: about {measured:.0%}, by 10-fold" in run("learn", path).stdout
    assert "flatters; `pyid3 evaluate`" in run("learn", path, "--algorithm", "small").stdout


@pytest.mark.parametrize("algorithm", ["auto", "small", "c45"])
def test_a_constraint_that_opposes_the_data_is_named(algorithm, run):
    flags = [CASES / "wrong_way.csv", "--algorithm", algorithm, "--monotonic"]
    assert "the data oppose the constraint income=bad" in run("learn", *flags, "income=bad").stderr
    assert "oppose" not in run("learn", *flags, "income=good").stderr


def test_teaching_keeps_to_c45(run):
    path = TESTS / "learn/j48/iris.arff"
    textbook = run("learn", path, "--algorithm", "c45").stdout
    assert run("learn", path, "--trace").stdout.endswith(textbook)
    refusal = run("learn", path, "--trace", "--algorithm", "auto", status=2).stderr
    assert "cannot be shown with the preset auto" in refusal


def test_a_model_that_names_no_preset_keeps_that_of_its_time(run):
    path = TESTS / "learn/j48/vote.arff"
    for algorithm in "auto", "c45":
        run("learn", path, *["--algorithm", "c45"] * (algorithm == "c45"), "-o", "m.pl")
        text = Path("m.pl").read_text()
        assert f"algorithm({algorithm})" in text
        Path("m.pl").write_text(re.sub(r"options\(\[algorithm\(c45\)\]\)\.", "", text))
        assert load("m.pl").get_params()["algorithm"] == algorithm
        table = read_table(path)
        forced = load("m.pl").edit(table, force={0: "physician-fee-freeze"})
        assert ("missing" in str(forced)) == (algorithm == "auto")
