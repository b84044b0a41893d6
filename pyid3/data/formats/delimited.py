"""CSV and its relatives, with any of the usual separators."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pyid3.data.formats.grid import LOOKAHEAD, Line, grid_table
from pyid3.data.raw import Conventions, RawTable
from pyid3.errors import DataError
from pyid3.terms import UNKNOWN

_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r"sep=(.)(?=[\r\n])")


def read_delimited(text: str, source: str, header: bool) -> RawTable:
    csv.field_size_limit(max(csv.field_size_limit(), 2**30))
    text = text.removesuffix("\x1a")  # how DOS ended a file
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text[:1_000_000], each))
    table = grid_table(_lines(text, separator, source), source, header=header)
    if separator == ";":  # which spreadsheets write where the comma is the decimal mark
        table.conventions = Conventions(decimal=",")
    return table


def _lines(text: str, separator: str, source: str) -> Iterator[Line]:
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    line, offset = 1, 0
    for row in reader:
        # A stray quote swallows the rows that follow it, and must not do so in silence.
        spans_lines = reader.line_num > line
        if spans_lines and not _well_quoted(text[offset : stream.tell()], separator):
            raise DataError(
                f"{source}:{line}: a quoted value starts here and is not closed properly; "
                'write a quote inside quotes as ""'
            )
        if row == [""] and '"' in text[offset : stream.tell()]:
            row = [UNKNOWN]  # how a table of one column tells a blank cell from an empty line
        yield line, [cell.strip() for cell in row]
        line, offset = reader.line_num + 1, stream.tell()


def _well_quoted(record: str, separator: str) -> bool:
    mark = re.escape(separator)
    field = rf'(?> *"(?:[^"]|"")*+" *|[^"{mark}\r\n][^{mark}\r\n]*|)'
    return re.fullmatch(rf"{field}(?:{mark}{field})*[\r\n]*", record) is not None


def _fit(text: str, separator: str) -> tuple[int, bool, int]:
    """How many of the first rows agree on a width above 1, then whether the top one does."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in islice(reader, LOOKAHEAD) if any(row)]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return 0, False, 0
    width, count = counts.most_common(1)[0]
    return count, widths[0] == width, width
