"""The table being browsed and any linked to it, in SQLite: the user's own file, or else a copy."""

import os
import random
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.apps.browse import fields
from pyid3.apps.browse.fields import Field, stored_field
from pyid3.data.formats import Layout, database_kind, find_file, read_raw, sqlite
from pyid3.data.formats.sqlite import StoredTable, quoted_name
from pyid3.data.frames import frame_table
from pyid3.data.infer import infer_table
from pyid3.data.raw import Conventions, Declared, RawColumn, RawTable, WarningNote
from pyid3.data.related.joins import child_first, key_type, link_of
from pyid3.data.related.links import WrittenLinks
from pyid3.data.related.nesting import Nesting
from pyid3.data.related.sources import open_tables
from pyid3.data.schema import Attribute, Join
from pyid3.data.table import Column, Table
from pyid3.errors import DataError
from pyid3.files import PathLike

_BRANCHES = ["Bath", "Derby", "Leeds", "Perth", "York"]
_COPY = "browsed_rows"
_LOCK_SECONDS = 1


@dataclass(frozen=True)
class Reading:
    """How to find a table in its source, and how to type its columns.

    `links` is None unless related tables are wanted.
    """

    layout: Layout
    conventions: Conventions
    nominal: Collection[str]
    numeric: Collection[str]
    links: WrittenLinks | None

    def roles(self, own: Collection[str]) -> dict[str, Any]:
        """Those for related tables. The main one, with its `own` columns, is typed already."""
        nominal, numeric = (
            [n for n in each if n not in own] for each in (self.nominal, self.numeric)
        )
        return {"nominal": nominal, "numeric": numeric, "conventions": self.conventions}

    def typed(self, raw: RawTable) -> Table:
        """Every column is an attribute, beside a new target that the marks will fill."""
        if not raw.length:
            raise DataError(f"{raw.source}: the table has no rows to browse")
        unmarked = RawColumn.of(
            raw.unused_name("wanted"), ["no"] * raw.length, Declared("discrete", ("no", "yes"))
        )
        flags = [each.name for each in raw.columns if fields.is_flag(each)]
        nominal, numeric = (
            [name for name in each if self.links is None or name in raw.names or "." not in name]
            for each in (self.nominal, self.numeric)
        )
        table = infer_table(
            replace(raw, columns=[*raw.columns, unmarked], target=unmarked.name),
            nominal={*nominal, *set(flags).difference(numeric)},
            numeric=numeric,
            conventions=self.conventions,
            browsing=True,
        )
        return table.with_kinds(ordered="discrete", duration="continuous")


class _Browsed(Nesting):
    """Related tables are read as the main one is, and a faulty key is passed over."""

    def _untyped(self, raw: RawTable) -> RawTable:
        return replace(raw, columns=[fields.as_meant(each.as_text()) for each in raw.columns])

    def _can_follow(self, join: Join) -> bool:
        try:
            return super()._can_follow(join)
        except DataError as error:
            if link_of(join) not in self._tables.declared.links:
                raise
            self.notes.append(WarningNote(f"did not follow {link_of(join)}, since {error}"))
            return False


