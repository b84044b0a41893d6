"""Whether new rows are still like those that a model was learned from."""

from dataclasses import replace

import numpy as np

from pyid3.data.profile import Spread, binned
from pyid3.data.raw import Caution, Note
from pyid3.data.schema import typed_number
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, count_of, listing
from pyid3.learn.evaluation import Evaluation, assess
from pyid3.learn.summary import report
from pyid3.model import Model

_LEAST_DRIFT = 0.1  # the usual line for the population stability index
_SIGNIFICANCE = 0.001


def assess_saved(
    model: Model, table: Table, label: object = None, costs: object = None
) -> Evaluation:
    """As `assess`, with notes on how `table` differs from the training data."""
    if not (table.target.data[table.counted] < len(model.schema.target.values)).any():
        raise DataError(
            f"no row has one of the model's classes, {listing(model.schema.target.values)}; "
            "check the column that holds them"
        )
    result = assess(model, None, table, label, costs)
    notes = (*table.notes, *strange_classes(model, table), *drift_notes(model, table))
    text = report(result, "Tested", model.kind, ranked=True)
    return replace(result, notes=notes, text=text)


def strange_classes(model: Model, table: Table) -> list[Note]:
    strange = int((table.target.data >= len(model.schema.target.values)).sum())
    text = f"{count_of(strange, 'row')} of a class that the model lacks count as mistakes of cost 1"
    return [Caution(text)] if strange else []


def drift_notes(model: Model, table: Table) -> list[Note]:
    own = [each for each in model.schema.attributes if each.name in model.needed and not each.join]
    if own and not model.spreads:
        return [Note("the model has no record of its training columns, so drift was not checked")]
    columns = {each.attribute.name: each for each in table.columns}
    found = (
        _drift(each, columns[each.name]) for each in model.spreads if each.name in model.needed
    )
    return [note for note in found if note]


def _drift(spread: Spread, column: Column) -> Caution | None:
    """A few rows can give a high index by chance, so it must also pass a chi-squared test."""
    from scipy.special import chdtri

    counts = np.array([spread.counts, binned(column, spread.bins)])
    used = counts.any(axis=0)
    sizes = counts.sum(axis=1)
    before, after = (counts[:, used] + 0.5) / (sizes + used.sum() / 2)[:, None]
    index = float((after - before) @ np.log(after / before))
    shares = counts / np.maximum(sizes, 1)[:, None]
    expected = np.outer(sizes, counts.sum(axis=0))[:, used] / sizes.sum()
    if index < _LEAST_DRIFT or not sizes.all():
        return None
    if ((counts[:, used] - expected) ** 2 / expected).sum() <= chdtri(
        used.sum() - 1, _SIGNIFICANCE
    ):
        return None
    part, then, now = _greatest_change(spread, column, shares)
    return Caution(
        f"column {spread.name!r} has drifted from training (stability index {index:.2f}): "
        f"{then:.0%} of the rows were {part}, and now {now:.0%} are"
    )


def _greatest_change(
    spread: Spread, column: Column, shares: np.ndarray
) -> tuple[str, float, float]:
    if column.attribute.numeric:
        parts = [f"up to {typed_number(edge, column.attribute.kind)}" for edge in spread.bins]
        shares = np.column_stack([shares[:, :-2].cumsum(axis=1), shares[:, -1]])
    else:
        parts = [*(listing([value]) for value in spread.bins), "rare or new values"]
    greatest = int(np.abs(shares[1] - shares[0]).argmax())
    then, now = shares[:, greatest].tolist()
    return [*parts, "unknown"][greatest], then, now
