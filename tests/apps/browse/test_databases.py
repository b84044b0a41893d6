"""SQLite files as people really have them. The SQL must mean on them what the learner meant."""

import sqlite3
from datetime import datetime, timedelta

import pytest

from pyid3 import DataError, QueryBrowser


@pytest.mark.parametrize(
    ("cells", "declared", "wanted", "unwanted", "selected"),
    [
        pytest.param(["9", "100", "20", "1000"], "TEXT", [0, 2], [1], [0, 2], id="numbers as text"),
        pytest.param([9, "", 100, 200, None], "INT", [2], [0], [2, 3], id="blank for null"),
        pytest.param([9, "", 100, None], "INT", [1], [0, 2], [1, 3], id="wanted blank"),
        pytest.param([9, "N/A", 100, "NA", 200], "REAL", [2], [0], [2, 4], id="N/A in numbers"),
        pytest.param(
            [f"2024-01-10T09:00:00.{part}00Z" for part in "159"], "", [1], [0], [1, 2], id="ms"
        ),
        pytest.param(
            ["9", "N/A", "100", "200"], "TEXT", [2], [0], [2, 3], id="N/A in text numbers"
        ),
        pytest.param(
            ["2024-01-05", "N/A", "2024-06-01", "2024-09-01"],
            "",
            [2],
            [0],
            [2, 3],
            id="N/A in dates",
        ),
        pytest.param(["01:00", "N/A", "20:00", "22:00"], "", [2], [0], [2, 3], id="N/A in times"),
        pytest.param(["007", "7", "07", "007"], "TEXT", [0], [1, 2], [0, 3], id="codes"),
        pytest.param(["NA", "EU", None, "NA"], "TEXT", [0], [1, 2], [0, 3], id="NA is a word"),
        pytest.param(["a", "A", "b", "a"], "COLLATE NOCASE", [0], [1, 2], [0, 3], id="collation"),
        pytest.param(["a", "a ", "b", "c"], "TEXT", [0], [1, 2], [0], id="a space counts"),
        pytest.param(["a\0b", "a", "c"], "TEXT", [0], [1, 2], [0], id="NUL"),
        pytest.param([1e300, -1e300, 1e-300], "REAL", [0], [1, 2], [0], id="extremes"),
        pytest.param([0.3, 0.1 + 0.2, 0.4], "REAL", [0], [1], [0], id="neighbouring floats"),
        pytest.param(
            ["2024-01-05T10:00:00", "2024-01-05 18:00:00", "2024-01-05T09:00:00"],
            "TEXT",
            [0],
            [1],
            [0, 2],
            id="two ways to write a time",
        ),
    ],
)
def test_a_column_as_it_is_stored(database, cells, declared, wanted, unwanted, selected):
    with QueryBrowser(database.add("t", {"x": cells}, {"x": declared})) as browser:
        for row in wanted + unwanted:
            browser.mark(row, row in wanted)
        assert browser.selected == database.rows_of(browser.sql) == selected


@pytest.mark.parametrize(
    "options",
    [{"table": "gaps"}, {"table": "a view"}, {"table": "keyed"}, {"query": "SELECT * FROM gaps;"}],
    ids=str,
)
def test_rows_without_plain_row_numbers(database, options):
    columns = {"name": ["a", "b", "c", "d"], "rowid": [7, 7, 7, 7], "x": [1, 9, 2, 8]}
    database.add("gaps", {name: [cells[0], *cells] for name, cells in columns.items()})
    database.run("DELETE FROM gaps WHERE oid = 1")
    database.run('CREATE VIEW "a view" AS SELECT * FROM gaps')
    database.add("keyed", columns, {"name": "PRIMARY KEY"}, "WITHOUT ROWID")
    before = database.path.read_bytes()
    with QueryBrowser(database.path, ignore="name", **options) as browser:
        browser.mark(0)
        browser.mark(1, False)
        assert browser.selected == [0, 2]
        assert database.run(browser.sql) == [("a", 7, 1), ("c", 7, 2)]
    assert database.path.read_bytes() == before
    assert list(database.path.parent.iterdir()) == [database.path]


def test_binary_data_is_shown_but_never_asked_about(database):
    path = database.add("t", {"photo": [b"\x00\xff", b"\x01"], "x": [1, 9]})
    with QueryBrowser(path) as browser:
        browser.mark(0)
        browser.mark(1, False)
        assert "photo" not in browser.sql
        assert browser.to_csv().splitlines() == ["photo,x", "00ff,1"]


def test_the_database_cannot_be_written(bank):
    with pytest.raises(DataError):
        QueryBrowser(bank.path, query="DELETE FROM accounts RETURNING *")
    with QueryBrowser(bank.path) as browser, pytest.raises(sqlite3.DatabaseError):
        browser._database.connection.execute("DELETE FROM accounts")
    assert bank.run("SELECT count(*) FROM accounts") == [(300,)]


