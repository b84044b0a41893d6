"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pyid3.data.formats.grid import body_of, grid_table
from pyid3.data.formats.header import find_top
from pyid3.data.formats.rows import Layout, Line
from pyid3.data.raw import Note, RawTable, WarningNote
from pyid3.errors import DataError, check_shape, listing, suggestion

# Taking stray cells, far from its table, out of an .xlsx workbook before it is read.
#
# Calamine lays a sheet out as one rectangle, so a cell at Z1048576 would cost it a gigabyte.


_EXTENT = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>.*?</c>', re.DOTALL)
_ROWS_APART, _COLUMNS_APART = 1000, 50
_SMALL_AREA = 1_000_000


def without_distant_cells(data: bytes, source: str) -> tuple[bytes, list[Note]]:
    """The workbook, and a note of any cells left out. Any other kind of workbook is as it was."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            sparse = [each for each in book.infolist() if _is_mostly_void(book, each, source)]
            if not sparse:
                return data, []
            parts = {name: book.read(name) for name in book.namelist()}
    except (zipfile.BadZipFile, zlib.error, RuntimeError):  # for the reader to report
        return data, []
    places: list[str] = []
    for each in sparse:
        parts[each.filename] = _trimmed(parts[each.filename], places)
    with zipfile.ZipFile(result := io.BytesIO(), "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)
    note = WarningNote(f"left out what stands far from the table, in {listing(places)}")
    return result.getvalue(), [note] * bool(places)


def _is_mostly_void(book: zipfile.ZipFile, part: zipfile.ZipInfo, source: str) -> bool:
    """Whether this is a sheet that claims more cells than its text has room for."""
    if not part.filename.startswith("xl/worksheets/"):
        return False
    with book.open(part) as file:
        if not (extent := _EXTENT.search(file.read(4096))):
            return False
    height, width = int(extent[2]), _column_number(extent[1])
    if height * width > max(_SMALL_AREA, part.file_size // 4):
        return True
    check_shape(height, min(width, part.file_size // (10 * height) + 1), source)
    return False


def _trimmed(sheet: bytes, places: list[str]) -> bytes:
    """`sheet` without its distant cells, which are added to `places`."""
    cells = _CELL.findall(sheet)
    bottom = _last_before_gap((int(row) for _, row in cells), _ROWS_APART)
    right = _last_before_gap((_column_number(letters) for letters, _ in cells), _COLUMNS_APART)

    def kept(cell: re.Match[bytes]) -> bytes:
        if int(cell[2]) <= bottom and _column_number(cell[1]) <= right:
            return cell[0]
        places.append((cell[1] + cell[2]).decode())
        return b""

    return re.sub(rb"<dimension [^>]*/>", b"", _CELL.sub(kept, sheet))


def _last_before_gap(positions: Iterable[int], gap: int) -> int:
    """The end of the first run of positions that holds at least half of them."""
    rising = sorted(positions)
    later = rising[(len(rising) - 1) // 2 :]
    return next((low for low, high in pairwise(later) if high - low > gap), max(rising, default=0))


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def read_workbook(data: bytes, source: str, layout: Layout) -> RawTable:
    """The named sheet, or else the visible one with most rows."""
    data, notes = without_distant_cells(data, source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = list(map(book.get_sheet_by_name, _candidates(book, layout.sheet, source)))
        chosen = max(sheets, key=lambda each: each.height)
        check_shape(chosen.height, chosen.width, source)
        rows = chosen.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise DataError(f"{source}: cannot read this as a workbook ({error})") from None
    _fill_merged_cells(rows, chosen, len(rows))
    top = find_top(_lines(rows), source, layout)
    _fill_merged_cells(rows, chosen, top.first_row - 1)
    table = grid_table(top, body_of(_lines(rows), top), layout)
    if len(sheets) > 1:
        names = listing(each.name for each in sheets)
        notes.append(Note(f"read the sheet {chosen.name!r} of {names}; see --sheet"))
    table.notes += notes
    table.sheet = chosen.name
    return table


def sheet_names(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:  # by its name, the format would be told from its suffix
            return _candidates(CalamineWorkbook.from_filelike(file), None, str(path))
    except CalamineError as error:
        raise DataError(f"{path}: cannot read this as a workbook ({error})") from None


def _candidates(book: CalamineWorkbook, wanted: str | None, source: str) -> list[str]:
    """A chart may have a sheet of its own, with no cells to read."""
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if not names:
        raise DataError(f"{source}: this workbook has no sheet of cells")
    if wanted is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible] or names
    if wanted not in names:
        raise DataError(f"{source}: no sheet {wanted!r}; {suggestion(wanted, names)}")
    return [wanted]


def _fill_merged_cells(rows: list[list[Any]], sheet: CalamineSheet, wide_from: int) -> None:
    """A merged cell shows its value in every row and column that it covers, but stores it once.

    Above the row `wide_from` it is filled only downwards, or a title would look like a header.
    """
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if top < len(rows) and left < len(rows[top]):
            end = (right if top >= wide_from else left) + 1
            for row in rows[top : bottom + 1]:
                row[left:end] = [rows[top][left]] * len(row[left:end])


def _lines(rows: list[list[Any]]) -> Iterator[Line]:
    return ((number, list(map(_cell, row))) for number, row in enumerate(rows, start=1))


def _cell(value: Any) -> Any:
    if isinstance(value, bool):  # or it would be taken for the number that it equals
        return "true" if value else "false"
    return value.strip() if isinstance(value, str) else value
