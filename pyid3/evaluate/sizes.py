"""The price of simplicity: how well a tree of each size does on rows that it has not seen."""

from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from pyid3.data.table import Table
from pyid3.driver import learn_sizes
from pyid3.evaluate.evaluation import Evaluation, assess, by_fold, pooled
from pyid3.evaluate.folds import Deal
from pyid3.printing import columns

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


def size_curve(table: Table, options: dict[str, Any], dealt: Deal, jobs: int = 1) -> Curve:
    """In each fold, one tree is cut back to many sizes.

    But the best small tree need not be part of the best large one, so the preset `small` searches
    afresh at each power of two.
    """
    budgets = (2, 4, 8, 16, 32) if options.get("algorithm") == "small" else (SIZES[-1],)

    def tested(training: Table, test: Table) -> list[Evaluation]:
        return [
            assess(model, training, test)
            for below, budget in pairwise((1, *budgets))
            for model in learn_sizes(training, options, range(below + 1, budget + 1), jobs == 1)
        ]

    results = by_fold(tested, table, dealt, jobs)
    by_size = zip(*results, strict=True)
    return Curve(list(map(_point, SIZES, by_size)), results[0][0].has_costs)


def _point(size: int, parts: tuple[Evaluation, ...]) -> Point:
    whole, spread = (
        pooled(parts),
        np.std([part.cost for part in parts], ddof=min(1, len(parts) - 1)),
    )
    return Point(size, whole.leaves, whole.accuracy, whole.cost, float(spread / len(parts) ** 0.5))
