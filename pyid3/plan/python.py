"""A model as a Python module that needs only the standard library."""

import ast
import inspect
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from pyid3.data import meaning, numbers, times
from pyid3.data.meaning import Categories, Quantities
from pyid3.data.schema import DATE_KINDS, Attribute
from pyid3.errors import DataError
from pyid3.model import Model
from pyid3.plan.code import (
    Card,
    Comparison,
    Condition,
    Leaf,
    Line,
    Missing,
    Part,
    Program,
    SumComparison,
    Wanted,
    check_depth,
    program_of,
)

_MAX_DEPTH = 800  # a call for each level, within Python's usual limit

_HEAD = '''"""A decision model exported by pyid3. After the model comes how a cell is read."""

from __future__ import annotations

'''
_PREDICT = '''
# This gives {wanted}.
def predict(row):
    """`row` is a mapping from column name to value. None or NaN is unknown."""
    row = {{name: read(row[name]) for name, read in COLUMNS.items()}}
'''

_EXPOSED = """    exposure = row[{name!r}]
    if exposure < 0 or exposure >= 1e100:
        raise ValueError("an exposure must be a finite number, 0 or more")
    return _rate(row) * (exposure if exposure == exposure else 1)


def _rate(row):
"""
_PICK = """    weights, best = _node_0(row), CLASSES[0]
    for label in CLASSES:
        if weights.get(label, 0) > weights.get(best, 0) + 1e-6:
            best = label
    return best
"""
_SUM = "    return sum(_node_0(row).values())\n"
_MIX = '''

def _mix(*parts):
    """Where a test cannot be answered, each branch counts by its share of the training cases."""
    mixed = {}
    for share, weights in parts:
        for label, weight in weights.items():
            mixed[label] = mixed.get(label, 0) + share * weight
    return mixed
'''


def to_python(model: Model, wanted: Wanted) -> str:
    if model.needed & {model.schema.as_of, *(e.name for e in model.schema.attributes if e.join)}:
        raise DataError(
            "this model reads related tables, which the one row that Python code is given has "
            "not; export it to sql or prolog, or use predict"
        )
    check_depth(model, _MAX_DEPTH, "Python")
    program = program_of(model, wanted)
    typed = model.typed_label if wanted.gives == "class" else lambda answer: answer
    exposed = _EXPOSED.format(name=program.exposure.name) if program.exposure else ""
    if isinstance(program, Card):
        body = _card(program, typed, wanted)
    else:
        body = _nodes(program, typed, wanted.gives)
    code = _PREDICT.format(wanted=wanted) + exposed + body
    needed = [each for each in model.schema.attributes if each.name in model.needed]
    readers = {each.name: _reader(each, model) for each in needed}
    imports, definitions = _carried_source(name for name, _ in readers.values())
    columns = "".join(
        f"    {column!r}: {name}{given!r},\n" for column, (name, given) in readers.items()
    )
    return f"{_HEAD}{imports}\n\n{code}\n\n{definitions}\n\nCOLUMNS = {{\n{columns}}}\n"


def _reader(attribute: Attribute, model: Model) -> tuple[str, tuple[object, ...]]:
    """The class of `data/meaning.py` that reads this column, and its arguments."""
    name, conventions = attribute.name, model.conventions
    missing = conventions.missing_in(name, attribute.values)
    if not attribute.numeric:
        return Categories.__name__, (attribute.values, missing, conventions.version)
    convention = conventions.date_order if attribute.kind in DATE_KINDS else conventions.decimal
    style = conventions.style_of(name)
    return Quantities.__name__, (attribute.kind, convention, missing, style, model.edges(name))


def _nodes(program: Program, typed: Callable[[Any], Any], gives: str) -> str:
    """The end of `predict`, and a function for each inner node."""
    mixes = program.mixes

    def result(index: int) -> str:
        if not isinstance(node := program.nodes[index], Leaf):
            return f"_node_{index}(row)"
        parts = {typed(key): part for key, part in node.parts.items()}
        return repr(parts if mixes else typed(node.answer))

    lines = []
    for index, node in enumerate(program.nodes):
        if isinstance(node, Leaf):
            continue
        lines += ["", "", f"def _node_{index}(row):"]
        for premise, _, child in node:
            if premise:
                test = " and ".join(map(_condition, premise))
                lines += [f"    if {test}:", f"        return {result(child)}"]
            elif premise is not None:
                lines.append(f"    return {result(child)}")
                break
        else:
            shares = [f"        ({share!r}, {result(child)})," for _, share, child in node if share]
            lines += ["    return _mix(", *shares, "    )"]
    if not mixes:
        return "\n".join([f"    return {result(0)}", *lines, ""])
    if gives == "class":
        lines += ["", "", f"CLASSES = {list(map(typed, program.keys))!r}"]
    return (_PICK if gives == "class" else _SUM) + _MIX + "\n".join([*lines, ""])


