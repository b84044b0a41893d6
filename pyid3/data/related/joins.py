"""Matching the rows of two tables by their keys."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pyid3.data.formats.databases import StoredTable
from pyid3.data.meaning import Value, as_value, is_plain, spelling, tidied
from pyid3.data.raw import Nest, Note, RawColumn, RawTable, WarningNote, object_column
from pyid3.data.schema import Array, Attribute, Indices, Join, in_standard_order
from pyid3.data.table import Column
from pyid3.errors import DataError, count_of
from pyid3.terms import Term

Coded = tuple[RawTable, Indices]  # the rows that a link joins have the same code
Keys = tuple[list[Value | None], Array]
Side = TypeVar("Side")


class Link(NamedTuple):
    """Each row of `child` names a row of `parent`: its `columns` hold that row's `key`."""

    child: str
    columns: tuple[str, ...]
    parent: str
    key: tuple[str, ...]

    def term(self) -> Term:
        return Term("link", *self)

    def __str__(self) -> str:
        return f"{self.child}.{','.join(self.columns)}={self.parent}.{','.join(self.key)}"


def link_of(join: Join) -> Link:
    own, theirs = zip(*join.keys, strict=True)
    child, parent = child_first(join, (join.start.name, own), (join.end.name, theirs))
    return Link(*child, *parent)


def child_first(join: Join, start: Side, end: Side) -> tuple[Side, Side]:
    """The two sides of a join, in the order of its link. Done twice, it restores them."""
    return (end, start) if join.way == "children" else (start, end)


def joined(raw: RawTable, name: str, join: Join, exactly: bool = False) -> RawColumn:
    """For each row of `raw`, the group of rows that `join` leads to.

    A model that reads by the rules of version 1 matches the keys of a database `exactly`.
    """
    if raw.sibling is None:
        raise DataError(
            f"{raw.source}: the model also reads the table {join.end.name!r}; give the database "
            "or the files that hold both, or in Python a dict of all the frames"
        )
    other = raw.sibling(join.end.name)
    codes = _key_codes(link_of(join), *child_first(join, raw, other), exactly)
    own, theirs = child_first(join, *codes)
    count = max(own.max(initial=0), theirs.max(initial=0)) + 1
    order = np.argsort(theirs, kind="stable")[int((theirs == 0).sum()) :]
    starts = np.cumsum([0, 0, *np.bincount(theirs, minlength=count)[1:]])
    return RawColumn(name, own, nest=Nest(other, order, starts))


def sides(raw: RawTable, join: Join, column: RawColumn | Column) -> tuple[Coded, Coded]:
    """The child and the parent of a `column` that was `joined`."""
    nest = column.nest
    assert nest
    return child_first(join, (raw, column.data), (nest.table, nest.spread(np.arange(nest.count))))


def _key_codes(
    link: Link, child: RawTable, parent: RawTable, exactly: bool
) -> tuple[Indices, Indices]:
    """Rows with the same key get the same number, whatever their order. A null key gets 0."""
    codes = np.ones(child.length + parent.length, dtype=np.intp)
    for column, key in zip(link.columns, link.key, strict=True):
        if isinstance(child, StoredTable) and isinstance(parent, StoredTable) and not exactly:
            matching = key_type(child, column, parent, key)
            ends = _ranks(matching, child.column(column), parent.column(key))
        else:
            kept = () if exactly else _code_words(parent, key)
            ends = [key_values(child, column, kept), key_values(parent, key, kept)]
        known = in_standard_order({v for values, _ in ends for v in values if v is not None})
        number = {None: 0} | {value: index for index, value in enumerate(known, start=1)}
        part = np.concatenate([np.array([*map(number.get, v), 0])[rows] for v, rows in ends])
        both = np.where((codes > 0) & (part > 0), codes * len(number) + part, 0)
        codes = np.unique(np.append(both, 0), return_inverse=True)[1][:-1]
    return codes[: child.length], codes[child.length :]


def key_type(child: StoredTable, column: str, parent: StoredTable, key: str) -> tuple[str, str]:
    """The affinity and the collation by which SQLite matches a child's column with its key.

    They match if either a join or a foreign key would have them do so.
    """
    (own, _), (affinity, collation) = child.comparison(column), parent.comparison(key)
    if {own, affinity} & {"INT", "REAL", "NUM"}:
        return "NUMERIC", collation
    is_text = affinity == "TEXT" or (affinity == "NONE" and own == "TEXT")
    return "TEXT" if is_text else "BLOB", collation


def _ranks(key_type: tuple[str, str], *columns: RawColumn) -> list[Keys]:
    """Each cell's place in SQLite's order, so that SQLite itself says which are the same."""
    (first, first_rows), (second, second_rows) = (each.factored() for each in columns)
    cells = [*first, *second]
    types = set(map(type, cells))
    if types != {int} and (types != {str} or key_type != ("TEXT", "BINARY")):
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE TABLE cells (cell {} COLLATE {})".format(*key_type))
            database.executemany("INSERT INTO cells VALUES (?)", zip(cells))
            query = "SELECT dense_rank() OVER (ORDER BY cell) FROM cells ORDER BY rowid"
            cells = [rank for (rank,) in database.execute(query)]
    return [(cells[: len(first)], first_rows), (cells[len(first) :], second_rows)]


