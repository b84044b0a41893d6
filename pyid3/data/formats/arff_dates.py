"""The dates of ARFF files, each attribute with a pattern in Java's notation."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from itertools import product

from pyid3.data.meaning import plain
from pyid3.data.times import is_iso_date

USUAL_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_PIECE = re.compile(r"'((?:[^']|'')+)'|''|([A-Za-z])\2*|.")
_DIRECTIVES = {
    **{
        letter: ["%" + directive]
        for letter, directive in zip("yMdDHhmsSa", "YmdjHIMSfp", strict=True)
    },
    "Y": ["%Y"],
    "E": ["%a", "%A"],
    "Z": ["%z"],
    "X": ["%z"],
    "z": ["%z", "%Z"],
}
_YEARS_AHEAD = 20  # Java puts a year of two digits at most this far in the future


class DatePattern:
    """Raises ValueError for a letter that it does not know."""

    def __init__(self, pattern: str) -> None:
        self.text = pattern
        pieces = list(_PIECE.finditer(pattern))
        self._letters = "".join(piece[2] or "" for piece in pieces)
        self._short_year = any(piece[0] == "yy" for piece in pieces)
        self._formats = ["".join(each) for each in product(*map(_directives, pieces))]

    @property
    def is_time_of_day(self) -> bool:
        return not set(self._letters) & set("yYMdD")

    @property
    def date_order(self) -> str | None:
        return {"dMy": "dmy", "Mdy": "mdy"}.get(self._letters[:3])

    def read(self, text: str) -> date | time | str | None:
        """None if `text` does not follow the pattern. ISO dates are let through as they are."""
        for each in self._formats:
            with suppress(ValueError, re.error):
                when = datetime.strptime(text, each)
                if self._short_year:
                    latest = date.today().year + _YEARS_AHEAD
                    when = when.replace(year=latest - (latest - when.year) % 100)
                moment: datetime = plain(when)
                return moment.time() if self.is_time_of_day else moment
        return text if is_iso_date(text) and not self.is_time_of_day else None


def _directives(piece: re.Match[str]) -> list[str]:
    letter = piece[2]
    if not letter:
        return [(piece[1] or piece[0]).replace("''", "'").replace("%", "%%")]
    if piece[0] == "yy":
        return ["%y"]
    if letter == "M" and len(piece[0]) > 2:
        return ["%b", "%B"]
    if letter not in _DIRECTIVES:
        raise ValueError(letter)
    return _DIRECTIVES[letter]
