"""The plan of a model, as `prolog/pyid3/models/plan.pl` makes it, and sending rows along it.

NumPy asks the tests that it can, and Prolog the others. Rows that the plan cannot take, as when
a model has none, are classified by `decide`.
"""

import math
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import compress, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyid3.bridge import call
from pyid3.data.encoding import encoded_columns
from pyid3.data.meaning import Categories, Quantities
from pyid3.data.raw import Conventions
from pyid3.data.schema import Attribute, Schema
from pyid3.data.table import Column, examples
from pyid3.errors import DataError
from pyid3.terms import Term, Written

Rows = NDArray[np.intp]
Shares = NDArray[np.float64]
Answers = tuple[Rows, Shares, Shares]  # their classes, certainties and probabilities
# From a column's index to its numbers or codes: an array for many rows, or one for a single row.
Cells = Callable[[int], Any]
Question = Callable[[Cells], Any]

_LARGEST = 1e150  # beyond this a sum might overflow, which is left to Prolog
TOLERANCE = 1e-6  # as in weights.pl
_FEW_BRANCHES = 6


@dataclass(frozen=True)
class Predictions:
    """Rows that end in the same leaves share an answer; `ids` gives each row's.

    A number is held as the probability of a lone class, since both mix in the same way.
    """

    ids: NDArray[np.intp]
    answer_classes: NDArray[np.intp]
    answer_certainties: NDArray[np.float64]
    answer_probabilities: NDArray[np.float64]

    @property
    def classes(self) -> NDArray[np.intp]:
        """Each row's class, as a position among the declared classes."""
        return self.answer_classes[self.ids]

    @property
    def probabilities(self) -> NDArray[np.float64]:
        return self.answer_probabilities[self.ids]

    @property
    def numbers(self) -> NDArray[np.float64]:
        return self.answer_probabilities[:, 0].take(self.ids)

    def scaled(self, factors: NDArray[np.float64]) -> "Predictions":
        """With each row's number times its factor."""
        keys, ids = np.unique(self.ids + 1j * factors, return_inverse=True)
        old = keys.real.astype(np.intp)
        numbers = self.answer_probabilities[old] * keys.imag[:, None]
        return Predictions(ids, self.answer_classes[old], self.answer_certainties[old], numbers)

    def examples(self, columns: Sequence[Column]) -> list[list[Any]]:
        """For each answer, one of the rows of `columns` that got it."""
        rows = np.zeros(len(self.answer_classes), dtype=np.intp)
        rows[self.ids] = np.arange(len(self.ids))
        return examples([column.take(rows) for column in columns], len(rows))


class Leaf(NamedTuple):
    """The `label` is -1 for rows that halt at an inner node.

    The probabilities of a leaf that `is_partial` were completed, so they cannot be mixed.
    """

    label: int
    certainty: float
    probabilities: dict[int, float]
    votes: dict[int, float]
    is_partial: bool


class Fork(NamedTuple):
    """`shares` is None if they depend on the row. `usual` counts from 1."""

    test: "_Test | First"
    children: list[int]
    shares: list[float] | None
    usual: int


