"""Numbers as people write them: 1,234.5 and 1.234,5, with a unit, or as a bound such as >100."""

import math
import re
import unicodedata
from datetime import timedelta
from decimal import Decimal
from numbers import Real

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


def place_of_bound(sign: str, limit: float) -> float:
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
