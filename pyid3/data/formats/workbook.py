"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pyid3.data.formats.distant_cells import without_distant_cells
from pyid3.data.formats.grid import body_of, grid_table
from pyid3.data.formats.header import find_top
from pyid3.data.formats.rows import Layout, Line
from pyid3.data.raw import Note, RawTable
from pyid3.errors import DataError, listing, suggestion
from pyid3.limits import check_shape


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
