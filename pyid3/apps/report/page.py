"""Gathering what the report shows."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pyid3.apps.pages import class_colours, render
from pyid3.apps.report import plots
from pyid3.apps.report.groups import by_group, grouping_of
from pyid3.bridge import call
from pyid3.data.raw import Conventions, RawColumn, RawTable
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, amount, count_of, printable
from pyid3.evaluate.evaluation import Errors, Evaluation, cost_matrix, row_weights
from pyid3.files import PathLike
from pyid3.model import Model
from pyid3.plan.flow import Predictions
from pyid3.plan.outline import Box, outline, with_readable_thresholds
from pyid3.printing import option_flags
from pyid3.reason.reasoner import Reasoner, leaf_numbers
from pyid3.terms import Term

_SHOWN_ELSEWHERE = ("costs", "monotonic", "edited", "background")
_WIDEST_DRAWING = 96  # characters
_EDITS = {  # by the name and the arity of the record
    ("collapse", 1): "The node on line {} was made a leaf.",
    ("relabel", 2): "The node on line {} was made a leaf that gives {}.",
    ("threshold", 2): "The threshold on line {} was set to {}.",
    ("round", 1): "The thresholds were rounded to {} significant digits.",
    ("force", 2): "The test {1} was forced at node {0}, and the rest learned afresh.",
    ("cutoff", 2): "The cut-off for {} was set to a probability of {}.",
    ("cutoff", 1): "The cut-off was taken away.",
    ("imported", 1): "It was imported from {}.",
    ("imported", 2): "It was imported from {}. Its probabilities weight the classes: {}.",
    ("recount", 1): "The tree was counted again, on {} rows.",
}


class Review(NamedTuple):
    """What is asked about the `raw` rows: to compare the groups that each column of `by` makes, and
    to verify some `claims` within a `scope`. `depth` limits the drawing.

    A command also names its files, and its flags for `reading`, which gave these `conventions`.
    """

    raw: RawTable
    by: Sequence[RawColumn]
    claims: PathLike | Iterable[str]
    scope: Mapping[str, Any]
    depth: int | None
    model_file: str = ""
    data_file: str = ""
    reading: Mapping[str, Any] = {}
    conventions: Conventions = Conventions()


def report_page(model: Model, table: Table, result: Any, review: Review) -> str:
    """`result` is that of `model` on `table`, which has the rows of the `review`."""
    conventions, table = review.conventions.over(model.conventions), table.exposed(model.exposure)
    groups = {each.name: grouping_of(review.raw, each, conventions) for each in review.by}
    focus, record = getattr(result, "focus", None), model.options.get("edited", [])
    code = None if focus is None else table.target.levels.index(focus)
    predictions, tree = model.predict(table.columns, len(table)), None
    if model.style.picture == "diagram":
        tree = outline(with_readable_thresholds(model), review.depth, focus)
    leaves = list(_leaves(model, table, predictions, code))
    if not model.style.precedence:
        leaves.sort(key=lambda leaf: (-leaf["expects"], leaf["number"]))
    options = {name: each for name, each in model.options.items() if name not in _SHOWN_ELSEWHERE}
    return render(
        **(_of_numbers if model.predicts_numbers else _of_classes)(model, result),
        model=model,
        model_name=Path(review.model_file).name,
        data_name="standard input" if review.data_file == "-" else Path(review.data_file).name,
        result=result,
        tree=tree,
        draws_down=tree and _width(tree, focus) <= _WIDEST_DRAWING,
        leaves=leaves,
        is_weighted=table.weights is not None,
        tested=list(_tested(model, table, review)),
        groups={name: by_group(table, predictions, each, code) for name, each in groups.items()},
        proofs=_proofs(model, review),
        edits=list(map(_edit_text, record)),
        is_imported=any(each.name == "imported" for each in record),
        is_edited=any(each.name != "imported" for each in record),
        flags=option_flags(options),
        constraints=[each.args for each in model.options.get("monotonic", [])],
        fingerprint=hashlib.sha256(model.file_text().encode()).hexdigest(),
        made=f"{date.today()} by pyid3 {version('pyid3')}",
        amount=amount,
        printable=printable,
    )


def _tested(model: Model, table: Table, review: Review) -> Iterator[tuple[str, str]]:
    """Sentences on the data, each with any code that ends it."""
    name, unknown = model.schema.target.name, int((~table.target.known).sum())
    name += f" or no {model.exposure}" if model.exposure else ""
    reasons = {f"no {name}": unknown, "no weight": int((~table.counted).sum()) - unknown}
    left = " and ".join(f"{count:,} with {why}" for why, count in reasons.items() if count)
    counted = f"all but {left} were" if left else "all of them were"
    yield f"The data has {count_of(len(table), 'row')}, and {counted} tested.", ""
    given = [(key, value) for key, value in review.reading.items() if key != "header"]
    pairs = ((k, each) for k, v in given for each in (v if isinstance(v, tuple | list) else [v]))
    flags = [option_flags({key: value}) for key, value in pairs]
    if flags := flags + ["--no-header"] * (review.reading.get("header") is False):
        yield "They were chosen and read with", " ".join(flags)
    if model.schema.as_of:
        moment = model.conventions.as_of or f"its {model.schema.as_of}"
        yield f"Each row saw only what came before {moment}.", ""
    digest, read = hashlib.sha256(), list(_read_columns(table.columns, model))
    for column in (*read, table.target):
        if column.nest:
            rows, whose = column.nest.table.length, column.attribute.join
            assert whose
            yield f"The related table {whose.end.name} has {count_of(rows, 'row')}.", ""
            digest.update(ascii(column.nest.rows_of(column.data)[1].tolist()).encode())
        else:
            digest.update(ascii((column.attribute.name, column.cells())).encode())
    digest.update(ascii(None if table.weights is None else table.weights.tolist()).encode())
    if (path := Path(review.data_file)).is_file():
        with path.open("rb") as file:
            yield "The data file has the SHA-256", hashlib.file_digest(file, "sha256").hexdigest()
    yield "The values that were read have the fingerprint", digest.hexdigest()[:32]


def _read_columns(columns: Sequence[Column], model: Model, prefix: str = "") -> Iterator[Column]:
    for column in columns:
        if (name := prefix + column.attribute.name) in model.needed:
            yield column
            yield from _read_columns(column.fields, model, f"{name}.")


def _of_classes(model: Model, result: Evaluation) -> dict[str, Any]:
    ranking, classes = result.ranking, model.schema.target.values
    own_prices = cost_matrix(model, None, len(classes))
    is_own = bool((result.prices[: len(classes), : len(classes)] == own_prices).all())
    break_even = None  # of two classes, the probability above which the focus is cheaper
    if len(classes) == 2:
        break_even = own_prices[:, classes.index(result.focus)].sum() / own_prices.sum()
    return {
        "template": "report_classes.html",
        "focus": printable(result.focus),
        "base_rate": ranking.hits.sum() / ranking.rows.sum(),
        "plots": plots.ranking_plots(ranking) if ranking.is_mixed else [],
        "colours": class_colours(classes),
        "costs": _costs(classes, own_prices),
        "test_costs": [] if is_own else _costs(result.classes, result.prices),
        "is_own": is_own,
        "break_even": break_even,
    }


def _of_numbers(model: Model, result: Errors) -> dict[str, Any]:
    index = model.plan.exposure
    return {
        "template": "report_numbers.html",
        "exposure": None if index is None else model.schema.names[index],
        "plots": plots.error_plots(result),
    }


def _width(box: Box, focus: Any) -> int:
    """About how many characters it takes when drawn from the top down, with its texts wrapped."""
    texts = [box.edge, box.gives or box.title, *" · ".join(box.figures(focus)).split(" · ")]
    longest = max(len(word) for text in texts for word in (*text.split(), text[:8], ""))
    own = max(longest, max(map(len, texts)) // 3) + 4
    return max(own, sum(_width(child, focus) for child in box.children))


def _leaves(model: Model, table: Table, said: Predictions, focus: int | None) -> Iterator[Any]:
    """A leaf `expects` a number, or a probability of the class of interest.

    The rest is of the tested `rows`: the mean that was `found`, the `total` of their targets, and
    how many were `flagged`. `remark` marks a special leaf.
    """
    if not (found := call("scores", "leaf_rows", model.schema.term(), model.body)):
        return
    numbers = leaf_numbers(model, table.columns, said)
    targets = np.nan_to_num(table.target.data) if focus is None else table.target.data == focus
    exposures = model.plan.exposures(table.columns, len(table))
    rows, times, sums, flagged = (
        np.bincount(numbers, row_weights(table) * each, found[-1][0] + 1)
        for each in (1, exposures, targets, said.classes == focus)
    )
    for number, rule, label, probabilities, remark in found:
        shares = dict(each.args for each in probabilities)
        yield {
            "number": number,
            "rule": rule or model.style.unconditional,
            "label": printable(label),
            "expects": label if focus is None else shares.get(table.target.levels[focus], 0),
            "rows": rows[number],
            "found": sums[number] / times[number] if times[number] else None,
            "total": sums[number],
            "flagged": flagged[number],
            "remark": remark,
        }


def _costs(classes: Sequence[object], prices: Any) -> list[tuple[str, str, float]]:
    """The mistakes that do not cost 1: the actual class, the predicted one, and the cost."""
    mistakes = np.argwhere(prices != 1 - np.eye(len(classes)))
    return [(printable(classes[a]), printable(classes[p]), prices[a, p]) for a, p in mistakes]


def _proofs(model: Model, review: Review) -> dict[str, tuple[str, str]]:
    """For each constraint and claim, its state and what the prover says."""
    reasoner, unproved = Reasoner(model, lambda _: None), {}
    claims = reasoner.claims(review.claims, data=review.raw, **review.scope)
    try:
        claims = {**reasoner.constraints(), **claims}
    except DataError as error:
        unproved = dict.fromkeys(reasoner.constraint_claims(), ("not proved", str(error)))
    return unproved | {claim: (each.verdict, str(each)) for claim, each in claims.items()}


def _edit_text(edit: Term) -> str:
    words = list(map(printable, edit.args))
    match edit:
        case Term("force", (_, Term(sign, operands))):
            words[1] = f"{operands[0]} {sign} {operands[-1]}"
        case Term("imported", (_, weights)):
            words[1] = ", ".join(f"{printable(w.args[0])} by {w.args[1]:.4g}" for w in weights)
        case Term("recount", (int(rows),)):
            words[0] = f"{rows:,}"
    form = _EDITS.get((edit.name, len(words)))
    return form.format(*words) if form else str(edit)
