"""The leaf and the reasons for every row. Prolog works them out once for each distinct answer."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.data.table import Column
from pyid3.engine.bridge import call
from pyid3.errors import DataError, printable
from pyid3.model import Model
from pyid3.predictions import Predictions


class Reason(str):
    """A sentence on how `condition` moved the probability of the predicted class by `change`.

    In a rule list it is just the condition, and `change` is None.
    """

    condition: str
    change: float | None

    @classmethod
    def _of(cls, condition: str, change: Any, label: object) -> Self:
        if isinstance(change, str):
            reason, change = cls(condition), None
        else:
            verb, points = "raises" if change > 0 else "lowers", abs(change) * 100
            amount = f"{points:.1f}" if points >= 0.05 else "under 0.1"
            reason = cls(f"{condition} {verb} the chance of {printable(label)} by {amount} points")
        reason.condition, reason.change = condition, change
        return reason


def leaf_numbers(
    model: Model, columns: Sequence[Column], predictions: Predictions
) -> NDArray[np.intp]:
    numbers = call(
        "scores", "leaf_numbers", model.running_body, _examples(model, columns, predictions)
    )
    return np.array(numbers, dtype=np.intp)[predictions.ids]


def reasons(
    model: Model, columns: Sequence[Column], predictions: Predictions, most: int | None
) -> list[list[Reason]]:
    if most is not None and most < 1:
        raise DataError(f"cannot give {most} reasons; ask for 1 or more")
    labels = [model.schema.target.values[each] for each in predictions.answer_classes.tolist()]
    examples = _examples(model, columns, predictions)
    found = call("scores", "reasons", model.schema.term(), model.running_body, examples, labels)
    by_answer = [
        [Reason._of(str(each.args[0]), each.args[1], label) for each in ranked[:most]]
        for ranked, label in zip(found, labels, strict=True)
    ]
    return [by_answer[each][:] for each in predictions.ids.tolist()]


def _examples(model: Model, columns: Sequence[Column], predictions: Predictions) -> list[Any]:
    """An example need not go on past the last column that the model reads."""
    width = max(
        (n for n, name in enumerate(model.schema.names, 1) if name in model.needed), default=0
    )
    return predictions.examples(columns[:width])
