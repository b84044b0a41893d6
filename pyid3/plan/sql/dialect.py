"""How a condition is written in SQL, and what a dialect may write in its own way.

Standard SQL is here. The named databases and browsing have the other dialects.
"""

import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from pyid3.data.formats.databases import quoted_text
from pyid3.data.meaning import DAY, is_plain, is_standard_time, moment, seconds, spelling, tidied
from pyid3.data.raw import Conventions
from pyid3.data.related.joins import child_first, link_of
from pyid3.data.schema import DATE_KINDS, Attribute, Join
from pyid3.errors import DataError
from pyid3.plan.code import Comparison, Field, Fixed, Missing, Part, RelatedComparison, Since, Sum

Template = Callable[..., str]  # puts pieces of SQL into a larger one
Values = Mapping[str, tuple[str, str]]  # the type and the SQL of each name

# Stands for a line break within a name or a value, so that indenting leaves it alone.
NEW_LINE = "\udc0a"
MICROSECOND = timedelta(microseconds=1)
_FUNCTIONS = {
    "sum": "COALESCE(SUM({}), 0)",
    "mean": "AVG({})",
    "least": "MIN({})",
    "greatest": "MAX({})",
}


@dataclass(frozen=True)
class Computed(Attribute):
    """An attribute that is no plain column of the row, with the `sql` of its value.

    Within a subquery, a cell is read from the `stored` column. A field is `reached` by a join.
    """

    sql: str = ""
    stored: str = ""
    reached: Join | None = None


