"""The table being browsed and any linked to it, in SQLite: the user's own file, or else a copy."""

from __future__ import annotations

import os
import random
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pyid3.apps.browse.fields import (
    Field,
    as_meant,
    copied_cells,
    copied_field,
    is_flag,
    on_one_clock,
    stored_field,
)
from pyid3.data.formats import Layout, databases, find_file, read_raw
from pyid3.data.formats.databases import (
    StoredTable,
    errors_of,
    quoted_name,
)
from pyid3.data.frames import frame_table
from pyid3.data.infer import infer_table
from pyid3.data.raw import Conventions, Declared, RawColumn, RawTable
from pyid3.data.related.joins import child_first, key_type, link_of
from pyid3.data.related.nesting import Nesting
from pyid3.data.related.sources import WrittenLinks, open_tables
from pyid3.data.schema import Attribute, Indices, Mask
from pyid3.data.table import Column, Table
from pyid3.errors import DataError

_COPY = "browsed_rows"
_LOCK_SECONDS = 1


@dataclass
class Database:
    """Reads a table of `source`. `links` is None unless related tables are wanted.

    A query may ask about the `fields` of the table, and about its `related` columns, whose fields
    have names such as "orders.day". The `keys` are those that link them.

    A user's SQL reads FROM `origin`. Ours reads `_rows`: the same, but sure to have a `_rowid`.
    The `stamp` of any file at `path` and SQLite's version of it are from just before it was read.
    """

    source: Any
    layout: Layout
    conventions: Conventions
    nominal: Collection[str]
    numeric: Collection[str]
    links: WrittenLinks | None

    def __post_init__(self) -> None:
        if self.links and not tables_in(self.source):
            raise DataError("related tables can be browsed only in an SQLite file")
        self.related: list[Column] = []
        self.related_fields: dict[str, Field] = {}
        self.keys: list[str] = []
        self._indexes: set[tuple[str, str]] = set()
        self._indexed: sqlite3.Connection | None = None
        self._first_version: object = None
        path = _file(source := self.source)
        self.path = path and path.resolve()
        self.stamp = _stamp(self.path)
        if path and databases.database_kind(path) == "sqlite":
            with errors_of(str(source)):
                self._open(path)
        elif isinstance(source, str | os.PathLike):
            name = Path("stdin" if source == "-" else source).name.split(".")[0]
            self._copy(read_raw(source, self.layout), name)
        else:
            name, frame = ("accounts", accounts()) if source is None else ("data", source)
            self._copy(frame_table(frame, name), name)
        self.fields: list[Field] = on_one_clock(self.fields)

    def _typed(self, raw: RawTable) -> Table:
        """Every column is an attribute, beside a new target that the marks will fill."""
        if not raw.length:
            raise DataError(f"{raw.source}: the table has no rows to browse")
        classes = Declared("discrete", ("no", "yes"))
        unmarked = RawColumn.of(raw.unused_name("wanted"), ["no"] * raw.length, classes)
        flags = {each.name for each in raw.columns if is_flag(each)}
        nominal, numeric = (
            [name for name in each if self.links is None or name in raw.names or "." not in name]
            for each in (self.nominal, self.numeric)
        )
        table = infer_table(
            replace(raw, columns=[*raw.columns, unmarked], target=unmarked.name),
            nominal={*nominal, *flags.difference(numeric)},
            numeric=numeric,
            conventions=self.conventions,
            browsing=True,
        )
        return table.with_kinds(ordered="discrete", duration="continuous")

    def _copy(self, raw: RawTable, name: str) -> None:
        self.raw, self.table = raw, self._typed(raw)
        if not (columns := self.table.columns):
            raise DataError(f"{raw.source}: there are no columns to ask about")
        self.fields = [copied_field(c, raw.column(c.attribute.name)) for c in columns]
        self.notes = list(self.table.notes)
        names = [quoted_name(each.name) for each in self.fields]
        self.connection = sqlite3.connect(":memory:", check_same_thread=False)
        with errors_of(f"{raw.source} cannot be held in SQLite"):
            self.connection.execute(f"CREATE TABLE {_COPY} ({', '.join(names)})")
            self.connection.executemany(
                f"INSERT INTO {_COPY} VALUES ({', '.join('?' * len(names))})",
                zip(*map(copied_cells, self.fields), strict=True),
            )
        self.origin, self._rows = quoted_name(name), _COPY
        self._rowid, self._rowids = _rowid(raw.names, raw.source), np.arange(1, raw.length + 1)

    def _open(self, path: Path) -> None:
        self.connection = connection = databases.open_read_only(path, _LOCK_SECONDS)
        self._first_version, query = self._version(), self.layout.query
        if query is None:
            names = databases.table_names(path, _LOCK_SECONDS)
            name = databases.chosen_table(names, self.layout.table, path)
        origin = quoted_name(name) if query is None else f"(\n  {query.strip().rstrip(';')}\n)"
        header = connection.execute(f"SELECT * FROM {origin} LIMIT 0").description
        rows, rowid = origin, _rowid([each[0] for each in header], str(path))
        if query is not None or not _has_rowid(connection, origin, rowid):
            connection.execute(f"CREATE TEMP TABLE {_COPY} AS SELECT * FROM {origin}")
            rows = f"temp.{_COPY}"
        databases.allow_only_reading(connection)
        self.origin, self._rows, self._rowid = origin, rows, rowid
        numbered = f"SELECT *, {rowid} AS {rowid} FROM {rows} ORDER BY {rowid}"
        self.raw = raw = databases.query_result(connection, numbered, str(path))
        self._rowids = np.array(raw.columns.pop().cells(), dtype=np.int64)
        # To SQL, 'a' and 'a ' are different values.
        raw.columns = [replace(cells.as_text(), verbatim=True) for cells in raw.columns]
        meant = replace(raw, columns=list(map(as_meant, raw.columns)), blanks=())
        self.table = self._typed(meant)
        self.fields, self.notes = [], list(self.table.notes)
        for column in self.table.columns:
            cells = raw.column(column.attribute.name)
            if found := stored_field(column, cells, connection, origin):
                self.fields.append(found)
            else:
                self.notes += [f"left out {cells.name!r}, as SQL cannot order it as it is written"]
        if self.links is not None and rows == origin:
            self._follow_links(path, name, self.links)
        elif self.links:
            raise DataError("a query, a view or a table WITHOUT ROWID cannot be browsed with links")

    def _follow_links(self, path: Path, name: str, links: WrittenLinks) -> None:
        tables = open_tables(path, Layout())
        main = StoredTable(**vars(self.raw), path=path, query=f"SELECT * FROM {self.origin}")
        main.sibling, tables.held[name] = tables.raw, main
        nominal, numeric = ({*each} - {*main.names} for each in (self.nominal, self.numeric))
        roles: Any = {"nominal": nominal, "numeric": numeric, "conventions": self.conventions}
        nesting = Nesting(tables, name, links, cleaned=as_meant, strict=False, **roles)
        self.related = [self._readable(each, main) for each in nesting.columns()]
        if self.related:
            _, self.keys = nesting.keys_of(name)
            self.notes += dict.fromkeys(nesting.notes)

    def _readable(self, column: Column, start: RawTable) -> Column:
        """A related `column` with only the fields that SQL can read as the learner does."""
        join, nest, kept, indexed = column.attribute.join, column.nest, [], []
        assert join and nest
        link, (child, parent) = link_of(join), child_first(join, start, nest.table)
        assert isinstance(child, StoredTable) and isinstance(parent, StoredTable)
        for name, key in zip(link.columns, link.key, strict=True):  # which must match alike too
            affinity, collation = key_type(child, name, parent, key)
            own, types = quoted_name(name), set(map(type, child.column(name).factored()[0]))
            if affinity == "TEXT" and types & {int, float}:
                own = f"+{own}" if bytes in types else f"CAST({own} AS TEXT)"
                text = Column(Attribute(name, "string"), np.zeros(0))
                self.related_fields[f"{link.child}.{name}"] = Field(text, own)
            indexed.append(f"{child_first(join, own, quoted_name(key))[1]} COLLATE {collation}")
        self._indexes.add((table := join.end.name, ", ".join(indexed)))
        for each in column.fields:
            if each.nest:
                kept.append(self._readable(each, nest.table))
            elif each.attribute.kind != "string":
                raw = nest.table.column(each.attribute.name)
                if found := stored_field(each, raw, self.connection, quoted_name(table)):
                    self.related_fields[f"{table}.{raw.name}"] = found
                    kept.append(each)
        attribute = replace(column.attribute, fields=tuple(each.attribute for each in kept))
        return replace(column, attribute=attribute, fields=tuple(kept))

    @property
    def is_stored(self) -> bool:
        """Whether this is the user's own SQLite file."""
        return self._first_version is not None

    @property
    def is_gone(self) -> bool:
        return self.stamp is not None and _stamp(self.path) is None

    @property
    def has_changed(self) -> bool:
        if self.stamp and _stamp(self.path) not in (None, self.stamp):
            return True
        with errors_of(self.raw.source):  # a write-ahead log leaves the file as it was
            return self.is_stored and self._version() != self._first_version

    def _version(self) -> object:
        return self.connection.execute("PRAGMA data_version").fetchone()

    @cached_property
    def askable(self) -> set[str]:
        """An identifier can only be compared with a column that has some of its values."""
        texts = [each.column for each in self.fields if not each.column.attribute.numeric]

        def is_askable(column: Column) -> bool:
            own = set(column.levels)
            others = (each.levels for each in texts if each is not column)
            return column.attribute.kind != "string" or not all(map(own.isdisjoint, others))

        return {each.name for each in self.fields if is_askable(each.column)}

    def close(self) -> None:
        self.connection.close()
        if self._indexed:
            self._indexed.close()

    def select(self, where: str) -> Mask:
        """Which rows the clause selects. One string is much faster to fetch than many rows."""
        query = f"SELECT group_concat({self._rowid}) FROM {self._rows} WHERE {where}"
        [(found,)] = self._run(query)
        return np.isin(self._rowids, np.fromstring(found or "", dtype=np.int64, sep=","))

    def votes(self, clauses: Sequence[str], rows: Indices) -> Indices:
        """How many of the clauses select each of these rows."""
        rowids = self._rowids[rows].tolist()
        total = " + ".join(f"(({clause}) IS 1)" for clause in clauses)
        among = f"{self._rowid} IN ({','.join(map(str, rowids))})"
        found = dict(self._run(f"SELECT {self._rowid}, {total} FROM {self._rows} WHERE {among}"))
        return np.array([found.get(each, 0) for each in rowids], dtype=np.intp)

    def _run(self, query: str) -> list[Any]:
        with errors_of(self.raw.source):
            if self._indexes and not self._indexed:
                self._indexed = _indexed_copy(self.connection, self._indexes)
            return (self._indexed or self.connection).execute(query).fetchall()