class Plan:
    """`nodes` has every parent before its children, and is empty if the model has no plan.

    A class is a position among the declared classes, and `order` breaks their ties.
    """

    def __init__(self, schema: Schema, body: Written, needed: Collection[str]) -> None:
        self._schema, self.body = schema, body
        self._reads = [index for index, name in enumerate(schema.names) if name in needed]
        order, terms = call("models", "plan", body, list(schema.target.values), outputs=2)
        self.order = [schema.target.codes[label] for label in order] or [0]
        self.exposure: int | None = None
        if schema.target.numeric and (found := call("models", "exposures", body)):
            self.exposure = found[0] - 1
        self.nodes = [_node(term, schema) for term in terms]
        self._can_mix = bool(terms) and not any(
            node.is_partial if isinstance(node, Leaf) else node.shares is None
            for node in self.nodes
        )

    def predict(self, columns: Sequence[Column], count: int) -> Predictions:
        rates = self._predictions(columns, count)
        return rates if self.exposure is None else rates.scaled(self.exposures(columns, count))

    def exposures(self, columns: Sequence[Column], count: int) -> NDArray[np.float64]:
        """An unknown one is 1, so that its row gets the rate."""
        if self.exposure is None:
            return np.ones(count)
        column = columns[self.exposure]
        if (wrong := (column.data < 0) | (column.data >= 1e100)).any():
            row = int(wrong.argmax())
            raise DataError(
                f"the exposure {column.attribute.name!r} is {column.data[row]:g} in row "
                f"{row + 1:,}; it must be a finite number, 0 or more"
            )
        return np.where(column.known, column.data, 1.0)

    def _predictions(self, columns: Sequence[Column], count: int) -> Predictions:
        ids = np.full(count, -1)
        leaves: list[Leaf] = []
        table = Asked(self._schema, columns, count, self._reads)
        for index, rows, _ in self._flow(table, np.arange(count), None) if self.nodes else ():
            if isinstance(node := self.nodes[index], Leaf):
                ids[rows] = len(leaves)
                leaves.append(node)
        if not len(stuck := np.flatnonzero(ids < 0)):
            return Predictions(ids, *self._answers(leaves))
        groups, more = (self._mixed if self._can_mix else self._decided)(table, stuck)
        ids[stuck] = len(leaves) + groups
        joined: Any = map(np.concatenate, zip(self._answers(leaves), more, strict=True))
        return Predictions(ids, *joined)

    def predict_row(self, values: Sequence[Any]) -> Predictions:
        """For one row of numbers and codes. It needs no arrays if it goes straight to a leaf."""
        node = self.nodes[0] if self.nodes and self.exposure is None else None
        with suppress(_ForPrologError):
            while isinstance(node, Fork) and (branch := node.test.of_row(values)):
                node = self.nodes[node.children[branch - 1]]
        if isinstance(node, Leaf):
            return Predictions(np.zeros(1, dtype=np.intp), *self._answers([node]))
        attributes = zip(self._schema.attributes, values, strict=True)
        return self.predict([Column(a, np.array([v]), a.values) for a, v in attributes], 1)

    def _answers(self, leaves: Sequence[Leaf]) -> Answers:
        probabilities = np.zeros((len(leaves), len(self.order)))
        for number, leaf in enumerate(leaves):
            for label, part in leaf.probabilities.items():
                probabilities[number, label] = part
        classes = np.array([leaf.label for leaf in leaves], dtype=np.intp)
        return classes, np.array([leaf.certainty for leaf in leaves], np.float64), probabilities

    def _flow(
        self, table: "Asked", rows: Rows, shares: Shares | None
    ) -> Iterator[tuple[int, Rows, Any]]:
        """The rows that reach each leaf, or are stuck at each fork, from left to right.

        With `shares`, those that are stuck go on down every branch with a part of theirs.
        """
        pending = [(0, rows, shares)]
        while pending:
            index, rows, shares = pending.pop()
            if isinstance(node := self.nodes[index], Leaf):
                yield index, rows, shares
                continue
            lots = _lots(node.test.of_rows(table, rows), len(node.children))
            stuck = lots.pop(0, None)
            if shares is None or stuck is None:
                pending += [
                    (node.children[n - 1], rows.take(lot), None if shares is None else shares[lot])
                    for n, lot in reversed(lots.items())
                ]
                continue
            yield index, rows[stuck], shares[stuck]
            for n, part in reversed(list(enumerate(node.shares or (), start=1))):
                lot, extra = lots.get(n, stuck[:0]), stuck if part > 0 else stuck[:0]
                if len(both := np.concatenate([lot, extra])):
                    together = np.concatenate([shares[lot], shares[extra] * part])
                    pending.append((node.children[n - 1], rows[both], together))

    def _decided(self, table: "Asked", rows: Rows) -> tuple[Rows, Answers]:
        classes = list(self._schema.target.values)
        leaves, groups = table.ask(rows, self._reads, "decisions", self.body, classes)
        return groups, self._answers([_node(each, self._schema) for each in leaves])

    def _mixed(self, table: "Asked", rows: Rows) -> tuple[Rows, Answers]:
        """The group of each row, and the answer of each group, whose rows take the same ways.

        Each node gets a random key, so the sum of the keys that a row meets stands for its ways.
        """
        ways = np.zeros(rows[-1] + 1, dtype=np.uint64)
        keys = np.random.default_rng(0).integers(2**64, size=len(self.nodes), dtype=np.uint64)
        for index, found, _ in self._flow(table, rows, np.ones(len(rows))):
            # Rows that halt together may yet be counted in different leaves.
            has_halted = isinstance(node := self.nodes[index], Leaf) and node.label < 0
            ways[found] += (
                keys[index] * (found.astype(np.uint64) + 1) if has_halted else keys[index]
            )
        _, firsts, groups = np.unique(ways[rows], return_index=True, return_inverse=True)
        return groups, self._mixtures(table, rows[firsts])

    def _mixtures(self, table: "Asked", rows: Rows) -> Answers:
        count, places = len(rows), np.zeros(table.count, dtype=np.intp)
        places[rows] = np.arange(count)
        probabilities, votes = np.zeros((2, len(self.order), count))
        for index, found, shares in self._flow(table, rows, np.ones(count)):
            if isinstance(end := self.nodes[index], Leaf):
                own = places[found]
                for sums, parts in (probabilities, end.probabilities), (votes, end.votes):
                    for label, part in parts.items():
                        sums[label, own] += shares * part
        best, most = np.zeros(count, dtype=np.intp), np.full(count, -np.inf)
        for label in self.order:
            leads = votes[label] - most > TOLERANCE
            best[leads], most[leads] = label, votes[label, leads]
        return best, probabilities[best, np.arange(count)], probabilities.T


