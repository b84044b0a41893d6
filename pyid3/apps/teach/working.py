"""The learner's working, as `prolog/pyid3/teach/working.pl` reports it. No figure is made here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pyid3.bridge import call
from pyid3.data.meaning import as_value
from pyid3.data.table import Table
from pyid3.driver import option_terms
from pyid3.errors import DataError, printable
from pyid3.terms import UNKNOWN, Term

# Teaching uses the plain search, which tries every test on every row. That needs small tables.


def search_work(table: Table, options: dict[str, Any]) -> int:
    """About how often a row meets a test at the root."""
    tests = sum(len(column.levels or np.unique(column.data)) for column in table.columns)
    if options.get("pairs", options.get("algorithm") in ("dix", "auto")):
        for (_, numeric), count in Counter(
            (each.kind, each.numeric) for each in table.schema.attributes
        ).items():
            tests += count * (count - 1) // 2 * (3 if numeric else 1)
    return len(table) * tests


def check_size(
    table: Table, options: dict[str, Any], purpose: str, most_rows: int, most_work: int
) -> None:
    def fits(rows: int) -> bool:
        return rows <= most_rows and search_work(table.take(slice(rows)), options) <= most_work

    if fits(len(table)):
        return
    problem = (
        f"{purpose} is limited to {most_rows:,} rows, and this table has {len(table):,}"
        if len(table) > most_rows
        else f"this table has too many possible tests for {purpose}"
    )
    sizes = (rows for rows in (most_rows // 5, 200, 100, 40, 20) if rows <= most_rows // 5)
    if sample := next((rows for rows in sizes if rows < len(table) and fits(rows)), None):
        raise DataError(f"{problem}; take some of the rows with --sample {sample}")
    raise DataError(f"{problem}; leave columns out with --ignore, and take rows with --sample")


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
class Method:
    """The settings that the working depends on. `z` is the normal deviate for `confidence`."""

    thresholds: Literal["below", "up_to", "observed"]
    unknown_scoring: str
    unknown_partitioning: str
    splits: str
    min_cases: float
    confidence: float
    z: float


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
    """The tests on one attribute, or on pairs, ranked by `rule`, and the sums for the best.

    A threshold must leave `least` on each side, and parts the two values of its `gap`. `filled`
    has the rows whose unknown value was guessed. The gain may count in C4.5's average.
    """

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
    least: float | None = None
    gap: tuple[str, str] | None = None
    filled: tuple[tuple[int, str], ...] = ()
    is_averaged: bool = True


@dataclass(frozen=True)
class Step:
    """One node decided: by the test `winner`, or as a leaf for a `reason`.

    `idle` says why an attribute offers no test. The winner cannot place the rows `unplaced`, and
    its branches have `known_sizes` without them.
    """

    node: Node
    path: tuple[str, ...]
    rows: dict[int, float]
    impurity: float
    families: list[Family]
    least_gain: float | None
    winner: str | None
    rivals: list[str]
    reason: Term | str | None
    idle: dict[str, Term | str]
    unplaced: list[int]
    known_sizes: list[float]


@dataclass(frozen=True)
class JudgedLeaf:
    """Of the `rows` that reach the leaf by `path`, so many are `wrong`."""

    path: tuple[str, ...]
    label: str
    rows: float
    wrong: float
    estimate: float


@dataclass(frozen=True)
class Pruning:
    """`leaves` are those of the node as a leaf, as it is, and perhaps with a branch raised."""

    node: Node
    path: tuple[str, ...]
    verdict: Literal["stay", "leaf", "raise"]
    figures: Term
    before: Node
    after: Node
    held_out: dict[int, float]
    leaves: list[list[JudgedLeaf]]


@dataclass(frozen=True)
class Working:
    table: Table
    score: Score
    method: Method
    steps: list[Step]
    prunings: list[Pruning]

    @property
    def grown(self) -> Node:
        return self.steps[0].node

    @property
    def final(self) -> Node:
        return self.prunings[-1].after if self.prunings else self.grown


def working_of(table: Table, options: dict[str, Any]) -> Working:
    reply = call("teaching", "worded_working", table.term(), option_terms(options, table))
    named, method, tree, steps, decisions = reply.args
    name, measure, rule = named.args
    score = Score(printable(name), None if isinstance(measure, Term) else measure, rule)
    reader = _Reader([printable(label) for label in table.target.levels])
    current = grown = reader.node(tree)
    prunings = []
    for number, verdict, figures, judged, tree in (each.args for each in decisions):
        node, path = next(place for place in current.walk() if place[0].step == number)
        after = current if tree == "same" else reader.node(tree)
        held_out = dict(row.args for row in judged.args[0])
        raised = [node.children[figures.args[2] - 1]] if len(judged.args[1]) == 3 else []
        leaves = list(map(reader.leaves, [node, node, *raised], judged.args[1]))
        prunings.append(Pruning(node, path, verdict, figures, current, after, held_out, leaves))
        current = after
    placed = zip(grown.walk(), steps, strict=True)
    worked = [reader.step(*at, step) for at, step in placed]
    return Working(table, score, Method(*method.args), worked, prunings)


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

    def leaves(self, node: Node, leaves: list[Term]) -> list[JudgedLeaf]:
        paths = {each.step: path for each, path in node.walk()}
        return [
            JudgedLeaf(paths[number], self.classes[label - 1], *figures)
            for number, label, *figures in (each.args for each in leaves)
        ]

    def step(self, node: Node, path: tuple[str, ...], step: Term) -> Step:
        rows, impurity, families, least, outcome, asides = step.args
        idle, about, unknown = (
            [each.args for each in asides if each.name == kind]
            for kind in ("idle", "about", "unknown")
        )
        unplaced, known_sizes = unknown[0] if unknown else ([], [])
        is_split = outcome.name == "split"
        return Step(
            node,
            path,
            dict(row.args for row in rows),
            impurity,
            [
                self.family(each, [detail for of, detail in about if of == number])
                for number, each in enumerate(families, start=1)
            ],
            least if least != "no_average" and least > float("-inf") else None,
            outcome.args[0].text if is_split else None,
            [rival.text for rival in outcome.args[1]] if is_split else [],
            None if is_split else outcome.args[0],
            {name.text: why for name, why in idle},
            unplaced,
            known_sizes,
        )

    def family(self, family: Term, details: list[Term | str]) -> Family:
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
            **dict(map(_detail, details)),
        )


def _detail(detail: Term | str) -> tuple[str, Any]:
    match detail:
        case Term("least", (minimum,)):
            return "least", minimum
        case Term("gap", (low, high)):
            return "gap", (low.text, high.text)
        case Term("filled", (pairs,)):
            return "filled", tuple((each.args[0], each.args[1].text) for each in pairs)
    return "is_averaged", False


def _candidate(test: Any, value: float, cut: Any) -> Candidate:
    if cut == "no_threshold":
        return Candidate(test.text, value, None)
    threshold, label, place = cut.args
    return Candidate(test.text, value, Cut(threshold, label.text, place == "boundary"))
