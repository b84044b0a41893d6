import csv
import io
import math
import random
import statistics
from datetime import date, time, timedelta

import pandas as pd
import pytest
from support import AWKWARD_TEXT, random_columns

from pyid3 import DataError, QueryBrowser, load


def marked(source, wanted, unwanted, **options):
    browser = QueryBrowser(source, **options)
    for row in [*wanted, *unwanted]:
        browser.mark(row, row in wanted)
    return browser


def where(browser):
    return " ".join(browser.sql.partition("WHERE")[2].split())


def marks_to_reach(browser, hidden, rng):
    """Mark one mistake at a time."""
    browser.mark(rng.choice(sorted(hidden)))
    browser.mark(rng.choice(sorted(set(range(len(browser))) - hidden)), False)
    while wrong := hidden ^ set(browser.selected):
        row = rng.choice(sorted(wrong))
        assert row not in browser.marks
        browser.mark(row, row in hidden)
    return len(browser.marks)


@pytest.mark.parametrize(
    "hidden",
    [
        "branch = 'York'",
        "age >= 65",
        "opened < '2020-01-01'",
        "rating IS NULL",
        "balance < credit_limit",
        "balance < credit_limit AND kind = 'current'",
        "balance < 0 OR rating <= 2",
    ],
)
def test_a_user_who_marks_mistakes_reaches_the_hidden_rows(bank, hidden):
    rows = bank.rows_of(f"SELECT * FROM accounts WHERE {hidden}")
    counts = []
    for seed in range(5):
        with QueryBrowser(bank.path) as browser:
            counts.append(marks_to_reach(browser, set(rows), random.Random(seed)))
            assert bank.rows_of(browser.sql) == rows
    assert statistics.median(counts) <= 15


@pytest.mark.parametrize("seed", range(40))
def test_the_sql_the_highlight_and_the_saved_model_agree(seed, database, run):
    rng = random.Random(seed)
    words = rng.sample([text for text in AWKWARD_TEXT if text != "007"], 6)
    *cells, _ = random_columns(seed, rows=40, words=words).values()
    days = [date(2020, 1, 1) + timedelta(rng.randrange(900)) for _ in range(40)]
    cells.append([None if rng.random() < 0.1 else str(day) for day in days])
    names = rng.sample([text for text in AWKWARD_TEXT if "\n" not in text], len(cells))
    path = database.add(rng.choice(AWKWARD_TEXT), dict(zip(names, cells, strict=True)))
    first_rows = {row: place for place, row in enumerate(zip(*cells, strict=True))}
    rows = rng.sample(sorted(first_rows.values()), rng.randint(2, 14))
    browser = marked(path, rows[::2], rows[1::2])

    assert database.rows_of(browser.sql) == browser.selected
    assert {row: row in browser.selected for row in rows} == browser.marks
    assert browser.advice == []
    browser.save("query.pl")
    predicted = csv.DictReader(io.StringIO(run("predict", "query.pl", path).stdout))
    assert browser.selected == [i for i, row in enumerate(predicted) if row["prediction"] == "yes"]


@pytest.mark.parametrize(
    ("cells", "wanted", "sql", "words"),
    [
        ([12, 87, 130, 171], [0, 1], '"x" < 100', "x is less than 100"),
        ([0.31, 0.18, 0.62], [2], '"x" >= 0.5', "x is at least 0.5"),
        ([5, None, 7, None], [1, 3], '"x" IS NULL', "x is empty"),
        ([5, None, 7, None], [0, 2], '"x" IS NOT NULL', "x is not empty"),
        (["a", "b", None, "c"], [0], "\"x\" = 'a'", "x is a"),
        (["a", "b", None, "c"], [1, 3], "\"x\" <> 'a'", "x is something other than a"),
        (["a", "b", "c"], [1, 2], "\"x\" <> 'a'", "x is not a"),
        ([1, 2, 3, 4], [1], '"x" = 2', "x is 2"),
        ([1, 2, 3, 4], [0, 1, 3], '"x" <> 3', "x is not 3"),
        ([0, 1, 1], [1, 2], '"x" = 1', "x is 1"),
        ([True, False], [0], '"x" = TRUE', "x is true"),
        (["a", "b", "c", "d", "e"], [0, 3], "\"x\" IN ('a', 'd')", "x is a or d"),
        (["it's", "b", "c"], [0], "\"x\" = 'it''s'", "x is it's"),
        (
            ["2019-11-20", "2020-03-09"],
            [0],
            "\"x\" < '2020-01-01'",
            "x is before 2020-01-01",
        ),
    ],
)
def test_the_sql_is_what_a_person_would_write(cells, wanted, sql, words):
    browser = marked({"x": cells}, wanted, set(range(len(cells))) - set(wanted))
    assert where(browser) == sql
    assert browser.words == f"Rows where {words}."


