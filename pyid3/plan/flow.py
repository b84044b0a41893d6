"""Sending rows along a chart."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.bridge import call
from pyid3.data.meaning import Value
from pyid3.data.schema import Attribute, Schema
from pyid3.data.table import Column, examples
from pyid3.terms import Term, Written

# What a model says of some rows.


@dataclass(frozen=True)
class Predictions:
    """Rows that end in the same leaves share an answer; `ids` gives each row's."""

    ids: NDArray[np.intp]
    answer_classes: NDArray[np.intp]
    answer_certainties: NDArray[np.float64]
    answer_probabilities: NDArray[np.float64]

    @property
    def classes(self) -> NDArray[np.intp]:
        """Each row's class, as a position among the declared classes."""
        return self.answer_classes[self.ids]

    @property
    def certainties(self) -> NDArray[np.float64]:
        return self.answer_certainties[self.ids]

    @property
    def probabilities(self) -> NDArray[np.float64]:
        return self.answer_probabilities[self.ids]

    def examples(self, columns: Sequence[Column]) -> list[list[Any]]:
        """For each answer, one of the rows of `columns` that got it."""
        rows = np.zeros(len(self.answer_classes), dtype=np.intp)
        rows[self.ids] = np.arange(len(self.ids))
        return examples([column.take(rows) for column in columns], len(rows))

    def with_answers(self, *more: NDArray[Any]) -> "Predictions":
        """With more classes, certainties and probabilities after its own."""
        own = self.answer_classes, self.answer_certainties, self.answer_probabilities
        joined: list[Any] = [np.concatenate(each) for each in zip(own, more, strict=True)]
        return Predictions(self.ids, *joined)


# The tests of a chart. Each gives a row the number of its branch, or 0 if it cannot place it.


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


Shares = NDArray[np.float64]
_TOLERANCE = 1e-6  # as in weights.pl
_FEW_BRANCHES = 6


class Fork(NamedTuple):
    question: Question
    children: list[int]
    shares: list[float]


class End(NamedTuple):
    """A leaf. Its `probabilities` and `votes` are each flat, as [class, number, class, ...]."""

    label: int
    certainty: float
    probabilities: list[Any]
    votes: list[Any]


