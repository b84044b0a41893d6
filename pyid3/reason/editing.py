"""Editing a model, which `prolog/pyid3/learn/edit.pl` does."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from pyid3.bridge import call
from pyid3.data.encoding import encoded_table
from pyid3.data.meaning import as_value, plain
from pyid3.data.raw import Conventions, Note, RawTable, WarningNote
from pyid3.data.schema import Attribute, Floats, Schema, in_standard_order
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, for_classes, listing, printable
from pyid3.model import Model
from pyid3.terms import Term, Written

_LEAST_CUTOFF = 1e-8  # which is also how far apart two probabilities must be to cut between them


@dataclass(frozen=True)
class Candidate:
    """A test on offer at a node. One with too little gain for C4.5 is not `eligible`."""

    test: str
    score: float
    gain: float
    eligible: bool
    term: Any = field(default=None, repr=False, compare=False)


Test = str | Term | Candidate


def edited(
    model: Model,
    table: Table | None,
    collapse: Iterable[int],
    relabel: Mapping[int, object] | None,
    threshold: Mapping[int, object] | None,
    digits: int | None,
    force: Mapping[int, Test] | None,
) -> Model:
    """`table` has the model's columns, and is what the tree is counted on again."""
    schema = model.schema
    if not all(isinstance(each or {}, Mapping) for each in (relabel, threshold, force)):
        raise DataError("relabel, threshold and force each take a dict by line, as in {3: ...}")
    if table is not None and (strange := table.target.levels[len(schema.target.values) :]):
        raise DataError(
            f"cannot count rows of the class {listing(strange)}, which the model lacks; "
            f"its classes are {listing(schema.target.values)}"
        )
    label: Callable[[Any], object] = plain if schema.target.numeric else schema.target.own
    edits = [
        *(Term("collapse", plain(node)) for node in collapse),
        *(Term("relabel", plain(n), label(c)) for n, c in (relabel or {}).items()),
        *(Term("threshold", plain(n), _amount(x)) for n, x in (threshold or {}).items()),
        *([] if digits is None else [Term("round", plain(digits))]),
        *(Term("force", plain(n), test_term(t, schema)) for n, t in (force or {}).items()),
    ]
    if table is None:
        return _with_edits(model, edits)
    table = _as_trained(table, schema)
    model = _with_edits(model, edits, encoded_table(table))
    schema = replace(schema, attributes=table.schema.attributes)
    return replace(model, schema=schema).profiled(table)


def _with_edits(model: Model, edits: list[Term], *data: object) -> Model:
    body, record = call("reasoning", "edited", model.term(), edits, list(data), outputs=2)
    return replace(model, body=Written(body), options=model.options | {"edited": record})


def test_term(test: Test, schema: Schema) -> Any:
    from pyid3.reason.claims import parse_step

    if isinstance(test, Candidate):
        return test.term
    return parse_step(test) if isinstance(test, str) and test not in schema.names else test


def _amount(given: object) -> object:
    if given is None or given != given:
        raise DataError("a threshold must be a number or a date")
    return plain(given) if isinstance(given, Real) else as_value(given)


def _as_trained(table: Table, schema: Schema) -> Table:
    """With the types of `schema`. Its categories come first, and an order admits no others."""

    def typed(column: Column, attribute: Attribute) -> Column:
        if column.nest:
            fields = tuple(map(typed, column.fields, attribute.fields))
            attribute = replace(attribute, fields=tuple(each.attribute for each in fields))
            return replace(column, attribute=attribute, fields=fields)
        if not attribute.nominal:
            return column
        if attribute.kind == "discrete":
            new = in_standard_order(column.levels[len(attribute.values) :])
            attribute = replace(attribute, values=(*attribute.values, *new))
        codes = np.array([*(attribute.codes.get(each, -1) for each in column.levels), -1])
        return Column(attribute, codes[column.data], attribute.values)

    columns = tuple(map(typed, table.columns, schema.attributes))
    return replace(table, columns=columns, target=typed(table.target, schema.target))


