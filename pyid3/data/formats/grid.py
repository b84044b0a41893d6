"""Finding the table in a grid of cells, as a spreadsheet or a CSV file lays it out.

`find_top` finds the header below any titles. A `Grid` holds the rows below that, and leaves out
what people write among and around them.

A line is its number and its cells. Text is stripped, and an empty cell is "".
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, islice, pairwise, starmap, zip_longest
from typing import Any, NamedTuple

import numpy as np

from pyid3.data.formats.rows import Layout, Line, LineOf, gathered, numbered
from pyid3.data.meaning import as_value, is_plain, number_readings, readings, unknown_words
from pyid3.data.raw import Note, RawColumn, RawTable, WarningNote
from pyid3.data.schema import Floats, Indices, Mask
from pyid3.errors import DataError, count_of

Row = Sequence[Any]

LOOKAHEAD = 200
_MOST_TITLES = 20
_MOST_SUSPECTS = 50
_UNKNOWN_WORDS = unknown_words(None)
_UNIT = re.compile(r"[(\[].*|\W+|no\.|[kcm][gml]|m[23²³s]|min|°.|EUR|USD|GBP|CHF")
_TOTAL = re.compile(r"(?i)\b(sub-?)?total[es]?\b|^(sum|summe|gesamt\w*|somme|totaal)\b")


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

    @property
    def width(self) -> int:
        """How many cells a row needs, since a header may end in empty ones."""
        return _used_width(self.cells) or len(self.cells)


def find_top(lines: Iterable[Line], source: str, layout: Layout) -> Top:
    """If `layout` says that there is a header, it is the first line that is wide enough."""
    first = list(islice((line for line in lines if _used_width(line[1])), LOOKAHEAD))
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
    widths = Counter(map(_used_width, rows))
    usual = max(widths, key=lambda width: (widths[width] * (width > 1), width))
    margin = min(map(_margin, rows))
    for position, row in enumerate(rows[:_MOST_TITLES]):
        if str(row[margin]).endswith(":") and _used_width(row) < usual:
            continue
        if 2 * sum(cell != "" for cell in row) > usual - margin:
            return position
        if _used_width(row) >= usual and (below := rows[position + 1 :]):
            next_row = _fit(below[0], below[1:])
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
        found = _fit(rows[position], below)
        gaps = [b - a > 1 for (a, _), (b, _) in pairwise(lines[position - 1 : position + 2])]
        is_sure = found.among_quantities or gaps == [True, False]
        return not found.usual and found.odd > (1 if is_sure else 2) and len(below) > 1

    def names(position: int) -> int:
        return _filled([cell for cell in rows[position][:width] if not _UNIT.fullmatch(str(cell))])

    width = max(map(_used_width, rows[start + 2 : start + 10]), default=0)
    later = filter(is_heading, range(start + 1, min(start + 3, len(rows))))
    return max([start, *later], key=lambda position: (names(position), position))


class _Fit(NamedTuple):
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


def _fit(row: Row, others: Sequence[Row]) -> _Fit:
    usual = among_quantities = among_categories = 0
    for cell, *column in zip_longest(row, *others, fillvalue=""):
        if cell in _UNKNOWN_WORDS:
            continue
        if cell in column or _is_quantity(cell):
            usual += 1
            continue
        known = [each for each in column if each not in _UNKNOWN_WORDS]
        if len(sample := known[:10]) > 1 and sum(map(_is_quantity, sample)) > 0.7 * len(sample):
            among_quantities += 1
        elif 10 * list(Counter(known).values()).count(1) < len(known):
            among_categories += 1
    return _Fit(usual, among_quantities, among_categories)


def _is_quantity(cell: object) -> bool:
    """Whether this is a number, a date, a time or a duration."""
    return not all(np.isnan(readings(cell, kind)).all() for kind in ("duration", "date"))


def _filled(row: Row) -> int:
    """How many different things a row says, since a merged cell repeats one."""
    return len(set(row) - {""})


def _margin(row: Row) -> int:
    return next(index for index, cell in enumerate(row) if cell != "")


def _used_width(row: Row) -> int:
    width = len(row)
    while width and row[width - 1] == "":
        width -= 1
    return width


@dataclass
class Grid:
    """The rows below `top`, as columns that are yet to be named.

    The `uneven` rows had too few or too many cells, and this is how many.
    """

    top: Top
    layout: Layout
    columns: list[RawColumn]
    line_of: LineOf
    uneven: dict[int, int] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.in_table = ~np.logical_and.reduce([_holds(column, "") for column in self.columns])

    def table(self) -> RawTable:
        """What is not the table is left out with a note or, to `keep_all`, is only pointed out."""
        top, layout, notes = self.top, self.layout, self.notes
        if top.skipped:
            notes.append(Note(f"skipped {count_of(top.skipped, 'line')} above the table"))
        if layout.keep_all and (empty := int((~self.in_table).sum())):
            notes.append(Note(f"kept {count_of(empty, 'row')} of empty cells"))
        for sift in self._repeated_headers, self._units, self._below_table, self._totals:
            if self.in_table.any():
                sift(np.flatnonzero(self.in_table))
        kept = np.flatnonzero(is_kept := self.in_table | layout.keep_all)
        self._check_uneven(is_kept)
        columns = self._named([each if is_kept.all() else each.take(kept) for each in self.columns])
        if layout.header is None and not layout.names:
            self._check_header(columns)
        notes += numbered(columns, f"{top.source}:{top.line}")
        line_of = self.line_of
        return RawTable(top.source, columns, len(kept), lambda n: line_of(kept[n]), notes=notes)

    def _leave_out(self, places: Indices, what: str) -> None:
        self.in_table[places] = False
        done = "kept what looks like" if self.layout.keep_all else "left out"
        self.notes.append(WarningNote(f"{self._where(places[0])}: {done} {what}"))

    def _where(self, row: int) -> str:
        return f"{self.top.source}:{self.line_of(row)}"

    def _rows(self, places: Iterable[int]) -> list[Row]:
        return [[_cell(column, row) for column in self.columns] for row in places]

    def _gaps(self, places: Sequence[int]) -> list[bool]:
        return [high - low > 1 for low, high in pairwise(map(self.line_of, places))]

    def _repeated_headers(self, _places: Indices) -> None:
        """A row is data after all if each heading is also a value of its column."""
        named = zip(self.columns, self.top.cells, strict=True)
        headings = [_holds(column, name) for column, name in named if name != ""]
        repeats = np.logical_and.reduce(headings)
        if len(headings) > 1 and repeats.any() and not all((h & ~repeats).any() for h in headings):
            self._leave_out(np.flatnonzero(repeats), "a repeat of the header")

    def _units(self, places: Indices) -> None:
        [first] = self._rows(places[:1])
        if self.layout.header is not None or any(map(_is_quantity, first)):
            return
        found = _fit(first, self._rows(places[1:LOOKAHEAD]))
        is_sure = found.odd > 1 or first[self.top.width - 1] == "" or _filled(first) == 1
        if found.among_quantities and is_sure and not found.usual:
            self._leave_out(places[:1], "a second line of headings")

    def _below_table(self, places: Indices) -> None:
        """Another table, or footnotes. Either starts below an empty line, with only new text."""
        suspects = places
        for column in sorted(self.columns, key=lambda each: len(each.levels or each.data)):
            suspects = _where_new(column, suspects, places)
        for at in np.searchsorted(places, suspects[suspects > places[0]][:_MOST_SUSPECTS]).tolist():
            if what := self._what_follows(places[max(0, at - LOOKAHEAD) : at], places[at:]):
                self._leave_out(places[at:], what)
                break

    def _what_follows(self, above: Indices, rest: Indices) -> str | None:
        [first] = self._rows(rest[:1])
        if any(map(_is_quantity, first)) and not self._is_footnote(first):
            return None
        below = self._rows(rest[1:LOOKAHEAD])
        if len(rest) < LOOKAHEAD and all(map(self._is_footnote, [first, *below])):
            is_short = rest[0] in self.uneven and _filled(first) == 1
            if is_short or self._gaps([above[-1], rest[0]]) == [True]:
                return f"{count_of(len(rest), 'line')} of notes below the table"
        titles = int(_filled(first) == 1 and len(below) > 1)
        head, *below = [first, *below][titles:]
        if below and _filled(head) >= max(2, _filled(below[0])):
            found = _fit(head, self._rows(above))
            if found.odd and not found.usual and not _fit(head, below).usual:
                gaps = self._gaps([above[-1], *rest[: titles + 2]])
                if gaps[0] and not gaps[-1]:
                    return f"a second table, of {count_of(len(rest), 'line')}"
        return None

    def _is_footnote(self, row: Row) -> bool:
        last = row[self.top.width - 1]
        is_merged = _filled(row) == 1 and row.count(last) > 1
        is_sparse = 2 * _filled(row) <= self.top.width and (last == "" or is_merged)
        return is_sparse and not _is_quantity(row[_margin(row)])

    def _totals(self, places: Indices) -> None:
        """The word is not enough, since it may be a value. All rows that have it must add up."""
        [last] = self._rows(places[-1:])
        if not _TOTAL.search(str(last[_margin(last)])):
            return
        labels = self.columns[_margin(last)]
        says_total = np.array([bool(_TOTAL.search(str(each))) for each in labels.levels or ()])
        totals = np.flatnonzero(is_total := self.in_table & says_total[labels.data])
        others = [column for column in self.columns if column is not labels]
        sums = [np.cumsum(_amounts(each) * (self.in_table & ~is_total), axis=1) for each in others]

        def adds_up(before: int, row: int) -> bool:
            """Most numbers sum all the rows or those since `before`, and no text is data."""
            right = wrong = 0
            for column, running in zip(others, sums, strict=True):
                cell = _cell(column, row)
                wanted = running[:, row], running[:, row] - (before >= 0) * running[:, before]
                if np.isclose(number_readings(cell), wanted, rtol=0.005, atol=0).any():
                    right += bool(np.any(wanted))
                elif cell != "":
                    if not _is_quantity(cell) and (_holds(column, cell) & ~is_total).any():
                        return False
                    wrong += 1
            return right >= wrong

        if 2 * len(totals) < len(places) and all(starmap(adds_up, pairwise([-1, *totals]))):
            self._leave_out(totals, f"{count_of(len(totals), 'row')} of totals")

    def _check_uneven(self, is_kept: Mask) -> None:
        """A row may lack its last cells, but not one in the middle, which would shift others."""
        if not (uneven := {row: count for row, count in self.uneven.items() if is_kept[row]}):
            return
        needed, whole = self.top.width, is_kept.copy()
        whole[list(uneven)] = False
        values = [set(column.take(whole).levels or ()) for column in self.columns]

        def problem(row: int) -> str:
            found = f"this row has {count_of(uneven[row], 'value')}"
            return f"{self._where(row)}: {found}, but line {self.top.line} has {needed}"

        for row, count in uneven.items():
            end = "" if count > needed else _cell(self.columns[count - 1], row)
            is_shifted = end != "" and end in values[needed - 1] and end not in values[count - 1]
            if count > needed or (is_shifted and not _is_quantity(end)):
                raise DataError(
                    f"{problem(row)}; quote any value that holds the separator, "
                    "and write ? for an unknown one"
                )
        done = f"took the last cells of {count_of(len(uneven), 'short row')} as unknown"
        self.notes.append(WarningNote(f"{problem(min(uneven))}; {done}"))

    def _named(self, columns: Sequence[RawColumn]) -> list[RawColumn]:
        """Those that are part of the table, each with its heading or else its number."""
        headings, wanted = [str(as_value(each)) for each in self.top.cells], self.layout.names
        names = [heading or f"column_{number}" for number, heading in enumerate(headings, 1)]
        counts = [int((~_holds(column, "")).sum()) for column in columns]
        needed = [index for index, name in enumerate(names) if name in wanted]
        may_remark = self.top.is_header and not self.layout.keep_all
        remarks = _remarks(headings, counts, needed) if may_remark else []
        for index in remarks:
            text = headings[index] or next(c for c in columns[index].factored()[0] if c != "")
            self.notes.append(Note(f"left out {str(text)!r:.60}, which stands beside the table"))
        return [
            replace(column, name=names[index])
            for index, column in enumerate(columns)
            if (headings[index] or counts[index] or index in needed) and index not in remarks
        ]

    def _check_header(self, columns: Sequence[RawColumn]) -> None:
        """A first row of data shows itself by numbers, or by holding values of its columns."""
        where, names = f"{self.top.source}:{self.top.line}", [each.name for each in columns]
        counts, numbers = Counter(names), [name for name in names if is_plain(name)]
        if names == list(map(str, range(len(names)))):  # as pandas names them
            return

        def is_value(column: RawColumn) -> bool:
            return column.name in (str(as_value(level)) for level in column.levels or ())

        has_class = is_value(columns[-1])
        if any(counts[each.name] > 1 and is_value(each) for each in columns) or (
            has_class and 2 * sum(_is_quantity(e.name) or is_value(e) for e in columns) > len(names)
        ):
            raise DataError(
                f"{where}: this line looks like a row of data; give --no-header if it is, "
                "or --header if it names the columns"
            )
        if has_class or len(numbers) == len(names) or any(not name.isdigit() for name in numbers):
            self.notes.append(WarningNote(f"{where}: took this as the header; see --no-header"))


def grid_of(lines: Iterable[Line], top: Top, layout: Layout) -> Grid:
    """The rows among `lines`, each made as wide as the top line."""
    width, uneven = len(top.cells), {}

    def evened(row: int, line: Line) -> Line:
        number, cells = line
        if len(cells) == width:
            return line
        if len(cells) < top.width or _used_width(cells) > width:
            uneven[row] = len(cells)
        return number, [*cells, *[""] * width]

    below = dropwhile(lambda line: line[0] < top.first_row, lines)
    rows = (line for line in below if len(line[1]) == width or _used_width(line[1]))
    return Grid(top, layout, *gathered(starmap(evened, enumerate(rows)), width, top.source), uneven)


def _holds(column: RawColumn, cell: object) -> Mask:
    if column.texts:
        return np.asarray(np.isnan(column.data) & (cell == ""))
    levels = column.levels or []
    found: Mask = column.data == (levels.index(cell) if cell in levels else -2)
    return found


def _cell(column: RawColumn, row: int) -> Any:
    if column.texts:
        return "" if np.isnan(column.data[row]) else float(column.data[row])
    return (column.levels or [])[column.data[row]]


def _where_new(column: RawColumn, suspects: Indices, places: Indices) -> Indices:
    """The `suspects` that are empty here, or are the first of all the `places` with their text."""
    if column.texts:
        return np.extract(np.isnan(column.data[suspects]), suspects)
    codes, first = column.data[suspects], np.full(len(column.levels or ()), len(column.data))
    places = places[places <= suspects.max(initial=0)]
    np.minimum.at(first, column.data[places], places)
    return np.extract((first[codes] == suspects) | _holds(column, "")[suspects], suspects)


def _amounts(column: RawColumn) -> Floats:
    """By each decimal mark, with 0 for whatever is no number."""
    if column.texts:
        amounts = np.array([column.data] * 2)
    else:
        amounts = np.array(list(map(number_readings, column.levels or ()))).T[:, column.data]
    return np.where(np.isfinite(amounts), amounts, 0)


def _remarks(names: Sequence[str], counts: Sequence[int], needed: Collection[int]) -> list[int]:
    """The columns at either side that hold remarks. `counts` are their numbers of filled cells.

    Such a column is mostly empty. It has no heading, or an empty column parts it from the table,
    or it is nothing but a sentence in the header's row.
    """
    used = [index for index, name in enumerate(names) if name or counts[index]]
    full = [index for index in used if 2 * counts[index] >= max(counts)]

    def is_remark(index: int) -> bool:
        if index in full or index in needed:
            return False
        apart = not set(range(full[-1], index)).issubset(used)
        return apart or not names[index] or (not counts[index] and len(names[index].split()) > 2)

    inside = [index for index in used if not is_remark(index)]
    return [index for index in used if not inside[0] <= index <= inside[-1]]
