"""Giving each column of a raw table its type, to learn from it."""

from collections.abc import Collection
from typing import Any

import numpy as np

from pyid3.data import remarks
from pyid3.data.cells import CellReader, Cells
from pyid3.data.dates import DAY, date_readings, is_iso_date
from pyid3.data.numbers import is_plain, number_readings
from pyid3.data.raw import Caution, Conventions, Declared, Note, RawColumn, RawTable, Tip
from pyid3.data.schema import NUMERIC_KINDS, Attribute, Kind, in_standard_order
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, count_of, listing
from pyid3.limits import MAX_CLASSES

# Words in a numeric column are strays if they are this rare and of this few kinds.
_STRAY_SHARE, _STRAY_KINDS = 0.2, 5
_SAMPLE = 24
_EXACT = 2.0**53


def infer_table(
    raw: RawTable,
    *,
    target: str | None = None,
    ignore: Collection[str] = (),
    nominal: Collection[str] = (),
    numeric: Collection[str] = (),
    conventions: Conventions | None = None,
    any_target: bool = False,
) -> Table:
    """Obey the types that `raw` declares, and infer the others.

    The target is the last column unless named. With `any_target` it need not hold classes.
    """
    for name in (*ignore, *nominal, *numeric):
        raw.column(name)
    if not raw.length or not raw.columns:
        raise DataError(f"{raw.source}: there are no examples to learn from")
    target_column = raw.columns[-1] if target is None else raw.column(target)
    if target_column.name in ignore:
        raise DataError(
            f"{raw.source}: {target_column.name!r} is the target and cannot be ignored; "
            "name another with --target"
        )
    typist = _Typist(raw, conventions or Conventions())
    try:
        labels = typist.target(target_column, target_column.name in nominal)
    except DataError:
        if not any_target:
            raise
        labels = typist.column(target_column)
    overrides = dict.fromkeys(numeric, typist.forced_numeric) | dict.fromkeys(
        nominal, typist.discrete
    )
    columns = [
        overrides.get(column.name, typist.column)(column)
        for column in raw.columns
        if column is not target_column
        and column.name not in ignore
        and column.declared != Declared("ignored")
    ]
    if raw.in_database:
        for column in columns:
            cells = typist.reader.cells(raw.column(column.attribute.name))
            typist.notes += remarks.misread_by_sql(cells, column.attribute)
    notes = (*raw.notes, *typist.notes)
    return Table(tuple(columns), labels, raw.weights, typist.reader.used, notes)


