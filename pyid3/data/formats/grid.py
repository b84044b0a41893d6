"""Finding the table in a grid of cells, as a spreadsheet or a CSV file lays it out.

A line is its number and its cells. Text is stripped, and an empty cell is "".
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyid3.data.formats.rows import Body, Line, gathered
from pyid3.data.meaning import as_value
from pyid3.data.numbers import is_plain
from pyid3.data.raw import Caution, Note, RawColumn, RawTable
from pyid3.errors import DataError, count_of

LOOKAHEAD = 200


@dataclass(frozen=True)
class Top:
    """The first line of a table, which has `skipped` lines of titles above it."""

    source: str
    line: int
    cells: Sequence[Any]
    is_header: bool
    skipped: int

    @property
    def first_row(self) -> int:
        """The line at which the rows start, unless the header spans several."""
        return self.line + self.is_header


def find_top(lines: Iterable[Line], source: str, *, header: bool) -> Top:
    filled = list(islice((line for line in lines if _used_width(line[1])), LOOKAHEAD))
    if not filled:
        raise DataError(f"{source}: the file is empty; it needs a header row and some examples")
    rows = [cells for _, cells in filled]
    start = _header_position(rows) if header else _first_row_position(rows)
    return Top(source, *filled[start], header, start)


def _header_position(rows: Sequence[Sequence[Any]]) -> int:
    """A title fills at most half as many cells as the table has columns, or is a `Label:` line."""
    widths = Counter(_used_width(row) for row in rows)
    usual = max(widths, key=lambda width: (widths[width] * (width > 1), width))
    margin = min(next(i for i, cell in enumerate(row) if cell != "") for row in rows)
    for position, row in enumerate(rows[:20]):
        if str(row[margin]).endswith(":") and _used_width(row) < usual:
            continue
        if 2 * sum(cell != "" for cell in row) > usual - margin or (
            row[0] == "" and _used_width(row) == usual
        ):
            return position
    return 0


def _first_row_position(rows: Sequence[Sequence[Any]]) -> int:
    """With no header, a row with empty cells is still a row. A title lacks the cells altogether."""
    [(usual, _)] = Counter(map(len, rows)).most_common(1)
    return next(position for position, row in enumerate(rows) if 2 * len(row) > usual)


def _used_width(cells: Sequence[Any]) -> int:
    width = len(cells)
    while width and cells[width - 1] == "":
        width -= 1
    return width


def body_of(lines: Iterable[Line], top: Top) -> Body:
    """The rows among `lines`, each made as wide as the top line."""
    return gathered(_rows(lines, top), len(top.cells), top.source)


def _rows(lines: Iterable[Line], top: Top) -> Iterator[Line]:
    needed, width = _used_width(top.cells), len(top.cells)
    for number, cells in lines:
        if number < top.first_row:
            continue
        if len(cells) == width:
            yield number, cells
        elif needed <= len(cells) and _used_width(cells) <= width:
            yield number, [*cells, *[""] * width]
        elif _used_width(cells):
            raise DataError(
                f"{top.source}:{number}: this row has {count_of(len(cells), 'value')}, but line "
                f"{top.line} has {needed}; quote any value that holds the separator, "
                "and write ? for an unknown one"
            )


def grid_table(top: Top, body: Body, *, keep_empty_rows: bool) -> RawTable:
    """Leave out what is not the table: remarks beside it, repeats of its header, and totals."""
    source, line_of = top.source, body.line_of
    notes = [Note(f"skipped {count_of(top.skipped, 'line')} above the table")] * bool(top.skipped)
    rows = np.ones(len(body.columns[0].data), dtype=np.bool_)
    if top.is_header and _used_width(top.cells) > 1:
        repeats = np.logical_and.reduce(list(map(_holds, body.columns, top.cells)))
        notes += [
            Note(f"{source}:{line_of(row)}: skipped a repeat of the header")
            for row in np.flatnonzero(repeats)[:3].tolist()
        ]
        rows &= ~repeats
    columns = _table_columns(top, body.columns, notes)
    filled = rows & ~np.logical_and.reduce([_holds(column, "") for column in columns])
    if filled.any() and _is_total(columns, last := int(np.flatnonzero(filled)[-1])):
        notes.append(Note(f"{source}:{line_of(last)}: skipped the row of totals"))
        rows[last:] = False
    kept = np.flatnonzero(rows if keep_empty_rows else rows & filled)
    if len(kept) < len(rows):
        columns = [column.take(kept) for column in columns]
    if top.is_header:
        notes += _doubts_about_header(top, columns)
    return RawTable(source, columns, len(kept), lambda row: line_of(int(kept[row])), notes=notes)


def _holds(column: RawColumn, cell: object) -> NDArray[np.bool_]:
    if column.texts:
        return np.asarray(np.isnan(column.data) & (cell == ""))
    levels = column.levels or []
    found: NDArray[np.bool_] = column.data == (levels.index(cell) if cell in levels else -2)
    return found


def _table_columns(top: Top, columns: Sequence[RawColumn], notes: list[Note]) -> list[RawColumn]:
    names = [str(as_value(name)) if top.is_header else "" for name in top.cells]
    counts = [int((~_holds(column, "")).sum()) for column in columns]
    remarks = _remarks(names, counts) if top.is_header else []
    for index in remarks:
        text = names[index] or next(cell for cell in columns[index].factored()[0] if cell != "")
        notes.append(Note(f"left out {str(text)!r:.60}, which stands beside the table"))
    return [
        replace(column, name=names[index] or f"column_{index + 1}")
        for index, column in enumerate(columns)
        if (names[index] or counts[index]) and index not in remarks
    ]


def _remarks(names: Sequence[str], counts: Sequence[int]) -> list[int]:
    """The columns at either side that hold remarks. `counts` are their numbers of filled cells.

    Such a column is mostly empty. It has no heading, or an empty column parts it from the table,
    or it is nothing but a sentence in the header's row.
    """
    used = [index for index, name in enumerate(names) if name or counts[index]]

    def is_remark(index: int) -> bool:
        apart = index > used[0] and index - 1 not in used
        sentence = not counts[index] and len(names[index].split()) > 2
        return 2 * counts[index] < max(counts) and (not names[index] or apart or sentence)

    inside = [index for index in used if not is_remark(index)]
    return [index for index in used if not inside[0] <= index <= inside[-1]]


def _cell(column: RawColumn, row: int) -> Any:
    if column.texts:
        return "" if np.isnan(column.data[row]) else column.data[row]
    return (column.levels or [])[column.data[row]]


def _is_total(columns: Sequence[RawColumn], row: int) -> bool:
    cells = [_cell(column, row) for column in columns]
    first = next(str(cell) for cell in cells if cell != "")
    return "" in cells and first.lower().rstrip(":") in ("total", "totals", "grand total", "sum")


def _doubts_about_header(top: Top, columns: Sequence[RawColumn]) -> list[Note]:
    """A first row of data shows itself by a repeated value, by numbers, or by holding a class."""
    where, names = f"{top.source}:{top.line}", [column.name for column in columns]
    [(name, count)] = Counter(names).most_common(1)
    if count > 1:
        raise DataError(
            f"{where}: two columns are named {name!r}; rename one or, if this line is a row of "
            "data, give --no-header"
        )
    numbers = [name for name in names if is_plain(name)]
    if (
        any(not name.isdigit() for name in numbers)
        or len(numbers) == len(names)
        or names[-1] in map(str, columns[-1].levels or ())
    ):
        return [Caution(f"{where}: took this as the header; see --no-header")]
    return []
