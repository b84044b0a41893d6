"""A mark is tied to what its row means, and the page shows all that a query may test."""

import numpy as np
import pandas as pd
import pytest
from pages import SIZES, serious_faults, settled_faults

from pyid3 import QueryBrowser
from pyid3.apps.browse.store import Browsers

MARKS = {3: True, 7: False, 20: True}


def grown(frame):
    return pd.concat([frame, frame.assign(name=frame.name + "x" * (1_200_000 // len(frame)))])


def resaved(frame):
    frame.to_csv("t.csv", index=False)
    return pd.read_csv("t.csv", parse_dates=["seen"]).reset_index(names="")


CHANGES = {
    "a word among numbers": lambda frame: pd.concat([frame, frame[:1].assign(price="TBC")]),
    "growth": grown,
    "a new name": lambda frame: frame.rename(columns={"price": "cost"}),
    "another order": lambda frame: frame[frame.columns[::-1]],
    "pandas": resaved,
    "pandas and a new name": lambda frame: resaved(frame).rename(columns={"visits": "calls"}),
}


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        *((each, 40) for each in CHANGES),
        pytest.param("a word among numbers", 30_000, marks=pytest.mark.thorough),
    ],
)
def test_marks_outlast_any_way_of_writing_the_file(change, rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "name": [f"N{n}" for n in range(rows)],
            "price": [f"{each:.2f}" for each in rng.integers(900, size=rows) / 10],
            "visits": rng.choice(["1", "20", "NA"], rows),
            "member": rng.choice(["TRUE", "FALSE"], rows),
            "seen": rng.choice(["2024-01-05T10:30:00", "2024-02-01T00:00:00"], rows),
            "ratio": list(map(repr, rng.random(rows).tolist())),
        }
    )
    frame.to_csv("t.csv", index=False)
    browser = Browsers("t.csv", {"ignore": "price"}).browser()
    for row, wanted in MARKS.items():
        browser.mark(row, wanted)
    browser.keep()
    CHANGES[change](frame).to_csv("t.csv", index=False)
    again = Browsers("t.csv", {}).browser()
    assert again.marks == MARKS
    assert {"price", "cost"} & {*again.ignored}
    frame.loc[7, "price"] = "1234"
    CHANGES[change](frame).to_csv("t.csv", index=False)
    assert Browsers("t.csv", {}).browser().marks == {3: True, 20: True}


@pytest.fixture
def shop(database):
    """Customer 0 has 70 orders and the others 6. The even ones have an order over 100."""
    database.run("CREATE TABLE customers (id INTEGER PRIMARY KEY, town TEXT, joined TEXT)")
    database.run("CREATE TABLE products (id INTEGER PRIMARY KEY, maker TEXT)")
    database.run(
        "CREATE TABLE orders (customer REFERENCES customers, product REFERENCES products, "
        "channel TEXT, warehouse TEXT, courier TEXT, payment TEXT, quantity INTEGER, total TEXT)"
    )
    people = (f"({n}, 'Newcastle upon Tyne', '2020-01-{n % 3 + 10}')" for n in range(30))
    database.run(f"INSERT INTO customers VALUES {', '.join(people)}")
    database.run("INSERT INTO products VALUES (0, 'Acme'), (1, 'Zenith')")
    orders = (
        f"({n}, {k % 2}, 'telephone {k % 2}', 'north-west {k % 3}', 'overnight {k % 2}', "
        f"'bank transfer {k % 2}', {k % 3}, '{10 + k + n / 8 + 117.09 * (k == 5 and n % 2 == 0)}')"
        for n in range(30)
        for k in range(70 if n == 0 else 6)
    )
    database.run(f"INSERT INTO orders VALUES {', '.join(orders)}")
    return database


@pytest.mark.parametrize("numeric", [(), "orders.total"])
def test_a_mark_whose_orders_now_go_against_it_is_named(shop, numeric):
    with QueryBrowser(shop.path, table="customers", related=True, numeric=numeric) as browser:
        for row in range(2, 12):
            browser.mark(row, row % 2 == 0)
        sql = browser.sql
        assert [row[0] for row in shop.run(sql)] == list(range(0, 30, 2))
        for customer, total in (3, 500), (5, 11):
            shop.run(
                f"INSERT INTO orders (customer, product, total) VALUES ({customer}, 0, '{total}')"
            )
        assert browser.sql == sql
        [advice] = (each for each in browser.advice if "Set aside" in each)
        assert "row 3, whose orders changed" in advice
        browser.mark(3, False)
        assert browser.marks[3] is False
        assert 3 not in browser.selected


def test_a_duplicate_key_elsewhere_stops_nothing(shop):
    shop.run("CREATE TABLE towns (name TEXT)")
    shop.run("INSERT INTO towns VALUES ('Bath'), ('Bath')")
    shop.run("ALTER TABLE orders ADD COLUMN sent_to TEXT REFERENCES towns (name)")
    with QueryBrowser(shop.path, table="customers", related=True) as browser:
        assert browser.related == ["orders"]
        assert any("did not follow" in each for each in browser.notes)


@pytest.mark.thorough
def test_all_related_rows_and_columns_can_be_seen_and_stay_open(browse, shop):
    user = browse(shop.path, "--table", "customers")
    page, first = user.page, "[data-row='0'] .related"
    assert "Zenith" in user.text(first)
    page.click(f"{first} summary")
    user.wait_for(first, "79")
    page.focus("[data-row='2'] summary")
    user.press("y")
    user.mark(1, False)
    assert user.marks() == [[2], [1]]
    assert page.locator(f"{first} tbody tr:visible").count() == 70
    page.click(f"{first} summary")
    assert "more" in page.inner_text("#suggested")
    for name in "phone", "projector":
        page.set_viewport_size(dict(zip(("width", "height"), SIZES[name], strict=True)))
        assert settled_faults(page)[:5] == []
        # The page may be drawn again at any time, so an element is found and measured in one step.
        right = "selector => document.querySelector(selector).getBoundingClientRect().right"
        total = page.evaluate(right, f"{first} td[data-label=total]")
        assert 0 < total <= page.evaluate(right, "#scroller")
    if page.context.browser.browser_type.name == "chromium":
        user.choose("#show", "marked")  # axe-core is slow on many rows
        assert serious_faults(page) == []


def test_a_wide_table_has_a_cue_and_no_cut_number(browse, database):
    numbers = np.random.default_rng(0).integers(10**7, size=(20, 30)) / 100
    user = browse(database.add("t", {f"c{n}": each.tolist() for n, each in enumerate(numbers)}))
    for left in 0, 37, 150:
        user.page.eval_on_selector("#scroller", f"box => {{ box.scrollLeft = {left} }}")
        user.wait_for(".cue", "←" if left else "→")
        assert settled_faults(user.page) == []
