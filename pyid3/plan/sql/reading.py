"""SQL for a named database, which reads each cell as `data/meaning.py` does.

One subquery reads each column once, into the value that the tree tests or NULL, and another works
out each aggregate of related rows. The conditions can then be as plain as those of the printed
tree. SQL knows fewer ways of writing than `predict`, so a cell that it cannot be sure of makes the
database raise an error.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from pyid3.data import meaning
from pyid3.data.meaning import DAY, Categories, Value, is_bare, is_standard_time, spelling
from pyid3.data.raw import Conventions
from pyid3.data.schema import DATE_KINDS, EXACT, GREATEST, Attribute, held_number
from pyid3.plan.code import Comparison, RelatedComparison, Since, Sum, has_spaces, respelling_marks
from pyid3.plan.sql.dialect import (
    Computed,
    Dialect,
    Subquery,
    Template,
    among,
    case,
    decimal,
    threshold_moment,
)

Arms = list[tuple[str, str]]

# Only text with a digit, or with more than ASCII, can mean a number or a time to `predict`.
_FIGURES = "^ -/:-~"


class Reading(Dialect):
    """A subclass says how its database reads each type. A `column` is a quoted name.

    `Arms` are those of a CASE: one for each sort of cell that is sure to be read right.
    """

    is_text: Template  # false for a cell that is stored as a number, a boolean or a time
    as_text: Template  # the cell as text that is compared exactly, letter case and all
    trimmed: Template  # text without `PADDING` at either end
    has_any: Template  # whether text has any of some characters, as in a pattern's brackets
    failure: Template  # of a message, a cell and a kind: a value of that kind that raises an error
    linked: Template = "{} = {}".format  # whether the database takes two keys for the same
    character: Template = "CHR({})".format
    without_zeros: Template = "RTRIM(RTRIM({}, '0'), '.')".format
    moment: Template = "TIMESTAMP '{}'".format

    numbers: Callable[[str], Arms]  # as finite doubles
    moments: Callable[[str, bool], Arms]  # in UTC, given whether they had a zone in training
    spans: Callable[[str], Arms]  # durations and times of day, in seconds

    def __init__(self, conventions: Conventions) -> None:
        super().__init__(conventions)
        self._aggregates: dict[tuple[str, str], str] = {}  # the name for each type and SQL

    def booleans(self, column: str) -> Arms:
        """As 1 and 0, in a database where they are not numbers already."""
        return []

    def number(self, number: Any) -> str:
        return decimal(number)

    def tidy(self, column: str) -> str:
        return self.trimmed(self.as_text(column))

    def iso_text(self, column: str) -> str:
        return self.tidy(column)

    def threshold(self, attribute: Attribute, sign: str, number: Any) -> str:
        if attribute.kind not in DATE_KINDS:
            return super().threshold(attribute, sign, number)
        when = threshold_moment(number, attribute.kind, sign)
        return f"{self.column(attribute)} {sign} {self.moment(when)}"

    def total(self, terms: Sum) -> str:
        """No partial sum can overflow unless the sum of the sizes does."""
        sizes = replace(terms, terms=tuple((abs(c), each) for c, each in terms.terms))
        size = sizes.written(lambda each: f"ABS({self.double(each)})", self.number)
        failure = self.failure("pyid3 cannot add so much: ", size, "number")
        return case([(f"{size} > {self.number(GREATEST)}", failure)], super().total(terms))

    def since(self, since: Since) -> str:
        """Among related moments, a bare date is first seen on the next day."""
        time, age = since.time, self.age(since)
        are_moments = time.kind == since.as_of.kind == "datetime"
        if not (are_moments and isinstance(time, Computed) and time.reached):
            return super().since(since)
        if time.name == f"{time.reached.end.name}.{time.reached.time}":
            age += f"\n  + {self._zone_check(time, since.as_of)}"
        wait = f"CASE WHEN LENGTH({self.tidy(time.stored)}) = 10 THEN {DAY * 10**6 - 1} ELSE 0 END"
        return f"({self.positive(f'{age} - {wait}')} + {wait}) / 1e6"

    def _zone_check(self, time: Computed, as_of: Attribute) -> str:
        """0, or an error if just one of them has a zone, since they cannot be put in order."""
        given = meaning.zone_of(self.conventions.as_of)
        fixed = str(given == "zoned").upper(), str(given in ("zoned", "local")).upper()
        own, own_counts = self.zone(as_of.stored) if isinstance(as_of, Computed) else fixed
        other, other_counts = self.zone(time.stored)
        message = f"pyid3 needs a time zone in both or neither of {time.name} and the as-of time: "
        failure = self.failure(message, self.tidy(time.stored), "number")
        return case([(f"({own}) <> ({other}) AND {own_counts} AND {other_counts}", failure)], "0")

    def zone(self, column: str) -> tuple[str, str]:
        """Whether a cell has a zone, and whether that counts, as it does not for a bare date."""
        clock = f"SUBSTR({self.iso_text(column)}, 12)"
        is_moment = f"{self.iso_text(column)} LIKE '____-__-__%'"
        return self.has_any(clock, "-+ZUzu"), f"{is_moment} AND {self.has_any(clock, '-+ZUzu1-9')}"

    def same_key(self, parent: str, child: str, child_name: str) -> str:
        if self.conventions.version > 1:
            return self.linked(parent, child)
        are_stored = f"NOT {self.is_text(parent)} AND NOT {self.is_text(child)}"
        is_exact = f"{are_stored} OR {self.as_text(parent)} = {self.as_text(child)}"
        return f"{self.linked(parent, child)}\n  AND ({is_exact})"

    def over_cells(self, body: str, attributes: Sequence[Attribute]) -> str:
        cells = {(name := self.name(each.name)): self._cell(name, each) for each in attributes}
        aggregates = {name: each for each, name in self._aggregates.items()}
        for table, values in ("pyid3_related", aggregates), ("pyid3_cells", cells):
            body = self.select(body, **{table: values}) if values else body
        return body

    def related(self, part: RelatedComparison) -> str:
        value = Subquery(part, self).value()
        sql = value.sql if part.exists is None else f"CASE WHEN {value.sql} THEN 1 ELSE 0 END"
        kind = "moment" if value.kind in DATE_KINDS else "number"
        name = self._aggregates.setdefault((kind, sql), f"pyid3_{len(self._aggregates) + 1}")
        named = Computed(value.name, value.kind if value.numeric else "continuous", sql=name)
        return self.condition(Comparison(named, part.operator, part.right))

    def own_cell(self, column: str, attribute: Attribute) -> str:
        return f"pyid3_cells.{self.name(attribute.name)}"

    def read(self, column: str, attribute: Attribute) -> str:
        return self._cell(column, attribute)[1]

    def _cell(self, column: str, attribute: Attribute) -> tuple[str, str]:
        is_moment = attribute.kind in DATE_KINDS
        kind = "moment" if is_moment else "number" if attribute.numeric else "text"
        missing = self.conventions.missing_in(attribute.name, attribute.values)
        tidy = self.tidy(column)
        failure = self.failure(f"pyid3 cannot read this {attribute.name} in SQL: ", tidy, kind)
        if kind == "text":
            return kind, self._category(column, attribute, missing, failure)
        arms = [(self._among(tidy, missing), "NULL")] if missing else []
        if is_moment:
            no_date = self._among(tidy, ["0000-00-00", "0000-00-00 00:00:00"])  # as MySQL has it
            arms += [(no_date, "NULL"), (f"{tidy} LIKE '0000%'", failure)]
            arms += self.moments(column, attribute.name in (self.conventions.zoned or ()))
        else:
            if self.conventions.decimal == ",":  # so 1.234 may well be over a thousand
                arms.append((f"{self.is_text(column)} AND {tidy} LIKE '%.___'", failure))
            if attribute.name in (self.conventions.flags or ()):
                arms += [
                    (f"LOWER({tidy}) = '{w}'", str(n)) for n, w in enumerate(("false", "true"))
                ]
            arms += [*self._numbers(column), *self.booleans(column)]
            arms += [] if attribute.kind == "continuous" else self.spans(column)
        sql = case([*arms, (self.has_any(tidy, _FIGURES), failure)])
        for number in meaning.unknown_numbers(missing):
            if kind == "number":
                sql = f"NULLIF({sql}, {self.number(number)})"
            elif abs(number) < 6e10:
                sql = f"NULLIF({sql}, {self.moment(threshold_moment(number, 'datetime', '='))})"
        return kind, sql

    def _numbers(self, column: str) -> Arms:
        word, greatest = f"LOWER({self.tidy(column)})", self.number(GREATEST)
        return [
            *self.numbers(column),
            (f"{word} IN ('inf', '+inf', 'infinity', '+infinity')", greatest),
            (f"{word} IN ('-inf', '-infinity')", f"-{greatest}"),
        ]

    def _category(
        self, column: str, attribute: Attribute, missing: Sequence[str] | None, failure: str
    ) -> str:
        """`Categories`, in SQL: a value itself, else a word for unknown, else another spelling."""
        values, tidy = attribute.values, self.tidy(column)
        if has_spaces(attribute, self.conventions):
            tidy = f"REPLACE({tidy}, {self.character(0xA0)}, ' ')"
        categories = Categories(values, missing, self.conventions.version)
        marks = respelling_marks(attribute)
        times = [value for value in values if is_standard_time(str(value))]
        arms: Arms = []
        if padded := [value for value in values if value != meaning.tidied(value)]:
            arms.append((self._among(self.as_text(column), padded), self.as_text(column)))
        arms.append((self._among(tidy, sorted(categories.unknown)), "NULL"))
        if exact := [v for v in values if v != spelling(v) or v in times or {*str(v)} & {*marks}]:
            arms.append((self._among(tidy, exact), tidy))
        for word, value in categories.spellings.items():
            if word in ("true", "false"):
                arms.append((f"LOWER({tidy}) = {self.text(word)}", self.text(value)))
            elif others := {str(word), unicodedata.normalize("NFD", str(word))} - {str(value)}:
                arms.append((self._among(tidy, sorted(others)), self.text(value)))
        if marks:
            arms.append((self.has_any(tidy, marks), failure))
        codes = [word for word in (*categories.spellings, *(missing or ())) if is_bare(str(word))]
        if codes or times or attribute.kind == "string":
            arms += self._stored_codes(column, categories, codes, times, failure)
        return case(arms, tidy)

    def _stored_codes(
        self,
        column: str,
        categories: Categories,
        codes: Sequence[Value],
        times: Sequence[Value],
        failure: str,
    ) -> Arms:
        """A database has its own ways to write a number or a time, such as 7.00 for the code 7."""

        def answer(cell: object) -> str:
            return "NULL" if (value := categories(cell)) is None else self.text(value)

        def answer_for(number: float) -> str:
            as_text, stored = answer(f"{number:#.17g}"), answer(number)
            return stored if as_text == stored else case([(is_text, as_text)], stored)

        tidy, is_text = self.tidy(column), self.is_text(column)
        is_stored, has_point = f"NOT {is_text}", f"{tidy} LIKE '%.%'"
        long = {code for code in codes if isinstance(code, int) and abs(code) >= EXACT}
        numbers = dict.fromkeys(float(code) for code in codes if code not in long)
        arms = [
            (f"{is_stored} AND {tidy} = '{day} 00:00:00'", self.text(day))
            for day in times
            if len(str(day)) == len("1970-01-01")
        ]
        number = case(self._numbers(column))
        is_decimal = f"{has_point} AND NOT {self.has_any(tidy, '^-0-9.')}"
        shortest = case([(is_decimal, self.without_zeros(tidy))], tidy)
        if long:  # which a double cannot tell apart
            is_float = f"({has_point} OR LOWER({tidy}) LIKE '%e%')"
            arms.append((f"{is_float} AND ABS({number}) >= {EXACT}", failure))
        if numbers:
            listed = ", ".join(self.number(held_number(each)) for each in numbers)
            chosen = " ".join(
                f"WHEN {self.number(held_number(n))} THEN {answer_for(n)}" for n in numbers
            )
            is_code = f"({is_stored} OR {has_point}) AND {number} IN ({listed})"
            arms.append((is_code, f"CASE {number} {chosen} END"))
            rounded = map(meaning.as_value, numbers)  # a float may print as a code that it is not
            arms.append((f"{is_stored} AND {self._among(shortest, rounded)}", failure))
        if codes or times:
            is_other = f"{tidy} NOT LIKE '____-__-__' AND {number} IS NULL"
            arms.append((f"{is_stored} AND {is_other}", failure))
        return [*arms, (is_stored, shortest)]

    def _among(self, text: str, values: Iterable[object]) -> str:
        return among(text, map(self.text, values))