@dataclass
class Related:
    """`columns` hold each row's related rows, whose `fields` have names such as "orders.day"."""

    columns: list[Column] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)
    keys: list[str] = field(default_factory=list)
    _indexes: set[tuple[str, str]] = field(default_factory=set)
    _copy: sqlite3.Connection | None = None

    @property
    def names(self) -> list[str]:
        return [each.attribute.name for each in self.columns]

    def adopt(self, column: Column, start: RawTable, connection: sqlite3.Connection) -> Column:
        """`column` with only the fields that SQL can read as the learner does."""
        join, nest, kept = column.attribute.join, column.nest, []
        assert join and nest
        self._link(join, start, nest.table)
        for each in column.fields:
            raw = None if each.nest else nest.table.column(each.attribute.name)
            if raw is None:
                kept.append(self.adopt(each, nest.table, connection))
            elif each.attribute.kind == "string":
                continue
            elif found := stored_field(each, raw, connection, quoted_name(join.end.name)):
                self.fields[f"{join.end.name}.{raw.name}"] = found
                kept.append(each)
        attribute = replace(column.attribute, fields=tuple(each.attribute for each in kept))
        return replace(column, attribute=attribute, fields=tuple(kept))

    def _link(self, join: Join, start: RawTable, end: RawTable) -> None:
        """See that SQL matches the keys as the learner does, and has an index for that."""
        link, (child, parent), indexed = link_of(join), child_first(join, start, end), []
        assert isinstance(child, StoredTable) and isinstance(parent, StoredTable)
        for name, key in zip(link.columns, link.key, strict=True):
            affinity, collation = key_type(child, name, parent, key)
            own, types = quoted_name(name), set(map(type, child.column(name).factored()[0]))
            if affinity == "TEXT" and types & {int, float}:
                own = f"+{own}" if bytes in types else f"CAST({own} AS TEXT)"
                column = Column(Attribute(name, "string"), np.zeros(0))
                self.fields[f"{link.child}.{name}"] = Field(column, own)
            indexed.append(f"{child_first(join, own, quoted_name(key))[1]} COLLATE {collation}")
        self._indexes.add((join.end.name, ", ".join(indexed)))

    def indexed(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        """The database, or if it has links a copy with an index for each.

        Without one, SQLite would scan a related table once for every row.
        """
        if self.columns and self._copy is None:
            copy = sqlite3.connect("", check_same_thread=False)
            connection.backup(copy, progress=_refuse_to_wait)
            stored = copy.execute("SELECT name FROM sqlite_master WHERE rootpage > 0")
            tables = {name for (name,) in stored}
            for number, (table, key) in enumerate(e for e in self._indexes if e[0] in tables):
                copy.execute(f"CREATE INDEX pyid3_{number} ON {quoted_name(table)} ({key})")
            sqlite.allow_only_reading(copy)
            self._copy = copy
        return self._copy or connection

    def close(self) -> None:
        if self._copy:
            self._copy.close()

    def tables(self, row: int, most: int | None = None) -> list[dict[str, Any]]:
        """For each link, the `count` of the related rows of `row`, and the first so many `rows`."""
        return [_related_table(each, row, most) for each in self.columns]


def _related_table(column: Column, row: int, most: int | None) -> dict[str, Any]:
    """A parent's fields stand beside the row's own. A cell for children is a table in its turn."""
    assert column.nest
    rows, _ = column.nest.rows_of(column.data[np.array([row])])
    fields, shown = {}, rows[:most]
    for each in column.fields:
        name, join = each.attribute.name, each.attribute.join
        if join is None:
            fields[name] = each.take(shown).cells()
            continue
        tables = [_related_table(each, own, most) for own in shown.tolist()]
        if join.way == "children":
            fields[name] = tables
        for place, inner in enumerate(
            tables[0]["fields"] if tables and join.way == "parent" else ()
        ):
            fields[f"{name}.{inner}"] = [t["rows"][0][place] if t["rows"] else None for t in tables]
    cells = list(map(list, zip(*fields.values(), strict=True)))
    return {"count": len(rows), "fields": list(fields), "rows": cells}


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


@dataclass(frozen=True)
class Database:
    """A user's SQL reads FROM `origin`. Ours reads `rows`: the same, but sure to have a `key`.

    The `stamp` of any file at `path` and SQLite's `version` of it are from just before it was read.
    """

    raw: RawTable
    table: Table
    fields: list[Field]
    origin: str
    connection: sqlite3.Connection
    rows: str
    key: str
    keys: NDArray[np.int64]
    version: int | None = None
    related: Related = field(default_factory=Related)
    path: Path | None = None
    stamp: tuple[int, int, int] | None = None

    @property
    def is_stored(self) -> bool:
        """Whether this is the user's own SQLite file."""
        return self.version is not None

    @property
    def is_gone(self) -> bool:
        return self.stamp is not None and _stamp(self.path) is None

    @property
    def has_changed(self) -> bool:
        if self.stamp and _stamp(self.path) not in (None, self.stamp):
            return True
        with sqlite.errors_of(self.raw.source):  # a write-ahead log leaves the file as it was
            return self.is_stored and self.version != _version(self.connection)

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
        self.related.close()

    def select(self, where: str) -> NDArray[np.bool_]:
        """Which rows the clause selects."""
        # One string is much faster to fetch than many rows.
        [(found,)] = self._run(f"SELECT group_concat({self.key}) FROM {self.rows} WHERE {where}")
        return np.isin(self.keys, np.fromstring(found or "", dtype=np.int64, sep=","))

    def votes(self, clauses: Sequence[str], rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """How many of the clauses select each of these rows."""
        keys = self.keys[rows].tolist()
        total = " + ".join(f"(({clause}) IS 1)" for clause in clauses)
        among = f"{self.key} IN ({','.join(map(str, keys))})"
        found = dict(self._run(f"SELECT {self.key}, {total} FROM {self.rows} WHERE {among}"))
        return np.array([found.get(key, 0) for key in keys], dtype=np.intp)

    def _run(self, query: str) -> list[Any]:
        with sqlite.errors_of(self.raw.source):
            return self.related.indexed(self.connection).execute(query).fetchall()


def tables_in(source: object) -> list[str]:
    """The tables and views of an SQLite file, and none for any other source."""
    if (
        not isinstance(source, str | os.PathLike)
        or database_kind(path := _path(source)) != "sqlite"
    ):
        return []
    with sqlite.errors_of(str(path)), closing(sqlite.open_read_only(path)) as connection:
        return sqlite.table_names(connection)


def open_database(source: Any, reading: Reading) -> Database:
    if reading.links and not tables_in(source):
        raise DataError("related tables can be browsed only in an SQLite file")
    if source is None:
        return _copied(frame_table(accounts(), "accounts"), "accounts", reading)
    if not isinstance(source, str | os.PathLike):
        return _copied(frame_table(source, "data"), "data", reading)
    path = _path(source)
    file = None if source == "-" else path.resolve()
    stamp = _stamp(file)
    if database_kind(path) == "sqlite":
        with sqlite.errors_of(str(source)):
            return replace(_stored(path, reading), path=file, stamp=stamp)
    name = Path("stdin" if source == "-" else source).name.split(".")[0]
    return replace(_copied(read_raw(source, reading.layout), name, reading), path=file, stamp=stamp)


def _path(source: PathLike) -> Path:
    return Path(source) if source == "-" else find_file(source)


def _copied(raw: RawTable, name: str, reading: Reading) -> Database:
    table = reading.typed(raw)
    copies = [fields.copied_field(each, raw.column(each.attribute.name)) for each in table.columns]
    if not table.columns:
        raise DataError(f"{raw.source}: there are no columns to ask about")
    names = [quoted_name(each) for each in table.schema.names]
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    with sqlite.errors_of(f"{raw.source} cannot be held in SQLite"):
        connection.execute(f"CREATE TABLE {_COPY} ({', '.join(names)})")
        connection.executemany(
            f"INSERT INTO {_COPY} VALUES ({', '.join('?' * len(names))})",
            zip(*map(fields.copied_cells, copies), strict=True),
        )
    copies = fields.on_one_clock(copies)
    keys = np.arange(1, raw.length + 1)
    key = _key(raw.names, raw.source)
    return Database(raw, table, copies, quoted_name(name), connection, _COPY, key, keys)


def _stored(path: Path, reading: Reading) -> Database:
    connection, layout = sqlite.open_read_only(path, _LOCK_SECONDS), reading.layout
    version = _version(connection)
    if layout.query is None:
        origin = quoted_name(
            name := sqlite.chosen_table(sqlite.table_names(connection), layout.table, path)
        )
    else:
        origin = f"(\n  {layout.query.strip().rstrip(';')}\n)"
    header = connection.execute(f"SELECT * FROM {origin} LIMIT 0").description
    rows, key = origin, _key([each[0] for each in header], str(path))
    if layout.query is not None or not _has_key(connection, origin, key):
        connection.execute(f"CREATE TEMP TABLE {_COPY} AS SELECT * FROM {origin}")
        rows = f"temp.{_COPY}"
    sqlite.allow_only_reading(connection)
    raw = sqlite.query_result(
        connection, f"SELECT *, {key} AS {key} FROM {rows} ORDER BY {key}", str(path)
    )
    keys = np.array(raw.columns.pop().cells(), dtype=np.int64)
    # To SQL, 'a' and 'a ' are different values.
    raw.columns = [replace(cells.as_text(), verbatim=True) for cells in raw.columns]
    blanked = replace(raw, columns=list(map(fields.as_meant, raw.columns)), blanks=())
    table = reading.typed(blanked)
    usable, notes = [], list(table.notes)
    for column in table.columns:
        cells = raw.column(column.attribute.name)
        if found := stored_field(column, cells, connection, origin):
            usable.append(found)
        else:
            notes.append(f"left out {cells.name!r}, as SQL cannot order it as it is written")
    related = Related()
    if reading.links is not None and rows == origin:
        tables = open_tables(path, Layout())
        tables.take_as(name, StoredTable(**vars(raw), path=path, query=f"SELECT * FROM {origin}"))
        nesting = _Browsed(tables, name, reading.links, **reading.roles(raw.names))
        for column in nesting.columns():
            related.columns.append(related.adopt(column, tables.raw(name), connection))
        if related.columns:
            related.keys = nesting.keys(name)
            notes += dict.fromkeys(nesting.notes)
    elif reading.links:
        raise DataError("a query, a view or a table WITHOUT ROWID cannot be browsed with links")
    table = replace(table, notes=tuple(notes))
    usable = fields.on_one_clock(usable)
    return Database(raw, table, usable, origin, connection, rows, key, keys, version, related)


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA data_version").fetchone()[0])


def _key(names: list[str], source: str) -> str:
    """One of SQLite's names for the row number that no column has taken."""
    for key in "rowid", "_rowid_", "oid":
        if key not in map(str.lower, names):
            return key
    raise DataError(f"{source}: rename one of the columns rowid, _rowid_ and oid")


def _has_key(connection: sqlite3.Connection, origin: str, key: str) -> bool:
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
            "branch": rng.choice(_BRANCHES),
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
