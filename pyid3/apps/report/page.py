"""Gathering what the report shows."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from pyid3.apps.pages import class_colours, render
from pyid3.apps.report import plots
from pyid3.bridge import call
from pyid3.data.table import Table
from pyid3.errors import DataError, amount, printable
from pyid3.evaluate.errors import Errors
from pyid3.evaluate.evaluation import Evaluation, cost_matrix
from pyid3.evaluate.groups import Grouping, by_group
from pyid3.model import Model
from pyid3.model_file import model_file_text
from pyid3.plan import picture
from pyid3.printing import option_flags
from pyid3.reason.answers import Verdict
from pyid3.reason.reasoner import Reasoner, leaf_numbers
from pyid3.terms import Term

_MOST_LEAVES = 100
_SHOWN_ELSEWHERE = ("costs", "monotonic", "edited", "background")


class LeafRow(NamedTuple):
    """The model `expects` a number, or a probability of the class of interest.

    `rows` and the mean that was `found` are of the tested rows. `remark` marks a special leaf.
    """

    number: int
    rule: str
    label: str
    expects: float
    rows: float
    found: float | None
    remark: str


def report_page(
    model: Model,
    table: Table,
    result: Any,
    groupings: Sequence[Grouping],
    verdicts: Mapping[str, Verdict],
    model_name: str = "",
    data_name: str = "",
    depth: int | None = None,
) -> str:
    """`result` is that of `model` on `table`. `verdicts` are on the claims that were made."""
    focus = getattr(result, "focus", None)
    leaves = _leaves(model, table.take(table.counted), focus)
    record = model.options.get("edited", [])
    fullest = sorted(leaves, key=lambda leaf: -leaf.rows)[:_MOST_LEAVES]
    options = {name: each for name, each in model.options.items() if name not in _SHOWN_ELSEWHERE}
    own = _of_numbers(model, result) if model.predicts_numbers else _of_classes(model, result)
    return render(
        **own,
        model=model,
        model_name=model_name,
        data_name=data_name,
        result=result,
        size=model.style.size(*model.size),
        picture=_picture(model, depth),
        leaves=sorted(fullest, key=lambda leaf: (-leaf.expects, leaf.number)),
        hidden_leaves=len(leaves) - len(fullest),
        is_weighted=table.weights is not None,
        groups={each.name: by_group(model, table, each, focus) for each in groupings},
        proofs=_proofs(model) | {claim: (v.verdict, str(v)) for claim, v in verdicts.items()},
        edits=list(map(_edit_text, record)),
        is_imported=any(each.name == "imported" for each in record),
        is_edited=any(each.name != "imported" for each in record),
        flags=option_flags(options),
        fingerprint=hashlib.sha256(model_file_text(model).encode()).hexdigest(),
        amount=amount,
        printable=printable,
    )


def _of_classes(model: Model, result: Evaluation) -> dict[str, Any]:
    ranking, classes = result.ranking, model.schema.target.values
    own_prices = cost_matrix(model, None, len(classes))
    is_own = bool((result.prices[: len(classes), : len(classes)] == own_prices).all())
    return {
        "template": "report_classes.html",
        "focus": printable(result.focus),
        "base_rate": ranking.hits.sum() / ranking.rows.sum(),
        "plots": list(map(Markup, plots.ranking_plots(ranking))) if ranking.is_mixed else [],
        "colours": class_colours(classes),
        "costs": list(_costs(classes, own_prices)),
        "test_costs": [] if is_own else list(_costs(result.classes, result.prices)),
        "is_own": is_own,
    }


def _of_numbers(model: Model, result: Errors) -> dict[str, Any]:
    index = model.plan.exposure
    return {
        "template": "report_numbers.html",
        "exposure": None if index is None else model.schema.names[index],
        "plots": list(map(Markup, plots.error_plots(result))),
    }


def _picture(model: Model, depth: int | None) -> Markup | None:
    if model.style.picture != "diagram" or not picture.has_graphviz():
        return None
    return Markup(plots.inline(picture.rendered(picture.to_slide(model, depth), "svg").decode()))


def _leaves(model: Model, table: Table, focus: Any) -> list[LeafRow]:
    if not (found := call("scores", "leaf_rows", model.schema.term(), model.body)):
        return []
    numbers = leaf_numbers(model, table.columns, model.predict(table.columns, len(table)))
    weights = np.ones(len(table)) if table.weights is None else table.weights
    targets = table.target.data
    targets = targets if focus is None else targets == table.target.levels.index(focus)
    rows, times, sums = (
        np.bincount(numbers, weights * each, found[-1][0] + 1)
        for each in (1, model.plan.exposures(table.columns, len(table)), targets)
    )
    return [
        LeafRow(
            number,
            rule or model.style.unconditional,
            printable(label),
            label if focus is None else dict(each.args for each in probabilities).get(focus, 0),
            rows[number],
            sums[number] / times[number] if times[number] else None,
            remark,
        )
        for number, rule, label, probabilities, remark in found
    ]


def _costs(classes: Sequence[object], prices: Any) -> Iterator[tuple[str, str, float]]:
    """The mistakes that do not cost 1."""
    for actual, row in zip(classes, prices.tolist(), strict=True):
        for predicted, cost in zip(classes, row, strict=True):
            if cost != 1 and actual != predicted:
                yield printable(actual), printable(predicted), cost


def _proofs(model: Model) -> dict[str, tuple[str, str]]:
    """For each constraint, its state and what the prover says."""
    try:
        verdicts = Reasoner(model, lambda _: None).constraints()
    except DataError as error:
        return {"the monotonic constraints": ("not proved", str(error))}
    return {claim: (each.verdict, str(each)) for claim, each in verdicts.items()}


def _edit_text(edit: Any) -> str:
    match edit:
        case Term("collapse", (line,)):
            return f"The node on line {line} was made a leaf."
        case Term("relabel", (line, label)):
            return f"The node on line {line} was made a leaf that gives {printable(label)}."
        case Term("threshold", (line, number)):
            return f"The threshold on line {line} was set to {number}."
        case Term("round", (digits,)):
            return f"The thresholds were rounded to {digits} significant digits."
        case Term("force", (line, test)):
            words = (
                f"{test.args[0]} {test.name} {test.args[-1]}" if isinstance(test, Term) else test
            )
            return f"The test {words} was forced at node {line}, and the rest learned afresh."
        case Term("cutoff", (label, least)):
            return f"The cut-off for {printable(label)} was set to a probability of {least}."
        case Term("cutoff", _):
            return "The cut-off was taken away."
        case Term("imported", (origin,)):
            return f"It was imported from {origin}."
        case Term("recount", (int(rows),)):
            return f"The tree was counted again, on {rows:,} rows."
    return str(edit)
