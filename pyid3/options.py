"""The learning options, as `prolog/pyid3/options.pl` declares them.

Listing them must not wait for Prolog to start, or for the term parser to load. Each fact is also
a call in Python's syntax, so Python's own parser reads it.
"""

import ast
from typing import Any, NamedTuple

from pyid3.files import PROLOG


class Option(NamedTuple):
    """`arguments` are those of its Prolog `type`, such as the choices of `oneof`."""

    name: str
    type: str
    arguments: list[str]
    help: str


def _option(fact: str) -> Option:
    call: Any = ast.parse(fact, mode="eval").body
    name, kind, default, text = call.args
    functor, *arguments = (
        ast.unparse(each) for each in ast.walk(kind) if isinstance(each, ast.Name | ast.Constant)
    )
    default = ast.unparse(default).replace(" ", "")
    sentence = "" if default in ("unset", "[]") else f" Default: {default}."
    return Option(name.id, functor, arguments, text.value + sentence)


_CLAUSES = map(str.strip, (PROLOG / "pyid3" / "options.pl").read_text("utf-8").split(".\n"))
OPTIONS = [_option(clause) for clause in _CLAUSES if clause.startswith("learning_option(")]
