"""The price of simplicity: how well a tree of each size does on rows that it has not seen."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pyid3.data.table import Table
from pyid3.driver import learn_sizes, size_option
from pyid3.errors import figure
from pyid3.evaluate.evaluation import assess
from pyid3.evaluate.folds import Deal
from pyid3.printing import columns

_SIZES = range(2, 33)
_BAR_WIDTH = 30


class Point(NamedTuple):
    """With at most `max_leaves`, the trees had these mean `leaves`, and this `loss` for each row.

    The loss is the cost, the share of errors or the RMSE, and its `standard_error` is by folds. For
    a numeric target, `accuracy` is R².
    """

    max_leaves: int
    leaves: float
    accuracy: float
    loss: float
    standard_error: float


class Curve(NamedTuple):
    points: list[Point]
    measure: str  # "error", "cost" or "rmse"
    parts: str  # "leaves", or the "terms" of a scorecard

    @property
    def heading(self) -> str:
        return {"error": "accuracy", "cost": "cost", "rmse": "RMSE"}[self.measure]

    @property
    def best(self) -> Point:
        return min(self.points, key=lambda point: float(f"{point.loss:.12g}"))

    @property
    def bar(self) -> float:
        """The most that a size may lose, and still be within one standard error of the best."""
        return self.best.loss + self.best.standard_error

    @property
    def simplest(self) -> Point:
        return next(point for point in self.points if point.loss <= self.bar * (1 + 1e-11))

    def to_dict(self) -> dict[str, Any]:
        names = {"loss": self.measure, "accuracy": "r2" if self.measure == "rmse" else "accuracy"}
        names |= {"max_leaves": f"max_{self.parts}", "leaves": self.parts}
        return {
            "sizes": [{names.get(k, k): v for k, v in p._asdict().items()} for p in self.points],
            "best": self.best.max_leaves,
            "simplest": self.simplest.max_leaves,
        }

    def __str__(self) -> str:
        """A table, with a bar for each loss."""
        worst = max(point.loss for point in self.points) or 1
        marks = {self.best.max_leaves: "best", self.simplest.max_leaves: "simplest within one s.e."}
        rows = [[f"most {self.parts}", self.parts, self.heading, "s.e."]]
        rows += [[str(p.max_leaves), f"{p.leaves:.1f}", *self._figures(p)] for p in self.points]
        head, *lines = columns(rows).split("\n")
        bars = (
            f"{'#' * round(_BAR_WIDTH * p.loss / worst)} {marks.get(p.max_leaves, '')}".strip()
            for p in self.points
        )
        drawn = (f"{line}  {bar}".rstrip() for line, bar in zip(lines, bars, strict=True))
        return "\n".join([head + "  errors" * (self.measure == "error"), *drawn])

    def _figures(self, point: Point) -> list[str]:
        if self.measure == "rmse":
            return [figure(x, self.best.loss / 10) for x in (point.loss, point.standard_error)]
        if self.measure == "cost":
            return [f"{point.loss:.4f}", f"{point.standard_error:.4f}"]
        return [f"{point.accuracy:.2%}", f"{point.standard_error:.2%}"]


def size_curve(table: Table, options: dict[str, Any], dealt: Deal, jobs: int = 1) -> Curve:
    """In each fold, one tree is cut back to many sizes.

    But the best small tree need not be part of the best large one, so the preset `small` searches
    afresh at each power of two.
    """
    budgets = (2, 4, 8, 16, 32) if options.get("algorithm") == "small" else (_SIZES[-1],)

    def tested(training: Table, test: Table) -> list[Any]:
        return [
            assess(model, training, test)
            for below, budget in pairwise((1, *budgets))
            for model in learn_sizes(training, options, range(below + 1, budget + 1), jobs == 1)
        ]

    results = dealt.map(tested, table, jobs)
    is_number = table.schema.target.numeric
    measure = "rmse" if is_number else "cost" if results[0][0].has_costs else "error"

    def point(size: int, parts: tuple[Any, ...]) -> Point:
        whole = parts[0].pooled(parts)
        loss, *losses = (each.rmse if is_number else each.cost for each in (whole, *parts))
        error = float(np.std(losses, ddof=min(1, len(parts) - 1)) / len(parts) ** 0.5)
        return Point(size, whole.leaves, whole.r2 if is_number else whole.accuracy, loss, error)

    points = list(map(point, _SIZES, zip(*results, strict=True)))
    return Curve(points, measure, size_option(options).removeprefix("max_"))
