"""A user's marks, tied to what the marked rows mean, and not to where or how they are written."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import combinations, islice, product
from typing import Any, Literal, Self

import numpy as np

from pyid3.apps.browse.database import Database
from pyid3.data.meaning import USUAL_MISSING, as_value, is_plain, spelling
from pyid3.data.raw import RawColumn
from pyid3.data.schema import Array, Indices, Mask
from pyid3.data.table import Column

# A digest is of what cells mean. In format 1 it was of how they were written, or in a large CSV
# file of the numbers that they were typed as.
Form = Literal["meant", "written", "typed"]

_FORMAT = 2
_MOST_RENAMINGS = 6


@dataclass(frozen=True)
class Mark:
    """It was put on `row`, whose cells in these `columns` then had this `digest`.

    `related` has a digest of its related rows for each link. A mark of format 1 stays
    `as_written` until its row is found.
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
        """These choices as they apply to `table`, and each of their marks by its row there.

        A mark whose cells are gone has no row. Those that have not moved are placed first.
        """
        marks, waiting = list(self.marks), dict(enumerate(self.marks))
        rows: dict[int, Mark] = {}
        renamed: dict[str, str] = {}
        for has_moved in False, True:
            for index, mark in list(waiting.items()):
                free = (each for each in table.places(mark, has_moved) if each[0] not in rows)
                for row, names in islice(free, 1):
                    if names != mark.columns or mark.as_written:
                        marks[index] = replace(table.mark(row, mark.wanted), related=mark.related)
                    rows[row] = marks[index]
                    renamed.update(zip(mark.columns, names, strict=True))
                    del waiting[index]
        left_out = frozenset(renamed.get(each, each) for each in self.left_out)
        return replace(self, marks=tuple(marks), left_out=left_out), rows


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

    def __init__(self, database: Database) -> None:
        self.database, self._raw = database, database.raw
        self.names = tuple(self._raw.names)
        self._typed = {each.attribute.name: each for each in database.table.columns}
        self._columns = {each.name: self._readable(each) for each in self._raw.columns}
        self.order = lru_cache(maxsize=4)(self._order)
        self.matching = lru_cache(maxsize=4)(self._matching)
        self._by_digest, self._folded = cache(self._rows_by_digest), cache(self._folded_texts)

    def _readable(self, raw: RawColumn, typed: bool = False) -> tuple[list[Any], Array]:
        """Its distinct cells and last None, and each row's position among them."""
        if (typed if raw.texts else raw.levels is None) and raw.name in self._typed:
            raw = RawColumn.of(raw.name, self._typed[raw.name].cells())  # so a date shows as one
        cells, codes = raw.factored()
        return [*cells, None], codes

    @cached_property
    def _typed_columns(self) -> dict[str, tuple[list[Any], Array]]:
        return {each.name: self._readable(each, typed=True) for each in self._raw.columns}

    def is_numeric(self, name: str) -> bool:
        return name in self._typed and self._typed[name].attribute.numeric

    def cells(self, rows: Sequence[int]) -> list[tuple[Any, ...]]:
        columns = ([cells[n] for n in codes[rows]] for cells, codes in self._columns.values())
        return list(zip(*columns, strict=True))

    def related(self, row: int, most: int | None = None) -> dict[str, dict[str, Any]]:
        """For each link, the `count` of the related rows of `row`, and the first so many `rows`."""
        return {e.attribute.name: _related_table(e, row, most) for e in self.database.related}

    def mark(self, row: int, wanted: bool) -> Mark:
        return Mark(row, self.names, self.digest(row), wanted, self.related_digests(row))

    def digest(self, row: int) -> str:
        return next(self._digests([row], self.names, "meant"))

    def related_digests(self, row: int) -> dict[str, str]:
        """A digest of the related rows of each link, in any order."""

        def meant(cell: Any) -> object:
            if not isinstance(cell, dict):
                return meaning(cell)
            return sorted(ascii(list(map(meant, each))) for each in cell["rows"])

        return {name: digest_of(meant(table)) for name, table in self.related(row).items()}

    def places(self, mark: Mark, has_moved: bool) -> Iterator[tuple[int, tuple[str, ...]]]:
        """The rows that have the cells of `mark`, with the names that its columns have now.

        A column that is gone may have become any that is new, as long as their order is kept.
        """
        gone = [name for name in mark.columns if name not in self.names]
        new = [name for name in self.names if name not in mark.columns]
        is_in_range = 0 <= mark.row < self._raw.length
        forms: list[Form] = ["written", "typed"] if mark.as_written else ["meant"]
        for form, chosen in product(forms, islice(combinations(new, len(gone)), _MOST_RENAMINGS)):
            renamed = dict(zip(gone, chosen, strict=True))
            names = tuple(renamed.get(name, name) for name in mark.columns)
            if has_moved:
                yield from ((row, names) for row in self._by_digest(names, form)[mark.digest])
            elif is_in_range and mark.digest in self._digests([mark.row], names, form):
                yield mark.row, names

    def _digests(self, rows: Sequence[int], names: Sequence[str], form: Form) -> Iterator[str]:
        def column(name: str) -> list[Any]:
            cells, codes = (self._typed_columns if form == "typed" else self._columns)[name]
            used, places = np.unique(codes[rows], return_inverse=True)
            distinct = [meaning(cells[n]) if form == "meant" else cells[n] for n in used.tolist()]
            return [distinct[n] for n in places.tolist()]

        return map(digest_of, zip(*map(column, names), strict=True))

    def _rows_by_digest(self, names: tuple[str, ...], form: Form) -> dict[str, list[int]]:
        found = defaultdict(list)
        for row, digest in enumerate(self._digests(range(self._raw.length), names, form)):
            found[digest].append(row)
        return found

    def _folded_texts(self, name: str) -> list[str]:
        self._raw.column(name)  # to refuse an unknown name
        return [cell_text(cell).casefold() for cell in self._columns[name][0]]

    def _order(self, name: str | None, descending: bool) -> Indices:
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

    def _matching(self, text: str, name: str | None) -> Mask:
        """The rows that have `text`, in any letter case, in this column or in any."""
        found, text = np.full(self._raw.length, not text), text.casefold()
        for each in ([name] if name else self._columns) if text else ():
            found |= np.array([text in cell for cell in self._folded(each)])[self._columns[each][1]]
        return found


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
            continue
        for n, inner in enumerate(tables[0]["fields"] if tables else ()):
            fields[f"{name}.{inner}"] = [t["rows"][0][n] if t["rows"] else None for t in tables]
    cells = list(map(list, zip(*fields.values(), strict=True)))
    return {"count": len(rows), "fields": list(fields), "rows": cells}


def cell_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return f"({len(cell):,} bytes)"
    return "" if cell is None else str(as_value(cell))


def digest_of(value: object) -> str:
    """A short hash of built-in values. Unlike `hash`, it is the same in every run."""
    return hashlib.blake2b(ascii(value).encode(), digest_size=12).hexdigest()
