"""A table as a file or a data frame holds it, before its columns are typed."""

import operator
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from functools import cache
from itertools import compress
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.data.meaning import USUAL_MISSING, Value, plain
from pyid3.data.schema import Kind
from pyid3.errors import DataError, DataWarning, suggestion

_STORED_KINDS: dict[str, Kind] = {"M": "datetime", "m": "duration"}


@dataclass(frozen=True)
class Conventions:
    """How a file spells unknowns, numbers and dates. None leaves it to be found out.

    For the SQL of a model, `zoned` names the columns whose times had a zone, and `dressed` those
    whose numbers or dates were written in a way that databases do not read, such as $1,200.
    `ignored` names the columns that were left out, and `weight` one that weighted the rows.
    """

    missing: tuple[str, ...] | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    zoned: tuple[str, ...] | None = None
    dressed: tuple[str, ...] | None = None
    ignored: tuple[str, ...] | None = None
    weight: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DataError(f"decimal cannot be {self.decimal!r}; it must be '.' or ','")
        if self.date_order not in (None, "dmy", "mdy"):
            raise DataError(f"date_order cannot be {self.date_order!r}; it must be 'dmy' or 'mdy'")

    def over(self, other: Self) -> "Conventions":
        """These conventions, with those of `other` where these have none."""
        return Conventions(
            other.missing if self.missing is None else self.missing,
            self.decimal or other.decimal,
            self.date_order or other.date_order,
        )


class Note(str):
    """Something to tell the user about how a table was read."""


class Caution(Note):
    """A note about something that may well be a mistake."""


class Tip(Note):
    """A note that matters only to someone who learns a tree from the table."""


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        if isinstance(note, Caution):
            warnings.warn(str(note), DataWarning, stacklevel=4)


@dataclass(frozen=True)
class Declared:
    """The type that a file or a frame gives a column. `values` may be left to the data."""

    kind: Kind | Literal["ignored"]
    values: tuple[Value, ...] | None = None


