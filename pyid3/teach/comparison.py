"""One table, learned by the Pascal program and by Prolog."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from pyid3.data.table import Table
from pyid3.engine.bridge import call
from pyid3.errors import DataError, count_of
from pyid3.files import CLASSROOM, PASCAL
from pyid3.layout import columns, side_by_side
from pyid3.learn import driver
from pyid3.model import Model
from pyid3.teach import pascal
from pyid3.teach.size import check_size, search_work
from pyid3.terms import Term
from pyid3.terms.parser import parse_terms
from pyid3.terms.printer import format_term

T = TypeVar("T")

MAX_ROWS, MAX_WORK = 20_000, 60_000_000
_MAX_CLASSROOM_WORK = 200_000
_LEARN = """
learn(Tree) :-
    schema(Attributes, Target),
    findall(example(Values, Class), example(Values, Class), Examples),
    buildtree(schema(Attributes, Target), Examples, Tree).
"""
_DIX = {"algorithm": "dix"}
_PASCAL_FILES = [PASCAL / f"{name}.pas" for name in ("tables", "trees", "learning")]


@dataclass(frozen=True)
class Run:
    name: str
    tree: Term
    classes: list[Any]
    seconds: float
    source: list[Path]


@dataclass(frozen=True)
class Comparison:
    """The first of the `runs` is Pascal's, and the last is that of pyid3's own learner."""

    table: Table
    runs: list[Run]
    notes: list[str]

    @property
    def equal(self) -> bool:
        return all(run.tree == self.runs[0].tree for run in self.runs)

    @property
    def agreeing(self) -> int:
        """The number of examples to which all the trees give one class."""
        answers = zip(*(run.classes for run in self.runs), strict=True)
        return sum(len(set(classes)) == 1 for classes in answers)

    def handouts(self) -> dict[str, str]:
        """The text of both programs, and of the table as each of them reads it."""
        sources = [*sorted(PASCAL.glob("*.pas")), CLASSROOM]
        schema, examples = self.table.term().args
        facts = [Term("schema", *schema.args), *examples]
        return {path.name: path.read_text("utf-8") for path in sources} | {
            "table.terms": pascal.table_text(self.table),
            "table.pl": "".join(f"{format_term(each)}.\n" for each in facts) + _LEARN,
        }

    def report(self, width: int) -> str:
        first, *others = self.runs
        second = next((run for run in others if run.tree != first.tree), others[0])
        schema = self.table.schema.term()
        left, right = (
            f"{run.name}\n\n{call('models', 'model_text', schema, run.tree).rstrip()}"
            for run in (first, second)
        )
        figures = [
            [run.name, f"{run.seconds * 1000:,.1f} ms", str(_code_lines(run.source) or "")]
            for run in self.runs
        ]
        return "\n\n".join(
            [
                side_by_side(left, right, width),
                f"The trees are {'equal' if self.equal else 'NOT equal'}. "
                f"They agree on {self.agreeing:,} of {count_of(len(self.table), 'example')}.",
                columns([["", "time", "lines of code"], *figures]),
            ]
        )


def compare(table: Table) -> Comparison:
    table = table.with_kinds(ordered="discrete")  # Dix's ID3 knows no order among values
    for column in table.columns:
        if np.isinf(column.data).any():
            raise DataError(
                f"the Pascal version needs finite numbers, and {column.attribute.name!r} has an "
                "infinite one; leave it out with --ignore"
            )
    table, notes = _complete_rows(table)
    check_size(table, _DIX, "a comparison", MAX_ROWS, MAX_WORK)
    runs = [_pascal_run(table)]
    if search_work(table, _DIX) <= _MAX_CLASSROOM_WORK:
        runs.append(_classroom_run(table))
    else:
        notes.append("id3.pl would be slow on this table, so only pyid3's own learner ran")
    return Comparison(table, [*runs, _library_run(table)], notes)


def _complete_rows(table: Table) -> tuple[Table, list[str]]:
    complete = np.logical_and.reduce([each.known for each in (*table.columns, table.target)])
    if not complete.any():
        raise DataError(
            "every row has an unknown value, which the Pascal version cannot use; "
            "leave out the columns that have them with --ignore"
        )
    notes = []
    if dropped := int((table.target.known & ~complete).sum()):
        notes.append(f"left out {count_of(dropped, 'row')} with unknown values, from both")
    if table.weights is not None:
        notes.append("the Pascal version has no weights, so both count each row once")
    return replace(table.take(complete), weights=None), notes


def _pascal_run(table: Table) -> Run:
    executable, text = pascal.program(), pascal.table_text(table)
    output, seconds = _timed(lambda: pascal.run(executable, text))
    tree, *classes = parse_terms(output, "the Pascal version's output")
    answers = [each.args[0] for each in classes]
    return Run("Pascal", _bare(tree), answers, seconds, _PASCAL_FILES)


def _classroom_run(table: Table) -> Run:
    data = table.term()
    (tree, classes), seconds = _timed(lambda: call("teaching", "from_classroom", data, outputs=2))
    return Run("Prolog, id3.pl", tree, classes, seconds, [CLASSROOM])


def _library_run(table: Table) -> Run:
    def learned(rows: Table) -> Model:
        return driver.learn(rows, _DIX)

    learned(table.take(table.shuffled_rows(1)[:8]))  # so that loading the code is not timed
    model, seconds = _timed(lambda: learned(table))
    positions = model.predict(table.columns, len(table)).classes
    classes = [table.target.levels[position] for position in positions]
    return Run("pyid3, dix", _bare(model.body), classes, seconds, [])


def _bare(tree: object) -> Term:
    bare: Term = call("teaching", "bare", tree)
    return bare


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _code_lines(files: Iterable[Path]) -> int:
    """Lines that are neither blank nor comments."""
    comments = {".pas": r"\{[^$].*?\}", ".pl": r"/\*.*?\*/|%[^\n]*"}
    texts = (re.sub(comments[f.suffix], "", f.read_text("utf-8"), flags=re.DOTALL) for f in files)
    return sum(bool(line.strip()) for text in texts for line in text.split("\n"))