def test_a_wanted_null_is_asked_for_by_name():
    browser = marked({"x": [1, 2, None, 8, 9]}, [0, 1, 2], [3, 4])
    assert set(where(browser).split(" OR ")) == {'"x" < 5', '"x" IS NULL'}
    assert browser.selected == [0, 1, 2]


def test_two_columns_are_compared():
    columns = {"balance": [10, 60, 30, 80, 50, 20], "limit": [20, 70, 25, 75, 55, 15]}
    browser = marked(columns, [0, 1, 4], [2, 3, 5])
    assert where(browser) == '"balance" < "limit"'
    assert browser.tree == "balance is less than limit?\n  yes: wanted\n  no: not wanted"


def test_it_asks_for_the_kind_of_mark_that_is_lacking():
    browser = QueryBrowser({"colour": ["red", "red", "blue", "red"], "size": [1, 1, 9, 1]})
    assert (browser.sql, browser.selected, browser.suggestion) == (None, [], None)
    browser.mark(0)
    assert browser.advice == ["Now mark a row that you do not want."]
    assert (browser.sql, browser.suggestion) == (None, 2)
    browser.mark(0, False)
    assert browser.advice == ["Now mark a row that you do want."]
    with pytest.raises(DataError, match="no query yet"):
        browser.save("never.pl")


def test_the_suggestion_is_a_row_on_which_fitting_queries_disagree():
    columns = {"colour": ["red", "blue"] * 3 + ["red"], "shape": ["round", "flat"] * 3 + ["flat"]}
    browser = marked(columns, [0], [1])
    assert browser.suggestion == 6
    browser.mark(6, False)
    assert (where(browser), browser.suggestion) == ("\"shape\" = 'round'", None)


def test_one_doubtful_row_is_found_among_thousands():
    columns = {"a": ["p", "q"] * 3000 + ["p"], "b": ["r", "s"] * 3000 + ["s"]}
    assert marked(columns, [0], [1]).suggestion == 6000


def test_marks_that_no_query_can_separate_are_explained():
    columns = {"colour": ["red", "red", "blue", "red"], "size": [1, 1, 9, 4]}
    [advice] = marked(columns, [0], [1, 2]).advice
    assert "row 0 from row 1" in advice
    assert "same values" in advice
    [advice] = marked(columns, [0], [3, 2], ignore="size").advice
    assert "Put back a column in which they differ: 'size'" in advice
    named = {"name": [f"n{row}" for row in range(30)], "colour": ["red", "blue"] * 15}
    [advice] = marked(named, [0], [1, 2]).advice
    assert "differ only in 'name'" in advice


def test_cells_that_are_read_alike_are_named(write):
    [advice] = marked(write("t.csv", "land,n\nNA,1\nPeru,1\n,1\n"), [0], [1, 2]).advice
    assert "'land', where both are read as one value" in advice


def test_the_source_is_never_overwritten(write):
    path = write("t.csv", "x\n1\n9\n")
    browser = marked(path, [0], [1])
    for save in browser.to_csv, browser.save:
        with pytest.raises(DataError, match="file being read"):
            save(path)
    assert path.read_text() == "x\n1\n9\n"


