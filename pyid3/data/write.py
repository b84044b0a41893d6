"""Writing a table as CSV, ARFF or a term file."""

import gzip
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from pyid3.data.formats.spreadsheet_csv import is_formula, write_csv
from pyid3.data.numbers import is_plain
from pyid3.data.raw import DEFAULT_MISSING
from pyid3.data.schema import Attribute, as_value
from pyid3.data.table import Column, Table, examples
from pyid3.errors import DataError, listing
from pyid3.files import PathLike, write_atomically
from pyid3.terms import UNKNOWN, Term
from pyid3.terms.printer import format_term

_ARFF_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_ARFF_TYPES = {
    "continuous": "numeric",
    "string": "string",
    "date": 'date "yyyy-MM-dd"',
    "datetime": 'date "yyyy-MM-dd HH:mm:ss"',
}


def write_table(table: Table, path: PathLike) -> list[str]:
    """Write `table`, target last, in the format of the suffix. Gives notes on what is lost."""
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in _WRITERS:
        raise DataError(f"cannot tell the format of {path}; end it in one of {listing(_WRITERS)}")
    data = _WRITERS[suffix](table).encode()
    write_atomically(path, gzip.compress(data, mtime=0) if name.endswith(".gz") else data)
    notes = list(_csv_losses(table)) if suffix == ".csv" else []
    if table.weights is not None and suffix != ".arff":
        notes.append("only ARFF can hold the weights of the rows, so they were left out")
    return notes


def _columns(table: Table) -> list[Column]:
    return [*table.columns, table.target]


def _csv(table: Table) -> str:
    text = io.StringIO()
    columns = table.to_dict()
    rows = zip(*columns.values(), strict=True)
    write_csv(
        text, columns, ([UNKNOWN if c is None else c for c in row] for row in rows), guard=False
    )
    return text.getvalue()


def _csv_losses(table: Table) -> Iterator[str]:
    for column in _columns(table):
        name, levels = column.attribute.name, column.levels
        if levels and column is not table.target and all(is_plain(str(v)) for v in levels):
            yield f"CSV has no types: read {name!r} back with --nominal"
        if words := [value for value in levels if value in DEFAULT_MISSING]:
            yield f"{words[0]!r} is a value of {name!r}: read it back with --missing '?'"
        if formulas := [value for value in (name, *levels) if is_formula(value)]:
            yield f"a spreadsheet would run {formulas[0]!r} as a formula; import the file as text"


def _arff(table: Table) -> str:
    lines = ["@relation table", ""]
    lines += [_arff_attribute(column.attribute) for column in _columns(table)]
    lines += ["", "@data"]
    cells = [list(map(_arff_value, column.cells())) for column in _columns(table)]
    for column, values in zip(_columns(table), cells, strict=True):
        if column.attribute.kind == "datetime":  # midnight too needs its time
            values[:] = [UNKNOWN if cell is None else f"'{cell}'" for cell in column.cells()]
    if table.weights is not None:
        cells.append([f"{{{weight!r}}}" for weight in table.weights.tolist()])
    return "\n".join([*lines, *map(",".join, zip(*cells, strict=True))]) + "\n"


def _arff_attribute(attribute: Attribute) -> str:
    values = "{" + ",".join(map(_arff_value, attribute.values)) + "}"
    return f"@attribute {_arff_value(attribute.name)} {_ARFF_TYPES.get(attribute.kind, values)}"


def _arff_value(cell: object) -> str:
    text = UNKNOWN if cell is None else str(as_value(cell))
    if cell is None or re.fullmatch(r"[\w.+-]+", text):
        return text
    return f"'{text.translate(_ARFF_ESCAPES)}'"


def _terms(table: Table) -> str:
    columns = _columns(table)
    clauses = [column.attribute.term() for column in columns]
    clauses += [Term("example", row) for row in examples(columns, len(table))]
    return "".join(f"{format_term(clause)}.\n" for clause in clauses)


_WRITERS: dict[str, Callable[[Table], str]] = {
    ".csv": _csv,
    ".arff": _arff,
    ".pl": _terms,
    ".terms": _terms,
}
