"""How well a model does on rows that it has not seen, in figures and laid out for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import fmean, mode
from typing import Any, NamedTuple, Self, cast

import numpy as np

from pyid3.bridge import call
from pyid3.data.meaning import Value
from pyid3.data.schema import Array
from pyid3.data.table import Table
from pyid3.errors import DataError, amount, figure, for_classes, printable
from pyid3.model import Model, Style
from pyid3.printing import columns
from pyid3.settings import pair_terms

_BANDS = 10
_FEW_ROWS = 20  # the rate in a smaller band would be noise
_WIDEST_MATRIX = 30
_LOPSIDED = 0.8  # with one class this common, accuracy alone would mislead


def assess(
    model: Model, training: Table | None, test: Table, label: object = None, costs: Any = None
) -> Any:
    """Score `model` on the labelled rows of `test`, as an `Evaluation` or as `Errors`.

    `label` is the class of interest. `costs`, as the learning option, replace the model's own.
    Without the `training` table, the baselines are the best that `test` itself allows.
    """
    test = _scored(model, test)
    if not len(test):
        raise DataError("no row to test on has both a target and some weight")
    known = test if training is None else _scored(model, training)
    if not model.predicts_numbers:
        return Evaluation.of(model, known, test, label, costs)
    if label is not None or costs:
        raise for_classes("a class of interest or a cost", model.schema.target.name)
    return Errors.of(model, known, test)


def _scored(model: Model, table: Table) -> Table:
    return table.take(table.exposed(model.exposure).counted)


def effective_rows(weights: Array) -> float:
    """By Kish's formula, the number of rows that rows with these weights are worth."""
    return float(weights.sum()) ** 2 / float(weights @ weights)


def row_weights(table: Table) -> Array:
    """A row that does not count has none."""
    return table.counted * (1.0 if table.weights is None else table.weights)


@dataclass(frozen=True)
class Result:
    """How a model of some `style` did, or those of several folds, whose sizes are then means."""

    style: Style = field(repr=False)
    leaves: float
    nodes: float
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    text: str = field(default="", kw_only=True, repr=False)

    def __str__(self) -> str:
        return self.text or repr(self)

    @property
    def size(self) -> str:
        return self.style.size(self.leaves, self.nodes)

    @classmethod
    def _pooled(cls, parts: Sequence[Self], **figures: Any) -> Self:
        leaves, nodes = np.mean([(each.leaves, each.nodes) for each in parts], axis=0).tolist()
        return replace(parts[0], leaves=leaves, nodes=nodes, **figures)

    def _figures(self, *names: str, prefix: str = "") -> dict[str, Any]:
        return {prefix + name: getattr(self, name) for name in names}


# Classes