def with_cutoff(
    model: Model, cutoff: object, rows: RawTable | None, conventions: Conventions | None = None
) -> tuple[Model, list[Note]]:
    """`cutoff` is such as {"bad": 0.19}, "bad=0.19", "bad=10%" or "none". A share is of `rows`."""
    from pyid3.reason.claims import share

    if model.predicts_numbers:
        raise for_classes("a cut-off", model.schema.target.name)
    if cutoff == "none":
        return _with_edits(model, [Term("cutoff", "none")]), []
    if isinstance(cutoff, str) and "=" in cutoff:
        name, _, value = cutoff.rpartition("=")
        cutoff = {name.strip(): value}
    if not (isinstance(cutoff, Mapping) and len(cutoff) == 1):
        raise DataError(
            f"a cut-off names one class, with a probability as in bad=0.19 or with a share of the "
            f"rows as in bad=10%; found {cutoff!r}"
        )
    [(given, amount)] = cutoff.items()
    label, is_share = model.named_class(given), str(amount).strip().endswith("%")
    if rows is None:
        if is_share:
            raise DataError("to flag a share of the rows, give the data that has those rows")
        return _with_edits(model, [Term("cutoff", label, share(amount))]), []
    if not rows.length:
        raise DataError(f"{rows.source} has no rows to flag")
    (columns, notes), code = model.read(rows, conventions), model.schema.target.codes[label]

    @cache
    def cut_at(least: float) -> tuple[Model, float]:
        cut = _with_edits(model, [Term("cutoff", label, least)])
        flagged = cut.predict(columns, rows.length).classes == code
        return cut, float(np.average(flagged, weights=rows.weights))

    least, remarks = share(amount), list[Note]()
    if is_share:
        probabilities = model.predict(columns, rows.length).probabilities[:, code]
        least, remarks = _cutoff_for_share(least, probabilities, lambda each: cut_at(each)[1])
    cut, flagged = cut_at(least)
    outcome = f"a cut-off of {least} gives {printable(label)} to {_percent(flagged)} of these rows"
    return cut, [*notes, *remarks, Note(outcome)]


def _cutoff_for_share(
    wanted: Any, probabilities: Floats, flagged: Callable[[float], float]
) -> tuple[float, list[Note]]:
    """The cut-off at which the greatest share of the rows is `flagged`, but at most `wanted`."""
    if isinstance(wanted, str) or not 0 < wanted <= 1:
        raise DataError("a share of the rows must be above 0%, and at most 100%")
    cutoffs = _round_cutoffs(probabilities)
    count = bisect_right(cutoffs, wanted + 1e-12, key=flagged)
    nearest = cutoffs[max(0, count - 1) : count + 1]
    shares = ", and ".join(f"{_percent(flagged(each))}, at a cut-off of {each}" for each in nearest)
    tied = (
        f"no cut-off flags {_percent(wanted)}, since rows with the same probability go together; "
        f"the nearest that can be had {'are' if len(nearest) > 1 else 'is'} {shares or '0%'}"
    )
    if not count:
        raise DataError(tied)
    is_reached = wanted - flagged(nearest[0]) < max(1 / len(probabilities), 1e-4) - 1e-12
    return nearest[0], [] if is_reached else [WarningNote(tied)]


def _round_cutoffs(probabilities: Floats) -> list[float]:
    """From the highest down, the shortest decimal that parts each probability from the next."""
    highs = np.unique(probabilities)[::-1].tolist()

    def between(high: float, low: float) -> float:
        floors = (math.floor(high * 10**n + 1e-10 * 10**n) / 10**n for n in range(1, 10))
        return next((each for each in floors if each - low >= _LEAST_CUTOFF), high)

    pairs = zip(highs, [*highs[1:], 0.0], strict=True)
    return [between(high, low) for high, low in pairs if high - low >= _LEAST_CUTOFF]


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"
