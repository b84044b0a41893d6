"""The table being browsed and any linked to it, in SQLite: the user's own file, or else a copy."""

from __future__ import annotations

import os
import random
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from pyid3.data import meaning
from pyid3.data.formats import Layout, databases, find_file, read_raw
from pyid3.data.formats.databases import (
    StoredTable,
    errors_of,
    quoted_name,
    quoted_text,
)
from pyid3.data.frames import frame_table
from pyid3.data.infer import infer_table
from pyid3.data.meaning import DAY, USUAL_MISSING, Value, as_value, is_plain
from pyid3.data.raw import Conventions, Declared, RawColumn, RawTable
from pyid3.data.related.joins import child_first, key_type, link_of
from pyid3.data.related.nesting import Nesting
from pyid3.data.related.sources import WrittenLinks, open_tables
from pyid3.data.schema import Attribute, Indices, Mask, typed_number
from pyid3.data.table import Column, Table
from pyid3.errors import DataError
from pyid3.plan.sql.dialect import number_sql
from pyid3.terms import Term

_COPY = "browsed_rows"
_LOCK_SECONDS = 1


@dataclass
class Database:
    """Reads a table of `source`. `links` is None unless related tables are wanted.

    A query may ask about the `fields` of the table, and about its `related` columns, whose fields
    have names such as "orders.day". The `keys` are those that link them.

    A user's SQL reads FROM `origin`. Ours reads `_rows`: the same, but sure to have a `_rowid`.
    The `stamp` of any file at `path` and SQLite's version of it are from just before it was read.
    """

    source: Any
    layout: Layout
    conventions: Conventions
    nominal: Collection[str]
    numeric: Collection[str]
    links: WrittenLinks | None

    def __post_init__(self) -> None:
        if self.links and not tables_in(self.source):
            raise DataError("related tables can be browsed only in an SQLite file")
        self.related: list[Column] = []
        self.related_fields: dict[str, Field] = {}
        self.keys: list[str] = []
        self._indexes: set[tuple[str, str]] = set()
        self._indexed: sqlite3.Connection | None = None
        self._first_version: object = None
        path = _file(source := self.source)
        self.path = path and path.resolve()
        self.stamp = _stamp(self.path)
        if path and databases.database_kind(path) == "sqlite":
            with errors_of(str(source)):
                self._open(path)
        elif isinstance(source, str | os.PathLike):
            name = Path("stdin" if source == "-" else source).name.split(".")[0]
            self._copy(read_raw(source, self.layout), name)
        else:
            name, frame = ("accounts", accounts()) if source is None else ("data", source)
            self._copy(frame_table(frame, name), name)
        self.fields: list[Field] = _on_one_clock(self.fields)

    def _typed(self, raw: RawTable) -> Table:
        """Every column is an attribute, beside a new target that the marks will fill."""
        if not raw.length:
            raise DataError(f"{raw.source}: the table has no rows to browse")
        classes = Declared("discrete", ("no", "yes"))
        unmarked = RawColumn.of(raw.unused_name("wanted"), ["no"] * raw.length, classes)
        flags = {each.name for each in raw.columns if _is_flag(each)}
        nominal, numeric = (
            [name for name in each if self.links is None or name in raw.names or "." not in name]
            for each in (self.nominal, self.numeric)
        )
        table = infer_table(
            replace(raw, columns=[*raw.columns, unmarked], target=unmarked.name),
            nominal={*nominal, *flags.difference(numeric)},
            numeric=numeric,
            conventions=self.conventions,
            browsing=True,
        )
        return table.with_kinds(ordered="discrete", duration="continuous")

    def _copy(self, raw: RawTable, name: str) -> None:
        self.raw, self.table = raw, self._typed(raw)
        if not (columns := self.table.columns):
            raise DataError(f"{raw.source}: there are no columns to ask about")
        self.fields = [_copied_field(c, raw.column(c.attribute.name)) for c in columns]
        self.notes = list(self.table.notes)
        names = [quoted_name(each.name) for each in self.fields]
        self.connection = sqlite3.connect(":memory:", check_same_thread=False)
        with errors_of(f"{raw.source} cannot be held in SQLite"):
            self.connection.execute(f"CREATE TABLE {_COPY} ({', '.join(names)})")
            self.connection.executemany(
                f"INSERT INTO {_COPY} VALUES ({', '.join('?' * len(names))})",
                zip(*map(_copied_cells, self.fields), strict=True),
            )
        self.origin, self._rows = quoted_name(name), _COPY
        self._rowid, self._rowids = _rowid(raw.names, raw.source), np.arange(1, raw.length + 1)

    def _open(self, path: Path) -> None:
        self.connection = connection = databases.open_read_only(path, _LOCK_SECONDS)
        self._first_version, query = self._version(), self.layout.query
        if query is None:
            names = databases.table_names(path, _LOCK_SECONDS)
            name = databases.chosen_table(names, self.layout.table, path)
        origin = quoted_name(name) if query is None else f"(\n  {query.strip().rstrip(';')}\n)"
        header = connection.execute(f"SELECT * FROM {origin} LIMIT 0").description
        rows, rowid = origin, _rowid([each[0] for each in header], str(path))
        if query is not None or not _has_rowid(connection, origin, rowid):
            connection.execute(f"CREATE TEMP TABLE {_COPY} AS SELECT * FROM {origin}")
            rows = f"temp.{_COPY}"
        databases.allow_only_reading(connection)
        self.origin, self._rows, self._rowid = origin, rows, rowid
        numbered = f"SELECT *, {rowid} AS {rowid} FROM {rows} ORDER BY {rowid}"
        self.raw = raw = databases.query_result(connection, numbered, str(path))
        self._rowids = np.array(raw.columns.pop().cells(), dtype=np.int64)
        # To SQL, 'a' and 'a ' are different values.
        raw.columns = [replace(cells.as_text(), verbatim=True) for cells in raw.columns]
        meant = replace(raw, columns=list(map(_as_meant, raw.columns)), blanks=())
        self.table = self._typed(meant)
        self.fields, self.notes = [], list(self.table.notes)
        for column in self.table.columns:
            cells = raw.column(column.attribute.name)
            if found := _stored_field(column, cells, connection, origin):
                self.fields.append(found)
            else:
                self.notes += [f"left out {cells.name!r}, as SQL cannot order it as it is written"]
        if self.links is not None and rows == origin:
            self._follow_links(path, name, self.links)
        elif self.links:
            raise DataError("a query, a view or a table WITHOUT ROWID cannot be browsed with links")

    def _follow_links(self, path: Path, name: str, links: WrittenLinks) -> None:
        tables = open_tables(path, Layout())
        main = StoredTable(**vars(self.raw), path=path, query=f"SELECT * FROM {self.origin}")
        main.sibling, tables.held[name] = tables.raw, main
        nominal, numeric = ({*each} - {*main.names} for each in (self.nominal, self.numeric))
        roles: Any = {"nominal": nominal, "numeric": numeric, "conventions": self.conventions}
        nesting = Nesting(tables, name, links, cleaned=_as_meant, strict=False, **roles)
        self.related = [self._readable(each, main) for each in nesting.columns()]
        if self.related:
            _, self.keys = nesting.keys_of(name)
            self.notes += dict.fromkeys(nesting.notes)

    def _readable(self, column: Column, start: RawTable) -> Column:
        """A related `column` with only the fields that SQL can read as the learner does."""
        join, nest, kept, indexed = column.attribute.join, column.nest, [], []
        assert join and nest
        link, (child, parent) = link_of(join), child_first(join, start, nest.table)
        assert isinstance(child, StoredTable) and isinstance(parent, StoredTable)
        for name, key in zip(link.columns, link.key, strict=True):  # which must match alike too
            affinity, collation = key_type(child, name, parent, key)
            own, types = quoted_name(name), set(map(type, child.column(name).factored()[0]))
            if affinity == "TEXT" and types & {int, float}:
                own = f"+{own}" if bytes in types else f"CAST({own} AS TEXT)"
                text = Column(Attribute(name, "string"), np.zeros(0))
                self.related_fields[f"{link.child}.{name}"] = Field(text, own)
            indexed.append(f"{child_first(join, own, quoted_name(key))[1]} COLLATE {collation}")
        self._indexes.add((table := join.end.name, ", ".join(indexed)))
        for each in column.fields:
            if each.nest:
                kept.append(self._readable(each, nest.table))
            elif each.attribute.kind != "string":
                raw = nest.table.column(each.attribute.name)
                if found := _stored_field(each, raw, self.connection, quoted_name(table)):
                    self.related_fields[f"{table}.{raw.name}"] = found
                    kept.append(each)
        attribute = replace(column.attribute, fields=tuple(each.attribute for each in kept))
        return replace(column, attribute=attribute, fields=tuple(kept))

    @property
    def is_stored(self) -> bool:
        """Whether this is the user's own SQLite file."""
        return self._first_version is not None

    @property
    def is_gone(self) -> bool:
        return self.stamp is not None and _stamp(self.path) is None

    @property
    def has_changed(self) -> bool:
        if self.stamp and _stamp(self.path) not in (None, self.stamp):
            return True
        with errors_of(self.raw.source):  # a write-ahead log leaves the file as it was
            return self.is_stored and self._version() != self._first_version

    def _version(self) -> object:
        return self.connection.execute("PRAGMA data_version").fetchone()

    @cached_property
    def askable(self) -> set[str]:
        """An identifier can only be compared with a column that has some of its values."""
        texts = [each.column for each in self.fields if not each.column.attribute.numeric]

        def is_askable(column: Column) -> bool:
            own = set(column.levels)
            others = (each.levels for each in texts if each is not column)
            return column.attribute.kind != "string" or not all(map(own.isdisjoint, others))

        return {each.name for each in self.fields if is_askable(each.column)}

    def close(self) -> None:
        self.connection.close()
        if self._indexed:
            self._indexed.close()

    def select(self, where: str) -> Mask:
        """Which rows the clause selects. One string is much faster to fetch than many rows."""
        query = f"SELECT group_concat({self._rowid}) FROM {self._rows} WHERE {where}"
        [(found,)] = self._run(query)
        return np.isin(self._rowids, np.fromstring(found or "", dtype=np.int64, sep=","))

    def votes(self, clauses: Sequence[str], rows: Indices) -> Indices:
        """How many of the clauses select each of these rows."""
        rowids = self._rowids[rows].tolist()
        total = " + ".join(f"(({clause}) IS 1)" for clause in clauses)
        among = f"{self._rowid} IN ({','.join(map(str, rowids))})"
        found = dict(self._run(f"SELECT {self._rowid}, {total} FROM {self._rows} WHERE {among}"))
        return np.array([found.get(each, 0) for each in rowids], dtype=np.intp)

    def _run(self, query: str) -> list[Any]:
        with errors_of(self.raw.source):
            if self._indexes and not self._indexed:
                self._indexed = _indexed_copy(self.connection, self._indexes)
            return (self._indexed or self.connection).execute(query).fetchall()


