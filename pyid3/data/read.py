"""Reading a table to learn from, alone or with the tables that are linked to it."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, Literal

from pyid3.data.formats import Layout, read_raw
from pyid3.data.infer import infer_table
from pyid3.data.meaning import plain
from pyid3.data.raw import Conventions, LearningNote, RawTable
from pyid3.data.related.nesting import Nesting
from pyid3.data.related.sources import WrittenLinks, open_tables, read_main
from pyid3.data.schema import Schema
from pyid3.data.table import Table
from pyid3.errors import DataError
from pyid3.files import PathLike

Words = str | float | Collection[str | float]
Times = str | Collection[str] | Mapping[str, str | None]
Missing = Words | Mapping[str, Words] | None


def read_table(
    source: PathLike | Mapping[str, Any],
    *,
    target: str | None = None,
    ignore: str | Collection[str] = (),
    nominal: str | Collection[str] = (),
    numeric: str | Collection[str] = (),
    missing: Missing = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    last_year: int | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    table: str | None = None,
    query: str | None = None,
    related: bool = False,
    links: str | Collection[str] | Mapping[str, str] = (),
    as_of: str | date | None = None,
    times: Times = (),
) -> Table:
    """Read a file or a bundled table, as `pyid3 learn` does. See `docs/how-to/read-data.md`.

    `missing` lists words for unknown, or maps columns to theirs, as in {"score": -9}.

    With `related`, each row also gets its rows in the tables that foreign keys lead to. `links`
    adds keys that are not declared, as in "orders.customer=customers.id". The source may then be
    a dict of frames too. If those tables have dates, `as_of` must name a column or a date, and only
    earlier rows are then seen; or it may be "none". `times` says what dates a table where that is
    unclear, as in "orders.placed" or "people=none". See `docs/how-to/related-tables.md`.
    """
    layout = Layout(encoding, header, sheet, table, query)
    is_related = related or links or isinstance(source, Mapping)
    _, typed = training_rows(source, layout, links if is_related else None, as_of, times)
    return typed(
        target=target,
        ignore=as_names(ignore),
        nominal=as_names(nominal),
        numeric=as_names(numeric),
        conventions=as_conventions(missing, decimal, date_order, last_year),
    )


def training_rows(
    source: Any, layout: Layout, links: WrittenLinks | None, as_of: object = None, times: Times = ()
) -> tuple[RawTable, Callable[..., Table]]:
    """The raw table, and what types it, given the `Roles` of its columns.

    Unless `links` is None, that reads the related tables as well.
    """
    chosen = None if as_of is None else as_of_text(as_of)
    if links is None:
        if times or chosen not in (None, "none"):
            raise DataError(
                "--as-of and --time say which related rows may be seen, so give --related or "
                "--link too; to test one table on its later rows, give `evaluate --order COL`"
            )
        raw = read_raw(source, layout)
        if raw.in_database and layout.query is None and open_tables(source, layout).links:
            advice = "--related would learn from the linked tables too"
            raw.notes.append(LearningNote(f"this database has foreign keys; {advice}"))
        return raw, partial(infer_table, raw)
    if layout.query is not None:
        raise DataError("a query has no keys to follow; name a table or a view with --table")
    tables = open_tables(source, layout)
    main = tables.main(layout.table)
    nesting = partial(Nesting, tables, main, links, chosen, times)
    return tables.raw(main), lambda **roles: nesting(**roles).table()


def new_rows(source: Any, layout: Layout, schema: Schema, *, keep_all: bool = False) -> RawTable:
    """Rows for a model with this `schema`, with any related tables within reach."""
    columns = (*schema.attributes, schema.target)
    names = frozenset(each.name for each in columns)
    values = {value for each in columns for value in each.values if isinstance(value, str)}
    layout = replace(layout, names=names, exact=names | values, keep_all=keep_all)
    if schema.main_table is None or source == "-":
        return read_raw(source, layout)
    return read_main(source, layout, schema.main_table)


def as_of_text(given: object) -> str:
    """A column's name, "none" or a date, as the command line would have it."""
    if not isinstance(when := plain(given), str | date):
        raise DataError(f"an as-of time is a column's name, a date or 'none', and not {given!r}")
    return when if isinstance(when, str) else when.isoformat()


def as_names(names: str | Collection[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def as_conventions(
    missing: Missing,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    last_year: int | None = None,
) -> Conventions:
    """A word such as score=-9 is for one column, and leaves the others their usual words."""
    if isinstance(missing, Mapping):
        words = [f"{name}={word}" for name, own in missing.items() for word in _as_words(own)]
    else:
        words = [] if missing is None else _as_words(missing)
    own = tuple(word for word in words if re.search(r"\w.*=", word))
    others = tuple(word for word in words if word not in own)
    general = None if missing is None or (own and not others) else others
    return Conventions(
        general, decimal, date_order, column_missing=own or None, last_year=last_year
    )


def _as_words(words: Words) -> list[str]:
    is_one = isinstance(words, str) or not isinstance(words, Collection)
    return [str(words)] if is_one else list(map(str, words))  # type: ignore[arg-type]
