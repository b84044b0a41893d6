"""The names and types of a table's columns, and the values they hold."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.data.meaning import Value, as_value, composed, moment, span
from pyid3.terms import Term, pair

Array = NDArray[Any]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

Kind = Literal[
    "discrete", "binary", "ordered", "string", "continuous", "date", "datetime", "time", "duration",
    "rows",
]  # fmt: skip
NOMINAL_KINDS = ("discrete", "binary", "ordered")
DATE_KINDS = ("date", "datetime")
NUMERIC_KINDS = ("continuous", *DATE_KINDS, "time", "duration")

AS_OF = "as-of time"  # the column that is made when all rows have one as-of date

# Prolog holds infinity as the greatest float; see `prolog/pyid3/data/numbers.pl`.
GREATEST = sys.float_info.max
EXACT = 2**53  # a float holds every integer below this


class Heading(NamedTuple):
    """A table of a database, with all its columns."""

    name: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Join:
    """One step from a row to its "children" or its "parent". `keys` pairs the matching columns.

    `as_of` names the example's as-of time, and `time` the field that dates the rows of `end`.
    """

    way: str
    start: Heading
    end: Heading
    keys: tuple[tuple[str, str], ...]
    as_of: str | None = None
    time: str | None = None

    def term(self) -> Term:
        tables = (Term("table", *each) for each in (self.start, self.end))
        roles = [Term(role, name) for role in ("as_of", "time") if (name := getattr(self, role))]
        return Term(self.way, *tables, [pair(*each) for each in self.keys], *[roles] * bool(roles))

    @classmethod
    def from_term(cls, term: Term) -> Self:
        start, end = (Heading(each.args[0], tuple(each.args[1])) for each in term.args[:2])
        keys = tuple((each.args[0], each.args[1]) for each in term.args[2])
        roles = {each.name: each.args[0] for listed in term.args[3:] for each in listed}
        return cls(term.name, start, end, keys, **roles)


@dataclass(frozen=True)
class Attribute:
    """A column's name and type. `values` are those of a nominal one, in order.

    One of the kind "rows" holds the related rows that its `join` leads to, which have `fields`.
    """

    name: str
    kind: Kind
    values: tuple[Value, ...] = ()
    join: Join | None = None
    fields: tuple["Attribute", ...] = ()

    def descendants(self, prefix: str = "") -> Iterator[tuple[str, "Attribute"]]:
        """Itself and all that it holds, each with a full name such as "orders.amount"."""
        yield prefix + self.name, self
        for each in self.fields:
            yield from each.descendants(f"{prefix}{self.name}.")

    @cached_property
    def codes(self) -> dict[Value, int]:
        return {value: position for position, value in enumerate(self.values)}

    def own(self, label: object) -> Value:
        """`label` as a value, as this attribute spells it. As in Python, true is 1."""
        if (value := as_value(label)) in self.codes:
            return value
        alike = composed(value), {0: "false", 1: "true", "false": 0, "true": 1}.get(value)
        return next((each for each in self.values if composed(each) in alike), value)

    @property
    def numeric(self) -> bool:
        return self.kind in NUMERIC_KINDS

    @property
    def nominal(self) -> bool:
        return self.kind in NOMINAL_KINDS

    def term(self) -> Term:
        if self.join:
            fields = [each.term() for each in self.fields]
            return Term("attribute", self.name, Term("rows", self.join.term(), fields))
        type_term = Term(self.kind, list(self.values)) if self.nominal else self.kind
        return Term("attribute", self.name, type_term)

    @classmethod
    def from_term(cls, term: Term) -> Self:
        name, type_term = term.args
        if isinstance(type_term, Term) and type_term.name == "rows":
            join, fields = type_term.args
            return cls(name, "rows", (), Join.from_term(join), tuple(map(cls.from_term, fields)))
        if isinstance(type_term, Term):
            kind: Any = type_term.name
            return cls(name, kind, tuple(type_term.args[0]))
        return cls(name, type_term)


@dataclass(frozen=True)
class Schema:
    attributes: tuple[Attribute, ...]
    target: Attribute

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def full_names(self) -> dict[str, Attribute]:
        """The attributes, and the fields of related rows too."""
        return dict(found for each in self.attributes for found in each.descendants())

    def full_name(self, path: Iterable[int]) -> str:
        """A name such as "orders.amount". `path` numbers an attribute and then nested fields."""
        attributes, names = self.attributes, []
        for number in path:
            names.append(attributes[number - 1].name)
            attributes = attributes[number - 1].fields
        return ".".join(names)

    @property
    def main_table(self) -> Heading | None:
        """The table that the examples are rows of, if they have related rows."""
        return next((each.join.start for each in self.attributes if each.join), None)

    @property
    def as_of(self) -> str | None:
        """The attribute that says up to when an example sees its related rows, if there is one."""
        return next((each.join.as_of for each in self.attributes if each.join), None)

    def term(self) -> Term:
        return Term("schema", [each.term() for each in self.attributes], self.target.term())


def in_standard_order(values: Iterable[Value]) -> tuple[Value, ...]:
    """Prolog's order of terms: integers first, then atoms by character code."""
    return tuple(sorted(values, key=lambda value: (isinstance(value, str), value)))


def ranked(values: Sequence[Value]) -> tuple[tuple[Value, ...], Indices]:
    """The distinct `values` in standard order, and the place of each among them."""
    if len(set(map(type, values))) > 1:
        distinct = in_standard_order(set(values))
        places = {value: index for index, value in enumerate(distinct)}
        return distinct, np.array([places[each] for each in values], dtype=np.intp)
    # With return_index NumPy uses its stable sort, which is quick on values nearly in order.
    found, _, codes = np.unique(np.array(values, object), return_index=True, return_inverse=True)
    return tuple(found.tolist()), codes


def held_number(number: float) -> float | int:
    """`number` as trees spell it: finite, and an int if it is whole."""
    if abs(number) < 1e15:
        return int(number) if number == int(number) else number
    return max(-GREATEST, min(GREATEST, number))


def typed_number(number: float, kind: str) -> Any:
    """The number, date, time or duration that a tree holds as `number`."""
    if abs(number) >= GREATEST:
        return math.inf if number > 0 else -math.inf
    if kind == "continuous":
        return held_number(number)
    return moment(number, kind) if kind in DATE_KINDS else span(number, kind)
