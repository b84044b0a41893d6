"""How well a learner does on rows it has not seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import mode
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from pyid3.data.meaning import Value
from pyid3.data.table import Table
from pyid3.engine.bridge import call
from pyid3.errors import DataError
from pyid3.learn.pairs import pair_terms
from pyid3.learn.ranking import Ranking
from pyid3.model import Model
from pyid3.predictions import Predictions

Learner = Callable[[Table], Model]
Counts = NDArray[Any]  # of whole numbers, unless some weight is not whole

_TOP_PERCENTS = (5, 10, 20, 50)
_FIGURES = [
    *("accuracy", "baseline", "rows", "correct", "leaves", "nodes", "precision", "recall"),
    *("auc", "cost", "baseline_cost"),
]


@dataclass(frozen=True)
class Evaluation:
    """`confusion[actual][predicted]` counts rows, by their weight. Sizes are means over the trees.

    `baseline` is the accuracy of always giving the commonest class. `cost` is for each row, by
    the matrix of `prices`, and `baseline_cost` that of always giving the cheapest class.
    `auc` is the mean over the classes,
    each against the rest, and then over the folds. `focus` is the class of interest.
    """

    classes: tuple[Value, ...]
    confusion: Counts
    baseline: float
    leaves: float
    nodes: float
    cost: float
    baseline_cost: float
    prices: NDArray[np.float64] = field(repr=False)
    auc: float | None
    focus: Value
    rankings: dict[Value, Ranking] = field(repr=False)
    notes: tuple[str, ...] = ()
    text: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self.text or repr(self)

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

    def _share_of(self, totals: Counts) -> dict[Value, float | None]:
        parts = zip(self.classes, self.confusion.diagonal().tolist(), totals.tolist(), strict=True)
        return {label: right / total if total else None for label, right, total in parts}

    @property
    def has_costs(self) -> bool:
        return bool((self.prices != 1 - np.eye(len(self.classes))).any())

    @property
    def ranking(self) -> Ranking:
        return self.rankings[self.focus]

    @property
    def lift(self) -> dict[int, float]:
        """For the top 5%, 10%, 20% and 50% of the rows."""
        tops = _TOP_PERCENTS if self.ranking.is_mixed else ()
        return {top: self.ranking.lift(top / 100) for top in tops}

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIGURES} | {
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "class": self.focus,
            "lift": self.lift,
            "calibration": [band._asdict() for band in self.ranking.calibration],
            "warnings": list(self.notes),
        }


def confusion_of(test: Table, predictions: Predictions) -> Counts:
    count, rows = len(test.target.levels), test.counted
    cells = test.target.data[rows] * count + predictions.classes[rows]
    totals = np.bincount(cells, None if test.weights is None else test.weights[rows], count**2)
    if (totals == np.floor(totals)).all() and totals.sum() < 2**53:
        totals = totals.astype(np.int64)
    return totals.reshape(count, count)


def assess(
    model: Model, training: Table | None, test: Table, label: object = None, costs: Any = None
) -> Evaluation:
    """Score `model` on the labelled rows of `test`, whose classes begin with the model's.

    `label` is the class of interest. `costs`, as the learning option, replace the model's own.
    Without the `training` table, the baselines are the best that `test` itself allows.
    """
    test = test.take(test.counted)
    if not len(test):
        raise DataError("no row to test on has both a class and some weight")
    classes, predictions = test.target.levels, model.predict(test.columns, len(test))
    confusion, prices = confusion_of(test, predictions), cost_matrix(model, costs, len(classes))
    actual = confusion.sum(axis=1) / confusion.sum()
    known = test if training is None else training.take(training.counted)
    usual = np.bincount(known.target.data, known.weights, len(classes))
    rankings = _rankings(model, test, predictions)
    areas = [each.auc for each in rankings.values() if each.is_mixed]
    return Evaluation(
        classes,
        confusion,
        float(actual[usual.argmax()]),
        *model.size,
        cost=float((confusion * prices).sum() / confusion.sum()),
        baseline_cost=float(actual @ prices[:, (usual @ prices).argmin()]),
        prices=prices,
        auc=float(np.mean(areas)) if areas else None,
        focus=model.named_class(label),
        rankings=rankings,
    )


def cost_matrix(model: Model, given: Any, count: int) -> NDArray[np.float64]:
    """A class that training never saw costs 1 to miss."""
    classes = list(model.schema.target.values)
    terms = pair_terms(given, model.schema.target) if isinstance(given, Mapping) else given or []
    matrix = 1 - np.eye(count)
    if terms or model.has_costs:
        own = slice(len(classes))
        matrix[own, own] = call("scores", "cost_rows", model.body, terms, classes)
    return matrix


def _rankings(model: Model, test: Table, predictions: Predictions) -> dict[Value, Ranking]:
    weights = np.ones(len(test)) if test.weights is None else test.weights
    rows = np.bincount(predictions.ids, weights)
    return {
        label: Ranking.of(
            predictions.answer_probabilities[:, index],
            rows,
            np.bincount(predictions.ids, weights * (test.target.data == index)),
        )
        for index, label in enumerate(model.schema.target.values)
    }


def cross_validate(
    table: Table, learner: Learner, folds: NDArray[np.intp], jobs: int = 1, label: object = None
) -> Evaluation:
    """Test each fold on a model learned from the others. `folds` numbers the rows."""
    from joblib import Parallel, delayed

    held_out = (folds == number for number in np.unique(folds[folds >= 0]))
    tasks = (delayed(_one_fold)(table, learner, each, label) for each in held_out)
    return _pooled(Parallel(n_jobs=jobs)(tasks))


def _one_fold(
    table: Table, learner: Learner, held_out: NDArray[np.bool_], label: object
) -> Evaluation:
    training = table.take(~held_out)
    return assess(learner(training), training, table.take(held_out), label)


def _pooled(parts: Sequence[Evaluation]) -> Evaluation:
    def by_rows(name: str) -> float:
        values = [getattr(part, name) for part in parts]
        return float(np.average(values, weights=[part.rows for part in parts]))

    areas = [part.auc for part in parts if part.auc is not None]
    return replace(
        parts[0],
        confusion=np.sum([part.confusion for part in parts], axis=0),
        baseline=by_rows("baseline"),
        leaves=float(np.mean([part.leaves for part in parts])),
        nodes=float(np.mean([part.nodes for part in parts])),
        cost=by_rows("cost"),
        baseline_cost=by_rows("baseline_cost"),
        auc=float(np.mean(areas)) if areas else None,
        focus=mode(part.focus for part in parts),
        rankings={c: Ranking.pooled([p.rankings[c] for p in parts]) for c in parts[0].rankings},
    )
