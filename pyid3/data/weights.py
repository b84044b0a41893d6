"""What scikit-learn's `sample_weight`, or a column of weights, means to a tree."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.conform import SchemaReader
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


def as_counts(weights: NDArray[np.float64]) -> tuple[NDArray[np.float64], list[Note]]:
    """Whole numbers count cases. Other weights are relative, so they are scaled to average 1.

    Prolog does the same for its own tables, in `prolog/pyid3/data/schema.pl`.
    """
    if (weights == np.floor(weights)).all():
        return weights, []
    shares = weights / weights.max()
    note = Note("some weights have fractions, so all were scaled to average 1")
    return shares / (math.fsum(shares) / np.count_nonzero(shares)), [note]


def weighted(table: Table, sample_weight: Any) -> Table:
    weights, notes = as_counts(checked_weights(sample_weight, len(table)))
    return replace(table, weights=weights, notes=(*table.notes, *notes))


def column_weights(raw: RawTable, name: str, conventions: Conventions) -> NDArray[np.float64]:
    """The counts by the column `name`, times any that the file gives. `raw` gets the notes."""
    raw.column(name)
    reader = SchemaReader(raw, conventions, Conventions())
    weights = reader.column(Attribute(name, "continuous")).data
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
    weights, notes = as_counts(weights)
    raw.notes += notes
    return weights if raw.weights is None else weights * raw.weights
