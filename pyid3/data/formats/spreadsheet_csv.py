"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import TextIO

import numpy as np

from pyid3.data.meaning import as_value
from pyid3.data.numbers import number_readings


def is_formula(cell: object) -> bool:
    """Whether a spreadsheet would run `cell`. A number or a lone sign is harmless."""
    if not isinstance(cell, str) or len(text := cell.strip()) < 2 or text[0] not in "=+-@":
        return False
    return bool(np.isnan(number_readings(text)).all())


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
    for row in chain([header], rows):
        writer.writerow([text(cell) for cell in row])
        file.write(line.getvalue()[:-2] + "\n")
        line.seek(0)
        line.truncate()
    return bool(formulas)
