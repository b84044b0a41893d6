"""A column three ways: as the user stored it, as the learner sees it, and as SQL must name it."""

from __future__ import annotations

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

import numpy as np

from pyid3.data import meaning
from pyid3.data.formats.databases import (
    quoted_name,
    quoted_text,
)
from pyid3.data.meaning import DAY, USUAL_MISSING, Value, as_value, is_plain
from pyid3.data.raw import RawColumn
from pyid3.data.schema import Attribute, typed_number
from pyid3.data.table import Column
from pyid3.plan.sql.dialect import number_sql
from pyid3.terms import Term

_DATE = r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})( \d\d:\d\d(?::\d\d)?)?"
_ISO_FORMS = {
    "date": r"\d{4}-\d\d-\d\d",
    "datetime": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{6})?",
    "time": r"\d\d:\d\d:\d\d(\.\d{6})?",
}


@dataclass(frozen=True)
class Field:
    """In SQL, `expression` has the learner's values, and is NULL where they are unknown.

    `stored` gives the cells that stand for each discrete value, if they are not its text.
    `plain` will do for `expression` in a test for such cells. `written` is how SQL has its times.
    """

    column: Column
    expression: str
    stored: dict[Value, list[Any]] = field(default_factory=dict)
    plain: str | None = None
    written: Literal["days", "auto", "milliseconds"] = "auto"

    @property
    def name(self) -> str:
        return self.column.attribute.name

    def literals(self, value: Any) -> list[str]:
        kind = self.column.attribute.kind
        if kind == "continuous":
            return [number_sql(value)]
        if self.column.attribute.numeric:
            return [_literal(self.time_text(value))]
        return [_literal(cell) for cell in self.stored.get(value, [str(value)])]

    def time_text(self, number: float) -> str:
        when = typed_number(number, self.column.attribute.kind)
        if not isinstance(when, datetime):
            return str(when)
        if self.written == "days":
            return str(when).removesuffix(" 00:00:00")
        return when.isoformat(" ", self.written)

    def beside(self, other: Field) -> str:
        """Its expression, in a form that can be compared with that of `other`."""
        if other.written == "milliseconds" != self.written:
            return _to_the_millisecond(self.expression)
        if self.written == "days" != other.written:
            return f"datetime({self.expression})"
        return self.expression

    @cached_property
    def term(self) -> Term:
        """What `apps/browse/fitting.pl` needs to know about the whole column."""
        column = self.column
        known = column.data[column.known]
        facts: list[object] = ["nullable"] * (len(known) < len(column.data))
        known = known[np.isfinite(known)]
        if column.attribute.numeric and len(known):
            facts.append(Term("spread", *np.quantile(known, [0, 0.5, 1], method="lower").tolist()))
        if column.attribute.kind == "continuous" and not (known % 1).any():
            facts.append("whole")
        if len(column.levels) == 2:
            facts.append(Term("either", *column.levels))
        kind = "discrete" if column.attribute.nominal else column.attribute.kind
        return Term("column", kind, facts)


def _literal(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, str):
        return number_sql(cell)
    return " || char(0) || ".join(map(quoted_text, cell.split("\0")))


def _to_the_millisecond(expression: str) -> str:
    return f"strftime('%Y-%m-%d %H:%M:%f', {expression})"


def on_one_clock(fields: list[Field]) -> list[Field]:
    """The learner compares only columns of one type, so beside times, dates become times."""

    def as_time(day: Field) -> Field:
        column = Column(Attribute(day.name, "datetime"), day.column.data * DAY)
        return replace(day, column=column, written="days")

    if all(each.column.attribute.kind != "datetime" for each in fields):
        return fields
    return [as_time(each) if each.column.attribute.kind == "date" else each for each in fields]


def copied_field(column: Column, raw: RawColumn) -> Field:
    """For a column that `copied_cells` will put in a database. Only text needs quotes there."""
    cells = raw.factored()[0] if column.attribute.nominal else []
    integers = [each for each in column.levels if isinstance(each, int) and abs(each) < 2**63]
    unquoted = [*integers, *(each for each in cells if isinstance(each, bool))]
    return Field(column, quoted_name(raw.name), {as_value(each): [each] for each in unquoted})


def copied_cells(copy: Field) -> list[Any]:
    cells = copy.column.cells()
    if copy.column.attribute.kind == "continuous":
        return cells
    return [None if cell is None else copy.stored.get(cell, [str(cell)])[0] for cell in cells]


def is_flag(raw: RawColumn) -> bool:
    """A column of 0 and 1 is asked about by equality."""
    cells = set(raw.factored()[0]) - {""}
    return raw.declared is None and cells in ({0, 1}, {"0", "1"})


