"""Asking Prolog about one model, with examples and answers as plain Python values."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pyid3.data.meaning import as_value
from pyid3.data.objects import object_column
from pyid3.data.raw import Note, RawTable
from pyid3.data.schema import Attribute, Schema, typed_number
from pyid3.data.table import Table, examples
from pyid3.engine.bridge import call
from pyid3.model import Model
from pyid3.reason.answers import (
    Candidate,
    Change,
    Disagreement,
    Explanation,
    Obstacles,
    Question,
    Region,
    Verdict,
)
from pyid3.terms import UNKNOWN, Term, Written

Example = Mapping[str, Any]
Path = Sequence[str | int]
Test = str | Term | Candidate


class Reasoner:
    """An example maps names to values, and what it leaves out is unknown.

    `tell` gets the notes on how examples were read.
    """

    def __init__(self, model: Model, tell: Callable[[list[Note]], None]) -> None:
        self._model = model
        self._attributes = model.schema.attributes
        self._tell = tell

    def _ask(self, name: str, *inputs: object, outputs: int = 1) -> Any:
        return call("reasoning", name, self._model.term(), *inputs, outputs=outputs)

    def _example(self, example: Example) -> list[Any]:
        schema = self._model.schema
        self._model.check_names(example)
        given = [name for name in schema.names if name in example]
        raw = RawTable("the example", [object_column(name, [example[name]]) for name in given], 1)
        conformer = self._model.conformer(raw)
        [values] = examples(conformer.columns(schema.attributes, given), 1)
        self._tell(conformer.notes)
        return values

    def _values(self, pairs: Iterable[Term]) -> dict[str, Any]:
        numbered = ((self._attributes[n - 1], value) for n, value in (each.args for each in pairs))
        return {attribute.name: _plain(attribute, value) for attribute, value in numbered}

    def why(self, example: Example) -> Explanation:
        label, conditions, reason, text = self._ask(
            "explanation", self._example(example), outputs=4
        )
        values = None if reason == "none" else self._values(reason)
        return Explanation(text, self._model.typed_label(label), _texts(conditions), values)

    def why_not(self, example: Example, label: object) -> Obstacles:
        found, text = self._ask("obstruction", self._example(example), as_value(label), outputs=2)
        return Obstacles(text, None if found == "none" else _texts(found))

    def what_if(self, example: Example, label: object, fixed: Collection[str]) -> Change:
        values = self._example(example)
        # A column that the model was not given cannot change, so holding it asks for nothing.
        held = [name for name in fixed if name not in self._model.ignored]
        pairs, text = self._ask("change", values, as_value(label), held, outputs=2)
        return Change(text, None if pairs == "none" else self._values(pairs))

    def regions(self, label: object, known: Example, limit: int | None) -> list[Region]:
        found = self._ask("regions", as_value(label), self._example(known), _most(limit))
        return [Region(_texts(texts), _row(self._attributes, row)) for texts, row in found]

    def verify(self, claim: str | Term, numbers: str) -> Verdict:
        from pyid3.reason.claims import parse_claim

        target = self._model.schema.target.name
        term = claim if isinstance(claim, Term) else parse_claim(claim, target)
        verdict, text = self._ask("verdict", term, numbers, outputs=2)
        if not isinstance(verdict, Term):
            return Verdict(text)
        row, label = verdict.args
        return Verdict(text, _row(self._attributes, row), self._model.typed_label(label))

    def disagreements(self, other: Model, limit: int | None) -> list[Disagreement]:
        own = self._model.schema.names
        both = [
            *self._attributes,
            *(each for each in other.schema.attributes if each.name not in own),
        ]
        return [
            Disagreement(
                _texts(texts),
                _row(both, row),
                (self._model.typed_label(ours), other.typed_label(theirs)),
            )
            for texts, row, ours, theirs in self._ask("disagreements", other.term(), _most(limit))
        ]

    def consult(self, ask: Callable[[Question], object]) -> dict[str, Any]:
        """Put each question that the tree needs to `ask`, and give the answers."""
        answers: dict[str, Any] = {}
        numbered: list[Term] = []
        while (question := self._ask("question", numbered)) != "none":
            number, why = question
            attribute = self._attributes[number - 1]
            answers[attribute.name] = ask(Question(attribute.name, attribute.values, why.text))
            value = self._example({attribute.name: answers[attribute.name]})[number - 1]
            numbered.append(Term("=", number, value))
        return answers

    def candidates(self, table: Table, path: Path) -> list[Candidate]:
        return list(map(Candidate._of_row, self._ask("scored", table.term(), self._steps(path))))

    def force_split(self, table: Table, path: Path, test: Test) -> Model:
        *steps, forced = self._steps([*path, test])
        return replace(self._model, body=Written(self._ask("forced", table.term(), steps, forced)))

    def _steps(self, path: Sequence[Test | int]) -> list[Any]:
        return [test_term(step, self._model.schema) for step in path]


def test_term(test: Test | int, schema: Schema) -> Any:
    from pyid3.reason.claims import parse_step

    if isinstance(test, Candidate):
        return test.term
    return parse_step(test) if isinstance(test, str) and test not in schema.names else test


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
