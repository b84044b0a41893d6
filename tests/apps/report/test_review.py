"""Evaluating, editing and reporting on a saved model."""

import json
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pages import serious_faults
from playwright.sync_api import expect
from sklearn import metrics
from support import TESTS, random_frame

from pyid3 import DataError, DataWarning, RuleListClassifier, TreeClassifier, load, read_table


def loans(seed, rows=2000, shift=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"debt": rng.normal(50 + shift, 20, rows).round(3)})
    X["home"] = rng.choice(["own", "rent"], rows)
    risk = 1 / (1 + np.exp(6.5 - X.debt / 16 - (X.home == "rent")))
    return X, pd.Series(np.where(rng.random(rows) < risk, "bad", "good"), name="risk")


@pytest.fixture(scope="module")
def model():
    return TreeClassifier(costs={"bad": 10}, monotonic={"debt": "bad"}).fit(*loans(0))


@pytest.fixture
def saved(model, write, run):
    """Saves the model, and gives a function that writes rows to test it on."""
    model.save("m.pl")
    return lambda X, y: write("t.csv", X.assign(risk=y).to_csv(index=False))


def test_the_figures_agree_with_scikit_learn(model, saved, run):
    X, y = loans(1)
    X = X.mask(np.arange(len(X))[:, None] % 9 == [0, 1])
    found = json.loads(run("evaluate", saved(X, y), "--model", "m.pl", "--json").stdout)
    scores, flagged, bad = model.predict_proba(X)[:, 0], model.predict(X) == "bad", y == "bad"
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(bad, scores))
    assert found["precision"]["bad"] == pytest.approx(metrics.precision_score(bad, flagged))
    assert found["recall"]["bad"] == pytest.approx(metrics.recall_score(bad, flagged))
    assert found["cost"] == pytest.approx((10 * (bad & ~flagged) + (flagged & ~bad)).mean())
    by_rank = bad.groupby(scores).transform("mean").to_numpy()[np.argsort(-scores)]
    assert found["lift"]["10"] == pytest.approx(by_rank[:200].mean() / bad.mean())
    bands = pd.DataFrame(found["calibration"])
    assert len(bands) <= 10
    assert bands.rows @ bands.predicted == pytest.approx(scores.sum())
    assert bands.rows @ bands.observed == pytest.approx(bad.sum())
    dearer = run("evaluate", "t.csv", "--model", "m.pl", "--cost", "bad=20", "--json").stdout
    assert json.loads(dearer)["cost"] == pytest.approx(found["cost"] + 10 * (bad & ~flagged).mean())


def test_the_auc_of_several_classes():
    X, y = random_frame(5, rows=90, classes=3)
    tree, weights = TreeClassifier().fit(X, y), np.arange(90) % 3 + 0.5
    areas = [
        metrics.roc_auc_score(y == label, scores, sample_weight=weights)
        for label, scores in zip(tree.classes_, tree.predict_proba(X).T, strict=True)
    ]
    assert tree.evaluate(X, y, weights).auc == pytest.approx(np.mean(areas))


def test_cross_validation_gives_auc_and_cost(saved, run):
    found = json.loads(run("evaluate", saved(*loans(0)), "--cost", "bad=10", "--json").stdout)
    [[_, missed], [false_alarms, _]] = found["confusion"]
    assert found["cost"] == pytest.approx((10 * missed + false_alarms) / 2000)
    assert found["cost"] < found["baseline_cost"]
    assert 0.7 < found["auc"] < 0.9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [12, 60, 3000])
def test_rows_like_the_training_rows_get_no_warning(model, rows):
    assert [model.evaluate(*loans(seed, rows)).notes for seed in range(1, 9)] == [()] * 8


def test_drift_and_unseen_values(model, saved, run):
    with pytest.warns(DataWarning, match="'debt' has drifted") as caught:
        model.evaluate(*loans(1, shift=12))
    assert len(caught) == 1
    X, y = loans(1)
    X.loc[:700, "home"], X.loc[1200:, "debt"] = "boat", None
    notes = run("evaluate", saved(X, y), "--model", "m.pl").stderr
    assert "never seen in training: 'boat'" in notes
    assert "0% of the rows were rare or new values, and now 35% are" in notes
    assert "0% of the rows were unknown, and now 40% are" in notes


def drifts(model, X, weights=None):
    notes = model.evaluate(X, X.x > 50, sample_weight=weights).notes
    return any("drifted" in each for each in notes)


def test_drift_goes_by_weights_and_not_by_chance():
    X = pd.DataFrame({"x": range(100)})
    weights = np.where(X.x < 20, 30, 1)
    model = TreeClassifier().fit(X, X.x > 50, weights)
    assert not drifts(model, X.loc[X.index.repeat(weights)]) and not drifts(model, X)
    assert drifts(model, X, weights[::-1])
    assert not any(drifts(model, X[n : n + 1]) for n in range(0, 100, 9))


