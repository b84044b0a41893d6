"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from itertools import chain
from typing import TextIO

import numpy as np

from pyid3.data.meaning import as_value
from pyid3.data.numbers import number_readings

Tidy = Callable[[str], str]


def is_formula(cell: object) -> bool:
    """Whether a spreadsheet would run `cell`. A number or a lone sign is harmless."""
    if not isinstance(cell, str) or len(text := cell.strip()) < 2 or text[0] not in "=+-@":
        return False
    return bool(np.isnan(number_readings(text)).all())


def read_back(texts: Collection[str]) -> Tidy:
    """Strips a cell, unless it is one of these `texts` as `write_csv` writes them."""
    written = {f"'{text}": text for text in texts if is_formula(text)}
    written |= {text: text for text in texts if text != text.strip() or text in written}
    return (lambda cell: written.get(cell) or cell.strip()) if written else str.strip


def write_csv(
    file: TextIO, header: Iterable[str], rows: Iterable[Iterable[object]], *, guard: bool = True
) -> bool:
    """With `guard`, put ' before each formula. Tells whether any cell was one."""
    formulas = set()

    @lru_cache(maxsize=None, typed=True)
    def text(cell: object) -> object:
        if guard and is_formula(cell):
            formulas.add(cell)
            return f"'{cell}"
        return cell if cell is None or isinstance(cell, str) else as_value(cell)

    line = io.StringIO()
    writer = csv.writer(line)  # its own line ending makes it quote a bare \r as well
    quoting = csv.writer(line, quoting=csv.QUOTE_ALL)  # without quotes, a leading space is lost
    for row in chain([header], rows):
        cells = [text(cell) for cell in row]
        is_padded = any(isinstance(cell, str) and cell.startswith(" ") for cell in cells)
        (quoting if is_padded else writer).writerow(cells)
        file.write(line.getvalue()[:-2] + "\n")
        line.seek(0)
        line.truncate()
    return bool(formulas)
