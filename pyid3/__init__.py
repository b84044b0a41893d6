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
from pyid3.terms import Term, Text, Var, cts, format_term

if TYPE_CHECKING:
    from pyid3.apps.browse.browser import QueryBrowser
    from pyid3.bridge import load_prolog
    from pyid3.data.read import read_table
    from pyid3.data.table import Table
    from pyid3.driver import Growth
    from pyid3.estimators import RuleListClassifier, TreeClassifier, TreeRegressor, load
    from pyid3.imported import from_sklearn
    from pyid3.queries import best_criterion, decide, query, satisfies
    from pyid3.terms.parser import parse, parse_terms

# Imported on first use, so that the command line pays only for what it needs.
_HOMES = {
    "apps.browse.browser": ["QueryBrowser"],
    "bridge": ["load_prolog"],
    "data.read": ["read_table"],
    "data.table": ["Table"],
    "driver": ["Growth"],
    "estimators": ["RuleListClassifier", "TreeClassifier", "TreeRegressor", "load"],
    "imported": ["from_sklearn"],
    "queries": ["best_criterion", "decide", "query", "satisfies"],
    "terms.parser": ["parse", "parse_terms"],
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
    "TreeRegressor",
    "UndecidedError",
    "Var",
    "best_criterion",
    "cts",
    "decide",
    "format_term",
    "from_sklearn",
    "load",
    "load_prolog",
    "parse",
    "parse_terms",
    "query",
    "read_table",
    "satisfies",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"pyid3.{module}"), name)
    raise AttributeError(f"module 'pyid3' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
