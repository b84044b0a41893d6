"""The tables, keys and links that a database declares."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pyid3.data.formats import database_kind, sqlite
from pyid3.data.raw import Note, WarningNote
from pyid3.data.related.links import Link, named, resolved
from pyid3.data.schema import Heading
from pyid3.errors import DataError


class Declarations(NamedTuple):
    """What a database says of its tables. One that it cannot open has no heading."""

    names: list[str]
    headings: dict[str, Heading]
    primary_keys: dict[str, tuple[str, ...]]
    links: list[Link]
    notes: list[Note]


def declarations(path: Path) -> Declarations:
    read = _duckdb_declarations if database_kind(path) == "duckdb" else _sqlite_declarations
    if not (found := read(path)).names:
        raise DataError(f"{path}: this database has no tables")
    return found


def _duckdb_declarations(path: Path) -> Declarations:
    from pyid3.data.formats import duckdb

    headings = {t: Heading(t, tuple(names)) for t, names in duckdb.table_columns(path).items()}
    found = Declarations(list(headings), headings, {}, [], [])
    for table, columns, parent, key in duckdb.table_keys(path):
        if parent:
            _declare(found, Link(table, tuple(columns), parent, tuple(key)))
        else:
            found.primary_keys[table] = tuple(columns)
    return found


def _sqlite_declarations(path: Path) -> Declarations:
    with sqlite.errors_of(str(path)), closing(sqlite.open_read_only(path)) as database:
        found = Declarations(sqlite.table_names(database), {}, {}, [], [])
        for table in found.names:
            query = "SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1"
            try:
                places = dict(database.execute(query, [table]))
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                    raise
                continue  # such as a view of a table that is gone, which matters only if it is read
            found.headings[table] = Heading(table, tuple(places))
            found.primary_keys[table] = tuple(
                sorted(filter(places.get, places), key=places.__getitem__)
            )
        for table in found.headings:
            query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?)'
            parts = database.execute(f"{query} ORDER BY id DESC, seq", [table]).fetchall()
            for number in dict.fromkeys(part[0] for part in parts):
                _, parents, columns, key = zip(*(p for p in parts if p[0] == number), strict=True)
                _declare(found, Link(table, columns, parents[0], key))
    return found


def _declare(found: Declarations, link: Link) -> None:
    """SQLite lets a key name a table or a column that does not exist."""
    try:
        parent = named(link.parent, found.headings, "table")
        key = link.key if all(link.key) else found.primary_keys[parent]
        if not key:
            raise DataError(f"it names no column, and {parent!r} has no primary key")
        found.links.append(resolved(link._replace(key=key), found.headings.__getitem__, parent))
    except DataError as error:
        found.notes.append(WarningNote(f"did not follow a foreign key of {link.child!r}: {error}"))