def as_meant(raw: RawColumn) -> RawColumn:
    """A database has real nulls, so NA is just a word there, unless it is among numbers or dates.

    Text that is all numbers, as a CSV import leaves them, is read as numbers.
    """
    raw = raw.as_text()
    levels = ["" if cell in USUAL_MISSING else cell for cell in map(_trimmed, raw.levels or ())]
    texts = [cell for cell in levels if isinstance(cell, str) and cell]
    are_numbers = all(is_plain(text) and not re.match("[-+]?0[0-9]", text) for text in texts)
    if not raw.literal or (texts and (are_numbers or all(map(_is_time, texts)))):
        return replace(raw, levels=levels, literal=raw.literal and not are_numbers)
    return raw


def _trimmed(cell: Any) -> Any:
    return cell.strip(" ") if isinstance(cell, str) else cell


def _is_time(text: str) -> bool:
    return not np.isnan([*meaning.date_readings(text), meaning.span_seconds(text)]).all()


def stored_field(
    column: Column, raw: RawColumn, connection: sqlite3.Connection, origin: str
) -> Field | None:
    """For a column of the user's own database. None if SQL cannot read it as the learner does."""
    cells, codes = raw.factored()
    distinct, first_rows = np.unique(codes, return_index=True)
    examples = column.take(first_rows[distinct >= 0])
    known = [cell for cell, is_known in zip(cells, examples.known, strict=True) if is_known]
    blanks = [cell for cell, is_known in zip(cells, examples.known, strict=True) if not is_known]
    expression, kind = quoted_name(raw.name), column.attribute.kind
    if len(blanks) == 1:
        expression = f"NULLIF({expression}, {_literal(blanks[0])})"
    elif blanks:
        listed = ", ".join(map(_literal, blanks))
        expression = f"CASE WHEN {expression} NOT IN ({listed}) THEN {expression} END"
    if column.attribute.numeric and known != (bare := list(map(_trimmed, known))):
        expression, known = f"trim({expression})", bare
    texts = [cell for cell in known if isinstance(cell, str)]
    if kind == "continuous":
        cast = f"CAST({expression} AS REAL)" if texts else expression
        return Field(column, cast) if all(map(is_plain, texts)) else None
    if kind in _ISO_FORMS:
        if all(re.fullmatch(_ISO_FORMS[kind], text) for text in texts):
            return Field(column, expression)
        if kind == "time":
            whole = all(re.fullmatch(r"\d\d:\d\d(:\d\d)?", text) for text in texts)
            return Field(column, f"time({expression})") if whole else None
        if not all(meaning.is_iso_date(t) and re.match(_ISO_FORMS["date"], t) for t in texts):
            seconds = examples.data[examples.known] * (DAY if kind == "date" else 1)
            if not (expression := _reordered(expression, known, seconds.tolist())):
                return None
        if kind == "datetime" and (column.data % 1 > 0).any():
            return Field(column, _to_the_millisecond(expression), written="milliseconds")
        return Field(column, f"{kind}({expression})")
    stored = defaultdict(list)
    for cell, value in zip(cells, examples.cells(), strict=True):
        stored[value].append(cell)
    exactly = " COLLATE BINARY" * _folds_case(connection, origin, raw)
    return Field(column, expression + exactly, dict(stored), quoted_name(raw.name) + exactly)


def _folds_case(connection: sqlite3.Connection, origin: str, raw: RawColumn) -> bool:
    """Whether the column's collation takes two of its values for one."""
    query = f"SELECT count(DISTINCT {quoted_name(raw.name)}) FROM {origin}"
    [(count,)] = connection.execute(query)
    return bool(count < len(raw.levels or ()))


def _reordered(column: str, cells: Sequence[object], seconds: list[float]) -> str:
    """SQL that puts dates such as 31/1/2024 into the one order that SQLite can read.

    It is for `cells`, which were read as `seconds`, and is empty unless they have one form.
    """
    found = [parts for cell in cells if (parts := re.fullmatch(_DATE, str(cell)))]
    forms = {(len(parts[1]) == 4, parts[2], len(parts[4]) == 4) for parts in found}
    if len(found) < len(cells) or len(forms) != 1:
        return ""
    [(year_leads, mark, year_is_long)] = forms
    if len({(parts.span(3), parts.span(4)) for parts in found}) == 1:
        spans = (found[0].span(group) for group in (1, 3, 4))
        first, rest, last = (f"substr({column}, {a + 1}, {b - a})" for a, b in spans)
    else:  # as a number, a text is its leading digits
        first, rest = column, f"substr({column}, instr({column}, '{mark}') + 1)"
        last = f"substr({rest}, instr({rest}, '{mark}') + 1)"
    year, month, day = first, rest, last
    if not year_leads:
        end = meaning.moment(max(seconds), "datetime").year  # a hundred years hold them all
        is_dmy = [meaning.date_readings(cell, end)[0] for cell in cells] == seconds
        year, month, day = (last, rest, first) if is_dmy else (last, first, rest)
        if not year_is_long:
            year = f"{end} - ({end} - CAST({year} AS INTEGER)) % 100"
    date = f"printf('%04d-%02d-%02d', {year}, {month}, {day})"
    if any(parts[5] for parts in found):
        return f"{date} || substr({column}, instr({column} || ' ', ' '))"
    return date
