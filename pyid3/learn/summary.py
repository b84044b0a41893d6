"""Results, laid out for a terminal."""

from collections.abc import Iterator, Mapping

from pyid3.errors import amount, count_of, printable
from pyid3.layout import columns
from pyid3.learn.evaluation import Evaluation

_WIDEST_MATRIX = 30
_LOPSIDED = 0.8  # with one class this common, accuracy alone would mislead


def report(result: Evaluation, method: str, kind: str, ranked: bool = False) -> str:
    """If the rows are to be `ranked`, it goes on to lift and calibration."""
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
            f"Size      {size_of(kind, result.leaves, result.nodes)}",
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


def size_of(kind: str, leaves: float, nodes: float) -> str:
    if kind == "rules":
        return f"{count_of(leaves, 'rule')}, {count_of(nodes, 'condition')}"
    return f"{count_of(leaves, 'leaf', 'leaves')}, {count_of(nodes, 'node')}"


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