def _indexed_copy(original: sqlite3.Connection, keys: set[tuple[str, str]]) -> sqlite3.Connection:
    """Without an index for each link, SQLite would scan a related table once for every row."""
    copy = sqlite3.connect("", check_same_thread=False)
    original.backup(copy, progress=_refuse_to_wait)
    tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master WHERE rootpage > 0")}
    for number, (table, key) in enumerate(each for each in keys if each[0] in tables):
        copy.execute(f"CREATE INDEX pyid3_{number} ON {quoted_name(table)} ({key})")
    databases.allow_only_reading(copy)
    return copy


def _refuse_to_wait(status: int, *_pages: int) -> None:
    """A backup would otherwise retry for as long as another program holds its lock."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("database is locked")


def _stamp(path: Path | None) -> tuple[int, int, int] | None:
    """Tells one state of a file from the next. A pipe has none, nor has a file that is gone."""
    with suppress(OSError):
        if path and path.is_file():
            status = path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def _file(source: object) -> Path | None:
    return find_file(source) if isinstance(source, str | os.PathLike) and source != "-" else None


def tables_in(source: object) -> list[str]:
    """The tables and views of an SQLite file, and none for any other source."""
    is_sqlite = (path := _file(source)) and databases.database_kind(path) == "sqlite"
    return databases.table_names(path) if path and is_sqlite else []


def _rowid(names: list[str], source: str) -> str:
    """One of SQLite's names for the row number that no column has taken."""
    for key in "rowid", "_rowid_", "oid":
        if key not in map(str.lower, names):
            return key
    raise DataError(f"{source}: rename one of the columns rowid, _rowid_ and oid")


