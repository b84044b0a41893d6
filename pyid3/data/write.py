"""Writing a table as CSV, ARFF or a term file, and related tables as Prolog facts."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

import numpy as np

from pyid3.bridge import call
from pyid3.data.formats.arff import QUESTION_MARK
from pyid3.data.formats.delimited import GUARDED
from pyid3.data.meaning import USUAL_MISSING, as_value, is_plain, number_readings
from pyid3.data.raw import Note, RawTable
from pyid3.data.related.joins import Coded, Link, key_values, link_of, sides
from pyid3.data.schema import Heading, held_number
from pyid3.data.table import Column, Table, examples
from pyid3.errors import DataError
from pyid3.files import PathLike, suffix_of, write_atomically
from pyid3.terms import UNKNOWN, Term, format_term

_TERM_SUFFIXES = (".pl", ".terms")
_ARFF_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_JAVA_NUMBERS = {np.inf: "Infinity", -np.inf: "-Infinity"}
_ARFF_PATTERNS = {"date": "yyyy-MM-dd", "datetime": "yyyy-MM-dd HH:mm:ss", "time": "HH:mm:ss"}


def write_table(table: Table, path: PathLike, *, guard: bool = True) -> list[str]:
    """Write `table`, target last, in the format of the suffix. Gives notes on what it cannot hold.

    `guard` is that of `write_csv`.
    """
    suffix, notes = suffix_of(path), []
    if table.weights is not None and suffix in _TERM_SUFFIXES:
        raise DataError(
            f"{path} could not hold the weights of the rows; write ARFF, or else CSV, "
            "where they are a column"
        )
    if main := table.schema.main_table:
        nest = next(each.nest for each in table.columns if each.nest)
        assert nest.table.sibling
        write_facts(path, main, nest.table.sibling(main.name), _columns(table), None)
    elif suffix == ".csv":
        notes = _csv(table, text := io.StringIO(), guard)
        _write(text.getvalue(), path)
    elif suffix in (".arff", *_TERM_SUFFIXES):
        _write(_arff(table) if suffix == ".arff" else terms_text(table), path)
    else:
        raise DataError(
            f"cannot tell the format of {path}; end it in one of .csv, .arff, .pl and .terms"
        )
    return [*notes, *_losses(table, suffix)]


def _write(text: str, path: PathLike) -> None:
    is_packed = Path(path).suffix.lower() == ".gz"
    write_atomically(path, gzip.compress(text.encode(), mtime=0) if is_packed else text)


def _columns(table: Table) -> list[Column]:
    return [*table.columns, table.target]


def _losses(table: Table, suffix: str) -> Iterator[str]:
    is_csv, is_arff = suffix == ".csv", suffix == ".arff"
    if is_csv and table.weights is not None:
        yield f"the weights of the rows are a column: read it with --weight {_weight_name(table)}"
    for column in _columns(table):
        name, kind, levels = column.attribute.name, column.attribute.kind, column.levels
        is_category = levels and column is not table.target
        if is_csv and is_category and all(is_plain(str(value)) for value in levels):
            yield f"CSV has no types: read {name!r} back with --nominal"
        if kind == "ordered" and (is_csv or is_arff):
            yield f"only a term file can say that the values of {name!r} have an order"
        if is_csv and (words := [value for value in levels if value in USUAL_MISSING]):
            yield f"{words[0]!r} is a value of {name!r}: read it back with --missing '?'"
        if not is_csv and column.bounds is not None:
            yield f"only CSV can hold a bound, so those of {name!r} were written as numbers"
        if is_arff and kind == "duration":
            yield f"ARFF has no durations, so {name!r} was written in seconds"
        if is_arff and kind in _ARFF_PATTERNS and any(np.round(column.data % 1 * 1e6) % 1000 > 0):
            yield f"ARFF holds times to the millisecond, so those of {name!r} were cut short"


def csv_text(table: Table) -> str:
    _csv(table, text := io.StringIO(), guard=True)
    return text.getvalue()


def _csv(table: Table, file: TextIO, guard: bool) -> list[Note]:
    columns = {each.attribute.name: _csv_cells(each) for each in _columns(table)}
    if table.weights is not None:
        columns = {_weight_name(table): table.weights.tolist(), **columns}
    return write_csv(file, columns, zip(*columns.values(), strict=True), guard=guard)


def _csv_cells(column: Column) -> list[object]:
    pairs = zip_longest(column.cells(), () if column.bounds is None else column.bounds)
    return [UNKNOWN if cell is None else bound or cell for cell, bound in pairs]


def write_csv(
    file: TextIO, header: Iterable[str], rows: Iterable[Iterable[object]], *, guard: bool = True
) -> list[Note]:
    """`guard` makes the file safe to open in a spreadsheet. A note says if that was needed."""
    guarded = set()

    @lru_cache(maxsize=None, typed=True)
    def text(cell: object) -> str:
        cell = cell.hex() if isinstance(cell, bytes) else cell
        written = cell if isinstance(cell, str) else "" if cell is None else str(as_value(cell))
        if guard and _needs_guard(written):
            guarded.add(cell)
            return f"'{written}"
        return written

    # A writer keeps its own line ending, which makes it quote a bare \r as well.
    lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
    writer, quoting = csv.writer(lines), csv.writer(lines, quoting=csv.QUOTE_ALL)
    for row in chain([header], rows):
        cells = [text(cell) for cell in row]
        is_padded = any(cell.startswith(" ") for cell in cells)  # which only quotes preserve
        (quoting if is_padded else writer).writerow(cells)
    note = Note("put ' before text that a spreadsheet would run as a formula; see --verbatim")
    return [note] * bool(guarded)


def _needs_guard(cell: str) -> bool:
    """A number or a lone sign is harmless."""
    if len(text := cell.strip()) > 1 and text[0] in "-=+@":
        return bool(np.isnan(number_readings(text)).all())
    return GUARDED.match(cell) is not None


def _weight_name(table: Table) -> str:
    name, taken = "weight", {column.attribute.name for column in _columns(table)}
    while name in taken:
        name = f"row_{name}"
    return name


def _arff(table: Table) -> str:
    types, cells = zip(*map(_arff_column, _columns(table)), strict=True)
    names = (_arff_value(column.attribute.name) for column in _columns(table))
    attributes = (f"@attribute {name} {kind}" for name, kind in zip(names, types, strict=True))
    weights = [] if table.weights is None else [[f"{{{w!r}}}" for w in table.weights.tolist()]]
    rows = map(",".join, zip(*cells, *weights, strict=True))
    return "\n".join(["@relation table", "", *attributes, "", "@data", *rows]) + "\n"


def _arff_column(column: Column) -> tuple[str, list[str]]:
    """The type to declare, and each cell."""
    kind, cells = column.attribute.kind, column.cells()
    if column.attribute.nominal:
        declared = "{" + ",".join(map(_arff_value, column.attribute.values)) + "}"
    elif kind in _ARFF_PATTERNS:
        has_fractions = bool((column.data % 1 > 0).any())
        declared = f'date "{_ARFF_PATTERNS[kind]}{".SSS" * has_fractions}"'
        if kind != "date":  # as the pattern has it, so that midnight too has its time
            precision = "milliseconds" if has_fractions else "seconds"
            cells = [c and c.isoformat(timespec=precision).replace("T", " ") for c in cells]
    elif column.attribute.numeric:
        declared = "numeric"
        cells = [None if x != x else _JAVA_NUMBERS.get(x, x) for x in column.data.tolist()]
    else:
        declared = "string"
    return declared, list(map(_arff_value, cells))


def _arff_value(cell: object) -> str:
    text = UNKNOWN if cell is None else str(as_value(cell))
    if cell is None or text == QUESTION_MARK or re.fullmatch(r"[\w.+-]+", text):
        return text
    return f"'{text.translate(_ARFF_ESCAPES)}'"


def terms_text(table: Table, spelt: Callable[[Any], object] = lambda value: value) -> str:
    columns = _columns(table)
    clauses = [column.attribute.term() for column in columns]
    clauses += [Term("example", list(map(spelt, row))) for row in examples(columns, len(table))]
    return "".join(f"{format_term(clause)}.\n" for clause in clauses)


# Related tables as Prolog facts, with one predicate for each table.

Keys = dict[tuple[str, str], list[Any]]

# An export defines most of these predicates. By the rest GNU Prolog runs programs or removes files.
_TAKEN = {
    *("branch", "cell", "class", "classified", "classify", "column", "first_rule", "heaviest"),
    *("cell_meaning", "column_reading", "each_of", "padding_atom", "typed_cell"),
    *("leaf", "one_of", "reaches", "share", "summary", "total", "value"),
    *("as_of", "microseconds", "since", "time_since"),
    *("exec", "popen", "spawn", "system", "unlink"),
}


@cache
def predicate_name(table: Heading) -> str:
    """A table must not be taken for a predicate that Prolog or the export already has."""
    is_reserved = call("models", "reserved_predicate", table.name, len(table.columns)) == "true"
    return f"{table.name}_row" if is_reserved or table.name in _TAKEN else table.name


def declaration(table: Heading) -> str:
    name = predicate_name(table)
    heading = format_term(Term(name, *table.columns))
    return f"% {heading}\n:- dynamic(({format_term(name)})/{len(table.columns)}).\n"


def write_facts(
    path: PathLike, main: Heading, raw: RawTable, typed: list[Column], read: Collection[str] | None
) -> None:
    """A number, a date or a time is a plain number, as in an export, and ? is unknown.

    If the `typed` columns follow a model, only those with these full names have been `read`.
    """
    if suffix_of(path) != ".pl":
        raise DataError("related tables can only be written as Prolog facts; end the name in .pl")
    tables: dict[Heading, tuple[RawTable, dict[str, Column]]] = {}
    links: list[tuple[Link, Coded, Coded]] = []

    def visit(heading: Heading, rows: RawTable, columns: Sequence[Column], prefix: str) -> None:
        _, tested = tables.setdefault(heading, (rows, {}))
        for each in columns:
            name, join = each.attribute.name, each.attribute.join
            if join and each.nest:
                links.append((link_of(join), *sides(rows, join, each)))
                visit(join.end, each.nest.table, each.fields, f"{prefix}{name}.")
            elif each.attribute.kind != "string" and (read is None or prefix + name in read):
                tested[name] = each

    visit(main, raw, typed, "")
    keys: Keys = {}
    for _ in range(len(links) + 1):  # a child's key may be the parent's key of another link
        if not (unsettled := [each[0] for each in links if not _unify(keys, *each)]):
            break
    else:
        raise DataError(
            f"Prolog facts cannot match the keys of {unsettled[0]} as the database does; give them "
            "one type and one spelling in every table"
        )
    text = "\n".join(declaration(each) + _facts(each, *rows, keys) for each, rows in tables.items())
    _write(text if text.isascii() else f":- encoding(utf8).\n\n{text}", path)


def _unify(keys: Keys, link: Link, child: Coded, parent: Coded) -> bool:
    """Prolog joins by unifying, so spell `keys` as the parent does. True if they were already."""

    def rows(table: str, names: Sequence[str], side: Coded) -> list[tuple[int, tuple[Any, ...]]]:
        raw, codes = side
        columns = (keys.get((table, name)) or _stored(raw, name, raw.blanks) for name in names)
        return list(zip(codes.tolist(), zip(*columns, strict=True), strict=True))

    ends = (link.child, link.columns, child), (link.parent, link.key, parent)
    spelt = {code: key for code, key in rows(*ends[1]) if code}
    taken = set(spelt.values())
    settled = len(taken) == len(spelt)
    for table, names, side in ends:
        old = rows(table, names, side)
        new = [spelt.get(code) or _unmatched(key, code, taken) for code, key in old]
        keys.update({(table, n): [key[i] for key in new] for i, n in enumerate(names)})
        settled &= new == [key for _, key in old]
    return settled


def _unmatched(key: tuple[Any, ...], code: int, taken: set[tuple[Any, ...]]) -> tuple[Any, ...]:
    """The key of a row that joins no other, which must not unify with any."""
    return key if None in key or (code and key not in taken) else (None,) * len(key)


def _stored(raw: RawTable, name: str, kept: Collection[str] = ()) -> list[Any]:
    values, rows = key_values(raw, name, kept)
    return [values[row] if row >= 0 else None for row in rows.tolist()]


def _facts(heading: Heading, raw: RawTable, tested: dict[str, Column], keys: Keys) -> str:
    def cells(name: str) -> list[Any]:
        if name not in raw.names:
            return [None] * raw.length
        if name not in tested:
            return keys.get((heading.name, name)) or _stored(raw, name)
        if (heading.name, name) in keys:
            raise DataError(
                f"Prolog facts cannot hold {heading.name}.{name} as both a key and a time; copy it "
                "to a second column, and name that with --time or --as-of"
            )
        if tested[name].attribute.numeric:
            return [held_number(x) if x == x else None for x in tested[name].data.tolist()]
        return tested[name].cells()

    name, rows = predicate_name(heading), zip(*map(cells, heading.columns), strict=True)
    return "".join(f"{format_term(Term(name, *row))}.\n" for row in rows)
