"""Numbers as people write them: 1,234.5 and 1.234,5, with a currency or a percent sign."""

import re
import unicodedata
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

import numpy as np

_PLAIN = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MAYBE_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
_UNIT = "[$€£¥₹%]"
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?{_UNIT}? ?(?P<late_sign>-?)(?P<digits>[0-9.,][0-9.,' ]*?)"
    rf"(?P<exponent>[eE][-+]?[0-9]+)? ?{_UNIT}?(?P<last_sign>-?)"
)
_LOOKALIKES = str.maketrans("\u2212\u2013\u2019", "--'")
_BY_MARK = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}([{other}' ][0-9]{{2,3}})*[{other}' ][0-9]{{3}})"
        rf"([{mark}](?P<fraction>[0-9]*))?"
    )
    for mark, other in (".,", ",.")
}


class Readings(NamedTuple):
    """What a cell means if the decimal mark is a point, and if it is a comma. NaN is nothing."""

    point: float
    comma: float


NO_NUMBER = Readings(np.nan, np.nan)


def is_plain(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None


def number_readings(cell: object) -> Readings:
    if not isinstance(cell, str):
        if isinstance(cell, Real | Decimal) and not isinstance(cell, bool):
            return Readings(float(cell), float(cell))
        return NO_NUMBER
    if _PLAIN.fullmatch(cell) and not _MAYBE_GROUPED.fullmatch(cell):
        return Readings(float(cell), np.nan if "." in cell else float(cell))
    text = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    if not (parts := _DRESSED.fullmatch(text)):
        return NO_NUMBER
    signs = parts["sign"] + parts["late_sign"] + parts["last_sign"]
    if len(signs) > 1:
        return NO_NUMBER
    return Readings(*(_read(signs, parts["digits"], parts["exponent"] or "", m) for m in ".,"))


def _read(sign: str, digits: str, exponent: str, mark: str) -> float:
    parts = _BY_MARK[mark].fullmatch(digits)
    if not parts or not (parts["whole"] or parts["fraction"]):
        return np.nan
    whole = re.sub("[^0-9]", "", parts["whole"])
    return float(f"{sign}0{whole}.{parts['fraction'] or 0}{exponent}")
