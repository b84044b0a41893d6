"""What scikit-learn's `sample_weight`, or a column of weights, means to a tree."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.conform import Conformer
from pyid3.data.raw import Conventions, Note, RawTable
from pyid3.data.schema import Attribute
from pyid3.data.table import Table
from pyid3.errors import DataError


def checked_weights(sample_weight: Any, count: int) -> NDArray[np.float64]:
    try:
        weights = np.array(sample_weight, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise DataError("sample_weight must hold numbers") from None
    if weights.ndim == 0:
        weights = np.full(count, weights)
    if weights.shape != (count,):
        raise DataError(f"sample_weight has the shape {weights.shape}, but X has {count:,} rows")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError("sample_weight must be finite, and not negative")
    if not weights.any():
        raise DataError("every sample weight is zero, so there is nothing to learn from")
    return weights


def weighted(table: Table, sample_weight: Any) -> Table:
    """A weight counts cases. But if no row would be a whole case, the weights are shares.

    Boosting gives shares that sum to 1, which as cases would be too few to split.
    """
    weights = checked_weights(sample_weight, len(table))
    if weights.max() >= 1:
        return replace(table, weights=weights)
    shares = weights / weights.max()
    note = Note("every weight is below 1, so they were scaled to average 1")
    return replace(table, weights=shares / shares[shares > 0].mean(), notes=(*table.notes, note))


def column_weights(raw: RawTable, name: str, conventions: Conventions) -> NDArray[np.float64]:
    """The weights in the column `name`, times any that the file itself gives."""
    raw.column(name)
    weights = Conformer(raw, conventions, Conventions()).column(Attribute(name, "continuous")).data
    if (wrong := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(wrong.argmax())
        cell = raw.column(name).cells()[row]
        found = "missing" if cell is None else repr(cell)
        raise DataError(
            f"{raw.place(row)}: the weight in {name!r} is {found}; "
            "give every row a number that is 0 or more"
        )
    if not weights.any():
        raise DataError(f"{raw.source}: every weight in {name!r} is zero")
    return weights if raw.weights is None else weights * raw.weights
