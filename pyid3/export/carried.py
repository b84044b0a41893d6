"""The source of the definitions that a Python export takes from pyid3 to read its cells."""

import ast
import inspect
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pyid3.data import meaning, numbers, times


class _Definition(NamedTuple):
    source: str
    uses: frozenset[str]
    is_import: bool


def carried_source(names: Iterable[str]) -> tuple[str, str]:
    """The imports and the other definitions that `names` need, in the order they were written."""
    definitions, needed, pending = _definitions(), set(), list(names)
    while pending:
        if (name := pending.pop()) in definitions and name not in needed:
            needed.add(name)
            pending += definitions[name].uses
    kept = [each for name, each in definitions.items() if name in needed]
    imports = sorted(
        (each.source for each in kept if each.is_import), key=lambda line: (line[0] == "f", line)
    )
    rest = (each.source for each in kept if not each.is_import)
    return "\n".join(imports), "\n".join(
        f"\n{s}\n" if s.startswith(("def", "class")) else s for s in rest
    )


@cache
def _definitions() -> dict[str, _Definition]:
    return {
        name: each
        for module in (numbers, times, meaning)
        for name, each in _defined_in(inspect.getsource(module))
    }


def _defined_in(source: str) -> Iterator[tuple[str, _Definition]]:
    for node in ast.parse(source).body:
        text = ast.get_source_segment(source, node) or ""
        match node:
            case ast.Import(names=[alias]):
                yield alias.name, _Definition(text, frozenset(), True)
            case ast.ImportFrom(module=str(module)) if not module.startswith("pyid3"):
                for alias in node.names:
                    yield (
                        alias.name,
                        _Definition(f"from {module} import {alias.name}", frozenset(), True),
                    )
            case (
                ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
            ):
                uses = frozenset(each.id for each in ast.walk(node) if isinstance(each, ast.Name))
                yield name, _Definition(text, uses, False)
