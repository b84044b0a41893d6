import sqlite3
from contextlib import closing

import pytest

from pyid3.browse.accounts import accounts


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
