"""A table as a file or a data frame holds it, before its columns are typed."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.data.schema import Kind, Value
from pyid3.errors import DataError, DataWarning, suggestion

DEFAULT_MISSING = ("NA", "N/A", "NaN", "null", "n/a", "nan", "NULL", "#N/A")


@dataclass(frozen=True)
class Conventions:
    """How a file spells unknowns, numbers and dates. None leaves it to be found out."""

    missing: tuple[str, ...] | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None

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


@dataclass
class RawColumn:
    """Distinct `levels` and each row's position among them, -1 being null.

    Columns that a frame holds as numbers have `levels` None, and floats in `data`.
    Text that is `literal` was stored as text on purpose, so only ISO dates are looked for in it.
    """

    name: str
    data: NDArray[Any]
    levels: list[Any] | None = None
    declared: Declared | None = None
    literal: bool = False

    @classmethod
    def of(cls, name: str, cells: Iterable[Any], declared: Declared | None = None) -> Self:
        """From hashable cells, with None for null."""
        positions: dict[Any, int] = {None: -1}
        codes = [positions.setdefault(cell, len(positions) - 1) for cell in cells]
        return cls(name, np.array(codes, dtype=np.int32), list(positions)[1:], declared)

    def factored(self) -> tuple[list[Any], NDArray[Any]]:
        if self.levels is not None:
            return self.levels, self.data
        levels, codes = np.unique(self.data, return_inverse=True)
        codes[np.isnan(self.data)] = -1
        return levels[~np.isnan(levels)].tolist(), codes

    def cells(self) -> list[Any]:
        levels, codes = self.factored()
        padded = [*levels, None]
        return [padded[code] for code in codes.tolist()]


@dataclass
class RawTable:
    """`lines` has the line of each row in its file. `blanks` are the usual words for unknown."""

    source: str
    columns: list[RawColumn]
    length: int
    lines: Sequence[int] | None = None
    weights: NDArray[np.float64] | None = None
    blanks: tuple[str, ...] = DEFAULT_MISSING
    conventions: Conventions = field(default_factory=Conventions)
    notes: list[Note] = field(default_factory=list)
    in_database: bool = False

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
        return f"{self.source}:{self.lines[row]}" if self.lines else f"{self.source}, row {row + 1}"

    def place_of(self, column: RawColumn, level: int) -> str:
        return self.place(int(np.argmax(column.factored()[1] == level)))