def _code_words(parent: RawTable, key: str) -> set[str]:
    """A word such as NA is a key if just one parent has it, and the others have text too."""
    texts = [tidied(cell) for cell in parent.column(key).cells() if isinstance(cell, str)]
    words = Counter(text for text in texts if text in parent.blanks)
    if all(is_plain(text) or text in words for text in texts):
        return set()
    return {word for word, count in words.items() if count == 1}


def key_values(raw: RawTable, name: str, kept: Collection[str] = ()) -> Keys:
    """The distinct keys as values, and each row's place among them. In a file, 7.0 is 7 too."""
    cells, rows = raw.column(name).factored()
    if raw.in_database:
        return [cell.hex() if isinstance(cell, bytes) else as_value(cell) for cell in cells], rows
    blanks = {"", "?", *raw.blanks}.difference(kept)
    tidy = (cell if type(cell) is int else tidied(cell) for cell in cells)
    return [None if cell in blanks else spelling(as_value(cell)) for cell in tidy], rows


def new_link_notes(raw: RawTable, join: Join, column: RawColumn) -> list[Note]:
    """As `link_notes`, for rows to classify. Those may well be only some of the parents."""
    if column.nest and not column.nest.table.length:
        return [WarningNote(f"the table {join.end.name!r} has no rows")]
    try:
        notes = list(link_notes(link_of(join), sides(raw, join, column), False))
    except DataError as error:
        return [WarningNote(error)]
    if join.way == "children":
        return [Note(f"if these are all the rows of {join.start.name!r}, {each}") for each in notes]
    return notes


def link_notes(link: Link, ends: tuple[Coded, Coded], is_declared: bool) -> Iterator[Note]:
    """Refuse a link that cannot be meant, and say if some rows have lost their parent."""
    (child, own), (parent, keys) = ends
    if (repeated := (np.bincount(keys)[keys] > 1) & (keys > 0)).any():
        first, second = np.flatnonzero(keys == keys[repeated.argmax()])[:2].tolist()
        is_turned = len(np.unique(own[own > 0])) == (own > 0).sum() and not is_declared
        turned = Link(link.parent, link.key, link.child, link.columns)
        raise DataError(
            f"{parent.place(second)}: the key {_key_text(parent, link.key, second)} is also that "
            f"of row {first + 1}, so the link {link} does not lead to one parent; remove the "
            + (f"duplicate, or turn the link round, as {turned}" if is_turned else "duplicate")
        )
    orphans = (own > 0) & ~np.isin(own, keys)
    if not orphans.any():
        return
    row = int(orphans.argmax())
    found = f"{child.place(row)} has {_key_text(child, link.columns, row)}"
    if _folded_keys(child, link.columns)[row] in _folded_keys(parent, link.key):
        found += ", and these keys must agree in letter case, spaces and type"
    if orphans.sum() == (own > 0).sum() and not is_declared:
        raise DataError(f"the link {link} matches no rows of {link.parent!r}; {found}")
    yield WarningNote(
        f"{count_of(int(orphans.sum()), 'row')} of {link.child!r} with no row in {link.parent!r} "
        f"cannot be joined to it; {found}"
    )


def _folded_keys(raw: RawTable, names: Sequence[str]) -> list[tuple[str, ...]]:
    columns = ([str(cell).strip().lower() for cell in raw.column(name).cells()] for name in names)
    return list(zip(*columns, strict=True))


def _key_text(raw: RawTable, names: Sequence[str], row: int) -> str:
    return ", ".join(f"{name} = {raw.column(name).cells()[row]!r}" for name in names)


def nested_column(attribute: Attribute, cells: Sequence[Any]) -> RawColumn:
    """From cells that are each a list of dicts, one for each related row."""
    if not all(
        isinstance(c, list | tuple) and all(isinstance(r, Mapping) for r in c) for c in cells
    ):
        raise DataError(
            f"{attribute.name!r} holds related rows; give them as a list of dicts, or look the "
            "row up with --data or data="
        )
    records = [record for cell in cells for record in cell]
    fields = {each.name: each for each in attribute.fields}
    for name in {name for record in records for name in record} - {*fields}:
        if not attribute.join or name not in attribute.join.end.columns:
            raise DataError(f"the rows of {attribute.name!r} have no column {name!r}")
    columns = [
        nested_column(each, [record.get(name) or [] for record in records])
        if each.join
        else object_column(name, [record.get(name) for record in records])
        for name, each in fields.items()
    ]
    table = RawTable(attribute.name, columns, len(records))
    nest = Nest(table, np.arange(len(records)), np.cumsum([0, *map(len, cells)]))
    return RawColumn(attribute.name, np.arange(len(cells)), nest=nest)
