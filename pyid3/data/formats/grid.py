"""Finding the table in a grid of cells, as a spreadsheet or a CSV file lays it out.

`find_top` finds the header below any titles, `body_of` gathers the rows below that, and
`grid_table` leaves out what people write among and around them.

A line is its number and its cells. Text is stripped, and an empty cell is "".
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, starmap, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyid3.data.formats.rows import Body, Layout, Line, gathered, numbered
from pyid3.data.meaning import as_value, readings, unknown_words
from pyid3.data.numbers import is_plain, number_readings
from pyid3.data.raw import Note, RawColumn, RawTable, WarningNote
from pyid3.errors import DataError, count_of

Row = Sequence[Any]
Mask = NDArray[np.bool_]
Places = NDArray[np.intp]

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


def body_of(lines: Iterable[Line], top: Top) -> Body:
    """The rows among `lines`, each made as wide as the top line."""
    needed, width = top.width, len(top.cells)
    uneven: dict[int, int] = {}

    def evened() -> Iterator[Line]:
        rows = (
            (number, cells)
            for number, cells in lines
            if number >= top.first_row and (len(cells) == width or _used_width(cells))
        )
        for row, (number, cells) in enumerate(rows):
            if len(cells) != width:
                if len(cells) < needed or _used_width(cells) > width:
                    uneven[row] = len(cells)
                cells = [*cells, *[""] * width]
            yield number, cells

    return gathered(evened(), width, top.source)._replace(uneven=uneven)


def grid_table(top: Top, body: Body, layout: Layout) -> RawTable:
    """What is not the table is left out with a note or, to `keep_all`, is only pointed out."""
    notes = [Note(f"skipped {count_of(top.skipped, 'line')} above the table")] * bool(top.skipped)
    rows = ~np.logical_and.reduce([_holds(column, "") for column in body.columns])
    if layout.keep_all and not rows.all():
        notes.append(Note(f"kept {count_of(int((~rows).sum()), 'row')} of empty cells"))
    for find in _repeated_headers, *[_units] * (layout.header is None), _below_table, _totals:
        what, found = find(top, body, rows) if rows.any() else ("", [])
        if len(found):
            rows[found] = False
            where = f"{top.source}:{body.line_of(int(found[0]))}"
            done = "kept what looks like" if layout.keep_all else "left out"
            notes.append(WarningNote(f"{where}: {done} {what}"))
    kept = np.flatnonzero(rows | layout.keep_all)
    notes += _uneven_rows(top, body, rows | layout.keep_all)
    columns = body.columns if len(kept) == len(rows) else [c.take(kept) for c in body.columns]
    columns = _table_columns(top, columns, layout, notes)
    if layout.header is None and not layout.names:
        notes += _doubts_about_header(top, columns)
    notes += numbered(columns, f"{top.source}:{top.line}")
    return RawTable(
        top.source, columns, len(kept), lambda row: body.line_of(int(kept[row])), notes=notes
    )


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


def _used_width(row: Row) -> int:
    width = len(row)
    while width and row[width - 1] == "":
        width -= 1
    return width


def _below_titles(rows: Sequence[Row]) -> int:
    """A title fills at most half as many cells as the table has columns, or is a `Label:` line.

    So may a header, but that reaches the last column and has data right below it.
    """
    widths = Counter(map(_used_width, rows))
    usual = max(widths, key=lambda width: (widths[width] * (width > 1), width))
    margin = min(next(i for i, cell in enumerate(row) if cell != "") for row in rows)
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


def _rows(body: Body, places: Iterable[int]) -> list[Row]:
    return [[_cell(column, row) for column in body.columns] for row in places]


def _repeated_headers(top: Top, body: Body, rows: Mask) -> tuple[str, Any]:
    """A row is data after all if each heading is also a value of its column."""
    named = zip(body.columns, top.cells, strict=True)
    headings = [_holds(column, name) for column, name in named if name != ""]
    if len(headings) < 2:
        return "", []
    repeats = np.logical_and.reduce(headings)
    is_data = all((each & ~repeats).any() for each in headings)
    return "a repeat of the header", [] if is_data else np.flatnonzero(repeats)


def _units(top: Top, body: Body, rows: Mask) -> tuple[str, Any]:
    places = np.flatnonzero(rows)[:LOOKAHEAD]
    if any(map(_is_quantity, *_rows(body, places[:1]))):
        return "", []
    first, *others = _rows(body, places)
    found = _fit(first, others)
    is_sure = found.odd > 1 or first[_used_width(top.cells) - 1] == "" or _filled(first) == 1
    is_units = found.among_quantities and is_sure and not found.usual
    return "a second line of headings", places[: int(bool(is_units))]


def _below_table(top: Top, body: Body, rows: Mask) -> tuple[str, Any]:
    """Another table, or footnotes. Either starts below an empty line, with nothing but new text."""
    places = suspects = np.flatnonzero(rows)
    for column in sorted(body.columns, key=lambda each: len(each.levels or each.data)):
        suspects = _where_new(column, suspects, places)
    for at in np.searchsorted(places, suspects[suspects > places[0]][:_MOST_SUSPECTS]).tolist():
        above, rest = places[max(0, at - LOOKAHEAD) : at], places[at:]
        [first] = _rows(body, rest[:1])
        if any(map(_is_quantity, first)) and not _is_footnote(top, first):
            continue
        below = _rows(body, rest[1:LOOKAHEAD])
        if len(rest) < LOOKAHEAD and all(_is_footnote(top, row) for row in (first, *below)):
            is_short = rest[0] in body.uneven and _filled(first) == 1
            if is_short or _gaps(body, [above[-1], rest[0]]) == [True]:
                return f"{count_of(len(rest), 'line')} of notes below the table", rest
        titles = int(_filled(first) == 1 and len(below) > 1)
        head, *below = [first, *below][titles:]
        if below and _filled(head) >= max(2, _filled(below[0])):
            found = _fit(head, _rows(body, above))
            if found.odd and not found.usual and not _fit(head, below).usual:
                gaps = _gaps(body, [above[-1], *rest[: titles + 2]])
                if gaps[0] and not gaps[-1]:
                    return f"a second table, of {count_of(len(rest), 'line')}", rest
    return "", []


def _where_new(column: RawColumn, suspects: Places, places: Places) -> Places:
    """The `suspects` that are empty here, or are the first of all the `places` with their text."""
    if column.texts:
        return np.extract(np.isnan(column.data[suspects]), suspects)
    codes, first = column.data[suspects], np.full(len(column.levels or ()), len(column.data))
    places = places[places <= suspects.max(initial=0)]
    np.minimum.at(first, column.data[places], places)
    return np.extract((first[codes] == suspects) | _holds(column, "")[suspects], suspects)


def _gaps(body: Body, places: Sequence[int]) -> list[bool]:
    return [high - low > 1 for low, high in pairwise(map(body.line_of, places))]


def _is_footnote(top: Top, row: Row) -> bool:
    width = top.width
    is_merged = _filled(row) == 1 and row.count(row[width - 1]) > 1
    is_sparse = 2 * _filled(row) <= width and (row[width - 1] == "" or is_merged)
    return is_sparse and not _is_quantity(next(cell for cell in row if cell != ""))


def _totals(top: Top, body: Body, rows: Mask) -> tuple[str, Any]:
    """The word is not enough, since it may be a value. All the rows that have it must add up."""
    [last] = _rows(body, np.flatnonzero(rows)[-1:])
    index, label = next((index, cell) for index, cell in enumerate(last) if cell != "")
    if not _TOTAL.search(str(label)):
        return "", []
    labels = body.columns[index]
    says_total = np.array([bool(_TOTAL.search(str(each))) for each in labels.levels or ()])
    places = np.flatnonzero(is_total := rows & says_total[labels.data])
    others = [column for column in body.columns if column is not labels]
    sums = [np.cumsum(_amounts(column) * (rows & ~is_total), axis=1) for column in others]

    def adds_up(before: int, row: int) -> bool:
        """Most numbers are sums of all the rows or of those since `before`, and no text is data."""
        right = wrong = 0
        for column, running in zip(others, sums, strict=True):
            cell = _cell(column, row)
            wanted = running[:, row], running[:, row] - (before >= 0) * running[:, before]
            if np.isclose(number_readings(cell), wanted, rtol=0.005, atol=0).any():
                right += bool(np.any(wanted))
            elif cell != "" and not _is_quantity(cell) and (_holds(column, cell) & ~is_total).any():
                return False
            else:
                wrong += cell != ""
        return right >= wrong

    if 2 * len(places) < rows.sum() and all(starmap(adds_up, pairwise([-1, *places]))):
        return f"{count_of(len(places), 'row')} of totals", places
    return "", []


def _amounts(column: RawColumn) -> NDArray[np.float64]:
    """By each decimal mark, with 0 for whatever is no number."""
    if column.texts:
        amounts = np.array([column.data] * 2)
    else:
        amounts = np.array(list(map(number_readings, column.levels or ()))).T[:, column.data]
    return np.where(np.isfinite(amounts), amounts, 0)


def _uneven_rows(top: Top, body: Body, rows: Mask) -> list[Note]:
    """A row may lack its last cells, but not one in the middle, which would shift the others."""
    uneven = {row: count for row, count in body.uneven.items() if rows[row]}
    if not uneven:
        return []
    needed, whole = top.width, rows.copy()
    whole[list(uneven)] = False
    values = [set(column.take(whole).levels or ()) for column in body.columns]

    def problem(row: int) -> str:
        return (
            f"{top.source}:{body.line_of(row)}: this row has {count_of(uneven[row], 'value')}, "
            f"but line {top.line} has {needed}"
        )

    for row, count in uneven.items():
        end = "" if count > needed else _cell(body.columns[count - 1], row)
        is_shifted = end != "" and end in values[needed - 1] and end not in values[count - 1]
        if count > needed or (is_shifted and not _is_quantity(end)):
            raise DataError(
                f"{problem(row)}; quote any value that holds the separator, "
                "and write ? for an unknown one"
            )
    short = count_of(len(uneven), "short row")
    return [WarningNote(f"{problem(min(uneven))}; took the last cells of {short} as unknown")]


def _table_columns(
    top: Top, columns: Sequence[RawColumn], layout: Layout, notes: list[Note]
) -> list[RawColumn]:
    names = [str(as_value(name)) for name in top.cells]
    counts = [int((~_holds(column, "")).sum()) for column in columns]
    remarks = _remarks(names, counts, layout.names) if top.is_header and not layout.keep_all else []
    for index in remarks:
        text = names[index] or next(cell for cell in columns[index].factored()[0] if cell != "")
        notes.append(Note(f"left out {str(text)!r:.60}, which stands beside the table"))
    made_up = [f"column_{index + 1}" for index in range(len(names))]
    return [
        replace(column, name=name or other)
        for index, (column, name, other) in enumerate(zip(columns, names, made_up, strict=True))
        if (name or counts[index] or other in layout.names) and index not in remarks
    ]


def _remarks(names: Sequence[str], counts: Sequence[int], wanted: Collection[str]) -> list[int]:
    """The columns at either side that hold remarks. `counts` are their numbers of filled cells.

    Such a column is mostly empty. It has no heading, or an empty column parts it from the table,
    or it is nothing but a sentence in the header's row.
    """
    used = [index for index, name in enumerate(names) if name or counts[index]]
    full = [index for index in used if 2 * counts[index] >= max(counts)]

    def is_remark(index: int) -> bool:
        if index in full or (names[index] or f"column_{index + 1}") in wanted:
            return False
        apart = not set(range(full[-1], index)).issubset(used)
        return apart or not names[index] or (not counts[index] and len(names[index].split()) > 2)

    inside = [index for index in used if not is_remark(index)]
    return [index for index in used if not inside[0] <= index <= inside[-1]]


def _doubts_about_header(top: Top, columns: Sequence[RawColumn]) -> list[Note]:
    """A first row of data shows itself by numbers, or by holding values of its columns."""
    where, names = f"{top.source}:{top.line}", [column.name for column in columns]
    counts, numbers = Counter(names), [name for name in names if is_plain(name)]
    if names == list(map(str, range(len(names)))):  # as pandas names them
        return []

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
        return [WarningNote(f"{where}: took this as the header; see --no-header")]
    return []