@dataclass(frozen=True)
class Evaluation(Result):
    """`confusion[actual][predicted]` counts rows, by their weight. Sizes are means over the trees.

    `baseline` is the accuracy of always giving the commonest class. `cost` is for each row, by
    the matrix of `prices`, and `baseline_cost` that of always giving the cheapest class. `auc`
    is the mean over the classes, each against the rest, and then over the folds. `focus` is the
    class of interest.
    """

    classes: tuple[Value, ...]
    confusion: Array  # of whole numbers, unless some weight is not whole
    baseline: float
    cost: float
    baseline_cost: float
    prices: Array = field(repr=False)
    auc: float | None
    focus: Value
    rankings: dict[Value, "Ranking"] = field(repr=False)

    @classmethod
    def of(cls, model: Model, known: Table, test: Table, label: object, costs: Any) -> Self:
        classes, predictions = test.target.levels, model.predict(test.columns, len(test))
        count, weights, actual = len(classes), row_weights(test), test.target.data
        confusion = np.bincount(actual * count + predictions.classes, weights, count**2)
        if (confusion % 1 == 0).all() and confusion.sum() < 2**53:
            confusion = confusion.astype(np.int64)
        confusion, prices = confusion.reshape(count, count), cost_matrix(model, costs, count)
        shares = confusion.sum(axis=1) / confusion.sum()
        usual = np.bincount(known.target.data, known.weights, count)
        rows, rankings = np.bincount(predictions.ids, weights), {}
        for code, name in enumerate(model.schema.target.values):
            hits = np.bincount(predictions.ids, weights * (actual == code))
            rankings[name] = Ranking.of(predictions.answer_probabilities[:, code], rows, hits)
        areas = [each.auc for each in rankings.values() if each.is_mixed]
        return cls(
            model.style,
            *model.size,
            classes,
            confusion,
            baseline=float(shares[usual.argmax()]),
            cost=float((confusion * prices).sum() / confusion.sum()),
            baseline_cost=float(shares @ prices[:, (usual @ prices).argmin()]),
            prices=prices,
            auc=fmean(areas) if areas else None,
            focus=model.named_class(label),
            rankings=rankings,
        )

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        rows, areas = [p.rows for p in parts], [p.auc for p in parts if p.auc is not None]
        by_row = "baseline", "cost", "baseline_cost"
        joined = {c: np.hstack([part.rankings[c] for part in parts]) for c in parts[0].rankings}
        return cls._pooled(
            parts,
            **{name: fmean([getattr(part, name) for part in parts], rows) for name in by_row},
            confusion=sum(part.confusion for part in parts),
            auc=fmean(areas) if areas else None,
            focus=mode(part.focus for part in parts),
            rankings={label: Ranking.of(*each) for label, each in joined.items()},
        )

    @property
    def rows(self) -> float:
        return cast(float, self.confusion.sum().item())

    @property
    def correct(self) -> float:
        return cast(float, self.confusion.trace().item())

    @property
    def accuracy(self) -> float:
        return self.correct / self.rows

    @property
    def precision(self) -> dict[Value, float | None]:
        """None for a class that is never predicted."""
        return self._share_of(self.confusion.sum(axis=0))

    @property
    def recall(self) -> dict[Value, float | None]:
        """None for a class that no row has."""
        return self._share_of(self.confusion.sum(axis=1))

    def _share_of(self, totals: Array) -> dict[Value, float | None]:
        parts = zip(self.classes, self.confusion.diagonal().tolist(), totals.tolist(), strict=True)
        return {label: right / total if total else None for label, right, total in parts}

    @property
    def has_costs(self) -> bool:
        return bool((self.prices != 1 - np.eye(len(self.classes))).any())

    @property
    def ranking(self) -> "Ranking":
        return self.rankings[self.focus]

    @property
    def lift(self) -> dict[int, float]:
        """How much commoner the class is in the top 5%, 10%, 20% and 50% of the rows."""
        tops = (5, 10, 20, 50) if self.ranking.is_mixed else ()
        return {n: float(np.interp(n / 100, *self.ranking.gains)) / (n / 100) for n in tops}

    def to_dict(self) -> dict[str, Any]:
        return {
            **self._figures("accuracy", "baseline", "rows", "correct", "leaves", "nodes"),
            **self._figures("precision", "recall", "auc", "cost", "baseline_cost"),
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "class": self.focus,
            "lift": self.lift,
            "calibration": [band._asdict() for band in self.ranking.calibration],
            "warnings": list(self.notes),
        }

    def summary(self, exactly: bool) -> str:
        if not exactly:
            return f"about {self.accuracy:.0%}"
        return f"{self.accuracy:.1%} ({amount(self.correct)} of {amount(self.rows)})"

    def report(self, method: str, ranked: bool = False) -> str:
        """If rows are to be `ranked`, or there are costs, it goes on to lift and calibration."""
        return "\n".join(self._lines(method, ranked or self.has_costs))

    def _lines(self, method: str, ranked: bool) -> Iterator[str]:
        yield f"{method}, {amount(self.rows)} row{'s' * (self.rows != 1)}\n"
        yield f"Accuracy  {self.accuracy:.2%} ({amount(self.correct)} of {amount(self.rows)})"
        yield f"Baseline  {self.baseline:.2%} (always the commonest class)"
        if self.auc is not None and (ranked or self.baseline >= _LOPSIDED):
            yield f"AUC       {self.auc:.3f}"
        if self.has_costs:
            baseline = f"{self.baseline_cost:.4g} for always the cheapest class"
            yield f"Cost      {self.cost:.4g} a row, against {baseline}"
        yield f"Size      {self.size}\n"
        names, totals = list(map(printable, self.classes)), map(amount, self.confusion.sum(axis=1))
        shares = (map(_percent, each.values()) for each in (self.precision, self.recall))
        rows: Any = zip(names, *shares, totals, strict=True)
        yield columns([["class", "precision", "recall", "rows"], *rows]) + "\n"
        yield _matrix(self.confusion, names)
        if ranked and (lifts := self.lift.items()):
            rows = ([f"{top}%", f"{top * lift / 100:.1%}", f"{lift:.2f}"] for top, lift in lifts)
            yield f"\nLift for {printable(self.focus)}"
            yield columns([["top rows", "found", "lift"], *rows])
        if ranked:
            rows = ([*map(_percent, rates), amount(n)] for n, *rates in self.ranking.calibration)
            yield f"\nCalibration for {printable(self.focus)}"
            yield columns([["predicted", "observed", "rows"], *rows])


