"""Writing CSV that is safe to open in a spreadsheet, and reading it back as it was.

A ' goes before text that would run as a formula, and before text that only looks so guarded.
Reading takes one ' off again, so no two texts are confused.
"""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from itertools import chain
from typing import TextIO

import numpy as np

from pyid3.data.meaning import as_value
from pyid3.data.numbers import number_readings
from pyid3.data.raw import Note

Tidy = Callable[[str], str]

_GUARDED = re.compile(r"'+\s*[-=+@]")


def _needs_guard(cell: str) -> bool:
    """A number or a lone sign is harmless."""
    if len(text := cell.strip()) > 1 and text[0] in "-=+@":
        return bool(np.isnan(number_readings(text)).all())
    return _GUARDED.match(cell) is not None


def read_back(exact: Collection[str]) -> Tidy:
    """Takes the guard and the padding off a cell, unless a model knows it with them."""

    def tidy(cell: str) -> str:
        if "'" in cell and _GUARDED.match(cell) and (cell[1:] in exact or cell not in exact):
            cell = cell[1:]
        return cell if cell in exact else cell.strip()

    return tidy


def write_csv(
    file: TextIO, header: Iterable[str], rows: Iterable[Iterable[object]], *, guard: bool = True
) -> list[Note]:
    """Gives a note if any cell was guarded."""
    guarded = set()

    @lru_cache(maxsize=None, typed=True)
    def text(cell: object) -> str:
        written = cell if isinstance(cell, str) else "" if cell is None else str(as_value(cell))
        if guard and _needs_guard(written):
            guarded.add(cell)
            return f"'{written}"
        return written

    line = io.StringIO()
    writer = csv.writer(line)  # its own line ending makes it quote a bare \r as well
    quoting = csv.writer(line, quoting=csv.QUOTE_ALL)  # without quotes, a leading space is lost
    for row in chain([header], rows):
        cells = [text(cell) for cell in row]
        (quoting if any(cell.startswith(" ") for cell in cells) else writer).writerow(cells)
        file.write(line.getvalue()[:-2] + "\n")
        line.seek(0)
        line.truncate()
    note = Note("put ' before text that a spreadsheet would run as a formula; see --verbatim")
    return [note] * bool(guarded)
