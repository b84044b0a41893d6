"""The real command, driven in headless Chromium."""

import csv
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from pages import SIZES, serious_faults, text_faults

from pyid3 import load


def test_the_whole_loop(browse, bank):
    hidden = set(bank.rows_of("SELECT * FROM accounts WHERE balance < credit_limit"))
    user = browse(bank.path)
    user.mark(min(hidden), True)
    assert "do not want" in user.text("#advice")
    user.mark(min(set(range(50)) - hidden), False)
    for _ in range(20):
        selected = set(bank.rows_of(user.text("#sql")))
        assert set(user.rows(".selected")) == selected & set(user.rows())
        assert user.text("#count") == f"Selects {len(selected)} of 300 rows"
        if selected == hidden:
            break
        row = min(selected ^ hidden)
        while row not in user.rows():
            user.click("#next" if row > user.rows()[0] else "#previous")
        user.mark(row, row in hidden)
    sql = user.text("#sql")
    assert sql == 'SELECT * FROM "accounts"\nWHERE "balance" < "credit_limit";'
    assert user.text("#words") == "Rows where balance is less than credit_limit."
    boxes = user.page.locator("#tree .box").all_text_contents()
    assert boxes == ["balance is less than credit_limit?", "wanted", "not wanted"]

    user.choose("#show", "selected")
    assert user.rows() == sorted(hidden)[:50]
    before = user.marks()
    user.page.reload()
    user.wait()
    assert (user.text("#sql"), user.rows(), user.marks()) == (sql, sorted(hidden)[:50], before)

    user.page.evaluate(
        "navigator.clipboard.writeText = async (text) => { window.copied = text }; 0"
    )
    user.click("#copy")
    assert user.page.evaluate("copied") == sql
    with user.download("#csv", "selected.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["account"] for row in rows] == [row[0] for row in bank.run(sql)]
    assert set(load(user.download("#model", "query.pl")).predict(rows)) == {"yes"}


@pytest.mark.thorough
def test_by_keyboard_alone(browse):
    user = browse()
    assert "'account' looks like an identifier" in user.text("#notes")
    user.press("ArrowDown", "y", "ArrowDown", "n", "ArrowDown", "n")
    assert user.marks() == [[0], [1, 2]]
    user.press("Delete")
    assert user.marks() == [[0], [1]]
    user.press("u")
    assert user.marks() == [[0], [1, 2]]
    user.press("Control+z")
    assert user.marks() == [[0], [1]]
    user.press("ArrowRight")
    assert user.rows() == list(range(50, 100))
    user.press("ArrowUp")
    assert user.rows(":focus") == [49]

    suggested = int(user.text("#find").split()[-1]) - 1
    user.press("s", "y")
    assert user.rows(":focus") == [suggested]
    assert suggested in user.marks()[0]

    user.press(*"/a0019")
    assert user.page.input_value("#filter") == "a0019"
    assert user.rows() == list(range(189, 199))
    user.press("Enter", "n")
    assert user.marks()[1] == [189]


@pytest.mark.thorough
def test_tables_sorting_and_columns(browse, database):
    database.add("pets", {"kind": ["cat", "dog", "cat", "cat"], "age": [1, 9, 8, 1]})
    user = browse(database.add("shops", {"town": ["York", "Bath"]}))
    orders = []
    for _ in range(3):
        user.click("[data-sort=age]")
        orders.append(user.rows())
    assert orders == [[0, 3, 2, 1], [1, 2, 0, 3], [0, 1, 2, 3]]

    user.mark(0, True)
    user.mark(1, False)
    user.click("[data-use=kind]")
    assert user.rows(".selected") == [0, 3]
    user.click("#undo")
    assert user.page.is_checked("[data-use=kind]")
    user.click("#use-all")
    assert "Every column is left out" in user.text("#advice")
    user.click("#use-all")
    user.mark(3, False)
    assert "No query can tell row 1 from row 4" in user.text("#advice")
    user.mark(3, False)
    user.click("#suggested-marks .yes")
    assert user.marks() == [[0, 2], [1]]

    user.choose("#table", "shops")
    assert (user.rows(), user.marks()) == ([0, 1], [[], []])
    user.press("Escape", "y")
    assert user.marks() == [[0], []]
    user.choose("#table", "pets")
    assert user.marks() == [[0, 2], [1]]
    user.click("#clear")
    assert user.text("#count") == "No query yet"

    user.stop()
    user.mark(0, True)
    assert "does not answer" in user.text("#error")


def test_names_and_cells_stay_text(browse, database):
    name, cell = '<i>a</i>" OR 1 --', "<img src=x onerror=alert(1)>'); DROP TABLE t; --"
    user = browse(database.add("<b>t</b>", {name: [cell, "b", "c", "d", cell]}))
    for row in range(3):
        user.mark(row, row == 0)
    assert database.rows_of(user.text("#sql")) == user.rows(".selected") == [0, 4]
    assert user.text("[data-sort]") == name
    assert user.text("#rows td:last-child") == cell
    assert user.text("#tree .box") == f"{name} is {cell}?"
    assert user.page.locator("body img, body i, body b").count() == 0


@pytest.mark.thorough
def test_a_key_marks_only_the_row_that_is_seen_to_have_the_cursor(browse):
    user = browse()
    user.press("ArrowDown", "PageDown", "y")
    [[row], _] = user.marks()
    assert row > 10
    assert user.is_in_view(row)
    user.page.evaluate("document.getElementById('scroller').scrollTop = 1e4")
    user.press("n")
    assert user.marks() == [[row], []]
    assert user.is_in_view(row)

    user.mark(0, False)
    user.click("#suggested-marks .yes")
    user.page.dispatch_event("#suggested-marks .yes", "click", {"detail": 2})  # the second of two
    user.wait()
    assert user.text("#marks") == "2 wanted, 1 not wanted"

    user.page.evaluate(SLOWLY)
    user.press(*"/a0019", "Enter", "n")
    assert user.page.input_value("#filter") == "a0019"
    assert user.marks()[1] == [189]


SLOWLY = """() => {
  const quickly = fetch;
  fetch = (...given) => new Promise((go) => setTimeout(go, 100)).then(() => quickly(...given));
}"""


@pytest.mark.thorough
def test_the_keyboard_reaches_menus_far_columns_and_far_pages(browse, database):
    database.add("b", {"x": [1, 2]})
    database.add("c", {"x": [3]})
    wide = {f"a column called {n}": [row % 7 for row in range(2000)] for n in range(12)}
    user = browse(database.add("a", wide))
    user.press(*"g31", "Enter")
    assert user.rows(":focus") == [1500]
    user.press("Shift+ArrowRight", "ArrowDown", "y")
    assert user.page.evaluate("document.getElementById('scroller').scrollLeft") > 300
    user.press("End")
    assert user.rows(":focus") == [1999]
    user.press("Home")
    assert user.rows(":focus") == [0]

    for menu, value in ("show", "marked"), ("table", "c"):
        user.page.focus(f"#{menu}")
        user.press("ArrowDown")
        user.press("ArrowDown")
        assert (user.focus(), user.page.input_value(f"#{menu}")) == (menu, value)
    user.press("Escape", "y")
    user.page.focus("#undo")
    user.press("Enter")
    assert (user.focus(), user.marks()) == ("undo", [[], []])


@pytest.mark.thorough
@pytest.mark.parametrize("source", [[], ["trains", "--table", "train"]], ids=["accounts", "trains"])
def test_it_is_readable_and_accessible(browse, source):
    user = browse(*source)
    user.press("ArrowDown", "y", "ArrowDown", "n")
    assert serious_faults(user.page) == []
    for width, height in SIZES["phone"], SIZES["projector"]:
        user.page.set_viewport_size({"width": width, "height": height})
        assert text_faults(user.page) == []


def test_the_browser_is_led_to_the_page_with_no_secret_in_its_command(any_page, write):
    (stand_in := write("browser", '#!/bin/sh\necho "$@"\n')).chmod(0o700)
    command = [sys.executable, "-m", "pyid3", "browse"]
    environment = {**os.environ, "BROWSER": str(stand_in)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            address, opened = (server.stdout.readline().strip() for _ in range(2))
            assert address.split("/")[-2] not in opened
            folder = Path(opened.removeprefix("file://")).parent
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700
            any_page.goto(opened, wait_until="commit")
            any_page.wait_for_selector("#rows tr")
            assert any_page.url == address
        finally:
            server.send_signal(signal.SIGINT)
    assert not folder.exists()
