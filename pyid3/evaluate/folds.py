"""Folds, which Prolog deals, and how well a tree of each size does on them."""

from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.bridge import call
from pyid3.data.table import Table
from pyid3.driver import growing, option_terms
from pyid3.errors import DataError, count_of
from pyid3.evaluate.evaluation import Evaluation, assess, by_fold
from pyid3.model import option_values
from pyid3.printing import columns
from pyid3.terms import Term, Written


@dataclass(frozen=True)
class Deal:
    """`folds` numbers the rows from 0, with -1 for one that does not count.

    `together` says which rows were kept in one fold, and so made one of the `groups`.
    """

    folds: NDArray[np.intp]
    together: list[str]
    groups: int

    def __str__(self) -> str:
        kept = f", with {' and '.join(self.together)} kept in one fold ({self.groups:,} groups)"
        return f"Stratified {self.count}-fold cross-validation{kept if self.together else ''}"

    @property
    def count(self) -> int:
        return int(self.folds.max()) + 1

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"method": str(self), "folds": self.count}


def deal(
    table: Table, options: dict[str, Any], count: int | None = None, group: str | None = None
) -> Deal:
    """Deal as Prolog's `cross_validate/3` does, for a learner with these `options`."""
    counted, least = table.take(table.counted), 2 if count is None else count
    if not 2 <= least <= len(counted):
        raise DataError(
            f"cannot make {count_of(least, 'fold')} of "
            f"{count_of(len(counted), 'row')} with a class; use from 2 folds up to one for each row"
        )
    if counted.groups:
        counted = replace(counted, columns=(*counted.columns, counted.groups))
    terms = _options(table, options | {"folds": count, "group": group})
    numbers, grouping = call("scores", "deal", _data(counted), terms, outputs=2)
    folds, found = np.full(len(table), -1), option_values(grouping)
    folds[table.counted] = np.subtract(numbers, 1)
    together = list(map(_kind_of_group, found.get("together", [])))
    return Deal(folds, together, found.get("groups", len(counted)))


def _kind_of_group(kind: Term | str) -> str:
    match kind:
        case Term("parent", (name,)):
            return f"rows that share a parent in {name!r}"
        case Term("column", (name,)):
            return f"rows of the same {name!r}"
    return "copies"


def copied_from(training: Table, test: Table, options: dict[str, Any]) -> NDArray[np.bool_]:
    """Which rows of `test` are copies of rows that count in `training`, or in a pruning set."""
    tables = (each for each in (training, options.get("pruning_set")) if each is not None)
    seen = [each.take(each.counted) for each in tables]
    numbers = call("scores", "copy_numbers", _data(*seen, test), _options(training, options))
    return np.isin(numbers[-len(test) :], numbers[: -len(test)])


def _options(table: Table, options: dict[str, Any]) -> list[Term]:
    wanted = ("seed", "ignore", "background", "folds", "group")
    given = {name: options[name] for name in wanted if options.get(name) is not None}
    return option_terms(given, table)


def _data(*tables: Table) -> Term:
    """As `Table.term`, for all their rows, but several times as quick."""
    rows = (
        f"example([{','.join(cells)}],{label},{weight:.17e})"
        for table in tables
        for weight, label, *cells in zip(
            [1] * len(table) if table.weights is None else table.weights.tolist(),
            *(column._texts() for column in (table.target, *table.columns)),
            strict=True,
        )
    )
    return Term("data", tables[0].schema.term(), Written(f"[{','.join(rows)}]"))


# The price of simplicity: how well a tree of each size does on rows that it has not seen.


SIZES = range(2, 33)
_BAR_WIDTH = 30


@dataclass(frozen=True)
class Point:
    """With at most `max_leaves`, the trees had these mean `leaves`, and this `loss` for each row.

    The loss is the cost, or without costs the share of errors. Its `standard_error` is by folds.
    """

    max_leaves: int
    leaves: float
    accuracy: float
    loss: float
    standard_error: float


@dataclass(frozen=True)
class Curve:
    points: list[Point]
    has_costs: bool

    @property
    def best(self) -> Point:
        return min(self.points, key=lambda point: round(point.loss, 12))

    @property
    def bar(self) -> float:
        """The most that a size may lose, and still be within one standard error of the best."""
        return self.best.loss + self.best.standard_error

    @property
    def simplest(self) -> Point:
        return next(point for point in self.points if point.loss <= self.bar + 1e-12)

    def to_dict(self) -> dict[str, Any]:
        renamed = "cost" if self.has_costs else "error"
        return {
            "sizes": [
                {renamed if name == "loss" else name: value for name, value in asdict(each).items()}
                for each in self.points
            ],
            "best": self.best.max_leaves,
            "simplest": self.simplest.max_leaves,
        }

    def __str__(self) -> str:
        """A table, with a bar for each loss."""
        worst = max(point.loss for point in self.points) or 1
        marks = {self.best.max_leaves: "best", self.simplest.max_leaves: "simplest within one s.e."}
        rows = [["most leaves", "leaves", "cost" if self.has_costs else "accuracy", "s.e."]]
        rows += [[str(p.max_leaves), f"{p.leaves:.1f}", *self._figures(p)] for p in self.points]
        head, *lines = columns(rows).split("\n")
        bars = (
            f"{'#' * round(_BAR_WIDTH * p.loss / worst)} {marks.get(p.max_leaves, '')}".strip()
            for p in self.points
        )
        drawn = (f"{line}  {bar}".rstrip() for line, bar in zip(lines, bars, strict=True))
        return "\n".join([head if self.has_costs else f"{head}  errors", *drawn])

    def _figures(self, point: Point) -> list[str]:
        if self.has_costs:
            return [f"{point.loss:.4f}", f"{point.standard_error:.4f}"]
        return [f"{point.accuracy:.2%}", f"{point.standard_error:.2%}"]


def size_curve(
    table: Table, options: dict[str, Any], folds: NDArray[np.intp], jobs: int = 1
) -> Curve:
    """`folds` numbers the rows, as for `cross_validate`.

    One tree is cut back to many sizes. But the best small tree need not be part of the best large
    one, so the preset `small` searches afresh at each power of two.
    """
    budgets = (2, 4, 8, 16, 32) if options.get("algorithm") == "small" else (SIZES[-1],)

    def tested(training: Table, test: Table) -> list[Evaluation]:
        models = []
        for below, budget in pairwise((1, *budgets)):
            with growing(training, options | {"max_leaves": budget}, "tree", jobs == 1) as growth:
                models += growth._cut_back(range(below + 1, budget + 1))
        return [assess(model, training, test) for model in models]

    results = by_fold(tested, table, folds, jobs)
    by_size = zip(*results, strict=True)
    return Curve(list(map(_point, SIZES, by_size)), results[0][0].has_costs)


def _point(size: int, parts: tuple[Evaluation, ...]) -> Point:
    rows, costs = [part.rows for part in parts], [part.cost for part in parts]
    return Point(
        size,
        float(np.mean([part.leaves for part in parts])),
        float(np.average([part.accuracy for part in parts], weights=rows)),
        float(np.average(costs, weights=rows)),
        float(np.std(costs, ddof=1) / np.sqrt(len(costs))),
    )