def _indexed_copy(original: sqlite3.Connection, keys: set[tuple[str, str]]) -> sqlite3.Connection:
    """Without an index for each link, SQLite would scan a related table once for every row."""
    copy = sqlite3.connect("", check_same_thread=False)
    original.backup(copy, progress=_refuse_to_wait)
    tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master WHERE rootpage > 0")}
    for number, (table, key) in enumerate(each for each in keys if each[0] in tables):
        copy.execute(f"CREATE INDEX pyid3_{number} ON {quoted_name(table)} ({key})")
    databases.allow_only_reading(copy)
    return copy


def _refuse_to_wait(status: int, *_pages: int) -> None:
    """A backup would otherwise retry for as long as another program holds its lock."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("database is locked")


def _stamp(path: Path | None) -> tuple[int, int, int] | None:
    """Tells one state of a file from the next. A pipe has none, nor has a file that is gone."""
    with suppress(OSError):
        if path and path.is_file():
            status = path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def _file(source: object) -> Path | None:
    return find_file(source) if isinstance(source, str | os.PathLike) and source != "-" else None


def tables_in(source: object) -> list[str]:
    """The tables and views of an SQLite file, and none for any other source."""
    is_sqlite = (path := _file(source)) and databases.database_kind(path) == "sqlite"
    return databases.table_names(path) if path and is_sqlite else []


def _rowid(names: list[str], source: str) -> str:
    """One of SQLite's names for the row number that no column has taken."""
    for key in "rowid", "_rowid_", "oid":
        if key not in map(str.lower, names):
            return key
    raise DataError(f"{source}: rename one of the columns rowid, _rowid_ and oid")


def _has_rowid(connection: sqlite3.Connection, origin: str, key: str) -> bool:
    """A view has none, nor has a table WITHOUT ROWID."""
    try:
        found = connection.execute(f"SELECT {key} FROM {origin} LIMIT 1").fetchall()
    except sqlite3.OperationalError:
        return False
    return found != [(None,)]


def accounts(count: int = 200, seed: int = 1) -> dict[str, list[Any]]:
    """A made-up table of bank accounts, to try browsing on."""
    rng = random.Random(seed)
    rows = [
        {
            "account": f"A{number:05}",
            "branch": rng.choice(["Bath", "Derby", "Leeds", "Perth", "York"]),
            "kind": rng.choice(["business", "current", "current", "savings"]),
            "opened": date(2015, 1, 1) + timedelta(rng.randrange(3650)),
            "age": rng.randint(18, 85),
            "balance": round(rng.gauss(2500, 2000)),
            "credit_limit": 500 * rng.randint(1, 10),
            "rating": None if rng.random() < 0.1 else rng.randint(1, 5),
        }
        for number in range(1, count + 1)
    ]
    return {name: [row[name] for row in rows] for name in rows[0]}
