"""Every export gives the class that `predict` gives, when its own language runs it."""

import datetime
import math
import random
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from exports import by_duckdb, by_python, by_sqlite, check_in_prolog
from support import AWKWARD_TEXT, CASES, random_columns, seeds, swipl

from pyid3 import DataError, Pyid3Error, RuleListClassifier, TreeClassifier, read_table
from pyid3.data.write import write_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

MODELS = [
    TreeClassifier(),
    TreeClassifier("c45"),
    TreeClassifier("id3"),
    TreeClassifier("dix"),
    TreeClassifier(splits="subsets", prune="none"),
    TreeClassifier("id3", unknown_classifying="halt"),
    TreeClassifier("id3", unknown_classifying="common"),
    TreeClassifier("dix", unknown_partitioning="branch", unknown_classifying="branch"),
    RuleListClassifier("dix"),
    RuleListClassifier(splits="subsets", unknown_partitioning="branch"),
]


def check_everywhere(model, frame, folder=None):
    expected = model.predict(frame).tolist()
    assert by_sqlite(model, frame) == expected
    assert by_duckdb(model, frame) == expected
    assert by_python(model, frame) == expected
    if folder:
        check_in_prolog(model, frame, expected, folder)


def thresholds(model):
    text = repr(model.tree_ if isinstance(model, TreeClassifier) else model.rules_)
    return [float(part.partition(")")[0]) for part in text.split("cts(")[1:]]


@pytest.mark.parametrize("seed", seeds(24, quick=9))
def test_awkward_names_nulls_unseen_values_and_thresholds(seed, tmp_path):
    rng = random.Random(seed)
    words = rng.sample(AWKWARD_TEXT, 6)
    columns = random_columns(seed, rows=70, unknown=0.12, words=words)
    labels = [AWKWARD_TEXT[int(label[1:])] for label in columns.pop("y")]
    X = pd.DataFrame(dict(zip(rng.sample(AWKWARD_TEXT, 5), columns.values(), strict=False)))
    model = MODELS[seed % len(MODELS)].fit(X, labels)
    edges = [math.nextafter(t, way) for t in thresholds(model) for way in (t, -1e9, 1e9) if t]

    def probes(column):
        extra = [*edges, math.nan] if column.dtype.kind in "fi" else ["never seen", None]
        return [rng.choice(extra if rng.random() < 0.4 else column.tolist()) for _ in range(150)]

    check_everywhere(model, pd.DataFrame({name: probes(X[name]) for name in X}), tmp_path)


@pytest.mark.parametrize("algorithm", ["c45", "dix"])
def test_dates_booleans_and_integer_codes(algorithm):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9, 300), "D"),
            "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9, 300) * 7, "h"),
            "flag": rng.random(300) < 0.5,
            "zone": rng.choice([10, 20, 30], 300),
        }
    )
    y = (X.day > "2024-01-04") * 1 + (X["at"] > "2024-01-02") * 2 + X.flag * 4 + (X.zone == 20) * 8
    model = TreeClassifier(algorithm, nominal="zone").fit(X, y)
    assert model.score(X, y) > 0.95
    check_everywhere(model, X)
    as_dates = X.assign(day=[datetime.date.fromisoformat(str(each)[:10]) for each in X.day])
    check_everywhere(model, as_dates)


@pytest.mark.parametrize("algorithm", ["c45", "dix"])
@pytest.mark.parametrize("form", ["%F %R", "%FT%T", "%FT%T.000Z", "%F %T.%f"])
@pytest.mark.parametrize("step", ["10h", "24h", "1250ms"])
def test_times_that_sqlite_holds_as_text(algorithm, form, step):
    times = pd.Series(pd.date_range("2024-01-10", periods=24, freq=step))
    X = pd.DataFrame({"at": times.dt.strftime(form)})
    model = TreeClassifier(algorithm, prune="none").fit(X, list("aaaabbbb" * 3))
    assert by_sqlite(model, X) == model.predict(X).tolist()


def test_booleans_that_sqlite_holds_as_numbers():
    model = TreeClassifier().fit({"vip": [True, True, False, False]}, list("yynn"))
    stored = pd.DataFrame({"vip": [1, 0]})
    assert model.predict(stored).tolist() == ["y", "n"]
    assert by_sqlite(model, stored) == by_python(model, stored) == ["y", "n"]


@pytest.mark.thorough
def test_thresholds_that_need_every_digit():
    rng = random.Random(0)
    for exponent in -300, -20, 0, 18, 300:
        x = sorted(rng.uniform(1, 9) * 10.0**exponent for _ in range(40))
        frame = pd.DataFrame({"x": [*x, *(math.nextafter(each, math.inf) for each in x)]})
        check_everywhere(TreeClassifier("id3").fit(frame, ["on"] * 40 + ["above"] * 40), frame)


