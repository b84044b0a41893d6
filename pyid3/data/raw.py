"""A table as a file or a data frame holds it, before its columns are typed."""

import operator
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from itertools import compress
from typing import Any, Literal, Self

import numpy as np

from pyid3.data.meaning import USUAL_MISSING, VERSION, Style, Value, as_value, composed, plain
from pyid3.data.schema import Array, Floats, Indices, Kind
from pyid3.errors import DataError, DataWarning, suggestion

Words = tuple[str, ...]

_STORED_KINDS: dict[str, Kind] = {"M": "datetime", "m": "duration"}


@dataclass(frozen=True)
class Conventions:
    """How a file spells unknowns, numbers and dates. None leaves it to be found out.

    `missing` replaces the usual words for unknown, and `column_missing` adds others, as in
    "score=-9". A year of two digits is at most `last_year`.

    The rest is what a model remembers. It reads cells by the rules of `version`. For its SQL,
    `zoned` names the columns whose times had a zone, and `dressed` those whose cells were formatted
    in a way that databases do not read, such as $1,200. `ignored` names the columns that were left
    out, `nominal` those that were said to hold categories, and `weight` one that weighted the rows.
    For `bounds`, `forced` and `flags` see `Style`.
    `as_of` is the date, or the other column, that gives a model's as-of times.
    """

    missing: tuple[str, ...] | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    zoned: tuple[str, ...] | None = None
    dressed: tuple[str, ...] | None = None
    ignored: tuple[str, ...] | None = None
    weight: str | None = None
    column_missing: tuple[str, ...] | None = None
    last_year: int | None = None
    bounds: tuple[tuple[str, str], ...] | None = None
    forced: tuple[str, ...] | None = None
    version: int = VERSION
    as_of: str | None = None
    flags: tuple[str, ...] | None = None
    nominal: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DataError(f"decimal cannot be {self.decimal!r}; it must be '.' or ','")
        if self.date_order not in (None, "dmy", "mdy"):
            raise DataError(f"date_order cannot be {self.date_order!r}; it must be 'dmy' or 'mdy'")
        if self.last_year is not None and self.last_year not in range(100, 10_000):
            raise DataError(f"last_year cannot be {self.last_year!r}; give a year such as 2030")
        if self.version not in range(1, VERSION + 1):
            raise DataError("this model reads its cells by the rules of a later pyid3; upgrade")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"version": 1} | state)

    def record(self, tested: Collection[str]) -> dict[str, Any]:
        """The items for a model file, which holds no cell of a column that is not `tested`."""
        last_names = {name.rpartition(".")[2] for name in tested}  # a field goes by its table
        bounds = [each for each in self.bounds or () if each[0].rpartition(".")[2] in last_names]
        version = None if self.version == VERSION else self.version
        return asdict(self) | {"bounds": bounds or None, "version": version}

    def over(self, other: "Conventions") -> "Conventions":
        """`other`, with whatever a user has chosen in these. Words for unknown add up."""
        return replace(
            other,
            missing=_both(other.missing, self.missing),
            decimal=self.decimal or other.decimal,
            date_order=self.date_order or other.date_order,
            last_year=self.last_year or other.last_year,
            column_missing=_both(other.column_missing, self.column_missing),
        )

    def joined(self, others: Sequence[Self]) -> Self:
        """Those of a main table, with what reading the `others` has shown."""
        every = [self, *others]
        choices: dict[str, Any] = {
            name: next(filter(None, (getattr(each, name) for each in every)), None)
            for name in ("decimal", "date_order")
        }
        lists: dict[str, Any] = {
            name: tuple(item for each in every for item in getattr(each, name) or ()) or None
            for name in ("zoned", "dressed", "bounds", "forced")
        }
        return replace(self, **choices, **lists)

    def own_words(self, name: str) -> list[str]:
        """The words for unknown that were given for just this column."""
        entries, start = map(composed, self.column_missing or ()), composed(f"{name}=")
        return [each.removeprefix(start) for each in entries if each.startswith(start)]

    def missing_in(
        self, name: str, values: Collection[Value] = (), usual: Collection[str] = USUAL_MISSING
    ) -> tuple[str, ...] | None:
        """The words for unknown in a column of these `values`. None stands for the `usual` ones."""
        if not (own := self.own_words(name)) and (self.missing is None or self.version == 1):
            return self.missing
        general = [w for w in usual if w not in values] if self.missing is None else self.missing
        words = [*general, *own]
        decomposed = (unicodedata.normalize("NFD", word) for word in words)
        return tuple(dict.fromkeys([*words, *map(composed, words), *decomposed]))

    def style_of(self, name: str) -> Style:
        bounds = tuple(text for column, text in self.bounds or () if column == name)
        is_forced, is_flag = (name in (each or ()) for each in (self.forced, self.flags))
        return Style(self.version, self.last_year, bounds, is_forced, is_flag)


def _both(first: Words | None, second: Words | None) -> Words | None:
    return first if second is None else (*(first or ()), *second)


class Note(str):
    """Something to tell the user about how a table was read."""


class WarningNote(Note):
    """A note about something that may well be a mistake."""


class LearningNote(Note):
    """A note that matters only to someone who learns a tree from the table."""


Caution, Tip = WarningNote, LearningNote  # as the tables in older pickles name them


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        if isinstance(note, WarningNote):
            warnings.warn(str(note), DataWarning, stacklevel=4)


