"""Related tables as Prolog facts, with one predicate for each table."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from pyid3.bridge import call
from pyid3.data.raw import RawTable
from pyid3.data.related.joins import Coded, Link, key_values, link_of, sides
from pyid3.data.schema import Heading, held_number
from pyid3.data.table import Column, Table
from pyid3.errors import DataError
from pyid3.terms import Term, format_term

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


def facts_text(table: Table) -> str:
    """A number, a date or a time is a plain number, as in an export, and ? is unknown."""
    main = table.schema.main_table
    nest = next(each.nest for each in table.columns if each.nest)
    assert main and nest.table.sibling
    columns = (*table.columns, table.target)
    return new_facts_text(main, nest.table.sibling(main.name), columns, None)


def new_facts_text(
    main: Heading, raw: RawTable, columns: Sequence[Column], read: Collection[str] | None
) -> str:
    """For `columns` that follow a model. Only those with these full names have been `read`."""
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

    visit(main, raw, columns, "")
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
    return text if text.isascii() else f":- encoding(utf8).\n\n{text}"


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
