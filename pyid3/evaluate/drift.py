"""Whether new rows are still like those that a model was learned from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pyid3.data.profile import Spread, binned
from pyid3.data.raw import Note, WarningNote
from pyid3.data.schema import typed_number
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, count_of, listing
from pyid3.evaluate.evaluation import Evaluation, assess, report
from pyid3.evaluate.notes import model_notes
from pyid3.model import Model

_LEAST_DRIFT = 0.1  # the usual line for the population stability index
_SIGNIFICANCE = 0.001
_MORE_BLANK = 0.1
_FEWEST_ROWS = 30


def assess_saved(
    model: Model,
    table: Table,
    label: object = None,
    costs: object = None,
    *,
    for_python: bool = False,
) -> Evaluation:
    """As `assess`, with the notes of `learn`, and those on how `table` differs from training."""
    if not (table.target.data[table.counted] < len(model.schema.target.values)).any():
        raise DataError(
            f"no row has one of the model's classes, {listing(model.schema.target.values)}; "
            "check the column that holds them"
        )
    result = assess(model, None, table, label, costs)
    remarks = *model_notes(model, table, for_python=for_python), *strange_classes(model, table)
    notes = (*table.notes, *remarks, *_novelty_notes(model, table))
    text = report(result, "Tested", model.kind, ranked=True)
    return replace(result, notes=notes, text=text)


def strange_classes(model: Model, table: Table) -> list[Note]:
    strange = int((table.target.data >= len(model.schema.target.values)).sum())
    text = f"{count_of(strange, 'row')} of a class that the model lacks count as mistakes of cost 1"
    return [WarningNote(text)] if strange else []


def _novelty_notes(model: Model, table: Table) -> list[Note]:
    """A model keeps no rows, so only by its spreads can it know those that it learned from."""
    own = [each for each in model.schema.attributes if each.name in model.needed and not each.join]
    if own and not model.spreads:
        return [Note("the model has no record of its training columns, so drift was not checked")]
    pairs = _with_spreads(model, table.columns)
    if pairs and all(tuple(binned(column, each.bins)) == each.counts for each, column in pairs):
        return [Note("these seem to be the rows that were learned from, so new rows will do worse")]
    return drift_notes(model, table.columns)


def drift_notes(model: Model, columns: Sequence[Column]) -> list[Note]:
    return [note for pair in _with_spreads(model, columns) if (note := _drift(*pair))]


def blank_notes(model: Model, columns: Sequence[Column]) -> list[Note]:
    """Drift in the columns that have many more unknown values, which is quick to rule out.

    A batch of rows may well be chosen to differ from the rest, but seldom to be blank.
    """
    notes = []
    for spread, column in _with_spreads(model, columns):
        rows, usual = len(column.data), spread.counts[-1] / max(1, sum(spread.counts))
        if rows >= _FEWEST_ROWS and 1 - np.count_nonzero(column.known) / rows > usual + _MORE_BLANK:
            notes.append(_drift(spread, column))
    return list(filter(None, notes))


def _with_spreads(model: Model, columns: Sequence[Column]) -> list[tuple[Spread, Column]]:
    named = {each.attribute.name: each for each in columns}
    return [(each, named[each.name]) for each in model.spreads if each.name in model.needed]


def _drift(spread: Spread, column: Column) -> WarningNote | None:
    """A few rows can give a high index by chance, so it must also pass a chi-squared test."""
    counts = np.array([spread.counts, binned(column, spread.bins)])
    used = counts.any(axis=0)
    sizes = counts.sum(axis=1)
    before, after = (counts[:, used] + 0.5) / (sizes + used.sum() / 2)[:, None]
    index = float((after - before) @ np.log(after / before))
    shares = counts / np.maximum(sizes, 1)[:, None]
    expected = np.outer(sizes, counts.sum(axis=0))[:, used] / sizes.sum()
    if index < _LEAST_DRIFT or not sizes.all():
        return None
    from scipy.special import chdtri

    if ((counts[:, used] - expected) ** 2 / expected).sum() <= chdtri(
        used.sum() - 1, _SIGNIFICANCE
    ):
        return None
    part, then, now = _greatest_change(spread, column, shares)
    return WarningNote(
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