@dataclass(frozen=True)
class Declared:
    """The type that a file or a frame gives a column. `values` may be left to the data."""

    kind: Kind | Literal["ignored"]
    values: tuple[Value, ...] | None = None

    @classmethod
    def of(cls, words: Iterable[object], kind: Kind = "discrete") -> Self:
        """With these values, each once, but for any that stands for unknown."""
        values = (as_value(word) for word in words if word not in (None, "?"))
        return cls(kind, tuple(dict.fromkeys(values)))


@dataclass(frozen=True)
class Nest:
    """The rows of `table` in groups. Group g has those at `order[starts[g]:starts[g + 1]]`."""

    table: "RawTable"
    order: Indices
    starts: Indices

    @property
    def count(self) -> int:
        return len(self.starts) - 1

    def spread(self, by_group: Array) -> Array:
        """For each row of `table` what `by_group` has for its group, or 0 if it is in none."""
        by_row = np.zeros(self.table.length, by_group.dtype)
        by_row[self.order] = np.repeat(by_group, np.diff(self.starts))
        return by_row

    def rows_of(self, groups: Array) -> tuple[Indices, Indices]:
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
    data: Array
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

    def numbers(self) -> Floats:
        """A column without levels as floats, with times in seconds: `meaning`, a column at once."""
        if self.stored_kind == "continuous":
            floats: Floats = np.ma.filled(self.data.astype(np.float64), np.nan)
            return floats
        spans = self.data - np.datetime64(0, "us") if self.stored_kind == "datetime" else self.data
        coarse, second = spans.astype("timedelta64[us]"), np.timedelta64(1, "s")
        return np.asarray(np.where(coarse == spans, coarse / second, spans / second))

    def factored(self) -> tuple[list[Any], Array]:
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

    def with_stored_types(self) -> Self:
        """Cells that have types of their own say whether they are text, or true and false."""
        types = set(map(type, self.levels or ()))
        if complex in types:
            raise DataError(f"Complex data not supported, in column {self.name!r}")
        declared = Declared("discrete") if types == {bool} else None
        return replace(self, declared=declared, literal=types == {str})

    def take(self, rows: Any) -> Self:
        """These rows of a column with levels, and only the levels that they have."""
        if texts := self.texts:
            return replace(self, data=self.data[rows], texts=cache(lambda: texts().take(rows)))
        codes, levels = self.data[rows], self.levels or []
        used = np.bincount(codes + 1, minlength=len(levels) + 1)[1:] > 0
        renumbered = np.append(np.cumsum(used, dtype=np.int32) - 1, np.int32(-1))
        return replace(self, data=renumbered.take(codes), levels=list(compress(levels, used)))

    def is_unique(self) -> bool:
        """Whether every row has a value, and no two have the same."""
        if self.levels is not None:
            return len(self.levels) == len(self.data)
        known = np.sort(np.asarray(self.data)[~np.isnan(self.numbers())])
        return len(known) == len(self.data) and bool((known[1:] != known[:-1]).all())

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
    weights: Floats | None = None
    blanks: tuple[str, ...] = USUAL_MISSING
    conventions: Conventions = field(default_factory=Conventions)
    notes: list[Note] = field(default_factory=list)
    in_database: bool = False
    target: str | None = None
    named: bool = True
    sibling: Callable[[str], "RawTable"] | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name, count in Counter(self.names).items():
            if count > 1:
                raise DataError(f"{self.source}: two columns are named {name!r}; rename one")

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def find(self, name: str) -> RawColumn | None:
        """The column of this name, or else of this name in another Unicode spelling."""
        alike = (each for each in self.columns if composed(each.name) == composed(name))
        return next((each for each in self.columns if each.name == name), None) or next(alike, None)

    def column(self, name: str) -> RawColumn:
        if column := self.find(name):
            return column
        raise DataError(f"{self.source}: no column {name!r}; {suggestion(name, self.names)}")

    def check_named(self, conventions: Conventions) -> None:
        """Refuse a word for unknown in a column that is not here, nor can be in a related table."""
        for entry in conventions.column_missing or ():
            is_here = any(composed(entry).startswith(composed(f"{n}=")) for n in self.names)
            if not is_here and "." not in (name := entry.partition("=")[0]):
                self.column(name)

    def unused_name(self, name: str) -> str:
        return self.unused_name(name + "_") if name in self.names else name

    def place(self, row: int) -> str:
        """Where row number `row` is, for a message."""
        if self.line_of:
            return f"{self.source}:{self.line_of(row)}"
        return f"{self.source}, row {row + 1}"

    def place_of(self, column: RawColumn, level: int) -> str:
        return self.place(int(np.argmax(column.factored()[1] == level)))


def object_column(name: str, cells: Sequence[Any]) -> RawColumn:
    """Python values of any types, each of which means what it would on its own."""
    cells = list(cells)
    # A float32 equals the longer float that it widens to, and must not be merged with that.
    if not set(map(type, cells)) <= {str, int, float, bool, type(None)}:
        cells = list(map(plain, cells))
    try:
        column = RawColumn.of(name, cells).map_levels(plain)
    except TypeError:
        raise unsupported_cells(name) from None
    column.zoned = any(isinstance(each, datetime) and each.tzinfo for each in column.levels or ())
    return column.with_stored_types()


def unsupported_cells(name: str) -> TypeError:
    """In the words that scikit-learn's checks expect."""
    return TypeError(
        f"column {name!r}: each argument must be a string, a date, a boolean or a number"
    )
