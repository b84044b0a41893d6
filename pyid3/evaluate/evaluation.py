"""How well a learner does on rows it has not seen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from itertools import starmap
from statistics import mode
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from pyid3.bridge import call
from pyid3.data.meaning import Value
from pyid3.data.table import Table
from pyid3.errors import DataError, amount, for_classes, printable
from pyid3.evaluate.errors import Errors
from pyid3.evaluate.folds import Deal
from pyid3.model import Model, style_of
from pyid3.plan.flow import Predictions
from pyid3.printing import columns
from pyid3.settings import pair_terms

Floats = NDArray[Any]
Counts = NDArray[Any]  # of whole numbers, unless some weight is not whole
Learner = Callable[[Table], Model]

_BANDS = 10
_FEW_ROWS = 20  # the rate in a smaller band would be noise
_TOP_PERCENTS = (5, 10, 20, 50)
_FIGURES = [
    *("accuracy", "baseline", "rows", "correct", "leaves", "nodes", "precision", "recall"),
    *("auc", "cost", "baseline_cost"),
]


@dataclass(frozen=True)
class Evaluation:
    """`confusion[actual][predicted]` counts rows, by their weight. Sizes are means over the trees.

    `baseline` is the accuracy of always giving the commonest class. `cost` is for each row, by
    the matrix of `prices`, and `baseline_cost` that of always giving the cheapest class. `auc`
    is the mean over the classes, each against the rest, and then over the folds. `focus` is the
    class of interest.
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
    rankings: dict[Value, "Ranking"] = field(repr=False)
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
    def ranking(self) -> "Ranking":
        return self.rankings[self.focus]

    @property
    def lift(self) -> dict[int, float]:
        """For the top 5%, 10%, 20% and 50% of the rows."""
        tops = _TOP_PERCENTS if self.ranking.is_mixed else ()
        return {top: self.ranking.lift(top / 100) for top in tops}

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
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
            rankings={c: Ranking.joined([p.rankings[c] for p in parts]) for c in parts[0].rankings},
        )

    def report(self, method: str, kind: str, ranked: bool = False) -> str:
        """If rows are to be `ranked`, or there are costs, it goes on to lift and calibration."""
        return _report(self, method, kind, ranked or self.has_costs)

    def summary(self, exactly: bool) -> str:
        if not exactly:
            return f"about {self.accuracy:.0%}"
        return f"{self.accuracy:.1%} ({amount(self.correct)} of {amount(self.rows)})"

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIGURES} | {
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "class": self.focus,
            "lift": self.lift,
            "calibration": [band._asdict() for band in self.ranking.calibration],
            "warnings": list(self.notes),
        }


class Band(NamedTuple):
    """Rows of about the same probability: its mean, and the share that had the class."""

    rows: float
    predicted: float
    observed: float


