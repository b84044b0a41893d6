"""Learning options that Python and Prolog spell differently: costs, constraints and `ignore`."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from pyid3.bridge import call
from pyid3.data.meaning import as_value, plain
from pyid3.data.schema import Attribute
from pyid3.data.table import Table
from pyid3.files import PathLike
from pyid3.terms import UNKNOWN, Term, pair


def option_terms(options: dict[str, Any], table: Table) -> list[Term]:
    """The learning options for `table`, as Prolog takes them. None stands for the default."""

    def written(name: str, value: Any) -> Any:
        if name == "background":  # worker processes may have another current folder
            return str(Path(value).absolute())
        if name == "tests" and isinstance(value, str):
            return [value]
        if isinstance(value, Mapping):
            return pair_terms(value, table.schema.target)
        return value.term() if isinstance(value, Table) else value

    return [Term(name, written(name, each)) for name, each in options.items() if each is not None]


def pair_terms(given: Mapping[Any, Any], target: Attribute) -> list[Term]:
    """Costs or constraints, in which a class is spelt as `target` has it."""

    def key(name: Any) -> Any:
        is_mistake = isinstance(name, tuple) and len(name) == 2
        return pair(*map(target.own, name)) if is_mistake else target.own(name)

    def value(each: Any) -> Any:
        if each is None or each != each:
            return UNKNOWN
        if not isinstance(each, Real) or isinstance(plain(each), bool):
            return target.own(each)
        return as_value(each) if float(each).is_integer() else plain(each)

    return [pair(key(name), value(each)) for name, each in given.items()]


def background_keys(background: PathLike | None, ignore: Collection[str]) -> list[str]:
    """Ignored columns that background knowledge reads. They stay in the table, untested."""
    if not (background and ignore):
        return []
    read = call("models", "columns_read", str(Path(background).absolute()))
    return [name for name in ignore if name in read]


def never_tested(table: Table, ignore: Collection[str]) -> dict[str, list[str]]:
    """The learning option for those of the columns to `ignore` that `table` still has."""
    kept = [name for name in ignore if name in table.schema.names and name != table.schema.as_of]
    return {"ignore": kept} if kept else {}