def cell_reader(attribute: Attribute, conventions: Conventions) -> Callable[[Any], float]:
    """Gives `predict_row` a number or a code. It raises an error where a note would be needed."""
    missing = conventions.missing_in(attribute.name, attribute.values)
    if not attribute.numeric:
        category = Categories(attribute.values, missing, conventions.version)
        return lambda cell: -1 if (value := category(cell)) is None else attribute.codes[value]
    quantity = Quantities(attribute.kind, None, missing, conventions.style_of(attribute.name))
    is_plain = attribute.kind == "continuous" and not missing

    def read(cell: Any) -> float:
        if is_plain and type(cell) is float and not abs(cell) >= _LARGEST:
            return cell
        if cell is None:
            return math.nan
        if isinstance(cell, str) or not abs(number := quantity(cell)) < _LARGEST:
            raise ValueError
        return number

    return read


def _node(term: Term, schema: Schema) -> Any:
    attributes, codes = schema.attributes, schema.target.codes
    if term.name == "fork":
        test, children, shares, usual = term.args
        asked = (First if test.name == "first" else _Test)(test, attributes)
        return Fork(asked, children, shares if isinstance(shares, list) else None, usual)
    if term.name == "number":
        mean, ends = {0: float(term.args[0])}, term.args[1]
        return Leaf(0 if ends == "leaf" else -1, 1.0, mean, mean, False)
    answer, labels, numbers = term.args
    label, certainty = (codes[answer[0]], answer[1]) if answer else (-1, 0)
    parts = [
        {codes[own]: number for own, number in zip(*each, strict=True)}
        for each in zip(labels, numbers, strict=True)
    ]
    return Leaf(label, certainty, parts[0], parts[-1], term.name == "partial")


def _lots(branches: NDArray[Any], width: int) -> dict[int, Rows]:
    """The places that each branch has among `branches`, for those that have any."""
    if width <= _FEW_BRANCHES:
        found = ((n, (branches == n).nonzero()[0]) for n in range(width + 1))
        return {n: places for n, places in found if len(places)}
    order, sizes = np.argsort(branches, kind="stable"), np.bincount(branches)
    ends = np.cumsum(sizes)
    return {n: order[ends[n] - sizes[n] : ends[n]] for n in sizes.nonzero()[0].tolist()}


