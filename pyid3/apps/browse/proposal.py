"""What one set of marks leads to. Prolog finds the queries, and SQLite runs them."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.apps.browse.marks import Rows
from pyid3.apps.browse.phrases import Phrases, Question
from pyid3.bridge import call
from pyid3.data.schema import Schema
from pyid3.data.table import examples
from pyid3.errors import DataError, listing
from pyid3.model import Model
from pyid3.terms import Term, Written, format_term

_POOL = 500


class Proposal:
    """There is a `query`, in its three forms, only when some rows are wanted and some are not."""

    def __init__(self, rows: Rows, marks: Mapping[int, bool], left_out: Collection[str]) -> None:
        self.rows, self.marks, self.left_out = rows, dict(marks), frozenset(left_out)
        self.database = database = rows.database
        self._fields = [each for each in database.fields if each.name not in left_out]
        related = [each for each in database.related if each.attribute.name not in left_out]
        self._columns = [*(each.column for each in self._fields), *related]
        attributes = tuple(each.attribute for each in self._columns)
        self._schema = Schema(attributes, database.table.target.attribute)
        self._phrases = Phrases(self._fields, self._schema, database.related_fields)
        self.query: Any = None
        self.sql: str | None = None
        self.words: str | None = None
        self.tree: Question | bool | None = None
        self.selected = np.zeros(database.raw.length, dtype=np.bool_)
        if len(set(marks.values())) == 2 and self._columns:
            self.query, formula, self._rivals, self._clashes = self._ask("proposal").args
            self._where = self._phrases.sql(formula, "\n  ")
            self.sql = f"SELECT * FROM {database.origin}\nWHERE {self._where}"
            self.words, self.tree = self._phrases.words(formula), self._phrases.tree(self.query)
            self.selected = database.select(self._where)

    def _ask(self, predicate: str) -> Any:
        rows = sorted(self.marks)
        values = examples([each.take(rows) for each in self._columns], len(rows))
        marks = [
            Term("mark", row, example, "yes" if self.marks[row] else "no")
            for row, example in zip(rows, values, strict=True)
        ]
        facts = [each.term for each in self._fields]
        return call("browsing", predicate, self._schema.term(), facts, marks)

    def model(self) -> Model:
        if self.query is None:
            raise DataError("there is no query yet; mark a wanted row and an unwanted one")
        tree = Written(format_term(call("browsing", "query_tree", self.query)))
        return Model(self._schema, tree, conventions=self.database.table.conventions)

    @cached_property
    def suggestion(self) -> int | None:
        """The row that divides the rival queries most evenly, or is least like the marked ones."""
        if not self.marks or not self._columns:
            return None
        pool = self._sample(np.ones_like(self.selected))
        if self.query is None:
            clauses = [self._phrases.sql(each) for each in self._ask("likenesses")[:_POOL]]
            votes = self.database.votes(clauses or ["1"], pool)
            return int(pool[votes.argmin()]) if len(pool) else None
        clauses = [self._phrases.sql(each) for each in self._rivals]
        row = self._most_disputed(clauses, pool)
        if row is None and len(pool) == _POOL:  # few rows are in doubt, so look at them all
            first, *others = (f"(({each}) IS 1)" for each in [self._where, *clauses[:2]])
            doubtful = self.database.select(" OR ".join(f"{first} <> {each}" for each in others))
            row = self._most_disputed([self._where, *clauses], self._sample(doubtful))
        return row

    def _sample(self, among: NDArray[np.bool_]) -> NDArray[np.intp]:
        among[list(self.marks)] = False
        rows = np.flatnonzero(among)
        return np.random.default_rng(len(self.marks)).choice(rows, min(len(rows), _POOL), False)

    def _most_disputed(self, clauses: list[str], rows: NDArray[np.intp]) -> int | None:
        votes = self.database.votes(clauses, rows)
        minority = np.minimum(votes, len(clauses) - votes)
        return int(rows[minority.argmax()]) if minority.any() else None

    def advice(self, first_row: int = 0) -> list[str]:
        """What the user should know or do. Rows are counted from `first_row`."""
        if not self._columns:
            return ["Every column is left out. Put one back, so that a query can ask about it."]
        if not self.marks:
            return ["Mark a row that you want, and one that you do not."]
        if self.query is None:
            return [f"Now mark a row that you do {'not ' * all(self.marks.values())}want."]
        clashes = dict(each.args for each in self._clashes)
        advice = [self._clash_text(row, other, first_row) for row, other in clashes.items()]
        wrong = [row for row, wanted in self.marks.items() if wanted != self.selected[row]]
        if unexplained := [row + first_row for row in wrong if row not in clashes]:
            advice.append(
                f"The SQL goes against your mark on row {listing(unexplained)}, "
                "as a number or a time there has too many digits to compare."
            )
        return advice

    def _clash_text(self, row: int, other: int, first_row: int) -> str:
        low, high = sorted([row + first_row, other + first_row])
        text = f"No query can tell row {low} from row {high}, yet only one is wanted. "
        codes = {each.name: each.factored()[1] for each in self.database.raw.columns}
        differing = [name for name, each in codes.items() if each[row] != each[other]]
        kinds = {each.name: each.column.attribute.kind for each in self.database.fields}
        untested = [name for name in differing if kinds.get(name, "string") == "string"]
        if restorable := [name for name in differing if name in self.left_out - {*untested}]:
            return text + f"Put back a column in which they differ: {listing(restorable)}."
        if untested:
            return text + (
                f"They differ only in {listing(untested)}, which a query cannot ask about; the "
                "notes say why. Change a mark, or start again with --nominal for it."
            )
        if differing:
            return text + (
                f"They differ only in {listing(differing)}, where both are read as one value. "
                "Change a mark, or start again with --missing or --nominal."
            )
        return text + "They have the same values, so change one of the marks."