def test_a_single_leaf(tmp_path):
    frame = pd.DataFrame({"a": [1.0, math.nan]})
    for model in TreeClassifier(), RuleListClassifier():
        check_everywhere(model.fit(frame, ["only", "only"]), frame, tmp_path)


def test_a_related_table_does_not_clash_with_the_clauses_of_a_scorecard(tmp_path):
    people = [{"id": n, "y": "ab"[n % 2]} for n in range(60)]
    points = [{"person": n, "size": n % 2 + n % 5 / 10, "way": "web"} for n in range(60)]
    rows = {"people": people, "points": points}
    table = read_table(rows, table="people", links="points.person=people.id")
    (code := tmp_path / "m.pl").write_text(TreeClassifier("scorecard").fit(table).export("prolog"))
    write_table(table, facts := tmp_path / "facts.pl")
    assert swipl("forall(classified(_, C), write(C))", code, facts) == "ab" * 30


def test_leaves_with_many_classes(tmp_path):
    frame = pd.DataFrame({"x": np.arange(300) % 2 / 1})
    model = TreeClassifier("id3").fit(frame, [f"c{n}" for n in range(300)])
    rows = pd.DataFrame({"x": [0, 1, math.nan]})
    check_in_prolog(model, rows, model.predict(rows).tolist(), tmp_path)


@pytest.mark.thorough
def test_the_adult_tree_runs_in_databases(corpus):
    model = TreeClassifier("c45").fit(read_table(corpus / "data/adult-train.arff.gz"))
    test = pd.DataFrame(read_table(corpus / "data/adult-test.arff.gz").to_dict())
    check_everywhere(model, test.iloc[:2000, :-1])


@pytest.mark.thorough
def test_deep_trees_run_or_are_refused():
    frame = pd.DataFrame({"x": np.arange(450.0)})
    model = TreeClassifier("id3").fit(frame[:120], np.arange(120) % 2)
    check_everywhere(model, frame.mask(frame.x % 50 == 0))
    with pytest.raises(DataError, match="449 tests deep"):
        model.fit(frame, np.arange(450) % 2).export("sql")


@pytest.mark.parametrize("to", ["sql", "python", "prolog"])
def test_what_cannot_be_expressed_is_refused(to):
    with pytest.raises(DataError, match="surrogate"):
        TreeClassifier(unknown_classifying="surrogate").fit(read_table("golf")).export(to)
    with pytest.raises(DataError, match="two attributes"):
        TreeClassifier("dix", unknown_classifying="common").fit(read_table("lays_eggs")).export(to)


def svg_texts(svg):
    texts = ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return [each.text.replace("\xa0", " ").strip() for each in texts]


@pytest.mark.parametrize("name", ['R&D <"x">', "\\N \\G\\", "{a|b}", "&amp; --> ]]>"])
def test_pictures_show_names_literally(name):
    X = pd.DataFrame({name: [name, name, "v", "v"]})
    texts = svg_texts(TreeClassifier("id3").fit(X, [name, name, "k", "k"]).export("svg"))
    assert {name, f"= {name}", f"{name} (2.0)"} <= set(texts)


def test_picture_cases():
    def texts(case):
        return svg_texts(TreeClassifier("id3").fit(read_table(CASES / case)).export("svg"))

    assert {'R&D <"x">', "a&b (2.0)", "<c> (2.0)"} <= set(texts("picture_escaping.csv"))
    shown = texts("text_target.csv")
    assert shown[shown.index("<= 5") - 2] == "zulässig (2.0)"


def test_a_depth_limit_and_other_kinds_of_picture(run):
    run("learn", "golf", "-o", "m.pl")
    assert (
        svg_texts(run("export", "m.pl", "--to", "svg", "--depth", 1).stdout).count(
            "… 2 leaves below"
        )
        == 2
    )
    assert run("export", "m.pl", "--to", "png").stdout_bytes.startswith(b"\x89PNG")
    run("rules", "golf", "-o", "r.pl")
    assert "Default: yes" in svg_texts(run("export", "r.pl", "--to", "svg").stdout)
    big = TreeClassifier("id3").fit(np.arange(400).reshape(-1, 1), np.arange(400) % 2)
    assert 150 < big.export("dot").count(" -> ") < 200


def test_jupyter_shows_a_picture_or_text(monkeypatch):
    from IPython.core.formatters import DisplayFormatter

    model = TreeClassifier().fit(read_table("golf"))
    shown, _ = DisplayFormatter().format(model)
    assert set(shown) == {"text/plain", "image/svg+xml"}
    monkeypatch.setenv("PATH", "")
    assert DisplayFormatter().format(model)[0] == {"text/plain": str(model)}
    with pytest.raises(Pyid3Error, match="install graphviz"):
        model.export("svg")
