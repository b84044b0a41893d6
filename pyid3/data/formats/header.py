"""Finding the header in a grid of cells, as a spreadsheet or a CSV file lays it out.

A line is its number and its cells. Text is stripped, and an empty cell is "".
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np

from pyid3.data.formats.rows import Layout, Line
from pyid3.data.meaning import readings, unknown_words
from pyid3.errors import DataError

LOOKAHEAD = 200
_MOST_TITLES = 20
_UNKNOWN_WORDS = unknown_words(None)
_UNIT = re.compile(r"[(\[].*|\W+|no\.|[kcm][gml]|m[23²³s]|min|°.|EUR|USD|GBP|CHF")

Row = Sequence[Any]


@dataclass(frozen=True)
class Top:
    """The first line of a table, which has `skipped` lines of titles above it."""

    source: str
    line: int
    cells: Row
    is_header: bool
    skipped: int

    @property
    def first_row(self) -> int:
        """The line at which the rows start, unless the header spans several."""
        return self.line + self.is_header


class Fit(NamedTuple):
    """How the cells of one row compare with the other rows of their columns.

    A cell is `usual` if it is a quantity, or text that its column has elsewhere. Other text counts
    against the row only in a column of quantities, or in one where a new value is rare.
    """

    usual: int
    among_quantities: int
    among_categories: int

    @property
    def odd(self) -> int:
        return self.among_quantities + self.among_categories


def fit(row: Row, others: Sequence[Row]) -> Fit:
    usual = among_quantities = among_categories = 0
    for cell, *column in zip_longest(row, *others, fillvalue=""):
        if cell in _UNKNOWN_WORDS:
            continue
        if cell in column or is_quantity(cell):
            usual += 1
            continue
        known = [each for each in column if each not in _UNKNOWN_WORDS]
        if len(sample := known[:10]) > 1 and sum(map(is_quantity, sample)) > 0.7 * len(sample):
            among_quantities += 1
        elif 10 * list(Counter(known).values()).count(1) < len(known):
            among_categories += 1
    return Fit(usual, among_quantities, among_categories)


def is_quantity(cell: object) -> bool:
    """Whether this is a number, a date, a time or a duration."""
    return not all(np.isnan(readings(cell, kind)).all() for kind in ("duration", "date"))


def filled(row: Row) -> int:
    """How many different things a row says, since a merged cell repeats one."""
    return len(set(row) - {""})


def used_width(row: Row) -> int:
    width = len(row)
    while width and row[width - 1] == "":
        width -= 1
    return width


def find_top(lines: Iterable[Line], source: str, layout: Layout) -> Top:
    """If `layout` says that there is a header, it is the first line that is wide enough."""
    first = list(islice((line for line in lines if used_width(line[1])), LOOKAHEAD))
    if not first:
        raise DataError(f"{source}: the file is empty; it needs a header row and some examples")
    rows = [cells for _, cells in first]
    if layout.header is False:
        # With no header, a row with empty cells is still a row. A title lacks the cells altogether.
        [(usual, _)] = Counter(map(len, rows)).most_common(1)
        start = next(position for position, row in enumerate(rows) if 2 * len(row) > usual)
        width = max(usual, len(rows[start]))
        return Top(source, first[start][0], [""] * width, False, start)
    known = [len(layout.names.intersection(row)) for row in rows[:_MOST_TITLES]]
    start = _below_titles(rows)
    if layout.header is None:
        start = _below_notes(first, start)
    # A row of data may hold one of the names by chance.
    if not known[start] and (any(known[:start]) or max(known) > 1):
        start = known.index(max(known))
    return Top(source, *first[start], True, start)


def _below_titles(rows: Sequence[Row]) -> int:
    """A title fills at most half as many cells as the table has columns, or is a `Label:` line.

    So may a header, but that reaches the last column and has data right below it.
    """
    widths = Counter(map(used_width, rows))
    usual = max(widths, key=lambda width: (widths[width] * (width > 1), width))
    margin = min(next(i for i, cell in enumerate(row) if cell != "") for row in rows)
    for position, row in enumerate(rows[:_MOST_TITLES]):
        if str(row[margin]).endswith(":") and used_width(row) < usual:
            continue
        if 2 * sum(cell != "" for cell in row) > usual - margin:
            return position
        if used_width(row) >= usual and (below := rows[position + 1 :]):
            next_row = fit(below[0], below[1:])
            if next_row.usual > next_row.odd or (row[0] == "" and not next_row.odd):
                return position
    return 0


def _below_notes(lines: Sequence[Line], start: int) -> int:
    """A line or two of notes may be as wide as the table, and so may a line of units.

    The header is then the one that names most columns, or else the last.
    """
    rows = [cells for _, cells in lines]

    def is_heading(position: int) -> bool:
        below = rows[position + 1 :]
        found = fit(rows[position], below)
        gaps = [b - a > 1 for (a, _), (b, _) in pairwise(lines[position - 1 : position + 2])]
        is_sure = found.among_quantities or gaps == [True, False]
        return not found.usual and found.odd > (1 if is_sure else 2) and len(below) > 1

    def names(position: int) -> int:
        return filled([cell for cell in rows[position][:width] if not _UNIT.fullmatch(str(cell))])

    width = max(map(used_width, rows[start + 2 : start + 10]), default=0)
    later = filter(is_heading, range(start + 1, min(start + 3, len(rows))))
    return max([start, *later], key=lambda position: (names(position), position))
