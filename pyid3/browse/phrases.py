"""A formula of `browse/query.pl`, written as SQL and in words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pyid3.browse.fields import Field
from pyid3.data.schema import Attribute, Schema
from pyid3.errors import printable
from pyid3.export.plan import comparison_of
from pyid3.terms import Term

_EQUALITY = {"=": "is", "!=": "is not"}
_AMOUNTS = {"<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least"}
_TIMES = {"<": "is before", "<=": "is no later than", ">": "is after", ">=": "is on or after"}


@dataclass(frozen=True)
class Question:
    """A node of a query's tree. A branch that is True or False ends in wanted or not wanted."""

    text: str
    yes: "Question | bool"
    no: "Question | bool"


def outline(node: Question | bool, margin: str = "") -> str:
    if isinstance(node, bool):
        return "wanted" if node else "not wanted"
    answers = {"yes": node.yes, "no": node.no}
    lines = (f"{margin}  {word}: {outline(each, margin + '  ')}" for word, each in answers.items())
    return "\n".join([node.text, *lines])


class Phrases:
    """For the formulas over these `fields`."""

    def __init__(self, fields: Sequence[Field], schema: Schema) -> None:
        self._fields = {each.name: each for each in fields}
        self._schema = schema

    def sql(self, formula: Term, gap: str = " ") -> str:
        """`gap` goes before each outermost AND or OR."""
        if formula.args == ([],):
            return "1 = 1" if formula.name == "all" else "1 = 0"
        return _joined(formula, self._condition_sql, str.upper, gap)

    def words(self, formula: Term) -> str:
        if formula.args == ([],):
            return "Every row." if formula.name == "all" else "No row."
        return f"Rows where {_joined(formula, self._condition_words, str.lower)}."

    def tree(self, query: Any) -> Question | bool:
        if isinstance(query, str):
            return query == "yes"
        condition, yes, no = query.args
        return Question(f"{self._condition_words(condition)}?", self.tree(yes), self.tree(no))

    def _parts(self, condition: Term) -> tuple[Field, str, Attribute | tuple[Any, ...]]:
        """The field, the sign, and another column or some values: none for a test of NULL."""
        match condition:
            case Term("missing" | "present" as name, (number,)):
                sign = "=" if name == "missing" else "!="
                return self._fields[self._schema.names[number - 1]], sign, ()
            case Term("not", (Term("in", _) as listed,)):
                field, _, values = self._parts(listed)
                return field, "!=", values
        found = comparison_of(condition, self._schema)
        right = found.right if isinstance(found.right, Attribute | tuple) else (found.right,)
        return self._fields[found.left.name], found.operator.replace("in", "="), right

    def _condition_sql(self, condition: Term) -> str:
        field, sign, right = self._parts(condition)
        left, negation = field.expression, "NOT " * (sign == "!=")
        if isinstance(right, Attribute):
            other = self._fields[right.name]
            left, operands = field.beside(other), [other.beside(field)]
        else:
            operands = [text for value in right for text in field.literals(value)]
            if operands and sign == "=":
                left = field.plain or left
        if not operands:
            return f"{left} IS {negation}NULL"
        if len(operands) > 1:
            return f"{left} {negation}IN ({', '.join(operands)})"
        return f"{left} {'<>' if negation else sign} {operands[0]}"

    def _condition_words(self, condition: Term) -> str:
        field, sign, right = self._parts(condition)
        attribute = field.column.attribute
        is_time = attribute.numeric and attribute.kind != "continuous"
        verb = {**_EQUALITY, **(_TIMES if is_time else _AMOUNTS)}[sign]
        if isinstance(right, Attribute):
            same = "the same as " * (sign in _EQUALITY)
            return f"{printable(field.name)} {verb} {same}{printable(right.name)}"
        values = [field.time_text(each) if is_time else each for each in right]
        *first, last = [printable(value) for value in values] or ["empty"]
        if sign == "!=" and (first or (values and not field.column.known.all())):
            verb = "is something other than"  # "is not" would seem to take in the empty cells
        listed = f"{', '.join(first)} or {last}" if first else last
        return f"{printable(field.name)} {verb} {listed}"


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
