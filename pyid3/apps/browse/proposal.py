"""What one set of marks leads to. Prolog finds the queries, and SQLite runs them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypedDict

import numpy as np

from pyid3.apps.browse.fields import Field
from pyid3.apps.browse.marks import Rows
from pyid3.bridge import call
from pyid3.data.formats.databases import quoted_name
from pyid3.data.raw import Conventions
from pyid3.data.schema import Attribute, Indices, Mask, Schema
from pyid3.data.table import Column, examples
from pyid3.errors import DataError, listing, printable
from pyid3.model import Model
from pyid3.plan import code
from pyid3.plan.code import Comparison, Missing, RelatedComparison, part_of
from pyid3.plan.sql.dialect import NEW_LINE, Computed, Dialect, among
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
        self._phrases = _Phrases(self._fields, self._schema, database.related_fields)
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

    def _sample(self, among: Mask) -> Indices:
        among[list(self.marks)] = False
        rows = np.flatnonzero(among)
        return np.random.default_rng(len(self.marks)).choice(rows, min(len(rows), _POOL), False)

    def _most_disputed(self, clauses: list[str], rows: Indices) -> int | None:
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


# A formula of `apps/browse/fitting.pl`, written as SQL and in words.

_EQUALITY = {"=": "is", "!=": "is not"}
_AMOUNTS = {"<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least"}
_TIMES = {"<": "is before", "<=": "is no later than", ">": "is after", ">=": "is on or after"}
_AMOUNT = Field(Column(Attribute("", "continuous"), np.zeros(0)), "")


class Question(TypedDict):
    """A node of a query's tree. A branch that is True or False ends in wanted or not wanted."""

    text: str
    yes: Question | bool
    no: Question | bool


def outline(node: Question | bool, margin: str = "") -> str:
    if isinstance(node, bool):
        return "wanted" if node else "not wanted"
    yes, no = outline(node["yes"], margin + "  "), outline(node["no"], margin + "  ")
    return f"{node['text']}\n{margin}  yes: {yes}\n{margin}  no: {no}"


class _Phrases:
    """For the formulas over these `fields`, and over the `related` ones of other tables."""

    def __init__(
        self, fields: Sequence[Field], schema: Schema, related: Mapping[str, Field]
    ) -> None:
        self._fields = {**related, **{each.name: each for each in fields}}
        self._schema, self._dialect = schema, _AsStored(self._fields)

    def sql(self, formula: Term, gap: str = " ") -> str:
        """`gap` goes before each outermost AND or OR."""
        if formula.args == ([],):
            return "1 = 1" if formula.name == "all" else "1 = 0"
        return _joined(formula, self._sql, str.upper, gap).replace(NEW_LINE, "\n")

    def words(self, formula: Term) -> str:
        if formula.args == ([],):
            return "Every row." if formula.name == "all" else "No row."
        return f"Rows where {_joined(formula, self._words, str.lower)}."

    def tree(self, query: Any) -> Question | bool:
        if isinstance(query, str):
            return query == "yes"
        condition, yes, no = query.args
        return Question(text=f"{self._words(condition)}?", yes=self.tree(yes), no=self.tree(no))

    def _sql(self, condition: Term) -> str:
        return self._dialect.condition(part_of(condition, self._schema))

    def _words(self, condition: Term) -> str:
        if not isinstance(part := part_of(condition, self._schema), RelatedComparison):
            return _comparison_words(part, lambda own: (own.name, self._fields[own.name]))
        steps = part.query.steps

        def named(attribute: Attribute) -> tuple[str, Field]:
            if not isinstance(attribute, code.Field):
                return f"the row's own {attribute.name}", self._fields[attribute.name]
            join = (step := steps[attribute.step - 1]).join
            field = self._fields[f"{join and join.end.name}.{attribute.name}"]
            return f"{step.name}.{field.name}" if steps[1:] else field.name, field

        rows = " with ".join(printable(step.name) for step in steps)
        if met := [_comparison_words(each, named) for each in part.query.conditions]:
            rows += f" ({' and '.join(met)})"
        if part.exists is not None:
            return f"it has {'' if part.exists else 'no '}{rows}"
        name, field = ("", _AMOUNT) if part.field is None else named(part.field)
        measure = {"count": "number", "sum": f"total {name}"}.get(part.function)
        subject = f"the {measure or f'{part.function} {name}'} of its {rows}"
        comparison = Comparison(field.column.attribute, part.operator, part.right)
        return _comparison_words(comparison, lambda _: (subject, field))


class _AsStored(Dialect):
    """SQL for a person to keep, which reads the `fields` as their own database stores them."""

    def __init__(self, fields: Mapping[str, Field]) -> None:
        super().__init__(Conventions())
        self._fields = fields

    def read(self, column: str, attribute: Attribute) -> str:
        field = self._fields[attribute.name]
        return field.expression.replace(quoted_name(field.name), column)

    def same_key(self, parent: str, child: str, child_name: str) -> str:
        if child_name in self._fields:
            child = self.read(child, Attribute(child_name, "string"))
        return super().same_key(parent, child, child_name)

    def operand(self, attribute: Attribute, other: Attribute | None = None) -> str:
        field = self._field(attribute)
        return field.beside(self._field(other)) if other else field.expression

    def threshold(self, attribute: Attribute, sign: str, number: Any) -> str:
        return f"{self.operand(attribute)} {sign} {self._field(attribute).literals(number)[0]}"

    def membership(self, attribute: Attribute, values: Iterable[Any], negated: bool) -> str:
        field = self._field(attribute)
        operand = field.plain if field.plain and not negated else field.expression
        return among(operand, (text for value in values for text in field.literals(value)), negated)

    def _field(self, attribute: Attribute) -> Field:
        field = self._fields.get(attribute.name) or _AMOUNT
        is_own = not isinstance(attribute, Computed)
        return field if is_own else replace(field, expression=self.column(attribute), plain=None)


def _comparison_words(
    part: Comparison | Missing, named: Callable[[Attribute], tuple[str, Field]]
) -> str:
    if isinstance(part, Missing):
        return f"{printable(named(part.attribute)[0])} is {'not ' * part.negated}empty"
    (name, field), sign, right = named(part.left), part.operator.replace("in", "="), part.right
    is_time = field.column.attribute.numeric and field.column.attribute.kind != "continuous"
    verb = {**_EQUALITY, **(_TIMES if is_time else _AMOUNTS)}[sign]
    if isinstance(right, Attribute):
        same = "the same as " * (sign in _EQUALITY)
        return f"{printable(name)} {verb} {same}{printable(named(right)[0])}"
    values: Any = right if isinstance(right, tuple) else (right,)
    *first, last = [printable(field.time_text(each) if is_time else each) for each in values]
    if sign == "!=" and (first or not field.column.known.all()):
        verb = "is something other than"  # "is not" would seem to take in the empty cells
    listed = f"{', '.join(first)} or {last}" if first else last
    return f"{printable(name)} {verb} {listed}"


def _joined(
    formula: Term, write: Callable[[Term], str], case: Callable[[str], str], gap: str = " "
) -> str:
    if formula.name not in ("all", "any"):
        return write(formula)
    parts = (
        f"({_joined(part, write, case)})" if part.name in ("all", "any") else write(part)
        for part in formula.args[0]
    )
    return f"{gap}{case('and' if formula.name == 'all' else 'or')} ".join(parts)
