"""ID3 and C4.5 decision trees as logic programs.

>>> from pyid3 import TreeClassifier
>>> TreeClassifier().fit([["a"], ["a"], ["b"], ["b"]], [0, 0, 1, 1]).predict([["b"]])
array([1])

The names listed here are the public interface. Submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyid3.errors import (
    DataError,
    DataWarning,
    PrologError,
    PrologNotFoundError,
    Pyid3Error,
    TermSyntaxError,
    UndecidedError,
)
from pyid3.terms import Term, Text, Var, cts

if TYPE_CHECKING:
    from pyid3.apps.browse.browser import QueryBrowser
    from pyid3.bridge import load_prolog
    from pyid3.data.read import read_table
    from pyid3.data.table import Table
    from pyid3.driver import Growth
    from pyid3.estimators import RuleListClassifier, TreeClassifier, load
    from pyid3.queries import best_criterion, decide, query, satisfies
    from pyid3.terms import format_term
    from pyid3.terms.parser import parse, parse_terms

# Imported on first use, so that the command line pays only for what it needs.
_HOMES = {
    "Growth": "driver",
    "QueryBrowser": "apps.browse.browser",
    "RuleListClassifier": "estimators",
    "Table": "data.table",
    "TreeClassifier": "estimators",
    "best_criterion": "queries",
    "decide": "queries",
    "format_term": "terms",
    "load": "estimators",
    "load_prolog": "bridge",
    "parse": "terms.parser",
    "parse_terms": "terms.parser",
    "query": "queries",
    "read_table": "data.read",
    "satisfies": "queries",
}

__all__ = [
    "DataError",
    "DataWarning",
    "Growth",
    "PrologError",
    "PrologNotFoundError",
    "Pyid3Error",
    "QueryBrowser",
    "RuleListClassifier",
    "Table",
    "Term",
    "TermSyntaxError",
    "Text",
    "TreeClassifier",
    "UndecidedError",
    "Var",
    "best_criterion",
    "cts",
    "decide",
    "format_term",
    "load",
    "load_prolog",
    "parse",
    "parse_terms",
    "query",
    "read_table",
    "satisfies",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pyid3' has no attribute {name!r}")
    return getattr(import_module(f"pyid3.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
