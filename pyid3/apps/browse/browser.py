"""The loop of Query-by-Browsing, which the page drives and a program can too."""

import io
import operator
import os
import time
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from pyid3.apps.browse.database import Database
from pyid3.apps.browse.marks import Choices, Rows
from pyid3.apps.browse.proposal import Proposal, outline
from pyid3.data.formats import Layout
from pyid3.data.infer import counts_rows
from pyid3.data.raw import LearningNote
from pyid3.data.read import as_conventions, as_names
from pyid3.data.related.sources import WrittenLinks
from pyid3.data.write import write_csv
from pyid3.errors import DataError, count_of
from pyid3.files import PathLike, check_output, write_atomically

MAX_MARKS = 500


class QueryBrowser(AbstractContextManager["QueryBrowser"]):
    """Mark rows as wanted or not, and get a query that selects the wanted ones.

    `source` is a file, a bundled table or a data frame, or None for a made-up table of accounts.
    The options are those of `read_table`. Rows are counted from 0. With `related`, a query may
    also ask about the tables that are linked to this one.
    """

    def __init__(
        self,
        source: Any = None,
        *,
        ignore: str | Collection[str] = (),
        nominal: str | Collection[str] = (),
        numeric: str | Collection[str] = (),
        missing: str | Collection[str] | None = None,
        decimal: Literal[".", ","] | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        last_year: int | None = None,
        related: bool = False,
        links: WrittenLinks = (),
        **layout: Any,
    ) -> None:
        conventions = as_conventions(missing, decimal, date_order, last_year)
        roles = as_names(nominal), as_names(numeric)
        wanted = links if related or links else None
        self._read = partial(Database, source, Layout(**layout), conventions, *roles, wanted)
        database = self._read()
        self._file = source if isinstance(source, str | os.PathLike) else ""
        self._history: list[Choices] = []
        self._news: list[str] = []
        self._is_open = True
        counters = [
            each.name
            for each in database.fields
            if each.column.attribute.kind == "continuous" and counts_rows(each.column.data)
        ]
        self._adopt(Choices((), frozenset([*counters, *database.keys])), Rows(database))
        self.ignored = [*self.ignored, *as_names(ignore)]
        self._history.clear()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection to the data. Leaving a `with` block does this for you."""
        self._is_open = False
        self._database.close()

    def refresh(self) -> bool:
        """Read the source again if it has changed, and tell whether it had.

        Marks follow their rows. For an SQLite file this happens by itself whenever the query is
        asked for, since its SQL must select the same rows there.
        """
        before = self._database
        if not (self._is_open and before.has_changed):
            return False
        self._adopt(self._choices, Rows(self._read()))
        self._news = [f"The data has changed, and was read again at {time.strftime('%H:%M:%S')}."]
        before.close()
        return True

    def __len__(self) -> int:
        return self._database.raw.length

    @property
    def columns(self) -> list[str]:
        """The names of all the table's columns in order, including those that are `ignored`."""
        return self._database.raw.names

    @property
    def related(self) -> list[str]:
        """The links to other tables. They can be `ignored` as columns can."""
        return [each.attribute.name for each in self._database.related]

    @property
    def notes(self) -> list[str]:
        """What was inferred or ignored as the table was read."""
        return [note for note in self._database.notes if not isinstance(note, LearningNote)]

    def row(self, row: int) -> dict[str, Any]:
        """The cells of one row, by column name. Rows are counted from 0."""
        return dict(zip(self.columns, self._rows.cells([self._position(row)])[0], strict=True))

    @property
    def marks(self) -> dict[int, bool]:
        """Each marked row, with True if it is wanted. This is a copy, so change it by `mark`."""
        return dict(self._now.marks)

    def mark(self, row: int, wanted: bool | None = True) -> None:
        """Mark a row as wanted or not, and revise the query. None takes the row's mark away."""
        if wanted not in (True, False, None):
            raise DataError(f"a mark is True, False or None, and not {wanted!r}")
        old = self._placed.get(row := self._position(row))
        if wanted == (old and old.wanted) and row not in self._doubted:
            return
        if not old and len(self._placed) >= MAX_MARKS:
            raise DataError(f"browsing is limited to {MAX_MARKS} marks; for more, use pyid3 learn")
        new = [] if wanted is None else [self._rows.mark(row, bool(wanted))]
        others = (each for each in self._choices.marks if each is not old)
        self._change(replace(self._choices, marks=(*others, *new)))

    def clear(self) -> None:
        """Take all the marks away."""
        self._change(replace(self._choices, marks=()))

    @property
    def ignored(self) -> list[str]:
        """The columns that a query may not ask about. Assign to this to change them."""
        return [name for name in (*self.columns, *self.related) if name in self._now.left_out]

    @ignored.setter
    def ignored(self, names: str | Collection[str]) -> None:
        links, raw = self.related, self._database.raw
        known = (name if name in links else raw.column(name).name for name in as_names(names))
        self._change(replace(self._choices, left_out=frozenset(known)))

    def undo(self) -> bool:
        """Take back the last change to the marks or the columns. False if there was none."""
        if not self._history:
            return False
        self._adopt(self._history[-1], self._current().rows)
        self._history.pop()
        return True

    @property
    def sql(self) -> str | None:
        """The query as a SELECT statement. It is None until one row is wanted and one is not."""
        return self._current().sql

    @property
    def words(self) -> str | None:
        """The query in plain English, or None while `sql` is None."""
        return self._current().words

    @property
    def tree(self) -> str | None:
        """The query as an indented outline of yes/no questions, or None while `sql` is None."""
        tree = self._current().tree
        return None if tree is None else outline(tree)

    @property
    def selected(self) -> list[int]:
        """The rows that the database gave for `sql`."""
        rows: list[int] = np.flatnonzero(self._current().selected).tolist()
        return rows

    @property
    def suggestion(self) -> int | None:
        """The row most worth marking next, or None if the simplest queries agree on the rest."""
        return self._current().suggestion

    @property
    def advice(self) -> list[str]:
        """What kind of mark is needed, or why some marks cannot be obeyed."""
        advice = self._current().advice()
        return [*self._remarks(), *advice]

    def to_csv(self, path: PathLike | None = None) -> str:
        """The selected rows, safe to open in a spreadsheet. They are written to any `path` too."""
        check_output(path, "csv", [self._file])
        selected = self.selected
        rows = self._rows.cells(selected)
        file = io.StringIO()
        spelt = ([cell.hex() if isinstance(cell, bytes) else cell for cell in row] for row in rows)
        write_csv(file, self.columns, spelt)
        if path is not None:
            write_atomically(path, file.getvalue())
        return file.getvalue()

    def save(self, path: PathLike) -> None:
        """Save the query as a model, which predicts `yes` for the rows that it selects."""
        self._current().model().save(path, [self._file])

    def _current(self) -> Proposal:
        if self._database.is_stored:
            self.refresh()
        return self._now

    def _change(self, choices: Choices) -> None:
        if choices != (before := self._choices):
            self._adopt(choices, self._current().rows)
            self._history.append(before)

    def _adopt(self, choices: Choices, table: Rows) -> None:
        """Find the query for these `choices` and switch to it. If that fails, nothing changes."""
        choices, rows = choices.followed(table)
        marks = {row: each.wanted for row, each in rows.items()}
        # A mark whose related rows have changed counts only if the other marks bear it out.
        doubted: dict[int, list[str]] = {}
        for row, mark in rows.items():
            now = table.related_digests(row) if mark.related else {}
            changed = [name for name, then in mark.related.items() if now.get(name, then) != then]
            if links := [name for name in changed if name not in choices.left_out]:
                doubted[row] = links
        if doubted:
            sure = {row: wanted for row, wanted in marks.items() if row not in doubted}
            rest = Proposal(table, sure, choices.left_out)
            if rest.query is not None:
                doubted = {r: each for r, each in doubted.items() if rest.selected[r] != marks[r]}
        marks = {row: wanted for row, wanted in marks.items() if row not in doubted}
        self._now, self._doubted = Proposal(table, marks, choices.left_out), doubted
        self._choices, self._rows, self._placed = choices, table, rows
        self._database: Database = table.database

    def _remarks(self, first_row: int = 0) -> list[str]:
        remarks = list(self._news)
        for row, links in sorted(self._doubted.items()):
            remarks.append(
                f"Set aside: your mark on row {row + first_row:,}, whose {' and '.join(links)} "
                f"changed after you marked it as {'' if self._placed[row].wanted else 'not '}"
                "wanted. Look at it, and mark it again."
            )
        if self._database.is_gone:
            remarks.append("The file has been moved or deleted. These are the rows that it had.")
        if unplaced := len(self._choices.marks) - len(self._placed):
            remarks.append(
                f"Set aside: {count_of(unplaced, 'mark')} on rows that have changed or gone. "
                "A mark counts again if its row comes back."
            )
        return remarks

    def _position(self, row: int) -> int:
        if not 0 <= operator.index(row) < len(self):
            raise DataError(f"there is no row {row}; they run from 0 to {len(self) - 1}")
        return operator.index(row)
