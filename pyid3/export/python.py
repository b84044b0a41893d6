"""A model as a Python module that needs only the standard library."""

from pyid3.data.schema import Attribute
from pyid3.export.plan import (
    Comparison,
    Leaf,
    RulePlan,
    TreePlan,
    Unanswered,
    check_depth,
    is_boolean,
    plan_of,
)
from pyid3.model import Model

_MAX_DEPTH = 800  # a call for each level, within Python's usual limit

_HEAD = '''"""A decision model exported by pyid3."""

import datetime
import math

'''
_PREDICT = '''
def predict(row):
    """The class of `row`, a mapping from column name to value. None or NaN is unknown."""
'''
_PICK = """    weights, best, most = _node_0(row), None, 0
    for label in CLASSES:
        if weights.get(label, 0) > most + 1e-6:
            best, most = label, weights[label]
    return best
"""
_HELPERS = {
    "_mix": '''
def _mix(*parts):
    """Where a test cannot be answered, each branch counts by its share of the training cases."""
    mixed = {}
    for share, weights in parts:
        for label, weight in weights.items():
            mixed[label] = mixed.get(label, 0) + share * weight
    return mixed
''',
    "_flag": """
def _flag(row, name):
    text = _text(row, name)
    return text and {"0": "false", "1": "true"}.get(text, text.lower())
""",
    "_text": '''
def _text(row, name):
    """A category as text, or None if it is unknown."""
    value = row.get(name)
    if not isinstance(value, str):
        if value is None or str(value) in ("nan", "NaT", "<NA>"):
            return None
        value = str(value).removesuffix(".0")
        value = value.lower() if value in ("True", "False") else value
    return None if value in ("", "?") else value
''',
    "_differ": """
def _differ(left, right):
    return left is not None and right is not None and left != right
""",
    "_same": """
def _same(left, right):
    return left is not None and left == right
""",
    "_number": '''
def _number(row, name):
    """NaN if it is unknown, so that every comparison fails."""
    try:
        return float(row.get(name))
    except (TypeError, ValueError):
        return math.nan
''',
    "_time": '''
def _time(row, name, unit):
    """A date, a time or ISO text, in units of so many seconds since 1970."""
    try:
        when = datetime.datetime.fromisoformat(str(row.get(name)).replace("Z", "+00:00"))
    except ValueError:
        return math.nan
    return when.replace(tzinfo=when.tzinfo or datetime.timezone.utc).timestamp() / unit
''',
}


def to_python(model: Model) -> str:
    check_depth(model, _MAX_DEPTH, "Python")
    plan = plan_of(model)
    code = _rules(model, plan) if isinstance(plan, RulePlan) else _tree(model, plan)
    for name, helper in _HELPERS.items():
        if f"{name}(" in code:
            code += f"\n{helper}"
    return _HEAD + code


def _rules(model: Model, plan: RulePlan) -> str:
    lines = []
    for premise, label in plan.rules:
        lines.append(f"    if {' and '.join(map(_condition, premise)) or 'True'}:")
        lines.append(f"        return {model.typed_label(label)!r}")
    lines.append(f"    return {model.typed_label(plan.default)!r}")
    return _PREDICT + "\n".join(lines) + "\n"


def _tree(model: Model, plan: TreePlan) -> str:
    def weights(index: int) -> str:
        if isinstance(node := plan.nodes[index], Leaf):
            return repr({model.typed_label(c): p for c, p in node.probabilities.items()})
        return f"_node_{index}(row)"

    lines = []
    for index, node in enumerate(plan.nodes):
        if isinstance(node, Leaf):
            lines += ["", "", "def _node_0(row):", f"    return {weights(0)}"] if index == 0 else []
            continue
        lines += ["", "", f"def _node_{index}(row):"]
        for edge in node:
            if edge.condition:
                lines += [
                    f"    if {_condition(edge.condition)}:",
                    f"        return {weights(edge.child)}",
                ]
        shares = [
            f"        ({edge.share!r}, {weights(edge.child)})," for edge in node if edge.share
        ]
        lines += ["    return _mix(", *shares, "    )"]
    classes = [model.typed_label(label) for label in plan.classes]
    return f"CLASSES = {classes!r}\n\n{_PREDICT}{_PICK}" + "\n".join(lines) + "\n"


def _condition(condition: Comparison | Unanswered) -> str:
    if isinstance(condition, Unanswered):
        return f"not ({' or '.join(map(_condition, condition.answers))})"
    attribute, operator, given = condition.left, condition.operator, condition.right
    left = _read(attribute)
    if isinstance(given, Attribute):
        right = _read(given)
    elif isinstance(given, tuple):
        right = repr(tuple(_spelt(value, attribute) for value in given))
    else:
        right = repr(given if attribute.numeric else _spelt(given, attribute))
    if operator == "!=":
        return f"abs({left} - {right}) > 0" if attribute.numeric else f"_differ({left}, {right})"
    if operator == "=" and isinstance(given, Attribute) and not attribute.numeric:
        return f"_same({left}, {right})"
    return f"{left} {'==' if operator == '=' else operator} {right}"


def _spelt(value: object, attribute: Attribute) -> str:
    return str(value).lower() if is_boolean(attribute) else str(value)


def _read(attribute: Attribute) -> str:
    name = repr(attribute.name)
    if attribute.kind in ("date", "datetime"):
        return f"_time(row, {name}, {86400 if attribute.kind == 'date' else 1})"
    reader = "_number" if attribute.numeric else "_flag" if is_boolean(attribute) else "_text"
    return f"{reader}(row, {name})"
