"""Excel and OpenDocument workbooks."""

import io
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from pyid3.data.formats.grid import grid_table
from pyid3.data.raw import Note, RawTable
from pyid3.errors import DataError, listing, suggestion


def read_workbook(data: bytes, source: str, sheet: str | None, header: bool) -> RawTable:
    """The named sheet, or else the one with most rows."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if sheet is not None and sheet not in names:
            raise DataError(f"{source}: no sheet {sheet!r}; {suggestion(sheet, names)}")
        chosen = sheet or max(names, key=lambda name: book.get_sheet_by_name(name).height)
        rows = book.get_sheet_by_name(chosen).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise DataError(f"{source}: cannot read this as a workbook ({error})") from None
    lines = ((number, list(map(_cell, row))) for number, row in enumerate(rows, start=1))
    table = grid_table(lines, source, header=header)
    if sheet is None and len(names) > 1:
        table.notes.append(Note(f"read the sheet {chosen!r} of {listing(names)}; see --sheet"))
    return table


def _cell(value: Any) -> Any:
    if isinstance(value, bool):  # or it would be taken for the number that it equals
        return "true" if value else "false"
    return value.strip() if isinstance(value, str) else value
