"""A column three ways: as the user stored it, as the learner sees it, and as SQL must name it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pyid3.data.dates import is_iso_date, moment
from pyid3.data.formats.sqlite import quoted_name
from pyid3.data.numbers import is_plain
from pyid3.data.raw import RawColumn
from pyid3.data.schema import Value
from pyid3.data.table import Column
from pyid3.export.sql import number_sql
from pyid3.terms import Term

_ISO_FORMS = {
    "date": r"\d{4}-\d\d-\d\d",
    "datetime": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{6})?",
}


@dataclass(frozen=True)
class Field:
    """In SQL, `expression` has the learner's values, and is NULL where they are unknown.

    `stored` gives the cells that stand for each discrete value, if they are not its text.
    """

    column: Column
    expression: str
    stored: dict[Value, list[Any]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.column.attribute.name

    def literals(self, value: Any) -> list[str]:
        kind = self.column.attribute.kind
        if kind == "continuous":
            return [number_sql(value)]
        if self.column.attribute.numeric:
            return [literal(str(moment(value, kind)))]
        return [literal(cell) for cell in self.stored.get(value, [str(value)])]

    @cached_property
    def term(self) -> Term:
        """What `browse/fitting.pl` needs to know about the whole column."""
        column = self.column
        known = column.data[column.known]
        facts: list[object] = ["nullable"] * (len(known) < len(column.data))
        if column.attribute.numeric and len(known):
            facts.append(Term("spread", *np.quantile(known, [0, 0.5, 1], method="lower").tolist()))
        if len(column.levels) == 2:
            facts.append(Term("either", *column.levels))
        kind = "discrete" if column.attribute.nominal else column.attribute.kind
        return Term("column", kind, facts)


def literal(cell: object) -> str:
    if not isinstance(cell, str):
        return number_sql(cell)
    return " || char(0) || ".join("'" + part.replace("'", "''") + "'" for part in cell.split("\0"))


def copied_field(column: Column) -> Field:
    """For a column that `copied_cells` has put in a database."""
    return Field(column, quoted_name(column.attribute.name))


def copied_cells(column: Column) -> list[Any]:
    cells = column.cells()
    if column.attribute.kind == "continuous":
        return cells
    return [None if cell is None else str(cell) for cell in cells]


def holds_numbers(raw: RawColumn) -> bool:
    """Whether text is all numbers, as a CSV import leaves them. 007 is a code, not a number."""
    texts = (cell for cell in raw.levels or () if isinstance(cell, str) and cell)
    return all(is_plain(text) and not re.match("[-+]?0[0-9]", text) for text in texts)


def stored_field(column: Column, raw: RawColumn, folds_case: bool) -> Field | None:
    """For a column of the user's own database. None if SQL cannot read it as the learner does."""
    cells, codes = raw.factored()
    distinct, first_rows = np.unique(codes, return_index=True)
    examples = column.take(first_rows[distinct >= 0])
    known = [cell for cell, is_known in zip(cells, examples.known, strict=True) if is_known]
    blanks = [cell for cell, is_known in zip(cells, examples.known, strict=True) if not is_known]
    expression, kind = quoted_name(raw.name), column.attribute.kind
    if len(blanks) == 1:
        expression = f"NULLIF({expression}, {literal(blanks[0])})"
    elif blanks:
        listed = ", ".join(map(literal, blanks))
        expression = f"CASE WHEN {expression} NOT IN ({listed}) THEN {expression} END"
    texts = [cell for cell in known if isinstance(cell, str)]
    if kind == "continuous":
        cast = f"CAST({expression} AS REAL)" if texts else expression
        return Field(column, cast) if all(map(is_plain, texts)) else None
    if kind in _ISO_FORMS:
        if all(re.fullmatch(_ISO_FORMS[kind], text) for text in texts):
            return Field(column, expression)
        readable = all(is_iso_date(text) and re.match(_ISO_FORMS["date"], text) for text in texts)
        return Field(column, f"{kind}({expression})") if readable else None
    stored = defaultdict(list)
    for cell, value in zip(cells, examples.cells(), strict=True):
        stored[value].append(cell)
    return Field(column, expression + " COLLATE BINARY" * folds_case, dict(stored))
