"""Asking Prolog about one model, with examples and answers as plain Python values."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from pyid3.bridge import call
from pyid3.data.meaning import USUAL_MISSING, as_value, plain, spelling
from pyid3.data.raw import Caution, Note, RawColumn, RawTable, object_column
from pyid3.data.read import as_names
from pyid3.data.related.joins import nested_column
from pyid3.data.schema import Attribute, Schema, in_standard_order, typed_number
from pyid3.data.table import Column, Table, examples
from pyid3.errors import DataError, UndecidedError, count_of, listing, printable
from pyid3.model import Model, option_values
from pyid3.plan.flow import Predictions
from pyid3.reason.answers import (
    Candidate,
    Change,
    Disagreement,
    Explanation,
    Obstacles,
    R,
    Region,
    Regions,
    Verdict,
)
from pyid3.terms import UNKNOWN, Term, Written

Example = Mapping[str, Any]
Test = str | Term | Candidate


class Reasoner:
    """An example maps names to values, and what it leaves out is unknown.

    `tell` gets the notes on how examples were read. Answers spell options as in `interface`.
    """

    def __init__(
        self,
        model: Model,
        tell: Callable[[list[Note]], None],
        interface: Literal["command", "python"] = "command",
    ) -> None:
        self._interface = interface
        self._model = model
        self._attributes = model.schema.attributes
        self._tell = tell

    def _ask(self, name: str, *inputs: object, outputs: int = 1) -> Any:
        return call("reasoning", name, self._model.term(), *inputs, outputs=outputs)

    def _class(self, label: object) -> Any:
        return self._model.schema.target.own(label)

    def _example(self, example: Example) -> list[Any]:
        schema = self._model.schema
        self._model.check_names(example)
        given = [each for each in schema.attributes if each.name in example]
        cells = [_example_column(each, example[each.name]) for each in given]
        conformer = self._model.conformer(RawTable("the example", cells, 1))
        needed = [name for each in given for name, _ in each.descendants()]
        [values] = examples(conformer.columns(schema.attributes, needed), 1)
        self._tell(conformer.notes)
        return values

    def looked_up(self, raw: RawTable, wanted: Example) -> Example:
        """The one row of `raw` that has the `wanted` cells, with its related rows."""
        schema, found = self._model.schema, np.ones(raw.length, dtype=np.bool_)
        for name, value in wanted.items():
            cells, rows = raw.column(name).factored()
            alike = [spelling(as_value(each)) == spelling(as_value(value)) for each in cells]
            found &= np.array([*alike, False])[rows]
        if found.sum() != 1:
            values = ", ".join(f"{name} = {value}" for name, value in wanted.items())
            raise DataError(
                f"{raw.source}: {count_of(int(found.sum()), 'row')} match {values or 'that'}; "
                "name just one by its key, as in id=17"
            )
        keys = [
            name
            for name, each in schema.full_names.items()
            if each.kind == "string" and name.rpartition(".")[0] in self._model.needed
        ]
        conformer = self._model.conformer(raw)
        columns = conformer.columns(schema.attributes, {*self._model.needed, *keys})
        self._tell(conformer.notes)
        needed = (each for each in columns if each.attribute.name in self._model.needed)
        return {each.attribute.name: each.take(found).cells()[0] for each in needed}

    def _values(self, pairs: Iterable[Term]) -> dict[str, Any]:
        numbered = ((self._attributes[n - 1], value) for n, value in (each.args for each in pairs))
        return {attribute.name: _plain(attribute, value) for attribute, value in numbered}

    def why(self, example: Example) -> Explanation:
        cells = self._example(example)
        label, conditions, reason, text = self._ask("explanation", cells, outputs=4)
        values = None if reason == "none" else self._values(reason)
        related = self._ask("related_rows", cells) if self._model.schema.main_table else []
        rows = {condition.text: list(map(_joined_row, found)) for condition, found in related}
        return Explanation(text, self._model.typed_label(label), _texts(conditions), values, rows)

    def why_not(self, example: Example, label: object) -> Obstacles:
        found, text = self._ask(
            "obstruction", self._example(example), self._class(label), outputs=2
        )
        return Obstacles(text, None if found == "none" else _texts(found))

    def what_if(
        self,
        example: Example,
        label: object,
        fixed: Collection[str],
        *,
        rise: Collection[str] = (),
        fall: Collection[str] = (),
        bounds: Mapping[str, tuple[Any, Any]] | None = None,
        effort: Mapping[str, Any] | None = None,
        one_hot: Iterable[Collection[str]] | None = None,
        alternatives: int = 1,
    ) -> Change:
        # A column that the model was not given cannot change, so limiting it asks for nothing.
        def own(names: Iterable[str]) -> list[str]:
            return [name for name in names if name not in self._model.ignored]

        bounds, effort = bounds or {}, effort or {}
        options = [
            *(Term(k, own(v)) for k, v in {"fixed": fixed, "rise": rise, "fall": fall}.items()),
            Term("bounds", [each for n in own(bounds) for each in self._bounds(n, bounds[n])]),
            Term("effort", [Term("=", name, plain(effort[name])) for name in own(effort)]),
            Term("alternatives", plain(alternatives)),
            *(
                []
                if one_hot is None
                else [Term("one_hot", [list(as_names(each)) for each in one_hot])]
            ),
        ]
        values = self._example(example)
        found, text = self._ask("change", values, self._class(label), options, outputs=2)
        changes = [_like(example, self._values(each)) for each in found]
        return Change(text, changes[0] if changes else None, changes)

    def _bounds(self, name: str, ends: Any) -> list[Term]:
        if not (isinstance(ends, tuple | list) and len(ends) == 2):
            raise DataError(
                f"the bounds of {name!r} must be (least, greatest), with None for no end"
            )
        self._model.check_names([name])
        return [
            Term(sign, name, self._value(name, end))
            for sign, end in zip((">=", "=<"), ends, strict=True)
            if end is not None
        ]

    def _value(self, name: str, given: object) -> Any:
        """`given` as a cell of that column. What is no such cell stays, for Prolog to name."""
        names, quiet = self._model.schema.names, Reasoner(self._model, lambda _: None)
        value = quiet._example({name: given})[names.index(name)] if name in names else UNKNOWN
        return as_value(given) if value == UNKNOWN else value

    def _scope(self, scope: Mapping[str, Any]) -> list[Term]:
        """`scope` may have `complete`, `numbers` and `budget`."""
        given = {**scope, "interface": self._interface}
        return [Term(name, plain(value)) for name, value in given.items() if value is not None]

    def _listed(self, region: Callable[..., R], question: str, *inputs: object) -> Regions[R]:
        found, ending, scope, remark = self._ask(question, *inputs)
        regions = Regions(region(_texts(texts), *rest) for texts, *rest in found)
        regions.scope, regions.remark = scope, remark.text
        if ending == "undecided":
            budget = "--budget" if self._interface == "command" else "budget="
            advice = f"A larger {budget} searches further. {regions.remark}".strip()
            if not regions:
                raise UndecidedError(f"Undecided: the search could not cover {scope}. {advice}")
            self._tell([Caution(f"the search could not tell whether there are more. {advice}")])
        return regions

    def regions(
        self, label: object, known: Example, limit: int | None, **scope: Any
    ) -> Regions[Region]:
        def region(conditions: list[str], row: list[Any], values: str) -> Region:
            return Region(conditions, _row(self._attributes, row), _values=values)

        inputs = self._class(label), self._example(known), _most(limit), self._scope(scope)
        return self._listed(region, "regions", *inputs)

    def verify(self, claim: str | Term, **scope: Any) -> Verdict:
        from pyid3.reason.claims import parse_claim

        target = self._model.schema.target.name
        term = claim if isinstance(claim, Term) else parse_claim(claim, target)
        verdict, narrowing, text = self._ask("verdict", term, self._scope(scope), outputs=3)
        holds_with = option_values(narrowing)
        match verdict:
            case Term("counter_example", (row, label)):
                raised = None
            case Term("falls", (label, Term("-", (row, _)), Term("-", (higher, _)))) | Term(
                "turns", (label, row, higher, _)
            ):
                raised = _row(self._attributes, higher)
            case "undecided":
                return Verdict(text, verdict="undecided", holds_with=holds_with)
            case _:
                return Verdict(text)
        example, prediction = _row(self._attributes, row), self._model.typed_label(label)
        return Verdict(text, example, prediction, raised, "refuted", holds_with)

    def constraints(self, **scope: Any) -> dict[str, Verdict]:
        """The verdict on each monotonic constraint that the model was learned with."""
        given = self._model.options.get("monotonic", [])
        return {
            "more {} never makes {} less likely".format(*map(printable, each.args)): self.verify(
                Term("monotonic", each), **scope
            )
            for each in given
        }

    def disagreements(self, other: Model, limit: int | None, **scope: Any) -> Regions[Disagreement]:
        own = self._model.schema.names
        both = [
            *self._attributes,
            *(each for each in other.schema.attributes if each.name not in own),
        ]

        def region(conditions: list[str], row: Any, values: str, *labels: Any) -> Disagreement:
            classes = self._model.typed_label(labels[0]), other.typed_label(labels[1])
            return Disagreement(conditions, _row(both, row), classes, _values=values)

        inputs = other.term(), _most(limit), self._scope(scope)
        found, models = self._listed(region, "disagreements", *inputs), (self._model, other)
        for name in () if found else sorted(self._model.needed & other.needed):
            ours, theirs = (_unknown_words(each, name) for each in models)
            if ours != theirs:
                raise UndecidedError(
                    f"Undecided: the models agree on every value, but only one of them takes "
                    f"{listing(sorted(ours ^ theirs))} in the column {name!r} for unknown."
                )
        if len({each.conventions.version for each in models}) > 1:
            self._tell([Note("one model is older, and reads a cell such as 20% or >100 otherwise")])
        return found

    def edit(
        self,
        table: Table | None,
        *,
        collapse: Iterable[int] = (),
        relabel: Mapping[int, object] | None = None,
        threshold: Mapping[int, object] | None = None,
        digits: int | None = None,
        force: Mapping[int, Test] | None = None,
    ) -> Model:
        """`table` has the model's columns, and is what the tree is counted on again."""
        schema = self._model.schema
        if not all(isinstance(each or {}, Mapping) for each in (relabel, threshold, force)):
            raise DataError("relabel, threshold and force each take a dict by line, as in {3: ...}")
        if table is not None and (strange := table.target.levels[len(schema.target.values) :]):
            raise DataError(
                f"cannot count rows of the class {listing(strange)}, which the model lacks; "
                f"its classes are {listing(schema.target.values)}"
            )
        edits = [
            *(Term("collapse", plain(node)) for node in collapse),
            *(Term("relabel", plain(n), self._class(c)) for n, c in (relabel or {}).items()),
            *(Term("threshold", plain(n), _amount(x)) for n, x in (threshold or {}).items()),
            *([] if digits is None else [Term("round", plain(digits))]),
            *(Term("force", plain(n), test_term(t, schema)) for n, t in (force or {}).items()),
        ]
        table = None if table is None else _as_trained(table, schema)
        options = [] if table is None else [Term("data", table.term())]
        body, record = self._ask("edited", edits, options, outputs=2)
        return self._on(table, body=Written(body), options=self._model.options | {"edited": record})

    def _on(self, table: Table | None, **changes: Any) -> Model:
        """The model with these `changes`, after it has been counted on any `table`."""
        model = replace(self._model, **changes)
        if table is None:
            return model
        schema = replace(model.schema, attributes=table.schema.attributes)
        return replace(model, schema=schema).profiled(table)


