"""Writing a table as CSV, ARFF or a term file."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

import numpy as np

from pyid3.data.formats.arff import QUESTION_MARK
from pyid3.data.formats.delimited import GUARDED
from pyid3.data.meaning import USUAL_MISSING, as_value
from pyid3.data.numbers import is_plain, number_readings
from pyid3.data.raw import Note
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
    if table.schema.main_table:
        from pyid3.data.related.facts import facts_text

        write_facts(facts_text(table), path)
    elif suffix == ".csv":
        notes = _csv(table, text := io.StringIO(), guard)
        _write(text.getvalue(), path)
    elif suffix in (".arff", *_TERM_SUFFIXES):
        _write(_arff(table) if suffix == ".arff" else _terms(table), path)
    else:
        raise DataError(
            f"cannot tell the format of {path}; end it in one of .csv, .arff, .pl and .terms"
        )
    return [*notes, *_losses(table, suffix)]


def write_facts(facts: str, path: PathLike) -> None:
    if suffix_of(path) != ".pl":
        raise DataError("related tables can only be written as Prolog facts; end the name in .pl")
    _write(facts, path)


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


def _terms(table: Table) -> str:
    columns = _columns(table)
    clauses = [column.attribute.term() for column in columns]
    clauses += [Term("example", row) for row in examples(columns, len(table))]
    return "".join(f"{format_term(clause)}.\n" for clause in clauses)
