"""Whatever a cell holds, exported code gives the answer that `predict` gives, or an error.

Each model has a class for each of its values or intervals, and one for unknown, so any other
reading of a cell shows.
"""

import datetime as dt
import itertools
import math
import random
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pyarrow as pa
import pymysql
import pytest
from exports import check_in_prolog
from support import CASES, seeds, swipl

from pyid3 import DataError, TreeClassifier, format_term, load, read_table
from pyid3.data.raw import Conventions
from pyid3.plan.sql.databases import SQLite
from pyid3.plan.sql.dialect import case

pytestmark = pytest.mark.filterwarnings("ignore::pyid3.DataWarning")

DATABASE_ERRORS = sqlite3.Error, duckdb.Error, psycopg.Error, pymysql.Error
BLANKS = ["", " ", "?", "NA", "null", "soon", "true", None]
# For each column: options, the cells of training, and others that every database must read.
COLUMNS = {
    "number": ({"numeric": "x"}, ["-12", "0", "0.2", "1", "1.234", "5", "20", "1200"], ["5e0"]),
    "comma": ({"numeric": "x"}, ["0,2", "1,234", "5", "1.234,0", "5.000,5"], ["5", "0.2"]),
    "coded": ({"numeric": "x", "missing": "x=-9"}, ["-12", "-8", "0", "5"], ["-9", "-9.0"]),
    "moment": (
        {},
        ["2024-01-31", "2024-01-31 10:00", "2024-01-31 10:00:00.000001", "2024-03-01"],
        ["2024-01-31T12:00:00+02:00", "2024-01-31 10:00:00.0000009", "0000-00-00"],
    ),
    "time": ({}, ["00:00", "01:30", "01:30:00.5", "13:30", "23:59:59"], ["1:30", "-1:30", "90"]),
    "code": (
        {"nominal": "x", "missing": "-9"},
        ["1", "10", "007", "1.50"],
        ["10.0", "-9.0", "1e1"],
    ),
    "flag": ({}, ["yes", "no"], ["1", "0.0", "FALSE", "Yes"]),
    "word": (
        {},
        ["Việt", "Ωmega", "한", "plain", "a b"],
        ["Vie\u0323\u0302t", "Viet", "PLAIN", "a\xa0b"],
    ),
}
ODD = [
    *["$5,000.50", "1,200", "1.234", "1 200", "20%", "(12)", "12-", "\u221212", "\uff15", ">100"],
    *["<0.5", "5+", "12 kg", "0x10", "1_200", "5.", ".2", "+5", "1e999", "-Infinity", "NaN", "5\f"],
    *["31/01/2024", "2024-1-31", "2024-02-30", "2024-01", "2024Q1", "20240131", "Jan 31, 2024"],
    *["2024-01-31 24:30", "2024-01-31 10:00 pm", "2024-01-31 12:00+02", "2024-01-31T", "1/2/68"],
    *["0000-01-01", "0000-00-00 00:00:00", "0000"],
    *["2024-01-31 10:00:00,5", "2024-01-31 12:00:00 +0200", "2024-01-31 10:00 EST", "infinity"],
    *["1:30 pm", "1 day", "1 days 01:30:00", "-1 days +22:30:00", "1:30:61", "1:3", "PT90M"],
    *["01:30:00.0000004", "01:30+02", "90 minutes", "1:30.5", "7", "01.5", "Vi\u1eb9\u0302t"],
    *["\u2126mega", "\u1112\u1161\u11ab", "\ud558\u11ab", "Vie\u0302\u0323t"],
]


def telling_model(cells, **options):
    """Every training cell is a class of its own."""
    model = TreeClassifier("id3", unknown_partitioning="branch", unknown_classifying="branch")
    labels = [f"c{number}" for number in range(len(cells))]
    return model.set_params(**options).fit({"x": [*cells, None]}, [*labels, "unknown"])


