"""The names and types of a table's columns, and the values they hold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, Self

import numpy as np

from pyid3.terms import Term

Kind = Literal["discrete", "binary", "string", "continuous", "date", "datetime"]
NUMERIC_KINDS = ("continuous", "date", "datetime")
Value = str | int

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,3999}")


@dataclass(frozen=True)
class Attribute:
    """A column's name and type. `values` are those of a discrete or binary one, in order."""

    name: str
    kind: Kind
    values: tuple[Value, ...] = ()

    @property
    def numeric(self) -> bool:
        return self.kind in NUMERIC_KINDS

    @property
    def nominal(self) -> bool:
        return self.kind in ("discrete", "binary")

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


def as_value(cell: object) -> Value:
    """A cell as a discrete value: an atom, or an integer where its text is a plain integer."""
    if isinstance(cell, np.generic):
        cell = cell.astype("datetime64[us]").item() if cell.dtype.kind == "M" else cell.item()
    match cell:
        case str():
            return int(cell) if _PLAIN_INTEGER.fullmatch(cell) else str(cell)
        case bool():
            return "true" if cell else "false"
        case int():
            return int(cell)
        case float() if cell.is_integer() and abs(cell) < 1e15:
            return int(cell)
        case date():
            return cell.isoformat().removesuffix("T00:00:00").replace("T", " ")
    return as_value(str(cell))


def in_standard_order(values: Iterable[Value]) -> tuple[Value, ...]:
    """Prolog's order of terms: integers first, then atoms by character code."""
    return tuple(sorted(values, key=lambda value: (isinstance(value, str), value)))


def tidy_number(number: float) -> float | int:
    """A whole number as an int, as trees spell it."""
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
