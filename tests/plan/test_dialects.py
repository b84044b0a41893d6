"""Each dialect of SQL gives the class that `predict` gives, on the real database."""

import datetime as dt
import math
import random
import sqlite3
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support import AWKWARD_TEXT, CASES, random_columns

from pyid3 import DataError, DataWarning, RuleListClassifier, TreeClassifier, load, read_table

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")


@pytest.fixture
def check(engines, dialect):
    """Store the rows, and give the classes once the SQL and `predict` agree on them."""

    def check(model, rows, types=None):
        engine = engines(dialect)
        engine.store(table := pa.table(rows), types)
        classes = engine.classes(model.export("sql", dialect=dialect))
        assert classes == model.predict(table).tolist()
        return classes

    return check


@pytest.mark.parametrize("seed", range(8))
def test_awkward_names_values_and_labels(seed, check):
    rng = random.Random(seed)
    # The test's own INSERT cannot have a % in a name, nor MariaDB an emoji.
    names = rng.sample([text for text in AWKWARD_TEXT if not set(text) & set("%🌳")] + ["a`b"], 5)
    columns = random_columns(seed, rows=90, unknown=0.12, words=rng.sample(AWKWARD_TEXT, 6))
    labels = [AWKWARD_TEXT[int(label[1:]) + seed] for label in columns.pop("y")]
    X = dict(zip(names, columns.values(), strict=False))
    estimator = [TreeClassifier, RuleListClassifier][seed % 2]
    check(estimator(["id3", "dix", "c45"][seed % 3]).fit(X, labels), X)


@pytest.mark.parametrize("labels", [[1, 2**40], [True, False], [2.0, -1.0]])
def test_labels_keep_their_type(labels, check):
    model = TreeClassifier("id3").fit({"x": [0, 1]}, labels)
    assert check(model, {"x": [0, 1, None]})[:2] == labels


def test_thresholds_that_need_every_digit(check):
    rng = random.Random(0)
    for exponent in -300, -20, 0, 18, 300:
        x = sorted(rng.uniform(1, 9) * 10.0**exponent for _ in range(20))
        X = {"x": [*x, *(math.nextafter(each, math.inf) for each in x)]}
        check(TreeClassifier("id3").fit(X, ["on"] * 20 + ["above"] * 20), X)


@pytest.mark.thorough
def test_a_deep_tree_and_a_single_leaf(check, dialect):
    count = 50 if dialect == "duckdb" else 400  # it takes minutes to plan the deepest
    X = {"x": np.arange(count) / 1}
    model = TreeClassifier("id3").fit(X, np.arange(count) % 2)
    check(model, {"x": [0.0, 1.0, 30.0, 399.0, None]})
    check(model.fit(X, ["only"] * count), {"x": [1.0]})


@pytest.mark.thorough
def test_the_adult_tree(corpus, check):
    model = TreeClassifier().fit(read_table(corpus / "data/adult-train.arff.gz"))
    test = pd.DataFrame(read_table(corpus / "data/adult-test.arff.gz").to_dict())
    check(model, test.iloc[:300, :-1])


def test_a_4_byte_column(check):
    model = TreeClassifier().fit(read_table(CASES / "float32_threshold.csv"))
    assert check(model, {"level": pa.array([0.1, 0.10000001], pa.float32())}) == ["off", "on"]


def test_booleans_however_they_are_spelt(check):
    model = TreeClassifier().fit(read_table(CASES / "bool_spelling_train.csv"))
    for cells in ["True", "false"], [" TRUE ", "FALSE "], [True, False], [1, 0], [1.0, 0.0]:
        assert check(model, {"member": cells}) == ["yes", "no"]


@pytest.mark.parametrize("words", [["YES", "NO"], ["y", "n"], ["T", "F"]])
def test_yes_and_no_that_a_database_made_booleans(words, check):
    model = TreeClassifier().fit({"member": words * 2}, ["in", "out"] * 2)
    for cells in words, [True, False]:
        assert check(model, {"member": cells}) == ["in", "out"]


def test_text_in_place_of_numbers_times_and_nulls(check):
    labels, blanks = list("aabbb"), ["", " ", "?", "NA", None, "soon"]
    for cells in (
        ["1", " 2.0 ", "3e0", "+4", "inf"],
        [
            "2024-01-01",
            "2024-01-01T05:00:00+05:00",
            "2024-01-01 00:00:00.5",
            "2024-01-02T09:00Z",
            "2024-01-01 20:00-08:00",
        ],
        ["07:00", "08:15:30.25", "08:15:30.5", "12:00:00", "23:59"],
    ):
        model = TreeClassifier(numeric="x" if cells[0] == "1" else None).fit({"x": cells}, labels)
        assert check(model, {"x": cells + blanks}) == labels + ["b"] * len(blanks)


