"""What a cell means. Fitting, predicting, reasoning and the exports all take it from here.

This module, `numbers.py` and `times.py` need only the standard library, because a Python export
carries the definitions that it uses. They know the values of NumPy and pandas by their behaviour.
"""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any, NamedTuple, Union

from pyid3.data.numbers import bound_parts, has_figures, is_plain, number_readings, place_of_bound
from pyid3.data.times import DAY, DOUBTFUL_YEARS, date_readings, seconds, short_year, span_seconds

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
        return sign, next(x for x in number_readings(text) if place_of_bound(sign, x) == number)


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
            first, second = (place_of_bound(sign, each) for each in number_readings(limit))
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