class Chart:
    def __init__(self, schema: Schema, order: list[int], nodes: list[Fork | End]) -> None:
        self._schema, self._order, self._nodes = schema, order, nodes

    @classmethod
    def of(cls, schema: Schema, body: Written) -> Self | None:
        """None for a model that only Prolog can run."""
        drawn = call("chart", "chart", body, list(schema.target.values))
        if drawn == "none":
            return None
        try:
            nodes = [
                Fork(question_of(each.args[0], schema.attributes), *each.args[1:])
                if each.name == "fork"
                else End(*each.args[0], *each.args[1:])
                for each in drawn.args[1]
            ]
        except UnchartedError:
            return None
        return cls(schema, drawn.args[0], nodes)

    def end_of(self, values: Sequence[Any]) -> End | None:
        """The leaf for one row of numbers and codes, or None if some test cannot place it."""
        node = self._nodes[0]
        while isinstance(node, Fork):
            if not (branch := node.question.of_row(values)):
                return None
            node = self._nodes[node.children[branch - 1]]
        return node

    def can_take(self, columns: Sequence[Column]) -> bool:
        return all(
            not np.fmax.reduce(abs(column.data), initial=0) >= LARGEST
            if attribute.numeric
            else column.levels[: len(attribute.values)] == attribute.values
            for column, attribute in zip(columns, self._schema.attributes, strict=True)
        )

    def predict(self, columns: Sequence[Column], count: int) -> Predictions:
        ids = np.full(count, -1)
        ends: list[End] = []
        for index, rows, _ in self._flow(columns, np.arange(count), None):
            if isinstance(node := self._nodes[index], End):
                ids[rows] = len(ends)
                ends.append(node)
        whole = self.answers(ends, ids)
        if not len(stuck := np.flatnonzero(ids < 0)):
            return whole
        groups, firsts = self._grouped(columns, stuck)
        ids[stuck] = len(ends) + groups
        return whole.with_answers(*self._mixtures(columns, firsts))

    def answers(self, ends: Sequence[End], ids: NDArray[np.intp]) -> Predictions:
        probabilities = np.zeros((len(ends), len(self._order)))
        for row, end in zip(probabilities, ends, strict=True):
            row[end.probabilities[::2]] = end.probabilities[1::2]
        classes = np.array([end.label for end in ends], dtype=np.intp)
        certainties = np.array([end.certainty for end in ends], dtype=np.float64)
        return Predictions(ids, classes, certainties, probabilities)

    def _flow(
        self, columns: Sequence[Column], rows: Rows, shares: Shares | None
    ) -> Iterator[tuple[int, Rows, Any]]:
        """The rows that reach each end, or are stuck at each fork, from left to right.

        With `shares`, those that are stuck go on down every branch with a part of theirs.
        """
        pending = [(0, rows, shares)]
        while pending:
            index, rows, shares = pending.pop()
            if isinstance(node := self._nodes[index], End):
                yield index, rows, shares
                continue
            lots = _lots(node.question.of_rows(columns, rows), len(node.children))
            stuck = lots.pop(0, None)
            if shares is None or stuck is None:
                pending += [
                    (node.children[n - 1], rows.take(lot), None if shares is None else shares[lot])
                    for n, lot in reversed(lots.items())
                ]
                continue
            yield index, rows[stuck], shares[stuck]
            for n in range(len(node.children), 0, -1):
                lot, part = lots.get(n, stuck[:0]), node.shares[n - 1]
                extra = stuck if part > 0 else stuck[:0]
                if len(lot) or len(extra):
                    together = np.concatenate([shares[lot], shares[extra] * part])
                    pending.append(
                        (node.children[n - 1], rows[np.concatenate([lot, extra])], together)
                    )

    def _grouped(self, columns: Sequence[Column], rows: Rows) -> tuple[Rows, Rows]:
        """The group of each row, and one row of each. The rows of a group take the same ways.

        Each node gets a random key, so the sum of the keys that a row meets stands for its ways.
        """
        ways = np.zeros(rows[-1] + 1, dtype=np.uint64)
        keys = np.random.default_rng(0).integers(2**64, size=len(self._nodes), dtype=np.uint64)
        for index, found, _ in self._flow(columns, rows, np.ones(len(rows))):
            # Rows that halt together may yet be counted in different leaves.
            has_halted = isinstance(node := self._nodes[index], End) and node.label < 0
            ways[found] += (
                keys[index] * (found.astype(np.uint64) + 1) if has_halted else keys[index]
            )
        _, firsts, groups = np.unique(ways[rows], return_index=True, return_inverse=True)
        return groups, rows[firsts]

    def _mixtures(self, columns: Sequence[Column], rows: Rows) -> tuple[Rows, Shares, Shares]:
        count, own = len(rows), [each.take(rows) for each in columns]
        probabilities, votes = np.zeros((2, len(self._order), count))
        for index, found, shares in self._flow(own, np.arange(count), np.ones(count)):
            if isinstance(end := self._nodes[index], End):
                for sums, parts in (probabilities, end.probabilities), (votes, end.votes):
                    for label, part in zip(parts[::2], parts[1::2], strict=True):
                        sums[label, found] += shares * part
        best, most = np.zeros(count, dtype=np.intp), np.full(count, -np.inf)
        for label in self._order:
            leads = votes[label] - most > _TOLERANCE
            best[leads], most[leads] = label, votes[label, leads]
        return best, probabilities[best, np.arange(count)], probabilities.T


def _lots(branches: NDArray[Any], width: int) -> dict[int, Rows]:
    """The places that each branch has among `branches`, for those that have any."""
    if width <= _FEW_BRANCHES:
        found = ((n, (branches == n).nonzero()[0]) for n in range(width + 1))
        return {n: places for n, places in found if len(places)}
    order, sizes = np.argsort(branches, kind="stable"), np.bincount(branches)
    ends = np.cumsum(sizes)
    return {n: order[ends[n] - sizes[n] : ends[n]] for n in sizes.nonzero()[0].tolist()}