def test_a_released_model_is_evaluated_without_drift(run):
    old = TESTS / "stored/0.1.0/rules-v1.pl"
    result = run("evaluate", "golf", "--model", old)
    assert "drift was not checked" in result.stderr
    assert "100.00%" in result.stdout
    assert "is for learning" in run("evaluate", "golf", "--model", old, "--pairs", status=2).stderr


@pytest.fixture
def golf():
    return TreeClassifier().fit(read_table("golf"))


def test_collapsing_and_relabelling_need_no_data(golf):
    edited = golf.edit(collapse=1, relabel={7: "yes"})
    assert str(edited).splitlines() == [
        "outlook = sunny: no (5.0/2.0)",
        "outlook = overcast: yes (4.0)",
        "outlook = rain",
        "|   windy = false: yes (3.0)",
        "|   windy = true: yes (2.0/2.0)",
    ]
    assert golf.get_n_leaves() == 5
    windy, unknown = ["rain", 0, 0, True], [None, 0, 0, True]
    assert edited.predict([windy, unknown]).tolist() == ["yes", "yes"]
    assert edited.predict_proba([windy, unknown])[:, 0] == pytest.approx([1, 8 / 14])
    assert edited.verify("if outlook = rain then always yes")
    assert edited.why(unknown).prediction == "yes"


def test_edits_are_recounted_recorded_and_kept(golf, tmp_path):
    table = read_table("golf")
    edited = golf.edit(relabel={4: "no"}).edit(
        table, threshold={3: 87}, force={5: "humidity <= 75"}
    )
    lines = str(edited).splitlines()
    assert lines[1:4] == [
        "|   humidity <= 87: yes (3.0/1.0)",
        "|   humidity > 87: no (2.0)",
        "outlook = overcast: no (4.0/4.0)",
    ]
    assert lines[5].startswith("|   humidity <= 75")
    edited.save(path := tmp_path / "m.pl")
    assert "edited([relabel(4, no), threshold(3, 87), force(5," in path.read_text()
    assert str(load(path)) == str(edited)
    assert (load(path).predict_proba(table) == edited.predict_proba(table)).all()


def test_recounting_on_new_rows(model):
    X, y = loans(3, rows=4000)
    edited = model.edit(X, y, digits=2)
    thresholds = [line.split("debt <= ")[1] for line in str(edited).splitlines() if "<=" in line]
    assert all(float(each.partition(":")[0]).is_integer() for each in thresholds)
    assert edited.predict_proba(X)[:, 0].sum() == pytest.approx((y == "bad").sum(), rel=0.01)
    assert ((edited.predict_proba(X)[:, 0] > 1 / 11) == (edited.predict(X) == "bad")).all()
    assert edited.verify("more debt never makes bad less likely")


def test_recounting_where_a_branch_gets_no_rows(model, tmp_path):
    X, y = loans(3)
    low = X.debt < 40
    edited = model.edit(X[low], y[low])
    edited.save(tmp_path / "m.pl")
    assert load(tmp_path / "m.pl").predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert "CASE" in edited.export("sql", gives="probability", dialect="sqlite")


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"collapse": 8}, "there is no node 8"),
        ({"relabel": {2: "maybe"}}, "no class maybe"),
        ({"threshold": {2: 80}}, "give a table to count on"),
        ({"threshold": {1: 80}}, "shows no threshold"),
        ({"threshold": {2: "high"}}, "high is no value of humidity"),
        ({"collapse": 1, "relabel": {2: "no"}}, "change the same part"),
        ({"digits": 0}, "from 1 to 15"),
    ],
)
def test_slips_in_an_edit(golf, edits, message):
    with pytest.raises(DataError, match=message):
        golf.edit(**edits)


def test_the_edit_command(run):
    run("learn", "golf", "-o", "m.pl")
    before = Path("m.pl").read_text()
    assert "3  |   humidity > 75: no (3.0)" in run("edit", "m.pl").stdout
    assert "nothing was saved" in run("edit", "m.pl", "--collapse", 1).stderr
    assert Path("m.pl").read_text() == before
    run("edit", "m.pl", "--threshold", "2=87.4", "--data", "golf", "-o", "m.pl")
    assert "humidity <= 87.4: yes (3.0/1.0)" in run("edit", "m.pl").stdout
    assert "LINE is a number" in run("edit", "m.pl", "--relabel", "two=no", status=2).stderr


