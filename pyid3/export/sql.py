"""A model as one SQL expression over the columns of a table.

A tree is COALESCE(sure, mixed). `sure` is a CASE that gives NULL when a test cannot be answered,
and `mixed` then weighs all the leaves that the row might reach.
"""

import re
import sqlite3
from contextlib import closing
from datetime import timedelta
from functools import cache
from typing import Any

from pyid3.data.dates import DAY, moment
from pyid3.data.formats.sqlite import quoted_name, quoted_text
from pyid3.data.schema import Attribute, Value
from pyid3.errors import DataError
from pyid3.export.plan import (
    Comparison,
    Edge,
    Leaf,
    RulePlan,
    TreePlan,
    Unanswered,
    check_depth,
    is_boolean,
    plan_of,
)
from pyid3.model import Model

# SQLite's parser nests about a dozen CASEs, and both it and DuckDB chain 1,000 operators.
_MAX_NESTING = 6
_MAX_CHAIN = 60
_MAX_DEPTH = 400
_MAX_TESTS = 1_900
_MAX_CLASSES = 100


def to_sql(model: Model) -> str:
    check_depth(model, _MAX_DEPTH, "SQL")
    labels = {each: _label(model.typed_label(each)) for each in model.schema.target.values}
    plan = plan_of(model)
    if isinstance(plan, RulePlan):
        arms = [(list(map(condition_sql, premise)), labels[label]) for premise, label in plan.rules]
        text = _case(arms, labels[plan.default]) if arms else labels[plan.default]
    elif isinstance(root := plan.nodes[0], Leaf):
        text = labels[root.label]
    else:
        prefix = "_"
        while any(name.startswith(prefix) for name in model.schema.names):
            prefix += "_"
        sure, mixed = _sure(plan, labels), _mixed(plan, labels, prefix)
        text = f"COALESCE(\n{_indented(sure)},\n{_indented(mixed)}\n)"
    if "\0" in text:
        raise DataError("a name or a value holds the character NUL, which SQL cannot spell")
    return text.replace(_NEW_LINE, "\n") + "\n"


# Stands for a line break within a name or a value, so that indenting leaves it alone.
_NEW_LINE = "\udc0a"


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def _case(arms: list[tuple[list[str], str]], otherwise: str | None = None) -> str:
    lines = [f"WHEN {' AND '.join(premise) or '1 = 1'} THEN {result}" for premise, result in arms]
    lines += [] if otherwise is None else [f"ELSE {otherwise}"]
    return "CASE\n" + _indented("\n".join(lines)) + "\nEND"


def _heights(plan: TreePlan) -> list[int]:
    heights = [0] * len(plan.nodes)
    for index, node in reversed(list(enumerate(plan.nodes))):
        if not isinstance(node, Leaf):
            heights[index] = 1 + max(heights[edge.child] for edge in node)
    return heights


def _sure(plan: TreePlan, labels: dict[Value, str]) -> str:
    """Near the leaves CASEs nest. Above, their conditions are joined into paths."""
    heights = _heights(plan)

    def arms(index: int) -> list[tuple[list[str], str]]:
        found = []
        for edge in _edges(plan, index):
            if edge.condition is None:
                continue
            condition, child = condition_sql(edge.condition), plan.nodes[edge.child]
            if isinstance(child, Leaf):
                found.append(([condition], labels[child.label]))
            elif heights[edge.child] < _MAX_NESTING:
                found.append(([condition], _case(arms(edge.child))))
            else:
                found += [([condition, *path], result) for path, result in arms(edge.child)]
        return found

    return _case(arms(0))


def _edges(plan: TreePlan, index: int) -> list[Edge]:
    node = plan.nodes[index]
    return [] if isinstance(node, Leaf) else node


def _mixed(plan: TreePlan, labels: dict[Value, str], prefix: str) -> str:
    """The inner query answers each test, the next sums each class, and the outer one picks."""
    tests: dict[tuple[Comparison | None, ...], str] = {}
    heights = _heights(plan)
    # For each node and class, the products whose sum is the class's probability there.
    sums: dict[int, dict[Value, list[str]]] = {}
    for index, node in reversed(list(enumerate(plan.nodes))):
        if isinstance(node, Leaf):
            sums[index] = {label: [_real(p)] for label, p in node.probabilities.items()}
            continue
        test = tests.setdefault(tuple(edge.condition for edge in node), f"{prefix}t{len(tests)}")
        sums[index] = {}
        for number, edge in enumerate(node, start=1):
            factor = f"CASE {test} WHEN {number} THEN 1 WHEN 0 THEN {_real(edge.share)} ELSE 0 END"
            for label, products in sums.pop(edge.child).items():
                nest = len(products) > 1 and heights[edge.child] < _MAX_NESTING
                parts = [f"({_sum(products)})"] if nest else products
                sums[index].setdefault(label, []).extend(f"{factor} * {part}" for part in parts)
    classes = [label for label in plan.classes if label in sums[0]]
    if len(tests) > _MAX_TESTS or len(classes) > _MAX_CLASSES:
        raise DataError(
            f"SQL can hold {_MAX_TESTS:,} different tests and {_MAX_CLASSES} classes, and this "
            f"tree has {len(tests):,} and {len(classes):,}; prune it harder, or export a rule list"
        )
    names = [f"{prefix}p{index}" for index in range(len(classes))]
    winners = [
        ([f"{name} + 1e-6 >= {later}" for later in names[index + 1 :]], labels[label])
        for index, (name, label) in enumerate(zip(names, classes, strict=True))
    ]
    choice = _case(winners[:-1], winners[-1][1]) if winners[1:] else winners[0][1]
    totals = ",\n".join(f"{_sum(sums[0][c])} AS {n}" for c, n in zip(classes, names, strict=True))
    answers = ",\n".join(f"{_answer(conditions)} AS {name}" for conditions, name in tests.items())
    return (
        f"(SELECT {choice} FROM (SELECT\n{_indented(totals)}\n"
        f"FROM (SELECT\n{_indented(answers)}\n) AS answers) AS classes)"
    )


