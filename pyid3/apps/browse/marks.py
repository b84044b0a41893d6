"""A user's marks, tied to what the marked rows held and not to where they stood."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.apps.browse.database import Database
from pyid3.data.meaning import as_value
from pyid3.data.raw import RawColumn

_FORMAT = 1


@dataclass(frozen=True)
class Mark:
    """It was put on `row`, whose cells in these `columns` then had this `digest`."""

    row: int
    columns: tuple[str, ...]
    digest: str
    wanted: bool


@dataclass(frozen=True)
class Choices:
    """All that a user has chosen: the marks, and the columns that are left out."""

    marks: tuple[Mark, ...]
    left_out: frozenset[str]

    @cached_property
    def digest(self) -> str:
        return digest_of(self.json())

    def json(self) -> str:
        marks = list(map(vars, self.marks))
        return json.dumps({"format": _FORMAT, "marks": marks, "left_out": sorted(self.left_out)})

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        found = json.loads(text)
        if found["format"] != _FORMAT:
            raise ValueError("the marks were kept by a later release")
        marks = (
            Mark(int(e["row"]), tuple(map(str, e["columns"])), str(e["digest"]), bool(e["wanted"]))
            for e in found["marks"]
        )
        return cls(tuple(marks), frozenset(map(str, found["left_out"])))


def placed(marks: Sequence[Mark], table: "Rows") -> dict[int, Mark]:
    """Each mark by the row that holds its cells today. One whose cells are gone has no place."""
    readable = [each for each in marks if set(each.columns) <= set(table.names)]
    rows = {
        each.row: each
        for each in readable
        if 0 <= each.row < len(table) and table.digest(each.row, each.columns) == each.digest
    }
    for mark in [each for each in readable if rows.get(each.row) is not each]:
        alike = table.rows_by_digest(mark.columns).get(mark.digest, ())
        if (row := next((each for each in alike if each not in rows), None)) is not None:
            rows[row] = mark
    if len(rows) < len(readable) and table.former:
        return placed(readable, table.former) | rows
    return rows


class Rows:
    """The rows as the user stored them, to be sorted, filtered and recognised again."""

    def __init__(self, database: Database, *, former: bool = False) -> None:
        self.database, self._raw, self._is_former = database, database.raw, former
        self.names = tuple(self._raw.names)
        self._typed = {each.attribute.name: each for each in database.table.columns}
        self._columns = {each.name: self._readable(each) for each in self._raw.columns}
        self.order = lru_cache(maxsize=4)(self._order)
        self.matching = lru_cache(maxsize=4)(self._matching)
        self.rows_by_digest = cache(self._rows_by_digest)
        self._folded = cache(self._folded_texts)

    def __len__(self) -> int:
        return self._raw.length

    def _readable(self, raw: RawColumn) -> tuple[list[Any], NDArray[Any]]:
        """Its distinct cells and last None, and each row's position among them."""
        is_stored_typed = self._is_former if raw.texts else raw.levels is None
        if is_stored_typed and raw.name in self._typed:  # so that a date is shown as one
            raw = RawColumn.of(raw.name, self._typed[raw.name].cells())
        cells, codes = raw.factored()
        return [*cells, None], codes

    @cached_property
    def former(self) -> "Rows | None":
        """A large CSV file as earlier releases marked it, with numbers in place of some text."""
        differs = not self._is_former and any(each.texts for each in self._raw.columns)
        return Rows(self.database, former=True) if differs else None

    def is_numeric(self, name: str) -> bool:
        return name in self._typed and self._typed[name].attribute.numeric

    def cells(self, row: int) -> list[Any]:
        return [cells[codes[row]] for cells, codes in self._columns.values()]

    def rows(self, rows: Sequence[int], names: Sequence[str]) -> Iterable[tuple[Any, ...]]:
        columns = (self._columns[name] for name in names)
        return zip(*([cells[n] for n in codes[rows]] for cells, codes in columns), strict=True)

    def digest(self, row: int, names: Sequence[str]) -> str:
        return digest_of(*self.rows([row], names))

    def mark(self, row: int, wanted: bool) -> Mark:
        return Mark(row, self.names, self.digest(row, self.names), wanted)

    def _rows_by_digest(self, names: tuple[str, ...]) -> dict[str, list[int]]:
        found = defaultdict(list)
        for row, cells in enumerate(self.rows(range(len(self)), names)):
            found[digest_of(cells)].append(row)
        return found

    def _folded_texts(self, name: str) -> list[str]:
        self._raw.column(name)  # to refuse an unknown name
        return [cell_text(cell).casefold() for cell in self._columns[name][0]]

    def _order(self, name: str | None, descending: bool) -> NDArray[np.intp]:
        """Empty cells come last either way."""
        if name is None:
            return np.arange(self._raw.length)
        if self.is_numeric(name):
            keys = self._typed[name].data
        else:
            texts = self._folded(name)
            ranks = {text: rank for rank, text in enumerate(sorted(set(texts) - {""}))}
            keys = np.array([ranks.get(text, np.nan) for text in texts])[self._columns[name][1]]
        return np.argsort(-keys if descending else keys, kind="stable")

    def _matching(self, text: str, name: str | None) -> NDArray[np.bool_]:
        """The rows that have `text`, in any letter case, in this column or in any."""
        found, text = np.full(self._raw.length, not text), text.casefold()
        for each in ([name] if name else self._columns) if text else ():
            found |= np.array([text in cell for cell in self._folded(each)])[self._columns[each][1]]
        return found


def cell_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return f"({len(cell):,} bytes)"
    return "" if cell is None else str(as_value(cell))


def digest_of(value: object) -> str:
    """A short hash of built-in values. Unlike `hash`, it is the same in every run."""
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()
