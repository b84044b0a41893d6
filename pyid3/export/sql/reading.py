"""SQL for a named database, which reads each cell as `data/meaning.py` does.

A subquery called `cells` reads each column once, into the value that the tree tests or NULL. The
conditions can then be as plain as those of the printed tree.
"""

import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from pyid3.data.meaning import Categories, Value, spelling, tidied, unknown_numbers
from pyid3.data.numbers import is_plain
from pyid3.data.schema import DATE_KINDS, Attribute, held_number
from pyid3.data.times import is_iso_date
from pyid3.export.conditions import Comparison
from pyid3.export.sql.dialect import Dialect, case, decimal, sign_of, threshold_moment

Arms = list[tuple[str, str]]


class Reading(Dialect):
    """A subclass says how its database reads each type. A `column` is a quoted name."""

    @abstractmethod
    def as_text(self, column: str) -> str:
        """The cell as text that is compared exactly, letter case and all."""

    @abstractmethod
    def trimmed(self, text: str) -> str:
        """Without `PADDING` at either end."""

    @abstractmethod
    def as_number(self, column: str) -> str:
        """The cell as a double if it is a number or spells one, and otherwise NULL."""

    @abstractmethod
    def as_moment(self, column: str, zoned: bool) -> str:
        """The cell as a date and time in UTC. It is `zoned` if it was so in training."""

    @abstractmethod
    def as_seconds(self, column: str) -> str:
        """A duration, a time of day or a number, as a double."""

    def as_amount(self, column: str) -> str:
        """As `as_number`, for a column that should hold nothing else."""
        return self.as_number(column)

    def moment(self, when: datetime) -> str:
        return f"TIMESTAMP '{when}'"

    def number(self, number: Any) -> str:
        return decimal(number)

    def tidy(self, column: str) -> str:
        return self.trimmed(self.as_text(column))

    def condition(self, comparison: Comparison) -> str:
        left, right, sign = comparison.left, comparison.right, sign_of(comparison)
        name = self.column(left)
        if isinstance(right, Attribute):
            return f"{name} {sign} {self.column(right)}"
        if left.kind in DATE_KINDS and isinstance(right, int | float):
            return f"{name} {sign} {self.moment(threshold_moment(right, left.kind, sign))}"
        if left.numeric:
            return f"{name} {sign} {self.number(right)}"
        values = right if isinstance(right, tuple) else (right,)
        return self.membership(name, comparison.operator, list(map(self.text, values)))

    def over_cells(self, body: str, attributes: Sequence[Attribute]) -> str:
        cells = {(name := self.name(each.name)): self._cell(name, each) for each in attributes}
        return self.select(body, ("cells", cells)) if cells else body

    def read(self, column: str, attribute: Attribute) -> str:
        return self._cell(column, attribute)[1]

    def _cell(self, column: str, attribute: Attribute) -> tuple[str, str]:
        if not attribute.numeric:
            return "text", self._category(column, attribute.values)
        if attribute.kind in DATE_KINDS:
            kind, sql = (
                "moment",
                self.as_moment(column, attribute.name in (self.conventions.zoned or ())),
            )
        else:
            read = self.as_amount if attribute.kind == "continuous" else self.as_seconds
            kind, sql = "number", read(column)
            for number in unknown_numbers(self.conventions.missing):
                sql = f"NULLIF({sql}, {self.number(number)})"
        if words := self.conventions.missing:
            sql = case([(self._among(self.tidy(column), words), "NULL")], sql)
        return kind, sql

    def _category(self, column: str, values: Sequence[Value]) -> str:
        """`Categories`, in SQL: a value itself, else a word for unknown, else another spelling."""
        categories, tidy = Categories(values, self.conventions.missing), self.tidy(column)
        arms: Arms = []
        if padded := [value for value in values if value != tidied(value)]:
            arms.append((self._among(self.as_text(column), padded), self.as_text(column)))
        arms.append((self._among(tidy, sorted(categories.unknown)), "NULL"))
        if respelt := [value for value in values if value != spelling(value)]:
            arms.append((self._among(tidy, respelt), tidy))
        for word, value in categories.spellings.items():
            if word in ("true", "false"):
                arms.append((f"LOWER({tidy}) = {self.text(word)}", self.text(value)))
            elif others := sorted(set(_other_texts(word)) - {str(value)}):
                arms.append((self._among(tidy, others), self.text(value)))
        return case([*arms, *self._codes(column, categories)], tidy)

    def _codes(self, column: str, categories: Categories) -> Arms:
        """A column of floats or decimals writes the code 7 as 7.0 or 7.00."""
        numbers = {
            float(word): self.text(value)
            for word, value in categories.spellings.items()
            if isinstance(word, int) or (is_plain(word) and not word.isdigit())
        }
        numbers |= dict.fromkeys(unknown_numbers(self.conventions.missing), "NULL")
        arms = " ".join(f"WHEN {self.number(held_number(n))} THEN {v}" for n, v in numbers.items())
        tidy = self.tidy(column)
        by_number = f"CASE {self.as_number(column)} {arms} ELSE {tidy} END"
        return [(f"{tidy} LIKE '%.%' OR {tidy} LIKE '%e%'", by_number)] * bool(numbers)

    def _among(self, text: str, values: Iterable[object]) -> str:
        return self.membership(text, "in", list(map(self.text, values)))


def _other_texts(word: Value) -> Iterator[str]:
    yield str(word)
    if isinstance(word, str):
        yield unicodedata.normalize("NFD", word)
        if is_iso_date(word) and len(word) == len("1970-01-01"):
            yield f"{word} 00:00:00"
