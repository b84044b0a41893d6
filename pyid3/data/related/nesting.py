"""Typing linked tables, and giving each row of the main one its related rows.

Which links are followed and which columns are keys is decided in `prolog/pyid3/related/paths.pl`.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.bridge import call
from pyid3.data.cells import CellReader
from pyid3.data.conform import SchemaReader
from pyid3.data.infer import Predicts, infer_columns, infer_table
from pyid3.data.meaning import Value, spelling
from pyid3.data.raw import Conventions, Note, RawColumn, RawTable, WarningNote
from pyid3.data.related.as_of import time_notes
from pyid3.data.related.dating import Dating, Times, joins_of
from pyid3.data.related.joins import joined, key_values, link_notes, link_of
from pyid3.data.related.links import Link, WrittenLinks, table_and_column, written_links
from pyid3.data.related.sources import Tables
from pyid3.data.remarks import unmet_words
from pyid3.data.schema import AS_OF, Attribute, Join
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, check_related_rows, count_of, listing, suggestion
from pyid3.terms import Term


def nested_table(
    tables: Tables,
    main: str,
    links: WrittenLinks,
    *,
    target: str | None = None,
    keys: Collection[str] = (),
    predicts: Predicts = None,
    **roles: Any,
) -> Table:
    """As `infer_table`, with a further column of related rows for each link of `main`."""
    return Nesting(tables, main, links, **roles).table(target, keys, predicts)


class Nesting:
    """Follows the links from the table `main`, and collects `notes` on the way.

    `ignore`, `nominal` and `numeric` name columns of `main`, or of others as TABLE.COLUMN.
    `ignore` may also name a whole table. `as_of` and `times` are as for `Dating`.
    """

    def __init__(
        self,
        tables: Tables,
        main: str,
        links: WrittenLinks = (),
        *,
        ignore: Collection[str] = (),
        nominal: Collection[str] = (),
        numeric: Collection[str] = (),
        conventions: Conventions | None = None,
        as_of: str | None = "none",
        times: Times = (),
    ) -> None:
        self._tables, self._main = tables, main
        self._conventions = conventions or Conventions()
        given = written_links(links, tables.names, tables.heading)
        self._all_links = list(dict.fromkeys([*tables.declared.links, *given]))
        own_columns = tables.heading(main).columns
        left_out = {name for name in ignore if name in tables.names and name not in own_columns}
        self._links = [each for each in self._all_links if not _others(each, main) & left_out]
        self._ignored_links = {*self._all_links} - {*self._links}
        self._ignore = self._placed(set(ignore) - left_out)
        self._nominal, self._numeric = self._placed(nominal), self._placed(numeric)
        typed = self._nominal | self._numeric
        self._dating = Dating(tables, main, as_of, times, typed, self._conventions)
        self._times: set[tuple[str, str]] = set()
        self.notes: list[Note] = list(tables.declared.notes)
        named = [each.partition("=")[0] for each in self._conventions.column_missing or ()]
        self._placed([name for name in named if "." in name])  # which refuses a misspelt one
        self._used: list[Conventions] = []
        self._typed: dict[str, tuple[Column, ...]] = {}
        self._classes: tuple[str, set[Value]] = "", set()
        self._held_rows = 0
        self._table_keys = cache(self._ask_for_keys)

    def _placed(self, names: Collection[str]) -> set[tuple[str, str]]:
        def place(name: str) -> tuple[str, str]:
            table, column = table_and_column(name, self._tables.names)
            if name in self._tables.heading(self._main).columns or table not in self._tables.names:
                table, column = self._main, name
            if column not in (known := self._tables.heading(table).columns):
                hint = self._elsewhere(column) or suggestion(column, [*known, *self._tables.names])
                raise DataError(f"the table {table!r} has no column {column!r}; {hint}")
            return table, column

        return set(map(place, names))

    def _elsewhere(self, column: str) -> str | None:
        linked = (name for link in self._all_links for name in (link.child, link.parent))
        owners = (name for name in linked if column in self._tables.heading(name).columns)
        return next((f"did you mean {f'{name}.{column}'!r}?" for name in owners), None)

    def table(
        self, target: str | None, kept: Collection[str] = (), predicts: Predicts = None
    ) -> Table:
        """The main table with its related rows. Columns that are `kept` stay though ignored."""
        for child in {each.child for each in self._links if each.parent == self._main}:
            check_related_rows(self._tables.length(child), child)
        raw, times = self._tables.raw(self._main), self._dating.source
        own_key, keys = self._table_keys(self._main)
        as_of = times.name if times else None
        others = [name for name in raw.names if name not in (*own_key, as_of)]
        target = target or raw.target or (others or raw.names)[-1]
        if target == as_of:
            raise DataError(f"{target!r} cannot be both the target and the as-of time")
        steps = self._steps(target)
        needed = {as_of, *_of(self._main, self._times)}
        ignore = {*_of(self._main, self._ignore), *keys} - {target, *needed}
        table = infer_table(
            self._dating.dated(self._main, {*ignore, target}),
            target=target,
            ignore=ignore,
            keys=kept,
            nominal=_of(self._main, self._nominal),
            numeric=_of(self._main, self._numeric),
            conventions=self._conventions,
            predicts=predicts,
            alone=False,
        )
        own = [each for each in table.columns if each.attribute.name not in (*kept, AS_OF)]
        self._typed[self._main] = (*self._identity(self._main, {target, *needed}), *own)
        numbers = {each for each in key_values(raw, target)[0] if each is not None}
        self._classes = (target, {*table.target.levels} or numbers)
        if not (related := self.columns(steps)):
            if any(self._main in (e.child, e.parent) for e in self._ignored_links):
                raise DataError(
                    f"every table that is linked to {self._main!r} is ignored; to learn from it "
                    "alone, leave out --related and --link"
                )
            reasons = "".join(f" ({note})" for note in self.notes if note.startswith("did not"))
            raise DataError(
                f"{self._tables.source}: no link leads from {self._main!r} to another table"
                f"{reasons}; name one with --link CHILD.COLUMN=PARENT.COLUMN, or links= in Python"
            )
        prefixes = {name: f"{name}." for name in self._typed} | {self._main: ""}
        readers = (
            CellReader(self._tables.raw(n), self._conventions, prefix=p)
            for n, p in prefixes.items()
        )
        columns, conventions = (*table.columns, *related), table.conventions.joined(self._used)
        if times:
            self.notes += [self._dating_note(times), *time_notes(raw, columns, times.name, times)]
            conventions = replace(conventions, as_of=times.cells()[0] if as_of == AS_OF else None)
        return replace(
            table,
            columns=columns,
            conventions=conventions,
            notes=(
                *table.notes,
                *dict.fromkeys(self.notes),
                *unmet_words(self._conventions, *readers),
            ),
        )

    def _dating_note(self, times: RawColumn) -> Note:
        moment = times.cells()[0] if times.name == AS_OF else f"its {times.name!r}"
        if not (dated := sorted(map(".".join, self._times))):
            return WarningNote(
                f"no related table has a date, so all their rows are seen as of {moment}"
            )
        return Note(f"a row sees only what came before {moment}, by {listing(dated, 12)}")

    def columns(self, steps: list[Term] | None = None) -> list[Column]:
        """A column of related rows for each link of the main table."""
        length = self._tables.length(self._main)
        return list(
            self._followed(self._steps() if steps is None else steps, np.ones(length), length, "")
        )

    def _steps(self, target: str | None = None) -> list[Term]:
        given = {each.term(): each for each in self._links}
        for link in call("models", "links_on", [*given], self._main, target) if target else ():
            self._links.remove(given[link])
            self.notes.append(Note(f"did not follow {given[link]}, which is the class itself"))
        linked = {self._main, *(name for each in self._links for name in (each.child, each.parent))}
        headings = [Term("table", *self._tables.heading(name)) for name in sorted(linked)]
        links = [each.term() for each in self._links]
        timed = "true" if self._dating.source else "false"
        depth, steps = call(
            "models", "related_steps", headings, links, self._main, timed, outputs=2
        )
        if depth < 3:
            self.notes.append(
                WarningNote(
                    f"there are so many links that they were followed for only "
                    f"{count_of(depth, 'step')}; leave out some tables with --ignore TABLE"
                )
            )
        dated = self._dating.steps(steps, self._all_links)
        self._times = {
            (j.end.name, j.time)
            for j in joins_of(dated)
            if j.time and self._dating.is_date(j.end.name, j.time)
        }
        return dated

    def _followed(
        self, steps: list[Term], times: NDArray[Any], largest: int, path: str
    ) -> Iterator[Column]:
        """A column of related rows for each of the `steps` that does not multiply them.

        `times` says how often the join so far reaches each row of the table that they start from,
        and `largest` is the size of the largest table in that join.
        """
        for name, join_term, onward in (step.args for step in steps):
            join = Join.from_term(join_term)
            check_related_rows(self._tables.length(join.end.name), join.end.name)
            if not self._can_follow(join):
                continue
            raw = joined(self._tables.raw(join.start.name), name, join)
            assert raw.nest
            reached = raw.nest.spread(np.bincount(raw.data, times, raw.nest.count))
            rows, most = int(reached.sum()), max(largest, raw.nest.table.length)
            if (
                call("models", "multiplies", join_term, rows, most, self._tables.length(self._main))
                == "true"
            ):
                self.notes.append(
                    Note(f"did not follow {path}{name}, which would join {rows:,} rows")
                )
                continue
            self._held_rows += int(np.count_nonzero(reached))
            check_related_rows(self._held_rows, join.end.name)
            deeper = self._followed(onward, reached, most, f"{path}{name} with ")
            fields = (*self.fields(join.end.name), *deeper)
            attribute = Attribute(name, "rows", (), join, tuple(each.attribute for each in fields))
            yield Column(attribute, raw.data, nest=raw.nest, fields=fields)

    def _can_follow(self, join: Join) -> bool:
        """A faulty link is refused. This and `_untyped` are for browsing to change."""
        link = link_of(join)
        child, parent = self._tables.raw(link.child), self._tables.raw(link.parent)
        self.notes += link_notes(link, child, parent, link in self._tables.declared.links)
        return True

    def _untyped(self, raw: RawTable) -> RawTable:
        return raw

    def fields(self, table: str) -> tuple[Column, ...]:
        """The columns of a related table. They are typed under their full names, for the notes."""
        if table not in self._typed:
            times, prefix = _of(table, self._times), f"{table}."
            skipped = {*self.keys(table), *_of(table, self._ignore), *self._copied_class(table)}
            raw = self._dating.dated(table, skipped := skipped - {*times})
            if not raw.length:
                self.notes.append(WarningNote(f"the table {table!r} has no rows"))
            named = [replace(c, name=prefix + c.name) for c in raw.columns if c.name not in skipped]
            nominal, numeric = (
                [prefix + name for name in _of(table, each)]
                for each in (self._nominal, self._numeric)
            )
            columns, used, notes = infer_columns(
                self._untyped(replace(raw, columns=named)), nominal, numeric, self._conventions
            )
            self._used.append(used)
            self.notes += notes
            tested = (
                replace(c, attribute=replace(c.attribute, name=c.attribute.name[len(prefix) :]))
                for c in columns
                if c.attribute.kind != "string"
            )
            self._typed[table] = (*self._identity(table, times), *tested)
        return self._typed[table]

    def _copied_class(self, table: str) -> list[str]:
        """A view or a copy of the main table would give the class away."""
        (name, classes), raw = self._classes, self._tables.raw(table)
        if name not in raw.names or (table, name) in self._nominal:
            return []
        if not {*key_values(raw, name)[0]} <= {None, *map(spelling, classes), *classes}:
            return []
        full = f"{table}.{name}"
        self.notes.append(Note(f"took {full!r} for the class; to test it, give --nominal {full}"))
        return [name]

    def _identity(self, table: str, but: Collection[str | None]) -> list[Column]:
        """The key by which an explanation names a row. As a string, it is never tested."""
        key, _ = self._table_keys(table)
        reader = SchemaReader(self._tables.raw(table), Conventions(), Conventions())
        return [reader.column(Attribute(name, "string")) for name in key if name not in but]

    def keys(self, table: str) -> list[str]:
        """The columns that are never tested."""
        return self._table_keys(table)[1]

    def _ask_for_keys(self, table: str) -> tuple[list[str], list[str]]:
        """The key that names a row, and all the keys."""
        typed = _of(table, self._nominal | self._numeric)
        columns = self._tables.raw(table).columns
        unique = [each.name for each in columns if each.name not in typed and each.is_unique()]
        primary = self._tables.declared.primary_keys.get(table, ())
        links = [each.term() for each in self._all_links]
        own, sure, likely = call("models", "table_keys", links, table, primary, unique, outputs=3)
        if likely:
            self.notes.append(
                Note(f"took {listing(likely)} for a key of {table!r}, and so never to be tested")
            )
        return own, [*sure, *likely]


def _of(table: str, places: set[tuple[str, str]]) -> list[str]:
    return sorted(column for own, column in places if own == table)


def _others(link: Link, main: str) -> set[str]:
    """The tables of `link` but the main one, which counts only where it links to itself."""
    return {link.child, link.parent} - {main} or {main}
