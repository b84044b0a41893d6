"""How far a model for numbers is off, on rows that it has not seen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.data.table import Table
from pyid3.errors import DataError, amount, figure
from pyid3.model import Model, style_of
from pyid3.printing import columns

Floats = NDArray[np.float64]

COVERAGE = 0.9
_BY_ROW = ("actual", "predicted", "guessed", "weights", "covered")


@dataclass(frozen=True)
class Errors:
    """`r2`, `rmse` and `mae` are those of all the rows together, by their weight.

    `baseline` has the same for always giving the mean. `coverage` is the share of the rows that
    lay in their 90% interval. A model for counts also has the mean Poisson `deviance`.
    """

    actual: Floats = field(repr=False)
    predicted: Floats = field(repr=False)
    guessed: Floats = field(repr=False)
    weights: Floats = field(repr=False)
    covered: Floats = field(repr=False)
    is_count: bool
    leaves: float
    nodes: float
    notes: tuple[str, ...] = ()
    text: str = field(default="", repr=False)

    @classmethod
    def of(cls, model: Model, training: Table | None, test: Table) -> Self:
        """Without the `training` table, the baseline is the mean of `test` itself."""
        predictions, actual = model.predict(test.columns, len(test)), test.target.data
        known = test if training is None else training.take(training.counted)
        sums = (known.target.data, model.plan.exposures(known.columns, len(known)))
        total, time = (np.average(each, weights=known.weights) for each in sums)
        guessed = total / (time or 1) * model.plan.exposures(test.columns, len(test))
        covered = np.full(len(test), np.nan)
        with suppress(DataError):  # the tree may have no measure of its errors
            low, high = model.intervals(test.columns, predictions, COVERAGE).T
            covered = ((low <= actual) & (actual <= high)).astype(np.float64)
        weights = np.ones(len(test)) if test.weights is None else test.weights
        is_count = model.loss == "poisson" and bool((actual >= 0).all())
        return cls(actual, predictions.numbers, guessed, weights, covered, is_count, *model.size)

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        rows: Any = {n: np.concatenate([getattr(each, n) for each in parts]) for n in _BY_ROW}
        leaves, nodes = np.mean([(each.leaves, each.nodes) for each in parts], axis=0).tolist()
        return replace(parts[0], **rows, leaves=leaves, nodes=nodes)

    def __str__(self) -> str:
        return self.text or repr(self)

    def _mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))

    @property
    def rows(self) -> float:
        return float(self.weights.sum())

    @property
    def rmse(self) -> float:
        return float(self._mean((self.actual - self.predicted) ** 2) ** 0.5)

    @property
    def mae(self) -> float:
        return self._mean(abs(self.actual - self.predicted))

    @property
    def r2(self) -> float:
        """As in scikit-learn, a constant target gives 1 if it is predicted exactly, and else 0."""
        spread = self._mean((self.actual - self._mean(self.actual)) ** 2)
        return (
            1 - self.rmse**2 / spread if spread and np.ptp(self.actual) else float(self.rmse == 0)
        )

    @property
    def deviance(self) -> float | None:
        from scipy.special import kl_div

        return 2 * self._mean(kl_div(self.actual, self.predicted)) if self.is_count else None

    @property
    def coverage(self) -> float | None:
        return None if np.isnan(self.covered).any() else self._mean(self.covered)

    @property
    def baseline(self) -> Self:
        return replace(self, predicted=self.guessed)

    def shown(self, number: float) -> str:
        """An amount of the target, to a precision that suits the errors."""
        return figure(number, self.rmse or self.baseline.rmse or 1)

    def to_dict(self) -> dict[str, Any]:
        names = ["r2", "rmse", "mae", *["deviance"] * self.is_count]
        own = {
            name: getattr(self, name) for name in (*names, "coverage", "rows", "leaves", "nodes")
        }
        baseline = {f"baseline_{name}": getattr(self.baseline, name) for name in names}
        return own | baseline | {"warnings": list(self.notes)}

    def report(self, method: str, kind: str, ranked: bool = False) -> str:
        both = self, self.baseline
        rows = [
            ["", "model", "always the mean"],
            ["R²", *(f"{round(each.r2, 3) + 0:.3f}" for each in both)],
            ["RMSE", *(self.shown(each.rmse) for each in both)],
            ["MAE", *(self.shown(each.mae) for each in both)],
            *[["Deviance", *(f"{each.deviance or 0:.4g}" for each in both)]] * self.is_count,
        ]
        lines = [f"{method}, {amount(self.rows)} rows", "", columns(rows), ""]
        if self.coverage is not None:
            lines.append(f"Interval  {self.coverage:.1%} of the rows lay in their 90% interval")
        return "\n".join([*lines, f"Size      {style_of(kind).size(self.leaves, self.nodes)}"])

    def summary(self, exactly: bool) -> str:
        r2 = f"{self.r2:.3f}" if exactly else f"about {round(self.r2, 2) + 0:.2f}"
        return f"R² {r2}, RMSE {self.shown(self.rmse)}"
