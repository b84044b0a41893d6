"""The options that Python gives as a dict, and Prolog as a list of pairs: costs and constraints."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeGuard

from pyid3.data.meaning import as_value, plain
from pyid3.model import Model
from pyid3.terms import UNKNOWN, Term, pair


def pair_terms(given: Mapping[Any, Any]) -> list[Term]:
    return [pair(_key(key), _value(value)) for key, value in given.items()]


def _key(key: Any) -> Any:
    return pair(*map(as_value, key)) if isinstance(key, tuple) and len(key) == 2 else as_value(key)


def _value(value: Any) -> Any:
    if value is None or value != value:
        return UNKNOWN
    is_amount = isinstance(value, Real) and not isinstance(plain(value), bool)
    return plain(value) if is_amount and not float(value).is_integer() else as_value(value)


def as_parameters(model: Model) -> dict[str, Any]:
    """The options of a loaded model, with its pairs as an estimator takes them."""

    def label(term: Any) -> Any:
        if isinstance(term, Term):
            return tuple(map(label, term.args))
        return model.typed_label(term) if term in model.schema.target.values else term

    options = dict(model.options)
    if _is_pairs(costs := options.get("costs")):
        options["costs"] = {label(each.args[0]): each.args[1] for each in costs}
    if _is_pairs(constraints := options.get("monotonic")):
        options["monotonic"] = {each.args[0]: label(each.args[1]) for each in constraints}
    return options


def _is_pairs(value: Any) -> TypeGuard[list[Term]]:
    return isinstance(value, list) and all(isinstance(e, Term) and len(e.args) == 2 for e in value)
