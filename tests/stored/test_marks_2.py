"""Browsing marks of format 2 are found on their rows, with the digests of their related rows.

The files in `marks-2/` were written by commit 5c5464f. They must never be rewritten.
"""

import hashlib
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from pyid3.apps.browse.store import Browsers

STORED = Path(__file__).parent.resolve()
MARKS = {0: True, 1: False, 2: True, 3: False, 5: False}


def opened(path, **options):
    def digest(value):
        return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()

    identity = digest((str(path.resolve()), None)), options.get("table", "")
    kept = Path(os.environ["XDG_STATE_HOME"], "pyid3", "marks", f"{digest(identity)}.json")
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(STORED / "marks-2" / f"{path.name}.marks.json", kept)
    return Browsers(path, options).browser()


def test_cells_of_every_sort():
    browser = opened(STORED / "marks-2" / "cells.csv")
    assert (browser.marks, browser.ignored) == (MARKS, ["name"])


def test_related_rows(tmp_path):
    shutil.copyfile(STORED / "format-2" / "shop.db", path := tmp_path / "shop.db")
    browser = opened(path, table="customers", related=True)
    assert (browser.marks, browser.ignored) == (MARKS, ["id", "loyal"])
    with closing(sqlite3.connect(path)) as shop, shop:
        shop.execute("INSERT INTO orders VALUES (0, 5), (2, 5)")
    assert browser.refresh()
    assert browser.marks == {1: False, 3: False, 5: False}
