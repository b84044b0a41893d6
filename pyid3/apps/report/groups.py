"""How a model does on each group of rows, with 95% intervals."""

import math
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from pyid3.data.infer import Typer
from pyid3.data.raw import Conventions, RawColumn, RawTable
from pyid3.data.schema import Array, in_standard_order, typed_number
from pyid3.data.table import Table
from pyid3.errors import printable
from pyid3.evaluate.evaluation import effective_rows, row_weights
from pyid3.plan.flow import Predictions

Estimate = tuple[float, float, float]  # a figure, and the ends of its interval
Grouping = tuple[list[str], Any]  # labels, and each row's place among them
Group = tuple[str, float, dict[str, Estimate | None]]  # a label, its rows and its figures

_MOST_GROUPS = 30
_MOST_NUMBERS = 12  # more different numbers than this are cut into quarters


def grouping_of(raw: RawTable, column: RawColumn, conventions: Conventions) -> Grouping:
    """Rows with no value make a group of their own, and so do those of the rarest values."""
    alone, name = replace(raw, columns=[column]), column.name
    [read] = Typer(alone, nominal=[name], conventions=conventions).features([column])
    if len(read.levels) > _MOST_NUMBERS:
        typed = Typer(alone, conventions=conventions).column(column)
        if typed.attribute.numeric:
            return _quarters(typed.data, typed.attribute.kind)
    sizes = np.bincount(read.data + 1, minlength=len(read.levels) + 1)[1:]
    largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS].tolist()
    kept = in_standard_order(read.levels[code] for code in largest)
    places = {level: place for place, level in enumerate(kept)}
    codes = np.array([*(places.get(level, len(kept)) for level in read.levels), len(kept) + 1])
    rest = f"({len(read.levels) - len(kept):,} rarer values)"
    return [*map(printable, kept), rest, "(missing)"], codes[read.data]


def _quarters(numbers: Array, kind: str) -> Grouping:
    known = ~np.isnan(numbers)
    quartiles = np.quantile(numbers[known], [0.25, 0.5, 0.75], method="lower")
    edges = np.unique(np.minimum(quartiles, np.unique(numbers[known])[-2:][0]))  # none at the top
    codes = np.where(known, np.searchsorted(edges, numbers), len(edges) + 1)
    bands = (numbers[codes == code] for code in range(len(edges) + 1))
    ends = ((each.min(), each.max()) if len(each) else () for each in bands)
    labels = [" to ".join(str(typed_number(float(x), kind)) for x in sorted({*e})) for e in ends]
    return [*labels, "(missing)"], codes


def by_group(table: Table, said: Predictions, groups: Grouping, focus: int | None) -> list[Group]:
    """The first group is all the rows. `focus` is the position of the class that is flagged."""
    (labels, codes), weights, actual = groups, row_weights(table), table.target.data
    means: dict[str, tuple[Array, Any]]  # what each is the mean of, and over which rows
    if focus is None:
        expected, means = said.numbers, {"error": (abs(said.numbers - actual), True)}
    else:
        wrong, flagged, actual = said.classes != actual, said.classes == focus, actual == focus
        expected = said.probabilities[:, focus]
        means = {"flagged": (flagged, True), "wrong": (wrong, True)}
        means |= {"false alarms": (flagged, ~actual), "missed": (~flagged, actual)}
    means |= {"predicted": (expected, True), "actual": (actual, True)}
    means["bias"] = expected - actual, True
    parts = ((label, weights * (codes == n)) for n, label in enumerate(labels))
    return [
        (label, own.sum(), {name: _mean(x, own * among) for name, (x, among) in means.items()})
        for label, own in chain([("All rows", weights)], parts)
        if own.any()
    ]


def _mean(values: Array, weights: Array) -> Estimate | None:
    """A share has Wilson's interval, which holds for few rows and near 0. Others have Student's."""
    from scipy.special import ndtri, stdtrit

    if not weights.any():
        return None
    values, weights = values[weights > 0], weights[weights > 0]
    mean, rows = float(np.average(values, weights=weights)), float(weights.sum())
    if (weights % 1).any():  # these are not copies of rows, and are worth fewer
        rows = effective_rows(weights)
    if values.dtype == bool:
        spare = ndtri(0.975) ** 2 / rows
        middle = (mean + spare / 2) / (1 + spare)
        reach = math.sqrt(spare * mean * (1 - mean) + spare**2 / 4) / (1 + spare)
        return mean, max(0.0, middle - reach), min(1.0, middle + reach)
    if rows < 1.5:
        return mean, math.nan, math.nan
    variance = np.average((values - mean) ** 2, weights=weights)
    reach = float(stdtrit(rows - 1, 0.975)) * math.sqrt(variance / (rows - 1))
    return mean, mean - reach, mean + reach