def test_codes_in_a_decimal_column_and_words_for_unknown(check, dialect):
    X = {"zone": [10, 10, 20, 20, 20, -9], "size": [1, 1, 1, 5, 5, 1]}
    model = TreeClassifier("dix", nominal="zone", missing="-9").fit(X, list("aabccb"))
    rows = {"zone": [10.0, 20.0, -9.0, 30.0, 20.0], "size": [1, 5, 1, 1, -9]}
    check(model, rows, {"zone": "DECIMAL(6, 2)"})
    assert model.predict({"zone": Decimal("10.00"), "size": 1}).tolist() == ["a"]


def test_the_two_kinds_of_accent(check):
    model = TreeClassifier().fit({"town": ["Köln"] * 2 + ["Koln"] * 3}, list("aabbb"))
    assert check(model, {"town": ["Ko\u0308ln", "Köln", "Koln", "KÖLN"]}) == list("aabb")


@pytest.mark.parametrize("name", ["c45", "dix", "rules"])
def test_models_of_the_first_release(name, check):
    from stored import pinning
    from stored.test_released import FOLDER

    X = pinning.loans()[0][:60]
    X = X.assign(wait=X.wait.dt.total_seconds(), at=X["at"].dt.tz_convert(None), card=7)
    check(load(FOLDER / f"{name}.pl"), X)


def test_a_missing_column_is_an_error(engines, dialect):
    engine = engines(dialect)
    engine.store(pa.table({"b": ["x"]}))
    sql = TreeClassifier().fit({"a": list("xxzz")}, list("kkmm")).export("sql", dialect=dialect)
    with pytest.raises(Exception, match=r"(?i)column.*\ba\b"):
        engine.classes(sql)


def zoned_times():
    times = pd.Series(pd.date_range("2024-03-09", periods=48, freq="2h", tz="Asia/Tokyo"))
    X = pd.DataFrame({"at": times})
    return TreeClassifier("dix").fit(X, np.arange(48) // 6 % 2), X


@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
def test_standard_sql_is_right_in_any_zone(engines, engine):
    model, X = zoned_times()
    for rows in X, X.assign(at=X["at"].dt.tz_convert(None)):
        engines(engine).store(pa.table(rows))
        assert (
            engines(engine).classes(model.export("sql", dialect="standard"))
            == model.predict(X).tolist()
        )


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "postgres"])
def test_standard_sql_tidies_words_and_booleans_and_knows_times_of_day(engines, engine):
    X = {"job": ["cook", "none"] * 4, "vip": ["TRUE"] * 4 + ["FALSE"] * 4}
    X["start"] = [dt.time(8), dt.time(8), dt.time(9), dt.time(9)] * 2
    model = TreeClassifier("dix").fit(X, list("abcdefgh"))
    rows = pa.table(X | {"job": [" cook", "none "] * 4, "vip": ["True"] * 4 + ["false"] * 4})
    engines(engine).store(rows)
    assert engines(engine).classes(model.export("sql", dialect="standard")) == list("abcdefgh")


@pytest.mark.parametrize("estimator", [TreeClassifier, RuleListClassifier])
def test_standard_sql_is_an_error_in_mariadb_and_names_the_cure(engines, estimator):
    X = {"a": list("xxxzzz")}
    engines("mysql").store(pa.table(X))
    with pytest.raises(Exception, match="use --dialect mysql"):
        engines("mysql").classes(
            estimator().fit(X, list("kkkmmm")).export("sql", dialect="standard")
        )


def test_the_command_and_its_notes(run, write):
    write("t.csv", "fee,y\n$1,k\n$2,k\n$8,m\n$9,m\n")
    run("learn", "t.csv", "-o", "m.pl")
    refusal = run("export", "m.pl", "--to", "sql", status=2)
    assert "sqlite, duckdb, postgres, mysql, or standard" in refusal.stderr
    assert not refusal.stdout
    with pytest.raises(DataError, match="dialect="):
        load("m.pl").export("sql")
    result = run("export", "m.pl", "--to", "sql", "--dialect", "sqlite")
    assert result.stderr.startswith("note: in training, 'fee' had cells that SQL may not read")
    query = f"SELECT {result.stdout} FROM (SELECT 8 AS fee)"
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [("m",)]
    assert "only SQL" in run("export", "m.pl", "--to", "dot", "--dialect", "mysql", status=2).stderr
    with pytest.warns(DataWarning, match="'fee'"):
        load("m.pl").export("sql", dialect="duckdb")
    with pytest.raises(DataError, match="did you mean 'postgres'"):
        load("m.pl").export("sql", dialect="postgresql")


def test_a_standard_rule_list_runs_in_a_mariadb_that_follows_the_standard(engines):
    engine, X = engines("mysql"), {"a": list("xxxzzz")}
    engine.store(pa.table(X))
    sql = RuleListClassifier().fit(X, list("kkkmmm")).export("sql", dialect="standard")
    engine.run("SET sql_mode = 'ANSI_QUOTES'")
    try:
        assert engine.classes(sql) == list("kkkmmm")
    finally:
        engine.run("SET sql_mode = DEFAULT")