def mutated(rng, text):
    place = rng.randrange(len(text) + 1)
    return text[:place] + rng.choice(["", *"0159 .,:-+eTZ\t"]) + text[place + rng.randrange(2) :]


def predicted(model, cell):
    try:
        return model.predict(pa.table({"x": [cell]})).tolist()
    except DataError:
        return "an error"


def by_row(engine, sql, count):
    """The class of each row as a list, or None where the database raises an error."""

    def answer(row):
        try:
            return [
                each for (each,) in engine.run(f"SELECT {sql} FROM t WHERE row_position = {row}")
            ]
        except DATABASE_ERRORS:
            return None

    return list(map(answer, range(count)))


@pytest.mark.parametrize("seed", seeds(2 * len(COLUMNS), quick=len(COLUMNS)))
def test_text(seed, engines, dialect):
    rng, name = random.Random(seed), [*COLUMNS][seed % len(COLUMNS)]
    options, training, others = COLUMNS[name]
    model = telling_model(training, **options)
    sql, engine = model.export("sql", dialect=dialect), engines(dialect)
    clean = [*others, *BLANKS, *([] if name == "comma" else training)]
    engine.store(table := pa.table({"x": clean}))
    assert engine.classes(sql) == model.predict(table).tolist()
    odd = rng.sample(ODD, 6) if seed < len(COLUMNS) else [*training, *ODD]
    odd += [mutated(rng, rng.choice([*training, *others])) for _ in range(len(odd) // 2)]
    engine.store(pa.table({"x": odd}))
    for cell, found in zip(odd, by_row(engine, sql, len(odd)), strict=True):
        assert found in (None, predicted(model, cell)), cell


@pytest.mark.parametrize("name", ["coded", "code", "flag", "word"])
def test_prolog(name, tmp_path):
    options, training, others = COLUMNS[name]
    model = telling_model(training, **options)
    (path := tmp_path / "model.pl").write_text(model.export("prolog"), encoding="utf-8")
    known = model.model_.schema.attributes[0].values or [-12, 0.5, math.inf]
    clean = [*known, "", None, -9 if options else "NA"]
    odd = [*others, *BLANKS, *ODD, " yes", "plain\xa0", "e", "inf", 1, 0, 10.0, -9.0, math.nan]
    terms = [{"inf": "inf", "nan": "nan"}.get(repr(each)) for each in [*clean, *odd]]
    goals = [
        f"X is {term}" if term else f"X = ({format_term(cell)})"
        for cell, term in zip([*clean, *odd], terms, strict=True)
    ]
    cases = "".join(f"row([X]) :- {goal}.\n" for goal in goals) + 'row([]). row([_]). row(["5"]).'
    (rows := tmp_path / "rows.pl").write_text(":- encoding(utf8).\n" + cases, encoding="utf-8")
    each = "catch(classify(R, C), error(domain_error(x, _), _), C = error), writeln(C)"
    found = swipl(f"forall(row(R), ({each}))", path, rows).split()
    assert found[-3:] == ["error"] * 3
    assert "error" not in found[: len(clean)]
    for cell, answer in zip([*clean, *odd], found, strict=False):
        assert answer == "error" or model.predict({"x": [cell]}).tolist() == [answer], cell


def test_the_error_names_the_column(engines, dialect):
    cells = ["$900.00", "$5,000.50"]
    engines(dialect).store(pa.table({"x": cells}))
    for model in telling_model(cells, numeric="x"), telling_model([900, 5000.5]):
        with pytest.raises(DATABASE_ERRORS, match="pyid3 cannot read this x"):
            engines(dialect).classes(model.export("sql", dialect=dialect))


def test_text_that_sqlite_casts_to_the_wrong_double(engines):
    texts = [f"0.{digits}" for digits in range(100_001, 130_000, 2)]
    (engine := engines("sqlite")).store(pa.table({"x": texts}))
    cast = engine.classes("CAST(x AS REAL)")
    texts = [text for text, number in zip(texts, cast, strict=True) if number != float(text)]
    numbers = [math.nextafter(0.5, 1), 0.5, *map(float, texts)]
    model = telling_model([math.nextafter(n, way) for n in numbers[1:] for way in (0, n, 1)])
    engine.store(table := pa.table({"x": ["0.5", *texts]}))
    assert engine.classes(model.export("sql", dialect="sqlite")) == model.predict(table).tolist()


CLOCKS = [dt.time(1, 30), dt.time(10), dt.time(23, 0, 0, 500)]
DAYS = [dt.date(1800, 1, 1), dt.date(2024, 1, 31)]


@pytest.mark.parametrize(
    ("name", "stored", "literals", "cells"),
    [
        ("mysql", "BIT(1)", "0, 1", [False, True]),
        ("mysql", "BIT(1)", "0, 1", ["no", "yes"]),
        ("mysql", "BIT(1)", "0, 1", [0, 1]),
        ("mysql", "BIT(8)", "0, 49, 200", [0, 49, 200]),
        ("mysql", "YEAR", "1999, 2024", [1999, 2024]),
        ("mysql", "ENUM('9', '5')", "'5', '9'", [5, 9]),
        ("postgres", "MONEY", "-1200.5, 0.1, 5000.5", [-1200.5, 0.1, 5000.5]),
        ("postgres", "BIT(1)", "B'0', B'1'", [False, True]),
        ("postgres", "BOOLEAN", "FALSE, TRUE", [0, 1]),
        ("postgres", "CHAR(9)", "'a', 'b'", ["a", "b"]),
        ("postgres", "TIMETZ", "'1:30+02', '10:00-05:30', '23:00:00.0005Z'", CLOCKS),
        ("duckdb", "TIMETZ", "'1:30:00+02', '10:00:00-05:30', '23:00:00.0005+00'", CLOCKS),
        ("postgres", "INTERVAL", "'-1 day +1:00', '1 mon'", pd.to_timedelta(["-23h", "30D"])),
        ("duckdb", "INTERVAL", "'-23 hours', '1 year'", pd.to_timedelta(["-23h", "360D"])),
        ("postgres", "TIMESTAMPTZ", "'1800-01-01 00:00Z', '2024-01-31 00:00Z'", DAYS),
        ("duckdb", "ENUM('b', 'a')", "'a', 'b'", ["a", "b"]),
        ("duckdb", "BOOLEAN", "FALSE, TRUE", [0, 1]),
    ],
)
def test_types_that_only_some_databases_have(name, stored, literals, cells, engines):
    engine = engines(name)
    engine.run("DROP TABLE IF EXISTS t")
    engine.run(f"CREATE TABLE t (row_position INTEGER, x {stored})")
    for row, literal in enumerate([*literals.split(", "), "NULL"]):
        engine.run(f"INSERT INTO t VALUES ({row}, {literal})")
    found = engine.classes(telling_model(list(cells)).export("sql", dialect=name))
    assert found == [*(f"c{number}" for number in range(len(cells))), "unknown"]


@pytest.mark.parametrize(
    ("training", "cells"),
    [
        (["0.3", "7", "1234567"], [0.3, 0.1 + 0.2, 7.0, 7.000000000000001, 1234567.0, 8.0]),
        (["0", "1"], [True, False]),
        (["+7", "1e5"], [7.0, 1e5]),
        ([str(2**60), str(2**60 + 1)], [float(2**60)]),
        (["2024-01-31", "2024-01-31 10:00:00.500000"], [dt.datetime(2024, 1, 31)]),
        (["2024-01-31 10:00:00.500000"], [dt.datetime(2024, 1, 31, 10, 0, 0, 500_000)]),
    ],
)
def test_categories_that_are_stored_as_numbers_or_times(training, cells, engines, dialect):
    model = telling_model([*training, "other"], nominal="x")
    (engine := engines(dialect)).store(pa.table({"x": cells}))
    found = by_row(engine, model.export("sql", dialect=dialect), len(cells))
    for (cell,), answer in zip(
        engine.run("SELECT x FROM t ORDER BY row_position"), found, strict=True
    ):
        assert answer in (None, predicted(model, cell)), cell


def test_mysql_cannot_tell_a_timestamp_from_a_datetime_outside_utc(engines):
    times = pd.date_range("2024-03-09", periods=3, freq="h", tz="UTC")
    sql = telling_model(list(times)).export("sql", dialect="mysql")
    (engine := engines("mysql")).store(pa.table({"x": times.tz_convert(None)}))
    with pytest.raises(pymysql.Error, match="needs time_zone"):
        engine.classes(sql)
    engine.run("SET time_zone = '+00:00'")
    assert engine.classes(sql) == ["c0", "c1", "c2"]


ZONED, LOCAL = "2024-03-01 11:00:00+00:00", "2024-03-01 11:00:00"


def orders_placed(times, due):
    people = [{"id": n, "due": due, "y": "ab"[n % 2]} for n in range(20)]
    return {"people": people, "orders": [{"person": n, "placed": times[n % 2]} for n in range(20)]}


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize(
    ("times", "due", "is_refused"),
    [
        ([ZONED, "2024-03-01T11:00:00-05:00"], "2024-03-01T12:00:00Z", False),
        ([LOCAL, "not yet - later"], "2024-03-01 12:00:00", False),
        ([ZONED, "2024-02-01"], "2024-03-01T12:00:00Z", False),
        ([ZONED, ZONED], "2024-03-02 00:00:00", False),
        ([ZONED, ZONED], "2024-03-01 12:00:00", True),
        ([LOCAL, LOCAL], "2024-03-01T08:00:00Z", True),
        ([ZONED, LOCAL], "2024-03-01T12:00:00Z", True),
    ],
)
def test_times_of_which_only_some_have_a_zone(times, due, is_refused, is_fixed, engines, dialect):
    training = orders_placed([LOCAL, "2024-03-01 13:00:00"], "2024-03-01 12:00:00")
    table = read_table(training, table="people", links="orders.person=people.id", as_of="due")
    model, rows, engine = TreeClassifier().fit(table), orders_placed(times, due), engines(dialect)
    model = model.with_as_of(due) if is_fixed else model
    for name, columns in ("people", "id INTEGER, due"), ("orders", "person INTEGER, placed"):
        engine.run(f"DROP TABLE IF EXISTS {name}")
        engine.run(f"CREATE TABLE {name} ({columns} VARCHAR(40))")
        values = ", ".join(repr(tuple(row.values())[:2]) for row in rows[name])
        engine.run(f"INSERT INTO {name} VALUES {values}")
    query = f"SELECT {model.export('sql', dialect=dialect)} FROM people ORDER BY id"
    if not is_refused:
        assert [label for (label,) in engine.run(query)] == model.predict(rows).tolist()
        return
    with pytest.raises(DataError, match="has a time zone"):
        model.predict(rows)
    with pytest.raises(DATABASE_ERRORS, match="pyid3 needs a time zone"):
        engine.run(query)


@pytest.mark.parametrize("name", ["duckdb", "postgres"])
def test_a_column_of_a_type_with_a_zone_and_one_without(name, engines):
    rows = orders_placed([ZONED, "2024-03-01 13:00:00+00:00"], "2024-03-01 12:00:00+00:00")
    table = read_table(rows, table="people", links="orders.person=people.id", as_of="due")
    engine, sql = engines(name), TreeClassifier().fit(table).export("sql", dialect=name)

    def answer(due, placed):
        people = f"people AS (SELECT 1 AS id, {due} '2024-03-01 12:00:00' AS due)"
        orders = f"orders AS (SELECT 1 AS person, {placed} '{LOCAL}' AS placed)"
        return engine.run(f"WITH {people}, {orders} SELECT {sql} FROM people")

    assert answer("TIMESTAMPTZ", "TIMESTAMPTZ") == answer("TIMESTAMP", "TIMESTAMP") == [("a",)]
    with pytest.raises(DATABASE_ERRORS, match="pyid3 needs a time zone"):
        answer("TIMESTAMPTZ", "TIMESTAMP")


SUM = """pyid3_model(1). attribute(a, continuous). attribute(b, continuous).
    attribute(c, continuous). target(y, discrete([k, l])).
    tree(branch(le(sum([1-attr(a), 0.1-attr(b), -0.7-attr(c)]), 0.3), leaf(k, 1), leaf(l, 1)))."""


@pytest.mark.parametrize("stored", ["DECIMAL(9, 2)", "DECIMAL(38, 20)", "FLOAT4", "VARCHAR(9)"])
def test_a_sum_on_its_threshold(stored, engines, dialect, write):
    b, c = np.array(list(itertools.product(range(12), repeat=2))).T
    a = (3 - b + 7 * c) / 10
    expected = np.where(a + 0.1 * b - 0.7 * c <= 0.3, "k", "l").tolist()
    model, engine = load(write("m.pl", SUM)), engines(dialect)
    rows = pa.table({"a": list(map(str, a)), "b": b, "c": c})
    engine.store(rows, {"a": stored, "b": "INTEGER", "c": "DECIMAL(4, 0)"})
    assert model.predict(rows).tolist() == expected
    assert engine.classes(model.export("sql", dialect=dialect)) == expected
    if dialect != "mysql" and stored == "DECIMAL(9, 2)":
        assert engine.classes(model.export("sql", dialect="standard")) == expected


def test_a_learned_sum_on_its_threshold(engines, tmp_path):
    model = TreeClassifier("small", max_leaves=2).fit(read_table(CASES / "sum_edge.csv"))
    assert str(model).startswith("b - 0.96*a <= 0.03: hi")
    quarters = np.arange(36)
    frame = pd.DataFrame({"a": quarters / 4, "b": (3 + 24 * quarters) / 100})
    expected = np.where(frame.b - 0.96 * frame.a <= 0.03, "hi", "lo").tolist()
    assert model.predict(frame).tolist() == expected
    assert set(expected) == {"hi", "lo"}
    check_in_prolog(model, frame, expected, tmp_path)
    for name in "sqlite", "duckdb", "postgres", "mysql":
        engines(name).store(pa.table(frame.to_dict("list")), dict.fromkeys("ab", "DECIMAL(3, 2)"))
        assert engines(name).classes(model.export("sql", dialect=name)) == expected


def test_sums_of_infinite_numbers(engines, dialect, write):
    model, engine = (
        load(write("m.pl", SUM.replace("0.1-", "2-").replace("-0.7", "-4"))),
        engines(dialect),
    )
    rows = pa.table({"a": ["inf", "-inf", "0"], "b": ["1", "1", "inf"], "c": ["1", "1", "inf"]})
    engine.store(rows)
    assert model.predict(rows).tolist() == ["l", "k", "k"]
    assert by_row(engine, model.export("sql", dialect=dialect), 3) == [["l"], ["k"], None]


def test_sqlite_reads_a_number_in_text_to_the_last_bit():
    rng = random.Random(1)
    cells = [f"{rng.uniform(-1, 1) * 10 ** rng.randint(0, 9):.17g}" for _ in range(20_000)]
    cells += [f"{rng.uniform(1, 9):.6f}E{rng.randint(-16, 22)}" for _ in range(10_000)]
    cells += ["9007199254740993", "4503599627370497.5", "+.5e1", "5.e-1", "7"]
    number = case(SQLite(Conventions()).numbers("t"))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE cells(t TEXT)")
        database.executemany("INSERT INTO cells VALUES (?)", zip(cells))
        read = database.execute(f"SELECT t, {number} FROM cells")
        assert [text for text, found in read if found != float(text)] == []
        with pytest.raises(sqlite3.Error, match="pyid3 cannot read this t"):
            database.execute(f"SELECT {number} FROM (SELECT '1.5e-40' AS t)").fetchall()
