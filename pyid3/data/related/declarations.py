"""The links between tables, as a database declares them or a user writes them."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from pyid3.data.formats import database_kind, sqlite
from pyid3.data.raw import Note, WarningNote
from pyid3.data.related.joins import Link
from pyid3.errors import DataError, suggestion

Names = tuple[str, ...]
WrittenLinks = str | Collection[str] | Mapping[str, str]


def _resolved(link: Link, columns_of: Callable[[str], Names]) -> Link:
    """With its columns spelt as their tables have them."""

    def spelt(table: str, names: Names) -> Names:
        known = columns_of(table)
        names = (",".join(names),) if ",".join(names) in known else names
        return tuple(named(name.strip(), known, f"column of {table!r} called") for name in names)

    own, key = spelt(link.child, link.columns), spelt(link.parent, link.key)
    if len(own) != len(key):
        raise DataError("the two sides of a link must have as many columns")
    if (link.child, own) == (link.parent, key):
        raise DataError("a column cannot be linked to itself")
    return link._replace(columns=own, key=key)


def named(given: str, names: Collection[str], what: str) -> str:
    """The one of `names` that `given` means. SQL ignores letter case, so this may too."""
    if not (alike := [name for name in names if name.lower() == given.lower()]):
        raise DataError(f"there is no {what} {given!r}; {suggestion(given, list(names))}")
    return given if given in alike else alike[0]


def table_and_column(text: str, tables: Collection[str]) -> tuple[str, str]:
    """The two parts of TABLE.COLUMN, either of which may have dots of its own."""
    starts = (name for name in tables if text.lower().startswith(f"{name.lower()}."))
    end = len(max(starts, key=len, default=text.partition(".")[0]))
    return text[:end], text[end + 1 :]


def written_links(
    written: WrittenLinks, tables: Collection[str], columns_of: Callable[[str], Names]
) -> Iterator[Link]:
    if isinstance(written, Mapping):
        written = [f"{child}={parent}" for child, parent in written.items()]
    for text in [written] if isinstance(written, str) else written:
        sides = [table_and_column(side.strip(), tables) for side in str(text).split("=")]
        if len(sides) != 2 or not all(map(all, sides)):
            raise DataError(
                "a link is CHILD.COLUMN=PARENT.COLUMN, as in orders.customer=customers.id; "
                f"found {text!r}"
            )
        try:
            child, parent = ((named(t, tables, "table"), tuple(c.split(","))) for t, c in sides)
            yield _resolved(Link(*child, *parent), columns_of)
        except DataError as error:
            raise DataError(f"the link {text}: {error}") from None


@dataclass
class Declarations:
    """What a database says of its tables. One that it cannot open has no `columns`."""

    names: list[str]
    columns: dict[str, Names] = field(default_factory=dict)
    primary_keys: dict[str, Names] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def add_link(self, child: str, columns: Names, parent: str, key: Names) -> None:
        """SQLite lets a foreign key name a table or a column that does not exist."""
        try:
            parent = named(parent, self.columns, "table")
            if not (key := key if all(key) else self.primary_keys[parent]):
                raise DataError(f"it names no column, and {parent!r} has no primary key")
            link = Link(child, columns, parent, key)
            self.links.append(_resolved(link, self.columns.__getitem__))
        except DataError as error:
            self.notes.append(WarningNote(f"did not follow a foreign key of {child!r}: {error}"))


def declarations(path: Path) -> Declarations:
    read = _duckdb_declarations if database_kind(path) == "duckdb" else _sqlite_declarations
    if not (found := read(path)).names:
        raise DataError(f"{path}: this database has no tables")
    return found


def _duckdb_declarations(path: Path) -> Declarations:
    from pyid3.data.formats import duckdb

    tables = {table: tuple(names) for table, names in duckdb.table_columns(path).items()}
    found = Declarations(list(tables), tables)
    for table, columns, parent, key in duckdb.table_keys(path):
        if parent:
            found.add_link(table, tuple(columns), parent, tuple(key))
        else:
            found.primary_keys[table] = tuple(columns)
    return found


def _sqlite_declarations(path: Path) -> Declarations:
    with sqlite.errors_of(str(path)), closing(sqlite.open_read_only(path)) as database:
        found = Declarations(sqlite.table_names(database))
        for table in found.names:
            query = "SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1"
            try:
                places = dict(database.execute(query, [table]))
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                    raise
                continue  # such as a view of a table that is gone, which matters only if it is read
            primary = sorted(filter(places.get, places), key=places.__getitem__)
            found.columns[table], found.primary_keys[table] = tuple(places), tuple(primary)
        for table in found.columns:
            query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?)'
            rows = database.execute(f"{query} ORDER BY id DESC, seq", [table])
            for _, parts in groupby(rows, lambda row: row[0]):
                _, parents, columns, key = zip(*parts, strict=True)
                found.add_link(table, columns, parents[0], key)
    return found
