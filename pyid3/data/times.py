"""Dates, times of day and durations as people write them, and as trees hold them.

A tree counts the seconds of a duration, the seconds since midnight of a time of day, the seconds
since 1970 of a moment, and the days since 1970 of a date.
"""

import math
import re
from datetime import date, datetime, time, timedelta

DAY = 86_400
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_EPOCH = datetime(1970, 1, 1)
DOUBTFUL_YEARS = range(30, 76)  # as likely to be a birth in 19xx as a due date in 20xx

_CLOCK = (
    r"(?P<hour>[0-9]+):(?P<minute>[0-5][0-9])(:(?P<second>[0-5][0-9])([.,](?P<fraction>[0-9]+))?)?"
    r"( ?(?P<half>[ap])m)?"
)
_ZONE = r"(?P<zone>Z|UTC|(?P<sign>[-+])(?P<zone_hours>[0-9]{1,2}):?(?P<zone_minutes>[0-9]{2})?)"
_TIME = rf"([T ,]+{_CLOCK} ?{_ZONE}?)?"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>[0-9]{1,2})(st|nd|rd|th)?"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_YEAR_FIRST = rf"(?i)(?P<year>[0-9]{{4}})([-/.])(?P<month>[0-9]{{1,2}})\2{_DAY}{_TIME}"
_YEAR_LAST = rf"(?i)(?P<day>[0-9]{{1,2}})([-/.])(?P<month>[0-9]{{1,2}})\2{_YEAR}{_TIME}"
_DATES = (
    _YEAR_FIRST,
    rf"(?i)([a-z]+day,? )?{_DAY}[-. ]+{_MONTH}[-, ]+{_YEAR}{_TIME}",
    rf"(?i)([a-z]+day,? )?{_MONTH}[- ]{_DAY}[-, ]+{_YEAR}{_TIME}",
    _YEAR_LAST,
)
_PERIOD = r"(?P<year>[0-9]{4})(-(?P<month>0[1-9]|1[0-2])|-?Q(?P<quarter>[1-4]))"
# Python and pandas give a negative duration as days back and then a time forward, after , or +.
_SPAN = rf"(?i)(?P<sign>-?)((?P<days>[0-9]+) days?(?P<forward>,| (?=\+))? ?\+?)?({_CLOCK})?"


def seconds(when: date) -> float:
    if not isinstance(when, datetime):
        when = datetime(when.year, when.month, when.day)
    offset = when.utcoffset() or timedelta(0)
    return (when.replace(tzinfo=None) - _EPOCH - offset).total_seconds()


def moment(number: float, kind: str) -> date:
    """The date, or the date and time, that a tree holds as `number`."""
    when = _EPOCH + timedelta(seconds=number * DAY if kind == "date" else number)
    return when.date() if kind == "date" and float(number).is_integer() else when


def span(number: float, kind: str) -> time | timedelta | float:
    """The time of day or the duration of `number` seconds, or that number if neither holds it."""
    if not abs(number) < 1e13 or (length := timedelta(seconds=number)).total_seconds() != number:
        return number
    return (_EPOCH + length).time() if kind == "time" and length.days == 0 else length


def is_iso_date(text: str) -> bool:
    return re.fullmatch(_YEAR_FIRST, text) is not None and text[4] == "-"


def is_standard_time(text: str) -> bool:
    """Whether this is a date, a moment or a time of day as ISO 8601 and databases write it."""
    clock = r"\d\d:\d\d(:\d\d(\.\d+)?)?"
    pattern = rf"\d{{4}}-\d\d-\d\d([T ]{clock}(Z|[-+]\d\d:\d\d)?)?|{clock}"
    return re.fullmatch(pattern, text) is not None


def zone_of(cell: object) -> str | None:
    """Whether a moment is "zoned" or "local", or is a bare "day". None for any other cell."""
    if isinstance(cell, datetime):
        return "zoned" if cell.tzinfo else "day" if cell.time() == time() else "local"
    if not (parts := _date_parts(str(cell).strip())):
        return None
    return "zoned" if parts["zone"] else "local" if _clock_nanoseconds(parts) else "day"


def is_period(cell: object) -> bool:
    """Whether this is a month or a quarter, such as 2024-01 or 2024Q1."""
    return isinstance(cell, str) and re.fullmatch(_PERIOD, cell) is not None


def short_year(cell: object) -> int | None:
    """The year of a date that gives only two digits of it."""
    parts = _date_parts(str(cell))
    return int(parts["year"]) if parts and len(parts["year"]) == 2 else None


def full_year(year: int, last_year: int | None) -> int:
    """The latest that ends in the same two digits. By default 75 is 2075, and 76 is 1976."""
    last = last_year or 2075
    return last - (last - year) % 100


def date_readings(cell: object, last_year: int | None = None) -> tuple[float, float]:
    """A cell in seconds since 1970 if the day comes first, and if the month does."""
    if isinstance(cell, date):
        return seconds(cell), seconds(cell)
    if not isinstance(cell, str):
        return math.nan, math.nan
    if parts := _date_parts(cell):
        day_first = _moment_seconds(parts, parts["month"], parts["day"], last_year)
        if parts.re.pattern != _YEAR_LAST:
            return day_first, day_first
        if parts[2] != "." or parts.end("year") >= 8:  # 1.2.10 is a version
            return day_first, _moment_seconds(parts, parts["day"], parts["month"], last_year)
    elif (parts := re.fullmatch(_PERIOD, cell)) and int(parts["year"]):
        month = int(parts["month"] or 3 * int(parts["quarter"]) - 2)
        start = seconds(date(int(parts["year"]), month, 1))
        return start, start
    return math.nan, math.nan


def _date_parts(text: str) -> re.Match[str] | None:
    for pattern in _DATES:
        if parts := re.fullmatch(pattern, text):
            return parts
    return None


def _moment_seconds(parts: re.Match[str], month: str, day: str, last_year: int | None) -> float:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = full_year(year, last_year)
    number = int(month) if month.isdigit() else MONTHS.index(month.lower()) + 1
    offset = timedelta(hours=int(parts["zone_hours"] or 0), minutes=int(parts["zone_minutes"] or 0))
    nanoseconds = _clock_nanoseconds(parts)
    if nanoseconds > DAY * 10**9:
        return math.nan
    try:
        when = datetime(year, number, int(day)) + timedelta(microseconds=nanoseconds // 1000)
        return seconds(when + offset if parts["sign"] == "-" else when - offset)
    except (ValueError, OverflowError):
        return math.nan


def _clock_nanoseconds(parts: re.Match[str]) -> int:
    hours = int(parts["hour"] or 0)
    if parts["half"]:
        hours = hours % 12 + 12 * (parts["half"].lower() == "p")
    whole = hours * 3600 + int(parts["minute"] or 0) * 60 + int(parts["second"] or 0)
    return whole * 10**9 + int((parts["fraction"] or "").ljust(9, "0")[:9])


def span_seconds(cell: object) -> float:
    """The length of a duration, or the seconds since midnight of a time of day. NaN is nothing."""
    if isinstance(cell, time):
        cell = datetime.combine(_EPOCH, cell, None) - _EPOCH
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    parts = re.fullmatch(_SPAN, cell) if isinstance(cell, str) and len(cell) < 50 else None
    if not parts or not (parts["days"] or parts["hour"]):
        return math.nan
    days, clock = int(parts["days"] or 0) * DAY * 10**9, _clock_nanoseconds(parts)
    if parts["sign"]:
        days, clock = -days, clock if parts["forward"] else -clock
    return (days + clock) / 10**9
