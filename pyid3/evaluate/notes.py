"""What a model's printed form does not show: its faults, and how new rows differ from its own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from shlex import quote
from typing import Any

import numpy as np

from pyid3.bridge import call
from pyid3.data.profile import Spread, binned
from pyid3.data.raw import Note, WarningNote
from pyid3.data.schema import DATE_KINDS, typed_number
from pyid3.data.table import Column, Table
from pyid3.driver import learn
from pyid3.errors import DataError, count_of, listing
from pyid3.evaluate.evaluation import assess, effective_rows
from pyid3.evaluate.folds import cross_validate, deal
from pyid3.model import Kind, Model

_QUICK_CELLS = {"tree": 100_000, "rules": 20_000}
_SLOW_OPTIONS = {"background", "pairs", "tests", "method"}
_ENOUGH_ROWS = 100
_LEAST_DRIFT = 0.1  # the usual line for the population stability index
_SIGNIFICANCE = 0.001
_DRAWS = 10_000
_MORE_BLANK = 0.1
_FEWEST_ROWS = 30
_LEAF_NOTES = {
    "empty": WarningNote("no row reaches the leaves on lines {}"),
    "pooled": Note(
        "to keep the constraints, the leaves on lines {} are pooled: "
        "each takes its answer from its own rows and those of some of the others"
    ),
    "relabelled": WarningNote(
        "the decisions on lines {} were set by hand; "
        "`pyid3 verify` says whether they keep the constraints"
    ),
}


def model_notes(model: Model, table: Table, *, for_python: bool = False) -> list[Note]:
    notes = [*model.remarks, *_unpredicted(model, table, for_python)]
    if model.options.get("monotonic"):
        notes += _leaf_notes(model, "pooled")
    if model.schema.main_table or len(model.needed) == 1:
        for name in call("scores", "giveaways", model.schema.term(), model.body):
            fault = f"{name!r} alone all but gives the target away; if it is recorded after that"
            option = f"ignore={name!r}" if for_python else f"--ignore {quote(name)}"
            notes.append(WarningNote(f"{fault} is known, leave it out with {option}"))
    return notes


def estimate(table: Table, options: dict[str, Any], kind: Kind) -> str:
    """What to expect on new rows, by cross-validation if that is quick and would say much.

    A row that stands for many is held out whole, which could hide a whole kind of row.
    """
    cells = len(table) * len(table.columns)
    is_slow = table.schema.main_table or options.get("algorithm") in ("small", "scorecard")
    is_slow = is_slow or not _SLOW_OPTIONS.isdisjoint(options)
    is_telling = len(table) >= _FEWEST_ROWS and table.weights is None
    if is_telling and not is_slow and cells <= _QUICK_CELLS[kind]:
        with suppress(DataError):  # there may be too few rows, or too few groups of them
            dealt = deal(table, options, None if 4 * cells <= _QUICK_CELLS[kind] else 3)
            learner = partial(learn, options=options, kind=kind, progress=False)
            result = cross_validate(table, learner, dealt).summary(exactly=False)
            return f"On new rows: {result}, by {dealt.count}-fold cross-validation"
    return "That figure flatters; `pyid3 evaluate` measures the accuracy on new rows"


def edit_notes(model: Model, table: Table | None) -> Iterator[Note]:
    """`table` is what the model has been counted on again."""
    if table is not None:
        yield from _unpredicted(model, table, False, advise=False)
        yield from _leaf_notes(model, "empty")
    if model.options.get("monotonic"):
        yield from _leaf_notes(model, "pooled", "relabelled")


def _leaf_notes(model: Model, *remarks: str) -> Iterator[Note]:
    leaves = call("scores", "leaf_rows", model.schema.term(), model.body)
    for wanted in remarks:
        if lines := [number for number, *_, remark in leaves if remark == wanted]:
            yield type(form := _LEAF_NOTES[wanted])(form.format(listing(lines, 30)))


def _unpredicted(model: Model, table: Table, for_python: bool, advise: bool = True) -> list[Note]:
    """It is a caution if the model has only one class to give, although the table is not tiny."""
    if model.predicts_numbers:
        return []
    counted, given = table.target.take(table.counted), model.predicted
    if not given:  # a scorecard has no leaves to read them from
        codes = np.unique(model.predict(table.columns, len(table)).classes).tolist()
        given = [model.schema.target.values[each] for each in codes]
    present = [counted.levels[code] for code in np.bincount(counted.data).nonzero()[0].tolist()]
    if not (never := [label for label in present if label not in given]):
        return []
    flag, example = "--cost", f" {quote(f'{never[0]}=10')}"
    if for_python:
        flag, example = "costs", f"={{{model.typed_label(never[0])!r}: 10}}"
    tip = f"; if missing it is worse than a false alarm, say how much, as in {flag}{example}"
    if "costs" in model.options:
        tip = f"; no row is likely enough to be worth the false alarms, unless you raise its {flag}"
    kind = WarningNote if len(given) == 1 and len(counted.data) >= _ENOUGH_ROWS else Note
    advise = advise and not model.cutoff_text
    return [kind(f"the model never predicts {listing(never)}{tip * advise}")]


def assess_saved(
    model: Model, table: Table, label: object = None, costs: Any = None, *, for_python: bool = False
) -> Any:
    """As `assess`, with the notes of `learn`, and those on how `table` differs from training."""
    classes = model.schema.target.values
    if classes and not (table.target.data[table.counted] < len(classes)).any():
        raise DataError(
            f"no row has one of the model's classes, {listing(classes)}; "
            "check the column that holds them"
        )
    result = assess(model, None, table, label, costs)
    remarks = *model_notes(model, table, for_python=for_python), *strange_classes(model, table)
    notes = (*table.notes, *remarks, *_novelty_notes(model, table))
    return replace(result, notes=notes, text=result.report("Tested", ranked=True))


def strange_classes(model: Model, table: Table) -> list[Note]:
    strange = int((table.target.data >= len(model.schema.target.values)).sum())
    text = f"{count_of(strange, 'row')} of a class that the model lacks count as mistakes of cost 1"
    return [WarningNote(text)] if strange and not model.predicts_numbers else []


def _novelty_notes(model: Model, table: Table) -> list[Note]:
    """A model keeps no rows, so only by its spreads can it know those that it learned from."""
    own = [each for each in model.schema.attributes if each.name in model.needed and not each.join]
    if own and not model.spreads:
        return [Note("the model has no record of its training columns, so drift was not checked")]
    pairs = _with_spreads(model, table.columns)
    notes = drift_notes(model, table.columns, table.weights)
    if pairs and all(binned(column, own[0].bins) == own[0].counts for own, column in pairs):
        text = "these seem to be the rows that were learned from, so new rows will do worse"
        notes.append(Note(text))
    return notes


def drift_notes(model: Model, columns: Sequence[Column], weights: Any = None) -> list[Note]:
    """With an as-of time no date is tested, and new rows are sure to have later ones."""
    pairs = _with_spreads(model, columns)
    tested = (p for p in pairs if not (model.schema.as_of and p[1].attribute.kind in DATE_KINDS))
    drifts = ([_drift(each, column, weights) for each in own] for own, column in tested)
    return [*_exposure_notes(model, columns), *filter(None, (e[-1] for e in drifts if all(e)))]


def blank_notes(model: Model, columns: Sequence[Column]) -> list[Note]:
    """Drift in the columns that have many more unknown values, which is quick to rule out.

    A batch of rows may well be chosen to differ from the rest, but seldom to be blank.
    """
    notes = _exposure_notes(model, columns)
    for own, column in _with_spreads(model, columns):
        spread = max(own, key=_blank_share)
        rows, usual = len(column.data), _blank_share(spread)
        if rows >= _FEWEST_ROWS and 1 - np.count_nonzero(column.known) / rows > usual + _MORE_BLANK:
            notes.append(_drift(spread, column))
    return list(filter(None, notes))


def _blank_share(spread: Spread) -> float:
    return spread.counts[-1] / max(1, sum(spread.counts))


def _exposure_notes(model: Model, columns: Sequence[Column]) -> list[Any]:
    if (index := model.plan.exposure) is None or (known := columns[index].known).all():
        return []
    rows, name = count_of(int((~known).sum()), "row"), columns[index].attribute.name
    return [WarningNote(f"{name!r} is unknown in {rows}, which get the rate for one unit of it")]


def _with_spreads(model: Model, columns: Sequence[Column]) -> list[tuple[list[Spread], Column]]:
    named = {each.attribute.name: each for each in columns}
    by_name = groupby(model.spreads, lambda each: each.name)
    return [(list(own), named[name]) for name, own in by_name if name in model.needed]


def _drift(spread: Spread, column: Column, weights: Any = None) -> WarningNote | None:
    """A few rows can give a high index by chance, so it must also pass a chi-squared test."""
    counts = np.array([spread.counts, binned(column, spread.bins, weights)], dtype=float)
    if weights is not None and counts[1].any():
        counts[1] *= effective_rows(weights) / counts[1].sum()
    used, sizes = counts[:, counts.any(axis=0)], counts.sum(axis=1, keepdims=True)
    before, after = (used + 0.5) / (sizes + used.shape[1] / 2)
    if (index := float((after - before) @ np.log(after / before))) < _LEAST_DRIFT or 0 in sizes:
        return None
    # The statistic follows its usual curve only with many rows, so it is drawn at random here.
    pooled, totals = used.sum(axis=0) / sizes.sum(), sizes[:, 0].clip(1, 1e15).round().astype(int)
    drawn = np.random.default_rng(0).multinomial(totals, pooled, (_DRAWS, 2)) / totals[:, None]
    statistics = (np.diff([used / sizes, *drawn], axis=1)[:, 0] ** 2 / pooled).sum(axis=1)
    if (statistics[1:] >= statistics[0] - 1e-12).mean() >= _SIGNIFICANCE:
        return None
    shares = counts / sizes
    if column.attribute.numeric:
        parts = [f"up to {typed_number(edge, column.attribute.kind)}" for edge in spread.bins]
        shares = np.column_stack([shares[:, :-2].cumsum(axis=1), shares[:, -1]])
    else:
        parts = [*(listing([value]) for value in spread.bins), "rare or new values"]
    greatest = int(np.abs(shares[1] - shares[0]).argmax())
    part, (then, now) = [*parts, "unknown"][greatest], shares[:, greatest]
    return WarningNote(
        f"column {spread.name!r} has drifted from training (stability index {index:.2f}): "
        f"{then:.0%} of the rows were {part}, and now {now:.0%} are"
    )
