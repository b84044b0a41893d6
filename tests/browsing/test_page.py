"""The real command, driven in headless Chromium."""

import csv
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pyid3 import load

PYID3 = Path(sys.executable).parent / "pyid3"


class User:
    """Each step waits until the page has answered it."""

    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def click(self, selector):
        self.page.click(selector)
        self.wait()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.wait()

    def choose(self, selector, value):
        self.page.select_option(selector, value)
        self.wait()

    def mark(self, row, wanted):
        self.click(f"[data-row='{row}'] .{'yes' if wanted else 'no'}")

    def text(self, selector):
        return self.page.text_content(selector)

    def rows(self, condition=""):
        script = "rows => rows.map(row => Number(row.dataset.row))"
        return self.page.eval_on_selector_all(f"#rows tr{condition}", script)

    def marks(self):
        return [self.rows(f":has(.{kind}[aria-pressed=true])") for kind in ("yes", "no")]

    def download(self, selector, name):
        with self.page.expect_download() as started:
            self.page.click(selector)
        assert started.value.suggested_filename == name
        return started.value.path()


@pytest.fixture
def browse(page):
    servers, requested = [], []
    page.on("request", lambda request: requested.append(request.url))

    def browse(*arguments):
        command = [PYID3, "browse", "--no-open", *arguments]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        page.goto(servers[-1].stdout.readline().strip())
        user = User(page)
        user.server = servers[-1]
        user.wait()
        return user

    yield browse
    for server in servers:
        server.send_signal(signal.SIGINT)
        server.communicate(timeout=20)
        assert server.returncode == 0
    assert all(url.startswith("http://127.0.0.1:") for url in requested)


def test_the_whole_loop(browse, page, bank):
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
    assert sql == 'SELECT * FROM "accounts"\nWHERE "balance" < "credit_limit"'
    assert user.text("#words") == "Rows where balance is less than credit_limit."
    boxes = page.locator("#tree .box").all_text_contents()
    assert boxes == ["balance is less than credit_limit?", "wanted", "not wanted"]

    user.choose("#show", "selected")
    assert user.rows() == sorted(hidden)[:50]
    before = user.marks()
    page.reload()
    user.wait()
    assert (user.text("#sql"), user.rows(), user.marks()) == (sql, sorted(hidden)[:50], before)

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    user.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == sql
    with user.download("#csv", "selected.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["account"] for row in rows] == [row[0] for row in bank.run(sql)]
    assert set(load(user.download("#model", "query.pl")).predict(rows)) == {"yes"}


def test_by_keyboard_alone(browse, page):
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
    assert page.input_value("#filter") == "a0019"
    assert user.rows() == list(range(189, 199))
    user.press("Enter", "n")
    assert user.marks()[1] == [189]


def test_tables_sorting_and_columns(browse, page, database):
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
    assert page.is_checked("[data-use=kind]")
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
    user.press("y")
    assert user.marks() == [[0], []]
    user.choose("#table", "pets")
    assert user.marks() == [[0, 2], [1]]
    user.click("#clear")
    assert user.text("#count") == "No query yet"

    user.server.send_signal(signal.SIGINT)
    user.server.wait(20)
    user.mark(0, True)
    assert "does not answer" in user.text("#error")


def test_names_and_cells_stay_text(browse, page, database):
    name, cell = '<i>a</i>" OR 1 --', "<img src=x onerror=alert(1)>'); DROP TABLE t; --"
    user = browse(database.add("<b>t</b>", {name: [cell, "b", "c", "d", cell]}))
    for row in range(3):
        user.mark(row, row == 0)
    assert database.rows_of(user.text("#sql")) == user.rows(".selected") == [0, 4]
    assert user.text("[data-sort]") == name
    assert user.text("#rows td:last-child") == cell
    assert user.text("#tree .box") == f"{name} is {cell}?"
    assert page.locator("body img, body i, body b").count() == 0
