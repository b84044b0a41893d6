"""Marking customers finds a query about their orders."""

import pytest
from shop import shop, shop_file

from pyid3 import DataError, QueryBrowser, load

TARGETS = {
    "it has orders (amount is at least 150)": lambda c, os: any(o["amount"] > 150 for o in os),
    "it has no orders.": lambda c, os: not os,
    "the number of its orders is at least 3": lambda c, os: len(os) > 2,
    "it has regions (climate is hot)": lambda c, os: c["climate"] == "hot",
}
UNUSED = ["referrer", "customers by referrer"]


def browsed(database, rule, gaps=0):
    rows = shop(9, 50, gaps=gaps, rule=rule)
    shop_file(database.path, rows)
    wanted = [n for n, row in enumerate(rows["customers"]) if row["loyal"] == "yes"]
    return QueryBrowser(
        database.path, table="customers", related=True, ignore=[*UNUSED, "loyal"]
    ), wanted


def correct(browser, wanted, database):
    """Mark a row that the query gets wrong, until there is none."""
    browser.mark(next(row for row in range(len(browser)) if row not in wanted), False)
    while wrong := sorted({*wanted} ^ {*browser.selected}):
        browser.mark(wrong[0], wrong[0] in wanted)
        assert browser.selected == database.rows_of(browser.sql)
        assert len(browser.marks) < 30


@pytest.mark.parametrize("words", TARGETS)
def test_the_query_is_found(database, words, tmp_path):
    browser, wanted = browsed(database, TARGETS[words])
    correct(browser, wanted, database)
    assert browser.words.startswith(f"Rows where {words}")
    assert browser.sql.count("SELECT") == 2
    browser.save(tmp_path / "query.pl")
    labels = load(tmp_path / "query.pl").predict(database.path).tolist()
    assert [row for row, label in enumerate(labels) if label == "yes"] == wanted


@pytest.mark.thorough
def test_with_nulls_the_sql_obeys_any_marks(database, tmp_path):
    browser, wanted = browsed(database, None, gaps=0.3)
    for row in range(14):
        browser.mark(row, row in wanted)
    selected = database.rows_of(browser.sql)
    assert [row for row in selected if row < 14] == [row for row in wanted if row < 14]
    browser.save(tmp_path / "query.pl")
    labels = load(tmp_path / "query.pl").predict(database.path).tolist()
    assert [row for row, label in enumerate(labels) if label == "yes"] == selected


def test_a_link_can_be_left_out_and_keys_are(database):
    browser, wanted = browsed(database, TARGETS["it has no orders."])
    assert {"id", "region"} < {*browser.ignored}
    browser.ignored = [*browser.ignored, "orders"]
    for row in range(8):
        browser.mark(row, row in wanted)
    assert "orders" not in browser.sql


def test_the_rows_follow_a_change_of_the_database(database):
    browser, wanted = browsed(database, TARGETS["it has no orders."])
    correct(browser, wanted, database)
    [(customer,)] = database.run(
        "SELECT max(customer) FROM orders JOIN customers c ON customer = c.id"
    )
    database.run(f"DELETE FROM orders WHERE customer = {customer!r}")
    assert len(browser.to_csv().splitlines()) == 1 + len(wanted) + 1
    assert browser.selected == database.rows_of(browser.sql)


def test_links_need_a_database():
    with pytest.raises(DataError, match="only in an SQLite file"):
        QueryBrowser("golf", links="a.b=c.d")