@dataclass(frozen=True)
class Ranking:
    """For each distinct probability, highest first, the rows that got it and the `hits` among them.

    A tree gives few probabilities, so ties matter: a cut through tied rows takes them at random.
    """

    probabilities: Floats
    rows: Floats
    hits: Floats

    @classmethod
    def of(cls, probabilities: Floats, rows: Floats, hits: Floats) -> Self:
        distinct, places = np.unique(-probabilities[rows > 0], return_inverse=True)
        return cls(-distinct, *(np.bincount(places, each[rows > 0]) for each in (rows, hits)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls.of(*map(np.concatenate, zip(*map(astuple, parts), strict=True)))

    @property
    def is_mixed(self) -> bool:
        """Only if some rows have the class and some do not is there anything to rank."""
        return bool(0 < self.hits.sum() < self.rows.sum() * (1 - 1e-12))

    @property
    def roc(self) -> tuple[Floats, Floats]:
        """The shares of the other rows and of the hits that each cut-off would flag."""
        return _running_share(self.rows - self.hits), _running_share(self.hits)

    @property
    def gains(self) -> tuple[Floats, Floats]:
        """The shares of all the rows and of the hits that each cut-off would flag."""
        return _running_share(self.rows), _running_share(self.hits)

    @property
    def auc(self) -> float:
        others, hits = self.roc
        return float(np.diff(others) @ (hits[1:] + hits[:-1]) / 2)

    def lift(self, top: float) -> float:
        """How much commoner the class is in this `top` share of the rows than in all of them."""
        return float(np.interp(top, *self.gains)) / top

    @property
    def calibration(self) -> list[Band]:
        """Up to ten bands, highest first. Rows with one probability are never parted."""
        if len(self.rows) <= _BANDS:
            bands = np.arange(len(self.rows))
        else:
            # A band ends at each fifth of the rows and of the expected hits, so that a rare
            # class has bands of its own at the top.
            ends = (_running_share(each)[:-1] for each in (self.rows, self._expected + 1e-12))
            bands = np.floor(np.array(list(ends)) * _BANDS / 2).astype(int).sum(axis=0)
        sums = np.array([np.bincount(bands, x) for x in (self.rows, self._expected, self.hits)]).T
        least, merged = min(_FEW_ROWS, self.rows.sum() / 50), [sums[0]]
        for band in sums[1:]:
            if min(band[0], merged[-1][0]) < least:
                merged[-1] = merged[-1] + band
            else:
                merged.append(band)
        return [Band(rows, p / rows, hits / rows) for rows, p, hits in np.array(merged).tolist()]

    @property
    def _expected(self) -> Floats:
        return self.rows * self.probabilities


def _running_share(amounts: Floats) -> Floats:
    return np.append(0, np.cumsum(amounts) / amounts.sum())


def _confusion_of(test: Table, predictions: Predictions) -> Counts:
    count, rows = len(test.target.levels), test.counted
    cells = test.target.data[rows] * count + predictions.classes[rows]
    totals = np.bincount(cells, None if test.weights is None else test.weights[rows], count**2)
    if (totals == np.floor(totals)).all() and totals.sum() < 2**53:
        totals = totals.astype(np.int64)
    return totals.reshape(count, count)


def assess(
    model: Model, training: Table | None, test: Table, label: object = None, costs: Any = None
) -> Any:
    """Score `model` on the labelled rows of `test`, as an `Evaluation` or as `Errors`.

    `label` is the class of interest. `costs`, as the learning option, replace the model's own.
    Without the `training` table, the baselines are the best that `test` itself allows.
    """
    test = test.take(test.counted)
    if not len(test):
        raise DataError("no row to test on has both a target and some weight")
    if model.predicts_numbers:
        if label is not None or costs:
            raise for_classes("a class of interest or a cost", model.schema.target.name)
        return Errors.of(model, training, test)
    classes, predictions = test.target.levels, model.predict(test.columns, len(test))
    confusion, prices = _confusion_of(test, predictions), cost_matrix(model, costs, len(classes))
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
    table: Table, learner: Learner, dealt: Deal, jobs: int = 1, label: object = None
) -> Any:
    """Test each fold on a model learned from the other rows, or from the earlier ones."""

    def tested(training: Table, test: Table) -> Any:
        return assess(learner(training), training, test, label)

    parts = by_fold(tested, table, dealt, jobs)
    return parts[0].pooled(parts)


def by_fold(work: Callable[[Table, Table], Any], table: Table, dealt: Deal, jobs: int) -> list[Any]:
    """What `work` makes of each fold's training and test rows."""
    tasks = (list(map(table.take, parts)) for parts in dealt.parts())
    if jobs == 1:
        return list(starmap(work, tasks))
    from joblib import Parallel, delayed

    return list(Parallel(n_jobs=jobs)(starmap(delayed(work), tasks)))


# Results, laid out for a terminal.


_WIDEST_MATRIX = 30
_LOPSIDED = 0.8  # with one class this common, accuracy alone would mislead


def _report(result: Evaluation, method: str, kind: str, ranked: bool) -> str:
    names = [printable(label) for label in result.classes]
    per_class = [
        [name, _percent(result.precision[label]), _percent(result.recall[label]), amount(count)]
        for name, label, count in zip(
            names, result.classes, result.confusion.sum(axis=1), strict=True
        )
    ]
    return "\n".join(
        [
            f"{method}, {amount(result.rows)} rows",
            "",
            f"Accuracy  {result.accuracy:.2%} ({amount(result.correct)} of {amount(result.rows)})",
            f"Baseline  {result.baseline:.2%} (always the commonest class)",
            *(_scores(result) if ranked or result.baseline >= _LOPSIDED else []),
            f"Size      {style_of(kind).size(result.leaves, result.nodes)}",
            "",
            columns([["class", "precision", "recall", "rows"], *per_class]),
            "",
            _confusion(result, names),
            *(_ranking(result) if ranked else []),
        ]
    )


def _scores(result: Evaluation) -> Iterator[str]:
    if result.auc is not None:
        yield f"AUC       {result.auc:.3f}"
    if result.has_costs:
        yield (
            f"Cost      {result.cost:.4g} a row, against {result.baseline_cost:.4g} for always "
            "the cheapest class"
        )


def _ranking(result: Evaluation) -> Iterator[str]:
    name = printable(result.focus)
    if lifts := result.lift.items():
        rows = [[f"{top}%", f"{top * lift / 100:.1%}", f"{lift:.2f}"] for top, lift in lifts]
        yield f"\nLift for {name}\n" + columns([["top rows", "found", "lift"], *rows])
    rows = [
        [_percent(band.predicted), _percent(band.observed), amount(band.rows)]
        for band in result.ranking.calibration
    ]
    yield f"\nCalibration for {name}\n" + columns([["predicted", "observed", "rows"], *rows])


def importance_table(importance: Mapping[str, float]) -> str:
    rows = [[printable(name), _percent(share)] for name, share in importance.items()]
    return columns([["attribute", "importance"], *rows])


def _confusion(result: Evaluation, names: list[str]) -> str:
    if len(names) > _WIDEST_MATRIX:
        return f"The confusion matrix of {len(names)} classes is too wide to show; --json has it."
    heads = names
    if sum(map(len, names)) > 60:
        heads = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{head} {name}" for head, name in zip(heads, names, strict=True)]
    counts = result.confusion.round(2)
    rows = [[name, *map(str, row)] for name, row in zip(names, counts, strict=True)]
    return "Confusion matrix\n" + columns([["actual \\ predicted", *heads], *rows])


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
