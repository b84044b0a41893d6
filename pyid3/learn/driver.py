"""The driver: it builds a tree by asking Prolog for the best criterion at each open node."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pyid3.data.table import Table
from pyid3.engine.bridge import call, parsed
from pyid3.learn.encoding import Encoding
from pyid3.learn.progress import Listener, progress_bar, silence
from pyid3.model import Kind, Model
from pyid3.terms import Term, Written

_session_numbers = itertools.count()


@dataclass(frozen=True)
class Step:
    """After this step `open_nodes` are left, and the share `done` of the cases is in leaves."""

    open_nodes: int
    done: float
    _choices: Written

    @cached_property
    def criteria(self) -> list[Term | None]:
        """The test chosen at each node decided, left to right, or None for a leaf."""
        return [None if choice == "leaf" else choice for choice in parsed(self._choices)]


class Growth:
    """A tree that grows with each step of iteration. Use it in a `with` block.

    A step decides a whole level, or part of one in a large table. `options` are the learning
    options of `TreeClassifier`.
    """

    def __init__(self, table: Table, **options: Any) -> None:
        self._table = table
        self._options = {name: value for name, value in options.items() if value is not None}
        if "background" in self._options:  # worker processes may have another current folder
            self._options["background"] = str(Path(self._options["background"]).absolute())
        self._session = next(_session_numbers)
        self._listener: Listener = silence

    def __enter__(self) -> Self:
        call("session", "open_session", self._session)
        try:
            self._begin()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        call("session", "close_session", self._session)

    def _ask(self, request: object) -> Any:
        reply = call("session", "request", self._session, request)
        while isinstance(reply, Term) and reply.name == "busy":
            self._listener(*reply.args)
            reply = call("session", "request", self._session, "proceed")
        return reply

    def _begin(self) -> None:
        encoding = Encoding(self._table)
        batches = encoding.batches()
        last = next(batches)
        for batch in batches:
            self._ask(Term("add", last))
            self._listener("encoding", 0)
            last = batch
        frontier = self._ask(Term("begin", last, encoding.shape, option_terms(self._options)))
        self._open_nodes, self._weight = frontier.args

    def __iter__(self) -> Iterator[Step]:
        while self._open_nodes:
            choices, frontier = self._ask("step").args
            self._open_nodes, open_weight = frontier.args
            done = max(0.0, 1 - open_weight / self._weight)
            self._listener("growing" if self._open_nodes else "pruning", done)
            yield Step(self._open_nodes, done, Written(choices.text))

    def tree(self) -> Any:
        """End the growth, making leaves of any open nodes, and give the pruned tree term."""
        return parsed(self._finish("tree").body)

    def _finish(self, kind: str) -> Model:
        body = Written(self._ask(Term("finish", kind)))
        self._open_nodes = 0
        options = {name: value for name, value in self._options.items() if name != "pruning_set"}
        return Model(self._table.schema, body, options, self._table.conventions)


def option_terms(options: dict[str, Any]) -> list[Term]:
    return [
        Term(name, value.term() if isinstance(value, Table) else value)
        for name, value in options.items()
    ]


def learn(
    table: Table,
    options: dict[str, Any],
    kind: Kind = "tree",
    *,
    progress: bool = True,
) -> Model:
    """Learn a whole model, with a progress bar on a terminal if that takes a while."""
    growth = Growth(table, **options)
    with progress_bar(progress) as growth._listener, growth:
        for _ in growth:
            pass
        return growth._finish(kind)
