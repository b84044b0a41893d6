"""Links between tables, as a database declares them and as a user writes them."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pyid3.data.formats import database_kind, sqlite
from pyid3.data.raw import Note, WarningNote
from pyid3.data.schema import Heading
from pyid3.errors import DataError, suggestion
from pyid3.terms import Term

WrittenLinks = str | Collection[str] | Mapping[str, str]


class Link(NamedTuple):
    """Each row of `child` names a row of `parent`: its `columns` hold that row's `key`."""

    child: str
    columns: tuple[str, ...]
    parent: str
    key: tuple[str, ...]

    def term(self) -> Term:
        return Term("link", *self)

    def __str__(self) -> str:
        return f"{self.child}.{','.join(self.columns)}={self.parent}.{','.join(self.key)}"


class Declarations(NamedTuple):
    """What a database says of its tables. One that it cannot open has no heading."""

    names: list[str]
    headings: dict[str, Heading]
    primary_keys: dict[str, tuple[str, ...]]
    links: list[Link]
    notes: list[Note]


def declarations(path: Path) -> Declarations:
    read = _duckdb_declarations if database_kind(path) == "duckdb" else _sqlite_declarations
    if not (found := read(path)).names:
        raise DataError(f"{path}: this database has no tables")
    return found


def _duckdb_declarations(path: Path) -> Declarations:
    from pyid3.data.formats import duckdb

    headings = {t: Heading(t, tuple(names)) for t, names in duckdb.table_columns(path).items()}
    found = Declarations(list(headings), headings, {}, [], [])
    for table, columns, parent, key in duckdb.table_keys(path):
        if parent:
            _declare(found, Link(table, tuple(columns), parent, tuple(key)))
        else:
            found.primary_keys[table] = tuple(columns)
    return found


def _sqlite_declarations(path: Path) -> Declarations:
    with sqlite.errors_of(str(path)), closing(sqlite.open_read_only(path)) as database:
        found = Declarations(sqlite.table_names(database), {}, {}, [], [])
        for table in found.names:
            query = "SELECT name, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1"
            try:
                places = dict(database.execute(query, [table]))
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                    raise
                continue  # such as a view of a table that is gone, which matters only if it is read
            found.headings[table] = Heading(table, tuple(places))
            found.primary_keys[table] = tuple(
                sorted(filter(places.get, places), key=places.__getitem__)
            )
        for table in found.headings:
            query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?)'
            parts = database.execute(f"{query} ORDER BY id DESC, seq", [table]).fetchall()
            for number in dict.fromkeys(part[0] for part in parts):
                _, parents, columns, key = zip(*(p for p in parts if p[0] == number), strict=True)
                _declare(found, Link(table, columns, parents[0], key))
    return found


def _declare(found: Declarations, link: Link) -> None:
    """SQLite lets a key name a table or a column that does not exist."""
    try:
        parent = named(link.parent, found.headings, "table")
        key = link.key if all(link.key) else found.primary_keys[parent]
        if not key:
            raise DataError(f"it names no column, and {parent!r} has no primary key")
        found.links.append(_resolved(link._replace(key=key), found.headings.__getitem__, parent))
    except DataError as error:
        found.notes.append(WarningNote(f"did not follow a foreign key of {link.child!r}: {error}"))


def _resolved(link: Link, heading: Callable[[str], Heading], parent: str) -> Link:
    def columns(table: str, names: tuple[str, ...]) -> tuple[str, ...]:
        known = heading(table).columns
        names = (",".join(names),) if ",".join(names) in known else names
        return tuple(named(name.strip(), known, f"column of {table!r} called") for name in names)

    own, key = columns(link.child, link.columns), columns(parent, link.key)
    if len(own) != len(key):
        raise DataError("the two sides of a link must have as many columns")
    if (link.child, own) == (parent, key):
        raise DataError("a column cannot be linked to itself")
    return Link(link.child, own, parent, key)


def named(given: str, names: Collection[str], what: str) -> str:
    """The one of `names` that `given` means. SQL ignores letter case, so this may too."""
    alike = [name for name in names if name.lower() == given.lower()]
    if given not in names and not alike:
        raise DataError(f"there is no {what} {given!r}; {suggestion(given, list(names))}")
    return given if given in names else alike[0]


def table_and_column(text: str, tables: Collection[str]) -> tuple[str, str]:
    """The two parts of TABLE.COLUMN, either of which may have dots of its own."""
    starts = (name for name in tables if text.lower().startswith(f"{name.lower()}."))
    end = len(max(starts, key=len, default=text.partition(".")[0]))
    return text[:end], text[end + 1 :]


def written_links(
    written: WrittenLinks, tables: Collection[str], heading: Callable[[str], Heading]
) -> Iterator[Link]:
    if isinstance(written, Mapping):
        written = [f"{child}={parent}" for child, parent in written.items()]
    for text in [written] if isinstance(written, str) else written:
        sides = [table_and_column(side.strip(), tables) for side in str(text).split("=")]
        if len(sides) != 2 or not all(all(side) for side in sides):
            raise DataError(
                "a link is CHILD.COLUMN=PARENT.COLUMN, as in orders.customer=customers.id; "
                f"found {text!r}"
            )
        (child, columns), (parent, key) = sides
        try:
            child, parent = named(child, tables, "table"), named(parent, tables, "table")
            link = Link(child, tuple(columns.split(",")), parent, tuple(key.split(",")))
            yield _resolved(link, heading, parent)
        except DataError as error:
            raise DataError(f"the link {text}: {error}") from None