def _matrix(confusion: Array, names: list[str]) -> str:
    if len(names) > _WIDEST_MATRIX:
        return f"The confusion matrix of {len(names)} classes is too wide to show; --json has it."
    heads = names
    if sum(map(len, names)) > 60:
        heads = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{head} {name}" for head, name in zip(heads, names, strict=True)]
    rows = [[name, *map(str, row)] for name, row in zip(names, confusion.round(2), strict=True)]
    return "Confusion matrix\n" + columns([["actual \\ predicted", *heads], *rows])


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def cost_matrix(model: Model, given: Any, count: int) -> Array:
    """A class that training never saw costs 1 to miss."""
    classes, matrix = list(model.schema.target.values), 1 - np.eye(count)
    terms = pair_terms(given, model.schema.target) if isinstance(given, Mapping) else given or []
    if terms or model.has_costs:
        own = slice(len(classes))
        matrix[own, own] = call("scores", "cost_rows", model.body, terms, classes)
    return matrix


class Band(NamedTuple):
    """Rows of about the same probability: its mean, and the share that had the class."""

    rows: float
    predicted: float
    observed: float


class Ranking(NamedTuple):
    """For each distinct probability, highest first, the rows that got it and the `hits` among them.

    A tree gives few probabilities, so ties matter: a cut through tied rows takes them at random.
    """

    probabilities: Array
    rows: Array
    hits: Array

    @classmethod
    def of(cls, probabilities: Array, rows: Array, hits: Array) -> Self:
        distinct, places = np.unique(-probabilities[rows > 0], return_inverse=True)
        return cls(-distinct, *(np.bincount(places, each[rows > 0]) for each in (rows, hits)))

    @property
    def is_mixed(self) -> bool:
        """Only if some rows have the class and some do not is there anything to rank."""
        return bool(0 < self.hits.sum() < self.rows.sum() * (1 - 1e-12))

    @property
    def roc(self) -> tuple[Array, Array]:
        """The shares of the other rows and of the hits that each cut-off would flag."""
        return _running_share(self.rows - self.hits), _running_share(self.hits)

    @property
    def gains(self) -> tuple[Array, Array]:
        """The shares of all the rows and of the hits that each cut-off would flag."""
        return _running_share(self.rows), _running_share(self.hits)

    @property
    def auc(self) -> float:
        others, hits = self.roc
        return float(np.diff(others) @ (hits[1:] + hits[:-1]) / 2)

    @property
    def calibration(self) -> list[Band]:
        """Up to ten bands, highest first. Rows with one probability are never parted."""
        expected, bands = self.rows * self.probabilities, np.arange(len(self.rows))
        if len(bands) > _BANDS:
            # A band ends at each fifth of the rows and of the expected hits, so that a rare
            # class has bands of its own at the top.
            ends = np.array([_running_share(each)[:-1] for each in (self.rows, expected + 1e-12)])
            bands = np.floor(ends * _BANDS / 2).astype(int).sum(axis=0)
        sums = np.array([np.bincount(bands, each) for each in (self.rows, expected, self.hits)]).T
        least, merged = min(_FEW_ROWS, self.rows.sum() / 50), [sums[0]]
        for band in sums[1:]:
            is_small = min(band[0], merged[-1][0]) < least
            merged.append(merged.pop() + band if is_small else band)
        return [Band(rows, p / rows, hits / rows) for rows, p, hits in np.array(merged).tolist()]


