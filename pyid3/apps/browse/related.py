"""The tables that are linked to the one being browsed."""

import sqlite3
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from pyid3.apps.browse.fields import Field, stored_field
from pyid3.data.formats import Layout, sqlite
from pyid3.data.formats.sqlite import StoredTable, quoted_name
from pyid3.data.raw import Conventions, RawTable
from pyid3.data.related.joins import child_first, key_type, link_of
from pyid3.data.related.links import WrittenLinks
from pyid3.data.related.nesting import Nesting
from pyid3.data.related.sources import open_tables
from pyid3.data.schema import Attribute, Join
from pyid3.data.table import Column


@dataclass
class Related:
    """`columns` hold each row's related rows, whose `fields` have names such as "orders.day"."""

    columns: list[Column] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)
    keys: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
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

    def cells(self, row: int, most: int) -> list[tuple[int, list[list[Any]]]]:
        """For each link, how many related rows `row` has, and the cells of the first few."""
        found = []
        for column in self.columns:
            assert column.nest
            rows, _ = column.nest.rows_of(column.data[np.array([row])])
            cells = [each.take(rows[:most]).cells() for each in column.fields if not each.nest]
            found.append((len(rows), list(map(list, zip(*cells, strict=True)))))
        return found


def _refuse_to_wait(status: int, *_pages: int) -> None:
    """A backup would otherwise retry for as long as another program holds its lock."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("database is locked")


def related_to(
    path: Path,
    name: str,
    raw: RawTable,
    connection: sqlite3.Connection,
    links: WrittenLinks,
    conventions: Conventions,
) -> Related:
    """For the table `name`, whose rows are in the order of `raw`."""
    tables = open_tables(path, Layout())
    query = f"SELECT * FROM {quoted_name(name)}"
    tables.take_as(name, StoredTable(**vars(raw), path=path, query=query))
    nesting = Nesting(tables, name, links, conventions=conventions)
    related = Related()
    related.columns = [
        related.adopt(each, tables.raw(name), connection) for each in nesting.columns()
    ]
    if related.columns:
        related.keys = nesting.keys(name)
        related.notes = list(dict.fromkeys(nesting.notes))
    return related
