"""Pictures and the report can be read, on tables of awkward shapes."""

import re
import sqlite3
import subprocess
import xml.etree.ElementTree as ET
from datetime import date
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pages import AS_ON_PAPER, SIZES, serious_faults, text_faults
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from support import CASES, slow

from pyid3 import RuleListClassifier, TreeClassifier, TreeRegressor, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")


def long_names():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X.columns = [f"cell_nucleus_{name.replace(' ', '_')}" for name in X]
    return X, y.map({0: "malignant", 1: "benign"})


def digits():
    X, y = load_digits(return_X_y=True, as_frame=True)
    return X[:900], y[:900].map("digit number {}".format)


def states():
    rng = np.random.default_rng(0)
    codes = rng.integers(51, size=1500)
    return pd.DataFrame({"state": [f"State of {n:02}" for n in codes]}), codes % 3


def diabetes():
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    return X, y * 1234.5


def trains():
    return read_table("trains", table="train", related=True), None


MODELS = {
    "long names": (long_names, lambda: TreeClassifier("id3", max_leaves=16)),
    "ten classes": (digits, lambda: TreeClassifier("c45", max_leaves=16)),
    "many leaves": (digits, lambda: TreeClassifier("id3")),
    "many branches": (states, lambda: TreeClassifier("id3")),
    "long lists": (states, TreeClassifier),
    "numbers": (diabetes, lambda: TreeRegressor(max_leaves=16, prune="none")),
    "related": (trains, TreeClassifier),
    "rules": (digits, RuleListClassifier),
    "card": (long_names, lambda: TreeClassifier("scorecard")),
    "wide card": (digits, lambda: TreeClassifier("scorecard", max_terms=6)),
}


@pytest.fixture(scope="module", params=[n if n == "ten classes" else slow(n) for n in MODELS])
def fitted(request):
    data, learner = MODELS[request.param]
    return learner().fit(*data()), *data()


def slide_texts(model):
    """It checks that the picture fits a slide at its own size, in type of 12 points."""
    svg = ET.fromstring(model.export("svg", slide=True))
    assert float(svg.get("width")[:-2]) <= 960
    assert float(svg.get("height")[:-2]) <= 540
    assert svg[0].get("transform").startswith("scale(1 1)")
    texts = list(svg.iter("{http://www.w3.org/2000/svg}text"))
    assert min(float(each.get("font-size")) for each in texts) >= 12
    return [" ".join(each.text.split()) for each in texts]


def test_a_slide_is_whole_or_says_what_is_folded(fitted):
    model, texts = fitted[0], slide_texts(fitted[0])
    if model.model_.kind != "tree":
        last = "Default" if model.model_.kind == "rules" else "The class"
        assert any(last in each or re.search(r"and \d+ more rules", each) for each in texts)
        return
    words = " ".join(texts)
    below = [int(n.replace(",", "")) for n in re.findall(r"… ([\d,]+) lea(?:f|ves) below", words)]
    answers = {str(each) for each in getattr(model, "classes_", ())}
    shown = sum(each in answers or bool(re.fullmatch(r"\d{5,}", each)) for each in texts)
    assert shown + sum(below) == model.get_n_leaves()
    assert not below or model.get_n_leaves() > 16


def test_the_report_can_be_read_at_every_size(fitted, any_page, tmp_path):
    model, X, y = fitted
    model.report(tmp_path / "r.html", X, y, by=() if y is None else X.columns[-1])
    faults = {}
    for name, (width, height) in SIZES.items():
        any_page.set_viewport_size({"width": width - 15 * (name == "paper"), "height": height})
        any_page.goto((tmp_path / "r.html").as_uri())
        if name == "paper":
            any_page.evaluate(AS_ON_PAPER)
            assert not any_page.locator("details:not([open])").count()
        faults[name] = text_faults(any_page)[:5]
    assert faults == {name: [] for name in SIZES}


@pytest.mark.thorough
@pytest.mark.parametrize("fitted", ["long names", "wide card"], indirect=True)
def test_the_report_is_accessible_and_its_sheets_are_named_and_numbered(fitted, page, tmp_path):
    model, X, y = fitted
    model.report(tmp_path / "r.html", X, y)
    page.goto((tmp_path / "r.html").as_uri())
    assert serious_faults(page) == []
    pdf = page.pdf(prefer_css_page_size=True)
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    sheets = text.split("\f")[:-1]
    for number, sheet in enumerate(sheets, start=1):
        assert f"Page {number} of {len(sheets)}" in sheet
        assert f"Model report: {model.model_.schema.target.name}" in sheet