def _unknown_words(model: Model, name: str) -> set[str]:
    values = model.schema.full_names[name].values
    words = model.conventions.missing_in(name, values)
    return set(USUAL_MISSING) - set(values) if words is None else set(words)


def _example_column(attribute: Attribute, cell: Any) -> RawColumn:
    return (
        nested_column(attribute, [cell])
        if attribute.join
        else object_column(attribute.name, [cell])
    )


def _joined_row(steps: list[Any]) -> dict[str, dict[str, Any]]:
    def cells(terms: list[Term], pairs: list[Term]) -> dict[str, Any]:
        fields = [Attribute.from_term(terms[each.args[0] - 1]) for each in pairs]
        return _row(fields, [each.args[1] for each in pairs])

    return {name: cells(terms, pairs) for name, terms, pairs in steps}


def test_term(test: Test, schema: Schema) -> Any:
    from pyid3.reason.claims import parse_step

    if isinstance(test, Candidate):
        return test.term
    return parse_step(test) if isinstance(test, str) and test not in schema.names else test


def _like(example: Example, changes: dict[str, Any]) -> dict[str, Any]:
    """A flag that was given as a bool changes to one, since the word "false" would be true."""
    return {
        name: new == "true" if new in ("true", "false") and _is_flag(example.get(name)) else new
        for name, new in changes.items()
    }