class Asked:
    """The rows to be classified, with what Prolog has said of them so far."""

    def __init__(
        self, schema: Schema, columns: Sequence[Column], count: int, reads: Sequence[int]
    ) -> None:
        self._attributes, self._columns, self.count = schema.attributes, columns, count
        self._data = {
            index: _as_modelled(columns[index], schema.attributes[index]) for index in reads
        }
        self._outcomes: dict[_Test, NDArray[Any]] = {}

    def cells(self, rows: Rows) -> Cells:
        return lambda index: self._data[index].take(rows)

    @cached_property
    def irregular(self) -> set[int]:
        """The columns with numbers too large to add, or with values that the model lacks."""
        return {
            index
            for index, data in self._data.items()
            if np.fmax.reduce(abs(data), initial=0) >= _LARGEST
            or self._columns[index].levels != self._attributes[index].values
        }

    def outcomes(self, test: "_Test", rows: Rows) -> NDArray[Any]:
        """Only the rows that reach a test are asked, since it may be a user's own code."""
        if test not in self._outcomes:
            dtype = np.int32 if test.term.name == "switch" else np.int8
            self._outcomes[test] = np.full(self.count, -1, dtype)
        known = self._outcomes[test]
        if len(new := rows[known[rows] < 0]):
            found, places = self.ask(new, test.reads, "outcomes", test.term)
            known[new] = np.take(found, places)
        return known[rows]

    def ask(
        self, rows: Rows, reads: Collection[int], name: str, *inputs: object
    ) -> tuple[list[Any], Rows]:
        """What `name` says of each distinct example among `rows`, and which of those each row is.

        An example has only the columns that are in `reads`.
        """
        firsts, places = np.zeros(1, dtype=np.intp), np.zeros(len(rows), dtype=np.intp)
        for index in reads:
            _, codes = np.unique(self._columns[index].data[rows], return_inverse=True)
            keys = places * len(rows) + codes
            _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        read = [self._columns[n] if n in reads else None for n in range(max(reads, default=0) + 1)]
        return call("models", name, *inputs, encoded_columns(read, rows[firsts])), places


def _as_modelled(column: Column, attribute: Attribute) -> NDArray[Any]:
    """Numbers, or positions among the model's values. All other values have the next position."""
    if not attribute.nominal or column.levels == attribute.values:
        return column.data
    codes = [attribute.codes.get(level, len(attribute.values)) for level in column.levels]
    return np.array([*codes, -1]).take(column.data)


# Tests. Each gives a row the number of its branch, or 0 if it cannot place it.


class _Test:
    def __init__(self, term: Term, attributes: Sequence[Attribute]) -> None:
        self.term = term
        self._question: Question | None = None
        with suppress(_ForPrologError):
            self._question = _question(term, attributes)

    @cached_property
    def reads(self) -> set[int]:
        return set(_indices(self.term))

    def of_row(self, values: Sequence[Any]) -> Any:
        if self._question is None:
            raise _ForPrologError
        return self._question(values.__getitem__)

    def of_rows(self, table: Asked, rows: Rows) -> NDArray[Any]:
        if self._question is None or (self._combines_cells and self.reads & table.irregular):
            return table.outcomes(self, rows)
        return np.asarray(self._question(table.cells(rows)))

    @cached_property
    def _combines_cells(self) -> bool:
        names = [each.name for each in self.term.args if isinstance(each, Term)]
        return "sum" in names or names == ["attr", "attr"]


def _indices(term: object) -> Iterator[int]:
    match term:
        case Term("attr", (int(number),)):
            yield number - 1
        case Term(_, parts) | list(parts):
            for part in parts:
                yield from _indices(part)


class First:
    """The branch is that of the first premise whose tests all have the outcomes that it wants."""

    def __init__(self, term: Term, attributes: Sequence[Attribute]) -> None:
        def wanted(condition: Term) -> tuple[_Test, int]:
            outcome = {"not": 2, "unknown": 0}.get(condition.name, 1)
            return _Test(condition if outcome == 1 else condition.args[0], attributes), outcome

        self._premises = [list(map(wanted, each)) for each in term.args[0]]

    def of_row(self, values: Sequence[Any]) -> int:
        met = (all(t.of_row(values) == wanted for t, wanted in each) for each in self._premises)
        return next(compress(count(1), met), 0)

    def of_rows(self, table: Asked, rows: Rows) -> NDArray[Any]:
        branches, left = np.zeros(len(rows), dtype=np.intp), np.arange(len(rows))
        for branch, premise in enumerate(self._premises, start=1):
            met = left
            for test, wanted in premise:
                met = met[test.of_rows(table, rows[met]) == wanted] if len(met) else met
            branches[met] = branch
            left = left[branches[left] == 0]
        return branches


