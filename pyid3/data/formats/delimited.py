"""CSV and its relatives, with any of the usual separators.

Arrow reads the rows of a large file. The `csv` module finds the layout, and reads a file that is
too small to repay loading Arrow, or too irregular for it. The tests hold the two together.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pyid3.data.formats import orange
from pyid3.data.formats.grid import LOOKAHEAD, Top, body_of, find_top, grid_table
from pyid3.data.formats.rows import Body, Line, check_text_size
from pyid3.data.formats.spreadsheet_csv import Tidy, read_back
from pyid3.data.raw import Conventions, Note, RawTable, Tip
from pyid3.data.text import read_bytes
from pyid3.errors import DataError, count_of
from pyid3.terms import UNKNOWN

_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r"sep=(.)(?=[\r\n])")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_WORD = re.compile(r'"[^"]*"|\S+')
_SAMPLE_SIZE = 1_000_000
LARGE_SIZE = 1_000_000


def read_delimited(
    text: str, source: str, exact: Collection[str] = (), *, header: bool, keep_empty_rows: bool
) -> RawTable:
    csv.field_size_limit(max(csv.field_size_limit(), 2**30))
    text, notes, tidy = text.removesuffix("\x1a"), [], read_back(exact)  # DOS ended a file so
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    elif (separator := _separator(_sample(text), source)) == " ":
        separator, text = "\t", _with_tabs(text, source)
        notes.append(Note("took runs of blanks as the separator"))
    top, roles = _top(text, separator, source, tidy, header=header)
    check_text_size(text, separator, len(top.cells), source)
    body = None
    if len(text) > LARGE_SIZE and ('"' not in text or _well_quoted(text, separator)):
        body = _by_arrow(text.encode(), separator, top, tidy, line_breaks=True)
    body = body or body_of(_lines(text, separator, source, tidy), top)
    if len(top.cells) == 1:
        notes += _uneven_words(_sample(text), source)
    return _table(top, roles, body, separator, notes, keep_empty_rows=keep_empty_rows)


def stream_delimited(
    path: Path,
    start: str,
    source: str,
    exact: Collection[str],
    *,
    header: bool,
    keep_empty_rows: bool,
) -> RawTable | None:
    """A large file in UTF-8 that has this `start`, without ever holding all of it.

    None if it is in any way irregular.
    """
    csv.field_size_limit(max(csv.field_size_limit(), 2**30))
    tidy = read_back(exact)
    if _EXCEL_HINT.match(start) or (separator := _separator(start, source)) == " ":
        return None
    try:
        top, roles = _top(start, separator, source, tidy, header=header)
    except DataError:  # perhaps only because the start ends within quotes
        return None
    body = _by_arrow(path, separator, top, tidy, line_breaks=False)
    return body and _table(top, roles, body, separator, [], keep_empty_rows=keep_empty_rows)


def _top(
    text: str, separator: str, source: str, tidy: Tidy, *, header: bool
) -> tuple[Top, orange.Header | None]:
    top = find_top(_lines(text, separator, source, tidy), source, header=header)
    roles = orange.header_rows(_lines(text, separator, source), top) if header else None
    return replace(top, line=roles.last_line, cells=roles.names) if roles else top, roles


def _table(
    top: Top,
    roles: orange.Header | None,
    body: Body,
    separator: str,
    notes: list[Note],
    *,
    keep_empty_rows: bool,
) -> RawTable:
    table = grid_table(top, body, keep_empty_rows=keep_empty_rows)
    table.notes += notes
    if separator == ";":  # which spreadsheets write where the comma is the decimal mark
        table.conventions = Conventions(decimal=",")
    return roles.applied_to(table) if roles else table


def _lines(text: str, separator: str, source: str, tidy: Tidy = str.strip) -> Iterator[Line]:
    record: list[str] = []

    def physical_lines() -> Iterator[str]:
        for line in _LINE.finditer(text):
            record.append(line[0])
            yield line[0]

    number = 1
    for row in csv.reader(physical_lines(), delimiter=separator, skipinitialspace=True):
        # A stray quote swallows the rows that follow it, and must not do so in silence.
        if len(record) > 1 and not _well_quoted("".join(record), separator):
            raise DataError(
                f"{source}:{number}: a quoted value starts here and is not closed properly; "
                'write a quote inside quotes as ""'
            )
        if row == [""]:  # quotes are how a table of one column tells a blank cell from no row
            row = [UNKNOWN] if '"' in record[0] else []
        yield number, list(map(tidy, row))
        number += len(record)
        record.clear()


def _well_quoted(records: str, separator: str) -> bool:
    mark = re.escape(separator)
    field = rf'(?> *"(?:[^"]++|"")*+" *|[^"{mark}\r\n][^{mark}\r\n]*+|)'
    return re.fullmatch(rf"{field}(?:[{mark}\r\n]{field})*+", records) is not None


def _by_arrow(
    whole: Path | bytes, separator: str, top: Top, tidy: Tidy, *, line_breaks: bool
) -> Body | None:
    from pyid3.data.formats.large_csv import Rows

    def line_of(row: int) -> int:
        data = read_bytes(whole) if isinstance(whole, Path) else whole
        lines = _lines(data.decode("utf-8-sig"), separator, top.source)
        return next(islice((n for n, cells in lines if cells and n >= top.first_row), row, None))

    if len(top.cells) == 1 or any("\n" in cell or "\r" in cell for cell in top.cells):
        return None
    columns = Rows(whole, separator, top, tidy, line_breaks).columns()
    return Body(columns, line_of) if columns else None


def _sample(text: str) -> str:
    """The first whole lines."""
    start = text[:_SAMPLE_SIZE]
    return text if text == start else start.rpartition("\n")[0] or start


def _separator(sample: str, source: str) -> str:
    """The one on which the first rows agree best. A space stands for runs of blanks."""
    best = max(_SEPARATORS, key=lambda each: _fit(sample, each))
    agreeing = _fit(sample, best)[0]
    if agreeing and best != "\t":
        return best
    lines = [line for line in sample.splitlines()[:LOOKAHEAD] if line.strip()]
    widths = {len(_WORD.findall(line)) for line in lines}
    if len(widths) != 1 or widths == {1}:
        return best
    if agreeing:  # some old files line their columns up with both tabs and spaces
        return " " if agreeing < len(lines) or re.search(r"\d  +[-.\d]", sample) else best
    # A CSV file of one column may well hold names such as New York.
    is_csv = source.lower().removesuffix(".gz").endswith(".csv")
    return best if is_csv and not re.search(r"\d +[-.\d]", sample) else " "


def _uneven_words(sample: str, source: str) -> Iterator[Note]:
    """Name the line that kept blanks from being the separator, in a file read as one column."""
    lines = enumerate(islice(_LINE.finditer(sample), LOOKAHEAD), start=1)
    widths = {number: len(words) for number, line in lines if (words := _WORD.findall(line[0]))}
    for usual, count in Counter(widths.values()).most_common(1):
        if usual > 1 and count < len(widths) < 2 * count:
            odd = next(number for number, width in widths.items() if width != usual)
            yield Tip(
                f"{source}:{odd}: this line has {count_of(widths[odd], 'word')} and most have "
                f"{usual}, so the file was read as one column; if blanks part the columns, remove "
                "any title, quote a value that holds a blank, and write ? for an unknown one"
            )


def _fit(text: str, separator: str) -> tuple[int, bool, int]:
    """How many of the first rows agree on a width above 1, then whether the top one does."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in islice(reader, LOOKAHEAD) if any(row)]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return 0, False, 0
    width, count = counts.most_common(1)[0]
    return count, widths[0] == width, width


def _with_tabs(text: str, source: str) -> str:
    first_line = _sample(text).strip().splitlines()[0]
    check_text_size(text, " ", len(_WORD.findall(first_line)), source)
    return "\n".join("\t".join(_WORD.findall(line[0])) for line in _LINE.finditer(text))
