"""SQLite and DuckDB files, which are only ever opened to be read."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import numpy as np

from pyid3.data.formats.rows import Layout, limited
from pyid3.data.raw import Declared, Note, RawColumn, RawTable
from pyid3.errors import MAX_CELLS, DataError, check_shape, listing, suggestion

# A table and the columns of a key. A foreign key also has its parent, and that one's key.
Key = tuple[str, Sequence[str], str | None, Sequence[str]]
Declarations = tuple[dict[str, list[str]], list[Key]]

# A view or a query could otherwise read and write other files, and download extensions.
_DUCKDB_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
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
    "Could not set lock": "; another program has it open, so try again when that has finished",
    "different configuration": "; close your own connection to it first",
    "disabled by configuration": "; pyid3 reads only what is stored in this file",
}


def database_kind(path: Path) -> Literal["sqlite", "duckdb"] | None:
    if not path.is_file():  # to peek into a pipe would use up its start
        return None
    with suppress(OSError), path.open("rb") as file:
        if (start := file.read(16)) == b"SQLite format 3\0":
            return "sqlite"
        return "duckdb" if start[8:12] == b"DUCK" and start.endswith(b"\0") else None
    return None


def read_database(path: Path, layout: Layout) -> RawTable:
    if (query := layout.query) is None:
        query = f"SELECT * FROM {quoted_name(chosen_table(table_names(path), layout.table, path))}"
    if database_kind(path) == "duckdb":
        return _read_duckdb(path, query, layout.keep_all)
    with errors_of(str(path)), closing(open_read_only(path)) as database:
        allow_only_reading(database)
        return StoredTable(**vars(query_result(database, query, str(path))), path=path, query=query)


def declarations(path: Path) -> Declarations:
    """The columns of each table and view, with none for one that cannot be opened, and the keys."""
    return (_duckdb_declarations if database_kind(path) == "duckdb" else _sqlite_declarations)(path)


def table_names(path: Path, lock_seconds: float = 5) -> list[str]:
    if database_kind(path) == "duckdb":
        return list(_duckdb_declarations(path)[0])
    with errors_of(str(path)), closing(open_read_only(path, lock_seconds)) as database:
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


@contextmanager
def errors_of(source: str, kind: type[Exception] = sqlite3.Error) -> Iterator[None]:
    try:
        yield
    except kind as error:
        problem = str(error).partition("\n")[0]
        hint = "".join(hint for sign, hint in _HINTS.items() if sign in problem)
        raise DataError(f"{source}: {problem}{hint}") from None


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quoted_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


# SQLite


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


def _sqlite_declarations(path: Path) -> Declarations:
    columns = "SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1"
    links = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    keys: list[Key] = []
    tables: dict[str, list[str]] = {name: [] for name in table_names(path)}
    with errors_of(str(path)), closing(open_read_only(path)) as database:
        for table in tables:
            try:
                places = dict(database.execute(columns, [table]))
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                    raise
                continue  # such as a view of a table that is gone, which matters only if it is read
            tables[table] += places
            keys += [(table, sorted(filter(places.get, places), key=places.__getitem__), None, ())]
            for _, parts in groupby(database.execute(links, [table]), lambda row: row[0]):
                _, parents, own, key = zip(*parts, strict=True)
                keys.append((table, own, parents[0], key))
    return tables, keys


# DuckDB


@contextmanager
def _duckdb(path: Path) -> Iterator[Any]:
    from duckdb import Error, connect

    file, config = str(path.resolve()), _DUCKDB_SETTINGS
    with errors_of(str(path), Error), connect(file, read_only=True, config=config) as database:
        yield database


def _read_duckdb(path: Path, query: str, keep_all: bool) -> RawTable:
    from pyid3.data.arrow import arrow_table

    with _duckdb(path) as database:
        if [each.type.name for each in database.extract_statements(query)] != ["SELECT"]:
            raise DataError(f"{path}: only one SELECT may be run")
        rows = database.sql(query)
        rows = rows.limit(MAX_CELLS // len(rows.columns) + 1)
        [(count,)] = rows.count("*").fetchall()
        check_shape(count, len(rows.columns), str(path))
        return replace(arrow_table(rows.to_arrow_table(), str(path), keep_all), in_database=True)


def _duckdb_declarations(path: Path) -> Declarations:
    own = "database_name = current_database() AND schema_name = 'main'"
    columns = (
        "SELECT table_name, list(column_name ORDER BY column_index) FROM duckdb_columns() "
        f"WHERE {own} AND NOT internal GROUP BY table_name ORDER BY table_name"
    )
    keys = (
        "SELECT table_name, constraint_column_names, referenced_table, referenced_column_names "
        f"FROM duckdb_constraints() WHERE {own} "
        "AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY') "
        "ORDER BY table_name, constraint_index"
    )
    with _duckdb(path) as database:
        if not (tables := dict(database.execute(columns).fetchall())):
            raise DataError(
                f"{path}: this database has no tables in its schema 'main'; give those of another "
                "schema views there, or read one with --query"
            )
        return tables, database.execute(keys).fetchall()
