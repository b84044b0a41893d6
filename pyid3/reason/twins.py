"""Counting the rows of a table whose answer depends on certain columns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.raw import Note, RawTable
from pyid3.data.table import Column
from pyid3.errors import DataError, listing
from pyid3.model import Model
from pyid3.plan.flow import Asked, First
from pyid3.terms import Term

_MOST_PREDICTIONS = 200_000_000


def changed_rows(model: Model, raw: RawTable, claim: dict[str, Any]) -> tuple[int, list[Note]]:
    """The rows that get another answer with other values in the `varied` columns of `claim`.

    Every category is tried, and every number in `raw`. A row must meet the premise both before and
    after. `claim` is from counted_claim/3. The notes are on how the rows were read.
    """
    schema, count = model.schema, raw.length
    reads = sorted({number - 1 for number in claim["reads"]})
    needed = model.needed | {schema.names[index] for index in reads}
    reader = model.reader(raw)
    columns = reader.columns(schema.attributes, needed)
    premise = First(claim["test"], schema.attributes)

    def answers(rows: Sequence[Column]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        met = premise.of_rows(Asked(schema, rows, count, reads), np.arange(count)) > 0
        return _answers(model, rows, count, claim["watched"]), met

    varied = [number - 1 for number in claim["varied"] if schema.names[number - 1] in model.needed]
    choices = [list(_values(model, columns[index], index in reads)) for index in varied]
    if math.prod(map(len, choices)) * count > _MOST_PREDICTIONS:
        names = listing([schema.names[index] for index in varied])
        raise DataError(f"{names} have too many values to try on every row; use a sample of them")
    (before, counts), changed = answers(columns), np.zeros(count, dtype=np.bool_)
    for values in product(*choices):
        twins = list(columns)
        for index, value in zip(varied, values, strict=True):
            twins[index] = replace(columns[index], data=np.full(count, value))
        after, met = answers(twins)
        changed |= met & ~np.isclose(before, after, rtol=1e-12, atol=1e-9).all(axis=1)
    return int((changed & counts).sum()), reader.notes


def _answers(model: Model, columns: Sequence[Column], count: int, watched: Any) -> NDArray[Any]:
    predictions, codes = model.predict(columns, count), model.schema.target.codes
    if isinstance(watched[0], Term):
        return predictions.probabilities[:, [codes[each.args[0]] for each in watched]]
    return predictions.classes[:, None] if watched == ["class"] else predictions.probabilities


def _values(model: Model, column: Column, is_in_premise: bool) -> Iterator[Any]:
    """Of the numbers between two thresholds, one stands for all."""
    if not column.attribute.numeric:
        yield from range(len(column.levels))
        return
    numbers = np.unique(column.data[column.known])
    if not is_in_premise and (edges := model.edges(column.attribute.name)) is not None:
        numbers = numbers[np.unique(np.searchsorted(sorted(edges), numbers), return_index=True)[1]]
    yield from numbers.tolist()
