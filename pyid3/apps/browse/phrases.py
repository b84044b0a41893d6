"""A formula of `apps/browse/fitting.pl`, written as SQL and in words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np

from pyid3.apps.browse.fields import Field
from pyid3.data.formats.databases import quoted_name
from pyid3.data.raw import Conventions
from pyid3.data.schema import Attribute, Schema
from pyid3.data.table import Column
from pyid3.errors import printable
from pyid3.plan import code
from pyid3.plan.code import Comparison, Missing, RelatedComparison, part_of
from pyid3.plan.sql.dialect import NEW_LINE, Computed, Dialect, among
from pyid3.terms import Term

_EQUALITY = {"=": "is", "!=": "is not"}
_AMOUNTS = {"<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least"}
_TIMES = {"<": "is before", "<=": "is no later than", ">": "is after", ">=": "is on or after"}
_AMOUNT = Field(Column(Attribute("", "continuous"), np.zeros(0)), "")


class Question(TypedDict):
    """A node of a query's tree. A branch that is True or False ends in wanted or not wanted."""

    text: str
    yes: "Question | bool"
    no: "Question | bool"


def outline(node: Question | bool, margin: str = "") -> str:
    if isinstance(node, bool):
        return "wanted" if node else "not wanted"
    yes, no = outline(node["yes"], margin + "  "), outline(node["no"], margin + "  ")
    return f"{node['text']}\n{margin}  yes: {yes}\n{margin}  no: {no}"


class Phrases:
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
