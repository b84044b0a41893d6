"""Finding the table in a grid of cells, as a spreadsheet or a CSV file lays it out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from pyid3.data.numbers import is_plain
from pyid3.data.raw import Caution, Declared, Note, RawColumn, RawTable
from pyid3.data.schema import as_value
from pyid3.errors import DataError, count_of
from pyid3.limits import MAX_CELLS, check_shape

Line = tuple[int, Sequence[Any]]
LOOKAHEAD = 200


def grid_table(lines: Iterable[Line], source: str, *, header: bool) -> RawTable:
    """Skip empty rows and any title, take the header, and check the rows below it.

    Each line comes with its number. Text is stripped, and an empty cell is "".
    """
    filled = (line for line in lines if any(cell != "" for cell in line[1]))
    top = list(islice(filled, LOOKAHEAD))
    if not top:
        raise DataError(f"{source}: the file is empty; it needs a header row and some examples")
    start = _header_position([cells for _, cells in top])
    notes = [Note(f"skipped {count_of(start, 'line')} above the table")] if start else []
    first_line, first = top[start]
    width = _used_width(first)
    numbers, rows = [], []
    for number, cells in limited(chain(top[start + header :], filled), width, source):
        if len(cells) < width or _used_width(cells) > len(first):
            raise DataError(
                f"{source}:{number}: this row has {count_of(len(cells), 'value')}, but line "
                f"{first_line} has {width}; quote any value that holds the separator, "
                "and write ? for an unknown one"
            )
        if header and cells == first and width > 1:
            notes.append(Note(f"{source}:{number}: skipped a repeat of the header"))
            continue
        numbers.append(number)
        rows.append(cells if len(cells) >= len(first) else [*cells, *[""] * len(first)])
    if rows and _is_total(rows[-1]):
        rows.pop()
        notes.append(Note(f"{source}:{numbers.pop()}: skipped the row of totals"))
    names = [str(as_value(name)) if header else "" for name in first]
    columns = [
        RawColumn.of(name or f"column_{index + 1}", [row[index] for row in rows])
        for index, name in enumerate(names)
        if name or any(row[index] != "" for row in rows)
    ]
    if _look_like_data(columns):
        notes.append(Caution(f"{source}:{first_line}: took this as the header; see --no-header"))
    return RawTable(source, columns, len(rows), numbers, notes=notes)


def _is_total(cells: Sequence[Any]) -> bool:
    first = next(str(cell) for cell in cells if cell != "")
    return "" in cells and first.lower().rstrip(":") in ("total", "totals", "grand total", "sum")


def _look_like_data(columns: Sequence[RawColumn]) -> bool:
    """Whether the names are fractions, or the last of them is also a class."""
    fractions = any(is_plain(column.name) and not column.name.isdigit() for column in columns)
    return fractions or columns[-1].name in map(str, columns[-1].levels or ())


def limited(lines: Iterable[Line], width: int, source: str) -> Iterable[Line]:
    """`lines`, cut short by a refusal as soon as they pass the limits."""
    check_shape(0, width, source)
    remaining = iter(lines)
    yield from islice(remaining, MAX_CELLS // max(width, 1))
    if next(remaining, None):
        check_shape(MAX_CELLS + 1, 1, source)


def declared_table(
    lines: Iterable[Line], declarations: Sequence[tuple[str, Declared]], source: str
) -> RawTable:
    """The table of a format that declares its columns ahead of the rows."""
    numbers, rows = [], []
    for number, cells in limited(lines, len(declarations), source):
        if len(cells) != len(declarations):
            raise DataError(
                f"{source}:{number}: this row has {count_of(len(cells), 'value')}, but "
                f"{len(declarations)} columns are declared; write ? for an unknown value"
            )
        numbers.append(number)
        rows.append(cells)
    columns = [
        RawColumn.of(name, [row[index] for row in rows], declared)
        for index, (name, declared) in enumerate(declarations)
    ]
    return RawTable(source, columns, len(rows), numbers, blanks=())


def _used_width(cells: Sequence[Any]) -> int:
    width = len(cells)
    while width and cells[width - 1] == "":
        width -= 1
    return width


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
