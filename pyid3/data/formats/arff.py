"""Weka's ARFF: comments, both kinds of quotes, dates, sparse rows and row weights."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from itertools import pairwise, product, starmap
from typing import Any

import numpy as np

from pyid3.data.formats.rows import Line, check_text_size, declared_table, numbered_lines
from pyid3.data.meaning import full_year, is_iso_date, is_plain, plain
from pyid3.data.raw import Conventions, Declared, RawColumn, RawTable
from pyid3.data.schema import Kind
from pyid3.errors import DataError
from pyid3.terms import UNKNOWN

Declarations = list[tuple[str, Declared]]

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[^\s{},%'"][^\s{},%]*|\S""")
# Most rows need no tokenising: their quotes, if any, hide no comma.
_SIMPLE_FIELD = r"""(?:'[^',\\?][^',\\]*+'|[^\s,'"{%]++)"""
_SIMPLE_ROW = re.compile(rf"{_SIMPLE_FIELD}(?:,{_SIMPLE_FIELD})++")
_ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_KINDS: dict[str, Kind] = {"string": "string", "date": "datetime"}
_KINDS |= dict.fromkeys(["numeric", "real", "integer"], "continuous")

# A date attribute has a pattern in the notation of Java.
_USUAL_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
_PIECE = re.compile(r"'((?:[^']|'')+)'|''|([A-Za-z])\2*|.")
_DIRECTIVES = {
    **{java: [f"%{own}"] for java, own in zip("yYMdDHhmsSa", "YYmdjHIMSfp", strict=True)},
    "E": ["%a", "%A"],
    "Z": ["%z"],
    "X": ["%z"],
    "z": ["%z", "%Z"],
}
_YEARS_AHEAD = 20  # Java puts a year of two digits at most this far in the future

# In Weka a quoted question mark is a value. Here ? is only ever unknown, so it keeps its quotes.
QUESTION_MARK = "'?'"


def read_arff(text: str, source: str) -> RawTable:
    lines = numbered_lines(text)
    declarations: Declarations = []
    patterns: dict[str, tuple[str, str]] = {}
    for number, line in lines:
        where = f"{source}:{number}"
        tokens = _tokens(line, where)
        keyword = tokens[0].lower() if tokens else ""
        if keyword == "@data":
            break
        if keyword == "@attribute" and len(tokens) >= 3:
            _, name, kind, *rest = map(_unquoted, tokens)
            declarations.append((name, _declared(tokens[2:], where)))
            if kind.lower() == "date":
                patterns[name] = " ".join(rest) or _USUAL_PATTERN, where
        elif keyword not in ("", "@relation"):
            raise DataError(f"{where}: expected '@attribute NAME TYPE' or '@data'")
    else:
        raise DataError(f"{source}: there is no @data line, so no examples")
    check_text_size(text, ",", len(declarations), source)
    weights: list[float] = []
    table = declared_table(_rows(lines, declarations, weights, source), declarations, source)
    table.columns = [_with_unknowns(column) for column in table.columns]
    orders: set[Any] = {_read_dates(table, name, *patterns[name]) for name in patterns} - {None}
    table.conventions = Conventions(None, ".", orders.pop() if len(orders) == 1 else None)
    if any(weight != 1 for weight in weights):
        table.weights = np.array(weights)
    return table


def _with_unknowns(column: RawColumn) -> RawColumn:
    """NaN is an unknown number, and a quoted ? is unknown wherever it cannot be a value."""
    declared = column.declared or Declared("string")
    if declared.kind == "string" or QUESTION_MARK in (declared.values or ()):
        return column
    unknown = (QUESTION_MARK,) if declared.kind == "discrete" else (QUESTION_MARK, "NaN", "nan")
    return column.map_levels(lambda cell: UNKNOWN if cell in unknown else cell)


def _tokens(line: str, where: str) -> list[str]:
    """A quoted value keeps its quotes, which tell it from a brace or a comma."""
    tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise DataError(f"{where}: a quote is not closed on this line")
    return tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    text = _ESCAPE.sub(_unescaped, token[1:-1])
    return QUESTION_MARK if text == UNKNOWN else text


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


def _declared(tokens: list[str], where: str) -> Declared:
    if tokens[0] == "{":
        if tokens[-1] != "}":
            raise DataError(f"{where}: the list of values needs its closing brace on this line")
        return Declared.of(_fields(tokens[1:-1]))
    if (word := _unquoted(tokens[0])).lower() not in _KINDS:
        raise DataError(
            f"{where}: cannot read the type {word!r}; use numeric, string, date or {{a, b}}, "
            "and quote a name that has spaces"
        )
    return Declared(_KINDS[word.lower()])