def _is_flag(given: object) -> bool:
    return isinstance(given, bool | np.bool_)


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


def _most(limit: int | None) -> object:
    return "inf" if limit is None else limit


def _texts(strings: Iterable[Any]) -> list[str]:
    return [each.text for each in strings]


def _row(attributes: Sequence[Attribute], values: Sequence[Any]) -> dict[str, Any]:
    return {each.name: _plain(each, value) for each, value in zip(attributes, values, strict=True)}


def _plain(attribute: Attribute, value: Any) -> Any:
    if not isinstance(value, Term):
        return None if value == UNKNOWN else value
    return typed_number(value.args[0], attribute.kind)


# The leaf and the reasons for every row. Prolog works them out once for each distinct answer.


class Reason(str):
    """A sentence on how `condition` moved the probability of the predicted class by `change`.

    In a rule list it is just the condition, and `change` is None.
    """

    condition: str
    change: float | None

    @classmethod
    def _of(cls, condition: str, change: Any, label: object) -> Self:
        if isinstance(change, str):
            reason, change = cls(condition), None
        else:
            verb, points = "raises" if change > 0 else "lowers", abs(change) * 100
            amount = f"{points:.1f}" if points >= 0.05 else "under 0.1"
            reason = cls(f"{condition} {verb} the chance of {printable(label)} by {amount} points")
        reason.condition, reason.change = condition, change
        return reason