def _running_share(amounts: Array) -> Array:
    return np.append(0, np.cumsum(amounts) / amounts.sum())


# Numbers


@dataclass(frozen=True)
class Errors(Result):
    """`r2`, `rmse` and `mae` are those of all the rows together, by their weight.

    `baseline` has the same for always giving the mean. `coverage` is the share of the rows that
    lay in their 90% interval. A model for counts also has the mean Poisson `deviance`.
    """

    is_count: bool
    actual: Array = field(repr=False)
    predicted: Array = field(repr=False)
    guessed: Array = field(repr=False)
    weights: Array = field(repr=False)
    covered: Array = field(repr=False)

    @classmethod
    def of(cls, model: Model, known: Table, test: Table) -> Self:
        predictions, actual = model.predict(test.columns, len(test)), test.target.data
        sums = (known.target.data, model.plan.exposures(known.columns, len(known)))
        total, time = (np.average(each, weights=known.weights) for each in sums)
        guessed = total / (time or 1) * model.plan.exposures(test.columns, len(test))
        covered = np.full(len(test), np.nan)
        with suppress(DataError):  # the tree may have no measure of its errors
            low, high = model.intervals(test.columns, predictions, 0.9).T
            covered[:] = (low <= actual) & (actual <= high)
        is_count = model.loss == "poisson" and bool((actual >= 0).all())
        by_row = actual, predictions.numbers, guessed, row_weights(test), covered
        return cls(model.style, *model.size, is_count, *by_row)

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        by_row = "actual", "predicted", "guessed", "weights", "covered"
        return cls._pooled(parts, **{n: np.hstack([getattr(p, n) for p in parts]) for n in by_row})

    def _mean(self, values: Array) -> float:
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
        spread = np.ptp(self.actual) and self._mean((self.actual - self._mean(self.actual)) ** 2)
        return 1 - self.rmse**2 / spread if spread else float(self.rmse == 0)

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
        own = self._figures(*names, "coverage", "rows", "leaves", "nodes")
        baseline = self.baseline._figures(*names, prefix="baseline_")
        return own | baseline | {"warnings": list(self.notes)}

    def summary(self, exactly: bool) -> str:
        r2 = f"{self.r2:.3f}" if exactly else f"about {self.r2:z.2f}"
        return f"R² {r2}, RMSE {self.shown(self.rmse)}"

    def report(self, method: str, ranked: bool = False) -> str:
        both = self, self.baseline
        rows = [
            ["", "model", "always the mean"],
            ["R²", *(f"{each.r2:z.3f}" for each in both)],
            ["RMSE", *(self.shown(each.rmse) for each in both)],
            ["MAE", *(self.shown(each.mae) for each in both)],
            *[["Deviance", *(f"{each.deviance or 0:.4g}" for each in both)]] * self.is_count,
        ]
        lines = [
            f"{method}, {amount(self.rows)} row{'s' * (self.rows != 1)}",
            "",
            columns(rows),
            "",
        ]
        if self.coverage is not None:
            lines.append(f"Interval  {self.coverage:.1%} of the rows lay in their 90% interval")
        return "\n".join([*lines, f"Size      {self.size}"])