def _has_rowid(connection: sqlite3.Connection, origin: str, key: str) -> bool:
    """A view has none, nor has a table WITHOUT ROWID."""
    try:
        found = connection.execute(f"SELECT {key} FROM {origin} LIMIT 1").fetchall()
    except sqlite3.OperationalError:
        return False
    return found != [(None,)]


def accounts(count: int = 200, seed: int = 1) -> dict[str, list[Any]]:
    """A made-up table of bank accounts, to try browsing on."""
    rng = random.Random(seed)
    rows = [
        {
            "account": f"A{number:05}",
            "branch": rng.choice(["Bath", "Derby", "Leeds", "Perth", "York"]),
            "kind": rng.choice(["business", "current", "current", "savings"]),
            "opened": date(2015, 1, 1) + timedelta(rng.randrange(3650)),
            "age": rng.randint(18, 85),
            "balance": round(rng.gauss(2500, 2000)),
            "credit_limit": 500 * rng.randint(1, 10),
            "rating": None if rng.random() < 0.1 else rng.randint(1, 5),
        }
        for number in range(1, count + 1)
    ]
    return {name: [row[name] for row in rows] for name in rows[0]}


# A column three ways: as the user stored it, as the learner sees it, and as SQL must name it.

_DATE = r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})( \d\d:\d\d(?::\d\d)?)?"
_ISO_FORMS = {
    "date": r"\d{4}-\d\d-\d\d",
    "datetime": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{6})?",
    "time": r"\d\d:\d\d:\d\d(\.\d{6})?",
}


