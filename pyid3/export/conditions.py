"""The conditions of an export, with their attributes looked up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pyid3.data.meaning import Value
from pyid3.data.schema import Attribute, Schema
from pyid3.terms import Term

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "in"]
Connective = Callable[[Sequence[str]], str]

_HOLDS: dict[str, Operator] = {"eq": "=", "lt": "<", "le": "<=", "in": "in"}
_FAILS: dict[str, Operator] = {"eq": "!=", "lt": ">=", "le": ">"}
_MIRRORED: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Comparison:
    """False when an attribute is unknown. `right` is a tuple of values for `in`."""

    left: Attribute
    operator: Operator
    right: Attribute | Value | float | tuple[Value, ...]


@dataclass(frozen=True)
class SumComparison:
    """The `terms`, added as floats from left to right, against `right`."""

    terms: tuple[tuple[float, Attribute], ...]
    operator: Operator
    right: float

    def sum(self, cell: Callable[[Attribute], str], number: Callable[[float], str]) -> str:
        def product(size: float, attribute: Attribute) -> str:
            return cell(attribute) if size == 1 else f"{number(size)} * {cell(attribute)}"

        first, *others = self.terms
        later = (f" {'-' if c < 0 else '+'} {product(abs(c), each)}" for c, each in others)
        return product(*first) + "".join(later)


@dataclass(frozen=True)
class Missing:
    """Whether `attribute` is unknown, or if `negated`, known."""

    attribute: Attribute
    negated: bool


@dataclass(frozen=True)
class Field(Attribute):
    """An attribute of the row that a query takes at this `step`, counting from 1."""

    step: int = 0


class Query(NamedTuple):
    """A join by these `steps`. An attribute that is no `Field` is the example's own."""

    steps: tuple[Attribute, ...]
    conditions: tuple[Comparison | Missing, ...]


@dataclass(frozen=True)
class RelatedComparison:
    """The count of the rows of `query`, or another `function` of a `field`, against `right`."""

    function: str
    field: Field | None
    query: Query
    operator: Operator
    right: float

    @property
    def exists(self) -> bool | None:
        """Whether it says that there is such a row, or that there is none. None if neither."""
        is_plain = self.function == "count" and self.right == 0
        return {">": True, "<=": False}.get(self.operator) if is_plain else None


Part = Comparison | SumComparison | Missing | RelatedComparison


@dataclass(frozen=True)
class Condition:
    """True when all the parts of one alternative are, or if `negated`, of none."""

    alternatives: tuple[tuple[Part, ...], ...]
    negated: bool

    def written(self, write: Callable[[Part], str], both: Connective, either: Connective) -> str:
        """The alternatives as code, leaving any negation to the caller."""
        parts = [both(list(map(write, each))) for each in self.alternatives]
        return parts[0] if len(parts) == 1 else f"({either(parts)})"

    @property
    def is_always_answered(self) -> bool:
        return all(
            isinstance(part, Missing)
            or (isinstance(part, RelatedComparison) and part.function in ("count", "sum"))
            for each in self.alternatives
            for part in each
        )


def condition_of(term: Term, schema: Schema) -> Condition:
    alternatives = (tuple(part_of(each, schema) for each in parts) for parts in term.args[0])
    return Condition(tuple(alternatives), negated=term.name == "neither")


def part_of(term: Term, schema: Schema) -> Part:
    criterion, negated = _positive(term)
    operator = (_FAILS if negated else _HOLDS).get(criterion.name, "=")
    match criterion.args:
        case (query,) if criterion.name == "exists":
            return RelatedComparison(
                "count", None, _query(query, schema), "<=" if negated else ">", 0
            )
        case (Term("sum" | "aggregate") as subject, limit):
            pass
        case (limit, Term("sum" | "aggregate") as subject):
            operator = _MIRRORED[operator]
        case (Term("missing") as subject, _):
            return _simple_part(Term("not", subject) if negated else subject, schema, ())
        case _:
            return comparison_of(term, schema)
    if subject.name == "sum":
        pairs = tuple((each.args[0], _operand(each.args[1], schema)) for each in subject.args[0])
        return SumComparison(pairs, operator, _operand(limit, schema))
    function, query = subject.args[0], _query(subject.args[1], schema)
    if isinstance(function, str):
        return RelatedComparison(function, None, query, operator, _operand(limit, schema))
    field = _operand(function.args[0], schema, query.steps)
    return RelatedComparison(function.name, field, query, operator, _operand(limit, schema))


def _positive(term: Term) -> tuple[Term, bool]:
    return (term.args[0], True) if term.name == "not" else (term, False)


def _query(term: Term, schema: Schema) -> Query:
    links, conditions = term.args
    steps: list[Attribute] = []
    for link in links:
        steps.append(_operand(link, schema, steps))
    return Query(tuple(steps), tuple(_simple_part(each, schema, steps) for each in conditions))


def _simple_part(term: Term, schema: Schema, steps: Sequence[Attribute]) -> Comparison | Missing:
    criterion, negated = _positive(term)
    if criterion.name == "missing":
        return Missing(_operand(criterion.args[0], schema, steps), negated)
    return comparison_of(term, schema, steps)


def comparison_of(term: Term, schema: Schema, steps: Sequence[Attribute] = ()) -> Comparison:
    criterion, negated = _positive(term)
    operator = (_FAILS if negated else _HOLDS)[criterion.name]
    left, right = (_operand(each, schema, steps) for each in criterion.args)
    if isinstance(left, Attribute):
        return Comparison(left, operator, right)
    return Comparison(right, _MIRRORED.get(operator, operator), left)


def _operand(term: Any, schema: Schema, steps: Sequence[Attribute] = ()) -> Any:
    match term:
        case Term("attr", (number,)):
            return schema.attributes[number - 1]
        case Term("field", (step, number)):
            return Field(**vars(steps[step - 1].fields[number - 1]), step=step)
        case Term("cts", (number,)):
            return number
    return tuple(term) if isinstance(term, list) else term