def test_a_column_can_be_left_out_and_everything_undone():
    browser = marked({"colour": ["red", "blue", "red"], "size": [1, 9, 8]}, [0], [1])
    browser.ignored = "colour"
    assert (where(browser), browser.selected) == ('"size" < 5', [0])
    browser.ignored = ["size"]
    assert (where(browser), browser.selected) == ("\"colour\" = 'red'", [0, 2])
    browser.ignored = browser.columns
    assert browser.sql is None
    assert "Every column is left out" in browser.advice[0]
    browser.clear()
    seen = []
    while browser.undo():
        seen.append((browser.marks, browser.ignored))
    both = {0: True, 1: False}
    columns = [["colour", "size"], ["size"], ["colour"], []]
    assert seen == [*((both, each) for each in columns), ({0: True}, []), ({}, [])]


def test_a_column_that_counts_the_rows_starts_left_out():
    assert QueryBrowser({"id": range(1, 31), "x": [1, 5, 2] * 10}).ignored == ["id"]


def test_the_order_of_marking_does_not_matter():
    assert marked(None, [4, 6, 15], [0, 1, 2]).sql == marked(None, [15, 4, 6], [2, 0, 1]).sql


def test_a_mistake_changes_nothing():
    browser = marked(None, [4], [0])
    for mistake, message in [
        (lambda: browser.mark(200), "run from 0 to 199"),
        (lambda: browser.mark(-1), "no row -1"),
        (lambda: browser.mark(1, "no"), "True, False or None"),
        (lambda: setattr(browser, "ignored", "balanse"), "balance"),
    ]:
        with pytest.raises(DataError, match=message):
            mistake()
    assert (browser.marks, browser.ignored) == ({4: True, 0: False}, [])


def test_the_marks_are_limited(monkeypatch):
    monkeypatch.setattr("pyid3.apps.browse.browser.MAX_MARKS", 2)
    with pytest.raises(DataError, match="limited to 2 marks"):
        marked(None, [1, 2], [3])


def test_downloaded_rows_are_not_formulas(tmp_path):
    columns = {"=name": ["=1+1", "@sum", "-2+3", "plain"], "amount": [-5, -1.5, -2, 40]}
    marked(columns, [0, 1, 2], [3], ignore="=name").to_csv(tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text().splitlines() == [
        "'=name,amount",
        "'=1+1,-5",
        "'@sum,-1.5",
        "'-2+3,-2",
    ]


def test_a_messy_file_is_queried_by_its_meaning(write):
    text = "Sales\n\nday;price\n13/01/2024;1,5\n20/02/2024;NA\n25/03/2024;7,25\n"
    browser = marked(write("sales 2024.csv", text), [0], [2], ignore="day")
    assert browser.sql == 'SELECT * FROM "sales 2024"\nWHERE "price" < 5'
    assert browser.row(0) == {"day": "13/01/2024", "price": "1,5"}


def test_a_frame_with_dates_and_booleans(tmp_path):
    frame = pd.DataFrame(
        {
            "when": pd.to_datetime(
                ["2024-01-05 10:30", "2024-03-20 08:00", None, "2024-01-09 00:00"]
            ),
            "paid": [True, True, True, False],
        }
    )
    browser = marked(frame, [0], [1, 2, 3])
    assert browser.selected == [0]
    browser.save(tmp_path / "query.pl")
    assert load(tmp_path / "query.pl").predict(frame).tolist() == ["yes", "no", "no", "no"]


@pytest.mark.parametrize(
    ("values", "condition"),
    [
        (pd.Categorical([*"SMLX"], [*"SMLX"], ordered=True), "\"x\" IN ('L', 'X')"),
        ([time(1), time(2), time(13), time(14)], '"x" >= \''),
        (pd.to_timedelta([1, 2, 300, 400], unit="s"), '"x" >= '),
        ([0.5, 1.5, math.inf, math.inf], '"x" > 1.5'),
    ],
)
def test_ordered_values_times_durations_and_infinity(values, condition):
    browser = marked(pd.DataFrame({"x": values}), [2, 3], [0, 1])
    assert sorted(browser.selected) == [2, 3]
    assert where(browser).startswith(condition)
