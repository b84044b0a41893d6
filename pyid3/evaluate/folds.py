"""Folds, which Prolog deals, and cross-validation on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from pyid3.bridge import call
from pyid3.data.encoding import encoded_table
from pyid3.data.schema import Indices, Mask
from pyid3.data.table import Table
from pyid3.driver import learn_sizes, option_terms, size_option
from pyid3.errors import DataError, count_of, figure
from pyid3.evaluate.evaluation import assess
from pyid3.model import Model, option_values
from pyid3.printing import columns

_GROUPS = {"parent": "rows that share a parent in {!r}", "column": "rows of the same {!r}"}


@dataclass(frozen=True)
class Deal:
    """`folds` numbers the rows from 0, with -1 for one that is never held out.

    `together` says which rows were kept in one fold, and so made one of the `groups`. If the folds
    follow each other in the `order` of a column, each is learned from the rows before it.
    """

    folds: Indices
    together: list[str] = field(default_factory=list)
    groups: int = 0
    order: str | None = None
    stratified: bool = True

    def parts(self) -> Iterator[tuple[Mask, Mask]]:
        """The rows to learn from, and those to test on, for each fold."""
        for number in np.unique(self.folds[self.folds >= 0]):
            yield self.folds < number if self.order else self.folds != number, self.folds == number

    def map(self, work: Callable[[Table, Table], Any], table: Table, jobs: int) -> list[Any]:
        """What `work` makes of each fold's training and test rows."""
        tasks = (list(map(table.take, parts)) for parts in self.parts())
        if jobs == 1:
            return list(starmap(work, tasks))
        from joblib import Parallel, delayed

        return list(Parallel(n_jobs=jobs)(starmap(delayed(work), tasks)))

    def __str__(self) -> str:
        if self.order:
            later = count_of(self.count, "later period")
            return f"Tested in order of {self.order!r}, on {later}, each learned from those before"
        kept = f", with {' and '.join(self.together)} kept in one fold ({self.groups:,} groups)"
        method = f"{'Stratified ' * self.stratified}{self.count}-fold cross-validation"
        return method + (kept if self.together else "")

    @property
    def count(self) -> int:
        return int(self.folds.max()) + 1

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"method": str(self), "folds": self.count}


def deal(
    table: Table,
    options: dict[str, Any],
    count: int | None = None,
    group: str | None = None,
    order: str | None = None,
) -> Deal:
    """Deal as Prolog's `cross_validate/3` does, for a learner with these `options`."""
    counted, least = table.take(table.counted), 2 if count is None else count
    if not 2 <= least <= len(counted):
        raise DataError(
            f"cannot make {count_of(least, 'fold')} of {count_of(len(counted), 'row')} "
            "with a target; use from 2 folds up to one for each row"
        )
    if counted.groups:  # which stands first, so that it is the one found by its name
        counted = replace(counted, columns=(counted.groups, *counted.columns))
    terms = option_terms(options | {"folds": count, "group": group, "order": order}, table)
    numbers, grouping = call("scores", "folds", encoded_table(counted), terms, outputs=2)
    folds, found = np.full(len(table), -1), option_values(grouping)
    folds[table.counted] = np.subtract(numbers, 1)
    kinds = found.get("together", [])
    together = [k if k == "copies" else _GROUPS[k.name].format(*k.args) for k in kinds]
    groups = found.get("groups", len(counted))
    return Deal(folds, together, groups, found.get("order"), table.schema.target.nominal)


def copied_from(training: Table, test: Table, options: dict[str, Any]) -> Mask:
    """Which rows of `test` are copies of rows that count in `training`, or in a pruning set."""
    tables = (each for each in (training, options.get("pruning_set")) if each is not None)
    rows = encoded_table(*(each.take(each.counted) for each in tables), test)
    numbers = call("scores", "copies", rows, option_terms(options, training))
    return np.isin(numbers[-len(test) :], numbers[: -len(test)])


def cross_validate(
    table: Table, learner: Callable[[Table], Model], dealt: Deal, jobs: int = 1, label: Any = None
) -> Any:
    """Test each fold on a model learned from the other rows, or from the earlier ones."""
    parts = dealt.map(lambda known, test: assess(learner(known), known, test, label), table, jobs)
    return parts[0].pooled(parts)


# The price of simplicity: how well a tree of each size does on rows that it has not seen.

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
