"""Turning the raw cells of a column into numbers, dates or discrete values."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyid3.data import meaning
from pyid3.data.meaning import DAY, DOUBTFUL_YEARS, Value, bound_parts, is_bare, seconds
from pyid3.data.raw import Conventions, RawColumn, RawTable
from pyid3.data.schema import DATE_KINDS, Array, Floats, Indices, Mask
from pyid3.errors import DataError

_FIRST_DOUBTFUL = seconds(date(2000 + DOUBTFUL_YEARS[0], 1, 1)) - DAY  # in any time zone

_DECIMAL_COMMA = re.compile(r"[^\w,]*[0-9. ]+,[0-9]{1,2}\W*")
SAMPLE = 24  # so many different cells show what a column may be


class _Choice(NamedTuple):
    """A field of `Conventions`, between whose two `sides` the cells of a file may decide."""

    name: str
    sides: tuple[str, str]
    question: str


_DECIMAL = _Choice("decimal", (".", ","), "has a decimal mark or a thousands separator")
_DATE_ORDER = _Choice("date_order", ("dmy", "mdy"), "has the day or the month first")


def _choice(kind: str) -> _Choice:
    return _DATE_ORDER if kind in DATE_KINDS else _DECIMAL


def plural(kind: str) -> str:
    """What a column of this numeric kind holds, for a message."""
    return {"continuous": "numbers", "datetime": "dates"}.get(kind, f"{kind}s")


class Cells:
    """The distinct known cells of a column, tidied, and which of them each row has."""

    def __init__(self, reader: "CellReader", raw: RawColumn, kept: frozenset[Value]) -> None:
        self.table, self.raw = reader.table, raw
        self.style = reader.conventions.style_of(reader.prefix + raw.name)
        unknown = meaning.unknown_words(reader.missing(raw, kept), kept, self.table.blanks)
        levels, self.codes = raw.factored()
        self.levels = levels if raw.verbatim else [meaning.tidied(each, kept) for each in levels]
        blanks = {*unknown, *meaning.unknown_numbers(unknown)}
        are_blank = np.fromiter(map(blanks.__contains__, self.levels), np.bool_, len(levels))
        self.known = np.flatnonzero(~are_blank)
        self._readings: dict[str, Floats] = {}

    @cached_property
    def counts(self) -> Indices:
        """How many rows have each of the known cells."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:][self.known]

    @cached_property
    def distinct(self) -> list[Any]:
        if len(self.known) == len(self.levels):
            return self.levels
        return [self.levels[index] for index in self.known.tolist()]

    @cached_property
    def texts(self) -> list[str]:
        return [cell for cell in self.distinct if isinstance(cell, str)]

    @cached_property
    def joined(self) -> str:
        """The texts with NUL around each. Every row may have its own, so they are searched once."""
        return "\0".join(["", *self.texts, ""])

    @cached_property
    def is_composed(self) -> bool:
        return bool(self.joined == meaning.composed(self.joined))

    @cached_property
    def values(self) -> list[Value]:
        cells = self.distinct if self.is_composed else list(map(meaning.composed, self.distinct))
        if len(self.texts) == len(cells) and not re.search(r"\0\s*-?[0-9]+\s*\0", self.joined):
            return cells
        return list(map(meaning.as_value, cells))

    @cached_property
    def are_bounds(self) -> Mask:
        """Which of the known cells are bounds, such as >100."""
        if not re.search(r"[<>≤≥]|\+\0", self.joined):
            return np.zeros(len(self.known), dtype=np.bool_)
        signed = np.array([any(bound_parts(cell)) for cell in self.distinct], dtype=np.bool_)
        return signed & self.readable("continuous")

    def readings(self, kind: str) -> Floats:
        """Both readings of each known cell as a value of `kind`."""
        if kind not in self._readings:
            found = [meaning.readings(cell, kind, self.style) for cell in self.distinct]
            self._readings[kind] = np.array(found, dtype=np.float64).reshape(-1, 2)
        return self._readings[kind]

    def readable(self, kind: str) -> Mask:
        unreadable = np.isnan(self.readings(kind))
        return ~(unreadable[:, 0] & unreadable[:, 1])

    def mostly(self, mask: Mask) -> bool:
        """Whether over half of the rows with a known cell have one of these."""
        return bool(2 * self.counts[mask].sum() > self.counts.sum())

    def needed_side(self, kind: str) -> str | None:
        """The decimal mark or the order of dates without which some cell cannot be read."""
        unreadable = np.isnan(self.readings(kind))
        first, second = (unreadable[:, 1 - side] & ~unreadable[:, side] for side in (0, 1))
        if first.any() and second.any():
            raise DataError(
                f"{self.place(max(first.argmax(), second.argmax()))}: column {self.raw.name!r} "
                f"mixes two ways of writing, {self.chosen(first)[0]!r} and "
                f"{self.chosen(second)[0]!r}; use one, or make the column --nominal"
            )
        return _choice(kind).sides[int(second.any())] if (first | second).any() else None

    def chosen(self, mask: Mask) -> list[Any]:
        return [self.distinct[index] for index in np.flatnonzero(mask)]

    def by_row(self, per_cell: Sequence[Any] | Array, unknown: float) -> Array:
        """Spread one result for each known cell over the rows."""
        dtype = np.float64 if unknown != unknown else np.int32
        spread = np.full(len(self.levels) + 1, unknown, dtype=dtype)
        spread[self.known] = per_cell
        return spread.take(self.codes)

    def learn_bounds(self) -> list[str]:
        """The bounds in a training column. Beside a 5, 5+ must mean >5, and is read so from now."""
        found = self.chosen(self.are_bounds)
        exact = set(map(str, self.values)) if found else set()
        limits = {text: bound_parts(text)[1] for text in found if text.endswith("+")}
        bounds = sorted({f">{limits[t]}" if limits.get(t) in exact else t for t in found})
        if bounds != sorted(found):
            self.style, self._readings = self.style._replace(bounds=tuple(bounds)), {}
        return bounds

    def place(self, index: Any) -> str:
        """Where the known cell of this `index` first stands."""
        return self.table.place_of(self.raw, int(self.known[index]))

    def refusal(self, index: Any, reason: str) -> DataError:
        cell = self.distinct[index]
        return DataError(f"{self.place(index)}: {cell!r} in column {self.raw.name!r} {reason}")

    def check(self, kind: str, advice: str = "") -> None:
        """Refuse a cell that could only be guessed at."""
        numbers = np.fmax.reduce(self.readings(kind), axis=1)
        suspects = np.isnan(numbers) | (kind in DATE_KINDS and numbers >= _FIRST_DOUBTFUL)
        for index in np.flatnonzero(suspects).tolist():
            if reason := meaning.objection(self.distinct[index], kind, numbers[index], self.style):
                raise self.refusal(index, reason + advice)