@dataclass(frozen=True)
class Field:
    """In SQL, `expression` has the learner's values, and is NULL where they are unknown.

    `stored` gives the cells that stand for each discrete value, if they are not its text.
    `plain` will do for `expression` in a test for such cells. `written` is how SQL has its times.
    """

    column: Column
    expression: str
    stored: dict[Value, list[Any]] = field(default_factory=dict)
    plain: str | None = None
    written: Literal["days", "auto", "milliseconds"] = "auto"

    @property
    def name(self) -> str:
        return self.column.attribute.name

    def literals(self, value: Any) -> list[str]:
        kind = self.column.attribute.kind
        if kind == "continuous":
            return [number_sql(value)]
        if self.column.attribute.numeric:
            return [_literal(self.time_text(value))]
        return [_literal(cell) for cell in self.stored.get(value, [str(value)])]

    def time_text(self, number: float) -> str:
        when = typed_number(number, self.column.attribute.kind)
        if not isinstance(when, datetime):
            return str(when)
        if self.written == "days":
            return str(when).removesuffix(" 00:00:00")
        return when.isoformat(" ", self.written)

    def beside(self, other: Field) -> str:
        """Its expression, in a form that can be compared with that of `other`."""
        if other.written == "milliseconds" != self.written:
            return _to_the_millisecond(self.expression)
        if self.written == "days" != other.written:
            return f"datetime({self.expression})"
        return self.expression

    @cached_property
    def term(self) -> Term:
        """What `apps/browse/fitting.pl` needs to know about the whole column."""
        column = self.column
        known = column.data[column.known]
        facts: list[object] = ["nullable"] * (len(known) < len(column.data))
        known = known[np.isfinite(known)]
        if column.attribute.numeric and len(known):
            facts.append(Term("spread", *np.quantile(known, [0, 0.5, 1], method="lower").tolist()))
        if column.attribute.kind == "continuous" and not (known % 1).any():
            facts.append("whole")
        if len(column.levels) == 2:
            facts.append(Term("either", *column.levels))
        kind = "discrete" if column.attribute.nominal else column.attribute.kind
        return Term("column", kind, facts)


