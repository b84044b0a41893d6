"""Related tables as Prolog facts, with one predicate for each table."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pyid3.data.raw import RawTable
from pyid3.data.related import is_so
from pyid3.data.related.joins import key_values
from pyid3.data.schema import Heading, held_number
from pyid3.data.table import Column, Table
from pyid3.terms import Term, format_term

# Those of an export, and those by which GNU Prolog runs programs or removes files.
_TAKEN = {
    *("branch", "cell", "class", "classified", "classify", "column", "first_rule", "heaviest"),
    *("leaf", "one_of", "reaches", "share", "summary", "total", "value"),
    *("exec", "popen", "spawn", "system", "unlink"),
}


@cache
def predicate_name(table: Heading) -> str:
    """A table must not be taken for a predicate that Prolog or the export already has."""
    is_taken = table.name in _TAKEN or is_so("is_taken", table.name, len(table.columns))
    return f"{table.name}_row" if is_taken else table.name


def declaration(table: Heading) -> str:
    name = predicate_name(table)
    heading = format_term(Term(name, *table.columns))
    return f"% {heading}\n:- dynamic(({format_term(name)})/{len(table.columns)}).\n"


def facts_text(table: Table) -> str:
    """A number, a date or a time is a plain number, as in an export, and ? is unknown."""
    main = table.schema.main_table
    related = [each for each in table.columns if each.nest]
    assert main and related[0].nest and related[0].nest.table.sibling
    raw = related[0].nest.table.sibling(main.name)
    found = {main: (raw, (*table.columns, table.target))}
    for heading, rows, fields in _reached(table.columns):
        found.setdefault(heading, (rows, fields))
    text = "\n".join(
        declaration(heading) + _facts(heading, *rows) for heading, rows in found.items()
    )
    return text if text.isascii() else f":- encoding(utf8).\n\n{text}"


def _reached(columns: tuple[Column, ...]) -> Iterator[tuple[Heading, RawTable, tuple[Column, ...]]]:
    for each in columns:
        if each.nest and each.attribute.join:
            yield each.attribute.join.end, each.nest.table, each.fields
            yield from _reached(each.fields)


def _facts(heading: Heading, raw: RawTable, typed: tuple[Column, ...]) -> str:
    tested = {c.attribute.name: c for c in typed if c.attribute.kind not in ("rows", "string")}

    def cells(name: str) -> list[Any]:
        if name not in tested:
            values, rows = key_values(raw, name)
            return [values[row] if row >= 0 else None for row in rows.tolist()]
        if tested[name].attribute.numeric:
            return [held_number(x) if x == x else None for x in tested[name].data.tolist()]
        return tested[name].cells()

    name, rows = predicate_name(heading), zip(*map(cells, heading.columns), strict=True)
    return "".join(f"{format_term(Term(name, *row))}.\n" for row in rows)
