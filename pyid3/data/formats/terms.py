"""Tables in the term syntax: `attribute(Name, Type).` and `example([Value, ...]).`"""

import re
from typing import Any

from pyid3.data.formats.rows import check_text_size, declared_table
from pyid3.data.raw import Declared, RawTable
from pyid3.data.schema import NUMERIC_KINDS, typed_number
from pyid3.errors import DataError
from pyid3.terms import Term
from pyid3.terms.parser import parse_clauses

_BARE_TYPES = ("discrete", "binary", "string", "ignored", *NUMERIC_KINDS)


def read_terms(text: str, source: str) -> RawTable:
    check_text_size(text, ",", len(re.findall(r"^attribute\(", text[:1_000_000], re.M)), source)
    if "\n" not in text:  # a comment would not end at the line ending of an old Mac
        text = text.replace("\r", "\n")
    declarations, rows = [], []
    for term, line in parse_clauses(text, source):
        match term:
            case Term("attribute", (str(name), kind)) if kind in _BARE_TYPES:
                declarations.append((name, Declared(kind)))
            case Term(
                "attribute",
                (str(name), Term("discrete" | "binary" | "ordered" as kind, (list(values),))),
            ) if all(isinstance(value, str | int) for value in values):
                declarations.append((name, Declared.of(values, kind)))
            case Term("example", (list(values),)):
                rows.append((line, [_cell(value, f"{source}:{line}") for value in values]))
            case Term("pyid3_model"):
                raise DataError(f"{source}: this is a model, where a table of examples is needed")
            case _:
                raise DataError(
                    f"{source}:{line}: expected attribute(Name, Type) or example([Value, ...]), "
                    f"found {term!r:.80}"
                )
    table = declared_table(rows, declarations, source)
    for column, (_, declared) in zip(table.columns, declarations, strict=True):
        if declared.kind in NUMERIC_KINDS:
            column.levels = [_typed(cell, declared.kind) for cell in column.levels or ()]
    return table


def _cell(value: Any, where: str) -> str | float:
    match value:
        case Term("cts", (int(cell) | float(cell),)) | (str(cell) | int(cell) | float(cell)):
            return cell
    raise DataError(f"{where}: {value!r:.80} is not a value; write a name, cts(Number) or ?")


def _typed(cell: Any, kind: str) -> object:
    try:
        return cell if isinstance(cell, str) else typed_number(cell, kind)
    except OverflowError:
        return str(cell)  # to be reported with its line, as no date