class _Typist:
    def __init__(self, raw: RawTable, conventions: Conventions) -> None:
        self.raw = raw
        self.reader = CellReader(raw, conventions, Conventions())
        self.notes: list[Note] = []

    def target(self, raw: RawColumn, is_nominal: bool) -> Column:
        column = self.discrete(raw)
        name, source = repr(raw.name), self.raw.source
        unlabelled = int((~column.known).sum())
        if unlabelled == self.raw.length:
            raise DataError(f"{source}: the target {name} has no known value; try --target")
        if not is_nominal and not (raw.declared and raw.declared.kind in ("discrete", "binary")):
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
        if distinct < 4 or not cells.readable(dates=False).all():
            return
        numbers = np.fmax.reduce([number_readings(cell) for cell in cells.levels], axis=1)
        fractional = bool((numbers[cells.known] % 1).any())
        problem = f"the target {raw.name!r} looks continuous, with {distinct:,} different numbers"
        if fractional and (distinct > 20 or 2 * distinct > rows):
            raise DataError(
                f"{self.raw.source}: {problem}, but a tree predicts classes; choose another with "
                f"--target, group the numbers into bands, or insist with --nominal {raw.name}"
            )
        if fractional or distinct > 20 or 2 * distinct > rows:
            self.notes.append(Caution(f"{problem}; each is taken as a class"))

    def column(self, raw: RawColumn) -> Column:
        declared = raw.declared.kind if raw.declared else None
        if declared in ("discrete", "binary", "string"):
            return self.discrete(raw, declared)
        if raw.levels is None:
            return self.numeric(raw, "datetime" if declared == "datetime" else "continuous")
        cells = self.reader.cells(raw)
        if declared in NUMERIC_KINDS:
            self._check_all_readable(cells, declared)
            return self.numeric(raw, declared)
        if not raw.literal or not cells.known:
            for kind in "continuous", "datetime":
                if self._mostly(cells, dates=kind == "datetime"):
                    return self.numeric(raw, kind)
        elif _all_dates(cells):
            iso = all(is_iso_date(cells.levels[i]) for i in cells.known)
            if iso or self.reader.given.date_order:
                return self.numeric(raw, "datetime")
            self.notes.append(
                Caution(
                    f"{raw.name!r} stores dates as text, so they are not ordered; "
                    "convert them, or give --date-order"
                )
            )
        elif len(cells.known) > 10 and all(is_plain(cells.levels[i]) for i in cells.known):
            self.notes.append(
                Caution(
                    f"{raw.name!r} stores numbers as text, so they are not ordered; see --numeric"
                )
            )
        distinct = len(cells.known)
        if distinct >= 19 and 20 <= cells.counts.sum() < 10 * distinct / 9:
            self.notes.append(
                Note(f"{raw.name!r} looks like an identifier, so its values are not tested")
            )
            return self.discrete(raw, "string")
        return self.discrete(raw)

    def forced_numeric(self, raw: RawColumn) -> Column:
        if raw.levels is not None:
            cells = self.reader.cells(raw)
            if words := cells.chosen(~cells.readable(dates=False)):
                self.notes.append(Caution(f"column {raw.name!r}: took {listing(words)} as unknown"))
        return self.numeric(raw, "continuous")

    def _check_all_readable(self, cells: Cells, kind: str) -> None:
        unreadable = ~cells.readable(dates=kind != "continuous")
        if unreadable.any():
            raise DataError(
                f"{self.reader.place(cells, int(unreadable.argmax()))}: column {cells.raw.name!r} "
                f"is declared {kind}, but holds {cells.chosen(unreadable)[0]!r}; ? means unknown"
            )

    def _mostly(self, cells: Cells, *, dates: bool) -> bool:
        """Whether the cells are numbers, or dates, apart from a few strays, which are named."""
        read = date_readings if dates else number_readings
        sample = [read(cells.levels[index]) for index in cells.known[:_SAMPLE]]
        if sample and np.isnan(sample).all():
            return False
        strays = ~cells.readable(dates=dates)
        if not strays.any():
            return True
        if (~strays).sum() <= 3:  # such as 1, 2, 3 and "more"
            return False
        share = cells.counts[strays].sum() / cells.counts.sum()
        where = self.reader.place(cells, int(strays.argmax()))
        found = (
            f"{where}: column {cells.raw.name!r} is mostly {'dates' if dates else 'numbers'}, "
            f"but also has {listing(cells.chosen(strays))}"
        )
        if share <= _STRAY_SHARE and strays.sum() <= _STRAY_KINDS:
            self.notes.append(Caution(f"{found}, taken as unknown; --nominal keeps all as text"))
            return True
        if share < 0.5:
            self.notes.append(Caution(f"{found}, so all is taken as text; see --numeric"))
        return False

    def numeric(self, raw: RawColumn, kind: Any) -> Column:
        numbers = self.reader.numbers(raw, kind)
        if kind == "datetime" and not (numbers % DAY > 0).any():
            kind, numbers = "date", numbers / DAY
        if kind == "continuous" and counts_rows(numbers):
            self.notes.append(
                Tip(f"{raw.name!r} just counts the rows; leave it out with --ignore {raw.name}")
            )
        if kind == "continuous" and raw.levels is not None and (abs(numbers) >= _EXACT).any():
            self.notes += remarks.lost_digits(self.reader.cells(raw))
        return Column(Attribute(raw.name, kind), numbers)

    def discrete(self, raw: RawColumn, kind: Kind | None = None) -> Column:
        declared = raw.declared.values if raw.declared else None
        if kind is None:
            kind = "binary" if raw.declared and raw.declared.kind == "binary" else "discrete"
        cells = self.reader.cells(raw, declared or ())
        if declared is None:
            levels = in_standard_order(set(cells.values))
            if kind != "string":
                self.notes += remarks.case_variants(raw.name, levels)
        else:
            levels = declared
        positions = {value: index for index, value in enumerate(levels)}
        codes = [positions.get(value, -1) for value in cells.values]
        if -1 in codes:
            stray = codes.index(-1)
            raise DataError(
                f"{self.reader.place(cells, stray)}: {cells.values[stray]!r} is not among the "
                f"values declared for {raw.name!r}: {listing(levels, 8)}"
            )
        if kind == "binary" and len(levels) > 2:
            raise DataError(
                f"{self.raw.source}: {raw.name!r} is declared binary but has more than two "
                "values; declare it discrete"
            )
        attribute = Attribute(raw.name, kind, () if kind == "string" else levels)
        return Column(attribute, cells.by_row(codes, -1), levels)


def _all_dates(cells: Cells) -> bool:
    first = date_readings(cells.levels[cells.known[0]])
    return not np.isnan(first).all() and bool(cells.readable(dates=True).all())


def counts_rows(numbers: Any) -> bool:
    return len(numbers) >= 10 and numbers[1] - numbers[0] == 1 and (np.diff(numbers) == 1).all()
