"""Taking stray cells, far from its table, out of an .xlsx workbook before it is read.

Calamine lays a sheet out as one rectangle, so a cell at Z1048576 would cost it a gigabyte.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from functools import reduce
from itertools import pairwise

from pyid3.data.raw import Caution, Note
from pyid3.errors import listing
from pyid3.limits import check_shape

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
    note = Caution(f"left out what stands far from the table, in {listing(places)}")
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
