"""As-of times, and the dates of related rows.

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
from pyid3.data.meaning import readings
from pyid3.data.raw import Conventions, Declared, Note, RawColumn, RawTable, WarningNote
from pyid3.data.related.links import Link, named, table_and_column
from pyid3.data.related.sources import Tables
from pyid3.data.schema import AS_OF, Join
from pyid3.data.table import Column
from pyid3.data.times import DAY, zone_of
from pyid3.errors import DataError, check_related_rows, count_of, suggestion
from pyid3.terms import Term

Times = str | Collection[str] | Mapping[str, str | None]

_SAMPLE = 200
_NAMED_LIKE_A_DATE = re.compile(r"(?i)date|time|stamp|day|_at$|^ts$")
_LEAST_STAMP = 19_000_101  # as a day, and below any recent count of seconds since 1970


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
        return name in self._dates(table) or (
            table == self._main and bool(self.source) and name == self.source.name
        )

    def _found_dates(self, table: str) -> list[str]:
        check_related_rows(self._tables.length(table) * (table != self._main), table)
        reader = self._reader(table)
        untyped = (each for each in reader.table.columns if (table, each.name) not in self._typed)
        return [each.name for each in untyped if _holds_dates(reader, each)]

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


def as_of_seconds(given: str) -> float | None:
    """None unless this is a date that can be read in just one way."""
    day_first, month_first = readings(given, "datetime")
    return day_first if day_first == month_first else None


def as_of_column(raw: RawTable, given: str) -> RawColumn:
    """The column of that name, or else one with that date in every row."""
    if column := raw.find(given):
        return column
    if as_of_seconds(given) is None:
        raise DataError(
            f"{raw.source}: the as-of time {given!r} is neither a column nor a date such as "
            f"2024-01-31; {suggestion(given, raw.names)}"
        )
    return RawColumn(AS_OF, np.zeros(raw.length, np.int32), [given])


def as_of_source(raw: RawTable, name: str, given: str | None, notes: list[Note]) -> RawColumn:
    """The as-of times of new rows, for a model that calls them `name` and was `given` a choice."""
    if own := raw.find(AS_OF):
        return own
    if given is None and not raw.find(name):
        raise DataError(
            f"{raw.source}: the model needs a column {name!r} of as-of times; name another, or "
            "give one date for all the rows, with --as-of or with_as_of()"
        )
    if (column := as_of_column(raw, given or name)).name == AS_OF:
        notes.append(Note(f"these rows are seen as of {given}; --as-of gives another date"))
    return column


def _holds_dates(reader: CellReader, raw: RawColumn) -> bool:
    """Whether most cells are dates, even if they are written in a way that is not read as such."""
    if raw.levels is None and raw.stored_kind != "continuous":
        return raw.stored_kind == "datetime"
    cells = raw.numbers()[:_SAMPLE].tolist() if raw.levels is None else raw.levels[:_SAMPLE]
    if numbers := [each for each in cells if isinstance(each, int | float) and each == each]:
        return bool(_NAMED_LIKE_A_DATE.search(raw.name)) and min(numbers) >= _LEAST_STAMP
    if np.isnan([readings(each, "datetime") for each in cells]).all():
        stamps = [each for each in cells if isinstance(each, str) and each.isdecimal()]
        return bool(stamps) and _holds_dates(reader, RawColumn.of(raw.name, list(map(int, stamps))))
    known = reader.cells(raw)
    return bool(2 * known.counts[known.readable("datetime")].sum() > known.counts.sum())


def _as_dates(reader: CellReader, raw: RawColumn) -> RawColumn:
    """Declared to hold dates. A cell that is no date is refused, since its row might be later."""
    if raw.levels is None and raw.stored_kind == "datetime":
        return raw
    cells = reader.cells(raw := raw if raw.levels is not None else raw.as_text())
    if (unreadable := ~cells.readable("datetime")).any():
        advice = (
            "write its cells as dates, such as 2024-01-31, or leave it out with --ignore"
            if unreadable.all()
            else "correct it, or give it to --missing if it means unknown"
        )
        raise cells.refusal(unreadable.argmax(), f"cannot be read as a date; {advice}")
    cells.check("datetime")
    zoned = any(zone_of(cell) == "zoned" for cell in cells.distinct[:_SAMPLE])
    return replace(raw, declared=Declared("datetime"), zoned=zoned)


def time_notes(raw: RawTable, columns: Sequence[Column], name: str, own: RawColumn) -> list[Note]:
    """Refuse times that cannot be put in order, and count the related rows that have none.

    The `columns` were read from `raw`, and `own` is where those of the as-of time `name` came from.
    """
    as_of = next(each for each in columns if each.attribute.name == name)
    if not as_of.known.all():
        raise DataError(
            f"{raw.place(int(as_of.known.argmin()))}: there is no as-of time in {own.name!r}, so "
            "nothing says which related rows may be seen; fill it in, or leave the row out"
        )
    zones, notes = _zones(own.name, own, as_of), []
    for field, cells, column in _times(columns):
        zones |= _zones(field, cells, column)
        if undated := int((~column.known).sum()):
            text = f"{field!r} is missing in {count_of(undated, 'row')}, which no forecast can see"
            notes.append(WarningNote(text))
    if zones.keys() >= {"zoned", "local"}:
        raise DataError(
            f"{zones['zoned']} has a time zone and {zones['local']} has none, so they cannot be "
            "put in order; give all the times a zone, or none of them"
        )
    if zones.keys() >= {"zoned", "day"}:
        notes.append(Note(f"{zones['day']} has no time of day, so its days are those of UTC"))
    return list(dict.fromkeys(notes))


def _times(columns: Sequence[Column]) -> Iterator[tuple[str, RawColumn, Column]]:
    """The full name, the cells and the values of each column that dates some related rows."""
    for column in columns:
        if column.nest and (join := column.attribute.join):
            yield from _times(column.fields)
            for each in column.fields:
                if (
                    each.attribute.name == join.time
                    and each.attribute.numeric
                    and not each.is_unread
                ):
                    yield f"{join.end.name}.{join.time}", column.nest.table.column(join.time), each


def _zones(name: str, raw: RawColumn, typed: Column) -> dict[str, str]:
    """An example of each sort of cell: "zoned", "local", or "day" for a bare date."""
    if raw.levels is None:
        has_clock = typed.attribute.kind == "datetime" and (typed.data % DAY > 0).any()
        return {"zoned" if raw.zoned else "local" if has_clock else "day": repr(name)}
    found = {zone_of(cell): cell for cell in reversed(raw.levels)}
    return {sort: f"{name!r}, as in {str(cell)!r}," for sort, cell in found.items() if sort}