@dataclass(frozen=True)
class Nest:
    """The rows of `table` in groups. Group g has those at `order[starts[g]:starts[g + 1]]`."""

    table: "RawTable"
    order: NDArray[np.intp]
    starts: NDArray[np.intp]

    def rows_of(self, groups: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows of these groups, one group after another, and where each group ends."""
        sizes = np.diff(self.starts)[groups]
        ends = np.cumsum(sizes)
        places = np.repeat(self.starts[groups] - (ends - sizes), sizes) + np.arange(sizes.sum())
        return self.order[places], ends


@dataclass
class RawColumn:
    """Distinct `levels` and each row's position among them, -1 being null.

    A column that a frame holds as numbers, times or durations has `levels` None, and that array
    as its `data`. Its nulls are NaN, NaT or, among integers, masked.

    Text that is `literal` was stored as text on purpose, so only ISO dates and times are looked
    for in it. Text that is `verbatim` keeps its padding. Times that are `zoned` are in UTC.
    A column of related rows has a `nest`, and each row's group as its `data`.
    Numbers that were read straight from a file can give the column of their `texts`.
    """

    name: str
    data: NDArray[Any]
    levels: list[Any] | None = None
    declared: Declared | None = None
    literal: bool = False
    verbatim: bool = False
    zoned: bool = False
    nest: Nest | None = None
    texts: Callable[[], "RawColumn"] | None = None

    @classmethod
    def of(cls, name: str, cells: Sequence[Any], declared: Declared | None = None) -> Self:
        """From hashable cells, with None for null."""
        levels = [cell for cell in dict.fromkeys(cells) if cell is not None]
        positions = {None: -1, **{level: index for index, level in enumerate(levels)}}
        codes = np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells))
        return cls(name, codes, levels, declared)

    @property
    def stored_kind(self) -> Kind:
        """Of a column without levels."""
        return _STORED_KINDS.get(self.data.dtype.kind, "continuous")

    def numbers(self) -> NDArray[np.float64]:
        """A column without levels as floats, with times in seconds: `meaning`, a column at once."""
        if self.stored_kind == "continuous":
            floats: NDArray[np.float64] = np.ma.filled(self.data.astype(np.float64), np.nan)
            return floats
        spans = self.data - np.datetime64(0, "us") if self.stored_kind == "datetime" else self.data
        coarse, second = spans.astype("timedelta64[us]"), np.timedelta64(1, "s")
        return np.asarray(np.where(coarse == spans, coarse / second, spans / second))

    def factored(self) -> tuple[list[Any], NDArray[Any]]:
        """The distinct cells as plain values, and each row's position among them."""
        if self.texts:
            return self.texts().factored()
        if self.levels is not None:
            return self.levels, self.data
        known = ~np.isnan(self.numbers())
        distinct, positions = np.unique(np.asarray(self.data)[known], return_inverse=True)
        codes = np.full(len(self.data), -1)
        codes[known] = positions
        if self.stored_kind == "continuous":
            return distinct.tolist(), codes
        times = list(map(plain, distinct))
        return [each.replace(tzinfo=UTC) for each in times] if self.zoned else times, codes

    def map_levels(self, change: Callable[[Any], Any]) -> Self:
        """With each level changed. Levels that become equal merge, and None becomes null."""
        changed = list(map(change, self.levels or ()))
        if all(map(operator.is_, changed, self.levels or ())) and None not in changed:
            return self
        merged = RawColumn.of(self.name, changed)
        codes = np.append(merged.data, np.int32(-1)).take(self.data)
        return replace(self, data=codes, levels=merged.levels)

    def take(self, rows: Any) -> Self:
        """These rows of a column with levels, and only the levels that they have."""
        if texts := self.texts:
            return replace(self, data=self.data[rows], texts=cache(lambda: texts().take(rows)))
        codes, levels = self.data[rows], self.levels or []
        used = np.bincount(codes + 1, minlength=len(levels) + 1)[1:] > 0
        renumbered = np.append(np.cumsum(used, dtype=np.int32) - 1, np.int32(-1))
        return replace(self, data=renumbered.take(codes), levels=list(compress(levels, used)))

    def as_text(self) -> Self:
        levels, codes = self.factored()
        return replace(self, data=codes, levels=levels, texts=None)

    def cells(self) -> list[Any]:
        levels, codes = self.factored()
        padded = [*levels, None]
        return [padded[code] for code in codes.tolist()]


@dataclass
class RawTable:
    """`line_of` gives a row's line in its file. `blanks` are the usual words for unknown.

    `target` is the column that the file itself says holds the class. Columns that are not `named`
    are matched to those of a model by their position. `sibling` reads another table of the same
    database, folder or dict, by its name.
    """

    source: str
    columns: list[RawColumn]
    length: int
    line_of: Callable[[int], int] | None = None
    weights: NDArray[np.float64] | None = None
    blanks: tuple[str, ...] = USUAL_MISSING
    conventions: Conventions = field(default_factory=Conventions)
    notes: list[Note] = field(default_factory=list)
    in_database: bool = False
    target: str | None = None
    named: bool = True
    sibling: Callable[[str], "RawTable"] | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        seen: set[str] = set()
        for name in self.names:
            if name in seen:
                raise DataError(f"{self.source}: two columns are named {name!r}; rename one")
            seen.add(name)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> RawColumn:
        for column in self.columns:
            if column.name == name:
                return column
        raise DataError(f"{self.source}: no column {name!r}; {suggestion(name, self.names)}")

    def unused_name(self, name: str) -> str:
        return self.unused_name(name + "_") if name in self.names else name

    def place(self, row: int) -> str:
        """Where row number `row` is, for a message."""
        if self.line_of:
            return f"{self.source}:{self.line_of(row)}"
        return f"{self.source}, row {row + 1}"

    def place_of(self, column: RawColumn, level: int) -> str:
        return self.place(int(np.argmax(column.factored()[1] == level)))
