"""The driver: it builds a tree by asking Prolog for the best criterion at each open node."""

import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pyid3.data.table import Table
from pyid3.engine.bridge import call, parsed
from pyid3.learn.encoding import Encoding
from pyid3.model import Model
from pyid3.terms import Term, Written

_session_numbers = itertools.count()
_PROGRESS_DELAY_SECONDS = 1.5


@dataclass(frozen=True)
class Level:
    """One step of growth: the nodes at `depth` have been decided.

    `open_nodes` are left, and the share `done` of the cases has reached a leaf.
    """

    depth: int
    open_nodes: int
    done: float
    _choices: Written

    @cached_property
    def criteria(self) -> list[Term | None]:
        """The test chosen at each node that was open, left to right, or None for a leaf."""
        return [None if choice == "leaf" else choice for choice in parsed(self._choices)]


class Growth:
    """A tree that grows a level at each step of iteration. Use it in a `with` block.

    `options` are those of `TreeClassifier`.
    """

    def __init__(self, table: Table, **options: Any) -> None:
        self._table = table
        self._options = {name: value for name, value in options.items() if value is not None}
        self._session = next(_session_numbers)
        self._depth = 0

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
        return call("session", "request", self._session, request)

    def _begin(self) -> None:
        encoding = Encoding(self._table)
        batches = encoding.batches()
        last = next(batches)
        for batch in batches:
            self._ask(Term("add", last))
            last = batch
        options = [
            Term(name, value.term() if isinstance(value, Table) else value)
            for name, value in self._options.items()
        ]
        self._open_nodes, self._weight = self._ask(
            Term("begin", last, encoding.shape, options)
        ).args

    def __iter__(self) -> Iterator[Level]:
        while self._open_nodes:
            choices, frontier = self._ask("level").args
            self._open_nodes, open_weight = frontier.args
            self._depth += 1
            done = max(0.0, 1 - open_weight / self._weight)
            yield Level(self._depth - 1, self._open_nodes, done, Written(choices.text))

    def tree(self) -> Any:
        """End the growth, making leaves of any open nodes, and give the pruned tree term."""
        return parsed(self._finish().body)

    def _finish(self) -> Model:
        [body] = self._ask("finish").args
        self._open_nodes = 0
        options = {name: value for name, value in self._options.items() if name != "pruning_set"}
        return Model(self._table.schema, Written(body.text), options, self._table.conventions)


def learn(table: Table, options: dict[str, Any], *, progress: bool = True) -> Model:
    """Grow and prune a tree, with a progress bar on a terminal if that takes a while."""
    with _progress_bar(progress) as show, Growth(table, **options) as growth:
        for level in growth:
            show(level)
        return growth._finish()


@contextmanager
def _progress_bar(wanted: bool) -> Iterator[Any]:
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield lambda level: None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(
        total=1, delay=_PROGRESS_DELAY_SECONDS, miniters=0, leave=False, bar_format=layout
    ) as bar:

        def show(level: Level) -> None:
            stage = f"growing level {level.depth + 2}" if level.open_nodes else "pruning"
            bar.set_description_str(stage, refresh=False)
            bar.update(level.done - bar.n)

        yield show