def _card(card: Card, typed: Callable[[Any], Any], wanted: Wanted) -> str:
    names = [f"total_{n}" for n, _ in enumerate(card.plan.base, start=1)]
    lines = ["    points = [", f"        {card.plan.base},"]
    lines += [f"        _part_{n}(row)," for n, _ in enumerate(card.parts, start=1)]
    lines += ["    ]", f"    [{', '.join(names)}] = map(sum, zip(*points))"]
    if wanted.gives == "class":
        *labels, last = map(typed, card.plan.classes)
        for label, conditions in zip(labels, card.contests(names, repr), strict=True):
            lines += [f"    if {' and '.join(conditions)}:", f"        return {label!r}"]
        lines.append(f"    return {last!r}")
    else:
        lines.append(f"    return {card.formula(names, wanted, '2 ** min(1000, {})')}")
    for number, part in enumerate(card.parts, start=1):
        lines += ["", "", f"def _part_{number}(row):"]
        if isinstance(part, Line):
            cell = f"row[{part.attribute.name!r}]"
            held = f"min(max({cell}, {part.low}), {part.high}) - {part.middle}"
            lines.append(f"    offset = {held} if {cell} == {cell} else 0")
            lines.append(f"    return [slope * offset for slope in {part.slopes}]")
            continue
        for premise, points in zip(part.premises[:-1], part.points, strict=False):
            test = " and ".join(map(_condition, premise or ())) or "False"
            lines += [f"    if {test}:", f"        return {points}"]
        lines.append(f"    return {part.points[-1]}")
    return "\n".join([*lines, ""])


def _condition(condition: Condition) -> str:
    text = condition.written(_part, " and ".join, " or ".join)
    return f"not ({text})" if condition.negated else text


def _part(part: Part) -> str:
    match part:
        case Comparison():
            return _comparison(part)
        case SumComparison():
            total = part.sum(lambda attribute: f"float(row[{attribute.name!r}])", repr)
            return f"{total} {part.operator} {part.right!r}"
        case Missing(attribute, negated):
            is_known = _comparison(Comparison(attribute, "=", attribute))
            return is_known if negated else f"not ({is_known})"
    raise AssertionError(part)


def _comparison(condition: Comparison) -> str:
    attribute, operator, given = condition.left, condition.operator, condition.right
    left = f"row[{attribute.name!r}]"
    right = f"row[{given.name!r}]" if isinstance(given, Attribute) else repr(given)
    plain = f"{left} {'==' if operator == '=' else operator} {right}"
    if attribute.numeric:  # an unknown number is NaN, which differs from everything
        return f"({left} < {right} or {left} > {right})" if operator == "!=" else plain
    if isinstance(given, Attribute):
        return f"None not in ({left}, {right}) and {plain}"
    return f"{left} not in (None, {right})" if operator == "!=" else plain


def _carried_source(names: Iterable[str]) -> tuple[str, str]:
    """The imports and the other definitions of pyid3 that `names` need, in their own order."""
    definitions, needed, pending = _definitions(), set(), list(names)
    while pending:
        if (name := pending.pop()) in definitions and name not in needed:
            needed.add(name)
            nodes = ast.walk(ast.parse(definitions[name]))
            pending += (each.id for each in nodes if isinstance(each, ast.Name))
    kept = [source for name, source in definitions.items() if name in needed]
    imports = [s for start in ("import ", "from ") for s in sorted(kept) if s.startswith(start)]
    rest = (f"\n{s}\n" if s.startswith(("def", "class")) else s for s in kept if s not in imports)
    return "\n".join(imports), "\n".join(rest)


@cache
def _definitions() -> dict[str, str]:
    found = {}
    for source in map(inspect.getsource, (numbers, times, meaning)):
        for node in ast.parse(source).body:
            match node:
                case ast.Import(names=[alias]):
                    found[alias.name] = f"import {alias.name}"
                case ast.ImportFrom(module=str(module)) if not module.startswith("pyid3"):
                    found |= {each.name: f"from {module} import {each.name}" for each in node.names}
                case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
                    found[name] = ast.get_source_segment(source, node) or ""
    return found
