"""Turning the raw cells of a column into numbers, dates or discrete values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyid3.data.dates import DAY, date_readings
from pyid3.data.numbers import is_plain, number_readings
from pyid3.data.raw import Conventions, RawColumn, RawTable
from pyid3.data.schema import Value, as_value
from pyid3.errors import DataError
from pyid3.terms import UNKNOWN

Floats = NDArray[np.float64]


class _Choice(NamedTuple):
    """A convention with two alternatives, between which the cells of a file may decide."""

    name: str
    alternatives: tuple[str, str]
    read: Callable[[object], tuple[float, float]]
    question: str


_DECIMAL = _Choice(
    "decimal",
    (".", ","),
    number_readings,
    "has a decimal mark or a thousands separator; settle it with --decimal . or --decimal ,",
)
_DATE_ORDER = _Choice(
    "date_order",
    ("dmy", "mdy"),
    date_readings,
    "has the day or the month first; settle it with --date-order dmy or --date-order mdy",
)


class Cells:
    """The distinct known cells of a column, and which of them each row has."""

    def __init__(self, raw: RawColumn, blanks: frozenset[str]) -> None:
        self.raw = raw
        self.levels, self.codes = raw.factored()
        self.known = [
            index
            for index, level in enumerate(self.levels)
            if not (level in blanks if isinstance(level, str) else level != level)
        ]
        self._readings: dict[str, Floats] = {}

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many rows have each of the known cells."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:][self.known]

    @cached_property
    def values(self) -> list[Value]:
        return [as_value(self.levels[index]) for index in self.known]

    def readings(self, choice: _Choice) -> Floats:
        """Both readings of each known cell."""
        if choice.name not in self._readings:
            found = [choice.read(self.levels[index]) for index in self.known]
            self._readings[choice.name] = np.array(found, dtype=np.float64).reshape(-1, 2)
        return self._readings[choice.name]

    def readable(self, *, dates: bool) -> NDArray[np.bool_]:
        unreadable = np.isnan(self.readings(_choice(dates)))
        return ~(unreadable[:, 0] & unreadable[:, 1])

    def chosen(self, mask: NDArray[np.bool_]) -> list[Any]:
        return [self.levels[self.known[index]] for index in np.flatnonzero(mask)]

    def by_row(self, per_cell: Sequence[Any] | NDArray[Any], unknown: float) -> NDArray[Any]:
        """Spread one result for each known cell over the rows."""
        dtype = np.float64 if unknown != unknown else np.int32
        spread = np.full(len(self.levels) + 1, unknown, dtype=dtype)
        spread[self.known] = per_cell
        return spread.take(self.codes)


def _choice(dates: bool) -> _Choice:
    return _DATE_ORDER if dates else _DECIMAL


class CellReader:
    """Reads the columns of one table, by conventions that are given, shown or `usual`."""

    def __init__(self, table: RawTable, given: Conventions, usual: Conventions) -> None:
        self.table = table
        self.given = given
        self.usual = table.conventions.over(usual)
        self.used = given  # grows by what the cells reveal
        missing = given.over(usual).missing
        self._blanks = frozenset(("", UNKNOWN, *(table.blanks if missing is None else missing)))
        self._cells: dict[str, Cells] = {}

    def cells(self, raw: RawColumn, values: Sequence[Value] = ()) -> Cells:
        """A word for unknown is an ordinary cell where it is among the declared `values`."""
        if values and not self._blanks.isdisjoint(values):
            return Cells(raw, self._blanks.difference(values).union(self.given.missing or ()))
        if raw.name not in self._cells:
            self._cells[raw.name] = Cells(raw, self._blanks)
        return self._cells[raw.name]

    def place(self, cells: Cells, index: int) -> str:
        return self.table.place_of(cells.raw, cells.known[index])

    def numbers(self, raw: RawColumn, kind: str) -> Floats:
        """The column as a tree holds `kind`. A cell that is not of that kind gives NaN."""
        if raw.levels is None:
            numbers = raw.data
            held_as_dates = raw.declared is not None and raw.declared.kind == "datetime"
            if held_as_dates != (kind != "continuous") and not np.isnan(numbers).all():
                wanted = "numbers" if held_as_dates else "dates"
                raise DataError(f"{self.table.source}: column {raw.name!r} must hold {wanted}")
        else:
            cells = self.cells(raw)
            numbers = cells.by_row(self._decided(cells, _choice(kind != "continuous")), np.nan)
        if (infinite := np.isinf(numbers)).any():
            raise DataError(
                f"{self.table.place(int(infinite.argmax()))}: column {raw.name!r} has a number "
                "that is infinite or too large; replace it, or make it unknown"
            )
        return numbers / DAY if kind == "date" else numbers

    def _decided(self, cells: Cells, choice: _Choice) -> Floats:
        readings = cells.readings(choice)
        unreadable = np.isnan(readings)
        differing = (readings[:, 0] != readings[:, 1]) & ~unreadable.any(axis=1)
        alternative: Any = getattr(self.given, choice.name) or self._shown(cells, choice)
        if alternative is None and differing.any():
            alternative = self._elsewhere(cells, choice, int(differing.argmax()))
        if alternative not in (None, "."):
            self.used = replace(self.used, **{choice.name: alternative})
        return readings[:, choice.alternatives.index(alternative) if alternative else 0]

    def _shown(self, cells: Cells, choice: _Choice) -> str | None:
        """The alternative that some cell of this column needs."""
        unreadable = np.isnan(cells.readings(choice))
        needs = [unreadable[:, 1 - side] & ~unreadable[:, side] for side in (0, 1)]
        if needs[0].any() and needs[1].any():
            first, second = (cells.chosen(need)[0] for need in needs)
            raise DataError(
                f"{self.place(cells, int(max(need.argmax() for need in needs)))}: column "
                f"{cells.raw.name!r} mixes two ways of writing, {first!r} and {second!r}; "
                "use one, or make the column --nominal"
            )
        return next(
            (a for a, need in zip(choice.alternatives, needs, strict=True) if need.any()), None
        )

    def _elsewhere(self, cells: Cells, choice: _Choice, index: int) -> str:
        """Settle a column that reads either way, by the rest of the file or by custom."""
        plain = choice is _DECIMAL and all(
            is_plain(str(cell)) for cell in cells.chosen(cells.readable(dates=False))
        )
        usual: str | None = getattr(self.usual, choice.name)
        if plain and self.table.conventions.decimal is None and usual != ",":
            return "."
        shown = {
            self._shown(other, choice)
            for other in (self.cells(raw) for raw in self.table.columns if raw.levels is not None)
            if other.readable(dates=choice is _DATE_ORDER).all()
        } - {None}
        if len(shown) == 1:
            return str(shown.pop())
        if usual and not (plain and usual == ","):
            return usual
        raise DataError(
            f"{self.place(cells, index)}: cannot tell whether {cells.levels[cells.known[index]]!r} "
            f"in column {cells.raw.name!r} {choice.question}"
        )
