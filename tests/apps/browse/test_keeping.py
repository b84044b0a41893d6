"""Marks outlast the server, and the page keeps up with the data and with other tabs."""

import json
import os
import sqlite3
from contextlib import closing
from hashlib import blake2b
from pathlib import Path

import pytest

from pyid3 import DataError, QueryBrowser
from pyid3.apps.browse.server import create_app
from pyid3.apps.browse.store import Browsers

AGES = {"name": [*"abcdef"], "age": [1, 9, 2, 8, 3, 7]}
IN_THE_BACKGROUND = "void Object.defineProperty(document, 'hidden', {value: 1, configurable: true})"


def served(source, **options):
    return create_app(Browsers(source, options)).test_client()


def mark(client, *marks):
    for row, wanted in marks:
        response = client.post("/api/mark", json={"row": row, "wanted": wanted})
    return response.json


def marks_of(client):
    rows = client.get("/api/view").json["rows"]
    return {row["cells"][0]: row["wanted"] for row in rows if row["wanted"] is not None}


def kept_files():
    return list(Path(os.environ["XDG_STATE_HOME"]).rglob("*.json"))


@pytest.mark.thorough
def test_the_page_follows_an_edit_and_says_when_it_cannot(browse, database):
    user = browse(database.add("t", AGES), "--ignore", "name")
    user.mark(0, True)
    user.mark(1, False)
    database.run("DELETE FROM t WHERE name = 'c'")
    database.run("INSERT INTO t VALUES ('g', 0), ('h', 4)")
    user.wait_for("#count", "Selects 4 of 7 rows")
    assert "The data has changed" in user.text("#advice")
    names = user.page.locator("tr.selected td:nth-of-type(2)").all_text_contents()
    assert names == [name for name, _ in database.run(user.text("#sql"))] == [*"aegh"]

    with closing(sqlite3.connect(database.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        user.wait_for("#error", "another program is writing")
        assert not user.page.is_visible("#count")
    user.page.wait_for_selector("#error", state="hidden")
    assert user.page.is_visible("#count")


@pytest.mark.thorough
def test_an_old_tab_after_a_restart(browse, database):
    user = browse(database.add("t", AGES))
    user.press("ArrowDown", "y")
    user.stop()
    user = browse(database.path, again=True)
    user.wait_for("#error", "Open the whole address")
    user.press("ArrowDown", "n")
    user.page.goto(user.address)
    user.wait_for("#advice", "Kept from last time: 1 mark")
    assert user.marks() == [[0], []]


@pytest.mark.thorough
def test_another_tab_clears_the_marks(browse):
    user = browse()
    user.press("ArrowDown", "y", "ArrowDown", "n")
    user.page.evaluate(IN_THE_BACKGROUND)
    other = user.second_tab()
    other.click("#clear")
    downloads = []
    user.page.on("download", lambda download: downloads.append(download))
    user.page.bring_to_front()
    user.click("#csv")
    assert "had changed" in user.text("#error")
    assert (user.text("#count"), downloads) == ("No query yet", [])

    user.page.evaluate("delete document.hidden")
    other.click("#undo")
    user.page.bring_to_front()
    user.wait_for("#error", "another tab")
    assert user.marks() == [[0], [1]]


def test_marks_follow_their_rows_and_wait_for_those_that_changed(database):
    path = database.add("t", AGES)
    mark(served(path), (0, True), (1, False), (3, False))
    before = path.read_bytes()
    assert marks_of(served(path)) == {"a": True, "b": False, "d": False}
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])

    database.run("DELETE FROM t WHERE name = 'a'")
    database.run("UPDATE t SET age = 0 WHERE name = 'b'")
    database.run("ALTER TABLE t ADD COLUMN town")
    client = served(path)
    assert marks_of(client) == {"d": False}
    assert "Set aside: 2 marks" in mark(client, (1, True))["advice"][0]
    database.run("INSERT INTO t VALUES ('a', 1, 'York')")
    assert marks_of(served(path)) == {"a": True, "c": True, "d": False}


def test_equal_rows_each_keep_a_mark(database):
    with QueryBrowser(database.add("t", {"x": [5, 1, 1, 1]})) as browser:
        browser.mark(2)
        browser.mark(3, False)
        database.run("DELETE FROM t WHERE x = 5")
        assert browser.refresh()
        assert sorted(browser.marks.values()) == [False, True]
        assert not browser.refresh()


@pytest.mark.parametrize(
    "options", [{"table": "t"}, {"table": "v"}, {"query": "SELECT * FROM t"}], ids=str
)
@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_the_selection_is_always_what_the_sql_gives(database, options, journal):
    database.add("t", AGES)
    database.run("CREATE VIEW v AS SELECT * FROM t")
    database.run(f"PRAGMA journal_mode = {journal}")
    with QueryBrowser(database.path, ignore="name", **options) as browser:
        browser.mark(2)
        browser.mark(3, False)
        for edit in "DELETE FROM t WHERE age = 1", "UPDATE t SET age = 4 WHERE name = 'b'":
            database.run(edit)
            shown = [tuple(browser.row(row).values()) for row in browser.selected]
            assert shown == database.run(browser.sql)
        assert shown == [("b", 4), ("c", 2), ("e", 3)]
        assert browser.undo()
        assert browser.marks == {1: True}


