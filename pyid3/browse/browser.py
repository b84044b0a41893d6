"""The loop of Query-by-Browsing, which the page drives and a program can too."""

import io
import operator
import os
from collections.abc import Collection, Mapping
from typing import Any, Literal, Self

import numpy as np

from pyid3.browse.database import Reading, open_database
from pyid3.browse.grid import Grid
from pyid3.browse.phrases import outline
from pyid3.browse.proposal import Proposal
from pyid3.data.formats.spreadsheet_csv import write_csv
from pyid3.data.layout import Layout
from pyid3.data.raw import Tip
from pyid3.data.read import as_conventions, as_names
from pyid3.data.related.links import WrittenLinks
from pyid3.data.remarks import counts_rows
from pyid3.errors import DataError
from pyid3.files import PathLike, refuse_to_overwrite, write_atomically
from pyid3.model_file import save_model

MAX_MARKS = 500


class QueryBrowser:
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
        related: bool = False,
        links: WrittenLinks = (),
        **layout: Any,
    ) -> None:
        conventions = as_conventions(missing, decimal, date_order)
        reading = Reading(
            Layout(**layout),
            conventions,
            as_names(nominal),
            as_names(numeric),
            links if related or links else None,
        )
        self._database = database = open_database(source, reading)
        self._file = source if isinstance(source, str | os.PathLike) else ""
        self._grid = Grid(database)
        self._history: list[tuple[dict[int, bool], frozenset[str]]] = []
        counters = [
            each.name
            for each in database.fields
            if each.column.attribute.kind == "continuous" and counts_rows(each.column.data)
        ]
        self._now = Proposal(
            database, {}, [*counters, *database.related.keys, *self._known_columns(ignore)]
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.connection.close()
        self._database.related.close()

    def __len__(self) -> int:
        return self._database.raw.length

    @property
    def columns(self) -> list[str]:
        return self._database.raw.names

    @property
    def related(self) -> list[str]:
        """The links to other tables. They can be `ignored` as columns can."""
        return self._database.related.names

    @property
    def notes(self) -> list[str]:
        """What was inferred or ignored as the table was read."""
        return [note for note in self._database.table.notes if not isinstance(note, Tip)]

    def row(self, row: int) -> dict[str, Any]:
        return dict(zip(self.columns, self._grid.cells(self._position(row)), strict=True))

    @property
    def marks(self) -> dict[int, bool]:
        return dict(self._now.marks)

    def mark(self, row: int, wanted: bool | None = True) -> None:
        """With None, take the row's mark away."""
        marks, row = self.marks, self._position(row)
        if wanted is None:
            marks.pop(row, None)
        elif wanted in (True, False):
            marks[row] = bool(wanted)
        else:
            raise DataError(f"a mark is True, False or None, and not {wanted!r}")
        if len(marks) > MAX_MARKS:
            raise DataError(f"browsing is limited to {MAX_MARKS} marks; for more, use pyid3 learn")
        self._change(marks, self._now.left_out)

    def clear(self) -> None:
        """Take all the marks away."""
        self._change({}, self._now.left_out)

    @property
    def ignored(self) -> list[str]:
        """The columns that a query may not ask about. Assign to this to change them."""
        return [name for name in (*self.columns, *self.related) if name in self._now.left_out]

    @ignored.setter
    def ignored(self, names: str | Collection[str]) -> None:
        self._change(self.marks, frozenset(self._known_columns(names)))

    def undo(self) -> bool:
        """Take back the last change to the marks or the columns. False if there was none."""
        if not self._history:
            return False
        self._now = Proposal(self._database, *self._history[-1])
        self._history.pop()
        return True

    @property
    def sql(self) -> str | None:
        """None until some row is wanted and some row is not, as for `words` and `tree`."""
        if self._now.query is None:
            return None
        return f"SELECT * FROM {self._database.origin}\nWHERE {self._now.where}"

    @property
    def words(self) -> str | None:
        return None if self._now.query is None else self._now.phrases.words(self._now.formula)

    @property
    def tree(self) -> str | None:
        return None if self._now.query is None else outline(self._now.phrases.tree(self._now.query))

    @property
    def selected(self) -> list[int]:
        """The rows that the database gave for `sql`."""
        rows: list[int] = np.flatnonzero(self._now.selected).tolist()
        return rows

    @property
    def suggestion(self) -> int | None:
        """The row most worth marking next, or None if the simplest queries agree on the rest."""
        return self._now.suggestion

    @property
    def advice(self) -> list[str]:
        """What kind of mark is needed, or why some marks cannot be obeyed."""
        return self._now.advice()

    def to_csv(self, path: PathLike | None = None) -> str:
        """The selected rows, safe to open in a spreadsheet. They are written to any `path` too."""
        refuse_to_overwrite(self._file, path)
        rows = (
            self._database.fetch(self._now.where)
            if self._database.has_changed
            else self._grid.rows(np.flatnonzero(self._now.selected))
        )
        file = io.StringIO()
        spelt = ([cell.hex() if isinstance(cell, bytes) else cell for cell in row] for row in rows)
        write_csv(file, self.columns, spelt)
        if path is not None:
            write_atomically(path, file.getvalue())
        return file.getvalue()

    def save(self, path: PathLike) -> None:
        """Save the query as a model, which predicts `yes` for the rows that it selects."""
        refuse_to_overwrite(self._file, path)
        save_model(self._now.model(), path)

    def _change(self, marks: Mapping[int, bool], left_out: frozenset[str]) -> None:
        before = self._now.marks, self._now.left_out
        if (marks, left_out) != before:
            self._now = Proposal(self._database, marks, left_out)
            self._history.append(before)

    def _position(self, row: int) -> int:
        if not 0 <= operator.index(row) < len(self):
            raise DataError(f"there is no row {row}; they run from 0 to {len(self) - 1}")
        return operator.index(row)

    def _known_columns(self, names: str | Collection[str]) -> list[str]:
        return [
            name if name in self.related else self._database.raw.column(name).name
            for name in as_names(names)
        ]
