"""CSV and its relatives, with any of the usual separators.

Arrow reads the rows of a large file. The `csv` module finds the layout, and reads a file that is
too small to repay loading Arrow, or too irregular for it. The tests hold the two together.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path

from pyid3.data.formats import orange
from pyid3.data.formats.grid import LOOKAHEAD, Top, body_of, find_top, grid_table
from pyid3.data.formats.rows import Body, Layout, Line, check_text_size, numbered_lines
from pyid3.data.raw import Conventions, LearningNote, Note, RawTable
from pyid3.errors import DataError, count_of
from pyid3.terms import UNKNOWN

Tidy = Callable[[str], str]

# A ' is written before text that a spreadsheet would run as a formula, and before text that only
# looks so guarded. Reading takes one ' off again, so no two texts are confused.
GUARDED = re.compile(r"'+\s*[-=+@]")

_SEPARATORS = ",;\t|"
_SELDOM_QUOTED = "\t|"  # so a quote may well be part of the text
_EXCEL_HINT = re.compile(r"sep=(.)(?=[\r\n])")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_WORD = re.compile(r'"[^"]*"|\S+')
_SAMPLE_SIZE = 1_000_000
LARGE_SIZE = 1_000_000


def read_delimited(text: str, source: str, layout: Layout) -> RawTable:
    text, notes = text.removesuffix("\x1a"), []  # DOS ended a file so
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    elif (separator := _separator(_sample(text), source)) == " ":
        separator, text = "\t", _with_tabs(text, source)
        notes.append(Note("took runs of blanks as the separator"))
    top, roles = _top(text, separator, source, layout)
    check_text_size(text, separator, len(top.cells), source)
    body, tidy = None, _tidier(layout.exact)
    if len(text) > LARGE_SIZE and ('"' not in text or _well_quoted(text, separator)):
        line_breaks = separator not in _SELDOM_QUOTED
        body = _by_arrow(text.encode(), separator, top, tidy, line_breaks=line_breaks)
    body = body or body_of(_lines(text, separator, source, tidy), top)
    if len(top.cells) == 1:
        notes += _uneven_words(_sample(text), source)
    table = _table(top, roles, body, separator, layout)
    table.notes += notes
    return table


def stream_delimited(path: Path, start: str, source: str, layout: Layout) -> RawTable | None:
    """A large file in UTF-8 that has this `start`, without ever holding all of it.

    None if it is in any way irregular.
    """
    if _EXCEL_HINT.match(start) or (separator := _separator(start, source)) == " ":
        return None
    try:
        top, roles = _top(start, separator, source, layout)
    except DataError:  # perhaps only because the start ends within quotes
        return None
    body = _by_arrow(path, separator, top, _tidier(layout.exact), line_breaks=False)
    return body and _table(top, roles, body, separator, layout)


def _top(
    text: str, separator: str, source: str, layout: Layout
) -> tuple[Top, orange.Header | None]:
    lines = partial(_lines, text, separator, source, _tidier(layout.exact))
    top = find_top(lines(), source, replace(layout, header=layout.header is not False))
    if top.is_header and (roles := orange.header_rows(lines(), top)):
        return roles.top, roles
    return find_top(lines(), source, layout), None


def _table(
    top: Top, roles: orange.Header | None, body: Body, separator: str, layout: Layout
) -> RawTable:
    table = grid_table(top, body, layout)
    if separator == ";":  # which spreadsheets write where the comma is the decimal mark
        table.conventions = Conventions(decimal=",")
    return roles.applied_to(table) if roles else table


def _tidier(exact: Collection[str]) -> Tidy:
    """Takes the guard and the padding off a cell, unless a model knows it with them."""

    def tidy(cell: str) -> str:
        if "'" in cell and GUARDED.match(cell) and (cell[1:] in exact or cell not in exact):
            cell = cell[1:]
        return cell if cell in exact else cell.strip()

    return tidy


def _lines(text: str, separator: str, source: str, tidy: Tidy = str.strip) -> Iterator[Line]:
    for number, row, has_stray_quote in _records(text, separator):
        if has_stray_quote and separator not in _SELDOM_QUOTED:
            raise DataError(
                f"{source}:{number}: a quoted value starts here and is not closed properly; "
                'write a quote inside quotes as ""'
            )
        yield number, list(map(tidy, row))


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str], bool]]:
    """Each with its line, and whether it has a stray quote, which is then an ordinary character."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**30))
    record: list[str] = []

    def lines_from(position: int) -> Iterator[str]:
        for line in _LINE.finditer(text, position):
            record.append(line[0])
            yield line[0]

    parsed = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    number, position, rows = 1, 0, parsed(lines_from(0))
    while (row := next(rows, None)) is not None:
        if is_stray := '"' in record[0] and _swallows(record, row, separator):
            del record[1:]
            row = record[0].rstrip("\r\n").split(separator)
            rows = parsed(lines_from(position + len(record[0])))
        elif row == [""]:  # quotes are how a table of one column tells a blank cell from no row
            row = [UNKNOWN] if '"' in record[0] else []
        yield number, row, is_stray
        number, position = number + len(record), position + sum(map(len, record))
        record.clear()


