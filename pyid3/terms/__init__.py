"""Prolog terms as Python values.

An atom is a `str`, a number is an `int` or a `float`, and a list is a `list`.
The classes here stand for the rest.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pyid3.errors import DataError
from pyid3.terms.parts import UNKNOWN, Compound, Text, Var, Written
from pyid3.terms.printer import format_term

__all__ = [
    "UNKNOWN",
    "Term",
    "Text",
    "Var",
    "Written",
    "build",
    "cts",
    "format_term",
    "pair",
    "renamed",
]


class Term(Compound):
    """A compound term: `Term("leaf", "yes", 1.0)` is `leaf(yes, 1.0)`."""

    __slots__ = ()

    # Trees can be deeper than Python may recurse, so all of these work on a flat form.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and list(_flat(self)) == list(_flat(other))

    def __hash__(self) -> int:
        return hash(tuple(_flat(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unflatten, (list(_flat(self)),)

    def __repr__(self) -> str:
        return format_term(self)


def cts(number: float) -> Term:
    """A continuous value, as examples and criteria hold it."""
    return Term("cts", number)


def pair(key: object, value: object) -> Term:
    return Term("-", key, value)


def renamed(term: object, names: Mapping[Var, Var]) -> Any:
    return _unflatten([names.get(x, x) if isinstance(x, Var) else x for x in _flat(term)])


def _flat(term: object) -> Iterator[object]:
    """Parents first and last argument first; a compound or list is (name or None, length)."""
    pending = [term]
    while pending:
        item = pending.pop()
        if isinstance(item, Term):
            yield item.name, len(item.args)
            pending.extend(item.args)
        elif isinstance(item, list | tuple):
            yield None, len(item)
            pending.extend(item)
        else:
            yield item


def _unflatten(flat: list[Any]) -> Any:
    stack: list[Any] = []
    for item in reversed(flat):
        if isinstance(item, tuple):
            build(stack, *item)
        else:
            stack.append(item)
    return stack.pop()


def build(stack: list[Any], name: str | None, count: int) -> None:
    """Replace the last `count` items of `stack` by a compound of them, or a list if unnamed."""
    start = len(stack) - count
    parts = stack[start:]
    stack[start:] = [parts if name is None else Term(name, *parts)]


# Examples as Prolog writes them, such as `[outlook=sunny]` and `[sunny, cts(85), ?]`.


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
