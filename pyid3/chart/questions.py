"""The tests of a chart. Each gives a row the number of its branch, or 0 if it cannot place it."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.meaning import Value
from pyid3.data.schema import Attribute
from pyid3.data.table import Column
from pyid3.terms import Term

Rows = NDArray[np.intp]
# Beyond this a sum might overflow, which is left to Prolog.
LARGEST = 1e150

_SIGNS = {
    "le": (operator.le, operator.gt),
    "lt": (operator.lt, operator.ge),
    "ge": (operator.ge, operator.lt),
    "gt": (operator.gt, operator.le),
}


class UnchartedError(Exception):
    """Only Prolog can ask this test."""


@dataclass(frozen=True)
class Comparison:
    """Each side takes a function from a column's index to its numbers. NaN gets no branch."""

    left: Callable[[Any], Any]
    right: Callable[[Any], Any]
    holds: Callable[[Any, Any], Any]
    fails: Callable[[Any, Any], Any]

    def of_row(self, values: Sequence[Any]) -> int:
        left, right = self.left(values.__getitem__), self.right(values.__getitem__)
        return 1 if self.holds(left, right) else 2 * self.fails(left, right)

    def of_rows(self, columns: Sequence[Column], rows: Rows) -> NDArray[Any]:
        def numbers(index: int) -> Any:
            return columns[index].data.take(rows)

        left, right = self.left(numbers), self.right(numbers)
        return np.asarray(self.holds(left, right) + self.fails(left, right) * np.int8(2))


@dataclass(frozen=True)
class Lookup:
    """`branches` is by position among the attribute's values. A value it lacks takes `other`."""

    index: int
    branches: dict[int, int]
    other: int

    def of_row(self, values: Sequence[Any]) -> int:
        code = values[self.index]
        return 0 if code < 0 else self.branches.get(code, self.other)

    def of_rows(self, columns: Sequence[Column], rows: Rows) -> NDArray[Any]:
        column = columns[self.index]
        table = np.full(
            len(column.levels) + 1, self.other, np.min_scalar_type(len(self.branches) + 1)
        )
        table[list(self.branches)], table[-1] = list(self.branches.values()), 0
        return np.asarray(table.take(column.data.take(rows)))


@dataclass(frozen=True)
class Match:
    """Whether the attributes at two `indices`, with these `levels`, have the same value."""

    indices: tuple[int, int]
    levels: tuple[tuple[Value, ...], tuple[Value, ...]]

    def of_row(self, values: Sequence[Any]) -> int:
        left, right = (values[index] for index in self.indices)
        return 0 if min(left, right) < 0 else 2 - (self.levels[0][left] == self.levels[1][right])

    def of_rows(self, columns: Sequence[Column], rows: Rows) -> NDArray[Any]:
        left, right = (columns[index].take(rows) for index in self.indices)
        codes = {value: code for code, value in enumerate(right.levels)}
        as_right = np.array([*(codes.get(value, -1) for value in left.levels), -1])
        return np.asarray((2 - (as_right[left.data] == right.data)) * (left.known & right.known))


Question = Comparison | Lookup | Match


def question_of(test: Term, attributes: Sequence[Attribute]) -> Question:
    def nominal(operand: object) -> int:
        match operand:
            case Term("attr", (int(number),)) if attributes[number - 1].nominal:
                return number - 1
        raise UnchartedError

    def lookup(operand: object, keys: Sequence[Any], other: int) -> Lookup:
        codes = attributes[index := nominal(operand)].codes
        listed = [(key if isinstance(key, list) else [key], n) for n, key in enumerate(keys, 1)]
        branches = {codes.get(value, -1): n for values, n in reversed(listed) for value in values}
        if -1 in branches:
            raise UnchartedError
        return Lookup(index, branches, other)

    match test:
        case Term("switch", (operand, keys)):
            return lookup(operand, keys, 0)
        case Term("eq" | "in", (operand, str() | int() | list() as key)):
            return lookup(operand, [key], 2)
        case Term("eq", (Term("attr", (n,)) as left, right)) if attributes[n - 1].nominal:
            first, second = nominal(left), nominal(right)
            return Match((first, second), (attributes[first].values, attributes[second].values))
        case Term("eq", (left, right)):
            return Comparison(
                _side(left, attributes), _side(right, attributes), operator.eq, _differ
            )
        case Term(sign, (left, right)) if sign in _SIGNS:
            return Comparison(_side(left, attributes), _side(right, attributes), *_SIGNS[sign])
    raise UnchartedError


def _differ(left: Any, right: Any) -> Any:
    return (left < right) | (left > right)


def _side(operand: object, attributes: Sequence[Attribute]) -> Callable[[Any], Any]:
    match operand:
        case Term("cts", (number,)) if abs(number) < LARGEST and float(number) == number:
            return lambda _: float(number)
        case Term("attr", (int(number),)) if attributes[number - 1].numeric:
            return lambda numbers: numbers(number - 1)
        case Term("sum", (terms,)) if all(abs(each.args[0]) < LARGEST for each in terms):
            parts = [(float(each.args[0]), _side(each.args[1], attributes)) for each in terms]
            return lambda numbers: reduce(operator.add, (c * side(numbers) for c, side in parts))
    raise UnchartedError
