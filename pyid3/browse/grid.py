"""The rows as the user stored them, sorted and filtered for show."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.browse.database import Database
from pyid3.data.meaning import as_value
from pyid3.data.raw import RawColumn


class Grid:
    def __init__(self, database: Database) -> None:
        self.database, self._raw = database, database.raw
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
        if raw.levels is None and raw.name in self._typed:  # so that a date is shown as one
            raw = RawColumn.of(raw.name, self._typed[raw.name].cells())
        cells, codes = raw.factored()
        return [*cells, None], codes

    def is_numeric(self, name: str) -> bool:
        return name in self._typed and self._typed[name].attribute.numeric

    def cells(self, row: int) -> list[Any]:
        return [cells[codes[row]] for cells, codes in self._columns.values()]

    def rows(self, rows: Sequence[int], names: Sequence[str]) -> Iterable[tuple[Any, ...]]:
        columns = (self._columns[name] for name in names)
        return zip(
            *([cells[code] for code in codes[rows]] for cells, codes in columns), strict=True
        )

    def digest(self, row: int, names: Sequence[str]) -> str:
        return digest_of(*self.rows([row], names))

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
