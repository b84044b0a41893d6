"""The SQL that SQLite, DuckDB and PostgreSQL all run, for a clean, typed table.

They share too few functions to read every cell as `predict` does, so cells are taken as they are.
"""

import re
from collections.abc import Sequence
from typing import Any

from pyid3.data.meaning import spelling, tidied
from pyid3.data.numbers import is_plain
from pyid3.data.schema import DATE_KINDS, Attribute
from pyid3.data.times import is_standard_time
from pyid3.plan.code import Comparison
from pyid3.plan.sql.dialect import MICROSECOND, Dialect, sign_of, threshold_moment


class Standard(Dialect):
    # MySQL takes "name" for text, and would give wrong classes without a word. It alone runs this
    # comment, which is a syntax error there unless it has been told to follow the standard.
    guard = '/*! WHEN (SELECT 0 FROM (SELECT 0) AS "use --dialect mysql") THEN NULL */'

    def over_cells(self, body: str, attributes: Sequence[Attribute]) -> str:
        return body

    def double(self, attribute: Attribute) -> str:
        return f"CAST({self.column(attribute)} AS DOUBLE PRECISION)"

    def value(self, attribute: Attribute) -> str:
        return self._cell(attribute, attribute)

    def condition(self, comparison: Comparison) -> str:
        left, right, sign = comparison.left, comparison.right, sign_of(comparison)
        if isinstance(right, Attribute):
            return f"{self._cell(left, right)} {sign} {self._cell(right, left)}"
        if left.kind in (*DATE_KINDS, "time"):
            return self._time_condition(left, sign, right)
        if left.numeric:
            return f"{self.column(left)} {sign} {self.number(right)}"
        values = right if isinstance(right, tuple) else (right,)
        literals = [literal for value in values for literal in self._literals(value, left)]
        return self.membership(self._cell(left, left), comparison.operator, literals)

    def _cell(self, attribute: Attribute, other: Attribute) -> str:
        """Words are tidied. Numbers and codes are compared as they are stored."""
        name = self.column(attribute)
        if attribute.numeric or not (_holds_words(attribute) and _holds_words(other)):
            return name
        width = max(255, *(2 * len(str(value)) for value in attribute.values))
        text = f"NULLIF(TRIM(CAST({name} AS CHAR({width}))), '')"
        return f"LOWER({text})" if _is_flag(attribute) and _is_flag(other) else text

    def _literals(self, value: Any, attribute: Attribute) -> list[str]:
        if _is_flag(attribute):  # SQLite has no booleans, and stores 1 and 0
            digit = int(str(value).lower() == "true")
            return [self.text(each) for each in (value.lower(), digit, float(digit))]
        all_integers = attribute.nominal and all(isinstance(each, int) for each in attribute.values)
        return [str(value) if all_integers else self.text(value)]

    def _time_condition(self, attribute: Attribute, sign: str, number: Any) -> str:
        """Right for a column of dates or times, and for ISO text with or without a time."""
        name, when = self.column(attribute), threshold_moment(number, attribute.kind, sign)
        start = len("1970-01-01 ") if attribute.kind == "time" else 0
        if sign in ("<=", ">"):
            when, sign = when + MICROSECOND, "<" if sign == "<=" else ">="
        # As text, one moment has many spellings, and none of them sorts before the shortest.
        full = when.isoformat(" ", "microseconds")[start:]
        shortest = re.sub(r"( 00:00)?(:00)?\.0*$|0+$", "", full)
        text = f"CAST({name} AS TEXT)"
        if sign in ("=", "<>") or (len(shortest) == len("1970-01-01") and not start):
            unzoned = f"{name} {sign} '{str(when)[start:].removesuffix(' 00:00:00')}'"
        else:
            unzoned = f"RTRIM(REPLACE({text}, 'T', ' '), 'Z') {sign} '{shortest}'"
        if attribute.name not in (self.conventions.zoned or ()):
            return unzoned
        # A column with a zone is written in that of the session, with its offset at the end.
        has_offset = f"{text} LIKE '% %+%' OR {text} LIKE '% %-%'"
        return f"CASE WHEN {has_offset} THEN {name} {sign} '{when}+00:00' ELSE {unzoned} END"


def _is_flag(attribute: Attribute) -> bool:
    words = set(map(spelling, attribute.values))
    return len(words) == len(attribute.values) > 0 and words <= {"false", "true"}


def _holds_words(attribute: Attribute) -> bool:
    texts = list(map(str, attribute.values))
    if any(text != tidied(text) or not text for text in texts):  # then padding tells them apart
        return False
    return not all(is_plain(text) or is_standard_time(text) for text in texts)
