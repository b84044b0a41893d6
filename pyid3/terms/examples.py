"""Examples as Prolog writes them, such as `[outlook=sunny]` and `[sunny, cts(85), ?]`."""

from typing import Any

from pyid3.errors import DataError
from pyid3.terms import UNKNOWN, Term


def is_term_example(example: object) -> bool:
    return isinstance(example, list) and any(isinstance(item, Term) for item in example)


def term_examples(data: object) -> list[Any]:
    """The examples in `data`, if it is one in this form or a list of them."""
    if is_term_example(data):
        return [data]
    return data if isinstance(data, list) and any(map(is_term_example, data)) else []


def python_example(example: list[Any]) -> dict[str, Any] | list[Any]:
    """A dict if `example` has names, and otherwise a list. None stands for unknown."""
    unnamed = [item for item in example if not (isinstance(item, Term) and item.name == "=")]
    values = list(map(_value, unnamed))
    if len(values) == len(example):
        return values
    if values:
        raise DataError(f"{values[0]!r} has no name, but other values of the example do")
    record: dict[str, Any] = {}
    for name, value in (item.args for item in example):
        if str(name) in record:
            raise DataError(f"{name!r} is given twice")
        record[str(name)] = _value(value)
    return record


def _value(term: object) -> object:
    match term:
        case Term("cts", (int() | float() as number,)):
            return number
        case Term() | list():
            raise DataError(
                f"{term!r} is no value; an example is [name=value, ...] or a value for each "
                "column, and a date goes in quotes, as in '2024-01-31'"
            )
    return None if term == UNKNOWN else term
