"""Which rows are held out together. Prolog deals them; see `prolog/pyid3/search/folds.pl`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.table import Table
from pyid3.engine.bridge import call
from pyid3.errors import DataError, count_of
from pyid3.learn.driver import option_terms
from pyid3.model import option_values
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
        return f"Stratified {self.folds.max() + 1}-fold cross-validation" + kept * bool(
            self.together
        )

    def to_dict(self) -> dict[str, Any]:
        count = int(self.folds.max()) + 1
        return {
            "method": str(self),
            "folds": count,
            "together": self.together,
            "groups": self.groups,
        }


def deal(
    table: Table, options: dict[str, Any], count: int | None = None, group: str | None = None
) -> Deal:
    """Deal as Prolog's `cross_validate/3` does, for a learner with these `options`."""
    counted = table.take(table.counted)
    if not 2 <= (2 if count is None else count) <= len(counted):
        raise DataError(
            f"cannot make {count_of(2 if count is None else count, 'fold')} of "
            f"{count_of(len(counted), 'row')} with a class; use from 2 folds up to one for each row"
        )
    if counted.groups:
        counted = replace(counted, columns=(*counted.columns, counted.groups))
    terms = _options(table, options | {"folds": count, "group": group})
    numbers, grouping = call("scores", "folds", _data(counted), terms, outputs=2)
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
    numbers = call("scores", "copies", _data(*seen, test), _options(training, options))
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