def _fields(tokens: list[str]) -> list[str | None]:
    """Values are parted by commas or, in a line with none, by spaces. None is an empty field."""
    if "," not in tokens:
        return list(map(_unquoted, tokens))
    commas = [-1, *(at for at, token in enumerate(tokens) if token == ","), len(tokens)]
    fields = (tokens[before + 1 : after] for before, after in pairwise(commas))
    return [" ".join(map(_unquoted, words)) if words else None for words in fields]


def _dense(tokens: list[str], width: int) -> Sequence[str | None]:
    """Weka passes over spare commas. Where the row needs them, they stand for unknown values."""
    fields = _fields(tokens)
    filled = [field for field in fields if field is not None]
    return filled if len(filled) == width else fields


def _rows(
    lines: Iterator[tuple[int, str]], declarations: Declarations, weights: list[float], source: str
) -> Iterator[Line]:
    for number, line in lines:
        if _SIMPLE_ROW.fullmatch(line):
            weights.append(1)
            yield number, line.replace("'", "").split(",")
        elif tokens := _tokens(line, where := f"{source}:{number}"):
            weight = 1.0
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                given = _unquoted(tokens[-2])
                if not is_plain(given) or not 0 <= (weight := float(given)) < np.inf:
                    raise DataError(f"{where}: the weight {given!r} must be 0 or more")
                tokens = tokens[: -4 if tokens[-4] == "," else -3]
            weights.append(weight)
            if tokens[:1] == ["{"]:
                yield number, _sparse(tokens, declarations, where)
            else:
                yield number, _dense(tokens, len(declarations))


def _sparse(tokens: list[str], declarations: Declarations, where: str) -> list[str]:
    """A value that a sparse row leaves out is 0, or the first one declared."""
    row = [str(declared.values[0]) if declared.values else "0" for _, declared in declarations]
    words = [_unquoted(token) for token in tokens if token not in ("{", "}", ",")]
    if len(words) % 2 or not all(w.isdecimal() and int(w) < len(row) for w in words[::2]):
        raise DataError(f"{where}: expected {{INDEX VALUE, ...}}, counting columns from 0")
    for index, value in zip(words[::2], words[1::2], strict=True):
        row[int(index)] = value
    return row


def _read_dates(table: RawTable, name: str, pattern: str, where: str) -> str | None:
    """Read the column `name` by its `pattern`, and give the order of day and month in that."""
    pieces = list(_PIECE.finditer(pattern))
    letters = "".join(piece[2] or "" for piece in pieces)
    if strange := [letter for letter in letters if letter not in _DIRECTIVES]:
        raise DataError(
            f"{where}: cannot read the letter {strange[0]} in the date pattern {pattern!r}; "
            "write the dates as yyyy-MM-dd HH:mm:ss"
        )
    formats = ["".join(each) for each in product(*map(_directives, pieces))]
    column, has_date = table.column(name), not set(letters).isdisjoint("yYMdD")

    def read(level: int, text: str) -> date | time | str:
        """ISO dates are let through as they are."""
        for each in formats:
            with suppress(ValueError, re.error):
                when = datetime.strptime(text, each)
                if any(piece[0] == "yy" for piece in pieces):
                    when = when.replace(year=full_year(when.year, date.today().year + _YEARS_AHEAD))
                moment: datetime = plain(when)
                return moment if has_date else moment.time()
        if text in ("", UNKNOWN) or (has_date and is_iso_date(text)):
            return text
        raise DataError(
            f"{table.place_of(column, level)}: {text!r} does not follow the pattern "
            f"{pattern!r} of {name!r}; ? means unknown"
        )

    column.levels = list(starmap(read, enumerate(column.levels or ())))
    column.declared = Declared("datetime" if has_date else "time")
    return {"dMy": "dmy", "Mdy": "mdy"}.get(letters[:3])


def _directives(piece: re.Match[str]) -> list[str]:
    letter = piece[2]
    if not letter:
        return [(piece[1] or piece[0]).replace("''", "'").replace("%", "%%")]
    if piece[0] == "yy":
        return ["%y"]
    if letter == "M" and len(piece[0]) > 2:
        return ["%b", "%B"]
    return _DIRECTIVES[letter]
