"""The names and types of a table's columns, and the values they hold."""

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from pyid3.data.meaning import Value
from pyid3.data.times import moment, span
from pyid3.terms import Term

Kind = Literal[
    "discrete", "binary", "ordered", "string", "continuous", "date", "datetime", "time", "duration"
]
NOMINAL_KINDS = ("discrete", "binary", "ordered")
DATE_KINDS = ("date", "datetime")
SPAN_KINDS = ("time", "duration")
NUMERIC_KINDS = ("continuous", *DATE_KINDS, *SPAN_KINDS)

# Prolog holds infinity as the greatest float; see `prolog/pyid3/data/numbers.pl`.
GREATEST = sys.float_info.max


@dataclass(frozen=True)
class Attribute:
    """A column's name and type. `values` are those of a nominal one, in order."""

    name: str
    kind: Kind
    values: tuple[Value, ...] = ()

    @property
    def numeric(self) -> bool:
        return self.kind in NUMERIC_KINDS

    @property
    def nominal(self) -> bool:
        return self.kind in NOMINAL_KINDS

    def term(self, functor: str = "attribute") -> Term:
        type_term = Term(self.kind, list(self.values)) if self.nominal else self.kind
        return Term(functor, self.name, type_term)

    @classmethod
    def from_term(cls, term: Term) -> Self:
        name, type_term = term.args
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

    def term(self) -> Term:
        return Term("schema", [each.term() for each in self.attributes], self.target.term())


def in_standard_order(values: Iterable[Value]) -> tuple[Value, ...]:
    """Prolog's order of terms: integers first, then atoms by character code."""
    return tuple(sorted(values, key=lambda value: (isinstance(value, str), value)))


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
