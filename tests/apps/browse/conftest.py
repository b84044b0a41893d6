import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pyid3.apps.browse.database import accounts

PYID3 = Path(sys.executable).parent / "pyid3"


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Database:
    """An SQLite file, written and read with no help from pyid3."""

    def __init__(self, path):
        self.path = path

    def run(self, sql):
        with closing(sqlite3.connect(self.path)) as connection, connection:
            return connection.execute(sql).fetchall()

    def add(self, name, columns, types=None, suffix=""):
        header = ", ".join(f"{_quoted(each)} {(types or {}).get(each, '')}" for each in columns)
        self.run(f"CREATE TABLE {_quoted(name)} ({header}) {suffix}")
        with closing(sqlite3.connect(self.path)) as connection, connection:
            insert = f"INSERT INTO {_quoted(name)} VALUES ({', '.join('?' * len(columns))})"
            connection.executemany(insert, zip(*columns.values(), strict=True))
        return self.path

    def rows_of(self, sql):
        """The positions of the rows that a `SELECT *` gives."""
        return sorted(row for (row,) in self.run(sql.replace("*", "rowid - 1", 1)))


@pytest.fixture
def database(tmp_path):
    return Database(tmp_path / "bank.db")


@pytest.fixture
def bank(database):
    columns = accounts(300, seed=3)
    database.add("accounts", {**columns, "opened": list(map(str, columns["opened"]))})
    return database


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
        return self.page.eval_on_selector_all(f"#rows > tr{condition}", script)

    def focus(self):
        return self.page.evaluate("document.activeElement.id")

    def is_in_view(self, row):
        script = """(button) => {
          const { x, y, width, height } = button.getBoundingClientRect();
          return document.elementFromPoint(x + width / 2, y + height / 2) === button;
        }"""
        return self.page.eval_on_selector(f"[data-row='{row}'] .yes", script)

    def wait_for(self, selector, text):
        self.page.locator(selector, has_text=text).wait_for(timeout=20_000)

    def marks(self):
        return [self.rows(f":has(.{kind}[aria-pressed=true])") for kind in ("yes", "no")]

    def download(self, selector, name):
        with self.page.expect_download() as started:
            self.page.click(selector)
        assert started.value.suggested_filename == name
        return started.value.path()

    def stop(self):
        self.server.send_signal(signal.SIGINT)
        self.server.communicate(timeout=20)
        assert self.server.returncode == 0

    def second_tab(self):
        other = User(self.page.context.new_page())
        other.page.goto(self.page.url)
        other.wait()
        return other


@pytest.fixture
def browse(any_page):
    """Starts the real command. With `again`, it has the last one's port, and the tab stays open."""
    page, users, requested = any_page, [], []
    page.on("request", lambda request: requested.append(request.url))

    def browse(*arguments, again=False):
        port = ["--port", page.url.split("/")[2].split(":")[1]] if again else []
        command = [PYID3, "browse", "--no-open", *port, *arguments]
        users.append(user := User(page))
        user.server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        user.address = user.server.stdout.readline().strip()
        if not again:
            page.goto(user.address)
            user.wait()
        return user

    yield browse
    for user in users:
        if user.server.returncode is None:
            user.stop()
    assert all(url.startswith("http://127.0.0.1:") for url in requested)
