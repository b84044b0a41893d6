"""What the writer of an expression needs to know about the SQL of one database."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from pyid3.data.formats.sqlite import quoted_name, quoted_text
from pyid3.data.raw import Conventions
from pyid3.data.schema import Attribute
from pyid3.data.times import DAY, moment, seconds
from pyid3.plan.code import Comparison, SumComparison

# Stands for a line break within a name or a value, so that indenting leaves it alone.
NEW_LINE = "\udc0a"
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Spelt(Attribute):
    """An attribute that is no plain column of the row, with the `sql` of its value."""

    sql: str = ""


class Dialect(ABC):
    """`conventions` say how the training table was written."""

    most_tests = 1_900  # each is a column of a subquery
    guard: str | None = None  # a line for the first CASE

    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions

    @abstractmethod
    def condition(self, comparison: Comparison) -> str:
        """True if `comparison` holds, and NULL or false if not."""

    def sum_condition(self, comparison: SumComparison) -> str:
        total = comparison.sum(self.double, self.number)
        return f"{total} {comparison.operator} {self.number(comparison.right)}"

    def double(self, attribute: Attribute) -> str:
        """The cell of a number. Decimals would be added exactly, which the tree does not do."""
        return self.column(attribute)

    def column(self, attribute: Attribute) -> str:
        return attribute.sql if isinstance(attribute, Spelt) else self.name(attribute.name)

    def value(self, attribute: Attribute) -> str:
        """SQL that is NULL just if the attribute is unknown."""
        return self.column(attribute)

    def read(self, column: str, attribute: Attribute) -> str:
        """What conditions are to test, given the SQL of a `column` that holds `attribute`."""
        return column

    def same_key(self, parent: str, child: str, child_name: str) -> str:
        """The parent comes first, since SQLite compares by the collation of the left side."""
        return f"{parent} = {child}"

    @abstractmethod
    def over_cells(self, body: str, attributes: Sequence[Attribute]) -> str:
        """The whole expression, of which `body` has the conditions on `attributes`."""

    def select(self, result: str, *tables: tuple[str, Mapping[str, tuple[str, str]]]) -> str:
        """`result`, in terms of named values that are each worked out once.

        Each of `tables` has a name, and the type and SQL of each value. These may use the values
        of the table before it.
        """
        source = ""
        for table, values in tables:
            source = "FROM " + self.subquery(
                table, {n: sql for n, (_, sql) in values.items()}, source
            )
        return f"(SELECT {result} {source})"

    def subquery(self, table: str, values: Mapping[str, str], source: str) -> str:
        listed = ",\n".join(f"{sql} AS {name}" for name, sql in values.items())
        return f"(SELECT\n{indented(listed)}\n{source}) AS {table}"

    def name(self, name: str) -> str:
        return quoted_name(name).replace("\n", NEW_LINE)

    def text(self, value: object) -> str:
        return quoted_text(str(value)).replace("\n", NEW_LINE)

    def number(self, number: Any) -> str:
        return number_sql(number)

    def label(self, label: object) -> str:
        return self.text(label) if isinstance(label, str) else str(label).upper()

    def membership(self, operand: str, operator: str, literals: Sequence[str]) -> str:
        if len(literals) == 1:
            return f"{operand} {'<>' if operator == '!=' else '='} {literals[0]}"
        return f"{operand} {'NOT IN' if operator == '!=' else 'IN'} ({', '.join(literals)})"


def indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def case(
    arms: Sequence[tuple[str, str]], otherwise: str | None = None, guard: str | None = None
) -> str:
    lines = [] if guard is None else [guard]
    lines += [f"WHEN {condition} THEN {result}" for condition, result in arms]
    lines += [] if otherwise is None else [f"ELSE {otherwise}"]
    return "CASE\n" + indented("\n".join(lines)) + "\nEND"


def sign_of(comparison: Comparison) -> str:
    return "<>" if comparison.operator == "!=" else comparison.operator


def threshold_moment(number: float, kind: str, sign: str) -> datetime:
    """The whole microsecond that parts moments by `sign` just as the threshold `number` does."""
    unit = DAY if kind == "date" else 1
    when: Any = moment(number * unit, "datetime")
    if sign in ("<=", ">") and seconds(when) / unit > number:
        when -= MICROSECOND
    if sign in ("<", ">=") and seconds(when) / unit < number:
        when += MICROSECOND
    return datetime.combine(when, when.time())


def real(number: float) -> str:
    """With an exponent, or it would be taken for a DECIMAL."""
    return repr(number) if "e" in repr(number) else f"{number!r}e0"


def decimal(number: Any) -> str:
    """A threshold as people write it, if it is short enough to be read exactly so."""
    return repr(number) if isinstance(number, int) or len(repr(number)) < 16 else real(number)


@cache
def number_sql(number: Any) -> str:
    """A threshold, spelt so that SQLite reads it as exactly this float."""
    text = decimal(number)
    if isinstance(number, int):
        return text
    with closing(sqlite3.connect(":memory:")) as database:
        if database.execute(f"SELECT {text}").fetchone()[0] == number:
            return text
    # SQLite now and then misreads the last digit. It does scale by powers of two exactly.
    numerator, denominator = number.as_integer_ratio()
    exponent = max(0, abs(numerator).bit_length() - 53) - (denominator.bit_length() - 1)
    steps = [*[50] * (abs(exponent) // 50), abs(exponent) % 50]
    scale = "".join(f" {'*' if exponent > 0 else '/'} {2**step}" for step in steps)
    return f"(CAST({numerator >> max(0, exponent)} AS DOUBLE PRECISION){scale})"
