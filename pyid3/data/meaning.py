"""What a cell means. Fitting, predicting, reasoning and the exports all take it from here.

This module needs only the standard library, because a Python export carries the definitions that it
uses. It knows the values of NumPy and pandas by their behaviour.
"""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, Union

Value = Union[str, int]  # noqa: UP007 (an export may be run by an older Python)

# A model reads cells by the rules of its own version. In version 1, 5% is 5, a bound is unknown,
# nothing is refused, and a new category keeps its Unicode spelling.
VERSION = 2

PADDING = " \t\r\n\xa0"
USUAL_MISSING = ("NA", "N/A", "NaN", "null", "n/a", "nan", "NULL", "#N/A")

_BOOLEAN_WORDS = (("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,3999}")


def plain(cell: Any) -> Any:
    """`cell` as a built-in value, and None for the null of every library."""
    if cell is None or type(cell) in (str, int, bool):
        return cell
    if type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(cell, datetime):
        return _plain_datetime(cell)
    if hasattr(cell, "to_timedelta64"):
        return plain(cell.to_timedelta64())
    if hasattr(cell, "start_time"):  # a period, such as a month
        return plain(cell.start_time)
    if getattr(cell, "shape", None) == ():
        cell = _plain_scalar(cell)
    if isinstance(cell, Decimal):
        cell = int(cell) if cell.is_finite() and cell == int(cell) else float(cell)
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _plain_datetime(when: datetime) -> datetime:
    """To the microsecond, and in UTC if it has a zone."""
    zone = when.tzinfo and timezone(timedelta(0))
    when = when.astimezone(zone) if zone else when
    return datetime.combine(when.date(), when.time(), zone)


def _plain_scalar(scalar: Any) -> Any:
    kind = scalar.dtype.kind
    if kind == "f":
        # A float32 means the decimal that it prints as: 0.1, and not 0.10000000149.
        return float(str(scalar) if scalar.dtype.itemsize < 8 else scalar)
    if kind == "M":
        return scalar.astype("datetime64[us]").item()
    if kind == "m":
        span = scalar.astype("timedelta64[us]")
        too_fine = span.item() is not None and span != scalar
        return scalar.astype("timedelta64[ns]").item() / 1e9 if too_fine else span.item()
    return scalar.item()


def tidied(cell: Any, kept: Collection[Value] = ()) -> Any:
    """Text without the spaces around it, unless it is `kept` as a value of its own."""
    return cell.strip(PADDING) if isinstance(cell, str) and cell not in kept else cell


def unknown_words(
    missing: Collection[str] | None,
    values: Collection[Value] = (),
    usual: Collection[str] = USUAL_MISSING,
) -> frozenset[str]:
    """The user's `missing` words, or else the `usual` ones that are not among the `values`."""
    implied = {"", "?", *(usual if missing is None else ())}
    return frozenset({*implied.difference(values), *(missing or ())})


def unknown_numbers(missing: Collection[str] | None) -> list[float]:
    """A word such as -999 also stands for the number, however a table stores it."""
    return [float(word) for word in missing or () if is_plain(word)]


def as_value(cell: object) -> Value:
    """A cell as a discrete value: an atom, or an integer where its text is a plain integer."""
    if not isinstance(cell, str):
        cell = plain(cell)
        if isinstance(cell, bool):
            return "true" if cell else "false"
        if isinstance(cell, int):
            return int(cell)
        if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**64:
            return int(cell)
        if isinstance(cell, date):
            return re.sub("T00:00:00$", "", cell.isoformat()).replace("T", " ")
    text = str(cell)
    return int(text) if _PLAIN_INTEGER.fullmatch(text) else text


def composed(value: Any) -> Any:
    """One form for text that looks the same: é as one character, and a no-break space as plain."""
    is_text = isinstance(value, str)
    return unicodedata.normalize("NFC", value).replace("\xa0", " ") if is_text else value


def spelling(value: Value) -> Value:
    """One form for what tools write differently: 1 and 1.0, true and TRUE, the two kinds of é."""
    if isinstance(value, int):
        return value
    text = tidied(value)
    if text.lower() in ("true", "false"):
        return str(text.lower())
    if "." in text and is_plain(text):
        return as_value(float(text))
    return as_value(unicodedata.normalize("NFC", text))


class Categories:
    """Reads a cell as one of the `values` that a model knows, as a new value, or as None."""

    def __init__(
        self,
        values: Sequence[Value],
        missing: Collection[str] | None = None,
        version: int = VERSION,
    ) -> None:
        self.values, self.version = frozenset(values), version
        self.unknown = unknown_words(missing, self.values)
        self.spellings = {spelling(value): value for value in reversed(values)}
        for words in _BOOLEAN_WORDS:  # a database may have made them booleans, or 0 and 1
            if all(str(word).lower() in words for word in self.spellings):
                for word, value in list(self.spellings.items()):
                    is_true = str(word).lower() == words[1]
                    self.spellings.update({int(is_true): value, str(is_true).lower(): value})

    def __call__(self, cell: object) -> Value | None:
        cell = tidied(plain(cell), self.values)
        value = as_value(cell)
        if cell is None or str(value) in self.unknown:
            return None
        if value in self.values:
            return value
        if spelling(value) in self.spellings:
            return self.spellings[spelling(value)]
        former = _as_first_release_had_it(cell, value)
        if former in self.values:
            return former
        return value if self.version == 1 or composed(value) == value else self(composed(value))


def _as_first_release_had_it(cell: object, value: Value) -> Value:
    """Its models are still in use, and it made floats of a frame's times and long integers."""
    if isinstance(cell, timedelta):
        return as_value(cell.total_seconds())
    if isinstance(cell, date):
        return as_value(seconds(cell))
    return repr(float(value)) if isinstance(value, int) and 2**53 < abs(value) < 2**64 else value


class Style(NamedTuple):
    """How a numeric column was written in training.

    It held these `bounds`. If it was `forced` to be numeric, all that is no number is unknown.
    In one that `is_flag`, true and false are 1 and 0.
    """

    version: int = VERSION
    last_year: int | None = None
    bounds: tuple[str, ...] = ()
    forced: bool = False
    is_flag: bool = False

    def bound(self, cell: object) -> tuple[str, str]:
        """As `bound_parts`. In a column that has a 5 as well, 5+ is listed as >5, and means it."""
        sign, limit = bound_parts(cell) if self.version > 1 else ("", "")
        return ">" if str(cell).endswith("+") and f">{limit}" in self.bounds else sign, limit

    def limit(self, cell: object, number: float) -> tuple[str, float]:
        """The sign and the limit of a bound that was read as `number`."""
        sign, text = self.bound(cell)
        return sign, next(x for x in number_readings(text) if _place_of_bound(sign, x) == number)


def readings(cell: object, kind: str, style: Style = Style()) -> tuple[float, float]:  # noqa: B008
    """A tidy cell of a numeric `kind`, by either convention. Times are in seconds; NaN is nothing.

    The conventions are the decimal point and comma or, for dates, day first and month first.
    """
    if kind in ("date", "datetime"):
        return date_readings(cell, style.last_year)
    if kind != "continuous" and not math.isnan(span := span_seconds(cell)):
        return span, span
    if style.is_flag and (word := str(cell).lower()) in ("true", "false"):
        cell = int(word == "true")
    first, second = number_readings(cell, hundredths=style.version > 1)
    if math.isnan(first) and kind == "continuous":
        sign, limit = style.bound(cell)
        if sign:
            first, second = (_place_of_bound(sign, each) for each in number_readings(limit))
    return first, second


def objection(cell: object, kind: str, number: float, style: Style) -> str | None:
    """Why it would be a guess to read `cell` as `number`, and what to do about it."""
    if style.version == 1:
        return None
    if math.isnan(number):
        if has_figures(cell) and not style.forced:
            wanted = "number" if kind == "continuous" else kind.removesuffix("time") or kind
            return f"is not a {wanted}; correct it, or have it unknown with --missing COL=WORD"
    elif kind.startswith("date") and not style.last_year and short_year(cell) in DOUBTFUL_YEARS:
        return (
            "has a year of two digits, which may be in either century; write it in full, "
            "or give the latest year that it may be, as in --last-year 2030"
        )
    return None


def open_test(
    cell: object, number: float, style: Style, edges: Sequence[float] | None
) -> str | None:
    """As `objection`, for a bound that training did not have and that leaves some test open.

    The model cuts the column just above each of the `edges`. None stands for any other tests.
    """
    bound = style.bound(cell)
    if not any(bound) or math.isnan(number) or bound in map(style.bound, style.bounds):
        return None
    sign, end = style.limit(cell, number)
    if sign in ("<", ">="):
        end = math.nextafter(end, -math.inf)
    if edges is not None and all(end <= e if "<" in sign else end >= e for e in edges):
        return None
    return (
        "is a bound that does not settle every test of the model; "
        "give a number, or have it unknown with --missing COL=WORD"
    )


class Quantities:
    """Reads a cell of a numeric `kind` as the number that a tree holds, or as NaN.

    `convention` is the decimal mark or the order of dates in training, if that was seen.
    """

    def __init__(
        self,
        kind: str,
        convention: str | None,
        missing: Collection[str] | None,
        style: Style,
        edges: Sequence[float] | None = None,
    ) -> None:
        self.kind, self.convention, self.style, self.edges = kind, convention, style, edges
        self.unknown, self.unknown_numbers = unknown_words(missing), unknown_numbers(missing)

    def __call__(self, cell: object) -> float:
        if (cell := tidied(plain(cell))) in self.unknown:
            return math.nan
        first, second = readings(cell, self.kind, self.style)
        if math.isnan(first) or math.isnan(second) or first == second:
            number = second if math.isnan(first) else first
        elif self.convention or is_plain(str(cell)):
            number = second if self.convention in (",", "mdy") else first
        else:
            raise ValueError(f"{cell!r} can be read in two ways; give it as a number or a date")
        if number in self.unknown_numbers:
            return math.nan
        doubt = objection(cell, self.kind, number, self.style)
        if doubt := doubt or open_test(cell, number, self.style, self.edges):
            raise ValueError(f"{cell!r} {doubt.partition(';')[0]}")
        return number / DAY if self.kind == "date" else number


# Numbers as people write them: 1,234.5 and 1.234,5, with a unit, or as a bound such as >100.

_PLAIN = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MAYBE_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_UNIT = "[$€£¥₹%]"
_FORMATTED = re.compile(
    rf"(?P<sign>[-+]?) ?{_UNIT}? ?(?P<late_sign>-?)(?P<digits>[0-9.,][0-9.,' ]*?)"
    rf"(?P<exponent>[eE][-+]?[0-9]{{1,9}})? ?{_UNIT}?(?P<last_sign>-?)"
)
_BOUND = re.compile(r"(?P<sign>[<>]=?|[≤≥]) ?(?P<limit>.+)|(?P<least>.+?) ?\+")
_LOOKALIKES = str.maketrans("\u2212\u2013\u2019", "--'")
_BY_MARK = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}([{other}' ][0-9]{{2,3}})*[{other}' ][0-9]{{3}})"
        rf"([{mark}](?P<fraction>[0-9]*))?"
    )
    for mark, other in (".,", ",.")
}


