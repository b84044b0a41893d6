"""Typing linked tables, and giving each row of the main one its related rows.

`prolog/pyid3/related/paths.pl` decides which links are followed, which columns are keys, and which
date is a row's time.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import starmap

import numpy as np

from pyid3.bridge import call
from pyid3.data.cells import CellReader
from pyid3.data.conform import SchemaReader
from pyid3.data.infer import Roles, Typer, unmet_words
from pyid3.data.meaning import Value, spelling
from pyid3.data.raw import Conventions, Note, RawColumn, RawTable, WarningNote
from pyid3.data.related.as_of import (
    as_dates,
    as_of_column,
    date_columns,
    hidden_parents,
    time_notes,
)
from pyid3.data.related.joins import Link, joined, key_values, link_notes, link_of, sides
from pyid3.data.related.sources import Tables, WrittenLinks
from pyid3.data.schema import AS_OF, Array, Attribute, Join
from pyid3.data.table import Column, Table
from pyid3.errors import DataError, check_related_rows, count_of, listing, suggestion
from pyid3.terms import Term

Places = defaultdict[str, set[str]]  # some columns of each table


@dataclass
class Nesting(Roles):
    """Follows the links from the table `main`, and collects `notes` on the way.

    The options are those of `read_table`. Browsing has each related column `cleaned` before it is
    typed, and is not `strict`, so it passes over a declared link that is faulty.
    """

    tables: Tables
    main: str
    links: WrittenLinks
    as_of: str | None = "none"
    times: str | Collection[str] | Mapping[str, str | None] = ()
    cleaned: Callable[[RawColumn], RawColumn] = replace
    strict: bool = True

    def __post_init__(self) -> None:
        tables, main, times = self.tables, self.main, self.times
        self._links = list(dict.fromkeys([*tables.links, *tables.written_links(self.links)]))
        self._left_out = ({*self.ignore} & {*tables.names}) - {*tables.columns(main)}
        self._ignored = self._placed({*self.ignore} - self._left_out)
        self._nominal, self._numeric = self._placed(self.nominal), self._placed(self.numeric)
        self._clock: RawColumn | None = None  # the as-of times
        if self.as_of is not None and self.as_of != "none":
            self._clock = as_of_column(tables.raw(main), self.as_of)
        if isinstance(times, Mapping):
            times = [f"{t}=none" if c in (None, "none") else f"{t}.{c}" for t, c in times.items()]
        self._chosen_times = list(map(self._time, [times] if isinstance(times, str) else times))
        self._timed_by_hand = {each.args[0] for each in self._chosen_times}
        columns = [each.partition("=")[0] for each in self.conventions.column_missing or ()]
        self._placed([name for name in columns if "." in name])  # which refuses a misspelt one
        self.notes: list[Note] = list(tables.notes)
        self._times: Places = defaultdict(set)
        self._fields: dict[str, tuple[Column, ...]] = {}
        self._used: list[Conventions] = []
        self._classes: tuple[str, set[Value]] = "", set()
        self._held_rows = 0
        self.keys_of, self._dates = cache(self._ask_for_keys), cache(self._find_dates)

    def _placed(self, names: Collection[str]) -> Places:
        """Each of `names` is a column of the main table, or of another as TABLE.COLUMN."""
        tables, places = self.tables, defaultdict(set)
        for name in names:
            table, column = tables.split(name)
            if name in tables.columns(self.main) or table not in tables.names:
                table, column = self.main, name
            if column not in (known := tables.columns(table)):
                linked = (end for link in self._links for end in (link.child, link.parent))
                owners = (f"{end}.{column}" for end in linked if column in tables.columns(end))
                hints = (f"did you mean {each!r}?" for each in owners)
                hint = next(hints, None) or suggestion(column, [*known, *tables.names])
                raise DataError(f"the table {table!r} has no column {column!r}; {hint}")
            places[table].add(column)
        return places

    def _time(self, text: str) -> Term:
        if text.lower().endswith("=none"):
            return Term("=", self.tables.name(text[: -len("=none")]), "none")
        table, column = self.tables.split(text)
        if not column:
            raise DataError(
                f"a time is TABLE.COLUMN or TABLE=none, as in orders.placed; found {text!r}"
            )
        return Term(":", table := self.tables.name(table), self.tables.column(table, column))

    def table(self) -> Table:
        """As `infer_table`, with a further column of related rows for each link of `main`."""
        main, clock = self.main, self._clock
        for child in {e.child for e in self._links if e.parent == main} - self._left_out:
            check_related_rows(self.tables.length(child), child)
        raw, (own_key, keys) = self.tables.raw(main), self.keys_of(main)
        as_of = clock.name if clock else None
        others = [name for name in raw.names if name not in (*own_key, as_of)]
        target = self.target or raw.target or (others or raw.names)[-1]
        if target == as_of:
            raise DataError(f"{target!r} cannot be both the target and the as-of time")
        steps = self._steps(target)
        needed = {target, as_of, *self._times[main]}
        ignore = {*self._ignored[main], *keys} - needed
        table = Typer(
            self._dated(main, {*ignore, target}),
            target=target,
            ignore=ignore,
            keys=self.keys,
            nominal=self._nominal[main],
            numeric=self._numeric[main],
            conventions=self.conventions,
            predicts=self.predicts,
        ).table()
        own = [each for each in table.columns if each.attribute.name not in (*self.keys, AS_OF)]
        self._fields[main] = (*self._identity(main, needed), *own)
        numbers = {each for each in key_values(raw, target)[0] if each is not None}
        self._classes = target, {*table.target.levels} or numbers
        if not (related := self.columns(steps)):
            raise self._nothing_linked()
        columns, conventions = (*table.columns, *related), table.conventions.joined(self._used)
        if clock:
            fixed = clock.cells()[0] if as_of == AS_OF else None
            self.notes += self._dating_notes(steps, fixed or f"its {as_of!r}")
            self.notes += time_notes(raw, columns, clock.name, clock)
            self.notes += hidden_parents(columns, clock.name, self._timed_by_hand)
            conventions = replace(conventions, as_of=fixed)
        unmet = unmet_words(self.conventions, *map(self._reader, self._fields))
        notes = (*table.notes, *dict.fromkeys(self.notes), *unmet)
        return replace(table, columns=columns, conventions=conventions, notes=notes)

    def _nothing_linked(self) -> DataError:
        if any(self._is_left_out(e) for e in self._links if self.main in (e.child, e.parent)):
            return DataError(
                f"every table that is linked to {self.main!r} is ignored; to learn from it "
                "alone, leave out --related and --link"
            )
        reasons = "".join(f" ({note})" for note in self.notes if note.startswith("did not"))
        return DataError(
            f"{self.tables.source}: no link leads from {self.main!r} to another table"
            f"{reasons}; name one with --link CHILD.COLUMN=PARENT.COLUMN, or links= in Python"
        )

    def _is_left_out(self, link: Link) -> bool:
        """The main table counts only where it links to itself."""
        return bool(self._left_out & ({link.child, link.parent} - {self.main} or {self.main}))

    def _dating_notes(self, steps: list[Term], moment: str) -> Iterator[Note]:
        dated = sorted(f"{table}.{n}" for table, names in self._times.items() for n in names)
        if not dated:
            text = f"no related table has a date, so all their rows are seen as of {moment}"
            yield WarningNote(text)
            return
        yield Note(f"a row sees only what came before {moment}, by {listing(dated, 12)}")
        for join in _joins(steps):
            table, parent = join.end.name, join.start.name
            if join.way == "parent" or join.time or table in (self.main, *self._timed_by_hand):
                continue
            is_usual = parent != self.main and self._times[parent]  # as the lines of an order are
            yield (Note if is_usual else WarningNote)(
                f"{table!r} has no date, so its rows are seen with their row of {parent!r}; if "
                f"some came later, date them or give --ignore {table}, and if not, give "
                f"--time {table}.{join.keys[0][1]}"
            )

    def _steps(self, target: str | None = None) -> list[Term]:
        links = {each.term(): each for each in self._links if not self._is_left_out(each)}
        for each in call("models", "links_on", [*links], self.main, target) if target else ():
            self.notes.append(Note(f"did not follow {links.pop(each)}, which is the class itself"))
        linked = {self.main, *(name for e in links.values() for name in (e.child, e.parent))}
        tables = [Term("table", name, self.tables.columns(name)) for name in sorted(linked)]
        inputs = tables, [*links], self.main, "true" if self._clock else "false"
        depth, steps = call("models", "related_steps", *inputs, outputs=2)
        if depth < 3:
            text = "there are so many links that they were followed for only "
            text += f"{count_of(depth, 'step')}; leave out some tables with --ignore TABLE"
            self.notes.append(WarningNote(text))
        return list(steps) if self.as_of == "none" else self._dated_steps(steps)

    def _dated_steps(self, steps: list[Term]) -> list[Term]:
        """A parent that is not followed may yet date its children."""
        clock, tables = self._clock, {self.main, *(join.end.name for join in _joins(steps))}
        while clock and (parents := {e.parent for e in self._links if e.child in tables} - tables):
            tables |= parents
        kind = "fixed" if clock and clock.name == AS_OF else "column"
        dating = {
            "as_of": Term(kind, clock.name) if clock else "unsaid",
            "times": self._chosen_times,
            "dates": [Term(":", t, name) for t in sorted(tables) for name in self._dates(t)],
            "ignored": [Term(":", t, name) for t, own in self._ignored.items() for name in own],
            "links": [each.term() for each in self._links],
            "main": self.main,
        }
        steps = list(call("models", "dated_steps", list(starmap(Term, dating.items())), steps))
        for join in _joins(steps):
            if join.time and join.time in self._date_names(table := join.end.name):
                self._times[table].add(join.time)
        return steps

    def _reader(self, table: str) -> CellReader:
        prefix = "" if table == self.main else f"{table}."
        return CellReader(self.tables.raw(table), self.conventions, prefix=prefix)

    def _find_dates(self, table: str) -> list[str]:
        if is_related := table != self.main:
            check_related_rows(self.tables.length(table), table)
        typed = self._nominal[table] | self._numeric[table]
        has_events = is_related and Term("=", table, "none") not in self._chosen_times
        is_forecast = is_related and self._clock is not None
        return date_columns(self._reader(table), typed, has_events, is_forecast)

    def _date_names(self, table: str) -> set[str]:
        own = [self._clock.name] if self._clock and table == self.main else []
        return {*self._dates(table), *own}

    def _dated(self, table: str, skipped: Collection[str]) -> RawTable:
        """With an as-of time, each date that is not `skipped` is declared to be one."""
        raw, clock = self.tables.raw(table), self._clock
        if not clock:
            return raw
        dates, reader = self._date_names(table) - {*skipped}, self._reader(table)
        added = [clock] if clock.name == AS_OF and table == self.main else []
        columns = [as_dates(reader, c) if c.name in dates else c for c in (*raw.columns, *added)]
        return replace(raw, columns=columns)

    def columns(self, steps: list[Term] | None = None) -> list[Column]:
        """A column of related rows for each link of the main table."""
        steps, length = self._steps() if steps is None else steps, self.tables.length(self.main)
        return list(self._followed(steps, np.ones(length), length, ""))

    def _followed(
        self, steps: list[Term], times: Array, largest: int, path: str
    ) -> Iterator[Column]:
        """A column of related rows for each of the `steps` that does not multiply them.

        `times` says how often the join so far reaches each row of the table that they start from,
        and `largest` is the size of the largest table in that join.
        """
        examples = self.tables.length(self.main)
        for name, term, onward in (step.args for step in steps):
            join = Join.from_term(term)
            link, start, end = link_of(join), self.tables.raw(join.start.name), join.end.name
            check_related_rows(length := self.tables.length(end), end)
            is_declared = link in self.tables.links
            try:
                raw = joined(start, name, join)
                self.notes += link_notes(link, sides(start, join, raw), is_declared)
            except DataError as error:
                if self.strict or not is_declared:
                    raise
                self.notes.append(WarningNote(f"did not follow {link}, since {error}"))
                continue
            assert raw.nest
            reached = raw.nest.spread(np.bincount(raw.data, times, raw.nest.count))
            rows, most = int(reached.sum()), max(largest, length)
            if call("models", "multiplies", term, rows, most, examples) == "true":
                text = f"did not follow {path}{name}, which would join {rows:,} rows"
                self.notes.append(Note(text))
                continue
            self._held_rows += int(np.count_nonzero(reached))
            check_related_rows(self._held_rows, end)
            if end not in self._fields:
                self._fields[end] = self._typed(end)
            deeper = self._followed(onward, reached, most, f"{path}{name} with ")
            fields = (*self._fields[end], *deeper)
            attribute = Attribute(name, "rows", (), join, tuple(each.attribute for each in fields))
            yield Column(attribute, raw.data, nest=raw.nest, fields=fields)

    def _typed(self, table: str) -> tuple[Column, ...]:
        """The columns of a related table. They are typed under their full names, for the notes."""
        times, prefix = self._times[table], f"{table}."
        skipped = {
            *self.keys_of(table)[1],
            *self._ignored[table],
            *self._copied_class(table),
        } - times
        raw = self._dated(table, skipped)
        if not raw.length:
            self.notes.append(WarningNote(f"the table {table!r} has no rows"))
        kept = (replace(c, name=prefix + c.name) for c in raw.columns if c.name not in skipped)
        raw = replace(raw, columns=list(map(self.cleaned, kept)))
        nominal, numeric = ([prefix + n for n in e[table]] for e in (self._nominal, self._numeric))
        typer = Typer(
            raw, is_related=True, nominal=nominal, numeric=numeric, conventions=self.conventions
        )
        columns = typer.features(raw.columns)
        self._used.append(typer.used)
        self.notes += typer.notes
        tested = (
            replace(c, attribute=replace(c.attribute, name=c.attribute.name[len(prefix) :]))
            for c in columns
            if c.attribute.kind != "string"
        )
        return (*self._identity(table, times), *tested)

    def _copied_class(self, table: str) -> list[str]:
        """A view or a copy of the main table would give the class away."""
        (name, classes), raw = self._classes, self.tables.raw(table)
        if name not in raw.names or name in self._nominal[table]:
            return []
        if not {*key_values(raw, name)[0]} <= {None, *map(spelling, classes), *classes}:
            return []
        full = f"{table}.{name}"
        self.notes.append(Note(f"took {full!r} for the class; to test it, give --nominal {full}"))
        return [name]

    def _identity(self, table: str, but: Collection[str | None]) -> list[Column]:
        """The key by which an explanation names a row. As a string, it is never tested."""
        reader = SchemaReader(self.tables.raw(table), Conventions(), Conventions())
        return [
            reader.column(Attribute(n, "string")) for n in self.keys_of(table)[0] if n not in but
        ]

    def _ask_for_keys(self, table: str) -> tuple[list[str], list[str]]:
        """The key that names a row, and all the keys, which are never tested."""
        typed, columns = self._nominal[table] | self._numeric[table], self.tables.raw(table).columns
        unique = [each.name for each in columns if each.name not in typed and each.is_unique()]
        primary = self.tables.primary_keys.get(table, ())
        links = [each.term() for each in self._links]
        own, sure, likely = call("models", "table_keys", links, table, primary, unique, outputs=3)
        if likely:
            text = f"took {listing(likely)} for a key of {table!r}, and so never to be tested"
            self.notes.append(Note(text))
        return own, [*sure, *likely]


def _joins(steps: list[Term]) -> Iterator[Join]:
    for _, join, onward in (step.args for step in steps):
        yield Join.from_term(join)
        yield from _joins(onward)