def test_a_file_that_is_saved_again_is_read_again(write):
    client = served(path := write("t.csv", "name,age\na,1\nb,9\n"))
    [_, second] = mark(client, (0, True))["rows"]
    path.write_text("name,age\nb,9\nc,2\na,1\n")
    client.post("/api/mark", json={"row": 1, "key": second["key"], "wanted": False})
    assert marks_of(client) == {"a": True, "b": False}
    path.write_text("name,age\nb,10\nc,2\na,1\n")
    refused = client.post("/api/mark", json={"row": 0, "key": second["key"], "wanted": True})
    assert (refused.status_code, marks_of(client)) == (409, {"a": True})


def test_two_servers_share_their_work_and_two_files_do_not(write):
    first, copy = (write(name, "name,age\na,1\nb,9\n") for name in ("t.csv", "u.csv"))
    one, two = served(first), served(first)
    mark(one, (0, True))
    mark(two, (1, False))
    one.post("/api/ignore", json={"column": "name", "ignored": True})
    assert marks_of(one) == {"a": True, "b": False}
    assert Browsers(first, {"ignore": "age"}).browser().ignored == ["name", "age"]
    assert marks_of(served(copy)) == {}


def test_what_is_kept_holds_no_cell(write):
    mark(served(write("t.csv", "name,age\nsecret,1\n")), (0, True))
    [kept] = kept_files()
    assert "secret" not in kept.read_text()


def test_the_first_format_of_kept_marks(write):
    mark(served(path := write("t.csv", "name,age\na,1\nb,9\n")), (0, True))
    kept_files()[0].write_text(
        '{"format": 1, "left_out": [], "marks": [{"row": 7, "columns": ["name", "age"], '
        '"digest": "9ab2b8f71c569fe99b0b72e3", "wanted": false}]}'
    )
    assert marks_of(served(path)) == {"b": False}


def test_marks_do_not_depend_on_the_size_of_a_file(write, monkeypatch):
    mark(served(path := write("t.csv", "name,age\na,1.50\nb,9\n")), (0, True))
    monkeypatch.setattr("pyid3.data.formats.delimited.LARGE_SIZE", 0)
    assert marks_of(served(path)) == {"a": True}
    kept = json.loads(kept_files()[0].read_text())
    kept["marks"][0]["digest"] = blake2b(b"('b', 9)", digest_size=12).hexdigest()  # as it once was
    del kept["marks"][0]["as_written"]
    kept_files()[0].write_text(json.dumps(kept | {"format": 1}))
    assert marks_of(served(path)) == {"b": True}


@pytest.mark.parametrize(
    ("whole", "damaged"),
    [('["name", ', '[["name"], 1, '), ('"digest": ', '"digest": [], "x": '), (": 2,", ": 3,")],
)
def test_kept_marks_that_are_damaged_are_not_used(write, whole, damaged):
    mark(served(path := write("t.csv", "name,age\na,1\nb,9\n")), (0, True))
    kept_files()[0].write_text(kept_files()[0].read_text().replace(whole, damaged))
    assert marks_of(served(path)) == {}


def test_trouble_with_keeping_is_told_and_browsing_goes_on(write, monkeypatch):
    mark(served(path := write("t.csv", "name,age\na,1\nb,9\n")), (0, True))
    kept_files()[0].write_text("{")
    assert "cannot be read" in served(path).get("/api/view").json["advice"][-1]
    monkeypatch.setenv("XDG_STATE_HOME", str(path))
    state = mark(served(path), (0, True), (1, False))
    assert state["sql"]
    assert "will be lost" in state["advice"][-1]


@pytest.mark.parametrize("route", ["/api/view", "/selected.csv", "/query.pl"])
def test_a_locked_database_is_a_message(database, route, monkeypatch):
    monkeypatch.setattr("pyid3.apps.browse.database._LOCK_SECONDS", 0.01)
    client = served(database.add("t", AGES))
    mark(client, (0, True), (1, False))
    with closing(sqlite3.connect(database.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "another program is writing" in client.get(route).json["error"]
        assert "is locked" in mark(client, (2, True))["error"]
        with pytest.raises(DataError, match="is locked"):
            QueryBrowser(database.path)
    assert marks_of(client) == {"a": True, "b": False}


def test_a_restart_opens_the_table_that_was_last_marked(database):
    database.add("a", {"x": [1, 2]})
    path = database.add("t", AGES)
    served(path).post("/api/mark?table=t", json={"row": 0, "wanted": True})
    assert marks_of(served(path)) == {"a": True}
    assert Browsers(path, {"table": "a"}).first == "a"


def test_a_file_that_has_gone_is_mentioned(write):
    client = served(path := write("t.csv", "name,age\na,1\nb,9\n"))
    path.unlink()
    assert "moved or deleted" in mark(client, (0, True))["advice"][0]
