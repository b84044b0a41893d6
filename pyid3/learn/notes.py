"""What a user should know about a model that its printed form does not show."""

import shlex

import numpy as np

from pyid3.data.raw import Caution, Note
from pyid3.data.table import Table
from pyid3.engine.bridge import call
from pyid3.errors import listing
from pyid3.model import Model

_ENOUGH_ROWS = 100


def model_notes(model: Model, table: Table, *, for_python: bool = False) -> list[Note]:
    return [*_unpredicted(model, table, for_python), *pooling_notes(model)]


def pooling_notes(model: Model) -> list[Note]:
    if not model.options.get("monotonic"):
        return []
    leaves = call("scores", "leaf_rows", model.schema.term(), model.body)
    lines = [number for number, *_, remark in leaves if remark == "pooled"]
    text = (
        f"to keep the constraints, the leaves on lines {listing(lines, 12)} are pooled: "
        "each takes its probabilities from its own rows and those of some of the others"
    )
    return [Note(text)] if len(lines) > 1 else []


def _unpredicted(model: Model, table: Table, for_python: bool) -> list[Note]:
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
    kind = Caution if len(given) == 1 and len(counted.data) >= _ENOUGH_ROWS else Note
    return [kind(f"the model never predicts {listing(never)}; {advice}")]
