"""Weka's ARFF: comments, both kinds of quotes, dates, sparse rows and row weights."""

import re
from collections.abc import Iterator

import numpy as np

from pyid3.data.formats.grid import Line, declared_table
from pyid3.data.numbers import is_plain
from pyid3.data.raw import Conventions, Declared, RawTable
from pyid3.data.schema import as_value
from pyid3.errors import DataError
from pyid3.terms import UNKNOWN

_TOKEN = re.compile(
    r"""'(?P<single>(?:[^'\\]|\\.)*)'|"(?P<double>(?:[^"\\]|\\.)*)"
    |(?P<mark>[{},])|(?P<comment>%.*)|(?P<word>[^\s{},%'"][^\s{},%]*)|(?P<stray>\S)""",
    re.VERBOSE,
)
# Most rows need no tokenising: their quotes, if any, hide no comma.
_SIMPLE_FIELD = r"""(?:'[^',\\]*+'|[^\s,'"{%]++)"""
_SIMPLE_ROW = re.compile(rf"{_SIMPLE_FIELD}(?:,{_SIMPLE_FIELD})++")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class _Mark(str):
    """A brace or a comma, as opposed to a quoted value that looks like one."""


_OPEN, _CLOSE, _COMMA = _Mark("{"), _Mark("}"), _Mark(",")
_MARKS = {str(mark): mark for mark in (_OPEN, _CLOSE, _COMMA)}


def read_arff(text: str, source: str) -> RawTable:
    lines = enumerate(re.split(r"\r\n?|\n", text.removesuffix("\x1a")), start=1)
    declarations: list[tuple[str, Declared]] = []
    conventions = Conventions(decimal=".")
    for number, line in lines:
        where = f"{source}:{number}"
        tokens = _tokens(line, where)
        keyword = tokens[0].lower() if tokens else ""
        if keyword == "@data":
            break
        if keyword == "@attribute" and len(tokens) >= 3:
            declarations.append((tokens[1], _declared(tokens[2:], where)))
            if tokens[2].lower() == "date" and (first := re.match("d|M", "".join(tokens[3:]))):
                conventions = Conventions(None, ".", "dmy" if first[0] == "d" else "mdy")
        elif keyword not in ("", "@relation"):
            raise DataError(f"{where}: expected '@attribute NAME TYPE' or '@data'")
    else:
        raise DataError(f"{source}: there is no @data line, so no examples")
    weights: list[float] = []
    table = declared_table(_rows(lines, declarations, weights, source), declarations, source)
    table.conventions = conventions
    if any(weight != 1 for weight in weights):
        table.weights = np.array(weights)
    return table


def _tokens(line: str, where: str) -> list[str]:
    tokens: list[str] = []
    for match in _TOKEN.finditer(line):
        kind = match.lastgroup
        if kind == "stray":
            raise DataError(f"{where}: a quote is not closed on this line")
        if kind == "mark":
            tokens.append(_MARKS[match[0]])
        elif kind == "word":
            tokens.append(match[0])
        elif kind != "comment":
            tokens.append(re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), match[0][1:-1]))
    return tokens


def _declared(tokens: list[str], where: str) -> Declared:
    if tokens[0] is _OPEN:
        if tokens[-1] is not _CLOSE:
            raise DataError(f"{where}: the list of values needs its closing brace on this line")
        values = (as_value(token) for token in _fields(tokens[1:-1]) if token not in ("", UNKNOWN))
        return Declared("discrete", tuple(dict.fromkeys(values)))
    match tokens[0].lower():
        case "numeric" | "real" | "integer":
            return Declared("continuous")
        case "string":
            return Declared("string")
        case "date":
            return Declared("datetime")
    raise DataError(
        f"{where}: cannot read the type {tokens[0]!r}; use numeric, string, date or {{a, b}}, "
        "and quote a name that has spaces"
    )


def _fields(tokens: list[str]) -> list[str]:
    """Values are parted by commas or, in a line with none, by spaces."""
    if not any(token is _COMMA for token in tokens):
        return tokens
    fields: list[list[str]] = [[]]
    for token in tokens:
        if token is _COMMA:
            fields.append([])
        else:
            fields[-1].append(token)
    return [" ".join(words) for words in fields]


def _rows(
    lines: Iterator[tuple[int, str]],
    declarations: list[tuple[str, Declared]],
    weights: list[float],
    source: str,
) -> Iterator[Line]:
    for number, line in lines:
        if _SIMPLE_ROW.fullmatch(line):
            weights.append(1)
            yield number, line.replace("'", "").split(",")
        elif tokens := _tokens(line, where := f"{source}:{number}"):
            weight = 1.0
            if len(tokens) > 3 and tokens[-3] is _OPEN and tokens[-1] is _CLOSE:
                if not is_plain(tokens[-2]) or not 0 <= (weight := float(tokens[-2])) < np.inf:
                    raise DataError(f"{where}: the weight {tokens[-2]!r} must be 0 or more")
                tokens = tokens[: -4 if tokens[-4] is _COMMA else -3]
            weights.append(weight)
            sparse = bool(tokens) and tokens[0] is _OPEN
            yield number, _sparse(tokens, declarations, where) if sparse else _fields(tokens)


def _sparse(tokens: list[str], declarations: list[tuple[str, Declared]], where: str) -> list[str]:
    """A value that a sparse row leaves out is 0, or the first one declared."""
    row = [str(declared.values[0]) if declared.values else "0" for _, declared in declarations]
    words = [token for token in tokens if not isinstance(token, _Mark)]
    if len(words) % 2 or not all(w.isdecimal() and int(w) < len(row) for w in words[::2]):
        raise DataError(f"{where}: expected {{INDEX VALUE, ...}}, counting columns from 0")
    for index, value in zip(words[::2], words[1::2], strict=True):
        row[int(index)] = value
    return row