def test_the_report(model, saved, run, page):
    X, y = loans(1, shift=12)
    run("report", "m.pl", saved(X, y), "-o", "r.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := Path("r.html").absolute().as_uri())
    assert requests == [address]
    expect(page.locator("svg")).to_have_count(3)
    expect(page.locator(".warnings")).to_contain_text("'debt' has drifted")
    expect(page.locator(".proved")).to_have_count(1)
    expect(page.locator("main")).to_contain_text(sha256(Path("m.pl").read_bytes()).hexdigest())
    shown = [row.split("\t") for row in page.locator("tr:has(.rule)").all_inner_texts()]
    by_leaf = (y == "bad").groupby(model.apply(X))
    assert {int(row[0]): (int(row[4].replace(",", "")), row[5]) for row in shown} == {
        leaf: (len(rows), f"{rows.mean():.1%}") for leaf, rows in by_leaf
    }
    for width in 390, 700:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert serious_faults(page) == []


@pytest.mark.filterwarnings("ignore::pyid3.DataWarning")
@pytest.mark.parametrize("estimator", [TreeClassifier, RuleListClassifier])
def test_text_stays_text_in_the_report(estimator, tmp_path, page):
    nasty = "<img src=x onerror=alert(1)> $x^$ {{ 7*7 }}"
    X = pd.DataFrame({f"{nasty}!": [nasty, "plain"] * 10})
    y = pd.Series([nasty, "other"] * 10, name=nasty)
    model = estimator(costs={nasty: 2}).fit(X, y)
    for rows in slice(None), slice(1, None, 2):  # the second has nothing to rank
        model.report(tmp_path / "r.html", X[rows], y[rows])
        page.goto((tmp_path / "r.html").as_uri())
        expect(page.locator("h1")).to_have_text(f"Model report: {nasty}")
        expect(page.locator("img")).to_have_count(0)


def test_a_slide_has_shares_and_round_thresholds():
    slide = TreeClassifier("id3").fit({"x": [1234.5, 1238.1]}, ["a", "b"]).export("dot", slide=True)
    assert "&lt;= 1236 " in slide
    assert "a 50% · b 50%" in slide
    assert "Thresholds are rounded" in slide


def test_a_column_that_is_no_longer_read_cannot_drift(model):
    [note] = model.edit(collapse=0).evaluate(*loans(1)).notes
    assert "never predicts" in note


def test_the_report_keeps_the_models_costs_apart_from_those_of_the_test(saved, run):
    run("report", "m.pl", saved(*loans(1)), "--cost", "bad=3", "-o", "r.html")
    top, _, making = Path("r.html").read_text().partition("How it was made")
    assert "predicting good for bad costs 3" in top
    assert "Predicting good for a row that is bad costs 10" in making


def test_a_model_remembers_its_weight_column(write, run):
    X, y = loans(0)
    X["cases"] = np.where(y == "good", 10, 1)
    data = write("w.csv", X.assign(risk=y).to_csv(index=False))
    run("learn", data, "--weight", "cases", "--cost", "bad=100", "--max-leaves", 3, "-o", "m.pl")
    assert run("edit", "m.pl", "--data", data).stdout == run("edit", "m.pl").stdout
    plain = write("p.csv", X.drop(columns="cases").assign(risk=y).to_csv(index=False))
    assert (
        "weighted by 'cases', but these have no" in run("evaluate", plain, "--model", "m.pl").stderr
    )


def test_what_an_edit_may_have_spoilt_is_noted(saved, run):
    X, y = loans(1)
    overruled = run("edit", "m.pl", "--relabel", "1=bad", "-o", "e.pl").stderr
    assert "on lines 1 were set by hand" in overruled
    emptied = run("edit", "m.pl", "--threshold", "1=-999", "--data", saved(X, y)).stderr
    assert "no row reaches the leaves" in emptied


def test_a_refuted_constraint_is_among_the_warnings_of_the_report(saved, run):
    def warned():
        run("report", "m.pl", saved(*loans(1, 200)), "-o", "r.html")
        return "Refuted: more" in Path("r.html").read_text().partition("<h2>")[0]

    assert not warned()
    run("edit", "m.pl", "--relabel", "2=bad", "-o", "m.pl")
    assert warned()


def test_classes_that_the_model_lacks(saved, run):
    X, y = loans(1)
    respelt = saved(X, y.replace("bad", "BAD LOAN"))
    assert "class 'BAD LOAN'" in run("edit", "m.pl", "--data", respelt, status=2).stderr
    assert "mistakes of cost 1" in run("evaluate", respelt, "--model", "m.pl").stderr
    other = run("evaluate", respelt, "--model", "m.pl", "--target", "home", status=2)
    assert "no row has one of the model's classes" in other.stderr


def test_the_report_names_the_constraints_of_learning(run, tmp_path):
    run("learn", "golf", "--monotonic", "humidity=no", "-o", "m.pl")
    run("report", "m.pl", "golf", "-o", "r.html")
    assert "<code>--monotonic humidity=no</code>" in (tmp_path / "r.html").read_text()
