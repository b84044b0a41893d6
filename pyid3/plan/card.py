"""The plan of a scorecard, and adding up its points for many rows at once."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from pyid3.bridge import call
from pyid3.data.meaning import Value
from pyid3.data.schema import Schema
from pyid3.data.table import Column
from pyid3.plan.flow import Asked, First, Plan, Predictions, Shares
from pyid3.terms import Term, Var, Written


class Line(NamedTuple):
    """The `column` is held from `low` to `high`, and counted from `middle`."""

    column: int
    low: float
    middle: float
    high: float


class CardPlan(Plan):
    """Of two `classes`, only the second has points. A number has no classes.

    Each of the `parts` is a line with its slopes, or a test with the points for each premise.
    Totals within `tie` are equal. So many points as `doubling` double the odds, or a count.
    """

    def __init__(self, schema: Schema, body: Written, needed: Collection[str]) -> None:
        super().__init__(schema, body, needed)
        asked = Term("sums", Var("Scale"), Var("Base"), Var("Parts"))
        scale, self.base, parts = call("models", "model_says", body, asked, outputs=0)
        *listed, doubling, places = scale.args
        self._scale, self.tie = 10.0**places, 10.0**-places / 2
        self.classes: list[Value] = listed[0] if listed else []
        self.bonuses: list[float] = listed[1] if listed else []
        self.doubling = None if doubling == "none" else doubling
        self.parts = [
            (Line(test - 1, *ends) if ends else First(test, schema.attributes), points)
            for test, points, *ends in (each.args for each in parts)
        ]

    def _predictions(self, columns: Sequence[Column], count: int) -> Predictions:
        totals, rows = self._totals(columns, count), np.arange(count)
        if not self.classes:
            numbers = 2 ** np.minimum(1000, totals / self.doubling) if self.doubling else totals
            return Predictions(rows, np.zeros_like(rows), np.ones(count), numbers)
        if len(self.classes) == 2:
            totals = np.column_stack([np.zeros(count), totals])
        sums = totals + self.bonuses
        best = (sums >= sums.max(axis=1, keepdims=True) - self.tie).argmax(axis=1)
        odds = 2 ** np.maximum(-1000, (totals - totals.max(axis=1, keepdims=True)) / self.doubling)
        codes = np.array([self._schema.target.codes[each] for each in self.classes])
        probabilities = np.zeros((count, len(self.order)))
        probabilities[:, codes] = odds / odds.sum(axis=1, keepdims=True)
        return Predictions(rows, codes[best], probabilities[rows, codes[best]], probabilities)

    def _totals(self, columns: Sequence[Column], count: int) -> Shares:
        table, rows = Asked(self._schema, columns, count, self._reads), np.arange(count)
        totals = np.tile(np.array(self.base, dtype=np.float64), (count, 1))
        for part, points in self.parts:
            if isinstance(part, Line):
                held = table.cells(rows)(part.column).astype(np.float64).clip(part.low, part.high)
                totals += np.outer(np.nan_to_num(held - part.middle), points)
            else:
                totals += np.array(points)[part.of_rows(table, rows) - 1]
        return np.asarray(np.floor(totals * self._scale + 0.5) / self._scale)
