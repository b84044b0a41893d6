"""What the code exports are written from: a model with nothing left implicit."""

from dataclasses import dataclass
from typing import Any, Literal

from pyid3.data.meaning import Value
from pyid3.data.schema import Attribute, Schema
from pyid3.engine.bridge import call
from pyid3.errors import DataError
from pyid3.model import Model
from pyid3.terms import Term

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "in"]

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
class Unanswered:
    """True when none of `answers` is."""

    answers: tuple[Comparison, ...]


@dataclass(frozen=True)
class Edge:
    """A row that meets no condition of a node takes each of its edges with this `share`."""

    condition: Comparison | None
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
    rules: list[tuple[list[Comparison | Unanswered], Value]]
    default: Value


def plan_of(model: Model) -> TreePlan | RulePlan:
    schema = model.schema
    if model.is_rule_list:
        *rules, (_, default) = (each.args for each in call("views", "plan", model.body))
        typed = [
            ([_condition(each, schema) for each in premise], label) for premise, label in rules
        ]
        return RulePlan(typed, default)
    classes, nodes = call("views", "plan", model.body, outputs=2)
    return TreePlan(classes, [_node(node, schema) for node in nodes])


def check_depth(model: Model, most: int, language: str) -> None:
    if not model.is_rule_list and model.depth > most:
        raise DataError(
            f"this tree is {model.depth:,} tests deep, and {language} can run at most {most}; "
            "learn it with --max-depth, or export it to prolog"
        )


def _node(node: Term, schema: Schema) -> Leaf | list[Edge]:
    if node.name == "leaf":
        return Leaf(node.args[0], dict(pair.args for pair in node.args[1]))
    return [
        Edge(None if condition == "none" else comparison_of(condition, schema), share, child)
        for condition, share, child in (edge.args for edge in node.args[0])
    ]


def _condition(term: Term, schema: Schema) -> Comparison | Unanswered:
    match term:
        case Term("unknown", (Term("switch", (operand, keys)),)):
            values = [value for key in keys for value in (key if isinstance(key, list) else [key])]
            return Unanswered((comparison_of(Term("in", operand, values), schema),))
        case Term("unknown", (criterion,)):
            return Unanswered(
                tuple(comparison_of(c, schema) for c in (criterion, Term("not", criterion)))
            )
    return comparison_of(term, schema)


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