def _literal(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, str):
        return number_sql(cell)
    return " || char(0) || ".join(map(quoted_text, cell.split("\0")))


def _to_the_millisecond(expression: str) -> str:
    return f"strftime('%Y-%m-%d %H:%M:%f', {expression})"


def _on_one_clock(fields: list[Field]) -> list[Field]:
    """The learner compares only columns of one type, so beside times, dates become times."""

    def as_time(day: Field) -> Field:
        column = Column(Attribute(day.name, "datetime"), day.column.data * DAY)
        return replace(day, column=column, written="days")

    if all(each.column.attribute.kind != "datetime" for each in fields):
        return fields
    return [as_time(each) if each.column.attribute.kind == "date" else each for each in fields]


def _copied_field(column: Column, raw: RawColumn) -> Field:
    """For a column that `_copied_cells` will put in a database. Only text needs quotes there."""
    cells = raw.factored()[0] if column.attribute.nominal else []
    integers = [each for each in column.levels if isinstance(each, int) and abs(each) < 2**63]
    unquoted = [*integers, *(each for each in cells if isinstance(each, bool))]
    return Field(column, quoted_name(raw.name), {as_value(each): [each] for each in unquoted})


def _copied_cells(copy: Field) -> list[Any]:
    cells = copy.column.cells()
    if copy.column.attribute.kind == "continuous":
        return cells
    return [None if cell is None else copy.stored.get(cell, [str(cell)])[0] for cell in cells]


def _is_flag(raw: RawColumn) -> bool:
    """A column of 0 and 1 is asked about by equality."""
    cells = set(raw.factored()[0]) - {""}
    return raw.declared is None and cells in ({0, 1}, {"0", "1"})


def _as_meant(raw: RawColumn) -> RawColumn:
    """A database has real nulls, so NA is just a word there, unless it is among numbers or dates.

    Text that is all numbers, as a CSV import leaves them, is read as numbers.
    """
    raw = raw.as_text()
    levels = ["" if cell in USUAL_MISSING else cell for cell in map(_trimmed, raw.levels or ())]
    texts = [cell for cell in levels if isinstance(cell, str) and cell]
    are_numbers = all(is_plain(text) and not re.match("[-+]?0[0-9]", text) for text in texts)
    if not raw.literal or (texts and (are_numbers or all(map(_is_time, texts)))):
        return replace(raw, levels=levels, literal=raw.literal and not are_numbers)
    return raw


def _trimmed(cell: Any) -> Any:
    return cell.strip(" ") if isinstance(cell, str) else cell


def _is_time(text: str) -> bool:
    return not np.isnan([*meaning.date_readings(text), meaning.span_seconds(text)]).all()


