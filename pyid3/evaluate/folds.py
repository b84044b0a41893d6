"""Folds, which Prolog deals, and cross-validation on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any

import numpy as np

from pyid3.bridge import call
from pyid3.data.encoding import encoded_table
from pyid3.data.schema import Indices, Mask
from pyid3.data.table import Table
from pyid3.errors import DataError, count_of
from pyid3.evaluate.evaluation import assess
from pyid3.model import Model, option_values
from pyid3.settings import option_terms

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
    table = table.exposed(options.get("exposure"))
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