def _swallows(record: list[str], row: list[str], separator: str) -> bool:
    """Whether a quote has taken in other rows or cells, up to the next quote or the end."""
    if len(record) == 1:
        is_open = record[0].count('"') % 2 == 1
        return is_open and separator in row[-1] and not _well_quoted(record[0], separator)
    if not _well_quoted("".join(record), separator):
        return True
    first, last = (line.count(separator) for line in (record[0], record[-1]))
    return separator in _SELDOM_QUOTED and first == last > 0 and separator in "".join(row)


def _well_quoted(records: str, separator: str) -> bool:
    mark = re.escape(separator)
    field = rf'(?> *"(?:[^"]++|"")*+" *|[^"{mark}\r\n][^{mark}\r\n]*+|)'
    return re.fullmatch(rf"{field}(?:[{mark}\r\n]{field})*+", records) is not None


def _by_arrow(
    whole: Path | bytes, separator: str, top: Top, tidy: Tidy, *, line_breaks: bool
) -> Body | None:
    from pyid3.data.formats.large_csv import Rows

    def first_lines() -> Iterator[int]:
        data = whole.read_bytes() if isinstance(whole, Path) else whole
        records = _records(data.decode("utf-8-sig"), separator)
        yield from (number for number, cells, _ in records if cells and number >= top.first_row)

    numbers: list[int] = []
    remaining = first_lines()

    def line_of(row: int) -> int:
        """Arrow does not count lines, so the file is read again as far as is needed."""
        numbers.extend(islice(remaining, max(0, row + 1 - len(numbers))))
        return numbers[row]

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
    agreeing = _fit(sample, best)[1]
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
    lines = islice(numbered_lines(sample), LOOKAHEAD)
    widths = {number: len(words) for number, line in lines if (words := _WORD.findall(line))}
    for usual, count in Counter(widths.values()).most_common(1):
        if usual > 1 and count < len(widths) < 2 * count:
            odd = next(number for number, width in widths.items() if width != usual)
            yield LearningNote(
                f"{source}:{odd}: this line has {count_of(widths[odd], 'word')} and most have "
                f"{usual}, so the file was read as one column; if blanks part the columns, remove "
                "any title, quote a value that holds a blank, and write ? for an unknown one"
            )


def _fit(text: str, separator: str) -> tuple[int, int, bool, int]:
    """How many more of the first rows fit below the widest usual one than do not.

    Then how many have the usual width above 1, whether the top one has, and that width.
    """
    widths = [len(row) for _, row, _ in islice(_records(text, separator), LOOKAHEAD) if any(row)]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return -LOOKAHEAD, 0, False, 0
    usual, count = counts.most_common(1)[0]
    header, *rows = dropwhile(lambda width: width < usual, widths)
    fitting = sum(1 if 1 < width <= header else -1 for width in rows)
    return fitting, count, widths[0] == usual, usual


def _with_tabs(text: str, source: str) -> str:
    """Blanks cannot show which cell a row lacks, so it must have them all."""
    width = len(_WORD.findall(_sample(text).strip().splitlines()[0]))
    check_text_size(text, " ", width, source)
    lines = []
    for number, line in numbered_lines(text):
        if len(words := _WORD.findall(line)) not in (0, width):
            raise DataError(
                f"{source}:{number}: this row has {count_of(len(words), 'value')}, but the first "
                f"has {width}; quote any value that holds a blank, and write ? for an unknown one"
            )
        lines.append("\t".join(words))
    return "\n".join(lines)
