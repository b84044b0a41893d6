"""The driver: ask Prolog for the best criterion at the open nodes, ask for those splits, repeat.

That loop is `Growth.__iter__`. In `prolog/pyid3/`, `bridge/session.pl` takes its two requests to
best_criteria/5 and split_nodes/4 of `core/grow.pl`.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pyid3.bridge import call, parsed
from pyid3.data.encoding import Encoding, encoded_table
from pyid3.data.meaning import Value
from pyid3.data.raw import Note
from pyid3.data.table import Table
from pyid3.errors import DataError, for_classes
from pyid3.model import Kind, Model
from pyid3.printing import Listener, progress_bar, silence
from pyid3.reason.editing import Candidate, Test, test_term
from pyid3.settings import option_terms
from pyid3.terms import Term, Written

_NOT_KEPT = ("pruning_set", "jobs")
_session_numbers = itertools.count()


class Growth:
    """A tree in the making. Use it in a `with` block.

    Decide any of its `open_nodes` yourself, or iterate to have the learner decide them: each
    step is a whole level, or part of one in a large table. `options` are the learning options
    of `TreeClassifier`.
    """

    _open_count: int
    _weight: float

    def __iter__(self) -> Iterator[Step]:
        """`bridge/session.pl` asks `core/grow.pl`, where `findbest` picks each criterion."""
        while self._open_count:
            criteria = self._ask("best_criteria")
            self._open_count, open_weight = self._ask("split").args

            done = max(0.0, 1 - open_weight / self._weight)
            self._listener("growing" if self._open_count else "pruning", done)
            yield Step(self._open_count, done, Written(criteria))

    def __init__(self, table: Table, **options: Any) -> None:
        self._table, self._options = table, options
        self._session = next(_session_numbers)
        self._listener: Listener = silence
        self._kind: Kind = "tree"
        self._open_count, self._is_growing = 0, False

    def __enter__(self) -> Self:
        try:
            self._is_growing = True
            self._open_count, self._weight = self._ask(Term("begin", self._opened())).args
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_growing = False
        call("session", "close_session", self._session)

    def _ask(self, request: object) -> Any:
        if not self._is_growing:
            raise DataError("this tree is not growing; use it in a `with` block, until it is done")
        reply = call("session", "request", self._session, request)
        while isinstance(reply, Term) and reply.name == "busy":
            self._listener(*reply.args)
            reply = call("session", "request", self._session, "proceed")
        return reply

    def _opened(self) -> Term:
        """Open the session. Give the table as terms, or else send its codes and give its shape."""
        if (target := self._table.schema.target).numeric and self._kind == "rules":
            raise for_classes("a rule list", target.name)
        options = option_terms(self._options, self._table)
        form = call("session", "open_session", self._session, self._kind, target.term(), options)
        if form == "terms" or self._table.schema.main_table:
            return encoded_table(self._table)
        encoding = Encoding(self._table)
        for batch in encoding.batches():
            self._listener("encoding", 0)
            self._ask(Term("add", batch))
        return encoding.shape

    def open_nodes(self) -> list[Node]:
        """The nodes yet to be decided. One that is pure, or too small to split, is never open."""
        return self._nodes(self._ask(Term("steer", "open_nodes")))

    def candidates(self, node: Node) -> list[Candidate]:
        """The best test that each column offers at `node`, by falling score."""
        rows = self._ask(Term("steer", Term("candidates", node.path)))
        return [
            Candidate(text.text, score, gain, is_eligible == "true", term)
            for text, score, gain, is_eligible, term in rows
        ]

    def split(self, node: Node, test: Test | None = None) -> list[Node]:
        """Put `test` at `node`, and give the children that are open. Pruning will leave it there.

        It is a candidate, a condition such as "age <= 30", a column or a `Term`. With no test,
        the learner takes the best, or makes a leaf if none is of any use.
        """
        if test is None:
            return self._decide(node, "best")
        return self._decide(node, Term("test", test_term(test, self._table.schema)))

    def make_leaf(self, node: Node) -> None:
        """Make `node` a leaf instead of splitting it. Its training rows decide its class."""
        self._decide(node, "leaf")

    def _decide(self, node: Node, decision: object) -> list[Node]:
        rows, self._open_count = self._ask(Term("steer", Term("decide", node.path, decision))).args
        return self._nodes(rows)

    def _nodes(self, rows: list[Any]) -> list[Node]:
        return [
            Node([each.text for each in conditions], dict(w.args for w in weights), tuple(path))
            for path, conditions, weights in rows
        ]

    @cached_property
    def _model(self) -> Model:
        """End the growth, making leaves of any open nodes, and prune the tree."""
        model = self._finished().profiled(self._table)
        self._open_count, self._is_growing = 0, False
        return model

    def _finished(self, **changes: Any) -> Model:
        """The model that would result if these options were changed now."""
        body, *remarks = self._ask(Term("finish", self._kind, option_terms(changes, self._table)))
        given = {name: value for name, value in self._options.items() if name not in _NOT_KEPT}
        options = {each.name: each.args[0] for each in option_terms(given, self._table)}
        options.setdefault("algorithm", "c45" if self._kind == "rules" else "auto")
        notes = tuple(Note(each.text) for each in remarks)
        return Model(
            self._table.schema, Written(body.text), options, self._table.conventions, remarks=notes
        )


@dataclass(frozen=True)
class Step:
    """After this step `open_nodes` are left, and the share `done` of the cases is in leaves."""

    open_nodes: int
    done: float
    _choices: Written

    @cached_property
    def criteria(self) -> list[Term | None]:
        """The best test at each node decided, left to right, or None if it has none."""
        return [None if choice == "leaf" else choice for choice in parsed(self._choices)]


@dataclass(frozen=True)
class Node:
    """An open node, with the `conditions` and the branch numbers that lead to it.

    `weights` counts its rows by class. For a numeric target its one key is their mean.
    """

    conditions: list[str]
    weights: dict[Value | float, float]
    path: tuple[int, ...]


@contextmanager
def growing(table: Table, options: dict[str, Any], kind: Kind, progress: bool) -> Iterator[Growth]:
    """A growth that the learner finishes, with a progress bar on a terminal if it takes a while."""
    growth = Growth(table, **options)
    growth._kind = kind
    with progress_bar(progress) as growth._listener, growth:
        yield growth
        for _ in growth:
            pass
        _ = growth._model


def learn(
    table: Table, options: dict[str, Any], kind: Kind = "tree", *, progress: bool = True
) -> Model:
    with growing(table, options, kind, progress) as growth:
        pass
    return growth._model


def learn_sizes(table: Table, options: dict[str, Any], sizes: range, progress: bool) -> list[Model]:
    """One model, cut back to at most each of these numbers of leaves or terms."""
    limit = size_option(options)
    with growing(table, options | {limit: sizes[-1]}, "tree", progress) as growth:
        list(growth)
        return [growth._finished(**{limit: size}) for size in sizes]


def size_option(options: dict[str, Any]) -> str:
    return "max_terms" if options.get("algorithm") == "scorecard" else "max_leaves"
