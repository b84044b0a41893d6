"""A user's marks, tied to what the marked rows mean, and not to where or how they are written."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import combinations, islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.apps.browse.database import Database
from pyid3.data.meaning import USUAL_MISSING, as_value, spelling
from pyid3.data.numbers import is_plain
from pyid3.data.raw import RawColumn

_FORMAT = 2
_MOST_RENAMINGS = 6


@dataclass(frozen=True)
class Mark:
    """It was put on `row`, whose cells in these `columns` then had this `digest`.

    `related` has a digest of its related rows for each link. In format 1 a digest was of the cells
    `as_written`, and such a mark stays so until its row is found.
    """

    row: int
    columns: tuple[str, ...]
    digest: str
    wanted: bool
    related: dict[str, str] = field(default_factory=dict)
    as_written: bool = False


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
        if found["format"] not in (1, _FORMAT):
            raise ValueError("the marks were kept by a later release")
        marks = (
            Mark(
                int(each["row"]),
                tuple(map(str, each["columns"])),
                str(each["digest"]),
                bool(each["wanted"]),
                dict(each.get("related", {})),
                bool(each.get("as_written", True)),
            )
            for each in found["marks"]
        )
        return cls(tuple(marks), frozenset(map(str, found["left_out"])))

    def followed(self, table: "Rows") -> tuple[Self, dict[int, Mark]]:
        """These choices as they apply to `table`, and each of their marks by its row there."""
        rows, news = {}, {}
        renamed: dict[str, str] = {}
        for row, (mark, names) in placed(self.marks, table).items():
            rows[row] = mark
            if names != mark.columns or mark.as_written:
                new = replace(table.mark(row, mark.wanted), related=mark.related)
                rows[row] = news[id(mark)] = new
            renamed |= dict(zip(mark.columns, names, strict=True))
        marks = tuple(news.get(id(each), each) for each in self.marks)
        left_out = frozenset(renamed.get(each, each) for each in self.left_out)
        return replace(self, marks=marks, left_out=left_out), rows


def placed(marks: Sequence[Mark], table: "Rows") -> dict[int, tuple[Mark, tuple[str, ...]]]:
    """Each mark by the row that holds its cells today, and with the names that its columns have.

    One whose cells are gone has no place. Those that have not moved are placed first.
    """
    rows: dict[int, tuple[Mark, tuple[str, ...]]] = {}
    for has_moved in False, True:
        taken = {id(mark) for mark, _ in rows.values()}
        for mark in (each for each in marks if id(each) not in taken):
            free = (each for each in _places(mark, table, has_moved) if each[0] not in rows)
            for row, names in islice(free, 1):
                rows[row] = mark, names
    return rows


def _places(mark: Mark, table: "Rows", has_moved: bool) -> Iterator[tuple[int, tuple[str, ...]]]:
    """A column that is gone may have become any that is new, as long as their order is kept."""
    gone = [name for name in mark.columns if name not in table.names]
    new = [name for name in table.names if name not in mark.columns]
    for view in table.as_written if mark.as_written else [table]:
        for chosen in islice(combinations(new, len(gone)), _MOST_RENAMINGS):
            renamed = dict(zip(gone, chosen, strict=True))
            names = tuple(renamed.get(name, name) for name in mark.columns)
            if has_moved:
                yield from ((row, names) for row in view.rows_by_digest(names).get(mark.digest, ()))
            elif 0 <= mark.row < len(view) and view.digest(mark.row, names) == mark.digest:
                yield mark.row, names


def meaning(cell: object) -> object:
    """One form for all the ways that programs write a cell, whatever the rest of its column is."""
    if cell is None or isinstance(cell, bytes):
        return cell
    if isinstance(value := spelling(as_value(cell)), int):
        return value
    if value in ("", "?", *USUAL_MISSING):
        return None
    if is_plain(value):  # pandas may read the last digits of a fraction otherwise
        return as_value(float(f"{float(value):.13g}"))
    return re.sub(r"^(\d{4}-\d\d-\d\d)[T ]", r"\1 ", value).removesuffix(" 00:00:00")


class Rows:
    """The rows as the user stored them, to be sorted, filtered and recognised again."""

    def __init__(self, database: Database, *, exact: bool = False, former: bool = False) -> None:
        self.database, self._raw = database, database.raw
        self._is_exact, self._is_former = exact, former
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
    def as_written(self) -> list["Rows"]:
        """As format 1 knew them. In a large CSV file it may have had numbers in place of text."""
        is_large = any(each.texts for each in self._raw.columns)
        return [
            Rows(self.database, exact=True, former=each) for each in (False, True)[: 1 + is_large]
        ]

    def is_numeric(self, name: str) -> bool:
        return name in self._typed and self._typed[name].attribute.numeric

    def cells(self, row: int) -> list[Any]:
        return [cells[codes[row]] for cells, codes in self._columns.values()]

    def rows(self, rows: Sequence[int], names: Sequence[str]) -> Iterable[tuple[Any, ...]]:
        columns = (self._columns[name] for name in names)
        return zip(*([cells[n] for n in codes[rows]] for cells, codes in columns), strict=True)

    def _digests(self, rows: Sequence[int], names: Sequence[str]) -> Iterator[str]:
        def meanings(cells: list[Any], codes: NDArray[Any]) -> list[Any]:
            used, places = np.unique(codes[rows], return_inverse=True)
            distinct = [cells[n] if self._is_exact else meaning(cells[n]) for n in used.tolist()]
            return [distinct[n] for n in places.tolist()]

        return map(digest_of, zip(*(meanings(*self._columns[name]) for name in names), strict=True))

    def digest(self, row: int, names: Sequence[str]) -> str:
        return next(self._digests([row], names))

    def mark(self, row: int, wanted: bool) -> Mark:
        return Mark(row, self.names, self.digest(row, self.names), wanted, self.related(row))

    def related(self, row: int) -> dict[str, str]:
        """A digest of the related rows of each link, in any order."""

        def meant(cell: Any) -> object:
            if not isinstance(cell, dict):
                return meaning(cell)
            return sorted(ascii(list(map(meant, each))) for each in cell["rows"])

        related = self.database.related
        return {
            n: digest_of(meant(t)) for n, t in zip(related.names, related.tables(row), strict=True)
        }

    def _rows_by_digest(self, names: tuple[str, ...]) -> dict[str, list[int]]:
        found = defaultdict(list)
        for row, digest in enumerate(self._digests(range(len(self)), names)):
            found[digest].append(row)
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
