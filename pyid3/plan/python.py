"""A model as a Python module that needs only the standard library."""

import ast
import inspect
from collections.abc import Iterable
from functools import cache

from pyid3.data import meaning
from pyid3.data.meaning import Categories, Quantities
from pyid3.data.schema import DATE_KINDS, Attribute
from pyid3.errors import DataError
from pyid3.model import Model
from pyid3.plan.card import Line
from pyid3.plan.code import Comparison, Condition, Leaf, Missing, Program, Sum

_MAX_DEPTH = 800  # a call for each level, within Python's usual limit

_MODULE = '''\
"""A decision model exported by pyid3. After the model comes how a cell is read."""

from __future__ import annotations

{imports}


# This gives {purpose}.
def predict(row):
    """`row` is a mapping from column name to value. None or NaN is unknown."""
    row = {{name: read(row[name]) for name, read in COLUMNS.items()}}
{code}

{definitions}

COLUMNS = {{
{columns}}}
'''
_EXPOSED = """    exposure = row[{name!r}]
    if exposure < 0 or exposure >= 1e100:
        raise ValueError("an exposure must be a finite number, 0 or more")
    return _rate(row) * (exposure if exposure == exposure else 1)


def _rate(row):
"""
_PICK = """    classes = {classes!r}
    totals, best = _node_0(row), classes[0]
    for label in classes:
        if totals.get(label, 0) > totals.get(best, 0) + {tie!r}:
            best = label
    return best
"""
_MIX = '''

def _mix(*parts):
    """Adds up a scorecard's parts, or the branches of a test that cannot be answered."""
    mixed = {}
    for share, weights in parts:
        for label, weight in weights.items():
            mixed[label] = mixed.get(label, 0) + share * weight
    return mixed
'''


def to_python(program: Program) -> str:
    model = program.model
    if model.needed & {model.schema.as_of, *(e.name for e in model.schema.attributes if e.join)}:
        raise DataError(
            "this model reads related tables, which the one row that Python code is given has "
            "not; export it to sql or prolog, or use predict"
        )
    program.check_depth(_MAX_DEPTH, "Python")
    exposed = _EXPOSED.format(name=program.exposure.name) if program.exposure else ""
    readers = [(each.name, *_reader(each, model)) for each in program.cells]
    imports, definitions = _carried_source(reader for _, reader, _ in readers)
    return _MODULE.format(
        imports=imports,
        purpose=program.purpose,
        code=exposed + _nodes(program),
        definitions=definitions,
        columns="".join(f"    {name!r}: {reader}{given!r},\n" for name, reader, given in readers),
    )


def _reader(attribute: Attribute, model: Model) -> tuple[str, tuple[object, ...]]:
    """The class of `data/meaning.py` that reads this column, and its arguments."""
    name, conventions = attribute.name, model.conventions
    missing = conventions.missing_in(name, attribute.values)
    if not attribute.numeric:
        return Categories.__name__, (attribute.values, missing, conventions.version)
    convention = conventions.date_order if attribute.kind in DATE_KINDS else conventions.decimal
    style = conventions.style_of(name)
    return Quantities.__name__, (attribute.kind, convention, missing, style, model.edges(name))


def _nodes(program: Program) -> str:
    """The end of `predict`, and a function for each inner node."""
    typed = program.typed

    def result(index: int) -> str:
        if not isinstance(node := program.nodes[index], Leaf):
            return f"_node_{index}(row)"
        parts = {typed(key): part for key, part in node.parts.items()}
        return repr(parts if program.mixes else typed(node.answer))

    def factor(share: float | Line) -> str:
        if not isinstance(share, Line):
            return repr(share)
        cell = _operand(program.schema.attributes[share.column])
        held = f"min(max({cell}, {share.low}), {share.high})"
        return f"{held} - {share.middle} if {cell} == {cell} else 0"

    if not program.mixes:
        code = f"    return {result(0)}\n"
    elif program.gives == "class":
        code = _PICK.format(classes=list(map(typed, program.keys)), tie=program.tie) + _MIX
    else:
        answer = program.formula([f"totals[{key!r}]" for key in program.keys], "2 ** min(1000, {})")
        code = f"    totals = _node_0(row)\n    return {answer}\n{_MIX}"
    for index, node in program.forks.items():
        code += f"\n\ndef _node_{index}(row):\n"
        for premise, _, child in node:
            if premise:
                test = " and ".join(map(_condition, premise))
                code += f"    if {test}:\n        return {result(child)}\n"
            elif premise is not None:
                code += f"    return {result(child)}\n"
                break
        else:
            parts = (f"        ({factor(e.share)}, {result(e.child)}),\n" for e in node if e.share)
            code += f"    return _mix(\n{''.join(parts)}    )\n"
    return code


def _condition(condition: Condition) -> str:
    text = condition.written(_part, " and ".join, " or ".join)
    return f"not ({text})" if condition.negated else text


def _part(part: Comparison | Missing) -> str:
    if isinstance(part, Missing):
        is_known = _part(Comparison(part.attribute, "=", part.attribute))
        return is_known if part.negated else f"not ({is_known})"
    left, operator, right = _operand(part.left), part.operator, _operand(part.right)
    plain = f"{left} {'==' if operator == '=' else operator} {right}"
    if part.left.numeric:  # an unknown number is NaN, which differs from everything
        return f"({left} < {right} or {left} > {right})" if operator == "!=" else plain
    if isinstance(part.right, Attribute):
        return f"None not in ({left}, {right}) and {plain}"
    return f"{left} not in (None, {right})" if operator == "!=" else plain


def _operand(operand: object) -> str:
    if isinstance(operand, Sum):
        return operand.written(lambda each: f"float({_operand(each)})", repr)
    return f"row[{operand.name!r}]" if isinstance(operand, Attribute) else repr(operand)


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
    found, (lines, _) = {}, inspect.getsourcelines(meaning)
    for node in ast.parse("".join(lines)).body:
        match node:
            case ast.Import(names=[alias]):
                found[alias.name] = f"import {alias.name}"
            case ast.ImportFrom(module, aliases):
                found |= {each.name: f"from {module} import {each.name}" for each in aliases}
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
                found[name] = "".join(lines[node.lineno - 1 : node.end_lineno]).rstrip()
    return found
