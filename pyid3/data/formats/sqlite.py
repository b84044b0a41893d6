"""A table or a query of an SQLite file, which is only ever opened to be read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pyid3.data.formats.rows import limited
from pyid3.data.raw import Declared, Note, RawColumn, RawTable
from pyid3.errors import DataError, listing, suggestion

# A virtual table prepares its writes, and asks for some pragmas, even if it is only to be read.
_ALLOWED = {
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION),
    *(sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE),
    sqlite3.SQLITE_DELETE,
}
_ALLOWED_PRAGMAS = ("data_version", "page_size")
_HINTS = {
    "authoriz": "; only a SELECT may be run",
    "readonly": "; only a SELECT may be run",
    "no such module": "; that table needs an extension of SQLite, so copy it to an ordinary one",
    "is locked": "; another program is writing to it, so try again when that has finished",
    "UTF-8": "; mend that cell, or leave its column out with --query",
    "duplicate column": "; SQL ignores letter case, so rename one",
}


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quoted_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass(kw_only=True)
class StoredTable(RawTable):
    """The rows that `query` gives in the file at `path`."""

    path: Path
    query: str

    def comparison(self, column: str) -> tuple[str, str]:
        """The affinity and the collation of a column. SQLite tells them only by its behaviour."""
        cells = f"SELECT {quoted_name(column)} AS k FROM (\n{self.query.strip().rstrip(';')}\n)"
        with errors_of(self.source), closing(open_read_only(self.path)) as database:

            def holds(condition: str) -> bool:
                return bool(database.execute(f"SELECT {condition}").fetchone()[0])

            def takes_for_a(text: str) -> bool:
                return holds(f"count(*) = 1 FROM ({cells} WHERE 0 UNION VALUES ('a'), ('{text}'))")

            database.execute(f"CREATE TEMP TABLE pyid3_key AS {cells} LIMIT 0")
            [(affinity,)] = database.execute("SELECT type FROM pragma_table_info('pyid3_key')")
            as_text = f"EXISTS ({cells} WHERE typeof(k) = 'integer' AND k = CAST(k AS TEXT))"
            return (
                affinity or ("NONE" if holds(as_text) else "BLOB"),
                "NOCASE" if takes_for_a("A") else "RTRIM" if takes_for_a("a ") else "BINARY",
            )


def read_sqlite(path: Path, table: str | None, query: str | None) -> RawTable:
    with errors_of(str(path)), closing(open_read_only(path)) as database:
        if query is None:
            query = f"SELECT * FROM {quoted_name(chosen_table(table_names(database), table, path))}"
        allow_only_reading(database)
        return StoredTable(**vars(query_result(database, query, str(path))), path=path, query=query)


def open_read_only(path: Path, lock_seconds: float = 5) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode=ro"
    return sqlite3.connect(address, lock_seconds, uri=True, check_same_thread=False)


def allow_only_reading(database: sqlite3.Connection) -> None:
    """Read-only mode alone would let ATTACH and VACUUM INTO write other files."""

    def verdict(action: int, name: str | None, *_: object) -> int:
        reads = name in _ALLOWED_PRAGMAS if action == sqlite3.SQLITE_PRAGMA else action in _ALLOWED
        return sqlite3.SQLITE_OK if reads else sqlite3.SQLITE_DENY

    database.execute("PRAGMA query_only = ON")
    database.set_authorizer(verdict)


@contextmanager
def errors_of(source: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        hint = "".join(hint for sign, hint in _HINTS.items() if sign in str(error))
        raise DataError(f"{source}: {error}{hint}") from None


def query_result(database: sqlite3.Connection, query: str, source: str) -> RawTable:
    cursor = database.execute(query)
    if cursor.description is None:
        raise DataError(f"{source}: the query gives no columns; only a SELECT may be run")
    names = [column[0] for column in cursor.description]
    rows = list(limited(cursor, len(names), source))
    columns, notes = [], []
    for index, name in enumerate(names):
        column = _column(name, [row[index] for row in rows])
        if bytes in map(type, column.levels or ()):
            column.declared = Declared("ignored")
            notes.append(Note(f"left out {name!r}, which holds binary data"))
        columns.append(column)
    return RawTable(source, columns, len(rows), notes=notes, in_database=True)


def _column(name: str, cells: list[object]) -> RawColumn:
    """Numbers of one type need no levels, which are slow to find if there are many."""
    if set(map(type, cells)) in ({int}, {float}):
        return RawColumn(name, np.array(cells))
    return RawColumn.of(name, cells).with_stored_types()


def table_names(database: sqlite3.Connection) -> list[str]:
    listed = database.execute(
        "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
        r"AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"
    )
    return [name for (name,) in listed]


def chosen_table(names: list[str], wanted: str | None, path: Path) -> str:
    if not names:
        raise DataError(f"{path}: this database has no tables")
    if wanted is None and len(names) > 1:
        raise DataError(f"{path}: choose one of {listing(names, 12)} with --table, or use --query")
    if wanted is not None and wanted.lower() not in map(str.lower, names):
        raise DataError(f"{path}: no table {wanted!r}; {suggestion(wanted, names)}")
    return next(name for name in names if wanted is None or name.lower() == wanted.lower())
