"""The learner's working, as Prolog reports it. No figure is made here."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from pyid3.bridge import call
from pyid3.data.meaning import as_value
from pyid3.data.table import Table
from pyid3.errors import DataError, printable
from pyid3.settings import option_terms
from pyid3.terms import UNKNOWN, Term, Text

Path = tuple[str, ...]
Weights = dict[str, float]
Rule = Literal["gain", "ratio", "joint"]

# The most rows, and the most `search_work`.
_LIMITS = {"a lesson": (200, 300_000), "a trace": (1_000, 10**6), "a comparison": (20_000, 6e7)}


class Node(NamedTuple):
    """A node of the tree at some stage. `edge` is the answer to its parent's `subject`.

    Pruning has `judged` so many rows here, which may be those `held_out`. As a leaf it gets
    `wrong` of them wrong, which gives the `estimate` of its errors.
    """

    step: int
    edge: str
    subject: str
    label: str
    weights: Weights
    children: list["Node"]
    held_out: dict[int, float]
    judged: float
    wrong: float
    estimate: float

    def walk(self, path: Path = ()) -> Iterator[tuple["Node", Path]]:
        """Each node from here down, parents first, with the conditions that lead to it."""
        yield self, path
        for child in self.children:
            yield from child.walk((*path, f"{self.subject} {child.edge}"))

    def replacing(self, step: int, new: "Node") -> "Node":
        if self.step == step:
            return new._replace(edge=self.edge)
        return self._replace(children=[each.replacing(step, new) for each in self.children])


class Method(NamedTuple):
    """The settings that the working depends on. `z` is the normal deviate for `confidence`.

    The `score` is made by a `rule` from the fall in a `measure`.
    """

    score: str
    rule: Rule
    measure: Literal["entropy", "gini", "other"]
    thresholds: Literal["below", "up_to", "observed"]
    unknown_scoring: str
    unknown_partitioning: str
    splits: str
    min_cases: float
    confidence: float
    z: float

    @property
    def impurity(self) -> str:
        return {"entropy": "entropy", "gini": "Gini index"}.get(self.measure, self.score)

    def title(self, rule: Rule | None = None) -> str:
        gain = {"entropy": "gain", "gini": "Gini gain"}.get(self.measure, f"fall in {self.score}")
        titles = {"gain": gain, "ratio": f"{gain} ratio", "joint": f"joint {self.impurity}"}
        return titles[rule or self.rule]


class Candidate(NamedTuple):
    """A `threshold` is spelt as `cut`. Its `place` tells whether the class changes there."""

    test: str
    value: float
    threshold: float = 0
    cut: str = ""
    place: Literal["boundary", "inside"] = "boundary"


class Family(NamedTuple):
    """The tests on one attribute, or on pairs, ranked by `rule`, and the sums for the best.

    A threshold must leave `least` on each side, and parts the two values of its `gap`. `filled`
    has the row, the column and the guess for each unknown. The gain may count in C4.5's average.
    """

    name: str
    rule: Rule
    candidates: list[Candidate]
    test: str
    standing: Literal["eligible", "below_average", "no_gain"]
    score: float
    before: float
    parts: list[tuple[str, Weights, float]]  # each branch's answer, weights and impurity
    known: float
    whole: float
    fall: float
    charge: float
    gain: float
    split: float
    least: float | None = None
    gap: Sequence[str] = ()
    filled: Sequence[tuple[int, int, str]] = ()
    is_averaged: bool = True
    is_one_value: bool = False

    @property
    def best(self) -> Candidate:
        return next(each for each in self.candidates if each.test == self.test)

    @property
    def is_mirrored(self) -> bool:
        """With two values left, "is it this one?" and "is it that one?" are one question."""
        return self.is_one_value and len(self.candidates) == 2


class Step(NamedTuple):
    """One node decided: by the test `winner`, or as a leaf, perhaps for a `reason` not to search.

    `idle` says why an attribute offers no test. The winner cannot place the rows `unplaced`, and
    its branches have `known_sizes` without them.
    """

    node: Node
    path: Path
    rows: dict[int, float]
    impurity: float
    families: Sequence[Family] = ()
    idle: Sequence[tuple[str, Term | str]] = ()
    least_gain: float = -math.inf  # which is finite if C4.5 has an average to go by
    winner: str | None = None
    tested: Sequence[int] = ()  # the numbers of the attributes that it reads
    margin: float = 0
    reason: Term | str | None = None
    unplaced: Sequence[int] = ()
    known_sizes: Sequence[float] = ()

    @property
    def best(self) -> Family | None:
        return next((each for each in self.families if each.test == self.winner), None)

    @property
    def has_average(self) -> bool:
        return math.isfinite(self.least_gain) and len(self.families) > 1

    @property
    def rivals(self) -> list[str]:
        """The tests that are within a `margin` of the winner, and lost only by coming later."""
        best = self.best
        return [
            each.test
            for family in self.families
            if best and family.standing == "eligible"
            if abs(family.score - best.score) <= self.margin
            for each in family.candidates
            if abs(each.value - family.best.value) <= self.margin
            if each.test != best.test and not (family is best and best.is_mirrored)
        ]


class Pruning(NamedTuple):
    """The `figures` count errors of some `kind`. The node has an outcome for each open verdict."""

    node: Node
    path: Path
    verdict: Literal["leaf", "stay", "raise"]
    kind: str
    figures: Sequence[Any]
    outcomes: dict[str, Node]
    before: Node


class Working(NamedTuple):
    table: Table
    method: Method
    steps: list[Step]
    prunings: list[Pruning]
    final: Node
    shown: tuple[list[str], list[list[str]]]  # the table's header and cells


def working_of(table: Table, options: dict[str, Any], purpose: str | None = None) -> Working:
    """With a `purpose`, a table that is too large for that is refused."""
    if purpose:
        check_size(table, options, purpose)
    found = call("teaching", "working", table.term(), option_terms(options, table))
    found = _built(found, dict(enumerate(map(printable, table.target.levels), start=1)))
    tree, prunings = found["tree"], []
    steps = [Step(*at, **step) for at, step in zip(tree.walk(), found["steps"], strict=True)]
    for step, verdict, errors, raised in sorted(found["decisions"], key=_reading_order):
        # A node that is already cut off is passed over.
        for node, path in [at for at in tree.walk() if at[0].step == step]:
            outcomes = {"leaf": node._replace(children=[]), "stay": node}
            outcomes |= {"raise": raised} if raised else {}
            prunings.append(Pruning(node, path, verdict, errors.name, errors.args, outcomes, tree))
            tree = tree.replacing(step, outcomes[verdict])
    return Working(table, found["method"], steps, prunings, tree, shown_rows(table))


def _reading_order(decision: list[Any]) -> tuple[bool, int]:
    """Collapsing and pessimistic pruning go from the root down, although computed upwards."""
    step, _, figures, _ = decision
    return figures.name != "training", step if figures.name in ("training", "corrected") else 0


_RECORDS = {kind.__name__.lower(): kind for kind in (Method, Node, Family, Candidate)}


def _built(value: Any, classes: dict[int, str]) -> Any:
    """Prolog's dicts as records; see `prolog/pyid3/apps/teach/working.pl`."""
    match value:
        case Text(text):
            return text
        case list():
            return [_built(each, classes) for each in value]
        case dict():
            return {name: _built(each, classes) for name, each in value.items()}
        case Term("class", (position,)):
            return classes[position]
        case Term("weights", (pairs,)):
            return {classes[each.args[0]]: each.args[1] for each in pairs}
        case Term(name, (dict(fields),)):
            return _RECORDS[name](**_built(fields, classes))
        case "true" | "false":
            return value == "true"
    return value