def is_plain(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None


def is_bare(text: str) -> bool:
    """Whether this is a number that needs no reading: any program takes it as it stands."""
    return is_plain(text) or _INFINITY.fullmatch(text) is not None


def unit_of(text: str) -> str:
    return "".join(re.findall(_UNIT, text))


def has_figures(cell: object) -> bool:
    """Whether a cell tells a value, as 12 kg does. #DIV/0! and MySQL's empty date do not."""
    return cell is not None and re.match(r"(?!#|0000-00-00).*\d", str(cell)) is not None


def bound_parts(cell: object) -> tuple[str, str]:
    """The sign and the limit of a bound such as >100, ≤0.5 or 5+. Both are empty if it is none."""
    if not (parts := isinstance(cell, str) and _BOUND.fullmatch(cell)):
        return "", ""
    sign = parts["sign"] or ">="
    return {"≤": "<=", "≥": ">="}.get(sign, sign), parts["limit"] or parts["least"]


def _place_of_bound(sign: str, limit: float) -> float:
    """A number that the bound allows, next to its limit and short enough to print as a threshold.

    >100 is 100.1, <0.5 is 0.49, and >=5 is 5.
    """
    if "=" in sign or not math.isfinite(limit):
        return limit
    exact = Decimal(repr(limit)).normalize()
    step = Decimal(1).scaleb(min(int(exact.as_tuple().exponent), 0) - 1)
    return float(exact + step if sign == ">" else exact - step)


def number_readings(cell: object, *, hundredths: bool = True) -> tuple[float, float]:
    """What a cell means if the decimal mark is a point, and if it is a comma. NaN is nothing.

    With `hundredths`, 5% is 0.05, as a spreadsheet stores it.
    """
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, int) and abs(cell) > 2**1023:
        cell = math.inf if cell > 0 else -math.inf
    if not isinstance(cell, str):
        return (float(cell), float(cell)) if isinstance(cell, Real) else (math.nan, math.nan)
    if is_bare(cell) and not _MAYBE_GROUPED.fullmatch(cell):
        return float(cell), math.nan if "." in cell else float(cell)
    text = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    if not (parts := _FORMATTED.fullmatch(text)):
        return math.nan, math.nan
    signs = parts["sign"] + parts["late_sign"] + parts["last_sign"]
    if len(signs) > 1:
        return math.nan, math.nan
    digits, exponent = parts["digits"], int((parts["exponent"] or "e0")[1:])
    exponent -= 2 * (hundredths and "%" in text)
    return _read(signs, digits, exponent, "."), _read(signs, digits, exponent, ",")


def _read(sign: str, digits: str, exponent: int, mark: str) -> float:
    parts = _BY_MARK[mark].fullmatch(digits)
    if not parts or not (parts["whole"] or parts["fraction"]):
        return math.nan
    whole = re.sub("[^0-9]", "", parts["whole"])
    return float(f"{sign}0{whole}.{parts['fraction'] or 0}e{exponent}")


# Dates, times of day and durations. A tree counts the seconds of a duration, the seconds since
# midnight of a time of day, the seconds since 1970 of a moment, and the days since 1970 of a date.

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
