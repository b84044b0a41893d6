"""Prolog terms as Python values, and as text. All that Python sends to Prolog is written here.

An atom is a `str`, a number is an `int` or a `float`, and a list is a `list`.
`Term` and the classes of `parts.py` stand for the rest.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

from pyid3.errors import DataError
from pyid3.terms.parts import Text as Text
from pyid3.terms.parts import Var as Var
from pyid3.terms.parts import Written as Written

UNKNOWN = "?"

_COMMA, _DASH, _OPEN, _CLOSE, _CLOSE_LIST = map(Written, [", ", " - ", "(", ")", "]"])
_BARE_ATOM = re.compile(r"[a-z][a-zA-Z0-9_]*")
_NEEDS_ESCAPE = re.compile(r"[\\'\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]")
_ESCAPE = re.compile(r"\\x([0-9A-F]+)\\|\\.")
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Quoted, these are plain atoms to any Prolog.
_OPERATORS = frozenset(
    "as discontiguous div divmod dynamic initialization is meta_predicate mod module_transparent "  # noqa: SIM905
    "multifile public rdiv rem table tdiv thread_initialization thread_local tnot volatile xor "
    "end_of_file".split()
)


class Term:
    """A compound term: `Term("leaf", "yes", 1.0)` is `leaf(yes, 1.0)`."""

    __slots__ = ("args", "name")
    __match_args__ = ("name", "args")

    def __init__(self, name: str, *args: Any) -> None:
        self.name = name
        self.args = args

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


def named_terms(items: Mapping[str, object]) -> list[Term]:
    """Name(Value) for each that is not None, as Prolog takes options."""
    return [Term(name, value) for name, value in items.items() if value is not None]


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


def format_term(term: object) -> str:
    """`term` in the term syntax."""
    return write_term(term, _spelling)


def write_term(term: object, name_of: Callable[[Var | Text], str]) -> str:
    """As `format_term`, with variables and strings spelt by `name_of`."""
    pieces: list[str] = []
    pending: list[Any] = [term]
    while pending:
        item = pending.pop()
        if type(item) is Written:
            pieces.append(item.text)
        elif type(item) is str:
            pieces.append(format_atom(item))
        elif isinstance(item, Term):
            if _is_pair(item):
                key, value = item.args
                pending += (_CLOSE, value, _OPEN) if _is_pair(value) else (value,)
                pending += _DASH, key
            else:
                pieces.append(format_atom(item.name, functor=True) + "(")
                _push(pending, item.args, _CLOSE)
        elif not isinstance(item, list | tuple):
            pieces.append(name_of(item) if isinstance(item, Var | Text) else _format_atomic(item))
        elif _all_plain_numbers(item):
            pieces.append(repr(list(item)))
        else:
            pieces.append("[")
            _push(pending, item, _CLOSE_LIST)
    text = "".join(pieces)
    return _ESCAPE.sub(_readable_escape, text) if "\\xD" in text else text


def _push(pending: list[Any], items: Sequence[Any], closer: Written) -> None:
    """So that the `items` are popped in turn, with commas between them and the `closer` last."""
    for item in reversed(items):
        pending += closer, item
        closer = _COMMA
    if not items:
        pending.append(closer)


@lru_cache(maxsize=4096)
def format_atom(atom: str, *, functor: bool = False) -> str:
    if (_BARE_ATOM.fullmatch(atom) and atom not in _OPERATORS) or (atom == UNKNOWN and not functor):
        return atom
    return f"'{_escaped(atom)}'"


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda m: _ESCAPES.get(m[0]) or f"\\x{ord(m[0]):x}\\", text)


def _is_pair(term: object) -> bool:
    return isinstance(term, Term) and term.name == "-" and len(term.args) == 2


def _all_plain_numbers(items: Sequence[Any]) -> bool:
    """Whether Python's own spelling of this list is also Prolog's, which is far quicker."""
    if len(items) < 8 or type(items[0]) not in (int, float):
        return False
    kinds = set(map(type, items))
    return kinds == {int} or (kinds <= {int, float} and all(map(math.isfinite, items)))


def _spelling(item: Var | Text) -> str:
    if isinstance(item, Text):
        return '"' + _escaped(item.text).replace('"', '\\"') + '"'
    if not re.fullmatch(r"[A-Z_][a-zA-Z0-9_]*", item.name):
        raise ValueError(f"{item.name!r} is no name for a Prolog variable")
    return item.name


def _format_atomic(value: object) -> str:
    match value:
        case str():
            return format_atom(value)
        case bool():
            return "true" if value else "false"
        case None:
            return UNKNOWN
        case Integral():
            return str(int(value))
        case Fraction():
            return f"{value.numerator}r{value.denominator}"
        case Real():
            return _format_float(float(value))
        case _ if hasattr(value, "tolist"):  # NumPy's arrays and scalars
            return format_term(value.tolist())
    raise TypeError(f"{value!r} is not a Prolog term")


def _readable_escape(escape: re.Match[str]) -> str:
    """SWI-Prolog writes escapes for U+D8000 to U+DFFFF that it cannot read back."""
    code = int(escape[1] or "0", 16)
    return chr(code) if 0xD8000 <= code <= 0xDFFFF else escape[0]


def _format_float(number: float) -> str:
    if math.isnan(number):
        return "1.5NaN"
    if math.isinf(number):
        return "1.0Inf" if number > 0 else "-1.0Inf"
    digits, marker, exponent = repr(number).partition("e")
    return (digits if "." in digits else digits + ".0") + marker + exponent


def is_term_example(example: object) -> bool:
    """Whether it is written as Prolog would, as `[outlook=sunny]` or `[sunny, cts(85), ?]`."""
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