class CellReader:
    """Reads the columns of one table, by conventions that are given, shown or `usual`.

    The conventions know the columns of a related table by a `prefix`, such as "orders.".
    """

    def __init__(
        self,
        table: RawTable,
        given: Conventions,
        usual: Conventions | None = None,
        prefix: str = "",
    ) -> None:
        self.table, self.given, self.prefix = table, given, prefix
        usual = usual or Conventions()
        self.usual = table.conventions.over(usual)
        # This grows by what the cells reveal.
        self.used = given.over(Conventions(date_order=table.conventions.date_order))
        self.conventions = given.over(usual)
        self._cells: dict[str, Cells] = {}
        self._seen: dict[str, set[str]] = {}

    def missing(self, raw: RawColumn, values: Collection[Value] = ()) -> tuple[str, ...] | None:
        return self.conventions.missing_in(self.prefix + raw.name, values, self.table.blanks)

    def cells(self, raw: RawColumn, values: Collection[Value] = ()) -> Cells:
        """A declared value is an ordinary cell, even if it is padded or is a word such as NA."""
        if not values and raw.name in self._cells:
            return self._cells[raw.name]
        cells = Cells(self, raw, frozenset(values))
        return cells if values else self._cells.setdefault(raw.name, cells)

    def settled(self, raw: RawColumn, kind: str = "continuous") -> RawColumn:
        """Numbers that were read by the usual conventions are text again under any others."""
        if not raw.texts:
            return raw
        has_other_words = self.missing(raw) is not None and np.isnan(raw.data).any()
        is_usual = kind == "continuous" and not self._may_have_comma and not has_other_words
        return raw if is_usual else raw.as_text()

    def numbers(self, raw: RawColumn, kind: str) -> Floats:
        """The column as a tree holds `kind`. A cell that is not of that kind gives NaN."""
        if (raw := self.settled(raw, kind)).levels is None:
            numbers = raw.numbers()
            is_unlike = (raw.stored_kind in DATE_KINDS) != (kind in DATE_KINDS)
            if is_unlike and not np.isnan(numbers).all():
                source = self.table.source
                raise DataError(f"{source}: column {raw.name!r} must hold {plural(kind)}")
        else:
            cells = self.cells(raw)
            numbers = cells.by_row(self.decided(cells, kind), np.nan)
        if unknown := meaning.unknown_numbers(self.missing(raw)):
            numbers[np.isin(numbers, unknown)] = np.nan
        return numbers / DAY if kind == "date" else numbers

    def decided(self, cells: Cells, kind: str) -> Floats:
        """The one reading of each known cell."""
        readings, choice = cells.readings(kind), _choice(kind)
        differing = (readings[:, 0] != readings[:, 1]) & ~np.isnan(readings).any(axis=1)
        side: Any = getattr(self.given, choice.name) or cells.needed_side(kind)
        if side is None and differing.any():
            side = self._side_by_custom(cells, kind, int(differing.argmax()))
        if side not in (None, "."):
            # Columns that disagree settle nothing for new rows.
            (seen := self._seen.setdefault(choice.name, set())).add(side)
            agreed: Any = side if len(seen) == 1 else None
            self.used = replace(self.used, **{choice.name: agreed})
        return readings[:, choice.sides.index(side) if side else 0]

    def bounds(self, cells: Cells) -> NDArray[np.object_] | None:
        """For each row None, or its bound with a plain number, such as >0.5 for >50%."""
        if not cells.are_bounds.any():
            return None
        numbers, texts = self.decided(cells, "continuous"), np.full(len(cells.levels) + 1, None)
        for index in np.flatnonzero(cells.are_bounds & ~np.isnan(numbers)):
            sign, limit = cells.style.limit(cells.distinct[index], numbers[index])
            texts[cells.known[index]] = f"{sign}{meaning.as_value(limit)}"
        return texts.take(cells.codes)

    @cached_property
    def _may_have_comma(self) -> bool:
        """Whether the decimal mark is said to be a comma, or some cell such as 0,25 suggests it."""
        mark = self.given.decimal or self.usual.decimal
        untyped = (raw.levels or () for raw in self.table.columns if not raw.literal)
        starts = (str(cell) for levels in untyped for cell in levels[:SAMPLE])
        return mark == "," if mark else any(map(_DECIMAL_COMMA.fullmatch, starts))

    def _side_by_custom(self, cells: Cells, kind: str, index: int) -> str:
        """Settle a column that reads either way, by the rest of the file or by what is usual."""
        choice, numbers = _choice(kind), map(str, cells.chosen(cells.readable(kind)))
        is_plain = choice is _DECIMAL and all(map(is_bare, numbers))
        if is_plain and not self._may_have_comma:
            return "."
        others = (self.cells(raw) for raw in self.table.columns if raw.levels or raw.texts)
        needed = {each.needed_side(kind) for each in others if each.readable(kind).all()} - {None}
        usual: str | None = getattr(self.usual, choice.name)
        if is_plain and usual != ",":
            if needed != {","}:  # beside 0,25 it is unsafe to take 1.500 in either way
                return "."
        elif len(needed) == 1:
            return str(needed.pop())
        elif usual and not is_plain:
            return usual
        options = " or ".join(f"--{choice.name.replace('_', '-')} {each}" for each in choice.sides)
        raise DataError(
            f"{cells.place(index)}: cannot tell whether {cells.distinct[index]!r} in column "
            f"{cells.raw.name!r} {choice.question}; settle it with {options}"
        )
