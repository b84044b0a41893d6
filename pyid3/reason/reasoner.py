"""Asking Prolog about one model, with examples and answers as plain Python values.

`print` shows each kind of answer in words.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeVar, cast

import numpy as np

from pyid3.bridge import call
from pyid3.data.meaning import as_value, plain, spelling
from pyid3.data.raw import Note, RawTable, WarningNote, object_column, warn_of
from pyid3.data.read import as_names
from pyid3.data.related.joins import nested_column
from pyid3.data.schema import AS_OF, DATE_KINDS, Attribute, Indices, typed_number
from pyid3.data.table import Column, examples
from pyid3.errors import (
    DataError,
    UndecidedError,
    count_of,
    explained,
    figure,
    foreign_model,
    printable,
)
from pyid3.files import PathLike
from pyid3.model import Model, option_values
from pyid3.plan.card import CardPlan
from pyid3.plan.flow import Predictions
from pyid3.reason.claims import changed_rows, claim_lines, parse_aim, parse_claim
from pyid3.terms import UNKNOWN, Term, named_terms

Attributes = Sequence[Attribute]
Example = Mapping[str, Any]
Names = str | Collection[str]
Numbers = Literal["real", "whole"]


@dataclass(frozen=True)
class _Worded:
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text.rstrip("\n")


@dataclass(frozen=True)
class Explanation(_Worded):
    """`conditions` held on the way to `prediction`.

    The values in `reason` guarantee it whatever the others are, even if those are missing. It is
    None for a model with background tests or related ones. `rows` has the related rows that
    each condition went by. A row has a dict of cells for each table on its way.
    """

    prediction: Any
    conditions: list[str]
    reason: dict[str, Any] | None
    rows: dict[str, list[dict[str, dict[str, Any]]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Obstacles(_Worded):
    """The `conditions` that fail on the nearest way to a class, or None if there is no way."""

    conditions: list[str] | None = None


@dataclass(frozen=True)
class Change(_Worded):
    """`changes` has the new values, or is None if no change will do. It is false then.

    `alternatives` has all the answers that were asked for, with `changes` first.
    """

    changes: dict[str, Any] | None
    alternatives: list[dict[str, Any]] = field(default_factory=list, repr=False)

    def __bool__(self) -> bool:
        return self.changes is not None


@dataclass(frozen=True)
class Verdict(_Worded):
    """True if the claim is proved. If it is refuted, `counter_example` gets the class `prediction`.

    Against a monotonic claim, `prediction` is the class that loses by the change to `raised`.
    Against a claim that some columns never change the answer, `twin` differs only in those. Given
    data, `rows_changed` counts its rows that would get another answer.
    `holds_with` has the options, if any, under which the claim would be proved. `scope` names the
    rows that the verdict is about.
    """

    counter_example: dict[str, Any] | None = None
    prediction: Any = None
    raised: dict[str, Any] | None = field(default=None, repr=False)
    verdict: Literal["proved", "refuted", "undecided"] = "proved"
    holds_with: dict[str, Any] = field(default_factory=dict, repr=False)
    scope: str = field(default="", repr=False)
    twin: dict[str, Any] | None = field(default=None, repr=False)
    rows_changed: int | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "proved"


@dataclass(frozen=True)
class Region:
    """All the examples that meet `conditions`, of which `example` is one."""

    conditions: list[str]
    example: dict[str, Any]
    _values: str = field(default="", repr=False, compare=False, kw_only=True)

    def __str__(self) -> str:
        parts = (f"({each})" if " is missing or " in each else each for each in self.conditions)
        return f"{' and '.join(parts) or 'always'}\n    for example {self._values}"


@dataclass(frozen=True)
class Disagreement(Region):
    """A region in which two models give these different `classes`."""

    classes: tuple[Any, Any]

    def __str__(self) -> str:
        first, second = map(printable, self.classes)
        return f"{first} against {second}: {super().__str__()}"


R = TypeVar("R", bound=Region)


class Regions(list[R]):
    """A list of regions. If it is empty, that is a proof that there are none.

    `scope` names the rows that were searched. `remark` says under which options the list would be
    empty, if there are any.
    """

    scope = remark = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [*map(str, self), self.remark])) or f"None, in {self.scope}."


class Reasoning:
    """What any model can be asked. See `docs/how-to/explain.md` and `prove.md` beside it.

    An example maps names to values, and what it leaves out is unknown. The estimators take other
    forms too.
    """

    model_: Model
    _interface = "python"  # answers spell options as it does
    _tell: Callable[[list[Note]], None] = staticmethod(warn_of)

    def why(self, example: Any, *, data: Any = None) -> Explanation:
        """The tests that decide `example`, and a minimal set of its values that is enough.

        With `data`, the example is the one row there that has these values, such as {"id": 17}.
        That is how it gets its related rows.
        """
        named, model = self._named(example), self._model
        if data is not None:
            named = self._looked_up(self._new_rows(data), named)
        found = self._ask("explanation", self._example(named))
        enough = found["reason"]
        reason = None if enough == "none" else _values(model.schema.attributes, enough)
        rows = {condition: list(map(_joined_row, rows)) for condition, rows in found["rows"]}
        prediction = model.typed_label(found["class"])
        return Explanation(found["text"], prediction, found["conditions"], reason, rows)

    def why_not(self, example: Any, label: object) -> Obstacles:
        """What stands in the way of the class `label`."""
        cells = self._example(self._named(example))
        conditions, text = self._ask("obstruction", cells, self._class(label))
        return Obstacles(text, None if conditions == "none" else conditions)

    def what_if(
        self,
        example: Any,
        to: object,
        *,
        fixed: Names = (),
        rise: Names = (),
        fall: Names = (),
        bounds: Mapping[str, tuple[Any, Any]] | None = None,
        effort: Mapping[str, Any] | None = None,
        one_hot: Iterable[Collection[str]] | None = None,
        alternatives: int = 1,
    ) -> Change:
        """The smallest change that gives the class `to`, and perhaps more `alternatives`.

        Columns may be `fixed`, or may only `rise` or `fall`. `bounds` has the least and greatest
        new value of a column, and `effort` how many ordinary changes one of its own is worth.
        `one_hot` lists groups of columns that move together, in place of those found in training.
        For a numeric target, `to` is a number to reach or pass, or a range such as ">= 200" or
        (100, 200).
        """

        # A column that the model was not given cannot change, so limiting it asks for nothing.
        def own(names: Names) -> list[str]:
            return [name for name in as_names(names) if name not in model.ignored]

        model, named, bounds, effort = self._model, self._named(example), bounds or {}, effort or {}
        limits = {
            "fixed": own(fixed),
            "rise": own(rise),
            "fall": own(fall),
            "bounds": [end for name in own(bounds) for end in _bounds(model, name, bounds[name])],
            "effort": [Term("=", name, plain(effort[name])) for name in own(effort)],
            "alternatives": plain(alternatives),
            "one_hot": None if one_hot is None else [list(as_names(each)) for each in one_hot],
        }
        cells = self._example(named)
        found, text = self._ask("change", cells, self._class(to), named_terms(limits))
        changes = [_like(named, _values(model.schema.attributes, each)) for each in found]
        return Change(text, changes[0] if changes else None, changes)

    def verify(
        self,
        claim: str | Term,
        *,
        complete: bool = False,
        numbers: Numbers = "real",
        budget: int | None = None,
        data: Any = None,
    ) -> Verdict:
        """Prove a claim such as "if age < 18 then never approve", or find a counter-example.

        It may also be "more income never makes approve less likely", "probability of bad <= 0.9"
        or "sex never changes the class". For the last kind, it counts the rows of any `data` whose
        answer would change.

        A proof covers every row that `predict` accepts. `complete` leaves out those with a missing
        value or a new category. With `numbers="whole"`, a column that was always whole in training
        stays so. After a `budget` of steps, 500,000 by default, the verdict is "undecided".
        """
        model = self._model
        term = claim if isinstance(claim, Term) else parse_claim(claim, model)
        found = self._ask("verdict", term, self._scope(complete, numbers, budget))
        found["holds_with"] = option_values(found["holds_with"])
        for name in {"counter_example", "raised", "twin"} & found.keys():
            found[name] = _row(model.schema.attributes, found[name])
        if "prediction" in found:
            found["prediction"] = model.typed_label(found["prediction"])
        if data is not None and (counted := self._ask("counted_claim", term)) != "none":
            raw = self._new_rows(data)
            count, notes = changed_rows(model, raw, counted)
            self._tell(notes)
            found["rows_changed"], rows = count, count_of(raw.length, "row")
            found["text"] += f"In the data, {count:,} of {rows} would get another answer.\n"
        return Verdict(**found)

    def regions(
        self,
        label: object,
        known: Any = None,
        *,
        limit: int | None = None,
        complete: bool = False,
        numbers: Numbers = "real",
        budget: int | None = None,
    ) -> Regions[Region]:
        """The regions that get the class `label`, among the examples with the `known` values.

        The last three options are as for `verify`. If the search is undecided it warns, or raises
        `UndecidedError` if it has found nothing.
        """
        cells = self._example({} if known is None else self._named(known))
        scope = self._scope(complete, numbers, budget, limit)
        found = self._ask("regions", self._class(label), cells, scope)
        attributes = self._model.schema.attributes
        return self._listed(found, attributes, lambda classes, **region: Region(**region))

    def disagreements(
        self,
        other: "Reasoning",
        *,
        limit: int | None = None,
        complete: bool = False,
        numbers: Numbers = "real",
        budget: int | None = None,
    ) -> Regions[Disagreement]:
        """Where `other` gives another class, with options as for `regions`.

        An empty list proves the two models equivalent.
        """
        if not isinstance(other, Reasoning):
            raise foreign_model(other)
        ours, theirs = self._model, other._model
        added = (each for each in theirs.schema.attributes if each.name not in ours.schema.names)

        def disagreement(classes: list[Any], **region: Any) -> Disagreement:
            labels = ours.typed_label(classes[0]), theirs.typed_label(classes[1])
            return Disagreement(**region, classes=labels)

        scope = self._scope(complete, numbers, budget, limit)
        found = self._ask("disagreements", theirs.term(), scope)
        if not (regions := self._listed(found, [*ours.schema.attributes, *added], disagreement)):
            try:
                self._ask("must_read_alike", theirs.term(), outputs=0)
            except DataError as error:
                raise UndecidedError(str(error)) from None
        if ours.conventions.version != theirs.conventions.version:
            self._tell([Note("one model is older, and reads a cell such as 20% or >100 otherwise")])
        return regions

    @property
    def _model(self) -> Model:
        return self.model_

    def _named(self, example: Any) -> Example:
        return dict(example)

    def _new_rows(self, X: Any) -> RawTable:
        return cast(RawTable, X)

    def _ask(self, name: str, *inputs: object, outputs: int = 1) -> Any:
        return call("reasoning", name, self._model.term(), *inputs, outputs=outputs)

    def _class(self, label: object) -> Any:
        target = self._model.schema.target
        return parse_aim(label) if target.numeric else target.own(label)

    def _example(self, example: Example) -> list[Any]:
        values, notes = _read_example(self._model, example)
        self._tell(notes)
        return values

    def _looked_up(self, raw: RawTable, wanted: Example) -> Example:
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
        reader = self._model.reader(raw)
        columns = reader.columns(schema.attributes, {*self._model.needed, *keys})
        self._tell(reader.notes)
        needed = (each for each in columns if each.attribute.name in self._model.needed)
        return {each.attribute.name: each.take(found).cells()[0] for each in needed}

    def _scope(self, complete: bool, numbers: str, budget: Any, limit: Any = None) -> list[Term]:
        given = {"complete": plain(complete), "numbers": numbers, "budget": plain(budget)}
        return named_terms(given | {"limit": limit, "interface": self._interface})

    def _listed(self, found: Any, columns: Attributes, make: Callable[..., R]) -> Regions[R]:
        regions = Regions(
            make(**each | {"example": _row(columns, each["example"])})
            for each in found["regions"]
            if each != "undecided"
        )
        regions.scope, regions.remark = found["scope"], found["remark"]
        if "undecided" in found["regions"]:
            budget = "--budget" if self._interface == "command" else "budget="
            advice = f"A larger {budget} searches further. {regions.remark}".strip()
            if not regions:
                raise UndecidedError(
                    f"Undecided: the search could not cover {regions.scope}. {advice}"
                )
            self._tell([WarningNote(f"the search could not tell whether there are more. {advice}")])
        return regions


class Reasoner(Reasoning):
    """For the commands. `tell` gets the notes on how examples were read.

    With `rows`, an example stands for the one row there that has its values.
    """

    _interface = "command"

    def __init__(
        self, model: Model, tell: Callable[[list[Note]], None], rows: RawTable | None = None
    ) -> None:
        self.model_, self._tell, self.rows = model, tell, rows

    def _named(self, example: Example) -> Example:
        return example if self.rows is None else self._looked_up(self.rows, example)

    def constraints(self, **scope: Any) -> dict[str, Verdict]:
        """The verdict on each monotonic constraint that the model was learned with."""
        return {words: self.verify(c, **scope) for words, c in self.constraint_claims().items()}

    def constraint_claims(self) -> dict[str, Term]:
        given = self._model.options.get("monotonic", [])
        return {self._words(*each.args): Term("monotonic", each) for each in given}

    def claims(self, claims: PathLike | Iterable[str], **options: Any) -> dict[str, Verdict]:
        """The verdict on each of the `claims`, which may be the path of a file of them."""
        is_file = isinstance(claims, str | os.PathLike)
        places = claim_lines(cast(PathLike, claims)) if is_file else {}
        verdicts = {}
        for claim in places or cast(Iterable[str], claims):
            with explained(places.get(claim, repr(claim))):
                verdicts[claim] = self.verify(claim, **options)
        return verdicts

    def _words(self, name: object, way: object) -> str:
        if not (target := self._model.schema.target).numeric:
            return f"more {printable(name)} never makes {printable(way)} less likely"
        verb = "lowers" if way == "up" else "raises"
        return f"more {printable(name)} never {verb} {printable(target.name)}"


def _read_example(model: Model, example: Example) -> tuple[list[Any], list[Note]]:
    model.check_names(example)
    given = [each for each in model.schema.attributes if each.name in example]
    cells = [
        nested_column(a, [example[a.name]]) if a.join else object_column(a.name, [example[a.name]])
        for a in given
    ]
    needed = [name for each in given for name, _ in each.descendants()]
    is_dated = any(each.join or each.kind in DATE_KINDS for each in given)
    if is_dated and (as_of := model.schema.as_of):
        cells = [replace(each, name=AS_OF) if each.name == as_of else each for each in cells]
        needed += [as_of] * (as_of in model.needed)
    reader = model.reader(RawTable("the example", cells, 1))
    [values] = examples(reader.columns(model.schema.attributes, needed), 1)
    return values, reader.notes


def _bounds(model: Model, name: str, ends: Any) -> Iterator[Term]:
    """An end that is no cell of that column stays as it is, for Prolog to name."""
    if not (isinstance(ends, tuple | list) and len(ends) == 2):
        raise DataError(f"the bounds of {name!r} must be (least, greatest), with None for no end")
    model.check_names([name])
    for sign, end in zip((">=", "=<"), ends, strict=True):
        if end is not None:
            cells = dict(zip(model.schema.names, _read_example(model, {name: end})[0], strict=True))
            cell = cells.get(name, UNKNOWN)
            yield Term(sign, name, as_value(end) if cell == UNKNOWN else cell)


def _row(attributes: Attributes, values: Sequence[Any]) -> dict[str, Any]:
    return {each.name: _plain(each, value) for each, value in zip(attributes, values, strict=True)}


def _values(attributes: Attributes, pairs: Iterable[Term]) -> dict[str, Any]:
    """Prolog gives each value with the number of its attribute."""
    numbered = ((attributes[n - 1], value) for n, value in (each.args for each in pairs))
    return {attribute.name: _plain(attribute, value) for attribute, value in numbered}


def _plain(attribute: Attribute, value: Any) -> Any:
    if not isinstance(value, Term):
        return None if value == UNKNOWN else value
    return typed_number(value.args[0], attribute.kind)


def _joined_row(steps: list[Any]) -> dict[str, dict[str, Any]]:
    return {
        name: _values(list(map(Attribute.from_term, fields)), pairs)
        for name, fields, pairs in steps
    }


def _like(example: Example, changes: dict[str, Any]) -> dict[str, Any]:
    """A flag that was given as a bool changes to one, since the word "false" would be true."""
    flags = {name for name in changes if isinstance(example.get(name), bool | np.bool_)}
    return changes | {n: changes[n] == "true" for n in flags if changes[n] in ("true", "false")}


# The leaf and the reasons for every row. Prolog works them out once for each distinct answer.


class Reason(str):
    """A sentence on how `condition` moved the probability of the predicted class by `change`.

    For a numeric target, `change` is in its units. In a scorecard it is the points, and in a
    rule list it is None.
    """

    condition: str
    change: float | None

    @classmethod
    def _of(cls, condition: str, change: Any, label: object, model: Model) -> Self:
        if isinstance(change, str):
            reason, change = cls(condition), None
        elif isinstance(plan := model.plan, CardPlan):
            whose = plan.classes[-1] if len(plan.classes) == 2 else label
            reason = cls(f"{condition} gives {printable(whose)} {change:+,.12g} points")
        elif model.predicts_numbers:
            verb, size = "raises" if change > 0 else "lowers", abs(change)
            reason = cls(f"{condition} {verb} {printable(label)} by {figure(size, size)}")
        else:
            verb, points = "raises" if change > 0 else "lowers", abs(change) * 100
            amount = f"{points:.1f}" if points >= 0.05 else "under 0.1"
            reason = cls(f"{condition} {verb} the chance of {printable(label)} by {amount} points")
        reason.condition, reason.change = condition, change
        return reason


def leaf_numbers(model: Model, columns: Sequence[Column], predictions: Predictions) -> Indices:
    examples = _examples(model, columns, predictions)
    numbers = call("scores", "leaf_numbers", model.running_body, examples)
    return np.array(numbers, dtype=np.intp)[predictions.ids]


def reasons(
    model: Model, columns: Sequence[Column], predictions: Predictions, most: int | None
) -> list[list[Reason]]:
    if most is not None and most < 1:
        raise DataError(f"cannot give {most} reasons; ask for 1 or more")
    target, examples = model.schema.target, _examples(model, columns, predictions)
    labels = [(target.values or [target.name])[n] for n in predictions.answer_classes.tolist()]
    keys = [Term("mean", "up")] * len(labels) if target.numeric else labels
    found = call("scores", "reasons", model.schema.term(), model.running_body, examples, keys)
    by_answer = [
        [Reason._of(str(each.args[0]), each.args[1], label, model) for each in ranked[:most]]
        for ranked, label in zip(found, labels, strict=True)
    ]
    return [by_answer[each][:] for each in predictions.ids.tolist()]


def _examples(model: Model, columns: Sequence[Column], predictions: Predictions) -> list[Any]:
    """An example need not go on past the last column that the model reads."""
    read = (n for n, name in enumerate(model.schema.names, 1) if name in model.needed)
    return predictions.examples(columns[: max(read, default=0)])