@pytest.mark.parametrize("columns", [["period"], ["near"]])
def test_rounding_keeps_thresholds_apart(columns):
    frame = pd.read_csv(CASES / "close_thresholds.csv")
    frame["near"] = (frame.period / 10_000).round(4)
    model = TreeClassifier("c45").fit(frame[columns], frame.y)
    exact = set(re.findall(r"<= ([\d.]+)", str(model)))
    assert len(exact) > 1
    assert len(set(re.findall(r"<= ([\d.]+)", " ".join(slide_texts(model))))) == len(exact)


def rows_of(page, selector):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.eval_on_selector_all(selector, script)


def test_the_sums_can_be_checked_though_values_are_missing(page, tmp_path):
    X, y = digits()
    model, blank = (
        TreeClassifier("id3").fit(X, y),
        X.mask(np.random.default_rng(0).random(X.shape) < 0.2),
    )
    model.report(tmp_path / "r.html", blank, y, label="digit number 7")
    page.goto((tmp_path / "r.html").as_uri())
    leaves, flagged = rows_of(page, "tr:has(.rule)"), model.predict(blank) == "digit number 7"
    assert len(leaves) == model.get_n_leaves() > 70
    sums = [sum(int(row[n]) for row in leaves) for n in (4, 7, 8)]
    assert sums == [900, (y == "digit number 7").sum(), flagged.sum()]
    assert rows_of(page, ".decisions tbody tr")[7][1:3] == list(map(str, sums[1:]))
    assert "counted in the fullest" in page.inner_text("main")
    boxes = page.locator(".tree .box").all_text_contents()
    assert all("digit number 7 " in each for each in boxes)
    closed = page.locator("details:not([open]) > summary:visible").first
    before = page.locator(".tree .box:visible").count()
    closed.click()
    assert before < page.locator(".tree .box:visible").count() < len(boxes)


def test_rules_keep_their_order(page, tmp_path):
    RuleListClassifier().fit(*long_names()).report(tmp_path / "r.html", *long_names())
    page.goto((tmp_path / "r.html").as_uri())
    numbers = [int(row[0]) for row in rows_of(page, "tr:has(.rule)")]
    assert numbers == list(range(1, max(4, len(numbers)) + 1))


def words_of(path):
    return " ".join(re.sub(r"<[^>]*>", "", Path(path).read_text().partition("<body>")[2]).split())


def test_the_report_says_what_was_tested_and_when(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"debt": rng.random(900).round(2)})
    frame["y"] = np.where(
        rng.random(900) < 0.3 * frame.debt + 0.2 * (abs(frame.debt - 0.3) < 0.1), "bad", "good"
    )
    with sqlite3.connect("d.db") as connection:
        frame.assign(y=frame.y.mask(frame.index < 7)).to_sql("t", connection, index=False)
    run("learn", "d.db", "--cost", "bad=9", "--monotonic", "debt=bad", "-o", "m.pl")
    run("report", "m.pl", "d.db", "--query", "SELECT * FROM t LIMIT 500", "-o", "a.html")
    run("report", "m.pl", "-", "-o", "b.html", input=frame.to_csv(index=False))
    first, second = words_of("a.html"), words_of("b.html")
    assert "500 rows, and all but 7 with no y were tested" in first
    assert "--query SELECT * FROM t LIMIT 500" in first
    assert sha256(Path("d.db").read_bytes()).hexdigest() in first
    assert str(date.today()) in first
    assert "it is bad once the probability is above 10.0%" in first
    assert "900 rows of standard input" in second
    assert len({re.search(r"fingerprint (\w+)", each)[1] for each in (first, second)}) == 2


def test_an_empty_related_table_and_an_unproved_constraint_are_named(run):
    people = pd.DataFrame({"id": range(60), "age": np.arange(60) % 9, "y": ["a", "b"] * 30})
    with sqlite3.connect("d.db") as connection:
        people.to_sql("people", connection, index=False)
        people.id[::2].rename("person").to_sql("orders", connection, index=False)
    linked = "--table", "people", "--link", "orders.person=people.id"
    run("learn", "d.db", *linked, "--monotonic", "age=a", "-o", "m.pl")
    with sqlite3.connect("d.db") as connection:
        connection.execute("DELETE FROM orders")
    run("report", "m.pl", "d.db", "-o", "r.html")
    assert "The related table orders has 0 rows" in words_of("r.html")
    assert "Not proved: more age never makes a less likely" in words_of("r.html")
