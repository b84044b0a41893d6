"""The as-of time of each main row, and the dates of related rows, which must compare with it."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from pyid3.data.cells import CellReader
from pyid3.data.infer import KEY_NAME
from pyid3.data.meaning import DAY, is_iso_date, is_period, moment, readings, zone_of
from pyid3.data.raw import Declared, Note, RawColumn, RawTable, WarningNote
from pyid3.data.schema import AS_OF, Array
from pyid3.data.table import Column
from pyid3.errors import DataError, count_of, suggestion

_SAMPLE = 200
_NAMED_LIKE_A_DATE = re.compile(r"(?i)date|time|stamp|day|_at$|^ts$")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_WRITTEN_LIKE_A_DATE = re.compile(
    r"(?i)(?=.{,40}$)(?=.*\b(19|20)\d\d).*\d:\d\d"  # a year and a clock
    rf"|(\d\d?[-/. ]?{_MONTH}|{_MONTH}[-/. '])[-/. ]?\d\d(\d\d)?\b"  # 20AUG2024, Aug-24
    r"|(19|20)\d\d(-?W\d\d\b|\d{4}[T _]\d{4})"  # 2024-W34, 20240820T1147
)
_NO_DATE = re.compile(r"-.*|0|1|9{4}.*|1900010?1?|19700101")  # which may stand for none
_LEAST_STAMP = 19_000_101  # as a day, and below any recent count of seconds since 1970
_RECENT = 6.3e8, 2.2e9  # the years 1990 to 2039, in seconds since 1970
_YEAR = 366 * DAY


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


def date_columns(
    reader: CellReader, typed: Collection[str], has_events: bool, is_forecast: bool
) -> list[str]:
    """The columns that hold dates, and those whose numbers may count them.

    The user has said that the `typed` columns are no dates. That must not hide the time of a table
    that `has_events`. For a forecast, numbers are suspected under any name. Beside a real date
    they must also fall near it.
    """
    untyped = [each for each in reader.table.columns if each.name not in typed]
    if dates := [each.name for each in untyped if _holds_dates(reader, each)]:
        if not is_forecast:
            return dates
        others = [each for each in untyped if each.name not in dates]
        times = _sampled_times(reader.table.column(dates[0]))
        near = (min(times) - _YEAR, max(times) + 2 * _YEAR) if times else _RECENT
        return dates + [each.name for each in others if _may_count_dates(each, near)]
    if has_events and (hidden := next(filter(_is_written_as_dates, reader.table.columns), None)):
        raise DataError(
            f"'{reader.prefix}{hidden.name}' holds dates, and as anything else it could show the "
            f"future; if its rows are no events, give --time {reader.prefix[:-1]}=none"
        )
    suspects = (each for each in untyped if is_forecast or "date" in each.name.lower())
    return [each.name for each in suspects if _may_count_dates(each)]


def _sample(raw: RawColumn) -> Sequence[object]:
    return raw.numbers()[:_SAMPLE].tolist() if raw.levels is None else raw.levels[:_SAMPLE]


def _holds_dates(reader: CellReader, raw: RawColumn) -> bool:
    """Whether most cells are dates, even if they are written in a way that is not read as such."""
    if raw.levels is None and raw.stored_kind != "continuous":
        return raw.stored_kind == "datetime"
    cells = _sample(raw)
    if not (numbers := [each for each in cells if isinstance(each, int | float) and each == each]):
        if not np.isnan([readings(each, "datetime") for each in cells]).all():
            known = reader.cells(raw)
            return bool(2 * known.counts[known.readable("datetime")].sum() > known.counts.sum())
        if 2 * sum(bool(_WRITTEN_LIKE_A_DATE.match(str(each))) for each in cells) > len(cells):
            return True
        numbers = [int(each) for each in cells if isinstance(each, str) and each.isdecimal()]
    return bool(_NAMED_LIKE_A_DATE.search(raw.name)) and min(numbers, default=0) >= _LEAST_STAMP


def _is_written_as_dates(raw: RawColumn) -> bool:
    if raw.levels is None:
        return raw.stored_kind == "datetime"
    return bool(raw.levels) and all(is_iso_date(str(each)) for each in raw.levels[:_SAMPLE])


def _sampled_times(raw: RawColumn) -> list[float]:
    is_stored = raw.levels is None
    times = _sample(raw) if is_stored else [readings(e, "datetime")[0] for e in _sample(raw)]
    return [each for each in times if isinstance(each, float) and each == each]


def _may_count_dates(raw: RawColumn, near: tuple[float, float] = _RECENT) -> bool:
    """Whether one way of storing dates as numbers makes them all recent, and counts them `near`."""
    known = {n for each in _sample(raw) if np.isfinite(n := readings(each, "continuous")[0])}
    numbers = [each for each in known if not _NO_DATE.fullmatch(f"{each:.15g}")]
    if not numbers or KEY_NAME.fullmatch(raw.name):
        return False
    times = np.array(list(map(_as_times, numbers))).T
    recent = (_RECENT[0] <= times) & (times < _RECENT[1])
    _, days, *counts = map(all, recent & (near[0] <= times) & (times < near[1]))
    # A spreadsheet's days are the size of many an amount, so they need more to go on.
    is_likely = near == _RECENT and (len(numbers) > 5 or len(numbers) == len(known))
    return all(recent[0]) or any(counts) or (days and (is_likely or "date" in raw.name.lower()))


def _as_times(number: float) -> list[float]:
    """As YYYYMM and so on, a spreadsheet's or Julian days, and seconds or parts of them."""
    digits, written = f"{number:.0f}", np.nan
    with suppress(ValueError):
        if len(digits) in (6, 8, 10, 12, 14):
            day = int(digits[:4]), int(digits[4:6]), int(digits[6:8] or 1)
            written = datetime(*day, tzinfo=UTC).timestamp()
    days = ((number - origin) * DAY for origin in (25_569, 2_440_587.5))
    return [written, *days, *(number / 1000**n for n in range(4))]


