"""How a model does on each group of rows, with 95% intervals."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyid3.data.conform import SchemaReader
from pyid3.data.infer import order_column
from pyid3.data.meaning import Value
from pyid3.data.raw import Conventions, RawColumn, RawTable
from pyid3.data.schema import Attribute, in_standard_order, typed_number
from pyid3.data.table import Table
from pyid3.errors import printable
from pyid3.model import Model

Floats = NDArray[np.float64]
_MOST_GROUPS = 30
_MOST_NUMBERS = 12  # more different numbers than this are cut into quarters


class Grouping(NamedTuple):
    """`codes` has each row's place among the `labels`."""

    name: str
    labels: list[str]
    codes: NDArray[Any]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Group(NamedTuple):
    """A figure is None if the group has no rows to work it out from."""

    label: str
    rows: float
    figures: dict[str, Estimate | None]


def grouping(raw: RawTable, column: RawColumn, conventions: Conventions) -> Grouping:
    """Rows with no value make a group of their own, and so do those of the rarest values."""
    alone, name = replace(raw, columns=[column]), column.name
    read = SchemaReader(alone, Conventions(), conventions).column(Attribute(name, "string"))
    if len(read.levels) > _MOST_NUMBERS:
        typed = order_column(alone, name, conventions)
        if typed.attribute.numeric:
            return _quarters(name, typed.data, typed.attribute.kind)
    sizes = np.bincount(read.data + 1, minlength=len(read.levels) + 1)[1:]
    largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS].tolist()
    kept = in_standard_order(read.levels[code] for code in largest)
    places = {level: place for place, level in enumerate(kept)}
    codes = np.array([*(places.get(level, len(kept)) for level in read.levels), len(kept) + 1])
    rest = f"({len(read.levels) - len(kept):,} rarer values)"
    return Grouping(name, [*map(printable, kept), rest, "(missing)"], codes[read.data])


def _quarters(name: str, numbers: Floats, kind: str) -> Grouping:
    known = ~np.isnan(numbers)
    edges = np.unique(np.quantile(numbers[known], [0.25, 0.5, 0.75], method="lower"))
    codes = np.where(known, np.searchsorted(edges, numbers), len(edges) + 1)
    bands = (numbers[codes == code] for code in range(len(edges) + 1))
    ends = ((each.min(), each.max()) if len(each) else () for each in bands)
    labels = [" to ".join(str(typed_number(float(x), kind)) for x in sorted({*e})) for e in ends]
    return Grouping(name, [*labels, "(missing)"], codes)


def by_group(model: Model, table: Table, groups: Grouping, focus: Value | None) -> list[Group]:
    """The first group is all the rows. `focus` is the class that counts as flagged."""
    weights = np.where(table.counted, 1.0 if table.weights is None else table.weights, 0)
    predictions, actual = model.predict(table.columns, len(table)), table.target.data
    everywhere = np.ones(len(table), dtype=np.bool_)
    if focus is None:
        errors = predictions.numbers - actual
        shares: dict[str, Any] = {}
        means = {"predicted": predictions.numbers, "actual": actual, "bias": errors}
        means["error"] = abs(errors)
    else:
        code = model.schema.target.codes[focus]
        flagged, has = predictions.classes == code, actual == code
        shares = {
            "flagged": (flagged, everywhere),
            "false alarms": (flagged, ~has),
            "missed": (~flagged, has),
            "wrong": (predictions.classes != actual, everywhere),
            "actual": (has, everywhere),
        }
        expected = predictions.probabilities[:, code]
        means = {"predicted": expected, "bias": expected - has}

    def group(label: str, own: Floats) -> Group:
        figures = {name: _share(hits, own * among) for name, (hits, among) in shares.items()}
        return Group(label, own.sum(), figures | {n: _mean(x, own) for n, x in means.items()})

    parts = ((label, weights * (groups.codes == n)) for n, label in enumerate(groups.labels))
    return [group("All rows", weights), *(group(*each) for each in parts if each[1].any())]


def _count(weights: Floats) -> float:
    """Whole weights are copies of their rows. Others are worth fewer rows, by Kish's formula."""
    total = float(weights.sum())
    return total if (weights % 1 == 0).all() else total**2 / float(weights @ weights)


def _share(hits: NDArray[np.bool_], weights: Floats) -> Estimate | None:
    """With Wilson's interval, which holds for few rows and for shares near 0."""
    from scipy.special import ndtri

    if not weights.any():
        return None
    share, spare = float(np.average(hits, weights=weights)), ndtri(0.975) ** 2 / _count(weights)
    middle = (share + spare / 2) / (1 + spare)
    reach = math.sqrt(spare * share * (1 - share) + spare**2 / 4) / (1 + spare)
    return Estimate(share, max(0.0, middle - reach), min(1.0, middle + reach))


def _mean(numbers: Floats, weights: Floats) -> Estimate:
    """With Student's interval, whose ends are NaN for one row."""
    from scipy.special import stdtrit

    numbers, weights = numbers[weights > 0], weights[weights > 0]
    mean, freedom = float(np.average(numbers, weights=weights)), _count(weights) - 1
    if freedom < 0.5:
        return Estimate(mean, math.nan, math.nan)
    variance = np.average((numbers - mean) ** 2, weights=weights)
    reach = float(stdtrit(freedom, 0.975)) * math.sqrt(variance / freedom)
    return Estimate(mean, mean - reach, mean + reach)
