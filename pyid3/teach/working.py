"""The learner's working, as `prolog/pyid3/teach/working.pl` reports it. No figure is made here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from pyid3.data.meaning import as_value
from pyid3.data.table import Table
from pyid3.engine.bridge import call
from pyid3.errors import printable
from pyid3.learn.driver import option_terms
from pyid3.terms import UNKNOWN, Term

Weights = dict[str, float]
Rule = Literal["gain", "ratio", "joint"]


@dataclass(frozen=True)
class Node:
    """A node of the tree at some stage. `edge` is the answer to its parent's `subject`."""

    step: int
    edge: str
    subject: str
    label: str
    weights: Weights
    children: tuple["Node", ...]

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple["Node", tuple[str, ...]]]:
        """Each node from here down, parents first, with the conditions that lead to it."""
        yield self, path
        for child in self.children:
            yield from child.walk((*path, f"{self.subject} {child.edge}"))


@dataclass(frozen=True)
class Score:
    """Its `rule` makes a merit of the fall in its `measure`, which is None if it is the user's."""

    name: str
    measure: Literal["entropy", "gini"] | None
    rule: Rule

    @property
    def impurity(self) -> str:
        return {"entropy": "entropy", "gini": "Gini index", None: self.name}[self.measure]

    @property
    def gain(self) -> str:
        return {"entropy": "gain", "gini": "Gini gain", None: f"fall in {self.name}"}[self.measure]

    def title(self, rule: Rule | None = None) -> str:
        titles = {
            "gain": self.gain,
            "ratio": f"{self.gain} ratio",
            "joint": f"joint {self.impurity}",
        }
        return titles[rule or self.rule]


@dataclass(frozen=True)
class Cut:
    threshold: float
    label: str
    on_boundary: bool


@dataclass(frozen=True)
class Candidate:
    test: str
    value: float
    cut: Cut | None


@dataclass(frozen=True)
class Part:
    answer: str
    weights: Weights
    impurity: float


@dataclass(frozen=True)
class Family:
    """The tests on one attribute, or on pairs, ranked by `rule`, and the sums for the best."""

    name: str
    rule: Rule
    candidates: list[Candidate]
    test: str
    standing: Literal["eligible", "below_average", "no_gain"]
    score: float
    before: float
    parts: list[Part]
    known: float
    whole: float
    fall: float
    charge: float
    gain: float
    split: float


@dataclass(frozen=True)
class Step:
    """One node decided: by the test `winner`, or as a leaf for a `reason`."""

    node: Node
    path: tuple[str, ...]
    rows: dict[int, float]
    impurity: float
    families: list[Family]
    least_gain: float | None
    winner: str | None
    rivals: list[str]
    reason: Term | str | None


@dataclass(frozen=True)
class Pruning:
    node: Node
    path: tuple[str, ...]
    verdict: Literal["stay", "leaf", "raise"]
    figures: Term
    before: Node
    after: Node


@dataclass(frozen=True)
class Working:
    table: Table
    score: Score
    steps: list[Step]
    prunings: list[Pruning]

    @property
    def grown(self) -> Node:
        return self.steps[0].node

    @property
    def final(self) -> Node:
        return self.prunings[-1].after if self.prunings else self.grown


def working_of(table: Table, options: dict[str, Any]) -> Working:
    reply = call("teaching", "worded_working", table.term(), option_terms(options))
    named, tree, steps, decisions = reply.args
    name, measure, rule = named.args
    score = Score(printable(name), None if isinstance(measure, Term) else measure, rule)
    reader = _Reader([printable(label) for label in table.target.levels])
    current = grown = reader.node(tree)
    prunings = []
    for number, verdict, figures, tree in (each.args for each in decisions):
        node, path = next(place for place in current.walk() if place[0].step == number)
        after = current if tree == "same" else reader.node(tree)
        prunings.append(Pruning(node, path, verdict, figures, current, after))
        current = after
    placed = zip(grown.walk(), steps, strict=True)
    return Working(table, score, [reader.step(*at, step) for at, step in placed], prunings)


def shown_rows(table: Table) -> tuple[list[str], list[list[str]]]:
    """The header and the cells, as text."""
    columns = table.to_dict()
    rows = [
        [UNKNOWN if cell is None else printable(as_value(cell)) for cell in row]
        for row in zip(*columns.values(), strict=True)
    ]
    return [printable(name) for name in columns], rows


@dataclass(frozen=True)
class _Reader:
    classes: list[str]

    def weights(self, pairs: list[Term]) -> Weights:
        return {self.classes[position - 1]: weight for position, weight in (p.args for p in pairs)}

    def node(self, box: Term) -> Node:
        step, edge, subject, label, weights, children = box.args
        below = tuple(map(self.node, children))
        return Node(
            step, edge.text, subject.text, self.classes[label - 1], self.weights(weights), below
        )

    def step(self, node: Node, path: tuple[str, ...], step: Term) -> Step:
        rows, impurity, families, least, outcome = step.args
        is_split = outcome.name == "split"
        return Step(
            node,
            path,
            dict(row.args for row in rows),
            impurity,
            [self.family(each) for each in families],
            least if least != "no_average" and least > float("-inf") else None,
            outcome.args[0].text if is_split else None,
            [rival.text for rival in outcome.args[1]] if is_split else [],
            None if is_split else outcome.args[0],
        )

    def family(self, family: Term) -> Family:
        name, rule, candidates, champion = family.args
        test, answers, standing, score, sums = champion.args
        before, parts, *figures = sums.args
        return Family(
            name.text,
            rule,
            [_candidate(*each.args) for each in candidates],
            test.text,
            standing,
            score,
            before,
            [
                Part(answer.text, self.weights(part.args[0]), part.args[1])
                for answer, part in zip(answers, parts, strict=False)
            ],
            *figures,
        )


def _candidate(test: Any, value: float, cut: Any) -> Candidate:
    if cut == "no_threshold":
        return Candidate(test.text, value, None)
    threshold, label, place = cut.args
    return Candidate(test.text, value, Cut(threshold, label.text, place == "boundary"))