def _stored_field(
    column: Column, raw: RawColumn, connection: sqlite3.Connection, origin: str
) -> Field | None:
    """For a column of the user's own database. None if SQL cannot read it as the learner does."""
    cells, codes = raw.factored()
    distinct, first_rows = np.unique(codes, return_index=True)
    examples = column.take(first_rows[distinct >= 0])
    known = [cell for cell, is_known in zip(cells, examples.known, strict=True) if is_known]
    blanks = [cell for cell, is_known in zip(cells, examples.known, strict=True) if not is_known]
    expression, kind = quoted_name(raw.name), column.attribute.kind
    if len(blanks) == 1:
        expression = f"NULLIF({expression}, {_literal(blanks[0])})"
    elif blanks:
        listed = ", ".join(map(_literal, blanks))
        expression = f"CASE WHEN {expression} NOT IN ({listed}) THEN {expression} END"
    if column.attribute.numeric and known != (bare := list(map(_trimmed, known))):
        expression, known = f"trim({expression})", bare
    texts = [cell for cell in known if isinstance(cell, str)]
    if kind == "continuous":
        cast = f"CAST({expression} AS REAL)" if texts else expression
        return Field(column, cast) if all(map(is_plain, texts)) else None
    if kind in _ISO_FORMS:
        if all(re.fullmatch(_ISO_FORMS[kind], text) for text in texts):
            return Field(column, expression)
        if kind == "time":
            whole = all(re.fullmatch(r"\d\d:\d\d(:\d\d)?", text) for text in texts)
            return Field(column, f"time({expression})") if whole else None
        if not all(meaning.is_iso_date(t) and re.match(_ISO_FORMS["date"], t) for t in texts):
            seconds = examples.data[examples.known] * (DAY if kind == "date" else 1)
            if not (expression := _reordered(expression, known, seconds.tolist())):
                return None
        if kind == "datetime" and (column.data % 1 > 0).any():
            return Field(column, _to_the_millisecond(expression), written="milliseconds")
        return Field(column, f"{kind}({expression})")
    stored = defaultdict(list)
    for cell, value in zip(cells, examples.cells(), strict=True):
        stored[value].append(cell)
    exactly = " COLLATE BINARY" * _folds_case(connection, origin, raw)
    return Field(column, expression + exactly, dict(stored), quoted_name(raw.name) + exactly)


def _folds_case(connection: sqlite3.Connection, origin: str, raw: RawColumn) -> bool:
    """Whether the column's collation takes two of its values for one."""
    query = f"SELECT count(DISTINCT {quoted_name(raw.name)}) FROM {origin}"
    [(count,)] = connection.execute(query)
    return bool(count < len(raw.levels or ()))


def _reordered(column: str, cells: Sequence[object], seconds: list[float]) -> str:
    """SQL that puts dates such as 31/1/2024 into the one order that SQLite can read.

    It is for `cells`, which were read as `seconds`, and is empty unless they have one form.
    """
    found = [parts for cell in cells if (parts := re.fullmatch(_DATE, str(cell)))]
    forms = {(len(parts[1]) == 4, parts[2], len(parts[4]) == 4) for parts in found}
    if len(found) < len(cells) or len(forms) != 1:
        return ""
    [(year_leads, mark, year_is_long)] = forms
    if len({(parts.span(3), parts.span(4)) for parts in found}) == 1:
        spans = (found[0].span(group) for group in (1, 3, 4))
        first, rest, last = (f"substr({column}, {a + 1}, {b - a})" for a, b in spans)
    else:  # as a number, a text is its leading digits
        first, rest = column, f"substr({column}, instr({column}, '{mark}') + 1)"
        last = f"substr({rest}, instr({rest}, '{mark}') + 1)"
    year, month, day = first, rest, last
    if not year_leads:
        end = meaning.moment(max(seconds), "datetime").year  # a hundred years hold them all
        is_dmy = [meaning.date_readings(cell, end)[0] for cell in cells] == seconds
        year, month, day = (last, rest, first) if is_dmy else (last, first, rest)
        if not year_is_long:
            year = f"{end} - ({end} - CAST({year} AS INTEGER)) % 100"
    date = f"printf('%04d-%02d-%02d', {year}, {month}, {day})"
    if any(parts[5] for parts in found):
        return f"{date} || substr({column}, instr({column} || ' ', ' '))"
    return date
