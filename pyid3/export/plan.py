"""What the code exports are written from: a model with nothing left implicit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pyid3.data.meaning import Value
from pyid3.data.schema import Attribute, Schema
from pyid3.errors import DataError
from pyid3.model import Model
from pyid3.terms import Term

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "in"]
Join = Callable[[Sequence[str]], str]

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
class Condition:
    """True when all the comparisons of one alternative are, or if `negated`, of none."""

    alternatives: tuple[tuple[Comparison, ...], ...]
    negated: bool

    def written(self, write: Callable[[Comparison], str], both: Join, either: Join) -> str:
        """The alternatives as code, leaving any negation to the caller."""
        parts = [both(list(map(write, each))) for each in self.alternatives]
        return parts[0] if len(parts) == 1 else f"({either(parts)})"


@dataclass(frozen=True)
class Edge:
    """A row that meets no condition of a node takes each of its edges with this `share`."""

    condition: Condition | None
    share: float
    child: int


@dataclass(frozen=True)
class Leaf:
    label: Value
    probabilities: dict[Value, float]


@dataclass(frozen=True)
class TreePlan:
    """`nodes` has every parent before its children. `classes` are in the order of ties."""

    classes: list[Value]
    nodes: list[Leaf | list[Edge]]


@dataclass(frozen=True)
class RulePlan:
    rules: list[tuple[list[Condition], Value]]
    default: Value


def plan_of(model: Model) -> TreePlan | RulePlan:
    schema = model.schema
    match model.says("plan"):
        case Term("tree", (classes, nodes)):
            return TreePlan(classes, [_node(node, schema) for node in nodes])
        case plan:
            *rules, (_, default) = (each.args for each in plan.args[0])
            typed = [([_condition(c, schema) for c in premise], label) for premise, label in rules]
            return RulePlan(typed, default)


def check_depth(model: Model, most: int, language: str) -> None:
    if model.depth > most:
        raise DataError(
            f"this tree is {model.depth:,} tests deep, and {language} can run at most {most}; "
            "learn it with --max-depth, or export it to prolog"
        )


def _node(node: Term, schema: Schema) -> Leaf | list[Edge]:
    if node.name == "leaf":
        return Leaf(node.args[0], dict(pair.args for pair in node.args[1]))
    return [
        Edge(_condition(condition, schema) if condition.args[0] else None, share, child)
        for condition, share, child in (edge.args for edge in node.args[0])
    ]


def _condition(term: Term, schema: Schema) -> Condition:
    alternatives = (tuple(comparison_of(each, schema) for each in parts) for parts in term.args[0])
    return Condition(tuple(alternatives), negated=term.name == "neither")


def comparison_of(term: Term, schema: Schema) -> Comparison:
    criterion, operators = (term.args[0], _FAILS) if term.name == "not" else (term, _HOLDS)
    operator = operators[criterion.name]
    left, right = (_operand(each, schema) for each in criterion.args)
    if isinstance(left, Attribute):
        return Comparison(left, operator, right)
    return Comparison(right, _MIRRORED.get(operator, operator), left)


def _operand(term: Any, schema: Schema) -> Any:
    match term:
        case Term("attr", (number,)):
            return schema.attributes[number - 1]
        case Term("cts", (number,)):
            return number
    return tuple(term) if isinstance(term, list) else term
