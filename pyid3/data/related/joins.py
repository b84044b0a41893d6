"""Matching the rows of two tables by their keys."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.meaning import Value, as_value, spelling, tidied
from pyid3.data.objects import object_column
from pyid3.data.raw import Caution, Nest, Note, RawColumn, RawTable
from pyid3.data.related.links import Link
from pyid3.data.schema import Attribute, Join, in_standard_order
from pyid3.errors import DataError, count_of

Codes = NDArray[np.intp]


def joined(raw: RawTable, name: str, join: Join) -> RawColumn:
    """For each row of `raw`, the group of rows that `join` leads to."""
    if raw.sibling is None:
        raise DataError(
            f"{raw.source}: the model also reads the table {join.end.name!r}; give the database "
            "or the files that hold both, or in Python a dict of all the frames"
        )
    other = raw.sibling(join.end.name)
    own, theirs = key_codes(raw, [a for a, _ in join.keys], other, [b for _, b in join.keys])
    count = max(own.max(initial=0), theirs.max(initial=0)) + 1
    order = np.argsort(theirs, kind="stable")[int((theirs == 0).sum()) :]
    starts = np.cumsum([0, 0, *np.bincount(theirs, minlength=count)[1:]])
    return RawColumn(name, own, nest=Nest(other, order, starts))


def key_codes(
    first: RawTable, first_key: Sequence[str], second: RawTable, second_key: Sequence[str]
) -> tuple[Codes, Codes]:
    """Rows with the same key get the same number, whatever their order. A null key gets 0."""
    codes = np.ones(first.length + second.length, dtype=np.intp)
    for own, theirs in zip(first_key, second_key, strict=True):
        sides = key_values(first, own), key_values(second, theirs)
        known = in_standard_order({v for values, _ in sides for v in values if v is not None})
        number = {None: 0} | {value: index for index, value in enumerate(known, start=1)}
        part = np.concatenate([np.array([*map(number.get, v), 0])[rows] for v, rows in sides])
        both = np.where((codes > 0) & (part > 0), codes * len(number) + part, 0)
        codes = np.unique(np.append(both, 0), return_inverse=True)[1][:-1]
    return codes[: first.length], codes[first.length :]


def key_values(raw: RawTable, name: str) -> tuple[list[Value | None], NDArray[Any]]:
    """A database's keys match as SQL would have them. In a file, 7 may be written 7.0 too."""
    cells, rows = raw.column(name).factored()
    if raw.in_database:
        return [cell.hex() if isinstance(cell, bytes) else as_value(cell) for cell in cells], rows
    blanks = {"", "?", *raw.blanks}
    tidy = (cell if type(cell) is int else tidied(cell) for cell in cells)
    return [None if cell in blanks else spelling(as_value(cell)) for cell in tidy], rows


def link_of(join: Join) -> Link:
    own, theirs = zip(*join.keys, strict=True)
    if join.way == "children":
        return Link(join.end.name, theirs, join.start.name, own)
    return Link(join.start.name, own, join.end.name, theirs)


def new_link_notes(raw: RawTable, join: Join, other: RawTable) -> list[Note]:
    """As `link_notes`, for rows to classify. Those may well be only some of the parents."""
    is_down = join.way == "children"
    try:
        notes = list(link_notes(link_of(join), *((other, raw) if is_down else (raw, other)), False))
    except DataError as error:
        return [Caution(error)]
    return list(map(Note, notes)) if is_down else notes


def link_notes(link: Link, child: RawTable, parent: RawTable, is_declared: bool) -> Iterator[Note]:
    """Refuse a link that cannot be meant, and say if some rows have lost their parent."""
    own, keys = key_codes(child, link.columns, parent, link.key)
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
        found += ", and keys must agree in letter case and spaces too"
    if orphans.sum() == (own > 0).sum() and not is_declared:
        raise DataError(f"the link {link} matches no rows of {link.parent!r}; {found}")
    yield Caution(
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
