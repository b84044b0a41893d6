"""SQL that puts dates such as 31/1/2024 into the one order that SQLite can read."""

import re
from collections.abc import Sequence

from pyid3.data.times import date_readings, moment

_DATE = r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})( \d\d:\d\d(?::\d\d)?)?"


def reordered(column: str, cells: Sequence[object], seconds: Sequence[float]) -> str:
    """For the `cells`, which were read as these `seconds`. Empty unless they all have one form."""
    found = [parts for cell in cells if (parts := re.fullmatch(_DATE, str(cell)))]
    forms = {(len(parts[1]) == 4, parts[2], len(parts[4]) == 4) for parts in found}
    if len(found) < len(cells) or len(forms) != 1:
        return ""
    [(year_leads, mark, year_is_long)] = forms
    if len({(parts.span(3), parts.span(4)) for parts in found}) == 1:
        spans = (found[0].span(group) for group in (1, 3, 4))
        first, rest, last = (f"substr({column}, {a + 1}, {b - a})" for a, b in spans)
    else:  # as a number, a text is its leading digits
        first, rest = column, f"substr({column}, instr({column}, '{mark}') + 1)"
        last = f"substr({rest}, instr({rest}, '{mark}') + 1)"
    year, month, day = first, rest, last
    if not year_leads:
        end = moment(max(seconds), "datetime").year  # a hundred years hold them all
        is_dmy = all(date_readings(c, end)[0] == s for c, s in zip(cells, seconds, strict=True))
        year, month, day = (last, rest, first) if is_dmy else (last, first, rest)
        if not year_is_long:
            year = f"{end} - ({end} - CAST({year} AS INTEGER)) % 100"
    date = f"printf('%04d-%02d-%02d', {year}, {month}, {day})"
    if any(parts[5] for parts in found):
        return f"{date} || substr({column}, instr({column} || ' ', ' '))"
    return date