def shown_rows(table: Table) -> tuple[list[str], list[list[str]]]:
    """The header and the cells, as text."""
    columns = table.to_dict()
    rows = zip(*columns.values(), strict=True)
    cells = [[UNKNOWN if x is None else printable(as_value(x)) for x in row] for row in rows]
    return list(map(printable, columns)), cells


def search_work(table: Table, options: dict[str, Any]) -> int:
    """About how often a row meets a test at the root."""
    tests = sum(len(column.levels or np.unique(column.data)) for column in table.columns)
    if options.get("pairs", options.get("algorithm") == "dix"):
        kinds = Counter((each.kind, each.numeric) for each in table.schema.attributes)
        tests += sum(math.comb(n, 2) * (3 if numeric else 1) for (_, numeric), n in kinds.items())
    return len(table) * tests


def check_size(table: Table, options: dict[str, Any], purpose: str) -> None:
    """Teaching uses the plain search, which tries every test on every row, so needs few."""
    most_rows, most_work = _LIMITS[purpose]

    def fits(rows: int) -> bool:
        return rows <= most_rows and search_work(table.take(slice(rows)), options) <= most_work

    if (target := table.schema.target).numeric:
        raise DataError(
            f"{purpose} is for classes, and {target.name!r} is a number; choose another column "
            f"with --target, or make classes of it with --nominal {target.name}"
        )
    if fits(len(table)):
        return
    problem = f"this table has too many possible tests for {purpose}"
    if len(table) > most_rows:
        problem = f"{purpose} is limited to {most_rows:,} rows, and this table has {len(table):,}"
    sizes = (rows for rows in (most_rows // 5, 200, 100, 40, 20) if rows <= most_rows // 5)
    if sample := next((rows for rows in sizes if rows < len(table) and fits(rows)), None):
        raise DataError(f"{problem}; take some of the rows with --sample {sample}")
    raise DataError(f"{problem}; leave columns out with --ignore, and take rows with --sample")