def _answer(conditions: tuple[Comparison | None, ...]) -> str:
    numbered = ((number, c) for number, c in enumerate(conditions, start=1) if c is not None)
    return (
        "CASE " + "".join(f"WHEN {condition_sql(c)} THEN {n} " for n, c in numbered) + "ELSE 0 END"
    )


def _sum(terms: list[str]) -> str:
    while len(terms) > _MAX_CHAIN:
        starts = range(0, len(terms), _MAX_CHAIN)
        terms = ["(" + "\n+ ".join(terms[start : start + _MAX_CHAIN]) + ")" for start in starts]
    return "\n+ ".join(terms)


def condition_sql(condition: Comparison | Unanswered) -> str:
    if isinstance(condition, Unanswered):
        return f"{_answer(condition.answers)} = 0"
    left, operator, right = condition.left, condition.operator, condition.right
    name, sign = _name(left), "<>" if operator == "!=" else operator
    if isinstance(right, Attribute):
        return f"{name} {sign} {_name(right)}"
    if left.kind == "continuous":
        return f"{name} {sign} {number_sql(right)}"
    if left.numeric:
        return _date_condition(name, sign, right, left.kind)
    values = right if isinstance(right, tuple) else (right,)
    literals = [literal for value in values for literal in _spellings(value, left)]
    if len(literals) == 1:
        return f"{name} {'<>' if operator == '!=' else '='} {literals[0]}"
    return f"{name} {'NOT IN' if operator == '!=' else 'IN'} ({', '.join(literals)})"


def _name(attribute: Attribute) -> str:
    return quoted_name(attribute.name).replace("\n", _NEW_LINE)


def _text(value: object) -> str:
    return quoted_text(str(value)).replace("\n", _NEW_LINE)


def _label(label: object) -> str:
    return _text(label) if isinstance(label, str) else str(label).upper()


def _spellings(value: object, attribute: Attribute) -> list[str]:
    if is_boolean(attribute):  # SQLite has no booleans, and stores 1 and 0
        return [_text(value), "'1'" if str(value).lower() == "true" else "'0'"]
    all_integers = attribute.nominal and all(isinstance(each, int) for each in attribute.values)
    return [str(value) if all_integers else _text(value)]


def _date_condition(name: str, sign: str, number: Any, kind: str) -> str:
    """Right for a date or time column, and for ISO text with or without a time."""
    when: Any = moment(number * DAY if kind == "date" else number, "datetime")
    midnight = when.isoformat().endswith("T00:00:00")
    if sign in ("=", "<>") or (midnight and sign in ("<", ">=")):
        return f"{name} {sign} '{when.date() if midnight else when}'"
    # As text, one moment has many spellings, and none of them sorts before the shortest.
    if sign in ("<=", ">"):
        when, sign = when + timedelta(microseconds=1), "<" if sign == "<=" else ">="
    shortest = re.sub(r"( 00:00)?(:00)?\.0*$|0+$", "", when.isoformat(" ", "microseconds"))
    return f"RTRIM(REPLACE(CAST({name} AS TEXT), 'T', ' '), 'Z') {sign} '{shortest}'"


def _real(number: float) -> str:
    """With an exponent, or DuckDB would take it for a DECIMAL."""
    return repr(number) if "e" in repr(number) else f"{number!r}e0"


@cache
def number_sql(number: Any) -> str:
    """A threshold, spelt so that it is read as exactly this float."""
    if isinstance(number, int):
        return str(number)
    text = repr(number) if len(repr(number)) < 16 else _real(number)
    with closing(sqlite3.connect(":memory:")) as database:
        if database.execute(f"SELECT {text}").fetchone()[0] == number:
            return text
    # SQLite now and then misreads the last digit. It does scale by powers of two exactly.
    numerator, denominator = number.as_integer_ratio()
    exponent = max(0, abs(numerator).bit_length() - 53) - (denominator.bit_length() - 1)
    steps = [*[50] * (abs(exponent) // 50), abs(exponent) % 50]
    scale = "".join(f" {'*' if exponent > 0 else '/'} {2**step}" for step in steps)
    return f"({numerator >> max(0, exponent)} * 1e0{scale})"
