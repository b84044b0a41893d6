"""What a user should know about a model that its printed form does not show."""

import shlex

import numpy as np

from pyid3.bridge import call
from pyid3.data.raw import Note, WarningNote
from pyid3.data.table import Table
from pyid3.errors import listing
from pyid3.model import Model

_ENOUGH_ROWS = 100


def model_notes(model: Model, table: Table, *, for_python: bool = False) -> list[Note]:
    return [*_unpredicted(model, table, for_python), *pooling_notes(model), *_giveaways(model)]


def _giveaways(model: Model) -> list[Note]:
    if not model.schema.main_table and len(model.needed) != 1:
        return []
    return [
        WarningNote(
            f"{name!r} alone all but gives the class away; if it is recorded after the class is "
            f"known, leave it out with --ignore {shlex.quote(name)}"
        )
        for name in call("scores", "giveaways", model.schema.term(), model.body)
    ]


def edit_notes(model: Model, table: Table | None) -> list[Note]:
    """`table` is what the model has been counted on again."""
    notes = [] if table is None else _unpredicted(model, table, for_python=False, advise=False)
    if empty := _lines(model, "empty") if table is not None else []:
        notes.append(WarningNote(f"no row reaches the leaves on lines {listing(empty, 30)}"))
    return [*notes, *pooling_notes(model), *_override_notes(model)]


def pooling_notes(model: Model) -> list[Note]:
    lines = _lines(model, "pooled") if model.options.get("monotonic") else []
    text = (
        f"to keep the constraints, the leaves on lines {listing(lines, 30)} are pooled: "
        "each takes its probabilities from its own rows and those of some of the others"
    )
    return [Note(text)] if lines else []


def _override_notes(model: Model) -> list[Note]:
    lines = _lines(model, "relabelled") if model.options.get("monotonic") else []
    text = (
        f"the decisions on lines {listing(lines, 30)} were set by hand; "
        "`pyid3 verify` says whether they keep the constraints"
    )
    return [WarningNote(text)] if lines else []


def _lines(model: Model, wanted: str) -> list[int]:
    leaves = call("scores", "leaf_rows", model.schema.term(), model.body)
    return [number for number, *_, remark in leaves if remark == wanted]


def _unpredicted(model: Model, table: Table, for_python: bool, advise: bool = True) -> list[Note]:
    """It is a caution if the model has only one class to give, although the table is not tiny."""
    counted, given = table.target.take(table.counted), model.predicted
    present = [counted.levels[code] for code in np.bincount(counted.data).nonzero()[0].tolist()]
    if not (never := [label for label in present if label not in given]):
        return []
    flag, example = "--cost", f" {shlex.quote(f'{never[0]}=10')}"
    if for_python:
        flag, example = "costs", f"={{{model.typed_label(never[0])!r}: 10}}"
    advice = (
        f"if missing it is worse than a false alarm, say how much, as in {flag}{example}"
        if "costs" not in model.options
        else f"no leaf has enough of it to be worth the false alarms, unless you raise its {flag}"
    )
    kind = WarningNote if len(given) == 1 and len(counted.data) >= _ENOUGH_ROWS else Note
    return [kind(f"the model never predicts {listing(never)}" + (f"; {advice}" if advise else ""))]