class Dialect:
    """As it stands, it compares cells as they are. `conventions` are those of training."""

    most_tests = 1_900  # each is a column of a subquery
    quote = '"'  # around a name
    guard: str | None = None  # a line for the first CASE
    positive: Template = "NULLIF(GREATEST({}, 0), 0)".format  # NULL unless it is above 0
    microseconds: Callable[[Attribute, bool], str]  # from 1970 to a time, or to its day's start

    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions

    def condition(self, part: Part) -> str:
        """True if `part` holds, and NULL or false if not."""
        if isinstance(part, Missing):
            return f"{self.operand(part.attribute)} IS {'NOT ' * part.negated}NULL"
        if isinstance(part, RelatedComparison):
            return self.related(part)
        left, sign, right = part.left, part.operator.replace("!=", "<>"), part.right
        if isinstance(right, Attribute):
            return f"{self.operand(left, right)} {sign} {self.operand(right, left)}"
        if left.numeric:
            return self.threshold(left, sign, right)
        return self.membership(left, right if isinstance(right, tuple) else (right,), sign == "<>")

    def related(self, part: RelatedComparison) -> str:
        value = Subquery(part, self).value()
        if part.exists is None:
            return self.condition(Comparison(value, part.operator, part.right))
        return f"{'' if part.exists else 'NOT '}{value.sql}"

    def operand(self, attribute: Attribute, other: Attribute | None = None) -> str:
        """SQL that is NULL just if `attribute` is unknown, and can be compared with `other`."""
        return self.column(attribute)

    def threshold(self, attribute: Attribute, sign: str, number: Any) -> str:
        return f"{self.column(attribute)} {sign} {self.number(number)}"

    def membership(self, attribute: Attribute, values: Iterable[Any], negated: bool) -> str:
        return among(self.operand(attribute), map(self.text, values), negated)

    def total(self, terms: Sum) -> str:
        return terms.written(self.double, self.number)

    def double(self, attribute: Attribute) -> str:
        """The cell of a number. Decimals would be added exactly, which the tree does not do."""
        return self.column(attribute)

    def column(self, attribute: Attribute) -> str:
        if isinstance(attribute, Since):
            return self.since(attribute)
        if isinstance(attribute, Sum):
            return self.total(attribute)
        return attribute.sql if isinstance(attribute, Computed) else self.name(attribute.name)

    def since(self, since: Since) -> str:
        return f"{self.positive(self.age(since))} / 1e6"

    def age(self, since: Since) -> str:
        """Whole microseconds subtract exactly. A bare date counts only whole days."""

        def counted(time: Attribute) -> str:
            by_day = "date" in (time.kind, since.time.kind)
            if not isinstance(time, Fixed):
                return self.microseconds(time, by_day)
            seconds = time.number * (DAY if time.kind == "date" else 1)
            return str(round((seconds // DAY * DAY if by_day else seconds) * 10**6))

        return f"{counted(since.as_of)}\n  - {counted(since.time)}"

    def read(self, column: str, attribute: Attribute) -> str:
        """What conditions are to test, given the SQL of a `column` that holds `attribute`."""
        return column

    def own_cell(self, column: str, attribute: Attribute) -> str:
        """As `read`, for a subquery that reads a `column` of the main table."""
        return self.read(column, attribute)

    def same_key(self, parent: str, child: str, child_name: str) -> str:
        """The parent comes first, since SQLite compares by the collation of the left side."""
        return f"{parent} = {child}"

    def over_cells(self, body: str, attributes: Sequence[Attribute]) -> str:
        """The whole expression, of which `body` has the conditions on `attributes`."""
        return body

    def select(self, result: str, **tables: Values) -> str:
        """`result`, of values that are each worked out once. A table may use the one before it."""
        source = ""
        for table, values in tables.items():
            source = f"FROM {self.subquery(table, values, source)}" if values else source
        return f"(SELECT {result} {source})"

    def subquery(self, table: str, values: Values, source: str) -> str:
        listed = ",\n".join(f"{sql} AS {name}" for name, (_, sql) in values.items())
        return f"(SELECT\n{indented(listed)}\n{source}) AS {table}"

    def name(self, name: str) -> str:
        escaped = name.replace(self.quote, 2 * self.quote).replace("\n", NEW_LINE)
        return f"{self.quote}{escaped}{self.quote}"

    def text(self, value: object) -> str:
        return quoted_text(str(value)).replace("\n", NEW_LINE)

    def number(self, number: Any) -> str:
        return number_sql(number)

    def label(self, label: object) -> str:
        return self.text(label) if isinstance(label, str) else str(label).upper()


class Standard(Dialect):
    """What SQLite, DuckDB and PostgreSQL all run, for a clean, typed table.

    They share too few functions to read every cell as `predict` does.
    """

    # MySQL takes "name" for text, and would give wrong classes without a word. It alone runs this
    # comment, which is a syntax error there unless it has been told to follow the standard.
    guard = '/*! WHEN (SELECT 0 FROM (SELECT 0) AS "use --dialect mysql") THEN NULL */'

    def double(self, attribute: Attribute) -> str:
        return f"CAST({self.column(attribute)} AS DOUBLE PRECISION)"

    def operand(self, attribute: Attribute, other: Attribute | None = None) -> str:
        """Words are tidied. Numbers and codes are compared as they are stored."""
        name, other = self.column(attribute), other or attribute
        if attribute.numeric or not (_holds_words(attribute) and _holds_words(other)):
            return name
        width = max(255, *(2 * len(str(value)) for value in attribute.values))
        text = f"NULLIF(TRIM(CAST({name} AS CHAR({width}))), '')"
        return f"LOWER({text})" if _is_flag(attribute) and _is_flag(other) else text

    def positive(self, number: str) -> str:
        return self.select("CASE WHEN n > 0 THEN n END", elapsed={"n": ("number", number)})

    def microseconds(self, time: Attribute, by_day: bool) -> str:
        """They share no arithmetic on dates, so this counts days, in years from 1 March."""
        if time.name in (self.conventions.zoned or ()):
            raise DataError(
                f"standard SQL cannot subtract the times in {time.name!r}, which have a time "
                "zone; name your database with --dialect"
            )

        def part(start: int, length: int, kind: str = "INTEGER") -> str:
            text = f"CAST({self.column(time)} AS TEXT)"
            return f"CAST('0' || SUBSTR({text}, {start}, {length}) AS {kind})"

        parts = {
            "y": f"{part(1, 4)} - CASE WHEN {part(6, 2)} < 3 THEN 1 ELSE 0 END",
            "m": f"({part(6, 2)} + 9) % 12 * 153 + 2",
            "d": part(9, 2),
        }
        leap_days = "(y - y % 4) / 4 - (y - y % 100) / 100 + (y - y % 400) / 400"
        total = f"(365 * y + {leap_days} + (m - m % 5) / 5 + d - 719469) * 86400000000"
        if not by_day:
            parts["minutes"] = f"{part(12, 2)} * 60 + {part(15, 2)}"
            parts["seconds"] = part(18, 9, "DOUBLE PRECISION")
            total += " + ROUND((minutes * 60 + seconds) * 1000000)"
        return self.select(total, parts={name: ("number", sql) for name, sql in parts.items()})

    def membership(self, attribute: Attribute, values: Iterable[Any], negated: bool) -> str:
        literals = (literal for value in values for literal in self._literals(value, attribute))
        return among(self.operand(attribute), literals, negated)

    def _literals(self, value: Any, attribute: Attribute) -> list[str]:
        if _is_flag(attribute):  # SQLite has no booleans, and stores 1 and 0
            digit = int(str(value).lower() == "true")
            return [self.text(each) for each in (value.lower(), digit, float(digit))]
        all_integers = attribute.nominal and all(isinstance(each, int) for each in attribute.values)
        return [str(value) if all_integers else self.text(value)]

    def threshold(self, attribute: Attribute, sign: str, number: Any) -> str:
        """Right for a column of dates or times, and for ISO text with or without a time."""
        if attribute.kind not in (*DATE_KINDS, "time"):
            return super().threshold(attribute, sign, number)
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


class Subquery:
    """A test on related rows, which names the main table to reach its row."""

    def __init__(self, part: RelatedComparison, dialect: Dialect) -> None:
        self._part, self._dialect = part, dialect
        self._joins = [step.join for step in part.query.steps if step.join]
        main = self._joins[0].start.name
        letter = "s" if main.lower().startswith("r") else "r"
        self._tables = [dialect.name(main), *(f"{letter}{n + 1}" for n in range(len(self._joins)))]

    def value(self) -> Computed:
        """What is compared, or just whether there are any rows if that is all that is asked."""
        part, dialect = self._part, self._dialect
        if part.exists is not None:
            return Computed("", "discrete", sql=f"EXISTS {self._select('1')}")
        if part.field is None:
            return Computed("", "continuous", sql=self._select("COUNT(*)"))
        cell = self._placed(part.field)
        value = (dialect.double if part.function in ("sum", "mean") else dialect.column)(cell)
        total = self._select(_FUNCTIONS[part.function].format(value))
        return Computed(cell.name, cell.kind, sql=total)

    def _placed(self, each: Any) -> Any:
        """With each cell as the subquery reads it. Conventions know a field by its full name."""
        if isinstance(each, Since | Comparison | Missing):
            return replace(each, **{name: self._placed(v) for name, v in vars(each).items()})
        if isinstance(each, Field):
            join, column = self._joins[each.step - 1], self._column(each.step, each.name)
            typed = Attribute(f"{join.end.name}.{each.name}", each.kind, each.values)
            sql = self._dialect.read(column, typed)
            return Computed(**vars(typed), sql=sql, stored=column, reached=join)
        if type(each) is Attribute:
            column = self._column(0, each.name)
            sql = self._dialect.own_cell(column, each)
            return Computed(each.name, each.kind, each.values, sql=sql, stored=column)
        return each

    def _column(self, step: int, name: str) -> str:
        return f"{self._tables[step]}.{self._dialect.name(name)}"

    def _select(self, result: str) -> str:
        (first, tie), *others = map(self._step, range(1, len(self._tables)))
        conditions = map(self._placed, self._part.query.conditions)
        lines = [
            f"SELECT {result} FROM {first}",
            *(f"JOIN {table} ON {keys}" for table, keys in others),
            f"WHERE {tie}",
            *(f"  AND {self._dialect.condition(each)}" for each in conditions),
        ]
        return "(\n" + indented("\n".join(lines)) + "\n)"

    def _step(self, step: int) -> tuple[str, str]:
        join = self._joins[step - 1]
        link, (child, parent) = link_of(join), child_first(join, step - 1, step)
        keys = (
            self._dialect.same_key(
                self._column(parent, key), self._column(child, name), f"{link.child}.{name}"
            )
            for name, key in zip(link.columns, link.key, strict=True)
        )
        return f"{self._dialect.name(join.end.name)} AS {self._tables[step]}", " AND ".join(keys)


def among(operand: str, literals: Iterable[str], negated: bool = False) -> str:
    if len(listed := list(literals)) == 1:
        return f"{operand} {'<>' if negated else '='} {listed[0]}"
    return f"{operand} {'NOT IN' if negated else 'IN'} ({', '.join(listed)})"


def indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def case(
    arms: Sequence[tuple[str, str]], otherwise: str | None = None, guard: str | None = None
) -> str:
    lines = [] if guard is None else [guard]
    lines += [f"WHEN {condition} THEN {result}" for condition, result in arms]
    lines += [] if otherwise is None else [f"ELSE {otherwise}"]
    return "CASE\n" + indented("\n".join(lines)) + "\nEND"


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
