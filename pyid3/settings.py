"""Learning options that Python and Prolog spell differently: costs, constraints and `ignore`."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from typing import Any, TypeGuard

from pyid3.bridge import call
from pyid3.data.meaning import plain
from pyid3.data.raw import WarningNote, warn_of
from pyid3.data.schema import Attribute, in_standard_order
from pyid3.data.table import Table
from pyid3.errors import listing
from pyid3.files import PathLike
from pyid3.model import Model
from pyid3.terms import UNKNOWN, Term, pair


def pair_terms(given: Mapping[Any, Any], target: Attribute) -> list[Term]:
    return [pair(_key(key, target), _value(value, target)) for key, value in given.items()]


def _key(key: Any, target: Attribute) -> Any:
    is_mistake = isinstance(key, tuple) and len(key) == 2
    return pair(*map(target.own, key)) if is_mistake else target.own(key)


def _value(value: Any, target: Attribute) -> Any:
    if value is None or value != value:
        return UNKNOWN
    is_amount = isinstance(value, Real) and not isinstance(plain(value), bool)
    return plain(value) if is_amount and not float(value).is_integer() else target.own(value)


def present_costs(costs: Mapping[Any, Any], target: Attribute) -> dict[Any, Any]:
    """Without those of classes that `target` lacks, as the rows of one fold may.

    If a class has no cost, a name that is like it is a slip, and stays for Prolog to refuse.
    """
    named = {key: list(map(target.own, key if isinstance(key, tuple) else [key])) for key in costs}
    given = {label for labels in named.values() for label in labels}
    unpriced = [str(label).lower() for label in target.values if label not in given]
    absent = [
        label
        for label in in_standard_order(given - set(target.values))
        if not get_close_matches(str(label).lower(), unpriced)
    ]
    if absent and unpriced:
        warn_of([WarningNote(f"no row has the class {listing(absent)}, so its cost was not used")])
    return {key: cost for key, cost in costs.items() if not set(absent) & set(named[key])}


def as_parameters(model: Model) -> dict[str, Any]:
    """The options of a loaded model, with its pairs as an estimator takes them."""

    def label(term: Any) -> Any:
        if isinstance(term, Term):
            return tuple(map(label, term.args))
        return model.typed_label(term) if term in model.schema.target.values else term

    usual = "auto" if model.predicts_numbers else "c45"  # which was the default if none is named
    options = {"algorithm": usual, **model.options}
    if _is_pairs(costs := options.get("costs")):
        options["costs"] = {label(each.args[0]): each.args[1] for each in costs}
    if _is_pairs(constraints := options.get("monotonic")):
        options["monotonic"] = {each.args[0]: label(each.args[1]) for each in constraints}
    return options


def _is_pairs(value: Any) -> TypeGuard[list[Term]]:
    return isinstance(value, list) and all(isinstance(e, Term) and len(e.args) == 2 for e in value)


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
