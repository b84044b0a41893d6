"""The dates of related rows.

Which date is a row's time, and what can then be seen, is decided in
`prolog/pyid3/related/times.pl`.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import starmap

import numpy as np

from pyid3.bridge import call
from pyid3.data.cells import CellReader
from pyid3.data.infer import KEY_NAME
from pyid3.data.meaning import readings
from pyid3.data.raw import Conventions, Declared, RawColumn, RawTable
from pyid3.data.related.as_of import as_of_column
from pyid3.data.related.links import Link, named, table_and_column
from pyid3.data.related.sources import Tables
from pyid3.data.schema import AS_OF, Join
from pyid3.data.times import is_iso_date, zone_of
from pyid3.errors import DataError, check_related_rows
from pyid3.terms import Term

Times = str | Collection[str] | Mapping[str, str | None]

_SAMPLE = 200
_NAMED_LIKE_A_DATE = re.compile(r"(?i)date|time|stamp|day|_at$|^ts$")
_YEAR_AND_CLOCK = re.compile(r"(?=.{,40}$)(?=.*\b(19|20)\d\d).*\d:\d\d")
_LEAST_STAMP = 19_000_101  # as a day, and below any recent count of seconds since 1970
# The years 1990 to 2039, as they are when a date is stored as a number.
_DATE_NUMBERS = {
    "a spreadsheet's days": (32_874, 51_136),
    "Julian days": (2_447_892, 2_466_155),
    "YYYYMMDD": (19_900_101, 20_400_101),
    "seconds since 1970": (6.3e8, 2.2e9),
    "milliseconds since 1970": (6.3e11, 2.2e12),
}


class Dating:
    """Finds the dates in linked `tables`, and has the steps between those dated.

    `as_of` and `times` are as the user gave them, and `typed` has the columns, as (table, column),
    that the user has said are not dates. `source` has the as-of times, if there are any.
    """

    def __init__(
        self,
        tables: Tables,
        main: str,
        as_of: str | None,
        times: Times,
        typed: Collection[tuple[str, str]],
        conventions: Conventions,
    ) -> None:
        self._tables, self._main, self._as_of = tables, main, as_of
        self._typed, self._conventions = typed, conventions
        self._dates = cache(self._found_dates)
        self.source = (
            None if as_of in (None, "none") else as_of_column(tables.raw(main), str(as_of))
        )
        if isinstance(times, Mapping):
            times = [f"{t}=none" if c in (None, "none") else f"{t}.{c}" for t, c in times.items()]
        self._times = list(map(self._time, [times] if isinstance(times, str) else times))

    def _time(self, text: str) -> Term:
        if text.lower().endswith("=none"):
            return Term("=", self._tables.name(text[: -len("=none")]), "none")
        table, column = table_and_column(text, self._tables.names)
        if not column:
            raise DataError(
                f"a time is TABLE.COLUMN or TABLE=none, as in orders.placed; found {text!r}"
            )
        table = self._tables.name(table)
        return Term(
            ":",
            table,
            named(column, self._tables.heading(table).columns, f"column of {table!r} called"),
        )

    def _reader(self, table: str) -> CellReader:
        prefix = "" if table == self._main else f"{table}."
        return CellReader(self._tables.raw(table), self._conventions, prefix=prefix)

    def is_date(self, table: str, name: str) -> bool:
        is_as_of = self.source is not None and (table, name) == (self._main, self.source.name)
        return is_as_of or name in self._dates(table)

    def _found_dates(self, table: str) -> list[str]:
        check_related_rows(self._tables.length(table) * (table != self._main), table)
        reader = self._reader(table)
        untyped = [each for each in reader.table.columns if (table, each.name) not in self._typed]
        if dates := [each.name for each in untyped if _holds_dates(reader, each)]:
            return dates
        if table != self._main and Term("=", table, "none") not in self._times:
            for each in reader.table.columns:
                if _is_written_as_dates(each):
                    raise DataError(
                        f"'{table}.{each.name}' holds dates, and as anything else it could show "
                        f"the future; if its rows are no events, give --time {table}=none"
                    )
        is_forecast = self.source is not None and table != self._main
        return [
            each.name
            for each in untyped
            if (is_forecast or "date" in each.name.lower()) and _may_count_dates(each)
        ]

    def dated(self, table: str, skipped: Collection[str]) -> RawTable:
        """With an as-of time, each date that is not `skipped` is declared to be one."""
        raw, reader = self._tables.raw(table), self._reader(table)
        if not self.source:
            return raw
        columns, dates = raw.columns, {*self._dates(table)} - {*skipped}
        if table == self._main:
            columns = [*columns, *[self.source] * (self.source.name == AS_OF)]
            dates.add(self.source.name)
        return replace(
            raw, columns=[_as_dates(reader, c) if c.name in dates else c for c in columns]
        )

    def steps(self, steps: list[Term], links: Sequence[Link]) -> list[Term]:
        """The `steps` with their times. A parent that is not followed may yet date its children."""
        if self._as_of == "none":
            return steps
        tables = {self._main, *(join.end.name for join in joins_of(steps))}
        while self.source and (parents := {e.parent for e in links if e.child in tables} - tables):
            tables |= parents
        as_of: object = "unsaid"
        if self.source:
            as_of = Term("fixed" if self.source.name == AS_OF else "column", self.source.name)
        dating = {
            "as_of": as_of,
            "times": self._times,
            "dates": [
                Term(":", table, each) for table in sorted(tables) for each in self._dates(table)
            ],
            "links": [each.term() for each in links],
            "main": self._main,
        }
        return list(call("models", "dated_steps", list(starmap(Term, dating.items())), steps))


def joins_of(steps: list[Term]) -> Iterator[Join]:
    for _, join, onward in (step.args for step in steps):
        yield Join.from_term(join)
        yield from joins_of(onward)


def _sample(raw: RawColumn) -> Sequence[object]:
    return raw.numbers()[:_SAMPLE].tolist() if raw.levels is None else raw.levels[:_SAMPLE]


def _holds_dates(reader: CellReader, raw: RawColumn) -> bool:
    """Whether most cells are dates, even if they are written in a way that is not read as such."""
    if raw.levels is None and raw.stored_kind != "continuous":
        return raw.stored_kind == "datetime"
    cells = _sample(raw)
    if numbers := [each for each in cells if isinstance(each, int | float) and each == each]:
        return bool(_NAMED_LIKE_A_DATE.search(raw.name)) and min(numbers) >= _LEAST_STAMP
    if np.isnan([readings(each, "datetime") for each in cells]).all():
        if 2 * sum(bool(_YEAR_AND_CLOCK.match(str(each))) for each in cells) > len(cells):
            return True
        stamps = [each for each in cells if isinstance(each, str) and each.isdecimal()]
        return bool(stamps) and _holds_dates(reader, RawColumn.of(raw.name, list(map(int, stamps))))
    known = reader.cells(raw)
    return bool(2 * known.counts[known.readable("datetime")].sum() > known.counts.sum())


def _is_written_as_dates(raw: RawColumn) -> bool:
    if raw.levels is None:
        return raw.stored_kind == "datetime"
    return bool(raw.levels) and all(is_iso_date(str(each)) for each in raw.levels[:_SAMPLE])


def _may_count_dates(raw: RawColumn) -> bool:
    """Whether every number is a recent date in one of the ways that dates are stored as numbers."""
    if KEY_NAME.fullmatch(raw.name):
        return False
    cells = _sample(raw)
    numbers = [n for each in cells if not np.isnan(n := readings(each, "continuous")[0])]
    return bool(numbers) and any(
        low <= min(numbers) and max(numbers) < high for low, high in _DATE_NUMBERS.values()
    )


def _as_dates(reader: CellReader, raw: RawColumn) -> RawColumn:
    """Declared to hold dates. A cell that is no date is refused, since its row might be later."""
    if raw.levels is None and raw.stored_kind == "datetime":
        return raw
    cells = reader.cells(raw := raw if raw.levels is not None else raw.as_text())
    if (unreadable := ~cells.readable("datetime")).any():
        advice = (
            "write its cells as dates, such as 2024-01-31, or else give --numeric or --ignore"
            if unreadable.all()
            else "correct it, or give it to --missing if it means unknown"
        )
        raise cells.refusal(unreadable.argmax(), f"cannot be read as a date; {advice}")
    cells.check("datetime")
    zoned = any(zone_of(cell) == "zoned" for cell in cells.distinct[:_SAMPLE])
    return replace(raw, declared=Declared("datetime"), zoned=zoned)
