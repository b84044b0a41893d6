"""How well a learner does on rows it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from pyid3.data.meaning import Value
from pyid3.data.table import Table
from pyid3.errors import DataError, count_of
from pyid3.model import Model

Learner = Callable[[Table], Model]
Counts = NDArray[Any]  # of whole numbers, unless some weight is not whole


@dataclass(frozen=True)
class Evaluation:
    """`confusion[actual][predicted]` counts rows, by their weight. Sizes are means over the trees.

    `baseline` is the accuracy of always giving the commonest class in training.
    """

    classes: tuple[Value, ...]
    confusion: Counts
    baseline: float
    leaves: float
    nodes: float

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

    def to_dict(self) -> dict[str, Any]:
        names = (
            "accuracy",
            "baseline",
            "rows",
            "correct",
            "leaves",
            "nodes",
            "precision",
            "recall",
        )
        figures = {name: getattr(self, name) for name in names}
        return {**figures, "classes": list(self.classes), "confusion": self.confusion.tolist()}


def assess(model: Model, training: Table, test: Table) -> Evaluation:
    """Score `model` on the labelled rows of `test`, whose classes begin with the model's."""
    test = test.take(test.counted)
    if not len(test):
        raise DataError("no row to test on has both a class and some weight")
    classes = test.target.levels
    actual, predicted = test.target.data, model.predict(test.columns, len(test)).classes
    cells = np.bincount(actual * len(classes) + predicted, test.weights, len(classes) ** 2)
    if (cells == np.floor(cells)).all() and cells.sum() < 2**53:
        cells = cells.astype(np.int64)
    labelled = training.take(training.target.known)
    commonest = np.bincount(labelled.target.data, labelled.weights).argmax()
    baseline = float(np.average(actual == commonest, weights=test.weights))
    return Evaluation(classes, cells.reshape(len(classes), -1), baseline, *model.size)


def cross_validate(
    table: Table, learner: Learner, folds: NDArray[np.intp], jobs: int = 1
) -> Evaluation:
    """Test each fold on a model learned from the others. `folds` numbers the rows."""
    from joblib import Parallel, delayed

    tasks = (delayed(_one_fold)(table, learner, folds == n) for n in np.unique(folds[folds >= 0]))
    return _pooled(Parallel(n_jobs=jobs)(tasks))


def _one_fold(table: Table, learner: Learner, held_out: NDArray[np.bool_]) -> Evaluation:
    training = table.take(~held_out)
    return assess(learner(training), training, table.take(held_out))


def _pooled(parts: Sequence[Evaluation]) -> Evaluation:
    return Evaluation(
        parts[0].classes,
        np.sum([part.confusion for part in parts], axis=0),
        float(np.average([part.baseline for part in parts], weights=[p.rows for p in parts])),
        float(np.mean([part.leaves for part in parts])),
        float(np.mean([part.nodes for part in parts])),
    )


def stratified_folds(table: Table, count: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold, or -1 if it does not count. The order of the rows changes nothing."""
    labelled = int(table.counted.sum())
    if not 2 <= count <= labelled:
        raise DataError(
            f"cannot make {count_of(count, 'fold')} of {count_of(labelled, 'row')} with a class; "
            "use from 2 folds up to one for each row"
        )
    shuffled = table.shuffled_rows(seed)
    by_class = shuffled[np.argsort(table.target.data[shuffled], kind="stable")]
    folds = np.full(len(table), -1)
    folds[by_class] = np.arange(labelled) % count
    return folds