def test_the_highlight_comes_from_the_database_itself(database):
    with QueryBrowser(database.add("t", {"x": [1, 9, 2, 8]})) as browser:
        database.run("UPDATE t SET x = 10 - x WHERE rowid > 2")
        browser.mark(0)
        browser.mark(1, False)
        assert browser.selected == [0, 3]
        assert "has changed" in browser.advice[0]
        assert browser.to_csv().split() == ["x", "1", "2"]


@pytest.mark.parametrize("time", ["{} {}:00:00", "{}T{}:00:00.000Z", "{}T{}:00:00.250Z"])
def test_a_date_is_compared_with_a_time(database, run, time):
    due = ["2024-01-10", "2024-02-10", "2024-03-10", "2024-01-01", "2024-04-01", "2024-04-20"]
    days = ["2024-01-09", "2024-02-10", "2024-03-01", "2024-01-03", "2024-04-03", "2024-04-18"]
    path = database.add("t", {"due": due, "paid": [time.format(day, "09") for day in days]})
    with QueryBrowser(path) as browser:
        for row in range(6):
            browser.mark(row, row in (1, 3, 4))
        assert browser.words == "Rows where due is before paid."
        assert database.rows_of(browser.sql) == [1, 3, 4]
        browser.save("late.pl")
    _, *lines = run("predict", "late.pl", path).stdout.splitlines()
    assert [line.split(",")[2] for line in lines] == ["no", "yes", "no", "yes", "yes", "no"]


def test_equality_needs_no_guard_against_blanks(database):
    with QueryBrowser(database.add("t", {"x": ["a", "", "b", "c"]})) as browser:
        browser.mark(0)
        browser.mark(2, False)
        browser.mark(3, False)
        assert browser.sql.endswith("WHERE \"x\" = 'a'")


def test_an_empty_table_is_refused(database):
    with pytest.raises(DataError, match="no rows"):
        QueryBrowser(database.add("t", {"x": []}))


def test_a_stray_word_among_dates_is_named(database):
    days = [f"2024-0{month}-01" for month in range(1, 9)]
    with QueryBrowser(database.add("t", {"x": [*days, "soon"]})) as browser:
        browser.mark(0)
        browser.mark(1)
        browser.mark(2, False)
        assert browser.words.startswith(("Rows where x is before", "Rows where x is no later"))
        assert database.rows_of(browser.sql) == [0, 1]
        assert "'soon', taken as unknown" in browser.notes[0]


@pytest.mark.parametrize(
    ("form", "order"),
    [
        ("{0:%d/%m/%Y}", "dmy"),
        ("{0:%m/%d/%Y}", "mdy"),
        ("{0.day}.{0.month}.{0.year}", "dmy"),
        ("{0.month}-{0.day}-{0:%y}", "mdy"),
        ("{0:%d/%m/%Y %H:%M}", "dmy"),
        ("{0.day}/{0.month}/{0:%Y %H:%M:%S}", "dmy"),
        ("{0:%Y/%m/%d}", "dmy"),
        ("{0.year}-{0.month}-{0.day}", None),
    ],
)
def test_dates_in_another_order(database, form, order):
    moments = [datetime(1998, 1, 2, 3, 4) + timedelta(hours=1777 * n) for n in range(20)]
    path = database.add("t", {"x": [*map(form.format, moments), "N/A", None]})
    with QueryBrowser(path, date_order=order) as browser:
        for row in 0, 11, 12, 19:
            browser.mark(row, row < 12)
        assert browser.selected == database.rows_of(browser.sql) == list(range(12))


@pytest.mark.parametrize("odd", ["a ", " a", "\ta", "=a+1", "NA"])
def test_the_model_agrees_with_the_download(database, run, odd):
    with QueryBrowser(database.add("t", {odd: [odd, "a", "b", odd], "n": [1] * 4})) as browser:
        for row in range(3):
            browser.mark(row, row == 0)
        browser.save("query.pl")
        browser.to_csv("rows.csv")
    _, *lines = run("predict", "query.pl", "rows.csv").stdout.splitlines()
    assert [line.split(",")[2].strip('"') for line in lines] == ["yes", "yes"]


@pytest.mark.parametrize(
    "cells", [["7/1/2024 ", " 8/2/2024", "N/A", "19/3/2024"], [" 7", "8 ", "N/A", "10"]]
)
def test_spaces_around_a_date_or_a_number(database, cells):
    with QueryBrowser(database.add("t", {"x": cells}), date_order="dmy") as browser:
        for row, wanted in enumerate([True, True, False, False]):
            browser.mark(row, wanted)
        assert "<" in browser.sql.replace("<>", "")
        assert browser.selected == database.rows_of(browser.sql) == [0, 1]
