"""Giving each column of a raw table its type, to learn from it."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import time, timedelta
from typing import Any

import numpy as np

from pyid3.data import remarks
from pyid3.data.cells import CellReader, Cells, plural
from pyid3.data.meaning import Value, readings, spelling
from pyid3.data.numbers import is_bare, is_plain
from pyid3.data.raw import Caution, Conventions, Declared, Note, RawColumn, RawTable
from pyid3.data.schema import (
    NOMINAL_KINDS,
    NUMERIC_KINDS,
    Attribute,
    Kind,
    ranked,
)
from pyid3.data.table import Column, Table
from pyid3.data.times import DAY, is_iso_date, is_period, is_standard_time, span_seconds
from pyid3.errors import DataError, count_of, listing
from pyid3.limits import MAX_CLASSES

# Words in a numeric column are strays if they are this rare and of this few kinds.
_STRAY_SHARE, _STRAY_KINDS = 0.2, 5
_SAMPLE = 24


def infer_table(
    raw: RawTable,
    *,
    target: str | None = None,
    ignore: Collection[str] = (),
    keys: Collection[str] = (),
    nominal: Collection[str] = (),
    numeric: Collection[str] = (),
    conventions: Conventions | None = None,
    any_target: bool = False,
) -> Table:
    """Obey the types that `raw` declares, and infer the others.

    The target is the last column unless named. With `any_target` it need not hold classes.
    The `keys` are kept although they are ignored.
    """
    for name in (*ignore, *nominal, *numeric):
        raw.column(name)
    if not raw.length or not raw.columns:
        raise DataError(f"{raw.source}: there are no examples to learn from")
    typist = _Typist(raw, conventions or Conventions())
    if target is None and raw.target is None:
        typist.notes += remarks.overlooked_class([n for n in raw.names if n not in ignore] or [""])
    target = raw.target if target is None else target
    target_column = raw.columns[-1] if target is None else raw.column(target)
    if target_column.name in ignore:
        raise DataError(
            f"{raw.source}: {target_column.name!r} is the target and cannot be ignored; "
            "name another with --target"
        )
    try:
        labels = typist.target(target_column, target_column.name in nominal)
    except DataError:
        if not any_target:
            raise
        labels = typist.column(target_column)
    others = [column for column in raw.columns if column is not target_column]
    columns, used = typist.columns(others, ignore, keys, nominal, numeric)
    return Table(columns, labels, raw.weights, used, (*raw.notes, *typist.notes))


def infer_columns(
    raw: RawTable, nominal: Collection[str], numeric: Collection[str], conventions: Conventions
) -> tuple[tuple[Column, ...], Conventions, list[Note]]:
    """As `infer_table`, for a table that has no target."""
    typist = _Typist(raw, conventions)
    return *typist.columns(raw.columns, (), (), nominal, numeric), [*raw.notes, *typist.notes]


class _Typist:
    def __init__(self, raw: RawTable, conventions: Conventions) -> None:
        self.raw = raw
        self.reader = CellReader(raw, conventions, Conventions())
        self.notes: list[Note] = []
        self.zoned: list[str] = []
        self.dressed: list[str] = []

    def columns(
        self,
        raws: list[RawColumn],
        ignore: Collection[str],
        keys: Collection[str],
        nominal: Collection[str],
        numeric: Collection[str],
    ) -> tuple[tuple[Column, ...], Conventions]:
        """The columns that are kept, and the conventions by which they were read."""
        overrides = dict.fromkeys(numeric, self.forced_numeric)
        overrides |= dict.fromkeys(nominal, self.discrete) | dict.fromkeys(keys, self.key)
        left_out = set(ignore) - set(keys)
        ignored = [c.name for c in raws if c.name in left_out or c.declared == Declared("ignored")]
        columns = [overrides.get(c.name, self.column)(c) for c in raws if c.name not in ignored]
        self.notes += remarks.empty_columns(columns)
        if self.raw.in_database:
            for column in columns:
                cells = self.reader.cells(self.raw.column(column.attribute.name))
                self.notes += remarks.misread_by_sql(cells, column.attribute)
        return tuple(columns), replace(
            self.reader.used,
            zoned=tuple(self.zoned) or None,
            dressed=tuple(self.dressed) or None,
            ignored=tuple(ignored) or None,
        )

    def target(self, raw: RawColumn, is_nominal: bool) -> Column:
        column = self.discrete(raw)
        name, source = repr(raw.name), self.raw.source
        unlabelled = int((~column.known).sum())
        if unlabelled == self.raw.length:
            raise DataError(f"{source}: the target {name} has no known value; try --target")
        if not is_nominal and not (raw.declared and raw.declared.kind in NOMINAL_KINDS):
            self._check_not_continuous(raw)
        if len(column.levels) > MAX_CLASSES:
            raise DataError(
                f"{source}: pyid3 is limited to {MAX_CLASSES:,} classes, and the target {name} "
                f"has {len(column.levels):,}; choose the right column with --target"
            )
        if unlabelled:
            self.notes.append(Note(f"left out {count_of(unlabelled, 'row')} with no {name}"))
        return column

    def _check_not_continuous(self, raw: RawColumn) -> None:
        cells = self.reader.cells(raw)
        distinct, rows = len(cells.known), int(cells.counts.sum())
        if distinct < 4 or not cells.readable("continuous").all():
            return
        numbers = np.fmax.reduce(cells.readings("continuous"), axis=1)
        fractional = bool((numbers != np.floor(numbers)).any())
        problem = f"the target {raw.name!r} looks continuous, with {distinct:,} different numbers"
        if fractional and (distinct > 20 or 2 * distinct > rows):
            raise DataError(
                f"{self.raw.source}: {problem}, but a tree predicts classes; choose another with "
                f"--target, group the numbers into bands, or insist with --nominal {raw.name}"
            )
        if fractional or distinct > 20 or 2 * distinct > rows:
            numbered = not fractional and np.ptp(numbers) == distinct - 1  # as classes often are
            text = f"{problem}; each is taken as a class, so group amounts into bands"
            self.notes.append(Note(text) if numbered else Caution(text))

    def column(self, raw: RawColumn) -> Column:
        declared = raw.declared.kind if raw.declared else None
        if declared in ("discrete", "binary", "ordered", "string"):
            return self.discrete(raw, declared)
        if (raw := self.reader.settled(raw, declared or "continuous")).levels is None:
            return self.numeric(raw, raw.stored_kind)
        cells = self.reader.cells(raw)
        if declared in NUMERIC_KINDS:
            self._check_all_readable(cells, declared)
            return self.numeric(raw, declared)
        if (
            kind := self._kind_of_text(cells)
            if raw.literal and cells.distinct
            else self._kind(cells)
        ):
            return self.numeric(raw, kind)
        distinct = len(cells.known)
        if distinct >= 19 and 20 <= cells.counts.sum() < 10 * distinct / 9:
            self.notes.append(
                Note(f"{raw.name!r} looks like an identifier, so its values are not tested")
            )
            return self.discrete(raw, "string")
        self.notes += remarks.never_repeated(cells)
        return self.discrete(raw)

    def key(self, raw: RawColumn) -> Column:
        """Text is held as a string, since new rows will have keys that these do not."""
        notes, column = list(self.notes), self.column(raw)
        column = column if column.attribute.numeric else self.discrete(raw, "string")
        self.notes = [*notes, Note(f"{raw.name!r} is read by the background, and never tested")]
        return column

    def _kind(self, cells: Cells) -> Kind | None:
        """The numeric kind that the cells of a column have, if any."""
        if code := _padded_code(cells):
            self.notes.append(
                Note(
                    f"{cells.raw.name!r} has leading zeros, as in {code}, so it is taken as "
                    f"codes; if they are amounts, give --numeric {cells.raw.name}"
                )
            )
            return None
        has_durations = any(issubclass(each, timedelta) for each in set(map(type, cells.distinct)))
        if not has_durations and self._mostly(cells, "continuous"):
            return "continuous"
        if self._holds_dates(cells):
            return "datetime"
        spans = has_durations or _mostly_spans(cells)
        return _span_kind(cells) if spans and self._mostly(cells, "duration") else None

    def _holds_dates(self, cells: Cells) -> bool:
        # Among other text, 2010-11 is more likely a season than a month.
        has_periods = any(map(is_period, cells.distinct[:_SAMPLE]))
        return _all_are(cells, "datetime") if has_periods else self._mostly(cells, "datetime")

    def _kind_of_text(self, cells: Cells) -> Kind | None:
        """As `_kind`, for text that was stored as text on purpose."""
        name = cells.raw.name
        if not re.search("[0-9]", "".join(cells.texts)):
            return None
        if (self.reader.given.date_order or _has_only_iso_dates(cells)) and self._holds_dates(
            cells
        ):
            return "datetime"
        if _all_are(cells, "datetime"):
            self.notes.append(
                Caution(
                    f"{name!r} stores dates as text, so they are not ordered; "
                    "convert them, or give --date-order"
                )
            )
        elif not any(math.isnan(span_seconds(text)) for text in cells.texts):
            return _span_kind(cells)
        elif len(cells.known) > 10 and all(map(is_plain, cells.texts)):
            self.notes.append(
                Caution(f"{name!r} stores numbers as text, so they are not ordered; see --numeric")
            )
        return None

    def forced_numeric(self, raw: RawColumn) -> Column:
        if raw.levels is not None:
            cells = self.reader.cells(raw)
            if words := cells.chosen(~cells.readable("continuous")):
                self.notes.append(Caution(f"column {raw.name!r}: took {listing(words)} as unknown"))
        return self.numeric(raw, "continuous")

    def _check_all_readable(self, cells: Cells, kind: str) -> None:
        unreadable = ~cells.readable(kind)
        if unreadable.any():
            raise DataError(
                f"{self.reader.place(cells, int(unreadable.argmax()))}: column {cells.raw.name!r} "
                f"is declared {kind}, but holds {cells.chosen(unreadable)[0]!r}; ? means unknown"
            )

    def _mostly(self, cells: Cells, kind: str) -> bool:
        """Whether the cells are of this kind apart from a few strays, which are named."""
        sample = [readings(cell, kind) for cell in cells.distinct[:_SAMPLE]]
        if sample and np.isnan(sample).all():
            return False
        strays = ~cells.readable(kind)
        if not strays.any():
            return True
        if (~strays).sum() <= 3:  # such as 1, 2, 3 and "more"
            return False
        share = cells.counts[strays].sum() / cells.counts.sum()
        if share >= 0.5:
            return False
        where = self.reader.place(cells, int(strays.argmax()))
        found = (
            f"{where}: column {cells.raw.name!r} is mostly {plural(kind)}, "
            f"but also has {listing(cells.chosen(strays))}"
        )
        if share <= _STRAY_SHARE and strays.sum() <= _STRAY_KINDS:
            self.notes.append(Caution(f"{found}, taken as unknown; --nominal keeps all as text"))
            return True
        remedy = "--numeric" if kind == "continuous" else "--missing"
        self.notes.append(Caution(f"{found}, so all is taken as text; see {remedy}"))
        return False

    def numeric(self, raw: RawColumn, kind: Any) -> Column:
        numbers = self.reader.numbers(raw, kind)
        if kind == "datetime" and not (numbers % DAY > 0).any():
            kind, numbers = "date", numbers / DAY
        dressed = [] if raw.levels is None else _dressed(self.reader.cells(raw), kind)
        if kind == "continuous":
            self.notes += remarks.row_counter(raw.name, numbers)
            self.notes += remarks.lost_digits(raw, numbers)
            self.notes += remarks.mixed_units(raw.name, dressed)
        self.zoned += [raw.name] * raw.zoned
        self.dressed += [raw.name] * bool(dressed)
        return Column(Attribute(raw.name, kind), numbers)

    def discrete(self, raw: RawColumn, kind: Kind | None = None) -> Column:
        declared = raw.declared.values if raw.declared else None
        if kind is None:
            kind = "binary" if raw.declared and raw.declared.kind == "binary" else "discrete"
        cells = self.reader.cells(raw, declared or ())
        if declared is None:
            levels, codes = ranked(cells.values)
            if kind != "string":
                self.notes += remarks.case_variants(raw.name, levels)
        else:
            levels = tuple(v for v in declared if str(v) not in (self.reader.missing or ()))
            codes = np.array(self._places(cells, levels))
        if kind == "binary" and len(levels) > 2:
            raise DataError(
                f"{self.raw.source}: {raw.name!r} is declared binary but has more than two "
                "values; declare it discrete"
            )
        attribute = Attribute(raw.name, kind, () if kind == "string" else levels)
        return Column(attribute, cells.by_row(codes, -1), levels)

    def _places(self, cells: Cells, declared: tuple[Value, ...]) -> list[int]:
        positions = {value: index for index, value in enumerate(declared)}
        codes = [positions.get(value, -1) for value in cells.values]
        if -1 in codes:
            spelt = {spelling(value): index for value, index in reversed(positions.items())}
            codes = [positions.get(v, spelt.get(spelling(v), -1)) for v in cells.values]
        if -1 in codes:
            stray = codes.index(-1)
            raise DataError(
                f"{self.reader.place(cells, stray)}: {cells.values[stray]!r} is not among the "
                f"values declared for {cells.raw.name!r}: {listing(declared, 8)}"
            )
        return codes


def _all_are(cells: Cells, kind: str) -> bool:
    return not np.isnan(readings(cells.distinct[0], kind)).all() and bool(
        cells.readable(kind).all()
    )


def _has_only_iso_dates(cells: Cells) -> bool:
    """Whether there are dates, and none of them leaves the order of day and month in doubt."""

    def is_iso(text: str) -> bool:
        return is_iso_date(text) or is_period(text)

    if not any(map(is_iso, cells.texts[:_SAMPLE])):
        return False
    return all(map(is_iso, cells.chosen(cells.readable("datetime"))))


def _padded_code(cells: Cells) -> str | None:
    """A cell such as 007. Two digits such as 07 may be a month, unless there is a 7 as well."""
    if not all(text.isascii() and text.isdigit() for text in cells.texts):
        return None
    short = {str(cell) for cell in cells.distinct if len(str(cell)) == 1}
    padded = (text for text in cells.texts if text[0] == "0" and text != "0")
    return next((text for text in padded if len(text) > 2 or text[1] in short), None)


def _mostly_spans(cells: Cells) -> bool:
    sample = np.array([span_seconds(cell) for cell in cells.distinct[:_SAMPLE]])
    return bool(np.isnan(sample).mean() < 0.5)


def _span_kind(cells: Cells) -> Kind:
    """Clock times within one day are times of day, and anything else is a duration."""
    known = cells.chosen(cells.readable("duration"))
    clocks = all(isinstance(c, time) or (isinstance(c, str) and "day" not in c) for c in known)
    seconds = cells.readings("duration")
    return "time" if clocks and not ((seconds < 0) | (seconds >= DAY)).any() else "duration"


def _dressed(cells: Cells, kind: str) -> list[str]:
    """The text that is read as a value of `kind`, but is not in the form that databases read."""
    is_standard = is_bare if kind == "continuous" else is_standard_time
    read = cells.chosen(cells.readable("datetime" if kind == "date" else kind))
    return [cell for cell in read if isinstance(cell, str) and not is_standard(cell)]