_SIGNS = {
    "eq": (operator.eq, lambda left, right: (left < right) | (left > right)),
    "le": (operator.le, operator.gt),
    "lt": (operator.lt, operator.ge),
    "ge": (operator.ge, operator.lt),
    "gt": (operator.gt, operator.le),
}


class _ForPrologError(Exception):
    """Only Prolog can ask this test."""


def _question(test: Term, attributes: Sequence[Attribute]) -> Question:
    def nominal(operand: object) -> tuple[int, Attribute]:
        match operand:
            case Term("attr", (int(number),)) if attributes[number - 1].nominal:
                return number - 1, attributes[number - 1]
        raise _ForPrologError

    match test:
        case Term("missing", (Term("attr", (n,)),)) if attributes[n - 1].numeric:
            return lambda cells: 2 - np.isnan(cells(n - 1))
        case Term("missing", (operand,)):
            index, _ = nominal(operand)
            return lambda cells: 2 - (cells(index) < 0)
        case Term("switch", (operand, keys)):
            return _lookup(*nominal(operand), keys, 0)
        case Term("eq" | "in", (operand, str() | int() | list() as key)):
            return _lookup(*nominal(operand), [key], 2)
        case Term("eq", (Term("attr", (n,)) as left, right)) if attributes[n - 1].nominal:
            return _same_value(*nominal(left), *nominal(right))
        case Term(sign, (left, right)) if sign in _SIGNS:
            return _comparison(_side(left, attributes), _side(right, attributes), *_SIGNS[sign])
    raise _ForPrologError


def _lookup(index: int, attribute: Attribute, keys: Sequence[Any], other: int) -> Question:
    """A value that is in none of the `keys` takes the branch `other`."""
    listed = [(key if isinstance(key, list) else [key], n) for n, key in enumerate(keys, 1)]
    found = {attribute.codes.get(v, -1): n for values, n in reversed(listed) for v in values}
    if -1 in found:
        raise _ForPrologError
    branches = np.full(len(attribute.values) + 2, other, np.min_scalar_type(len(keys) + 1))
    branches[list(found)], branches[-1] = list(found.values()), 0
    return lambda cells: branches[cells(index)]


def _same_value(first: int, left: Attribute, second: int, right: Attribute) -> Question:
    as_right = np.array([*(right.codes.get(value, -1) for value in left.values), -1])

    def question(cells: Cells) -> Any:
        own, other = cells(first), cells(second)
        return (2 - (as_right[own] == other)) * (own >= 0) * (other >= 0)

    return question


def _comparison(left: Question, right: Question, holds: Any, fails: Any) -> Question:
    """NaN neither `holds` nor `fails`."""

    def question(cells: Cells) -> Any:
        first, second = left(cells), right(cells)
        failed = fails(first, second)  # bytes are quickest for arrays, and an int for one row
        return holds(first, second) + failed * (2 if type(failed) is bool else np.int8(2))

    return question


def _side(operand: object, attributes: Sequence[Attribute]) -> Question:
    match operand:
        case Term("cts", (number,)) if abs(number) < _LARGEST and float(number) == number:
            return lambda _: float(number)
        case Term("attr", (int(number),)) if attributes[number - 1].numeric:
            return lambda cells: cells(number - 1)
        case Term("sum", (terms,)) if all(abs(each.args[0]) < _LARGEST for each in terms):
            parts = [(float(each.args[0]), _side(each.args[1], attributes)) for each in terms]
            return lambda cells: reduce(operator.add, (c * side(cells) for c, side in parts))
    raise _ForPrologError