def as_dates(reader: CellReader, raw: RawColumn) -> RawColumn:
    """Declared to hold dates. A cell that is no date is refused, since its row might be later."""
    if raw.levels is None and raw.stored_kind == "datetime":
        return raw
    cells = reader.cells(raw := raw if raw.levels is not None else raw.as_text())
    if (unreadable := ~cells.readable("datetime")).any():
        advice = (
            "write its cells as dates, such as 2024-01-31. Only if they are no dates, give "
            f"--numeric {reader.prefix}{raw.name}, or --nominal"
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
            f"{raw.place(int(as_of.known.argmin()))}: there is no as-of time in {own.name!r} that "
            "can be read, so nothing says which related rows may be seen; write one such as "
            "2024-01-31, or leave the row out"
        )
    zones = _zones(own.name, own, as_of)
    notes: list[Note] = []
    for field, cells, column, dates_rows in _dates(columns):
        _check_bare_dates(field, cells, column, as_of)
        if not dates_rows:
            continue
        zones |= _zones(field, cells, column)
        if period := next(filter(is_period, cells.levels or ()), None):
            raise DataError(
                f"{field!r} has {period!r}, which is not over until its last day; date each row "
                "by the day on which it became known"
            )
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


def hidden_parents(columns: Sequence[Column], name: str, meant: Collection[str]) -> Iterator[Note]:
    """Count the rows that cannot see their own parent, by the as-of time with this `name`.

    In the tables that are `meant`, the user has chosen that.
    """

    def climbed(columns: Sequence[Column], rows: Array, now: Array) -> Iterator[Note]:
        for column in columns:
            if not (column.nest and (join := column.attribute.join) and join.way == "parent"):
                continue
            parents, ends = column.nest.rows_of(column.data[rows])
            times = np.repeat(now, np.diff(ends, prepend=0))
            for own in column.fields:
                if own.attribute.name == join.time and not own.nest:
                    then, table = _seconds(own)[parents], join.end.name
                    later = then >= (times if _has_clock(own) else times // DAY * DAY)
                    if table not in meant and (hidden := int(later.sum())):
                        yield WarningNote(
                            f"'{table}.{join.time}' hides their own row of {table!r} from "
                            f"{count_of(hidden, 'row')}; if it is no event, give "
                            f"--time {table}=none"
                        )
            yield from climbed(column.fields, parents, times)

    as_of = next(each for each in columns if each.attribute.name == name)
    return climbed(columns, np.arange(len(as_of.data)), _seconds(as_of))


def _seconds(typed: Column) -> Array:
    return np.asarray(typed.data * (DAY if typed.attribute.kind == "date" else 1))


def _dates(columns: Sequence[Column]) -> Iterator[tuple[str, RawColumn, Column, bool]]:
    """Each related column of dates: its full name, cells and values, and if it dates its rows."""
    for column in columns:
        if column.nest and (join := column.attribute.join):
            yield from _dates(column.fields)
            for each in column.fields:
                name = each.attribute.name
                if each.attribute.kind in ("date", "datetime") and not each.is_unread:
                    cells = column.nest.table.column(name)
                    yield f"{join.end.name}.{name}", cells, each, name == join.time


def _check_bare_dates(name: str, raw: RawColumn, typed: Column, as_of: Column) -> None:
    """Among moments a bare date is read as midnight, which may be too early."""
    if not typed.attribute.kind == as_of.attribute.kind == "datetime":
        return
    if raw.levels is None:
        bare = np.empty(0) if _has_clock(typed) else typed.data
    else:
        bare = np.ravel([readings(each, "datetime") for each in raw.levels if ":" not in str(each)])
    if len(days := np.intersect1d(bare, as_of.data[as_of.data % DAY > 0] // DAY * DAY)):
        raise DataError(
            f"{name!r} has no time of day on {moment(days[0] / DAY, 'date')}, so that row may be "
            "later than an as-of time on that day; give it one, or 23:59:59 if it is not known"
        )


def _has_clock(typed: Column) -> bool:
    return typed.attribute.kind == "datetime" and bool((typed.data % DAY > 0).any())


def _zones(name: str, raw: RawColumn, typed: Column) -> dict[str, str]:
    """An example of each sort of cell: "zoned", "local", or "day" for a bare date."""
    if raw.levels is None:
        return {"zoned" if raw.zoned else "local" if _has_clock(typed) else "day": repr(name)}
    found = {zone_of(cell): cell for cell in reversed(raw.levels)}
    return {sort: f"{name!r}, as in {str(cell)!r}," for sort, cell in found.items() if sort}
