"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from itertools import islice
from pathlib import Path
from string import digits
from typing import IO, Any
from xml.etree import ElementTree

import python_calamine as calamine

from pyid3.data.formats.grid import find_top, grid_of
from pyid3.data.formats.rows import Layout, Line
from pyid3.data.raw import Note, RawTable
from pyid3.errors import DataError, check_shape, listing, suggestion

_LARGE_AREA = 5_000_000


def read_workbook(data: bytes, source: str, layout: Layout) -> RawTable:
    """The named sheet, or else the visible one with most rows."""
    with _opened(io.BytesIO(data), source) as book:
        names = _candidates(book, layout.sheet, source)
        _check_extents(data, names, source)
        chosen = max(map(book.get_sheet_by_name, names), key=lambda each: each.height)
        check_shape(chosen.height, chosen.width, source)
        rows = chosen.to_python(skip_empty_area=False)
    _fill_merged_cells(rows, chosen, len(rows))
    top = find_top(_lines(rows), source, layout)
    _fill_merged_cells(rows, chosen, top.first_row - 1)
    table = grid_of(_lines(rows), top, layout).table()
    if len(names) > 1:
        table.notes.append(Note(f"read the sheet {chosen.name!r} of {listing(names)}; see --sheet"))
    table.sheet = chosen.name
    return table


def sheet_names(path: Path) -> list[str]:
    with path.open("rb") as file, _opened(file, str(path)) as book:
        return _candidates(book, None, str(path))


@contextmanager
def _opened(file: IO[bytes], source: str) -> Iterator[calamine.CalamineWorkbook]:
    try:
        yield calamine.CalamineWorkbook.from_filelike(file)  # a name's suffix may mislead
    except calamine.CalamineError as error:
        raise DataError(f"{source}: cannot read this as a workbook ({error})") from None


def _candidates(book: calamine.CalamineWorkbook, wanted: str | None, source: str) -> list[str]:
    """A chart may have a sheet of its own, with no cells to read."""
    sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if not names:
        raise DataError(f"{source}: this workbook has no sheet of cells")
    if wanted is None:
        return [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible] or names
    if wanted not in names:
        raise DataError(f"{source}: no sheet {wanted!r}; {suggestion(wanted, names)}")
    return [wanted]


def _check_extents(data: bytes, names: list[str], source: str) -> None:
    """Calamine holds a sheet as one rectangle, so a cell at Z1048576 would cost it a gigabyte.

    What is not a sound .xlsx file is left for Calamine to read or to report.
    """
    unsound = zipfile.BadZipFile, zlib.error, RuntimeError, KeyError, ElementTree.ParseError
    with suppress(*unsound), zipfile.ZipFile(io.BytesIO(data)) as book:
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        parts = {link.get("Id"): link.attrib["Target"].rpartition("xl/")[2] for link in links}
        for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            if (name := sheet.get("name")) in names:
                [link] = (value for key, value in sheet.items() if key.endswith("}id"))
                part = book.getinfo(f"xl/{parts[link]}")
                _check_extent(book.open(part), part.file_size, f"{source}, sheet {name!r}")


def _check_extent(sheet: IO[bytes], size: int, where: str) -> None:
    """Its cells are looked at only if it declares more than its `size` in bytes has room for."""
    elements = (element for _, element in ElementTree.iterparse(sheet))
    declared = (each.attrib["ref"] for each in islice(elements, 9) if "dimension" in each.tag)
    height, width = _place(next(declared, "A1"))
    if height * width <= max(_LARGE_AREA, size // 4):
        check_shape(height, min(width, size // (10 * height + 1) + 1), where)
        return
    count = height = width = 0
    for element in elements:
        if element.tag.endswith("}c") and len(element):  # and is not just formatted
            row, column = _place(cell := element.attrib["r"])
            count, height, width = count + 1, max(height, row), max(width, column)
            if height * width > max(_LARGE_AREA, 100 * count):
                raise DataError(f"{where}: the cell {cell} stands far from the table; delete it")
        element.clear()


def _place(cells: str) -> tuple[int, int]:
    """The row and the column of a cell such as D7, or of the end of a range such as A1:D7."""
    letters = (cell := cells.rpartition(":")[2]).rstrip(digits)
    column = reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0)
    return int(cell.removeprefix(letters) or 0), column


def _fill_merged_cells(
    rows: list[list[Any]], sheet: calamine.CalamineSheet, wide_from: int
) -> None:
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
