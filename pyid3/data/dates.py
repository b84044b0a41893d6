"""Dates as people write them, and as trees hold them: days or seconds since 1970."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

_EPOCH = datetime(1970, 1, 1)
DAY = 86_400

_TIME = r"([T ,]+[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.,][0-9]+)?)?( ?[AaPp][Mm])? ?(Z|UTC|[-+][0-9:]{2,5})?)?"  # noqa: E501
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY_OF_MONTH = r"[0-9]{1,2}(st|nd|rd|th)?"
_YEAR_FIRST = re.compile(rf"[0-9]{{4}}([-/.])[0-9]{{1,2}}\1[0-9]{{1,2}}{_TIME}")
_YEAR_LAST = re.compile(
    rf"(?P<first>[0-9]{{1,2}})(?P<mark>[-/.])(?P<second>[0-9]{{1,2}})(?P=mark)"
    rf"(?P<year>[0-9]{{4}}|[0-9]{{2}}){_TIME}"
)
_NAMED_MONTH = re.compile(
    rf"([a-z]+day,? )?({_DAY_OF_MONTH}[-. ]+{_MONTH}|{_MONTH}[- ]{_DAY_OF_MONTH})[-, ]+"
    rf"([0-9]{{4}}|[0-9]{{2}}){_TIME}",
    re.IGNORECASE,
)


class Readings(NamedTuple):
    """A cell in seconds since 1970 if the day comes first, and if the month does."""

    dmy: float
    mdy: float


NO_DATE = Readings(float("nan"), float("nan"))


def seconds(when: date) -> float:
    if not isinstance(when, datetime):
        when = datetime(when.year, when.month, when.day)
    if when.tzinfo:
        when = when.astimezone(UTC).replace(tzinfo=None)
    return (when - _EPOCH) / timedelta(seconds=1)


def moment(number: float, kind: str) -> date:
    """The date or time that a tree holds as `number`."""
    when = _EPOCH + timedelta(seconds=number * DAY if kind == "date" else number)
    return when.date() if kind == "date" and float(number).is_integer() else when


def is_iso_date(text: str) -> bool:
    return _YEAR_FIRST.fullmatch(text) is not None and text[4] == "-"


def date_readings(cell: object) -> Readings:
    if isinstance(cell, date):
        return Readings(seconds(cell), seconds(cell))
    if not isinstance(cell, str):
        return NO_DATE
    if _YEAR_FIRST.fullmatch(cell) or _NAMED_MONTH.fullmatch(cell):
        either = _parsed(cell, day_first=False)
        return Readings(either, either)
    parts = _YEAR_LAST.fullmatch(cell)
    if not parts or (parts["mark"] == "." and parts.end("year") < 8):  # 1.2.10 is a version
        return NO_DATE
    return Readings(
        _parsed(cell, day_first=True) if 1 <= int(parts["second"]) <= 12 else NO_DATE.dmy,
        _parsed(cell, day_first=False) if 1 <= int(parts["first"]) <= 12 else NO_DATE.mdy,
    )


def _parsed(text: str, *, day_first: bool) -> float:
    from dateutil.parser import parse

    try:
        return seconds(parse(text, dayfirst=day_first))
    except (ValueError, OverflowError):
        return float("nan")