def leaf_numbers(
    model: Model, columns: Sequence[Column], predictions: Predictions
) -> NDArray[np.intp]:
    numbers = call(
        "scores", "leaf_numbers", model.running_body, _examples(model, columns, predictions)
    )
    return np.array(numbers, dtype=np.intp)[predictions.ids]


def reasons(
    model: Model, columns: Sequence[Column], predictions: Predictions, most: int | None
) -> list[list[Reason]]:
    if most is not None and most < 1:
        raise DataError(f"cannot give {most} reasons; ask for 1 or more")
    labels = [model.schema.target.values[each] for each in predictions.answer_classes.tolist()]
    examples = _examples(model, columns, predictions)
    found = call("scores", "reasons", model.schema.term(), model.running_body, examples, labels)
    by_answer = [
        [Reason._of(str(each.args[0]), each.args[1], label) for each in ranked[:most]]
        for ranked, label in zip(found, labels, strict=True)
    ]
    return [by_answer[each][:] for each in predictions.ids.tolist()]


def _examples(model: Model, columns: Sequence[Column], predictions: Predictions) -> list[Any]:
    """An example need not go on past the last column that the model reads."""
    width = max(
        (n for n, name in enumerate(model.schema.names, 1) if name in model.needed), default=0
    )
    return predictions.examples(columns[:width])
