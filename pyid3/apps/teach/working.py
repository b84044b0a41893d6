"""The learner's working, as Prolog reports it. No figure is made here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pyid3.bridge import call
from pyid3.data.meaning import as_value
from pyid3.data.table import Table
from pyid3.driver import option_terms
from pyid3.errors import DataError, printable
from pyid3.terms import UNKNOWN, Term, Text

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
    children: list["Node"]

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple["Node", tuple[str, ...]]]:
        """Each node from here down, parents first, with the conditions that lead to it."""
        yield self, path
        for child in self.children:
            yield from child.walk((*path, f"{self.subject} {child.edge}"))


@dataclass(frozen=True)
class Score:
    """Its `rule` makes a merit of the fall in its `measure`, which is None if it is the user's."""

    name: str
    rule: Rule
    measure: Literal["entropy", "gini"] | None = None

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
    place: Literal["boundary", "inside"]

    @property
    def on_boundary(self) -> bool:
        return self.place == "boundary"


@dataclass(frozen=True)
class Candidate:
    test: str
    value: float
    cut: Cut | None = None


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
    gap: Sequence[str] = ()
    filled: Sequence[tuple[int, str]] = ()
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
    idle: dict[str, Term | str]
    least_gain: float | None = None
    winner: str | None = None
    rivals: Sequence[str] = ()
    reason: Term | str | None = None
    unplaced: Sequence[int] = ()
    known_sizes: Sequence[float] = ()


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
    names = [Text(printable(label)) for label in table.target.levels]
    found = _built(
        call("teaching", "worded_working", table.term(), option_terms(options, table), names)
    )
    tree, prunings = found["tree"], []
    placed = zip(tree.walk(), found["steps"], strict=True)
    steps = [Step(node, path, **step) for (node, path), step in placed]
    for each in found["prunings"]:
        prunings.append(_pruning(tree, **each))
        tree = prunings[-1].after
    return Working(table, found["score"], found["method"], steps, prunings)


_RECORDS = {
    kind.__name__.lower(): kind for kind in (Score, Method, Node, Family, Candidate, Cut, Part)
}


def _built(value: Any) -> Any:
    """Prolog's dicts as records; see `prolog/pyid3/bridge/teaching.pl`."""
    match value:
        case Text(text):
            return text
        case list():
            return list(map(_built, value))
        case dict():
            return {name: _built(each) for name, each in value.items()}
        case Term("dict", (pairs,)):
            return {_built(each.args[0]): each.args[1] for each in pairs}
        case Term(name, (dict(fields),)):
            return _RECORDS[name](**_built(fields))
    return False if value == "false" else value


def _pruning(before: Node, step: int, leaves: list[Any], after: Node, **rest: Any) -> Pruning:
    def judged(top: Node, found: list[dict[str, Any]]) -> list[JudgedLeaf]:
        paths = {each.step: path for each, path in top.walk()}
        return [JudgedLeaf(paths[each.pop("step")], **each) for each in found]

    node, path = next(place for place in before.walk() if place[0].step == step)
    raised = [node.children[rest["figures"].args[2] - 1]] if len(leaves) == 3 else []
    leaves = list(map(judged, [node, node, *raised], leaves))
    return Pruning(node, path, before=before, after=after or before, leaves=leaves, **rest)


def shown_rows(table: Table) -> tuple[list[str], list[list[str]]]:
    """The header and the cells, as text."""
    columns = table.to_dict()
    rows = [
        [UNKNOWN if cell is None else printable(as_value(cell)) for cell in row]
        for row in zip(*columns.values(), strict=True)
    ]
    return [printable(name) for name in columns], rows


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
    """Teaching uses the plain search, which tries every test on every row, so needs few."""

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
